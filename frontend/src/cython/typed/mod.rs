//! The typed tree, which checking gives and lowering takes.
//!
//! It is Python's tree, in which each operation that depends on a Cython type is a [`Typed`] node, and so is each
//! conversion. Any other expression gives an object. The later transforms see the operands and nothing else, so a node
//! lists among them each Python variable that it needs.

mod ops;
mod text;

pub use ops::{Call, Checks, Convention, Conversion, ExternPlace, Op, Owned, Rules, Shared, Target, Team};

use super::declare::Declarations;
use super::types::Type;
use crate::tree::{Expr, ExprKind};

#[derive(Clone, Debug)]
pub struct Typed {
    pub op: Op,
    /// Only that of a place may be `const`.
    pub ty: Type,
    pub operands: Vec<Expr>,
}

impl Expr {
    pub fn typed(&self) -> Option<&Typed> {
        if let ExprKind::Typed(node) = &self.kind { Some(node) } else { None }
    }

    pub fn op(&self) -> Option<(&Op, &[Self])> {
        self.typed().map(|node| (&node.op, &node.operands[..]))
    }

    /// Of a checked expression.
    pub fn ty(&self) -> &Type {
        self.typed().map_or(&Type::Object, |node| node.ty.plain())
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Some((&Op::Int(number), _)) = self.op() { Some(number) } else { None }
    }

    pub fn as_float(&self) -> Option<f64> {
        if let Some((&Op::Float(number), _)) = self.op() { Some(number) } else { None }
    }
}

/// What the typed tree of a module refers to.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub declared: Declarations,
    pub shim: pyrolith_foreign::Shim,
    /// In a module of C++: a loop calls the shim, or calls a C function that does.
    pub loops_in_shim: bool,
}
