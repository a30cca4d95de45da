//! Where objects are made and destroyed.
//!
//! A local variable or a temporary that has a destructor lies beside a flag, which tells whether it holds an object. The
//! body stands in an [`Op::Owning`] block, which destroys what is left on every way out.

use pyrolith_foreign::Operation;
use pyrolith_runtime_api::RuntimeFunction;

use super::super::externs::Spelled;
use super::super::meanings::{Part, Place};
use super::super::nodes::Steps;
use super::super::{BodyChecker, Meaning};
use super::calls::Outcome;
use super::{fill, is_expiring};
use crate::cython::declare::{Entry, Home, Storage};
use crate::cython::typed::{Op, Owned};
use crate::cython::types::{ClassId, Failure, Parameter, Signature, Type, VariableId};
use crate::source::Span;
use crate::tree::{Expr, Name, Stmt};

impl BodyChecker<'_, '_> {
    /// Whether the code at hand is part of a body that has an [`Op::Owning`] block, and runs in its thread.
    fn can_own(&self) -> bool {
        self.scopes.last().is_none_or(|it| it.is_function()) && self.body.team.is_none()
    }

    fn with_flag(&mut self, id: VariableId) -> [Spelled; 2] {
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
        } else if self.body.has_gil && self.body.team.is_none() {
            let (mut steps, made) = (Steps::new(), fill("new $($)", [name, arguments]));
            let keeper = self.cpp_operation(fill("pyl_cpp::keep($)", [made]), &Type::Object, outcome);
            let keeper = self.hold(&mut steps, keeper);
            let address = self.kept_address(keeper);
            self.after(steps, address)
        } else {
            return self.unsupported(&format!("a temporary '{ty}' in a parallel block")).expr;
        };
        self.typed(Op::Expiring { is_rvalue }, ty.clone(), [address])
    }

    fn kept_address(&mut self, keeper: Expr) -> Expr {
        let keeper = self.spelled(keeper);
        self.in_shim(fill("PyCapsule_GetPointer($, nullptr)", [keeper]), Type::Null)
    }

    pub(in crate::cython::check) fn kept_place(&mut self, keeper: Name, ty: &Type) -> Expr {
        let address = self.kept_address(self.name(&keeper));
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

    fn default_construction(&mut self, place: Expr, flag: Option<VariableId>) -> Stmt {
        let mut item = place.ty();
        while let Type::Array(inner, _) = item {
            item = inner.plain();
        }
        let constructors = self.declared.cpp_class(item).map(|it| self.constructors(it)).unwrap_or_default();
        let outcome = match self.choose_overload(&constructors, &[], &[]) {
            None if !constructors.is_empty() => {
                self.report(format!("'{item}' has no constructor without arguments, so it needs a pointer and 'new'"));
                Outcome::CERTAIN
            }
            Some(chosen) if flag.is_some() && chosen.exception().is_some() => self.outcome_of(&chosen),
            _ => Outcome::CERTAIN,
        };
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
                Entry::Variable(ty, Home::Kept(keeper)) => {
                    let made = fill("pyl_cpp::keep(new $())", [self.cpp_type(ty.plain())]);
                    let made = self.cpp_operation(made, &Type::Object, Outcome::translating(Failure::Never));
                    out.push(self.cx.assign_name(self.span, &keeper, made));
                }
                Entry::Variable(ty, Home::Memory(id))
                    if self.declared.holds_cpp_class(&ty) && self.declared.variables[id].parameter.is_none() =>
                {
                    let (span, flag) = (self.declared.variables[id].span, self.declared.cpp.flags.get(&id).copied());
                    self.at(span, |this| {
                        if this.directive("cpp_locals") {
                            this.refuse("the directive 'cpp_locals'");
                        }
                        out.push(this.default_construction(this.variable(id), flag));
                    });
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
        if owned.is_empty() {
            return all;
        }
        let (mut out, mut objects) = (Vec::new(), Vec::new());
        for object in owned.into_iter().rev() {
            let (flag, offset) = (self.declared.cpp.flags[&object], self.declared.variables[object].span.start);
            let expression = fill("pyl_cpp::drop($, $)", self.with_flag(object)).expression;
            let operation = Operation { expression, result: None, uses_frame: false, handler: None };
            objects.push(Owned { object, flag, destructor: self.shim.function(&operation, offset).into() });
            out.push(self.effect(Op::Clear, [self.variable(flag)]));
        }
        out.push(self.managed(Op::Owning(objects.into()), [], all));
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
        objects
            .into_iter()
            .map(|(id, span)| self.at(span, |this| this.default_construction(this.variable(id), None)))
            .collect()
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
        let signature = Signature::plain(Type::Void, [Type::Class(class)], Failure::Never);
        let construct = self.synthesize("__cinit__", signature.clone(), |this, passed| {
            let construct = |&(at, span): &(u32, _)| {
                this.at(span, |this| {
                    this.require_cpp("this attribute");
                    let place = this.attribute_place(passed[0].clone(), (class, at));
                    this.default_construction(place, None)
                })
            };
            objects.iter().map(construct).collect()
        });
        let destroy = self.synthesize("__dealloc__", signature, |this, passed| {
            let destroy = |&(at, _): &(u32, _)| {
                let place = this.attribute_place(passed[0].clone(), (class, at));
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
            (Op::Assign, [value, place]) if self.is_managed(place.ty()) => {
                let mut steps = Steps::new();
                let moves = is_expiring(value).is_some();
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
                        fill("pyl_cpp::store($, $, $)", [object, flag, value])
                    }
                    _ => fill("pyl_cpp::assign($, $)", [self.spelled_place(place.clone()), value]),
                };
                let stored = self.in_shim(stored, Type::Void);
                Some(self.after(steps, stored))
            }
            (Op::Aggregate { .. } | Op::Copy, _) if self.is_managed(expr.ty()) => Some(
                self.unsupported(&format!("a display that makes '{}', which holds an object of C++,", expr.ty())).expr,
            ),
            _ => None,
        }
    }

    /// Threads would get their own variables as copies of the bytes.
    pub(in crate::cython::check) fn check_private(&mut self, place: &Expr) {
        if self.body.team.is_some() && matches!(place.op(), Some((Op::Variable(_), _))) && self.is_managed(place.ty()) {
            self.refuse(&format!("an assignment to a variable of type '{}' in a parallel block", place.ty()));
        }
    }

    /// What a function of Cython's gets for a reference, or for an object that it may move from.
    pub(in crate::cython::check) fn passed_to_cython(&mut self, part: Part, parameter: &Parameter) -> Expr {
        let is_place = matches!(part.1, Meaning::Place(Place::Typed(_)));
        let (given, pointer) = (self.natural_type(&part.1), parameter.ty.clone().pointer());
        let value = match part {
            part @ (_, Meaning::Place(_)) if given.is_same(parameter.ty.plain()) => self.part_value(part).expr,
            part => self.part_as(part, &parameter.ty),
        };
        if !parameter.is_reference {
            return if self.is_managed(&parameter.ty) { self.cpp_copy(value) } else { value };
        }
        match value.op() {
            Some((op, _)) if op.is_place() && is_place => {
                if let &Op::Variable(id) = op {
                    self.declared.variables[id].is_addressed = true;
                }
                self.typed(Op::AddressOf, pointer, [value])
            }
            _ if value.ty().is_aggregate() => self.assumed(value, &pointer),
            _ => {
                let ty = Type::Array(value.ty().clone().into(), 1.into());
                self.assumed(self.typed(Op::Aggregate { positions: vec![0], lasts: false }, ty, [value]), &pointer)
            }
        }
    }

    /// Declares a parameter that is a reference, and gives the statement that takes it.
    pub(in crate::cython::check) fn take_reference(&mut self, name: Name, ty: &Type, position: u32) -> Stmt {
        self.require_cpp("a reference");
        let pointer = ty.clone().pointer();
        let id = self.new_local(name, name, &pointer);
        self.entries().insert(name, Entry::Variable(ty.clone(), Home::Referred(id)));
        self.cx.evaluate(self.assignment_to(self.variable(id), self.typed(Op::Parameter(position), pointer, [])))
    }

    /// A function leaves such a result on the heap, with the address where any other aggregate would be.
    pub(in crate::cython::check) fn returned_object(&mut self, value: Expr) -> Expr {
        let made = fill("new $($)", [self.cpp_type(value.ty()), self.cpp_operand(value, true)]);
        let address = self.in_shim(made, Type::Null);
        self.typed(Op::Aggregate { positions: vec![0], lasts: false }, Type::Tuple([Type::Null].into()), [address])
    }

    /// The other half of [`Self::returned_object`].
    pub(in crate::cython::check) fn adopted(&mut self, call: Expr) -> Expr {
        let ty = call.ty().clone();
        let taken = fill("pyl_cpp::adopt<$>($)", [self.cpp_type(&ty), self.spelled(self.assumed(call, &Type::Null))]);
        self.temporary(taken, &ty, Outcome::CERTAIN)
    }

    /// The result of a call that C++ makes through a pointer.
    pub(in crate::cython::check) fn object_from_call(&mut self, call: Spelled, signature: &Signature) -> Expr {
        self.temporary(call, signature.result.plain(), Outcome::of(signature.failure))
    }

    /// An argument of such a call.
    pub(in crate::cython::check) fn spelled_for_pointer(
        &mut self,
        value: Expr,
        parameter: Option<&Parameter>,
    ) -> Spelled {
        match parameter {
            Some(parameter) if parameter.is_reference => fill("*$", [self.spelled(value)]),
            _ if self.is_managed(value.ty()) => fill("std::move($)", [self.spelled(value)]),
            _ => self.spelled(value),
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
