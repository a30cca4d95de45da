//! Counters: the variables that a nest only sets to small literals, or steps by them. Their steps need no check of
//! overflow, since each poll makes sure that there is room for all the steps before the next.

use pyrolith_ir::{BinaryOp, Constant, Inst, Operand, PythonOp};
use pyrolith_runtime_api::typed::Scalar;

use super::homes::Holder;
use super::translator::{Fact, Translator};
use super::values::{Item, Number, Shape};
use crate::guesses::operation;

const ROOM: i64 = 1 << 62;

impl Translator<'_> {
    fn is_small_literal(&self, operand: Operand) -> bool {
        let retained = self.nest.body.spellings.definer(operand).filter(|inst| inst.is(PythonOp::Retain));
        let operand = retained.map_or(operand, |inst| inst.operands[0]);
        let constants = &self.study.survey.module.constants;
        matches!(operand, Operand::Constant(id) if matches!(&constants[id], Constant::Int(it) if i32::try_from(it).is_ok()))
    }

    /// The variable that an instruction adds a small literal to, or takes one from.
    fn stepped_by(&self, inst: &Inst) -> Option<Operand> {
        let is_step = inst.is(PythonOp::Binary)
            && matches!(operation(inst), "ADD" | "SUBTRACT")
            && self.is_small_literal(inst.operands[2]);
        let read = is_step.then(|| self.nest.body.spellings.definer(inst.operands[1]))??;
        read.is(PythonOp::LocalGet).then(|| read.operands[1])
    }

    fn is_counter(&self, variable: Operand) -> bool {
        let body = self.nest.body;
        let insts = self.nest.blocks.iter().flat_map(|&block| &body.function.blocks[block].insts);
        let stores = insts.filter(|inst| inst.is(PythonOp::LocalSet) && inst.operands[1] == variable);
        let is_step = |value| body.spellings.definer(value).and_then(|inst| self.stepped_by(inst)) == Some(variable);
        let values: Vec<Operand> = stores.map(|inst| inst.operands[2]).collect();
        values.iter().any(|&value| is_step(value))
            && values.iter().all(|&value| is_step(value) || self.is_small_literal(value))
    }

    /// The result of an operation, if it steps a counter.
    pub fn step_counter(&mut self, inst: &Inst, left: Number, right: Number) -> Option<Number> {
        let variable = self.activation.is_host().then(|| self.stepped_by(inst))??;
        let index = variable.as_int()? as usize;
        let is_int = self.shape_of((0, Holder::Variable(index))) == Some(Shape::Number(Scalar::Int.into()));
        if !is_int || !self.is_counter(variable) {
            return None;
        }
        self.learn(Fact::Counts(index));
        self.tally.operations += 1;
        let op = if operation(inst) == "ADD" { BinaryOp::Add } else { BinaryOp::Subtract };
        Some(Number::of(Scalar::Int, self.int(op, left.value, right.value)))
    }

    pub fn is_counted(&self, variable: usize) -> bool {
        self.knows(Fact::Counts(variable))
            && self.shape_of((0, Holder::Variable(variable))) == Some(Shape::Number(Scalar::Int.into()))
    }

    pub fn guard_counters(&mut self) {
        for variable in self.assigned_variables() {
            if self.is_counted(variable)
                && let Some(Item::Number(number)) = self.fetch((0, Holder::Variable(variable)))
            {
                let has_room = self.is_between(number.value, [-ROOM, ROOM - 1]);
                self.guard(has_room);
            }
        }
    }
}
