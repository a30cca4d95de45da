//! Turns machine-level IR into object code through LLVM or Cranelift, or into C text, and links shared libraries.
//!
//! This crate is internal to Pyrolith and has no stable API. It knows nothing of Python's semantics: the IR that it is
//! given has no object-level operation and no error edge.

pub mod c;
mod cranelift;
pub mod link;
#[cfg(feature = "inkwell")]
mod llvm;
mod program;
mod target;

use anyhow::{Result, bail};
use pyrolith_ir::{Function, Layout, Module, Purpose};
pub use target::Architecture;
pub use target_lexicon::Triple;

use crate::program::Program;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Backend {
    Llvm,
    Cranelift,
    /// Text from [`c::print`], which the caller hands to a C compiler.
    C,
}

impl Backend {
    pub const DEFAULT: Self = if cfg!(feature = "inkwell") { Self::Llvm } else { Self::Cranelift };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// A position-independent ELF object.
    Object,
    Assembly,
    /// LLVM IR or CLIF, after that back end's own optimizations.
    Intermediate,
    /// The kernels, for the LLVM back end.
    Mlir,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    pub triple: Triple,
    /// From 0 to 3.
    pub opt_level: u8,
    /// Whether to keep symbols, and to map machine code to source lines.
    pub debug: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { triple: Triple::host(), opt_level: 2, debug: false }
    }
}

/// Compiles a module with one of the two native back ends. The same input always gives the same bytes.
pub fn emit(backend: Backend, format: Format, module: &Module, layout: &Layout, options: &Options) -> Result<Vec<u8>> {
    emit_program(backend, format, &Program::new(module, layout), options)
}

/// The objects to link into a library. Cranelift compiles what runs only once, and whatever else would not repay LLVM's
/// time. In a module of a shared library, that part has the entry point and the data too, so an import touches no other.
pub fn objects(backend: Backend, module: &Module, layout: &Layout, options: &Options) -> Result<Vec<Vec<u8>>> {
    let mut program = Program::new(module, layout);
    let is_member = module.is_shared && !module.data.is_empty();
    let mut rest = program.split_off(|function| match function.purpose {
        Purpose::Exported | Purpose::RunsOnce if is_member => true,
        _ => backend == Backend::Llvm && !repays_llvm(function),
    });
    if let Some(rest) = rest.as_mut().filter(|_| is_member) {
        (program.has_data, rest.has_data, rest.is_for_import) = (false, true, !options.debug);
    }
    let parts = [(backend, program)].into_iter().chain(rest.map(|rest| (Backend::Cranelift, rest)));
    let parts = parts.filter(|(_, part)| !part.functions.is_empty());
    parts.map(|(backend, part)| emit_program(backend, Format::Object, &part, options)).collect()
}

fn repays_llvm(function: &Function) -> bool {
    /// Past this many instructions, LLVM's code generator takes more than linear time.
    const LARGEST: usize = 20_000;
    let size: usize = function.blocks.values().map(|block| block.insts.len() + 1).sum();
    function.purpose == Purpose::Exported || function.purpose != Purpose::RunsOnce && size <= LARGEST
}

fn emit_program(backend: Backend, format: Format, program: &Program, options: &Options) -> Result<Vec<u8>> {
    match backend {
        #[cfg(feature = "inkwell")]
        Backend::Llvm => llvm::emit(format, program, options),
        #[cfg(not(feature = "inkwell"))]
        Backend::Llvm => bail!("this program was built without LLVM: use the Cranelift or the C back end"),
        Backend::Cranelift => cranelift::emit(format, program, options),
        Backend::C => bail!("the C back end emits only C text"),
    }
}
