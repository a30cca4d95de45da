//! What one version of a nest takes its inputs for: the evidence, and a premise wherever there is none.

use std::rc::Rc;

use pyrolith_runtime_api::typed::Scalar::{self, *};

use super::dtypes::{Guess, OpenArray};
use super::evidence::{Constraint, Evidence, Node, Signs, Structure};
use super::types::{Rule, Types};
use super::values::{ArrayShape, Origin, Shape};

const MOST_ROUNDS: usize = 12;
const HIGHEST_RANK: usize = 5;

/// What unknown containers and numbers are taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Premise {
    Doubles,
    Singles,
    Integers,
    /// Arrays of any real type, and numbers of any, which are told apart as the nest runs.
    AnyArrays,
    ListsOfInts,
    ListsOfFloats,
}

impl Premise {
    pub fn has_arrays(self) -> bool {
        !matches!(self, Self::ListsOfInts | Self::ListsOfFloats)
    }

    fn numbers(self) -> Types {
        match self {
            Self::Doubles => Types::of(&[Int, Float, Float64]),
            Self::Singles => Types::of(&[Int, Float, Float32]),
            Self::Integers | Self::ListsOfInts => self.integers(),
            Self::AnyArrays => Types::REAL,
            Self::ListsOfFloats => Types::of(&[Int, Float]),
        }
    }

    fn integers(self) -> Types {
        match self {
            Self::Doubles | Self::Integers => Types::of(&[Int, Int64]),
            Self::AnyArrays => Types::REAL & Types::WHOLE,
            _ => Int.into(),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Wholeness {
    #[default]
    Unknown,
    Likely,
    Sure,
}

/// What follows from the constraints under one premise.
#[derive(Clone)]
pub struct Solution {
    types: Vec<Types>,
    wholeness: Vec<Wholeness>,
    /// By the root of a container's structure.
    item_wholeness: Vec<Wholeness>,
}

pub struct Assumptions<'a> {
    evidence: &'a Evidence<'a>,
    pub premise: Premise,
    guess: Guess,
    solution: Rc<Solution>,
}

impl<'a> Assumptions<'a> {
    pub fn of(evidence: &'a Evidence<'a>, guess: &Guess, solution: Rc<Solution>) -> Self {
        Self { evidence, premise: guess.premise, guess: guess.clone(), solution }
    }

    pub fn solve(evidence: &'a Evidence<'a>, guess: &Guess) -> Rc<Solution> {
        let wholeness = vec![Wholeness::Unknown; evidence.node_count()];
        let types = vec![Types::NONE; evidence.node_count()];
        let solution = Rc::new(Solution { types, item_wholeness: wholeness.clone(), wholeness });
        let (mut this, premise) = (Self::of(evidence, guess, solution), guess.premise);
        this.trace_wholeness();
        this.trace_types();
        for constraint in &evidence.constraints {
            let (node, is_open) = match *constraint {
                Constraint::Open(node) => {
                    let is_foreign = evidence.structure(node).signs.contains(Signs::FOREIGN);
                    (node, this.solution.types[node].is_empty() || premise == Premise::AnyArrays && is_foreign)
                }
                Constraint::Read { container, result } => {
                    let Structure { signs, .. } = evidence.structure(container);
                    let is_known = !this.solution.types[result].is_empty() && !signs.contains(Signs::FOREIGN);
                    (result, !is_known && this.array(container).is_none())
                }
                _ => continue,
            };
            if is_open {
                let types = this.solution.types[node] | this.unknown_number(node);
                Rc::make_mut(&mut this.solution).types[node] = types;
            }
        }
        this.trace_types();
        this.solution
    }

    /// From the indices, back to where they come from.
    fn trace_wholeness(&mut self) {
        let Solution { wholeness, item_wholeness, .. } = Rc::make_mut(&mut self.solution);
        for _ in 0..MOST_ROUNDS {
            let mut has_changed = false;
            let mut raise = |held: &mut Wholeness, to: Wholeness| {
                has_changed |= to > *held;
                *held = if to > *held { to } else { *held };
            };
            for constraint in self.evidence.constraints.iter().rev() {
                let (sources, degree) = match *constraint {
                    Constraint::Whole { node, is_sure } => {
                        ([node; 2], if is_sure { Wholeness::Sure } else { Wholeness::Likely })
                    }
                    Constraint::Flows { from, to } => ([from; 2], wholeness[to]),
                    Constraint::Computed { rule: Rule::Arithmetic, operands, result } => (operands, wholeness[result]),
                    Constraint::Read { container, result } => {
                        let signs = self.evidence.structure(result).signs & (Signs::TESTED | Signs::NUMBER);
                        let held = &mut item_wholeness[self.evidence.root(container)];
                        raise(held, wholeness[result]);
                        raise(held, if signs == Signs::TESTED { Wholeness::Likely } else { Wholeness::Unknown });
                        continue;
                    }
                    _ => continue,
                };
                sources.into_iter().for_each(|node| raise(&mut wholeness[node], degree));
            }
            if !has_changed {
                return;
            }
        }
    }

    fn trace_types(&mut self) {
        for _ in 0..MOST_ROUNDS {
            let mut has_changed = false;
            for constraint in &self.evidence.constraints {
                let (node, more) = match *constraint {
                    Constraint::Is(node, types) => (node, types),
                    Constraint::Flows { from, to } => (to, self.solution.types[from]),
                    Constraint::Computed { rule, operands, result } => {
                        let [left, right] = operands.map(|node| self.solution.types[node]);
                        let high = if rule == Rule::Bitwise { (left | right) & Types::HIGH } else { Types::NONE };
                        (result, (rule.apply_to_all(left, right) - Unsupported.into()) | high)
                    }
                    Constraint::Read { container, result } => match self.array(container) {
                        Some(array) => (result, array.items()),
                        None => (
                            result,
                            self.evidence
                                .structure(container)
                                .item
                                .map_or(Types::NONE, |item| self.solution.types[item]),
                        ),
                    },
                    _ => continue,
                };
                has_changed |= !more.is_within(self.solution.types[node]);
                let types = &mut Rc::make_mut(&mut self.solution).types[node];
                *types = *types | more;
            }
            if !has_changed {
                return;
            }
        }
    }

    fn is_whole(&self, wholeness: Wholeness) -> bool {
        let trusts_hints = !matches!(self.premise, Premise::AnyArrays | Premise::ListsOfFloats);
        wholeness == Wholeness::Sure || wholeness == Wholeness::Likely && trusts_hints
    }

    fn unknown_number(&self, node: Node) -> Types {
        let is_tested = self.evidence.structure(node).signs.contains(Signs::TESTED);
        let types = match self.is_whole(self.solution.wholeness[node]) {
            true => self.premise.integers(),
            false if self.guess.has_complexes && self.premise.has_arrays() => self.premise.numbers() | Types::COMPLEXES,
            false if self.guess.has_complexes => self.premise.numbers() | Complex.into(),
            false => self.premise.numbers(),
        };
        if is_tested { types | Bool.into() } else { types }
    }

    /// What a value is taken for where a number is needed, if it may be one.
    pub fn number(&self, node: Node) -> Option<Types> {
        let others =
            Signs::CONTAINER | Signs::TEXT | Signs::COLLECTION | Signs::INSTANCE | Signs::NDARRAY | Signs::BUFFER;
        if self.evidence.structure(node).signs.intersects(others) {
            return None;
        }
        let types = match self.solution.types[node] {
            types if self.solution.wholeness[node] == Wholeness::Sure => types & Types::WHOLE,
            types => types,
        };
        Some(if types.iter().next().is_none() { self.unknown_number(node) } else { types })
    }

    pub fn array(&self, node: Node) -> Option<ArrayShape> {
        let Structure { signs, storage, .. } = *self.evidence.structure(node);
        let is_other = signs.intersects(Signs::COLLECTION | Signs::TEXT | Signs::INSTANCE | Signs::RANGE);
        let is_evident = signs.intersects(Signs::NDARRAY | Signs::BUFFER);
        let is_open = signs.contains(Signs::CONTAINER)
            && is_other == is_evident
            && (is_evident || !signs.contains(Signs::COLLECTED));
        if !(if is_open { self.premise.has_arrays() } else { is_evident && !is_other }) {
            return None;
        }
        let (rank, wholeness) = self.axes(node, HIGHEST_RANK);
        let is_any = self.premise == Premise::AnyArrays && (storage.is_empty() || signs.contains(Signs::FOREIGN));
        let origin = match (signs.contains(Signs::NDARRAY) || rank > 1, signs.contains(Signs::BUFFER)) {
            (false, true) if !is_any => Origin::Python,
            (true, false) => Origin::Numpy,
            (false, false) if !is_any => Origin::Numpy,
            _ => Origin::Either,
        };
        let guessed = self.guess.dtypes.iter().find(|&&(root, _)| root == self.evidence.root(node));
        let whole = Types::NUMPY_INTEGERS | Bool8.into();
        let storage = match self.premise {
            _ if let Some(&(_, dtype)) = guessed => dtype.into(),
            _ if !storage.is_empty() && (!is_any || storage.has(Complex128)) => storage,
            Premise::AnyArrays if !self.is_whole(wholeness) => whole | Types::of(&[Float32, Float64]),
            _ if is_any || origin == Origin::Python && self.is_whole(wholeness) => whole,
            Premise::Integers | Premise::ListsOfInts if origin == Origin::Python => whole,
            _ if self.is_whole(wholeness) => Int64.into(),
            Premise::Integers | Premise::ListsOfInts => Int64.into(),
            Premise::Singles => Float32.into(),
            _ => Float64.into(),
        };
        let storage = if origin == Origin::Python { storage - Types::of(&[Bool8, Complex128]) } else { storage };
        (!storage.is_empty()).then_some(ArrayShape {
            rank,
            storage,
            origin,
            is_dense: !is_any && storage.only().is_some(),
        })
    }

    pub fn open_array(&self, root: Node) -> Option<OpenArray> {
        let is_open = self.evidence.structure(root).storage.only().is_none();
        let array = self.array(root).filter(|array| is_open && array.origin == Origin::Numpy)?;
        let is_whole = array.storage.is_within(Types::WHOLE);
        let may_be_mask = self.axes(root, HIGHEST_RANK).1 == Wholeness::Likely;
        (!array.storage.has(Complex128)).then_some(OpenArray { root, is_whole, may_be_mask })
    }

    /// How deeply a container is subscripted, and whether its innermost items are integers.
    fn axes(&self, node: Node, most: usize) -> (usize, Wholeness) {
        let Structure { item, fields, .. } = self.evidence.structure(node);
        let is_container = |part: &&Node| most > 1 && self.evidence.structure(**part).signs.contains(Signs::CONTAINER);
        let rows = item.iter().chain(fields).filter(is_container).map(|&row| self.axes(row, most - 1));
        let deepest = rows.reduce(|first, second| if second > first { second } else { first });
        deepest.map_or((1, self.solution.item_wholeness[self.evidence.root(node)]), |(rank, wholeness)| {
            (rank + 1, wholeness)
        })
    }

    /// What a value is taken for, when nothing has asked for a particular thing yet.
    pub fn shape(&self, node: Node) -> Shape {
        if let Some(array) = self.array(node) {
            return Shape::Array(array);
        }
        let signs = self.evidence.structure(node).signs;
        // What is only copied, tested or compared for equality may well be a str.
        let is_opaque = self.premise == Premise::ListsOfFloats && !signs.contains(Signs::NUMBER);
        self.number(node)
            .filter(|types| !is_opaque || types.is_within(Scalar::Float))
            .map_or(Shape::Object, Shape::Number)
    }
}
