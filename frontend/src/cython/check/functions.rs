//! The definitions of Python functions, and the steps that every function's body goes through.

use pyrolith_runtime_api::RuntimeFunction;

use super::{Body, BodyChecker, Value};
use crate::cython::declare::methods::fills_slot;
use crate::cython::declare::properties::accessor_role;
use crate::cython::declare::{Entry, Home, Scope};
use crate::cython::expressions::is_named;
use crate::cython::typed::{Conversion, Op};
use crate::cython::types::Type;
use crate::cython::types::assignability::converts_numbers;
use crate::cython::types::substitution::fused_in;
use crate::cython::usage::{Usage, is_resumable};
use crate::cython::{gil, infer};
use crate::source::Span;
use crate::transforms::symbols::starts_with_docstring;
use crate::tree::{CompareOp, Expr, ExprKind, FunctionDef, Name, Stmt, StmtKind};
use crate::visit::{Context, Visitor};

/// What a `def` asks of an argument.
#[derive(Clone)]
pub(super) struct Expectation {
    pub ty: Type,
    pub accepts_none: bool,
    /// Its default is `NULL`, for which `None` stands.
    pub is_nullable: bool,
}

/// Finds whether checked code keeps anything in memory.
struct Memory(bool);

impl Visitor<'_> for Memory {
    fn expr(&mut self, cx: &mut Context, expr: &Expr) {
        self.0 |= matches!(expr.op(), Some((Op::Variable(_) | Op::Range { .. } | Op::SharedRange(_), _)))
            || expr.ty().is_aggregate()
            || matches!(expr.ty(), Type::View(_));
        self.walk_expr(cx, expr);
    }
}

impl BodyChecker<'_, '_> {
    /// `bind` makes the statement of a checked `def` that is neither a C function nor fused.
    pub(super) fn define_function(
        &mut self,
        mut def: FunctionDef,
        out: &mut Vec<Stmt>,
        bind: impl FnOnce(&mut Self, FunctionDef) -> Stmt,
    ) {
        if self.syntax.cpp_methods.contains(&def.name.id) {
            return;
        }
        if let Some(functions) = self.declared.definitions.get(&def.name.id).cloned() {
            return self.define_c_functions(def, &functions, out);
        }
        if self.syntax.functions.contains_key(&def.name.id) {
            return self.report("a C function can be defined only at the top of a module or of a cdef class");
        }
        self.note_doctest(&def, "", false);
        self.embed_signature(&mut def);
        self.define_python_function(def, out, bind);
    }

    pub(super) fn define_python_function(
        &mut self,
        mut def: FunctionDef,
        out: &mut Vec<Stmt>,
        bind: impl FnOnce(&mut Self, FunctionDef) -> Stmt,
    ) {
        let (name, receiver) = (def.name.name, self.receiver_type(&def));
        let types: Vec<Type> = self.expectations(&def, receiver.as_ref()).into_iter().map(|it| it.ty).collect();
        def.decorators = self.objects(def.decorators);
        if fused_in(&types).is_empty() {
            let def = self.specialized_function(def, receiver.as_ref());
            out.push(bind(self, def));
        } else {
            self.define_fused_function(def, receiver.as_ref(), &types, out);
        }
        self.rebind(name, true, out);
    }

    /// With the decorators that stand for `binding`, `embedsignature` and `iterable_coroutine`.
    pub(super) fn decorated_statement(&mut self, mut def: FunctionDef) -> Stmt {
        let is_unbound = self.scopes.is_empty() && !self.directive("binding");
        for (applies, kind) in [
            (is_unbound, b'u'),
            (!is_unbound && self.embeds_for_inspect(), b's'),
            (def.is_async && self.directive("iterable_coroutine"), b'i'),
        ] {
            def.decorators
                .extend(applies.then(|| self.runtime(RuntimeFunction::CDecorator, Type::Object, [self.c_int(kind)])));
        }
        self.def_statement(def)
    }

    /// The type of the first parameter, if this is a method of the open `cdef class`.
    pub(super) fn receiver_type(&self, def: &FunctionDef) -> Option<Type> {
        let (class, name) = (self.open_class()?, def.name.name);
        let has = |decorator| def.decorators.iter().any(|it| is_named(it, decorator));
        if def.parameters.positional_only.len() + def.parameters.positional.len() == 0 {
            return None;
        }
        if has("classmethod") || name == "__class_getitem__" {
            return Some(Type::python("type"));
        }
        let is_unbound = has("staticmethod")
            || self.scopes.last()?.usage.unbound_methods.contains(&name)
            || name == "__new__"
            || self.is_old_operator(name);
        (!is_unbound).then_some(Type::Class(class))
    }

    /// In the order of the frame.
    fn expectations(&mut self, def: &FunctionDef, receiver: Option<&Type>) -> Vec<Expectation> {
        let mut all = Vec::new();
        for parameter in def.parameters.named() {
            let (ty, accepts_none) = self.parameter_type(parameter);
            let is_nullable = parameter.default.as_ref().is_some_and(|it| is_named(it, "NULL"));
            all.push(Expectation { ty, accepts_none, is_nullable });
        }
        if let Some(class) = receiver.filter(|_| matches!(all[0].ty, Type::Object | Type::Class(_))) {
            all[0] = Expectation { ty: class.clone(), accepts_none: false, is_nullable: false };
        }
        all
    }

    pub(super) fn specialized_function(&mut self, mut def: FunctionDef, receiver: Option<&Type>) -> FunctionDef {
        let expectations = self.expectations(&def, receiver);
        for (parameter, Expectation { ty, is_nullable, .. }) in def.parameters.in_frame_order_mut().zip(&expectations) {
            let ty =
                if ty.numeric_part().is_some() || matches!(ty, Type::View(_)) { ty.plain() } else { &Type::Object };
            parameter.default = parameter.default.take().map(|default| {
                let expr = if *is_nullable { self.none() } else { self.value_as(default, ty) };
                self.boxed(Value::of(expr))
            });
        }
        self.python_function(def, &expectations, None)
    }

    /// Checks a `def` whose decorators and defaults have been checked. If it stands for a C function, `forward` gives
    /// what it returns.
    pub(super) fn python_function(
        &mut self,
        mut def: FunctionDef,
        expectations: &[Expectation],
        forward: Option<&dyn Fn(&mut Self) -> Expr>,
    ) -> FunctionDef {
        let parameters = &mut def.parameters;
        let is_simple = parameters.in_frame_order().all(|it| it.default.is_none())
            && parameters.in_frame_order().count() == parameters.positional.len();
        if is_simple
            && parameters.positional.len() <= 1 + usize::from(self.open_class().is_some())
            && !self.directive("always_allow_keywords")
        {
            parameters.positional_only = std::mem::take(&mut parameters.positional);
        }
        let mut body = std::mem::take(&mut def.body);
        let rest = body.split_off(usize::from(starts_with_docstring(&body)));
        let parameters: Vec<_> =
            def.parameters.in_frame_order().map(|parameter| (parameter.name.name, parameter.span)).collect();
        let starred = [(&def.parameters.variadic, "tuple"), (&def.parameters.keywords, "dict")];
        let starred = starred.into_iter().filter_map(|(it, ty)| Some((it.as_ref()?.name, Type::python(ty))));
        // A method is nearly always called on an instance.
        let skipped = usize::from(self.receiver_type(&def).is_some());
        let converts = expectations.iter().skip(skipped).any(|it| it.ty != Type::Object || !it.accepts_none);
        let scope = Scope {
            parameters: parameters.iter().map(|it| it.0).collect(),
            starred: starred.collect(),
            is_async: def.is_async,
            ..Scope::default()
        };
        let is_special = fills_slot(&def.name.name) || def.decorators.iter().any(|it| accessor_role(it).is_some());
        let is_typed = forward.is_none() && !(is_special && self.open_class().is_some());
        let result = is_typed.then(|| self.annotated_result(&def)).flatten();
        let checked = self.function_body(scope, true, rest, |this| {
            this.body.result = result;
            let mut entry = this.take_arguments(&parameters, expectations);
            let scope = this.scope();
            if converts && is_resumable(&scope.usage, scope.is_async) {
                entry.push(this.effect(Op::Ready, []));
            }
            entry.extend(forward.map(|forward| forward(this)).map(|result| this.cx.give_back(result)));
            entry
        });
        // A string that came to stand first must not pass for a docstring.
        body.push(self.stmt(StmtKind::Pass));
        body.extend(checked);
        FunctionDef { body, ..def }
    }

    /// As in Cython, every argument is converted before the type of any object is tested.
    fn take_arguments(&mut self, parameters: &[(Name, Span)], expectations: &[Expectation]) -> Vec<Stmt> {
        let (mut conversions, mut tests) = (Vec::new(), Vec::new());
        for (&(name, span), expectation) in parameters.iter().zip(expectations) {
            self.at(span, |this| this.take_argument(name, expectation, &mut conversions, &mut tests));
        }
        conversions.extend(tests);
        conversions
    }

    fn take_argument(
        &mut self,
        name: Name,
        Expectation { ty, accepts_none, is_nullable }: &Expectation,
        conversions: &mut Vec<Stmt>,
        tests: &mut Vec<Stmt>,
    ) {
        let (argument, ty) = (Value::object(self.name(&name)), self.storable(ty.clone()));
        if !accepts_none && matches!(ty.unbuffered(), Type::Object | Type::View(_)) {
            let test = self.cx.evaluate(self.required(
                argument.clone(),
                "TypeError",
                format!("Argument '{name}' must not be None"),
            ));
            if matches!(ty, Type::View(_)) { &mut *conversions } else { &mut *tests }.push(test);
        }
        if ty == Type::Object {
            return;
        }
        self.bind_local(name, ty.clone());
        if !accepts_none && !self.scope().usage.is_ever_assigned(name) {
            self.body.never_none.push(name);
        }
        let (place, is_view) = (self.own_place(name), ty.is_view());
        match &ty {
            _ if converts_numbers(&ty) => {
                self.store(place, self.exact_number(argument.expr, &ty, *accepts_none, name), tests)
            }
            Type::Builtin(_) | Type::Class(_) | Type::Buffer(..) => {
                let tested = self.tested_argument(argument.expr.clone(), &ty, *accepts_none, name);
                tests.push(self.cx.evaluate(self.conversion(Conversion::ObjectAddress, tested, &Type::Null)));
                if let Type::Buffer(..) = ty {
                    self.store(place, argument.expr, tests);
                }
            }
            _ => {
                let mut value = self.convert(argument.clone(), &ty);
                if *is_nullable {
                    value = self.typed(
                        Op::Choose,
                        ty.clone(),
                        [self.compare(CompareOp::Is, argument.expr, self.none()), self.int(0, ty), value],
                    );
                }
                self.store(place, value, conversions);
                // The buffer of an argument lasts for the call, whatever becomes of the parameter.
                let scope = self.scope();
                let may_change = scope.usage.is_ever_assigned(name) && !is_resumable(&scope.usage, scope.is_async);
                if is_view && may_change {
                    conversions.push(self.cx.assign_name(self.span, &format!(".argument_{name}"), self.name(&name)));
                }
            }
        }
    }

    /// That of a variable of the innermost scope, even a `const` one.
    pub(super) fn own_place(&mut self, name: Name) -> super::meanings::Place {
        let entry = self.scope().entries[&name].clone();
        let super::Meaning::Place(place) = self.meaning_of_entry(name, entry) else { unreachable!("it is a variable") };
        place
    }

    /// Declares, infers and checks a body. `enter` declares the parameters, and gives the statements that take them.
    pub(super) fn function_body(
        &mut self,
        scope: Scope,
        has_gil: bool,
        body: Vec<Stmt>,
        enter: impl FnOnce(&mut Self) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let outer = std::mem::replace(&mut self.body, Body { has_gil, ..Body::default() });
        let usage = Usage::of(self.cx, &body);
        self.scopes.push(Scope { usage, ..scope });
        let owned_outside = std::mem::take(&mut self.declared.cpp.owned);
        let mut checked = enter(self);
        self.declare_locals(&body);
        let infer::Inference { types, reaching } = infer::variables(self, &body, has_gil);
        (self.body.reaching, self.body.inferred) = (reaching, types.iter().map(|it| it.0).collect());
        types.into_iter().for_each(|(name, ty)| self.bind_local(name, ty));
        checked.extend(self.block(body));
        let mut checked = self.owning(checked, owned_outside);
        // It runs on entry, so debuggers must not take it for the line at hand.
        let prologue = self.at(Span::default(), |this| this.prologue(&checked));
        checked.splice(..0, prologue);
        gil::check(self.cx, &mut checked, has_gil);
        self.scopes.pop();
        self.body = outer;
        checked
    }

    /// Gives each variable its first state.
    fn prologue(&mut self, body: &[Stmt]) -> Vec<Stmt> {
        let scope = self.scope();
        if is_resumable(&scope.usage, scope.is_async) {
            let mut memory = Memory(false);
            memory.visit_body(self.cx, body);
            memory.0.then(|| self.heap_name());
        }
        let scope = self.scope();
        let (heap, nones, entries) = (scope.heap, scope.nones.clone(), scope.entries.clone());
        let heap = heap.map(|heap| self.cx.assign_name(self.span, &heap, self.typed(Op::Heap, Type::Object, [])));
        let mut objects = Vec::from_iter(heap);
        objects.extend(nones.iter().map(|name| self.cx.assign_name(self.span, name, self.none())));
        let mut prologue = if objects.is_empty() { objects } else { self.with_gil_if_lacking(objects) };
        for entry in entries.into_values() {
            let Entry::Variable(ty, Home::Memory(id) | Home::Buffer(id)) = entry else { continue };
            if let Type::Buffer(_, view) = &ty {
                self.at(self.declared.variables[id].span, |this| {
                    this.require_buffer_items(view);
                    if !this.body.has_gil {
                        this.report("a buffer needs the GIL, which this function may not hold; a memoryview does not");
                    }
                });
            }
            // An assignment that never runs still makes the keeper a local variable.
            let is_slice = self.declared.variables[id].is_slice();
            prologue
                .extend(is_slice.then(|| {
                    self.when(self.known(false), vec![self.cx.assign_name(self.span, &id.name, self.none())])
                }));
            prologue.push(self.effect(Op::Clear, [self.variable(id)]));
        }
        prologue
    }
}

/// Whether evaluating a default makes a new object.
pub(super) fn is_fresh(default: &Expr) -> bool {
    matches!(default.kind, ExprKind::Call { .. } | ExprKind::List(_) | ExprKind::Dict(_) | ExprKind::Set(_))
}
