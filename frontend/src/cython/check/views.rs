//! Typed memoryviews and buffers: taking them, indexing them and slicing them.

use std::rc::Rc;

use pyrolith_runtime_api::RuntimeFunction;

use super::meanings::{Part, Place};
use super::{BodyChecker, Meaning, Value};
use crate::cython::declare::{Entry, Home, Storage};
use crate::cython::expressions::{bounds, index_items, selector};
use crate::cython::typed::{Checks, Conversion, Op};
use crate::cython::types::{MOST_DIMENSIONS, Order, Selector, Type, VariableId, View};
use crate::tree::{Constant, Expr, ExprKind, Name, Stmt};

fn view_type(view: View) -> Type {
    Type::View(Rc::new(view))
}

impl BodyChecker<'_, '_> {
    fn checks(&self) -> Checks {
        Checks {
            bounds: self.directive("boundscheck"),
            wrapping: 0,
            none: self.directive("nonecheck"),
            initialized: self.directive("initializedcheck"),
        }
    }

    /// The numbers of an index, and the checks that they need. `wraps` says of each whether it may count from the end.
    fn positions(&mut self, view: &View, values: Vec<Value>) -> (Vec<Expr>, Checks) {
        let (mut checks, wraps) = (self.checks(), view.wraps && self.directive("wraparound"));
        let position = |(at, value): (usize, Value)| {
            let is_unsigned = value.ty.as_integer().is_some_and(|it| !it.is_signed());
            let position = self.index_of(value);
            checks.wrapping |=
                u32::from(wraps && !is_unsigned && position.as_int().is_none_or(|it| it < 0)) << at.min(31);
            position
        };
        (values.into_iter().enumerate().map(position).collect(), checks)
    }

    pub(super) fn view_item(&mut self, base: Expr, view: &View, indices: Vec<Value>) -> Expr {
        self.size_of(&view.item);
        let (positions, checks) = self.positions(view, indices);
        self.typed(Op::ViewItem(checks), view.item.clone(), [vec![base], positions].concat())
    }

    pub(super) fn view_axes(&self, view: Expr, is_strides: bool) -> Expr {
        let dimensions = if let Type::View(view) = view.ty() { view.dimensions } else { 1 };
        self.typed(
            Op::ViewAxes { is_strides, checks: self.checks() },
            Type::Array(Rc::new(Type::number("Py_ssize_t")), dimensions.into()),
            [view],
        )
    }

    pub(super) fn view_length(&mut self, view: Expr) -> Expr {
        self.item_at(self.view_axes(view, false), self.long(0))
    }

    pub(super) fn view_attribute(&mut self, value: &Value, view: &View, name: Name) -> Option<Value> {
        let size = Type::number("Py_ssize_t");
        Some(Value::of(match name.as_str() {
            "shape" | "strides" => self.view_axes(value.expr.clone(), name == "strides"),
            "T" if view.may_be_indirect == 0 => {
                let whole = match self.directive("nonecheck") {
                    true => self.required(value.clone(), "AttributeError", "Cannot transpose None memoryview slice"),
                    false => value.expr.clone(),
                };
                self.typed(Op::Transpose, view_type(view.transposed()), [whole])
            }
            "_data" => {
                let first = self.typed(
                    Op::ViewItem(Checks { bounds: false, ..self.checks() }),
                    Type::number("char"),
                    [value.expr.clone()],
                );
                self.typed(Op::AddressOf, Type::number("char").pointer(), [first])
            }
            "ndim" if !self.body.has_gil => self.int(view.dimensions, size),
            _ => return None,
        }))
    }

    pub(super) fn buffer_subscript(
        &mut self,
        name: Name,
        ty: Type,
        buffer: VariableId,
        index: Expr,
        is_target: bool,
    ) -> Meaning {
        let Type::Buffer(_, view) = &ty else { unreachable!("it is a buffer") };
        let owner = self.owner(name).map(|it| &self.scopes[it]);
        if owner.is_some_and(|it| !it.parameters.contains(&name) && !it.usage.is_ever_assigned(name)) {
            self.report(format!("the buffer '{name}' is never assigned"));
        }
        let is_tuple = matches!(index.kind, ExprKind::Tuple(_));
        let mut values: Vec<Value> = index_items(&index).iter().map(|part| self.value(part.clone())).collect();
        if values.len() == view.dimensions as usize && values.iter().all(|it| it.ty.as_integer().is_some()) {
            if self.directive("nonecheck") && self.body.has_gil {
                let test = self.required(
                    Value::object(self.name(&name)),
                    "TypeError",
                    "'NoneType' object is not subscriptable",
                );
                let first = self.settled(values.remove(0));
                values.insert(0, self.value_after(vec![test], first));
            }
            return Meaning::Place(Place::Typed(self.view_item(self.variable(buffer), view, values)));
        }
        let index = if is_tuple {
            let items = values.into_iter().map(|value| self.boxed(value)).collect();
            Value::object(self.node(ExprKind::Tuple(items)))
        } else {
            values.remove(0)
        };
        self.item(Value::object(self.name(&name)), index, is_target)
    }

    pub(super) fn view_subscript(&mut self, base: Value, view: &View, index: Expr, is_target: bool) -> Meaning {
        if is_target && view.is_const {
            return self.error("the items of a const memoryview cannot be assigned to").into();
        }
        let parts = index_items(&index);
        let written: Vec<Selector> = parts.iter().map(selector).collect();
        let Some(selectors) = view.expand(&written) else {
            return self.error(format!("this memoryview has only {} dimensions", view.dimensions)).into();
        };
        let numbers = parts.iter().zip(&written).flat_map(|(part, selector)| match selector {
            Selector::Item => vec![part],
            _ => bounds(part).into_iter().flatten().flatten().collect(),
        });
        let values: Vec<Value> = numbers.map(|number| self.value(number.clone())).collect();
        let sliced = view.sliced(&selectors);
        match sliced.dimensions {
            0 => return Meaning::Place(Place::Typed(self.view_item(base.expr, view, values))),
            1..=MOST_DIMENSIONS => {}
            _ => return self.error(format!("a slice of a memoryview has at most {MOST_DIMENSIONS} dimensions")).into(),
        }
        if !is_target && view.may_be_indirect == 0 && values.iter().all(|it| it.ty.as_integer().is_some()) {
            return Value::of(self.view_slice(base.expr, view, selectors, values)).into();
        }
        // An object in the index may be a slice or `None`, so the outcome is converted like any other.
        let expr = self.python_view_subscript(base, &written, values);
        if is_target {
            Meaning::Place(Place::Python(expr, Type::Object))
        } else {
            Value::of(self.acquire(expr, &sliced)).into()
        }
    }

    pub(super) fn view_slice(&mut self, base: Expr, view: &View, selectors: Vec<Selector>, values: Vec<Value>) -> Expr {
        self.size_of(&view.item);
        let ((positions, checks), ty) = (self.positions(view, values), view_type(view.sliced(&selectors)));
        self.typed(Op::ViewSlice(selectors, checks), ty, [vec![base], positions].concat())
    }

    fn python_view_subscript(&mut self, base: Value, selectors: &[Selector], values: Vec<Value>) -> Expr {
        let mut objects = values.into_iter().map(|value| self.boxed(value)).collect::<Vec<_>>().into_iter();
        let part = |selector: &Selector| match *selector {
            Selector::Item => objects.next().expect("each item has a number"),
            Selector::NewAxis => self.none(),
            Selector::Ellipsis => self.constant(Constant::Ellipsis),
            Selector::Range(given) => {
                let [lower, upper, step] =
                    given.map(|is_given| is_given.then(|| objects.next()).flatten().map(Box::new));
                self.node(ExprKind::Slice { lower, upper, step })
            }
        };
        let mut parts: Vec<Expr> = selectors.iter().map(part).collect();
        let index = if parts.len() == 1 { parts.remove(0) } else { self.node(ExprKind::Tuple(parts)) };
        let object = self.boxed(base);
        self.item_of(object, index)
    }

    pub(super) fn require_buffer_items(&mut self, view: &View) {
        if !self.measure_description(&view.item) && view.item != Type::Error {
            self.report(format!("a buffer cannot hold items of type '{}'", view.item));
        }
    }

    pub(super) fn acquire(&mut self, object: Expr, view: &View) -> Expr {
        self.require_buffer_items(view);
        self.conversion(Conversion::Acquire { is_writable: !view.is_const }, object, &view_type(view.clone()))
    }

    pub(super) fn view_of(&mut self, value: Value, view: &View) -> Expr {
        let wanted = view_type(view.clone());
        match &value.ty {
            _ if value.is_none() => self.assumed(value.expr, &wanted),
            Type::View(given)
                if !given.item.is_same(&view.item)
                    || given.dimensions != view.dimensions
                    || given.is_const && !view.is_const =>
            {
                self.mismatch(&value.ty, &wanted)
            }
            // Only an object says that its axes are direct.
            Type::View(given) if given.conforms_to(view) && given.may_be_indirect == 0 && view.may_be_indirect != 0 => {
                let object = self.boxed(value);
                self.assumed(object, &wanted)
            }
            Type::View(given) if given.conforms_to(view) => self.assumed(value.expr, &wanted),
            Type::Array(..) => {
                let (mut item, mut shape) = (&value.ty, Vec::new());
                while let Type::Array(inner, count) = item.plain() {
                    shape.push(self.size(*count, Type::number("long")));
                    item = inner;
                }
                if shape.len() != view.dimensions as usize || !item.plain().is_same(&view.item) {
                    return self.mismatch(&value.ty, &wanted);
                }
                let array = self.array_of_memory(value.expr, item, shape, Order::C);
                self.acquire(array, view)
            }
            given if given.is_object() || given.is_c_string() => {
                let object = self.boxed(value);
                self.acquire(object, view)
            }
            given => self.mismatch(given, &wanted),
        }
    }

    fn array_of_memory(&mut self, address: Expr, item: &Type, shape: Vec<Expr>, order: Order) -> Expr {
        let Some(description) = self.description(item) else { return self.mismatch(item, &Type::Object) };
        let shape = shape.into_iter().map(|length| self.boxed(Value::of(length))).collect();
        let (shape, class) = (self.node(ExprKind::Tuple(shape)), Type::Class(self.array_class()));
        self.runtime(
            RuntimeFunction::CArrayOfMemory,
            class,
            [address, description, shape, self.c_int(order == Order::Fortran)],
        )
    }

    /// `<int[:rows, :columns]>pointer`.
    pub(super) fn view_cast(&mut self, operand: Expr, ty: &Type, lengths: Vec<Expr>) -> Value {
        let Type::View(view) = ty else { return self.invalid() };
        let pointer = self.value(operand);
        let mut item = &pointer.ty;
        while let Some(inner) = item.item() {
            item = inner.plain();
        }
        if !pointer.ty.is_address()
            || !(item.is_same(&view.item) || *item == Type::Void)
            || lengths.len() != view.dimensions as usize
        {
            return Value::of(self.mismatch(&pointer.ty, ty));
        }
        let address = self.required(pointer, "ValueError", "Cannot create cython.array from NULL pointer");
        let shape = lengths.into_iter().map(|length| self.value_as(length, &Type::number("Py_ssize_t"))).collect();
        Value::of(self.array_of_memory(address, &view.item, shape, view.order))
    }

    /// The methods that give what the rules of types know of.
    pub(super) fn view_method(&mut self, view: &View, name: &str, callee: Expr, arguments: Vec<Part>) -> Value {
        let arguments: Vec<Expr> = arguments.into_iter().map(|part| self.part_as(part, &Type::Object)).collect();
        let call = self.call_of(callee, arguments);
        match name {
            "copy" => Value::of(self.acquire(call, &view.copied(Order::C))),
            "copy_fortran" => Value::of(self.acquire(call, &view.copied(Order::Fortran))),
            "is_c_contig" | "is_f_contig" => self.known_result(call, Type::number("bint")),
            _ => Value::object(call),
        }
    }

    /// Whether a memoryview is part of what a variable holds until the function ends.
    fn has_lasting_owner(&self, view: &Expr) -> bool {
        match view.op() {
            Some((Op::ViewSlice(..) | Op::Transpose | Op::Convert(Conversion::Assume), [whole, ..])) => {
                self.has_lasting_owner(whole)
            }
            Some((Op::Parameter(_), _)) => {
                self.open_c_function().is_some_and(|it| !self.declared.functions[it].takes_gil)
            }
            Some((&Op::Variable(id), _)) => self.scopes.last().is_some_and(|scope| {
                matches!(scope.entries.get(&id.name), Some(&Entry::Variable(_, Home::Memory(own))) if own == id)
                    && self.declared.variables[id].storage == Storage::Local
                    && scope.usage.is_steady(id.name, scope.parameters.contains(&id.name))
            }),
            _ => false,
        }
    }

    pub(super) fn bind_view(&self, id: VariableId, place: Expr, view: Expr) -> Expr {
        let keeps_owner = self.declared.variables[id].storage != Storage::Local || !self.has_lasting_owner(&view);
        self.typed(Op::BindView { keeps_owner }, Type::Void, [view, place])
    }

    pub(super) fn bind_buffer(&mut self, name: Name, buffer: VariableId, object: Expr, out: &mut Vec<Stmt>) {
        let (temp, save) = self.cx.save(self.span, object);
        let is_writable = self.scopes.iter().any(|scope| scope.usage.item_stores.contains(&name));
        let bind =
            self.effect(Op::BindBuffer { is_writable }, [self.node(ExprKind::Temp(temp)), self.variable(buffer)]);
        out.extend([save, bind, self.cx.assign_name(self.span, &name, self.node(ExprKind::Take(temp)))]);
    }
}
