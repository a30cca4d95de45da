//! The two visitors that every transform is built on.
//!
//! Each has *hooks* (`stmt`, `expr`, `target`, `pattern`, `identifier`) for a transform to override. A hook goes on to
//! the node's children with `walk_*`, or to chosen ones with `visit_*`. Children come in the order in which CPython
//! compiles them. The [`Context`] knows the path from the root, the enclosing scopes and the directives in force.

mod context;
mod make;
mod trail;
#[macro_use]
mod walk;

pub use context::Context;
pub(crate) use context::Place;
pub use trail::{Enclosing, MODULE_ID, ScopeKind, Step, Trail};

use crate::tree::{
    Comprehension, Expr, ExprKind, FunctionKind, Identifier, Keyword, NodeId, Parameter, Parameters, Pattern,
    PatternKind, Stmt, StmtKind, TypeParam,
};

/// What is done to a variable or a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Load,
    Store,
    /// The target of an augmented assignment.
    Update,
    Delete,
    /// A parameter, or a name in `global` or `nonlocal`.
    Declare,
}

/// What becomes of a statement.
#[derive(Debug)]
pub enum Edit {
    /// It stays, with whatever was changed in place.
    Keep,
    Replace(Stmt),
    Splice(Vec<Stmt>),
    Delete,
}

/// Reads the tree.
pub trait Visitor<'tree>: Sized {
    fn stmt(&mut self, cx: &mut Context, stmt: &'tree Stmt) {
        self.walk_stmt(cx, stmt);
    }

    fn visit_body(&mut self, cx: &mut Context, body: &'tree [Stmt]) {
        for stmt in body {
            cx.trail.push(Step::of_stmt(stmt));
            self.stmt(cx, stmt);
            cx.trail.pop();
        }
    }

    walking_methods!([&'tree] [&] &'tree [Stmt]);
}

/// Changes the tree: expressions in place, and statements by an [`Edit`].
pub trait Rewriter: Sized {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        self.walk_stmt(cx, stmt);
        Edit::Keep
    }

    /// Sees each list of statements after its edits.
    fn edited_body(&mut self, _cx: &mut Context, _body: &mut Vec<Stmt>) {}

    fn visit_body(&mut self, cx: &mut Context, body: &mut Vec<Stmt>) {
        for mut stmt in std::mem::replace(body, Vec::with_capacity(body.len())) {
            cx.trail.push(Step::of_stmt(&stmt));
            match self.stmt(cx, &mut stmt) {
                Edit::Keep => body.push(stmt),
                Edit::Replace(replacement) => body.push(replacement),
                Edit::Splice(replacements) => body.extend(replacements),
                Edit::Delete => {}
            }
            cx.trail.pop();
        }
        self.edited_body(cx, body);
    }

    walking_methods!([&mut] [&mut] &mut Vec<Stmt>);
}

/// Moves a statement's contents out, for an [`Edit`] that rebuilds it.
pub fn take_stmt(stmt: &mut Stmt) -> StmtKind {
    std::mem::replace(&mut stmt.kind, StmtKind::Pass)
}

/// Moves an expression out, and leaves a placeholder to be overwritten.
pub fn take_expr(expr: &mut Expr) -> Expr {
    Expr { id: expr.id, span: expr.span, kind: std::mem::replace(&mut expr.kind, ExprKind::Tuple(Vec::new())) }
}

impl Parameters {
    /// In the order of the frame's variables.
    pub fn in_frame_order(&self) -> impl Iterator<Item = &Parameter> {
        let named = self.positional_only.iter().chain(&self.positional).chain(&self.keyword_only);
        named.chain(&self.variadic).chain(&self.keywords)
    }

    pub fn in_frame_order_mut(&mut self) -> impl Iterator<Item = &mut Parameter> {
        let named = self.positional_only.iter_mut().chain(&mut self.positional).chain(&mut self.keyword_only);
        named.chain(&mut self.variadic).chain(&mut self.keywords)
    }
}
