//! The late passes, which take object IR to machine IR.

mod cleanup;
mod enclosures;
mod fuse;
mod machine;
mod marshal;
mod select;
mod stored_values;
mod tables;

use pyrolith_ir::verifier::Level;
use pyrolith_ir::{Function, Layout, Module, Purpose, SecondaryMap, heat};

pub(crate) use enclosures::MARK as ENCLOSURE_MARK;
pub use machine::common::{common_paths, is_common_path};
pub(crate) use machine::symbols::MODULE as MODULE_RECORD;
pub use tables::forwarder;
pub(crate) use tables::module_record;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// With none, what depends on the interpreter stays symbolic, for portable C.
    pub layout: Option<&'a Layout>,
    pub opt_level: u8,
}

pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Module, &Options),
    /// The level of the IR that it leaves.
    pub level: Level,
}

pub const PASSES: &[Pass] = &[
    Pass {
        name: "fuse",
        run: |module, _| {
            if module.releases_stored_value_last {
                module.functions.iter_mut().for_each(stored_values::prolong);
            }
            module.functions.iter_mut().for_each(fuse::fuse_releases);
        },
        level: Level::Object,
    },
    Pass {
        name: "cleanup",
        run: |module, _| module.functions.iter_mut().for_each(cleanup::clean_up),
        level: Level::Cleaned,
    },
    Pass { name: "select", run: select_all, level: Level::Machine },
];

fn select_all(module: &mut Module, options: &Options) {
    let is_large = heat::outgrows_cache(module);
    let (nests, sources): (Vec<_>, Vec<_>) =
        std::mem::take(&mut module.functions).into_iter().partition(|function| function.purpose == Purpose::Typed);
    // A C function is never called through the table, so the module's body keeps its place there.
    let is_c = |function: &Function| function.code.is_some_and(|code| module.codes[code].entry.is_c());
    let bodies = sources.iter().map(|function| if is_c(function) { sources[0].name } else { function.name }).collect();
    let mut unit = machine::Unit::new(module, options);
    unit.is_large = is_large;
    unit.bodies = sources.iter().filter_map(|function| Some((function.code?, function.name))).collect();
    let mut slot_counts = SecondaryMap::new();
    for source in sources {
        let (function, slot_count) = select::select(&mut unit, &source);
        slot_counts[source.code.expect("a body has a code")] = slot_count;
        unit.module.functions.push(function);
    }
    for nest in nests {
        let (function, _) = select::select(&mut unit, &nest);
        unit.module.functions.push(function);
    }
    enclosures::outline_all(unit.module);
    tables::add_tables(&mut unit, bodies, &slot_counts);
}
