//! The grammar of the command line.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use clap_complete::Shell;

use super::messages::MessageFormat;
use crate::project::Project;
use crate::{Backend, Cpu, Error, Format, Instrumentation, Options};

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
    Build(Build),
    /// Remove the modules that builds wrote, for every version of Python
    Clean {
        /// Files, or folders for every module in them [default: the modules of [tool.pyrolith]]
        #[arg(value_name = "SRC")]
        sources: Vec<PathBuf>,
        /// The folder that they were built into
        #[arg(short, long, value_name = "DIR")]
        output: Option<PathBuf>,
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
        /// Write FILE.dep, which tells Make or Ninja what was read
        #[arg(short = 'M', long, requires = "output")]
        depfile: bool,
        /// For C: leave the runtime to the module of this dotted name, or be that module
        #[arg(long, value_name = "MODULE")]
        shared_runtime: Option<String>,
        #[command(flatten)]
        common: Common,
    },
    /// Report errors and warnings, and write nothing
    Check {
        /// Files, or folders for every module in them [default: the modules of [tool.pyrolith]]
        #[arg(value_name = "SRC")]
        sources: Vec<PathBuf>,
        #[command(flatten)]
        common: Common,
    },
    /// Write an HTML page that shows what stayed slow, and why
    Annotate {
        #[arg(value_name = "SRC")]
        source: PathBuf,
        /// Write here, not to NAME.html beside the source
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        common: Common,
    },
    /// List the files that a build would read
    Files {
        /// Files, or folders for every module in them [default: the modules of [tool.pyrolith]]
        #[arg(value_name = "SRC")]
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
    /// Print a script that completes this program's arguments in a shell
    Completions { shell: Shell },
    /// List the sources that a build would leave as they are, for the import hook
    #[command(hide = true)]
    Skipped {
        sources: Vec<PathBuf>,
        #[command(flatten)]
        common: Common,
    },
    /// Put back the modules that a training has replaced, once the input that lists them ends
    #[command(hide = true)]
    Guard { log: PathBuf },
    /// Write the compiled runtime, as an installation holds it in share/pyrolith
    #[command(hide = true)]
    Runtime {
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        /// Write only its object, for a linker
        #[arg(long)]
        object: bool,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Args)]
pub struct Build {
    /// Files, or folders for every module in them [default: the modules of [tool.pyrolith]]
    #[arg(value_name = "SRC")]
    pub sources: Vec<PathBuf>,
    /// Write the modules here, not beside their sources
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Run this shell command on an instrumented build, save a profile beside each source, and build with that
    #[arg(long, value_name = "COMMAND", conflicts_with = "no_profile")]
    pub train: Option<String>,
    /// Say what stayed boxed or generic and why, and what was done to each loop nest
    #[arg(long)]
    pub remarks: bool,
    /// Write MODULE.dep beside each module, which tells Make or Ninja what was read
    #[arg(short = 'M', long)]
    pub depfile: bool,
    /// Put each package's Python modules in one library, even those that are named as files
    #[arg(long, overrides_with = "no_shared_library")]
    pub shared_library: bool,
    /// Give each module of a folder or a project a library of its own, with its own copy of the runtime
    #[arg(long)]
    pub no_shared_library: bool,
    #[command(flatten)]
    pub common: Common,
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
    /// The optimization level, from 0 to 3 [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = value_parser!(u8).range(0..=3))]
    opt_level: Option<u8>,
    /// Describe functions, lines and variables for debuggers and profilers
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
    /// Set a directive for the sources that do not set it themselves
    #[arg(long = "default", value_name = "NAME=VALUE", value_parser = directive)]
    defaults: Vec<(String, String)>,
    /// Define a name for Cython source, as DEF does
    #[arg(short = 'E', value_name = "NAME=VALUE", value_parser = directive)]
    constants: Vec<(String, String)>,
    /// Compile Cython source as C++
    #[arg(long)]
    cplus: bool,
    /// Define a macro for the C compiler
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    macros: Vec<String>,
    /// The module's dotted name [default: from the packages that enclose the source]
    #[arg(long, value_name = "NAME")]
    pub module_name: Option<String>,
    /// Ignore [tool.pyrolith]
    #[arg(long)]
    no_project: bool,
    /// How to show diagnostics, remarks and results
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
    /// Search a folder for .pxd files and C headers
    #[arg(short = 'I', value_name = "DIR", value_parser = OsStringValueParser::new().map(folder))]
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

impl Command {
    pub fn common(&self) -> Option<&Common> {
        match self {
            Self::Build(Build { common, .. }) | Self::Bench(Bench { common, .. }) => Some(common),
            Self::Emit { common, .. } | Self::Check { common, .. } | Self::Annotate { common, .. } => Some(common),
            Self::Files { common, .. } | Self::Run { common, .. } | Self::Runtime { common, .. } => Some(common),
            Self::Clean { common, .. } | Self::Skipped { common, .. } => Some(common),
            Self::Cache { .. } | Self::Completions { .. } | Self::Guard { .. } => None,
        }
    }
}

impl Common {
    pub fn project(&self) -> Result<Option<Project>, Error> {
        if self.no_project { Ok(None) } else { Project::find() }
    }

    /// Those of the project, as far as the command line does not override them.
    pub fn options(&self) -> Result<Options, Error> {
        let base = self.project()?.as_ref().map(Project::options).unwrap_or_default();
        Ok(Options {
            python: self.python.clone(),
            backend: self.backend.unwrap_or(base.backend),
            opt_level: self.opt_level.unwrap_or(base.opt_level),
            debug_info: self.debug_info || base.debug_info,
            target: self.target.clone(),
            sysroot: self.sysroot.clone(),
            cpu: self.cpu.or(base.cpu),
            use_mlir: !self.no_mlir,
            directives: self.directives.clone(),
            default_directives: [base.default_directives, self.defaults.clone()].concat(),
            constants: self.constants.clone(),
            is_cpp: self.cplus,
            macros: self.macros.clone(),
            module_name: self.module_name.clone(),
            shared_runtime: None,
            include_folders: [self.include_folders.clone(), base.include_folders].concat(),
            library_folders: [self.library_folders.clone(), base.library_folders].concat(),
            libraries: [self.libraries.clone(), base.libraries].concat(),
            cache_modules: !self.no_cache,
            use_profiles: !self.no_profile,
            import_roots: base.import_roots,
            instrumentation: self.fail_guards.clone().or(self.count_misses.then_some(Instrumentation::CountingMisses)),
        })
    }
}

/// Build scripts give an empty name for the current folder, as `os.path.dirname` does.
fn folder(name: OsString) -> PathBuf {
    if name.is_empty() { ".".into() } else { name.into() }
}

fn directive(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it is written NAME=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn failing_guards(text: &str) -> Result<Instrumentation, &'static str> {
    let (first, stride) = text.split_once('/').unwrap_or((text, "4294967295"));
    match (first.parse(), stride.parse()) {
        (Ok(first), Ok(stride)) if first < stride => Ok(Instrumentation::FailingGuards { first, stride }),
        _ => Err("write a guard's number, and perhaps a slash and a larger stride"),
    }
}
