//! Emits machine IR: single operations, calls of the runtime, and fast paths, either inline or shared.

mod calls;
pub mod common;
mod expand;
mod fold;
mod library;
pub mod positions;

use std::ops::{Deref, DerefMut};

use indexmap::IndexSet;
use pyrolith_ir::{
    BinaryOp, Block, BlockData, Builder, CodeId, Condition, Constant, ConstantId, Edge, EntityRef, Extern, Function,
    Module, Name, Op, Operand, Purpose, Terminator, Type, cfg,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Options;
use calls::{Outlined, Specialisation};
pub use library::fast_path;

/// The symbols of a module's data.
pub mod symbols {
    pub const MODULE: &str = "module";
    pub const CONSTANTS: &str = "constants";
    pub const ATTRIBUTES: &str = "attributes";
    pub const KNOWN: &str = "known";
}

/// The constant by which a fast path tells whether its copy serves one site alone.
const IS_INLINE: &str = "IS_INLINE";

/// What the functions of one module share.
pub struct Unit<'a> {
    pub module: &'a mut Module,
    pub options: &'a Options<'a>,
    /// The constants that code names, in the order of the array that holds them.
    pub constants: IndexSet<ConstantId, FxBuildHasher>,
    pub globals: IndexSet<ConstantId, FxBuildHasher>,
    pub attributes: Vec<ConstantId>,
    /// Those that serve every use of a name, on instances or else on types.
    pub shared_attributes: FxHashMap<(ConstantId, bool), usize>,
    pub known: IndexSet<Name, FxBuildHasher>,
    /// The function of each code.
    pub bodies: FxHashMap<CodeId, Name>,
    /// Whether only its tight loops, and what a profile found hot, read attributes inline.
    pub is_large: bool,
    outlined: FxHashMap<Specialisation, Outlined>,
    defines_common_paths: bool,
}

impl<'a> Unit<'a> {
    pub fn new(module: &'a mut Module, options: &'a Options<'a>) -> Self {
        let (constants, globals, attributes, shared_attributes, known, bodies, outlined) = Default::default();
        Self {
            module,
            options,
            constants,
            globals,
            attributes,
            shared_attributes,
            known,
            bodies,
            outlined,
            is_large: false,
            defines_common_paths: false,
        }
    }

    fn declare(&mut self, name: Name) {
        if let Some(symbol) = library::library().externs.get(&name) {
            self.module.externs.entry(name).or_insert_with(|| Extern::clone(symbol));
        }
    }
}

/// A block that has no terminator yet, and the values that it carries to wherever it goes.
pub struct Arrival {
    pub block: Block,
    pub values: Vec<Operand>,
}

/// How much size is spent on speed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heat {
    Cold,
    /// Hot code of a module that outgrows the cache of instructions, outside its tight loops.
    Warm,
    Hot,
}

pub struct Emitter<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    pub builder: Builder,
    pub heat: Heat,
    /// Whether anything may look at the frame's position.
    pub is_marking: bool,
    /// How much of the frame's position the calls so far look at.
    need: positions::Need,
}

impl Deref for Emitter<'_, '_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Emitter<'_, '_> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

pub fn named(name: &str) -> Operand {
    Operand::Named(name.into())
}

pub fn address(symbol: &str, index: usize) -> Operand {
    Operand::Address(symbol.into(), index as u32)
}

impl<'u, 'a> Emitter<'u, 'a> {
    pub fn new(unit: &'u mut Unit<'a>, function: Function) -> Self {
        Self {
            unit,
            builder: Builder::new(function),
            heat: Heat::Hot,
            is_marking: true,
            need: positions::Need::Nothing,
        }
    }

    pub fn heat_here(&self) -> Heat {
        if self.is_cold() { Heat::Cold } else { self.heat }
    }

    pub fn inlines(&self) -> bool {
        self.heat_here() >= Heat::Warm
    }

    /// Turns an operand that is not a value into one of the machine level.
    pub fn resolve(&mut self, operand: Operand) -> Operand {
        match operand {
            Operand::Named(name) if name.as_str() == IS_INLINE => {
                Operand::Int((self.function.purpose != Purpose::FastPath).into())
            }
            Operand::Named(name) => self.unit.options.layout.map_or(operand, |layout| Operand::Int(layout.value(name))),
            Operand::Address(name, _) => {
                self.unit.declare(name);
                operand
            }
            Operand::Constant(id) => match self.unit.module.constants[id] {
                Constant::None => self.resolve(address("_Py_NoneStruct", 0)),
                Constant::Bool(true) => self.resolve(address("_Py_TrueStruct", 0)),
                Constant::Bool(false) => self.resolve(address("_Py_FalseStruct", 0)),
                _ => {
                    let index = self.unit.constants.insert_full(id).0;
                    self.load(Type::Ptr, None, address(symbols::CONSTANTS, index))
                }
            },
            Operand::Known(name) => {
                let index = self.unit.known.insert_full(name).0;
                self.load(Type::Ptr, None, address(symbols::KNOWN, index))
            }
            _ => operand,
        }
    }

    /// An operation with one result, which is folded where its operands allow.
    pub fn compute(&mut self, op: Op, operands: &[Operand]) -> Operand {
        fold::fold(op, operands).unwrap_or_else(|| self.builder.compute(op, operands))
    }

    pub fn compare(&mut self, condition: Condition, ty: Type, left: Operand, right: Operand) -> Operand {
        self.compute(Op::Compare(condition, ty), &[left, right])
    }

    pub fn offset(&mut self, pointer: Operand, bytes: i64) -> Operand {
        self.compute(Op::Offset, &[pointer, Operand::Int(bytes)])
    }

    /// The address of an element whose size is a named constant.
    pub fn element(&mut self, array: Operand, size: &str, index: usize) -> Operand {
        let size = self.resolve(named(size));
        let bytes = self.compute(Op::Binary(BinaryOp::Multiply, Type::I64), &[size, Operand::Int(index as i64)]);
        self.compute(Op::Offset, &[array, bytes])
    }

    pub fn new_block_with(&mut self, is_cold: bool) -> Block {
        self.function.blocks.push(BlockData { is_cold, ..BlockData::default() })
    }

    pub fn arrival(&self, values: Vec<Operand>) -> Arrival {
        Arrival { block: self.block, values }
    }

    /// Goes on where all the arrivals meet, and gives their values there.
    pub fn join(&mut self, mut arrivals: Vec<Arrival>, types: &[Type]) -> Vec<Operand> {
        if arrivals.len() == 1 {
            let only = arrivals.remove(0);
            self.block = only.block;
            return only.values;
        }
        let is_cold = arrivals.iter().all(|arrival| self.function.blocks[arrival.block].is_cold);
        let block = self.new_block_with(is_cold);
        self.meet_in(block, arrivals, types)
    }

    fn meet_in(&mut self, block: Block, arrivals: Vec<Arrival>, types: &[Type]) -> Vec<Operand> {
        for arrival in arrivals {
            self.block = arrival.block;
            self.jump(block, &arrival.values);
        }
        self.block = block;
        types.iter().map(|&ty| self.builder.function.add_parameter(block, ty).into()).collect()
    }

    /// Branches, or jumps where the condition is a literal.
    pub fn branch_to(&mut self, condition: Operand, [if_true, if_false]: [Edge; 2]) {
        self.terminate(match condition {
            Operand::Int(0) => Terminator::Jump(if_false),
            Operand::Int(_) => Terminator::Jump(if_true),
            _ => Terminator::Branch(condition, [if_true, if_false]),
        });
    }
}

/// Removes what emitting piece by piece leaves behind: blocks that only jump, and values that nothing uses.
pub fn tidy(function: &mut Function) {
    for index in 0..function.blocks.len() {
        let block = Block::new(index);
        let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
        if let Terminator::Jump(_) | Terminator::Branch(..) = terminator {
            for edge in terminator.edges_mut() {
                skip_empty_blocks(function, edge);
            }
        }
        function.blocks[block].terminator = terminator;
    }
    cfg::simplify(function);
    cfg::remove_unused_values(function);
}

fn skip_empty_blocks(function: &Function, edge: &mut Edge) {
    // The bound is for an empty loop.
    for _ in 0..8 {
        let data = &function.blocks[edge.block];
        match &data.terminator {
            Terminator::Jump(next)
                if data.insts.is_empty()
                    && data.parameters.is_empty()
                    && (!data.is_cold || function.blocks[next.block].is_cold) =>
            {
                *edge = next.clone();
            }
            _ => break,
        }
    }
}
