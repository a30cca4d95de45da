//! Conversions to and from Python objects, and tests of their types.

use num_bigint::BigInt;
use pyrolith_runtime_api::RuntimeFunction;

use super::build::{Steps, c_node, int_of, unwrap};
use super::operands::c_type_of;
use super::scopes::Memory;
use super::{Checker, Value};
use crate::cython::op::{Condition, Op, Scalar};
use crate::cython::types::assignability::converts_numbers;
use crate::cython::types::{Flavor, Number, Type};
use crate::tree::{BinaryOp, CompareOp, Constant, Expr, ExprKind, UnaryOp};

/// How the runtime names the type that a C string becomes.
pub(super) fn string_kind(ty: &Type) -> Option<u8> {
    [("bytes", b'b'), ("bytearray", b'a'), ("str", b's')]
        .into_iter()
        .find(|(name, _)| ty.is_builtin(name))
        .map(|it| it.1)
}

fn gives_bool(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary { op, .. } => *op == UnaryOp::Not,
        ExprKind::Compare { rest, .. } => {
            rest.iter().all(|(op, _)| matches!(op, CompareOp::Is | CompareOp::IsNot | CompareOp::In | CompareOp::NotIn))
        }
        _ => false,
    }
}

impl Checker<'_, '_> {
    #[expect(clippy::wrong_self_convention, reason = "it converts its argument")]
    pub(super) fn to_object(&mut self, value: Value) -> Expr {
        if value.literal().is_some() || value.ty.is_object() {
            return value.expr;
        }
        self.note_use(&value.ty);
        match &value.ty {
            Type::Error => self.none(),
            &Type::Number(number) => self.number_to_object(value.expr, number),
            ty if ty.is_c_string() => {
                let ty = self.string_type();
                self.string_to_object(value, &ty)
            }
            Type::Function(signature) => self.wrap_function(value.expr, signature),
            Type::Pointer(item) if let Type::Function(signature) = &**item => self.wrap_function(value.expr, signature),
            ty => match self.description(ty).filter(|_| !self.holds_mutex(ty)) {
                Some(description) => self.object_call(RuntimeFunction::CValueToObject, [description, value.expr]),
                None => self.mismatch(ty, &Type::Object),
            },
        }
    }

    /// The address of what [`Self::describe`] gives.
    pub(super) fn description(&mut self, ty: &Type) -> Option<Expr> {
        self.describe(ty).map(|description| self.borrow(self.constant(description)))
    }

    fn number_to_object(&mut self, value: Expr, number: Number) -> Expr {
        // An integer takes its own type first, but a float goes to a `double` as C has it.
        let value = if c_type_of(&value).is_some() && !number.is_float() {
            self.cast_number(value, number, number)
        } else {
            value
        };
        if number.flavor == Flavor::Truth {
            let truth = self.is_nonzero(value, Scalar::I32);
            return match c_node(&truth) {
                Some((Op::Int(truth), _)) => self.constant(Constant::Bool(truth != 0)),
                Some((Op::Truth, [inner])) if gives_bool(inner) => unwrap(truth),
                _ => self.op(Op::Box(Scalar::Bool), [truth]),
            };
        }
        if number.is_float() {
            let value = self.cast_number(value, number, Number::of("double"));
            return match c_node(&value) {
                Some((Op::Float(bits), _)) => self.constant(Constant::Float(f64::from_bits(bits))),
                // A power that turns out to be complex is an error only where a C number must hold it.
                Some((Op::Let(_), [call, _]))
                    if let Some((Op::Runtime(RuntimeFunction::CRealPower), [base, exponent])) = c_node(call) =>
                {
                    let [left, right] =
                        [base, exponent].map(|it| Box::new(self.op(Op::Box(Scalar::F64), [it.clone()])));
                    self.node(ExprKind::Binary { left, op: BinaryOp::Power, right })
                }
                _ => self.op(Op::Box(Scalar::F64), [value]),
            };
        }
        let is_wide = !number.is_signed() && number.size == 8;
        let value = self.cast_number(value, number, Number::of("long"));
        let object = match int_of(&value) {
            _ if number.flavor == Flavor::Character => {
                return self.object_call(RuntimeFunction::CCharacterToObject, [value]);
            }
            Some(bits) => self.constant(Constant::Int(if is_wide { BigInt::from(bits as u64) } else { bits.into() })),
            None if is_wide => self.object_call(RuntimeFunction::CUnsignedToObject, [value]),
            None => self.op(Op::Box(Scalar::I64), [value]),
        };
        match self.enum_class(&Type::Number(number)) {
            Some(class) => self.object_call(RuntimeFunction::CEnumMember, [class, self.lend(object)]),
            None => object,
        }
    }

    /// The address of the Python class of a `cpdef enum`.
    pub(super) fn enum_class(&self, ty: &Type) -> Option<Expr> {
        let Flavor::Enum(Some(id)) = ty.as_number()?.flavor else { return None };
        Some(self.read(Scalar::Pointer, self.address(Memory::Static { id, size: 8 })))
    }

    /// What a C string becomes where nothing else is asked for.
    pub(super) fn string_type(&self) -> Type {
        let named = self.text_directive("c_string_type").and_then(|name| Type::builtin(&name));
        named.unwrap_or_else(|| Type::python("bytes"))
    }

    fn string_to_object(&mut self, value: Value, ty: &Type) -> Expr {
        let limit = if let Type::Array(_, count @ 2..) = value.ty { i64::from(count) } else { i64::MAX };
        let mut steps = Steps::default();
        let start = self.hold(&mut steps, value.expr);
        let length = self.runtime(RuntimeFunction::CStringLength, [start.clone(), self.int(limit)]);
        let object = self.chars_to_object(start, length, ty);
        self.after(steps, object)
    }

    pub(super) fn chars_to_object(&mut self, start: Expr, length: Expr, ty: &Type) -> Expr {
        if ty.is_builtin("str") && self.text_directive("c_string_encoding").is_none_or(|it| it.is_empty()) {
            return self
                .error("a C string becomes a str only by '.decode()', or with the directive 'c_string_encoding'")
                .expr;
        }
        self.object_call(RuntimeFunction::CCharsToObject, [start, length, self.int(string_kind(ty).unwrap_or(b'b'))])
    }

    #[expect(clippy::wrong_self_convention, reason = "it converts its argument")]
    pub(super) fn to_object_of_type(&mut self, value: Value, to: &Type) -> Expr {
        let from = if let Type::Buffer(base, _) = &value.ty { (**base).clone() } else { value.ty.clone() };
        match (&from, to) {
            _ if value.is_none() => value.expr,
            (_, Type::Object) => self.to_object(value),
            (_, Type::View(view)) => self.view_of(value, view),
            (_, Type::Buffer(base, _)) => self.to_object_of_type(value, base),
            (Type::Class(own), Type::Class(base)) if self.ancestors(*own).any(|it| it == *base) => value.expr,
            (Type::Class(own), Type::Builtin(builtin))
                if self.ancestors(*own).any(|it| self.tables.classes[it].is_builtin(builtin.name)) =>
            {
                self.tested(value.expr, to, true)
            }
            _ if from == *to => value.expr,
            (Type::Builtin(_), Type::Builtin(_))
                if let Some(Constant::Str { text, .. }) = value.literal()
                    && to.is_builtin("bytes")
                    && self.is_level_2 =>
            {
                self.constant(Constant::Bytes(text.0.clone()))
            }
            (Type::Builtin(_), Type::Builtin(_)) if value.literal().is_some() => self.mismatch(&from, to),
            _ if from.is_object() && converts_numbers(to) => self.exact_number(value.expr, to, true, ""),
            _ if from.is_object() => self.tested(value.expr, to, true),
            _ if from.is_c_string() && string_kind(to).is_some() => self.string_to_object(value, to),
            (Type::Array(..), _) if to.is_builtin("list") || to.is_builtin("tuple") => {
                let Some(description) = self.description(&from) else { return self.mismatch(&from, to) };
                let list = self.object_call(RuntimeFunction::CArrayToList, [description, value.expr]);
                if to.is_builtin("list") {
                    list
                } else {
                    self.cx.call(self.span, self.retain(self.symbol("PyTuple_Type")), vec![list])
                }
            }
            (&Type::Number(number), Type::Builtin(builtin)) => {
                let through = match builtin.name {
                    "float" => Number::of("double"),
                    "bool" => {
                        let truth = self.cast_to_truth(value);
                        return self.number_to_object(truth, Number::of("bint"));
                    }
                    "int" if !number.is_float() && number.flavor == Flavor::Plain => number,
                    "int" if !number.is_float() => Number::of("long"),
                    "str" if number.flavor == Flavor::Character => number,
                    "bytes" if !number.is_float() && value.literal().is_none() => {
                        let code = self.index_of(value);
                        return self.object_call(RuntimeFunction::CByteToObject, [code, self.int(number.size)]);
                    }
                    "complex" => return self.to_object_as(value, Type::Complex(Number::of("double"))),
                    _ => return self.mismatch(&from, to),
                };
                self.to_object_as(value, Type::Number(through))
            }
            _ => {
                let object = self.to_object(value);
                self.tested(object, to, true)
            }
        }
    }

    #[expect(clippy::wrong_self_convention, reason = "it converts its argument")]
    fn to_object_as(&mut self, value: Value, ty: Type) -> Expr {
        let expr = self.convert(value, &ty);
        self.to_object(Value { expr, ty })
    }

    pub(super) fn type_address(&mut self, ty: &Type) -> Expr {
        match ty {
            Type::Builtin(builtin) => self.symbol(builtin.symbol),
            Type::Class(index) => {
                let record = self.class_record(*index);
                self.read(Scalar::Pointer, record)
            }
            Type::Buffer(base, _) => self.type_address(base),
            _ => self.symbol("PyBaseObject_Type"),
        }
    }

    /// An effect that raises unless the object at a held address has the type. `subject` names it in the message.
    pub(super) fn expect_type(&mut self, address: Expr, ty: &Type, accepts_none: bool, subject: &str) -> Expr {
        let ty = if let Type::Buffer(base, _) = ty { base } else { ty };
        let is_exact =
            matches!(ty, Type::Builtin(builtin) if !matches!(builtin.name, "type" | "int" | "float" | "complex"));
        let wanted = self.type_address(ty);
        let differs = self.compare(Condition::NotEqual, Scalar::Pointer, self.type_at(address.clone()), wanted.clone());
        let arguments = [address, wanted, self.int(is_exact), self.int(accepts_none), self.text(subject.as_bytes())];
        self.op(Op::When, [differs, self.status_call(RuntimeFunction::CExpectType, arguments)])
    }

    pub(super) fn tested(&mut self, object: Expr, ty: &Type, accepts_none: bool) -> Expr {
        if *ty == Type::Object {
            return object;
        }
        let mut steps = Steps::default();
        let object = self.hold(&mut steps, object);
        let address = self.hold(&mut steps, self.borrow(object.clone()));
        steps.run(self.expect_type(address, ty, accepts_none, ""));
        self.after(steps, object)
    }

    /// The object as exactly an `int` or a `float`, if it is any kind of number. `subject` names it in the message.
    pub(super) fn exact_number(&mut self, object: Expr, ty: &Type, accepts_none: bool, subject: &str) -> Expr {
        let mut steps = Steps::default();
        let object = self.hold(&mut steps, object);
        let (address, wanted) = (self.hold(&mut steps, self.borrow(object.clone())), self.type_address(ty));
        let is_exact = self.compare(Condition::Equal, Scalar::Pointer, self.type_at(address.clone()), wanted.clone());
        let arguments = [address, wanted, self.int(accepts_none), self.text(subject.as_bytes())];
        self.after(
            steps,
            self.choose(None, is_exact, object, self.object_call(RuntimeFunction::CExactNumber, arguments)),
        )
    }

    /// The address of an object, which raises if that is `None`.
    pub(super) fn unless_none(&mut self, address: Expr, class: &str, message: &str) -> Expr {
        let mut steps = Steps::default();
        let address = self.hold(&mut steps, address);
        steps.run(self.raise_if(self.is_none_at(address.clone()), class, message));
        self.after(steps, address)
    }

    pub(super) fn object_to_c(&mut self, value: Value, to: &Type) -> Expr {
        let Value { expr, ty: from } = value;
        let is_container = ["dict", "list", "set", "tuple"].iter().any(|name| from.is_builtin(name));
        match to {
            Type::Number(_) if is_container && !to.is_truth() => self.mismatch(&from, to),
            &Type::Number(number) if number.flavor == Flavor::Truth => {
                self.resize(self.op(Op::Truth, [expr]), Scalar::Bool, Scalar::I32, false)
            }
            &Type::Number(number) if number.is_float() => {
                let value = self.number_call(RuntimeFunction::CObjectToDouble, Scalar::F64, [self.lend(expr)]);
                self.cast_number(value, Number::of("double"), number)
            }
            &Type::Number(number) => {
                let (object, size) = (self.lend(expr), self.int(number.size));
                let (name, arguments) = match number.flavor {
                    Flavor::Character => (RuntimeFunction::CObjectToCharacter, vec![object]),
                    _ if from.is_builtin("str") => (RuntimeFunction::CObjectToCharacter, vec![object]),
                    _ if number.base == "Py_ssize_t" || number.base == "Py_hash_t" => {
                        (RuntimeFunction::CObjectToIndex, vec![object])
                    }
                    _ if number.is_signed() => {
                        (RuntimeFunction::CObjectToSigned, vec![object, size, self.text(number.name.as_bytes())])
                    }
                    _ => (RuntimeFunction::CObjectToUnsigned, vec![object, size, self.text(number.name.as_bytes())]),
                };
                self.cast_number(self.number_call(name, Scalar::I64, arguments), Number::of("long"), number)
            }
            Type::Pointer(_) if to.is_c_string() && !matches!(from, Type::View(_)) => {
                if from.is_builtin("str") && self.text_directive("c_string_encoding").is_none() {
                    return self
                        .error(
                            "a str becomes a C string only by '.encode()', or with the directive 'c_string_encoding'",
                        )
                        .expr;
                }
                self.unless_null(self.runtime(RuntimeFunction::CObjectToChars, [self.lend(expr)]))
            }
            _ => {
                let Some(description) = self.description(to).filter(|_| to.is_aggregate()) else {
                    return self.mismatch(&from, to);
                };
                let size = self.size_of(to);
                let memory = self.allocate(size, false);
                let filled = self
                    .status_call(RuntimeFunction::CObjectToValue, [description, self.lend(expr), self.address(memory)]);
                self.op(Op::Sequence, [filled, self.address(memory)])
            }
        }
    }

    /// What goes into a bytearray: a character is its code, and a `char` has no sign.
    pub(super) fn byte_code(&mut self, item: Value) -> Value {
        let is_character = item.literal().and_then(super::conversions::character_code).is_some_and(|code| code < 256);
        if !is_character && item.ty.as_integer().is_none_or(|number| number.base != "char") {
            return item;
        }
        let ty = Type::number("unsigned char");
        Value { expr: self.convert(item, &ty), ty }
    }
}
