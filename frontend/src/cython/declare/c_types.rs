//! Cython's types as C spells them. The module's own are defined for C when they are first spelled.

use pyrolith_foreign::{Adapter, Answer, CType, Definitions, Passed, Passing};

use super::{Declarer, Entry, OWN_MODULE};
use crate::cython::types::{ClassId, EnumId, Flavor, MOST_DIMENSIONS, Number, Signature, StructId, Type};
use crate::tree::Name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    /// It sees the module's own types under names that clash with nothing.
    Shim,
    /// C code that includes one of the module's headers.
    Client,
}

#[derive(Default)]
pub(super) struct OwnTypes {
    pub public: Definitions,
    pub private: Definitions,
    /// Those that are named, but yet to be defined.
    waiting: Vec<(StructId, Reader)>,
}

/// The words of C and C++ that are none of Python's.
const RESERVED: &str = "alignas alignof asm auto bool case catch char concept const constexpr decltype default delete do \
    double enum explicit export extern false float friend goto inline int long mutable namespace new noexcept nullptr \
    operator private protected public register requires restrict short signed sizeof static struct switch template \
    this throw true typedef typeid typename typeof union unsigned using virtual void volatile";

/// The name that a member of the module's own has in C, as in Cython.
pub(super) fn safe_in_c(name: Name) -> Name {
    if RESERVED.split(' ').any(|word| name == word) { format!("__pyx_{name}").into() } else { name }
}

fn plain_number(number: Number) -> CType {
    CType::named(match number.base.as_str() {
        "Py_UNICODE" => "wchar_t",
        "long long" if number.is_exact_width => "int64_t",
        "unsigned long long" if number.is_exact_width => "uint64_t",
        "__int128" if number.is_unsigned() => "unsigned __int128",
        name @ ("_Bool" | "__int128") => name,
        name if name != "bint" && Number::named(name).is_some() => name,
        _ => "int",
    })
}

fn bound(ty: CType, is_reference: bool) -> CType {
    if is_reference { CType::named(ty.declare("&")) } else { ty }
}

/// What a function's result is declared as.
fn result_of(signature: &Signature) -> &Type {
    signature.result.item().filter(|_| signature.gives_reference).unwrap_or(&signature.result)
}

fn passing(ty: &Type) -> Passing {
    match ty.as_number() {
        None if ty.is_aggregate() && ty.item().is_none() || ty.is_view() => Passing::Memory,
        None => Passing::Pointer,
        Some(number) => match (number.is_float(), number.size) {
            (true, 4) => Passing::F32,
            (true, _) => Passing::F64,
            (_, 8) => Passing::I64,
            _ => Passing::I32,
        },
    }
}

impl Declarer<'_, '_> {
    pub fn c_type(&mut self, ty: &Type, reader: Reader) -> CType {
        let spelled = self.spell_in_c(ty, reader, true);
        while let Some((id, reader)) = self.own_types.waiting.pop() {
            self.define_struct(id, reader);
        }
        spelled
    }

    /// An array travels as a pointer to its items.
    pub fn passed(&mut self, ty: &Type, reader: Reader) -> Passed {
        let decayed = if let Type::Array(item, _) = ty.plain() { &Type::Pointer(item.clone()) } else { ty.plain() };
        let spelled = self.c_type(decayed, reader);
        Passed {
            ty: if matches!(decayed, Type::Function(_)) { spelled.pointer() } else { spelled },
            passing: passing(ty),
        }
    }

    /// Whether only the C compiler can call a function as C does, or let C call it.
    pub fn needs_adapter(&self, signature: &Signature) -> bool {
        let needs_register = signature.result.is_view() && !self.declared.slices_go_on_stack;
        signature.needs_adapter() || signature.has_views() && self.shim.is_portable() || needs_register
    }

    pub fn adapter(&mut self, signature: &Signature, reader: Reader) -> Adapter {
        let mut passed = |ty: &Type, is_reference: bool| match is_reference {
            true => Passed { ty: bound(self.c_type(ty, reader), true), passing: Passing::Reference },
            false => self.passed(ty, reader),
        };
        let hidden =
            [signature.is_cpdef.then(|| Type::number("int")), (signature.optional_count > 0).then_some(Type::Null)];
        let types = signature.required().iter().map(|it| (&it.ty, it.is_reference));
        let types = types.chain(hidden.iter().flatten().map(|ty| (ty, false)));
        Adapter {
            parameters: types.map(|(ty, is_reference)| passed(ty, is_reference)).collect(),
            result: (signature.result != Type::Void).then(|| passed(result_of(signature), signature.gives_reference)),
            is_variadic: signature.is_variadic,
            adopts_result: self.declared.holds_cpp_class(&signature.result),
        }
    }

    /// Unless `is_held`, a struct need not be complete yet.
    fn spell_in_c(&mut self, ty: &Type, reader: Reader, is_held: bool) -> CType {
        match *ty {
            Type::Void | Type::Error => CType::void(),
            Type::Null => CType::void().pointer(),
            _ if ty.is_view() || ty.is_slice() => self.spell_slice(reader),
            Type::Const(ref inner) => CType::Const(self.spell_in_c(inner, reader, is_held).into()),
            Type::Pointer(ref item) => match *item.plain() {
                Type::Struct(id) if let Some(name) = self.declared.structs[id].pointer_name => CType::named(name),
                _ => self.spell_in_c(item, reader, false).pointer(),
            },
            Type::Array(ref item, length) => CType::Array(self.spell_in_c(item, reader, true).into(), length),
            Type::Function(ref signature) => {
                let mut spell = |ty: &Type| self.spell_in_c(ty, reader, false);
                let mut parameters: Vec<CType> =
                    signature.required().iter().map(|it| bound(spell(&it.ty), it.is_reference)).collect();
                parameters.extend(signature.is_cpdef.then(|| CType::named("int")));
                parameters.extend((signature.optional_count > 0).then(|| CType::void().pointer()));
                CType::Function {
                    result: bound(spell(result_of(signature)), signature.gives_reference).into(),
                    parameters,
                    is_variadic: signature.is_variadic,
                }
            }
            Type::Number(Number { flavor: Flavor::Enum(_), foreign: Some(name), .. })
                if self.shim.is_cpp() && !matches!(self.shim.known_facts(&CType::named(name)), Answer::Refused(_)) =>
            {
                CType::named(name)
            }
            // A header's enum may only group macros, and C converts any integer to it.
            Type::Number(number @ Number { flavor: Flavor::Enum(_), .. }) if reader == Reader::Shim => {
                plain_number(Number::of(match number.size {
                    1 => "unsigned char",
                    2 => "unsigned short",
                    4 => "int",
                    _ => "long",
                }))
            }
            Type::Number(Number { foreign: Some(name), .. }) | Type::Wide(Number { foreign: Some(name), .. }) => {
                CType::named(name)
            }
            Type::Number(Number { flavor: Flavor::Enum(Some(id)), .. }) => self.spell_enum(id),
            Type::Number(number) | Type::Wide(number) => plain_number(number),
            Type::Complex(part) => CType::named(format_args!("{} _Complex", plain_number(part))),
            Type::Struct(_) if ty.is_mutex() && reader == Reader::Shim => CType::named("long"),
            Type::Struct(id) if let Some(name) = self.declared.structs[id].foreign => CType::named(name),
            Type::Struct(id) if !ty.is_mutex() => self.spell_struct(id, reader, is_held),
            Type::Tuple(ref items) if reader == Reader::Shim => {
                let members: Vec<_> = items
                    .iter()
                    .enumerate()
                    .map(|(at, it)| (format!("f{at}"), self.spell_in_c(it, reader, true)))
                    .collect();
                CType::named(self.own_types.private.nameless_record(&members))
            }
            Type::Class(id) if let Some(name) = self.declared.classes[id].foreign.and_then(|it| it.c_struct) => {
                CType::named(name).pointer()
            }
            Type::Class(id) if let Some((object, _)) = self.public_names(id) => self.spell_class(id, object).pointer(),

            _ if ty.is_builtin("type") => CType::named("PyTypeObject").pointer(),
            _ if ty.is_object() => CType::named("PyObject").pointer(),
            _ => {
                self.report(format!("C code cannot be given the type '{ty}'"));
                CType::void()
            }
        }
    }

    pub(super) fn definitions(&mut self, reader: Reader) -> &mut Definitions {
        if reader == Reader::Client { &mut self.own_types.public } else { &mut self.own_types.private }
    }

    /// With the members that it has in Cython. Headers of several modules may meet, so each has a tag of its own.
    fn spell_slice(&mut self, reader: Reader) -> CType {
        let tag = if reader == Reader::Client { self.files.module.replace('.', "_") } else { "pyl".into() };
        let spelling = format!("struct {tag}_memviewslice");
        if self.definitions(reader).begin(&spelling) {
            let axes = CType::Array(CType::named("Py_ssize_t").into(), MOST_DIMENSIONS.into());
            let head = [("memview", CType::named("PyObject").pointer()), ("data", CType::named("char").pointer())];
            let members = head.into_iter().chain(["shape", "strides", "suboffsets"].map(|name| (name, axes.clone())));
            let members: Vec<_> = members.map(|(name, ty)| (name.to_owned(), ty)).collect();
            self.definitions(reader).record(&spelling, &members, false);
        }
        CType::Named(spelling)
    }

    fn spell_enum(&mut self, id: EnumId) -> CType {
        if self.own_types.public.begin(&id.name) {
            let value = |(name, entry): (&Name, &Entry)| {
                if let &Entry::Constant(value, _) = entry { Some((name.to_string(), value)) } else { None }
            };
            self.own_types.public.enumeration(&id.name, self.declared.enums[id].members.iter().filter_map(value));
        }
        CType::named(id.name)
    }

    fn struct_spelling(&self, id: StructId, reader: Reader) -> String {
        let tag = if self.declared.structs[id].is_union { "union" } else { "struct" };
        if reader == Reader::Client { format!("{tag} {}", id.name) } else { format!("{tag} pyl_record{}", id.index()) }
    }

    fn spell_struct(&mut self, id: StructId, reader: Reader, is_held: bool) -> CType {
        let declared = &self.declared.structs[id];
        let is_offered = declared.module == OWN_MODULE && self.offers.iter().any(|offer| offer.name == id.name);
        let reader = if is_offered { Reader::Client } else { reader };
        let (spelling, has_typedef) =
            (self.struct_spelling(id, reader), declared.is_typedef && reader == Reader::Client);
        self.definitions(reader).name_record(&spelling, has_typedef.then_some(&id.name));
        if is_held {
            self.define_struct(id, reader)
        } else {
            self.own_types.waiting.push((id, reader))
        }
        CType::Named(spelling)
    }

    fn define_struct(&mut self, id: StructId, reader: Reader) {
        let (declared, spelling) = (self.declared.structs[id].clone(), self.struct_spelling(id, reader));
        if declared.is_complete && self.definitions(reader).begin(&spelling) {
            let members: Vec<_> = declared
                .fields
                .iter()
                .map(|it| (it.c_name.to_string(), self.spell_in_c(&it.ty, reader, true)))
                .collect();
            self.definitions(reader).record(&spelling, &members, declared.is_packed);
        }
    }

    /// Those of its struct and of its type object.
    pub(super) fn public_names(&self, class: ClassId) -> Option<(Name, Name)> {
        self.syntax.public_classes.get(&self.declared.classes[class].definition?).copied()
    }

    /// Each member stands at the offset that it has in an instance, since the rules of layout are C's.
    fn spell_class(&mut self, id: ClassId, object: Name) -> CType {
        let (class, spelling) = (self.declared.classes[id].clone(), format!("struct {object}"));
        self.own_types.public.name_record(&spelling, None);
        if !self.own_types.public.begin(&spelling) {
            return CType::Named(spelling);
        }
        let mut members = match class.base.map(|base| (base, self.public_names(base))) {
            None => vec![("ob_base".into(), CType::named("PyObject"))],
            Some((base, Some((name, _)))) => vec![("__pyx_base".into(), self.spell_class(base, name))],
            Some(_) => {
                self.cx.error(class.span, "the base of a public class must be public too");
                Vec::new()
            }
        };
        if class.table_offset.is_some()
            && class.base.is_none_or(|base| self.declared.classes[base].table_offset.is_none())
        {
            members.push(("__pyx_vtab".into(), CType::void().pointer()));
        }
        for field in class.attributes.iter().map(|attribute| &attribute.field) {
            let ty = match field.ty {
                Type::View(_) if !class.is_shared => &Type::Array(Type::Null.into(), 2.into()),
                _ => &field.ty,
            };
            members.push((field.c_name.to_string(), self.spell_in_c(ty, Reader::Client, true)));
        }
        self.own_types.public.record(&spelling, &members, false);
        CType::Named(spelling)
    }
}
