//! Assignments and `del`.

use pyrolith_runtime_api::RuntimeFunction;

use super::build::{Steps, c_node};
use super::expressions::{Meaning, Place};
use super::operands::operands;
use super::scopes::{Entry, Storage, Variable};
use super::{Checker, Value};
use crate::cython::op::Op;
use crate::cython::types::Type;
use crate::cython::types::operators::Directives;
use crate::tree::{BinaryOp, CompareOp, Expr, ExprKind, Name, Stmt, StmtKind};

pub(super) fn items(expr: &Expr) -> Option<&[Expr]> {
    if let ExprKind::Tuple(items) | ExprKind::List(items) = &expr.kind { Some(items) } else { None }
}

pub(super) fn has_star(items: &[Expr]) -> bool {
    items.iter().any(|item| matches!(item.kind, ExprKind::Starred(_)))
}

/// Whether both are displays of the same length.
fn pairs_up(target: &Expr, value: &Expr) -> bool {
    items(target)
        .zip(items(value))
        .is_some_and(|(targets, values)| targets.len() == values.len() && !has_star(targets) && !has_star(values))
}

impl Checker<'_, '_> {
    pub(super) fn place(&mut self, target: Expr) -> Place {
        self.at(target.span, |this| {
            let meaning = match target.kind.clone() {
                ExprKind::Subscript { object, index } => this.subscript(*object, *index, true),
                _ => this.meaning(target.clone()),
            };
            let is_name = matches!(target.kind, ExprKind::Name(_));
            match meaning {
                Meaning::Place(place) if place.ty().is_const() && !this.is_initializing(&target) => {
                    this.report("a const cannot be assigned to")
                }
                Meaning::Place(place) => return place,
                Meaning::Value(value) if value.is_error() => {}
                // A name that is only cimported leaves the Python global of that name free.
                Meaning::Module(_) if is_name => return Place::Python(target),
                Meaning::Function(functions, _)
                    if this.tables.functions[functions[0]].signature.is_cpdef && !is_name =>
                {
                    let value = this.meaning(target);
                    return Place::Python(this.load(value).expr);
                }
                _ => this.report("this cannot be assigned to"),
            }
            Place::Memory { address: this.int(0), ty: Type::Error }
        })
    }

    fn is_initializing(&self, target: &Expr) -> bool {
        self.syntax.initialized.contains(&target.id)
            || self.scopes.is_empty() && matches!(target.kind, ExprKind::Name(_))
    }

    pub(super) fn assignment(&mut self, mut targets: Vec<Expr>, value: Expr, out: &mut Vec<Stmt>) {
        if targets.len() == 1 && items(&targets[0]).is_none() {
            let target = targets.remove(0);
            if matches!(target.kind, ExprKind::Name(name) if self.is_inferable(name.name)) {
                let value = self.value(value);
                return self.assign(target, value, out);
            }
            if let Some(effect) = self.bytearray_store(&target, &value) {
                return out.push(self.cx.evaluate(effect));
            }
            let place = self.place(target);
            let is_slice = matches!(&place, Place::Python(Expr { kind: ExprKind::Subscript { .. }, .. }));
            let value = if is_slice || !place.ty().is_object() || self.has_gil {
                self.value_as(value, place.ty())
            } else {
                self.view_or_object(value, place.ty())
            };
            return self.store(place, value, out);
        }
        let mut releases = Vec::new();
        let mut stores = Vec::new();
        self.pair(targets, value, &mut stores, &mut releases, out);
        stores.into_iter().for_each(|(target, value)| self.assign(target, value, out));
        out.extend(releases);
    }

    /// A C integer or a character that goes to a C index of a bytearray, which needs no GIL.
    fn bytearray_store(&mut self, target: &Expr, value: &Expr) -> Option<Expr> {
        let ExprKind::Subscript { object, index } = &target.kind else { return None };
        let ExprKind::Name(name) = object.kind else { return None };
        matches!(self.lookup(name.name), Some(Entry::Variable(it)) if it.ty.is_builtin("bytearray")).then_some(())?;
        let errors = self.cx.diagnostics.len();
        let [item, index, bytes] = [value, index, object].map(|part| self.value(part.clone()));
        let byte = Type::number("unsigned char");
        let item = if item.ty == Type::Object {
            Value { expr: self.convert(item, &byte), ty: byte }
        } else {
            self.byte_code(item)
        };
        let fits = |value: &Value, size| {
            value
                .ty
                .as_integer()
                .is_some_and(|it| it.size < size || it.is_signed() && (it.size == size || value.literal().is_some()))
        };
        if !fits(&item, 4) || !fits(&index, 8) {
            self.cx.diagnostics.truncate(errors);
            return None;
        }
        let mut steps = Steps::default();
        let code = self.convert(item, &Type::number("int"));
        let arguments = [self.hold(&mut steps, code), self.lend(bytes.expr), self.index_of(index)];
        let [code, bytes, index] = arguments;
        Some(self.after(steps, self.status_call(RuntimeFunction::CBytearraySet, [bytes, index, code])))
    }

    fn view_or_object(&mut self, value: Expr, ty: &Type) -> Expr {
        self.uses_view |= matches!(ty, Type::View(_));
        self.value_as(value, ty)
    }

    /// Evaluates every value before any target is assigned.
    fn pair(
        &mut self,
        targets: Vec<Expr>,
        value: Expr,
        stores: &mut Vec<(Expr, Value)>,
        releases: &mut Vec<Stmt>,
        out: &mut Vec<Stmt>,
    ) {
        if targets.iter().all(|target| pairs_up(target, &value)) {
            for (index, item) in items(&value).unwrap_or_default().iter().enumerate() {
                let targets = targets.iter().filter_map(items).map(|targets| targets[index].clone()).collect();
                self.pair(targets, item.clone(), stores, releases, out);
            }
            return;
        }
        for (targets, values) in targets.iter().filter_map(items).zip(items(&value).filter(|values| !has_star(values)))
        {
            if if has_star(targets) { values.len() + 1 < targets.len() } else { values.len() != targets.len() } {
                self.report(format!("{} values cannot fill {} targets", values.len(), targets.len()));
            }
        }
        let typed = match &targets[..] {
            [Expr { kind: ExprKind::Name(name), .. }] if items(&value).is_some() && !self.is_inferable(name.name) => {
                self.lookup(name.name)
            }
            _ => None,
        };
        let value = match typed {
            Some(Entry::Variable(Variable { ty, .. })) => Value { expr: self.value_as(value, &ty), ty },
            _ => self.value(value),
        };
        // A pointer must lead to the array itself, and not to a copy.
        let mut is_pointer = |target: &Expr| {
            let is_open =
                items(target).is_some() || matches!(target.kind, ExprKind::Name(name) if self.is_inferable(name.name));
            !is_open && matches!(self.place(target.clone()).ty().plain(), Type::Pointer(_))
        };
        let value = match &value.ty {
            Type::Array(item, _) if targets.iter().any(&mut is_pointer) => {
                Value { ty: Type::Pointer(item.clone()), ..value }
            }
            _ => value,
        };
        let value = self.saved(value, releases, out);
        stores.extend(targets.into_iter().map(|target| (target, value.clone())));
    }

    /// What stands for the value in the statements that follow, up to those in `releases`.
    pub(super) fn saved(&mut self, value: Value, releases: &mut Vec<Stmt>, out: &mut Vec<Stmt>) -> Value {
        if value.literal().is_some() || value.is_error() {
            return value;
        }
        let Value { expr, ty } = self.snapshot(value);
        let (temp, save) = self.cx.save(self.span, expr);
        out.push(save);
        self.uses_view |= matches!(ty, Type::View(_));
        releases.push(self.cx.evaluate(self.node(ExprKind::Take(temp))));
        Value { expr: self.node(ExprKind::Temp(temp)), ty }
    }

    /// Assigns a value that is evaluated once.
    pub(super) fn assign(&mut self, target: Expr, value: Value, out: &mut Vec<Stmt>) {
        if let ExprKind::Tuple(targets) | ExprKind::List(targets) = target.kind {
            return self.at(target.span, |this| this.unpack(targets, value, out));
        }
        if let ExprKind::Name(name) = target.kind
            && self.is_inferable(name.name)
        {
            self.infer(name.name, &value);
        }
        let place = self.place(target);
        self.uses_view |= matches!(place.ty(), Type::View(_));
        let value = self.convert(value, place.ty());
        self.store(place, value, out);
    }

    /// Whether Python can assign an object to the target with no help.
    pub(super) fn is_plain_target(&mut self, target: &Expr) -> bool {
        match &target.kind {
            ExprKind::Name(name) => {
                if self.is_inferable(name.name) {
                    self.infer(name.name, &Value::object(self.name(&name.name)));
                }
                matches!(
                    self.lookup(name.name),
                    None | Some(Entry::Variable(Variable { ty: Type::Object, storage: Storage::Python, .. }))
                )
            }
            ExprKind::Starred(inner) => self.is_plain_target(inner),
            _ => items(target).is_some_and(|items| items.iter().all(|item| self.is_plain_target(item))),
        }
    }

    fn unpack(&mut self, targets: Vec<Expr>, value: Value, out: &mut Vec<Stmt>) {
        if let Type::Tuple(members) = &value.ty
            && !has_star(&targets)
        {
            if members.len() != targets.len() {
                return self.report(format!(
                    "a ctuple of {} items cannot fill {} targets",
                    members.len(),
                    targets.len()
                ));
            }
            let mut releases = Vec::new();
            let whole = self.saved(value, &mut releases, out);
            for (target, part) in targets.into_iter().zip(self.parts_of(&mut Steps::default(), whole)) {
                self.assign(target, part, out);
            }
            return out.extend(releases);
        }
        if value.ty.as_number().is_some() && value.literal().is_none() {
            return self.report(format!("a value of type '{}' cannot be unpacked", self.show(&value.ty)));
        }
        let value = self.to_object(value);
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
        let (mut stores, mut releases) = (Vec::new(), Vec::new());
        for (target, temp) in targets.into_iter().zip(temps) {
            let target = if let ExprKind::Starred(inner) = target.kind { *inner } else { target };
            let mut item = Value::object(self.node(ExprKind::Take(temp)));
            if let ExprKind::Name(name) = target.kind
                && !self.is_inferable(name.name)
                && let Some(Entry::Variable(Variable { ty: ty @ Type::Number(_), .. })) = self.lookup(name.name)
            {
                item = Value { expr: self.convert(item, &ty), ty };
                item = self.saved(item, &mut releases, out);
            }
            stores.push((target, item));
        }
        stores.into_iter().for_each(|(target, item)| self.assign(target, item, out));
        out.extend(releases);
    }

    /// Stores a value that has the place's type.
    pub(super) fn store(&mut self, place: Place, value: Expr, out: &mut Vec<Stmt>) {
        if place.ty().is_c_string() && self.points_into_temporary(&value) {
            self.report("this C string would point into a temporary Python object");
        }
        let effect = match place {
            Place::Python(target) => return out.push(self.cx.assign(self.span, target, value)),
            Place::Variable(name, variable) => return self.store_variable(name, &variable, value, out),
            Place::Memory { address, ty } => self.store_memory(value, address, &ty),
            Place::Foreign { c_name, ty } => self.write_foreign(c_name, &ty, value),
        };
        out.push(self.cx.evaluate(effect));
    }

    pub(super) fn points_into_temporary(&self, string: &Expr) -> bool {
        match c_node(string) {
            Some((Op::Let(_), [value, _])) => self.points_into_temporary(value),
            Some((Op::Runtime(RuntimeFunction::CObjectToChars), [object])) => {
                c_node(object).is_some_and(|(_, inner)| self.is_temporary(&inner[0]))
            }
            _ => false,
        }
    }

    pub(super) fn store_variable(&mut self, name: Name, variable: &Variable, value: Expr, out: &mut Vec<Stmt>) {
        match (&variable.ty, variable.cache) {
            (Type::View(view), Some(cache)) => self.store_view(name, view, cache, value, out),
            (Type::Buffer(_, view), Some(cache)) => self.store_buffer(name, view, cache, value, out),
            (ty, _) => {
                let value = if ty.is_object() { value } else { self.to_object(Value { expr: value, ty: ty.clone() }) };
                out.push(self.cx.assign_name(self.span, &name, value));
            }
        }
    }

    pub(super) fn augmented_assignment(&mut self, target: Expr, op: BinaryOp, value: Expr, out: &mut Vec<Stmt>) {
        let place = if matches!(target.kind, ExprKind::Name(_)) { None } else { Some(self.place(target.clone())) };
        match place {
            Some(Place::Python(target)) => {
                let (target, value) = (Box::new(target), Box::new(self.object(value)));
                out.push(self.stmt(StmtKind::AugAssign { target, op, value }));
            }
            Some(Place::Memory { address, ty }) if ty.as_number().is_some() && self.indexes_view(&target) => {
                let effect = self.update_item(address, &ty, op, value);
                out.push(self.cx.evaluate(effect));
            }
            Some(Place::Memory { address, ty }) => {
                let mut steps = Steps::default();
                let address = self.hold(&mut steps, address);
                let right = self.value(value);
                // As in C, a number is read after the right side has run.
                let right = if ty.is_object() { right } else { self.hold_operand(&mut steps, right) };
                let left = self.load_memory(address.clone(), &ty);
                let result = self.binary_into(left, op, right, true, &ty);
                let result = self.in_place_result(result, &ty);
                steps.run(self.store_memory(result, address, &ty));
                out.push(self.cx.evaluate(self.effect(steps)));
            }
            _ => {
                let mut steps = Steps::default();
                let (left, right) = (self.value(target.clone()), self.value(value));
                let ty = left.ty.clone();
                let right = if ty.is_object() { right } else { self.hold_operand(&mut steps, right) };
                let is_open = matches!(target.kind, ExprKind::Name(name) if self.is_inferable(name.name));
                let result = if is_open || ty.is_object() {
                    self.binary(left, op, right, true)
                } else {
                    let result = self.binary_into(left, op, right, true, &ty);
                    Value { expr: self.in_place_result(result, &ty), ty }
                };
                let result = self.value_after(steps, result);
                self.assign(target, result, out);
            }
        }
    }

    /// For a number in a memoryview or a buffer, Cython writes C's own compound assignment. So an object is converted
    /// first, nothing tests for overflow, and floats are divided with no test for zero.
    fn update_item(&mut self, address: Expr, ty: &Type, op: BinaryOp, value: Expr) -> Expr {
        let mut steps = Steps::default();
        let mut right = self.value(value);
        if right.ty.is_object() {
            right = Value { expr: self.convert(right, ty), ty: ty.clone() };
        }
        let (right, address) = (self.hold_operand(&mut steps, right), self.hold(&mut steps, address));
        let left = self.load_memory(address.clone(), ty);
        let result = if let Some((item, _)) = operands(&left, &right) {
            let given = self.arithmetic_directives();
            let cdivision = given.cdivision || item.ty.is_float() && op != BinaryOp::Modulo;
            self.number_binary(
                left,
                op,
                right,
                Directives {
                    cdivision,
                    overflowcheck: false,
                    has_classic_division: cdivision || given.has_classic_division,
                    ..given
                },
            )
        } else {
            self.binary(left, op, right, true)
        };
        let result = self.in_place_result(result, ty);
        steps.run(self.store_memory(result, address, ty));
        self.effect(steps)
    }

    /// C's compound assignment lets a float go into an integer.
    fn in_place_result(&mut self, result: Value, ty: &Type) -> Expr {
        match (result.ty.as_number(), ty.as_number()) {
            (Some(from), Some(to)) if result.literal().is_none() => self.cast_number(result.expr, from, to),
            _ if super::wide::meet_widely(&result.ty, ty) => self.wide_conversion(result, ty, true),
            _ => self.convert(result, ty),
        }
    }

    pub(super) fn delete(&mut self, target: Expr, out: &mut Vec<Stmt>) {
        if let ExprKind::Tuple(targets) | ExprKind::List(targets) = target.kind {
            return targets.into_iter().for_each(|target| self.delete(target, out));
        }
        match self.place(target.clone()) {
            Place::Python(target) => out.push(self.stmt(StmtKind::Delete(vec![target]))),
            Place::Variable(name, Variable { ty: Type::View(view), cache: Some(cache), .. }) => {
                let mut steps = Steps::default();
                self.check_view_is_bound(&mut steps, name, cache, &view);
                steps.run(self.unbind_cache(cache, &view));
                self.uses_view = true;
                out.extend([self.cx.evaluate(self.effect(steps)), self.cx.assign_name(self.span, &name, self.none())]);
            }
            Place::Variable(name, variable) if variable.ty.is_object() => {
                if variable.cache.is_some() {
                    self.uses_view = true;
                    out.push(self.cx.evaluate(self.name(&name)));
                    self.store_variable(name, &variable, self.none(), out);
                }
                out.push(self.stmt(StmtKind::Delete(vec![target])));
            }
            Place::Memory { address, ty } if ty.is_object() && matches!(target.kind, ExprKind::Attribute { .. }) => {
                let effect = self.store_memory(self.none(), address, &ty);
                out.push(self.cx.evaluate(effect));
            }
            place if *place.ty() == Type::Error => {}
            _ => self.cx.error(target.span, "a C variable, attribute or item cannot be deleted"),
        }
    }

    /// Follows `from module import *`, which may have bound the names of the module's C variables.
    pub(super) fn rebind_all(&mut self, out: &mut Vec<Stmt>) {
        for (name, entry) in self.tables.namespaces[0].entries.clone() {
            if matches!(&entry, Entry::Variable(Variable { storage: Storage::Memory(_), ty, .. }) if !ty.is_const() && self.describe(ty).is_some())
            {
                let is_bound = ExprKind::Compare {
                    left: Box::new(self.string(&name)),
                    rest: vec![(CompareOp::In, self.object_call(RuntimeFunction::CGlobals, []))],
                };
                let mut body = Vec::new();
                self.rebind(name, true, &mut body);
                out.push(self.when(self.op(Op::Truth, [self.node(is_bound)]), body));
            }
        }
    }

    /// Follows a statement of Python's that has bound a name, which may be that of a typed variable.
    pub(super) fn rebind(&mut self, name: Name, unbinds: bool, out: &mut Vec<Stmt>) {
        let Some(Entry::Variable(variable)) = self.lookup(name) else { return };
        let is_python = matches!(variable.storage, Storage::Python);
        if is_python && variable.ty == Type::Object || matches!(variable.storage, Storage::Foreign { .. }) {
            return;
        }
        self.assign(self.name(&name), Value::object(self.name(&name)), out);
        if unbinds && !is_python {
            out.push(self.stmt(StmtKind::Delete(vec![self.name(&name)])));
        }
    }
}
