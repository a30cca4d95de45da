//! `with gil`, `with nogil`, and `with` a mutex.

use pyrolith_frontend::tree::{Expr, Stmt};
use pyrolith_ir::Operand;
use pyrolith_runtime_api::RuntimeFunction;

use super::TypedBody;
use crate::tree::body::Body;
use crate::tree::regions::Duty;

impl<'a> TypedBody<'_, '_, 'a> {
    pub(super) fn gil_block(&mut self, is_held: bool, statements: &'a [Stmt]) {
        let state = self.runtime(if is_held { RuntimeFunction::CGilTake } else { RuntimeFunction::CGilSuspend }, &[]);
        let outside = std::mem::replace(&mut self.c.lacks_gil, !is_held);
        self.enter(Duty::Gil { is_held, state });
        self.statements(statements);
        self.finish();
        self.c.lacks_gil = outside;
    }

    pub(super) fn locked_block(&mut self, mutex: &'a Expr, statements: &'a [Stmt]) {
        let mutex = self.whole(mutex);
        self.runtime(RuntimeFunction::CMutexAcquire, &[mutex]);
        self.enter(Duty::Unlock(mutex));
        self.statements(statements);
        self.finish();
    }
}

impl Body<'_, '_> {
    pub fn unlock(&mut self, mutex: Operand) {
        self.typed().raw_runtime(RuntimeFunction::CMutexRelease, &[mutex]);
    }

    pub fn undo_gil(&mut self, was_held: bool, state: Operand) {
        self.typed()
            .raw_runtime(if was_held { RuntimeFunction::CGilLeave } else { RuntimeFunction::CGilResume }, &[state]);
    }

    /// Takes the GIL around `fill` where it may not be held.
    pub fn holding_gil(&mut self, fill: impl FnOnce(&mut Self)) {
        let state = self.c.lacks_gil.then(|| self.typed().raw_runtime(RuntimeFunction::CGilTake, &[]));
        fill(self);
        if let Some(state) = state {
            self.undo_gil(true, state);
        }
    }
}
