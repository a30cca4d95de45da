//! Makes a body resumable. It returns at each `yield`, and its entry switches on where it did.
//!
//! A value that is needed after a `yield` is *parked*: it lives in a slot of the generator from its definition on.

use pyrolith_ir::liveness::Liveness;
use pyrolith_ir::{Block, Condition, Function, Inst, Operand, PythonOp, Terminator, Type, Value, cfg};
use pyrolith_runtime_api::RuntimeFunction;
use rustc_hash::FxHashMap;

use super::{Entry, Selector, machine_type};
use crate::late::machine::positions::Need;
use crate::late::machine::{Arrival, named};

pub struct Suspension {
    pub state: Operand,
    sent: Operand,
    parked: FxHashMap<Value, u32>,
    /// The block that switches, and where each point resumes.
    dispatch: Block,
    points: Vec<Block>,
}

impl Suspension {
    pub fn new(function: &Function, state: Operand, sent: Operand) -> Self {
        let liveness = Liveness::of(function);
        let mut parked = FxHashMap::default();
        for block in cfg::reverse_postorder(function) {
            liveness.walk_backward(function, block, |_, inst, live| {
                if !inst.python_op().is_some_and(|op| op.info().effects.suspends) {
                    return;
                }
                for &value in live.iter().chain(inst.on_error.iter().flat_map(|&handler| liveness.live_in(handler))) {
                    if function.values[value] != Type::Frame && !inst.results.contains(&value) {
                        let slot = function.slot_count + parked.len() as u32;
                        parked.entry(value).or_insert(slot);
                    }
                }
            });
        }
        Self { state, sent, parked, dispatch: Function::ENTRY, points: Vec::new() }
    }
}

/// Whether an exception that reaches this block leaves the body with nothing but releases on its way.
fn only_unwinds(function: &Function, mut block: Block) -> bool {
    use PythonOp::{FramePop, LoopEnd, Release, Traceback};
    for _ in function.blocks.keys() {
        let data = &function.blocks[block];
        if !data.insts.iter().all(|inst| matches!(inst.python_op(), Some(Release | Traceback | LoopEnd | FramePop))) {
            return false;
        }
        match &data.terminator {
            Terminator::Jump(edge) => block = edge.block,
            other => return *other == Terminator::Fail,
        }
    }
    false
}

impl Selector<'_, '_, '_> {
    pub(super) fn suspension(&mut self) -> &mut Suspension {
        match &mut self.entry {
            Entry::Resume(suspension) => suspension,
            _ => unreachable!("only a resumable body suspends"),
        }
    }

    /// Tells whether the value is one that is parked.
    pub(super) fn park(&mut self, value: Value, operand: Operand) -> bool {
        let Entry::Resume(suspension) = &self.entry else { return false };
        let Some(&slot) = suspension.parked.get(&value) else { return false };
        let slot = self.slot(slot);
        match self.source.values[value] {
            Type::Bool => self.out.run("park_bool", &[slot, operand]),
            ty if ty.is_machine() => self.out.store(ty, Some("PylSlot.index"), slot, operand),
            _ => self.out.store(Type::Ptr, Some("PylSlot.object"), slot, operand),
        }
        true
    }

    pub(super) fn unpark(&mut self, value: Value, is_consumed: bool) -> Operand {
        let slot = self.suspension().parked[&value];
        let slot = self.slot(slot);
        match self.source.values[value] {
            Type::Bool => self.out.value("unpark_bool", &[slot]),
            ty if ty.is_machine() => self.out.load(ty, Some("PylSlot.index"), slot),
            _ if is_consumed => self.take_from_slot(slot),
            ty => self.out.load(machine_type(ty), Some("PylSlot.object"), slot),
        }
    }

    /// The collector looks at every slot of a generator, so there an empty one holds NULL.
    pub(super) fn take_from_slot(&mut self, slot: Operand) -> Operand {
        let object = self.out.load(Type::Ptr, Some("PylSlot.object"), slot);
        if let Entry::Resume(_) = self.entry {
            self.out.store(Type::Ptr, Some("PylSlot.object"), slot, Operand::Int(0));
        }
        object
    }

    /// Goes on in the block where a new point resumes, and gives what was sent.
    fn resume(&mut self, on_error: Block) -> Operand {
        self.out.block = self.out.new_block();
        let block = self.out.block;
        self.suspension().points.push(block);
        let sent = self.suspension().sent;
        self.out.check(sent, on_error);
        sent
    }

    pub(super) fn start(&mut self, on_error: Block) {
        self.suspension().dispatch = self.out.block;
        let sent = self.resume(on_error);
        self.out.run("release", &[sent]);
    }

    pub(super) fn suspend(&mut self, inst: &Inst, yielded: Operand, on_error: Block) -> Arrival {
        let Suspension { state, ref points, .. } = *self.suspension();
        let point = Operand::Int(points.len() as i64);
        let is_bare = inst.on_error.is_some_and(|handler| only_unwinds(self.source, handler));
        self.out.mark(Need::Exact);
        self.out.store(Type::I32, Some("PylResumable.point"), state, point);
        self.out.store(Type::I32, Some("PylResumable.is_bare"), state, Operand::Int(is_bare.into()));
        self.out.terminate(Terminator::Return(Some(yielded)));
        let sent = self.resume(on_error);
        self.out.arrival(vec![sent])
    }

    pub(super) fn delegate(&mut self, inst: &Inst, iterator: Operand, on_error: Block) -> Vec<Arrival> {
        let state = self.suspension().state;
        let outcome = self.out.call(RuntimeFunction::Delegate, &[self.thread, state, iterator], Some(on_error));
        let outcome = outcome.expect("it has a result");
        let delegate = self.out.load(Type::Ptr, Some("PylResumable.delegate"), state);
        let has_finished = self.out.compare(Condition::Equal, Type::Ptr, delegate, Operand::Int(0));
        let finished = self.out.new_block();
        self.out.leave_if(has_finished, true, finished);
        vec![Arrival { block: finished, values: vec![outcome] }, self.suspend(inst, outcome, on_error)]
    }

    pub(super) fn finish_resumption(&mut self) {
        let (state, finished) = (self.suspension().state, self.out.resolve(named("PYL_FINISHED")));
        self.out.store(Type::I32, Some("PylResumable.point"), state, finished);
    }

    /// Gives the number of slots that the generator needs.
    pub(super) fn finish_suspension(&mut self) -> u32 {
        let Entry::Resume(suspension) = &self.entry else { return 0 };
        self.out.block = suspension.dispatch;
        let point = self.out.load(Type::I32, Some("PylResumable.point"), suspension.state);
        self.out.terminate(Terminator::Switch(point, suspension.points.iter().map(|&block| block.into()).collect()));
        self.source.slot_count + suspension.parked.len() as u32
    }
}
