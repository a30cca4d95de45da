//! The shape of the control-flow graph, error edges included. Everything here takes linear time.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::{Block, BlockData, Function, Op, Operand, Terminator, Value};

/// The reachable blocks, each before its successors except along back edges. The first edge of a terminator comes
/// first, and error edges come last.
pub fn reverse_postorder(function: &Function) -> Vec<Block> {
    let successors = |block: Block| {
        let data = &function.blocks[block];
        let handlers = data.insts.iter().filter_map(|inst| inst.on_error);
        handlers.chain(data.terminator.edges().iter().rev().map(|edge| edge.block))
    };
    let mut order = Vec::with_capacity(function.blocks.len());
    let mut seen = SecondaryMap::<Block, bool>::with_capacity(function.blocks.len());
    let mut stack = vec![(Function::ENTRY, successors(Function::ENTRY))];
    while let Some((block, pending)) = stack.last_mut() {
        if let Some(next) = pending.find(|&next| !seen[next]) {
            seen[next] = true;
            stack.push((next, successors(next)));
        } else {
            order.push(*block);
            stack.pop();
        }
    }
    order.reverse();
    order
}

/// For each block, the reachable blocks that lead to it, once for each edge.
pub fn predecessors(function: &Function, order: &[Block]) -> SecondaryMap<Block, Vec<Block>> {
    let mut predecessors = SecondaryMap::<Block, Vec<Block>>::with_capacity(function.blocks.len());
    for &block in order {
        for successor in function.blocks[block].successors() {
            predecessors[successor].push(block);
        }
    }
    predecessors
}

/// Whether each block is in a loop.
pub fn blocks_in_loops(function: &Function) -> SecondaryMap<Block, bool> {
    let order = reverse_postorder(function);
    let predecessors = predecessors(function, &order);
    let mut component = SecondaryMap::<Block, Option<Block>>::new();
    let mut in_loop = SecondaryMap::<Block, bool>::new();
    // Kosaraju's algorithm: what reaches a root and is not in an earlier component is in the root's own.
    for &root in &order {
        if component[root].is_some() {
            continue;
        }
        component[root] = Some(root);
        let mut pending = vec![root];
        while let Some(block) = pending.pop() {
            for &predecessor in &predecessors[block] {
                if component[predecessor].is_none() {
                    component[predecessor] = Some(root);
                    pending.push(predecessor);
                }
                in_loop[predecessor] |= component[predecessor] == Some(root);
            }
        }
    }
    in_loop
}

/// Drops unreachable blocks, joins each block to its only predecessor where that jumps to it, and numbers the rest in
/// reverse postorder.
pub fn simplify(function: &mut Function) {
    let order = reverse_postorder(function);
    let mut entries = SecondaryMap::<Block, u32>::with_capacity(function.blocks.len());
    for successor in order.iter().flat_map(|&block| function.blocks[block].successors()) {
        entries[successor] += 1;
    }
    let mut replacements = SecondaryMap::<Value, Option<Operand>>::new();
    let mut renumbered = SecondaryMap::<Block, Option<Block>>::with_capacity(function.blocks.len());
    let mut joined = SecondaryMap::<Block, bool>::with_capacity(function.blocks.len());
    let mut blocks = PrimaryMap::with_capacity(order.len());
    for block in order {
        if joined[block] {
            continue;
        }
        let mut data = std::mem::take(&mut function.blocks[block]);
        while let Terminator::Jump(edge) = &data.terminator
            && entries[edge.block] == 1
        {
            let mut next = std::mem::take(&mut function.blocks[edge.block]);
            joined[edge.block] = true;
            for (&parameter, &argument) in next.parameters.iter().zip(&edge.arguments) {
                replacements[parameter] = argument.as_value().and_then(|value| replacements[value]).or(Some(argument));
            }
            data.insts.append(&mut next.insts);
            data.terminator = next.terminator;
            data.is_cold |= next.is_cold;
        }
        renumbered[block] = Some(blocks.push(data));
    }
    for target in blocks.values_mut().flat_map(BlockData::successors_mut) {
        *target = renumbered[*target].expect("a target is reachable");
    }
    function.blocks = blocks;
    function.map_operands(|operand| operand.as_value().and_then(|value| replacements[value]).unwrap_or(operand));
}

/// Numbers the blocks in reverse postorder, and drops the unreachable ones.
pub fn order_blocks(function: &mut Function) {
    let mut renumbered = SecondaryMap::<Block, Option<Block>>::with_capacity(function.blocks.len());
    let mut blocks = PrimaryMap::with_capacity(function.blocks.len());
    for block in reverse_postorder(function) {
        renumbered[block] = Some(blocks.push(std::mem::take(&mut function.blocks[block])));
    }
    for target in blocks.values_mut().flat_map(BlockData::successors_mut) {
        *target = renumbered[*target].expect("a target is reachable");
    }
    function.blocks = blocks;
}

/// Removes the machine operations that have no effect and whose results nothing uses. The blocks must be in reverse
/// postorder.
pub fn remove_unused_values(function: &mut Function) {
    let mut uses = function.use_counts();
    for data in function.blocks.values_mut().rev() {
        data.insts.reverse();
        data.insts.retain(|inst| {
            let has_effect =
                matches!(inst.op, Op::Python(_) | Op::Store(_) | Op::Call(_) | Op::CallIndirect | Op::CallTyped(_));
            let is_needed = has_effect || inst.results.iter().any(|&value| uses[value] > 0);
            if !is_needed {
                inst.used_values().for_each(|value| uses[value] -= 1);
            }
            is_needed
        });
        data.insts.reverse();
    }
}

/// Solves a forward problem. `transfer` gets a block and the state at its start, and reports the state on each of its
/// edges. `meet` merges a state into another, and tells whether that changed it.
pub fn solve_forward<State: Clone>(
    function: &Function,
    at_entry: State,
    mut transfer: impl FnMut(Block, State, &mut dyn FnMut(Block, &State)),
    mut meet: impl FnMut(&mut State, &State) -> bool,
) -> SecondaryMap<Block, Option<State>> {
    let order = reverse_postorder(function);
    let mut rank = SecondaryMap::<Block, usize>::with_capacity(function.blocks.len());
    for (index, &block) in order.iter().enumerate() {
        rank[block] = index;
    }
    let mut states = SecondaryMap::<Block, Option<State>>::with_capacity(function.blocks.len());
    states[Function::ENTRY] = Some(at_entry);
    let mut pending = std::collections::BTreeSet::from([0]);
    while let Some(index) = pending.pop_first() {
        let state = states[order[index]].clone().expect("a pending block has been reached");
        transfer(order[index], state, &mut |target, state| {
            let has_changed = match &mut states[target] {
                Some(known) => meet(known, state),
                unknown => unknown.replace(state.clone()).is_none(),
            };
            if has_changed {
                pending.insert(rank[target]);
            }
        });
    }
    states
}
