//! What the whole module says of the values in it: which are containers, of what, and where numbers come from.
//!
//! Values that are copied into each other share one *structure*, by unification. Numbers have *constraints* instead,
//! which have a direction. All of it only chooses guards.

use pyrolith_ir::{CodeId, Constant, ConstantId, Inst, Name, Operand, PythonOp, Terminator, Value};
use pyrolith_runtime_api::typed::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};

use super::types::{self, Rule, Types};
use crate::builtins::{keywords, text};
use crate::definitions::made_code;
use crate::guesses::operation;
use crate::profile::{Profile, subject};
use crate::speculate::survey::{Body, Survey};
use crate::speculate::targets::Route;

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
            constant => self.constraints.push(Constraint::Is(node, types_of(constant))),
        }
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

    fn read_body(&mut self, body: &Body<'a>, profile: &Profile) {
        for index in 0..body.code.parameter_count() as usize {
            let argument = self.at(Place::Argument(body.id, index));
            let variable = self.variable_node(body, Operand::Int(index as i64));
            self.mark(argument, Signs::FOREIGN);
            self.copy(argument, variable);
        }
        let (recorded, mut loops) = (profile.get(body.code.qualified_name.as_str()), FxHashMap::default());
        for data in body.function.blocks.values() {
            for inst in &data.insts {
                self.read_inst(body, inst, &mut loops);
                let spelled = || subject(inst, body.code, &self.survey.module.constants, &body.spellings);
                for name in recorded.and_then(|it| it.types.get(&spelled()?)).into_iter().flatten() {
                    self.observe(body, inst, name.rsplit('.').next().unwrap_or(name));
                }
            }
            for edge in data.terminator.edges() {
                for (&to, &from) in body.function.blocks[edge.block].parameters.iter().zip(&edge.arguments) {
                    let [from, to] = [from, to.into()].map(|operand| self.of_operand(body.id, operand));
                    self.copy(from, to);
                }
            }
            if let Terminator::Return(Some(result)) = data.terminator {
                let (from, to) = (self.of_operand(body.id, result), self.at(Place::Result(body.id)));
                self.copy(from, to);
            }
        }
    }

    /// Takes in a type that a training run saw.
    fn observe(&mut self, body: &Body, inst: &Inst, name: &str) {
        let node = self.of_operand(body.id, inst.results[0].into());
        match (name, types::named(name)) {
            ("ndarray", _) => self.mark(node, Signs::NDARRAY),
            ("list" | "tuple" | "dict", _) => self.mark(node, Signs::COLLECTION),
            ("array" | "bytes" | "bytearray" | "memoryview", _) => self.mark(node, Signs::BUFFER),
            ("int", _) => self.constraints.push(Constraint::Is(node, Scalar::Int.into())),
            ("float", _) => self.constraints.push(Constraint::Is(node, Scalar::Float.into())),
            ("bool" | "complex", _) | (_, None) => {}
            (_, Some(scalar)) if inst.is(PythonOp::GetItem) => {
                let container = self.of_operand(body.id, inst.operands[0]);
                self.store_as(container, Signs::empty(), scalar.into());
            }
            (_, Some(scalar)) => self.constraints.push(Constraint::Is(node, scalar.into())),
        }
        self.mentions_numpy |= name == "ndarray";
    }

    fn read_inst(&mut self, body: &Body<'a>, inst: &Inst, loops: &mut FxHashMap<Operand, Node>) {
        use PythonOp::*;
        let Some(op) = inst.python_op() else { return };
        let nodes: Vec<Node> = inst.operands.iter().map(|&operand| self.of_operand(body.id, operand)).collect();
        let results: Vec<Node> = inst.results.iter().map(|&value| self.of_operand(body.id, value.into())).collect();
        let name = |this: &Self, index: usize| this.name(inst.operands[index]);
        if let Some(invocation) = self.survey.likely_callees(body, inst, None) {
            let first = match (op, invocation.route) {
                (GetAttr | GetItem | SetItem, _) => 0,
                (CallKeywords | CallMethodKeywords, _) => 2,
                _ => 1,
            };
            let arguments = if op == GetAttr { &nodes[..1] } else { &nodes[first..] };
            let names = keywords(&self.survey.module.constants, inst);
            let is_made = matches!(invocation.route, Route::Constructor(_));
            let result = results.first().copied().filter(|_| !is_made);
            self.mark(if is_made { results[0] } else { nodes[0] }, Signs::INSTANCE);
            return self.read_call(&invocation.candidates, usize::from(is_made), (arguments, &names), result);
        }
        match op {
            Retain => self.copy(nodes[0], results[0]),
            LocalGet | CellGet | GlobalGet | NameGet => {
                let from = match op {
                    GlobalGet => self.global(name(self, 1)),
                    NameGet => self.global(name(self, 2)),
                    _ => self.variable_node(body, inst.operands[1]),
                };
                self.copy(from, results[0]);
            }
            LocalSet | CellSet | GlobalSet | NameSet | SetAttr => {
                let to = match op {
                    NameSet if body.id.as_u32() != 0 => self.at(Place::Attribute(None, name(self, 1))),
                    GlobalSet | NameSet => self.global(name(self, 1)),
                    SetAttr => self.attribute(body, inst.operands[0], name(self, 1)),
                    _ => self.variable_node(body, inst.operands[1]),
                };
                self.copy(nodes[2], to);
            }
            ImportName | ImportLazily => self.set_path(results[0], name(self, 1)),
            ImportStar => self.starred = self.structure(nodes[1]).path,
            ImportFrom | GetAttr | GetMethod if let Some(path) = self.structure(nodes[0]).path => {
                self.set_path(results[0], &format!("{path}.{}", name(self, 1)));
                self.open(results[0]);
            }
            GetMethod => self.copy(nodes[0], results[1]),
            GetAttr => self.read_attribute(body, inst, nodes[0], results[0]),
            MakeFunction => self.structure_mut(results[0]).code = made_code(inst),
            Binary => self.read_operator(body, inst, [nodes[1], nodes[2]], results[0]),
            Negative | Positive | Invert => {
                self.mark(nodes[0], Signs::NUMBER);
                self.constraints.push(Constraint::Flows { from: nodes[0], to: results[0] });
            }
            Compare | TestCompare => {
                let operands = [nodes[1], nodes[2]];
                let is_number = |index: usize| matches!(inst.operands[index], Operand::Constant(id) if !types_of(&self.survey.module.constants[id]).is_empty());
                if !matches!(operation(inst), "Py_EQ" | "Py_NE") || is_number(1) || is_number(2) {
                    operands.into_iter().for_each(|node| self.mark(node, Signs::NUMBER));
                }
                let text = (self.structure(nodes[1]).signs | self.structure(nodes[2]).signs) & Signs::TEXT;
                operands.into_iter().for_each(|node| self.mark(node, text));
                self.constraints.push(Constraint::Computed { rule: Rule::Comparison, operands, result: results[0] });
            }
            Test => self.mark(nodes[0], Signs::TESTED),
            FromBool => self.constraints.push(Constraint::Is(results[0], Scalar::Bool.into())),
            Format | Convert | JoinStrings => self.mark(results[0], Signs::TEXT),
            GetItem => self.read_subscript(body, inst, nodes[0], results[0]),
            SetItem => self.read_subscript(body, inst, nodes[0], nodes[2]),
            GetSlice | SetSlice | MakeSlice => {
                let bounds = if op == MakeSlice { &nodes[..] } else { &nodes[1..4] };
                bounds.iter().for_each(|&bound| self.require_whole(bound));
                if op == GetSlice {
                    self.mark(nodes[0], Signs::CONTAINER);
                    self.unify(nodes[0], results[0]);
                }
            }
            MakeTuple => self.fill_tuple(results[0], &nodes),
            MakeList | MakeDict | MakeSet | MakeData => {
                self.mark(results[0], Signs::COLLECTION);
                let item = self.item(results[0]);
                match op {
                    MakeList => nodes.iter().for_each(|&member| self.copy(member, item)),
                    MakeData => self.mark(item, Signs::COLLECTED),
                    _ => {}
                }
            }
            ListAppend | ListExtend => {
                let from = if op == ListExtend { self.item(nodes[1]) } else { nodes[1] };
                let item = self.item(nodes[0]);
                self.copy(from, item);
            }
            Unpack => {
                for (index, &result) in results.iter().enumerate() {
                    self.read_item(nodes[0], Some(index), result);
                }
            }
            LoopStart | LoopStartIterator => drop(loops.insert(inst.operands[0], nodes[1])),
            LoopStartCall => {
                let range = self.fresh();
                self.read_range(&nodes[2..], range);
                loops.insert(inst.operands[0], range);
            }
            LoopItem if let Some(&iterable) = loops.get(&inst.operands[0]) => {
                self.read_item(iterable, None, results[0])
            }
            Call | CallMethod | CallKeywords | CallMethodKeywords => {
                self.read_other_call(body, inst, &nodes, results[0])
            }
            _ => results.into_iter().for_each(|result| self.open(result)),
        }
    }

    /// `skipped` parameters come before the arguments, the last of which go by the names.
    fn read_call(
        &mut self,
        callees: &[CodeId],
        skipped: usize,
        (arguments, names): (&[Node], &[&str]),
        result: Option<Node>,
    ) {
        let positional = arguments.len().saturating_sub(names.len());
        for &callee in callees {
            let variables = &self.survey.module.codes[callee].variables;
            let named = names.iter().map(|&name| variables.iter().position(|it| it.name == name));
            let mut links = Vec::new();
            for (&argument, index) in arguments.iter().zip((skipped..skipped + positional).map(Some).chain(named)) {
                links.extend(index.map(|index| (argument, self.at(Place::Argument(callee, index)))));
            }
            links.extend(result.map(|result| (self.at(Place::Result(callee)), result)));
            for (from, to) in links {
                // Rival methods may well return different things.
                if callees.len() == 1 {
                    self.copy(from, to)
                } else {
                    self.constraints.push(Constraint::Flows { from, to })
                }
            }
        }
    }

    fn read_attribute(&mut self, body: &Body, inst: &Inst, object: Node, result: Node) {
        let name = self.name(inst.operands[1]);
        match name {
            "shape" | "size" | "ndim" | "dtype" | "T" if !self.owners.contains_key(name) => {
                self.mark(object, Signs::NDARRAY | Signs::CONTAINER);
                self.mentions_numpy |= name == "shape";
                let length = if name == "shape" { self.item(result) } else { result };
                match name {
                    "T" => self.unify(object, result),
                    "dtype" => self.open(result),
                    _ => self.constraints.push(Constraint::Is(length, Scalar::Int.into())),
                }
                self.mark(result, if name == "shape" { Signs::COLLECTION } else { Signs::empty() });
            }
            "real" | "imag" if !self.owners.contains_key(name) => {
                self.mark(object, Signs::NUMBER);
                self.constraints.push(Constraint::Is(result, Types::DOUBLES));
            }
            _ => {
                let from = self.attribute(body, inst.operands[0], name);
                self.mark(object, Signs::INSTANCE);
                self.mark(result, Signs::FOREIGN);
                self.copy(from, result);
            }
        }
    }

    fn read_operator(&mut self, body: &Body, inst: &Inst, operands: [Node; 2], result: Node) {
        let sequences = Signs::COLLECTION | Signs::BUFFER | Signs::TEXT;
        let is_made = |node| self.structure(node).signs.intersects(sequences | Signs::NDARRAY);
        if let Some(container) = operands.into_iter().find(|&node| is_made(node)) {
            let signs = self.structure(container).signs;
            return if signs.intersects(sequences) {
                self.unify(container, result)
            } else {
                self.mark(result, Signs::NDARRAY | Signs::FOREIGN)
            };
        }
        operands.into_iter().for_each(|node| self.mark(node, Signs::NUMBER));
        let rule = match operation(inst) {
            "TRUE_DIVIDE" => Rule::Division,
            "AND" | "OR" | "XOR" | "LSHIFT" | "RSHIFT" => Rule::Bitwise,
            _ => Rule::Arithmetic,
        };
        let is_float = |operand| self.survey.guess(body, operand).is_float();
        if rule == Rule::Bitwise
            || matches!(operation(inst), "FLOOR_DIVIDE" | "REMAINDER") && !is_float(inst.operands[2])
        {
            self.constraints.extend(operands.map(|node| Constraint::Whole { node, is_sure: rule == Rule::Bitwise }));
        }
        self.constraints.push(Constraint::Computed { rule, operands, result });
    }

    /// `index` is that of a field.
    fn read_item(&mut self, container: Node, index: Option<usize>, result: Node) {
        self.mark(container, Signs::CONTAINER);
        let from = match index.filter(|&index| index < MOST_FIELDS) {
            Some(index) => self.field(container, index),
            None => self.item(container),
        };
        self.copy(from, result);
        self.constraints.push(Constraint::Read { container, result });
    }

    fn read_subscript(&mut self, body: &Body, inst: &Inst, mut container: Node, value: Node) {
        let (constants, key) = (&self.survey.module.constants, inst.operands[1]);
        let definer = |operand| body.spellings.definer(operand);
        let made = definer(key)
            .map(|made| if made.is(PythonOp::Retain) { definer(made.operands[0]).unwrap_or(made) } else { made });
        let keys: Vec<Operand> = match (key, made) {
            (Operand::Constant(id), _) if let Constant::Tuple(keys) = &constants[id] => {
                keys.iter().map(|&it| it.into()).collect()
            }
            (_, Some(made)) if made.is(PythonOp::MakeTuple) => made.operands.to_vec(),
            _ => vec![key],
        };
        let is_dict = self.survey.guess(body, inst.operands[0]).has(crate::guesses::Guess::DICT);
        self.mark(
            container,
            if keys.len() > 1 && !is_dict { Signs::NDARRAY | Signs::CONTAINER } else { Signs::CONTAINER },
        );
        let rank = keys.len();
        let indices: Vec<Operand> =
            keys.into_iter().filter(|&key| definer(key).is_none_or(|it| !it.is(PythonOp::MakeSlice))).collect();
        // Each slice leaves an axis.
        let mut rest = value;
        for _ in indices.len()..rank {
            self.mark(rest, Signs::CONTAINER);
            rest = self.item(rest);
        }
        let Some((&last, others)) = indices.split_last() else { return self.unify(container, value) };
        for &index in indices.iter().filter(|_| !is_dict) {
            let index = self.of_operand(body.id, index);
            if self.structure(index).signs.intersects(Signs::TEXT | Signs::COLLECTION) {
                self.mark(container, Signs::COLLECTION);
            } else {
                self.require_whole(index);
            }
        }
        for _ in others {
            container = self.item(container);
            self.mark(container, Signs::CONTAINER);
        }
        if inst.is(PythonOp::SetItem) && indices.len() == rank {
            let item = self.item(container);
            return self.copy(value, item);
        }
        let field = match last {
            Operand::Constant(id) if let (1, Constant::Int(index)) = (rank, &constants[id]) => index.try_into().ok(),
            _ => None,
        };
        if inst.is(PythonOp::GetItem) {
            self.read_item(container, field, value);
        }
    }

    fn read_range(&mut self, bounds: &[Node], range: Node) {
        bounds.iter().for_each(|&bound| self.require_whole(bound));
        self.mark(range, Signs::RANGE | Signs::COLLECTION);
        let item = self.item(range);
        self.constraints.push(Constraint::Is(item, Scalar::Int.into()));
    }

    fn literal_text(&self, body: &Body, operand: Operand) -> Option<&'a str> {
        let retained = body.spellings.definer(operand).filter(|inst| inst.is(PythonOp::Retain));
        text(&self.survey.module.constants, retained.map_or(operand, |inst| inst.operands[0]))
    }

    /// An annotation that is not evaluated, such as `"NDArray[np.int32]"`, names a dtype too.
    fn read_annotations(&mut self) {
        let constants = &self.survey.module.constants;
        let texts = constants.iter().filter_map(|(id, _)| text(constants, id.into()));
        for annotation in texts.filter(|text| text.contains("NDArray[") || text.contains("ndarray[")) {
            let words = annotation.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| word.len() > 3);
            self.mentioned = self.mentioned | words.filter_map(types::named).collect();
            self.mentions_numpy = true;
        }
    }

    /// The type that an argument names.
    fn storage_named(&mut self, body: &Body, operand: Operand) -> Option<Types> {
        let spelled = self.literal_text(body, operand);
        let scalar = types::named(spelled.or_else(|| self.path(body.id, operand)?.rsplit('.').next())?)?;
        self.mentioned = self.mentioned | scalar.into();
        Some(scalar.into())
    }

    fn read_other_call(&mut self, body: &Body, inst: &Inst, nodes: &[Node], result: Node) {
        use PythonOp::*;
        let names = keywords(&self.survey.module.constants, inst);
        let is_method = inst.is(CallMethod) || inst.is(CallMethodKeywords);
        let first = 1 + usize::from(!names.is_empty()) + usize::from(is_method);
        let (arguments, operands) = (&nodes[first..], &inst.operands[first..]);
        let positional = &arguments[..arguments.len() - names.len()];
        let Structure { path, code, .. } = *self.structure(nodes[0]);
        if let Some(code) = code.filter(|_| !is_method) {
            return self.read_call(&[code], 0, (arguments, &names), Some(result));
        }
        let (module, member) = path.and_then(|path| path.as_str().split_once('.')).unwrap_or_default();
        let member =
            if is_method && path.is_none() { body.spellings.name(inst.operands[0]).unwrap_or("") } else { member };
        let dtype = |this: &mut Self, place: usize| {
            let by_name = names.iter().position(|&name| name == "dtype").map(|at| positional.len() + at);
            let at = by_name.or((place < positional.len()).then_some(place))?;
            Some(this.storage_named(body, operands[at]).unwrap_or_default())
        };
        let make_array = |this: &mut Self, storage: Types| {
            this.store_as(
                result,
                if storage.is_empty() { Signs::NDARRAY | Signs::FOREIGN } else { Signs::NDARRAY },
                storage,
            )
        };
        match (module, member, positional) {
            ("builtins", "range", _) => self.read_range(positional, result),
            ("builtins", "enumerate" | "zip", _) => {
                let (pair, mut members) = (self.item(result), Vec::new());
                for &sequence in positional.iter().take(if member == "zip" { MOST_FIELDS } else { 1 }) {
                    members.push(self.fresh());
                    self.read_item(sequence, None, members[members.len() - 1]);
                }
                if member == "enumerate" {
                    members.insert(0, self.fresh());
                    self.constraints.push(Constraint::Is(members[0], Scalar::Int.into()));
                }
                self.mark(result, Signs::COLLECTION);
                self.fill_tuple(pair, &members);
            }
            ("builtins", "reversed", &[sequence]) => self.unify(sequence, result),
            ("builtins", "list" | "tuple" | "sorted", &[sequence]) => {
                let item = self.item(result);
                self.mark(result, Signs::COLLECTION);
                self.read_item(sequence, None, item);
            }
            ("builtins", "bytes" | "bytearray", _) | ("", "encode" | "tobytes", _) => {
                self.store_as(result, Signs::BUFFER, Scalar::Uint8.into())
            }
            ("builtins", "memoryview", _) => self.mark(result, Signs::BUFFER | Signs::FOREIGN),
            ("array", "array", [_, ..]) => {
                let storage = self.literal_text(body, operands[0]).and_then(types::named);
                self.store_as(result, Signs::BUFFER, storage.map(Types::from).unwrap_or_default());
            }
            ("", "append", &[value]) => {
                let item = self.item(nodes[first - 1]);
                self.mark(nodes[first - 1], Signs::COLLECTION);
                self.copy(value, item);
            }
            ("", "copy" | "reshape" | "ravel", _) | ("numpy", "copy" | "ascontiguousarray" | "sort", [_])
                if names.is_empty() =>
            {
                let source = if module.is_empty() { nodes[first - 1] } else { positional[0] };
                match member {
                    "reshape" | "ravel" => make_array(self, self.structure(source).storage),
                    _ => self.unify(source, result),
                }
            }
            ("", "astype", [_, ..]) => {
                let storage = dtype(self, 0).unwrap_or_default();
                make_array(self, storage);
            }
            ("numpy", "zeros_like" | "ones_like" | "empty_like" | "full_like", &[source, ..]) => {
                match dtype(self, if member == "full_like" { 2 } else { 1 }) {
                    Some(storage) => make_array(self, storage),
                    None => {
                        self.mark(result, Signs::NDARRAY);
                        self.unify(source, result);
                    }
                }
            }
            ("numpy", "zeros" | "ones" | "empty" | "full" | "arange" | "linspace" | "eye" | "array" | "asarray", _) => {
                let guess =
                    |index: usize| operands.get(index).map(|&it| self.survey.guess(body, it)).unwrap_or_default();
                let implied = match member {
                    "array" | "asarray" => None,
                    "arange" if (0..positional.len()).any(|index| guess(index).is_float()) => Some(Scalar::Float64),
                    "full" if !guess(1).is_int() => guess(1).is_float().then_some(Scalar::Float64),
                    "arange" | "full" => Some(Scalar::Int64),
                    _ => Some(Scalar::Float64),
                };
                let place = match member {
                    "full" => 2,
                    "arange" | "linspace" | "eye" => usize::MAX,
                    _ => 1,
                };
                let storage = dtype(self, place).or(implied.map(Types::from)).unwrap_or_default();
                make_array(self, storage);
            }
            _ => match path.and_then(|path| super::library::find(&path)) {
                Some(function) => self.read_library_call(function, positional, result),
                None => {
                    dtype(self, usize::MAX);
                    self.open(result);
                }
            },
        }
    }

    fn read_library_call(&mut self, function: super::library::Function, arguments: &[Node], result: Node) {
        use super::library::Function::*;
        let signs = match function {
            Length => Signs::CONTAINER,
            CharacterCode => Signs::TEXT,
            Minimum | Maximum if arguments.len() < 2 => return self.open(result),
            _ => Signs::NUMBER,
        };
        arguments.iter().for_each(|&argument| self.mark(argument, signs));
        match function.result() {
            Some(types) => self.constraints.push(Constraint::Is(result, types)),
            None if function == Divmod => self.fill_tuple(result, &[arguments.first().copied().unwrap_or(result); 2]),
            None => self.constraints.extend(arguments.iter().map(|&from| Constraint::Flows { from, to: result })),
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
