//! Marks the scopes of generators, coroutines and asynchronous generators.

use crate::analysis::flags;
use crate::visit::Context;

pub fn run(cx: &mut Context) {
    for (&id, scope) in &mut cx.analysis.scopes {
        let block = cx.symbols.body(id);
        scope.flags |= match (block.is_generator, block.is_coroutine) {
            (true, true) => flags::ASYNC_GENERATOR,
            (true, false) => flags::GENERATOR,
            (false, true) => flags::COROUTINE,
            (false, false) => 0,
        };
    }
}
