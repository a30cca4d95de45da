//! The implicit conversions between C types.

use num_bigint::BigInt;

use super::nodes::{Steps, unwrap};
use super::{BodyChecker, Meaning, Value};
use crate::cython::expressions::character_code;
use crate::cython::typed::{Conversion, Op};
use crate::cython::types::assignability::{number_fits, pointer_fits};
use crate::cython::types::{Kind, Number, Type};
use crate::tree::{Constant, Expr, Text};

fn low_bits(number: &BigInt) -> Option<i64> {
    i64::try_from(number).ok().or_else(|| u64::try_from(number).ok().map(|bits| bits as i64))
}

impl BodyChecker<'_, '_> {
    /// A literal of a C type as a typed node.
    pub(super) fn settled(&mut self, value: Value) -> Value {
        if value.literal().is_none() || value.ty.is_object() {
            return value;
        }
        let ty = value.ty.clone();
        Value { expr: self.convert(value, &ty), ty }
    }

    pub(super) fn mismatch(&mut self, from: &Type, to: &Type) -> Expr {
        self.error(format!("cannot convert '{from}' to '{to}'")).expr
    }

    pub(super) fn converted(&mut self, value: Value, to: &Type) -> Value {
        Value { expr: self.convert(value, to), ty: to.plain().clone() }
    }

    pub(super) fn convert(&mut self, value: Value, to: &Type) -> Expr {
        let to = to.plain();
        if value.is_error() || *to == Type::Error {
            return self.invalid().expr;
        }
        if to.is_object() {
            return self.boxed_as(value, to);
        }
        self.note_use(to);
        let value = match self.converted_cpp(value, to) {
            Ok(converted) => return converted,
            Err(value) => value,
        };
        if to.is_mutex() {
            return self.error("a mutex cannot be copied").expr;
        }
        if let Some(constant) = value.literal().cloned() {
            return self.convert_literal(&constant, to).unwrap_or_else(|| match constant {
                Constant::Tuple(_) | Constant::Int(_) if !to.is_address() => self.unboxed(value, to),
                _ if to.is_truth() && value.ty.is_object() || to.is_aggregate() && value.ty.is_object() => {
                    self.unboxed(value, to)
                }
                _ if to.is_truth() => self.cast_to_truth(value),
                _ => self.mismatch(&value.ty, to),
            });
        }
        match (&value.ty, to) {
            (from, _) if from.is_object() => self.unboxed(value, to),
            (&Type::Complex(part), Type::Number(_) | Type::Wide(_)) if part.is_soft() && !to.is_truth() => {
                let real = self.real(value);
                self.convert(real, to)
            }
            (
                &(Type::Number(from) | Type::Wide(from)),
                &(Type::Number(part) | Type::Wide(part) | Type::Complex(part)),
            )
            | (&Type::Complex(from), &Type::Complex(part))
                if number_fits(from, part) =>
            {
                self.cast_number(value.expr, to)
            }
            (from, _) if to.is_truth() && (from.is_address() || matches!(from, Type::Complex(_))) => {
                let truth = self.truth_of(value);
                self.cast_number(truth, to)
            }
            (from, Type::Pointer(_)) if pointer_fits(from, to) => self.assumed(value.expr, to),
            (Type::Pointer(from), Type::Array(item, _)) if from.plain().is_same(item.plain()) => {
                self.assumed(value.expr, to)
            }
            (Type::Array(from, given), Type::Array(item, count))
                if from.plain().is_same(item.plain()) && given == count =>
            {
                self.assumed(value.expr, to)
            }
            // Cython leaves a length that has a name to the C compiler, and so tests it when the code runs.
            (Type::Array(from, given), Type::Array(item, count))
                if from.plain().is_same(item.plain())
                    && [&value.ty, to].iter().any(|it| self.declared.has_named_length(it)) =>
            {
                let message = format!("Assignment to slice of wrong length, expected {given}, got {count}");
                let failure = self.required(Value::of(self.null()), "ValueError", message);
                self.after(vec![failure], self.assumed(value.expr, to))
            }
            // Structs of one name are one type, but only a header's can be the same in C.
            (&Type::Struct(from), &Type::Struct(id))
                if from != id
                    && from.name == id.name
                    && [from, id].iter().all(|&it| self.declared.structs[it].foreign.is_none()) =>
            {
                self.mismatch(&value.ty, to)
            }
            (from, _) if from.is_same(to) && from.has_sizes_of(to) && *to != Type::Void => self.assumed(value.expr, to),
            (Type::Tuple(given), Type::Tuple(wanted)) if given.len() == wanted.len() => {
                let mut steps = Steps::new();
                let whole = self.hold(&mut steps, value.expr);
                let parts =
                    self.parts_of(&whole).into_iter().map(|part| (None, (self.span, Meaning::Value(part)))).collect();
                let made = self.aggregate(to, parts);
                self.after(steps, made)
            }
            (from, _) => self.mismatch(from, to),
        }
    }

    /// A power that may be complex, as the real number that it must be here. Any other value stays as it is.
    pub(super) fn real(&self, value: Value) -> Value {
        match value.ty {
            Type::Complex(part) if part.is_soft() => {
                Value::of(self.conversion(Conversion::Real, value.expr, &Type::number("double")))
            }
            _ => value,
        }
    }

    fn float(&self, number: f64) -> Expr {
        self.typed(Op::Float(number), Type::number("double"), [])
    }

    fn convert_literal(&mut self, constant: &Constant, to: &Type) -> Option<Expr> {
        let part = to.numeric_part();
        let number = match constant {
            Constant::Str { text, .. }
                if let Some(size @ 2..) =
                    to.item().and_then(Type::as_integer).filter(|it| !it.is_open).map(|it| it.size as usize) =>
            {
                let codes = str::from_utf8(&text.0).ok()?.chars().map(u64::from).chain([0]);
                let mut bytes: Vec<u8> = codes.flat_map(|code| code.to_le_bytes().into_iter().take(size)).collect();
                if let Type::Array(_, count) = to {
                    let count = count.known()? as usize;
                    (bytes.len() <= size * (count + 1)).then(|| bytes.resize(size * count, 0))?;
                }
                return Some(self.typed(Op::Bytes(bytes), to.clone(), []));
            }
            Constant::Bytes(bytes) | Constant::Str { text: Text(bytes), .. }
                if to.is_c_string() || to.item().is_some_and(|item| *item.plain() == Type::Void) =>
            {
                let mut bytes = bytes.clone();
                if let Type::Array(item, count) = to {
                    let Some(count) = count.known().map(|it| it as usize) else {
                        let offset = self.span.start;
                        self.shim.assume(&format!("{count} >= {}", bytes.len()), offset);
                        let (positions, parts): (Vec<u32>, Vec<Expr>) =
                            (0..).zip(bytes).map(|(at, byte)| (at, self.cast_number(self.long(byte), item))).unzip();
                        return Some(self.typed(Op::Aggregate { positions, lasts: false }, to.clone(), parts));
                    };
                    (bytes.len() <= count).then(|| bytes.resize(count, 0))?;
                }
                return Some(self.typed(Op::Bytes(bytes), to.clone(), []));
            }
            &Constant::Complex { real, imaginary } if matches!(to, Type::Complex(_)) => {
                let whole = Op::Aggregate { positions: vec![0, 1], lasts: false };
                self.typed(whole, Type::Complex(Number::of("double")), [self.float(real), self.float(imaginary)])
            }
            &Constant::Bool(truth) if part.is_some() => self.long(truth),
            Constant::Int(value) if to.is_wide() && i64::try_from(value).is_err() => {
                let bits = u128::try_from(value).ok().or_else(|| Some(i128::try_from(value).ok()? as u128))?;
                let kind = if *value >= 0.into() { Kind::Unsigned } else { Kind::Signed };
                self.typed(
                    Op::Bytes(bits.to_le_bytes().into()),
                    Type::Wide(Number { kind, size: 16, base: "__int128".into(), ..Number::of("long") }),
                    [],
                )
            }
            Constant::Int(value) if part?.is_float() && !to.is_wide() => self.float(value.to_string().parse().ok()?),
            Constant::Int(value) if part.is_some() => self.long(low_bits(value)?),
            &Constant::Float(value) if part?.is_float() || to.is_truth() => self.float(value),
            _ if to.as_integer().is_some() && !to.is_truth() => {
                self.long(character_code(constant).filter(|&code| {
                    code < 128 || part.is_some_and(|it| it.size > 1) || matches!(constant, Constant::Bytes(_))
                })?)
            }
            _ => return None,
        };
        Some(self.cast_number(number, to))
    }

    /// C's cast of a typed number or address. It is folded where it can be.
    pub(super) fn cast_number(&self, value: Expr, to: &Type) -> Expr {
        let to = to.plain();
        match (value.op(), value.ty().as_number(), to.as_number()) {
            (Some((Op::Nominal { .. }, _)), ..) => self.cast_number(unwrap(value), to),
            _ if value.ty() == to => value,
            (Some((&Op::Int(bits), _)), Some(from), Some(number)) => {
                let exact = from.exact(bits);
                match number.size {
                    4 if number.is_float() => self.typed(Op::Float(f64::from(exact as f32)), to.clone(), []),
                    _ if number.is_float() => self.typed(Op::Float(exact as f64), to.clone(), []),
                    _ if number.is_c_bool() => self.int(exact != 0, to.clone()),
                    _ => self.int(number.wrap(exact as i64), to.clone()),
                }
            }
            (Some((&Op::Float(exact), _)), _, Some(number)) if !value.ty().is_open() => match number.size {
                _ if to.is_truth() => self.int(exact != 0.0, to.clone()),
                4 if number.is_float() => self.typed(Op::Float(f64::from(exact as f32)), to.clone(), []),
                _ if number.is_float() => self.typed(Op::Float(exact), to.clone(), []),
                _ => self.int(number.wrap(exact as i128 as i64), to.clone()),
            },
            (Some((Op::Int(0), _)), ..) if to.is_address() => self.int(0, to.clone()),
            _ => self.conversion(Conversion::Number, value, to),
        }
    }

    /// An index or a count.
    pub(super) fn index_of(&mut self, value: Value) -> Expr {
        self.convert(value, &Type::number("Py_ssize_t"))
    }
}
