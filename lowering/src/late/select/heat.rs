//! Decides where fast paths go inline. Inline code is quicker to run, and slower to build and larger.

use pyrolith_ir::{Block, Function, Purpose, SecondaryMap, cfg};

/// The most operations that can fail in a function that is inlined throughout, and in all the loops of a larger one.
const SMALL_FUNCTION: usize = 40;
const LOOP_BUDGET: usize = 400;

pub fn hot_blocks(function: &Function, opt_level: u8) -> SecondaryMap<Block, bool> {
    let mut hot = SecondaryMap::new();
    if opt_level == 0 || function.purpose == Purpose::RunsOnce {
        return hot;
    }
    let warm = || function.blocks.iter().filter(|(_, data)| !data.is_cold).map(|(block, _)| block);
    let weight = |block: Block| function.blocks[block].insts.iter().filter(|inst| inst.on_error.is_some()).count();
    let is_small = warm().map(weight).sum::<usize>() <= SMALL_FUNCTION;
    let in_loop = cfg::blocks_in_loops(function);
    let mut spent = 0;
    for block in warm().filter(|&block| is_small || in_loop[block]) {
        spent += weight(block);
        hot[block] = spent <= LOOP_BUDGET;
    }
    hot
}
