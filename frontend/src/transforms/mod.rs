//! The transforms, and their order.

mod annotation_text;
mod annotations;
mod assignments;
mod breakpoints;
mod control_flow;
mod dead_branches;
mod decorators;
pub(crate) mod definitions;
pub(crate) mod directives;
pub(crate) mod fold;
mod futures;
mod generators;
mod handlers;
mod in_place;
pub(crate) mod mangle;
mod misuse;
mod patterns;
mod python_2;
mod qualified_names;
mod scopes;
pub(crate) mod symbols;
mod unreachable;
mod with_blocks;

use crate::tree::Stmt;
use crate::visit::Context;

type Run = fn(&mut Context, &mut Vec<Stmt>);

pub(crate) struct Transform {
    pub name: &'static str,
    /// False for those that go on after an error, so that one run reports several.
    pub needs_valid_source: bool,
    pub run: Run,
}

const fn checking(name: &'static str, run: Run) -> Transform {
    Transform { name, needs_valid_source: false, run }
}

const fn rewriting(name: &'static str, run: Run) -> Transform {
    Transform { name, needs_valid_source: true, run }
}

pub(crate) const TRANSFORMS: &[Transform] = &[
    checking("futures", |cx, body| futures::run(cx, body)),
    checking("directives", directives::run),
    rewriting("dead-branches", dead_branches::run),
    rewriting("python-2", python_2::run),
    rewriting("cython", crate::cython::run),
    checking("misuse", |cx, body| misuse::run(cx, body)),
    checking("patterns", |cx, body| patterns::run(cx, body)),
    checking("mangle", mangle::run),
    checking("symbols", |cx, body| symbols::run(cx, body)),
    checking("control-flow", |cx, body| control_flow::run(cx, body)),
    rewriting("qualified-names", |cx, _| qualified_names::run(cx)),
    rewriting("annotation-text", annotation_text::run),
    rewriting("annotations", annotations::run),
    rewriting("decorators", decorators::run),
    rewriting("definitions", definitions::run),
    rewriting("assignments", assignments::run),
    rewriting("in-place", in_place::run),
    rewriting("with", with_blocks::run),
    rewriting("handlers", handlers::run),
    rewriting("fold", fold::run),
    rewriting("scopes", |cx, body| scopes::run(cx, body)),
    rewriting("generators", |cx, _| generators::run(cx)),
    rewriting("unreachable", unreachable::run),
    rewriting("breakpoints", |cx, body| breakpoints::run(cx, body)),
];

#[cfg(test)]
mod tests {
    use super::TRANSFORMS;

    /// The first must run before the second, for the reason given.
    const PRECEDENCE: &[(&str, &str, &str)] = &[
        ("futures", "misuse", "an annotation that is kept as text is never compiled"),
        ("futures", "symbols", "an annotation that is kept as text uses no variables"),
        ("directives", "symbols", "the names of the cython module are not variables"),
        ("directives", "cython", "directives change what C operations do"),
        ("directives", "dead-branches", "`cython.compiled` has become a constant"),
        ("dead-branches", "cython", "a dead branch declares nothing"),
        ("python-2", "cython", "the variables of a list comprehension may be the function's"),
        ("cython", "symbols", "C variables and functions are not Python's variables"),
        ("patterns", "mangle", "captures are compared as they were written"),
        ("mangle", "symbols", "a symbol has its mangled name"),
        ("symbols", "control-flow", "a generator has room for one block fewer"),
        ("symbols", "annotation-text", "an annotation may not yield, even as text"),
        ("symbols", "annotations", "an annotation that is dropped still affects scopes"),
        ("symbols", "qualified-names", "a function that is declared global has a plain name"),
        ("qualified-names", "definitions", "a class body stores its own"),
        ("annotation-text", "annotations", "what is stored is the text"),
        ("annotations", "definitions", "`self.x: int` alone adds nothing to `__static_attributes__`"),
        ("decorators", "definitions", "a definition is put inside the calls of its decorators"),
        ("definitions", "in-place", "`self.x += 1` adds nothing to `__static_attributes__`"),
        ("definitions", "fold", "a folded string is no docstring, and constant defaults are folded"),
        ("annotations", "assignments", "it makes plain assignments"),
        ("assignments", "fold", "`a, b = 1, 2` needs no tuple"),
        ("in-place", "scopes", "it makes identifiers"),
        ("handlers", "scopes", "it makes identifiers"),
        ("fold", "scopes", "`__debug__` is not a variable"),
        ("scopes", "generators", "it adds to the flags of each scope"),
        ("scopes", "breakpoints", "it marks scopes"),
        ("scopes", "unreachable", "unreachable code still has variables"),
    ];

    #[test]
    fn the_order_meets_every_constraint() {
        let position = |name| TRANSFORMS.iter().position(|transform| transform.name == name).expect(name);
        for &(first, second, reason) in PRECEDENCE {
            assert!(position(first) < position(second), "{first} must precede {second}: {reason}");
        }
    }
}
