//! The first stage: what the source, its `.pxd` and all that they cimport declare.
//!
//! It takes the trees and the parser's [`Syntax`], and gives [`Declarations`]. The later stages keep the [`Declarer`],
//! to look names up, to declare the variables of each function, and to resolve the types that stand in expressions.

mod c_types;
mod cimports;
mod classes;
mod constants;
pub mod cpp;
pub(super) mod dataclasses;
mod exceptions;
mod exports;
mod externs;
mod functions;
mod headers;
mod late_headers;
mod layout;
pub mod methods;
mod modules;
pub mod properties;
mod records;
pub(super) mod resolve;
mod scopes;
mod tables;
mod text;
mod type_tests;
mod variables;

use std::rc::Rc;

use pyrolith_foreign::settings::Settings;

pub(super) use c_types::Reader;
pub(super) use constants::c_operator;

pub(super) use headers::Publication;
pub use layout::{size_constant, symbolic_size};
pub(super) use modules::Site;
pub(super) use resolve::Reading;
pub(super) use scopes::{Scope, ScopeKind};
pub use tables::*;

use super::files::Files;
use super::syntax::Syntax;
use super::types::Type;
use super::types::operators::Directives;
use super::types::substitution::Specialization;
use crate::directives;
use crate::source::Span;
use crate::tree::{Constant, Expr, ExprKind, Name, NodeId};
use crate::visit::Context;

pub(super) struct Declarer<'c, 'a> {
    pub cx: &'c mut Context<'a>,
    pub files: &'a Files,
    pub syntax: Rc<Syntax>,
    pub is_level_2: bool,
    /// What errors and new nodes are marked with.
    pub span: Span,
    /// The module whose names are in scope.
    pub module: usize,
    /// From the outermost.
    pub scopes: Vec<Scope>,
    pub specialization: Specialization,
    pub declared: Declarations,
    pub shim: pyrolith_foreign::Shim,
    surroundings: cpp::Surroundings,
    own_types: c_types::OwnTypes,
    /// They follow the types that they name.
    prototypes: Vec<pyrolith_foreign::Snippet>,
    offers: Vec<headers::Offer>,
    late_headers: late_headers::LateHeaders,
    /// The macros of verbatim C that stand for a type and make each variable of it local to its thread.
    thread_local_types: Vec<Name>,
}

impl<'c, 'a> Declarer<'c, 'a> {
    pub fn new(cx: &'c mut Context<'a>, files: &'a Files) -> Self {
        let is_cpp = files.answers.is_cpp || Settings::parse(cx.source.cython_texts()).is_ok_and(|it| it.is_cpp());
        Self {
            files,
            syntax: Rc::new(std::mem::take(&mut cx.cython)),
            is_level_2: super::is_level_2(cx.source, cx.options),
            cx,
            span: Span::default(),
            module: OWN_MODULE,
            scopes: Vec::new(),
            specialization: Vec::new(),
            declared: Declarations {
                slices_go_on_stack: files.answers.puts_structs_on_stack,
                ..Declarations::default()
            },
            shim: pyrolith_foreign::Shim::new(pyrolith_foreign::Answers { is_cpp, ..files.answers.clone() }),
            surroundings: Default::default(),
            own_types: Default::default(),
            prototypes: Vec::new(),
            offers: Vec::new(),
            late_headers: Default::default(),
            thread_local_types: Vec::new(),
        }
    }

    pub fn report(&mut self, message: impl Into<String>) {
        self.cx.error(self.span, message);
    }

    /// Reports an error, and gives the type that causes no more.
    fn bad_type(&mut self, message: impl Into<String>) -> Type {
        self.report(message);
        Type::Error
    }

    pub fn refuse(&mut self, what: &str) {
        self.report(format!("Pyrolith does not compile {what} yet"));
    }

    fn within<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let result = work(self);
        self.span = outer;
        result
    }

    /// Whether the file at hand is a `.pyx` or the like, and not Python's.
    pub fn has_cython_syntax(&self) -> bool {
        self.cx.source.has_cython_syntax(self.cx.source.file_at(self.span.start))
    }

    pub fn optional_directive(&self, name: &str) -> Option<bool> {
        match self.cx.analysis.directives.at(name, Some(self.span.start)) {
            Some(directives::Value::Bool(value)) => Some(*value),
            _ => None,
        }
    }

    pub fn directive(&self, name: &str) -> bool {
        self.cx.analysis.directives.is_on(name, Some(self.span.start))
    }

    pub fn text_directive(&self, name: &str) -> Option<String> {
        self.cx.analysis.directives.at(name, None).map(ToString::to_string)
    }

    pub fn arithmetic_directives(&self) -> Directives {
        Directives {
            cdivision: self.directive("cdivision"),
            overflowcheck: self.directive("overflowcheck"),
            cpow: self.directive("cpow"),
            has_classic_division: self.is_level_2 && !self.syntax.has_true_division,
        }
    }

    /// What a C string becomes where nothing else is asked for.
    pub fn string_type(&self) -> Type {
        self.text_directive("c_string_type")
            .and_then(|name| Type::builtin(&name))
            .unwrap_or_else(|| Type::python("bytes"))
    }

    pub fn has_mark(&self, definition: NodeId, mark: &str) -> bool {
        let is_false = |value: &Expr| matches!(value.kind, ExprKind::Constant(Constant::Bool(false)));
        self.mark(definition, mark).is_some_and(|arguments| !arguments.first().is_some_and(is_false))
    }

    pub fn mark(&self, definition: NodeId, mark: &str) -> Option<&[Expr]> {
        self.syntax.marks.get(&definition)?.iter().find(|(name, _)| *name == mark).map(|(_, arguments)| &arguments[..])
    }
}
