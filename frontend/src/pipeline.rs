//! Runs the parser and then the transforms, in order.

use crate::PythonVersion;
use crate::analysis::Analysis;
use crate::diagnostic::Diagnostic;
use crate::source::{Source, Span};
use crate::tree::Module;

#[derive(Clone, Debug)]
pub struct Options {
    pub version: PythonVersion,
    /// The `-X name=value` options.
    pub directives: Vec<(String, String)>,
    /// One of [`pass_names`].
    pub stop_after: Option<String>,
}

/// A module that is ready for lowering, unless [`Options::stop_after`] cut the pipeline short.
#[derive(Clone, Debug)]
pub struct Checked {
    pub module: Module,
    pub analysis: Analysis,
}

/// Gives no module when one of the diagnostics, which are in source order, is an error.
pub fn check(_source: &Source, _options: &Options) -> (Option<Checked>, Vec<Diagnostic>) {
    (None, vec![Diagnostic::error(Span::default(), "this build has no parser")])
}

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    std::iter::once("parse")
}

pub fn print_tree(checked: &Checked) -> String {
    format!("{:#?}\n", checked.module.body)
}
