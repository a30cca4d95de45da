//! Gathers compiled functions and data in an ELF object.

use anyhow::{Result, bail};
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::isa::TargetIsa;
use object::write::{self, Object, SectionId, StandardSection, Symbol, SymbolId, SymbolSection};
use object::{BinaryFormat, Endianness, RelocationFlags, SectionKind, SymbolFlags, SymbolKind, SymbolScope, elf};
use pyrolith_ir::{Data, Name, Purpose};
use rustc_hash::FxHashMap;

use super::{MachineCode, Relocation, dwarf};
use crate::Architecture;
use crate::program::Program;

/// The runtime's `os/pages.c` names these too.
const IMPORT_TEXT: &str = "pyl_import_text";
const IMPORT_DATA: &str = "pyl_import_data";

pub struct Writer {
    pub object: Object<'static>,
    pub architecture: Architecture,
    pub text: SectionId,
    symbols: FxHashMap<Name, SymbolId>,
}

/// A function, and where it lies in the text section.
pub struct Placed {
    pub start: u64,
    pub code: MachineCode,
}

pub fn write(
    program: &Program,
    functions: Vec<MachineCode>,
    isa: &dyn TargetIsa,
    architecture: Architecture,
    debug: bool,
) -> Result<Vec<u8>> {
    let machine = match architecture {
        Architecture::X86_64 => object::Architecture::X86_64,
        Architecture::Aarch64 => object::Architecture::Aarch64,
    };
    let mut object = Object::new(BinaryFormat::Elf, machine, Endianness::Little);
    let text = match program.is_for_import {
        true => object.add_section(Vec::new(), IMPORT_TEXT.into(), SectionKind::Text),
        false => object.section_id(StandardSection::Text),
    };
    let mut writer = Writer { object, architecture, text, symbols: FxHashMap::default() };
    writer.declare(program);
    if program.has_data {
        writer.define_data(program)?;
    }
    let mut placed = Vec::new();
    for (function, mut code) in program.functions.iter().zip(functions) {
        let mut kinds = Vec::new();
        for relocation in &code.relocations {
            let is_foreign = program.module.externs.get(&relocation.symbol).is_some_and(|symbol| !symbol.is_hidden);
            kinds.push(resolve(relocation, is_foreign, &mut code.bytes)?);
        }
        let start = writer.object.add_symbol_data(writer.symbols[&function.name], text, &code.bytes, code.alignment);
        for (relocation, kind) in code.relocations.iter().zip(kinds) {
            let (offset, symbol) = (start + u64::from(relocation.offset), writer.symbols[&relocation.symbol]);
            writer.relocate(text, offset, kind, symbol, relocation.addend)?;
        }
        placed.push(Placed { start, code });
    }
    dwarf::add_unwind_table(&mut writer, &placed, isa)?;
    if debug {
        dwarf::add_debug_info(&mut writer, &placed, program)?;
    }
    // Without this section, linkers make the stack executable.
    writer.object.add_section(Vec::new(), b".note.GNU-stack".to_vec(), SectionKind::Other);
    Ok(writer.object.write()?)
}

/// Gives the ELF type of a relocation. Where the code computes the address of a symbol of another library, this makes
/// it load that address from the GOT instead, which takes instructions of the same lengths.
fn resolve(relocation: &Relocation, is_foreign: bool, code: &mut [u8]) -> Result<u32> {
    const X86_LEA: u8 = 0x8d;
    const X86_MOV: u8 = 0x8b;
    const X86_CALL: u8 = 0xe8;
    const ARM_LDR: u32 = 0xf940_0000;
    const ARM_REGISTERS: u32 = 0x3ff;
    let at = relocation.offset as usize;
    Ok(match relocation.kind {
        Reloc::X86CallPCRel4 if code[at - 1] == X86_CALL => elf::R_X86_64_PLT32,
        Reloc::X86CallPCRel4 if !is_foreign => elf::R_X86_64_PC32,
        Reloc::X86CallPCRel4 if code[at - 2] == X86_LEA => {
            code[at - 2] = X86_MOV;
            elf::R_X86_64_REX_GOTPCRELX
        }
        Reloc::Arm64Call => elf::R_AARCH64_CALL26,
        Reloc::Aarch64AdrPrelPgHi21 if is_foreign => elf::R_AARCH64_ADR_GOT_PAGE,
        Reloc::Aarch64AdrPrelPgHi21 => elf::R_AARCH64_ADR_PREL_PG_HI21,
        Reloc::Aarch64AddAbsLo12Nc if is_foreign => {
            let word = code[at..].first_chunk_mut().expect("a relocation lies in an instruction");
            *word = (ARM_LDR | u32::from_le_bytes(*word) & ARM_REGISTERS).to_le_bytes();
            elf::R_AARCH64_LD64_GOT_LO12_NC
        }
        Reloc::Aarch64AddAbsLo12Nc => elf::R_AARCH64_ADD_ABS_LO12_NC,
        kind => bail!("Cranelift reaches `{}` by {kind}, which is not supported", relocation.symbol),
    })
}

impl Writer {
    fn declare(&mut self, program: &Program) {
        let own = if program.is_split { SymbolScope::Linkage } else { SymbolScope::Compilation };
        let functions = program.functions.iter().map(|function| {
            let is_exported = function.purpose == Purpose::Exported;
            (function.name, SymbolKind::Text, if is_exported { SymbolScope::Dynamic } else { own })
        });
        let functions = functions.chain(program.elsewhere.iter().map(|&(name, _)| (name, SymbolKind::Text, own)));
        let data = program.module.data.keys().map(|&name| (name, SymbolKind::Data, own));
        let externs = program.module.externs.iter().map(|(&name, symbol)| {
            (name, SymbolKind::Unknown, if symbol.is_hidden { SymbolScope::Linkage } else { SymbolScope::Dynamic })
        });
        for (name, kind, scope) in functions.chain(data).chain(externs).filter(|&(name, ..)| program.uses(name)) {
            let (section, flags) = (SymbolSection::Undefined, SymbolFlags::None);
            let symbol = Symbol {
                name: program.spelling(name).as_bytes().into(),
                value: 0,
                size: 0,
                kind,
                scope,
                weak: false,
                section,
                flags,
            };
            self.symbols.insert(name, self.object.add_symbol(symbol));
        }
    }

    fn define_data(&mut self, program: &Program) -> Result<()> {
        let read_only = match program.is_for_import {
            true => self.object.add_section(Vec::new(), IMPORT_DATA.into(), SectionKind::ReadOnlyData),
            false => self.object.section_id(StandardSection::ReadOnlyData),
        };
        for (name, data) in program.module.data.iter().filter(|(name, _)| program.uses(**name)) {
            let symbol = self.symbols[name];
            match data {
                Data::Bytes(bytes) => {
                    self.object.add_symbol_data(symbol, read_only, bytes, 16);
                }
                Data::Zeroed(array) => {
                    let section = self.object.section_id(StandardSection::UninitializedData);
                    self.object.add_symbol_bss(
                        symbol,
                        section,
                        program.size_of(*array),
                        array.static_alignment().into(),
                    );
                }
                Data::Functions(names) => {
                    let section = self.object.section_id(StandardSection::ReadOnlyDataWithRel);
                    let start = self.object.add_symbol_data(symbol, section, &vec![0; names.len() * 8], 16);
                    for (offset, name) in (start..).step_by(8).zip(names) {
                        self.relocate(section, offset, self.absolute(8), self.symbols[name], 0)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The type of relocation that writes an address in 4 or 8 bytes.
    pub fn absolute(&self, size: u8) -> u32 {
        match (self.architecture, size) {
            (Architecture::X86_64, 4) => elf::R_X86_64_32,
            (Architecture::X86_64, _) => elf::R_X86_64_64,
            (Architecture::Aarch64, 4) => elf::R_AARCH64_ABS32,
            (Architecture::Aarch64, _) => elf::R_AARCH64_ABS64,
        }
    }

    pub fn relocate(
        &mut self,
        section: SectionId,
        offset: u64,
        kind: u32,
        symbol: SymbolId,
        addend: i64,
    ) -> Result<()> {
        let flags = RelocationFlags::Elf { r_type: kind };
        Ok(self.object.add_relocation(section, write::Relocation { offset, symbol, addend, flags })?)
    }
}
