//! The sizes, alignments and names of types, and the places of their members.

use super::Checker;
use crate::cython::types::{Failure, Flavor, Kind, Order, Signature, Type};
use crate::tree::{Constant, Name};

/// Past this size in bytes, a type is refused.
pub(super) const LARGEST: u64 = 1 << 30;

#[derive(Clone, Debug, Default)]
pub(super) struct Struct {
    pub name: Name,
    /// The index of the module that declares it.
    pub namespace: usize,
    /// How C spells it, if a header defines it.
    pub foreign: Option<Name>,
    /// Its name for other modules, if `foreign` has become the type of a member. A header need not have the name then.
    pub declared_name: Option<Name>,
    pub is_union: bool,
    pub is_typedef: bool,
    pub is_complete: bool,
    pub fields: Vec<Field>,
    pub size: u32,
    pub alignment: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Field {
    pub name: Name,
    pub c_name: Name,
    pub ty: Type,
    pub offset: u32,
}

impl Checker<'_, '_> {
    pub(super) fn size_of(&mut self, ty: &Type) -> u32 {
        match ty.plain() {
            Type::Number(number) | Type::Wide(number) => {
                self.note_use(ty);
                number.size
            }
            Type::Complex(part) => 2 * part.size,
            Type::Array(item, count) => self.size_of(item).saturating_mul(*count).min(LARGEST as u32),
            Type::Struct(index) => match self.tables.structs[*index] {
                Struct { foreign: Some(spelling), size, .. } => {
                    self.measure(format!("sizeof({spelling})"), size.into()) as u32
                }
                Struct { is_complete: false, name, .. } => {
                    self.report(format!("the struct '{name}' is incomplete"));
                    1
                }
                Struct { size, .. } => size,
            },
            Type::Tuple(items) => self.lay_out(items, 0).1,
            Type::Void => 1,
            _ => 8,
        }
    }

    pub(super) fn alignment_of(&mut self, ty: &Type) -> u32 {
        match ty.plain() {
            Type::Number(number) | Type::Wide(number) | Type::Complex(number) => number.size,
            Type::Array(item, _) => self.alignment_of(item),
            Type::Struct(index) => match self.tables.structs[*index] {
                Struct { foreign: Some(spelling), .. } => self.measure(format!("_Alignof({spelling})"), 8) as u32,
                Struct { alignment, .. } => alignment.max(1),
            },
            Type::Tuple(items) => items.iter().map(|item| self.alignment_of(item)).max().unwrap_or(1),
            _ => 8,
        }
    }

    /// The offsets of members that follow `start` bytes, and the size of the whole.
    pub(super) fn lay_out(&mut self, members: &[Type], start: u32) -> (Vec<u32>, u32) {
        let (mut end, mut strictest) = (start, 1);
        let place = |member| {
            let alignment = self.alignment_of(member);
            let offset = end.next_multiple_of(alignment);
            strictest = strictest.max(alignment);
            end = (offset + self.size_of(member)).min(LARGEST as u32);
            offset
        };
        let offsets = members.iter().map(place).collect();
        (offsets, end.next_multiple_of(strictest))
    }

    /// The members of a struct, a ctuple or a complex number.
    pub(super) fn members(&mut self, ty: &Type) -> Vec<Field> {
        let field =
            |name: &str, ty: &Type, offset| Field { name: name.into(), c_name: name.into(), ty: ty.clone(), offset };
        match ty.plain() {
            Type::Struct(index) => {
                let names: Vec<Name> = self.tables.structs[*index].fields.iter().map(|field| field.name).collect();
                names.into_iter().filter_map(|name| self.member(ty, name)).collect()
            }
            Type::Tuple(items) => {
                let offsets = self.lay_out(items, 0).0;
                items.iter().zip(offsets).map(|(item, offset)| field("", item, offset)).collect()
            }
            Type::Complex(part) => {
                vec![field("real", &Type::of_number(*part), 0), field("imag", &Type::of_number(*part), part.size)]
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn member(&mut self, ty: &Type, name: Name) -> Option<Field> {
        let Type::Struct(index) = ty.plain() else {
            return self.members(ty).into_iter().find(|field| field.name == name);
        };
        let declared = &self.tables.structs[*index];
        let field = declared.fields.iter().find(|field| field.name == name)?.clone();
        Some(match declared.foreign {
            Some(spelling) => self.foreign_field(spelling, field),
            None => field,
        })
    }

    /// As `typeof` and messages give it.
    pub(super) fn show(&self, ty: &Type) -> String {
        match ty {
            Type::Object => "Python object".into(),
            Type::Builtin(builtin) => format!("{} object", builtin.name),
            _ => self.spell(ty, "", &|ty| self.base_name(ty)),
        }
    }

    pub(super) fn base_name(&self, ty: &Type) -> String {
        match ty {
            Type::Number(number) | Type::Wide(number) => number.name.to_string(),
            Type::Complex(part) => format!("{} complex", part.name),
            Type::Builtin(builtin) => builtin.name.into(),
            Type::Class(index) => self.tables.classes[*index].name.to_string(),
            Type::Struct(index) => self.tables.structs[*index].name.to_string(),
            Type::Fused(index) => self.tables.fused[*index].0.to_string(),
            Type::Tuple(items) => {
                format!("({})", items.iter().map(|item| self.show(item)).collect::<Vec<_>>().join(", "))
            }
            Type::Buffer(base, view) => {
                format!("{}[{},ndim={}]", self.base_name(base), self.show(&view.item), view.dimensions)
            }
            Type::View(view) => {
                let mut axes = vec![":"; view.dimensions as usize];
                match view.order {
                    Order::C => axes[view.dimensions as usize - 1] = "::1",
                    Order::Fortran => axes[0] = "::1",
                    Order::Strided => {}
                }
                let item = if view.item == Type::Object { "object".into() } else { self.show(&view.item) };
                format!("{}{item}[{}]", if view.is_const { "const " } else { "" }, axes.join(", "))
            }
            Type::Void => "void".into(),
            Type::Null => "void *".into(),
            _ => "object".into(),
        }
    }

    /// C's declaration of `inner` with this type. `base` names what is not derived from another type.
    pub(super) fn spell(&self, ty: &Type, inner: &str, base: &dyn Fn(&Type) -> String) -> String {
        let grouped = || if inner.starts_with('*') { format!("({inner})") } else { inner.to_owned() };
        match ty {
            Type::Pointer(item) => self.spell(item, &format!("*{inner}"), base),
            Type::Array(item, count) => self.spell(item, &format!("{}[{count}]", grouped()), base),
            Type::Const(item) if item.is_address() => self.spell(item, format!("const {inner}").trim_end(), base),
            Type::Const(item) => format!("const {}", self.spell(item, inner, base)),
            Type::Function(signature) => {
                let parameters: Vec<_> = signature.parameters.iter().map(|it| self.spell(&it.ty, "", base)).collect();
                let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
                self.spell(&signature.result, &format!("{}({parameters}){}", grouped(), clauses(signature)), base)
            }
            _ if inner.is_empty() => base(ty),
            _ => format!("{} {inner}", base(ty)).replace("* ", "*"),
        }
    }

    /// What the runtime needs to convert a value to or from an object: `(kind, size, name, parts...)`.
    pub(super) fn describe(&mut self, ty: &Type) -> Option<Constant> {
        let number = |number: u32| Constant::Int(number.into());
        let text = |text: &str| Constant::string(text.into());
        let (kind, parts) = match ty.plain() {
            Type::Number(it) | Type::Wide(it) => match (it.flavor, it.kind) {
                (Flavor::Truth, _) => (b'?', Vec::new()),
                (Flavor::Character, _) => (b'w', Vec::new()),
                (_, Kind::Signed) => (b'i', Vec::new()),
                (_, Kind::Unsigned) => (b'u', Vec::new()),
                (_, Kind::Float) => (b'f', Vec::new()),
            },
            Type::Complex(_) => (b'c', Vec::new()),
            Type::Pointer(_) if ty.is_c_string() => (b's', Vec::new()),
            Type::Array(item, count) => (b'a', vec![self.describe(item)?, number(*count)]),
            Type::Struct(_) | Type::Tuple(_) => {
                let mut parts = Vec::new();
                for field in self.members(ty) {
                    parts.push(Constant::Tuple(vec![
                        self.describe(&field.ty)?,
                        number(field.offset),
                        text(&field.name),
                    ]));
                }
                // Were another member the one in use, its bits would be followed as a pointer.
                let strings = self.members(ty).iter().filter(|field| matches!(field.ty, Type::Pointer(_))).count();
                match ty.plain() {
                    Type::Struct(index)
                        if self.tables.structs[*index].is_union && (1..parts.len()).contains(&strings) =>
                    {
                        return None;
                    }
                    Type::Struct(index) => (if self.tables.structs[*index].is_union { b'U' } else { b'S' }, parts),
                    _ => (b't', parts),
                }
            }
            _ if ty.is_object() => (b'O', Vec::new()),
            _ => return None,
        };
        let head = [number(kind.into()), number(self.size_of(ty)), text(&self.show(ty.plain()))];
        Some(Constant::Tuple(head.into_iter().chain(parts).collect()))
    }
}

fn clauses(signature: &Signature) -> String {
    let failure = match signature.failure {
        _ if signature.result.is_object() => String::new(),
        Failure::Never => " noexcept".into(),
        Failure::Check => " except *".into(),
        Failure::Value { value, is_ambiguous } => {
            let value = match value {
                crate::cython::op::Op::Float(bits) => format!("{:?}", f64::from_bits(bits)),
                _ if signature.result.is_address() => "NULL".into(),
                crate::cython::op::Op::Int(number) => number.to_string(),
                _ => String::new(),
            };
            format!(" except{} {value}", if is_ambiguous { "?" } else { "" })
        }
    };
    failure + if signature.is_nogil { " nogil" } else { "" }
}
