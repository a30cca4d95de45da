//! What must be undone on each way out of a stretch of code: by an exception, a jump, or its end.

use pyrolith_frontend::source::Span;
use pyrolith_frontend::tree::Identifier;
use pyrolith_ir::{Block, Operand, PythonOp};

use super::body::{Body, literal};
use super::events::Event;

#[derive(Clone, Copy)]
pub struct Handler {
    /// For an exception that is new to this frame, and so gets an entry in its traceback.
    pub raise: Block,
    /// For one that has its entry.
    pub unwind: Block,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    Return,
}

impl Jump {
    pub const ALL: [Self; 3] = [Self::Break, Self::Continue, Self::Return];
}

/// Each operand is a slot.
#[derive(Clone, Copy)]
pub enum Duty {
    Nothing,
    /// Nothing either, in code whose exceptions go to an `except`.
    Catch,
    EndLoop(Operand),
    Release(Operand),
    DropException(Operand),
    ReinstateException(Operand),
    Unbind(Identifier),
    Unstash {
        variable: u32,
        slot: Operand,
    },
    ExitManager {
        slot: Operand,
        is_async: bool,
        span: Span,
    },
    /// Takes the GIL back, or lets it go again. The operand is what the opposite step gave.
    Gil {
        is_held: bool,
        state: Operand,
    },
    /// Releases the mutex at this address.
    Unlock(Operand),
    /// Of C++, by the number of the block that owns them.
    DestroyObjects(usize),
    /// Where the jumps of a loop go. `break` then does the duty of the enclosing region too, which is the loop's own.
    Targets {
        on_break: Block,
        on_continue: Block,
    },
    /// A jump parks its value and its number in the slot, and enters the `finally`.
    Finally {
        slot: Operand,
        entry: Block,
        taken: [bool; 3],
    },
}

pub struct Region {
    pub duty: Duty,
    outer: Handler,
}

impl Body<'_, '_> {
    pub fn handler_for(&mut self, unwind: Block) -> Handler {
        let raise = self.builder.new_cold_block();
        self.aside(raise, |body| {
            body.holding_gil(|body| {
                body.run(PythonOp::Traceback, &[body.frame]);
                body.report_exception(Event::Raise);
            });
            body.builder.jump(unwind, &[]);
        });
        Handler { raise, unwind }
    }

    /// Enters a region whose exceptions go to the block that it gives, for the caller to fill.
    pub fn enter_catching(&mut self, duty: Duty) -> Block {
        let unwind = self.builder.new_cold_block();
        self.regions.push(Region { duty, outer: self.handler });
        self.handler = self.handler_for(unwind);
        unwind
    }

    /// Enters a region in which an exception does the duty, and goes on.
    pub fn enter(&mut self, duty: Duty) {
        let outer = self.handler;
        if let Duty::Targets { .. } | Duty::Nothing = duty {
            return self.regions.push(Region { duty, outer });
        }
        let unwind = self.enter_catching(duty);
        self.aside(unwind, |body| {
            body.perform(duty);
            body.builder.jump(outer.unwind, &[]);
        });
    }

    /// Ends the innermost region, and leaves its duty to the caller.
    pub fn forget(&mut self) -> Duty {
        let region = self.regions.pop().expect("a region is open");
        self.handler = region.outer;
        region.duty
    }

    pub fn finish(&mut self) {
        let duty = self.forget();
        self.perform(duty);
    }

    pub fn perform(&mut self, duty: Duty) {
        match duty {
            Duty::Nothing | Duty::Catch | Duty::Targets { .. } | Duty::Finally { .. } => {}
            Duty::EndLoop(slot) => self.run(PythonOp::LoopEnd, &[slot]),
            Duty::Release(slot) => {
                let object = self.value(PythonOp::SlotTake, &[slot]);
                self.release(object);
            }
            Duty::DropException(slot) => self.end_keeper(slot, PythonOp::ExceptionDrop),
            Duty::ReinstateException(slot) => self.end_keeper(slot, PythonOp::ExceptionReinstate),
            Duty::Gil { is_held, state } => self.undo_gil(is_held, state),
            Duty::DestroyObjects(block) => self.typed().destroy_objects(block),
            Duty::Unlock(mutex) => self.unlock(mutex),
            Duty::Unbind(name) => self.unbind(&name),
            Duty::Unstash { variable, slot } => {
                self.run(PythonOp::LocalUnstash, &[self.frame, literal(variable), slot])
            }
            Duty::ExitManager { slot, is_async, span } => self.exit_manager(slot, is_async, span),
        }
    }

    pub fn end_keeper(&mut self, slot: Operand, op: PythonOp) {
        let keeper = self.value(PythonOp::SlotTakeKeeper, &[slot]);
        self.run(op, &[keeper]);
    }

    /// Jumps out of regions. `result` is a constant unless the jump returns.
    pub fn leave(&mut self, jump: Jump, result: Operand) {
        let resumed = self.handler;
        let (target, arguments) = self.unwind_for(jump, result);
        self.jump_away(target, arguments.as_slice());
        self.handler = resumed;
    }

    fn unwind_for(&mut self, jump: Jump, result: Operand) -> (Block, Option<Operand>) {
        for index in (0..self.regions.len()).rev() {
            self.handler = self.regions[index].outer;
            match (&mut self.regions[index].duty, jump) {
                (&mut Duty::Targets { on_continue, .. }, Jump::Continue) => return (on_continue, None),
                (&mut Duty::Targets { on_break, .. }, Jump::Break) => {
                    self.perform(self.regions[index - 1].duty);
                    return (on_break, None);
                }
                (&mut Duty::Finally { slot, entry, ref mut taken }, _) => {
                    taken[jump as usize] = true;
                    self.run(PythonOp::SlotPut, &[slot, result]);
                    self.run(PythonOp::SlotSetAction, &[slot, literal(jump as usize)]);
                    return (entry, None);
                }
                (&mut duty, _) => self.perform(duty),
            }
        }
        if self.c.gives_no_object {
            self.release(result);
            return (self.exit, None);
        }
        (self.exit, Some(self.own(result)))
    }
}
