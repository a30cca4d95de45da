//! Tells what the transforms make of sources, for `scripts/compare_scopes.py`.
//!
//! The argument is the minor version. Each line of input is a JSON request, and gets one line of JSON back.

use std::collections::BTreeSet;

use pyrolith_frontend::analysis::{Analysis, Binding, Scope, Variable};
use pyrolith_frontend::source::Source;
use pyrolith_frontend::tree::{Expr, ExprKind, Identifier, NodeId, Stmt, StmtKind};
use pyrolith_frontend::visit::{Access, Context, MODULE_ID, Visitor};
use pyrolith_frontend::{Checked, Options, PythonVersion, check, print_tree};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let version = PythonVersion(std::env::args().nth(1).ok_or("usage: describe_scopes MINOR")?.parse()?);
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let source = Source::new(request["source"].as_str().ok_or("a request needs a source")?.into());
        let options = Options { stop_after: request["after"].as_str().map(Into::into), ..Options::new(version) };
        let (checked, diagnostics) = check(&source, &options);
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let errors: Vec<_> = errors.map(|error| json!([error.message, source.locate(error.span.start).line])).collect();
        let answer = match checked {
            None => json!({ "errors": errors }),
            Some(checked) if request["print"] == true => json!({ "tree": print_tree(&checked) }),
            Some(checked) => json!({ "scopes": describe(&source, &options, &checked) }),
        };
        println!("{answer}");
    }
    Ok(())
}

fn describe(source: &Source, options: &Options, Checked { module, analysis }: &Checked) -> Vec<Value> {
    let mut uses = Uses { analysis, found: FxHashMap::default() };
    uses.visit_body(&mut Context::new(source, options, module.ids.clone()), &module.body);
    let describe_one = |(id, scope): (&NodeId, &Scope)| {
        let names = |is_chosen: fn(&Variable) -> bool| -> Vec<_> {
            scope.variables.iter().filter(|variable| is_chosen(variable)).map(|it| it.name.as_str()).collect()
        };
        json!({
            "co_name": scope.name.as_str(),
            "co_qualname": scope.qualified_name.as_str(),
            "co_firstlineno": scope.first_line,
            "co_flags": scope.flags,
            "co_argcount": scope.argument_count,
            "co_posonlyargcount": scope.positional_only_count,
            "co_kwonlyargcount": scope.keyword_only_count,
            "co_varnames": names(|variable| variable.is_local),
            "co_cellvars": names(|variable| variable.is_cell),
            "co_freevars": names(|variable| variable.is_free),
            "uses": uses.found.get(id).cloned().unwrap_or_default(),
        })
    };
    analysis.scopes.iter().chain([(&MODULE_ID, &analysis.module_scope)]).map(describe_one).collect()
}

/// How each frame reaches each name. It panics on an identifier with no binding, and on a surface node.
struct Uses<'a> {
    analysis: &'a Analysis,
    found: FxHashMap<NodeId, BTreeSet<String>>,
}

impl Visitor<'_> for Uses<'_> {
    fn stmt(&mut self, cx: &mut Context, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Global(_) | StmtKind::Nonlocal(_) => {}
            StmtKind::FunctionDef(_)
            | StmtKind::ClassDef(_)
            | StmtKind::TypeAlias { .. }
            | StmtKind::AugAssign { .. }
            | StmtKind::AnnAssign { .. }
            | StmtKind::With { .. } => panic!("a surface statement is left"),
            _ => self.walk_stmt(cx, stmt),
        }
    }

    fn expr(&mut self, cx: &mut Context, expr: &Expr) {
        assert!(!matches!(expr.kind, ExprKind::Lambda { .. }), "a lambda is left");
        self.walk_expr(cx, expr);
    }

    fn identifier(&mut self, cx: &mut Context, identifier: &Identifier, access: Access) {
        let binding = self.analysis.bindings[&identifier.id];
        if access == Access::Declare {
            return;
        }
        let mut frames = cx.trail.scopes().map(|scope| scope.id).filter(|id| !self.analysis.inlined.contains_key(id));
        let frame = frames.next().expect("the module has a frame");
        let found = match binding {
            Binding::Local(index) => format!("fast {index}"),
            Binding::Cell(index) => format!("cell {index}"),
            Binding::NamespaceThenCell(cell) | Binding::ClassDictThenCell { cell, .. } => {
                format!("dict-or-cell {cell}")
            }
            Binding::Global if frame == MODULE_ID => format!("module {}", identifier.name),
            Binding::Global => format!("global {}", identifier.name),
            Binding::Namespace => format!("name {}", identifier.name),
            Binding::ClassDictThenGlobal { .. } => format!("dict-or-global {}", identifier.name),
        };
        self.found.entry(frame).or_default().insert(found);
    }
}
