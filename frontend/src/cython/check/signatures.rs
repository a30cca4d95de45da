//! Declares C functions, and works out their signatures and how they are called at the machine's level.

use std::rc::Rc;

use super::Checker;
use super::build::c_node;
use super::declarations::Site;
use super::scopes::Entry;
use crate::cython::op::{Callee, Definition, Linkage, Op, Scalar};
use crate::cython::syntax::{self, CParameter, ExceptionSyntax, Modifiers, SignatureSyntax, TypeKind, TypeSyntax};
use crate::cython::types::{Failure, Flavor, Parameter, Signature, Type};
use crate::source::Span;
use crate::tree::{FunctionDef, Identifier, Name};

/// One specialisation of a C function.
#[derive(Clone)]
pub(super) struct Function {
    pub name: Name,
    pub span: Span,
    pub signature: Rc<Signature>,
    pub origin: Origin,
    pub namespace: usize,
    /// The class whose method it is.
    pub class: Option<usize>,
    pub specialization: Vec<(usize, Type)>,
    /// The types of its parameters before they were specialised.
    pub general_types: Vec<Type>,
    /// Its place in the table of its class.
    pub slot: Option<u32>,
    /// It is a special method that the runtime calls, and returns 0 unless it fails.
    pub is_hook: bool,
    pub is_static: bool,
    pub is_final: bool,
    pub takes_gil: bool,
    pub is_defined: bool,
    /// Its index in the program, once it has been used.
    pub callee: Option<u32>,
    /// If it gives a status: the same for a function that calls it and is really `void`.
    pub void_callee: Option<u32>,
}

#[derive(Clone)]
pub(super) enum Origin {
    Own,
    /// Defined in a `.pxd`, and compiled into each module that uses it.
    Inline(Rc<FunctionDef>),
    Imported,
    /// By its name in C.
    Foreign(Name),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub modifiers: Modifiers,
    /// The class of its first parameter.
    pub receiver: Option<usize>,
    pub has_body: bool,
}

impl Function {
    /// It is `void`, but tells its direct callers whether it failed, which spares them a look at the thread's state.
    pub fn gives_status(&self) -> bool {
        matches!(self.origin, Origin::Own | Origin::Inline(_))
            && self.signature.result == Type::Void
            && self.signature.failure == Failure::Check
    }
}

impl Signature {
    /// An aggregate is passed by its address, and is returned through an address that comes first.
    pub(super) fn callee(&self, linkage: Linkage) -> Callee {
        let mut parameters: Vec<Scalar> = self.result.is_aggregate().then_some(Scalar::Pointer).into_iter().collect();
        parameters.extend(self.required().iter().map(|parameter| parameter.ty.register()));
        parameters.extend(self.is_cpdef.then_some(Scalar::I32));
        parameters.extend((self.optional_count > 0).then_some(Scalar::Pointer));
        let result = (self.result != Type::Void && !self.result.is_aggregate()).then(|| self.result.register());
        Callee { linkage, parameters, result }
    }
}

impl Checker<'_, '_> {
    pub(super) fn declared_signature(&mut self, syntax: &SignatureSyntax, context: Context) -> Signature {
        let result = self.resolve(&syntax.result).plain().clone();
        if matches!(result, Type::Array(..) | Type::Function(_) | Type::Buffer(..)) {
            self.report(format!("a function cannot return a value of type '{}'", self.show(&result)));
        }
        let mut parameters = Vec::new();
        for (index, parameter) in syntax.parameters.iter().enumerate() {
            let (mut name, mut ty) =
                (parameter.name.map_or(Name::default(), |name| name.name), self.resolve(&parameter.ty));
            // A lone word is the parameter's type if it names one.
            if matches!(parameter.ty.kind, TypeKind::Implicit)
                && !(index == 0 && context.receiver.is_some())
                && !context.has_body
                && let Some(named) = self
                    .type_at_path(&[name], false)
                    .filter(|it| !matches!(it, Type::Builtin(_)) || context.modifiers.is_extern)
            {
                (name, ty) = (Name::default(), named);
            }
            self.at(parameter.ty.span, |this| match (ty.plain(), context.receiver.filter(|_| index == 0)) {
                (Type::Object, Some(class)) => ty = Type::Class(class),
                (other, Some(class)) if *other != Type::Class(class) => {
                    this.report("the first parameter of a C method must be of its class")
                }
                (Type::Void, _) => ty = this.error("a parameter cannot be void; write '()' for no parameters").ty,
                (Type::Array(item, _), _) if !context.modifiers.is_cpdef => ty = Type::Pointer(item.clone()),
                (Type::Function(_), _) => ty = ty.clone().pointer(),
                _ => {}
            });
            if parameter.accepts_none.is_some() {
                self.at(parameter.ty.span, |this| this.report("'not None' and 'or None' are allowed only in a 'def'"));
            }
            parameters.push(Parameter { name, ty });
        }
        if context.receiver.is_some() && parameters.is_empty() {
            self.report("a C method needs a parameter for 'self'");
        }
        let optional_count = syntax.parameters.iter().rev().take_while(|it| it.default.is_some()).count();
        let failure = self.failure(&result, syntax.clauses.exception.as_ref(), context.modifiers.is_extern);
        let is_nogil = syntax.clauses.is_nogil || syntax.clauses.takes_gil || context.modifiers.is_nogil;
        let is_cpdef = context.modifiers.is_cpdef && !context.modifiers.is_extern;
        Signature { result, parameters, optional_count, is_variadic: syntax.is_variadic, failure, is_nogil, is_cpdef }
    }

    fn failure(&mut self, result: &Type, clause: Option<&ExceptionSyntax>, is_extern: bool) -> Failure {
        let value = |this: &Self, number: i64| match result.as_number() {
            Some(it) if it.is_float() => Op::Float((number as f64).to_bits()),
            Some(it) => c_node(&this.int(it.wrap(number))).expect("it is a literal").0,
            None => Op::Int(0),
        };
        match clause {
            Some(ExceptionSyntax::Check | ExceptionSyntax::Value { .. })
                if result.is_object() && !matches!(result, Type::View(_)) =>
            {
                self.report("a function that returns a Python object cannot have an 'except' clause");
                Failure::Never
            }
            _ if result.is_object() => Failure::Never,
            Some(ExceptionSyntax::Never) => Failure::Never,
            None if is_extern || self.directive("legacy_implicit_noexcept") => Failure::Never,
            None if result.as_number().is_some_and(|it| !matches!(it.flavor, Flavor::Enum(_)))
                || result.is_address() =>
            {
                Failure::Value { value: value(self, -1), is_ambiguous: true }
            }
            None | Some(ExceptionSyntax::Check) => Failure::Check,
            Some(ExceptionSyntax::Value { .. }) if matches!(result, Type::Fused(_) | Type::Wide(_) | Type::Error) => {
                Failure::Check
            }
            Some(ExceptionSyntax::Value { value: expr, is_ambiguous }) => self.at(expr.span, |this| {
                let is_foreign = super::resolve::dotted(expr).is_some() && result.as_integer().is_some();
                let literal = match is_foreign.then(|| this.constant_integer(expr)).flatten() {
                    Some(number) => this.op(value(this, number), []),
                    None if result.is_truth() => this.value_as((**expr).clone(), &Type::number("int")),
                    None => this.value_as((**expr).clone(), result),
                };
                match c_node(&literal) {
                    Some((Op::Convert { to: Scalar::Pointer, .. }, [bits]))
                        if let Some(bits) = super::build::int_of(bits) =>
                    {
                        Failure::Value { value: Op::Int(bits), is_ambiguous: *is_ambiguous }
                    }
                    Some((value @ (Op::Int(_) | Op::Float(_)), _)) => {
                        Failure::Value { value, is_ambiguous: *is_ambiguous }
                    }
                    // Only the C compiler knows a header's float, so the caller always looks for an exception.
                    _ if super::resolve::dotted(expr).and_then(|path| this.entry_at_path(&path)).is_some_and(|it| matches!(it, Entry::Variable(it) if matches!(it.storage, super::scopes::Storage::Foreign { .. }))) => Failure::Check,
                    _ => {
                        this.report("the value of an 'except' clause must be a constant");
                        Failure::Check
                    }
                }
            }),
        }
    }

    /// The specialisations of a function.
    pub(super) fn new_functions(
        &mut self,
        name: Identifier,
        syntax: &SignatureSyntax,
        context: Context,
        origin: &Origin,
    ) -> Vec<Function> {
        let errors = self.cx.diagnostics.len();
        let parameters: Vec<Type> = syntax
            .parameters
            .iter()
            .map(|it| match (&it.ty.kind, it.name) {
                (TypeKind::Implicit, Some(name)) if !context.has_body => {
                    self.type_at_path(&[name.name], false).unwrap_or(Type::Object)
                }
                _ => self.resolve(&it.ty),
            })
            .collect();
        self.cx.diagnostics.truncate(errors);
        let mut functions = Vec::new();
        for specialization in self.specializations(&parameters) {
            let outer = std::mem::replace(&mut self.specialization, specialization);
            let signature = self.declared_signature(syntax, context);
            if !self.fused_in(std::slice::from_ref(&signature.result)).is_empty() {
                self.report("the result has a fused type that no parameter has");
            }
            functions.push(Function {
                specialization: std::mem::replace(&mut self.specialization, outer),
                general_types: parameters.clone(),
                is_static: context.modifiers.is_static,
                is_final: self.has_mark(name.id, "final"),
                takes_gil: syntax.clauses.takes_gil,
                ..self.plain_function(name.name, signature, origin.clone())
            });
        }
        functions
    }

    pub(super) fn plain_function(&self, name: Name, signature: Signature, origin: Origin) -> Function {
        Function {
            name,
            span: self.span,
            signature: Rc::new(signature),
            origin,
            namespace: self.namespace,
            class: None,
            specialization: Vec::new(),
            general_types: Vec::new(),
            slot: None,
            is_hook: false,
            is_static: false,
            is_final: false,
            takes_gil: false,
            is_defined: false,
            callee: None,
            void_callee: None,
        }
    }

    pub(super) fn add_functions(&mut self, functions: Vec<Function>) -> Rc<[usize]> {
        let first = self.tables.functions.len();
        self.tables.functions.extend(functions);
        (first..self.tables.functions.len()).collect()
    }

    pub(super) fn origin_at(&self, site: Site, def: Option<&FunctionDef>) -> Origin {
        match def {
            Some(def) if site.is_in_pxd || site.is_extern => Origin::Inline(Rc::new(def.clone())),
            _ if self.namespace != 0 => Origin::Imported,
            _ => Origin::Own,
        }
    }

    pub(super) fn declare_prototype(
        &mut self,
        declared: &syntax::Variable,
        signature: &SignatureSyntax,
        modifiers: Modifiers,
        site: Site,
    ) {
        if !self.scopes.is_empty() {
            return self.report("a C function cannot be declared within a function");
        }
        let name = declared.name;
        let origin = if site.is_extern {
            Origin::Foreign(declared.c_name.unwrap_or(name.name))
        } else {
            self.origin_at(site, None)
        };
        let is_star = |default: &crate::tree::Expr| {
            matches!(default.kind, crate::tree::ExprKind::Constant(crate::tree::Constant::Ellipsis))
        };
        if !site.is_extern && signature.parameters.iter().flat_map(|it| &it.default).any(|default| !is_star(default)) {
            self.report("in a declaration, a default is written '=*'");
        }
        let context = Context { modifiers: Modifiers { is_extern: site.is_extern, ..modifiers }, ..Context::default() };
        let functions = self.new_functions(name, signature, context, &origin);
        let functions = self.add_functions(functions);
        self.offer(name, declared.c_name, context.modifiers);
        if (site.is_in_pxd || modifiers.is_api) && !site.is_extern {
            self.tables.namespaces[self.namespace].exported.push(name.name);
        }
        if site.is_extern && modifiers.is_cpdef && self.namespace == 0 {
            self.output.published.push(functions[0]);
        }
        self.define(name, Entry::Function(functions));
    }

    /// The signature that a `def` has if it is a C function.
    pub(super) fn signature_syntax(&self, def: &FunctionDef) -> Option<(SignatureSyntax, Modifiers)> {
        let declared = self.syntax.functions.get(&def.name.id)?;
        let hint = |annotation: &crate::tree::Expr| TypeSyntax {
            span: annotation.span,
            kind: TypeKind::Hint(Box::new(annotation.clone())),
        };
        let parameters =
            def.parameters.positional_only.iter().chain(&def.parameters.positional).map(|parameter| CParameter {
                name: Some(parameter.name),
                ty: self.parameter_syntax(parameter),
                default: parameter.default.clone(),
                accepts_none: self
                    .syntax
                    .parameters
                    .get(&parameter.name.id)
                    .and_then(|it| it.accepts_none)
                    .filter(|_| !declared.modifiers.is_cpdef),
            });
        let result = match (&declared.result.kind, &def.returns) {
            (TypeKind::Implicit, Some(annotation)) => hint(annotation),
            _ => declared.result.clone(),
        };
        let is_static =
            def.decorators.iter().any(|it| super::resolve::dotted(it).is_some_and(|path| path == ["staticmethod"]));
        let signature = SignatureSyntax {
            result,
            parameters: parameters.collect(),
            is_variadic: declared.is_variadic,
            clauses: declared.clauses.clone(),
        };
        Some((signature, Modifiers { is_static, is_extern: false, ..declared.modifiers }))
    }

    pub(super) fn parameter_syntax(&self, parameter: &crate::tree::Parameter) -> TypeSyntax {
        let declared = self.syntax.parameters.get(&parameter.name.id).map(|it| &it.ty);
        match (declared.filter(|ty| !matches!(ty.kind, TypeKind::Implicit)), &parameter.annotation) {
            (Some(ty), _) => ty.clone(),
            (None, Some(annotation)) => {
                TypeSyntax { span: annotation.span, kind: TypeKind::Hint(Box::new(annotation.clone())) }
            }
            (None, None) => TypeSyntax { span: parameter.span, kind: TypeKind::Implicit },
        }
    }

    pub(super) fn declare_defined_function(&mut self, def: &FunctionDef, site: Site) {
        let earlier = match self.entries().get(&def.name.name).cloned() {
            Some(Entry::Function(functions)) if matches!(self.tables.functions[functions[0]].origin, Origin::Own) => {
                Some(functions)
            }
            _ => None,
        };
        let origin = self.origin_at(site, Some(def));
        let syntax = self.signature_syntax(def);
        let own = syntax.as_ref().map(|(syntax, modifiers)| {
            self.new_functions(
                def.name,
                syntax,
                Context { modifiers: *modifiers, receiver: None, has_body: true },
                &origin,
            )
        });
        syntax.iter().for_each(|(_, modifiers)| self.offer(def.name, None, *modifiers));
        if syntax.is_some_and(|(_, modifiers)| modifiers.is_api) {
            self.tables.namespaces[self.namespace].exported.push(def.name.name);
        }
        match self.match_definition(def, own, earlier) {
            Some(functions) => self.define(def.name, Entry::Function(functions)),
            None if site.is_in_pxd => self.report("only a cdef inline function can be defined in a .pxd"),
            None => {}
        }
    }

    /// Ties a definition to the declaration that came before it, if any. A plain `def` takes that one's types.
    pub(super) fn match_definition(
        &mut self,
        def: &FunctionDef,
        own: Option<Vec<Function>>,
        earlier: Option<Rc<[usize]>>,
    ) -> Option<Rc<[usize]>> {
        let parameters = &def.parameters;
        let functions = match (own, earlier) {
            (None, None) => return None,
            (Some(own), None) => self.add_functions(own),
            (own, Some(earlier)) => {
                let first = &self.tables.functions[earlier[0]];
                let is_alike = |(own, &index): (&Function, &usize)| {
                    let (own, declared) = (&own.signature, &self.tables.functions[index].signature);
                    let alike = Signature { failure: declared.failure, is_nogil: declared.is_nogil, ..(**own).clone() };
                    let says_nothing = self.syntax.functions[&def.name.id].clauses.exception.is_none();
                    Type::Function(Rc::new(alike)).is_same(&Type::Function(declared.clone()))
                        && (own.failure == declared.failure || says_nothing || own.serves_as(declared, 0))
                };
                let matches = match &own {
                    Some(own) => own.len() == earlier.len() && own.iter().zip(earlier.iter()).all(is_alike),
                    None => {
                        let named = || parameters.positional_only.iter().chain(&parameters.positional);
                        named().count() == first.signature.parameters.len()
                            && named().filter(|it| it.default.is_some()).count() == first.signature.optional_count
                    }
                };
                if first.is_defined || !matches {
                    let fault = if first.is_defined { "is defined twice" } else { "does not match its declaration" };
                    self.report(format!("the function '{}' {fault}", def.name.name));
                    let functions = own.map(|own| self.add_functions(own)).unwrap_or_default();
                    earlier.iter().for_each(|&index| self.tables.functions[index].is_defined = true);
                    self.tables.definitions.insert(def.name.id, functions);
                    return Some(earlier);
                }
                for (own, &index) in own.iter().flatten().zip(earlier.iter()) {
                    self.tables.functions[index].takes_gil |= own.takes_gil;
                }
                earlier
            }
        };
        if parameters.variadic.is_some()
            || parameters.keywords.is_some()
            || !parameters.keyword_only.is_empty()
            || def.is_async
        {
            self.report("a C function cannot be async, or have starred or keyword-only parameters");
        }
        functions.iter().for_each(|&index| self.tables.functions[index].is_defined = true);
        self.tables.definitions.insert(def.name.id, functions.clone());
        Some(functions)
    }

    pub(super) fn add_callee(&mut self, callee: Callee) -> u32 {
        self.output.program.functions.push(callee);
        self.output.program.functions.len() as u32 - 1
    }

    /// The index in the program of a function that has a symbol in this module.
    pub(super) fn callee_of(&mut self, index: usize) -> u32 {
        let function = self.tables.functions[index].clone();
        if let Some(callee) = function.callee {
            return callee;
        }
        self.note_use(&Type::Function(function.signature.clone()));
        let callee = match function.origin {
            Origin::Foreign(c_name) => self.foreign_callee(&function, c_name, &function.signature),
            _ => {
                if matches!(function.origin, Origin::Inline(_)) {
                    self.output.wanted.push(index);
                }
                self.own_callee(&function)
            }
        };
        *self.tables.functions[index].callee.insert(callee)
    }

    pub(super) fn own_callee(&mut self, function: &Function) -> u32 {
        let signature = &function.signature;
        let plain: String =
            function.name.chars().filter(|&it| it.is_ascii_alphanumeric() || it == '_').take(40).collect();
        let symbol = format!("c{}_{plain}", self.output.program.functions.len());
        let class = function.class.map(|class| format!("{}.", self.tables.classes[class].name)).unwrap_or_default();
        let qualified = format!("{}.{class}{}", self.files.module, function.name);
        let is_noexcept = signature.failure == Failure::Never && !signature.result.is_object();
        let definition = Definition {
            gives_object: signature.result.is_object(),
            on_error: if let Failure::Value { value, .. } = signature.failure {
                Some(value)
            } else {
                function.gives_status().then_some(Op::Int(-1))
            },
            unraisable: is_noexcept.then(|| {
                (
                    self.text_index(qualified.as_bytes()),
                    self.at(function.span, |this| this.directive("unraisable_tracebacks")),
                )
            }),
            is_nogil: signature.is_nogil && !function.takes_gil,
            takes_gil: function.takes_gil,
        };
        let callee = signature.callee(Linkage::Own(symbol.into(), definition));
        self.add_callee(Callee { result: callee.result.or(function.gives_status().then_some(Scalar::I32)), ..callee })
    }
}
