//! The sizes and alignments of types, and the places of their members.
//!
//! What a header defines is measured when the source first needs it. [`Declarations`] only reads the outcome, so the
//! checker measures all that lowering will ask for.

use pyrolith_foreign::{Answer, CType, Size};

use super::{Declarations, Declarer, Field, Struct};
use crate::cython::types::{Flavor, Kind, Number, Signature, Type};
use crate::tree::{Constant, Name};

/// A number of a description. One that is symbolic stands there as the bytes of its C expression.
pub fn size_constant(size: Size) -> Constant {
    size.known().map_or_else(|| Constant::Bytes(size.to_string().into()), |size| Constant::Int(size.into()))
}

/// The reverse of [`size_constant`].
pub fn symbolic_size(constant: &Constant) -> Option<Size> {
    if let Constant::Bytes(text) = constant { Some(Size::symbolic(String::from_utf8_lossy(text))) } else { None }
}

impl Declarations {
    pub fn size_of(&self, ty: &Type) -> Size {
        match ty.plain() {
            Type::Number(Number { is_open: true, foreign: Some(name), .. }) => {
                Size::symbolic(format_args!("sizeof({name})"))
            }
            Type::Number(number) | Type::Wide(number) => number.size.into(),
            Type::Complex(part) => (2 * part.size).into(),
            Type::Array(item, count) => self.size_of(item) * *count,
            &Type::Struct(id) => {
                let Struct { size, is_measured, foreign, .. } = self.structs[id];
                assert!(is_measured || foreign.is_none(), "the size of '{}' was never asked for", id.name);
                size
            }
            Type::Tuple(items) => self.lay_out(items, 0).1,
            Type::Void => 1.into(),
            _ => 8.into(),
        }
    }

    pub fn alignment_of(&self, ty: &Type) -> Size {
        match ty.plain() {
            Type::Number(Number { is_open: true, foreign: Some(name), .. }) => {
                Size::symbolic(format_args!("_Alignof({name})"))
            }
            Type::Number(number) | Type::Wide(number) | Type::Complex(number) => number.size.into(),
            Type::Array(item, _) => self.alignment_of(item),
            &Type::Struct(id) if self.structs[id].alignment == 0.into() => 1.into(),
            &Type::Struct(id) => self.structs[id].alignment,
            Type::Tuple(items) => {
                items.iter().map(|item| self.alignment_of(item)).reduce(Size::max).unwrap_or(1.into())
            }
            _ => 8.into(),
        }
    }

    /// The offsets of members that follow `start` bytes, and the size of the whole.
    fn lay_out(&self, members: &[Type], start: u32) -> (Vec<Size>, Size) {
        let (mut end, mut strictest) = (Size::from(start), Size::from(1));
        let place = |member| {
            let alignment = self.alignment_of(member);
            let offset = end.aligned_to(alignment);
            (end, strictest) = (offset + self.size_of(member), strictest.max(alignment));
            offset
        };
        let offsets = members.iter().map(place).collect();
        (offsets, end.aligned_to(strictest))
    }

    /// The offsets of the optional arguments in their struct, which starts with their count, and its size.
    pub fn optional_layout(&self, signature: &Signature) -> (Vec<Size>, Size) {
        let held = |ty: &Type| match ty.as_number() {
            Some(number) => Type::Number(number.closed()),
            None if self.holds_cpp_class(ty) => Type::Null,
            None => ty.sliced(),
        };
        let types: Vec<Type> = signature.optional().iter().map(|parameter| held(&parameter.ty)).collect();
        self.lay_out(&types, 4)
    }

    /// The type and the offset of an item of an array, or of a member of any other aggregate.
    pub fn part(&self, ty: &Type, position: u32) -> (Type, Size) {
        let index = position as usize;
        match ty.plain() {
            Type::Array(item, _) => ((**item).clone(), self.size_of(item) * position),
            &Type::Struct(id) => {
                let field = &self.structs[id].fields[index];
                assert!(field.is_measured, "the place of '{}' was never asked for", field.name);
                (field.ty.clone(), field.offset)
            }
            Type::Tuple(items) => (items[index].clone(), self.lay_out(items, 0).0[index]),
            &Type::Complex(part) => (Type::of_number(part), (part.size * position).into()),
            other => unreachable!("'{other}' has no parts"),
        }
    }

    /// The members of a struct, a ctuple or a complex number.
    pub fn member_names(&self, ty: &Type) -> Vec<Name> {
        match ty.plain() {
            &Type::Struct(id) => self.structs[id].fields.iter().map(|field| field.name).collect(),
            Type::Tuple(items) => vec![Name::default(); items.len()],
            Type::Complex(_) => vec!["real".into(), "imag".into()],
            _ => Vec::new(),
        }
    }

    pub fn is_union(&self, ty: &Type) -> bool {
        matches!(ty.plain(), &Type::Struct(id) if self.structs[id].is_union)
    }

    /// Whether a value converts to and from an object by its description.
    pub fn is_describable(&self, ty: &Type) -> bool {
        match ty.plain() {
            Type::Number(_) | Type::Wide(_) | Type::Complex(_) => true,
            _ if self.is_cpp_class(ty) => false,
            Type::Pointer(_) => ty.is_c_string(),
            Type::Array(item, _) => self.is_describable(item),
            Type::Tuple(items) => items.iter().all(|item| self.is_describable(item)),
            &Type::Struct(id) => {
                let Struct { fields, is_union, .. } = &self.structs[id];
                // Were another member of a union the one in use, its bits would be followed as a pointer.
                let strings = fields.iter().filter(|field| matches!(field.ty, Type::Pointer(_))).count();
                !ty.is_mutex()
                    && fields.iter().all(|field| self.is_describable(&field.ty))
                    && !(*is_union && (1..fields.len()).contains(&strings))
            }
            other => other.is_object(),
        }
    }

    /// What the runtime needs to convert a value to or from an object: `(kind, size, name, parts...)`.
    pub fn description(&self, ty: &Type) -> Constant {
        let text = |text: &str| Constant::string(text.into());
        let (kind, parts) = match ty.plain() {
            Type::Number(it) | Type::Wide(it) => {
                let kind = match (it.flavor, it.kind) {
                    (Flavor::Truth, _) => b'?',
                    (Flavor::Character, _) => b'w',
                    (_, Kind::Signed) => b'i',
                    (_, Kind::Unsigned) => b'u',
                    (_, Kind::Float) => b'f',
                };
                (kind, Vec::new())
            }
            Type::Complex(_) => (b'c', Vec::new()),
            Type::Pointer(_) => (b's', Vec::new()),
            Type::Array(item, count) => (b'a', vec![self.description(item), size_constant(*count)]),
            record @ (Type::Struct(_) | Type::Tuple(_)) => {
                let member = |(position, name): (u32, Name)| {
                    let (ty, offset) = self.part(ty, position);
                    Constant::Tuple(vec![self.description(&ty), size_constant(offset), text(&name)])
                };
                let kind = if self.is_union(ty) {
                    b'U'
                } else if matches!(record, Type::Struct(_)) {
                    b'S'
                } else {
                    b't'
                };
                (kind, (0..).zip(self.member_names(ty)).map(member).collect())
            }
            _ => (b'O', Vec::new()),
        };
        let kind = match ty.as_integer().filter(|it| it.is_open).and_then(|it| it.foreign) {
            Some(name) => Size::symbolic(format_args!("PYL_IS_UNSIGNED({name}) ? 'u' : 'i'")),
            None => u32::from(kind).into(),
        };
        let head = [size_constant(kind), size_constant(self.size_of(ty)), text(&ty.to_string())];
        Constant::Tuple(head.into_iter().chain(parts).collect())
    }
}

impl Declarer<'_, '_> {
    pub fn size_of(&mut self, ty: &Type) -> Size {
        self.measure_size(ty);
        self.declared.size_of(ty)
    }

    fn measure_size(&mut self, ty: &Type) {
        match ty.plain() {
            Type::Array(item, _) => self.measure_size(item),
            Type::Tuple(items) => items.iter().for_each(|item| self.measure_size(item)),
            &Type::Struct(id) => match self.declared.structs[id] {
                Struct { is_measured: true, .. } => {}
                Struct { foreign: Some(spelling), .. } => {
                    let [size, alignment] = ["sizeof", "_Alignof"].map(|it| self.measure(&format!("{it}({spelling})")));
                    let declared = &mut self.declared.structs[id];
                    (declared.size, declared.alignment, declared.is_measured) = (size, alignment, true);
                }
                _ => self.report(format!("the struct '{}' is incomplete", id.name)),
            },
            Type::Pointer(_) | Type::Function(_) => {}
            // One that Cython's code has made may become an object here.
            Type::View(view) => _ = self.measure_description(&view.item),
            &Type::Number(Number { flavor: Flavor::Enum(_), foreign: Some(spelling), size, .. }) => {
                self.note_use(ty);
                if !matches!(self.shim.known_facts(&CType::named(spelling)), Answer::Refused(_)) {
                    self.shim.assume(&format!("sizeof({spelling}) == {size}"), self.span.start);
                }
            }
            _ => self.note_use(ty),
        }
    }

    /// Measures all that a description of the type tells. Gives false if it has none.
    pub fn measure_description(&mut self, ty: &Type) -> bool {
        if !self.declared.is_describable(ty) {
            return false;
        }
        self.measure_size(ty);
        if let Type::Array(item, _) = ty.plain() {
            self.measure_description(item);
        }
        for position in 0..self.declared.member_names(ty).len() as u32 {
            let member = self.member_at(ty, position);
            self.measure_description(&member);
            if !self.shim.is_portable()
                && matches!(*ty.plain(), Type::Struct(id) if self.declared.structs[id].fields[position as usize].is_indirect)
            {
                self.refuse(&format!("this use of '{ty}', which has a bit field or lacks a declared member,"));
            }
        }
        true
    }

    pub fn member(&mut self, ty: &Type, name: Name) -> Option<(u32, Field)> {
        let position = self.declared.member_names(ty).iter().position(|&own| own == name)? as u32;
        self.member_at(ty, position);
        let (ty, offset) = self.declared.part(ty, position);
        Some((position, Field::new(name, name, ty, Some(offset))))
    }

    /// The type that a member really has.
    pub fn member_at(&mut self, ty: &Type, position: u32) -> Type {
        match *ty.plain() {
            Type::Struct(id) if let Some(spelling) = self.declared.structs[id].foreign => {
                let field = self.declared.structs[id].fields[position as usize].clone();
                self.declared.structs[id].fields[position as usize] =
                    self.measured_field(spelling, self.declared.is_exact(self.declared.structs[id].module), field);
            }
            _ => self.measure_size(ty),
        }
        self.declared.part(ty, position).0
    }
}
