//! Ends a path: its last guards, then the objects that escape it, and then its stores.

use pyrolith_ir::{Condition, Op, Operand, PythonOp, Type};
use rustc_hash::FxHashMap;

use super::terms::{Form, Store, Target, Term};
use super::trace::Tracer;
use crate::builtins::text;

/// The references that the end of a path needs.
#[derive(Default)]
struct Needs {
    /// Each term with those that it holds, and after them.
    order: Vec<(Term, Vec<Term>)>,
    counts: FxHashMap<Term, usize>,
    references: FxHashMap<Term, Vec<Operand>>,
    shapes: FxHashMap<Term, Operand>,
}

impl Needs {
    fn take(&mut self, term: Term) -> Operand {
        self.references.get_mut(&term).and_then(Vec::pop).expect("each use was counted")
    }
}

/// A store whose guards have passed.
struct Ready {
    store: Store,
    place: Vec<Operand>,
    /// A number that is only stored needs no box of its own: it can go into the one that is there.
    number: Option<Form>,
}

impl Tracer<'_> {
    /// Gives a reference to each of the outputs.
    pub fn commit(&mut self, outputs: &[Term]) -> Option<Vec<Operand>> {
        let mut needs = Needs::default();
        let (stores, last_store) = (self.path.stores.clone(), self.path.last_store);
        let lists =
            stores.iter().filter_map(|store| if let Target::End(list) = store.target { Some(list) } else { None });
        for term in
            stores.iter().chain(&last_store).map(|store| store.value).chain(lists).chain(outputs.iter().copied())
        {
            self.count(&mut needs, term, &mut Vec::new())?;
        }
        let last_store = last_store.map(|store| self.prepare(&mut needs, store, PythonOp::LastAttrPlace));
        let position = self.position.take();
        let stores: Vec<Ready> =
            stores.into_iter().map(|store| self.prepare(&mut needs, store, PythonOp::AttrPlace)).collect();
        self.last_guards(&mut needs, &stores);
        self.position = position;
        if let Some((skip, slot)) = self.path.step.take() {
            self.effect(skip, &[slot])?;
        }
        self.make_all(&mut needs)?;
        stores.into_iter().try_for_each(|store| self.perform(&mut needs, store))?;
        for operand in std::mem::take(&mut self.path.spent) {
            self.effect(PythonOp::Release, &[operand])?;
        }
        last_store.into_iter().try_for_each(|store| self.perform(&mut needs, store))?;
        Some(outputs.iter().map(|&term| needs.take(term)).collect())
    }

    /// `holders` are the terms on the way to this one, so that a cycle is refused.
    fn count(&mut self, needs: &mut Needs, term: Term, holders: &mut Vec<Term>) -> Option<()> {
        let count = needs.counts.entry(term).or_default();
        *count += 1;
        if *count > 1 {
            return (!holders.contains(&term)).then_some(());
        }
        let parts: Vec<Term> = match self.forms[term.0].clone() {
            Form::Display(_, items) => items.to_vec(),
            Form::Instance { ty, .. } => {
                let ty = self.new_term(Form::Object(ty));
                [ty].into_iter().chain(self.path.fields_of(term).map(|field| field.value)).collect()
            }
            Form::Method(_) => return None,
            _ => Vec::new(),
        };
        holders.push(term);
        parts.iter().try_for_each(|&part| self.count(needs, part, holders))?;
        holders.pop();
        needs.order.push((term, parts));
        Some(())
    }

    fn prepare(&mut self, needs: &mut Needs, store: Store, attr_place: PythonOp) -> Ready {
        use PythonOp::*;
        let mut stored = self.forms[store.value.0].clone();
        let is_alone = needs.counts[&store.value] == 1 && !matches!(store.target, Target::End(_));
        if let (true, Form::Real { value, is_float }) = (is_alone, self.forms[store.value.0].clone()) {
            self.guard(is_float, self.misses.wrong_kind);
            stored = Form::Float(value);
        }
        let number = Some(stored).filter(|form| is_alone && matches!(form, Form::Int(_) | Form::Float(_)));
        if number.is_some() {
            needs.order.retain(|&(term, _)| term != store.value);
        }
        let place = match store.target {
            Target::Variable(frame, variable) => vec![frame, variable],
            Target::Attribute(object, name) => vec![self.peek(attr_place, &[object, name])],
            Target::Element(list, index) => vec![self.peek(ElementPlace, &[list, index])],
            Target::Item(list, key) => vec![self.peek(ItemPlace, &[list, key])],
            Target::End(_) => Vec::new(),
        };
        Ready { store, place, number }
    }

    fn last_guards(&mut self, needs: &mut Needs, stores: &[Ready]) {
        use PythonOp::*;
        // A finalizer would miss the frame of the function that stores, and see the later stores undone.
        let releases = Operand::Int(stores.len() as i64);
        for store in stores {
            match store.place[..] {
                [place] => self.check(GuardReplaceable, &[place, releases]),
                [frame, variable] => self.check(GuardRebindable, &[frame, variable, releases]),
                _ => {}
            }
        }
        for instance in self.path.instances.clone() {
            let Form::Instance { ty, .. } = self.forms[instance.0] else { unreachable!("only instances are listed") };
            let constants = &self.survey.module.constants;
            let names: Vec<&str> = self.path.fields_of(instance).filter_map(|it| text(constants, it.name)).collect();
            needs.shapes.insert(instance, self.peek(PeekShape, &[ty, self.survey.name(&names.join(" "))]));
        }
        // A NaN is found in a container only if it is the very same object.
        for term in self.path.copies.clone().into_iter().filter(|term| needs.counts.contains_key(term)) {
            let Form::Float(number) = self.forms[term.0] else { unreachable!("only floats are listed") };
            self.require(Condition::Equal, Type::F64, number, number);
        }
        let is_collected =
            |(term, _): &&(Term, _)| matches!(self.forms[term.0], Form::Display(..) | Form::Instance { .. });
        let counts = [(GuardRoom, needs.order.iter().filter(is_collected).count()), (GuardDepth, self.depth)];
        for (guard, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
            self.check(guard, &[Operand::Int(count as i64)]);
        }
    }

    fn make_all(&mut self, needs: &mut Needs) -> Option<()> {
        use PythonOp::*;
        let mut order = std::mem::take(&mut needs.order);
        // What is borrowed is good only until the first allocation.
        order.sort_by_key(|(term, _)| !matches!(self.forms[term.0], Form::Object(_)));
        for (term, parts) in order {
            let mut parts: Vec<Operand> = parts.into_iter().map(|part| needs.take(part)).collect();
            let first = match self.forms[term.0] {
                Form::Object(object) => match self.path.spent.iter().position(|&spent| spent == object) {
                    Some(index) => self.path.spent.remove(index),
                    None => self.effect(Retain, &[object])?[0],
                },
                Form::Int(number) => self.effect(BoxInt, &[number])?[0],
                Form::Float(number) => self.effect(BoxFloat, &[number])?[0],
                Form::Real { value, is_float } => self.effect(BoxReal, &[value, is_float])?[0],
                Form::Truth(holds) => self.effect(FromBool, &[holds])?[0],
                Form::Display(op, _) => self.effect(op, &parts)?[0],
                Form::Instance { .. } => {
                    parts.insert(1, needs.shapes[&term]);
                    self.effect(MakeInstance, &parts)?[0]
                }
                Form::Method(_) => return None,
            };
            let more = (1..needs.counts[&term]).map(|_| self.emit(Op::Python(Retain), &[first], None)[0]);
            needs.references.insert(term, [first].into_iter().chain(more).collect());
        }
        Some(())
    }

    fn perform(&mut self, needs: &mut Needs, Ready { store, mut place, number }: Ready) -> Option<()> {
        use PythonOp::*;
        let [for_int, for_float, for_object] = match store.target {
            Target::Variable(..) => [LocalSetInt, LocalSetFloat, LocalSet],
            Target::End(list) => {
                let list = needs.take(list);
                self.effect(ListAppend, &[list, needs.take(store.value)])?;
                return self.effect(Release, &[list]).map(drop);
            }
            _ => [AssignInt, AssignFloat, Replace],
        };
        let (op, value) = match number {
            Some(Form::Int(number)) => (for_int, number),
            Some(Form::Float(number)) => (for_float, number),
            _ => (for_object, needs.take(store.value)),
        };
        place.push(value);
        self.effect(op, &place).map(drop)
    }

    /// Those that can fail do so only for want of memory.
    fn effect(&mut self, op: PythonOp, operands: &[Operand]) -> Option<Vec<Operand>> {
        let on_error = if op.info().effects.fails { Some(self.on_error?) } else { None };
        Some(self.emit(Op::Python(op), operands, on_error))
    }
}
