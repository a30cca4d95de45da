//! Keeps the value of `container[key] = value` alive until the other two operands are released. That costs a count, so
//! it is done only where one of them is a temporary, and only after traces have taken the stores that they can.

use pyrolith_ir::{Function, Inst, Op, PythonOp, Type};

pub fn prolong(function: &mut Function) {
    for block in function.blocks.values_mut() {
        let mut kept = Vec::with_capacity(block.insts.len());
        let mut insts = std::mem::take(&mut block.insts).into_iter().peekable();
        while let Some(mut store) = insts.next() {
            let stored = store.operands.get(2).and_then(|value| value.as_value());
            let Some(value) = stored.filter(|_| store.is(PythonOp::SetItem)) else {
                kept.push(store);
                continue;
            };
            let ends_operand = |it: &Inst| it.is(PythonOp::Release) && store.operands[..2].contains(&it.operands[0]);
            let releases: Vec<_> = std::iter::from_fn(|| insts.next_if(ends_operand)).collect();
            let Some(position) = releases.last().map(|release| release.position) else {
                kept.push(store);
                continue;
            };
            let copy = function.values.push(Type::Owned);
            kept.push(Inst::new(Op::Python(PythonOp::Retain), &[value.into()], &[copy]));
            store.operands[2] = copy.into();
            kept.push(store);
            kept.extend(releases);
            kept.push(Inst { position, ..Inst::new(Op::Python(PythonOp::Release), &[value.into()], &[]) });
        }
        block.insts = kept;
    }
}
