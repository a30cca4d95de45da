//! Optimizes nests of counted loops in C code. It works on machine IR, in three steps: small functions are inlined,
//! checks are moved out of the nests, and nests whose iterations are independent become kernels.
//!
//! Whatever a step assumes is tested when the nest starts, and the loop as it was written runs if a test fails.

mod copy;
mod cost;
mod counters;
mod dependence;
mod facts;
mod guard;
mod inline;
mod kernels;
mod lift;
mod nest;
mod plan;
mod polynomial;
mod predicates;
mod scalar;
mod schedule;
mod terms;
mod tiles;
mod usage;
mod versions;
mod writer;

use pyrolith_ir::forest::Forest;
use pyrolith_ir::kernel::{CpuLevel, Kernel};
use pyrolith_ir::{
    Block, Builder, Code, Condition, Extern, Function, Module, Op, Operand, Purpose, Terminator, Type, cfg,
};
use pyrolith_runtime_api::RuntimeFunction;

use self::kernels::{CPU_LEVEL, Chooser};
use crate::{Context, Remark};
use pyrolith_ir::cells::Cells;

/// A function, and what is known of it.
struct Site<'a> {
    function: &'a Function,
    forest: Forest,
    cells: Cells,
}

impl<'a> Site<'a> {
    fn of(function: &'a Function) -> Self {
        Self { function, forest: Forest::of(function), cells: Cells::of(function) }
    }
}

/// `levels` are those to build vector kernels for, from the best. With none, no kernel is left for MLIR.
pub fn optimize_nests(module: &mut Module, context: &mut Context, levels: &[CpuLevel]) {
    let is_typed = |function: &Function| function.purpose == Purpose::Typed;
    if !module.codes.values().any(|code| code.has_c_code) && !module.functions.iter().any(is_typed) {
        return;
    }
    let callees = inline::candidates(module);
    let mut kernels = Vec::new();
    for function in &mut module.functions {
        let Some(code) = function.code.map(|code| &module.codes[code]) else { continue };
        if (code.has_c_code || is_typed(function)) && cfg::blocks_in_loops(function).values().any(|&is_in| is_in) {
            inline::inline_calls(function, &callees, true);
            // The first version of a typed nest speaks for all.
            let is_silent = is_typed(function) && !function.name.ends_with("_v0");
            let remarks = if is_silent { &mut None } else { &mut context.remarks };
            let mut pass = Pass { code, levels, remarks, kernels: &mut kernels };
            let skipped = pass.remove_checks(function);
            pass.make_kernels(function, &skipped);
        }
    }
    if kernels.iter().any(|kernel| kernel.level.is_some_and(|level| level.rank() > 0)) {
        choose_level_at_import(module);
    }
    for kernel in kernels {
        if kernel.level.is_some() {
            module.externs.insert(kernel.name, Extern { signature: Some(kernel.signature()), is_hidden: true });
            module.kernels.push(kernel);
        } else {
            let mut function = scalar::function(&kernel);
            cfg::simplify(&mut function);
            module.functions.push(function);
        }
    }
}

struct Pass<'a> {
    code: &'a Code,
    levels: &'a [CpuLevel],
    remarks: &'a mut Option<Vec<Remark>>,
    kernels: &'a mut Vec<Kernel>,
}

impl Pass<'_> {
    fn remark(&mut self, site: &Site, natural: usize, message: impl FnOnce() -> String) {
        let header = &site.function.blocks[site.forest.header(natural)];
        if let Some((remarks, position)) = self.remarks.as_mut().zip(header.insts.iter().find_map(|inst| inst.position))
        {
            let range = self.code.positions[position];
            remarks.push(Remark { line: range.line, column: range.column, message: message() });
        }
    }

    /// Gives the headers of the loops that keep their checks, beside a version that does not.
    fn remove_checks(&mut self, function: &mut Function) -> Vec<Block> {
        let site = Site::of(function);
        let chosen: Vec<_> =
            site.forest.outermost().into_iter().flat_map(|root| versions::choose(&site, root)).collect();
        if chosen.is_empty() {
            return Vec::new();
        }
        let (mut out, mut skipped) = (Builder::new(function.clone()), Vec::new());
        for (natural, nest) in chosen {
            self.remark(&site, natural, || {
                format!("checks that are made once, before this loop: {}", nest.check_count)
            });
            skipped.push(versions::apply(&mut out, function, &site.cells, &site.forest.loops[natural].blocks, &nest));
        }
        *function = out.function;
        skipped
    }

    fn make_kernels(&mut self, function: &mut Function, skipped: &[Block]) {
        let (site, rules) = (Site::of(function), self.code.float_rules);
        let chooser = Chooser { site: &site, rules, has_vectors: !self.levels.is_empty(), skipped };
        let mut out = Builder::new(function.clone());
        for outcome in site.forest.outermost().into_iter().map(|root| chooser.choose(root)) {
            for (natural, refusal) in outcome.refusals {
                self.remark(&site, natural, || format!("this loop keeps its order: {refusal}"));
            }
            for mut choice in outcome.choices {
                let (natural, levels) = (choice.natural, self.levels);
                self.remark(&site, natural, || kernels::describe(&choice, levels));
                let name = format!("{}_kernel{}", function.name, self.kernels.len());
                let blocks = &site.forest.loops[natural].blocks;
                self.kernels.extend(kernels::call(&mut out, &site.cells, blocks, &mut choice, (&name, levels, rules)));
            }
        }
        *function = out.function;
        cfg::simplify(function);
        cfg::remove_unused_values(function);
    }
}

/// Makes the library's entry point ask which vectors the processor has. That fails if the user's cap names none.
fn choose_level_at_import(module: &mut Module) {
    let choose = module.runtime_call(RuntimeFunction::CChooseCpu);
    module.externs.insert(CPU_LEVEL.into(), Extern { signature: None, is_hidden: true });
    let entry = module.functions.iter_mut().find(|function| function.purpose == Purpose::Exported);
    let entry = entry.expect("a module has an entry point");
    let mut out = Builder::new(entry.clone());
    let rest = std::mem::take(&mut out.function.blocks[Function::ENTRY]);
    let (rest, failed, status) = (out.function.blocks.push(rest), out.new_cold_block(), out.new_value(Type::I32));
    out.emit(choose, &[], &[status], None);
    let has_failed = out.compute(Op::Compare(Condition::Less, Type::I32), &[status.into(), Operand::Int(0)]);
    out.branch(has_failed, failed, rest);
    out.function.blocks[failed].terminator = Terminator::Return(Some(Operand::Int(0)));
    *entry = out.function;
}
