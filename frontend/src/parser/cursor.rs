//! What every rule uses: reading tokens, failing, and making nodes within the limit of depth.

use unicode_normalization::UnicodeNormalization;

use super::{Parsed, Parser};
use crate::PythonVersion;
use crate::diagnostic::Diagnostic;
use crate::lexer::{Token, TokenKind};
use crate::limits::{MAX_ERRORS, MAX_EXPRESSION_DEPTH};
use crate::source::Span;
use crate::tree::{Expr, ExprKind, Identifier, Name};

pub(super) struct Subtree {
    start: u32,
    height: u32,
}

pub(super) struct Checkpoint {
    position: usize,
    end: u32,
    subtrees: usize,
    warnings: usize,
}

pub(super) fn fail<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Diagnostic::error(span, message)))
}

fn too_deep<T>(span: Span) -> Parsed<T> {
    fail(span, format!("this expression is nested too deeply (the limit is {MAX_EXPRESSION_DEPTH} levels)"))
}

impl<'a> Parser<'a> {
    pub(super) fn token(&self) -> Token {
        self.tokens[self.position]
    }

    pub(super) fn kind(&self) -> TokenKind {
        self.token().kind
    }

    pub(super) fn kind_ahead(&self, count: usize) -> TokenKind {
        self.tokens.get(self.position + count).map_or(TokenKind::EndOfFile, |token| token.kind)
    }

    pub(super) fn at(&self, kind: TokenKind) -> bool {
        self.kind() == kind
    }

    pub(super) fn at_soft_keyword(&self, word: &str) -> bool {
        self.at(TokenKind::Name) && self.slice(self.token().span) == word
    }

    /// Where the next token starts.
    pub(super) fn start(&self) -> u32 {
        self.token().span.start
    }

    pub(super) fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.end }
    }

    pub(super) fn slice(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    pub(super) fn bump(&mut self) -> Span {
        let token = self.token();
        if !token.kind.is_layout() {
            self.end = token.span.end;
        }
        self.position += usize::from(token.kind != TokenKind::EndOfFile);
        token.span
    }

    pub(super) fn eat(&mut self, kind: TokenKind) -> bool {
        let is_next = self.at(kind);
        if is_next {
            self.bump();
        }
        is_next
    }

    pub(super) fn expect(&mut self, kind: TokenKind) -> Parsed<Span> {
        if self.at(kind) {
            return Ok(self.bump());
        }
        self.expected(&kind.spelling().map_or("the end of the line".to_owned(), |spelling| format!("'{spelling}'")))
    }

    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match self.kind() {
            TokenKind::Name => "a name".to_owned(),
            TokenKind::Integer | TokenKind::Float | TokenKind::Imaginary => "a number".to_owned(),
            TokenKind::String | TokenKind::FormatStart => "a string".to_owned(),
            kind => kind.spelling().map_or("the end of the line".to_owned(), |spelling| format!("'{spelling}'")),
        };
        self.fail_here(format!("invalid syntax: expected {what}, found {found}"))
    }

    pub(super) fn fail_here<T>(&self, message: impl Into<String>) -> Parsed<T> {
        fail(self.token().span, message)
    }

    pub(super) fn warn(&mut self, span: Span, message: String) {
        if self.warnings.len() < MAX_ERRORS {
            self.warnings.push(Diagnostic::warning(span, message));
        }
    }

    pub(super) fn require(&self, needed: PythonVersion, span: Span, feature: &str) -> Parsed<()> {
        if self.version < needed { fail(span, self.version.lacks(feature, needed)) } else { Ok(()) }
    }

    /// `[marker rule]`.
    pub(super) fn after<T>(&mut self, marker: TokenKind, rule: fn(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat(marker).then(|| rule(self)).transpose()
    }

    /// `separator.rule+`.
    pub(super) fn separated<T>(&mut self, separator: TokenKind, rule: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![rule(self)?];
        while self.eat(separator) {
            items.push(rule(self)?);
        }
        Ok(items)
    }

    /// `(',' rule)* [','] closer`, after the first item.
    pub(super) fn rest_of_list<T>(
        &mut self,
        first: T,
        closer: TokenKind,
        rule: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![first];
        while self.eat(TokenKind::Comma) && !self.at(closer) {
            items.push(rule(self)?);
        }
        self.close(closer)?;
        Ok(items)
    }

    /// The bracket that ends a list.
    pub(super) fn close(&mut self, closer: TokenKind) -> Parsed<Span> {
        if self.at_expression() {
            return self.fail_here("invalid syntax. Perhaps you forgot a comma?");
        }
        self.expect(closer)
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            position: self.position,
            end: self.end,
            subtrees: self.subtrees.len(),
            warnings: self.warnings.len(),
        }
    }

    pub(super) fn rewind(&mut self, checkpoint: Checkpoint) {
        (self.position, self.end) = (checkpoint.position, checkpoint.end);
        self.subtrees.truncate(checkpoint.subtrees);
        self.warnings.truncate(checkpoint.warnings);
    }

    /// For syntax that Cython has on every interpreter.
    pub(super) fn require_of_python(&self, version: PythonVersion, span: Span, feature: &str) -> Parsed<()> {
        if self.cython.is_some() { Ok(()) } else { self.require(version, span, feature) }
    }

    /// Cython reserves neither `as` nor the three constants, and declarations of C names rely on that.
    pub(super) fn at_name(&self) -> bool {
        use TokenKind::{As, False, None_, True};
        self.at(TokenKind::Name) || matches!(self.kind(), As | None_ | True | False) && self.is_cython()
    }

    pub(super) fn name(&mut self) -> Parsed<(Name, Span)> {
        if !self.at_name() {
            return self.expected("a name");
        }
        let span = self.bump();
        let text = self.slice(span);
        if text.is_ascii() {
            return Ok((Name::from(text), span));
        }
        let name: String = text.nfkc().collect();
        if self.version >= PythonVersion::V3_14 && ["None", "True", "False"].contains(&name.as_str()) {
            return fail(span, format!("an identifier cannot represent the constant '{name}'"));
        }
        Ok((Name::from(&name), span))
    }

    pub(super) fn identifier(&mut self) -> Parsed<Identifier> {
        let (name, span) = self.name()?;
        Ok(Identifier { id: self.ids.fresh(), span, name })
    }

    /// The expression from `start` to the last token read.
    pub(super) fn node(&mut self, start: u32, kind: ExprKind) -> Parsed<Expr> {
        let span = self.span_from(start);
        // Its children are the expressions made since `start`, so its height needs no walk.
        let mut height = 0;
        while let Some(child) = self.subtrees.pop_if(|subtree| subtree.start >= start) {
            height = height.max(child.height);
        }
        // The clauses of a comprehension are nested loops to later passes.
        height += if let ExprKind::Comprehension(inner) = &kind { inner.clauses.len() as u32 } else { 1 };
        if height > MAX_EXPRESSION_DEPTH {
            return too_deep(span);
        }
        self.subtrees.push(Subtree { start, height });
        Ok(Expr { id: self.ids.fresh(), span, kind })
    }

    /// Runs a rule that can lead back to its caller with no bracket between, which the lexer would have counted.
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.recursion >= MAX_EXPRESSION_DEPTH {
            return too_deep(self.token().span);
        }
        self.recursion += 1;
        let outcome = rule(self);
        self.recursion -= 1;
        outcome
    }
}
