//! `cimport`, in both its forms.

use super::{Declarer, Entry, Module, Reading};
use crate::cython::bundled::{BUILTIN_STRUCTS, END_OF_STAR};
use crate::cython::files::{Request, member_of};
use crate::cython::types::Type;
use crate::tree::{Name, StmtKind};

/// The builtin functions that Cython declares, which can therefore be cimported from any module.
const BUILTIN_FUNCTIONS: &str = "abs ascii bin callable chr delattr dir divmod exec format getattr hasattr hash hex \
                                 isinstance issubclass iter len next oct ord pow repr setattr";

impl Declarer<'_, '_> {
    /// Declares the module when it is first named.
    pub(super) fn find_module(&mut self, name: &str) -> Option<usize> {
        let file = self.files.linked(&Request::Module(self.cx.source.file_at(self.span.start), name.to_owned()))?;
        if let Some(index) = self.declared.modules.iter().position(|module| module.file == Some(file)) {
            return Some(index);
        }
        let (name, is_bundled) = (self.files.module_of(file).into(), self.files.is_bundled(file));
        // Its imports never run, but its inline functions may use what they name.
        let syntax = self.syntax.clone();
        let imports = syntax.definition_files[&file]
            .iter()
            .filter_map(|it| if let StmtKind::Import { names, .. } = &it.kind { Some(names) } else { None });
        let bound = imports.flatten().map(|alias| alias.target.name).collect();
        self.declared.modules.push(Module { name, file: Some(file), is_bundled, bound, ..Module::default() });
        let index = self.declared.modules.len() - 1;
        let outer = (
            std::mem::replace(&mut self.module, index),
            std::mem::take(&mut self.scopes),
            std::mem::take(&mut self.specialization),
            self.span,
        );
        self.declare_module(&syntax.definition_files[&file], &[]);
        (self.module, self.scopes, self.specialization, self.span) = outer;
        self.declared.cimport_order.push(index);
        Some(index)
    }

    fn missing_module(&mut self, name: &str) {
        self.report(format!(
            "cannot find the file '{}.pxd' to cimport",
            name.trim_start_matches('.').replace('.', "/")
        ));
    }

    pub(super) fn cimport(&mut self, name: Name, alias: Option<Name>) {
        let Some(module) = self.find_module(&name) else { return self.missing_module(&name) };
        let mut parts: Vec<Name> = alias.map_or_else(|| name.split('.').map(Name::from).collect(), |alias| vec![alias]);
        let last = parts.pop().expect("a name has a part");
        let (modules, mut holder) = (&mut self.declared.modules, self.module);
        for part in parts {
            holder = match modules[holder].entries.get(&part) {
                Some(&Entry::Module(package)) => package,
                _ => {
                    modules.push(Module { name: part, ..Module::default() });
                    let package = modules.len() - 1;
                    modules[holder].entries.insert(part, Entry::Module(package));
                    package
                }
            };
        }
        // As in Cython, the first module that gets a name keeps it.
        if matches!(modules[holder].entries.get(&last), Some(&Entry::Module(old)) if modules[old].file.is_some()) {
            return;
        }
        // The package's modules that were cimported before it stay within reach.
        if let Some(Entry::Module(old)) = modules[holder].entries.insert(last, Entry::Module(module)) {
            let parts = modules[old].entries.clone();
            modules[module].entries.extend(parts);
        }
    }

    pub(super) fn cimport_member(&mut self, module_name: Name, name: Name, alias: Name) {
        let module = self.find_module(&module_name);
        let is_bundled = module.is_some_and(|it| self.declared.modules[it].is_bundled);
        if let Some(module) = module.filter(|_| name == "*") {
            let all = self.declared.modules[module].entries.clone().into_iter();
            let offered = all.take_while(|(name, _)| !is_bundled || *name != END_OF_STAR);
            return self.entries().extend(offered.filter(|(_, entry)| !matches!(entry, Entry::Cython(_))));
        }
        let member = |this: &Self, module: usize| this.declared.modules[module].entries.get(&name).cloned();
        // Cython seeks the name in the module's scope, and the builtins lie around that.
        let builtin = module.and_then(|_| self.builtin_entry(name));
        let found = module.and_then(|module| member(self, module)).or_else(|| {
            let part = (!is_bundled || builtin.is_none()).then(|| self.find_module(&member_of(&module_name, &name)));
            part?.map(Entry::Module)
        });
        let found = found.or_else(|| {
            let package = (is_bundled && module_name.starts_with("cpython.")).then(|| self.find_module("cpython"));
            member(self, package??)
        });
        match (found, builtin) {
            (None, Some(_)) if alias == name => {}
            (Some(entry), _) | (None, Some(entry)) => drop(self.entries().insert(alias, entry)),
            _ if module.is_none() => self.missing_module(&module_name),
            _ => self.report(format!("'{module_name}' declares no '{name}'")),
        }
    }

    pub(super) fn builtin_entry(&mut self, name: Name) -> Option<Entry> {
        if BUILTIN_FUNCTIONS.split(' ').any(|known| name == known) {
            return Some(Entry::Builtin(name));
        }
        let is_struct = BUILTIN_STRUCTS.contains(&name.as_str());
        if is_struct { self.type_at_path(&[name], Reading::C) } else { Type::builtin(&name) }.map(Entry::Type)
    }
}
