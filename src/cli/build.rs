//! `build` and `clean`: they write and remove modules, each on its own or those of a package together.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::arguments::{Build, Common};
use super::batch::{self, for_each};
use super::messages::{show_note, show_output, show_remarks, show_removed, show_skipped};
use super::train::train;
use super::{cannot_write, limit_threads, write_depfile};
use crate::error::usage;
use crate::files::{folder_of, resolved};
use crate::modules::{Found, Naming, Unit};
use crate::outputs::stale::{self, Sweeper};
use crate::outputs::{self, Binary, Maker};
use crate::plan::{Plan, Selection};
use crate::shared_library::Member;
use crate::{Compiler, Error, files};

struct Writer<'a> {
    compiler: &'a Compiler,
    plan: &'a Plan,
    writes_depfiles: bool,
}

pub fn build(arguments: &Build) -> Result<u8, Error> {
    let common = &arguments.common;
    let compiler = Compiler::new(common.options()?)?;
    let mut plan = batch::plan(&compiler, &arguments.sources, arguments.output.as_deref(), common)?;
    plan.spare_foreign_modules(&compiler)?;
    let destinations = destinations(&compiler, &plan)?;
    show_skipped(&plan.skipped);
    let mut sweeper = Sweeper::new(&plan.selection, &destinations, show_removed);
    sweeper.remove_modules_of(plan.skipped.iter().map(|it| &it.module), common.module_name.as_deref())?;
    sweeper.remove_orphans()?;
    let threads = limit_threads(common);
    // Its error waits until the ordinary modules have been built.
    let trained = arguments.train.as_ref().map_or(Ok(()), |command| train(command, &plan, &compiler, threads));
    let is_wanted = !arguments.no_shared_library && common.project()?.is_none_or(|project| project.shares_library());
    let is_shared = |module: &Found| arguments.shared_library || is_wanted && module.naming != Naming::Argument;
    let status = Writer { compiler: &compiler, plan: &plan, writes_depfiles: arguments.depfile }
        .write_all(is_shared, threads)?;
    sweeper.remove_unused_libraries()?;
    if status != 0 {
        return Ok(status);
    }
    for (module, destination) in plan.modules.iter().zip(&destinations) {
        remark_on_main(&compiler, &plan, module, destination)?;
        if arguments.remarks {
            show_remarks(&module.path, &compiler.each_remark(&module.path)?)?;
        }
    }
    trained.map(|()| 0)
}

pub fn clean(sources: &[PathBuf], output: Option<&Path>, common: &Common) -> Result<(), Error> {
    let is_source = |path: &&PathBuf| path.is_dir() || crate::modules::is_source(path);
    if let Some(path) = sources.iter().find(|path| !is_source(path)) {
        return Err(Error::Usage(format!("{} is neither a folder nor a .py or .pyx file", path.display())));
    }
    let selection = Selection::new(sources, common.project()?.map(|it| it.allowing_gone_modules()).as_ref(), output)?;
    let mut sweeper = Sweeper::new(&selection, &[], show_removed);
    sweeper.remove_modules_of(selection.modules.iter().chain(&selection.excluded), common.module_name.as_deref())?;
    sweeper.remove_orphans()?;
    for folder in sources.iter().filter(|path| path.is_dir() && output.is_none()) {
        sweeper.remove_all_in(folder)?;
    }
    sweeper.remove_unused_libraries()
}

fn destinations(compiler: &Compiler, plan: &Plan) -> Result<Vec<PathBuf>, Error> {
    let mut writers = HashMap::new();
    let destination = |module: &Found| {
        let destination = plan.destination(compiler, module)?;
        writers.insert(destination.clone(), module.path.clone()).map_or(Ok(destination.clone()), |first| {
            let (first, second, both) = (first.display(), module.path.display(), destination.display());
            Err(Error::Usage(format!("{first} and {second} would both be written to {both}")))
        })
    };
    plan.modules.iter().map(destination).collect()
}

/// `python -m` can run a compiled module only if the compiled `__init__` of a package around it has prepared that.
fn remark_on_main(compiler: &Compiler, plan: &Plan, module: &Found, destination: &Path) -> Result<(), Error> {
    let Some(&place) = plan.main_tests.get(&module.path) else { return Ok(()) };
    let name = Unit::name_of(&module.path, &compiler.options).map_err(usage)?;
    let init = format!("__init__{}", compiler.interpreter()?.suffix);
    let is_compiled = |folder: &Path| Binary::read(&folder.join(&init)).is_some_and(|it| it.maker() != Maker::Other);
    if !destination.ends_with(&init)
        && !resolved(destination).ancestors().skip(1).take(name.matches('.').count()).any(is_compiled)
    {
        let cause =
            if name.contains('.') { "none of its packages has a compiled `__init__`" } else { "it lies in no package" };
        let message =
            format!("`python -m {name}` cannot run the compiled module, since {cause}; run the source by its path");
        show_note(&module.path, place, &message);
    }
    Ok(())
}

impl Writer<'_> {
    /// Gives the exit status. A source with errors keeps the module that it had.
    fn write_all(&self, is_shared: impl Fn(&Found) -> bool + Sync, threads: usize) -> Result<u8, Error> {
        let (compiler, members) = (self.compiler, Mutex::new(BTreeMap::new()));
        let status = for_each(&self.plan.modules, "Compiling", threads, |module| {
            let destination = self.plan.destination(compiler, module)?;
            if is_shared(module)
                && let Some(member) = compiler.member(&module.path)?
            {
                let paths = (destination, module.path.clone());
                members.lock().expect("no thread panics with the lock").insert(paths, member.value);
                return Ok(member.warnings);
            }
            let built = compiler.compile(&compiler.unit(&module.path)?)?;
            self.write(&module.path, &destination, &built.value).map(|()| built.warnings)
        });
        self.write_libraries(&members.into_inner().expect("no thread panics with the lock")).map(|()| status)
    }

    fn write(&self, source: &Path, output: &Path, bytes: &[u8]) -> Result<(), Error> {
        outputs::write_module(output, bytes, source, self.plan.selection.project.as_deref())?;
        show_output(Some(source), output);
        if self.writes_depfiles { write_depfile(self.compiler, source, output) } else { Ok(()) }
    }

    /// The key of a member is its output and its source. A package's library goes into the deepest folder that holds
    /// all of its outputs.
    fn write_libraries(&self, members: &BTreeMap<(PathBuf, PathBuf), Member>) -> Result<(), Error> {
        let mut packages = BTreeMap::<_, Vec<_>>::new();
        for ((output, source), member) in members {
            let whole = std::path::absolute(output).map_err(|error| usage(error.into()))?;
            packages.entry(member.package()).or_default().push((whole, output, source, member));
        }
        for members in packages.into_values() {
            let (first, first_output, ..) = &members[0];
            let holds_all = |folder: &Path| members.iter().all(|(whole, ..)| whole.starts_with(folder));
            let up = first.ancestors().skip(1).position(holds_all).expect("the root holds every file") + 1;
            let top = first.iter().count() - up + 1;
            let depths: Vec<_> =
                members.iter().map(|(whole, .., member)| (*member, whole.iter().count() - top)).collect();
            let library = self.compiler.link_together(&depths)?;
            let folder = first_output.ancestors().nth(up).or_else(|| first.ancestors().nth(up)).expect("it was found");
            let path = folder.join(&library.name);
            cannot_write(std::fs::create_dir_all(folder_of(&path)), &path)?;
            let _lock = stale::lock(folder_of(&path));
            cannot_write(files::replace(&path, &library.bytes, 0o777), &path)?;
            show_output(None, &path);
            for ((_, output, source, _), forwarder) in members.iter().zip(&library.forwarders) {
                self.write(source, output, forwarder)?;
            }
        }
        Ok(())
    }
}
