//! How a module starts, and what it takes from the modules that it cimports: classes, C variables and C functions.

use pyrolith_frontend::cython::declare::{OWN_MODULE, Storage, Variable};
use pyrolith_frontend::cython::types::{ClassId, FunctionId, VariableId};
use pyrolith_ir::{Operand, PythonOp, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::TypedBody;
use super::machine::{int, sized};

impl TypedBody<'_, '_, '_> {
    /// Static variables last for the process, so a second import only copies the first one's globals.
    pub(super) fn begin_module(&mut self, encoding: &str) {
        let encoding = self.bytes(encoding.as_bytes());
        let has_run = self.runtime(RuntimeFunction::CModuleBegin, &[encoding]);
        let has_run = self.is_nonzero(Type::I32, has_run);
        self.when(has_run, Self::leave_function);
        let holds_object = |it: &Variable| it.ty.is_object() && !(it.is_exported && it.ty.is_view());
        for (id, _) in
            self.declared.variables.iter().filter(|(_, it)| it.storage == Storage::Static && holds_object(it))
        {
            let (none, place) = (self.none(), self.variable_address(id, &[]));
            let none = self.value(PythonOp::Surrender, &[none]);
            self.write(Type::Ptr, place, 0, none);
        }
    }

    fn function_slot(&mut self, id: FunctionId) -> Operand {
        self.static_memory(format!("imported_function{}", id.index()), 8)
    }

    fn variable_slot(&mut self, id: VariableId) -> Operand {
        self.static_memory(format!("imported_variable{}", id.index()), 8)
    }

    pub(super) fn imported_function(&mut self, id: FunctionId) -> Operand {
        self.unit.c.imported_functions.insert(id);
        let slot = self.function_slot(id);
        self.read(Type::Ptr, slot, 0)
    }

    pub(super) fn imported_variable(&mut self, id: VariableId) -> Operand {
        self.unit.c.imported_variables.insert(id);
        let slot = self.variable_slot(id);
        self.read(Type::Ptr, slot, 0)
    }

    /// Finds a class of another module, and does nothing the second time.
    pub(super) fn import_class(&mut self, id: ClassId) {
        let (declared, class) = (self.declared, &self.declared.classes[id]);
        let (module, name) = match (class.foreign, class.module) {
            (Some(foreign), _) => (foreign.module, foreign.name),
            (None, Some(module)) if module != OWN_MODULE => (declared.modules[module].name, id.name),
            _ => return,
        };
        let is_cythons = class.foreign.is_none();

        let size = if is_cythons && class.root.is_none() { class.size } else { 0.into() };
        let ([module, name], record) = ([module, name].map(|it| self.bytes(it.as_bytes())), self.class_record(id));
        self.runtime(
            RuntimeFunction::CClassImport,
            &[record, module, name, sized(size), int(is_cythons && !class.slots.is_empty())],
        );
    }

    fn import_address(&mut self, module: usize, [key, signature]: [String; 2], slot: Operand) {
        let arguments =
            [self.declared.modules[module].name.as_str(), &key, &signature].map(|text| self.bytes(text.as_bytes()));
        let address = self.runtime(RuntimeFunction::CImportAddress, &arguments);
        self.write(Type::Ptr, slot, 0, address);
    }

    /// In Cython's order, which packages with cycles rely on: the classes of each module in turn, whether they are
    /// used or not, then the variables, and then the functions.
    pub(super) fn import_all(&mut self) {
        let declared = self.declared;
        let rank = |module: usize| declared.cimport_order.iter().position(|&it| it == module).unwrap_or(usize::MAX);
        let is_wanted = |module: Option<usize>| module.is_some_and(|it| !declared.modules[it].is_bundled);
        let classes = declared
            .classes
            .iter()
            .filter(|(id, it)| self.unit.c.used_classes.contains(id) || it.is_declared && is_wanted(it.module));
        let mut classes: Vec<_> = classes.map(|(id, it)| (it.module.map(rank), id)).collect();
        classes.sort_by_key(|it| it.0);
        classes.into_iter().for_each(|(_, id)| self.import_class(id));
        let module_of = |id: VariableId| {
            if let Storage::Imported(module) = declared.variables[id].storage { module } else { OWN_MODULE }
        };
        let mut variables = Vec::from_iter(self.unit.c.imported_variables.iter().copied());
        variables.sort_by_key(|&id| (rank(module_of(id)), id.index()));
        for id in variables {
            let slot = self.variable_slot(id);
            self.import_address(
                module_of(id),
                [id.name.to_string(), declared.variable_export(&declared.variables[id].ty)],
                slot,
            );
        }
        let mut functions = Vec::from_iter(self.unit.c.imported_functions.iter().copied());
        functions.sort_by_key(|&id| (rank(declared.functions[id].module), id.index()));
        for id in functions {
            let slot = self.function_slot(id);
            self.import_address(declared.functions[id].module, declared.function_export(id), slot);
        }
    }
}
