//! Arithmetic on complex numbers, by the formulas of CPython and of NumPy. A result that is not finite misses.

use pyrolith_ir::{BinaryOp, Condition, Op, Operand, Type, UnaryOp};
use pyrolith_runtime_api::RuntimeFunction;
use pyrolith_runtime_api::typed::{FloatOperation, Scalar};

use super::translator::{NO, Outcome, Translator};
use super::types::Types;
use super::values::{Number, real, scalar};

type Parts = [Operand; 2];

fn parts(number: Number) -> Parts {
    [number.value, number.imaginary]
}

impl Translator<'_> {
    fn on_doubles(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        self.out.compute(Op::Binary(op, Type::F64), &[left, right])
    }

    fn negated(&mut self, value: Operand) -> Operand {
        self.out.compute(Op::Unary(UnaryOp::Negate, Type::F64), &[value])
    }

    /// `a * b`, plus or minus `c * d`.
    fn products(&mut self, op: BinaryOp, [a, b]: Parts, [c, d]: Parts) -> Operand {
        let (first, second) = (self.on_doubles(BinaryOp::Multiply, a, b), self.on_doubles(BinaryOp::Multiply, c, d));
        self.on_doubles(op, first, second)
    }

    fn complex_product(&mut self, [a, b]: Parts, [c, d]: Parts) -> Parts {
        [self.products(BinaryOp::Subtract, [a, c], [b, d]), self.products(BinaryOp::Add, [a, d], [b, c])]
    }

    fn choose_parts(&mut self, holds: Operand, if_true: Parts, if_false: Parts) -> Parts {
        [0, 1].map(|part| self.select(Type::F64, holds, if_true[part], if_false[part]))
    }

    /// Smith's method. NumPy multiplies by the reciprocal where CPython divides.
    fn complex_quotient(&mut self, [a, b]: Parts, [c, d]: Parts, is_numpy: bool) -> Parts {
        let sizes = [c, d].map(|part| self.out.compute(Op::Unary(UnaryOp::Absolute, Type::F64), &[part]));
        let is_flat = self.test(Condition::GreaterOrEqual, Type::F64, sizes[0], sizes[1]);
        let ([large, small], one) = (self.choose_parts(is_flat, [c, d], [d, c]), real(1.0));
        let ratio = self.on_doubles(BinaryOp::Divide, small, large);
        let divisor = self.products(BinaryOp::Add, [large, one], [small, ratio]);
        let is_finite = self.is_finite(Type::F64, divisor);
        self.guard(is_finite);
        let [first, second] = self.choose_parts(is_flat, [one, ratio], [ratio, one]);
        let dividend = [
            self.products(BinaryOp::Add, [a, first], [b, second]),
            self.products(BinaryOp::Subtract, [b, first], [a, second]),
        ];
        match is_numpy {
            true => {
                let scale = self.on_doubles(BinaryOp::Divide, one, divisor);
                dividend.map(|part| self.on_doubles(BinaryOp::Multiply, part, scale))
            }
            false => dividend.map(|part| self.on_doubles(BinaryOp::Divide, part, divisor)),
        }
    }

    /// Runs `emit` for the real types or for the complex ones, as a tag says.
    pub fn real_or_complex(
        &mut self,
        (types, tag): (Types, Operand),
        mut emit: impl FnMut(&mut Self, Types) -> Outcome<Number>,
    ) -> Outcome<Number> {
        let mut all = Types::NONE;
        let each = |this: &mut Self, kind| {
            let number = emit(this, kind)?;
            all = all | number.types;
            let number = this.recode(number, number.types | Types::COMPLEXES);
            Ok(vec![number.tag, number.value, number.imaginary])
        };
        let is_kind = |this: &mut Self, kind| this.is_among((types, tag), kind);
        let words =
            self.by_case(&[Type::I64, Type::F64, Type::F64], &[Types::COMPLEXES, Types::REAL], is_kind, each)?;
        let widened = Number { imaginary: words[2], ..Number::new(all | Types::COMPLEXES, words[0], words[1]) };
        Ok(Number { is_computed: false, ..self.recode(widened, all - Types::HIGH) })
    }

    pub fn real_or_complex_binary(
        &mut self,
        operator: &str,
        sides: [Number; 2],
        result: (Types, Operand),
    ) -> Outcome<Number> {
        self.real_or_complex(result, |this, kind| {
            if kind == Types::COMPLEXES {
                return this.complex_binary(operator, sides[0], sides[1], (result.0 & kind, result.1));
            }
            let [left, right] = sides.map(|number| this.restrict(number, kind));
            this.binary(operator, left?, right?)
        })
    }

    pub fn complex_binary(
        &mut self,
        operator: &str,
        left: Number,
        right: Number,
        (types, tag): (Types, Operand),
    ) -> Outcome<Number> {
        let is_square = right.types == Scalar::Int.into() && right.value == Operand::Int(2);
        self.call_once(true, RuntimeFunction::GuardUnfused, &[]);
        // From 3.14, Python no longer makes a real operand complex, which shows in the signs of zeros.
        let is_recent = self.test(Condition::NotEqual, Type::I64, Operand::Named("PYL_SINCE_314".into()), NO);
        let is_python = self.is_among((types, tag), Scalar::Complex.into());
        let keeps_reals = self.both(is_recent, is_python);
        let [is_left_real, is_right_real] = [left, right].map(|number| {
            let is_real = self.is_among((number.types, number.tag), Types::REAL);
            self.both(keeps_reals, is_real)
        });
        let ([a, b], [c, d]) =
            (parts(self.recode(left, left.types | types)), parts(self.recode(right, right.types | types)));
        let (whole, if_left_real, if_right_real) = match operator {
            "ADD" | "SUBTRACT" => {
                let op = if operator == "ADD" { BinaryOp::Add } else { BinaryOp::Subtract };
                let (first, alone) = (self.on_doubles(op, a, c), if operator == "ADD" { d } else { self.negated(d) });
                ([first, self.on_doubles(op, b, d)], [first, alone], [first, b])
            }
            "MULTIPLY" => {
                let [first, by_left, by_right] =
                    [[a, c], [a, d], [b, c]].map(|[x, y]| self.on_doubles(BinaryOp::Multiply, x, y));
                (self.complex_product([a, b], [c, d]), [first, by_left], [first, by_right])
            }
            "TRUE_DIVIDE" if let Some(only) = types.only() => {
                self.forbid(is_left_real);
                let whole = self.complex_quotient([a, b], [c, d], only == Scalar::Complex128);
                (whole, whole, [a, b].map(|part| self.on_doubles(BinaryOp::Divide, part, c)))
            }
            "POWER" if is_square && types == Scalar::Complex.into() => {
                let square = self.complex_product([a, b], [a, b]);
                let whole = self.complex_product([real(1.0), real(0.0)], square);
                (whole, whole, whole)
            }
            _ => return Err("it takes a power or a quotient of complex numbers"),
        };
        let result = self.choose_parts(is_left_real, if_left_real, whole);
        let [value, imaginary] = self.choose_parts(is_right_real, if_right_real, result);
        let sum = self.on_doubles(BinaryOp::Add, value, imaginary);
        let is_finite = self.is_finite(Type::F64, sum);
        self.guard(is_finite);
        Ok(Number { imaginary, ..Number::new(types, tag, value) })
    }

    pub fn complex_negative(&mut self, number: Number) -> Outcome<Number> {
        let number = self.restrict(number, Types::COMPLEXES)?;
        let [value, imaginary] = parts(number).map(|part| self.negated(part));
        Ok(Number { value, imaginary, is_shared: false, ..number })
    }

    pub fn conjugate(&mut self, number: Number) -> Outcome<Number> {
        let number = self.restrict(number, Types::COMPLEXES)?;
        Ok(Number { imaginary: self.negated(number.imaginary), is_shared: false, ..number })
    }

    /// A float of the type that the parts of a complex number have.
    pub fn complex_part(&mut self, number: Number, value: Operand) -> Number {
        let is_python = self.is_among((number.types, number.tag), Scalar::Complex.into());
        let tag = self.select(Type::I64, is_python, scalar(Scalar::Float), scalar(Scalar::Float64));
        let part = |whole| if whole == Scalar::Complex { Scalar::Float } else { Scalar::Float64 };
        Number::new(number.types.iter().map(part).collect(), tag, value)
    }

    pub fn complex_absolute(&mut self, number: Number) -> Outcome<Number> {
        let number = self.restrict(number, Types::COMPLEXES)?;
        let size = self.float_operation(FloatOperation::Hypot, Type::F64, parts(number));
        Ok(self.complex_part(number, size))
    }
}
