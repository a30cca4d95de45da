//! Declares classes, and makes the instances of templates.

use std::rc::Rc;

use pyrolith_foreign::Expression;

use super::{Instance, Overload, Surroundings};
use crate::cython::bundled::TYPEID_MODULE;
use crate::cython::declare::exports::mangled;
use crate::cython::declare::functions::Context;
use crate::cython::declare::{Declarer, Entry, Reader, Site, Struct};
use crate::cython::syntax::{self, CppClassSyntax, Modifiers, SignatureSyntax, TypeKind, TypeSyntax};
use crate::cython::types::{Flavor, StructId, Type};
use crate::tree::{Expr, Identifier, Name};

/// The placeholder for an argument that is left to its default.
const DEFAULT: &str = "<default>";
/// A typedef or a base that leads back to itself stops here.
const MOST_DEPTH: u32 = 48;

fn has_reference(ty: &TypeSyntax) -> bool {
    matches!(ty.kind, TypeKind::Reference(..))
}

impl Declarer<'_, '_> {
    /// Reports it unless the module is C++.
    pub fn require_cpp(&mut self, what: &str) {
        if !self.shim.is_cpp() {
            self.report(format!("{what} needs C++; start the source with '# distutils: language = c++'"));
        }
    }

    /// Only the package itself, which declares `bool`, is of use to C.
    pub(in crate::cython::declare) fn check_cpp_cimport(&mut self, declaration: &syntax::Declaration) {
        let modules = match declaration {
            syntax::Declaration::Cimport(modules) => modules.iter().map(|it| it.1).collect(),
            syntax::Declaration::FromCimport(module, _) => vec![*module],
            _ => return,
        };
        if let Some(module) = modules.iter().find(|it| it.starts_with("libcpp.") && !self.is_bundled_here()) {
            self.require_cpp(&format!("'{module}'"));
        }
    }

    pub(in crate::cython::declare) fn declare_cpp_class(&mut self, class: &Rc<CppClassSyntax>, site: Site) {
        let c_name = match site.is_extern || class.is_public || self.syntax.c_names.contains_key(&class.name.id) {
            true => self.c_name(class.name),
            false => mangled("__pyx_t_", self.declared.modules[self.module].name, class.name.name)
                .replace(|it: char| !it.is_alphanumeric(), "_")
                .into(),
        };
        let known = match self.entries().get(&class.name.name).cloned() {
            Some(Entry::Type(ty)) => self.declared.cpp_class(&ty).map(|id| self.declared.cpp.instances[&id].clone()),
            _ => None,
        };
        match known {
            Some(_) if class.body.is_none() => {}
            // As in Cython, the first description of a header's class stands.
            Some(first) if first.syntax.body.is_some() && site.is_extern => {}
            Some(first) if first.is_own && first.syntax.body.is_some() => {
                self.declared.cpp.completions.insert(first.syntax.name.id, class.clone());
            }
            _ => {
                let (syntax, module, is_own) = (class.clone(), self.module, !site.is_extern);
                let id = self.intern(Instance { syntax, module, c_name, outer: None, arguments: Vec::new(), is_own });
                self.entries().insert(class.name.name, Entry::Type(Type::Struct(id)));
            }
        }
    }

    /// The same class under another name, which in a header may be the only one that exists. `module` is that of a
    /// typedef in Cython source.
    pub(in crate::cython::declare) fn class_typedef(&mut self, id: StructId, module: Option<Name>, name: Name) -> Type {
        let instance = self.declared.cpp.instances[&id].clone();
        if self.is_bundled_here() || instance.arguments.is_empty() && !instance.syntax.parameters.is_empty() {
            return Type::Struct(id);
        }
        let mut alias = self.declared.structs[id].clone();
        match module {
            Some(module) => alias.declared_name = Some(mangled("__pyx_t_", module, name).into()),
            None => (alias.foreign, alias.declared_name) = (Some(name), Some(name)),
        }
        let alias = self.declared.structs.push(id.name, alias);
        self.declared.cpp.instances.insert(alias, instance);
        Type::Struct(alias)
    }

    /// The class that an expression really gives, where a nested one is declared. That need not have a name that can
    /// be spelled, and may be a `const_iterator`.
    pub fn real_class(&mut self, declared: &Type, expression: &Expression) -> Option<Type> {
        let id = self.declared.cpp_class(declared)?;
        let instance = Some(self.declared.cpp.instances[&id].clone())
            .filter(|it| it.outer.is_some() && !it.is_own && !self.declared.is_exact(it.module))?;
        let spelling: Name = format!("std::decay<decltype({})>::type", expression.unevaluated()).into();
        let alias = self.declared.cpp.real_classes.get(&spelling).copied().unwrap_or_else(|| {
            let record = Struct { foreign: Some(spelling), is_measured: false, ..self.declared.structs[id].clone() };
            self.declared.structs.push(id.name, record)
        });
        self.declared.cpp.real_classes.insert(spelling, alias);
        self.declared.cpp.instances.insert(alias, instance);
        Some(Type::Struct(alias))
    }

    pub fn is_real_class(&self, ty: &Type) -> bool {
        let spelling = self.declared.cpp_class(ty).and_then(|id| self.declared.structs[id].foreign);
        spelling.is_some_and(|it| self.declared.cpp.real_classes.contains_key(&it))
    }

    /// An enum of a header's, which in C++ may have any size and converts to no integer by itself.
    pub fn is_header_enum(&self, ty: &Type) -> bool {
        self.shim.is_cpp()
            && ty.as_number().is_some_and(|it| matches!(it.flavor, Flavor::Enum(_)) && it.foreign.is_some())
    }

    /// Measures the type of a value that only generated code holds. Such an enum need not lie as the header's does.
    pub fn measure_held(&mut self, ty: &Type) {
        if self.is_header_enum(ty) { self.note_use(ty) } else { _ = self.size_of(ty) }
    }

    /// What a signature cannot have by the rules of C++.
    pub(in crate::cython::declare) fn check_cpp_signature(
        &mut self,
        syntax: &SignatureSyntax,
        result: &Type,
        context: Context,
    ) {
        if has_reference(&syntax.result) && (result.is_object() || *result == Type::Void) {
            self.report(format!("a reference cannot lead to '{result}'"));
        } else if has_reference(&syntax.result) && context.modifiers.is_cpdef && context.receiver.is_some() {
            self.report("a cpdef method cannot return a reference, since an override in Python has none to give");
        }
        let has_handler =
            matches!(syntax.clauses.exception, Some(syntax::ExceptionSyntax::Cpp(Some(name))) if name != "*");
        if has_handler && context.has_body {
            self.report("only an extern function can throw an exception of C++, so this one cannot have a handler");
        }
    }

    /// A definition may spell an instance of a template with other typedefs and consts than its declaration does.
    pub(in crate::cython::declare) fn adopt_cpp_type(&self, own: &mut Type, declared: &Type) {
        let mut has_class = false;
        own.walk(&mut |part| has_class |= self.declared.is_cpp_class(part));
        if has_class && self.is_same_in_cpp(own, declared) {
            *own = declared.clone();
        }
    }

    /// The type of what `typeid` gives.
    pub fn type_info(&mut self) -> Type {
        let module = self.shim.is_cpp().then(|| self.find_module(TYPEID_MODULE)).flatten();
        match module.and_then(|it| self.declared.modules[it].entries.get(&Name::from("type_info"))) {
            Some(Entry::Type(ty)) => ty.clone(),
            _ => Type::Error,
        }
    }

    pub fn cpp_spelling(&mut self, ty: &Type) -> String {
        self.c_type(ty, Reader::Shim).to_string()
    }

    pub(super) fn intern(&mut self, instance: Instance) -> StructId {
        let (mut name, mut spelling) = (instance.syntax.name.name.to_string(), instance.c_name.to_string());
        let mut exported = spelling.clone();
        if let Some(outer) = instance.outer {
            exported = format!("{}::{exported}", self.declared.exported_type(&Type::Struct(outer), ""));
            name = format!("{}.{name}", outer.name);
            spelling = format!("{}::{spelling}", self.cpp_spelling(&Type::Struct(outer)));
        }
        if !instance.arguments.is_empty() {
            let names: Vec<String> = instance.arguments.iter().map(Type::to_string).collect();
            let spellings: Vec<String> = instance.arguments.iter().map(|it| self.cpp_spelling(it)).collect();
            let parts: Vec<String> = instance.arguments.iter().map(|it| self.declared.exported_type(it, "")).collect();
            name = format!("{name}[{}]", names.join(","));
            exported = format!("{exported}<{}> ", parts.join(","));
            spelling = format!("{spelling}<{} >", spellings.join(", "));
        } else if instance.syntax.parameters.first().is_some_and(|it| it.has_default) {
            (spelling, exported) = (spelling + "<>", exported + "<> ");
        }
        // Two types of Cython's, such as `int` and `bint`, may be one in C++.
        let key = (instance.syntax.name.id, format!("{name} {spelling} {exported}").into());
        if let Some(&id) = self.declared.cpp.interned.get(&key) {
            return id;
        }
        let record = Struct {
            module: instance.module,
            foreign: Some(spelling.into()),
            declared_name: Some(exported.into()),
            is_complete: true,
            is_typedef: true,
            ..Struct::default()
        };
        let id = self.declared.structs.push(name.into(), record);
        self.declared.cpp.waiting.extend(instance.is_own.then_some(id));
        self.declared.cpp.interned.insert(key, id);
        self.declared.cpp.instances.insert(id, instance);
        id
    }

    pub(super) fn placeholder(&mut self, name: Name) -> Type {
        let known = self.declared.cpp.placeholders.get(&name).copied();
        let id = known.unwrap_or_else(|| self.opaque_struct(name, name));
        self.declared.cpp.placeholders.insert(name, id);
        Type::Struct(id)
    }

    pub(super) fn default_argument(&mut self) -> Type {
        self.placeholder(DEFAULT.into())
    }

    /// The argument at a position that the source leaves to its default. Only the C++ compiler knows what it is.
    pub(super) fn omitted_argument(&mut self, class: StructId, position: usize) -> Type {
        if self.is_general(class) {
            return self.default_argument();
        }
        let Instance { syntax, module, .. } = self.declared.cpp.instances[&class].clone();
        let name = Identifier { name: syntax.parameters[position].name, ..syntax.name };
        let c_name =
            format!("pyl_cpp::argument<{position}, {} >::type", self.cpp_spelling(&Type::Struct(class))).into();
        let syntax = CppClassSyntax { name, parameters: Vec::new(), bases: Vec::new(), body: None, is_public: false };
        let (syntax, arguments) = (Rc::new(syntax), Vec::new());
        let id = self.intern(Instance { syntax, module, c_name, outer: None, arguments, is_own: false });
        self.declared.cpp.defaults.insert(id);
        Type::Struct(id)
    }

    pub(super) fn is_omitted(&self, ty: &Type) -> bool {
        matches!(ty, Type::Struct(id) if id.name == DEFAULT || self.declared.cpp.defaults.contains(id))
    }

    /// Whether it is a template that lacks its arguments, or has a placeholder among them.
    pub(super) fn is_general(&self, class: StructId) -> bool {
        let Instance { syntax, outer, arguments, .. } = &self.declared.cpp.instances[&class];
        let mut is_general = arguments.is_empty() && syntax.parameters.iter().any(|it| !it.has_default);
        for argument in arguments {
            argument.walk(&mut |part| {
                is_general |=
                    self.is_placeholder(part) || self.declared.cpp_class(part).is_some_and(|it| self.is_general(it))
            });
        }
        is_general || outer.is_some_and(|outer| self.is_general(outer))
    }

    pub(super) fn is_placeholder(&self, ty: &Type) -> bool {
        matches!(ty.plain(), Type::Struct(id) if self.declared.cpp.placeholders.get(&id.name) == Some(id))
    }

    /// Within a template, its own name has its arguments already, and may be given others.
    pub(in crate::cython::declare) fn is_template(&self, ty: &Type) -> bool {
        self.declared.cpp_class(ty).map(|id| &self.declared.cpp.instances[&id]).is_some_and(|it| {
            !it.syntax.parameters.is_empty() && (it.arguments.is_empty() || self.surroundings.class.is_some())
        })
    }

    pub(in crate::cython::declare) fn instantiate_with(&mut self, template: &Type, arguments: &[&Expr]) -> Type {
        let arguments = arguments.iter().map(|it| self.required_type(it)).collect();
        self.instantiate(template, arguments)
    }

    pub(super) fn instantiate(&mut self, template: &Type, mut arguments: Vec<Type>) -> Type {
        let Some(id) = self.declared.cpp_class(template) else { return Type::Error };
        let instance = self.declared.cpp.instances[&id].clone();
        let (parameters, name) = (&instance.syntax.parameters, instance.syntax.name.name);
        if arguments.contains(&Type::Error) {
            return Type::Error;
        }
        if arguments.len() > parameters.len() || parameters[arguments.len()..].iter().any(|it| !it.has_default) {
            return self.bad_type(format!("the template '{name}' does not take {} arguments", arguments.len()));
        }
        if let Some(ty) = arguments.iter().find(|it| it.is_object()) {
            return self.bad_type(format!("the Python type '{ty}' cannot be an argument of a template"));
        }
        let is_left_out = |(it, parameter): (&Type, &syntax::TemplateParameter)| {
            self.is_omitted(it) && (parameter.has_default || self.is_placeholder(it))
        };
        arguments.truncate(arguments.iter().zip(parameters).position(is_left_out).unwrap_or(arguments.len()));
        // An instance with a fused argument is only looked at, and is made again for each specialisation.
        if arguments.iter().any(Type::is_fused) {
            return Type::Tuple(arguments.into()).pointer();
        }
        arguments.iter().for_each(|it| self.note_use(it));
        Type::Struct(self.intern(Instance { arguments, ..instance }))
    }

    /// The parser reads `vector[int][3]` as it does `int[2][3]`, with the first brackets outermost.
    pub(in crate::cython::declare) fn array_of_instances(&mut self, kind: &TypeKind) -> Option<Type> {
        let TypeKind::Indexed(inner, arguments) = kind else { return None };
        let (mut root, mut lengths) = (&**inner, Vec::new());
        while let Some((item, length)) = match &root.kind {
            TypeKind::Indexed(item, length) if length.len() == 1 => Some((item, Some(&length[0].1))),
            TypeKind::Array(item, None) => Some((item, None)),
            _ => None,
        } {
            root = item;
            lengths.push(length);
        }
        let TypeKind::Named(path) = &root.kind else { return None };
        (self.shim.is_cpp() && !lengths.is_empty()).then_some(())?;
        let template = self.type_at_path(path, super::super::Reading::C).filter(|it| self.is_template(it))?;
        let item = self.instantiate_with(&template, &arguments.iter().map(|it| &it.1).collect::<Vec<_>>());
        Some(lengths.into_iter().rev().fold(item, |item, length| self.array_type(item, length)))
    }

    /// Does the work with the names in scope that a declaration of that module and class sees.
    pub(super) fn surrounded<T: Default>(
        &mut self,
        module: usize,
        class: Option<StructId>,
        bound: Vec<(Name, Type)>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let depth = self.surroundings.depth + 1;
        if depth > MOST_DEPTH {
            self.report("this declaration depends on itself");
            return T::default();
        }
        let outer = (
            std::mem::replace(&mut self.module, module),
            std::mem::take(&mut self.scopes),
            std::mem::replace(&mut self.surroundings, Surroundings { class, bound, depth }),
        );
        let result = work(self);
        (self.module, self.scopes, self.surroundings) = outer;
        result
    }

    /// Notes an extern function. Gives true if it is called by the rules of C++, and so needs nothing else.
    pub(in crate::cython::declare) fn declare_overload(
        &mut self,
        declared: &syntax::Variable,
        signature: &SignatureSyntax,
        modifiers: Modifiers,
    ) -> bool {
        let (name, clauses) = (declared.name.name, &signature.clauses);
        let types = || signature.parameters.iter().map(|it| &it.ty).chain([&signature.result]);
        let is_cpp = !clauses.template.is_empty()
            || matches!(clauses.exception, Some(syntax::ExceptionSyntax::Cpp(_)))
            || types().any(has_reference);
        if !is_cpp && !self.shim.is_cpp() {
            return false;
        }
        let c_name = declared.c_name.unwrap_or(name);
        let overload = Overload {
            name,
            c_name,
            syntax: Rc::new(signature.clone()),
            module: self.module,
            class: None,
            is_static: true,
            own: None,
        };
        let is_cpp = is_cpp || self.involves_class(&overload);
        let all = self.declared.cpp.functions.entry((self.module, name)).or_default();
        all.push(overload);
        let all: Rc<[Overload]> = all.as_slice().into();
        if all.len() == 1 && !is_cpp {
            return false;
        }
        if modifiers.is_cpdef {
            self.refuse("a function of C++ that is declared with 'cpdef'");
        }
        self.entries().insert(name, Entry::Overloads(all));
        true
    }
}
