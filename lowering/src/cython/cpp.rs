//! Destroys the objects of C++ that a body owns, on every way out of it.

use std::rc::Rc;

use pyrolith_frontend::cython::typed::Owned;
use pyrolith_frontend::cython::types::{Failure, Signature, Type as CType};
use pyrolith_frontend::tree::Stmt;
use pyrolith_ir::{Name, Op, Operand};

use super::TypedBody;
use super::memory::Extent;
use crate::tree::regions::Duty;

impl<'a> TypedBody<'_, '_, 'a> {
    fn call_destructor(&mut self, destructor: Name, addresses: &[Operand]) {
        let signature = Signature::plain(CType::Void, addresses.iter().map(|_| CType::Null), Failure::Never);
        let symbol = self.declare_extern(destructor, true, &signature);
        self.emit_call(Op::Call(symbol), addresses, None);
    }

    pub(super) fn owning_block(&mut self, objects: &Rc<[Owned]>, statements: &'a [Stmt]) {
        let block = self.c.owned.len();
        self.c.owned.push(objects.clone());
        self.enter(Duty::DestroyObjects(block));
        self.statements(statements);
        self.finish();
    }

    pub fn destroy_objects(&mut self, block: usize) {
        for owned in self.c.owned[block].clone().iter() {
            let addresses = [owned.object, owned.flag].map(|id| self.local(id));
            self.call_destructor(owned.destructor, &addresses);
        }
    }

    pub(super) fn giving_block(&mut self, destructor: Name, statements: &'a [Stmt]) {
        let (outer, result) = (self.handler, self.c.parameters[0]);
        let unwind = self.enter_catching(Duty::Nothing);
        self.aside(unwind, |body| {
            body.typed().call_destructor(destructor, &[result]);
            body.builder.jump(outer.unwind, &[]);
        });
        self.statements(statements);
        self.finish();
    }

    /// An object of C++ is followed by the flag that tells whether it has been made.
    pub(super) fn room_for_result(&mut self, ty: &CType) -> Operand {
        if !self.declared.holds_cpp_class(ty) {
            return self.room_for(ty);
        }
        let alignment = self.declared.alignment_of(ty);
        self.room(Extent { size: self.declared.size_of(ty) + alignment, alignment })
    }
}
