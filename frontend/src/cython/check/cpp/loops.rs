//! Loops over what has `begin()` and `end()`.

use super::super::loops::Iterable;
use super::super::nodes::Steps;
use super::super::{BodyChecker, Meaning, Value};
use super::calls::Outcome;
use super::{fill, is_expiring};
use crate::cython::declare::{Entry, Home};
use crate::cython::infer::type_of;
use crate::cython::typed::Op;
use crate::cython::types::{Failure, Type};
use crate::source::Span;
use crate::tree::{CompareOp, Expr, ExprKind, Name, Stmt, StmtKind};

impl BodyChecker<'_, '_> {
    /// The container of a loop, and whether it is reversed.
    pub(in crate::cython::check) fn cpp_container(&mut self, iter: &Expr) -> Option<(Expr, bool)> {
        self.shim.is_cpp().then_some(())?;
        let (inner, is_reversed) = match self.builtin_call(iter) {
            Some(("reversed", [inner])) => (inner, true),
            _ => (iter, false),
        };
        let ty = type_of(self, inner);
        self.declared.is_cpp_class(&ty).then(|| (inner.clone(), is_reversed))
    }

    fn call_method(&mut self, object: Expr, name: &str) -> Value {
        let ty = object.ty().clone();
        match self.cpp_member(Value::of(object), name.into()) {
            Ok(Meaning::Cpp(callee)) => {
                let result = self.call_cpp(callee, Vec::new());
                self.load(result)
            }
            Ok(Meaning::Value(value)) if value.is_error() => value,
            _ => self.error(format!("a loop over '{ty}' needs the method '{name}'")),
        }
    }

    /// `first` is what runs before each item is assigned.
    pub(in crate::cython::check) fn cpp_loop(
        &mut self,
        target: Expr,
        (container, is_reversed): (Expr, bool),
        mut first: Vec<Stmt>,
        [body, orelse]: [Vec<Stmt>; 2],
        out: &mut Vec<Stmt>,
    ) {
        let (mut container, mut keepers) = (self.value(container).expr, Vec::new());
        let ty = container.typed().map_or(Type::Error, |node| node.ty.clone());
        let container = match container.op() {
            Some((Op::Variable(_), _)) => container,
            _ if is_expiring(&container).is_some() => self.hidden_variable(container, out),
            _ => {
                if self.body.has_gil {
                    self.keep_instances(&mut container, &mut keepers);
                }
                let address = self.hidden_variable(self.assumed(container, &ty.clone().pointer()), out);
                self.pointee(address, &ty)
            }
        };
        let [begin, end] = if is_reversed { ["rbegin", "rend"] } else { ["begin", "end"] };
        let start = self.call_method(container.clone(), begin);
        if start.is_error() {
            return;
        }
        let iterator = self.hidden_variable(start.expr, out);
        let end = self.call_method(container, end);
        let goes_on = self.link(Value::of(iterator.clone()), CompareOp::NotEqual, end);
        let goes_on = self.truth_of(goes_on);
        let item = match iterator.ty().item() {
            Some(_) => Value::of(self.item_at(iterator.clone(), self.long(0))),
            None => self.operator_value("*", vec![Value::of(iterator.clone())]),
        };
        self.assign(target, item, &mut first);
        let step = self.advance_iterator(iterator);
        first.push(self.cx.evaluate(step));
        first.extend(self.suite(body));
        let kind = StmtKind::While { test: Box::new(self.test_of(goes_on)), body: first, orelse: self.block(orelse) };
        out.push(self.stmt(kind));
        let nowhere = Span { start: self.span.start, end: self.span.start };
        out.extend(keepers.iter().map(|keeper| self.cx.assign_name(nowhere, keeper, self.none())));
    }

    /// The container may lie within an instance that nothing else keeps alive during the loop.
    fn keep_instances(&mut self, expr: &mut Expr, keepers: &mut Vec<Name>) {
        let ExprKind::Typed(node) = &mut expr.kind else { return };
        match (&node.op, &mut node.operands[..]) {
            (Op::Attribute(..), [instance]) if !matches!(instance.op(), Some((Op::Parameter(_), _))) => {
                let keeper = self.new_keeper();
                let (target, value) = (self.cx.identifier(self.span, &keeper), Box::new(instance.clone()));
                *instance = self.node(ExprKind::Named { target, value });
                keepers.push(keeper);
            }
            (_, operands) => operands.iter_mut().for_each(|it| self.keep_instances(it, keepers)),
        }
    }

    /// For a comprehension, which walks a list of the items. `wanted` is the type of its variable.
    pub(in crate::cython::check) fn cpp_iterable(&mut self, iter: &Expr, wanted: &Type) -> Option<Iterable> {
        let (container, is_reversed) = self.cpp_container(iter)?;
        let container = self.value(container);
        let item = self.iteration_types(&container.ty)?.1;
        let is_kept = !wanted.is_object() && (item.is_address() || !self.declared.is_describable(&item));
        let list = if is_kept {
            let items = fill("pyl_cpp::kept_items<$>($)", [self.cpp_type(wanted), self.receiver_of(container.expr)]);
            self.cpp_operation(items, &Type::python("list"), Outcome::translating(Failure::Never))
        } else if self.declared.converts_with_cpp(&item) {
            self.items_as_list(container.expr, item.clone())
        } else {
            self.mismatch(&item, &Type::Object);
            return Some(Iterable::Object(self.none(), Type::Object));
        };
        let list = if is_reversed { self.call_of(self.imported("builtins", "reversed"), [list]) } else { list };
        Some(if is_kept { Iterable::Kept(list, wanted.clone()) } else { Iterable::Object(list, item) })
    }

    /// What takes each capsule of such a list. The comprehension's own variable is the object in it.
    pub(in crate::cython::check) fn kept_target(
        &mut self,
        target: Expr,
        item: Type,
        has_scope: bool,
        conditions: &mut Vec<Expr>,
    ) -> Expr {
        if let (ExprKind::Name(name), true) = (&target.kind, has_scope) {
            let keeper = self.new_keeper();
            self.entries().insert(name.name, Entry::Variable(item, Home::Kept { keeper, may_be_empty: false }));
            return self.name(&keeper);
        }
        let (temp, place, mut steps) = (self.cx.temp(), self.place(target), Steps::new());
        let keeper = self.hold(&mut steps, self.node(ExprKind::Take(temp)));
        let value = Value::of(self.kept_place(keeper, &item));
        let stored = self.storing_condition(place, value);
        conditions.push(self.after(steps, stored));
        self.node(ExprKind::Temp(temp))
    }
}
