//! Turns `__name` inside `class C` into `_C__name`.
//!
//! As in CPython, the keywords of calls and of class patterns stay as they are.

use rustc_hash::FxHashSet;

use crate::tree::{Expr, ExprKind, Identifier, Name, NodeId, Stmt, StmtKind};
use crate::visit::{Access, Context, Edit, Rewriter, ScopeKind};

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    Mangler::default().visit_body(cx, body);
}

#[derive(Default)]
struct Mangler {
    /// The innermost class's name without its leading underscores. Nothing is mangled when it is empty.
    class: &'static str,
    /// In the header of a generic class, only its type parameters are mangled.
    only: Option<FxHashSet<Name>>,
}

impl Mangler {
    fn mangled(&self, name: Name) -> Name {
        let is_private = name.starts_with("__") && !name.ends_with("__") && !name.contains('.');
        if is_private && !self.class.is_empty() && self.only.as_ref().is_none_or(|only| only.contains(&name)) {
            format!("_{}{name}", self.class).into()
        } else {
            name
        }
    }

    fn rename(&self, cx: &mut Context, id: NodeId, name: &mut Name) {
        let mangled = self.mangled(*name);
        if mangled != *name {
            cx.written_names.insert(id, std::mem::replace(name, mangled));
        }
    }

    fn rename_attribute(&self, cx: &mut Context, expr: &mut Expr) {
        if let ExprKind::Attribute { name, .. } = &mut expr.kind {
            self.rename(cx, expr.id, name);
        }
    }
}

impl Rewriter for Mangler {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        match &mut stmt.kind {
            StmtKind::ClassDef(def) => {
                let class = def.name.name.as_str().trim_start_matches('_');
                let only = def.type_params.iter().map(|type_param| type_param.name.name).collect();
                self.visit_exprs(cx, &mut def.decorators);
                self.identifier(cx, &mut def.name, Access::Store);
                let header = if def.type_params.is_empty() { self } else { &mut Mangler { class, only: Some(only) } };
                header.visit_type_params(cx, &mut def.type_params);
                header.visit_exprs(cx, &mut def.bases);
                header.visit_keywords(cx, &mut def.keywords);
                Mangler { class, only: None }.visit_scope(cx, ScopeKind::Class, stmt.id, &mut def.body);
                return Edit::Keep;
            }
            StmtKind::Import { names, .. } => names.iter_mut().for_each(|alias| alias.name = self.mangled(alias.name)),
            StmtKind::ImportFrom { module, names, .. } => {
                *module = module.map(|module| self.mangled(module));
                names.iter_mut().for_each(|alias| alias.name = self.mangled(alias.name));
            }
            _ => {}
        }
        self.walk_stmt(cx, stmt);
        Edit::Keep
    }

    fn expr(&mut self, cx: &mut Context, expr: &mut Expr) {
        self.rename_attribute(cx, expr);
        self.walk_expr(cx, expr);
    }

    fn target(&mut self, cx: &mut Context, target: &mut Expr, access: Access) {
        self.rename_attribute(cx, target);
        self.walk_target(cx, target, access);
    }

    fn identifier(&mut self, cx: &mut Context, identifier: &mut Identifier, _: Access) {
        self.rename(cx, identifier.id, &mut identifier.name);
    }
}
