//! Stores. Each is put off until its statement can no longer miss. One that something in the same statement could see
//! is made at once, and noted in a *journal*, from which a miss takes it back.

use pyrolith_ir::{BinaryOp, Condition, Op, Operand, PythonOp, Type};
use pyrolith_runtime_api::RuntimeFunction;
use pyrolith_runtime_api::typed::{Encoding, JOURNAL_ENTRIES, Scalar};

use super::translator::{Fact, NO, Outcome, Translator, YES};
use super::values::{Item, Number};

#[derive(Clone, PartialEq)]
pub enum Effect {
    /// Into an array. The first case whose condition holds says what to store.
    Item {
        address: Operand,
        cases: Vec<(Operand, Type, Operand)>,
    },
    /// Into a list, or the attribute of that name.
    Place {
        place: Operand,
        number: Number,
        name: Option<Operand>,
    },
    Append {
        list: Operand,
        item: Item,
    },
}

/// What a journal may hold.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Journal {
    #[default]
    Empty,
    Bytes,
    References,
}

/// The words of an entry: an address, what was there, and its size.
const ENTRY_SIZE: i64 = 24;

impl Translator<'_> {
    pub fn put_off(&mut self, effect: Effect) -> Outcome<()> {
        self.state.effects.push(effect);
        Ok(())
    }

    fn journal_if_any(&mut self, is_seen: impl Fn(&Effect) -> bool) -> Outcome<()> {
        if self.state.effects.iter().any(is_seen) { self.journal_effects() } else { Ok(()) }
    }

    pub fn before_reading_items(&mut self) -> Outcome<()> {
        self.journal_if_any(|effect| matches!(effect, Effect::Item { .. }))
    }

    /// Of an attribute by its name, or else of lists, and of Python's own buffers as objects.
    pub fn before_reading_places(&mut self, wanted: Option<Operand>) -> Outcome<()> {
        self.journal_if_any(
            |effect| if let Effect::Place { name, .. } = effect { *name == wanted } else { wanted.is_none() },
        )
    }

    /// An append may move the items of a list.
    pub fn before_finding_place(&mut self) -> Outcome<()> {
        self.journal_if_any(|effect| matches!(effect, Effect::Append { .. }))
    }

    /// Makes the stores that have been put off, so that they can be taken back.
    pub fn journal_effects(&mut self) -> Outcome<()> {
        let effects = std::mem::take(&mut self.state.effects);
        if effects.is_empty() {
            return Ok(());
        }
        self.learn(Fact::Journals);
        let journal = self.journal;
        let count = self.out.load(Type::I64, None, journal);
        self.require(
            Condition::LessOrEqual,
            Type::I64,
            count,
            Operand::Int(i64::from(JOURNAL_ENTRIES) - effects.len() as i64),
        );
        for effect in effects {
            let held = match effect {
                Effect::Item { .. } => Journal::Bytes,
                Effect::Place { .. } => Journal::References,
                Effect::Append { .. } => return Err("it appends to a list in the middle of a statement"),
            };
            (self.state.journal, self.journaled) = (self.state.journal.max(held), self.journaled.max(held));
            self.perform(effect, true);
        }
        Ok(())
    }

    /// Makes them for good, with those in the journal.
    pub fn perform_effects(&mut self) {
        match std::mem::take(&mut self.state.journal) {
            Journal::Empty => {}
            Journal::Bytes => self.out.store(Type::I64, None, self.journal, NO),
            Journal::References => _ = self.call(RuntimeFunction::KeepJournal, &[self.journal]),
        }
        for effect in std::mem::take(&mut self.state.effects) {
            self.perform(effect, false);
        }
    }

    fn perform(&mut self, effect: Effect, is_journaled: bool) {
        match effect {
            Effect::Item { address, cases } => {
                let store = |this: &mut Self, (_, ty, value)| {
                    if is_journaled {
                        this.note_store(address, ty);
                    }
                    this.out.store(ty, None, address, value);
                    Ok(Vec::new())
                };
                self.by_case(&[], &cases, |_, (holds, ..)| holds, store).expect("no case has an obstacle");
            }
            Effect::Place { place, number, .. } => self.assign(place, number, is_journaled),
            Effect::Append { list, item } => self.missing_to(self.routine.failed, |this| {
                let object = this.build(&item);
                this.look_up(false, Op::Python(PythonOp::ListAppend), &[list, object]);
            }),
        }
    }

    fn note_store(&mut self, address: Operand, ty: Type) {
        let (count, old) = (self.out.load(Type::I64, None, self.journal), self.out.load(ty, None, address));
        let distance = self.int(BinaryOp::Multiply, count, Operand::Int(ENTRY_SIZE));
        let entry = self.offset(self.journal, distance);
        for (index, (ty, word)) in
            (1..).zip([(Type::Ptr, address), (ty, old), (Type::I64, Operand::Int(ty.size().into()))])
        {
            let place = self.offset(entry, Operand::Int(8 * index));
            self.out.store(ty, None, place, word);
        }
        let count = self.int(BinaryOp::Add, count, YES);
        self.out.store(Type::I64, None, self.journal, count);
    }

    fn assign(&mut self, place: Operand, number: Number, is_journaled: bool) {
        let inline =
            [Scalar::Float, Scalar::Int].into_iter().filter(|&scalar| number.types.has(scalar) && !is_journaled);
        let mut cases: Vec<Option<Scalar>> =
            inline.filter(|_| number.encoding() != Encoding::Unsigned).map(Some).collect();
        cases.extend((cases.len() < number.types.iter().count()).then_some(None));
        let assign = |this: &mut Self, case: Option<Scalar>| {
            let plain = case.map(|scalar| (scalar, this.recode(number, scalar.into()).value));
            this.missing_to(this.routine.failed, |this| match plain {
                Some((scalar, value)) => {
                    let op = if scalar == Scalar::Int { PythonOp::AssignInt } else { PythonOp::AssignFloat };
                    this.look_up(false, Op::Python(op), &[place, value]);
                }
                None => {
                    let words = this.write_scratch(&[
                        (Type::I64, number.tag),
                        (number.register(), number.value),
                        (Type::F64, number.imaginary),
                    ]);
                    let journal = if is_journaled { this.journal } else { NO };
                    this.call(
                        RuntimeFunction::AssignNumber,
                        &[place, Operand::Int(number.encoding() as i64), words, journal],
                    );
                }
            });
            Ok(Vec::new())
        };
        let is_case = |this: &mut Self, case: Option<Scalar>| {
            this.is_among((number.types, number.tag), case.into_iter().collect())
        };
        self.by_case(&[], &cases, is_case, assign).expect("no case has an obstacle");
    }

    /// Gives a new reference.
    fn build(&mut self, item: &Item) -> Operand {
        match item {
            Item::Number(number) if number.types == Scalar::Int.into() => {
                self.call(RuntimeFunction::BoxInt, &[number.value])
            }
            Item::Number(number) if number.types == Scalar::Float.into() => {
                self.call(RuntimeFunction::BoxFloat, &[number.value])
            }
            _ => {
                let record = self.write_scratch(&super::leaving::record(item));
                self.call(RuntimeFunction::BuildValue, &[record])
            }
        }
    }
}
