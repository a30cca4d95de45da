//! Describes C variables for debuggers.

use super::Checker;
use super::scopes::{Memory, Storage, Variable};
use crate::cython::op::{Local, Shape};
use crate::cython::types::{Number, Type};
use crate::tree::Name;

/// Past so many members, the structs within a variable or behind it are shown as empty.
const MOST_MEMBERS: usize = 200;

impl Checker<'_, '_> {
    pub(super) fn parameter_position(&self, name: Name) -> Option<u32> {
        self.scopes.last()?.parameters.iter().position(|&parameter| parameter == name).map(|index| index as u32)
    }

    pub(super) fn describe_local(&mut self, name: Name, variable: &Variable) {
        let ((Storage::Memory(Memory::Stack { id, .. }), _) | (_, Some(Memory::Stack { id, .. }))) =
            (variable.storage, variable.cache)
        else {
            return;
        };
        let shape = self.shape(&variable.ty, false, &mut { MOST_MEMBERS });
        if let Some(shape) = shape.filter(|_| !name.starts_with('.')) {
            let local = Local { name, shape, parameter: self.parameter_position(name) };
            self.output.program.locals.insert(id, local);
        }
    }

    fn shape(&self, ty: &Type, is_pointee: bool, budget: &mut usize) -> Option<Shape> {
        let record = |name: &str, size, members| Shape::Record { name: name.into(), size, members };
        Some(match ty.plain() {
            Type::View(view) => {
                let axes = Shape::Array(Box::new(Shape::Number(Number::of("Py_ssize_t"))), view.dimensions);
                let data = Shape::Pointer(self.shape(&view.item, true, budget).map(Box::new));
                let strides_at = 8 + 8 * view.dimensions;
                let members = [("data", 0, data), ("shape", 8, axes.clone()), ("strides", strides_at, axes)];
                let members = members.map(|(name, offset, shape)| (name.into(), offset, shape));
                record("memoryview", strides_at + 8 * view.dimensions, members.into())
            }
            &Type::Number(number) | &Type::Wide(number) => Shape::Number(number),
            &Type::Complex(part) => {
                let parts = [("real", 0), ("imag", part.size)].map(|(name, at)| (name.into(), at, Shape::Number(part)));
                record("complex", 2 * part.size, parts.into())
            }
            Type::Pointer(item) if is_pointee && matches!(item.plain(), Type::Struct(_)) => Shape::Pointer(None),
            Type::Pointer(item) => Shape::Pointer(self.shape(item, true, budget).map(Box::new)),
            Type::Array(item, count) => Shape::Array(Box::new(self.shape(item, is_pointee, budget)?), *count),
            &Type::Struct(index) => {
                let declared = &self.tables.structs[index];
                // Only the C compiler knows where a header puts the members.
                let is_shown = declared.foreign.is_none() && declared.fields.len() <= *budget;
                let fields = if is_shown { &declared.fields[..] } else { &[] };
                *budget -= fields.len();
                let members =
                    fields.iter().filter_map(|it| Some((it.name, it.offset, self.shape(&it.ty, is_pointee, budget)?)));
                record(&declared.name, declared.size, members.collect())
            }
            _ => return None,
        })
    }
}
