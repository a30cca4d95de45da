//! `class`: the call of `__build_class__`, and all that the body stores beside its own statements.

use std::collections::BTreeSet;

use super::{Site, bare_function, function_expr, generics, open_namespace};
use crate::PythonVersion;
use crate::source::Span;
use crate::transforms::symbols::{CLASS_CELL, CLASS_DICT, GENERIC_BASE, Role, TYPE_PARAMS};
use crate::tree::{ClassDef, Constant, Expr, ExprKind, FunctionKind, Intrinsic, Name, Stmt};
use crate::visit::{Context, Place};

pub fn define(cx: &mut Context, site: Site, mut def: ClassDef, static_attributes: BTreeSet<Name>) -> Expr {
    let (span, name) = (site.span, cx.written_name(&def.name));
    let is_generic = !def.type_params.is_empty();
    let mut body = opening(cx, site, is_generic);
    body.extend(open_namespace(cx, site.id, cx.line_start(site.start), &mut def.body));
    body.append(&mut def.body);
    body.extend(closing(cx, site, static_attributes));
    let function = bare_function(FunctionKind::ClassBody, name, site.start, body);
    let mut arguments = vec![function_expr(cx, span, site.id, Role::Body, function), cx.string(span, &name)];
    arguments.extend(def.bases);
    arguments.extend(is_generic.then(|| cx.name(span, GENERIC_BASE)));
    let callee = Box::new(cx.intrinsic(span, Intrinsic::BuildClass, Vec::new()));
    let class = cx.expr(span, ExprKind::Call { callee, arguments, keywords: def.keywords });
    if !is_generic {
        return class;
    }
    let type_params = generics::type_params(cx, def.type_params);
    let generic_base = cx.intrinsic(span, Intrinsic::SubscriptGeneric, vec![cx.name(span, TYPE_PARAMS)]);
    let body = vec![
        cx.assign_name(span, TYPE_PARAMS, type_params),
        cx.assign_name(span, GENERIC_BASE, generic_base),
        cx.give_back(class),
    ];
    generics::call_in_scope(cx, site, Vec::new(), body)
}

fn opening(cx: &mut Context, site: Site, is_generic: bool) -> Vec<Stmt> {
    let span = cx.line_start(site.start);
    let mut opening = vec![
        cx.assign_name(span, "__module__", cx.name(span, "__name__")),
        cx.assign_name(span, "__qualname__", cx.string(span, &cx.symbols.body(site.id).qualified_name)),
    ];
    if describes_itself(cx) {
        opening.push(cx.assign_name(span, "__firstlineno__", cx.integer(span, cx.source.locate(site.start).line)));
    }
    if is_generic {
        opening.push(cx.assign_name(span, "__type_params__", cx.name(span, TYPE_PARAMS)));
    }
    if cx.symbols.body(site.id).needs_class_dict {
        let target = cx.placed_name(span, CLASS_DICT, Place::OwnCell);
        opening.push(cx.assign(span, target, cx.intrinsic(span, Intrinsic::Namespace, Vec::new())));
    }
    opening
}

fn closing(cx: &mut Context, site: Site, static_attributes: BTreeSet<Name>) -> Vec<Stmt> {
    let span = cx.line_start(site.start);
    let mut closing = Vec::new();
    if describes_itself(cx) {
        let names = static_attributes.iter().map(|name| Constant::string(name.as_str().into())).collect();
        closing.push(cx.assign_name(span, "__static_attributes__", cx.constant(span, Constant::Tuple(names))));
    }
    if cx.symbols.body(site.id).needs_class_dict {
        let cell = own_cell(cx, span, CLASS_DICT);
        closing.push(cx.assign_name(span, "__classdictcell__", cell));
    }
    if cx.symbols.body(site.id).needs_class_cell {
        let [stored, returned] = [(); 2].map(|()| own_cell(cx, span, CLASS_CELL));
        closing.extend([cx.assign_name(span, "__classcell__", stored), cx.give_back(returned)]);
    }
    closing
}

fn own_cell(cx: &mut Context, span: Span, name: &str) -> Expr {
    let identifier = cx.placed_identifier(span, name, Place::OwnCell);
    cx.expr(span, ExprKind::CellOf(identifier))
}

fn describes_itself(cx: &Context) -> bool {
    cx.version >= PythonVersion::V3_13 && !cx.source.has_cython_syntax(0)
}
