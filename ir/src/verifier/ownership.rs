//! Checks references, keepers and frames. Each of them is held exactly while it is live, so it must be consumed at
//! the very point where it stops being live.

use super::{Level, Verdict};
use crate::liveness::{LiveSet, Liveness};
use crate::{Block, Function, Inst, Role, Type, Value, cfg};

struct Checker<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    level: Level,
}

type Check = Result<(), String>;

pub fn check(function: &Function, liveness: &Liveness, level: Level) -> Verdict {
    let checker = Checker { function, liveness, level };
    cfg::reverse_postorder(function).into_iter().try_for_each(|block| checker.block(block).map_err(|why| (block, why)))
}

impl Checker<'_> {
    fn type_of(&self, value: Value) -> Type {
        self.function.values[value]
    }

    fn linear(&self, values: impl IntoIterator<Item = Value>) -> impl Iterator<Item = Value> {
        values.into_iter().filter(|&value| self.type_of(value).is_linear())
    }

    fn fault(&self, value: Value, what: &str) -> Check {
        Err(format!("a value of type {} {what}", self.type_of(value).name()))
    }

    fn block(&self, block: Block) -> Check {
        self.terminator(block)?;
        let mut verdict = Ok(());
        let at_start = self.liveness.walk_backward(self.function, block, |_, inst, live| {
            if let Err(message) = self.inst(inst, live).and_then(|()| self.borrows(inst, live)) {
                verdict = Err(format!("{}: {message}", inst.op));
            }
        });
        verdict?;
        let parameters = self.function.blocks[block].parameters.iter().copied();
        self.linear(parameters).find(|value| !at_start.contains(value)).map_or(Ok(()), |v| self.fault(v, "leaks"))
    }

    fn terminator(&self, block: Block) -> Check {
        let terminator = &self.function.blocks[block].terminator;
        let needs: Vec<Vec<Value>> = (terminator.edges().iter())
            .map(|edge| {
                let passed = edge.arguments.iter().filter_map(|argument| argument.as_value());
                let mut needed: Vec<Value> =
                    self.linear(passed.chain(self.liveness.live_in(edge.block).iter().copied())).collect();
                needed.sort_unstable();
                needed
            })
            .collect();
        if let Some(pair) = needs.iter().flat_map(|needed| needed.windows(2)).find(|pair| pair[0] == pair[1]) {
            return self.fault(pair[0], "is used after an edge has passed it on");
        }
        if needs.windows(2).any(|pair| pair[0] != pair[1]) {
            return Err("a value leaks on one edge of the branch".into());
        }
        Ok(())
    }

    fn inst(&self, inst: &Inst, live: &LiveSet) -> Check {
        let in_handler = inst.on_error.map_or(&[][..], |handler| self.liveness.live_in(handler));
        let mut consumed = LiveSet::new();
        for value in inst.consumed_values() {
            if !consumed.insert(value) || live.contains(&value) || in_handler.contains(&value) {
                return self.fault(value, "is used after it is consumed");
            }
        }
        let mentioned = inst.used_values().chain(inst.results.iter().copied()).chain(in_handler.iter().copied());
        if let Some(value) = self.linear(mentioned).find(|value| !live.contains(value) && !consumed.contains(value)) {
            return self.fault(value, "leaks");
        }
        if inst.on_error.is_none() {
            return Ok(());
        }
        let left_behind = self.linear(live.iter().copied()).find(|value| {
            let needs_clean_up = self.level >= Level::Cleaned || self.type_of(*value) == Type::Frame;
            needs_clean_up && !inst.results.contains(value) && !in_handler.contains(value)
        });
        left_behind.map_or(Ok(()), |value| self.fault(value, "leaks on the error edge"))
    }

    fn borrows(&self, inst: &Inst, live: &LiveSet) -> Check {
        let Some(info) = inst.python_op().map(|op| op.info()).filter(|info| info.effects.runs_unknown_code) else {
            return Ok(());
        };
        let unshielded = (inst.operands.iter().enumerate())
            .filter(|&(index, _)| info.role(index) != Some(Role::Shield))
            .filter_map(|(_, operand)| operand.as_value());
        let mut exposed = unshielded.chain(live.iter().copied());
        let borrowed = exposed.find(|&value| self.type_of(value) == Type::Borrowed);
        borrowed.map_or(Ok(()), |value| self.fault(value, "lives across unknown code"))
    }
}
