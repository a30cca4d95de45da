//! Under `from __future__ import annotations`, replaces each annotation by its text.

use crate::text::unparse;
use crate::tree::{Expr, Stmt, StmtKind};
use crate::visit::{Context, Edit, Rewriter};

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    if cx.keeps_annotations_as_text() {
        AnnotationText.visit_body(cx, body);
    }
}

struct AnnotationText;

impl Rewriter for AnnotationText {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        let replace = |annotation: &mut Expr| {
            *annotation = cx.string(annotation.span, &unparse::annotation(annotation, &cx.written_names));
        };
        match &mut stmt.kind {
            StmtKind::AnnAssign { annotation, .. } => replace(annotation),
            StmtKind::FunctionDef(def) => {
                let annotations = def.parameters.in_frame_order_mut().flat_map(|parameter| &mut parameter.annotation);
                annotations.chain(&mut def.returns).for_each(replace);
            }
            _ => {}
        }
        self.walk_stmt(cx, stmt);
        Edit::Keep
    }

    fn expr(&mut self, _: &mut Context, _: &mut Expr) {}
}
