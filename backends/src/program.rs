//! What both native back ends need to know of a module.

use std::borrow::Cow;

use pyrolith_ir::{
    Access, Array, Data, Function, Inst, Layout, Module, Name, Op, Operand, Purpose, Signature, Terminator,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The part of a module that its exported functions can reach, for one interpreter.
pub struct Program<'a> {
    pub module: &'a Module,
    pub layout: &'a Layout,
    /// In the module's order, and with no static branch.
    pub functions: Vec<Cow<'a, Function>>,
    /// The functions that another object defines, if the module is split over two.
    pub elsewhere: Vec<(Name, Signature)>,
    /// False if that other object defines the data too.
    pub has_data: bool,
    reachable: FxHashSet<Name>,
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Module, layout: &'a Layout) -> Self {
        let mut functions: Vec<_> = module.functions.iter().map(|function| resolved(function, layout)).collect();
        let reachable = reachable_symbols(module, functions.iter().map(|function| &**function));
        functions.retain(|function| reachable.contains(&function.name));
        Self { module, layout, functions, elsewhere: Vec::new(), has_data: true, reachable }
    }

    /// Moves some functions to a second object, unless that would leave one of the two with none.
    pub fn split_off(&mut self, moves: impl Fn(&Function) -> bool) -> Option<Self> {
        let count = self.functions.iter().filter(|function| moves(function)).count();
        if count == 0 || count == self.functions.len() {
            return None;
        }
        let functions: Vec<_> = self.functions.extract_if(.., |function| moves(function)).collect();
        // A private declaration of an exported function would hide it.
        let declared = |functions: &[Cow<Function>]| {
            let private = functions.iter().filter(|function| function.purpose != Purpose::Exported);
            private.map(|function| (function.name, function.signature())).collect()
        };
        self.elsewhere = declared(&functions);
        let (elsewhere, reachable) = (declared(&self.functions), self.reachable.clone());
        Some(Self { functions, elsewhere, has_data: false, reachable, ..*self })
    }

    /// Whether the module's own symbols must be seen outside this object.
    pub fn is_split(&self) -> bool {
        !self.has_data || !self.elsewhere.is_empty()
    }

    pub fn uses(&self, symbol: Name) -> bool {
        self.reachable.contains(&symbol)
    }

    pub fn size_of(&self, array: Array) -> u64 {
        self.layout.size_of(array.element) * u64::from(array.count)
    }

    /// The distance in bytes from a symbol to one of its elements.
    pub fn element_offset(&self, symbol: Name, index: u32) -> i64 {
        if index == 0 {
            return 0;
        }
        let size = match &self.module.data[&symbol] {
            Data::Zeroed(array) => self.layout.size_of(array.element) as i64,
            Data::Functions(_) => 8,
            Data::Bytes(_) => 1,
        };
        size * i64::from(index)
    }

    pub fn field_offset(&self, access: Access) -> i64 {
        access.field.map_or(0, |field| self.layout.value(field))
    }
}

/// The source line and the column, both from 1, that an instruction came from.
pub fn source_position(module: &Module, function: &Function, inst: &Inst) -> Option<(u32, u32)> {
    let range = module.codes.get(function.code?)?.positions.get(inst.position?)?;
    Some((range.line, range.column + 1))
}

fn resolved<'a>(function: &'a Function, layout: &Layout) -> Cow<'a, Function> {
    if !function.blocks.values().any(|block| matches!(block.terminator, Terminator::Static(..))) {
        return Cow::Borrowed(function);
    }
    let mut function = function.clone();
    for block in function.blocks.values_mut() {
        if let Terminator::Static(condition, edges) = &block.terminator {
            block.terminator = Terminator::Jump(edges[usize::from(layout.value(*condition) == 0)].clone());
        }
    }
    pyrolith_ir::cfg::simplify(&mut function);
    Cow::Owned(function)
}

/// The functions, data and externs that the exported functions lead to.
pub fn reachable_symbols<'a>(module: &Module, functions: impl Iterator<Item = &'a Function>) -> FxHashSet<Name> {
    let functions: FxHashMap<Name, &Function> = functions.map(|function| (function.name, function)).collect();
    let exported = functions.values().filter(|function| function.purpose == Purpose::Exported);
    let mut pending: Vec<Name> = exported.map(|function| function.name).collect();
    let mut reached: FxHashSet<Name> = pending.iter().copied().collect();
    while let Some(symbol) = pending.pop() {
        let mut reach = |name: Name| {
            if reached.insert(name) {
                pending.push(name);
            }
        };
        if let Some(Data::Functions(names)) = module.data.get(&symbol) {
            names.iter().copied().for_each(&mut reach);
        }
        let Some(function) = functions.get(&symbol) else { continue };
        for block in pyrolith_ir::cfg::reverse_postorder(function) {
            let block = &function.blocks[block];
            for inst in &block.insts {
                if let Op::Call(callee) = inst.op {
                    reach(callee);
                }
            }
            let operands = block.insts.iter().flat_map(|inst| inst.operands.iter().copied());
            for operand in operands.chain(block.terminator.operands()) {
                if let Operand::Address(name, _) = operand {
                    reach(name);
                }
            }
        }
    }
    reached
}
