//! Items, rows and slices of arrays.

use pyrolith_ir::{BinaryOp, Condition, Constant, Conversion, Op, Operand, PythonOp, Type, UnaryOp};
use pyrolith_runtime_api::RuntimeFunction;
use pyrolith_runtime_api::typed::{ArrayRule, ArrayWord, Encoding, Scalar};

use super::effects::Effect;
use super::integers::storage_register;
use super::translator::{Fact, NO, Outcome, Translator, YES};
use super::types::{self, Types};
use super::values::{Array, ArrayShape, Item, Number, Object, Origin, Shape, real};

/// The storage that gets inline code where an array may have any, from the commonest.
const USUAL: [Scalar; 6] =
    [Scalar::Float64, Scalar::Int64, Scalar::Uint8, Scalar::Int32, Scalar::Float32, Scalar::Bool8];

/// What a subscript reaches.
enum Reached {
    Address(Operand),
    View(Array),
}

impl Translator<'_> {
    pub fn read_array(&mut self, address: Operand, shape: ArrayShape, may_be_none: bool) -> Array {
        let rules = [
            (ArrayRule::MayBeNumpy, shape.origin != Origin::Python),
            (ArrayRule::MayBeBuffer, shape.origin != Origin::Numpy),
            (ArrayRule::MustBeDense, shape.is_dense),
            (ArrayRule::MayBeNone, may_be_none),
        ];
        if shape.origin != Origin::Python {
            [Fact::UsesNumpy, Fact::UsesNumpyArrays].into_iter().for_each(|fact| self.learn(fact));
        }
        let rules = rules.into_iter().map(|(rule, holds)| i64::from(holds) << rule as i64).sum();
        let words = Shape::Array(shape).words();
        self.scratch(words.len() - 1);
        let numbers = [shape.rank as i64, shape.storage.mask(), rules].map(Operand::Int);
        let arguments = [&[address], &numbers[..], &[self.scratch(0)]].concat();
        self.call(RuntimeFunction::ReadArray, &arguments);
        let word = |(index, (ty, known)): (usize, (Type, Option<Operand>))| match index {
            _ if index == ArrayWord::IsView as usize => NO,
            _ => known.unwrap_or_else(|| self.read_scratch(ty, index)),
        };
        let words: Vec<Operand> = words.into_iter().enumerate().map(word).collect();
        let Item::Array(array) = Shape::Array(shape).assemble(&mut words.into_iter()) else {
            unreachable!("it is an array")
        };
        array
    }

    /// What a container is as an array, if it is taken for one.
    pub fn array(&mut self, container: &Item) -> Outcome<Option<Array>> {
        Ok(match *container {
            Item::Array(ref array) => Some(array.clone()),
            Item::Object(object @ Object { fixed: Some(node), .. })
                if let shape @ Shape::Array(_) = self.assumed_shape(node) =>
            {
                let converted = self.convert_fixed(object, &shape)?;
                self.array(&converted)?
            }
            _ => None,
        })
    }

    /// None stands in for an array with no items, but has no lengths.
    pub fn lengths<'a>(&mut self, array: &'a Array) -> &'a [Operand] {
        if array.is_view != YES {
            self.require(Condition::NotEqual, Type::Ptr, array.owner, NO);
        }
        &array.lengths
    }

    fn require_numpy(&mut self, array: &Array) -> Outcome<ArrayShape> {
        if array.shape.origin == Origin::Python {
            return Err("it does with one of Python's own buffers what only NumPy's arrays can");
        }
        let is_numpy = self.is_among((array.shape.items(), array.item), array.shape.storage);
        self.guard(is_numpy);
        Ok(ArrayShape { origin: Origin::Numpy, ..array.shape })
    }

    fn view(&mut self, array: &Array, data: Operand, axes: Vec<[Operand; 2]>) -> Outcome<Array> {
        let shape = self.require_numpy(array)?;
        let (lengths, strides): (Vec<_>, Vec<_>) = axes.into_iter().map(|[length, stride]| (length, stride)).unzip();
        let is_dense = shape.is_dense && strides.last() == array.strides.last();
        let shape = ArrayShape { rank: lengths.len(), is_dense, ..shape };
        Ok(Array { shape, is_shared: false, is_view: YES, data, item: array.storage, lengths, strides, ..*array })
    }

    fn step_along(&mut self, data: Operand, index: Operand, stride: Operand) -> Operand {
        let distance = self.int(BinaryOp::Multiply, index, stride);
        self.offset(data, distance)
    }

    /// The item or the row at a position that is known to be within the array.
    pub fn first_axis(&mut self, array: &Array, position: Operand) -> Outcome<Item> {
        let data = self.step_along(array.data, position, array.strides[0]);
        if array.shape.rank == 1 {
            return self.load_item(array, data).map(Item::Number);
        }
        let axes = (1..array.shape.rank).map(|axis| [array.lengths[axis], array.strides[axis]]).collect();
        self.view(array, data, axes).map(Item::Array)
    }

    /// An index that may count from the end.
    fn position(&mut self, index: Operand, length: Operand) -> Operand {
        let from_end = |this: &mut Self| {
            let position = this.int(BinaryOp::Add, index, length);
            this.require(Condition::Below, Type::I64, position, length);
            vec![position]
        };
        let is_within = match index {
            Operand::Int(..0) => NO,
            _ => self.test(Condition::Below, Type::I64, index, length),
        };
        if let Operand::Int(0..) = index {
            self.guard(is_within);
            return index;
        }
        self.unless(is_within, &[(Type::I64, index)], from_end)[0]
    }

    pub fn is_none(&self, item: &Item) -> bool {
        matches!(item, &Item::Object(Object { address: Operand::Constant(id), .. }) if self.study.survey.module.constants[id] == Constant::None)
    }

    /// Gives the start, the length and the step.
    fn slice(&mut self, bounds: Vec<Item>, length: Operand) -> Outcome<[Operand; 3]> {
        let mut bound = |item: &Item| if self.is_none(item) { Ok(None) } else { self.bound(item.clone()).map(Some) };
        let (start, stop, step) = (bound(&bounds[0])?, bound(&bounds[1])?, bound(&bounds[2])?.unwrap_or(YES));
        let rises = step.as_int().filter(|&step| step != 0).ok_or("the step of a slice is no literal")? > 0;
        if start.or(stop).is_none() && step == YES {
            return Ok([NO, length, YES]);
        }
        let least = Operand::Int(if rises { 0 } else { -1 });
        let greatest = self.int(BinaryOp::Add, length, least);
        let ends = if rises { [least, greatest] } else { [greatest, least] };
        let [start, stop] = [(start, ends[0]), (stop, ends[1])].map(|(given, default)| {
            let Some(given) = given else { return default };
            let (is_negative, wrapped) =
                (self.test(Condition::Less, Type::I64, given, NO), self.int(BinaryOp::Add, given, length));
            let position = self.select(Type::I64, is_negative, wrapped, given);
            let position = self.extreme(Condition::Greater, position, least);
            self.extreme(Condition::Less, position, greatest)
        });
        let count = self.steps_between(start, stop, step);
        let has_items = self.test(Condition::Greater, Type::I64, count, NO);
        Ok([self.select(Type::I64, has_items, start, NO), count, self.select(Type::I64, has_items, step, YES)])
    }

    fn reach(&mut self, array: &Array, key: Item) -> Outcome<Reached> {
        let keys = match self.members(&key)? {
            Some(keys) => self.require_numpy(array).map(|_| keys)?,
            None => vec![key],
        };
        if keys.is_empty() || keys.len() > array.shape.rank {
            return Err("an array has more indices than it is taken to have axes");
        }
        let (mut data, mut axes, mut keys) = (array.data, Vec::new(), keys.into_iter());
        for (&length, &stride) in array.lengths.iter().zip(&array.strides) {
            let position = match keys.next() {
                Some(Item::Slice(bounds)) => {
                    self.lengths(array);
                    let [start, count, step] = self.slice(bounds, length)?;
                    axes.push([count, self.int(BinaryOp::Multiply, stride, step)]);
                    start
                }
                Some(key) => self.index(key).map(|index| self.position(index, length))?,
                None => {
                    axes.push([length, stride]);
                    continue;
                }
            };
            data = self.step_along(data, position, stride);
        }
        if axes.is_empty() { Ok(Reached::Address(data)) } else { self.view(array, data, axes).map(Reached::View) }
    }

    pub fn array_item(&mut self, array: &Array, key: Item) -> Outcome<Item> {
        Ok(match self.reach(array, key)? {
            Reached::Address(address) => Item::Number(self.load_item(array, address)?),
            Reached::View(view) => Item::Array(view),
        })
    }

    pub fn array_attribute(&mut self, array: &Array, name: &str) -> Outcome<Item> {
        let int = |value| Item::Number(Number::of(Scalar::Int, value));
        self.require_numpy(array)?;
        let lengths = self.lengths(array);
        Ok(match name {
            "shape" => Item::Tuple(lengths.iter().copied().map(int).collect()),
            "ndim" => int(Operand::Int(lengths.len() as i64)),
            "size" => int(lengths.iter().fold(YES, |size, &length| self.int(BinaryOp::Multiply, size, length))),
            "T" => {
                let axes =
                    lengths.iter().zip(&array.strides).rev().map(|(&length, &stride)| [length, stride]).collect();
                Item::Array(self.view(array, array.data, axes)?)
            }
            _ => return Err("it reads an attribute of an array other than its shape"),
        })
    }

    /// The storage that gets inline code, and then `None` for the other integers if there may be any.
    fn storage_cases(&self, storage: Types) -> Vec<Option<Scalar>> {
        let named = storage & self.study.evidence.mentioned;
        let is_few = storage.iter().count() <= 3;
        let inline = if is_few { storage } else { storage & (named | Types::of(&USUAL) | Types::COMPLEXES) };
        let mut cases: Vec<Scalar> = inline.iter().collect();
        cases.sort_by_key(|&case| {
            (!named.has(case) && case != Scalar::Float64, USUAL.iter().position(|&it| it == case))
        });
        cases.into_iter().map(Some).chain((inline != storage).then_some(None)).collect()
    }

    fn load_item(&mut self, array: &Array, address: Operand) -> Outcome<Number> {
        self.before_reading_items()?;
        self.tally.operations += 1;
        let (storage, items) = (array.shape.storage, array.shape.items());
        let load = |this: &mut Self, case: Option<Scalar>| {
            let number = match case {
                Some(stored) => this.load_stored(stored, address),
                None => {
                    this.out.function.blocks[this.out.block].is_cold = true;
                    let value = this.call(RuntimeFunction::LoadInteger, &[address, array.storage]);
                    let fits = this.fits(value, (storage & Types::WHOLE, array.storage));
                    this.guard(fits);
                    Number::of(Scalar::Int, value)
                }
            };
            let number = this.recode(Number { is_computed: false, ..number }, items);
            Ok(vec![number.value, number.imaginary])
        };
        let is_stored =
            |this: &mut Self, case: Option<Scalar>| this.is_among((storage, array.storage), case.into_iter().collect());
        let parts = self.by_case(
            &[types::register(items.encoding()), Type::F64],
            &self.storage_cases(storage),
            is_stored,
            load,
        )?;
        let imaginary = if items.encoding() == Encoding::Complex { parts[1] } else { real(0.0) };
        Ok(Number { imaginary, is_computed: false, ..Number::new(items, array.item, parts[0]) })
    }

    fn load_stored(&mut self, stored: Scalar, address: Operand) -> Number {
        let value = self.out.load(storage_register(stored), None, address);
        match stored {
            Scalar::Complex128 => {
                let address = self.offset(address, Operand::Int(8));
                Number { imaginary: self.out.load(Type::F64, None, address), ..Number::of(stored, value) }
            }
            Scalar::Float32 | Scalar::Float64 => Number::of(stored, value),
            Scalar::Bool8 => {
                let holds = self.test(Condition::NotEqual, Type::I8, value, NO);
                Number::of(stored, self.truth_as_number(holds).value)
            }
            _ => Number::of(stored, self.extend(stored, value)),
        }
    }

    /// Drops the fraction of a float. It misses unless the result has at most 62 bits.
    pub fn truncate(&mut self, number: Number) -> Operand {
        if number.types.is_within(Types::WHOLE) {
            return self.recode(number, Scalar::Int.into()).value;
        }
        let size = self.out.compute(Op::Unary(UnaryOp::Absolute, number.register()), &[number.value]);
        self.require(Condition::Less, number.register(), size, real(2f64.powi(62)));
        self.convert(Conversion::FloatToInt, number.register(), Type::I64, number.value)
    }

    /// A number as an integer of the type that a tag names, where it fits.
    pub fn as_integer(&mut self, number: Number, (types, tag): (Types, Operand)) -> Operand {
        if types == Scalar::Uint64.into() && number.types.is_within(Types::WHOLE) {
            return self.recode(number, types).value;
        }
        let value = self.truncate(number);
        let is_wider = |[least, greatest]: [i64; 2]| {
            types.iter().map(types::limits).any(|[low, high]| least < low || greatest > high)
        };
        if number.types.has(Types::FLOATS) || number.types.iter().map(types::limits).any(is_wider) {
            let fits = self.fits(value, (types, tag));
            self.guard(fits);
        }
        value
    }

    /// What is stored for a number in arrays of one kind.
    fn stored(&mut self, array: &Array, kind: Types, number: Number) -> Outcome<Operand> {
        let number = self.restrict(number, Types::REAL)?;
        Ok(match kind.only() {
            Some(Scalar::Float64) => self.as_double(number, false),
            Some(Scalar::Float32) => self.as_single(number),
            Some(Scalar::Bool8) => {
                let holds = self.is_nonzero(number);
                self.truth_as_number(holds).value
            }
            _ => {
                // Python's own buffers take only what has `__index__`.
                let has_index = self.is_among((number.types, number.tag), Types::WHOLE - Scalar::Bool8.into());
                let is_numpy = self.is_among((array.shape.items(), array.item), array.shape.storage);
                let is_taken = self.either(has_index, is_numpy);
                self.guard(is_taken);
                self.as_integer(number, (kind, array.storage))
            }
        })
    }

    /// A fixed array is tested once. None stands in for one with no items, in which nothing can be stored.
    fn require_writable(&mut self, array: &Array) {
        let is_source = |item: &Item| matches!(item, Item::Array(other) if other.is_writable == array.is_writable);
        if !self.converted.values().any(is_source) {
            return self.require(Condition::NotEqual, Type::I64, array.is_writable, NO);
        }
        let is_writable = self.look_up(true, Op::Compare(Condition::NotEqual, Type::I64), &[array.is_writable, NO]);
        let is_none = self.look_up(true, Op::Compare(Condition::Equal, Type::Ptr), &[array.owner, NO]);
        let either = Vec::from_iter(is_writable.into_iter().chain(is_none));
        let holds = self.look_up(true, Op::Binary(BinaryOp::Or, Type::Bool), &either);
        self.look_up(true, Op::Python(PythonOp::Guard), holds.as_slice());
    }

    pub fn store_array_item(&mut self, array: &Array, key: Item, value: Item) -> Outcome<()> {
        let number = self.number(value)?;
        let Reached::Address(address) = self.reach(array, key)? else {
            return Err("it assigns to a whole row or slice");
        };
        self.require_writable(array);
        self.tally.operations += 1;
        let storage = array.shape.storage;
        if storage.has(Scalar::Complex128) {
            let is_complex = self.is_among((storage, array.storage), Scalar::Complex128.into());
            self.guard(is_complex);
            let number = self.recode(number, number.types | Scalar::Complex128.into());
            let second = self.offset(address, Operand::Int(8));
            let parts = [(address, number.value), (second, number.imaginary)];
            return parts.into_iter().try_for_each(|(address, part)| {
                self.put_off(Effect::Item { address, cases: vec![(YES, Type::F64, part)] })
            });
        }
        if let Some(only) = storage.only() {
            let (value, ty) = (self.stored(array, storage, number)?, storage_register(only));
            let value = if ty.is_float() { value } else { self.convert(Conversion::Truncate, Type::I64, ty, value) };
            return self.put_off(Effect::Item { address, cases: vec![(YES, ty, value)] });
        }
        let kinds = [Scalar::Float64.into(), Types::NUMPY_INTEGERS, Scalar::Float32.into(), Scalar::Bool8.into()];
        let kinds: Vec<Types> = kinds.into_iter().map(|kind| storage & kind).filter(|kind| !kind.is_empty()).collect();
        let as_bits = |this: &mut Self, kind: Types| {
            let value = this.stored(array, kind, number)?;
            Ok(vec![if kind.has(Types::FLOATS) { this.bits(types::register(kind.encoding()), value) } else { value }])
        };
        let bits =
            self.by_case(&[Type::I64], &kinds, |this, kind| this.is_among((storage, array.storage), kind), as_bits)?[0];
        let mut cases = Vec::new();
        for (size, ty) in [(8, Type::I64), (1, Type::I8), (4, Type::I32), (2, Type::I16)] {
            let sized: Types = storage.iter().filter(|&scalar| types::size(scalar) == size).collect();
            if !sized.is_empty() {
                let has_size = self.is_among((storage, array.storage), sized);
                cases.push((has_size, ty, self.convert(Conversion::Truncate, Type::I64, ty, bits)));
            }
        }
        self.put_off(Effect::Item { address, cases })
    }
}
