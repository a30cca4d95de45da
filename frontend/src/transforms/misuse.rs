//! Refuses what parses but means nothing: a stray star, a repeated keyword, an assignment to `__debug__`.

use rustc_hash::FxHashSet;

use crate::PythonVersion;
use crate::source::Span;
use crate::tree::{Expr, ExprKind, Identifier, Keyword, NodeId, Stmt, StmtKind, TypeParam, TypeParamKind};
use crate::visit::{Access, Context, ScopeKind, Visitor};

/// How many targets may stand before a starred one.
pub const MOST_BEFORE_STAR: usize = 255;

const STRAY_STAR: &str = "can't use starred expression here";

pub fn run(cx: &mut Context, body: &[Stmt]) {
    Misuse::default().visit_body(cx, body);
}

#[derive(Default)]
struct Misuse {
    /// Starred expressions that stand where they may, and are yet to be visited.
    allowed_stars: FxHashSet<NodeId>,
    /// Annotations that CPython never compiles, and are yet to be visited.
    uncompiled: FxHashSet<NodeId>,
}

impl Misuse {
    fn allow_stars<'tree>(&mut self, exprs: impl IntoIterator<Item = &'tree Expr>) {
        self.allowed_stars.extend(exprs.into_iter().filter(|expr| is_starred(expr)).map(|expr| expr.id));
    }

    fn check_type_params(&mut self, cx: &mut Context, type_params: &[TypeParam]) {
        let mut follows_default = false;
        for TypeParam { span, kind, name, default, .. } in type_params {
            if *kind == TypeParamKind::TypeVarTuple {
                self.allow_stars(default);
            }
            if follows_default && default.is_none() {
                cx.error(*span, format!("non-default type parameter '{}' follows default type parameter", name.name));
            }
            follows_default |= default.is_some();
        }
    }
}

impl Visitor<'_> for Misuse {
    fn stmt(&mut self, cx: &mut Context, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::FunctionDef(def) => {
                self.check_type_params(cx, &def.type_params);
                self.allow_stars(def.parameters.variadic.iter().flat_map(|parameter| &parameter.annotation));
                if cx.keeps_annotations_as_text() {
                    let annotations = def.parameters.in_frame_order().flat_map(|parameter| &parameter.annotation);
                    self.uncompiled.extend(annotations.chain(&def.returns).map(|annotation| annotation.id));
                }
            }
            StmtKind::ClassDef(def) => {
                self.check_type_params(cx, &def.type_params);
                self.allow_stars(&def.bases);
                check_keywords(cx, &def.keywords);
            }
            StmtKind::TypeAlias { type_params, .. } => self.check_type_params(cx, type_params),
            StmtKind::AnnAssign { target, annotation, value, simple } => {
                match &target.kind {
                    ExprKind::Name(_) if value.is_none() && !simple && cx.defers_annotations() => return,
                    ExprKind::Subscript { index, .. } if value.is_none() => check_unbuilt_index(cx, index),
                    _ => {}
                }
                let is_local = cx.trail.scope().kind == ScopeKind::Function;
                if is_local || cx.keeps_annotations_as_text() || (cx.defers_annotations() && !simple) {
                    self.uncompiled.insert(annotation.id);
                }
            }
            StmtKind::Global(_) | StmtKind::Nonlocal(_) => return,
            _ => {}
        }
        self.walk_stmt(cx, stmt);
    }

    fn expr(&mut self, cx: &mut Context, expr: &Expr) {
        if self.uncompiled.remove(&expr.id) {
            return;
        }
        match &expr.kind {
            ExprKind::Starred(_) if !self.allowed_stars.remove(&expr.id) => {
                cx.error(expr.span, STRAY_STAR);
            }
            ExprKind::Tuple(items) | ExprKind::List(items) | ExprKind::Set(items) => self.allow_stars(items),
            ExprKind::Call { arguments, keywords, .. } => {
                self.allow_stars(arguments);
                check_keywords(cx, keywords);
            }
            ExprKind::Comprehension(comprehension)
                if cx.version >= PythonVersion::V3_15 || cx.source.cython.is_some() =>
            {
                self.allow_stars([&comprehension.element]);
            }
            _ => {}
        }
        self.walk_expr(cx, expr);
    }

    fn target(&mut self, cx: &mut Context, target: &Expr, access: Access) {
        match &target.kind {
            ExprKind::Starred(_) if !self.allowed_stars.remove(&target.id) => {
                cx.error(target.span, "starred assignment target must be in a list or tuple");
            }
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                self.allow_stars(items);
                if items.iter().position(is_starred).is_some_and(|before| before > MOST_BEFORE_STAR) {
                    cx.error(target.span, "too many expressions in star-unpacking assignment");
                } else if items.iter().filter(|item| is_starred(item)).count() > 1 {
                    cx.error(target.span, "multiple starred expressions in assignment");
                }
            }
            ExprKind::Attribute { name, .. } if access == Access::Store || cx.version >= PythonVersion::V3_14 => {
                check_not_debug(cx, target.span, name, access);
            }
            _ => {}
        }
        self.walk_target(cx, target, access);
    }

    fn identifier(&mut self, cx: &mut Context, identifier: &Identifier, access: Access) {
        check_not_debug(cx, identifier.span, &identifier.name, access);
    }
}

pub fn is_starred(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Starred(_))
}

pub fn check_not_debug(cx: &mut Context, span: Span, name: &str, access: Access) {
    match access {
        _ if name != "__debug__" => {}
        Access::Load => {}
        Access::Delete => cx.error(span, "cannot delete __debug__"),
        Access::Store | Access::Update | Access::Declare => cx.error(span, "cannot assign to __debug__"),
    }
}

/// The index in `a[b, c]: int` is evaluated part by part, so there is no tuple to unpack into.
fn check_unbuilt_index(cx: &mut Context, index: &Expr) {
    match &index.kind {
        ExprKind::Tuple(items) => items.iter().for_each(|item| check_unbuilt_index(cx, item)),
        ExprKind::Starred(_) => cx.error(index.span, STRAY_STAR),
        _ => {}
    }
}

fn check_keywords(cx: &mut Context, keywords: &[Keyword]) {
    let mut seen = FxHashSet::default();
    for keyword in keywords {
        let Some(name) = keyword.name else { continue };
        check_not_debug(cx, keyword.span, &name, Access::Store);
        if !seen.insert(name) {
            cx.error(keyword.span, format!("keyword argument repeated: {name}"));
        }
    }
}
