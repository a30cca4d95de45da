//! Items and slices of pointers, arrays, ctuples and strings.

use pyrolith_runtime_api::RuntimeFunction;

use super::build::{Steps, int_of};
use super::expressions::{Meaning, Place};
use super::{Checker, Value};
use crate::cython::op::{Arithmetic, Condition, Op, Scalar};
use crate::cython::types::{Number, Type};
use crate::tree::{Expr, ExprKind};

impl Checker<'_, '_> {
    pub(super) fn subscript(&mut self, object: Expr, index: Expr, is_target: bool) -> Meaning {
        let wanted = self.wanted_string.take();
        let meaning = match self.meaning(object.clone()) {
            Meaning::Function(functions, receiver)
                if self.is_fused(functions[0])
                    && let Some(chosen) = self.indexed_function(&functions, &index) =>
            {
                return Meaning::Function(chosen, receiver);
            }
            Meaning::Cython(_) | Meaning::Type(_) if let Some(ty) = self.c_subscripted_type(&object, &index) => {
                return Meaning::Type(ty);
            }
            other => other,
        };
        let meaning = match self.view_subscript(meaning, &index, is_target) {
            Ok(found) => return found,
            Err(meaning) => *meaning,
        };
        let base = self.load(meaning);
        match (&base.ty, index.kind) {
            (Type::Error, _) => Meaning::Value(base),
            (Type::Pointer(_) | Type::Array(..), ExprKind::Slice { lower, upper, step }) => {
                self.memory_slice(base, [lower, upper, step].map(|bound| bound.map(|it| *it)), is_target, wanted)
            }
            (Type::Pointer(item) | Type::Array(item, _), kind) => {
                let index = self.value_as(Expr { kind, ..index }, &Type::number("Py_ssize_t"));
                let (ty, size) = ((**item).clone(), self.size_of(item));
                Meaning::Place(Place::Memory { address: self.element(base.expr, index, self.int(size)), ty })
            }
            (Type::Number(_) | Type::Wide(_) | Type::Complex(_) | Type::Function(_) | Type::Void | Type::Null, _)
                if base.literal().is_none() && !is_character(&base.ty) =>
            {
                Meaning::Value(self.error(format!("a value of type '{}' has no items", self.show(&base.ty))))
            }
            (_, kind) => {
                let index = Expr { kind, ..index };
                let index = self.signature_index(&index).unwrap_or_else(|| self.value(index));
                self.item(base, index, is_target)
            }
        }
    }

    fn c_subscripted_type(&mut self, object: &Expr, index: &Expr) -> Option<Type> {
        let whole = self.node(ExprKind::Subscript { object: Box::new(object.clone()), index: Box::new(index.clone()) });
        self.type_of_expression(&whole, false).filter(|ty| !ty.is_object() || matches!(ty, Type::View(_)))
    }

    fn item(&mut self, base: Value, index: Value, is_target: bool) -> Meaning {
        if let Type::Tuple(items) = &base.ty
            && index.ty.as_integer().is_some()
            && let Some(position) = int_of(&self.index_of(index.clone()))
        {
            let position = if position < 0 { position + items.len() as i64 } else { position };
            return match self.members(&base.ty).get(position as usize) {
                Some(member) => Meaning::Place(Place::Memory {
                    address: self.offset(base.expr, member.offset),
                    ty: member.ty.clone(),
                }),
                None => {
                    Meaning::Value(self.error(format!("the index is out of the bounds of '{}'", self.show(&base.ty))))
                }
            };
        }
        let is_string = super::objects::string_kind(&base.ty).is_some();
        if is_string && !is_target && index.ty.as_integer().is_some_and(|it| it.is_signed() || it.size < 8) {
            let number = Number::of(if base.ty.is_builtin("str") { "Py_UCS4" } else { "unsigned char" });
            let code = self.string_item(base, index);
            return Meaning::Value(Value { expr: code, ty: Type::Number(number) });
        }
        let keeps_type =
            index.ty.is_builtin("slice") && (is_string || base.ty.is_builtin("list") || base.ty.is_builtin("tuple"));
        let ty = base.ty.clone();
        let (object, index) = (Box::new(self.to_object(base)), Box::new(self.to_object(index)));
        let expr = self.node(ExprKind::Subscript { object, index });
        if keeps_type && !is_target { Meaning::Value(Value { expr, ty }) } else { Meaning::Place(Place::Python(expr)) }
    }

    /// The code at an index. That of `bytes` or of ASCII text is read in line.
    fn string_item(&mut self, base: Value, index: Value) -> Expr {
        let mut steps = Steps::default();
        let string = self.hold(&mut steps, self.lend(base.expr));
        let index = self.index_of(index);
        let index = self.hold(&mut steps, index);
        let general = self.status_call(RuntimeFunction::CStringItem, [string.clone(), index.clone()]);
        let named = |name: &str| self.op(Op::Named(name.into()), []);
        let member = |name: &str| self.op(Op::Member(name.into()), [string.clone()]);
        let (is_plain, length, start) = if base.ty.is_builtin("str") {
            let state = self.read(Scalar::I8, self.op(Op::Offset, [string.clone(), named("PYL_ASCII_STATE_AT")]));
            let bits = self.arithmetic(
                Arithmetic::And,
                Scalar::I32,
                self.resize(state, Scalar::I8, Scalar::I32, false),
                named("PYL_COMPACT_ASCII"),
            );
            let is_ascii = self.compare(Condition::Equal, Scalar::I32, bits, named("PYL_COMPACT_ASCII"));
            (is_ascii, member("PyASCIIObject.length"), named("PYL_ASCII_SIZE"))
        } else if base.ty.is_builtin("bytes") {
            (self.int(1), member("PyVarObject.ob_size"), self.int(super::scopes::BYTES_START))
        } else {
            return self.after(steps, general);
        };
        let is_within = self.compare(Condition::Below, Scalar::I64, index.clone(), self.read(Scalar::I64, length));
        let is_simple = self.both(self.not(self.is_none_at(string.clone())), self.both(is_plain, is_within));
        let byte = self.read(Scalar::I8, self.op(Op::Offset, [self.op(Op::Offset, [string, start]), index]));
        self.after(
            steps,
            self.choose(Some(Scalar::I32), is_simple, self.resize(byte, Scalar::I8, Scalar::I32, false), general),
        )
    }

    fn memory_slice(
        &mut self,
        base: Value,
        bounds: [Option<Expr>; 3],
        is_target: bool,
        wanted: Option<Type>,
    ) -> Meaning {
        let [lower, upper, step] =
            bounds.map(|it| it.filter(|it| !matches!(it.kind, ExprKind::Constant(crate::tree::Constant::None))));
        let item = base.ty.item().expect("the caller has looked").clone();
        let size = self.size_of(&item);
        let index = Type::number("Py_ssize_t");
        let mut steps = Steps::default();
        let address = self.hold(&mut steps, base.expr);
        let [lower, upper, step] = [lower, upper, step].map(|bound| {
            let bound = self.value_as(bound?, &index);
            Some(self.hold(&mut steps, bound))
        });
        let is_string = base.ty.is_c_string() && !is_target && step.is_none();
        if is_string && wanted == Some(Type::Object) {
            let bounds = [lower.unwrap_or_else(|| self.int(0)), upper.unwrap_or_else(|| self.int(i64::MAX))];
            let expr = self.object_call(RuntimeFunction::CSliceToDecode, [&[address], &bounds[..]].concat());
            return Meaning::Value(Value { expr: self.after(steps, expr), ty: Type::python("bytes") });
        }
        let upper = match (upper, &base.ty) {
            (Some(upper), _) => upper,
            (None, _) if is_string => {
                self.runtime(RuntimeFunction::CStringLength, [address.clone(), self.int(i64::MAX)])
            }
            (None, Type::Array(_, count)) if step.as_ref().is_none_or(|it| int_of(it).is_some_and(|it| it > 0)) => {
                self.int(*count)
            }
            (None, _) if step.as_ref().and_then(int_of).is_some_and(|step| step < 0) && lower.is_some() => self.int(-1),
            _ => return Meaning::Value(self.error("a slice of a pointer needs an end")),
        };
        let lower = lower.unwrap_or_else(|| self.int(0));
        let start = self.element(address, lower.clone(), self.int(size));
        if is_target {
            return match (int_of(&lower).zip(int_of(&upper)).map(|(lower, upper)| u32::try_from(upper - lower)), step) {
                (Some(Ok(count)), None) => Meaning::Place(Place::Memory {
                    address: self.after(steps, start),
                    ty: Type::Array(item.into(), count),
                }),
                _ => Meaning::Value(
                    self.unsupported("an assignment to a slice of C memory whose bounds are not constant"),
                ),
            };
        }
        let length = self.arithmetic(Arithmetic::Subtract, Scalar::I64, upper, lower);
        let value = if is_string {
            let ty = wanted.unwrap_or_else(|| self.string_type());
            Value { expr: self.chars_to_object(start, length, &ty), ty }
        } else {
            let Some(description) = self.description(&item) else {
                return Meaning::Value(Value::object(self.mismatch(&item, &Type::Object)));
            };
            let arguments = [description, start, length, step.unwrap_or_else(|| self.int(1))];
            Value { expr: self.object_call(RuntimeFunction::CItemsToList, arguments), ty: Type::python("list") }
        };
        Meaning::Value(self.value_after(steps, value))
    }
}

fn is_character(ty: &Type) -> bool {
    ty.as_number().is_some_and(|number| number.flavor == crate::cython::types::Flavor::Character)
}
