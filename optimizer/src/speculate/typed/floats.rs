//! Arithmetic on floats.
//!
//! NumPy reports an operation that overflows, divides by zero or is invalid, and each of those gives an infinity or a NaN.
//! Those survive most later operations, so one test at the end of an expression clears all of its *suspects*.

use pyrolith_ir::{BinaryOp, Condition, Inst, Op, Operand, Type, UnaryOp};
use pyrolith_runtime_api::RuntimeFunction;
use pyrolith_runtime_api::typed::{FloatOperation, Scalar};

use super::translator::{NO, Outcome, Translator, YES};
use super::types::{self, Types};
use super::values::real;

/// An operation that NumPy may have to report.
#[derive(Clone, Copy)]
pub struct Suspect {
    ty: Type,
    divides: bool,
    /// The operands and the result.
    values: [Operand; 3],
    /// A value that is finite only if the result is, unless a later suspect serves as that.
    witness: Option<Operand>,
}

impl Translator<'_> {
    /// LLVM would move a comparison with infinity to the integer unit, where it takes twice the instructions.
    pub fn is_finite(&mut self, ty: Type, value: Operand) -> Operand {
        let difference = self.out.compute(Op::Binary(BinaryOp::Subtract, ty), &[value, value]);
        self.test(Condition::Equal, ty, difference, difference)
    }

    /// The floats that are no NaN if a condition holds, which has just been computed.
    pub fn ordered_by(&self, holds: Operand) -> Vec<Operand> {
        let last = self.out.function.blocks[self.out.block].insts.last();
        let orders = |inst: &&Inst| {
            matches!(inst.op, Op::Compare(condition, ty) if ty.is_float() && condition != Condition::NotEqual)
                && Operand::from(inst.results[0]) == holds
        };
        last.filter(orders).map_or(Vec::new(), |inst| inst.operands.to_vec())
    }

    pub fn pass_suspicion(&mut self, from: Operand, to: Operand) {
        self.state.suspects.iter_mut().filter(|it| it.witness == Some(from)).for_each(|it| it.witness = Some(to));
    }

    fn suspect(&mut self, ty: Type, divides: bool, values: [Operand; 3]) {
        // A finite number divided by an infinity is finite.
        let heirs = &values[..if divides { 1 } else { 2 }];
        for earlier in &mut self.state.suspects {
            earlier.witness = earlier.witness.filter(|witness| !heirs.contains(witness));
        }
        self.state.suspects.push(Suspect { ty, divides, values, witness: Some(values[2]) });
    }

    /// Misses if NumPy would have reported any of them.
    pub fn clear_suspects(&mut self) {
        let suspects = std::mem::take(&mut self.state.suspects);
        if suspects.is_empty() {
            return;
        }
        let (cleared, inquiry) = (self.meeting(&[]), self.out.new_cold_block());
        for witness in suspects.iter().filter_map(|suspect| suspect.witness) {
            let is_finite =
                self.is_finite(self.out.function.values[witness.as_value().expect("it was computed")], witness);
            self.out.leave_if(is_finite, false, inquiry);
        }
        self.arrive(&cleared, &[]);
        self.out.block = inquiry;
        for Suspect { ty, divides, values, .. } in suspects {
            let size = Operand::Int(ty.size().into());
            let bits = values.map(|value| self.bits(ty, value));
            self.call(RuntimeFunction::GuardUnreported, &[&[size, Operand::Int(divides.into())], &bits[..]].concat());
        }
        self.arrive(&cleared, &[]);
        self.meet(cleared);
    }

    /// `kind` has the types that the result may have.
    pub fn float_binary(&mut self, operator: &str, [left, right]: [Operand; 2], kind: Types) -> Outcome<Operand> {
        let ty = types::register(kind.encoding());
        let op = match operator {
            "ADD" => BinaryOp::Add,
            "SUBTRACT" => BinaryOp::Subtract,
            "MULTIPLY" => BinaryOp::Multiply,
            "TRUE_DIVIDE" => BinaryOp::Divide,
            "POWER" if right == real(2.0) => return Ok(self.square(ty, left)),
            "POWER" => return Ok(self.float_operation(FloatOperation::Power, ty, [left, right])),
            "FLOOR_DIVIDE" => return Ok(self.float_operation(FloatOperation::FloorDivide, ty, [left, right])),
            "REMAINDER" => return Ok(self.float_operation(FloatOperation::Remainder, ty, [left, right])),
            _ => return Err("an operator does not take floats"),
        };
        let is_nonzero = matches!(right, Operand::Float(bits) if f64::from_bits(bits) != 0.0);
        if op == BinaryOp::Divide && kind.has(Scalar::Float) && !is_nonzero {
            self.require(Condition::NotEqual, ty, right, real(0.0));
        }
        let result = self.out.compute(Op::Binary(op, ty), &[left, right]);
        if kind.has_numpy() {
            self.suspect(ty, op == BinaryOp::Divide, [left, right, result]);
        }
        Ok(result)
    }

    pub fn numpy_square_root(&mut self, ty: Type, operand: Operand) -> Operand {
        let result = self.out.compute(Op::Unary(UnaryOp::SquareRoot, ty), &[operand]);
        self.suspect(ty, false, [operand, operand, result]);
        result
    }

    /// Misses unless the operands and the result are finite.
    pub fn float_operation(&mut self, operation: FloatOperation, ty: Type, operands: [Operand; 2]) -> Operand {
        let resize = pyrolith_ir::Conversion::ResizeFloat;
        let [left, right] = operands.map(|operand| self.convert(resize, ty, Type::F64, operand));
        let arguments = [Operand::Int(operation as i64), Operand::Int((ty == Type::F32).into()), left, right];
        let result = self.call(RuntimeFunction::FloatOperation, &arguments);
        self.convert(resize, Type::F64, ty, result)
    }

    /// `x ** 2` is C's `pow`, which now and then rounds otherwise than `x * x` does. But that of glibc and musl is never
    /// off by much more than half a unit in the last place. So the two agree unless the exact square lies near the middle
    /// between two floats, which the low bits of the square of the significand show.
    fn square(&mut self, ty: Type, base: Operand) -> Operand {
        // The error grows with the exponent. `band` is how near counts, in 256ths of a unit.
        let (digits, bias, farthest, band): (i64, i64, i64, i64) =
            if ty == Type::F32 { (23, 127, 8, 24) } else { (52, 1023, 32, 6) };
        let int = |this: &mut Self, op, left, right: i64| this.int(op, left, Operand::Int(right));
        let (product, bits) =
            (self.out.compute(Op::Binary(BinaryOp::Multiply, ty), &[base, base]), self.bits(ty, base));
        let exponent = int(self, BinaryOp::ShiftRightUnsigned, bits, digits);
        let exponent = int(self, BinaryOp::And, exponent, 2 * bias + 1);
        let is_moderate = self.is_between(exponent, [bias - farthest, bias + farthest]);
        let fraction = int(self, BinaryOp::And, bits, (1 << digits) - 1);
        let significand = int(self, BinaryOp::Or, fraction, 1 << digits);
        let low = self.int(BinaryOp::Multiply, significand, significand);
        // From the root of 2 on, the square has one more bit.
        let is_long = self.test(
            Condition::Greater,
            Type::I64,
            significand,
            Operand::Int((1_u128 << (2 * digits + 1)).isqrt() as i64),
        );
        let [long, short] = [63, 64].map(|width| int(self, BinaryOp::ShiftLeft, low, width - digits));
        let lost = self.select(Type::I64, is_long, long, short);
        let is_clear = self.is_between(lost, [i64::MIN + (band << 56), i64::MAX - (band << 56)]);
        let (agrees, is_zero) = (self.both(is_moderate, is_clear), self.test(Condition::Equal, ty, base, real(0.0)));
        let agrees = self.either(agrees, is_zero);
        self.unless(agrees, &[(ty, product)], |this| {
            let is_number = this.test(Condition::Equal, ty, base, base);
            let powers = this.by_case(
                &[ty],
                &[YES, NO],
                |_, _| is_number,
                |this, case| {
                    if case == YES {
                        return Ok(vec![this.float_operation(FloatOperation::Power, ty, [base, real(2.0)])]);
                    }
                    let size = Operand::Int(ty.size().into());
                    this.call(RuntimeFunction::GuardUnreported, &[size, NO, bits, bits, bits]);
                    Ok(vec![product])
                },
            );
            powers.expect("neither case has an obstacle")
        })[0]
    }
}
