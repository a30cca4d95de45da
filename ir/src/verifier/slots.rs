//! Follows what each slot holds.

use cranelift_entity::SecondaryMap;

use super::Verdict;
use crate::{Block, Function, Holds, Operand, Role, Terminator, cfg};

type Slots = Vec<Option<Holds>>;

pub fn check(function: &Function) -> Verdict {
    let mut at_start = SecondaryMap::<Block, Option<Slots>>::new();
    at_start[Function::ENTRY] = Some(vec![None; function.slot_count as usize]);
    for block in cfg::reverse_postorder(function) {
        let data = &function.blocks[block];
        let mut slots = at_start[block].clone().expect("a predecessor comes first");
        let mut reach = |target: Block, slots: &Slots| {
            let agrees = at_start[target].get_or_insert_with(|| slots.clone()) == slots;
            if agrees { Ok(()) } else { Err((block, format!("the paths into {target} disagree on the slots"))) }
        };
        for inst in &data.insts {
            let mut filled = None;
            for (index, operand) in inst.operands.iter().enumerate() {
                let (Operand::Slot(slot), Some(op)) = (*operand, inst.python_op()) else { continue };
                let held = &mut slots[slot as usize];
                match op.info().role(index) {
                    Some(Role::Fill(kind)) if held.is_none() => filled = Some((slot, kind)),
                    Some(Role::Read(kind)) if *held == Some(kind) => {}
                    Some(Role::Empty(kind)) if *held == Some(kind) => *held = None,
                    _ => return Err((block, format!("{}: slot {slot} holds {held:?}", inst.op))),
                }
            }
            inst.on_error.map_or(Ok(()), |handler| reach(handler, &slots))?;
            if let Some((slot, kind)) = filled {
                slots[slot as usize] = Some(kind);
            }
        }
        data.terminator.edges().iter().try_for_each(|edge| reach(edge.block, &slots))?;
        if let (Terminator::Return(_) | Terminator::Fail, Some(slot)) =
            (&data.terminator, slots.iter().position(Option::is_some))
        {
            return Err((block, format!("slot {slot} is still full at the end")));
        }
    }
    Ok(())
}
