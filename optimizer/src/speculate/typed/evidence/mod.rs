//! What the whole module says of the values in it: which are containers, of what, and where numbers come from.
//!
//! Values that are copied into each other share one *structure*, by unification. Numbers have *constraints* instead,
//! which have a direction. All of it only chooses guards.

mod calls;
mod instructions;

use pyrolith_ir::{CodeId, Constant, ConstantId, Inst, Name, Operand, PythonOp, Value};
use pyrolith_runtime_api::typed::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};

use super::types::{self, Rule, Types};
use crate::builtins::text;
use crate::profile::Profile;
use crate::speculate::survey::{Body, Survey};

pub type Node = usize;

/// How many first items of a tuple are told apart.
const MOST_FIELDS: usize = 8;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Signs: u16 {
        /// It is subscripted, measured or iterated.
        const CONTAINER = 1;
        /// It takes part in arithmetic, or is ordered.
        const NUMBER = 2;
        const TESTED = 4;
        const INSTANCE = 8;
        const NDARRAY = 16;
        const BUFFER = 32;
        /// A list, a tuple or a dict.
        const COLLECTION = 64;
        const TEXT = 128;
        const RANGE = 256;
        /// It is an item of a collection.
        const COLLECTED = 512;
        /// It may have been made outside the module.
        const FOREIGN = 1024;
    }
}

#[derive(Clone, Default)]
pub struct Structure {
    pub signs: Signs,
    /// What the module makes arrays of it with.
    pub storage: Types,
    pub item: Option<Node>,
    pub fields: Vec<Node>,
    /// What it was imported as, such as `numpy.sqrt`.
    pub path: Option<Name>,
    pub code: Option<CodeId>,
}

#[derive(Clone, Copy)]
pub enum Constraint {
    Is(Node, Types),
    Flows {
        from: Node,
        to: Node,
    },
    Computed {
        rule: Rule,
        operands: [Node; 2],
        result: Node,
    },
    Read {
        container: Node,
        result: Node,
    },
    /// Nothing is known of it, unless something flows into it.
    Open(Node),
    /// It must be an integer, or else is likely to be one.
    Whole {
        node: Node,
        is_sure: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place<'a> {
    Value(CodeId, Value),
    Constant(ConstantId),
    Variable(CodeId, usize),
    Argument(CodeId, usize),
    Result(CodeId),
    /// A global or a cell.
    Shared(&'a str),
    /// As one class's methods store it in `self`, or by its name alone.
    Attribute(Option<usize>, &'a str),
}

pub struct Evidence<'a> {
    survey: &'a Survey<'a>,
    places: FxHashMap<Place<'a>, Node>,
    parents: Vec<Node>,
    structures: Vec<Structure>,
    pub constraints: Vec<Constraint>,
    /// For each name, the classes that store it in `self`.
    owners: FxHashMap<&'a str, Vec<usize>>,
    assigned_globals: FxHashSet<&'a str>,
    starred: Option<Name>,
    pub mentions_numpy: bool,
    /// The types of NumPy's that the module names.
    pub mentioned: Types,
}

impl<'a> Evidence<'a> {
    pub fn of(survey: &'a Survey<'a>, profile: &Profile) -> Self {
        let (places, parents, structures, constraints, owners, assigned_globals) = Default::default();
        let (starred, mentions_numpy, mentioned) = Default::default();
        let mut this = Self {
            survey,
            places,
            parents,
            structures,
            constraints,
            owners,
            assigned_globals,
            starred,
            mentions_numpy,
            mentioned,
        };
        for body in &survey.bodies {
            body.function.insts().for_each(|inst| this.note_binding(body, inst));
        }
        for body in &survey.bodies {
            this.read_body(body, profile);
        }
        this.read_annotations();
        this.pass_signs_down();
        this
    }

    pub fn node_count(&self) -> usize {
        self.parents.len()
    }

    pub fn root(&self, mut node: Node) -> Node {
        while self.parents[node] != node {
            node = self.parents[node];
        }
        node
    }

    pub fn structure(&self, node: Node) -> &Structure {
        &self.structures[self.root(node)]
    }

    pub fn node(&self, code: CodeId, operand: Operand) -> Option<Node> {
        self.places.get(&place_of(code, operand)?).copied()
    }

    pub fn variable(&self, code: CodeId, variable: usize) -> Option<Node> {
        self.places.get(&Place::Variable(code, variable)).copied()
    }

    /// What a value was imported as.
    pub fn path(&self, code: CodeId, operand: Operand) -> Option<&'static str> {
        Some(self.structure(self.node(code, operand)?).path?.as_str())
    }

    fn fresh(&mut self) -> Node {
        self.parents.push(self.parents.len());
        self.structures.push(Structure::default());
        self.parents.len() - 1
    }

    fn at(&mut self, place: Place<'a>) -> Node {
        if let Some(&node) = self.places.get(&place) {
            return node;
        }
        let node = self.fresh();
        self.places.insert(place, node);
        match place {
            Place::Constant(id) => self.describe_constant(node, id),
            Place::Value(..) | Place::Variable(..) => {}
            _ => self.constraints.push(Constraint::Open(node)),
        }
        node
    }

    /// A constant gets a node for each use but the first, so that it does not join the structures of its users.
    fn of_operand(&mut self, code: CodeId, operand: Operand) -> Node {
        let Some(place) = place_of(code, operand) else { return self.fresh() };
        let known = self.at(place);
        let Place::Constant(id) = place else { return known };
        let node = self.fresh();
        self.describe_constant(node, id);
        node
    }

    fn describe_constant(&mut self, node: Node, id: ConstantId) {
        match &self.survey.module.constants[id] {
            Constant::Tuple(members) => {
                let members = members.iter().take(MOST_FIELDS).map(|&member| {
                    let node = self.fresh();
                    self.describe_constant(node, member);
                    node
                });
                let members: Vec<Node> = members.collect();
                self.fill_tuple(node, &members);
            }
            Constant::Str(_) => self.mark(node, Signs::TEXT),
            Constant::Bytes(_) => self.store_as(node, Signs::BUFFER, Scalar::Uint8.into()),
            constant => {
                self.mention_complexes(matches!(constant, Constant::Complex(..)));
                self.constraints.push(Constraint::Is(node, types_of(constant)));
            }
        }
    }

    fn mention_complexes(&mut self, does: bool) {
        self.mentioned = self.mentioned | if does { Scalar::Complex128.into() } else { Types::NONE };
    }

    fn fill_tuple(&mut self, tuple: Node, members: &[Node]) {
        self.mark(tuple, Signs::COLLECTION);
        for (index, &member) in members.iter().enumerate().take(MOST_FIELDS) {
            let (field, item) = (self.field(tuple, index), self.item(tuple));
            self.copy(member, field);
            self.constraints.push(Constraint::Flows { from: member, to: item });
        }
    }

    fn structure_mut(&mut self, node: Node) -> &mut Structure {
        let root = self.root(node);
        self.parents[node] = root;
        &mut self.structures[root]
    }

    fn mark(&mut self, node: Node, signs: Signs) {
        self.structure_mut(node).signs |= signs;
    }

    fn store_as(&mut self, node: Node, signs: Signs, storage: Types) {
        let structure = self.structure_mut(node);
        (structure.signs, structure.storage) = (structure.signs | signs, structure.storage | storage);
    }

    fn item(&mut self, container: Node) -> Node {
        self.structure(container).item.unwrap_or_else(|| {
            let item = self.fresh();
            *self.structure_mut(container).item.insert(item)
        })
    }

    fn field(&mut self, container: Node, index: usize) -> Node {
        while self.structure(container).fields.len() <= index {
            let field = self.fresh();
            self.structure_mut(container).fields.push(field);
        }
        self.structure(container).fields[index]
    }

    fn unify(&mut self, first: Node, second: Node) {
        let mut pending = vec![(first, second)];
        while let Some((first, second)) = pending.pop() {
            let (first, second) = (self.root(first), self.root(second));
            if first == second {
                continue;
            }
            // The older stays the root, which keeps the chains short.
            let (kept, joined) = (first.min(second), first.max(second));
            self.parents[joined] = kept;
            let (other, own) = (std::mem::take(&mut self.structures[joined]), &mut self.structures[kept]);
            (own.signs, own.storage) = (own.signs | other.signs, own.storage | other.storage);
            (own.path, own.code) = (own.path.or(other.path), own.code.or(other.code));
            let parts =
                own.item.zip(other.item).into_iter().chain(own.fields.iter().copied().zip(other.fields.clone()));
            for (from, to) in parts {
                pending.push((from, to));
                self.constraints.extend([Constraint::Flows { from, to }, Constraint::Flows { from: to, to: from }]);
            }
            own.item = own.item.or(other.item);
            own.fields.extend(other.fields.into_iter().skip(own.fields.len()).collect::<Vec<_>>());
        }
    }

    fn copy(&mut self, from: Node, to: Node) {
        self.unify(from, to);
        self.constraints.push(Constraint::Flows { from, to });
    }

    fn open(&mut self, node: Node) {
        self.mark(node, Signs::FOREIGN);
        self.constraints.push(Constraint::Open(node));
    }

    fn require_whole(&mut self, node: Node) {
        self.mark(node, Signs::NUMBER);
        self.constraints.push(Constraint::Whole { node, is_sure: true });
    }

    fn name(&self, operand: Operand) -> &'a str {
        text(&self.survey.module.constants, operand).unwrap_or_default()
    }

    /// The class whose instance an operand is, if that is `self`.
    fn class_of(&self, body: &Body, object: Operand) -> Option<usize> {
        let mut read = body.spellings.definer(object)?;
        if read.is(PythonOp::Retain) {
            read = body.spellings.definer(read.operands[0])?;
        }
        let is_self = read.is(PythonOp::LocalGet) && read.operands[1] == Operand::Int(0);
        self.survey.definitions.owner(body.id).filter(|_| is_self)
    }

    fn note_binding(&mut self, body: &Body, inst: &Inst) {
        if inst.is(PythonOp::GlobalSet) || inst.is(PythonOp::NameSet) && body.id.as_u32() == 0 {
            self.assigned_globals.insert(self.name(inst.operands[1]));
        } else if inst.is(PythonOp::SetAttr)
            && let Some(class) = self.class_of(body, inst.operands[0])
        {
            let owners = self.owners.entry(self.name(inst.operands[1])).or_default();
            owners.extend((!owners.contains(&class)).then_some(class));
        }
    }

    fn attribute(&mut self, body: &Body, object: Operand, name: &'a str) -> Node {
        let owners = self.owners.get(name).cloned().unwrap_or_default();
        let ancestry = self.class_of(body, object).map(|class| self.survey.definitions.ancestry(class));
        let own = ancestry.and_then(|ancestry| ancestry.into_iter().find(|class| owners.contains(class)));
        let by_name = self.at(Place::Attribute(None, name));
        let Some(class) = own.filter(|_| owners.len() > 1) else { return by_name };
        let node = self.at(Place::Attribute(Some(class), name));
        self.constraints.push(Constraint::Flows { from: node, to: by_name });
        node
    }

    fn global(&mut self, name: &'a str) -> Node {
        let node = self.at(Place::Shared(name));
        if !self.assigned_globals.contains(name) {
            let is_builtin = super::library::find(&format!("builtins.{name}")).is_some() || name == "bytearray";
            let owner = self.starred.filter(|_| !is_builtin).map_or("builtins", |module| module.as_str());
            self.set_path(node, &format!("{owner}.{name}"));
        }
        node
    }

    fn set_path(&mut self, node: Node, path: &str) {
        self.structure_mut(node).path = Some(path.into());
        let (module, member) = path.split_once('.').unwrap_or((path, ""));
        self.mentions_numpy |= module == "numpy";
        self.mention_complexes(module == "cmath" || member == "complex");
        if let ("math" | "numpy", "pi" | "e" | "tau" | "inf" | "nan") = (module, member) {
            self.constraints.push(Constraint::Is(node, Scalar::Float.into()));
        } else if let ("numpy", Some(scalar)) = (module, types::named(member)) {
            self.mentioned = self.mentioned | scalar.into();
        }
    }

    fn variable_node(&mut self, body: &Body<'a>, variable: Operand) -> Node {
        let index = variable.as_int().expect("a variable is a literal") as usize;
        match body.code.variables[index] {
            variable if variable.is_cell || variable.is_free => self.at(Place::Shared(variable.name.as_str())),
            _ => self.at(Place::Variable(body.id, index)),
        }
    }

    /// The rows of an array are arrays like it, and the items of a collection are none unless something says so.
    fn pass_signs_down(&mut self) {
        const DEEPEST: usize = 5;
        for node in 0..self.parents.len() {
            self.parents[node] = self.root(node);
        }
        for _ in 0..DEEPEST {
            for node in (0..self.parents.len()).filter(|&node| self.parents[node] == node).collect::<Vec<_>>() {
                let Structure { signs, storage, item, fields, .. } = self.structures[node].clone();
                let is_collection =
                    signs.intersects(Signs::COLLECTION | Signs::COLLECTED) && !signs.contains(Signs::NDARRAY);
                let arrays =
                    item.map_or(Signs::empty(), |item| self.structure(item).signs & (Signs::NDARRAY | Signs::BUFFER));
                for part in item.into_iter().chain(fields) {
                    let (part_signs, item_storage) =
                        (self.structure(part).signs, item.map(|it| self.structure(it).storage));
                    if is_collection {
                        self.store_as(part, Signs::COLLECTED | arrays, item_storage.unwrap_or_default());
                    } else if part_signs.contains(Signs::CONTAINER) {
                        self.store_as(part, signs & (Signs::NDARRAY | Signs::FOREIGN), storage);
                        self.store_as(node, Signs::empty(), self.structure(part).storage);
                    } else if signs.contains(Signs::TEXT) {
                        self.mark(part, Signs::TEXT);
                    }
                }
            }
        }
    }
}

fn place_of<'a>(code: CodeId, operand: Operand) -> Option<Place<'a>> {
    match operand {
        Operand::Value(value) => Some(Place::Value(code, value)),
        Operand::Constant(id) => Some(Place::Constant(id)),
        _ => None,
    }
}

/// None, for what is no number that a nest can hold.
pub fn types_of(constant: &Constant) -> Types {
    match constant {
        Constant::Bool(_) => Scalar::Bool.into(),
        Constant::Int(number) if i64::try_from(number).is_err() && u64::try_from(number).is_ok() => {
            Types::HIGH | Scalar::Int.into()
        }
        Constant::Int(_) => Scalar::Int.into(),
        Constant::Float(_) => Scalar::Float.into(),
        Constant::Complex(..) => Scalar::Complex.into(),
        _ => Types::NONE,
    }
}
