//! Appends instructions to a function.

use crate::{Access, Block, BlockData, Edge, Function, Inst, Name, Op, Operand, Position, Terminator, Type, Value};

pub struct Builder {
    pub function: Function,
    /// Where instructions go.
    pub block: Block,
    /// What they are marked with.
    pub position: Option<Position>,
}

impl Builder {
    pub fn new(function: Function) -> Self {
        Self { function, block: Function::ENTRY, position: None }
    }

    pub fn is_cold(&self) -> bool {
        self.function.blocks[self.block].is_cold
    }

    /// A new block that is as cold as the current one.
    pub fn new_block(&mut self) -> Block {
        self.function.blocks.push(BlockData { is_cold: self.is_cold(), ..BlockData::default() })
    }

    pub fn new_cold_block(&mut self) -> Block {
        self.function.blocks.push(BlockData { is_cold: true, ..BlockData::default() })
    }

    pub fn new_value(&mut self, ty: Type) -> Value {
        self.function.values.push(ty)
    }

    /// Appends an instruction as it is.
    pub fn append(&mut self, inst: Inst) {
        self.function.blocks[self.block].insts.push(inst);
    }

    /// Appends an instruction at the current position.
    pub fn emit(&mut self, op: Op, operands: &[Operand], results: &[Value], on_error: Option<Block>) {
        self.append(Inst { on_error, position: self.position, ..Inst::new(op, operands, results) });
    }

    /// Appends an operation that has one result and cannot fail.
    pub fn compute(&mut self, op: Op, operands: &[Operand]) -> Operand {
        let result = self.new_value(op.result_type(0).expect("the operation has a result"));
        self.emit(op, operands, &[result], None);
        result.into()
    }

    pub fn load(&mut self, ty: Type, field: Option<&str>, address: Operand) -> Operand {
        self.compute(Op::Load(Access { ty, field: field.map(Name::from), is_volatile: false }), &[address])
    }

    pub fn store(&mut self, ty: Type, field: Option<&str>, address: Operand, value: Operand) {
        let access = Access { ty, field: field.map(Name::from), is_volatile: false };
        self.emit(Op::Store(access), &[address, value], &[], None);
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        self.function.blocks[self.block].terminator = terminator;
    }

    pub fn jump(&mut self, block: Block, arguments: &[Operand]) {
        self.terminate(Terminator::Jump(Edge { block, arguments: arguments.into() }));
    }

    pub fn branch(&mut self, condition: Operand, if_true: Block, if_false: Block) {
        self.terminate(Terminator::Branch(condition, [if_true.into(), if_false.into()]));
    }

    /// Leaves for `target` when the condition is `when`, and else goes on in a new block.
    pub fn leave_if(&mut self, condition: Operand, when: bool, target: Block) {
        let next = self.new_block();
        let (if_true, if_false) = if when { (target, next) } else { (next, target) };
        self.branch(condition, if_true, if_false);
        self.block = next;
    }
}
