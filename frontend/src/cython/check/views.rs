//! Typed memoryviews and buffers: taking them, and reaching their items. As an object, a view is a `PylView`.

use std::rc::Rc;

use pyrolith_runtime_api::RuntimeFunction;

use super::build::{Steps, int_of};
use super::classes::{Attribute, Class};
use super::expressions::{Meaning, Place};
use super::scopes::{Memory, Variable};
use super::{Checker, Value};
use crate::cython::op::{Condition, Op, Scalar};
use crate::cython::syntax::ExternClass;
use crate::cython::types::{Failure, Order, Parameter, Signature, Type, View};
use crate::tree::{Constant, Expr, ExprKind, Name, Stmt};

/// The most dimensions, and where the members of a `PylView` lie. The runtime asserts these.
pub(super) const MOST_AXES: u32 = 8;
pub(super) const DATA: u32 = 16;
const SUBOFFSETS: u32 = DATA + 8 + 16 * MOST_AXES;
const FREES_DATA: u32 = 228;
const FREE_DATA: u32 = 232;
pub(super) const ARRAY_MODULE: &str = "cython.view";

/// The addresses of the data pointer, of the shape and of the strides. Each can be evaluated again.
pub(super) struct Geometry {
    pub data: Expr,
    shape: Expr,
    strides: Expr,
}

fn view_type(meaning: &Meaning) -> Option<Rc<View>> {
    match meaning {
        Meaning::Place(Place::Variable(_, Variable { ty: Type::Buffer(_, view), cache: Some(_), .. })) => {
            Some(view.clone())
        }
        Meaning::Place(place) if let Type::View(view) = place.ty() => Some(view.clone()),
        Meaning::Value(Value { ty: Type::View(view), .. }) => Some(view.clone()),
        _ => None,
    }
}

/// The flags of `pyl_c_view_from`.
fn request(view: &View, is_writable: bool) -> u32 {
    let axes = u32::from(view.may_be_indirect) << 8 | u32::from(view.is_indirect) << 16;
    view.order as u32 | u32::from(is_writable) << 2 | u32::from(view.casts) << 3 | axes
}

pub(super) fn buffer_holder(name: Name) -> String {
    format!(".buffer_of_{name}")
}

fn is_buffer(meaning: &Meaning) -> bool {
    matches!(meaning, Meaning::Place(place) if matches!(place.ty(), Type::Buffer(..)))
}

impl Checker<'_, '_> {
    /// A value that is no object is the address of a view or of a sketch, and has been evaluated.
    pub(super) fn geometry(&mut self, steps: &mut Steps, meaning: Meaning, view: &View) -> Geometry {
        let (data, axes) = match meaning {
            Meaning::Place(Place::Variable(name, Variable { cache: Some(cache), ty, .. })) => {
                if matches!(ty, Type::View(_)) && self.directive("initializedcheck") {
                    self.check_view_is_bound(steps, name, cache, view);
                }
                (self.address(cache), view.dimensions)
            }
            Meaning::Value(Value { expr, ty: Type::Null }) => (self.offset(expr, DATA), MOST_AXES),
            other => {
                let is_stored = matches!(other, Meaning::Place(Place::Memory { .. }));
                let value = self.load(other);
                let class = if is_stored { "AttributeError" } else { "TypeError" };
                let address = match self.identity_of(&value.expr) {
                    Some(_) => self.view_at(value.expr),
                    None => self.unless_none(self.borrow(value.expr), class, "Memoryview is not initialized"),
                };
                (self.hold(steps, self.offset(address, DATA)), MOST_AXES)
            }
        };
        Geometry { shape: self.offset(data.clone(), 8), strides: self.offset(data.clone(), 8 + 8 * axes), data }
    }

    /// Its length and its stride.
    pub(super) fn axis_of(&mut self, geometry: &Geometry, view: &View, axis: u32) -> [Expr; 2] {
        let size = self.size_of(&view.item);
        let word = |array: &Expr| self.read(Scalar::I64, self.offset(array.clone(), 8 * axis));
        let is_dense =
            view.order == Order::C && axis + 1 == view.dimensions || view.order == Order::Fortran && axis == 0;
        [word(&geometry.shape), if is_dense { self.int(size) } else { word(&geometry.strides) }]
    }

    /// Applies `wraparound` and `boundscheck`.
    pub(super) fn checked_index(
        &self,
        steps: &mut Steps,
        mut position: Expr,
        is_positive: bool,
        length: Expr,
        axis: u32,
    ) -> Expr {
        if !is_positive && self.directive("wraparound") {
            position = self.hold(steps, self.wrapped(position, length.clone()));
        }
        if self.directive("boundscheck") {
            let is_outside = self.compare(Condition::BelowOrEqual, Scalar::I64, length, position.clone());
            steps.run(self.op(Op::Raise, [is_outside, self.runtime(RuntimeFunction::CRaiseIndex, [self.int(axis)])]));
        }
        position
    }

    /// With `nonecheck`, an effect that raises if a variable holds `None`, whose geometry is otherwise that of nothing.
    fn check_cached(&mut self, steps: &mut Steps, meaning: &Meaning, class: &str, message: &str) {
        if let Meaning::Place(place @ Place::Variable(_, Variable { cache: Some(_), .. })) = meaning
            && self.directive("nonecheck")
        {
            let object = self.load_place(place.clone()).expr;
            steps.run(self.unless_none(
                self.identity_of(&object).unwrap_or_else(|| self.borrow(object)),
                class,
                message,
            ));
        }
    }

    /// Whether the expression is an item or a slice of a memoryview or a buffer.
    pub(super) fn indexes_view(&mut self, expr: &Expr) -> bool {
        let ExprKind::Subscript { object, .. } = &expr.kind else { return false };
        view_type(&self.quietly(|this| this.meaning((**object).clone()))).is_some()
    }

    pub(super) fn view_length(&mut self, meaning: Meaning) -> Result<Expr, Box<Meaning>> {
        let Some(view) = view_type(&meaning).filter(|_| !is_buffer(&meaning)) else { return Err(meaning.into()) };
        let mut steps = Steps::default();
        self.check_cached(&mut steps, &meaning, "TypeError", "object of type 'NoneType' has no len()");
        let geometry = self.geometry(&mut steps, meaning, &view);
        Ok(self.after(steps, self.read(Scalar::I64, geometry.shape)))
    }

    pub(super) fn view_attribute(&mut self, meaning: Meaning, name: Name) -> Result<Meaning, Box<Meaning>> {
        let Some(view) = view_type(&meaning).filter(|_| !is_buffer(&meaning)) else { return Err(meaning.into()) };
        let mut steps = Steps::default();
        let value = match name.as_str() {
            "shape" | "strides" => {
                self.check_cached(
                    &mut steps,
                    &meaning,
                    "AttributeError",
                    &format!("'NoneType' object has no attribute '{name}'"),
                );
                let geometry = self.geometry(&mut steps, meaning, &view);
                let expr = if name == "shape" { geometry.shape } else { geometry.strides };
                Value { expr, ty: Type::Array(Rc::new(Type::number("Py_ssize_t")), view.dimensions) }
            }
            "T" if view.may_be_indirect == 0 => {
                self.uses_view = true;
                let order = match view.order {
                    Order::C if view.dimensions > 1 => Order::Fortran,
                    Order::Fortran => Order::C,
                    other => other,
                };
                let object = self.load(meaning).expr;
                Value {
                    expr: self.attribute_of(object, "T"),
                    ty: Type::View(Rc::new(View { order, ..(*view).clone() })),
                }
            }
            _ => return Err(meaning.into()),
        };
        Ok(Meaning::Value(self.value_after(steps, value)))
    }

    pub(super) fn view_subscript(
        &mut self,
        mut meaning: Meaning,
        index: &Expr,
        is_target: bool,
    ) -> Result<Meaning, Box<Meaning>> {
        let Some(view) = view_type(&meaning) else { return Err(meaning.into()) };
        let parts = if let ExprKind::Tuple(parts) = &index.kind { parts.clone() } else { vec![index.clone()] };
        let is_plain = |part: &Expr| {
            !matches!(part.kind, ExprKind::Slice { .. } | ExprKind::Constant(Constant::None | Constant::Ellipsis))
        };
        let is_full = parts.len() == view.dimensions as usize && parts.iter().all(is_plain);
        if is_buffer(&meaning)
            && !(is_full && parts.iter().all(|part| self.value(part.clone()).ty.as_integer().is_some()))
        {
            return Err(meaning.into());
        }
        if is_target && view.is_const && !is_buffer(&meaning) {
            return Ok(Meaning::Value(self.error("the items of a const memoryview cannot be assigned to")));
        }
        if !is_full {
            return Ok(self.view_slice(meaning, &view, parts, is_target));
        }
        let mut steps = Steps::default();
        let mut indices = Vec::new();
        for part in parts {
            let value = self.value(part);
            let is_unsigned = value.ty.as_integer().is_some_and(|it| !it.is_signed());
            let position = self.index_of(value);
            indices.push((is_unsigned || int_of(&position).is_some_and(|it| it >= 0), self.hold(&mut steps, position)));
        }
        self.check_cached(&mut steps, &meaning, "TypeError", "Cannot index None memoryview slice");
        let indirect = (view.may_be_indirect != 0).then(|| self.view_address(&mut steps, &mut meaning));
        let geometry = self.geometry(&mut steps, meaning, &view);
        let mut address = self.read(Scalar::Pointer, geometry.data.clone());
        for (axis, (is_positive, position)) in (0..).zip(indices) {
            let [length, stride] = self.axis_of(&geometry, &view, axis);
            let position = self.checked_index(&mut steps, position, is_positive || !view.wraps, length, axis);
            address = self.element(address, position, stride);
            if let Some(whole) = &indirect {
                let place = self.hold(&mut steps, address);
                let offset =
                    self.hold(&mut steps, self.read(Scalar::I64, self.offset(whole.clone(), SUBOFFSETS + 8 * axis)));
                let is_direct = self.compare(Condition::Less, Scalar::I64, offset.clone(), self.int(0));
                let beyond = self.op(Op::Offset, [self.read(Scalar::Pointer, place.clone()), offset]);
                address = self.choose(Some(Scalar::Pointer), is_direct, place, beyond);
            }
        }
        let address = self.after(steps, address);
        if view.item.is_object() && !is_target {
            // A buffer of objects may hold null pointers, which stand for `None`.
            let item = self.object_call(RuntimeFunction::CObjectOrNone, [self.read(Scalar::Pointer, address)]);
            return Ok(Meaning::Value(Value { expr: self.tested(item, &view.item, true), ty: view.item.clone() }));
        }
        if view.item.is_object() {
            return Ok(Meaning::Place(Place::Memory {
                address: self.runtime(RuntimeFunction::CFilledPlace, [address]),
                ty: view.item.clone(),
            }));
        }
        Ok(Meaning::Place(Place::Memory { address, ty: view.item.clone() }))
    }

    /// The address of the `PylView` itself, for what no variable keeps a copy of. `meaning` can still be used.
    fn view_address(&mut self, steps: &mut Steps, meaning: &mut Meaning) -> Expr {
        let object = match meaning {
            Meaning::Place(Place::Variable(name, Variable { ty: Type::Buffer(..), .. })) => {
                self.name(&buffer_holder(*name))
            }
            Meaning::Place(Place::Variable(_, Variable { ty: Type::View(view), cache: Some(cache), .. })) => {
                self.retain(self.op(Op::Sequence, [self.cached_owner(*cache, view)]))
            }
            Meaning::Place(place @ Place::Variable(..)) => self.load_place(place.clone()).expr,
            _ => {
                let value = self.load(std::mem::replace(meaning, Meaning::Module(0)));
                let value = self.hold_value(steps, value);
                *meaning = Meaning::Value(value.clone());
                value.expr
            }
        };
        let address = self.unless_none(self.borrow(object), "TypeError", "Cannot index None memoryview slice");
        self.hold(steps, address)
    }

    /// The type says what is known of the outcome.
    fn view_slice(&mut self, meaning: Meaning, view: &View, parts: Vec<Expr>, is_target: bool) -> Meaning {
        self.uses_view = true;
        let is_new = |part: &Expr| matches!(part.kind, ExprKind::Constant(Constant::None));
        let is_ellipsis = |part: &Expr| matches!(part.kind, ExprKind::Constant(Constant::Ellipsis));
        let Some(spare) =
            (view.dimensions as usize).checked_sub(parts.iter().filter(|it| !is_new(it) && !is_ellipsis(it)).count())
        else {
            return Meaning::Value(self.error(format!("this memoryview has only {} dimensions", view.dimensions)));
        };
        // For each axis: `None` if it is dropped, and else whether it is whole and whether it has no step.
        let mut axes: Vec<Option<(bool, bool)>> = Vec::new();
        let mut rest = vec![Some((true, true)); spare];
        for part in &parts {
            match &part.kind {
                ExprKind::Slice { lower, upper, step } => {
                    axes.push(Some((lower.is_none() && upper.is_none() && step.is_none(), step.is_none())))
                }
                _ if is_ellipsis(part) => axes.append(&mut rest),
                _ if is_new(part) => axes.push(Some((false, false))),
                _ => axes.push(None),
            }
        }
        axes.append(&mut rest);
        if view.order == Order::Fortran {
            axes.reverse();
        }
        let kept: Vec<_> = axes.iter().skip_while(|axis| axis.is_none()).collect();
        let is_dense = kept
            .iter()
            .enumerate()
            .all(|(at, axis)| axis.is_some_and(|(is_whole, is_dense)| is_whole || at == 0 && is_dense));
        let dimensions = axes.iter().flatten().count() as u32;
        let order = if !is_dense {
            Order::Strided
        } else if dimensions == 1 && view.order == Order::Fortran {
            Order::C
        } else {
            view.order
        };
        if dimensions > MOST_AXES || dimensions == 0 {
            return Meaning::Value(self.error(format!("a slice of a memoryview has 1 to {MOST_AXES} dimensions")));
        }
        // What is indexed with an object may turn out to be sliced, so the outcome is converted like any object.
        let may_be_indirect = if view.may_be_indirect == 0 { 0 } else { u8::MAX };
        let ty = View { dimensions, order, may_be_indirect, is_indirect: 0, ..view.clone() };
        let inline =
            if is_target { Err(meaning.into()) } else { self.slice_inline(meaning, [view, &ty], &parts, spare) };
        let object = match inline {
            Ok(expr) => return Meaning::Value(Value { expr, ty: Type::View(Rc::new(ty)) }),
            Err(meaning) => Box::new(self.load(*meaning).expr),
        };
        let mut parts = self.objects(parts);
        let index = Box::new(if parts.len() == 1 { parts.remove(0) } else { self.node(ExprKind::Tuple(parts)) });
        let expr = self.node(ExprKind::Subscript { object, index });
        if is_target {
            return Meaning::Place(Place::Python(expr));
        }
        Meaning::Value(Value { expr: self.acquire(expr, &ty, !view.is_const), ty: Type::View(Rc::new(ty)) })
    }

    fn item_description(&mut self, view: &View) -> Expr {
        let fault = format!("a buffer cannot hold items of type '{}'", self.show(&view.item));
        self.description(&view.item).unwrap_or_else(|| self.error(fault).expr)
    }

    fn acquire(&mut self, object: Expr, view: &View, is_writable: bool) -> Expr {
        let description = self.item_description(view);
        self.uses_view = true;
        let flags = self.int(request(view, is_writable));
        self.object_call(RuntimeFunction::CViewFrom, [self.lend(object), description, self.int(view.dimensions), flags])
    }

    pub(super) fn view_of(&mut self, value: Value, view: &View) -> Expr {
        let wanted = Type::View(Rc::new(view.clone()));
        match &value.ty {
            Type::View(given)
                if !given.item.is_same(&view.item)
                    || given.dimensions != view.dimensions
                    || given.is_const && !view.is_const =>
            {
                self.mismatch(&value.ty, &wanted)
            }
            Type::View(given)
                if (view.order == Order::Strided || view.order == given.order)
                    && given.may_be_indirect & !view.may_be_indirect == 0
                    && view.is_indirect & !given.is_indirect == 0 =>
            {
                value.expr
            }
            Type::Array(..) => {
                let (mut item, mut shape) = (&value.ty, Vec::new());
                while let Type::Array(inner, count) = item.plain() {
                    shape.push(self.int(*count));
                    item = inner;
                }
                if shape.len() != view.dimensions as usize || !item.plain().is_same(&view.item) {
                    return self.mismatch(&value.ty, &wanted);
                }
                let array = self.view_of_memory(value.expr, item, shape, Order::C);
                self.acquire(array, view, !view.is_const)
            }
            given if given.is_object() || given.is_c_string() => {
                let object = self.to_object(value);
                self.acquire(object, view, !view.is_const)
            }
            given => self.mismatch(given, &wanted),
        }
    }

    fn view_of_memory(&mut self, address: Expr, item: &Type, shape: Vec<Expr>, order: Order) -> Expr {
        let Some(description) = self.description(item) else { return self.mismatch(item, &Type::Object) };
        self.uses_view = true;
        let shape = self
            .node(ExprKind::Tuple(shape.into_iter().map(|length| self.op(Op::Box(Scalar::I64), [length])).collect()));
        self.object_call(
            RuntimeFunction::CArrayOfMemory,
            [address, description, self.lend(shape), self.int(order == Order::Fortran)],
        )
    }

    /// The address, which raises if it is null.
    fn unless_zero(&mut self, address: Expr, class: &str, message: &str) -> Expr {
        let mut steps = Steps::default();
        let address = self.hold(&mut steps, address);
        steps.run(self.raise_if(self.not(self.is_nonzero(address.clone(), Scalar::Pointer)), class, message));
        self.after(steps, address)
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
            return Value::object(self.mismatch(&pointer.ty, ty));
        }
        let address = self.unless_zero(pointer.expr, "ValueError", "Cannot create cython.array from NULL pointer");
        let shape = lengths.into_iter().map(|length| self.value_as(length, &Type::number("Py_ssize_t"))).collect();
        Value::object(self.view_of_memory(address, &view.item, shape, view.order))
    }

    /// Gives a buffer variable the hidden one that holds its view.
    pub(super) fn open_buffer(&mut self, name: Name, view: &View) -> Stmt {
        let description = self.item_description(view);
        self.cx.assign_name(
            self.span,
            &buffer_holder(name),
            self.object_call(RuntimeFunction::CViewOfNothing, [description]),
        )
    }

    pub(super) fn store_buffer(&mut self, name: Name, view: &View, cache: Memory, value: Expr, out: &mut Vec<Stmt>) {
        if !self.scopes.last().is_some_and(|scope| scope.entries.contains_key(&name)) {
            self.unsupported("an assignment to the buffer of an enclosing function");
        }
        let (temp, save) = self.cx.save(self.span, value);
        let is_written = self.scopes.iter().any(|scope| scope.usage.item_stores.contains(&name));
        let holder = self.borrow(self.name(&buffer_holder(name)));
        let object = self.borrow(self.node(ExprKind::Temp(temp)));
        let arguments = [holder.clone(), object, self.int(view.dimensions), self.int(request(view, is_written))];
        let mut steps = Steps::default();
        let status = self.hold(&mut steps, self.runtime(RuntimeFunction::CViewRetake, arguments));
        steps.run(self.fill_cache(cache, view, holder));
        steps.run(self.unless_negative(status, Scalar::I32));
        out.extend([save, self.cx.evaluate(self.effect(steps))]);
        out.push(self.cx.assign_name(self.span, &name, self.node(ExprKind::Take(temp))));
    }

    /// `cython.view.array`.
    pub(super) fn array_class(&mut self) -> usize {
        let is_it = |class: &Class| class.foreign.is_some_and(|it| it.module == ARRAY_MODULE);
        if let Some(index) = self.tables.classes.iter().position(is_it) {
            return index;
        }
        let callback = Signature {
            result: Type::Void,
            parameters: vec![Parameter { name: "data".into(), ty: Type::Void.pointer() }],
            optional_count: 0,
            is_variadic: false,
            failure: Failure::Never,
            is_nogil: false,
            is_cpdef: false,
        };
        let members = [
            ("data", DATA, Type::number("char").pointer()),
            ("free_data", FREES_DATA, Type::number("bint")),
            ("callback_free_data", FREE_DATA, Type::Function(callback.into()).pointer()),
        ];
        let (class, span, name) = (self.tables.classes.len(), self.span, "array".into());
        let attribute = |(name, offset, ty): (&str, _, _)| Attribute {
            name: name.into(),
            c_name: name.into(),
            span,
            ty,
            class,
            offset,
            is_readable: false,
            is_writable: false,
        };
        self.tables.classes.push(Class {
            name,
            foreign: Some(ExternClass { module: ARRAY_MODULE.into(), name, c_struct: None }),
            namespace: usize::MAX,
            is_declared: true,
            is_final: true,
            attributes: members.map(attribute).into(),
            ..Class::default()
        });
        class
    }
}
