//! Runs the parser and then the transforms, in order.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::analysis::Analysis;
use crate::diagnostic::Diagnostic;
use crate::source::Source;
use crate::transforms::{TRANSFORMS, Transform};
use crate::tree::{Module, Stmt};
use crate::visit::Context;
use crate::{PythonVersion, parser};

const PARSE: &str = "parse";

/// How many of the innermost nodes an internal error names.
const SHOWN_STEPS: usize = 24;

#[derive(Clone, Debug)]
pub struct Options {
    pub version: PythonVersion,
    /// The `-X name=value` options.
    pub directives: Vec<(String, String)>,
    /// The directives that hold unless the source or `-X` says otherwise.
    pub defaults: Vec<(String, String)>,
    /// One of [`pass_names`].
    pub stop_after: Option<String>,
}

impl Options {
    pub fn new(version: PythonVersion) -> Self {
        Self { version, directives: Vec::new(), defaults: Vec::new(), stop_after: None }
    }
}

/// A module that is ready for lowering, unless [`Options::stop_after`] cut the pipeline short.
#[derive(Clone, Debug)]
pub struct Checked {
    pub module: Module,
    pub analysis: Analysis,
}

/// Gives no module when one of the diagnostics, which are in source order, is an error.
///
/// Like the parser, it recurses as deep as the tree, so the caller provides a large stack.
pub fn check(source: &Source, options: &Options) -> (Option<Checked>, Vec<Diagnostic>) {
    let (body, mut cx) = analyse(source, options);
    let is_valid = !has_errors(&cx);
    cx.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    cx.diagnostics.dedup();
    let checked = Checked { module: Module { body, ids: cx.ids.into_inner() }, analysis: cx.analysis };
    (is_valid.then_some(checked), cx.diagnostics)
}

fn has_errors(cx: &Context) -> bool {
    cx.diagnostics.iter().any(Diagnostic::is_error)
}

pub(crate) fn analyse<'a>(source: &'a Source, options: &'a Options) -> (Vec<Stmt>, Context<'a>) {
    let is_level_2 = crate::cython::is_level_2(source, options);
    let (Module { mut body, ids }, syntax, diagnostics) = parser::parse_dialect(source, options.version, is_level_2);
    let mut cx = Context::new(source, options, ids);
    cx.cython = syntax;
    cx.diagnostics = diagnostics;
    if !has_errors(&cx) {
        let last = pass_names().position(|name| Some(name) == options.stop_after.as_deref());
        for transform in &TRANSFORMS[..last.unwrap_or(TRANSFORMS.len())] {
            if (transform.needs_valid_source && has_errors(&cx)) || !run(transform, &mut cx, &mut body) {
                break;
            }
        }
    }
    (body, cx)
}

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    std::iter::once(PARSE).chain(TRANSFORMS.iter().map(|transform| transform.name))
}

/// Gives false after a panic, which it reports as an error at the node that was being visited.
fn run(transform: &Transform, cx: &mut Context, body: &mut Vec<Stmt>) -> bool {
    let Err(panic) = catch_unwind(AssertUnwindSafe(|| (transform.run)(cx, body))) else { return true };
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    let path = cx.trail.path();
    let hidden = path.len().saturating_sub(SHOWN_STEPS);
    let root = if hidden == 0 { "Module" } else { "..." };
    let kinds: Vec<_> = std::iter::once(root).chain(path[hidden..].iter().map(|step| step.kind)).collect();
    let message = format!(
        "internal error in the transform '{}', at {}: {}",
        transform.name,
        kinds.join(" > "),
        cause.unwrap_or("no cause was given")
    );
    cx.error(path.last().map(|step| step.span).unwrap_or_default(), message);
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::Identifier;
    use crate::visit::{Access, Visitor};

    struct Broken;

    impl Visitor<'_> for Broken {
        fn identifier(&mut self, _: &mut Context, identifier: &Identifier, _: Access) {
            assert!(identifier.name != "bad", "a bad name");
        }
    }

    #[test]
    fn a_panic_names_the_transform_the_path_and_the_position() {
        let source = Source::new("def f():\n    return 1 + bad\n".into());
        let options = Options::new(PythonVersion::V3_13);
        let (Module { mut body, ids }, _) = parser::parse(&source, options.version);
        let mut cx = Context::new(&source, &options, ids);
        let broken =
            Transform { name: "broken", needs_valid_source: true, run: |cx, body| Broken.visit_body(cx, body) };
        assert!(!run(&broken, &mut cx, &mut body));
        assert_eq!(
            cx.diagnostics[0].message,
            "internal error in the transform 'broken', at Module > FunctionDef > Return > Binary > Name: a bad name"
        );
        let location = source.locate(cx.diagnostics[0].span.start);
        assert_eq!((location.line, location.column), (2, 15));
    }
}
