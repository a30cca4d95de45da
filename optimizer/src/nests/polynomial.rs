//! Polynomials with whole coefficients. Their atoms are `i64` terms: indices of loops, and terms that are fixed.

use std::collections::BTreeMap;
use std::ops::{Add, Neg, Sub};

use smallvec::SmallVec;

use super::terms::Term;

/// Its atoms, in order.
pub type Monomial = SmallVec<[Term; 2]>;

const MOST_MONOMIALS: usize = 48;
const MOST_FACTORS: usize = 5;

/// No coefficient is zero. They are wide enough that sums of them cannot overflow.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial(BTreeMap<Monomial, i128>);

impl Polynomial {
    pub fn constant(number: i64) -> Self {
        Self::from_iter([(Monomial::new(), number.into())])
    }

    pub fn atom(term: Term) -> Self {
        Self::from_iter([(Monomial::from_slice(&[term]), 1)])
    }

    /// The constant comes last, so that polynomials that differ only in it share their other sums.
    pub fn monomials(&self) -> impl Iterator<Item = (&Monomial, i128)> {
        self.0.iter().rev().map(|(monomial, &coefficient)| (monomial, coefficient))
    }

    pub fn atoms(&self) -> impl Iterator<Item = Term> {
        self.0.keys().flatten().copied()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn constant_part(&self) -> i128 {
        self.0.get(&Monomial::new()).copied().unwrap_or(0)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.atoms().next().is_none().then(|| self.constant_part().try_into().ok())?
    }

    /// The number of factors, the latest atom and the coefficient of the monomial that is likely to be largest.
    pub fn leading(&self) -> (usize, Option<Term>, i128) {
        let ranked = self.monomials().map(|(atoms, coefficient)| (atoms.len(), atoms.last().copied(), coefficient));
        ranked.max().unwrap_or((0, None, 0))
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut products = Vec::new();
        for (left, first) in self.monomials() {
            for (right, second) in other.monomials() {
                let mut atoms: Monomial = left.iter().chain(right).copied().collect();
                atoms.sort();
                let coefficient = i64::try_from(first.checked_mul(second)?).ok()?;
                products.push((Some(atoms).filter(|atoms| atoms.len() <= MOST_FACTORS)?, coefficient.into()));
            }
        }
        (products.len() <= MOST_MONOMIALS).then(|| products.into_iter().collect())
    }

    /// `(a, b)` such that it is `a * atom + b`, where neither holds the atom.
    pub fn split(&self, atom: Term) -> Option<(Self, Self)> {
        let (mut coefficient, mut rest) = (Self::default(), Self::default());
        for (atoms, number) in self.monomials() {
            let others: Monomial = atoms.iter().copied().filter(|&other| other != atom).collect();
            match atoms.len() - others.len() {
                0 => rest.0.insert(others, number),
                1 => coefficient.0.insert(others, number),
                _ => return None,
            };
        }
        Some((coefficient, rest))
    }
}

impl FromIterator<(Monomial, i128)> for Polynomial {
    fn from_iter<T: IntoIterator<Item = (Monomial, i128)>>(monomials: T) -> Self {
        let mut sums = BTreeMap::new();
        for (atoms, coefficient) in monomials {
            *sums.entry(atoms).or_default() += coefficient;
        }
        sums.retain(|_, coefficient| *coefficient != 0);
        Self(sums)
    }
}

impl Add for Polynomial {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.0.into_iter().chain(other.0).collect()
    }
}

impl Add<i64> for Polynomial {
    type Output = Self;

    fn add(self, number: i64) -> Self {
        self + Self::constant(number)
    }
}

impl Neg for Polynomial {
    type Output = Self;

    fn neg(self) -> Self {
        self.0.into_iter().map(|(atoms, coefficient)| (atoms, -coefficient)).collect()
    }
}

impl Sub for Polynomial {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}
