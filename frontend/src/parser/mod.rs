//! Source text to a tree.

use crate::PythonVersion;
use crate::diagnostic::Diagnostic;
use crate::source::{Source, Span};
use crate::tree::{Module, NodeIds};

/// Parses a module. This build has no grammar, so it refuses every source.
pub fn parse(_source: &Source, version: PythonVersion) -> (Module, Vec<Diagnostic>) {
    let refusal = Diagnostic::error(Span::default(), format!("this build cannot parse Python {version}"));
    (Module { body: Vec::new(), ids: NodeIds::default() }, vec![refusal])
}
