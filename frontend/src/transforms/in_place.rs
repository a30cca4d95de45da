//! Turns `target op= value` into an assignment that evaluates the parts of the target once.

use crate::tree::{Expr, ExprKind, Stmt, StmtKind};
use crate::visit::{Context, Edit, Rewriter, take_expr, take_stmt};

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    InPlace.visit_body(cx, body);
}

struct InPlace;

impl Rewriter for InPlace {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        self.walk_stmt(cx, stmt);
        if !matches!(stmt.kind, StmtKind::AugAssign { .. }) {
            return Edit::Keep;
        }
        let StmtKind::AugAssign { mut target, op, value } = take_stmt(stmt) else { unreachable!() };
        let mut plain = Vec::new();
        // Leaves the last read of the part in the target, and gives the first.
        let mut share = |part: &mut Expr| {
            let (temp, save) = cx.save(stmt.span, take_expr(part));
            plain.push(save);
            *part = cx.expr(part.span, ExprKind::Take(temp));
            Box::new(cx.expr(part.span, ExprKind::Temp(temp)))
        };
        let read = match &mut target.kind {
            ExprKind::Name(name) => ExprKind::Name(cx.identifier(name.span, &name.name)),
            ExprKind::Attribute { object, name, name_span } => {
                ExprKind::Attribute { object: share(object), name: *name, name_span: *name_span }
            }
            ExprKind::Subscript { object, index } => ExprKind::Subscript { object: share(object), index: share(index) },
            _ => unreachable!("the parser refuses other targets"),
        };
        let result = ExprKind::InPlace { left: Box::new(cx.expr(target.span, read)), op, right: value };
        plain.push(cx.assign(stmt.span, *target, cx.expr(stmt.span, result)));
        Edit::Splice(plain)
    }
}
