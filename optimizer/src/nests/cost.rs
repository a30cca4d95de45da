//! Estimates the cycles that a plan saves. The numbers are those of no one processor, and only their ratios matter.

use pyrolith_ir::{Op, Type, UnaryOp};
use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::terms::{Node, Term, is_division};

/// What a loop of unknown length is taken to run.
pub const TRIPS: f64 = 64.0;
const CALL: f64 = 40.0;
const OPERATION: f64 = 0.35;
const DIVISION: f64 = 4.0;
const TRANSFER: f64 = 0.5;
/// For each lane of a vector whose items lie apart.
const GATHER: f64 = 1.5;
/// For a transfer that reaches a new line of the cache in each iteration.
const NEW_LINE: f64 = 2.5;
const FLOAT_LATENCY: f64 = 4.0;
/// The size of a vector on a middling processor, and of a line.
const VECTOR_SIZE: f64 = 32.0;
const LINE_SIZE: i64 = 64;

/// How the iterations run side by side.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Vectors,
    /// Several copies of the body are jammed into the inner loops.
    Copies,
}

#[derive(Clone, Copy)]
struct Pace {
    lanes: f64,
    copies: f64,
}

/// The better method and the cycles that it saves in one run of the nest, if they are worth the code.
pub fn choose(plan: &Plan, has_vectors: bool) -> Option<(Method, f64)> {
    let model = Model::of(plan);
    let plain = model.cycles(Pace { lanes: 1.0, copies: 1.0 });
    let lanes = VECTOR_SIZE / f64::from(widest(plan));
    let vectors = has_vectors.then(|| (Method::Vectors, model.cycles(Pace { lanes, copies: 2.0 })));
    let has_inner_exits = plan.nest.loops.iter().any(|inner| !plan.nest.facts.terms.is_true(inner.goes_on));
    let copies = (plan.is_deep && !has_inner_exits && (0..plan.nest.loops.len()).all(|of| is_uniform(plan, of)))
        .then(|| (Method::Copies, model.cycles(Pace { lanes: 1.0, copies: 4.0 })));
    let (method, cycles) = vectors.into_iter().chain(copies).min_by(|left, right| left.1.total_cmp(&right.1))?;
    let iterations = if plan.across == 0 { TRIPS } else { TRIPS * TRIPS };
    (cycles < 0.8 * plain).then_some((method, (plain - cycles) * iterations - CALL))
}

/// The size of the widest item that is loaded, stored or carried. It decides how many lanes a vector has.
pub fn widest(plan: &Plan) -> u32 {
    let terms = &plan.nest.facts.terms;
    let carried = plan.needed.iter().filter(|&&term| matches!(terms.node(term), Node::Carried(..)));
    let moving = plan.addresses.iter().filter(|address| address.stride(plan.across).is_some());
    carried.map(|&term| terms.ty(term)).chain(moving.map(|address| address.ty)).map(Type::size).max().unwrap_or(8)
}

/// Whether a loop runs equally often in all the iterations that are side by side.
pub fn is_uniform(plan: &Plan, of: usize) -> bool {
    let terms = &plan.nest.facts.terms;
    let mut pending = Vec::from_iter(plan.trips[of]);
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(term) = pending.pop() {
        match terms.node(term) {
            _ if terms.is_fixed(term) || !seen.insert(term) => {}
            Node::Apply(_, operands) => pending.extend(operands),
            Node::Index(outer) if *outer > plan.across => {}
            _ => return false,
        }
    }
    plan.trips[of].is_some() && terms.is_true(plan.nest.loops[of].goes_on)
}

struct Model<'a> {
    plan: &'a Plan,
    /// For each needed term: the innermost loop that changes it, and whether it differs between lanes.
    homes: FxHashMap<Term, (usize, bool)>,
}

impl<'a> Model<'a> {
    fn of(plan: &'a Plan) -> Self {
        let (nest, mut homes) = (&plan.nest, FxHashMap::<Term, (usize, bool)>::default());
        // A term is made after its operands.
        for term in std::collections::BTreeSet::from_iter(plan.needed.iter().copied()) {
            let home = match *nest.facts.terms.node(term) {
                _ if nest.facts.terms.is_fixed(term) => continue,
                Node::Apply(_, ref operands) => (operands.iter().filter_map(|operand| homes.get(operand)))
                    .fold((0, false), |(home, varies), other| (home.max(other.0), varies | other.1)),
                Node::Index(of) => (of, of == plan.across),
                Node::Loaded(at) => (nest.transfers[at].owner, plan.addresses[at].stride(plan.across).is_some()),
                Node::Carried(of, _) => (of, true),
                Node::Result(of, _) => (nest.loops[of].parent.unwrap_or(0), true),
                _ => continue,
            };
            homes.insert(term, home);
        }
        Self { plan, homes }
    }

    /// For one iteration of the parallel loop.
    fn cycles(&self, pace: Pace) -> f64 {
        let Plan { nest, across, trips, .. } = self.plan;
        let weight = |of: usize| {
            let inner = nest.ancestry(of).filter(|number| number > across);
            let known = |number: usize| trips[number].and_then(|count| nest.facts.terms.as_int(count));
            inner.map(|number| known(number).map_or(TRIPS, |count| (count as f64).clamp(1.0, TRIPS))).product::<f64>()
        };
        (*across..nest.loops.len()).map(|of| weight(of) * self.body(of, pace)).sum()
    }

    fn body(&self, of: usize, pace: Pace) -> f64 {
        let Plan { nest, across, addresses, promoted, .. } = self.plan;
        let (terms, together) = (&nest.facts.terms, pace.lanes * pace.copies);
        let (mut cycles, mut latency) = (2.0 * OPERATION / together, 0.0);
        let homes = std::collections::BTreeMap::from_iter(self.homes.iter().filter(|(_, home)| home.0 == of));
        for (&term, &(_, varies)) in homes {
            let registers = (f64::from(terms.ty(term).size()) * pace.lanes / VECTOR_SIZE).max(1.0);
            let share = if varies { registers / pace.lanes } else { 1.0 / together };
            match terms.node(term) {
                Node::Apply(Op::Binary(op, _), _) if is_division(*op) => cycles += DIVISION * share.sqrt(),
                Node::Apply(Op::Unary(UnaryOp::SquareRoot, _), _) => cycles += DIVISION * share.sqrt(),
                Node::Apply(..) => cycles += OPERATION * share,
                Node::Carried(..) if terms.ty(term).is_float() => latency = FLOAT_LATENCY,
                _ => {}
            }
        }
        for (_, address) in nest.transfers.iter().zip(addresses).filter(|(transfer, _)| transfer.owner == of) {
            if promoted.iter().any(|&at| addresses[at] == *address) && of > *across {
                latency = if address.ty.is_float() { FLOAT_LATENCY } else { latency };
                if together > 1.0 {
                    continue;
                }
            }
            let step = |of| address.stride(of).map_or(Some(0), |stride| stride.as_constant().map(i64::abs));
            let is_far = |of| step(of).is_none_or(|step| step >= LINE_SIZE);
            cycles += match step(*across) {
                Some(0) => TRANSFER / together,
                step if pace.lanes == 1.0 || step == Some(address.ty.size().into()) => TRANSFER / pace.lanes,
                _ => GATHER,
            };
            // Neighbours across share a line, however far the loop itself moves.
            if is_far(of) {
                cycles += NEW_LINE / if is_far(*across) { 1.0 } else { together };
            }
        }
        let idling = if together > 1.0 && !is_uniform(self.plan, of) && of > *across { 1.5 } else { 1.0 };
        idling * f64::max(cycles, latency / together)
    }
}
