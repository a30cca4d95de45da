//! Appends statements to a kernel. It gives a formula that is already in scope no second value.

use indexmap::IndexMap;
use pyrolith_ir::kernel::{Carried, Control, Formula, Place, Shape, Statement};
use pyrolith_ir::{BinaryOp, Op, Operand, PrimaryMap, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Default)]
pub struct Writer {
    pub shapes: PrimaryMap<Value, Shape>,
    /// What depends on nothing that a loop changes.
    prologue: Vec<Statement>,
    in_prologue: FxHashMap<Formula, Value>,
    is_early: pyrolith_ir::SecondaryMap<Value, bool>,
    body: Vec<Statement>,
    in_scope: IndexMap<Formula, Value, FxBuildHasher>,
}

/// A loop whose body is being written.
pub struct OpenLoop {
    /// The values of its variables in the body.
    pub inside: Vec<Value>,
    initial: Vec<Value>,
    before: Vec<Statement>,
    scope: usize,
}

impl Writer {
    pub fn value(&mut self, ty: Type, lanes: u32) -> Value {
        self.shapes.push(Shape { ty, lanes })
    }

    pub fn parameter(&mut self, ty: Type) -> Value {
        let value = self.value(ty, 1);
        self.is_early[value] = true;
        value
    }

    pub fn lanes(&self, value: Value) -> u32 {
        self.shapes[value].lanes
    }

    pub fn finish(self) -> (PrimaryMap<Value, Shape>, Vec<Statement>) {
        (self.shapes, self.prologue.into_iter().chain(self.body).collect())
    }

    fn compute(&mut self, formula: Formula, ty: Type, lanes: u32) -> Value {
        if let Some(&known) = self.in_prologue.get(&formula).or(self.in_scope.get(&formula)) {
            return known;
        }
        let value = self.value(ty, lanes);
        self.is_early[value] = match &formula {
            Formula::Literal(..) | Formula::LaneNumbers(..) => true,
            Formula::Apply(_, operands) => operands.iter().all(|&operand| self.is_early[operand]),
            Formula::Splat(operand, _) | Formula::Shuffle(operand, _) | Formula::Any(operand) => {
                self.is_early[*operand]
            }
        };
        let statement = Statement::Compute(value, formula.clone());
        if self.is_early[value] {
            self.prologue.push(statement);
            self.in_prologue.insert(formula, value);
        } else {
            self.body.push(statement);
            self.in_scope.insert(formula, value);
        }
        value
    }

    pub fn literal(&mut self, literal: Operand, ty: Type) -> Value {
        self.compute(Formula::Literal(literal, ty), ty, 1)
    }

    pub fn int(&mut self, number: i64) -> Value {
        self.literal(Operand::Int(number), Type::I64)
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.literal(if ty.is_float() { Operand::Float(0) } else { Operand::Int(0) }, ty)
    }

    pub fn lane_numbers(&mut self, ty: Type, lanes: u32) -> Value {
        if lanes == 1 { self.zero(ty) } else { self.compute(Formula::LaneNumbers(ty, lanes), ty, lanes) }
    }

    pub fn spread(&mut self, value: Value, lanes: u32) -> Value {
        if self.lanes(value) == lanes {
            value
        } else {
            self.compute(Formula::Splat(value, lanes), self.shapes[value].ty, lanes)
        }
    }

    pub fn shuffle(&mut self, value: Value, picks: impl Iterator<Item = u32>) -> Value {
        let picks: Vec<u32> = picks.collect();
        let lanes = picks.len() as u32;
        self.compute(Formula::Shuffle(value, picks), self.shapes[value].ty, lanes)
    }

    pub fn reversed(&mut self, value: Value) -> Value {
        self.shuffle(value, (0..self.lanes(value)).rev())
    }

    pub fn any(&mut self, mask: Value) -> Value {
        if self.lanes(mask) == 1 { mask } else { self.compute(Formula::Any(mask), Type::Bool, 1) }
    }

    /// A scalar operand goes to every lane if another one is a vector.
    pub fn apply(&mut self, op: Op, operands: &[Value]) -> Value {
        let lanes = operands.iter().map(|&operand| self.lanes(operand)).max().unwrap_or(1);
        let operands = operands.iter().map(|&operand| self.spread(operand, lanes)).collect();
        self.compute(Formula::Apply(op, operands), op.result_type(0).expect("it has a result"), lanes)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.apply(Op::Binary(op, self.shapes[left].ty), &[left, right])
    }

    pub fn plus(&mut self, value: Value, number: i64) -> Value {
        if number == 0 {
            return value;
        }
        let number = self.int(number);
        match self.shapes[value].ty {
            Type::Ptr => self.apply(Op::Offset, &[value, number]),
            _ => self.binary(BinaryOp::Add, value, number),
        }
    }

    /// A mask that is missing has every lane set.
    pub fn both(&mut self, first: Option<Value>, second: Option<Value>) -> Option<Value> {
        first.zip(second).map(|(first, second)| self.binary(BinaryOp::And, first, second)).or(first).or(second)
    }

    pub fn blend(&mut self, mask: Option<Value>, new: Value, old: Value) -> Value {
        mask.map_or(new, |mask| self.apply(Op::Select(self.shapes[new].ty), &[mask, new, old]))
    }

    pub fn load(&mut self, place: Place, ty: Type, lanes: u32) -> Value {
        let value = self.value(ty, lanes);
        self.body.push(Statement::Load(value, place));
        value
    }

    pub fn store(&mut self, value: Value, place: Place) {
        self.body.push(Statement::Store(value, place));
    }

    pub fn open(&mut self, initial: Vec<Value>) -> OpenLoop {
        let inside = initial.iter().map(|&value| self.shapes.push(self.shapes[value])).collect();
        OpenLoop { inside, initial, before: std::mem::take(&mut self.body), scope: self.in_scope.len() }
    }

    /// Gives the values of the variables after the loop.
    pub fn close(&mut self, open: OpenLoop, control: Control, next: &[Value]) -> Vec<Value> {
        let mut carried = Vec::new();
        for ((initial, inside), &next) in open.initial.into_iter().zip(open.inside).zip(next) {
            let (next, result) = (self.spread(next, self.lanes(inside)), self.shapes.push(self.shapes[inside]));
            carried.push(Carried { initial, inside, next, result });
        }
        let results = carried.iter().map(|carried| carried.result).collect();
        let body = std::mem::replace(&mut self.body, open.before);
        self.body.push(Statement::Loop { control, carried, body });
        self.in_scope.truncate(open.scope);
        results
    }
}
