//! Assignments and `del`.

use pyrolith_runtime_api::RuntimeFunction;

use super::casts::is_temporary;
use super::meanings::{Open, Part, Place};
use super::nodes::Steps;
use super::{BodyChecker, Meaning, Value};
use crate::cython::declare::{Entry, Home, OWN_MODULE};
use crate::cython::expressions::{has_star, items, pairs_up};
use crate::cython::infer::type_of;
use crate::cython::typed::{Conversion, Op, Rules};
use crate::cython::types::Type;
use crate::tree::{BinaryOp, CompareOp, Expr, ExprKind, Name, Stmt, StmtKind};

fn points_into_temporary(string: &Expr) -> bool {
    match string.op() {
        Some((Op::Convert(Conversion::Assume), [inner])) => points_into_temporary(inner),
        Some((Op::Convert(Conversion::FromObject), [object])) => {
            string.ty().is_c_string() && !string.ty().is_aggregate() && is_temporary(object)
        }
        _ => false,
    }
}

/// The statements of one assignment: every value is evaluated before any target is assigned.
#[derive(Default)]
struct Pairs {
    stores: Vec<(Expr, Value)>,
    releases: Vec<Stmt>,
}

impl BodyChecker<'_, '_> {
    fn target(&mut self, target: Expr) -> Meaning {
        self.at(target.span, |this| match target.kind {
            ExprKind::Subscript { object, index } => this.subscript(*object, *index, true),
            // A C property only reads.
            ExprKind::Attribute { object, name, name_span } if this.has_c_property(&object, name) => {
                let object = Box::new(this.object(*object));
                Meaning::Place(Place::Python(this.node(ExprKind::Attribute { object, name, name_span }), Type::Object))
            }
            // What is assigned to has its declared type, whatever was known of its value.
            ExprKind::Name(name) if this.lookup_use(&name).is_none_or(|(_, it)| matches!(it, Entry::Module(_))) => {
                Meaning::Place(Place::Python(target, Type::Object))
            }
            _ => this.meaning(target),
        })
    }

    fn has_c_property(&mut self, object: &Expr, name: Name) -> bool {
        self.declared.properties.contains(&name)
            && matches!(type_of(self, object), Type::Class(class) if self.declared.find_method(class, name).is_some_and(|it| it.is_property))
    }

    /// The start and the length of a slice that is assigned to. That of an array of characters reaches past any zero.
    fn target_extent(&mut self, steps: &mut Steps, base: Value, mut bounds: [Option<Expr>; 3]) -> [Expr; 2] {
        if let Type::Array(_, count) = base.ty {
            bounds[1].get_or_insert_with(|| self.size(count, Type::number("Py_ssize_t")));
        }
        self.slice_extent(steps, base, &mut bounds)
    }

    pub(super) fn place(&mut self, target: Expr) -> Place {
        let is_name = matches!(target.kind, ExprKind::Name(_));
        let (span, is_first) =
            (target.span, self.syntax.initialized.contains(&target.id) || self.scopes.is_empty() && is_name);
        let meaning = self.target(target);
        self.at(span, |this| this.place_of(meaning, is_name, is_first))
    }

    fn place_of(&mut self, meaning: Meaning, is_name: bool, is_first: bool) -> Place {
        match meaning {
            Meaning::Place(place) if place.ty().is_const() && !is_first => self.report("a const cannot be assigned to"),
            Meaning::Place(place) => return place,
            Meaning::Value(value) if value.is_error() => {}
            Meaning::Function(ref functions, _) if self.declared.is_cpdef(functions) && !is_name => {
                return Place::Python(self.load(meaning).expr, Type::Object);
            }
            Meaning::Open(ref open)
                if let Open::Slice { base: Value { expr, ty: ty @ Type::Array(..) }, bounds: [None, None, None] } =
                    &**open =>
            {
                let array = self.assumed(expr.clone(), &ty.clone().pointer());
                return Place::Typed(self.item_at(array, self.long(0)));
            }
            Meaning::Open(ref open) if let Open::Slice { base, bounds: bounds @ [_, _, None] } = &**open => {
                let (base, bounds) = (base.clone(), bounds.clone());
                let (mut steps, item) = (Steps::new(), base.ty.item().cloned().unwrap_or(Type::Error));
                let [start, length] = self.target_extent(&mut steps, base, bounds);
                if let Some(Ok(count)) = length.as_int().map(u32::try_from) {
                    let array =
                        self.assumed(self.after(steps, start), &Type::Array(item.into(), count.into()).pointer());
                    return Place::Typed(self.item_at(array, self.long(0)));
                }
                self.report(
                    "a slice of C memory whose bounds are not constant takes only a display, an array or a pointer",
                );
            }
            _ => self.report("this cannot be assigned to"),
        }
        Place::Typed(self.invalid().expr)
    }

    pub(super) fn assignment(&mut self, mut targets: Vec<Expr>, value: Expr, out: &mut Vec<Stmt>) {
        if targets.len() == 1 && items(&targets[0]).is_none() {
            let value = self.part(value);
            return self.assign_part(targets.remove(0), value, out);
        }
        let mut pairs = Pairs::default();
        self.pair(targets, value, &mut pairs, out);
        pairs.stores.into_iter().for_each(|(target, value)| self.assign(target, value, out));
        out.extend(pairs.releases);
    }

    fn assign_part(&mut self, target: Expr, value: Part, out: &mut Vec<Stmt>) {
        if let Some(property) = self.property_at(&target) {
            return out.push(self.set_property(property, value));
        }
        if let ExprKind::Subscript { object, index } = &target.kind
            && crate::cython::expressions::dotted(object).is_some()
        {
            match (type_of(self, object), crate::cython::expressions::bounds(index)) {
                (ty, None) if ty.is_builtin("bytearray") => {
                    return self.bytearray_store((**object).clone(), (**index).clone(), value, out);
                }
                (Type::Pointer(_) | Type::Array(..), Some([_, _, None]))
                    if self.natural_type(&value.1).item().is_some() =>
                {
                    return self.memory_copy(target, value, out);
                }
                (Type::Pointer(item) | Type::Array(item, _), Some([_, _, None]))
                    if let Meaning::Open(open) = &value.1
                        && let Open::Display { items, .. } = &**open =>
                {
                    let (span, ty) = (value.0, Type::Array(item.plain().clone().into(), (items.len() as u32).into()));
                    let array = Value { expr: self.part_as(value, &ty), ty };
                    return self.memory_copy(target, (span, array.into()), out);
                }
                _ => {}
            }
        }
        if let ExprKind::Name(name) = target.kind {
            let known = Some(self.natural_type(&value.1)).filter(|ty| matches!(ty, Type::Builtin(_)));
            self.body.assigned.extend(known.map(|ty| (name.id, ty)));
        }
        let is_later = !self.syntax.initialized.contains(&target.id) && matches!(target.kind, ExprKind::Name(_));
        let place = self.place(target);
        if is_later
            && self.has_cython_syntax()
            && self.function_scope().is_some()
            && matches!((&value.1, place.ty()), (Meaning::Open(open), Type::Pointer(_)) if matches!(**open, Open::Display { .. }))
        {
            self.report("a pointer can take a list display only where it is declared");
        }
        let value = match &place {
            Place::Typed(place) => match self.cpp_assignment(place, "=", value) {
                Ok(effect) => return out.push(self.cx.evaluate(effect)),
                Err(value) => value,
            },
            _ => value,
        };
        let value = self.part_as(value, place.ty());
        self.store(place, value, out);
    }

    /// A C integer or a character that goes to a C index of a bytearray needs no GIL.
    pub(super) fn bytearray_store(&mut self, bytes: Expr, index: Expr, item: Part, out: &mut Vec<Stmt>) {
        let (item, bytes, index) = (self.part_value(item), self.object(bytes), self.value(index));
        let item = match item.ty.is_object() && index.ty.as_integer().is_some() && item.literal().is_none() {
            true => self.converted(item, &Type::number("unsigned char")),
            false => self.byte_code(item),
        };
        let fits = |value: &Value, size| {
            value
                .ty
                .as_integer()
                .is_some_and(|it| it.size < size || it.is_signed() && (it.size == size || value.literal().is_some()))
        };
        if !fits(&item, 4) || !fits(&index, 8) {
            let (item, index) = (
                if item.ty.is_character() { self.converted(item, &Type::number("long")) } else { item },
                self.boxed(index),
            );
            let item = self.boxed(item);
            return out.push(self.cx.assign(self.span, self.item_of(bytes, index), item));
        }
        let (mut steps, code) = (Steps::new(), self.convert(item, &Type::number("int")));
        let (code, index) = (self.hold(&mut steps, code), self.index_of(index));
        out.push(self.cx.evaluate(
            self.after(steps, self.runtime(RuntimeFunction::CBytearraySet, Type::Void, [bytes, index, code])),
        ));
    }

    /// `pointer[start:stop] = other`, where the other is a pointer or an array.
    fn memory_copy(&mut self, target: Expr, source: Part, out: &mut Vec<Stmt>) {
        let (mut steps, source) = (Steps::new(), self.part_value(source));
        let Meaning::Open(open) = self.target(target) else { return };
        let Open::Slice { base, mut bounds } = *open else { return };
        let item = base.ty.item().cloned().unwrap_or(Type::Error);
        let given = if let Type::Array(_, count) = source.ty { count.known().map(i64::from) } else { None };
        let source = self.convert(source, &item.clone().pointer());
        let mut source = self.hold(&mut steps, source);
        // A pointer has room for all that it is given.
        if let (Type::Pointer(_), Some(given), [lower, upper @ None, _]) = (&base.ty, given, &mut bounds) {
            *lower = lower.take().map(|lower| self.hold(&mut steps, lower));
            let [count, zero] = [given, 0].map(|it| self.int(it, Type::number("Py_ssize_t")));
            *upper = Some(self.arithmetic(BinaryOp::Add, Rules::default(), lower.clone().unwrap_or(zero), count));
        }
        let [start, length] = self.target_extent(&mut steps, base, bounds);
        match (given, length.as_int()) {
            (Some(given), Some(length)) if given != length => {
                self.report(format!("{given} items cannot fill a slice of {length}"))
            }
            (Some(given), None) => {
                let (ty, fits) = (
                    source.ty().clone(),
                    self.compare(CompareOp::Equal, length.clone(), self.int(given, length.ty().clone())),
                );
                let chosen = self.typed(Op::Choose, ty.clone(), [fits, source, self.int(0, ty)]);
                source = self.required(
                    Value::of(chosen),
                    "ValueError",
                    format!("Assignment to slice of wrong length, expected {given}"),
                );
            }
            _ => {}
        }
        let size = self.size_of(&item);
        let size =
            self.arithmetic(BinaryOp::Multiply, Rules::default(), length.clone(), self.size(size, length.ty().clone()));
        out.push(
            self.cx
                .evaluate(self.after(steps, self.runtime(RuntimeFunction::CCopy, Type::Void, [start, source, size]))),
        );
    }

    fn pair(&mut self, targets: Vec<Expr>, value: Expr, pairs: &mut Pairs, out: &mut Vec<Stmt>) {
        if targets.iter().all(|target| pairs_up(target, &value)) {
            for (index, item) in items(&value).unwrap_or_default().iter().enumerate() {
                let targets = targets.iter().filter_map(items).map(|targets| targets[index].clone()).collect();
                self.pair(targets, item.clone(), pairs, out);
            }
            return;
        }
        for (targets, values) in targets.iter().filter_map(items).zip(items(&value).filter(|values| !has_star(values)))
        {
            if if has_star(targets) { values.len() + 1 < targets.len() } else { values.len() != targets.len() } {
                self.report(format!("{} values cannot fill {} targets", values.len(), targets.len()));
            }
        }
        let (part, wanted): (_, Vec<Type>) = (
            self.part(value),
            targets.iter().map(|it| if items(it).is_some() { Type::Object } else { type_of(self, it) }).collect(),
        );
        let wanted = match (&part.1, items(&targets[0])) {
            (Meaning::Open(open), Some(parts))
                if let Open::Slice { base, bounds: [lower, Some(upper), None] } = &**open =>
            {
                let length = upper
                    .as_int()
                    .zip(lower.as_ref().map_or(Some(0), Expr::as_int))
                    .map(|(upper, lower)| upper - lower);
                base.ty
                    .item()
                    .filter(|_| length == Some(parts.len() as i64) && !base.ty.is_c_string())
                    .map(|item| Type::Array(item.clone().into(), (parts.len() as u32).into()))
            }
            (Meaning::Open(_), None) => {
                Some(wanted[0].clone()).filter(|first| !first.is_object() && wanted.iter().all(|ty| ty == first))
            }
            // The targets share one buffer.
            (_, None) if wanted[0].is_view() && wanted.iter().all(|ty| *ty == wanted[0]) => Some(wanted[0].clone()),
            // A pointer must lead to the array itself, and not to a copy.
            (meaning, _)
                if let Type::Array(item, _) = self.natural_type(meaning)
                    && wanted.iter().any(|ty| matches!(ty, Type::Pointer(_))) =>
            {
                Some(Type::Pointer(item))
            }
            _ => None,
        };
        let value = match wanted {
            Some(ty) => Value { expr: self.part_as(part, &ty), ty },
            None => self.part_value(part),
        };
        let value = self.saved(value, &mut pairs.releases, out);
        pairs.stores.extend(targets.into_iter().map(|target| (target, value.clone())));
    }

    /// What stands for the value in the statements that follow, up to those in `releases`.
    pub(super) fn saved(&mut self, value: Value, releases: &mut Vec<Stmt>, out: &mut Vec<Stmt>) -> Value {
        let Value { expr, ty } = value;
        if matches!(expr.kind, ExprKind::Constant(_)) || expr.as_int().is_some() {
            return Value { expr, ty };
        }
        if ty.is_aggregate() {
            self.size_of(&ty);
        }
        let copy = match ty.is_aggregate() {
            true if self.is_managed(&ty) => self.cpp_copy(expr),
            true => self.typed(Op::Copy, ty.clone(), [expr]),
            false => expr,
        };
        let (temp, save) = self.cx.save(self.span, copy);
        out.push(save);
        releases.extend(ty.is_object().then(|| self.cx.evaluate(self.node(ExprKind::Take(temp)))));
        Value { expr: self.typed(Op::Held(temp), ty.clone(), []), ty }
    }

    /// Assigns a value that is evaluated once.
    pub(super) fn assign(&mut self, target: Expr, value: Value, out: &mut Vec<Stmt>) {
        match target.kind {
            ExprKind::Tuple(targets) | ExprKind::List(targets) => {
                self.at(target.span, |this| this.unpack(targets, value, out))
            }
            _ => self.assign_part(target, (self.span, value.into()), out),
        }
    }

    /// Whether Python can assign an object to the target with no help.
    pub(super) fn is_plain_target(&self, target: &Expr) -> bool {
        match &target.kind {
            ExprKind::Name(name) => {
                matches!(self.lookup_use(name), None | Some((_, Entry::Variable(Type::Object, Home::Python))))
            }
            ExprKind::Starred(inner) => self.is_plain_target(inner),
            _ => items(target).is_some_and(|items| items.iter().all(|item| self.is_plain_target(item))),
        }
    }

    fn unpack(&mut self, targets: Vec<Expr>, value: Value, out: &mut Vec<Stmt>) {
        let count = match &value.ty {
            Type::Tuple(members) => Some(members.len()),
            Type::Array(_, count) if *count == (targets.len() as u32).into() && !value.ty.is_c_string() => {
                Some(targets.len())
            }
            _ => None,
        };
        let mut releases = Vec::new();
        if let Some(count) = count.filter(|_| !has_star(&targets)) {
            if count != targets.len() {
                return self.report(format!("a ctuple of {count} items cannot fill {} targets", targets.len()));
            }
            let whole = self.saved(value, &mut releases, out);
            return targets
                .into_iter()
                .zip(self.parts_of(&whole.expr))
                .for_each(|(target, part)| self.assign(target, part, out));
        }
        if value.ty.as_number().is_some() && value.literal().is_none() {
            return self.report(format!("a value of type '{}' cannot be unpacked", value.ty));
        }
        let value = self.boxed(value);
        if targets.iter().all(|target| self.is_plain_target(target)) {
            return out.push(self.cx.assign(self.span, self.node(ExprKind::Tuple(targets)), value));
        }
        let temps: Vec<_> = targets.iter().map(|_| self.cx.temp()).collect();
        let receivers =
            targets.iter().zip(&temps).map(|(target, &temp)| match (&target.kind, self.node(ExprKind::Temp(temp))) {
                (ExprKind::Starred(_), temp) => self.node(ExprKind::Starred(Box::new(temp))),
                (_, temp) => temp,
            });
        out.push(self.cx.assign(self.span, self.node(ExprKind::Tuple(receivers.collect())), value));
        // No C variable changes unless every item converts.
        let mut stores = Vec::new();
        for (target, temp) in targets.into_iter().zip(temps) {
            let target = if let ExprKind::Starred(inner) = target.kind { *inner } else { target };
            let mut item = Value::object(self.node(ExprKind::Take(temp)));
            if let ExprKind::Name(name) = target.kind
                && let Some(Entry::Variable(ty @ Type::Number(_), _)) = self.lookup(name.name)
            {
                item = self.converted(item, &ty);
                item = self.saved(item, &mut releases, out);
            }
            stores.push((target, item));
        }
        stores.into_iter().for_each(|(target, item)| self.assign(target, item, out));
    }

    /// The value has the place's type.
    pub(super) fn assignment_to(&self, place: Expr, value: Expr) -> Expr {
        match place.op() {
            Some((&Op::Variable(id), _)) if self.declared.variables[id].is_slice() => self.bind_view(id, place, value),
            _ if place.ty().is_view() => self.typed(Op::Assign, Type::Void, [self.assumed(value, place.ty()), place]),
            _ => self.typed(Op::Assign, Type::Void, [value, place]),
        }
    }

    /// For a value that outlives its statement.
    pub(super) fn require_lasting(&mut self, value: &Expr) {
        if points_into_temporary(value) || self.body.dangling_view == Some(value.id) {
            self.report("this C string would point into a temporary Python object");
        }
    }

    /// Stores a value that has the place's type.
    pub(super) fn store(&mut self, place: Place, value: Expr, out: &mut Vec<Stmt>) {
        self.require_lasting(&value);
        if place.ty().is_aggregate() {
            self.size_of(place.ty());
        }
        let effect = match place {
            Place::Python(target, _) if let Some(effect) = self.direct_store(&target, &value) => effect,
            Place::Python(target, _) => return out.push(self.cx.assign(self.span, target, value)),
            Place::Boxed(name, ty) => {
                let object = self.boxed(Value { expr: value, ty });
                return out.push(self.cx.assign_name(self.span, &name, object));
            }
            Place::Buffer(name, _, buffer) => return self.bind_buffer(name, buffer, value, out),
            Place::Typed(place) => self.assignment_to(place, value),
        };
        out.push(self.cx.evaluate(effect));
    }

    pub(super) fn delete(&mut self, target: Expr, out: &mut Vec<Stmt>) {
        if let ExprKind::Tuple(targets) | ExprKind::List(targets) = target.kind {
            return targets.into_iter().for_each(|target| self.delete(target, out));
        }
        let span = target.span;
        match self.place(target) {
            Place::Python(target, _) if let Some(effect) = self.direct_deletion(&target) => {
                out.push(self.cx.evaluate(effect))
            }
            Place::Python(target, _) => out.push(self.stmt(StmtKind::Delete(vec![target]))),
            Place::Buffer(name, _, buffer) => {
                out.push(self.cx.evaluate(self.name(&name)));
                self.bind_buffer(name, buffer, self.none(), out);
                out.push(self.stmt(StmtKind::Delete(vec![self.name(&name)])));
            }
            Place::Typed(place) => match place.op() {
                _ if let Some(deletion) = self.deletion(&place) => out.push(deletion),
                Some((&Op::Variable(id), _)) if self.declared.variables[id].is_slice() => {
                    // Reading it raises if it is unbound.
                    let unbind = [
                        self.cx.evaluate(place.clone()),
                        self.effect(Op::Clear, [place]),
                        self.cx.assign_name(span, &id.name, self.none()),
                    ];
                    out.extend(self.with_gil_if_lacking(unbind.into()));
                }
                Some((Op::Attribute(..), _)) if place.ty().is_object() => {
                    let none = self.convert(Value::object(self.none()), place.ty());
                    out.push(self.cx.evaluate(self.assignment_to(place, none)));
                }
                _ if *place.ty() == Type::Error => {}
                _ => self.error_at(span, "a C variable, attribute or item cannot be deleted"),
            },
            _ => self.error_at(span, "a C variable, attribute or item cannot be deleted"),
        }
    }

    /// Follows `from module import *`, which may have bound the names of the module's C variables.
    pub(super) fn rebind_all(&mut self, out: &mut Vec<Stmt>) {
        for (name, entry) in self.declared.modules[OWN_MODULE].entries.clone() {
            if matches!(&entry, Entry::Variable(ty, Home::Memory(_)) if !ty.is_const() && self.declared.is_describable(ty))
            {
                let is_bound = ExprKind::Compare {
                    left: Box::new(self.string(&name)),
                    rest: vec![(CompareOp::In, self.globals().expr)],
                };
                let mut body = Vec::new();
                self.rebind(name, true, &mut body);
                let truth = self.truth_of(Value::object(self.node(is_bound)));
                out.push(self.when(truth, body));
            }
        }
    }

    /// Follows a statement of Python's that has bound a name, which may be that of a typed variable.
    pub(super) fn rebind(&mut self, name: Name, unbinds: bool, out: &mut Vec<Stmt>) {
        let Some(Entry::Variable(ty, home)) = self.lookup(name) else { return };
        // Inference has found that what is bound has the type.
        let fits = home == Home::Python && (ty == Type::Object || self.body.inferred.contains(&name));
        if fits || matches!(home, Home::Extern { .. }) {
            return;
        }
        self.assign(self.name(&name), Value::object(self.name(&name)), out);
        if unbinds && matches!(home, Home::Memory(id) if !self.declared.variables[id].is_slice()) {
            out.push(self.stmt(StmtKind::Delete(vec![self.name(&name)])));
        }
    }
}
