//! Casts, `&`, `sizeof`, C's literals, and the typed parameters of a `def`.

use super::types::is_c_word;
use crate::cython::syntax::Form;
use crate::cython::syntax::{ParameterSyntax, TypeKind, TypeSyntax};
use crate::cython::types::literals::Suffix;
use crate::lexer::TokenKind::*;
use crate::parser::cursor::fail;
use crate::parser::{Parsed, Parser};
use crate::tree::{Constant, Expr, ExprKind, Identifier, Intrinsic};

impl Parser<'_> {
    pub(super) fn c_node(&mut self, start: u32, op: Form, arguments: Vec<Expr>) -> Parsed<Expr> {
        self.node(start, ExprKind::Intrinsic(Intrinsic::Cython(op), arguments))
    }

    pub(super) fn type_expression(&mut self, ty: TypeSyntax) -> Parsed<Expr> {
        let start = ty.span.start;
        let types = &mut self.dialect().syntax.types;
        types.push(ty);
        let op = Form::TypeName(types.len() as u32 - 1);
        self.c_node(start, op, Vec::new())
    }

    /// `&x` or `<type>x`.
    pub(in crate::parser) fn c_factor(&mut self) -> Parsed<Expr> {
        let start = self.start();
        if self.eat(Ampersand) {
            let operand = self.nested(Self::factor)?;
            return self.c_node(start, Form::AddressOf, vec![operand]);
        }
        self.bump();
        self.dialect().cast_lengths = Some(Vec::new());
        let ty = self.whole_type();
        let lengths = self.dialect().cast_lengths.take().unwrap_or_default();
        let ty = self.type_expression(ty?)?;
        let is_checked = self.eat(Question);
        self.expect(Greater)?;
        let operand = self.nested(Self::factor)?;
        self.c_node(start, Form::Cast { is_checked }, [vec![ty, operand], lengths].concat())
    }

    /// What reads as an expression stays one, and the type checker sees whether it names a type.
    pub(super) fn type_or_expression(&mut self) -> Parsed<Expr> {
        let is_derived = is_c_word(self.word_ahead(0)) && matches!(self.kind_ahead(1), Star | DoubleStar)
            || self.at(Name) && (self.kind_ahead(1), self.kind_ahead(2)) == (LeftBracket, RightBracket);
        if !is_derived && !self.at_certain_type() {
            return self.expression();
        }
        let ty = self.whole_type()?;
        self.type_expression(ty)
    }

    /// Whether the next tokens can only be a type: two words, or a name whose stars have no operand.
    pub(in crate::parser) fn at_certain_type(&self) -> bool {
        if self.kind_ahead(1) == Name
            && (is_c_word(self.word_ahead(0)) || matches!(self.word_ahead(0), "const" | "volatile"))
        {
            return true;
        }
        let mut count = 1;
        while self.kind_ahead(count) == Dot {
            count += 2;
        }
        let stars = (count..).take_while(|&at| matches!(self.kind_ahead(at), Star | DoubleStar)).count();
        let is_function_pointer = self.kind_ahead(count + stars) == LeftParen
            && (self.kind_ahead(count + stars + 1), self.kind_ahead(count + stars + 2)) == (Star, RightParen);
        self.at(Name)
            && (is_function_pointer
                || stars > 0 && matches!(self.kind_ahead(count + stars), Comma | RightParen | RightBracket))
    }

    /// The atoms that Python does not have, or reads otherwise.
    pub(in crate::parser) fn c_atom(&mut self) -> Parsed<Option<Expr>> {
        let (token, start) = (self.token(), self.start());
        let text = self.slice(token.span);
        if self.at(Integer) && text.ends_with(['u', 'U', 'l', 'L']) {
            let count = |letter| text.to_ascii_lowercase().matches(letter).count();
            let suffix = Suffix { is_unsigned: count('u') > 0, longs: count('l') as u8 };
            let value = self.number_value()?;
            self.bump();
            let value = self.node(start, ExprKind::Constant(value))?;
            // In Python 2 a lone `L` only asks for an integer of any size.
            if self.is_level_2() && !suffix.is_unsigned && suffix.longs == 1 {
                return Ok(Some(value));
            }
            return self.c_node(start, Form::Suffixed(suffix), vec![value]).map(Some);
        }
        if self.eat(Backquote) {
            let callee = Identifier { id: self.ids.fresh(), span: token.span, name: "repr".into() };
            let callee = Box::new(self.node(start, ExprKind::Name(callee))?);
            let mut items = self.nested(|parser| parser.separated(Comma, Self::expression))?;
            self.expect(Backquote)?;
            let value = if items.len() == 1 { items.remove(0) } else { self.node(start, ExprKind::Tuple(items))? };
            return self.node(start, ExprKind::Call { callee, arguments: vec![value], keywords: Vec::new() }).map(Some);
        }
        if !self.at(Name) {
            return Ok(None);
        }
        if self.at_certain_type() {
            return self.type_or_expression().map(Some);
        }
        match (text, self.kind_ahead(1)) {
            ("c", String) if self.tokens[self.position + 1].span.start == token.span.end => {
                self.bump();
                let literal = self.strings()?;
                let code = match &literal.kind {
                    ExprKind::Constant(Constant::Str { text, .. }) => match text.0[..] {
                        [byte] => Some(byte),
                        [high @ (0xc2 | 0xc3), low] => Some(high << 6 | low & 0x3f),
                        _ => None,
                    },
                    _ => None,
                };
                let Some(code) = code else { return fail(literal.span, "a character literal holds exactly one byte") };
                self.character_literal(start, code).map(Some)
            }
            ("sizeof", LeftParen) if self.kind_ahead(2) != RightParen => {
                let callee = self.identifier()?;
                let callee = Box::new(self.node(start, ExprKind::Name(callee))?);
                self.bump();
                let arguments = vec![self.nested(Self::type_or_expression)?];
                self.expect(RightParen)?;
                self.node(start, ExprKind::Call { callee, arguments, keywords: Vec::new() }).map(Some)
            }
            ("new", Name) => self.new_expression().map(Some),
            (_, next) => match self.compile_time_value(text).filter(|_| next != Assign) {
                Some(value) => {
                    self.bump();
                    self.node(start, ExprKind::Constant(value)).map(Some)
                }
                None => Ok(None),
            },
        }
    }

    fn character_literal(&mut self, start: u32, code: u8) -> Parsed<Expr> {
        let ty = self
            .type_expression(TypeSyntax { span: self.span_from(start), kind: TypeKind::Named(vec!["char".into()]) })?;
        let value = self.node(start, ExprKind::Constant(Constant::Int(code.into())))?;
        self.c_node(start, Form::Cast { is_checked: false }, vec![ty, value])
    }

    /// The name of a parameter of a `def`, which may have a type.
    pub(in crate::parser) fn typed_parameter(&mut self) -> Parsed<Identifier> {
        let (name, ty) =
            if self.at(Name) && matches!(self.kind_ahead(1), Comma | RightParen | Assign | Colon | Not | Or) {
                let name = self.identifier()?;
                (name, TypeSyntax { span: name.span, kind: TypeKind::Implicit })
            } else {
                let base = self.base_type(true)?;
                let declarator = self.declarator(base)?;
                let Some(name) = declarator.name else { return self.expected("the parameter's name") };
                (name, declarator.ty)
            };
        let accepts_none = self.none_clause()?;
        self.dialect().syntax.parameters.insert(name.id, ParameterSyntax { ty, accepts_none });
        Ok(name)
    }
}
