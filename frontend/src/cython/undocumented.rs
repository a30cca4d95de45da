//! Drops the docstrings of the module, its functions and its classes, for `docstrings=False`.

use crate::transforms::symbols::starts_with_docstring;
use crate::tree::{Stmt, StmtKind};
use crate::visit::{Context, Edit, Rewriter};

pub(super) fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    drop_docstring(body);
    Undocumenter.visit_body(cx, body);
}

/// The `pass` keeps a second string from taking its place.
fn drop_docstring(body: &mut [Stmt]) {
    if starts_with_docstring(body) {
        body[0].kind = StmtKind::Pass;
    }
}

struct Undocumenter;

impl Rewriter for Undocumenter {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        match &mut stmt.kind {
            StmtKind::FunctionDef(def) => drop_docstring(&mut def.body),
            StmtKind::ClassDef(def) => drop_docstring(&mut def.body),
            _ => {}
        }
        self.walk_stmt(cx, stmt);
        Edit::Keep
    }
}
