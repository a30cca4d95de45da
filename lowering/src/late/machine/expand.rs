//! Copies a fast path into the current function, leaving out the blocks that its literal arguments rule out.

use pyrolith_ir::{Block, Edge, Function, Inst, Op, Operand, SecondaryMap, StackArray, Terminator, Type, Value};
use smallvec::SmallVec;

use super::calls::Callee;
use super::{Arrival, Emitter, fold};

struct Expansion<'t> {
    /// Its blocks are in reverse postorder.
    template: &'t Function,
    values: SecondaryMap<Value, Option<Operand>>,
    arrivals: Vec<Vec<Arrival>>,
    /// The copy of each block that a later one jumps back to.
    headers: SecondaryMap<Block, Option<Block>>,
    stack: Vec<StackArray>,
    returns: Vec<Arrival>,
    on_error: Option<Block>,
}

impl Emitter<'_, '_> {
    /// Gives the places where it returns.
    pub(super) fn expand(
        &mut self,
        template: &Function,
        arguments: &[Operand],
        on_error: Option<Block>,
    ) -> Vec<Arrival> {
        assert_eq!(template.parameters().len(), arguments.len(), "the arguments of @{}", template.name);
        let mut copy = Expansion {
            template,
            values: SecondaryMap::with_capacity(template.values.len()),
            arrivals: template.blocks.keys().map(|_| Vec::new()).collect(),
            headers: SecondaryMap::new(),
            stack: template.stack.values().map(|&array| self.function.stack.push(array)).collect(),
            returns: Vec::new(),
            on_error,
        };
        copy.arrivals[0].push(self.arrival(arguments.to_vec()));
        for (block, data) in &template.blocks {
            if copy.enter(self, block) {
                for inst in &data.insts {
                    copy.inst(self, inst);
                }
                copy.terminator(self, &data.terminator);
            }
        }
        copy.returns
    }
}

impl Expansion<'_> {
    /// Tells whether anything reaches the block.
    fn enter(&mut self, out: &mut Emitter, block: Block) -> bool {
        let arrivals = std::mem::take(&mut self.arrivals[block.as_u32() as usize]);
        if arrivals.is_empty() {
            return false;
        }
        let data = &self.template.blocks[block];
        let types: SmallVec<[Type; 8]> = data.parameters.iter().map(|&value| self.template.values[value]).collect();
        let mut later = self.template.blocks.values().skip(block.as_u32() as usize);
        let is_header = block != Function::ENTRY && later.any(|data| data.successors().any(|next| next == block));
        let is_cold = data.is_cold && arrivals.iter().any(|arrival| out.function.blocks[arrival.block].is_cold);
        let values = if is_header || (is_cold && arrivals.len() > 1) {
            let copy = out.new_block_with(is_cold || out.function.blocks[arrivals[0].block].is_cold);
            self.headers[block] = Some(copy);
            out.meet_in(copy, arrivals, &types)
        } else {
            out.join(arrivals, &types)
        };
        for (&parameter, value) in data.parameters.iter().zip(values) {
            self.values[parameter] = Some(value);
        }
        true
    }

    fn operand(&self, out: &mut Emitter, operand: Operand) -> Operand {
        match operand {
            Operand::Value(value) => self.values[value].expect("a definition comes before its uses"),
            Operand::Stack(array, index) => Operand::Stack(self.stack[array.as_u32() as usize], index),
            other => out.resolve(other),
        }
    }

    fn inst(&mut self, out: &mut Emitter, inst: &Inst) {
        let operands: SmallVec<[Operand; 8]> =
            inst.operands.iter().map(|&operand| self.operand(out, operand)).collect();
        if let Op::Call(name) = inst.op {
            let on_error = inst.on_error.and_then(|handler| self.handler(out, handler));
            let callee = inst.op.runtime_callee().map_or_else(|| name.as_str().into(), Callee::Runtime);
            let result = out.call(callee, &operands, on_error);
            if let Some(&value) = inst.results.first() {
                self.values[value] = result;
            }
        } else if let Some(folded) = fold::fold(inst.op, &operands) {
            self.values[inst.results[0]] = Some(folded);
        } else {
            let results: SmallVec<[Value; 2]> =
                inst.results.iter().map(|&value| out.new_value(self.template.values[value])).collect();
            for (&value, &result) in inst.results.iter().zip(&results) {
                self.values[value] = Some(result.into());
            }
            if inst.op == Op::CallIndirect {
                out.mark(super::positions::Need::Exact);
            }
            out.emit(inst.op, &operands, &results, None);
        }
    }

    fn handler(&mut self, out: &mut Emitter, handler: Block) -> Option<Block> {
        let data = &self.template.blocks[handler];
        if data.insts.is_empty() && data.terminator == Terminator::Fail {
            return self.on_error;
        }
        let block = out.new_cold_block();
        self.arrivals[handler.as_u32() as usize].push(Arrival { block, values: Vec::new() });
        Some(block)
    }

    fn follow(&mut self, out: &mut Emitter, edge: &Edge) {
        let values: Vec<Operand> = edge.arguments.iter().map(|&operand| self.operand(out, operand)).collect();
        match self.headers[edge.block] {
            Some(header) => out.jump(header, &values),
            None => self.arrivals[edge.block.as_u32() as usize].push(out.arrival(values)),
        }
    }

    /// Gives each edge a block of its own, from which it is followed.
    fn fork(&mut self, out: &mut Emitter, edges: &[Edge]) -> Vec<Edge> {
        let (source, is_cold) = (out.block, out.is_cold());
        let fork = |edge: &Edge| {
            let block = out.new_block_with(is_cold || self.template.blocks[edge.block].is_cold);
            out.block = block;
            self.follow(out, edge);
            block.into()
        };
        let forked = edges.iter().map(fork).collect();
        out.block = source;
        forked
    }

    fn fork_two(&mut self, out: &mut Emitter, edges: &[Edge; 2]) -> [Edge; 2] {
        self.fork(out, edges).try_into().expect("there are two edges")
    }

    fn terminator(&mut self, out: &mut Emitter, terminator: &Terminator) {
        let operand = terminator.operand().map(|operand| self.operand(out, operand));
        let copy = match (terminator, operand) {
            (Terminator::Jump(edge), _) => return self.follow(out, edge),
            (Terminator::Branch(_, edges), Some(Operand::Int(holds))) => {
                return self.follow(out, &edges[usize::from(holds == 0)]);
            }
            (Terminator::Branch(_, edges), Some(condition)) => Terminator::Branch(condition, self.fork_two(out, edges)),
            (Terminator::Switch(_, edges), Some(Operand::Int(number))) => {
                return self.follow(out, &edges[(number as usize).min(edges.len() - 1)]);
            }
            (Terminator::Switch(_, edges), Some(number)) => Terminator::Switch(number, self.fork(out, edges)),
            (Terminator::Static(name, edges), _) => match out.unit.options.layout {
                Some(layout) => return self.follow(out, &edges[usize::from(layout.value(*name) == 0)]),
                None => Terminator::Static(*name, self.fork_two(out, edges)),
            },
            (Terminator::Return(_), result) => return self.returns.push(out.arrival(result.into_iter().collect())),
            (Terminator::Fail, _) => {
                let handler = self.on_error.unwrap_or_else(|| panic!("@{} has nowhere to fail", self.template.name));
                Terminator::Jump(handler.into())
            }
            _ => Terminator::Unreachable,
        };
        out.terminate(copy);
    }
}
