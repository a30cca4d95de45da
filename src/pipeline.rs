//! From a source file to IR: the front end, lowering, and every pass in order.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::{env, thread};

use pyrolith_frontend::diagnostic::Diagnostic;
use pyrolith_frontend::source::Source;
use pyrolith_frontend::{self as frontend, Checked, PythonVersion};
use pyrolith_ir::kernel::CpuLevel;
use pyrolith_ir::verifier::{Level, verify};
use pyrolith_ir::{Function, Layout, Module, PythonOp};
use pyrolith_lowering::{self as lowering, late};
use pyrolith_optimizer::{self as optimizer, Remark};

use crate::modules::Unit;
use crate::{Error, Options, Report, cython, interpreter};

/// The name under which the IR can be seen before any pass.
const LOWER: &str = "lower";

/// The last pass, which works on machine IR.
pub const NESTS: &str = "nests";

/// Enough for the deepest tree that the front end's limits allow. Only the pages that are touched take memory.
const STACK_SIZE: usize = 512 << 20;

thread_local! {
    /// What this thread is doing, for the report of a panic.
    static STAGE: Cell<&'static str> = const { Cell::new("start") };
}

pub fn enter(stage: &'static str) {
    STAGE.set(stage);
}

/// Runs a part of the compiler on a stack that is big enough for it, and turns its panics into errors.
pub fn guarded<T: Send>(path: &Path, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let catching = || {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(internal(path, cause.unwrap_or("no cause was given")))
        })
    };
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, catching);
        let worker = worker.map_err(|error| Error::Usage(format!("cannot start a thread: {error}")))?;
        worker.join().expect("the thread catches its panics")
    })
}

pub fn internal(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::Internal(format!("internal error in '{}' while compiling {}: {cause:#}", STAGE.get(), path.display()))
}

pub fn ir_pass_names() -> impl Iterator<Item = &'static str> {
    let passes = optimizer::PASSES.iter().map(|pass| pass.name).chain(late::PASSES.iter().map(|pass| pass.name));
    std::iter::once(LOWER).chain(passes).chain([NESTS])
}

fn transcoder(options: &Options) -> impl Fn(&str, &[u8]) -> Result<String, String> {
    // With a sysroot, `python` names an interpreter that may not run here.
    let python = options.python.as_deref().filter(|_| options.sysroot.is_none());
    move |codec, bytes| {
        let text = interpreter::program(python).and_then(|program| interpreter::transcode(&program, codec, bytes));
        text.map_err(|error| format!("{error:#}"))
    }
}

/// Without the files that Cython source depends on.
pub fn decode_alone(unit: &Unit, options: &Options) -> Result<Source, Error> {
    let refuse = |fault: frontend::source::Undecodable| Error::Source(Report::new(&unit.path, &fault.0, vec![fault.1]));
    Source::decode(&unit.bytes, &transcoder(options)).map_err(refuse)
}

pub fn decode(unit: &Unit, options: &Options) -> Result<Source, Error> {
    let mut source = decode_alone(unit, options)?;
    cython::add_dependencies(&mut source, unit, options, &transcoder(options))?;
    Ok(source)
}

/// One source on its way, for one version of Python.
pub struct Pipeline<'a> {
    pub unit: &'a Unit,
    pub source: &'a Source,
    pub version: PythonVersion,
    pub patch: u8,
    pub options: &'a Options,
    /// The vector instructions to build kernels for. There are none if the IR is for Cranelift.
    pub levels: &'a [CpuLevel],
}

impl Pipeline<'_> {
    pub fn front_options(&self) -> frontend::Options {
        let (directives, defaults) = (self.options.directives.clone(), self.options.default_directives.clone());
        frontend::Options { directives, defaults, ..frontend::Options::new(self.version) }
    }

    pub fn check(&self, stop_after: Option<&str>) -> Result<(Checked, Report), Error> {
        enter("front end");
        let options = frontend::Options { stop_after: stop_after.map(String::from), ..self.front_options() };
        let (checked, mut diagnostics) = frontend::check(self.source, &options);
        let ignored = self.unit.profile.as_ref().err().filter(|_| self.options.use_profiles);
        diagnostics.extend(ignored.map(|message| Diagnostic::warning(Default::default(), message)));
        let report = Report::new(&self.unit.path, self.source, diagnostics);
        match checked {
            Some(checked) => Ok((checked, report)),
            None => Err(Error::Source(report)),
        }
    }

    /// Gives machine IR, unless `stop_after` names one of [`ir_pass_names`]. Without a layout, it stays symbolic.
    pub fn lower(&self, checked: &Checked, layout: Option<&Layout>, stop_after: Option<&str>) -> Result<Module, Error> {
        self.run_passes(checked, layout, stop_after, &mut self.context())
    }

    /// Gives the object IR as the optimizer leaves it.
    pub fn optimize(&self, checked: &Checked) -> Result<Module, Error> {
        self.lower(checked, None, optimizer::PASSES.last().map(|pass| pass.name))
    }

    /// The lines that `linetrace` reports where it is set for the whole module.
    pub fn reported_lines(&self) -> Result<BTreeSet<i64>, Error> {
        let mut options = self.options.clone();
        options.default_directives.push(("linetrace".into(), "True".into()));
        let pipeline = Pipeline { options: &options, ..*self };
        let module = pipeline.lower(&pipeline.check(None)?.0, None, Some(LOWER))?;
        let tests = module.functions.iter().flat_map(Function::insts).filter(|inst| inst.is(PythonOp::IsLineDue));
        Ok(tests.filter_map(|inst| inst.operands[1].as_int()).collect())
    }

    pub fn remarks(&self, checked: &Checked, layout: Option<&Layout>) -> Result<Vec<Remark>, Error> {
        let mut context = optimizer::Context { remarks: Some(Vec::new()), ..self.context() };
        self.run_passes(checked, layout, None, &mut context)?;
        Ok(BTreeSet::from_iter(context.remarks.unwrap_or_default()).into_iter().collect())
    }

    fn context(&self) -> optimizer::Context {
        let profile = self.unit.profile.clone().ok().filter(|_| self.options.use_profiles).unwrap_or_default();
        optimizer::Context { profile, instrumentation: self.options.instrumentation.clone(), remarks: None }
    }

    fn run_passes(
        &self,
        checked: &Checked,
        layout: Option<&Layout>,
        stop_after: Option<&str>,
        context: &mut optimizer::Context,
    ) -> Result<Module, Error> {
        let verifies = env::var_os("PYROLITH_VERIFY").is_some_and(|value| !value.is_empty());
        let is_last = |name: &str, module: &Module, level| {
            if verifies {
                verify(module, level).map_err(|violation| internal(&self.unit.path, violation))?;
            }
            Ok::<_, Error>(stop_after == Some(name))
        };
        enter(LOWER);
        let Unit { name, file_name, .. } = self.unit;
        let Self { version, patch, .. } = *self;
        let options = lowering::Options { module_name: name.clone(), file_name: file_name.clone(), version, patch };
        let mut module = lowering::lower(checked, self.source, &options);
        module.is_shared = self.unit.is_shared;
        module.inputs = crate::inputs::of(self.unit, self.source);
        module.debug_path = self.options.debug_info.then(|| self.unit.debug_path.to_string_lossy().as_ref().into());
        if is_last(LOWER, &module, Level::Object)? {
            return Ok(module);
        }
        for pass in optimizer::PASSES {
            enter(pass.name);
            if self.options.opt_level > 0 {
                (pass.run)(&mut module, context);
            }
            if is_last(pass.name, &module, Level::Object)? {
                return Ok(module);
            }
        }
        let options = late::Options { layout, opt_level: self.options.opt_level };
        for pass in late::PASSES {
            enter(pass.name);
            (pass.run)(&mut module, &options);
            if is_last(pass.name, &module, pass.level)? {
                return Ok(module);
            }
        }
        enter(NESTS);
        if self.options.opt_level > 1 {
            optimizer::optimize_nests(&mut module, context, self.levels);
        }
        is_last(NESTS, &module, Level::Machine)?;
        Ok(module)
    }
}
