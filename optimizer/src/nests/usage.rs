//! Which terms a kernel must compute, and which of its variables only accumulate.

use pyrolith_ir::{BinaryOp, Condition, Op, Operand, Type};
use rustc_hash::FxHashSet;

use super::nest::Nest;
use super::terms::{Node, Term};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reduction {
    Binary(BinaryOp),
    /// Keeps the value for which the comparison with the other holds.
    Extreme(Condition),
}

impl Reduction {
    /// What changes no value. An extreme has none, and starts from the variable itself.
    pub fn identity(self, ty: Type) -> Option<Operand> {
        let Self::Binary(op) = self else { return None };
        Some(match (op, ty.is_float()) {
            (BinaryOp::Multiply, true) => Operand::Float(1f64.to_bits()),
            (_, true) => Operand::Float((-0f64).to_bits()),
            (BinaryOp::Multiply, _) => Operand::Int(1),
            (BinaryOp::And, _) => Operand::Int(-1),
            _ => Operand::Int(0),
        })
    }
}

pub struct Usage<'a> {
    pub nest: &'a Nest,
    /// The loop whose iterations run side by side. What it and those around it carry is not followed.
    pub across: usize,
    /// For each loop, whether it runs at least once whenever it is entered.
    pub is_never_empty: &'a [bool],
}

impl Usage<'_> {
    /// The terms that some are computed from, and they themselves.
    pub fn reach(&self, roots: impl IntoIterator<Item = Term>) -> FxHashSet<Term> {
        let (mut pending, mut reached) = (Vec::from_iter(roots), FxHashSet::default());
        let Nest { facts, loops, transfers, .. } = self.nest;
        while let Some(term) = pending.pop() {
            if !reached.insert(term) || facts.terms.is_fixed(term) {
                continue;
            }
            match *facts.terms.node(term) {
                Node::Apply(_, ref operands) => pending.extend(operands),
                Node::Loaded(at) => pending.push(transfers[at].guard),
                Node::Carried(of, at) if of > self.across => {
                    pending.extend([loops[of].carried[at].initial, loops[of].carried[at].next]);
                }
                Node::Result(of, at) => {
                    pending.push(loops[of].carried[at].next);
                    pending.extend((!self.is_never_empty[of]).then_some(loops[of].carried[at].initial));
                }
                _ => {}
            }
        }
        reached
    }

    /// The variables of the parallel loop, and of those around it, that are among some terms.
    pub fn recurrences(&self, terms: &FxHashSet<Term>) -> Vec<Term> {
        let is_carried =
            |term: &Term| matches!(self.nest.facts.terms.node(*term), Node::Carried(of, _) if *of <= self.across);
        terms.iter().copied().filter(is_carried).collect()
    }

    fn depends(&self, term: Term, on: Term) -> bool {
        self.reach([term]).contains(&on)
    }

    /// How `next` accumulates into `variable`, if it does nothing else with it.
    pub fn reduction(&self, variable: Term, next: Term) -> Option<Reduction> {
        let mut kind = None;
        self.accumulates(variable, next, &mut kind, &mut 2000).and(kind)
    }

    fn accumulates(&self, variable: Term, term: Term, kind: &mut Option<Reduction>, fuel: &mut u32) -> Option<()> {
        use BinaryOp::{Add, And, Multiply, Or, Subtract, Xor};
        *fuel = fuel.checked_sub(1)?;
        let terms = &self.nest.facts.terms;
        let (found, sides) = match *terms.node(term) {
            _ if term == variable => return Some(()),
            Node::Result(of, at) => {
                let carried = self.nest.loops[of].carried[at];
                let is_own = |other: &Term| *terms.node(*other) == Node::Carried(of, at);
                let inner = self.reach([carried.next]).into_iter().find(is_own)?;
                self.accumulates(inner, carried.next, kind, fuel)?;
                // The inner variable must be the only way from the outer one to the inner loop's terms.
                let is_direct = self.reach_without(carried.next, inner).contains(&variable);
                return (!is_direct).then(|| self.accumulates(variable, carried.initial, kind, fuel))?;
            }
            Node::Apply(Op::Binary(Subtract, _), ref sides) if !self.depends(sides[1], variable) => {
                (Reduction::Binary(Add), [sides[0], sides[1]])
            }
            Node::Apply(Op::Binary(op @ (Add | Multiply | And | Or | Xor), _), ref sides) => {
                (Reduction::Binary(op), [sides[0], sides[1]])
            }
            Node::Apply(Op::Select(_), ref parts) if !self.depends(parts[0], variable) => {
                return parts[1..].iter().try_for_each(|&arm| self.accumulates(variable, arm, kind, fuel));
            }
            Node::Apply(Op::Select(ty), ref parts) => (self.extreme(ty, parts, variable)?, [parts[1], parts[2]]),
            _ => return None,
        };
        let [own, other] = if self.depends(sides[0], variable) { sides } else { [sides[1], sides[0]] };
        (*kind.get_or_insert(found) == found && !self.depends(other, variable))
            .then(|| self.accumulates(variable, own, kind, fuel))?
    }

    /// The terms that one is computed from within an iteration, without passing through `barrier`.
    fn reach_without(&self, root: Term, barrier: Term) -> FxHashSet<Term> {
        let (mut pending, mut reached) = (vec![root], FxHashSet::default());
        while let Some(term) = pending.pop() {
            if term == barrier || !reached.insert(term) {
                continue;
            }
            match *self.nest.facts.terms.node(term) {
                Node::Apply(_, ref operands) => pending.extend(operands),
                Node::Loaded(at) => pending.push(self.nest.transfers[at].guard),
                Node::Carried(of, at) | Node::Result(of, at) if of > self.across => {
                    let carried = self.nest.loops[of].carried[at];
                    pending.extend([carried.initial, carried.next]);
                }
                _ => {}
            }
        }
        reached
    }

    /// Recognises `a if a < b else b` and its like.
    fn extreme(&self, ty: Type, parts: &[Term], variable: Term) -> Option<Reduction> {
        let (Op::Compare(condition, compared), sides) = self.nest.facts.terms.applied(parts[0])? else { return None };
        // A NaN in the data must lose, as it does where the new value is taken only if the comparison holds.
        if compared.size() != ty.size() || ty.is_float() && self.depends(parts[1], variable) {
            return None;
        }
        let keeps_left = match (sides[0], sides[1]) {
            pair if pair == (parts[1], parts[2]) => true,
            pair if pair == (parts[2], parts[1]) => false,
            _ => return None,
        };
        let keeps_least = match condition {
            Condition::Less | Condition::LessOrEqual => keeps_left,
            Condition::Greater | Condition::GreaterOrEqual => !keeps_left,
            _ => return None,
        };
        Some(Reduction::Extreme(if keeps_least { Condition::Less } else { Condition::Greater }))
    }
}
