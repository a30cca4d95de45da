//! One C file that holds a module and its runtime, for another tool to compile.

use pyrolith_backends::c::Release;
use pyrolith_foreign::openmp;
use pyrolith_frontend::PythonVersion;
use pyrolith_ir::Module;
use pyrolith_runtime_api::RuntimeFunction;

use crate::foreign::{self, Foreign};
use crate::interpreter::SUPPORTED_MINORS;
use crate::modules::Unit;
use crate::pipeline::{self, Pipeline};
use crate::{Compiler, Error, Output, Report, codegen};

impl Compiler {
    /// For the interpreter that was named, or else for each version that takes the source. If none does, the errors
    /// are those of the latest.
    pub(crate) fn portable_c(&self, unit: &Unit) -> Result<Output<Vec<u8>>, Error> {
        let mut source = self.decode(unit)?;
        let options = &foreign::options_for(&source, unit, &self.options)?;
        let is_named = options.python.is_some() || options.sysroot.is_some();
        let named = if is_named { Some(self.interpreter()?) } else { None };
        if source.cython.is_some()
            && let Ok(interpreter) = self.interpreter()
        {
            foreign::measure_leniently(self, unit, &mut source, interpreter.language(), options);
        }
        source.cython.iter_mut().for_each(|files| files.answers.is_portable = true);
        let source = &source;
        let (mut versions, mut report) = (Vec::new(), Report::default());
        for minor in SUPPORTED_MINORS.filter(|&minor| named.is_none_or(|it| it.version[1] == minor)) {
            let pipeline = Pipeline { unit, source, version: PythonVersion(minor), patch: 0, options, levels: &[] };
            match pipeline.check(None) {
                Ok((checked, warnings)) => {
                    let mut modules = Vec::new();
                    match named {
                        Some(interpreter) => {
                            let module =
                                Pipeline { patch: interpreter.version[2], ..pipeline }.lower(&checked, None, None)?;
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
                        }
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
        pipeline::enter("C back end");
        Ok(Output { value: codegen::portable_c(&versions, source).into_bytes(), warnings: report })
    }
}

fn uses_teams(module: &Module) -> bool {
    let functions =
        [RuntimeFunction::CTeamRun, RuntimeFunction::CTeamDefaultSize, RuntimeFunction::CTeamSetDefaultSize];
    functions.iter().any(|function| module.externs.contains_key(&pyrolith_ir::Name::from(function.symbol())))
}
