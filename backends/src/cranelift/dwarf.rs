//! Unwind tables, and DWARF for functions and lines.

use anyhow::{Context, Result};
use cranelift_codegen::isa::TargetIsa;
use gimli::write::{
    Address, AttributeValue, DwarfUnit, EhFrame, EndianVec, FrameTable, LineProgram, LineString, RelocateWriter,
    Relocation, RelocationTarget, Sections,
};
use gimli::{Encoding, LineEncoding, LittleEndian};
use object::write::SectionId;
use object::{SectionKind, elf};
use rustc_hash::FxHashMap;

use super::elf::{Placed, Writer};
use super::variables::Variables;
use crate::Architecture;
use crate::program::Program;

/// A section's bytes, in which every address is relative to the text section.
#[derive(Clone)]
struct Section {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl Section {
    fn new() -> Self {
        Self { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

fn in_text(offset: u64) -> Address {
    Address::Symbol { symbol: 0, addend: offset as i64 }
}

pub fn add_unwind_table(writer: &mut Writer, functions: &[Placed], isa: &dyn TargetIsa) -> Result<()> {
    let mut common = isa.create_systemv_cie().context("Cranelift cannot describe the target's frames")?;
    common.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for function in functions {
        table.add_fde(common, function.code.unwind.to_fde(in_text(function.start)));
    }
    let mut frames = EhFrame(Section::new());
    table.write_eh_frame(&mut frames)?;
    let section = writer.object.add_section(Vec::new(), b".eh_frame".to_vec(), SectionKind::ReadOnlyData);
    writer.object.append_section_data(section, frames.0.bytes.slice(), 8);
    relocate(writer, section, &frames.0, &FxHashMap::default())
}

pub fn add_debug_info(writer: &mut Writer, functions: &[Placed], whole: &Program) -> Result<()> {
    let file_name = whole.source_path().as_str();
    let encoding = Encoding { format: gimli::Format::Dwarf32, version: 4, address_size: 8 };
    // No folder is named, so that the bytes do not depend on where the build ran.
    let (folder, file_name) = (b".".to_vec(), if file_name.is_empty() { "?" } else { file_name }.as_bytes().to_vec());
    let (folder_text, file_text) = (LineString::String(folder.clone()), LineString::String(file_name.clone()));
    let mut program = LineProgram::new(encoding, LineEncoding::default(), folder_text, None, file_text.clone(), None);
    let file = program.add_file(file_text, program.default_directory(), None);
    for function in functions.iter().filter(|function| !function.code.lines.is_empty()) {
        program.begin_sequence(Some(in_text(function.start)));
        let mut previous = None;
        for &(offset, line) in &function.code.lines {
            if previous != Some(line) {
                // The prologue counts as part of the first line.
                program.row().address_offset = if previous.is_some() { offset.into() } else { 0 };
                (program.row().file, program.row().line) = (file, line.into());
                program.generate_row();
            }
            previous = Some(line);
        }
        program.end_sequence(function.code.bytes.len() as u64);
    }
    let mut dwarf = DwarfUnit::new(encoding);
    dwarf.unit.line_program = program;
    let size = functions.last().map_or(0, |last| last.start + last.code.bytes.len() as u64);
    let root = dwarf.unit.get_mut(dwarf.unit.root());
    root.set(gimli::DW_AT_producer, AttributeValue::String(b"pyrolith".to_vec()));
    root.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_Python));
    root.set(gimli::DW_AT_name, AttributeValue::String(file_name));
    root.set(gimli::DW_AT_comp_dir, AttributeValue::String(folder));
    root.set(gimli::DW_AT_low_pc, AttributeValue::Address(in_text(0)));
    root.set(gimli::DW_AT_high_pc, AttributeValue::Udata(size));
    let frame_pointer = match writer.architecture {
        Architecture::X86_64 => gimli::X86_64::RBP,
        Architecture::Aarch64 => gimli::AArch64::X29,
    };
    let mut variables = Variables::new(frame_pointer);
    for (function, placed) in whole.functions.iter().zip(functions) {
        let (name, line) = whole.origin(function);
        let id = dwarf.unit.add(dwarf.unit.root(), gimli::DW_TAG_subprogram);
        let entry = dwarf.unit.get_mut(id);
        entry.set(gimli::DW_AT_name, AttributeValue::String(name.as_bytes().into()));
        entry.set(gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
        entry.set(gimli::DW_AT_decl_line, AttributeValue::Udata(line.into()));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(in_text(placed.start)));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(placed.code.bytes.len() as u64));
        for (variable, location) in whole.variables(function) {
            variables.add(&mut dwarf.unit, id, variable, &location, &placed.code.arrays);
        }
    }

    let mut sections = Sections::new(Section::new());
    dwarf.write(&mut sections)?;
    let mut added = FxHashMap::default();
    sections.for_each(|id, section| {
        if !section.bytes.slice().is_empty() {
            let created = writer.object.add_section(Vec::new(), id.name().into(), SectionKind::Debug);
            writer.object.append_section_data(created, section.bytes.slice(), 1);
            added.insert(id, created);
        }
        anyhow::Ok(())
    })?;
    sections.for_each(|id, section| added.get(&id).map_or(Ok(()), |&id| relocate(writer, id, section, &added)))
}

fn relocate(
    writer: &mut Writer,
    id: SectionId,
    section: &Section,
    others: &FxHashMap<gimli::SectionId, SectionId>,
) -> Result<()> {
    for relocation in &section.relocations {
        let target = match relocation.target {
            RelocationTarget::Symbol(_) => writer.text,
            RelocationTarget::Section(other) => others[&other],
        };
        let kind = match (relocation.eh_pe, writer.architecture) {
            (Some(_), Architecture::X86_64) => elf::R_X86_64_PC32,
            (Some(_), Architecture::Aarch64) => elf::R_AARCH64_PREL32,
            (None, _) => writer.absolute(relocation.size),
        };
        let symbol = writer.object.section_symbol(target);
        writer.relocate(id, relocation.offset as u64, kind, symbol, relocation.addend)?;
    }
    Ok(())
}
