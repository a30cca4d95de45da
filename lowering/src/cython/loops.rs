//! Loops that count in C.

use pyrolith_frontend::cython::typed::Op;
use pyrolith_frontend::source::Span;
use pyrolith_frontend::tree::{Expr, Stmt, Temp};
use pyrolith_ir::{BinaryOp, Block, Condition, Operand, Type};

use super::TypedBody;
use super::machine::{ZERO, int};
use crate::tree::regions::Duty;

#[derive(Clone, Copy)]
pub struct Loop<'a> {
    pub span: Span,
    /// It gets each number.
    pub temp: Temp,
    pub body: &'a [Stmt],
    pub orelse: &'a [Stmt],
}

/// Integers of 64 bits, from `start` up to `stop`.
#[derive(Clone, Copy)]
pub struct Count {
    pub start: Operand,
    pub stop: Operand,
    pub step: Operand,
    pub is_unsigned: bool,
}

impl<'a> TypedBody<'_, '_, 'a> {
    pub(super) fn counted_loop(&mut self, statement: Loop<'a>, range: &'a Expr) {
        let Some((op, operands)) = range.op() else { unreachable!("it is a range") };
        let (is_unsigned, is_reversed) = match *op {
            Op::SharedRange(ref shared) => (shared.is_unsigned, false),
            Op::Range { is_unsigned, is_reversed } => (is_unsigned, is_reversed),
            _ => unreachable!("it is a range"),
        };
        let [start, stop, step] = [0, 1, 2].map(|at| self.whole(&operands[at]));
        let count = self.placed(statement.span, |this| {
            let is_zero = this.is_zero(Type::I64, step);
            this.raise_if(is_zero, "ValueError", "range() arg 3 must not be zero");
            let count = Count { start, stop, step, is_unsigned };
            if is_reversed { this.reversed(count) } else { count }
        });
        if let Op::SharedRange(shared) = op
            && self.c.team.is_some()
        {
            let chunk = self.whole(&operands[3]);
            return self.shared_loop(statement, count, shared, chunk);
        }
        let done = self.builder.new_block();
        self.count_through(statement, count, done, |_| {});
        self.statements(statement.orelse);
        self.jump_then(done, &[], done);
    }

    /// Goes on where the numbers have run out. `first` starts each round.
    pub(super) fn count_through(
        &mut self,
        statement: Loop<'a>,
        count: Count,
        on_break: Block,
        first: impl FnOnce(&mut Self),
    ) {
        let [head, latch, exhausted] = [(); 3].map(|()| self.builder.new_block());
        self.note_float_rules(statement.span);
        self.placed(statement.span, |this| {
            // The optimizer knows a counted loop by these two variables.
            let [counter, limit] = [count.start, count.stop].map(|bound| {
                let variable = this.allocate(8);
                let place = this.address(variable);
                this.write(Type::I64, place, 0, bound);
                variable
            });
            this.jump_then(head, &[], head);
            let [place, limit] = [counter, limit].map(|variable| this.address(variable));
            let position = this.read(Type::I64, place, 0);
            let stop = if count.stop.as_int().is_some() { count.stop } else { this.read(Type::I64, limit, 0) };
            let goes_on = this.is_before(Count { stop, ..count }, position);
            this.builder.leave_if(goes_on, false, exhausted);
            let position = this.read(Type::I64, place, 0);
            let next = this.long(BinaryOp::Add, position, count.step);
            this.write(Type::I64, place, 0, next);
            this.temps.insert(statement.temp, position);
            first(this);
        });
        self.enter(Duty::Nothing);
        self.loop_body(statement.body, on_break, latch);
        self.forget();
        self.close_loop(statement.span, latch, head, exhausted);
    }

    pub(super) fn is_before(&mut self, count: Count, position: Operand) -> Operand {
        let toward = |this: &mut Self, ascends: bool| match (ascends, count.is_unsigned) {
            (true, is_unsigned) => this.compare(
                if is_unsigned { Condition::Below } else { Condition::Less },
                Type::I64,
                position,
                count.stop,
            ),
            (false, false) => this.compare(Condition::Greater, Type::I64, position, count.stop),
            (false, true) => {
                // Both are taken a step higher, so that -1 comes below 0.
                let [stop, position] = [count.stop, position].map(|it| this.long(BinaryOp::Subtract, it, count.step));
                this.compare(Condition::Below, Type::I64, stop, position)
            }
        };
        match self.compare(Condition::Greater, Type::I64, count.step, ZERO) {
            Operand::Int(ascends) => toward(self, ascends != 0),
            ascends => self.fork(Type::Bool, ascends, toward),
        }
    }

    /// The number, negated if the truth holds.
    pub(super) fn signed_by(&mut self, descends: Operand, number: Operand) -> Operand {
        if descends == ZERO {
            return number;
        }
        let negated = self.long(BinaryOp::Subtract, ZERO, number);
        self.select(Type::I64, descends, negated, number)
    }

    /// How many steps start within a distance that is positive.
    pub(super) fn steps_within(&mut self, reach: Operand, descends: Operand, step: Operand) -> Operand {
        let size = self.signed_by(descends, step);
        // A step of zero has raised by now.
        if size == int(1) || size == ZERO {
            return reach;
        }
        let short = self.long(BinaryOp::Subtract, reach, int(1));
        let later = self.long(BinaryOp::DivideUnsigned, short, size);
        self.long(BinaryOp::Add, later, int(1))
    }

    pub(super) fn iterations(&mut self, count: Count) -> Operand {
        let (descends, distance) =
            (self.is_negative(Type::I64, count.step), self.long(BinaryOp::Subtract, count.stop, count.start));
        let reach = self.signed_by(descends, distance);
        let (has_any, all) = (self.is_before(count, count.start), self.steps_within(reach, descends, count.step));
        self.select(Type::I64, has_any, all, ZERO)
    }

    /// The number that so many steps lead to.
    pub(super) fn stepped(&mut self, count: Count, steps: Operand) -> Operand {
        let distance = self.long(BinaryOp::Multiply, steps, count.step);
        self.long(BinaryOp::Add, count.start, distance)
    }

    fn reversed(&mut self, count: Count) -> Count {
        let (iterations, descends) = (self.iterations(count), self.is_negative(Type::I64, count.step));
        let (later, unit) = (self.long(BinaryOp::Subtract, iterations, int(1)), self.signed_by(descends, int(1)));
        let (last, stop, has_any) = (
            self.stepped(count, later),
            self.long(BinaryOp::Subtract, count.start, unit),
            self.is_before(count, count.start),
        );
        Count {
            start: self.select(Type::I64, has_any, last, stop),
            stop,
            step: self.long(BinaryOp::Subtract, ZERO, count.step),
            ..count
        }
    }
}
