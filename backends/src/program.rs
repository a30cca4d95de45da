//! What both native back ends need to know of a module.

use std::borrow::Cow;

use pyrolith_ir::debug::{Described, Home};
use pyrolith_ir::{
    Access, Array, Data, Function, Inst, Layout, Module, Name, Op, Operand, Purpose, Signature, StackArray, Terminator,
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
    /// Whether its code and tables go into the sections whose pages the runtime gives back after an import.
    pub is_for_import: bool,
    /// Whether the module's own symbols must be seen outside this object.
    pub is_split: bool,
    reachable: FxHashSet<Name>,
    /// Where the object file has another name for a symbol.
    spellings: FxHashMap<Name, Name>,
}

/// Where a variable lies, from the start of an array on the stack.
pub struct Location {
    pub array: StackArray,
    /// The array holds the address from which the offset counts.
    pub is_indirect: bool,
    pub offset: u32,
    /// The lowest bit of the variable is a flag, and no part of its value.
    pub is_tagged: bool,
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Module, layout: &'a Layout) -> Self {
        let mut functions: Vec<_> = module.functions.iter().map(|function| resolved(function, layout)).collect();
        let reachable = reachable_symbols(module, functions.iter().map(|function| &**function));
        functions.retain(|function| reachable.contains(&function.name));
        Self {
            module,
            layout,
            functions,
            elsewhere: Vec::new(),
            has_data: true,
            is_for_import: false,
            is_split: false,
            reachable,
            spellings: spellings(module),
        }
    }

    /// Moves some functions, if there are any such, to a second object.
    pub fn split_off(&mut self, moves: impl Fn(&Function) -> bool) -> Option<Self> {
        self.is_split = self.functions.iter().any(|function| moves(function));
        if !self.is_split {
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
        Some(Self { functions, elsewhere, has_data: false, reachable, spellings: self.spellings.clone(), ..*self })
    }

    pub fn spelling(&self, symbol: Name) -> Name {
        self.spellings.get(&symbol).copied().unwrap_or(symbol)
    }

    pub fn source_path(&self) -> Name {
        self.module.debug_path.unwrap_or(self.module.file_name)
    }

    /// A function's name and first line in the source.
    pub fn origin(&self, function: &Function) -> (Name, u32) {
        let code = function.code.map(|code| &self.module.codes[code]);
        code.map_or((function.name, 0), |code| (code.qualified_name, code.first_line))
    }

    /// The parameters come first.
    pub fn variables(&self, function: &Function) -> Vec<(&'a Described, Location)> {
        let locate = |variable: &'a Described| {
            let location = match variable.home {
                Home::Array(array) => Location { array, is_indirect: false, offset: 0, is_tagged: false },
                Home::Parameter(_) => return None,
                Home::Frame { array, is_indirect, variable } => {
                    let offset = self.layout.value("PylFrame.localsplus".into()) as u32 + 8 * variable;
                    Location { array, is_indirect, offset, is_tagged: self.layout.value("PYL_SINCE_314".into()) != 0 }
                }
            };
            Some((variable, location))
        };
        let code = function.code.filter(|_| function.purpose != Purpose::Typed);
        code.iter().flat_map(|&code| &self.module.codes[code].described).filter_map(locate).collect()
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

/// Profilers show symbols, which then have the source's names. Those of modules that share a library must differ.
fn spellings(module: &Module) -> FxHashMap<Name, Name> {
    let (mut spellings, mut taken) = (FxHashMap::default(), FxHashSet::default());
    if module.debug_path.is_none() && !module.is_shared {
        return spellings;
    }
    let functions = module.functions.iter().filter(|function| function.purpose != Purpose::Exported);
    let functions = functions.map(|it| (it.name, it.code.map(|code| module.codes[code].qualified_name)));
    for (symbol, source_name) in functions.chain(module.data.keys().map(|&name| (name, None))) {
        let spelling = match source_name.filter(|&name| taken.insert(name)) {
            Some(name) => format!("{}:{name}", module.name),
            None => format!("{}:{}[{symbol}]", module.name, source_name.unwrap_or_default()),
        };
        if source_name.is_some() || module.is_shared {
            spellings.insert(symbol, spelling.as_str().into());
        }
    }
    spellings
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
