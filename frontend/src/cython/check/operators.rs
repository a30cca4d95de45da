//! Arithmetic on C numbers and pointers. Any other operands are left to Python.
//!
//! A number may have another type in C than the one that Cython gives it. See [`crate::cython::types::operators`].

use super::meanings::Open;
use super::nodes::{Steps, unwrap};
use super::{BodyChecker, Meaning, Value};
use crate::cython::declare::cpp::{operator_of, prefix_of};
use crate::cython::typed::{Op, Rules};
use crate::cython::types::builtins::binary_result;
use crate::cython::types::literals::{self, Suffix};
use crate::cython::types::operators::{self, Directives, Operand, Operation};
use crate::cython::types::{Flavor, Number, Type};
use crate::transforms::fold::literal_value;
use crate::tree::{BinaryOp, Constant, Expr, ExprKind, UnaryOp};

/// The value as C has it.
pub(super) fn as_computed(value: Value) -> Value {
    if let Some((Op::Nominal { .. }, _)) = value.expr.op() { Value::of(unwrap(value.expr)) } else { value }
}

/// `None` unless it is a C number that fits a register.
pub(super) fn operand(value: &Value) -> Option<Operand> {
    let ty = value.ty.as_number()?;
    if value.literal().is_some() {
        return Some(Operand::of(ty, value.literal()));
    }
    let (raw, is_integer_literal) = match value.expr.op() {
        Some((&Op::Nominal { is_literal }, [raw])) => (raw, is_literal),
        _ => (&value.expr, false),
    };
    let c = raw.ty().as_number().unwrap_or(ty);
    let constant = raw
        .as_int()
        .map(|bits| c.exact(bits) as f64)
        .or(raw.as_float())
        .filter(|_| !matches!(ty.flavor, Flavor::Enum(_)));
    Some(Operand { ty, c, constant, is_integer_literal })
}

pub(super) fn operands(left: &Value, right: &Value) -> Option<(Operand, Operand)> {
    operand(left).zip(operand(right))
}

/// A character is not, since its operators are those of `str`.
fn is_arithmetic(ty: &Type) -> bool {
    ty.numeric_part().is_some() && !ty.is_character()
}

/// What C gives for two constants, where that needs no check and is the same in Python.
fn folded(op: BinaryOp, left: i64, right: i64, number: Number) -> Option<i64> {
    let count = right as u32 & (8 * number.size - 1);
    Some(match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Subtract => left.wrapping_sub(right),
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::ShiftLeft => left << count,
        BinaryOp::ShiftRight => (number.exact(left) >> count) as i64,
        BinaryOp::Divide | BinaryOp::FloorDivide if left >= 0 && right > 0 => left / right,
        BinaryOp::Modulo if left >= 0 && right > 0 => left % right,
        _ => return None,
    })
}

impl BodyChecker<'_, '_> {
    pub(super) fn nominal(&self, expr: Expr, ty: Number, is_literal: bool) -> Value {
        Value::of(self.typed(Op::Nominal { is_literal }, Type::Number(ty), [expr]))
    }

    /// A value of the type `ty`, which C has computed in the type of `expr`.
    fn computed(&self, expr: Expr, ty: Number) -> Value {
        if expr.ty().as_number().is_some_and(|c| c == ty || c.is_like(ty) && !c.is_open && !ty.is_open) {
            Value::of(self.cast_number(expr, &Type::Number(ty)))
        } else {
            self.nominal(expr, ty, false)
        }
    }

    /// An integer literal whose type is not that of a plain one.
    pub(super) fn typed_literal(&self, value: i128, suffix: Suffix, ty: Number) -> Value {
        let c = literals::c_type(value, suffix);
        self.nominal(self.int(c.wrap(value as i64), Type::Number(c)), ty, true)
    }

    /// The value as a temporary of its Cython type holds it.
    pub(super) fn stored(&mut self, value: Value) -> Value {
        let ty = value.ty.clone();
        if ty.as_number().is_some() { self.converted(value, &ty) } else { value }
    }

    /// Evaluates it now, for an operator that must still see its type in C.
    pub(super) fn hold_operand(&self, steps: &mut Steps, value: Value) -> Value {
        match (value.expr.op(), value.ty.as_number()) {
            (Some((&Op::Nominal { is_literal }, _)), Some(ty)) => {
                self.nominal(self.hold(steps, unwrap(value.expr)), ty, is_literal)
            }
            _ => self.hold_value(steps, value),
        }
    }

    fn folded_literal(&self, kind: ExprKind) -> Option<Value> {
        literal_value(&self.node(kind), self.cx.version).map(|constant| self.literal(constant))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, inner: Expr) -> Value {
        if op == UnaryOp::Not {
            if let Some(opposite) = self.cpp_negation(&inner) {
                return opposite;
            }
            let truth = self.truth(inner);
            return self.bint(self.not(truth));
        }
        let value = self.value(inner);
        if self.has_cpp_operand(&[&value]) {
            return self.operator_value(prefix_of(op), vec![value]);
        }
        let python = |expr| ExprKind::Unary { op, operand: Box::new(expr) };
        // Cython leaves `~0` to C, where it is an `int`, though `-1` is a `long`.
        let is_folded = value.literal().is_some() && (op != UnaryOp::Invert || value.ty != Type::number("long"));
        if is_folded && let Some(folded) = self.folded_literal(python(value.expr.clone())) {
            return folded;
        }
        let applies = |part: Number| op != UnaryOp::Invert || !part.is_float() && !matches!(value.ty, Type::Complex(_));
        let given = match (&value.ty, operand(&value)) {
            (Type::Error, _) => return value,
            (ty, _) if ty.is_object() => {
                let ty =
                    Some(ty.clone()).filter(|ty| ty.is_any_of(&["int", "float", "complex"])).unwrap_or(Type::Object);
                let object = self.boxed(value);
                return Value { expr: self.node(python(object)), ty };
            }
            (ty, _) if !ty.numeric_part().is_some_and(applies) => {
                return self.error(format!("this operator does not apply to '{ty}'"));
            }
            (_, Some(given)) => given,
            (_, None) => {
                let Value { expr, ty } = self.settled(value);
                return Value::of(self.typed(Op::Unary(op), ty, [expr]));
            }
        };
        let Operation { ty, c, .. } = operators::unary(given);
        if given.c.is_open {
            return self.open_unary(op, value, ty);
        }
        let number = self.convert(value, &Type::Number(c));
        let expr = match (op, number.as_int(), number.as_float()) {
            (UnaryOp::Plus, ..) => number,
            (UnaryOp::Minus, Some(bits), _) => self.int(c.wrap(bits.wrapping_neg()), Type::Number(c)),
            (_, Some(bits), _) => self.int(c.wrap(!bits), Type::Number(c)),
            (_, _, Some(value)) => self.typed(Op::Float(-value), Type::Number(c), []),
            _ => self.typed(Op::Unary(op), Type::Number(c), [number]),
        };
        match expr.as_int().filter(|_| given.is_integer_literal && op != UnaryOp::Invert) {
            Some(bits) => self.typed_literal(
                c.exact(bits),
                Suffix { is_unsigned: c.is_unsigned(), longs: (c.size > 4).into() },
                ty,
            ),
            None => self.computed(expr, ty),
        }
    }

    /// Checks the two sides of an operator. Each arm of an `and` or an `or` among them is converted straight to the
    /// type that `meeting` gives.
    pub(super) fn sides(
        &mut self,
        sides: [Expr; 2],
        meeting: impl Fn(&Self, Operand, Operand) -> Option<Number>,
    ) -> [Value; 2] {
        let parts = sides.map(|side| match self.part(side) {
            (span, Meaning::Open(open)) if matches!(*open, Open::Logical { .. }) => (span, Meaning::Open(open)),
            part => (part.0, self.part_value(part).into()),
        });
        let as_operand = |meaning: &Meaning| match meaning {
            Meaning::Value(value) => operand(value),
            other => self.natural_type(other).as_number().map(|ty| Operand::of(ty, None)),
        };
        let is_open = parts.iter().any(|(_, side)| matches!(side, Meaning::Open(_)));
        let ty = is_open
            .then(|| meeting(self, as_operand(&parts[0].1)?, as_operand(&parts[1].1)?))
            .flatten()
            .map(Type::Number);
        parts.map(|part| match &ty {
            Some(ty) if matches!(part.1, Meaning::Open(_)) => Value { expr: self.part_as(part, ty), ty: ty.clone() },
            _ => self.part_value(part),
        })
    }

    pub(super) fn binary_expression(&mut self, left: Expr, op: BinaryOp, right: Expr) -> Meaning {
        let [left, right] = self.sides([left, right], |this, left, right| {
            let are_numbers = left.ty.flavor != Flavor::Character && right.ty.flavor != Flavor::Character;
            Some(operators::binary(op, left, right, this.arithmetic_directives()).filter(|_| are_numbers)?.ty)
        });
        let are_c = [&left, &right].iter().all(|side| side.ty.as_number().is_some() && !side.ty.is_character());
        if op == BinaryOp::Power && are_c && (left.literal().is_none() || right.literal().is_none()) {
            return Open::Power([left, right]).into();
        }
        self.binary(left, op, right, false).into()
    }

    pub(super) fn power_type(&self, [base, exponent]: &[Value; 2]) -> Type {
        let Some((base, exponent)) = operands(base, exponent) else { return Type::Error };
        let power = operators::power(base, exponent, self.directive("cpow"));
        if power.may_be_complex { Type::Complex(Number::soft()) } else { Type::Number(power.ty) }
    }

    /// An operation whose result goes straight into a value of the type `target`, which may decide what a power is.
    pub(super) fn binary_into(
        &mut self,
        left: Value,
        op: BinaryOp,
        right: Value,
        is_in_place: bool,
        target: Option<&Type>,
    ) -> Value {
        if op == BinaryOp::Power
            && self.optional_directive("cpow").is_none()
            && let Some(((base, exponent), target)) = operands(&left, &right).zip(target.and_then(Type::as_number))
            && operators::implies_cpow(base, exponent, target)
        {
            return self.number_binary(left, op, right, Directives { cpow: true, ..self.arithmetic_directives() });
        }
        self.binary(left, op, right, is_in_place)
    }

    pub(super) fn binary(&mut self, left: Value, op: BinaryOp, mut right: Value, is_in_place: bool) -> Value {
        if left.is_error() || right.is_error() {
            return self.invalid();
        }
        if let Some(result) = self.cpp_binary(operator_of(Ok(op)), &left, &right) {
            return result;
        }
        let directives = self.arithmetic_directives();
        if matches!((&left.ty, right.literal()), (Type::Wide(_), Some(Constant::Int(_))))
            && right.ty.is_object()
            && !self.body.has_gil
        {
            right = self.converted(right, &left.ty);
        }
        let are_integers = left.ty.as_integer().is_some() && right.ty.as_integer().is_some();
        let are_literals = left.literal().is_some() && right.literal().is_some();
        let op = if op == BinaryOp::Divide && are_integers && directives.has_classic_division {
            BinaryOp::FloorDivide
        } else {
            op
        };
        let python = |left, right| {
            let (left, right) = (Box::new(left), Box::new(right));
            if is_in_place { ExprKind::InPlace { left, op, right } } else { ExprKind::Binary { left, op, right } }
        };
        if are_literals && let Some(folded) = self.folded_literal(python(left.expr.clone(), right.expr.clone())) {
            return folded;
        }
        let is_c = !are_literals || !self.body.has_gil || op == BinaryOp::Modulo && matches!(left.ty, Type::Complex(_));
        if is_arithmetic(&left.ty) && is_arithmetic(&right.ty) && is_c && op != BinaryOp::MatrixMultiply {
            return self.number_binary(left, op, right, directives);
        }
        let is_text = |value: &Value| value.ty.is_object() || value.ty.is_character();
        let is_sequence = |value: &Value| value.ty.is_c_string() || matches!(value.ty, Type::Tuple(_));
        let is_concatenation = op == BinaryOp::Add && is_sequence(&left) && is_sequence(&right)
            || op == BinaryOp::Modulo && left.ty.is_c_string();
        let is_offset = matches!(op, BinaryOp::Add | BinaryOp::Subtract)
            && left.ty.item().is_some()
            && (!left.ty.is_c_string() || is_in_place);
        let is_repetition = op == BinaryOp::Multiply && (is_sequence(&left) || is_sequence(&right));
        if is_offset || !(is_text(&left) || is_text(&right) || is_concatenation || is_repetition || are_literals) {
            return self.pointer_binary(left, op, right);
        }
        let ty =
            if are_literals { Type::Object } else { binary_result(op, &left.ty, &right.ty, left.literal().is_some()) };
        let (left, right) = (self.boxed(left), self.boxed(right));
        self.known_result(self.node(python(left, right)), ty)
    }

    pub(super) fn invalid_operands(&mut self, left: &Type, right: &Type) -> Value {
        self.error(format!("this operator does not apply to '{left}' and '{right}'"))
    }

    pub(super) fn advance(&mut self, pointer: Expr, count: Expr, is_backward: bool) -> Expr {
        let item = pointer.ty().item().cloned().unwrap_or(Type::Error);
        self.size_of(&item);
        self.typed(Op::Advance { is_backward }, item.pointer(), [pointer, count])
    }

    fn pointer_binary(&mut self, left: Value, op: BinaryOp, right: Value) -> Value {
        let is_index = |value: &Value| value.ty.as_integer().is_some() || value.ty.is_object();
        match (left.ty.item(), op, right.ty.item()) {
            (Some(_), BinaryOp::Add | BinaryOp::Subtract, None) if is_index(&right) => {
                let count = self.index_of(right);
                Value::of(self.advance(left.expr, count, op == BinaryOp::Subtract))
            }
            (None, BinaryOp::Add, Some(_)) if is_index(&left) => {
                let mut steps = Steps::new();
                let index = self.hold_value(&mut steps, left);
                let sum = self.pointer_binary(right, op, index);
                self.value_after(steps, sum)
            }
            (Some(item), BinaryOp::Subtract, Some(other)) if item.plain().is_same(other.plain()) => {
                self.size_of(item);
                Value::of(self.typed(Op::Distance, Type::number("ptrdiff_t"), [left.expr, right.expr]))
            }
            _ => self.invalid_operands(&left.ty, &right.ty),
        }
    }

    fn rules(&self, ty: Number, directives: Directives) -> Rules {
        Rules {
            checks_overflow: directives.overflowcheck && !ty.is_float(),
            checks_zero: !directives.cdivision,
            floors: operators::floors(ty, directives),
            warns: ty.is_signed() && self.directive("cdivision_warnings"),
        }
    }

    /// An operation on two numbers of one type.
    pub(super) fn arithmetic(&self, op: BinaryOp, rules: Rules, left: Expr, right: Expr) -> Expr {
        let ty = left.ty().clone();
        let rules = match op {
            BinaryOp::Divide | BinaryOp::FloorDivide | BinaryOp::Modulo => {
                let warns = rules.warns && op != BinaryOp::Divide;
                Rules { checks_overflow: rules.checks_overflow && ty.is_wide(), warns, ..rules }
            }
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::ShiftLeft => {
                Rules { checks_overflow: rules.checks_overflow, ..Rules::default() }
            }
            _ => Rules::default(),
        };
        let known = || Some(ty.as_integer()?.wrap(folded(op, left.as_int()?, right.as_int()?, ty.as_integer()?)?));
        match known().filter(|_| !rules.checks_overflow) {
            Some(bits) => self.int(bits, ty),
            None => self.typed(Op::Binary(op, rules), ty, [left, right]),
        }
    }

    /// Both sides are C numbers.
    pub(super) fn number_binary(&mut self, left: Value, op: BinaryOp, right: Value, directives: Directives) -> Value {
        let is_soft = |(base, exponent)| {
            op == BinaryOp::Power && operators::power(base, exponent, directives.cpow).may_be_complex
        };
        let pair = operands(&left, &right);
        let Some((first, second)) = pair.filter(|&pair| !is_soft(pair)) else {
            let found = pair
                .map(|_| Type::Complex(Number::soft()))
                .or_else(|| operators::wide_or_complex(op, &left.ty, &right.ty, directives));
            let Some((part, ty)) = found.and_then(|ty| Some((ty.numeric_part()?, ty))) else {
                return self.invalid_operands(&left.ty, &right.ty);
            };

            let [left, right] = [left, right].map(|side| self.convert(side, &ty));
            return Value::of(self.arithmetic(op, self.rules(part, directives), left, right));
        };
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
        let (rules, sides) = (self.rules(ty, directives), [&left, &right]);
        let open = self.open_binary(sides, op, ty, !rules.floors && !rules.checks_zero);
        if let Some(result) = open.or_else(|| self.open_float_call(sides, op, ty, rules)) {
            return result;
        }
        let [left, right] = [(left, first), (right, second)].map(|(side, given)| {
            let side = if stores_operands && !given.is_integer_literal { self.stored(side) } else { side };
            let side = self.convert(side, &Type::Number(number));
            self.cast_number(side, &Type::Number(number.closed()))
        });
        let expr = self.cast_number(self.arithmetic(op, rules, left, right), &Type::Number(c));
        match expr.as_int().filter(|_| are_literals) {
            Some(bits) => self.typed_literal(ty.exact(bits), Suffix { is_unsigned: false, longs }, ty),
            None => self.computed(expr, ty),
        }
    }
}
