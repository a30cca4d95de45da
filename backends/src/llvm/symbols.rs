//! Declares a module's functions and externs, and defines its data.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::targets::TargetMachine;
use inkwell::types::{BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FunctionType};
use inkwell::values::{BasicValueEnum, FunctionValue, GlobalValue, PointerValue};
use inkwell::{AddressSpace, GlobalVisibility};
use pyrolith_ir::{Data, Name, Purpose, Signature, Type};
use rustc_hash::FxHashMap;

use crate::program::Program;

/// An LLVM module in the making.
pub struct Unit<'a> {
    pub context: &'a Context,
    pub program: &'a Program<'a>,
    pub module: Module<'a>,
    pub functions: FxHashMap<Name, FunctionValue<'a>>,
    pub signatures: FxHashMap<Name, Signature>,
    pub addresses: FxHashMap<Name, PointerValue<'a>>,
}

impl<'a> Unit<'a> {
    pub fn declare(context: &'a Context, program: &'a Program<'a>, machine: &TargetMachine) -> Self {
        let module = context.create_module("module");
        module.set_triple(&machine.get_triple());
        module.set_data_layout(&machine.get_target_data().get_data_layout());
        let (functions, signatures, addresses) = Default::default();
        let mut unit = Self { context, program, module, functions, signatures, addresses };
        for function in &program.functions {
            let declared = unit.declare_function(function.name, function.signature());
            if function.purpose != Purpose::Exported {
                unit.keep_private(declared.as_global_value());
            }
        }
        for (name, signature) in &program.elsewhere {
            let declared = unit.declare_function(*name, signature.clone());
            unit.keep_private(declared.as_global_value());
        }
        for (&name, symbol) in program.module.externs.iter().filter(|(name, _)| program.uses(**name)) {
            let global = match &symbol.signature {
                Some(signature) => {
                    let declared = unit.declare_function(name, signature.clone());
                    if !symbol.is_hidden {
                        declared.add_attribute(AttributeLoc::Function, unit.attribute("nonlazybind", 0));
                    }
                    declared.as_global_value()
                }
                // With no size, LLVM assumes nothing of what lies at or after the address.
                None => unit.add_global(name, context.opaque_struct_type("").into()),
            };
            if symbol.is_hidden {
                global.set_visibility(GlobalVisibility::Hidden);
            }
        }
        for (&name, data) in program.module.data.iter().filter(|(name, _)| program.uses(**name)) {
            unit.define_data(name, data);
        }
        unit
    }

    pub fn keep_private(&self, symbol: GlobalValue) {
        if self.program.is_split {
            symbol.set_visibility(GlobalVisibility::Hidden);
        } else {
            symbol.set_linkage(Linkage::Internal);
        }
    }

    pub fn attribute(&self, name: &str, value: u64) -> Attribute {
        self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), value)
    }

    pub fn ty(&self, ty: Type) -> BasicTypeEnum<'a> {
        match ty {
            Type::Bool => self.context.bool_type().into(),
            Type::I8 => self.context.i8_type().into(),
            Type::I16 => self.context.i16_type().into(),
            Type::I32 => self.context.i32_type().into(),
            Type::I64 => self.context.i64_type().into(),
            Type::F32 => self.context.f32_type().into(),
            Type::F64 => self.context.f64_type().into(),
            Type::Ptr => self.context.ptr_type(AddressSpace::default()).into(),
            _ => unreachable!("`{}` is not a machine type", ty.name()),
        }
    }

    pub fn function_type(&self, signature: &Signature) -> FunctionType<'a> {
        let parameters: Vec<BasicMetadataTypeEnum> =
            signature.parameters.iter().map(|&ty| self.ty(ty).into()).collect();
        match signature.result {
            Some(result) => self.ty(result).fn_type(&parameters, false),
            None => self.context.void_type().fn_type(&parameters, false),
        }
    }

    fn declare_function(&mut self, name: Name, signature: Signature) -> FunctionValue<'a> {
        let function = self.module.add_function(&self.program.spelling(name), self.function_type(&signature), None);
        function.add_attribute(AttributeLoc::Function, self.attribute("nounwind", 0));
        let parameters = (0..).map(AttributeLoc::Param).zip(signature.parameters.iter().copied());
        for (place, ty) in parameters.chain(signature.result.map(|ty| (AttributeLoc::Return, ty))) {
            if ty == Type::Bool {
                function.add_attribute(place, self.attribute("zeroext", 0));
            }
        }
        self.functions.insert(name, function);
        self.signatures.insert(name, signature);
        self.addresses.insert(name, function.as_global_value().as_pointer_value());
        function
    }

    fn add_global(&mut self, name: Name, ty: BasicTypeEnum<'a>) -> GlobalValue<'a> {
        let global = self.module.add_global(ty, None, &self.program.spelling(name));
        self.addresses.insert(name, global.as_pointer_value());
        global
    }

    fn define_data(&mut self, name: Name, data: &Data) {
        let contents: BasicValueEnum = match data {
            Data::Bytes(bytes) => self.context.const_string(bytes, false).into(),
            Data::Zeroed(array) => {
                let words = self.program.size_of(*array).div_ceil(8);
                self.context.i64_type().array_type(words as u32).const_zero().into()
            }
            Data::Functions(names) => {
                let addresses: Vec<_> = names.iter().map(|name| self.addresses[name]).collect();
                self.context.ptr_type(AddressSpace::default()).const_array(&addresses).into()
            }
        };
        let global = self.add_global(name, contents.get_type());
        if self.program.has_data {
            global.set_initializer(&contents);
        }
        self.keep_private(global);
        global.set_constant(!matches!(data, Data::Zeroed(_)));
        global.set_alignment(if let Data::Zeroed(array) = data { array.static_alignment() } else { 16 });
    }
}
