//! Calls of the methods of builtin types and of C values.

use pyrolith_runtime_api::RuntimeFunction;

use super::attributes::Member;
use super::direct_calls::character_test;
use super::meanings::{Open, Part};
use super::{BodyChecker, Meaning, Value};
use crate::cython::expressions::has_star;
use crate::cython::typed::Op;
use crate::cython::types::Type;
use crate::tree::{Constant, Expr, ExprKind, Keyword, Name};

impl BodyChecker<'_, '_> {
    /// The address of the mutex that a value is or points to.
    pub(super) fn mutex_at(&self, value: &Value) -> Option<Expr> {
        value.ty.item().unwrap_or(&value.ty).is_mutex().then(|| self.assumed(value.expr.clone(), &Type::Void.pointer()))
    }

    pub(super) fn has_known_methods(&self, owner: &Meaning, name: Name) -> bool {
        if !matches!(owner, Meaning::Value(_) | Meaning::Place(_) | Meaning::Open(_)) {
            return false;
        }
        let ty = self.natural_type(owner);
        match &ty {
            Type::Builtin(_) | Type::View(_) => true,
            Type::Complex(_) => name == "conjugate",
            _ if ty.item().unwrap_or(&ty).is_mutex() => true,
            _ if ty.is_character() => character_test(&name).is_some(),
            _ => ty.is_c_string() && name == "decode",
        }
    }

    /// A slice of a C string that is to be decoded may have negative bounds, which count from its end.
    fn receiver(&mut self, owner: Part, name: Name) -> Value {
        match owner {
            (_, Meaning::Open(open))
                if name == "decode"
                    && matches!(&*open, Open::Slice { base, bounds: [_, _, None] } if base.ty.is_c_string()) =>
            {
                let Open::Slice { base, bounds: [lower, upper, _] } = *open else { unreachable!("it was matched") };
                let arguments =
                    [base.expr, lower.unwrap_or_else(|| self.long(0)), upper.unwrap_or_else(|| self.long(i64::MAX))];
                Value::of(self.runtime(RuntimeFunction::CSliceToDecode, Type::python("bytes"), arguments))
            }
            _ => {
                let value = self.part_value(owner);
                match value.ty {
                    Type::Pointer(_) if value.ty.is_c_string() && value.literal().is_none() => {
                        let arguments = [value.expr, self.long(0), self.long(i64::MAX)];
                        Value::of(self.runtime(RuntimeFunction::CSliceToDecode, Type::python("bytes"), arguments))
                    }
                    _ if value.ty.is_c_string() => self.converted(value, &Type::python("bytes")),
                    _ => value,
                }
            }
        }
    }

    fn method_argument(&mut self, receiver: &Type, name: Name, argument: Expr) -> Expr {
        let value = self.value(argument);
        let is_bytes = value.ty.is_c_string() || matches!(value.literal(), Some(Constant::Bytes(_)));
        match name.as_str() {
            // The methods of a string take the name of an encoding as a C string too.
            "encode" | "decode" if is_bytes && receiver.is_python_string() => {
                let bytes = self.convert(value, &Type::python("bytes"));
                self.call_of(self.attribute_of(bytes, "decode"), [])
            }
            "append" if receiver.is_builtin("bytearray") => {
                let code = self.byte_code(value);
                self.boxed(code)
            }
            _ => self.boxed(value),
        }
    }

    pub(super) fn method_call(
        &mut self,
        owner: Part,
        member: Member,
        arguments: Vec<Expr>,
        keywords: Vec<Keyword>,
    ) -> Value {
        let (span, name) = (owner.0, member.name);
        let receiver = self.receiver(owner, name);
        let ty = receiver.ty.clone();
        if let Some(mutex) = self.mutex_at(&receiver) {
            return Value::of(match (name.as_str(), arguments.len() + keywords.len()) {
                ("acquire", 0) => self.runtime(RuntimeFunction::CMutexAcquire, Type::Void, [mutex]),
                ("release", 0) => self.runtime(RuntimeFunction::CMutexRelease, Type::Void, [mutex]),
                ("locked", 0) => self.runtime(RuntimeFunction::CMutexIsHeld, Type::number("bint"), [mutex]),
                ("can_check_locked", 0) => self.known(true),
                _ => return self.error(format!("a mutex has no method '{name}' that takes these arguments")),
            });
        }
        if matches!(ty, Type::Complex(_)) && arguments.is_empty() && keywords.is_empty() {
            let value = self.settled(receiver);
            return Value::of(self.typed(Op::Conjugate, ty, [value.expr]));
        }
        let (receiver, arguments) = match keywords.is_empty() && !has_star(&arguments) {
            true => match self.direct_method(receiver, &name, arguments) {
                Ok(result) => return result,
                Err(parts) => parts,
            },
            false => (receiver, arguments),
        };
        let callee = self.at(span, |this| {
            let method = this.member_meaning(receiver.into(), member);
            this.load_as(method, &Type::Object)
        });
        let call = match &ty {
            Type::View(view) if keywords.is_empty() && !has_star(&arguments) => {
                let arguments = self.parts(arguments);
                return self.view_method(view, &name, callee, arguments);
            }
            _ if has_star(&arguments) => self.python_call(callee, arguments, keywords),
            _ => {
                let arguments = arguments.into_iter().map(|it| self.method_argument(&ty, name, it)).collect();
                let keywords = keywords.into_iter().map(|it| Keyword { value: self.object(it.value), ..it }).collect();
                self.node(ExprKind::Call { callee: Box::new(callee), arguments, keywords })
            }
        };
        match if let Type::Builtin(builtin) = &ty { builtin.method_result(&name) } else { None } {
            Some(truth) if truth.is_truth() => Value { expr: call, ty: Type::python("bool") },
            Some(item) if name == "pop" => self.converted(Value::object(call), &item),
            found => self.known_result(call, found.unwrap_or(Type::Object)),
        }
    }
}
