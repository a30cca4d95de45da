//! The `pyrolith` program. Its command line is public; this module is not.

mod arguments;
mod batch;
mod bench;
mod run;
mod train;

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, panic, thread};

use anyhow::Context;
use arguments::{Arguments, Command, Common};
use clap::Parser;
use indicatif::HumanBytes;

use crate::cache::{Cache, Kind};
use crate::error::usage;
use crate::{Compiler, Error, Format, Report, files, runtime};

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
    match command {
        Command::Build { sources, output, train, remarks, common } => {
            batch::build(&sources, output.as_deref(), train.as_deref(), remarks, &common)
        }
        Command::Check { sources, common } => batch::check(&sources, &common),
        Command::Emit { source, format, after, output, common } => {
            emit(&source, format, after.as_deref(), output.as_deref(), &common).map(|()| 0)
        }
        Command::Run { command, common } => run::run(&command, &common).map(|never| match never {}),
        Command::Bench(arguments) => bench::bench(&arguments),
        Command::Cache { clear } => show_cache(clear).map(|()| 0),
        Command::Runtime { output, common } => {
            let compiler = Compiler::new(common.options())?;
            let path = output.join(runtime::prebuilt_name(compiler.interpreter()?));
            cannot_write(files::replace(&path, &compiler.runtime_bundle()?, 0o666), &path).map(|()| 0)
        }
    }
}

fn emit(source: &Path, format: Format, after: Option<&str>, to: Option<&Path>, common: &Common) -> Result<(), Error> {
    if to.and_then(files::identity).is_some_and(|output| Some(output) == files::identity(source)) {
        return Err(Error::Usage(format!("the output would overwrite the source {}", source.display())));
    }
    if to.is_none() && format == Format::Obj && io::stdout().is_terminal() {
        return Err(Error::Usage("an object file is not text; name a file for it with -o".into()));
    }
    limit_threads(common);
    let output = Compiler::new(common.options())?.emit(source, format, after)?;
    show_report(&output.warnings);
    match to {
        // A device or a pipe cannot be replaced, and a link should stay one.
        Some(path) if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) => {
            cannot_write(fs::write(path, &output.value), path)
        }
        Some(path) => cannot_write(files::replace(path, &output.value, 0o666), path),
        None => print(&output.value),
    }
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

fn show_report(report: &Report) {
    let color = io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let _ = io::stderr().write_all(report.render(color).as_bytes());
}

/// Gives the exit status for the error.
fn show_error(error: &Error) -> u8 {
    let (status, message) = match error {
        Error::Source(report) => {
            show_report(report);
            return 1;
        }
        Error::Usage(message) => (2, message),
        Error::Internal(message) => (3, message),
    };
    let _ = writeln!(io::stderr(), "error: {message}");
    status
}
