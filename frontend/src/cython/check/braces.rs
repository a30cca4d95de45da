//! Pairs of macros of which one opens a brace and the other closes it, such as the two halves of a loop.
//!
//! The shim gets both in one function, which calls back for the statements between them.

use std::rc::Rc;

use pyrolith_foreign::{Answer, Expression, Passed};

use super::externs::Spelled;
use super::{BodyChecker, Value};
use crate::cython::typed::Op;
use crate::cython::types::Type;
use crate::cython::usage::Usage;
use crate::source::Span;
use crate::tree::{Name, Stmt};

/// The use of a macro that the C compiler refuses when it stands alone.
pub(super) struct Fragment {
    name: Name,
    call: Spelled,
    reason: Rc<str>,
    span: Span,
}

/// The fragments of a block that wait for their other halves, each with the number of statements before it.
pub(super) type Opened = Vec<(Fragment, usize)>;

/// What the C compiler says of text that ends too soon.
fn leaves_brace_open(reason: &str) -> bool {
    reason.starts_with("expected ")
}

fn joined(first: &Expression, between: Vec<Expression>, last: &Expression) -> Expression {
    Expression::Pieces([vec![first.clone(), Expression::text("; ")], between, vec![last.clone()]].concat())
}

impl BodyChecker<'_, '_> {
    /// Leaves it for the block to judge.
    pub(super) fn fragment(&mut self, name: Name, call: Spelled, reason: &str) -> Value {
        if let Some(earlier) =
            self.body.fragment.replace(Fragment { name, call, reason: reason.into(), span: self.span })
        {
            self.refuse_fragment(earlier);
        }
        Value::of(self.int(0, Type::Void))
    }

    pub(super) fn refuse_fragment(&mut self, Fragment { name, reason, span, .. }: Fragment) {
        let message = match leaves_brace_open(&reason) {
            true => format!("'{name}' is no whole statement of C, and no macro in its block completes it: {reason}"),
            false => format!("the C compiler says: {reason}"),
        };
        self.error_at(span, message);
    }

    /// Follows each statement, which has added to the `before` statements of `out`.
    pub(super) fn match_fragment(&mut self, is_call: bool, before: usize, opened: &mut Opened, out: &mut Vec<Stmt>) {
        let Some(fragment) = self.body.fragment.take() else { return };
        let closes = is_call
            && opened.last().is_some_and(|(first, _)| {
                let pair = joined(&first.call.expression, Vec::new(), &fragment.call.expression);
                !matches!(self.shim.compiles(&pair, false, fragment.span.start), Answer::Refused(_))
            });
        out.truncate(if is_call { before } else { out.len() });
        match opened.pop_if(|_| closes) {
            Some((first, start)) => {
                let body = out.split_off(start);
                out.push(self.at(first.span, |this| this.enclosed(first.call, body, fragment.call)));
            }
            None if is_call && leaves_brace_open(&fragment.reason) => opened.push((fragment, before)),
            None => self.refuse_fragment(fragment),
        }
    }

    /// The function of the shim takes the callback and its context, and gives what that gives unless it is zero.
    fn enclosed(&mut self, first: Spelled, mut body: Vec<Stmt>, last: Spelled) -> Stmt {
        if let Some(span) = Usage::of(self.cx, &body).yields {
            self.error_at(span, "a function cannot yield or await between two macros that share a brace");
        }
        let (text, address) = (Expression::text, || Expression::Operand(Passed::address()));
        let start = vec![
            text("__extension__({ int (*pyl_body)(void *) = (int (*)(void *))"),
            address(),
            text("; void *pyl_context = "),
            address(),
            text("; "),
        ];
        let between = vec![text("{ int pyl_exit = pyl_body(pyl_context); if (pyl_exit) return pyl_exit; } ")];
        let whole = [start, vec![joined(&first.expression, between, &last.expression), text("; 0; })")]].concat();
        let operands = [vec![self.null(), self.null()], first.operands, last.operands].concat();
        let call = self.in_shim(Spelled { expression: Expression::Pieces(whole), operands }, Type::number("int"));
        body.push(self.stmt(crate::tree::StmtKind::Pass));
        self.managed(Op::Enclosed, [call], body)
    }
}
