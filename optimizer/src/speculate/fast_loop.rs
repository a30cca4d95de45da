//! Gives a loop a fast version, which *carries* the numbers that it computes in registers.
//!
//! It runs no unknown code, so nothing can see that the frame is out of date. A miss leaves it: the carried variables are
//! written back as they were at the last *checkpoint*, and the generic loop goes on from there. A checkpoint is the start
//! of a statement before which every store has been performed. The generic loop tries the fast one again at its head.

use std::cell::Cell;
use std::rc::Rc;

use pyrolith_ir::liveness::Liveness;
use pyrolith_ir::{
    Block, BlockData, Builder, Edge, Function, Inst, Op, Operand, Position, PythonOp, Terminator, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::hoist::hoist;
use super::loops::Loop;
use super::merge::Arrival;
use super::survey::{Body, Survey, whole_numbers};
use super::terms::{Activation, Form, Kind, Path, Scope, Term};
use super::trace::{Misses, Tracer};
use crate::guesses::Guess;

const MOST_CARRIED: usize = 16;
const MOST_STEPS: usize = 1500;

/// Why a loop has no fast version.
#[derive(Clone, Copy)]
pub enum Obstacle {
    NoNumbers,
    Size,
    Operation(Position),
}

/// A path, and where it goes on a miss.
struct Flight {
    path: Path,
    miss: Block,
}

/// What all versions of one loop have in common.
pub struct Course<'a> {
    survey: &'a Survey<'a>,
    body: &'a Body<'a>,
    liveness: &'a Liveness,
    source: &'a Loop,
    whole: Rc<FxHashSet<Operand>>,
    frame: Operand,
    obstacle: Cell<Obstacle>,
}

/// One version, while it is traced.
struct Lap<'c, 't> {
    course: &'c Course<'c>,
    tracer: Tracer<'t>,
    /// The block that writes the carried variables back, and where it can go on.
    way_out: Block,
    exits: Vec<Block>,
    /// Those of the exits that are taken with an exception in flight.
    handlers: Vec<Block>,
    arrivals: FxHashMap<Block, Vec<Flight>>,
}

/// Gives the variables that it carries.
pub fn add_fast_loop(
    survey: &Survey,
    body: &Body,
    liveness: &Liveness,
    source: &Loop,
    builder: &mut Builder,
) -> Result<Vec<usize>, Obstacle> {
    let frame = body.function.insts().next().expect("a body starts with its frame").results[0].into();
    let whole = Rc::new(whole_numbers(source.insts(body.function)));
    let course = Course { survey, body, liveness, source, whole, frame, obstacle: Cell::new(Obstacle::NoNumbers) };
    let generic = builder.function.blocks.push(BlockData::default());
    let (mut first, mut shape, mut carried) = (generic, Vec::new(), Vec::new());
    for &kind in survey.kinds(body, source.insts(body.function)).iter().rev() {
        let Some((kinds, ops)) = course.rehearse(kind).filter(|(_, ops)| *ops != shape) else { continue };
        let start = builder.function.blocks.push(BlockData::default());
        course.trace(builder, start, kind, &kinds, [first, generic]).expect("it was rehearsed");
        (first, shape) = (start, ops);
        carried = (0..kinds.len()).filter(|&variable| kinds[variable].is_some()).collect();
    }
    if first == generic {
        return Err(course.obstacle.get());
    }
    let head = BlockData { terminator: Terminator::Jump(first.into()), ..BlockData::default() };
    builder.function.blocks[generic] = std::mem::replace(&mut builder.function.blocks[source.header()], head);
    Ok(carried)
}

impl Course<'_> {
    /// For each variable, what it is carried as, if all that the loop assigns to it may be numbers that it computes.
    fn candidates(&self, unknown: Kind) -> Vec<Option<Kind>> {
        use PythonOp::*;
        let count = self.body.code.variables.len();
        let (mut guesses, mut is_computed) = (vec![Guess::default(); count], vec![None; count]);
        let mut is_whole = vec![false; count];
        for inst in self.source.insts(self.body.function) {
            let (value, variable) = match (inst.python_op(), &inst.operands[..]) {
                (Some(LocalGet), &[_, Operand::Int(variable)]) => (inst.results[0].into(), variable as usize),
                (Some(LocalSet), &[_, Operand::Int(variable), value]) => (value, variable as usize),
                _ => continue,
            };
            let guess = self.survey.guess(self.body, value);
            guesses[variable] = guesses[variable] | guess;
            is_whole[variable] |= self.whole.contains(&value);
            if inst.is(LocalSet) {
                let is_found = match self.body.spellings.definer(value).and_then(Inst::python_op) {
                    Some(GetAttr | GlobalGet | CellGet | Unpack) => true,
                    Some(LoopItem) => !guess.is_int(),
                    _ => false,
                };
                is_computed[variable] =
                    Some(is_computed[variable] != Some(false) && !is_found && guess.may_be_numeric());
            }
        }
        let kind = |variable: usize| match guesses[variable] {
            _ if is_computed[variable] != Some(true) => None,
            guess if guess.is_int() || is_whole[variable] => Some(Kind::Int),
            guess if guess.is_surely_float() => Some(Kind::Float),
            _ => Some(unknown),
        };
        (0..count).map(kind).collect()
    }

    /// Traces into a scratch function until each variable's kind fits what is assigned to it.
    fn rehearse(&self, unknown: Kind) -> Option<(Vec<Option<Kind>>, Vec<Op>)> {
        let mut kinds = self.candidates(unknown);
        let mut has_changed = vec![false; kinds.len()];
        while kinds.iter().any(Option::is_some) {
            self.obstacle.set(Obstacle::Size);
            (kinds.iter().flatten().count() <= MOST_CARRIED).then_some(())?;
            let function = self.body.function;
            let mut scratch = Builder::new(Function::new(function.name, function.purpose, None));
            scratch.function.values = function.values.clone();
            let nowhere = scratch.new_cold_block();
            match self.trace(&mut scratch, Function::ENTRY, unknown, &kinds, [nowhere; 2]) {
                Ok(()) => return Some((kinds, scratch.function.insts().map(|inst| inst.op).collect())),
                Err(conflict) => {
                    let (variable, kind) = conflict?;
                    kinds[variable] = kind.filter(|_| !std::mem::replace(&mut has_changed[variable], true));
                    self.obstacle.set(Obstacle::NoNumbers);
                }
            }
        }
        None
    }

    /// Fails with the variable that was assigned another kind, if that is the cause.
    fn trace(
        &self,
        out: &mut Builder,
        start: Block,
        unknown: Kind,
        kinds: &[Option<Kind>],
        [next_version, generic]: [Block; 2],
    ) -> Result<(), Option<(usize, Option<Kind>)>> {
        let mut activation = Activation::of_host(self.body.id, self.whole.clone());
        (activation.scope, activation.variables) = (Scope::Loop, vec![None; kinds.len()]);
        let way_out = out.function.blocks.push(BlockData::default());
        let mut tracer = Tracer::new(self.survey, out, Path::new(start, activation), unknown, Misses::to(next_version));
        tracer.carried = kinds.to_vec();
        let mut lap = Lap {
            course: self,
            tracer,
            way_out,
            exits: Vec::new(),
            handlers: Vec::new(),
            arrivals: FxHashMap::default(),
        };
        lap.run(next_version).ok_or(lap.tracer.conflict)?;
        lap.write_back(generic).ok_or(None)
    }

    fn advance(&self) -> Option<&Inst> {
        self.body.function.blocks[self.source.header()].insts.first().filter(|inst| inst.is(PythonOp::LoopAdvance))
    }

    /// Whether the generic code can start at a block, with no temp but those from before the loop.
    fn is_checkpoint(&self, block: Block) -> bool {
        let (data, outer) = (&self.body.function.blocks[block], self.liveness.live_in(self.source.header()));
        let follows_advance = data.insts.first().is_some_and(|inst| inst.is(PythonOp::LoopItem));
        data.parameters.is_empty()
            && !follows_advance
            && self.liveness.live_in(block).iter().all(|it| outer.contains(it))
    }
}

fn machine_type(kind: Kind) -> Type {
    if kind == Kind::Int { Type::I64 } else { Type::F64 }
}

impl Lap<'_, '_> {
    fn carried(&self) -> Vec<(usize, Kind)> {
        self.tracer.carried.iter().enumerate().filter_map(|(variable, kind)| Some((variable, (*kind)?))).collect()
    }

    fn carried_values(&self) -> Vec<Operand> {
        let value = |(variable, _): (usize, _)| match self.tracer.path.activation.variables[variable]
            .map(|term| &self.tracer.forms[term.0])
        {
            Some(&Form::Int(number) | &Form::Float(number)) => number,
            _ => unreachable!("a carried variable always holds a number"),
        };
        self.carried().into_iter().map(value).collect()
    }

    /// A block that leaves for the generic code, with the variables as they are now.
    fn exit_to(&mut self, target: Block) -> Block {
        let number = self.exits.iter().position(|&exit| exit == target).unwrap_or_else(|| {
            self.exits.push(target);
            self.exits.len() - 1
        });
        let arguments = [Operand::Int(number as i64)].into_iter().chain(self.carried_values()).collect();
        let terminator = Terminator::Jump(Edge { block: self.way_out, arguments });
        self.tracer.out.function.blocks.push(BlockData { terminator, is_cold: true, ..BlockData::default() })
    }

    fn write_back(&mut self, generic: Block) -> Option<()> {
        let (course, carried) = (self.course, self.carried());
        let poll = course.source.insts(course.body.function).find(|inst| inst.is(PythonOp::Poll))?;
        let out = &mut *self.tracer.out;
        (out.block, out.position) = (self.way_out, None);
        let exit = out.function.add_parameter(self.way_out, Type::I32);
        for (variable, kind) in carried {
            let value = out.function.add_parameter(self.way_out, machine_type(kind));
            let op = if kind == Kind::Int { PythonOp::LocalKeepInt } else { PythonOp::LocalKeepFloat };
            out.emit(Op::Python(op), &[course.frame, Operand::Int(variable as i64), value.into()], &[], poll.on_error);
        }
        let edge = |&exit: &Block| {
            if !self.handlers.contains(&exit) {
                return Edge::from(if exit == course.source.header() { generic } else { exit });
            }
            // Temps are released only on error edges, so a handler must be reached by one. The jump is never
            // taken, and shows which temps there are.
            let fail =
                Inst { on_error: Some(exit), ..Inst::new(Op::Python(PythonOp::FailIf), &[Operand::Int(1)], &[]) };
            let data = BlockData {
                insts: vec![fail],
                terminator: Terminator::Jump(generic.into()),
                is_cold: true,
                parameters: Vec::new(),
            };
            out.function.blocks.push(data).into()
        };
        let edges = self.exits.iter().map(edge).collect();
        out.terminate(Terminator::Switch(exit.into(), edges));
        Some(())
    }

    /// The next value of a `for`, which stays the next until the path commits.
    fn peek_item(&mut self, advance: &Inst) -> Form {
        let (body, slot) = (self.course.body, advance.operands[0]);
        let item = self.course.source.insts(body.function).find(|inst| inst.is(PythonOp::LoopItem));
        let is_range = item.is_some_and(|item| self.course.survey.guess(body, item.results[0].into()).is_int());
        self.tracer.path.step = Some((if is_range { PythonOp::SkipInRange } else { PythonOp::SkipItem }, slot));
        match is_range {
            true => Form::Int(self.tracer.peek(PythonOp::PeekInRange, &[slot])),
            false => Form::Object(self.tracer.peek(PythonOp::PeekLoopItem, &[slot])),
        }
    }

    /// Guards the entry. Gives the loop's tally, and the first values of the carried variables.
    fn enter(&mut self) -> (Operand, Vec<Operand>) {
        if let Some(advance) = self.course.advance() {
            self.peek_item(advance);
        }
        let tally = self.tracer.peek(PythonOp::PeekTally, &[self.course.survey.name("for")]);
        let carried = self.carried();
        let unbox = |(variable, kind): (usize, Kind)| {
            let object = self.tracer.peek(PythonOp::PeekLocal, &[self.course.frame, Operand::Int(variable as i64)]);
            match kind {
                Kind::Int => self.tracer.peek(PythonOp::UnboxInt, &[object]),
                Kind::Float => {
                    let number = self.tracer.peek(PythonOp::UnboxFloat, &[object]);
                    self.tracer.not_nan(number)
                }
            }
        };
        (tally, carried.into_iter().map(unbox).collect())
    }

    fn run(&mut self, refused: Block) -> Option<()> {
        let (source, preheader) = (self.course.source, self.tracer.path.block);
        let (tally, first_values) = self.enter();
        let head = self.tracer.new_block();
        self.tracer.terminate(Terminator::Jump(Edge { block: head, arguments: first_values.into() }));
        self.tracer.path = Path::new(head, self.tracer.path.activation.clone());
        for (variable, kind) in self.carried() {
            let number = self.tracer.out.function.add_parameter(head, machine_type(kind)).into();
            let form = if kind == Kind::Int { Form::Int(number) } else { Form::Float(number) };
            self.tracer.path.activation.variables[variable] = Some(self.tracer.new_term(form));
        }
        let miss = self.exit_to(source.header());
        let mut flights = vec![Flight { path: self.tracer.take_path(), miss }];
        let mut steps = 0;
        for (index, &block) in source.blocks.iter().enumerate() {
            if index > 0 {
                flights = self.gather(block)?;
            }
            for flight in std::mem::take(&mut flights) {
                self.fly(flight, block)?;
                steps += std::mem::take(&mut self.tracer.steps);
            }
            (steps <= MOST_STEPS).then_some(())?;
        }
        let flights = self.arrivals.remove(&source.header())?;
        self.tracer.path = self.land(flights)?;
        self.tracer.emit(Op::Python(PythonOp::ResetTally), &[tally], None);
        let arguments = self.carried_values().into();
        self.tracer.terminate(Terminator::Jump(Edge { block: head, arguments }));
        hoist(&mut self.tracer.out.function, preheader, head, self.tracer.path.block, refused);
        Some(())
    }

    /// Performs all that the current path has put off.
    fn commit(&mut self) -> Option<()> {
        let handler = self.tracer.on_error;
        self.handlers.extend(handler);
        self.tracer.on_error = handler.map(|handler| self.exit_to(handler));
        self.tracer.commit(&[])?;
        self.tracer.on_error = handler;
        let path = &mut self.tracer.path;
        let mut fresh = Path::new(path.block, path.activation.clone());
        if path.stores.is_empty() {
            fresh.known = std::mem::take(&mut path.known);
        }
        fresh.activation.values.clear();
        for (term, kind) in fresh.activation.variables.iter_mut().zip(&self.tracer.carried) {
            *term = term.filter(|_| kind.is_some());
        }
        *path = fresh;
        Some(())
    }

    /// Commits each, and joins them.
    fn land(&mut self, flights: Vec<Flight>) -> Option<Path> {
        let commit = |Flight { path, miss }| {
            (self.tracer.path, self.tracer.misses) = (path, Misses::to(miss));
            self.commit()?;
            Some(self.tracer.take_path())
        };
        let paths = flights.into_iter().map(commit).collect::<Option<_>>()?;
        let [path] = self.join(paths, &[]).try_into().ok()?;
        Some(path)
    }

    fn join(&mut self, paths: Vec<Path>, live: &[Value]) -> Vec<Path> {
        let arrive = |path: Path| {
            let values = live.iter().map(|value| path.activation.values.get(value).copied());
            Arrival { terms: values.chain(path.activation.variables.iter().copied()).collect(), path }
        };
        self.tracer.merge(paths.into_iter().map(arrive).collect()).into_iter().map(|it| it.depart(live)).collect()
    }

    fn gather(&mut self, block: Block) -> Option<Vec<Flight>> {
        let flights = self.arrivals.remove(&block).unwrap_or_default();
        let is_settled = |path: &Path| path.stores.is_empty() && path.step.is_none();
        match &flights[..] {
            [] => Some(flights),
            [only] if is_settled(&only.path) || !self.course.is_checkpoint(block) => Some(flights),
            _ if self.course.is_checkpoint(block) => {
                self.tracer.path = self.land(flights)?;
                let miss = self.exit_to(block);
                Some(vec![Flight { path: self.tracer.take_path(), miss }])
            }
            [first, rest @ ..] => {
                let miss = rest.iter().all(|other| other.miss == first.miss).then_some(first.miss)?;
                let parameters = &self.course.body.function.blocks[block].parameters;
                let live: Vec<Value> = self.course.liveness.live_in(block).iter().chain(parameters).copied().collect();
                let paths = self.join(flights.into_iter().map(|flight| flight.path).collect(), &live);
                Some(paths.into_iter().map(|path| Flight { path, miss }).collect())
            }
        }
    }

    /// Traces one block. One that cannot be traced is a miss.
    fn fly(&mut self, Flight { path, miss }: Flight, block: Block) -> Option<()> {
        let data = &self.course.body.function.blocks[block];
        let (start, kind) = (self.tracer.new_block(), self.tracer.kind);
        (self.tracer.path, self.tracer.misses) = (path, Misses::to(miss));
        self.tracer.terminate(Terminator::Jump(start.into()));
        self.tracer.path.block = start;
        let mut insts = &data.insts[..];
        if let Some(advance) = self.course.advance().filter(|_| block == self.course.source.header()) {
            let forms = [self.peek_item(advance), Form::Truth(Operand::Int(1))];
            let [item, has_item] = forms.map(|form| self.tracer.new_term(form));
            self.tracer.define(advance, [has_item]);
            (self.tracer.item, self.tracer.on_error, insts) = (Some(item), advance.on_error, &insts[1..]);
        }
        let path = self.tracer.take_path();
        let Some(paths) = self.tracer.run(vec![path], insts) else {
            self.tracer.out.function.blocks[start] =
                BlockData { terminator: Terminator::Jump(miss.into()), ..BlockData::default() };
            (self.tracer.stack, self.tracer.kind) = (Vec::new(), kind);
            self.tracer.position.inspect(|&position| self.course.obstacle.set(Obstacle::Operation(position)));
            return self.tracer.conflict.is_none().then_some(());
        };
        for path in paths {
            (self.tracer.path, self.tracer.misses) = (path, Misses::to(miss));
            self.tracer.path.spent.is_empty().then_some(())?;
            for (path, edge) in self.tracer.branch(&data.terminator)? {
                self.follow(Flight { path, miss }, edge.block)?;
            }
        }
        Some(())
    }

    fn follow(&mut self, flight: Flight, target: Block) -> Option<()> {
        if self.course.source.blocks.binary_search(&target).is_ok() {
            self.arrivals.entry(target).or_default().push(flight);
            return Some(());
        }
        let mut exit = flight.miss;
        if self.course.is_checkpoint(target) {
            self.tracer.path = self.land(vec![flight])?;
            exit = self.exit_to(target);
        } else {
            self.tracer.path = flight.path;
        }
        self.tracer.terminate(Terminator::Jump(exit.into()));
        Some(())
    }
}

impl Tracer<'_> {
    /// Assigns a number to a carried variable. What has a box already keeps it, and so is not carried.
    pub fn carry(&mut self, variable: usize, kind: Kind, value: Operand) -> Option<Term> {
        let found = self.known_kind(value).filter(|_| self.object(value).is_none() || self.constant(value).is_some());
        let form = match (found == Some(kind), kind) {
            (true, Kind::Int) => Form::Int(self.int(value)?),
            (true, Kind::Float) => {
                // A NaN would show that it had been given a second box.
                let number = self.float(value)?;
                Form::Float(self.not_nan(number))
            }
            (false, _) => {
                self.conflict = Some((variable, found));
                return None;
            }
        };
        Some(self.new_term(form))
    }
}
