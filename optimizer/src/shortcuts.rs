//! Puts a guarded shortcut before common operations: the step of a loop over a range, `list.append`, `dict.get` and
//! `item in (a, b)`.

use pyrolith_ir::{
    Block, BlockData, Builder, Function, Inst, Module, Op, Operand, PythonOp, SecondaryMap, Terminator, Type, cfg, heat,
};
use rustc_hash::FxHashMap;

use crate::builtins::{Builtin, Meaning, Spellings};

/// Past this many members, building a set is no dearer than searching them.
const MOST_SEARCHED: usize = 12;

pub fn add_shortcuts(module: &mut Module) {
    let none = Operand::Constant(module.constants.intern(pyrolith_ir::Constant::None));
    for function in &mut module.functions {
        let hot = heat::hot_blocks(function);
        if !hot.values().any(|&is_hot| is_hot) {
            continue;
        }
        let spellings = Spellings::of(function, &module.constants);
        let mut builder = Builder::new(function.clone());
        for header in range_loops(&builder.function, &spellings, &hot) {
            step_range(&mut builder, header);
        }
        for block in builder.function.blocks.keys().filter(|&block| hot[block]).collect::<Vec<_>>() {
            rewrite_block(&mut builder, block, &spellings, none);
        }
        *function = builder.function;
        cfg::simplify(function);
    }
}

fn range_loops(function: &Function, spellings: &Spellings, hot: &SecondaryMap<Block, bool>) -> Vec<Block> {
    let mut is_range = FxHashMap::default();
    let mut headers = Vec::new();
    for (block, data) in &function.blocks {
        for inst in &data.insts {
            use PythonOp::{LoopAdvance, LoopStart, LoopStartCall, LoopStartIterator};
            match inst.python_op() {
                Some(LoopStart | LoopStartCall | LoopStartIterator) => {
                    let builtin = spellings.call(inst).map(|(builtin, _)| builtin.meaning);
                    is_range.insert(inst.operands[0], builtin == Some(Meaning::Range));
                }
                Some(LoopAdvance) if hot[block] && is_range.get(&inst.operands[0]) == Some(&true) => {
                    headers.push(block)
                }
                _ => {}
            }
        }
    }
    headers
}

pub fn python(builder: &mut Builder, op: PythonOp, operands: &[Operand], on_error: Option<Block>) -> Option<Operand> {
    let result = op.info().result(0).map(|ty| builder.new_value(ty));
    builder.emit(Op::Python(op), operands, result.as_slice(), on_error);
    result.map(Operand::Value)
}

/// The header ends with `loop_advance`, and the body starts by storing the item in a variable.
fn step_range(builder: &mut Builder, header: Block) {
    let blocks = &mut builder.function.blocks;
    let Terminator::Branch(_, [body, exit]) = blocks[header].terminator.clone() else { return };
    let (Some(advance), [item, store, ..]) = (blocks[header].insts.last(), &blocks[body.block].insts[..]) else {
        return;
    };
    if !advance.is(PythonOp::LoopAdvance) || !item.is(PythonOp::LoopItem) || !store.is(PythonOp::LocalSet) {
        return;
    }
    let (advance, store) = (advance.clone(), store.clone());
    let insts = blocks[body.block].insts.drain(..2).collect();
    let cold = |insts, terminator| BlockData { parameters: Vec::new(), insts, terminator, is_cold: true };
    let take_item = blocks.push(cold(insts, Terminator::Jump(body.clone())));
    let condition = advance.results[0].into();
    let generic = blocks.push(cold(vec![advance.clone()], Terminator::Branch(condition, [take_item.into(), exit])));
    blocks[header].insts.pop();
    (builder.block, builder.position) = (header, store.position);
    let next = python(builder, PythonOp::RangeNext, &advance.operands, Some(generic)).expect("it has a result");
    python(builder, PythonOp::LocalSetInt, &[store.operands[0], store.operands[1], next], advance.on_error);
    builder.terminate(Terminator::Jump(body));
}

fn rewrite_block(builder: &mut Builder, block: Block, spellings: &Spellings, none: Operand) {
    let data = &mut builder.function.blocks[block];
    let (insts, terminator) = (std::mem::take(&mut data.insts), std::mem::take(&mut data.terminator));
    builder.block = block;
    let mut insts = insts.into_iter();
    while let Some(inst) = insts.next() {
        if let Some(length) = membership_test(&inst, insts.as_slice()) {
            search_display(builder, inst, insts.by_ref().take(length).collect());
            continue;
        }
        let spelled = spellings.call(&inst).map(|(builtin, _)| builtin).filter(|_| inst.is(PythonOp::CallMethod));
        match spelled.or_else(|| spellings.bound_method(&inst)) {
            Some(builtin) if matches!(builtin.meaning, Meaning::Append | Meaning::Get) => {
                call_method(builder, inst, builtin, none)
            }
            _ => builder.append(inst),
        }
    }
    builder.terminate(terminator);
}

/// If a display is made only to be searched: the number of instructions after it, which are the search and its releases.
fn membership_test(display: &Inst, rest: &[Inst]) -> Option<usize> {
    use PythonOp::{Contains, MakeList, MakeSet, MakeTuple, Release};
    let is_display = matches!(display.python_op(), Some(MakeSet | MakeTuple | MakeList));
    let container = Operand::from(*display.results.first().filter(|_| is_display)?);
    let search = rest.first().filter(|it| it.is(Contains) && it.operands[1] == container)?;
    let count = search.used_values().count();
    let is_release = |inst: &Inst| inst.is(Release) && search.operands.contains(&inst.operands[0]);
    (display.operands.len() <= MOST_SEARCHED && rest.get(1..=count)?.iter().all(is_release)).then_some(1 + count)
}

fn search_display(builder: &mut Builder, display: Inst, mut rest: Vec<Inst>) {
    let (generic, done) = (builder.new_cold_block(), builder.new_block());
    let (item, found) = (rest[0].operands[0], builder.new_value(Type::Bool));
    builder.function.blocks[done].parameters.push(std::mem::replace(&mut rest[0].results[0], found));
    builder.position = rest[0].position;
    let operands = [&[item, Operand::Int(display.is(PythonOp::MakeSet).into())], &display.operands[..]].concat();
    let truth = python(builder, PythonOp::PeekAmong, &operands, Some(generic));
    for release in &rest[1..] {
        let parts = if release.operands[0] == item { &release.operands } else { &display.operands };
        for part in parts.iter().filter(|part| part.as_value().is_some()) {
            python(builder, PythonOp::Release, &[*part], None);
        }
    }
    builder.jump(done, truth.as_slice());
    builder.block = generic;
    [display].into_iter().chain(rest).for_each(|inst| builder.append(inst));
    builder.jump(done, &[found.into()]);
    builder.block = done;
}

fn call_method(builder: &mut Builder, call: Inst, builtin: &Builtin, none: Operand) {
    use PythonOp::*;
    let (generic, done) = (builder.new_cold_block(), builder.new_block());
    builder.function.blocks[done].parameters.push(call.results[0]);
    builder.position = call.position;
    let (callable, arguments) = call.operands.split_at(if call.is(Call) { 1 } else { 2 });
    let guard_same = |builder: &mut Builder, pair: [Operand; 2]| {
        let is_same = python(builder, Is, &pair, None);
        python(builder, Guard, is_same.as_slice(), Some(generic));
    };
    let receiver = match *callable {
        [method, receiver] => {
            guard_same(builder, [method, builtin.known()]);
            receiver
        }
        _ => python(builder, PeekBound, &[callable[0], builtin.known()], Some(generic)).expect("it has a result"),
    };
    let (result, spent) = if builtin.meaning == Meaning::Append {
        let ty = python(builder, PeekType, &[receiver], None).expect("it has a result");
        guard_same(builder, [ty, Operand::Known("builtins.list".into())]);
        python(builder, ListAppend, &[receiver, arguments[0]], call.on_error);
        (Some(none), callable)
    } else {
        let operands = [receiver, arguments[0], arguments.get(1).copied().unwrap_or(none)];
        (python(builder, PeekGet, &operands, Some(generic)), &call.operands[..])
    };
    let result = python(builder, Retain, result.as_slice(), None);
    for &operand in spent {
        python(builder, Release, &[operand], None);
    }
    builder.jump(done, result.as_slice());
    builder.block = generic;
    let result = builder.new_value(Type::Owned);
    builder.append(Inst { results: [result][..].into(), ..call });
    builder.jump(done, &[result.into()]);
    builder.block = done;
}
