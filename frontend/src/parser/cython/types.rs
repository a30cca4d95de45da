//! Types, declarators and the parameters of C functions.

use crate::cython::syntax::{
    Binding, CParameter, Clauses, ExceptionSyntax, SignatureSyntax, TemplateParameter, TypeKind, TypeSyntax,
};
use crate::lexer::TokenKind::*;
use crate::parser::cursor::fail;
use crate::parser::{Parsed, Parser};
use crate::tree::{self, Constant, Expr, ExprKind, Identifier};

const MOST_DERIVATIONS: usize = 64;
const CALLING_CONVENTIONS: [&str; 3] = ["__stdcall", "__cdecl", "__fastcall"];

pub(super) fn is_c_word(word: &str) -> bool {
    matches!(word, "signed" | "unsigned" | "short" | "long" | "int" | "char" | "float" | "double" | "void")
}

pub(super) struct Declarator {
    pub name: Option<Identifier>,
    pub c_name: Option<tree::Name>,
    pub ty: TypeSyntax,
}

/// One step from a type to one that is derived from it.
enum Derivation {
    Pointer,
    Reference(Binding),
    Const,
    Array(Option<Box<Expr>>),
    Function(Vec<CParameter>, bool, Clauses),
}

impl Parser<'_> {
    fn type_node(&self, start: u32, kind: TypeKind) -> TypeSyntax {
        TypeSyntax { span: self.span_from(start), kind }
    }

    /// A type with no name in it, as in a cast.
    pub(super) fn whole_type(&mut self) -> Parsed<TypeSyntax> {
        let base = self.base_type(false)?;
        let declarator = self.declarator(base)?;
        match declarator.name {
            Some(name) => fail(name.span, "a type has no name here"),
            None => Ok(declarator.ty),
        }
    }

    /// A type that may have a name in it, which means nothing.
    pub(in crate::parser) fn declared_type(&mut self) -> Parsed<TypeSyntax> {
        let base = self.base_type(false)?;
        Ok(self.declarator(base)?.ty)
    }

    /// Where `needs_name` is set, a lone name is what is declared, and the type is implicit.
    pub(super) fn base_type(&mut self, needs_name: bool) -> Parsed<TypeSyntax> {
        self.nested(|parser| parser.unguarded_base_type(needs_name))
    }

    fn unguarded_base_type(&mut self, needs_name: bool) -> Parsed<TypeSyntax> {
        let start = self.start();
        if matches!(self.word_ahead(0), "const" | "volatile") && matches!(self.kind_ahead(1), Name | LeftParen) {
            let is_const = self.at_soft_keyword("const");
            self.bump();
            let inner = self.base_type(needs_name && !is_const)?;
            if !is_const {
                self.dialect().syntax.volatile.insert(inner.span.start);
            }
            return Ok(match inner.kind {
                _ if !is_const => inner,
                TypeKind::View(item, axes) => {
                    let item = Box::new(self.type_node(start, TypeKind::Const(item)));
                    self.type_node(start, TypeKind::View(item, axes))
                }
                _ => self.type_node(start, TypeKind::Const(Box::new(inner))),
            });
        }
        let kind = if self.eat(LeftParen) {
            let first = self.whole_type()?;
            if self.eat(RightParen) {
                first.kind
            } else {
                TypeKind::Tuple(self.rest_of_list(first, RightParen, Self::whole_type)?)
            }
        } else if is_c_word(self.word_ahead(0)) {
            TypeKind::Named(vec![self.c_words()?])
        } else if needs_name && (self.at_declared_name() || self.operator_length().is_some()) {
            return Ok(TypeSyntax { span: self.token().span, kind: TypeKind::Implicit });
        } else {
            TypeKind::Named(self.separated(Dot, |parser| Ok(parser.name()?.0))?)
        };
        let ty = self.type_node(start, kind);
        let ty = self.type_brackets(ty)?;
        self.nested_types(ty)
    }

    fn at_declared_name(&self) -> bool {
        match self.kind_ahead(1) {
            Name => self.word_ahead(1) == "nogil" && self.kind_ahead(2) == Colon,
            Star | DoubleStar | Dot | LeftBracket | Ampersand => false,
            LeftParen => {
                let inside = (2..MOST_DERIVATIONS).find(|&at| self.kind_ahead(at) != LeftParen).unwrap_or(2);
                !matches!(self.kind_ahead(inside), Star | DoubleStar)
                    && !CALLING_CONVENTIONS.contains(&self.word_ahead(2))
            }
            _ => true,
        }
    }

    fn c_words(&mut self) -> Parsed<tree::Name> {
        let start = self.start();
        let (mut words, mut sign) = (Vec::new(), "");
        while is_c_word(self.word_ahead(0)) {
            let word = self.word_ahead(0);
            self.bump();
            match word {
                "signed" | "unsigned" => sign = word,
                "short" | "long" => words.push(word),
                _ => {
                    words.push(word);
                    break;
                }
            }
        }
        let base = match words[..] {
            [] | ["int"] => "int",
            ["short"] | ["short", "int"] => "short",
            ["long"] | ["long", "int"] => "long",
            ["long", "long"] | ["long", "long", "int"] => "long long",
            ["char"] => "char",
            ["long", "double"] if sign.is_empty() => "long double",
            [word @ ("float" | "double" | "void")] if sign.is_empty() => word,
            _ => return fail(self.span_from(start), "these words make no C type"),
        };

        let suffix = if self.eat_word("complex") { " complex" } else { "" };
        Ok(format!("{sign} {base}{suffix}").trim_start().into())
    }

    /// `int[2][3]` is two arrays of three.
    pub(super) fn type_brackets(&mut self, base: TypeSyntax) -> Parsed<TypeSyntax> {
        let start = base.span.start;
        if !self.eat(LeftBracket) {
            return Ok(base);
        }
        if self.at(Colon) {
            let first = self.axis()?;
            let axes = self.rest_of_list(first, RightBracket, Self::axis)?;
            return Ok(self.type_node(start, TypeKind::View(Box::new(base), axes)));
        }
        if self.eat(RightBracket) {
            let item = self.nested(|parser| parser.type_brackets(base))?;
            return Ok(self.type_node(start, TypeKind::Array(Box::new(item), None)));
        }
        let first = self.type_argument()?;
        let arguments = self.rest_of_list(first, RightBracket, Self::type_argument)?;
        let item = self.nested(|parser| parser.type_brackets(base))?;
        Ok(self.type_node(start, TypeKind::Indexed(Box::new(item), arguments)))
    }

    fn axis(&mut self) -> Parsed<Option<Expr>> {
        self.expect(Colon)?;
        if self.at_expression() {
            let Some(mut lengths) = self.dialect().cast_lengths.take() else {
                return self.fail_here("an axis of a memoryview type has no start and no stop");
            };
            lengths.push(self.expression()?);
            self.dialect().cast_lengths = Some(lengths);
        }
        if self.eat(Colon) && self.at_expression() { self.expression().map(Some) } else { Ok(None) }
    }

    fn type_argument(&mut self) -> Parsed<(Option<tree::Name>, Expr)> {
        let mut keyword = None;
        if self.at(Name) && self.kind_ahead(1) == Assign {
            keyword = Some(self.name()?.0);
            self.bump();
        }
        Ok((keyword, self.template_argument()?))
    }

    pub(super) fn declarator(&mut self, base: TypeSyntax) -> Parsed<Declarator> {
        let start = base.span.start;
        let mut declarator = Declarator { name: None, c_name: None, ty: base };
        let derivations = self.derivations(&mut declarator)?;
        if derivations.len() > MOST_DERIVATIONS {
            return fail(self.span_from(start), "this type is nested too deeply");
        }
        for derivation in derivations {
            let inner = Box::new(declarator.ty);
            let kind = match derivation {
                Derivation::Pointer => TypeKind::Pointer(inner),
                Derivation::Reference(binding) => TypeKind::Reference(inner, binding),
                Derivation::Const => TypeKind::Const(inner),
                Derivation::Array(length) => TypeKind::Array(inner, length),
                Derivation::Function(parameters, is_variadic, clauses) => {
                    TypeKind::Function(Box::new(SignatureSyntax { result: *inner, parameters, is_variadic, clauses }))
                }
            };
            declarator.ty = self.type_node(start, kind);
        }
        Ok(declarator)
    }

    /// In the order in which they apply to the base type.
    fn derivations(&mut self, declarator: &mut Declarator) -> Parsed<Vec<Derivation>> {
        let mut steps = Vec::new();
        loop {
            match self.kind() {
                Star => steps.push(Derivation::Pointer),
                DoubleStar => steps.extend([Derivation::Pointer, Derivation::Pointer]),
                Ampersand => {
                    let is_rvalue = self.kind_ahead(1) == Ampersand && self.eat(Ampersand);
                    steps.push(Derivation::Reference(if is_rvalue { Binding::Rvalue } else { Binding::Lvalue }));
                }
                Name if self.at_soft_keyword("const") && matches!(self.kind_ahead(1), Star | Ampersand) => {
                    steps.push(Derivation::Const)
                }
                Name if self.at_soft_keyword("const") && !steps.is_empty() => steps.push(Derivation::Const),
                Name if self.at_soft_keyword("restrict") && !steps.is_empty() => {}
                Name if CALLING_CONVENTIONS.contains(&self.word_ahead(0)) => {
                    let convention = (self.start(), self.word_ahead(0).into());
                    self.dialect().syntax.calling_conventions.push(convention);
                }
                _ => break,
            }
            self.bump();
        }
        let mut inner = Vec::new();
        let opens_group = matches!(self.kind_ahead(1), Star | DoubleStar | LeftParen)
            || CALLING_CONVENTIONS.contains(&self.word_ahead(1));
        if self.at(LeftParen) && opens_group {
            self.bump();
            inner = self.nested(|parser| parser.derivations(declarator))?;
            self.expect(RightParen)?;
        } else if self.at_name() {
            declarator.name = Some(self.operator_name().map_or_else(|| self.identifier(), Ok)?);
            declarator.c_name = self.optional_text()?;
        }
        let mut template = if self.at_function_template() { self.template_parameters()? } else { Vec::new() };
        let mut suffixes = Vec::new();
        loop {
            if self.eat(LeftBracket) {
                let length = (!self.at(RightBracket)).then(|| self.expression()).transpose()?;
                self.expect(RightBracket)?;
                suffixes.push(Derivation::Array(length.map(Box::new)));
            } else if self.eat(LeftParen) {
                suffixes.push(self.function_suffix(std::mem::take(&mut template))?);
            } else {
                break;
            }
        }
        steps.extend(suffixes.into_iter().rev().chain(inner));
        Ok(steps)
    }

    pub(super) fn optional_text(&mut self) -> Parsed<Option<tree::Name>> {
        if !self.at(String) {
            return Ok(None);
        }
        match self.strings()? {
            Expr { kind: ExprKind::Constant(Constant::Str { text, .. }), .. } => {
                Ok(Some(std::string::String::from_utf8_lossy(&text.0).as_ref().into()))
            }
            other => fail(other.span, "expected a plain string"),
        }
    }

    fn function_suffix(&mut self, template: Vec<TemplateParameter>) -> Parsed<Derivation> {
        let (mut parameters, mut is_variadic) = (Vec::new(), false);
        while !self.at(RightParen) && !is_variadic {
            match self.kind() {
                Ellipsis => is_variadic = self.eat(Ellipsis),
                Star | DoubleStar => {
                    return self.fail_here("a C function cannot have starred or keyword-only parameters");
                }
                _ => parameters.push(self.c_parameter()?),
            }
            if !self.eat(Comma) {
                break;
            }
        }
        self.expect(RightParen)?;
        Ok(Derivation::Function(parameters, is_variadic, Clauses { template, ..self.function_clauses()? }))
    }

    fn c_parameter(&mut self) -> Parsed<CParameter> {
        let base = self.base_type(true)?;
        let Declarator { name, mut ty, .. } = self.declarator(base)?;
        let accepts_none = self.none_clause()?;
        let mut annotation = self.after(Colon, Self::expression)?;
        if let Some(hint) = annotation.take_if(|_| matches!(ty.kind, TypeKind::Implicit)) {
            ty = TypeSyntax { span: hint.span, kind: TypeKind::Hint(Box::new(hint)) };
        }
        let default = self.after(Assign, |parser| {
            if !matches!(parser.kind(), Star | Question) {
                return parser.expression();
            }
            let start = parser.bump().start;
            parser.node(start, ExprKind::Constant(Constant::Ellipsis))
        })?;
        Ok(CParameter { name, ty, annotation, default, accepts_none })
    }

    pub(super) fn none_clause(&mut self) -> Parsed<Option<bool>> {
        if !matches!(self.kind(), Not | Or) {
            return Ok(None);
        }
        let accepts_none = self.at(Or);
        self.bump();
        self.expect(None_)?;
        Ok(Some(accepts_none))
    }

    fn function_clauses(&mut self) -> Parsed<Clauses> {
        let mut clauses = Clauses::default();
        loop {
            if self.eat_word("nogil") {
                clauses.is_nogil = true;
            } else if self.at(With) && self.word_ahead(1) == "gil" {
                self.bump();
                clauses.takes_gil = self.eat(Name);
            } else if self.eat_word("const") {
                clauses.is_const = true;
            } else if clauses.exception.is_some() {
                return Ok(clauses);
            } else if self.eat_word("noexcept") {
                clauses.exception = Some(ExceptionSyntax::Never);
            } else if self.eat(Except) {
                clauses.exception = Some(if self.eat(Plus) {
                    self.cpp_exception_clause()?
                } else if self.eat(Star) {
                    ExceptionSyntax::Check
                } else {
                    let is_ambiguous = self.eat(Question);
                    ExceptionSyntax::Value { value: Box::new(self.bitwise_or()?), is_ambiguous }
                });
            } else {
                return Ok(clauses);
            }
        }
    }
}
