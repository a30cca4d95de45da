//! The names under which C functions and variables travel in `__pyx_capi__`, which are those that Cython gives them.

use std::rc::Rc;

use sha2::{Digest, Sha256};

use super::Declarations;
use crate::cython::types::{Flavor, FunctionId, Parameter, Signature, Type};
use crate::tree::Name;

pub(super) fn mangled(prefix: &str, module: Name, name: Name) -> String {
    let parts: String = module.split('.').map(|part| format!("{}{part}_", part.len())).collect();
    format!("{prefix}{parts}{name}")
}

/// Whether one was made from the other by cloning, as each use of a typedef is.
fn is_same_typedef(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::Pointer(left), Type::Pointer(right))
        | (Type::Const(left), Type::Const(right))
        | (Type::Array(left, _), Type::Array(right, _)) => Rc::ptr_eq(left, right),
        (Type::Function(left), Type::Function(right)) => Rc::ptr_eq(left, right),
        (Type::Tuple(left), Type::Tuple(right)) => Rc::ptr_eq(left, right),
        (Type::View(left), Type::View(right)) => Rc::ptr_eq(left, right),
        _ => false,
    }
}

/// A declaration as part of a name.
fn as_identifier(declaration: &str) -> String {
    let mut text = declaration.to_owned();
    for mark in ["__", "*", "[", "]", "(", ")", ","] {
        text = text.replace(&format!(" {mark}"), mark).replace(&format!("{mark} "), mark);
    }
    let replacements = [
        ("__", "__dunder"),
        (" const ", "const "),
        ("const ", "__const_"),
        (" ", "__space_"),
        ("*", "__ptr"),
        ("[", "__lArr"),
        ("]", "__rArr"),
        ("(", "__lParen"),
        (")", "__rParen"),
        (",", "__comma_"),
        ("...", "__EL"),
    ];
    shortened(replacements.iter().fold(text, |text, (from, to)| text.replace(from, to)))
}

/// A long name keeps only its start, after a few digits of its hash.
fn shortened(name: String) -> String {
    if name.len() <= 63 {
        return name;
    }
    let digits: String = Sha256::digest(&name)[..3].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{digits}__{}__etc", name.chars().take(46).collect::<String>())
}

impl Declarations {
    /// Notes the name of a type that is derived from another, since the type itself has no room for one.
    pub(super) fn name_typedef(&mut self, ty: Type, module: Option<Name>, name: Name) -> Type {
        let fresh = |inner: &Rc<Type>| Rc::new((**inner).clone());
        let spelled = module.map_or(name, |module| mangled("__pyx_t_", module, name).into());
        let own = match &ty {
            &Type::Struct(mut id) if module.is_some() && !ty.is_mutex() && !self.is_cpp_class(&ty) => {
                id.typedef = Some(spelled);
                return Type::Struct(id);
            }
            Type::Tuple(items) => Type::Tuple(items.iter().cloned().collect()),
            Type::View(view) => Type::View(Rc::new((**view).clone())),
            Type::Pointer(item) => Type::Pointer(fresh(item)),
            Type::Const(inner) => Type::Const(fresh(inner)),
            Type::Array(item, length) => Type::Array(fresh(item), *length),
            Type::Function(signature) => Type::Function(Rc::new((**signature).clone())),
            _ => return ty,
        };
        if let (true, Type::Array(item, _)) = (self.has_named_length(&ty), &own) {
            self.of_named_length.push(item.clone());
        }
        self.typedefs.push((own.clone(), spelled, name));
        own
    }

    /// A function with an optional object of C++ gets a name that no module of Cython's has, so the import fails.
    fn capsule_name(&self, spelled: String, ty: &Type) -> String {
        let mut is_own = false;
        ty.walk(&mut |part| {
            if let Type::Function(it) = part {
                is_own |= it.optional().iter().any(|it| self.holds_cpp_class(&it.ty))
            }
        });
        if is_own { format!("pyrolith 3: {spelled}") } else { spelled }
    }

    pub(super) fn exported_type(&self, ty: &Type, inner: &str) -> String {
        let grouped = if inner.starts_with('*') { format!("({inner})") } else { inner.to_owned() };
        let base = match ty {
            _ if let Some((_, name, _)) = self.typedefs.iter().find(|(named, ..)| is_same_typedef(named, ty)) => {
                name.to_string()
            }
            Type::Pointer(item) => return self.exported_type(item, &format!("*{inner}")),
            Type::Const(item) => return self.exported_type(item, &format!("const {inner}")),
            Type::Array(item, length) => return self.exported_type(item, &format!("{grouped}[{length}]")),
            Type::Function(signature) => return self.exported_function(signature, &grouped, None),
            _ => self.exported_base(ty),
        };
        if inner.is_empty() || base.ends_with('*') { base + inner } else { format!("{base} {inner}") }
    }

    /// `options` is the name of the struct that holds the optional arguments.
    fn exported_function(&self, signature: &Signature, inner: &str, options: Option<String>) -> String {
        let parameter = |it: &Parameter| self.exported_type(&it.ty, if it.is_reference { "&" } else { "" });
        let mut parameters: Vec<String> = signature.required().iter().map(parameter).collect();
        parameters.extend(signature.is_cpdef.then(|| "int __pyx_skip_dispatch".into()));
        parameters.extend(
            options.filter(|_| signature.optional_count > 0).map(|it| format!("struct {it} *__pyx_optional_args")),
        );
        parameters.extend(signature.is_variadic.then(|| "...".into()));
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        match signature.result.item().filter(|_| signature.gives_reference) {
            Some(referred) => self.exported_type(referred, &format!("&{inner}({parameters})")),
            None => self.exported_type(&signature.result, &format!("{inner}({parameters})")),
        }
    }

    fn exported_base(&self, ty: &Type) -> String {
        match *ty {
            Type::Class(id) => match &self.classes[id] {
                class if let Some(foreign) = class.foreign => {
                    format!("{} *", foreign.c_struct.unwrap_or("PyObject".into()))
                }
                class => format!(
                    "struct {} *",
                    mangled("__pyx_obj_", self.modules[class.module.unwrap_or_default()].name, id.name)
                ),
            },
            Type::Struct(id) if let Some(name) = id.typedef => name.to_string(),
            Type::Struct(id) if !ty.is_mutex() => {
                let it = &self.structs[id];
                let tag = if it.is_union { "union " } else { "struct " };
                let own = || {
                    format!(
                        "{}{}",
                        if it.is_typedef { "" } else { tag },
                        mangled("__pyx_t_", self.modules[it.module].name, id.name)
                    )
                };
                it.declared_name.or(it.foreign).map_or_else(own, |it| it.to_string())
            }
            Type::Tuple(ref items) => {
                // The name of a declared type comes after that of its module once more.
                let part = |item: &Type| {
                    let module = match *item {
                        Type::Struct(id) if !item.is_mutex() => Some(self.modules[self.structs[id].module].name),
                        _ => {
                            item.as_number().filter(|it| matches!(it.flavor, Flavor::Enum(_))).and_then(|it| it.module)
                        }
                    };
                    let spelled = self.exported_type(item, "");
                    as_identifier(
                        &module.map_or(spelled.clone(), |module| mangled("", module, spelled.as_str().into())),
                    )
                };
                format!("__pyx_ctuple_{}", shortened(items.iter().map(part).collect::<Vec<_>>().join("__and_")))
            }
            Type::Number(number) | Type::Wide(number) if let Some(module) = number.module => {
                let is_tagged = matches!(number.flavor, Flavor::Enum(Some(id)) if id.name == number.name && !self.enums[id].is_typedef);
                format!("{}{}", if is_tagged { "enum " } else { "" }, mangled("__pyx_t_", module, number.name))
            }
            Type::Number(number) if number.name == "bint" => "int".into(),
            Type::Number(number) | Type::Wide(number) => {
                let name = if number.name.starts_with("signed ") { number.base } else { number.name };
                number.foreign.unwrap_or(name).replace("long long", "PY_LONG_LONG")
            }
            Type::Complex(part) => format!("__pyx_t_{}_complex", part.base.replace(' ', "_")),
            Type::View(_) => "__Pyx_memviewslice".into(),
            _ if ty.is_builtin("type") => "PyTypeObject *".into(),
            _ if ty.is_object() => "PyObject *".into(),
            _ => ty.base_name(),
        }
    }

    /// What names a specialisation in `__signatures__`.
    pub fn signature_key<'t>(&self, types: impl IntoIterator<Item = &'t Type>) -> String {
        let typedef = |ty| self.typedefs.iter().find(|(named, ..)| is_same_typedef(named, ty));
        let names = types.into_iter().map(|ty| typedef(ty).map_or_else(|| ty.source_text(), |it| it.2.to_string()));
        names.collect::<Vec<_>>().join("|")
    }

    /// The key in `__pyx_capi__`, and the name of the capsule.
    pub fn function_export(&self, id: FunctionId) -> [String; 2] {
        let function = &self.functions[id];
        let choice =
            |(fused, ty): &(_, Type)| self.fused[*fused].iter().position(|it| it == ty).unwrap_or_default().to_string();
        let choices = function.specialization.iter().map(choice).collect::<Vec<_>>().join("_");
        let key = if choices.is_empty() { id.name.to_string() } else { format!("__pyx_fuse_{choices}{}", id.name) };
        let options = mangled("__pyx_opt_args_", self.modules[function.module].name, id.name);
        let spelled = self.exported_function(&function.signature, "", Some(options));
        [key, self.capsule_name(spelled, &Type::Function(function.signature.clone()))]
    }

    /// The name of the capsule of a variable.
    pub fn variable_export(&self, ty: &Type) -> String {
        self.capsule_name(self.exported_type(ty, ""), ty)
    }
}
