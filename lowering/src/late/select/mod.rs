//! Turns each body into machine IR, choosing a fast path or a call of the runtime for each operation.

mod c_functions;
mod debug;
mod frames;
mod operations;
mod plain_frames;
mod runtime_calls;
mod suspension;

use pyrolith_ir::{
    Array, Block, Code, ConstantId, Edge, Element, Function, Inst, Op, Operand, Position, Purpose, PythonOp, Role,
    SecondaryMap, StackArray, Terminator, Type, Value, cfg, heat,
};

use super::machine::{Arrival, Emitter, Heat, Unit, address, positions, symbols, tidy};
use suspension::Suspension;

/// Gives the machine function, and the number of slots that its generator needs.
pub fn select(unit: &mut Unit, source: &Function) -> (Function, u32) {
    let code = unit.module.codes[source.code.expect("a body has a code")].clone();
    let is_typed = source.purpose == Purpose::Typed;
    let heat = if unit.options.opt_level > 0 { heat::hot_blocks(source) } else { SecondaryMap::new() };
    let needs = |is_debugged| c_functions::Needs::of(source, &code, is_debugged);
    let is_debugged = unit.module.debug_path.is_some();
    let tight = (unit.is_large && source.purpose != Purpose::Hot && !is_typed).then(|| heat::tight_loops(source));
    let mut out = Emitter::new(unit, Function::new(source.name, source.purpose, source.result.map(machine_type)));
    out.function.code = source.code;
    out.function.stack = source.stack.clone();
    out.is_marking = !is_typed;
    let mut parameter = || Operand::Value(out.function.add_parameter(Function::ENTRY, Type::Ptr));
    let null = Operand::Int(0);
    let is_c = code.entry.is_c();
    let (thread, callee) = if is_c || is_typed { (null, null) } else { (parameter(), parameter()) };
    let entry = match code.is_resumable() {
        _ if is_typed => Entry::Typed,
        true => Entry::Resume(Suspension::new(source, parameter(), parameter())),
        false if is_c => Entry::C(needs(is_debugged)),
        false if code.entry == pyrolith_ir::Entry::Frameless => {
            Entry::Lent { arguments: parameter(), needs: needs(is_debugged) }
        }
        false => Entry::Call { arguments: parameter() },
    };
    let mut selector = Selector {
        out,
        source,
        code: &code,
        values: SecondaryMap::with_capacity(source.values.len()),
        blocks: SecondaryMap::with_capacity(source.blocks.len()),
        use_counts: source.use_counts(),
        thread,
        callee,
        entry,
        frame: null,
        plain: None,
        last_position: None,
        first_position: null,
        globals: null,
        slots: Vec::new(),
        scratch: [None; 2],
        exit: None,
    };
    for &value in source.parameters() {
        let parameter = selector.out.function.add_parameter(Function::ENTRY, source.values[value]);
        selector.define(value, parameter.into());
    }
    if is_typed {
        selector.borrow_frame();
    }
    for block in cfg::reverse_postorder(source) {
        selector.out.heat = match tight.as_ref() {
            _ if !heat[block] => Heat::Cold,
            Some(tight) if !tight[block] => Heat::Warm,
            _ => Heat::Hot,
        };
        selector.block(block);
    }
    let slot_count = selector.finish_suspension();
    let mut function = selector.out.builder.function;
    let holder = selector.plain.map_or((selector.frame, Some(positions::FIELD)), |plain| (plain.position, None));
    positions::place(&mut function, &code.positions, holder, selector.first_position);
    tidy(&mut function);
    (function, slot_count)
}

enum Entry {
    Call { arguments: Operand },
    Lent { arguments: Operand, needs: c_functions::Needs },
    Resume(Suspension),
    C(c_functions::Needs),
    Typed,
}

/// The two arrays on the C stack that all of a function's calls share.
#[derive(Clone, Copy)]
enum Scratch {
    Items,
    Results,
}

struct Selector<'s, 'u, 'a> {
    out: Emitter<'u, 'a>,
    source: &'s Function,
    code: &'s Code,
    values: SecondaryMap<Value, Option<Operand>>,
    blocks: SecondaryMap<Block, Option<Block>>,
    use_counts: SecondaryMap<Value, u32>,
    thread: Operand,
    /// The function that was called, or the frame that is resumed.
    callee: Operand,
    entry: Entry,
    frame: Operand,
    plain: Option<plain_frames::PlainFrame>,
    /// That of the last operation that had one.
    last_position: Option<Position>,
    first_position: Operand,
    /// The array of `PylGlobal`.
    globals: Operand,
    slots: Vec<StackArray>,
    scratch: [Option<StackArray>; 2],
    exit: Option<Block>,
}

fn machine_type(ty: Type) -> Type {
    if ty.is_machine() { ty } else { Type::Ptr }
}

impl Selector<'_, '_, '_> {
    fn target(&mut self, block: Block) -> Block {
        *self.blocks[block].get_or_insert_with(|| {
            let data = &self.source.blocks[block];
            let target = self.out.new_block_with(data.is_cold);
            for &parameter in &data.parameters {
                self.out.function.add_parameter(target, machine_type(self.source.values[parameter]));
            }
            target
        })
    }

    fn block(&mut self, block: Block) {
        let data = &self.source.blocks[block];
        if block != Function::ENTRY {
            self.out.block = self.target(block);
            let parameters = self.out.function.blocks[self.out.block].parameters.clone();
            for (&value, parameter) in data.parameters.iter().zip(parameters) {
                self.define(value, parameter.into());
            }
        }
        for (index, inst) in data.insts.iter().enumerate() {
            if let Terminator::Return(Some(result)) = data.terminator
                && inst.is(PythonOp::FramePop)
                && index + 1 == data.insts.len()
                && self.return_from_frame(result)
            {
                return;
            }
            let arrivals = self.inst(inst);
            // Each way out of a test branches on its own, so that a known outcome jumps straight to its target.
            if let (Terminator::Branch(Operand::Value(condition), edges), true) =
                (&data.terminator, index + 1 == data.insts.len())
                && inst.results[..] == [*condition]
                && self.use_counts[*condition] == 1
            {
                let edges = self.two_edges(edges);
                for arrival in arrivals {
                    self.out.block = arrival.block;
                    self.out.branch_to(arrival.values[0], edges.clone());
                }
                return;
            }
            let types: Vec<Type> = inst.results.iter().map(|&value| machine_type(self.source.values[value])).collect();
            for (&value, result) in inst.results.iter().zip(self.out.join(arrivals, &types)) {
                self.define(value, result);
            }
        }
        self.terminator(&data.terminator);
    }

    fn inst(&mut self, inst: &Inst) -> Vec<Arrival> {
        // These two leave the frame where the exception or the `return` did.
        self.out.position = inst.position.filter(|_| !inst.is(PythonOp::Traceback) && !inst.is(PythonOp::FramePop));
        let mut on_error = inst.on_error.map(|handler| self.target(handler));
        if self.plain.is_some() {
            on_error = self.mark_only_failure(inst, on_error);
        }
        if inst.python_op().is_some_and(|op| op.info().effects.runs_unknown_code || op == PythonOp::FrameAt) {
            self.out.mark(positions::Need::Line);
        }
        let role = |index| inst.python_op().and_then(|op| op.info().role(index));
        let operands: Vec<Operand> = (inst.operands.iter().enumerate())
            .map(|(index, &operand)| match (role(index), operand) {
                (Some(Role::Attribute), Operand::Constant(name)) => self.attribute_site(inst, name),
                (Some(Role::Global), Operand::Constant(name)) => {
                    let index = self.out.unit.globals.insert_full(name).0;
                    let table = match inst.is(PythonOp::PeekGlobalOf) {
                        true => self.operand(inst.operands[1], false),
                        false => self.globals,
                    };
                    self.out.element(table, "PYL_GLOBAL_SIZE", index)
                }
                _ => self.operand(operand, inst.consumes(index)),
            })
            .collect();
        match inst.op {
            Op::Python(_) if let Some(arrival) = self.plain_operation(inst, &operands, on_error) => vec![arrival],
            Op::Python(op) => match self.c_operation(op, &operands, on_error) {
                Some(arrival) => vec![arrival],
                None => self.operation(op, inst, &operands, on_error),
            },
            op if inst.results.len() == 1 && op.result_type(0).is_some() => {
                let result = self.out.compute(op, &operands);
                vec![self.out.arrival(vec![result])]
            }
            op => {
                let results: Vec<Value> =
                    inst.results.iter().map(|&value| self.out.new_value(self.source.values[value])).collect();
                self.out.emit(op, &operands, &results, None);
                vec![self.out.arrival(results.into_iter().map(Operand::Value).collect())]
            }
        }
    }

    /// All of a module's plain uses of a name share one table.
    fn attribute_site(&mut self, inst: &Inst, name: ConstantId) -> Operand {
        use PythonOp::*;
        let unit = &mut *self.out.unit;
        let mut add = || {
            unit.attributes.push(name);
            unit.attributes.len() - 1
        };
        let index = match inst.python_op() {
            Some(GetSuperMethod | PeekSuper | PeekShape | PeekTally) => add(),
            op => {
                let is_of_type = matches!(op, Some(PeekMember | GuardLacksMember));
                *unit.shared_attributes.entry((name, is_of_type)).or_insert_with(add)
            }
        };
        address(symbols::ATTRIBUTES, index)
    }

    fn define(&mut self, value: Value, operand: Operand) {
        if !self.park(value, operand) {
            self.values[value] = Some(operand);
        }
    }

    fn operand(&mut self, operand: Operand, is_consumed: bool) -> Operand {
        match operand {
            Operand::Value(value) => self.values[value].unwrap_or_else(|| self.unpark(value, is_consumed)),
            Operand::Slot(slot) => self.slot(slot),
            Operand::Named(name) => match operations::operator_number(&name) {
                Some(number) => Operand::Int(number),
                None => self.out.resolve(operand),
            },
            _ => self.out.resolve(operand),
        }
    }

    fn slot(&mut self, slot: u32) -> Operand {
        if let Entry::Resume(suspension) = &self.entry {
            let slots = self.out.compute(Op::FieldAddress("PylResumable.slots".into()), &[suspension.state]);
            return self.out.element(slots, "PYL_SLOT_SIZE", slot as usize);
        }
        while self.slots.len() <= slot as usize {
            self.slots
                .push(self.out.function.stack.push(Array { element: Element::Named("PylSlot".into()), count: 1 }));
        }
        Operand::Stack(self.slots[slot as usize], 0)
    }

    /// The address of an element of a shared array, which grows to hold it.
    fn scratch(&mut self, which: Scratch, index: usize) -> Operand {
        let stack = &mut self.out.builder.function.stack;
        let empty = Array { element: Element::Pointer, count: 1 };
        let array = *self.scratch[which as usize].get_or_insert_with(|| stack.push(empty));
        stack[array].count = stack[array].count.max(index as u32 + 1);
        Operand::Stack(array, index as u32)
    }

    /// An edge that needs no code in the current block.
    fn edge(&mut self, edge: &Edge) -> Edge {
        let block = self.target(edge.block);
        if edge.arguments.is_empty() {
            return block.into();
        }
        let passage = self.out.new_block_with(self.source.blocks[edge.block].is_cold);
        let source = std::mem::replace(&mut self.out.block, passage);
        let arguments: Vec<Operand> = edge.arguments.iter().map(|&operand| self.operand(operand, true)).collect();
        self.out.jump(block, &arguments);
        self.out.block = source;
        passage.into()
    }

    fn two_edges(&mut self, [first, second]: &[Edge; 2]) -> [Edge; 2] {
        [self.edge(first), self.edge(second)]
    }

    fn terminator(&mut self, terminator: &Terminator) {
        let operand = terminator.operand().map(|operand| self.operand(operand, true));
        let selected = match (terminator, operand) {
            (Terminator::Jump(edge), _) => Terminator::Jump(self.edge(edge)),
            (Terminator::Branch(_, edges), Some(condition)) => {
                let edges = self.two_edges(edges);
                return self.out.branch_to(condition, edges);
            }
            (Terminator::Switch(_, edges), Some(number)) => {
                Terminator::Switch(number, edges.iter().map(|edge| self.edge(edge)).collect())
            }
            (Terminator::Return(_), result) => Terminator::Return(result),
            (Terminator::Fail, _) => Terminator::Return(Some(Operand::Int(0))),
            _ => Terminator::Unreachable,
        };
        self.out.terminate(selected);
    }
}
