//! Type parameters and `type` statements (PEP 695 and PEP 696).

use super::functions::{evaluator, parameter, unpack_if_starred};
use super::{Site, bare_function, function_expr};
use crate::transforms::symbols::Role;
use crate::tree::{Constant, Expr, ExprKind, FunctionKind, Intrinsic, Name, Stmt, TypeParam, TypeParamKind};
use crate::visit::Context;

pub fn define_alias(cx: &mut Context, site: Site, name: Name, params: Vec<TypeParam>, value: Expr) -> Expr {
    let is_generic = !params.is_empty();
    let params = if is_generic { type_params(cx, params) } else { cx.constant(site.span, Constant::None) };
    let value = evaluator(cx, site.span, site.id, Role::Body, name, value);
    let alias = cx.intrinsic(site.span, Intrinsic::TypeAlias, vec![cx.string(site.span, &name), params, value]);
    if is_generic { call_in_scope(cx, site, Vec::new(), vec![cx.give_back(alias)]) } else { alias }
}

/// Makes and calls the function whose variables are the type parameters of a definition.
pub fn call_in_scope(cx: &mut Context, site: Site, arguments: Vec<(&str, Expr)>, body: Vec<Stmt>) -> Expr {
    let name = cx.symbols[cx.symbols.find(site.id, Role::TypeParameters)].name;
    let mut function = bare_function(FunctionKind::TypeParameters, name, site.start, body);
    let (parameters, values) = arguments.into_iter().map(|(name, it)| (parameter(cx, site.span, name), it)).unzip();
    function.parameters.positional = parameters;
    let callee = function_expr(cx, site.span, site.id, Role::TypeParameters, function);
    cx.call(site.span, callee, values)
}

/// The tuple of the type parameters, which binds each as it is made.
pub fn type_params(cx: &mut Context, params: Vec<TypeParam>) -> Expr {
    let span = params[0].span;
    let items = params.into_iter().map(|param| type_param(cx, param)).collect();
    cx.expr(span, ExprKind::Tuple(items))
}

fn type_param(cx: &mut Context, TypeParam { span, kind, name: target, bound, default }: TypeParam) -> Expr {
    let name = cx.written_name(&target);
    let intrinsic = match (kind, &bound) {
        (TypeParamKind::ParamSpec, _) => Intrinsic::ParamSpec,
        (TypeParamKind::TypeVarTuple, _) => Intrinsic::TypeVarTuple,
        (TypeParamKind::TypeVar, None) => Intrinsic::TypeVar,
        (TypeParamKind::TypeVar, Some(Expr { kind: ExprKind::Tuple(_), .. })) => Intrinsic::TypeVarWithConstraints,
        (TypeParamKind::TypeVar, Some(_)) => Intrinsic::TypeVarWithBound,
    };
    let mut arguments = vec![cx.string(span, &name)];
    arguments.extend(bound.map(|bound| evaluator(cx, bound.span, target.id, Role::Bound, name, bound)));
    let mut value = cx.intrinsic(span, intrinsic, arguments);
    if let Some(default) = default {
        let default = unpack_if_starred(cx, default.span, default);
        let default = evaluator(cx, default.span, target.id, Role::Default, name, default);
        value = cx.intrinsic(span, Intrinsic::SetTypeParamDefault, vec![value, default]);
    }
    cx.expr(span, ExprKind::Named { target, value: Box::new(value) })
}
