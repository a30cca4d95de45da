//! The checked tree to object IR, and then the late passes to machine IR.
//!
//! This crate is internal to Pyrolith and has no stable API. It knows nothing of any back end.

mod cython;
pub mod late;
mod tree;

pub use tree::blame::patches_that_differ;
pub use tree::{Options, lower};
