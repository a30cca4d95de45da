//! Guesses, from the whole module, which values are ints and which are floats. A guess only chooses a guard, so it may
//! be wrong: attributes, functions and containers are told apart by their names alone.

use std::ops::BitOr;

use pyrolith_ir::{
    Code, Constant, Constants, Function, Inst, Module, Name, Operand, PythonOp, SecondaryMap, Terminator, Value,
};
use rustc_hash::FxHashMap;

use crate::builtins::{Meaning, Spellings, text};

/// Each round carries guesses one step further against the order of the source.
const ROUNDS: usize = 4;

/// The kinds that there is evidence of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Guess(u8);

impl BitOr for Guess {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Guess {
    pub const INT: Self = Self(1);
    pub const FLOAT: Self = Self(2);
    pub const TEXT: Self = Self(4);
    pub const DICT: Self = Self(8);
    pub const OTHER: Self = Self(16);
    /// It may come from where nothing is known.
    pub const OPEN: Self = Self(32);
    const NUMBER: Self = Self(3);

    pub fn has(self, kinds: Self) -> bool {
        self.0 & kinds.0 != 0
    }

    pub fn is_numeric(self) -> bool {
        self.has(Self::NUMBER)
    }

    pub fn may_be_numeric(self) -> bool {
        self.is_numeric() || !self.has(Self::TEXT | Self::DICT | Self::OTHER)
    }

    pub fn is_int(self) -> bool {
        self.has(Self::INT) && !self.has(Self::FLOAT | Self::OPEN)
    }

    pub fn is_float(self) -> bool {
        self.has(Self::FLOAT) && !self.has(Self::INT)
    }

    fn of_constant(constant: &Constant) -> Self {
        match constant {
            Constant::None => Self::default(),
            Constant::Int(_) => Self::INT,
            Constant::Float(_) => Self::FLOAT,
            Constant::Str(_) | Constant::Bytes(_) => Self::TEXT,
            _ => Self::OTHER,
        }
    }

    fn of_arithmetic(operation: &str, left: Self, right: Self) -> Self {
        let both = left | right;
        match operation {
            _ if !left.may_be_numeric() => left,
            _ if !right.may_be_numeric() => right,
            "TRUE_DIVIDE" => Self::FLOAT,
            "AND" | "OR" | "XOR" | "LSHIFT" | "RSHIFT" | "FLOOR_DIVIDE" | "REMAINDER" if both.has(Self::INT) => {
                Self::INT
            }
            _ if left.is_float() || right.is_float() => Self::FLOAT,
            _ => Self(both.0 & (Self::NUMBER | Self::OPEN).0),
        }
    }
}

/// An operator's name without `NB_` and `INPLACE_`.
pub fn operation(inst: &Inst) -> &'static str {
    let Operand::Named(name) = inst.operands[0] else { return "" };
    name.as_str().trim_start_matches("NB_").trim_start_matches("INPLACE_")
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place<'a> {
    Variable(usize, i64),
    /// A global or a cell.
    Shared(&'a str),
    Attribute(&'a str),
    Result(&'a str),
    /// Of a function, or of a class's `__init__`, counted without `self`.
    Argument(&'a str, usize),
}

pub struct Guesses {
    /// For each function.
    values: Vec<SecondaryMap<Value, Guess>>,
    pub mentions_floats: bool,
}

impl Guesses {
    pub fn of(module: &Module) -> Self {
        let spellings: Vec<_> =
            module.functions.iter().map(|function| Spellings::of(function, &module.constants)).collect();
        let mut values = vec![SecondaryMap::new(); module.functions.len()];
        let mut places = FxHashMap::default();
        let mut mentions_floats = false;
        for round in 0..ROUNDS {
            for (index, function) in module.functions.iter().enumerate() {
                let code = &module.codes[function.code.expect("a body has a code")];
                let (values, spellings) = (&mut values[index], &spellings[index]);
                let (constants, places) = (&module.constants, &mut places);
                Flow { index, code, constants, spellings, values, places, is_late: round >= ROUNDS / 2 }.run(function);
                mentions_floats |= values.values().any(|guess: &Guess| guess.has(Guess::FLOAT));
            }
        }
        mentions_floats |= module.constants.iter().any(|(_, constant)| matches!(constant, Constant::Float(_)));
        Self { values, mentions_floats }
    }

    pub fn get(&self, function: usize, constants: &Constants, operand: Operand) -> Guess {
        guess_of(&self.values[function], constants, operand)
    }
}

fn guess_of(values: &SecondaryMap<Value, Guess>, constants: &Constants, operand: Operand) -> Guess {
    match operand {
        Operand::Value(value) => values[value],
        Operand::Constant(id) => Guess::of_constant(&constants[id]),
        _ => Guess::default(),
    }
}

struct Flow<'f, 'a> {
    index: usize,
    code: &'a Code,
    constants: &'a Constants,
    spellings: &'f Spellings<'a>,
    values: &'f mut SecondaryMap<Value, Guess>,
    places: &'f mut FxHashMap<Place<'a>, Guess>,
    /// By now, a place of which nothing has been seen is taken to be filled from outside.
    is_late: bool,
}

impl<'a> Flow<'_, 'a> {
    fn of(&self, operand: Operand) -> Guess {
        guess_of(self.values, self.constants, operand)
    }

    fn read(&self, place: Place<'a>) -> Guess {
        let guess = self.places.get(&place).copied().unwrap_or_default();
        if self.is_late && guess == Guess::default() { Guess::OPEN } else { guess }
    }

    fn write(&mut self, place: Place<'a>, guess: Guess) {
        let known = self.places.entry(place).or_default();
        *known = *known | guess;
    }

    fn variable(&self, index: i64) -> Place<'a> {
        match self.code.variables[index as usize] {
            variable if variable.is_cell || variable.is_free => Place::Shared(variable.name.as_str()),
            _ => Place::Variable(self.index, index),
        }
    }

    /// The place that an operation names by its second operand.
    fn place(&self, inst: &Inst, named: fn(&'a str) -> Place<'a>) -> Place<'a> {
        match inst.operands[1] {
            Operand::Int(index) => self.variable(index),
            name => named(text(self.constants, name).unwrap_or("")),
        }
    }

    fn run(&mut self, function: &Function) {
        let called_as = match self.code.qualified_name.as_str().strip_suffix(".__init__") {
            Some(class) => class.rsplit('.').next().unwrap_or(class),
            None => self.code.name.as_str(),
        };
        let first = self.code.variables.first().map(|variable| variable.name);
        let skipped = usize::from(first == Some(Name::from("self")) || first == Some(Name::from("cls")));
        for index in 0..self.code.parameter_count() as usize {
            let guess = index.checked_sub(skipped).map_or(Guess::OTHER, |at| self.read(Place::Argument(called_as, at)));
            self.write(self.variable(index as i64), guess);
        }
        let mut loops = FxHashMap::default();
        for data in function.blocks.values() {
            for inst in &data.insts {
                let guess = self.inst(inst, &mut loops);
                inst.results.iter().for_each(|&value| self.values[value] = guess);
            }
            for edge in data.terminator.edges() {
                for (&parameter, &argument) in function.blocks[edge.block].parameters.iter().zip(&edge.arguments) {
                    self.values[parameter] = self.values[parameter] | self.of(argument);
                }
            }
            if let Terminator::Return(Some(result)) = data.terminator {
                self.write(Place::Result(self.code.name.as_str()), self.of(result));
            }
        }
    }

    fn inst(&mut self, inst: &Inst, loops: &mut FxHashMap<Operand, Guess>) -> Guess {
        use PythonOp::*;
        let operand = |flow: &Self, index: usize| flow.of(inst.operands[index]);
        let Some(op) = inst.python_op() else { return Guess::OTHER };
        match op {
            Retain | Negative | Positive | Invert => operand(self, 0),
            LocalGet | CellGet | GlobalGet => self.read(self.place(inst, Place::Shared)),
            GetAttr => self.read(self.place(inst, Place::Attribute)),
            LocalSet | CellSet | GlobalSet | SetAttr | NameSet => {
                let named = if matches!(op, SetAttr | NameSet) { Place::Attribute } else { Place::Shared };
                self.write(self.place(inst, named), operand(self, 2));
                Guess::default()
            }
            Binary => Guess::of_arithmetic(operation(inst), operand(self, 1), operand(self, 2)),
            Call | CallMethod => self.call(inst, if op == Call { 1 } else { 2 }),
            LoopStart | LoopStartCall | LoopStartIterator => {
                let is_range = self.spellings.call(inst).is_some_and(|(builtin, _)| builtin.meaning == Meaning::Range);
                let other = if op == LoopStart { element(operand(self, 1)) } else { Guess::OPEN };
                loops.insert(inst.operands[0], if is_range { Guess::INT } else { other });
                Guess::default()
            }
            LoopItem => loops.get(&inst.operands[0]).copied().unwrap_or(Guess::OPEN),
            GetItem => element(operand(self, 0)),
            GetSlice => Guess::OTHER | Guess(operand(self, 0).0 & Guess::TEXT.0),
            Format | Convert | JoinStrings => Guess::TEXT,
            MakeDict | MakeConstantDict => Guess::DICT,
            MakeTuple | MakeList | MakeSet | MakeSlice | MakeFunction | ListToTuple | Compare | FromBool => {
                Guess::OTHER
            }
            _ => Guess::OPEN,
        }
    }

    fn call(&mut self, inst: &Inst, first_argument: usize) -> Guess {
        if let Some((builtin, arguments)) = self.spellings.call(inst) {
            return match builtin.meaning {
                Meaning::Length | Meaning::CharacterCode | Meaning::ToInt => Guess::INT,
                Meaning::ToFloat | Meaning::SquareRoot | Meaning::Math(_) => Guess::FLOAT,
                Meaning::Absolute | Meaning::Minimum | Meaning::Maximum => {
                    arguments.iter().fold(Guess::default(), |guess, &argument| guess | self.of(argument))
                }
                Meaning::IsInstance | Meaning::TypeOf | Meaning::Range | Meaning::Append => Guess::OTHER,
            };
        }
        let Some(name) = self.spellings.name(inst.operands[0]) else { return Guess::OPEN };
        for (index, &argument) in inst.operands[first_argument..].iter().enumerate() {
            self.write(Place::Argument(name, index), self.of(argument));
        }
        match name {
            "str" | "repr" | "chr" | "join" | "format" | "strip" | "lstrip" | "rstrip" | "lower" | "upper"
            | "replace" => Guess::TEXT,
            "dict" | "defaultdict" | "OrderedDict" | "Counter" => Guess::DICT,
            "list" | "tuple" | "set" | "frozenset" | "sorted" | "split" | "bool" => Guess::OTHER,
            "find" | "rfind" | "index" | "count" | "hash" | "bit_length" => Guess::INT,
            _ if name.trim_start_matches('_').starts_with(char::is_uppercase) => Guess::OTHER,
            _ => self.read(Place::Result(name)),
        }
    }
}

fn element(container: Guess) -> Guess {
    if container.has(Guess::TEXT) { Guess::TEXT | Guess::OPEN } else { Guess::OPEN }
}
