//! Declares variables, and decides where each one lives.

use super::{Declarer, Entry, Home, OWN_MODULE, Site, Storage, Variable};
use crate::cython::expressions::is_named;
use crate::cython::syntax::{self, Modifiers, TypeKind, TypeSyntax};
use crate::cython::types::{Type, VariableId};
use crate::tree::{ExprKind, Name};

impl Declarer<'_, '_> {
    pub(super) fn declare_variable(&mut self, declared: &syntax::Variable, modifiers: Modifiers, site: Site) {
        let name = declared.name.name;
        if let TypeKind::Function(signature) = &declared.ty.kind {
            return self.declare_prototype(declared, signature, modifiers, site);
        }
        let ty = self.resolve(&declared.ty);
        // As in C, a typedef of a function declares one.
        if let Type::Function(signature) = &ty
            && self.scopes.is_empty()
        {
            let function = self.plain_function((**signature).clone(), self.prototype_origin(declared, site));
            return self.add_prototype(declared, vec![function], modifiers, site);
        }
        if matches!(declared.ty.kind, TypeKind::Reference(..)) && !site.is_extern {
            self.report("a variable cannot be a reference; use a pointer");
        }
        let is_hint = matches!(declared.ty.kind, TypeKind::Hint(_));
        let says_object = matches!(&declared.ty.kind, TypeKind::Hint(hint) if is_named(hint, "object"))
            && self.directive("annotation_typing");
        if is_hint && (ty == Type::Object && !says_object || self.entries().contains_key(&name)) {
            return;
        }
        if modifiers.is_cpdef {
            return self.report("a variable cannot be declared with 'cpdef'");
        }
        let ty = self.storable(ty);
        let Some(scope) = self.scopes.last() else { return self.declare_global(declared, ty, modifiers, site) };
        if modifiers.is_public || modifiers.is_readonly || modifiers.is_api || site.is_extern {
            return self.report("a local variable cannot be public, readonly, api or extern");
        }
        if is_hint
            && (scope.parameters.contains(&name)
                || scope.usage.globals.contains(&name)
                || scope.usage.nonlocals.contains(&name))
        {
            return;
        }
        if scope.entries.contains_key(&name) || scope.parameters.contains(&name) {
            return self.report(format!("'{name}' is declared twice"));
        }
        if !is_hint && ty.is_object() && !matches!(ty, Type::View(_)) {
            self.scope().nones.push(name);
        }
        self.bind_local(name, ty);
        if let Some(Entry::Variable(_, Home::Memory(id))) = self.lookup(name) {
            self.declared.variables[id].qualifier = self.qualifier(&declared.ty);
        }
    }

    fn qualifier(&self, ty: &TypeSyntax) -> Option<&'static str> {
        match &ty.kind {
            TypeKind::Hint(hint) | TypeKind::Annotation(hint)
                if let ExprKind::Subscript { object, .. } = &hint.kind =>
            {
                self.cython_name(object).filter(|name| matches!(*name, "volatile" | "restrict"))
            }
            _ => self.syntax.volatile.contains(&ty.span.start).then_some("volatile"),
        }
    }

    /// As in Cython, what a `.pxd` has said of a name stands against a variable of another type.
    fn is_overruled(&self, name: Name, ty: &Type) -> bool {
        let module = &self.declared.modules[self.module];
        match module.entries.get(&name) {
            Some(Entry::Variable(old, _)) => !old.is_same(ty) && module.exported.contains(&name),
            Some(&Entry::Type(Type::Class(class))) => self.declared.classes[class].is_shared,
            _ => false,
        }
    }

    fn declare_global(&mut self, declared: &syntax::Variable, ty: Type, modifiers: Modifiers, site: Site) {
        let name = declared.name.name;
        if matches!(ty, Type::Buffer(..)) {
            return self.report("only a function's variable can be a buffer");
        }
        if !site.is_extern && self.is_overruled(name, &ty) {
            return;
        }
        let stored = self.stored_type(&ty);
        let is_plain = !ty.is_object() && !ty.is_const() && !self.declared.holds_cpp_class(&ty) && !modifiers.is_api;
        let is_named = declared.c_name.is_some() && is_plain && self.has_own_c();
        let home = match self.entries().get(&name).cloned() {
            // The shim defines one that C code may use.
            _ if site.is_extern || (modifiers.is_public || is_named) && self.module == OWN_MODULE => Home::Extern {
                c_name: declared.c_name.unwrap_or(name),
                is_enumerator: false,
                is_exact: !site.is_extern || self.is_bundled_here(),
            },
            Some(Entry::Variable(_, home @ Home::Memory(id)))
                if self.declared.variables[id].storage == Storage::Static =>
            {
                home
            }
            Some(Entry::Variable(_, home)) if self.offers.iter().any(|it| it.name == name) => home,
            _ if self.module != OWN_MODULE => {
                Home::Memory(self.new_variable(name, stored, Storage::Imported(self.module)))
            }
            _ => match (!site.is_in_pxd).then(|| self.define_thread_local(declared)).flatten() {
                Some(c_name) => Home::Extern { c_name, is_enumerator: false, is_exact: false },
                None => Home::Memory(self.new_variable(name, stored, Storage::Static)),
            },
        };
        let c_name = declared.c_name.filter(|_| is_named || modifiers.is_public || modifiers.is_api);
        self.offer(declared.name, c_name, Modifiers { is_extern: site.is_extern, ..modifiers });
        if !site.is_extern && (site.is_in_pxd || modifiers.is_api) {
            self.declared.modules[self.module].exported.push(name);
            if let Home::Memory(id) = home {
                self.declared.variables[id].is_exported = true;
            }
        }
        self.define(declared.name, Entry::Variable(ty, home));
    }

    /// A variable that no scope has yet.
    pub fn new_variable(&mut self, name: Name, ty: Type, storage: Storage) -> VariableId {
        if !matches!(storage, Storage::Imported(_)) {
            self.measure_held(&ty);
        }
        let id = self.declared.variables.push(
            name,
            Variable {
                ty,
                storage,
                parameter: None,
                is_addressed: false,
                is_exported: false,
                qualifier: None,
                span: self.span,
            },
        );
        self.track_lifetime(id);
        id
    }

    /// The Python variable that holds the heap of the innermost scope.
    pub fn heap_name(&mut self) -> Name {
        let fresh = format!(".memory{}", self.cx.fresh_id().0);
        *self.scope().heap.get_or_insert(fresh.into())
    }

    /// Adds a variable to the innermost scope.
    pub fn bind_local(&mut self, name: Name, ty: Type) {
        let stored = if self.scope().parameters.contains(&name) { ty.clone() } else { self.stored_type(&ty) };
        let home = match ty {
            Type::View(_) => Home::Memory(self.new_local(name, name, &ty)),
            Type::Buffer(..) => Home::Buffer(self.new_local(name, format!(".buffer_of_{name}").into(), &ty)),
            _ if ty.is_object() => Home::Python,
            _ if self.scope().usage.captured.contains(&name) && self.is_managed(&stored) => {
                Home::Kept { keeper: self.new_keeper(), may_be_empty: stored != ty }
            }
            _ => Home::Memory(self.new_local(name, name, &stored)),
        };
        self.entries().insert(name, Entry::Variable(ty, home));
    }

    pub fn new_local(&mut self, written: Name, name: Name, ty: &Type) -> VariableId {
        let is_captured = self.scope().usage.captured.contains(&written);
        let storage = if is_captured { Storage::Captured(self.heap_name()) } else { Storage::Local };
        let id = self.new_variable(name, ty.clone(), storage);
        let parameter = self.scope().parameters.iter().position(|&it| it == written).map(|it| it as u32);
        let is_addressed = self.scope().usage.addressed.contains(&written) || self.declared.holds_cpp_class(ty);
        let variable = &mut self.declared.variables[id];
        (variable.parameter, variable.is_addressed) = (parameter, is_addressed);
        id
    }

    /// The type, or else an error if nothing can hold it.
    pub fn storable(&mut self, ty: Type) -> Type {
        match ty.plain() {
            Type::Void | Type::Function(_) => self.bad_type(format!("a variable cannot have the type '{ty}'")),
            _ if ty.is_fused() => self.bad_type("this fused type cannot be specialised here"),
            _ => ty,
        }
    }
}
