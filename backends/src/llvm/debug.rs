//! DWARF, which lets debuggers and profilers show the source and its variables.

use inkwell::AddressSpace;
use inkwell::basic_block::BasicBlock;
use inkwell::debug_info::{
    AsDIScope, DICompileUnit, DIFlags, DIFlagsConstants, DILocation, DIScope, DIType, DWARFEmissionKind,
    DWARFSourceLanguage, DebugInfoBuilder, debug_metadata_version,
};
use inkwell::llvm_sys::debuginfo::LLVMDIBuilderInsertDeclareRecordAtEnd;
use inkwell::module::FlagBehavior;
use inkwell::values::{AsValueRef, PointerValue};
use pyrolith_ir::debug::Shape;
use pyrolith_ir::{Function, Name, Purpose, StackArray};

use super::symbols::Unit;
use crate::Options;

pub struct DebugInfo<'a> {
    builder: DebugInfoBuilder<'a>,
    compile_unit: DICompileUnit<'a>,
    is_optimized: bool,
}

impl<'a> DebugInfo<'a> {
    pub fn new(unit: &Unit<'a>, options: &Options) -> Self {
        let version = unit.context.i32_type().const_int(debug_metadata_version().into(), false);
        unit.module.add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, version);
        let is_optimized = options.opt_level > 0;
        // No folder is named, so that the bytes do not depend on where the build ran.
        let (builder, compile_unit) = unit.module.create_debug_info_builder(
            true,
            DWARFSourceLanguage::Python,
            &unit.program.source_path(),
            ".",
            "pyrolith",
            is_optimized,
            "",
            0,
            "",
            DWARFEmissionKind::Full,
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
        let (name, line) = unit.program.origin(function);
        let file = self.compile_unit.get_file();
        let ty = self.builder.create_subroutine_type(file, None, &[], DIFlags::ZERO);
        let is_local = function.purpose != Purpose::Exported;
        let subprogram = self.builder.create_function(
            file.as_debug_info_scope(),
            &name,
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

    pub fn declare_variables(
        &self,
        unit: &Unit<'a>,
        function: &Function,
        (scope, line): (DIScope<'a>, u32),
        entry: BasicBlock<'a>,
        address: impl Fn(StackArray) -> PointerValue<'a>,
    ) {
        let (builder, file) = (&self.builder, self.compile_unit.get_file());
        let op = |op: gimli::DwOp| i64::from(op.0);
        for (number, (variable, at)) in (1..).zip(unit.program.variables(function)) {
            let (name, ty) = (&variable.name, self.ty(&variable.shape));
            let declared = match variable.parameter {
                Some(_) => builder.create_parameter_variable(scope, name, number, file, line, ty, true, DIFlags::ZERO),
                None => builder.create_auto_variable(scope, name, file, line, ty, true, DIFlags::ZERO, 0),
            };
            let mut steps = Vec::from_iter(at.is_indirect.then_some(op(gimli::DW_OP_deref)));
            if at.offset > 0 {
                steps.extend([op(gimli::DW_OP_plus_uconst), at.offset.into()]);
            }
            if at.is_tagged {
                steps.extend([op(gimli::DW_OP_deref), op(gimli::DW_OP_constu), !1]);
                steps.extend([gimli::DW_OP_and, gimli::DW_OP_stack_value].map(op));
            }
            let (steps, place) = (builder.create_expression(steps), self.location(unit, scope, (line, 0)));
            // SAFETY: all of these are alive and belong to one context. inkwell's own method would take the record that
            // this makes for an instruction.
            unsafe {
                LLVMDIBuilderInsertDeclareRecordAtEnd(
                    builder.as_mut_ptr(),
                    address(at.array).as_value_ref(),
                    declared.as_mut_ptr(),
                    steps.as_mut_ptr(),
                    place.as_mut_ptr(),
                    entry.as_mut_ptr(),
                );
            }
        }
    }

    fn ty(&self, shape: &Shape) -> DIType<'a> {
        let (builder, file, bits) = (&self.builder, self.compile_unit.get_file(), 8 * shape.size());
        let scope = file.as_debug_info_scope();
        let pointer = |item| builder.create_pointer_type("", item, 64, 0, AddressSpace::default()).as_type();
        let number = |name, bits, encoding| {
            builder.create_basic_type(name, bits, encoding, DIFlags::ZERO).expect("it has a name").as_type()
        };
        let record = |name, bits, flags, members: &[DIType<'a>]| {
            builder.create_struct_type(scope, name, file, 0, bits, 0, flags, None, members, 0, None, "").as_type()
        };
        match shape {
            Shape::Object => {
                let object = record("_object", 0, DIFlags::FWD_DECL, &[]);
                pointer(builder.create_typedef(object, "PyObject", file, 0, scope, 0).as_type())
            }
            Shape::Number { name, encoding, .. } => number(name, bits, *encoding as u32),
            Shape::Pointer(Some(item)) => pointer(self.ty(item)),
            Shape::Pointer(None) => pointer(record("void", 0, DIFlags::FWD_DECL, &[])),
            Shape::Array(item, count) => {
                let range = 0..i64::from(*count);
                builder.create_array_type(self.ty(item), bits, 0, &[range]).as_type()
            }
            Shape::Record { name, members, .. } => {
                let member = |(name, offset, shape): &(Name, u32, Shape)| {
                    let (bits, offset, ty) = (8 * shape.size(), 8 * u64::from(*offset), self.ty(shape));
                    builder.create_member_type(scope, name, file, 0, bits, 0, offset, DIFlags::ZERO, ty).as_type()
                };
                record(name, bits, DIFlags::ZERO, &members.iter().map(member).collect::<Vec<_>>())
            }
        }
    }

    pub fn location(&self, unit: &Unit<'a>, scope: DIScope<'a>, (line, column): (u32, u32)) -> DILocation<'a> {
        self.builder.create_debug_location(unit.context, line, column, scope, None)
    }

    pub fn finish(self) {
        self.builder.finalize();
    }
}
