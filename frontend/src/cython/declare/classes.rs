//! Declares `cdef class`es: their bases, their options, and the layout of their instances.

use pyrolith_foreign::Size;

use super::{ARRAY_MODULE, Attribute, Class, ClassOptions, Declarer, Entry, Field, Reading, Site, dataclasses};
use crate::cython::expressions::text_of;
use crate::cython::syntax::{self, ClassKind, Declaration, ExternClass, Modifiers, TypeKind};
use crate::cython::types::{ClassId, Failure, Signature, Type};
use crate::cython::usage::Usage;
use crate::tree::{ClassDef, Expr, Identifier, Name, Stmt, StmtKind};

/// The size of a `PyObject`.
const HEADER: u32 = 16;

impl Declarer<'_, '_> {
    fn found_class(&mut self, module: &str, name: Name, make: impl FnOnce(Class) -> Class) -> ClassId {
        let is_it = |own, class: &Class| {
            own == name && class.module.is_none() && class.foreign.is_some_and(|it| it.module == module)
        };
        self.declared.classes.find(is_it).unwrap_or_else(|| {
            let foreign = Some(ExternClass { module: module.into(), name, c_struct: None });
            self.declared.classes.push(name, make(Class { foreign, is_declared: true, ..Class::default() }))
        })
    }

    pub(super) fn builtin_class(&mut self, name: Name) -> ClassId {
        self.found_class("builtins", name, |class| class)
    }

    /// `cython.view.array`.
    pub fn array_class(&mut self) -> ClassId {
        let callback = Signature::plain(Type::Void, [Type::Void.pointer()], Failure::Never);
        let members = [
            ("data", "PylView.at", Type::number("char").pointer()),
            ("free_data", "PylView.frees_data", Type::number("bint")),
            ("callback_free_data", "PylView.free_data", Type::Function(callback.into()).pointer()),
        ];
        let span = self.span;
        let attribute = |(name, c_name, ty): (&str, &str, _)| {
            let field = Field::new(name.into(), c_name.into(), ty, Some(0.into()));
            Attribute { field, span, docstring: None, is_readable: false, is_writable: false }
        };
        self.found_class(ARRAY_MODULE, "array".into(), |class| Class {
            is_final: true,
            attributes: members.map(attribute).into(),
            ..class
        })
    }

    fn own_class(&mut self, name: Name) -> Option<ClassId> {
        let Some(&Entry::Type(Type::Class(id))) = self.entries().get(&name) else { return None };
        (self.declared.classes[id].module == Some(self.module)).then_some(id)
    }

    pub(super) fn name_class(&mut self, name: Identifier) {
        if self.own_class(name.name).is_some() {
            return;
        }
        let mut foreign = self.syntax.extern_classes.get(&name.id).copied();
        if let Some(foreign) = foreign.as_mut().filter(|it| it.module == "__builtin__") {
            foreign.module = "builtins".into();
        }
        if foreign.is_some_and(|it| it.module.is_empty()) {
            self.cx.error(name.span, "an extern class needs the name of its module, as in 'module.Name'");
        }
        let id = self
            .declared
            .classes
            .push(name.name, Class { span: name.span, module: Some(self.module), foreign, ..Class::default() });
        self.define(name, Entry::Type(Type::Class(id)));
    }

    /// The `cdef class` that a `class` statement at the top of a module stands for.
    pub fn extension_class(&mut self, def: &ClassDef) -> Option<ClassId> {
        let is_marked = self.syntax.classes.get(&def.name.id) == Some(&ClassKind::Extension);
        self.own_class(def.name.name)
            .filter(|&id| self.scopes.is_empty() && (is_marked || self.declared.classes[id].is_declared))
    }

    pub(super) fn is_base_declared(&mut self, def: &ClassDef) -> bool {
        let base = def.bases.first().and_then(|base| self.entry_of(base));
        self.extension_class(def).is_none()
            || !matches!(base, Some(Entry::Type(Type::Class(base))) if !self.declared.classes[base].is_declared)
    }

    pub(super) fn require_classes_defined(&mut self) {
        for (id, class) in self.declared.classes.iter().filter(|(_, class)| class.is_own() && !class.is_declared) {
            self.cx.error(class.span, format!("the class '{}' is declared but never defined", id.name));
        }
    }

    fn base_class(&mut self, def: &ClassDef) -> Option<ClassId> {
        let written = def.bases.first()?;
        for other in &def.bases[1..] {
            if let Some(Type::Class(_) | Type::Builtin(_)) = self.type_of_expression(other, Reading::Mixed) {
                self.cx.error(other.span, "only the first base of a cdef class can be an extension type");
            }
        }
        let base = match self
            .type_of_expression(written, Reading::Mixed)
            .or_else(|| self.type_of_expression(written, Reading::C))
        {
            Some(Type::Object) => return None,
            Some(Type::Class(base)) if self.declared.classes[base].is_final => Err("a final class cannot be a base"),
            Some(Type::Class(base)) => Ok(base),
            Some(ty) if ty.is_any_of(&["tuple", "bytes"]) => {
                Err("a cdef class cannot derive from a type whose instances differ in size")
            }
            Some(Type::Builtin(builtin)) => Ok(self.builtin_class(builtin.name.into())),
            _ => Err("the base of a cdef class must be a cdef class or a builtin type"),
        };
        base.map_err(|message| self.cx.error(written.span, message)).ok()
    }

    fn class_options(&mut self, def: &ClassDef, old: ClassOptions) -> ClassOptions {
        let id = def.name.id;
        let collection = self.mark(id, "collection_type").and_then(|arguments| arguments.first()).cloned();
        let kind = collection.as_ref().and_then(text_of);
        if let Some(argument) = collection.as_ref().filter(|_| !matches!(kind, Some("sequence" | "mapping"))) {
            self.cx.error(argument.span, "a collection type is 'sequence' or 'mapping'");
        }
        let freelist = self.mark(id, "freelist").map(<[_]>::to_vec).map(|arguments| {
            let size = arguments.first().and_then(|it| self.constant_integer(it)).and_then(|it| u32::try_from(it).ok());
            size.ok_or_else(|| self.report("'freelist' takes the number of instances to keep")).unwrap_or(0)
        });
        ClassOptions {
            has_no_gc: old.has_no_gc || self.has_mark(id, "no_gc"),
            has_no_gc_clear: old.has_no_gc_clear || self.has_mark(id, "no_gc_clear"),
            clears_to_null: !self.cx.analysis.directives.is_on("clear_to_none", None),
            is_internal: old.is_internal || self.has_mark(id, "internal"),
            is_sequence: old.is_sequence || kind == Some("sequence"),
            is_mapping: old.is_mapping || kind == Some("mapping"),
            has_version_tag: self.directive("type_version_tag"),
            freelist: freelist.unwrap_or(old.freelist),
            ..old
        }
    }

    pub(super) fn declare_class(&mut self, def: &ClassDef, site: Site) {
        let Some(id) = self.extension_class(def) else { return };
        let (base, is_final) = (self.base_class(def), self.has_mark(def.name.id, "final"));
        let options = self.class_options(def, self.declared.classes[id].options);
        let class = &mut self.declared.classes[id];
        let was_declared = std::mem::replace(&mut class.is_declared, true);
        class.is_final |= is_final;
        class.is_shared |= site.is_in_pxd && class.foreign.is_none();
        class.has_other_bases |= def.bases.len() > 1;
        class.options = options;
        let is_definition = !site.is_in_pxd && class.foreign.is_none();
        if was_declared && (class.definition.is_some() || !is_definition) {
            return self.report(format!("the class '{}' is defined twice", def.name.name));
        }
        if is_definition {
            (class.definition, class.span) = (Some(def.name.id), def.name.span);
            class.python_names = Usage::of(self.cx, &def.body).bound.into_iter().collect();
        }
        if !was_declared {
            self.inherit(id, base);
        } else if base.is_some_and(|base| self.declared.classes[id].base != Some(base)) {
            self.report("the base differs from the one that was declared");
        }
        let syntax = self.syntax.clone();
        let is_method = |stmt: &Stmt| match (&stmt.kind, syntax.declarations.get(&stmt.id)) {
            (StmtKind::FunctionDef(def), _) => syntax.functions.contains_key(&def.name.id),
            (_, Some(Declaration::Variables(_, variables))) => matches!(variables[0].ty.kind, TypeKind::Function(_)),
            _ => false,
        };
        let class = &mut self.declared.classes[id];
        if !was_declared && class.table_offset.is_none() && class.foreign.is_none() && def.body.iter().any(is_method) {
            class.table_offset = Some(class.size);
            class.size = class.size + 8;
        }
        for stmt in &def.body {
            self.span = stmt.span;
            match (&stmt.kind, syntax.declarations.get(&stmt.id)) {
                (StmtKind::FunctionDef(method), _) => self.declare_method(id, method, site, was_declared),
                (_, Some(Declaration::Variables(modifiers, variables))) => {
                    for it in variables {
                        self.within(it.name.span, |this| match &it.ty.kind {
                            TypeKind::Function(signature) => {
                                this.declare_method_prototype(id, it.name, signature, *modifiers, site, was_declared)
                            }
                            _ => this.declare_attribute(id, it, *modifiers, was_declared),
                        });
                    }
                }
                (_, Some(_)) => self.report("this declaration is allowed only at the top of a module"),
                _ => self.declare_nested(stmt, site),
            }
        }
        self.declare_fields(id, def);
        let class = &mut self.declared.classes[id];
        class.size = class.size.aligned_to(8);
    }

    fn inherit(&mut self, id: ClassId, base: Option<ClassId>) {
        let inherited = base.map(|base| self.declared.classes[base].clone());
        let class = &mut self.declared.classes[id];
        class.base = base;
        match inherited {
            None => class.size = HEADER.into(),
            Some(inherited) if inherited.foreign.is_some() => class.root = base,
            Some(it) => {
                (class.root, class.size, class.table_offset, class.slots) =
                    (it.root, it.size, it.table_offset, it.slots)
            }
        }
    }

    fn declare_attribute(
        &mut self,
        class: ClassId,
        declared: &syntax::Variable,
        mut modifiers: Modifiers,
        is_sealed: bool,
    ) {
        let (name, is_hint) = (declared.name.name, matches!(declared.ty.kind, TypeKind::Hint(_)));
        if dataclasses::names_type(&declared.ty, "ClassVar") {
            return;
        }
        let is_frozen = self.declared.classes[class]
            .definition
            .and_then(|it| self.is_frozen(it))
            .filter(|_| name != "__dict__" && name != "__weakref__");
        let [is_init_only, is_divider] =
            ["InitVar", "KW_ONLY"].map(|it| is_frozen.is_some() && dataclasses::names_type(&declared.ty, it));
        if is_divider {
            return self.declared.classes[class].fields.push(dataclasses::Field::new(Name::default(), false, false));
        }
        let ty = self.resolve(&declared.ty);
        let ty = self.storable(ty);
        if let Some(is_frozen) = is_frozen {
            let is_shown = is_hint && self.declared.is_describable(&ty);
            modifiers.is_public |= is_shown && !is_frozen;
            modifiers.is_readonly |= is_shown && is_frozen;
            let is_private = !modifiers.is_public && !modifiers.is_readonly;
            let type_text = match &declared.ty.kind {
                TypeKind::Hint(hint) => crate::text::unparse::annotation(hint, &self.cx.written_names),
                _ => ty.source_text(),
            };
            let field = dataclasses::Field::new(name, is_init_only, is_private);
            self.declared.classes[class]
                .fields
                .push(dataclasses::Field { type_text: type_text.as_str().into(), ..field });
        }
        let is_foreign = self.declared.classes[class].foreign.is_some();
        let fault = match self.declared.find_attribute(class, name) {
            Some((owner, _)) if is_hint && is_frozen.is_some() && owner != class => {
                "is inherited, and a dataclass cannot declare it again"
            }
            Some(_) if is_hint => return,
            // One of a base is hidden.
            Some((owner, _)) if owner == class && !is_foreign => "is declared twice",
            _ if is_sealed => "is not in the declaration of the class, which must list every C attribute",
            _ if modifiers.is_cpdef => "cannot be declared with 'cpdef'",
            _ if matches!(ty, Type::Buffer(..)) => "cannot be a buffer",
            _ if name == "__weakref__" && (ty != Type::Object || modifiers.is_public || modifiers.is_readonly) => {
                "must be a private object"
            }
            _ if name == "__dict__" && !ty.is_builtin("dict") => "must have the type 'dict'",
            _ => "",
        };
        if !fault.is_empty() {
            return self.report(format!("the attribute '{name}' {fault}"));
        }
        let ty = if is_foreign { ty } else { self.stored_type(&ty) };
        let offset = (!is_foreign).then(|| {
            let size = match &ty {
                Type::View(_) if self.declared.classes[class].is_shared => self.size_of(&Type::slice()),
                // The object is followed by a word that tells whether it has been assigned.
                Type::View(_) => self.size_of(&ty) + 8,
                _ => self.size_of(&ty),
            };
            let offset = self.declared.classes[class].size.aligned_to(self.declared.alignment_of(&ty));
            self.declared.classes[class].size = offset + size;
            offset
        });
        let (is_readable, is_writable) =
            (modifiers.is_public || modifiers.is_readonly, modifiers.is_public && !ty.is_const());
        let c_name = declared.c_name.unwrap_or(if is_foreign { name } else { super::c_types::safe_in_c(name) });
        let field = Field::new(name, c_name, ty, offset);
        self.declared.classes[class].attributes.push(Attribute {
            field,
            span: self.span,
            docstring: self.syntax.docstrings.get(&declared.name.id).copied(),
            is_readable,
            is_writable,
        });
    }

    /// The type that an attribute really has.
    pub fn attribute_type(&mut self, (class, position): (ClassId, u32)) -> Type {
        let field = self.declared.attribute((class, position)).field.clone();
        match self.declared.classes[class].foreign.map(|it| it.c_struct) {
            _ if field.is_measured => field.ty,
            Some(Some(spelling)) => {
                let is_exact = self.declared.classes[class].module.is_none_or(|it| self.declared.is_exact(it));
                let field = self.measured_field(spelling, is_exact, field);
                self.declared.classes[class].attributes[position as usize].field = field.clone();
                field.ty
            }
            _ => self.bad_type("an extern class needs '[object ...]' for its attributes to be reached"),
        }
    }

    /// The C attribute that a keyword of a class pattern names.
    pub fn pattern_attribute(&self, class: &Expr, name: Name) -> Option<(ClassId, u32)> {
        let Entry::Type(Type::Class(class)) = self.entry_of(class)? else { return None };
        self.declared.find_attribute(class, name)
    }

    pub(super) fn instance_size(&mut self, class: ClassId) -> Size {
        match self.declared.classes[class] {
            Class { foreign: Some(ExternClass { c_struct: Some(spelling), .. }), .. } => {
                self.measure(&format!("sizeof({spelling})"))
            }
            Class { foreign: None, root: None, size, .. } => size,
            _ => {
                self.refuse("the size of a class with a builtin base");
                HEADER.into()
            }
        }
    }
}
