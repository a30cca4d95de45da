//! Describes C variables for debuggers.

use pyrolith_frontend::cython::declare::Declarations;
use pyrolith_frontend::cython::types::{Kind, Number, Type as CType, VariableId};
use pyrolith_ir::debug::{Described, Encoding, Home, Shape};
use pyrolith_ir::{Name, StackArray};

use super::TypedBody;
use super::slices::axes_at;

/// Past so many members, the structs within a variable or behind it are shown as empty.
const MOST_MEMBERS: usize = 200;

fn number_shape(number: Number) -> Shape {
    let encoding = match number.kind {
        Kind::Float => Encoding::Float,
        Kind::Signed if number.size == 1 => Encoding::Character,
        Kind::Signed => Encoding::Signed,
        Kind::Unsigned => Encoding::Unsigned,
    };
    Shape::Number { name: number.name, encoding, size: number.size }
}

fn shape(declared: &Declarations, ty: &CType, is_pointee: bool, budget: &mut usize) -> Option<Shape> {
    let record = |name: &str, size, members| Shape::Record { name: name.into(), size, members };
    Some(match ty.plain() {
        CType::View(view) => {
            let axes = Shape::Array(Box::new(number_shape(Number::of("Py_ssize_t"))), view.dimensions);
            let data = Shape::Pointer(shape(declared, &view.item, true, budget).map(Box::new));
            let members = [
                ("data", 0, data),
                ("shape", axes_at(view, false), axes.clone()),
                ("strides", axes_at(view, true), axes),
            ];
            record(
                "memoryview",
                axes_at(view, true) + 8 * view.dimensions,
                members.map(|(name, offset, shape)| (name.into(), offset, shape)).into(),
            )
        }
        &CType::Number(number) | &CType::Wide(number) => number_shape(number),
        &CType::Complex(part) => record(
            "complex",
            2 * part.size,
            [("real", 0), ("imag", part.size)].map(|(name, at)| (name.into(), at, number_shape(part))).into(),
        ),
        CType::Pointer(item) if is_pointee && matches!(item.plain(), CType::Struct(_)) => Shape::Pointer(None),
        CType::Pointer(item) => Shape::Pointer(shape(declared, item, true, budget).map(Box::new)),
        CType::Array(item, count) => Shape::Array(Box::new(shape(declared, item, is_pointee, budget)?), count.known()?),
        &CType::Struct(id) => {
            let own = &declared.structs[id];
            // Only the C compiler knows where a header puts the members.
            let fields = if own.foreign.is_none() && own.fields.len() <= *budget { &own.fields[..] } else { &[] };
            *budget -= fields.len();
            record(
                &id.name,
                own.size.known()?,
                fields
                    .iter()
                    .filter_map(|it| Some((it.name, it.offset.known()?, shape(declared, &it.ty, is_pointee, budget)?)))
                    .collect(),
            )
        }
        _ => return None,
    })
}

impl TypedBody<'_, '_, '_> {
    fn describe(&mut self, described: Described) {
        let code = self.code;
        self.unit.module.codes[code].described.push(described);
    }

    pub(super) fn describe_variable(&mut self, id: VariableId, array: StackArray) {
        let variable = &self.declared.variables[id];
        if let Some(shape) =
            shape(self.declared, &variable.ty, false, &mut { MOST_MEMBERS }).filter(|_| !id.name.starts_with('.'))
        {
            self.describe(Described { name: id.name, shape, home: Home::Array(array), parameter: variable.parameter });
        }
    }

    pub(super) fn describe_parameter(&mut self, position: u32, name: Name) {
        let home = Home::Parameter(self.machine_index(position) as u32);
        self.describe(Described { name, shape: Shape::Object, home, parameter: Some(position) });
    }
}
