//! Works out, for each block, the `#if` condition under which static branches can reach it.

use std::rc::Rc;

use indexmap::IndexSet;
use pyrolith_ir::{Block, Function, Name, SecondaryMap, Terminator, cfg};

/// Whether a block is reached, for each assignment of the macros. Bit `n` of an index is the `n`th macro.
type TruthTable = Vec<bool>;

/// `None` for a block that is always compiled.
pub fn of_blocks(function: &Function) -> SecondaryMap<Block, Option<Rc<str>>> {
    let tested =
        |terminator: &Terminator| if let Terminator::Static(name, _) = terminator { Some(*name) } else { None };
    let macros: IndexSet<Name> = function.blocks.values().filter_map(|block| tested(&block.terminator)).collect();
    let mut conditions = SecondaryMap::new();
    if macros.is_empty() {
        return conditions;
    }
    let transfer = |block: Block, table: TruthTable, report: &mut dyn FnMut(Block, &TruthTable)| {
        let terminator = &function.blocks[block].terminator;
        let bit = tested(terminator).and_then(|name| macros.get_index_of(&name));
        for (side, edge) in terminator.edges().iter().enumerate() {
            let is_taken = |assignment: usize| bit.is_none_or(|bit| assignment >> bit & 1 != side);
            report(edge.block, &table.iter().enumerate().map(|(index, &holds)| holds && is_taken(index)).collect());
        }
    };
    let meet = |known: &mut TruthTable, other: &TruthTable| {
        let has_grown = known.iter().zip(other).any(|(&known, &other)| other && !known);
        known.iter_mut().zip(other).for_each(|(known, other)| *known |= other);
        has_grown
    };
    let names: Vec<Name> = macros.iter().copied().collect();
    for (block, table) in cfg::solve_forward(function, vec![true; 1 << names.len()], transfer, meet).iter() {
        let table = table.as_ref().filter(|table| table.contains(&false));
        conditions[block] = table.map(|table| expression(table, &names).into());
    }
    conditions
}

fn expression(table: &[bool], macros: &[Name]) -> String {
    let Some((name, rest)) = macros.split_last() else { return u8::from(table[0]).to_string() };
    let (when_clear, when_set) = table.split_at(table.len() / 2);
    let (when_clear, when_set) = (expression(when_clear, rest), expression(when_set, rest));
    match (&*when_set, &*when_clear) {
        _ if when_set == when_clear => when_set,
        ("1", "0") => name.to_string(),
        ("0", "1") => format!("!{name}"),
        (_, "0") => format!("({name} && {when_set})"),
        ("0", _) => format!("(!{name} && {when_clear})"),
        _ => format!("({name} ? {when_set} : {when_clear})"),
    }
}
