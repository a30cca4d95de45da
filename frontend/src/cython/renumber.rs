//! Gives each node an id of its own again, after type checking has copied bodies and expressions.

use crate::tree::{Expr, Identifier, NodeId, Stmt};
use crate::visit::{Access, Context, Edit, Rewriter};

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    Renumber.visit_body(cx, body);
}

struct Renumber;

fn renew(cx: &mut Context, id: &mut NodeId) {
    let old = std::mem::replace(id, cx.fresh_id());
    if let Some(&written) = cx.written_names.get(&old) {
        cx.written_names.insert(*id, written);
    }
}

impl Rewriter for Renumber {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        renew(cx, &mut stmt.id);
        self.walk_stmt(cx, stmt);
        Edit::Keep
    }

    fn expr(&mut self, cx: &mut Context, expr: &mut Expr) {
        renew(cx, &mut expr.id);
        self.walk_expr(cx, expr);
    }

    fn target(&mut self, cx: &mut Context, target: &mut Expr, access: Access) {
        renew(cx, &mut target.id);
        self.walk_target(cx, target, access);
    }

    fn identifier(&mut self, cx: &mut Context, identifier: &mut Identifier, _: Access) {
        renew(cx, &mut identifier.id);
    }
}
