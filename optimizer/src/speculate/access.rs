//! Variables, attributes and items within a trace. A read sees the stores that the trace has put off.

use pyrolith_ir::{Constant, Inst, Op, Operand, PythonOp, Type};

use super::terms::{Field, Form, Scope, Store, Target, Term};
use super::trace::Tracer;
use crate::builtins::text;
use crate::guesses::Guess;

impl Tracer<'_> {
    pub fn access(&mut self, op: PythonOp, inst: &Inst) -> Option<()> {
        use PythonOp::*;
        let operands = &inst.operands[..];
        let terms = match op {
            LocalCheck | LocalGet | CellGet | GlobalGet => vec![self.variable(op, operands)?],
            GetAttr => vec![self.attribute(operands[0], operands[1])?],
            GetMethod => {
                let object = self.term(operands[0]);
                vec![self.new_term(Form::Method(object)); 2]
            }
            GetSuperMethod => self.super_method(operands)?,
            GetItem => vec![self.item(operands[0], operands[1])?],
            Contains if !self.path.has_changed_items() => {
                let holds = self.peek(PeekContains, &[self.object(operands[0])?, self.object(operands[1])?]);
                vec![self.new_term(Form::Truth(holds))]
            }
            Unpack => self.unpack(operands[0], inst.results.len())?,
            ListAppend if !self.path.has_changed_items() || self.path.has_appended() => {
                let [list, value] = [operands[0], operands[1]].map(|operand| self.term(operand));
                self.consume(operands[1]);
                self.path.stores.push(Store { target: Target::End(list), value });
                return Some(());
            }
            LocalSet | SetAttr | SetItem => return self.store(op, operands),
            _ => return None,
        };
        self.define(inst, terms);
        Some(())
    }

    pub fn peek_term(&mut self, op: PythonOp, operands: &[Operand]) -> Term {
        let object = self.peek(op, operands);
        self.new_term(Form::Object(object))
    }

    fn variable(&mut self, op: PythonOp, operands: &[Operand]) -> Option<Term> {
        use PythonOp::*;
        let held = |tracer: &Self| *tracer.path.activation.variables.get(operands[1].as_int()? as usize)?;
        Some(match (op, self.path.activation.scope.clone()) {
            (LocalCheck | LocalGet, _) if let Some(term) = held(self) => term,
            (LocalCheck, Scope::Host | Scope::Loop) => self.peek_term(PeekLocal, operands),
            (LocalGet, Scope::Host | Scope::Loop) => {
                let key = (Op::Python(PeekLocal), operands.to_vec());
                let read = *self.path.known.entry(key).or_insert_with(|| {
                    let value = self.out.new_value(Type::Borrowed);
                    let read = Inst::new(Op::Python(LocalGet), operands, &[value]);
                    self.out.function.blocks[self.path.block].insts.push(read);
                    Some(value.into())
                });
                self.new_term(Form::Object(read?))
            }
            (CellGet, Scope::Host | Scope::Loop) => self.peek_term(PeekCell, operands),
            (GlobalGet, Scope::Host | Scope::Loop) => self.peek_term(PeekGlobal, operands),
            (CellGet, _) => {
                let object = self.free_variable(operands[1])?;
                self.new_term(Form::Object(object))
            }
            (GlobalGet, Scope::Fused { frame, .. }) => self.peek_term(PeekGlobal, &[frame, operands[1]]),
            (GlobalGet, Scope::Callee(callee)) => {
                let globals = self.peek(PeekGlobals, &[callee]);
                self.peek_term(PeekGlobalOf, &[callee, globals, operands[1]])
            }
            _ => return None,
        })
    }

    fn free_variable(&mut self, variable: Operand) -> Option<Operand> {
        let first = self.body().code.variables.iter().position(|variable| variable.is_free)? as i64;
        let index = variable.as_int()? - first;
        Some(match self.path.activation.scope.clone() {
            Scope::Callee(callee) => self.peek(PythonOp::PeekFree, &[callee, Operand::Int(index)]),
            Scope::Fused { frame, cells } => {
                self.peek(PythonOp::PeekCell, &[frame, *cells.get(usize::try_from(index).ok()?)?])
            }
            _ => return None,
        })
    }

    fn super_method(&mut self, operands: &[Operand]) -> Option<Vec<Term>> {
        let &[_, callable, class, name] = operands else { return None };
        matches!(self.path.activation.scope, Scope::Callee(_)).then_some(())?;
        let receiver = (*self.path.activation.variables.first()?)?;
        self.require_same(self.object(callable)?, Operand::Known("builtins.super".into()));
        let (ty, start) = (self.type_of(receiver)?, self.free_variable(class)?);
        Some(vec![self.peek_term(PythonOp::PeekSuper, &[ty, start, name]), receiver])
    }

    pub fn type_of(&mut self, term: Term) -> Option<Operand> {
        match self.forms[term.0] {
            Form::Object(object) => Some(self.compute(Op::Python(PythonOp::PeekType), &[object])),
            Form::Instance { ty, .. } => Some(ty),
            _ => None,
        }
    }

    fn attribute(&mut self, operand: Operand, name: Operand) -> Option<Term> {
        let term = self.term(operand);
        if let Form::Instance { .. } = self.forms[term.0] {
            return self.path.fields_of(term).find(|field| field.name == name).map(|field| field.value);
        }
        self.survey.is_plain_attribute(self.body(), operand, name).then_some(())?;
        Some(self.attribute_of(self.object(operand)?, name))
    }

    /// Attributes of different names never share a place.
    pub fn attribute_of(&mut self, object: Operand, name: Operand) -> Term {
        for store in self.path.stores.clone().into_iter().rev() {
            match store.target {
                Target::Attribute(other, stored) if stored == name && other == object => return store.value,
                Target::Attribute(other, stored) if stored == name => {
                    let is_same = self.compute(Op::Python(PythonOp::Is), &[object, other]);
                    let differs = self.negation(is_same);
                    self.guard(differs, self.misses.other);
                }
                _ => {}
            }
        }
        self.peek_term(PythonOp::PeekAttr, &[object, name])
    }

    fn subscript(&mut self, container: Operand, key: Operand) -> Option<Target> {
        let (container, guess) = (self.object(container)?, self.guess(key));
        match self.form(key) {
            Form::Object(_) if guess.has(Guess::OTHER) && !guess.is_numeric() => None,
            Form::Object(object) if !guess.is_int() && !matches!(self.constant(key), Some(Constant::Int(_))) => {
                Some(Target::Item(container, object))
            }
            _ => Some(Target::Element(container, self.int(key)?)),
        }
    }

    fn item(&mut self, container: Operand, key: Operand) -> Option<Term> {
        if let (Form::Display(PythonOp::MakeTuple, items), Some(Constant::Int(index))) =
            (self.form(container), self.constant(key))
        {
            return items.get(usize::try_from(index).ok()?).copied();
        }
        let target = self.subscript(container, key)?;
        self.read_item(target)
    }

    fn read_item(&mut self, target: Target) -> Option<Term> {
        match target {
            _ if self.path.has_changed_items() => None,
            Target::Element(container, index) => Some(self.peek_term(PythonOp::PeekElement, &[container, index])),
            Target::Item(container, key) => Some(self.peek_term(PythonOp::PeekItem, &[container, key])),
            _ => None,
        }
    }

    fn unpack(&mut self, operand: Operand, count: usize) -> Option<Vec<Term>> {
        self.consume(operand);
        match self.form(operand) {
            Form::Display(_, items) if items.len() == count => Some(items.to_vec()),
            Form::Object(sequence) if !self.path.has_appended() => {
                self.check(PythonOp::GuardUnpacks, &[sequence, Operand::Int(count as i64)]);
                (0..count as i64).map(|index| self.read_item(Target::Element(sequence, Operand::Int(index)))).collect()
            }
            _ => None,
        }
    }

    fn store(&mut self, op: PythonOp, operands: &[Operand]) -> Option<()> {
        let value = self.term(operands[2]);
        self.consume(operands[2]);
        let target = match op {
            PythonOp::LocalSet if self.is_in_region() => Target::Variable(operands[0], operands[1]),
            PythonOp::LocalSet if self.is_in_host() => {
                let variable = operands[1].as_int()? as usize;
                if let Some(kind) = self.carried[variable] {
                    self.path.activation.variables[variable] = Some(self.carry(variable, kind, operands[2])?);
                    return Some(());
                }
                self.path.activation.variables[variable] = Some(value);
                Target::Variable(operands[0], operands[1])
            }
            PythonOp::LocalSet => {
                self.rebind(operands[1].as_int()? as usize, value);
                return Some(());
            }
            // Peeks read such attributes of their own accord, as a search of a dict does the `_name_` of an enum.
            PythonOp::SetAttr if text(&self.survey.module.constants, operands[1])?.ends_with('_') => return None,
            PythonOp::SetAttr => match (self.term(operands[0]), self.form(operands[0])) {
                (instance, Form::Instance { .. }) if !self.is_in_host() => {
                    let field = Field { instance, name: operands[1], value };
                    match self.path.fields.iter_mut().find(|it| (it.instance, it.name) == (instance, field.name)) {
                        Some(old) => *old = field,
                        None => self.path.fields.push(field),
                    }
                    return Some(());
                }
                _ if !self.survey.is_plain_attribute(self.body(), operands[0], operands[1]) => return None,
                _ => Target::Attribute(self.object(operands[0])?, operands[1]),
            },
            // An append may move the elements.
            _ if self.path.has_appended() => return None,
            _ if self.guess(operands[0]).has(Guess::DICT) => return None,
            _ if !self.guess(operands[1]).may_be_numeric() && self.known_kind(operands[1]).is_none() => return None,
            _ => self.subscript(operands[0], operands[1])?,
        };
        if self.is_in_region() {
            self.path.last_store = Some(Store { target, value });
        } else {
            self.path.stores.push(Store { target, value });
        }
        Some(())
    }

    fn rebind(&mut self, variable: usize, value: Term) {
        let old = self.path.activation.variables[variable].replace(value);
        // The call may hold the only reference to an argument, which would be released now and not at its end.
        let is_argument = self.stack.len() == 1 && variable < self.body().code.argument_count as usize;
        if let Some(&Form::Object(object)) = old.filter(|_| is_argument).map(|term| &self.forms[term.0]) {
            let releases = Operand::Int(self.body().code.argument_count.into());
            self.check(PythonOp::GuardInert, &[object, releases]);
        }
    }
}
