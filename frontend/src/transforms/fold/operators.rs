//! Python's operators on constants. Each gives `None` for what raises, warns, is too big or might not be exact.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::PythonVersion;
use crate::tree::{BinaryOp, Constant, Text, UnaryOp};

// CPython's limits on what folding may produce.
const MOST_INT_BITS: u64 = 128;
const MOST_TUPLE_ITEMS: usize = 256;
const MOST_NESTED_ITEMS: usize = 1024;
const MOST_CHARACTERS: usize = 4096;

pub fn unary(op: UnaryOp, operand: &Constant) -> Option<Constant> {
    Some(match (op, operand) {
        (UnaryOp::Not, _) => Constant::Bool(!is_true(operand)),
        (UnaryOp::Invert, Constant::Int(value)) => Constant::Int(!value),
        (UnaryOp::Invert, _) => return None,
        (UnaryOp::Plus, Constant::Float(_) | Constant::Complex { .. }) => operand.clone(),
        (UnaryOp::Plus, _) => Constant::Int(integer(operand)?),
        (UnaryOp::Minus, Constant::Float(value)) => Constant::Float(-value),
        (UnaryOp::Minus, Constant::Complex { real, imaginary }) => {
            Constant::Complex { real: -real, imaginary: -imaginary }
        }
        (UnaryOp::Minus, _) => Constant::Int(-integer(operand)?),
    })
}

pub fn binary(left: &Constant, op: BinaryOp, right: &Constant, version: PythonVersion) -> Option<Constant> {
    use Constant::{Bool, Bytes, Complex, Float, Int, Str, Tuple};
    match (left, op, right) {
        (Bool(left), BinaryOp::And, Bool(right)) => Some(Bool(left & right)),
        (Bool(left), BinaryOp::Or, Bool(right)) => Some(Bool(left | right)),
        (Bool(left), BinaryOp::Xor, Bool(right)) => Some(Bool(left ^ right)),
        (Int(_) | Bool(_), _, Int(_) | Bool(_)) => integers(integer(left)?, op, integer(right)?),
        (Int(_) | Bool(_) | Float(_), _, Int(_) | Bool(_) | Float(_)) => {
            floats(float(left)?, op, float(right)?).map(Float)
        }
        (_, BinaryOp::Add | BinaryOp::Subtract, Complex { real, imaginary }) => {
            // From 3.14 a real operand has no imaginary part, where before it had `+0.0`. Adding `-0.0` changes nothing.
            let absent = if version >= PythonVersion::V3_14 { -0.0 } else { 0.0 };
            Some(Complex { real: floats(float(left)?, op, *real)?, imaginary: floats(absent, op, *imaginary)? })
        }
        (Str { text: left, .. }, BinaryOp::Add, Str { text: right, .. }) => {
            Some(Constant::string(Text([&left.0[..], &right.0].concat())))
        }
        (Bytes(left), BinaryOp::Add, Bytes(right)) => Some(Bytes([&left[..], right].concat())),
        (Tuple(left), BinaryOp::Add, Tuple(right)) => Some(Tuple([&left[..], right].concat())),
        (Int(count), BinaryOp::Multiply, sequence) | (sequence, BinaryOp::Multiply, Int(count)) => {
            repeat(sequence, count)
        }
        _ => None,
    }
}

pub fn subscript(object: &Constant, index: &Constant) -> Option<Constant> {
    let index = integer(index)?.to_isize()?;
    let position = |length: usize| if index < 0 { length.checked_add_signed(index) } else { Some(index as usize) };
    match object {
        Constant::Tuple(items) => items.get(position(items.len())?).cloned(),
        Constant::Bytes(bytes) => Some(Constant::Int((*bytes.get(position(bytes.len())?)?).into())),
        Constant::Str { text, .. } if text.0.is_ascii() => {
            Some(Constant::string(Text(vec![*text.0.get(position(text.0.len())?)?])))
        }
        _ => None,
    }
}

fn is_true(constant: &Constant) -> bool {
    match constant {
        Constant::None => false,
        Constant::Ellipsis => true,
        Constant::Bool(value) => *value,
        Constant::Int(value) => !value.is_zero(),
        Constant::Float(value) => *value != 0.0,
        Constant::Complex { real, imaginary } => *real != 0.0 || *imaginary != 0.0,
        Constant::Str { text: Text(bytes), .. } | Constant::Bytes(bytes) => !bytes.is_empty(),
        Constant::Tuple(items) | Constant::FrozenSet(items) => !items.is_empty(),
    }
}

fn integer(constant: &Constant) -> Option<BigInt> {
    match constant {
        Constant::Bool(value) => Some(u8::from(*value).into()),
        Constant::Int(value) => Some(value.clone()),
        _ => None,
    }
}

fn float(constant: &Constant) -> Option<f64> {
    match constant {
        Constant::Float(value) => Some(*value),
        // Both round to nearest, ties to even. Python raises where this overflows.
        _ => integer(constant)?.to_f64().filter(|value| value.is_finite()),
    }
}

fn integers(left: BigInt, op: BinaryOp, right: BigInt) -> Option<Constant> {
    let is_exact_float = |value: &BigInt| value.bits() <= f64::MANTISSA_DIGITS.into();
    let has_zero = left.is_zero() || right.is_zero();
    Some(Constant::Int(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::Multiply if has_zero || left.bits() + right.bits() <= MOST_INT_BITS => left * right,
        BinaryOp::FloorDivide if !right.is_zero() => left.div_floor(&right),
        BinaryOp::Modulo if !right.is_zero() => left.mod_floor(&right),
        BinaryOp::Divide if is_exact_float(&left) && is_exact_float(&right) => {
            return floats(left.to_f64()?, op, right.to_f64()?).map(Constant::Float);
        }
        BinaryOp::Power => {
            let exponent = right.to_u32()?;
            (has_zero || left.bits() <= MOST_INT_BITS / u64::from(exponent)).then(|| left.pow(exponent))?
        }
        BinaryOp::ShiftLeft => {
            let count = right.to_u32()?;
            (has_zero || left.bits() + u64::from(count) <= MOST_INT_BITS).then(|| left << count)?
        }
        BinaryOp::ShiftRight => left >> right.to_u32()?,
        _ => return None,
    }))
}

/// Powers depend on the target's C library, and the sign of a NaN on its processor.
fn floats(left: f64, op: BinaryOp, right: f64) -> Option<f64> {
    let result = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide if right != 0.0 => left / right,
        _ => return None,
    };
    (!result.is_nan()).then_some(result)
}

fn repeat(sequence: &Constant, count: &BigInt) -> Option<Constant> {
    let count = count.to_isize().filter(|_| !count.is_negative())? as usize;
    let fits = |length: usize, limit| length.checked_mul(count).is_some_and(|total| total <= limit);
    match sequence {
        Constant::Str { text, .. } => {
            let characters = text.0.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
            fits(characters, MOST_CHARACTERS).then(|| Constant::string(Text(text.0.repeat(count))))
        }
        Constant::Bytes(bytes) => fits(bytes.len(), MOST_CHARACTERS).then(|| Constant::Bytes(bytes.repeat(count))),
        Constant::Tuple(items)
            if fits(items.len(), MOST_TUPLE_ITEMS) && fits(nested_items(sequence), MOST_NESTED_ITEMS) =>
        {
            Some(Constant::Tuple(items.iter().cycle().take(items.len() * count).cloned().collect()))
        }
        _ => None,
    }
}

fn nested_items(constant: &Constant) -> usize {
    match constant {
        Constant::Tuple(items) => items.len() + items.iter().map(nested_items).sum::<usize>(),
        _ => 0,
    }
}
