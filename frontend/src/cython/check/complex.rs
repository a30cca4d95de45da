//! C's complex numbers, which are pairs in memory.

use pyrolith_runtime_api::RuntimeFunction;

use super::build::Steps;
use super::{Checker, Value};
use crate::cython::op::{Arithmetic, Condition, Op, Scalar};
use crate::cython::types::promotion::widest;
use crate::cython::types::{Number, Type};
use crate::tree::{BinaryOp, Expr};

impl Checker<'_, '_> {
    pub(super) fn make_complex(&mut self, real: Expr, imaginary: Expr, part: Number) -> Value {
        let memory = self.allocate(2 * part.size, false);
        let mut steps = Steps::default();
        let parts = [real, imaginary].map(|it| self.hold(&mut steps, it));
        for (value, offset) in parts.into_iter().zip([0, part.size]) {
            steps.run(self.store_memory(value, self.offset(self.address(memory), offset), &Type::Number(part)));
        }
        Value { expr: self.after(steps, self.address(memory)), ty: Type::Complex(part) }
    }

    /// The real and the imaginary part of any number, held.
    fn split(&mut self, steps: &mut Steps, value: Value, part: Number) -> [Expr; 2] {
        let mut parts =
            if matches!(value.ty, Type::Complex(_)) { self.parts_of(steps, value) } else { vec![value] }.into_iter();
        [(); 2].map(|()| {
            let converted = match parts.next() {
                Some(value) => self.convert(value, &Type::Number(part)),
                None => self.zero(part.register()),
            };
            self.hold(steps, converted)
        })
    }

    #[expect(clippy::wrong_self_convention, reason = "it converts its argument")]
    pub(super) fn to_complex(&mut self, value: Value, part: Number) -> Expr {
        if value.ty.is_same(&Type::Complex(part)) {
            return value.expr;
        }
        let mut steps = Steps::default();
        let [real, imaginary] = self.split(&mut steps, value, part);
        let made = self.make_complex(real, imaginary, part);
        self.after(steps, made.expr)
    }

    pub(super) fn complex_truth(&mut self, value: Value) -> Expr {
        let mut steps = Steps::default();
        let [real, imaginary] =
            self.split(&mut steps, value, Number::of("double")).map(|it| self.is_nonzero(it, Scalar::F64));
        self.after(steps, self.either(real, imaginary))
    }

    /// Negates each part for which `negates` holds.
    pub(super) fn complex_sign(&mut self, value: Value, part: Number, negates: [bool; 2]) -> Value {
        let mut steps = Steps::default();
        let parts = self.split(&mut steps, value, part);
        let [real, imaginary] = [0, 1].map(|index| match parts[index].clone() {
            it if !negates[index] => it,
            it if part.is_float() => self.op(Op::Arithmetic(Arithmetic::Negate, part.register()), [it]),
            it => self.arithmetic(Arithmetic::Subtract, part.register(), self.int(0), it),
        });
        let made = self.make_complex(real, imaginary, part);
        self.value_after(steps, made)
    }

    pub(super) fn complex_size(&mut self, value: Value, part: Number) -> Value {
        let mut steps = Steps::default();
        let parts = self.split(&mut steps, value, Number::of("double"));
        let size = self.cast_number(self.runtime(RuntimeFunction::CHypotenuse, parts), Number::of("double"), part);
        Value { expr: self.after(steps, size), ty: Type::Number(part) }
    }

    fn common_part(left: &Value, right: &Value) -> Number {
        let part = |value: &Value| {
            if let Type::Complex(part) = value.ty { part } else { value.ty.as_number().unwrap_or(Number::of("double")) }
        };
        widest(part(left), part(right))
    }

    pub(super) fn complex_equality(&mut self, left: Value, right: Value) -> Expr {
        let (mut steps, part) = (Steps::default(), Self::common_part(&left, &right));
        let ([a, b], [c, d]) = (self.split(&mut steps, left, part), self.split(&mut steps, right, part));
        let equal = |left, right| self.compare(Condition::Equal, part.register(), left, right);
        self.after(steps, self.both(equal(a, c), equal(b, d)))
    }

    pub(super) fn complex_binary(&mut self, left: Value, op: BinaryOp, right: Value) -> Value {
        let (mut steps, part) = (Steps::default(), Self::common_part(&left, &right));
        let made = match op {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => {
                let ([a, b], [c, d]) = (self.split(&mut steps, left, part), self.split(&mut steps, right, part));
                let apply =
                    |op, left: &Expr, right: &Expr| self.arithmetic(op, part.register(), left.clone(), right.clone());
                let product = |left, right| apply(Arithmetic::Multiply, left, right);
                let (real, imaginary) = match op {
                    BinaryOp::Add => (apply(Arithmetic::Add, &a, &c), apply(Arithmetic::Add, &b, &d)),
                    BinaryOp::Subtract => (apply(Arithmetic::Subtract, &a, &c), apply(Arithmetic::Subtract, &b, &d)),
                    _ => (
                        apply(Arithmetic::Subtract, &product(&a, &c), &product(&b, &d)),
                        apply(Arithmetic::Add, &product(&a, &d), &product(&b, &c)),
                    ),
                };
                self.make_complex(real, imaginary, part)
            }
            BinaryOp::Divide | BinaryOp::Power if part.is_float() => {
                let double = Number::of("double");
                let ([a, b], [c, d]) = (self.split(&mut steps, left, double), self.split(&mut steps, right, double));
                if op == BinaryOp::Divide && !self.directive("cdivision") {
                    let [real, imaginary] =
                        [&c, &d].map(|it| self.compare(Condition::Equal, Scalar::F64, it.clone(), self.float(0.0)));
                    steps.run(self.raise_if(self.both(real, imaginary), "ZeroDivisionError", "float division"));
                }
                let memory = self.allocate(16, false);
                let name = if op == BinaryOp::Divide {
                    RuntimeFunction::CComplexQuotient
                } else {
                    RuntimeFunction::CComplexPower
                };
                steps.run(self.runtime(name, [self.address(memory), a, b, c, d]));
                let result = Value { expr: self.address(memory), ty: Type::Complex(double) };
                Value { expr: self.to_complex(result, part), ty: Type::Complex(part) }
            }
            _ => return self.invalid_operands(&left.ty, &right.ty),
        };
        self.value_after(steps, made)
    }
}
