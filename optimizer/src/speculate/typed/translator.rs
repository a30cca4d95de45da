//! The state of one translation of a nest, and the plain operations that all of its parts emit.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};
use pyrolith_ir::{
    Array, BinaryOp, Block, Builder, CodeId, Condition, Conversion, Element, Function, Op, Operand, Position,
    PrimaryMap, PythonOp, Signature, StackArray, Terminator, Type, Value,
};
use pyrolith_runtime_api::{Effects, RuntimeFunction};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Study;
use super::assumptions::Assumptions;
use super::effects::{Effect, Journal};
use super::evidence::Node;
use super::floats::Suspect;
use super::flow::Activation;
use super::homes::Home;
use super::nest::Nest;
use super::recursion::Subroutine;
use super::values::{Item, Shape};

/// Why something has no typed form. It completes "since ...".
pub type Obstacle = &'static str;
pub type Outcome<T> = Result<T, Obstacle>;

/// One way to reach a function, through the calls that are inlined. The host's is 0.
pub type Context = usize;

/// What is true of a nest as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// Of the host's variable.
    Assigns(usize),
    Counts(usize),
    StoresAttribute(Operand),
    /// Of a fixed object, by name.
    StoresIn(Operand, Operand),
    Appends,
    /// It puts numbers in place of objects.
    Replaces,
    Journals,
    UsesNumpy,
    UsesNumpyArrays,
    /// A Python number may meet a narrow one of NumPy's.
    Mixes,
    Recurs(CodeId),
    /// What it holds may be held elsewhere too.
    Shares(Home),
}

/// What the translations so far have found. A nest is translated again until that stays the same.
#[derive(Default)]
pub struct Lessons {
    pub shapes: FxHashMap<Home, Shape>,
    pub facts: FxHashSet<Fact>,
    /// The blocks that are left to the generic code, and the host's position and the reason for each.
    pub skipped: BTreeMap<(Context, Block), (Option<Position>, Obstacle)>,
    pub has_changed: bool,
    /// By the caller's context and the address of the call.
    pub contexts: IndexSet<(Context, usize), FxBuildHasher>,
    /// Shapes and facts name fixed objects, so each of those is the same value every time.
    pub values: PrimaryMap<Value, Type>,
    pub parameters: Option<[Value; 2]>,
    pub lookups: FxHashMap<(Op, Vec<Operand>), Value>,
}

/// One way through a statement.
#[derive(Clone)]
pub struct State {
    /// Where a guard goes, and one that finds a value of another type than this version assumes.
    pub miss: Block,
    pub wrong_type: Block,
    /// What is put off until no guard can miss.
    pub assignments: Vec<(usize, Item)>,
    pub effects: Vec<Effect>,
    pub journal: Journal,
    pub suspects: Vec<Suspect>,
    /// What homes are known to hold, with the types of that value alone.
    pub held: FxHashMap<Home, Item>,
    /// The floats that a comparison on this way has shown to be no NaN.
    pub ordered: Vec<Operand>,
}

impl State {
    pub fn new(miss: Block, wrong_type: Block) -> Self {
        let (assignments, effects, journal, suspects, held, ordered) = Default::default();
        Self { miss, wrong_type, assignments, effects, journal, suspects, held, ordered }
    }
}

/// The machine function that code goes into: the nest's own, or a subroutine.
#[derive(Clone, Copy)]
pub struct Routine {
    /// Where its cells are cleared.
    pub entry: Block,
    pub thread: Operand,
    /// The words that a nest shares with its subroutines.
    pub environment: Operand,
    /// How many more calls the interpreter would allow.
    pub depth: Operand,
    /// For a lack of memory.
    pub failed: Block,
    /// Words for the runtime to fill or to read.
    pub scratch: StackArray,
}

/// How much a version does, and what it rests on.
#[derive(Clone, Default)]
pub struct Tally {
    pub operations: usize,
    pub inlined_loops: usize,
    /// The most functions that one call may reach.
    pub rivals: usize,
    /// The containers that it has taken for arrays or for something else.
    pub containers: BTreeSet<Node>,
}

pub struct Translator<'t> {
    pub study: &'t Study<'t>,
    pub nest: &'t Nest<'t>,
    pub assumptions: &'t Assumptions<'t>,
    /// Which of several methods a call is taken to reach.
    pub choice: usize,
    pub lessons: &'t mut Lessons,
    pub out: Builder,
    pub state: State,
    pub activation: Activation<'t>,
    pub routine: Routine,
    pub frame: Operand,
    /// The end of the code that runs once, before the nest, and where that goes if the version does not apply.
    pub prologue: Block,
    pub refused: Block,
    pub is_ahead: bool,
    found_ahead: FxHashMap<(Op, Vec<Operand>), Option<Operand>>,
    pub converted: FxHashMap<(Operand, Shape), Item>,
    /// Fixed objects that the source tests, and that may well be None.
    pub optional: FxHashSet<Operand>,
    pub cells: FxHashMap<(Home, Vec<Type>), StackArray>,
    pub subroutines: IndexMap<CodeId, Subroutine, FxBuildHasher>,
    pub obstacles: BTreeMap<(Context, Block), (Option<Position>, Obstacle)>,
    /// The blocks that leave the nest, and where the generic code goes on.
    pub exits: Vec<(Block, Option<Block>)>,
    pub leave: Block,
    pub journal: Operand,
    /// The most that any statement so far has put in the journal since this was cleared.
    pub journaled: Journal,
    pub ignores_overflow: Operand,
    pub tally: Tally,
    /// A guard has been emitted that never holds.
    pub is_doomed: bool,
    pub steps: usize,
}

pub const YES: Operand = Operand::Int(1);
pub const NO: Operand = Operand::Int(0);

/// A block where several ways meet.
pub struct Meeting(Block);

pub fn words(function: &mut Function, count: usize) -> StackArray {
    function.stack.push(Array { element: Element::Pointer, count: count.max(1) as u32 })
}

impl<'t> Translator<'t> {
    pub fn new(
        study: &'t Study<'t>,
        nest: &'t Nest<'t>,
        (assumptions, choice): (&'t Assumptions<'t>, usize),
        lessons: &'t mut Lessons,
        mut function: Function,
    ) -> Self {
        function.values = std::mem::take(&mut lessons.values);
        let mut out = Builder::new(function);
        let parameters = *lessons.parameters.get_or_insert_with(|| [(); 2].map(|()| out.new_value(Type::Ptr)));
        out.function.blocks[Function::ENTRY].parameters.extend(parameters);
        let [thread, frame] = parameters.map(Operand::Value);
        let [prologue, leave] = [(); 2].map(|()| out.new_block());
        let [refused, failed] = [(); 2].map(|()| out.new_cold_block());
        out.jump(prologue, &[]);
        let [environment, scratch] = [(); 2].map(|()| words(&mut out.function, 1));
        let environment = Operand::Stack(environment, 0);
        let (found_ahead, converted, optional, cells, subroutines, obstacles, exits, journaled, tally) =
            Default::default();
        Self {
            study,
            nest,
            assumptions,
            choice,
            lessons,
            out,
            state: State::new(refused, refused),
            activation: Activation::new(nest.body, nest.outline, 0),
            routine: Routine { entry: Function::ENTRY, thread, environment, depth: NO, failed, scratch },
            frame,
            prologue,
            refused,
            is_ahead: false,
            found_ahead,
            converted,
            optional,
            cells,
            subroutines,
            obstacles,
            exits,
            leave,
            journal: NO,
            journaled,
            ignores_overflow: NO,
            tally,
            is_doomed: false,
            steps: 0,
        }
    }

    pub fn knows(&self, fact: Fact) -> bool {
        self.lessons.facts.contains(&fact)
    }

    pub fn learn(&mut self, fact: Fact) {
        self.lessons.has_changed |= self.lessons.facts.insert(fact);
    }

    /// Emits code that runs once, before the nest.
    pub fn ahead<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        if self.is_ahead {
            return emit(self);
        }
        let block = std::mem::replace(&mut self.out.block, self.prologue);
        let state = std::mem::replace(&mut self.state, State::new(self.refused, self.refused));
        self.is_ahead = true;
        let result = emit(self);
        (self.is_ahead, self.state, self.prologue) = (false, state, std::mem::replace(&mut self.out.block, block));
        result
    }

    /// An operation with no effect, whose result the nest cannot change. With `is_fixed`, it is done only once.
    pub fn look_up(&mut self, is_fixed: bool, op: Op, operands: &[Operand]) -> Option<Operand> {
        if !is_fixed {
            return self.attempt(op, operands, None);
        }
        let key = (op, operands.to_vec());
        if let Some(&found) = self.found_ahead.get(&key) {
            return found;
        }
        let earlier = self.lessons.lookups.get(&key).copied();
        let found = self.ahead(|this| this.attempt(op, operands, earlier));
        self.lessons.lookups.extend(found.and_then(Operand::as_value).map(|value| (key.clone(), value)));
        self.found_ahead.insert(key, found);
        found
    }

    pub fn find(&mut self, is_fixed: bool, op: PythonOp, operands: &[Operand]) -> Operand {
        self.look_up(is_fixed, Op::Python(op), operands).expect("it has a result")
    }

    pub fn peek(&mut self, op: PythonOp, operands: &[Operand]) -> Operand {
        self.find(false, op, operands)
    }

    /// Emits an operation, and misses if that does.
    fn attempt(&mut self, op: Op, operands: &[Operand], result: Option<Value>) -> Option<Operand> {
        let callee = op.runtime_callee();
        let ty = callee.map_or(op.result_type(0), |callee| Signature::from(callee).result);
        let ty = ty.map(|ty| if ty.is_machine() { ty } else { Type::Ptr });
        let result = ty.map(|ty| result.unwrap_or_else(|| self.out.new_value(ty)));
        let fails = matches!(op, Op::Python(op) if op.info().effects.fails);
        self.out.emit(op, operands, result.as_slice(), fails.then_some(self.state.miss));
        let effects = callee.map_or(Effects::empty(), |it| it.prototype().effects);
        if let Some((result, ty)) = result.zip(ty).filter(|_| effects.intersects(Effects::MISSES | Effects::FAILS)) {
            let has_worked = match ty {
                Type::Ptr => self.test(Condition::NotEqual, ty, result.into(), NO),
                Type::F64 => self.test(Condition::Equal, ty, result.into(), result.into()),
                _ => self.test(Condition::GreaterOrEqual, ty, result.into(), NO),
            };
            // A failure is no guess, so `--fail-guards` must not bring it about.
            match effects.contains(Effects::FAILS) {
                true => self.out.leave_if(has_worked, false, self.state.miss),
                false => self.guard(has_worked),
            }
        }
        result.map(Operand::Value)
    }

    /// Calls the runtime, and misses if that does. A function with no result gives 0.
    pub fn call(&mut self, function: RuntimeFunction, arguments: &[Operand]) -> Operand {
        self.call_once(false, function, arguments)
    }

    pub fn call_once(&mut self, is_fixed: bool, function: RuntimeFunction, arguments: &[Operand]) -> Operand {
        self.look_up(is_fixed, Op::Call(function.symbol().into()), arguments).unwrap_or(NO)
    }

    /// Emits code whose guards go to another block.
    pub fn missing_to<T>(&mut self, block: Block, emit: impl FnOnce(&mut Self) -> T) -> T {
        let misses = (self.state.miss, self.state.wrong_type);
        (self.state.miss, self.state.wrong_type) = (block, block);
        let result = emit(self);
        (self.state.miss, self.state.wrong_type) = misses;
        result
    }

    pub fn guard(&mut self, holds: Operand) {
        self.is_doomed |= holds == NO;
        if holds != YES {
            self.out.emit(Op::Python(PythonOp::Guard), &[holds], &[], Some(self.state.miss));
        }
    }

    pub fn forbid(&mut self, holds: Operand) {
        let opposite = self.not(holds);
        self.guard(opposite);
    }

    pub fn require(&mut self, condition: Condition, ty: Type, left: Operand, right: Operand) {
        let holds = self.test(condition, ty, left, right);
        self.guard(holds);
    }

    pub fn test(&mut self, condition: Condition, ty: Type, left: Operand, right: Operand) -> Operand {
        match (left, right) {
            (Operand::Int(left), Operand::Int(right)) => Operand::Int(condition.holds(left, right).into()),
            _ => self.out.compute(Op::Compare(condition, ty), &[left, right]),
        }
    }

    pub fn not(&mut self, holds: Operand) -> Operand {
        match holds {
            Operand::Int(truth) => Operand::Int(1 - truth),
            _ => self.out.compute(Op::Binary(BinaryOp::Xor, Type::Bool), &[holds, YES]),
        }
    }

    pub fn both(&mut self, left: Operand, right: Operand) -> Operand {
        match (left, right) {
            (YES, other) | (other, YES) => other,
            (NO, _) | (_, NO) => NO,
            _ => self.out.compute(Op::Binary(BinaryOp::And, Type::Bool), &[left, right]),
        }
    }

    pub fn either(&mut self, left: Operand, right: Operand) -> Operand {
        match (left, right) {
            (NO, other) | (other, NO) => other,
            (YES, _) | (_, YES) => YES,
            _ => self.out.compute(Op::Binary(BinaryOp::Or, Type::Bool), &[left, right]),
        }
    }

    /// Wrapping arithmetic on `i64`.
    pub fn int(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        use {BinaryOp::*, Operand::Int};
        match (op, left, right) {
            (Add, Int(left), Int(right)) => Int(left.wrapping_add(right)),
            (Subtract, Int(left), Int(right)) => Int(left.wrapping_sub(right)),
            (Multiply, Int(left), Int(right)) => Int(left.wrapping_mul(right)),
            (Add | Subtract, other, Int(0)) | (Add, Int(0), other) => other,
            (Multiply | Divide, other, Int(1)) | (Multiply, Int(1), other) => other,
            _ => self.out.compute(Op::Binary(op, Type::I64), &[left, right]),
        }
    }

    pub fn select(&mut self, ty: Type, holds: Operand, if_true: Operand, if_false: Operand) -> Operand {
        match holds {
            _ if holds == YES || if_true == if_false => if_true,
            NO => if_false,
            _ => self.out.compute(Op::Select(ty), &[holds, if_true, if_false]),
        }
    }

    /// The first `i64`, unless the second beats it.
    pub fn extreme(&mut self, beats: Condition, first: Operand, second: Operand) -> Operand {
        let is_beaten = self.test(beats, Type::I64, second, first);
        self.select(Type::I64, is_beaten, second, first)
    }

    pub fn convert(&mut self, conversion: Conversion, from: Type, to: Type, value: Operand) -> Operand {
        match (conversion, value) {
            _ if from == to => value,
            (Conversion::IntToFloat, Operand::Int(number)) => super::values::real(number as f64),
            (Conversion::ZeroExtend, Operand::Int(0 | 1)) => value,
            _ => self.out.compute(Op::Convert { conversion, from, to }, &[value]),
        }
    }

    pub fn offset(&mut self, address: Operand, bytes: Operand) -> Operand {
        if bytes == NO { address } else { self.out.compute(Op::Offset, &[address, bytes]) }
    }

    /// The address of a word of the scratch array, which grows to hold it.
    pub fn scratch(&mut self, index: usize) -> Operand {
        let array = &mut self.out.function.stack[self.routine.scratch];
        array.count = array.count.max(index as u32 + 1);
        Operand::Stack(self.routine.scratch, index as u32)
    }

    pub fn write_scratch(&mut self, words: &[(Type, Operand)]) -> Operand {
        for (index, &(ty, word)) in words.iter().enumerate() {
            let address = self.scratch(index);
            self.out.store(ty, None, address, word);
        }
        self.scratch(0)
    }

    pub fn read_scratch(&mut self, ty: Type, index: usize) -> Operand {
        let address = self.scratch(index);
        self.out.load(ty, None, address)
    }

    /// Goes on where the condition holds, and gives the block for where it does not.
    pub fn fork(&mut self, holds: Operand, is_rest_rare: bool) -> Block {
        let rest = if is_rest_rare { self.out.new_cold_block() } else { self.out.new_block() };
        let next = self.out.new_block();
        self.out.terminate(Terminator::Branch(holds, [next.into(), rest.into()]));
        self.out.block = next;
        rest
    }

    pub fn meeting(&mut self, types: &[Type]) -> Meeting {
        let block = self.out.new_block();
        types.iter().for_each(|&ty| _ = self.out.function.add_parameter(block, ty));
        Meeting(block)
    }

    pub fn arrive(&mut self, meeting: &Meeting, values: &[Operand]) {
        self.out.jump(meeting.0, values);
    }

    pub fn meet(&mut self, meeting: Meeting) -> Vec<Operand> {
        self.out.block = meeting.0;
        self.out.function.blocks[meeting.0].parameters.iter().map(|&value| value.into()).collect()
    }

    /// Gives `usual` where the condition holds, and else what rare code computes.
    pub fn unless(
        &mut self,
        holds: Operand,
        usual: &[(Type, Operand)],
        rare: impl FnOnce(&mut Self) -> Vec<Operand>,
    ) -> Vec<Operand> {
        let (types, values): (Vec<Type>, Vec<Operand>) = usual.iter().copied().unzip();
        match holds {
            YES => return values,
            NO => return rare(self),
            _ => {}
        }
        let (meeting, rest) = (self.meeting(&types), self.fork(holds, true));
        self.arrive(&meeting, &values);
        self.out.block = rest;
        let is_doomed = self.is_doomed;
        let values = rare(self);
        self.is_doomed = is_doomed;
        self.arrive(&meeting, &values);
        self.meet(meeting)
    }

    /// Runs the first case whose condition holds, or else the last.
    pub fn by_case<C: Copy>(
        &mut self,
        types: &[Type],
        cases: &[C],
        mut condition: impl FnMut(&mut Self, C) -> Operand,
        mut emit: impl FnMut(&mut Self, C) -> Outcome<Vec<Operand>>,
    ) -> Outcome<Vec<Operand>> {
        if let &[only] = cases {
            return emit(self, only);
        }
        let (meeting, suspects, is_doomed) =
            (self.meeting(types), std::mem::take(&mut self.state.suspects), self.is_doomed);
        let mut obstacle = Some("an operand cannot be of a fitting type");
        for (index, &case) in cases.iter().enumerate() {
            let rest = (index + 1 < cases.len()).then(|| {
                let holds = condition(self, case);
                self.fork(holds, false)
            });
            match emit(self, case) {
                Ok(values) => {
                    self.clear_suspects();
                    self.arrive(&meeting, &values);
                    obstacle = None;
                }
                Err(reason) => {
                    self.state.suspects.clear();
                    self.out.jump(self.state.miss, &[]);
                    obstacle = obstacle.and(Some(reason));
                }
            }
            self.out.block = rest.unwrap_or(self.out.block);
        }
        (self.state.suspects, self.is_doomed) = (suspects, is_doomed);
        let values = self.meet(meeting);
        obstacle.map_or(Ok(values), Err)
    }
}

/// Keeps the entries on which all the maps agree.
pub fn agreed<K: Hash + Eq + Clone, V: PartialEq + Clone>(maps: &[&FxHashMap<K, V>]) -> FxHashMap<K, V> {
    let is_agreed = |(key, value): &(&K, &V)| maps.iter().all(|map| map.get(key) == Some(value));
    maps[0].iter().filter(is_agreed).map(|(key, value)| (key.clone(), value.clone())).collect()
}
