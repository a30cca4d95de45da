//! The definitions of C functions, the Python functions that stand for them, and those that the compiler makes up.

use pyrolith_runtime_api::RuntimeFunction;

use super::build::c_node;
use super::expressions::Place;
use super::functions::Typed;
use super::scopes::{Entry, Scope, ScopeKind, Storage, Variable};
use super::signatures::{Function, Origin};
use super::usage::Usage;
use super::{Checker, Value};
use crate::cython::op::{Callee, Condition, Definition, Linkage, Op, Scalar};
use crate::cython::syntax::TypeKind;
use crate::cython::types::{Parameter, Signature, Type};
use crate::transforms::symbols::starts_with_docstring;
use crate::tree::{self, Branch, Expr, ExprKind, FunctionDef, Name, Parameters, Stmt, StmtKind};

impl Checker<'_, '_> {
    pub(super) fn define_natives(&mut self, mut def: FunctionDef, functions: &[usize], out: &mut Vec<Stmt>) {
        let Some(first) = functions.first().map(|&index| self.tables.functions[index].clone()) else { return };
        if first.signature.is_cpdef {
            self.embed_signature(&mut def);
        }
        self.note_doctest(&def, "", !first.signature.is_cpdef);
        let is_known = |it: &&Expr| matches!(it.kind, ExprKind::Name(name) if name.name == "staticmethod" || name.name == "property");
        if let Some(decorator) = def.decorators.iter().find(|it| !is_known(it) || first.class.is_none()) {
            self.cx.error(decorator.span, "a C function cannot have this decorator");
        }
        let mut wrappers = Vec::new();
        for &index in functions {
            let outer =
                std::mem::replace(&mut self.specialization, self.tables.functions[index].specialization.clone());
            let defaults = self.native_defaults(&def, index, out);
            self.define_native(&def, index, &defaults);
            if first.signature.is_cpdef {
                wrappers.push(self.wrapper(&def, index, defaults));
            }
            self.specialization = outer;
        }
        let decorators = if first.is_static { vec![self.imported("builtins", "staticmethod")] } else { Vec::new() };
        if self.is_fused(functions[0]) && !wrappers.is_empty() {
            let versions = functions
                .iter()
                .map(|&index| self.tables.functions[index].specialization.clone())
                .zip(wrappers)
                .collect();
            self.define_dispatcher(versions, &first.general_types, decorators, out);
        } else if let Some(wrapper) = wrappers.pop() {
            let mut wrapper = FunctionDef { decorators, ..wrapper };
            self.apply_directives(&mut wrapper);
            out.push(self.stmt(StmtKind::FunctionDef(Box::new(wrapper))));
        }
    }

    /// What gives each default again and again. Those that are not constants are evaluated here, once.
    fn native_defaults(&mut self, def: &FunctionDef, index: usize, out: &mut Vec<Stmt>) -> Vec<Value> {
        let signature = self.tables.functions[index].signature.clone();
        let defaults =
            def.parameters.positional_only.iter().chain(&def.parameters.positional).filter_map(|it| it.default.clone());
        let default = |(default, Parameter { ty, .. }): (Expr, &Parameter)| {
            let (expr, ty) = (self.value_as(default, ty), ty.plain().clone());
            if matches!(expr.kind, ExprKind::Constant(_))
                || matches!(c_node(&expr), Some((Op::Int(_) | Op::Float(_) | Op::Text(_), _)))
            {
                return Value { expr, ty };
            }
            let memory = self.static_variable(&ty);
            let store = self.store_memory(expr, self.address(memory), &ty);
            out.push(self.cx.evaluate(store));
            self.load_memory(self.address(memory), &ty)
        };
        defaults.zip(signature.optional()).map(default).collect()
    }

    fn define_native(&mut self, def: &FunctionDef, index: usize, defaults: &[Value]) {
        let function = self.tables.functions[index].clone();
        let callee = self.callee_of(index);
        let has_gil = !function.signature.is_nogil || function.takes_gil;
        if !has_gil && function.signature.result.is_object() && !matches!(function.signature.result, Type::View(_)) {
            self.report("a function that returns a Python object needs the GIL");
        }
        let body = &def.body[usize::from(starts_with_docstring(&def.body))..];
        if let Some(span) = Usage::of(self.cx, body).yields {
            return self.cx.error(span, "a C function cannot yield or await");
        }
        let names: Vec<Name> =
            def.parameters.positional_only.iter().chain(&def.parameters.positional).map(|it| it.name.name).collect();
        let has_receiver = function.class.is_some() && !function.is_static;
        let scope = |_: &Usage| Scope {
            kind: ScopeKind::Native(index),
            parameters: names.clone(),
            receiver: has_receiver.then_some(function.signature.result.is_aggregate().into()),
            ..Scope::default()
        };
        let outer = std::mem::take(&mut self.scopes);
        let checked = self.function_body(def.name.id, has_gil, body, &scope, &|this, out| {
            this.take_parameters(&function, &names, defaults, out);
            if has_receiver && function.signature.is_cpdef && function.slot.is_some() && !function.is_final {
                this.call_override(&function, &names, out);
            }
        });
        self.scopes = outer;
        let name = function
            .class
            .map_or(function.name, |class| format!("{}.{}", self.tables.classes[class].name, function.name).into());
        self.add_native(name, callee, checked);
    }

    pub(super) fn add_native(&mut self, name: Name, callee: u32, mut body: Vec<Stmt>) {
        body.insert(0, self.cx.evaluate(self.op(Op::Native(callee), [])));
        let def = self.plain_def(name, Vec::new(), body);
        self.output.natives.push(self.stmt(StmtKind::FunctionDef(Box::new(def))));
    }

    pub(super) fn plain_def(&self, name: Name, parameters: Vec<Name>, body: Vec<Stmt>) -> FunctionDef {
        let parameter = |name: Name| tree::Parameter {
            span: self.span,
            name: self.cx.identifier(self.span, &name),
            annotation: None,
            default: None,
        };
        let parameters =
            Parameters { positional: parameters.into_iter().map(parameter).collect(), ..Parameters::default() };
        let name = self.cx.identifier(self.span, &name);
        FunctionDef {
            is_async: false,
            name,
            type_params: Vec::new(),
            parameters,
            returns: None,
            decorators: Vec::new(),
            body,
        }
    }

    /// A caller that lacks the GIL cannot keep an object alive, so a function that takes the GIL does that itself.
    fn take_parameters(&mut self, function: &Function, names: &[Name], defaults: &[Value], out: &mut Vec<Stmt>) {
        let Function { signature, takes_gil, .. } = function;
        let first = u32::from(signature.result.is_aggregate());
        let required = signature.required().len();
        let options = self.op(Op::Parameter(first + required as u32 + u32::from(signature.is_cpdef)), []);
        let offsets = self.optional_layout(signature).0;
        for (index, (&name, Parameter { ty, .. })) in names.iter().zip(&signature.parameters).enumerate() {
            if self.scopes.last().is_some_and(|scope| scope.entries.contains_key(&name)) {
                self.report(format!("the parameter '{name}' is declared twice"));
            }
            let passed = self.op(Op::Parameter(first + index as u32), []);
            let usage = &self.scopes.last().expect("a function is open").usage;
            let may_change = usage.is_ever_assigned(name) || usage.captured.contains(&name);
            let is_lent = index < required && !may_change && !takes_gil && !matches!(ty, Type::Buffer(..));
            let optional = index.checked_sub(required).map(|optional| {
                let count = self.read(Scalar::I32, options.clone());
                let is_given = self.both(
                    self.is_nonzero(options.clone(), Scalar::Pointer),
                    self.compare(Condition::Greater, Scalar::I32, count, self.int(optional as i64)),
                );
                let default = defaults.get(optional).map_or_else(|| self.int(0), |default| default.expr.clone());
                (is_given, self.offset(options.clone(), offsets[optional]), default)
            });
            let value = match optional {
                _ if matches!(ty, Type::View(_)) => {
                    let address = optional.map_or(passed, |(is_given, place, default)| {
                        self.choose(
                            Some(Scalar::Pointer),
                            is_given,
                            self.read(Scalar::Pointer, place),
                            self.borrow(default),
                        )
                    });
                    self.take_view(name, ty, address, *takes_gil, out);
                    continue;
                }
                None if ty.is_object() && is_lent => {
                    let variable =
                        Variable { ty: ty.clone(), storage: Storage::Lent(first + index as u32), cache: None };
                    self.entries().insert(name, Entry::Variable(variable));
                    let (index, position) = (first + index as u32, self.parameter_position(name));
                    out.push(self.cx.evaluate(self.op(Op::NameParameter { index, name, position }, [])));
                    continue;
                }
                None if ty.is_object() => self.retain(passed),
                None => passed,
                Some((is_given, place, default)) => {
                    let given = self.load_memory(place, ty).expr;
                    self.choose((!ty.is_object()).then(|| ty.register()), is_given, given, default)
                }
            };
            let variable = self.local_variable(name, ty.clone());
            let place = match variable.storage {
                Storage::Memory(memory) => Place::Memory { address: self.address(memory), ty: ty.clone() },
                _ => Place::Variable(name, variable),
            };
            let mut stores = Vec::new();
            self.store(place, value, &mut stores);
            out.extend(if ty.is_object() && !self.has_gil { vec![self.gil_block(true, stores)] } else { stores });
        }
    }

    /// Returns what a Python subclass's method of the same name gives, if there is one.
    fn call_override(&mut self, function: &Function, names: &[Name], out: &mut Vec<Stmt>) {
        let class = function.class.expect("it is a method");
        if self.tables.classes[class].is_final || names.is_empty() {
            return;
        }
        let signature = &function.signature;
        let first = u32::from(signature.result.is_aggregate());
        let (instance, skips) =
            (self.op(Op::Parameter(first), []), self.op(Op::Parameter(first + signature.required().len() as u32), []));
        let own = self.type_address(&Type::Class(class));
        let has_dict = self.find_attribute(class, "__dict__".into()).is_some();
        let differs = if has_dict {
            self.int(1)
        } else {
            self.compare(Condition::NotEqual, Scalar::Pointer, self.type_at(instance.clone()), own.clone())
        };
        let is_open = self.both(self.not(self.is_nonzero(skips, Scalar::I32)), differs);
        let body = self.holding_gil(|this| {
            let name = this.borrow(this.string(&function.name));
            let found = this.status_call(RuntimeFunction::CIsOverridden, [instance.clone(), own, name]);
            let arguments = names[1..].iter().map(|name| this.name(name)).collect();
            let result = Value::object(this.python_call(
                this.attribute_of(this.retain(instance), &function.name),
                arguments,
                Vec::new(),
            ));
            let body = match &signature.result {
                Type::Void => vec![this.cx.evaluate(result.expr), this.stmt(StmtKind::Return(None))],
                ty if ty.is_object() => {
                    let result = this.convert(result, ty);
                    vec![this.cx.give_back(result)]
                }
                ty => {
                    let result = this.convert(result, ty);
                    vec![this.give_override_result(result, ty), this.stmt(StmtKind::Return(None))]
                }
            };
            this.when(this.is_nonzero(found, Scalar::I32), body)
        });
        out.push(self.when(is_open, vec![self.with_gil_if_lacking(body)]));
    }

    fn give_override_result(&mut self, result: Expr, ty: &Type) -> Stmt {
        // The override's own class keeps a string alive, if anything does.
        self.give_result(self.op(Op::Sequence, [result]), ty)
    }

    pub(super) fn when(&self, truth: Expr, body: Vec<Stmt>) -> Stmt {
        self.stmt(StmtKind::If {
            branches: vec![Branch { start: self.span.start, test: self.test_of(truth), body }],
            orelse: Vec::new(),
        })
    }

    /// The `def` through which Python calls a C function.
    fn wrapper(&mut self, def: &FunctionDef, index: usize, defaults: Vec<Value>) -> FunctionDef {
        let function = self.tables.functions[index].clone();
        let mut wrapper = FunctionDef { decorators: Vec::new(), body: Vec::new(), ..def.clone() };
        wrapper.name.id = self.cx.fresh_id();
        let mut defaults = defaults.into_iter();
        let mut types: Vec<Typed> = Vec::new();
        for (parameter, Parameter { ty, .. }) in
            wrapper.parameters.in_frame_order_mut().zip(&function.signature.parameters)
        {
            let is_receiver = types.is_empty() && function.class.is_some() && !function.is_static;
            let said = self.syntax.parameters.get(&parameter.name.id).and_then(|it| it.accepts_none);
            let is_hinted = matches!(self.parameter_syntax(parameter).kind, TypeKind::Hint(_))
                && !is_receiver
                && self.parameter_type(parameter).0 == *ty;
            types.push((
                ty.clone(),
                if is_hinted { self.parameter_type(parameter).1 } else { said.unwrap_or(!is_receiver) },
            ));
            parameter.default =
                parameter.default.take().and_then(|_| defaults.next()).map(|default| self.to_object(default));
        }
        let arguments: Vec<Expr> = wrapper.parameters.in_frame_order().map(|it| self.name(&it.name.name)).collect();
        wrapper.body.extend(def.body.first().filter(|_| starts_with_docstring(&def.body)).cloned());
        wrapper.body.push(self.cx.give_back(self.op(Op::Forward(index as u32), arguments)));
        self.python_function(wrapper, &types)
    }

    /// The `def`s for the extern functions that `cpdef` declares.
    pub(super) fn publish_extern_functions(&mut self) -> Vec<Stmt> {
        let published = self.output.published.clone();
        let publish = |index: usize| {
            let function = self.tables.functions[index].clone();
            self.span = function.span;
            let names = function.signature.parameters.iter().enumerate();
            let names =
                names.map(|(index, it)| if it.name.is_empty() { format!("arg{index}").into() } else { it.name });
            let wrapper = self.wrapper(&self.plain_def(function.name, names.collect(), Vec::new()), index, Vec::new());
            self.stmt(StmtKind::FunctionDef(Box::new(wrapper)))
        };
        published.into_iter().map(publish).collect()
    }

    /// Checks the inline functions of `.pxd` files that have been used, each within its own module's names.
    pub(super) fn check_wanted_functions(&mut self) {
        while let Some(index) = self.output.wanted.pop() {
            let function = self.tables.functions[index].clone();
            let Origin::Inline(def) = function.origin else { continue };
            (self.namespace, self.specialization, self.span) =
                (function.namespace, function.specialization, function.span);
            let mut setup = Vec::new();
            let defaults = self.native_defaults(&def, index, &mut setup);
            self.output.late_setup.extend(setup);
            self.define_native(&def, index, &defaults);
        }
        (self.namespace, self.specialization) = (0, Vec::new());
        for function in &self.tables.functions {
            if matches!(function.origin, Origin::Own)
                && !function.is_defined
                && (function.callee.is_some() || function.class.is_some())
            {
                self.cx.error(function.span, format!("the function '{}' is declared but never defined", function.name));
            }
        }
    }

    /// The address of a new C function that holds the GIL. `body` gets its parameters and gives its result, which is
    /// an object if `result` is `Type::Object`. When it fails it returns `NULL` or -1.
    pub(super) fn synthesize(
        &mut self,
        name: &str,
        parameters: &[Scalar],
        result: &Type,
        body: impl FnOnce(&mut Self, Vec<Expr>) -> Expr,
    ) -> Expr {
        let on_error = result.as_integer().map(|_| Op::Int(-1));
        let definition = Definition {
            gives_object: result.is_object(),
            on_error,
            unraisable: None,
            is_nogil: false,
            takes_gil: false,
        };
        let linkage = Linkage::Own(format!("c{}_made", self.output.program.functions.len()).into(), definition);
        let callee = self.add_callee(Callee {
            linkage,
            parameters: parameters.to_vec(),
            result: (*result != Type::Void).then(|| result.register()),
        });
        let outer = (std::mem::take(&mut self.scopes), std::mem::replace(&mut self.is_synthesizing, true));
        let parameters = (0..parameters.len() as u32).map(|index| self.op(Op::Parameter(index), [])).collect();
        let value = self.holding_gil(|this| body(this, parameters));
        (self.scopes, self.is_synthesizing) = outer;
        let body = match result {
            Type::Void => self.cx.evaluate(value),
            _ if result.is_object() => self.cx.give_back(value),
            _ => self.give_result(value, result),
        };
        self.add_native(name.into(), callee, vec![body]);
        self.op(Op::Function(callee), [])
    }

    /// The address of what calls a method as one that has the signature `inherited`.
    pub(super) fn adapted(&mut self, index: usize, inherited: &Signature) -> Expr {
        let own = self.tables.functions[index].signature.clone();
        if (own.is_cpdef, own.optional_count > 0) == (inherited.is_cpdef, inherited.optional_count > 0) {
            return self.function_address(index);
        }
        let Callee { parameters, result, .. } = inherited.callee(Linkage::Indirect);
        // Only the bits of the result matter, and the caller looks for the exception.
        let ty = match result {
            None => Type::Void,
            Some(Scalar::Pointer) => Type::Null,
            Some(_) => inherited.result.clone(),
        };
        let callee = self.callee_of(index);
        self.synthesize("adapter", &parameters, &ty, |this, mut passed| {
            let options = (inherited.optional_count > 0).then(|| passed.pop()).flatten();
            passed.extend((own.is_cpdef && !inherited.is_cpdef).then(|| this.int(0)));
            passed.extend((own.optional_count > 0).then(|| options.unwrap_or_else(|| this.int(0))));
            this.op(Op::Call(callee), passed)
        })
    }
}
