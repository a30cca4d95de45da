//! Splits chained and parallel assignments, so that each has one target and `a, b = x, y` builds no tuple.

use super::misuse::is_starred;
use crate::source::Span;
use crate::tree::{Expr, ExprKind, Stmt, StmtKind};
use crate::visit::{Context, Edit, Rewriter, take_stmt};

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    Assignments.visit_body(cx, body);
}

struct Assignments;

impl Rewriter for Assignments {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        self.walk_stmt(cx, stmt);
        if !matches!(&stmt.kind, StmtKind::Assign { targets, value } if targets.len() > 1 || pairs_up(&targets[0], value))
        {
            return Edit::Keep;
        }
        let StmtKind::Assign { mut targets, value } = take_stmt(stmt) else { unreachable!() };
        let last = targets.pop().expect("an assignment has a target");
        let mut split = Split { span: stmt.span, saves: Vec::new(), stores: Vec::new() };
        if targets.is_empty() {
            split.pair(cx, last, *value);
        } else {
            let (temp, save) = cx.save(stmt.span, *value);
            split.saves.push(save);
            targets.into_iter().for_each(|target| split.store(cx, target, ExprKind::Temp(temp)));
            split.store(cx, last, ExprKind::Take(temp));
        }
        split.saves.append(&mut split.stores);
        Edit::Splice(split.saves)
    }
}

/// Every value is computed before any target is assigned.
struct Split {
    span: Span,
    saves: Vec<Stmt>,
    stores: Vec<Stmt>,
}

impl Split {
    fn store(&mut self, cx: &Context, target: Expr, value: ExprKind) {
        let value = cx.expr(target.span, value);
        self.stores.push(cx.assign(self.span, target, value));
    }

    fn pair(&mut self, cx: &Context, target: Expr, value: Expr) {
        if !pairs_up(&target, &value) {
            let (temp, save) = cx.save(self.span, value);
            self.saves.push(save);
            return self.store(cx, target, ExprKind::Take(temp));
        }
        let (ExprKind::Tuple(targets) | ExprKind::List(targets), ExprKind::Tuple(values) | ExprKind::List(values)) =
            (target.kind, value.kind)
        else {
            unreachable!("both are displays")
        };
        let starred_count = values.len() + 1 - targets.len();
        let mut values = values.into_iter();
        for target in targets {
            if let ExprKind::Starred(inner) = target.kind {
                let list = ExprKind::List(values.by_ref().take(starred_count).collect());
                self.pair(cx, *inner, cx.expr(target.span, list));
            } else {
                self.pair(cx, target, values.next().expect("the lengths match"));
            }
        }
    }
}

/// Whether both are displays, and unpacking the one into the other cannot fail.
fn pairs_up(target: &Expr, value: &Expr) -> bool {
    let (ExprKind::Tuple(targets) | ExprKind::List(targets), ExprKind::Tuple(values) | ExprKind::List(values)) =
        (&target.kind, &value.kind)
    else {
        return false;
    };
    let fits =
        if targets.iter().any(is_starred) { values.len() + 1 >= targets.len() } else { values.len() == targets.len() };
    fits && !targets.is_empty() && !values.iter().any(is_starred)
}
