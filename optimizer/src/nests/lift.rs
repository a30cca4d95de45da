//! Runs a counted loop on symbols. Branches become predicates, cells become terms, and each check that can be decided
//! before the nest becomes a requirement.

use std::collections::BTreeSet;

use pyrolith_ir::{BinaryOp, Block, Condition, Conversion, Edge, Inst, Op, Operand, Purpose, Terminator, Type, Value};
use pyrolith_runtime_api::RuntimeFunction;
use rustc_hash::{FxHashMap, FxHashSet};

use super::counters::{Counter, Stop, counter, literal_at_entry};
use super::dependence::Address;
use super::facts::Range;
use super::nest::{Carried, Hoisted, Loop, Nest, Rewrite, Step, Transfer};
use super::predicates::{Literal, Predicate};
use super::terms::{Node, Term};
use super::{Site, dependence};
use pyrolith_ir::cells::Cell;

const MOST_PATHS: usize = 32;
const MOST_INSTRUCTIONS: usize = 4000;

/// What C code calls to learn whether a function that it called has raised.
pub fn is_error_test(op: Op) -> bool {
    matches!(op.runtime_callee(), Some(RuntimeFunction::CIsRaising | RuntimeFunction::CHolderIsRaising))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// A copy of the loop without its checks.
    Version,
    /// A kernel. That has no call, so nothing in it can have raised.
    Kernel,
}

/// One way to reach a block.
#[derive(Clone)]
struct Arrival {
    predicate: Predicate,
    /// Those that have changed since the nest started.
    cells: FxHashMap<Cell, Term>,
    arguments: Vec<Term>,
}

/// The state of the walk over one loop's body.
#[derive(Default)]
struct Walk {
    pending: FxHashMap<Block, Vec<Arrival>>,
    latches: Vec<Arrival>,
    exits: Vec<(Block, Arrival)>,
}

struct Lifter<'a> {
    site: &'a Site<'a>,
    root: usize,
    aim: Aim,
    nest: Nest,
    /// Values that the nest defines, and the terms of those that are in scope.
    inner: FxHashSet<Value>,
    values: FxHashMap<Value, Term>,
    /// What holds throughout the loops that are open, and whether they are sure to be reached.
    known: Vec<Literal>,
    is_certain: bool,
    /// The addresses that may not be read ahead, by the load that first does so. `None` forbids all.
    pinned: Option<&'a FxHashSet<Value>>,
}

pub fn lift(site: &Site, root: usize, aim: Aim) -> Option<Nest> {
    let blocks = || site.forest.loops[root].blocks.iter().map(|&block| &site.function.blocks[block]);
    let counter = counter(site, root)?;
    if blocks().map(|data| data.insts.len()).sum::<usize>() > MOST_INSTRUCTIONS {
        return None;
    }
    let results = blocks().flat_map(|data| &data.insts).flat_map(|inst| &inst.results);
    let inner: FxHashSet<Value> = results.chain(blocks().flat_map(|data| &data.parameters)).copied().collect();
    let (mut pinned, first) = (Some(FxHashSet::default()), literal_at_entry(site, root, counter.cell));
    loop {
        let (nest, inner, values, known) = (Nest::new(counter), inner.clone(), FxHashMap::default(), Vec::new());
        let mut lifter =
            Lifter { site, root, aim, nest, inner, values, known, is_certain: true, pinned: pinned.as_ref() };
        let first = first.map(|first| (counter.cell, lifter.nest.facts.terms.int(first, Type::I64)));
        let start =
            Arrival { predicate: Predicate::always(), cells: first.into_iter().collect(), arguments: Vec::new() };
        lifter.lift_loop(root, None, start)?;
        let mut nest = lifter.nest;
        match dependence::protect_hoisted(&mut nest) {
            Ok(()) => return Some(nest),
            Err(written) => {
                pinned = pinned.zip(written).filter(|(pinned, _)| pinned.len() < 8).map(|(mut pinned, load)| {
                    pinned.insert(load);
                    pinned
                });
            }
        }
    }
}

impl Lifter<'_> {
    fn obstruct(&mut self, obstacle: &'static str) {
        self.nest.obstacle.get_or_insert(obstacle);
    }

    fn term(&mut self, operand: Operand, ty: Type) -> Term {
        let terms = &mut self.nest.facts.terms;
        match operand {
            Operand::Int(number) => terms.int(number, ty),
            Operand::Float(bits) => terms.add(Node::Float(bits), ty),
            Operand::Value(value) if let Some(&term) = self.values.get(&value) => term,
            Operand::Value(value) if self.inner.contains(&value) => terms.unknown(ty),
            outer => terms.add(Node::Outer(outer), ty),
        }
    }

    fn content(&mut self, arrival: &Arrival, cell: Cell) -> Term {
        let ty = self.site.cells.words[cell].ty;
        arrival.cells.get(&cell).copied().unwrap_or_else(|| self.nest.facts.terms.add(Node::Cell(cell), ty))
    }

    fn merge(&mut self, arrivals: &[Arrival]) -> Option<Arrival> {
        let (last, others) = arrivals.split_last()?;
        let predicate = others.iter().fold(last.predicate.clone(), |all, other| all.or(&other.predicate));
        let (given, mut merged) = (predicate.common(), Arrival { predicate, ..last.clone() });
        for other in others.iter().rev() {
            let condition = other.predicate.term(&mut self.nest.facts.terms, &given);
            for cell in BTreeSet::from_iter(merged.cells.keys().chain(other.cells.keys()).copied()) {
                let (theirs, ours) = (self.content(other, cell), self.content(&merged, cell));
                merged.cells.insert(cell, self.nest.facts.terms.select(condition, theirs, ours));
            }
            for (ours, &theirs) in merged.arguments.iter_mut().zip(&other.arguments) {
                *ours = self.nest.facts.terms.select(condition, theirs, *ours);
            }
        }
        (merged.predicate.path_count() <= MOST_PATHS).then_some(merged)
    }

    /// Gives the ways in which the loop is left for a block of the nest.
    fn lift_loop(&mut self, natural: usize, parent: Option<usize>, entry: Arrival) -> Option<Vec<(Block, Arrival)>> {
        let Site { function, forest, cells } = self.site;
        let (number, counter) = (self.nest.loops.len(), counter(self.site, natural));
        let insts = forest.loops[natural].blocks.iter().flat_map(|&block| &function.blocks[block].insts);
        let stored = BTreeSet::from_iter(insts.filter_map(|inst| cells.stored_by(inst)));
        let (mut top, mut carried) = (Arrival { predicate: Predicate::always(), ..entry.clone() }, Vec::new());
        for (at, &cell) in stored.iter().enumerate() {
            let initial = self.content(&entry, cell);
            top.cells.insert(cell, self.nest.facts.terms.add(Node::Carried(number, at), cells.words[cell].ty));
            carried.push(Carried { cell: Some(cell), initial, next: initial });
        }
        let range = counter.map(|counter| self.start_counting(counter, &entry, &mut top));
        let terms = &mut self.nest.facts.terms;
        top.arguments.iter_mut().for_each(|argument| *argument = terms.unknown(terms.ty(*argument)));
        let (guard, goes_on) = (entry.predicate.term(terms, &[]), terms.truth(true));
        self.nest.facts.ranges.push(range);
        self.nest.loops.push(Loop { parent, guard, goes_on, carried, steps: Vec::new() });
        if let Some(parent) = parent {
            self.nest.loops[parent].steps.push(Step::Loop(number));
        }

        let outside = (self.known.len(), self.is_certain);
        self.known.extend(entry.predicate.common());
        self.is_certain &= entry.predicate.is_always();
        let walk = self.walk(natural, number, counter, top)?;
        self.known.truncate(outside.0);
        self.is_certain = outside.1;
        for data in forest.loops[natural].blocks.iter().map(|&block| &function.blocks[block]) {
            let defined = data.insts.iter().flat_map(|inst| &inst.results).chain(&data.parameters);
            defined.for_each(|value| _ = self.values.remove(value));
        }
        self.close_loop(number, counter, entry, walk)
    }

    fn start_counting(&mut self, counter: Counter, entry: &Arrival, top: &mut Arrival) -> Range {
        let start = self.content(entry, counter.cell);
        let stop = match counter.stop {
            Stop::Literal(number) => self.nest.facts.terms.int(number, Type::I64),
            Stop::Cell(cell) => self.content(entry, cell),
        };
        let facts = &mut self.nest.facts;
        let index = facts.index(self.nest.loops.len());
        let distance = facts.terms.with_int(BinaryOp::Multiply, index, counter.step);
        top.cells.insert(counter.cell, facts.terms.binary(BinaryOp::Add, start, distance));
        Range { start, stop, step: counter.step, is_unsigned: counter.is_unsigned }
    }

    fn close_loop(
        &mut self,
        number: usize,
        counter: Option<Counter>,
        mut after: Arrival,
        Walk { latches, mut exits, .. }: Walk,
    ) -> Option<Vec<(Block, Arrival)>> {
        let ends = latches.iter().chain(exits.iter().map(|(_, arrival)| arrival));
        let end = self.merge(&Vec::from_iter(ends.map(|end| Arrival { arguments: Vec::new(), ..end.clone() })))?;
        let (terms, data) = (&mut self.nest.facts.terms, &mut self.nest.loops[number]);
        if !exits.is_empty() || counter.is_none() {
            let goes_on = latches.iter().fold(Predicate::default(), |all, latch| all.or(&latch.predicate));
            data.goes_on = goes_on.term(terms, &[]);
        }
        for (at, carried) in data.carried.iter_mut().enumerate() {
            let cell = carried.cell.expect("only cells are carried so far");
            carried.next = end.cells[&cell];
            after.cells.insert(cell, terms.add(Node::Result(number, at), terms.ty(carried.next)));
        }
        // A flag tells which exit was taken. With none set, it was the counter's, or else the last.
        let exhausted = counter.map(|counter| (counter.exit, Arrival { arguments: Vec::new(), ..after.clone() }));
        exits.extend(exhausted);
        let count = exits.len();
        for (at, (_, exit)) in exits.iter_mut().enumerate() {
            let mut predicate = after.predicate.clone();
            if at + 1 < count {
                let flag = terms.add(Node::Result(number, data.carried.len()), Type::Bool);
                let next = exit.predicate.term(terms, &[]);
                data.carried.push(Carried { cell: None, initial: terms.truth(false), next });
                predicate = predicate.and((flag, true));
                after.predicate = after.predicate.and((flag, false));
            }
            let outlive =
                |&argument: &Term| if terms.is_fixed(argument) { argument } else { terms.unknown(terms.ty(argument)) };
            let arguments = exit.arguments.iter().map(outlive).collect();
            *exit = Arrival { predicate, cells: after.cells.clone(), arguments };
        }
        Some(exits)
    }

    fn walk(&mut self, natural: usize, number: usize, counter: Option<Counter>, top: Arrival) -> Option<Walk> {
        let Site { function, forest, .. } = self.site;
        let header = forest.header(natural);
        let mut walk = Walk::default();
        walk.pending.insert(header, vec![top]);
        for &block in &forest.loops[natural].blocks {
            let Some(arrivals) = walk.pending.remove(&block) else { continue };
            let mut state = self.merge(&arrivals)?;
            let innermost = forest.innermost(block)?;
            let departures = if innermost != natural {
                self.lift_loop(innermost, Some(number), state)?
            } else {
                let data = &function.blocks[block];
                self.values.extend(data.parameters.iter().copied().zip(std::mem::take(&mut state.arguments)));
                for inst in &data.insts {
                    self.inst(inst, number, &mut state, data.is_cold);
                }
                match counter.filter(|_| block == header) {
                    Some(counter) => vec![(counter.body, state)],
                    None => self.terminator(block, state),
                }
            };
            for (target, arrival) in departures {
                if target == header {
                    walk.latches.push(arrival);
                } else if !forest.contains(self.root, target) {
                    self.leave(target);
                } else if !forest.contains(natural, target) {
                    walk.exits.push((target, arrival));
                } else if forest.rank[target] > forest.rank[block] {
                    walk.pending.entry(target).or_default().push(arrival);
                } else {
                    return None;
                }
            }
        }
        Some(walk)
    }

    fn leave(&mut self, target: Block) {
        self.pinned = None;
        self.obstruct(match self.site.function.blocks[target].is_cold {
            true => "it has a check that cannot be made before it starts",
            false => "it may end early",
        });
    }

    fn follow(&mut self, edge: &Edge, state: &Arrival, predicate: Predicate) -> (Block, Arrival) {
        let function = self.site.function;
        let passed = edge.arguments.iter().zip(&function.blocks[edge.block].parameters);
        let arguments = passed.map(|(&argument, &parameter)| self.term(argument, function.values[parameter])).collect();
        (edge.block, Arrival { predicate, cells: state.cells.clone(), arguments })
    }

    fn terminator(&mut self, block: Block, state: Arrival) -> Vec<(Block, Arrival)> {
        let Site { function, forest, .. } = self.site;
        let terminator = &function.blocks[block].terminator;
        let mut edges: Vec<&Edge> = terminator.edges().iter().collect();
        let mut condition = None;
        if let Terminator::Branch(operand, [if_true, if_false]) = terminator {
            let term = *condition.insert(self.term(*operand, Type::Bool));
            let are_cold = [if_true, if_false].map(|edge| function.blocks[edge.block].is_cold);
            let mut outcome = self.nest.facts.terms.as_int(term).map(|truth| truth == 1);
            if outcome.is_none() && are_cold[0] != are_cold[1] && self.prove(term, are_cold[1], &state) {
                outcome = Some(are_cold[1]);
                self.nest.check_count += 1;
            } else if outcome.is_none() && are_cold[0] != are_cold[1] && self.may_stop_early() {
                outcome = Some(are_cold[1]);
                self.note_violation(term, are_cold[1], &state);
            }
            if let Some(outcome) = outcome {
                edges = vec![if outcome { if_true } else { if_false }];
                self.nest.taken.insert(block, usize::from(!outcome));
            }
        }
        // What is left of the nest runs only if it was not left, so such an edge adds no condition.
        for edge in edges.extract_if(.., |edge| !forest.contains(self.root, edge.block)).collect::<Vec<_>>() {
            self.leave(edge.block);
        }
        let (mut rest, mut departures) = (state.predicate.clone(), Vec::new());
        for (at, edge) in edges.iter().enumerate() {
            let mut predicate = rest.clone();
            if at + 1 < edges.len() {
                let terms = &mut self.nest.facts.terms;
                let condition = condition.unwrap_or_else(|| terms.unknown(Type::Bool));
                let (condition, truth) = terms.denied(condition).map_or((condition, true), |denied| (denied, false));
                (predicate, rest) = (rest.and((condition, truth)), rest.and((condition, !truth)));
            }
            departures.push(self.follow(edge, &state, predicate));
        }
        departures.retain(|(_, arrival)| arrival.predicate.path_count() > 0);
        departures
    }

    /// The guards of a typed nest depend on its data. A kernel for an innermost loop stops where one of them fails.
    fn may_stop_early(&self) -> bool {
        let Site { function, forest, .. } = self.site;
        self.aim == Aim::Kernel && function.purpose == Purpose::Typed && forest.loops[self.root].children.is_empty()
    }

    fn note_violation(&mut self, condition: Term, wanted: bool, state: &Arrival) {
        let terms = &mut self.nest.facts.terms;
        let violated = if wanted { terms.not(condition) } else { condition };
        let (violated, is_reached) = (terms.without_flags(violated), state.predicate.term(terms, &[]));
        self.nest.violations.push(terms.binary(BinaryOp::And, is_reached, violated));
    }

    fn prove(&mut self, condition: Term, wanted: bool, state: &Arrival) -> bool {
        let known = [&self.known[..], &state.predicate.common()].concat();
        self.nest.facts.attempt(|facts| facts.prove(condition, wanted, &known)).is_some()
    }

    fn inst(&mut self, inst: &Inst, number: usize, state: &mut Arrival, is_cold: bool) {
        let function = self.site.function;
        if let Op::Call(_) | Op::CallIndirect | Op::CallTyped(_) = inst.op {
            if self.aim == Aim::Kernel && is_error_test(inst.op) {
                self.values.insert(inst.results[0], self.nest.facts.terms.int(0, Type::I32));
                return;
            }
            self.obstruct(if is_cold { "it has a path that calls the runtime" } else { "it calls a function" });
            self.nest.has_calls = true;
            self.nest.warm_call_count += usize::from(!is_cold);
            for &result in &inst.results {
                self.values.insert(result, self.nest.facts.terms.unknown(function.values[result]));
            }
            return;
        }
        let typed = |(index, &operand)| self.term(operand, inst.op.operand_type(index).expect("it takes the operand"));
        let operands: Vec<Term> = inst.operands.iter().enumerate().map(typed).collect();
        let result = match (inst.op, self.site.cells.touched_by(inst)) {
            (Op::Load(access), Some(cell)) => {
                let content = self.content(state, cell);
                self.nest.facts.terms.convert(Conversion::Reinterpret, content, access.ty)
            }
            (Op::Store(_), Some(cell)) => {
                let ty = self.site.cells.words[cell].ty;
                state.cells.insert(cell, self.nest.facts.terms.convert(Conversion::Reinterpret, operands[1], ty));
                return;
            }
            (Op::Load(_) | Op::Store(_), None) => self.transfer(inst, &operands, number, state),
            (Op::Select(_), _) if self.is_needless_wrap(&operands, state) => {
                self.nest.rewrites.insert(inst.results[0], Rewrite::Operand(inst.operands[2]));
                self.nest.check_count += 1;
                operands[2]
            }
            (Op::Checked(op, ty), _) => {
                self.values.insert(inst.results[1], self.nest.facts.terms.apply(inst.op, &operands));
                self.nest.facts.terms.apply(Op::Binary(op.wrapping(), ty), &operands)
            }
            (op, _) => self.nest.facts.terms.apply(op, &operands),
        };
        self.values.extend(inst.results.first().map(|&value| (value, result)));
    }

    /// Whether it is `index + length if index < 0 else index`, for an index that is never negative.
    fn is_needless_wrap(&mut self, operands: &[Term], state: &Arrival) -> bool {
        let (terms, index) = (&self.nest.facts.terms, operands[2]);
        let is_wrap = matches!(terms.applied(operands[0]), Some((Op::Compare(Condition::Less, Type::I64), sides))
                if sides[0] == index && terms.as_int(sides[1]) == Some(0))
            && matches!(terms.applied(operands[1]), Some((Op::Binary(BinaryOp::Add, _), sides)) if sides[0] == index);
        is_wrap && !terms.is_fixed(index) && self.prove(operands[0], false, state)
    }

    fn transfer(&mut self, inst: &Inst, operands: &[Term], number: usize, state: &Arrival) -> Term {
        let (Op::Load(access) | Op::Store(access)) = inst.op else { unreachable!("it is a transfer") };
        let terms = &mut self.nest.facts.terms;
        let address = access.field.map_or(operands[0], |field| terms.apply(Op::FieldAddress(field), &operands[..1]));
        let (stored, guard) = (operands.get(1).copied(), state.predicate.term(terms, &[]));
        if access.is_volatile {
            self.obstruct("it reads or writes volatile memory");
        } else if stored.is_none()
            && let Some(hoisted) = self.hoist(inst.results[0], address, access.ty, number, state)
        {
            self.nest.rewrites.insert(inst.results[0], Rewrite::Fixed(hoisted));
            return hoisted;
        }
        let at = self.nest.transfers.len();
        self.nest.transfers.push(Transfer { address, ty: access.ty, guard, stored, owner: number });
        self.nest.loops[number].steps.push(Step::Transfer(at));
        self.nest.facts.terms.add(Node::Loaded(at), access.ty)
    }

    /// Reads a pointer or a length, such as an attribute's, before the nest. The nest must be sure to read it too.
    fn hoist(&mut self, load: Value, address: Term, ty: Type, number: usize, state: &Arrival) -> Option<Term> {
        let Nest { facts, loops, hoisted, .. } = &mut self.nest;
        if !matches!(ty, Type::Ptr | Type::I64 | Type::I32) || !facts.terms.is_fixed(address) {
            return None;
        }
        let term = facts.terms.add(Node::Hoisted(address), ty);
        if hoisted.iter().any(|known| known.term == term) {
            return Some(term);
        }
        if self.pinned?.contains(&load) || !self.is_certain || !state.predicate.is_always() {
            return None;
        }
        let Address { base, offset } = facts.attempt(|facts| dependence::address(facts, address))?;
        let offset = i32::try_from(offset.as_constant()?).ok()?.into();
        facts.attempt(|facts| {
            let open: Vec<usize> = std::iter::successors(Some(number), |&inner| loops[inner].parent).collect();
            open.into_iter().rev().try_for_each(|open| {
                let last = facts.last_index(open)?;
                facts.prove_nonnegative(last)
            })
        })?;
        hoisted.push(Hoisted { term, base, offset, ty, load });
        Some(term)
    }
}
