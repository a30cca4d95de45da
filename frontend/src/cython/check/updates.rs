//! Augmented assignments.

use super::meanings::Place;
use super::nodes::Steps;
use super::operators::operands;
use super::{BodyChecker, Value};
use crate::cython::infer::type_of;
use crate::cython::typed::Op;
use crate::cython::types::Type;
use crate::cython::types::operators::Directives;
use crate::tree::{BinaryOp, Expr, ExprKind, Stmt, StmtKind};

impl BodyChecker<'_, '_> {
    /// Finds a place now. What it gives can be cloned.
    pub(super) fn hold_place(&mut self, steps: &mut Steps, place: Expr) -> Expr {
        if matches!(place.op(), Some((Op::Variable(_) | Op::Int(_), _))) || place.ty().is_view() {
            return place;
        }
        let mut place = place;
        if let ExprKind::Typed(node) = &mut place.kind
            && let Op::Extern(_) = node.op
        {
            node.operands =
                std::mem::take(&mut node.operands).into_iter().map(|operand| self.hold(steps, operand)).collect();
            return place;
        }
        let ty = place.ty().clone().pointer();
        let address = self.hold(steps, self.typed(Op::AddressOf, ty, [place]));
        self.item_at(address, self.long(0))
    }

    pub(super) fn augmented_assignment(&mut self, target: Expr, op: BinaryOp, value: Expr, out: &mut Vec<Stmt>) {
        if let Some(property) = self.property_at(&target) {
            return out.push(self.update_property(property, op, value));
        }
        if let ExprKind::Subscript { object, index } = &target.kind
            && [object, index].iter().all(|it| matches!(it.kind, ExprKind::Name(_) | ExprKind::Constant(_)))
            && type_of(self, object).is_builtin("bytearray")
            && type_of(self, index).as_integer().is_some()
        {
            let (bytes, index) = ((**object).clone(), (**index).clone());
            let [item, operand] = [target, value].map(|side| self.value(side));
            let result = self.binary(item, op, operand, true);
            return self.bytearray_store(bytes, index, (self.span, result.into()), out);
        }
        let mut steps = Steps::new();
        let name = matches!(target.kind, ExprKind::Name(_)).then(|| target.clone());
        let place = match self.place(target) {
            Place::Python(target, _) if name.is_none() => {
                let (target, value) = (Box::new(target), Box::new(self.object(value)));
                return out.push(self.stmt(StmtKind::AugAssign { target, op, value }));
            }
            Place::Typed(item)
                if matches!(item.op(), Some((Op::ViewItem(_), _))) && item.ty().as_number().is_some() =>
            {
                let effect = self.update_item(item, op, value);
                return out.push(self.cx.evaluate(effect));
            }
            Place::Typed(place) => Place::Typed(self.hold_place(&mut steps, place)),
            other => other,
        };
        let (ty, right) = (place.ty().plain().clone(), self.value(value));
        if let (Place::Typed(place), Some(symbol)) = (&place, crate::cython::declare::cpp::operator_of(Ok(op)))
            && let Ok(effect) = self.cpp_assignment(place, &format!("{symbol}="), (self.span, right.clone().into()))
        {
            return out.push(self.cx.evaluate(self.after(steps, effect)));
        }
        // As in C, a number is read after the right side has run.
        let right = if ty.is_object() { right } else { self.hold_operand(&mut steps, right) };
        let left = match name {
            Some(name) => self.value(name),
            None => self.load_place(place.clone()),
        };
        let result = self.binary_into(left, op, right, true, Some(&ty));
        let result = self.in_place_result(result, &ty);
        match place {
            Place::Typed(place) => out.push(self.cx.evaluate(self.after(steps, self.assignment_to(place, result)))),
            other => self.store(other, self.after(steps, result), out),
        }
    }

    /// For a number in a memoryview or a buffer, Cython writes C's own compound assignment. So an object is converted
    /// first, nothing tests for overflow, and floats are divided with no test for zero.
    fn update_item(&mut self, item: Expr, op: BinaryOp, value: Expr) -> Expr {
        let (mut steps, ty, right) = (Steps::new(), item.ty().clone(), self.value(value));
        let right = if right.ty.is_object() { self.converted(right, &ty) } else { self.real(right) };
        let right = self.hold_operand(&mut steps, right);
        let place = self.hold_place(&mut steps, item);
        let left = Value::of(place.clone());
        let result = if let Some((item, _)) = operands(&left, &right) {
            let given = self.arithmetic_directives();
            let cdivision = given.cdivision || item.ty.is_float() && op != BinaryOp::Modulo;
            let has_classic_division = cdivision || given.has_classic_division;
            self.number_binary(
                left,
                op,
                right,
                Directives { cdivision, overflowcheck: false, has_classic_division, ..given },
            )
        } else {
            self.binary(left, op, right, true)
        };
        let result = self.in_place_result(result, &ty);
        self.after(steps, self.assignment_to(place, result))
    }

    /// C's compound assignment lets a float go into an integer.
    fn in_place_result(&mut self, result: Value, ty: &Type) -> Expr {
        let is_real = |ty: &Type| matches!(ty, Type::Number(_) | Type::Wide(_));
        if is_real(&result.ty) && is_real(ty) && result.literal().is_none() {
            self.cast_number(result.expr, ty)
        } else {
            self.convert(result, ty)
        }
    }
}
