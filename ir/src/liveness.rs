//! Which values are still needed at each point. The work is proportional to the sizes of the live ranges.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use crate::{Block, Function, Inst, Value, cfg};

pub type LiveSet = BTreeSet<Value>;

pub struct Liveness {
    /// In ascending order, and without the block's own parameters.
    live_in: SecondaryMap<Block, Vec<Value>>,
}

impl Liveness {
    pub fn of(function: &Function) -> Self {
        // A point is a block and the number of its instructions that have completed.
        let mut definitions = SecondaryMap::<Value, Option<(Block, usize)>>::with_capacity(function.values.len());
        let mut uses = Vec::new();
        let mut entries = SecondaryMap::<Block, Vec<(Block, usize)>>::with_capacity(function.blocks.len());
        for block in cfg::reverse_postorder(function) {
            let data = &function.blocks[block];
            for &parameter in &data.parameters {
                definitions[parameter] = Some((block, 0));
            }
            for (index, inst) in data.insts.iter().enumerate() {
                uses.extend(inst.used_values().map(|value| (value, block, index)));
                for &result in &inst.results {
                    definitions[result] = Some((block, index + 1));
                }
                if let Some(handler) = inst.on_error {
                    entries[handler].push((block, index));
                }
            }
            let end = data.insts.len();
            uses.extend(data.terminator.operands().filter_map(|operand| Some((operand.as_value()?, block, end))));
            for edge in data.terminator.edges() {
                entries[edge.block].push((block, end));
            }
        }
        uses.sort_unstable();
        let mut live_in = SecondaryMap::<Block, Vec<Value>>::with_capacity(function.blocks.len());
        let mut pending = Vec::new();
        for (value, block, index) in uses {
            pending.push((block, index));
            while let Some((block, index)) = pending.pop() {
                let is_defined = definitions[value].is_some_and(|(home, after)| home == block && after <= index);
                if !is_defined && live_in[block].last() != Some(&value) {
                    live_in[block].push(value);
                    pending.extend(&entries[block]);
                }
            }
        }
        Self { live_in }
    }

    pub fn live_in(&self, block: Block) -> &[Value] {
        &self.live_in[block]
    }

    /// Visits a block's instructions from the last to the first, each with its index and with what is live after it
    /// has succeeded. Gives what is live at the start, the parameters included.
    pub fn walk_backward(
        &self,
        function: &Function,
        block: Block,
        mut visit: impl FnMut(usize, &Inst, &LiveSet),
    ) -> LiveSet {
        let data = &function.blocks[block];
        let mut live: LiveSet = data.terminator.operands().filter_map(|operand| operand.as_value()).collect();
        live.extend(data.terminator.edges().iter().flat_map(|edge| self.live_in(edge.block)));
        for (index, inst) in data.insts.iter().enumerate().rev() {
            visit(index, inst, &live);
            for result in &inst.results {
                live.remove(result);
            }
            live.extend(inst.used_values());
            live.extend(inst.on_error.iter().flat_map(|&handler| self.live_in(handler)));
        }
        live
    }
}
