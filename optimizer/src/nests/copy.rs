//! Copies blocks, for a second version of a loop and for an inlined function.

use pyrolith_ir::{Block, BlockData, Function, Operand, Value};
use rustc_hash::FxHashMap;

/// Adds the copies to `function`, and gives the copy of each block. `types` is where the blocks come from. Results
/// and parameters get new values, unless `operands` already says what stands for them.
pub fn copy_blocks(
    function: &mut Function,
    originals: Vec<(Block, BlockData)>,
    types: &Function,
    mut operands: FxHashMap<Value, Operand>,
    other: impl Fn(Operand) -> Operand,
) -> FxHashMap<Block, Block> {
    let mut copies = FxHashMap::default();
    for (original, mut data) in originals {
        data.insts.retain(|inst| inst.results.first().is_none_or(|result| !operands.contains_key(result)));
        for value in data.parameters.iter_mut().chain(data.insts.iter_mut().flat_map(|inst| &mut inst.results)) {
            let fresh = function.values.push(types.values[*value]);
            operands.insert(std::mem::replace(value, fresh), fresh.into());
        }
        copies.insert(original, function.blocks.push(data));
    }
    let map = |operand: Operand| {
        operand.as_value().and_then(|value| operands.get(&value).copied()).unwrap_or_else(|| other(operand))
    };
    for &copy in copies.values() {
        let data = &mut function.blocks[copy];
        data.insts.iter_mut().flat_map(|inst| &mut inst.operands).for_each(|operand| *operand = map(*operand));
        data.terminator.map_operands(map);
        data.successors_mut().for_each(|next| *next = copies.get(next).copied().unwrap_or(*next));
    }
    copies
}
