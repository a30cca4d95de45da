//! What C++ headers declare: classes, templates and overloaded functions.
//!
//! A class is a header's [struct](super::Struct) with an [`Instance`] beside it. Its members stay syntax until they are
//! used, and are then resolved with the arguments of the template in scope.

mod classes;
mod definitions;
mod members;
mod overloads;
mod storage;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use definitions::DefinedMethod;
pub use overloads::{Actual, Chosen, operator_of, prefix_of};

use super::{Declarations, Entries};
use crate::cython::syntax::{CppClassSyntax, SignatureSyntax};
use crate::cython::types::{FunctionId, StructId, Type, VariableId};
use crate::tree::{FunctionDef, Name, NodeId};

#[derive(Clone, Debug, Default)]
pub struct Tables {
    instances: FxHashMap<StructId, Instance>,
    /// By the id of the name in its declaration, and its spelling.
    interned: FxHashMap<(NodeId, Name), StructId>,
    /// What stands for a parameter of a template whose argument is not known.
    placeholders: FxHashMap<Name, StructId>,
    /// What stands for the arguments of templates that are left to their defaults.
    defaults: FxHashSet<StructId>,
    /// For inference, each class before its bases.
    lineages: FxHashMap<StructId, Vec<StructId>>,
    /// The template that holds a variable of `cpp_locals`.
    holder: Option<Rc<CppClassSyntax>>,
    /// The typedefs that are declared as integers, and are really classes.
    pub integers: FxHashSet<StructId>,
    /// The classes that Cython source defines, with placeholders for the arguments of templates.
    defined: Vec<StructId>,
    /// Their instances whose methods are yet to be made.
    waiting: Vec<StructId>,
    /// By the id of the name of a class in the `.pxd`: its definition in the source.
    completions: FxHashMap<NodeId, Rc<CppClassSyntax>>,
    /// The definitions of methods, by the id of the name.
    bodies: FxHashMap<NodeId, Rc<FunctionDef>>,
    /// What the body of each method sees of its class.
    pub class_names: FxHashMap<FunctionId, Entries>,
    /// The classes that are known only as the types of expressions, by their spelling.
    real_classes: FxHashMap<Name, StructId>,
    /// The plain structs that classes declare, by their spelling.
    nested_structs: FxHashMap<Name, StructId>,
    /// The members of the enums that classes declare, by the spelling of the enum.
    nested_enums: FxHashMap<Name, Entries>,
    /// The extern functions, by module and name.
    functions: FxHashMap<(usize, Name), Vec<Overload>>,
    /// For a local variable whose object needs destroying: the variable that tells whether it holds one.
    pub flags: FxHashMap<VariableId, VariableId>,
    /// The local variables with such a flag that the open body has made.
    pub owned: Vec<VariableId>,
}

/// A class, a template, or a template with its arguments.
#[derive(Clone, Debug)]
pub struct Instance {
    syntax: Rc<CppClassSyntax>,
    module: usize,
    /// With no arguments.
    c_name: Name,
    outer: Option<StructId>,
    pub arguments: Vec<Type>,
    /// Cython source defines it, and no header.
    is_own: bool,
}

/// One declaration of a function, a method or a constructor.
#[derive(Clone, Debug)]
pub struct Overload {
    pub name: Name,
    pub c_name: Name,
    pub syntax: Rc<SignatureSyntax>,
    pub module: usize,
    pub class: Option<StructId>,
    pub is_static: bool,
    /// The id of its name, if it is a method of a class that Cython source defines.
    pub own: Option<NodeId>,
}

/// Where the types of a declaration are resolved.
#[derive(Default)]
pub struct Surroundings {
    class: Option<StructId>,
    /// The arguments of a function template.
    bound: Vec<(Name, Type)>,
    depth: u32,
}

impl Surroundings {
    pub fn is_outside_class(&self) -> bool {
        self.class.is_none()
    }
}

impl Declarations {
    pub fn cpp_class(&self, ty: &Type) -> Option<StructId> {
        if let &Type::Struct(id) = ty.plain() { self.cpp.instances.contains_key(&id).then_some(id) } else { None }
    }

    pub fn is_cpp_class(&self, ty: &Type) -> bool {
        self.cpp_class(ty).is_some()
    }

    /// Whether it is a class of C++, or has one among its items or members.
    pub fn holds_cpp_class(&self, ty: &Type) -> bool {
        match ty.plain() {
            _ if self.cpp.instances.is_empty() => false,
            Type::Array(item, _) => self.holds_cpp_class(item),
            Type::Tuple(items) => items.iter().any(|it| self.holds_cpp_class(it)),
            &Type::Struct(id) => {
                self.is_cpp_class(ty)
                    || self.structs[id].fields.iter().any(|it| it.ty != *ty && self.holds_cpp_class(&it.ty))
            }
            _ => false,
        }
    }

    /// A plain struct that has an object of C++ among its members.
    pub fn struct_of_objects(&self, ty: &Type) -> Option<StructId> {
        let &Type::Struct(id) = ty.plain() else { return None };
        (!self.is_cpp_class(ty) && !self.structs[id].is_union && self.holds_cpp_class(ty)).then_some(id)
    }

    pub fn is_cpp_integer(&self, ty: &Type) -> bool {
        matches!(ty.plain(), Type::Struct(id) if self.cpp.integers.contains(id))
    }

    /// Whether only the shim could convert it to or from an object.
    pub fn is_boxed_by_cpp(&self, ty: &Type) -> bool {
        self.is_cpp_class(ty) || self.is_cpp_integer(ty) || self.struct_of_objects(ty).is_some()
    }

    /// For pointers to two classes whose lineages have been noted: one to the nearest base that they share.
    pub fn common_cpp_base(&self, left: &Type, right: &Type) -> Option<Type> {
        let lineage = |ty: &Type| self.cpp.lineages.get(&self.cpp_class(ty.item()?)?);
        let (own, other) = (lineage(left)?, lineage(right).filter(|_| !left.is_same(right))?);
        own.iter().find(|base| other.iter().any(|it| it.name == base.name)).map(|&base| Type::Struct(base).pointer())
    }

    /// The name of a class of the standard library, and the arguments of its template.
    pub fn standard_class(&self, ty: &Type) -> Option<(&'static str, &[Type])> {
        let instance = &self.cpp.instances[&self.cpp_class(ty)?];
        Some((instance.c_name.as_str().strip_prefix("std::")?, &instance.arguments))
    }

    pub fn is_cpp_string(&self, ty: &Type) -> bool {
        matches!(self.standard_class(ty), Some(("string" | "string_view", _)))
    }

    /// Whether a value converts to and from an object, given that the items of a container do.
    pub fn converts_with_cpp(&self, ty: &Type) -> bool {
        let count = match self.standard_class(ty) {
            Some(("string" | "string_view", _)) => 0,
            Some(("vector" | "list" | "set" | "unordered_set" | "complex", _)) => 1,
            Some(("map" | "unordered_map" | "pair", _)) => 2,
            _ if let Some(held) = self.held_type(ty) => return self.converts_with_cpp(held),
            _ if let Some(id) = self.struct_of_objects(ty) => {
                return self.structs[id].fields.iter().all(|it| self.converts_with_cpp(&it.ty));
            }
            _ => return self.is_describable(ty),
        };
        self.standard_class(ty).is_some_and(|(_, items)| {
            items.len() >= count && items[..count].iter().all(|it| self.converts_with_cpp(it))
        })
    }
}
