//! Which iterations touch the same memory. What cannot be known here is left to requirements.

use std::collections::BTreeMap;
use std::ops::Range;

use pyrolith_ir::{BinaryOp, Condition, Conversion, Op, Type, Value};

use super::facts::Facts;
use super::nest::{Hoisted, Nest, Transfer};
use super::polynomial::Polynomial;
use super::terms::Term;

/// Past this many pairs of transfers, the tests would cost more than they are likely to gain.
const MOST_PAIRS: usize = 160;

#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    /// A fixed pointer.
    pub base: Term,
    pub offset: Polynomial,
}

pub fn address(facts: &mut Facts, term: Term) -> Option<Address> {
    match facts.terms.applied(term) {
        Some((Op::Offset, operands)) => {
            let Address { base, offset } = address(facts, operands[0])?;
            Some(Address { base, offset: offset + facts.polynomial(operands[1])? })
        }
        _ => facts.terms.is_fixed(term).then(|| Address { base: term, offset: Polynomial::default() }),
    }
}

/// An address that moves by a fixed number of bytes with each index.
#[derive(Clone, PartialEq, Eq)]
pub struct Affine {
    /// Where it is when every index is zero.
    pub origin: Address,
    /// For each loop that moves it, from the outermost.
    pub strides: Vec<(usize, Polynomial)>,
    pub ty: Type,
}

impl Affine {
    pub fn of(facts: &mut Facts, transfer: &Transfer) -> Option<Self> {
        let Address { base, mut offset } = address(facts, transfer.address)?;
        let mut strides = Vec::new();
        for of in facts.loops_in(&offset) {
            let (stride, rest) = offset.split(facts.index(of))?;
            strides.push((of, Some(stride).filter(|stride| facts.loops_in(stride).is_empty())?));
            offset = rest;
        }
        Some(Self { origin: Address { base, offset }, strides, ty: transfer.ty })
    }

    pub fn stride(&self, of: usize) -> Option<&Polynomial> {
        self.strides.iter().find(|(other, _)| *other == of).map(|(_, stride)| stride)
    }

    fn whole(&self, facts: &mut Facts) -> Option<Address> {
        let mut whole = self.origin.clone();
        for (of, stride) in &self.strides {
            whole.offset = whole.offset + stride.times(&Polynomial::atom(facts.index(*of)))?;
        }
        Some(whole)
    }
}

fn as_number(facts: &mut Facts, address: &Address) -> Polynomial {
    Polynomial::atom(facts.terms.convert(Conversion::Reinterpret, address.base, Type::I64)) + address.offset.clone()
}

/// The test that two transfers of some sizes never touch the same byte.
fn are_apart(facts: &mut Facts, transfers: [(&Address, i64); 2]) -> Option<Term> {
    let mut spans = Vec::new();
    for (address, size) in transfers {
        let number = as_number(facts, address);
        let (least, greatest) = (facts.least(number.clone())?, facts.greatest(number)?);
        spans.push([facts.evaluate(&least)?, facts.evaluate(&(greatest + size))?]);
    }
    let [before, after] = [0, 1].map(|at| facts.terms.compare(Condition::LessOrEqual, spans[at][1], spans[1 - at][0]));
    Some(facts.terms.binary(BinaryOp::Or, before, after))
}

/// Requires that nothing writes what is read before the nest. It fails with the load to blame, if it is only one.
pub fn protect_hoisted(nest: &mut Nest) -> Result<(), Option<Value>> {
    let stores: Vec<_> = nest.transfers.iter().filter(|transfer| transfer.stored.is_some()).collect();
    if nest.has_calls && !nest.hoisted.is_empty() || stores.len() * nest.hoisted.len() > MOST_PAIRS {
        return Err(None);
    }
    for store in stores.into_iter().filter(|_| !nest.hoisted.is_empty()) {
        let written = nest.facts.attempt(|facts| address(facts, store.address)).ok_or(None)?;
        // One test serves for all that is read of one object.
        let mut spans = BTreeMap::<Term, Range<i64>>::new();
        for &Hoisted { base, offset, ty, load, .. } in &nest.hoisted {
            let end = offset + i64::from(ty.size());
            if base != written.base {
                let span = spans.entry(base).or_insert(offset..end);
                *span = span.start.min(offset)..span.end.max(end);
            } else if written.offset.as_constant().is_none_or(|at| at < end && at > offset - i64::from(store.ty.size()))
            {
                return Err(Some(load));
            }
        }
        for (base, span) in spans {
            let read = Address { base, offset: Polynomial::constant(span.start) };
            let proof = |facts: &mut Facts| {
                let test = are_apart(facts, [(&read, span.end - span.start), (&written, store.ty.size().into())])?;
                facts.require(test)
            };
            nest.facts.attempt(proof).ok_or(None)?;
        }
    }
    Ok(())
}

/// The loops whose iterations are to run side by side, and so must not depend on each other.
#[derive(Clone, Copy)]
pub struct Parallel<'a> {
    /// The last is the innermost. Any other loop around it keeps its order.
    pub loops: &'a [usize],
    /// Whether that has inner loops.
    pub is_deep: bool,
    /// Whether two arrays may be the very same, as in `add(a, b, a)`.
    pub may_coincide: bool,
}

/// Proves that no two iterations touch the same byte, unless both only read it.
pub fn prove_independent(nest: &mut Nest, addresses: &[Affine], parallel: Parallel) -> Result<(), &'static str> {
    const DEPENDS: &str = "an iteration may use what another one writes";
    let mut distinct: Vec<(&Affine, bool)> = Vec::new();
    for (address, transfer) in addresses.iter().zip(&nest.transfers) {
        match distinct.iter_mut().find(|(known, _)| *known == address) {
            Some((_, is_written)) => *is_written |= transfer.stored.is_some(),
            None => distinct.push((address, transfer.stored.is_some())),
        }
    }
    distinct.sort_by_key(|&(_, is_written)| !is_written);
    let written = distinct.iter().take_while(|(_, is_written)| *is_written).count();
    if written * distinct.len() > MOST_PAIRS {
        return Err("it touches too many arrays");
    }
    for (at, &(store, _)) in distinct[..written].iter().enumerate() {
        for &(other, _) in &distinct[at..] {
            nest.facts.attempt(|facts| prove_pair(facts, store, other, parallel)).ok_or(DEPENDS)?;
        }
    }
    Ok(())
}

fn prove_pair(facts: &mut Facts, store: &Affine, other: &Affine, parallel: Parallel) -> Option<()> {
    let innermost = *parallel.loops.last()?;
    let move_together = store.strides == other.strides && store.ty == other.ty;
    if store.origin.base == other.origin.base {
        let distance = other.origin.offset.clone() - store.origin.offset.clone();
        if move_together && distance.is_zero() {
            return prove_distinct(facts, store, parallel, None);
        }
        // As in `a[i, j] = a[i - 1, j]` with `i` inside: the two walk along the same line.
        for (of, stride) in store.strides.iter().filter(|&&(of, _)| move_together && of > innermost) {
            let is_multiple = |count: &i64| stride.times(&Polynomial::constant(*count)).as_ref() == Some(&distance);
            if let Some(count) = (-8..=8).find(is_multiple) {
                return prove_distinct(facts, store, parallel, Some((*of, count.abs())));
            }
        }
        // Two parts of one array are only likely to be apart if each is one row.
        if parallel.is_deep || innermost > 0 || distance.as_constant().is_some() {
            return prove_interleaved(facts, store, other, parallel);
        }
    }
    let wholes = [store.whole(facts)?, other.whole(facts)?];
    let mut test = are_apart(facts, [(&wholes[0], store.ty.size().into()), (&wholes[1], other.ty.size().into())])?;
    if move_together && parallel.may_coincide {
        let [first, second] = [store, other].map(|side| as_number(facts, &side.origin));
        let (first, second) = (facts.wrapped(&first)?, facts.wrapped(&second)?);
        let are_same = facts.terms.compare(Condition::Equal, first, second);
        test = facts.terms.binary(BinaryOp::Or, test, are_same);
    }
    facts.require(test)
}

/// As in `a[2 * i]` and `a[2 * i + 1]`, or two members of a struct: both are parts of one item that is written whole.
fn prove_interleaved(facts: &mut Facts, store: &Affine, other: &Affine, parallel: Parallel) -> Option<()> {
    let distance = (other.origin.offset.clone() - store.origin.offset.clone()).as_constant()?;
    let (lower, upper) = if distance < 0 { (other, store) } else { (store, other) };
    let is_apart = distance.checked_abs()? >= i64::from(lower.ty.size());
    let size = distance.abs().checked_add(i64::from(upper.ty.size()))?;
    (store.strides == other.strides && is_apart).then(|| prove_spaced(facts, store, size, parallel, None))?
}

fn prove_distinct(facts: &mut Facts, store: &Affine, parallel: Parallel, slack: Option<(usize, i64)>) -> Option<()> {
    prove_spaced(facts, store, store.ty.size().into(), parallel, slack)
}

/// Proves that items of a size belong to one iteration each. That is so if, from some axis below every parallel one,
/// each stride passes all that the smaller ones span. `slack` lengthens one axis.
fn prove_spaced(
    facts: &mut Facts,
    store: &Affine,
    size: i64,
    parallel: Parallel,
    slack: Option<(usize, i64)>,
) -> Option<()> {
    parallel.loops.iter().try_for_each(|&of| store.stride(of).map(drop))?;
    let magnitude = |stride: &Polynomial| if stride.leading().2 < 0 { -stride.clone() } else { stride.clone() };
    let moving = store.strides.iter().filter(|(of, _)| *of >= parallel.loops[0]);
    let mut axes: Vec<_> = moving.map(|(of, stride)| (*of, magnitude(stride))).collect();
    // The stride of a later axis is read later, and is usually the smaller.
    axes.sort_by_key(|(_, stride)| {
        let (factors, latest, coefficient) = stride.leading();
        (factors, std::cmp::Reverse(latest), coefficient)
    });
    let (mut span, mut must_pass) = (Polynomial::constant(size), false);
    for (at, (of, stride)) in axes.iter().enumerate() {
        must_pass |= parallel.loops.contains(of);
        if !must_pass {
            facts.prove_nonnegative(stride.clone())?;
        } else if at > 0 && axes[at - 1].1 == *stride {
            return None;
        } else {
            facts.prove_nonnegative(stride.clone() - span.clone())?;
        }
        if at + 1 < axes.len() {
            let last = facts.last_index(*of)?;
            let last = facts.greatest(last)? + slack.filter(|(axis, _)| axis == of).map_or(0, |(_, count)| count);
            facts.prove_nonnegative(last.clone())?;
            span = span + stride.times(&last)?;
        }
    }
    Some(())
}
