//! What `public` and `api` offer to C code: the text of `NAME.h` and `NAME_api.h`, and the public definitions.
//!
//! C reaches each function through a small wrapper, which turns the C compiler's way of calling into that of the IR.

use std::fmt::Write;

use indexmap::IndexSet;

use super::externs::register_spelling;
use super::{Declarer, Entry, Function, Home, OWN_MODULE, has_own_convention};
use crate::cython::syntax::Modifiers;
use crate::cython::typed::GENERATED;
use crate::cython::types::{ClassId, EnumId, Flavor, FunctionId, Number, Signature, StructId, Type};
use crate::source::Span;
use crate::tree::{Identifier, Name};

/// What the module must store in a C variable of this name when it starts.
pub enum Publication {
    Function(Name, FunctionId),
    Class(Name, ClassId),
    None(Name),
}

/// A declaration at the top of the module that has `public`, `api` or both.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub name: Name,
    pub c_name: Name,
    pub span: Span,
    pub is_public: bool,
    pub is_api: bool,
}

/// The definitions of the module's own types, each after those that it holds.
#[derive(Default)]
struct Types {
    begun: IndexSet<Name>,
    names: String,
    definitions: String,
}

/// The function that fetches an address, and fails unless its type is the one that the header was written for.
const FETCH: &str = r#"#ifndef PYL_API_FETCH
#define PYL_API_FETCH
static inline void *pyl_api_fetch(PyObject *module, const char *name, const char *type) {
    PyObject *table = PyObject_GetAttrString(module, "__pyx_capi__");
    PyObject *capsule = table ? PyMapping_GetItemString(table, name) : NULL;
    void *address = capsule ? PyCapsule_GetPointer(capsule, type) : NULL;
    Py_XDECREF(capsule);
    Py_XDECREF(table);
    return address;
}
#endif
"#;

impl Declarer<'_, '_> {
    /// C's declaration of `inner`.
    fn declare_in_c(&mut self, types: &mut Types, ty: &Type, inner: &str) -> String {
        let grouped = if inner.starts_with('*') { format!("({inner})") } else { inner.to_owned() };
        let base = match ty {
            Type::Pointer(item) => return self.declare_in_c(types, item, &format!("*{inner}")),
            Type::Array(item, count) => return self.declare_in_c(types, item, &format!("{grouped}[{count}]")),
            Type::Const(item) => return self.declare_in_c(types, item, &format!("const {inner}")),
            Type::Function(signature) if !has_own_convention(ty) => {
                let head = format!("{grouped}({})", self.c_parameters(types, signature).join(", "));
                return self.declare_in_c(types, &signature.result, &head);
            }
            Type::Void | Type::Error => "void".into(),
            &Type::Number(Number { flavor: Flavor::Enum(Some(id)), foreign: None, .. }) => {
                self.define_enum_in_c(types, id)
            }
            &Type::Struct(index) if self.declared.structs[index].foreign.is_none() && !ty.is_mutex() => {
                self.define_struct_in_c(types, index)
            }
            &Type::Class(index) if let Some((object, _)) = self.public_names(index) => {
                format!("struct {} *", self.define_class_in_c(types, index, object))
            }
            _ => self.declared.c_spelling(ty).filter(|_| !matches!(ty, Type::View(_))).unwrap_or_else(|| {
                self.report(format!("a header cannot declare the type '{ty}'"));
                "void".into()
            }),
        };
        format!("{base} {inner}").replace("* ", "*").trim_end().into()
    }

    fn c_parameters(&mut self, types: &mut Types, signature: &Signature) -> Vec<String> {
        let named = signature.required().iter().enumerate();
        let mut parameters: Vec<String> =
            named.map(|(index, it)| self.declare_in_c(types, &it.ty, &format!("a{index}"))).collect();
        parameters.extend(signature.is_cpdef.then(|| "int skip_dispatch".into()));
        parameters.extend((signature.optional_count > 0).then(|| "void *optional_arguments".into()));
        parameters.extend(parameters.is_empty().then(|| "void".into()));
        parameters
    }

    fn define_enum_in_c(&mut self, types: &mut Types, id: EnumId) -> String {
        let (name, members) = (id.name, &self.declared.enums[id].members);
        if types.begun.insert(name) {
            let member = |(name, entry): (&Name, &Entry)| {
                if let Entry::Constant(value, _) = entry { format!("    {name} = {value},\n") } else { String::new() }
            };
            types.names +=
                &format!("typedef enum {name} {{\n{}}} {name};\n", String::from_iter(members.iter().map(member)));
        }
        name.to_string()
    }

    fn define_struct_in_c(&mut self, types: &mut Types, index: StructId) -> String {
        let declared = self.declared.structs[index].clone();
        let spelling = format!("{} {}", if declared.is_union { "union" } else { "struct" }, index.name);
        if types.begun.insert(index.name) {
            types.names += &if declared.is_typedef {
                format!("typedef {spelling} {};\n", index.name)
            } else {
                format!("{spelling};\n")
            };
            let members: String = declared
                .fields
                .iter()
                .map(|it| format!("    {};\n", self.declare_in_c(types, &it.ty, &it.c_name)))
                .collect();
            let packing = if declared.alignment == 1 { " __attribute__((packed))" } else { "" };
            types.definitions.extend(declared.is_complete.then(|| format!("{spelling} {{\n{members}}}{packing};\n")));
        }
        spelling
    }

    /// Those of its struct and of its type object.
    fn public_names(&self, class: ClassId) -> Option<(Name, Name)> {
        self.syntax.public_classes.get(&self.declared.classes[class].definition?).copied()
    }

    /// Each member stands at the offset that it has in an instance, since the rules of layout are C's.
    fn define_class_in_c(&mut self, types: &mut Types, index: ClassId, object: Name) -> Name {
        if !types.begun.insert(object) {
            return object;
        }
        types.names += &format!("struct {object};\n");
        let class = self.declared.classes[index].clone();
        let mut members = match class.base.map(|base| (base, self.public_names(base))) {
            None => "    PyObject_HEAD\n".into(),
            Some((base, Some((name, _)))) => {
                format!("    struct {} __pyx_base;\n", self.define_class_in_c(types, base, name))
            }
            Some(_) => {
                self.cx.error(class.span, "the base of a public class must be public too");
                String::new()
            }
        };
        if class.table_offset.is_some()
            && class.base.is_none_or(|base| self.declared.classes[base].table_offset.is_none())
        {
            members += "    void *__pyx_vtab;\n";
        }
        for attribute in &class.attributes {
            let ty = if matches!(attribute.field.ty, Type::View(_)) { &Type::Object } else { &attribute.field.ty };
            members += &format!("    {};\n", self.declare_in_c(types, ty, &attribute.field.c_name));
        }
        types.definitions += &format!("struct {object} {{\n{members}}};\n");
        object
    }

    /// The head of a function, and a body that calls the one at `pointer`.
    fn wrapper_in_c(
        &mut self,
        types: &mut Types,
        function: &Function,
        c_name: Name,
        pointer: &str,
    ) -> (String, String) {
        let signature = &function.signature;
        let head = format!("{c_name}({})", self.c_parameters(types, signature).join(", "));
        let head = self.declare_in_c(types, &signature.result, &head);
        let mut arguments: Vec<String> =
            signature.result.is_aggregate().then(|| "&result".into()).into_iter().collect();
        let named = signature.required().iter().enumerate();
        arguments.extend(named.map(|(index, it)| {
            format!("{}a{index}", if it.ty.is_aggregate() && it.ty.item().is_none() { "&" } else { "" })
        }));
        arguments.extend(signature.is_cpdef.then(|| "skip_dispatch".into()));
        arguments.extend((signature.optional_count > 0).then(|| "optional_arguments".into()));
        let machine: Vec<&str> = signature.passed_types().iter().map(|it| register_spelling(Some(it))).collect();
        let arguments: Vec<String> =
            machine.iter().zip(arguments).map(|(ty, argument)| format!("({ty}){argument}")).collect();
        let list = if machine.is_empty() { "void".into() } else { machine.join(", ") };
        let call = format!(
            "(({} (*)({list})){pointer})({})",
            register_spelling(signature.returned_type()),
            arguments.join(", ")
        );
        let body = match &signature.result {
            Type::Void => format!("{call};"),
            ty if ty.is_aggregate() => {
                format!("{};\n    {call};\n    return result;", self.declare_in_c(types, ty, "result"))
            }
            ty => format!("return ({}){call};", self.declare_in_c(types, ty, "")),
        };
        (head, format!("{{\n    {body}\n}}\n"))
    }

    /// Gives each header with what follows the source's stem in its name.
    pub fn write_headers(&mut self) -> (Vec<(&'static str, String)>, Vec<Publication>) {
        let (mut headers, mut publications) = (Vec::new(), Vec::new());
        let offers = std::mem::take(&mut self.offers);
        let mut types = Types::default();
        let [mut declarations, mut definitions, mut api, mut fetches] = [const { String::new() }; 4];
        let module = self.files.module.clone();
        let plain: String =
            module.replace('.', "__").chars().map(|it| if it.is_alphanumeric() { it } else { '_' }).collect();
        for &Offer { name, c_name, span, is_public, is_api } in &offers {
            self.span = span;
            let [own, fetched] = ["public", "api"].map(|kind| format!("pyl_{kind}_{plain}_{c_name}"));
            let fetch = |spelled: String| {
                format!(" ||\n        !({fetched} = pyl_api_fetch(module, \"{name}\", \"{spelled}\"))")
            };
            match self.declared.modules[OWN_MODULE].entries.get(&name).cloned() {
                Some(Entry::Function(functions)) if !self.declared.is_fused(functions[0]) => {
                    let function = self.declared.functions[functions[0]].clone();
                    if is_public {
                        let (head, body) = self.wrapper_in_c(&mut types, &function, c_name, &own);
                        declarations += &format!("extern {head};\n");
                        definitions += &format!("static void *{own};\n{head} {body}");
                        publications.push(Publication::Function(own.as_str().into(), functions[0]));
                    }
                    if is_api {
                        let (head, body) = self.wrapper_in_c(
                            &mut types,
                            &function,
                            fetched.replace("_api_", "_call_").into(),
                            &fetched,
                        );
                        api += &format!(
                            "static void *{fetched};\nstatic inline {head} {body}#define {c_name} {}\n",
                            fetched.replace("_api_", "_call_")
                        );
                        fetches += &fetch(self.declared.function_export(functions[0])[1].clone());
                    }
                }
                Some(Entry::Variable(ty, home)) => {
                    if let Home::Extern { .. } = home {
                        let declaration = self.declare_in_c(&mut types, ty.plain(), &c_name);
                        declarations += &format!("extern {declaration};\n");
                        definitions += &format!("{declaration};\n");
                        publications.extend(ty.is_object().then_some(Publication::None(c_name)));
                    }
                    if is_api {
                        api += &format!(
                            "static void *{fetched};\n#define {c_name} (*({}){fetched})\n",
                            self.declare_in_c(&mut types, &ty, "*")
                        );
                        fetches += &fetch(self.declared.variable_export(&ty));
                    }
                }
                Some(Entry::Type(Type::Class(class))) if let Some((object, type_name)) = self.public_names(class) => {
                    self.define_class_in_c(&mut types, class, object);
                    if is_public {
                        declarations += &format!("extern PyTypeObject *{own};\n#define {type_name} (*{own})\n");
                        definitions += &format!("PyTypeObject *{own};\n");
                        publications.push(Publication::Class(own.as_str().into(), class));
                    }
                    if is_api {
                        api += &format!(
                            "static void *{fetched};\n#undef {type_name}\n#define {type_name} (*(PyTypeObject *){fetched})\n"
                        );
                        write!(fetches, " ||\n        !({fetched} = PyObject_GetAttrString(module, \"{name}\"))")
                            .expect("a string takes any text");
                    }
                }
                Some(Entry::Type(ty)) if !matches!(ty, Type::Class(_) | Type::Fused(_)) => {
                    let alias = self.declare_in_c(&mut types, &ty, &c_name);
                    types.definitions.extend((!types.begun.contains(&name)).then(|| format!("typedef {alias};\n")));
                }
                _ => {}
            }
        }
        let guarded = |part: &str, text: String| {
            format!("#ifndef PYL_{plain}_{part}\n#define PYL_{plain}_{part}\n{text}#endif\n")
        };
        let types = guarded("TYPES", types.names + &types.definitions);
        let opening = format!(
            "{GENERATED} Do not edit. */\n#include <Python.h>\n#include <stddef.h>\n#include <stdint.h>\n{types}"
        );
        if offers.iter().any(|offer| offer.is_public) {
            let entry = module
                .rsplit('.')
                .next()
                .filter(|name| name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_'));
            declarations.extend(entry.map(|name| format!("PyMODINIT_FUNC PyInit_{name}(void);\n")));
            let linked =
                format!("#ifdef __cplusplus\nextern \"C\" {{\n#endif\n{declarations}#ifdef __cplusplus\n}}\n#endif\n");
            headers.push((".h", format!("{opening}{linked}")));
            if !definitions.is_empty() {
                self.include_header(None, Some(format!("{types}{definitions}").into()));
            }
        }
        if offers.iter().any(|offer| offer.is_api) {
            let name: String = module
                .bytes()
                .map(|it| {
                    if it.is_ascii_alphanumeric() || b"._".contains(&it) {
                        (it as char).into()
                    } else {
                        format!("\\{it:03o}")
                    }
                })
                .collect();
            let import = format!(
                "static inline int import_{plain}(void) {{\n    PyObject *module = PyImport_ImportModule(\"{name}\");\n    \
                 int fails = !module{fetches};\n    Py_XDECREF(module);\n    return -fails;\n}}\n"
            );
            headers.push(("_api.h", format!("{opening}{FETCH}{}", guarded("API", api + &import))));
        }
        (headers, publications)
    }

    /// Notes a declaration at the top of the module.
    pub(super) fn offer(&mut self, name: Identifier, c_name: Option<Name>, modifiers: Modifiers) {
        let (is_public, is_api) = (modifiers.is_public, modifiers.is_api);
        let is_new = self.offers.iter().all(|offer| offer.name != name.name);
        if self.module == OWN_MODULE && (is_public || is_api) && !modifiers.is_extern && is_new {
            let c_name = c_name.or(self.syntax.c_names.get(&name.id).copied()).unwrap_or(name.name);
            self.offers.push(Offer { name: name.name, c_name, span: name.span, is_public, is_api });
        }
    }
}
