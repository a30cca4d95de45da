//! Variables. Each has one shape throughout a nest, and lives in cells on the stack, which back ends keep in registers.

use pyrolith_ir::{Block, Condition, Inst, Op, Operand, PythonOp, Type, Value};
use pyrolith_runtime_api::typed::Encoding;

use super::evidence::Node;
use super::translator::{Context, Fact, NO, Outcome, Translator, YES, words};
use super::types::Types;
use super::values::{Item, Number, Object, Shape};

const MOST_WORDS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Variable(usize),
    /// Whether a variable has been assigned.
    IsAssigned(usize),
    /// A parameter of a block.
    Temp(Value),
    Result,
    /// What a subroutine is passed.
    Argument(usize),
    /// These belong to the `for` with that header.
    Sequence(Block, usize),
    Position(Block),
    Count(Block),
    Stop(Block),
    Start(Block),
    Step(Block),
    /// The header that the generic code has handed over at, until that is reached.
    Entry,
    /// The loops whose slots were not understood, and are left as they are.
    Foreign,
    Turns,
}

pub type Home = (Context, Holder);

/// The words of a value that its shape does not decide.
pub fn varying_words(shape: &Shape, item: &Item) -> Vec<(Type, Operand)> {
    let words = shape.words().into_iter().zip(item.words());
    words.filter(|((_, known), _)| known.is_none()).map(|((ty, _), word)| (ty, word)).collect()
}

/// The opposite, which gets each such word by its type and its number.
pub fn from_varying_words(shape: &Shape, mut word: impl FnMut(Type, usize) -> Operand) -> Item {
    let mut numbers = 0..;
    let mut next = |ty| word(ty, numbers.next().expect("it has no end"));
    shape.assemble(&mut shape.words().into_iter().map(|(ty, known)| known.unwrap_or_else(|| next(ty))))
}

impl Translator<'_> {
    pub fn home(&self, holder: Holder) -> Home {
        (self.activation.context, holder)
    }

    fn cells_of(&mut self, home: Home, types: Vec<Type>) -> impl Fn(usize) -> Operand + use<> {
        let (function, entry) = (&mut self.out.function, self.routine.entry);
        let array = *self.cells.entry((home, types)).or_insert_with_key(|(_, types)| {
            let array = words(function, types.len());
            for (index, &ty) in (0..).zip(types) {
                let store = Op::Store(pyrolith_ir::Access { ty, field: None, is_volatile: false });
                let zero = if ty.is_float() { Operand::Float(0) } else { NO };
                function.blocks[entry].insts.push(Inst::new(store, &[Operand::Stack(array, index), zero], &[]));
            }
            array
        });
        move |index| Operand::Stack(array, index as u32)
    }

    /// What a home that is one `i64` holds. That is 0 at first.
    pub fn word(&mut self, home: Home) -> Operand {
        let address = self.cells_of(home, vec![Type::I64])(0);
        self.out.load(Type::I64, None, address)
    }

    pub fn set_word(&mut self, home: Home, value: Operand) {
        let address = self.cells_of(home, vec![Type::I64])(0);
        self.out.store(Type::I64, None, address, value);
    }

    pub fn shape_of(&self, home: Home) -> Option<Shape> {
        self.lessons.shapes.get(&home).cloned()
    }

    /// Makes room in a home for values of one more shape.
    pub fn widen(&mut self, home: Home, shape: &Shape) -> Outcome<Shape> {
        let known = self.shape_of(home);
        let joined = known.as_ref().map_or(Some(shape.clone()), |known| known.join(shape));
        let joined = joined.ok_or("a variable holds different kinds of things, such as a number and None")?;
        if joined.words().len() > MOST_WORDS {
            return Err("a tuple is too large");
        }
        if known.as_ref() != Some(&joined) {
            self.lessons.shapes.insert(home, joined.clone());
            self.lessons.has_changed = true;
        }
        Ok(joined)
    }

    /// Converts a value to the shape of a home, which is widened to take it.
    pub fn fit(&mut self, home: Home, mut item: Item) -> Outcome<Item> {
        let shape_of = |item: &Item| item.shape().ok_or("a slice, a range or a method is kept in a variable");
        let shape = shape_of(&item)?;
        if let Some(known) = self.shape_of(home).filter(|known| known.join(&shape).is_none()) {
            // Two objects that are fixed, but differ, are held as what they are taken for.
            let resolved = self.resolved_shape(&known);
            self.lessons.has_changed |= resolved != known;
            self.lessons.shapes.insert(home, resolved);
            item = self.resolve(item)?;
        }
        if item.is_shared() {
            self.learn(Fact::Shares(home));
        }
        let shape = self.widen(home, &shape_of(&item)?)?;
        Ok(self.conform(item, &shape))
    }

    fn conform(&mut self, item: Item, shape: &Shape) -> Item {
        match (item, shape) {
            (Item::Truth(holds), _) => {
                let number = self.truth_as_number(holds);
                self.conform(Item::Number(number), shape)
            }
            (Item::Number(number), &Shape::Number(types)) => Item::Number(self.recode(number, types)),
            (Item::Tuple(members), Shape::Tuple(shapes)) => Item::Tuple(
                members.into_iter().zip(shapes).map(|(member, shape)| self.conform(member, shape)).collect(),
            ),
            (other, _) => other,
        }
    }

    fn resolved_shape(&mut self, shape: &Shape) -> Shape {
        match shape {
            &Shape::Fixed(address, node) => self.shape_of_fixed(address, node),
            Shape::Tuple(members) => Shape::Tuple(members.iter().map(|member| self.resolved_shape(member)).collect()),
            other => other.clone(),
        }
    }

    fn shape_of_fixed(&mut self, address: Operand, node: Node) -> Shape {
        match (address, self.assumed_shape(node)) {
            (Operand::Constant(_), Shape::Number(_)) => Shape::Object,
            (_, shape) => shape,
        }
    }

    /// Turns each fixed object into what it is taken for.
    pub fn resolve(&mut self, item: Item) -> Outcome<Item> {
        match item {
            Item::Object(object @ Object { address, fixed: Some(node) }) => match self.shape_of_fixed(address, node) {
                Shape::Object => Ok(Item::Object(Object { address, fixed: None })),
                shape => self.convert_fixed(object, &shape),
            },
            Item::Tuple(members) => {
                members.into_iter().map(|member| self.resolve(member)).collect::<Outcome<_>>().map(Item::Tuple)
            }
            other => Ok(other),
        }
    }

    /// Stores a value that has been fitted.
    pub fn put(&mut self, home: Home, item: &Item) {
        let Some(shape) = self.shape_of(home) else { return };
        let words = varying_words(&shape, item);
        let cell = self.cells_of(home, words.iter().map(|&(ty, _)| ty).collect());
        for (index, (ty, word)) in words.into_iter().enumerate() {
            self.out.store(ty, None, cell(index), word);
        }
        self.state.held.remove(&home);
    }

    pub fn hold(&mut self, home: Home, item: Item) -> Outcome<()> {
        let item = self.settled(item);
        let fitted = self.fit(home, item.clone())?;
        self.put(home, &fitted);
        self.state.held.insert(home, item);
        Ok(())
    }

    pub fn fetch(&mut self, home: Home) -> Option<Item> {
        if let Some(item) = self.state.held.get(&home) {
            return Some(item.clone());
        }
        let shape = self.shape_of(home)?;
        let cell = self
            .cells_of(home, shape.words().into_iter().filter(|(_, known)| known.is_none()).map(|(ty, _)| ty).collect());
        let item = from_varying_words(&shape, |ty, index| self.out.load(ty, None, cell(index)));
        Some(if self.knows(Fact::Shares(home)) { item.shared() } else { item })
    }

    /// Gives a home the shape that a value from the generic code is taken to have.
    pub fn expect(&mut self, home: Home, node: Option<Node>) -> Outcome<Shape> {
        let shape = self.assumed_shape(node.ok_or("nothing is known of a variable")?);
        self.widen(home, &shape)
    }

    pub fn read_variable(&mut self, variable: usize, node: Node) -> Outcome<Item> {
        let home = self.home(Holder::Variable(variable));
        if !self.activation.is_host() {
            let given = self.activation.arguments.get(variable).cloned().flatten();
            return given.or_else(|| self.fetch(home)).ok_or("a variable is read before it is assigned");
        }
        if let Some((_, item)) = self.state.assignments.iter().rfind(|(assigned, _)| *assigned == variable) {
            return Ok(item.clone().shared());
        }
        if !self.knows(Fact::Assigns(variable)) {
            let address = self.find(true, PythonOp::PeekLocal, &[self.frame, Operand::Int(variable as i64)]);
            return Ok(Item::Object(Object { address, fixed: Some(node) }));
        }
        if self.shape_of(home).is_none() {
            self.expect(home, self.study.evidence.variable(self.nest.body.id, variable))?;
        }
        Ok(self.fetch(home).expect("it has a shape").shared())
    }

    /// The host's variables that may be read are bound, or else the nest does not start.
    pub fn check_variable(&mut self, variable: usize) {
        if self.activation.is_host() {
            if !self.knows(Fact::Assigns(variable)) {
                self.find(true, PythonOp::PeekLocal, &[self.frame, Operand::Int(variable as i64)]);
            }
        } else if variable >= self.activation.arguments.len() {
            let is_assigned = self.word(self.home(Holder::IsAssigned(variable)));
            self.require(Condition::NotEqual, Type::I64, is_assigned, NO);
        }
    }

    pub fn write_variable(&mut self, variable: usize, item: Item) -> Outcome<()> {
        let home = self.home(Holder::Variable(variable));
        if !self.activation.is_host() {
            self.set_word(self.home(Holder::IsAssigned(variable)), YES);
            return self.hold(home, item);
        }
        let node = self.study.evidence.variable(self.nest.body.id, variable);
        let is_number = node.is_some_and(|node| matches!(self.assumed_shape(node), Shape::Number(_)));
        if is_number && matches!(item, Item::Object(Object { address: Operand::Constant(_), .. })) {
            return Err("a variable holds different kinds of things, such as a number and None");
        }
        let item = self.resolve(item)?;
        self.guard_identity(&item);
        self.state.assignments.retain(|&(assigned, _)| assigned != variable);
        self.state.assignments.push((variable, item));
        Ok(())
    }

    /// For a value that gets an object of its own, though the source may pass on one that exists.
    pub fn guard_identity(&mut self, item: &Item) {
        match item {
            Item::Number(number) if number.is_shared && number.types.has(Types::FLOATS | Types::COMPLEXES) => {
                let parts = [number.value, number.imaginary];
                for &part in &parts[..1 + usize::from(number.encoding() == Encoding::Complex)] {
                    if !self.state.ordered.contains(&part) {
                        self.require(Condition::Equal, number.register(), part, part);
                    }
                }
            }
            Item::Array(array) if array.is_shared => self.require(Condition::Equal, Type::I64, array.is_view, NO),
            Item::Tuple(members) => members.iter().for_each(|member| self.guard_identity(member)),
            _ => {}
        }
    }

    /// Ends one of the host's statements: its last guards, and then all that it has put off.
    pub fn commit(&mut self) -> Outcome<()> {
        self.clear_suspects();
        let mut fitted = Vec::new();
        for (variable, item) in std::mem::take(&mut self.state.assignments) {
            let item = self.settled(item);
            fitted.push((variable, self.fit((0, Holder::Variable(variable)), item.clone())?, item));
        }
        self.perform_effects();
        for (variable, fitted, item) in fitted {
            self.learn(Fact::Assigns(variable));
            self.put((0, Holder::Variable(variable)), &fitted);
            // A counter is marked before its first step, so that a loop of steps carries nothing else.
            if !self.is_counted(variable) || matches!(item, Item::Number(Number { value: Operand::Int(_), .. })) {
                self.set_word((0, Holder::IsAssigned(variable)), YES);
            }
            self.state.held.insert((0, Holder::Variable(variable)), item);
        }
        Ok(())
    }
}
