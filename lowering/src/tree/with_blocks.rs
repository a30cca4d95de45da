//! `with` and `async with`, of one manager.

use pyrolith_frontend::source::Span;
use pyrolith_frontend::tree::{Expr, Stmt, Temp};
use pyrolith_ir::{Block, Operand, PythonOp};

use super::body::{Body, literal};
use super::regions::Duty;
use super::suspensions::Origin;

impl<'a> Body<'_, 'a> {
    pub fn managed(
        &mut self,
        span: Span,
        is_async: bool,
        manager: &'a Expr,
        entered: Option<Temp>,
        statements: &'a [Stmt],
    ) {
        let manager = self.expression(manager);
        let done = self.builder.new_block();
        self.with_slot(|body, slot| {
            let mut value = body.at(span).value(PythonOp::WithEnter, &[slot, manager, literal(is_async)]);
            if is_async {
                body.enter(Duty::Release(slot));
                value = body.await_value(value, Origin::Enter);
                body.forget();
            }
            match entered {
                Some(temp) => drop(body.temps.insert(temp, value)),
                None => body.release(value),
            }
            let unwind = body.enter_catching(Duty::ExitManager { slot, is_async, span });
            body.statements(statements);
            body.report_line(span, false);
            body.finish();
            body.aside(unwind, |body| body.exit_for_exception(slot, is_async, span, done));
        });
        self.jump_then(done, &[], done);
    }

    pub fn exit_manager(&mut self, slot: Operand, is_async: bool, span: Span) {
        let (exit, none) = (self.value(PythonOp::SlotTake, &[slot]), self.none());
        let result = self.at(span).call_exit(exit, none, is_async);
        self.release(result);
    }

    fn call_exit(&mut self, exit: Operand, exception: Operand, is_async: bool) -> Operand {
        let result = self.apply(PythonOp::WithExit, &[exit, exception]);
        if is_async { self.await_value(result, Origin::Exit) } else { result }
    }

    fn exit_for_exception(&mut self, slot: Operand, is_async: bool, span: Span, done: Block) {
        let exit = self.value(PythonOp::SlotTake, &[slot]);
        let exception = self.begin_handling(slot);
        let value = self.value(PythonOp::ExceptionValue, &[exception]);
        self.with_slot(|body, kept| {
            body.run(PythonOp::SlotPutKeeper, &[kept, exception]);
            body.run(PythonOp::FrameRemember, &[body.frame, kept]);
            body.enter(Duty::DropException(kept));
            body.report_line(span, false);
            let result = body.at(span).call_exit(exit, value, is_async);
            let is_suppressed = body.apply(PythonOp::Test, &[result]);
            let duty = body.forget();
            let suppressed = body.builder.new_block();
            body.builder.leave_if(is_suppressed, true, suppressed);
            body.run(PythonOp::FrameRewind, &[body.frame, kept]);
            let exception = body.value(PythonOp::SlotTakeKeeper, &[kept]);
            body.raise_again(exception);
            body.builder.block = suppressed;
            body.perform(duty);
        });
        self.finish();
        self.builder.jump(done, &[]);
    }
}
