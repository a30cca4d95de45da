//! Destroys the objects of C++ that a body owns, on every way out of it.

use std::rc::Rc;

use pyrolith_frontend::cython::typed::Owned;
use pyrolith_frontend::cython::types::{Failure, Signature, Type as CType};
use pyrolith_frontend::tree::Stmt;
use pyrolith_ir::Op;

use super::TypedBody;
use crate::tree::regions::Duty;

impl<'a> TypedBody<'_, '_, 'a> {
    pub(super) fn owning_block(&mut self, objects: &Rc<[Owned]>, statements: &'a [Stmt]) {
        self.c.owned = objects.clone();
        self.enter(Duty::DestroyObjects);
        self.statements(statements);
        self.finish();
    }

    pub fn destroy_objects(&mut self) {
        let signature = Signature::plain(CType::Void, [CType::Null, CType::Null], Failure::Never);
        for owned in self.c.owned.clone().iter() {
            let addresses = [owned.object, owned.flag].map(|id| self.local(id));
            let symbol = self.declare_extern(owned.destructor, true, &signature);
            self.emit_call(Op::Call(symbol), &addresses, None);
        }
    }
}
