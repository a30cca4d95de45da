//! `build` and `check`: many sources at once, with a progress bar.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};

use super::arguments::Common;
use super::train::Training;
use super::{limit_threads, print, show_error, show_report};
use crate::error::usage;
use crate::modules::{self, Found};
use crate::{Compiler, Error, Report};

pub fn build(
    sources: &[PathBuf],
    output: Option<&Path>,
    train: Option<&str>,
    remarks: bool,
    common: &Common,
) -> Result<u8, Error> {
    let compiler = Compiler::new(common.options())?;
    let modules = find_all(sources)?;
    let folder = |module: &Found| output.map(|output| output.join(&module.subfolder));
    let mut writers = HashMap::new();
    for module in &modules {
        let destination = compiler.destination(&module.path, folder(module).as_deref())?;
        if let Some(first) = writers.insert(destination.clone(), &module.path) {
            let (first, second, both) = (first.display(), module.path.display(), destination.display());
            return Err(Error::Usage(format!("{first} and {second} would both be written to {both}")));
        }
    }
    let threads = limit_threads(common);
    let build = |compiler: &Compiler, module: &Found| compiler.build(&module.path, folder(module).as_deref());
    let mut trained = Ok(());
    if let Some(command) = train {
        let training = Training::new().map_err(usage)?;
        let instrumenting = Compiler::new(training.options(common.options()).map_err(usage)?)?;
        // The last build gives the warnings and the errors.
        let all_built = AtomicBool::new(true);
        for_each(&modules, "Instrumenting", threads, |module| {
            all_built.fetch_and(build(&instrumenting, module).is_ok(), Ordering::Relaxed);
            Ok(Report::default())
        });
        trained = match all_built.into_inner() {
            true => training.run(command, &modules).map_err(usage),
            false => Err(Error::Usage("the training command was not run, since a module did not build".into())),
        };
    }
    let status = for_each(&modules, "Compiling", threads, |module| Ok(build(&compiler, module)?.warnings));
    if status != 0 {
        return Ok(status);
    }
    for module in modules.iter().filter(|_| remarks) {
        print(compiler.remarks(&module.path)?.as_bytes())?;
    }
    trained.map(|()| 0)
}

pub fn check(sources: &[PathBuf], common: &Common) -> Result<u8, Error> {
    let compiler = Compiler::new(common.options())?;
    Ok(for_each(&find_all(sources)?, "Checking", limit_threads(common), |module| compiler.check(&module.path)))
}

/// A file that is named twice counts once.
fn find_all(sources: &[PathBuf]) -> Result<Vec<Found>, Error> {
    let mut found = Vec::new();
    for source in sources {
        found.extend(modules::find(source).map_err(usage)?);
    }
    let mut seen = HashSet::new();
    found.retain(|module| seen.insert(std::path::absolute(&module.path).unwrap_or_default()));
    Ok(found)
}

/// Goes on after an error, reports in the order of the modules, and gives the worst exit status.
fn for_each(
    modules: &[Found],
    verb: &'static str,
    threads: usize,
    work: impl Fn(&Found) -> Result<Report, Error> + Sync,
) -> u8 {
    let size = |index: usize| modules[index].path.metadata().map_or(0, |metadata| metadata.len());
    let mut order: Vec<_> = (0..modules.len()).collect();
    // With the largest first, the threads end together.
    order.sort_by_cached_key(|&index| Reverse(size(index)));
    let queue = Mutex::new(order.into_iter());
    let style = ProgressStyle::with_template("{prefix:.green.bold} [{bar:30}] {pos}/{len} {wide_msg}");
    let style = style.expect("a valid template").progress_chars("=> ");
    let bar = ProgressBar::new(modules.len() as u64).with_style(style).with_prefix(verb);
    let next = || queue.lock().expect("no thread panics with the lock").next();
    let worker = || {
        let run = |index: usize| {
            bar.set_message(modules[index].path.display().to_string());
            let result = work(&modules[index]);
            bar.inc(1);
            (index, result)
        };
        std::iter::from_fn(next).map(run).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads.min(modules.len())).map(|_| scope.spawn(worker)).collect();
        let mut results = worker();
        results.extend(helpers.into_iter().flat_map(|helper| helper.join().expect("the compiler catches its panics")));
        results
    });
    bar.finish_and_clear();
    results.sort_by_key(|&(index, _)| index);
    let (mut status, mut shown) = (0, HashSet::new());
    for (_, result) in results {
        match result {
            Ok(warnings) => show_report(&warnings),
            // A missing tool fails every module in the same words.
            Err(Error::Usage(message)) if !shown.insert(message.clone()) => {}
            Err(error) => status = status.max(show_error(&error)),
        }
    }
    status
}
