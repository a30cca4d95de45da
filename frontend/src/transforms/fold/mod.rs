//! Folds constant expressions, as far as CPython does and no further than is certainly exact.

mod operators;
mod percent_format;

use super::misuse::is_starred;
use crate::PythonVersion;
use crate::tree::{BinaryOp, CompareOp, Constant, Expr, ExprKind, Intrinsic, Stmt, StmtKind};
use crate::visit::{Context, Edit, Rewriter};

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    Folder.visit_body(cx, body);
}

/// The value of a literal in a pattern, where a number may have a sign and an imaginary part.
pub fn literal_value(expr: &Expr, version: PythonVersion) -> Option<Constant> {
    match &expr.kind {
        ExprKind::Constant(constant) => Some(constant.clone()),
        ExprKind::Unary { op, operand } => operators::unary(*op, &literal_value(operand, version)?),
        ExprKind::Binary { left, op, right } => {
            operators::binary(&literal_value(left, version)?, *op, &literal_value(right, version)?, version)
        }
        _ => None,
    }
}

struct Folder;

impl Rewriter for Folder {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        self.walk_stmt(cx, stmt);
        if let StmtKind::For { is_async: false, iter, .. } = &mut stmt.kind {
            freeze(iter);
        }
        Edit::Keep
    }

    fn expr(&mut self, cx: &mut Context, expr: &mut Expr) {
        self.walk_expr(cx, expr);
        let folded = match &mut expr.kind {
            ExprKind::Name(name) if name.name == "__debug__" => Some(ExprKind::Intrinsic(Intrinsic::Debug, Vec::new())),
            ExprKind::Unary { op, operand } => {
                constant(operand).and_then(|operand| operators::unary(*op, operand)).map(ExprKind::Constant)
            }
            ExprKind::Binary { left, op, right } => match (constant(left), &mut right.kind) {
                (Some(left), ExprKind::Constant(right)) => {
                    operators::binary(left, *op, right, cx.version).map(ExprKind::Constant)
                }
                (Some(Constant::Str { text, .. }), ExprKind::Tuple(values)) if *op == BinaryOp::Modulo => {
                    percent_format::rewrite(cx, left.span, text, values)
                }
                _ => None,
            },
            ExprKind::Subscript { object, index } => {
                let operands = constant(object).zip(constant(index));
                operands.and_then(|(object, index)| operators::subscript(object, index)).map(ExprKind::Constant)
            }
            ExprKind::Tuple(items) => take_constants(items).map(|items| ExprKind::Constant(Constant::Tuple(items))),
            ExprKind::Compare { rest, .. } => {
                if let Some((CompareOp::In | CompareOp::NotIn, container)) = rest.last_mut() {
                    freeze(container);
                }
                None
            }
            ExprKind::Comprehension(comprehension) => {
                let freezes_async = cx.version < PythonVersion::V3_14;
                for clause in comprehension.clauses.iter_mut().filter(|clause| freezes_async || !clause.is_async) {
                    freeze(&mut clause.iter);
                }
                None
            }
            _ => None,
        };
        if let Some(folded) = folded {
            expr.kind = folded;
        }
    }
}

fn constant(expr: &Expr) -> Option<&Constant> {
    match &expr.kind {
        ExprKind::Constant(constant) => Some(constant),
        _ => None,
    }
}

/// Empties `items` if all of them are constants.
fn take_constants(items: &mut Vec<Expr>) -> Option<Vec<Constant>> {
    let value = |item: Expr| if let ExprKind::Constant(constant) = item.kind { Some(constant) } else { None };
    if items.iter().all(|item| constant(item).is_some()) { items.drain(..).map(value).collect() } else { None }
}

/// A display that is only searched or iterated need not be mutable.
fn freeze(container: &mut Expr) {
    match &mut container.kind {
        ExprKind::List(items) if !items.iter().any(is_starred) => {
            container.kind = match take_constants(items) {
                Some(constants) => ExprKind::Constant(Constant::Tuple(constants)),
                None => ExprKind::Tuple(std::mem::take(items)),
            };
        }
        ExprKind::Set(items) => {
            if let Some(constants) = take_constants(items) {
                container.kind = ExprKind::Constant(Constant::FrozenSet(constants));
            }
        }
        _ => {}
    }
}
