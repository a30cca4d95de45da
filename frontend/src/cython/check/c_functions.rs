//! The definitions of C functions, the Python functions that stand for them, and those that the compiler makes up.

use pyrolith_runtime_api::RuntimeFunction;

use super::function_values::parameter_names;
use super::functions::Expectation;
use super::{BodyChecker, Value};
use crate::cython::declare::properties::accessor_role;
use crate::cython::declare::{Entry, Function, Home, OWN_MODULE, Origin, Scope, ScopeKind, Storage};
use crate::cython::expressions::is_named;
use crate::cython::syntax::TypeKind;
use crate::cython::typed::Op;
use crate::cython::types::{ClassId, FunctionId, Parameter, Signature, Type};
use crate::cython::usage::Usage;
use crate::source::Span;
use crate::transforms::symbols::starts_with_docstring;
use crate::tree::{Expr, ExprKind, FunctionDef, Name, Stmt, StmtKind};

impl BodyChecker<'_, '_> {
    pub(super) fn define_c_functions(&mut self, mut def: FunctionDef, functions: &[FunctionId], out: &mut Vec<Stmt>) {
        let Some(first) = functions.first().map(|&id| self.declared.functions[id].clone()) else { return };
        self.note_doctest(&def, "", !first.signature.is_cpdef);
        if first.signature.is_cpdef {
            self.embed_signature(&mut def);
        }
        // Where a `.pxd` makes a C method of a `def`, Cython passes over `classmethod`.
        let is_augmented = !self.syntax.functions.contains_key(&def.name.id);
        let is_known = |it: &Expr| {
            is_named(it, "staticmethod")
                || first.class.is_some() && (accessor_role(it).is_some() || is_augmented && is_named(it, "classmethod"))
        };
        if let Some(decorator) = def.decorators.iter().find(|it| !is_known(it)) {
            self.error_at(decorator.span, "a C function cannot have this decorator");
        }
        if first.signature.is_cpdef
            && !self.directive("auto_cpdef")
            && Usage::of(self.cx, &def.body).defines_function.is_some()
        {
            self.report("a cpdef function cannot define another function");
        }
        self.check_calling_convention(&def);
        let mut wrappers = Vec::new();
        for &id in functions {
            let specialization = self.declared.functions[id].specialization.clone();
            let outer = std::mem::replace(&mut self.specialization, specialization.clone());
            let defaults = self.c_defaults(&def, id, out);
            self.define_c_function(&def, id, &defaults);
            wrappers.extend(first.signature.is_cpdef.then(|| (specialization, self.wrapper(&def, id, defaults))));
            self.specialization = outer;
        }
        if self.has_mark(def.name.id, "ufunc") {
            return out.push(self.define_ufunc(&def, functions));
        }
        let decorators = Vec::from_iter(
            (first.is_static && first.class.is_some()).then(|| self.imported("builtins", "staticmethod")),
        );
        if self.declared.is_fused(functions[0]) && !wrappers.is_empty() {
            self.define_dispatcher(wrappers, &first.general_types, decorators, out);
        } else if let Some((_, wrapper)) = wrappers.pop() {
            out.push(self.decorated_statement(FunctionDef { decorators, ..wrapper }));
        }
    }

    fn check_calling_convention(&mut self, def: &FunctionDef) {
        let asked = self.cx.analysis.directives.at("callspec", Some(def.name.span.start)).map(ToString::to_string);
        let Some(asked) = asked.filter(|it| !it.is_empty()) else { return };
        let mut written =
            self.syntax.calling_conventions.iter().filter(|it| (self.span.start..def.name.span.start).contains(&it.0));
        if let Some(&(_, other)) = written.find(|it| it.1 != asked.as_str()) {
            self.error_at(def.name.span, format!("a function cannot be both '{other}' and '{asked}'"));
        }
    }

    /// What gives each default again and again. Those that are not constants are evaluated here, once.
    fn c_defaults(&mut self, def: &FunctionDef, id: FunctionId, out: &mut Vec<Stmt>) -> Vec<Value> {
        let signature = self.declared.functions[id].signature.clone();
        let default = |(default, Parameter { ty, name, .. }): (Expr, &Parameter)| {
            let expr = if is_named(&default, "NULL") && ty.is_address() {
                self.int(0, ty.plain().clone())
            } else {
                self.value_as(default, ty)
            };
            let ty = ty.unbuffered().clone();
            if matches!(expr.kind, ExprKind::Constant(_))
                || matches!(expr.op(), Some((Op::Int(_) | Op::Float(_) | Op::Bytes(_), _)))
            {
                return Value { expr, ty };
            }
            let variable = self.new_variable(format!(".default_of_{name}").into(), ty, Storage::Static);
            out.push(self.cx.evaluate(self.assignment_to(self.variable(variable), expr)));
            Value::of(self.variable(variable))
        };
        def.parameters.named().filter_map(|it| it.default.clone()).zip(signature.optional()).map(default).collect()
    }

    fn define_c_function(&mut self, def: &FunctionDef, id: FunctionId, defaults: &[Value]) {
        let function = self.declared.functions[id].clone();
        let (has_gil, result) = (!function.signature.is_nogil || function.takes_gil, &function.signature.result);
        if !has_gil && result.is_object() && !matches!(result, Type::View(_)) {
            self.report("a function that returns a Python object needs the GIL");
        }
        let body = &def.body[usize::from(starts_with_docstring(&def.body))..];
        if let Some(span) = Usage::of(self.cx, body).yields {
            return self.error_at(span, "a C function cannot yield or await");
        }
        let names: Vec<Name> = def.parameters.named().map(|it| it.name.name).collect();
        self.c_function_body(id, names.clone(), body.to_vec(), |this| {
            let mut entry = this.take_parameters(&function, &names, defaults);
            // It stands outside its class, and so has no cell for this.
            if let Some(class) = function.class.filter(|_| this.scope().usage.names_class) {
                this.scopes.last_mut().expect("a function is open").usage.bound.insert("__class__".into());
                entry.push(this.cx.assign_name(this.span, "__class__", this.type_object(&Type::Class(class))));
            }
            if let Some(class) = function.class.filter(|_| {
                function.has_receiver() && function.signature.is_cpdef && function.slot.is_some() && !function.is_final
            }) {
                entry.extend(this.call_override(id, class, &names));
            }
            entry
        });
    }

    fn c_function_body(
        &mut self,
        id: FunctionId,
        parameters: Vec<Name>,
        body: Vec<Stmt>,
        enter: impl FnOnce(&mut Self) -> Vec<Stmt>,
    ) {
        let Function { signature, takes_gil, class, .. } = self.declared.functions[id].clone();
        for ty in
            signature.parameters.iter().map(|it| &it.ty).chain([&signature.result]).filter(|ty| **ty != Type::Void)
        {
            self.measure_held(ty);
        }
        let outer = std::mem::take(&mut self.scopes);
        let entries = self.declared.cpp.class_names.remove(&id).unwrap_or_default();
        let scope = Scope { kind: ScopeKind::CFunction(id), parameters, entries, ..Scope::default() };
        let mut checked = self.function_body(scope, !signature.is_nogil || takes_gil, body, enter);
        self.scopes = outer;
        if matches!(signature.result, Type::View(_)) {
            let message = "Memoryview return value is not initialized";
            let end = Span { start: self.span.end, end: self.span.end };
            checked.push(
                self.at(end, |this| this.cx.evaluate(this.required(Value::of(this.null()), "TypeError", message))),
            );
        }
        if self.declared.holds_cpp_class(&signature.result) {
            checked = self.giving(&signature.result, checked);
        }
        checked.insert(0, self.effect(Op::Enter(id), []));
        let name = class.map_or(id.name.to_string(), |class| format!("{}.{}", class.name, id.name));
        self.found.c_functions.push(self.def_statement(self.plain_def(&name, &[], checked)));
    }

    /// A caller that lacks the GIL cannot keep an object alive, so a function that takes the GIL does that itself.
    fn take_parameters(&mut self, function: &Function, names: &[Name], defaults: &[Value]) -> Vec<Stmt> {
        let (required, mut out) = (function.signature.required().len(), Vec::new());
        for (position, (&name, Parameter { ty, is_reference, .. })) in
            names.iter().zip(&function.signature.parameters).enumerate()
        {
            if self.scope().entries.contains_key(&name) {
                self.report(format!("the parameter '{name}' is declared twice"));
            }
            if *is_reference {
                out.push(self.take_reference(name, ty, position as u32));
                continue;
            }
            let usage = &self.scope().usage;
            let may_change = usage.is_ever_assigned(name) || usage.captured.contains(&name);
            if matches!(ty, Type::Object | Type::Builtin(_) | Type::Class(_))
                && position < required
                && !may_change
                && !function.takes_gil
            {
                self.entries().insert(name, Entry::Variable(ty.clone(), Home::Lent(position as u32)));
                out.push(self.effect(Op::DescribeParameter(position as u32, name), []));
                continue;
            }
            let default = position
                .checked_sub(required)
                .map(|optional| defaults.get(optional).map_or_else(|| self.invalid().expr, |it| it.expr.clone()));
            let value = self.typed(Op::Parameter(position as u32), ty.unbuffered().clone(), Vec::from_iter(default));
            // The caller has made an object of C++ for this call alone.
            let value = if position < required && self.is_managed(ty) {
                self.typed(Op::Expiring { is_rvalue: true }, ty.plain().clone(), [value])
            } else {
                value
            };
            self.bind_local(name, ty.clone());
            let (place, mut stores) = (self.own_place(name), Vec::new());
            self.store(place, value, &mut stores);
            out.extend(if ty.is_object() && !matches!(ty, Type::View(_)) {
                self.with_gil_if_lacking(stores)
            } else {
                stores
            });
        }
        out
    }

    /// Returns what a Python subclass's method of the same name gives, if there is one.
    fn call_override(&mut self, id: FunctionId, class: ClassId, names: &[Name]) -> Option<Stmt> {
        if self.declared.classes[class].is_final || names.is_empty() {
            return None;
        }
        let (bint, own, result) =
            (Type::number("bint"), Type::Class(class), self.declared.functions[id].signature.result.clone());
        let instance = self.typed(Op::Parameter(0), own.clone(), []);
        let mut is_open = vec![self.not(self.typed(Op::SkipsDispatch, bint.clone(), []))];
        if self.declared.find_attribute(class, "__dict__".into()).is_none() {
            is_open.push(self.not(self.typed(Op::HasType, bint.clone(), [instance.clone(), self.type_object(&own)])));
        }
        let found = self.runtime(
            RuntimeFunction::CIsOverridden,
            bint.clone(),
            [instance.clone(), self.type_object(&own), self.string(&id.name)],
        );
        let body = self.holding_gil(|this| {
            let arguments = names[1..].iter().map(|name| this.name(name)).collect();
            let call = this.python_call(this.attribute_of(instance, &id.name), arguments, Vec::new());
            if result == Type::Void {
                return vec![this.cx.evaluate(call), this.stmt(StmtKind::Return(None))];
            }
            let value = this.convert(Value::object(call), &result);
            let value = this.given_back(value);
            vec![this.cx.give_back(value)]
        });
        Some(self.when(self.typed(Op::All, bint, is_open), self.with_gil_if_lacking(vec![self.when(found, body)])))
    }

    /// The `def` through which Python calls a C function.
    fn wrapper(&mut self, def: &FunctionDef, id: FunctionId, defaults: Vec<Value>) -> FunctionDef {
        let function = self.declared.functions[id].clone();
        let docstring = def.body.iter().take(usize::from(starts_with_docstring(&def.body))).cloned().collect();
        let mut wrapper = FunctionDef {
            parameters: def.parameters.clone(),
            returns: def.returns.clone(),
            ..self.plain_def(&def.name.name, &[], docstring)
        };
        wrapper.name.span = def.name.span;
        let (mut defaults, mut expectations) = (defaults.into_iter(), Vec::new());
        for (parameter, Parameter { ty, .. }) in
            wrapper.parameters.in_frame_order_mut().zip(&function.signature.parameters)
        {
            let is_receiver = expectations.is_empty() && function.has_receiver();
            let said = self.syntax.parameters.get(&parameter.name.id).and_then(|it| it.accepts_none);
            let is_hinted = !is_receiver && matches!(self.parameter_syntax(parameter).kind, TypeKind::Hint(_));
            let hinted = is_hinted.then(|| self.parameter_type(parameter)).filter(|(own, _)| own == ty).map(|it| it.1);
            let default = parameter.default.take().and_then(|_| defaults.next());
            let is_nullable = default.as_ref().is_some_and(|it| it.ty.is_address() && it.expr.as_int() == Some(0));
            parameter.default = default.map(|default| if is_nullable { self.none() } else { self.boxed(default) });
            expectations.push(Expectation {
                ty: ty.clone(),
                accepts_none: hinted.or(said).unwrap_or(!is_receiver),
                is_nullable,
            });
        }
        let names: Vec<Name> = wrapper.parameters.in_frame_order().map(|it| it.name.name).collect();
        let forward = |this: &mut Self| {
            let given = names.iter().map(|name| (None, this.part(this.name(name)))).collect();
            let result = this.direct_call(id, given);
            this.void_as_none(result)
        };
        self.python_function(wrapper, &expectations, Some(&forward))
    }

    /// The `def`s for the extern functions that `cpdef` declares.
    pub(super) fn publish_extern_functions(&mut self) -> Vec<Stmt> {
        let published = self.declared.published.clone();
        let publish = |id: FunctionId| {
            let function = self.declared.functions[id].clone();
            self.at(function.span, |this| {
                let wrapper = this.wrapper(
                    &this.plain_def(&id.name, &parameter_names(&function.signature.parameters), Vec::new()),
                    id,
                    Vec::new(),
                );
                this.def_statement(wrapper)
            })
        };
        published.into_iter().map(publish).collect()
    }

    /// Checks the inline functions of `.pxd` files that have been used, each within its own module's names. Gives the
    /// statements that evaluate their defaults.
    pub(super) fn check_wanted_functions(&mut self) -> Vec<Stmt> {
        let mut setup = Vec::new();
        while let Some(id) = self.found.wanted.pop().or_else(|| self.next_cpp_method()) {
            let function = self.declared.functions[id].clone();
            let Origin::Inline(def) = function.origin else { continue };
            (self.module, self.specialization) = (function.module, function.specialization);
            self.at(function.span, |this| {
                let defaults = this.c_defaults(&def, id, &mut setup);
                this.define_c_function(&def, id, &defaults);
            });
        }
        (self.module, self.specialization) = (OWN_MODULE, Vec::new());
        for (id, function) in self.declarer.declared.functions.iter() {
            if matches!(function.origin, Origin::Own)
                && !function.is_defined
                && (function.is_used || function.class.is_some())
            {
                self.declarer
                    .cx
                    .error(function.span, format!("the function '{}' is declared but never defined", id.name));
            }
        }
        setup
    }

    /// The address of a new C function. `body` gets its parameters.
    pub(super) fn synthesize(
        &mut self,
        name: &str,
        signature: Signature,
        body: impl FnOnce(&mut Self, Vec<Expr>) -> Vec<Stmt>,
    ) -> Expr {
        let parameters = (0..)
            .zip(&signature.parameters)
            .map(|(position, it)| self.typed(Op::Parameter(position), it.ty.clone(), []))
            .collect();
        let function = Function { is_defined: true, ..self.plain_function(signature, Origin::Own) };
        let id = self.declared.functions.push(name.into(), function);
        self.c_function_body(id, Vec::new(), Vec::new(), |this| body(this, parameters));
        self.function_address(id)
    }
}
