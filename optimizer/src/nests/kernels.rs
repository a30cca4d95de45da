//! Chooses the loops that become kernels, and calls them.

use pyrolith_ir::kernel::{CpuLevel, FloatRules, Kernel};
use pyrolith_ir::{Array, BinaryOp, Block, Builder, Condition, Element, Name, Op, Operand, Type};

use super::Site;
use super::cost::{self, Method, TRIPS};
use super::counters::counter;
use super::guard::Guard;
use super::lift::{Aim, lift};
use super::plan::{Plan, has_rows, plan};
use super::schedule::schedule;
use super::tiles::tiles;
use pyrolith_ir::cells::Cells;

/// The runtime's variable that holds the rank of the best level that may run.
pub const CPU_LEVEL: &str = "pyl_cpu_level";

pub struct Choice {
    pub natural: usize,
    pub plan: Plan,
    pub method: Method,
}

/// What is best for a loop and those in it.
#[derive(Default)]
pub struct Outcome {
    pub choices: Vec<Choice>,
    /// The loops that stay as they are, and why.
    pub refusals: Vec<(usize, &'static str)>,
    gain: f64,
}

pub struct Chooser<'a> {
    pub site: &'a Site<'a>,
    pub rules: FloatRules,
    pub has_vectors: bool,
    /// The headers of the loops that only run when a guard has failed.
    pub skipped: &'a [Block],
}

impl Chooser<'_> {
    pub fn choose(&self, natural: usize) -> Outcome {
        let mut inner = Outcome::default();
        let header = self.site.forest.header(natural);
        if self.skipped.contains(&header) || self.site.function.blocks[header].is_cold {
            return inner;
        }
        for &child in &self.site.forest.loops[natural].children {
            let Outcome { choices, refusals, gain } = self.choose(child);
            inner.choices.extend(choices);
            inner.refusals.extend(refusals);
            inner.gain += TRIPS * gain;
        }
        match self.best_at(natural) {
            Ok((choice, gain)) if gain > inner.gain => {
                // The last row is left to the plain loop, and may be the only one, as it is for a thread of a `prange`.
                let keeps_inner = choice.plan.across == 1 && choice.plan.leaves_last;
                let mut choices = if keeps_inner { inner.choices } else { Vec::new() };
                choices.insert(0, choice);
                return Outcome { choices, refusals: Vec::new(), gain };
            }
            Err(refusal) if inner.choices.is_empty() && counter(self.site, natural).is_some() => {
                inner.refusals.push((natural, refusal));
            }
            _ => {}
        }
        inner
    }

    fn best_at(&self, natural: usize) -> Result<(Choice, f64), &'static str> {
        let option = |across| {
            let nest = lift(self.site, natural, Aim::Kernel).ok_or("it is too large or too tangled")?;
            let is_shaped = across == 0 || has_rows(&nest);
            let plan = if is_shaped { plan(self.site, nest, across, self.rules)? } else { return Err("") };
            let (method, gain) = cost::choose(&plan, self.has_vectors).ok_or(match self.has_vectors {
                true => "it would not run faster",
                false => "it would not run faster without vectors, which only MLIR makes",
            })?;
            Ok((Choice { natural, plan, method }, gain))
        };
        let alone = option(0);
        let in_rows = if self.site.forest.loops[natural].children.len() == 1 { option(1).ok() } else { None };
        in_rows.filter(|(_, gain)| !alone.as_ref().is_ok_and(|(_, other)| other >= gain)).map_or(alone, Ok)
    }
}

/// Calls the best kernel that the processor can run, and goes on with whatever is left for the plain loop. `levels`
/// has the best one first. Gives the kernels.
pub fn call(
    out: &mut Builder,
    cells: &Cells,
    blocks: &[Block],
    Choice { plan, method, .. }: &mut Choice,
    (name, levels, rules): (&str, &[CpuLevel], FloatRules),
) -> Vec<Kernel> {
    let levels: Vec<_> =
        if *method == Method::Vectors { levels.iter().copied().map(Some).collect() } else { vec![None] };
    let mut kernels = Vec::new();
    for level in levels {
        let name = Name::from(&format!("{name}_{}", level.map_or("jammed", CpuLevel::name)));
        kernels.push(schedule(plan, &tiles(plan, level), name, level, rules));
    }
    let may_stop = !plan.nest.violations.is_empty();
    let (counter, facts) = (plan.nest.counter, &mut plan.nest.facts);
    let (range, trips) = facts.ranges[0].zip(plan.trips[0]).expect("the outermost loop is counted");
    let distance = facts.terms.with_int(BinaryOp::Multiply, trips, range.step);
    let reached = facts.terms.binary(BinaryOp::Add, range.start, distance);

    let words = Array { element: Element::Pointer, count: plan.reductions.len() as u32 + u32::from(may_stop) };
    let totals = (words.count > 0).then(|| out.function.stack.push(words));
    let mut guard = Guard::open(out, cells, blocks, facts);
    let ([start, mut reached], done) =
        ([range.start, reached].map(|it| guard.operand(facts, it)), guard.out.new_block());
    for &term in kernels.iter().flat_map(|(_, inputs)| inputs) {
        guard.operand(facts, term);
    }
    for (kernel, inputs) in &kernels {
        let is_allowed = kernel.level.map(CpuLevel::rank).filter(|&rank| rank > 0).map(|rank| {
            let level = guard.out.load(Type::I32, None, Operand::Address(CPU_LEVEL.into(), 0));
            guard.out.compute(Op::Compare(Condition::GreaterOrEqual, Type::I32), &[level, Operand::Int(rank)])
        });
        guard.aside(is_allowed, |guard| {
            let mut arguments: Vec<Operand> = inputs.iter().map(|&term| guard.operand(facts, term)).collect();
            arguments.extend(totals.map(|totals| Operand::Stack(totals, 0)));
            guard.out.emit(Op::Call(kernel.name), &arguments, &[], None);
            guard.out.jump(done, &[]);
        });
    }
    guard.out.block = done;
    if let Some(totals) = totals.filter(|_| may_stop) {
        let trips = guard.out.load(Type::I64, None, Operand::Stack(totals, words.count - 1));
        let distance = guard.out.compute(Op::Binary(BinaryOp::Multiply, Type::I64), &[trips, Operand::Int(range.step)]);
        reached = guard.out.compute(Op::Binary(BinaryOp::Add, Type::I64), &[start, distance]);
    }
    guard.set_cell(counter.cell, reached);
    for (word, &(at, _)) in (0..).zip(&plan.reductions) {
        let cell = plan.nest.loops[0].carried[at].cell.expect("a reduction is a variable");
        let total = guard.out.load(cells.words[cell].ty, None, Operand::Stack(totals.expect("it has words"), word));
        guard.set_cell(cell, total);
    }
    guard.out.jump(guard.plain, &[]);
    kernels.into_iter().map(|(kernel, _)| kernel).collect()
}

/// What was done, in a remark's words.
pub fn describe(Choice { plan, method, .. }: &Choice, levels: &[CpuLevel]) -> String {
    let tiles = tiles(plan, levels.first().copied().filter(|_| *method == Method::Vectors));
    let subject = if plan.across == 0 { "this loop" } else { "the loop in this one" };
    let mut parts = vec![match method {
        Method::Vectors => {
            format!("{subject} is vectorised for {}", Vec::from_iter(levels.iter().map(|it| it.name())).join(", "))
        }
        Method::Copies => format!("{subject} runs {} iterations at a time", tiles.stages[0].copies),
    }];
    parts.extend(plan.is_deep.then(|| "it is interchanged with its inner loops".into()));
    parts.extend((tiles.rows > 1).then(|| format!("{} rows are jammed together", tiles.rows)));
    parts.extend(tiles.by_columns.then(|| "it is tiled by columns".into()));
    parts.extend((!plan.nest.violations.is_empty()).then(|| "its guards are tested for whole vectors".into()));
    parts.extend((!plan.promoted.is_empty()).then(|| "the items that it updates stay in registers".into()));
    parts.extend((!plan.reductions.is_empty()).then(|| "its totals are split among the lanes".into()));
    parts.join("; ")
}
