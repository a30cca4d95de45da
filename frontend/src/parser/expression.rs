//! Operators, from the loosest to the tightest.

use super::assignment::describe;
use super::cursor::fail;
use super::{Parsed, Parser};
use crate::lexer::TokenKind::{self, *};
use crate::tree::{BinaryOp, CompareOp, Constant, Expr, ExprKind, LogicalOp, UnaryOp};

type Rule<'a> = fn(&mut Parser<'a>) -> Parsed<Expr>;

impl<'a> Parser<'a> {
    /// Whether the next token can start a possibly starred expression.
    pub(super) fn at_expression(&self) -> bool {
        let kind = self.kind();
        matches!(kind, Name | Integer | Float | Imaginary | String | FormatStart | True | False | None_ | Ellipsis)
            || matches!(kind, LeftParen | LeftBracket | LeftBrace | Plus | Minus | Tilde | Star | Not | Lambda | Await)
            || matches!(kind, Less | Ampersand | Backquote) && self.is_cython()
    }

    pub(super) fn yield_or_star_expressions(&mut self) -> Parsed<Expr> {
        if self.at(Yield) { self.yield_expression() } else { self.star_expressions() }
    }

    pub(super) fn yield_expression(&mut self) -> Parsed<Expr> {
        let start = self.bump().start;
        let kind = if self.eat(From) {
            ExprKind::YieldFrom(Box::new(self.expression()?))
        } else {
            ExprKind::Yield(self.at_expression().then(|| self.star_expressions()).transpose()?.map(Box::new))
        };
        self.node(start, kind)
    }

    pub(super) fn star_expressions(&mut self) -> Parsed<Expr> {
        self.bare_tuple_of(Self::star_expression)
    }

    /// One item, or with a comma a tuple that has no parentheses.
    pub(super) fn bare_tuple_of(&mut self, item: Rule<'a>) -> Parsed<Expr> {
        let start = self.start();
        let first = item(self)?;
        if self.at(Comma) { self.rest_of_bare_tuple(start, first, item) } else { Ok(first) }
    }

    pub(super) fn rest_of_bare_tuple(&mut self, start: u32, first: Expr, item: Rule<'a>) -> Parsed<Expr> {
        let mut items = vec![first];
        while self.eat(Comma) && self.at_expression() {
            items.push(item(self)?);
        }
        self.node(start, ExprKind::Tuple(items))
    }

    pub(super) fn star_expression(&mut self) -> Parsed<Expr> {
        if self.at(Star) { self.starred(Self::bitwise_or) } else { self.expression() }
    }

    pub(super) fn star_named_expression(&mut self) -> Parsed<Expr> {
        if self.at(Star) { self.starred(Self::bitwise_or) } else { self.named_expression() }
    }

    pub(super) fn starred(&mut self, operand: Rule<'a>) -> Parsed<Expr> {
        let start = self.bump().start;
        let operand = Box::new(operand(self)?);
        self.node(start, ExprKind::Starred(operand))
    }

    pub(super) fn at_assignment_expression(&self) -> bool {
        self.at(Name) && self.kind_ahead(1) == Walrus
    }

    pub(super) fn named_expression(&mut self) -> Parsed<Expr> {
        if self.at_assignment_expression() {
            let target = self.identifier()?;
            self.bump();
            let value = Box::new(self.expression()?);
            return self.node(target.span.start, ExprKind::Named { target, value });
        }
        let value = self.expression()?;
        if self.at(Walrus) {
            return fail(value.span, format!("cannot use assignment expressions with {}", describe(&value)));
        }
        Ok(value)
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        if self.at(Lambda) {
            return self.nested(Self::lambda);
        }
        let start = self.start();
        let body = self.disjunction()?;
        if !self.eat(If) {
            return Ok(body);
        }
        let test = Box::new(self.disjunction()?);
        if !self.eat(Else) {
            return fail(self.span_from(start), "expected 'else' after 'if' expression");
        }
        let orelse = Box::new(self.nested(Self::expression)?);
        self.node(start, ExprKind::Conditional { test, body: Box::new(body), orelse })
    }

    pub(super) fn disjunction(&mut self) -> Parsed<Expr> {
        self.logical(Or, LogicalOp::Or, Self::conjunction)
    }

    fn conjunction(&mut self) -> Parsed<Expr> {
        self.logical(And, LogicalOp::And, Self::inversion)
    }

    fn logical(&mut self, keyword: TokenKind, op: LogicalOp, operand: Rule<'a>) -> Parsed<Expr> {
        let start = self.start();
        let first = operand(self)?;
        if !self.at(keyword) {
            return Ok(first);
        }
        let mut values = vec![first];
        while self.eat(keyword) {
            values.push(operand(self)?);
        }
        self.node(start, ExprKind::Logical { op, values })
    }

    fn inversion(&mut self) -> Parsed<Expr> {
        if self.at(Not) { self.unary(UnaryOp::Not, Self::inversion) } else { self.comparison() }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Rule<'a>) -> Parsed<Expr> {
        let start = self.bump().start;
        let operand = Box::new(self.nested(operand)?);
        self.node(start, ExprKind::Unary { op, operand })
    }

    fn comparison(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let left = self.bitwise_or()?;
        let mut rest = Vec::new();
        while let Some(op) = self.comparison_operator()? {
            rest.push((op, self.bitwise_or()?));
        }
        if rest.is_empty() { Ok(left) } else { self.node(start, ExprKind::Compare { left: Box::new(left), rest }) }
    }

    fn comparison_operator(&mut self) -> Parsed<Option<CompareOp>> {
        let op = match self.kind() {
            Less => CompareOp::Less,
            LessEqual => CompareOp::LessOrEqual,
            Equal => CompareOp::Equal,
            NotEqual if self.has_diamond_operator => {
                return self.fail_here("with Barry as BDFL, use '<>' instead of '!='");
            }
            Diamond if !self.has_diamond_operator && !self.has_old_forms() => {
                return self.fail_here("invalid syntax: use '!=' instead of '<>'");
            }
            NotEqual | Diamond => CompareOp::NotEqual,
            Greater => CompareOp::Greater,
            GreaterEqual => CompareOp::GreaterOrEqual,
            In => CompareOp::In,
            Not if self.kind_ahead(1) == In => CompareOp::NotIn,
            Is if self.kind_ahead(1) == Not => CompareOp::IsNot,
            Is => CompareOp::Is,
            _ => return Ok(None),
        };
        self.bump();
        if matches!(op, CompareOp::NotIn | CompareOp::IsNot) {
            self.bump();
        }
        Ok(Some(op))
    }

    pub(super) fn bitwise_or(&mut self) -> Parsed<Expr> {
        self.binary(0)
    }

    /// The left-associative operators that bind tighter than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<Expr> {
        let start = self.start();
        let mut left = self.factor()?;
        while let Some((op, precedence)) = binary_operator(self.kind()).filter(|&(_, precedence)| precedence > floor) {
            self.bump();
            let right = Box::new(self.binary(precedence)?);
            left = self.node(start, ExprKind::Binary { left: Box::new(left), op, right })?;
        }
        Ok(left)
    }

    pub(super) fn factor(&mut self) -> Parsed<Expr> {
        match self.kind() {
            Plus => self.unary(UnaryOp::Plus, Self::factor),
            Minus => self.unary(UnaryOp::Minus, Self::factor),
            Tilde => self.unary(UnaryOp::Invert, Self::factor),
            Less | Ampersand if self.is_cython() => self.c_factor(),
            _ => self.power(),
        }
    }

    fn power(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let base = self.await_primary()?;
        if !self.eat(DoubleStar) {
            return Ok(base);
        }
        let right = Box::new(self.nested(Self::factor)?);
        self.node(start, ExprKind::Binary { left: Box::new(base), op: BinaryOp::Power, right })
    }

    fn await_primary(&mut self) -> Parsed<Expr> {
        if !self.at(Await) {
            return self.primary();
        }
        let start = self.bump().start;
        let awaited = Box::new(self.primary()?);
        self.node(start, ExprKind::Await(awaited))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let mut value = self.atom()?;
        loop {
            let kind = match self.kind() {
                Dot => self.attribute(value)?,
                LeftParen => {
                    let (arguments, keywords) = self.arguments(true)?;
                    ExprKind::Call { callee: Box::new(value), arguments, keywords }
                }
                LeftBracket => ExprKind::Subscript { object: Box::new(value), index: Box::new(self.slices()?) },
                _ => return Ok(value),
            };
            value = self.node(start, kind)?;
        }
    }

    /// `'.' NAME`.
    pub(super) fn attribute(&mut self, object: Expr) -> Parsed<ExprKind> {
        self.bump();
        let (name, name_span) = self.name()?;
        Ok(ExprKind::Attribute { object: Box::new(object), name, name_span })
    }

    pub(super) fn atom(&mut self) -> Parsed<Expr> {
        if self.is_cython()
            && let Some(atom) = self.c_atom()?
        {
            return Ok(atom);
        }
        let constant = match self.kind() {
            Name => {
                let name = self.identifier()?;
                return self.node(name.span.start, ExprKind::Name(name));
            }
            String | FormatStart => return self.strings(),
            LeftParen => return self.parenthesized(),
            LeftBracket => return self.list(),
            LeftBrace => return self.dict_or_set(),
            Integer | Float | Imaginary => self.number_value()?,
            True => Constant::Bool(true),
            False => Constant::Bool(false),
            None_ => Constant::None,
            Ellipsis => Constant::Ellipsis,
            _ => return self.expected("an expression"),
        };
        let start = self.bump().start;
        self.node(start, ExprKind::Constant(constant))
    }
}

fn binary_operator(kind: TokenKind) -> Option<(BinaryOp, u8)> {
    Some(match kind {
        Pipe => (BinaryOp::Or, 1),
        Caret => (BinaryOp::Xor, 2),
        Ampersand => (BinaryOp::And, 3),
        ShiftLeft => (BinaryOp::ShiftLeft, 4),
        ShiftRight => (BinaryOp::ShiftRight, 4),
        Plus => (BinaryOp::Add, 5),
        Minus => (BinaryOp::Subtract, 5),
        Star => (BinaryOp::Multiply, 6),
        At => (BinaryOp::MatrixMultiply, 6),
        Slash => (BinaryOp::Divide, 6),
        DoubleSlash => (BinaryOp::FloorDivide, 6),
        Percent => (BinaryOp::Modulo, 6),
        _ => return None,
    })
}
