//! Makes the generic code of a function hand over to its nests, and go on where they leave.

use pyrolith_ir::{Block, BlockData, Builder, Edge, Function, Name, Op, Operand, PythonOp, Terminator, Type};

use super::nest::{Loops, Nest};
use super::translator::words;
use crate::shortcuts::python;
use crate::speculate::survey::Survey;

fn address(builder: &mut Builder, op: PythonOp, operands: &[Operand]) -> Operand {
    python(builder, op, operands, None).expect("it has a result")
}

/// Calls the nest, and gives its status.
fn call(builder: &mut Builder, nest: &Nest, name: Name, more: &[Operand]) -> Operand {
    let first =
        [address(builder, PythonOp::ThreadAddress, &[]), address(builder, PythonOp::FrameAddress, &[nest.frame()])];
    let status = builder.new_value(Type::I32);
    builder.emit(Op::Call(name), &[&first[..], more].concat(), &[status], None);
    python(builder, PythonOp::AfterCall, &[], None);
    status.into()
}

fn mark_slots(builder: &mut Builder, nest: &Nest, op: PythonOp, open: Loops) {
    for (_, slot) in nest.slots().filter(|(bit, _)| open & bit != 0) {
        python(builder, op, &[slot], None);
    }
}

/// Temps are released only on error edges, so a handler must be reached by one. The jump is never taken.
fn fail(builder: &mut Builder, handler: Block, otherwise: Block) {
    python(builder, PythonOp::FailIf, &[Operand::Int(1)], Some(handler));
    builder.jump(otherwise, &[]);
}

pub fn enter_at_headers(survey: &Survey, builder: &mut Builder, nest: &Nest, name: Name, targets: &[Block]) {
    let blocks = &mut builder.function.blocks;
    let common = blocks.push(BlockData::default());
    let move_aside = |&header: &Block| {
        let generic = std::mem::take(&mut blocks[header]);
        blocks.push(generic)
    };
    let generic: Vec<Block> = nest.headers.iter().map(move_aside).collect();
    builder.position = None;
    for (number, (&header, &generic)) in (0..).zip(nest.headers.iter().zip(&generic)) {
        builder.block = header;
        let tally =
            python(builder, PythonOp::PeekTally, &[survey.name("for")], Some(generic)).expect("it has a result");
        mark_slots(builder, nest, PythonOp::SlotLend, nest.open[&header]);
        builder.jump(common, &[Operand::Int(number), tally]);
    }
    builder.block = common;
    let mut arguments = Vec::from([Type::I64, Type::Ptr].map(|ty| builder.function.add_parameter(common, ty).into()));
    for (_, slot) in nest.slots() {
        let Operand::Slot(slot) = slot else { unreachable!("a loop has a slot") };
        arguments.push(address(builder, PythonOp::SlotAddress, &[Operand::Int(slot.into())]));
    }
    let status = call(builder, nest, name, &arguments);
    builder.block = builder.new_cold_block();
    let mut edges = vec![Edge::from(builder.block)];
    mark_slots(builder, nest, PythonOp::SlotReclaim, nest.bit(nest.headers[0]));
    fail(builder, nest.handler().expect("a nest has one"), generic[0]);
    for (index, &target) in targets.iter().enumerate() {
        builder.block = builder.function.blocks.push(BlockData::default());
        edges.push(builder.block.into());
        mark_slots(builder, nest, PythonOp::SlotReclaim, nest.open[&target]);
        builder.jump(generic.get(index).copied().unwrap_or(target), &[]);
    }
    builder.function.blocks[common].terminator = Terminator::Switch(status, edges);
}

/// For a recursive function, which tries its nest as soon as it has a frame.
pub fn enter_at_call(survey: &Survey, builder: &mut Builder, nest: &Nest, name: Name) {
    let entry = &mut builder.function.blocks[Function::ENTRY];
    let rest = BlockData {
        insts: entry.insts.split_off(1),
        terminator: std::mem::take(&mut entry.terminator),
        ..BlockData::default()
    };
    let (generic, result) = (builder.function.blocks.push(rest), Operand::Stack(words(&mut builder.function, 1), 0));
    (builder.block, builder.position) = (Function::ENTRY, None);
    let tally = python(builder, PythonOp::PeekTally, &[survey.name("for")], Some(generic)).expect("it has a result");
    let status = call(builder, nest, name, &[Operand::Int(0), tally, result]);
    let (failed, finished) = (builder.new_cold_block(), builder.new_block());
    builder.terminate(Terminator::Switch(status, vec![failed.into(), generic.into(), finished.into()]));
    builder.block = failed;
    python(builder, PythonOp::FramePop, &[nest.frame()], None);
    builder.terminate(Terminator::Fail);
    builder.block = finished;
    let result = builder.load(Type::Ptr, None, result);
    let result = address(builder, PythonOp::Adopt, &[result]);
    python(builder, PythonOp::FramePop, &[nest.frame()], None);
    builder.terminate(Terminator::Return(Some(result)));
}
