//! The syntax that only C++ needs: classes, namespaces, templates, operators and `new`.

use std::rc::Rc;

use crate::cython::syntax::{
    CParameter, CppClassSyntax, Declaration, ExceptionSyntax, Form, Modifiers, SignatureSyntax, TemplateParameter,
    TypeKind, TypeSyntax, Variable,
};
use crate::lexer::TokenKind::*;
use crate::parser::cursor::fail;
use crate::parser::{Parsed, Parser};
use crate::tree::{self, Expr, ExprKind, FunctionDef, Identifier, Stmt, StmtKind};

const OPERATORS: &str =
    "+ - * / % ++ -- ~ | & ^ << >> , == != >= > <= < [] () ! = += -= *= /= %= |= &= ^= <<= >>= bool";

impl Parser<'_> {
    /// What follows `cppclass`.
    pub(super) fn cpp_class(&mut self, modifiers: Modifiers) -> Parsed<Declaration> {
        let name = self.identifier()?;
        self.c_name(Some(name))?;
        let parameters = if self.at(LeftBracket) { self.template_parameters()? } else { Vec::new() };
        let mut bases = Vec::new();
        if self.eat(LeftParen) {
            let first = self.base_type(false)?;
            bases = self.rest_of_list(first, RightParen, |parser| parser.base_type(false))?;
        }
        let is_nogil = self.eat_word("nogil") || modifiers.is_nogil;
        let inner = Modifiers { is_nogil, is_extern: modifiers.is_extern, ..Modifiers::default() };
        let body = (!self.eat(Newline)).then(|| self.nested(|parser| parser.c_block(inner))).transpose()?;
        let is_public = modifiers.is_public;
        Ok(Declaration::CppClass(Rc::new(CppClassSyntax { name, parameters, bases, body, is_public })))
    }

    /// Leaves in a class only the declarations of the methods that it defines. The definitions are to follow it in the
    /// module, where the transforms see them as they see any function.
    pub(super) fn take_methods(&mut self, declaration: &mut Declaration) -> Vec<Stmt> {
        let Declaration::CppClass(class) = declaration else { return Vec::new() };
        let class = Rc::make_mut(class);
        let Some(body) = &mut class.body else { return Vec::new() };
        let mut methods = Vec::new();
        for mut stmt in std::mem::take(body) {
            let StmtKind::FunctionDef(def) = &mut stmt.kind else {
                body.push(stmt);
                continue;
            };
            // That of a nested class has been declared there.
            if self.dialect().syntax.cpp_methods.insert(def.name.id) {
                let declared = self.method_declaration(def);
                self.declare(stmt.span.start, declared, body);
            }
            def.name.name = format!("{}.{}", class.name.name, def.name.name).into();
            methods.push(stmt);
        }
        methods
    }

    fn method_declaration(&mut self, def: &mut FunctionDef) -> Declaration {
        let syntax = &self.dialect().syntax;
        let mut function = syntax.functions[&def.name.id].clone();
        let is_static = |it: &mut Expr| matches!(it.kind, ExprKind::Name(name) if name.name == "staticmethod");
        function.modifiers.is_static = def.decorators.extract_if(.., is_static).count() > 0;
        function.clauses.is_nogil |= function.modifiers.is_nogil;
        if let (TypeKind::Implicit, Some(hint)) = (&function.result.kind, &def.returns) {
            function.result.kind = TypeKind::Hint(Box::new(hint.clone()));
        }
        let parameter = |it: &tree::Parameter| {
            let mut ty = syntax.parameters[&it.name.id].ty.clone();
            if let TypeKind::Implicit = ty.kind {
                ty.kind = TypeKind::Named(vec!["object".into()]);
            }
            CParameter { name: Some(it.name), ty, annotation: None, default: it.default.clone(), accepts_none: None }
        };
        let signature = SignatureSyntax {
            result: function.result,
            parameters: def.parameters.positional.iter().map(parameter).collect(),
            is_variadic: function.is_variadic,
            clauses: function.clauses,
        };
        let ty = TypeSyntax { span: def.name.span, kind: TypeKind::Function(Box::new(signature)) };
        let c_name = syntax.c_names.get(&def.name.id).copied();
        Declaration::Variables(function.modifiers, vec![Variable { name: def.name, c_name, ty }])
    }

    pub(super) fn template_parameters(&mut self) -> Parsed<Vec<TemplateParameter>> {
        fn parameter(parser: &mut Parser) -> Parsed<TemplateParameter> {
            let name = parser.name()?.0;
            let has_default = parser.after(Assign, |parser| parser.expect(Star))?.is_some();
            Ok(TemplateParameter { name, has_default })
        }
        self.expect(LeftBracket)?;
        let first = parameter(self)?;
        self.rest_of_list(first, RightBracket, parameter)
    }

    /// Whether a list of names in brackets is ahead, and then the parameters of a function.
    pub(super) fn at_function_template(&self) -> bool {
        let length = (1..).take_while(|&at| matches!(self.kind_ahead(at), Name | Comma | Assign | Star)).count();
        self.at(LeftBracket)
            && self.kind_ahead(1) == Name
            && (self.kind_ahead(length + 1), self.kind_ahead(length + 2)) == (RightBracket, LeftParen)
    }

    /// The name of an operator function, such as `operator+=`, if one is ahead.
    pub(super) fn operator_name(&mut self) -> Option<Identifier> {
        let length = self.operator_length()?;
        let start = self.bump().start;
        let mut symbol = std::string::String::new();
        for _ in 0..length {
            let span = self.bump();
            symbol += self.slice(span);
        }
        Some(Identifier { id: self.ids.fresh(), span: self.span_from(start), name: format!("operator{symbol}").into() })
    }

    /// How many tokens the symbol has.
    pub(super) fn operator_length(&self) -> Option<usize> {
        self.at_soft_keyword("operator").then_some(())?;
        let text = |count: usize| -> Option<std::string::String> {
            Some(
                self.tokens
                    .get(self.position + 1..=self.position + count)?
                    .iter()
                    .map(|it| self.slice(it.span))
                    .collect(),
            )
        };
        (1..=2).rev().find(|&count| {
            matches!(self.kind_ahead(count + 1), LeftParen | LeftBracket | String)
                && text(count).is_some_and(|text| OPERATORS.split(' ').any(|it| it == text))
        })
    }

    /// What follows `except +`.
    pub(super) fn cpp_exception_clause(&mut self) -> Parsed<ExceptionSyntax> {
        if self.word_ahead(0) == "nogil" && self.start() == self.end {
            return fail(self.token().span, "'+nogil' would name a handler; write 'except + nogil'");
        }
        Ok(ExceptionSyntax::Cpp(match self.kind() {
            Star => self.eat(Star).then(|| "*".into()),
            Name if !matches!(self.word_ahead(0), "nogil" | "const") => Some(self.name()?.0),
            _ => None,
        }))
    }

    /// The `.iterator` that may follow `vector[int]`.
    pub(super) fn nested_types(&mut self, mut ty: TypeSyntax) -> Parsed<TypeSyntax> {
        while self.eat(Dot) {
            let (start, name) = (ty.span.start, self.name()?.0);
            ty = TypeSyntax { span: self.span_from(start), kind: TypeKind::Nested(Box::new(ty), name) };
            ty = self.type_brackets(ty)?;
        }
        Ok(ty)
    }

    /// An argument such as `vector[int] *` or `double(int) noexcept` reads only as a type.
    pub(super) fn template_argument(&mut self) -> Parsed<Expr> {
        let mut depth = 0;
        let length = (0..).take_while(|&at| {
            let kind = self.kind_ahead(at);
            depth += i32::from(matches!(kind, LeftBracket | LeftParen))
                - i32::from(matches!(kind, RightBracket | RightParen));
            depth >= 0 && (depth > 0 || kind != Comma) && !matches!(kind, Newline | EndOfFile)
        });
        let length = length.count();
        let has_bare_star = (1..length).any(|at| {
            matches!(self.kind_ahead(at), Star | DoubleStar | Ampersand)
                && matches!(self.kind_ahead(at + 1), Comma | RightBracket | RightParen)
        });
        let is_function = super::types::is_c_word(self.word_ahead(0)) && self.kind_ahead(1) == LeftParen
            || (1..length).any(|at| {
                self.kind_ahead(at - 1) == RightParen
                    && (self.kind_ahead(at) == Except || matches!(self.word_ahead(at), "noexcept" | "nogil"))
            });
        if !has_bare_star && !is_function {
            return self.type_or_expression();
        }
        let ty = self.whole_type()?;
        self.type_expression(ty)
    }

    pub(super) fn new_expression(&mut self) -> Parsed<Expr> {
        let start = self.bump().start;
        let ty = self.base_type(false)?;
        let ty = self.type_expression(ty)?;
        if self.at(LeftParen) { self.c_node(start, Form::New, vec![ty]) } else { self.expected("'('") }
    }

    /// Gives its name in C++ to all that a block declares, unless that has been given one.
    pub(super) fn put_in_namespace(&mut self, namespace: tree::Name, block: &[Stmt]) {
        let syntax = &mut self.dialect().syntax;
        let qualified = |name: &Identifier| -> tree::Name { format!("{namespace}::{}", name.name).into() };
        for stmt in block {
            let names = match syntax.declarations.get_mut(&stmt.id) {
                Some(Declaration::Variables(_, variables)) => {
                    variables.iter_mut().for_each(|it| _ = it.c_name.get_or_insert(qualified(&it.name)));
                    continue;
                }
                Some(Declaration::Typedef(variable)) => {
                    variable.c_name.get_or_insert(qualified(&variable.name));
                    continue;
                }
                Some(Declaration::Enum { name: Some(name), .. }) if syntax.scoped_enums.contains_key(&name.id) => {
                    vec![*name]
                }
                Some(Declaration::Enum { name, members, .. }) => {
                    name.iter().copied().chain(members.iter().map(|it| it.0)).collect()
                }
                Some(Declaration::Struct { name, .. }) => vec![*name],
                Some(Declaration::CppClass(class)) => vec![class.name],
                _ => continue,
            };
            names.iter().for_each(|name| _ = syntax.c_names.entry(name.id).or_insert(qualified(name)));
        }
    }
}
