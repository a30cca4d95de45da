//! The rules that Cython adds to Python's grammar. Each gives a Python node, and notes the rest in [`Syntax`].

mod compile_time;
mod constants;
mod cpp;
mod declarations;
mod expressions;
mod python_2;
mod quoted;
mod statements;
mod types;

use rustc_hash::FxHashMap;

pub(crate) use self::constants::builtin_of_constant;
pub(crate) use self::quoted::quoted_type;
use super::Parser;
use crate::cython::files::Request;
use crate::cython::syntax::Syntax;
use crate::lexer::{TokenKind, tokenize};
use crate::source::Source;
use crate::tree::{Constant, Expr, Name, Stmt};

pub(super) struct Dialect<'a> {
    source: &'a Source,
    pub syntax: Syntax,
    /// The values of `DEF`.
    constants: FxHashMap<Name, Constant>,
    /// The file being read, after those that include it.
    files: Vec<usize>,
    pub is_level_2: bool,
    pub has_print_statement: bool,
    /// `from __future__ import unicode_literals`.
    has_unicode_literals: bool,
    /// Within a branch of `IF` that is not taken.
    is_skipping: bool,
    /// The text is a type in a string, which has Cython's syntax in any file.
    is_quoted: bool,
    /// Within the type of a cast: the lengths that the axes of a memoryview have been given.
    cast_lengths: Option<Vec<Expr>>,
}

impl<'a> Dialect<'a> {
    pub fn new(source: &'a Source, is_level_2: bool) -> Self {
        let (syntax, constants) = Default::default();
        let has_print_statement = is_level_2;
        Self {
            source,
            syntax,
            constants,
            files: vec![0],
            is_level_2,
            has_print_statement,
            has_unicode_literals: false,
            is_skipping: false,
            is_quoted: false,
            cast_lengths: None,
        }
    }
}

impl<'a> Parser<'a> {
    fn dialect(&mut self) -> &mut Dialect<'a> {
        self.cython.as_mut().expect("only Cython source has this rule")
    }

    pub(super) fn is_cython(&self) -> bool {
        self.cython.as_ref().is_some_and(|dialect| {
            dialect.is_quoted || dialect.source.has_cython_syntax(dialect.files[dialect.files.len() - 1])
        })
    }

    pub(super) fn is_level_2(&self) -> bool {
        self.cython.as_ref().is_some_and(|dialect| dialect.is_level_2)
    }

    pub(super) fn has_unicode_literals(&self) -> bool {
        self.cython.as_ref().is_some_and(|dialect| dialect.has_unicode_literals)
    }

    /// The text of a later token if it is a name, and else nothing.
    fn word_ahead(&self, count: usize) -> &'a str {
        let token = self.tokens.get(self.position + count).filter(|token| token.kind == TokenKind::Name);
        token.map_or("", |token| self.slice(token.span))
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.at_soft_keyword(word) && self.eat(TokenKind::Name)
    }

    /// The statements of another file.
    fn file(&mut self, file: usize) -> Vec<Stmt> {
        let (tokens, errors) = tokenize(self.dialect().source, file, self.version);
        self.errors.extend(errors);
        self.dialect().files.push(file);
        let resumed = (std::mem::replace(&mut self.tokens, tokens), std::mem::take(&mut self.position), self.end);
        let body = self.statements();
        (self.tokens, self.position, self.end) = resumed;
        self.dialect().files.pop();
        body
    }

    /// Reads every `.pxd` that the source may ask for.
    pub(super) fn finish_dialect(&mut self) -> Syntax {
        let Some(files) = self.cython.as_ref().and_then(|dialect| dialect.source.cython.as_ref()) else {
            return Syntax::default();
        };
        for (_, file) in files.links().filter(|(request, _)| !matches!(request, Request::Include(..))) {
            if !self.dialect().syntax.definition_files.contains_key(&file) {
                self.dialect().constants.clear();
                let body = self.file(file);
                self.dialect().syntax.definition_files.insert(file, body);
            }
        }
        std::mem::take(&mut self.dialect().syntax)
    }

    pub(super) fn note_future(&mut self, feature: &str) {
        if let Some(dialect) = &mut self.cython {
            dialect.has_print_statement &= feature != "print_function";
            dialect.has_unicode_literals |= feature == "unicode_literals";
            dialect.syntax.has_true_division |= feature == "division";
        }
    }
}
