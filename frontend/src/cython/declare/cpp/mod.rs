//! What C++ headers declare: classes, templates and overloaded functions.
//!
//! A class is a header's [struct](super::Struct) with an [`Instance`] beside it. Its members stay syntax until they are
//! used, and are then resolved with the arguments of the template in scope.

mod classes;
mod members;
mod overloads;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use overloads::{Actual, Chosen, operator_of, prefix_of};

use super::Declarations;
use crate::cython::syntax::{CppClassSyntax, SignatureSyntax};
use crate::cython::types::{StructId, Type, VariableId};
use crate::tree::{Name, NodeId};

#[derive(Clone, Debug, Default)]
pub struct Tables {
    instances: FxHashMap<StructId, Instance>,
    /// By the id of the name in its declaration, and its spelling.
    interned: FxHashMap<(NodeId, Name), StructId>,
    /// What stands for a parameter of a template whose argument is not known.
    placeholders: FxHashMap<Name, StructId>,
    /// The plain structs that classes declare, by their spelling.
    nested_structs: FxHashMap<Name, StructId>,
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
            _ => return self.is_describable(ty),
        };
        self.standard_class(ty).is_some_and(|(_, items)| {
            items.len() >= count && items[..count].iter().all(|it| self.converts_with_cpp(it))
        })
    }
}
