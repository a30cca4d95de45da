//! The operations of C++. Each becomes one function of the shim, spelled as C++, which that compiler resolves.
//!
//! An object is handled by its address, as any aggregate is. Only the shim makes, copies and destroys one.

#![expect(clippy::result_large_err, reason = "an `Err` here gives the operand back, for other rules to take")]

mod calls;
mod conversions;
mod functions;
mod inlining;
mod lifetimes;
mod loops;
mod methods;
mod operators;
mod optionals;
mod teams;

use std::rc::Rc;

use pyrolith_foreign::Expression;

use super::externs::Spelled;
use super::{BodyChecker, Value};
use crate::cython::declare::Reader;
use crate::cython::declare::cpp::Overload;
use crate::cython::typed::Op;
use crate::cython::types::Type;
use crate::tree::Expr;

/// What only a call can make use of.
pub(super) enum Callee {
    Overloads {
        all: Rc<[Overload]>,
        /// The object whose methods they are.
        receiver: Option<Value>,
        /// The arguments of a template that the source gives.
        explicit: Vec<Type>,
    },
    New(Type),
}

/// The text, with one of the parts for each `$`.
fn fill(text: &str, parts: impl IntoIterator<Item = Spelled>) -> Spelled {
    let (mut pieces, mut operands, mut parts) = (Vec::new(), Vec::new(), parts.into_iter());
    for piece in text.split('$') {
        pieces.push(Expression::text(piece));
        if let Some(part) = parts.next() {
            pieces.push(part.expression);
            operands.extend(part.operands);
        }
    }
    Spelled { expression: Expression::Pieces(pieces), operands }
}

fn listed(parts: Vec<Spelled>) -> Spelled {
    fill(&vec!["$"; parts.len()].join(", "), parts)
}

impl BodyChecker<'_, '_> {
    fn cpp_type(&mut self, ty: &Type) -> Spelled {
        Spelled::text(format!("pyl_cpp::same<{} >", self.cpp_spelling(ty)))
    }

    /// A checked value. What is about to end may be moved from, if `may_move` says so or it is an rvalue anyway.
    fn cpp_operand(&mut self, value: Expr, may_move: bool) -> Spelled {
        let ty = value.typed().map_or(Type::Object, |node| node.ty.clone());
        if !self.declared.holds_cpp_class(&ty) || matches!(ty.plain(), Type::Array(..)) {
            let is_literal = matches!(value.op(), Some((Op::Int(_), _)));
            return match value.op() {
                Some((Op::Int(0), _)) if ty == Type::Null => Spelled::text("nullptr"),
                Some((Op::Extern(_), _)) => self.spelled(value),
                _ if is_literal && ty == Type::number("int") => self.spelled(value),
                Some((op, _)) if op.is_place() && matches!(ty.plain(), Type::Array(..)) => self.spelled_place(value),
                _ => Spelled { expression: Expression::Operand(self.passed(&ty, Reader::Shim)), operands: vec![value] },
            };
        }
        let moves = is_expiring(&value).is_some_and(|is_rvalue| is_rvalue || may_move);
        let object = Spelled { expression: Expression::At(self.c_type(&ty, Reader::Shim)), operands: vec![value] };
        if moves { fill("std::move($)", [object]) } else { object }
    }

    /// The place that a pointer leads to.
    fn pointee(&self, address: Expr, ty: &Type) -> Expr {
        self.typed(Op::Item, ty.clone(), [self.assumed(address, &ty.clone().pointer()), self.long(0)])
    }
}

/// Whether it is an rvalue, if it is an object that nothing else will use.
fn is_expiring(value: &Expr) -> Option<bool> {
    match value.op()? {
        (&Op::Expiring { is_rvalue }, _) => Some(is_rvalue),
        (Op::Sequence, [.., last]) => is_expiring(last),
        _ => None,
    }
}
