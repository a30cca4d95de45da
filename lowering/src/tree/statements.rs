//! Statements.

use pyrolith_frontend::PythonVersion;
use pyrolith_frontend::analysis::Binding;
use pyrolith_frontend::source::Span;
use pyrolith_frontend::tree::{Branch, Expr, Identifier, Stmt, StmtKind};
use pyrolith_ir::PythonOp;

use super::blame::Blamed;
use super::body::Body;
use super::regions::{Duty, Jump};

/// A definition starts at its first decorator.
fn first_step(statement: &Stmt) -> Span {
    match &statement.kind {
        StmtKind::Assign { value, .. } if value.span.start < statement.span.start => value.span,
        _ => statement.span,
    }
}

impl<'a> Body<'_, 'a> {
    pub fn statements(&mut self, statements: &'a [Stmt]) {
        for statement in statements {
            if !matches!(statement.kind, StmtKind::Global(_) | StmtKind::Nonlocal(_) | StmtKind::Unbinding { .. }) {
                self.report_line(first_step(statement), false);
            }
            if self.endings.contains(&statement.id) && matches!(statement.kind, StmtKind::Break) {
                self.stand_at(statement.span);
            }
            self.statement(statement);
            if self.endings.contains(&statement.id) {
                self.stand_at(statement.span);
            }
        }
    }

    pub fn stand_at(&mut self, span: Span) {
        let frame = self.frame;
        self.at(span).run(PythonOp::FrameAt, &[frame]);
    }

    fn statement(&mut self, statement: &'a Stmt) {
        let span = statement.span;
        match &statement.kind {
            _ if self.unit.analysis.cython.is_some() && self.typed().statement(statement) => {}
            StmtKind::Assign { targets, value } => {
                let value = self.expression(value);
                self.assign(&targets[0], value);
            }
            StmtKind::Expr(value) => {
                let value = self.expression(value);
                self.release(value);
            }
            StmtKind::Delete(targets) => targets.iter().for_each(|target| self.delete(target)),
            StmtKind::Return(value) => self.jump(span, Jump::Return, value.as_deref()),
            StmtKind::Break => self.jump(span, Jump::Break, None),
            StmtKind::Continue => self.jump(span, Jump::Continue, None),
            StmtKind::If { branches, orelse } => self.if_chain(span, branches, orelse),
            StmtKind::While { test, body, orelse } => self.while_loop(span, test, body, orelse),
            StmtKind::For { is_async, target, iter, body, orelse } => {
                self.for_loop(span, *is_async, [target, iter], body, orelse)
            }
            StmtKind::Match { subject, cases } => self.match_statement(subject, cases),
            StmtKind::Raise { exception, cause } => self.raise(span, exception.as_deref(), cause.as_deref()),
            StmtKind::Assert { test, message } => self.assertion(span, test, message.as_deref()),
            StmtKind::Try(attempt) => self.try_statement(attempt),
            StmtKind::Managed { is_async, manager, entered, body } => {
                let span = self.blame(Blamed::ContextManager, manager.span, span);
                self.managed(span, *is_async, manager, *entered, body)
            }
            StmtKind::Unbinding { name, body } => self.unbinding(name, body),
            StmtKind::Import { names, is_lazy } => names.iter().for_each(|alias| self.at(span).import(alias, *is_lazy)),
            StmtKind::ImportFrom { module, names, level, is_lazy } => {
                self.at(span).import_from(&module.unwrap_or_default(), names, *level, *is_lazy);
            }
            StmtKind::Global(_) | StmtKind::Nonlocal(_) | StmtKind::Pass => {}
            StmtKind::FunctionDef(_)
            | StmtKind::ClassDef(_)
            | StmtKind::TypeAlias { .. }
            | StmtKind::AugAssign { .. }
            | StmtKind::AnnAssign { .. }
            | StmtKind::With { .. } => unreachable!("the transforms leave no such statement"),
        }
    }

    fn jump(&mut self, span: Span, jump: Jump, value: Option<&'a Expr>) {
        let value = self.optional(value);
        self.at(span);
        if jump == Jump::Return {
            // A frame that outlives the call shows where it returned.
            self.run(PythonOp::FrameAt, &[self.frame]);
        }
        self.leave(jump, value);
    }

    fn if_chain(&mut self, span: Span, branches: &'a [Branch], orelse: &'a [Stmt]) {
        let done = self.builder.new_block();
        for branch in branches {
            let next = self.builder.new_block();
            self.report_line(Span { start: branch.start, ..span }, false);
            self.require(Span { start: branch.start, ..span }, &branch.test, next);
            self.statements(&branch.body);
            self.jump_then(done, &[], next);
        }
        self.statements(orelse);
        self.jump_then(done, &[], done);
    }

    fn raise(&mut self, span: Span, exception: Option<&'a Expr>, cause: Option<&'a Expr>) {
        self.builder.function.blocks[self.builder.block].is_cold |= self.builder.block != pyrolith_ir::Function::ENTRY;
        let operands: Vec<_> = exception.into_iter().chain(cause).map(|value| self.expression(value)).collect();
        self.at(span);
        match operands.len() {
            0 => self.run(PythonOp::Reraise, &[self.frame]),
            1 => self.run(PythonOp::Raise, &operands),
            _ => self.run(PythonOp::RaiseFrom, &operands),
        }
        self.jump_away(if operands.is_empty() { self.handler.unwind } else { self.handler.raise }, &[]);
    }

    fn assertion(&mut self, mut span: Span, test: &'a Expr, message: Option<&'a Expr>) {
        let (done, failed) = (self.builder.new_block(), self.builder.new_cold_block());
        let is_debug = self.value(PythonOp::IsDebug, &[]);
        self.builder.leave_if(is_debug, false, done);
        let mut blamed = span;
        self.branch_on(&mut blamed, test, done, failed);
        if !self.is_at_least(PythonVersion::V3_12) {
            span = blamed;
        }
        self.builder.block = failed;
        let mut exception = self.value(PythonOp::AssertionError, &[]);
        if let Some(message) = message {
            let message = self.expression(message);
            exception = self.at(span).value(PythonOp::Call, &[exception, message]);
        }
        self.at(self.blame(Blamed::AssertTest, test.span, span));
        self.run(PythonOp::Raise, &[exception]);
        self.jump_then(self.handler.raise, &[], done);
    }

    fn unbinding(&mut self, name: &Identifier, body: &'a [Stmt]) {
        let duty = Duty::Unbind(*name);
        if let Binding::Local(_) | Binding::Cell(_) = self.binding(name) {
            self.enter(duty);
            self.statements(body);
            return self.finish();
        }
        // A namespace is changed by calls, during which no exception may be in flight.
        let unwind = self.enter_catching(duty);
        self.statements(body);
        self.finish();
        self.aside(unwind, |body| {
            let exception = body.value(PythonOp::ExceptionKeep, &[]);
            body.perform(duty);
            body.run(PythonOp::ExceptionRestore, &[exception]);
            body.builder.jump(body.handler.unwind, &[]);
        });
    }
}
