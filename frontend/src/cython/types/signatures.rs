//! The types of C functions, and how their arguments travel.

use super::{Flavor, Type};
use crate::tree::Name;

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Parameter>,
    /// How many of the last parameters have defaults. They travel in a struct, after their count.
    pub optional_count: usize,
    pub is_variadic: bool,
    pub failure: Failure,
    pub is_nogil: bool,
    /// A `cpdef` function takes a flag that turns off the search for a Python override.
    pub is_cpdef: bool,
    /// Its result is the pointer that stands for a reference of C++.
    pub gives_reference: bool,
    /// It may throw an exception of C++. With the handler that follows `except +`, and the module that names it.
    pub throws: Option<(Option<Name>, usize)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Name,
    pub ty: Type,
    /// The caller makes sure that the argument is not `None`.
    pub refuses_none: bool,
    /// A reference of C++, which travels as an address.
    pub is_reference: bool,
}

impl Parameter {
    pub fn new(name: Name, ty: Type) -> Self {
        Self { name, ty, refuses_none: false, is_reference: false }
    }

    pub fn passed_type(&self) -> Type {
        if self.is_reference { self.ty.clone().pointer() } else { self.ty.clone() }
    }
}

/// A number or an address that is known at compile time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Immediate {
    Int(i64),
    /// The bits of a double, so that a NaN equals itself.
    Float(u64),
}

/// How a caller learns of an exception, unless the result is an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Never,
    Check,
    /// The value may also be an ordinary result if it is ambiguous.
    Value {
        value: Immediate,
        is_ambiguous: bool,
    },
}

impl Failure {
    pub const MINUS_ONE: Self = Self::Value { value: Immediate::Int(-1), is_ambiguous: false };

    /// Spares callers a look at the thread's state, unless the result is -1 or NULL.
    pub fn with_usual_mark(self, result: &Type) -> Self {
        let value = match result.as_number() {
            _ if self != Self::Check => return self,
            Some(number) if number.is_float() => Immediate::Float((-1f64).to_bits()),
            Some(number) if !matches!(number.flavor, Flavor::Enum(_)) => Immediate::Int(number.wrap(-1)),
            _ if result.is_address() => Immediate::Int(0),
            _ => return self,
        };
        Self::Value { value, is_ambiguous: true }
    }
}

impl Signature {
    /// Of a function that needs the GIL and has only nameless, required parameters.
    pub fn plain(result: Type, parameters: impl IntoIterator<Item = Type>, failure: Failure) -> Self {
        let parameters = parameters.into_iter().map(|ty| Parameter::new(Name::default(), ty)).collect();
        Self {
            result,
            parameters,
            optional_count: 0,
            is_variadic: false,
            failure,
            is_nogil: false,
            is_cpdef: false,
            gives_reference: false,
            throws: None,
        }
    }

    /// The type that a call has.
    pub fn value_type(&self) -> Type {
        self.result.item().filter(|_| self.gives_reference).map_or(&self.result, Type::plain).clone()
    }

    pub fn required(&self) -> &[Parameter] {
        &self.parameters[..self.parameters.len() - self.optional_count]
    }

    pub fn optional(&self) -> &[Parameter] {
        &self.parameters[self.required().len()..]
    }

    /// Whether C would call it in another way than generated code does. A pointer to it then leads to an adapter.
    pub fn needs_adapter(&self) -> bool {
        let differs = |ty: &Type| ty.is_aggregate() && ty.item().is_none() || ty.is_open();
        self.is_variadic
            || self.gives_reference
            || self.throws.is_some()
            || differs(&self.result)
            || self.required().iter().any(|it| differs(&it.passed_type()))
    }

    /// Whether a memoryview is its result, or is passed outside the struct of optional arguments.
    pub fn has_views(&self) -> bool {
        self.result.is_view() || self.required().iter().any(|it| it.ty.is_view())
    }

    /// As C has it, with a [slice](Type::slice) for each memoryview.
    pub fn with_slices(&self) -> Self {
        let parameters = self.parameters.iter().map(|it| Parameter { ty: it.ty.sliced(), ..*it }).collect();
        Self { result: self.result.sliced(), parameters, ..*self }
    }

    /// Whether a call passes the flag of `cpdef`, and whether it passes optional arguments.
    pub fn hidden_parameters(&self) -> (bool, bool) {
        (self.is_cpdef, self.optional_count > 0)
    }

    /// What a call passes. An aggregate goes by its address, and is returned through an address that comes first.
    pub fn passed_types(&self) -> Vec<Type> {
        let mut types: Vec<Type> = self.result.is_aggregate().then_some(Type::Null).into_iter().collect();
        types.extend(self.required().iter().map(Parameter::passed_type));
        types.extend(self.is_cpdef.then(|| Type::number("int")));
        types.extend((self.optional_count > 0).then_some(Type::Null));
        types
    }

    /// What comes back in a register.
    pub fn returned_type(&self) -> Option<&Type> {
        Some(&self.result).filter(|ty| **ty != Type::Void && !ty.is_aggregate())
    }

    /// Whether a function with this signature can be called as one with the other. `skip` leaves out `self`.
    pub fn serves_as(&self, other: &Self, skip: usize) -> bool {
        let fails_alike = match (self.failure, other.failure) {
            (Failure::Never, Failure::Value { is_ambiguous, .. }) => is_ambiguous,
            (Failure::Value { value, is_ambiguous }, Failure::Value { value: expected, is_ambiguous: may_be }) => {
                value == expected && (may_be || !is_ambiguous)
            }
            (own, expected) => own == expected || expected == Failure::Check,
        };
        let mut pairs = self.parameters.iter().zip(&other.parameters).skip(skip);
        self.required().len() == other.required().len()
            && self.optional_count >= other.optional_count
            && pairs.all(|(own, expected)| {
                takes(own.ty.plain(), expected.ty.plain()) && own.is_reference == expected.is_reference
            })
            && (self.result.is_same(&other.result) || self.result.is_object() && other.result == Type::Object)
            && (self.is_variadic, self.gives_reference) == (other.is_variadic, other.gives_reference)
            && (self.is_nogil || !other.is_nogil)
            && (fails_alike || self.result.is_object())
    }
}

/// Whether a parameter of one type stands for one of the other. It may be `const` where the other is not.
fn takes(own: &Type, expected: &Type) -> bool {
    match (own, expected) {
        (Type::Const(own), _) => takes(own, expected.plain()),
        (Type::Pointer(own), Type::Pointer(expected)) => takes(own, expected),
        _ => own.is_same(expected),
    }
}
