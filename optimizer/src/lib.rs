//! Passes from object IR to object IR, and one over the loop nests of machine IR.
//!
//! This crate is internal to Pyrolith and has no stable API. It knows nothing of the tree or of any back end.

mod borrow;
mod bound;
mod builtins;
mod concatenate;
mod definitions;
mod direct;
mod guesses;
mod instrument;
mod lend;
mod namespaces;
mod nests;
mod profile;
mod shortcuts;
mod speculate;

pub use nests::optimize_nests;
pub use profile::{Profile, summarize};
use pyrolith_ir::Module;

/// What the passes are told, and what they have to say.
#[derive(Default)]
pub struct Context {
    pub profile: Profile,
    pub instrumentation: Option<Instrumentation>,
    /// `None` unless they are wanted.
    pub remarks: Option<Vec<Remark>>,
}

#[derive(Clone, Debug, Hash)]
pub enum Instrumentation {
    /// Appends what it sees to a file, for [`summarize`].
    Training {
        log: String,
    },
    CountingMisses,
    /// The guard numbered `first` always misses, and so does each one `stride` further.
    FailingGuards {
        first: u32,
        stride: u32,
    },
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub line: u32,
    /// In bytes, from 0.
    pub column: u32,
    pub message: String,
}

pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Module, &mut Context),
}

pub const PASSES: &[Pass] = &[
    Pass { name: "bound", run: |module, _| bound::remove_checks(module) },
    Pass { name: "profile", run: profile::apply },
    Pass { name: "speculate", run: speculate::speculate },
    Pass { name: "shortcuts", run: |module, _| shortcuts::add_shortcuts(module) },
    Pass { name: "direct", run: |module, _| direct::call_directly(module) },
    Pass { name: "concatenate", run: |module, _| concatenate::concatenate_in_place(module) },
    Pass { name: "namespaces", run: |module, _| namespaces::choose_reads(module) },
    Pass { name: "lend", run: |module, _| lend::lend(module) },
    Pass { name: "borrow", run: |module, _| borrow::borrow_reads(module) },
    Pass { name: "instrument", run: instrument::instrument },
];

#[cfg(test)]
mod tests {
    use super::PASSES;

    /// The earlier pass, the later one, and why.
    const ORDER: &[(&str, &str, &str)] = &[
        ("bound", "speculate", "a read that cannot fail needs no guard in a trace"),
        ("bound", "lend", "only a read that cannot fail is lent"),
        ("profile", "speculate", "the profile gives guesses, and its sites count the operations as they were lowered"),
        ("speculate", "shortcuts", "a trace follows the plain call, not its shortcut"),
        ("speculate", "direct", "a trace inlines the plain call"),
        ("direct", "namespaces", "a direct call finds its callee by the plain read of a method"),
        ("speculate", "namespaces", "the peeks of traces are chosen too"),
        ("namespaces", "borrow", "each kind of read has its own peek"),
        ("lend", "borrow", "a lent variable has no release that would end a run"),
        ("borrow", "instrument", "the peeks of a run are guards that a test must be able to fail"),
    ];

    #[test]
    fn each_pass_precedes_those_that_need_it() {
        let place = |name| PASSES.iter().position(|pass| pass.name == name).expect("the table names passes");
        for &(earlier, later, reason) in ORDER {
            assert!(place(earlier) < place(later), "{earlier} must precede {later}: {reason}");
        }
    }
}
