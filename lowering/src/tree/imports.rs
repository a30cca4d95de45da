//! `import` and `from ... import`.

use pyrolith_frontend::tree::Alias;
use pyrolith_ir::{Constant, Operand, PythonOp};

use super::body::Body;

impl Body<'_, '_> {
    fn import_module(&mut self, name: &str, from_list: Operand, level: u32, is_lazy: bool) -> Operand {
        let operands = [self.frame, self.name(name), from_list, self.intern(Constant::Int(level.into()))];
        self.value(if is_lazy { PythonOp::ImportLazily } else { PythonOp::ImportName }, &operands)
    }

    pub fn import(&mut self, alias: &Alias, is_lazy: bool) {
        let none = self.none();
        let mut module = self.import_module(&alias.name, none, 0, is_lazy);
        for part in alias.name.split('.').skip(1).filter(|_| alias.has_as) {
            let part = self.name(part);
            module = self.apply(PythonOp::ImportFrom, &[module, part]);
        }
        self.store(&alias.target, module);
    }

    pub fn import_from(&mut self, module: &str, aliases: &[Alias], level: u32, is_lazy: bool) {
        let from_list = self.text_tuple(aliases.iter().map(|alias| alias.name.as_str()));
        let module = self.import_module(module, from_list, level, is_lazy);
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
