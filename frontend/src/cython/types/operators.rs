//! The types of operations on C numbers.
//!
//! There are two levels. Cython gives an expression a type, and writes C that may compute in another. With an `int i`,
//! `i * 2` is a `long` to Cython, but C multiplies two `int`s, and wraps at 32 bits. The next operator sees both types.
//! Only a variable, a temporary or a cast makes the value one of Cython's type.

use super::promotion::{meeting_type, promoted, usual_conversion, widest};
use super::{Flavor, Number, Type, literals};
use crate::tree::{BinaryOp, Constant};

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub ty: Number,
    /// The type that it has in C.
    pub c: Number,
    /// Its value, if Cython works that out.
    pub constant: Option<f64>,
    pub is_integer_literal: bool,
}

/// The directives that bear on arithmetic.
#[derive(Clone, Copy, Debug, Default)]
pub struct Directives {
    pub cdivision: bool,
    pub overflowcheck: bool,
    pub cpow: bool,
    /// At language level 2, `/` of integers floors.
    pub has_classic_division: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub ty: Number,
    /// The type in which it is worked out.
    pub operands: Number,
    /// The type that its result has in C.
    pub c: Number,
    /// The operands go through temporaries, each of its own Cython type.
    pub stores_operands: bool,
}

impl Operand {
    /// Of a value of that type, which may be a plain literal.
    pub fn of(ty: Number, literal: Option<&Constant>) -> Self {
        let (c, constant) = match literal {
            Some(Constant::Int(number)) if let Ok(number) = i128::try_from(number) => {
                (literals::c_type(number, Default::default()), Some(number as f64))
            }
            Some(&Constant::Float(number)) => (ty, Some(number)),
            Some(&Constant::Bool(truth)) => (ty, Some(truth.into())),
            _ => (ty, None),
        };
        Self { ty, c, constant, is_integer_literal: matches!(literal, Some(Constant::Int(_))) }
    }

    /// As it is after it has been in a temporary. A literal is never put in one.
    pub fn stored(self) -> Self {
        if self.is_integer_literal { self } else { Self { c: self.ty, ..self } }
    }

    /// An integer literal in an operation on floats is written as a `double`, even beside a `float`.
    pub fn c_within(self, operation: Number) -> Number {
        if self.is_integer_literal && operation.is_float() { Number::of("double") } else { self.c }
    }
}

impl Operation {
    fn within(ty: Number, c: Number) -> Self {
        Self { ty, operands: c, c, stores_operands: false }
    }
}

/// Cython's type for arithmetic on the two.
fn arithmetic_type(left: Number, right: Number) -> Number {
    widest(widest(left, right), Number::of("int"))
}

/// `+`, `-` or `~`.
pub fn unary(operand: Operand) -> Operation {
    let is_character = operand.ty.flavor == Flavor::Character;
    let (ty, c) = if is_character { (Number::of("int"), Number::of("int")) } else { (operand.ty, operand.c) };
    Operation::within(arithmetic_type(ty, ty), promoted(c))
}

/// The type in which C compares the two.
pub fn comparison(left: Operand, right: Operand) -> Number {
    let ty = widest(left.ty, right.ty);
    usual_conversion(left.c_within(ty), right.c_within(ty))
}

/// `None` if the operator does not apply.
pub fn binary(op: BinaryOp, left: Operand, right: Operand, directives: Directives) -> Option<Operation> {
    let (widest, ty) = (widest(left.ty, right.ty), arithmetic_type(left.ty, right.ty));
    let usual = usual_conversion(left.c_within(ty), right.c_within(ty));
    Some(match op {
        BinaryOp::MatrixMultiply => return None,
        BinaryOp::And | BinaryOp::Or | BinaryOp::Xor | BinaryOp::ShiftLeft | BinaryOp::ShiftRight if ty.is_float() => {
            return None;
        }
        BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => {
            Operation::within(if widest.flavor == Flavor::Truth { widest } else { ty }, usual)
        }
        BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::ShiftLeft
            if directives.overflowcheck && !ty.is_float() =>
        {
            Operation::within(ty, ty)
        }
        BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => Operation::within(ty, usual),
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => Operation::within(ty, promoted(left.c)),
        BinaryOp::Divide | BinaryOp::FloorDivide | BinaryOp::Modulo => division(op, left, right, directives),
        BinaryOp::Power => {
            let ty = power(left, right, directives.cpow).ty;
            Operation::within(ty, ty)
        }
    })
}

fn division(op: BinaryOp, left: Operand, right: Operand, directives: Directives) -> Operation {
    let is_true = op == BinaryOp::Divide && !directives.has_classic_division;
    let ty = match arithmetic_type(left.ty, right.ty) {
        whole if !whole.is_float() && is_true && !directives.cdivision => Number::of("double"),
        other => other,
    };
    // The test for zero reads the divisor twice.
    let stores_operands = !directives.cdivision && right.constant.is_none_or(|it| it == 0.0);
    let [left, right] = [left, right].map(|side| {
        let side = if stores_operands { side.stored() } else { side };
        if is_true && side.ty != ty && !side.is_integer_literal { ty } else { side.c_within(ty) }
    });
    let is_call = if ty.is_float() { op == BinaryOp::Modulo } else { floors(ty, directives) };
    let operands = if is_call { ty } else { usual_conversion(left, right) };
    let c = if ty.is_float() && op == BinaryOp::FloorDivide { Number::of("double") } else { operands };
    Operation { ty, operands, c, stores_operands }
}

/// The type of both operands and of the result, where one side is complex or has 16 bytes.
pub fn wide_or_complex(op: BinaryOp, left: &Type, right: &Type, directives: Directives) -> Option<Type> {
    let ty = meeting_type(left, right)?;
    let (part, is_complex) = (ty.numeric_part()?, matches!(ty, Type::Complex(_)));
    match op {
        BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => Some(ty),
        BinaryOp::Divide if is_complex && !part.is_float() && !directives.has_classic_division => {
            Some(Type::Complex(Number::of("double")))
        }
        BinaryOp::Divide if is_complex => Some(ty),
        BinaryOp::Power if is_complex => part.is_float().then_some(ty),
        BinaryOp::FloorDivide | BinaryOp::Modulo if part.is_soft() => Some(Type::number("double")),
        _ if is_complex || op == BinaryOp::MatrixMultiply => None,
        BinaryOp::Divide if !directives.cdivision && !directives.has_classic_division => {
            Some(Type::number("long double"))
        }
        BinaryOp::Divide | BinaryOp::FloorDivide | BinaryOp::Modulo | BinaryOp::Power => Some(ty),
        _ => (!part.is_float()).then_some(ty),
    }
}

/// Whether `//` and `%` of that Cython type round as Python's do, and not toward zero.
pub fn floors(ty: Number, directives: Directives) -> bool {
    !directives.cdivision && !ty.is_unsigned()
}

#[derive(Clone, Copy, Debug)]
pub struct Power {
    /// Both operands are converted to it.
    pub ty: Number,
    /// A negative base would make the result complex.
    pub may_be_complex: bool,
}

pub fn power(base: Operand, exponent: Operand, is_cpow: bool) -> Power {
    let ty = arithmetic_type(base.ty, exponent.ty);
    let is_whole = !exponent.ty.is_float() || exponent.constant.is_some_and(|it| it.fract() == 0.0);
    let may_be_complex = !is_cpow && !is_whole && !base.constant.map_or(base.ty.is_unsigned(), |it| it >= 0.0);
    let may_be_fraction = match exponent.constant {
        Some(constant) => constant < 0.0 && !(is_cpow && ty.is_float()),
        None => exponent.ty.is_signed() && !is_cpow,
    };
    Power { ty: if may_be_complex || may_be_fraction { widest(ty, Number::of("double")) } else { ty }, may_be_complex }
}

/// Whether a power that goes straight into a C number follows `cpow`, where that directive is not set.
pub fn implies_cpow(base: Operand, exponent: Operand, target: Number) -> bool {
    let are_integers = [base.ty, exponent.ty, target].iter().all(|it| !it.is_float());
    are_integers || power(base, exponent, false).may_be_complex
}

/// What `abs` gives, if it is C's. With the GIL, that of most integer types is Python's.
pub fn absolute(ty: &Type, has_gil: bool) -> Option<Type> {
    match *ty {
        Type::Number(number) if !has_gil && !ty.is_character() => Some(Type::Number(promoted(number))),
        Type::Number(number) => {
            let name = number.base.strip_prefix("unsigned ").unwrap_or(&number.base);
            let is_known = matches!(name, "int" | "long" | "long long" | "float" | "double");
            (is_known && number.flavor == Flavor::Plain && !number.says_signed).then(|| ty.clone())
        }
        Type::Wide(_) => Some(ty.clone()),
        Type::Complex(part) if part.is_float() => Some(Type::of_number(Number { name: part.base, ..part })),
        _ => None,
    }
}
