//! What stands in the brackets of a call or a subscript.

use super::cursor::fail;
use super::{Parsed, Parser};
use crate::lexer::TokenKind::*;
use crate::tree::{ComprehensionKind, Expr, ExprKind, Keyword};

impl Parser<'_> {
    /// `'(' [arguments] ')'`. In a call, but not in a class, the parentheses may be those of a generator expression.
    pub(super) fn arguments(&mut self, is_call: bool) -> Parsed<(Vec<Expr>, Vec<Keyword>)> {
        let parenthesis = self.bump().start;
        let (mut positional, mut keywords) = (Vec::new(), Vec::new());
        let mut has_unpacked_keywords = false;
        while !self.at(RightParen) {
            if self.at(DoubleStar) || self.at(Name) && self.kind_ahead(1) == Assign {
                has_unpacked_keywords |= self.at(DoubleStar);
                keywords.push(self.keyword_argument()?);
            } else {
                let is_starred = self.at(Star);
                let value = if is_starred { self.starred(Self::expression)? } else { self.named_expression()? };
                if self.at_comprehension() {
                    let (span, clauses) = (value.span, self.clauses(&value)?);
                    if !(is_call && positional.is_empty() && keywords.is_empty() && self.eat(RightParen)) {
                        return fail(self.span_from(span.start), "Generator expression must be parenthesized");
                    }
                    let kind = ComprehensionKind::Generator;
                    return Ok((vec![self.comprehension_node(parenthesis, kind, None, value, clauses)?], keywords));
                }
                let fault = match (is_starred, has_unpacked_keywords) {
                    _ if self.at(Assign) => Some("expression cannot contain assignment, perhaps you meant \"==\"?"),
                    (true, true) => Some("iterable argument unpacking follows keyword argument unpacking"),
                    (false, true) => Some("positional argument follows keyword argument unpacking"),
                    (false, false) if !keywords.is_empty() => Some("positional argument follows keyword argument"),
                    _ => None,
                };
                if let Some(fault) = fault {
                    return fail(value.span, fault);
                }
                positional.push(value);
            }
            if !self.eat(Comma) {
                break;
            }
        }
        self.close(RightParen)?;
        Ok((positional, keywords))
    }

    fn keyword_argument(&mut self) -> Parsed<Keyword> {
        let start = self.start();
        let name = if self.at(Name) { Some(self.name()?.0) } else { None };
        self.bump();
        let value = self.expression()?;
        Ok(Keyword { span: self.span_from(start), name, value })
    }

    /// `'[' slices ']'`.
    pub(super) fn slices(&mut self) -> Parsed<Expr> {
        self.bump();
        let start = self.start();
        let mut index = self.slice_item()?;
        if self.at(Comma) || matches!(index.kind, ExprKind::Starred(_)) {
            let mut items = vec![index];
            while self.eat(Comma) && !self.at(RightBracket) {
                items.push(self.slice_item()?);
            }
            index = self.node(start, ExprKind::Tuple(items))?;
        }
        self.close(RightBracket)?;
        Ok(index)
    }

    fn slice_item(&mut self) -> Parsed<Expr> {
        if self.at(Star) {
            return self.starred(Self::expression);
        }
        if self.at_assignment_expression() {
            return self.named_expression();
        }
        let start = self.start();
        let mut lower = None;
        if !self.at(Colon) {
            let index = self.named_expression()?;
            if !self.at(Colon) {
                return Ok(index);
            }
            lower = Some(Box::new(index));
        }
        self.bump();
        let upper = self.slice_bound()?;
        let step = if self.eat(Colon) { self.slice_bound()? } else { None };
        self.node(start, ExprKind::Slice { lower, upper, step })
    }

    fn slice_bound(&mut self) -> Parsed<Option<Box<Expr>>> {
        self.at_expression().then(|| self.expression().map(Box::new)).transpose()
    }
}
