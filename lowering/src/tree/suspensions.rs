//! `yield`, `yield from` and `await`.

use pyrolith_ir::{Operand, PythonOp};

use super::body::{Body, literal};

/// What gave an awaitable, which an error names.
#[derive(Clone, Copy)]
pub enum Origin {
    Await,
    Enter,
    Exit,
}

impl Body<'_, '_> {
    pub fn yield_value(&mut self, value: Operand) -> Operand {
        self.suspension(PythonOp::Yield, value)
    }

    pub fn yield_from(&mut self, iterable: Operand) -> Operand {
        let iterator = self.value(PythonOp::GetYieldFromIter, &[self.frame, iterable]);
        self.suspension(PythonOp::Delegate, iterator)
    }

    pub fn await_value(&mut self, awaitable: Operand, origin: Origin) -> Operand {
        let iterator = self.value(PythonOp::GetAwaitable, &[awaitable, literal(origin as u8)]);
        self.suspension(PythonOp::Delegate, iterator)
    }
}
