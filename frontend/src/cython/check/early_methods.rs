//! In Cython a `cdef class` has its methods from the start of the module. So they are defined by a `class` statement of
//! their own, which runs before the module's body. What needs that body, a decorator or a default, is added by the real
//! statement.

use pyrolith_runtime_api::RuntimeFunction;
use rustc_hash::FxHashSet;

use super::BodyChecker;
use crate::cython::declare::Storage;
use crate::cython::declare::properties::accessor_role;
use crate::cython::expressions::is_named;
use crate::cython::syntax::ClassKind;
use crate::cython::typed::Op;
use crate::cython::types::{ClassId, Type};
use crate::cython::usage::Usage;
use crate::transforms::fold::literal_value;
use crate::tree::{Constant, DictItem, Expr, ExprKind, FunctionDef, Identifier, Name, Stmt, StmtKind};
use crate::visit::{Access, Context, Visitor};

/// The early statement of the open class.
#[derive(Default)]
pub(super) struct EarlyMethods {
    /// For each method that the real statement completes, what defines it bare.
    bare: Vec<Vec<Stmt>>,
    complete: Vec<Stmt>,
    complete_names: FxHashSet<Name>,
    /// The names that the real statement reads or binds, or `None` if that could be any.
    used: Option<FxHashSet<Name>>,
}

#[derive(Default)]
struct Mentions(FxHashSet<Name>);

impl Visitor<'_> for Mentions {
    fn identifier(&mut self, _: &mut Context, identifier: &Identifier, _: Access) {
        self.0.insert(identifier.name);
    }
}

impl BodyChecker<'_, '_> {
    /// Checks the body of the open class, and gives those of the early statement and of the real one.
    pub(super) fn extension_body(&mut self, class: ClassId, body: Vec<Stmt>) -> (Vec<Stmt>, Vec<Stmt>) {
        // Its type is not whole until the other bases exist.
        if self.declared.classes[class].has_other_bases {
            return (Vec::new(), self.block(body));
        }
        let (mut mentions, mut complete_names) = (Mentions::default(), FxHashSet::default());
        for stmt in &body {
            match self.complete_member(stmt, &complete_names) {
                Some(name) => _ = complete_names.insert(name),
                None => {
                    mentions.visit_body(self.cx, std::slice::from_ref(stmt));
                    mentions.0.extend(Usage::of(self.cx, std::slice::from_ref(stmt)).bound);
                }
            }
        }
        let sees_all = ["locals", "vars", "dir", "eval", "exec"].iter().any(|&name| mentions.0.contains(&name.into()));
        self.found.early_methods = Some(EarlyMethods { used: (!sees_all).then_some(mentions.0), ..Default::default() });
        let late = self.block(body);
        let EarlyMethods { bare, complete, .. } = self.found.early_methods.take().unwrap_or_default();
        // Of two methods with one name, the class starts with the first.
        (bare.into_iter().rev().flatten().chain(complete).collect(), late)
    }

    /// Checks a statement that defines a member of the open class early, or gives it back.
    pub(super) fn define_early(&mut self, stmt: Stmt, out: &mut Vec<Stmt>) -> Option<Stmt> {
        let Some(mut early) = self.open_class().and_then(|_| self.found.early_methods.take()) else {
            return Some(stmt);
        };
        let is_c = |def: &FunctionDef| self.declared.definitions.contains_key(&def.name.id);
        let is_c_method = matches!(&stmt.kind, StmtKind::FunctionDef(def) if is_c(def));
        let is_used = |name| early.used.as_ref().is_none_or(|used| used.contains(&name));
        let left = match (self.complete_member(&stmt, &early.complete_names), stmt) {
            // As in Cython, a `cpdef` method may wait for the real statement.
            (Some(name), stmt) if !(is_c_method && is_used(name)) => {
                let is_used = is_used(name);
                early.complete.extend(self.block(vec![stmt]));
                early.complete_names.insert(name);
                if is_used {
                    let kept = self.kept_member(name, &mut early.complete);
                    out.push(self.cx.assign_name(self.span, &name, kept));
                }
                None
            }
            (_, Stmt { kind: StmtKind::FunctionDef(def), .. }) if !is_c_method => {
                let late = self.late_defaults(&def);
                self.define_function(*def, out, |this, def| this.split_method(def, &late, &mut early));
                None
            }
            (_, stmt) => Some(stmt),
        };
        self.found.early_methods = Some(early);
        left
    }

    /// The name of the method or the property that a statement defines, if it could run at any time after those that
    /// define `earlier`.
    fn complete_member(&mut self, stmt: &Stmt, earlier: &FxHashSet<Name>) -> Option<Name> {
        match &stmt.kind {
            StmtKind::FunctionDef(def) => {
                self.at(stmt.span, |this| this.needs_nothing(def, earlier)).then_some(def.name.name)
            }
            StmtKind::ClassDef(block) if self.syntax.classes.get(&block.name.id) == Some(&ClassKind::Property) => {
                let waits =
                    |it: &Stmt| matches!(&it.kind, StmtKind::FunctionDef(def) if !self.needs_nothing(def, earlier));
                (!block.body.iter().any(waits)).then_some(block.name.name)
            }
            StmtKind::Assign { targets, value } => match (&targets[0].kind, value.op()) {
                (ExprKind::Name(reflected), Some((Op::Runtime(RuntimeFunction::CSwapped), _))) => Some(reflected.name),
                _ => None,
            },
            _ => None,
        }
    }

    fn needs_nothing(&mut self, def: &FunctionDef, earlier: &FxHashSet<Name>) -> bool {
        let name = def.name.name;
        let is_known = |it: &Expr| {
            matches!(self.builtin_name(it), Some("property" | "staticmethod" | "classmethod"))
                || accessor_role(it).is_some_and(|(_, owner)| owner == Some(name) && earlier.contains(&name))
        };
        def.decorators.iter().all(is_known)
            && !self.parameter_types(def).iter().any(Type::is_fused)
            && self.late_defaults(def).is_empty()
    }

    fn parameter_types(&mut self, def: &FunctionDef) -> Vec<Type> {
        let errors = self.cx.diagnostics.len();
        let types = def.parameters.named().map(|parameter| self.parameter_type(parameter).0).collect();
        // They are reported when the method is checked.
        self.cx.diagnostics.truncate(errors);
        types
    }

    /// The parameters whose defaults need the module's body.
    fn late_defaults(&mut self, def: &FunctionDef) -> Vec<Name> {
        let types = self.parameter_types(def);
        let is_literal = |it: &Expr, ty| {
            is_named(it, "NULL") || literal_value(it, self.cx.version).is_some() && self.declared.enum_of(ty).is_none()
        };
        let parameters = def.parameters.named().zip(&types);
        let late = parameters.filter(|(it, ty)| it.default.as_ref().is_some_and(|default| !is_literal(default, ty)));
        late.map(|(it, _)| it.name.name).collect()
    }

    /// Hands what the early statement has just bound to the real one.
    fn kept_member(&mut self, name: Name, early: &mut Vec<Stmt>) -> Expr {
        let kept = self.new_variable(format!(".early_{name}").into(), Type::Object, Storage::Static);
        early.push(self.cx.evaluate(self.assignment_to(self.variable(kept), self.name(&name))));
        self.variable(kept)
    }

    /// Defines a checked method early, and gives the statement that adds its decorators and its `late` defaults.
    fn split_method(&mut self, mut def: FunctionDef, late: &[Name], early: &mut EarlyMethods) -> Stmt {
        let (name, decorators) = (def.name.name, std::mem::take(&mut def.decorators));
        let mut defaults = Vec::new();
        for parameter in def.parameters.in_frame_order_mut().filter(|it| late.contains(&it.name.name)) {
            let key = Some(self.string(&parameter.name.name));
            defaults.extend(parameter.default.replace(self.none()).map(|value| DictItem { key, value }));
        }
        let mut bare = vec![self.decorated_statement(def)];
        let mut method = self.kept_member(name, &mut bare);
        if !late.is_empty() {
            let names = Constant::Tuple(late.iter().map(|it| Constant::string(it.as_str().into())).collect());
            let guarded =
                self.runtime(RuntimeFunction::CLackingDefaults, Type::Object, [self.name(&name), self.constant(names)]);
            bare.push(self.cx.assign_name(self.span, &name, guarded));
            let defaults = self.node(ExprKind::Dict(defaults));
            method = self.runtime(RuntimeFunction::CWithDefaults, Type::Object, [method, defaults]);
        }
        early.bare.push(bare);
        self.cx.assign_name(self.span, &name, self.decorated(method, decorators))
    }
}
