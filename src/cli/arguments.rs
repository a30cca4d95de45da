//! The grammar of the command line.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, value_parser};

use crate::{Backend, Cpu, Format, Instrumentation, Options};

const VERSION: &str = if cfg!(any(feature = "llvm", feature = "llvm-static")) {
    concat!(env!("CARGO_PKG_VERSION"), " (back ends: llvm, cranelift, c)")
} else {
    concat!(env!("CARGO_PKG_VERSION"), " (back ends: cranelift, c; built without LLVM)")
};

/// Compiles Python source into CPython extension modules.
#[derive(Parser)]
#[command(name = "pyrolith", version = VERSION, args_override_self = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile sources into extension modules
    Build {
        /// Files, or folders for every module in them
        #[arg(required = true, value_name = "SRC")]
        sources: Vec<PathBuf>,
        /// Write the modules here, not beside their sources
        #[arg(short, long, value_name = "DIR")]
        output: Option<PathBuf>,
        /// Run this shell command on an instrumented build, save a profile beside each source, and build with that
        #[arg(long, value_name = "COMMAND", conflicts_with = "no_profile")]
        train: Option<String>,
        /// Say what stayed boxed or generic and why, and what was done to each loop nest
        #[arg(long)]
        remarks: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Show one stage of the compilation
    Emit {
        #[arg(value_name = "SRC")]
        source: PathBuf,
        /// The stage to show
        #[arg(long)]
        format: Format,
        /// The last pass to run, for the tree and the IR
        #[arg(long, value_name = "PASS")]
        after: Option<String>,
        /// Write here, not to standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        common: Common,
    },
    /// Report errors and warnings, and write nothing
    Check {
        /// Files, or folders for every module in them
        #[arg(required = true, value_name = "SRC")]
        sources: Vec<PathBuf>,
        #[command(flatten)]
        common: Common,
    },
    /// Compile a script in memory and run it as __main__
    Run {
        /// The script. Everything after it goes to the script
        #[arg(required = true, trailing_var_arg = true, value_name = "SRC")]
        command: Vec<OsString>,
        #[command(flatten)]
        common: Common,
    },
    /// Time a script or a call, interpreted and compiled
    Bench(Bench),
    /// Show the cache's folder and size
    Cache {
        /// Remove every entry
        #[arg(long)]
        clear: bool,
    },
    /// Write the compiled runtime, as an installation holds it in share/pyrolith
    #[command(hide = true)]
    Runtime {
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Args)]
pub struct Bench {
    #[arg(value_name = "SRC")]
    pub source: PathBuf,
    /// Arguments for the script, after `--` if they start with a dash
    #[arg(value_name = "ARG")]
    pub arguments: Vec<OsString>,
    /// Import the source, and time this expression in its namespace
    #[arg(long, value_name = "EXPR")]
    pub call: Option<String>,
    /// How many times each contender is timed
    #[arg(long, value_name = "N", default_value = "5")]
    pub repeat: NonZeroUsize,
    /// How many rounds are run first and not counted
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub warmup: usize,
    /// Print the measurements as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
#[command(next_help_heading = "Compilation")]
pub struct Common {
    /// The interpreter to build for [default: the active environment's python3]
    #[arg(long, value_name = "EXE")]
    python: Option<PathBuf>,
    /// [default: llvm where it is built in, and else cranelift]
    #[arg(long)]
    pub backend: Option<Backend>,
    /// The optimization level, from 0 to 3
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 2, value_parser = value_parser!(u8).range(0..=3))]
    opt_level: u8,
    /// Keep symbols and line tables
    #[arg(short = 'g')]
    debug_info: bool,
    /// How many threads to use [default: one for each CPU]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// The machine to build for, such as aarch64-unknown-linux-gnu
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The prefix that holds the target's Python
    #[arg(long, value_name = "DIR")]
    sysroot: Option<PathBuf>,
    /// Build loop nests for this set of vector instructions only [default: for each, chosen at import]
    #[arg(long, value_name = "LEVEL")]
    cpu: Option<Cpu>,
    /// Make no vector code of loop nests through MLIR
    #[arg(long)]
    no_mlir: bool,
    /// Set compiler directives, separated by commas
    #[arg(short = 'X', value_name = "NAME=VALUE", value_delimiter = ',', value_parser = directive)]
    directives: Vec<(String, String)>,
    /// Search a folder for C headers
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    /// Search a folder for libraries
    #[arg(short = 'L', value_name = "DIR")]
    library_folders: Vec<PathBuf>,
    /// Link with a library
    #[arg(short = 'l', value_name = "LIB")]
    libraries: Vec<String>,
    /// Compile the module even if the cache holds it
    #[arg(long)]
    no_cache: bool,
    /// Ignore the profiles that lie beside the sources
    #[arg(long)]
    no_profile: bool,
    /// Make the module report, when its process exits, which of the optimizer's guards missed
    #[arg(long)]
    count_misses: bool,
    /// Make guard FIRST always miss, and each one STRIDE further
    #[arg(long, hide = true, value_name = "FIRST/STRIDE", value_parser = failing_guards, conflicts_with = "count_misses")]
    fail_guards: Option<Instrumentation>,
}

impl Common {
    pub fn options(&self) -> Options {
        Options {
            python: self.python.clone(),
            backend: self.backend.unwrap_or_default(),
            opt_level: self.opt_level,
            debug_info: self.debug_info,
            target: self.target.clone(),
            sysroot: self.sysroot.clone(),
            cpu: self.cpu,
            use_mlir: !self.no_mlir,
            directives: self.directives.clone(),
            include_folders: self.include_folders.clone(),
            library_folders: self.library_folders.clone(),
            libraries: self.libraries.clone(),
            cache_modules: !self.no_cache,
            use_profiles: !self.no_profile,
            instrumentation: self.fail_guards.clone().or(self.count_misses.then_some(Instrumentation::CountingMisses)),
        }
    }
}

fn directive(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("a directive is written NAME=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn failing_guards(text: &str) -> Result<Instrumentation, &'static str> {
    let (first, stride) = text.split_once('/').unwrap_or((text, "4294967295"));
    match (first.parse(), stride.parse()) {
        (Ok(first), Ok(stride)) if first < stride => Ok(Instrumentation::FailingGuards { first, stride }),
        _ => Err("write a guard's number, and perhaps a slash and a larger stride"),
    }
}
