//! What becomes of docstrings: the entries of `__test__`, and the signatures that `embedsignature` puts first.

use super::BodyChecker;
use crate::cython::declare::ScopeKind;
use crate::cython::expressions::is_named;
use crate::cython::syntax::{TypeKind, TypeSyntax};
use crate::cython::types::{Flavor, Type};
use crate::text::unparse;
use crate::transforms::definitions::docstrings::{cleaned, dedented};
use crate::tree::{ClassDef, Constant, Expr, ExprKind, FunctionDef, Parameter, Stmt, StmtKind, Text};

fn docstring(body: &[Stmt]) -> Option<&Text> {
    let StmtKind::Expr(first) = &body.first()?.kind else { return None };
    if let ExprKind::Constant(Constant::Str { text, .. }) = &first.kind { Some(text) } else { None }
}

impl BodyChecker<'_, '_> {
    /// Adds a docstring that holds examples to `__test__`, where `doctest` finds it whatever becomes of the function.
    pub(super) fn note_doctest(&mut self, def: &FunctionDef, prefix: &str, is_cdef: bool) {
        let Some(text) = docstring(&def.body) else { return };
        let is_slot = self.open_class().is_some()
            && matches!(def.name.name.as_str(), "__cinit__" | "__dealloc__" | "__len__" | "__contains__");
        let has_examples = text.0.windows(3).any(|it| it == b">>>");
        let is_wanted =
            self.directive("autotestdict.all") || has_examples && (!is_cdef || self.directive("autotestdict.cdef"));
        if is_wanted && !is_slot && self.scopes.iter().all(|scope| matches!(scope.kind, ScopeKind::Class(_))) {
            let path: String = self.scopes.iter().map(|scope| format!("{}.", scope.name)).collect();
            let start = def.decorators.first().map_or(self.span, |first| first.span).start;
            let key = format!("{path}{prefix}{} (line {})", def.name.name, self.cx.source.locate(start).line);
            self.found.doctests.push((key, Constant::string(cleaned(self.cx, text.clone()))));
        }
    }

    /// Whether signatures are embedded here, and if so whether in Python's syntax. A real function has no need of the
    /// third format, which only serves `inspect`.
    fn embedding(&self) -> Option<bool> {
        let format =
            self.cx.analysis.directives.at("embedsignature.format", Some(self.span.start)).map(ToString::to_string);
        (self.directive("embedsignature") && format.as_deref() != Some("clinic"))
            .then(|| format.as_deref() == Some("python"))
    }

    pub(super) fn embed_signature(&mut self, def: &mut FunctionDef) {
        let name = def.name.name;
        let is_special = self.open_class().is_some() && name.starts_with("__") && name.ends_with("__");
        let is_accessor =
            def.decorators.iter().any(|it| ["property", "setter", "deleter"].iter().any(|name| is_named(it, name)));
        let Some(is_python) = self.embedding().filter(|_| !is_special && !is_accessor) else { return };
        let class = self.scopes.last().filter(|scope| !is_python && matches!(scope.kind, ScopeKind::Class(_)));
        let prefix = class.map(|scope| format!("{}.", scope.name)).unwrap_or_default();
        let result =
            self.syntax.clone().functions.get(&def.name.id).and_then(|it| self.type_text(&it.result, is_python));
        let result = def.returns.as_ref().map(|it| self.source_text(it)).or(result);
        let arrow = result.map(|result| format!(" -> {result}")).unwrap_or_default();
        let line = format!("{prefix}{name}({}){arrow}", self.parameter_texts(def, is_python).join(", "));
        self.prepend_line(&mut def.body, &line);
    }

    /// A `cdef class` shows the signature of its `__init__`.
    pub(super) fn embed_class_signature(&mut self, def: &mut ClassDef) {
        let initializer = def.body.iter().find_map(|stmt| match &stmt.kind {
            StmtKind::FunctionDef(method) if method.name.name == "__init__" => Some(method),
            _ => None,
        });
        let Some((method, is_python)) = initializer.zip(self.embedding()) else { return };
        let parameters = self.parameter_texts(method, is_python);
        let line = format!("{}({})", def.name.name, parameters[parameters.len().min(1)..].join(", "));
        self.prepend_line(&mut def.body, &line);
    }

    fn prepend_line(&self, body: &mut Vec<Stmt>, line: &str) {
        let old = docstring(body)
            .map(|text| String::from_utf8_lossy(&dedented(text).0).trim_matches('\n').trim_end().to_owned());
        let text = old.as_ref().map_or(line.into(), |old| format!("{line}\n\n{old}"));
        body.splice(..usize::from(old.is_some()), [self.cx.evaluate(self.string(&text))]);
    }

    fn source_text(&self, expr: &Expr) -> String {
        unparse::annotation(expr, &self.cx.written_names)
    }

    /// Gives nothing for `object`.
    fn type_text(&mut self, syntax: &TypeSyntax, is_python: bool) -> Option<String> {
        if matches!(syntax.kind, TypeKind::Hint(_)) {
            return None;
        }
        let ty = self.resolve(syntax);
        Some(match ty.plain() {
            Type::Object | Type::Void => return None,
            _ if !is_python => ty.source_text(),
            Type::Number(number) | Type::Wide(number) => match number.flavor {
                Flavor::Truth => "bool".into(),
                Flavor::Character => "str".into(),
                Flavor::Enum(_) if self.declared.enum_class(&ty).is_some() => number.name.to_string(),
                _ => (if number.is_float() { "float" } else { "int" }).into(),
            },
            Type::Complex(_) => "complex".into(),
            string if string.is_c_string() => self.string_type().base_name(),
            other => other.base_name(),
        })
    }

    fn parameter_text(&mut self, parameter: &Parameter, is_python: bool) -> String {
        let ty = self.type_text(&self.parameter_syntax(parameter), is_python);
        let (before, after) = if is_python { (None, ty) } else { (ty, None) };
        let after = parameter.annotation.as_ref().map(|it| self.source_text(it)).or(after);
        let equals = if after.is_some() { " = " } else { "=" };
        let default = parameter.default.as_ref().map(|it| format!("{equals}{}", self.source_text(it)));
        let parts = [
            before.map(|it| it + " "),
            Some(parameter.name.name.to_string()),
            after.map(|it| format!(": {it}")),
            default,
        ];
        parts.into_iter().flatten().collect()
    }

    fn parameter_texts(&mut self, def: &FunctionDef, is_python: bool) -> Vec<String> {
        let all = &def.parameters;
        let mut text = |parameter| self.parameter_text(parameter, is_python);
        let mut texts: Vec<String> = all.positional_only.iter().map(&mut text).collect();
        texts.extend((!texts.is_empty()).then(|| "/".into()));
        texts.extend(all.positional.iter().map(&mut text));
        let star = all.variadic.as_ref().map(|it| format!("*{}", text(it)));
        texts.extend(star.or_else(|| (!all.keyword_only.is_empty()).then(|| "*".into())));
        texts.extend(all.keyword_only.iter().map(&mut text));
        texts.extend(all.keywords.as_ref().map(|it| format!("**{}", text(it))));
        texts
    }
}
