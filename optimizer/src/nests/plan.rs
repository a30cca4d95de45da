//! Decides whether a nest can be a kernel whose iterations run side by side, and proves it.

use pyrolith_ir::kernel::FloatRules;
use pyrolith_ir::{BinaryOp, Condition, Conversion, Op, Type};
use rustc_hash::FxHashSet;

use super::Site;
use super::dependence::{Affine, Parallel, prove_independent};
use super::facts::{Facts, Range};
use super::nest::{Nest, Step, Transfer};
use super::terms::{Node, Term};
use super::usage::{Reduction, Usage};

type Refusal = &'static str;

/// With fewer iterations across, a call of a kernel costs more than it gains.
const LEAST_TRIPS: i64 = 12;
const LEAST_TRIPS_IF_DEEP: i64 = 4;

pub struct Plan {
    pub nest: Nest,
    /// The loop whose iterations share a vector: the outermost, or the only one in it, which then counts *rows*.
    pub across: usize,
    /// Whether that has inner loops.
    pub is_deep: bool,
    /// How often each loop runs, if it is counted. The outermost may leave its last iteration to the plain loop.
    pub trips: Vec<Option<Term>>,
    pub is_never_empty: Vec<bool>,
    pub addresses: Vec<Affine>,
    pub needed: FxHashSet<Term>,
    /// By the number of the carried variable.
    pub reductions: Vec<(usize, Reduction)>,
    /// For each item that stays in a register while the inner loops run, one of its transfers.
    pub promoted: Vec<usize>,
    /// The last iteration is left out, so that the plain loop gives the variables their final values.
    pub leaves_last: bool,
}

pub fn plan(site: &Site, mut nest: Nest, across: usize, rules: FloatRules) -> Result<Plan, Refusal> {
    nest.obstacle.map_or(Ok(()), Err)?;
    if across == 1 && !has_rows(&nest) {
        return Err("its inner loops are not rows");
    }
    let is_deep = nest.loops.len() > across + 1;
    // The commonest reason to take the plain loop is tested first.
    let earlier = std::mem::take(&mut nest.facts.required);
    if across == 0 {
        require_trips(&mut nest.facts, across, is_deep)?;
    }
    nest.facts.required.extend(earlier);
    require_trips(&mut nest.facts, across, is_deep)?;

    let mut trips = Vec::new();
    let mut is_never_empty = Vec::new();
    for number in 0..nest.loops.len() {
        let counted = nest.facts.ranges[number].map(|range| count(&mut nest.facts, number, range));
        trips.push(counted.map(|count| count.ok_or("the length of an inner loop is not known")).transpose()?);
        is_never_empty.push(counted.is_none() || prove_never_empty(&mut nest, number));
    }
    for at in 0..nest.transfers.len() {
        assume_dense(&mut nest.facts, nest.transfers[at]);
    }
    let affine = |transfer| nest.facts.attempt(|facts| Affine::of(facts, transfer));
    let addresses: Vec<Affine> =
        nest.transfers.iter().map(affine).collect::<Option<_>>().ok_or("an index is not linear in the counters")?;

    let usage = Usage { nest: &nest, across, is_never_empty: &is_never_empty };
    let mut roots: Vec<Term> = trips.iter().flatten().copied().collect();
    roots.extend(nest.loops.iter().flat_map(|inner| [inner.guard, inner.goes_on]));
    roots.extend(nest.transfers.iter().filter_map(|it| Some([it.stored?, it.guard])).flatten());
    roots.extend(&nest.violations);
    if !usage.recurrences(&usage.reach(roots.clone())).is_empty() {
        return Err("a variable passes from one iteration to the next");
    }
    let (reductions, leaves_last) = results(site, &usage, rules)?;
    roots.extend(reductions.iter().map(|&(at, _)| nest.loops[0].carried[at].next));
    let needed = usage.reach(roots);
    needed.iter().filter_map(|&term| unfit(&nest, term)).min().map_or(Ok(()), Err)?;
    if reductions.is_empty() && nest.transfers.iter().all(|transfer| transfer.stored.is_none()) {
        return Err("it writes nothing");
    }

    let rereads = !nest.violations.is_empty() && reads_after_storing(&nest, &addresses)?;
    let loops = if is_deep { &[0, 1][..=across] } else { &[across] };
    prove_independent(&mut nest, &addresses, Parallel { loops, is_deep, may_coincide: !is_deep && !rereads })?;
    let promoted = promotable(&nest, &addresses, across, &is_never_empty);
    if leaves_last {
        trips[0] = trips[0].map(|count| nest.facts.terms.with_int(BinaryOp::Subtract, count, 1));
    }
    Ok(Plan { nest, across, is_deep, trips, is_never_empty, addresses, needed, reductions, promoted, leaves_last })
}

/// Where guards may fail, the stores of an iteration are made last. So it must be known which loads would see each.
fn reads_after_storing(nest: &Nest, addresses: &[Affine]) -> Result<bool, Refusal> {
    let is_punned = |one: &Affine| addresses.iter().any(|other| other.origin == one.origin && other.ty != one.ty);
    if addresses.iter().any(is_punned) {
        return Err("the type of its items is only known as it runs");
    }
    Ok(nest.transfers.iter().skip_while(|it| it.stored.is_none()).any(|it| it.stored.is_none()))
}

/// Whether the outermost loop does nothing but load, and then run one loop of a fixed length to its end.
pub fn has_rows(nest: &Nest) -> bool {
    let (terms, steps) = (&nest.facts.terms, &nest.loops[0].steps);
    let is_load = |step: &Step| matches!(*step, Step::Transfer(at) if nest.transfers[at].stored.is_none());
    let Some((Step::Loop(1), before)) = steps.split_last() else { return false };
    before.iter().all(is_load)
        && terms.is_true(nest.loops[1].guard)
        && terms.is_true(nest.loops[1].goes_on)
        && nest.facts.ranges[1].is_some_and(|range| terms.is_fixed(range.start) && terms.is_fixed(range.stop))
}

fn require_trips(facts: &mut Facts, across: usize, is_deep: bool) -> Result<(), Refusal> {
    let least = if is_deep { LEAST_TRIPS_IF_DEEP } else { LEAST_TRIPS };
    let proof = |facts: &mut Facts| {
        // The outermost loop is not empty, so whatever is read ahead for the inner one may be read.
        let first = facts.last_index(0)?;
        if across > 0 {
            facts.prove_nonnegative(first)?;
        }
        let last = facts.last_index(across)?;
        facts.prove_nonnegative(last + (1 - least))
    };
    facts.attempt(proof).ok_or("it is too short")
}

/// A term for how often a loop runs. It is not positive if the loop is empty.
fn count(facts: &mut Facts, number: usize, range: Range) -> Option<Term> {
    if range.step == 1 && !range.is_unsigned && facts.terms.as_int(range.start) == Some(0) {
        return Some(range.stop);
    }
    facts.attempt(|facts| {
        let trips = facts.last_index(number)? + 1;
        facts.bounds(&trips)?;
        facts.wrapped(&trips)
    })
}

/// It is only required of a loop whose length is fixed. One that grows with an outer index is often empty at first.
fn prove_never_empty(nest: &mut Nest, number: usize) -> bool {
    let proof = |facts: &mut Facts| {
        let last = facts.last_index(number)?;
        let is_plausible = facts.loops_in(&last).is_empty() || facts.least(last.clone())?.as_constant().is_some();
        is_plausible.then(|| facts.prove_nonnegative(last))?
    };
    nest.facts.attempt(proof).is_some()
}

/// Requires that the items along the last axis of a view lie side by side, unless those along the first do.
fn assume_dense(facts: &mut Facts, transfer: Transfer) {
    let (mut address, mut strides) = (transfer.address, Vec::new());
    while let Some((Op::Offset, parts)) = facts.terms.applied(address) {
        if let Some((Op::Binary(BinaryOp::Multiply, _), factors)) = facts.terms.applied(parts[1]) {
            strides.push((factors[0], factors[1]));
        } else if strides.is_empty() {
            return;
        }
        address = parts[0];
    }
    let size = i64::from(transfer.ty.size());
    if let Some(&(index, stride)) = strides.first()
        && !facts.terms.is_fixed(index)
        && matches!(facts.terms.node(stride), Node::Cell(_) | Node::Outer(_) | Node::Hoisted(_))
        && strides.iter().all(|&(_, other)| facts.terms.as_int(other) != Some(size))
    {
        facts.attempt(|facts| facts.assume_value(stride, size));
    }
}

/// The reductions among the variables that are read after the nest, and whether there are others.
fn results(site: &Site, usage: &Usage, rules: FloatRules) -> Result<(Vec<(usize, Reduction)>, bool), Refusal> {
    let (nest, mut reductions, mut has_others) = (usage.nest, Vec::new(), false);
    for (at, carried) in nest.loops[0].carried.iter().enumerate() {
        let Some(cell) = carried.cell.filter(|&cell| cell != nest.counter.cell) else { continue };
        if !site.cells.is_live(site.function, cell, nest.counter.exit) {
            continue;
        }
        let terms = &nest.facts.terms;
        match usage.recurrences(&usage.reach([carried.next]))[..] {
            [] => has_others = true,
            [own] if usage.across == 0 && *terms.node(own) == Node::Carried(0, at) => {
                let reduction =
                    usage.reduction(own, carried.next).ok_or("a variable keeps an earlier iteration's value")?;
                if terms.ty(own).is_float() && !rules.reassociates {
                    return Err("it accumulates floats, whose order only the directive float_reassociate may change");
                }
                reductions.push((at, reduction));
            }
            _ => return Err("a variable passes from one iteration to the next"),
        }
    }
    Ok((reductions, has_others))
}

/// Why a term cannot be computed for several iterations at once.
fn unfit(nest: &Nest, term: Term) -> Option<Refusal> {
    let terms = &nest.facts.terms;
    match terms.node(term) {
        _ if terms.ty(term) == Type::Ptr => Some("it computes with pointers"),
        _ if terms.is_fixed(term) => None,
        Node::Unknown(_) => Some("its control flow is too tangled"),
        Node::Apply(Op::Checked(..), _) => Some("it tests for overflow"),
        Node::Apply(op, operands) if terms.may_trap(*op, operands) => Some("it divides integers by a variable"),
        Node::Apply(Op::Compare(Condition::Below | Condition::BelowOrEqual, Type::Bool), _)
        | Node::Apply(Op::Convert { conversion: Conversion::Reinterpret, .. }, _) => Some("it reinterprets bits"),
        _ => None,
    }
}

/// The items that an inner loop updates in place, and that are sure to be written.
fn promotable(nest: &Nest, addresses: &[Affine], across: usize, is_never_empty: &[bool]) -> Vec<usize> {
    let terms = &nest.facts.terms;
    let is_sure = |transfer: &Transfer| {
        let mut inner = nest.ancestry(transfer.owner).filter(|&number| number > across);
        terms.is_true(transfer.guard)
            && inner.all(|number| is_never_empty[number] && terms.is_true(nest.loops[number].guard))
    };
    let mut promoted: Vec<usize> = Vec::new();
    for (at, (transfer, address)) in nest.transfers.iter().zip(addresses).enumerate() {
        let mut alike = nest.transfers.iter().zip(addresses).filter(|(_, other)| *other == address);
        if transfer.stored.is_some()
            && is_sure(transfer)
            && address.strides.iter().all(|&(of, _)| of <= across)
            && alike.any(|(other, _)| other.owner > across)
            && promoted.iter().all(|&known| addresses[known] != *address)
        {
            promoted.push(at);
        }
    }
    promoted
}
