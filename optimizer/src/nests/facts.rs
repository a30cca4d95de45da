//! Proves things about every iteration of a nest, by reducing them to tests that run once before it.
//!
//! A proof that gives `Some` holds provided that every requirement does. Requirements are computed with checked
//! arithmetic, and a proof reasons about whole numbers only after it has required that nothing wraps.

use indexmap::IndexSet;
use pyrolith_ir::{BinaryOp, CheckedOp, Condition, Conversion, Op, Type};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::polynomial::Polynomial;
use super::predicates::Literal;
use super::terms::{Node, Term, Terms, is_integer};

/// How many steps one attempt may take. A graph of terms can stand for an exponentially large tree.
const FUEL: u32 = 20_000;

/// A counter that runs as `range(start, stop, step)` does.
#[derive(Clone, Copy)]
pub struct Range {
    pub start: Term,
    pub stop: Term,
    pub step: i64,
    pub is_unsigned: bool,
}

#[derive(Default)]
pub struct Facts {
    pub terms: Terms,
    /// Fixed terms that must be true. Each may be computed only once those before it hold.
    pub required: IndexSet<Term, FxBuildHasher>,
    /// By the number of the loop.
    pub ranges: Vec<Option<Range>>,
    /// Atoms that are required to have a value.
    values: FxHashMap<Term, i64>,
    fuel: u32,
}

impl Facts {
    /// Keeps the requirements of a proof only if it succeeds.
    pub fn attempt<T>(&mut self, proof: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.required.len();
        self.fuel = FUEL;
        let outcome = proof(self);
        if outcome.is_none() {
            self.required.truncate(before);
        }
        outcome
    }

    pub fn require(&mut self, condition: Term) -> Option<()> {
        match self.terms.as_int(condition) {
            Some(truth) => (truth == 1).then_some(()),
            None => self.terms.is_fixed(condition).then(|| _ = self.required.insert(condition)),
        }
    }

    pub fn assume_value(&mut self, atom: Term, value: i64) -> Option<()> {
        if *self.values.entry(atom).or_insert(value) != value {
            return None;
        }
        let value = self.terms.int(value, Type::I64);
        let is_equal = self.terms.compare(Condition::Equal, atom, value);
        self.require(is_equal)
    }

    pub fn index(&mut self, of: usize) -> Term {
        self.terms.add(Node::Index(of), Type::I64)
    }

    /// The loops whose indices a polynomial holds, from the outermost.
    pub fn loops_in(&self, polynomial: &Polynomial) -> Vec<usize> {
        let of = |atom| if let Node::Index(of) = self.terms.node(atom) { Some(*of) } else { None };
        std::collections::BTreeSet::from_iter(polynomial.atoms().filter_map(of)).into_iter().collect()
    }

    /// A polynomial whose low bits are those of the term.
    pub fn polynomial(&mut self, term: Term) -> Option<Polynomial> {
        self.fuel = self.fuel.checked_sub(1)?;
        if let Some(number) = self.values.get(&term).copied().or(self.terms.as_int(term)) {
            return Some(Polynomial::constant(number));
        }
        let Some((op, operands)) = self.terms.applied(term) else { return self.atom(term) };
        let is_leaf = self.terms.is_fixed(operands[0]) && self.terms.applied(operands[0]).is_none();
        match op {
            Op::Binary(BinaryOp::Add, _) => Some(self.polynomial(operands[0])? + self.polynomial(operands[1])?),
            Op::Binary(BinaryOp::Subtract, _) => Some(self.polynomial(operands[0])? - self.polynomial(operands[1])?),
            Op::Binary(BinaryOp::Multiply, _) => self.polynomial(operands[0])?.times(&self.polynomial(operands[1])?),
            Op::Binary(BinaryOp::ShiftLeft, _) if let Some(count @ 0..32) = self.terms.as_int(operands[1]) => {
                self.polynomial(operands[0])?.times(&Polynomial::constant(1 << count))
            }
            Op::Convert { conversion: Conversion::Truncate, .. } => self.polynomial(operands[0]),
            Op::Convert { conversion: Conversion::SignExtend, .. } if is_leaf => self.atom(operands[0]),
            Op::Convert {
                conversion: conversion @ (Conversion::SignExtend | Conversion::ZeroExtend), from, ..
            } if is_integer(from) && !is_leaf => self.exact(operands[0], conversion == Conversion::SignExtend),
            _ => self.atom(term),
        }
    }

    fn atom(&mut self, term: Term) -> Option<Polynomial> {
        let is_atom = self.terms.is_fixed(term) || matches!(self.terms.node(term), Node::Index(_));
        (is_atom && is_integer(self.terms.ty(term)))
            .then(|| Polynomial::atom(self.terms.convert(Conversion::SignExtend, term, Type::I64)))
    }

    /// A polynomial that equals the term.
    fn exact(&mut self, term: Term, is_signed: bool) -> Option<Polynomial> {
        let (polynomial, bits) = (self.polynomial(term)?, 8 * self.terms.ty(term).size());
        let is_leaf = self.terms.applied(term).is_none();
        if bits == 64 {
            self.bounds(&polynomial)?;
        } else if !is_leaf {
            let limit = 1 << (bits - u32::from(is_signed));
            self.prove_nonnegative(-polynomial.clone() + (limit - 1))?;
            self.prove_nonnegative(polynomial.clone() + limit)?;
        }
        if !is_signed {
            self.prove_nonnegative(polynomial.clone())?;
        }
        Some(polynomial)
    }

    /// The least and the greatest value.
    pub fn bounds(&mut self, polynomial: &Polynomial) -> Option<[Term; 2]> {
        let (least, greatest) = (self.least(polynomial.clone())?, self.greatest(polynomial.clone())?);
        Some([self.evaluate(&least)?, self.evaluate(&greatest)?])
    }

    /// The index of a counted loop's last iteration, which is negative if there is none.
    pub fn last_index(&mut self, of: usize) -> Option<Polynomial> {
        let Range { start, stop, step, is_unsigned } = self.ranges[of]?;
        let (start, stop) = (self.exact(start, !is_unsigned)?, self.exact(stop, !is_unsigned)?);
        let distance = if step > 0 { stop.clone() - start } else { start - stop.clone() };
        if step.abs() == 1 {
            return Some(distance + -1);
        }
        // The counter must not wrap as it passes the stop.
        self.bounds(&(stop + step))?;
        let rounded_up = self.evaluate(&(distance + (step.abs() - 1)))?;
        let trips = self.terms.with_int(BinaryOp::Divide, rounded_up, step.abs());
        Some(self.polynomial(trips)? + -1)
    }

    /// A bound that holds no index. A coefficient that is not a constant is required to have its likely sign.
    pub fn least(&mut self, mut polynomial: Polynomial) -> Option<Polynomial> {
        while let Some(innermost) = self.loops_in(&polynomial).pop() {
            self.fuel = self.fuel.checked_sub(1)?;
            let (coefficient, rest) = polynomial.split(self.index(innermost))?;
            polynomial = if coefficient.leading().2 > 0 {
                self.prove_nonnegative(coefficient)?;
                rest
            } else {
                self.prove_nonnegative(-coefficient.clone())?;
                rest + coefficient.times(&self.last_index(innermost)?)?
            };
        }
        Some(polynomial)
    }

    pub fn greatest(&mut self, polynomial: Polynomial) -> Option<Polynomial> {
        Some(-self.least(-polynomial)?)
    }

    pub fn prove_nonnegative(&mut self, polynomial: Polynomial) -> Option<()> {
        let least = self.least(polynomial)?;
        let holds = self.is_nonnegative(&least)?;
        self.require(holds)
    }

    /// The test itself, for a polynomial that holds no index.
    pub fn is_nonnegative(&mut self, polynomial: &Polynomial) -> Option<Term> {
        let constant = i64::try_from(polynomial.constant_part()).ok()?.checked_neg()?;
        let varying = self.evaluate(&(polynomial.clone() + constant))?;
        let least = self.terms.int(constant, Type::I64);
        Some(self.terms.compare(Condition::GreaterOrEqual, varying, least))
    }

    /// A term that equals a polynomial, if that holds no index.
    pub fn evaluate(&mut self, polynomial: &Polynomial) -> Option<Term> {
        self.sum(polynomial, true).filter(|&term| self.terms.is_fixed(term))
    }

    /// A term that has the low bits of a polynomial.
    pub fn wrapped(&mut self, polynomial: &Polynomial) -> Option<Term> {
        self.sum(polynomial, false)
    }

    fn sum(&mut self, polynomial: &Polynomial, is_checked: bool) -> Option<Term> {
        let step = |this: &mut Self, checked: CheckedOp, left, right| {
            let result = this.terms.binary(checked.wrapping(), left, right);
            if is_checked && result != left && result != right {
                let overflows = this.terms.apply(Op::Checked(checked, Type::I64), &[left, right]);
                let fits = this.terms.not(overflows);
                this.require(fits)?;
            }
            Some(result)
        };
        let mut sum = self.terms.int(0, Type::I64);
        for (atoms, coefficient) in polynomial.monomials() {
            let subtracts = coefficient < 0 && !atoms.is_empty();
            let factor = i64::try_from(if subtracts { -coefficient } else { coefficient }).ok()?;
            let mut product = self.terms.int(factor, Type::I64);
            for &atom in atoms {
                product = step(self, CheckedOp::Multiply, atom, product)?;
            }
            sum = match subtracts {
                true => step(self, CheckedOp::Subtract, sum, product)?,
                false => step(self, CheckedOp::Add, sum, product)?,
            };
        }
        Some(sum)
    }

    /// Proves that a condition has a value wherever the literals in `known` hold.
    pub fn prove(&mut self, condition: Term, wanted: bool, known: &[Literal]) -> Option<()> {
        if known.contains(&(condition, wanted)) {
            return Some(());
        }
        if self.terms.is_fixed(condition) {
            let condition = if wanted { condition } else { self.terms.not(condition) };
            return self.require(condition);
        }
        if let Some(denied) = self.terms.denied(condition) {
            return self.prove(denied, !wanted, known);
        }
        let (op, operands) = self.terms.applied(condition)?;
        match (op, wanted) {
            (Op::Binary(BinaryOp::And, _), true) | (Op::Binary(BinaryOp::Or, _), false) => {
                operands.iter().try_for_each(|&part| self.prove(part, wanted, known))
            }
            (Op::Checked(op, ty), false) => {
                let result = self.terms.apply(Op::Binary(op.wrapping(), ty), &operands);
                [operands[0], operands[1], result].into_iter().try_for_each(|it| self.exact(it, true).map(drop))
            }
            _ => self.goals(condition, wanted)?.into_iter().try_for_each(|goal| self.prove_given(goal, known)),
        }
    }

    /// Polynomials that are not negative if a comparison has a value. The converse holds if there is only one.
    fn goals(&mut self, condition: Term, wanted: bool) -> Option<Vec<Polynomial>> {
        let (Op::Compare(relation, ty), operands) = self.terms.applied(condition)? else { return None };
        let (is_reversed, is_strict, is_unsigned) = match relation {
            _ if !is_integer(ty) => return None,
            Condition::Equal | Condition::NotEqual => return None,
            Condition::Less => (false, true, false),
            Condition::LessOrEqual => (false, false, false),
            Condition::Greater => (true, true, false),
            Condition::GreaterOrEqual => (true, false, false),
            Condition::Below => (false, true, true),
            Condition::BelowOrEqual => (false, false, true),
        };
        let swaps = usize::from(is_reversed == wanted);
        let (lesser, greater) = (self.exact(operands[swaps], true)?, self.exact(operands[1 - swaps], true)?);
        let gap = greater - lesser.clone() + -i64::from(is_strict == wanted);
        Some(if is_unsigned { vec![lesser, gap] } else { vec![gap] })
    }

    fn prove_given(&mut self, goal: Polynomial, known: &[Literal]) -> Option<()> {
        if self.least(goal.clone())?.as_constant().is_some_and(|least| least >= 0) {
            return Some(());
        }
        let (loops, mut is_narrowed) = (self.loops_in(&goal), false);
        for &(condition, truth) in known {
            let Some((Op::Compare(relation, ty), operands)) = self.terms.applied(condition) else { continue };
            if !is_integer(ty) || self.terms.is_fixed(condition) {
                continue;
            }
            let before = self.required.len();
            if let Some([given]) = self.goals(condition, truth).as_deref() {
                let excess = goal.clone() - given.clone();
                if self.loops_in(&excess).is_empty() && self.prove_nonnegative(excess).is_some() {
                    return Some(());
                }
            }
            let sides: Vec<_> = operands.iter().filter_map(|&side| self.polynomial(side)).collect();
            let (shared, others): (Vec<_>, Vec<_>) =
                sides.iter().flat_map(|side| self.loops_in(side)).partition(|of| loops.contains(of));
            // Under `i != j`, each `j` still comes by with some other `i`.
            let differs = matches!((relation, truth), (Condition::NotEqual, true) | (Condition::Equal, false));
            is_narrowed |= !shared.is_empty() && (others.is_empty() || !differs);
            self.required.truncate(before);
        }
        // The program keeps some iterations from here, perhaps just those for which the goal fails. Requiring it of
        // all would then send the whole nest to its slow version.
        if is_narrowed { None } else { self.prove_nonnegative(goal) }
    }
}
