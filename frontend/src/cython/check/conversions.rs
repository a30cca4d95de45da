//! Conversions between C types, both the implicit ones and casts.

use num_bigint::BigInt;
use pyrolith_runtime_api::RuntimeFunction;

use super::assignments::has_star;
use super::build::{Steps, c_node, int_of, unwrap};
use super::expressions::Meaning;
use super::operands::c_type_of;
use super::{Checker, Value};
use crate::cython::op::{Arithmetic, Condition, Op, Scalar};
use crate::cython::types::assignability::{number_fits, pointer_fits};
use crate::cython::types::{Flavor, Kind, Number, Type};
use crate::tree::{BinaryOp, Constant, DictItem, Expr, ExprKind, Name};

/// The code of a string of one character.
pub(super) fn character_code(constant: &Constant) -> Option<i64> {
    match constant {
        Constant::Bytes(bytes) if bytes.len() == 1 => Some(bytes[0].into()),
        Constant::Str { text, .. } => {
            let (&first, rest) = text.0.split_first()?;
            let lead = i64::from(if rest.is_empty() { first } else { first & 0x3f >> rest.len().min(3) });
            let is_one = rest.iter().all(|byte| byte & 0xc0 == 0x80);
            is_one.then(|| rest.iter().fold(lead, |code, byte| code << 6 | i64::from(byte & 0x3f)))
        }
        _ => None,
    }
}

fn low_bits(number: &BigInt) -> Option<i64> {
    i64::try_from(number).ok().or_else(|| u64::try_from(number).ok().map(|bits| bits as i64))
}

impl Checker<'_, '_> {
    /// A literal of a C type as a core operation.
    pub(super) fn settled(&mut self, value: Value) -> Value {
        if value.literal().is_none() || value.ty.is_object() {
            return value;
        }
        let ty = value.ty.clone();
        Value { expr: self.convert(value, &ty), ty }
    }

    /// Checks an expression whose value is to have a type, which lets a display fill an aggregate.
    pub(super) fn value_as(&mut self, expr: Expr, ty: &Type) -> Expr {
        let ty = ty.plain();
        self.at(expr.span, |this| match (expr.kind, ty) {
            (ExprKind::List(items) | ExprKind::Tuple(items), Type::Array(..) | Type::Tuple(_) | Type::Struct(_))
                if !has_star(&items) =>
            {
                this.aggregate_of(ty, items.into_iter().map(|item| (None, item)).collect())
            }
            (ExprKind::List(items), Type::Pointer(item)) if !has_star(&items) && **item != Type::Void => {
                let array = Type::Array(item.clone(), items.len() as u32);
                this.aggregate_of(&array, items.into_iter().map(|item| (None, item)).collect())
            }
            (ExprKind::Dict(items), Type::Struct(_)) if items.iter().all(|item| member_name(item).is_some()) => {
                this.aggregate_of(ty, items.into_iter().map(|item| (member_name(&item), item.value)).collect())
            }
            (ExprKind::Conditional { test, body, orelse }, _) if !matches!(ty, Type::Void | Type::Error) => {
                this.conditional(*test, *body, *orelse, Some(ty)).expr
            }
            (ExprKind::Logical { op, values }, Type::Number(_) | Type::Object) => {
                let chosen = this.logical(op, values, Some(ty));
                this.convert(chosen, ty)
            }
            (ExprKind::Binary { left, op: op @ BinaryOp::Power, right }, Type::Number(_)) => {
                let (left, right) = (this.value(*left), this.value(*right));
                let power = this.binary_into(left, op, right, false, ty);
                this.convert(power, ty)
            }
            (kind, _) => {
                let is_slice = matches!(kind, ExprKind::Subscript { .. });
                let wanted = Some(ty.clone()).filter(|_| is_slice && super::objects::string_kind(ty).is_some());
                let outer = std::mem::replace(&mut this.wanted_string, wanted);
                let meaning = this.meaning(Expr { kind, ..expr });
                this.wanted_string = outer;
                let meaning = this.pick_for_pointer(meaning, ty);
                let value = this.load(meaning);
                this.convert(value, ty)
            }
        })
    }

    /// The address of new memory that holds the parts, each given by its name or its position.
    pub(super) fn aggregate_of(&mut self, ty: &Type, parts: Vec<(Option<Name>, Expr)>) -> Expr {
        let size = self.size_of(ty);
        // A pointer to a display of the module's must stay good after its body has run.
        let memory = if self.scopes.is_empty() && !self.is_synthesizing {
            self.static_memory(size)
        } else {
            self.allocate(size, false)
        };
        let mut steps = Steps::default();
        let members = self.members(ty);
        let count = if let Type::Array(_, count) = ty { *count as usize } else { members.len() };
        let is_positional = parts.iter().all(|(name, _)| name.is_none());
        if parts.len() > count || is_positional && parts.len() < count && !parts.is_empty() && !self.is_union(ty) {
            return self.error(format!("'{}' takes {count} values, not {}", self.show(ty), parts.len())).expr;
        }
        if parts.len() > 1 && self.is_union(ty) {
            return self.error("only one member of a union can be given").expr;
        }
        if parts.len() < count {
            steps.run(self.runtime(RuntimeFunction::CZero, [self.address(memory), self.int(size)]));
        }
        for (index, (name, part)) in parts.into_iter().enumerate() {
            let (item, offset) = match (ty, name) {
                (Type::Array(item, _), _) => ((**item).clone(), self.size_of(item) * index as u32),
                (_, None) => (members[index].ty.clone(), members[index].offset),
                (_, Some(name)) => match members.iter().find(|member| member.name == name) {
                    Some(member) => (member.ty.clone(), member.offset),
                    None => return self.error(format!("'{}' has no member '{name}'", self.show(ty))).expr,
                },
            };
            if item.is_object() {
                return self.unsupported("a display for a struct that holds objects").expr;
            }
            let part = self.value_as(part, &item);
            steps.run(self.store_memory(part, self.offset(self.address(memory), offset), &item));
        }
        self.after(steps, self.address(memory))
    }

    fn is_union(&self, ty: &Type) -> bool {
        matches!(ty, Type::Struct(index) if self.tables.structs[*index].is_union)
    }

    pub(super) fn mismatch(&mut self, from: &Type, to: &Type) -> Expr {
        self.error(format!("cannot convert '{}' to '{}'", self.show(from), self.show(to))).expr
    }

    /// An implicit conversion.
    pub(super) fn convert(&mut self, value: Value, to: &Type) -> Expr {
        let to = to.plain();
        if value.is_error() || *to == Type::Error {
            return self.int(0);
        }
        if to.is_object() {
            return self.to_object_of_type(value, to);
        }
        self.note_use(to);
        if super::wide::meet_widely(&value.ty, to) {
            return self.wide_conversion(value, to, false);
        }
        if self.is_mutex(to) {
            return self.error("a mutex cannot be copied").expr;
        }
        if let Some(constant) = value.literal().cloned() {
            return self.convert_literal(&constant, to).unwrap_or_else(|| match constant {
                Constant::Tuple(_) | Constant::Int(_) if !to.is_address() => self.object_to_c(value, to),
                _ if to.is_truth() || to.is_aggregate() && value.ty.is_object() => self.object_to_c(value, to),
                _ => self.mismatch(&value.ty, to),
            });
        }
        match (&value.ty, to) {
            (from, _) if from.is_object() => self.object_to_c(value, to),
            (&Type::Number(from), &Type::Number(number)) if number_fits(from, number) => {
                self.cast_number(value.expr, from, number)
            }
            (Type::Number(_) | Type::Complex(_), &Type::Complex(part)) => self.to_complex(value, part),
            (from, _) if to.is_truth() && from.is_address() => {
                let truth = self.truth_of(value);
                self.resize(truth, Scalar::Bool, Scalar::I32, false)
            }
            (from, Type::Pointer(_)) if pointer_fits(from, to) => value.expr,
            (Type::Pointer(from), Type::Array(item, _)) if from.plain().is_same(item.plain()) => value.expr,
            (Type::Array(from, given), Type::Array(item, count))
                if from.plain().is_same(item.plain()) && given == count =>
            {
                value.expr
            }
            (from, _) if from.is_same(to) && *to != Type::Void => value.expr,
            (Type::Tuple(given), Type::Tuple(wanted)) if given.len() == wanted.len() => {
                let mut steps = Steps::default();
                let parts = self.parts_of(&mut steps, value);
                let parts = parts.into_iter().map(|part| (None, self.embed(part))).collect();
                let made = self.aggregate_of(to, parts);
                self.after(steps, made)
            }
            (from, _) => self.mismatch(from, to),
        }
    }

    /// The members of a struct, a ctuple or a complex number, each of which is read where it is used.
    pub(super) fn parts_of(&mut self, steps: &mut Steps, value: Value) -> Vec<Value> {
        let Value { expr, ty } = self.settled(value);
        let address = self.hold(steps, expr);
        self.members(&ty).iter().map(|it| self.load_memory(self.offset(address.clone(), it.offset), &it.ty)).collect()
    }

    fn convert_literal(&mut self, constant: &Constant, to: &Type) -> Option<Expr> {
        match (constant, to) {
            (_, &Type::Wide(number)) => self.wide_literal(constant, number),
            _ if to.is_wide() => None,
            (Constant::Str { text, .. }, Type::Pointer(item))
                if item.as_number().is_some_and(|it| it.flavor == Flavor::Character) =>
            {
                let codes = str::from_utf8(&text.0).ok()?.chars().map(u32::from).chain([0]);
                Some(self.text(&codes.flat_map(u32::to_le_bytes).collect::<Vec<_>>()))
            }
            (&Constant::Complex { real, imaginary }, &Type::Complex(part)) => {
                let [real, imaginary] =
                    [real, imaginary].map(|it| self.cast_number(self.float(it), Number::of("double"), part));
                Some(self.make_complex(real, imaginary, part).expr)
            }
            (_, &Type::Complex(part)) => {
                let real = self.convert_literal(constant, &Type::Number(part))?;
                Some(self.make_complex(real, self.zero(part.register()), part).expr)
            }
            (&Constant::Bool(truth), &Type::Number(number)) => {
                Some(self.cast_number(self.int(truth), Number::of("long"), number))
            }
            (Constant::Int(value), &Type::Number(number)) if number.is_float() => {
                let value = value.to_string().parse().ok()?;
                Some(self.cast_number(self.float(value), Number::of("double"), number))
            }
            (Constant::Int(value), &Type::Number(number)) => {
                Some(self.cast_number(self.int(low_bits(value)?), Number::of("long"), number))
            }
            (&Constant::Float(value), &Type::Number(number)) if number.is_float() || to.is_truth() => {
                Some(self.cast_number(self.float(value), Number::of("double"), number))
            }
            (_, &Type::Number(number)) if !number.is_float() && !to.is_truth() => {
                let code = character_code(constant)?;
                let fits = code < 128 || number.size > 1 || matches!(constant, Constant::Bytes(_));
                fits.then(|| self.int(number.wrap(code)))
            }
            (Constant::Bytes(bytes) | Constant::Str { text: crate::tree::Text(bytes), .. }, _)
                if to.is_c_string() || to.item().is_some_and(|item| *item.plain() == Type::Void) =>
            {
                let mut bytes = bytes.clone();
                if let Type::Array(_, count) = to {
                    (bytes.len() <= *count as usize && *count < 1 << 16).then(|| bytes.resize(*count as usize, 0))?;
                }
                Some(self.text(&bytes))
            }
            _ => None,
        }
    }

    pub(super) fn cast_number(&mut self, value: Expr, from: Number, to: Number) -> Expr {
        let (source, target) = (from.register(), to.register());
        if let Some(c) = c_type_of(&value) {
            return self.cast_number(unwrap(value), c, to);
        }
        match c_node(&value) {
            Some((Op::Int(bits), _)) => {
                let exact = from.exact(bits);
                return match target {
                    Scalar::F32 => self.float(f64::from(exact as f32)),
                    Scalar::F64 => self.float(exact as f64),
                    _ if to.is_c_bool() => self.int(exact != 0),
                    _ => self.int(to.wrap(exact as i64)),
                };
            }
            Some((Op::Float(bits), _)) => {
                let exact = f64::from_bits(bits);
                return match to.flavor {
                    Flavor::Truth => self.int(exact != 0.0),
                    _ if to.is_float() => {
                        self.float(if target == Scalar::F32 { f64::from(exact as f32) } else { exact })
                    }
                    _ => self.int(to.wrap(exact as i128 as i64)),
                };
            }
            _ => {}
        }
        match (from.kind, to.kind) {
            _ if to.is_c_bool() || to.flavor == Flavor::Truth && from.is_float() => {
                self.resize(self.is_nonzero(value, source), Scalar::Bool, Scalar::I32, false)
            }
            (Kind::Float, Kind::Float) => self.resize(value, source, target, true),
            (Kind::Unsigned, Kind::Float) if from.size == 8 => {
                let name = if target == Scalar::F32 {
                    RuntimeFunction::CUnsignedToFloat
                } else {
                    RuntimeFunction::CUnsignedToDouble
                };
                self.resize(self.runtime(name, [value]), Scalar::F64, target, true)
            }
            (_, Kind::Float) => {
                self.resize(self.resize(value, source, Scalar::I64, from.is_signed()), Scalar::I64, target, true)
            }
            (Kind::Float, Kind::Unsigned) if to.size == 8 => {
                self.runtime(RuntimeFunction::CDoubleToUnsigned, [self.resize(value, source, Scalar::F64, true)])
            }
            (Kind::Float, _) => self.cast_number(self.resize(value, source, Scalar::I64, true), Number::of("long"), to),
            _ if to.size >= 4 || (from.size, from.kind) == (to.size, to.kind) => {
                self.resize(value, source, target, from.is_signed())
            }
            _ => self.resize(self.resize(value, source, to.in_memory(), false), to.in_memory(), target, to.is_signed()),
        }
    }

    /// `<bint>value`, which is 0 or 1 unless the value is a `bint` already.
    pub(super) fn cast_to_truth(&mut self, value: Value) -> Expr {
        if value.ty.is_truth() {
            return self.settled(value).expr;
        }
        let truth = self.truth_of(value);
        if int_of(&truth).is_some() { truth } else { self.resize(truth, Scalar::Bool, Scalar::I32, false) }
    }

    /// `<ty>operand`.
    pub(super) fn cast(&mut self, operand: Expr, ty: &Type, is_checked: bool) -> Value {
        let ty = ty.plain().clone();
        let is_display = matches!(operand.kind, ExprKind::List(_) | ExprKind::Tuple(_) | ExprKind::Dict(_));
        if is_display && !ty.is_object() && !ty.is_address() {
            return Value { expr: self.value_as(operand, &ty), ty };
        }
        if let Some(expr) = self.cast_arms(&operand, &ty) {
            return Value { expr, ty };
        }
        let wanted = Some(ty.clone()).filter(|ty| {
            matches!(operand.kind, ExprKind::Subscript { .. }) && super::objects::string_kind(ty).is_some()
        });
        let outer = std::mem::replace(&mut self.wanted_string, wanted);
        let meaning = self.meaning(operand);
        self.wanted_string = outer;
        let meaning = match self.pick_for_pointer(meaning, &ty) {
            Meaning::Function(functions, None) if ty.is_address() && functions.len() == 1 => {
                return Value { expr: self.function_address(functions[0]), ty };
            }
            other => other,
        };
        let value = self.load(meaning);
        self.note_use(&ty);
        let expr = match (&value.ty, &ty) {
            (Type::Error, _) | (_, Type::Error) => return self.invalid(),
            (_, Type::Function(_) | Type::Array(..)) => {
                return self.error(format!("cannot cast to the type '{}'", self.show(&ty)));
            }
            (_, Type::Void) => self.op(Op::Sequence, [value.expr, self.int(0)]),
            (_, Type::View(_)) => self.convert(value, &ty),
            (from, to) if from.is_object() && to.is_object() && is_checked => self.tested(value.expr, to, false),
            (from, to) if from.is_object() && to.is_object() => return Value { expr: self.opaque(value.expr), ty },
            (from, to)
                if from.is_address()
                    && !from.is_c_string()
                    && !from.is_aggregate()
                    && to.is_object()
                    && !matches!(from.item().unwrap_or(from), Type::Function(_)) =>
            {
                let object = self.retain(value.expr);
                if is_checked { self.tested(object, to, false) } else { object }
            }
            (_, to) if to.is_object() => {
                let converted = self.convert(value, if matches!(to, Type::Class(_)) { &Type::Object } else { to });
                self.opaque(converted)
            }
            (from, to) if from.is_object() && to.is_address() && !to.is_c_string() => {
                if to.item().is_some_and(|item| item.as_number().is_some()) {
                    return self.error("a Python object cannot be cast to a pointer to numbers");
                }
                if self.is_temporary(&value.expr) {
                    return self.error("a temporary Python object cannot be cast to a pointer");
                }
                self.borrow(value.expr)
            }
            (from, to) if to.is_truth() && !from.is_object() => self.cast_to_truth(value),
            (from, to) if super::wide::meet_widely(from, to) => self.wide_conversion(value, to, true),
            (&Type::Number(from), &Type::Number(to)) => {
                let value = self.settled(value);
                self.cast_number(value.expr, from, to)
            }
            (&Type::Number(from), to) if to.is_address() && !from.is_float() => {
                let value = self.settled(value);
                let bits = self.cast_number(value.expr, from, Number::of("long"));
                if int_of(&bits) == Some(0) { bits } else { self.resize(bits, Scalar::I64, Scalar::Pointer, false) }
            }
            (from, &Type::Number(to)) if from.is_address() && !to.is_float() => {
                self.cast_number(self.resize(value.expr, Scalar::Pointer, Scalar::I64, false), Number::of("size_t"), to)
            }
            (from, to) if from.is_address() && to.is_address() => value.expr,
            (Type::Complex(_), Type::Number(_)) => {
                let mut steps = Steps::default();
                let real = self.parts_of(&mut steps, value).remove(0);
                let real = self.embed(real);
                let real = self.cast(real, &ty, false);
                self.after(steps, real.expr)
            }
            _ => self.convert(value, &ty),
        };
        Value { expr, ty }
    }

    /// Keeps a constant from being taken for a literal of a C type again.
    fn opaque(&self, object: Expr) -> Expr {
        let is_number =
            matches!(object.kind, ExprKind::Constant(Constant::Int(_) | Constant::Float(_) | Constant::Bool(_)));
        if is_number { self.op(Op::Sequence, [object]) } else { object }
    }

    /// Whether nothing but the expression holds the object that it gives.
    pub(super) fn is_temporary(&self, object: &Expr) -> bool {
        match c_node(object) {
            Some((Op::Let(_), [value, _])) if c_node(value).is_none() => self.is_temporary(value),
            Some((op, _)) => matches!(op, Op::Adopt | Op::Box(_)),
            None => matches!(
                object.kind,
                ExprKind::Call { .. }
                    | ExprKind::Binary { .. }
                    | ExprKind::Formatted(_)
                    | ExprKind::List(_)
                    | ExprKind::Dict(_)
            ),
        }
    }

    /// An effect that stores a value which has the type already.
    pub(super) fn store_memory(&mut self, value: Expr, address: Expr, ty: &Type) -> Expr {
        match ty.plain() {
            ty if ty.is_object() => self.op(Op::Replace, [value, address]),
            ty if ty.is_aggregate() => self.copy(value, address, ty),
            Type::Number(it) => {
                self.write(it.in_memory(), self.resize(value, it.register(), it.in_memory(), false), address)
            }
            _ => self.write(Scalar::Pointer, value, address),
        }
    }

    fn copy(&mut self, source: Expr, target: Expr, ty: &Type) -> Expr {
        const MOST_WORDS: u32 = 8;
        let size = self.size_of(ty);
        let mut steps = Steps::default();
        let [source, target] = [source, target].map(|address| self.hold(&mut steps, address));
        let (unit, width) = match ty {
            Type::Complex(part) if !ty.is_wide() => (part.in_memory(), part.size),
            _ if self.alignment_of(ty) >= 8 => (Scalar::I64, 8),
            _ => (Scalar::I32, 4),
        };
        if self.alignment_of(ty) < width || size > MOST_WORDS * width {
            steps.run(self.runtime(RuntimeFunction::CCopy, [target, source, self.int(size)]));
            return self.effect(steps);
        }
        let offsets = (0..size).step_by(width as usize);
        let words: Vec<Expr> =
            offsets.clone().map(|at| self.hold(&mut steps, self.read(unit, self.offset(source.clone(), at)))).collect();
        offsets.zip(words).for_each(|(at, word)| steps.run(self.write(unit, word, self.offset(target.clone(), at))));
        self.effect(steps)
    }

    /// A copy of an aggregate, which later stores leave alone.
    pub(super) fn snapshot(&mut self, value: Value) -> Value {
        if !value.ty.is_aggregate() || value.literal().is_some() {
            return value;
        }
        let size = self.size_of(&value.ty);
        let memory = self.allocate(size, false);
        let copy = self.copy(value.expr, self.address(memory), &value.ty);
        Value { expr: self.op(Op::Sequence, [copy, self.address(memory)]), ty: value.ty }
    }

    /// An index or a count, as 64 bits.
    pub(super) fn index_of(&mut self, value: Value) -> Expr {
        self.convert(value, &Type::number("Py_ssize_t"))
    }

    /// `index + length` where it is negative.
    pub(super) fn wrapped(&self, index: Expr, length: Expr) -> Expr {
        let is_negative = self.compare(Condition::Less, Scalar::I64, index.clone(), self.int(0));
        self.op(
            Op::Select(Scalar::I64),
            [is_negative, self.arithmetic(Arithmetic::Add, Scalar::I64, index.clone(), length), index],
        )
    }
}

fn member_name(item: &DictItem) -> Option<Name> {
    match &item.key.as_ref()?.kind {
        ExprKind::Constant(Constant::Str { text, .. }) => str::from_utf8(&text.0).ok().map(Name::from),
        _ => None,
    }
}
