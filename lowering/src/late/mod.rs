//! The late passes, which take object IR to machine IR.

use pyrolith_ir::verifier::Level;
use pyrolith_ir::{Layout, Module};

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// With none, what depends on the interpreter stays symbolic, for portable C.
    pub layout: Option<&'a Layout>,
    pub opt_level: u8,
}

pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Module, &Options),
    /// The level of the IR that it leaves.
    pub level: Level,
}

pub const PASSES: &[Pass] = &[];
