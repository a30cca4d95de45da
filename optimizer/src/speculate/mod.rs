//! Runs arithmetic, comparisons, subscripts and the simplest builtins with no boxes and no reference counts.
//!
//! A *region* is a run of operations that only look at objects, if the guesses hold, and may end in one store. It gets
//! one or two guarded versions. All of a version's guards come before its first effect, so one that misses just goes
//! on to the next version, and in the end to the original operations. The frame stays true throughout.

mod arithmetic;
mod calls;
mod regions;
mod version;

use pyrolith_ir::{
    Block, Builder, Constants, Edge, Function, Inst, Module, Operand, PythonOp, SecondaryMap, Terminator, Value, cfg,
    heat,
};
use rustc_hash::FxHashMap;

use crate::builtins::Spellings;
use crate::guesses::{Guess, Guesses, operation};
use version::{Kind, Misses, Version};

/// What is known of the function that is being rewritten.
struct Context<'a> {
    constants: &'a Constants,
    guesses: &'a Guesses,
    function: usize,
    spellings: Spellings<'a>,
    /// Its stores to attributes mostly add them, which no guess covers.
    is_initializer: bool,
    /// It has arithmetic that only numbers take part in, so its other operators are likely to be on numbers too.
    is_numeric_code: bool,
    use_counts: SecondaryMap<Value, u32>,
}

impl Context<'_> {
    fn guess(&self, operand: Operand) -> Guess {
        self.guesses.get(self.function, self.constants, operand)
    }

    /// The results of these instructions that are used after them.
    fn outputs(&self, insts: &[Inst]) -> Vec<Value> {
        let mut uses = FxHashMap::<Value, u32>::default();
        insts.iter().flat_map(Inst::used_values).for_each(|value| *uses.entry(value).or_default() += 1);
        let results = insts.iter().flat_map(|inst| inst.results.iter().copied());
        results.filter(|value| self.use_counts[*value] > uses.get(value).copied().unwrap_or(0)).collect()
    }

    /// What to take unknown numbers for, in the order of trying.
    fn kinds(&self, insts: &[Inst]) -> &'static [Kind] {
        let mut operands = insts.iter().flat_map(|inst| &inst.operands);
        if operands.any(|&operand| self.guess(operand).has(Guess::FLOAT)) {
            &[Kind::Float, Kind::Int]
        } else if self.guesses.mentions_floats {
            &[Kind::Int, Kind::Float]
        } else {
            &[Kind::Int]
        }
    }
}

pub fn speculate(module: &mut Module) {
    let guesses = Guesses::of(module);
    for (index, function) in module.functions.iter_mut().enumerate() {
        let context = Context {
            constants: &module.constants,
            guesses: &guesses,
            function: index,
            spellings: Spellings::of(function, &module.constants),
            is_initializer: module.codes[function.code.expect("a body has a code")].name == "__init__",
            is_numeric_code: (function.insts().filter(|inst| inst.is(PythonOp::Binary)))
                .any(|inst| matches!(operation(inst), "SUBTRACT" | "MULTIPLY" | "TRUE_DIVIDE" | "POWER" | "RSHIFT")),
            use_counts: function.use_counts(),
        };
        let hot = heat::hot_blocks(function);
        let mut builder = Builder::new(std::mem::replace(function, function.emptied()));
        for block in builder.function.blocks.keys().filter(|&block| hot[block]).collect::<Vec<_>>() {
            rewrite_block(&context, &mut builder, block);
        }
        *function = builder.function;
        cfg::simplify(function);
    }
}

fn rewrite_block(context: &Context, builder: &mut Builder, block: Block) {
    let data = &mut builder.function.blocks[block];
    let (insts, terminator) = (std::mem::take(&mut data.insts), std::mem::take(&mut data.terminator));
    builder.block = block;
    let mut done = 0;
    for range in regions::find(context, &insts) {
        insts[done..range.start].iter().for_each(|inst| builder.append(inst.clone()));
        done = range.start;
        let region = &insts[range.clone()];
        let outputs = context.outputs(region);
        // A region that only decides a branch takes that branch itself, in each version.
        let decides = matches!(&terminator, Terminator::Branch(Operand::Value(condition), _)
            if range.end == insts.len() && outputs == [*condition] && context.use_counts[*condition] == 1);
        let Some(exits) = add_versions(context, builder, region, &outputs) else { continue };
        let join = builder.new_block();
        for (exit, values) in exits {
            builder.function.blocks[exit].terminator = match &terminator {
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
    builder.terminate(terminator);
}

/// Ends the current block with the versions of a region, and gives the last block and the outputs of each.
fn add_versions(
    context: &Context,
    builder: &mut Builder,
    region: &[Inst],
    outputs: &[Value],
) -> Option<Vec<(Block, Vec<Operand>)>> {
    let generic = builder.new_cold_block();
    let mut exits: Vec<(Block, Vec<Operand>)> = Vec::new();
    for &kind in context.kinds(region).iter().rev() {
        let later = exits.last().map(|&(block, _)| block);
        let misses = Misses { wrong_kind: later.unwrap_or(generic), other: generic };
        let built = Version::build(context, &mut builder.function.values, region, outputs, kind, misses);
        let Some((insts, values)) = built else { continue };
        let ops = |insts: &[Inst]| insts.iter().map(|inst| inst.op).collect::<Vec<_>>();
        if later.is_none_or(|later| ops(&builder.function.blocks[later].insts) != ops(&insts)) {
            let block = builder.new_block();
            builder.function.blocks[block].insts = insts;
            exits.push((block, values));
        }
    }
    builder.jump(exits.last()?.0, &[]);
    exits.push((generic, copy_region(&mut builder.function, generic, region, outputs)));
    Some(exits)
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
