//! What language level 2 means beyond syntax and C types, less what the imports from `__future__` take back.

use crate::analysis::Python2;
use crate::tree::{Expr, ExprKind, Keyword, Parameter, Parameters, Stmt, StmtKind};
use crate::visit::{Context, Edit, Rewriter};

const METACLASS: &str = "__metaclass__";

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    if !crate::cython::is_level_2(cx.source, cx.options) {
        return;
    }
    let has_future = |feature: &str| {
        body.iter().any(|stmt| {
            matches!(&stmt.kind, StmtKind::ImportFrom { module: Some(module), names, .. }
                if *module == "__future__" && names.iter().any(|alias| alias.name == feature))
        })
    };
    let is_in_package = cx.source.cython.as_ref().is_some_and(|files| files.module.contains('.'));
    cx.analysis.python_2 = Python2 {
        list_comprehensions_have_no_scope: true,
        imports_try_the_package_first: is_in_package && !has_future("absolute_import"),
        stop_iteration_leaves_generators: !has_future("generator_stop"),
    };
    Metaclasses.visit_body(cx, body);
}

/// Gives a class whose body assigns `__metaclass__` a metaclass that hands over to that.
struct Metaclasses;

fn binds_metaclass(stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Assign { targets, .. } => {
            targets.iter().any(|target| matches!(target.kind, ExprKind::Name(name) if name.name == METACLASS))
        }
        StmtKind::ClassDef(def) => def.name.name == METACLASS,
        _ => false,
    }
}

impl Rewriter for Metaclasses {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        self.walk_stmt(cx, stmt);
        if let StmtKind::ClassDef(def) = &mut stmt.kind
            && def.keywords.is_empty()
            && !cx.cython.classes.contains_key(&def.name.id)
            && def.body.iter().any(binds_metaclass)
        {
            let (span, names) = (def.name.span, ["name", "bases", "namespace"]);
            let parameter = |name| Parameter { span, name: cx.identifier(span, name), annotation: None, default: None };
            let parameters = Box::new(Parameters { positional: names.map(parameter).into(), ..Parameters::default() });
            let (object, index) = (Box::new(cx.name(span, names[2])), Box::new(cx.string(span, METACLASS)));
            let metaclass = cx.expr(span, ExprKind::Subscript { object, index });
            let body = Box::new(cx.call(span, metaclass, names.map(|name| cx.name(span, name)).into()));
            let value = cx.expr(span, ExprKind::Lambda { parameters, body });
            def.keywords.push(Keyword { span, name: Some("metaclass".into()), value });
        }
        Edit::Keep
    }

    fn expr(&mut self, _: &mut Context, _: &mut Expr) {}
}
