//! Pushes and pops the frame: inline where it is small and the function is hot, and else through the runtime.

use pyrolith_ir::{Block, Inst, Operand, PythonOp, Role, Terminator, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::{Entry, Selector};
use crate::late::machine::{Arrival, address, positions, symbols};

const MOST_VARIABLES_INLINE: usize = 32;

impl Selector<'_, '_, '_> {
    fn has_inline_frame(&self) -> bool {
        self.out.inlines() && self.code.is_function() && self.code.variables.len() <= MOST_VARIABLES_INLINE
    }

    pub(super) fn enter_frame(&mut self, on_error: Option<Block>) -> Operand {
        match self.entry {
            Entry::Call { arguments } => {
                self.push_frame(arguments, on_error);
                self.first_position = self.out.load(Type::Ptr, Some(positions::FIELD), self.frame);
            }
            Entry::C(needs) | Entry::Lent { needs, .. } => self.open_c_frame(needs),
            Entry::Typed => unreachable!("a typed nest borrows its frame"),
            Entry::Resume(_) => {
                self.frame = self.callee;
                if self.code.entry == pyrolith_ir::Entry::Frameless {
                    self.out.run(RuntimeFunction::CFrameHide, &[self.thread]);
                }
                let cell_count = self.code.variables.iter().filter(|variable| variable.is_cell).count();
                self.first_position = self.out.value("first_position", &[self.frame, Operand::Int(cell_count as i64)]);
            }
        }
        if self.out.unit.module.debug_path.is_some() {
            self.describe_variables();
        }
        self.bind_globals();
        self.frame
    }

    /// For a typed nest, which is passed the thread and the frame.
    pub(super) fn borrow_frame(&mut self) {
        [self.thread, self.frame] = [0, 1].map(|index| self.out.function.parameters()[index].into());
        self.bind_globals();
    }

    fn bind_globals(&mut self) {
        if self.source.insts().filter_map(Inst::python_op).any(|op| op.info().roles.contains(&Role::Global)) {
            let module = address(symbols::MODULE, 0);
            self.globals = match self.plain {
                Some(_) => self.out.load(Type::Ptr, Some("PylModule.home_globals"), module),
                None => self.out.value("bind_globals", &[module, self.frame]),
            };
        }
    }

    fn push_frame(&mut self, arguments: Operand, on_error: Option<Block>) {
        let count = self.code.variables.len() as i64;
        let first_free = self.code.variables.iter().take_while(|variable| !variable.is_free).count() as i64;
        let shape = [self.code.parameter_count().into(), first_free].map(Operand::Int);
        let makes_cells = self.code.variables.iter().any(|variable| variable.is_cell);
        let operands = [self.thread, self.callee, arguments];
        let mut arrivals = Vec::new();
        if self.has_inline_frame() && !makes_cells {
            let other = self.out.new_cold_block();
            let frame = self.out.call("begin_push", &[self.thread, self.callee, Operand::Int(count)], Some(other));
            self.frame = frame.expect("it has a result");
            for index in 0..count {
                let filled = [self.frame, self.callee, arguments, Operand::Int(index)];
                self.out.run("fill_variable", &[&filled[..], &shape].concat());
            }
            arrivals.push(self.out.arrival(vec![self.frame]));
            self.out.block = other;
        }
        arrivals.extend(self.out.call_apart(RuntimeFunction::FramePush, &operands, on_error));
        self.frame = self.out.join(arrivals, &[Type::Ptr])[0];
    }

    pub(super) fn argument(&mut self, index: i64) -> Operand {
        let (Entry::Call { arguments } | Entry::Lent { arguments, .. }) = self.entry else {
            unreachable!("a resumable body has its frame already")
        };
        let place = self.out.offset(arguments, 8 * index);
        self.out.load(Type::Ptr, None, place)
    }

    /// Releases what popping the frame would have, in the same order.
    pub(super) fn end_call(&mut self) -> Vec<Arrival> {
        let Entry::Call { arguments } = self.entry else { return vec![self.out.arrival(Vec::new())] };
        let count = i64::from(self.code.parameter_count());
        for index in 0..count {
            self.out.run("clear_variable", &[arguments, Operand::Int(index), Operand::Int(count), Operand::Int(count)]);
        }
        self.out.run("release", &[self.callee]);
        vec![self.out.arrival(Vec::new())]
    }

    /// Pops the frame and returns, in code that all of the function's returns share. Tells whether it did.
    pub(super) fn return_from_frame(&mut self, result: Operand) -> bool {
        if !self.has_inline_frame() || !matches!(self.entry, Entry::Call { .. }) {
            return false;
        }
        let result = self.operand(result, true);
        let (exit, is_first) = self.exit.map_or_else(|| (self.out.new_block(), true), |exit| (exit, false));
        self.out.jump(exit, &[result]);
        if is_first {
            (self.exit, self.out.block, self.out.position) = (Some(exit), exit, None);
            let result = self.out.function.add_parameter(exit, Type::Ptr);
            let arrivals = self.pop_frame();
            self.out.join(arrivals, &[]);
            self.out.terminate(Terminator::Return(Some(result.into())));
        }
        true
    }

    /// How many of the first variables are parameters that nothing unbinds.
    fn lasting_parameters(&self) -> i64 {
        use PythonOp::{AddToLocal, LocalClear, LocalDelete, LocalStash};
        let unbinds =
            |inst: &&Inst| matches!(inst.python_op(), Some(LocalDelete | LocalClear | LocalStash | AddToLocal));
        let unbound = self.source.insts().filter(unbinds).filter_map(|inst| inst.operands[1].as_int());
        unbound.fold(self.code.parameter_count().into(), i64::min)
    }

    pub(super) fn pop_frame(&mut self) -> Vec<Arrival> {
        let operands = [self.thread, self.frame];
        let mut arrivals = Vec::new();
        if self.has_inline_frame() {
            let (other, count) = (self.out.new_cold_block(), self.code.variables.len() as i64);
            self.out.call("begin_pop", &operands, Some(other));
            let variables = self.variable(Operand::Int(0));
            let bound = Operand::Int(self.lasting_parameters());
            for index in 0..count {
                self.out.run("clear_variable", &[variables, Operand::Int(index), Operand::Int(count), bound]);
            }
            self.out.run("end_pop", &operands);
            arrivals.push(self.out.arrival(Vec::new()));
            self.out.block = other;
        }
        arrivals.extend(self.out.call_apart(RuntimeFunction::FramePop, &operands, None));
        arrivals
    }
}
