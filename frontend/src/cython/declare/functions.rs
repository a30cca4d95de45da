//! Declares C functions, and works out their signatures.

use std::rc::Rc;

use super::{Declarer, Entry, Function, Home, OWN_MODULE, Origin, Reading, Site};
use crate::cython::expressions::{dotted, index_items, is_none};
use crate::cython::syntax::{self, CParameter, ExceptionSyntax, Modifiers, SignatureSyntax, TypeKind, TypeSyntax};
use crate::cython::types::substitution::{Specialization, fused_in};
use crate::cython::types::{ClassId, Failure, FunctionId, Parameter, Signature, Type};
use crate::tree::{self, Constant, Expr, ExprKind, FunctionDef, Identifier, Name};

const MOST_SPECIALIZATIONS: usize = 1000;

#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub modifiers: Modifiers,
    /// The class of its first parameter.
    pub receiver: Option<ClassId>,
    pub has_body: bool,
}

impl tree::Parameters {
    /// All but the starred ones.
    pub(in crate::cython) fn named(&self) -> impl Iterator<Item = &tree::Parameter> {
        self.positional_only.iter().chain(&self.positional).chain(&self.keyword_only)
    }
}

impl Declarer<'_, '_> {
    /// Every way to choose the fused types that stand in `types`, each after the choices that hold already.
    pub fn specializations(&mut self, types: &[Type]) -> Vec<Specialization> {
        let mut all = vec![self.specialization.clone()];
        for fused in fused_in(types) {
            if all.len() * self.declared.fused[fused].len() > MOST_SPECIALIZATIONS {
                self.report(format!("this has more than {MOST_SPECIALIZATIONS} specialisations"));
                all.truncate(1);
            }
            let members = &self.declared.fused[fused];
            all = all
                .iter()
                .flat_map(|first| members.iter().map(move |ty| [&first[..], &[(fused, ty.clone())]].concat()))
                .collect();
        }
        all
    }

    pub fn instances_of(&mut self, ty: &Type) -> Vec<Type> {
        self.specializations(std::slice::from_ref(ty)).iter().map(|chosen| ty.substitute(chosen)).collect()
    }

    /// The type is resolved again for each, since an instance of a template cannot hold a fused type.
    pub(super) fn written_instances(&mut self, syntax: &TypeSyntax) -> Vec<Type> {
        let general = self.resolve(syntax);
        if !general.is_fused() {
            return vec![general];
        }
        let (outer, mut types) = (self.specialization.clone(), Vec::new());
        for chosen in self.specializations(&[general]) {
            self.specialization = chosen;
            types.push(self.resolve(syntax));
        }
        self.specialization = outer;
        types
    }

    /// For an index that names types: the specialisation that has them, if any.
    pub fn indexed_function(&mut self, functions: &[FunctionId], index: &Expr) -> Option<Option<FunctionId>> {
        self.declared.is_fused(functions[0]).then_some(())?;
        let types: Vec<Type> =
            index_items(index).iter().map(|item| self.type_of_expression(item, Reading::C)).collect::<Option<_>>()?;
        let fits = |&id: &FunctionId| {
            let chosen = &self.declared.functions[id].specialization;
            chosen.len() == types.len() && chosen.iter().zip(&types).all(|((_, own), ty)| own.is_same(ty))
        };
        Some(functions.iter().copied().find(fits))
    }

    /// Its name and its type, of which a lone word may be either.
    pub(super) fn c_parameter(&mut self, parameter: &CParameter, may_be_type: bool) -> Parameter {
        let name = parameter.name.map_or(Name::default(), |name| name.name);
        if may_be_type
            && matches!(parameter.ty.kind, TypeKind::Implicit)
            && let Some(ty) = self.type_at_path(&[name], Reading::Mixed)
        {
            return Parameter::new(Name::default(), ty);
        }
        let ty = self.resolve(&parameter.ty);
        let defaults_to_none =
            matches!(parameter.ty.kind, TypeKind::Hint(_)) && parameter.default.as_ref().is_some_and(is_none);
        let is_required =
            matches!(&parameter.ty.kind, TypeKind::Hint(hint) if super::resolve::optional_part(hint).is_none());
        let refuses_none =
            is_required && !defaults_to_none && matches!(ty, Type::Class(_) | Type::Builtin(_) | Type::View(_));
        let is_reference = match &parameter.ty.kind {
            TypeKind::Named(path) => self.declared.reference_typedefs.contains(&path[path.len() - 1]),
            other => matches!(other, TypeKind::Reference(..)),
        };
        Parameter { name, ty: if defaults_to_none { optional_type(ty) } else { ty }, refuses_none, is_reference }
    }

    pub(super) fn declared_signature(&mut self, syntax: &SignatureSyntax, context: Context) -> Signature {
        let result = match self.resolve(&syntax.result).unbuffered() {
            // It is a macro, or gives a pointer.
            Type::Array(item, _) if context.modifiers.is_extern && matches!(syntax.result.kind, TypeKind::Named(_)) => {
                Type::Pointer(item.clone())
            }
            result => result.clone(),
        };
        if matches!(result, Type::Array(..) | Type::Function(_)) {
            self.report(format!("a function cannot return a value of type '{result}'"));
        }
        self.check_cpp_signature(syntax, &result, context);
        let mut parameters = Vec::new();
        for (index, written) in syntax.parameters.iter().enumerate() {
            let receiver = context.receiver.filter(|_| index == 0);
            let mut parameter = self.c_parameter(written, receiver.is_none() && !context.has_body);
            self.within(written.ty.span, |this| {
                match (parameter.ty.plain(), receiver) {
                    (Type::Object, Some(class)) => parameter.ty = Type::Class(class),
                    (other, Some(class)) if *other != Type::Class(class) => {
                        this.report("the first parameter of a C method must be of its class")
                    }
                    (Type::Void, _) => {
                        parameter.ty = this.bad_type("a parameter cannot be void; write '()' for no parameters")
                    }
                    (Type::Array(item, _), _) if !context.modifiers.is_cpdef => {
                        parameter.ty = Type::Pointer(item.clone())
                    }
                    (Type::Function(_), _) => parameter.ty = parameter.ty.clone().pointer(),
                    _ => {}
                }
                if parameter.is_reference && (parameter.ty.is_object() || written.default.is_some()) {
                    this.report("a reference cannot have a default, nor lead to a Python object");
                }
                if written.accepts_none.is_some() {
                    this.report("'not None' and 'or None' are allowed only in a 'def'");
                }
            });
            parameters.push(parameter);
        }
        if context.receiver.is_some() && parameters.is_empty() {
            self.report("a C method needs a parameter for 'self'");
        }
        let optional_count = syntax.parameters.iter().rev().take_while(|it| it.default.is_some()).count();
        let mut failure = self.failure(&result, syntax.clauses.exception.as_ref(), context.modifiers.is_extern);
        let gives_reference = matches!(syntax.result.kind, TypeKind::Reference(..));
        if gives_reference && failure != Failure::Never {
            failure = Failure::Check;
        }
        // A mere declaration, a pointer or a method may stand for a function that marks its failure otherwise.
        if context.has_body && context.receiver.is_none() && !gives_reference {
            failure = failure.with_usual_mark(&result);
        }
        let is_nogil = syntax.clauses.is_nogil || syntax.clauses.takes_gil || context.modifiers.is_nogil;
        let is_cpdef = context.modifiers.is_cpdef && !context.modifiers.is_extern;
        let (result, is_variadic) = (if gives_reference { result.pointer() } else { result }, syntax.is_variadic);
        let throws = None;
        Signature {
            result,
            parameters,
            optional_count,
            is_variadic,
            failure,
            is_nogil,
            is_cpdef,
            gives_reference,
            throws,
        }
    }

    pub fn failure(&mut self, result: &Type, clause: Option<&ExceptionSyntax>, is_extern: bool) -> Failure {
        match clause {
            // Nothing is thrown out of a function of Cython's.
            Some(ExceptionSyntax::Cpp(_)) => {
                if result.is_object() {
                    Failure::Never
                } else {
                    Failure::Check
                }
            }
            Some(ExceptionSyntax::Check | ExceptionSyntax::Value { .. })
                if result.is_object() && !matches!(result, Type::View(_)) =>
            {
                self.report("a function that returns a Python object cannot have an 'except' clause");
                Failure::Never
            }
            _ if result.is_object() => Failure::Never,
            Some(ExceptionSyntax::Never) => Failure::Never,
            None if is_extern || self.directive("legacy_implicit_noexcept") => Failure::Never,
            None | Some(ExceptionSyntax::Check) => Failure::Check,
            Some(_) if matches!(result, Type::Fused(_) | Type::Wide(_) | Type::Complex(_) | Type::Error) => {
                Failure::Check
            }
            Some(ExceptionSyntax::Value { value: expr, is_ambiguous }) => match self.immediate(expr, result) {
                Some(value) => Failure::Value { value, is_ambiguous: *is_ambiguous },
                // Only the C compiler knows a header's float, so the caller always looks for an exception.
                None if matches!(self.entry_of(expr), Some(Entry::Variable(_, Home::Extern { .. })))
                    || self.symbolic_integer(expr).is_some() =>
                {
                    Failure::Check
                }
                None => {
                    self.cx.error(
                        expr.span,
                        format!("the value of an 'except' clause must be a constant of type '{result}'"),
                    );
                    Failure::Check
                }
            },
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
        let general = syntax.parameters.iter().map(|it| self.c_parameter(it, !context.has_body).ty);
        let general_types: Vec<Type> = general.collect();
        let mut functions = Vec::new();
        for specialization in self.specializations(&general_types) {
            let outer = std::mem::replace(&mut self.specialization, specialization);
            let signature = self.declared_signature(syntax, context);
            if signature.result.is_fused() {
                self.report("the result has a fused type that no parameter has");
            }
            functions.push(Function {
                specialization: std::mem::replace(&mut self.specialization, outer),
                general_types: general_types.clone(),
                is_static: context.modifiers.is_static,
                is_final: self.has_mark(name.id, "final"),
                is_inline: context.modifiers.is_inline || self.has_mark(name.id, "inline"),
                takes_gil: syntax.clauses.takes_gil,
                ..self.plain_function(signature, origin.clone())
            });
        }
        functions
    }

    pub fn plain_function(&self, signature: Signature, origin: Origin) -> Function {
        Function {
            span: self.span,
            signature: Rc::new(signature),
            origin,
            module: self.module,
            class: None,
            specialization: Vec::new(),
            general_types: Vec::new(),
            slot: None,
            is_hook: false,
            is_static: false,
            is_overridden: false,
            is_final: false,
            is_inline: false,
            takes_gil: false,
            is_defined: false,
            is_used: false,
            shows_traceback: self.directive("unraisable_tracebacks"),
        }
    }

    pub(super) fn add_functions(&mut self, name: Name, functions: Vec<Function>) -> Rc<[FunctionId]> {
        functions.into_iter().map(|function| self.declared.functions.push(name, function)).collect()
    }

    pub(super) fn origin_at(&self, site: Site, def: Option<&FunctionDef>) -> Origin {
        match def {
            Some(def) if site.is_in_pxd || site.is_extern => Origin::Inline(Rc::new(def.clone())),
            _ if self.module != OWN_MODULE => Origin::Imported,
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
        if site.is_extern && self.declare_overload(declared, signature, modifiers) {
            return;
        }
        let is_star = |default: &Expr| matches!(default.kind, ExprKind::Constant(Constant::Ellipsis));
        if !site.is_extern && !signature.parameters.iter().flat_map(|it| &it.default).all(is_star) {
            self.report("in a declaration, a default is written '=*'");
        }
        let context = Context { modifiers: Modifiers { is_extern: site.is_extern, ..modifiers }, ..Context::default() };
        let functions = self.new_functions(declared.name, signature, context, &self.prototype_origin(declared, site));
        self.add_prototype(declared, functions, modifiers, site);
    }

    pub(super) fn prototype_origin(&self, declared: &syntax::Variable, site: Site) -> Origin {
        match site.is_extern {
            true => Origin::Extern(declared.c_name.unwrap_or(declared.name.name)),
            false => self.origin_at(site, None),
        }
    }

    pub(super) fn add_prototype(
        &mut self,
        declared: &syntax::Variable,
        functions: Vec<Function>,
        modifiers: Modifiers,
        site: Site,
    ) {
        let name = declared.name;
        let functions = self.add_functions(name.name, functions);
        self.offer(name, declared.c_name, Modifiers { is_extern: site.is_extern, ..modifiers });
        if (site.is_in_pxd || modifiers.is_api) && !site.is_extern {
            self.declared.modules[self.module].exported.push(name.name);
        }
        if site.is_extern && modifiers.is_cpdef && self.module == OWN_MODULE {
            self.declared.published.push(functions[0]);
        }
        self.define(name, Entry::Function(functions));
    }

    /// The signature that a `def` has if it is a C function.
    pub(super) fn signature_syntax(&self, def: &FunctionDef) -> Option<(SignatureSyntax, Modifiers)> {
        let declared = self.syntax.functions.get(&def.name.id)?;
        let parameters = def.parameters.named().map(|parameter| CParameter {
            annotation: None,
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
        let is_static = def.decorators.iter().any(|it| dotted(it).is_some_and(|path| path == ["staticmethod"]));
        let signature = SignatureSyntax {
            result,
            parameters: parameters.collect(),
            is_variadic: declared.is_variadic,
            clauses: declared.clauses.clone(),
        };
        Some((signature, Modifiers { is_static, is_extern: false, ..declared.modifiers }))
    }

    pub fn parameter_syntax(&self, parameter: &tree::Parameter) -> TypeSyntax {
        let declared = self.syntax.parameters.get(&parameter.name.id).map(|it| &it.ty);
        match (declared.filter(|ty| !matches!(ty.kind, TypeKind::Implicit)), &parameter.annotation) {
            (Some(ty), _) => ty.clone(),
            (None, Some(annotation)) => hint(annotation),
            (None, None) => TypeSyntax { span: parameter.span, kind: TypeKind::Implicit },
        }
    }

    /// The type of a `def`'s parameter, and whether it takes `None`.
    pub fn parameter_type(&mut self, parameter: &tree::Parameter) -> (Type, bool) {
        let syntax = self.parameter_syntax(parameter);
        let ty = self.resolve(&syntax);
        let said = self.syntax.parameters.get(&parameter.name.id).and_then(|it| it.accepts_none);
        let defaults_to_none = parameter.default.as_ref().is_some_and(is_none);
        if said.is_some() && !ty.is_object() && !matches!(ty, Type::Error | Type::Fused(_)) {
            self.cx.error(parameter.span, "only a parameter of a Python type can have 'not None' or 'or None'");
        } else if said == Some(false) && defaults_to_none {
            self.cx.error(parameter.span, "a parameter that is 'not None' cannot default to None");
        }
        let is_open = ty == Type::Object || defaults_to_none;
        match &syntax.kind {
            TypeKind::Hint(_) if defaults_to_none => (optional_type(ty), true),
            TypeKind::Hint(hint) => (ty, said.unwrap_or(is_open || super::resolve::optional_part(hint).is_some())),
            _ => (ty, said.unwrap_or(is_open || self.directive("allow_none_for_extension_args"))),
        }
    }

    /// The Python type that the annotation of a `def` gives to its result. A C type there means nothing.
    pub fn annotated_result(&mut self, def: &FunctionDef) -> Option<Type> {
        let ty = self.resolve(&hint(def.returns.as_ref()?));
        matches!(ty, Type::Builtin(_) | Type::Class(_)).then_some(ty)
    }

    pub(super) fn declare_defined_function(&mut self, def: &FunctionDef, site: Site) {
        let earlier = match self.entries().get(&def.name.name).cloned() {
            Some(Entry::Function(functions)) if matches!(self.declared.functions[functions[0]].origin, Origin::Own) => {
                Some(functions)
            }
            _ => None,
        };
        let (origin, syntax) = (self.origin_at(site, Some(def)), self.signature_syntax(def));
        let own = syntax.as_ref().map(|(syntax, modifiers)| {
            self.new_functions(
                def.name,
                syntax,
                Context { modifiers: *modifiers, has_body: true, ..Context::default() },
                &origin,
            )
        });
        syntax.iter().for_each(|(_, modifiers)| self.offer(def.name, None, *modifiers));
        if syntax.is_some_and(|(_, modifiers)| modifiers.is_api) {
            self.declared.modules[self.module].exported.push(def.name.name);
        }
        match self.match_definition(def, own, earlier) {
            // Its name is a Python global, which holds NumPy's object.
            Some(_) if self.has_mark(def.name.id, "ufunc") => {}
            Some(functions) => self.define(def.name, Entry::Function(functions)),
            None if site.is_in_pxd => self.report("only a cdef inline function can be defined in a .pxd"),
            None => {}
        }
    }

    /// Whether a definition fits its declaration. It may have more optional parameters, and leave out the clauses.
    fn fits_declaration(&self, def: &FunctionDef, own: &Signature, declared: &Function) -> bool {
        let (is_method, declared) = (declared.class.is_some(), &declared.signature);
        let mut alike = Signature { failure: declared.failure, is_nogil: declared.is_nogil, ..own.clone() };
        // The two need not agree on whether the items of a memoryview are const.
        for (own, declared) in alike.parameters.iter_mut().zip(&declared.parameters) {
            if let (Type::View(own), Type::View(declared)) = (&mut own.ty, &declared.ty) {
                Rc::make_mut(own).is_const = declared.is_const;
            }
            self.adopt_cpp_type(&mut own.ty, &declared.ty);
        }
        self.adopt_cpp_type(&mut alike.result, &declared.result);
        let says_nothing = self.syntax.functions[&def.name.id].clauses.exception.is_none();
        alike.serves_as(declared, 0)
            && own.is_cpdef == declared.is_cpdef
            && (!is_method
                || (own.optional_count > 0, own.is_nogil) == (declared.optional_count > 0, declared.is_nogil))
            && (own.failure == declared.failure
                || says_nothing
                || Signature { failure: own.failure, is_nogil: own.is_nogil, ..alike }.serves_as(declared, 0))
    }

    /// Ties a definition to the declaration that came before it, if any. A plain `def` takes that one's types.
    pub(super) fn match_definition(
        &mut self,
        def: &FunctionDef,
        own: Option<Vec<Function>>,
        earlier: Option<Rc<[FunctionId]>>,
    ) -> Option<Rc<[FunctionId]>> {
        let (name, parameters) = (def.name.name, &def.parameters);
        let has_keyword_only = !parameters.keyword_only.is_empty() && own.is_some();
        let functions = match (own, earlier) {
            (None, None) => return None,
            (Some(own), None) => self.add_functions(name, own),
            (own, Some(earlier)) => {
                let first = &self.declared.functions[earlier[0]];
                let fits = |(own, &id): (&Function, &FunctionId)| {
                    self.fits_declaration(def, &own.signature, &self.declared.functions[id])
                };
                let matches = match &own {
                    Some(own) => own.len() == earlier.len() && own.iter().zip(earlier.iter()).all(fits),
                    None => {
                        parameters.named().count() == first.signature.parameters.len()
                            && parameters.named().filter(|it| it.default.is_some()).count()
                                == first.signature.optional_count
                    }
                };
                if first.is_defined || !matches {
                    let fault = if first.is_defined { "is defined twice" } else { "does not match its declaration" };
                    self.report(format!("the function '{name}' {fault}"));
                    let functions = own.map(|own| self.add_functions(name, own)).unwrap_or_default();
                    earlier.iter().for_each(|&id| self.declared.functions[id].is_defined = true);
                    self.declared.definitions.insert(def.name.id, functions);
                    return Some(earlier);
                }
                for (own, &id) in own.into_iter().flatten().zip(earlier.iter()) {
                    let declared = &mut self.declared.functions[id];
                    let Signature { mut failure, is_nogil, .. } = *declared.signature;
                    if declared.class.is_none()
                        && own.signature.failure == failure.with_usual_mark(&own.signature.result)
                    {
                        failure = own.signature.failure;
                    }
                    declared.signature = Rc::new(Signature { failure, is_nogil, ..(*own.signature).clone() });
                    declared.is_inline |= own.is_inline;
                    (declared.takes_gil, declared.shows_traceback) =
                        (declared.takes_gil || own.takes_gil, own.shows_traceback);
                }
                earlier
            }
        };
        if parameters.variadic.is_some() || parameters.keywords.is_some() || has_keyword_only || def.is_async {
            self.report("a C function cannot be async, or have starred or keyword-only parameters");
        }
        functions.iter().for_each(|&id| self.declared.functions[id].is_defined = true);
        self.declared.definitions.insert(def.name.id, functions.clone());
        Some(functions)
    }
}

fn hint(annotation: &Expr) -> TypeSyntax {
    TypeSyntax { span: annotation.span, kind: TypeKind::Hint(Box::new(annotation.clone())) }
}

/// `x: float = None` is common, and asks for an object.
pub(super) fn optional_type(ty: Type) -> Type {
    let has_equivalent =
        ty.is_truth() || ty.is_same(&Type::number("double")) || matches!(ty, Type::Complex(_) | Type::Tuple(_));
    ty.python_equivalent().filter(|_| has_equivalent).unwrap_or(ty)
}
