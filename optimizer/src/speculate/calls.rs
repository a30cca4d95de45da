//! The builtins of the registry, within a version.

use pyrolith_ir::{CheckedOp, Condition, Conversion, Inst, Op, Operand, PythonOp, Type, UnaryOp};

use super::arithmetic::float_literal;
use super::version::{Form, Kind, Version};
use crate::builtins::Meaning;

impl Version<'_> {
    pub fn call(&mut self, inst: &Inst) -> Option<Form> {
        let (builtin, arguments) = self.context.spellings.call(inst)?;
        let is_genuine = self.compute(Op::Python(PythonOp::Is), &[self.object(inst.operands[0])?, builtin.known()]);
        self.guard(is_genuine, self.misses.other);
        inst.operands.iter().for_each(|&operand| self.consume(operand));
        let first = arguments[0];
        let kind = self.kind_of(first);
        Some(match builtin.meaning {
            Meaning::Length => Form::Int(self.peek(PythonOp::PeekLength, &[self.object(first)?])),
            Meaning::CharacterCode => Form::Int(self.peek(PythonOp::PeekCharacterCode, &[self.object(first)?])),
            Meaning::IsInstance => {
                Form::Truth(self.peek(PythonOp::PeekIsInstance, &[self.object(first)?, self.object(arguments[1])?]))
            }
            Meaning::TypeOf => Form::Object(self.compute(Op::Python(PythonOp::PeekType), &[self.object(first)?])),
            Meaning::Absolute => self.absolute(kind, first)?,
            Meaning::Minimum => self.extreme(Condition::Less, first, arguments[1])?,
            Meaning::Maximum => self.extreme(Condition::Greater, first, arguments[1])?,
            Meaning::ToInt if kind == Kind::Int => Form::Int(self.int(first)?),
            Meaning::ToInt => {
                let number = self.real(first, false)?;
                let size = self.compute(Op::Unary(UnaryOp::Absolute, Type::F64), &[number]);
                self.require(Condition::Less, Type::F64, size, float_literal(2f64.powi(53)));
                let conversion = Conversion::FloatToInt;
                Form::Int(self.compute(Op::Convert { conversion, from: Type::F64, to: Type::I64 }, &[number]))
            }
            Meaning::ToFloat => {
                let number = self.real(first, false)?;
                Form::Float(self.not_nan(number))
            }
            Meaning::SquareRoot => {
                let number = self.real(first, false)?;
                self.require(Condition::GreaterOrEqual, Type::F64, number, float_literal(0.0));
                Form::Float(self.compute(Op::Unary(UnaryOp::SquareRoot, Type::F64), &[number]))
            }
            Meaning::Math(function) => {
                let number = self.real(first, true)?;
                Form::Float(self.peek(PythonOp::MathFunction, &[Operand::Int(function), number]))
            }
            Meaning::Range | Meaning::Append => return None,
        })
    }

    /// For a builtin that gives back its argument's own box. A NaN is equal to itself only in the same one.
    fn not_nan(&mut self, number: Operand) -> Operand {
        self.require(Condition::Equal, Type::F64, number, number);
        number
    }

    fn absolute(&mut self, kind: Kind, operand: Operand) -> Option<Form> {
        if kind == Kind::Float {
            let number = self.float(operand)?;
            return Some(Form::Float(self.compute(Op::Unary(UnaryOp::Absolute, Type::F64), &[number])));
        }
        let number = self.int(operand)?;
        let negated = self.checked(CheckedOp::Subtract, Operand::Int(0), number);
        Some(Form::Int(self.choose(Condition::Greater, Type::I64, number, negated)))
    }

    fn extreme(&mut self, condition: Condition, first: Operand, second: Operand) -> Option<Form> {
        if self.kind_of(first) == Kind::Int && self.kind_of(second) == Kind::Int {
            let (first, second) = (self.int(first)?, self.int(second)?);
            return Some(Form::Int(self.choose(condition, Type::I64, first, second)));
        }
        let [first, second] = [self.float(first)?, self.float(second)?].map(|number| self.not_nan(number));
        Some(Form::Float(self.choose(condition, Type::F64, first, second)))
    }

    /// The first, unless the second beats it.
    fn choose(&mut self, beats: Condition, ty: Type, first: Operand, second: Operand) -> Operand {
        let is_beaten = self.compute(Op::Compare(beats, ty), &[second, first]);
        self.compute(Op::Select(ty), &[is_beaten, second, first])
    }
}
