//! Python's arithmetic on `i64` and `f64`, guarded wherever the two would differ.

use pyrolith_ir::{BinaryOp, CheckedOp, Condition, Constant, Conversion, Op, Operand, PythonOp, Type, UnaryOp};

use super::terms::{Form, Kind};
use super::trace::Tracer;

/// Every int up to this size converts to a float exactly.
const EXACT_IN_FLOAT: i64 = 1 << 53;

pub fn float_literal(number: f64) -> Operand {
    Operand::Float(number.to_bits())
}

impl Tracer<'_> {
    pub fn int(&mut self, operand: Operand) -> Option<Operand> {
        match (self.form(operand), self.constant(operand)) {
            (Form::Int(number), _) => Some(number),
            (_, Some(Constant::Int(number))) => number.try_into().ok().map(Operand::Int),
            (Form::Object(object), None) => Some(self.attempt(PythonOp::UnboxInt, &[object], self.misses.wrong_kind)),
            _ => None,
        }
    }

    /// An operand that is a float itself.
    pub fn float(&mut self, operand: Operand) -> Option<Operand> {
        match (self.form(operand), self.constant(operand)) {
            (Form::Float(number), _) => Some(number),
            (Form::Real { value, is_float }, _) => {
                self.guard(is_float, self.misses.wrong_kind);
                Some(value)
            }
            (_, Some(&Constant::Float(bits))) => Some(Operand::Float(bits)),
            (Form::Object(object), None) => Some(self.attempt(PythonOp::UnboxFloat, &[object], self.misses.wrong_kind)),
            _ => None,
        }
    }

    /// A float, or an int that is converted as Python does. With `is_exact`, that must not round it.
    pub fn real(&mut self, operand: Operand, is_exact: bool) -> Option<Operand> {
        match (self.form(operand), self.constant(operand)) {
            (Form::Object(object), None) if !self.guess(operand).is_int() && self.known_kind(operand).is_none() => {
                Some(self.attempt(PythonOp::UnboxReal, &[object], self.misses.wrong_kind))
            }
            (Form::Real { value, .. }, _) => Some(value),
            _ if self.is_surely_float(operand) => self.float(operand),
            _ => self.converted(operand, is_exact),
        }
    }

    fn converted(&mut self, operand: Operand, is_exact: bool) -> Option<Operand> {
        let number = self.int(operand)?;
        if let Operand::Int(literal) = number {
            return (literal.unsigned_abs() <= EXACT_IN_FLOAT as u64).then(|| float_literal(literal as f64));
        }
        if is_exact {
            let shifted = self.on_ints(BinaryOp::Add, number, Operand::Int(EXACT_IN_FLOAT));
            self.require(Condition::BelowOrEqual, Type::I64, shifted, Operand::Int(2 * EXACT_IN_FLOAT));
        }
        let conversion = Conversion::IntToFloat;
        Some(self.compute(Op::Convert { conversion, from: Type::I64, to: Type::F64 }, &[number]))
    }

    pub fn on_ints(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        self.compute(Op::Binary(op, Type::I64), &[left, right])
    }

    pub fn checked(&mut self, op: CheckedOp, left: Operand, right: Operand) -> Operand {
        let results = self.emit(Op::Checked(op, Type::I64), &[left, right], None);
        let fits = self.compute(Op::Binary(BinaryOp::Xor, Type::Bool), &[results[1], Operand::Int(1)]);
        self.guard(fits, self.misses.other);
        results[0]
    }

    pub fn truth(&mut self, operand: Operand) -> Option<Operand> {
        match (self.form(operand), self.known_kind(operand)) {
            (_, Some(Kind::Float)) => self.real(operand, false).and_then(|number| self.truth_of(Form::Float(number))),
            (Form::Object(Operand::Value(_)), kind) if kind.is_some() || self.guess(operand).is_int() => {
                self.int(operand).and_then(|number| self.truth_of(Form::Int(number)))
            }
            (form, _) => self.truth_of(form),
        }
    }

    pub fn truth_of(&mut self, form: Form) -> Option<Operand> {
        let is_nonzero = |ty| Op::Compare(Condition::NotEqual, ty);
        Some(match (self.constant_in(&form), form) {
            (Some(Constant::None), _) => Operand::Int(0),
            (Some(&Constant::Bool(holds)), _) => Operand::Int(holds.into()),
            (_, Form::Truth(holds)) => holds,
            (_, Form::Int(number)) => self.compute(is_nonzero(Type::I64), &[number, Operand::Int(0)]),
            (_, Form::Float(number) | Form::Real { value: number, .. }) => {
                self.compute(is_nonzero(Type::F64), &[number, float_literal(0.0)])
            }
            (_, Form::Display(_, items)) => Operand::Int((!items.is_empty()).into()),
            (_, Form::Object(object)) if !self.path.has_appended() => self.peek(PythonOp::PeekTruth, &[object]),
            _ => return None,
        })
    }

    pub fn unary(&mut self, op: PythonOp, operand: Operand) -> Option<Form> {
        if let (PythonOp::Negative, Form::Real { value, is_float }) = (op, self.form(operand)) {
            let negated = self.compute(Op::Unary(UnaryOp::Negate, Type::F64), &[value]);
            return Some(self.settle(negated, is_float));
        }
        if op == PythonOp::Negative && self.kind_of(operand) == Kind::Float {
            let number = self.float(operand)?;
            return Some(Form::Float(self.compute(Op::Unary(UnaryOp::Negate, Type::F64), &[number])));
        }
        let number = self.int(operand)?;
        Some(Form::Int(match op {
            PythonOp::Negative => self.checked(CheckedOp::Subtract, Operand::Int(0), number),
            _ => self.on_ints(BinaryOp::Xor, number, Operand::Int(-1)),
        }))
    }

    pub fn compare(&mut self, comparison: &str, left: Operand, right: Operand) -> Option<Operand> {
        let condition = Condition::from_name(&comparison.strip_prefix("Py_")?.to_lowercase())?;
        let (ty, operands) = match (self.kind_of(left), self.kind_of(right)) {
            (Kind::Int, Kind::Int) => (Type::I64, [self.int(left)?, self.int(right)?]),
            _ => (Type::F64, [self.real(left, true)?, self.real(right, true)?]),
        };
        Some(self.compute(Op::Compare(condition, ty), &operands))
    }

    pub fn binary(&mut self, operation: &str, left: Operand, right: Operand) -> Option<Form> {
        if operation == "TRUE_DIVIDE" {
            // Two ints are divided exactly, and only then rounded.
            let is_exact = !self.is_surely_float(left) && !self.is_surely_float(right);
            let (left, right) = (self.real(left, is_exact)?, self.real(right, is_exact)?);
            self.require(Condition::NotEqual, Type::F64, right, float_literal(0.0));
            return Some(Form::Float(self.compute(Op::Binary(BinaryOp::Divide, Type::F64), &[left, right])));
        }
        if (self.kind_of(left), self.kind_of(right)) == (Kind::Int, Kind::Int) {
            let (left, right) = (self.int(left)?, self.int(right)?);
            return self.int_operation(operation, left, right).map(Form::Int);
        }
        let is_float = [self.floatness(left)?, self.floatness(right)?];
        let is_float = match is_float {
            [Operand::Int(1), _] | [_, Operand::Int(1)] => Operand::Int(1),
            [Operand::Int(_), other] | [other, Operand::Int(_)] => other,
            [left, right] if left == right => left,
            _ => self.compute(Op::Binary(BinaryOp::Or, Type::Bool), &is_float),
        };
        let is_exact = is_float != Operand::Int(1);
        let operands = [self.real(left, is_exact)?, self.real(right, is_exact)?];
        let op = match operation {
            "ADD" => BinaryOp::Add,
            "SUBTRACT" => BinaryOp::Subtract,
            "MULTIPLY" => BinaryOp::Multiply,
            "POWER" => {
                // Only the square of an int is sure to be an int.
                if operands[1] != float_literal(2.0) {
                    self.guard(is_float, self.misses.wrong_kind);
                }
                let power = self.peek(PythonOp::PowerOfFloat, &operands);
                return Some(self.settle(power, is_float));
            }
            _ => return None,
        };
        let value = self.compute(Op::Binary(op, Type::F64), &operands);
        Some(self.settle(value, is_float))
    }

    fn settle(&mut self, value: Operand, is_float: Operand) -> Form {
        match is_float {
            Operand::Int(1) => Form::Float(value),
            _ => Form::Real {
                value: self.attempt(PythonOp::SettleReal, &[value, is_float], self.misses.wrong_kind),
                is_float,
            },
        }
    }

    fn is_surely_float(&self, operand: Operand) -> bool {
        self.known_kind(operand) == Some(Kind::Float) && !matches!(self.form(operand), Form::Real { .. })
    }

    /// Whether a number is a float. A literal answer is certain only once `real` has read the number.
    fn floatness(&mut self, operand: Operand) -> Option<Operand> {
        Some(match (self.form(operand), self.known_kind(operand)) {
            (Form::Real { is_float, .. }, _) => is_float,
            (_, Some(kind)) => Operand::Int((kind == Kind::Float).into()),
            _ if self.guess(operand).is_int() => Operand::Int(0),
            _ => self.compute(Op::Python(PythonOp::IsFloat), &[self.object(operand)?]),
        })
    }

    fn int_operation(&mut self, operation: &str, left: Operand, right: Operand) -> Option<Operand> {
        Some(match operation {
            "ADD" => self.checked(CheckedOp::Add, left, right),
            "SUBTRACT" => self.checked(CheckedOp::Subtract, left, right),
            "MULTIPLY" => self.checked(CheckedOp::Multiply, left, right),
            "POWER" if right == Operand::Int(2) => self.checked(CheckedOp::Multiply, left, left),
            "AND" => self.on_ints(BinaryOp::And, left, right),
            "OR" => self.on_ints(BinaryOp::Or, left, right),
            "XOR" => self.on_ints(BinaryOp::Xor, left, right),
            "LSHIFT" | "RSHIFT" => {
                if right.as_int().is_some_and(|count| !(0..63).contains(&count)) {
                    return None;
                }
                self.require(Condition::Below, Type::I64, right, Operand::Int(63));
                if operation == "RSHIFT" {
                    return Some(self.on_ints(BinaryOp::ShiftRight, left, right));
                }
                let factor = self.on_ints(BinaryOp::ShiftLeft, Operand::Int(1), right);
                self.checked(CheckedOp::Multiply, left, factor)
            }
            "FLOOR_DIVIDE" | "REMAINDER" => self.divide(operation == "REMAINDER", left, right)?,
            _ => return None,
        })
    }

    /// By a positive divisor, rounding down.
    fn divide(&mut self, wants_remainder: bool, left: Operand, right: Operand) -> Option<Operand> {
        match right.as_int() {
            Some(..=0) => return None,
            Some(divisor) if divisor.count_ones() == 1 => {
                return Some(match wants_remainder {
                    true => self.on_ints(BinaryOp::And, left, Operand::Int(divisor - 1)),
                    false => self.on_ints(BinaryOp::ShiftRight, left, Operand::Int(divisor.trailing_zeros().into())),
                });
            }
            _ => self.require(Condition::Greater, Type::I64, right, Operand::Int(0)),
        }
        let remainder = self.on_ints(BinaryOp::Remainder, left, right);
        let borrow = self.on_ints(BinaryOp::ShiftRight, remainder, Operand::Int(63));
        let (truncated, correction) = match wants_remainder {
            true => (remainder, self.on_ints(BinaryOp::And, right, borrow)),
            false => (self.on_ints(BinaryOp::Divide, left, right), borrow),
        };
        Some(self.on_ints(BinaryOp::Add, truncated, correction))
    }
}
