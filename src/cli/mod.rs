//! The `pyrolith` program. Its command line is public; this module is not.

mod arguments;
mod batch;
mod bench;
mod build;
mod guardian;
mod messages;
mod run;
mod train;

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, panic, thread};

use anyhow::Context;
use arguments::{Arguments, Command, Common};
use clap::{CommandFactory, Parser};
use indicatif::HumanBytes;
use messages::{show_error, show_report};

use crate::cache::{Cache, Kind};
use crate::error::usage;
use crate::{Compiler, Error, Format, dependencies, files, runtime};

pub fn main() -> ExitCode {
    let command = Arguments::parse().command;
    // A panic is reported as an internal error, with the file and the pass.
    if env::var_os("RUST_BACKTRACE").is_none() {
        panic::set_hook(Box::new(|_| {}));
    }
    let status = panic::catch_unwind(|| execute(command)).unwrap_or_else(|_| {
        Err(Error::Internal("internal error; run again with RUST_BACKTRACE=1 to see where".into()))
    });
    ExitCode::from(status.unwrap_or_else(|error| show_error(&error)))
}

/// Gives the exit status.
fn execute(command: Command) -> Result<u8, Error> {
    if let Some(common) = command.common() {
        let owns_output = matches!(
            command,
            Command::Build(_) | Command::Clean { .. } | Command::Check { .. } | Command::Files { .. }
        );
        messages::choose(common.message_format, owns_output);
    }
    match command {
        Command::Build(arguments) => build::build(&arguments),
        Command::Clean { sources, output, common } => build::clean(&sources, output.as_deref(), &common).map(|()| 0),
        Command::Skipped { sources, common } => batch::list_skipped(&sources, &common).map(|()| 0),
        Command::Guard { log } => guardian::guard(&log).map(|()| 0).map_err(usage),
        Command::Check { sources, common } => batch::check(&sources, &common),
        Command::Files { sources, common } => batch::list_files(&sources, &common).map(|()| 0),
        Command::Emit { source, format, after, output, depfile, shared_runtime, common } => {
            if shared_runtime.is_some() && format != Format::C {
                return Err(Error::Usage("--shared-runtime applies only to --format c".into()));
            }
            let compiler = Compiler::new(crate::Options { shared_runtime, ..common.options()? })?;
            limit_threads(&common);
            emit(&compiler, &source, format, after.as_deref(), output.as_deref())?;
            output.filter(|_| depfile).map_or(Ok(()), |output| write_depfile(&compiler, &source, &output)).map(|()| 0)
        }
        Command::Annotate { source, output, common } => {
            let path = output.unwrap_or_else(|| source.with_extension("html"));
            keep_source(&source, &path)?;
            let page = Compiler::new(common.options()?)?.annotate(&source)?;
            show_report(&page.warnings);
            write_output(&path, page.value.as_bytes()).map(|()| 0)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "pyrolith", &mut script);
            print(&script).map(|()| 0)
        }
        Command::Run { command, common } => run::run(&command, &common).map(|never| match never {}),
        Command::Bench(arguments) => bench::bench(&arguments),
        Command::Cache { clear } => show_cache(clear).map(|()| 0),
        Command::Runtime { output, object, common } => {
            let compiler = Compiler::new(common.options()?)?;
            let path = output.join(runtime::prebuilt_name(compiler.interpreter()?));
            let (path, bytes) = match object {
                true => (path.with_added_extension("o"), compiler.runtime()?.object.clone()),
                false => (path, compiler.runtime_bundle()?),
            };
            cannot_write(files::replace(&path, &bytes, 0o666), &path).map(|()| 0)
        }
    }
}

fn emit(
    compiler: &Compiler,
    source: &Path,
    format: Format,
    after: Option<&str>,
    to: Option<&Path>,
) -> Result<(), Error> {
    to.map_or(Ok(()), |output| keep_source(source, output))?;
    if to.is_none() && format == Format::Obj && io::stdout().is_terminal() {
        return Err(Error::Usage("an object file is not text; name a file for it with -o".into()));
    }
    let output = compiler.emit(source, format, after)?;
    show_report(&output.warnings);
    to.map_or_else(|| print(&output.value), |path| write_output(path, &output.value))
}

fn keep_source(source: &Path, output: &Path) -> Result<(), Error> {
    match files::identity(output).is_some_and(|output| Some(output) == files::identity(source)) {
        true => Err(Error::Usage(format!("the output would overwrite the source {}", source.display()))),
        false => Ok(()),
    }
}

fn write_output(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    // A device or a pipe cannot be replaced, and a link should stay one.
    match path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        true => cannot_write(fs::write(path, bytes), path),
        false => cannot_write(files::replace(path, bytes, 0o666), path),
    }
}

fn write_depfile(compiler: &Compiler, source: &Path, output: &Path) -> Result<(), Error> {
    write_output(&output.with_added_extension("dep"), &dependencies::rule(output, &compiler.dependencies(source)?)?)
}

fn show_cache(clear: bool) -> Result<(), Error> {
    let cache = Cache::from_environment();
    if clear {
        cache.trim(0).with_context(|| format!("cannot clear {}", cache.folder.display())).map_err(usage)?;
    }
    let mut text = format!("{} (at most {})\n", cache.folder.display(), HumanBytes(cache.max_size));
    for kind in Kind::ALL {
        let entries = cache.entries(kind);
        let size = HumanBytes(entries.iter().map(|entry| entry.size).sum());
        text += &format!("{:>7} {:<13}{size}\n", entries.len(), kind.folder_name());
    }
    print(text.as_bytes())
}

/// Sizes the pool in which a back end compiles one module's functions, and gives the number of threads.
fn limit_threads(common: &Common) -> usize {
    if let Some(jobs) = common.jobs {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).build_global();
        pool.expect("nothing has used the pool yet");
    }
    common.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
}

fn cannot_write(result: io::Result<()>, path: &Path) -> Result<(), Error> {
    result.map_err(|error| Error::Usage(format!("cannot write {}: {error}", path.display())))
}

fn print(bytes: &[u8]) -> Result<(), Error> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => cannot_write(written, "to standard output".as_ref()),
    }
}
