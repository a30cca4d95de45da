//! Functions, lambdas, classes and type aliases, with their parameters and decorators.

use super::cursor::fail;
use super::{Parsed, Parser};
use crate::PythonVersion;
use crate::lexer::TokenKind::{self, *};
use crate::limits::MAX_DECORATORS;
use crate::tree::{ClassDef, Expr, ExprKind, FunctionDef, Parameter, Parameters, StmtKind, TypeParam, TypeParamKind};

impl Parser<'_> {
    pub(super) fn decorators(&mut self) -> Parsed<Vec<Expr>> {
        let mut decorators = Vec::new();
        while self.eat(At) {
            decorators.push(self.named_expression()?);
            self.expect(Newline)?;
        }
        match decorators.get(MAX_DECORATORS) {
            Some(extra) => fail(extra.span, format!("too many decorators (the limit is {MAX_DECORATORS})")),
            None => Ok(decorators),
        }
    }

    pub(super) fn function_def(&mut self, is_async: bool, decorators: Vec<Expr>) -> Parsed<StmtKind> {
        self.bump();
        let name = self.identifier()?;
        let type_params = self.type_params()?;
        self.expect(LeftParen)?;
        let parameters = self.parameters(RightParen)?;
        let returns = self.after(Arrow, Self::expression)?;
        let body = self.block("function definition")?;
        let function = FunctionDef { is_async, name, type_params, parameters, returns, decorators, body };
        Ok(StmtKind::FunctionDef(Box::new(function)))
    }

    pub(super) fn lambda(&mut self) -> Parsed<Expr> {
        let start = self.bump().start;
        let parameters = Box::new(self.parameters(Colon)?);
        let body = Box::new(self.expression()?);
        self.node(start, ExprKind::Lambda { parameters, body })
    }

    pub(super) fn class_def(&mut self, decorators: Vec<Expr>) -> Parsed<StmtKind> {
        self.bump();
        let name = self.identifier()?;
        let type_params = self.type_params()?;
        let (bases, keywords) = if self.at(LeftParen) { self.arguments(false)? } else { Default::default() };
        let body = self.block("class definition")?;
        Ok(StmtKind::ClassDef(Box::new(ClassDef { name, type_params, bases, keywords, decorators, body })))
    }

    pub(super) fn type_alias(&mut self) -> Parsed<StmtKind> {
        let keyword = self.bump();
        self.require(PythonVersion::V3_12, keyword, "a 'type' statement")?;
        let name = self.identifier()?;
        let type_params = self.type_params()?;
        self.expect(Assign)?;
        Ok(StmtKind::TypeAlias { name, type_params, value: Box::new(self.expression()?) })
    }

    /// The parameters and their `closer`, which is `:` in a lambda.
    fn parameters(&mut self, closer: TokenKind) -> Parsed<Parameters> {
        let mut all = Parameters::default();
        let mut star = None;
        while !self.at(closer) {
            if all.keywords.is_some() {
                return self.fail_here("arguments cannot follow var-keyword argument");
            }
            match self.kind() {
                Slash if star.is_some() => return self.fail_here("/ must be ahead of *"),
                Slash if !all.positional_only.is_empty() => return self.fail_here("/ may appear only once"),
                Slash if all.positional.is_empty() => return self.fail_here("at least one argument must precede /"),
                Slash => {
                    self.bump();
                    all.positional_only = std::mem::take(&mut all.positional);
                }
                Star if star.is_some() => return self.fail_here("* argument may appear only once"),
                Star => {
                    star = Some(self.bump());
                    if !self.at(Comma) && !self.at(closer) {
                        all.variadic = Some(self.collector(closer, Self::star_expression, "var-positional")?);
                    }
                }
                DoubleStar => {
                    self.bump();
                    all.keywords = Some(self.collector(closer, Self::expression, "var-keyword")?);
                }
                _ if star.is_some() => all.keyword_only.push(self.parameter(closer, Self::expression)?),
                _ => {
                    let parameter = self.parameter(closer, Self::expression)?;
                    let previous = all.positional.last().or(all.positional_only.last());
                    if parameter.default.is_none() && previous.is_some_and(|previous| previous.default.is_some()) {
                        return fail(parameter.span, "parameter without a default follows parameter with a default");
                    }
                    all.positional.push(parameter);
                }
            }
            if !self.eat(Comma) {
                break;
            }
        }
        self.close(closer)?;
        match star {
            Some(star) if all.variadic.is_none() && all.keyword_only.is_empty() && !self.is_cython() => {
                fail(star, "named arguments must follow bare *")
            }
            _ => Ok(all),
        }
    }

    fn parameter(&mut self, closer: TokenKind, annotation: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Parameter> {
        let name = if (closer != Colon || self.kind_ahead(1) == Name) && self.is_cython() {
            self.typed_parameter()?
        } else {
            self.identifier()?
        };
        let annotation = if closer == Colon { None } else { self.after(Colon, annotation)? };
        let span = self.span_from(name.span.start);
        Ok(Parameter { span, name, annotation, default: self.after(Assign, Self::expression)? })
    }

    /// The parameter after `*` or `**`.
    fn collector(
        &mut self,
        closer: TokenKind,
        annotation: fn(&mut Self) -> Parsed<Expr>,
        role: &str,
    ) -> Parsed<Parameter> {
        let parameter = self.parameter(closer, annotation)?;
        match &parameter.default {
            Some(default) => fail(default.span, format!("{role} argument cannot have default value")),
            None => Ok(parameter),
        }
    }

    fn type_params(&mut self) -> Parsed<Vec<TypeParam>> {
        if !self.at(LeftBracket) {
            return Ok(Vec::new());
        }
        let bracket = self.bump();
        self.require(PythonVersion::V3_12, bracket, "a type parameter list")?;
        if self.at(RightBracket) {
            return self.fail_here("Type parameter list cannot be empty");
        }
        let first = self.type_param()?;
        self.rest_of_list(first, RightBracket, Self::type_param)
    }

    fn type_param(&mut self) -> Parsed<TypeParam> {
        let start = self.start();
        let kind = if self.eat(Star) {
            TypeParamKind::TypeVarTuple
        } else if self.eat(DoubleStar) {
            TypeParamKind::ParamSpec
        } else {
            TypeParamKind::TypeVar
        };
        let name = self.identifier()?;
        if kind != TypeParamKind::TypeVar && self.at(Colon) {
            return self.fail_here(format!("cannot use bound with {kind:?}"));
        }
        let bound = self.after(Colon, Self::expression)?;
        if self.at(Assign) {
            self.require(PythonVersion::V3_13, self.token().span, "a default for a type parameter")?;
        }
        let rule = if kind == TypeParamKind::TypeVarTuple { Self::star_expression } else { Self::expression };
        let default = self.after(Assign, rule)?;
        Ok(TypeParam { span: self.span_from(start), kind, name, bound, default })
    }
}
