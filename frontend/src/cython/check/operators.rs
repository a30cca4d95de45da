//! Arithmetic on C numbers and pointers. Any other operands are left to Python.

use super::build::{Steps, c_node, int_of, unwrap};
use super::{Checker, Value};
use crate::cython::op::{Arithmetic, Condition, Op, Scalar};
use crate::cython::types::{Flavor, Number, Type};
use crate::transforms::fold::literal_value;
use crate::tree::{BinaryOp, Constant, Expr, ExprKind, UnaryOp};

/// A number that is not a character, whose operators are those of `str`.
fn arithmetic_type(value: &Value) -> Option<Number> {
    value.ty.as_number().filter(|number| number.flavor != Flavor::Character)
}

fn constant_float(expr: &Expr) -> Option<f64> {
    if let Some((Op::Float(bits), _)) = c_node(expr) { Some(f64::from_bits(bits)) } else { None }
}

/// Cython writes an integer literal beside a `float` as a `double`. So C keeps that precision up to the end of the
/// expression, though its type is `float`.
pub(super) fn is_unrounded(expr: &Expr) -> bool {
    matches!(c_node(expr), Some((Op::Round, _)))
}

impl Checker<'_, '_> {
    fn folded(&self, kind: ExprKind) -> Option<Value> {
        literal_value(&self.node(kind), self.cx.version).map(|constant| self.literal(constant))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Expr) -> Value {
        if op == UnaryOp::Not {
            let truth = self.truth(self.node(ExprKind::Unary { op, operand: Box::new(operand) }));
            return self.bint(truth);
        }
        let value = self.value(operand);
        let python = |expr| ExprKind::Unary { op, operand: Box::new(expr) };
        if let Some(folded) = value.literal().and_then(|_| self.folded(python(value.expr.clone()))) {
            return folded;
        }
        let number = match &value.ty {
            Type::Error => return value,
            ty if ty.is_object() => return Value::object(self.node(python(value.expr))),
            ty if ty.is_wide() => return self.wide_unary(op, value),
            &Type::Complex(part) if op != UnaryOp::Invert => {
                return self.complex_sign(value, part, [op == UnaryOp::Minus; 2]);
            }
            &Type::Number(number) if !number.is_float() || op != UnaryOp::Invert => number.common(number),
            ty => return self.error(format!("this operator does not apply to '{}'", self.show(ty))),
        };
        let (ty, scalar) = (Type::Number(number), number.register());
        if op == UnaryOp::Minus && is_unrounded(&value.expr) {
            let negated = self.op(Op::Arithmetic(Arithmetic::Negate, Scalar::F64), [unwrap(value.expr)]);
            return Value { expr: self.op(Op::Round, [negated]), ty };
        }
        let operand = self.convert(value, &ty);
        let expr = match op {
            UnaryOp::Minus if let Some(value) = constant_float(&operand) => self.float(-value),
            UnaryOp::Minus if number.is_float() => self.op(Op::Arithmetic(Arithmetic::Negate, scalar), [operand]),
            UnaryOp::Minus => self.checked_arithmetic(Arithmetic::Subtract, number, self.int(0), operand),
            UnaryOp::Invert => self.integer_arithmetic(Arithmetic::Xor, number, operand, self.int(-1)),
            _ => operand,
        };
        Value { expr, ty }
    }

    /// The type in which two numbers meet. A literal is a `long`, but as in C does not widen an `unsigned int`.
    pub(super) fn operand_type(&self, left: &Value, right: &Value) -> Option<Number> {
        let (first, second) = (left.ty.as_number()?, right.ty.as_number()?);
        let beside = |own: Number, value: &Value, other: Number| {
            let is_narrow = matches!(value.literal(), Some(Constant::Int(_)))
                && !other.is_signed()
                && other.flavor == Flavor::Plain
                && other.size == 4;
            if is_narrow { Number::of("int") } else { own }
        };
        Some(beside(first, left, second).common(beside(second, right, first)))
    }

    pub(super) fn has_classic_division(&self) -> bool {
        self.is_level_2 && !self.syntax.has_true_division
    }

    pub(super) fn binary(&mut self, left: Value, mut op: BinaryOp, right: Value, is_in_place: bool) -> Value {
        if left.is_error() || right.is_error() {
            return self.invalid();
        }
        let is_large = |side: &Value, other: &Value| {
            matches!(side.literal(), Some(Constant::Int(_))) && matches!(other.ty, Type::Wide(_))
        };
        if super::wide::meet_widely(&left.ty, &right.ty) {
            return self.wide_binary(left, op, right);
        } else if is_large(&right, &left) && !self.has_gil {
            let right = Value { expr: self.convert(right, &left.ty), ty: left.ty.clone() };
            return self.wide_binary(left, op, right);
        }
        let are_integers = left.ty.as_integer().is_some() && right.ty.as_integer().is_some();
        let are_literals = left.literal().is_some() && right.literal().is_some();
        let is_classic = self.has_classic_division();
        if op == BinaryOp::Divide && are_integers && (is_classic || self.directive("cdivision") && !are_literals) {
            op = BinaryOp::FloorDivide;
        }
        let python = |left, right| {
            let (left, right) = (Box::new(left), Box::new(right));
            if is_in_place { ExprKind::InPlace { left, op, right } } else { ExprKind::Binary { left, op, right } }
        };
        if are_literals && let Some(folded) = self.folded(python(left.expr.clone(), right.expr.clone())) {
            return folded;
        }
        let is_numeric = |value: &Value| arithmetic_type(value).is_some() || matches!(value.ty, Type::Complex(_));
        let is_text = |value: &Value| {
            value.ty.is_object() || value.ty.as_number().is_some_and(|it| it.flavor == Flavor::Character)
        };
        let is_sequence = |value: &Value| value.ty.is_c_string() || matches!(value.ty, Type::Tuple(_));
        let is_concatenation = op == BinaryOp::Add && is_sequence(&left) && is_sequence(&right)
            || op == BinaryOp::Modulo && left.ty.is_c_string();
        let is_offset = matches!(op, BinaryOp::Add | BinaryOp::Subtract)
            && left.ty.item().is_some()
            && (!left.ty.is_c_string() || is_in_place);
        let is_repetition = op == BinaryOp::Multiply && (is_sequence(&left) || is_sequence(&right));
        if is_numeric(&left)
            && is_numeric(&right)
            && (!are_literals || !self.has_gil || op == BinaryOp::Modulo && matches!(left.ty, Type::Complex(_)))
            && op != BinaryOp::MatrixMultiply
        {
            return match self.operand_type(&left, &right) {
                Some(number) => self.number_binary(left, op, right, number),
                None => self.complex_binary(left, op, right),
            };
        }
        if !is_offset && (is_text(&left) || is_text(&right) || is_concatenation || is_repetition || are_literals) {
            let is_string = op == BinaryOp::Add
                && left.ty == right.ty
                && (left.ty.is_builtin("str") || left.ty.is_builtin("bytes"));
            let ty = if is_string { left.ty.clone() } else { Type::Object };
            let (left, right) = (self.to_object(left), self.to_object(right));
            let expr = self.node(python(left, right));
            // What an unchecked cast calls a string may be anything.
            return Value { expr: if self.has_gil { self.tested(expr, &ty, true) } else { expr }, ty };
        }
        self.pointer_binary(left, op, right)
    }

    pub(super) fn invalid_operands(&mut self, left: &Type, right: &Type) -> Value {
        self.error(format!("this operator does not apply to '{}' and '{}'", self.show(left), self.show(right)))
    }

    fn pointer_binary(&mut self, left: Value, op: BinaryOp, right: Value) -> Value {
        let is_index = |value: &Value| value.ty.as_integer().is_some() || value.ty.is_object();
        match (left.ty.item().cloned(), op, right.ty.item().cloned()) {
            (Some(item), BinaryOp::Add | BinaryOp::Subtract, None) if is_index(&right) => {
                let (size, index) = (i64::from(self.size_of(&item)), self.index_of(right));
                let size = self.int(if op == BinaryOp::Add { size } else { -size });
                Value { expr: self.element(left.expr, index, size), ty: item.pointer() }
            }
            (None, BinaryOp::Add, Some(_)) if is_index(&left) => {
                let mut steps = Steps::default();
                let index = self.hold_value(&mut steps, left);
                let sum = self.pointer_binary(right, op, index);
                self.value_after(steps, sum)
            }
            (Some(item), BinaryOp::Subtract, Some(other)) if item.plain().is_same(other.plain()) => {
                let size = self.size_of(&item).max(1);
                let [left, right] =
                    [left, right].map(|side| self.resize(side.expr, Scalar::Pointer, Scalar::I64, false));
                let distance = self.arithmetic(Arithmetic::Subtract, Scalar::I64, left, right);
                Value {
                    expr: self.arithmetic(Arithmetic::Divide, Scalar::I64, distance, self.int(size)),
                    ty: Type::number("ptrdiff_t"),
                }
            }
            _ => self.invalid_operands(&left.ty, &right.ty),
        }
    }

    fn number_binary(&mut self, left: Value, op: BinaryOp, right: Value, mut number: Number) -> Value {
        let is_bitwise = matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor);
        let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        if number.is_float() && (is_bitwise || is_shift) {
            return self.invalid_operands(&left.ty, &right.ty);
        }
        match (op, left.ty.as_number()) {
            (BinaryOp::Power, _) => return self.power(left, right, number, self.directive("cpow")),
            (BinaryOp::Divide, _) if !number.is_float() => number = Number::of("double"),
            // As in C, the count of a shift has no say in whether it fills with the sign.
            (BinaryOp::ShiftRight, Some(own)) => number = own.common(own),
            _ if is_bitwise && left.ty.is_truth() && right.ty.is_truth() => number = Number::of("bint"),
            _ => {}
        }
        let ty = Type::Number(number);
        let is_double = |side: &Value| is_unrounded(&side.expr) || matches!(side.literal(), Some(Constant::Int(_)));
        let keeps_precision = match op {
            // The test for zero keeps both operands in variables.
            BinaryOp::Divide => right.literal().is_some() || self.directive("cdivision"),
            _ => matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply),
        };
        if number.register() == Scalar::F32 && keeps_precision && (is_double(&left) || is_double(&right)) {
            let precise = self.number_binary(left, op, right, Number::of("double"));
            return Value { expr: self.op(Op::Round, [precise.expr]), ty };
        }
        let (left, right) = (self.convert(left, &ty), self.convert(right, &ty));
        let expr = match op {
            BinaryOp::Add => self.checked_arithmetic(Arithmetic::Add, number, left, right),
            BinaryOp::Subtract => self.checked_arithmetic(Arithmetic::Subtract, number, left, right),
            BinaryOp::Multiply => self.checked_arithmetic(Arithmetic::Multiply, number, left, right),
            BinaryOp::And => self.integer_arithmetic(Arithmetic::And, number, left, right),
            BinaryOp::Or => self.integer_arithmetic(Arithmetic::Or, number, left, right),
            BinaryOp::Xor => self.integer_arithmetic(Arithmetic::Xor, number, left, right),
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => self.shift(op == BinaryOp::ShiftLeft, number, left, right),
            _ => self.division(op, number, left, right, self.directive("cdivision")),
        };
        Value { expr, ty }
    }

    /// It wraps, and is folded where it can be, since the length of an array may depend on it.
    fn integer_arithmetic(&self, op: Arithmetic, number: Number, left: Expr, right: Expr) -> Expr {
        let folded = int_of(&left).zip(int_of(&right)).and_then(|(left, right)| match op {
            Arithmetic::Add => Some(left.wrapping_add(right)),
            Arithmetic::Subtract => Some(left.wrapping_sub(right)),
            Arithmetic::Multiply => Some(left.wrapping_mul(right)),
            Arithmetic::And => Some(left & right),
            Arithmetic::Or => Some(left | right),
            Arithmetic::Xor => Some(left ^ right),
            Arithmetic::ShiftLeft => left.checked_shl(right as u32),
            Arithmetic::ShiftRight => left.checked_shr(right as u32),
            _ => None,
        });
        folded.map_or_else(|| self.arithmetic(op, number.register(), left, right), |value| self.int(number.wrap(value)))
    }

    fn checked_arithmetic(&mut self, op: Arithmetic, number: Number, left: Expr, right: Expr) -> Expr {
        if number.is_float() || !self.directive("overflowcheck") {
            return self.integer_arithmetic(op, number, left, right);
        }
        let (mut steps, scalar) = (Steps::default(), number.register());
        let [left, right] = [left, right].map(|side| self.hold(&mut steps, side));
        let result = self.hold(&mut steps, self.arithmetic(op, scalar, left.clone(), right.clone()));
        let overflows = match op {
            _ if number.is_signed() => self.op(Op::Overflows(op, scalar), [left, right]),
            Arithmetic::Add => self.compare(Condition::Below, scalar, result.clone(), left),
            Arithmetic::Subtract => self.compare(Condition::Below, scalar, left, right),
            _ => {
                let quotient = self.arithmetic(Arithmetic::DivideUnsigned, scalar, result.clone(), left.clone());
                self.both(self.is_nonzero(left, scalar), self.compare(Condition::NotEqual, scalar, quotient, right))
            }
        };
        steps.run(self.raise_if(overflows, "OverflowError", "value too large"));
        self.after(steps, result)
    }

    /// C leaves a count outside the width undefined. Here it wraps, as it does in the hardware.
    fn shift(&mut self, is_left: bool, number: Number, left: Expr, right: Expr) -> Expr {
        let (mut steps, scalar, width) = (Steps::default(), number.register(), 8 * number.size);
        let back = if number.is_signed() { Arithmetic::ShiftRight } else { Arithmetic::ShiftRightUnsigned };
        if !is_left || !self.directive("overflowcheck") {
            let count = self.integer_arithmetic(Arithmetic::And, number, right, self.int(width - 1));
            return self.integer_arithmetic(if is_left { Arithmetic::ShiftLeft } else { back }, number, left, count);
        }
        let [left, right] = [left, right].map(|side| self.hold(&mut steps, side));
        let count = self.integer_arithmetic(Arithmetic::And, number, right.clone(), self.int(width - 1));
        let result = self.hold(&mut steps, self.arithmetic(Arithmetic::ShiftLeft, scalar, left.clone(), count.clone()));
        let loses_bits =
            self.compare(Condition::NotEqual, scalar, self.arithmetic(back, scalar, result.clone(), count), left);
        let overflows = self.either(self.compare(Condition::BelowOrEqual, scalar, self.int(width), right), loses_bits);
        steps.run(self.raise_if(overflows, "OverflowError", "value too large"));
        self.after(steps, result)
    }

    /// `/`, `//` or `%`, by the rules of C or else of Python.
    pub(super) fn division(&mut self, op: BinaryOp, number: Number, left: Expr, right: Expr, is_c: bool) -> Expr {
        let (mut steps, scalar) = (Steps::default(), number.register());
        if let Some((left @ 0.., right @ 1..)) = int_of(&left).zip(int_of(&right)) {
            return self.int(if op == BinaryOp::Modulo { left % right } else { left / right });
        }
        let [left, right] = [left, right].map(|side| self.hold(&mut steps, side));
        let is_safe = int_of(&right).is_some_and(|it| it != 0) || constant_float(&right).is_some_and(|it| it != 0.0);
        if !is_safe && (!is_c || int_of(&right) == Some(0)) {
            let message = match (number.is_float(), op) {
                (true, BinaryOp::Modulo) => "float divmod()",
                (true, _) => "float division",
                _ => "integer division or modulo by zero",
            };
            let is_zero = self.compare(Condition::Equal, scalar, right.clone(), self.zero(scalar));
            steps.run(self.raise_if(is_zero, "ZeroDivisionError", message));
        }
        if is_c && number.is_signed() && self.directive("cdivision_warnings") {
            let signs = self.arithmetic(Arithmetic::Xor, scalar, left.clone(), right.clone());
            let place = [
                self.text(self.files.module.clone().as_bytes()),
                self.int(self.cx.source.locate(self.span.start).line),
            ];
            let warning = self.status_call("pyl_c_warn_of_division", place);
            steps.run(self.op(Op::When, [self.compare(Condition::Less, scalar, signs, self.int(0)), warning]));
        }
        let through_double = |this: &Self, name: &str, arguments: Vec<Expr>| {
            let arguments: Vec<Expr> =
                arguments.into_iter().map(|it| this.resize(it, scalar, Scalar::F64, true)).collect();
            this.resize(this.runtime(name, arguments), Scalar::F64, scalar, true)
        };
        let result = match (number.is_float(), op) {
            (true, BinaryOp::Divide) => self.arithmetic(Arithmetic::Divide, scalar, left, right),
            (true, BinaryOp::FloorDivide) => {
                through_double(self, "pyl_c_floor", vec![self.arithmetic(Arithmetic::Divide, scalar, left, right)])
            }
            (true, _) => through_double(self, if is_c { "pyl_c_remainder" } else { "pyl_c_modulo" }, vec![left, right]),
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

    pub(super) fn power(&mut self, base: Value, exponent: Value, number: Number, is_c: bool) -> Value {
        let sign = |value: &Value| match value.literal() {
            Some(Constant::Int(it)) => Some(*it >= 0.into()),
            Some(Constant::Float(it)) => Some(*it >= 0.0),
            _ => value.ty.as_integer().is_some_and(|it| !it.is_signed() || it.flavor == Flavor::Truth).then_some(true),
        };
        let is_square = exponent.literal() == Some(&Constant::Int(2.into()));
        let is_integer = !number.is_float() && sign(&exponent).unwrap_or(is_c);
        let is_whole = exponent.ty.as_integer().is_some()
            || matches!(exponent.literal(), Some(Constant::Float(it)) if it.fract() == 0.0);
        let is_real = is_c || is_whole || sign(&base) == Some(true) || !self.has_gil;
        let number = if is_integer || number.is_float() { number } else { Number::of("double") };
        let ty = Type::Number(number);
        if is_square {
            let mut steps = Steps::default();
            let base = self.convert(base, &ty);
            let base = self.hold(&mut steps, base);
            let square = self.checked_arithmetic(Arithmetic::Multiply, number, base.clone(), base);
            return Value { expr: self.after(steps, square), ty };
        }
        let wide = Number::of(if is_integer { "long" } else { "double" });
        let arguments = [base, exponent].map(|side| self.convert(side, &Type::Number(wide)));
        let result = match (is_integer, is_real) {
            (true, _) => self.runtime("pyl_c_integer_power", arguments),
            (_, true) => self.runtime("pyl_c_power", arguments),
            _ => self.number_call("pyl_c_real_power", Scalar::F64, arguments),
        };
        Value { expr: self.cast_number(result, wide, number), ty }
    }
}
