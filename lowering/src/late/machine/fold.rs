//! Folds operations on literals, which is how a fast path adapts to its place.

use pyrolith_ir::{BinaryOp, Conversion, Op, Operand, Type};

pub fn fold(op: Op, operands: &[Operand]) -> Option<Operand> {
    use Operand::Int;
    Some(match (op, operands) {
        (Op::Binary(op, ty), &[Int(left), Int(right)]) => Int(narrow(binary(op, left, right)?, ty)),
        (Op::Binary(BinaryOp::And, Type::Bool), &[Int(1), other] | &[other, Int(1)]) => other,
        (Op::Binary(BinaryOp::Or, Type::Bool), &[Int(1), _] | &[_, Int(1)]) => Int(1),
        (Op::Binary(BinaryOp::And | BinaryOp::Multiply, _), &[Int(0), _] | &[_, Int(0)]) => Int(0),
        (Op::Binary(BinaryOp::Add | BinaryOp::Or | BinaryOp::Xor, _), &[Int(0), other] | &[other, Int(0)]) => other,
        (Op::Offset, &[pointer, Int(0)]) => pointer,
        (Op::Compare(condition, _), &[Int(left), Int(right)]) => Int(condition.holds(left, right).into()),
        (Op::Select(_), &[Int(condition), if_true, if_false]) => {
            *[if_true, if_false].get(usize::from(condition == 0))?
        }
        (Op::Convert { conversion, from, to }, &[Int(number)]) => match conversion {
            Conversion::Truncate | Conversion::SignExtend => Int(narrow(number, to)),
            Conversion::ZeroExtend if number >= 0 => Int(number),
            Conversion::IntToFloat if from == Type::I64 && to == Type::F64 => Operand::Float((number as f64).to_bits()),
            _ => return None,
        },
        _ => return None,
    })
}

fn narrow(number: i64, ty: Type) -> i64 {
    match ty {
        Type::Bool => number & 1,
        Type::I8 => (number as i8).into(),
        Type::I16 => (number as i16).into(),
        Type::I32 => (number as i32).into(),
        _ => number,
    }
}

fn binary(op: BinaryOp, left: i64, right: i64) -> Option<i64> {
    Some(match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Subtract => left.wrapping_sub(right),
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::ShiftLeft => left.checked_shl(right.try_into().ok()?)?,
        BinaryOp::ShiftRight => left.checked_shr(right.try_into().ok()?)?,
        _ => return None,
    })
}
