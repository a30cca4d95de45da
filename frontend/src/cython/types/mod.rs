//! The types of Cython: C's, and the Python types that a variable can be declared with.
//!
//! The submodules hold the language's rules, as plain functions over types.

use pyrolith_foreign::Size;
pub mod assignability;
pub mod builtins;
mod ids;
pub mod literals;
mod numbers;
pub mod operators;
pub mod promotion;
mod signatures;
pub mod spanning;
mod spelling;
pub mod substitution;
mod views;

use std::rc::Rc;

pub use builtins::Builtin;
pub use ids::{ClassId, EnumId, FunctionId, FusedId, StructId, Table, VariableId};
pub use numbers::{Flavor, Kind, Number};
pub use signatures::{Failure, Immediate, Parameter, Signature};
pub use views::{MOST_DIMENSIONS, Order, Selector, View};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Of what has been reported already. It converts to and from anything.
    Error,
    Void,
    Object,
    /// Exactly that type of Python's, or `None`.
    Builtin(Builtin),
    /// A `cdef class`.
    Class(ClassId),
    View(Rc<View>),
    /// An object whose items are reached through its buffer.
    Buffer(Rc<Type>, Rc<View>),
    Number(Number),
    /// A number of 16 bytes, which is handled by its address.
    Wide(Number),
    /// With the type of its parts.
    Complex(Number),
    Null,
    Pointer(Rc<Type>),
    Array(Rc<Type>, Size),
    /// A struct or a union.
    Struct(StructId),
    Tuple(Rc<[Type]>),
    Function(Rc<Signature>),
    /// Never the type of a value.
    Const(Rc<Type>),
    /// It stands only in a signature that is yet to be specialised.
    Fused(FusedId),
}

impl Type {
    pub fn number(name: &str) -> Self {
        Self::of_number(Number::of(name))
    }

    pub fn of_number(number: Number) -> Self {
        if number.size == 16 { Self::Wide(number) } else { Self::Number(number) }
    }

    pub fn is_wide(&self) -> bool {
        matches!(self.plain(), Self::Wide(_) | Self::Complex(Number { size: 16, .. }))
    }

    /// A real number itself, or the type of a complex one's parts.
    pub fn numeric_part(&self) -> Option<Number> {
        if let Self::Number(part) | Self::Wide(part) | Self::Complex(part) = *self.plain() { Some(part) } else { None }
    }

    /// With `const`, which means nothing for an object.
    pub fn constant(self) -> Self {
        if self.is_const() || self.is_object() || self == Self::Error { self } else { Self::Const(Rc::new(self)) }
    }

    pub fn pointer(self) -> Self {
        Self::Pointer(Rc::new(self))
    }

    /// With no `const`.
    pub fn plain(&self) -> &Self {
        if let Self::Const(inner) = self { inner } else { self }
    }

    pub fn is_const(&self) -> bool {
        matches!(self, Self::Const(_))
    }

    pub fn is_object(&self) -> bool {
        matches!(self.plain(), Self::Object | Self::Builtin(_) | Self::Class(_) | Self::View(_) | Self::Buffer(..))
    }

    /// Whether a value of it is handled by its address.
    pub fn is_aggregate(&self) -> bool {
        matches!(self.plain(), Self::Wide(_) | Self::Complex(_) | Self::Array(..) | Self::Struct(_) | Self::Tuple(_))
    }

    pub fn as_number(&self) -> Option<Number> {
        if let Self::Number(number) = self.plain() { Some(*number) } else { None }
    }

    pub fn as_integer(&self) -> Option<Number> {
        self.as_number().filter(|number| !number.is_float())
    }

    pub fn is_open(&self) -> bool {
        self.as_number().is_some_and(|number| number.is_open)
    }

    pub fn is_truth(&self) -> bool {
        self.as_number().is_some_and(|number| number.flavor == Flavor::Truth)
    }

    /// What a pointer or an array leads to.
    pub fn item(&self) -> Option<&Self> {
        match self.plain() {
            Self::Pointer(item) | Self::Array(item, _) => Some(item),
            _ => None,
        }
    }

    pub fn is_address(&self) -> bool {
        matches!(self.plain(), Self::Pointer(_) | Self::Array(..) | Self::Null | Self::Function(_))
    }

    pub fn is_c_string(&self) -> bool {
        self.item()
            .and_then(Self::as_integer)
            .is_some_and(|item| item.size == 1 || item.is_open && item.base.ends_with("char"))
    }

    /// Whether it is a pointer or an array that stands for a `str`.
    pub fn is_wide_string(&self) -> bool {
        self.item().and_then(Self::as_integer).is_some_and(|item| item.base == "Py_UNICODE")
    }

    pub fn is_character(&self) -> bool {
        self.as_number().is_some_and(|number| number.flavor == Flavor::Character)
    }

    /// The signature of a function, or of what a pointer leads to.
    pub fn signature(&self) -> Option<&Rc<Signature>> {
        if let Self::Function(signature) = self.item().unwrap_or(self).plain() { Some(signature) } else { None }
    }

    /// For a buffer, the type of the object.
    pub fn unbuffered(&self) -> &Self {
        if let Self::Buffer(base, _) = self { base } else { self.plain() }
    }

    /// Whether the two differ by no more than typedefs.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Error, _) | (_, Self::Error) => true,
            (Self::Number(left), Self::Number(right))
            | (Self::Wide(left), Self::Wide(right))
            | (Self::Complex(left), Self::Complex(right)) => {
                let is_measured = left.foreign.is_some() || right.foreign.is_some();
                let is_size = |it: &Number| matches!(it.base.as_str(), "ssize_t" | "Py_ssize_t");
                left.base == right.base || is_measured && left.is_like(*right) || is_size(left) && is_size(right)
            }
            (Self::Pointer(left), Self::Pointer(right)) | (Self::Const(left), Self::Const(right)) => {
                left.is_same(right)
            }
            (Self::Array(left, count), Self::Array(right, other)) => count == other && left.is_same(right),
            (Self::Tuple(left), Self::Tuple(right)) => {
                left.len() == right.len() && left.iter().zip(right.iter()).all(|(left, right)| left.is_same(right))
            }
            (Self::Function(left), Self::Function(right)) => {
                left.serves_as(right, 0) && right.serves_as(left, 0) && left.is_cpdef == right.is_cpdef
            }
            (Self::View(left), Self::View(right)) => {
                left.item.is_same(&right.item) && **left == View { item: left.item.clone(), ..**right }
            }
            (Self::Builtin(left), Self::Builtin(right)) => left.name == right.name,
            // As in Cython, the name decides. Two files may declare the same struct of a header.
            (Self::Struct(left), Self::Struct(right)) => left.name == right.name,
            _ => self == other,
        }
    }

    /// Of two types that are [the same](Self::is_same): whether their values are held alike. A header's typedef need not
    /// be what it is declared as.
    pub fn has_sizes_of(&self, other: &Self) -> bool {
        match (self.plain(), other.plain()) {
            (Self::Tuple(own), Self::Tuple(others)) => {
                own.iter().zip(others.iter()).all(|(own, it)| own.has_sizes_of(it))
            }
            (own, other) => own
                .numeric_part()
                .zip(other.numeric_part())
                .is_none_or(|(own, other)| own == other || own.is_like(other) && !own.is_open && !other.is_open),
        }
    }

    /// Calls `visit` with this type and with each that it is made of.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        match self {
            Self::Pointer(item) | Self::Array(item, _) | Self::Const(item) => item.walk(visit),
            Self::View(view) | Self::Buffer(_, view) => view.item.walk(visit),
            Self::Tuple(items) => items.iter().for_each(|item| item.walk(visit)),
            Self::Function(signature) => {
                signature.result.walk(visit);
                signature.parameters.iter().for_each(|parameter| parameter.ty.walk(visit));
            }
            _ => {}
        }
    }
}
