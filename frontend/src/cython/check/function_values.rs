//! C functions as values: their addresses, and the Python functions that call them.

use std::rc::Rc;

use pyrolith_runtime_api::RuntimeFunction;

use super::calls::Given;
use super::{BodyChecker, Meaning, Value};
use crate::cython::declare::{Scope, ScopeKind};

use crate::cython::types::assignability::pointer_fits;

use crate::cython::types::{FunctionId, Parameter, Signature, Type};
use crate::tree::{Expr, ExprKind, Name};

/// A parameter of an extern function may have none.
pub(super) fn parameter_names(parameters: &[Parameter]) -> Vec<Name> {
    parameters
        .iter()
        .enumerate()
        .map(|(index, it)| if it.name.is_empty() { format!("arg{index}").into() } else { it.name })
        .collect()
}

impl BodyChecker<'_, '_> {
    pub(super) fn function_address(&mut self, id: FunctionId) -> Expr {
        self.use_function(id);
        self.address_for_c(id)
    }

    /// That of a function, or of the method that an instance has. It still takes the instance first.
    pub(super) fn method_address(&mut self, id: FunctionId, receiver: Option<Value>) -> Expr {
        match receiver.filter(|it| !self.declared.functions[id].is_static && self.is_virtual(id, &it.ty)) {
            Some(receiver) => {
                let instance = self.instance(receiver, id.name);
                self.virtual_address(id, instance)
            }
            None => self.function_address(id),
        }
    }

    /// The specialisation that a function pointer of this type can lead to.
    pub(super) fn pick_for_pointer(&mut self, meaning: Meaning, pointer: &Type) -> Meaning {
        let Meaning::Function(functions, receiver) = &meaning else { return meaning };
        let fits =
            |&id: &FunctionId| pointer_fits(&Type::Function(self.declared.functions[id].signature.clone()), pointer);
        match functions.iter().copied().find(fits).filter(|_| pointer.signature().is_some()) {
            Some(id) => Value::of(self.method_address(id, receiver.clone())).into(),
            None => meaning,
        }
    }

    pub(super) fn function_value(&mut self, functions: &[FunctionId], receiver: Option<Value>) -> Value {
        let (id, function) = (functions[0], self.declared.functions[functions[0]].clone());
        if function.signature.is_cpdef || self.declared.published.contains(&id) {
            let whole = match (receiver, function.class) {
                (Some(receiver), _) => self.attribute_of(receiver.expr, &id.name),
                (None, Some(class)) => self.attribute_of(self.type_object(&Type::Class(class)), &id.name),
                (None, None) => self.imported(&self.declared.modules[function.module].name, &id.name),
            };
            let is_chosen = functions.len() == 1 && self.declared.is_fused(id);
            let key = self.declared.signature_key(function.specialization.iter().map(|(_, ty)| ty));
            return Value::object(if is_chosen { self.item_of(whole, self.string(&key)) } else { whole });
        }
        match receiver.filter(|_| !function.is_static) {
            _ if functions.len() > 1 => {
                self.error(format!("'{}' is fused, so one specialisation must be chosen", id.name))
            }
            Some(receiver) => {
                let parameters = function.signature.required().get(1..).unwrap_or_default();
                Value::object(self.closure_over(receiver.expr, parameters, |this, held, given| {
                    this.call_function(&[id], Some(Value { expr: held, ty: receiver.ty }), given)
                }))
            }
            None => Value::of(self.function_address(id)),
        }
    }

    pub(super) fn void_as_none(&mut self, value: Value) -> Expr {
        if value.ty == Type::Void { self.after(vec![value.expr], self.none()) } else { self.boxed(value) }
    }

    /// `(lambda .held: lambda parameters: call)(held)`.
    fn closure_over(
        &mut self,
        held: Expr,
        parameters: &[Parameter],
        call: impl FnOnce(&mut Self, Expr, Vec<Given>) -> Value,
    ) -> Expr {
        let names = parameter_names(parameters);
        let given = self.given_values(names.iter().map(|name| Value::object(self.name(name))));
        let outer = std::mem::replace(&mut self.scopes, vec![Scope { kind: ScopeKind::Lambda, ..Scope::default() }]);
        let body = self.holding_gil(|this| {
            let result = call(this, this.name(".held"), given);
            this.void_as_none(result)
        });
        self.scopes = outer;
        let lambda = |names: &[Name], body| {
            self.node(ExprKind::Lambda { parameters: Box::new(self.parameters(names)), body: Box::new(body) })
        };
        self.call_of(lambda(&[".held".into()], lambda(&names, body)), [held])
    }

    /// A Python function that calls the C function at an address.
    pub(super) fn wrap_function(&mut self, address: Expr, signature: &Rc<Signature>) -> Expr {
        let (bits, ty) = (Type::number("size_t"), address.ty().clone());
        let held = self.boxed(Value::of(self.cast_number(address, &bits)));
        let function = self.closure_over(held, signature.required(), |this, held, given| {
            let address = this.convert(Value::object(held), &bits);
            this.pointer_call(this.cast_number(address, &ty), signature, given)
        });
        self.runtime(
            RuntimeFunction::CNameWrapper,
            Type::Object,
            [function, self.string(&wrapper_docstring(signature))],
        )
    }
}

fn wrapper_docstring(signature: &Signature) -> String {
    let shown = |before: &str, ty: &Type| match ty.plain() {
        Type::Object => String::new(),
        ty if ty.is_truth() => format!("{before}bool"),
        ty if ty.source_text() == "double" => format!("{before}float"),
        ty @ Type::Builtin(_) => format!("{before}{}", ty.base_name()),
        ty => format!("{before}'{}'", ty.source_text()),
    };
    let parameters = parameter_names(signature.required()).into_iter().zip(signature.required());
    let parameters: Vec<String> = parameters.map(|(name, it)| format!("{name}{}", shown(": ", &it.ty))).collect();
    format!("wrap({}){}", parameters.join(", "), shown(" -> ", &signature.result))
}
