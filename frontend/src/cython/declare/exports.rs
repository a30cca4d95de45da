//! The names under which C functions and variables travel in `__pyx_capi__`, which are those that Cython gives them.

use super::Declarations;
use crate::cython::types::{Flavor, FunctionId, Type};
use crate::tree::Name;

/// Whether Pyrolith passes or lays out a class's member of the type in a way of its own.
pub fn has_own_convention(ty: &Type) -> bool {
    let mut found = false;
    ty.walk(&mut |part| match part {
        Type::View(_) => found = true,
        Type::Function(it) => found |= it.result.is_aggregate() || it.parameters.iter().any(|it| it.ty.is_aggregate()),
        _ => {}
    });
    found
}

fn mangled(prefix: &str, module: Name, name: Name) -> String {
    let parts: String = module.split('.').map(|part| format!("{}{part}_", part.len())).collect();
    format!("{prefix}{parts}{name}")
}

fn capsule_name(spelled: String, ty: &Type) -> String {
    let mut has_view = false;
    ty.walk(&mut |part| has_view |= matches!(part, Type::View(_)));
    if has_view { format!("pyrolith 3: {spelled}") } else { spelled }
}

impl Declarations {
    fn exported_type(&self, ty: &Type, inner: &str) -> String {
        ty.spell(inner, &|ty| match *ty {
            Type::Class(id) => match &self.classes[id] {
                class if let Some(foreign) = class.foreign => format!("{} *", foreign.c_struct.unwrap_or("PyObject".into())),
                class => format!("struct {} *", mangled("__pyx_obj_", self.modules[class.module.unwrap_or_default()].name, id.name)),
            },
            Type::Struct(id) if !ty.is_mutex() => {
                let it = &self.structs[id];
                let tag = if it.is_typedef { "" } else if it.is_union { "union " } else { "struct " };
                let own = || format!("{tag}{}", mangled("__pyx_t_", self.modules[it.module].name, id.name));
                it.declared_name.or(it.foreign).map_or_else(own, |it| it.to_string())
            }
            Type::Number(number) | Type::Wide(number) if let Some(module) = number.module => {
                let is_tagged = matches!(number.flavor, Flavor::Enum(Some(id)) if id.name == number.name && !self.enums[id].is_typedef);
                format!("{}{}", if is_tagged { "enum " } else { "" }, mangled("__pyx_t_", module, number.name))
            }
            Type::Number(number) if number.name == "bint" => "int".into(),
            Type::Number(number) | Type::Wide(number) => number.foreign.unwrap_or(number.name).replace("long long", "PY_LONG_LONG"),
            Type::Complex(part) => format!("__pyx_t_{}_complex", part.base.replace(' ', "_")),
            Type::View(_) => ty.base_name(),
            _ if ty.is_builtin("type") => "PyTypeObject *".into(),
            _ if ty.is_object() => "PyObject *".into(),
            _ => ty.base_name(),
        })
    }

    /// The key in `__pyx_capi__`, and the name of the capsule.
    pub fn function_export(&self, id: FunctionId) -> [String; 2] {
        let function = &self.functions[id];
        let choice =
            |(fused, ty): &(_, Type)| self.fused[*fused].iter().position(|it| it == ty).unwrap_or_default().to_string();
        let choices = function.specialization.iter().map(choice).collect::<Vec<_>>().join("_");
        let key = if choices.is_empty() { id.name.to_string() } else { format!("__pyx_fuse_{choices}{}", id.name) };
        let signature = &function.signature;
        let mut parameters: Vec<String> =
            signature.required().iter().map(|it| self.exported_type(&it.ty, "")).collect();
        parameters.extend(signature.is_cpdef.then(|| "int __pyx_skip_dispatch".into()));
        if signature.optional_count > 0 {
            let options = mangled("__pyx_opt_args_", self.modules[function.module].name, id.name);
            parameters.push(format!("struct {options} *__pyx_optional_args"));
        }
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let spelled = self.exported_type(&signature.result, &format!("({parameters})"));
        [key, capsule_name(spelled, &Type::Function(signature.clone()))]
    }

    /// The name of the capsule of a variable.
    pub fn variable_export(&self, ty: &Type) -> String {
        capsule_name(self.exported_type(ty, ""), ty)
    }
}
