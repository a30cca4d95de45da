//! Turns the decorators of a definition into one nest of calls: `@a @b` becomes `@a(b(take $1))`.
//!
//! The temp marks the place of the undecorated value, which the `definitions` transform puts there.

use crate::tree::{Expr, ExprKind, Stmt, StmtKind};
use crate::visit::{Context, Edit, Rewriter};

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    Decorators.visit_body(cx, body);
}

struct Decorators;

impl Rewriter for Decorators {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        self.walk_stmt(cx, stmt);
        let decorators = match &mut stmt.kind {
            StmtKind::FunctionDef(def) => &mut def.decorators,
            StmtKind::ClassDef(def) => &mut def.decorators,
            _ => return Edit::Keep,
        };
        if !decorators.is_empty() {
            let undecorated = cx.expr(stmt.span, ExprKind::Take(cx.temp()));
            let apply = |inner, decorator: Expr| cx.call(decorator.span, decorator, vec![inner]);
            *decorators = vec![decorators.drain(..).rev().fold(undecorated, apply)];
        }
        Edit::Keep
    }

    fn expr(&mut self, _: &mut Context, _: &mut Expr) {}
}

/// Puts `value` in the place that was kept for it.
pub fn decorate(calls: Option<Expr>, value: Expr) -> Expr {
    let Some(mut calls) = calls else { return value };
    let mut place = &mut calls;
    while !matches!(place.kind, ExprKind::Take(_)) {
        let ExprKind::Call { arguments, .. } = &mut place.kind else { unreachable!("the decorators are calls") };
        place = &mut arguments[0];
    }
    *place = value;
    calls
}
