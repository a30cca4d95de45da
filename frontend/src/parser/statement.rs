//! Blocks, the choice of statement, and the simple statements that start with a keyword.

use super::{Parsed, Parser};
use crate::lexer::TokenKind::*;
use crate::tree::{Identifier, Stmt, StmtKind};

impl Parser<'_> {
    /// The statements up to the end of the block or of the file.
    pub(super) fn statements(&mut self) -> Vec<Stmt> {
        let mut body = Vec::new();
        while !matches!(self.kind(), Dedent | EndOfFile) {
            let first = self.position;
            self.subtrees.clear();
            if let Err(error) = self.statement(&mut body) {
                self.recover(first, *error);
            }
        }
        body
    }

    /// `':' block`, in the construct that `owner` names.
    pub(super) fn block(&mut self, owner: &str) -> Parsed<Vec<Stmt>> {
        self.expect(Colon)?;
        let mut body = Vec::new();
        if self.at(Newline) {
            self.indent(owner)?;
            body = self.statements();
            self.eat(Dedent);
        } else if !(self.is_cython() && self.cython_statement(&mut body, &mut Vec::new())?) {
            self.simple_statements(&mut body)?;
        }
        Ok(body)
    }

    /// `NEWLINE INDENT`.
    pub(super) fn indent(&mut self, owner: &str) -> Parsed<()> {
        self.expect(Newline)?;
        if self.eat(Indent) { Ok(()) } else { self.fail_here(format!("expected an indented block after {owner}")) }
    }

    fn statement(&mut self, body: &mut Vec<Stmt>) -> Parsed<()> {
        let mut start = self.start();
        let mut decorators = self.decorators()?;
        if !decorators.is_empty() {
            start = self.start();
        }
        if self.is_cython() && self.cython_statement(body, &mut decorators)? {
            return Ok(());
        }
        let is_async = self.eat(Async);
        let kind = match self.kind() {
            Def => self.function_def(is_async, decorators)?,
            Class if !is_async => self.class_def(decorators)?,
            _ if !decorators.is_empty() => return self.fail_here("expected a function or a class after a decorator"),
            For => self.for_statement(is_async)?,
            With => self.with_statement(is_async)?,
            _ if is_async => return self.expected("'def', 'for' or 'with'"),
            If => self.if_statement()?,
            While => self.while_statement()?,
            Try => self.try_statement()?,
            Name if self.at_soft_keyword("match") && self.line_ends_with_colon() => self.match_statement()?,
            Indent => return self.fail_here("unexpected indent"),
            _ => return self.simple_statements(body),
        };
        body.push(self.statement_node(start, kind));
        Ok(())
    }

    /// No simple statement ends so, which tells a soft keyword from a name without backtracking.
    pub(super) fn line_ends_with_colon(&self) -> bool {
        let line = self.tokens[self.position..].iter().take_while(|token| token.kind != Newline);
        line.last().is_some_and(|token| token.kind == Colon)
    }

    pub(super) fn statement_node(&mut self, start: u32, kind: StmtKind) -> Stmt {
        Stmt { id: self.ids.fresh(), span: self.span_from(start), kind }
    }

    fn simple_statements(&mut self, body: &mut Vec<Stmt>) -> Parsed<()> {
        loop {
            let start = self.start();
            if self.is_cython() && self.at_cimport() {
                self.cimport(body)?;
            } else {
                let kind = self.simple_statement()?;
                body.push(self.statement_node(start, kind));
            }
            if !self.eat(Semicolon) || self.at(Newline) {
                return self.expect(Newline).map(drop);
            }
        }
    }

    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        if let Some(statement) = self.old_simple_statement()? {
            return Ok(statement);
        }
        match (self.kind(), self.kind_ahead(1)) {
            (Pass, _) => Ok(self.bare(StmtKind::Pass)),
            (Break, _) => Ok(self.bare(StmtKind::Break)),
            (Continue, _) => Ok(self.bare(StmtKind::Continue)),
            (Return, _) => self.return_statement(),
            (Raise, _) => self.raise_statement(),
            (Assert, _) => self.assert_statement(),
            (Del, _) => self.del_statement(),
            (Global, _) => self.declared_names().map(StmtKind::Global),
            (Nonlocal, _) => self.declared_names().map(StmtKind::Nonlocal),
            (Import | From, _) => self.import_statement(),
            (Name, Import | From) if self.at_soft_keyword("lazy") => self.import_statement(),
            (Name, Name) if self.at_soft_keyword("type") => self.type_alias(),
            (Name, Name | String | FormatStart | Integer | Float)
                if self.at_soft_keyword("print") || self.at_soft_keyword("exec") =>
            {
                let name = self.slice(self.token().span);
                self.fail_here(format!("Missing parentheses in call to '{name}'. Did you mean {name}(...)?"))
            }
            _ => self.assignment_or_expression(),
        }
    }

    fn bare(&mut self, kind: StmtKind) -> StmtKind {
        self.bump();
        kind
    }

    fn return_statement(&mut self) -> Parsed<StmtKind> {
        self.bump();
        let value = self.at_expression().then(|| self.star_expressions()).transpose()?;
        Ok(StmtKind::Return(value.map(Box::new)))
    }

    fn raise_statement(&mut self) -> Parsed<StmtKind> {
        self.bump();
        if !self.at_expression() {
            return Ok(StmtKind::Raise { exception: None, cause: None });
        }
        let exception = self.expression()?;
        let has_parts = self.has_old_forms() && self.at(Comma);
        let exception = Some(Box::new(if has_parts { self.exception_of_parts(exception)? } else { exception }));
        Ok(StmtKind::Raise { exception, cause: self.after(From, Self::expression)?.map(Box::new) })
    }

    fn assert_statement(&mut self) -> Parsed<StmtKind> {
        self.bump();
        let test = Box::new(self.expression()?);
        Ok(StmtKind::Assert { test, message: self.after(Comma, Self::expression)?.map(Box::new) })
    }

    fn declared_names(&mut self) -> Parsed<Vec<Identifier>> {
        self.bump();
        let mut names = vec![self.identifier()?];
        while self.eat(Comma) && (self.at_name() || !self.is_cython()) {
            names.push(self.identifier()?);
        }
        Ok(names)
    }
}
