//! Takes kernels through MLIR to LLVM IR.
//!
//! MLIR's affine passes do not check that they are legal, so none of them runs here: the optimizer has proved and
//! chosen the order. MLIR simplifies, moves what is invariant out of the loops, and lowers.

mod text;

use std::sync::Once;

use anyhow::{Context as _, Result, anyhow};
use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::TargetMachine;
use melior::dialect::DialectRegistry;
use melior::pass::PassManager;
use melior::utility;
use pyrolith_ir::kernel::{CpuLevel, Kernel};

use super::symbols::Unit;
use crate::program::Program;

const SIMPLIFY: &str = "builtin.module(canonicalize,cse,loop-invariant-code-motion)";
const LOWER: &str = "builtin.module(lower-affine,convert-scf-to-cf,convert-vector-to-llvm,convert-arith-to-llvm,\
    convert-func-to-llvm,convert-cf-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts)";
const AFTERWARDS: &str =
    "early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,loop-deletion,licm),simplifycfg";

fn kernels<'a>(program: &'a Program) -> impl Iterator<Item = &'a Kernel> {
    program.module.kernels.iter().filter(|kernel| program.uses(kernel.name))
}

/// Runs pipelines of passes on the kernels, and gives the outcome to `finish`.
fn with_module<T>(program: &Program, pipelines: &[&str], finish: impl FnOnce(&melior::ir::Module) -> T) -> Result<T> {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(utility::register_all_passes);
    let registry = DialectRegistry::new();
    utility::register_all_dialects(&registry);
    let context = melior::Context::new_with_registry(&registry, false);
    utility::register_all_llvm_translations(&context);
    let mut module =
        melior::ir::Module::parse(&context, &text::print(kernels(program))).context("MLIR refuses a kernel")?;
    for pipeline in pipelines {
        let manager = PassManager::new(&context);
        utility::parse_pass_pipeline(manager.as_operation_pass_manager(), pipeline)?;
        manager.run(&mut module)?;
    }
    Ok(finish(&module))
}

pub fn print(program: &Program) -> Result<String> {
    with_module(program, &[SIMPLIFY], |module| module.as_operation().to_string())
}

/// The processor to build for, unless it is the baseline.
fn processor(level: CpuLevel) -> Option<&'static str> {
    match level {
        CpuLevel::Avx2 => Some("x86-64-v3"),
        CpuLevel::Avx512 => Some("x86-64-v4"),
        CpuLevel::Sse2 | CpuLevel::Neon => None,
    }
}

/// Defines the kernels that a unit declares. Its own functions must be complete, since linking replaces declarations.
pub fn link(unit: &Unit, machine: &TargetMachine) -> Result<()> {
    if kernels(unit.program).next().is_none() {
        return Ok(());
    }
    let translated = with_module(unit.program, &[SIMPLIFY, LOWER], |module| {
        // SAFETY: the operation is a live module of the LLVM dialect, and the context outlives what is made in it.
        unsafe { mlir_sys::mlirTranslateModuleToLLVMIR(module.as_operation().to_raw(), unit.context.raw().cast()) }
    })?;
    anyhow::ensure!(!translated.is_null(), "MLIR cannot translate a kernel");
    // SAFETY: it is a new module, which nothing else owns.
    let module = unsafe { Module::new(translated.cast()) };
    module.set_triple(&machine.get_triple());
    module.set_data_layout(&machine.get_target_data().get_data_layout());
    unit.module.link_in_module(module).map_err(|message| anyhow!("LLVM cannot link the kernels: {message}"))?;
    for kernel in kernels(unit.program) {
        let function = unit.module.get_function(&kernel.name).context("a kernel was lost")?;
        unit.keep_private(function.as_global_value());
        let add = |attribute| function.add_attribute(AttributeLoc::Function, attribute);
        [("noinline", 0), ("nounwind", 0), ("uwtable", 2)]
            .into_iter()
            .for_each(|(name, value)| add(unit.attribute(name, value)));
        add(unit.context.create_string_attribute("probe-stack", "inline-asm"));
        if let Some(cpu) = kernel.level.and_then(processor) {
            add(unit.context.create_string_attribute("target-cpu", cpu));
            add(unit.context.create_string_attribute("prefer-vector-width", "512"));
            // On many processors a gather is slower than a load for each lane.
            add(unit.context.create_string_attribute("target-features", "+prefer-no-gather,+prefer-no-scatter"));
        }
        let passed = function.run_passes(AFTERWARDS, machine, PassBuilderOptions::create());
        passed.map_err(|message| anyhow!("LLVM cannot optimize a kernel: {message}"))?;
    }
    Ok(())
}
