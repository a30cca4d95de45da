//! Tuples, lists, sets, dicts and comprehensions.

use super::cursor::fail;
use super::{Parsed, Parser};
use crate::PythonVersion;
use crate::lexer::TokenKind::{self, *};
use crate::tree::{Clause, Comprehension, ComprehensionKind, DictItem, Expr, ExprKind, UnaryOp};

impl Parser<'_> {
    /// A group, a tuple or a generator expression.
    pub(super) fn parenthesized(&mut self) -> Parsed<Expr> {
        let start = self.bump().start;
        if self.eat(RightParen) {
            return self.node(start, ExprKind::Tuple(Vec::new()));
        }
        if self.at(Yield) {
            let value = self.yield_expression()?;
            self.close(RightParen)?;
            return Ok(value);
        }
        let first = if self.at(Star) { self.starred(Self::first_unpacked)? } else { self.named_expression()? };
        if self.at_comprehension() {
            return self.comprehension(start, ComprehensionKind::Generator, None, first, RightParen);
        }
        if self.at(Comma) {
            let items = self.rest_of_display(first, RightParen)?;
            return self.node(start, ExprKind::Tuple(items));
        }
        self.close(RightParen)?;
        if let ExprKind::Starred(_) = first.kind {
            return fail(first.span, "cannot use starred expression here");
        }
        Ok(first)
    }

    pub(super) fn list(&mut self) -> Parsed<Expr> {
        let start = self.bump().start;
        if self.eat(RightBracket) {
            return self.node(start, ExprKind::List(Vec::new()));
        }
        let first = self.star_named_expression()?;
        if self.at_comprehension() {
            return self.comprehension(start, ComprehensionKind::List, None, first, RightBracket);
        }
        let items = self.rest_of_display(first, RightBracket)?;
        self.node(start, ExprKind::List(items))
    }

    pub(super) fn dict_or_set(&mut self) -> Parsed<Expr> {
        let start = self.bump().start;
        if self.eat(RightBrace) {
            return self.node(start, ExprKind::Dict(Vec::new()));
        }
        if self.eat(DoubleStar) {
            let first = DictItem { key: None, value: self.first_unpacked()? };
            return self.rest_of_dict(start, first);
        }
        let can_be_key = !self.at(Star) && !self.at_assignment_expression();
        let first = self.star_named_expression()?;
        if can_be_key && self.eat(Colon) {
            let value = self.expression()?;
            return self.rest_of_dict(start, DictItem { key: Some(first), value });
        }
        if self.at_comprehension() {
            return self.comprehension(start, ComprehensionKind::Set, None, first, RightBrace);
        }
        let items = self.rest_of_display(first, RightBrace)?;
        self.node(start, ExprKind::Set(items))
    }

    /// What follows `(*` or `{**`. It is a `bitwise_or` in a display, but any expression in a comprehension.
    fn first_unpacked(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let value = self.expression()?;
        let binds_loosely = matches!(
            value.kind,
            ExprKind::Lambda { .. }
                | ExprKind::Conditional { .. }
                | ExprKind::Logical { .. }
                | ExprKind::Compare { .. }
                | ExprKind::Unary { op: UnaryOp::Not, .. }
        );
        if binds_loosely && value.span.start == start && !self.at_comprehension() {
            return fail(value.span, "invalid syntax: this expression needs parentheses to be unpacked");
        }
        Ok(value)
    }

    fn rest_of_display(&mut self, first: Expr, closer: TokenKind) -> Parsed<Vec<Expr>> {
        let start = first.span.start;
        self.rest_of_list(first, closer, Self::star_named_expression).or_else(|error| {
            if self.at_comprehension() {
                return fail(self.span_from(start), "did you forget parentheses around the comprehension target?");
            }
            Err(error)
        })
    }

    fn rest_of_dict(&mut self, start: u32, first: DictItem) -> Parsed<Expr> {
        if self.at_comprehension() {
            if first.key.is_none() {
                self.require_of_python(PythonVersion::V3_15, first.value.span, "dict unpacking in a comprehension")?;
            }
            return self.comprehension(start, ComprehensionKind::Dict, first.key, first.value, RightBrace);
        }
        let items = self.rest_of_list(first, RightBrace, Self::dict_item)?;
        self.node(start, ExprKind::Dict(items))
    }

    fn dict_item(&mut self) -> Parsed<DictItem> {
        if self.eat(DoubleStar) {
            return Ok(DictItem { key: None, value: self.bitwise_or()? });
        }
        let key = self.expression()?;
        if !self.eat(Colon) {
            return fail(key.span, "':' expected after dictionary key");
        }
        Ok(DictItem { key: Some(key), value: self.expression()? })
    }

    pub(super) fn at_comprehension(&self) -> bool {
        self.at(For) || self.at(Async) && self.kind_ahead(1) == For
    }

    fn comprehension(
        &mut self,
        start: u32,
        kind: ComprehensionKind,
        key: Option<Expr>,
        element: Expr,
        closer: TokenKind,
    ) -> Parsed<Expr> {
        let clauses = self.clauses(&element)?;
        self.expect(closer)?;
        self.comprehension_node(start, kind, key, element, clauses)
    }

    pub(super) fn comprehension_node(
        &mut self,
        start: u32,
        kind: ComprehensionKind,
        key: Option<Expr>,
        element: Expr,
        clauses: Vec<Clause>,
    ) -> Parsed<Expr> {
        self.node(start, ExprKind::Comprehension(Box::new(Comprehension { kind, key, element, clauses })))
    }

    /// The `for` and `if` clauses that follow `element`.
    pub(super) fn clauses(&mut self, element: &Expr) -> Parsed<Vec<Clause>> {
        if let ExprKind::Starred(_) = element.kind {
            self.require_of_python(PythonVersion::V3_15, element.span, "iterable unpacking in a comprehension")?;
        }
        let mut clauses = Vec::new();
        while self.at_comprehension() {
            let is_async = self.eat(Async);
            self.bump();
            let (target, iter) = if self.is_cython() && self.at_for_from() {
                self.for_from()?
            } else {
                (self.star_targets()?, self.expect(In).and_then(|_| self.disjunction())?)
            };
            let mut conditions = Vec::new();
            while self.eat(If) {
                conditions.push(self.disjunction()?);
            }
            clauses.push(Clause { is_async, target, iter, conditions });
        }
        Ok(clauses)
    }
}
