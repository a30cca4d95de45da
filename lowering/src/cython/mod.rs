//! Lowers the core operations that Cython's type checker leaves in the tree. They become machine operations, which
//! stand among the object-level ones of the same body.

mod functions;
mod gil;
mod operations;
mod shapes;

use pyrolith_frontend::cython::op::{Op, Program, Scalar};
use pyrolith_frontend::tree::{Expr, ExprKind, Intrinsic, Stmt, StmtKind};
use pyrolith_ir::{Operand, StackArray, Type};
use rustc_hash::FxHashMap;

use crate::tree::body::Body;

/// What one body knows of its C code.
#[derive(Default)]
pub struct State {
    pub has_loop: bool,
    /// It is a C function whose result, if any, is in memory when it returns.
    pub gives_no_object: bool,
    pub lacks_gil: bool,
    /// Within a C expression, which may hold addresses that unknown code would spoil.
    pub depth: u32,
    parameters: Vec<Operand>,
    locals: FxHashMap<u32, StackArray>,
    /// The objects whose addresses are in use, until the expression ends.
    kept: Vec<Operand>,
}

fn c_node(expr: &Expr) -> Option<(Op, &[Expr])> {
    match &expr.kind {
        ExprKind::Intrinsic(Intrinsic::C(op), arguments) => Some((*op, arguments)),
        _ => None,
    }
}

/// The C truth that a test only wraps.
pub fn boxed_truth(test: &Expr) -> Option<&Expr> {
    c_node(test).filter(|(op, _)| *op == Op::Box(Scalar::Bool)).map(|(_, arguments)| &arguments[0])
}

fn machine_type(scalar: Scalar) -> Type {
    match scalar {
        Scalar::Bool => Type::Bool,
        Scalar::I8 => Type::I8,
        Scalar::I16 => Type::I16,
        Scalar::I32 => Type::I32,
        Scalar::I64 => Type::I64,
        Scalar::F32 => Type::F32,
        Scalar::F64 => Type::F64,
        Scalar::Pointer => Type::Ptr,
    }
}

impl<'a> Body<'_, 'a> {
    fn program(&self) -> &'a Program {
        self.unit.analysis.cython.as_ref().expect("only Cython source has C code")
    }

    /// Lowers a statement that only looks like Python's, and tells whether it was one.
    pub fn c_statement(&mut self, statement: &'a Stmt) -> bool {
        match &statement.kind {
            StmtKind::Assign { value, .. } => self.define_c_function(value),
            StmtKind::Managed { manager, body, .. } => {
                match c_node(manager) {
                    Some((Op::Gil { is_held }, _)) => self.gil_block(is_held, body),
                    Some((Op::Lock, [mutex])) => self.locked_block(mutex, body),
                    _ => return false,
                }
                true
            }
            _ => false,
        }
    }
}
