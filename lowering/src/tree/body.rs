//! The state of one body while it is lowered, and the ways to emit an operation.
//!
//! An expression gives either a constant, which is uncounted, or an owned value, which its user must give up.

use cranelift_entity::EntityRef;
use indexmap::IndexSet;
use pyrolith_frontend::PythonVersion;
use pyrolith_frontend::analysis::Scope;
use pyrolith_frontend::source::Span;
use pyrolith_frontend::tree::{NodeId, Stmt, Temp};
use pyrolith_ir::{
    Block, Builder, CodeId, Constant, ConstantId, Function, Inst, Op, Operand, Operands, Position, Purpose, PythonOp,
    Role, SourceRange, Terminator, Type, Value, cfg,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Unit;
use super::endings::endings;
use super::events::Events;
use super::outline::{outline, stores_item};
use super::regions::{Handler, Jump, Region};

/// What a stub holds at a position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Filling {
    Nothing,
    /// pandas asks whether its caller stands at such an instruction.
    ItemStore,
    /// That instruction's inline cache.
    Cache,
}

pub struct Body<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    pub scope: &'a Scope,
    pub builder: Builder,
    pub frame: Operand,
    /// Where a failing operation goes.
    pub handler: Handler,
    pub regions: Vec<Region>,
    pub temps: FxHashMap<Temp, Operand>,
    /// The block that pops the frame and returns its parameter.
    pub exit: Block,
    /// What the next operations belong to. With none, they leave the frame where it is.
    pub span: Option<Span>,
    /// The statements after which the body may return without saying so.
    pub endings: FxHashSet<NodeId>,
    pub c: crate::cython::State,
    pub code: CodeId,
    pub events: Events,
    slots_in_use: u32,
    positions: IndexSet<(SourceRange, Filling), FxBuildHasher>,
    names: IndexSet<ConstantId, FxBuildHasher>,
}

impl<'u, 'a> Body<'u, 'a> {
    pub fn open(unit: &'u mut Unit<'a>, scope: &'a Scope, code: CodeId, events: Events) -> Self {
        let plain_name: String =
            scope.name.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_').take(40).collect();
        let name = format!("body{}_{plain_name}", code.index());
        let mut builder = Builder::new(Function::new(name.as_str().into(), Purpose::Ordinary, Some(Type::Owned)));
        builder.function.code = Some(code);
        let frame = builder.new_value(Type::Frame);
        let (exit, unwind) = (builder.new_block(), builder.new_cold_block());
        let line = scope.first_line;
        let mut body = Self {
            unit,
            scope,
            builder,
            frame: frame.into(),
            handler: Handler { raise: unwind, unwind },
            regions: Vec::new(),
            temps: FxHashMap::default(),
            exit,
            span: None,
            endings: FxHashSet::default(),
            c: Default::default(),
            code,
            events,
            slots_in_use: 0,
            positions: IndexSet::from_iter([(
                SourceRange { line, column: 0, end_line: line, end_column: 0 },
                Filling::Nothing,
            )]),
            names: IndexSet::default(),
        };
        // Tools hear nothing of a generator that is thrown into before it starts.
        body.events.has_calls = false;
        body.handler = body.handler_for(unwind);
        body.prologue(frame);
        body.events = events;
        let result = body.builder.function.add_parameter(exit, Type::Owned);
        for (block, terminator) in [(exit, Terminator::Return(Some(result.into()))), (unwind, Terminator::Fail)] {
            body.aside(block, |body| {
                body.run(PythonOp::FramePop, &[body.frame]);
                body.builder.terminate(terminator);
            });
        }
        body
    }

    fn prologue(&mut self, frame: Value) {
        if self.unit.module.codes[self.code].is_resumable() {
            self.builder.emit(Op::Python(PythonOp::FrameResume), &[], &[frame], None);
            self.run(PythonOp::Start, &[self.frame]);
        } else {
            let no_frame = self.builder.new_cold_block();
            self.builder.function.blocks[no_frame].terminator = Terminator::Fail;
            self.builder.emit(Op::Python(PythonOp::FramePush), &[], &[frame], Some(no_frame));
        }
    }

    /// What a body that is entered as Python's does first.
    pub fn begin(&mut self) {
        if self.events.has_calls {
            self.begin_events(self.handler.unwind);
        }
    }

    pub fn close(mut self) {
        if self.unit.analysis.cython.is_some() {
            self.typed().fill_gaps();
        }
        let mut function = self.builder.function;
        cfg::simplify(&mut function);
        let code = &mut self.unit.module.codes[self.code];
        if !code.is_function() && !self.c.has_loop && !function.insts().any(|inst| inst.is(PythonOp::Poll)) {
            function.purpose = Purpose::RunsOnce;
        }
        code.positions = self.positions.into_iter().map(|(range, _)| range).collect();
        code.names = self.names.into_iter().collect();
        let module = &self.unit.module;
        self.unit.module.codes[self.code].outline = outline(module, &module.codes[self.code], &function);
        self.unit.module.functions.push(function);
    }

    pub fn statements_and_return(&mut self, statements: &'a [Stmt]) {
        self.begin();
        self.endings = endings(statements);
        self.statements(statements);
        let none = self.none();
        self.leave(Jump::Return, none);
    }

    pub fn is_at_least(&self, version: PythonVersion) -> bool {
        self.unit.version >= version
    }

    pub fn at(&mut self, span: Span) -> &mut Self {
        self.span = Some(span);
        self
    }

    /// Fills another block, with no position, and comes back.
    pub fn aside(&mut self, block: Block, fill: impl FnOnce(&mut Self)) {
        let resumed = (std::mem::replace(&mut self.builder.block, block), self.span.take());
        fill(self);
        (self.builder.block, self.span) = resumed;
    }

    /// Jumps to `target`, and goes on at `next`.
    pub fn jump_then(&mut self, target: Block, arguments: &[Operand], next: Block) {
        self.builder.jump(target, arguments);
        self.builder.block = next;
    }

    /// Jumps away. What follows is unreachable.
    pub fn jump_away(&mut self, target: Block, arguments: &[Operand]) {
        let unreachable = self.builder.new_block();
        self.jump_then(target, arguments, unreachable);
    }

    /// A block that takes one value.
    pub fn join_block(&mut self, ty: Type) -> (Block, Operand) {
        let block = self.builder.new_block();
        (block, self.builder.function.add_parameter(block, ty).into())
    }

    /// Lends a slot to `fill`, which leaves it empty.
    pub fn with_slot<T>(&mut self, fill: impl FnOnce(&mut Self, Operand) -> T) -> T {
        self.with_slots(1, |body, first| fill(body, Operand::Slot(first)))
    }

    pub fn with_slots<T>(&mut self, count: u32, fill: impl FnOnce(&mut Self, u32) -> T) -> T {
        self.slots_in_use += count;
        self.builder.function.slot_count = self.builder.function.slot_count.max(self.slots_in_use);
        let result = fill(self, self.slots_in_use - count);
        self.slots_in_use -= count;
        result
    }

    pub fn intern(&mut self, constant: Constant) -> Operand {
        self.unit.module.constants.intern(constant).into()
    }

    pub fn none(&mut self) -> Operand {
        self.intern(Constant::None)
    }

    pub fn text(&mut self, text: &str) -> Operand {
        self.unit.module.constants.text(text).into()
    }

    pub fn text_tuple<'t>(&mut self, texts: impl IntoIterator<Item = &'t str>) -> Operand {
        let items = texts.into_iter().map(|text| self.unit.module.constants.text(text)).collect();
        self.intern(Constant::Tuple(items))
    }

    /// A text that `co_names` lists.
    pub fn name(&mut self, name: &str) -> Operand {
        let constant = self.unit.module.constants.text(name);
        self.names.insert(constant);
        constant.into()
    }

    pub fn own(&mut self, object: Operand) -> Operand {
        if object.as_value().is_some() { object } else { self.value(PythonOp::Retain, &[object]) }
    }

    /// Another reference, which is given up on its own.
    pub fn share(&mut self, object: Operand) -> Operand {
        if self.is_owned(object) { self.value(PythonOp::Retain, &[object]) } else { object }
    }

    /// False for a constant, and for a value of a C type.
    pub fn is_owned(&self, operand: Operand) -> bool {
        operand.as_value().is_some_and(|value| self.builder.function.values[value] == Type::Owned)
    }

    pub fn release(&mut self, object: Operand) {
        if self.is_owned(object) {
            self.run(PythonOp::Release, &[object]);
        }
    }

    /// What marks a machine operation with a line, for debuggers and remarks.
    pub fn line_position(&mut self, span: Span) -> Option<Position> {
        let line = (span.start < span.end).then(|| self.unit.range(span).line)?;
        Some(self.position(SourceRange { line, column: 0, end_line: line, end_column: 0 }, Filling::Nothing))
    }

    fn position(&mut self, range: SourceRange, filling: Filling) -> Position {
        let (index, _) = self.positions.insert_full((range, filling));
        self.positions.extend((filling == Filling::ItemStore).then_some((range, Filling::Cache)));
        Position::new(index)
    }

    /// Emits an operation. What it borrows stays with the caller.
    pub fn emit(&mut self, op: PythonOp, operands: &[Operand], result_count: usize) -> SmallVec<[Value; 2]> {
        let info = op.info();
        let stolen = |index| info.role(index) == Some(Role::Steal);
        let operands: Operands =
            operands.iter().enumerate().map(|(index, &it)| if stolen(index) { self.own(it) } else { it }).collect();
        let types = (0..result_count).map(|index| info.result(index).expect("the operation has such a result"));
        let results: SmallVec<[Value; 2]> = types.map(|ty| self.builder.new_value(ty)).collect();
        let is_placed = info.effects.fails || info.effects.runs_unknown_code || op == PythonOp::FrameAt;
        let range = self.span.filter(|_| is_placed).map(|span| self.unit.range(span));
        let filling = if stores_item(op) { Filling::ItemStore } else { Filling::Nothing };
        let position = range.map(|range| self.position(range, filling));
        let on_error = info.effects.fails.then_some(self.handler.raise);
        self.builder.append(Inst {
            op: Op::Python(op),
            operands,
            results: results.clone(),
            on_error,
            position,
            releases: 0,
        });
        results
    }

    pub fn run(&mut self, op: PythonOp, operands: &[Operand]) {
        self.emit(op, operands, 0);
    }

    pub fn value(&mut self, op: PythonOp, operands: &[Operand]) -> Operand {
        self.emit(op, operands, 1)[0].into()
    }

    /// Emits an operation, and then releases what it borrowed.
    pub fn consume(&mut self, op: PythonOp, operands: &[Operand]) {
        self.run(op, operands);
        self.release_borrowed(op, operands);
    }

    /// The same for an operation that has a result.
    pub fn apply(&mut self, op: PythonOp, operands: &[Operand]) -> Operand {
        let result = self.value(op, operands);
        self.release_borrowed(op, operands);
        result
    }

    fn release_borrowed(&mut self, op: PythonOp, operands: &[Operand]) {
        use PythonOp::*;
        // The interpreter has come to release its stack from the top, for one instruction after another.
        let is_last_first = !self.unit.module.is_cython
            && match op {
                Is | Compare | TestCompare | Contains | SetItem | DeleteItem => self.is_at_least(PythonVersion::V3_14),
                Binary | GetItem => self.is_at_least(PythonVersion::V3_15),
                _ => false,
            };
        for step in 0..operands.len() {
            let index = if is_last_first { operands.len() - 1 - step } else { step };
            if matches!(op.info().role(index), Some(Role::Borrow | Role::Shield)) {
                self.release(operands[index]);
            }
        }
    }
}

pub fn literal(number: impl TryInto<i64>) -> Operand {
    Operand::Int(number.try_into().ok().expect("a count fits"))
}
