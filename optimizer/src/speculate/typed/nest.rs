//! The part of a function that a typed nest stands for.

use std::collections::BTreeSet;

use pyrolith_ir::liveness::Liveness;
use pyrolith_ir::{Block, Function, Holds, Operand, PythonOp, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::Outline;
use crate::speculate::survey::Body;

const MOST_INSTRUCTIONS: usize = 2500;
const MOST_LOOPS: usize = 24;
pub const MOST_VARIABLES: usize = 128;

/// A bit for each of a nest's headers.
pub type Loops = i64;

/// A loop and all in it. With no headers it is a call of the function itself, which is recursive.
pub struct Nest<'a> {
    pub body: &'a Body<'a>,
    pub outline: &'a Outline,
    liveness: &'a Liveness,
    /// In reverse postorder.
    pub blocks: &'a [Block],
    /// The outermost is the first. The generic code may hand over at any of them.
    pub headers: Vec<Block>,
    /// For its blocks and for those that they lead to, the `for` loops whose slots are full there.
    pub open: FxHashMap<Block, Loops>,
    /// The blocks on the ways that meet within a statement, as the arms of `a if test else b` do.
    arms: FxHashSet<Block>,
}

impl<'a> Nest<'a> {
    pub fn of_calls(body: &'a Body<'a>, outline: &'a Outline, liveness: &'a Liveness) -> Self {
        let (headers, open, arms) = Default::default();
        Self { body, outline, liveness, blocks: &[], headers, open, arms }
    }

    /// Fails with the reason why the loop cannot be one.
    pub fn of_loop(
        body: &'a Body<'a>,
        outline: &'a Outline,
        liveness: &'a Liveness,
        natural: usize,
    ) -> Result<Self, &'static str> {
        let blocks = &outline.forest.loops[natural].blocks[..];
        let headers: Vec<Block> = blocks.iter().copied().filter(|&block| outline.headed_by(block).is_some()).collect();
        let mut nest = Self { blocks, headers, ..Self::of_calls(body, outline, liveness) };
        let insts = || blocks.iter().flat_map(|&block| &body.function.blocks[block].insts);
        if nest.headers.len() > MOST_LOOPS
            || insts().count() > MOST_INSTRUCTIONS
            || body.code.variables.len() > MOST_VARIABLES
        {
            return Err("it is too large");
        }
        let moves = |role: &Role| matches!(role, Role::Fill(held) | Role::Empty(held) if *held != Holds::Loop);
        if insts().filter_map(|inst| inst.python_op()).any(|op| op.info().roles.iter().any(moves)) {
            return Err("it holds a `try`, a `with` or a comprehension");
        }
        let is_for =
            |header: &Block| body.function.blocks[*header].insts.iter().any(|inst| inst.is(PythonOp::LoopAdvance));
        if nest.headers.iter().any(|header| is_for(header) && !outline.for_loops.contains_key(header)) {
            return Err("it goes through an iterator, and not a range, an array or a list");
        }
        nest.find_arms();
        if !nest.headers.iter().all(|&header| nest.is_checkpoint(header)) || nest.handler().is_none() {
            return Err("it is a comprehension");
        }
        nest.find_open_loops();
        Ok(nest)
    }

    pub fn frame(&self) -> Operand {
        self.body.function.blocks[Function::ENTRY].insts[0].results[0].into()
    }

    pub fn contains(&self, block: Block) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    /// Whether the generic code can start at a block, with no temp.
    pub fn is_checkpoint(&self, block: Block) -> bool {
        let data = &self.body.function.blocks[block];
        data.parameters.is_empty()
            && !data.insts.first().is_some_and(|inst| inst.is(PythonOp::LoopItem))
            && !self.arms.contains(&block)
            && !self.outline.reductions.contains(&block)
            && self.liveness.live_in(block).iter().map(|&value| Operand::Value(value)).eq([self.frame()])
    }

    /// Where an exception goes when only the outermost loop is open.
    pub fn handler(&self) -> Option<Block> {
        let own =
            |block: &&Block| self.outline.forest.innermost(**block) == self.outline.forest.innermost(self.blocks[0]);
        let mut insts = self.blocks.iter().filter(own).flat_map(|&block| &self.body.function.blocks[block].insts);
        insts.find(|inst| inst.is(PythonOp::Poll))?.on_error
    }

    /// The bit of a `for`, and none for a `while`.
    pub fn bit(&self, header: Block) -> Loops {
        let place = self.headers.iter().position(|&other| other == header);
        place.filter(|_| self.outline.for_loops.contains_key(&header)).map_or(0, |place| 1 << place)
    }

    /// The bits and the slots of its `for` loops.
    pub fn slots(&self) -> impl Iterator<Item = (Loops, Operand)> {
        self.headers.iter().filter_map(|header| Some((self.bit(*header), self.outline.for_loops.get(header)?.slot)))
    }

    /// Ways can only meet between checkpoints if a miss on any of them goes to the same one.
    fn find_arms(&mut self) {
        let earlier =
            |block: Block| self.outline.forest.predecessors[block].iter().copied().filter(move |&it| it < block);
        for &block in self.blocks.iter().rev() {
            if self.is_checkpoint(block) {
                continue;
            }
            let mut ways: BTreeSet<Block> = earlier(block).collect();
            while ways.len() > 1 {
                let last = ways.pop_last().expect("there are several");
                self.arms.insert(last);
                ways.extend(earlier(last));
            }
        }
    }

    fn find_open_loops(&mut self) {
        self.open.insert(self.blocks[0], self.bit(self.blocks[0]));
        for &block in self.blocks {
            let Some(mut open) = self.open.get(&block).copied() else { continue };
            let data = &self.body.function.blocks[block];
            for inst in data.insts.iter().filter(|inst| inst.is(PythonOp::LoopEnd)) {
                open =
                    self.slots().filter(|&(_, slot)| slot == inst.operands[0]).fold(open, |open, (bit, _)| open & !bit);
            }
            open |= self.outline.starts.get(&block).map_or(0, |&header| self.bit(header));
            self.open.extend(data.terminator.edges().iter().map(|edge| (edge.block, open)));
        }
    }

    /// For each header, the variables that may be read before they are assigned. No skipped block runs.
    pub fn live_variables(&self, is_skipped: impl Fn(Block) -> bool) -> Vec<u128> {
        let mut live = FxHashMap::<Block, u128>::default();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in self.blocks.iter().rev().filter(|&&block| !is_skipped(block)) {
                let data = &self.body.function.blocks[block];
                let after = data
                    .terminator
                    .edges()
                    .iter()
                    .filter_map(|edge| live.get(&edge.block))
                    .fold(0, |all, more| all | more);
                let before =
                    data.insts.iter().rev().fold(after, |live, inst| match (inst.python_op(), inst.operands.get(1)) {
                        (Some(PythonOp::LocalGet | PythonOp::LocalCheck), Some(Operand::Int(variable))) => {
                            live | 1 << variable
                        }
                        (Some(PythonOp::LocalSet), Some(Operand::Int(variable))) => live & !(1 << variable),
                        _ => live,
                    });
                has_changed |= live.insert(block, before) != Some(before);
            }
        }
        self.headers.iter().map(|header| live.get(header).copied().unwrap_or(0)).collect()
    }
}
