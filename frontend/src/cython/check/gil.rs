//! Code that runs without the GIL, and the check that it does nothing which needs it.

use pyrolith_runtime_api::Effects;

use super::Checker;
use super::build::{c_node, int_of};
use crate::cython::op::{Op, Scalar};
use crate::source::Span;
use crate::tree::{Constant, Expr, ExprKind, Stmt, StmtKind, UnaryOp, WithItem};

/// Where a checked expression first does what needs the GIL.
fn needs_gil(expr: &Expr) -> Option<Span> {
    let within = |arguments: &[Expr]| arguments.iter().find_map(needs_gil);
    match (&expr.kind, c_node(expr)) {
        (ExprKind::Temp(_) | ExprKind::Take(_), _) => None,
        (_, Some((Op::Held, _))) => None,
        (_, Some((Op::Borrow | Op::Lend, [object]))) => match (&object.kind, c_node(object)) {
            (ExprKind::Name(_) | ExprKind::Constant(_) | ExprKind::Temp(_), _) => None,
            (_, Some((Op::Retain, address))) => within(address),
            _ => Some(object.span),
        },
        (_, Some((Op::Runtime(function), _))) if !function.has(Effects::NOGIL) => Some(expr.span),
        (
            _,
            None
            | Some((
                Op::Retain
                | Op::Adopt
                | Op::Surrender
                | Op::Truth
                | Op::Box(_)
                | Op::Replace
                | Op::Choose(None)
                | Op::Locals,
                _,
            )),
        ) => Some(expr.span),
        (_, Some((_, arguments))) => within(arguments),
    }
}

fn test_needs_gil(test: &Expr) -> Option<Span> {
    match (&test.kind, c_node(test)) {
        (ExprKind::Constant(Constant::Bool(_)), _) => None,
        (ExprKind::Logical { values, .. }, _) => values.iter().find_map(test_needs_gil),
        (ExprKind::Unary { op: UnaryOp::Not, operand }, _) => test_needs_gil(operand),
        (_, Some((Op::Box(Scalar::Bool), [truth]))) => needs_gil(truth),
        _ => Some(test.span),
    }
}

fn statement_needs_gil(stmt: &Stmt) -> Option<Span> {
    match &stmt.kind {
        StmtKind::Expr(value) => needs_gil(value),
        StmtKind::Assign { targets, value } if matches!(targets[0].kind, ExprKind::Temp(_)) => needs_gil(value),
        StmtKind::Pass | StmtKind::Return(None) | StmtKind::AnnAssign { .. } => None,
        // It takes the GIL itself, on the rare occasion that a variable gets another owner.
        StmtKind::If { branches, .. } if matches!(branches[0].body[..], [Stmt { kind: StmtKind::With { .. }, .. }]) => {
            test_needs_gil(&branches[0].test)
        }
        _ => Some(stmt.span),
    }
}

const NEEDS_GIL: &str = "this operation on a Python object needs the GIL, which is not held here";

impl Checker<'_, '_> {
    pub(super) fn holding_gil<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.has_gil, true);
        let result = work(self);
        self.has_gil = outer;
        result
    }

    pub(super) fn gil_block(&self, is_held: bool, body: Vec<Stmt>) -> Stmt {
        let items = vec![WithItem { manager: self.op(Op::Gil { is_held }, []), target: None }];
        self.stmt(StmtKind::With { is_async: false, items, body })
    }

    pub(super) fn with_gil_if_lacking(&self, stmt: Stmt) -> Stmt {
        if self.has_gil { stmt } else { self.gil_block(true, vec![stmt]) }
    }

    /// Adds the simple statements that `work` makes. Without the GIL, they take it if they need a memoryview as an object.
    pub(super) fn guarded(&mut self, out: &mut Vec<Stmt>, work: impl FnOnce(&mut Self, &mut Vec<Stmt>)) {
        if self.has_gil {
            return work(self, out);
        }
        let (mut made, errors) = (Vec::new(), self.cx.diagnostics.len());
        self.uses_view = false;
        work(self, &mut made);
        match made.iter().find_map(statement_needs_gil) {
            Some(_) if self.uses_view => return out.push(self.gil_block(true, made)),
            Some(span) if errors == self.cx.diagnostics.len() => self.cx.error(span, NEEDS_GIL),
            _ => {}
        }
        out.extend(made);
    }

    pub(super) fn guarded_test(&mut self, test: Expr) -> Expr {
        let errors = self.cx.diagnostics.len();
        let test = self.test(test);
        if let Some(span) = test_needs_gil(&test).filter(|_| !self.has_gil && errors == self.cx.diagnostics.len()) {
            self.cx.error(span, NEEDS_GIL);
        }
        test
    }

    /// Checks a `with` block whose manager is Cython's own, and else gives the body back.
    pub(super) fn special_block(
        &mut self,
        manager: &Expr,
        is_unusual: bool,
        body: Vec<Stmt>,
        out: &mut Vec<Stmt>,
    ) -> Option<Vec<Stmt>> {
        let (callee, arguments, keywords) = match &manager.kind {
            ExprKind::Call { callee, arguments, keywords } => (&**callee, &arguments[..], &keywords[..]),
            _ => (manager, &[][..], &[][..]),
        };
        let has_syntax = self.cx.source.has_cython_syntax(self.cx.source.file_at(self.span.start));
        let keyword = self.builtin_name(callee).filter(|name| has_syntax && matches!(*name, "nogil" | "gil"));
        let Some(name) = keyword.or_else(|| self.cython_name(callee)) else {
            let Some(mutex) = self.mutex_at(manager).filter(|_| !is_unusual) else { return Some(body) };
            let body = self.suite(body);
            out.push(self.locked_block(mutex, body));
            return None;
        };
        match (name, arguments) {
            _ if is_unusual => self.report(format!("'{name}' cannot have 'as' or 'async'")),
            ("nogil" | "gil", [] | [_]) => {
                let is_held = name == "gil";
                match arguments.first().map(|condition| self.holding_gil(|this| int_of(&this.truth(condition.clone()))))
                {
                    Some(None) => self.cx.error(arguments[0].span, "the condition must be known at compile time"),
                    Some(Some(0)) => out.extend(self.suite(body)),
                    _ => out.push(self.switch_gil(is_held, |this| this.suite(body))),
                }
            }
            // The GIL is the critical section of every object.
            ("critical_section", [_] | [_, _]) => {
                for argument in arguments {
                    let value = self.value(argument.clone());
                    let is_mutex = self.is_mutex(value.ty.item().unwrap_or(&value.ty));
                    if !value.ty.is_object() && !is_mutex && !value.is_error() || !self.has_gil {
                        self.cx.error(argument.span, "a critical section needs the GIL and Python objects");
                    }
                    out.extend(value.literal().is_none().then(|| self.cx.evaluate(value.expr)));
                }
                out.extend(self.suite(body));
            }
            ("parallel.parallel", []) => self.parallel_block(keywords, body, out),
            _ => drop(self.unsupported(&format!("this use of 'cython.{name}'"))),
        }
        None
    }

    pub(super) fn switch_gil(&mut self, is_held: bool, work: impl FnOnce(&mut Self) -> Vec<Stmt>) -> Stmt {
        // At the top of a `nogil` function the GIL may be held or not.
        let is_unknown = self.gil_depth == 0 && !self.has_gil;
        if is_held == self.has_gil && !is_unknown {
            self.report(if is_held { "the GIL is held already" } else { "the GIL has been released already" });
        }
        let outer = std::mem::replace(&mut self.has_gil, is_held);
        self.gil_depth += 1;
        let body = work(self);
        self.gil_depth -= 1;
        self.has_gil = outer;
        self.gil_block(is_held, body)
    }
}
