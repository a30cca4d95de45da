//! Calls of NumPy's ufuncs on numbers.

use pyrolith_ir::{BinaryOp, Condition, Op, Operand, Type, UnaryOp};
use pyrolith_runtime_api::RuntimeFunction;
use pyrolith_runtime_api::typed::Scalar;

use super::library::{Class, Ufunc};
use super::translator::{NO, Outcome, Translator};
use super::types::{self, Rule, Types};
use super::values::{Number, real, scalar};

impl Translator<'_> {
    /// The type that a ufunc takes its operands as, where a Python number stands for NumPy's default.
    fn common_numpy_type(&mut self, numbers: &[Number]) -> Outcome<(Types, Operand)> {
        let (types, tag) = match *numbers {
            [only] => (only.types - Types::HIGH, only.tag),
            [left, right] => self.result_type(Rule::Arithmetic, left, right)?,
            _ => return Err("a ufunc has an argument for its output"),
        };
        let defaults = [(Scalar::Int, Scalar::Int64), (Scalar::Float, Scalar::Float64)];
        Ok(defaults.into_iter().fold((types, tag), |(types, tag), (own, default)| {
            let is_own = self.is_among((types, tag), own.into());
            let tag = self.select(Type::I64, is_own, scalar(default), tag);
            (if types.has(own) { (types - own.into()) | default.into() } else { types }, tag)
        }))
    }

    pub fn ufunc(&mut self, ufunc: Ufunc, function: (Operand, bool), numbers: &[Number]) -> Outcome<Number> {
        // Short integers would give `float16` or `float32`.
        let allowed = match ufunc {
            Ufunc::SquareRoot | Ufunc::Loop => {
                Types::FLOATS | Types::of(&[Scalar::Int, Scalar::Int32, Scalar::Uint32, Scalar::Int64])
            }
            Ufunc::FloatLoop | Ufunc::Floor | Ufunc::Ceiling => Types::FLOATS,
            _ => Types::REAL - Types::BOOLS - Scalar::Uint64.into(),
        };
        let restrict = |&number: &Number| {
            self.restrict(number, allowed).map(|number| self.recode(number, number.types - Types::HIGH))
        };
        let numbers = numbers.iter().map(restrict).collect::<Outcome<Vec<_>>>()?;
        let (types, tag) = self.common_numpy_type(&numbers)?;
        match (ufunc, &numbers[..]) {
            (Ufunc::Classify(class), &[number]) => {
                let holds = if number.register().is_float() {
                    self.is_of_class(class, number.register(), number.value)
                } else {
                    Operand::Int((class == Class::Finite).into())
                };
                Ok(Number::of(Scalar::Bool8, self.truth_as_number(holds).value))
            }
            (Ufunc::Absolute, &[number]) => self.absolute(Number { types, tag, ..number }),
            (Ufunc::Minimum | Ufunc::Maximum, &[left, right]) => self.by_kind((types, tag), |this, kind| {
                let beats = if ufunc == Ufunc::Minimum { Condition::Less } else { Condition::Greater };
                this.numpy_extreme(beats, [left, right], (kind, tag)).map(|value| Number::new(kind, tag, value))
            }),
            (Ufunc::SquareRoot | Ufunc::Floor | Ufunc::Ceiling, &[_]) | (Ufunc::Loop | Ufunc::FloatLoop, _) => {
                let is_single = self.is_among((types, tag), Scalar::Float32.into());
                let tag = self.select(Type::I64, is_single, scalar(Scalar::Float32), scalar(Scalar::Float64));
                let types = types.iter().map(|it| if it == Scalar::Float32 { it } else { Scalar::Float64 }).collect();
                self.by_kind((types, tag), |this, kind| {
                    let operands: Vec<Operand> =
                        numbers.iter().map(|&number| this.as_float(number, kind, false)).collect();
                    let ty = kind.only().expect("it is one type of float");
                    Ok(Number::of(
                        ty,
                        match ufunc {
                            Ufunc::SquareRoot => this.numpy_square_root(types::register(kind.encoding()), operands[0]),
                            Ufunc::Floor | Ufunc::Ceiling if ty == Scalar::Float64 => {
                                this.numpy_round(function, ufunc == Ufunc::Ceiling, operands[0])
                            }
                            _ => this.ufunc_loop(function, ty, &operands),
                        },
                    ))
                })
            }
            _ => Err("a ufunc has an argument for its output"),
        }
    }

    /// The ceiling is the negated floor of the negation, which gives a zero its sign.
    fn numpy_round(&mut self, function: (Operand, bool), is_up: bool, operand: Operand) -> Operand {
        let mirrored = |this: &mut Self, value| {
            if is_up { this.out.compute(Op::Unary(UnaryOp::Negate, Type::F64), &[value]) } else { value }
        };
        let value = mirrored(self, operand);
        let (is_small, nearest) = self.nearest_whole(value);
        let below = self.out.compute(Op::Binary(BinaryOp::Subtract, Type::F64), &[nearest, real(1.0)]);
        let [is_over, is_whole] =
            [Condition::Greater, Condition::Equal].map(|it| self.test(it, Type::F64, nearest, value));
        let floor = self.select(Type::F64, is_over, below, nearest);
        let floor = self.select(Type::F64, is_whole, value, floor);
        let rounded = mirrored(self, floor);
        self.unless(is_small, &[(Type::F64, rounded)], |this| {
            vec![this.ufunc_loop(function, Scalar::Float64, &[operand])]
        })[0]
    }

    /// It misses for a NaN and for zeros of different signs, where the choice depends on the processor.
    fn numpy_extreme(
        &mut self,
        beats: Condition,
        numbers: [Number; 2],
        (kind, tag): (Types, Operand),
    ) -> Outcome<Operand> {
        if kind.has(Types::WHOLE) {
            let [left, right] = numbers.map(|number| {
                let number = self.as_whole(number);
                self.as_integer(number, (kind, tag))
            });
            return Ok(self.extreme(beats, left, right));
        }
        let (ty, [left, right]) =
            (types::register(kind.encoding()), numbers.map(|number| self.as_float(number, kind, false)));
        let [left_wins, right_wins] =
            [[left, right], [right, left]].map(|[one, other]| self.test(beats, ty, one, other));
        let differ = self.either(left_wins, right_wins);
        self.unless(differ, &[], |this| {
            let bits = [left, right].map(|value| this.bits(ty, value));
            this.require(Condition::Equal, Type::I64, bits[0], bits[1]);
            this.require(Condition::Equal, ty, left, right);
            Vec::new()
        });
        Ok(self.select(ty, right_wins, right, left))
    }

    /// Misses unless the operands and the result are finite, or the only operand is a quiet NaN.
    fn ufunc_loop(&mut self, (function, is_fixed): (Operand, bool), ty: Scalar, operands: &[Operand]) -> Operand {
        let (register, size) = (types::register(Types::from(ty).encoding()), Operand::Int(types::size(ty)));
        let count = Operand::Int(operands.len() as i64);
        let index = self.call_once(is_fixed, RuntimeFunction::FindUfuncLoop, &[function, scalar(ty), count]);
        let words = self.write_scratch(&operands.iter().map(|&operand| (register, operand)).collect::<Vec<_>>());
        self.call(RuntimeFunction::RunUfuncLoop, &[function, index, size, words]);
        let result = self.read_scratch(register, 2);
        let is_finite = self.is_finite(register, result);
        self.unless(is_finite, &[], |this| {
            let bits = this.bits(register, operands[0]);
            this.guard(Operand::Int((operands.len() == 1).into()));
            this.require(Condition::NotEqual, register, operands[0], operands[0]);
            this.call(RuntimeFunction::GuardUnreported, &[size, NO, bits, bits, bits]);
            Vec::new()
        });
        result
    }
}
