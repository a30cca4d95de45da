//! The signatures that `embedsignature` puts first in docstrings.

use super::BodyChecker;
use super::docstrings::docstring;
use crate::cython::declare::Attribute;
use crate::cython::declare::methods::fills_slot;
use crate::cython::declare::properties::accessor_role;
use crate::cython::syntax::{TypeKind, TypeSyntax};
use crate::cython::types::{ClassId, Flavor, Type};
use crate::text::unparse;
use crate::transforms::definitions::docstrings::dedented;
use crate::tree::{ClassDef, Constant, Expr, ExprKind, FunctionDef, Parameter, Stmt, StmtKind};
use crate::visit::{Context, Rewriter};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    C,
    Python,
    /// That of CPython's builtins, which `inspect` reads.
    Clinic,
}

impl Format {
    fn join(self, signature: &str, old: Option<&str>) -> String {
        let old =
            old.map(|text| String::from_utf8_lossy(&dedented(&text.into()).0).trim_matches('\n').trim_end().to_owned());
        match (self, old.filter(|text| !text.is_empty())) {
            (Self::Clinic, old) => format!("{signature}\n--\n\n{}", old.unwrap_or_default()),
            (_, Some(old)) => format!("{signature}\n\n{old}"),
            (_, None) => signature.into(),
        }
    }
}

/// Leaves out of an expression what Cython does not show.
struct Plain;

impl Rewriter for Plain {
    fn expr(&mut self, cx: &mut Context, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Lambda { .. } => expr.kind = ExprKind::Constant(Constant::Ellipsis),
            ExprKind::Constant(Constant::Str { has_u_prefix, .. }) => *has_u_prefix = false,
            ExprKind::Call { keywords, .. } => keywords
                .retain(|it| it.name.is_some() || !matches!(&it.value.kind, ExprKind::Dict(items) if items.is_empty())),
            _ => {}
        }
        self.walk_expr(cx, expr);
    }
}

/// As in C, with Python's name for a truth.
fn declaration_text(ty: &Type, name: &str) -> String {
    ty.spell(name, &|base| if base.base_name() == "bint" { "bool".into() } else { base.base_name() })
}

fn docstring_text(body: &[Stmt]) -> Option<String> {
    docstring(body).map(|text| String::from_utf8_lossy(&text.0).into_owned())
}

impl BodyChecker<'_, '_> {
    /// A function that binds has no need of the clinic's format.
    fn format(&self) -> Option<Format> {
        let format = match self
            .cx
            .analysis
            .directives
            .value("embedsignature.format", Some(self.span.start))
            .to_string()
            .as_str()
        {
            "python" => Format::Python,
            "clinic" => Format::Clinic,
            _ => Format::C,
        };
        let is_wanted = self.directive("embedsignature") && self.directive("docstrings");
        (is_wanted && !(format == Format::Clinic && self.directive("binding"))).then_some(format)
    }

    pub(super) fn embeds_for_inspect(&self) -> bool {
        self.format() == Some(Format::Clinic)
    }

    pub(super) fn embed_signature(&mut self, def: &mut FunctionDef) {
        let (Some(format), name, old) = (self.format(), def.name.name, docstring_text(&def.body)) else { return };
        if self.open_class().is_some() {
            if let Some((role, _)) = def.decorators.iter().find_map(accessor_role) {
                let text = self.property_docstring(def, old.as_deref()).filter(|_| role == "property");
                return text.into_iter().for_each(|text| self.set_docstring(&mut def.body, &text));
            }
            // A slot has a docstring of its own only if the source gives it one. That of a constructor is the class's.
            if fills_slot(&name) && (old.is_none() || name == "__init__" && format == Format::C) {
                return;
            }
        }
        let class = self.scopes.iter().rfind(|scope| format == Format::C && scope.is_class());
        let prefix = class.map(|scope| format!("{}.", scope.name)).unwrap_or_default();
        let result =
            self.syntax.clone().functions.get(&def.name.id).and_then(|it| self.declared_text(&it.result, format));
        let result = def.returns.as_ref().map(|it| self.expression_text(it)).or(result);
        let arrow = result.filter(|_| format != Format::Clinic).map(|it| format!(" -> {it}")).unwrap_or_default();
        let receiver = self.receiver_type(def);
        let line = format!("{prefix}{name}({}){arrow}", self.parameter_texts(def, receiver, format).join(", "));
        self.set_docstring(&mut def.body, &format.join(&line, old.as_deref()));
    }

    /// In C's format a `cdef class` shows the signature of its `__init__`.
    pub(super) fn embed_class_signature(&mut self, def: &mut ClassDef) {
        let initializer = def.body.iter().find_map(|stmt| match &stmt.kind {
            StmtKind::FunctionDef(method) if method.name.name == "__init__" => Some((stmt.span, method)),
            _ => None,
        });
        let Some((_, method)) = initializer.filter(|it| self.at(it.0, |this| this.format()) == Some(Format::C)) else {
            return;
        };
        let parameters = self.parameter_texts(method, None, Format::C);
        let own = usize::from(method.parameters.positional_only.len() + method.parameters.positional.len() > 0);
        let line = format!("{}({})", def.name.name, parameters[own..].join(", "));
        let text = Format::C.join(&line, docstring_text(&def.body).as_deref());
        self.set_docstring(&mut def.body, &text);
    }

    /// The new docstring of a property, if its getter has an annotation to show.
    pub(super) fn property_docstring(&mut self, getter: &FunctionDef, old: Option<&str>) -> Option<String> {
        let format = self.format().filter(|&it| it != Format::Clinic)?;
        let prefix = self.open_class().filter(|_| format == Format::C).map(|it| format!("{}.", it.name));
        let ty = self.expression_text(getter.returns.as_ref()?);
        Some(format.join(&format!("{}{}: {ty}", prefix.unwrap_or_default(), getter.name.name), old))
    }

    pub(super) fn attribute_docstring(&mut self, class: ClassId, attribute: &Attribute) -> Option<String> {
        let (ty, old) = (&attribute.field.ty, attribute.docstring.as_ref().map(|it| it.as_str()));
        // A `.pxd` has other directives than the class that it declares.
        let format = self.at(self.declared.classes[class].span, |this| this.format());
        let shown = format.and_then(|format| match (format, ty.plain()) {
            (Format::Clinic, _) => None,
            (Format::Python, _) => self.type_text(ty, format),
            (_, &Type::Class(id)) if let Some(module) = self.declared.classes[id].module => {
                let module =
                    self.declared.classes[id].foreign.map_or(self.declared.modules[module].name, |it| it.module);
                Some(format!("{module}.{}", id.name))
            }
            (_, Type::Object | Type::Builtin(_) | Type::Class(_)) => Some(ty.source_text()),
            _ => Some(format!("'{}'", declaration_text(ty, ""))),
        });
        let embedded =
            format.zip(shown).map(|(format, ty)| format.join(&format!("{}: {ty}", attribute.field.name), old));
        embedded.or(old.map(String::from))
    }

    fn set_docstring(&self, body: &mut Vec<Stmt>, text: &str) {
        body.splice(..usize::from(docstring(body).is_some()), [self.cx.evaluate(self.string(text))]);
    }

    fn expression_text(&mut self, expr: &Expr) -> String {
        let mut shown = expr.clone();
        Plain.visit_expr(self.cx, &mut shown);
        unparse::annotation(&shown, &self.cx.written_names)
    }

    /// Gives nothing for `object`, nor for a type that an annotation shows already.
    fn declared_text(&mut self, syntax: &TypeSyntax, format: Format) -> Option<String> {
        let ty = (!matches!(syntax.kind, TypeKind::Hint(_))).then(|| self.resolve(syntax))?;
        self.type_text(&ty, format)
    }

    fn type_text(&self, ty: &Type, format: Format) -> Option<String> {
        Some(match ty.plain() {
            Type::Object => return None,
            _ if format == Format::C => declaration_text(ty, ""),
            Type::Number(number) | Type::Wide(number) => match number.flavor {
                Flavor::Truth => "bool".into(),
                Flavor::Enum(Some(_)) => number.name.to_string(),
                _ => (if number.is_float() { "float" } else { "int" }).into(),
            },
            Type::Complex(_) => "complex".into(),
            string if string.is_c_string() => self.string_type().base_name(),
            _ => ty.source_text().replace(' ', "_").replace('*', "p"),
        })
    }

    fn parameter_text(&mut self, parameter: &Parameter, format: Format) -> String {
        let (name, syntax) = (parameter.name.name, self.parameter_syntax(parameter));
        let ty = self.declared_text(&syntax, format).filter(|_| format != Format::Clinic);
        let declaration = match ty {
            Some(_) if format == Format::C => declaration_text(&self.resolve(&syntax), &name),
            _ => name.to_string(),
        };
        let hint = if let TypeKind::Hint(hint) = &syntax.kind { Some(&**hint) } else { None };
        let annotation = parameter.annotation.as_ref().or(hint).filter(|_| format != Format::Clinic);
        let annotation = annotation.map(|it| self.expression_text(it)).or(ty.filter(|_| format == Format::Python));
        let default = parameter.default.as_ref().map(|it| self.expression_text(it));
        match (annotation, default) {
            (Some(annotation), Some(default)) => format!("{declaration}: {annotation} = {default}"),
            (Some(annotation), None) => format!("{declaration}: {annotation}"),
            (None, Some(default)) => format!("{declaration}={default}"),
            (None, None) => declaration,
        }
    }

    fn parameter_texts(&mut self, def: &FunctionDef, receiver: Option<Type>, format: Format) -> Vec<String> {
        let all = &def.parameters;
        let mut text = |parameter| self.parameter_text(parameter, format);
        let mut texts: Vec<String> = all.positional_only.iter().map(&mut text).collect();
        texts.extend((!texts.is_empty()).then(|| "/".into()));
        texts.extend(all.positional.iter().map(&mut text));
        let star = all.variadic.as_ref().map(|it| format!("*{}", text(it)));
        texts.extend(star.or_else(|| (!all.keyword_only.is_empty()).then(|| "*".into())));
        texts.extend(all.keyword_only.iter().map(&mut text));
        texts.extend(all.keywords.as_ref().map(|it| format!("**{}", text(it))));
        if let Some((receiver, first)) = receiver.zip(all.named().next()) {
            texts[0] = match (format, receiver) {
                (Format::Clinic, Type::Class(_)) => "$self".into(),
                (Format::Clinic, _) => "$type".into(),
                _ if first.annotation.is_some() => return texts,
                _ => first.name.name.to_string(),
            };
        }
        texts
    }
}
