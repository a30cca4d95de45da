//! Declares what a module, a `.pxd` or a function holds, before any expression is checked.

use std::rc::Rc;

use pyrolith_runtime_api::RuntimeFunction;

use super::layout::{Field, Struct};
use super::scopes::{Entries, Entry, Namespace, Storage, Variable};
use super::{Checker, Value};
use crate::cython::bundled::{BUILTIN_STRUCTS, END_OF_STAR};
use crate::cython::files::{Request, member_of};
use crate::cython::op::Scalar;
use crate::cython::syntax::{self, ClassKind, Declaration, Modifiers, TypeKind};
use crate::cython::types::{Flavor, Kind, Number, Type};
use crate::tree::{Constant, Expr, ExprKind, Identifier, Name, Stmt, StmtKind};

/// The builtin functions that Cython declares, which can therefore be cimported from any module.
const BUILTIN_FUNCTIONS: [&str; 24] = [
    "abs",
    "ascii",
    "bin",
    "callable",
    "chr",
    "delattr",
    "dir",
    "divmod",
    "exec",
    "format",
    "getattr",
    "hasattr",
    "hash",
    "hex",
    "isinstance",
    "issubclass",
    "iter",
    "len",
    "next",
    "oct",
    "ord",
    "pow",
    "repr",
    "setattr",
];

/// Where a declaration stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Site {
    pub is_in_pxd: bool,
    pub is_extern: bool,
}

/// The bodies of a compound statement that share its scope.
pub(super) fn inner_blocks(stmt: &Stmt) -> Vec<&[Stmt]> {
    match &stmt.kind {
        StmtKind::If { branches, orelse } => {
            branches.iter().map(|branch| &branch.body[..]).chain([&orelse[..]]).collect()
        }
        StmtKind::For { body, orelse, .. } | StmtKind::While { body, orelse, .. } => vec![body, orelse],
        StmtKind::With { body, .. } => vec![body],
        StmtKind::Match { cases, .. } => cases.iter().map(|case| &case.body[..]).collect(),
        StmtKind::Try(it) => {
            it.handlers.iter().map(|it| &it.body[..]).chain([&it.body[..], &it.orelse, &it.finally]).collect()
        }
        _ => Vec::new(),
    }
}

impl Checker<'_, '_> {
    pub(super) fn declare_module(&mut self, pxd: &[Stmt], body: &[Stmt]) {
        let file = self.tables.namespaces[self.namespace].file;
        let paths = [file]
            .into_iter()
            .chain((self.namespace == 0).then_some(0))
            .filter_map(|file| self.syntax.paths.get(&file))
            .flatten();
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
            if !self.syntax.definition_files.contains_key(&self.cx.source.file_at(name.span.start))
                || self.cx.source.file_at(name.span.start) == file
            {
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
                (_, Some(Declaration::ForwardClass(name))) => self.name_class(*name),
                (_, Some(Declaration::Struct { name, is_union, .. })) => drop(self.name_struct(*name, *is_union, site)),
                (_, Some(&Declaration::Enum { name: Some(name), is_cpdef, .. })) => {
                    self.name_enum(name, is_cpdef, site);
                }
                (_, Some(Declaration::Extern { body, .. })) => {
                    self.declare_names(body, Site { is_extern: true, ..site })
                }
                _ => inner_blocks(stmt).into_iter().for_each(|block| self.declare_names(block, site)),
            }
        }
    }

    fn name_struct(&mut self, name: Identifier, is_union: bool, site: Site) -> usize {
        let namespace = self.namespace;
        if let Some(&Entry::Type(Type::Struct(index))) = self.entries().get(&name.name) {
            if self.tables.structs[index].is_union != is_union {
                self.report(format!("'{}' is declared both as a struct and as a union", name.name));
            } else if self.tables.structs[index].is_typedef != self.syntax.typedefs.contains(&name.id)
                && !site.is_extern
            {
                self.report(format!("'{}' is declared both with 'cdef' and with 'ctypedef'", name.name));
            }
            return index;
        }
        let is_typedef = self.syntax.typedefs.contains(&name.id);
        let foreign = site.is_extern.then(|| self.tagged_c_name(name, if is_union { "union" } else { "struct" }));
        self.tables.structs.push(Struct {
            name: name.name,
            namespace,
            foreign,
            is_union,
            is_typedef,
            ..Struct::default()
        });
        self.define(name, Entry::Type(Type::Struct(self.tables.structs.len() - 1)));
        self.tables.structs.len() - 1
    }

    fn name_enum(&mut self, name: Identifier, is_cpdef: bool, site: Site) -> Number {
        let number = self.tables.enums.get(&name.id).copied().unwrap_or_else(|| {
            let flavor = Flavor::Enum(is_cpdef.then(|| self.fresh_number()));
            let number = Number { name: name.name, base: name.name, flavor, ..Number::of("int") };
            if !site.is_extern {
                return number;
            }
            Number { kind: Kind::Signed, ..self.foreign_number(number, self.tagged_c_name(name, "enum")) }
        });
        self.tables.enums.insert(name.id, number);
        self.define(name, Entry::Type(Type::Number(number)));
        number
    }

    fn c_name(&self, name: Identifier) -> Name {
        self.syntax.c_names.get(&name.id).copied().unwrap_or(name.name)
    }

    fn tagged_c_name(&self, name: Identifier, tag: &str) -> Name {
        if self.syntax.typedefs.contains(&name.id) {
            self.c_name(name)
        } else {
            format!("{tag} {}", self.c_name(name)).into()
        }
    }

    fn declare_all(&mut self, body: &[Stmt], site: Site) {
        let syntax = self.syntax.clone();
        let mut waiting = Vec::new();
        for stmt in body {
            self.span = stmt.span;
            match (&stmt.kind, syntax.declarations.get(&stmt.id)) {
                (_, Some(declaration)) => self.declare(declaration, site),
                (StmtKind::FunctionDef(def), _) => self.declare_defined_function(def, site),
                (StmtKind::ClassDef(def), _) => waiting.push((stmt.span, def)),
                (StmtKind::Pass | StmtKind::Expr(_), _) => {}
                (StmtKind::ImportFrom { module: Some(module), .. }, _) if module == "__future__" => {}
                (StmtKind::Assign { .. }, _) if site.is_extern => {}
                _ if site.is_in_pxd || site.is_extern => self.report("only declarations can stand here"),
                _ => self.declare_nested(stmt, site),
            }
            // A class waits for its base.
            while let Some(ready) = waiting.iter().position(|(_, def)| self.is_base_declared(def)) {
                let (span, def) = waiting.remove(ready);
                self.at(span, |this| this.declare_class(def, site));
            }
        }
        for (span, def) in waiting {
            self.cx.error(span, format!("the base of '{}' is never defined", def.name.name));
        }
    }

    /// Only what Python's syntax declares can stand within a compound statement, or anything within `with cython...`.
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

    pub(super) fn declare(&mut self, declaration: &Declaration, site: Site) {
        let is_local = !self.scopes.is_empty();
        match declaration {
            Declaration::Variables(modifiers, variables) => {
                let site = Site { is_extern: site.is_extern || modifiers.is_extern, ..site };
                variables
                    .iter()
                    .for_each(|it| self.at(it.name.span, |this| this.declare_variable(it, *modifiers, site)));
            }
            _ if is_local => self.report("this declaration is allowed only at the top of a module"),
            Declaration::Typedef(variable) => self.declare_typedef(variable, site),
            Declaration::Struct { name, is_union, is_packed, fields } => {
                let index = self.name_struct(*name, *is_union, site);
                fields.iter().for_each(|fields| self.complete_struct(index, fields, *is_packed));
            }
            Declaration::Enum { name, is_cpdef, is_public, members } => {
                self.declare_enum(*name, *is_cpdef, *is_public, members, site)
            }
            Declaration::Fused(name, members) => {
                let mut types = Vec::new();
                for member in members {
                    let ty = self.resolve(member);
                    types.extend(self.instances_of(&ty));
                }
                if types.is_empty() {
                    return self.report("a fused type needs at least one member");
                }
                self.tables.fused.push((name.name, types));
                self.define(*name, Entry::Type(Type::Fused(self.tables.fused.len() - 1)));
            }
            Declaration::ForwardClass(_) => {}
            Declaration::Extern { header, verbatim, body } => {
                self.include_header(*header, *verbatim);
                self.declare_all(body, Site { is_extern: true, ..site });
            }
            Declaration::Cimport(modules) => {
                modules.iter().for_each(|&(span, name, alias)| self.at(span, |this| this.cimport(name, alias)))
            }
            Declaration::FromCimport(module, members) => {
                members
                    .iter()
                    .for_each(|&(span, name, alias)| self.at(span, |this| this.cimport_member(*module, name, alias)));
            }
        }
    }

    fn declare_variable(&mut self, declared: &syntax::Variable, modifiers: Modifiers, site: Site) {
        let name = declared.name;
        if let TypeKind::Function(signature) = &declared.ty.kind {
            return self.declare_prototype(declared, signature, modifiers, site);
        }
        let ty = self.resolve(&declared.ty);
        let is_hint = matches!(declared.ty.kind, TypeKind::Hint(_));
        if is_hint && (ty == Type::Object || self.entries().contains_key(&name.name)) {
            return;
        }
        if modifiers.is_cpdef {
            return self.report("a variable cannot be declared with 'cpdef'");
        }
        let ty = self.storable(ty);
        if let Some(scope) = self.scopes.last() {
            if modifiers.is_public || modifiers.is_readonly || modifiers.is_api || site.is_extern {
                return self.report("a local variable cannot be public, readonly, api or extern");
            }
            if is_hint && (scope.parameters.contains(&name.name) || scope.usage.globals.contains(&name.name)) {
                return;
            }
            if scope.entries.contains_key(&name.name) || scope.parameters.contains(&name.name) {
                return self.report(format!("'{}' is declared twice", name.name));
            }
            // Cython gives `None` only to what `cdef` declares, and never to a memoryview.
            if self.local_variable(name.name, ty.clone()).ty.is_object() && !is_hint {
                // It runs on entry, so debuggers must not take it for the line at hand.
                let span = std::mem::take(&mut self.span);
                let start = self.cx.assign_name(self.span, &name.name, self.none());
                // An assignment that never runs still makes the name a local one.
                let start = if matches!(ty, Type::View(_)) {
                    self.when(self.int(0), vec![start])
                } else {
                    self.with_gil_if_lacking(start)
                };
                self.span = span;
                self.scopes.last_mut().expect("a function is open").prologue.push(start);
            }
            return;
        }
        if matches!(ty, Type::Buffer(..)) {
            return self.report("only a function's variable can be a buffer");
        }
        let storage = match self.entries().get(&name.name).cloned() {
            // The shim defines a public one, for C code to link with.
            _ if site.is_extern || modifiers.is_public && self.namespace == 0 => {
                Storage::Foreign { c_name: declared.c_name.unwrap_or(name.name), is_enumerator: false }
            }
            Some(Entry::Variable(Variable { storage, .. }))
                if matches!(storage, Storage::Memory(_))
                    || self.output.offers.iter().any(|it| it.name == name.name) =>
            {
                storage
            }
            _ if self.namespace != 0 => Storage::Imported(self.namespace, name.name),
            _ => {
                self.note_use(&ty);
                Storage::Memory(self.static_variable(&ty))
            }
        };
        self.offer(name, declared.c_name, Modifiers { is_extern: site.is_extern, ..modifiers });
        if !site.is_extern && (site.is_in_pxd || modifiers.is_api) {
            self.tables.namespaces[self.namespace].exported.push(name.name);
        }
        self.define(name, Entry::Variable(Variable { ty, storage, cache: None }));
    }

    /// The type, or else an error if nothing can hold it.
    pub(super) fn storable(&mut self, ty: Type) -> Type {
        let mut is_fused = false;
        ty.walk(&mut |part| is_fused |= matches!(part, Type::Fused(_)));
        match ty.plain() {
            Type::Void | Type::Function(_) => {
                self.error(format!("a variable cannot have the type '{}'", self.show(&ty))).ty
            }
            _ if is_fused => self.error("this fused type cannot be specialised here").ty,
            _ => ty,
        }
    }

    fn declare_typedef(&mut self, declared: &syntax::Variable, site: Site) {
        let (name, c_name) = (declared.name.name, declared.c_name.unwrap_or(declared.name.name));
        let ty = match self.resolve(&declared.ty) {
            Type::Number(number) if site.is_extern && c_name == "_Bool" => {
                Type::Number(Number { name, flavor: number.flavor, base: c_name, ..Number::of("unsigned char") })
            }
            Type::Number(number) | Type::Wide(number) if site.is_extern && number.flavor != Flavor::Truth => {
                Type::of_number(self.foreign_number(Number { name, ..number }, c_name))
            }
            Type::Number(number) | Type::Wide(number) => Type::of_number(Number { name, ..number }),
            Type::Array(..) if site.is_extern => {
                // Its length may be a guess, so it stands for a struct that has no members.
                self.tables.structs.push(Struct {
                    name,
                    foreign: Some(c_name),
                    is_complete: true,
                    size: 8,
                    ..Struct::default()
                });
                Type::Array(Rc::new(Type::Struct(self.tables.structs.len() - 1)), 1)
            }
            other => other,
        };
        self.define(declared.name, Entry::Type(ty));
    }

    fn complete_struct(&mut self, index: usize, members: &[syntax::Variable], is_packed: bool) {
        let Struct { is_union, foreign, is_complete, name, .. } = self.tables.structs[index];
        if is_complete && foreign.is_none() {
            return self.report(format!("'{name}' is defined twice"));
        }
        if is_packed && foreign.is_some() {
            return self.report("an extern struct cannot be declared as packed");
        }
        let (mut fields, mut size, mut alignment) = (Vec::<Field>::new(), 0_u32, 1);
        for member in members {
            self.span = member.name.span;
            let ty = self.resolve(&member.ty);
            let ty = self.storable(ty);
            if ty.is_object() && foreign.is_none() {
                self.report("a member of a struct or a union cannot be a Python object");
            } else if fields.iter().any(|field| field.name == member.name.name) {
                self.report(format!("'{}' is declared twice", member.name.name));
            }
            // A header's struct is measured when it is used, so only a guess is needed here.
            let (own_size, own_alignment) = match (&ty, foreign) {
                (Type::Number(number) | Type::Wide(number), Some(_)) => (number.size, number.size),
                (_, Some(_)) => (8, 8),
                _ => (self.size_of(&ty), if is_packed { 1 } else { self.alignment_of(&ty) }),
            };
            let offset = if is_union { 0 } else { size.next_multiple_of(own_alignment) };
            size = size.max(offset + own_size).min(super::layout::LARGEST as u32);
            alignment = alignment.max(own_alignment);
            fields.push(Field {
                name: member.name.name,
                c_name: member.c_name.unwrap_or(member.name.name),
                ty,
                offset,
            });
        }
        let declared = &mut self.tables.structs[index];
        *declared =
            Struct { fields, size: size.next_multiple_of(alignment), alignment, is_complete: true, ..declared.clone() };
    }

    fn declare_enum(
        &mut self,
        name: Option<Identifier>,
        is_cpdef: bool,
        is_public: bool,
        members: &[(Identifier, Option<Expr>)],
        site: Site,
    ) {
        let nameless = Number { flavor: Flavor::Enum(None), ..Number::of("int") };
        let number = name.map_or(nameless, |name| self.name_enum(name, is_cpdef, site));
        let class = if let Flavor::Enum(class) = number.flavor { class } else { None };
        let ty = Type::Number(number);
        let (mut next, mut entries) = (0, Vec::new());
        for (member, value) in members {
            self.span = member.span;
            let entry = if site.is_extern {
                let storage = Storage::Foreign { c_name: self.c_name(*member), is_enumerator: true };
                Entry::Variable(Variable {
                    ty: if name.is_some() { ty.clone() } else { Type::number("long") },
                    storage,
                    cache: None,
                })
            } else {
                let given = value.as_ref().map(|value| self.constant_integer(value));
                if given == Some(None) {
                    self.report("the value of an enum's member must be a constant integer");
                }
                let value = given.flatten().unwrap_or(next);
                next = value.wrapping_add(1);
                Entry::Constant(value, if i32::try_from(value).is_ok() { ty.clone() } else { Type::number("long") })
            };
            self.define(*member, entry.clone());
            entries.push((member.name, entry));
        }
        if let Some(name) = name {
            let namespace = Namespace::new(name.name, usize::MAX);
            self.tables.namespaces.push(Namespace { entries: entries.iter().cloned().collect(), ..namespace });
        }
        if is_cpdef || is_public && self.namespace == 0 {
            self.publish_enum(name.map(|name| name.name).zip(class), entries);
        }
    }

    /// The members of a named enum.
    pub(super) fn enum_members(&self, enumeration: Number) -> Option<&Entries> {
        self.tables
            .namespaces
            .iter()
            .rfind(|it| it.file == usize::MAX && it.name == enumeration.base)
            .map(|it| &it.entries)
    }

    /// Makes the Python class of a `cpdef enum`, and the globals for its members.
    fn publish_enum(&mut self, class: Option<(Name, u32)>, members: Vec<(Name, Entry)>) {
        let mut pairs = Vec::new();
        for (name, entry) in members {
            let meaning = self.meaning_of_entry(name, entry);
            let Value { expr, ty } = self.load(meaning);
            let number = self.convert(Value { expr, ty }, &Type::number("long"));
            let number = self.to_object(Value { expr: number, ty: Type::number("long") });
            pairs.push(self.node(ExprKind::Tuple(vec![self.string(&name), number])));
        }
        let module = self.tables.namespaces[self.namespace].name;
        let name = class.map_or(Constant::None, |(name, _)| Constant::string(name.as_str().into()));
        let arguments =
            [self.constant(name), self.string(&module), self.node(ExprKind::Tuple(pairs))].map(|it| self.lend(it));
        let made = self.runtime(RuntimeFunction::CEnumNew, [&arguments[..], &[self.int(self.namespace == 0)]].concat());
        let slot = class.map_or_else(|| self.fresh_number(), |(_, slot)| slot);
        let place = self.address(super::scopes::Memory::Static { id: slot, size: 8 });
        self.output.setup.push(self.write(Scalar::Pointer, self.unless_null(made), place));
    }

    pub(super) fn find_module(&mut self, name: &str) -> Option<usize> {
        let file = self.files.linked(&Request::Module(self.cx.source.file_at(self.span.start), name.to_owned()))?;
        if let Some(index) = self.tables.namespaces.iter().position(|namespace| namespace.file == file) {
            return Some(index);
        }
        self.tables.namespaces.push(Namespace::new(self.files.module_of(file).into(), file));
        let index = self.tables.namespaces.len() - 1;
        let outer = (
            std::mem::replace(&mut self.namespace, index),
            std::mem::take(&mut self.scopes),
            std::mem::take(&mut self.specialization),
            self.span,
        );
        self.declare_module(&self.syntax.clone().definition_files[&file], &[]);
        (self.namespace, self.scopes, self.specialization, self.span) = outer;
        Some(index)
    }

    fn missing_module(&mut self, name: &str) {
        match name.split('.').next() {
            Some("libcpp") => self.report("'libcpp' belongs to C++, which Pyrolith does not compile"),
            _ => self.report(format!(
                "cannot find the file '{}.pxd' to cimport",
                name.trim_start_matches('.').replace('.', "/")
            )),
        }
    }

    fn cimport(&mut self, name: Name, alias: Option<Name>) {
        let Some(module) = self.find_module(&name) else { return self.missing_module(&name) };
        let mut parts: Vec<Name> = alias.map_or_else(|| name.split('.').map(Name::from).collect(), |alias| vec![alias]);
        let last = parts.pop().expect("a name has a part");
        let mut holder = self.namespace;
        for part in parts {
            holder = match self.tables.namespaces[holder].entries.get(&part) {
                Some(&Entry::Module(package)) => package,
                _ => {
                    self.tables.namespaces.push(Namespace::new(part, usize::MAX - 1));
                    let package = self.tables.namespaces.len() - 1;
                    self.tables.namespaces[holder].entries.insert(part, Entry::Module(package));
                    package
                }
            };
        }
        // The package's modules that were cimported before it stay within reach.
        if let Some(Entry::Module(old)) = self.tables.namespaces[holder].entries.insert(last, Entry::Module(module))
            && self.tables.namespaces[old].file == usize::MAX - 1
        {
            let parts = self.tables.namespaces[old].entries.clone();
            self.tables.namespaces[module].entries.extend(parts);
        }
    }

    fn cimport_member(&mut self, module_name: Name, name: Name, alias: Name) {
        let module = self.find_module(&module_name);
        let is_bundled = module.is_some_and(|it| self.files.is_bundled(self.tables.namespaces[it].file));
        if let Some(module) = module.filter(|_| name == "*") {
            let all = self.tables.namespaces[module].entries.clone().into_iter();
            let offered = all.take_while(|(name, _)| !is_bundled || *name != END_OF_STAR);
            return self.entries().extend(offered.filter(|(_, entry)| !matches!(entry, Entry::Cython(_))));
        }
        let member = |this: &Self, module: usize| this.tables.namespaces[module].entries.get(&name).cloned();
        // Cython seeks the name in the module's scope, and the builtins lie around that.
        let builtin = module.and_then(|_| self.builtin_entry(name));
        let found = module.and_then(|module| member(self, module)).or_else(|| {
            let part = (!is_bundled || builtin.is_none()).then(|| self.find_module(&member_of(&module_name, &name)));
            part?.map(Entry::Module)
        });
        let found = found.or_else(|| {
            let package = (is_bundled && module_name.starts_with("cpython.")).then(|| self.find_module("cpython"));
            member(self, package??)
        });
        match (found, builtin) {
            (None, Some(_)) if alias == name => {}
            (Some(entry), _) | (None, Some(entry)) => drop(self.entries().insert(alias, entry)),
            _ if module.is_none() => self.missing_module(&module_name),
            _ => self.report(format!("'{module_name}' declares no '{name}'")),
        }
    }

    fn builtin_entry(&mut self, name: Name) -> Option<Entry> {
        if BUILTIN_FUNCTIONS.contains(&name.as_str()) {
            return Some(Entry::Builtin(name));
        }
        let is_struct = BUILTIN_STRUCTS.contains(&name.as_str());
        if is_struct { self.type_at_path(&[name], true) } else { Type::builtin(&name) }.map(Entry::Type)
    }
}
