//! The Cython language. The parser notes its [`syntax`] beside Python's tree, and one transform takes the two through
//! these stages:
//!
//! | Stage | Gives |
//! |---|---|
//! | `pure` | Pure Python mode, as the same syntax |
//! | [`declare`] | Tables of [`types`], functions, classes and variables |
//! | `infer` | The types of a function's undeclared variables |
//! | `check`, with `overload` | The [`typed`] tree of each body |
//! | `gil` | Errors where that tree needs a GIL that is not held |

mod bundled;
mod check;
pub mod declare;
mod expressions;
pub mod files;
mod gil;
mod infer;
mod overload;
mod pure;
mod renumber;
pub mod syntax;
pub mod typed;
pub mod types;
mod undocumented;
mod usage;

use crate::Options;
use crate::analysis::flags;
use crate::source::Source;
use crate::transforms::symbols::starts_with_docstring;
use crate::tree::{Stmt, StmtKind};
use crate::visit::Context;

pub(crate) fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    let Some(files) = &cx.source.cython else { return };
    cx.future_flags |= flags::FUTURE_ANNOTATIONS;
    pure::normalize(cx, body);
    let is_future =
        |stmt: &&Stmt| matches!(stmt.kind, StmtKind::ImportFrom { module: Some(it), .. } if it == "__future__");
    let docstring = usize::from(starts_with_docstring(body));
    let rest = body.split_off(docstring + body[docstring..].iter().take_while(is_future).count());
    let keeps_docstrings = cx.analysis.directives.is_on("docstrings", None);
    if !keeps_docstrings {
        cx.cython.docstrings.clear();
    }
    let mut declarer = declare::Declarer::new(cx, files);
    declarer.declare_source(&rest);
    cx.analysis.cython = Some(check::module(declarer, body, rest));
    if !keeps_docstrings {
        undocumented::run(cx, body);
    }
    renumber::run(cx, body);
}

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
pub fn program(source: &Source, options: &Options) -> typed::Program {
    let options = Options { stop_after: Some("cython".into()), ..options.clone() };
    crate::pipeline::analyse(source, &options).1.analysis.cython.unwrap_or_default()
}
