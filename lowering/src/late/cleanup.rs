//! Releases, on each error edge, the references and keepers that its handler does not take over.

use pyrolith_ir::liveness::Liveness;
use pyrolith_ir::{Block, BlockData, Function, Inst, Op, PythonOp, SecondaryMap, Terminator, Type, Value, cfg};
use rustc_hash::FxHashMap;

pub fn clean_up(function: &mut Function) {
    let liveness = Liveness::of(function);
    let order = cfg::reverse_postorder(function);
    let rank = definition_ranks(function, &order);
    // Edges that leave the same older values behind share the tail of one chain.
    let mut links = FxHashMap::<(Value, Block), Block>::default();
    for block in order {
        let mut edges = Vec::new();
        liveness.walk_backward(function, block, |index, inst, live| {
            let Some(handler) = inst.on_error else { return };
            let mut abandoned: Vec<Value> = (live.iter().copied())
                .filter(|&value| matches!(function.values[value], Type::Owned | Type::Keeper))
                .filter(|value| !inst.results.contains(value) && !liveness.live_in(handler).contains(value))
                .collect();
            abandoned.sort_unstable_by_key(|&value| rank[value]);
            edges.push((index, handler, abandoned));
        });
        for (index, handler, abandoned) in edges {
            // The interpreter unwinds its stack from the top, so the chain starts with the youngest value.
            let start = abandoned.into_iter().fold(handler, |next, value| {
                *links.entry((value, next)).or_insert_with(|| add_link(function, value, next))
            });
            function.blocks[block].insts[index].on_error = Some(start);
        }
    }
}

fn definition_ranks(function: &Function, order: &[Block]) -> SecondaryMap<Value, usize> {
    let blocks = order.iter().map(|&block| &function.blocks[block]);
    let defined =
        blocks.flat_map(|data| data.parameters.iter().chain(data.insts.iter().flat_map(|inst| &inst.results)));
    let mut ranks = SecondaryMap::with_capacity(function.values.len());
    for (rank, &value) in defined.enumerate() {
        ranks[value] = rank;
    }
    ranks
}

fn add_link(function: &mut Function, value: Value, next: Block) -> Block {
    let op = if function.values[value] == Type::Keeper { PythonOp::ExceptionDrop } else { PythonOp::Release };
    let insts = vec![Inst::new(Op::Python(op), &[value.into()], &[])];
    function.blocks.push(BlockData {
        parameters: vec![],
        insts,
        terminator: Terminator::Jump(next.into()),
        is_cold: true,
    })
}
