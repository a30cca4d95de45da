//! `/`, `//` and `%` of C numbers, by the rules of C or of Python.

use pyrolith_runtime_api::RuntimeFunction;

use super::Checker;
use super::build::{Steps, float_of, int_of};
use crate::cython::op::{Arithmetic, Condition, Op, Scalar};
use crate::cython::types::Number;
use crate::cython::types::operators::{self, Directives, Operation};
use crate::tree::{BinaryOp, Expr};

impl Checker<'_, '_> {
    pub(super) fn division(
        &mut self,
        op: BinaryOp,
        operation: Operation,
        left: Expr,
        right: Expr,
        directives: Directives,
    ) -> Expr {
        let (number, is_c) = (operation.operands, !operators::floors(operation.ty, directives));
        let (mut steps, scalar) = (Steps::default(), number.register());
        if let Some((left @ 0.., right @ 1..)) = int_of(&left).zip(int_of(&right)) {
            return self.int(if op == BinaryOp::Modulo { left % right } else { left / right });
        }
        let [left, right] = [left, right].map(|side| self.hold(&mut steps, side));
        let is_safe = int_of(&right).is_some_and(|it| it != 0) || float_of(&right).is_some_and(|it| it != 0.0);
        if !is_safe && (!directives.cdivision || int_of(&right) == Some(0)) {
            let message = match (number.is_float(), op) {
                (true, BinaryOp::Modulo) => "float divmod()",
                (true, _) => "float division",
                _ => "integer division or modulo by zero",
            };
            let is_zero = self.compare(Condition::Equal, scalar, right.clone(), self.zero(scalar));
            steps.run(self.raise_if(is_zero, "ZeroDivisionError", message));
        }
        if directives.cdivision && number.is_signed() && self.directive("cdivision_warnings") {
            let signs = self.arithmetic(Arithmetic::Xor, scalar, left.clone(), right.clone());
            let place = [
                self.text(self.files.module.clone().as_bytes()),
                self.int(self.cx.source.locate(self.span.start).line),
            ];
            let warning = self.status_call(RuntimeFunction::CWarnOfDivision, place);
            steps.run(self.op(Op::When, [self.compare(Condition::Less, scalar, signs, self.int(0)), warning]));
        }
        let through_double = |this: &Self, function, arguments: Vec<Expr>| {
            let arguments: Vec<Expr> =
                arguments.into_iter().map(|it| this.resize(it, scalar, Scalar::F64, true)).collect();
            this.resize(this.runtime(function, arguments), Scalar::F64, operation.c.register(), true)
        };
        let result = match (number.is_float(), op) {
            (true, BinaryOp::Divide) => self.arithmetic(Arithmetic::Divide, scalar, left, right),
            (true, BinaryOp::FloorDivide) => through_double(
                self,
                RuntimeFunction::CFloor,
                vec![self.arithmetic(Arithmetic::Divide, scalar, left, right)],
            ),
            (true, _) => through_double(
                self,
                if is_c { RuntimeFunction::CRemainder } else { RuntimeFunction::CModulo },
                vec![left, right],
            ),
            _ if int_of(&right) == Some(0) => self.int(0),
            (_, BinaryOp::Modulo) if !number.is_signed() => {
                self.arithmetic(Arithmetic::RemainderUnsigned, scalar, left, right)
            }
            _ if !number.is_signed() => self.arithmetic(Arithmetic::DivideUnsigned, scalar, left, right),
            (_, BinaryOp::Modulo) if is_c => self.arithmetic(Arithmetic::Remainder, scalar, left, right),
            _ if is_c => self.arithmetic(Arithmetic::Divide, scalar, left, right),
            _ => self.floored(&mut steps, op == BinaryOp::Modulo, number, left, right),
        };
        self.after(steps, result)
    }

    fn floored(&mut self, steps: &mut Steps, is_modulo: bool, number: Number, left: Expr, mut right: Expr) -> Expr {
        let scalar = number.register();
        // The least number divided by -1 does not fit, and traps.
        if int_of(&right).is_none_or(|divisor| divisor == -1) {
            let is_minus_one = self.compare(Condition::Equal, scalar, right.clone(), self.int(-1));
            if is_modulo {
                right = self.hold(steps, self.op(Op::Select(scalar), [is_minus_one, self.int(1), right]));
            } else {
                let is_least = self.compare(
                    Condition::Equal,
                    scalar,
                    left.clone(),
                    self.int(i64::MIN >> (64 - 8 * number.size.min(8))),
                );
                steps.run(self.raise_if(
                    self.both(is_minus_one, is_least),
                    "OverflowError",
                    "value too large to perform division",
                ));
            }
        }
        let remainder = self.hold(steps, self.arithmetic(Arithmetic::Remainder, scalar, left.clone(), right.clone()));
        let signs = self.arithmetic(Arithmetic::Xor, scalar, remainder.clone(), right.clone());
        let differ = self.compare(Condition::Less, scalar, signs, self.int(0));
        let is_off = self.arithmetic(Arithmetic::And, Scalar::Bool, self.is_nonzero(remainder.clone(), scalar), differ);
        let (base, correction) = match is_modulo {
            true => (remainder, right),
            false => (self.arithmetic(Arithmetic::Divide, scalar, left, right), self.int(-1)),
        };
        self.arithmetic(Arithmetic::Add, scalar, base, self.op(Op::Select(scalar), [is_off, correction, self.int(0)]))
    }
}
