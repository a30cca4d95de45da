//! In Cython a `cdef class` has its methods from the start of the module. So those that need nothing of the module's
//! body move to a `class` statement of their own, which runs before it.

use rustc_hash::FxHashSet;

use super::BodyChecker;
use crate::cython::declare::properties::accessor_role;
use crate::cython::syntax::ClassKind;
use crate::cython::types::ClassId;
use crate::cython::usage::Usage;
use crate::transforms::fold::literal_value;
use crate::tree::{Expr, FunctionDef, Identifier, Name, Stmt, StmtKind};
use crate::visit::{Access, Context, Visitor};

#[derive(Default)]
struct Mentions(FxHashSet<Name>);

impl Visitor<'_> for Mentions {
    fn identifier(&mut self, _: &mut Context, identifier: &Identifier, _: Access) {
        self.0.insert(identifier.name);
    }
}

impl BodyChecker<'_, '_> {
    fn needs_nothing(&mut self, def: &FunctionDef) -> bool {
        let is_known = |it: &Expr| {
            matches!(self.builtin_name(it), Some("property" | "staticmethod" | "classmethod"))
                || accessor_role(it).is_some_and(|(_, owner)| owner == Some(def.name.name))
        };
        let errors = self.cx.diagnostics.len();
        let is_free = def.decorators.iter().all(is_known)
            && def.parameters.named().all(|parameter| {
                let (ty, _) = self.parameter_type(parameter);
                let is_literal =
                    |it| literal_value(it, self.cx.version).is_some() && self.declared.enum_of(&ty).is_none();
                !ty.is_fused() && parameter.default.as_ref().is_none_or(is_literal)
            });
        // They are reported when the method is checked.
        self.cx.diagnostics.truncate(errors);
        is_free
    }

    /// The name that a statement gives to a method or a property, if it could run at any time.
    fn free_member(&mut self, stmt: &Stmt) -> Option<Name> {
        match &stmt.kind {
            StmtKind::FunctionDef(def) => self.at(stmt.span, |this| this.needs_nothing(def)).then_some(def.name.name),
            StmtKind::ClassDef(block) if self.syntax.classes.get(&block.name.id) == Some(&ClassKind::Property) => {
                let is_free = |it: &Stmt| !matches!(&it.kind, StmtKind::FunctionDef(def) if !self.needs_nothing(def));
                block.body.iter().all(is_free).then_some(block.name.name)
            }
            _ => None,
        }
    }

    /// Takes them out of the body of the open class, and gives the names of those that the rest reads. A member stays if
    /// the rest binds its name, or mentions that of a special method or a C method, which the class's dict may lack.
    pub(super) fn take_early_methods(&mut self, class: ClassId, body: &mut Vec<Stmt>) -> (Vec<Stmt>, Vec<Name>) {
        let declared = &self.declared.classes[class];
        if declared.has_other_bases || declared.binds("__doc__") {
            return Default::default();
        }
        let names: Vec<Option<Name>> = body.iter().map(|stmt| self.free_member(stmt)).collect();
        let (mut mentions, mut bound) = (Mentions::default(), FxHashSet::default());
        for (stmt, _) in body.iter().zip(&names).filter(|(_, name)| name.is_none()) {
            mentions.visit_body(self.cx, std::slice::from_ref(stmt));
            bound.extend(Usage::of(self.cx, std::slice::from_ref(stmt)).bound);
        }
        if ["locals", "vars", "dir", "eval", "exec"].iter().any(|&name| mentions.0.contains(&name.into())) {
            return Default::default();
        }
        let is_c_method = |name: &Name| {
            let definitions = &self.declared.definitions;
            let defines = |def: &FunctionDef| def.name.name == *name && definitions.contains_key(&def.name.id);
            body.iter().any(|stmt| matches!(&stmt.kind, StmtKind::FunctionDef(def) if defines(def)))
        };
        let stays = |name: &Name| {
            bound.contains(name) || mentions.0.contains(name) && (name.starts_with("__") || is_c_method(name))
        };
        let names: Vec<Option<Name>> = names.into_iter().map(|name| name.filter(|name| !stays(name))).collect();
        let read = names.iter().flatten().copied().filter(|name| mentions.0.remove(name)).collect();
        let mut names = names.iter();
        (body.extract_if(.., |_| names.next().is_some_and(Option::is_some)).collect(), read)
    }
}
