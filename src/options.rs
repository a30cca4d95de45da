//! What a user can choose about a build.

use std::fmt;
use std::path::PathBuf;

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
#[non_exhaustive]
pub enum Backend {
    /// The fastest code
    Llvm,
    /// The fastest builds
    Cranelift,
    /// C text, compiled by $CC
    C,
}

impl Backend {
    /// Whether this build of Pyrolith has it. LLVM needs the `llvm` feature.
    pub fn is_available(self) -> bool {
        self != Self::Llvm || cfg!(any(feature = "llvm", feature = "llvm-static"))
    }
}

impl Default for Backend {
    fn default() -> Self {
        if Self::Llvm.is_available() { Self::Llvm } else { Self::Cranelift }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Llvm => "llvm",
            Self::Cranelift => "cranelift",
            Self::C => "c",
        })
    }
}

/// The stages that [`crate::Compiler::emit`] can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// The syntax tree
    Tree,
    /// Pyrolith's own IR
    Ir,
    /// One self-contained C file
    C,
    /// LLVM IR
    Llvm,
    /// The loop nests that go through MLIR
    Mlir,
    /// Cranelift IR
    Clif,
    /// Assembly
    Asm,
    /// An object file, without the runtime
    Obj,
    /// The numbers of the lines that the `linetrace` directive reports
    Lines,
}

/// A set of vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
#[non_exhaustive]
pub enum Cpu {
    Sse2,
    Avx2,
    Avx512,
    Neon,
}

/// Start from [`Options::default`], and set the fields that differ.
#[derive(Clone, Debug, Hash)]
#[non_exhaustive]
pub struct Options {
    /// The interpreter to build for. The default is the active environment's `python3`.
    pub python: Option<PathBuf>,
    pub backend: Backend,
    /// From 0 to 3.
    pub opt_level: u8,
    pub debug_info: bool,
    /// A triple such as `aarch64-unknown-linux-gnu`. The default is this machine.
    pub target: Option<String>,
    /// The prefix that holds the target's Python.
    pub sysroot: Option<PathBuf>,
    /// The one set of vector instructions to build loop nests for. The default is each that the target may have.
    pub cpu: Option<Cpu>,
    /// Whether the LLVM back end makes vector code of loop nests through MLIR.
    pub use_mlir: bool,
    /// Compiler directives, as names and values.
    pub directives: Vec<(String, String)>,
    /// Those that hold only where neither the source nor [`Self::directives`] says otherwise.
    pub default_directives: Vec<(String, String)>,
    /// Names that Cython source sees as if `DEF` had defined them, with the text of their values.
    pub constants: Vec<(String, String)>,
    /// Cython source is C++, whatever its `language` setting says.
    pub is_cpp: bool,
    /// Macros for the C compiler, each `NAME` or `NAME=VALUE`.
    pub macros: Vec<String>,
    /// The dotted name of the module. The default comes from the packages that enclose the source.
    pub module_name: Option<String>,
    /// For portable C: the dotted name of the module that holds the runtime, for itself and for the others.
    pub shared_runtime: Option<String>,
    pub include_folders: Vec<PathBuf>,
    pub library_folders: Vec<PathBuf>,
    pub libraries: Vec<String>,
    /// Whether modules are taken from the cache and put into it. The runtime always is.
    pub cache_modules: bool,
    /// Whether `NAME.profile.json` is used where it lies beside a source.
    pub use_profiles: bool,
    /// A source below one of these folders has its dotted name from there.
    pub(crate) import_roots: Vec<PathBuf>,
    pub(crate) instrumentation: Option<crate::Instrumentation>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            python: None,
            backend: Backend::default(),
            opt_level: 2,
            debug_info: false,
            target: None,
            sysroot: None,
            cpu: None,
            use_mlir: true,
            directives: Vec::new(),
            default_directives: Vec::new(),
            constants: Vec::new(),
            is_cpp: false,
            macros: Vec::new(),
            module_name: None,
            shared_runtime: None,
            import_roots: Vec::new(),
            include_folders: Vec::new(),
            library_folders: Vec::new(),
            libraries: Vec::new(),
            cache_modules: true,
            use_profiles: true,
            instrumentation: None,
        }
    }
}
