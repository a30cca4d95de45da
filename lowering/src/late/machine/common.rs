//! The copies of fast paths that all the modules of a shared library call.
//!
//! A copy's symbol spells its template and its literal arguments. So the symbols that the modules leave undefined say
//! all that is needed to make the copies, once, when the library is linked.

use pyrolith_ir::{Function, Module, Name, Op, Operand, Purpose};

use super::calls::{Sharing, Specialisation};
use super::library::fast_path;
use super::{Emitter, Unit};
use crate::late::Options;

const PREFIX: &str = "pyl_fast.";
const CAN_FAIL: &str = "checked";
const CANNOT_FAIL: &str = "unchecked";

/// The symbol that a copy has throughout the library, unless it names what belongs to one module.
pub fn symbol(unit: &Unit, (template, literals, can_fail, _): &Specialisation, copy: &Function) -> Option<Name> {
    let is_common = |name: Name| name.starts_with(PREFIX) || unit.module.externs.contains_key(&name);
    let callees = copy.insts().filter_map(|inst| if let Op::Call(name) = inst.op { Some(name) } else { None });
    let operands = copy.insts().flat_map(|inst| inst.operands.iter().copied());
    let addresses = operands
        .chain(copy.blocks.values().flat_map(|block| block.terminator.operands()))
        .filter_map(|operand| if let Operand::Address(name, _) = operand { Some(name) } else { None });
    if !unit.module.is_shared || unit.options.layout.is_none() || !callees.chain(addresses).all(is_common) {
        return None;
    }
    let spell = |literal: &Option<Operand>| match literal {
        Some(literal) => Some(format!(".{}", literal.as_int()?)),
        None => Some("._".into()),
    };
    let literals: String = literals.iter().map(spell).collect::<Option<_>>()?;
    let outcome = if *can_fail { CAN_FAIL } else { CANNOT_FAIL };
    Some(format!("{PREFIX}{template}.{outcome}{literals}").as_str().into())
}

pub fn is_common_path(symbol: &str) -> bool {
    symbol.starts_with(PREFIX)
}

/// The machine IR that defines these symbols.
pub fn common_paths<'s>(symbols: impl Iterator<Item = &'s str>, options: &Options) -> Module {
    let mut module = Module { is_shared: true, ..Module::default() };
    let mut unit = Unit { defines_common_paths: true, ..Unit::new(&mut module, options) };
    let mut out = Emitter::new(&mut unit, Function::new(PREFIX.into(), Purpose::Ordinary, None));
    for symbol in symbols {
        let mut parts = symbol[PREFIX.len()..].split('.');
        let template = parts.next().and_then(|name| fast_path(name.into())).expect("the symbol names a fast path");
        let can_fail = parts.next() == Some(CAN_FAIL);
        let literals = parts.map(|literal| literal.parse().ok().map(Operand::Int)).collect();
        out.shared_copy(template, (template.name, literals, can_fail, Sharing::Called));
    }
    module
}
