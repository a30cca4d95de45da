//! Adjacent string literals, and the fields of f-strings and t-strings.

use super::cursor::fail;
use super::{Parsed, Parser};
use crate::PythonVersion;
use crate::lexer::Opening;
use crate::lexer::TokenKind::{Assign, Bang, Colon, FormatEnd, FormatStart, FormatText, LeftBrace, Name, RightBrace};
use crate::lexer::TokenKind::{Lambda, LeftParen, RightParen, String as PlainString};
use crate::source::Span;
use crate::tree::{ComprehensionKind, Constant, Expr, ExprKind, Field, Text};

/// The parts of a string so far. Adjacent pieces of text make one part.
#[derive(Default)]
struct Parts {
    finished: Vec<Expr>,
    text: Option<PendingText>,
}

struct PendingText {
    span: Span,
    value: Vec<u8>,
    has_u_prefix: bool,
}

impl Parts {
    fn add_text(&mut self, span: Span, value: Vec<u8>, has_u_prefix: bool) {
        match &mut self.text {
            Some(text) => {
                text.span.end = span.end;
                text.value.extend(value);
            }
            None => self.text = Some(PendingText { span, value, has_u_prefix }),
        }
    }
}

impl Parser<'_> {
    pub(super) fn strings(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let first = self.opening()?;
        let mut parts = Parts::default();
        let mut has_fields = false;
        while matches!(self.kind(), PlainString | FormatStart) {
            let opening = self.opening()?;
            if opening.is_template != first.is_template {
                return self.fail_here("cannot mix t-string literals with string or bytes literals");
            }
            if opening.is_bytes != first.is_bytes {
                return self.fail_here("cannot mix bytes and nonbytes literals");
            }
            let span = self.bump();
            if opening.has_fields() {
                has_fields = true;
                self.text_and_fields(opening, &mut parts)?;
                self.expect(FormatEnd)?;
            } else {
                let body =
                    Span { start: span.start + opening.length as u32, end: span.end - opening.quote.len() as u32 };
                parts.add_text(span, self.unescape(body, opening)?, self.slice(span).starts_with('u'));
            }
        }
        let kind = match parts.text {
            Some(text) if first.is_bytes => ExprKind::Constant(Constant::Bytes(text.value)),
            Some(text) if !has_fields => string_constant(text),
            _ => {
                self.finish_text(&mut parts);
                if self.version < PythonVersion::V3_12 {
                    let whole = self.span_from(start);
                    place_as_before_pep_701(&mut parts.finished, whole, self.slice(whole).starts_with('u'));
                }
                if first.is_template { ExprKind::Template(parts.finished) } else { ExprKind::Formatted(parts.finished) }
            }
        };
        self.node(start, kind)
    }

    fn opening(&self) -> Parsed<Opening> {
        Opening::read(self.slice(self.token().span).as_bytes(), self.is_cython())
            .map_or_else(|| self.expected("a string"), Ok)
    }

    fn finish_text(&mut self, parts: &mut Parts) {
        if let Some(text) = parts.text.take().filter(|text| !text.value.is_empty()) {
            parts.finished.push(Expr { id: self.ids.fresh(), span: text.span, kind: string_constant(text) });
        }
    }

    /// The inside of an f-string, a t-string or a format specifier.
    fn text_and_fields(&mut self, opening: Opening, parts: &mut Parts) -> Parsed<()> {
        let (first_token, first_part) = (self.tokens[self.position - 1], parts.finished.len());
        loop {
            if self.at(LeftBrace) {
                self.field(opening, parts)?;
            } else if self.at(FormatText) {
                let span = self.bump();
                let value = self.unescape(span, opening)?;
                if !value.is_empty() {
                    parts.add_text(span, value, false);
                }
            } else {
                break;
            }
        }
        if self.version < PythonVersion::V3_12 && first_token.kind == FormatStart {
            place_specifiers_before_pep_701(&mut parts.finished[first_part..], first_token.span.to(self.token().span));
        }
        Ok(())
    }

    fn field(&mut self, opening: Opening, parts: &mut Parts) -> Parsed<()> {
        let first_token = self.position;
        let brace = self.bump();
        let value = self.field_value(opening, brace)?;
        let text = opening.is_template.then(|| Text(self.text_since(first_token)));
        let is_self_documenting = self.eat(Assign);
        if is_self_documenting {
            parts.add_text(Span { start: brace.end, end: self.start() }, self.text_since(first_token), false);
        }
        let mut conversion = self.at(Bang).then(|| self.conversion(opening)).transpose()?;
        let format_spec = self.at(Colon).then(|| self.format_spec(opening)).transpose()?;
        if !self.eat(RightBrace) {
            return self.fail_here(format!("{}: expecting '}}'", opening.noun()));
        }
        if is_self_documenting && format_spec.is_none() {
            conversion.get_or_insert(b'r');
        }
        self.finish_text(parts);
        let field = Field { value, conversion, format_spec, text };
        parts.finished.push(self.node(brace.start, ExprKind::Field(Box::new(field)))?);
        Ok(())
    }

    fn field_value(&mut self, opening: Opening, brace: Span) -> Parsed<Expr> {
        let noun = opening.noun();
        if matches!(self.kind(), Assign | Bang | Colon | RightBrace) {
            let next = self.slice(self.token().span);
            return self.fail_here(format!("{noun}: valid expression required before '{next}'"));
        }
        if self.at(Lambda) {
            return self.fail_here(format!("{noun}: lambda expressions are not allowed without parentheses"));
        }
        let (start, first_token) = (self.start(), self.position);
        let mut value = self.yield_or_star_expressions()?;
        if self.version >= PythonVersion::V3_12 {
            return Ok(value);
        }
        // Python 3.11 parses the text of a field as if its delimiters were parentheses.
        let is_bare_tuple = matches!(&value.kind, ExprKind::Tuple(items) if !items.is_empty())
            && value.span.start == start
            && !self.is_enclosed(first_token);
        let enclosed = |parser: &Self| Span { start: brace.start, end: parser.start() + 1 };
        if is_bare_tuple {
            value.span = enclosed(self);
        } else if self.at_comprehension() {
            let clauses = self.clauses(&value)?;
            value = self.comprehension_node(start, ComprehensionKind::Generator, None, value, clauses)?;
            value.span = enclosed(self);
        } else if let ExprKind::Starred(_) = value.kind {
            return fail(value.span, "f-string: cannot use starred expression here");
        }
        Ok(value)
    }

    /// Whether the tokens from `first` up to here are one pair of parentheses and their contents.
    fn is_enclosed(&self, first: usize) -> bool {
        let mut depth = 0;
        self.tokens[first..self.position - 1].iter().all(|token| {
            depth += i32::from(token.kind == LeftParen) - i32::from(token.kind == RightParen);
            depth > 0
        })
    }

    /// The source between the token `first` and the next token to read, without its comments.
    fn text_since(&self, first: usize) -> Vec<u8> {
        let mut text = Vec::new();
        for (index, pair) in self.tokens[first..=self.position].windows(2).enumerate() {
            if index > 0 {
                text.extend(self.slice(pair[0].span).bytes());
            }
            let mut in_comment = false;
            text.extend(self.slice(Span { start: pair[0].span.end, end: pair[1].span.start }).bytes().filter(
                |&byte| {
                    in_comment = byte == b'#' || in_comment && byte != b'\n';
                    !in_comment
                },
            ));
        }
        text
    }

    fn conversion(&mut self, opening: Opening) -> Parsed<u8> {
        let (bang, noun) = (self.bump(), opening.noun());
        if !self.at(Name) || self.start() != bang.end {
            return fail(bang, format!("{noun}: conversion type must come right after the exclamation mark"));
        }
        let (name, span) = self.name()?;
        if self.start() != span.end {
            self.require(PythonVersion::V3_12, span, "a space after an f-string's conversion")?;
        }
        match name.as_bytes() {
            &[conversion @ (b's' | b'r' | b'a')] => Ok(conversion),
            _ => fail(span, format!("{noun}: invalid conversion character: expected 's', 'r', or 'a'")),
        }
    }

    fn format_spec(&mut self, opening: Opening) -> Parsed<Expr> {
        let start = self.bump().start;
        let mut parts = Parts::default();
        // The fields in a t-string's specifier are formatted at once, like an f-string's.
        self.text_and_fields(Opening { is_formatted: true, is_template: false, ..opening }, &mut parts)?;
        self.finish_text(&mut parts);
        self.node(start, ExprKind::Formatted(parts.finished))
    }
}

fn string_constant(text: PendingText) -> ExprKind {
    ExprKind::Constant(Constant::Str { text: Text(text.value), has_u_prefix: text.has_u_prefix })
}

/// Python 3.11 gives a format specifier, and the text that ends it, the span of the literal that holds them.
fn place_specifiers_before_pep_701(parts: &mut [Expr], literal: Span) {
    for part in parts {
        if let ExprKind::Field(field) = &mut part.kind
            && let Some(Expr { span, kind: ExprKind::Formatted(inner), .. }) = &mut field.format_spec
        {
            *span = literal;
            place_specifiers_before_pep_701(inner, literal);
        }
    }
}

/// Python 3.11 gives every other part the span of all the adjacent literals, and the prefix of the first.
fn place_as_before_pep_701(parts: &mut [Expr], whole: Span, is_u_prefixed: bool) {
    for part in parts {
        part.span = whole;
        match &mut part.kind {
            ExprKind::Constant(Constant::Str { has_u_prefix, .. }) => *has_u_prefix = is_u_prefixed,
            ExprKind::Field(field) => {
                if let Some(Expr { span, kind: ExprKind::Formatted(inner), .. }) = &mut field.format_spec {
                    match inner.split_last_mut() {
                        Some((last, others)) if matches!(last.kind, ExprKind::Constant(_)) => {
                            last.span = *span;
                            place_as_before_pep_701(others, whole, is_u_prefixed);
                        }
                        _ => place_as_before_pep_701(inner, whole, is_u_prefixed),
                    }
                }
            }
            _ => {}
        }
    }
}
