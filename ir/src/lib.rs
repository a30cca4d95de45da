//! The SSA intermediate representation: entities, operations and their effects, a builder, the text form, analyses
//! and the verifier.
//!
//! One IR has two levels. At the *object* level each Python operation is one [`PythonOp`], and references, kept
//! exceptions and frames are values with rules of their own. At the *machine* level only [`Op`]'s other variants are
//! left, and no instruction has an error edge.
//!
//! This crate is internal to Pyrolith and has no stable API. It knows nothing of the syntax tree.

mod builder;
pub mod cells;
pub mod cfg;
pub mod debug;
pub mod forest;
mod function;
pub mod heat;
pub mod kernel;
mod layout;
pub mod liveness;
mod module;
mod op;
mod python_op;
mod runtime;
pub mod shape;
pub mod text;
pub mod verifier;

pub use builder::Builder;
pub use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
pub use function::*;
pub use layout::Layout;
pub use module::*;
pub use op::*;
pub use python_op::*;

/// An interned symbol, field or variable name.
pub type Name = ustr::Ustr;
