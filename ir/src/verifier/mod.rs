//! Checks the invariants of the IR.
//!
//! - **Types.** Operands, results and edges have the numbers and types that their operations and targets declare, and
//!   an instruction has an error edge exactly if it can fail.
//! - **Definitions.** A value is defined once, and on every path to each of its uses.
//! - **Ownership.** An owned reference, a keeper and a frame are each consumed exactly once on every path, and not used
//!   afterwards. Until [`Level::Cleaned`], an error edge may leave references and keepers behind.
//! - **Borrowing.** A borrowed reference is not used during or after anything that can run unknown code, except by an
//!   operation that shields it.
//! - **Slots.** A slot is filled when it is empty, and read or emptied when it holds the right kind of thing. All paths
//!   into a block agree on the slots, and every slot is empty when the function ends.
//! - **The machine level** has no object-level operation, type or operand, and no error edge.

mod ownership;
mod slots;
mod types;

use std::fmt;

use crate::liveness::Liveness;
use crate::{Block, Function, Module, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Object,
    /// The object level, with the clean-up on error edges in place.
    Cleaned,
    /// Machine operations, among which calls may still have error edges.
    Selected,
    Machine,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub function: Name,
    pub block: Block,
    pub message: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}, {}: {}", self.function, self.block, self.message)
    }
}

impl std::error::Error for Violation {}

/// What is wrong, and where.
type Verdict = Result<(), (Block, String)>;

pub fn verify(module: &Module, level: Level) -> Result<(), Violation> {
    let symbols = types::Symbols::of(module);
    module.functions.iter().try_for_each(|function| {
        verify_function(&symbols, function, level).map_err(|(block, message)| Violation {
            function: function.name,
            block,
            message,
        })
    })
}

fn verify_function(symbols: &types::Symbols, function: &Function, level: Level) -> Verdict {
    types::check(symbols, function, level)?;
    let liveness = Liveness::of(function);
    if !liveness.live_in(Function::ENTRY).is_empty() {
        return Err((Function::ENTRY, "a value is used on a path that does not define it".into()));
    }
    if level <= Level::Cleaned {
        ownership::check(function, &liveness, level)?;
        slots::check(function)?;
    }
    Ok(())
}
