//! Passes from object IR to object IR.
//!
//! This crate is internal to Pyrolith and has no stable API. It knows nothing of the tree or of any back end.

mod bound;
mod builtins;
mod concatenate;
mod definitions;
mod guesses;
mod lend;
mod shortcuts;
mod speculate;

use pyrolith_ir::Module;

pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Module),
}

pub const PASSES: &[Pass] = &[
    Pass { name: "bound", run: bound::remove_checks },
    Pass { name: "speculate", run: speculate::speculate },
    Pass { name: "shortcuts", run: shortcuts::add_shortcuts },
    Pass { name: "concatenate", run: concatenate::concatenate_in_place },
    Pass { name: "lend", run: lend::lend },
];
