//! Lets `text += more` grow a str in place, as the interpreter does. Without that, such a loop takes quadratic time.

use pyrolith_ir::{Inst, Module, Op, Operand, PrimaryMap, PythonOp, Type, Value};
use rustc_hash::FxHashMap;

pub fn concatenate_in_place(module: &mut Module) {
    for function in &mut module.functions {
        let reads = function.insts().filter(|inst| inst.is(PythonOp::LocalGet));
        let variables: FxHashMap<Operand, Operand> =
            reads.map(|inst| (inst.results[0].into(), inst.operands[1])).collect();
        for data in function.blocks.values_mut() {
            let insts = std::mem::take(&mut data.insts);
            let mut rest = &insts[..];
            while let Some(first) = rest.first() {
                let (replacement, length) =
                    rewrite(rest, &variables, &mut function.values).unwrap_or_else(|| (vec![first.clone()], 1));
                data.insts.extend(replacement);
                rest = &rest[length..];
            }
        }
    }
}

/// Matches an addition, the releases of its operands, and a store to the variable that the left one came from.
fn rewrite(
    insts: &[Inst],
    variables: &FxHashMap<Operand, Operand>,
    types: &mut PrimaryMap<Value, Type>,
) -> Option<(Vec<Inst>, usize)> {
    let addition = insts.first().filter(|inst| inst.is(PythonOp::Binary))?;
    let &[operation @ Operand::Named(name), left, right] = &addition.operands[..] else { return None };
    let variable = *variables.get(&left).filter(|_| name == "NB_ADD" || name == "NB_INPLACE_ADD")?;
    let released: &[Operand] = if right.as_value().is_some() { &[left, right] } else { &[left] };
    let (store, releases) = insts.get(1..released.len() + 2)?.split_last()?;
    let fits =
        releases.iter().zip(released).all(|(inst, &operand)| inst.is(PythonOp::Release) && inst.operands[0] == operand)
            && store.is(PythonOp::LocalSet)
            && store.operands[1..] == [variable, addition.results[0].into()];
    fits.then(|| {
        let mut replacement = Vec::new();
        let right = right.as_value().unwrap_or_else(|| {
            let owned = types.push(Type::Owned);
            replacement.push(Inst::new(Op::Python(PythonOp::Retain), &[right], &[owned]));
            owned
        });
        let operands = [store.operands[0], variable, operation, left, right.into()];
        let fused = Inst::new(Op::Python(PythonOp::AddToLocal), &operands, &[]);
        replacement.push(Inst { on_error: addition.on_error, position: addition.position, ..fused });
        (replacement, released.len() + 2)
    })
}
