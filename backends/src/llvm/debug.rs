//! DWARF line tables, which let debuggers and profilers show the source.

use inkwell::debug_info::{
    AsDIScope, DICompileUnit, DIFlags, DIFlagsConstants, DILocation, DIScope, DWARFEmissionKind, DWARFSourceLanguage,
    DebugInfoBuilder, debug_metadata_version,
};
use inkwell::module::FlagBehavior;
use pyrolith_ir::{Function, Purpose};

use super::symbols::Unit;
use crate::Options;

pub struct LineTables<'a> {
    builder: DebugInfoBuilder<'a>,
    compile_unit: DICompileUnit<'a>,
    is_optimized: bool,
}

impl<'a> LineTables<'a> {
    pub fn new(unit: &Unit<'a>, options: &Options) -> Self {
        let version = unit.context.i32_type().const_int(debug_metadata_version().into(), false);
        unit.module.add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, version);
        let is_optimized = options.opt_level > 0;
        // No folder is named, so that the bytes do not depend on where the build ran.
        let (builder, compile_unit) = unit.module.create_debug_info_builder(
            true,
            DWARFSourceLanguage::Python,
            &unit.program.module.file_name,
            ".",
            "pyrolith",
            is_optimized,
            "",
            0,
            "",
            DWARFEmissionKind::LineTablesOnly,
            0,
            false,
            false,
            "",
            "",
        );
        Self { builder, compile_unit, is_optimized }
    }

    /// Gives the function's scope and its first line.
    pub fn describe(&self, unit: &Unit<'a>, function: &Function) -> (DIScope<'a>, u32) {
        let line = function.code.map_or(0, |code| unit.program.module.codes[code].first_line);
        let file = self.compile_unit.get_file();
        let ty = self.builder.create_subroutine_type(file, None, &[], DIFlags::ZERO);
        let is_local = function.purpose != Purpose::Exported;
        let subprogram = self.builder.create_function(
            file.as_debug_info_scope(),
            &function.name,
            None,
            file,
            line,
            ty,
            is_local,
            true,
            line,
            DIFlags::ZERO,
            self.is_optimized,
        );
        unit.functions[&function.name].set_subprogram(subprogram);
        (subprogram.as_debug_info_scope(), line)
    }

    pub fn location(&self, unit: &Unit<'a>, scope: DIScope<'a>, (line, column): (u32, u32)) -> DILocation<'a> {
        self.builder.create_debug_location(unit.context, line, column, scope, None)
    }

    pub fn finish(self) {
        self.builder.finalize();
    }
}
