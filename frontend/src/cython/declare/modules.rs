//! Walks the statements of a module, a `.pxd` or a function, and hands each declaration on.

use super::{Declarer, Entry, Module, OWN_MODULE};
use crate::cython::expressions::inner_blocks;
use crate::cython::files::Request;
use crate::cython::syntax::{ClassKind, Declaration, TypeKind};
use crate::cython::types::Type;
use crate::cython::usage::Usage;
use crate::tree::{Alias, Name, Stmt, StmtKind};

/// Where a declaration stands.
#[derive(Clone, Copy, Default)]
pub struct Site {
    pub is_in_pxd: bool,
    pub is_extern: bool,
}

fn has_generic_types(module: Name) -> bool {
    module == "typing" || module == "dataclasses"
}

impl Declarer<'_, '_> {
    pub fn declare_source(&mut self, body: &[Stmt]) {
        let (usage, own) = (Usage::of(self.cx, body), self.files.linked(&Request::Own));
        let bound = usage.bound.union(&usage.nested_globals).copied().collect();
        let name = self.files.module.as_str().into();
        self.declared.modules.push(Module { name, file: Some(own.unwrap_or_default()), bound, ..Module::default() });
        let syntax = self.syntax.clone();
        self.declare_module(own.map_or(&[], |file| &syntax.definition_files[&file]), body);
        self.require_classes_defined();
        self.drop_repeated_methods();
    }

    pub(super) fn declare_module(&mut self, pxd: &[Stmt], body: &[Stmt]) {
        let file = self.declared.modules[self.module].file.unwrap_or_default();
        let files = [file].into_iter().chain((self.module == OWN_MODULE).then_some(0));
        let paths = files.filter_map(|file| self.syntax.paths.get(&file)).flatten();
        let paths: Vec<_> = paths.map(|(&name, path)| (name, Entry::Cython(path.into()))).collect();
        self.entries().extend(paths);
        let parts = [(pxd, Site { is_in_pxd: true, is_extern: false }), (body, Site::default())];
        for (body, site) in parts {
            self.declare_names(body, site);
        }
        for (body, site) in parts {
            self.declare_all(body, site);
        }
        for &(name, modifiers) in &self.syntax.clone().offered_types {
            let own = self.cx.source.file_at(name.span.start);
            if own == file || !self.syntax.definition_files.contains_key(&own) {
                self.offer(name, None, modifiers);
            }
        }
    }

    /// Classes, structs and enums can be named before they are defined.
    fn declare_names(&mut self, body: &[Stmt], site: Site) {
        let syntax = self.syntax.clone();
        for stmt in body {
            self.span = stmt.span;
            match (&stmt.kind, syntax.declarations.get(&stmt.id)) {
                (StmtKind::ClassDef(def), _) if syntax.classes.get(&def.name.id) == Some(&ClassKind::Extension) => {
                    self.name_class(def.name)
                }
                (StmtKind::Import { names, .. }, _) => {
                    self.note_aliases(names.iter().filter(|it| has_generic_types(it.name)))
                }
                (StmtKind::ImportFrom { module: Some(module), names, .. }, _)
                    if has_generic_types(*module) || *module == "functools" =>
                {
                    self.note_aliases(names.iter())
                }
                (_, Some(Declaration::CppClass(class))) => self.declare_cpp_class(class, site),
                (_, Some(Declaration::ForwardClass(name))) => self.name_class(*name),
                (_, Some(Declaration::Struct { name, is_union, .. })) => drop(self.name_struct(*name, *is_union, site)),
                (_, Some(&Declaration::Enum { name: Some(name), is_cpdef, .. })) => {
                    _ = self.name_enum(name, is_cpdef, site)
                }
                (_, Some(Declaration::Extern { body, .. })) => {
                    self.declare_names(body, Site { is_extern: true, ..site })
                }
                _ => inner_blocks(stmt).into_iter().for_each(|block| self.declare_names(block, site)),
            }
        }
    }

    fn note_aliases<'t>(&mut self, aliases: impl Iterator<Item = &'t Alias>) {
        self.declared.modules[self.module].aliases.extend(aliases.map(|it| (it.target.name, it.name)));
    }

    fn declare_all(&mut self, body: &[Stmt], site: Site) {
        let syntax = self.syntax.clone();
        let mut waiting = Vec::new();
        for stmt in body {
            self.span = stmt.span;
            match (&stmt.kind, syntax.declarations.get(&stmt.id)) {
                (_, Some(declaration)) => self.declare(declaration, site),
                (StmtKind::FunctionDef(def), _) if syntax.cpp_methods.contains(&def.name.id) => self.note_method(def),
                (StmtKind::FunctionDef(def), _) => self.declare_defined_function(def, site),
                (StmtKind::ClassDef(def), _) => waiting.push((stmt.span, def)),
                (StmtKind::Pass | StmtKind::Expr(_) | StmtKind::Assign { .. }, _) => {}
                _ if site.is_extern => self.report("only declarations can stand here"),
                // Any other statement of a `.pxd` never runs.
                _ => self.declare_nested(stmt, site),
            }
            // A class waits for its base.
            while let Some(ready) = waiting.iter().position(|(_, def)| self.is_base_declared(def)) {
                let (span, def) = waiting.remove(ready);
                self.within(span, |this| this.declare_class(def, site));
            }
        }
        for (span, def) in waiting {
            self.cx.error(span, format!("the base of '{}' is never defined", def.name.name));
        }
    }

    /// The variables that the body of the innermost scope declares.
    pub fn declare_locals(&mut self, body: &[Stmt]) {
        let (syntax, outer) = (self.syntax.clone(), self.span);
        for stmt in body {
            self.span = stmt.span;
            match syntax.declarations.get(&stmt.id) {
                Some(declaration) => self.declare(declaration, Site::default()),
                None => self.declare_nested(stmt, Site::default()),
            }
        }
        self.span = outer;
    }

    /// Only what Python's syntax declares can stand within a compound statement.
    pub(super) fn declare_nested(&mut self, stmt: &Stmt, site: Site) {
        let syntax = self.syntax.clone();
        for inner in inner_blocks(stmt).into_iter().flatten() {
            self.span = inner.span;
            let is_c = match &inner.kind {
                StmtKind::FunctionDef(def) => syntax.functions.contains_key(&def.name.id),
                StmtKind::ClassDef(def) => syntax.classes.contains_key(&def.name.id),
                _ => false,
            };
            match syntax.declarations.get(&inner.id) {
                Some(it @ Declaration::Variables(_, variables))
                    if variables.iter().all(|it| matches!(it.ty.kind, TypeKind::Hint(_) | TypeKind::Annotation(_))) =>
                {
                    self.declare(it, site)
                }
                Some(it @ (Declaration::Cimport(_) | Declaration::FromCimport(..))) => self.declare(it, site),
                None if !is_c => self.declare_nested(inner, site),
                _ => self.report("a cdef statement is not allowed within a compound statement"),
            }
        }
    }

    fn declare(&mut self, declaration: &Declaration, site: Site) {
        self.check_cpp_cimport(declaration);
        match declaration {
            Declaration::Variables(modifiers, variables) => {
                let lacks_header = modifiers.is_extern && !site.is_extern && self.scopes.is_empty();
                let site = Site { is_extern: site.is_extern || modifiers.is_extern, ..site };
                for variable in variables {
                    self.within(variable.name.span, |this| {
                        this.declare_variable(variable, *modifiers, site);
                        this.note_c_name(variable, site);
                        if lacks_header {
                            this.declare_for_c(variable.name.name);
                        }
                    });
                }
            }
            _ if !self.scopes.is_empty() => self.report("this declaration is allowed only at the top of a module"),
            Declaration::Typedef(variable) => self.declare_typedef(variable, site),
            Declaration::Struct { name, is_union, is_packed, fields } => {
                let id = self.name_struct(*name, *is_union, site);
                fields.iter().for_each(|fields| self.complete_struct(id, fields, *is_packed));
            }
            Declaration::Enum { name, is_cpdef, is_public, members } => {
                self.declare_enum(*name, *is_cpdef, *is_public, members, site)
            }
            Declaration::Fused(name, members) => {
                let mut types = Vec::new();
                for member in members {
                    types.extend(self.written_instances(member));
                }
                if types.is_empty() {
                    return self.report("a fused type needs at least one member");
                }
                let id = self.declared.fused.push(name.name, types);
                self.define(*name, Entry::Type(Type::Fused(id)));
            }
            Declaration::CppClass(class) if !site.is_extern => self.define_cpp_class(class),
            Declaration::ForwardClass(_) | Declaration::CppClass(_) => {}
            Declaration::Extern { header, verbatim, body } => {
                if !self.include_late(*header, *verbatim, body) {
                    self.include_header(*header, *verbatim);
                }
                self.declare_all(body, Site { is_extern: true, ..site });
            }
            Declaration::Cimport(modules) => {
                modules.iter().for_each(|&(span, name, alias)| self.within(span, |this| this.cimport(name, alias)))
            }
            Declaration::FromCimport(module, members) => {
                members.iter().for_each(|&(span, name, alias)| {
                    self.within(span, |this| this.cimport_member(*module, name, alias))
                });
            }
        }
    }
}
