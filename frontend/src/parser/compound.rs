//! `if`, `while`, `for`, `with` and `try`.

use super::cursor::fail;
use super::{Parsed, Parser};
use crate::PythonVersion;
use crate::lexer::TokenKind::*;
use crate::limits::MAX_WITH_ITEMS;
use crate::tree::{self, Branch, Expr, Handler, Stmt, StmtKind, WithItem};

impl Parser<'_> {
    pub(super) fn if_statement(&mut self) -> Parsed<StmtKind> {
        let mut branches = vec![self.branch("'if' statement")?];
        while self.at(Elif) {
            branches.push(self.branch("'elif' statement")?);
        }
        Ok(StmtKind::If { branches, orelse: self.else_block()? })
    }

    pub(super) fn while_statement(&mut self) -> Parsed<StmtKind> {
        let Branch { test, body, .. } = self.branch("'while' statement")?;
        Ok(StmtKind::While { test: Box::new(test), body, orelse: self.else_block()? })
    }

    fn branch(&mut self, owner: &str) -> Parsed<Branch> {
        let start = self.bump().start;
        let test = self.named_expression()?;
        if self.at(Assign) {
            return self.fail_here("invalid syntax. Maybe you meant '==' or ':=' instead of '='?");
        }
        Ok(Branch { start, test, body: self.block(owner)? })
    }

    fn else_block(&mut self) -> Parsed<Vec<Stmt>> {
        if self.eat(Else) { self.block("'else' statement") } else { Ok(Vec::new()) }
    }

    pub(super) fn for_statement(&mut self, is_async: bool) -> Parsed<StmtKind> {
        self.bump();
        let (target, iter) = if self.is_cython() && self.at_for_from() {
            self.for_from()?
        } else {
            (self.star_targets()?, self.expect(In).and_then(|_| self.star_expressions())?)
        };
        let (target, iter) = (Box::new(target), Box::new(iter));
        let body = self.block("'for' statement")?;
        Ok(StmtKind::For { is_async, target, iter, body, orelse: self.else_block()? })
    }

    pub(super) fn with_statement(&mut self, is_async: bool) -> Parsed<StmtKind> {
        self.bump();
        let items = self.with_items()?;
        if let Some(item) = items.get(MAX_WITH_ITEMS) {
            return fail(item.manager.span, format!("too many items in one 'with' (the limit is {MAX_WITH_ITEMS})"));
        }
        Ok(StmtKind::With { is_async, items, body: self.block("'with' statement")? })
    }

    /// A parenthesis may enclose the items, or only start the first manager's expression.
    fn with_items(&mut self) -> Parsed<Vec<WithItem>> {
        if !self.at(LeftParen) {
            return self.separated(Comma, Self::with_item);
        }
        let checkpoint = self.checkpoint();
        let enclosed_error = match self.parenthesized_with_items() {
            Ok(items) => return Ok(items),
            Err(error) => error,
        };
        let enclosed_reach = self.position;
        self.rewind(checkpoint);
        // The reading that got further is the one that the user meant.
        let items = self.separated(Comma, Self::with_item);
        items.map_err(|error| if enclosed_reach > self.position { enclosed_error } else { error })
    }

    fn parenthesized_with_items(&mut self) -> Parsed<Vec<WithItem>> {
        self.bump();
        let first = self.with_item()?;
        let items = self.rest_of_list(first, RightParen, Self::with_item)?;
        if self.at(Colon) { Ok(items) } else { self.expected("':'") }
    }

    fn with_item(&mut self) -> Parsed<WithItem> {
        Ok(WithItem { manager: self.expression()?, target: self.after(As, Self::star_target)? })
    }

    pub(super) fn try_statement(&mut self) -> Parsed<StmtKind> {
        let start = self.bump().start;
        let mut body = self.block("'try' statement")?;
        // Cython allows an `else` with no handler, which just goes on with the body.
        let has_lone_else = self.is_cython() && self.at(Else);
        if has_lone_else {
            body.extend(self.else_block()?);
            if !self.at(Finally) {
                let test = self.node(start, tree::ExprKind::Constant(tree::Constant::Bool(true)))?;
                return Ok(StmtKind::If { branches: vec![tree::Branch { start, test, body }], orelse: Vec::new() });
            }
        }
        if !matches!(self.kind(), Except | Finally) {
            return self.fail_here("expected 'except' or 'finally' block");
        }
        let is_star = self.at(Except) && self.kind_ahead(1) == Star;
        let mut handlers = Vec::new();
        while self.at(Except) {
            handlers.push(self.handler(is_star)?);
        }
        let orelse = self.else_block()?;
        let finally = if self.eat(Finally) { self.block("'finally' statement")? } else { Vec::new() };
        Ok(StmtKind::Try(Box::new(tree::Try { is_star, body, handlers, orelse, finally })))
    }

    fn handler(&mut self, is_star: bool) -> Parsed<Handler> {
        let start = self.bump().start;
        if self.eat(Star) != is_star {
            return fail(self.span_from(start), "cannot have both 'except' and 'except*' on the same 'try'");
        }
        let (mut class, mut name, mut body) = (None, None, Vec::new());
        if !matches!(self.kind(), Colon | Newline) {
            class = Some(self.exception_classes()?);
            if self.at_old_handler_target() {
                (name, body) = self.old_handler_target().map(|(name, moves)| (Some(name), moves))?;
            } else {
                name = self.after(As, Self::identifier)?;
            }
        } else if is_star {
            return self.fail_here("expected one or more exception types");
        }
        body.extend(self.block(if is_star { "'except*' statement" } else { "'except' statement" })?);
        Ok(Handler { span: self.span_from(start), class, name, body })
    }

    fn exception_classes(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let first = self.expression()?;
        if !self.at(Comma) || self.at_old_handler_target() {
            return Ok(first);
        }
        let classes = self.rest_of_bare_tuple(start, first, Self::expression)?;
        if self.at(As) {
            return fail(classes.span, "multiple exception types must be parenthesized when using 'as'");
        }
        self.require(PythonVersion::V3_14, classes.span, "listing exception types without parentheses")?;
        Ok(classes)
    }
}
