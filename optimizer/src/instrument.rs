//! Counts the guards that miss, or makes chosen ones miss.

use pyrolith_ir::{BlockData, Inst, Module, Op, Operand, PythonOp, Terminator};

use crate::builtins::text;
use crate::{Context, Instrumentation};

/// What it means that a guard has missed, unless that is in the normal course of a loop.
fn complaint(op: PythonOp) -> Option<&'static str> {
    use PythonOp::*;
    Some(match op {
        RangeNext | PeekInRange | PeekLoopItem | PeekTally | GuardCalm | GuardRoom | GuardStack => return None,
        UnboxInt => "not an int below 2**60",
        UnboxFloat => "not a float",
        UnboxReal | SettleReal => "not a float or a small int",
        Guard => "an overflow, a NaN, or another function or kind of number than was guessed",
        PowerOfFloat | MathFunction | FinishSum => "no finite result",
        PeekLocal | PeekCell | PeekFree | PeekGlobal | FindGlobal | PeekGlobals | PeekGlobalOf => {
            "an unbound or uncached variable"
        }
        PeekAttr | PeekStatic | PeekConstant | AttrPlace | LastAttrPlace => "not a plain attribute",
        PeekItem | PeekElement | ItemPlace | ElementPlace => "not a plain item",
        PeekCode | PeekMethod | PeekMember | PeekSuper | PeekWrapped | PeekDefault | PeekBound | GuardReceiver => {
            "not the callee that was guessed"
        }
        PeekShape => "not a plain class",
        GuardInert | GuardReplaceable | GuardRebindable => "a store that may run a finalizer",
        GuardDepth => "too near the recursion limit",
        _ => "an operand with behaviour of its own",
    })
}

pub fn instrument(module: &mut Module, context: &mut Context) {
    let Some(instrumentation) = &context.instrumentation else { return };
    let mut number = 0;
    for function in &mut module.functions {
        let code = &module.codes[function.code.expect("a body has a code")];
        let mut line = code.first_line;
        for block in function.blocks.keys() {
            for mut inst in std::mem::take(&mut function.blocks[block].insts) {
                line = inst.position.map_or(line, |position| code.positions[position].line);
                let guard = inst.python_op().filter(|op| op.info().effects.misses).zip(inst.on_error);
                match (guard, instrumentation) {
                    (Some(_), &Instrumentation::FailingGuards { first, stride }) if number % stride == first => {
                        let failing = Inst::new(Op::Python(PythonOp::Guard), &[Operand::Int(0)], &[]);
                        function.blocks[block].insts.push(Inst { on_error: inst.on_error, ..failing });
                    }
                    (Some((op, miss)), Instrumentation::CountingMisses) if let Some(complaint) = complaint(op) => {
                        let name = inst.operands.iter().rev().find_map(|&operand| text(&module.constants, operand));
                        let name = name.map_or(String::new(), |name| format!(" ({name})"));
                        let key = format!("{}:{line}: guard {number}: {complaint}{name}", module.file_name);
                        let count =
                            Inst::new(Op::Python(PythonOp::CountMiss), &[module.constants.text(&key).into()], &[]);
                        let terminator = Terminator::Jump(miss.into());
                        let counting =
                            BlockData { insts: vec![count], terminator, is_cold: true, parameters: Vec::new() };
                        inst.on_error = Some(function.blocks.push(counting));
                    }
                    _ => {}
                }
                number += u32::from(guard.is_some());
                function.blocks[block].insts.push(inst);
            }
        }
    }
}
