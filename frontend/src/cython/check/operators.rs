//! Arithmetic on C numbers and pointers. Any other operands are left to Python.

use pyrolith_runtime_api::RuntimeFunction;

use super::build::{Steps, float_of, int_of};
use super::operands::{operand, operands};
use super::{Checker, Value};
use crate::cython::op::{Arithmetic, Condition, Op, Scalar};
use crate::cython::types::literals::Suffix;
use crate::cython::types::operators::{self, Directives, Operation, Power};
use crate::cython::types::{Flavor, Number, Type};
use crate::transforms::fold::literal_value;
use crate::tree::{BinaryOp, Constant, Expr, ExprKind, UnaryOp};

/// A number that is not a character, whose operators are those of `str`.
fn arithmetic_type(value: &Value) -> Option<Number> {
    value.ty.as_number().filter(|number| number.flavor != Flavor::Character)
}

impl Checker<'_, '_> {
    fn folded(&self, kind: ExprKind) -> Option<Value> {
        literal_value(&self.node(kind), self.cx.version).map(|constant| self.literal(constant))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, inner: Expr) -> Value {
        if op == UnaryOp::Not {
            let truth = self.truth(self.node(ExprKind::Unary { op, operand: Box::new(inner) }));
            return self.bint(truth);
        }
        let value = self.value(inner);
        let python = |expr| ExprKind::Unary { op, operand: Box::new(expr) };
        // Cython leaves `~0` to C, where it is an `int`, though `-1` is a `long`.
        let is_folded = value.literal().is_some() && (op != UnaryOp::Invert || value.ty != Type::number("long"));
        if is_folded && let Some(folded) = self.folded(python(value.expr.clone())) {
            return folded;
        }
        let given = match (&value.ty, operand(&value)) {
            (Type::Error, _) => return value,
            (ty, _) if ty.is_object() => return Value::object(self.node(python(value.expr))),
            (ty, _) if ty.is_wide() => return self.wide_unary(op, value),
            (&Type::Complex(part), _) if op != UnaryOp::Invert => {
                return self.complex_sign(value, part, [op == UnaryOp::Minus; 2]);
            }
            (_, Some(given)) if !given.ty.is_float() || op != UnaryOp::Invert => given,
            (ty, _) => return self.error(format!("this operator does not apply to '{}'", self.show(ty))),
        };
        let Operation { ty, c, .. } = operators::unary(given);
        let number = self.convert(value, &Type::Number(c));
        let expr = match op {
            UnaryOp::Minus if let Some(value) = float_of(&number) => self.float(-value),
            UnaryOp::Minus if c.is_float() => self.op(Op::Arithmetic(Arithmetic::Negate, c.register()), [number]),
            UnaryOp::Minus => self.wrapping(Arithmetic::Subtract, c, self.int(0), number),
            UnaryOp::Invert => self.wrapping(Arithmetic::Xor, c, number, self.int(-1)),
            _ => number,
        };
        match int_of(&expr).filter(|_| given.is_integer_literal && op != UnaryOp::Invert) {
            Some(bits) => {
                let suffix = Suffix { is_unsigned: c.is_unsigned(), longs: (c.size > 4).into() };
                self.typed_literal(c.exact(bits), suffix, ty)
            }
            None => self.computed(expr, c, ty),
        }
    }

    /// Checks the two sides of an operator. Each arm of an `and` or an `or` among them is converted straight to the
    /// type that `meeting` gives.
    pub(super) fn sides(
        &mut self,
        sides: [Expr; 2],
        meeting: impl Fn(&Self, &[Value; 2]) -> Option<Number>,
    ) -> [Value; 2] {
        let choices = sides.each_ref().map(|side| matches!(side.kind, ExprKind::Logical { .. }).then(|| side.clone()));
        let mut values = sides.map(|side| self.value(side));
        if choices.iter().any(Option::is_some)
            && let Some(ty) = meeting(self, &values).map(Type::Number)
        {
            for (value, choice) in values.iter_mut().zip(choices) {
                if let Some(choice) = choice.filter(|_| value.ty != ty) {
                    *value = Value { expr: self.quietly(|this| this.value_as(choice, &ty)), ty: ty.clone() };
                }
            }
        }
        values
    }

    pub(super) fn binary_expression(&mut self, left: Expr, op: BinaryOp, right: Expr) -> Value {
        let [left, right] = self.sides([left, right], |this, [left, right]| {
            arithmetic_type(left).and(arithmetic_type(right))?;
            let (left, right) = operands(left, right)?;
            Some(operators::binary(op, left, right, this.arithmetic_directives())?.ty)
        });
        self.binary(left, op, right, false)
    }

    /// An operation whose result goes straight into a value of the type `target`, which may decide what a power is.
    pub(super) fn binary_into(
        &mut self,
        left: Value,
        op: BinaryOp,
        right: Value,
        is_in_place: bool,
        target: &Type,
    ) -> Value {
        if op == BinaryOp::Power
            && self.optional_directive("cpow").is_none()
            && (left.literal().is_none() || right.literal().is_none())
            && let Some(((base, exponent), target)) = operands(&left, &right).zip(target.as_number())
            && operators::implies_cpow(base, exponent, target)
        {
            return self.number_binary(left, op, right, Directives { cpow: true, ..self.arithmetic_directives() });
        }
        self.binary(left, op, right, is_in_place)
    }

    pub(super) fn binary(&mut self, left: Value, op: BinaryOp, right: Value, is_in_place: bool) -> Value {
        if left.is_error() || right.is_error() {
            return self.invalid();
        }
        let directives = self.arithmetic_directives();
        let is_large = |side: &Value, other: &Value| {
            matches!(side.literal(), Some(Constant::Int(_))) && matches!(other.ty, Type::Wide(_))
        };
        if super::wide::meet_widely(&left.ty, &right.ty) {
            return self.wide_binary(left, op, right, directives);
        } else if is_large(&right, &left) && !self.has_gil {
            let right = Value { expr: self.convert(right, &left.ty), ty: left.ty.clone() };
            return self.wide_binary(left, op, right, directives);
        }
        let are_integers = left.ty.as_integer().is_some() && right.ty.as_integer().is_some();
        let are_literals = left.literal().is_some() && right.literal().is_some();
        let is_classic = op == BinaryOp::Divide && are_integers && directives.has_classic_division;
        let op = if is_classic { BinaryOp::FloorDivide } else { op };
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
            return match operands(&left, &right) {
                Some(_) => self.number_binary(left, op, right, directives),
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

    /// Both sides are C numbers that fit a register.
    pub(super) fn number_binary(&mut self, left: Value, op: BinaryOp, right: Value, directives: Directives) -> Value {
        let (first, second) = operands(&left, &right).expect("both are numbers");
        let Some(mut operation) = operators::binary(op, first, second, directives) else {
            return self.invalid_operands(&left.ty, &right.ty);
        };
        // Cython itself works out what two literals give, so C's narrower type has no say.
        let are_literals = first.is_integer_literal && second.is_integer_literal && !operation.ty.is_float();
        let longs = u8::from(operation.c.size > 4);
        if are_literals {
            operation = Operation { operands: operation.ty, c: operation.ty, ..operation };
        }
        let Operation { ty, operands: number, c, stores_operands } = operation;
        let [left, right] = [(left, first), (right, second)].map(|(side, given)| {
            let side = if stores_operands && !given.is_integer_literal { self.stored(side) } else { side };
            self.convert(side, &Type::Number(number))
        });
        let is_checked = directives.overflowcheck && !number.is_float();
        let expr = match op {
            BinaryOp::Add if is_checked => self.checked(Arithmetic::Add, number, left, right),
            BinaryOp::Subtract if is_checked => self.checked(Arithmetic::Subtract, number, left, right),
            BinaryOp::Multiply if is_checked => self.checked(Arithmetic::Multiply, number, left, right),
            BinaryOp::ShiftLeft if is_checked => self.checked_shift(number, left, right),
            BinaryOp::Add => self.wrapping(Arithmetic::Add, number, left, right),
            BinaryOp::Subtract => self.wrapping(Arithmetic::Subtract, number, left, right),
            BinaryOp::Multiply => self.wrapping(Arithmetic::Multiply, number, left, right),
            BinaryOp::And => self.wrapping(Arithmetic::And, number, left, right),
            BinaryOp::Or => self.wrapping(Arithmetic::Or, number, left, right),
            BinaryOp::Xor => self.wrapping(Arithmetic::Xor, number, left, right),
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => self.shift(op == BinaryOp::ShiftLeft, number, left, right),
            BinaryOp::Power => self.power(left, right, operators::power(first, second, directives.cpow)),
            _ => self.division(op, operation, left, right, directives),
        };
        match int_of(&expr).filter(|_| are_literals) {
            Some(bits) => self.typed_literal(ty.exact(bits), Suffix { is_unsigned: false, longs }, ty),
            None => self.computed(expr, c, ty),
        }
    }

    /// It is folded where it can be, since the length of an array may depend on it.
    pub(super) fn wrapping(&self, op: Arithmetic, number: Number, left: Expr, right: Expr) -> Expr {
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

    fn checked(&mut self, op: Arithmetic, number: Number, left: Expr, right: Expr) -> Expr {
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
    fn shift(&self, is_left: bool, number: Number, left: Expr, right: Expr) -> Expr {
        let op = match (is_left, number.is_signed()) {
            (true, _) => Arithmetic::ShiftLeft,
            (_, true) => Arithmetic::ShiftRight,
            _ => Arithmetic::ShiftRightUnsigned,
        };
        self.wrapping(op, number, left, self.wrapping(Arithmetic::And, number, right, self.int(8 * number.size - 1)))
    }

    /// To shift a negative number counts as an overflow.
    fn checked_shift(&mut self, number: Number, left: Expr, right: Expr) -> Expr {
        let (mut steps, scalar) = (Steps::default(), number.register());
        let [left, right] = [left, right].map(|side| self.hold(&mut steps, side));
        let greatest = self.int(if number.is_signed() { i64::MAX >> (64 - 8 * number.size) } else { -1 });
        let loses_bits =
            self.compare(Condition::Below, scalar, self.shift(false, number, greatest, right.clone()), left.clone());
        let is_too_far = self.compare(Condition::BelowOrEqual, scalar, self.int(8 * number.size), right.clone());
        steps.run(self.raise_if(self.either(is_too_far, loses_bits), "OverflowError", "value too large"));
        self.after(steps, self.shift(true, number, left, right))
    }

    /// The operands have the power's type.
    fn power(&mut self, base: Expr, exponent: Expr, Power { ty, may_be_complex }: Power) -> Expr {
        if int_of(&exponent) == Some(2) || float_of(&exponent) == Some(2.0) {
            let mut steps = Steps::default();
            let base = self.hold(&mut steps, base);
            return self.after(steps, self.wrapping(Arithmetic::Multiply, ty, base.clone(), base));
        }
        let wide = Number::of(if ty.is_float() { "double" } else { "long" });
        let [base, exponent] = [base, exponent].map(|side| self.cast_number(side, ty, wide));
        let result = match ty.register() {
            Scalar::F32 => self.runtime(RuntimeFunction::CFloatPower, [base, exponent]),
            Scalar::F64 if may_be_complex && self.has_gil => {
                self.number_call(RuntimeFunction::CRealPower, Scalar::F64, [base, exponent])
            }
            Scalar::F64 => self.runtime(RuntimeFunction::CPower, [base, exponent]),
            _ => self.runtime(RuntimeFunction::CIntegerPower, [base, exponent, self.int(ty.is_signed())]),
        };
        self.cast_number(result, wide, ty)
    }
}
