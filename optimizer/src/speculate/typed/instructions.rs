//! Chooses what each instruction of the source becomes.

use pyrolith_ir::{BinaryOp, Constant, ConstantId, Inst, Op, Operand, PythonOp, Type};
use pyrolith_runtime_api::typed::Scalar;

use super::evidence::{Node, types_of};
use super::outline::zip_with_strict;
use super::translator::{Outcome, Translator, YES};
use super::types::Types;
use super::values::{Item, Number, Object, real};
use crate::guesses::operation;

impl Translator<'_> {
    pub fn node(&self, operand: Operand) -> Outcome<Node> {
        self.study.evidence.node(self.activation.body.id, operand).ok_or("nothing is known of a value")
    }

    pub fn item(&mut self, operand: Operand) -> Outcome<Item> {
        match operand {
            Operand::Value(value) => self.activation.values.get(&value).cloned().ok_or("it is part of a comprehension"),
            Operand::Constant(id) => self.constant(id),
            _ => Err("it may run any code"),
        }
    }

    pub fn items(&mut self, operands: &[Operand]) -> Outcome<Vec<Item>> {
        operands.iter().map(|&operand| self.item(operand)).collect()
    }

    pub fn constant(&mut self, id: ConstantId) -> Outcome<Item> {
        let constant = &self.study.survey.module.constants[id];
        let (value, imaginary) = match *constant {
            Constant::Bool(truth) => (Operand::Int(truth.into()), real(0.0)),
            Constant::Int(ref number) => {
                let bits = i64::try_from(number).ok().or(u64::try_from(number).ok().map(|bits| bits as i64));
                (Operand::Int(bits.ok_or("an int has more than 64 bits")?), real(0.0))
            }
            Constant::Float(bits) => (Operand::Float(bits), real(0.0)),
            Constant::Complex(real, imaginary) => (Operand::Float(real), Operand::Float(imaginary)),
            // A member of a constant tuple has no evidence of its own.
            _ => return Ok(Item::Object(Object { address: id.into(), fixed: self.node(id.into()).ok() })),
        };
        let is_nan = [value, imaginary]
            .iter()
            .any(|part| matches!(*part, Operand::Float(bits) if f64::from_bits(bits).is_nan()));
        Ok(Item::Number(Number { imaginary, is_shared: is_nan, ..Number::new(types_of(constant), YES, value) }))
    }

    pub fn inst(&mut self, inst: &Inst) -> Outcome<()> {
        let results = match self.callee(inst) {
            Some(callee) => vec![self.invoke(inst, callee)?],
            None => self.operation(inst)?,
        };
        self.activation.values.extend(inst.results.iter().copied().zip(results));
        Ok(())
    }

    fn operation(&mut self, inst: &Inst) -> Outcome<Vec<Item>> {
        use PythonOp::*;
        let operands = &inst.operands[..];
        let result = || inst.results[0].into();
        let variable = || operands[1].as_int().expect("a variable is a literal") as usize;
        let Some(op) = inst.python_op() else {
            let is_negation = inst.op == Op::Binary(BinaryOp::Xor, Type::Bool) && operands[1] == YES;
            let truth = self.item(operands[0]).and_then(|item| self.truth(item))?;
            return is_negation.then(|| vec![Item::Truth(self.not(truth))]).ok_or("it may run any code");
        };
        let item = match op {
            Retain => {
                let shared = self.item(operands[0])?.shared();
                self.activation.values.extend(operands[0].as_value().map(|value| (value, shared.clone())));
                shared
            }
            FromBool => self.item(operands[0])?,
            LocalGet => self.read_variable(variable(), self.node(result())?)?,
            GlobalGet | CellGet => self.outer_variable(op, operands[1], self.node(result())?)?,
            IsDebug => Item::Truth(self.find(true, op, &[])),
            Is => Item::Truth(self.is_same(operands)?),
            Test => Item::Truth(self.item(operands[0]).and_then(|item| self.truth(item))?),
            Contains => Item::Truth(self.contains(operands)?),
            Negative | Positive | Invert => {
                Item::Number(self.number_at(operands[0]).and_then(|number| self.unary(op, number))?)
            }
            Binary => Item::Number(self.binary_inst(inst)?),
            Compare | TestCompare => self.compare_inst(inst)?,
            MakeTuple => Item::Tuple(self.items(operands)?),
            MakeSlice => Item::Slice(self.items(operands)?),
            GetAttr => self.attribute(operands[0], operands[1], self.node(result())?)?,
            GetMethod => return Ok(vec![Item::Method(self.item(operands[0])?.into(), operands[1]); 2]),
            GetItem | GetSlice => {
                let key =
                    if op == GetSlice { Item::Slice(self.items(&operands[1..])?) } else { self.item(operands[1])? };
                self.item(operands[0]).and_then(|container| self.subscript(container, key, self.node(result())?))?
            }
            Unpack => return self.unpack(inst),
            LoopItem => self.loop_item(result())?,
            Call | CallMethod => {
                let arguments = &operands[if op == Call { 1 } else { 2 }..];
                self.library_call(operands[0], arguments)?
            }
            CallKeywords
                if let Some((sequences, _)) =
                    zip_with_strict(self.study.survey, &self.study.evidence, self.activation.body, inst) =>
            {
                self.library_call(operands[0], sequences)?
            }
            _ => return self.statement(op, inst).map(|()| Vec::new()),
        };
        Ok(vec![item])
    }

    /// An operation with no result.
    fn statement(&mut self, op: PythonOp, inst: &Inst) -> Outcome<()> {
        use PythonOp::*;
        let operands = &inst.operands[..];
        let variable = || operands[1].as_int().expect("a variable is a literal") as usize;
        match op {
            Release | FrameAt | FramePush | FramePop => {}
            Poll => {
                let forest = &self.activation.outline.forest;
                let header = forest.innermost(self.activation.current).map(|natural| forest.header(natural));
                if !header.is_some_and(|header| self.runs_in_strips(header)) {
                    self.poll();
                }
            }
            LocalCheck => self.check_variable(variable()),
            LocalSet => {
                let item = if self.activation.is_host() { self.kept(operands[2])? } else { self.item(operands[2])? };
                self.write_variable(variable(), item)?;
            }
            SetItem => {
                let [container, key, value] = self.items(operands)?.try_into().expect("it has three operands");
                self.store_item(container, key, value)?;
            }
            SetAttr => self.store_attribute(operands)?,
            LoopStart => self.item(operands[1]).and_then(|item| self.start_loop(item))?,
            LoopStartCall => self.library_call(operands[1], &operands[2..]).and_then(|item| self.start_loop(item))?,
            LoopEnd => {
                self.end_loop(self.nest.slots().filter(|&(_, slot)| slot == operands[0]).map(|(bit, _)| bit).sum())
            }
            SetSlice => return Err("it assigns to a slice"),
            GlobalSet | CellSet => return Err("it assigns to a global, or to a variable that an inner function uses"),
            MakeList | MakeDict | MakeSet | MakeData | MakeFunction => {
                return Err("it makes a list, a dict, a set or a function");
            }
            CallKeywords | CallMethodKeywords | CallUnpacked => return Err("it calls a function that is not known"),
            Yield | Delegate => return Err("it yields"),
            _ => return Err("it may run any code"),
        }
        Ok(())
    }

    /// A value that outlasts the nest. A tuple would be made once for each place that keeps it.
    pub fn kept(&mut self, operand: Operand) -> Outcome<Item> {
        use PythonOp::*;
        let (item, definer) = (self.item(operand)?, self.activation.body.spellings.definer(operand));
        let is_new =
            matches!(definer.and_then(Inst::python_op), Some(MakeTuple | LoopItem | GetAttr | Call | CallMethod));
        if matches!(item, Item::Tuple(_)) && !is_new { Err("it copies a tuple") } else { Ok(item) }
    }

    pub fn number_at(&mut self, operand: Operand) -> Outcome<Number> {
        self.item(operand).and_then(|item| self.number(item))
    }

    fn binary_inst(&mut self, inst: &Inst) -> Outcome<Number> {
        let (mut operator, left) = (operation(inst), self.number_at(inst.operands[1])?);
        let is_word_size = matches!(inst.operands[2], Operand::Constant(id)
            if matches!(&self.study.survey.module.constants[id], Constant::Int(it) if u128::try_from(it) == Ok(1 << 64)));
        let right = if operator == "REMAINDER" && is_word_size && left.types.is_within(Types::HIGH | Scalar::Int.into())
        {
            operator = "AND";
            Number::new(Types::HIGH | Scalar::Int.into(), YES, Operand::Int(-1))
        } else {
            self.number_at(inst.operands[2])?
        };
        if let Some(stepped) = self.step_counter(inst, left, right) {
            return Ok(stepped);
        }
        let result = self.binary(operator, left, right)?;
        Ok(if self.activation.outline.modular.contains(&inst.results[0]) { result } else { self.settle(result) })
    }

    fn compare_inst(&mut self, inst: &Inst) -> Outcome<Item> {
        let [left, right] = [self.item(inst.operands[1])?, self.item(inst.operands[2])?];
        if let Some(truth) = self.compare_objects(inst.operands[0], &left, &right)? {
            return Ok(Item::Truth(truth));
        }
        let name = operation(inst).trim_start_matches("Py_").to_lowercase();
        let condition = pyrolith_ir::Condition::from_name(&name).expect("each comparison is a condition");
        let (left, right) = (self.number(left)?, self.number(right)?);
        let holds = self.compare(condition, left, right)?;
        if inst.is(PythonOp::TestCompare) {
            return Ok(Item::Truth(holds));
        }
        let (types, tag) = self.result_type(super::types::Rule::Comparison, left, right)?;
        Ok(Item::Number(Number::new(types, tag, self.truth_as_number(holds).value)))
    }
}
