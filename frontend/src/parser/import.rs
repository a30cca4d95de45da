//! `import` and `from ... import`.

use super::cursor::fail;
use super::{Parsed, Parser};
use crate::PythonVersion;
use crate::lexer::TokenKind::{self, As, Comma, Dot, Ellipsis, Import, LeftParen, Newline, RightParen, Star};
use crate::tree::{Alias, Identifier, Name, StmtKind};

impl Parser<'_> {
    pub(super) fn import_statement(&mut self) -> Parsed<StmtKind> {
        let first = self.token().span;
        let is_lazy = self.eat(TokenKind::Name);
        if is_lazy {
            self.require(PythonVersion::V3_15, first, "a lazy import")?;
        }
        if self.eat(Import) {
            return Ok(StmtKind::Import { names: self.separated(Comma, Self::module_alias)?, is_lazy });
        }
        self.bump();
        let mut level = 0;
        while matches!(self.kind(), Dot | Ellipsis) {
            let dots = self.bump();
            level += dots.end - dots.start;
        }
        let module = if level > 0 && self.at(Import) {
            None
        } else {
            let (head, _) = self.name()?;
            Some(self.dotted_name(head)?)
        };
        self.expect(Import)?;
        let names = self.import_from_targets()?;
        if level == 0 && module.is_some_and(|module| module == "__future__") {
            if is_lazy {
                return fail(first, "lazy from __future__ import is not allowed");
            }
            names.iter().for_each(|alias| self.note_future(&alias.name));
            let asks_for_diamond = names.iter().any(|alias| alias.name == "barry_as_FLUFL");
            self.has_diamond_operator |= asks_for_diamond && self.version >= PythonVersion::V3_13;
        }
        Ok(StmtKind::ImportFrom { module, names, level, is_lazy })
    }

    pub(super) fn import_from_targets(&mut self) -> Parsed<Vec<Alias>> {
        if self.at(Star) {
            let (span, name) = (self.bump(), Name::from("*"));
            let target = Identifier { id: self.ids.fresh(), span, name };
            return Ok(vec![Alias { span, name, has_as: false, target }]);
        }
        if self.eat(LeftParen) {
            let first = self.member_alias()?;
            return self.rest_of_list(first, RightParen, Self::member_alias);
        }
        self.separated(Comma, |parser| {
            if parser.at(Newline) && parser.tokens[parser.position - 1].kind == Comma {
                return parser.fail_here("trailing comma not allowed without surrounding parentheses");
            }
            parser.member_alias()
        })
    }

    pub(super) fn module_alias(&mut self) -> Parsed<Alias> {
        let head = self.identifier()?;
        let name = self.dotted_name(head.name)?;
        self.alias(head, name)
    }

    fn member_alias(&mut self) -> Parsed<Alias> {
        let member = self.identifier()?;
        self.alias(member, member.name)
    }

    fn alias(&mut self, head: Identifier, name: Name) -> Parsed<Alias> {
        let renamed = self.after(As, Self::identifier)?;
        let span = self.span_from(head.span.start);
        Ok(Alias { span, name, has_as: renamed.is_some(), target: renamed.unwrap_or(head) })
    }

    fn dotted_name(&mut self, head: Name) -> Parsed<Name> {
        let mut dotted = head.to_owned();
        while self.eat(Dot) {
            dotted.push('.');
            dotted.push_str(&self.name()?.0);
        }
        Ok(Name::from(&dotted))
    }
}
