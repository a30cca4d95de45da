//! Turns `with a as x, b:` into one [`StmtKind::Managed`] for each manager, nested.

use crate::tree::{ExprKind, Stmt, StmtKind, WithItem};
use crate::visit::{Context, Edit, Rewriter, take_stmt};

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    WithBlocks.visit_body(cx, body);
}

struct WithBlocks;

impl Rewriter for WithBlocks {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        self.walk_stmt(cx, stmt);
        if !matches!(stmt.kind, StmtKind::With { .. }) {
            return Edit::Keep;
        }
        let StmtKind::With { is_async, items, mut body } = take_stmt(stmt) else { unreachable!() };
        for WithItem { manager, target } in items.into_iter().rev() {
            let entered = target.map(|target| {
                let (temp, span) = (cx.temp(), target.span);
                body.insert(0, cx.assign(span, target, cx.expr(span, ExprKind::Take(temp))));
                temp
            });
            body = vec![cx.stmt(stmt.span, StmtKind::Managed { is_async, manager: Box::new(manager), entered, body })];
        }
        Edit::Splice(body)
    }
}
