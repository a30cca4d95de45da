//! Assignments to the C properties of extern classes, which are calls of their setters.

use std::rc::Rc;

use super::meanings::Part;
use super::nodes::Steps;
use super::{BodyChecker, Value};
use crate::cython::infer::type_of;
use crate::cython::types::{FunctionId, Type};
use crate::tree::{BinaryOp, Expr, ExprKind, Stmt};

/// A target that is a C property with a setter.
pub(super) struct Property {
    instance: Expr,
    getter: Rc<[FunctionId]>,
    setter: Rc<[FunctionId]>,
}

impl BodyChecker<'_, '_> {
    pub(super) fn property_at(&mut self, target: &Expr) -> Option<Property> {
        let ExprKind::Attribute { object, name, .. } = &target.kind else { return None };
        if !self.declared.properties.contains(name) {
            return None;
        }
        let &Type::Class(class) = type_of(self, object).unbuffered() else { return None };
        let method = self.declared.find_method(class, *name)?;
        Some(Property {
            instance: (**object).clone(),
            getter: method.functions.clone(),
            setter: method.setter.clone()?,
        })
    }

    pub(super) fn set_property(&mut self, property: Property, value: Part) -> Stmt {
        let instance = self.value(property.instance);
        let call = self.call_function(&property.setter, Some(instance), vec![(None, value)]);
        self.cx.evaluate(call.expr)
    }

    pub(super) fn update_property(&mut self, property: Property, op: BinaryOp, operand: Expr) -> Stmt {
        let (instance, mut steps) = (self.value(property.instance), Steps::new());
        let instance: Value = self.hold_value(&mut steps, instance);
        let (old, operand) =
            (self.call_function(&property.getter, Some(instance.clone()), Vec::new()), self.value(operand));
        let new = self.binary(old, op, operand, true);
        let call = self.call_function(&property.setter, Some(instance), self.given_values([new]));
        self.cx.evaluate(self.after(steps, call.expr))
    }
}
