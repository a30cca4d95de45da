//! Lays out the frame of each body as CPython does, and binds each identifier to a place.
//!
//! CPython numbers a local variable when it first generates code for it, so this visits the tree in that order.

mod frame;

use frame::Frame;

use super::symbols::Role;
use crate::analysis::{Scope, flags};
use crate::tree::{Expr, ExprKind, Function, Identifier, NodeId, Pattern, Stmt, StmtKind, Try};
use crate::visit::{Access, Context, MODULE_ID, ScopeKind, Visitor};

pub fn run(cx: &mut Context, body: &[Stmt]) {
    let mut module = Body::new(cx, MODULE_ID);
    module.visit_body(cx, body);
    cx.analysis.module_scope = module.frame.finish(cx, 0);
}

/// The visitor of one body.
struct Body<'tree> {
    frame: Frame,
    exits: Vec<Exit<'tree>>,
    /// Within a pattern: its captures, which are stored once all of it has matched.
    captures: Option<Vec<&'tree Identifier>>,
}

/// What a `return`, `break` or `continue` may pass on its way out.
enum Exit<'tree> {
    Loop,
    /// Empty once it has been visited: its first copy is at the first statement that leaves through it.
    Finally(&'tree [Stmt]),
}

impl<'tree> Body<'tree> {
    fn new(cx: &Context, owner: NodeId) -> Self {
        Self { frame: Frame::new(cx, cx.symbols.find(owner, Role::Body)), exits: Vec::new(), captures: None }
    }

    fn unwind(&mut self, cx: &mut Context, stops_at_loop: bool) {
        for index in (0..self.exits.len()).rev() {
            match &mut self.exits[index] {
                Exit::Loop if stops_at_loop => break,
                Exit::Loop => {}
                Exit::Finally(clause) => {
                    let clause = std::mem::take(clause);
                    let passed = self.exits.split_off(index);
                    self.visit_body(cx, clause);
                    self.exits.extend(passed);
                }
            }
        }
    }

    fn attempt(&mut self, cx: &mut Context, attempt: &'tree Try) {
        self.exits.push(Exit::Finally(&attempt.finally));
        let (early, late) = attempt.orelse.split_at(if attempt.is_star { 0 } else { attempt.orelse.len() });
        self.visit_body(cx, &attempt.body);
        self.visit_body(cx, early);
        self.visit_handlers(cx, &attempt.handlers);
        self.visit_body(cx, late);
        if let Some(Exit::Finally(clause)) = self.exits.pop() {
            self.visit_body(cx, clause);
        }
    }

    fn function(&mut self, cx: &mut Context, id: NodeId, function: &'tree Function) {
        self.visit_optional(cx, &function.defaults);
        self.visit_optional(cx, &function.keyword_defaults);
        self.visit_optional(cx, &function.annotations);
        let parameters = &function.parameters;
        let mut inner = Body::new(cx, id);
        inner.visit_parameters(cx, parameters);
        let kind = if cx.symbols.body(id).kind.is_function_like() { ScopeKind::Function } else { ScopeKind::Class };
        inner.visit_scope(cx, kind, id, &function.body);
        let mut scope = inner.frame.finish(cx, function.start);
        scope.positional_only_count = parameters.positional_only.len() as u32;
        scope.argument_count = scope.positional_only_count + parameters.positional.len() as u32;
        scope.keyword_only_count = parameters.keyword_only.len() as u32;
        scope.flags |= parameters.variadic.as_ref().map_or(0, |_| flags::VARIADIC);
        scope.flags |= parameters.keywords.as_ref().map_or(0, |_| flags::KEYWORDS);
        self.frame.enclose(cx, id, scope);
    }
}

impl<'tree> Visitor<'tree> for Body<'tree> {
    fn stmt(&mut self, cx: &mut Context, stmt: &'tree Stmt) {
        match &stmt.kind {
            StmtKind::For { iter: head, body, orelse, .. } | StmtKind::While { test: head, body, orelse } => {
                self.visit_expr(cx, head);
                if let StmtKind::For { target, .. } = &stmt.kind {
                    self.visit_target(cx, target, Access::Store);
                }
                self.exits.push(Exit::Loop);
                self.visit_body(cx, body);
                self.exits.pop();
                self.visit_body(cx, orelse);
            }
            StmtKind::Try(attempt) => self.attempt(cx, attempt),
            StmtKind::Return(value) => {
                self.visit_boxed(cx, value);
                self.unwind(cx, false);
            }
            StmtKind::Break | StmtKind::Continue => self.unwind(cx, true),
            StmtKind::Global(_) | StmtKind::Nonlocal(_) => {}
            _ => self.walk_stmt(cx, stmt),
        }
    }

    fn expr(&mut self, cx: &mut Context, expr: &'tree Expr) {
        match &expr.kind {
            ExprKind::Function(function) => self.function(cx, expr.id, function),
            ExprKind::Comprehension(comprehension) if cx.analysis.python_2.lacks_scope(comprehension) => {
                cx.analysis.inlined.insert(expr.id, Default::default());
                self.walk_expr(cx, expr);
            }
            ExprKind::Comprehension(comprehension) => {
                self.visit_expr(cx, &comprehension.clauses[0].iter);
                if cx.symbols.body(expr.id).is_inlined {
                    let outside = self.frame.enter_comprehension(cx, expr.id);
                    self.walk_comprehension(cx, expr.id, comprehension);
                    self.frame.leave_comprehension(outside);
                } else {
                    let mut inner = Body::new(cx, expr.id);
                    inner.walk_comprehension(cx, expr.id, comprehension);
                    let scope = Scope { argument_count: 1, ..inner.frame.finish(cx, expr.span.start) };
                    self.frame.enclose(cx, expr.id, scope);
                }
            }
            _ => self.walk_expr(cx, expr),
        }
    }

    fn pattern(&mut self, cx: &mut Context, pattern: &'tree Pattern) {
        if self.captures.is_some() {
            return self.walk_pattern(cx, pattern);
        }
        self.captures = Some(Vec::new());
        self.walk_pattern(cx, pattern);
        for capture in self.captures.take().into_iter().flatten() {
            self.frame.bind(cx, capture, Access::Store);
        }
    }

    fn identifier(&mut self, cx: &mut Context, identifier: &'tree Identifier, access: Access) {
        match &mut self.captures {
            Some(captures) if access == Access::Store => captures.push(identifier),
            _ => self.frame.bind(cx, identifier, access),
        }
    }
}
