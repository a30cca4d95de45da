//! Where a function must be called as C calls it: through a pointer, a capsule, or a table that other modules see.
//!
//! A memoryview then travels as a [slice](Type::slice). Lowering passes one by itself on a known target. Any other
//! aggregate goes through an adapter of the shim.

use std::rc::Rc;

use pyrolith_runtime_api::RuntimeFunction;

use super::calls::Given;
use super::nodes::Steps;
use super::{BodyChecker, Value};
use crate::cython::declare::{Origin, Reader};
use crate::cython::typed::{Call, Convention, Conversion, Op, Target};
use crate::cython::types::{ClassId, Failure, FunctionId, Signature, Type};
use crate::tree::Expr;

impl BodyChecker<'_, '_> {
    pub(super) fn is_called_as_in_c(&self, target: Target) -> bool {
        match target {
            Target::Function { id, .. } => {
                let function = &self.declared.functions[id];
                matches!(function.origin, Origin::Imported) || function.signature.is_variadic
            }
            Target::Virtual(id) => {
                let function = &self.declared.functions[id];
                function.class.is_some_and(|class| self.declared.is_c_slot(class, &function.signature))
            }
            Target::Extern { .. } | Target::Pointer => true,
        }
    }

    /// Any other value stays as it is.
    pub(super) fn as_slice(&mut self, value: Expr, ty: &Type, leaves: bool) -> Expr {
        if !ty.is_view() {
            return value;
        }
        self.conversion(Conversion::ToSlice { leaves }, self.assumed(value, ty), &Type::slice())
    }

    /// What a call has given, as a value of the function's result type.
    pub(super) fn returned_view(&mut self, call: Expr, result: &Type) -> Expr {
        if !result.is_view() {
            return call;
        }
        self.size_of(result);
        self.conversion(Conversion::FromSlice, call, result)
    }

    /// Without the GIL, only the address of an object can be held.
    pub(super) fn hold_argument(&self, steps: &mut Steps, value: Expr, ty: &Type) -> Expr {
        if self.body.has_gil || !ty.is_object() || ty.is_view() {
            return self.hold(steps, value);
        }
        let address = self.hold(steps, self.conversion(Conversion::ObjectAddress, value, &Type::Null));
        self.conversion(Conversion::ObjectAt, address, ty)
    }

    /// Calls a function of Cython source, or a method of `receiver`.
    pub(super) fn call_target(&mut self, target: Target, receiver: Option<Expr>, mut given: Vec<Given>) -> Value {
        let (Target::Function { id, .. } | Target::Virtual(id)) = target else { unreachable!("it names a function") };
        let signature = self.declared.functions[id].signature.clone();
        if !self.is_called_as_in_c(target) || !self.needs_adapter(&signature) {
            return self.c_call(target, &signature, receiver, given);
        }
        let mut steps = Steps::new();
        let receiver = receiver.map(|instance| {
            let ty = &signature.parameters[0].ty;
            let held = self.hold_argument(&mut steps, instance, ty);
            given.insert(0, (None, (self.span, Value { expr: held.clone(), ty: ty.clone() }.into())));
            held
        });
        let address = match receiver.filter(|_| target == Target::Virtual(id)) {
            Some(instance) => self.typed(Op::VirtualFunction(id), Type::Function(signature.clone()), [instance]),
            None => self.address_for_c(id),
        };
        let skips_dispatch = matches!(target, Target::Function { skips_dispatch: true, .. });
        let call = self.adapted_call(address, &signature, given, skips_dispatch);
        self.value_after(steps, call)
    }

    /// The address at which C can call a function of Cython source as one that has this signature.
    pub(super) fn entrance_for_c(&mut self, id: FunctionId, signature: &Rc<Signature>) -> Expr {
        let ty = Type::Function(signature.clone());
        if matches!(self.declared.functions[id].origin, Origin::Imported) || !self.needs_adapter(signature) {
            return self.typed(Op::Function(id, Convention::C), ty, []);
        }
        let (adapter, offset) = (self.adapter(signature, Reader::Shim), self.span.start);
        let target = Target::Extern { symbol: self.shim.adapter(&adapter, id.index(), offset).into(), is_shim: true };
        let signature =
            Rc::new(Signature { is_nogil: true, ..Signature::plain(Type::Null, [Type::Null], Failure::Never) });
        let own = self.typed(Op::Function(id, Convention::Adapted), ty.clone(), []);
        let address = self.call_node(Call { target, signature, positions: vec![0], has_receiver: false }, vec![own]);
        self.assumed(address.expr, &ty)
    }

    /// What a class puts in its table itself, in order.
    pub(super) fn own_slots(&mut self, class: ClassId) -> Vec<Expr> {
        let mut slots = self.declared.classes[class].slots.clone();
        slots.retain(|&(_, id)| self.declared.functions[id].class == Some(class));
        let address = |(signature, id): (Rc<Signature>, FunctionId)| match self.declared.is_c_slot(class, &signature) {
            true => self.entrance_for_c(id, &signature),
            false => self.typed(Op::Function(id, Convention::Own), Type::Function(signature), []),
        };
        slots.into_iter().map(address).collect()
    }

    /// The address at which C can call the method that an instance has.
    pub(super) fn virtual_address(&mut self, id: FunctionId, instance: Expr) -> Expr {
        let function = self.declared.functions[id].clone();
        let (ty, signature) = (Type::Function(function.signature.clone()), &function.signature);
        if self.is_called_as_in_c(Target::Virtual(id)) || !signature.needs_adapter() && !signature.has_views() {
            return self.typed(Op::VirtualFunction(id), ty, [instance]);
        }
        // The table is this module's own, and so are all the classes that override the method.
        let (base, slot) = function.class.zip(function.slot).expect("it is virtual");
        let subclasses = self.declared.classes.iter().filter(|&(class, _)| self.declared.is_subclass(class, base));
        let mut overrides: Vec<_> = subclasses.map(|(class, it)| (class, it.slots[slot as usize].1)).collect();
        overrides.retain(|&(class, own)| class != base && self.declared.functions[own].class == Some(class));
        overrides.sort_by_key(|&(class, _)| self.declared.ancestors(class).count());
        let mut steps = Steps::new();
        let instance = self.hold_argument(&mut steps, instance, &Type::Class(base));
        let mut address = self.entrance_for_c(id, signature);
        for (class, own) in overrides {
            let operands = [instance.clone(), self.type_object(&Type::Class(class))];
            let fits = self.runtime(RuntimeFunction::CIsInstance, Type::number("bint"), operands);
            let own = self.entrance_for_c(own, signature);
            address = self.typed(Op::Choose, ty.clone(), [fits, own, address]);
        }
        self.after(steps, address)
    }
}
