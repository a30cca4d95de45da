//! Writes a plan as a kernel. The iterations of a tile run in step: each statement is done for all of them before the
//! next. That distributes the parallel loops over their statements, and interchanges them with every inner loop.

use indexmap::IndexMap;
use pyrolith_ir::kernel::{Control, CpuLevel, FloatRules, Kernel, Place};
use pyrolith_ir::{BinaryOp, Condition, Conversion, Name, Op, Operand, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cost::is_uniform;
use super::nest::Step;
use super::plan::Plan;
use super::polynomial::Polynomial;
use super::terms::{Node, Term};
use super::tiles::{Stage, Tiles};
use super::usage::Reduction;
use super::writer::Writer;

/// One copy of the body: a vector of iterations in one row.
#[derive(Clone, Default)]
struct Strand {
    /// How far it lies from the tile's first iteration, in rows and across.
    row: i64,
    shift: i64,
    values: FxHashMap<Term, Value>,
    /// The lanes that get as far as the statement at hand.
    mask: Option<Value>,
    promoted: Vec<Value>,
}

struct Scheduler<'a> {
    plan: &'a mut Plan,
    out: Writer,
    inputs: IndexMap<Term, Value, FxBuildHasher>,
    /// The scalar index of each open loop. For a parallel one it is that of the tile's first iteration.
    indices: FxHashMap<usize, Value>,
    lanes: u32,
    /// The lanes that are not beyond the end. The first always is among them.
    tail: Option<Value>,
    strands: Vec<Strand>,
    /// The stores that wait until the tile's guards have held, if it has any.
    postponed: Option<Vec<Postponed>>,
}

#[derive(Clone, Copy)]
struct Postponed {
    strand: usize,
    at: usize,
    mask: Option<Value>,
    value: Value,
}

/// Gives the kernel and the terms to pass to it. If there are reductions or guards, an address follows: that of a word for
/// each total, and then of one for how many iterations ran before a guard failed.
pub fn schedule(
    plan: &mut Plan,
    tiles: &Tiles,
    name: Name,
    level: Option<CpuLevel>,
    rules: FloatRules,
) -> (Kernel, Vec<Term>) {
    let (out, inputs, indices, tail, strands) = Default::default();
    let mut scheduler = Scheduler { plan, out, inputs, indices, lanes: 1, tail, strands, postponed: None };
    let totals = scheduler.all_tiles(tiles);
    let Scheduler { mut out, inputs, .. } = scheduler;
    let mut parameters: Vec<Value> = inputs.values().copied().collect();
    if !totals.is_empty() {
        let words = out.parameter(Type::Ptr);
        parameters.push(words);
        for (at, total) in (0..).zip(totals) {
            let address = out.plus(words, 8 * at);
            out.store(total, Place { address, offsets: None, mask: None });
        }
    }
    let (shapes, body) = out.finish();
    (Kernel { name, level, float_rules: rules, parameters, shapes, body }, inputs.into_keys().collect())
}

impl Scheduler<'_> {
    fn input(&mut self, term: Term) -> Value {
        let terms = &mut self.plan.nest.facts.terms;
        let ty = terms.ty(term);
        match *terms.node(term) {
            Node::Int(number) if ty != Type::Ptr => self.out.literal(Operand::Int(number), ty),
            Node::Float(bits) => self.out.literal(Operand::Float(bits), ty),
            // The C convention has its own rules for what is narrower than an `int`.
            _ if ty.size() < 4 => {
                let wide = terms.convert(Conversion::ZeroExtend, term, Type::I32);
                let wide = self.input(wide);
                if ty == Type::Bool {
                    let zero = self.out.zero(Type::I32);
                    return self.out.apply(Op::Compare(Condition::NotEqual, Type::I32), &[wide, zero]);
                }
                self.out.apply(Op::Convert { conversion: Conversion::Truncate, from: Type::I32, to: ty }, &[wide])
            }
            _ => *self.inputs.entry(term).or_insert_with(|| self.out.parameter(ty)),
        }
    }

    fn fixed(&mut self, polynomial: &Polynomial) -> Term {
        self.plan.nest.facts.wrapped(polynomial).expect("the plan has evaluated it")
    }

    fn term(&mut self, strand: usize, term: Term) -> Value {
        if let Some(&known) = self.strands[strand].values.get(&term) {
            return known;
        }
        let (terms, across) = (&self.plan.nest.facts.terms, self.plan.across);
        let value = match terms.node(term).clone() {
            _ if terms.is_fixed(term) => self.input(term),
            Node::Index(of) if of == across => self.lane_indices(strand, Type::I64),
            Node::Index(of) => self.index(strand, of),
            // A narrow counter need not be made wide first.
            Node::Apply(Op::Convert { conversion: Conversion::Truncate, to, .. }, operands)
                if *terms.node(operands[0]) == Node::Index(across) =>
            {
                self.lane_indices(strand, to)
            }
            Node::Apply(op, operands) => {
                let operands: Vec<Value> = operands.iter().map(|&operand| self.term(strand, operand)).collect();
                self.out.apply(op, &operands)
            }
            other => unreachable!("{other:?} is used outside its scope"),
        };
        self.strands[strand].values.insert(term, value);
        value
    }

    fn index(&mut self, strand: usize, of: usize) -> Value {
        self.out.plus(self.indices[&of], if of < self.plan.across { self.strands[strand].row } else { 0 })
    }

    fn lane_indices(&mut self, strand: usize, ty: Type) -> Value {
        let mut first = self.out.plus(self.indices[&self.plan.across], self.strands[strand].shift);
        if ty != Type::I64 {
            first = self.out.apply(Op::Convert { conversion: Conversion::Truncate, from: Type::I64, to: ty }, &[first]);
        }
        let numbers = self.out.lane_numbers(ty, self.lanes);
        self.out.binary(BinaryOp::Add, first, numbers)
    }

    fn trips(&mut self, of: usize) -> Value {
        self.input(self.plan.trips[of].expect("it is counted"))
    }

    /// The bounds of loops that take turns at the iterations of one. Each takes as many as are a multiple of its width.
    fn shares(&mut self, of: usize, widths: impl Iterator<Item = (u32, bool)>) -> Vec<(Value, Value)> {
        let (trips, mut start) = (self.trips(of), self.out.int(0));
        let share = |(width, takes_all): (u32, bool)| {
            let mask = self.out.int(-i64::from(width));
            let stop = if takes_all || width == 1 { trips } else { self.out.binary(BinaryOp::And, trips, mask) };
            (std::mem::replace(&mut start, stop), stop)
        };
        widths.map(share).collect()
    }

    fn each(&mut self, of: usize, (start, stop): (Value, Value), step: u32, body: impl FnOnce(&mut Self)) {
        let (open, index) = (self.out.open(Vec::new()), self.out.value(Type::I64, 1));
        self.indices.insert(of, index);
        body(self);
        self.out.close(open, Control::Counted { index, start, stop, step }, &[]);
    }

    /// Gives the totals of the reductions.
    fn all_tiles(&mut self, tiles: &Tiles) -> Vec<Value> {
        let width = |stage: &Stage| stage.lanes * stage.copies;
        let shares = self.shares(self.plan.across, tiles.stages.iter().map(|stage| (width(stage), stage.is_masked)));
        let stages = || tiles.stages.iter().zip(shares.clone());
        if self.plan.across == 0 {
            let initial = self.plan.reductions.iter().map(|&(at, _)| self.plan.nest.loops[0].carried[at].initial);
            let totals = Vec::from_iter(initial).into_iter().map(|term| self.input(term)).collect();
            if !self.plan.nest.violations.is_empty() {
                let (mut totals, mut reached) = (totals, self.out.int(0));
                for (&stage, share) in stages() {
                    (totals, reached) = self.guarded_stage(stage, share, totals, reached);
                }
                return [totals, vec![reached]].concat();
            }
            return stages().fold(totals, |totals, (&stage, share)| self.reducing_stage(stage, share, totals));
        }
        let heights = if tiles.rows > 1 { vec![tiles.rows, 1] } else { vec![1] };
        let row_shares = self.shares(0, heights.iter().map(|&height| (height, false)));
        let bands = || heights.iter().copied().zip(row_shares.clone());
        let run = |this: &mut Self, stage, height| {
            this.open_tile(stage, height);
            this.tile();
        };
        if tiles.by_columns {
            for (&stage, share) in stages() {
                self.each(1, share, width(&stage), |this| {
                    bands().for_each(|(height, band)| this.each(0, band, height, |this| run(this, stage, height)));
                });
            }
        } else {
            for (height, band) in bands() {
                self.each(0, band, height, |this| {
                    stages().for_each(|(&stage, share)| {
                        this.each(1, share, width(&stage), |this| run(this, stage, height))
                    });
                });
            }
        }
        Vec::new()
    }

    /// The values that the reductions start with, for each strand.
    fn partial_totals(&mut self, stage: Stage, totals: &[Value]) -> Vec<Value> {
        let mut initial = Vec::new();
        for (&(_, reduction), &total) in self.plan.reductions.iter().zip(totals) {
            let ty = self.out.shapes[total].ty;
            let start = reduction.identity(ty).map_or(total, |identity| self.out.literal(identity, ty));
            initial.extend(vec![self.out.spread(start, stage.lanes); stage.copies as usize]);
        }
        initial
    }

    /// Runs one tile, and gives the partial totals after it.
    fn reducing_tile(&mut self, stage: Stage, index: Value, partial: &[Value]) -> Vec<Value> {
        let reductions = self.plan.reductions.clone();
        self.indices.insert(0, index);
        self.open_tile(stage, 1);
        let slots =
            || reductions.iter().flat_map(|&(at, _)| (0..stage.copies as usize).map(move |strand| (at, strand)));
        for ((at, strand), &inside) in slots().zip(partial) {
            self.bind(strand, Node::Carried(0, at), inside);
        }
        self.tile();
        let mut next = Vec::new();
        for ((at, strand), &inside) in slots().zip(partial) {
            let value = self.term(strand, self.plan.nest.loops[0].carried[at].next);
            next.push(self.out.blend(self.tail, value, inside));
        }
        next
    }

    fn sum_up(&mut self, stage: Stage, mut totals: Vec<Value>, partial: &[Value]) -> Vec<Value> {
        let parts = partial.chunks(stage.copies as usize);
        for ((total, (_, reduction)), parts) in totals.iter_mut().zip(self.plan.reductions.clone()).zip(parts) {
            let mut joined = parts[1..].iter().fold(parts[0], |joined, &part| self.join(reduction, joined, part));
            while let half @ 1.. = self.out.lanes(joined) / 2 {
                let halves = [0..half, half..2 * half].map(|picks| self.out.shuffle(joined, picks));
                joined = self.join(reduction, halves[0], halves[1]);
            }
            *total = self.join(reduction, *total, joined);
        }
        totals
    }

    fn reducing_stage(&mut self, stage: Stage, (start, stop): (Value, Value), totals: Vec<Value>) -> Vec<Value> {
        let initial = self.partial_totals(stage, &totals);
        let (open, index) = (self.out.open(initial), self.out.value(Type::I64, 1));
        let next = self.reducing_tile(stage, index, &open.inside);
        let control = Control::Counted { index, start, stop, step: stage.lanes * stage.copies };
        let results = self.out.close(open, control, &next);
        self.sum_up(stage, totals, &results)
    }

    /// Stops at the first tile in which a guard fails, and that tile has no effect. Also gives where it has stopped.
    fn guarded_stage(
        &mut self,
        stage: Stage,
        (start, stop): (Value, Value),
        totals: Vec<Value>,
        reached: Value,
    ) -> (Vec<Value>, Value) {
        let compare =
            |this: &mut Self, condition, sides: [Value; 2]| this.out.apply(Op::Compare(condition, Type::I64), &sides);
        let [is_due, has_some] = [(Condition::Equal, start), (Condition::Less, stop)]
            .map(|(condition, bound)| compare(self, condition, [reached, bound]));
        let (runs, mut initial) =
            (self.out.binary(BinaryOp::And, is_due, has_some), self.partial_totals(stage, &totals));
        initial.push(reached);
        let results = self.only_if(runs, initial, |this, initial| {
            // It also yields the values before its last tile, so that no choice lies on the way round.
            let open = this.out.open([initial, initial, &[runs]].concat());
            let (&index, partial) = open.inside[..initial.len()].split_last().expect("the index is the last");
            this.postponed = Some(Vec::new());
            let mut next = this.reducing_tile(stage, index, partial);
            let (mut holds, stores) = (this.guards_hold(), this.postponed.replace(Vec::new()).expect("it was set"));
            let following = this.out.plus(index, (stage.lanes * stage.copies).into());
            let has_more = compare(this, Condition::Less, [following, stop]);
            if this.plan.leaves_last {
                let ahead = this.out.blend(stage.is_masked.then_some(has_more), following, stop);
                let holds_ahead = this.guards_hold_at(ahead);
                holds = this.out.binary(BinaryOp::And, holds, holds_ahead);
            }
            this.postponed = None;
            this.only_if(holds, Vec::new(), |this, _| {
                stores.into_iter().for_each(|it| this.store(it.strand, it.at, it.mask, it.value));
                Vec::new()
            });
            let goes_on = this.out.binary(BinaryOp::And, holds, has_more);
            next.push(following);
            next.extend(open.inside[..initial.len()].iter().chain([&holds]));
            let results = this.out.close(open, Control::While(goes_on), &next);
            let (after, before) = results.split_at(initial.len());
            let held = before.last().copied();
            after.iter().zip(before).map(|(&after, &before)| this.out.blend(held, after, before)).collect()
        });
        let (&reached, partial) = results.split_last().expect("the index is the last");
        let is_beyond = compare(self, Condition::Less, [stop, reached]);
        (self.sum_up(stage, totals, partial), self.out.blend(Some(is_beyond), stop, reached))
    }

    /// The plain loop must finish the first iteration that is left to it, since that brings its variables up to date.
    fn guards_hold_at(&mut self, index: Value) -> Value {
        let tile = (self.indices.insert(0, index), self.lanes, self.tail, std::mem::take(&mut self.strands));
        self.open_tile(Stage { lanes: 1, copies: 1, is_masked: false }, 1);
        self.tile();
        let holds = self.guards_hold();
        self.indices.extend(tile.0.map(|index| (0, index)));
        (_, self.lanes, self.tail, self.strands) = tile;
        holds
    }

    fn guards_hold(&mut self) -> Value {
        let mut failures = Vec::new();
        for strand in 0..self.strands.len() {
            for violation in self.plan.nest.violations.clone() {
                let fails = self.term(strand, violation);
                failures.extend(self.out.both(Some(fails), self.tail));
            }
        }
        let (fails, truth) = (self.any_of(&failures), self.out.literal(Operand::Int(1), Type::Bool));
        self.out.binary(BinaryOp::Xor, fails, truth)
    }

    /// A loop that runs once if a condition holds. Otherwise its results are the initial values.
    fn only_if(
        &mut self,
        holds: Value,
        initial: Vec<Value>,
        body: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let widen = Op::Convert { conversion: Conversion::ZeroExtend, from: Type::Bool, to: Type::I64 };
        let (start, stop) = (self.out.int(0), self.out.apply(widen, &[holds]));
        let (open, index) = (self.out.open(initial), self.out.value(Type::I64, 1));
        let next = body(self, &open.inside);
        self.out.close(open, Control::Counted { index, start, stop, step: 1 }, &next)
    }

    fn join(&mut self, reduction: Reduction, old: Value, new: Value) -> Value {
        match reduction {
            Reduction::Binary(op) => self.out.binary(op, old, new),
            Reduction::Extreme(condition) => {
                let wins = self.out.apply(Op::Compare(condition, self.out.shapes[old].ty), &[new, old]);
                self.out.blend(Some(wins), new, old)
            }
        }
    }

    fn bind(&mut self, strand: usize, node: Node, value: Value) {
        let term = self.plan.nest.facts.terms.add(node, self.out.shapes[value].ty);
        self.strands[strand].values.insert(term, value);
    }

    fn open_tile(&mut self, stage: Stage, height: u32) {
        let shifts = || (0..stage.copies).map(|copy| i64::from(copy * stage.lanes));
        let row = |row| shifts().map(move |shift| Strand { row, shift, ..Strand::default() });
        (self.lanes, self.tail, self.strands) = (stage.lanes, None, (0..height.into()).flat_map(row).collect());
        if stage.is_masked {
            // Fewer are left than the stage before took at once, so the number fits in any type.
            let trips = self.trips(self.plan.across);
            let left = self.out.binary(BinaryOp::Subtract, trips, self.indices[&self.plan.across]);
            let left = self
                .out
                .apply(Op::Convert { conversion: Conversion::Truncate, from: Type::I64, to: Type::I32 }, &[left]);
            let numbers = self.out.lane_numbers(Type::I32, stage.lanes);
            self.tail = Some(self.out.apply(Op::Compare(Condition::Less, Type::I32), &[numbers, left]));
        }
    }

    fn tile(&mut self) {
        let promoted = self.plan.promoted.clone();
        for strand in 0..self.strands.len() {
            let load = |&at: &usize| self.load(strand, at, None, &mut FxHashMap::default());
            self.strands[strand].promoted = promoted.iter().map(load).collect();
        }
        if self.plan.across == 1 {
            let before = self.plan.nest.loops[0].steps.split_last().expect("the rows are its last step").1.to_vec();
            self.steps(&before);
        }
        self.steps(&self.plan.nest.loops[self.plan.across].steps.clone());
        for strand in 0..self.strands.len() {
            for (&at, value) in promoted.iter().zip(self.strands[strand].promoted.clone()) {
                self.store(strand, at, None, value);
            }
        }
    }

    fn steps(&mut self, steps: &[Step]) {
        for &step in steps {
            match step {
                Step::Transfer(at) => self.transfer(at),
                Step::Loop(of) => self.inner_loop(of),
            }
        }
    }

    /// The lanes of a strand for which a guard holds.
    fn guarded(&mut self, strand: usize, guard: Term) -> Option<Value> {
        let guard = (!self.plan.nest.facts.terms.is_true(guard)).then(|| self.term(strand, guard));
        self.out.both(self.strands[strand].mask, guard)
    }

    fn transfer(&mut self, at: usize) {
        let Plan { nest, addresses, promoted, needed, .. } = &mut *self.plan;
        let transfer = nest.transfers[at];
        let register = promoted.iter().position(|&other| addresses[other] == addresses[at]);
        let loaded = nest.facts.terms.add(Node::Loaded(at), transfer.ty);
        if transfer.stored.is_none() && !needed.contains(&loaded) {
            return;
        }
        let mut shared = FxHashMap::default();
        for strand in 0..self.strands.len() {
            let mask = self.guarded(strand, transfer.guard);
            let stored = transfer.stored.map(|stored| self.term(strand, stored));
            match (stored, register) {
                (Some(value), None) => self.store(strand, at, mask, value),
                (Some(value), Some(register)) => {
                    let value = self.out.blend(mask, value, self.strands[strand].promoted[register]);
                    self.strands[strand].promoted[register] = self.out.spread(value, self.lanes);
                }
                (None, _) => {
                    let held = register.map(|register| self.strands[strand].promoted[register]);
                    let value = held.unwrap_or_else(|| self.load(strand, at, mask, &mut shared));
                    self.strands[strand].values.insert(loaded, value);
                }
            }
        }
    }

    /// Also gives how many lanes it has, and whether they lie in reverse.
    fn place(&mut self, strand: usize, at: usize, mask: Option<Value>) -> (Place, u32, bool) {
        let (affine, across) = (self.plan.addresses[at].clone(), self.plan.across);
        // Constants are added last, so that neighbours share a register.
        let mut displacement = affine.origin.offset.constant_part() as i64;
        let origin = self.fixed(&(affine.origin.offset.clone() - Polynomial::constant(displacement)));
        let origin = self.plan.nest.facts.terms.apply(Op::Offset, &[affine.origin.base, origin]);
        let (mut address, mut offsets, mut is_reversed) = (self.input(origin), None, false);
        let (size, shift) = (i64::from(affine.ty.size()), self.strands[strand].shift);
        for (of, stride) in &affine.strides {
            let (constant, stride) = (stride.as_constant(), self.fixed(stride));
            let (mut index, stride) = (self.index(strand, *of), self.input(stride));
            if *of == across {
                match constant {
                    Some(step) => displacement = displacement.wrapping_add(step.wrapping_mul(shift)),
                    None => index = self.out.plus(index, shift),
                }
                is_reversed = self.lanes > 1 && constant == Some(-size);
                if is_reversed {
                    displacement = displacement.wrapping_sub(size * i64::from(self.lanes - 1));
                } else if self.lanes > 1 && constant != Some(size) {
                    let numbers = self.out.lane_numbers(Type::I64, self.lanes);
                    offsets = Some(self.out.binary(BinaryOp::Multiply, numbers, stride));
                }
            }
            let distance = self.out.binary(BinaryOp::Multiply, index, stride);
            address = self.out.apply(Op::Offset, &[address, distance]);
        }
        let address = self.out.plus(address, displacement);
        if affine.stride(across).is_none() {
            let mask = mask.and_then(|mask| self.out.both(Some(mask), self.tail)).map(|mask| self.out.any(mask));
            return (Place { address, offsets, mask }, 1, false);
        }
        let mask = self.out.both(mask, self.tail).map(|mask| self.out.spread(mask, self.lanes));
        let mask = mask.map(|mask| if is_reversed { self.out.reversed(mask) } else { mask });
        (Place { address, offsets, mask }, self.lanes, is_reversed)
    }

    fn load(&mut self, strand: usize, at: usize, mask: Option<Value>, shared: &mut FxHashMap<Place, Value>) -> Value {
        let (place, lanes, is_reversed) = self.place(strand, at, mask);
        let value = *shared.entry(place).or_insert_with(|| self.out.load(place, self.plan.addresses[at].ty, lanes));
        let value = if is_reversed { self.out.reversed(value) } else { value };
        let is_same = |it: &&Postponed| it.strand == strand && self.plan.addresses[it.at] == self.plan.addresses[at];
        let earlier = self.postponed.iter().flatten().filter(is_same);
        earlier.fold(value, |value, store| self.out.blend(store.mask, store.value, value))
    }

    fn store(&mut self, strand: usize, at: usize, mask: Option<Value>, value: Value) {
        if let Some(postponed) = &mut self.postponed {
            return postponed.push(Postponed { strand, at, mask, value });
        }
        let (place, lanes, is_reversed) = self.place(strand, at, mask);
        let value = self.out.spread(value, lanes);
        let value = if is_reversed { self.out.reversed(value) } else { value };
        self.out.store(value, place);
    }

    /// Whether any lane of any strand is set.
    fn any_of(&mut self, masks: &[Value]) -> Value {
        let joined = masks[1..].iter().fold(masks[0], |joined, &mask| self.out.binary(BinaryOp::Or, joined, mask));
        self.out.any(joined)
    }

    /// Where the lanes do not all run equally long, the loop goes on while any does, and the others stand still.
    fn inner_loop(&mut self, of: usize) {
        let Plan { nest, needed, trips, is_never_empty, .. } = &mut *self.plan;
        let (guard, goes_on, trips) = (nest.loops[of].guard, nest.loops[of].goes_on, trips[of]);
        let mut variables = Vec::new();
        for (at, carried) in nest.loops[of].carried.iter().enumerate() {
            let ty = nest.facts.terms.ty(carried.next);
            let [is_read, is_result] = [Node::Carried(of, at), Node::Result(of, at)]
                .map(|node| needed.contains(&nest.facts.terms.add(node, ty)));
            if is_read || is_result {
                // An initial value that no one can see may depend on what the kernel does not have.
                let is_seen = is_read || !is_never_empty[of];
                variables.push((at, is_seen.then_some(carried.initial), carried.next, ty));
            }
        }
        let (is_uniform, strands) = (is_uniform(self.plan, of), 0..self.strands.len());
        let (zero, all) = (self.out.int(0), self.out.literal(Operand::Int(1), Type::Bool));
        let (mut initial, mut masks, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        for strand in strands.clone() {
            for &(_, start, _, ty) in &variables {
                let start = start.map(|start| self.term(strand, start)).unwrap_or_else(|| self.out.zero(ty));
                initial.push(self.out.spread(start, self.lanes));
            }
            initial.extend(&self.strands[strand].promoted);
            let (mut mask, count) = (self.guarded(strand, guard), trips.map(|trips| self.term(strand, trips)));
            if !is_uniform {
                let starts = count.map(|count| self.out.apply(Op::Compare(Condition::Less, Type::I64), &[zero, count]));
                mask = self.out.both(mask, starts);
                let active = self.out.both(mask, self.tail).unwrap_or(all);
                initial.push(self.out.spread(active, self.lanes));
            }
            masks.push(mask);
            counts.push(count);
        }
        let width = initial.len() / strands.len();
        let stop = counts[0].filter(|_| is_uniform).map(|count| {
            let is_entered = masks.iter().copied().collect::<Option<Vec<_>>>().map(|masks| self.any_of(&masks));
            self.out.blend(is_entered, count, zero)
        });
        initial.extend(stop.is_none().then_some(zero));

        let (outside, open) = (self.strands.clone(), self.out.open(initial));
        let index = if is_uniform { self.out.value(Type::I64, 1) } else { open.inside[open.inside.len() - 1] };
        self.indices.insert(of, index);
        let own = |strand: usize| &open.inside[strand * width..][..width];
        let registers = variables.len()..variables.len() + self.plan.promoted.len();
        for strand in strands.clone() {
            variables
                .iter()
                .zip(own(strand))
                .for_each(|(&(at, ..), &value)| self.bind(strand, Node::Carried(of, at), value));
            self.strands[strand].promoted = own(strand)[registers.clone()].to_vec();
            self.strands[strand].mask = if is_uniform { masks[strand] } else { own(strand).last().copied() };
        }
        self.steps(&self.plan.nest.loops[of].steps.clone());
        let (mut next, mut still_active, following) = (Vec::new(), Vec::new(), self.out.plus(index, 1));
        for strand in strands.clone() {
            let active = self.strands[strand].mask.filter(|_| !is_uniform);
            for (&(_, _, value, _), &old) in variables.iter().zip(own(strand)) {
                let value = self.term(strand, value);
                next.push(self.out.blend(active, value, old));
            }
            next.extend(&self.strands[strand].promoted);
            if !is_uniform {
                let goes_on = self.guarded(strand, goes_on);
                let has_more = counts[strand]
                    .map(|count| self.out.apply(Op::Compare(Condition::Less, Type::I64), &[following, count]));
                still_active.extend(self.out.both(goes_on, has_more));
                next.extend(still_active.last());
            }
        }
        let control = match stop {
            Some(stop) => Control::Counted { index, start: zero, stop, step: 1 },
            None => {
                next.push(following);
                Control::While(self.any_of(&still_active))
            }
        };
        let results = self.out.close(open, control, &next);
        self.strands = outside;
        for strand in strands {
            let own = &results[strand * width..][..width];
            variables.iter().zip(own).for_each(|(&(at, ..), &value)| self.bind(strand, Node::Result(of, at), value));
            self.strands[strand].promoted = own[registers.clone()].to_vec();
        }
    }
}
