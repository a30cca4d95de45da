//! `import` and `from ... import`.

use pyrolith_frontend::tree::Alias;
use pyrolith_ir::{Constant, Operand, PythonOp};

use super::body::{Body, literal};
use super::regions::Duty;

impl Body<'_, '_> {
    /// `has_keyword` is `None` for an import that is never put off.
    fn import_module(&mut self, name: &str, from_list: Operand, level: u32, has_keyword: Option<bool>) -> Operand {
        // The level is -1 as it was in Python 2.
        let tries_package = level == 0 && self.unit.analysis.python_2.imports_try_the_package_first;
        let level = if tries_package { -1 } else { i64::from(level) };
        let mut operands = vec![self.frame, self.name(name), from_list, self.intern(Constant::Int(level.into()))];
        let has_keyword = has_keyword.filter(|_| !tries_package);
        let Some(has_keyword) = has_keyword.filter(|&has_keyword| has_keyword || self.allows_lazy_imports()) else {
            return self.value(PythonOp::ImportName, &operands);
        };
        operands.push(literal(has_keyword));
        self.value(PythonOp::ImportLazily, &operands)
    }

    /// Whether `__lazy_modules__` and `-X lazy_imports` apply here. The runtime ignores them before Python 3.15.
    fn allows_lazy_imports(&self) -> bool {
        let is_in_try = |duty| matches!(duty, Duty::Catch | Duty::Finally { .. } | Duty::ReinstateException(_));
        std::ptr::eq(self.scope, &self.unit.analysis.module_scope) && !self.regions.iter().any(|it| is_in_try(it.duty))
    }

    pub fn import(&mut self, alias: &Alias, is_lazy: bool) {
        let none = self.none();
        let mut module = self.import_module(&alias.name, none, 0, Some(is_lazy));
        for part in alias.name.split('.').skip(1).filter(|_| alias.has_as) {
            let part = self.name(part);
            module = self.apply(PythonOp::ImportFrom, &[module, part]);
        }
        self.store(&alias.target, module);
    }

    pub fn import_from(&mut self, module: &str, aliases: &[Alias], level: u32, is_lazy: bool) {
        let from_list = self.text_tuple(aliases.iter().map(|alias| alias.name.as_str()));
        let module = self.import_module(module, from_list, level, (aliases[0].name != "*").then_some(is_lazy));
        for alias in aliases {
            if alias.name == "*" {
                self.run(PythonOp::ImportStar, &[self.frame, module]);
            } else {
                let name = self.name(&alias.name);
                let value = self.value(PythonOp::ImportFrom, &[module, name]);
                self.store(&alias.target, value);
            }
        }
        self.release(module);
    }
}
