//! Calls of the runtime and of fast paths.
//!
//! A fast path's purpose says where its code goes: `ordinary` always inline, `fast` inline in hot code, and `once`
//! never. A shared copy is made for each combination of literal arguments.

use pyrolith_ir::{Block, CodeId, Condition, Conversion, Function, Name, Op, Operand, Purpose, Terminator, Type};
use pyrolith_runtime::api;

use super::library::{fast_path, library};
use super::positions::Need;
use super::{Arrival, Emitter};

/// A fast path, those of its arguments that are literals, and whether it may fail.
pub type Specialisation = (Name, Vec<Option<Operand>>, bool);

#[derive(Clone, Copy)]
pub struct Outlined {
    name: Name,
    /// A `bool`, or nothing from a function that may fail, travels as an `i32`.
    result: Option<Type>,
    need: Need,
}

impl Emitter<'_, '_> {
    /// Calls a function of the runtime or a fast path. Without `on_error`, the result is not checked.
    pub fn call(&mut self, name: &str, arguments: &[Operand], on_error: Option<Block>) -> Option<Operand> {
        let arrivals = self.call_apart(name, arguments, on_error);
        let result = fast_path(name.into()).and_then(|template| template.result);
        self.join(arrivals, result.as_slice()).first().copied()
    }

    pub fn run(&mut self, name: &str, arguments: &[Operand]) {
        self.call(name, arguments, None);
    }

    pub fn value(&mut self, name: &str, arguments: &[Operand]) -> Operand {
        self.call(name, arguments, None).expect("the function has a result")
    }

    /// The same, but with the places where it returns not yet joined.
    pub fn call_apart(&mut self, name: &str, arguments: &[Operand], on_error: Option<Block>) -> Vec<Arrival> {
        let name = Name::from(name);
        let result = match fast_path(name) {
            Some(template) if template.purpose == Purpose::Ordinary => {
                return self.expand(template, arguments, on_error);
            }
            Some(template) if template.purpose == Purpose::FastPath && self.inlines() => {
                return self.expand(template, arguments, on_error);
            }
            Some(template) => self.call_shared(template, arguments, on_error),
            None => self.call_extern(name, arguments, on_error),
        };
        vec![self.arrival(result.into_iter().collect())]
    }

    fn call_extern(&mut self, name: Name, arguments: &[Operand], on_error: Option<Block>) -> Option<Operand> {
        let symbol = library().externs.get(&name).unwrap_or_else(|| panic!("there is no function @{name}"));
        self.unit.declare(name);
        let need = match api::prototype(name) {
            Some(prototype) if prototype.is_quiet => Need::Nothing,
            // Only a finalizer could look, and it sees the line.
            Some(_) if name == "pyl_dealloc" || name == "pyl_release" => Need::Line,
            _ => Need::Exact,
        };
        let result = symbol.signature.as_ref().and_then(|signature| signature.result);
        self.call_symbol(Outlined { name, result, need }, arguments, on_error)
    }

    /// Calls one of the module's bodies.
    pub fn call_body(&mut self, code: CodeId, arguments: &[Operand], on_error: Option<Block>) -> Option<Operand> {
        if self.unit.module.codes[code].is_resumable() {
            return self.call("pyl_generator_new", arguments, on_error);
        }
        let callee = Outlined { name: self.unit.bodies[&code], result: Some(Type::Ptr), need: Need::Exact };
        self.call_symbol(callee, arguments, on_error)
    }

    fn call_symbol(&mut self, callee: Outlined, arguments: &[Operand], on_error: Option<Block>) -> Option<Operand> {
        self.mark(callee.need);
        let result = callee.result.map(|ty| self.new_value(ty));
        self.emit(Op::Call(callee.name), arguments, result.as_slice(), None);
        let result = result.map(Operand::Value);
        if let Some(handler) = on_error {
            self.check(result.expect("a function that can fail has a result"), handler);
        }
        result
    }

    /// Leaves for the handler if a function's result means that it failed.
    pub fn check(&mut self, result: Operand, handler: Block) {
        let ty = self.function.values[result.as_value().expect("a result is a value")];
        let condition = if ty == Type::Ptr { Condition::Equal } else { Condition::Less };
        let has_failed = self.compare(condition, ty, result, Operand::Int(0));
        self.leave_if(has_failed, true, handler);
    }

    fn call_shared(&mut self, template: &Function, arguments: &[Operand], on_error: Option<Block>) -> Option<Operand> {
        let is_literal = |operand: &Operand| matches!(operand, Operand::Int(_) | Operand::Named(_));
        let literals = arguments.iter().map(|operand| Some(*operand).filter(is_literal)).collect();
        let key = (template.name, literals, on_error.is_some());
        let outlined = self.unit.outlined.get(&key).copied().unwrap_or_else(|| self.outline(template, key));
        let passed: Vec<Operand> = arguments.iter().copied().filter(|operand| !is_literal(operand)).collect();
        let result = self.call_symbol(outlined, &passed, on_error)?;
        match template.result? {
            Type::Bool => Some(self.compare(Condition::NotEqual, Type::I32, result, Operand::Int(0))),
            _ => Some(result),
        }
    }

    fn outline(&mut self, template: &Function, key: Specialisation) -> Outlined {
        let (_, literals, can_fail) = &key;
        let result = match template.result {
            Some(Type::Bool) => Some(Type::I32),
            None if *can_fail => Some(Type::I32),
            other => other,
        };
        let mut out = Emitter::new(self.unit, Function::new(template.name, Purpose::FastPath, result));
        let arguments: Vec<Operand> = (literals.iter().zip(template.parameters()))
            .map(|(literal, &parameter)| {
                let ty = template.values[parameter];
                literal.unwrap_or_else(|| out.function.add_parameter(Function::ENTRY, ty).into())
            })
            .collect();
        let failed = can_fail.then(|| out.new_cold_block());
        if let Some(failed) = failed {
            let failure = Operand::Int(if result == Some(Type::Ptr) { 0 } else { -1 });
            out.function.blocks[failed].terminator = Terminator::Return(Some(failure));
        }
        for arrival in out.expand(template, &arguments, failed) {
            out.block = arrival.block;
            let widen = Op::Convert { conversion: Conversion::ZeroExtend, from: Type::Bool, to: Type::I32 };
            let value = match template.result {
                Some(Type::Bool) => Some(out.compute(widen, &arrival.values)),
                Some(_) => Some(arrival.values[0]),
                None => result.map(|_| Operand::Int(0)),
            };
            out.terminate(Terminator::Return(value));
        }
        let (mut function, need) = (out.builder.function, out.need);
        super::tidy(&mut function);
        function.name = format!("fast{}_{}", self.unit.outlined.len(), template.name).as_str().into();
        let outlined = Outlined { name: function.name, result, need };
        self.unit.module.functions.push(function);
        self.unit.outlined.insert(key, outlined);
        outlined
    }
}
