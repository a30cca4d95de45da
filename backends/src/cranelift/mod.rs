//! The Cranelift back end. Functions are compiled in parallel, in the current `rayon` pool.

mod dwarf;
mod elf;
mod function;
mod operations;
mod registers;
mod variables;

use anyhow::{Result, anyhow};
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::unwind::{UnwindInfo, systemv};
use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedMachReloc, FinalizedRelocTarget, binemit, ir};
use indexmap::IndexMap;
use pyrolith_ir::{Function, Name, Signature};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::program::Program;
use crate::{Architecture, Format, Options};

/// Every symbol in use, with its signature if it is a function. Cranelift knows a symbol by its index here.
type Symbols = IndexMap<Name, Option<Signature>, FxBuildHasher>;

struct MachineCode {
    bytes: Vec<u8>,
    alignment: u64,
    relocations: Vec<Relocation>,
    unwind: systemv::UnwindInfo,
    /// Offsets in ascending order, each with the source line of the code that starts there.
    lines: Vec<(u32, u32)>,
    /// Where each of the function's arrays lies, from the frame pointer.
    arrays: Vec<i64>,
}

struct Relocation {
    offset: u32,
    kind: binemit::Reloc,
    symbol: Name,
    addend: i64,
}

pub fn emit(format: Format, program: &Program, options: &Options) -> Result<Vec<u8>> {
    let architecture = Architecture::of(&options.triple)?;
    let isa = target(options)?;
    let symbols = symbols(program);
    let compile = |context: &mut Context, function: &Function| {
        context.clear();
        // A debugger finds variables in memory.
        let promoted = (options.opt_level > 0 && !options.debug).then(|| registers::promote_cells(function)).flatten();
        function::translate(&mut context.func, program, &symbols, promoted.as_ref().unwrap_or(function), options.debug);
        context.set_disasm(format == Format::Assembly);
        let outcome = context.compile(&*isa, &mut ControlPlane::default());
        outcome.map(drop).map_err(|error| anyhow!("Cranelift cannot compile `{}`: {:?}", function.name, error.inner))
    };
    let functions = program.functions.par_iter();
    if format == Format::Object {
        let code = functions.map_init(Context::new, |context, function| {
            compile(context, function)?;
            machine_code(context, &*isa, &symbols)
        });
        return elf::write(program, code.collect::<Result<_>>()?, &*isa, architecture, options.debug);
    }
    let listings = functions.map_init(Context::new, |context, function| {
        compile(context, function)?;
        let assembly = context.compiled_code().and_then(|code| code.vcode.clone());
        let mut listing = format!("; {}\n", function.name);
        for (reference, name) in context.func.params.user_named_funcs() {
            listing += &format!("; {reference} = {name} = {}\n", symbol_name(&symbols, name));
        }
        Ok(listing + &assembly.unwrap_or_else(|| context.func.to_string()))
    });
    Ok(listings.collect::<Result<Vec<String>>>()?.join("\n").into_bytes())
}

fn target(options: &Options) -> Result<OwnedTargetIsa> {
    let mut flags = settings::builder();
    // The IR comes optimized, so Cranelift's own optimizer is kept for -O3.
    flags.set("opt_level", if options.opt_level == 3 { "speed" } else { "none" })?;
    // It would merge volatile loads.
    flags.set("enable_alias_analysis", "false")?;
    flags.set("enable_verifier", if cfg!(debug_assertions) || options.debug { "true" } else { "false" })?;
    flags.set("preserve_frame_pointers", if options.debug { "true" } else { "false" })?;
    flags.set("enable_probestack", "true")?;
    flags.set("probestack_strategy", "inline")?;
    flags.set("enable_table_access_spectre_mitigation", "false")?;
    // `is_pic` would reach even the module's own data through the GOT. Instead every symbol is declared near, and
    // `elf` redirects the few that are not.
    flags.set("is_pic", "false")?;
    Ok(isa::lookup(options.triple.clone())?.finish(settings::Flags::new(flags))?)
}

fn symbols(program: &Program) -> Symbols {
    let functions = program.functions.iter().map(|function| (function.name, Some(function.signature())));
    let externs = program.module.externs.iter().map(|(&name, symbol)| (name, symbol.signature.clone()));
    let data = program.module.data.keys().map(|&name| (name, None));
    let elsewhere = program.elsewhere.iter().map(|(name, signature)| (*name, Some(signature.clone())));
    functions.chain(elsewhere).chain(externs).chain(data).filter(|&(name, _)| program.uses(name)).collect()
}

fn symbol_name(symbols: &Symbols, name: &ir::UserExternalName) -> Name {
    *symbols.get_index(name.index as usize).expect("the symbol is declared").0
}

fn machine_code(context: &Context, isa: &dyn TargetIsa, symbols: &Symbols) -> Result<MachineCode> {
    let code = context.compiled_code().expect("the function is compiled");
    let relocation = |relocation: &FinalizedMachReloc| match relocation.target {
        FinalizedRelocTarget::ExternalName(ir::ExternalName::User(name)) => Ok(Relocation {
            offset: relocation.offset,
            kind: relocation.kind,
            symbol: symbol_name(symbols, &context.func.params.user_named_funcs()[name]),
            addend: relocation.addend,
        }),
        ref other => Err(anyhow!("Cranelift refers to {other:?}, which is no symbol of the module")),
    };
    let Some(UnwindInfo::SystemV(unwind)) = code.create_unwind_info(isa)? else {
        return Err(anyhow!("Cranelift gives no unwind table"));
    };
    let located = code.buffer.get_srclocs_sorted().iter().filter(|range| !range.loc.is_default());
    Ok(MachineCode {
        bytes: code.code_buffer().to_vec(),
        alignment: code.buffer.alignment.max(16).into(),
        relocations: code.buffer.relocs().iter().map(relocation).collect::<Result<_>>()?,
        unwind,
        arrays: code.buffer.frame_layout().map_or_else(Vec::new, |frame| {
            let offset = |slot| i64::from(frame.stackslots[slot].offset) - i64::from(frame.frame_to_fp_offset);
            context.func.sized_stack_slots.keys().map(offset).collect()
        }),
        lines: located.map(|range| (range.start, range.loc.bits())).collect(),
    })
}
