//! Which blocks deserve code that is quicker to run, at the price of being larger and slower to build.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use crate::{Block, Function, Inst, Module, Purpose, cfg};

/// The most weight of a function that is hot throughout, and of all the hot loops in a larger one.
const SMALL_FUNCTION: usize = 300;
const LOOP_BUDGET: usize = 400;
const PROFILED_BUDGET: usize = 1200;
/// The most weight of a module whose fast paths all fit a processor's cache of instructions, if they are inline.
const SMALL_MODULE: usize = 1500;
const TIGHT_LOOP: usize = 10;
/// So that the search for tight loops takes linear time.
const MOST_BLOCKS_IN_TIGHT_LOOP: usize = 200;

/// The number of a block's operations that may run unknown code.
fn weight(function: &Function, block: Block) -> usize {
    let is_heavy = |inst: &&Inst| inst.python_op().is_some_and(|op| op.info().effects.runs_unknown_code);
    function.blocks[block].insts.iter().filter(is_heavy).filter(|inst| inst.on_error.is_some()).count()
}

/// Whether it is so much code that calls which read attributes are quicker than inline code.
pub fn outgrows_cache(module: &Module) -> bool {
    let functions = module.functions.iter().filter(|function| function.purpose != Purpose::RunsOnce);
    let total: usize = functions.flat_map(|it| it.blocks.keys().map(move |block| weight(it, block))).sum();
    module.is_shared || total > SMALL_MODULE
}

/// The blocks of the loops that are so light that they stay in the cache of instructions from one turn to the next.
pub fn tight_loops(function: &Function) -> SecondaryMap<Block, bool> {
    let order = cfg::reverse_postorder(function);
    let predecessors = cfg::predecessors(function, &order);
    let (mut is_passed, mut tight) = (SecondaryMap::<Block, bool>::new(), SecondaryMap::new());
    for &header in &order {
        let mut pending: Vec<Block> = predecessors[header].iter().copied().filter(|&it| !is_passed[it]).collect();
        is_passed[header] = true;
        if pending.is_empty() {
            continue;
        }
        let mut body = FxHashSet::from_iter([header]);
        while let Some(block) = pending.pop().filter(|_| body.len() < MOST_BLOCKS_IN_TIGHT_LOOP) {
            if body.insert(block) {
                pending.extend(&predecessors[block]);
            }
        }
        let warm = || body.iter().copied().filter(|&block| !function.blocks[block].is_cold);
        let total: usize = warm().map(|block| weight(function, block)).sum();
        if body.len() < MOST_BLOCKS_IN_TIGHT_LOOP && total <= TIGHT_LOOP {
            warm().for_each(|block| tight[block] = true);
        }
    }
    tight
}

pub fn hot_blocks(function: &Function) -> SecondaryMap<Block, bool> {
    let mut hot = SecondaryMap::new();
    if function.purpose == Purpose::RunsOnce {
        return hot;
    }
    let warm = || function.blocks.iter().filter(|(_, data)| !data.is_cold).map(|(block, _)| block);
    let weight = |block| weight(function, block);
    let is_profiled = function.purpose == Purpose::Hot;
    let is_small = is_profiled || warm().map(weight).sum::<usize>() <= SMALL_FUNCTION;
    let in_loop = cfg::blocks_in_loops(function);
    let mut spent = 0;
    for block in warm().filter(|&block| is_small || in_loop[block]) {
        spent += weight(block);
        hot[block] = spent <= if is_profiled { PROFILED_BUDGET } else { LOOP_BUDGET };
    }
    hot
}
