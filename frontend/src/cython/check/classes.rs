//! Declares `cdef class`es: their bases, the layout of their instances, and their tables of methods.

use std::rc::Rc;

use super::Checker;
use super::dataclasses;
use super::declarations::Site;
use super::expressions::Place;
use super::layout::LARGEST;
use super::resolve::dotted;
use super::scopes::Entry;
use super::signatures::{Context, Function, Origin};
use crate::cython::op::Scalar;
use crate::cython::syntax::{self, ClassKind, Declaration, ExternClass, Modifiers, TypeKind};
use crate::cython::types::{Failure, Parameter, Signature, Type};
use crate::source::Span;
use crate::tree::{ClassDef, Expr, FunctionDef, Identifier, Name, NodeId, Stmt, StmtKind};

/// The size of a `PyObject`.
const HEADER: u32 = 16;

#[derive(Clone, Default)]
pub(super) struct Class {
    pub name: Name,
    pub span: Span,
    pub namespace: usize,
    /// Where it is found, unless a Cython module defines it.
    pub foreign: Option<ExternClass>,
    pub base: Option<usize>,
    /// Python classes follow that base.
    pub has_other_bases: bool,
    /// The first class among its ancestors that Cython did not lay out. Offsets then count from the end of that.
    pub root: Option<usize>,
    pub attributes: Vec<Attribute>,
    pub methods: Vec<Method>,
    /// For each place in its table: the signature that callers assume, and the function.
    pub slots: Vec<(Rc<Signature>, usize)>,
    /// The special methods that are C functions.
    pub hooks: Vec<(Name, usize)>,
    /// A `__cinit__` with arguments that is a C function, and so can be called directly.
    pub constructor: Option<usize>,
    pub size: u32,
    pub table_offset: Option<u32>,
    /// Its attributes are known.
    pub is_declared: bool,
    /// The id of the name in its `class` statement in this module.
    pub definition: Option<NodeId>,
    /// The names that that statement binds.
    pub python_names: Vec<Name>,
    pub is_final: bool,
    /// Of a dataclass. While its members are declared, one with no name stands for `KW_ONLY`.
    pub fields: Vec<dataclasses::Field>,
    /// The static variable that holds its `PylClass`.
    pub record: Option<u32>,
}

impl Class {
    pub fn is_builtin(&self, name: &str) -> bool {
        self.foreign.is_some_and(|it| it.module == "builtins" && it.name == name)
    }
}

#[derive(Clone)]
pub(super) struct Attribute {
    pub name: Name,
    pub c_name: Name,
    pub span: Span,
    pub ty: Type,
    pub class: usize,
    pub offset: u32,
    pub is_readable: bool,
    pub is_writable: bool,
}

#[derive(Clone)]
pub(super) struct Method {
    pub name: Name,
    pub functions: Rc<[usize]>,
    pub is_property: bool,
}

impl Checker<'_, '_> {
    /// The class and then its bases.
    pub(super) fn ancestors(&self, class: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(class), |&class| self.tables.classes[class].base)
    }

    pub(super) fn find_attribute(&self, class: usize, name: Name) -> Option<Attribute> {
        self.ancestors(class)
            .find_map(|class| self.tables.classes[class].attributes.iter().find(|it| it.name == name).cloned())
    }

    pub(super) fn find_method(&self, class: usize, name: Name) -> Option<Method> {
        self.ancestors(class)
            .find_map(|class| self.tables.classes[class].methods.iter().find(|it| it.name == name).cloned())
    }

    pub(super) fn builtin_class(&mut self, name: Name) -> usize {
        self.tables
            .classes
            .iter()
            .position(|class| class.is_builtin(&name) && class.namespace == usize::MAX)
            .unwrap_or_else(|| {
                let foreign = Some(ExternClass { module: "builtins".into(), name, c_struct: None });
                self.tables.classes.push(Class {
                    name,
                    foreign,
                    namespace: usize::MAX,
                    is_declared: true,
                    ..Class::default()
                });
                self.tables.classes.len() - 1
            })
    }

    fn own_class(&mut self, name: Name) -> Option<usize> {
        let Some(&Entry::Type(Type::Class(index))) = self.entries().get(&name) else { return None };
        (self.tables.classes[index].namespace == self.namespace).then_some(index)
    }

    pub(super) fn name_class(&mut self, name: Identifier) {
        if self.own_class(name.name).is_some() {
            return;
        }
        let mut foreign = self.syntax.extern_classes.get(&name.id).copied();
        if let Some(foreign) = foreign.as_mut().filter(|it| it.module == "__builtin__") {
            foreign.module = "builtins".into();
        }
        self.tables.classes.push(Class {
            name: name.name,
            span: name.span,
            namespace: self.namespace,
            foreign,
            ..Class::default()
        });
        self.define(name, Entry::Type(Type::Class(self.tables.classes.len() - 1)));
    }

    /// The `cdef class` that a `class` statement at the top of a module stands for.
    pub(super) fn extension_class(&mut self, def: &ClassDef) -> Option<usize> {
        let is_marked = self.syntax.classes.get(&def.name.id) == Some(&ClassKind::Extension);
        self.own_class(def.name.name)
            .filter(|&index| self.scopes.is_empty() && (is_marked || self.tables.classes[index].is_declared))
    }

    pub(super) fn is_base_declared(&mut self, def: &ClassDef) -> bool {
        let base = def.bases.first().and_then(dotted).and_then(|path| self.entry_at_path(&path));
        self.extension_class(def).is_none()
            || !matches!(base, Some(Entry::Type(Type::Class(base))) if !self.tables.classes[base].is_declared)
    }

    fn base_class(&mut self, def: &ClassDef) -> Option<usize> {
        let written = def.bases.first()?;
        for other in &def.bases[1..] {
            if let Some(Type::Class(_) | Type::Builtin(_)) =
                dotted(other).and_then(|path| self.type_at_path(&path, false))
            {
                self.cx.error(other.span, "only the first base of a cdef class can be an extension type");
            }
        }
        let base = match dotted(written)
            .and_then(|path| self.type_at_path(&path, false).or_else(|| self.type_at_path(&path, true)))
        {
            Some(Type::Object) => return None,
            Some(Type::Class(base)) if self.tables.classes[base].is_final => Err("a final class cannot be a base"),
            Some(Type::Class(base)) => Ok(base),
            Some(Type::Builtin(builtin)) => Ok(self.builtin_class(builtin.name.into())),
            _ => Err("the base of a cdef class must be a cdef class or a builtin type"),
        };
        base.map_err(|message| self.cx.error(written.span, message)).ok()
    }

    pub(super) fn declare_class(&mut self, def: &ClassDef, site: Site) {
        let Some(index) = self.extension_class(def) else { return };
        let base = self.base_class(def);
        let is_final = self.has_mark(def.name.id, "final");
        let class = &mut self.tables.classes[index];
        let was_declared = std::mem::replace(&mut class.is_declared, true);
        class.is_final |= is_final;
        class.has_other_bases |= def.bases.len() > 1;
        let is_definition = !site.is_in_pxd && class.foreign.is_none();
        if was_declared && (class.definition.is_some() || !is_definition) {
            return self.report(format!("the class '{}' is defined twice", def.name.name));
        }
        if is_definition {
            class.definition = Some(def.name.id);
            self.tables.classes[index].python_names =
                super::usage::Usage::of(self.cx, &def.body).bound.into_iter().collect();
        }
        if !was_declared {
            self.inherit(index, base);
            self.tables.order.push(index);
        } else if base.is_some_and(|base| self.tables.classes[index].base != Some(base)) {
            self.report("the base differs from the one that was declared");
        }
        let syntax = self.syntax.clone();
        let is_method = |stmt: &Stmt| match (&stmt.kind, syntax.declarations.get(&stmt.id)) {
            (StmtKind::FunctionDef(def), _) => syntax.functions.contains_key(&def.name.id),
            (_, Some(Declaration::Variables(_, variables))) => matches!(variables[0].ty.kind, TypeKind::Function(_)),
            _ => false,
        };
        let class = &mut self.tables.classes[index];
        if !was_declared && class.table_offset.is_none() && class.foreign.is_none() && def.body.iter().any(is_method) {
            class.table_offset = Some(class.size);
            class.size += 8;
        }
        for stmt in &def.body {
            self.span = stmt.span;
            match (&stmt.kind, syntax.declarations.get(&stmt.id)) {
                (StmtKind::FunctionDef(method), _) => self.declare_method(index, method, site, was_declared),
                (_, Some(Declaration::Variables(modifiers, variables))) => {
                    variables.iter().for_each(|it| {
                        self.at(it.name.span, |this| this.declare_member(index, it, *modifiers, site, was_declared))
                    });
                }
                (_, Some(_)) => self.report("this declaration is allowed only at the top of a module"),
                _ => self.declare_nested(stmt, site),
            }
        }
        self.declare_fields(index, def);
        let class = &mut self.tables.classes[index];
        class.size = class.size.next_multiple_of(8);
    }

    fn inherit(&mut self, index: usize, base: Option<usize>) {
        let inherited = base.map(|base| self.tables.classes[base].clone());
        let class = &mut self.tables.classes[index];
        class.base = base;
        match inherited {
            None => class.size = HEADER,
            Some(inherited) if inherited.foreign.is_some() => class.root = base,
            Some(inherited) => {
                (class.root, class.size, class.table_offset, class.slots) =
                    (inherited.root, inherited.size, inherited.table_offset, inherited.slots)
            }
        }
    }

    fn declare_member(
        &mut self,
        class: usize,
        declared: &syntax::Variable,
        modifiers: Modifiers,
        site: Site,
        is_sealed: bool,
    ) {
        let name = declared.name.name;
        if let TypeKind::Function(signature) = &declared.ty.kind {
            if self.tables.classes[class].foreign.is_some() {
                return drop(self.unsupported("a C method of an extern class that has no body"));
            }
            let context = Context { modifiers, receiver: (!modifiers.is_static).then_some(class), has_body: false };
            let functions = self.new_functions(declared.name, signature, context, &self.origin_at(site, None));
            let functions = self.add_functions(functions);
            return self.add_method(class, name, functions, false, is_sealed);
        }
        let is_hint = matches!(declared.ty.kind, TypeKind::Hint(_));
        let mut modifiers = modifiers;
        if dataclasses::names_type(&declared.ty, "ClassVar") {
            return;
        }
        if let Some(is_frozen) = self.tables.classes[class]
            .definition
            .and_then(|it| self.is_frozen(it))
            .filter(|_| name != "__dict__" && name != "__weakref__")
        {
            let [is_init_only, is_divider] = ["InitVar", "KW_ONLY"].map(|it| dataclasses::names_type(&declared.ty, it));
            self.tables.classes[class]
                .fields
                .push(dataclasses::Field::new(if is_divider { Name::default() } else { name }, is_init_only));
            if is_init_only || is_divider {
                return;
            }
            let ty = self.resolve(&declared.ty);
            let is_shown = is_hint && self.describe(&ty).is_some();
            modifiers.is_public |= is_shown && !is_frozen;
            modifiers.is_readonly |= is_shown && is_frozen;
        }
        let ty = self.resolve(&declared.ty);
        let ty = self.storable(ty);
        let is_foreign = self.tables.classes[class].foreign.is_some();
        let fault = match self.find_attribute(class, name) {
            Some(_) if is_hint => return,
            Some(_) if !is_foreign => "is declared twice",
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
        let mut offset = 0;
        if !is_foreign {
            offset = self.tables.classes[class].size.next_multiple_of(self.alignment_of(&ty));
            self.tables.classes[class].size = (offset + self.size_of(&ty)).min(LARGEST as u32);
        }
        let (is_readable, is_writable) =
            (modifiers.is_public || modifiers.is_readonly, modifiers.is_public && !ty.is_const());
        let attribute = Attribute {
            name,
            c_name: declared.c_name.unwrap_or(name),
            span: self.span,
            ty,
            class,
            offset,
            is_readable,
            is_writable,
        };
        self.tables.classes[class].attributes.push(attribute);
    }

    fn declare_method(&mut self, class: usize, def: &FunctionDef, site: Site, is_sealed: bool) {
        let name = def.name.name;
        let earlier = self.tables.classes[class]
            .methods
            .iter()
            .find(|method| method.name == name)
            .map(|method| method.functions.clone());
        let own = self.signature_syntax(def).map(|(syntax, modifiers)| {
            let context = Context { modifiers, receiver: (!modifiers.is_static).then_some(class), has_body: true };
            self.new_functions(def.name, &syntax, context, &self.origin_at(site, Some(def)))
        });
        if own.is_none() && earlier.is_none() {
            if self.find_method(class, name).is_some_and(|it| self.tables.functions[it.functions[0]].signature.is_cpdef)
            {
                self.report(format!("a cpdef method such as '{name}' cannot be overridden with 'def' in a cdef class"));
            }
            return self.declare_hook(class, def);
        }
        if own.is_some() && name.starts_with("__") && name.ends_with("__") {
            return self.report("a special method must be declared with 'def'");
        }
        let is_new = earlier.is_none();
        let is_property = def.decorators.iter().any(|it| dotted(it).is_some_and(|path| path == ["property"]));
        if is_property && !site.is_in_pxd && !site.is_extern {
            self.report("only a method of an extern class can be a C property");
        }
        if let Some(functions) = self.match_definition(def, own, earlier).filter(|_| is_new) {
            self.add_method(class, name, functions, is_property, is_sealed);
        }
    }

    /// The special methods that the runtime calls with no Python frame, or with C arguments.
    fn declare_hook(&mut self, class: usize, def: &FunctionDef) {
        let parameters = &def.parameters;
        let count = parameters.in_frame_order().count();
        let (result, failure, arity) = match def.name.name.as_str() {
            "__cinit__" if count == 1 && parameters.variadic.is_none() && def.decorators.is_empty() => {
                (Type::number("int"), Failure::MINUS_ONE, 1)
            }
            "__cinit__" => return self.declare_constructor(class, def),
            "__dealloc__" => (Type::Void, Failure::Never, 1),
            "__getbuffer__" => (Type::number("int"), Failure::MINUS_ONE, 3),
            "__releasebuffer__" => (Type::Void, Failure::Never, 2),
            _ => return,
        };
        if count != arity || parameters.positional_only.len() + parameters.positional.len() != arity {
            return self.report(format!("'{}' takes {arity} parameters", def.name.name));
        }
        let mut types = vec![Type::Class(class)];
        if arity > 1 {
            let buffer = self.type_at_path(&["Py_buffer".into()], true).unwrap_or(Type::Error);
            types.extend([buffer.pointer(), Type::number("int")]);
        }
        let parameters = parameters.in_frame_order().zip(types).map(|(it, ty)| Parameter { name: it.name.name, ty });
        let signature = Signature {
            result,
            parameters: parameters.collect(),
            optional_count: 0,
            is_variadic: false,
            failure,
            is_nogil: false,
            is_cpdef: false,
        };
        let function = Function {
            class: Some(class),
            is_hook: true,
            is_defined: true,
            ..self.plain_function(def.name.name, signature, Origin::Own)
        };
        let functions = self.add_functions(vec![function]);
        self.tables.classes[class].hooks.push((def.name.name, functions[0]));
        self.tables.definitions.insert(def.name.id, functions);
    }

    /// A `__cinit__` that takes only numbers and plain objects, by position, becomes a `cpdef` function.
    fn declare_constructor(&mut self, class: usize, def: &FunctionDef) {
        let usage = super::usage::Usage::of(self.cx, &def.body);
        let all = &def.parameters;
        let is_plain = all.in_frame_order().count() == all.positional.len()
            && all.positional.iter().all(|it| it.default.is_none());
        if !is_plain
            || all.positional.is_empty()
            || def.is_async
            || !def.decorators.is_empty()
            || usage.yields.is_some()
            || usage.gives_value
        {
            return;
        }
        let mut parameters = vec![Parameter { name: all.positional[0].name.name, ty: Type::Class(class) }];
        for parameter in &all.positional[1..] {
            let (ty @ (Type::Number(_) | Type::Object), accepts_none) = self.parameter_type(parameter) else { return };
            if ty == Type::Object && !accepts_none {
                return;
            }
            parameters.push(Parameter { name: parameter.name.name, ty });
        }
        let signature = Signature {
            result: Type::Void,
            parameters,
            optional_count: 0,
            is_variadic: false,
            failure: Failure::Check,
            is_nogil: false,
            is_cpdef: true,
        };
        let function = Function {
            class: Some(class),
            is_defined: true,
            ..self.plain_function(def.name.name, signature, Origin::Own)
        };
        let functions = self.add_functions(vec![function]);
        self.tables.classes[class].constructor = Some(functions[0]);
        self.tables.definitions.insert(def.name.id, functions);
    }

    fn add_method(&mut self, class: usize, name: Name, functions: Rc<[usize]>, is_property: bool, is_sealed: bool) {
        let inherited = self.find_method(class, name).map(|method| method.functions);
        let is_foreign = self.tables.classes[class].foreign.is_some();
        if is_sealed
            && inherited.is_none()
            && !self.tables.classes[class].is_final
            && !self.tables.functions[functions[0]].is_final
        {
            self.report(format!("the C method '{name}' is not in the declaration of the class"));
        }
        if self.find_attribute(class, name).is_some() && !is_foreign {
            self.report(format!("'{name}' is declared twice"));
        }
        for (position, &index) in functions.iter().enumerate() {
            self.tables.functions[index].class = Some(class);
            let function = self.tables.functions[index].clone();
            let old = inherited
                .as_ref()
                .and_then(|inherited| inherited.get(position))
                .map(|&old| (old, self.tables.functions[old].clone()));
            let mut slot = None;
            if let Some((old, overridden)) = old.filter(|_| !is_foreign) {
                let (own, theirs) = (&function.signature, &overridden.signature);
                let narrows = matches!((&own.result, &theirs.result), (&Type::Class(own), &Type::Class(base)) if self.ancestors(own).any(|it| it == base));
                let own =
                    Signature { result: if narrows { &theirs.result } else { &own.result }.clone(), ..(**own).clone() };
                if overridden.is_final {
                    self.report(format!("the final method '{name}' cannot be overridden"));
                } else if !own.serves_as(theirs, usize::from(!function.is_static))
                    || theirs.is_cpdef && !own.is_cpdef
                    || function.is_static != overridden.is_static
                {
                    self.report(format!(
                        "the signature of '{name}' does not fit that of the method which it overrides"
                    ));
                } else {
                    self.tables.classes[class]
                        .slots
                        .iter_mut()
                        .filter(|(_, it)| *it == old)
                        .for_each(|(_, it)| *it = index);
                    slot = overridden.slot.filter(|_| {
                        (own.is_cpdef, own.optional_count > 0) == (theirs.is_cpdef, theirs.optional_count > 0)
                    });
                }
            }
            let owner = &mut self.tables.classes[class];
            if slot.is_none() && owner.table_offset.is_some() && !(is_sealed && inherited.is_none()) {
                slot = Some(owner.slots.len() as u32);
                owner.slots.push((function.signature, index));
            }
            self.tables.functions[index].slot = slot;
        }
        self.tables.classes[class].methods.push(Method { name, functions, is_property });
    }

    /// The address of what lies `offset` bytes into the part of an instance that Cython lays out.
    pub(super) fn within_instance(&mut self, instance: Expr, class: usize, offset: u32) -> Expr {
        let Some(root) = self.tables.classes[class].root else { return self.offset(instance, offset) };
        let record = self.class_record(root);
        self.offset(
            self.element(
                instance,
                self.read(Scalar::I64, self.offset(record, super::linking::RECORD_SIZE_AT)),
                self.int(1),
            ),
            offset,
        )
    }

    pub(super) fn attribute_place(&mut self, instance: Expr, attribute: &Attribute) -> Place {
        match self.tables.classes[attribute.class].foreign {
            Some(ExternClass { c_struct: Some(spelling), .. }) => {
                let field = super::layout::Field {
                    name: attribute.name,
                    c_name: attribute.c_name,
                    ty: attribute.ty.clone(),
                    offset: 0,
                };
                let field = self.foreign_field(spelling, field);
                Place::Memory { address: self.offset(instance, field.offset), ty: field.ty }
            }
            Some(foreign) if foreign.module == super::views::ARRAY_MODULE => {
                Place::Memory { address: self.offset(instance, attribute.offset), ty: attribute.ty.clone() }
            }
            Some(_) => Place::Memory {
                address: self.error("an extern class needs '[object ...]' for its attributes to be reached").expr,
                ty: Type::Error,
            },
            None => Place::Memory {
                address: self.within_instance(instance, attribute.class, attribute.offset),
                ty: attribute.ty.clone(),
            },
        }
    }

    pub(super) fn virtual_address(&mut self, instance: Expr, function: usize) -> Expr {
        let Function { class: Some(class), slot: Some(slot), .. } = self.tables.functions[function] else {
            unreachable!("it is virtual")
        };
        let place = self.within_instance(instance, class, self.tables.classes[class].table_offset.unwrap_or_default());
        self.read(Scalar::Pointer, self.offset(self.read(Scalar::Pointer, place), 8 * slot))
    }

    pub(super) fn instance_size(&mut self, class: usize) -> u32 {
        match self.tables.classes[class] {
            Class { foreign: Some(ExternClass { c_struct: Some(spelling), .. }), .. } => {
                self.measure(format!("sizeof({spelling})"), HEADER.into()) as u32
            }
            Class { foreign: None, root: None, size, .. } => size,
            _ => {
                self.unsupported("the size of a class with a builtin base");
                HEADER
            }
        }
    }
}
