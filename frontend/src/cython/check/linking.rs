//! What one Cython module takes from another at import: C functions, C variables and classes.
//!
//! They travel in `__pyx_capi__` and `__pyx_vtable__`, under the names that Cython gives to their types.

use pyrolith_runtime_api::RuntimeFunction;

use super::Checker;
use super::scopes::{Entry, Memory, Storage};
use super::signatures::Origin;
use crate::cython::op::Scalar;
use crate::cython::types::{Flavor, Signature, Type};
use crate::tree::{Expr, Name};

/// The size of a `PylClass`, and where it has the size of an instance and the table of methods.
const RECORD: u32 = 256;
pub(super) const RECORD_SIZE_AT: u32 = 8;
const RECORD_TABLE_AT: u32 = 16;

/// Whether Pyrolith passes or lays out a value of the type in a way of its own.
pub(super) fn has_own_convention(ty: &Type) -> bool {
    let mut found = false;
    ty.walk(&mut |part| match part {
        Type::View(_) => found = true,
        Type::Function(it) => found |= it.result.is_aggregate() || it.parameters.iter().any(|it| it.ty.is_aggregate()),
        _ => {}
    });
    found
}

impl Checker<'_, '_> {
    /// The address of a class's `PylClass`, whose first word is the type.
    pub(super) fn class_record(&mut self, class: usize) -> Expr {
        if self.tables.classes[class].record.is_none() {
            self.tables.classes[class].record = Some(self.fresh_number());
            let import = self.class_import(class);
            self.output.imports.extend(import);
        }
        self.address(Memory::Static { id: self.tables.classes[class].record.unwrap_or_default(), size: RECORD })
    }

    pub(super) fn class_table(&mut self, class: usize) -> Expr {
        let record = self.class_record(class);
        self.read(Scalar::Pointer, self.offset(record, RECORD_TABLE_AT))
    }

    /// An effect that finds a class of another module, and does nothing the second time.
    pub(super) fn class_import(&mut self, index: usize) -> Option<Expr> {
        let class = self.tables.classes[index].clone();
        let (module, name) = match class.foreign {
            Some(foreign) => (foreign.module, foreign.name),
            None if class.namespace == 0 => return None,
            None => (self.tables.namespaces[class.namespace].name, class.name),
        };
        if module.is_empty() {
            self.cx.error(class.span, "an extern class needs the name of its module, as in 'module.Name'");
        }
        let attributes =
            self.ancestors(index).flat_map(|it| &self.tables.classes[it].attributes).map(|it| it.ty.clone());
        let types: Vec<Type> =
            attributes.chain(class.slots.iter().map(|(signature, _)| Type::Function(signature.clone()))).collect();
        let is_ours = class.foreign.is_none() && types.iter().any(has_own_convention);
        let size = if class.foreign.is_none() && class.root.is_none() { class.size } else { 0 };
        let [module, name] = [module, name].map(|it| self.text(it.as_bytes()));
        let record = self.class_record(index);
        let needs_table = class.foreign.is_none() && !class.slots.is_empty();
        Some(self.status_call(
            RuntimeFunction::CClassImport,
            [record, module, name, self.int(size), self.int(needs_table), self.int(is_ours)],
        ))
    }

    fn mangled(&self, prefix: &str, namespace: usize, name: Name) -> String {
        let parts: String =
            self.tables.namespaces[namespace].name.split('.').map(|part| format!("{}{part}_", part.len())).collect();
        format!("{prefix}{parts}{name}")
    }

    pub(super) fn exported_type(&self, ty: &Type, inner: &str) -> String {
        self.spell(ty, inner, &|ty| match ty {
            Type::Class(index) => match &self.tables.classes[*index] {
                class if let Some(foreign) = class.foreign => {
                    format!("{} *", foreign.c_struct.unwrap_or("PyObject".into()))
                }
                class => format!("struct {} *", self.mangled("__pyx_obj_", class.namespace, class.name)),
            },
            Type::Struct(index) => {
                let it = &self.tables.structs[*index];
                let tag = if it.is_typedef {
                    ""
                } else if it.is_union {
                    "union "
                } else {
                    "struct "
                };
                it.declared_name.or(it.foreign).map_or_else(
                    || format!("{tag}{}", self.mangled("__pyx_t_", it.namespace, it.name)),
                    |it| it.to_string(),
                )
            }
            Type::Number(number) if number.flavor == Flavor::Truth => "int".into(),
            Type::Number(number) | Type::Wide(number) => {
                number.foreign.unwrap_or(number.name).replace("long long", "PY_LONG_LONG")
            }
            Type::View(_) => self.base_name(ty),
            ty if ty.is_object() => "PyObject *".into(),
            ty => self.base_name(ty),
        })
    }

    fn exported_signature(&self, name: Name, namespace: usize, signature: &Signature) -> String {
        let mut parameters: Vec<String> =
            signature.required().iter().map(|it| self.exported_type(&it.ty, "")).collect();
        parameters.extend(signature.is_cpdef.then(|| "int __pyx_skip_dispatch".into()));
        parameters.extend(
            (signature.optional_count > 0)
                .then(|| format!("struct {} *__pyx_optional_args", self.mangled("__pyx_opt_args_", namespace, name))),
        );
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        self.exported_type(&signature.result, &format!("({parameters})"))
    }

    /// The key in `__pyx_capi__`, and the name of the capsule.
    fn function_names(&mut self, index: usize) -> [Expr; 2] {
        let function = self.tables.functions[index].clone();
        let choices = function.specialization.iter().map(|(fused, ty)| {
            self.tables.fused[*fused].1.iter().position(|it| it == ty).unwrap_or_default().to_string()
        });
        let choices = choices.collect::<Vec<_>>().join("_");
        let key = if choices.is_empty() {
            function.name.to_string()
        } else {
            format!("__pyx_fuse_{choices}{}", function.name)
        };
        [key, self.capsule_name_of_function(index)].map(|text| self.text(text.as_bytes()))
    }

    pub(super) fn capsule_name_of_function(&self, index: usize) -> String {
        let function = &self.tables.functions[index];
        let spelled = self.exported_signature(function.name, function.namespace, &function.signature);
        self.capsule_name(spelled, &Type::Function(function.signature.clone()))
    }

    pub(super) fn capsule_name(&self, spelled: String, ty: &Type) -> String {
        if has_own_convention(ty) { format!("pyrolith 2: {spelled}") } else { spelled }
    }

    fn names(&mut self, key: &str, spelled: String, ty: &Type) -> [Expr; 2] {
        [key, &self.capsule_name(spelled, ty)].map(|text| self.text(text.as_bytes()))
    }

    /// What reads an address that another module exports.
    fn imported_address(&mut self, module: usize, key: (Name, usize), names: [Expr; 2]) -> Expr {
        let known = self.tables.imported.get(&(module, key)).copied();
        let memory = known.unwrap_or_else(|| {
            let memory = self.static_memory(8);
            let module_name = self.text(self.tables.namespaces[module].name.clone().as_bytes());
            let address =
                self.unless_null(self.runtime(RuntimeFunction::CImportAddress, [&[module_name], &names[..]].concat()));
            self.output.imports.push(self.write(Scalar::Pointer, address, self.address(memory)));
            self.tables.imported.insert((module, key), memory);
            memory
        });
        self.read(Scalar::Pointer, self.address(memory))
    }

    pub(super) fn imported_function(&mut self, index: usize) -> Expr {
        let (names, function) = (self.function_names(index), &self.tables.functions[index]);
        self.imported_address(function.namespace, (function.name, index), names)
    }

    pub(super) fn imported_variable(&mut self, module: usize, name: Name, ty: &Type) -> Expr {
        let names = self.names(&name, self.exported_type(ty, ""), ty);
        self.imported_address(module, (name, usize::MAX), names)
    }

    pub(super) fn exports(&mut self) -> Vec<Expr> {
        let mut exported = Vec::new();
        for name in self.tables.namespaces[0].exported.clone() {
            match self.tables.namespaces[0].entries.get(&name).cloned() {
                Some(Entry::Function(functions)) => {
                    for &index in functions
                        .iter()
                        .filter(|&&index| matches!(self.tables.functions[index].origin, Origin::Own))
                        .collect::<Vec<_>>()
                    {
                        exported.push((self.function_names(index), self.function_address(index)));
                    }
                }
                Some(Entry::Variable(variable)) => {
                    let address = match variable.storage {
                        Storage::Memory(memory) => self.address(memory),
                        Storage::Foreign { c_name, .. } => self.foreign_address(c_name),
                        _ => continue,
                    };
                    exported.push((self.names(&name, self.exported_type(&variable.ty, ""), &variable.ty), address));
                }
                _ => {}
            }
        }
        exported
            .into_iter()
            .map(|([key, spelled], address)| self.status_call(RuntimeFunction::CExportAddress, [key, spelled, address]))
            .collect()
    }

    /// NumPy's functions go through a table that must be fetched first. A mention of `_import_array` says that the
    /// module sees to that itself.
    pub(super) fn start_numpy(&mut self) {
        let Some(numpy) = self.tables.namespaces.iter().find(|it| it.name == "numpy" && !it.entries.is_empty()) else {
            return;
        };
        let function = |name: &str| {
            if let Some(Entry::Function(it)) = numpy.entries.get(&Name::from(name)) { Some(it.clone()) } else { None }
        };
        let is_mentioned = function("_import_array").is_some_and(|it| self.tables.functions[it[0]].callee.is_some());
        if let Some(start) =
            function("import_array").filter(|it| !is_mentioned && self.tables.functions[it[0]].callee.is_none())
        {
            let call = self.call_function(&start, None, Vec::new(), Vec::new());
            self.output.setup.push(call.expr);
        }
    }
}
