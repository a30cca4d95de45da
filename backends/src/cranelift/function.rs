//! Translates a function's blocks, edges and operands to CLIF.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, InstBuilder, types};
use cranelift_codegen::isa::CallConv;
use pyrolith_ir::{
    Block, Edge, Function, Name, Operand, SecondaryMap, Signature, StackArray, Terminator, Type, Value, cfg,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Symbols;
use crate::program::{Program, source_position};

/// Cranelift aligns a frame to no more than this, so a stricter array gets room to be rounded up in.
const STACK_ALIGNMENT: u32 = 16;

const HUGE_FUNCTION_BLOCKS: usize = 10_000;
const LONG_LIFE_BLOCKS: usize = 2_000;

pub struct Translator<'a> {
    pub program: &'a Program<'a>,
    pub symbols: &'a Symbols,
    pub function: &'a Function,
    pub cursor: FuncCursor<'a>,
    values: SecondaryMap<Value, Option<ir::Value>>,
    /// Where the values that live across many blocks are kept.
    homes: SecondaryMap<Value, Option<ir::StackSlot>>,
    blocks: SecondaryMap<Block, Option<ir::Block>>,
    stack: SecondaryMap<StackArray, Option<ir::StackSlot>>,
    callees: FxHashMap<Name, ir::FuncRef>,
}

/// A `bool` is a byte that holds 0 or 1.
pub fn clif_type(ty: Type) -> ir::Type {
    match ty {
        Type::Bool | Type::I8 => types::I8,
        Type::I16 => types::I16,
        Type::I32 => types::I32,
        Type::I64 | Type::Ptr => types::I64,
        Type::F32 => types::F32,
        Type::F64 => types::F64,
        _ => unreachable!("`{}` is not a machine type", ty.name()),
    }
}

pub fn clif_signature(signature: &Signature) -> ir::Signature {
    let parameter = |&ty: &Type| {
        let parameter = ir::AbiParam::new(clif_type(ty));
        if ty == Type::Bool { parameter.uext() } else { parameter }
    };
    ir::Signature {
        params: signature.parameters.iter().map(parameter).collect(),
        returns: signature.result.iter().map(parameter).collect(),
        call_conv: CallConv::SystemV,
    }
}

pub fn translate(target: &mut ir::Function, program: &Program, symbols: &Symbols, function: &Function, debug: bool) {
    target.signature = clif_signature(&function.signature());
    let (values, homes, blocks, stack, callees) = Default::default();
    let cursor = FuncCursor::new(target);
    let mut translator = Translator { program, symbols, function, cursor, values, homes, blocks, stack, callees };
    let order = cfg::reverse_postorder(function);
    translator.declare(&order);
    translator.house_long_lived(&order);
    if debug && function.code.is_some() {
        translator.cursor.set_srcloc(ir::SourceLoc::new(program.origin(function).1));
    }
    for block in order {
        let start = translator.block(block);
        translator.cursor.goto_bottom(start);
        for (index, &parameter) in function.blocks[block].parameters.iter().enumerate() {
            translator.define(parameter, translator.cursor.func.dfg.block_params(start)[index]);
        }
        for inst in &function.blocks[block].insts {
            if debug && let Some((line, _)) = source_position(program.module, function, inst) {
                translator.cursor.set_srcloc(ir::SourceLoc::new(line));
            }
            translator.inst(inst);
        }
        translator.terminator(&function.blocks[block].terminator);
    }
}

impl Translator<'_> {
    fn declare(&mut self, order: &[Block]) {
        let target = &mut *self.cursor.func;
        for &block in order {
            let (data, created) = (&self.function.blocks[block], target.dfg.make_block());
            target.layout.append_block(created);
            if data.is_cold && block != Function::ENTRY {
                target.layout.set_cold(created);
            }
            for &parameter in &data.parameters {
                target.dfg.append_block_param(created, clif_type(self.function.values[parameter]));
            }
            self.blocks[block] = Some(created);
        }
        for (id, &array) in &self.function.stack {
            let size = self.program.size_of(array) as u32 + array.alignment().saturating_sub(STACK_ALIGNMENT);
            let shift = array.alignment().min(STACK_ALIGNMENT).ilog2() as u8;
            let slot = ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, size, shift);
            self.stack[id] = Some(target.create_sized_stack_slot(slot));
        }
    }

    /// The register allocator's work for every value grows with the longest life of any, which is quadratic in all.
    fn house_long_lived(&mut self, order: &[Block]) {
        if order.len() < HUGE_FUNCTION_BLOCKS {
            return;
        }
        let mut births = SecondaryMap::<Value, usize>::new();
        for (now, &block) in order.iter().enumerate() {
            let data = &self.function.blocks[block];
            let results = data.insts.iter().flat_map(|inst| &inst.results);
            data.parameters.iter().chain(results).for_each(|&value| births[value] = now);
            let operands = data.insts.iter().flat_map(|inst| inst.operands.iter().copied());
            for operand in operands.chain(data.terminator.operands()) {
                if let Operand::Value(value) = operand
                    && now - births[value] > LONG_LIFE_BLOCKS
                    && self.homes[value].is_none()
                {
                    let slot = ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, 8, 3);
                    self.homes[value] = Some(self.cursor.func.create_sized_stack_slot(slot));
                }
            }
        }
    }

    pub fn define(&mut self, value: Value, result: ir::Value) {
        self.values[value] = Some(result);
        if let Some(home) = self.homes[value] {
            self.cursor.ins().stack_store(types::I64, result, home, 0);
        }
    }

    fn block(&self, block: Block) -> ir::Block {
        self.blocks[block].expect("the block is reachable")
    }

    fn external_name(&mut self, symbol: Name) -> ir::ExternalName {
        let index = self.symbols.get_index_of(&symbol).expect("the symbol is declared") as u32;
        ir::ExternalName::User(self.cursor.func.declare_imported_user_function(ir::UserExternalName::new(0, index)))
    }

    pub fn callee(&mut self, symbol: Name) -> ir::FuncRef {
        if let Some(&known) = self.callees.get(&symbol) {
            return known;
        }
        let signature = clif_signature(self.symbols[&symbol].as_ref().expect("the callee is a function"));
        let (name, signature) = (self.external_name(symbol), self.cursor.func.import_signature(signature));
        let data = ir::ExtFuncData { name, signature, colocated: true, patchable: false };
        let imported = self.cursor.func.import_function(data);
        self.callees.insert(symbol, imported);
        imported
    }

    /// Literals and addresses are made again at each use, which keeps them out of registers.
    pub fn operand(&mut self, operand: Operand, ty: Type) -> ir::Value {
        match operand {
            Operand::Value(value) => match self.homes[value] {
                Some(home) => self.cursor.ins().stack_load(types::I64, clif_type(self.function.values[value]), home, 0),
                None => self.values[value].expect("a definition precedes its uses"),
            },
            Operand::Int(number) => self.integer(number, ty),
            Operand::Named(name) => self.integer(self.program.layout.value(name), ty),
            Operand::Float(bits) if ty == Type::F32 => self.cursor.ins().f32const(f64::from_bits(bits) as f32),
            Operand::Float(bits) => self.cursor.ins().f64const(ir::immediates::Ieee64::with_bits(bits)),
            Operand::Address(symbol, index) => {
                let (name, offset) = (self.external_name(symbol), self.program.element_offset(symbol, index).into());
                let data = ir::GlobalValueData::Symbol { name, offset, colocated: true, tls: false };
                let global = self.cursor.func.create_global_value(data);
                self.cursor.ins().symbol_value(types::I64, global)
            }
            Operand::Stack(array, index) => {
                let offset = self.program.layout.size_of(self.function.stack[array].element) * u64::from(index);
                let (slot, alignment) =
                    (self.stack[array].expect("it is allocated"), self.function.stack[array].alignment());
                if alignment <= STACK_ALIGNMENT {
                    return self.cursor.ins().stack_addr(types::I64, slot, offset as i32);
                }
                let beyond = self.cursor.ins().stack_addr(
                    types::I64,
                    slot,
                    offset as i32 + (alignment - STACK_ALIGNMENT) as i32,
                );
                let mask = self.integer(-i64::from(alignment), Type::I64);
                self.cursor.ins().band(beyond, mask)
            }
            Operand::Constant(_) | Operand::Known(_) | Operand::Slot(_) => {
                unreachable!("`{operand}` is not a machine operand")
            }
        }
    }

    fn integer(&mut self, number: i64, ty: Type) -> ir::Value {
        let number = if ty == Type::Bool { i64::from(number != 0) } else { number };
        let ty = clif_type(ty);
        self.cursor.ins().iconst(ty, (number as u64 & u64::MAX >> (64 - ty.bits())) as i64)
    }

    fn arguments(&mut self, edge: &Edge) -> SmallVec<[ir::BlockArg; 4]> {
        let function = self.function;
        let pairs = function.blocks[edge.block].parameters.iter().zip(&edge.arguments);
        pairs.map(|(&parameter, &argument)| self.operand(argument, function.values[parameter]).into()).collect()
    }

    /// What a condition negates, if anything, on whose flags a branch can then be taken.
    fn without_negation(&mut self, condition: Operand) -> (ir::Value, bool) {
        let condition = self.operand(condition, Type::Bool);
        match self.with_constant(condition, ir::Opcode::Bxor) {
            Some((negated, 1)) => (negated, true),
            _ => (condition, false),
        }
    }

    /// The two operands, if the value is the result of this operation with a constant on the right.
    pub fn with_constant(&self, value: ir::Value, operation: ir::Opcode) -> Option<(ir::Value, i64)> {
        let graph = &self.cursor.func.dfg;
        let definition = |value| graph.value_def(value).inst().map(|inst| graph.insts[inst]);
        let ir::InstructionData::Binary { opcode, args: [left, right] } = definition(value)? else { return None };
        let ir::InstructionData::UnaryImm { imm, .. } = definition(right)? else { return None };
        (opcode == operation).then_some((left, imm.bits()))
    }

    fn terminator(&mut self, terminator: &Terminator) {
        match terminator {
            Terminator::Jump(edge) => {
                let (target, arguments) = (self.block(edge.block), self.arguments(edge));
                self.cursor.ins().jump(target, &arguments)
            }
            Terminator::Branch(condition, [if_true, if_false]) => {
                let (condition, is_negated) = self.without_negation(*condition);
                let (if_true, if_false) = if is_negated { (if_false, if_true) } else { (if_true, if_false) };
                let targets = (self.block(if_true.block), self.block(if_false.block));
                let arguments = (self.arguments(if_true), self.arguments(if_false));
                self.cursor.ins().brif(condition, targets.0, &arguments.0, targets.1, &arguments.1)
            }
            Terminator::Switch(number, edges) => {
                let number = self.operand(*number, Type::I32);
                let targets: Vec<_> = edges.iter().map(|edge| self.block(edge.block)).collect();
                let calls: Vec<_> = targets.iter().map(|&block| self.cursor.func.dfg.block_call(block, &[])).collect();
                let (&default, cases) = calls.split_last().expect("a switch has an edge");
                let table = self.cursor.func.create_jump_table(ir::JumpTableData::new(default, cases));
                self.cursor.ins().br_table(number, table)
            }
            Terminator::Return(result) => {
                let result = result.zip(self.function.result).map(|(result, ty)| self.operand(result, ty));
                self.cursor.ins().return_(result.as_slice())
            }
            Terminator::Unreachable => self.cursor.ins().trap(ir::TrapCode::unwrap_user(1)),
            Terminator::Static(..) | Terminator::Fail => unreachable!("the terminator is not a native one"),
        };
    }
}
