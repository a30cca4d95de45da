//! Finds the types, variables and methods that a class declares or inherits.

use std::rc::Rc;

use pyrolith_foreign::class::{FINALIZER, INITIALIZER};

use super::{Instance, Overload};
use crate::cython::declare::{Declarer, Entry, Home};
use crate::cython::syntax::{Binding, CppClassSyntax, Declaration, ExceptionSyntax, TypeKind, TypeSyntax};
use crate::cython::types::{Flavor, Number, StructId, Type};
use crate::tree::{Identifier, Name};

impl Declarer<'_, '_> {
    /// What `find` makes of each declaration in the class's own body.
    pub(super) fn in_body<T>(&self, class: StructId, find: impl FnMut(&Declaration) -> Option<T>) -> Vec<T> {
        let body = self.declared.cpp.instances[&class].syntax.body.iter().flatten();
        body.filter_map(|stmt| self.syntax.declarations.get(&stmt.id)).filter_map(find).collect()
    }

    pub(super) fn resolve_in(&mut self, class: StructId, ty: &TypeSyntax) -> Type {
        let module = self.declared.cpp.instances[&class].module;
        self.surrounded(module, Some(class), Vec::new(), |this| Some(this.resolve(ty))).unwrap_or(Type::Error)
    }

    /// A template with no arguments takes those of the class.
    pub(super) fn cpp_bases(&mut self, class: StructId) -> Vec<StructId> {
        let Instance { syntax, module, outer, arguments, .. } = self.declared.cpp.instances[&class].clone();
        let all = arguments.iter().cloned().chain(std::iter::repeat(self.default_argument()));
        let bound: Vec<_> = syntax.parameters.iter().map(|it| it.name).zip(all).collect();
        let base = |base: &TypeSyntax| {
            let mut ty = self.surrounded(module, outer, bound.clone(), |this| Some(this.resolve(base)))?;
            let instance = &self.declared.cpp.instances[&self.declared.cpp_class(&ty)?];
            if instance.arguments.is_empty() && !instance.syntax.parameters.is_empty() && !arguments.is_empty() {
                let count = instance.syntax.parameters.len().min(arguments.len());
                ty = self.instantiate(&ty, arguments[..count].to_vec());
            }
            self.declared.cpp_class(&ty)
        };
        syntax.bases.iter().filter_map(base).collect()
    }

    /// The class and then its bases, each before its own.
    pub fn cpp_lineage(&mut self, class: StructId) -> Vec<StructId> {
        let (mut found, mut next) = (vec![class], 0);
        while let Some(&class) = found.get(next).filter(|_| next < 256) {
            let mut bases = self.cpp_bases(class);
            bases.retain(|it| !found.contains(it));
            found.extend(bases);
            next += 1;
        }
        found
    }

    /// Whether the two are one type to C++, or the second is a base of the first.
    pub fn derives_from(&mut self, ty: &Type, base: &Type) -> bool {
        let Some(class) = self.declared.cpp_class(ty).filter(|_| self.declared.is_cpp_class(base)) else {
            return false;
        };
        let wanted = self.declared.cpp_class(base).map(|id| self.declared.cpp.instances[&id].clone());
        // A template that has no arguments stands for any of its instances.
        let template = wanted.filter(|it| it.arguments.is_empty() && !it.syntax.parameters.is_empty());
        self.cpp_lineage(class).into_iter().any(|it| {
            self.is_same_in_cpp(&Type::Struct(it), base)
                || template.as_ref().is_some_and(|template| template.c_name == self.declared.cpp.instances[&it].c_name)
        })
    }

    /// Lets inference find the bases of a class that a pointer leads to.
    pub fn note_lineage(&mut self, pointer: &Type) {
        if let Some(class) = pointer.item().and_then(|it| self.declared.cpp_class(it))
            && !self.declared.cpp.lineages.contains_key(&class)
        {
            let lineage = self.cpp_lineage(class);
            self.declared.cpp.lineages.insert(class, lineage);
        }
    }

    /// Typedefs among the arguments of a template make no difference.
    pub fn is_same_in_cpp(&self, left: &Type, right: &Type) -> bool {
        let [first, second] =
            [left, right].map(|it| self.declared.cpp_class(it).map(|id| &self.declared.cpp.instances[&id]));
        match (first, second, left.plain(), right.plain()) {
            (Some(first), Some(second), ..) => {
                let outer = |it: &Instance| it.outer.map_or(Type::Void, Type::Struct);
                first.c_name == second.c_name
                    && self.is_same_in_cpp(&outer(first), &outer(second))
                    && first.arguments.len() == second.arguments.len()
                    && first
                        .arguments
                        .iter()
                        .zip(&second.arguments)
                        .all(|(left, right)| self.is_same_in_cpp(left, right))
            }
            (.., Type::Pointer(left), Type::Pointer(right)) => self.is_same_in_cpp(left, right),
            (.., left, right) => left.is_same(right),
        }
    }

    /// A type that a dotted name finds through a class, or in the declaration that is being resolved.
    pub(in crate::cython::declare) fn cpp_type_at(&mut self, path: &[Name]) -> Option<Type> {
        let (first, rest) = match self.surrounding_type(path[0]) {
            Some(ty) => (ty, &path[1..]),
            None => (1..path.len()).find_map(|length| match self.entry_at_path(&path[..length])? {
                Entry::Type(ty) if self.declared.is_cpp_class(&ty) => Some((ty, &path[length..])),
                _ => None,
            })?,
        };
        rest.iter().try_fold(first, |ty, &name| self.nested_type(&ty, name).or_else(|| self.type_around(&ty, name)))
    }

    /// Cython seeks a member of a class in the scopes around that too.
    fn type_around(&mut self, ty: &Type, name: Name) -> Option<Type> {
        let Instance { outer, module, .. } = self.declared.cpp.instances[&self.declared.cpp_class(ty)?];
        match (outer.map(Type::Struct), self.declared.modules[module].entries.get(&name)) {
            (Some(outer), _) => self.nested_type(&outer, name).or_else(|| self.type_around(&outer, name)),
            (None, Some(Entry::Type(found))) => Some(found.clone()),
            _ => None,
        }
    }

    /// Cython tells nested classes apart by their own names alone, and leaves the rest to C++.
    pub(super) fn are_nested_namesakes(&self, left: &Type, right: &Type) -> bool {
        let name = |ty| {
            let instance = &self.declared.cpp.instances[&self.declared.cpp_class(ty)?];
            instance.outer.map(|_| instance.c_name)
        };
        name(left).is_some() && name(left) == name(right)
    }

    pub(super) fn surrounding_type(&mut self, name: Name) -> Option<Type> {
        if let Some((_, ty)) = self.surroundings.bound.iter().find(|it| it.0 == name) {
            return Some(ty.clone());
        }
        let mut next = self.surroundings.class;
        while let Some(class) = next {
            let Instance { syntax, outer, arguments, .. } = self.declared.cpp.instances[&class].clone();
            if let Some(position) = syntax.parameters.iter().position(|it| it.name == name) {
                return Some(
                    arguments.get(position).cloned().unwrap_or_else(|| self.omitted_argument(class, position)),
                );
            }
            if syntax.name.name == name {
                return Some(Type::Struct(class));
            }
            if let Some(ty) = self.nested_type(&Type::Struct(class), name) {
                return Some(ty);
            }
            next = outer;
        }
        None
    }

    pub fn nested_type(&mut self, ty: &Type, name: Name) -> Option<Type> {
        // Until the argument is known, neither is what it declares.
        if self.is_placeholder(ty) || self.is_omitted(ty) {
            return Some(self.default_argument());
        }
        let class = self.declared.cpp_class(ty)?;
        self.cpp_lineage(class).into_iter().find_map(|class| self.own_nested_type(class, name))
    }

    pub(super) fn own_nested_type(&mut self, class: StructId, name: Name) -> Option<Type> {
        let found = self.in_body(class, |it| match it {
            Declaration::CppClass(nested) if nested.name.name == name => Some(it.clone()),
            Declaration::Typedef(typedef) if typedef.name.name == name => Some(it.clone()),
            Declaration::Struct { name: own, .. } | Declaration::Enum { name: Some(own), .. } if own.name == name => {
                Some(it.clone())
            }
            _ => None,
        });
        let Instance { module, is_own, .. } = self.declared.cpp.instances[&class];
        // A definition follows its forward declaration.
        Some(match found.into_iter().next_back()? {
            Declaration::CppClass(syntax) => {
                let c_name = self.c_name(syntax.name);
                Type::Struct(self.intern(Instance {
                    syntax,
                    module,
                    c_name,
                    outer: Some(class),
                    arguments: Vec::new(),
                    is_own,
                }))
            }
            Declaration::Typedef(typedef) => self.resolve_in(class, &typedef.ty),
            Declaration::Enum { name: Some(name), members, .. } => {
                let spelling = self.qualified(class, name);
                let number =
                    Number { name: name.name, base: spelling, flavor: Flavor::Enum(None), ..Number::of("int") };
                let ty = Type::Number(self.extern_enum(number, spelling));
                let member = |(member, _): &(Identifier, _)| {
                    let c_name = format!("{spelling}::{}", member.name).into();
                    (
                        member.name,
                        Entry::Variable(ty.clone(), Home::Extern { c_name, is_enumerator: true, is_exact: false }),
                    )
                };
                self.declared.cpp.nested_enums.insert(spelling, members.iter().map(member).collect());
                ty
            }
            Declaration::Struct { name, fields, is_union, .. } => {
                let spelling = self.qualified(class, name);
                if let Some(known) = self.declared.cpp.nested_structs.get(&spelling) {
                    return Some(Type::Struct(*known));
                }
                let id = self.opaque_struct(format!("{}.{}", class.name, name.name).into(), spelling);
                self.declared.cpp.nested_structs.insert(spelling, id);
                (self.declared.structs[id].is_complete, self.declared.structs[id].is_union) = (false, is_union);
                let span = self.span;
                self.surrounded(module, Some(class), Vec::new(), |this| {
                    this.complete_struct(id, &fields.unwrap_or_default(), false)
                });
                self.span = span;
                Type::Struct(id)
            }
            _ => return None,
        })
    }

    fn qualified(&mut self, class: StructId, name: Identifier) -> Name {
        format!("{}::{}", self.cpp_spelling(&Type::Struct(class)), self.c_name(name)).into()
    }

    /// What a class has under a name, with no object at hand.
    pub fn static_member(&mut self, ty: &Type, name: Name) -> Option<Entry> {
        if let Some(number) = ty.as_number() {
            return self.declared.cpp.nested_enums.get(&number.base)?.get(&name).cloned();
        }
        let class = self.declared.cpp_class(ty)?;
        if let Some(nested) = self.nested_type(ty, name) {
            return Some(Entry::Type(nested));
        }
        let methods = self.methods(class, name);
        if !methods.is_empty() {
            return Some(Entry::Overloads(methods.into()));
        }
        let home = |c_name, is_enumerator| Home::Extern { c_name, is_enumerator, is_exact: false };
        for class in self.cpp_lineage(class) {
            let found = self.in_body(class, |it| {
                let Declaration::Enum { name: own, members, .. } = it else { return None };
                Some((*own, members.iter().find(|it| it.0.name == name)?.0))
            });
            if let Some(&(own, member)) = found.first() {
                let ty = own.and_then(|it| self.own_nested_type(class, it.name)).unwrap_or(Type::number("long"));
                return Some(Entry::Variable(ty, home(self.qualified(class, member), true)));
            }
        }
        let (c_name, member) = self.data_member(class, name)?;
        Some(Entry::Variable(member, home(format!("{}::{c_name}", self.cpp_spelling(ty.plain())).into(), false)))
    }

    /// Its name in C++, and its type.
    pub fn data_member(&mut self, class: StructId, name: Name) -> Option<(Name, Type)> {
        self.cpp_lineage(class).into_iter().find_map(|class| {
            let found = self.in_body(class, |it| {
                let Declaration::Variables(_, variables) = it else { return None };
                variables
                    .iter()
                    .find(|it| it.name.name == name && !matches!(it.ty.kind, TypeKind::Function(_)))
                    .cloned()
            });
            let variable = found.first()?;
            Some((variable.c_name.unwrap_or(name), self.resolve_in(class, &variable.ty)))
        })
    }

    /// The methods that `syntax` has, if `is_wanted` takes their names. It is the class's own or its completion.
    pub(super) fn methods_in(
        &self,
        class: StructId,
        syntax: &CppClassSyntax,
        is_wanted: impl Fn(Name) -> bool,
    ) -> Vec<Overload> {
        let Instance { module, is_own, .. } = self.declared.cpp.instances[&class];
        let mut found = Vec::new();
        for stmt in syntax.body.iter().flatten() {
            let Some(Declaration::Variables(modifiers, variables)) = self.syntax.declarations.get(&stmt.id) else {
                continue;
            };
            for variable in variables.iter().filter(|it| is_wanted(it.name.name)) {
                let TypeKind::Function(signature) = &variable.ty.kind else { continue };
                let (name, mut signature) = (variable.name.name, (**signature).clone());
                let special = match name.as_str() {
                    "__dealloc__" => Some(FINALIZER),
                    _ => (name == "__init__" || name == syntax.name.name).then_some(INITIALIZER),
                };
                let special = special.filter(|_| is_own);
                if special.is_some() {
                    signature.result.kind = TypeKind::Named(vec!["void".into()]);
                    signature.clauses.exception = Some(ExceptionSyntax::Never);
                }
                found.push(Overload {
                    name,
                    c_name: special.map(Name::from).or(variable.c_name).unwrap_or(name),
                    syntax: Rc::new(signature),
                    module,
                    class: Some(class),
                    is_static: modifiers.is_static,
                    own: is_own.then_some(variable.name.id),
                });
            }
        }
        found
    }

    fn own_methods(&self, class: StructId, name: Name) -> Vec<Overload> {
        self.methods_in(class, &self.declared.cpp.instances[&class].syntax, |it| it == name)
    }

    /// The class's own come first.
    pub fn methods(&mut self, class: StructId, name: Name) -> Vec<Overload> {
        self.cpp_lineage(class).into_iter().flat_map(|class| self.own_methods(class, name)).collect()
    }

    pub fn constructors(&self, class: StructId) -> Vec<Overload> {
        let name = self.declared.cpp.instances[&class].syntax.name.name;
        [name, "__init__".into()].into_iter().flat_map(|name| self.own_methods(class, name)).collect()
    }

    /// The operator functions that may take these operands: the methods of the first, and what is in scope here or
    /// where a class among them is declared.
    pub fn operators(&mut self, name: Name, operands: &[&Type]) -> Vec<Overload> {
        let classes: Vec<StructId> = operands.iter().filter_map(|it| self.declared.cpp_class(it)).collect();
        let mut found = self.declared.cpp_class(operands[0]).map(|class| self.methods(class, name)).unwrap_or_default();
        if !self.declared.is_cpp_class(operands[0]) {
            found.extend(
                classes
                    .iter()
                    .flat_map(|&it| self.own_methods(it, name))
                    .filter(|it| it.syntax.parameters.len() == operands.len()),
            );
        }
        let modules = classes.iter().map(|it| self.declared.cpp.instances[it].module).chain([self.module]);
        for module in modules.collect::<indexmap::IndexSet<_>>() {
            found.extend(self.declared.cpp.functions.get(&(module, name)).into_iter().flatten().cloned());
        }
        found
    }

    /// A typedef of the class may hide the reference.
    pub(super) fn binding_of(&self, ty: &TypeSyntax, class: Option<StructId>) -> Binding {
        match &ty.kind {
            TypeKind::Reference(_, binding) => *binding,
            TypeKind::Named(path) => {
                let mut classes = std::iter::successors(class, |it| self.declared.cpp.instances[it].outer);
                let typedef = |it: &Declaration| match it {
                    Declaration::Typedef(it)
                        if it.name.name == path[0]
                            && let TypeKind::Reference(_, binding) = it.ty.kind =>
                    {
                        Some(binding)
                    }
                    _ => None,
                };
                classes.find_map(|class| self.in_body(class, typedef).pop()).unwrap_or(Binding::Value)
            }
            _ => Binding::Value,
        }
    }
}
