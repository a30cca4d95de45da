//! Pyrolith compiles Python source into CPython extension modules.
//!
//! ```no_run
//! use std::path::Path;
//!
//! let compiler = pyrolith::Compiler::new(pyrolith::Options::default())?;
//! let built = compiler.build(Path::new("module.py"), None)?;
//! println!("wrote {}", built.value.display());
//! # Ok::<(), pyrolith::Error>(())
//! ```

mod annotate;
mod cache;
#[doc(hidden)]
pub mod cli;
mod codegen;
mod compiler;
mod cython;
mod dependencies;
mod error;
mod files;
mod foreign;
mod inputs;
mod interpreter;
mod module_cache;
mod modules;
mod options;
mod outputs;
mod pipeline;
mod plan;
mod portable_c;
mod profile;
mod project;
mod runtime;
mod shared_library;
mod target;

pub use compiler::{Compiler, Output};
pub use error::{Error, Report};
pub use options::{Backend, Cpu, Format, Options};
use pyrolith_optimizer::Instrumentation;
