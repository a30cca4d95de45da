//! Reads and checks `from __future__ import ...`.

use crate::PythonVersion;
use crate::analysis::flags;
use crate::transforms::symbols::starts_with_docstring;
use crate::tree::{Alias, Expr, Stmt, StmtKind};
use crate::visit::{Context, Visitor};

const ALWAYS_ON: &[&str] = &[
    "nested_scopes",
    "generators",
    "division",
    "absolute_import",
    "with_statement",
    "print_function",
    "unicode_literals",
    "generator_stop",
];

pub fn run(cx: &mut Context, body: &mut [Stmt]) {
    let start = usize::from(starts_with_docstring(body));
    if cx.source.cython.is_some() {
        // In Cython a `pass` does not end the place for them.
        let is_pass = |it: &Stmt| matches!(it.kind, StmtKind::Pass) && !cx.cython.declarations.contains_key(&it.id);
        let count = body[start..].iter().take_while(|it| is_pass(it) || imported_features(cx, it).is_some()).count();
        body[start..start + count].sort_by_key(is_pass);
    }
    let mut rest = &body[start..];
    while let Some(features) = rest.first().and_then(|stmt| imported_features(cx, stmt)) {
        for feature in features {
            let span = if cx.version >= PythonVersion::V3_13 { feature.span } else { rest[0].span };
            match feature.name.as_str() {
                "annotations" => cx.future_flags |= flags::FUTURE_ANNOTATIONS,
                "barry_as_FLUFL" => cx.future_flags |= flags::FUTURE_BARRY_AS_FLUFL,
                "braces" => cx.error(span, "not a chance"),
                name if ALWAYS_ON.contains(&name) => {}
                name => cx.error(span, format!("future feature {name} is not defined")),
            }
        }
        rest = &rest[1..];
    }
    LateImports.visit_body(cx, rest);
}

fn imported_features<'tree>(cx: &Context, stmt: &'tree Stmt) -> Option<&'tree [Alias]> {
    let StmtKind::ImportFrom { module: Some(module), names, level, .. } = &stmt.kind else { return None };
    // Before 3.13 the dots of a relative import are overlooked.
    (*module == "__future__" && (*level == 0 || cx.version < PythonVersion::V3_13)).then_some(names)
}

struct LateImports;

impl Visitor<'_> for LateImports {
    fn stmt(&mut self, cx: &mut Context, stmt: &Stmt) {
        if imported_features(cx, stmt).is_some() {
            cx.error(stmt.span, "from __future__ imports must occur at the beginning of the file");
        }
        self.walk_stmt(cx, stmt);
    }

    fn expr(&mut self, _: &mut Context, _: &Expr) {}
}
