//! Guesses which of the module's functions an operation calls.

use pyrolith_ir::{CodeId, Inst, Operand, PythonOp};

use super::survey::{Body, Survey};
use crate::builtins::{is_common_method, text};
use crate::definitions::{Classes, Member, Wrapper};
use crate::guesses::{Guess, operator_methods};

const MOST_CANDIDATES: usize = 3;

/// How the function is found.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// It is the callable.
    Function,
    Constructor(usize),
    /// On the receiver, or through `super()`.
    Method,
    OnClass(Wrapper),
    Property,
    /// With the method that an in-place operator would prefer.
    Operator(&'static str, Option<&'static str>),
    Subscript(&'static str),
}

pub struct Invocation {
    pub route: Route,
    pub candidates: Vec<CodeId>,
}

/// The operand whose class decides which function is called.
pub fn receiver(body: &Body, inst: &Inst) -> Option<Operand> {
    use PythonOp::*;
    match inst.python_op()? {
        CallMethod | CallMethodKeywords => {
            body.spellings.definer(inst.operands[0]).filter(|it| it.is(GetMethod)).map(|lookup| lookup.operands[0])
        }
        GetAttr | GetItem | SetItem => Some(inst.operands[0]),
        Binary | Compare | TestCompare => Some(inst.operands[1]),
        _ => None,
    }
}

impl Survey<'_> {
    /// `class` is the receiver's, where a trace knows it. There may then be no candidate.
    pub fn invocation(&self, body: &Body, inst: &Inst, class: Option<usize>) -> Option<Invocation> {
        // Whichever is left out would make the trace miss, perhaps every time.
        self.likely_callees(body, inst, class).filter(|it| it.candidates.iter().all(|&code| self.is_traceable(code)))
    }

    /// The same, whether or not a trace gets through them.
    pub fn likely_callees(&self, body: &Body, inst: &Inst, class: Option<usize>) -> Option<Invocation> {
        use PythonOp::*;
        let guess = receiver(body, inst).map_or(Guess::default(), |receiver| self.guess(body, receiver));
        let find = |name, is_evident| match class {
            Some(class) => self.definitions.member(class, name).into_iter().collect(),
            None => self.members(guess.classes, name, is_evident),
        };
        let (route, members): (_, Vec<Member>) = match inst.python_op()? {
            Call | CallKeywords => {
                let name = body.spellings.name(inst.operands[0])?;
                match self.definitions.class(name) {
                    Some(class) => (Route::Constructor(class), vec![self.definitions.member(class, "__init__")?]),
                    None => {
                        let code = self.definitions.function(name)?;
                        (Route::Function, vec![Member { code, wrapper: Wrapper::Plain }])
                    }
                }
            }
            CallMethod | CallMethodKeywords => {
                let name = body.spellings.name(inst.operands[0])?;
                match receiver(body, inst).map(|receiver| self.named_class(body, receiver)) {
                    None => {
                        let class = self.definitions.owner(body.id)?;
                        (Route::Method, vec![self.definitions.inherited_member(class, name)?])
                    }
                    Some(Some(class)) => {
                        let member = self.definitions.member(class, name)?;
                        (Route::OnClass(member.wrapper), vec![member])
                    }
                    Some(None) => (
                        Route::Method,
                        find(name, !self.definitions.namesakes(name).is_empty() && !is_common_method(name)),
                    ),
                }
            }
            GetAttr => (Route::Property, find(text(&self.module.constants, inst.operands[1])?, false)),
            Binary | Compare | TestCompare if class.is_some() || !guess.is_numeric() => {
                let [name, in_place] = operator_methods(inst)?;
                let is_in_place = matches!(inst.operands[0], Operand::Named(name) if name.starts_with("NB_INPLACE"));
                (Route::Operator(name, is_in_place.then_some(in_place)), find(name, false))
            }
            op @ (GetItem | SetItem) => {
                let name = if op == GetItem { "__getitem__" } else { "__setitem__" };
                let has_many_keys = body.spellings.definer(inst.operands[1]).is_some_and(|key| key.is(MakeTuple));
                (Route::Subscript(name), find(name, has_many_keys && !guess.has(Guess::DICT)))
            }
            _ => return None,
        };
        let wrapper = match route {
            Route::OnClass(wrapper @ (Wrapper::ClassMethod | Wrapper::StaticMethod)) => wrapper,
            Route::Property => Wrapper::Property,
            _ => Wrapper::Plain,
        };
        let is_fit = |member: &Member| member.wrapper == wrapper;
        let is_known = !members.is_empty() || (class.is_some() && route == Route::Method);
        let candidates = members.iter().map(|member| member.code).collect();
        (is_known && members.len() <= MOST_CANDIDATES && members.iter().all(is_fit))
            .then_some(Invocation { route, candidates })
    }

    /// With `is_evident`, the name alone is enough to go by.
    fn members(&self, classes: Classes, name: &str, is_evident: bool) -> Vec<Member> {
        match self.definitions.members(classes, name) {
            members if members.is_empty() && is_evident => self.definitions.namesakes(name).to_vec(),
            members => members,
        }
    }

    /// The class that an operand is itself taken for.
    fn named_class(&self, body: &Body, operand: Operand) -> Option<usize> {
        let inst = body.spellings.definer(operand)?;
        match inst.python_op()? {
            PythonOp::GlobalGet => self.definitions.class(body.spellings.name(operand)?),
            PythonOp::LocalGet if inst.operands[1] == Operand::Int(0) && body.code.variables[0].name == "cls" => {
                self.definitions.owner(body.id)
            }
            _ => None,
        }
    }

    /// Whether an attribute is unlikely to be a property or a method.
    pub fn is_plain_attribute(&self, body: &Body, object: Operand, name: Operand) -> bool {
        let (name, classes) = (text(&self.module.constants, name).unwrap_or(""), self.guess(body, object).classes);
        !name.ends_with("__") && self.members(classes, name, classes == 0).is_empty()
    }
}
