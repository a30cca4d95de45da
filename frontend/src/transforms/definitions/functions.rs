//! `def` and `lambda`, and the functions that evaluate something on demand.

use super::{Site, bare_function, docstrings, function_expr, generics};
use crate::PythonVersion;
use crate::source::Span;
use crate::transforms::symbols::{ANNOTATE, DEFAULTS, FORMAT, KEYWORD_DEFAULTS, Role};
use crate::tree::{
    Branch, CompareOp, DictItem, Expr, ExprKind, Function, FunctionDef, FunctionKind, Intrinsic, Name, NodeId,
    Parameter, Parameters, Stmt, StmtKind,
};
use crate::visit::Context;

/// The members of `annotationlib.Format` that compiled code knows.
const FORMAT_VALUE: u32 = 1;
const FORMAT_VALUE_WITH_FAKE_GLOBALS: u32 = 2;

pub fn define(cx: &mut Context, site: Site, mut def: FunctionDef) -> Expr {
    let (span, name) = (site.span, cx.written_name(&def.name));
    let mut annotations = take_annotations(cx, span, &mut def.parameters, def.returns);
    if cx.defers_annotations() {
        annotations = annotations.map(|dict| annotate_function(cx, span, site.id, Role::Signature, dict));
    }
    let docstring = docstrings::take(cx, site.id, &mut def.body).map(|(_, text)| text);
    let bare = bare_function(FunctionKind::Def, name, site.start, def.body);
    let mut function = Function { annotations, docstring, is_async: def.is_async, ..bare };
    set_parameters(cx, span, &mut function, def.parameters);
    if def.type_params.is_empty() {
        return function_expr(cx, span, site.id, Role::Body, function);
    }
    // The defaults cannot see the type parameters, so they are passed in. As in CPython, keyword defaults that come
    // alone are passed as `.defaults`.
    let present = [&mut function.defaults, &mut function.keyword_defaults].into_iter().flatten();
    let passed = present.zip([DEFAULTS, KEYWORD_DEFAULTS]);
    let arguments = passed.map(|(value, name)| (name, std::mem::replace(value, cx.name(span, name)))).collect();
    let parts =
        vec![generics::type_params(cx, def.type_params), function_expr(cx, span, site.id, Role::Body, function)];
    let body = vec![cx.give_back(cx.intrinsic(span, Intrinsic::SetFunctionTypeParams, parts))];
    generics::call_in_scope(cx, site, arguments, body)
}

pub fn lambda(cx: &Context, span: Span, parameters: Parameters, body: Expr) -> Function {
    let mut function = bare_function(FunctionKind::Lambda, "<lambda>".into(), span.start, vec![cx.give_back(body)]);
    set_parameters(cx, span, &mut function, parameters);
    function
}

fn set_parameters(cx: &Context, span: Span, function: &mut Function, mut parameters: Parameters) {
    let positional = parameters.positional_only.iter_mut().chain(&mut parameters.positional);
    let defaults: Vec<_> = positional.filter_map(|parameter| parameter.default.take()).collect();
    function.defaults = (!defaults.is_empty()).then(|| cx.expr(span, ExprKind::Tuple(defaults)));
    let keyword_only = parameters.keyword_only.iter_mut();
    function.keyword_defaults = dict(cx, span, keyword_only.filter_map(|it| Some((it.name.name, it.default.take()?))));
    function.parameters = parameters;
}

fn take_annotations(cx: &Context, span: Span, parameters: &mut Parameters, returns: Option<Expr>) -> Option<Expr> {
    let Parameters { positional_only, positional, variadic, keyword_only, keywords } = parameters;
    // Before 3.15, CPython takes the positional-only parameters second.
    let is_in_order = cx.version >= PythonVersion::V3_15;
    let (first, second) = if is_in_order { (positional_only, positional) } else { (positional, positional_only) };
    let ordered = first.iter_mut().chain(second).chain(variadic).chain(keyword_only).chain(keywords);
    let annotated = ordered.filter_map(|it| Some((it.name.name, unpack_if_starred(cx, span, it.annotation.take()?))));
    dict(cx, span, annotated.chain(returns.map(|returns| ("return".into(), returns))))
}

/// `*Ts` as an annotation or a default stands for the one item of `Ts`.
pub fn unpack_if_starred(cx: &Context, span: Span, value: Expr) -> Expr {
    match value.kind {
        ExprKind::Starred(iterable) => cx.intrinsic(span, Intrinsic::SoleItem, vec![*iterable]),
        _ => value,
    }
}

fn dict(cx: &Context, span: Span, entries: impl Iterator<Item = (Name, Expr)>) -> Option<Expr> {
    let items: Vec<_> = entries.map(|(key, value)| DictItem { key: Some(cx.string(span, &key)), value }).collect();
    (!items.is_empty()).then(|| cx.expr(span, ExprKind::Dict(items)))
}

pub fn parameter(cx: &Context, span: Span, name: &str) -> Parameter {
    Parameter { span, name: cx.identifier(span, name), annotation: None, default: None }
}

/// The `__annotate__` function that gives `dict`.
pub fn annotate_function(cx: &mut Context, span: Span, owner: NodeId, role: Role, dict: Expr) -> Expr {
    let function = deferred(cx, span, ANNOTATE.into(), dict);
    function_expr(cx, span, owner, role, function)
}

/// The function that gives a bound, a default or the value of an alias.
pub fn evaluator(cx: &mut Context, span: Span, owner: NodeId, role: Role, name: Name, value: Expr) -> Expr {
    let mut function = deferred(cx, span, name, value);
    if cx.defers_annotations() {
        function.defaults = Some(cx.expr(span, ExprKind::Tuple(vec![cx.integer(span, FORMAT_VALUE)])));
    }
    function_expr(cx, span, owner, role, function)
}

fn deferred(cx: &Context, span: Span, name: Name, value: Expr) -> Function {
    let mut function = bare_function(FunctionKind::Deferred, name, span.start, vec![cx.give_back(value)]);
    if cx.defers_annotations() {
        function.parameters.positional_only.push(parameter(cx, span, FORMAT));
        function.body.insert(0, refuse_other_formats(cx, span));
    }
    function
}

fn refuse_other_formats(cx: &Context, span: Span) -> Stmt {
    let rest = vec![(CompareOp::Greater, cx.integer(span, FORMAT_VALUE_WITH_FAKE_GLOBALS))];
    let test = cx.expr(span, ExprKind::Compare { left: Box::new(cx.name(span, FORMAT)), rest });
    let exception = Some(Box::new(cx.intrinsic(span, Intrinsic::NotImplementedError, Vec::new())));
    let body = vec![cx.stmt(span, StmtKind::Raise { exception, cause: None })];
    cx.stmt(span, StmtKind::If { branches: vec![Branch { start: span.start, test, body }], orelse: Vec::new() })
}
