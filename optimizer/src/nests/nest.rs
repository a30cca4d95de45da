//! A nest of loops, as [`super::lift`] sees it.

use pyrolith_ir::{Block, Operand, Type, Value};
use rustc_hash::FxHashMap;

use super::counters::Counter;
use super::facts::Facts;
use super::terms::Term;
use pyrolith_ir::cells::Cell;

/// A load or a store of memory that is no cell.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub address: Term,
    pub ty: Type,
    /// Whether it happens in an iteration of its loop.
    pub guard: Term,
    pub stored: Option<Term>,
    pub owner: usize,
}

/// A word that is read before the nest.
#[derive(Clone, Copy)]
pub struct Hoisted {
    pub term: Term,
    pub base: Term,
    pub offset: i64,
    pub ty: Type,
    /// The load that first reads it.
    pub load: Value,
}

#[derive(Clone, Copy)]
pub enum Step {
    Transfer(usize),
    Loop(usize),
}

#[derive(Clone, Copy)]
pub struct Carried {
    /// `None` for the flag that says that an exit was taken.
    pub cell: Option<Cell>,
    pub initial: Term,
    pub next: Term,
}

pub struct Loop {
    pub parent: Option<usize>,
    /// Whether it is entered in an iteration of its parent.
    pub guard: Term,
    /// Whether an iteration ends by going round. A counted loop also ends when its range does.
    pub goes_on: Term,
    pub carried: Vec<Carried>,
    pub steps: Vec<Step>,
}

/// What can stand for a value once the requirements hold.
#[derive(Clone, Copy)]
pub enum Rewrite {
    Fixed(Term),
    Operand(Operand),
}

pub struct Nest {
    pub counter: Counter,
    pub facts: Facts,
    /// The outermost is first, and each precedes its inner ones.
    pub loops: Vec<Loop>,
    pub transfers: Vec<Transfer>,
    pub hoisted: Vec<Hoisted>,
    /// For a branch that is decided, the number of the edge that it takes.
    pub taken: FxHashMap<Block, usize>,
    pub rewrites: FxHashMap<Value, Rewrite>,
    /// How many checks the requirements replace.
    pub check_count: usize,
    /// Where one of these holds, an iteration takes a rare path that the nest does not have.
    pub violations: Vec<Term>,
    pub warm_call_count: usize,
    pub has_calls: bool,
    /// The first thing that no kernel can do.
    pub obstacle: Option<&'static str>,
}

impl Nest {
    pub fn new(counter: Counter) -> Self {
        let (facts, loops, transfers, hoisted, taken, rewrites, violations) = Default::default();
        let (check_count, warm_call_count, has_calls, obstacle) = Default::default();
        Self {
            counter,
            facts,
            loops,
            transfers,
            hoisted,
            taken,
            rewrites,
            check_count,
            violations,
            warm_call_count,
            has_calls,
            obstacle,
        }
    }

    /// A loop, and then those around it.
    pub fn ancestry(&self, number: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(number), |&inner| self.loops[inner].parent)
    }
}
