//! The `match` statement and its patterns.

use super::cursor::fail;
use super::{Parsed, Parser};
use crate::PythonVersion;
use crate::lexer::TokenKind::{self, *};
use crate::tree::{BinaryOp, Expr, ExprKind, Identifier, MatchCase, Pattern, PatternKind, StmtKind, UnaryOp};

impl Parser<'_> {
    pub(super) fn match_statement(&mut self) -> Parsed<StmtKind> {
        self.bump();
        let subject = Box::new(self.bare_tuple_of(Self::star_named_expression)?);
        if let ExprKind::Starred(_) = subject.kind {
            return fail(subject.span, "cannot use starred expression here");
        }
        self.expect(Colon)?;
        self.indent("'match' statement")?;
        let cases = self.case_blocks();
        self.eat(Dedent);
        Ok(StmtKind::Match { subject, cases })
    }

    pub(super) fn case_blocks(&mut self) -> Vec<MatchCase> {
        let mut cases = Vec::new();
        while !matches!(self.kind(), Dedent | EndOfFile) {
            let first = self.position;
            match self.case_block() {
                Ok(case) => cases.push(case),
                Err(error) => self.recover(first, *error),
            }
        }
        cases
    }

    fn case_block(&mut self) -> Parsed<MatchCase> {
        if !self.at_soft_keyword("case") {
            return self.expected("'case'");
        }
        self.bump();
        let pattern = self.patterns()?;
        let guard = self.after(If, Self::named_expression)?;
        Ok(MatchCase { pattern, guard, body: self.block("'case' statement")? })
    }

    fn pattern_node(&self, start: u32, kind: PatternKind) -> Pattern {
        Pattern { span: self.span_from(start), kind }
    }

    /// One pattern, or a sequence with no brackets.
    fn patterns(&mut self) -> Parsed<Pattern> {
        let start = self.start();
        let first = self.maybe_star_pattern()?;
        if !self.at(Comma) {
            return outside_sequence(first);
        }
        let mut items = vec![first];
        while self.eat(Comma) && !matches!(self.kind(), Colon | If) {
            items.push(self.maybe_star_pattern()?);
        }
        Ok(self.pattern_node(start, PatternKind::Sequence(items)))
    }

    fn maybe_star_pattern(&mut self) -> Parsed<Pattern> {
        if !self.at(Star) {
            return self.pattern();
        }
        let start = self.bump().start;
        let name = self.capture_or_wildcard()?;
        Ok(self.pattern_node(start, PatternKind::Star(name)))
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        let start = self.start();
        let mut pattern = self.closed_pattern()?;
        if self.at(Pipe) {
            let mut alternatives = vec![pattern];
            while self.eat(Pipe) {
                alternatives.push(self.closed_pattern()?);
            }
            pattern = self.pattern_node(start, PatternKind::Or(alternatives));
        }
        Ok(match self.after(As, Self::capture_target)? {
            None => pattern,
            name => self.pattern_node(start, PatternKind::As { pattern: Some(Box::new(pattern)), name }),
        })
    }

    fn capture_target(&mut self) -> Parsed<Identifier> {
        if self.at_soft_keyword("_") { self.fail_here("cannot use '_' as a target") } else { self.identifier() }
    }

    fn capture_or_wildcard(&mut self) -> Parsed<Option<Identifier>> {
        if self.at_soft_keyword("_") {
            self.bump();
            return Ok(None);
        }
        self.identifier().map(Some)
    }

    fn closed_pattern(&mut self) -> Parsed<Pattern> {
        let start = self.start();
        let kind = match self.kind() {
            Name if self.is_cython() && self.at_soft_keyword("NULL") => {
                PatternKind::Value(self.name_or_attribute()?.into())
            }
            Name if self.at_soft_keyword("_") || !matches!(self.kind_ahead(1), Dot | LeftParen) => {
                PatternKind::As { pattern: None, name: self.capture_or_wildcard()? }
            }
            Name => {
                let value = Box::new(self.name_or_attribute()?);
                if self.at(LeftParen) { self.class_pattern(value)? } else { PatternKind::Value(value) }
            }
            LeftParen if self.kind_ahead(1) != RightParen => {
                self.bump();
                let first = self.maybe_star_pattern()?;
                if self.eat(RightParen) {
                    return outside_sequence(first);
                }
                PatternKind::Sequence(self.rest_of_list(first, RightParen, Self::maybe_star_pattern)?)
            }
            LeftParen => self.sequence_pattern(RightParen)?,
            LeftBracket => self.sequence_pattern(RightBracket)?,
            LeftBrace => self.mapping_pattern()?,
            first => match self.literal_expression()? {
                Expr { kind: ExprKind::Constant(constant), .. } if matches!(first, None_ | True | False) => {
                    PatternKind::Singleton(constant)
                }
                value => PatternKind::Value(Box::new(value)),
            },
        };
        Ok(self.pattern_node(start, kind))
    }

    fn sequence_pattern(&mut self, closer: TokenKind) -> Parsed<PatternKind> {
        self.bump();
        if self.eat(closer) {
            return Ok(PatternKind::Sequence(Vec::new()));
        }
        let first = self.maybe_star_pattern()?;
        self.rest_of_list(first, closer, Self::maybe_star_pattern).map(PatternKind::Sequence)
    }

    fn mapping_pattern(&mut self) -> Parsed<PatternKind> {
        self.bump();
        let (mut keys, mut patterns, mut rest) = (Vec::new(), Vec::new(), None);
        while !self.at(RightBrace) && rest.is_none() {
            if self.eat(DoubleStar) {
                rest = Some(self.capture_target()?);
            } else {
                let is_dotted = self.at(Name) && self.kind_ahead(1) == Dot;
                keys.push(if is_dotted { self.name_or_attribute()? } else { self.literal_expression()? });
                self.expect(Colon)?;
                patterns.push(self.pattern()?);
            }
            if !self.eat(Comma) {
                break;
            }
        }
        self.expect(RightBrace)?;
        Ok(PatternKind::Mapping { keys, patterns, rest })
    }

    fn class_pattern(&mut self, class: Box<Expr>) -> Parsed<PatternKind> {
        self.bump();
        let (mut patterns, mut keywords) = (Vec::new(), Vec::new());
        while !self.at(RightParen) {
            if self.at(Name) && self.kind_ahead(1) == Assign {
                let (name, _) = self.name()?;
                self.bump();
                keywords.push((name, self.pattern()?));
            } else if keywords.is_empty() {
                patterns.push(self.pattern()?);
            } else {
                return self.fail_here("positional patterns follow keyword patterns");
            }
            if !self.eat(Comma) {
                break;
            }
        }
        self.close(RightParen)?;
        Ok(PatternKind::Class { class, patterns, keywords })
    }

    fn name_or_attribute(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let mut value = self.atom()?;
        while self.at(Dot) {
            let kind = self.attribute(value)?;
            value = self.node(start, kind)?;
        }
        Ok(value)
    }

    fn literal_expression(&mut self) -> Parsed<Expr> {
        match self.kind() {
            String | FormatStart | None_ | True | False => self.atom(),
            Plus | Minus | Integer | Float | Imaginary => self.signed_or_complex_number(),
            _ => self.expected("a pattern"),
        }
    }

    fn signed_or_complex_number(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let left = match self.kind() {
            Minus => self.unary(UnaryOp::Minus, Self::number)?,
            Plus => {
                self.require_of_python(PythonVersion::V3_15, self.token().span, "a unary '+' in a pattern")?;
                self.unary(UnaryOp::Plus, Self::number)?
            }
            _ => self.number()?,
        };
        let op = match self.kind() {
            Plus => BinaryOp::Add,
            Minus => BinaryOp::Subtract,
            _ => return Ok(left),
        };
        if self.tokens[self.position - 1].kind == Imaginary {
            return fail(left.span, "real number required in complex literal");
        }
        self.bump();
        // Cython takes a second sign.
        if self.cython.is_some() {
            self.eat(Plus);
        }
        if !self.at(Imaginary) {
            return self.fail_here("imaginary number required in complex literal");
        }
        let right = Box::new(self.number()?);
        self.node(start, ExprKind::Binary { left: Box::new(left), op, right })
    }

    fn number(&mut self) -> Parsed<Expr> {
        if matches!(self.kind(), Integer | Float | Imaginary) { self.atom() } else { self.expected("a number") }
    }
}

fn outside_sequence(pattern: Pattern) -> Parsed<Pattern> {
    match pattern.kind {
        PatternKind::Star(_) => fail(pattern.span, "a star pattern can stand only in a sequence pattern"),
        _ => Ok(pattern),
    }
}
