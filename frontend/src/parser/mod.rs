//! Tokens to a tree, by recursive descent. It accepts what the target's `ast.parse` accepts, with the same spans.
//!
//! A rule is a method named after the grammar's, and fails with the first error. Statements recover (`recovery`).
//! Only the items of a `with` are ever read twice, and they hold no statements, so the time is linear.

mod arguments;
mod assignment;
mod compound;
mod cursor;
mod cython;
mod definition;
mod display;
mod expression;
mod import;
mod literal;
mod pattern;
mod recovery;
mod statement;
mod string;

pub(crate) use self::cython::{builtin_of_constant, quoted_type};
use crate::PythonVersion;
use crate::cython::syntax::Syntax;
use crate::diagnostic::Diagnostic;
use crate::lexer::{Token, tokenize};
use crate::limits::MAX_ERRORS;
use crate::source::Source;
use crate::tree::{Module, NodeIds};

type Parsed<T> = Result<T, Box<Diagnostic>>;

/// Parses a module. The diagnostics are in source order, and if one is an error the tree lacks statements.
///
/// A source at the limit of depth takes tens of megabytes of stack.
pub fn parse(source: &Source, version: PythonVersion) -> (Module, Vec<Diagnostic>) {
    let (module, _, diagnostics) = parse_dialect(source, version, false);
    (module, diagnostics)
}

/// Also gives what Cython source says beyond the tree.
pub(crate) fn parse_dialect(
    source: &Source,
    version: PythonVersion,
    is_level_2: bool,
) -> (Module, Syntax, Vec<Diagnostic>) {
    // Cython's syntax does not depend on the interpreter.
    let version = if source.has_cython_syntax(0) { version.max(PythonVersion::V3_13) } else { version };
    let (tokens, lexical_errors) = tokenize(source, 0, version);
    let dialect = source.cython.is_some().then(|| cython::Dialect::new(source, is_level_2));
    let mut parser = Parser::new(source.all_text(), dialect, version, tokens, NodeIds::default());
    let body = parser.statements();
    let syntax = parser.finish_dialect();
    let mut diagnostics = parser.errors;
    diagnostics.extend(lexical_errors);
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    diagnostics.truncate(MAX_ERRORS);
    diagnostics.extend(parser.warnings);
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    (Module { body, ids: parser.ids }, syntax, diagnostics)
}

struct Parser<'a> {
    text: &'a str,
    cython: Option<cython::Dialect<'a>>,
    version: PythonVersion,
    tokens: Vec<Token>,
    position: usize,
    /// Where the last token that was read ends, layout aside.
    end: u32,
    ids: NodeIds,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// How many operators are waiting for their last operand.
    recursion: u32,
    /// The expressions of this statement that have no parent yet, in source order.
    subtrees: Vec<cursor::Subtree>,
    /// Whether `from __future__ import barry_as_FLUFL` has replaced `!=` by `<>`.
    has_diamond_operator: bool,
}

impl<'a> Parser<'a> {
    fn new(
        text: &'a str,
        cython: Option<cython::Dialect<'a>>,
        version: PythonVersion,
        tokens: Vec<Token>,
        ids: NodeIds,
    ) -> Self {
        Self {
            text,
            cython,
            version,
            tokens,
            position: 0,
            end: 0,
            ids,
            errors: Vec::new(),
            warnings: Vec::new(),
            recursion: 0,
            subtrees: Vec::new(),
            has_diamond_operator: false,
        }
    }
}
