//! Gives a nest a second version without its checks. If any of them could fail, the first version runs, and so the
//! exception is raised in the same iteration and after the same effects.

use pyrolith_ir::{Block, Builder, Function, Inst, Operand, Terminator, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Site;
use super::copy::copy_blocks;
use super::guard::Guard;
use super::lift::{Aim, lift};
use super::nest::{Nest, Rewrite};
use pyrolith_ir::cells::Cells;

/// The loops to give a second version, among a loop and those in it. The outermost is best if it loses no check.
pub fn choose(site: &Site, natural: usize) -> Vec<(usize, Nest)> {
    let inner: Vec<_> = site.forest.loops[natural].children.iter().flat_map(|&child| choose(site, child)).collect();
    let removed: usize = inner.iter().map(|(_, nest)| nest.check_count).sum();
    let pays = |nest: &Nest| nest.check_count >= removed && nest.check_count > nest.warm_call_count;
    match lift(site, natural, Aim::Version).filter(|nest| pays(nest) && keeps_its_values(site, natural)) {
        Some(nest) => vec![(natural, nest)],
        None => inner,
    }
}

/// Whether no value of the loop is used after it, where it would have two definitions.
fn keeps_its_values(Site { function, forest, .. }: &Site, natural: usize) -> bool {
    let blocks = forest.loops[natural].blocks.iter().map(|&block| &function.blocks[block]);
    let defined: FxHashSet<Value> = blocks
        .flat_map(|data| data.insts.iter().flat_map(|inst| &inst.results).chain(&data.parameters))
        .copied()
        .collect();
    function.blocks.iter().filter(|&(block, _)| !forest.contains(natural, block)).all(|(_, data)| {
        let in_terminator = data.terminator.operands().filter_map(Operand::as_value);
        data.insts.iter().flat_map(Inst::used_values).chain(in_terminator).all(|value| !defined.contains(&value))
    })
}

/// Gives the header of the first version. `before` is the function as it was analysed.
pub fn apply(out: &mut Builder, before: &Function, cells: &Cells, blocks: &[Block], nest: &Nest) -> Block {
    let mut originals: Vec<_> = blocks.iter().map(|&block| (block, before.blocks[block].clone())).collect();
    let mut guard = Guard::open(out, cells, blocks, &nest.facts);
    let (mut fixed, mut aliases) = (FxHashMap::default(), FxHashMap::default());
    for (block, data) in &mut originals {
        if let Some(&edge) = nest.taken.get(block) {
            data.terminator = Terminator::Jump(data.terminator.edges()[edge].clone());
        }
        data.insts.retain(|inst| {
            let Some(result) = inst.results.first() else { return true };
            match nest.rewrites.get(result) {
                Some(&Rewrite::Fixed(term)) => fixed.insert(*result, guard.operand(&nest.facts, term)),
                Some(&Rewrite::Operand(operand)) => aliases.insert(*result, operand),
                None => return true,
            };
            false
        });
    }
    let resolve = |mut operand: Operand| {
        while let Some(&next) = operand.as_value().and_then(|value| aliases.get(&value)) {
            operand = next;
        }
        operand
    };
    for (_, data) in &mut originals {
        data.insts.iter_mut().flat_map(|inst| &mut inst.operands).for_each(|operand| *operand = resolve(*operand));
        data.terminator.map_operands(resolve);
    }
    let copies = copy_blocks(&mut guard.out.function, originals, before, fixed, |operand| operand);
    guard.out.jump(copies[&blocks[0]], &[]);
    guard.plain
}
