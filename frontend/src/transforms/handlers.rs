//! Makes `except E as name` unbind `name` on every way out of the handler.

use crate::tree::{Stmt, StmtKind};
use crate::visit::{Context, Edit, Rewriter};

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    Handlers.visit_body(cx, body);
}

struct Handlers;

impl Rewriter for Handlers {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        self.walk_stmt(cx, stmt);
        let StmtKind::Try(attempt) = &mut stmt.kind else { return Edit::Keep };
        for handler in &mut attempt.handlers {
            let Some(bound) = handler.name else { continue };
            let name = cx.identifier(bound.span, &bound.name);
            let body = std::mem::take(&mut handler.body);
            handler.body.push(cx.stmt(handler.span, StmtKind::Unbinding { name, body }));
        }
        Edit::Keep
    }
}
