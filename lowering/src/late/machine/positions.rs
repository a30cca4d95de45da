//! Keeps the frame's position current wherever someone could look, with as few stores as that takes.
//!
//! Emitting leaves marks that say what must hold at a point. [`place`] turns into stores those that do not hold
//! already. Each operation marks its line before it starts, so that its many rare paths need no store of their own.

use pyrolith_ir::{
    Access, Array, BlockData, Element, Function, Inst, Op, Operand, Position, PrimaryMap, PythonOp, SourceRange, Type,
    Value, cfg,
};

use super::Emitter;

pub const FIELD: &str = "PylFrame.PYL_FRAME_POSITION";
pub const CODE_UNIT_SIZE: i64 = 2;
const VOLATILE: Access = Access { ty: Type::Ptr, field: None, is_volatile: true };

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Nothing,
    Line,
    Exact,
}

/// What the frame is known to hold.
#[derive(Clone, Copy, Default, PartialEq)]
struct Known {
    line: Option<u32>,
    position: Option<Position>,
}

impl Emitter<'_, '_> {
    pub fn mark(&mut self, need: Need) {
        self.need = self.need.max(need);
        if need != Need::Nothing && self.position.is_some() && self.is_marking {
            self.emit(Op::Python(PythonOp::FrameAt), &[Operand::Int((need == Need::Exact).into())], &[], None);
        }
    }

    /// Says that something other than a mark has moved the frame.
    pub fn forget_position(&mut self) {
        self.emit(Op::Python(PythonOp::FrameRewind), &[], &[], None);
    }
}

/// `frame`, or its `field`, holds the position. `first` is the address that stands for position 0.
pub fn place(
    function: &mut Function,
    ranges: &PrimaryMap<Position, SourceRange>,
    (frame, field): (Operand, Option<&str>),
    first: Operand,
) {
    // Gives the position to store, if any.
    let step = |known: &mut Known, inst: &Inst| {
        if inst.is(PythonOp::FrameRewind) {
            *known = Known::default();
        }
        let position = inst.position.filter(|_| inst.is(PythonOp::FrameAt))?;
        let wanted = Known { line: Some(ranges[position].line), position: Some(position) };
        let holds = if inst.operands[0] == Operand::Int(0) { known.line == wanted.line } else { *known == wanted };
        (!holds).then(|| {
            *known = wanted;
            position
        })
    };
    let states = cfg::solve_forward(
        function,
        Known::default(),
        |block, mut known, reach| {
            let data = &function.blocks[block];
            for inst in &data.insts {
                // Whether a mark for a line stores depends on the state, so no exact position may follow from it.
                if step(&mut known, inst).is_some() && inst.operands[0] == Operand::Int(0) {
                    known.position = None;
                }
            }
            data.successors().for_each(|next| reach(next, &known));
        },
        |known, other| {
            let line = known.line.filter(|_| known.line == other.line);
            let position = known.position.filter(|_| known.position == other.position);
            let met = Known { line, position };
            std::mem::replace(known, met) != met
        },
    );
    let store = Op::Store(Access { ty: Type::Ptr, field: field.map(Into::into), is_volatile: false });
    // A back end would work out all of a loop's positions before it, and spill them. It cannot move a volatile load.
    let in_loop = cfg::blocks_in_loops(function);
    let is_marked = |data: &BlockData| data.insts.iter().any(|inst| inst.is(PythonOp::FrameAt));
    let is_looping = function.blocks.iter().any(|(block, data)| in_loop[block] && is_marked(data));
    let kept = first.as_value().filter(|_| is_looping).map(|first| keep_in_memory(function, first));
    for (block, data) in &mut function.blocks {
        let mut known = states[block].unwrap_or_default();
        for inst in std::mem::take(&mut data.insts) {
            if let Some(position) = step(&mut known, &inst) {
                let first = kept.map_or(first, |word| {
                    let copy = function.values.push(Type::Ptr);
                    data.insts.push(Inst::new(Op::Load(VOLATILE), &[word], &[copy]));
                    copy.into()
                });
                let address = function.values.push(Type::Ptr);
                let distance = Operand::Int(CODE_UNIT_SIZE * i64::from(position.as_u32()));
                data.insts.push(Inst::new(Op::Offset, &[first, distance], &[address]));
                data.insts.push(Inst::new(store, &[frame, address.into()], &[]));
            } else if inst.python_op().is_none() {
                data.insts.push(inst);
            }
        }
    }
}

/// Stores a value in a word of the stack, as soon as it is made.
fn keep_in_memory(function: &mut Function, value: Value) -> Operand {
    let word = Operand::Stack(function.stack.push(Array { element: Element::Pointer, count: 1 }), 0);
    for data in function.blocks.values_mut() {
        if let Some(at) = data.insts.iter().position(|inst| inst.results.contains(&value)) {
            data.insts.insert(at + 1, Inst::new(Op::Store(VOLATILE), &[word, value.into()], &[]));
            return word;
        }
    }
    let data = function.blocks.values_mut().find(|data| data.parameters.contains(&value)).expect("it is defined");
    data.insts.insert(0, Inst::new(Op::Store(VOLATILE), &[word, value.into()], &[]));
    word
}
