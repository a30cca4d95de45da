//! Works out, for each block, the `#if` condition under which static branches can reach it.

use std::rc::Rc;

use indexmap::IndexSet;
use pyrolith_ir::{Block, Function, Name, SecondaryMap, Terminator, cfg};

/// Whether a block is reached, for each assignment of the macros. Bit `n` of an index is the `n`th macro.
type TruthTable = Vec<bool>;

/// How many blocks of other configurations are looked past, which keeps the search linear.
const FARTHEST_FALL: usize = 32;

/// One way out of a block.
pub struct Side {
    pub condition: Option<Rc<str>>,
    /// The first block after it that can be compiled along with it. An edge to that block needs no `goto`.
    pub next: Option<Block>,
}

pub struct Conditions {
    macros: Vec<Name>,
    /// Empty for a function that has no static branch.
    tables: SecondaryMap<Block, Option<TruthTable>>,
}

impl Conditions {
    pub fn new(function: &Function) -> Self {
        let macros: IndexSet<Name> = function.blocks.values().filter_map(|block| tested(&block.terminator)).collect();
        let mut conditions = Self { macros: macros.into_iter().collect(), tables: SecondaryMap::new() };
        if conditions.macros.is_empty() {
            return conditions;
        }
        let transfer = |block: Block, table: TruthTable, report: &mut dyn FnMut(Block, &TruthTable)| {
            let terminator = &function.blocks[block].terminator;
            for (side, edge) in terminator.edges().iter().enumerate() {
                report(edge.block, &conditions.along(&table, terminator, side));
            }
        };
        let meet = |known: &mut TruthTable, other: &TruthTable| {
            let has_grown = known.iter().zip(other).any(|(&known, &other)| other && !known);
            known.iter_mut().zip(other).for_each(|(known, other)| *known |= other);
            has_grown
        };
        conditions.tables = cfg::solve_forward(function, vec![true; 1 << conditions.macros.len()], transfer, meet);
        conditions
    }

    /// False for a block that only contradictory tests lead to.
    pub fn is_possible(&self, block: Block) -> bool {
        self.tables[block].as_ref().is_none_or(|table| table.contains(&true))
    }

    /// `None` for a block that is always compiled.
    pub fn of(&self, block: Block) -> Option<Rc<str>> {
        self.text(self.tables[block].as_ref()?)
    }

    /// `later` are the blocks that follow in the text. Only the sides of a static branch differ, and may be impossible.
    pub fn side(&self, function: &Function, block: Block, side: usize, later: &[Block]) -> Option<Side> {
        let Some(table) = &self.tables[block] else {
            return Some(Side { condition: None, next: later.first().copied() });
        };
        let taken = self.along(table, &function.blocks[block].terminator, side);
        let overlaps = |other: &TruthTable| taken.iter().zip(other).any(|(&one, &other)| one && other);
        let next = later.iter().take(FARTHEST_FALL).find(|&&other| self.tables[other].as_ref().is_some_and(overlaps));
        taken.contains(&true).then(|| Side { condition: self.text(&taken), next: next.copied() })
    }

    fn text(&self, table: &TruthTable) -> Option<Rc<str>> {
        table.contains(&false).then(|| expression(table, &self.macros).into())
    }

    fn along(&self, table: &TruthTable, terminator: &Terminator, side: usize) -> TruthTable {
        let bit = tested(terminator).and_then(|name| self.macros.iter().position(|&known| known == name));
        let is_taken = |assignment: usize| bit.is_none_or(|bit| assignment >> bit & 1 != side);
        table.iter().enumerate().map(|(index, &holds)| holds && is_taken(index)).collect()
    }
}

fn tested(terminator: &Terminator) -> Option<Name> {
    if let Terminator::Static(name, _) = terminator { Some(*name) } else { None }
}

fn expression(table: &[bool], macros: &[Name]) -> String {
    let Some((name, rest)) = macros.split_last() else { return u8::from(table[0]).to_string() };
    let (when_clear, when_set) = table.split_at(table.len() / 2);
    let (when_clear, when_set) = (expression(when_clear, rest), expression(when_set, rest));
    match (&*when_set, &*when_clear) {
        _ if when_set == when_clear => when_set,
        ("1", "0") => name.to_string(),
        ("0", "1") => format!("!{name}"),
        (_, "0") => format!("{name} && {when_set}"),
        ("0", _) => format!("!{name} && {when_clear}"),
        _ => format!("({name} ? {when_set} : {when_clear})"),
    }
}
