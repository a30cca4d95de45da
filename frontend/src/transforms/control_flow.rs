//! Refuses statements that stand where they may not, and blocks that are nested too deeply.

use crate::PythonVersion;
use crate::source::Span;
use crate::tree::{Expr, ExprKind, NodeId, Stmt, StmtKind, Try};
use crate::visit::{Access, Context, ScopeKind, Visitor};

/// Lowering copies a `finally` clause for each way out, so nesting them multiplies the code.
const MOST_NESTED_FINALLY_CLAUSES: usize = 10;

pub fn run(cx: &mut Context, body: &[Stmt]) {
    ControlFlow::default().visit_body(cx, body);
}

/// What CPython counts as a statically nested block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    Loop,
    StarHandler,
    Finally,
    Other,
}

/// The state of one body.
#[derive(Default)]
struct ControlFlow {
    blocks: Vec<Block>,
    try_depth: u32,
}

impl ControlFlow {
    fn for_body(cx: &Context, owner: NodeId) -> Self {
        let block = cx.symbols.body(owner);
        // The handler that turns a StopIteration into a RuntimeError.
        let has_handler = cx.version >= PythonVersion::V3_13 && (block.is_generator || block.is_coroutine);
        Self { blocks: Vec::from_iter(has_handler.then_some(Block::Other)), try_depth: 0 }
    }

    fn inside(&mut self, cx: &mut Context, span: Span, blocks: &[Block], inner: impl FnOnce(&mut Self, &mut Context)) {
        let limit = if cx.version >= PythonVersion::V3_13 { 21 } else { 20 };
        let depth = self.blocks.len();
        if depth + blocks.len() > limit {
            return cx.error(span, "too many statically nested blocks");
        }
        self.blocks.extend(blocks);
        inner(self, cx);
        self.blocks.truncate(depth);
    }

    fn attempt(&mut self, cx: &mut Context, span: Span, attempt: &Try) {
        let one_if = |is_present: bool| &[Block::Other][..usize::from(is_present)];
        self.inside(cx, span, one_if(!attempt.finally.is_empty()), |this, cx| {
            this.inside(cx, span, one_if(!attempt.handlers.is_empty()), |this, cx| this.visit_body(cx, &attempt.body));
            let handling = [if attempt.is_star { Block::StarHandler } else { Block::Other }, Block::Other];
            for (index, handler) in attempt.handlers.iter().enumerate() {
                if handler.class.is_none() && index + 1 < attempt.handlers.len() {
                    cx.error(handler.span, "default 'except:' must be last");
                }
                this.visit_optional(cx, &handler.class);
                this.inside(cx, handler.span, &handling, |this, cx| this.visit_body(cx, &handler.body));
            }
            this.visit_body(cx, &attempt.orelse);
        });
        let Some(first) = attempt.finally.first() else { return };
        if self.blocks.iter().filter(|&&block| block == Block::Finally).count() == MOST_NESTED_FINALLY_CLAUSES {
            let message = format!(
                "'finally' clauses are nested more than {MOST_NESTED_FINALLY_CLAUSES} deep; move the inner ones to a function"
            );
            return cx.error(first.span, message);
        }
        self.inside(cx, span, &[Block::Finally], |this, cx| this.visit_body(cx, &attempt.finally));
    }

    fn check_exit(&self, cx: &mut Context, stmt: &Stmt) {
        let is_return = matches!(stmt.kind, StmtKind::Return(_));
        let stops = |block: &&Block| **block == Block::StarHandler || (**block == Block::Loop && !is_return);
        let message = match (self.blocks.iter().rfind(stops), &stmt.kind) {
            _ if is_return && cx.trail.scope().kind != ScopeKind::Function => "'return' outside function",
            (Some(Block::StarHandler), _) => "'break', 'continue' and 'return' cannot appear in an except* block",
            (None, StmtKind::Break) => "'break' outside loop",
            (None, StmtKind::Continue) => "'continue' not properly in loop",
            _ => return,
        };
        cx.error(stmt.span, message);
    }

    fn check_lazy(&self, cx: &mut Context, span: Span, form: &str) {
        let place = match cx.trail.scope().kind {
            _ if self.try_depth > 0 => "try/except blocks",
            ScopeKind::Module => return,
            ScopeKind::Class => "classes",
            _ => "functions",
        };
        cx.error(span, format!("lazy {form} not allowed inside {place}"));
    }
}

impl Visitor<'_> for ControlFlow {
    fn stmt(&mut self, cx: &mut Context, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::FunctionDef(_) | StmtKind::ClassDef(_) => Self::for_body(cx, stmt.id).walk_stmt(cx, stmt),
            StmtKind::For { iter: head, body, orelse, .. } | StmtKind::While { test: head, body, orelse } => {
                self.inside(cx, stmt.span, &[Block::Loop], |this, cx| {
                    this.visit_expr(cx, head);
                    this.visit_body(cx, body);
                });
                if let StmtKind::For { target, .. } = &stmt.kind {
                    self.visit_target(cx, target, Access::Store);
                }
                self.visit_body(cx, orelse);
            }
            StmtKind::With { items, body, .. } => {
                items.iter().for_each(|item| self.visit_expr(cx, &item.manager));
                self.inside(cx, stmt.span, &vec![Block::Other; items.len()], |this, cx| this.visit_body(cx, body));
            }
            StmtKind::Try(attempt) => {
                self.try_depth += 1;
                self.attempt(cx, stmt.span, attempt);
                self.try_depth -= 1;
            }
            StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue => {
                self.check_exit(cx, stmt);
                self.walk_stmt(cx, stmt);
            }
            StmtKind::Import { is_lazy: true, .. } => self.check_lazy(cx, stmt.span, "import"),
            StmtKind::ImportFrom { is_lazy: true, names, .. } => {
                self.check_lazy(cx, stmt.span, "from ... import");
                if names[0].name == "*" {
                    cx.error(stmt.span, "lazy from ... import * is not allowed");
                }
            }
            _ => self.walk_stmt(cx, stmt),
        }
    }

    fn expr(&mut self, cx: &mut Context, expr: &Expr) {
        let ExprKind::Comprehension(comprehension) = &expr.kind else { return self.walk_expr(cx, expr) };
        // An `async for` clause has a handler for StopAsyncIteration.
        let async_count = comprehension.clauses.iter().filter(|clause| clause.is_async).count();
        let is_inlined = cx.analysis.python_2.lacks_scope(comprehension) || cx.symbols.body(expr.id).is_inlined;
        let blocks = vec![Block::Other; async_count + usize::from(is_inlined && cx.version >= PythonVersion::V3_14)];
        let body = if is_inlined { self } else { &mut Self::default() };
        body.inside(cx, expr.span, &blocks, |this, cx| this.walk_expr(cx, expr));
    }
}
