//! One C file that holds a module and its runtime, for another tool to compile.

use pyrolith_backends::c::{Release, Runtime};
use pyrolith_foreign::openmp;
use pyrolith_frontend::PythonVersion;
use pyrolith_frontend::source::Source;
use pyrolith_ir::Module;
use pyrolith_runtime::SOURCES;
use pyrolith_runtime_api::RuntimeFunction;

use crate::foreign::{self, Foreign};
use crate::interpreter::{Interpreter, SUPPORTED_MINORS};
use crate::module_cache::Product;
use crate::modules::Unit;
use crate::pipeline::{self, Pipeline, guarded};
use crate::{Backend, Compiler, Error, Options, Output, Report, codegen};

/// The version whose lowering the runtime can run on all others.
const UNIFORM_MINOR: u8 = 13;

impl Compiler {
    pub(crate) fn portable_c(&self, unit: &Unit) -> Result<Output<Vec<u8>>, Error> {
        let warn = || guarded(&unit.path, || self.portable_warnings(unit));
        self.cached(unit, Product::PortableC, warn, || guarded(&unit.path, || self.make_portable_c(unit)))
    }

    /// With what the headers that are at hand say, and with the options that it adds.
    fn portable_source(&self, unit: &Unit) -> Result<(Source, Options), Error> {
        let mut source = self.decode(unit)?;
        let options = foreign::options_for(&source, unit, &self.options)?;
        if source.cython.is_some()
            && let Ok(interpreter) = self.interpreter()
        {
            foreign::measure_leniently(self, unit, &mut source, interpreter.language(), &options);
        }
        source.cython.iter_mut().for_each(|files| files.answers.is_portable = true);
        Ok((source, options))
    }

    fn named_interpreter(&self) -> Result<Option<&Interpreter>, Error> {
        (self.options.python.is_some() || self.options.sysroot.is_some()).then(|| self.interpreter()).transpose()
    }

    /// Those of the latest version that takes the source.
    fn portable_warnings(&self, unit: &Unit) -> Result<Report, Error> {
        let ((source, options), named) = (&self.portable_source(unit)?, self.named_interpreter()?);
        let pipeline = |minor| Pipeline { unit, source, version: PythonVersion(minor), patch: 0, options, levels: &[] };
        let checked = minors(named).rev().find_map(|minor| pipeline(minor).check(None).ok());
        Ok(checked.map(|(_, warnings)| warnings).unwrap_or_default())
    }

    /// For the interpreter that was named, or else for each version that takes the source. If none does, the errors
    /// are those of the latest.
    fn make_portable_c(&self, unit: &Unit) -> Result<Output<Vec<u8>>, Error> {
        let ((source, options), named) = (&self.portable_source(unit)?, self.named_interpreter()?);
        let (mut versions, mut report) = (Vec::new(), Report::default());
        // Each of these is a setting of the runtime as a whole: Python's polls, an encoding, and OpenMP's teams.
        let mut needs_own_runtime = source.cython.is_none();
        let served = Vec::from_iter(minors(named));
        let is_uniform = named.is_none() && means_the_same_everywhere(unit, source);
        for &minor in if is_uniform { &[UNIFORM_MINOR] } else { &served[..] } {
            let levels = self.levels_for(Backend::C);
            let pipeline = Pipeline { unit, source, version: PythonVersion(minor), patch: 0, options, levels };
            match pipeline.check(None) {
                Ok((checked, warnings)) => {
                    let mut modules = Vec::new();
                    match named {
                        Some(interpreter) => {
                            let module =
                                Pipeline { patch: interpreter.version[2], ..pipeline }.lower(&checked, None, None)?;
                            modules.push((Release { minor, patch: 0 }, module));
                        }
                        None if source.cython.is_some() => {
                            let module = Pipeline { patch: u8::MAX, ..pipeline }.lower(&checked, None, None)?;
                            modules.push((Release { minor, patch: 0 }, module));
                        }
                        None => {
                            for &patch in pyrolith_lowering::patches_that_differ(pipeline.version) {
                                let module = Pipeline { patch, ..pipeline }.lower(&checked, None, None)?;
                                modules.push((Release { minor, patch }, module));
                            }
                            modules.dedup_by_key(|(_, module)| module.to_string());
                        }
                    }
                    // The text of the first version stands for all.
                    if let Some(program) = checked.analysis.cython.as_ref().filter(|_| versions.is_empty()) {
                        let (foreign, module) = (Foreign::new(self, &pipeline)?, &mut modules[0].1);
                        foreign.write_headers(program)?;
                        if uses_teams(module) && foreign.may_use_openmp(program) {
                            module.foreign_c += openmp::TEAMS;
                            needs_own_runtime = true;
                        }
                        let encoding = checked.analysis.directives.value("c_string_encoding", None);
                        needs_own_runtime |= !encoding.to_string().is_empty();
                    }
                    versions.extend(modules);
                    report = warnings;
                }
                Err(Error::Source(errors)) if versions.is_empty() => report = errors,
                Err(Error::Source(_)) => {}
                Err(error) => return Err(error),
            }
        }
        if versions.is_empty() {
            return Err(Error::Source(report));
        }
        let runtime = match options.shared_runtime.as_deref() {
            Some(holder) if holder == unit.name && needs_own_runtime => {
                let needs = "Cython source that has neither a c_string_encoding nor OpenMP's teams";
                return Err(Error::Usage(format!("'{holder}' holds the shared runtime, so it must be {needs}")));
            }
            Some(holder) if holder == unit.name => Runtime::Offered(SOURCES),
            Some(holder) if !needs_own_runtime => Runtime::Borrowed(SOURCES, holder),
            _ => Runtime::Embedded(SOURCES),
        };
        pipeline::enter("C back end");
        let served = Vec::from_iter(
            served.into_iter().filter(|&minor| is_uniform || versions.iter().any(|it| it.0.minor == minor)),
        );
        Ok(Output { value: codegen::portable_c(&versions, &served, source, runtime).into_bytes(), warnings: report })
    }
}

/// The syntax of Cython does not follow the interpreter's, so one lowering can serve all versions. Only this builtin
/// type is another in the latest.
fn means_the_same_everywhere(unit: &Unit, source: &Source) -> bool {
    unit.path.extension().is_some_and(|it| it == "pyx") && !source.text().contains("frozendict")
}

fn minors(named: Option<&Interpreter>) -> impl DoubleEndedIterator<Item = u8> {
    SUPPORTED_MINORS.filter(move |&minor| named.is_none_or(|it| it.version[1] == minor))
}

fn uses_teams(module: &Module) -> bool {
    let functions =
        [RuntimeFunction::CTeamRun, RuntimeFunction::CTeamDefaultSize, RuntimeFunction::CTeamSetDefaultSize];
    functions.iter().any(|function| module.externs.contains_key(&pyrolith_ir::Name::from(function.symbol())))
}
