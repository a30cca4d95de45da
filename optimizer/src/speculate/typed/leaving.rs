//! How a nest hands back to the generic code: the runtime boxes its variables and rebuilds its loops, from records.

use pyrolith_ir::{BinaryOp, Block, BlockData, Condition, Operand, Terminator, Type};
use pyrolith_runtime_api::RuntimeFunction;
use pyrolith_runtime_api::typed::Record;

use super::entering::wrappings;
use super::homes::Holder;
use super::translator::{Fact, NO, Outcome, State, Translator, YES};
use super::values::{Item, Shape};

/// What a version returns when it does not apply, and when memory has run out. Any other number is that of an exit.
pub const REFUSED: i64 = -1;
pub const FAILED: i64 = 0;
/// What a nest that is one call returns after a miss, and after its result.
pub const MISSED_CALL: i64 = 1;
const FINISHED_CALL: i64 = 2;
/// With fewer iterations, entering and leaving cost more than the nest gains.
const WORTHWHILE_TURNS: i64 = 12;

type Words = Vec<(Type, Operand)>;

fn int(number: usize) -> (Type, Operand) {
    (Type::I64, Operand::Int(number as i64))
}

/// The record of a value.
pub fn record(item: &Item) -> Words {
    let (kind, detail) = match item {
        Item::Object(object) => return vec![int(Record::Object as usize), (Type::Ptr, object.address)],
        Item::Tuple(members) => {
            let head = [int(Record::Tuple as usize), int(members.len())];
            return head.into_iter().chain(members.iter().flat_map(record)).collect();
        }
        Item::Number(number) => (Record::Number, number.encoding() as usize),
        Item::Array(array) => (Record::Array, array.shape.rank),
        _ => unreachable!("it cannot be held"),
    };
    let types = item.shape().as_ref().map(Shape::words).unwrap_or_default().into_iter().map(|(ty, _)| ty);
    [int(kind as usize), int(detail)].into_iter().chain(types.zip(item.words())).collect()
}

fn entry(kind: Record, applies: Operand, target: (Type, Operand), rest: Words) -> Words {
    [int(kind as usize), int(4 + rest.len()), (Type::I64, applies), target].into_iter().chain(rest).collect()
}

impl Translator<'_> {
    /// A block that leaves the nest. With `is_spent`, the outermost loop has ended, and its slot can stay as it is.
    pub fn exit_to(&mut self, target: Block, is_spent: bool) -> Block {
        let spent = if is_spent { self.nest.bit(self.nest.headers[0]) } else { 0 };
        self.exit(Some(target), self.nest.open[&target], spent)
    }

    pub fn exit(&mut self, target: Option<Block>, open: i64, spent: i64) -> Block {
        let block = self.out.function.blocks.push(BlockData { is_cold: true, ..BlockData::default() });
        let current = std::mem::replace(&mut self.out.block, block);
        // The exits are numbered once it is known which can be reached.
        self.out.jump(self.leave, &[FAILED, open, spent].map(Operand::Int));
        self.out.block = current;
        self.exits.push((block, target));
        block
    }

    /// For a statement that starts at a checkpoint.
    pub fn state_at(&mut self, checkpoint: Block) -> State {
        let miss = self.exit_to(checkpoint, false);
        State::new(miss, self.passing_over(miss))
    }

    /// A block that has later entries start with the next version.
    pub fn passing_over(&mut self, miss: Block) -> Block {
        let block = self.out.new_cold_block();
        let current = std::mem::replace(&mut self.out.block, block);
        let [first, next] = super::versions::choice_words(&self.out.function);
        self.out.store(Type::I64, None, first, next);
        self.out.jump(miss, &[]);
        self.out.block = current;
        block
    }

    fn undo_journal(&mut self) {
        if self.knows(Fact::Journals) {
            self.call(RuntimeFunction::UndoJournal, &[self.journal]);
        }
    }

    fn hand_over(&mut self, mut records: Words, exit: Operand) {
        records.push(int(Record::End as usize));
        let (records, failed) = (self.write_scratch(&records), self.out.new_cold_block());
        self.missing_to(failed, |this| this.call(RuntimeFunction::LeaveNest, &[this.frame, records]));
        self.out.terminate(Terminator::Return(Some(exit)));
        self.out.function.blocks[failed].terminator = Terminator::Return(Some(Operand::Int(FAILED)));
    }

    /// The block that every exit goes through.
    pub fn write_back(&mut self, entry_number: Operand, tally: Operand, slots: &[(Block, Operand)]) -> Outcome<()> {
        let [exit, open, spent] =
            [Type::I32, Type::I64, Type::I64].map(|ty| self.out.function.add_parameter(self.leave, ty).into());
        (self.out.block, self.state) = (self.leave, State::new(self.refused, self.refused));
        self.out.function.blocks[self.leave].is_cold = true;
        self.undo_journal();
        let turns = if self.knows(Fact::UsesNumpyArrays) {
            Operand::Int(WORTHWHILE_TURNS)
        } else {
            self.word((0, Holder::Turns))
        };
        let (has_paid, attempts) = (
            self.test(Condition::GreaterOrEqual, Type::I64, turns, Operand::Int(WORTHWHILE_TURNS)),
            self.out.load(Type::I32, None, tally),
        );
        let attempts = self.select(Type::I32, has_paid, NO, attempts);
        self.out.store(Type::I32, None, tally, attempts);

        let foreign = self.word((0, Holder::Foreign));
        let untouched = self.int(BinaryOp::Or, foreign, spent);
        let (mut ended, mut going) = (Vec::new(), Vec::new());
        for &(header, slot) in slots {
            let (bit, spelled) = (self.nest.bit(header), &self.nest.outline.for_loops[&header]);
            let was_open =
                self.is_entered_at(entry_number, |place| self.nest.open[&self.nest.headers[place]] & bit != 0);
            let (is_open, is_untouched) = (self.has_any(open, bit), self.has_any(untouched, bit));
            let [was_open, is_open] = [was_open, is_open].map(|holds| {
                let is_own = self.not(is_untouched);
                let holds = self.both(holds, is_own);
                self.truth_as_number(holds).value
            });
            ended.extend(entry(Record::Slot, was_open, (Type::Ptr, slot), Vec::new()));
            let [position, count] =
                [Holder::Position(header), Holder::Count(header)].map(|holder| self.word((0, holder)));
            let [start, step] = self.progression(header);
            let state =
                [wrappings(spelled), Operand::Int(spelled.sequences.len() as i64), position, count, start, step];
            let rest = state
                .into_iter()
                .map(|word| (Type::I64, word))
                .chain(self.sequences(header)?.iter().flat_map(record))
                .collect();
            going.extend(entry(Record::Loop, is_open, (Type::Ptr, slot), rest));
        }
        for variable in self.assigned_variables() {
            let (is_assigned, item) =
                (self.word((0, Holder::IsAssigned(variable))), self.fetch((0, Holder::Variable(variable))));
            going.extend(entry(
                Record::Variable,
                is_assigned,
                int(variable),
                record(&item.expect("it has been assigned")),
            ));
        }
        self.hand_over([ended, going].concat(), exit);
        Ok(())
    }

    /// For a nest that is one call: a miss leaves nothing behind, and the result goes where the host says.
    pub fn return_result(&mut self, result: &Item, place: Operand) {
        self.hand_over(entry(Record::Result, YES, (Type::Ptr, place), record(result)), Operand::Int(FINISHED_CALL));
    }

    pub fn abandon_call(&mut self, block: Block, status: i64) {
        self.out.block = block;
        self.undo_journal();
        self.out.terminate(Terminator::Return(Some(Operand::Int(status))));
    }
}
