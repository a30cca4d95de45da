//! The registry of the builtins that have fast paths. A call is taken for one by how it is spelled, and a guard then
//! compares the callable with the genuine object.

use pyrolith_ir::{Constant, Constants, Function, Inst, Operand, PythonOp, SecondaryMap, Value};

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

/// The name under which each value of a function was found, as a global or as a method.
pub struct Spellings<'a>(SecondaryMap<Value, Option<Spelling<'a>>>);

#[derive(Clone, Copy)]
struct Spelling<'a> {
    name: &'a str,
    /// For a method: the name of the global that it was found on, or an empty one.
    owner: Option<&'a str>,
}

impl<'a> Spellings<'a> {
    /// The blocks are in reverse postorder.
    pub fn of(function: &Function, constants: &'a Constants) -> Self {
        let mut spellings = Self(SecondaryMap::new());
        for inst in function.insts() {
            let owner = match inst.python_op() {
                Some(PythonOp::GlobalGet) => None,
                Some(PythonOp::GetMethod) => Some(spellings.name(inst.operands[0]).unwrap_or("")),
                _ => continue,
            };
            spellings.0[inst.results[0]] = text(constants, inst.operands[1]).map(|name| Spelling { name, owner });
        }
        spellings
    }

    pub fn name(&self, operand: Operand) -> Option<&'a str> {
        Some(self.0[operand.as_value()?]?.name)
    }

    /// What a callable is taken for, if it has that many arguments.
    pub fn builtin(&self, callable: Operand, argument_count: usize) -> Option<&'static Builtin> {
        let spelling = self.0[callable.as_value()?]?;
        BUILTINS.iter().find(|builtin| {
            let (owner, member) = builtin.path.split_once('.').expect("a path has two parts");
            let is_method = owner == "list";
            let fits = spelling.owner.map_or(!is_method, |found| is_method || found == owner);
            member == spelling.name && fits && builtin.argument_counts.contains(&argument_count)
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
