//! The LLVM back end.

mod debug;
mod function;
mod mlir;
mod operations;
mod symbols;

use std::sync::Once;

use anyhow::{Context as _, Result, anyhow};
use inkwell::OptimizationLevel;
use inkwell::attributes::AttributeLoc;
use inkwell::context::Context;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};
use pyrolith_ir::{Function, Purpose, cfg};
use rustc_hash::FxHashMap;

use self::debug::DebugInfo;
use self::symbols::Unit;
use crate::program::Program;
use crate::{Architecture, Format, Options, repays_llvm};

const TIDY: &str = "sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg";
const C_LOOPS: &str = "sroa,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg,\
    instcombine<no-verify-fixpoint>,reassociate,loop-mssa(licm,loop-rotate,licm,simple-loop-unswitch<nontrivial>),\
    simplifycfg,instcombine<no-verify-fixpoint>,loop(indvars,loop-deletion,loop-unroll-full),sroa,gvn,sccp,\
    correlated-propagation,constraint-elimination,instcombine<no-verify-fixpoint>,dse,loop-mssa(licm),adce,simplifycfg,\
    loop(loop-rotate),loop-vectorize,loop-load-elim,instcombine<no-verify-fixpoint>,simplifycfg,slp-vectorizer,\
    loop-unroll<O2>,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg";
const TYPED: &str = "sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,jump-threading,\
    correlated-propagation,loop-mssa(licm,loop-rotate,licm,simple-loop-unswitch<no-nontrivial>),simplifycfg,\
    loop(indvars),gvn,instcombine<no-verify-fixpoint>,loop-mssa(licm),adce,simplifycfg";

/// How much work a function gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effort {
    /// Quick instruction selection and nothing else.
    Least,
    /// The optimizing code generator.
    Straight,
    /// Also the passes that pay in loops.
    Loops,
    /// For C code, whose variables are in memory and which nothing has optimized yet.
    C { has_loops: bool },
    /// For a typed nest, whose variables are in memory too. Its guards leave nothing to vectorise.
    Typed,
}

impl Effort {
    fn of(program: &Program, function: &Function, opt_level: u8) -> Self {
        let has_loops = || cfg::blocks_in_loops(function).values().any(|&is_in| is_in);
        if opt_level == 0 || !repays_llvm(function) {
            Self::Least
        } else if function.purpose == Purpose::Typed {
            Self::Typed
        } else if function.code.is_some_and(|code| program.module.codes[code].has_c_code) {
            Self::C { has_loops: opt_level > 1 && has_loops() }
        } else if opt_level == 3 || opt_level == 2 && has_loops() {
            Self::Loops
        } else {
            Self::Straight
        }
    }

    /// The IR comes optimized, so most of LLVM's standard pipeline would find nothing to do.
    fn passes(self) -> Option<&'static str> {
        match self {
            Self::Least => None,
            Self::Straight => Some("early-cse,simplifycfg"),
            Self::Loops => Some("early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm)"),
            Self::Typed => Some(TYPED),
            Self::C { has_loops: false } => Some(TIDY),
            Self::C { has_loops: true } => Some(C_LOOPS),
        }
    }
}

pub fn emit(format: Format, program: &Program, options: &Options) -> Result<Vec<u8>> {
    if format == Format::Mlir {
        return Ok(mlir::print(program)?.into_bytes());
    }
    let machine = target_machine(options)?;
    let context = Context::create();
    let unit = Unit::declare(&context, program, &machine);
    let lines = options.debug.then(|| DebugInfo::new(&unit, options));
    let efforts: Vec<_> =
        program.functions.iter().map(|function| Effort::of(program, function, options.opt_level)).collect();
    for (function, &effort) in program.functions.iter().zip(&efforts) {
        function::define(&unit, lines.as_ref(), function, effort)?;
    }
    if let Some(lines) = lines {
        lines.finish();
    }
    if cfg!(debug_assertions) || options.debug {
        unit.module.verify().map_err(|message| anyhow!("LLVM refuses the generated code: {message}"))?;
    }
    let names: FxHashMap<_, _> =
        unit.functions.iter().map(|(name, it)| (*name, it.get_name().to_string_lossy().into_owned())).collect();
    let failure = |message| anyhow!("LLVM cannot optimize: {message}");
    let settings = || {
        let settings = PassBuilderOptions::create();
        settings.set_loop_vectorization(true);
        settings.set_loop_interleaving(true);
        settings
    };
    let is_c = |effort: &Effort| matches!(effort, Effort::C { .. });
    if options.opt_level > 1 && efforts.iter().any(is_c) {
        // The inliner must judge each C function by what is left of it once its variables are in registers.
        for (function, effort) in program.functions.iter().zip(&efforts) {
            let is_inline = function.code.is_some_and(|code| program.module.codes[code].is_inline);
            let function = unit.functions[&function.name];
            if is_inline && is_c(effort) {
                function.add_attribute(AttributeLoc::Function, unit.attribute("inlinehint", 0));
            }
            match is_c(effort) {
                true => function.run_passes(TIDY, &machine, settings()).map_err(failure)?,
                false => function.add_attribute(AttributeLoc::Function, unit.attribute("noinline", 0)),
            }
        }
        unit.module.run_passes("cgscc(inline)", &machine, settings()).map_err(failure)?;
    }
    for (function, effort) in program.functions.iter().zip(efforts) {
        // The inliner deletes a function that has no use left.
        if let Some((passes, function)) = effort.passes().zip(unit.module.get_function(&names[&function.name])) {
            function.run_passes(passes, &machine, settings()).map_err(failure)?;
        }
    }
    mlir::link(&unit, &machine)?;
    let file_type = match format {
        Format::Intermediate | Format::Mlir => return Ok(unit.module.print_to_string().to_bytes().to_vec()),
        Format::Assembly => FileType::Assembly,
        Format::Object => FileType::Object,
    };
    let buffer = machine.write_to_memory_buffer(&unit.module, file_type);
    let buffer = buffer.map_err(|message| anyhow!("LLVM cannot generate code: {message}"))?;
    Ok(buffer.as_slice().to_vec())
}

fn target_machine(options: &Options) -> Result<TargetMachine> {
    static INITIALIZE: Once = Once::new();
    INITIALIZE.call_once(|| {
        let parts = InitializationConfig { asm_parser: false, disassembler: false, ..Default::default() };
        Target::initialize_x86(&parts);
        Target::initialize_aarch64(&parts);
    });
    let architecture = Architecture::of(&options.triple)?;
    let triple = TargetTriple::create(&format!("{}-unknown-linux-gnu", architecture.name()));
    let target = Target::from_triple(&triple).map_err(|message| anyhow!("LLVM lacks the target: {message}"))?;
    // The baseline of each architecture, so that a module runs wherever it is copied.
    let cpu = match architecture {
        Architecture::X86_64 => "x86-64",
        Architecture::Aarch64 => "generic",
    };
    let level = match options.opt_level {
        0 => OptimizationLevel::None,
        1 => OptimizationLevel::Less,
        _ => OptimizationLevel::Default,
    };
    target
        .create_target_machine(&triple, cpu, "", level, RelocMode::PIC, CodeModel::Small)
        .context("LLVM cannot generate code for the target")
}
