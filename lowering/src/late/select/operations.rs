//! The operations that the runtime has no function for: those on frames, variables and slots.

use pyrolith_ir::{Block, Condition, Inst, Op, Operand, PythonOp, Role, Type};

use super::{Entry, Selector};
use crate::late::machine::{Arrival, address, positions, symbols};

/// CPython's numbers for operators, which are the same in every version. Fast paths need them as literals.
pub fn operator_number(name: &str) -> Option<i64> {
    const BINARY: [&str; 13] = [
        "ADD",
        "AND",
        "FLOOR_DIVIDE",
        "LSHIFT",
        "MATRIX_MULTIPLY",
        "MULTIPLY",
        "REMAINDER",
        "OR",
        "POWER",
        "RSHIFT",
        "SUBTRACT",
        "TRUE_DIVIDE",
        "XOR",
    ];
    const COMPARISONS: [&str; 6] = ["LT", "LE", "EQ", "NE", "GT", "GE"];
    let find = |prefix, names: &[&str]| names.iter().position(|&other| name.strip_prefix(prefix) == Some(other));
    let in_place = find("NB_INPLACE_", &BINARY).map(|index| index + BINARY.len());
    in_place.or(find("NB_", &BINARY)).or(find("Py_", &COMPARISONS)).map(|number| number as i64)
}

impl Selector<'_, '_, '_> {
    pub(super) fn operation(
        &mut self,
        op: PythonOp,
        inst: &Inst,
        operands: &[Operand],
        on_error: Option<Block>,
    ) -> Vec<Arrival> {
        use PythonOp::*;
        let handler = || on_error.expect("the operation can fail");
        let result = match (op, operands) {
            (Retain, &[object]) | (ExceptionValue, &[object]) => Some(self.retained(object)),
            (Release | ExceptionDrop, _) => self.out.call("release", operands, None),
            (ExceptionAdopt, &[object]) => Some(object),
            (Is, &[left, right]) => Some(self.out.compare(Condition::Equal, Type::Ptr, left, right)),
            (FromBool | FrameRemember | SlotPut | SlotSetAction | SlotAction | LoopItem, _) => {
                self.out.call(op.name(), operands, None)
            }
            (SlotPutKeeper, _) => self.out.call("slot_put", operands, None),
            (SlotGet, &[slot]) => {
                let object = self.out.load(Type::Ptr, Some("PylSlot.object"), slot);
                Some(self.retained(object))
            }
            (SlotTake | SlotTakeKeeper, &[slot]) => Some(self.take_from_slot(slot)),
            (LoopEnd, &[slot]) => {
                let iterated = self.take_from_slot(slot);
                self.out.call("release_unless_null", &[iterated], None)
            }

            (FramePush | FrameResume, _) => Some(self.enter_frame(on_error)),
            (FramePop, _) if self.code.is_resumable() => {
                self.finish_resumption();
                None
            }
            (FrameAt, _) => None,
            (FrameRewind, _) => {
                self.out.forget_position();
                self.out.call(op.name(), operands, None)
            }
            (Start, _) => {
                self.start(handler());
                None
            }
            (Yield, &[_, yielded]) => return vec![self.suspend(inst, yielded, handler())],
            (Delegate, &[_, iterator]) => return self.delegate(inst, iterator, handler()),

            (LocalGet, &[_, variable]) => {
                let place = self.variable(variable);
                let object = self.out.value("read_variable", &[place]);
                Some(self.owned_unless_lent(inst, object))
            }
            (CellGet, &[frame, variable]) => {
                let place = self.variable(variable);
                let object = self.out.call("cell_get", &[frame, variable, place], on_error);
                object.map(|object| self.owned_unless_lent(inst, object))
            }
            (LocalCheck, &[frame, variable]) => {
                let place = self.variable(variable);
                self.out.call(op.name(), &[frame, variable, place], on_error)
            }
            (LocalSet | CellSet, &[_, variable, object]) => {
                let place = self.variable(variable);
                self.out.call(op.name(), &[place, object], None)
            }
            (CellClear, &[_, variable]) => {
                let place = self.variable(variable);
                self.out.call("cell_set", &[place, Operand::Int(0)], None)
            }
            _ => return self.runtime_call(op, inst, operands, on_error),
        };
        vec![self.out.arrival(result.into_iter().collect())]
    }

    fn retained(&mut self, object: Operand) -> Operand {
        self.out.run("retain", &[object]);
        object
    }

    fn owned_unless_lent(&mut self, inst: &Inst, object: Operand) -> Operand {
        if self.source.values[inst.results[0]] == Type::Owned { self.retained(object) } else { object }
    }

    /// The address of a variable.
    pub(super) fn variable(&mut self, variable: Operand) -> Operand {
        let variables = self.out.compute(Op::FieldAddress("PylFrame.localsplus".into()), &[self.frame]);
        self.out.offset(variables, 8 * variable.as_int().expect("a variable is a literal"))
    }

    fn enter_frame(&mut self, on_error: Option<Block>) -> Operand {
        match self.entry {
            Entry::Call { arguments } => {
                let frame = self.out.call("pyl_frame_push", &[self.thread, self.callee, arguments], on_error);
                self.frame = frame.expect("it has a result");
                self.first_position = self.out.load(Type::Ptr, Some(positions::FIELD), self.frame);
            }
            Entry::Resume(_) => {
                self.frame = self.callee;
                let cell_count = self.code.variables.iter().filter(|variable| variable.is_cell).count();
                self.first_position = self.out.value("first_position", &[self.frame, Operand::Int(cell_count as i64)]);
            }
        }
        if self.source.insts().filter_map(Inst::python_op).any(|op| op.info().roles.contains(&Role::Global)) {
            self.globals = self.out.value("bind_globals", &[address(symbols::MODULE, 0), self.frame]);
        }
        self.frame
    }
}
