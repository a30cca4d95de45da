//! The operations that pass objects to and from C code, and the frames that lie on the C stack.

use pyrolith_ir::{
    Array, Block, Code, Element, EntityRef, Function, Inst, Operand, PythonOp, Role, Terminator, Type, cfg,
};
use pyrolith_runtime_api::{Kind, RuntimeFunction};

use super::plain_frames::suits_plain_frame;
use super::{Entry, Selector};
use crate::late::machine::positions::{self, Need};
use crate::late::machine::{Arrival, address, symbols};

/// At least the size of a frame with no variables, in words. The runtime asserts it.
const HEADER_WORDS: u32 = 16;

#[derive(Clone, Copy)]
pub struct Needs {
    /// Without one, the frame is [plain](super::plain_frames).
    header: bool,
    /// Whether the thread state is fetched once, or else by each operation that takes it.
    thread_at_entry: bool,
    /// It is linked among the thread's frames, and so lies on the heap.
    is_shown: bool,
}

fn takes_thread(op: PythonOp) -> bool {
    !matches!(op, PythonOp::Traceback | PythonOp::FramePush | PythonOp::FramePop)
        && op.info().function.is_some_and(|function| function.prototype().parameters.contains(&Kind::Thread))
}

impl Needs {
    /// A debugger finds the variables through the frame.
    pub fn of(function: &Function, code: &Code, is_debugged: bool) -> Self {
        let has_gil = code.entry != pyrolith_ir::Entry::CWithoutGil;
        let in_loop = cfg::blocks_in_loops(function);
        let warm = function.blocks.iter().filter(|(_, data)| !data.is_cold);
        let uses = warm.map(|(block, data)| {
            data.insts.iter().filter_map(Inst::python_op).filter(|&op| takes_thread(op)).count()
                << (2 * u8::from(in_loop[block]))
        });
        Self {
            header: !function.insts().filter_map(Inst::python_op).all(suits_plain_frame)
                || code
                    .variables
                    .iter()
                    .any(|variable| variable.is_cell || variable.is_free || !has_gil || is_debugged),
            thread_at_entry: has_gil && uses.sum::<usize>() > 2 || !code.entry.is_c(),
            is_shown: function.insts().filter_map(Inst::python_op).any(|op| op == PythonOp::FrameShow),
        }
    }
}

impl Selector<'_, '_, '_> {
    /// Gives nothing for an operation that is selected as in any other body.
    pub(super) fn c_operation(
        &mut self,
        op: PythonOp,
        operands: &[Operand],
        on_error: Option<Block>,
    ) -> Option<Arrival> {
        let needs = if let Entry::C(needs) | Entry::Lent { needs, .. } = self.entry { Some(needs) } else { None };
        let result = match (op, needs) {
            (PythonOp::AddressOf | PythonOp::Adopt | PythonOp::Surrender, _) => Some(operands[0]),
            (PythonOp::RetainAddress, _) => {
                self.out.run("retain", operands);
                Some(operands[0])
            }
            (PythonOp::AfterCall, _) => None,
            (PythonOp::LocalAddress, _) => {
                let place = self.variable(operands[1]);
                Some(self.out.load(Type::Ptr, None, place))
            }
            (PythonOp::FailIf, _) => {
                let (failed, next) = (self.out.new_cold_block(), self.out.new_block());
                self.out.branch_to(operands[0], [failed.into(), next.into()]);
                self.out.block = failed;
                self.out.mark(Need::Exact);
                self.out.terminate(Terminator::Jump(on_error.expect("it can fail").into()));
                self.out.block = next;
                None
            }
            (PythonOp::Traceback, Some(_)) => self.out.call(RuntimeFunction::CFrameTraceback, operands, None),
            (PythonOp::FramePop, Some(Needs { is_shown, .. })) => {
                self.forget_lent_arguments();
                let has_gil = Operand::Int((self.code.entry != pyrolith_ir::Entry::CWithoutGil).into());
                self.out.run(RuntimeFunction::CFrameClose, &[self.frame, has_gil]);
                if is_shown {
                    self.out.run(RuntimeFunction::CFrameFree, &[self.frame]);
                }
                None
            }
            (_, Some(Needs { thread_at_entry: false, .. })) if takes_thread(op) => {
                self.thread = self.out.value(RuntimeFunction::CThread, &[]);
                return None;
            }
            _ => return None,
        };
        Some(self.out.arrival(result.into_iter().collect()))
    }

    pub(super) fn code_number(&self) -> Operand {
        Operand::Int(self.source.code.expect("a body has a code").index() as i64)
    }

    pub(super) fn open_c_frame(&mut self, needs: Needs) {
        if needs.thread_at_entry && self.code.entry.is_c() {
            self.thread = self.out.value(RuntimeFunction::CThread, &[]);
        }
        if !needs.header {
            return self.open_plain_frame();
        }
        let array = Array { element: Element::Pointer, count: HEADER_WORDS + self.code.variables.len() as u32 };
        self.frame = if needs.is_shown {
            self.out.value(RuntimeFunction::CFrameAllocate, &[Operand::Int(array.count.into())])
        } else {
            Operand::Stack(self.out.function.stack.push(array), 0)
        };
        let module = address(symbols::MODULE, 0);
        self.out.run(RuntimeFunction::CFrameOpen, &[module, self.code_number(), self.frame, self.callee]);
        self.first_position = self.out.load(Type::Ptr, Some(positions::FIELD), self.frame);
        for (index, stays_lent) in self.lent_arguments().into_iter().enumerate() {
            let (place, argument) = (self.variable(Operand::Int(index as i64)), self.take_argument(index, stays_lent));
            self.out.store(Type::Ptr, None, place, argument);
        }
        if self.code.variables.iter().any(|variable| variable.is_cell || variable.is_free) {
            self.out.run(RuntimeFunction::CFrameEnclose, &[self.frame]);
        }
    }

    pub(super) fn take_argument(&mut self, index: usize, stays_lent: bool) -> Operand {
        let argument = self.argument(index as i64);
        if !stays_lent {
            self.out.run("retain", &[argument]);
        }
        argument
    }

    /// For each argument, whether its variable holds it to the end, and so needs no reference of its own.
    pub(super) fn lent_arguments(&self) -> Vec<bool> {
        use PythonOp::{LocalAddress, LocalCheck, LocalGet, PeekLocal};
        let count = if self.code.entry.is_c() { 0 } else { self.code.parameter_count() as usize };
        let mut stays: Vec<bool> = self.code.variables[..count].iter().map(|variable| !variable.is_cell).collect();
        for inst in self.source.insts() {
            if let Some(op) =
                inst.python_op().filter(|op| !matches!(op, LocalAddress | LocalCheck | LocalGet | PeekLocal))
                && let Some(at) = op.info().roles.iter().position(|&role| role == Role::Variable)
                && let Some(stays) = inst.operands[at].as_int().and_then(|index| stays.get_mut(index as usize))
            {
                *stays = false;
            }
        }
        stays
    }

    fn forget_lent_arguments(&mut self) {
        for (index, _) in (0..).zip(self.lent_arguments()).filter(|(_, stays_lent)| *stays_lent) {
            let place = self.variable(Operand::Int(index));
            self.out.run("unbind", &[place]);
        }
    }
}
