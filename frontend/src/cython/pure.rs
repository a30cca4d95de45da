//! Reads what Python's syntax says of C (decorators, annotations, `cython.declare`) into the same tables that the
//! parser fills for Cython's own syntax.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::declare::dataclasses;
use crate::cython::expressions::text_of;
use crate::cython::files::Request;
use crate::cython::syntax::{
    ClassKind, Clauses, Declaration, ExceptionSyntax, FunctionSyntax, Modifiers, ParameterSyntax, TypeKind, TypeSyntax,
    Variable,
};
use crate::parser::quoted_type;
use crate::source::Span;
use crate::transforms::{directives, mangle};
use crate::tree::{Constant, Expr, ExprKind, FunctionDef, Identifier, Keyword, Name, Stmt, StmtKind};
use crate::visit::{Context, Edit, Rewriter, take_stmt};

/// The decorators that are only noted.
const MARKS: &[&str] = &[
    "collection_type",
    "critical_section",
    "final",
    "freelist",
    "inline",
    "internal",
    "no_gc",
    "no_gc_clear",
    "total_ordering",
    "trashcan",
    "ufunc",
];

pub fn normalize(cx: &mut Context, body: &mut Vec<Stmt>) {
    let mut files = std::mem::take(&mut cx.cython.definition_files);
    let own = cx.source.cython.as_ref().and_then(|files| files.linked(&Request::Own));
    let mut declared = Locals::default();
    for (&file, body) in &mut files {
        directives::read_uses(cx, body, file);
        let found = normalize_file(cx, body, file, Locals::default());
        declared.extend(found.into_iter().filter(|_| own == Some(file)));
    }
    cx.cython.definition_files = files;
    normalize_file(cx, body, 0, declared);
}

/// By the names of its class and of a function: what `cython.locals` says where a `.pxd` declares that.
type Locals = FxHashMap<(Name, Name), Vec<Variable>>;

fn normalize_file(cx: &mut Context, body: &mut Vec<Stmt>, file: usize, declared: Locals) -> Locals {
    mangle::run(cx, body);
    let paths = cx.cython.paths.get(&file).cloned().unwrap_or_default();
    let mut pure = Pure { paths, declared, within: Within::Module, class: Name::default() };
    pure.visit_body(cx, body);
    pure.declared
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Module,
    Function,
    Class { is_extension: bool, is_dataclass: bool },
}

struct Pure {
    paths: FxHashMap<Name, String>,
    declared: Locals,
    within: Within,
    /// The innermost class, whose name mangles private ones.
    class: Name,
}

fn type_syntax(cx: &mut Context, expr: Expr) -> TypeSyntax {
    // A lone name may be one of the `cython` module, such as `p_int`, and means the same in a string or outside.
    let is_derived = |ty: &TypeSyntax| !matches!(&ty.kind, TypeKind::Named(words) if !words[0].contains(' '));
    let quoted = quoted_type(cx, &expr).filter(is_derived);
    quoted.unwrap_or_else(|| TypeSyntax { span: expr.span, kind: TypeKind::Annotation(Box::new(expr)) })
}

/// Of a name that is given twice, the last type counts.
fn variables(cx: &mut Context, keywords: Vec<Keyword>) -> Vec<Variable> {
    let keywords: IndexMap<_, _> = keywords.into_iter().map(|it| (it.name.unwrap_or_default(), it)).collect();
    let variable = |(name, it): (Name, Keyword)| Variable {
        name: cx.identifier(it.span, &name),
        c_name: None,
        ty: type_syntax(cx, it.value),
    };
    keywords.into_iter().map(variable).collect()
}

fn declaration(cx: &mut Context, span: Span, declaration: Declaration) -> Stmt {
    let stmt = cx.stmt(span, StmtKind::Pass);
    cx.cython.declarations.insert(stmt.id, declaration);
    stmt
}

impl Pure {
    /// What follows `cython.` in the name that is called or stands alone, and the arguments.
    fn special(&self, expr: &Expr) -> Option<(String, Vec<Expr>, Vec<Keyword>)> {
        let (callee, arguments, keywords) = match &expr.kind {
            ExprKind::Call { callee, arguments, keywords } => (&**callee, &arguments[..], &keywords[..]),
            _ => (expr, &[][..], &[][..]),
        };
        let path = super::expressions::dotted(callee)?;
        let whole = path[1..].iter().fold(self.paths.get(&path[0])?.clone(), |whole, part| format!("{whole}.{part}"));
        Some((whole.strip_prefix("cython.")?.to_owned(), arguments.to_vec(), keywords.to_vec()))
    }

    fn mangled(&self, name: Name) -> Name {
        let class = self.class.trim_start_matches('_');
        if name.starts_with("__") && !name.ends_with("__") && !class.is_empty() {
            format!("_{class}{name}").into()
        } else {
            name
        }
    }

    fn function(&mut self, cx: &mut Context, def: &mut FunctionDef) {
        let mut native = cx.cython.functions.remove(&def.name.id);
        let (mut result, mut clauses, mut locals) = (None, Clauses::default(), Vec::new());
        let is_automatic = self.within == Within::Module
            && cx.trail.path().len() == 1
            && cx.analysis.directives.is_on("auto_cpdef", Some(def.name.span.start));
        let mut kind = (is_automatic && native.is_none() && can_be_native(cx, def)).then_some(true);
        for decorator in std::mem::take(&mut def.decorators) {
            if let ExprKind::Call { callee, arguments, .. } = &decorator.kind
                && let [Expr { kind: ExprKind::Constant(Constant::Str { text, .. }), .. }] = &arguments[..]
                && native.is_some()
                && super::expressions::is_named(callee, "cname")
            {
                cx.cython.c_names.insert(def.name.id, String::from_utf8_lossy(&text.0).as_ref().into());
                continue;
            }
            let Some((name, mut arguments, keywords)) = self.special(&decorator) else {
                def.decorators.push(decorator);
                continue;
            };
            match (name.as_str(), arguments.len()) {
                ("cfunc" | "ccall", 0) if kind.is_some() && !is_automatic => {
                    cx.error(decorator.span, "a function is either 'cfunc' or 'ccall'")
                }
                ("cfunc" | "ccall", 0)
                    if matches!(self.within, Within::Function | Within::Class { is_extension: false, .. }) =>
                {
                    cx.error(
                        decorator.span,
                        "a C function can be defined only at the top of a module or of a cdef class",
                    );
                }
                ("cfunc" | "ccall", 0) => kind = Some(name == "ccall"),
                ("nogil", 0 | 1) => {
                    clauses.is_nogil =
                        !matches!(arguments.first(), Some(Expr { kind: ExprKind::Constant(Constant::Bool(false)), .. }))
                }
                ("with_gil", 0) => clauses.takes_gil = true,
                ("returns", 1) => result = Some(type_syntax(cx, arguments.remove(0))),
                ("locals", 0) => locals.extend(variables(cx, keywords)),
                ("exceptval", 0 | 1) => {
                    let checks =
                        keywords.first().map(|it| matches!(it.value.kind, ExprKind::Constant(Constant::Bool(true))));
                    let value = arguments.pop().filter(|it| !matches!(it.kind, ExprKind::Constant(Constant::None)));
                    clauses.exception = Some(match (value, checks) {
                        (Some(value), _) => {
                            ExceptionSyntax::Value { value: Box::new(value), is_ambiguous: checks.unwrap_or(true) }
                        }
                        (None, Some(false)) => ExceptionSyntax::Never,
                        (None, _) => ExceptionSyntax::Check,
                    });
                }
                (mark, _) if MARKS.contains(&mark) => {
                    cx.cython.marks.entry(def.name.id).or_default().push((mark.into(), arguments))
                }
                _ => cx.error(
                    decorator.span,
                    format!("Pyrolith does not compile this use of the decorator 'cython.{name}'"),
                ),
            }
        }
        let is_ufunc = cx.cython.marks.get(&def.name.id).is_some_and(|marks| marks.iter().any(|it| it.0 == "ufunc"));
        if is_ufunc && kind.is_none() && native.is_none() {
            cx.error(def.name.span, "only a C function can be a ufunc");
        }
        if let Some(is_cpdef) = kind.filter(|_| native.is_none()) {
            let result = result.unwrap_or(TypeSyntax { span: def.name.span, kind: TypeKind::Implicit });
            native = Some(FunctionSyntax {
                result,
                clauses,
                modifiers: Modifiers { is_cpdef, ..Modifiers::default() },
                is_variadic: false,
            });
        } else if native.is_none() && (clauses.is_nogil || clauses.takes_gil) {
            cx.error(def.name.span, "only a C function can be 'nogil' or 'with_gil'");
        }
        if self.within != Within::Function {
            locals.extend(self.declared.remove(&(self.class, def.name.name)).unwrap_or_default());
        }
        cx.cython.functions.extend(native.map(|native| (def.name.id, native)));
        for mut local in locals {
            local.name.name = self.mangled(local.name.name);
            match def.parameters.in_frame_order().find(|parameter| parameter.name.name == local.name.name) {
                Some(parameter) => drop(
                    cx.cython
                        .parameters
                        .insert(parameter.name.id, ParameterSyntax { ty: local.ty, accepts_none: None }),
                ),
                None => {
                    let stmt =
                        declaration(cx, local.name.span, Declaration::Variables(Modifiers::default(), vec![local]));
                    def.body.insert(usize::from(crate::transforms::symbols::starts_with_docstring(&def.body)), stmt);
                }
            }
        }
    }

    /// Reads the decorators of a function that is only declared.
    fn prototype(&mut self, cx: &mut Context, function: &mut Variable) {
        let TypeKind::Function(signature) = &mut function.ty.kind else { return };
        for decorator in cx.cython.decorators.remove(&function.name.id).unwrap_or_default() {
            match self.special(&decorator) {
                Some((name, _, keywords)) if name == "locals" => {
                    for local in variables(cx, keywords) {
                        match signature
                            .parameters
                            .iter_mut()
                            .find(|it| it.name.is_some_and(|name| name.name == local.name.name))
                        {
                            Some(parameter) => parameter.ty = local.ty,
                            None => self.declared.entry((self.class, function.name.name)).or_default().push(local),
                        }
                    }
                }
                Some((name, arguments, _)) if name == "final" => {
                    cx.cython.marks.entry(function.name.id).or_default().push((name.as_str().into(), arguments))
                }
                _ => {}
            }
        }
    }

    /// `name = cython.declare(...)` and the like.
    fn assigned_declaration(
        &self,
        cx: &mut Context,
        name: Identifier,
        value: &Expr,
    ) -> Option<(Declaration, Option<Expr>)> {
        let ExprKind::Call { .. } = value.kind else { return None };
        let (function, mut arguments, keywords) = self.special(value)?;
        let declaration = match (function.as_str(), arguments.len()) {
            ("declare", 1 | 2) => {
                let has = |text: &[u8]| {
                    keywords.iter().any(|it| matches!(&it.value.kind, ExprKind::Constant(Constant::Str { text: own, .. }) if own.0 == text))
                };
                let modifiers =
                    Modifiers { is_public: has(b"public"), is_readonly: has(b"readonly"), ..Modifiers::default() };
                let variable = Variable { name, c_name: None, ty: type_syntax(cx, arguments.remove(0)) };
                return Some((Declaration::Variables(modifiers, vec![variable]), arguments.pop()));
            }
            ("struct" | "union", 0) => Declaration::Struct {
                name,
                is_union: function == "union",
                is_packed: false,
                fields: Some(variables(cx, keywords)),
            },
            ("typedef", 1) => {
                Declaration::Typedef(Variable { name, c_name: None, ty: type_syntax(cx, arguments.remove(0)) })
            }
            ("fused_type", _) => {
                Declaration::Fused(name, arguments.into_iter().map(|it| type_syntax(cx, it)).collect())
            }
            _ => return None,
        };
        Some((declaration, None))
    }
}

/// For `auto_cpdef`.
fn can_be_native(cx: &mut Context, def: &FunctionDef) -> bool {
    let parameters = &def.parameters;
    let usage = super::usage::Usage::of(cx, &def.body);
    !def.is_async
        && def.decorators.is_empty()
        && usage.yields.is_none()
        && usage.captured.is_empty()
        && parameters.variadic.is_none()
        && parameters.keywords.is_none()
        && parameters.keyword_only.is_empty()
}

impl Rewriter for Pure {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        let (span, outer) = (stmt.span, (self.within, self.class));
        match &mut stmt.kind {
            StmtKind::FunctionDef(def) => {
                self.function(cx, def);
                self.within = Within::Function;
            }
            StmtKind::ClassDef(def) => {
                let is_extension = cx.cython.classes.contains_key(&def.name.id)
                    || def.decorators.iter().any(|it| self.special(it).is_some_and(|(name, ..)| name == "cclass"));
                let first_line = def.decorators.first().map_or(span, |first| first.span);
                for decorator in std::mem::take(&mut def.decorators) {
                    let callee = if let ExprKind::Call { callee, .. } = &decorator.kind { callee } else { &decorator };
                    let is_dataclass = super::expressions::is_named(callee, "dataclass");
                    match self.special(&decorator) {
                        special if is_dataclass && (is_extension || special.is_some()) => {
                            cx.cython.classes.insert(def.name.id, ClassKind::Extension);
                            cx.cython
                                .marks
                                .entry(def.name.id)
                                .or_default()
                                .push((dataclasses::MARK.into(), vec![decorator]));
                        }
                        None => def.decorators.push(decorator),
                        Some((name, ..)) if name == "cclass" => {
                            cx.cython.classes.insert(def.name.id, ClassKind::Extension);
                        }
                        Some((name, arguments, _)) if MARKS.contains(&name.as_str()) => {
                            let marks = cx.cython.marks.entry(def.name.id).or_default();
                            let earlier =
                                marks.iter().find(|(other, _)| *other == name).map(|it| it.1.first().and_then(text_of));
                            let differs = earlier.is_some_and(|earlier| earlier != arguments.first().and_then(text_of));
                            marks.push((name.as_str().into(), arguments));
                            if differs {
                                cx.error(first_line, format!("the decorator 'cython.{name}' is given two values"));
                            }
                        }
                        Some((name, ..)) => cx.error(
                            decorator.span,
                            format!("Pyrolith does not compile the decorator 'cython.{name}' yet"),
                        ),
                    }
                }
                let kind = cx.cython.classes.get(&def.name.id).copied();
                let marks = cx.cython.marks.get(&def.name.id);
                let is_dataclass = marks.is_some_and(|marks| marks.iter().any(|it| it.0 == dataclasses::MARK));
                self.within = Within::Class { is_extension: kind.is_some(), is_dataclass };
                self.class = if kind == Some(ClassKind::Property) { self.class } else { def.name.name };
            }
            // `with cython.cfunc:` stands for that decorator on each definition.
            StmtKind::With { items, body, .. }
                if let [item] = &items[..]
                    && self
                        .special(&item.manager)
                        .is_some_and(|(name, ..)| matches!(&*name, "cfunc" | "ccall" | "cclass")) =>
            {
                for inner in body.iter_mut() {
                    match &mut inner.kind {
                        StmtKind::FunctionDef(def) => def.decorators.push(item.manager.clone()),
                        StmtKind::ClassDef(def) => def.decorators.push(item.manager.clone()),
                        _ => {}
                    }
                }
                self.visit_body(cx, body);
                return Edit::Splice(std::mem::take(body));
            }
            StmtKind::Pass => {
                if let Some(mut declared) = cx.cython.declarations.remove(&stmt.id) {
                    if let Declaration::Variables(_, variables) = &mut declared {
                        for variable in variables {
                            variable.name.name = self.mangled(variable.name.name);
                            self.prototype(cx, variable);
                        }
                    }
                    cx.cython.declarations.insert(stmt.id, declared);
                }
            }
            // The call says what the variable is, and the annotation is for other tools.
            StmtKind::AnnAssign { target, value: Some(value), .. }
                if let ExprKind::Name(name) = target.kind
                    && let Some((declared, value)) = self.assigned_declaration(cx, name, value) =>
            {
                cx.cython.initialized.insert(target.id);
                let assignment = value.map(|value| cx.assign(span, (**target).clone(), value));
                return Edit::Splice([declaration(cx, span, declared)].into_iter().chain(assignment).collect());
            }
            StmtKind::AnnAssign { target, annotation, value, simple: true }
                if let ExprKind::Name(name) = target.kind
                    && matches!(self.within, Within::Function | Within::Class { is_extension: true, .. }) =>
            {
                let is_shared = matches!(&annotation.kind, ExprKind::Subscript { object, .. } if super::expressions::is_named(object, "ClassVar"));
                // Outside a dataclass, a name that has a value is an attribute of the class.
                if is_shared || value.is_some() && matches!(self.within, Within::Class { is_dataclass: false, .. }) {
                    return Edit::Keep;
                }
                let ty = TypeSyntax { span: annotation.span, kind: TypeKind::Hint(annotation.clone()) };
                let declared = declaration(
                    cx,
                    span,
                    Declaration::Variables(Modifiers::default(), vec![Variable { name, c_name: None, ty }]),
                );
                if value.is_some() {
                    cx.cython.initialized.insert(target.id);
                }
                let assignment = value.take().map(|value| cx.assign(span, (**target).clone(), *value));
                let rest = assignment.unwrap_or_else(|| cx.stmt(span, take_stmt(stmt)));
                return Edit::Splice(vec![declared, rest]);
            }
            StmtKind::Assign { targets, value }
                if let [target @ Expr { kind: ExprKind::Name(name), .. }] = &targets[..] =>
            {
                let Some((declared, value)) = self.assigned_declaration(cx, *name, value) else { return Edit::Keep };
                cx.cython.initialized.insert(target.id);
                let assignment = value.map(|value| cx.assign(span, target.clone(), value));
                return Edit::Splice([declaration(cx, span, declared)].into_iter().chain(assignment).collect());
            }
            StmtKind::Expr(call)
                if let Some((name, arguments, keywords)) = self.special(call)
                    && name == "declare"
                    && arguments.is_empty()
                    && !keywords.is_empty() =>
            {
                let mut variables = variables(cx, keywords);
                variables.iter_mut().for_each(|variable| variable.name.name = self.mangled(variable.name.name));
                let declared = Declaration::Variables(Modifiers::default(), variables);
                return Edit::Replace(declaration(cx, span, declared));
            }
            _ => {}
        }
        self.walk_stmt(cx, stmt);
        (self.within, self.class) = outer;
        Edit::Keep
    }

    fn expr(&mut self, _: &mut Context, _: &mut Expr) {}
}
