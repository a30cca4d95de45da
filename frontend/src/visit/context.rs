//! What the transforms of one module share.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Trail;
use crate::analysis::{Analysis, flags};
use crate::diagnostic::Diagnostic;
use crate::directives::Value;
use crate::source::{Source, Span};
use crate::transforms::symbols::Symbols;
use crate::tree::{Identifier, Name, NodeId, NodeIds};
use crate::{Options, PythonVersion};

pub struct Context<'a> {
    pub source: &'a Source,
    pub options: &'a Options,
    pub version: PythonVersion,
    pub trail: Trail,
    pub analysis: Analysis,
    pub diagnostics: Vec<Diagnostic>,
    /// In a cell, so that one expression can build a whole subtree.
    pub(crate) ids: RefCell<NodeIds>,
    /// The bits of `co_flags` that `__future__` imports set.
    pub(crate) future_flags: u32,
    /// The names that mangling changed, by the id of the identifier or the attribute expression.
    pub(crate) written_names: FxHashMap<NodeId, Name>,
    pub(crate) symbols: Symbols,
    pub(crate) cython: crate::cython::syntax::Syntax,
    /// The made identifiers that do not follow the rules of scope.
    pub(crate) places: FxHashMap<NodeId, Place>,
}

/// Where a made identifier lives, whatever the source does with the same name.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    OwnCell,
    FreeCell,
    Namespace,
}

impl<'a> Context<'a> {
    pub fn new(source: &'a Source, options: &'a Options, ids: NodeIds) -> Self {
        Self {
            source,
            options,
            version: options.version,
            trail: Trail::default(),
            analysis: Analysis::default(),
            diagnostics: Vec::new(),
            ids: RefCell::new(ids),
            future_flags: 0,
            written_names: FxHashMap::default(),
            symbols: Symbols::default(),
            cython: Default::default(),
            places: FxHashMap::default(),
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::error(span, message));
    }

    /// The value that a directive was given for the node being visited.
    pub fn directive(&self, name: &str) -> Option<&Value> {
        self.analysis.directives.at(name, self.trail.path().last().map(|step| step.span.start))
    }

    /// Whether `from __future__ import annotations` is in force.
    pub fn keeps_annotations_as_text(&self) -> bool {
        self.future_flags & flags::FUTURE_ANNOTATIONS != 0
    }

    /// Whether annotations are evaluated on demand, by `__annotate__` functions.
    pub fn defers_annotations(&self) -> bool {
        self.version >= PythonVersion::V3_14
    }

    /// The name before mangling.
    pub fn written_name(&self, identifier: &Identifier) -> Name {
        self.written_names.get(&identifier.id).copied().unwrap_or(identifier.name)
    }
}
