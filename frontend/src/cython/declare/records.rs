//! Declares structs, unions, enums and typedefs.

use std::rc::Rc;

use pyrolith_foreign::Size;

use super::c_types::safe_in_c;
use super::{Declarer, Entries, Entry, Enum, Field, Home, OWN_MODULE, Site, Storage, Struct};
use crate::cython::syntax::{self, TypeKind};
use crate::cython::types::{Flavor, Number, StructId, Type};
use crate::tree::{Expr, Identifier, Name};

const MUTEX: &str = "cython.pymutex";

impl super::Declarations {
    pub fn holds_mutex(&self, ty: &Type) -> bool {
        match ty.plain() {
            Type::Array(item, _) => self.holds_mutex(item),
            &Type::Struct(id) => id.name == MUTEX || self.structs[id].fields.iter().any(|it| self.holds_mutex(&it.ty)),
            _ => false,
        }
    }
}

impl Type {
    pub fn is_mutex(&self) -> bool {
        matches!(self.plain(), Self::Struct(id) if id.name == MUTEX)
    }
}

impl Declarer<'_, '_> {
    /// A struct of one word that starts as zero and cannot be copied.
    pub(super) fn mutex_type(&mut self) -> Type {
        let structs = &mut self.declared.structs;
        let mutex = Struct {
            module: usize::MAX,
            is_complete: true,
            size: 8.into(),
            alignment: 8.into(),
            is_measured: true,
            ..Struct::default()
        };
        Type::Struct(structs.find(|name, _| name == MUTEX).unwrap_or_else(|| structs.push(MUTEX.into(), mutex)))
    }

    pub(super) fn name_struct(&mut self, name: Identifier, is_union: bool, site: Site) -> StructId {
        let is_typedef = self.syntax.typedefs.contains(&name.id);
        if let Some(&Entry::Type(Type::Struct(id))) = self.entries().get(&name.name) {
            if self.declared.structs[id].is_union != is_union {
                self.report(format!("'{}' is declared both as a struct and as a union", name.name));
            } else if self.declared.structs[id].is_typedef != is_typedef && !site.is_extern {
                self.report(format!("'{}' is declared both with 'cdef' and with 'ctypedef'", name.name));
            }
            return id;
        }
        let foreign = site.is_extern.then(|| self.tagged_c_name(name, if is_union { "union" } else { "struct" }));
        let declared = Struct { module: self.module, foreign, is_union, is_typedef, ..Struct::default() };
        let id = self.declared.structs.push(name.name, declared);
        self.define(name, Entry::Type(Type::Struct(id)));
        id
    }

    pub(super) fn complete_struct(&mut self, id: StructId, members: &[syntax::Variable], is_packed: bool) {
        let Struct { foreign, is_complete, .. } = self.declared.structs[id];
        // As in Cython, the first definition stands.
        if is_complete {
            return;
        }
        let mut fields = Vec::<Field>::new();
        for member in members {
            let name = member.name.name;
            self.span = member.name.span;
            let ty = self.resolve(&member.ty);
            let ty = if matches!(ty, Type::Function(_)) { ty.pointer() } else { self.storable(ty) };
            if ty.is_object() && foreign.is_none() {
                self.report("a member of a struct or a union cannot be a Python object");
            } else if fields.iter().any(|field| field.name == name) {
                self.report(format!("'{name}' is declared twice"));
            }
            // A header's struct is measured when it is used.
            if foreign.is_none() {
                self.size_of(&ty);
            }
            let c_name = if foreign.is_none() { safe_in_c(name) } else { name };
            fields.push(Field::new(name, member.c_name.unwrap_or(c_name), ty, None));
        }
        self.declared.structs[id].is_packed = is_packed;
        self.set_fields(id, fields);
    }

    fn set_fields(&mut self, id: StructId, mut fields: Vec<Field>) {
        let Struct { is_union, is_packed, foreign, .. } = self.declared.structs[id];
        if foreign.is_none() {
            let (mut size, mut strictest) = (Size::from(0), Size::from(1));
            for field in &mut fields {
                let alignment = if is_packed { 1.into() } else { self.declared.alignment_of(&field.ty) };
                (field.offset, field.is_measured) =
                    (if is_union { 0.into() } else { size.aligned_to(alignment) }, true);
                let end = field.offset + self.declared.size_of(&field.ty);
                (size, strictest) = (if is_union { size.max(end) } else { end }, strictest.max(alignment));
            }
            let declared = &mut self.declared.structs[id];
            (declared.size, declared.alignment, declared.is_measured) = (size.aligned_to(strictest), strictest, true);
        }
        let aliases: Vec<StructId> =
            self.declared.structs.iter().filter(|(_, it)| it.original == Some(id)).map(|(id, _)| id).collect();
        aliases.into_iter().for_each(|alias| self.set_fields(alias, fields.clone()));
        let declared = &mut self.declared.structs[id];
        (declared.fields, declared.is_complete) = (fields, true);
    }

    /// A struct that no source declares.
    pub fn own_struct(&mut self, name: Name, members: Vec<(Name, Type)>) -> Type {
        for (_, ty) in &members {
            self.size_of(ty);
        }
        let id = self.declared.structs.push(name, Struct { module: self.module, ..Struct::default() });
        self.set_fields(id, members.into_iter().map(|(name, ty)| Field::new(name, name, ty, None)).collect());
        Type::Struct(id)
    }

    pub(super) fn c_name(&self, name: Identifier) -> Name {
        self.syntax.c_names.get(&name.id).copied().unwrap_or(name.name)
    }

    fn tagged_c_name(&self, name: Identifier, tag: &str) -> Name {
        // In C++ the name may be that of a class, a typedef or a scoped enum.
        if self.syntax.typedefs.contains(&name.id)
            || self.shim.is_cpp() && (tag == "enum" || self.c_name(name).contains("::"))
        {
            self.c_name(name)
        } else {
            format!("{tag} {}", self.c_name(name)).into()
        }
    }

    pub(super) fn declare_typedef(&mut self, declared: &syntax::Variable, site: Site) {
        let (name, c_name) = (declared.name.name, declared.c_name.unwrap_or(declared.name.name));
        let module = (!site.is_extern).then_some(self.declared.modules[self.module].name);
        let ty = self.resolve(&declared.ty);
        self.declared.reference_typedefs.extend(matches!(declared.ty.kind, TypeKind::Reference(..)).then_some(name));
        if site.is_extern && self.thread_local_types.contains(&c_name) {
            return self.define(declared.name, Entry::Type(ty));
        }
        let is_cpp_bool = self.shim.is_cpp() && c_name.rsplit("::").next() == Some("bool");
        let aliased = match *ty.plain() {
            Type::Buffer(..) => self.bad_type("only a function's variable can be a buffer"),
            Type::Number(number) if site.is_extern && (c_name == "_Bool" || is_cpp_bool) => Type::Number(Number {
                name,
                flavor: number.flavor,
                base: "_Bool".into(),
                ..Number::of("unsigned char")
            }),
            Type::Number(number) | Type::Wide(number) if site.is_extern && number.flavor != Flavor::Truth => {
                self.extern_number(Number { name, module, ..number }, c_name)
            }
            Type::Number(number) | Type::Wide(number) => Type::of_number(Number { name, module, ..number }),
            Type::Pointer(ref item)
                if site.is_extern
                    && matches!(item.plain(), Type::Void | Type::Number(_))
                    && self.hides_aggregate(c_name) =>
            {
                Type::Struct(self.opaque_struct(name, c_name))
            }
            Type::Array(ref item, _) if site.is_extern => self.extern_array(name, c_name, item),
            Type::Struct(id) if self.declared.is_cpp_class(&ty) => self.class_typedef(id, module, c_name),
            ref other if other.item().is_some_and(|it| self.declared.is_cpp_class(it)) => other.clone(),
            Type::Struct(id) if site.is_extern && self.is_respelled(id) => {
                Type::Struct(self.respelled(id, |it| (it.foreign, it.declared_name) = (Some(c_name), None)))
            }
            Type::Pointer(ref item)
                if site.is_extern
                    && let Type::Struct(id) = **item
                    && self.is_respelled(id) =>
            {
                let pointee = format!("__typeof__(*({c_name})0)").into();
                Type::Struct(self.respelled(id, |it| (it.foreign, it.pointer_name) = (Some(pointee), Some(c_name))))
                    .pointer()
            }
            ref other => other.clone(),
        };
        let aliased = match aliased {
            Type::Number(number) if ty.is_const() => {
                Type::Number(Number { is_const_typedef: true, ..number }).constant()
            }
            aliased if ty.is_const() => aliased.constant(),
            aliased => aliased,
        };
        let named = self.declared.name_typedef(aliased, module, c_name);
        self.define(declared.name, Entry::Type(named));
    }

    fn is_respelled(&self, id: StructId) -> bool {
        self.declared.structs[id].foreign.is_some() && !self.is_bundled_here()
    }

    /// Its declared length may be a guess, so it has as many items as fill the real type.
    fn extern_array(&mut self, name: Name, c_name: Name, item: &Type) -> Type {
        let (item, spelling) = match *item {
            _ if self.is_bundled_here() => {
                return Type::Array(Rc::new(Type::Struct(self.opaque_struct(name, c_name))), 1.into());
            }
            Type::Struct(id) if self.is_respelled(id) => {
                let spelling = format!("__typeof__((*({c_name} *)0)[0])");
                (Type::Struct(self.respelled(id, |it| it.foreign = Some(spelling.as_str().into()))), spelling)
            }
            _ => (item.clone(), self.c_type(item, super::Reader::Shim).to_string()),
        };
        let length = format!("(sizeof({c_name}) + sizeof({spelling}) - 1) / sizeof({spelling})");
        // The typedef need not exist unless it is used.
        Type::Array(Rc::new(item), self.shim.size(&length, self.span.start).unwrap_or(1.into()))
    }

    fn new_enum(&mut self, name: Option<Identifier>, has_class: bool) -> crate::cython::types::EnumId {
        let (definition, name) = (name.map(|it| it.id), name.map(|it| it.name).unwrap_or_default());
        let class = has_class.then(|| self.new_variable(name, Type::Object, Storage::Static));
        let (module, span, is_typedef) =
            (self.module, self.span, definition.is_some_and(|id| self.syntax.typedefs.contains(&id)));
        self.declared.enums.push(
            name,
            Enum { module, span, members: Entries::default(), class, is_published: false, is_typedef, definition },
        )
    }

    pub(super) fn name_enum(&mut self, name: Identifier, is_cpdef: bool, site: Site) -> Number {
        let known = match self.entries().get(&name.name).cloned() {
            Some(Entry::Type(ty)) => {
                self.declared.enum_of(&ty).filter(|&id| self.declared.enums[id].definition == Some(name.id))
            }
            _ => None,
        };
        let id = known.unwrap_or_else(|| self.new_enum(Some(name), is_cpdef));
        let mut number =
            Number { name: name.name, base: name.name, flavor: Flavor::Enum(Some(id)), ..Number::of("int") };
        if let Some(Some(underlying)) = self.syntax.clone().scoped_enums.get(&name.id)
            && let TypeKind::Named(path) = &underlying.kind
            && let Some(Type::Number(own)) = self.type_at_path(path, super::Reading::C)
            && !own.is_float()
        {
            (number.kind, number.size) = (own.kind, own.closed().size);
        }
        if site.is_extern {
            number = self.extern_enum(number, self.tagged_c_name(name, "enum"));
        } else {
            number.module = Some(self.declared.modules[self.module].name);
        }
        self.define(name, Entry::Type(Type::Number(number)));
        number
    }

    /// The C for the value of an enum's member, if that rests on a header that is not at hand. `last` is that of the
    /// member before it.
    fn symbolic_member(&mut self, value: Option<&Expr>, last: &mut Option<String>) -> Option<String> {
        *last = match value {
            Some(value) => self.symbolic_integer(value),
            None => last.as_ref().map(|last| format!("({last} + 1)")),
        };
        last.clone()
    }

    pub(super) fn declare_enum(
        &mut self,
        name: Option<Identifier>,
        is_cpdef: bool,
        is_public: bool,
        members: &[(Identifier, Option<Expr>)],
        site: Site,
    ) {
        let earlier = name.and_then(|name| match self.entries().get(&name.name).cloned()? {
            Entry::Type(ty) if self.syntax.scoped_enums.contains_key(&name.id) => self.declared.enum_of(&ty),
            _ => None,
        });
        let is_defined = |it: &Enum| it.module == self.module && !it.members.is_empty();
        if let Some(id) = earlier.filter(|&id| !site.is_extern && is_defined(&self.declared.enums[id])) {
            self.report(format!("'{}' is declared twice", id.name));
        }
        let nameless = Number { flavor: Flavor::Enum(None), ..Number::of("int") };
        let ty = Type::Number(name.map_or(nameless, |name| self.name_enum(name, is_cpdef, site)));
        let id = self.declared.enum_of(&ty).unwrap_or_else(|| self.new_enum(None, false));
        self.declared.enums[id].is_published = is_cpdef || is_public && self.module == OWN_MODULE;
        let scope = name.filter(|it| self.syntax.scoped_enums.contains_key(&it.id)).map(|it| self.c_name(it));
        let (mut next, mut symbolic) = (0, None::<String>);
        for (member, value) in members {
            self.span = member.span;
            let entry = if site.is_extern {
                let home = Home::Extern {
                    c_name: scope.map_or(self.c_name(*member), |it| format!("{it}::{}", member.name).into()),
                    is_enumerator: true,
                    is_exact: self.is_bundled_here(),
                };
                Entry::Variable(if name.is_some() { ty.clone() } else { Type::number("long") }, home)
            } else if let Some(text) = self.symbolic_member(value.as_ref(), &mut symbolic) {
                Entry::Variable(ty.clone(), Home::Extern { c_name: text.into(), is_enumerator: true, is_exact: true })
            } else {
                let given = value.as_ref().map(|value| self.constant_integer(value));
                if given == Some(None) {
                    self.report("the value of an enum's member must be a constant integer");
                }
                let value = given.flatten().unwrap_or(next);
                next = value.wrapping_add(1);
                Entry::Constant(value, if i32::try_from(value).is_ok() { ty.clone() } else { Type::number("long") })
            };
            if scope.is_none() {
                self.define(*member, entry.clone());
            }
            self.declared.enums[id].members.insert(member.name, entry);
        }
    }
}
