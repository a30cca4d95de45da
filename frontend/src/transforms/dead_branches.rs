//! Drops the branches of Cython source that a constant rules out, such as the `else` of `if cython.compiled`.
//!
//! Cython does so before it reads any declaration. So the live branch may define C functions, and the dead one may do
//! what the types forbid, or define the same names again.

use crate::cython::syntax::Declaration;
use crate::tree::{Branch, Constant, Expr, ExprKind, LogicalOp, Stmt, StmtKind, UnaryOp};
use crate::visit::{Context, Edit, Rewriter, Visitor, take_expr};

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    if cx.source.cython.is_some() {
        Pruner.visit_body(cx, body);
    }
}

/// The truth of a test, if that is known and nothing has to run to find it.
fn truth(test: &Expr) -> Option<bool> {
    match &test.kind {
        ExprKind::Constant(Constant::Bool(truth)) => Some(*truth),
        ExprKind::Constant(Constant::None) => Some(false),
        ExprKind::Constant(Constant::Int(number)) => Some(number.bits() != 0),
        ExprKind::Unary { op: UnaryOp::Not, operand } => truth(operand).map(|truth| !truth),
        ExprKind::Logical { op, values } => {
            let decisive = *op == LogicalOp::Or;
            values.iter().map(truth).find(|&truth| truth != Some(!decisive)).unwrap_or(Some(!decisive))
        }
        _ => None,
    }
}

/// Finds what counts even where it never runs: a `yield` makes a generator, and a `global` holds for the function.
#[derive(Default)]
struct Traces {
    yields: bool,
    declarations: Vec<Stmt>,
}

impl Visitor<'_> for Traces {
    fn stmt(&mut self, cx: &mut Context, stmt: &Stmt) {
        match stmt.kind {
            StmtKind::FunctionDef(_) | StmtKind::ClassDef(_) => {}
            StmtKind::Global(_) | StmtKind::Nonlocal(_) => self.declarations.push(stmt.clone()),
            _ => self.walk_stmt(cx, stmt),
        }
    }

    fn expr(&mut self, cx: &mut Context, expr: &Expr) {
        match expr.kind {
            ExprKind::Lambda { .. } => {}
            ExprKind::Yield(_) | ExprKind::YieldFrom(_) => self.yields = true,
            _ => self.walk_expr(cx, expr),
        }
    }
}

/// Such a statement is an error in any branch, and is left where the checker finds that.
fn is_cdef(cx: &Context, stmt: &Stmt) -> bool {
    match (&stmt.kind, cx.cython.declarations.get(&stmt.id)) {
        (StmtKind::FunctionDef(def), _) => cx.cython.functions.contains_key(&def.name.id),
        (StmtKind::ClassDef(def), _) => cx.cython.classes.contains_key(&def.name.id),
        (_, declared) => !matches!(declared, None | Some(Declaration::Cimport(_) | Declaration::FromCimport(..))),
    }
}

struct Pruner;

impl Rewriter for Pruner {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        self.walk_stmt(cx, stmt);
        let (span, mut traces) = (stmt.span, Traces::default());
        let mut live = match &mut stmt.kind {
            StmtKind::If { branches, orelse } if branches.iter().any(|it| truth(&it.test).is_some()) => {
                if branches.iter().flat_map(|it| &it.body).chain(&*orelse).any(|it| is_cdef(cx, it)) {
                    return Edit::Keep;
                }
                if let Some(taken) = branches.iter().position(|it| truth(&it.test) == Some(true)) {
                    branches.drain(taken + 1..).for_each(|dead| traces.visit_body(cx, &dead.body));
                    traces.visit_body(cx, orelse);
                    *orelse = branches.remove(taken).body;
                }
                let dead = branches.extract_if(.., |it| truth(&it.test).is_some());
                dead.for_each(|dead| traces.visit_body(cx, &dead.body));
                if branches.is_empty() { std::mem::take(orelse) } else { vec![stmt.clone()] }
            }
            // Of `try: import cython` nothing is left that could raise.
            StmtKind::Try(attempt)
                if attempt.finally.is_empty() && attempt.body.iter().all(|it| matches!(it.kind, StmtKind::Pass)) =>
            {
                attempt.handlers.iter().for_each(|dead| traces.visit_body(cx, &dead.body));
                attempt.body.drain(..).chain(attempt.orelse.drain(..)).collect()
            }
            _ => return Edit::Keep,
        };
        if traces.yields {
            let body = vec![cx.evaluate(cx.expr(span, ExprKind::Yield(None)))];
            let never = Branch { start: span.start, test: cx.constant(span, Constant::Bool(false)), body };
            live.push(cx.stmt(span, StmtKind::If { branches: vec![never], orelse: Vec::new() }));
        }
        // The `pass` keeps a string from becoming a docstring, and the block from becoming empty.
        Edit::Splice([vec![cx.stmt(span, StmtKind::Pass)], traces.declarations, live].concat())
    }

    fn expr(&mut self, cx: &mut Context, expr: &mut Expr) {
        self.walk_expr(cx, expr);
        if let ExprKind::Conditional { test, body, orelse } = &mut expr.kind
            && let Some(is_true) = truth(test)
        {
            let (live, dead) = if is_true { (body, orelse) } else { (orelse, body) };
            let mut traces = Traces::default();
            traces.visit_expr(cx, dead);
            // A string that stood alone could pass for a docstring.
            if !traces.yields && !matches!(live.kind, ExprKind::Constant(Constant::Str { .. })) {
                *expr = take_expr(live);
            }
        }
    }
}
