//! How the IR calls the functions of the runtime.

use pyrolith_runtime_api::{Kind, RuntimeFunction};

use crate::{Extern, Module, Op, Signature, Type};

fn machine_type(kind: Kind) -> Option<Type> {
    match kind {
        Kind::Void => None,
        Kind::Int | Kind::IsLent => Some(Type::I32),
        Kind::I64 | Kind::Size | Kind::Count | Kind::ResultCount => Some(Type::I64),
        Kind::Double => Some(Type::F64),
        Kind::Borrow | Kind::Shield | Kind::Steal | Kind::Owned => Some(Type::Ptr),
        Kind::Pointer(_) | Kind::Thread | Kind::Module | Kind::Items | Kind::Results => Some(Type::Ptr),
    }
}

impl From<RuntimeFunction> for Signature {
    fn from(function: RuntimeFunction) -> Self {
        let prototype = function.prototype();
        let parameters = prototype.parameters.iter().filter_map(|&kind| machine_type(kind)).collect();
        Self { parameters, result: machine_type(prototype.result) }
    }
}

impl Module {
    /// Declares the function, and gives the operation that calls it.
    pub fn runtime_call(&mut self, function: RuntimeFunction) -> Op {
        let symbol = function.symbol().into();
        self.externs.entry(symbol).or_insert_with(|| Extern { signature: Some(function.into()), is_hidden: true });
        Op::Call(symbol)
    }
}

impl Op {
    /// The function of the runtime that a machine operation calls.
    pub fn runtime_callee(self) -> Option<RuntimeFunction> {
        let Self::Call(symbol) = self else { return None };
        RuntimeFunction::from_symbol(&symbol)
    }
}
