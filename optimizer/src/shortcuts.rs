//! Puts a guarded shortcut before two common operations: the step of a loop over a range, and `list.append`.

use pyrolith_ir::{
    Block, BlockData, Builder, Function, Inst, Module, Op, Operand, PythonOp, SecondaryMap, Terminator, Type, cfg, heat,
};
use rustc_hash::FxHashMap;

use crate::builtins::{Meaning, Spellings};

pub fn add_shortcuts(module: &mut Module) {
    let none = Operand::Constant(module.constants.intern(pyrolith_ir::Constant::None));
    for function in &mut module.functions {
        let (hot, in_loop) = (heat::hot_blocks(function), cfg::blocks_in_loops(function));
        if !function.blocks.keys().any(|block| hot[block] && in_loop[block]) {
            continue;
        }
        let spellings = Spellings::of(function, &module.constants);
        let mut builder = Builder::new(function.clone());
        for header in range_loops(&builder.function, &spellings, &hot) {
            step_range(&mut builder, header);
        }
        for block in builder.function.blocks.keys().filter(|&block| hot[block] && in_loop[block]).collect::<Vec<_>>() {
            append_to_lists(&mut builder, block, &spellings, none);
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

fn python(builder: &mut Builder, op: PythonOp, operands: &[Operand], on_error: Option<Block>) -> Option<Operand> {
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

fn append_to_lists(builder: &mut Builder, block: Block, spellings: &Spellings, none: Operand) {
    let data = &mut builder.function.blocks[block];
    let (insts, terminator) = (std::mem::take(&mut data.insts), std::mem::take(&mut data.terminator));
    builder.block = block;
    for inst in insts {
        match (spellings.call(&inst), &inst.operands[..]) {
            (Some((builtin, _)), &[callable, list, item]) if builtin.meaning == Meaning::Append => {
                let (generic, done) = (builder.new_cold_block(), builder.new_block());
                builder.function.blocks[done].parameters.push(inst.results[0]);
                builder.position = inst.position;
                let ty = python(builder, PythonOp::PeekType, &[list], None).expect("it has a result");
                for pair in [[callable, builtin.known()], [ty, Operand::Known("builtins.list".into())]] {
                    let is_same = python(builder, PythonOp::Is, &pair, None);
                    python(builder, PythonOp::Guard, is_same.as_slice(), Some(generic));
                }
                python(builder, PythonOp::ListAppend, &[list, item], inst.on_error);
                python(builder, PythonOp::Release, &[callable], None);
                python(builder, PythonOp::Release, &[list], None);
                let result = python(builder, PythonOp::Retain, &[none], None);
                builder.jump(done, result.as_slice());
                builder.block = generic;
                let result = builder.new_value(Type::Owned);
                builder.append(Inst { results: [result][..].into(), ..inst });
                builder.jump(done, &[result.into()]);
                builder.block = done;
            }
            _ => builder.append(inst),
        }
    }
    builder.terminate(terminator);
}
