//! The Cython language. The parser notes its syntax beside Python's tree, and one transform checks its types and
//! rewrites its C code into a few core operations. Every later transform sees only Python, and those.

mod bundled;
pub(crate) mod check;
pub mod files;
pub mod op;
pub(crate) mod syntax;
pub mod types;

use crate::Options;
use crate::source::Source;

/// The parser must know this before the directives are read.
pub(crate) fn is_level_2(source: &Source, options: &Options) -> bool {
    const NAME: &str = "language_level";
    let in_header = || {
        let settings = crate::directives::header_items(source, 0).into_iter().filter_map(|(_, it)| it.split_once('='));
        settings.rev().find(|(name, _)| name.trim() == NAME).map(|(_, value)| value.trim())
    };
    let [given, default] = [&options.directives, &options.defaults]
        .map(|list| list.iter().rfind(|(name, _)| name == NAME).map(|(_, value)| value.as_str()));
    source.cython.is_some() && given.or_else(in_header).or(default) == Some("2")
}

/// What the source asks of the C compiler, as far as it can be checked. A wrong guess may itself cause an error.
pub fn program(source: &Source, options: &Options) -> op::Program {
    let options = Options { stop_after: Some("cython".into()), ..options.clone() };
    crate::pipeline::analyse(source, &options).1.analysis.cython.unwrap_or_default()
}
