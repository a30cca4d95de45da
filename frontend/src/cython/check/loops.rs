//! `for` loops. Those over ranges, arrays and memoryviews count in C.

use pyrolith_foreign::Size;

use super::attributes::modern_dict_method;
use super::meanings::{Open, Place};
use super::nodes::Steps;
use super::operators::operand;
use super::{BodyChecker, Meaning, Value};
use crate::cython::declare::{Entry, Storage};
use crate::cython::expressions::{character_code, form, has_star, items};
use crate::cython::infer::type_of;
use crate::cython::syntax::Form;
use crate::cython::typed::{Op, Rules};
use crate::cython::types::promotion::{promoted, usual_conversion};
use crate::cython::types::{Flavor, Number, Selector, Type};
use crate::tree::{BinaryOp, CompareOp, Constant, Expr, ExprKind, Stmt, StmtKind};

/// Integers from a start up to a stop, by a step.
pub(super) struct Count {
    /// Each is a `long`.
    pub bounds: [Expr; 3],
    pub is_unsigned: bool,
    pub is_reversed: bool,
    pub items: Items,
}

/// What a counted loop makes of each integer.
pub(super) enum Items {
    Numbers(Number),
    /// An index into what this leads to. It can be cloned.
    Memory(Expr),
    /// The same for a C string, each of whose characters becomes `bytes`.
    Characters(Expr),
    /// An index into this memoryview, which is read again each time.
    View(Expr),
    /// An index into this `str` or `bytes`.
    Codes(Expr),
}

pub(super) enum Iterable {
    Counted(Count),
    /// With the type that each item is converted to first.
    Object(Expr, Type),
    /// A `range` of the addresses of items in C memory, which have this type of pointer.
    Addresses(Expr, Type),
    /// A list of capsules, each of which owns a value of this type.
    Kept(Expr, Type),
}

/// Whether a variable of this type takes the address of each item of that memory, since it cannot take the item.
pub(super) fn leads_to(variable: &Type, memory: &Type) -> bool {
    matches!((variable.item(), memory.item()), (Some(own), Some(item)) if own.plain().is_same(item.plain()) && !item.is_address())
}

fn takes_bytes(variable: &Type) -> bool {
    *variable == Type::Object || variable.is_builtin("bytes")
}

impl BodyChecker<'_, '_> {
    pub(super) fn for_loop(
        &mut self,
        is_async: bool,
        mut target: Expr,
        mut iter: Expr,
        blocks: [Vec<Stmt>; 2],
        out: &mut Vec<Stmt>,
    ) {
        if let Some((Form::ForFrom(before, after), parts)) = form(&iter) {
            return self.for_from(target, [before, after], parts, blocks, out);
        }
        if let ExprKind::Call { callee, arguments, keywords } = &iter.kind
            && self.cython_name(callee) == Some("parallel.prange")
        {
            return self.parallel_range(target, arguments, keywords, blocks, out);
        }
        let mut first = Vec::new();
        if let (Some(("enumerate", [inner])), Some(pair @ [number, item])) = (self.builtin_call(&iter), items(&target))
            && !has_star(pair)
            && !is_async
        {
            let ty = Type::number("Py_ssize_t");
            let counter = self.hidden_variable(self.int(-1, ty.clone()), out);
            let next = self.arithmetic(BinaryOp::Add, Rules::default(), counter.clone(), self.int(1, ty));
            first.push(self.cx.evaluate(self.assignment_to(counter.clone(), next)));
            self.assign(number.clone(), Value::of(counter), &mut first);
            (target, iter) = (item.clone(), inner.clone());
        }
        if let Some(container) = self.cpp_container(&iter).filter(|_| !is_async) {
            return self.cpp_loop(target, container, first, blocks, out);
        }
        if let Some(sequence) = self.sequence_in(&iter).filter(|_| !is_async) {
            return self.sequence_loop(target, sequence, first, blocks, out);
        }
        let iter = match if is_async { Err(iter) } else { self.dict_entries(&target, iter) } {
            Ok(entries) => return self.dict_loop(target, entries, first, blocks, out),
            Err(iter) => iter,
        };
        let wanted = if items(&target).is_some() { Type::Object } else { type_of(self, &target) };
        let iterable = if is_async {
            Iterable::Object(self.object(iter), Type::Object)
        } else {
            self.iterable(iter, &wanted, Some(out))
        };
        let (target, iter) = match iterable {
            Iterable::Counted(Count { bounds, is_unsigned, is_reversed, items }) => (
                self.counted_target(target, items, &mut first),
                self.typed(Op::Range { is_unsigned, is_reversed }, Type::Void, bounds),
            ),
            Iterable::Addresses(..) | Iterable::Kept(..) => unreachable!("a statement counts"),
            Iterable::Object(..) if !self.body.has_gil => {
                return self.report("a loop over a Python object needs the GIL, which is not held here");
            }
            // A receiver that is no temp is assigned before anything else.
            Iterable::Object(iter, item) => (self.receiver_for(target, &item, &mut first), iter),
        };
        let [body, orelse] = blocks;
        first.extend(self.suite(body));
        let kind = StmtKind::For {
            is_async,
            target: Box::new(target),
            iter: Box::new(iter),
            body: first,
            orelse: self.block(orelse),
        };
        out.push(self.stmt(kind));
    }

    /// A variable that starts with the value. It can be cloned.
    pub(super) fn hidden_variable(&mut self, value: Expr, out: &mut Vec<Stmt>) -> Expr {
        let id = self.new_variable(".hidden".into(), value.ty().clone(), Storage::Local);
        out.push(self.cx.evaluate(self.assignment_to(self.variable(id), value)));
        self.variable(id)
    }

    /// Evaluates a value now, and gives what reads it.
    pub(super) fn remembered(&mut self, value: Expr, out: &mut Vec<Stmt>) -> Expr {
        if value.as_int().is_some() || value.as_float().is_some() { value } else { self.hidden_variable(value, out) }
    }

    /// The temp that takes each integer. The statements in `out` assign the real target from it.
    pub(super) fn counted_target(&mut self, target: Expr, items: Items, out: &mut Vec<Stmt>) -> Expr {
        let temp = self.cx.temp();
        let position = self.typed(Op::Held(temp), Type::number("long"), []);
        let item = match items {
            Items::Numbers(number) => self.cast_number(position, &Type::Number(number)),
            Items::Memory(pointer) if leads_to(&type_of(self, &target), pointer.ty()) => {
                self.advance(pointer, position, false)
            }
            Items::Memory(pointer) => self.item_at(pointer, position),
            Items::Characters(string) => {
                let start = self.advance(string, position, false);
                self.boxed_chars(start, self.long(1), &Type::python("bytes"))
            }
            Items::Codes(string) => self.code_at(string, position),
            Items::View(whole) => {
                let Type::View(view) = whole.ty().clone() else { unreachable!("it is a memoryview") };
                let index = vec![Value::of(self.cast_number(position, &Type::number("size_t")))];
                let selectors = view.expand(&[Selector::Item]).unwrap_or_default();
                if view.dimensions == 1 {
                    self.view_item(whole, &view, index)
                } else {
                    self.view_slice(whole, &view, selectors, index)
                }
            }
        };
        self.assign(target, Value::of(item), out);
        self.node(ExprKind::Temp(temp))
    }

    /// `wanted` is the type of the loop's variable. Only a statement can count, and gives what must run before it.
    pub(super) fn iterable(&mut self, iter: Expr, wanted: &Type, out: Option<&mut Vec<Stmt>>) -> Iterable {
        if let Some(iterable) = self.cpp_iterable(&iter, wanted) {
            return iterable;
        }
        match (self.builtin_call(&iter), form(&iter)) {
            (_, Some((Form::ForFrom(before, after), parts))) => {
                return Iterable::Object(self.range_of_relations([before, after], parts.to_vec()), Type::Object);
            }
            (Some(("range" | "xrange", bounds @ ([_] | [_, _] | [_, _, _]))), _) if out.is_some() => {
                let values = bounds.iter().map(|bound| self.value(bound.clone())).collect();
                return self.range(values, wanted.as_integer(), false).map_or_else(
                    |arguments| {
                        Iterable::Object(
                            self.call_of(self.type_object(&Type::python("range")), arguments),
                            Type::Object,
                        )
                    },
                    Iterable::Counted,
                );
            }
            (Some(("reversed", [inner])), _) => {
                return match self.iterable(inner.clone(), wanted, out) {
                    Iterable::Counted(count) => Iterable::Counted(Count { is_reversed: !count.is_reversed, ..count }),
                    Iterable::Object(object, item) => {
                        Iterable::Object(self.call_of(self.name("reversed"), [object]), item)
                    }
                    Iterable::Addresses(range, ty) => {
                        Iterable::Addresses(self.call_of(self.name("reversed"), [range]), ty)
                    }
                    Iterable::Kept(list, ty) => Iterable::Kept(self.call_of(self.name("reversed"), [list]), ty),
                };
            }
            _ => {}
        }
        if let Some(items) = self.old_dict_loop(&iter) {
            return Iterable::Object(items, Type::Object);
        }
        let part = self.part(iter);
        let value = match (part, out) {
            ((_, Meaning::Open(open)), Some(out)) if matches!(&*open, Open::Slice { base, bounds } if bounds[1].is_some() || !base.ty.is_c_string() || base.ty.is_aggregate()) =>
            {
                let Open::Slice { base, bounds } = *open else { unreachable!("it was matched") };
                return Iterable::Counted(self.memory_count(base, Some(bounds), wanted, out));
            }
            ((_, Meaning::Open(open)), None) if matches!(&*open, Open::Slice { base, .. } if self.is_walked_by_address(&base.ty, wanted)) =>
            {
                let Open::Slice { base, bounds } = *open else { unreachable!("it was matched") };
                return self.addresses(base, bounds);
            }
            ((span, Meaning::Open(open)), None)
                if takes_bytes(wanted)
                    && matches!(&*open, Open::Slice { base, bounds: [_, Some(_), None] } if base.ty.is_c_string()) =>
            {
                let bytes = self.part_as((span, Meaning::Open(open)), &Type::python("bytes"));
                let view = self.call_of(self.type_object(&Type::python("memoryview")), [bytes]);
                return Iterable::Object(
                    self.call_of(self.attribute_of(view, "cast"), [self.string("c")]),
                    Type::Object,
                );
            }
            ((span, Meaning::Open(open)), Some(out))
                if let Open::Display { items, .. } = &*open
                    && let Some(ty) = self.display_array(items, wanted) =>
            {
                let array = self.part_as((span, Meaning::Open(open)), &ty);
                return Iterable::Counted(self.memory_count(Value::of(array), None, wanted, out));
            }
            (part, out) => match (self.natural_type(&part.1), out) {
                (Type::Array(..), Some(out)) => {
                    let array = self.part_value(part);
                    return Iterable::Counted(self.memory_count(array, None, wanted, out));
                }
                (ty @ Type::Array(..), None) if self.is_walked_by_address(&ty, wanted) => {
                    let array = self.part_value(part);
                    return self.addresses(array, Default::default());
                }
                (Type::View(view), Some(_))
                    if view.may_be_indirect == 0
                        && let Meaning::Place(Place::Typed(place)) = &part.1
                        && self.stays_in_loops(place) =>
                {
                    let bounds = [self.long(0), self.view_length(place.clone()), self.long(1)];
                    return Iterable::Counted(Count {
                        bounds,
                        is_unsigned: false,
                        is_reversed: false,
                        items: Items::View(place.clone()),
                    });
                }
                (_, Some(out)) => {
                    let value = self.part_value(part);
                    match self.code_count(value, wanted, out) {
                        Ok(count) => return Iterable::Counted(count),
                        Err(value) => value,
                    }
                }
                _ => self.part_value(part),
            },
        };
        self.object_iterable(value, wanted)
    }

    /// A loop over `iteritems()` or its kin takes a dict, whatever else is known of the object.
    fn old_dict_loop(&mut self, iter: &Expr) -> Option<Expr> {
        let ExprKind::Call { callee, arguments, keywords } = &iter.kind else { return None };
        let ExprKind::Attribute { object, name, .. } = &callee.kind else { return None };
        let modern =
            modern_dict_method(name).filter(|_| name.starts_with("iter") && arguments.len() + keywords.len() == 0)?;
        if type_of(self, object) != Type::Object || !matches!(self.entry_of(object), None | Some(Entry::Variable(..))) {
            return None;
        }
        let (mut steps, object) = (Steps::new(), self.object((**object).clone()));
        let object = self.hold(&mut steps, object);
        let is_dict =
            self.typed(Op::HasType, Type::number("bint"), [object.clone(), self.type_object(&Type::python("dict"))]);
        let [own, other] = [modern, name].map(|method| self.call_of(self.attribute_of(object.clone(), method), []));
        Some(self.after(steps, self.typed(Op::Choose, Type::Object, [is_dict, own, other])))
    }

    /// Whether a comprehension cannot take the items of this memory from a list.
    fn is_walked_by_address(&self, memory: &Type, wanted: &Type) -> bool {
        leads_to(wanted, memory)
            || memory.item().is_some_and(|item| item.is_address() || !self.declared.is_describable(item))
    }

    fn addresses(&mut self, base: Value, mut bounds: [Option<Expr>; 3]) -> Iterable {
        let (mut steps, item) = (Steps::new(), base.ty.item().cloned().unwrap_or(Type::Error));
        let [start, length] = self.slice_extent(&mut steps, base, &mut bounds);
        let (end, size) = (self.advance(start.clone(), length, false), self.size_of(&item));
        let step = bounds[2].take().map_or(self.long(1), |step| self.cast_number(step, &Type::number("long")));
        let step = self.arithmetic(BinaryOp::Multiply, Rules::default(), step, self.size(size, Type::number("long")));
        let bounds = [start, end, step].map(|it| self.boxed(Value::of(self.cast_number(it, &Type::number("long")))));
        let range = self.call_of(self.type_object(&Type::python("range")), bounds);
        Iterable::Addresses(self.after(steps, range), item.pointer())
    }

    fn stays_in_loops(&self, view: &Expr) -> bool {
        let is_steady =
            |name| !self.scopes.is_empty() && !self.scopes.iter().any(|scope| scope.usage.rebound.contains(name));
        !self.body.has_gil
            || matches!(view.op(), Some((Op::Variable(id), _)) if self.declared.variables[*id].is_slice() && is_steady(&id.name))
    }

    /// A display of C values that go to a C variable is an array.
    fn display_array(&self, items: &[super::meanings::Part], wanted: &Type) -> Option<Type> {
        let is_code = |item: &Meaning| {
            wanted.as_integer().is_some_and(|it| it.flavor != Flavor::Truth)
                && matches!(item, Meaning::Value(value) if value.literal().and_then(character_code).is_some())
        };
        let types: Vec<Type> = items
            .iter()
            .map(|(_, item)| if is_code(item) { wanted.clone() } else { self.natural_type(item) })
            .collect();
        let is_c = !wanted.is_object()
            && *wanted != Type::Error
            && !types.is_empty()
            && (wanted.is_address() || !types.iter().any(Type::is_object));
        is_c.then(|| Type::Array(wanted.clone().into(), (items.len() as u32).into()))
    }

    fn object_iterable(&mut self, value: Value, wanted: &Type) -> Iterable {
        let wants_numbers = wanted.as_integer().is_some();
        let item = match &value.ty {
            Type::Pointer(_) if !value.ty.is_c_string() => {
                self.error("a loop over a pointer needs a slice with an end").ty
            }
            Type::Number(number) if number.flavor != Flavor::Character => self.error("a number cannot be iterated").ty,
            Type::Array(item, _) if item.as_number().is_some() || matches!(**item, Type::Struct(_)) => {
                item.plain().clone()
            }
            ty if wants_numbers && ty.is_builtin("str") => Type::number("Py_UCS4"),
            ty if wants_numbers && (ty.is_python_string() || ty.is_c_string()) => Type::number("unsigned char"),
            Type::Builtin(builtin) => builtin.iterated().unwrap_or(Type::Object),
            _ => Type::Object,
        };
        // As `bytes`, an array of characters would end at its first zero.
        let through = if matches!(value.ty, Type::Array(..)) { Type::python("list") } else { Type::Object };
        Iterable::Object(if item == Type::Error { self.none() } else { self.convert(value, &through) }, item)
    }

    fn memory_count(
        &mut self,
        base: Value,
        bounds: Option<[Option<Expr>; 3]>,
        wanted: &Type,
        out: &mut Vec<Stmt>,
    ) -> Count {
        // A slice of a C string counts as `bytes`, whose items have no sign.
        let is_bytes =
            base.ty.is_c_string() && bounds.as_ref().is_some_and(|it| it[2].is_none()) && wanted.as_integer().is_none();
        let item =
            if is_bytes { Type::number("unsigned char") } else { base.ty.item().cloned().unwrap_or(Type::Error) };
        let length = if let Type::Array(_, count) = base.ty { Some(count) } else { None };
        let pointer = self.remembered(self.assumed(base.expr, &item.pointer()), out);
        let [lower, upper, step] = bounds.unwrap_or_default();
        let step = step.unwrap_or_else(|| self.long(1));
        let (start, stop) = match (step.as_int(), lower, upper, length) {
            (Some(0) | None, ..) => {
                (self.error("the step of a slice of C memory must be a constant other than 0").expr, self.long(0))
            }
            (Some(..0), Some(lower), upper, _) => (lower, upper.unwrap_or_else(|| self.long(-1))),
            (Some(..0), None, upper, Some(length)) => (
                self.size(
                    length
                        .known()
                        .map_or(Size::symbolic(format_args!("{length} - 1")), |it| it.saturating_sub(1).into()),
                    Type::number("long"),
                ),
                upper.unwrap_or_else(|| self.long(-1)),
            ),
            (Some(1..), lower, Some(upper), _) => (lower.unwrap_or_else(|| self.long(0)), upper),
            (Some(1..), lower, None, Some(length)) => {
                (lower.unwrap_or_else(|| self.long(0)), self.size(length, Type::number("long")))
            }
            _ => (self.error("a loop over a pointer needs a slice with an end").expr, self.long(0)),
        };
        let items = if is_bytes && takes_bytes(wanted) { Items::Characters(pointer) } else { Items::Memory(pointer) };
        Count { bounds: [start, stop, step], is_unsigned: false, is_reversed: false, items }
    }

    /// Gives the bounds as objects if the range is Python's.
    pub(super) fn range(
        &mut self,
        values: Vec<Value>,
        declared: Option<Number>,
        must_count: bool,
    ) -> Result<Count, Vec<Expr>> {
        let numbers: Option<Vec<Number>> = values.iter().map(|value| value.ty.as_integer()).collect();
        let found = numbers.and_then(|numbers| numbers.into_iter().reduce(usual_conversion)).map(promoted);
        let Some(number) = declared.or(must_count.then(|| Number::of("Py_ssize_t"))).or(found) else {
            return Err(values.into_iter().map(|value| self.boxed(value)).collect());
        };
        let is_wide = |number: Number| number.is_unsigned() && number.size == 8;
        let step = values.get(2).map_or(Some(1.0), |step| operand(step)?.constant);
        let descends = step.is_some_and(|step| step < 0.0);
        // The bound at the high end says whether the values may pass the greatest `long`.
        let highest = &values[if descends { 0 } else { values.len().min(2) - 1 }];
        let has_no_sign =
            |bound: &Value| operand(bound).is_some_and(|it| it.constant.map_or(it.ty.is_unsigned(), |it| it >= 0.0));
        let is_unsigned = match step {
            _ if must_count && values.len() == 3 => false,
            Some(_) => highest.ty.as_integer().map_or(is_wide(number), is_wide) && (is_wide(number) || !descends),
            None => is_wide(number) && values[..2].iter().all(has_no_sign),
        };
        let wraps_start = declared.is_some()
            && values.len() > 1
            && number.size < 8
            && operand(&values[0]).is_some_and(|it| it.c.is_unsigned());
        let mut parts = Vec::new();
        for value in values {
            let ty = if value.ty.is_object() && is_unsigned && !descends { "unsigned long" } else { "long" };
            let part = self.convert(value, &Type::number(ty));
            let part = self.cast_number(part, &Type::number("long"));
            parts.push(
                step.filter(|_| parts.is_empty() && wraps_start)
                    .map_or(part.clone(), |step| self.first_value(part, number, step as i64)),
            );
        }
        if parts.len() == 1 {
            parts.insert(0, self.long(0));
        }
        parts.resize(3, self.long(1));
        let items = Items::Numbers(Number { flavor: Flavor::Plain, ..number });
        Ok(Count { bounds: parts.try_into().expect("there are three"), is_unsigned, is_reversed: false, items })
    }

    /// The start of a range as its variable holds it. An unsigned one that counts down starts a step higher, and steps
    /// before each round. So `range(n - 1, -1, -1)` is empty for an unsigned zero, though `n - 1` wraps.
    fn first_value(&self, start: Expr, variable: Number, step: i64) -> Expr {
        let lead = self.long(if variable.is_unsigned() { step.min(0) } else { 0 });
        let held = self.cast_number(
            self.arithmetic(BinaryOp::Subtract, Rules::default(), start, lead.clone()),
            &Type::Number(variable),
        );
        self.arithmetic(BinaryOp::Add, Rules::default(), self.cast_number(held, lead.ty()), lead)
    }

    /// `a < i <= b` in a comprehension, as a `range`.
    fn range_of_relations(&mut self, [before, after]: [CompareOp; 2], parts: Vec<Expr>) -> Expr {
        let sign: i64 = if matches!(after, CompareOp::Less | CompareOp::LessOrEqual) { 1 } else { -1 };
        let is_strict = |op| matches!(op, CompareOp::Less | CompareOp::Greater);
        let changes = [
            (BinaryOp::Add, sign * i64::from(is_strict(before))),
            (BinaryOp::Add, sign * i64::from(!is_strict(after))),
            (BinaryOp::Multiply, sign),
        ];
        let integer = |number: i64| self.constant(Constant::Int(number.into()));
        let bounds = parts
            .into_iter()
            .chain([integer(1)])
            .zip(changes)
            .map(|(part, (op, number))| self.python_binary(part, op, integer(number)))
            .collect();
        self.python_call(self.type_object(&Type::python("range")), bounds, Vec::new())
    }

    /// The variable is the counter, so the body can move it, and afterwards it holds the first value that failed.
    fn for_from(
        &mut self,
        target: Expr,
        [before, after]: [CompareOp; 2],
        parts: &[Expr],
        [body, orelse]: [Vec<Stmt>; 2],
        out: &mut Vec<Stmt>,
    ) {
        let values: Vec<Value> = parts.iter().map(|part| self.value(part.clone())).collect();
        let place = self.place(target.clone());
        let declared = place.ty().as_number();
        let is_float = values.iter().filter_map(|value| value.ty.as_number()).chain(declared).any(Number::is_float);
        let is_unsigned = !is_float && declared.is_some_and(|it| it.is_unsigned() && it.size == 8);
        let ty = Type::number(if is_float {
            "double"
        } else if is_unsigned {
            "unsigned long"
        } else {
            "long"
        });
        let one = self.cast_number(self.long(1), &ty);
        let mut bounds = Vec::new();
        for value in values.into_iter().chain([Value::of(one.clone())]).take(3) {
            let value = self.convert(value, &ty);
            bounds.push(self.remembered(value, out));
        }
        let [first, last, step] = bounds.try_into().expect("there are three");
        let forward =
            if matches!(after, CompareOp::Less | CompareOp::LessOrEqual) { BinaryOp::Add } else { BinaryOp::Subtract };
        let first = if matches!(before, CompareOp::Less | CompareOp::Greater) {
            self.arithmetic(forward, Rules::default(), first, one)
        } else {
            first
        };
        let (counter, has_started) = (self.hidden_variable(first, out), self.hidden_variable(self.known(false), out));
        let own = if let Place::Typed(own) = place { Some(own).filter(|_| declared.is_some()) } else { None };
        let previous = match own.clone() {
            Some(own) => self.cast_number(own, &ty),
            None if matches!(target.kind, ExprKind::Name(_)) => self.value_as(target.clone(), &ty),
            None => counter.clone(),
        };
        let next = self.typed(
            Op::Choose,
            ty,
            [has_started.clone(), self.arithmetic(forward, Rules::default(), previous, step.clone()), counter.clone()],
        );
        let mut steps: Steps =
            vec![self.assignment_to(counter.clone(), next), self.assignment_to(has_started, self.known(true))];
        let (mut checked, mut exhausted) = (Vec::new(), Vec::new());
        match own {
            Some(own) => steps.push(self.assignment_to(own.clone(), self.cast_number(counter.clone(), own.ty()))),
            None => [&mut checked, &mut exhausted]
                .into_iter()
                .for_each(|out| self.assign(target.clone(), Value::of(counter.clone()), out)),
        }
        // With no sign, both are taken a step higher, so that -1 comes below 0.
        let is_lifted = is_unsigned && forward == BinaryOp::Subtract;
        let [current, last] = [counter, last]
            .map(|it| if is_lifted { self.arithmetic(BinaryOp::Add, Rules::default(), it, step.clone()) } else { it });
        let test = Box::new(self.after(steps, self.compare(after, current, last)));
        checked.extend(self.suite(body));
        exhausted.extend(self.block(orelse));
        out.push(self.stmt(StmtKind::While { test, body: checked, orelse: exhausted }));
    }
}
