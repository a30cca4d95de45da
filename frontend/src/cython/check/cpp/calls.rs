//! Calls of functions, methods and constructors, and the exceptions that they throw.

use pyrolith_foreign::class::INITIALIZER;
use pyrolith_foreign::{Expression, Frame};

use super::super::calls::Given;
use super::super::externs::Spelled;
use super::super::meanings::{Part, Place};
use super::super::operators::as_computed;
use super::super::{BodyChecker, Meaning, Value};
use super::{Callee, fill, is_expiring, listed};
use crate::cython::declare::cpp::{Actual, Chosen, Overload};
use crate::cython::declare::{Entry, Origin, Reading};
use crate::cython::expressions::index_items;
use crate::cython::syntax::{Binding, ExceptionSyntax};
use crate::cython::typed::{Conversion, Op};
use crate::cython::types::assignability::number_fits;
use crate::cython::types::{Failure, Flavor, Immediate, Signature, Type};
use crate::tree::{Constant, Expr, Name};

/// How an operation fails.
#[derive(Clone)]
pub(super) struct Outcome {
    /// What raises the counterpart of an exception of C++, and the value that it knows as `pyl_a0`, if any.
    handler: Option<(String, Option<Expr>)>,
    /// How an exception of Python's shows.
    pub failure: Failure,
}

impl Outcome {
    pub const CERTAIN: Self = Self::of(Failure::Never);

    pub const fn of(failure: Failure) -> Self {
        Self { handler: None, failure }
    }

    pub fn translating(failure: Failure) -> Self {
        Self { handler: Some(("pyl_cpp::translate();".into(), None)), failure }
    }

    pub fn catches(&self) -> bool {
        self.handler.is_some()
    }
}

impl BodyChecker<'_, '_> {
    pub(super) fn outcome_of(&mut self, chosen: &Chosen) -> Outcome {
        match chosen.exception() {
            _ if chosen.overload.own.is_some() => {
                Outcome::of(self.method_failure(&chosen.overload, &chosen.result, chosen.binding))
            }
            Some(&ExceptionSyntax::Cpp(handler)) => self.catching(handler, chosen.overload.module),
            clause => Outcome::of(self.failure(&chosen.result, clause, true)),
        }
    }

    /// That of `except +`, whose handler is named in that module.
    pub(super) fn catching(&mut self, handler: Option<Name>, module: usize) -> Outcome {
        let name = match handler {
            None => return Outcome::translating(Failure::Never),
            Some(name) if name == "*" => return Outcome::translating(Failure::Check),
            Some(name) => name,
        };
        let calling = |function: &str| format!("try {{ {function}(); }} catch (...) {{}} pyl_cpp::require_error();");
        let module = &self.declared.modules[module];
        let (entry, is_bound) = (module.entries.get(&name).cloned(), module.bound.contains(&name));
        let raising = "pyl_cpp::raise_as((PyObject *)pyl_a0);".to_owned();
        let handler = match entry {
            Some(Entry::Overloads(all)) => (calling(&all[0].c_name), None),
            Some(Entry::Function(all)) => match self.declared.functions[all[0]].origin {
                Origin::Extern(c_name) => (calling(&c_name), None),
                _ => (calling("((void (*)())pyl_a0)"), Some(self.function_address(all[0]))),
            },
            None if !is_bound && name.chars().all(|it| it.is_ascii_alphabetic()) => {
                (format!("pyl_cpp::raise_as(PyExc_{name});"), None)
            }
            Some(entry) => {
                let meaning = self.meaning_of_entry(name, entry);
                (raising, Some(self.load_as(meaning, &Type::Object)))
            }
            None => (raising, Some(self.name(&name))),
        };
        Outcome { handler: Some(handler), failure: Failure::Never }
    }

    /// Evaluates C++ that gives nothing, a number, an address or a Python object.
    pub(super) fn cpp_operation(&mut self, mut spelled: Spelled, result: &Type, outcome: Outcome) -> Expr {
        let Outcome { handler, mut failure } = outcome;
        let (mut returned, mut catching) = (result.clone(), None);
        if let Some((statements, value)) = handler {
            if let Some(value) = value {
                spelled = fill("((void)$, $)", [self.spelled(value), spelled]);
            }
            if returned == Type::Void {
                (spelled, returned) = (fill("((void)($), 0)", [spelled]), Type::number("int"));
            }
            let (value, mark) = match (failure, returned.as_number()) {
                (Failure::Value { value: value @ Immediate::Int(mark), .. }, Some(_)) => (value, mark),
                (_, Some(number)) if number.is_float() => (Immediate::Float((-1f64).to_bits()), -1),
                (_, Some(number)) => (Immediate::Int(number.wrap(-1)), number.wrap(-1)),
                _ => (Immediate::Int(0), 0),
            };
            if failure != Failure::Check && !returned.is_object() {
                failure = Failure::Value { value, is_ambiguous: *result != Type::Void };
            }
            catching = Some(format!("pyl_cpp::holding_gil pyl_gil; {statements} return {mark};"));
        }
        if let Type::Pointer(_) = returned.plain() {
            // The pointer may really lead to a class that is derived from the declared one.
            if returned.item().is_some_and(|it| self.declared.is_cpp_class(it)) {
                spelled = fill("($)($)", [self.cpp_type(&returned), spelled]);
            }
        }
        let like = Signature { is_nogil: true, ..Signature::plain(returned, [], failure) };
        let call =
            self.call_with_handler(spelled.expression, Frame::Unused, vec![(0, spelled.operands)], &like, catching);
        if *result == Type::Void && *call.ty() != Type::Void {
            self.after(vec![call], self.int(0, Type::Void))
        } else {
            call
        }
    }

    /// What an expression of C++ means that has the result of the chosen function.
    pub(super) fn cpp_result(&mut self, spelled: Spelled, chosen: &Chosen) -> Meaning {
        let (outcome, ty) = (self.outcome_of(chosen), &chosen.result);
        self.note_use(ty);
        let is_certain = !outcome.catches() && outcome.failure == Failure::Never;
        // Cython keeps a reference from a call that may throw in a wrapper, which `typeof` shows.
        let is_wrapped = outcome.catches() && chosen.overload.name != "operator[]";
        self.body.reference =
            (chosen.binding == Binding::Lvalue).then_some((self.span, if is_wrapped { " [&]" } else { " &" }));
        let module = chosen.overload.module;
        match chosen.binding {
            // The standard library counts no references, so an object that it gives is only lent.
            _ if ty.is_object()
                && self.declared.is_exact(module)
                && !chosen.overload.syntax.clauses.template.is_empty() =>
            {
                let address = self.cpp_operation(spelled, &Type::Null, outcome);
                Value::of(self.conversion(Conversion::ObjectAt, address, ty)).into()
            }
            _ if *ty == Type::Error => self.invalid().into(),
            _ if *ty.plain() == Type::Void => Value::of(self.cpp_operation(spelled, &Type::Void, outcome)).into(),
            // This serves a proxy too, such as that of `vector[bool]`, which has no address.
            Binding::Lvalue if is_certain && !ty.is_aggregate() && !ty.is_object() => {
                Meaning::Place(Place::Typed(self.extern_node(spelled, ty.clone(), ty.clone())))
            }
            Binding::Lvalue if !ty.is_truth() && !ty.is_object() => {
                Meaning::Place(Place::Typed(self.referred(spelled, ty, outcome)))
            }
            _ if ty.is_aggregate() => {
                let real = (!outcome.catches()).then(|| self.real_class(ty, &spelled.expression)).flatten();
                Value::of(self.temporary(spelled, real.as_ref().unwrap_or(ty.plain()), outcome)).into()
            }
            _ => Value::of(self.cpp_operation(spelled, ty.plain(), outcome)).into(),
        }
    }

    /// The place that an lvalue of C++ is.
    pub(super) fn referred(&mut self, lvalue: Spelled, ty: &Type, mut outcome: Outcome) -> Expr {
        if let Failure::Value { .. } = outcome.failure {
            outcome.failure = Failure::Check;
        }
        let address = self.cpp_operation(fill("std::addressof($)", [lvalue]), &ty.clone().pointer(), outcome);
        self.pointee(address, ty)
    }

    pub(super) fn actual(&self, meaning: &Meaning) -> Actual {
        let is_literal = matches!(meaning, Meaning::Value(value) if match value.literal() {
            Some(Constant::Int(number)) => i32::try_from(number).is_ok(),
            literal => matches!(literal, Some(Constant::Bytes(_) | Constant::Str { .. })),
        });
        Actual { ty: self.natural_type(meaning), is_literal }
    }

    /// An argument keeps its own type where C++ can convert it, so that the same overload is chosen as under Cython.
    fn cpp_argument(&mut self, (span, meaning): Part, parameter: Option<(&Type, Binding)>) -> Spelled {
        let Actual { ty: given, is_literal } = self.actual(&meaning);
        let Some((wanted, binding)) = parameter else {
            let value = if is_literal && !given.is_object() {
                self.part_as((span, meaning), &Type::number("int"))
            } else if given.as_number().is_some() {
                // The dots may stand for the parameters of a template, to which nothing is promoted.
                let value = as_computed(self.part_value((span, meaning)));
                self.settled(value).expr
            } else {
                self.variadic_argument((span, meaning)).expr
            };
            return self.cpp_operand(value, true);
        };
        if given == Type::Null && wanted.item().is_some_and(|it| *it == Type::Void) {
            return Spelled::text("nullptr");
        }
        // The operands of an operator have been loaded already.
        let is_place = match &meaning {
            Meaning::Value(value) => value.expr.op().is_some_and(|(op, _)| op.is_place()),
            other => matches!(other, Meaning::Place(Place::Typed(_))),
        };
        let value = match (given.as_number(), wanted.as_number()) {
            _ if matches!(meaning, Meaning::Open(_)) => self.part_as((span, meaning), wanted),
            (Some(own), Some(other))
                if number_fits(own, other) && other.flavor == Flavor::Plain && own.flavor != Flavor::Truth =>
            {
                let value = self.part_value((span, meaning));
                if is_literal {
                    self.convert(value, &Type::number("int"))
                } else if is_place {
                    value.expr
                } else {
                    self.settled(as_computed(value)).expr
                }
            }
            _ if self.derives_from(&given, wanted) => self.part_value((span, meaning)).expr,
            _ => self.part_as((span, meaning), wanted),
        };
        let is_lvalue = is_place && value.op().is_some_and(|(op, _)| op.is_place() && !matches!(op, Op::Extern(_)));
        match value.ty() {
            Type::View(_) if !self.is_steady_view(&value) => {
                self.refuse("a memoryview as an argument of C++, unless it is a variable that keeps its first value,");
                self.spelled(value)
            }
            ty if ty.is_object() && binding == Binding::Lvalue => fill("pyl_cpp::lvalue($)", [self.spelled(value)]),
            ty if ty.is_object() => self.spelled(value),
            ty if binding == Binding::Lvalue && !ty.is_aggregate() && !wanted.is_const() => match is_lvalue {
                true => self.spelled_place(value),
                false if matches!(value.op(), Some((Op::Extern(_), _))) => self.spelled(value),
                false => fill("pyl_cpp::lvalue($)", [self.cpp_operand(value, false)]),
            },
            // The real parameter may be a reference, whatever is declared.
            ty if !ty.is_aggregate() && is_lvalue && !self.is_header_enum(ty) => self.spelled_place(value),
            _ => self.cpp_operand(value, binding != Binding::Lvalue || wanted.is_const()),
        }
    }

    /// C++ gets the address of a memoryview's geometry, and may keep it as long as the function runs.
    fn is_steady_view(&self, view: &Expr) -> bool {
        let (Some((Op::Variable(id), _)), Some(scope)) = (view.op(), self.function_scope()) else { return false };
        scope.usage.is_steady(id.name, scope.parameters.contains(&id.name))
    }

    pub(super) fn cpp_arguments(&mut self, chosen: &Chosen, parts: Vec<Part>) -> Vec<Spelled> {
        let argument = |(position, part): (usize, Part)| {
            self.cpp_argument(
                part,
                chosen.parameters.get(position).map(|(parameter, binding)| (&parameter.ty, *binding)),
            )
        };
        parts.into_iter().enumerate().map(argument).collect()
    }

    /// Puts the arguments that have keywords in the order of the parameters.
    fn in_order(all: &[Overload], mut given: Vec<Given>) -> Option<Vec<Part>> {
        let first = given.iter().take_while(|it| it.0.is_none()).count();
        if first < given.len() {
            let position = |overload: &Overload, name: Option<Name>| {
                overload.syntax.parameters.iter().position(|it| it.name.map(|it| it.name) == name)
            };
            let overload = all.iter().find(|overload| {
                (first..given.len()).all(|at| given[first..].iter().any(|it| position(overload, it.0) == Some(at)))
            })?;
            given[first..].sort_by_key(|it| position(overload, it.0));
        }
        Some(given.into_iter().map(|it| it.1).collect())
    }

    /// Reports it if none fits.
    fn bound_call(&mut self, all: &[Overload], explicit: &[Type], given: Vec<Given>) -> Option<(Chosen, Spelled)> {
        let name = all[0].name;
        self.require_cpp(&format!("this call of '{name}'"));
        let Some(parts) = Self::in_order(all, given) else {
            self.report(format!("no declaration of '{name}' takes these keywords"));
            return None;
        };
        let as_value = |(span, meaning): Part| match meaning {
            Meaning::Cpp(callee) => (span, self.callee_value(callee).into()),
            other => (span, other),
        };
        let parts: Vec<Part> = parts.into_iter().map(as_value).collect();
        let actuals: Vec<Actual> = parts.iter().map(|it| self.actual(&it.1)).collect();
        actuals.iter().all(|it| it.ty != Type::Error).then_some(())?;
        let Some(chosen) = self.choose_overload(all, explicit, &actuals) else {
            let types: Vec<String> = actuals.iter().map(|it| it.ty.to_string()).collect();
            self.report(format!("no declaration of '{name}' takes the arguments ({})", types.join(", ")));
            return None;
        };
        let clauses = &chosen.overload.syntax.clauses;
        if !self.body.has_gil && !clauses.is_nogil && !clauses.takes_gil {
            self.report("this function needs the GIL, which is not held here");
        }
        let needs_body = chosen.overload.is_static || chosen.overload.c_name == INITIALIZER;
        if chosen.overload.own.is_some() && needs_body && self.body_of(&chosen.overload).is_none() {
            self.report(format!(
                "'{name}' is not defined in this module, and only a virtual method is found in another"
            ));
        }
        let arguments = listed(self.cpp_arguments(&chosen, parts));
        Some((chosen, arguments))
    }

    /// The arguments for a constructor. A class that declares none has the usual two.
    fn construction(&mut self, ty: &Type, given: Vec<Given>) -> Option<(Spelled, Outcome)> {
        let all = self.declared.cpp_class(ty).map(|class| self.constructors(class)).unwrap_or_default();
        let is_copy = matches!(&given[..], [(None, (_, only))] if self.is_same_in_cpp(&self.natural_type(only), ty));
        if all.is_empty() && (given.is_empty() || is_copy) {
            self.require_cpp(&format!("'{ty}'"));
            let values: Vec<Expr> = given.into_iter().map(|it| self.part_value(it.1).expr).collect();
            return Some((listed(values.into_iter().map(|it| self.cpp_operand(it, true)).collect()), Outcome::CERTAIN));
        }
        if all.is_empty() {
            self.report(format!("'{ty}' declares no constructor that takes arguments"));
            return None;
        }
        let (chosen, arguments) = self.bound_call(&all, &[], given)?;
        let catches = matches!(chosen.exception(), Some(ExceptionSyntax::Cpp(_)));
        Some((arguments, if catches { self.outcome_of(&chosen) } else { Outcome::CERTAIN }))
    }

    pub(in crate::cython::check) fn construct_cpp(&mut self, ty: &Type, given: Vec<Given>) -> Value {
        let Some((arguments, outcome)) = self.construction(ty, given) else { return self.invalid() };
        Value::of(self.temporary(arguments, ty, outcome))
    }

    pub(in crate::cython::check) fn call_cpp(&mut self, callee: Callee, given: Vec<Given>) -> Meaning {
        let (all, receiver, explicit) = match callee {
            Callee::Overloads { all, receiver, explicit } => (all, receiver, explicit),
            Callee::New(Type::Error) => return self.invalid().into(),
            Callee::New(ty) if !self.declared.is_cpp_class(&ty) => {
                return self.error("'new' needs a class of C++").into();
            }
            Callee::New(ty) => {
                let Some((arguments, outcome)) = self.construction(&ty, given) else { return self.invalid().into() };
                let spelled = fill("new $($)", [self.cpp_type(&ty), arguments]);
                return Value::of(self.cpp_operation(spelled, &ty.pointer(), outcome)).into();
            }
        };
        let Some((chosen, arguments)) = self.bound_call(&all, &explicit, given) else { return self.invalid().into() };
        let mut name = chosen.overload.c_name.to_string();
        let explicit = if chosen.settled.is_empty() { &explicit } else { &chosen.settled };
        if !explicit.is_empty() {
            name += &format!("<{} >", explicit.iter().map(|it| self.cpp_spelling(it)).collect::<Vec<_>>().join(", "));
        }
        let callee = match (receiver, chosen.overload.class) {
            (Some(receiver), _) if is_expiring(&receiver.expr) == Some(true) => {
                fill("$.$", [self.cpp_operand(receiver.expr, false), Spelled::text(name)])
            }
            (Some(receiver), _) => fill("$.$", [self.receiver_of(receiver.expr), Spelled::text(name)]),
            (None, Some(class)) if !chosen.overload.is_static => match self.inherited_method(class, name) {
                Some(method) => method,
                None => return self.error(format!("the method '{}' needs an object", chosen.overload.name)).into(),
            },
            (None, Some(class)) => fill("$::$", [self.cpp_type(&Type::Struct(class)), Spelled::text(name)]),
            (None, None) => Spelled::text(name),
        };
        self.cpp_result(fill("$($)", [callee, arguments]), &chosen)
    }

    /// An object, as an lvalue.
    pub(super) fn receiver_of(&mut self, object: Expr) -> Spelled {
        let ty = object.typed().map_or(Type::Error, |node| node.ty.clone());
        // The declarations have the results of the methods that are not const, such as `iterator begin()`.
        let ty = if self.declared.standard_class(&ty).is_some() { ty.plain().clone() } else { ty };
        Spelled {
            expression: Expression::At(self.c_type(&ty, crate::cython::declare::Reader::Shim)),
            operands: vec![object],
        }
    }

    /// `function[int]`.
    pub(in crate::cython::check) fn with_template_arguments(&mut self, callee: Callee, index: &Expr) -> Meaning {
        let types = index_items(index).iter().map(|it| self.type_of_expression(it, Reading::C)).collect();
        match (callee, types) {
            (Callee::Overloads { all, receiver, .. }, Some(explicit)) => {
                Meaning::Cpp(Callee::Overloads { all, receiver, explicit })
            }
            _ => self.error("the arguments of a template must be types").into(),
        }
    }

    /// A member of an object, or of one that a pointer leads to. Gives the value back if the class has none.
    pub(in crate::cython::check) fn cpp_member(&mut self, value: Value, name: Name) -> Result<Meaning, Value> {
        let whole = value.ty.item().unwrap_or(&value.ty).clone();
        let Some(class) = self.declared.cpp_class(&whole) else { return Err(value) };
        let (methods, member) = (self.methods(class, name), self.data_member(class, name));
        if methods.is_empty() && member.is_none() {
            let has_object = value.ty.item().is_none() && self.declared.converts_with_cpp(&whole);
            return if has_object {
                Err(value)
            } else {
                Ok(self.error(format!("'{whole}' has no member '{name}'")).into())
            };
        }
        let object = if value.ty.item().is_some() { self.pointee(value.expr, &whole) } else { value.expr };
        let Some((c_name, ty)) = member else {
            return Ok(Meaning::Cpp(Callee::Overloads {
                all: methods.into(),
                receiver: Some(Value::of(object)),
                explicit: Vec::new(),
            }));
        };
        let member = fill("$.$", [self.receiver_of(object), Spelled::text(c_name)]);
        self.note_use(&ty);
        Ok(Meaning::Place(Place::Typed(match self.declared.holds_cpp_class(&ty) {
            true => self.referred(member, &ty, Outcome::CERTAIN),
            false => self.extern_node(member, ty.clone(), ty),
        })))
    }

    /// A header's variable that is an object. It may really be a constant, such as a member of an enum.
    pub(in crate::cython::check) fn extern_object(&mut self, c_name: Name, ty: &Type) -> Expr {
        if matches!(ty.plain(), Type::Array(..)) {
            return self.referred(Spelled::text(c_name), ty, Outcome::CERTAIN);
        }
        let place = fill("pyl_cpp::lasting([]() -> decltype(($)) { return $; })", [c_name; 2].map(Spelled::text));
        self.referred(place, ty, Outcome::CERTAIN)
    }

    /// A function that is not called, where a pointer to one may be wanted.
    pub(in crate::cython::check) fn callee_value(&mut self, callee: Callee) -> Value {
        match callee {
            Callee::Overloads { all, receiver: None, .. }
                if all.len() == 1 && all[0].syntax.clauses.template.is_empty() =>
            {
                let ty = self.function_type(&all[0]);
                let scope = all[0].class.map(|it| self.cpp_spelling(&Type::Struct(it)) + "::").unwrap_or_default();
                Value::of(self.extern_node(Spelled::text(scope + &all[0].c_name), ty.clone(), ty))
            }
            _ => self.unsupported("a method, a template or an overloaded function of C++ as a value"),
        }
    }
}
