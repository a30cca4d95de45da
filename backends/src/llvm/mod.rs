//! The LLVM back end.

mod debug;
mod function;
mod operations;
mod symbols;

use std::sync::Once;

use anyhow::{Context as _, Result, anyhow};
use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};
use pyrolith_ir::{Function, cfg};

use self::debug::LineTables;
use self::symbols::Unit;
use crate::program::Program;
use crate::{Architecture, Format, Options, repays_llvm};

/// How much work a function gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effort {
    /// Quick instruction selection and nothing else.
    Least,
    /// The optimizing code generator.
    Straight,
    /// Also the passes that pay in loops.
    Loops,
}

impl Effort {
    fn of(function: &Function, opt_level: u8) -> Self {
        if opt_level == 0 || !repays_llvm(function) {
            Self::Least
        } else if opt_level == 3 || opt_level == 2 && cfg::blocks_in_loops(function).values().any(|&is_in| is_in) {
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
        }
    }
}

pub fn emit(format: Format, program: &Program, options: &Options) -> Result<Vec<u8>> {
    let machine = target_machine(options)?;
    let context = Context::create();
    let unit = Unit::declare(&context, program, &machine);
    let lines = options.debug.then(|| LineTables::new(&unit, options));
    let efforts: Vec<_> = program.functions.iter().map(|function| Effort::of(function, options.opt_level)).collect();
    for (function, &effort) in program.functions.iter().zip(&efforts) {
        function::define(&unit, lines.as_ref(), function, effort)?;
    }
    if let Some(lines) = lines {
        lines.finish();
    }
    if cfg!(debug_assertions) || options.debug {
        unit.module.verify().map_err(|message| anyhow!("LLVM refuses the generated code: {message}"))?;
    }
    for (function, effort) in program.functions.iter().zip(efforts) {
        if let Some(passes) = effort.passes() {
            let outcome = unit.functions[&function.name].run_passes(passes, &machine, PassBuilderOptions::create());
            outcome.map_err(|message| anyhow!("LLVM cannot optimize: {message}"))?;
        }
    }
    let file_type = match format {
        Format::Intermediate => return Ok(unit.module.print_to_string().to_bytes().to_vec()),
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
