//! The choice of Cython's statements, and those that declare nothing: `include`, `cimport` and `for ... from`.

use crate::cython::files::Request;
use crate::cython::syntax::Form;
use crate::cython::syntax::{ClassKind, Declaration, Modifiers};
use crate::lexer::TokenKind::*;
use crate::parser::cursor::fail;
use crate::parser::{Parsed, Parser};
use crate::tree::{self, ClassDef, CompareOp, Expr, ExprKind, Identifier, Stmt, StmtKind};

impl Parser<'_> {
    /// Reads a statement that Python does not have, if one is next, and tells whether it did.
    pub(in crate::parser) fn cython_statement(
        &mut self,
        body: &mut Vec<Stmt>,
        decorators: &mut Vec<Expr>,
    ) -> Parsed<bool> {
        let start = self.start();
        match (self.word_ahead(0), self.kind_ahead(1)) {
            (word @ ("cdef" | "cpdef"), _) => {
                self.bump();
                let modifiers = Modifiers { is_cpdef: word == "cpdef", ..Modifiers::default() };
                self.c_declaration(start, modifiers, std::mem::take(decorators), body)?;
            }
            _ if !decorators.is_empty() => return Ok(false),
            ("ctypedef", _) => self.type_definition(Modifiers::default(), body)?,
            ("DEF", Name) => self.compile_time_definition()?,
            ("IF", _) if self.line_has(Colon) => {
                self.compile_time_if(body, &|parser| parser.block("'IF' statement"))?
            }
            ("include", String) => self.include(body)?,
            ("property", Name) => {
                self.bump();
                let name = self.identifier()?;
                self.class_like(start, name, ClassKind::Property, Vec::new(), Vec::new(), body)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn line_has(&self, kind: crate::lexer::TokenKind) -> bool {
        self.tokens[self.position..].iter().take_while(|token| token.kind != Newline).any(|token| token.kind == kind)
    }

    pub(super) fn class_like(
        &mut self,
        start: u32,
        name: Identifier,
        kind: ClassKind,
        bases: Vec<Expr>,
        decorators: Vec<Expr>,
        body: &mut Vec<Stmt>,
    ) -> Parsed<()> {
        let members = self.block("class definition")?;
        self.dialect().syntax.classes.insert(name.id, kind);
        let class = ClassDef { name, type_params: Vec::new(), bases, keywords: Vec::new(), decorators, body: members };
        body.push(self.statement_node(start, StmtKind::ClassDef(Box::new(class))));
        Ok(())
    }

    pub(super) fn include(&mut self, body: &mut Vec<Stmt>) -> Parsed<()> {
        let start = self.bump().start;
        let path = self.optional_text()?.unwrap_or_default();
        let span = self.span_from(start);
        let dialect = self.dialect();
        if !dialect.is_skipping {
            let request = Request::Include(dialect.files[dialect.files.len() - 1], path.to_string());
            let Some(file) = dialect.source.cython.as_ref().and_then(|files| files.linked(&request)) else {
                return fail(span, format!("cannot find the file '{path}' to include"));
            };
            if dialect.files.contains(&file) {
                return fail(span, format!("the file '{path}' includes itself"));
            }
            body.extend(self.file(file));
        }
        self.expect(Newline).map(drop)
    }

    pub(in crate::parser) fn at_cimport(&self) -> bool {
        let path = (1..).take_while(|&at| matches!(self.kind_ahead(at), Name | Dot | Ellipsis));
        self.at_soft_keyword("cimport") || self.at(From) && path.into_iter().any(|at| self.word_ahead(at) == "cimport")
    }

    /// The `cython` module is imported as in Python, and the directives are read from there.
    pub(in crate::parser) fn cimport(&mut self, body: &mut Vec<Stmt>) -> Parsed<()> {
        let start = self.start();
        let is_cython = |name: &str| name.split('.').next() == Some("cython");
        if self.eat(Name) {
            let (names, others): (Vec<_>, _) =
                self.separated(Comma, Self::module_alias)?.into_iter().partition(|it| is_cython(&it.name));
            if !names.is_empty() {
                body.push(self.statement_node(start, StmtKind::Import { names, is_lazy: false }));
            }
            let modules = others.iter().map(|it| (it.span, it.name, it.has_as.then_some(it.target.name))).collect();
            self.declare(start, Declaration::Cimport(modules), body);
            return Ok(());
        }
        self.bump();
        let mut module = std::string::String::new();
        while !self.eat_word("cimport") {
            let span = self.bump();
            module += self.slice(span);
        }
        let (module, names) = (tree::Name::from(&module), self.import_from_targets()?);
        if is_cython(&module) {
            body.push(
                self.statement_node(
                    start,
                    StmtKind::ImportFrom { module: Some(module), names, level: 0, is_lazy: false },
                ),
            );
        } else {
            let members = names.iter().map(|alias| (alias.span, alias.name, alias.target.name)).collect();
            self.declare(start, Declaration::FromCimport(module, members), body);
        }
        Ok(())
    }

    /// After `for`: whether a range of integers follows, with or without `name from`.
    pub(in crate::parser) fn at_for_from(&self) -> bool {
        let line = self.tokens[self.position..].iter().map(|token| token.kind);
        line.into_iter().find(|kind| matches!(kind, In | From | Newline | EndOfFile)) != Some(In)
    }

    /// Gives the target and what stands for the iterable.
    pub(in crate::parser) fn for_from(&mut self) -> Parsed<(Expr, Expr)> {
        let start = self.start();
        let mut first = self.bitwise_or()?;
        let mut named = None;
        if self.eat(From) {
            named = Some(std::mem::replace(&mut first, self.bitwise_or()?));
        }
        let (before, target, after) = (self.relation()?, self.bitwise_or()?, self.relation()?);
        let mut parts = vec![first, self.bitwise_or()?];
        if self.eat_word("by") {
            parts.push(self.bitwise_or()?);
        }
        let name_of = |expr: &Expr| if let ExprKind::Name(name) = expr.kind { Some(name.name) } else { None };
        if name_of(&target).is_none() || named.is_some_and(|named| name_of(&named) != name_of(&target)) {
            return fail(target.span, "the loop's variable must stand between the two relations");
        }
        let ascends = |op| matches!(op, CompareOp::Less | CompareOp::LessOrEqual);
        if ascends(before) != ascends(after) {
            return fail(self.span_from(start), "the two relations must point the same way");
        }
        Ok((target, self.c_node(start, Form::ForFrom(before, after), parts)?))
    }

    fn relation(&mut self) -> Parsed<CompareOp> {
        let op = match self.kind() {
            Less => CompareOp::Less,
            LessEqual => CompareOp::LessOrEqual,
            Greater => CompareOp::Greater,
            GreaterEqual => CompareOp::GreaterOrEqual,
            _ => return self.expected("'in', '<', '<=', '>' or '>='"),
        };
        self.bump();
        Ok(op)
    }
}
