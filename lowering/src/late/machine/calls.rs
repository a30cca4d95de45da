//! Calls of the runtime and of fast paths.
//!
//! A fast path's purpose says where its code goes: `ordinary` always inline, `fast` inline in all but cold code, and `once`
//! never. A shared copy is made for each combination of literal arguments. In portable C, one that differs by version is
//! shared too, and the C compiler inlines it, so that each use is one line.

use pyrolith_ir::{
    Block, CodeId, Condition, Conversion, Extern, Function, Name, Op, Operand, Purpose, Signature, Terminator, Type,
};
use pyrolith_runtime_api::{Effects, RuntimeFunction};

use super::library::fast_path;
use super::positions::Need;
use super::{Arrival, Emitter, Heat, common};

/// These are so long and so common that only hot code has them inline. Warm code has all the others.
const ATTRIBUTE_PATHS: [&str; 9] = [
    "attr_place",
    "get_attr",
    "get_constant",
    "get_method",
    "last_attr_place",
    "peek_attr",
    "peek_constant",
    "peek_method",
    "set_attr",
];

/// A fast path, those of its arguments that are literals, whether it may fail, and how its copy is used.
pub type Specialisation = (Name, Vec<Option<Operand>>, bool, Sharing);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sharing {
    Called,
    Inlined { is_hot: bool },
}

fn differs_by_version(template: &Function) -> bool {
    matches!(template.blocks[Function::ENTRY].terminator, Terminator::Static(..))
}

#[derive(Clone, Copy)]
pub struct Outlined {
    name: Name,
    /// A `bool`, or nothing from a function that may fail, travels as an `i32`.
    result: Option<Type>,
    need: Need,
}

#[derive(Clone, Copy)]
pub enum Callee {
    FastPath(&'static Function),
    Runtime(RuntimeFunction),
}

impl From<RuntimeFunction> for Callee {
    fn from(function: RuntimeFunction) -> Self {
        Self::Runtime(function)
    }
}

impl From<&str> for Callee {
    fn from(name: &str) -> Self {
        Self::FastPath(fast_path(name.into()).unwrap_or_else(|| panic!("there is no fast path @{name}")))
    }
}

impl Emitter<'_, '_> {
    /// Without `on_error`, the result is not checked.
    pub fn call(
        &mut self,
        callee: impl Into<Callee>,
        arguments: &[Operand],
        on_error: Option<Block>,
    ) -> Option<Operand> {
        let callee = callee.into();
        let arrivals = self.call_apart(callee, arguments, on_error);
        let result = if let Callee::FastPath(template) = callee { template.result } else { None };
        self.join(arrivals, result.as_slice()).first().copied()
    }

    pub fn run(&mut self, callee: impl Into<Callee>, arguments: &[Operand]) {
        self.call(callee, arguments, None);
    }

    pub fn value(&mut self, callee: impl Into<Callee>, arguments: &[Operand]) -> Operand {
        self.call(callee, arguments, None).expect("the function has a result")
    }

    /// The same, but with the places where it returns not yet joined.
    pub fn call_apart(
        &mut self,
        callee: impl Into<Callee>,
        arguments: &[Operand],
        on_error: Option<Block>,
    ) -> Vec<Arrival> {
        let result = match callee.into() {
            Callee::FastPath(template) if self.expands(template) => {
                if self.unit.options.layout.is_some() || on_error.is_some() || !differs_by_version(template) {
                    return self.expand(template, arguments, on_error);
                }
                self.call_shared(template, arguments, None, Sharing::Inlined { is_hot: self.inlines() })
            }
            Callee::FastPath(template) => self.call_shared(template, arguments, on_error, Sharing::Called),
            Callee::Runtime(function) => self.call_runtime(function, arguments, on_error),
        };
        vec![self.arrival(result.into_iter().collect())]
    }

    fn expands(&self, template: &Function) -> bool {
        match template.purpose {
            Purpose::FastPath if ATTRIBUTE_PATHS.contains(&template.name.as_str()) => self.heat_here() == Heat::Hot,
            Purpose::FastPath => self.inlines(),
            purpose => purpose == Purpose::Ordinary,
        }
    }

    fn call_runtime(
        &mut self,
        function: RuntimeFunction,
        arguments: &[Operand],
        on_error: Option<Block>,
    ) -> Option<Operand> {
        self.unit.module.runtime_call(function);
        let need = match function.prototype().effects {
            effects if effects.contains(Effects::LOOKS) => Need::Exact,
            effects if effects.contains(Effects::LOOKS_AT_LINE) => Need::Line,
            _ => Need::Nothing,
        };
        let callee = Outlined { name: function.symbol().into(), result: Signature::from(function).result, need };
        self.call_symbol(callee, arguments, on_error)
    }

    /// Calls one of the module's bodies.
    pub fn call_body(&mut self, code: CodeId, arguments: &[Operand], on_error: Option<Block>) -> Option<Operand> {
        if self.unit.module.codes[code].is_resumable() {
            return self.call(RuntimeFunction::GeneratorNew, arguments, on_error);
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

    fn call_shared(
        &mut self,
        template: &Function,
        arguments: &[Operand],
        on_error: Option<Block>,
        sharing: Sharing,
    ) -> Option<Operand> {
        let is_literal = |operand: &Operand| matches!(operand, Operand::Int(_) | Operand::Named(_));
        let literals = arguments.iter().map(|operand| Some(*operand).filter(is_literal)).collect();
        let key = (template.name, literals, on_error.is_some(), sharing);
        let outlined = self.shared_copy(template, key);
        let passed: Vec<Operand> = arguments.iter().copied().filter(|operand| !is_literal(operand)).collect();
        let result = self.call_symbol(outlined, &passed, on_error)?;
        match template.result? {
            Type::Bool => Some(self.compare(Condition::NotEqual, Type::I32, result, Operand::Int(0))),
            _ => Some(result),
        }
    }

    pub(super) fn shared_copy(&mut self, template: &Function, key: Specialisation) -> Outlined {
        self.unit.outlined.get(&key).copied().unwrap_or_else(|| self.outline(template, key))
    }

    fn outline(&mut self, template: &Function, key: Specialisation) -> Outlined {
        let (_, literals, can_fail, sharing) = &key;
        let result = match template.result {
            Some(Type::Bool) => Some(Type::I32),
            None if *can_fail => Some(Type::I32),
            other => other,
        };
        let purpose = if *sharing == Sharing::Called { Purpose::FastPath } else { Purpose::Inlined };
        let mut out = Emitter::new(self.unit, Function::new(template.name, purpose, result));
        out.heat = if *sharing == (Sharing::Inlined { is_hot: false }) { Heat::Cold } else { Heat::Hot };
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
        // These have one name for all versions, so that the lines which use them are the same.
        let prefix = match sharing {
            Sharing::Inlined { is_hot } if literals.iter().all(Option::is_none) => {
                if *is_hot { "hot" } else { "cold" }.into()
            }
            _ => format!("fast{}", self.unit.outlined.len()),
        };
        let common = common::symbol(self.unit, &key, &function);
        function.name = common.unwrap_or_else(|| format!("{prefix}_{}", template.name).as_str().into());
        let outlined = Outlined { name: function.name, result, need };
        if common.is_none() {
            self.unit.module.functions.push(function);
        } else if self.unit.defines_common_paths {
            self.unit.module.functions.push(Function { purpose: Purpose::Exported, ..function });
        } else {
            let symbol = Extern { signature: Some(function.signature()), is_hidden: true };
            self.unit.module.externs.insert(function.name, symbol);
        }
        self.unit.outlined.insert(key, outlined);
        outlined
    }
}
