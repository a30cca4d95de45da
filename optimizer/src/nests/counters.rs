//! Recognises the loops that the front end makes of `range`: a header that compares a cell with a fixed stop, and a
//! body whose first block adds a constant to that cell.

use pyrolith_ir::{BinaryOp, Block, Condition, Inst, Op, Operand, Terminator, Type};

use super::Site;
use pyrolith_ir::cells::Cell;

#[derive(Clone, Copy)]
pub struct Counter {
    pub cell: Cell,
    pub stop: Stop,
    pub step: i64,
    pub is_unsigned: bool,
    pub body: Block,
    pub exit: Block,
}

#[derive(Clone, Copy)]
pub enum Stop {
    Literal(i64),
    Cell(Cell),
}

fn definition(insts: &[Inst], operand: Operand) -> Option<&Inst> {
    insts.iter().find(|inst| inst.results.first().copied().map(Operand::Value) == Some(operand))
}

pub fn counter(site: &Site, index: usize) -> Option<Counter> {
    let Site { function, forest, cells } = site;
    let header = &function.blocks[forest.header(index)];
    let Terminator::Branch(condition, [body, exit]) = &header.terminator else { return None };
    let test = definition(&header.insts, *condition)?;
    let is_pure = |inst: &Inst| matches!(inst.op, Op::Offset | Op::Load(_) | Op::Compare(..));
    let is_plain = header.parameters.is_empty() && body.arguments.is_empty() && exit.arguments.is_empty();
    if !is_plain || !header.insts.iter().all(is_pure) || forest.contains(index, exit.block) {
        return None;
    }
    let cell = cells.touched_by(definition(&header.insts, *test.operands.first()?)?)?;
    let stop = match *test.operands.get(1)? {
        Operand::Int(number) => Stop::Literal(number),
        loaded => Stop::Cell(cells.touched_by(definition(&header.insts, loaded)?)?),
    };
    let blocks = &forest.loops[index].blocks;
    let stored = || blocks.iter().flat_map(|&block| &function.blocks[block].insts).filter_map(|it| cells.stored_by(it));
    if stored().filter(|&other| other == cell).count() != 1
        || matches!(stop, Stop::Cell(stop) if stored().any(|other| other == stop))
        || forest.innermost(body.block) != Some(index)
    {
        return None;
    }
    let first = &function.blocks[body.block].insts;
    let sum = definition(first, first.iter().find(|inst| cells.stored_by(inst) == Some(cell))?.operands[1])?;
    if sum.op != Op::Binary(BinaryOp::Add, Type::I64) || cells.touched_by(definition(first, sum.operands[0])?)? != cell
    {
        return None;
    }
    let step = sum.operands[1].as_int().filter(|step| step.unsigned_abs() < 1 << 31)?;
    let is_unsigned = match (test.op, step) {
        (Op::Compare(Condition::Less, Type::I64), 1..) | (Op::Compare(Condition::Greater, Type::I64), ..0) => false,
        (Op::Compare(Condition::Below, Type::I64), 1) => true,
        _ => return None,
    };
    Some(Counter { cell, stop, step, is_unsigned, body: body.block, exit: exit.block })
}

/// The literal that a cell holds whenever a loop is entered, if the way there does not fork.
pub fn literal_at_entry(Site { function, forest, cells }: &Site, index: usize, cell: Cell) -> Option<i64> {
    let outside = |block: &&Block| !forest.contains(index, **block);
    let mut before: Vec<Block> = forest.predecessors[forest.header(index)].iter().filter(outside).copied().collect();
    while let [block] = before[..] {
        if let Some(store) = function.blocks[block].insts.iter().rfind(|inst| cells.stored_by(inst) == Some(cell)) {
            return store.operands[1].as_int();
        }
        before.clone_from(&forest.predecessors[block]);
    }
    None
}
