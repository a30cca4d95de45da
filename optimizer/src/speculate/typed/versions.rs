//! Translates a nest once for each premise that makes a difference, and chooses among those versions as it runs.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use pyrolith_ir::{
    Block, Builder, Condition, Function, Name, Op, Operand, Position, Purpose, PythonOp, SecondaryMap, StackArray,
    Terminator, Type, cfg,
};
use pyrolith_runtime_api::typed::Scalar;
use rustc_hash::FxBuildHasher;

use super::Study;
use super::assumptions::{Assumptions, Premise};
use super::dtypes::{self, Guess};
use super::evidence::Node;
use super::flow::RARE;
use super::leaving::{FAILED, MISSED_CALL, REFUSED};
use super::nest::Nest;
use super::translator::{Fact, Lessons, NO, Obstacle, Outcome, State, Tally, Translator};
use super::types::Types;
use super::values::{Item, Object, Shape};

/// Each round learns something, and there is only so much to learn. This bounds the time all the same.
const MOST_ROUNDS: usize = 40;
/// The most instructions of all versions of one nest, past which only the most general is added.
const BUDGET: usize = 12_000;
/// The most versions for arrays of particular dtypes.
const MOST_GUESSED: usize = 6;

pub type Refusal = (Option<Position>, Obstacle);

/// One translation of a nest.
pub struct Version {
    /// What it takes, in a remark's words.
    pub description: String,
    /// The nest's own, and then its subroutines.
    functions: Vec<Function>,
    /// For each of its exit blocks, where the generic code goes on.
    exits: Vec<(Block, Block)>,
    tally: Tally,
    has_arrays: bool,
    /// The statements that it leaves to the generic code.
    pub gaps: Vec<Refusal>,
}

/// The word that says which version to start with, and what a version sets it to in order to be passed over.
pub fn choice_words(version: &Function) -> [Operand; 2] {
    let (nest, number) = version.name.as_str().rsplit_once("_v").expect("a version is numbered");
    [choice_word(nest), Operand::Int(number.parse::<i64>().expect("a version is numbered") + 1)]
}

fn choice_word(nest: &str) -> Operand {
    Operand::Address(format!("{nest}_choice").as_str().into(), 0)
}

impl Translator<'_> {
    /// Gives the obstacle if the nest as a whole has no typed form.
    fn translate(&mut self) -> Outcome<()> {
        let [entry, tally] =
            [Type::I64, Type::Ptr].map(|ty| self.out.function.add_parameter(Function::ENTRY, ty).into());
        self.out.function.blocks[self.refused].terminator = Terminator::Return(Some(Operand::Int(REFUSED)));
        self.begin();
        let start = self.out.new_block();
        self.out.block = start;
        let outcome = if self.nest.headers.is_empty() {
            self.translate_call(tally)
        } else {
            self.translate_loops(start, entry, tally)
        };
        self.routine.entry = start;
        outcome
    }

    fn translate_loops(&mut self, start: Block, entry: Operand, tally: Operand) -> Outcome<()> {
        let (nest, root) = (self.nest, self.nest.headers[0]);
        let for_loops = nest.headers.iter().filter(|header| nest.outline.for_loops.contains_key(header));
        let slots: Vec<(Block, Operand)> = for_loops
            .map(|&header| (header, self.out.function.add_parameter(Function::ENTRY, Type::Ptr).into()))
            .collect();
        let failed = self.exit(None, nest.bit(root), 0);
        self.out.function.blocks[self.routine.failed].terminator = Terminator::Jump(failed.into());
        self.walk(nest.blocks.iter().copied());
        (self.out.block, self.state, self.is_ahead) = (start, State::new(self.refused, self.refused), true);
        self.out.position = None;
        self.enter(entry, &slots)?;
        let ([first, _], is_whole) =
            (self.header(root), nest.headers.iter().all(|&header| self.activation.goes_round(header)));
        self.out.jump(first, &[]);
        self.is_ahead = false;
        self.write_back(entry, tally, &slots)?;
        if is_whole { Ok(()) } else { Err("it never goes round") }
    }

    fn translate_call(&mut self, tally: Operand) -> Outcome<()> {
        let (code, place) = (self.nest.body.id, self.out.function.add_parameter(Function::ENTRY, Type::Ptr).into());
        self.check_callee(code)?;
        let (miss, failed) = (self.out.new_cold_block(), self.routine.failed);
        self.state = State::new(miss, self.passing_over(miss));
        let function = self.read_field(true, "PylFrame.PYL_FRAME_FUNCTION", self.frame);
        let function = self.untagged(function);
        let count = self.nest.body.code.argument_count as usize;
        let argument = |index: usize| {
            let address = self.find(true, PythonOp::PeekLocal, &[self.frame, Operand::Int(index as i64)]);
            Item::Object(Object { address, fixed: self.study.evidence.variable(code, index) })
        };
        let arguments = (0..count).map(argument).collect();
        self.learn(Fact::Recurs(code));
        let result = self.call_subroutine(code, (function, true), arguments)?;
        self.guard_identity(&result);
        self.perform_effects();
        self.out.store(Type::I32, None, tally, NO);
        self.return_result(&result, place);
        self.abandon_call(miss, MISSED_CALL);
        self.abandon_call(failed, FAILED);
        Ok(())
    }
}

/// Translates until nothing more is learned.
fn translate(
    study: &Study,
    nest: &Nest,
    assumed: (&Assumptions, usize),
    name: Name,
    met: &mut BTreeSet<Node>,
) -> Result<Version, Refusal> {
    let mut lessons = Lessons::default();
    for _ in 0..MOST_ROUNDS {
        let function = Function { code: Some(nest.body.id), ..Function::new(name, Purpose::Typed, Some(Type::I32)) };
        let mut translator = Translator::new(study, nest, assumed, &mut lessons, function);
        let outcome = translator.translate();
        met.append(&mut translator.tally.containers);
        // An obstacle may be due to what is not known yet.
        if !std::mem::take(&mut translator.lessons.has_changed) {
            if translator.obstacles.is_empty() {
                return finish(translator, outcome);
            }
            translator.lessons.skipped.append(&mut translator.obstacles);
        }
        let values = translator.out.function.values;
        lessons.values = values;
    }
    Err((None, "it is too large"))
}

fn finish(mut translator: Translator, outcome: Outcome<()>) -> Result<Version, Refusal> {
    let gaps = translator.lessons.skipped.iter().filter(|(_, (_, obstacle))| *obstacle != RARE);
    let mut gaps: Vec<Refusal> = gaps.map(|(_, &gap)| gap).collect();
    gaps.dedup();
    if let Err(obstacle) = outcome {
        return Err(gaps.first().copied().unwrap_or((None, obstacle)));
    }
    let start = std::mem::replace(&mut translator.routine.entry, Function::ENTRY);
    let subroutines = translator.split_subroutines();
    translator.ahead(|this| this.out.jump(start, &[]));
    let shapes = translator.lessons.shapes.values().chain(translator.converted.keys().map(|(_, shape)| shape));
    let stored = |all, shape: &Shape| if let Shape::Array(array) = shape { all | array.storage } else { all };
    let storage = shapes.fold(Types::NONE, stored);
    let (function, description) = (translator.out.function, describe(translator.assumptions.premise, storage));
    let mut is_reached = SecondaryMap::<Block, bool>::new();
    cfg::reverse_postorder(&function).into_iter().for_each(|block| is_reached[block] = true);
    let exits = translator
        .exits
        .into_iter()
        .filter_map(|(block, target)| is_reached[block].then_some((block, target?)))
        .collect();
    Ok(Version {
        description,
        functions: [vec![function], subroutines].concat(),
        exits,
        tally: translator.tally,
        has_arrays: !storage.is_empty(),
        gaps,
    })
}

fn describe(premise: Premise, storage: Types) -> String {
    let names: Vec<_> = storage.iter().map(|it| format!("{it:?}").to_lowercase().replace("bool8", "bool")).collect();
    match (premise, names.len()) {
        (Premise::AnyArrays | Premise::Singles, 0) => "numbers of NumPy's".into(),
        (Premise::Integers | Premise::ListsOfInts, 0) => "ints".into(),
        (_, 0) => "floats".into(),
        (Premise::AnyArrays, _) | (_, 5..) => "other arrays, more slowly".into(),
        _ => format!("arrays of {}", names.join(" and ")),
    }
}

impl Version {
    fn size(&self) -> usize {
        self.functions
            .iter()
            .map(|function| {
                cfg::reverse_postorder(function).iter().map(|&block| function.blocks[block].insts.len()).sum::<usize>()
            })
            .sum()
    }

    /// Whether two are the same code, but for their names.
    fn repeats(&self, other: &Self) -> bool {
        let text = |version: &Self| {
            let mut function = version.functions[0].clone();
            cfg::order_blocks(&mut function);
            let literals =
                |inst: &pyrolith_ir::Inst| inst.operands.iter().filter_map(|it| it.as_int()).collect::<Vec<_>>();
            let is_choice =
                |inst: &&pyrolith_ir::Inst| inst.operands.first() == Some(&choice_words(&version.functions[0])[0]);
            let op =
                |op: Op| if matches!(op, Op::Call(_)) && op.runtime_callee().is_none() { Op::CallIndirect } else { op };
            function
                .insts()
                .filter(|inst| !is_choice(inst))
                .map(|inst| (op(inst.op), literals(inst)))
                .collect::<Vec<_>>()
        };
        self.size() == other.size() && text(self) == text(other)
    }

    /// Whether it is likely to be faster than traces are, by enough to be worth its code.
    fn pays(&self, nest: &Nest, is_large_module: bool) -> bool {
        let is_for = |header| nest.outline.for_loops.contains_key(header);
        let is_deep = nest.headers.len() != 1 || self.tally.inlined_loops > 0;
        let least = match (is_large_module, is_deep) {
            (true, false) => 8,
            (true, true) => 4,
            (false, _) if is_deep || nest.headers.iter().any(is_for) => 2,
            _ => 3,
        };
        match self.has_arrays {
            true => self.tally.operations >= if is_large_module { 3 } else { 1 },
            false => self.tally.operations >= least && self.gaps.len() <= nest.headers.len().saturating_sub(1),
        }
    }
}

struct Collector<'a> {
    study: &'a Study<'a>,
    nest: &'a Nest<'a>,
    name: Name,
    versions: Vec<Version>,
    refusal: Option<Refusal>,
    /// Those that any translation has met.
    containers: BTreeSet<Node>,
}

impl Collector<'_> {
    fn add(&mut self, guess: &Guess) {
        let (assumptions, mut rivals, mut choice) = (self.study.assumptions(guess), 1, 0);
        while choice < rivals {
            let numbered = format!("{}_v{}", self.name, self.versions.len());
            match translate(
                self.study,
                self.nest,
                (&assumptions, choice),
                numbered.as_str().into(),
                &mut self.containers,
            ) {
                Ok(version) => {
                    rivals = version.tally.rivals.max(1);
                    if !version.pays(self.nest, self.study.is_large) {
                        let gap = version.gaps.first().copied();
                        self.refusal.get_or_insert(gap.unwrap_or((None, "it does too little arithmetic")));
                    } else if !self.versions.iter().any(|earlier| earlier.repeats(&version)) {
                        self.versions.push(version);
                    }
                }
                Err(cause) => _ = self.refusal.get_or_insert(cause),
            }
            choice += 1;
        }
    }

    fn has_room(&self) -> bool {
        self.versions.iter().map(Version::size).sum::<usize>() < BUDGET
    }

    /// Whether some container is an array under one premise and none under the other.
    fn differ(&self, premises: [Premise; 2]) -> bool {
        let [first, second] = premises.map(|premise| self.study.assumptions(&premise.into()));
        self.containers.iter().any(|&node| first.array(node).is_some() != second.array(node).is_some())
    }

    fn add_for_complexes(&mut self, premise: Premise) {
        if self.study.evidence.mentioned.has(Scalar::Complex128) && !self.study.is_large && self.has_room() {
            self.add(&Guess { has_complexes: true, ..premise.into() });
        }
    }

    fn add_for_numpy(&mut self) {
        self.add(&Premise::Doubles.into());
        if self.versions.is_empty() {
            self.add(&Premise::Integers.into());
        }
        let usual = self.study.assumptions(&Premise::Doubles.into());
        let open: Vec<_> = self.containers.iter().filter_map(|&root| usual.open_array(root)).collect();
        let most = if self.study.is_large { MOST_GUESSED / 2 } else { MOST_GUESSED };
        let guesses = if open.is_empty() {
            vec![Premise::Integers.into()]
        } else {
            dtypes::guesses(&open, self.study.evidence.mentioned)
        };
        for guess in guesses.iter().take(2 * most) {
            // Where neither floats nor integers will do, only complex numbers may.
            let is_complex = guess.dtypes.iter().any(|&(_, dtype)| dtype == Scalar::Complex128);
            if (usize::from(!is_complex)..most).contains(&self.versions.len())
                && self.has_room()
                && self.study.may_guess()
            {
                self.add(guess);
            }
        }
        self.add_for_complexes(Premise::Doubles);
        self.add(&Premise::AnyArrays.into());
        if self.has_room() && (self.versions.is_empty() || self.differ([Premise::Doubles, Premise::ListsOfInts])) {
            self.add(&Premise::ListsOfInts.into());
        }
    }

    /// Arrays may still be passed in from outside, which is worth fewer versions.
    fn add_for_lists(&mut self) {
        self.add(&Premise::ListsOfInts.into());
        self.add(&Premise::ListsOfFloats.into());
        self.add_for_complexes(Premise::ListsOfFloats);
        for premise in [Premise::Doubles, Premise::AnyArrays] {
            if !self.study.is_large && self.has_room() && self.differ([premise, Premise::ListsOfInts]) {
                self.add(&premise.into());
            }
        }
    }
}

/// The versions of a nest, in the order in which they are tried.
pub fn versions<'a>(study: &'a Study<'a>, nest: &'a Nest<'a>, name: Name) -> Result<Vec<Version>, Refusal> {
    let (versions, refusal, containers) = Default::default();
    let mut collector = Collector { study, nest, name, versions, refusal, containers };
    if study.evidence.mentions_numpy {
        collector.add_for_numpy()
    } else {
        collector.add_for_lists()
    }
    let Collector { versions, refusal, .. } = collector;
    if versions.is_empty() { Err(refusal.expect("some premise was tried")) } else { Ok(versions) }
}

/// Gives the functions of all the versions, and first the one that chooses among them. That returns the place of a block
/// in `targets`, counted from 1, where the headers come first. If no version applies, it is the one it was entered at.
pub fn assemble(nest: &Nest, name: Name, versions: Vec<Version>) -> (Vec<Function>, Vec<Block>) {
    let mut targets: IndexSet<Block, FxBuildHasher> = nest.headers.iter().copied().collect();
    let mut functions = vec![chooser(nest, name, &versions)];
    for mut version in versions {
        for (block, target) in version.exits {
            let number = Operand::Int(targets.insert_full(target).0 as i64 + 1);
            version.functions[0].blocks[block].terminator.edges_mut()[0].arguments[0] = number;
        }
        functions.extend(version.functions);
    }
    for function in &mut functions {
        cfg::simplify(function);
        cfg::remove_unused_values(function);
        super::selects::replace_short_branches(function);
        drop_unused_arrays(function);
    }
    (functions, targets.into_iter().collect())
}

fn chooser(nest: &Nest, name: Name, versions: &[Version]) -> Function {
    let mut out =
        Builder::new(Function { code: Some(nest.body.id), ..Function::new(name, Purpose::Typed, Some(Type::I32)) });
    let types = versions[0].functions[0].signature().parameters;
    let parameters: Vec<Operand> =
        types.into_iter().map(|ty| out.function.add_parameter(Function::ENTRY, ty).into()).collect();
    let (choice, done) = (choice_word(&name), out.new_block());
    let status = out.function.add_parameter(done, Type::I32);
    out.function.blocks[done].terminator = Terminator::Return(Some(status.into()));
    let first = out.load(Type::I64, None, choice);
    for (number, version) in (0..).zip(versions) {
        let (next, status) = (out.new_block(), out.new_value(Type::I32));
        let is_due = out.compute(Op::Compare(Condition::LessOrEqual, Type::I64), &[first, Operand::Int(number)]);
        out.leave_if(is_due, false, next);
        out.emit(Op::Call(version.functions[0].name), &parameters, &[status], None);
        let is_refused = out.compute(Op::Compare(Condition::Equal, Type::I32), &[status.into(), Operand::Int(REFUSED)]);
        out.leave_if(is_refused, true, next);
        out.jump(done, &[status.into()]);
        out.block = next;
    }
    out.store(Type::I64, None, choice, NO);
    let truncate = Op::Convert { conversion: pyrolith_ir::Conversion::Truncate, from: Type::I64, to: Type::I32 };
    let entry = out.compute(truncate, &parameters[2..3]);
    let header = out.compute(Op::Binary(pyrolith_ir::BinaryOp::Add, Type::I32), &[entry, Operand::Int(1)]);
    out.jump(done, &[header]);
    out.function
}

/// A subroutine must not have room for its nest's journal in each of its frames.
fn drop_unused_arrays(function: &mut Function) {
    let (all, mut kept) = (std::mem::take(&mut function.stack), SecondaryMap::<StackArray, Option<StackArray>>::new());
    let mut stack = pyrolith_ir::PrimaryMap::new();
    function.map_operands(|operand| match operand {
        Operand::Stack(array, index) => {
            Operand::Stack(*kept[array].get_or_insert_with(|| stack.push(all[array])), index)
        }
        other => other,
    });
    function.stack = stack;
}
