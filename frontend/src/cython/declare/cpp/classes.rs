//! Declares classes, and makes the instances of templates.

use std::rc::Rc;

use pyrolith_foreign::Answer;

use super::{Instance, Overload, Surroundings};
use crate::cython::declare::{Declarer, Entry, Reader, Site, Storage, Struct};
use crate::cython::syntax::{self, CppClassSyntax, Modifiers, SignatureSyntax, TypeKind, TypeSyntax};
use crate::cython::types::{StructId, Type, VariableId};
use crate::tree::{Expr, Name};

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
        let module = self.declared.modules[self.module].name.replace(|it: char| !it.is_alphanumeric(), "_");
        let c_name = match site.is_extern {
            true => self.c_name(class.name),
            false => format!("pyl_{module}_{}", class.name.name).into(),
        };
        let known = match self.entries().get(&class.name.name).cloned() {
            Some(Entry::Type(ty)) => self.declared.cpp_class(&ty),
            _ => None,
        };
        if known.is_none() || class.body.is_some() {
            let instance =
                Instance { syntax: class.clone(), module: self.module, c_name, outer: None, arguments: Vec::new() };
            let ty = Type::Struct(self.intern(instance));
            self.entries().insert(class.name.name, Entry::Type(ty));
        }
    }

    /// Writes a class of the source's for the C++ compiler.
    pub(in crate::cython::declare) fn define_cpp_class(&mut self, class: &CppClassSyntax) {
        self.require_cpp("a cppclass");
        let Some((Entry::Type(ty), body)) = self.lookup(class.name.name).zip(class.body.as_ref()) else { return };
        let Some(general) = self.declared.cpp_class(&ty) else { return };
        let instance = self.declared.cpp.instances[&general].clone();
        let arguments = class.parameters.iter().map(|it| self.placeholder(it.name)).collect();
        let id = self.intern(Instance { arguments, ..instance.clone() });
        let parameters: Vec<String> = class.parameters.iter().map(|it| format!("class {}", it.name)).collect();
        let template =
            if parameters.is_empty() { String::new() } else { format!("template <{}> ", parameters.join(", ")) };
        let mut head = format!("{template}struct {}", instance.c_name);
        self.own_types.private.name_record(&head, None);
        for (position, base) in self.cpp_bases(id).into_iter().enumerate() {
            head += &format!("{} {}", if position == 0 { " :" } else { "," }, self.cpp_spelling(&Type::Struct(base)));
        }
        let (syntax, mut members) = (self.syntax.clone(), Vec::new());
        for stmt in body {
            self.span = stmt.span;
            let Some(syntax::Declaration::Variables(Modifiers { is_static: false, .. }, variables)) =
                syntax.declarations.get(&stmt.id)
            else {
                return self.refuse("anything but attributes in a cppclass that is defined in Cython source");
            };
            for variable in variables {
                match self.data_member(id, variable.name.name) {
                    Some((name, ty)) if !ty.is_object() => {
                        members.push((name.to_string(), self.c_type(&ty, Reader::Shim)))
                    }
                    _ => self.refuse("a method or a Python object in a cppclass that is defined in Cython source"),
                }
            }
        }
        self.own_types.private.record(&head, &members, false);
    }

    pub fn cpp_spelling(&mut self, ty: &Type) -> String {
        self.c_type(ty, Reader::Shim).to_string()
    }

    pub(super) fn intern(&mut self, instance: Instance) -> StructId {
        let (mut name, mut spelling) = (instance.syntax.name.name.to_string(), instance.c_name.to_string());
        if let Some(outer) = instance.outer {
            name = format!("{}.{name}", outer.name);
            spelling = format!("{}::{spelling}", self.cpp_spelling(&Type::Struct(outer)));
        }
        if !instance.arguments.is_empty() {
            let names: Vec<String> = instance.arguments.iter().map(Type::to_string).collect();
            let spellings: Vec<String> = instance.arguments.iter().map(|it| self.cpp_spelling(it)).collect();
            name = format!("{name}[{}]", names.join(","));
            spelling = format!("{spelling}<{} >", spellings.join(", "));
        }
        // Two types of Cython's, such as `int` and `bint`, may be one in C++.
        let key = (instance.syntax.name.id, format!("{name} {spelling}").into());
        if let Some(&id) = self.declared.cpp.interned.get(&key) {
            return id;
        }
        let foreign = Some(spelling.into());
        let record =
            Struct { module: instance.module, foreign, is_complete: true, is_typedef: true, ..Struct::default() };
        let id = self.declared.structs.push(name.into(), record);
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
        let default = self.default_argument();
        arguments.truncate(arguments.iter().position(|it| *it == default).unwrap_or(arguments.len()));
        // An instance with a fused argument is only looked at, and is made again for each specialisation.
        if let Some(fused) = arguments.iter().find(|it| it.is_fused()) {
            return fused.clone().pointer();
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

    /// Whether an object of the type must be copied and destroyed by its own functions, and never as bytes.
    pub fn is_managed(&mut self, ty: &Type) -> bool {
        if !self.declared.holds_cpp_class(ty) {
            return false;
        }
        // A wrong guess is harmless while the answer is awaited, since the source is then checked again.
        let spelling = self.cpp_spelling(ty.plain());
        let question =
            format!("__is_trivially_copyable({spelling}) && std::is_trivially_destructible<{spelling} >::value");
        match self.shim.value(&question, self.span.start) {
            Answer::Known(is_trivial) => is_trivial == 0,
            _ => true,
        }
    }

    /// Gives a new local variable its flag, if it needs one.
    pub(in crate::cython::declare) fn track_lifetime(&mut self, id: VariableId) {
        let (ty, storage) = (self.declared.variables[id].ty.clone(), self.declared.variables[id].storage);
        if let Some(class) = self.declared.cpp_class(&ty) {
            self.require_cpp(&format!("'{}'", class.name));
        }
        if storage == Storage::Local && self.is_managed(&ty) {
            if self.scopes.last().is_some_and(|it| !it.is_function()) {
                self.refuse(&format!("this use of '{ty}' in the body of a class"));
            }
            let flag = self.new_variable(format!(".has_{}", id.name).into(), Type::number("int"), storage);
            for variable in [id, flag] {
                self.declared.variables[variable].is_addressed = true;
            }
            self.declared.cpp.flags.insert(id, flag);
            self.declared.cpp.owned.push(id);
        }
    }
}
