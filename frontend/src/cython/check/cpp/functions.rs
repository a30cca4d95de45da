//! Objects and references as the arguments and the results of Cython's own functions, and of calls through pointers.
//!
//! The caller copies an object that is passed by value, and the function may move from that copy. A result is made in
//! room that the caller gives, beside a flag, whether or not the class has a destructor. So two modules agree on a method
//! even if only one of them was compiled with the header at hand.

use pyrolith_foreign::{Frame, Operation};

use super::super::externs::Spelled;
use super::super::meanings::{Part, Place};
use super::super::{BodyChecker, Meaning};
use super::calls::Outcome;
use super::fill;
use crate::cython::declare::{Entry, Home};
use crate::cython::typed::Op;
use crate::cython::types::{Failure, Parameter, Signature, Type};
use crate::tree::{Expr, Name, Stmt};

impl BodyChecker<'_, '_> {
    /// What a function of Cython's gets for a reference, or for an object that it may move from.
    pub(in crate::cython::check) fn passed_to_cython(&mut self, part: Part, parameter: &Parameter) -> Expr {
        let is_place = matches!(part.1, Meaning::Place(Place::Typed(_)));
        let (given, pointer) = (self.natural_type(&part.1), parameter.ty.clone().pointer());
        let value = match part {
            part @ (_, Meaning::Place(_))
                if given.is_same(parameter.ty.plain()) && given.has_sizes_of(&parameter.ty) =>
            {
                self.part_value(part).expr
            }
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

    /// The text, with the room of the open function's result for its first `$`.
    fn at_result(&mut self, ty: &Type, text: &str, more: Option<Spelled>) -> Spelled {
        let room = [self.cpp_type(ty.plain()), self.spelled(self.typed(Op::ResultRoom, Type::Null, []))];
        fill(text, [fill("((pyl_cpp::maybe<$> *)$)", room)].into_iter().chain(more))
    }

    /// The body of a function whose result holds an object.
    pub(in crate::cython::check) fn giving(&mut self, result: &Type, body: Vec<Stmt>) -> Vec<Stmt> {
        let (empty, expression) =
            (self.at_result(result, "$->is_there = false", None), self.at_result(result, "$->clear()", None));
        let operation =
            Operation { expression: expression.expression, result: None, frame: Frame::Unused, handler: None };
        let (empty, offset) = (self.in_shim(empty, Type::Void), self.span.start);
        let destructor = self.shim.function(&operation, offset).into();
        vec![self.cx.evaluate(empty), self.managed(Op::Giving(destructor), [], body)]
    }

    /// What a `return` of a C function has for its value.
    pub(in crate::cython::check) fn given_back(&mut self, value: Expr) -> Expr {
        let ty = value.ty().clone();
        if !self.declared.holds_cpp_class(&ty) {
            return value;
        }
        let value = self.cpp_operand(value, true);
        let stored = self.at_result(&ty, "$->put($)", Some(value));
        self.in_shim(stored, Type::Void)
    }

    /// The same for a function that returns a reference, for which `pointer` stands.
    pub(in crate::cython::check) fn returned_reference(&mut self, value: Expr, pointer: &Type) -> Expr {
        let (part, ty) = (self.part(value), pointer.item().unwrap_or(pointer));
        let given = self.natural_type(&part.1);
        let fits = matches!(part.1, Meaning::Place(Place::Typed(_)))
            && (given.is_same(ty.plain()) || self.derives_from(&given, ty));
        if !fits {
            return self
                .error(format!("a reference can be returned only to a variable, item or member of type '{ty}'"))
                .expr;
        }
        self.passed_to_cython(part, &Parameter { is_reference: true, ..Parameter::new(Name::default(), ty.clone()) })
    }

    /// What a call of a function of Cython's gives.
    pub(in crate::cython::check) fn taken_result(&mut self, call: Expr, signature: &Signature) -> Expr {
        let ty = call.ty().clone();
        match ty.item() {
            Some(referred) if signature.gives_reference => self.pointee(call, referred),
            _ if self.declared.holds_cpp_class(&ty) => {
                let room = self.spelled(self.assumed(call, &Type::Null));
                let taken = fill("pyl_cpp::adopt<$>($)", [self.cpp_type(&ty), room]);
                self.temporary(taken, &ty, Outcome::CERTAIN)
            }
            _ => call,
        }
    }

    /// A call that the shim makes through a pointer. Gives it back unless it needs the rules of C++.
    pub(in crate::cython::check) fn cpp_pointer_call(
        &mut self,
        call: Spelled,
        signature: &Signature,
    ) -> Result<Expr, Spelled> {
        let (result, mut outcome) = (signature.result.plain(), Outcome::of(signature.failure));
        if let Some((handler, module)) = signature.throws {
            self.require_cpp("a function with 'except +'");
            outcome = self.catching(handler, module);
            // The pointer may lead to a function of Cython's too.
            if signature.failure != Failure::Never {
                outcome.failure = Failure::Check;
            }
        }
        Ok(match signature.throws {
            _ if signature.gives_reference => self.cpp_operation(fill("std::addressof($)", [call]), result, outcome),
            _ if self.declared.holds_cpp_class(result) => self.temporary(call, result, outcome),
            Some(_) if result.is_aggregate() => self.temporary(call, result, outcome),
            Some(_) => self.cpp_operation(call, result, outcome),
            None => return Err(call),
        })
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
}
