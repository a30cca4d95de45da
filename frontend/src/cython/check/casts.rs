//! `<type>value`.

use pyrolith_runtime_api::RuntimeFunction;

use super::meanings::Open;
use super::{BodyChecker, Meaning, Value};
use crate::cython::typed::{Conversion, Op};
use crate::cython::types::Type;
use crate::tree::{Expr, ExprKind};

/// Whether nothing but the expression holds the object that it gives.
pub(super) fn is_temporary(object: &Expr) -> bool {
    // A part of an object is taken to live as long as the object does, unless it is made on demand.
    let is_item_temporary = |whole: &Expr| is_temporary(whole) || whole.ty().is_python_string();
    match object.op() {
        Some((Op::Convert(Conversion::Assume | Conversion::Test { .. } | Conversion::Required { .. }), [inner])) => {
            is_temporary(inner)
        }
        Some((Op::Convert(Conversion::ToObject), [inner])) => !inner.ty().is_truth() && inner.as_int().is_none(),
        Some((Op::Runtime(RuntimeFunction::CDictItem | RuntimeFunction::CGetElement), [whole, ..])) => {
            is_item_temporary(whole)
        }
        Some((op, _)) => matches!(op, Op::Call(_) | Op::Runtime(_)),
        None => match &object.kind {
            ExprKind::Subscript { object, .. } => is_item_temporary(object),
            ExprKind::Attribute { object, .. } => object.typed().is_none() && is_temporary(object),
            ExprKind::Call { .. }
            | ExprKind::Binary { .. }
            | ExprKind::Formatted(_)
            | ExprKind::List(_)
            | ExprKind::Dict(_) => true,
            _ => false,
        },
    }
}

impl BodyChecker<'_, '_> {
    /// `<bint>value`, which is 0 or 1 unless the value is a `bint` already.
    pub(super) fn cast_to_truth(&mut self, value: Value) -> Expr {
        if value.ty.is_truth() { self.settled(value).expr } else { self.truth_of(value) }
    }

    /// Whether the wanted type of a cast reaches into the operand.
    fn takes_cast(&self, operand: &Meaning, ty: &Type) -> bool {
        let Meaning::Open(open) = operand else { return false };
        let converts = |from: Type| !from.as_number().is_some_and(|it| it.is_float()) || ty.as_integer().is_none();
        match &**open {
            Open::Display { .. } | Open::Members(_) => !ty.is_object() && !ty.is_address() && !ty.is_truth(),
            Open::Slice { .. } => ty.is_python_string(),
            // The arms would else meet as objects.
            _ if ty.as_number().is_none() || ty.is_truth() || !self.natural_type(operand).is_object() => false,
            Open::Choice { arms, .. } => arms.iter().all(|(_, arm)| converts(self.natural_type(arm))),
            Open::Logical { values, .. } => values.iter().all(|value| converts(value.ty.clone())),
            Open::Power(_) => false,
        }
    }

    pub(super) fn cast(&mut self, operand: Expr, ty: &Type, is_checked: bool) -> Value {
        let (ty, meaning) = (ty.plain(), self.meaning(operand));
        if self.takes_cast(&meaning, ty) {
            return Value { expr: self.load_as(meaning, ty), ty: ty.clone() };
        }
        let value = match self.pick_for_pointer(meaning, ty) {
            Meaning::Function(functions, receiver) if ty.is_address() && functions.len() == 1 => {
                Value::of(self.method_address(functions[0], receiver))
            }
            other => self.load(other),
        };
        self.cast_value(value, ty, is_checked)
    }

    fn is_header_struct(&self, ty: &Type) -> bool {
        matches!(*ty.plain(), Type::Struct(id) if self.declared.structs[id].foreign.is_some())
    }

    fn cast_value(&mut self, value: Value, ty: &Type, is_checked: bool) -> Value {
        self.note_use(ty);
        let is_scalar = |ty: &Type| ty.as_number().is_some() || matches!(ty, Type::Pointer(_));
        let value = match self.cast_cpp(value, ty) {
            Ok(cast) => return Value { expr: cast, ty: ty.plain().clone() },
            Err(value) => value,
        };
        let tested = |this: &Self, object| if is_checked { this.tested(object, ty, false) } else { object };
        let expr = match (&value.ty, ty) {
            (Type::Error, _) | (_, Type::Error) => return self.invalid(),
            // Only a typedef can name an array here, and it stands for a pointer as it does in a parameter.
            (from, Type::Array(item, _)) if from.is_address() => {
                return Value::of(self.assumed(value.expr, &Type::Pointer(item.clone())));
            }
            (_, Type::Function(_) | Type::Array(..)) => return self.error(format!("cannot cast to the type '{ty}'")),
            (_, Type::Void) => self.after(vec![value.expr], self.int(0, Type::Void)),
            (_, Type::View(_)) => self.convert(value, ty),
            // The node keeps a constant from being taken for a literal of a C type again.
            (from, _) if from.is_object() && ty.is_object() => {
                let object = self.boxed(value);
                self.conversion(Conversion::Assume, tested(self, object), ty)
            }
            (from @ (Type::Pointer(_) | Type::Null), _)
                if ty.is_object() && !from.is_c_string() && !from.is_wide_string() && from.signature().is_none() =>
            {
                tested(self, self.conversion(Conversion::ObjectAt, value.expr, ty))
            }
            _ if ty.is_object() => {
                let object = self.convert(value, if matches!(ty, Type::Class(_)) { &Type::Object } else { ty });
                self.conversion(Conversion::Assume, object, ty)
            }
            // Cython writes the object's address, whatever the type is called.
            (from, Type::Struct(id))
                if from.is_object() && !self.declared.is_describable(ty) && id.name == "PyObject" =>
            {
                return self.cast_value(value, &ty.clone().pointer(), false);
            }
            _ if ty.is_wide_string() && value.literal().is_some() => self.convert(value, ty),
            (from, _) if from.is_object() && ty.is_address() && !ty.is_c_string() => {
                if ty.item().is_some_and(|item| item.as_number().is_some()) {
                    return self.error("a Python object cannot be cast to a pointer to numbers");
                }
                if is_temporary(&value.expr) {
                    return self.error("a temporary Python object cannot be cast to a pointer");
                }
                let object = self.boxed(value);
                self.conversion(Conversion::ObjectAddress, object, ty)
            }
            (from, _) if ty.is_truth() && !from.is_object() => {
                let truth = self.cast_to_truth(value);
                self.cast_number(truth, ty)
            }
            (from, _) if from.is_address() && ty.is_address() => self.assumed(value.expr, ty),
            (from, _)
                if from.numeric_part().is_some() && ty.numeric_part().is_some()
                    || from.as_integer().is_some() && ty.is_address()
                    || from.is_address() && ty.as_integer().is_some() =>
            {
                let value = self.settled(value);
                self.cast_number(value.expr, ty)
            }
            // What is declared as a header's struct may be a number or a pointer there.
            (from, _)
                if self.is_header_struct(from) && is_scalar(ty) || is_scalar(from) && self.is_header_struct(ty) =>
            {
                let value = self.settled(value);
                let spelled = self.spelled(value.expr);
                let cast = self.in_shim(spelled, ty.clone());
                return self.as_declared(cast, ty);
            }
            _ => self.convert(value, ty),
        };
        Value { expr, ty: ty.clone() }
    }
}
