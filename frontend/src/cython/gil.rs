//! Checks that code which runs without the GIL does nothing that needs it. It is a pass over one body of the typed tree.
//!
//! A statement that needs a memoryview as an object takes the GIL while it runs.

use pyrolith_runtime_api::Effects;

use super::typed::{Conversion, Op, Typed};
use super::types::Type;
use crate::source::Span;
use crate::tree::{Constant, Expr, ExprKind, Stmt, StmtKind, WithItem};
use crate::visit::Context;

/// How an operation takes an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Value,
    /// Only the address of an object, or the geometry of a memoryview.
    Look,
}

/// What some statements need.
#[derive(Default)]
struct Needs {
    /// Where they first do something to an object.
    object: Option<Span>,
    has_view_object: bool,
    /// How many temps still hold a reference after them.
    open_temps: i32,
}

impl Needs {
    fn expr(&mut self, expr: &Expr, usage: Use) {
        let Some(Typed { op, operands, .. }) = expr.typed() else {
            self.open_temps -= i32::from(matches!(expr.kind, ExprKind::Take(_)));
            if usage == Use::Value
                || !matches!(expr.kind, ExprKind::Name(_) | ExprKind::Constant(_) | ExprKind::Temp(_))
            {
                self.object.get_or_insert(expr.span);
                python_operands(expr).into_iter().for_each(|operand| self.expr(operand, Use::Value));
            }
            return;
        };
        let is_view = |expr: &Expr| matches!(expr.ty(), Type::View(_));
        let is_seen_in_place = op.is_place()
            || matches!(
                op,
                Op::Parameter(_) | Op::TypeObject(_) | Op::ViewSlice(..) | Op::Transpose | Op::Held(_) | Op::Sequence
            )
            || matches!(
                op,
                Op::Convert(
                    Conversion::Assume | Conversion::ObjectAt | Conversion::Required { .. } | Conversion::Test { .. }
                )
            );
        if expr.ty().is_object() && (usage == Use::Value || !is_seen_in_place) {
            self.has_view_object |= is_view(expr) && !matches!(op, Op::Convert(Conversion::Acquire { .. }));
            self.object.get_or_insert(expr.span);
        }
        let takes_values = match op {
            Op::Variable(_) => return,
            Op::Runtime(function) => !function.has(Effects::NOGIL),
            Op::Convert(conversion) => matches!(
                conversion,
                Conversion::ToObject | Conversion::FromObject | Conversion::Truth | Conversion::Acquire { .. }
            ),
            _ => matches!(op, Op::Assign | Op::Hold(_) | Op::Choose | Op::BindBuffer { .. } | Op::Locals),
        };
        if matches!(op, Op::Runtime(_)) && takes_values {
            self.object.get_or_insert(expr.span);
        }
        self.has_view_object |= matches!(op, Op::Runtime(pyrolith_runtime_api::RuntimeFunction::CArrayOfMemory));
        for (index, operand) in operands.iter().enumerate() {
            let is_result = matches!(op, Op::Sequence) && (usage == Use::Value || index + 1 < operands.len());
            self.expr(operand, if takes_values || is_result { Use::Value } else { Use::Look });
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Expr(value) | StmtKind::Return(Some(value)) => self.expr(value, Use::Value),
            StmtKind::Assign { targets, value } => {
                self.expr(value, Use::Value);
                match &targets[0].kind {
                    ExprKind::Temp(_) => self.open_temps += i32::from(value.ty().is_object()),
                    _ => self.expr(&targets[0], Use::Value),
                }
            }
            StmtKind::AugAssign { target, value, .. } => {
                [target, value].into_iter().for_each(|part| self.expr(part, Use::Value))
            }
            StmtKind::Pass | StmtKind::Break | StmtKind::Continue | StmtKind::Return(None) => {}
            StmtKind::Global(_) | StmtKind::Nonlocal(_) | StmtKind::AnnAssign { .. } => {}
            _ => drop(self.object.get_or_insert(stmt.span)),
        }
    }
}

/// Those through which a memoryview is reached as an object.
fn python_operands(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Attribute { object, .. }
        | ExprKind::Subscript { object, .. }
        | ExprKind::Call { callee: object, .. } => vec![object],
        _ => Vec::new(),
    }
}

const NEEDS_GIL: &str = "this operation on a Python object needs the GIL, which is not held here";

pub(super) fn check(cx: &mut Context, body: &mut Vec<Stmt>, has_gil: bool) {
    let (mut needs, mut group) = (Needs::default(), Vec::new());
    for mut stmt in std::mem::take(body) {
        let mut is_held = has_gil;
        let (heads, blocks): (Vec<&Expr>, Vec<&mut Vec<Stmt>>) = match &mut stmt.kind {
            StmtKind::If { branches, orelse } => {
                let taken =
                    branches.iter_mut().filter(|it| !matches!(it.test.kind, ExprKind::Constant(Constant::Bool(false))));
                let (tests, mut blocks): (Vec<_>, Vec<_>) =
                    taken.map(|branch| (&branch.test, &mut branch.body)).unzip();
                blocks.push(orelse);
                (tests, blocks)
            }
            StmtKind::While { test: head, body, orelse } | StmtKind::For { iter: head, body, orelse, .. } => {
                (vec![head], vec![body, orelse])
            }
            StmtKind::With { items, body, .. } => {
                match items[0].manager.op() {
                    Some((&Op::Gil { is_held: takes }, _)) => is_held = takes,
                    Some((Op::Team(_), _)) => is_held = false,
                    _ => {}
                }
                (vec![&items[0].manager], vec![body])
            }
            StmtKind::Try(it) => {
                let handlers = it.handlers.iter_mut().map(|handler| &mut handler.body);
                (Vec::new(), handlers.chain([&mut it.body, &mut it.orelse, &mut it.finally]).collect())
            }
            StmtKind::Match { subject, cases } => {
                (vec![subject], cases.iter_mut().map(|case| &mut case.body).collect())
            }
            StmtKind::ClassDef(def) if has_gil => (Vec::new(), vec![&mut def.body]),
            _ if has_gil => (Vec::new(), Vec::new()),
            _ => {
                needs.statement(&stmt);
                group.push(stmt);
                if needs.open_temps <= 0 {
                    end_group(cx, std::mem::take(&mut needs), std::mem::take(&mut group), body);
                }
                continue;
            }
        };
        let mut of_heads = Needs::default();
        for head in heads.into_iter().filter(|it| !has_gil && !matches!(it.kind, ExprKind::Constant(Constant::Bool(_))))
        {
            of_heads.expr(head, Use::Value);
        }
        of_heads.object.into_iter().for_each(|span| cx.error(span, NEEDS_GIL));
        blocks.into_iter().for_each(|block| check(cx, block, is_held));
        end_group(cx, std::mem::take(&mut needs), std::mem::take(&mut group), body);
        body.push(stmt);
    }
    end_group(cx, needs, group, body);
}

fn end_group(cx: &mut Context, needs: Needs, group: Vec<Stmt>, out: &mut Vec<Stmt>) {
    let Some(span) = needs.object else { return out.extend(group) };
    if !needs.has_view_object {
        cx.error(span, NEEDS_GIL);
    }
    let manager = cx.expr(
        span,
        ExprKind::Typed(Box::new(Typed { op: Op::Gil { is_held: true }, ty: Type::Void, operands: Vec::new() })),
    );
    out.push(cx.stmt(
        group[0].span,
        StmtKind::With { is_async: false, items: vec![WithItem { manager, target: None }], body: group },
    ));
}
