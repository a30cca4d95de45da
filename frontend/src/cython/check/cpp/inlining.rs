//! Finds whether a module would gain from a compiler that inlines the functions of its shim.

use rustc_hash::FxHashMap;

use super::super::BodyChecker;
use crate::cython::typed::{Op, Target};
use crate::cython::types::FunctionId;
use crate::tree::{Expr, Stmt, StmtKind};
use crate::visit::{Context, Visitor};

/// What is called, where `None` stands for the shim.
type Callee = Option<FunctionId>;

#[derive(Default)]
struct Calls {
    in_loops: Vec<Callee>,
    of_functions: FxHashMap<FunctionId, Vec<Callee>>,
    function: Option<FunctionId>,
    loops: u32,
}

impl Visitor<'_> for Calls {
    fn stmt(&mut self, cx: &mut Context, stmt: &Stmt) {
        let (function, loops) = (self.function, self.loops);
        self.loops += u32::from(matches!(stmt.kind, StmtKind::For { .. } | StmtKind::While { .. }));
        self.walk_stmt(cx, stmt);
        self.loops = loops;
        if let StmtKind::FunctionDef(_) = stmt.kind {
            self.function = function;
        }
    }

    fn expr(&mut self, cx: &mut Context, expr: &Expr) {
        self.walk_expr(cx, expr);
        let callee = match expr.op() {
            Some((&Op::Enter(id), _)) => return self.function = Some(id),
            Some((Op::Call(call), _)) => match call.target {
                Target::Function { id, .. } | Target::Virtual(id) => Some(id),
                Target::Extern { is_shim: true, .. } => None,
                _ => return,
            },
            _ => return,
        };
        if self.loops > 0 {
            self.in_loops.push(callee);
        } else if let Some(function) = self.function {
            self.of_functions.entry(function).or_default().push(callee);
        }
    }
}

impl BodyChecker<'_, '_> {
    pub(in crate::cython::check) fn loops_in_shim(&mut self, module: &[Stmt]) -> bool {
        let mut calls = Calls::default();
        if self.shim.is_cpp() {
            calls.visit_body(self.cx, module);
        }
        while let Some(callee) = calls.in_loops.pop() {
            let Some(function) = callee else { return true };
            calls.in_loops.extend(calls.of_functions.remove(&function).unwrap_or_default());
        }
        false
    }
}
