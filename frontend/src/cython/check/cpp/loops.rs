//! Loops over what has `begin()` and `end()`.

use super::super::loops::Iterable;
use super::super::{BodyChecker, Meaning, Value};
use super::calls::Outcome;
use super::{fill, is_expiring};
use crate::cython::infer::type_of;
use crate::cython::typed::Op;
use crate::cython::types::{Failure, Type};
use crate::tree::{CompareOp, Expr, Stmt, StmtKind};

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
        let container = self.value(container).expr;
        let ty = container.typed().map_or(Type::Error, |node| node.ty.clone());
        let container = match container.op() {
            Some((Op::Variable(_), _)) => container,
            _ if is_expiring(&container).is_some() => self.hidden_variable(container, out),
            _ => {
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
    }

    /// For a comprehension, which walks a list of the items.
    pub(in crate::cython::check) fn cpp_iterable(&mut self, iter: &Expr) -> Option<Iterable> {
        let (container, is_reversed) = self.cpp_container(iter)?;
        let container = self.value(container);
        let item = self.iteration_types(&container.ty)?.1;
        if !self.declared.converts_with_cpp(&item) && !is_reversed && is_expiring(&container.expr).is_none() {
            let addresses = fill("pyl_cpp::addresses($)", [self.receiver_of(container.expr)]);
            let addresses = self.cpp_operation(addresses, &Type::python("list"), Outcome::translating(Failure::Never));
            return Some(Iterable::Addresses(addresses, item.pointer()));
        }
        if !self.declared.converts_with_cpp(&item) {
            self.refuse(&format!("a comprehension over items of type '{item}', which Python has no object for,"));
            return Some(Iterable::Object(self.none(), Type::Object));
        }
        let list = self.items_as_list(container.expr, item.clone());
        let list = if is_reversed { self.call_of(self.imported("builtins", "reversed"), [list]) } else { list };
        Some(Iterable::Object(list, item))
    }
}
