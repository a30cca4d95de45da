//! Turns a function's cells into values, which Cranelift keeps in registers. LLVM and C compilers do that themselves.

use std::collections::BTreeSet;

use pyrolith_ir::cells::{Cell, Cells};
use pyrolith_ir::{Block, BlockData, Edge, Function, Op, Operand, SecondaryMap, Terminator, Value, cfg};
use rustc_hash::FxHashMap;

/// The work grows with the product of a function's blocks and its cells.
const MOST_WORK: usize = 2_000_000;

/// Gives nothing where that would gain nothing.
pub fn promote_cells(source: &Function) -> Option<Function> {
    if source.stack.is_empty() || !cfg::blocks_in_loops(source).values().any(|&is_in| is_in) {
        return None;
    }
    let cells = Cells::of(source);
    let is_used = source.insts().any(|inst| cells.touched_by(inst).is_some());
    if !is_used || cells.words.len() * source.blocks.len() > MOST_WORK {
        return None;
    }
    let mut function = source.clone();
    split_switches(&mut function);
    let order = cfg::reverse_postorder(&function);
    let parameters = parameters(&function, &cells, &order);
    let mut at_start = SecondaryMap::<Block, FxHashMap<Cell, Operand>>::new();
    let mut loaded = SecondaryMap::<Value, Option<Operand>>::new();
    for &block in &order {
        let mut held = std::mem::take(&mut at_start[block]);
        for &cell in &parameters[block] {
            held.insert(cell, function.add_parameter(block, cells.words[cell].ty).into());
        }
        // A cell that was never stored may hold anything.
        let content = |held: &FxHashMap<Cell, Operand>, cell: Cell| {
            held.get(&cell).copied().unwrap_or(if cells.words[cell].ty.is_float() {
                Operand::Float(0)
            } else {
                Operand::Int(0)
            })
        };
        let data = &mut function.blocks[block];
        data.insts.retain(|inst| {
            let Some(cell) = cells.touched_by(inst) else { return true };
            match inst.op {
                Op::Load(_) => loaded[inst.results[0]] = Some(content(&held, cell)),
                _ => {
                    _ = held.insert(
                        cell,
                        inst.operands[1].as_value().and_then(|value| loaded[value]).unwrap_or(inst.operands[1]),
                    )
                }
            }
            false
        });
        for edge in data.terminator.edges_mut() {
            edge.arguments.extend(parameters[edge.block].iter().map(|&cell| content(&held, cell)));
            if at_start[edge.block].is_empty() {
                at_start[edge.block].clone_from(&held);
            }
        }
    }
    function.map_operands(|operand| operand.as_value().and_then(|value| loaded[value]).unwrap_or(operand));
    cfg::order_blocks(&mut function);
    cfg::remove_unused_values(&mut function);
    Some(function)
}

/// The edges of a switch can have no arguments.
fn split_switches(function: &mut Function) {
    for block in function.blocks.keys() {
        let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
        if let Terminator::Switch(_, edges) = &mut terminator {
            for edge in edges {
                let is_cold = function.blocks[edge.block].is_cold;
                *edge = Edge::from(function.blocks.push(BlockData {
                    terminator: Terminator::Jump(edge.clone()),
                    is_cold,
                    ..BlockData::default()
                }));
            }
        }
        function.blocks[block].terminator = terminator;
    }
}

/// For each block, the cells that may be read from there on and whose stores differ between the ways to it.
fn parameters(function: &Function, cells: &Cells, order: &[Block]) -> SecondaryMap<Block, BTreeSet<Cell>> {
    let (predecessors, live) = (cfg::predecessors(function, order), live_cells(function, cells, order));
    let mut parameters = SecondaryMap::<Block, BTreeSet<Cell>>::new();
    // For each cell, the block that last stored it, or at which it last met, and which of the two.
    let mut at_end = SecondaryMap::<Block, Option<FxHashMap<Cell, (Block, bool)>>>::new();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in order {
            let mut origins = FxHashMap::default();
            for &cell in &live[block] {
                let mut ways =
                    predecessors[block].iter().filter_map(|&from| Some(at_end[from].as_ref()?.get(&cell).copied()));
                let first = ways.next().flatten();
                if ways.any(|other| other != first) {
                    parameters[block].insert(cell);
                }
                origins.extend(
                    if parameters[block].contains(&cell) { Some((block, false)) } else { first }
                        .map(|origin| (cell, origin)),
                );
            }
            origins.extend(
                function.blocks[block]
                    .insts
                    .iter()
                    .filter_map(|inst| cells.stored_by(inst))
                    .map(|cell| (cell, (block, true))),
            );
            has_changed |= at_end[block].as_ref() != Some(&origins);
            at_end[block] = Some(origins);
        }
    }
    parameters
}

fn live_cells(function: &Function, cells: &Cells, order: &[Block]) -> SecondaryMap<Block, BTreeSet<Cell>> {
    let mut live = SecondaryMap::<Block, BTreeSet<Cell>>::new();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in order.iter().rev() {
            let data = &function.blocks[block];
            let mut here: BTreeSet<Cell> = data.successors().flat_map(|next| &live[next]).copied().collect();
            for (inst, cell) in data.insts.iter().rev().filter_map(|inst| Some((inst, cells.touched_by(inst)?))) {
                if let Op::Load(_) = inst.op {
                    here.insert(cell)
                } else {
                    here.remove(&cell)
                };
            }
            has_changed |= here.len() != live[block].len();
            live[block] = here;
        }
    }
    live
}
