//! The C support library of compiled modules: its sources, and building it.
//!
//! This crate is internal to Pyrolith and has no stable API. It knows nothing of the syntax tree.

mod c_compiler;
mod compiled;
mod layout;

pub use c_compiler::{CCompiler, cpu_of, prerequisites, section_of};
pub use compiled::{Compiled, compile, write_sources};

include!(concat!(env!("OUT_DIR"), "/sources.rs"));
