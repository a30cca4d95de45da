//! The names under which C functions and variables travel in `__pyx_capi__`, which are those that Cython gives them.

use std::rc::Rc;

use super::Declarations;
use crate::cython::types::{Flavor, FunctionId, Parameter, Signature, Type};
use crate::tree::Name;

/// Whether Pyrolith passes or lays out a class's member of the type in a way of its own.
pub fn has_own_convention(ty: &Type) -> bool {
    let mut found = false;
    ty.walk(&mut |part| match part {
        Type::View(_) => found = true,
        Type::Function(it) => {
            found |= it.result.is_aggregate() || it.parameters.iter().any(|it| it.passed_type().is_aggregate())
        }
        _ => {}
    });
    found
}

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
        _ => false,
    }
}

/// A declaration as part of a name.
fn as_identifier(declaration: &str) -> String {
    let replacements = [("__", "__dunder"), ("const ", "__const_"), (" *", "*"), (" ", "__space_"), ("*", "__ptr")];
    replacements.iter().fold(declaration.into(), |text: String, (from, to)| text.replace(from, to))
}

impl Declarations {
    /// Notes the name of a type that is derived from another, since the type itself has no room for one.
    pub(super) fn name_typedef(&mut self, ty: Type, module: Option<Name>, name: Name) -> Type {
        let fresh = |inner: &Rc<Type>| Rc::new((**inner).clone());
        let own = match &ty {
            Type::Pointer(item) => Type::Pointer(fresh(item)),
            Type::Const(inner) => Type::Const(fresh(inner)),
            Type::Array(item, length) => Type::Array(fresh(item), *length),
            Type::Function(signature) => Type::Function(Rc::new((**signature).clone())),
            _ => return ty,
        };
        self.typedefs.push((own.clone(), module.map_or(name, |module| mangled("__pyx_t_", module, name).into())));
        own
    }

    /// What Pyrolith passes in a way of its own gets a name that no module of Cython's has, so the import fails.
    fn capsule_name(&self, spelled: String, ty: &Type) -> String {
        let mut is_own = false;
        ty.walk(&mut |part| match part {
            Type::View(_) => is_own = true,
            Type::Function(it) => is_own |= it.optional().iter().any(|it| self.holds_cpp_class(&it.ty)),
            _ => {}
        });
        if is_own { format!("pyrolith 3: {spelled}") } else { spelled }
    }

    pub(super) fn exported_type(&self, ty: &Type, inner: &str) -> String {
        let grouped = if inner.starts_with('*') { format!("({inner})") } else { inner.to_owned() };
        let base = match ty {
            _ if let Some((_, name)) = self.typedefs.iter().find(|(named, _)| is_same_typedef(named, ty)) => {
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
                let part = |item: &Type| match *item {
                    Type::Struct(id) if !item.is_mutex() => as_identifier(&mangled(
                        "",
                        self.modules[self.structs[id].module].name,
                        self.exported_base(item).into(),
                    ))
                    .replace("__space_", ""),
                    _ => as_identifier(&self.exported_type(item, "")),
                };
                format!("__pyx_ctuple_{}", items.iter().map(part).collect::<Vec<_>>().join("__and_"))
            }
            Type::Number(number) | Type::Wide(number) if let Some(module) = number.module => {
                let is_tagged = matches!(number.flavor, Flavor::Enum(Some(id)) if id.name == number.name && !self.enums[id].is_typedef);
                format!("{}{}", if is_tagged { "enum " } else { "" }, mangled("__pyx_t_", module, number.name))
            }
            Type::Number(number) if number.name == "bint" => "int".into(),
            Type::Number(number) | Type::Wide(number) => {
                number.foreign.unwrap_or(number.name).replace("long long", "PY_LONG_LONG")
            }
            Type::Complex(part) => format!("__pyx_t_{}_complex", part.base.replace(' ', "_")),
            Type::View(_) => ty.base_name(),
            _ if ty.is_builtin("type") => "PyTypeObject *".into(),
            _ if ty.is_object() => "PyObject *".into(),
            _ => ty.base_name(),
        }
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
