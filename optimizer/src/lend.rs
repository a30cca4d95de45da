//! Takes no reference to what a variable or another temp holds, where nothing can release that in the meantime.

use pyrolith_ir::liveness::Liveness;
use pyrolith_ir::{Function, Inst, Module, Operand, PythonOp, Role, SecondaryMap, Type, Value};

/// How far ahead a release is sought, so that the time stays linear.
const REACH: usize = 24;

pub fn lend(module: &mut Module) {
    module.functions.iter_mut().for_each(lend_in);
}

fn lend_in(function: &mut Function) {
    let liveness = Liveness::of(function);
    let mut replacements = SecondaryMap::<Value, Option<Operand>>::new();
    for data in function.blocks.values_mut() {
        let mut is_removed = vec![false; data.insts.len()];
        // Later values go first, since their releases would count as unknown code for the earlier ones.
        for (index, inst) in data.insts.iter().enumerate().rev() {
            let (Some(op), &[value]) = (inst.python_op(), &inst.results[..]) else { continue };
            if !(op.can_lend() || op == PythonOp::Retain) || function.values[value] != Type::Owned {
                continue;
            }
            let ahead = || (index + 1..data.insts.len()).filter(|&at| !is_removed[at]).take(REACH);
            let is_last = |&at: &usize| data.insts[at].consumed_values().any(|other| other == value);
            let Some(end) = ahead().find(is_last).filter(|&at| data.insts[at].is(PythonOp::Release)) else { continue };
            let between: Vec<&Inst> = ahead().take_while(|&at| at < end).map(|at| &data.insts[at]).collect();
            if between.iter().filter_map(|inst| inst.on_error).any(|handler| liveness.live_in(handler).contains(&value))
            {
                continue;
            }
            if op.can_lend() && is_safe_to_borrow(value, &between) {
                function.values[value] = Type::Borrowed;
                is_removed[end] = true;
            } else if op == PythonOp::Retain && outlives(inst.operands[0], &between, &function.values) {
                replacements[value] = Some(inst.operands[0]);
                (is_removed[index], is_removed[end]) = (true, true);
            }
        }
        let mut is_removed = is_removed.into_iter();
        data.insts.retain(|_| is_removed.next() == Some(false));
    }
    function.map_operands(|mut operand| {
        while let Some(source) = operand.as_value().and_then(|value| replacements[value]) {
            operand = source;
        }
        operand
    });
}

fn runs_unknown_code(inst: &Inst) -> bool {
    inst.python_op().is_some_and(|op| op.info().effects.runs_unknown_code)
}

/// Whether the first unknown code is in an operation that shields the value, and is its last use.
fn is_safe_to_borrow(value: Value, between: &[&Inst]) -> bool {
    let Some(first) = between.iter().position(|inst| runs_unknown_code(inst)) else { return true };
    let info = between[first].python_op().expect("it runs unknown code").info();
    let mut operands = between[first].operands.iter().enumerate();
    let is_shielded =
        operands.all(|(index, &operand)| operand != value.into() || info.role(index) == Some(Role::Shield));
    let is_used = |inst: &&Inst| inst.used_values().any(|other| other == value);
    // What is not an operand there would be freed early if that code rebound the variable.
    is_shielded && is_used(&between[first]) && between[first + 1..].iter().all(|inst| inst.is(PythonOp::Release))
}

fn outlives(source: Operand, between: &[&Inst], types: &pyrolith_ir::PrimaryMap<Value, Type>) -> bool {
    let Some(source) = source.as_value() else { return true };
    types[source] == Type::Owned && !between.iter().any(|inst| inst.consumed_values().any(|value| value == source))
}
