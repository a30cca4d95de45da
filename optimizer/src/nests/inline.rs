//! Inlines the small C functions that a loop calls, so that its nest can be seen whole.

use pyrolith_ir::{BlockData, Edge, Function, Module, Name, Op, Operand, Terminator, cfg};
use rustc_hash::FxHashMap;

use super::copy::copy_blocks;

const LARGEST_CALLEE: usize = 300;
const MOST_GROWTH: usize = 3000;

fn size(function: &Function) -> usize {
    function.insts().count()
}

/// Whether it calls nothing but other candidates, or the runtime when something goes wrong.
fn is_leaf(function: &Function, leaves: &FxHashMap<Name, Function>) -> bool {
    let mut warm = function.blocks.values().filter(|data| !data.is_cold).flat_map(|data| &data.insts);
    warm.all(|inst| match inst.op {
        Op::Call(callee) => leaves.contains_key(&callee) || super::lift::is_error_test(inst.op),
        op => !matches!(op, Op::CallIndirect | Op::CallTyped(_)),
    })
}

/// The functions that are worth inlining, each with its own callees inlined.
pub fn candidates(module: &Module) -> FxHashMap<Name, Function> {
    let is_c = |function: &&Function| function.code.is_some_and(|code| module.codes[code].entry.is_c());
    let mut leaves = FxHashMap::default();
    for _depth in 0..3 {
        for function in module.functions.iter().filter(is_c) {
            if !leaves.contains_key(&function.name) && size(function) <= LARGEST_CALLEE && is_leaf(function, &leaves) {
                let mut function = function.clone();
                inline_calls(&mut function, &leaves, false);
                leaves.extend((size(&function) <= LARGEST_CALLEE).then_some((function.name, function)));
            }
        }
    }
    leaves
}

pub fn inline_calls(function: &mut Function, callees: &FxHashMap<Name, Function>, only_in_loops: bool) {
    let in_loop = cfg::blocks_in_loops(function);
    let is_wanted = |&(block, data): &(_, &BlockData)| !data.is_cold && (in_loop[block] || !only_in_loops);
    let mut pending: Vec<_> = function.blocks.iter().filter(is_wanted).map(|(block, _)| block).collect();
    let mut growth = 0;
    while let Some(block) = pending.pop().filter(|_| growth < MOST_GROWTH) {
        let callee_of = |(at, inst): (usize, &pyrolith_ir::Inst)| match inst.op {
            Op::Call(name) if name != function.name => Some((at, callees.get(&name)?)),
            _ => None,
        };
        let Some((at, callee)) = function.blocks[block].insts.iter().enumerate().find_map(callee_of) else { continue };
        growth += size(callee);
        let data = &mut function.blocks[block];
        let (insts, terminator) = (data.insts.split_off(at + 1), std::mem::take(&mut data.terminator));
        let call = data.insts.pop().expect("the call is last");
        let arrays: Vec<_> = callee.stack.values().map(|&array| function.stack.push(array)).collect();
        let moved = |operand| match operand {
            Operand::Stack(array, index) => Operand::Stack(arrays[array.as_u32() as usize], index),
            other => other,
        };
        let originals = callee.blocks.iter().map(|(block, data)| (block, data.clone())).collect();
        let copies = copy_blocks(function, originals, callee, FxHashMap::default(), moved);
        let rest =
            function.blocks.push(BlockData { parameters: call.results.to_vec(), insts, terminator, is_cold: false });
        for &copy in copies.values() {
            let data = &mut function.blocks[copy];
            // Positions belong to the table of one code.
            data.insts.iter_mut().for_each(|inst| inst.position = call.position);
            if let Terminator::Return(result) = data.terminator {
                let arguments = result.filter(|_| !call.results.is_empty()).into_iter().collect();
                data.terminator = Terminator::Jump(Edge { block: rest, arguments });
            }
        }
        let entry = Edge { block: copies[&Function::ENTRY], arguments: call.operands.iter().copied().collect() };
        function.blocks[block].terminator = Terminator::Jump(entry);
        pending.push(rest);
    }
    if growth > 0 {
        cfg::simplify(function);
    }
}
