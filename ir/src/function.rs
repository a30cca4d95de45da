//! Functions, as blocks with parameters.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use crate::{Array, CodeId, ConstantId, Name, Op, PythonOp, Signature, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "%");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "b");

/// An array on the C stack.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StackArray(u32);
entity_impl!(StackArray, "&");

/// An index into [`crate::Code::positions`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position(u32);
entity_impl!(Position, "");

/// A literal takes the type that its place asks for. `Int(0)` is also the null pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Value(Value),
    Int(i64),
    /// The bits of an `f64`.
    Float(u64),
    /// An integer constant of CPython or the runtime, by its name in C.
    Named(Name),
    /// The address of a symbol, or of an element of [`crate::Data::Zeroed`].
    Address(Name, u32),
    /// The address of an element.
    Stack(StackArray, u32),
    /// Object level: an uncounted reference, which lives as long as the process.
    Constant(ConstantId),
    /// Object level: an uncounted reference to a genuine builtin, such as `builtins.len` or `list.append`.
    Known(Name),
    /// Object level: the number of a slot.
    Slot(u32),
}

impl Operand {
    pub fn as_value(self) -> Option<Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub fn as_int(self) -> Option<i64> {
        if let Self::Int(number) = self { Some(number) } else { None }
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<ConstantId> for Operand {
    fn from(constant: ConstantId) -> Self {
        Self::Constant(constant)
    }
}

pub type Operands = SmallVec<[Operand; 3]>;

#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    pub op: Op,
    pub operands: Operands,
    /// They are defined only where the instruction did not fail.
    pub results: SmallVec<[Value; 2]>,
    /// Where control leaves the block on failure, with an exception in flight. It has no parameters.
    pub on_error: Option<Block>,
    pub position: Option<Position>,
    /// A bit for each borrowed operand that the instruction releases afterwards, whether it fails or not.
    pub releases: u8,
}

impl Inst {
    pub fn new(op: Op, operands: &[Operand], results: &[Value]) -> Self {
        Self { op, operands: operands.into(), results: results.into(), on_error: None, position: None, releases: 0 }
    }

    pub fn python_op(&self) -> Option<PythonOp> {
        if let Op::Python(op) = self.op { Some(op) } else { None }
    }

    pub fn is(&self, op: PythonOp) -> bool {
        self.op == Op::Python(op)
    }

    pub fn used_values(&self) -> impl Iterator<Item = Value> {
        self.operands.iter().filter_map(|operand| operand.as_value())
    }

    pub fn releases_operand(&self, index: usize) -> bool {
        index < 8 && self.releases >> index & 1 != 0
    }

    /// Whether the operand at `index` is given up here.
    pub fn consumes(&self, index: usize) -> bool {
        let role = self.python_op().and_then(|op| op.info().role(index));
        role.is_some_and(|role| role.consumes()) || self.releases_operand(index)
    }

    pub fn consumed_values(&self) -> impl Iterator<Item = Value> {
        let consumed = self.operands.iter().enumerate().filter(|&(index, _)| self.consumes(index));
        consumed.filter_map(|(_, operand)| operand.as_value())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub block: Block,
    pub arguments: SmallVec<[Operand; 1]>,
}

impl From<Block> for Edge {
    fn from(block: Block) -> Self {
        Self { block, arguments: SmallVec::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge if the `bool` is true.
    Branch(Operand, [Edge; 2]),
    /// Takes the edge that the `i32` numbers, and the last one for any other number. No edge has arguments.
    Switch(Operand, Vec<Edge>),
    /// Takes the first edge if a macro of the runtime is not zero. Only IR that is meant for portable C has it: the
    /// other edge may name fields that do not exist.
    Static(Name, [Edge; 2]),
    Return(Option<Operand>),
    /// Above the machine level: leaves the function with an exception in flight.
    Fail,
    #[default]
    Unreachable,
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) | Self::Static(_, edges) => edges,
            Self::Switch(_, edges) => edges,
            Self::Return(_) | Self::Fail | Self::Unreachable => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) | Self::Static(_, edges) => edges,
            Self::Switch(_, edges) => edges,
            Self::Return(_) | Self::Fail | Self::Unreachable => &mut [],
        }
    }

    /// The condition or the result.
    pub fn operand(&self) -> Option<Operand> {
        match self {
            Self::Branch(operand, _) | Self::Switch(operand, _) | Self::Return(Some(operand)) => Some(*operand),
            _ => None,
        }
    }

    /// The condition or the result, and the arguments of every edge.
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        self.operand().into_iter().chain(self.edges().iter().flat_map(|edge| edge.arguments.iter().copied()))
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Operand) -> Operand) {
        if let Self::Branch(operand, _) | Self::Switch(operand, _) | Self::Return(Some(operand)) = self {
            *operand = map(*operand);
        }
        for argument in self.edges_mut().iter_mut().flat_map(|edge| &mut edge.arguments) {
            *argument = map(*argument);
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BlockData {
    pub parameters: Vec<Value>,
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
    /// Rarely run, so that branches to it are unlikely and it belongs out of line.
    pub is_cold: bool,
}

impl BlockData {
    /// The targets of the error edges, and then those of the terminator.
    pub fn successors(&self) -> impl Iterator<Item = Block> {
        let handlers = self.insts.iter().filter_map(|inst| inst.on_error);
        handlers.chain(self.terminator.edges().iter().map(|edge| edge.block))
    }

    pub fn successors_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let handlers = self.insts.iter_mut().filter_map(|inst| inst.on_error.as_mut());
        handlers.chain(self.terminator.edges_mut().iter_mut().map(|edge| &mut edge.block))
    }
}

crate::op::spelled! {
    /// What a function is for, which tells a back end how much work it deserves.
    Purpose {
        Ordinary "ordinary",
        /// A body that a profile has found to be called often.
        Hot "hot",
        /// The body of a module or a class, with no loop: it should be small and quick to build.
        RunsOnce "once",
        /// A part of a typed nest of its code. It takes the thread and the frame first, runs no unknown code, and holds
        /// frames and borrowed objects as plain pointers.
        Typed "typed",
        /// A small shared function, already inlined wherever that pays.
        FastPath "fast",
        /// A small shared function that the C compiler must inline.
        Inlined "inlined",
        /// The library's visible entry point.
        Exported "exported",
    }
}

/// The entry block has the function's parameters and no predecessors.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: Name,
    pub purpose: Purpose,
    pub result: Option<Type>,
    /// The body that it implements, in whose table its positions are.
    pub code: Option<CodeId>,
    pub slot_count: u32,
    pub stack: PrimaryMap<StackArray, Array>,
    pub values: PrimaryMap<Value, Type>,
    pub blocks: PrimaryMap<Block, BlockData>,
}

impl Function {
    pub const ENTRY: Block = Block(0);

    /// A function with an empty entry block.
    pub fn new(name: Name, purpose: Purpose, result: Option<Type>) -> Self {
        let blocks = PrimaryMap::from_iter([BlockData::default()]);
        let (stack, values) = Default::default();
        Self { name, purpose, result, code: None, slot_count: 0, stack, values, blocks }
    }

    /// A function like this one and with the same values, but with no code.
    pub fn emptied(&self) -> Self {
        let (stack, values) = (self.stack.clone(), self.values.clone());
        Self {
            code: self.code,
            slot_count: self.slot_count,
            stack,
            values,
            ..Self::new(self.name, self.purpose, self.result)
        }
    }

    pub fn parameters(&self) -> &[Value] {
        &self.blocks[Self::ENTRY].parameters
    }

    pub fn signature(&self) -> Signature {
        Signature {
            parameters: self.parameters().iter().map(|&value| self.values[value]).collect(),
            result: self.result,
        }
    }

    pub fn add_parameter(&mut self, block: Block, ty: Type) -> Value {
        let value = self.values.push(ty);
        self.blocks[block].parameters.push(value);
        value
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.values().flat_map(|block| &block.insts)
    }

    pub fn use_counts(&self) -> SecondaryMap<Value, u32> {
        let mut counts = SecondaryMap::with_capacity(self.values.len());
        for data in self.blocks.values() {
            let in_terminator = data.terminator.operands().filter_map(Operand::as_value);
            data.insts.iter().flat_map(Inst::used_values).chain(in_terminator).for_each(|value| counts[value] += 1);
        }
        counts
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Operand) -> Operand) {
        for block in self.blocks.values_mut() {
            for operand in block.insts.iter_mut().flat_map(|inst| &mut inst.operands) {
                *operand = map(*operand);
            }
            block.terminator.map_operands(&mut map);
        }
    }
}
