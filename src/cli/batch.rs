//! Many sources at once, with a progress bar.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};

use super::arguments::Common;
use super::limit_threads;
use super::messages::{show_each_skipped, show_error, show_input, show_report, show_skipped};
use crate::modules::{self, Found};
use crate::plan::{Plan, Selection};
use crate::{Compiler, Error, Report};

pub fn check(sources: &[PathBuf], common: &Common) -> Result<u8, Error> {
    let compiler = Compiler::new(common.options()?)?;
    let plan = plan(&compiler, sources, None, common)?;
    show_skipped(&plan.skipped);
    Ok(for_each(&plan.modules, "Checking", limit_threads(common), |module| compiler.check(&module.path)))
}

pub fn list_files(sources: &[PathBuf], common: &Common) -> Result<(), Error> {
    let compiler = Compiler::new(common.options()?)?;
    let plan = plan(&compiler, sources, None, common)?;
    show_skipped(&plan.skipped);
    plan.modules.iter().try_for_each(|Found { path, subfolder, .. }| {
        show_input(
            path,
            &compiler.destination(path, Some(subfolder))?,
            &compiler.dependencies(path)?,
            &compiler.settings(path)?,
        )
    })
}

pub fn list_skipped(sources: &[PathBuf], common: &Common) -> Result<(), Error> {
    let compiler = Compiler::new(common.options()?)?;
    let mut plan = Plan::new(&compiler, Selection::new(sources, common.project()?.as_ref(), None)?)?;
    plan.modules.iter_mut().for_each(|module| module.naming = module.naming.min(modules::Naming::Listed));
    plan.spare_foreign_modules(&compiler)?;
    show_each_skipped(plan.skipped.iter());
    Ok(())
}

pub fn plan(compiler: &Compiler, sources: &[PathBuf], output: Option<&Path>, common: &Common) -> Result<Plan, Error> {
    let project = common.project()?;
    let selection = Selection::new(sources, project.as_ref(), output)?;
    if let Some(folder) = &selection.empty_folder {
        return Err(Error::Usage(format!("the folder {} holds no Python modules", folder.display())));
    }
    if common.module_name.is_some() && selection.modules.len() > 1 {
        return Err(Error::Usage("--module-name names one module, but there are several sources".into()));
    }
    if let Some(project) = project.filter(|_| sources.is_empty()) {
        show_report(&project.warnings());
    }
    Plan::new(compiler, selection)
}

/// Goes on after an error, reports in the order of the modules, and gives the worst exit status.
pub fn for_each(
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
