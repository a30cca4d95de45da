//! `cython.pymutex`, which is a struct of one word that starts as zero and cannot be copied.

use pyrolith_runtime_api::RuntimeFunction;

use super::layout::Struct;
use super::{Checker, Value};
use crate::cython::op::{Op, Scalar};
use crate::cython::types::Type;
use crate::tree::{Constant, Expr, Stmt, StmtKind, WithItem};

const NAME: &str = "cython.pymutex";

impl Checker<'_, '_> {
    pub(super) fn mutex_type(&mut self) -> Type {
        let structs = &mut self.tables.structs;
        Type::Struct(structs.iter().position(|it| it.name == NAME).unwrap_or_else(|| {
            structs.push(Struct { name: NAME.into(), is_complete: true, size: 8, alignment: 8, ..Struct::default() });
            structs.len() - 1
        }))
    }

    pub(super) fn is_mutex(&self, ty: &Type) -> bool {
        matches!(ty.plain(), Type::Struct(index) if self.tables.structs[*index].name == NAME)
    }

    pub(super) fn holds_mutex(&self, ty: &Type) -> bool {
        match ty.plain() {
            Type::Array(item, _) => self.holds_mutex(item),
            Type::Struct(index) => {
                self.is_mutex(ty) || self.tables.structs[*index].fields.iter().any(|it| self.holds_mutex(&it.ty))
            }
            _ => false,
        }
    }

    /// The address of the mutex that a variable, an attribute or an item is or points to.
    pub(super) fn mutex_at(&mut self, expr: &Expr) -> Option<Expr> {
        use crate::tree::ExprKind::{Attribute, Name, Subscript};
        if !self.tables.structs.iter().any(|it| it.name == NAME)
            || !matches!(expr.kind, Name(_) | Attribute { .. } | Subscript { .. })
        {
            return None;
        }
        let Value { expr, ty } = self.quietly(|this| this.value(expr.clone()));
        self.is_mutex(if let Type::Pointer(item) = &ty { item } else { &ty }).then_some(expr)
    }

    pub(super) fn mutex_method(&mut self, object: &Expr, name: &str) -> Option<Value> {
        let mutex =
            matches!(name, "acquire" | "release" | "locked" | "can_check_locked").then(|| self.mutex_at(object))??;
        Some(match name {
            "locked" => self.bint(self.is_nonzero(self.runtime(RuntimeFunction::CMutexIsHeld, [mutex]), Scalar::I32)),
            "can_check_locked" => self.literal(Constant::Bool(true)),
            "acquire" => Value { expr: self.runtime(RuntimeFunction::CMutexAcquire, [mutex]), ty: Type::Void },
            _ => Value { expr: self.runtime(RuntimeFunction::CMutexRelease, [mutex]), ty: Type::Void },
        })
    }

    pub(super) fn locked_block(&self, mutex: Expr, body: Vec<Stmt>) -> Stmt {
        let items = vec![WithItem { manager: self.op(Op::Lock, [mutex]), target: None }];
        self.stmt(StmtKind::With { is_async: false, items, body })
    }
}
