//! How the generic code hands over to a nest: its variables and its loops move from the frame into cells.

use pyrolith_ir::{BinaryOp, Block, Condition, Conversion, Op, Operand, PythonOp, Type};
use pyrolith_runtime_api::RuntimeFunction;
use pyrolith_runtime_api::typed::{JOURNAL_ENTRIES, Wrapping};

use super::calls::DEEPEST;
use super::homes::Holder;
use super::nest::MOST_VARIABLES;
use super::outline::ForLoop;
use super::translator::{Fact, NO, Outcome, Translator, words};
use super::values::Iterable;

/// The words of a loop's state that come before its sequences.
const LOOP_WORDS: usize = 4;

pub fn wrappings(spelled: &ForLoop) -> Operand {
    let bit = |wrapping: Wrapping, holds: bool| i64::from(holds) << wrapping as i64;
    Operand::Int(
        bit(Wrapping::Enumerate, spelled.is_enumerated)
            | bit(Wrapping::Zip, spelled.is_zipped)
            | bit(Wrapping::Strict, spelled.is_strict),
    )
}

impl Translator<'_> {
    /// What holds for the whole nest, before anything is looked up.
    pub fn begin(&mut self) {
        // The interpreter counts inlined calls too, and up to 3.11 those of builtins.
        const MARGIN: i64 = DEEPEST as i64 + 3;
        self.ahead(|this| {
            let left = this.out.load(Type::I32, Some("PyThreadState.PYL_THREAD_DEPTH_LEFT"), this.routine.thread);
            let left = this.convert(Conversion::SignExtend, Type::I32, Type::I64, left);
            this.routine.depth = this.int(BinaryOp::Subtract, left, Operand::Int(MARGIN));
            this.require(Condition::Greater, Type::I64, this.routine.depth, NO);
            if this.knows(Fact::UsesNumpy) {
                this.ignores_overflow =
                    this.call(RuntimeFunction::GuardNumpy, &[Operand::Int(this.knows(Fact::Mixes).into())]);
            }
            if this.knows(Fact::Journals) {
                let journal = Operand::Stack(words(&mut this.out.function, 1 + 3 * JOURNAL_ENTRIES as usize), 0);
                // A subroutine can be given a value, but no place on this stack.
                this.journal = this.out.compute(Op::Offset, &[journal, NO]);
                this.out.store(Type::I64, None, this.journal, NO);
            }
        });
    }

    pub fn assigned_variables(&self) -> Vec<usize> {
        (0..MOST_VARIABLES).filter(|&variable| self.knows(Fact::Assigns(variable))).collect()
    }

    /// Whether the generic code has handed over at one of the headers for which `holds` does.
    pub fn is_entered_at(&mut self, entry: Operand, holds: impl Fn(usize) -> bool) -> Operand {
        let all = 0..self.nest.headers.len();
        match all.clone().filter(|&place| holds(place)).map(|place| 1 << place).sum() {
            0 => NO,
            places if places == (1 << all.end) - 1 => Operand::Int(1),
            places => self.has_bit(Operand::Int(places), entry),
        }
    }

    /// Emits code that runs only where a condition holds.
    fn only_if(&mut self, holds: Operand, emit: impl FnOnce(&mut Self) -> Outcome<()>) -> Outcome<()> {
        if holds == NO {
            return Ok(());
        }
        let (done, skipped) = (self.meeting(&[]), self.fork(holds, false));
        let outcome = emit(self);
        self.arrive(&done, &[]);
        self.out.block = skipped;
        self.arrive(&done, &[]);
        self.meet(done);
        outcome
    }

    /// `entry` is the number of a header, and `slots` has the address of each `for` loop's.
    pub fn enter(&mut self, entry: Operand, slots: &[(Block, Operand)]) -> Outcome<()> {
        let live = self.nest.live_variables(|block| self.lessons.skipped.contains_key(&(0, block)));
        let assigned = self.assigned_variables();
        let sequences: usize =
            slots.iter().map(|(header, _)| self.nest.outline.for_loops[header].sequences.len()).sum();
        // The references that the nest gives up, but only when it is left.
        let replaced = words(&mut self.out.function, assigned.len() + sequences);
        let mut places = (0..).map(|index| Operand::Stack(replaced, index));
        for (&variable, place) in assigned.iter().zip(&mut places) {
            let (home, operands) = ((0, Holder::Variable(variable)), [self.frame, Operand::Int(variable as i64)]);
            let word = self.peek(PythonOp::LocalAddress, &operands);
            let word = self.untagged(word);
            self.out.store(Type::Ptr, None, place, word);
            if live[0] >> variable & 1 != 0 {
                // Where the loop gives it something else than is expected, that is what it will hold.
                _ = self.expect(home, self.study.evidence.variable(self.nest.body.id, variable));
            }
            let is_live = self.is_entered_at(entry, |place| live[place] >> variable & 1 != 0);
            self.only_if(is_live, |this| {
                this.require(Condition::NotEqual, Type::Ptr, word, NO);
                let shape = this.shape_of(home).expect("it has been assigned");
                if this.is_counted(variable) {
                    this.set_word((0, Holder::IsAssigned(variable)), Operand::Int(1));
                }
                this.unbox(word, &shape).map(|item| this.put(home, &item))
            })?;
        }
        for &(header, slot) in slots {
            let is_open = self
                .is_entered_at(entry, |place| self.nest.open[&self.nest.headers[place]] & self.nest.bit(header) != 0);
            let places: Vec<Operand> =
                places.by_ref().take(self.nest.outline.for_loops[&header].sequences.len()).collect();
            places.iter().for_each(|&place| self.out.store(Type::Ptr, None, place, NO));
            self.only_if(is_open, |this| this.take_over_loop(header, slot, entry, &places))?;
        }
        self.guard_counters();
        let count = Operand::Int((assigned.len() + sequences) as i64);
        self.call(RuntimeFunction::GuardUnnoticed, &[Operand::Stack(replaced, 0), count]);
        self.set_word((0, Holder::Entry), entry);
        Ok(())
    }

    /// From 3.14 the lowest bit of a frame's reference is a flag.
    pub fn untagged(&mut self, reference: Operand) -> Operand {
        let cast = |from, to| Op::Convert { conversion: Conversion::Reinterpret, from, to };
        let mut step = |op, operands: &[Operand]| self.look_up(true, op, operands).expect("it has a result");
        let bits = step(cast(Type::Ptr, Type::I64), &[reference]);
        let bits = step(Op::Binary(BinaryOp::And, Type::I64), &[bits, Operand::Int(-2)]);
        step(cast(Type::I64, Type::Ptr), &[bits])
    }

    /// A loop that is not what it was taken for keeps the nest from starting only if that is its own header.
    fn take_over_loop(&mut self, header: Block, slot: Operand, entry: Operand, replaced: &[Operand]) -> Outcome<()> {
        let (spelled, foreign) = (&self.nest.outline.for_loops[&header], self.out.new_cold_block());
        self.sequences(header)?;
        self.missing_to(foreign, |this| {
            let count = spelled.sequences.len();
            let (_, state) = (this.scratch(LOOP_WORDS + count), this.scratch(0));
            this.call(RuntimeFunction::ReadLoop, &[slot, Operand::Int(count as i64), wrappings(spelled), state]);
            let [position, count, start, step] = std::array::from_fn(|index| this.read_scratch(Type::I64, index));
            let addresses: Vec<Operand> =
                (0..replaced.len()).map(|index| this.read_scratch(Type::Ptr, LOOP_WORDS + index)).collect();
            let mut sequences = Vec::new();
            for (index, (&address, &place)) in addresses.iter().zip(replaced).enumerate() {
                // The outermost loop outlasts the nest.
                this.out.store(Type::Ptr, None, place, if header == this.nest.headers[0] { NO } else { address });
                sequences.push(
                    this.unbox(
                        address,
                        &this.shape_of((0, Holder::Sequence(header, index))).expect("it was expected"),
                    )?,
                );
            }
            let step = spelled.step.filter(|_| !sequences.is_empty()).map_or(step, Operand::Int);
            this.open_loop(
                header,
                Iterable {
                    sequences,
                    is_enumerated: spelled.is_enumerated,
                    is_zipped: spelled.is_zipped,
                    start,
                    step,
                    count,
                },
                position,
            )
        })?;
        let done = self.meeting(&[]);
        self.arrive(&done, &[]);
        self.out.block = foreign;
        let is_own = self.is_entered_at(entry, |place| self.nest.headers[place] == header);
        self.forbid(is_own);
        let loops = self.word((0, Holder::Foreign));
        let loops = self.int(BinaryOp::Or, loops, Operand::Int(self.nest.bit(header)));
        self.set_word((0, Holder::Foreign), loops);
        self.arrive(&done, &[]);
        self.meet(done);
        self.state.held.clear();
        Ok(())
    }
}
