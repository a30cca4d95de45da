//! Removes the check that a variable is bound wherever every path has bound it.

use pyrolith_ir::{Function, Inst, Module, PythonOp, cfg};

/// A bit for each of the first variables. Any others keep their checks, so that the time stays linear.
type Bound = u128;

pub fn remove_checks(module: &mut Module) {
    for function in &mut module.functions {
        let code = &module.codes[function.code.expect("a body has a code")];
        let parameters = (0..code.parameter_count()).fold(0, |bound, index| bound | bit(index.into()));
        remove_from(function, parameters);
    }
}

fn bit(variable: i64) -> Bound {
    Bound::checked_shl(1, variable as u32).unwrap_or(0)
}

fn variable(inst: &Inst) -> Bound {
    inst.operands[1].as_int().map_or(0, bit)
}

fn after(bound: Bound, inst: &Inst) -> Bound {
    use PythonOp::{LocalCheck, LocalClear, LocalDelete, LocalSet, LocalStash, LocalUnstash};
    match inst.python_op() {
        Some(LocalCheck | LocalSet) => bound | variable(inst),
        Some(LocalDelete | LocalClear | LocalStash | LocalUnstash) => bound & !variable(inst),
        _ => bound,
    }
}

fn remove_from(function: &mut Function, parameters: Bound) {
    let states = cfg::solve_forward(
        function,
        parameters,
        |block, mut bound, reach| {
            let data = &function.blocks[block];
            for inst in &data.insts {
                let before = bound;
                bound = after(before, inst);
                inst.on_error.inspect(|&handler| reach(handler, &(before & bound)));
            }
            data.terminator.edges().iter().for_each(|edge| reach(edge.block, &bound));
        },
        |bound, other| std::mem::replace(bound, *bound & other) & !other != 0,
    );
    for (block, data) in &mut function.blocks {
        let mut bound = states[block].unwrap_or(0);
        data.insts.retain(|inst| {
            let is_needless = inst.is(PythonOp::LocalCheck) && bound & variable(inst) != 0;
            bound = after(bound, inst);
            !is_needless
        });
    }
}
