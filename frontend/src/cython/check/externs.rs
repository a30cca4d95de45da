//! Uses of what `cdef extern` declares. Each becomes a call of the C library, or of a function of the shim.

use std::rc::Rc;

use pyrolith_runtime_api::RuntimeFunction;

use super::calls::Given;
use super::meanings::{Part, Place};
use super::operators::{as_computed, operand};
use super::{BodyChecker, Meaning, Value};
use crate::cython::declare::{ASSIGNING_MACROS, PLACE, Storage};
use crate::cython::typed::{Call, Conversion, Op, Target};
use crate::cython::types::{Failure, FunctionId, Parameter, Signature, Type, promotion};
use crate::tree::{Expr, Name};

impl BodyChecker<'_, '_> {
    /// What a variadic function gets for an argument.
    pub(super) fn variadic_argument(&mut self, part: Part) -> Value {
        let value = as_computed(self.part_value(part));
        let value = self.real(value);
        let ty = match &value.ty {
            Type::Number(number) if number.is_float() => Type::number("double"),
            _ if let Some(number) = operand(&value) => Type::Number(promotion::promoted(number.c)),
            ty if ty.is_builtin("bytes") || value.literal().is_some() && ty.is_python_string() => {
                Type::number("char").pointer()
            }
            ty if ty.is_address() => return Value::of(self.assumed(value.expr, &Type::Void.pointer())),
            Type::Error | Type::Wide(_) => return value,
            ty => return self.error(format!("a value of type '{ty}' cannot be passed for '...'")),
        };
        self.converted(value, &ty)
    }

    /// Only a macro can have no named parameter, and it may assign to an argument or take its address.
    fn macro_argument(&mut self, part: Part) -> (Expr, Name) {
        let is_scalar = |ty: &Type| matches!(ty.plain(), Type::Number(_) | Type::Pointer(_));
        let (steps, place) = match part {
            (_, Meaning::Place(Place::Typed(place))) if is_scalar(place.ty()) => (Vec::new(), place),
            (_, Meaning::Value(ref value)) if value.literal().is_some() => {
                return (self.variadic_argument(part).expr, Name::default());
            }
            _ => {
                let Value { expr, ty } = self.variadic_argument(part);
                if !is_scalar(&ty) {
                    return (expr, Name::default());
                }
                let id = self.new_variable(".argument".into(), ty, Storage::Local);
                (vec![self.assignment_to(self.variable(id), expr)], self.variable(id))
            }
        };
        let ty = place.ty().clone().pointer();
        (self.after(steps, self.typed(Op::AddressOf, ty, [place])), PLACE.into())
    }

    fn extern_argument(&mut self, id: FunctionId, c_name: Name, position: usize, part: Part) -> (Expr, Parameter) {
        let signature = self.declared.functions[id].signature.clone();
        let (expr, name) = match signature.parameters.get(position) {
            Some(_) if self.declared.takes_any_float(id) => {
                let value = self.part_value(part);
                let is_float = matches!(value.ty, Type::Number(it) | Type::Wide(it) if it.is_float());
                let ty = if is_float { value.ty.clone() } else { Type::number("double") };
                (self.convert(value, &ty), Name::default())
            }
            Some(_) if position == 0 && ASSIGNING_MACROS.contains(&c_name.as_str()) => {
                (self.address_of_meaning(part.1).expr, Name::default())
            }
            Some(parameter) => return (self.part_as(part, &parameter.ty), parameter.clone()),
            None if signature.parameters.is_empty() => self.macro_argument(part),
            None => (self.variadic_argument(part).expr, Name::default()),
        };
        let ty = expr.ty().clone();
        (expr, Parameter::new(name, ty))
    }

    pub(super) fn extern_call(&mut self, id: FunctionId, c_name: Name, given: Vec<Given>) -> Value {
        let function = self.declared.functions[id].clone();
        let Some(positions) = self.bound_positions(&function.signature, 0, &given) else { return self.invalid() };
        self.use_function(id);
        let (mut operands, mut parameters) = (Vec::new(), Vec::new());
        for (&position, (_, part)) in positions.iter().zip(given) {
            let (expr, parameter) = self.extern_argument(id, c_name, position, part);
            operands.push(expr);
            parameters.push((position, parameter));
        }
        let result = function.signature.result.clone();
        // These are single instructions, and a bundled file may name a function of the runtime.
        let op = match (id.name.as_str(), RuntimeFunction::from_symbol(&c_name)) {
            (_, Some(named)) if self.declared.modules[function.module].is_bundled => Some(Op::Runtime(named)),
            ("sqrt" | "sqrtf", _) if self.declared.is_of_plain_library(id) => Some(Op::SquareRoot),
            ("fabs" | "fabsf", _) if self.declared.is_of_plain_library(id) => Some(Op::Absolute { is_checked: false }),
            _ => None,
        };
        if let Some(op) = op {
            return Value::of(self.typed(op, result, operands));
        }
        parameters.sort_by_key(|(position, _)| *position);
        let parameters = parameters.into_iter().map(|(_, parameter)| parameter).collect();
        let signature = Signature { parameters, optional_count: 0, ..(*function.signature).clone() };
        self.note_use(&Type::Function(function.signature.clone()));
        let (symbol, is_shim) = self.extern_symbol(id, c_name, &signature);
        self.call_node(
            Call {
                target: Target::Extern { symbol, is_shim },
                signature: Rc::new(signature),
                positions,
                has_receiver: false,
            },
            operands,
        )
    }

    /// A call of a function of the shim that evaluates C text.
    fn shim_call(&mut self, text: &str, result: Type, arguments: Vec<Expr>) -> Expr {
        let signature = Signature {
            is_nogil: true,
            ..Signature::plain(result, arguments.iter().map(|it| it.ty().clone()), Failure::Never)
        };
        let target = Target::Extern { symbol: self.shim_function(&signature, text), is_shim: true };
        self.call_node(
            Call {
                target,
                signature: Rc::new(signature),
                positions: (0..arguments.len()).collect(),
                has_receiver: false,
            },
            arguments,
        )
        .expr
    }

    pub(super) fn read_extern(&mut self, c_name: Name, ty: &Type) -> Value {
        let ty = ty.plain();
        self.note_use(ty);
        // The bundled declarations give the values of constants in place of their names.
        if let Some(number) = ty.as_number()
            && c_name.starts_with(|it: char| it.is_ascii_digit() || it == '-')
        {
            let literal = match number.is_float() {
                true => c_name
                    .parse()
                    .ok()
                    .map(|value| self.cast_number(self.typed(Op::Float(value), Type::number("double"), []), ty)),
                false => c_name.parse::<i128>().ok().map(|value| self.int(number.wrap(value as i64), ty.clone())),
            };
            if let Some(expr) = literal {
                return Value::of(expr);
            }
        }
        if !ty.is_object() && !matches!(ty, Type::Array(..)) {
            return Value::of(self.shim_call(&c_name, ty.clone(), Vec::new()));
        }
        let address = self.shim_call(&c_name, Type::Null, Vec::new());
        Value::of(self.conversion(if ty.is_object() { Conversion::ObjectAt } else { Conversion::Assume }, address, ty))
    }

    pub(super) fn extern_address(&mut self, c_name: Name, ty: Type) -> Expr {
        let address = self.shim_call(&format!("&{c_name}"), Type::Null, Vec::new());
        self.assumed(address, &ty.pointer())
    }

    pub(super) fn write_extern(&mut self, c_name: Name, ty: &Type, value: Expr) -> Expr {
        if ty.is_object() || ty.is_aggregate() {
            let address = self.extern_address(c_name, ty.clone());
            let place = self.item_at(address, self.long(0));
            self.size_of(ty);
            return self.assignment_to(place, value);
        }
        let argument = self.shim_argument("a0", ty);
        self.shim_call(&format!("{c_name} = {argument}"), Type::Void, vec![value])
    }
}
