//! The entries of `__test__`.

use super::BodyChecker;
use crate::cython::declare::ScopeKind;
use crate::transforms::definitions::docstrings::cleaned;
use crate::tree::{Constant, ExprKind, FunctionDef, Stmt, StmtKind, Text};

pub(super) fn docstring(body: &[Stmt]) -> Option<&Text> {
    let StmtKind::Expr(first) = &body.first()?.kind else { return None };
    if let ExprKind::Constant(Constant::Str { text, .. }) = &first.kind { Some(text) } else { None }
}

impl BodyChecker<'_, '_> {
    /// Adds a docstring that holds examples to `__test__`, where `doctest` finds it whatever becomes of the function.
    pub(super) fn note_doctest(&mut self, def: &FunctionDef, prefix: &str, is_cdef: bool) {
        let Some(text) = docstring(&def.body) else { return };
        let is_slot = self.open_class().is_some()
            && matches!(def.name.name.as_str(), "__cinit__" | "__dealloc__" | "__len__" | "__contains__");
        let has_examples = text.0.windows(3).any(|it| it == b">>>");
        let is_wanted =
            self.directive("autotestdict.all") || has_examples && (!is_cdef || self.directive("autotestdict.cdef"));
        if is_wanted && !is_slot && self.scopes.iter().all(|scope| matches!(scope.kind, ScopeKind::Class(_))) {
            let path: String = self.scopes.iter().map(|scope| format!("{}.", scope.name)).collect();
            let start = def.decorators.first().map_or(self.span, |first| first.span).start;
            let key = format!("{path}{prefix}{} (line {})", def.name.name, self.cx.source.locate(start).line);
            self.found.doctests.push((key, Constant::string(cleaned(self.cx, text.clone()))));
        }
    }
}
