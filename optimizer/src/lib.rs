//! Passes from object IR to object IR.
//!
//! This crate is internal to Pyrolith and has no stable API. It knows nothing of the tree or of any back end.

use pyrolith_ir::Module;

pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Module),
}

pub const PASSES: &[Pass] = &[];
