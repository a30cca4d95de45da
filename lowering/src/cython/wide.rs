//! `long double`, its complex form, and integers of 128 bits. They lie in memory, and the runtime computes with them.

use pyrolith_frontend::cython::typed::{Op, Rules};
use pyrolith_frontend::cython::types::{Number, Type as CType};
use pyrolith_frontend::tree::{BinaryOp as Operator, CompareOp, UnaryOp};
use pyrolith_ir::{BinaryOp, Operand, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::TypedBody;
use super::machine::int;

/// The runtime's letter for a type, and the type through which a value goes to have that letter.
fn kind(ty: &CType) -> (Operand, CType) {
    let (letter, through) = match *ty {
        CType::Wide(number) if number.is_float() => (b'g', ty.clone()),
        CType::Wide(number) => (if number.is_signed() { b'w' } else { b'W' }, ty.clone()),
        CType::Complex(_) if ty.is_wide() => (b'G', ty.clone()),
        CType::Complex(_) => (b'D', CType::Complex(Number::of("double"))),
        CType::Number(number) if number.is_float() => (b'd', CType::number("double")),
        CType::Number(number) if number.is_signed() => (b'l', CType::number("long")),
        _ => (b'L', CType::number("unsigned long")),
    };
    (int(letter), through)
}

impl TypedBody<'_, '_, '_> {
    pub(super) fn cast_wide(&mut self, value: Operand, from: &CType, to: &CType) -> Operand {
        let ((from_kind, given), (to_kind, wanted)) = (kind(from), kind(to));
        let mut source = self.cast(value, from, &given);
        if !given.is_aggregate() {
            let room = self.room_for(&given);
            self.store_at(room, &given, std::mem::replace(&mut source, room));
        }
        let target = self.room_for(&wanted);
        self.runtime(RuntimeFunction::CWideConvert, &[target, to_kind, source, from_kind]);
        let result = self.load_from(target, &wanted);
        self.cast(result, &wanted, to)
    }

    /// `operation` is a letter of `pyl_c_wide_apply`.
    fn apply_wide(&mut self, operation: u8, flags: u8, ty: &CType, left: Operand, right: Operand) -> Operand {
        let result = self.room_for(ty);
        self.runtime(RuntimeFunction::CWideApply, &[result, kind(ty).0, int(operation), left, right, int(flags)]);
        result
    }

    pub(super) fn wide_binary(
        &mut self,
        op: Operator,
        rules: Rules,
        ty: &CType,
        left: Operand,
        right: Operand,
    ) -> Operand {
        let operation = match op {
            Operator::Add => b'+',
            Operator::Subtract => b'-',
            Operator::Multiply => b'*',
            Operator::Divide => b'/',
            Operator::FloorDivide => b'f',
            Operator::Modulo => b'%',
            Operator::Power => b'p',
            Operator::And => b'&',
            Operator::Or => b'|',
            Operator::Xor => b'^',
            Operator::ShiftLeft => b'<',
            Operator::ShiftRight => b'>',
            Operator::MatrixMultiply => unreachable!("it does not apply to numbers"),
        };
        self.apply_wide(operation, u8::from(!rules.checks_zero) | u8::from(rules.checks_overflow) << 1, ty, left, right)
    }

    /// The real part of a complex number comes first, so the same address serves for its size.
    pub(super) fn wide_unary(&mut self, op: &Op, ty: &CType, value: Operand) -> Operand {
        let (operation, is_checked) = match *op {
            Op::Unary(UnaryOp::Minus) => (b'*', false),
            Op::Unary(_) => (b'^', false),
            Op::Absolute { is_checked } => (b'a', is_checked),
            _ => (b'j', false),
        };
        let minus_one = self.cast(int(-1), &CType::number("long"), ty);
        self.apply_wide(operation, u8::from(is_checked) << 1, ty, value, minus_one)
    }

    pub(super) fn compare_wide(&mut self, op: CompareOp, ty: &CType, left: Operand, right: Operand) -> Operand {
        // The bits stand for less, equal, greater and unordered.
        let outcomes = match op {
            CompareOp::Equal | CompareOp::Is => 0b0010,
            CompareOp::Less => 0b0001,
            CompareOp::LessOrEqual => 0b0011,
            CompareOp::Greater => 0b0100,
            CompareOp::GreaterOrEqual => 0b0110,
            _ => 0b1101,
        };
        let outcome = self.runtime(RuntimeFunction::CWideCompare, &[kind(ty).0, left, right]);
        let found = self.compute(BinaryOp::And, Type::I32, outcome, int(outcomes));
        self.is_nonzero(Type::I32, found)
    }
}
