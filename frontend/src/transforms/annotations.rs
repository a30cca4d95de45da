//! Turns annotated assignments into plain statements.
//!
//! Before 3.14, and for annotations that are kept as text, a module or a class stores each in `__annotations__`.
//! Otherwise they are gathered in one `__annotate__` function (PEP 649 and PEP 749).

use rustc_hash::FxHashMap;

use super::definitions::annotate_function;
use super::symbols::{CONDITIONAL_ANNOTATIONS, Role};
use crate::source::Span;
use crate::tree::{CompareOp, DictItem, Expr, ExprKind, NodeId, Stmt, StmtKind};
use crate::visit::{Context, Edit, MODULE_ID, Place, Rewriter, ScopeKind, take_stmt};

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    let span = body.first().map(|first| first.span).unwrap_or_default();
    let mut annotations = Annotations::default();
    annotations.visit_body(cx, body);
    if let Some(function) = annotations.finish(cx, MODULE_ID, span) {
        body.insert(
            usize::from(cx.symbols.body(MODULE_ID).has_docstring),
            cx.assign_name(span, "__annotate__", function),
        );
    }
}

#[derive(Default)]
struct Annotations {
    /// By the module or the class.
    deferred: FxHashMap<NodeId, Deferred>,
}

#[derive(Default)]
struct Deferred {
    items: Vec<DictItem>,
    conditional_count: u32,
}

impl Annotations {
    fn finish(&mut self, cx: &mut Context, owner: NodeId, span: Span) -> Option<Expr> {
        let dict = cx.expr(span, ExprKind::Dict(self.deferred.remove(&owner)?.items));
        Some(annotate_function(cx, span, owner, Role::Annotations, dict))
    }

    /// Gives the statement that records that the annotated assignment has run, if it needs one.
    fn defer(&mut self, cx: &mut Context, span: Span, key: Expr, value: Expr) -> Option<Stmt> {
        let scope = cx.trail.scope();
        let deferred = self.deferred.entry(scope.id).or_default();
        let item = DictItem { key: Some(key), value };
        if !cx.may_be_skipped() {
            deferred.items.push(item);
            return None;
        }
        let index = deferred.conditional_count;
        deferred.conditional_count += 1;
        let [outside, inside] = [Place::OwnCell, Place::FreeCell].map(|place| match scope.kind {
            ScopeKind::Class => cx.placed_name(span, CONDITIONAL_ANNOTATIONS, place),
            _ => cx.name(span, CONDITIONAL_ANNOTATIONS),
        });
        let has_run =
            ExprKind::Compare { left: Box::new(cx.integer(span, index)), rest: vec![(CompareOp::In, inside)] };
        let [test, body, orelse] =
            [has_run, ExprKind::Dict(vec![item]), ExprKind::Dict(Vec::new())].map(|kind| Box::new(cx.expr(span, kind)));
        deferred.items.push(DictItem { key: None, value: cx.expr(span, ExprKind::Conditional { test, body, orelse }) });
        let add = cx.expr(span, ExprKind::Attribute { object: Box::new(outside), name: "add".into(), name_span: span });
        Some(cx.evaluate(cx.call(span, add, vec![cx.integer(span, index)])))
    }
}

impl Rewriter for Annotations {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        let span = stmt.span;
        if !matches!(stmt.kind, StmtKind::AnnAssign { .. }) {
            self.walk_stmt(cx, stmt);
            if let StmtKind::ClassDef(def) = &mut stmt.kind {
                let span = cx.line_start(def.decorators.first().map_or(span, |first| first.span).start);
                let function = self.finish(cx, stmt.id, span);
                def.body.extend(function.map(|function| cx.assign_name(span, "__annotate_func__", function)));
            }
            return Edit::Keep;
        }
        let StmtKind::AnnAssign { target, annotation, value, simple } = take_stmt(stmt) else { unreachable!() };
        let key = match &target.kind {
            ExprKind::Name(name) if simple => Some(cx.string(span, &name.name)),
            _ => None,
        };
        let mut plain = Vec::new();
        match (value, target.kind) {
            (Some(value), kind) => plain.push(cx.assign(span, Expr { kind, ..*target }, *value)),
            (None, ExprKind::Attribute { object, .. }) => plain.push(cx.evaluate(*object)),
            (None, ExprKind::Subscript { object, index }) => {
                plain.push(cx.evaluate(*object));
                evaluate_index(cx, *index, &mut plain);
            }
            (None, _) => {}
        }
        let is_eager = !cx.defers_annotations() && !cx.keeps_annotations_as_text();
        match key {
            _ if cx.trail.scope().kind == ScopeKind::Function => {}
            Some(key) if is_eager || cx.keeps_annotations_as_text() => {
                let object = Box::new(cx.placed_name(span, "__annotations__", Place::Namespace));
                let entry = cx.expr(span, ExprKind::Subscript { object, index: Box::new(key) });
                plain.push(cx.assign(span, entry, *annotation));
            }
            Some(key) => plain.extend(self.defer(cx, span, key, *annotation)),
            None if is_eager => plain.push(cx.evaluate(*annotation)),
            None => {}
        }
        if plain.is_empty() { Edit::Keep } else { Edit::Splice(plain) }
    }

    fn expr(&mut self, _: &mut Context, _: &mut Expr) {}
}

/// Evaluates the parts of an index, without building its slices and tuples.
fn evaluate_index(cx: &Context, index: Expr, plain: &mut Vec<Stmt>) {
    match index.kind {
        ExprKind::Slice { lower, upper, step } => {
            plain.extend([lower, upper, step].into_iter().flatten().map(|part| cx.evaluate(*part)));
        }
        ExprKind::Tuple(items) => items.into_iter().for_each(|item| evaluate_index(cx, item, plain)),
        _ => plain.push(cx.evaluate(index)),
    }
}
