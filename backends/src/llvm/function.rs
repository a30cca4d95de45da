//! Translates a function's blocks, edges and operands.

use anyhow::Result;
use inkwell::attributes::AttributeLoc;
use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::values::{
    BasicMetadataValueEnum, BasicValueEnum, InstructionOpcode, InstructionValue, IntValue, PhiValue, PointerValue,
};
use pyrolith_ir::{Block, Edge, Function, Operand, Purpose, SecondaryMap, StackArray, Terminator, Type, Value, cfg};

use super::Effort;
use super::debug::DebugInfo;
use super::symbols::Unit;
use crate::program::source_position;

/// How many times likelier an ordinary edge is than one to a cold block.
const HOT_WEIGHT: u64 = 2000;

pub struct Translator<'a, 'b> {
    pub unit: &'b Unit<'a>,
    pub function: &'b Function,
    pub builder: Builder<'a>,
    pub values: SecondaryMap<Value, Option<BasicValueEnum<'a>>>,
    blocks: SecondaryMap<Block, Option<BasicBlock<'a>>>,
    phis: SecondaryMap<Value, Option<PhiValue<'a>>>,
    stack: SecondaryMap<StackArray, Option<PointerValue<'a>>>,
}

pub fn define<'a>(unit: &Unit<'a>, lines: Option<&DebugInfo<'a>>, function: &Function, effort: Effort) -> Result<()> {
    add_attributes(unit, function, effort);
    let (values, blocks, phis, stack) = Default::default();
    let builder = unit.context.create_builder();
    let mut translator = Translator { unit, function, builder, values, blocks, phis, stack };
    let order = cfg::reverse_postorder(function);
    translator.create_blocks(&order)?;
    translator.allocate_stack()?;
    let scope = lines.map(|lines| (lines, lines.describe(unit, function)));
    if let Some((lines, (scope, first_line))) = scope {
        translator.builder.set_current_debug_location(lines.location(unit, scope, (first_line, 0)));
        let address = |array| translator.stack[array].expect("the array is allocated");
        lines.declare_variables(unit, function, (scope, first_line), translator.block(Function::ENTRY), address);
    }
    for block in order {
        translator.builder.position_at_end(translator.block(block));
        for inst in &function.blocks[block].insts {
            if let Some((lines, (scope, _))) = scope
                && let Some(position) = source_position(unit.program.module, function, inst)
            {
                translator.builder.set_current_debug_location(lines.location(unit, scope, position));
            }
            translator.inst(inst)?;
        }
        translator.terminator(&function.blocks[block].terminator)?;
    }
    Ok(())
}

fn add_attributes(unit: &Unit, function: &Function, effort: Effort) {
    const ASYNCHRONOUS: u64 = 2;
    let add = |attribute| unit.functions[&function.name].add_attribute(AttributeLoc::Function, attribute);
    add(unit.attribute("uwtable", ASYNCHRONOUS));
    add(unit.context.create_string_attribute("probe-stack", "inline-asm"));
    add(unit.context.create_string_attribute("tune-cpu", "generic"));
    // LLVM's rewrites of calls such as `pow(x, 2)` may round differently from the C library.
    add(unit.context.create_string_attribute("no-builtins", ""));
    if effort == Effort::Least {
        add(unit.attribute("noinline", 0));
        add(unit.attribute("optnone", 0));
    } else if function.purpose == Purpose::RunsOnce {
        add(unit.attribute("optsize", 0));
    }
}

impl<'a> Translator<'a, '_> {
    /// Cold blocks go last, for the functions that LLVM does not lay out itself.
    fn create_blocks(&mut self, order: &[Block]) -> Result<()> {
        let (function, target) = (self.function, self.unit.functions[&self.function.name]);
        let (cold, hot): (Vec<Block>, Vec<Block>) =
            order.iter().partition(|&&block| block != Function::ENTRY && function.blocks[block].is_cold);
        for block in hot.into_iter().chain(cold) {
            let created = self.unit.context.append_basic_block(target, "");
            self.blocks[block] = Some(created);
            if block == Function::ENTRY {
                continue;
            }
            self.builder.position_at_end(created);
            for &parameter in &function.blocks[block].parameters {
                let phi = self.builder.build_phi(self.unit.ty(function.values[parameter]), "")?;
                self.phis[parameter] = Some(phi);
                self.values[parameter] = Some(phi.as_basic_value());
            }
        }
        for (&parameter, value) in function.parameters().iter().zip(target.get_param_iter()) {
            self.values[parameter] = Some(value);
        }
        Ok(())
    }

    fn allocate_stack(&mut self) -> Result<()> {
        self.builder.position_at_end(self.block(Function::ENTRY));
        for (id, &array) in &self.function.stack {
            let words = self.unit.program.size_of(array).div_ceil(8);
            let address = self.builder.build_alloca(self.unit.context.i64_type().array_type(words as u32), "")?;
            let alloca = address.as_instruction().expect("an instruction gives it");
            alloca.set_alignment(array.alignment()).expect("it is a power of two");
            self.stack[id] = Some(address);
        }
        Ok(())
    }

    fn block(&self, block: Block) -> BasicBlock<'a> {
        self.blocks[block].expect("the block is reachable")
    }

    pub fn operand(&self, operand: Operand, ty: Type) -> Result<BasicValueEnum<'a>> {
        let program = self.unit.program;
        Ok(match operand {
            Operand::Value(value) => self.values[value].expect("a definition precedes its uses"),
            Operand::Int(number) => self.integer(number, ty),
            Operand::Named(name) => self.integer(program.layout.value(name), ty),
            Operand::Float(bits) => self.unit.ty(ty).into_float_type().const_float(f64::from_bits(bits)).into(),
            Operand::Address(name, index) => {
                self.displaced(self.unit.addresses[&name], program.element_offset(name, index))?.into()
            }
            Operand::Stack(array, index) => {
                let offset = program.layout.size_of(self.function.stack[array].element) * u64::from(index);
                self.displaced(self.stack[array].expect("the array is allocated"), offset as i64)?.into()
            }
            Operand::Constant(_) | Operand::Known(_) | Operand::Slot(_) => {
                unreachable!("`{operand}` is not a machine operand")
            }
        })
    }

    fn integer(&self, number: i64, ty: Type) -> BasicValueEnum<'a> {
        match ty {
            Type::Ptr => self.unit.ty(ty).const_zero(),
            Type::Bool => self.unit.context.bool_type().const_int((number != 0).into(), false).into(),
            _ => {
                let ty = self.unit.ty(ty).into_int_type();
                ty.const_int(number as u64 & u64::MAX >> (64 - ty.get_bit_width()), false).into()
            }
        }
    }

    pub fn displaced(&self, base: PointerValue<'a>, offset: i64) -> Result<PointerValue<'a>> {
        if offset == 0 { Ok(base) } else { self.offset(base, self.integer(offset, Type::I64).into_int_value()) }
    }

    pub fn offset(&self, base: PointerValue<'a>, offset: IntValue<'a>) -> Result<PointerValue<'a>> {
        // GVN follows an index round a loop, to the store that a load sees, but it does not follow a product.
        let product = offset.as_instruction().filter(|it| it.get_opcode() == InstructionOpcode::Mul);
        let scaled = product.and_then(|product| {
            let [index, size] = [0, 1].map(|at| Some(product.get_operand(at)?.value()?.into_int_value()));
            Some((index?, size?.get_sign_extended_constant().filter(|size| (2..=16).contains(size))?))
        });
        let (index, size) = scaled.unwrap_or((offset, 1));
        let item = self.unit.context.i8_type().array_type(size as u32);
        // SAFETY: one index over an array of `i8` is well formed for any pointer, and this only builds an instruction.
        Ok(unsafe { self.builder.build_gep(item, base, &[index], "") }?)
    }

    fn terminator(&self, terminator: &Terminator) -> Result<()> {
        match terminator {
            Terminator::Jump(edge) => self.jump(edge)?,
            Terminator::Branch(condition, edges @ [if_true, if_false]) => {
                let condition = self.operand(*condition, Type::Bool)?.into_int_value();
                // A phi takes one value from each predecessor, so two edges to one block need two predecessors.
                let detour = (if_true.block == if_false.block).then(|| {
                    let current = self.builder.get_insert_block().expect("the builder is in a block");
                    self.unit.context.insert_basic_block_after(current, "")
                });
                let targets = (self.follow(if_true)?, detour.map_or_else(|| self.follow(if_false), Ok)?);
                self.weigh(self.builder.build_conditional_branch(condition, targets.0, targets.1)?, edges.iter())?;
                if let Some(detour) = detour {
                    self.builder.position_at_end(detour);
                    self.jump(if_false)?;
                }
            }
            Terminator::Switch(number, edges) => {
                let (default, cases) = edges.split_last().expect("a switch has an edge");
                let number = self.operand(*number, Type::I32)?.into_int_value();
                let case =
                    |(index, edge): (u64, &Edge)| (number.get_type().const_int(index, false), self.block(edge.block));
                let targets: Vec<_> = (0..).zip(cases).map(case).collect();
                let switch = self.builder.build_switch(number, self.block(default.block), &targets)?;
                self.weigh(switch, [default].into_iter().chain(cases))?;
            }
            Terminator::Return(result) => {
                let result = result.zip(self.function.result).map(|(result, ty)| self.operand(result, ty));
                self.builder.build_return(result.transpose()?.as_ref().map(|result| result as _))?;
            }
            Terminator::Unreachable => {
                self.builder.build_unreachable()?;
            }
            Terminator::Static(..) | Terminator::Fail => unreachable!("the terminator is not a native one"),
        }
        Ok(())
    }

    fn jump(&self, edge: &Edge) -> Result<()> {
        self.builder.build_unconditional_branch(self.follow(edge)?)?;
        Ok(())
    }

    /// Passes an edge's arguments from the current block, and gives its target.
    fn follow(&self, edge: &Edge) -> Result<BasicBlock<'a>> {
        let current = self.builder.get_insert_block().expect("the builder is in a block");
        for (&parameter, &argument) in self.function.blocks[edge.block].parameters.iter().zip(&edge.arguments) {
            let argument = self.operand(argument, self.function.values[parameter])?;
            self.phis[parameter].expect("a parameter has a phi").add_incoming(&[(&argument, current)]);
        }
        Ok(self.block(edge.block))
    }

    fn weigh<'e>(&self, branch: InstructionValue<'a>, edges: impl Iterator<Item = &'e Edge> + Clone) -> Result<()> {
        let coldness = edges.map(|edge| self.function.blocks[edge.block].is_cold);
        if coldness.clone().all(|is_cold| is_cold) || !coldness.clone().any(|is_cold| is_cold) {
            return Ok(());
        }
        let context = self.unit.context;
        let mut fields: Vec<BasicMetadataValueEnum> = vec![context.metadata_string("branch_weights").into()];
        for is_cold in coldness {
            fields.push(context.i32_type().const_int(if is_cold { 1 } else { HOT_WEIGHT }, false).into());
        }
        Ok(branch.set_metadata(context.metadata_node(&fields), context.get_kind_id("prof"))?)
    }
}
