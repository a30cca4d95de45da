//! Python 2's forms of `print`, `exec`, `raise` and `except`, each of which becomes its equal in Python 3.

use crate::cython::syntax::Form;
use crate::lexer::TokenKind::*;
use crate::parser::cursor::fail;
use crate::parser::{Parsed, Parser};
use crate::tree::{Constant, Expr, ExprKind, Identifier, Keyword, Stmt, StmtKind};

/// Holds an exception until the first statements of its handler have moved it to the target.
const CAUGHT: &str = ".caught";

impl Parser<'_> {
    /// Whether `raise a, b`, `except E, name` and `<>` are allowed. Cython syntax has them at every language level.
    pub(in crate::parser) fn has_old_forms(&self) -> bool {
        self.is_cython() || self.is_level_2()
    }

    pub(in crate::parser) fn old_simple_statement(&mut self) -> Parsed<Option<StmtKind>> {
        if !self.is_level_2() || matches!(self.kind_ahead(1), Assign | Dot) {
            return Ok(None);
        }
        match self.word_ahead(0) {
            "print" if self.dialect().has_print_statement => self.print_statement().map(Some),
            "exec" => self.exec_statement().map(Some),
            _ => Ok(None),
        }
    }

    fn call_statement(&mut self, callee: Expr, arguments: Vec<Expr>, keywords: Vec<Keyword>) -> Parsed<StmtKind> {
        let call = self.node(callee.span.start, ExprKind::Call { callee: Box::new(callee), arguments, keywords })?;
        Ok(StmtKind::Expr(Box::new(call)))
    }

    fn exec_statement(&mut self) -> Parsed<StmtKind> {
        let (callee, code) = (self.atom()?, self.bitwise_or()?);
        let arguments = match code.kind {
            ExprKind::Tuple(parts) if matches!(parts.len(), 2 | 3) && !self.at(In) => parts,
            ExprKind::Tuple(_) => return fail(code.span, "a tuple after 'exec' has two or three items, and no 'in'"),
            _ if self.eat(In) => [vec![code], self.separated(Comma, Self::expression)?].concat(),
            _ => vec![code],
        };
        self.call_statement(callee, arguments, Vec::new())
    }

    fn print_statement(&mut self) -> Parsed<StmtKind> {
        let callee = self.atom()?;
        let (mut arguments, mut keywords) = (Vec::new(), Vec::new());
        let keyword = |name: &str, value: Expr| Keyword { span: value.span, name: Some(name.into()), value };
        let mut ends_with_comma = false;
        if self.eat(ShiftRight) {
            keywords.push(keyword("file", self.expression()?));
            ends_with_comma = self.eat(Comma);
        }
        while self.at_expression() {
            arguments.push(self.expression()?);
            ends_with_comma = self.eat(Comma);
            if !ends_with_comma {
                break;
            }
        }
        if ends_with_comma {
            keywords.push(keyword("end", self.node(self.end, ExprKind::Constant(Constant::string(" ".into())))?));
        }
        self.call_statement(callee, arguments, keywords)
    }

    /// `raise class, value, traceback`.
    pub(in crate::parser) fn exception_of_parts(&mut self, class: Expr) -> Parsed<Expr> {
        let start = class.span.start;
        let value = self.after(Comma, Self::expression)?;
        let traceback = self.after(Comma, Self::expression)?;
        self.c_node(start, Form::ExceptionOfParts, [Some(class), value, traceback].into_iter().flatten().collect())
    }

    /// After the class of a handler: whether a target follows that may be any, and that stays bound.
    pub(in crate::parser) fn at_old_handler_target(&self) -> bool {
        self.at(Comma) && self.has_old_forms() || self.at(As) && self.is_level_2()
    }

    /// Gives the name that the handler binds, and the statements that its body starts with.
    pub(in crate::parser) fn old_handler_target(&mut self) -> Parsed<(Identifier, Vec<Stmt>)> {
        self.bump();
        let target = self.star_target()?;
        let span = target.span;
        let [bound, read, deleted] = [(); 3].map(|()| Identifier { id: self.ids.fresh(), span, name: CAUGHT.into() });
        let [read, deleted] = [read, deleted].map(|it| Expr { id: self.ids.fresh(), span, kind: ExprKind::Name(it) });
        let moves =
            [StmtKind::Assign { targets: vec![target], value: Box::new(read) }, StmtKind::Delete(vec![deleted])];
        Ok((bound, moves.map(|kind| self.statement_node(span.start, kind)).into()))
    }
}
