//! The frame of a Cython function that nothing ever looks at. Its variables and its position are words of their own,
//! which a back end can keep in registers, and an unbound variable is null. Its globals are those of the module.

use pyrolith_ir::{Array, Block, Condition, Element, Inst, Op, Operand, PythonOp, Role, Terminator, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::Selector;
use crate::late::machine::positions::Need;
use crate::late::machine::{Arrival, address, symbols};

const UNBOUND: Operand = Operand::Int(0);

pub struct PlainFrame {
    variables: Vec<Operand>,
    pub position: Operand,
}

/// Whether it reads nothing of its frame but the globals and the builtins.
fn reads_only_dicts(op: PythonOp) -> bool {
    use PythonOp::*;
    matches!(op, GlobalGet | GlobalSet | GlobalDelete | PeekGlobal | ImportName | MakeFunction | BuildClass)
}

pub fn suits_plain_frame(op: PythonOp) -> bool {
    use PythonOp::*;
    !op.info().roles.contains(&Role::Frame)
        || reads_only_dicts(op)
        || matches!(op, FrameAt | FrameRemember | FrameRewind | Traceback | Reraise | PeekLocal)
        || matches!(op, LocalAddress | LocalCheck | LocalGet | LocalSet)
        || matches!(op, LocalClear | LocalDelete | LocalStash | LocalUnstash)
}

impl Selector<'_, '_, '_> {
    fn new_word(&mut self, value: Operand) -> Operand {
        let word = Operand::Stack(self.out.function.stack.push(Array { element: Element::Pointer, count: 1 }), 0);
        self.out.store(Type::Ptr, None, word, value);
        word
    }

    pub(super) fn open_plain_frame(&mut self) {
        let module = address(symbols::MODULE, 0);
        // Any address serves as position 0.
        self.first_position = module;
        let position = self.new_word(module);
        let stays_lent = self.lent_arguments();
        let variables = (0..self.code.variables.len())
            .map(|index| {
                let first = stays_lent.get(index).map_or(UNBOUND, |&stays_lent| self.take_argument(index, stays_lent));
                self.new_word(first)
            })
            .collect();
        self.plain = Some(PlainFrame { variables, position });
        self.frame = self.out.compute(Op::FieldAddress("PylModule.home".into()), &[module]);
    }

    /// Only a traceback reads the position, so an operation that may fail stores it on its way to the handler.
    pub(super) fn mark_only_failure(&mut self, inst: &Inst, on_error: Option<Block>) -> Option<Block> {
        use PythonOp::{FrameAt, Raise, RaiseFrom, Reraise};
        self.last_position = self.out.position.or(self.last_position);
        let op = inst.python_op();
        let is_failure = op.is_some_and(|op| !op.info().effects.misses);
        let marked = on_error.zip(self.last_position).filter(|_| is_failure).map(|(handler, position)| {
            let edge = self.out.new_cold_block();
            let outer = (self.out.block, self.out.position);
            (self.out.block, self.out.position, self.out.is_marking) = (edge, Some(position), true);
            self.out.mark(Need::Exact);
            self.out.terminate(Terminator::Jump(handler.into()));
            (self.out.block, self.out.position) = outer;
            edge
        });
        self.out.is_marking = matches!(op, Some(FrameAt | Raise | RaiseFrom | Reraise));
        marked.or(on_error)
    }

    fn word_of(&self, variable: Operand) -> Operand {
        let frame = self.plain.as_ref().expect("the frame is plain");
        frame.variables[variable.as_int().expect("a variable is a literal") as usize]
    }

    fn read_word(&mut self, variable: Operand) -> Operand {
        let word = self.word_of(variable);
        self.out.load(Type::Ptr, None, word)
    }

    fn exchange(&mut self, variable: Operand, value: Operand) -> Operand {
        let (old, word) = (self.read_word(variable), self.word_of(variable));
        self.out.store(Type::Ptr, None, word, value);
        old
    }

    fn rebind(&mut self, variable: Operand, value: Operand) {
        let old = self.exchange(variable, value);
        self.out.run("release_unless_null", &[old]);
    }

    fn require_bound(&mut self, variable: Operand, handler: Block) {
        let (object, unbound) = (self.read_word(variable), self.out.new_cold_block());
        let is_unbound = self.out.compare(Condition::Equal, Type::Ptr, object, UNBOUND);
        self.out.leave_if(is_unbound, true, unbound);
        let next = std::mem::replace(&mut self.out.block, unbound);
        self.out.run(RuntimeFunction::CRaiseUnbound, &[address(symbols::MODULE, 0), self.code_number(), variable]);
        self.out.jump(handler, &[]);
        self.out.block = next;
    }

    /// Gives nothing for an operation that is selected as with any other frame.
    pub(super) fn plain_operation(
        &mut self,
        inst: &Inst,
        operands: &[Operand],
        on_error: Option<Block>,
    ) -> Option<Arrival> {
        use PythonOp::*;
        let (position, handler) = (self.plain.as_ref()?.position, || on_error.expect("it can fail"));
        let mut results = Vec::new();
        match (inst.python_op()?, operands) {
            (LocalAddress, &[_, variable]) => results.push(self.read_word(variable)),
            (LocalGet, &[_, variable]) => {
                let object = self.read_word(variable);
                results.push(self.owned_unless_lent(inst, object));
            }
            (PeekLocal, &[_, variable]) => {
                let object = self.read_word(variable);
                self.out.check(object, handler());
                results.push(object);
            }
            (LocalCheck, &[_, variable]) => self.require_bound(variable, handler()),
            (LocalSet, &[_, variable, object]) => self.rebind(variable, object),
            (LocalClear, &[_, variable]) => self.rebind(variable, UNBOUND),
            (LocalDelete, &[_, variable]) => {
                self.require_bound(variable, handler());
                self.rebind(variable, UNBOUND);
            }
            (LocalStash, &[_, variable, slot]) => {
                let object = self.exchange(variable, UNBOUND);
                self.out.store(Type::Ptr, Some("PylSlot.object"), slot, object);
            }
            (LocalUnstash, &[_, variable, slot]) => {
                let object = self.out.load(Type::Ptr, Some("PylSlot.object"), slot);
                self.rebind(variable, object);
            }
            (FrameRemember, &[_, slot]) => {
                let reached = self.out.load(Type::Ptr, None, position);
                self.out.store(Type::Ptr, Some("PylSlot.index"), slot, reached);
            }
            (FrameRewind, &[_, slot]) => {
                self.out.forget_position();
                let reached = self.out.load(Type::Ptr, Some("PylSlot.index"), slot);
                self.out.store(Type::Ptr, None, position, reached);
            }
            (op @ (Traceback | Reraise), _) => {
                let function = if op == Reraise { RuntimeFunction::CReraise } else { RuntimeFunction::CTraceback };
                let reached = self.out.load(Type::Ptr, None, position);
                self.out.run(function, &[address(symbols::MODULE, 0), self.code_number(), reached]);
            }
            (FramePop, _) => {
                let stays_lent = self.lent_arguments();
                for index in (0..self.code.variables.len()).filter(|&index| stays_lent.get(index) != Some(&true)) {
                    let object = self.read_word(Operand::Int(index as i64));
                    self.out.run("release_unless_null", &[object]);
                }
            }
            _ => return None,
        }
        Some(self.out.arrival(results))
    }
}
