//! Where objects are made and destroyed.
//!
//! A local variable or a temporary that has a destructor lies beside a flag, which tells whether it holds an object. The
//! body stands in an [`Op::Owning`] block, which destroys what is left on every way out.

use pyrolith_foreign::{Frame, Operation};
use pyrolith_runtime_api::RuntimeFunction;

use super::super::BodyChecker;
use super::super::externs::Spelled;
use super::super::nodes::{Steps, unwrap};
use super::calls::Outcome;
use super::{fill, is_expiring, listed};
use crate::cython::declare::{Entry, Home, Storage};
use crate::cython::typed::{Op, Owned};
use crate::cython::types::{ClassId, Failure, Signature, Type, VariableId};
use crate::source::Span;
use crate::tree::{Expr, Stmt};

fn is_parameter(value: &Expr) -> bool {
    match value.op() {
        Some((Op::Expiring { .. }, [inner])) => is_parameter(inner),
        found => matches!(found, Some((Op::Parameter(_), _))),
    }
}

impl BodyChecker<'_, '_> {
    /// Whether the code at hand is part of a body that has an [`Op::Owning`] block.
    fn can_own(&self) -> bool {
        self.scopes.last().is_none_or(|it| it.is_function())
    }

    pub(super) fn with_flag(&mut self, id: VariableId) -> [Spelled; 2] {
        [id, self.declared.cpp.flags[&id]].map(|it| self.spelled_place(self.variable(it)))
    }

    /// A new object that is made from the arguments.
    pub(super) fn temporary(&mut self, arguments: Spelled, ty: &Type, outcome: Outcome) -> Expr {
        self.size_of(ty);
        // Cython keeps the result of a call that may throw in a variable, which lasts as long as the function.
        let (is_rvalue, name) = (!outcome.catches(), self.cpp_type(ty));
        let address = if !self.is_managed(ty) {
            let room = self.spelled(self.typed(Op::Room(ty.clone()), Type::Null, []));
            self.cpp_operation(fill("::new ($) $($)", [room, name, arguments]), &Type::Null, outcome)
        } else if self.can_own() {
            let id = self.new_variable(".temporary".into(), ty.clone(), Storage::Local);
            self.body.temporaries.extend(is_rvalue.then_some(id));
            let [object, flag] = self.with_flag(id);
            let parts = [object.clone(), flag.clone(), object, name, arguments, flag];
            let text = "(pyl_cpp::drop($, $), pyl_cpp::made(::new ((void *)std::addressof($)) $($), $))";
            self.cpp_operation(fill(text, parts), &Type::Null, outcome)
        } else {
            let (mut steps, made) = (Steps::new(), fill("new $($)", [name, arguments]));
            let keeper = self.cpp_operation(fill("pyl_cpp::keep($)", [made]), &Type::Object, outcome);
            let keeper = self.hold(&mut steps, keeper);
            let address = self.kept_address(keeper);
            self.after(steps, address)
        };
        self.typed(Op::Expiring { is_rvalue }, ty.clone(), [address])
    }

    /// A new object with no arguments, which has zeros for what no constructor makes.
    pub(in crate::cython::check) fn blank_object(&mut self, ty: &Type) -> Expr {
        self.temporary(listed(Vec::new()), ty, Outcome::CERTAIN)
    }

    fn kept_address(&mut self, keeper: Expr) -> Expr {
        let keeper = self.spelled(keeper);
        self.in_shim(fill("PyCapsule_GetPointer($, nullptr)", [keeper]), Type::Null)
    }

    pub(in crate::cython::check) fn kept_place(&mut self, keeper: Expr, ty: &Type) -> Expr {
        let address = self.kept_address(keeper);
        self.pointee(address, ty)
    }

    pub(in crate::cython::check) fn referred_place(&self, pointer: VariableId, ty: &Type) -> Expr {
        self.pointee(self.variable(pointer), ty)
    }

    /// A copy that later stores leave alone, if the type needs its own functions for that.
    pub(in crate::cython::check) fn cpp_copy(&mut self, value: Expr) -> Expr {
        let ty = value.ty().clone();
        if is_expiring(&value).is_some() {
            return value;
        }
        let value = self.cpp_operand(value, true);
        self.temporary(value, &ty, Outcome::CERTAIN)
    }

    /// Destroys the temporaries that have been made since there were `count`.
    pub(in crate::cython::check) fn end_temporaries(&mut self, count: usize, out: &mut Vec<Stmt>) {
        for id in self.body.temporaries.split_off(count).into_iter().rev() {
            let drop = fill("pyl_cpp::drop($, $)", self.with_flag(id));
            let drop = self.in_shim(drop, Type::Void);
            // It has no source, so nothing is said if it cannot be reached.
            out.push(Stmt { span: Span { start: self.span.start, end: self.span.start }, ..self.cx.evaluate(drop) });
        }
    }

    /// How the constructor that takes no arguments fails. Reports it if there is none.
    fn default_outcome(&mut self, mut item: &Type) -> Outcome {
        while let Type::Array(inner, _) = item {
            item = inner.plain();
        }
        let constructors = self.declared.cpp_class(item).map(|it| self.constructors(it)).unwrap_or_default();
        match self.choose_overload(&constructors, &[], &[]) {
            None if !constructors.is_empty() => {
                self.report(format!("'{item}' has no constructor without arguments, so it needs a pointer and 'new'"));
                Outcome::CERTAIN
            }
            Some(chosen) if chosen.exception().is_some() => self.outcome_of(&chosen),
            _ => Outcome::CERTAIN,
        }
    }

    fn default_construction(&mut self, place: Expr, flag: Option<VariableId>) -> Stmt {
        let outcome = self.default_outcome(place.ty());
        let address = self.typed(Op::AddressOf, Type::Null, [place.clone()]);
        let mut made = fill("pyl_cpp::construct(*($ *)$)", [self.cpp_type(place.ty()), self.spelled(address)]);
        if let Some(flag) = flag {
            made = fill("($, $ = 1)", [made, self.spelled_place(self.variable(flag))]);
        }
        let made = self.cpp_operation(made, &Type::Void, outcome);
        self.cx.evaluate(made)
    }

    /// Makes the objects of the innermost scope's variables.
    fn local_constructions(&mut self) -> Vec<Stmt> {
        let mut out = Vec::new();
        for entry in self.scopes.last().map(|it| it.entries.clone()).unwrap_or_default().into_values() {
            match entry {
                Entry::Variable(ty, Home::Kept { keeper, may_be_empty }) => {
                    let ty = if may_be_empty { self.holder_of(&ty) } else { ty };
                    let made = fill("pyl_cpp::keep(new $())", [self.cpp_type(ty.plain())]);
                    let made = self.cpp_operation(made, &Type::Object, Outcome::translating(Failure::Never));
                    out.push(self.cx.assign_name(self.span, &keeper, made));
                }
                Entry::Variable(ty, Home::Memory(id))
                    if self.declared.holds_cpp_class(&ty) && self.declared.variables[id].parameter.is_none() =>
                {
                    let (span, flag) = (self.declared.variables[id].span, self.declared.cpp.flags.get(&id).copied());
                    out.push(self.at(span, |this| this.default_construction(this.variable(id), flag)));
                }
                _ => {}
            }
        }
        out
    }

    /// A checked body, with what makes and destroys its objects. `outer` is what the body around it owns.
    pub(in crate::cython::check) fn owning(&mut self, body: Vec<Stmt>, outer: Vec<VariableId>) -> Vec<Stmt> {
        let mut all = self.local_constructions();
        all.extend(body);
        let owned = std::mem::replace(&mut self.declared.cpp.owned, outer);
        self.destroying(&owned, all)
    }

    pub(super) fn destroying(&mut self, owned: &[VariableId], body: Vec<Stmt>) -> Vec<Stmt> {
        if owned.is_empty() {
            return body;
        }
        let (mut out, mut objects) = (Vec::new(), Vec::new());
        for &object in owned.iter().rev() {
            let (flag, offset) = (self.declared.cpp.flags[&object], self.declared.variables[object].span.start);
            let expression = fill("pyl_cpp::drop($, $)", self.with_flag(object)).expression;
            let operation = Operation { expression, result: None, frame: Frame::Unused, handler: None };
            objects.push(Owned { object, flag, destructor: self.shim.function(&operation, offset).into() });
            out.push(self.effect(Op::Clear, [self.variable(flag)]));
        }
        out.push(self.managed(Op::Owning(objects.into()), [], body));
        out
    }

    /// Makes the objects of the module's variables, which last for the process.
    pub(in crate::cython::check) fn static_constructions(&mut self) -> Vec<Stmt> {
        for id in std::mem::take(&mut self.declared.cpp.owned) {
            self.at(self.declared.variables[id].span, |this| this.refuse("an object of C++ in this place"));
        }
        let variables = self.declared.variables.iter();
        let objects =
            variables.filter(|(_, it)| it.storage == Storage::Static && self.declared.holds_cpp_class(&it.ty));
        let objects: Vec<_> = objects.map(|(id, it)| (id, it.span)).collect();
        let mut out = self.method_tables();
        for (id, span) in objects {
            out.push(self.at(span, |this| this.default_construction(this.variable(id), None)));
        }
        out
    }

    /// That of the whole attribute, even under `cpp_locals`.
    fn member_room(&mut self, instance: &Expr, attribute: (ClassId, u32)) -> Expr {
        let place = self.attribute_place(instance.clone(), attribute);
        if matches!(place.op(), Some((Op::Contents { .. }, _))) { unwrap(place) } else { place }
    }

    /// Tells the runtime how to make and destroy the attributes of a class that are objects of C++.
    pub(in crate::cython::check) fn member_lifetimes(&mut self, class: ClassId) -> Option<Stmt> {
        let attributes = (0..).zip(&self.declared.classes[class].attributes);
        let objects: Vec<_> = attributes
            .filter(|(_, it)| self.declared.holds_cpp_class(&it.field.ty))
            .map(|(at, it)| (at, it.span))
            .collect();
        (!objects.is_empty()).then_some(())?;
        self.declared.classes[class].options.has_cpp_members = true;
        let signature = Signature::plain(Type::number("int"), [Type::Class(class)], Failure::MINUS_ONE);
        let construct = self.synthesize("__cinit__", signature, |this, passed| {
            let (mut places, mut outcome) = (Vec::new(), Outcome::translating(Failure::Never));
            for &(at, span) in &objects {
                this.span = span;
                this.require_cpp("this attribute");
                let place = this.member_room(&passed[0], (class, at));
                outcome = Some(this.default_outcome(place.ty())).filter(Outcome::catches).unwrap_or(outcome);
                places.push(this.spelled_place(place));
            }
            let made = this.cpp_operation(fill("pyl_cpp::construct($)", [listed(places)]), &Type::Void, outcome);
            vec![this.cx.evaluate(made)]
        });
        let signature = Signature::plain(Type::Void, [Type::Class(class)], Failure::Never);
        let destroy = self.synthesize("__dealloc__", signature, |this, passed| {
            let destroy = |&(at, _): &(u32, _)| {
                let place = this.member_room(&passed[0], (class, at));
                let destroy = fill("pyl_cpp::destroy($)", [this.spelled_place(place)]);
                let destroy = this.in_shim(destroy, Type::Void);
                this.cx.evaluate(destroy)
            };
            objects.iter().rev().map(destroy).collect()
        });
        let record = self.typed(Op::ClassRecord(class), Type::Null, []);
        Some(self.effect(Op::Runtime(RuntimeFunction::CClassMembers), [record, construct, destroy]))
    }

    /// What takes the place of an operation that would copy an object as bytes.
    pub(in crate::cython::check) fn resolved_cpp(&mut self, expr: &Expr) -> Option<Expr> {
        match expr.op()? {
            _ if let Some(resolved) = self.resolved_contents(expr) => Some(resolved),
            // Whatever gets the address takes the variable to lie as the header's enum does.
            (Op::AddressOf, [place])
                if self.is_header_enum(place.ty()) && !matches!(place.op(), Some((Op::Extern(_) | Op::Item, _))) =>
            {
                self.size_of(place.ty());
                None
            }
            (Op::Assign, [value, place]) if self.is_managed(place.ty()) => {
                let mut steps = Steps::new();
                let (moves, is_passed) = (is_expiring(value).is_some(), is_parameter(value));
                let value = self.hold(&mut steps, value.clone());
                let value = self.cpp_operand(value, false);
                let value = if moves { fill("std::move($)", [value]) } else { value };
                let stored = match place.op() {
                    // Nothing has been made in a parameter or a hidden variable before its first value.
                    Some((&Op::Variable(id), _))
                        if self.declared.cpp.flags.contains_key(&id)
                            && (self.declared.variables[id].parameter.is_some() || id.name.starts_with('.')) =>
                    {
                        let [object, flag] = self.with_flag(id);
                        let may_exist = !is_passed && !id.name.starts_with('.');
                        fill(
                            &format!("pyl_cpp::{}($, $, $)", if may_exist { "store" } else { "renew" }),
                            [object, flag, value],
                        )
                    }
                    _ => fill("pyl_cpp::assign($, $)", [self.spelled_place(place.clone()), value]),
                };
                let stored = self.in_shim(stored, Type::Void);
                Some(self.after(steps, stored))
            }
            _ => None,
        }
    }

    /// `del pointer`, if it leads to an object of C++.
    pub(in crate::cython::check) fn deletion(&mut self, pointer: &Expr) -> Option<Stmt> {
        matches!(pointer.ty(), Type::Pointer(item) if self.declared.is_cpp_class(item)).then_some(())?;
        let spelled = fill("delete $", [self.cpp_operand(pointer.clone(), false)]);
        let deletion = self.in_shim(spelled, Type::Void);
        Some(self.cx.evaluate(deletion))
    }
}
