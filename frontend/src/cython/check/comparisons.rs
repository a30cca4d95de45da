//! Comparisons, and tests of membership.

use super::meanings::Open;
use super::nodes::Steps;
use super::operators::{operand, operands};
use super::{BodyChecker, Meaning, Value};
use crate::cython::expressions::{character_code, has_star};
use crate::cython::typed::{Conversion, Op};
use crate::cython::types::assignability::pointer_fits;
use crate::cython::types::promotion::{meeting_type, widest};
use crate::cython::types::{Type, operators};
use crate::tree::{CompareOp, Constant, Expr, ExprKind};

/// The most members of a literal that are compared one by one.
const MOST_MEMBERS: usize = 64;

fn is_display_of_variables(container: &Expr) -> bool {
    let is_variable = |it: &Expr| matches!(it.kind, ExprKind::Name(_) | ExprKind::Attribute { .. });
    matches!(&container.kind, ExprKind::Tuple(items) | ExprKind::List(items) if items.iter().any(is_variable))
}

fn is_negated(op: CompareOp) -> bool {
    matches!(op, CompareOp::NotEqual | CompareOp::IsNot | CompareOp::NotIn)
}

fn is_equality(op: CompareOp) -> bool {
    matches!(op, CompareOp::Equal | CompareOp::NotEqual | CompareOp::Is | CompareOp::IsNot)
}

fn is_rich(op: CompareOp) -> bool {
    !matches!(op, CompareOp::Is | CompareOp::IsNot | CompareOp::In | CompareOp::NotIn)
}

impl BodyChecker<'_, '_> {
    pub(super) fn comparison(&mut self, left: Expr, mut rest: Vec<(CompareOp, Expr)>) -> Value {
        if let [(op, right)] = &rest[..]
            && let Some(holds) = self.type_test(&left, *op, right)
        {
            return self.literal(Constant::Bool(holds));
        }
        if let [(op, _)] = rest[..]
            && is_rich(op)
        {
            let [left, right] = self.sides([left, rest.remove(0).1], |_, left, right| Some(widest(left.ty, right.ty)));
            return self.link(left, op, right);
        }
        let left = self.value(left);
        if let [(op @ (CompareOp::In | CompareOp::NotIn), container)] = &rest[..]
            && (!left.ty.is_object() || self.wants_direct_operations() && is_display_of_variables(container))
            && left.literal().is_none()
            && let Some(members) = self.members_of_literal(&left, container)
        {
            let found = self.is_among(left, members);
            return self.bint(if is_negated(*op) { self.not(found) } else { found });
        }
        if let [(op @ (CompareOp::In | CompareOp::NotIn), _)] = rest[..]
            && matches!(left.ty, Type::Pointer(_))
            && !left.ty.is_c_string()
        {
            return self.address_among(left, op, rest.remove(0).1);
        }
        let mut rest: Vec<(CompareOp, Value)> = rest.into_iter().map(|(op, right)| (op, self.value(right))).collect();
        if rest.len() == 1 {
            let (op, right) = rest.remove(0);
            return self.link(left, op, right);
        }
        let is_python = |value: &Value| value.ty.is_object() || value.literal().is_some();
        if is_python(&left) && rest.iter().all(|(_, right)| is_python(right)) {
            let rest = rest.into_iter().map(|(op, right)| (op, self.boxed(right))).collect();
            let left = Box::new(self.boxed(left));
            return Value::object(self.node(ExprKind::Compare { left, rest }));
        }
        // An integer literal becomes a float if any link has one.
        let has_float =
            rest.iter().map(|(_, right)| right).chain([&left]).filter_map(operand).any(|it| it.ty.is_float());
        let adapted = |value: Value| match operand(&value).filter(|it| has_float && it.is_integer_literal) {
            Some(literal) => literal.constant.map_or(value, |it| self.literal(Constant::Float(it))),
            None => value,
        };
        let (left, rest): (_, Vec<_>) =
            (adapted(left), rest.into_iter().map(|(op, right)| (op, adapted(right))).collect());
        self.chain(left, rest)
    }

    fn chain(&mut self, left: Value, mut links: Vec<(CompareOp, Value)>) -> Value {
        let (op, right) = links.remove(0);
        if links.is_empty() {
            return self.link(left, op, right);
        }
        let mut steps = Steps::new();
        let (left, right) = (self.hold_operand(&mut steps, left), self.hold_value(&mut steps, right));
        let (first, rest) = (self.link(left, op, right.clone()), self.chain(right, links));
        let chosen = if first.ty.is_truth() && rest.ty.is_truth() {
            let truths = [first, rest].map(|link| self.truth_of(link));
            Value::of(self.typed(Op::All, Type::number("bint"), truths))
        } else {
            let first = self.hold_value(&mut steps, first);
            let (truth, ty) = (self.truth_of(first.clone()), self.joint_type(&first, &rest));
            self.choose(truth, rest, first, ty)
        };
        self.value_after(steps, chosen)
    }

    fn members_of_literal(&mut self, item: &Value, container: &Expr) -> Option<Vec<Expr>> {
        let is_integer = item.ty.as_integer().is_some();
        let members: Vec<Expr> = match &container.kind {
            ExprKind::Tuple(items) | ExprKind::List(items) | ExprKind::Set(items) => items.clone(),
            ExprKind::Constant(Constant::Bytes(bytes)) if is_integer => {
                bytes.iter().map(|&byte| self.constant(Constant::Bytes(vec![byte]))).collect()
            }
            ExprKind::Constant(Constant::Str { text, .. })
                if is_integer && (item.ty.is_character() || text.0.is_ascii()) =>
            {
                str::from_utf8(&text.0).ok()?.chars().map(|it| self.string(it.encode_utf8(&mut [0; 4]))).collect()
            }
            _ => return None,
        };
        ((members.len() <= MOST_MEMBERS || !self.body.has_gil || item.ty.is_address()) && !has_star(&members))
            .then_some(members)
    }

    /// Seeks an address in an array of them, or in a slice. They are compared as integers.
    fn address_among(&mut self, item: Value, op: CompareOp, container: Expr) -> Value {
        let word = Type::number("size_t");
        let (base, mut bounds) = match self.part(container) {
            (_, Meaning::Open(ref open)) if let Open::Slice { base, bounds } = &**open => {
                (base.clone(), bounds.clone())
            }
            part => (self.part_value(part), Default::default()),
        };
        if !base
            .ty
            .item()
            .is_some_and(|own| matches!(own.plain(), Type::Pointer(_)) && pointer_fits(&item.ty, own.plain()))
        {
            return self.invalid_operands(&item.ty, &base.ty);
        }
        if let Type::Array(_, count) = base.ty {
            bounds[1].get_or_insert_with(|| self.size(count, Type::number("Py_ssize_t")));
        }
        let words = self.memory_slice(Value::of(self.assumed(base.expr, &word.clone().pointer())), bounds, None);
        self.python_link(Value::of(self.cast_number(item.expr, &word)), op, words)
    }

    fn is_among(&mut self, item: Value, members: Vec<Expr>) -> Expr {
        let (mut steps, mut truths) = (Steps::new(), Vec::new());
        let item = self.hold_value(&mut steps, item);
        for member in members {
            let member = self.value(member);
            let member = self.hold_value(&mut steps, member);
            let equal = self.link(item.clone(), CompareOp::Equal, member);
            truths.push(self.truth_of(equal));
        }
        let found =
            if truths.is_empty() { self.known(false) } else { self.typed(Op::Any, Type::number("bint"), truths) };
        self.after(steps, found)
    }

    /// Beside a C integer, a string of one character is its code, and a large literal is a C number if it fits.
    fn beside_integer(&self, value: Value, other: &Value) -> Value {
        let Some(number) = other.ty.as_integer().filter(|_| other.literal().is_none()) else { return value };
        let (bits, name) = match value.literal() {
            Some(Constant::Bytes(bytes)) if bytes.len() == 1 && number.size == 1 => {
                (number.wrap(bytes[0].into()), "int")
            }
            Some(Constant::Int(large)) if value.ty.is_object() => match (i64::try_from(large), u64::try_from(large)) {
                (_, Ok(bits)) if !number.is_signed() => (bits as i64, "unsigned long"),
                (Ok(bits), _) if number.is_signed() => (bits, "long"),
                _ => return value,
            },
            Some(constant) if let Some(code) = character_code(constant) => (code, "int"),
            _ => return value,
        };
        Value::of(self.int(bits, Type::number(name)))
    }

    pub(super) fn link(&mut self, left: Value, op: CompareOp, right: Value) -> Value {
        if left.is_error() || right.is_error() {
            return self.invalid();
        }
        if let Some(result) = self.cpp_comparison(&left, op, &right) {
            return result;
        }
        if matches!(op, CompareOp::In | CompareOp::NotIn) {
            return self.membership(left, op, right);
        }
        let is_view = |value: &Value| matches!(value.ty, Type::View(_));
        let op = match op {
            _ if !(is_view(&left) && right.is_none() || left.is_none() && is_view(&right)) => op,
            CompareOp::Equal => CompareOp::Is,
            CompareOp::NotEqual => CompareOp::IsNot,
            other => other,
        };
        // Beside an object, a number is compared as the object that it would become.
        let has_object = left.ty.is_object() || right.ty.is_object();
        let [left, right] = [left, right].map(|side| match side {
            _ if has_object && side.literal().is_none() && side.ty.as_integer().is_some() => self.stored(side),
            _ if !has_object && !is_equality(op) => self.real(side),
            _ => side,
        });
        if let Some(truth) = self.open_comparison(&left, op, &right) {
            return truth;
        }
        let left = self.beside_integer(left, &right);
        let right = self.beside_integer(right, &left);
        let is_typed = |value: &Value| matches!(value.ty, Type::Class(_) | Type::View(_));
        let pointer = |ty: &Type| ty.item().unwrap_or(ty).clone().pointer();
        let [left, right] = match (operands(&left, &right), meeting_type(&left.ty, &right.ty)) {
            (Some((first, second)), _) => {
                [left, right].map(|side| self.convert(side, &Type::Number(operators::comparison(first, second))))
            }
            (_, Some(ty)) if is_equality(op) || !matches!(ty, Type::Complex(_)) => {
                [left, right].map(|side| self.convert(side, &ty))
            }
            _ if pointer_fits(&left.ty, &pointer(&right.ty)) && right.ty.is_address()
                || pointer_fits(&right.ty, &pointer(&left.ty)) && left.ty.is_address() =>
            {
                [left.expr, right.expr]
            }
            _ if left.ty.is_object()
                && right.ty.is_object()
                && !is_rich(op)
                && (!self.body.has_gil || is_typed(&left) || is_typed(&right)) =>
            {
                // A memoryview is `None` if its owner is.
                if left.is_none() || right.is_none() {
                    [left.expr, right.expr]
                } else {
                    [left, right].map(|side| self.boxed(side))
                }
            }
            _ if has_object || matches!((&left.ty, &right.ty), (Type::Tuple(_), Type::Tuple(_))) => {
                return self.python_link(left, op, right);
            }
            _ => return self.invalid_operands(&left.ty, &right.ty),
        };
        self.bint(self.compare(op, left, right))
    }

    fn python_link(&mut self, left: Value, op: CompareOp, right: Value) -> Value {
        let (left, right) = (Box::new(self.boxed(left)), self.boxed(right));
        let expr = self.node(ExprKind::Compare { left, rest: vec![(op, right)] });
        if is_rich(op) {
            Value::object(expr)
        } else {
            Value::of(self.conversion(Conversion::Truth, expr, &Type::number("bint")))
        }
    }

    fn membership(&mut self, mut item: Value, op: CompareOp, container: Value) -> Value {
        if let Some(function) = self.membership_test(&container) {
            let arguments = [self.boxed(item), container.expr];
            let found = self.runtime(function, Type::number("bint"), arguments);
            return Value::of(if is_negated(op) { self.not(found) } else { found });
        }
        let holds_bytes = container.ty.is_c_string() || container.ty.is_any_of(&["bytes", "bytearray"]);
        if holds_bytes && item.ty.as_integer().is_some_and(|it| it.size == 1) {
            item = self.converted(item, &Type::number("unsigned char"));
        }
        self.python_link(item, op, container)
    }

    /// Of two values of one type. It is folded where it can be.
    pub(super) fn compare(&self, op: CompareOp, left: Expr, right: Expr) -> Expr {
        let order = || {
            Some(left.ty().as_integer()?.exact(left.as_int()?).cmp(&right.ty().as_integer()?.exact(right.as_int()?)))
        };
        match (op, order()) {
            (_, None) => self.typed(Op::Compare(op), Type::number("bint"), [left, right]),
            (CompareOp::Less, Some(order)) => self.known(order.is_lt()),
            (CompareOp::LessOrEqual, Some(order)) => self.known(order.is_le()),
            (CompareOp::Greater, Some(order)) => self.known(order.is_gt()),
            (CompareOp::GreaterOrEqual, Some(order)) => self.known(order.is_ge()),
            (_, Some(order)) => self.known(order.is_eq() != is_negated(op)),
        }
    }
}
