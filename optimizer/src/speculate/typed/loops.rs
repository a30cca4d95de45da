//! `for` loops. Each is a position that runs up to a count, from which its items follow.

use pyrolith_ir::{BinaryOp, Block, Condition, Op, Operand, PythonOp, Terminator, Type};
use pyrolith_runtime_api::RuntimeFunction;
use pyrolith_runtime_api::typed::Scalar;

use super::homes::Holder;
use super::outline::ForLoop;
use super::translator::{Fact, NO, Outcome, State, Translator, YES};
use super::values::{Item, Iterable, Number, Shape};

/// How many iterations of an innermost loop may pass between two polls.
const STRIP: i64 = 1024;
/// No bound of a range is larger, so no arithmetic on its positions overflows.
const LARGEST_BOUND: i64 = 1 << 60;

impl<'t> Translator<'t> {
    fn for_loop(&self, header: Block) -> &'t ForLoop {
        &self.activation.outline.for_loops[&header]
    }

    /// Whether a loop runs in strips, with a poll after each in place of one in each iteration.
    pub fn runs_in_strips(&self, header: Block) -> bool {
        let outline = self.activation.outline;
        let is_innermost = |natural: usize| outline.forest.loops[natural].children.is_empty();
        outline.for_loops.contains_key(&header) && outline.headed_by(header).is_some_and(is_innermost)
    }

    /// Where a loop is entered, and where it goes round.
    pub fn header(&mut self, header: Block) -> [Block; 2] {
        if let Some(&known) = self.activation.headers.get(&header) {
            return known;
        }
        let blocks = [(); 2].map(|()| self.out.function.blocks.push(Default::default()));
        let current = std::mem::replace(&mut self.out.block, blocks[0]);
        if self.runs_in_strips(header) {
            let [position, count] =
                [Holder::Position(header), Holder::Count(header)].map(|it| self.word(self.home(it)));
            let furthest = self.int(BinaryOp::Add, position, Operand::Int(STRIP));
            let stop = self.extreme(Condition::Less, count, furthest);
            self.set_word(self.home(Holder::Stop(header)), stop);
        }
        self.out.jump(blocks[1], &[]);
        self.out.block = current;
        self.tally.inlined_loops += usize::from(!self.activation.is_host());
        self.activation.headers.insert(header, blocks);
        blocks
    }

    /// At one of the host's headers, goes on to the inner loop that the generic code has handed over at. Entering by
    /// way of each outer header keeps the loops natural.
    pub fn pass_entry_on(&mut self, header: Block) {
        let (forest, home) = (&self.nest.outline.forest, (0, Holder::Entry));
        let children = &forest.loops[self.nest.outline.headed_by(header).expect("it is a header")].children;
        if children.is_empty() {
            return;
        }
        let entry = self.word(home);
        let is_here = self.test(Condition::Equal, Type::I64, entry, NO);
        let elsewhere = self.fork(is_here, true);
        let here = std::mem::replace(&mut self.out.block, elsewhere);
        for &child in children {
            let places = (0..).zip(&self.nest.headers).filter(|&(_, &inner)| forest.contains(child, inner));
            let places: Vec<i64> = places.map(|(place, _)| place).collect();
            let is_within = self.has_bit(Operand::Int(places.iter().map(|place| 1 << place).sum()), entry);
            let rest = self.fork(is_within, true);
            let is_there = self.test(Condition::Equal, Type::I64, entry, Operand::Int(places[0]));
            let onward = self.select(Type::I64, is_there, NO, entry);
            self.set_word(home, onward);
            let [inner, _] = self.header(forest.header(child));
            self.out.jump(inner, &[]);
            self.out.block = rest;
        }
        self.out.block = here;
    }

    pub fn has_bit(&mut self, bits: Operand, place: Operand) -> Operand {
        let shifted = self.int(BinaryOp::ShiftRightUnsigned, bits, place);
        self.has_any(shifted, 1)
    }

    pub fn has_any(&mut self, bits: Operand, wanted: i64) -> Operand {
        let common = self.int(BinaryOp::And, bits, Operand::Int(wanted));
        self.test(Condition::NotEqual, Type::I64, common, NO)
    }

    /// An integer that is small enough for a range.
    pub fn bound(&mut self, item: Item) -> Outcome<Operand> {
        let value = self.index(item)?;
        let shifted = self.int(BinaryOp::Add, value, Operand::Int(LARGEST_BOUND));
        self.require(Condition::Below, Type::I64, shifted, Operand::Int(2 * LARGEST_BOUND));
        Ok(value)
    }

    pub fn range(&mut self, arguments: Vec<Item>) -> Outcome<Iterable> {
        let bounds = arguments.into_iter().map(|item| self.bound(item)).collect::<Outcome<Vec<_>>>()?;
        let (start, stop, step) = match bounds[..] {
            [stop] => (NO, stop, YES),
            [start, stop] => (start, stop, YES),
            [start, stop, step] => (start, stop, step),
            _ => return Err("`range` has too many arguments"),
        };
        self.require(Condition::NotEqual, Type::I64, step, NO);
        let count = self.steps_between(start, stop, step);
        Ok(Iterable { sequences: Vec::new(), is_enumerated: false, is_zipped: false, start, step, count })
    }

    /// The length of a range.
    pub fn steps_between(&mut self, start: Operand, stop: Operand, step: Operand) -> Operand {
        let rises = self.test(Condition::Greater, Type::I64, step, NO);
        let sign = self.select(Type::I64, rises, YES, Operand::Int(-1));
        let (distance, size) = (self.int(BinaryOp::Subtract, stop, start), self.int(BinaryOp::Multiply, step, sign));
        let (distance, spare) = (self.int(BinaryOp::Multiply, distance, sign), self.int(BinaryOp::Subtract, size, YES));
        let distance = self.extreme(Condition::Greater, distance, NO);
        let rounded_up = self.int(BinaryOp::Add, distance, spare);
        self.int(BinaryOp::Divide, rounded_up, size)
    }

    pub fn iterable(&mut self, item: Item) -> Iterable {
        match item {
            Item::Iterable(iterable) => iterable,
            sequence => Iterable {
                sequences: vec![sequence],
                is_enumerated: false,
                is_zipped: false,
                start: NO,
                step: YES,
                count: NO,
            },
        }
    }

    pub fn start_loop(&mut self, item: Item) -> Outcome<()> {
        let starts = &self.activation.outline.starts;
        let header = *starts.get(&self.activation.current).ok_or("a `for` goes through an iterator")?;
        let (iterable, spelled) = (self.iterable(item), self.for_loop(header));
        let form = (iterable.sequences.len(), iterable.is_enumerated, iterable.is_zipped);
        if form != (spelled.sequences.len(), spelled.is_enumerated, spelled.is_zipped) {
            return Err("a `for` goes through a range that is kept in a variable");
        }
        self.open_loop(header, iterable, NO)
    }

    /// `position` is that in the sequences.
    pub fn open_loop(&mut self, header: Block, iterable: Iterable, mut position: Operand) -> Outcome<()> {
        let (spelled, Iterable { sequences, start, step, mut count, .. }) = (self.for_loop(header), iterable);
        for (index, sequence) in sequences.into_iter().enumerate() {
            let sequence = self.resolve(sequence)?;
            let length = self.sequence_length(&sequence)?;
            count = if index == 0 { length } else { self.extreme(Condition::Less, count, length) };
            self.hold(self.home(Holder::Sequence(header, index)), sequence)?;
        }
        if let Some(expected) = spelled.step.filter(|_| spelled.sequences.is_empty()) {
            self.require(Condition::Equal, Type::I64, step, Operand::Int(expected));
        }
        if spelled.is_enumerated && !spelled.has_start {
            self.require(Condition::Equal, Type::I64, start, NO);
        }
        if spelled.has_unit_step() {
            position = self.int(BinaryOp::Multiply, start, step);
            count = self.int(BinaryOp::Add, position, count);
        }
        let words = [Holder::Position, Holder::Count, Holder::Start, Holder::Step]
            .into_iter()
            .zip([position, count, start, step]);
        words.for_each(|(holder, word)| self.set_word(self.home(holder(header)), word));
        Ok(())
    }

    fn sequence_length(&mut self, sequence: &Item) -> Outcome<Operand> {
        match sequence {
            Item::Array(array) => Ok(self.lengths(array)[0]),
            Item::Object(object) => Ok(self.call(RuntimeFunction::SequenceLength, &[object.address])),
            _ => Err("a `for` goes through a tuple that is made for it, or through something that is no sequence"),
        }
    }

    pub fn sequences(&mut self, header: Block) -> Outcome<Vec<Item>> {
        let spelled = self.for_loop(header);
        let sequence = |(index, &operand): (usize, &Operand)| {
            let home = self.home(Holder::Sequence(header, index));
            if self.shape_of(home).is_none() {
                self.expect(home, self.study.evidence.node(self.activation.body.id, operand))?;
            }
            let is_sequence = matches!(self.shape_of(home), Some(Shape::Array(_) | Shape::Object));
            self.fetch(home).filter(|_| is_sequence).ok_or("a `for` goes through something that is no sequence")
        };
        spelled.sequences.iter().enumerate().map(sequence).collect()
    }

    /// What a range, or the numbers of `enumerate`, start with and step by.
    pub fn progression(&mut self, header: Block) -> [Operand; 2] {
        let spelled = self.for_loop(header);
        let start = if spelled.has_unit_step() || !spelled.has_start {
            NO
        } else {
            self.word(self.home(Holder::Start(header)))
        };
        [start, spelled.step.map_or_else(|| self.word(self.home(Holder::Step(header))), Operand::Int)]
    }

    /// The header of a `for`, in the form that the optimizer of nests knows as a counted loop.
    pub fn advance(&mut self, header: Block) -> Outcome<()> {
        let Terminator::Branch(_, [body, exhausted]) = &self.activation.body.function.blocks[header].terminator else {
            return Err("its control flow is too tangled");
        };
        let (home, has_strips) = (self.home(Holder::Position(header)), self.runs_in_strips(header));
        let stop = if has_strips { Holder::Stop(header) } else { Holder::Count(header) };
        let [position, stop] = [home, self.home(stop)].map(|home| self.word(home));
        let goes_on = self.test(Condition::Less, Type::I64, position, stop);
        let (ended, state) = (self.fork(goes_on, false), self.state.clone());
        self.move_position(header, 1);
        if self.activation.is_host() {
            let (current, misses) = (self.out.block, [state.miss, state.wrong_type]);
            let [miss, wrong_type] = misses.map(|miss| {
                self.out.block = self.out.new_cold_block();
                self.move_position(header, -1);
                self.out.jump(miss, &[]);
                self.out.block
            });
            (self.out.block, self.state) = (current, State::new(miss, wrong_type));
        }
        self.follow(body)?;

        (self.out.block, self.state) = (ended, state);
        if has_strips {
            let [position, count] = [home, self.home(Holder::Count(header))].map(|home| self.word(home));
            let has_more = self.test(Condition::Less, Type::I64, position, count);
            let finished = self.fork(has_more, false);
            self.poll();
            let [entry, _] = self.header(header);
            self.out.jump(entry, &[]);
            self.out.block = finished;
        }
        self.check_end(header)?;
        if self.activation.is_host() && self.nest.headers[0] == header && self.nest.is_checkpoint(exhausted.block) {
            let exit = self.exit_to(exhausted.block, true);
            self.out.jump(exit, &[]);
            return Ok(());
        }
        self.follow(exhausted)
    }

    fn move_position(&mut self, header: Block, distance: i64) {
        let home = self.home(Holder::Position(header));
        let position = self.word(home);
        let moved = self.int(BinaryOp::Add, position, Operand::Int(distance));
        self.set_word(home, moved);
    }

    /// A list may have grown since its loop started, and a strict `zip` raises unless all of its sequences are spent.
    fn check_end(&mut self, header: Block) -> Outcome<()> {
        self.end_loop(self.nest.bit(header));
        let sequences = self.sequences(header)?;
        if self.knows(Fact::Appends) && sequences.iter().any(|sequence| matches!(sequence, Item::Object(_))) {
            let (position, mut has_ended) = (self.word(self.home(Holder::Position(header))), NO);
            for sequence in &sequences {
                let length = self.sequence_length(sequence)?;
                let is_spent = self.test(Condition::GreaterOrEqual, Type::I64, position, length);
                has_ended = self.either(has_ended, is_spent);
            }
            self.guard(has_ended);
        }
        if self.for_loop(header).is_strict {
            let position = self.word(self.home(Holder::Position(header)));
            for sequence in &sequences {
                let length = self.sequence_length(sequence)?;
                self.require(Condition::Equal, Type::I64, length, position);
            }
        }
        Ok(())
    }

    /// Only the generic code can go on with a foreign loop, or end it. An innermost loop is never foreign.
    pub fn end_loop(&mut self, loops: i64) {
        let innermost =
            self.nest.headers.iter().filter(|&&header| self.activation.is_host() && self.runs_in_strips(header));
        let loops = innermost.fold(loops, |loops, &header| loops & !self.nest.bit(header));
        if self.activation.is_host() && loops != 0 {
            let foreign = self.word((0, Holder::Foreign));
            let is_foreign = self.has_any(foreign, loops);
            self.forbid(is_foreign);
        }
    }

    pub fn poll(&mut self) {
        self.look_up(false, Op::Python(PythonOp::GuardCalm), &[]);
        if self.activation.is_host() {
            self.guard_counters();
        }
    }

    /// The item that the header before this block has just passed.
    pub fn loop_item(&mut self, result: Operand) -> Outcome<Item> {
        let outline = self.activation.outline;
        let header = outline.forest.predecessors[self.activation.current].first().copied();
        let header =
            header.filter(|header| outline.for_loops.contains_key(header)).ok_or("a `for` goes through an iterator")?;
        let (spelled, next) = (self.for_loop(header), self.word(self.home(Holder::Position(header))));
        let (position, [start, step]) = (self.int(BinaryOp::Subtract, next, YES), self.progression(header));
        let distance = self.int(BinaryOp::Multiply, position, step);
        let number = Item::Number(Number::of(Scalar::Int, self.int(BinaryOp::Add, start, distance)));
        // The evidence for each member lies where the loop's target takes it from.
        let evidence = &self.study.evidence;
        let field = |node: usize, index: usize| evidence.structure(node).fields.get(index).copied().unwrap_or(node);
        let node = self.node(result)?;
        let inner = if spelled.is_enumerated { field(node, 1) } else { node };
        let mut members = Vec::new();
        for (index, sequence) in self.sequences(header)?.into_iter().enumerate() {
            members.push(match sequence {
                Item::Array(array) => self.first_axis(&array, position)?,
                sequence => {
                    let address = self.address(sequence)?;
                    let member = self.peek(PythonOp::PeekNth, &[address, position]);
                    self.classify_member(address, member, if spelled.is_zipped { field(inner, index) } else { inner })?
                }
            });
        }
        Ok(match if spelled.is_zipped { Some(Item::Tuple(members)) } else { members.pop() } {
            Some(item) if spelled.is_enumerated => Item::Tuple(vec![number, item]),
            item => item.unwrap_or(number),
        })
    }
}
