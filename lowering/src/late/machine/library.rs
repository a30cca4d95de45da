//! The fast paths, which are written in the IR's text form, and the symbols that they may name.

use std::sync::LazyLock;

use pyrolith_ir::{Function, Module, Name, cfg, text};
use pyrolith_runtime_api::RuntimeFunction;
use rustc_hash::FxHashMap;

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../fast_paths/", $name, ".pir")))),*] };
}

pub fn library() -> &'static Module {
    static LIBRARY: LazyLock<Module> = LazyLock::new(|| {
        let mut module = Module::default();
        for &function in RuntimeFunction::ALL {
            module.runtime_call(function);
        }
        for (name, source) in sources!(
            "symbols",
            "references",
            "variables",
            "frames",
            "numbers",
            "operators",
            "attributes",
            "items",
            "callees",
            "loops"
        ) {
            text::parse_into(&mut module, source).unwrap_or_else(|error| panic!("{name}.pir: {error}"));
        }
        module.functions.iter_mut().for_each(cfg::order_blocks);
        module
    });
    &LIBRARY
}

pub fn fast_path(name: Name) -> Option<&'static Function> {
    static BY_NAME: LazyLock<FxHashMap<Name, &Function>> =
        LazyLock::new(|| library().functions.iter().map(|function| (function.name, function)).collect());
    BY_NAME.get(&name).copied()
}

#[cfg(test)]
mod tests {
    use pyrolith_ir::verifier::{Level, verify};

    #[test]
    fn the_fast_paths_are_well_formed() {
        verify(super::library(), Level::Selected).unwrap_or_else(|violation| panic!("{violation}"));
    }
}
