//! What a variable needs if it holds an object of C++.

use std::rc::Rc;

use pyrolith_foreign::Answer;

use super::Instance;
use crate::cython::declare::{Declarations, Declarer, Storage};
use crate::cython::syntax::{CppClassSyntax, TemplateParameter};
use crate::cython::types::{Type, VariableId};
use crate::tree::Name;

const HOLDER: &str = "pyl_cpp::maybe";

impl Declarations {
    /// The type of the object, if this is the type of room for one.
    pub fn held_type(&self, ty: &Type) -> Option<&Type> {
        let instance = &self.cpp.instances[&self.cpp_class(ty)?];
        instance.arguments.first().filter(|_| instance.c_name == HOLDER)
    }
}

impl Declarer<'_, '_> {
    /// The type of room that may hold an object, or none.
    pub fn holder_of(&mut self, ty: &Type) -> Type {
        let syntax = self.declared.cpp.holder.clone().unwrap_or_else(|| {
            let parameters = vec![TemplateParameter { name: "T".into(), has_default: false }];
            let name = self.cx.identifier(self.span, "optional");
            Rc::new(CppClassSyntax { name, parameters, bases: Vec::new(), body: None, is_public: false })
        });
        self.declared.cpp.holder = Some(syntax.clone());
        let (module, arguments) = (self.module, vec![ty.clone()]);
        Type::Struct(self.intern(Instance {
            syntax,
            module,
            c_name: HOLDER.into(),
            outer: None,
            arguments,
            is_own: false,
        }))
    }

    /// What a variable or an attribute of the type really holds. Under `cpp_locals` it starts with no object.
    pub(in crate::cython::declare) fn stored_type(&mut self, ty: &Type) -> Type {
        if self.declared.is_cpp_class(ty) && self.directive("cpp_locals") { self.holder_of(ty) } else { ty.clone() }
    }

    /// A new Python variable, for the capsule that owns an object.
    pub fn new_keeper(&mut self) -> Name {
        format!(".keeper{}", self.cx.fresh_id().0).into()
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
