//! What is known of the whole module before any of it is rewritten.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use pyrolith_ir::liveness::Liveness;
use pyrolith_ir::{
    Block, Code, CodeId, Constant, Constants, Function, Inst, Module, Operand, PythonOp, SecondaryMap, Terminator, cfg,
};
use rustc_hash::FxHashSet;

use super::terms::Kind;
use crate::Profile;
use crate::builtins::Spellings;
use crate::definitions::Definitions;
use crate::guesses::{Guess, Guesses, operation};

/// The most instructions of a function that can run without a frame, apart from those that lead to a `raise`.
const LARGEST_LEAF: usize = 240;

pub struct Survey<'a> {
    pub module: &'a Module,
    pub definitions: Definitions<'a>,
    guesses: Guesses,
    /// In the order of the module's functions.
    pub bodies: Vec<Body<'a>>,
    by_code: SecondaryMap<CodeId, usize>,
    /// The module's constants, and those that rewriting adds.
    pub constants: RefCell<Constants>,
}

pub struct Body<'a> {
    index: usize,
    pub id: CodeId,
    pub function: &'a Function,
    pub code: &'a Code,
    pub spellings: Spellings<'a>,
    /// It has arithmetic that only numbers take part in, so its other operators are likely to be on numbers too.
    pub is_numeric_code: bool,
    pub leaf: Option<Leaf<'a>>,
    /// It is a generator expression with one `for`, whose leaf is what it does with each item.
    pub is_expression: bool,
}

/// A small function with no loop, handler or cell, which may be able to run without a frame.
pub struct Leaf<'a> {
    pub function: Cow<'a, Function>,
    pub liveness: Liveness,
    /// The blocks from which it can return.
    pub returns: SecondaryMap<Block, bool>,
    /// For each variable, the last block that reads it.
    pub last_reads: Vec<Option<Block>>,
    pub whole: Rc<FxHashSet<Operand>>,
    /// Whether a trace gets through it, once that has been tried.
    pub is_traceable: Cell<Option<bool>>,
}

impl<'a> Survey<'a> {
    pub fn of(module: &'a Module, profile: &Profile) -> Self {
        let functions = &module.functions;
        let spellings: Vec<_> = functions.iter().map(|function| Spellings::of(function, &module.constants)).collect();
        let definitions = Definitions::of(module, &spellings);
        let guesses = Guesses::of(module, &spellings, &definitions, profile);
        let mut by_code = SecondaryMap::new();
        let body = |(index, (function, spellings)): (usize, (&'a Function, _))| {
            let id = function.code.expect("a body has a code");
            let code = &module.codes[id];
            by_code[id] = index;
            let is_numeric_code = (function.insts().filter(|inst| inst.is(PythonOp::Binary)))
                .any(|inst| matches!(operation(inst), "SUBTRACT" | "MULTIPLY" | "TRUE_DIVIDE" | "POWER" | "RSHIFT"));
            let (leaf, is_expression) = match for_each_item(function, code) {
                Some(function) => (Leaf::of(Cow::Owned(function), code), true),
                None => (
                    obstacle(function, code).is_none().then(|| Leaf::of(Cow::Borrowed(function), code)).flatten(),
                    false,
                ),
            };
            Body { index, id, function, code, spellings, is_numeric_code, leaf, is_expression }
        };
        let bodies = functions.iter().zip(spellings).enumerate().map(body).collect();
        Self { module, definitions, guesses, bodies, by_code, constants: RefCell::new(module.constants.clone()) }
    }

    pub fn body(&self, code: CodeId) -> &Body<'a> {
        &self.bodies[self.by_code[code]]
    }

    pub fn guess(&self, body: &Body, operand: Operand) -> Guess {
        self.guesses.get(body.index, &self.module.constants, operand)
    }

    /// A name that only an operation's cache uses.
    pub fn name(&self, name: &str) -> Operand {
        self.constants.borrow_mut().text(name).into()
    }

    /// The module has these before it is surveyed.
    pub fn singleton(&self, constant: Constant) -> Operand {
        self.constants.borrow_mut().intern(constant).into()
    }

    /// What to take unknown numbers for, in the order of trying.
    pub fn kinds<'i>(&self, body: &Body, insts: impl Iterator<Item = &'i Inst>) -> &'static [Kind] {
        if insts.flat_map(|inst| &inst.operands).any(|&operand| self.guess(body, operand).has(Guess::FLOAT)) {
            &[Kind::Float, Kind::Int]
        } else if self.guesses.mentions_floats {
            &[Kind::Int, Kind::Float]
        } else {
            &[Kind::Int]
        }
    }
}

impl Body<'_> {
    /// Whether an operator is as likely to be on strs, sets and lists, unless an operand is known for a number.
    pub fn needs_evidence(&self, inst: &Inst) -> bool {
        match operation(inst) {
            "OR" | "AND" | "REMAINDER" | "Py_EQ" | "Py_NE" => true,
            operation => operation == "ADD" && !self.is_numeric_code,
        }
    }

    pub fn is_initializer(&self) -> bool {
        self.code.name == "__init__"
    }
}

/// What keeps a function from running without a frame, whatever its instructions are.
pub fn obstacle(function: &Function, code: &Code) -> Option<&'static str> {
    let obstacles = [
        (!code.is_function() || code.is_resumable(), "it is a generator or a coroutine"),
        (code.has_c_code, "it has C variables"),
        (code.parameter_count() != code.argument_count, "it has starred or keyword-only parameters"),
        (function.slot_count > 0, "it has a `for`, a `with` or a `try`"),
        (code.variables.iter().any(|variable| variable.is_cell), "an inner function uses its variables"),
    ];
    obstacles.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
}

/// A generator expression's work for one item, as a function that returns what it would yield, or nothing.
fn for_each_item(source: &Function, code: &Code) -> Option<Function> {
    let is_plain = code.name == "<genexpr>"
        && !code.has_c_code
        && source.slot_count == 1
        && !code.variables.iter().any(|it| it.is_cell);
    let entry = &source.blocks[Function::ENTRY];
    let Terminator::Jump(header) = &entry.terminator else { return None };
    let Terminator::Branch(_, [body, _]) = &source.blocks[header.block].terminator else { return None };
    source.blocks[body.block].insts.first().filter(|inst| inst.is(PythonOp::LoopItem))?;
    if !is_plain || !entry.insts.last()?.is(PythonOp::LoopStartIterator) || !code.is_generator() {
        return None;
    }
    let mut function = source.clone();
    function.blocks[Function::ENTRY].terminator = Terminator::Jump(body.clone());
    function.blocks[Function::ENTRY].insts.clear();
    function.blocks[header.block] = Default::default();
    function.blocks[header.block].terminator = Terminator::Return(None);
    for data in function.blocks.values_mut() {
        data.insts.retain(|inst| !inst.is(PythonOp::Poll));
        if let Some(index) = data.insts.iter().position(|inst| inst.is(PythonOp::Yield)) {
            data.terminator = Terminator::Return(Some(data.insts[index].operands[1]));
            data.insts.truncate(index);
        }
    }
    cfg::order_blocks(&mut function);
    Some(function)
}

impl<'a> Leaf<'a> {
    fn of(function: Cow<'a, Function>, code: &Code) -> Option<Self> {
        let mut returns = SecondaryMap::new();
        for (block, data) in function.blocks.iter().rev() {
            let edges = data.terminator.edges();
            let has_handler = data.insts.iter().any(|inst| inst.on_error.is_some_and(|handler| returns[handler]));
            if has_handler || edges.iter().any(|edge| edge.block <= block) {
                return None;
            }
            returns[block] =
                matches!(data.terminator, Terminator::Return(_)) || edges.iter().any(|edge| returns[edge.block]);
        }
        let blocks = || function.blocks.iter().filter(|&(block, _)| returns[block]);
        if !returns[Function::ENTRY] || blocks().map(|(_, data)| data.insts.len()).sum::<usize>() > LARGEST_LEAF {
            return None;
        }
        let mut last_reads = vec![None; code.variables.len()];
        for (block, data) in blocks() {
            for inst in data.insts.iter().filter(|inst| inst.is(PythonOp::LocalGet) || inst.is(PythonOp::LocalCheck)) {
                last_reads[inst.operands[1].as_int()? as usize] = Some(block);
            }
        }
        let whole = Rc::new(whole_numbers(blocks().flat_map(|(_, data)| &data.insts)));
        Some(Self {
            liveness: Liveness::of(&function),
            function,
            returns,
            last_reads,
            whole,
            is_traceable: Cell::new(None),
        })
    }
}

/// The operands that only an int can be, if a trace of these instructions is to work.
pub fn whole_numbers<'i>(insts: impl DoubleEndedIterator<Item = &'i Inst>) -> FxHashSet<Operand> {
    let mut whole = FxHashSet::default();
    for inst in insts.rev() {
        let is_wanted = inst.results.first().is_some_and(|&value| whole.contains(&value.into()));
        let operands = match inst.python_op() {
            Some(PythonOp::GetItem | PythonOp::SetItem) => &inst.operands[1..2],
            Some(PythonOp::Binary) => match operation(inst) {
                "ADD" | "SUBTRACT" | "MULTIPLY" | "POWER" if !is_wanted => continue,
                "TRUE_DIVIDE" => continue,
                _ => &inst.operands[1..],
            },
            Some(PythonOp::Negative | PythonOp::Retain) if is_wanted => &inst.operands,
            Some(PythonOp::Invert) => &inst.operands,
            _ => continue,
        };
        whole.extend(operands);
    }
    whole
}
