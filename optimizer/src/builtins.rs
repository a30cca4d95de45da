//! The registry of the builtins that have fast paths. A call is taken for one by how it is spelled, and a guard then
//! compares the callable with the genuine object.

use pyrolith_ir::{Constant, Constants, Function, Inst, Operand, PythonOp, SecondaryMap, Value};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Length,
    CharacterCode,
    IsInstance,
    TypeOf,
    Absolute,
    Minimum,
    Maximum,
    ToInt,
    ToFloat,
    SquareRoot,
    /// The number that `pyl_math_function` takes.
    Math(i64),
    Range,
    Append,
    Get,
}

pub struct Builtin {
    /// The module or the type, and the member.
    pub path: &'static str,
    /// Without a receiver.
    pub argument_counts: &'static [usize],
    pub meaning: Meaning,
}

const fn builtin(path: &'static str, argument_counts: &'static [usize], meaning: Meaning) -> Builtin {
    Builtin { path, argument_counts, meaning }
}

const BUILTINS: &[Builtin] = &[
    builtin("builtins.abs", &[1], Meaning::Absolute),
    builtin("builtins.float", &[1], Meaning::ToFloat),
    builtin("builtins.int", &[1], Meaning::ToInt),
    builtin("builtins.isinstance", &[2], Meaning::IsInstance),
    builtin("builtins.len", &[1], Meaning::Length),
    builtin("builtins.max", &[2], Meaning::Maximum),
    builtin("builtins.min", &[2], Meaning::Minimum),
    builtin("builtins.ord", &[1], Meaning::CharacterCode),
    builtin("builtins.range", &[1, 2, 3], Meaning::Range),
    builtin("builtins.type", &[1], Meaning::TypeOf),
    builtin("dict.get", &[1, 2], Meaning::Get),
    builtin("list.append", &[1], Meaning::Append),
    builtin("math.cos", &[1], Meaning::Math(1)),
    builtin("math.exp", &[1], Meaning::Math(3)),
    builtin("math.log", &[1], Meaning::Math(4)),
    builtin("math.sin", &[1], Meaning::Math(0)),
    builtin("math.sqrt", &[1], Meaning::SquareRoot),
    builtin("math.tan", &[1], Meaning::Math(2)),
];

impl Builtin {
    pub fn known(&self) -> Operand {
        Operand::Known(self.path.into())
    }
}

pub fn text(constants: &Constants, operand: Operand) -> Option<&str> {
    let Operand::Constant(id) = operand else { return None };
    let Constant::Str(bytes) = &constants[id] else { return None };
    str::from_utf8(bytes).ok()
}

/// The names of a call's last arguments.
pub fn keywords<'a>(constants: &'a Constants, call: &Inst) -> Vec<&'a str> {
    let has_keywords = call.is(PythonOp::CallKeywords) || call.is(PythonOp::CallMethodKeywords);
    match call.operands[..] {
        [_, Operand::Constant(id), ..] if has_keywords && let Constant::Tuple(names) = &constants[id] => {
            names.iter().map(|&name| text(constants, name.into()).unwrap_or("")).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether, with nothing known of the receiver, a method is more likely a builtin's than a class's of the module.
pub fn is_common_method(name: &str) -> bool {
    const NAMES: &str = "add append clear close copy count decode discard encode endswith extend find flush format get \
        group index insert items join keys lower match pop read readline remove replace search seek send setdefault \
        sort split startswith strip update upper values write";
    NAMES.split(' ').any(|common| common == name)
}

/// Where each value of a function comes from, and so the name under which it was found, as a global or as a method.
pub struct Spellings<'a> {
    constants: &'a Constants,
    definers: SecondaryMap<Value, Option<&'a Inst>>,
    /// For each variable that is assigned an attribute, as in `add = items.append`, the name of that.
    aliases: FxHashMap<Operand, Operand>,
}

impl<'a> Spellings<'a> {
    pub fn of(function: &'a Function, constants: &'a Constants) -> Self {
        let mut definers = SecondaryMap::with_capacity(function.values.len());
        for inst in function.insts() {
            inst.results.iter().for_each(|&value| definers[value] = Some(inst));
        }
        let alias = |store: &Inst| {
            let read: &Inst = definers[store.operands[2].as_value()?]?;
            read.is(PythonOp::GetAttr).then(|| (store.operands[1], read.operands[1]))
        };
        let aliases = function.insts().filter(|inst| inst.is(PythonOp::LocalSet)).filter_map(alias).collect();
        Self { constants, definers, aliases }
    }

    pub fn definer(&self, operand: Operand) -> Option<&'a Inst> {
        self.definers[operand.as_value()?]
    }

    pub fn name(&self, operand: Operand) -> Option<&'a str> {
        let inst = self.definer(operand)?;
        match inst.python_op()? {
            PythonOp::GlobalGet | PythonOp::GetMethod => text(self.constants, inst.operands[1]),
            PythonOp::GetSuperMethod => text(self.constants, inst.operands[3]),
            _ => None,
        }
    }

    /// What a callable is taken for, if it has that many arguments.
    pub fn builtin(&self, callable: Operand, argument_count: usize) -> Option<&'static Builtin> {
        let (name, lookup) = (self.name(callable)?, self.definer(callable)?);
        let found_on = (!lookup.is(PythonOp::GlobalGet)).then(|| self.name(lookup.operands[0]));
        BUILTINS.iter().find(|builtin| {
            let (owner, member) = builtin.path.split_once('.').expect("a path has two parts");
            let is_method = matches!(owner, "list" | "dict");
            let fits = found_on.map_or(!is_method, |found| is_method || found == Some(owner));
            member == name && fits && builtin.argument_counts.contains(&argument_count)
        })
    }

    /// The method that a call of a variable is taken for.
    pub fn bound_method(&self, call: &Inst) -> Option<&'static Builtin> {
        let read = self.definer(*call.operands.first().filter(|_| call.is(PythonOp::Call))?)?;
        let name =
            text(self.constants, *self.aliases.get(read.operands.get(1).filter(|_| read.is(PythonOp::LocalGet))?)?)?;
        BUILTINS.iter().find(|builtin| {
            matches!(builtin.path.split_once('.'), Some(("list" | "dict", member)) if member == name)
                && builtin.argument_counts.contains(&(call.operands.len() - 1))
        })
    }

    /// What a call is taken for, and its arguments after any receiver.
    pub fn call<'i>(&self, inst: &'i Inst) -> Option<(&'static Builtin, &'i [Operand])> {
        let (callable, arguments) = match (inst.python_op()?, &inst.operands[..]) {
            (PythonOp::Call, [callable, arguments @ ..])
            | (PythonOp::CallMethod, [callable, _, arguments @ ..])
            | (PythonOp::LoopStartCall, [_, callable, arguments @ ..]) => (*callable, arguments),
            _ => return None,
        };
        Some((self.builtin(callable, arguments.len())?, arguments))
    }
}
