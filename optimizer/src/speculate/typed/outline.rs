//! What a typed nest needs to know of the source of one function: its loops, and where its ints may pass 64 bits.

use pyrolith_ir::forest::Forest;
use pyrolith_ir::{Block, Constant, Inst, Operand, PythonOp, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::{Evidence, Signs};
use crate::builtins::keywords;
use crate::guesses::operation;
use crate::speculate::survey::{Body, Survey};

const MOST_ZIPPED: usize = 8;

/// A `for`, as its source spells it.
#[derive(Clone)]
pub struct ForLoop {
    pub slot: Operand,
    /// With none, it is over a range.
    pub sequences: Vec<Operand>,
    pub is_enumerated: bool,
    pub is_zipped: bool,
    pub is_strict: bool,
    /// It is over a range, or `enumerate` is told where to start.
    pub has_start: bool,
    /// Of the range, if that is a literal.
    pub step: Option<i64>,
}

impl ForLoop {
    /// Whether its position serves as its value, so that it needs no start.
    pub fn has_unit_step(&self) -> bool {
        self.sequences.is_empty() && matches!(self.step, Some(1 | -1))
    }
}

pub struct Outline {
    pub forest: Forest,
    /// By their headers.
    pub for_loops: FxHashMap<Block, ForLoop>,
    /// The header of the loop that each block starts.
    pub starts: FxHashMap<Block, Block>,
    /// The results of which only the low bits, or a remainder, are wanted.
    pub modular: FxHashSet<Value>,
    /// The statements such as `state &= mask`, which are run together with the one before.
    pub reductions: FxHashSet<Block>,
}

impl Outline {
    pub fn of(survey: &Survey, evidence: &Evidence, body: &Body) -> Self {
        let (function, forest) = (body.function, Forest::of(body.function));
        let (for_loops, starts, modular, reductions) = Default::default();
        let mut outline = Self { forest, for_loops, starts, modular, reductions };
        let mut latest = FxHashMap::default();
        for (block, data) in &function.blocks {
            for inst in &data.insts {
                match inst.python_op() {
                    Some(PythonOp::LoopStart | PythonOp::LoopStartCall | PythonOp::LoopStartIterator) => {
                        latest.insert(inst.operands[0], (block, inst));
                    }
                    Some(PythonOp::LoopAdvance) if data.insts.len() == 1 => {
                        let Some(&(start, inst)) = latest.get(&inst.operands[0]) else { continue };
                        if let Some(spelled) = spell(survey, evidence, body, inst) {
                            outline.for_loops.insert(block, spelled);
                            outline.starts.insert(start, block);
                        }
                    }
                    _ => {}
                }
            }
        }
        outline.find_modular(body);
        outline
    }

    /// The loop that a block is the header of.
    pub fn headed_by(&self, block: Block) -> Option<usize> {
        self.forest.innermost(block).filter(|&natural| self.forest.header(natural) == block)
    }

    fn find_modular(&mut self, body: &Body) {
        let is_reduction = |inst: &Inst| inst.is(PythonOp::Binary) && matches!(operation(inst), "AND" | "REMAINDER");
        // The variable that the next statement reduces.
        let mut reduced: Option<(Block, Operand)> = None;
        for (block, data) in body.function.blocks.iter().rev() {
            let follows = reduced.take().filter(|&(next, _)| self.forest.predecessors[next] == [block]);
            for inst in data.insts.iter().rev() {
                let is_wanted = inst.results.first().is_some_and(|result| self.modular.contains(result));
                let operands = match inst.python_op() {
                    Some(PythonOp::Binary) => match operation(inst) {
                        "AND" => &inst.operands[1..],
                        "REMAINDER" => &inst.operands[1..2],
                        "ADD" | "SUBTRACT" | "MULTIPLY" | "XOR" | "OR" if is_wanted => &inst.operands[1..],
                        "LSHIFT" if is_wanted => &inst.operands[1..2],
                        _ => continue,
                    },
                    Some(PythonOp::LocalSet) if std::ptr::eq(inst, &data.insts[data.insts.len() - 1]) => {
                        let read = body.spellings.definer(inst.operands[2]).filter(|it| is_reduction(it));
                        let read = read.and_then(|reduction| body.spellings.definer(reduction.operands[1]));
                        let is_own = |read: &Inst| read.is(PythonOp::LocalGet) && read.operands[1] == inst.operands[1];
                        reduced = read.is_some_and(is_own).then_some((block, inst.operands[1]));
                        let Some((next, _)) = follows.filter(|&(_, variable)| variable == inst.operands[1]) else {
                            continue;
                        };
                        self.reductions.insert(next);
                        &inst.operands[2..]
                    }
                    _ => continue,
                };
                self.modular.extend(operands.iter().filter_map(|operand| operand.as_value()));
            }
        }
    }
}

/// The sequences of a call such as `zip(a, b, strict=True)`, and that literal.
pub fn zip_with_strict<'a>(
    survey: &Survey,
    evidence: &Evidence,
    body: &Body,
    call: &'a Inst,
) -> Option<(&'a [Operand], bool)> {
    let constants = &survey.module.constants;
    if keywords(constants, call) != ["strict"] || evidence.path(body.id, call.operands[0]) != Some("builtins.zip") {
        return None;
    }
    let (&flag, sequences) = call.operands[2..].split_last().filter(|_| call.is(PythonOp::CallKeywords))?;
    let retained = body.spellings.definer(flag).filter(|inst| inst.is(PythonOp::Retain));
    let Operand::Constant(id) = retained.map_or(flag, |inst| inst.operands[0]) else { return None };
    if let Constant::Bool(is_strict) = constants[id] { Some((sequences, is_strict)) } else { None }
}

fn spell(survey: &Survey, evidence: &Evidence, body: &Body, start: &Inst) -> Option<ForLoop> {
    let arguments = |operand: Operand, name: &str| {
        let call = body.spellings.definer(operand).filter(|call| call.is(PythonOp::Call))?;
        (evidence.path(body.id, call.operands[0])?.strip_prefix("builtins.")? == name).then(|| &call.operands[1..])
    };
    let step = |bounds: &[Operand]| match bounds.get(2) {
        None => Some(1),
        Some(&Operand::Constant(id)) if let Constant::Int(step) = &survey.module.constants[id] => step.try_into().ok(),
        Some(_) => None,
    };
    let range = |step| ForLoop {
        slot: start.operands[0],
        sequences: Vec::new(),
        is_enumerated: false,
        is_zipped: false,
        is_strict: false,
        has_start: true,
        step,
    };
    let is_range = |operand| {
        evidence.node(body.id, operand).is_some_and(|node| evidence.structure(node).signs.contains(Signs::RANGE))
    };
    let mut iterable = start.operands[1];
    match start.python_op()? {
        PythonOp::LoopStartCall => return Some(range(step(&start.operands[2..]))),
        PythonOp::LoopStartIterator => return None,
        _ if let Some(&[inner]) = arguments(iterable, "reversed") => {
            return Some(range(step(arguments(inner, "range")?).and_then(i64::checked_neg)));
        }
        _ if is_range(iterable) => return Some(range(None)),
        _ => {}
    }
    let enumerated = arguments(iterable, "enumerate").and_then(<[_]>::first);
    iterable = enumerated.copied().unwrap_or(iterable);
    let strict = body.spellings.definer(iterable).and_then(|call| zip_with_strict(survey, evidence, body, call));
    let zipped = strict.map(|(sequences, _)| sequences).or(arguments(iterable, "zip"));
    let sequences = zipped.map_or(vec![iterable], <[_]>::to_vec);
    // What a call gives is likely an iterator.
    let is_sequence = |&operand: &Operand| {
        let is_call = |inst: &Inst| inst.is(PythonOp::Call) || inst.is(PythonOp::CallMethod);
        let signs = evidence.node(body.id, operand).map(|node| evidence.structure(node).signs).unwrap_or_default();
        let is_evident = signs.intersects(Signs::NDARRAY | Signs::BUFFER);
        !is_range(operand) && (is_evident || !body.spellings.definer(operand).is_some_and(is_call))
    };
    let fits = (1..=MOST_ZIPPED).contains(&sequences.len()) && sequences.iter().all(is_sequence);
    fits.then(|| ForLoop {
        sequences,
        is_enumerated: enumerated.is_some(),
        is_zipped: zipped.is_some(),
        is_strict: strict.is_some_and(|(_, is_strict)| is_strict),
        has_start: arguments(start.operands[1], "enumerate").is_some_and(|all| all.len() > 1),
        ..range(Some(1))
    })
}
