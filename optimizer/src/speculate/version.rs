//! Builds one version of a region: a straight run of guards and machine operations, and then its effects.

use pyrolith_ir::{Block, Condition, Constant, Inst, Op, Operand, Position, PrimaryMap, PythonOp, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use crate::guesses::operation;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Int,
    Float,
}

/// Where a version goes when a guard misses.
#[derive(Clone, Copy)]
pub struct Misses {
    /// For a number that is not of the kind that this version takes it for.
    pub wrong_kind: Block,
    pub other: Block,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// With no reference of the version's own.
    Object(Operand),
    Int(Operand),
    Float(Operand),
    Truth(Operand),
    /// The receiver of a module's function, which has no object.
    Absent,
}

pub struct Version<'v> {
    pub context: &'v Context<'v>,
    types: &'v mut PrimaryMap<Value, Type>,
    insts: Vec<Inst>,
    forms: FxHashMap<Value, Form>,
    /// What has been looked up already. Nothing changes within a region.
    known: FxHashMap<(Op, Vec<Operand>), Option<Operand>>,
    /// What must be an int, as an index is.
    whole: FxHashSet<Operand>,
    /// Values from before the region that it consumes.
    spent: Vec<Operand>,
    kind: Kind,
    pub misses: Misses,
    position: Option<Position>,
    on_error: Option<Block>,
}

/// The store that ends a region, and what it stores.
struct Store {
    ops: [PythonOp; 2],
    operands: Vec<Operand>,
    value: Operand,
}

impl<'v> Version<'v> {
    /// Gives the instructions and the outputs, unless the region cannot work with numbers of this kind.
    pub fn build(
        context: &'v Context<'v>,
        types: &'v mut PrimaryMap<Value, Type>,
        region: &[Inst],
        outputs: &[Value],
        kind: Kind,
        misses: Misses,
    ) -> Option<(Vec<Inst>, Vec<Operand>)> {
        let (insts, forms, known, spent, position, on_error) = Default::default();
        let whole = whole_numbers(region);
        let mut version = Self { context, types, insts, forms, known, whole, spent, kind, misses, position, on_error };
        let mut store = None;
        for inst in region {
            version.position = inst.position.filter(|_| !inst.is(PythonOp::Release)).or(version.position);
            version.on_error = inst.on_error.or(version.on_error);
            match inst.python_op()? {
                PythonOp::LocalSet | PythonOp::SetAttr | PythonOp::SetItem => store = Some(version.store(inst)?),
                op => version.inst(op, inst)?,
            }
        }
        let outputs: Option<Vec<Operand>> = outputs.iter().map(|&value| version.output(value.into())).collect();
        version.finish(store)?;
        Some((version.insts, outputs?))
    }

    pub fn form(&self, operand: Operand) -> Form {
        operand.as_value().and_then(|value| self.forms.get(&value).copied()).unwrap_or(Form::Object(operand))
    }

    pub fn object(&self, operand: Operand) -> Option<Operand> {
        if let Form::Object(object) = self.form(operand) { Some(object) } else { None }
    }

    pub fn constant(&self, operand: Operand) -> Option<&'v Constant> {
        if let Some(Operand::Constant(id)) = self.object(operand) { Some(&self.context.constants[id]) } else { None }
    }

    /// What an operand is, or else is taken for.
    pub fn kind_of(&self, operand: Operand) -> Kind {
        let guess = self.context.guess(operand);
        match self.form(operand) {
            Form::Int(_) => Kind::Int,
            Form::Float(_) => Kind::Float,
            _ if guess.is_int() || self.whole.contains(&operand) => Kind::Int,
            _ if guess.is_float() => Kind::Float,
            _ => self.kind,
        }
    }

    pub fn emit(&mut self, op: Op, operands: &[Operand], on_error: Option<Block>) -> Vec<Operand> {
        let results: Vec<Value> =
            (0..).map_while(|index| op.result_type(index)).map(|ty| self.types.push(ty)).collect();
        self.insts.push(Inst { on_error, position: self.position, ..Inst::new(op, operands, &results) });
        results.into_iter().map(Operand::Value).collect()
    }

    /// An operation with no effect, which is emitted only once.
    fn pure(&mut self, op: Op, operands: &[Operand], miss: Option<Block>) -> Option<Operand> {
        let key = (op, operands.to_vec());
        if let Some(&result) = self.known.get(&key) {
            return result;
        }
        let result = self.emit(op, operands, miss).first().copied();
        self.known.insert(key, result);
        result
    }

    pub fn compute(&mut self, op: Op, operands: &[Operand]) -> Operand {
        self.pure(op, operands, None).expect("the operation has a result")
    }

    pub fn attempt(&mut self, op: PythonOp, operands: &[Operand], miss: Block) -> Operand {
        self.pure(Op::Python(op), operands, Some(miss)).expect("the operation has a result")
    }

    pub fn peek(&mut self, op: PythonOp, operands: &[Operand]) -> Operand {
        self.attempt(op, operands, self.misses.other)
    }

    pub fn guard(&mut self, condition: Operand, miss: Block) {
        self.pure(Op::Python(PythonOp::Guard), &[condition], Some(miss));
    }

    pub fn require(&mut self, condition: Condition, ty: Type, left: Operand, right: Operand) {
        let holds = self.compute(Op::Compare(condition, ty), &[left, right]);
        self.guard(holds, self.misses.other);
    }

    pub fn consume(&mut self, operand: Operand) {
        if operand.as_value().is_some_and(|value| !self.forms.contains_key(&value)) {
            self.spent.push(operand);
        }
    }

    fn inst(&mut self, op: PythonOp, inst: &Inst) -> Option<()> {
        use PythonOp::*;
        let operands = &inst.operands[..];
        let form = match op {
            LocalCheck => Form::Object(self.peek(PeekLocal, operands)),
            LocalGet => Form::Object(self.local(operands)),
            CellGet => Form::Object(self.peek(PeekCell, operands)),
            GlobalGet => Form::Object(self.peek(PeekGlobal, operands)),
            Retain | FromBool => self.form(operands[0]),
            Release => {
                self.consume(operands[0]);
                return Some(());
            }
            GetAttr | GetMethod => {
                self.forms.extend(inst.results.get(1).map(|&receiver| (receiver, Form::Absent)));
                Form::Object(self.peek(PeekAttr, &[self.object(operands[0])?, operands[1]]))
            }
            GetItem => Form::Object(self.subscript([PeekElement, PeekItem], operands)?),
            Is => Form::Truth(self.compute(Op::Python(Is), &[self.object(operands[0])?, self.object(operands[1])?])),
            Test => Form::Truth(self.truth(operands[0])?),
            Negative | Invert => self.unary(op, operands[0])?,
            Binary => self.binary(operation(inst), operands[1], operands[2])?,
            Compare | TestCompare => Form::Truth(self.compare(operation(inst), operands[1], operands[2])?),
            Call | CallMethod => self.call(inst)?,
            _ => return None,
        };
        self.forms.extend(inst.results.first().map(|&value| (value, form)));
        Some(())
    }

    fn local(&mut self, operands: &[Operand]) -> Operand {
        let key = (Op::Python(PythonOp::PeekLocal), operands.to_vec());
        let read = self.known.entry(key).or_insert_with(|| {
            let value = self.types.push(Type::Borrowed);
            self.insts.push(Inst::new(Op::Python(PythonOp::LocalGet), operands, &[value]));
            Some(value.into())
        });
        read.expect("a read has a result")
    }

    /// One operation is for an unboxed index, and the other for any key.
    fn subscript(&mut self, [by_index, by_key]: [PythonOp; 2], operands: &[Operand]) -> Option<Operand> {
        let container = self.object(operands[0])?;
        Some(match self.form(operands[1]) {
            Form::Object(key) if !self.context.guess(operands[1]).is_int() => self.peek(by_key, &[container, key]),
            _ => {
                let index = self.int(operands[1])?;
                self.peek(by_index, &[container, index])
            }
        })
    }

    fn store(&mut self, inst: &Inst) -> Option<Store> {
        use PythonOp::*;
        let (operands, value) = (&inst.operands[..2], inst.operands[2]);
        let place = match inst.python_op()? {
            SetAttr => self.peek(AttrPlace, &[self.object(operands[0])?, operands[1]]),
            SetItem => self.subscript([ElementPlace, ItemPlace], operands)?,
            _ => return Some(Store { ops: [LocalSetInt, LocalSetFloat], operands: operands.to_vec(), value }),
        };
        Some(Store { ops: [AssignInt, AssignFloat], operands: vec![place], value })
    }

    /// What the original operation would have given.
    fn output(&mut self, operand: Operand) -> Option<Operand> {
        let is_bool = self.types[operand.as_value()?] == Type::Bool;
        let (op, source, on_error) = match self.form(operand) {
            Form::Truth(holds) if is_bool => return Some(holds),
            Form::Truth(holds) => (PythonOp::FromBool, holds, None),
            Form::Object(object) => (PythonOp::Retain, object, None),
            Form::Int(number) => (PythonOp::BoxInt, number, Some(self.on_error?)),
            Form::Float(number) => (PythonOp::BoxFloat, number, Some(self.on_error?)),
            Form::Absent => return None,
        };
        Some(self.emit(Op::Python(op), &[source], on_error)[0])
    }

    fn finish(&mut self, store: Option<Store>) -> Option<()> {
        let store = match store {
            None => None,
            Some(Store { ops, operands, value }) => Some(match self.form(value) {
                Form::Int(number) => (ops[0], operands, number, self.on_error),
                Form::Float(number) => (ops[1], operands, number, self.on_error),
                _ => {
                    let is_from_before = !self.forms.contains_key(&value.as_value()?);
                    let object = if is_from_before { value } else { self.output(value)? };
                    match operands.len() {
                        1 => (PythonOp::Replace, operands, object, None),
                        _ => (PythonOp::LocalSet, operands, object, None),
                    }
                }
            }),
        };
        for operand in std::mem::take(&mut self.spent) {
            self.emit(Op::Python(PythonOp::Release), &[operand], None);
        }
        if let Some((op, mut operands, value, on_error)) = store {
            operands.push(value);
            self.emit(Op::Python(op), &operands, on_error);
        }
        Some(())
    }
}

/// The operands that only an int can be, if the region is to work.
fn whole_numbers(region: &[Inst]) -> FxHashSet<Operand> {
    let mut whole = FxHashSet::default();
    for inst in region.iter().rev() {
        let is_wanted = inst.results.first().is_some_and(|&value| whole.contains(&value.into()));
        let operands = match inst.python_op() {
            Some(PythonOp::GetItem | PythonOp::SetItem) => &inst.operands[1..2],
            Some(PythonOp::Binary) => match operation(inst) {
                "ADD" | "SUBTRACT" | "MULTIPLY" | "POWER" if !is_wanted => continue,
                "TRUE_DIVIDE" => continue,
                _ => &inst.operands[1..],
            },
            Some(PythonOp::Negative | PythonOp::Retain) if is_wanted => &inst.operands,
            Some(PythonOp::Invert) => &inst.operands,
            _ => continue,
        };
        whole.extend(operands);
    }
    whole
}
