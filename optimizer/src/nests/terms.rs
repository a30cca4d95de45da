//! Terms: what a nest computes, as a graph in which equal expressions are one node.

use indexmap::IndexSet;
use pyrolith_ir::{BinaryOp, CheckedOp, Condition, Conversion, Op, Operand, Type};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use pyrolith_ir::cells::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(usize);

/// Loops and transfers are named by their numbers in the nest.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// Extended by its sign, unless it is a `bool`.
    Int(i64),
    Float(u64),
    /// A symbol, or a value from before the nest.
    Outer(Operand),
    /// What a cell holds when the nest starts.
    Cell(Cell),
    /// What lies at an address that the nest does not write.
    Hoisted(Term),
    /// How many iterations of a loop have gone before this one.
    Index(usize),
    /// A loop's carried variable, at the start of an iteration.
    Carried(usize, usize),
    /// The same after the loop.
    Result(usize, usize),
    Loaded(usize),
    Unknown(usize),
    /// A checked operation stands for whether it overflows.
    Apply(Op, SmallVec<[Term; 3]>),
}

pub fn is_integer(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64)
}

pub fn is_division(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Divide | BinaryOp::Remainder | BinaryOp::DivideUnsigned | BinaryOp::RemainderUnsigned)
}

#[derive(Default)]
pub struct Terms {
    nodes: IndexSet<(Node, Type), FxBuildHasher>,
    is_fixed: Vec<bool>,
    truncations: FxHashMap<(Term, Type), Term>,
}

impl Terms {
    pub fn node(&self, term: Term) -> &Node {
        &self.nodes[term.0].0
    }

    pub fn ty(&self, term: Term) -> Type {
        self.nodes[term.0].1
    }

    /// Whether it can be computed before the nest starts.
    pub fn is_fixed(&self, term: Term) -> bool {
        self.is_fixed[term.0]
    }

    pub fn as_int(&self, term: Term) -> Option<i64> {
        if let Node::Int(number) = self.node(term) { Some(*number) } else { None }
    }

    pub fn applied(&self, term: Term) -> Option<(Op, SmallVec<[Term; 3]>)> {
        if let Node::Apply(op, operands) = self.node(term) { Some((*op, operands.clone())) } else { None }
    }

    pub fn may_trap(&self, op: Op, operands: &[Term]) -> bool {
        matches!(op, Op::Binary(op, ty) if is_division(op) && is_integer(ty))
            && self.as_int(operands[1]).is_none_or(|divisor| divisor == 0 || divisor == -1)
    }

    pub fn add(&mut self, node: Node, ty: Type) -> Term {
        let is_fixed = match &node {
            Node::Int(_) | Node::Float(_) | Node::Outer(_) | Node::Cell(_) | Node::Hoisted(_) => true,
            // It has no defined value for some floats, which the program may take care to avoid.
            Node::Apply(Op::Convert { conversion: Conversion::FloatToInt, .. }, _) => false,
            Node::Apply(op, operands) => !self.may_trap(*op, operands) && operands.iter().all(|&it| self.is_fixed(it)),
            _ => false,
        };
        let (index, is_new) = self.nodes.insert_full((node, ty));
        if is_new {
            self.is_fixed.push(is_fixed);
        }
        Term(index)
    }

    pub fn unknown(&mut self, ty: Type) -> Term {
        self.add(Node::Unknown(self.nodes.len()), ty)
    }

    pub fn int(&mut self, number: i64, ty: Type) -> Term {
        let spare = 64 - 8 * ty.size();
        self.add(Node::Int(if ty == Type::Bool { number & 1 } else { number << spare >> spare }), ty)
    }

    pub fn truth(&mut self, truth: bool) -> Term {
        self.int(truth.into(), Type::Bool)
    }

    pub fn is_true(&self, term: Term) -> bool {
        self.as_int(term) == Some(1)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Term, right: Term) -> Term {
        self.apply(Op::Binary(op, self.ty(left)), &[left, right])
    }

    pub fn with_int(&mut self, op: BinaryOp, left: Term, right: i64) -> Term {
        let right = self.int(right, self.ty(left));
        self.binary(op, left, right)
    }

    pub fn not(&mut self, term: Term) -> Term {
        self.with_int(BinaryOp::Xor, term, 1)
    }

    /// What `term` denies, if it is a denial.
    pub fn denied(&self, term: Term) -> Option<Term> {
        let (op, operands) = self.applied(term)?;
        (op == Op::Binary(BinaryOp::Xor, Type::Bool) && self.is_true(operands[1])).then(|| operands[0])
    }

    /// Vectors have no flag for overflow. A sum or a difference has overflowed if its sign is not the one expected.
    pub fn without_flags(&mut self, term: Term) -> Term {
        match self.applied(term) {
            Some((Op::Checked(op @ (CheckedOp::Add | CheckedOp::Subtract), ty), sides)) => {
                let (result, zero) = (self.binary(op.wrapping(), sides[0], sides[1]), self.int(0, ty));
                let first = self.binary(BinaryOp::Xor, sides[0], result);
                let second = self.binary(BinaryOp::Xor, sides[1], if op == CheckedOp::Add { result } else { sides[0] });
                let signs = self.binary(BinaryOp::And, first, second);
                self.compare(Condition::Less, signs, zero)
            }
            _ => term,
        }
    }

    pub fn compare(&mut self, condition: Condition, left: Term, right: Term) -> Term {
        self.apply(Op::Compare(condition, self.ty(left)), &[left, right])
    }

    pub fn select(&mut self, condition: Term, if_true: Term, if_false: Term) -> Term {
        self.apply(Op::Select(self.ty(if_true)), &[condition, if_true, if_false])
    }

    pub fn convert(&mut self, conversion: Conversion, term: Term, to: Type) -> Term {
        let from = self.ty(term);
        if from == to { term } else { self.apply(Op::Convert { conversion, from, to }, &[term]) }
    }

    pub fn apply(&mut self, op: Op, operands: &[Term]) -> Term {
        let ty = if let Op::Checked(..) = op { Type::Bool } else { op.result_type(0).expect("it has a result") };
        self.simplified(op, operands).unwrap_or_else(|| self.add(Node::Apply(op, operands.into()), ty))
    }

    fn simplified(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        use BinaryOp::{Add, And, Multiply, Or, Subtract, Xor};
        let (first, left) = (operands[0], self.as_int(operands[0]));
        let right = operands.get(1).and_then(|&second| self.as_int(second));
        Some(match (op, left, right) {
            (Op::Binary(op, ty), Some(left), Some(right)) => {
                let folded = match op {
                    Add => left.wrapping_add(right),
                    Subtract => left.wrapping_sub(right),
                    Multiply => left.wrapping_mul(right),
                    And => left & right,
                    Or => left | right,
                    Xor => left ^ right,
                    BinaryOp::Divide => left.checked_div(right)?,
                    _ => return None,
                };
                self.int(folded, ty)
            }
            (Op::Binary(Add | Multiply | And | Or | Xor, _), Some(_), None) => self.apply(op, &[operands[1], first]),
            (Op::Binary(Add | Subtract | Or | Xor, _) | Op::Offset, _, Some(0))
            | (Op::Binary(Multiply, _) | Op::Binary(And, Type::Bool), _, Some(1)) => first,
            (Op::Binary(Multiply | And, _), _, Some(0)) | (Op::Binary(Or, Type::Bool), _, Some(1)) => operands[1],
            (Op::Binary(Xor, Type::Bool), _, Some(1)) => self.denied(first)?,
            (Op::Compare(condition, _), Some(left), Some(right)) => self.truth(condition.holds(left, right)),
            (Op::Compare(condition @ (Condition::Equal | Condition::NotEqual), _), _, Some(0)) => {
                let (Op::Convert { from: Type::Bool, .. }, inner) = self.applied(first)? else { return None };
                if condition == Condition::Equal { self.not(inner[0]) } else { inner[0] }
            }
            (Op::Select(_), Some(truth), _) => operands[if truth == 1 { 1 } else { 2 }],
            (Op::Select(_), ..) if operands[1] == operands[2] => operands[1],
            (Op::Select(_), ..) => {
                let condition = self.denied(first)?;
                self.select(condition, operands[2], operands[1])
            }
            (Op::Convert { conversion: Conversion::Truncate | Conversion::SignExtend, to, .. }, Some(number), _) => {
                self.int(number, to)
            }
            (Op::Convert { conversion: Conversion::ZeroExtend, from, to }, Some(number), _) => {
                self.int(number & (u64::MAX >> (64 - 8 * from.size())) as i64, to)
            }
            (Op::Convert { conversion: Conversion::Truncate, to, .. }, ..) if to != Type::Bool => {
                self.narrowed(first, to)?
            }
            _ => return None,
        })
    }

    /// C widens before it computes. Computing in the width of the result fits more lanes in a vector.
    fn narrowed(&mut self, term: Term, to: Type) -> Option<Term> {
        use BinaryOp::{Add, And, Multiply, Or, Subtract, Xor};
        if let Some(&known) = self.truncations.get(&(term, to)) {
            return Some(known);
        }
        let (op, operands) = self.applied(term)?;
        let mut narrow = |index: usize| self.convert(Conversion::Truncate, operands[index], to);
        let narrowed = match op {
            Op::Binary(op @ (Add | Subtract | Multiply | And | Or | Xor), _) => {
                let (left, right) = (narrow(0), narrow(1));
                self.binary(op, left, right)
            }
            Op::Select(_) => {
                let (if_true, if_false) = (narrow(1), narrow(2));
                self.select(operands[0], if_true, if_false)
            }
            Op::Convert {
                conversion: conversion @ (Conversion::SignExtend | Conversion::ZeroExtend), from, ..
            } if from == Type::Bool || from.size() < to.size() => self.convert(conversion, operands[0], to),
            Op::Convert {
                conversion: Conversion::SignExtend | Conversion::ZeroExtend | Conversion::Truncate, ..
            } => narrow(0),
            _ => return None,
        };
        self.truncations.insert((term, to), narrowed);
        Some(narrowed)
    }
}
