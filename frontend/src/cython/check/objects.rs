//! Conversions to and from Python objects, and tests of their types.

use num_bigint::BigInt;
use pyrolith_foreign::Size;
use pyrolith_runtime_api::RuntimeFunction;

use super::nodes::{Steps, unwrap};
use super::{BodyChecker, Value};
use crate::cython::expressions::character_code;
use crate::cython::typed::{Conversion, Op};
use crate::cython::types::assignability::converts_numbers;
use crate::cython::types::{ClassId, Flavor, Number, Type};
use crate::tree::{CompareOp, Constant, Expr, ExprKind, Name};

fn gives_bool(expr: &Expr) -> bool {
    let is_test = |op| matches!(op, CompareOp::Is | CompareOp::IsNot | CompareOp::In | CompareOp::NotIn);
    matches!(&expr.kind, ExprKind::Compare { rest, .. } if rest.iter().all(|(op, _)| is_test(*op)))
}

/// The `long` of which an object is the absolute value, if `abs` has just made it so.
fn operand_of_absolute(object: &Expr) -> Option<&Expr> {
    let (Op::Convert(Conversion::ToObject), [unsigned]) = object.op()? else { return None };
    let (Op::Convert(Conversion::Number), [size]) = unsigned.op()? else { return None };
    let (Op::Absolute { is_checked: false }, [operand]) = size.op()? else { return None };
    (*unsigned.ty() == Type::number("unsigned long") && *operand.ty() == Type::number("long")).then_some(operand)
}

impl BodyChecker<'_, '_> {
    /// The value as whatever object it naturally becomes.
    pub(super) fn boxed(&mut self, value: Value) -> Expr {
        if let Type::View(_) = value.ty
            && !value.is_none()
        {
            return self.conversion(Conversion::ToObject, value.expr, &Type::Object);
        }
        if value.literal().is_some() || value.ty.is_object() {
            return value.expr;
        }
        self.note_use(&value.ty);
        match &value.ty {
            Type::Error => self.none(),
            Type::Void => self.after(vec![value.expr], self.none()),
            Type::Complex(part) if !part.is_float() => {
                let exact = self.cast_number(value.expr, &Type::Complex(Number::of("double")));
                self.boxed(Value::of(exact))
            }
            ty if self.declared.is_boxed_by_cpp(ty) => self.boxed_cpp(value, &Type::Object),
            &Type::Number(number) => self.boxed_number(value.expr, number),
            ty if ty.is_c_string() => {
                let ty = self.string_type();
                self.boxed_string(value, &ty)
            }
            ty if ty.is_wide_string() => self.wide_text(value.expr, [None, None]),
            ty @ (Type::Function(_) | Type::Pointer(_)) if let Some(signature) = ty.signature() => {
                self.wrap_function(value.expr, signature)
            }
            ty if self.declared.is_describable(ty)
                && let Some(mirror) = self.mirror(ty) =>
            {
                let copy = self.reflected(value.expr, &mirror);
                self.boxed(Value::of(copy))
            }
            ty if self.measure_description(ty) => self.conversion(Conversion::ToObject, value.expr, &Type::Object),
            ty => self.mismatch(ty, &Type::Object),
        }
    }

    pub(super) fn description(&mut self, ty: &Type) -> Option<Expr> {
        let description = self.measure_description(ty).then(|| self.declared.description(ty))?;
        Some(if self.shim.is_portable() {
            self.typed(Op::Description(ty.clone()), Type::Object, [])
        } else {
            self.constant(description)
        })
    }

    fn boxed_number(&mut self, value: Expr, number: Number) -> Expr {
        // An integer takes its own type first, but a float goes to a `double` as C has it.
        let ty = Type::Number(if number.is_float() { Number::of("double") } else { number });
        let value = self.cast_number(value, &ty);
        let object = match value.op() {
            Some((&Op::Int(bits), _)) if ty.is_truth() => self.constant(Constant::Bool(bits != 0)),
            Some((&Op::Int(bits), _)) if !ty.is_character() => {
                self.constant(Constant::Int(BigInt::from(number.exact(bits))))
            }
            Some((&Op::Float(number), _)) => self.constant(Constant::Float(number)),
            Some((Op::Convert(Conversion::Truth), [inner])) if gives_bool(inner) => unwrap(value),
            _ => self.conversion(Conversion::ToObject, value, &Type::Object),
        };
        match self.declared.enum_class(&ty) {
            Some(class) => self.runtime(RuntimeFunction::CEnumMember, Type::Object, [self.variable(class), object]),
            None => object,
        }
    }

    fn boxed_string(&mut self, value: Value, ty: &Type) -> Expr {
        let limit = if let Type::Array(_, Size::Known(count @ 2..)) = value.ty { i64::from(count) } else { i64::MAX };
        let mut steps = Steps::new();
        let start = self.hold(&mut steps, value.expr);
        let object = self.boxed_chars(start.clone(), self.string_length(start, limit), ty);
        self.after(steps, object)
    }

    /// The `str` for a slice of a `Py_UNICODE *`. With no end, it ends at a zero.
    pub(super) fn wide_text(&self, string: Expr, [start, stop]: [Option<Expr>; 2]) -> Expr {
        let bounds = [start.unwrap_or_else(|| self.long(0)), stop.unwrap_or_else(|| self.long(i64::MAX))];
        self.runtime(RuntimeFunction::CWideStringToObject, Type::python("str"), [vec![string], bounds.into()].concat())
    }

    pub(super) fn string_length(&self, string: Expr, limit: i64) -> Expr {
        self.runtime(RuntimeFunction::CStringLength, Type::number("Py_ssize_t"), [string, self.long(limit)])
    }

    pub(super) fn boxed_chars(&mut self, start: Expr, length: Expr, ty: &Type) -> Expr {
        if ty.is_builtin("str") && self.text_directive("c_string_encoding").is_none_or(|it| it.is_empty()) {
            return self
                .error("a C string becomes a str only by '.decode()', or with the directive 'c_string_encoding'")
                .expr;
        }
        let kind = if ty.is_builtin("str") {
            b's'
        } else if ty.is_builtin("bytearray") {
            b'a'
        } else {
            b'b'
        };
        self.runtime(RuntimeFunction::CCharsToObject, ty.clone(), [start, length, self.c_int(kind)])
    }

    /// The value as an object of the type.
    pub(super) fn boxed_as(&mut self, value: Value, to: &Type) -> Expr {
        let from = value.ty.unbuffered().clone();
        match (&from, to) {
            (_, Type::View(view)) => self.view_of(value, view),
            _ if value.is_none() => value.expr,
            // What a container is said to hold is tested only where that type is needed.
            (_, Type::Object) if matches!(value.expr.op(), Some((Op::Convert(Conversion::Test { accepts_none: true, .. }), [item])) if matches!(item.kind, ExprKind::Subscript { .. })) => {
                unwrap(value.expr)
            }
            (_, Type::Object) => self.boxed(value),
            _ if self.declared.is_cpp_class(&from) => self.boxed_cpp(value, to),
            // Through an extern class, C code could change the constant.
            (_, Type::Class(_)) if let Some(Constant::Complex { .. }) = value.literal() => {
                let number = self.converted(value, &Type::Complex(Number::of("double")));
                self.boxed_as(number, to)
            }
            (_, Type::Buffer(base, _)) => self.boxed_as(value, base),
            (&Type::Class(own), &Type::Class(base)) if self.declared.is_subclass(own, base) => value.expr,
            (&Type::Class(own), Type::Builtin(builtin)) if self.extends_builtin(own, builtin.name) => {
                self.conversion(Conversion::Assume, value.expr, to)
            }
            (Type::Builtin(own), Type::Builtin(other)) if own.name == other.name => value.expr,
            (_, Type::Builtin(builtin))
                if let Some(constant) = value.literal()
                    && (from.is_object() || from.is_truth()) =>
            {
                match constant {
                    Constant::Str { text, .. } if builtin.name == "bytes" && self.is_level_2 => {
                        self.constant(Constant::Bytes(text.0.clone()))
                    }
                    Constant::Int(_) | Constant::Bool(_) if converts_numbers(to) => {
                        self.exact_number(value.expr, to, true, Name::default())
                    }
                    // Cython stores `True` in a variable of any builtin type, and packages rely on that.
                    Constant::Bool(_) => value.expr,
                    _ => self.mismatch(&from, to),
                }
            }
            _ if from.is_object() => {
                let object = self.boxed(value);
                if converts_numbers(to) {
                    self.exact_number(object, to, true, Name::default())
                } else {
                    self.tested(object, to, true)
                }
            }
            _ if from.is_c_string() && to.is_python_string() => self.boxed_string(value, to),
            (Type::Array(..), _) if to.is_any_of(&["list", "tuple"]) => {
                let Some(description) = self.description(&from) else { return self.mismatch(&from, to) };
                let list = self.runtime(RuntimeFunction::CArrayToList, Type::python("list"), [description, value.expr]);
                if to.is_builtin("list") { list } else { self.call_of(self.type_object(to), [list]) }
            }
            (&Type::Number(number), Type::Builtin(builtin)) => self.number_as_builtin(value, number, builtin.name),
            _ => {
                let object = self.boxed(value);
                self.tested(object, to, true)
            }
        }
    }

    fn extends_builtin(&self, class: ClassId, name: &str) -> bool {
        let mut foreign = self.declared.ancestors(class).filter_map(|it| self.declared.classes[it].foreign);
        foreign.any(|it| it.module == "builtins" && it.name == name)
    }

    fn number_as_builtin(&mut self, value: Value, number: Number, name: &str) -> Expr {
        let through = match name {
            "float" => Type::number("double"),
            "complex" => Type::Complex(Number::of("double")),
            "bool" => {
                let truth = self.cast_to_truth(value);
                return self.boxed(Value::of(truth));
            }
            "int" if !number.is_float() && number.flavor == Flavor::Plain => value.ty.clone(),
            "int" if !number.is_float() => Type::number("long"),
            "int" => {
                let object = self.boxed(value);
                return self.exact_number(object, &Type::python("int"), false, Name::default());
            }
            "str" if number.flavor == Flavor::Character => value.ty.clone(),
            "bytes" if !number.is_float() && value.literal().is_none() => {
                let arguments = [self.index_of(value), self.c_int(number.size)];
                return self.runtime(RuntimeFunction::CByteToObject, Type::python(name), arguments);
            }
            _ if value.literal().is_some() || Type::python(name).is_python_string() => {
                return self.mismatch(&value.ty, &Type::python(name));
            }
            // It fails when it runs. Some specialisations of fused functions hold such code, and are never called.
            _ => {
                let object = self.boxed(value);
                return self.tested(object, &Type::python(name), true);
            }
        };
        let value = self.converted(value, &through);
        self.boxed(value)
    }

    pub(super) fn tested(&self, object: Expr, ty: &Type, accepts_none: bool) -> Expr {
        self.tested_argument(object, ty, accepts_none, Name::default())
    }

    pub(super) fn tested_argument(&self, object: Expr, ty: &Type, accepts_none: bool, subject: Name) -> Expr {
        let ty = ty.unbuffered();
        let accepts_subclass = !matches!(ty, Type::Builtin(_)) || ty.is_any_of(&["type", "int", "float", "complex"]);
        if *ty == Type::Object {
            object
        } else {
            self.conversion(Conversion::Test { accepts_none, accepts_subclass, subject }, object, ty)
        }
    }

    /// The result of a Python operation, which the rules say has this type. They may be wrong about a subclass or an
    /// unchecked cast, so what the generated code would look into is tested.
    pub(super) fn known_result(&mut self, object: Expr, ty: Type) -> Value {
        match ty {
            _ if !ty.is_object() => self.converted(Value::object(object), &ty),
            _ if ty.is_python_sequence() || matches!(ty, Type::Class(_)) => Value::of(self.conversion(
                Conversion::Test { accepts_none: true, accepts_subclass: true, subject: Name::default() },
                object,
                &ty,
            )),
            _ => Value { expr: object, ty },
        }
    }

    pub(super) fn exact_number(&self, object: Expr, ty: &Type, accepts_none: bool, subject: Name) -> Expr {
        self.conversion(Conversion::ExactNumber { accepts_none, subject }, object, ty)
    }

    /// An object as a value of a C type.
    pub(super) fn unboxed(&mut self, value: Value, to: &Type) -> Expr {
        let from = value.ty.clone();
        let expr = self.boxed(value);
        match to {
            Type::Number(_) if to.is_truth() => {
                let truth = self.conversion(Conversion::Truth, expr, &Type::number("bint"));
                self.cast_number(truth, to)
            }
            Type::Complex(part) if !part.is_float() => {
                let exact = self.unboxed(Value::object(expr), &Type::Complex(Number::of("double")));
                self.cast_number(exact, to)
            }
            Type::Number(number)
                if number.is_like(Number::of("long"))
                    && !number.is_open
                    && let Some(operand) = operand_of_absolute(&expr) =>
            {
                self.cast_number(
                    self.typed(Op::Absolute { is_checked: true }, operand.ty().clone(), [operand.clone()]),
                    to,
                )
            }
            Type::Number(_) if from.is_any_of(&["dict", "list", "set", "tuple"]) => self.mismatch(&from, to),
            Type::Number(number) if from.is_builtin("str") && !number.is_float() => {
                self.cast_number(self.conversion(Conversion::FromObject, expr, &Type::number("Py_UCS4")), to)
            }
            Type::Pointer(item) if to.is_c_string() && !matches!(from, Type::View(_)) => {
                if from.is_builtin("str")
                    && !item.is_const()
                    && self.text_directive("c_string_encoding").is_none_or(|it| it.is_empty())
                {
                    return self
                        .error(
                            "a str becomes a C string only by '.encode()', or with the directive 'c_string_encoding'",
                        )
                        .expr;
                }
                self.conversion(Conversion::FromObject, expr, to)
            }
            _ if to.is_aggregate()
                && self.declared.is_describable(to)
                && let Some(mirror) = self.mirror(to) =>
            {
                let copy = self.unboxed(Value { expr, ty: from }, &mirror);
                self.reflected(copy, to)
            }
            _ if to.as_number().is_some() || to.is_aggregate() && self.measure_description(to) => {
                self.conversion(Conversion::FromObject, expr, to)
            }
            _ => self.mismatch(&from, to),
        }
    }

    /// What goes into a bytearray: a character is its code, and a `char` has no sign.
    pub(super) fn byte_code(&mut self, item: Value) -> Value {
        let is_character = item.literal().and_then(character_code).is_some_and(|code| code < 256);
        let is_char = item.ty.as_integer().is_some_and(|number| number.base == "char");
        if is_character || is_char { self.converted(item, &Type::number("unsigned char")) } else { item }
    }
}
