//! `long double`, its complex form, and integers of 128 bits. They lie in memory, and the runtime computes with them.

use pyrolith_runtime_api::RuntimeFunction;

use super::build::Steps;
use super::operands::as_computed;
use super::{Checker, Value};
use crate::cython::op::{Arithmetic, Op, Scalar};
use crate::cython::types::operators::Directives;
use crate::cython::types::promotion::widest;
use crate::cython::types::{Number, Type};
use crate::tree::{BinaryOp, CompareOp, Constant, Expr, UnaryOp};

fn part_of(ty: &Type) -> Option<Number> {
    if let Type::Number(part) | Type::Wide(part) | Type::Complex(part) = *ty { Some(part) } else { None }
}

/// Whether both are numbers, and one is wide.
pub(super) fn meet_widely(left: &Type, right: &Type) -> bool {
    (left.is_wide() || right.is_wide()) && part_of(left).is_some() && part_of(right).is_some()
}

/// The type in which two such numbers meet.
fn common(left: &Type, right: &Type) -> Type {
    let [first, second] = [left, right].map(|ty| part_of(ty).expect("it is a number"));
    let part = Some(widest(first, second)).filter(|part| part.size == 16).unwrap_or(Number::of("long double"));
    match (left, right) {
        (Type::Complex(_), _) | (_, Type::Complex(_)) => Type::Complex(Number::of("long double")),
        _ => Type::Wide(part),
    }
}

/// The runtime's letter for a type, and the type through which a value goes to have that letter.
fn kind(ty: &Type) -> (u8, Type) {
    match *ty {
        Type::Wide(number) if number.is_float() => (b'g', ty.clone()),
        Type::Wide(number) => (if number.is_signed() { b'w' } else { b'W' }, ty.clone()),
        Type::Complex(_) if ty.is_wide() => (b'G', ty.clone()),
        Type::Complex(_) => (b'D', Type::Complex(Number::of("double"))),
        Type::Number(number) if number.is_float() => (b'd', Type::number("double")),
        Type::Number(number) if !number.is_signed() => (b'L', Type::number("unsigned long")),
        _ => (b'l', Type::number("long")),
    }
}

impl Checker<'_, '_> {
    fn room_for(&mut self, ty: &Type) -> Expr {
        let size = self.size_of(ty);
        let memory = self.allocate(size, false);
        self.address(memory)
    }

    /// With `is_cast`, a float may become an integer, and a complex number a real one.
    pub(super) fn wide_conversion(&mut self, value: Value, to: &Type, is_cast: bool) -> Expr {
        if value.ty.is_same(to) {
            return value.expr;
        }
        let value = as_computed(value);
        if to.is_truth() && !matches!(value.ty, Type::Wide(from) if !from.is_float()) {
            let truth = self.wide_truth(value);
            return self.resize(truth, Scalar::Bool, Scalar::I32, false);
        }
        let is_float = |ty: &Type| part_of(ty).is_some_and(Number::is_float);
        let is_complex = |ty: &Type| matches!(ty, Type::Complex(_));
        if !is_cast && (is_float(&value.ty) && !is_float(to) || is_complex(&value.ty) && !is_complex(to)) {
            return self.mismatch(&value.ty, to);
        }
        let ((from_kind, from), (to_kind, through)) = (kind(&value.ty), kind(to));
        let mut steps = Steps::default();
        let mut source = self.convert(value, &from);
        if !from.is_aggregate() {
            let room = self.room_for(&from);
            steps.run(self.store_memory(std::mem::replace(&mut source, room.clone()), room, &from));
        }
        let target = self.room_for(&through);
        steps.run(
            self.runtime(
                RuntimeFunction::CWideConvert,
                [target.clone(), self.int(to_kind), source, self.int(from_kind)],
            ),
        );
        let result = self.load_memory(target, &through);
        let result = self.convert(result, to);
        self.after(steps, result)
    }

    /// A literal that is too large for a `long`, as an integer of 128 bits.
    pub(super) fn wide_literal(&mut self, constant: &Constant, to: Number) -> Option<Expr> {
        let Constant::Int(value) = constant else { return None };
        let bits = u128::try_from(value).ok().or_else(|| Some(i128::try_from(value).ok()? as u128))?;
        let signed = Number { kind: Number::of("long").kind, rank: 0, ..to };
        let source = self.text(&bits.to_le_bytes());
        let from = if to.is_float() && *value >= 0.into() { b'W' } else { kind(&Type::Wide(signed)).0 };
        let (target, to) = (self.room_for(&Type::Wide(to)), kind(&Type::Wide(to)).0);
        let converted =
            self.runtime(RuntimeFunction::CWideConvert, [target.clone(), self.int(to), source, self.int(from)]);
        Some(self.op(Op::Sequence, [converted, target]))
    }

    /// `operation` is a letter of `pyl_c_wide_apply`.
    fn apply_widely(&mut self, operation: u8, operands: [Value; 2], ty: Type, directives: Directives) -> Value {
        let [left, right] = operands.map(|operand| self.convert(operand, &ty));
        let flags = u8::from(directives.cdivision) | u8::from(directives.overflowcheck) << 1;
        let result = self.room_for(&ty);
        let arguments = [result.clone(), self.int(kind(&ty).0), self.int(operation), left, right, self.int(flags)];
        Value { expr: self.op(Op::Sequence, [self.status_call(RuntimeFunction::CWideApply, arguments), result]), ty }
    }

    pub(super) fn wide_binary(&mut self, left: Value, op: BinaryOp, right: Value, directives: Directives) -> Value {
        let mut ty = common(&left.ty, &right.ty);
        let is_classic = directives.cdivision || directives.has_classic_division;
        let is_whole = matches!(kind(&ty).0, b'w' | b'W');
        let operation = match (op, &ty) {
            (BinaryOp::Add, _) => b'+',
            (BinaryOp::Subtract, _) => b'-',
            (BinaryOp::Multiply, _) => b'*',
            (BinaryOp::Divide, _) => b'/',
            (BinaryOp::Power, Type::Complex(_)) => return self.unsupported("a power of a 'long double complex'"),
            (BinaryOp::FloorDivide, Type::Wide(_)) => b'f',
            (BinaryOp::Modulo, Type::Wide(_)) => b'%',
            (BinaryOp::Power, _) => b'p',
            (BinaryOp::And, _) if is_whole => b'&',
            (BinaryOp::Or, _) if is_whole => b'|',
            (BinaryOp::Xor, _) if is_whole => b'^',
            (BinaryOp::ShiftLeft, _) if is_whole => b'<',
            (BinaryOp::ShiftRight, _) if is_whole => b'>',
            _ => return self.invalid_operands(&left.ty, &right.ty),
        };
        if op == BinaryOp::Divide && is_whole && !is_classic {
            ty = Type::number("long double");
        }
        self.apply_widely(operation, [left, right], ty, directives)
    }

    pub(super) fn wide_unary(&mut self, op: UnaryOp, operand: Value) -> Value {
        let minus_one = self.literal(Constant::Int((-1).into()));
        match op {
            UnaryOp::Minus => self.wide_binary(operand, BinaryOp::Multiply, minus_one, Directives::default()),
            UnaryOp::Invert => self.wide_binary(operand, BinaryOp::Xor, minus_one, Directives::default()),
            _ => operand,
        }
    }

    pub(super) fn wide_conjugate(&mut self, operand: Value) -> Value {
        let ty = operand.ty.clone();
        self.apply_widely(b'j', [operand, self.literal(Constant::Int(0.into()))], ty, self.arithmetic_directives())
    }

    /// The real part of a complex number comes first, so the same address serves.
    pub(super) fn wide_absolute(&mut self, operand: Value) -> Value {
        let ty = operand.ty.clone();
        let part = part_of(&ty).expect("it is a number");
        Value {
            ty: Type::Wide(part),
            ..self.apply_widely(
                b'a',
                [operand, self.literal(Constant::Int(0.into()))],
                ty,
                self.arithmetic_directives(),
            )
        }
    }

    /// Gives a truth.
    pub(super) fn wide_comparison(&mut self, left: Value, op: CompareOp, right: Value) -> Expr {
        let ty = common(&left.ty, &right.ty);
        let outcomes = match op {
            CompareOp::Equal | CompareOp::Is => 2,
            CompareOp::NotEqual | CompareOp::IsNot => 13,
            _ if matches!(ty, Type::Complex(_)) => return self.invalid_operands(&left.ty, &right.ty).expr,
            CompareOp::Less => 1,
            CompareOp::LessOrEqual => 3,
            CompareOp::Greater => 4,
            _ => 6,
        };
        let [left, right] = [left, right].map(|side| self.convert(side, &ty));
        let outcome = self.runtime(RuntimeFunction::CWideCompare, [self.int(kind(&ty).0), left, right]);
        self.is_nonzero(self.arithmetic(Arithmetic::And, Scalar::I32, outcome, self.int(outcomes)), Scalar::I32)
    }

    pub(super) fn wide_truth(&mut self, value: Value) -> Expr {
        self.wide_comparison(value, CompareOp::NotEqual, self.literal(Constant::Int(0.into())))
    }
}
