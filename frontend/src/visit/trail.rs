//! Where in the tree a visitor is.

use crate::source::Span;
use crate::tree::{ComprehensionKind, Expr, ExprKind, NodeId, Stmt, StmtKind};

/// Stands for the module, which is no node.
pub const MODULE_ID: NodeId = NodeId(0);

/// One node on the path from the root.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub kind: &'static str,
    /// Patterns have none.
    pub id: Option<NodeId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Module,
    Class,
    Function,
    Comprehension(ComprehensionKind),
}

/// A scope, and the node that opens it.
#[derive(Clone, Copy, Debug)]
pub struct Enclosing {
    pub kind: ScopeKind,
    pub id: NodeId,
}

/// A panic leaves it as it was, so it tells where a transform failed.
#[derive(Debug, Default)]
pub struct Trail {
    path: Vec<Step>,
    scopes: Vec<Enclosing>,
}

impl Trail {
    /// From the outermost statement to the node being visited.
    pub fn path(&self) -> &[Step] {
        &self.path
    }

    pub fn parent(&self) -> Option<&Step> {
        self.path.iter().nth_back(1)
    }

    /// From the innermost scope to the module.
    pub fn scopes(&self) -> impl Iterator<Item = Enclosing> {
        self.scopes.iter().rev().copied().chain([Enclosing { kind: ScopeKind::Module, id: MODULE_ID }])
    }

    pub fn scope(&self) -> Enclosing {
        self.scopes().next().expect("the module encloses everything")
    }

    pub fn enter(&mut self, kind: ScopeKind, id: NodeId) {
        self.scopes.push(Enclosing { kind, id });
    }

    pub fn leave(&mut self) {
        self.scopes.pop();
    }

    pub(super) fn push(&mut self, step: Step) {
        self.path.push(step);
    }

    pub(super) fn pop(&mut self) {
        self.path.pop();
    }
}

impl Step {
    pub(super) fn of_stmt(stmt: &Stmt) -> Self {
        let kind = match stmt.kind {
            StmtKind::FunctionDef(..) => "FunctionDef",
            StmtKind::ClassDef(..) => "ClassDef",
            StmtKind::TypeAlias { .. } => "TypeAlias",
            StmtKind::AugAssign { .. } => "AugAssign",
            StmtKind::AnnAssign { .. } => "AnnAssign",
            StmtKind::With { .. } => "With",
            StmtKind::Assign { .. } => "Assign",
            StmtKind::Return(..) => "Return",
            StmtKind::Delete(..) => "Delete",
            StmtKind::For { .. } => "For",
            StmtKind::While { .. } => "While",
            StmtKind::If { .. } => "If",
            StmtKind::Match { .. } => "Match",
            StmtKind::Raise { .. } => "Raise",
            StmtKind::Try(..) => "Try",
            StmtKind::Assert { .. } => "Assert",
            StmtKind::Import { .. } => "Import",
            StmtKind::ImportFrom { .. } => "ImportFrom",
            StmtKind::Global(..) => "Global",
            StmtKind::Nonlocal(..) => "Nonlocal",
            StmtKind::Expr(..) => "Expr",
            StmtKind::Pass => "Pass",
            StmtKind::Break => "Break",
            StmtKind::Continue => "Continue",
            StmtKind::Managed { .. } => "Managed",
            StmtKind::Unbinding { .. } => "Unbinding",
        };
        Self { kind, id: Some(stmt.id), span: stmt.span }
    }

    pub(super) fn of_expr(expr: &Expr) -> Self {
        let kind = match expr.kind {
            ExprKind::Lambda { .. } => "Lambda",
            ExprKind::Constant(..) => "Constant",
            ExprKind::Name(..) => "Name",
            ExprKind::Attribute { .. } => "Attribute",
            ExprKind::Subscript { .. } => "Subscript",
            ExprKind::Slice { .. } => "Slice",
            ExprKind::Starred(..) => "Starred",
            ExprKind::Tuple(..) => "Tuple",
            ExprKind::List(..) => "List",
            ExprKind::Set(..) => "Set",
            ExprKind::Dict(..) => "Dict",
            ExprKind::Comprehension(..) => "Comprehension",
            ExprKind::Logical { .. } => "Logical",
            ExprKind::Unary { .. } => "Unary",
            ExprKind::Binary { .. } => "Binary",
            ExprKind::Compare { .. } => "Compare",
            ExprKind::Conditional { .. } => "Conditional",
            ExprKind::Named { .. } => "Named",
            ExprKind::Call { .. } => "Call",
            ExprKind::Await(..) => "Await",
            ExprKind::Yield(..) => "Yield",
            ExprKind::YieldFrom(..) => "YieldFrom",
            ExprKind::Formatted(..) => "Formatted",
            ExprKind::Template(..) => "Template",
            ExprKind::Field(..) => "Field",
            ExprKind::Function(..) => "Function",
            ExprKind::InPlace { .. } => "InPlace",
            ExprKind::Temp(..) => "Temp",
            ExprKind::Take(..) => "Take",
            ExprKind::CellOf(..) => "CellOf",
            ExprKind::Intrinsic(..) => "Intrinsic",
            ExprKind::Typed(..) => "Typed",
        };
        Self { kind, id: Some(expr.id), span: expr.span }
    }
}
