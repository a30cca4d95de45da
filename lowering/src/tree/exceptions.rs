//! `try`, with `except`, `except*` and `finally`.

use pyrolith_frontend::tree::{Handler, Stmt, Try};
use pyrolith_ir::{Block, Operand, PythonOp, Terminator};

use super::body::{Body, literal};
use super::regions::{Duty, Jump};

impl<'a> Body<'_, 'a> {
    pub fn try_statement(&mut self, attempt: &'a Try) {
        if attempt.finally.is_empty() {
            return self.try_except(attempt);
        }
        self.with_slot(|body, slot| {
            let entry = body.builder.new_block();
            let unwind = body.enter_catching(Duty::Finally { slot, entry, taken: [false; 3] });
            body.try_except(attempt);
            let Duty::Finally { taken, .. } = body.forget() else { unreachable!("regions nest") };
            body.aside(unwind, |body| body.finally_for_exception(slot, &attempt.finally));
            if taken.contains(&true) {
                body.finally_for_jumps(slot, entry, taken, &attempt.finally);
            } else {
                body.statements(&attempt.finally);
            }
        });
    }

    /// Makes the exception in flight the one being handled, in a new region, and gives its keeper.
    pub fn begin_handling(&mut self, slot: Operand) -> Operand {
        let exception = self.value(PythonOp::ExceptionKeep, &[]);
        let previous = self.value(PythonOp::ExceptionPublish, &[exception]);
        self.run(PythonOp::SlotPutKeeper, &[slot, previous]);
        self.enter(Duty::ReinstateException(slot));
        exception
    }

    /// Puts a kept exception in flight again, inside the region of `begin_handling`.
    pub fn raise_again(&mut self, exception: Operand) {
        self.run(PythonOp::ExceptionRestore, &[exception]);
        self.builder.jump(self.handler.unwind, &[]);
    }

    fn finally_for_exception(&mut self, previous: Operand, statements: &'a [Stmt]) {
        let exception = self.begin_handling(previous);
        self.with_slot(|body, kept| {
            body.run(PythonOp::SlotPutKeeper, &[kept, exception]);
            body.enter(Duty::DropException(kept));
            body.statements(statements);
            body.forget();
            body.stand_at(statements.last().expect("a `finally` has a statement").span);
            let exception = body.value(PythonOp::SlotTakeKeeper, &[kept]);
            body.raise_again(exception);
        });
        self.forget();
    }

    /// One copy serves the end of the body and every jump out of it.
    fn finally_for_jumps(&mut self, slot: Operand, entry: Block, taken: [bool; 3], statements: &'a [Stmt]) {
        let none = self.none();
        self.run(PythonOp::SlotPut, &[slot, none]);
        self.run(PythonOp::SlotSetAction, &[slot, literal(Jump::ALL.len())]);
        self.jump_then(entry, &[], entry);
        self.enter(Duty::Release(slot));
        self.statements(statements);
        self.forget();
        let action = self.value(PythonOp::SlotAction, &[slot]);
        let result = self.value(PythonOp::SlotTake, &[slot]);
        let done = self.builder.new_block();
        let mut edges = vec![self.releasing(result, done, &[]).into(); Jump::ALL.len() + 1];
        for jump in Jump::ALL.into_iter().filter(|&jump| taken[jump as usize]) {
            let block = self.builder.new_block();
            edges[jump as usize] = block.into();
            self.aside(block, |body| {
                if jump == Jump::Return {
                    return body.leave(jump, result);
                }
                body.release(result);
                body.leave(jump, none);
            });
        }
        self.builder.terminate(Terminator::Switch(action, edges));
        self.builder.block = done;
    }

    fn try_except(&mut self, attempt: &'a Try) {
        if attempt.handlers.is_empty() {
            self.statements(&attempt.body);
            return self.statements(&attempt.orelse);
        }
        let done = self.builder.new_block();
        let unwind = self.enter_catching(Duty::Catch);
        self.statements(&attempt.body);
        self.forget();
        self.statements(&attempt.orelse);
        self.jump_then(done, &[], unwind);
        self.with_slot(|body, previous| {
            let exception = body.begin_handling(previous);
            let handled = body.builder.new_block();
            if attempt.is_star {
                body.with_slots(3, |body, first| body.group_handlers(exception, first, &attempt.handlers, handled));
            } else {
                body.handlers(exception, &attempt.handlers, handled);
            }
            body.builder.block = handled;
            body.finish();
        });
        self.jump_then(done, &[], done);
    }

    fn handlers(&mut self, exception: Operand, handlers: &'a [Handler], handled: Block) {
        for handler in handlers {
            let next = self.builder.new_block();
            self.report_line(handler.span, false);
            if let Some(class) = &handler.class {
                let class = self.expression(class);
                let matches = self.at(handler.span).apply(PythonOp::ExceptionMatches, &[exception, class]);
                self.builder.leave_if(matches, false, next);
            }
            let bound = handler.name.map(|name| (name, self.value(PythonOp::ExceptionValue, &[exception])));
            self.at(handler.span).run(PythonOp::ExceptionDrop, &[exception]);
            if let Some((name, value)) = bound {
                self.store(&name, value);
            }
            self.statements(&handler.body);
            self.jump_then(handled, &[], next);
        }
        self.raise_again(exception);
    }

    fn group_handlers(&mut self, exception: Operand, first_slot: u32, handlers: &'a [Handler], handled: Block) {
        let [original, raised, rest] = [0, 1, 2].map(|index| Operand::Slot(first_slot + index));
        let list = self.value(PythonOp::MakeList, &[]);
        let [whole, remaining] = [(); 2].map(|()| self.value(PythonOp::ExceptionValue, &[exception]));
        self.run(PythonOp::ExceptionDrop, &[exception]);
        for (slot, object) in [(original, whole), (raised, list), (rest, remaining)] {
            self.run(PythonOp::SlotPut, &[slot, object]);
            self.enter(Duty::Release(slot));
        }
        handlers.iter().for_each(|handler| self.group_handler(handler, raised, rest));
        let [remaining, list, whole] = [rest, raised, original].map(|slot| {
            self.forget();
            self.value(PythonOp::SlotTake, &[slot])
        });
        self.run(PythonOp::ListAppend, &[list, remaining]);
        let result = self.apply(PythonOp::ExceptionRegroup, &[whole, list]);
        self.skip_if_none(result, handled);
        let exception = self.value(PythonOp::ExceptionAdopt, &[result]);
        self.raise_again(exception);
    }

    fn group_handler(&mut self, handler: &'a Handler, raised: Operand, rest: Operand) {
        let next = self.builder.new_block();
        let class = self.optional(handler.class.as_ref());
        let frame = self.frame;
        let matched = self.at(handler.span).apply(PythonOp::ExceptionSplit, &[frame, rest, class]);
        self.skip_if_none(matched, next);
        match &handler.name {
            Some(name) => self.store(name, matched),
            None => self.release(matched),
        }
        let unwind = self.enter_catching(Duty::Catch);
        self.statements(&handler.body);
        self.forget();
        self.jump_then(next, &[], unwind);
        self.span = None;
        let exception = self.value(PythonOp::ExceptionKeep, &[]);
        let value = self.value(PythonOp::ExceptionValue, &[exception]);
        self.run(PythonOp::ExceptionDrop, &[exception]);
        let list = self.value(PythonOp::SlotGet, &[raised]);
        self.consume(PythonOp::ListAppend, &[list, value]);
        self.jump_then(next, &[], next);
    }

    /// If `object` is `None`, releases it and goes to `target`.
    pub fn skip_if_none(&mut self, object: Operand, target: Block) {
        let none = self.none();
        let is_none = self.value(PythonOp::Is, &[object, none]);
        let skip = self.releasing(object, target, &[]);
        self.builder.leave_if(is_none, true, skip);
    }
}
