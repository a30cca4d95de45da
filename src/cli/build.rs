//! `build`: writes each module on its own, or those of a package together.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::arguments::Build;
use super::batch::{find_all, for_each};
use super::messages::{show_output, show_remarks};
use super::train::Training;
use super::{cannot_write, limit_threads, write_depfile};
use crate::error::usage;
use crate::modules::Found;
use crate::shared_library::Member;
use crate::{Compiler, Error, Report, files};

impl Build {
    fn folder(&self, module: &Found) -> Option<PathBuf> {
        self.output.as_ref().map(|output| output.join(&module.subfolder))
    }

    fn destination(&self, compiler: &Compiler, module: &Found) -> Result<PathBuf, Error> {
        compiler.destination(&module.path, self.folder(module).as_deref())
    }

    fn announce(&self, compiler: &Compiler, source: &Path, output: &Path) -> Result<(), Error> {
        show_output(Some(source), output);
        if self.depfile { write_depfile(compiler, source, output) } else { Ok(()) }
    }
}

pub fn build(arguments: &Build) -> Result<u8, Error> {
    let common = &arguments.common;
    let compiler = Compiler::new(common.options()?)?;
    let modules = find_all(&arguments.sources, common)?;
    let mut writers = HashMap::new();
    for module in &modules {
        let destination = arguments.destination(&compiler, module)?;
        if let Some(first) = writers.insert(destination.clone(), &module.path) {
            let (first, second, both) = (first.display(), module.path.display(), destination.display());
            return Err(Error::Usage(format!("{first} and {second} would both be written to {both}")));
        }
    }
    let threads = limit_threads(common);
    let trained =
        arguments.train.as_ref().map_or(Ok(Ok(())), |command| train(arguments, command, &modules, threads))?;
    let is_shared = arguments.shared_library
        || arguments.sources.is_empty() && common.project()?.is_some_and(|project| project.shares_library());
    let members = Mutex::new(BTreeMap::new());
    let status = for_each(&modules, "Compiling", threads, |module| {
        if is_shared && let Some(member) = compiler.member(&module.path)? {
            let paths = (arguments.destination(&compiler, module)?, module.path.clone());
            members.lock().expect("no thread panics with the lock").insert(paths, member.value);
            return Ok(member.warnings);
        }
        let built = compiler.build(&module.path, arguments.folder(module).as_deref())?;
        arguments.announce(&compiler, &module.path, &built.value).map(|()| built.warnings)
    });
    if status != 0 {
        return Ok(status);
    }
    write_libraries(arguments, &compiler, &members.into_inner().expect("no thread panics with the lock"))?;
    for module in modules.iter().filter(|_| arguments.remarks) {
        show_remarks(&module.path, &compiler.each_remark(&module.path)?)?;
    }
    trained.map(|()| 0)
}

/// The inner error waits until the instrumented modules have been replaced.
fn train(arguments: &Build, command: &str, modules: &[Found], threads: usize) -> Result<Result<(), Error>, Error> {
    let (training, options) = (Training::new().map_err(usage)?, arguments.common.options()?);
    let compiler = Compiler::new(training.options(options.clone()).map_err(usage)?)?;
    // The last build gives the warnings and the errors.
    let all_built = AtomicBool::new(true);
    for_each(modules, "Instrumenting", threads, |module| {
        let built = compiler.build(&module.path, arguments.folder(module).as_deref());
        all_built.fetch_and(built.is_ok(), Ordering::Relaxed);
        Ok(Report::default())
    });
    Ok(match all_built.into_inner() {
        true => training.run(command, modules, &options).map_err(usage),
        false => Err(Error::Usage("the training command was not run, since a module did not build".into())),
    })
}

/// The key of a member is its output and its source. A package's library goes into the deepest folder that holds all
/// of its outputs.
fn write_libraries(
    arguments: &Build,
    compiler: &Compiler,
    members: &BTreeMap<(PathBuf, PathBuf), Member>,
) -> Result<(), Error> {
    let mut packages = BTreeMap::<_, Vec<_>>::new();
    for ((output, source), member) in members {
        let whole = std::path::absolute(output).map_err(|error| usage(error.into()))?;
        packages.entry(member.package()).or_default().push((whole, output, source, member));
    }
    for (package, members) in packages {
        let (first, first_output, ..) = &members[0];
        let holds_all = |folder: &Path| members.iter().all(|(whole, ..)| whole.starts_with(folder));
        let up = first.ancestors().skip(1).position(holds_all).expect("the root holds every file") + 1;
        let top = first.iter().count() - up + 1;
        let depths: Vec<_> = members.iter().map(|(whole, .., member)| (*member, whole.iter().count() - top)).collect();
        let (library, entries) = compiler.link_together(&depths)?;
        let folder = first_output.ancestors().nth(up).or_else(|| first.ancestors().nth(up)).expect("it was found");
        let path = folder.join(compiler.library_name(package)?);
        cannot_write(files::replace(&path, &library, 0o777), &path)?;
        show_output(None, &path);
        for ((_, output, source, _), entry) in members.iter().zip(entries) {
            cannot_write(files::replace(output, &entry, 0o777), output)?;
            arguments.announce(compiler, source, output)?;
        }
    }
    Ok(())
}
