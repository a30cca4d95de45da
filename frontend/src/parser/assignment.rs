//! Assignments, `del` and their targets. A target is read as an expression and then checked.

use super::cursor::fail;
use super::{Parsed, Parser};
use crate::lexer::TokenKind::{self, *};
use crate::tree::{BinaryOp, ComprehensionKind, Constant, Expr, ExprKind, StmtKind};

impl Parser<'_> {
    pub(super) fn assignment_or_expression(&mut self) -> Parsed<StmtKind> {
        let start = self.start();
        let mut value = self.yield_or_star_expressions()?;
        if self.eat(Colon) {
            return self.annotated_assignment(start, value);
        }
        if let Some(op) = augmented_operator(self.kind()) {
            if !is_single_target(&value) {
                let message = format!("'{}' is an illegal expression for augmented assignment", describe(&value));
                return fail(value.span, message);
            }
            self.bump();
            let target = Box::new(value);
            return Ok(StmtKind::AugAssign { target, op, value: Box::new(self.yield_or_star_expressions()?) });
        }
        let mut targets = Vec::new();
        while self.eat(Assign) {
            check_assignable(&value)?;
            targets.push(std::mem::replace(&mut value, self.yield_or_star_expressions()?));
        }
        let value = Box::new(value);
        Ok(if targets.is_empty() { StmtKind::Expr(value) } else { StmtKind::Assign { targets, value } })
    }

    fn annotated_assignment(&mut self, start: u32, target: Expr) -> Parsed<StmtKind> {
        let annotation = Box::new(self.expression()?);
        if matches!(target.kind, ExprKind::Tuple(_) | ExprKind::List(_)) {
            return fail(target.span, format!("only single target (not {}) can be annotated", describe(&target)));
        }
        if !is_single_target(&target) || starts_with_parenthesized_target(&target, start) {
            return fail(target.span, "illegal target for annotation");
        }
        let simple = matches!(target.kind, ExprKind::Name(_)) && target.span.start == start;
        let value = self.after(Assign, Self::yield_or_star_expressions)?.map(Box::new);
        Ok(StmtKind::AnnAssign { target: Box::new(target), annotation, value, simple })
    }

    pub(super) fn del_statement(&mut self) -> Parsed<StmtKind> {
        self.bump();
        let mut targets = vec![self.star_expression()?];
        while self.eat(Comma) && self.at_expression() {
            targets.push(self.star_expression()?);
        }
        targets.iter().try_for_each(check_deletable)?;
        Ok(StmtKind::Delete(targets))
    }

    /// The targets of a `for`, which end before `in`.
    pub(super) fn star_targets(&mut self) -> Parsed<Expr> {
        self.bare_tuple_of(Self::star_target)
    }

    pub(super) fn star_target(&mut self) -> Parsed<Expr> {
        let target = if self.at(Star) { self.starred(Self::bitwise_or)? } else { self.bitwise_or()? };
        check_assignable(&target)?;
        Ok(target)
    }
}

fn is_single_target(target: &Expr) -> bool {
    matches!(target.kind, ExprKind::Name(_) | ExprKind::Attribute { .. } | ExprKind::Subscript { .. })
}

/// CPython's grammar takes the `(a)` of `(a).b: int` for the whole target, and so refuses the statement.
fn starts_with_parenthesized_target(target: &Expr, start: u32) -> bool {
    let mut head = target;
    while head.span.start == start {
        head = match &head.kind {
            ExprKind::Attribute { object, .. } | ExprKind::Subscript { object, .. } => object,
            ExprKind::Call { callee, .. } => callee,
            _ => return false,
        };
    }
    head.id != target.id && is_single_target(head)
}

fn check_assignable(target: &Expr) -> Parsed<()> {
    match &target.kind {
        ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().try_for_each(check_assignable),
        ExprKind::Starred(inner) => check_assignable(inner),
        _ if is_single_target(target) => Ok(()),
        _ => fail(target.span, format!("cannot assign to {}", describe(target))),
    }
}

fn check_deletable(target: &Expr) -> Parsed<()> {
    match &target.kind {
        ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().try_for_each(check_deletable),
        _ if is_single_target(target) => Ok(()),
        _ => fail(target.span, format!("cannot delete {}", describe(target))),
    }
}

/// What CPython's messages call an expression.
pub(super) fn describe(expr: &Expr) -> &'static str {
    match &expr.kind {
        ExprKind::Name(_) => "name",
        ExprKind::Attribute { .. } => "attribute",
        ExprKind::Subscript { .. } => "subscript",
        ExprKind::Starred(_) => "starred",
        ExprKind::List(_) => "list",
        ExprKind::Tuple(_) => "tuple",
        ExprKind::Lambda { .. } => "lambda",
        ExprKind::Call { .. } => "function call",
        ExprKind::Yield(_) | ExprKind::YieldFrom(_) => "yield expression",
        ExprKind::Await(_) => "await expression",
        ExprKind::Dict(_) => "dict literal",
        ExprKind::Set(_) => "set display",
        ExprKind::Formatted(_) => "f-string expression",
        ExprKind::Template(_) => "t-string expression",
        ExprKind::Compare { .. } => "comparison",
        ExprKind::Conditional { .. } => "conditional expression",
        ExprKind::Named { .. } => "named expression",
        ExprKind::Constant(Constant::None) => "None",
        ExprKind::Constant(Constant::Bool(true)) => "True",
        ExprKind::Constant(Constant::Bool(false)) => "False",
        ExprKind::Constant(Constant::Ellipsis) => "ellipsis",
        ExprKind::Constant(_) => "literal",
        ExprKind::Comprehension(comprehension) => match comprehension.kind {
            ComprehensionKind::List => "list comprehension",
            ComprehensionKind::Set => "set comprehension",
            ComprehensionKind::Dict => "dict comprehension",
            ComprehensionKind::Generator => "generator expression",
        },
        _ => "expression",
    }
}

fn augmented_operator(kind: TokenKind) -> Option<BinaryOp> {
    Some(match kind {
        PlusAssign => BinaryOp::Add,
        MinusAssign => BinaryOp::Subtract,
        StarAssign => BinaryOp::Multiply,
        AtAssign => BinaryOp::MatrixMultiply,
        SlashAssign => BinaryOp::Divide,
        DoubleSlashAssign => BinaryOp::FloorDivide,
        PercentAssign => BinaryOp::Modulo,
        DoubleStarAssign => BinaryOp::Power,
        ShiftLeftAssign => BinaryOp::ShiftLeft,
        ShiftRightAssign => BinaryOp::ShiftRight,
        AmpersandAssign => BinaryOp::And,
        PipeAssign => BinaryOp::Or,
        CaretAssign => BinaryOp::Xor,
        _ => return None,
    })
}
