//! Truth tests, comparisons, `and` and `or`.

use pyrolith_frontend::PythonVersion;
use pyrolith_frontend::source::Span;
use pyrolith_frontend::tree::{CompareOp, Constant, Expr, ExprKind, Intrinsic, LogicalOp, UnaryOp};
use pyrolith_ir::{BinaryOp, Block, Edge, Op, Operand, PythonOp, Terminator, Type};

use super::body::Body;

type Links<'a> = &'a [(CompareOp, Expr)];

fn rich_comparison(op: CompareOp) -> Option<Operand> {
    let name = match op {
        CompareOp::Less => "Py_LT",
        CompareOp::LessOrEqual => "Py_LE",
        CompareOp::Equal => "Py_EQ",
        CompareOp::NotEqual => "Py_NE",
        CompareOp::Greater => "Py_GT",
        CompareOp::GreaterOrEqual => "Py_GE",
        CompareOp::Is | CompareOp::IsNot | CompareOp::In | CompareOp::NotIn => return None,
    };
    Some(Operand::Named(name.into()))
}

fn known_truth(constant: &Constant) -> Option<bool> {
    match constant {
        Constant::None => Some(false),
        Constant::Bool(value) => Some(*value),
        Constant::Int(value) => Some(value.bits() != 0),
        _ => None,
    }
}

impl<'a> Body<'_, 'a> {
    /// Ends the block with a branch on the truth of `test`, which belongs to the construct at `owner`.
    pub fn condition(&mut self, owner: Span, test: &'a Expr, if_true: Block, if_false: Block) {
        self.branch_on(&mut { owner }, test, if_true, if_false);
    }

    /// Python 3.11 blames a failing truth test on the last comparison before it, and failing that on the construct.
    pub fn branch_on(&mut self, blamed: &mut Span, test: &'a Expr, if_true: Block, if_false: Block) {
        match &test.kind {
            ExprKind::Constant(constant) if let Some(truth) = known_truth(constant) => {
                self.builder.jump(if truth { if_true } else { if_false }, &[]);
            }
            ExprKind::Unary { op: UnaryOp::Not, operand } => self.branch_on(blamed, operand, if_false, if_true),
            ExprKind::Logical { op, values } => {
                let (last, others) = values.split_last().expect("there are operands");
                for value in others {
                    let next = self.builder.new_block();
                    match op {
                        LogicalOp::And => self.branch_on(blamed, value, next, if_false),
                        LogicalOp::Or => self.branch_on(blamed, value, if_true, next),
                    }
                    self.builder.block = next;
                }
                self.branch_on(blamed, last, if_true, if_false);
            }
            ExprKind::Conditional { test, body, orelse } => {
                let arms = [(self.builder.new_block(), body), (self.builder.new_block(), orelse)];
                self.branch_on(blamed, test, arms[0].0, arms[1].0);
                for (block, arm) in arms {
                    self.builder.block = block;
                    self.branch_on(blamed, arm, if_true, if_false);
                }
            }
            ExprKind::Compare { left, rest } => {
                *blamed = test.span;
                self.branch_on_chain(test.span, left, rest, if_true, if_false);
            }
            ExprKind::Typed(_) => self.typed().branch_on_truth(test, if_true, if_false),
            ExprKind::Intrinsic(switch @ (Intrinsic::Debug | Intrinsic::KeepsDocstrings), _) => {
                let is_on = self.interpreter_switch(*switch);
                self.builder.branch(is_on, if_true, if_false);
            }
            _ => {
                let value = self.expression(test);
                let span = if self.is_at_least(PythonVersion::V3_12) { test.span } else { *blamed };
                let truth = self.at(span).apply(PythonOp::Test, &[value]);
                self.builder.branch(truth, if_true, if_false);
            }
        }
    }

    pub fn interpreter_switch(&mut self, switch: Intrinsic) -> Operand {
        self.value(if switch == Intrinsic::Debug { PythonOp::IsDebug } else { PythonOp::KeepsDocstrings }, &[])
    }

    /// Goes on if `test` holds.
    pub fn require(&mut self, owner: Span, test: &'a Expr, otherwise: Block) {
        let next = self.builder.new_block();
        self.condition(owner, test, next, otherwise);
        self.builder.block = next;
    }

    pub fn negate(&mut self, truth: Operand) -> Operand {
        self.builder.compute(Op::Binary(BinaryOp::Xor, Type::Bool), &[truth, Operand::Int(1)])
    }

    /// Gives up both operands, and gives a truth and whether it stands for the opposite.
    fn test_link(&mut self, op: CompareOp, left: Operand, right: Operand) -> (Operand, bool) {
        let truth = match (rich_comparison(op), op) {
            (Some(comparison), _) => self.apply(PythonOp::TestCompare, &[comparison, left, right]),
            (None, CompareOp::Is | CompareOp::IsNot) => self.apply(PythonOp::Is, &[left, right]),
            (None, _) => self.apply(PythonOp::Contains, &[left, right]),
        };
        (truth, matches!(op, CompareOp::IsNot | CompareOp::NotIn))
    }

    fn link_value(&mut self, op: CompareOp, left: Operand, right: Operand) -> Operand {
        if let Some(comparison) = rich_comparison(op) {
            return self.apply(PythonOp::Compare, &[comparison, left, right]);
        }
        let (truth, is_opposite) = self.test_link(op, left, right);
        let truth = if is_opposite { self.negate(truth) } else { truth };
        self.value(PythonOp::FromBool, &[truth])
    }

    fn branch_on_chain(&mut self, span: Span, left: &'a Expr, links: Links<'a>, if_true: Block, if_false: Block) {
        let mut left = self.expression(left);
        for (index, (op, right)) in links.iter().enumerate() {
            let right = self.expression(right);
            let kept = (index + 1 < links.len()).then(|| self.share(right));
            let (truth, is_opposite) = self.at(span).test_link(*op, left, right);
            let mut targets = [if_true, if_false];
            if let Some(kept) = kept {
                targets = [self.builder.new_block(), self.releasing(kept, if_false, &[])];
                left = kept;
            }
            self.builder.branch(truth, targets[usize::from(is_opposite)], targets[usize::from(!is_opposite)]);
            self.builder.block = targets[0];
        }
    }

    /// A block that releases `object` and jumps on.
    pub fn releasing(&mut self, object: Operand, target: Block, arguments: &[Operand]) -> Block {
        let block = self.builder.new_block();
        self.aside(block, |body| {
            body.release(object);
            body.builder.jump(target, arguments);
        });
        block
    }

    pub fn comparison(&mut self, span: Span, left: &'a Expr, links: Links<'a>) -> Operand {
        let mut left = self.expression(left);
        let ((last_op, last), others) = links.split_last().expect("there is an operator");
        let (done, result) = self.join_block(Type::Owned);
        for (op, right) in others {
            let right = self.expression(right);
            let kept = self.share(right);
            let value = self.at(span).link_value(*op, left, right);
            let truth = self.value(PythonOp::Test, &[value]);
            let stop = self.releasing(kept, done, &[value]);
            self.builder.leave_if(truth, false, stop);
            self.release(value);
            left = kept;
        }
        let right = self.expression(last);
        let value = self.at(span).link_value(*last_op, left, right);
        self.jump_then(done, &[value], done);
        result
    }

    pub fn logical(&mut self, span: Span, op: LogicalOp, values: &'a [Expr]) -> Operand {
        let (last, others) = values.split_last().expect("there are operands");
        let (done, result) = self.join_block(Type::Owned);
        self.skip_operands(span, op, others, [done, done]);
        let value = self.expression(last);
        let value = self.own(value);
        self.jump_then(done, &[value], done);
        result
    }

    /// Passes the first operand that decides the result to the target for its truth, the true one being first.
    fn skip_operands(&mut self, span: Span, op: LogicalOp, values: &'a [Expr], targets: [Block; 2]) {
        for value in values {
            let (next, rejected) = self.join_block(Type::Owned);
            self.pass_by_truth(span, value, if op == LogicalOp::And { [next, targets[1]] } else { [targets[0], next] });
            self.builder.block = next;
            self.release(rejected);
        }
    }

    fn pass_by_truth(&mut self, span: Span, expr: &'a Expr, targets: [Block; 2]) {
        // Only 3.12 and 3.13 test the value of an inner `and` or `or` a second time.
        let tests_once = !self.is_at_least(PythonVersion::V3_12) || self.is_at_least(PythonVersion::V3_14);
        if let (true, ExprKind::Logical { op, values }) = (tests_once, &expr.kind) {
            let (last, others) = values.split_last().expect("there are operands");
            self.skip_operands(expr.span, *op, others, targets);
            return self.pass_by_truth(span, last, targets);
        }
        let value = self.expression(expr);
        let value = self.own(value);
        let truth = self.at(span).value(PythonOp::Test, &[value]);
        let edges = targets.map(|block| Edge { block, arguments: [value].into() });
        self.builder.terminate(Terminator::Branch(truth, edges));
    }
}
