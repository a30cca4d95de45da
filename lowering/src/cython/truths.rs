//! Comparisons and tests, as a `bool` or as a branch.

use pyrolith_frontend::cython::typed::{Conversion, Op};
use pyrolith_frontend::cython::types::{Number, Type as CType};
use pyrolith_frontend::tree::{CompareOp, Expr, UnaryOp};
use pyrolith_ir::{Block, Condition, Operand, Type};

use super::TypedBody;
use super::machine::{int, number_register, register};

fn is_negated(op: CompareOp) -> bool {
    matches!(op, CompareOp::NotEqual | CompareOp::IsNot)
}

impl<'a> TypedBody<'_, '_, 'a> {
    /// Ends the block.
    pub fn branch_on_truth(&mut self, test: &'a Expr, if_true: Block, if_false: Block) {
        match test.op() {
            Some((Op::Unary(UnaryOp::Not), [inner])) => self.branch_on_truth(inner, if_false, if_true),
            Some((op @ (Op::All | Op::Any), [others @ .., last])) => {
                for other in others {
                    let next = self.builder.new_block();
                    if *op == Op::All {
                        self.branch_on_truth(other, next, if_false)
                    } else {
                        self.branch_on_truth(other, if_true, next)
                    }
                    self.builder.block = next;
                }
                self.branch_on_truth(last, if_true, if_false);
            }
            Some((Op::Convert(Conversion::Truth), [object])) if object.typed().is_none() => {
                self.unplaced(|this| this.condition(test.span, object, if_true, if_false))
            }
            _ => {
                let truth = self.scoped(|this| this.truth(test));
                self.builder.branch(truth, if_true, if_false);
            }
        }
    }

    pub(super) fn truth(&mut self, test: &'a Expr) -> Operand {
        self.placed(test.span, |this| match test.op() {
            Some((Op::Unary(UnaryOp::Not), [inner])) | Some((Op::Convert(Conversion::Truth), [inner]))
                if inner.typed().is_some() && !inner.ty().is_object() =>
            {
                let truth = this.truth(inner);
                if matches!(test.op(), Some((Op::Unary(_), _))) { this.not(truth) } else { truth }
            }
            Some((Op::All | Op::Any, [only])) => this.truth(only),
            Some((Op::All | Op::Any | Op::Unary(UnaryOp::Not), _)) => this.joined_truth(test),
            Some((Op::Convert(Conversion::Truth), [object])) => this.object_truth(test, object),
            Some((&Op::Compare(op), [left, right])) => this.comparison_truth(op, left, right),
            Some((Op::HasType, [object, class])) => {
                let (object, class) = (this.borrow(object), this.borrow(class));
                this.has_type(object, class)
            }
            Some((Op::IsBound, [variable])) => this.is_bound(variable),
            Some((Op::Sequence, operands)) => {
                let last = this.steps(operands);
                this.truth(last)
            }
            _ if test.ty().is_object() => this.object_truth(test, test),
            _ => {
                let value = this.operand(test);
                this.number_truth(value, test.ty())
            }
        })
    }

    pub(super) fn object_truth(&mut self, test: &'a Expr, object: &'a Expr) -> Operand {
        if object.typed().is_none() && matches!(object.kind, pyrolith_frontend::tree::ExprKind::Compare { .. }) {
            return self.forked_truth(|this, if_true, if_false| {
                this.unplaced(|this| this.condition(test.span, object, if_true, if_false))
            });
        }
        let object = self.operand(object);
        self.apply(pyrolith_ir::PythonOp::Test, &[object])
    }

    fn joined_truth(&mut self, test: &'a Expr) -> Operand {
        self.forked_truth(|this, if_true, if_false| this.branch_on_truth(test, if_true, if_false))
    }

    fn forked_truth(&mut self, branch: impl FnOnce(&mut Self, Block, Block)) -> Operand {
        let blocks = [(); 2].map(|()| self.builder.new_block());
        let (done, truth) = self.join_block(Type::Bool);
        branch(self, blocks[0], blocks[1]);
        for (block, value) in blocks.into_iter().zip([1, 0]) {
            self.builder.block = block;
            self.jump_then(done, &[int(value)], done);
        }
        truth
    }

    /// Of a number of any kind, or an address.
    pub(super) fn number_truth(&mut self, value: Operand, ty: &CType) -> Operand {
        match *ty {
            _ if let Some(known) = value.as_int() => int(known != 0),
            CType::Wide(_) | CType::Complex(_) => {
                let zero = self.cast(int(0), &CType::number("int"), ty);
                self.compare_values(CompareOp::NotEqual, ty, value, zero)
            }
            _ => self.is_nonzero(register(ty), value),
        }
    }

    fn comparison_truth(&mut self, op: CompareOp, left: &'a Expr, right: &'a Expr) -> Operand {
        if !left.ty().is_object() {
            let [first, second] = [left, right].map(|side| self.operand(side));
            return self.compare_values(op, left.ty(), first, second);
        }
        let is_last = |side: &Expr| {
            std::ptr::eq(side, right) || matches!(right.kind, pyrolith_frontend::tree::ExprKind::Constant(_))
        };
        let [first, second] = [left, right].map(|side| match side.ty() {
            CType::View(_) => self.view_owner(side),
            _ if is_last(side) => self.borrow(side),
            _ => self.lend(side),
        });
        self.compare(if is_negated(op) { Condition::NotEqual } else { Condition::Equal }, Type::Ptr, first, second)
    }

    fn compare_values(&mut self, op: CompareOp, ty: &CType, left: Operand, right: Operand) -> Operand {
        match *ty {
            _ if ty.is_wide() => self.compare_wide(op, ty, left, right),
            CType::Complex(part) => {
                let equal = self.complex_equality(part, left, right);
                if is_negated(op) { self.not(equal) } else { equal }
            }
            CType::Number(number) => self.compare_numbers(op, number, left, right),
            _ => {
                let [left, right] = [left, right].map(|side| self.resize(side, Type::Ptr, Type::I64, false));
                self.compare_numbers(op, Number::of("size_t"), left, right)
            }
        }
    }

    fn compare_numbers(&mut self, op: CompareOp, number: Number, left: Operand, right: Operand) -> Operand {
        let (condition, is_opposite) = match (op, number.is_unsigned()) {
            (CompareOp::Less, true) => (Condition::Below, false),
            (CompareOp::LessOrEqual, true) => (Condition::BelowOrEqual, false),
            (CompareOp::Greater, true) => (Condition::BelowOrEqual, true),
            (CompareOp::GreaterOrEqual, true) => (Condition::Below, true),
            (CompareOp::Less, _) => (Condition::Less, false),
            (CompareOp::LessOrEqual, _) => (Condition::LessOrEqual, false),
            (CompareOp::Greater, _) => (Condition::Greater, false),
            (CompareOp::GreaterOrEqual, _) => (Condition::GreaterOrEqual, false),
            _ => (if is_negated(op) { Condition::NotEqual } else { Condition::Equal }, false),
        };
        let truth = self.compare(condition, number_register(number), left, right);
        if is_opposite { self.not(truth) } else { truth }
    }
}
