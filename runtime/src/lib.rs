//! The C support library of compiled modules: its sources, and building it.
//!
//! This crate is internal to Pyrolith and has no stable API. It knows nothing of the syntax tree.

mod compiled;
mod layout;

pub use compiled::{Compiled, compile, write_sources};

include!(concat!(env!("OUT_DIR"), "/sources.rs"));
