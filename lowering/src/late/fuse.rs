//! Folds the release of an operand into the operation that last used it. A fast path knows the operand's type, so it
//! can release it more cheaply or reuse it, and the error edge has less to clean up.

use pyrolith_ir::liveness::Liveness;
use pyrolith_ir::{Function, Inst, Operand, PythonOp, Role};

pub fn fuse_releases(function: &mut Function) {
    let liveness = Liveness::of(function);
    for block in function.blocks.values_mut() {
        let mut kept: Vec<Inst> = Vec::with_capacity(block.insts.len());
        for inst in std::mem::take(&mut block.insts) {
            if inst.is(PythonOp::Release)
                && let Some(user) = kept.last_mut()
                && let Some(index) = releasable(user, inst.operands[0], &liveness)
            {
                user.releases |= 1 << index;
            } else {
                kept.push(inst);
            }
        }
        block.insts = kept;
    }
}

/// The index of an operand that `user` can release itself, with no change to the order of releases.
fn releasable(user: &Inst, operand: Operand, liveness: &Liveness) -> Option<usize> {
    let info = user.python_op()?.info();
    let index = user.operands.iter().position(|&other| other == operand).filter(|&index| index < 8)?;
    let is_needed_by_handler = liveness.live_in(user.on_error?).contains(&operand.as_value()?);
    let fits = info.effects.runs_unknown_code
        && matches!(info.role(index), Some(Role::Borrow | Role::Shield))
        && user.releases >> index == 0
        && !user.operands[index + 1..].contains(&operand);
    (fits && !is_needed_by_handler).then_some(index)
}
