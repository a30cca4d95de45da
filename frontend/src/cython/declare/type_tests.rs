//! Tests of fused types, whose results each specialisation knows.

use super::{Declarer, Entry, Reading};
use crate::cython::expressions::index_items;
use crate::cython::types::Type;
use crate::tree::{CompareOp, Expr, ExprKind, LogicalOp, UnaryOp};

impl Declarer<'_, '_> {
    /// `T is int` or `T in other`, where one side names a fused type.
    pub fn type_test(&mut self, left: &Expr, op: CompareOp, right: &Expr) -> Option<bool> {
        let names_fused = |side: &Expr| match self.entry_of(side) {
            Some(Entry::Type(ty)) => ty.is_fused(),
            _ => matches!(self.cython_name(side), Some("integral" | "floating" | "numeric")),
        };
        if !names_fused(left) && !names_fused(right) {
            return None;
        }
        let given = self.type_of_expression(left, Reading::C)?;
        if matches!(op, CompareOp::In | CompareOp::NotIn) {
            let outer = std::mem::take(&mut self.specialization);
            let types: Option<Vec<Type>> =
                index_items(right).iter().map(|item| self.type_of_expression(item, Reading::C)).collect();
            let members: Option<Vec<Type>> =
                types.map(|types| types.iter().flat_map(|ty| self.instances_of(ty)).collect());
            self.specialization = outer;
            return Some(members?.iter().any(|member| member.is_same(&given)) == (op == CompareOp::In));
        }
        let other = self.type_of_expression(right, Reading::C)?;
        if given.is_fused() || other.is_fused() {
            self.report("this fused type is not specialised here");
        }
        Some(given.is_same(&other) != matches!(op, CompareOp::NotEqual | CompareOp::IsNot))
    }

    /// The truth of a condition, if its tests of types decide it. It reports nothing.
    pub fn decided_by_types(&mut self, condition: &Expr) -> Option<bool> {
        match &condition.kind {
            _ if self.specialization.is_empty() => None,
            ExprKind::Unary { op: UnaryOp::Not, operand } => Some(!self.decided_by_types(operand)?),
            ExprKind::Logical { op, values } => {
                let deciding = *op == LogicalOp::Or;
                let truths: Vec<_> = values.iter().map(|value| self.decided_by_types(value)).collect();
                match truths.iter().position(|&truth| truth != Some(!deciding)) {
                    Some(first) => truths[first],
                    None => Some(!deciding),
                }
            }
            ExprKind::Compare { left, rest } if let [(op, right)] = &rest[..] => {
                let errors = self.cx.diagnostics.len();
                let holds = self.type_test(left, *op, right);
                self.cx.diagnostics.truncate(errors);
                holds
            }
            _ => None,
        }
    }
}
