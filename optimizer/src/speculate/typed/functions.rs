//! Calls of the functions in the library.

use pyrolith_ir::{BinaryOp, Condition, Constant, Conversion, Op, Operand, PythonOp, Type, UnaryOp};
use pyrolith_runtime_api::RuntimeFunction;
use pyrolith_runtime_api::typed::{Encoding, Scalar};

use super::library::{self, Class, Function, Rounding};
use super::translator::{Fact, NO, Outcome, Translator, YES};
use super::types::{self, Types};
use super::values::{Item, Iterable, Number, Object, real, scalar};
use crate::builtins::text;

const UNKNOWN: &str = "it calls a function that is not known";

impl Translator<'_> {
    /// The object that a call reaches, where that is no method of an instance.
    pub fn callable(&mut self, item: Item) -> Outcome<(Operand, bool)> {
        match item {
            Item::Object(object) => Ok((object.address, object.fixed.is_some())),
            Item::Method(owner, name) if let Item::Object(owner) = *owner => {
                let is_fixed = self.is_steady(owner);
                Ok((self.find(is_fixed, PythonOp::PeekAttr, &[owner.address, name]), is_fixed))
            }
            _ => Err(UNKNOWN),
        }
    }

    pub fn none(&mut self) -> Item {
        Item::Object(Object { address: self.study.survey.singleton(Constant::None), fixed: None })
    }

    pub fn library_call(&mut self, callable: Operand, operands: &[Operand]) -> Outcome<Item> {
        let (item, arguments) = (self.item(callable)?, self.items(operands)?);
        let Some(path) = self.study.evidence.path(self.activation.body.id, callable) else {
            let Item::Method(receiver, name) = item else { return Err(UNKNOWN) };
            return match (text(&self.study.survey.module.constants, name), operands) {
                (Some("append"), &[value]) => self.append(*receiver, value).map(|()| self.none()),
                (Some("conjugate"), []) => {
                    self.number(*receiver).and_then(|number| self.conjugate(number)).map(Item::Number)
                }
                _ => Err("it calls a method that is not known"),
            };
        };
        let function = library::find(path).ok_or(if path.starts_with("numpy.") {
            "it calls a function of NumPy's that works on whole arrays"
        } else {
            UNKNOWN
        })?;
        let (address, is_fixed) = self.callable(item)?;
        match function {
            Function::Ufunc(_) => {
                let name = path
                    .strip_prefix("numpy.")
                    .map(|name| if name == "abs" { "absolute" } else { name })
                    .unwrap_or(path);
                self.learn(Fact::UsesNumpy);
                self.call_once(is_fixed, RuntimeFunction::GuardUfunc, &[address, self.study.survey.name(name)]);
            }
            Function::Convert(ty) if Types::from(ty).has_numpy() => {
                self.learn(Fact::UsesNumpy);
                self.call_once(is_fixed, RuntimeFunction::GuardScalarType, &[address, scalar(ty)]);
            }
            _ => self.require_same(is_fixed, address, Operand::Known(path.into())),
        }
        let int = |value| Ok(Item::Number(Number::of(Scalar::Int, value)));
        match (function, &arguments[..]) {
            (Function::Range | Function::Reversed | Function::Enumerate | Function::Zip, _) => {
                self.iteration(function, arguments).map(Item::Iterable)
            }
            (Function::Length, [item]) => int(self.length(item.clone())?),
            (Function::CharacterCode, [item]) => {
                int(self.address(item.clone()).map(|text| self.peek(PythonOp::PeekCharacterCode, &[text]))?)
            }
            _ => {
                self.tally.operations += 1;
                let numbers = arguments.into_iter().map(|item| self.number(item)).collect::<Outcome<Vec<_>>>()?;
                match (function, &numbers[..]) {
                    (Function::Divmod, &[left, right]) => {
                        let results = ["FLOOR_DIVIDE", "REMAINDER"]
                            .map(|operator| self.binary(operator, left, right).map(Item::Number));
                        results.into_iter().collect::<Outcome<_>>().map(Item::Tuple)
                    }
                    (Function::Boxed(ty), _) => self.boxed_call((address, path), &numbers, ty),
                    (Function::Math(_), [_, _]) => self.boxed_call((address, path), &numbers, Scalar::Float),
                    (Function::Power, [_, _, _]) => self.boxed_call((address, path), &numbers, Scalar::Int),
                    (Function::Ufunc(ufunc), _) => self.ufunc(ufunc, (address, is_fixed), &numbers).map(Item::Number),
                    _ => self.function_of_numbers(function, &numbers).map(|number| Item::Number(self.settle(number))),
                }
            }
        }
    }

    fn boxed_call(&mut self, (function, path): (Operand, &str), numbers: &[Number], ty: Scalar) -> Outcome<Item> {
        // NumPy warns of some conversions of its other types.
        let allowed = match path {
            "builtins.pow" => Scalar::Int.into(),
            _ if path.starts_with("cmath.") && path != "cmath.rect" => {
                Types::DOUBLES | Types::COMPLEXES | Scalar::Int.into()
            }
            _ => Types::REAL - Scalar::Bool8.into(),
        };
        let argument = |&number: &Number| self.restrict(number, allowed).map(|it| Item::Number(self.settle(it)));
        let arguments = Item::Tuple(numbers.iter().map(argument).collect::<Outcome<_>>()?);
        let (_, words, types) =
            (self.scratch(2), self.write_scratch(&super::leaving::record(&arguments)), Types::from(ty));
        let [mask, encoding] = [types.mask(), types.encoding() as i64].map(Operand::Int);
        self.call(RuntimeFunction::CallOnNumbers, &[function, mask, encoding, words]);
        let value = self.read_scratch(types::register(types.encoding()), 1);
        let imaginary = if ty == Scalar::Complex { self.read_scratch(Type::F64, 2) } else { real(0.0) };
        Ok(Item::Number(Number { imaginary, is_computed: false, ..Number::of(ty, value) }))
    }

    fn iteration(&mut self, function: Function, mut arguments: Vec<Item>) -> Outcome<Iterable> {
        let is_sequence = |item: &Item| !matches!(item, Item::Iterable(_));
        match (function, &arguments[..]) {
            (Function::Range, _) => self.range(arguments),
            (Function::Reversed, [Item::Iterable(range)]) if range.sequences.is_empty() => {
                let last = self.int(BinaryOp::Subtract, range.count, YES);
                let distance = self.int(BinaryOp::Multiply, last, range.step);
                let (start, step) =
                    (self.int(BinaryOp::Add, range.start, distance), self.int(BinaryOp::Subtract, NO, range.step));
                Ok(Iterable { start, step, ..range.clone() })
            }
            (Function::Enumerate, [_] | [_, _]) => {
                let start = if arguments.len() == 2 { self.bound(arguments.remove(1))? } else { NO };
                let inner = self.iterable(arguments.remove(0));
                let is_plain = !inner.is_enumerated && !inner.sequences.is_empty();
                is_plain.then_some(Iterable { is_enumerated: true, start, ..inner }).ok_or("it enumerates a range")
            }
            (Function::Zip, [first, ..]) if arguments.iter().all(is_sequence) => {
                Ok(Iterable { is_zipped: true, sequences: arguments.clone(), ..self.iterable(first.clone()) })
            }
            _ => Err("a `for` goes through an iterator"),
        }
    }

    /// As the `math` module takes a number.
    fn as_real(&mut self, number: Number) -> Outcome<Operand> {
        let number = self.restrict(number, Types::REAL)?;
        Ok(self.as_double(number, false))
    }

    fn function_of_numbers(&mut self, function: Function, numbers: &[Number]) -> Outcome<Number> {
        let float = |value| Ok(Number::of(Scalar::Float, value));
        match (function, numbers) {
            (Function::Absolute, &[number]) => self.absolute(number),
            (Function::Power, &[base, exponent]) => self.binary("POWER", base, exponent),
            (Function::Minimum | Function::Maximum, &[first, ref others @ ..]) if !others.is_empty() => {
                let beats = if function == Function::Minimum { Condition::Less } else { Condition::Greater };
                others.iter().try_fold(first, |best, &other| {
                    let is_beaten = self.compare(beats, other, best)?;
                    Ok(self.choose(is_beaten, other, best))
                })
            }
            (Function::Convert(Scalar::Complex), &[first, second]) => {
                let (value, imaginary) = (self.as_real(first)?, self.as_real(second)?);
                Ok(Number { imaginary, ..Number::of(Scalar::Complex, value) })
            }
            (Function::Convert(ty), &[number]) => self.cast(ty, number),
            (Function::Round(rounding), &[number]) => self.round(rounding, number),
            (Function::Classify(class), &[number]) => {
                let value = self.as_real(number)?;
                let holds = self.is_of_class(class, Type::F64, value);
                Ok(self.truth_as_number(holds))
            }
            (Function::SquareRoot, &[number]) => {
                let value = self.as_real(number)?;
                let is_negative = self.test(Condition::Less, Type::F64, value, real(0.0));
                self.forbid(is_negative);
                float(self.out.compute(Op::Unary(UnaryOp::SquareRoot, Type::F64), &[value]))
            }
            (Function::FloatAbsolute, &[number]) => {
                let value = self.as_real(number)?;
                Ok(Number {
                    is_computed: false,
                    ..float(self.out.compute(Op::Unary(UnaryOp::Absolute, Type::F64), &[value]))?
                })
            }
            (Function::Angle { is_to_radians }, &[number]) => {
                let factor = if is_to_radians { std::f64::consts::PI / 180.0 } else { 180.0 / std::f64::consts::PI };
                let value = self.as_real(number)?;
                float(self.out.compute(Op::Binary(BinaryOp::Multiply, Type::F64), &[value, real(factor)]))
            }
            (Function::Math(which), &[number]) => {
                let value = self.as_real(number)?;
                float(self.peek(PythonOp::MathFunction, &[Operand::Int(which as i64), value]))
            }
            (Function::MathOfTwo(operation), &[left, right]) => {
                let operands = [self.as_real(left)?, self.as_real(right)?];
                float(self.float_operation(operation, Type::F64, operands))
            }
            _ => Err("a function has other arguments than a typed loop can give it"),
        }
    }

    fn choose(&mut self, holds: Operand, if_true: Number, if_false: Number) -> Number {
        let types = if_true.types | if_false.types;
        let [first, second] = [if_true, if_false].map(|number| self.recode(number, types));
        let (tag, value) = (
            self.select(Type::I64, holds, first.tag, second.tag),
            self.select(first.register(), holds, first.value, second.value),
        );
        Number {
            is_computed: first.is_computed && second.is_computed,
            is_shared: first.is_shared || second.is_shared,
            ..Number::new(types, tag, value)
        }
    }

    pub fn is_of_class(&mut self, class: Class, ty: Type, value: Operand) -> Operand {
        let size = self.out.compute(Op::Unary(UnaryOp::Absolute, ty), &[value]);
        match class {
            Class::Nan => self.test(Condition::NotEqual, ty, value, value),
            Class::Infinite => self.test(Condition::Equal, ty, size, real(f64::INFINITY)),
            Class::Finite => self.is_finite(ty, value),
        }
    }

    fn cast(&mut self, ty: Scalar, number: Number) -> Outcome<Number> {
        if Types::COMPLEXES.has(ty) {
            let number = self.recode(number, number.types | ty.into());
            return Ok(Number { types: ty.into(), tag: scalar(ty), ..number });
        }
        let number = self.restrict(number, Types::REAL)?;
        let value = match ty {
            Scalar::Bool | Scalar::Bool8 => {
                let holds = self.is_nonzero(number);
                self.truth_as_number(holds).value
            }
            Scalar::Int if number.encoding() == Encoding::Unsigned => {
                return Ok(Number::new(Types::HIGH | ty.into(), YES, number.value));
            }
            Scalar::Int => self.truncate(number),
            Scalar::Float | Scalar::Float64 => self.as_double(number, false),
            Scalar::Float32 => self.as_single(number),
            // Between its own integers NumPy drops bits in silence.
            _ if number.types.is_within(Types::NUMPY_INTEGERS) => self.wrap(ty, number.value),
            _ => self.as_integer(number, (ty.into(), scalar(ty))),
        };
        let is_same = number.types.has(ty);
        Ok(Number { is_computed: number.is_computed, is_shared: number.is_shared && is_same, ..Number::of(ty, value) })
    }

    /// Gives whether a double is small enough for this, and the whole number that is nearest to it.
    pub fn nearest_whole(&mut self, value: Operand) -> (Operand, Operand) {
        // Adding this leaves no room for a fraction.
        const SHIFT: f64 = 1.5 * (1_u64 << 52) as f64;
        let size = self.out.compute(Op::Unary(UnaryOp::Absolute, Type::F64), &[value]);
        let shifted = self.out.compute(Op::Binary(BinaryOp::Add, Type::F64), &[value, real(SHIFT)]);
        let nearest = self.out.compute(Op::Binary(BinaryOp::Subtract, Type::F64), &[shifted, real(SHIFT)]);
        (self.test(Condition::Less, Type::F64, size, real(2f64.powi(51))), nearest)
    }

    fn round(&mut self, rounding: Rounding, number: Number) -> Outcome<Number> {
        let number = self.restrict(number, Types::REAL - Scalar::Bool8.into())?;
        if number.types.is_within(Types::PYTHON & Types::WHOLE) {
            return self.cast(Scalar::Int, number);
        }
        let value = self.as_double(number, true);
        let (is_small, nearest) = self.nearest_whole(value);
        self.guard(is_small);
        let whole = self.convert(Conversion::FloatToInt, Type::F64, Type::I64, nearest);
        let (overshoots, back) = match rounding {
            Rounding::ToEven => return Ok(Number::of(Scalar::Int, whole)),
            Rounding::Down => (Condition::Greater, BinaryOp::Subtract),
            Rounding::Up => (Condition::Less, BinaryOp::Add),
        };
        let has_overshot = self.test(overshoots, Type::F64, nearest, value);
        let correction = self.truth_as_number(has_overshot).value;
        Ok(Number::of(Scalar::Int, self.int(back, whole, correction)))
    }
}
