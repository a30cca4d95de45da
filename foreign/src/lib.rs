//! All that talks to a C compiler about the user's headers: the `# distutils:` settings, the probes that measure
//! what the headers declare, and the shim that reaches it.
//!
//! This crate is internal to Pyrolith and has no stable API. It knows nothing of the syntax tree or the IR.

mod adapter;
mod c_compiler;
mod c_type;
pub mod class;
mod definitions;
mod diagnostics;
pub mod interface;
pub mod openmp;
mod operation;
mod probe;
mod session;
pub mod settings;
mod shim;
mod size;

pub use adapter::Adapter;
pub use c_compiler::{CCompiler, cpu_of};
pub use c_type::{CType, Passed, Passing};
pub use definitions::Definitions;
pub use operation::{Expression, Frame, Operation};
pub use probe::{Answer, Answers, Facts};
pub use session::{Object, Session};
pub use shim::Shim;
pub use size::Size;

/// C text, with the offset in the source that a fault in it is blamed on.
pub type Snippet = (u32, String);

#[derive(Debug)]
pub enum Fault {
    /// At an offset in the source.
    Source(u32, String),
    /// The machine's tools or files are at fault.
    Tools(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Tools(error.into())
    }
}
