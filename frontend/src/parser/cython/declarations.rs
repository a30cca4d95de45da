//! `cdef`, `cpdef` and `ctypedef`.

use super::types::Declarator;
use crate::cython::syntax::{
    ClassKind, Declaration, ExternClass, FunctionSyntax, Modifiers, ParameterSyntax, TypeKind, Variable,
};
use crate::lexer::TokenKind::*;
use crate::parser::cursor::fail;
use crate::parser::{Parsed, Parser};
use crate::tree::{Expr, ExprKind, FunctionDef, Identifier, Parameter, Parameters, Stmt, StmtKind};

/// In a `nogil` block, so is the function that a declared pointer leads to.
fn inherit_nogil(kind: &mut TypeKind, modifiers: Modifiers) {
    match kind {
        TypeKind::Pointer(inner) | TypeKind::Array(inner, _) | TypeKind::Const(inner) => {
            inherit_nogil(&mut inner.kind, modifiers)
        }
        TypeKind::Function(signature) => signature.clauses.is_nogil |= modifiers.is_nogil,
        _ => {}
    }
}

impl Parser<'_> {
    pub(super) fn declare(&mut self, start: u32, declaration: Declaration, body: &mut Vec<Stmt>) {
        let stmt = self.statement_node(start, StmtKind::Pass);
        self.dialect().syntax.declarations.insert(stmt.id, declaration);
        body.push(stmt);
    }

    fn modifiers(&mut self, modifiers: &mut Modifiers) {
        while !matches!(self.kind_ahead(1), Assign | Comma | Newline) {
            *match self.word_ahead(0) {
                "public" => &mut modifiers.is_public,
                "readonly" => &mut modifiers.is_readonly,
                "api" => &mut modifiers.is_api,
                "inline" => &mut modifiers.is_inline,
                "extern" => &mut modifiers.is_extern,
                "nogil" if self.kind_ahead(1) == Colon => &mut modifiers.is_nogil,
                _ => return,
            } = true;
            self.bump();
        }
    }

    /// What follows `cdef`, or a line of a block that it heads.
    pub(super) fn c_declaration(
        &mut self,
        start: u32,
        mut modifiers: Modifiers,
        decorators: Vec<Expr>,
        body: &mut Vec<Stmt>,
    ) -> Parsed<()> {
        self.modifiers(&mut modifiers);
        // Pyrex spelled `extern from` so.
        modifiers.is_extern |= self.kind_ahead(1) == From && self.eat(Import);
        if self.at(Class) {
            return self.extension_class(start, modifiers, decorators, body);
        }
        let is_block = self.at(Colon) || self.at(From) || self.at_type_keyword();
        match decorators.first() {
            Some(decorator) if is_block => {
                return fail(decorator.span, "only functions and classes can have decorators");
            }
            _ if !is_block => return self.variables_or_function(start, modifiers, decorators, body),
            _ => {}
        }
        if self.at(Colon) {
            body.extend(self.c_block(modifiers)?);
        } else if modifiers.is_extern && self.eat(From) {
            let header = if self.eat(Star) { None } else { self.optional_text()? };
            let namespace = if self.eat_word("namespace") { self.optional_text()? } else { None };
            modifiers.is_nogil |= self.eat_word("nogil");
            let verbatim = self.opening_string()?;
            let members = self.c_block(modifiers)?;
            namespace.into_iter().for_each(|namespace| self.put_in_namespace(namespace, &members));
            self.declare(start, Declaration::Extern { header, verbatim, body: members }, body);
        } else {
            let mut declaration = self.compound_type(modifiers)?;
            let methods = self.take_methods(&mut declaration);
            self.offer_type(&declaration, modifiers);
            self.declare(start, declaration, body);
            body.extend(methods);
        }
        Ok(())
    }

    /// The string that opens the block ahead, which is left unread.
    fn opening_string(&mut self) -> Parsed<Option<crate::tree::Name>> {
        if [1, 2, 3].map(|count| self.kind_ahead(count)) != [Newline, Indent, String] {
            return Ok(None);
        }
        let checkpoint = self.checkpoint();
        self.position += 3;
        let text = self.optional_text();
        self.rewind(checkpoint);
        text
    }

    pub(super) fn c_name(&mut self, name: Option<Identifier>) -> Parsed<()> {
        if let Some((c_name, name)) = self.optional_text()?.zip(name) {
            self.dialect().syntax.c_names.insert(name.id, c_name);
        }
        Ok(())
    }

    fn at_type_keyword(&self) -> bool {
        matches!(self.word_ahead(0), "struct" | "union" | "enum" | "packed" | "cppclass" | "fused")
            && matches!(self.kind_ahead(1), Name | Colon | Class)
    }

    /// A colon, and one line or an indented block of them. `pass` and docstrings are left out.
    fn lines<T>(&mut self, line: &dyn Fn(&mut Self, &mut Vec<T>) -> Parsed<()>) -> Parsed<Vec<T>> {
        self.expect(Colon)?;
        let mut items = Vec::new();
        let mut read = |parser: &mut Self| {
            parser.subtrees.clear();
            if parser.eat(Pass) || parser.optional_text()?.is_some() {
                return parser.end_declaration();
            }
            line(parser, &mut items)
        };
        if !self.at(Newline) {
            read(self)?;
            return Ok(items);
        }
        self.indent("a declaration")?;
        while !self.eat(Dedent) && !self.at(EndOfFile) {
            let first = self.position;
            if let Err(error) = read(self) {
                self.recover(first, *error);
            }
        }
        Ok(items)
    }

    pub(super) fn c_block(&mut self, modifiers: Modifiers) -> Parsed<Vec<Stmt>> {
        self.lines(&|parser, body| {
            let decorators = parser.decorators()?;
            let (start, mut modifiers) = (parser.start(), modifiers);
            match parser.word_ahead(0) {
                "ctypedef" => return parser.type_definition(modifiers, body),
                "DEF" => return parser.compile_time_definition(),
                "IF" => return parser.compile_time_if(body, &|parser| parser.c_block(modifiers)),
                word @ ("cdef" | "cpdef") => modifiers.is_cpdef = parser.eat(Name) && word == "cpdef",
                _ => {}
            }
            parser.c_declaration(start, modifiers, decorators, body)
        })
    }

    pub(super) fn type_definition(&mut self, mut modifiers: Modifiers, body: &mut Vec<Stmt>) -> Parsed<()> {
        let start = self.bump().start;
        self.modifiers(&mut modifiers);
        if self.at(Class) {
            return self.extension_class(start, Modifiers { is_typedef: true, ..modifiers }, Vec::new(), body);
        }
        let declaration = if self.at_type_keyword() {
            let declaration = self.compound_type(modifiers)?;
            if let Declaration::Struct { name, .. } | Declaration::Enum { name: Some(name), .. } = declaration {
                self.dialect().syntax.typedefs.insert(name.id);
            }
            declaration
        } else {
            let base = self.base_type(true)?;
            let declarator = self.declarator(base)?;
            let mut variable = self.named(declarator)?;
            inherit_nogil(&mut variable.ty.kind, modifiers);
            self.end_declaration()?;
            Declaration::Typedef(variable)
        };
        self.offer_type(&declaration, modifiers);
        self.declare(start, declaration, body);
        Ok(())
    }

    fn offer_type(&mut self, declaration: &Declaration, modifiers: Modifiers) {
        if let &(Declaration::Struct { name, .. }
        | Declaration::Enum { name: Some(name), .. }
        | Declaration::Typedef(Variable { name, .. })) = declaration
            && (modifiers.is_public || modifiers.is_api)
        {
            self.dialect().syntax.offered_types.push((name, modifiers));
        }
    }

    fn end_declaration(&mut self) -> Parsed<()> {
        self.eat(Semicolon);
        self.expect(Newline).map(drop)
    }

    fn named(&self, Declarator { name, c_name, ty }: Declarator) -> Parsed<Variable> {
        name.map_or_else(|| self.expected("a name to declare"), |name| Ok(Variable { name, c_name, ty }))
    }

    fn compound_type(&mut self, modifiers: Modifiers) -> Parsed<Declaration> {
        let is_packed = self.eat_word("packed");
        let keyword = self.word_ahead(0);
        if self.eat_word("cppclass") {
            return self.cpp_class(modifiers);
        }
        if !matches!(keyword, "struct" | "union" | "enum" | "fused") || is_packed && keyword != "struct" {
            return self.expected("'struct'");
        }
        self.bump();
        if keyword == "enum" {
            return self.enumeration(modifiers);
        }
        let name = self.identifier()?;
        self.c_name(Some(name))?;
        if keyword == "fused" {
            let members = self.lines(&|parser, members| {
                members.push(parser.whole_type()?);
                parser.end_declaration()
            })?;
            return Ok(Declaration::Fused(name, members));
        }
        self.eat_word("nogil");
        let is_blank = self.tokens[self.position + 1..]
            .iter()
            .find(|token| !token.kind.is_layout())
            .is_none_or(|token| token.kind == Pass);
        let fields = (!self.eat(Newline)).then(|| self.lines(&Self::fields)).transpose()?;
        if fields.as_ref().is_some_and(Vec::is_empty) && is_blank && !modifiers.is_extern {
            return fail(name.span, "an empty struct or union is allowed only in a 'cdef extern from' block");
        }
        Ok(Declaration::Struct { name, is_union: keyword == "union", is_packed, fields })
    }

    fn fields(&mut self, fields: &mut Vec<Variable>) -> Parsed<()> {
        self.eat_word("cdef");
        let base = self.base_type(true)?;
        loop {
            let declarator = self.declarator(base.clone())?;
            fields.push(self.named(declarator)?);
            if !self.eat(Comma) || self.at(Newline) {
                return self.end_declaration();
            }
        }
    }

    fn enumeration(&mut self, Modifiers { is_cpdef, is_public, .. }: Modifiers) -> Parsed<Declaration> {
        let is_scoped = self.eat(Class) || self.eat_word("struct");
        let name = self.at_name().then(|| self.identifier()).transpose()?;
        self.c_name(name)?;
        if let Some(name) = name.filter(|_| is_scoped) {
            let underlying = self.at(LeftParen).then(|| self.base_type(false)).transpose()?;
            self.dialect().syntax.scoped_enums.insert(name.id, underlying);
        }
        if let Some((name, text)) = name.zip(self.opening_string()?) {
            self.dialect().syntax.docstrings.insert(name.id, text);
        }
        if self.eat(Newline) {
            return Ok(Declaration::Enum { name, is_cpdef, is_public, members: Vec::new() });
        }
        let members = self.lines(&|parser, members| {
            loop {
                let member = parser.identifier()?;
                parser.c_name(Some(member))?;
                members.push((member, parser.after(Assign, Self::expression)?));
                if !parser.eat(Comma) || parser.at(Newline) {
                    return parser.end_declaration();
                }
            }
        })?;
        Ok(Declaration::Enum { name, is_cpdef, is_public, members })
    }

    fn extension_class(
        &mut self,
        start: u32,
        modifiers: Modifiers,
        decorators: Vec<Expr>,
        body: &mut Vec<Stmt>,
    ) -> Parsed<()> {
        self.bump();
        let mut path =
            if modifiers.is_extern { self.separated(Dot, Self::identifier)? } else { vec![self.identifier()?] };
        let own = path.pop().expect("there is a name");
        let name = self.after(As, Self::identifier)?.unwrap_or(own);
        let module = path.iter().map(|part| part.name.as_str()).collect::<Vec<_>>().join(".").into();
        let mut class = ExternClass { module, name: own.name, c_struct: None };
        let (bases, keywords) = if self.at(LeftParen) { self.arguments(false)? } else { Default::default() };
        if let Some(keyword) = keywords.first() {
            return fail(keyword.span, "a cdef class takes no keywords");
        }
        if self.eat(LeftBracket) {
            let options = self.class_options()?;
            let option = |wanted: &str| options.iter().find(|(option, _)| *option == wanted).map(|&(_, name)| name);
            class.c_struct = option("object");
            if let Some(names) = class.c_struct.zip(option("type")).filter(|_| modifiers.is_public || modifiers.is_api)
            {
                self.dialect().syntax.public_classes.insert(name.id, names);
                self.dialect().syntax.offered_types.push((name, modifiers));
            }
        }
        if modifiers.is_extern {
            let tag = if modifiers.is_typedef { "" } else { "struct " };
            class.c_struct = class.c_struct.map(|name| format!("{tag}{name}").as_str().into());
            self.dialect().syntax.extern_classes.insert(name.id, class);
        }
        if self.eat(Newline) {
            self.declare(start, Declaration::ForwardClass(name), body);
            return Ok(());
        }
        self.class_like(start, name, ClassKind::Extension, bases, decorators, body)
    }

    /// Pairs such as `object Name`, and the closing bracket.
    fn class_options(&mut self) -> Parsed<Vec<(crate::tree::Name, crate::tree::Name)>> {
        let mut options = Vec::new();
        while matches!(self.word_ahead(0), "object" | "type" | "check_size") {
            let (option, (value, span)) = (self.name()?.0, self.name()?);
            if option == "check_size" && !matches!(value.as_str(), "ignore" | "warn" | "error") {
                return fail(span, "'check_size' is 'ignore', 'warn' or 'error'");
            }
            options.push((option, value));
            if !self.eat(Comma) {
                break;
            }
        }
        if self.eat(RightBracket) { Ok(options) } else { self.expected("'object', 'type' or 'check_size'") }
    }

    fn variables_or_function(
        &mut self,
        start: u32,
        mut modifiers: Modifiers,
        decorators: Vec<Expr>,
        body: &mut Vec<Stmt>,
    ) -> Parsed<()> {
        // A class may suggest options for buffers of its type, which only make them faster.
        if self.eat_word("__cythonbufferdefaults__") {
            self.expect(Assign).and_then(|_| self.expression())?;
            return self.end_declaration();
        }
        let base = self.base_type(true)?;
        let (mut variables, mut assignments) = (Vec::new(), Vec::new());
        loop {
            let declarator = self.declarator(base.clone())?;
            let variable = self.named(declarator)?;
            if matches!(self.kind(), Colon | Arrow)
                && variables.is_empty()
                && matches!(variable.ty.kind, TypeKind::Function(_))
            {
                let function = self.c_function(variable, modifiers, decorators)?;
                body.push(self.statement_node(start, function));
                return Ok(());
            }
            if let Some(value) = self.after(Assign, Self::expression)? {
                let name = Identifier { id: self.ids.fresh(), ..variable.name };
                let target = Expr { id: self.ids.fresh(), span: name.span, kind: ExprKind::Name(name) };
                self.dialect().syntax.initialized.insert(target.id);
                let assignment = StmtKind::Assign { targets: vec![target], value: Box::new(value) };
                assignments.push(self.statement_node(name.span.start, assignment));
            }
            variables.push(variable);
            if !self.eat(Comma) || self.at(Newline) {
                break;
            }
        }
        for decorator in decorators {
            match decorator.kind {
                ExprKind::Name(name) if name.name == "staticmethod" => modifiers.is_static = true,
                _ if matches!(variables[0].ty.kind, TypeKind::Function(_)) => {
                    self.dialect().syntax.decorators.entry(variables[0].name.id).or_default().push(decorator)
                }
                _ => return fail(decorator.span, "only functions and classes can have decorators"),
            }
        }
        variables.iter_mut().for_each(|variable| inherit_nogil(&mut variable.ty.kind, modifiers));
        let names: Vec<_> = variables.iter().map(|variable| variable.name.id).collect();
        self.declare(start, Declaration::Variables(modifiers, variables), body);
        body.extend(assignments);
        self.end_declaration()?;
        self.note_attribute_docstring(&names);
        Ok(())
    }

    /// A string on the very next line documents the attributes. It is left unread, as a statement that does nothing.
    fn note_attribute_docstring(&mut self, names: &[crate::tree::NodeId]) {
        let gap = self.text.get(self.end as usize..self.start() as usize).unwrap_or_default();
        let is_alone = self.at(String) && matches!(self.kind_ahead(1), Newline | Semicolon);
        if is_alone && gap.matches('\n').count() == 1 {
            let checkpoint = self.checkpoint();
            if let Ok(Some(text)) = self.optional_text() {
                self.dialect().syntax.docstrings.extend(names.iter().map(|&name| (name, text)));
            }
            self.rewind(checkpoint);
        }
    }

    fn c_function(&mut self, variable: Variable, modifiers: Modifiers, decorators: Vec<Expr>) -> Parsed<StmtKind> {
        let TypeKind::Function(signature) = variable.ty.kind else { unreachable!("the caller has looked") };

        let mut parameters = Parameters::default();
        for mut parameter in signature.parameters {
            let name = match (parameter.name, &parameter.ty.kind) {
                (Some(name), _) => name,
                (None, TypeKind::Named(words)) if words[0] == "void" => {
                    return fail(parameter.ty.span, "write '()' for no parameters");
                }
                // In a definition, a lone word such as `long` is a name.
                (None, TypeKind::Named(words)) if !words[0].contains(' ') => {
                    let name = Identifier { id: self.ids.fresh(), span: parameter.ty.span, name: words[0] };
                    parameter.ty.kind = TypeKind::Implicit;
                    name
                }
                (None, _) => Identifier {
                    id: self.ids.fresh(),
                    span: parameter.ty.span,
                    name: format!(".unnamed{}", parameters.positional.len()).into(),
                },
            };
            let default = parameter.default.take();
            if default.is_none() && parameters.positional.last().is_some_and(|previous| previous.default.is_some()) {
                return fail(name.span, "parameter without a default follows parameter with a default");
            }
            let typed = ParameterSyntax { ty: parameter.ty, accepts_none: parameter.accepts_none };
            self.dialect().syntax.parameters.insert(name.id, typed);
            parameters.positional.push(Parameter { span: name.span, name, annotation: parameter.annotation, default });
        }
        let name = variable.name;
        self.dialect().syntax.c_names.extend(variable.c_name.map(|c_name| (name.id, c_name)));
        let function = FunctionSyntax {
            result: signature.result,
            clauses: signature.clauses,
            modifiers,
            is_variadic: signature.is_variadic,
        };
        self.dialect().syntax.functions.insert(name.id, function);
        let returns = self.after(Arrow, Self::expression)?;
        let body = self.block("function definition")?;
        let def = FunctionDef { is_async: false, name, type_params: Vec::new(), parameters, returns, decorators, body };
        Ok(StmtKind::FunctionDef(Box::new(def)))
    }
}
