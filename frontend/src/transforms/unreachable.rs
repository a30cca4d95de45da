//! Removes the statements that follow a `return`, `raise`, `break` or `continue`, with a warning.

use crate::diagnostic::Diagnostic;
use crate::tree::{ExprKind, Stmt, StmtKind};
use crate::visit::{Context, Rewriter};

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    Unreachable.visit_body(cx, body);
}

struct Unreachable;

impl Rewriter for Unreachable {
    fn edited_body(&mut self, cx: &mut Context, body: &mut Vec<Stmt>) {
        let Some(exit) = body.iter().position(leaves) else { return };
        let mut removed = body.split_off(exit + 1);
        // What a transform added to a class body has no source, and so an empty span.
        removed.retain(|stmt| stmt.span.start < stmt.span.end);
        match removed.as_slice() {
            [] => {}
            [only] if is_yield(only) => {}
            [first, ..] => cx.diagnostics.push(Diagnostic::warning(first.span, "unreachable code")),
        }
    }
}

fn leaves(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Return(_) | StmtKind::Raise { .. } | StmtKind::Break | StmtKind::Continue)
}

/// A lone one is the way to write a generator that yields nothing.
fn is_yield(stmt: &Stmt) -> bool {
    matches!(&stmt.kind, StmtKind::Expr(value) if matches!(value.kind, ExprKind::Yield(_) | ExprKind::YieldFrom(_)))
}
