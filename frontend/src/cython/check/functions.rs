//! The definitions of Python functions, and what they share with those of C functions.

use pyrolith_runtime_api::RuntimeFunction;

use super::declarations::Site;
use super::resolve::optional_part;
use super::scopes::{Scope, ScopeKind, Storage};
use super::usage::Usage;
use super::{Checker, Value};
use crate::cython::syntax::TypeKind;
use crate::cython::types::Type;
use crate::cython::types::assignability::converts_numbers;
use crate::transforms::symbols::starts_with_docstring;
use crate::tree::{Constant, Expr, ExprKind, FunctionDef, Name, NodeId, Parameter, Stmt, StmtKind};

/// A variable's type can only widen, so this many rounds are never needed.
const MOST_ROUNDS: usize = 64;

/// The type of a parameter, and whether it takes `None`.
pub(super) type Typed = (Type, bool);

impl Checker<'_, '_> {
    /// The `cdef class` whose body is being checked.
    pub(super) fn open_class(&self) -> Option<usize> {
        if let ScopeKind::Class(class) = self.scopes.last()?.kind { class } else { None }
    }

    pub(super) fn define_function(&mut self, mut def: FunctionDef, out: &mut Vec<Stmt>) {
        if let Some(functions) = self.tables.definitions.get(&def.name.id).cloned() {
            return self.define_natives(def, &functions, out);
        }
        if self.syntax.functions.contains_key(&def.name.id) {
            return self.report("a C function can be defined only at the top of a module or of a cdef class");
        }
        self.embed_signature(&mut def);
        self.note_doctest(&def, "", false);
        let has_receiver = self.has_receiver(&def);
        let types: Vec<Type> = self.parameter_types(&def, has_receiver).into_iter().map(|(ty, _)| ty).collect();
        def.decorators = self.objects(def.decorators);
        let name = def.name.name;
        if self.fused_in(&types).is_empty() {
            let mut def = self.specialized_function(def, has_receiver);
            self.apply_directives(&mut def);
            out.push(self.stmt(StmtKind::FunctionDef(Box::new(def))));
        } else {
            let decorators = std::mem::take(&mut def.decorators);
            // Every specialisation shares one value of each default.
            let mut releases = Vec::new();
            for default in def.parameters.in_frame_order_mut().filter_map(|it| it.default.as_mut()).filter(|it| {
                matches!(it.kind, ExprKind::Call { .. } | ExprKind::List(_) | ExprKind::Dict(_) | ExprKind::Set(_))
            }) {
                let value = Value::object(self.object(default.clone()));
                let value = self.saved(value, &mut releases, out);
                *default = self.embed(value);
            }
            let versions =
                self.each_specialization(&types, |this| this.specialized_function(def.clone(), has_receiver));
            self.define_dispatcher(versions, &types, decorators, out);
            out.extend(releases);
        }
        self.rebind(name, true, out);
    }

    /// Adds the decorators that stand for `binding` and `iterable_coroutine`.
    pub(super) fn apply_directives(&mut self, def: &mut FunctionDef) {
        let is_unbound = self.scopes.is_empty() && !self.directive("binding");
        for (applies, kind) in [(is_unbound, b'u'), (def.is_async && self.directive("iterable_coroutine"), b'i')] {
            def.decorators.extend(applies.then(|| self.object_call(RuntimeFunction::CDecorator, [self.int(kind)])));
        }
    }

    /// Whether the first parameter is an instance of the open `cdef class`.
    fn has_receiver(&self, def: &FunctionDef) -> bool {
        let is_unbound = |it: &Expr| matches!(it.kind, ExprKind::Name(name) if name.name == "staticmethod" || name.name == "classmethod");
        self.open_class().is_some()
            && !def.decorators.iter().any(is_unbound)
            && !matches!(def.name.name.as_str(), "__class_getitem__" | "__init_subclass__" | "__new__")
            && !self.is_old_operator(def.name.name)
            && def.parameters.positional_only.len() + def.parameters.positional.len() > 0
    }

    /// In the order of the frame.
    fn parameter_types(&mut self, def: &FunctionDef, has_receiver: bool) -> Vec<Typed> {
        let parameters = &def.parameters;
        let named = parameters.positional_only.iter().chain(&parameters.positional).chain(&parameters.keyword_only);
        let mut types: Vec<Typed> =
            named.map(|parameter| self.at(parameter.span, |this| this.parameter_type(parameter))).collect();
        if has_receiver && matches!(types[0].0, Type::Object | Type::Class(_)) {
            types[0] = (Type::Class(self.open_class().expect("it is a method")), false);
        }
        types
    }

    pub(super) fn parameter_type(&mut self, parameter: &Parameter) -> Typed {
        let syntax = self.parameter_syntax(parameter);
        let ty = self.resolve(&syntax);
        let said = self.syntax.parameters.get(&parameter.name.id).and_then(|it| it.accepts_none);
        let defaults_to_none = matches!(parameter.default, Some(Expr { kind: ExprKind::Constant(Constant::None), .. }));
        if said.is_some() && !ty.is_object() && !matches!(ty, Type::Error | Type::Fused(_)) {
            self.report("only a parameter of a Python type can have 'not None' or 'or None'");
        } else if said == Some(false) && defaults_to_none {
            self.report("a parameter that is 'not None' cannot default to None");
        }
        match &syntax.kind {
            // `x: float = None` is common, and asks for an object.
            TypeKind::Hint(hint) if defaults_to_none && !ty.is_object() && matches!(hint.kind, ExprKind::Name(_)) => {
                (if ty == Type::number("double") { Type::python("float") } else { Type::Object }, true)
            }
            TypeKind::Hint(hint) => {
                (ty.clone(), ty == Type::Object || defaults_to_none || optional_part(hint).is_some())
            }
            _ => (
                ty.clone(),
                said.unwrap_or(
                    ty == Type::Object || defaults_to_none || self.directive("allow_none_for_extension_args"),
                ),
            ),
        }
    }

    fn specialized_function(&mut self, mut def: FunctionDef, has_receiver: bool) -> FunctionDef {
        let types = self.parameter_types(&def, has_receiver);
        for (parameter, (ty, _)) in def.parameters.in_frame_order_mut().zip(&types) {
            let ty = if ty.as_number().is_some() || matches!(ty, Type::Complex(_)) {
                ty.plain().clone()
            } else {
                Type::Object
            };
            parameter.default = parameter.default.take().map(|default| {
                let expr = self.value_as(default, &ty);
                self.to_object(Value { expr, ty })
            });
        }
        self.python_function(def, &types)
    }

    /// Checks the body of a `def` whose decorators and defaults have been checked.
    pub(super) fn python_function(&mut self, mut def: FunctionDef, types: &[Typed]) -> FunctionDef {
        let parameters = &mut def.parameters;
        let is_simple = parameters.in_frame_order().all(|it| it.default.is_none())
            && parameters.in_frame_order().count() == parameters.positional.len();
        if is_simple
            && parameters.positional.len() == 1 + usize::from(self.open_class().is_some())
            && !self.directive("always_allow_keywords")
        {
            parameters.positional_only = std::mem::take(&mut parameters.positional);
        }
        let mut body = std::mem::take(&mut def.body);
        let rest = body.split_off(usize::from(starts_with_docstring(&body)));
        let parameters: Vec<_> =
            def.parameters.in_frame_order().map(|parameter| (parameter.name.name, parameter.span)).collect();
        let scope = |usage: &Usage| Scope {
            parameters: parameters.iter().map(|&(name, _)| name).collect(),
            is_resumable: def.is_async || usage.yields.is_some(),
            ..Scope::default()
        };
        let mut checked = self.function_body(def.name.id, true, &rest, &scope, &|this, out| {
            for (&(name, span), (ty, accepts_none)) in parameters.iter().zip(types) {
                this.at(span, |this| this.take_argument(name, ty, *accepts_none, out));
            }
        });
        // A string that came to stand first must not pass for a docstring.
        body.push(self.stmt(StmtKind::Pass));
        body.append(&mut checked);
        FunctionDef { body, ..def }
    }

    fn take_argument(&mut self, name: Name, ty: &Type, accepts_none: bool, out: &mut Vec<Stmt>) {
        let argument = self.name(&name);
        if !accepts_none && matches!(ty, Type::Object | Type::View(_)) {
            let message = format!("Argument '{name}' must not be None");
            let check = self.raise_if(self.is_none_at(self.borrow(argument.clone())), "TypeError", &message);
            out.push(self.cx.evaluate(check));
        }
        if *ty == Type::Object {
            return;
        }
        let ty = self.storable(ty.clone());
        let variable = self.local_variable(name, ty);
        let scope = self.scopes.last_mut().expect("a function is open");
        if !accepts_none && !scope.usage.is_ever_assigned(name) {
            scope.never_none.push(name);
        }
        if converts_numbers(&variable.ty) {
            let number = self.exact_number(argument.clone(), &variable.ty, accepts_none, &name);
            self.store_variable(name, &variable, number, out);
        } else if matches!(variable.ty, Type::Builtin(_) | Type::Class(_) | Type::Buffer(..)) {
            let check = self.expect_type(self.borrow(argument.clone()), &variable.ty, accepts_none, &name);
            out.push(self.cx.evaluate(check));
        }
        match (&variable.ty, variable.storage) {
            (Type::Buffer(..), _) => self.store_variable(name, &variable, argument, out),
            (Type::View(_), _) => self.assign(argument.clone(), Value::object(argument), out),
            (ty, Storage::Memory(memory)) => {
                let value = self.convert(Value::object(argument), ty);
                let effect = self.store_memory(value, self.address(memory), ty);
                out.push(self.cx.evaluate(effect));
            }
            _ => {}
        }
    }

    /// Checks a body until the types of its undeclared variables stay as they are. `enter` declares the parameters.
    pub(super) fn function_body(
        &mut self,
        id: NodeId,
        has_gil: bool,
        body: &[Stmt],
        scope: &dyn Fn(&Usage) -> Scope,
        enter: &dyn Fn(&mut Self, &mut Vec<Stmt>),
    ) -> Vec<Stmt> {
        let usage = Usage::of(self.cx, body);
        let key = (id, self.signature_key(&self.specialization));
        let outer = (
            std::mem::replace(&mut self.has_gil, has_gil),
            std::mem::take(&mut self.gil_depth),
            self.span,
            self.team.take(),
        );
        let mut checked = Vec::new();
        for round in 1.. {
            let errors = self.cx.diagnostics.len();
            self.scopes.push(Scope { usage: usage.clone(), ..scope(&usage) });
            let mut entry = Vec::new();
            enter(self, &mut entry);
            self.declare_locals(body);
            self.span = outer.2;
            for (name, ty) in self.tables.inferred.get(&key).cloned().unwrap_or_default() {
                self.scopes.last_mut().expect("it was pushed").inference.types.insert(name, ty.clone());
                self.local_variable(name, ty);
            }
            entry.extend(self.block(body.to_vec()));
            let mut scope = self.scopes.pop().expect("it was pushed");
            scope.inference.box_what_may_overflow();
            self.tables.inferred.insert(key.clone(), scope.inference.types.into_iter().collect());
            if scope.inference.has_changed && round < MOST_ROUNDS {
                self.cx.diagnostics.truncate(errors);
                continue;
            }
            if scope.inference.has_changed {
                self.report("the types of this function's variables cannot be inferred; declare them");
            }
            if let Some((holder, size)) = scope.heap {
                let storage = self.cx.assign_name(
                    self.span,
                    &holder,
                    self.object_call(RuntimeFunction::CStorage, [self.int(size)]),
                );
                checked.push(self.with_gil_if_lacking(storage));
            }
            checked.extend(scope.prologue.into_iter().chain(entry));
            break;
        }
        (self.has_gil, self.gil_depth, self.span, self.team) = outer;
        checked
    }

    pub(super) fn declare_locals(&mut self, body: &[Stmt]) {
        let syntax = self.syntax.clone();
        for stmt in body {
            self.span = stmt.span;
            match syntax.declarations.get(&stmt.id) {
                Some(declaration) => self.declare(declaration, Site::default()),
                None => self.declare_nested(stmt, Site::default()),
            }
        }
    }
}
