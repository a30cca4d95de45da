//! The functions and classes that a module defines, by the names that code is likely to reach them under.

use pyrolith_ir::{CodeId, Function, Inst, Module, Operand, PythonOp};
use rustc_hash::FxHashMap;

use crate::builtins::{Spellings, text};

/// How far up the bases a member is sought.
const MOST_GENERATIONS: usize = 8;

/// A set of the module's classes. Those whose numbers are 64 apart are not told apart.
pub type Classes = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrapper {
    Plain,
    Property,
    ClassMethod,
    StaticMethod,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub code: CodeId,
    pub wrapper: Wrapper,
}

#[derive(Default)]
struct Class<'a> {
    bases: Vec<&'a str>,
    members: FxHashMap<&'a str, Member>,
    /// It, and the classes that derive from it.
    family: Classes,
}

#[derive(Default)]
pub struct Definitions<'a> {
    functions: FxHashMap<&'a str, CodeId>,
    classes: Vec<Class<'a>>,
    class_numbers: FxHashMap<&'a str, usize>,
    /// The class in whose body each function stands.
    owners: FxHashMap<CodeId, usize>,
    namesakes: FxHashMap<&'a str, Vec<Member>>,
}

pub fn class_set(class: usize) -> Classes {
    1 << (class % Classes::BITS as usize)
}

pub fn made_code(inst: &Inst) -> Option<CodeId> {
    inst.operands.get(1).filter(|_| inst.is(PythonOp::MakeFunction))?.as_int().map(|id| CodeId::from_u32(id as u32))
}

impl<'a> Definitions<'a> {
    pub fn of(module: &'a Module, spellings: &[Spellings<'a>]) -> Self {
        let mut found = Self::default();
        let mut bodies = FxHashMap::default();
        for (function, spellings) in module.functions.iter().zip(spellings) {
            for inst in function.insts() {
                let definer = |index: usize| spellings.definer(*inst.operands.get(index)?);
                if let Some(id) = made_code(inst).filter(|&id| module.codes[id].qualified_name == module.codes[id].name)
                {
                    found
                        .functions
                        .extend(module.codes[id].is_function().then_some((module.codes[id].name.as_str(), id)));
                } else if inst.is(PythonOp::Call)
                    && definer(0).is_some_and(|callable| callable.is(PythonOp::BuildClass))
                    && let Some(body) = definer(1).and_then(made_code)
                {
                    let bases = inst.operands.iter().skip(3).filter_map(|&base| spellings.name(base)).collect();
                    found.class_numbers.insert(module.codes[body].name.as_str(), found.classes.len());
                    bodies.insert(body, found.classes.len());
                    found.classes.push(Class { bases, ..Class::default() });
                }
            }
        }
        for (function, spellings) in module.functions.iter().zip(spellings) {
            if let Some(&class) = function.code.and_then(|code| bodies.get(&code)) {
                found.add_members(class, module, function, spellings);
            }
        }
        for class in 0..found.classes.len() {
            for ancestor in found.ancestry(class) {
                found.classes[ancestor].family |= class_set(class);
            }
        }
        found
    }

    fn add_members(&mut self, class: usize, module: &'a Module, body: &Function, spellings: &Spellings<'a>) {
        let member = |value: Operand| {
            let inst = spellings.definer(value)?;
            let (code, wrapper) = match &inst.operands[..] {
                &[decorator, function] if inst.is(PythonOp::Call) => {
                    let lookup = spellings.definer(decorator).filter(|lookup| lookup.is(PythonOp::NameGet))?;
                    let wrapper = match text(&module.constants, lookup.operands[2])? {
                        "property" => Wrapper::Property,
                        "classmethod" => Wrapper::ClassMethod,
                        "staticmethod" => Wrapper::StaticMethod,
                        _ => Wrapper::Unknown,
                    };
                    (made_code(spellings.definer(function)?)?, wrapper)
                }
                _ => (made_code(inst)?, Wrapper::Plain),
            };
            Some(Member { code, wrapper })
        };
        for inst in body.insts().filter(|inst| inst.is(PythonOp::NameSet)) {
            if let (Some(name), Some(member)) = (text(&module.constants, inst.operands[1]), member(inst.operands[2])) {
                self.classes[class].members.insert(name, member);
                self.namesakes.entry(name).or_default().push(member);
                self.owners.insert(member.code, class);
            }
        }
    }

    /// The class, and then those of its bases that the module defines.
    pub fn ancestry(&self, class: usize) -> Vec<usize> {
        let mut ancestry = vec![class];
        for index in 0..MOST_GENERATIONS {
            let Some(&heir) = ancestry.get(index) else { break };
            ancestry.extend(self.classes[heir].bases.iter().filter_map(|base| self.class(base)));
        }
        ancestry
    }

    pub fn function(&self, name: &str) -> Option<CodeId> {
        self.functions.get(name).copied()
    }

    pub fn class(&self, name: &str) -> Option<usize> {
        self.class_numbers.get(name).copied()
    }

    pub fn owner(&self, code: CodeId) -> Option<usize> {
        self.owners.get(&code).copied()
    }

    pub fn family(&self, class: usize) -> Classes {
        self.classes[class].family
    }

    pub fn root(&self, class: usize) -> usize {
        self.ancestry(class).pop().unwrap_or(class)
    }

    pub fn member(&self, class: usize, name: &str) -> Option<Member> {
        self.ancestry(class).into_iter().find_map(|class| self.classes[class].members.get(name).copied())
    }

    /// What `super()` would find.
    pub fn inherited_member(&self, class: usize, name: &str) -> Option<Member> {
        self.ancestry(class).into_iter().skip(1).find_map(|class| self.classes[class].members.get(name).copied())
    }

    /// Every member of that name.
    pub fn namesakes(&self, name: &str) -> &[Member] {
        self.namesakes.get(name).map_or(&[], Vec::as_slice)
    }

    /// The distinct members that these classes have under a name.
    pub fn members(&self, classes: Classes, name: &str) -> Vec<Member> {
        let mut members = Vec::new();
        if classes != 0 && !self.namesakes(name).is_empty() {
            for class in (0..self.classes.len()).filter(|&class| classes & class_set(class) != 0) {
                members.extend(self.member(class, name).filter(|member| !members.contains(member)));
            }
        }
        members
    }
}
