//! Which blocks deserve code that is quicker to run, at the price of being larger and slower to build.

use cranelift_entity::SecondaryMap;

use crate::{Block, Function, Inst, Purpose, cfg};

/// The most weight of a function that is hot throughout, and of all the hot loops in a larger one.
const SMALL_FUNCTION: usize = 300;
const LOOP_BUDGET: usize = 400;
const PROFILED_BUDGET: usize = 1200;

pub fn hot_blocks(function: &Function) -> SecondaryMap<Block, bool> {
    let mut hot = SecondaryMap::new();
    if function.purpose == Purpose::RunsOnce {
        return hot;
    }
    let warm = || function.blocks.iter().filter(|(_, data)| !data.is_cold).map(|(block, _)| block);
    let is_heavy = |inst: &&Inst| inst.python_op().is_some_and(|op| op.info().effects.runs_unknown_code);
    let weight = |block: Block| {
        function.blocks[block].insts.iter().filter(is_heavy).filter(|inst| inst.on_error.is_some()).count()
    };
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
