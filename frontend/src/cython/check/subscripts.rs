//! Items and slices of pointers, arrays, ctuples and Python's sequences.

use pyrolith_runtime_api::RuntimeFunction;

use super::meanings::{Open, Place};
use super::nodes::Steps;
use super::{BodyChecker, Meaning, Value};
use crate::cython::declare::Reading;
use crate::cython::expressions::{bounds, is_none};
use crate::cython::typed::{Op, Rules};
use crate::cython::types::Type;
use crate::tree::{BinaryOp, Expr, ExprKind};

impl BodyChecker<'_, '_> {
    pub(super) fn subscript(&mut self, object: Expr, index: Expr, is_target: bool) -> Meaning {
        let may_be_type =
            !matches!(object.kind, ExprKind::Call { .. } | ExprKind::Typed(_)) && self.names_type(&object);
        let whole = may_be_type.then(|| self.item_of(object.clone(), index.clone()));
        let owner = match self.meaning(object) {
            Meaning::Function(functions, receiver) if let Some(chosen) = self.indexed_function(&functions, &index) => {
                if chosen.is_none() {
                    self.error_at(index.span, "no specialisation has these types");
                }
                return Meaning::Function([chosen.unwrap_or(functions[0])].into(), receiver);
            }
            Meaning::Cpp(callee) => return self.with_template_arguments(callee, &index),
            Meaning::Cython(_) | Meaning::Type(_)
                if let Some(ty) = whole
                    .as_ref()
                    .and_then(|it| self.type_of_expression(it, Reading::Mixed))
                    .filter(|ty| !ty.is_object() || matches!(ty, Type::View(_))) =>
            {
                return Meaning::Type(ty);
            }
            Meaning::Place(Place::Buffer(name, ty, buffer)) => {
                return self.buffer_subscript(name, ty, buffer, index, is_target);
            }
            other => other,
        };
        let base = self.load(owner);
        match (&base.ty, index.kind) {
            (Type::Error, _) => base.into(),
            (ty, kind) if self.declared.is_cpp_class(ty) && !matches!(kind, ExprKind::Slice { .. }) => {
                let parts = vec![(self.span, base.into()), self.part(Expr { kind, ..index })];
                self.cpp_operator("[]", parts)
            }
            (Type::View(view), kind) => self.view_subscript(base.clone(), view, Expr { kind, ..index }, is_target),
            (Type::Pointer(_) | Type::Array(..), ExprKind::Slice { lower, upper, step }) => {
                let bound = |bound: Option<Box<Expr>>| {
                    Some(self.value_as(*bound.filter(|it| !is_none(it))?, &Type::number("Py_ssize_t")))
                };
                Open::Slice { bounds: [lower, upper, step].map(bound), base }.into()
            }
            (Type::Pointer(_) | Type::Array(..), kind) => {
                let index = self.value_as(Expr { kind, ..index }, &Type::number("Py_ssize_t"));
                Meaning::Place(Place::Typed(self.item_at(base.expr, index)))
            }
            (ty, _)
                if !ty.is_object()
                    && base.literal().is_none()
                    && !ty.is_character()
                    && !matches!(ty, Type::Tuple(_) | Type::Struct(_)) =>
            {
                self.error(format!("a value of type '{ty}' has no items")).into()
            }
            (_, kind) => {
                let index = Expr { kind, ..index };
                let index = self.signature_index(&index).unwrap_or_else(|| self.value(index));
                self.item(base, index, is_target)
            }
        }
    }

    /// Whether a chain of subscripts starts with a type or with the `cython` module.
    fn names_type(&self, object: &Expr) -> bool {
        use crate::cython::declare::Entry;
        match &object.kind {
            ExprKind::Subscript { object, .. } => self.names_type(object),
            _ => matches!(self.entry_of(object), Some(Entry::Type(_) | Entry::Cython(_))),
        }
    }

    pub(super) fn item_at(&mut self, pointer: Expr, index: Expr) -> Expr {
        if let Some(item) = self.extern_item(&pointer, &index) {
            return item;
        }
        let item = pointer.ty().item().cloned().unwrap_or(Type::Error);
        if index.as_int() != Some(0) {
            self.size_of(&item);
        }
        self.typed(Op::Item, item, [pointer, index])
    }

    pub(super) fn item(&mut self, base: Value, index: Value, is_target: bool) -> Meaning {
        let is_integer = index.ty.as_integer().is_some() && !index.ty.is_character();
        let position = is_integer.then(|| self.index_of(index.clone()).as_int()).flatten();
        if let (Type::Tuple(items), Some(position)) = (&base.ty, position) {
            return match usize::try_from(if position < 0 { position + items.len() as i64 } else { position }) {
                Ok(position) if position < items.len() => {
                    Meaning::Place(Place::Typed(self.member_of(base.expr, position as u32, false)))
                }
                _ => self.error(format!("the index is out of the bounds of '{}'", base.ty)).into(),
            };
        }
        if base.ty.is_python_string()
            && !is_target
            && is_integer
            && index.ty.as_integer().is_some_and(|it| it.is_signed() || it.size < 8)
        {
            let ty = Type::number(if base.ty.is_builtin("str") { "Py_UCS4" } else { "unsigned char" });
            let is_bytearray = base.ty.is_builtin("bytearray");
            let operands = [self.assumed(base.expr, &base.ty), self.index_of(index)];
            let item = self.typed(Op::StringItem, ty, operands);
            return Value::of(if is_bytearray { self.cast_number(item, &Type::number("int")) } else { item }).into();
        }
        let known = match &base.ty {
            Type::Builtin(_) if is_target => None,
            Type::Builtin(builtin) if bounds(&index.expr).is_some() => Some(builtin.sliced()),
            Type::Builtin(builtin) if builtin.name == "dict" || is_integer || index.ty.is_builtin("int") => {
                builtin.indexed(position)
            }
            _ => None,
        };
        let is_slice = bounds(&index.expr).is_some();
        let (container, object, index) = (base.ty.clone(), self.boxed(base), self.boxed(index));
        let expr = self.subscripted(object, &container, index, is_target);
        match known.filter(|ty| *ty != Type::Object) {
            Some(ty) if is_slice => Value { expr, ty }.into(),
            Some(ty) => self.converted(Value::object(expr), &ty).into(),
            None => Meaning::Place(Place::Python(expr, Type::Object)),
        }
    }

    /// The address of the first item of a slice of C memory, and how many items it reaches over. Both can be cloned.
    pub(super) fn slice_extent(
        &mut self,
        steps: &mut Steps,
        base: Value,
        [lower, upper, step]: &mut [Option<Expr>; 3],
    ) -> [Expr; 2] {
        let address = self.hold(steps, base.expr);
        for bound in [&mut *lower, &mut *upper, &mut *step] {
            *bound = bound.take().map(|bound| self.hold(steps, bound));
        }
        let (index, known_step) = (Type::number("Py_ssize_t"), step.as_ref().map_or(Some(1), Expr::as_int));
        let upper = match (upper.take(), &base.ty) {
            (Some(upper), _) => upper,
            (None, ty) if ty.is_c_string() && step.is_none() => self.string_length(address.clone(), i64::MAX),
            (None, Type::Array(_, count)) if known_step.is_some_and(|it| it > 0) => self.size(*count, index.clone()),
            (None, _) if known_step.is_some_and(|it| it < 0) && lower.is_some() => self.int(-1, index.clone()),
            _ => self.error("a slice of a pointer needs an end").expr,
        };
        let lower = lower.take().unwrap_or_else(|| self.int(0, index));
        let start = self.advance(address, lower.clone(), false);
        [start, self.arithmetic(BinaryOp::Subtract, Rules::default(), upper, lower)].map(|part| self.hold(steps, part))
    }

    pub(super) fn memory_slice(&mut self, base: Value, mut bounds: [Option<Expr>; 3], wanted: Option<&Type>) -> Value {
        let (mut steps, ty) = (Steps::new(), base.ty.clone());
        let item = ty.item().expect("it is a pointer or an array");
        if ty.is_wide_string()
            && bounds[2].is_none()
            && wanted.is_none_or(|it| it.is_object() && !it.is_builtin("list"))
        {
            let [start, stop, _] = bounds;
            return Value::of(self.wide_text(base.expr, [start, stop]));
        }
        let [start, length] = self.slice_extent(&mut steps, base, &mut bounds);
        let [_, _, step] = bounds;
        let expr = match (wanted, length.as_int().and_then(|it| u32::try_from(it).ok())) {
            (Some(Type::Array(..)), Some(count)) if step.is_none() => {
                self.assumed(start, &Type::Array(item.clone().into(), count.into()))
            }
            (Some(Type::Pointer(_)), _) if step.is_none() && !ty.is_c_string() => start,
            _ if ty.is_c_string() && step.is_none() => {
                let ty = wanted.filter(|ty| ty.is_python_string()).cloned().unwrap_or_else(|| self.string_type());
                self.boxed_chars(start, length, &ty)
            }
            _ => {
                let Some(description) = self.description(item) else {
                    return Value::of(self.mismatch(item, &Type::Object));
                };
                self.runtime(
                    RuntimeFunction::CItemsToList,
                    Type::python("list"),
                    [description, start, length, step.unwrap_or_else(|| self.long(1))],
                )
            }
        };
        Value::of(self.after(steps, expr))
    }
}
