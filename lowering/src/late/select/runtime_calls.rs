//! An operation that has a function in the runtime, and perhaps a fast path in front of that.
//!
//! The kinds of the function's parameters say what it needs beside the operands. The fast path has the same
//! parameters. If it has one more, that is a bit for each object operand that it is to release.

use pyrolith_ir::{Block, Condition, Inst, Operand, PythonOp, Role, Signature, Type};
use pyrolith_runtime_api::{Kind, RuntimeFunction};

use super::{Scratch, Selector};
use crate::late::machine::{Arrival, Heat, address, fast_path, symbols};

impl Selector<'_, '_, '_> {
    pub(super) fn runtime_call(
        &mut self,
        op: PythonOp,
        inst: &Inst,
        operands: &[Operand],
        on_error: Option<Block>,
    ) -> Vec<Arrival> {
        let function = op.info().function.unwrap_or_else(|| panic!("the runtime has no function for `{}`", op.name()));
        let mut arguments = self.arguments(function, inst, operands);
        let skips_path = self.out.heat_here() < Heat::Hot && inst.releases == 0 && starts_with_fast_path(op);
        let path = fast_path(op.name().into()).filter(|_| !skips_path);
        let takes_releases = path.map(|path| path.parameters().len() > arguments.len());
        let mut arrivals = match takes_releases {
            Some(true) => {
                arguments.push(Operand::Int(object_releases(op, inst)));
                self.out.call_apart(op.name(), &arguments, on_error)
            }
            Some(false) if inst.releases == 0 => self.out.call_apart(op.name(), &arguments, on_error),
            _ => vec![self.plain_call(function, inst, operands, &arguments, on_error)],
        };
        for arrival in &mut arrivals {
            self.out.block = arrival.block;
            for index in 0..inst.results.len() - arrival.values.len() {
                let result = self.scratch(Scratch::Results, index);
                arrival.values.push(self.out.load(Type::Ptr, None, result));
            }
        }
        arrivals
    }

    fn arguments(&mut self, function: RuntimeFunction, inst: &Inst, operands: &[Operand]) -> Vec<Operand> {
        let mut rest = operands.iter().copied();
        let mut item_count = 0;
        let first_type = inst.operands.first().and_then(|first| first.as_value()).map(|it| self.source.values[it]);
        let argument = |kind: &Kind| match kind {
            Kind::Thread => self.thread,
            Kind::Module => address(symbols::MODULE, 0),
            Kind::Items => {
                let items: Vec<Operand> = rest.by_ref().collect();
                item_count = items.len();
                self.items(&items)
            }
            Kind::Count => Operand::Int(item_count as i64),
            Kind::IsLent => Operand::Int((first_type == Some(Type::Borrowed)).into()),
            Kind::Results => {
                self.scratch(Scratch::Results, inst.results.len().saturating_sub(1));
                self.scratch(Scratch::Results, 0)
            }
            Kind::ResultCount => Operand::Int(inst.results.len() as i64),
            _ => rest.next().expect("each other parameter is an operand"),
        };
        function.prototype().parameters.iter().map(argument).collect()
    }

    /// Puts operands in an array that has a spare word before it.
    pub(super) fn items(&mut self, items: &[Operand]) -> Operand {
        for (index, &item) in items.iter().enumerate() {
            let place = self.scratch(Scratch::Items, index + 1);
            self.out.store(Type::Ptr, None, place, item);
        }
        self.scratch(Scratch::Items, 1)
    }

    fn plain_call(
        &mut self,
        function: RuntimeFunction,
        inst: &Inst,
        operands: &[Operand],
        arguments: &[Operand],
        on_error: Option<Block>,
    ) -> Arrival {
        let result = self.out.call(function, arguments, None);
        for (_, &operand) in operands.iter().enumerate().filter(|&(index, _)| inst.releases_operand(index)) {
            self.out.run("release", &[operand]);
        }
        if let Some((result, handler)) = result.zip(on_error) {
            self.out.check(result, handler);
        }
        let first_type = inst.results.first().map(|&value| self.source.values[value]);
        let value = match (result, first_type) {
            (Some(status), Some(Type::Bool)) => {
                Some(self.out.compare(Condition::NotEqual, Type::I32, status, Operand::Int(0)))
            }
            (_, Some(Type::I64)) => result,
            _ => result.filter(|_| Signature::from(function).result == Some(Type::Ptr)),
        };
        self.out.arrival(value.into_iter().collect())
    }
}

/// Whether the runtime's function tries the same case first, so that a shared copy of the path would only delay others.
fn starts_with_fast_path(op: PythonOp) -> bool {
    use PythonOp::*;
    matches!(op, GetAttr | GetConstant | GetMethod | PeekAttr | PeekConstant | PeekMethod | SetAttr)
}

/// The instruction's `releases`, counted from its first object operand.
fn object_releases(op: PythonOp, inst: &Inst) -> i64 {
    let leading = op.info().roles.iter().take_while(|role| !matches!(role, Role::Borrow | Role::Shield)).count();
    i64::from(inst.releases) >> leading
}
