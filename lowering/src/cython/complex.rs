//! C's complex numbers, which are pairs in memory.

use pyrolith_frontend::cython::typed::{Op, Rules};
use pyrolith_frontend::cython::types::{Number, Type as CType};
use pyrolith_frontend::tree::BinaryOp as Operator;
use pyrolith_ir::{BinaryOp, Condition, Operand, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::TypedBody;
use super::machine::{float, int, number_register, zero};

impl TypedBody<'_, '_, '_> {
    /// The real and the imaginary part.
    pub(super) fn split(&mut self, address: Operand, part: Number) -> [Operand; 2] {
        [0, part.size].map(|offset| {
            let place = self.offset(address, int(offset));
            self.load_from(place, &CType::Number(part))
        })
    }

    fn split_as_doubles(&mut self, address: Operand, part: Number) -> [Operand; 2] {
        self.split(address, part).map(|it| self.cast_number(it, part, Number::of("double")))
    }

    fn make_complex(&mut self, parts: [Operand; 2], part: Number) -> Operand {
        let address = self.room(2 * part.size);
        for (value, offset) in parts.into_iter().zip([0, part.size]) {
            let place = self.offset(address, int(offset));
            self.store_at(place, &CType::Number(part), value);
        }
        address
    }

    /// At least one of the two types is complex, and neither is wide.
    pub(super) fn cast_complex(&mut self, value: Operand, from: &CType, to: &CType) -> Operand {
        let [given, wanted] = [from, to].map(|ty| ty.numeric_part().expect("it is a number"));
        let [real, imaginary] =
            if let CType::Complex(_) = from { self.split(value, given) } else { [value, zero(number_register(given))] };
        let real = self.cast_number(real, given, wanted);
        if !matches!(to, CType::Complex(_)) {
            return real;
        }
        let imaginary = if let CType::Complex(_) = from {
            self.cast_number(imaginary, given, wanted)
        } else {
            zero(number_register(wanted))
        };
        self.make_complex([real, imaginary], wanted)
    }

    pub(super) fn complex_unary(&mut self, op: &Op, part: Number, value: Operand) -> Operand {
        if let Op::Absolute { .. } = op {
            let parts = self.split_as_doubles(value, part);
            let size = self.runtime(RuntimeFunction::CHypotenuse, &parts);
            return self.cast_number(size, Number::of("double"), part);
        }
        let ([real, imaginary], ty) = (self.split(value, part), number_register(part));
        let parts = [if *op == Op::Conjugate { real } else { self.negated(ty, real) }, self.negated(ty, imaginary)];
        self.make_complex(parts, part)
    }

    pub(super) fn complex_equality(&mut self, part: Number, left: Operand, right: Operand) -> Operand {
        let (left, right) = (self.split(left, part), self.split(right, part));
        let [real, imaginary] =
            [0, 1].map(|at| self.compare(Condition::Equal, number_register(part), left[at], right[at]));
        self.both(real, imaginary)
    }

    pub(super) fn complex_binary(
        &mut self,
        op: Operator,
        rules: Rules,
        part: Number,
        left: Operand,
        right: Operand,
    ) -> Operand {
        if matches!(op, Operator::Divide | Operator::Power) {
            return self.complex_by_runtime(op, rules, part, left, right);
        }
        let ([a, b], [c, d], ty) = (self.split(left, part), self.split(right, part), number_register(part));
        let parts = match op {
            Operator::Add => [(a, c), (b, d)].map(|(left, right)| self.compute(BinaryOp::Add, ty, left, right)),
            Operator::Subtract => {
                [(a, c), (b, d)].map(|(left, right)| self.compute(BinaryOp::Subtract, ty, left, right))
            }
            _ => {
                let [ac, bd, ad, bc] = [(a, c), (b, d), (a, d), (b, c)]
                    .map(|(left, right)| self.compute(BinaryOp::Multiply, ty, left, right));
                [self.compute(BinaryOp::Subtract, ty, ac, bd), self.compute(BinaryOp::Add, ty, ad, bc)]
            }
        };
        self.make_complex(parts, part)
    }

    fn complex_by_runtime(
        &mut self,
        op: Operator,
        rules: Rules,
        part: Number,
        left: Operand,
        right: Operand,
    ) -> Operand {
        let ([a, b], [c, d], double) =
            (self.split_as_doubles(left, part), self.split_as_doubles(right, part), Number::of("double"));
        if op == Operator::Divide && rules.checks_zero {
            let [real, imaginary] = [c, d].map(|it| self.is_zero(Type::F64, it));
            let is_zero = self.both(real, imaginary);
            self.raise_if(is_zero, "ZeroDivisionError", "float division");
        }
        let (result, done) = (self.room(16), self.builder.new_block());
        if op == Operator::Power && part.is_soft() {
            // A real power of a base that is not negative is real.
            let general = self.builder.new_cold_block();
            for is_complex in
                [self.is_negative(Type::F64, a), self.is_nonzero(Type::F64, b), self.is_nonzero(Type::F64, d)]
            {
                self.builder.leave_if(is_complex, true, general);
            }
            let real = self.runtime(RuntimeFunction::CPower, &[a, c]);
            self.write(Type::F64, result, 0, real);
            self.write(Type::F64, result, 8, float(0.0));
            self.jump_then(done, &[], general);
        }
        let (room, function) = (
            self.room(16),
            if op == Operator::Divide { RuntimeFunction::CComplexQuotient } else { RuntimeFunction::CComplexPower },
        );
        self.runtime(function, &[room, a, b, c, d]);
        // Through other memory, so that the result can stay in registers.
        self.store_at(result, &CType::Complex(double), room);
        self.jump_then(done, &[], done);
        self.cast(result, &CType::Complex(double), &CType::Complex(part))
    }
}
