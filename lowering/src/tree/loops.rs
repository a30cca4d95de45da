//! `for` and `while`, and the iteration that comprehensions share with them.

use pyrolith_frontend::directives;
use pyrolith_frontend::source::Span;
use pyrolith_frontend::tree::{Expr, ExprKind, Stmt};
use pyrolith_ir::kernel::FloatRules;
use pyrolith_ir::{Block, Operand, PythonOp};

use super::blame::Blamed;
use super::body::Body;
use super::calls::is_plain;
use super::regions::{Duty, Handler};

/// An iteration that has started, and whose state is in a slot.
#[derive(Clone, Copy)]
pub struct Iteration {
    pub slot: Operand,
    pub is_async: bool,
    pub span: Span,
}

impl<'a> Body<'_, 'a> {
    pub fn note_float_rules(&mut self, span: Span) {
        let is_set =
            |name| self.unit.analysis.directives.at(name, Some(span.start)) == Some(&directives::Value::Bool(true));
        let rules = FloatRules { reassociates: is_set("float_reassociate"), contracts: is_set("float_contract") };
        self.unit.module.codes[self.code].float_rules = rules;
    }

    pub fn while_loop(&mut self, span: Span, test: &'a Expr, body: &'a [Stmt], orelse: &'a [Stmt]) {
        self.note_float_rules(span);
        let [head, latch, exhausted, done] = [(); 4].map(|()| self.builder.new_block());
        self.jump_then(head, &[], head);
        self.require(span, test, exhausted);
        self.enter(Duty::Nothing);
        self.loop_body(body, done, latch);
        self.forget();
        self.close_loop(span, latch, head, exhausted);
        self.statements(orelse);
        self.jump_then(done, &[], done);
    }

    pub fn for_loop(&mut self, span: Span, is_async: bool, parts: [&'a Expr; 2], body: &'a [Stmt], orelse: &'a [Stmt]) {
        let [target, iterable] = parts;
        let done = self.builder.new_block();
        self.with_slot(|this, slot| {
            let iteration = this.iteration(slot, is_async, Blamed::ForIterable, span, iterable);
            this.start(iteration, iterable);
            this.enter(iteration.duty());
            this.for_each_item(iteration, |this, item, latch| {
                this.assign(target, item);
                this.loop_body(body, done, latch);
            });
        });
        self.statements(orelse);
        self.jump_then(done, &[], done);
    }

    pub fn loop_body(&mut self, body: &'a [Stmt], on_break: Block, on_continue: Block) {
        self.enter(Duty::Targets { on_break, on_continue });
        self.statements(body);
        self.forget();
    }

    pub fn close_loop(&mut self, span: Span, latch: Block, head: Block, next: Block) {
        self.jump_then(latch, &[], latch);
        self.c.has_loop = true;
        self.report_line(span, true);
        // Cython's loops neither run signal handlers nor let go of the GIL.
        if self.unit.analysis.cython.is_none() {
            self.at(span).run(PythonOp::Poll, &[]);
        }
        self.jump_then(head, &[], next);
    }

    pub fn iteration(&self, slot: Operand, is_async: bool, blamed: Blamed, whole: Span, iterable: &Expr) -> Iteration {
        Iteration { slot, is_async, span: if is_async { whole } else { self.blame(blamed, iterable.span, whole) } }
    }

    /// Evaluates the iterable and fills the slot.
    pub fn start(&mut self, Iteration { slot, is_async, span }: Iteration, iterable: &'a Expr) {
        if let ExprKind::Call { callee, arguments, keywords } = &iterable.kind
            && matches!(callee.kind, ExprKind::Name(name) if name.name == "range")
            && !is_async
            && keywords.is_empty()
            && is_plain(arguments, keywords)
        {
            let mut operands = vec![slot, self.expression(callee)];
            operands.extend(arguments.iter().map(|argument| self.expression(argument)));
            return self.at(iterable.span).run(PythonOp::LoopStartCall, &operands);
        }
        let span = self.blame(Blamed::OtherIterable, iterable.span, span);
        let iterable = self.expression(iterable);
        if is_async {
            let iterator = self.at(span).value(PythonOp::GetAsyncIter, &[iterable]);
            self.run(PythonOp::SlotPut, &[slot, iterator]);
        } else {
            self.at(span).run(PythonOp::LoopStart, &[slot, iterable]);
        }
    }

    /// Runs `body` for each item, and finishes the iteration's region, which is the innermost. `body` also gets the
    /// block that goes on to the next item.
    pub fn for_each_item(&mut self, iteration: Iteration, body: impl FnOnce(&mut Self, Operand, Block)) {
        let [head, latch, exhausted] = [(); 3].map(|()| self.builder.new_block());
        self.jump_then(head, &[], head);
        self.at(iteration.span);
        let item = if iteration.is_async {
            self.await_next(iteration, exhausted)
        } else {
            let has_item = self.value(PythonOp::LoopAdvance, &[iteration.slot]);
            self.builder.leave_if(has_item, false, exhausted);
            self.value(PythonOp::LoopItem, &[iteration.slot])
        };
        body(self, item, latch);
        self.close_loop(iteration.span, latch, head, exhausted);
        self.finish();
    }

    /// Yields the items one by one. Unlike `yield from`, it does not pass on what is sent or thrown.
    pub fn yield_each(&mut self, iterable: Operand, span: Span) {
        self.with_slot(|body, slot| {
            body.run(PythonOp::LoopStart, &[slot, iterable]);
            body.enter(Duty::EndLoop(slot));
            body.for_each_item(Iteration { slot, is_async: false, span }, |body, item, _| {
                let sent = body.yield_value(item);
                body.release(sent);
            });
        });
    }

    fn await_next(&mut self, iteration: Iteration, exhausted: Block) -> Operand {
        let stop = self.builder.new_block();
        self.aside(stop, |body| {
            body.run(PythonOp::TakeAsyncStop, &[]);
            body.builder.jump(exhausted, &[]);
        });
        let outer = std::mem::replace(&mut self.handler, Handler { raise: stop, unwind: stop });
        let iterator = self.value(PythonOp::SlotGet, &[iteration.slot]);
        let awaitable = self.apply(PythonOp::GetAsyncNext, &[iterator]);
        let item = self.suspension(PythonOp::Delegate, awaitable);
        self.handler = outer;
        item
    }
}

impl Iteration {
    pub fn duty(self) -> Duty {
        if self.is_async { Duty::Release(self.slot) } else { Duty::EndLoop(self.slot) }
    }
}
