//! The variables and attributes of `cpp_locals`, which hold no object until they are assigned to.

use super::super::nodes::Steps;
use super::super::{BodyChecker, Value};
use super::{fill, is_expiring};
use crate::cython::declare::Storage;
use crate::cython::typed::Op;
use crate::cython::types::Type;
use crate::tree::{Expr, Name};

impl BodyChecker<'_, '_> {
    /// The object in a place, if that is room for one, or else the place itself.
    pub(in crate::cython::check) fn contents(&self, place: Expr, name: Name) -> Expr {
        let Some(held) = self.declared.held_type(place.ty()) else { return place };
        let (class, message) = match place.op() {
            Some((Op::Attribute(..), _)) => ("AttributeError", format!("C++ attribute '{name}' is not initialized")),
            Some((&Op::Variable(id), _))
                if matches!(self.declared.variables[id].storage, Storage::Static | Storage::Imported(_)) =>
            {
                ("NameError", format!("C++ global '{name}' is not initialized"))
            }
            _ => ("UnboundLocalError", format!("local variable '{name}' referenced before assignment")),
        };
        self.typed(Op::Contents { class, message }, held.clone(), [place])
    }

    fn address_of_contents(&mut self, contents: &Expr) -> Option<Expr> {
        let (Op::Contents { class, message }, [holder]) = contents.op()? else { return None };
        let found = fill("$.find()", [self.spelled_place(holder.clone())]);
        let found = self.in_shim(found, Type::Void.pointer());
        Some(self.required(Value::of(found), class, message.clone()))
    }

    pub(super) fn resolved_contents(&mut self, expr: &Expr) -> Option<Expr> {
        match expr.op()? {
            (Op::Assign, [value, place]) if let Some((Op::Contents { .. }, [holder])) = place.op() => {
                let text = if is_expiring(value).is_some() { "$.put(std::move($))" } else { "$.replace($)" };
                let mut steps = Steps::new();
                let value = self.hold(&mut steps, value.clone());
                let stored = fill(text, [self.spelled_place(holder.clone()), self.cpp_operand(value, false)]);
                let stored = self.in_shim(stored, Type::Void);
                Some(self.after(steps, stored))
            }
            (Op::AddressOf, [place]) => self.address_of_contents(place).map(|it| self.assumed(it, expr.ty())),
            _ => self.address_of_contents(expr).map(|it| self.pointee(it, expr.ty())),
        }
    }
}
