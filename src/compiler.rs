//! The compiler as a whole: options in, files out.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use pyrolith_backends as backends;
use pyrolith_foreign::CCompiler;
use pyrolith_frontend::source::Source;
use pyrolith_frontend::{self as frontend, Checked};
use pyrolith_ir::kernel::CpuLevel;
use pyrolith_ir::{Layout, Module};
use pyrolith_optimizer::Remark;
use pyrolith_runtime::Compiled;

use crate::cache::Cache;
use crate::error::usage;
use crate::foreign::{self, Foreign, Linked};
use crate::interpreter::Interpreter;
use crate::module_cache::Product;
use crate::modules::{self, Unit};
use crate::pipeline::{self, Pipeline, guarded};
use crate::target::Target;
use crate::{Backend, Error, Format, Options, Report, codegen, outputs, runtime};

/// What a command made, and the warnings about the source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output<T> {
    pub value: T,
    pub warnings: Report,
}

/// Compiles any number of sources with one set of options, from any number of threads.
pub struct Compiler {
    pub(crate) options: Options,
    pub(crate) target: Target,
    levels: Vec<CpuLevel>,
    pub(crate) cache: Cache,
    interpreter: OnceLock<Result<Interpreter, Error>>,
    runtime: OnceLock<Result<Compiled, Error>>,
}

impl Compiler {
    /// Checks the options. The interpreter and the runtime are looked for when they are first needed.
    pub fn new(options: Options) -> Result<Self, Error> {
        if options.opt_level > 3 {
            return Err(Error::Usage(format!("there is no -O{}; the levels are 0 to 3", options.opt_level)));
        }
        require(options.backend)?;
        for (name, value) in options.directives.iter().chain(&options.default_directives) {
            frontend::directives::validate_option(name, value).map_err(Error::Usage)?;
        }
        let target = Target::new(options.target.as_deref()).map_err(usage)?;
        let levels = target.cpu_levels(options.cpu).map_err(usage)?;
        let cache = Cache::from_environment();
        Ok(Self { options, target, levels, cache, interpreter: OnceLock::new(), runtime: OnceLock::new() })
    }

    /// Gives the warnings about a source, or its errors. The C that it names is compiled and linked too.
    pub fn check(&self, source: &Path) -> Result<Report, Error> {
        let unit = Unit::script(source).map_err(usage)?;
        self.with_pipeline(&unit, |pipeline| {
            let (checked, warnings) = pipeline.check(None)?;
            if let Some(program) = &checked.analysis.cython {
                let unit = &self.unit(source)?;
                let foreign = Foreign::new(self, &Pipeline { unit, ..*pipeline })?;
                foreign.headers_to_write(program)?;
                let Linked { objects, libraries } = foreign.linked(program)?;
                if libraries.driver.is_some() || !libraries.names.is_empty() {
                    codegen::link(&objects, &libraries, pipeline.options, self.target).map_err(usage)?;
                }
            }
            Ok(warnings)
        })
    }

    /// Writes the extension module into `folder`, or else beside the source, and gives its path.
    /// If it fails, a module that was there stays as it was. One that another tool made is an error.
    pub fn build(&self, source: &Path, folder: Option<&Path>) -> Result<Output<PathBuf>, Error> {
        let Output { value: library, warnings } = self.compile(&self.unit(source)?)?;
        let path = self.destination(source, folder)?;
        self.require_vacant(&path)?;
        outputs::write_module(&path, &library, source, None)?;
        Ok(Output { value: path, warnings })
    }

    /// Gives one stage of the compilation. For the tree and the IR, `after` names the last pass to run.
    pub fn emit(&self, source: &Path, format: Format, after: Option<&str>) -> Result<Output<Vec<u8>>, Error> {
        check_pass(format, after)?;
        let unit = self.unit(source)?;
        if format == Format::C {
            return self.portable_c(&unit);
        }
        self.with_pipeline(&unit, |pipeline| {
            let (checked, warnings) = pipeline.check(after.filter(|_| format == Format::Tree))?;
            let native = |backend, format| {
                self.native(pipeline, &checked, backend, |backend, module, layout, options| {
                    backends::emit(backend, format, module, layout, options)
                })
            };
            let value = match format {
                Format::Tree => frontend::print_tree(&checked).into_bytes(),
                Format::Ir => pipeline.lower(&checked, self.layout_for(after)?, after)?.to_string().into_bytes(),
                Format::C => unreachable!("it needs no headers, and has been made"),
                Format::Lines => {
                    pipeline.reported_lines()?.iter().flat_map(|line| format!("{line}\n").into_bytes()).collect()
                }
                Format::Llvm => native(Backend::Llvm, backends::Format::Intermediate)?,
                Format::Mlir => native(Backend::Llvm, backends::Format::Mlir)?,
                Format::Clif => native(Backend::Cranelift, backends::Format::Intermediate)?,
                Format::Asm => native(self.options.backend, backends::Format::Assembly)?,
                Format::Obj if foreign::backend_for(&self.options, checked.analysis.cython.as_ref()) == Backend::C => {
                    self.object_through_c(pipeline, &checked)?
                }
                Format::Obj => native(self.options.backend, backends::Format::Object)?,
            };
            Ok(Output { value, warnings })
        })
    }

    /// Says what stays boxed or generic and why, and what is done to each loop nest, in lines of `file:line:column: remark: ...`.
    pub fn remarks(&self, source: &Path) -> Result<String, Error> {
        Ok(self.each_remark(source)?.iter().map(|remark| rendered(source, remark)).collect())
    }

    pub(crate) fn each_remark(&self, source: &Path) -> Result<Vec<Remark>, Error> {
        let unit = self.unit(source)?;
        self.with_pipeline(&unit, |pipeline| {
            let layout = if pipeline.source.cython.is_some() { self.layout_for(None)? } else { None };
            pipeline.remarks(&pipeline.check(None)?.0, layout)
        })
    }

    pub(crate) fn destination(&self, source: &Path, folder: Option<&Path>) -> Result<PathBuf, Error> {
        let mut name = modules::output_stem(source, self.options.module_name.as_deref()).to_owned();
        name.push(&self.interpreter()?.suffix);
        Ok(folder.map_or_else(|| source.with_file_name(&name), |folder| folder.join(&name)))
    }

    /// Gives the bytes of the extension module.
    pub(crate) fn compile(&self, unit: &Unit) -> Result<Output<Vec<u8>>, Error> {
        let warn = || self.with_pipeline(unit, |pipeline| Ok(pipeline.check(None)?.1));
        self.cached(unit, Product::Library, warn, || self.make_library(unit))
    }

    fn make_library(&self, unit: &Unit) -> Result<Output<Vec<u8>>, Error> {
        self.with_pipeline(unit, |pipeline| {
            let (checked, warnings) = pipeline.check(None)?;
            let mut linked = Linked { objects: Vec::new(), libraries: codegen::libraries(pipeline.options) };
            if let Some(program) = &checked.analysis.cython {
                let foreign = Foreign::new(self, pipeline)?;
                foreign.write_headers(program)?;
                linked = foreign.linked(program)?;
            }
            let mut objects = self.objects(pipeline, &checked)?;
            objects.extend(linked.objects);
            objects.push(self.runtime()?.object.clone());
            pipeline::enter("link");
            let value = codegen::link(&objects, &linked.libraries, pipeline.options, self.target).map_err(usage)?;
            Ok(Output { value, warnings })
        })
    }

    pub(crate) fn objects(&self, pipeline: &Pipeline, checked: &Checked) -> Result<Vec<Vec<u8>>, Error> {
        match foreign::backend_for(&self.options, checked.analysis.cython.as_ref()) {
            Backend::C => Ok(vec![self.object_through_c(pipeline, checked)?]),
            backend => self.native(pipeline, checked, backend, backends::objects),
        }
    }

    pub(crate) fn unit(&self, source: &Path) -> Result<Unit, Error> {
        Unit::module(source, &self.options).map_err(usage)
    }

    pub(crate) fn interpreter(&self) -> Result<&Interpreter, Error> {
        let find = || Interpreter::find(&self.options, self.target, &self.cache).map_err(usage);
        self.interpreter.get_or_init(find).as_ref().map_err(Error::clone)
    }

    pub(crate) fn runtime_bundle(&self) -> Result<Vec<u8>, Error> {
        runtime::bundle(self.interpreter()?, self.target, &self.cache).map_err(usage)
    }

    pub(crate) fn runtime(&self) -> Result<&Compiled, Error> {
        let load = || Compiled::unpack(&self.runtime_bundle()?).map_err(usage);
        self.runtime.get_or_init(load).as_ref().map_err(Error::clone)
    }

    pub(crate) fn c_compiler(&self) -> Result<CCompiler, Error> {
        let mut compiler = runtime::c_compiler(self.interpreter()?, self.target).map_err(usage)?;
        compiler.command.extend(self.options.macros.iter().map(|definition| format!("-D{definition}")));
        Ok(compiler)
    }

    /// The layout that the IR up to a pass needs. The passes before the late ones need no runtime.
    fn layout_for(&self, after: Option<&str>) -> Result<Option<&Layout>, Error> {
        let is_late = after.is_none_or(|name| {
            name == pipeline::NESTS || pyrolith_lowering::late::PASSES.iter().any(|pass| pass.name == name)
        });
        Ok(if is_late && self.options.backend != Backend::C { Some(&self.runtime()?.layout) } else { None })
    }

    pub(crate) fn levels_for(&self, backend: Backend) -> &[CpuLevel] {
        match backend {
            Backend::Llvm if self.options.use_mlir => &self.levels,
            // Each level costs the C compiler time, so it gets only the widest that most processors have.
            Backend::C if self.options.use_mlir => {
                let chosen = self.levels.iter().find(|&&level| level != CpuLevel::Avx512);
                chosen.map_or(&[CpuLevel::Avx2], std::slice::from_ref)
            }
            _ => &[],
        }
    }

    /// With the files that it depends on, and what is known of the target.
    pub(crate) fn decode(&self, unit: &Unit) -> Result<Source, Error> {
        let mut source = pipeline::decode(unit, &self.options)?;
        if let Some(files) = &mut source.cython {
            files.answers.is_char_unsigned = !self.target.is_char_signed();
            files.answers.puts_structs_on_stack = self.target.puts_structs_on_stack();
        }
        Ok(source)
    }

    pub(crate) fn with_pipeline<T: Send>(
        &self,
        unit: &Unit,
        work: impl FnOnce(&Pipeline) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let (version, patch) = (self.interpreter()?.language(), self.interpreter()?.version[2]);
        guarded(&unit.path, || {
            let mut source = self.decode(unit)?;
            let options = &foreign::options_for(&source, unit, &self.options)?;
            foreign::choose_teams(self, unit, &mut source, version, options)?;
            foreign::choose_embedding(unit, &mut source, version, options);
            foreign::measure(self, unit, &mut source, version, options)?;
            work(&Pipeline { unit, source: &source, version, patch, options, levels: self.levels_for(options.backend) })
        })
    }

    fn object_through_c(&self, pipeline: &Pipeline, checked: &Checked) -> Result<Vec<u8>, Error> {
        self.interpreter()?.require_headers().map_err(usage)?;
        let module = pipeline.lower(checked, None, None)?;
        pipeline::enter("C back end");
        codegen::object_through_c(
            &module,
            pipeline.source,
            &Foreign::new(self, pipeline)?.c_compiler()?,
            pipeline.options,
        )
        .map_err(usage)
    }

    pub(crate) fn native<T>(
        &self,
        pipeline: &Pipeline,
        checked: &Checked,
        backend: Backend,
        generate: impl FnOnce(backends::Backend, &Module, &Layout, &backends::Options) -> anyhow::Result<T>,
    ) -> Result<T, Error> {
        require(backend)?;
        let pipeline = &Pipeline { levels: self.levels_for(backend), ..*pipeline };
        let (backend, stage) = match backend {
            Backend::Llvm => (backends::Backend::Llvm, "LLVM back end"),
            Backend::Cranelift => (backends::Backend::Cranelift, "Cranelift back end"),
            Backend::C => return Err(Error::Usage("the C back end makes no assembly; use --format c".into())),
        };
        let layout = &self.runtime()?.layout;
        let module = pipeline.lower(checked, Some(layout), None)?;
        pipeline::enter(stage);
        let options = codegen::backend_options(&self.options, self.target);
        generate(backend, &module, layout, &options).map_err(|error| pipeline::internal(&pipeline.unit.path, error))
    }
}

pub(crate) fn rendered(source: &Path, Remark { line, column, message }: &Remark) -> String {
    format!("{}:{line}:{}: remark: {message}\n", source.display(), column + 1)
}

fn require(backend: Backend) -> Result<(), Error> {
    let message = "this pyrolith was built without LLVM; use --backend cranelift, or build it with --features llvm";
    if backend.is_available() { Ok(()) } else { Err(Error::Usage(message.into())) }
}

fn check_pass(format: Format, after: Option<&str>) -> Result<(), Error> {
    let Some(after) = after else { return Ok(()) };
    let names: Vec<_> = match format {
        Format::Tree => frontend::pass_names().collect(),
        Format::Ir => pipeline::ir_pass_names().collect(),
        _ => return Err(Error::Usage("--after applies only to --format tree and --format ir".into())),
    };
    if names.contains(&after) {
        return Ok(());
    }
    Err(Error::Usage(format!("there is no pass '{after}' for this format; the passes are {}", names.join(", "))))
}
