//! Runs arithmetic, subscripts, the simplest builtins and calls of small functions with no boxes, no reference counts
//! and no frames.
//!
//! A *trace* follows operations as the guesses say they will go. All of its guards come before its first effect, so one
//! that misses just goes on to the next version, and in the end to the original operations. Four things are traced:
//!
//! - A *region* is a run of operations in one block of its *host*, and may end in one store. The host's frame stays
//!   true throughout.
//! - An *entry* is the whole of a small function, and runs before its frame is pushed.
//! - A *fast loop* is an innermost loop, with one trace for each run of statements that ends in a store.
//! - A *fusion* is a generator expression and the builtin that consumes it.
//!
//! Loops that only compute also get [`typed`] versions, which are tried before any trace.

mod access;
mod arithmetic;
mod calls;
mod commit;
mod entries;
mod fast_loop;
mod fusion;
mod hoist;
mod inline;
mod loops;
mod merge;
mod regions;
mod remarks;
mod survey;
mod targets;
mod terms;
mod trace;
mod typed;

use std::cmp::Reverse;
use std::ops::Range;
use std::rc::Rc;

use pyrolith_ir::liveness::Liveness;
use pyrolith_ir::{
    Block, Builder, Constant, Edge, Function, Inst, Module, Op, Operand, SecondaryMap, Terminator, Type, Value, cfg,
    heat,
};
use rustc_hash::FxHashMap;

use fusion::Fusion;
use remarks::Outcome;
use survey::{Body, Survey, whole_numbers};
use terms::{Activation, Form, Kind, Path, Term};
use trace::{Misses, Tracer};

use crate::{Context, Instrumentation};

/// The last block of one way through a region, and the outputs there.
type Exit = (Block, Vec<Operand>);

/// The function whose regions are being rewritten.
struct Host<'a> {
    survey: &'a Survey<'a>,
    body: &'a Body<'a>,
    use_counts: SecondaryMap<Value, u32>,
    inlines: bool,
}

/// What a run of instructions may be replaced by.
enum Piece {
    Region { inlines: bool },
    Fusion(Box<Fusion>),
}

pub fn speculate(module: &mut Module, context: &mut Context) {
    if let Some(Instrumentation::Training { .. }) = context.instrumentation {
        return;
    }
    module.constants.intern(Constant::None);
    for function in &mut module.functions {
        fusion::delay_functions(function);
        loops::split_statements(function);
    }
    let survey = Survey::of(module, &context.profile);
    let (study, mut nests) = (typed::Study::of(&survey, &context.profile), Vec::new());
    let functions = survey.bodies.iter().map(|body| rewrite(&survey, &study, body, context, &mut nests)).collect();
    (module.functions, module.constants) = (functions, survey.constants.take());
    typed::install(module, nests);
}

fn rewrite<'a>(
    survey: &'a Survey,
    study: &'a typed::Study<'a>,
    body: &'a Body<'a>,
    context: &mut Context,
    nests: &mut Vec<Function>,
) -> Function {
    if survey.module.codes[body.id].has_c_code {
        return body.function.clone();
    }
    let mut builder = Builder::new(body.function.clone());
    let hot = heat::hot_blocks(body.function);
    // Behind an entry, the same calls would most likely miss again.
    let inlines = body.is_initializer() || !survey.is_traceable(body.id);
    let host = Host { survey, body, use_counts: body.function.use_counts(), inlines };
    let mut outcome = Outcome::default();
    for block in body.function.blocks.keys().filter(|&block| hot[block]) {
        host.rewrite_block(&mut builder, block, &mut outcome.traced);
    }
    let loops = loops::innermost(body.function);
    if !loops.is_empty() {
        let liveness = Liveness::of(body.function);
        for source in loops {
            let result = fast_loop::add_fast_loop(survey, body, &liveness, &source, &mut builder);
            outcome.loops.push((source, result));
        }
    }
    let report = typed::add_nests(study, body, &mut builder);
    nests.extend(report.functions);
    if let Some(remarks) = &mut context.remarks {
        outcome.typed = report.covered;
        remarks.extend(remarks::explain(survey, body, &outcome).into_iter().chain(report.remarks));
    }
    builder.block = Function::ENTRY;
    entries::add_entry(survey, body, &mut builder);
    cfg::simplify(&mut builder.function);
    builder.function
}

/// Traces once for each kind, in a new block, and chains the versions that differ. Gives the first, and all the exits.
fn versions<T>(
    builder: &mut Builder,
    kinds: &[Kind],
    generic: Block,
    mut trace: impl FnMut(&mut Builder, Kind, Misses) -> Option<Vec<T>>,
) -> Option<(Block, Vec<T>)> {
    let current = builder.block;
    let (mut first, mut first_ops, mut exits) = (None, Vec::new(), Vec::new());
    for &kind in kinds.iter().rev() {
        let start = builder.function.blocks.push(Default::default());
        builder.block = start;
        let Some(more) = trace(builder, kind, Misses { wrong_kind: first.unwrap_or(generic), other: generic }) else {
            continue;
        };
        let blocks = builder.function.blocks.values().as_slice()[start.as_u32() as usize..].iter();
        let ops: Vec<Op> = blocks.flat_map(|data| &data.insts).map(|inst| inst.op).collect();
        if first.is_none() || ops != first_ops {
            (first, first_ops) = (Some(start), ops);
            exits.extend(more);
        }
    }
    builder.block = current;
    Some((first?, exits))
}

impl<'a> Host<'a> {
    fn rewrite_block(&self, builder: &mut Builder, block: Block, traced: &mut Vec<&'a Inst>) {
        let (insts, terminator) =
            (&self.body.function.blocks[block].insts, &self.body.function.blocks[block].terminator);
        builder.function.blocks[block].insts.clear();
        builder.block = block;
        let find = |within: Range<usize>, inlines| {
            let found = regions::find(self.survey, self.body, &insts[within.clone()], inlines).into_iter().rev();
            found.map(move |range| (within.start + range.start..within.start + range.end, Piece::Region { inlines }))
        };
        let mut pending: Vec<_> = find(0..insts.len(), self.inlines).collect();
        let fusions = fusion::find(self.survey, self.body, insts).into_iter();
        pending.extend(fusions.map(|fusion| (fusion.range.clone(), Piece::Fusion(fusion.into()))));
        pending.sort_by_key(|(range, _)| Reverse(range.start));
        let mut done = 0;
        while let Some((range, piece)) = pending.pop() {
            insts[done..range.start].iter().for_each(|inst| builder.append(inst.clone()));
            done = range.start;
            let outputs = self.outputs(&insts[range.clone()]);
            let Some(exits) = self.add_versions(builder, &insts[range.clone()], &outputs, &piece) else {
                pending.extend(find(range, false).filter(|_| matches!(piece, Piece::Region { inlines: true })));
                continue;
            };
            traced.extend(&insts[range.clone()]);
            // A region that only decides a branch takes that branch itself, in each version.
            let decides = matches!(terminator, Terminator::Branch(Operand::Value(condition), _)
                if range.end == insts.len() && outputs == [*condition] && self.use_counts[*condition] == 1);
            let join = builder.new_block();
            for (exit, values) in exits {
                builder.function.blocks[exit].terminator = match terminator {
                    Terminator::Branch(_, edges) if decides => Terminator::Branch(values[0], edges.clone()),
                    _ => Terminator::Jump(Edge { block: join, arguments: values.into() }),
                };
            }
            if decides {
                return;
            }
            builder.function.blocks[join].parameters = outputs;
            (builder.block, done) = (join, range.end);
        }
        insts[done..].iter().for_each(|inst| builder.append(inst.clone()));
        builder.terminate(terminator.clone());
    }

    /// The results of these instructions that are used after them.
    fn outputs(&self, insts: &[Inst]) -> Vec<Value> {
        let mut uses = FxHashMap::<Value, u32>::default();
        insts.iter().flat_map(Inst::used_values).for_each(|value| *uses.entry(value).or_default() += 1);
        let results = insts.iter().flat_map(|inst| inst.results.iter().copied());
        results.filter(|value| self.use_counts[*value] > uses.get(value).copied().unwrap_or(0)).collect()
    }

    /// Ends the current block with the versions of a region.
    fn add_versions(
        &self,
        builder: &mut Builder,
        region: &[Inst],
        outputs: &[Value],
        piece: &Piece,
    ) -> Option<Vec<Exit>> {
        let generic = builder.new_cold_block();
        let whole = Rc::new(whole_numbers(region.iter()));
        let trace = |builder: &mut Builder, kind, misses| {
            let inlines = match piece {
                Piece::Region { inlines } => *inlines,
                Piece::Fusion(fusion) => return fusion.trace(self.survey, self.body, builder, kind, misses),
            };
            let path = Path::new(builder.block, Activation::of_host(self.body.id, whole.clone()));
            let mut tracer = Tracer::new(self.survey, builder, path.clone(), kind, misses);
            tracer.inlines = inlines;
            let paths = tracer.run(vec![path], region).filter(|paths| !paths.is_empty())?;
            paths.into_iter().map(|path| exit(&mut tracer, path, outputs)).collect()
        };
        let kinds = match piece {
            Piece::Region { .. } => self.survey.kinds(self.body, region.iter()),
            Piece::Fusion(fusion) => {
                let expression = self.survey.body(fusion.code);
                self.survey.kinds(expression, expression.function.insts())
            }
        };
        let (first, mut exits) = versions(builder, kinds, generic, trace)?;
        builder.jump(first, &[]);
        exits.push((generic, copy_region(&mut builder.function, generic, region, outputs)));
        Some(exits)
    }
}

fn exit(tracer: &mut Tracer, path: Path, outputs: &[Value]) -> Option<Exit> {
    tracer.path = path;
    let is_bool = |tracer: &Tracer, value: Value| tracer.out.function.values[value] == Type::Bool;
    let objects: Vec<Value> = outputs.iter().copied().filter(|&value| !is_bool(tracer, value)).collect();
    let terms: Vec<Term> = objects.into_iter().map(|value| tracer.term(value.into())).collect();
    let mut references = tracer.commit(&terms)?.into_iter();
    let output = |&value: &Value| match tracer.form(value.into()) {
        Form::Truth(holds) if is_bool(tracer, value) => Some(holds),
        _ => references.next(),
    };
    Some((tracer.path.block, outputs.iter().map(output).collect::<Option<_>>()?))
}

/// The original values become the parameters of the block where the versions meet, so the copy gets new ones.
fn copy_region(function: &mut Function, block: Block, region: &[Inst], outputs: &[Value]) -> Vec<Operand> {
    let mut copies = FxHashMap::<Operand, Operand>::default();
    for mut inst in region.iter().cloned() {
        inst.operands.iter_mut().for_each(|operand| *operand = copies.get(operand).copied().unwrap_or(*operand));
        for result in &mut inst.results {
            let copy = function.values.push(function.values[*result]);
            copies.insert(std::mem::replace(result, copy).into(), copy.into());
        }
        function.blocks[block].insts.push(inst);
    }
    outputs.iter().map(|&value| copies[&value.into()]).collect()
}
