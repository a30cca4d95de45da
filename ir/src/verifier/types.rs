//! Checks each instruction and edge against its declaration.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{Level, Verdict};
use crate::{
    BlockData, Function, Inst, Module, Name, Op, Operand, Purpose, PythonOp, Role, Signature, Terminator, Type, Value,
};

pub struct Symbols<'a> {
    module: &'a Module,
    signatures: FxHashMap<Name, Signature>,
}

impl<'a> Symbols<'a> {
    pub fn of(module: &'a Module) -> Self {
        let externs = module.externs.iter().filter_map(|(&name, symbol)| Some((name, symbol.signature.clone()?)));
        let functions = module.functions.iter().map(|function| (function.name, function.signature()));
        Self { module, signatures: externs.chain(functions).collect() }
    }

    fn has(&self, name: Name) -> bool {
        self.signatures.contains_key(&name)
            || self.module.externs.contains_key(&name)
            || self.module.data.contains_key(&name)
    }
}

struct Checker<'a> {
    symbols: &'a Symbols<'a>,
    function: &'a Function,
    level: Level,
    is_defined: SecondaryMap<Value, bool>,
}

type Check = Result<(), String>;

fn require(holds: bool, message: &str) -> Check {
    if holds { Ok(()) } else { Err(message.to_owned()) }
}

pub fn check(symbols: &Symbols, function: &Function, level: Level) -> Verdict {
    let mut checker = Checker { symbols, function, level, is_defined: SecondaryMap::new() };
    function.blocks.iter().try_for_each(|(block, data)| checker.block(data).map_err(|message| (block, message)))
}

impl Checker<'_> {
    fn block(&mut self, data: &BlockData) -> Check {
        for &value in data.parameters.iter().chain(data.insts.iter().flat_map(|inst| &inst.results)) {
            require(!std::mem::replace(&mut self.is_defined[value], true), "a value is defined twice")?;
            let is_allowed = self.level < Level::Selected || self.function.values[value].is_machine();
            require(is_allowed, "a value has an object-level type")?;
        }
        for successor in data.successors() {
            require(successor != Function::ENTRY && self.function.blocks.is_valid(successor), "an edge has no target")?;
        }
        for inst in &data.insts {
            self.inst(inst).map_err(|message| format!("{}: {message}", inst.op))?;
        }
        self.terminator(&data.terminator)
    }

    fn has_type(&self, operand: Operand, ty: Type) -> bool {
        match operand {
            Operand::Value(value) => self.function.values[value] == ty,
            Operand::Int(number) => ty.is_machine() && !ty.is_float() && (ty != Type::Ptr || number == 0),
            Operand::Named(_) => ty.is_machine() && !ty.is_float() && ty != Type::Ptr,
            Operand::Float(_) => ty.is_float(),
            Operand::Address(name, _) => ty == Type::Ptr && self.symbols.has(name),
            Operand::Stack(array, index) => {
                ty == Type::Ptr && self.function.stack.get(array).is_some_and(|array| index < array.count)
            }
            Operand::Constant(_) | Operand::Known(_) => {
                matches!(ty, Type::Ptr | Type::Borrowed) && self.level < Level::Machine
            }
            Operand::Slot(_) => false,
        }
    }

    fn operands(&self, operands: &[Operand], types: impl Iterator<Item = Type>) -> Check {
        let types: Vec<Type> = types.collect();
        require(operands.len() == types.len(), "the number of operands is wrong")?;
        match operands.iter().zip(&types).position(|(&operand, &ty)| !self.has_type(operand, ty)) {
            Some(index) => Err(format!("operand {index} is not of type {}", types[index].name())),
            None => Ok(()),
        }
    }

    fn inst(&self, inst: &Inst) -> Check {
        if let Some(handler) = inst.on_error {
            require(self.level < Level::Machine, "an error edge is left at the machine level")?;
            require(self.function.blocks[handler].parameters.is_empty(), "a handler has parameters")?;
        }
        let results: Vec<Type> = inst.results.iter().map(|&value| self.function.values[value]).collect();
        match inst.op {
            Op::Python(op) => self.python_inst(op, inst, &results),
            Op::Call(name) => {
                let signature = self.symbols.signatures.get(&name).ok_or("the function is not declared")?;
                require(results.is_empty() || results == signature.result.as_slice(), "the result is wrong")?;
                self.operands(&inst.operands, signature.parameters.iter().copied())
            }
            Op::CallIndirect => self.operands(&inst.operands, inst.operands.iter().map(|_| Type::Ptr)),
            Op::CallTyped(_) => self.operands(&inst.operands, (0..).map_while(|index| inst.op.operand_type(index))),
            op => {
                require(inst.on_error.is_none(), "it cannot fail")?;
                require(
                    results.iter().copied().eq((0..).map_while(|index| op.result_type(index))),
                    "a result is wrong",
                )?;
                self.operands(&inst.operands, (0..).map_while(|index| op.operand_type(index)))
            }
        }
    }

    fn python_inst(&self, op: PythonOp, inst: &Inst, results: &[Type]) -> Check {
        let info = op.info();
        require(self.level < Level::Selected, "it is an object-level operation")?;
        require(info.effects.fails == inst.on_error.is_some(), "it has an error edge exactly if it can fail")?;
        require(inst.operands.len() >= info.roles.len(), "an operand is missing")?;
        require(results.len() >= info.results.len(), "a result is missing")?;
        for (index, &ty) in results.iter().enumerate() {
            let lends = op.can_lend() && ty == Type::Borrowed;
            let is_plain = self.is_typed() && info.result(index) == Some(Type::Borrowed) && ty == Type::Ptr;
            require(info.result(index) == Some(ty) || lends || is_plain, "a result is wrong")?;
        }
        for (index, &operand) in inst.operands.iter().enumerate() {
            let role = if inst.releases_operand(index) { Some(Role::Steal) } else { info.role(index) };
            if !role.is_some_and(|role| self.fits(operand, role)) {
                return Err(format!("operand {index} does not fit its role"));
            }
        }
        Ok(())
    }

    fn is_typed(&self) -> bool {
        self.function.purpose == Purpose::Typed
    }

    fn fits(&self, operand: Operand, role: Role) -> bool {
        let ty = operand.as_value().map(|value| self.function.values[value]);
        match role {
            Role::Borrow | Role::Steal | Role::Frame if self.is_typed() => self.has_type(operand, Type::Ptr),
            Role::Borrow | Role::Shield => {
                matches!(ty, Some(Type::Owned | Type::Borrowed))
                    || matches!(operand, Operand::Constant(_) | Operand::Known(_))
            }
            Role::Steal => ty == Some(Type::Owned),
            Role::Frame | Role::EndFrame => ty == Some(Type::Frame),
            Role::Keeper | Role::EndKeeper => ty == Some(Type::Keeper),
            Role::Machine(ty) => self.has_type(operand, ty),
            Role::Literal => matches!(operand, Operand::Int(_) | Operand::Named(_)),
            Role::Variable => {
                let code = self.function.code.and_then(|code| self.symbols.module.codes.get(code));
                operand.as_int().zip(code).is_some_and(|(index, code)| (index as usize) < code.variables.len())
            }
            Role::Attribute | Role::Global => matches!(operand, Operand::Constant(_)),
            Role::Fill(_) | Role::Read(_) | Role::Empty(_) => {
                matches!(operand, Operand::Slot(slot) if slot < self.function.slot_count)
            }
        }
    }

    fn terminator(&self, terminator: &Terminator) -> Check {
        for edge in terminator.edges() {
            let types = self.function.blocks[edge.block].parameters.iter().map(|&value| self.function.values[value]);
            self.operands(&edge.arguments, types)
                .map_err(|message| format!("the edge to {}: {message}", edge.block))?;
        }
        match terminator {
            Terminator::Branch(condition, _) => {
                require(self.has_type(*condition, Type::Bool), "a condition is no bool")
            }
            Terminator::Switch(number, edges) => {
                require(
                    !edges.is_empty() && edges.iter().all(|edge| edge.arguments.is_empty()),
                    "a switch is malformed",
                )?;
                require(self.has_type(*number, Type::I32), "a switch is not on an i32")
            }
            Terminator::Return(result) => self
                .operands(result.as_slice(), self.function.result.into_iter())
                .map_err(|message| format!("return: {message}")),
            Terminator::Fail => require(self.level < Level::Machine, "`fail` is left at the machine level"),
            Terminator::Jump(_) | Terminator::Static(..) | Terminator::Unreachable => Ok(()),
        }
    }
}
