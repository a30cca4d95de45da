//! If-conversion. A branch on data is often mispredicted, and an arm that only assigns variables can do without one.
//! Back ends leave it be, since each variable brings its tag and its flag.

use pyrolith_ir::cells::Cells;
use pyrolith_ir::{BinaryOp, Block, Builder, Function, Inst, Op, Terminator, cfg};

const MOST_INSTRUCTIONS: usize = 9;

pub fn replace_short_branches(function: &mut Function) {
    let (order, cells) = (cfg::reverse_postorder(function), Cells::of(function));
    let predecessors = cfg::predecessors(function, &order);
    let is_cheap = |inst: &Inst| {
        cells.touched_by(inst).is_some() || matches!(inst.op, Op::Binary(BinaryOp::Add | BinaryOp::Subtract, _))
    };
    let mut out = Builder::new(std::mem::replace(function, Function::new(function.name, function.purpose, None)));
    for &block in &order {
        let blocks = &out.function.blocks;
        let Terminator::Branch(holds, edges) = blocks[block].terminator.clone() else { continue };
        let after = |arm: Block| match &blocks[arm].terminator {
            Terminator::Jump(edge) if edge.arguments.is_empty() && predecessors[arm].len() == 1 => {
                let insts = &blocks[arm].insts;
                (!blocks[arm].is_cold && insts.len() <= MOST_INSTRUCTIONS && insts.iter().all(is_cheap))
                    .then_some(edge.block)
            }
            _ => None,
        };
        let [arm, other] = edges.each_ref().map(|edge| edge.block);
        let rejoins = after(arm)
            .is_some_and(|next| next == other || after(other) == Some(next) && blocks[other].insts.is_empty());
        if !rejoins || edges.iter().any(|edge| !edge.arguments.is_empty()) {
            continue;
        }
        out.block = block;
        for mut inst in std::mem::take(&mut out.function.blocks[arm].insts) {
            if let Op::Store(access) = inst.op {
                let old = out.load(access.ty, None, inst.operands[0]);
                inst.operands[1] = out.compute(Op::Select(access.ty), &[holds, inst.operands[1], old]);
            }
            out.function.blocks[block].insts.push(inst);
        }
        out.function.blocks[block].terminator = Terminator::Jump(other.into());
    }
    *function = out.function;
    cfg::simplify(function);
}
