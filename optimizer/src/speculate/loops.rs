//! Finds the innermost loops, and gives each statement in a loop a block at which the generic code can take over.

use pyrolith_ir::{Block, BlockData, Function, Inst, PythonOp, Terminator, cfg, heat};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most instructions of a loop that gets a fast version.
const LARGEST: usize = 400;

pub struct Loop {
    /// In reverse postorder, so the header is the first.
    pub blocks: Vec<Block>,
}

impl Loop {
    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    pub fn insts<'f>(&self, function: &'f Function) -> impl DoubleEndedIterator<Item = &'f Inst> {
        self.blocks.iter().flat_map(|&block| &function.blocks[block].insts)
    }
}

/// The hot loops that hold no other. The function's blocks are in reverse postorder.
pub fn innermost(function: &Function) -> Vec<Loop> {
    let (mut predecessors, mut headers) = (FxHashMap::<Block, Vec<Block>>::default(), Vec::new());
    for (block, data) in &function.blocks {
        for edge in data.terminator.edges() {
            predecessors.entry(edge.block).or_default().push(block);
            headers.extend((edge.block <= block).then_some(edge.block));
        }
    }
    if headers.is_empty() {
        return Vec::new();
    }
    headers.sort();
    headers.dedup();
    let hot = heat::hot_blocks(function);
    let find = |header: Block| {
        let mut members = FxHashSet::from_iter([header]);
        let mut pending: Vec<Block> = predecessors[&header].iter().copied().filter(|&latch| latch > header).collect();
        let mut size = 0;
        while let Some(block) = pending.pop() {
            if members.insert(block) {
                size += 1 + function.blocks[block].insts.len();
                if size > LARGEST || block < header || headers.binary_search(&block).is_ok() {
                    return None;
                }
                pending.extend(predecessors.get(&block).into_iter().flatten());
            }
        }
        let mut blocks = Vec::from_iter(members);
        blocks.sort();
        (hot[header] && function.blocks[header].parameters.is_empty()).then_some(Loop { blocks })
    };
    headers.iter().copied().filter_map(find).collect()
}

pub fn split_statements(function: &mut Function) {
    cfg::order_blocks(function);
    let in_loop = cfg::blocks_in_loops(function);
    let mut uses_left = function.use_counts();
    for mut block in function.blocks.keys().filter(|&block| in_loop[block]) {
        let data = &mut function.blocks[block];
        let (insts, terminator, is_cold) = (std::mem::take(&mut data.insts), data.terminator.clone(), data.is_cold);
        let mut temps = FxHashSet::default();
        for inst in insts {
            for value in inst.used_values().filter(|value| temps.contains(value)).collect::<Vec<_>>() {
                uses_left[value] -= 1;
                if uses_left[value] == 0 {
                    temps.remove(&value);
                }
            }
            temps.extend(inst.results.iter().copied());
            let ends_statement = temps.is_empty() && !inst.is(PythonOp::LocalCheck);
            function.blocks[block].insts.push(inst);
            if ends_statement {
                let next = function.blocks.push(BlockData { is_cold, ..BlockData::default() });
                function.blocks[block].terminator = Terminator::Jump(next.into());
                block = next;
            }
        }
        function.blocks[block].terminator = terminator;
    }
    cfg::order_blocks(function);
}
