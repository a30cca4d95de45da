//! Moves the statements between two macros that share a brace into a function, which the shim calls back.
//!
//! It comes as `outcome = shim(0, 0, ...); branch MARK(number, 0, outcome), body, after`, and the body ends with
//! `branch MARK(number, 1, 0), body, after`. The callback gets the blocks that lead to that end, and gives 0 there. Each
//! edge that leaves them has a number, which the shim passes on. Values travel in the words of a context.

use indexmap::IndexSet;
use pyrolith_ir::{
    Array, Block, Builder, Conversion, Edge, Element, Function, Inst, Module, Op, Operand, Purpose, SecondaryMap,
    Terminator, Type, Value, cfg,
};

pub const MARK: &str = "enclosure";

pub fn outline_all(module: &mut Module) {
    if module.externs.shift_remove(&pyrolith_ir::Name::from(MARK)).is_none() {
        return;
    }
    let mut index = 0;
    while let Some(function) = module.functions.get_mut(index) {
        let order = cfg::reverse_postorder(function);
        match order.iter().find_map(|&block| Some((block, mark_in(function, block, false)?))) {
            Some((head, number)) => {
                let callback = outline(function, &order, head, number);
                module.functions.push(callback);
            }
            None => index += 1,
        }
    }
}

fn is_mark(inst: &Inst) -> bool {
    inst.op == Op::Call(MARK.into())
}

/// The number of the mark that ends a block.
fn mark_in(function: &Function, block: Block, is_end: bool) -> Option<i64> {
    let mark = function.blocks[block].insts.iter().find(|inst| is_mark(inst))?;
    mark.operands[0].as_int().filter(|_| mark.operands[1] == Operand::Int(is_end.into()))
}

/// Removes a block's mark and the test that follows it. Gives the mark, and the edges to the body and past it.
fn take_mark(function: &mut Function, block: Block) -> (Inst, [Edge; 2]) {
    let data = &mut function.blocks[block];
    let at = data.insts.iter().position(is_mark).expect("it has a mark");
    let Terminator::Branch(_, edges) = std::mem::take(&mut data.terminator) else { unreachable!("a mark is tested") };
    (data.insts.split_off(at).remove(0), edges)
}

/// The operands that the caller and the callback share, each in a word.
#[derive(Default)]
struct Context {
    words: IndexSet<Operand>,
}

impl Context {
    fn place(&mut self, out: &mut Builder, base: Operand, operand: Operand) -> (Operand, Type) {
        let index = self.words.insert_full(operand).0;
        let ty = operand.as_value().map_or(Type::Ptr, |value| out.function.values[value]);
        (out.compute(Op::Offset, &[base, Operand::Int(8 * index as i64)]), ty)
    }

    fn store(&mut self, out: &mut Builder, base: Operand, operand: Operand) {
        match self.place(out, base, operand) {
            (place, Type::Bool) => {
                let widen = Op::Convert { conversion: Conversion::ZeroExtend, from: Type::Bool, to: Type::I32 };
                let number = out.compute(widen, &[operand]);
                out.store(Type::I32, None, place, number);
            }
            (place, ty) => out.store(ty, None, place, operand),
        }
    }

    fn load(&mut self, out: &mut Builder, base: Operand, operand: Operand) -> Operand {
        match self.place(out, base, operand) {
            (place, Type::Bool) => {
                let number = out.load(Type::I32, None, place);
                out.compute(Op::Compare(pyrolith_ir::Condition::NotEqual, Type::I32), &[number, Operand::Int(0)])
            }
            (place, ty) => out.load(ty, None, place),
        }
    }

    /// Reads the operands that `is_foreign` from their words, and writes the values that are `wanted` to theirs.
    fn connect(
        &mut self,
        out: &mut Builder,
        base: Operand,
        is_foreign: impl Fn(Operand) -> bool,
        wanted: &IndexSet<Operand>,
    ) {
        for block in cfg::reverse_postorder(&out.function) {
            let data = &mut out.function.blocks[block];
            let (insts, mut terminator) = (std::mem::take(&mut data.insts), std::mem::take(&mut data.terminator));
            let mut defined = data.parameters.clone();
            out.block = block;
            for inst in insts.into_iter().map(Some).chain([None]) {
                for value in defined.drain(..).map(Operand::Value).filter(|it| wanted.contains(it)) {
                    self.store(out, base, value);
                }
                let mut fetch = |operand| if is_foreign(operand) { self.load(out, base, operand) } else { operand };
                match inst {
                    Some(mut inst) => {
                        inst.operands.iter_mut().for_each(|operand| *operand = fetch(*operand));
                        defined.extend(&inst.results);
                        out.append(inst);
                    }
                    None => terminator.map_operands(fetch),
                }
            }
            out.terminate(terminator);
        }
    }
}

/// The blocks that lead to `end` without passing `head`.
fn leading_to(function: &Function, order: &[Block], head: Block, end: Option<Block>) -> IndexSet<Block> {
    let predecessors = cfg::predecessors(function, order);
    let (mut found, mut pending) = (IndexSet::new(), Vec::from_iter(end));
    while let Some(block) = pending.pop() {
        if block != head && found.insert(block) {
            pending.extend(&predecessors[block]);
        }
    }
    found
}

fn outline(function: &mut Function, order: &[Block], head: Block, number: i64) -> Function {
    let end = order.iter().copied().find(|&block| mark_in(function, block, true) == Some(number));
    let inside = leading_to(function, order, head, end);
    let (mark, [body, after]) = take_mark(function, head);
    if let Some(end) = end {
        take_mark(function, end);
        function.blocks[end].terminator = Terminator::Return(Some(Operand::Int(0)));
    }
    let mut is_inside = SecondaryMap::<Value, bool>::new();
    for data in inside.iter().map(|&block| &function.blocks[block]) {
        data.parameters
            .iter()
            .chain(data.insts.iter().flat_map(|inst| &inst.results))
            .for_each(|&it| is_inside[it] = true);
    }

    // Both functions start with the same blocks and values, and drop those that they cannot reach.
    let name = format!("{}_between{number}", function.name).as_str().into();
    let mut inner = Builder::new(Function {
        name,
        purpose: Purpose::Ordinary,
        result: Some(Type::I32),
        code: None,
        ..function.clone()
    });
    inner.function.blocks[Function::ENTRY] =
        pyrolith_ir::BlockData { terminator: Terminator::Jump(body), ..Default::default() };
    let base = Operand::Value(inner.function.add_parameter(Function::ENTRY, Type::Ptr));
    let mut outer = Builder::new(function.clone());
    let mut ways = Vec::new();
    let mut way_to = |outer: &mut Builder, edge: Edge| {
        let block = outer.function.blocks.push(pyrolith_ir::BlockData {
            is_cold: outer.function.blocks[edge.block].is_cold,
            terminator: Terminator::Jump(edge),
            ..Default::default()
        });
        ways.push(Edge::from(block));
        ways.len() as i64 - 1
    };
    way_to(&mut outer, after);
    for &block in [Function::ENTRY].iter().chain(&inside) {
        let mut terminator = std::mem::take(&mut inner.function.blocks[block].terminator);
        for edge in terminator.edges_mut().iter_mut().filter(|edge| !inside.contains(&edge.block)) {
            let is_cold = inner.function.blocks[edge.block].is_cold;
            let terminator = Terminator::Return(Some(Operand::Int(way_to(&mut outer, edge.clone()))));
            *edge =
                inner.function.blocks.push(pyrolith_ir::BlockData { terminator, is_cold, ..Default::default() }).into();
        }
        inner.function.blocks[block].terminator = terminator;
    }
    outer.function.blocks[head].terminator = Terminator::Switch(mark.operands[2], ways);

    let array = outer.function.stack.push(Array { element: Element::Pointer, count: 1 });
    let (mut context, words) = (Context::default(), Operand::Stack(array, 0));
    let is_output = |operand: Operand| operand.as_value().is_some_and(|value| is_inside[value]);
    context.connect(&mut outer, words, is_output, &IndexSet::new());
    let outputs = context.words.clone();
    let is_input = |it: Operand| it != base && !is_output(it) && matches!(it, Operand::Value(_) | Operand::Stack(..));
    context.connect(&mut inner, base, is_input, &outputs);

    let outcome = mark.operands[2].as_value().expect("the shim gives a value");
    let is_call = |inst: &Inst| inst.results.contains(&outcome);
    let (block, at) = (outer.function.blocks.iter())
        .find_map(|(block, data)| Some((block, data.insts.iter().position(is_call)?)))
        .expect("the shim is called");
    let mut rest = outer.function.blocks[block].insts.split_off(at);
    outer.block = block;
    for input in context.words.clone().into_iter().skip(outputs.len()) {
        context.store(&mut outer, words, input);
    }
    rest[0].operands[..2].copy_from_slice(&[Operand::Address(name, 0), words]);
    rest.into_iter().for_each(|inst| outer.append(inst));
    outer.function.stack[array].count = context.words.len().max(1) as u32;
    inner.function.stack.clear();
    for function in [&mut outer.function, &mut inner.function] {
        cfg::simplify(function);
    }
    *function = outer.function;
    inner.function
}
