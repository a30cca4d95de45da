//! Walks the blocks of the host, or of a function that is inlined, and joins the ways between them.

use pyrolith_ir::{BinaryOp, Block, CodeId, Edge, Operand, Terminator, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::homes::{Holder, Home};
use super::outline::Outline;
use super::translator::{Context, Fact, Obstacle, Outcome, State, Translator, YES, agreed};
use super::values::Item;
use crate::speculate::survey::Body;

/// This bounds the code of one version.
const MOST_STEPS: usize = 4000;

/// One way to reach a block.
pub struct Arrival {
    pub block: Block,
    pub state: State,
    pub arguments: Vec<Item>,
}

/// One function, while it is walked.
pub struct Activation<'t> {
    pub body: &'t Body<'t>,
    pub outline: &'t Outline,
    pub context: Context,
    /// The function object, and whether that is fixed. The host has none.
    pub function: Option<(Operand, bool)>,
    /// The inlined functions that lead here, and this one.
    pub stack: Vec<CodeId>,
    /// For each parameter, what it holds throughout, unless it is assigned.
    pub arguments: Vec<Option<Item>>,
    pub values: FxHashMap<Value, Item>,
    /// The block of the source that is being walked.
    pub current: Block,
    pub arrivals: FxHashMap<Block, Vec<Arrival>>,
    /// For each loop, where it is entered and where it goes round.
    pub headers: FxHashMap<Block, [Block; 2]>,
    pub followed: FxHashMap<Block, Vec<Block>>,
    pub returns: Vec<Arrival>,
}

impl<'t> Activation<'t> {
    pub fn new(body: &'t Body<'t>, outline: &'t Outline, context: Context) -> Self {
        let (function, stack, arguments, values, arrivals, headers, followed, returns) = Default::default();
        let current = pyrolith_ir::Function::ENTRY;
        Self {
            body,
            outline,
            context,
            function,
            stack,
            arguments,
            values,
            current,
            arrivals,
            headers,
            followed,
            returns,
        }
    }

    pub fn is_host(&self) -> bool {
        self.context == 0
    }

    /// Whether some way leads from a header back to it.
    pub fn goes_round(&self, header: Block) -> bool {
        let natural = self.outline.headed_by(header).expect("it is a header");
        let (mut pending, mut seen) = (vec![header], FxHashSet::default());
        while let Some(block) = pending.pop() {
            let next = self.followed.get(&block).into_iter().flatten().copied();
            pending.extend(next.filter(|&next| self.outline.forest.contains(natural, next) && seen.insert(next)));
        }
        seen.contains(&header)
    }
}

impl Translator<'_> {
    pub fn arrival(&mut self, arguments: Vec<Item>) -> Arrival {
        Arrival { block: self.out.block, state: self.state.clone(), arguments }
    }

    pub fn start_at(&mut self, block: Block) {
        let arrival = self.arrival(Vec::new());
        self.activation.arrivals.entry(block).or_default().push(arrival);
    }

    pub fn walk(&mut self, blocks: impl Iterator<Item = Block>) {
        for block in blocks {
            let key = (self.activation.context, block);
            self.activation.current = block;
            if !self.gather(block) {
                continue;
            }
            if self.lessons.skipped.contains_key(&key) {
                self.out.jump(self.state.miss, &[]);
            } else if let Err(obstacle) = self.block(block) {
                self.give_up(block, obstacle);
            }
        }
    }

    /// Leaves a block to the generic code, from the next translation on.
    pub fn give_up(&mut self, block: Block, obstacle: Obstacle) {
        self.is_doomed = false;
        self.out.jump(self.state.miss, &[]);
        self.obstacles.insert((self.activation.context, block), (self.out.position, obstacle));
    }

    /// Goes on where the ways to a block meet. Tells whether there are any.
    fn gather(&mut self, block: Block) -> bool {
        let (is_host, data) = (self.activation.is_host(), &self.activation.body.function.blocks[block]);
        let arrivals = self.activation.arrivals.remove(&block).unwrap_or_default();
        let homes: Vec<Home> = data.parameters.iter().map(|&value| self.home(Holder::Temp(value))).collect();
        let is_checkpoint = is_host && self.nest.is_checkpoint(block);
        let arguments = self.join(arrivals, &homes, is_checkpoint);
        let is_header = self.activation.outline.headed_by(block).is_some();
        if is_header && (is_host || arguments.is_some()) {
            let [entry, head] = self.header(block);
            if arguments.is_some() {
                self.out.jump(entry, &[]);
            }
            self.out.block = head;
            self.state.held.clear();
            self.state.ordered.clear();
        } else if arguments.is_none() {
            return false;
        }
        self.activation.values.extend(data.parameters.iter().copied().zip(arguments.unwrap_or_default()));
        if is_checkpoint {
            let (held, ordered) = (std::mem::take(&mut self.state.held), std::mem::take(&mut self.state.ordered));
            self.state = State { held, ordered, ..self.state_at(block) };
        }
        if is_header && is_host {
            self.pass_entry_on(block);
        }
        true
    }

    /// Gives the values that the arrivals bring, unless there are none. Before a checkpoint they have committed.
    pub fn join(&mut self, mut arrivals: Vec<Arrival>, homes: &[Home], is_checkpoint: bool) -> Option<Vec<Item>> {
        if arrivals.len() <= 1 {
            let only = arrivals.pop()?;
            (self.out.block, self.state) = (only.block, only.state);
            return Some(only.arguments);
        }
        let first = arrivals[0].state.clone();
        let have_same_effects = arrivals.iter().all(|arrival| arrival.state.effects == first.effects);
        let (joined, mut states) = (self.out.function.blocks.push(Default::default()), Vec::new());
        for Arrival { block, state, arguments } in arrivals {
            (self.out.block, self.state) = (block, state);
            let is_alike =
                is_checkpoint || self.state.miss == first.miss && self.state.assignments == first.assignments;
            let ready = || {
                self.clear_suspects();
                homes.iter().zip(arguments).try_for_each(|(&home, item)| self.hold(home, item))?;
                if have_same_effects { Ok(()) } else { self.journal_effects() }
            };
            let is_ready = is_alike && { ready }().is_ok();
            self.out.jump(if is_ready { joined } else { self.state.miss }, &[]);
            states.extend(is_ready.then(|| self.state.clone()));
        }
        self.is_doomed = false;
        let journal = states.iter().map(|state| state.journal).max()?;
        let held = agreed(&states.iter().map(|state| &state.held).collect::<Vec<_>>());
        (self.out.block, self.state) = (joined, State { held, journal, ordered: Vec::new(), ..states.pop()? });
        homes.iter().map(|&home| self.fetch(home)).collect()
    }

    fn block(&mut self, block: Block) -> Outcome<()> {
        let data = &self.activation.body.function.blocks[block];
        self.steps += data.insts.len();
        if self.activation.is_host() {
            self.out.position = data.insts.iter().find_map(|inst| inst.position).or(self.out.position);
        }
        if self.steps > MOST_STEPS {
            return Err("it is too large");
        } else if data.is_cold {
            return Err(RARE);
        } else if self.activation.outline.for_loops.contains_key(&block) {
            return self.advance(block);
        }
        for inst in &data.insts {
            if self.activation.is_host() {
                self.out.position = inst.position.or(self.out.position);
            }
            self.inst(inst)?;
            if self.is_doomed {
                return Err("an operation fails for the types that it has");
            }
        }
        match &data.terminator {
            Terminator::Jump(edge) => self.follow(edge),
            Terminator::Branch(condition, edges) => {
                let condition =
                    if let Operand::Int(_) = condition { Item::Truth(*condition) } else { self.item(*condition)? };
                let holds = self.truth(condition)?;
                if let Operand::Int(truth) = holds {
                    return self.follow(&edges[usize::from(truth == 0)]);
                }
                let compared = self.ordered_by(holds);
                self.clear_suspects();
                let is_cold = |edge: &Edge| self.activation.body.function.blocks[edge.block].is_cold;
                let are_cold = edges.each_ref().map(is_cold);
                let (rest, state) = (self.fork(holds, are_cold[1]), self.state.clone());
                self.out.function.blocks[self.out.block].is_cold |= are_cold[0];
                self.state.ordered.extend(compared);
                let first = self.follow(&edges[0]);
                (self.out.block, self.state) = (rest, state);
                first.and(self.follow(&edges[1]))
            }
            Terminator::Return(Some(result)) => {
                let result = self.item(*result)?;
                let arrival = self.arrival(vec![result]);
                self.activation.returns.push(arrival);
                Ok(())
            }
            _ => Err(RARE),
        }
    }

    pub fn follow(&mut self, edge: &Edge) -> Outcome<()> {
        let (source, target, outline) = (self.activation.current, edge.block, self.activation.outline);
        let arguments = edge.arguments.iter().map(|&argument| self.item(argument)).collect::<Outcome<Vec<_>>>()?;
        let is_host = self.activation.is_host();
        if is_host && self.nest.is_checkpoint(target) {
            self.commit()?;
        } else if outline.headed_by(target).is_some() {
            self.clear_suspects();
            self.journal_effects()?;
        }
        if is_host && !self.nest.contains(target) {
            let exit = if self.nest.is_checkpoint(target) { self.exit_to(target, false) } else { self.state.miss };
            self.out.jump(exit, &[]);
            return Ok(());
        }
        self.activation.followed.entry(source).or_default().push(target);
        if target <= source {
            let [_, head] = self
                .activation
                .headers
                .get(&target)
                .filter(|_| arguments.is_empty())
                .copied()
                .ok_or("its control flow is too tangled")?;
            self.count_turn();
            self.out.jump(head, &[]);
            return Ok(());
        }
        // Only cells lead out of a loop, so that it can be given more versions.
        if outline.forest.innermost(source).is_some_and(|natural| !outline.forest.contains(natural, target)) {
            self.state.held.clear();
        }
        let arrival = self.arrival(arguments);
        self.activation.arrivals.entry(target).or_default().push(arrival);
        Ok(())
    }

    /// A nest with NumPy's arrays always repays its entry. Another must show that it has done some work.
    fn count_turn(&mut self) {
        if !self.knows(Fact::UsesNumpyArrays) && self.routine.entry == pyrolith_ir::Function::ENTRY {
            let turns = self.word((0, Holder::Turns));
            let turns = self.int(BinaryOp::Add, turns, YES);
            self.set_word((0, Holder::Turns), turns);
        }
    }
}

/// The reason for a block that only raises, which is no fault of the source.
pub const RARE: Obstacle = "it raises";
