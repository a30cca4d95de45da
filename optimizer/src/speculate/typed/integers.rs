//! Arithmetic on integers. Python's may pass 64 bits on the way to a mask or a remainder. NumPy's miss where it would warn.

use pyrolith_ir::{BinaryOp, CheckedOp, Condition, Conversion, Op, Operand, Type};
use pyrolith_runtime_api::RuntimeFunction;
use pyrolith_runtime_api::typed::{Encoding, Scalar};

use super::translator::{NO, Outcome, Translator, YES};
use super::types::{self, Types};
use super::values::{Excess, Number};

fn checked_op(operator: &str) -> Option<CheckedOp> {
    Some(match operator {
        "ADD" => CheckedOp::Add,
        "SUBTRACT" => CheckedOp::Subtract,
        "MULTIPLY" => CheckedOp::Multiply,
        _ => return None,
    })
}

fn bitwise_op(operator: &str) -> Option<BinaryOp> {
    Some(match operator {
        "AND" => BinaryOp::And,
        "OR" => BinaryOp::Or,
        "XOR" => BinaryOp::Xor,
        _ => return None,
    })
}

fn is_unsigned(number: Number) -> bool {
    number.encoding() == Encoding::Unsigned
}

fn high(value: Operand) -> Number {
    Number::new(Types::HIGH | Scalar::Int.into(), YES, value)
}

pub fn storage_register(scalar: Scalar) -> Type {
    match (scalar, types::size(scalar)) {
        (Scalar::Float32, _) => Type::F32,
        (Scalar::Float64 | Scalar::Complex128, _) => Type::F64,
        (_, 1) => Type::I8,
        (_, 2) => Type::I16,
        (_, 4) => Type::I32,
        _ => Type::I64,
    }
}

impl Translator<'_> {
    /// Gives the low bits, and whether there are more.
    fn checked(&mut self, op: CheckedOp, left: Operand, right: Operand) -> [Operand; 2] {
        let results = [Type::I64, Type::Bool].map(|ty| self.out.new_value(ty));
        self.out.emit(Op::Checked(op, Type::I64), &[left, right], &results, None);
        results.map(Operand::Value)
    }

    /// The `i64` for an integer as it is stored.
    pub fn extend(&mut self, scalar: Scalar, stored: Operand) -> Operand {
        let conversion = if types::is_signed(scalar) { Conversion::SignExtend } else { Conversion::ZeroExtend };
        self.convert(conversion, storage_register(scalar), Type::I64, stored)
    }

    /// Keeps the bits that a type has.
    pub fn wrap(&mut self, scalar: Scalar, value: Operand) -> Operand {
        let low = self.convert(Conversion::Truncate, Type::I64, storage_register(scalar), value);
        self.extend(scalar, low)
    }

    pub fn integer_binary(
        &mut self,
        operator: &str,
        left: Number,
        right: Number,
        (types, tag): (Types, Operand),
    ) -> Outcome<Number> {
        if types.is_within(Types::PYTHON) {
            let result = self.python_binary(operator, left, right)?;
            return Ok(if types.has(Scalar::Bool) {
                Number::new(types, tag, self.recode(result, Scalar::Int.into()).value)
            } else {
                result
            });
        }
        // A Python int must fit the type of the other operand.
        let encoded = if types == Scalar::Uint64.into() { types } else { Scalar::Int.into() };
        let [left, right] = [left, right].map(|number| {
            let value = self.recode(number, encoded).value;
            if number.types.has(Scalar::Int) && encoded != types {
                let fits = self.fits(value, (types, tag));
                self.guard(fits);
            }
            value
        });
        let value = match types.only() {
            _ if let Some(op) = bitwise_op(operator) => self.int(op, left, right),
            Some(only) if matches!(operator, "LSHIFT" | "RSHIFT") => self.shift_within(only, operator, left, right),
            Some(Scalar::Uint64) => self.unsigned_binary(operator, left, right)?,
            only => {
                let operands = [left, right].map(|value| Number::of(Scalar::Int, value));
                let result = self.python_binary(operator, operands[0], operands[1])?;
                let may_grow = !matches!(operator, "RSHIFT" | "REMAINDER" | "FLOOR_DIVIDE");
                let fits = if may_grow { self.fits(result.value, (types, tag)) } else { YES };
                // No product of two short integers has more than 64 bits, nor does it then pass for one that fits.
                let is_short = types.is_within(Types::SHORT) && checked_op(operator).is_some();
                let has_overflowed = result.excess.filter(|_| !is_short).map_or(NO, |excess| excess.has_overflowed);
                let is_whole = self.not(has_overflowed);
                let fits = self.both(is_whole, fits);
                self.wrap_unless(fits, only.filter(|_| checked_op(operator).is_some()), result.value)
            }
        };
        // The encoding of `int` and `uint64` together has no room for a sign.
        let signed = Number::new(encoded, tag, value);
        Ok(Number::new(types, tag, self.recode(signed, types).value))
    }

    /// An overflow wraps if NumPy has been told to ignore it, and the type is known.
    fn wrap_unless(&mut self, fits: Operand, only: Option<Scalar>, value: Operand) -> Operand {
        let Some(only) = only else {
            self.guard(fits);
            return value;
        };
        self.unless(fits, &[(Type::I64, value)], |this| {
            this.require(Condition::NotEqual, Type::I32, this.ignores_overflow, NO);
            vec![this.wrap(only, value)]
        })[0]
    }

    /// NumPy's shifts lose bits in silence.
    fn shift_within(&mut self, only: Scalar, operator: &str, value: Operand, count: Operand) -> Operand {
        self.require(Condition::Below, Type::I64, count, Operand::Int(8 * types::size(only)));
        if operator == "RSHIFT" {
            return self.int(
                if types::is_signed(only) { BinaryOp::ShiftRight } else { BinaryOp::ShiftRightUnsigned },
                value,
                count,
            );
        }
        let shifted = self.int(BinaryOp::ShiftLeft, value, count);
        self.wrap(only, shifted)
    }

    fn unsigned_binary(&mut self, operator: &str, left: Operand, right: Operand) -> Outcome<Operand> {
        let (value, fits) = match checked_op(operator) {
            Some(CheckedOp::Add) => {
                let sum = self.int(BinaryOp::Add, left, right);
                (sum, self.test(Condition::BelowOrEqual, Type::I64, left, sum))
            }
            Some(CheckedOp::Subtract) => {
                (self.int(BinaryOp::Subtract, left, right), self.test(Condition::BelowOrEqual, Type::I64, right, left))
            }
            Some(CheckedOp::Multiply) => {
                let [product, has_overflowed] = self.checked(CheckedOp::Multiply, left, right);
                let signs = self.int(BinaryOp::Or, left, right);
                let is_high = self.test(Condition::Less, Type::I64, signs, NO);
                let is_large = self.either(has_overflowed, is_high);
                (product, self.not(is_large))
            }
            None if operator == "POWER" => return Err("it takes a power of a `uint64`"),
            None => return Ok(self.divide_unsigned(operator, left, right)),
        };
        // Hashes overflow all the time.
        let ignores = self.test(Condition::NotEqual, Type::I32, self.ignores_overflow, NO);
        let is_silent = self.either(ignores, fits);
        self.guard(is_silent);
        Ok(value)
    }

    fn divide_unsigned(&mut self, operator: &str, left: Operand, right: Operand) -> Operand {
        self.require(Condition::NotEqual, Type::I64, right, NO);
        let right = if right == NO { YES } else { right };
        self.int(
            if operator == "REMAINDER" { BinaryOp::RemainderUnsigned } else { BinaryOp::DivideUnsigned },
            left,
            right,
        )
    }

    /// Whether an int is not the one that its low bits stand for as an `i64`.
    fn overflow_of(&mut self, number: Number) -> Operand {
        match number.excess {
            Some(excess) => excess.has_overflowed,
            None if is_unsigned(number) => self.test(Condition::Less, Type::I64, number.value, NO),
            None => NO,
        }
    }

    fn with_excess(
        &mut self,
        value: Operand,
        own: Operand,
        operands: [Number; 2],
        terms: Option<[Operand; 3]>,
    ) -> Number {
        let has_overflowed = operands.into_iter().fold(own, |any, operand| {
            let more = self.overflow_of(operand);
            self.either(any, more)
        });
        Number {
            excess: (has_overflowed != NO).then_some(Excess { has_overflowed, terms }),
            ..Number::of(Scalar::Int, value)
        }
    }

    fn signed(&mut self, number: Number) -> Operand {
        self.recode(number, Scalar::Int.into()).value
    }

    fn python_binary(&mut self, operator: &str, left: Number, right: Number) -> Outcome<Number> {
        if let Some(op) = checked_op(operator) {
            let [value, has_overflowed] = self.checked(op, left.value, right.value);
            let product = |number: Number| number.excess?.terms.filter(|terms| terms[2] == NO);
            let terms = match (op, left.excess, right.excess) {
                (CheckedOp::Multiply, None, None) => Some([left.value, right.value, NO]),
                (CheckedOp::Add, _, None) => product(left).map(|[first, second, _]| [first, second, right.value]),
                (CheckedOp::Add, None, _) => product(right).map(|[first, second, _]| [first, second, left.value]),
                _ => None,
            };
            return Ok(self.with_excess(value, has_overflowed, [left, right], terms));
        }
        match operator {
            "AND" => Ok(self.mask(left, right)),
            "OR" | "XOR" => {
                let value = self.int(bitwise_op(operator).expect("it is one"), left.value, right.value);
                if left.excess.or(right.excess).is_some() || !is_unsigned(left) && !is_unsigned(right) {
                    return Ok(self.with_excess(value, NO, [left, right], None));
                }
                [left, right].into_iter().for_each(|number| _ = self.recode(number, high(NO).types));
                Ok(high(value))
            }
            "LSHIFT" | "RSHIFT" => Ok(self.shift(operator, left, right)),
            "POWER" => self.power(left, right),
            _ => Ok(self.divide(operator, left, right)),
        }
    }

    /// What is not negative takes away all the bits above its own.
    fn mask(&mut self, left: Number, right: Number) -> Number {
        let (other, mask) =
            if right.excess.is_some() && left.excess.is_none() { (right, left) } else { (left, self.settle(right)) };
        let value = self.int(BinaryOp::And, other.value, mask.value);
        if other.excess.is_some() && !is_unsigned(mask) {
            self.require(Condition::GreaterOrEqual, Type::I64, mask.value, NO);
            return Number::of(Scalar::Int, value);
        }
        let is_low = |number: Number| number.value.as_int().is_some_and(|literal| literal >= 0);
        let is_high = (is_unsigned(other) || is_unsigned(mask)) && !is_low(other) && !is_low(mask);
        if is_high { high(value) } else { Number::of(Scalar::Int, value) }
    }

    fn shift(&mut self, operator: &str, number: Number, count: Number) -> Number {
        let count = self.signed(count);
        self.require(Condition::Below, Type::I64, count, Operand::Int(64));
        let count = count.as_int().map_or(count, |literal| Operand::Int(literal & 63));
        if operator == "LSHIFT" {
            let value = self.int(BinaryOp::ShiftLeft, number.value, count);
            let back = self.int(BinaryOp::ShiftRight, value, count);
            let has_overflowed = self.test(Condition::NotEqual, Type::I64, back, number.value);
            return self.with_excess(value, has_overflowed, [number, Number::of(Scalar::Int, count)], None);
        }
        let number = self.settle(number);
        let op = if is_unsigned(number) { BinaryOp::ShiftRightUnsigned } else { BinaryOp::ShiftRight };
        let value = self.int(op, number.value, count);
        if is_unsigned(number) && count.as_int().is_none_or(|count| count == 0) {
            high(value)
        } else {
            Number::of(Scalar::Int, value)
        }
    }

    fn power(&mut self, base: Number, exponent: Number) -> Outcome<Number> {
        let (base, exponent) = (self.signed(base), self.signed(exponent));
        let value = match exponent.as_int() {
            Some(..=-1) => return Err("it takes a negative power of an integer"),
            Some(count @ 1..=4) => (1..count).fold(base, |power, _| {
                let [product, has_overflowed] = self.checked(CheckedOp::Multiply, power, base);
                self.forbid(has_overflowed);
                product
            }),
            _ => {
                self.require(Condition::NotEqual, Type::I64, base, Operand::Int(i64::MIN));
                let negated = self.int(BinaryOp::Subtract, NO, base);
                let size = self.extreme(Condition::Greater, base, negated);
                let power = self.call(RuntimeFunction::PowerOfInt, &[size, exponent]);
                let (is_negative, is_odd) =
                    (self.test(Condition::Less, Type::I64, base, NO), self.has_any(exponent, 1));
                let (is_negative, negated) = (self.both(is_negative, is_odd), self.int(BinaryOp::Subtract, NO, power));
                self.select(Type::I64, is_negative, negated, power)
            }
        };
        Ok(Number::of(Scalar::Int, value))
    }

    /// By a positive divisor, rounding down.
    fn divide(&mut self, operator: &str, mut dividend: Number, divisor: Number) -> Number {
        let (wants_remainder, divisor) = (operator == "REMAINDER", self.signed(divisor));
        self.require(Condition::Greater, Type::I64, divisor, NO);
        let divisor = divisor.as_int().map_or(divisor, |literal| Operand::Int(literal.max(1)));
        if let Some(power) = divisor.as_int().filter(|literal| literal.count_ones() == 1) {
            return match wants_remainder {
                true => Number::of(Scalar::Int, self.int(BinaryOp::And, dividend.value, Operand::Int(power - 1))),
                false => {
                    self.shift("RSHIFT", dividend, Number::of(Scalar::Int, Operand::Int(power.trailing_zeros().into())))
                }
            };
        }
        let wide =
            dividend.excess.filter(|_| wants_remainder).and_then(|excess| Some((excess.has_overflowed, excess.terms?)));
        dividend = if wide.is_some() { Number { excess: None, ..dividend } } else { self.settle(dividend) };
        if is_unsigned(dividend) {
            let value = self.divide_unsigned(operator, dividend.value, divisor);
            return if wants_remainder { Number::of(Scalar::Int, value) } else { high(value) };
        }
        let divide = |this: &mut Self, is_wide: bool| match wide.filter(|_| is_wide) {
            Some((_, terms)) => {
                terms.into_iter().for_each(|term| this.require(Condition::GreaterOrEqual, Type::I64, term, NO));
                Ok(vec![this.call(RuntimeFunction::MultiplyModulo, &[terms[0], terms[1], terms[2], divisor])])
            }
            None => Ok(vec![this.divide_down(wants_remainder, dividend.value, divisor)]),
        };
        let cases = if wide.is_some() { &[true, false][..] } else { &[false] };
        let value =
            self.by_case(&[Type::I64], cases, |_, _| wide.map_or(NO, |(has_overflowed, _)| has_overflowed), divide);
        Number::of(Scalar::Int, value.expect("neither case has an obstacle")[0])
    }

    /// The complement of a negative dividend is divided in its place, which needs no sign.
    fn divide_down(&mut self, wants_remainder: bool, dividend: Operand, divisor: Operand) -> Operand {
        let sign = self.int(BinaryOp::ShiftRight, dividend, Operand::Int(63));
        let size = self.int(BinaryOp::Xor, dividend, sign);
        let quotient = self.int(BinaryOp::DivideUnsigned, size, divisor);
        let quotient = self.int(BinaryOp::Xor, quotient, sign);
        if !wants_remainder {
            return quotient;
        }
        let multiple = self.int(BinaryOp::Multiply, quotient, divisor);
        self.int(BinaryOp::Subtract, dividend, multiple)
    }

    pub fn invert(&mut self, number: Number) -> Outcome<Number> {
        let signed: Types = Scalar::ALL.iter().copied().filter(|&scalar| types::is_signed(scalar)).collect();
        let (number, ones) = match number.types.only().filter(|&only| Types::WHOLE.has(only) && !signed.has(only)) {
            Some(Scalar::Bool) => return Err("it inverts a bool"),
            Some(Scalar::Uint64) => (number, -1),
            Some(only) => (number, types::limits(only)[1]),
            None => {
                let number = self.restrict(number, signed)?;
                (self.recode(number, number.types - Types::HIGH), -1)
            }
        };
        Ok(Number::new(number.types, number.tag, self.int(BinaryOp::Xor, number.value, Operand::Int(ones))))
    }
}
