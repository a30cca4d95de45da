//! The operations that the runtime has no function for: those on frames, variables and slots.

use pyrolith_ir::{Block, CodeId, Condition, Constant, Inst, Op, Operand, PythonOp, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::Selector;
use crate::late::machine::{Arrival, address, symbols};

const MOST_UNPACKED_INLINE: usize = 4;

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
            (Retain, &[object]) if self.is_permanent(inst.operands[0]) => {
                self.out.run("retain_permanent", operands);
                Some(object)
            }
            (Retain, &[object]) | (ExceptionValue, &[object]) => Some(self.retained(object)),
            (Release | ExceptionDrop, _) => self.out.call("release", operands, None),
            (ExceptionAdopt, &[object]) => Some(object),
            (Is, &[left, right]) => Some(self.out.compare(Condition::Equal, Type::Ptr, left, right)),
            (FromBool | FrameRemember | SlotPut | SlotSetAction | SlotAction | LoopItem, _) => {
                self.out.call(op.name(), operands, None)
            }
            (Guard | UnboxInt | UnboxFloat | UnboxReal | IsFloat | PeekType | PeekGlobal | RangeNext, _)
            | (SettleReal | BoxReal | AssignInt | AssignFloat | Replace, _) => {
                self.out.call(op.name(), operands, on_error)
            }
            (PeekCode | PeekGlobalOf | PeekFree | PeekDefault | PeekWrapped | GuardUnpacks | GuardImplemented, _)
            | (GuardInert | GuardReplaceable, _) => self.out.call(op.name(), operands, on_error),
            (PeekInRange | PeekLoopItem | SkipInRange | SkipItem | PeekTally | ResetTally | FinishSum, _) => {
                self.out.call(op.name(), operands, on_error)
            }
            (GuardCalm, _) => self.out.call(op.name(), &[self.thread], on_error),
            (CodeAt | PeekGlobals, &[operand]) => {
                self.out.call(op.name(), &[address(symbols::MODULE, 0), operand], on_error)
            }
            (GuardDepth, &[calls]) => self.out.call(op.name(), &[self.thread, calls], on_error),
            (GuardReceiver | PeekBound, _) => self.out.call(op.name(), operands, on_error),
            (GuardStack, _) => {
                let here = self.items(&[]);
                self.out.call(op.name(), &[here], on_error)
            }
            (CallBody, &[Operand::Int(code), function, ref arguments @ ..]) => {
                let arguments = self.items(arguments);
                self.out.call_body(CodeId::from_u32(code as u32), &[self.thread, function, arguments], on_error)
            }
            (ThreadAddress, _) => Some(self.thread),
            (FrameAddress, &[frame]) => Some(frame),
            (SlotAddress, &[Operand::Int(slot)]) => Some(self.slot(slot as u32)),
            (SlotLend | SlotReclaim, _) => None,
            (Callee, _) => Some(self.callee),
            (Argument, &[Operand::Int(index)]) => Some(self.argument(index)),
            (EndCall, _) => return self.end_call(),
            (Unpack, _) if self.out.inlines() && inst.results.len() <= MOST_UNPACKED_INLINE => {
                return self.unpack(inst, operands, on_error);
            }
            (MakeTuple, [_, _]) => self.out.call(RuntimeFunction::MakePair, operands, on_error),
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
            (FramePop, _) => return self.pop_frame(),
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
            (
                LocalSet | CellSet | LocalSetInt | LocalSetFloat | LocalKeepInt | LocalKeepFloat | GuardRebindable,
                &[_, variable, object],
            ) => {
                let place = self.variable(variable);
                self.out.call(op.name(), &[place, object], on_error)
            }
            (PeekLocal | PeekCell, &[_, variable]) => {
                let place = self.variable(variable);
                self.out.call(op.name(), &[place], on_error)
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

    pub(super) fn owned_unless_lent(&mut self, inst: &Inst, object: Operand) -> Operand {
        if self.source.values[inst.results[0]] == Type::Owned { self.retained(object) } else { object }
    }

    /// The address of a variable.
    pub(super) fn variable(&mut self, variable: Operand) -> Operand {
        let variables = self.out.compute(Op::FieldAddress("PylFrame.localsplus".into()), &[self.frame]);
        self.out.offset(variables, 8 * variable.as_int().expect("a variable is a literal"))
    }

    /// A tuple or a list of the right length is taken apart inline.
    fn unpack(&mut self, inst: &Inst, operands: &[Operand], on_error: Option<Block>) -> Vec<Arrival> {
        let other = self.out.new_cold_block();
        let count = inst.results.len() as i64;
        let items = self.out.call("items_to_unpack", &[operands[0], Operand::Int(count)], Some(other));
        let item = |index| {
            let place = self.out.offset(items.expect("it has a result"), 8 * index);
            self.out.load(Type::Ptr, None, place)
        };
        let items = (0..count).map(item).collect();
        self.out.run(RuntimeFunction::TakeItems, operands);
        let mut arrivals = vec![self.out.arrival(items)];
        self.out.block = other;
        arrivals.extend(self.runtime_call(PythonOp::Unpack, inst, operands, on_error));
        arrivals
    }

    /// Whether it is a constant that the interpreter shares with every module.
    fn is_permanent(&self, operand: Operand) -> bool {
        let Operand::Constant(id) = operand else { return false };
        match &self.out.unit.module.constants[id] {
            Constant::Int(number) => u8::try_from(number).is_ok(),
            constant => matches!(constant, Constant::None | Constant::Bool(_)),
        }
    }
}
