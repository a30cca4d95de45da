//! Takes no reference to the globals and attributes that an expression only looks at, as in `node.kind == Kind.NAME`.
//!
//! A run of reads becomes a run of peeks, and the operation that ends it shields its operands itself. No peek has an
//! effect, so one that misses goes on to a cold copy of the whole run.

use std::ops::Range;

use pyrolith_ir::{
    Block, Builder, Function, Inst, Module, Op, Operand, PythonOp, Role, SecondaryMap, Terminator, Type, Value, cfg,
    heat,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtins::{Spellings, text};
use crate::definitions::{Definitions, Wrapper};
use crate::shortcuts::python;

/// So that the time stays linear, and a miss repeats little.
const LONGEST: usize = 24;

struct Run {
    range: Range<usize>,
    /// The index of the operation that may run unknown code, which only releases follow.
    last_use: Option<usize>,
    /// What is read and released within the run.
    lent: FxHashSet<Value>,
}

pub fn borrow_reads(module: &mut Module) {
    let spellings: Vec<_> = module.functions.iter().map(|it| Spellings::of(it, &module.constants)).collect();
    let definitions = Definitions::of(module, &spellings);
    let is_computed = |name: Operand| {
        let members = text(&module.constants, name).map_or(&[][..], |name| definitions.namesakes(name));
        members.iter().any(|member| member.wrapper != Wrapper::Unknown)
    };
    let rewritten: Vec<_> = module.functions.iter().map(|function| rewrite(function, &is_computed)).collect();
    for (function, new) in module.functions.iter_mut().zip(rewritten) {
        new.into_iter().for_each(|new| *function = new);
    }
}

fn peek_for(op: PythonOp) -> Option<PythonOp> {
    use PythonOp::*;
    Some(match op {
        GlobalGet => PeekGlobal,
        GetAttr => PeekAttr,
        GetStatic => PeekStatic,
        GetConstant => PeekConstant,
        _ => return None,
    })
}

fn rewrite(function: &Function, is_computed: &impl Fn(Operand) -> bool) -> Option<Function> {
    let (hot, use_counts) = (heat::hot_blocks(function), function.use_counts());
    let mut builder = None;
    for (block, data) in function.blocks.iter().filter(|&(block, _)| hot[block]) {
        let (mut runs, mut next) = (Vec::new(), 0);
        while next < data.insts.len() {
            let run = find_run(&data.insts, next, is_computed);
            next = run.as_ref().map_or(next + 1, |run| run.range.end);
            runs.extend(run);
        }
        if !runs.is_empty() {
            let builder = builder.get_or_insert_with(|| Builder::new(function.clone()));
            rewrite_block(builder, function, block, &runs, &use_counts);
        }
    }
    let mut function = builder?.function;
    cfg::simplify(&mut function);
    Some(function)
}

fn released(inst: &Inst) -> Option<Value> {
    inst.operands.first().filter(|_| inst.is(PythonOp::Release))?.as_value()
}

/// The run that starts at an index, if what that reads need not be counted.
fn find_run(insts: &[Inst], start: usize, is_computed: &impl Fn(Operand) -> bool) -> Option<Run> {
    let is_read = |inst: &Inst| {
        inst.python_op().and_then(peek_for).is_some()
            && (inst.is(PythonOp::GlobalGet) || !is_computed(inst.operands[1]))
    };
    let first = *insts.get(start).filter(|inst| is_read(inst) || inst.is(PythonOp::LocalGet))?.results.first()?;
    let (mut read, mut run) =
        (FxHashSet::default(), Run { range: start..start, last_use: None, lent: Default::default() });
    for (index, inst) in insts.iter().enumerate().skip(start).take(LONGEST) {
        if let Some(value) = released(inst) {
            let is_shielded = run.last_use.is_none_or(|at| shields(&insts[at], value));
            if read.contains(&value) && is_shielded {
                run.lent.insert(value);
                run.range.end = index + 1;
            } else if run.last_use.is_none() {
                break;
            }
        } else if run.last_use.is_some() {
            break;
        } else if is_read(inst) || inst.is(PythonOp::LocalGet) {
            read.insert(inst.results[0]);
        } else if !inst.is(PythonOp::Is) {
            let op = inst.python_op().filter(|op| !op.info().effects.misses && !op.info().effects.suspends);
            if !op.is_some_and(|op| op.info().roles.contains(&Role::Shield)) {
                break;
            }
            run.last_use = Some(index);
        }
    }
    run.last_use = run.last_use.filter(|&at| at < run.range.end);
    let gains = insts[run.range.clone()].iter().any(|inst| is_read(inst) && run.lent.contains(&inst.results[0]));
    (gains && run.lent.contains(&first)).then_some(run)
}

fn shields(inst: &Inst, value: Value) -> bool {
    let info = inst.python_op().expect("it is an operation on objects").info();
    let mut roles = (0..inst.operands.len()).filter(|&at| inst.operands[at] == value.into()).map(|at| info.role(at));
    inst.used_values().any(|used| used == value) && roles.all(|role| role == Some(Role::Shield))
}

fn rewrite_block(
    builder: &mut Builder,
    source: &Function,
    block: Block,
    runs: &[Run],
    use_counts: &SecondaryMap<Value, u32>,
) {
    let data = &source.blocks[block];
    builder.function.blocks[block].insts.clear();
    builder.block = block;
    let mut done = 0;
    for run in runs {
        data.insts[done..run.range.start].iter().for_each(|inst| builder.append(inst.clone()));
        done = run.range.end;
        let insts = &data.insts[run.range.clone()];
        let is_used_later = |value: &Value| {
            insts.iter().flat_map(Inst::used_values).filter(|used| used == value).count() < use_counts[*value] as usize
        };
        let outputs: Vec<Value> = insts.iter().flat_map(|inst| inst.results.clone()).filter(is_used_later).collect();
        let (generic, join) = (builder.new_cold_block(), builder.new_block());
        let peeked = add_peeks(builder, insts, run, generic);
        let quick = (builder.block, peeked);
        builder.block = generic;
        let mut copies = FxHashMap::default();
        insts.iter().for_each(|inst| append_copy(builder, inst.clone(), None, &mut copies));
        // A run that only decides a branch takes that branch itself, in both versions.
        let decided = match &data.terminator {
            Terminator::Branch(Operand::Value(condition), edges)
                if done == data.insts.len() && outputs == [*condition] && use_counts[*condition] == 1 =>
            {
                Some(edges)
            }
            _ => None,
        };
        for (exit, values) in [quick, (generic, copies)] {
            let values: Vec<Operand> = outputs.iter().map(|&value| values[&value.into()]).collect();
            builder.block = exit;
            match decided {
                Some(edges) => builder.terminate(Terminator::Branch(values[0], edges.clone())),
                None => builder.jump(join, &values),
            }
        }
        if decided.is_some() {
            return;
        }
        builder.function.blocks[join].parameters = outputs;
        builder.block = join;
    }
    data.insts[done..].iter().for_each(|inst| builder.append(inst.clone()));
    builder.terminate(data.terminator.clone());
}

/// Appends an instruction with new results, of their old types unless one is given.
fn append_copy(builder: &mut Builder, mut inst: Inst, ty: Option<Type>, copies: &mut FxHashMap<Operand, Operand>) {
    inst.operands.iter_mut().for_each(|operand| *operand = copies.get(operand).copied().unwrap_or(*operand));
    for result in &mut inst.results {
        let copy = builder.new_value(ty.unwrap_or(builder.function.values[*result]));
        copies.insert(std::mem::replace(result, copy).into(), copy.into());
    }
    builder.append(inst);
}

/// Gives what stands for each value of the run.
fn add_peeks(builder: &mut Builder, insts: &[Inst], run: &Run, miss: Block) -> FxHashMap<Operand, Operand> {
    let (reads, rest) = insts.split_at(run.last_use.map_or(insts.len(), |at| at - run.range.start));
    let is_needed = |inst: &&Inst| !released(inst).is_some_and(|value| run.lent.contains(&value));
    let (mut copies, mut kept) = (FxHashMap::default(), Vec::new());
    for inst in reads.iter().filter(is_needed) {
        let result = inst.results[0];
        let is_owned = builder.function.values[result] == Type::Owned;
        kept.extend((is_owned && !run.lent.contains(&result)).then_some(Operand::from(result)));
        let peek = match inst.python_op().and_then(peek_for) {
            Some(op) => Inst { op: Op::Python(op), on_error: Some(miss), ..inst.clone() },
            None => inst.clone(),
        };
        append_copy(builder, peek, is_owned.then_some(Type::Borrowed), &mut copies);
    }
    for value in kept {
        let owned = python(builder, PythonOp::Retain, &[copies[&value]], None);
        copies.insert(value, owned.expect("it has a result"));
    }
    rest.iter().filter(is_needed).for_each(|inst| append_copy(builder, inst.clone(), None, &mut copies));
    copies
}
