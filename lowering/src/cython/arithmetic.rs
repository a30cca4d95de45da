//! Arithmetic on numbers that fit a register.

use pyrolith_frontend::cython::typed::{Op, Rules};
use pyrolith_frontend::cython::types::{Number, Type as CType};
use pyrolith_frontend::tree::{BinaryOp as Operator, UnaryOp as Sign};
use pyrolith_ir::{self as ir, BinaryOp, CheckedOp, Condition, Operand, Type, UnaryOp};
use pyrolith_runtime_api::RuntimeFunction;

use super::TypedBody;
use super::machine::{ZERO, float, int, number_register};

impl TypedBody<'_, '_, '_> {
    pub(super) fn negated(&mut self, ty: Type, value: Operand) -> Operand {
        if ty.is_float() {
            self.builder.compute(ir::Op::Unary(UnaryOp::Negate, ty), &[value])
        } else {
            self.compute(BinaryOp::Subtract, ty, ZERO, value)
        }
    }

    pub(super) fn unary_operation(&mut self, op: &Op, ty: &CType, value: Operand) -> Operand {
        let number = match *ty {
            _ if *op == Op::Unary(Sign::Plus) => return value,
            _ if ty.is_wide() => return self.wide_unary(op, ty, value),
            CType::Complex(part) => return self.complex_unary(op, part, value),
            _ => ty.as_number().expect("it is a number"),
        };
        let register = number_register(number);
        match *op {
            Op::Unary(Sign::Minus) => self.negated(register, value),
            Op::Unary(_) => self.compute(BinaryOp::Xor, register, value, int(-1)),
            Op::SquareRoot => self.builder.compute(ir::Op::Unary(UnaryOp::SquareRoot, register), &[value]),
            _ if number.is_float() => self.builder.compute(ir::Op::Unary(UnaryOp::Absolute, register), &[value]),
            Op::Absolute { is_checked } if number.is_signed() => {
                if is_checked {
                    let overflows = self.overflows(CheckedOp::Subtract, register, ZERO, value);
                    self.raise_if(
                        overflows,
                        "OverflowError",
                        "the absolute value of the most negative number does not fit",
                    );
                }
                let (is_negative, negated) = (self.is_negative(register, value), self.negated(register, value));
                self.select(register, is_negative, negated, value)
            }
            _ => value,
        }
    }

    pub(super) fn binary_operation(
        &mut self,
        op: Operator,
        rules: Rules,
        ty: &CType,
        left: Operand,
        right: Operand,
    ) -> Operand {
        let number = match *ty {
            _ if ty.is_wide() => return self.wide_binary(op, rules, ty, left, right),
            CType::Complex(part) => return self.complex_binary(op, rules, part, left, right),
            _ => ty.as_number().expect("it is a number"),
        };
        let op = match op {
            Operator::Add if rules.checks_overflow => return self.checked(CheckedOp::Add, number, left, right),
            Operator::Subtract if rules.checks_overflow => {
                return self.checked(CheckedOp::Subtract, number, left, right);
            }
            Operator::Multiply if rules.checks_overflow => {
                return self.checked(CheckedOp::Multiply, number, left, right);
            }
            Operator::ShiftLeft if rules.checks_overflow => return self.checked_shift(number, left, right),
            Operator::ShiftLeft | Operator::ShiftRight => {
                return self.shift(op == Operator::ShiftLeft, number, left, right);
            }
            Operator::Power => return self.power(number, left, right),
            Operator::Divide | Operator::FloorDivide | Operator::Modulo => {
                return self.division(op, rules, number, left, right);
            }
            Operator::Add => BinaryOp::Add,
            Operator::Subtract => BinaryOp::Subtract,
            Operator::Multiply => BinaryOp::Multiply,
            Operator::And => BinaryOp::And,
            Operator::Or => BinaryOp::Or,
            Operator::Xor => BinaryOp::Xor,
            Operator::MatrixMultiply => unreachable!("it does not apply to numbers"),
        };
        self.compute(op, number_register(number), left, right)
    }

    /// Of a signed operation.
    fn overflows(&mut self, op: CheckedOp, ty: Type, left: Operand, right: Operand) -> Operand {
        let results = [ty, Type::Bool].map(|ty| self.builder.new_value(ty));
        self.builder.emit(ir::Op::Checked(op, ty), &[left, right], &results, None);
        results[1].into()
    }

    fn checked(&mut self, op: CheckedOp, number: Number, left: Operand, right: Operand) -> Operand {
        let ty = number_register(number);
        let result = self.compute(op.wrapping(), ty, left, right);
        let overflows = match op {
            _ if number.is_signed() => self.overflows(op, ty, left, right),
            CheckedOp::Add => self.compare(Condition::Below, ty, result, left),
            CheckedOp::Subtract => self.compare(Condition::Below, ty, left, right),
            CheckedOp::Multiply => {
                let can_divide = self.is_nonzero(ty, left);
                let divisor = self.select(ty, can_divide, left, int(1));
                let quotient = self.compute(BinaryOp::DivideUnsigned, ty, result, divisor);
                let differs = self.compare(Condition::NotEqual, ty, quotient, right);
                self.both(can_divide, differs)
            }
        };
        self.raise_if(overflows, "OverflowError", "value too large");
        result
    }

    /// C leaves a count outside the width undefined. Here it wraps, as it does in the hardware.
    fn shift(&mut self, is_left: bool, number: Number, left: Operand, right: Operand) -> Operand {
        let op = match (is_left, number.is_signed()) {
            (true, _) => BinaryOp::ShiftLeft,
            (_, true) => BinaryOp::ShiftRight,
            _ => BinaryOp::ShiftRightUnsigned,
        };
        let (ty, mask) = (number_register(number), i64::from(8 * number.size - 1));
        let count =
            right.as_int().map_or_else(|| self.compute(BinaryOp::And, ty, right, int(mask)), |count| int(count & mask));
        self.compute(op, ty, left, count)
    }

    /// To shift a negative number counts as an overflow.
    fn checked_shift(&mut self, number: Number, left: Operand, right: Operand) -> Operand {
        let ty = number_register(number);
        let greatest = self.shift(
            false,
            number,
            int(if number.is_signed() { i64::MAX >> (64 - 8 * number.size) } else { -1 }),
            right,
        );
        let loses_bits = self.compare(Condition::Below, ty, greatest, left);
        let is_too_far = self.compare(Condition::BelowOrEqual, ty, int(8 * number.size), right);
        let overflows = self.either(is_too_far, loses_bits);
        self.raise_if(overflows, "OverflowError", "value too large");
        self.shift(true, number, left, right)
    }

    fn power(&mut self, number: Number, base: Operand, exponent: Operand) -> Operand {
        if exponent == int(2) || exponent == float(2.0) {
            return self.compute(BinaryOp::Multiply, number_register(number), base, base);
        }
        let wide = Number::of(if number.is_float() { "double" } else { "long" });
        let [base, exponent] = [base, exponent].map(|side| self.cast_number(side, number, wide));
        let result = match number_register(number) {
            Type::F32 => self.runtime(RuntimeFunction::CFloatPower, &[base, exponent]),
            Type::F64 => self.runtime(RuntimeFunction::CPower, &[base, exponent]),
            _ => self.runtime(RuntimeFunction::CIntegerPower, &[base, exponent, int(number.is_signed())]),
        };
        self.cast_number(result, wide, number)
    }

    fn through_double(&mut self, function: RuntimeFunction, ty: Type, arguments: &[Operand]) -> Operand {
        let arguments: Vec<Operand> = arguments.iter().map(|&it| self.resize(it, ty, Type::F64, true)).collect();
        let result = self.runtime(function, &arguments);
        self.resize(result, Type::F64, ty, true)
    }

    fn division(&mut self, op: Operator, rules: Rules, number: Number, left: Operand, right: Operand) -> Operand {
        let (ty, is_modulo) = (number_register(number), op == Operator::Modulo);
        let is_safe = matches!(right, Operand::Int(divisor) if divisor != 0)
            || matches!(right, Operand::Float(bits) if f64::from_bits(bits) != 0.0);
        if !is_safe && (rules.checks_zero || right == ZERO) {
            let message = match (number.is_float(), is_modulo) {
                (true, true) => "float divmod()",
                (true, false) => "float division",
                _ => "integer division or modulo by zero",
            };
            let is_zero = self.is_zero(ty, right);
            self.raise_if(is_zero, "ZeroDivisionError", message);
        }
        if rules.warns && number.is_signed() {
            self.warn_of_division(ty, left, right);
        }
        match (number.is_float(), op) {
            (true, Operator::Modulo) => self.through_double(
                if rules.floors { RuntimeFunction::CModulo } else { RuntimeFunction::CRemainder },
                ty,
                &[left, right],
            ),
            (true, _) => {
                let quotient = self.compute(BinaryOp::Divide, ty, left, right);
                if op == Operator::Divide {
                    quotient
                } else {
                    self.through_double(RuntimeFunction::CFloor, ty, &[quotient])
                }
            }
            _ if right == ZERO => ZERO,
            _ if !number.is_signed() => self.compute(
                if is_modulo { BinaryOp::RemainderUnsigned } else { BinaryOp::DivideUnsigned },
                ty,
                left,
                right,
            ),
            _ if !rules.floors => {
                self.compute(if is_modulo { BinaryOp::Remainder } else { BinaryOp::Divide }, ty, left, right)
            }
            _ => self.floored(is_modulo, number, left, right),
        }
    }

    fn warn_of_division(&mut self, ty: Type, left: Operand, right: Operand) {
        let signs = self.compute(BinaryOp::Xor, ty, left, right);
        let differ = self.is_negative(ty, signs);
        let (module, line) = (self.unit.module.name, self.span.map_or(0, |span| self.unit.range(span).line));
        self.when(differ, |this| {
            let module = this.bytes(module.as_bytes());
            this.runtime(RuntimeFunction::CWarnOfDivision, &[module, int(line)]);
        });
    }

    fn floored(&mut self, is_modulo: bool, number: Number, left: Operand, mut right: Operand) -> Operand {
        let ty = number_register(number);
        // The least number divided by -1 does not fit, and traps.
        if right.as_int().is_none_or(|divisor| divisor == -1) {
            let is_minus_one = self.compare(Condition::Equal, ty, right, int(-1));
            if is_modulo {
                right = self.select(ty, is_minus_one, int(1), right);
            } else {
                let is_least = self.compare(Condition::Equal, ty, left, int(i64::MIN >> (64 - 8 * number.size)));
                let overflows = self.both(is_minus_one, is_least);
                self.raise_if(overflows, "OverflowError", "value too large to perform division");
            }
        }
        let remainder = self.compute(BinaryOp::Remainder, ty, left, right);
        let signs = self.compute(BinaryOp::Xor, ty, remainder, right);
        let (is_inexact, differ) = (self.is_nonzero(ty, remainder), self.is_negative(ty, signs));
        let is_off = self.both(is_inexact, differ);
        let (base, correction) =
            if is_modulo { (remainder, right) } else { (self.compute(BinaryOp::Divide, ty, left, right), int(-1)) };
        let correction = self.select(ty, is_off, correction, ZERO);
        self.compute(BinaryOp::Add, ty, base, correction)
    }
}
