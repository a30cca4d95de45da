//! Builders of new nodes, each with a fresh id.

use super::{Context, Place};
use crate::source::Span;
use crate::tree::{Constant, Expr, ExprKind, Identifier, Intrinsic, NodeId, Stmt, StmtKind, Temp, Text};

impl Constant {
    pub fn string(text: Text) -> Self {
        Self::Str { text, has_u_prefix: false }
    }
}

impl Context<'_> {
    pub fn fresh_id(&self) -> NodeId {
        self.ids.borrow_mut().fresh()
    }

    pub fn temp(&self) -> Temp {
        Temp(self.fresh_id())
    }

    pub fn stmt(&self, span: Span, kind: StmtKind) -> Stmt {
        Stmt { id: self.fresh_id(), span, kind }
    }

    pub fn expr(&self, span: Span, kind: ExprKind) -> Expr {
        Expr { id: self.fresh_id(), span, kind }
    }

    pub fn identifier(&self, span: Span, name: &str) -> Identifier {
        Identifier { id: self.fresh_id(), span, name: name.into() }
    }

    pub fn name(&self, span: Span, name: &str) -> Expr {
        self.expr(span, ExprKind::Name(self.identifier(span, name)))
    }

    pub(crate) fn placed_identifier(&mut self, span: Span, name: &str, place: Place) -> Identifier {
        let identifier = self.identifier(span, name);
        self.places.insert(identifier.id, place);
        identifier
    }

    pub(crate) fn placed_name(&mut self, span: Span, name: &str, place: Place) -> Expr {
        let identifier = self.placed_identifier(span, name, place);
        self.expr(span, ExprKind::Name(identifier))
    }

    pub fn constant(&self, span: Span, constant: Constant) -> Expr {
        self.expr(span, ExprKind::Constant(constant))
    }

    pub fn string(&self, span: Span, text: &str) -> Expr {
        self.constant(span, Constant::string(text.into()))
    }

    pub fn integer(&self, span: Span, value: u32) -> Expr {
        self.constant(span, Constant::Int(value.into()))
    }

    pub fn intrinsic(&self, span: Span, intrinsic: Intrinsic, arguments: Vec<Expr>) -> Expr {
        self.expr(span, ExprKind::Intrinsic(intrinsic, arguments))
    }

    pub fn call(&self, span: Span, callee: Expr, arguments: Vec<Expr>) -> Expr {
        self.expr(span, ExprKind::Call { callee: Box::new(callee), arguments, keywords: Vec::new() })
    }

    pub fn assign(&self, span: Span, target: Expr, value: Expr) -> Stmt {
        self.stmt(span, StmtKind::Assign { targets: vec![target], value: Box::new(value) })
    }

    pub fn assign_name(&self, span: Span, name: &str, value: Expr) -> Stmt {
        self.assign(span, self.name(span, name), value)
    }

    /// A new temp, and the statement that stores `value` in it.
    pub fn save(&self, span: Span, value: Expr) -> (Temp, Stmt) {
        let temp = self.temp();
        (temp, self.assign(span, self.expr(value.span, ExprKind::Temp(temp)), value))
    }

    pub fn evaluate(&self, value: Expr) -> Stmt {
        self.stmt(value.span, StmtKind::Expr(Box::new(value)))
    }

    pub fn give_back(&self, value: Expr) -> Stmt {
        self.stmt(value.span, StmtKind::Return(Some(Box::new(value))))
    }

    /// The empty span at the start of a line, where CPython puts code that has no source.
    pub fn line_start(&self, offset: u32) -> Span {
        let start = offset - self.source.locate(offset).column;
        Span { start, end: start }
    }
}
