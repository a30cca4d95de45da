//! What each instruction, and a profile, says of its operands and its results.

use pyrolith_ir::{Constant, Inst, Operand, PythonOp, Terminator};
use pyrolith_runtime_api::typed::Scalar;
use rustc_hash::FxHashMap;

use super::{Constraint, Evidence, MOST_FIELDS, Node, Place, Signs, types_of};
use crate::builtins::keywords;
use crate::definitions::made_code;
use crate::guesses::operation;
use crate::profile::{Profile, subject};
use crate::speculate::survey::Body;
use crate::speculate::targets::Route;
use crate::speculate::typed::types::{self, Rule, Types};

impl<'a> Evidence<'a> {
    pub(super) fn read_body(&mut self, body: &Body<'a>, profile: &Profile) {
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
                self.mention_complexes(true);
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
    pub(super) fn read_item(&mut self, container: Node, index: Option<usize>, result: Node) {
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
        } else if inst.is(PythonOp::SetItem) {
            let row = self.item(container);
            return self.mark(row, Signs::CONTAINER);
        }
        let field = match last {
            Operand::Constant(id) if let (1, Constant::Int(index)) = (rank, &constants[id]) => index.try_into().ok(),
            _ => None,
        };
        if inst.is(PythonOp::GetItem) {
            self.read_item(container, field, value);
        }
    }
}
