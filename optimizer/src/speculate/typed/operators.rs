//! Operators on numbers. Where the type of a result is only known as the nest runs, each kind of number gets its own case.

use pyrolith_ir::{BinaryOp, Condition, Op, Operand, PythonOp, Type, UnaryOp};
use pyrolith_runtime_api::typed::{Encoding, Scalar};

use super::translator::{NO, Outcome, Translator};
use super::types::{self, Rule, Types};
use super::values::Number;

/// The types that are computed in the same way, from the commonest.
const KINDS: [Types; 3] = [Types::DOUBLES, Types::WHOLE, Types::of(&[Scalar::Float32])];

impl Translator<'_> {
    /// Runs `emit` for the kind that a tag has. It gets the types of that kind, and gives a number of those.
    pub fn by_kind(
        &mut self,
        (types, tag): (Types, Operand),
        mut emit: impl FnMut(&mut Self, Types) -> Outcome<Number>,
    ) -> Outcome<Number> {
        let kinds: Vec<Types> =
            KINDS.iter().map(|&kind| types & kind).filter(|kind| kind.iter().next().is_some()).collect();
        if let [only] = kinds[..] {
            return emit(self, only);
        }
        let register = types::register(types.encoding());
        let each = |this: &mut Self, kind| emit(this, kind).map(|number| vec![this.recode(number, types).value]);
        let value = self.by_case(&[register], &kinds, |this, kind| this.is_among((types, tag), kind), each)?;
        Ok(Number::new(types, tag, value[0]))
    }

    /// A number that is known to be of the integer types among its own.
    pub fn as_whole(&mut self, number: Number) -> Number {
        if number.types.is_within(Types::WHOLE) { number } else { self.recode(number, number.types & Types::WHOLE) }
    }

    pub fn binary(&mut self, operator: &str, mut left: Number, mut right: Number) -> Outcome<Number> {
        self.tally.operations += 1;
        let rule = match operator {
            "TRUE_DIVIDE" => Rule::Division,
            "AND" | "OR" | "XOR" => Rule::Bitwise,
            "MATRIX_MULTIPLY" => return Err("it multiplies matrices"),
            _ => Rule::Arithmetic,
        };
        if rule == Rule::Bitwise || matches!(operator, "LSHIFT" | "RSHIFT") {
            (left, right) = (self.restrict(left, Types::WHOLE)?, self.restrict(right, Types::WHOLE)?);
        }
        let (types, tag) = self.result_type(rule, left, right)?;
        if types.is_within(Types::COMPLEXES) {
            return self.complex_binary(operator, left, right, (types, tag));
        } else if types.has(Types::COMPLEXES) {
            return self.real_or_complex_binary(operator, [left, right], (types, tag));
        }
        self.by_kind((types, tag), |this, kind| {
            if kind.has(Types::WHOLE) {
                let (left, right) = (this.as_whole(left), this.as_whole(right));
                return this.integer_binary(operator, left, right, (kind, tag));
            }
            // Python divides two ints exactly, and only then rounds.
            let is_exact = rule == Rule::Division && left.types.has(Scalar::Int) && right.types.has(Scalar::Int);
            let operands = [left, right].map(|number| this.as_float(number, kind, is_exact));
            this.float_binary(operator, operands, kind).map(|value| Number::new(kind, tag, value))
        })
    }

    /// In the encoding of some types of float.
    pub fn as_float(&mut self, number: Number, kind: Types, is_exact: bool) -> Operand {
        if kind.encoding() == Encoding::Single { self.as_single(number) } else { self.as_double(number, is_exact) }
    }

    pub fn compare(&mut self, condition: Condition, left: Number, right: Number) -> Outcome<Operand> {
        let (left, right) = (self.settle(left), self.settle(right));
        if (left.types | right.types).is_within(Types::WHOLE) {
            return Ok(self.compare_integers(condition, left, right));
        } else if (left.types | right.types).has(Types::COMPLEXES) {
            let [left, right] =
                [left, right].map(|it| self.restrict(it, Types::REAL).or(Err("it compares complex numbers")));
            return self.compare(condition, left?, right?);
        }
        // A Python number is rounded before it is compared with a `float32`. Nothing else is changed by the type in common.
        let rounds = |one: Number, other: Number| one.types.has(Scalar::Float32) && other.types.has(Types::PYTHON);
        let (single, double) = (Types::from(Scalar::Float32), Types::from(Scalar::Float64));
        let (types, tag) = self.result_type(Rule::Domain, left, right)?;
        let kinds = match types == single {
            true => vec![single],
            false if rounds(left, right) || rounds(right, left) => vec![single, double],
            false => vec![double],
        };
        let compare = |this: &mut Self, kind: Types| {
            let [left, right] = [left, right].map(|number| this.as_float(number, kind, true));
            Ok(vec![this.test(condition, types::register(kind.encoding()), left, right)])
        };
        Ok(self.by_case(&[Type::Bool], &kinds, |this, kind| this.is_among((types, tag), kind), compare)?[0])
    }

    fn compare_integers(&mut self, condition: Condition, left: Number, right: Number) -> Operand {
        let Some(unsigned) = [left, right].iter().find(|it| it.encoding() == Encoding::Unsigned).map(|it| it.types)
        else {
            return self.test(condition, Type::I64, left.value, right.value);
        };
        let [left, right] = [left, right].map(|number| self.recode(number, unsigned).value);
        match condition {
            Condition::Less => self.test(Condition::Below, Type::I64, left, right),
            Condition::LessOrEqual => self.test(Condition::BelowOrEqual, Type::I64, left, right),
            Condition::Greater => self.test(Condition::Below, Type::I64, right, left),
            Condition::GreaterOrEqual => self.test(Condition::BelowOrEqual, Type::I64, right, left),
            _ => self.test(condition, Type::I64, left, right),
        }
    }

    /// Python's bools are ints to most operators, and NumPy's are refused.
    fn without_bools(&mut self, number: Number) -> Outcome<Number> {
        let number = self.restrict(number, (Types::REAL - Scalar::Bool8.into()) | Types::COMPLEXES)?;
        if !number.types.has(Scalar::Bool) {
            return Ok(number);
        }
        let tag = self.extreme(Condition::Greater, number.tag, super::values::scalar(Scalar::Int));
        let types = (number.types - Scalar::Bool.into()) | Scalar::Int.into();
        let number = self.recode(number, number.types | types);
        Ok(Number { types, tag: types.only().map_or(tag, super::values::scalar), ..number })
    }

    pub fn unary(&mut self, op: PythonOp, number: Number) -> Outcome<Number> {
        self.tally.operations += 1;
        if op == PythonOp::Invert {
            return self.invert(number);
        }
        let number = self.without_bools(number)?;
        match op {
            PythonOp::Positive => Ok(number),
            _ if number.types.is_within(Types::COMPLEXES) => self.complex_negative(number),
            _ if number.types.has(Types::COMPLEXES) => self
                .real_or_complex((number.types, number.tag), |this, kind| {
                    this.restrict(number, kind).and_then(|number| this.unary(op, number))
                }),
            _ => self.signed_operation(UnaryOp::Negate, number),
        }
    }

    pub fn absolute(&mut self, number: Number) -> Outcome<Number> {
        let number = self.without_bools(number)?;
        match (number.types.has(Types::COMPLEXES), number.types.has(Types::REAL)) {
            (false, _) => self.signed_operation(UnaryOp::Absolute, number),
            (true, false) => self.complex_absolute(number),
            (true, true) => self.real_or_complex((number.types, number.tag), |this, kind| {
                this.restrict(number, kind).and_then(|number| this.absolute(number))
            }),
        }
    }

    /// Changes or drops the sign.
    fn signed_operation(&mut self, op: UnaryOp, number: Number) -> Outcome<Number> {
        let result = self.by_kind((number.types, number.tag), |this, kind| {
            let operand = this.recode(number, kind);
            if !kind.has(Types::WHOLE) {
                let value = this.out.compute(Op::Unary(op, operand.register()), &[operand.value]);
                this.pass_suspicion(operand.value, value);
                return Ok(Number { value, ..operand });
            }
            let (value, kind) = (this.recode(operand, Scalar::Int.into()).value, kind - Types::HIGH);
            this.require(Condition::NotEqual, Type::I64, value, Operand::Int(i64::MIN));
            let negated = this.int(BinaryOp::Subtract, NO, value);
            let value = if op == UnaryOp::Negate { negated } else { this.extreme(Condition::Greater, value, negated) };
            let fits = this.fits(value, (kind, number.tag));
            this.guard(fits);
            Ok(this.recode(Number::new(Scalar::Int.into(), number.tag, value), kind))
                .map(|it| Number::new(kind, number.tag, it.value))
        })?;
        Ok(Number { is_computed: number.is_computed, is_shared: false, ..result })
    }
}
