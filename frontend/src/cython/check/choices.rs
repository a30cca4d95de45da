//! Expressions that give one of several values: conditionals, `and` and `or`.

use super::meanings::{Open, Part};
use super::nodes::Steps;
use super::operators::operands;
use super::{BodyChecker, Meaning, Value};
use crate::cython::typed::Op;
use crate::cython::types::Type;
use crate::cython::types::promotion::{promoted, widest};
use crate::tree::{Constant, Expr, ExprKind, LogicalOp};

impl BodyChecker<'_, '_> {
    /// The type of an expression that gives one of the two.
    pub(super) fn joint_type(&self, left: &Value, right: &Value) -> Type {
        let fits = |literal: &Value, other: &Value| match literal.literal() {
            Some(Constant::None) => other.ty.is_object(),
            Some(Constant::Str { .. } | Constant::Bytes(_)) => other.ty.is_c_string() && !other.ty.is_aggregate(),
            _ => false,
        };
        match (fits(left, right), fits(right, left)) {
            (true, _) => right.ty.clone(),
            (_, true) => left.ty.clone(),
            _ => self.declared.spanning_type(left.ty.unbuffered(), right.ty.unbuffered()),
        }
    }

    pub(super) fn choose(&mut self, truth: Expr, if_true: Value, if_false: Value, ty: Type) -> Value {
        let arms = [if_true, if_false].map(|arm| self.convert(arm, &ty));
        let [if_true, if_false] = arms;
        Value::of(self.typed(Op::Choose, ty, [truth, if_true, if_false]))
    }

    /// An arm that is ruled out is not checked.
    pub(super) fn conditional(&mut self, test: Expr, body: Expr, orelse: Expr) -> Meaning {
        let truth = self.truth(test);
        match truth.as_int().map(|known| self.meaning(if known != 0 { body.clone() } else { orelse.clone() })) {
            Some(Meaning::Place(place)) => self.load_place(place).into(),
            Some(chosen) => chosen,
            None => Open::Choice { truth, arms: [self.part(body), self.part(orelse)] }.into(),
        }
    }

    pub(super) fn choice(&mut self, truth: Expr, arms: [Part; 2], wanted: Option<&Type>) -> Value {
        let [body, orelse] =
            arms.map(|arm| match wanted.filter(|ty| matches!(arm.1, Meaning::Open(_)) || ty.as_number().is_none()) {
                Some(ty) => Value { expr: self.part_as(arm, ty), ty: ty.clone() },
                None => self.part_value(arm),
            });
        let joint = self.joint_type(&body, &orelse);
        // Two C numbers meet in their own joint type first, but a literal takes the wanted one.
        let meet_first = joint.as_number().is_some()
            && operands(&body, &orelse)
                .is_some_and(|(one, other)| !one.is_integer_literal && !other.is_integer_literal);
        self.choose(truth, body, orelse, wanted.filter(|_| !meet_first).cloned().unwrap_or(joint))
    }

    pub(super) fn logical_type(&self, values: &[Value]) -> Type {
        values[1..].iter().fold(values[0].ty.unbuffered().clone(), |ty, value| {
            let joint = self.declared.spanning_type(&ty, value.ty.unbuffered());
            match ty.as_number().zip(value.ty.as_number()) {
                Some((left, right)) if joint.is_object() && !self.body.has_gil => {
                    Type::Number(promoted(widest(left, right)))
                }
                _ => joint,
            }
        })
    }

    /// Each C number is tested in its own type, and converted straight to the `wanted` one.
    pub(super) fn logical(&mut self, op: LogicalOp, values: Vec<Value>, wanted: Option<&Type>) -> Value {
        let are_numbers = values.iter().all(|value| matches!(value.ty, Type::Number(_) | Type::Wide(_)));
        let has_address = values.iter().any(|value| value.ty.is_address());
        let ty = wanted
            .filter(|ty| are_numbers || has_address && ty.is_truth())
            .cloned()
            .unwrap_or_else(|| self.logical_type(&values));
        if ty.is_object() && !are_numbers {
            let values = values.into_iter().map(|value| self.boxed(value)).collect();
            let ty = if matches!(ty, Type::View(_)) { Type::Object } else { ty };
            return Value { expr: self.node(ExprKind::Logical { op, values }), ty };
        }
        if ty.is_truth() && values.iter().all(|value| is_zero_or_one(&value.expr)) {
            let truths: Vec<Expr> = values.into_iter().map(|value| self.truth_of(value)).collect();
            return Value::of(self.typed(if op == LogicalOp::And { Op::All } else { Op::Any }, ty, truths));
        }
        let mut result: Option<Value> = None;
        for value in values.into_iter().rev() {
            let mut steps = Steps::new();
            let value = self.hold_value(&mut steps, value);
            let truth = result.is_some().then(|| self.truth_of(value.clone()));
            let own = Value {
                expr: if ty.is_truth() { self.cast_to_truth(value) } else { self.convert(value, &ty) },
                ty: ty.clone(),
            };
            let chosen = match result.zip(truth) {
                Some((rest, truth)) if op == LogicalOp::And => self.choose(truth, rest, own, ty.clone()),
                Some((rest, truth)) => self.choose(truth, own, rest, ty.clone()),
                None => own,
            };
            result = Some(self.value_after(steps, chosen));
        }
        result.expect("there are operands")
    }
}

fn is_zero_or_one(expr: &Expr) -> bool {
    matches!(expr.op(), Some((Op::Compare(_) | Op::All | Op::Any | Op::Unary(crate::tree::UnaryOp::Not), _)))
}
