//! The types of numbers as a nest runs, and the conversions between their encodings.

use pyrolith_ir::{BinaryOp, Condition, Conversion, Op, Operand, Type, UnaryOp};
use pyrolith_runtime_api::typed::{Encoding, Scalar};

use super::translator::{Fact, NO, Outcome, Translator, YES};
use super::types::{self, Rule, Types};
use super::values::{Item, Number, Object, Shape, real, scalar};

/// Every int up to this size converts to a float exactly.
pub const EXACT_IN_DOUBLE: i64 = 1 << 53;

/// The module's table of the least and the greatest value of each type.
const LIMITS: &str = "scalar_limits";
const RULES: [(Rule, &str); 5] = [
    (Rule::Arithmetic, "arithmetic_types"),
    (Rule::Bitwise, "bitwise_types"),
    (Rule::Division, "division_types"),
    (Rule::Domain, "domain_types"),
    (Rule::Comparison, "comparison_types"),
];

/// The bytes of a table that the code below names.
pub fn table(symbol: &str) -> Option<Vec<u8>> {
    let all = || Scalar::ALL.iter().copied();
    match RULES.iter().find(|(_, name)| *name == symbol) {
        Some((rule, _)) => Some(all().flat_map(|left| all().map(move |right| rule.apply(left, right) as u8)).collect()),
        None => (symbol == LIMITS).then(|| all().flat_map(types::limits).flat_map(i64::to_le_bytes).collect()),
    }
}

impl Translator<'_> {
    pub fn number(&mut self, item: Item) -> Outcome<Number> {
        match item {
            Item::Number(number) => Ok(number),
            Item::Truth(holds) => Ok(self.truth_as_number(holds)),
            Item::Object(object @ Object { address: Operand::Value(_), fixed: Some(node) })
                if let Some(types) = self.assumptions.number(node) =>
            {
                self.convert_fixed(object, &Shape::Number(types)).and_then(|item| self.number(item))
            }
            Item::Array(_) => Err("it computes with a whole array or row"),
            _ => Err("an operand is taken for no number"),
        }
    }

    pub fn truth_as_number(&mut self, holds: Operand) -> Number {
        Number::of(Scalar::Bool, self.convert(Conversion::ZeroExtend, Type::Bool, Type::I64, holds))
    }

    pub fn is_nonzero(&mut self, number: Number) -> Operand {
        let number = self.settle(number);
        let zero = if number.register().is_float() { real(0.0) } else { NO };
        let holds = self.test(Condition::NotEqual, number.register(), number.value, zero);
        if number.encoding() != Encoding::Complex {
            return holds;
        }
        let is_imaginary = self.test(Condition::NotEqual, Type::F64, number.imaginary, zero);
        self.either(holds, is_imaginary)
    }

    /// Misses if an int has passed 64 bits.
    pub fn settle(&mut self, number: Number) -> Number {
        if let Some(excess) = number.excess {
            self.forbid(excess.has_overflowed);
        }
        Number { excess: None, ..number }
    }

    pub fn settled(&mut self, item: Item) -> Item {
        if let Item::Number(number) = item { Item::Number(self.settle(number)) } else { item }
    }

    /// Whether a tag, which is one of `types`, is among those wanted.
    pub fn is_among(&mut self, (types, tag): (Types, Operand), wanted: Types) -> Operand {
        let (within, without) = ((types & wanted) - Types::HIGH, types - wanted - Types::HIGH);
        let members = || (within.iter(), without.iter());
        match (within.only(), without.only()) {
            _ if without.is_empty() => YES,
            _ if within.is_empty() => NO,
            (Some(only), _) => self.test(Condition::Equal, Type::I64, tag, scalar(only)),
            (_, Some(only)) => self.test(Condition::NotEqual, Type::I64, tag, scalar(only)),
            _ if members().0.min() > members().1.max() => {
                self.test(Condition::GreaterOrEqual, Type::I64, tag, scalar(within.iter().min().expect("it has some")))
            }
            _ => self.has_bit(Operand::Int(within.mask()), tag),
        }
    }

    /// Misses unless a number is of one of these types.
    pub fn restrict(&mut self, number: Number, wanted: Types) -> Outcome<Number> {
        let types = number.types & (wanted | if wanted.has(Scalar::Int) { Types::HIGH } else { Types::NONE });
        if types == number.types {
            return Ok(number);
        } else if types.iter().next().is_none() {
            return Err("an operand is of a type that the operation does not take");
        }
        let holds = self.is_among((number.types, number.tag), wanted);
        self.guard(holds);
        Ok(self.recode(number, types))
    }

    /// The same number in the encoding of other types, among which its own must be.
    pub fn recode(&mut self, number: Number, types: Types) -> Number {
        use Encoding::*;
        let number = self.settle(number);
        let value = match (number.encoding(), types.encoding()) {
            (Signed, Unsigned) | (Unsigned, Signed) => {
                self.require(Condition::GreaterOrEqual, Type::I64, number.value, NO);
                number.value
            }
            (Double | Complex, Signed | Unsigned) => {
                let whole = self.convert(Conversion::FloatToInt, Type::F64, Type::I64, number.value);
                return self.recode(Number { types: Scalar::Int.into(), value: whole, ..number }, types);
            }
            (Double | Complex, Single) => self.convert(Conversion::ResizeFloat, Type::F64, Type::F32, number.value),
            (_, Double | Complex) => self.as_double(number, true),
            _ => number.value,
        };
        let imaginary = if types.encoding() == Complex { number.imaginary } else { real(0.0) };
        Number { types, tag: types.only().map_or(number.tag, scalar), value, imaginary, ..number }
    }

    /// With `is_exact`, an integer must not be rounded.
    pub fn as_double(&mut self, number: Number, is_exact: bool) -> Operand {
        let number = self.settle(number);
        match number.encoding() {
            Encoding::Double | Encoding::Complex => number.value,
            Encoding::Single => {
                if !number.is_computed {
                    self.forbid_signalling(number.value);
                }
                let wide = self.convert(Conversion::ResizeFloat, Type::F32, Type::F64, number.value);
                self.pass_suspicion(number.value, wide);
                wide
            }
            Encoding::Unsigned if !is_exact => {
                // Halving keeps a bit that tells whether anything was lost, so the sum is rounded as the whole would be.
                let half = self.int(BinaryOp::ShiftRightUnsigned, number.value, YES);
                let lost = self.int(BinaryOp::And, number.value, YES);
                let half = self.int(BinaryOp::Or, half, lost);
                let [low, half] =
                    [number.value, half].map(|it| self.convert(Conversion::IntToFloat, Type::I64, Type::F64, it));
                let high = self.out.compute(Op::Binary(BinaryOp::Add, Type::F64), &[half, half]);
                let is_high = self.test(Condition::Less, Type::I64, number.value, NO);
                self.select(Type::F64, is_high, high, low)
            }
            encoding => {
                if is_exact && !number.types.is_within(Types::SHORT) {
                    let least = if encoding == Encoding::Unsigned { 0 } else { -EXACT_IN_DOUBLE };
                    let holds = self.is_between(number.value, [least, EXACT_IN_DOUBLE]);
                    self.guard(holds);
                }
                self.convert(Conversion::IntToFloat, Type::I64, Type::F64, number.value)
            }
        }
    }

    /// Widening would quieten it.
    fn forbid_signalling(&mut self, single: Operand) {
        const QUIET: i64 = 1 << 22;
        let is_number = self.test(Condition::Equal, Type::F32, single, single);
        self.unless(is_number, &[], |this| {
            let bits = this.bits(Type::F32, single);
            let is_quiet = this.has_any(bits, QUIET);
            this.guard(is_quiet);
            Vec::new()
        });
    }

    /// Of a float, as an `i64`.
    pub fn bits(&mut self, ty: Type, value: Operand) -> Operand {
        let whole = if ty == Type::F32 { Type::I32 } else { Type::I64 };
        match value {
            Operand::Float(bits) if ty == Type::F32 => Operand::Int((f64::from_bits(bits) as f32).to_bits().into()),
            Operand::Float(bits) => Operand::Int(bits as i64),
            _ => {
                let bits = self.convert(Conversion::Reinterpret, ty, whole, value);
                self.convert(Conversion::ZeroExtend, whole, Type::I64, bits)
            }
        }
    }

    /// Misses where NumPy would report that the conversion overflows.
    pub fn as_single(&mut self, number: Number) -> Operand {
        if number.encoding() == Encoding::Single {
            return number.value;
        }
        let double = self.as_double(number, true);
        let fits = |value: f64| !value.is_finite() || value.abs() <= f32::MAX.into();
        if let Operand::Float(bits) = double {
            self.guard(Operand::Int(fits(f64::from_bits(bits)).into()));
            return real((f64::from_bits(bits) as f32).into());
        }
        if number.types.has(Types::DOUBLES) {
            let size = self.out.compute(Op::Unary(UnaryOp::Absolute, Type::F64), &[double]);
            let is_small = self.test(Condition::LessOrEqual, Type::F64, size, real(f32::MAX.into()));
            self.unless(is_small, &[], |this| {
                // As a product with 1 it is reported if it is a signalling NaN.
                let (is_finite, bits) = (this.is_finite(Type::F64, double), this.bits(Type::F64, double));
                this.forbid(is_finite);
                this.call(
                    pyrolith_runtime_api::RuntimeFunction::GuardUnreported,
                    &[Operand::Int(8), NO, bits, bits, bits],
                );
                Vec::new()
            });
        }
        self.convert(Conversion::ResizeFloat, Type::F64, Type::F32, double)
    }

    pub fn is_between(&mut self, value: Operand, [least, greatest]: [i64; 2]) -> Operand {
        if [least, greatest] == [i64::MIN, i64::MAX] {
            return YES;
        }
        let above = self.int(BinaryOp::Subtract, value, Operand::Int(least));
        self.test(Condition::BelowOrEqual, Type::I64, above, Operand::Int(greatest.wrapping_sub(least)))
    }

    /// Whether an `i64` is a value of the integer type that a tag names.
    pub fn fits(&mut self, value: Operand, (types, tag): (Types, Operand)) -> Operand {
        let limits = || types.iter().map(types::limits);
        let first = limits().next().expect("it has a type");
        if limits().all(|other| other == first) {
            return self.is_between(value, first);
        }
        let row = self.int(BinaryOp::Multiply, tag, Operand::Int(16));
        let sides = [(Condition::GreaterOrEqual, 0), (Condition::LessOrEqual, 1)].map(|(condition, side)| {
            if value.as_int().is_some_and(|literal| limits().all(|limits| condition.holds(literal, limits[side]))) {
                return YES;
            }
            let address = self.offset(Operand::Address(LIMITS.into(), 8 * side as u32), row);
            let limit = self.out.load(Type::I64, None, address);
            self.test(condition, Type::I64, value, limit)
        });
        self.both(sides[0], sides[1])
    }

    /// The types that an operator may give, and the tag of the one that it does.
    pub fn result_type(&mut self, rule: Rule, left: Number, right: Number) -> Outcome<(Types, Operand)> {
        let all = rule.apply_to_all(left.types, right.types);
        let types = all - Scalar::Unsupported.into();
        if types.is_empty() {
            return Err("an operator has operands of types that only NumPy itself combines");
        }
        let mixes = |one: Number, other: Number| one.types.has(Types::PYTHON) && other.types.has(Types::NARROW);
        if mixes(left, right) || mixes(right, left) {
            self.learn(Fact::Mixes);
        }
        let always = |chosen: fn(Scalar, Scalar) -> Scalar| {
            left.types.iter().all(|left| right.types.iter().all(|right| rule.apply(left, right) == chosen(left, right)))
        };
        let tag = match all.only() {
            Some(only) => scalar(only),
            None if always(|left, _| left) => left.tag,
            None if always(|_, right| right) => right.tag,
            None if always(Scalar::max) => self.extreme(Condition::Greater, left.tag, right.tag),
            None => {
                let (_, symbol) = RULES.iter().find(|(other, _)| *other == rule).expect("each rule has a table");
                let row = self.int(BinaryOp::Multiply, left.tag, Operand::Int(Scalar::ALL.len() as i64));
                let place = self.int(BinaryOp::Add, row, right.tag);
                let address = self.offset(Operand::Address((*symbol).into(), 0), place);
                let tag = self.out.load(Type::I8, None, address);
                self.convert(Conversion::ZeroExtend, Type::I8, Type::I64, tag)
            }
        };
        if all != types {
            self.require(Condition::NotEqual, Type::I64, tag, scalar(Scalar::Unsupported));
        }
        Ok((types, types.only().map_or(tag, scalar)))
    }

    /// An integer that can index, as an `i64`. A bool means something else to NumPy.
    pub fn index(&mut self, item: Item) -> Outcome<Operand> {
        let number = self.number(item)?;
        let number = self.restrict(number, Types::WHOLE - Types::BOOLS).or(Err("an index is no integer"))?;
        Ok(self.recode(number, Scalar::Int.into()).value)
    }
}
