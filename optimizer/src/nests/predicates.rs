//! Predicates: under which conditions a block runs, within one iteration of its loop.

use pyrolith_ir::BinaryOp;

use super::terms::{Term, Terms};

/// A condition, and the value that it has.
pub type Literal = (Term, bool);

/// Paths, no two of which are taken together.
#[derive(Clone, Default)]
pub struct Predicate(Vec<Vec<Literal>>);

impl Predicate {
    pub fn always() -> Self {
        Self(vec![Vec::new()])
    }

    pub fn is_always(&self) -> bool {
        self.0.iter().any(Vec::is_empty)
    }

    pub fn path_count(&self) -> usize {
        self.0.len()
    }

    pub fn and(&self, (condition, truth): Literal) -> Self {
        let open = self.0.iter().filter(|path| !path.contains(&(condition, !truth)));
        let extended = |path: &Vec<Literal>| {
            let added = Some((condition, truth)).filter(|literal| !path.contains(literal));
            path.iter().copied().chain(added).collect()
        };
        Self(open.map(extended).collect())
    }

    /// Two paths that differ only in the value of one condition become one.
    pub fn or(mut self, other: &Self) -> Self {
        for mut path in other.0.iter().cloned() {
            while let Some((index, at)) =
                self.0.iter().enumerate().find_map(|(index, known)| Some((index, sole_difference(known, &path)?)))
            {
                self.0.remove(index);
                path.remove(at);
            }
            self.0.push(path);
        }
        self
    }

    /// The literals that hold on every path.
    pub fn common(&self) -> Vec<Literal> {
        let is_common = |literal: &Literal| self.0.iter().all(|path| path.contains(literal));
        self.0.first().into_iter().flatten().copied().filter(is_common).collect()
    }

    /// Its value where the literals in `given` hold.
    pub fn term(&self, terms: &mut Terms, given: &[Literal]) -> Term {
        let mut any = terms.truth(false);
        for path in &self.0 {
            let mut all = terms.truth(true);
            for &(condition, truth) in path.iter().filter(|literal| !given.contains(literal)) {
                let literal = if truth { condition } else { terms.not(condition) };
                all = terms.binary(BinaryOp::And, all, literal);
            }
            any = terms.binary(BinaryOp::Or, any, all);
        }
        any
    }
}

fn sole_difference(first: &[Literal], second: &[Literal]) -> Option<usize> {
    let at = first.iter().zip(second).position(|(left, right)| left != right)?;
    (first[at].0 == second[at].0 && first[at + 1..] == second[at + 1..]).then_some(at)
}
