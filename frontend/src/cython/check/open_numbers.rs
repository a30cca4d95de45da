//! Numbers whose size and sign only the C compiler will know, because their header is not at hand.
//!
//! Such a number is held in 64 bits, extended as its real type says. The shim does all that depends on that type.

use pyrolith_foreign::{Expression, Size};
use pyrolith_runtime_api::RuntimeFunction;

use super::externs::Spelled;
use super::nodes::Steps;
use super::operators::{operand, operands};
use super::{BodyChecker, Value};
use crate::cython::declare::{Reader, Storage, c_operator};
use crate::cython::typed::{Conversion, Op, Rules};
use crate::cython::types::{Number, Type};
use crate::tree::{BinaryOp, CompareOp, Expr, UnaryOp};

/// Integer arithmetic with the same low bits, which is defined where a signed result overflows.
fn wrapping(expression: Expression) -> Expression {
    let unsigned = |it: Box<Expression>| Box::new(Expression::Call(Expression::text("(uint64_t)").into(), vec![*it]));
    match expression {
        Expression::Infix(left, operator @ ("+" | "-" | "*" | "<<"), right) => {
            Expression::Infix(unsigned(left), operator, right)
        }
        Expression::Prefix("-", value) => Expression::Prefix("-", unsigned(value)),
        other => other,
    }
}

impl BodyChecker<'_, '_> {
    fn spelled_operand(&mut self, value: Value) -> Spelled {
        let c = operand(&value).map_or(value.ty.clone(), |it| Type::Number(it.c));
        let value = self.convert(value, &c);
        self.spelled(value)
    }

    /// Both sides, if one is open.
    fn open_infix(&mut self, left: &Value, operator: &'static str, right: &Value) -> Option<Spelled> {
        let (first, second) = operands(left, right).filter(|(first, second)| first.c.is_open || second.c.is_open)?;
        let [left, right] = [(left, first, second), (right, second, first)].map(|(side, own, other)| {
            let side = self.convert(side.clone(), &Type::Number(own.c_within(other.ty)));
            self.spelled(side)
        });
        Some(left.join(right, |left, right| Expression::Infix(left, operator, right)))
    }

    fn open_result(&mut self, spelled: Spelled, ty: Number) -> Value {
        let computed = Type::Number(ty.opened(spelled.expression.type_of().to_string().into()));
        let spelled = if ty.is_float() { spelled } else { spelled.map(wrapping) };
        let value = self.in_shim(spelled, computed);
        self.nominal(value, ty, false)
    }

    /// `ty` is the type that Cython gives the result. With `is_c_division`, a quotient is C's and is not checked.
    pub(super) fn open_binary(
        &mut self,
        [left, right]: [&Value; 2],
        op: BinaryOp,
        ty: Number,
        is_c_division: bool,
    ) -> Option<Value> {
        let operator = c_operator(op).filter(|&it| match it {
            "/" | "%" => {
                is_c_division
                    && (!ty.is_float()
                        || op == BinaryOp::Divide && [left, right].iter().all(|side| side.ty.as_integer().is_none()))
            }
            _ => true,
        })?;
        if self.directive("overflowcheck") && !ty.is_float() && matches!(operator, "+" | "-" | "*" | "<<") {
            return ty.is_open.then(|| self.checked_open_binary([left, right], operator, ty));
        }
        let spelled = self.open_infix(left, operator, right)?;
        Some(self.open_result(spelled, ty))
    }

    /// `//` and `**` of floats, for which Cython calls the C library. `rules` say whether a divisor is checked.
    pub(super) fn open_float_call(
        &mut self,
        sides: [&Value; 2],
        op: BinaryOp,
        ty: Number,
        rules: Rules,
    ) -> Option<Value> {
        let (first, second) = operands(sides[0], sides[1]).filter(|(first, second)| {
            ty.is_float()
                && matches!(op, BinaryOp::FloorDivide | BinaryOp::Power)
                && (first.c.is_open || second.c.is_open)
        })?;
        let (mut steps, double) = (Steps::new(), Type::number("double"));
        let [left, right] = [(sides[0], first), (sides[1], second)].map(|(side, given)| {
            let is_stored =
                rules.checks_zero && op == BinaryOp::FloorDivide && second.constant.is_none_or(|it| it == 0.0);
            let side = if is_stored && !given.is_integer_literal { self.stored(side.clone()) } else { side.clone() };
            if side.literal().is_some() { side } else { self.hold_operand(&mut steps, side) }
        });
        let spelled = if op == BinaryOp::Power {
            let name = if ty.base == "float" { "__builtin_powf" } else { "__builtin_pow" };
            let [left, right] = [left, right].map(|side| {
                let side = self.convert(side, &Type::Number(ty));
                self.spelled(side)
            });
            // An optimizing C compiler multiplies for a square, which may round otherwise than the library.
            if second.constant == Some(2.0) {
                left.clone().join(left, |left, right| Expression::Infix(left, "*", right))
            } else {
                left.join(right, |left, right| Expression::Call(Expression::text(name).into(), vec![*left, *right]))
            }
        } else {
            let divisor = self.convert(right.clone(), &double);
            steps.extend(rules.checks_zero.then(|| self.arithmetic(op, rules, divisor.clone(), divisor)));
            let quotient = self.open_infix(&left, "/", &right).expect("a side is open");
            quotient.map(|it| Expression::Call(Expression::text("__builtin_floor").into(), vec![it]))
        };
        let result = self.open_result(spelled, ty);
        Some(self.value_after(steps, result))
    }

    /// As in Cython, both sides are first converted to the type of the result.
    fn checked_open_binary(&mut self, sides: [&Value; 2], operator: &'static str, ty: Number) -> Value {
        let mut steps = Steps::new();
        let [left, right] = sides.map(|side| {
            let value = self.convert(side.clone(), &Type::Number(ty));
            let held = self.hold(&mut steps, value);
            self.spelled(held)
        });
        let test = match operator {
            "+" => "PYL_SUM_FITS",
            "-" => "PYL_DIFFERENCE_FITS",
            "*" => "PYL_PRODUCT_FITS",
            _ => "PYL_SHIFT_FITS",
        };
        let fits = left
            .clone()
            .join(right.clone(), |left, right| Expression::Call(Expression::text(test).into(), vec![*left, *right]));
        let fits = Value::of(self.in_shim(fits, Type::Void.pointer()));
        steps.push(self.required(fits, "OverflowError", "value too large"));
        let result = self.open_result(left.join(right, |left, right| Expression::Infix(left, operator, right)), ty);
        self.value_after(steps, result)
    }

    pub(super) fn open_unary(&mut self, op: UnaryOp, value: Value, ty: Number) -> Value {
        let operator = match op {
            UnaryOp::Minus => "-",
            UnaryOp::Invert => "~",
            _ => "+",
        };
        let spelled = self.spelled_operand(value).map(|it| Expression::Prefix(operator, it.into()));
        self.open_result(spelled, ty)
    }

    pub(super) fn open_comparison(&mut self, left: &Value, op: CompareOp, right: &Value) -> Option<Value> {
        let operator = match op {
            CompareOp::Equal | CompareOp::Is => "==",
            CompareOp::NotEqual | CompareOp::IsNot => "!=",
            CompareOp::Less => "<",
            CompareOp::LessOrEqual => "<=",
            CompareOp::Greater => ">",
            CompareOp::GreaterOrEqual => ">=",
            CompareOp::In | CompareOp::NotIn => return None,
        };
        let spelled = self.open_infix(left, operator, right)?;
        Some(Value::of(self.in_shim(spelled, Type::number("bint"))))
    }

    /// A local variable that C never sees has all 64 bits to itself.
    pub(super) fn is_open_in_memory(&self, place: &Expr) -> bool {
        place.ty().is_open()
            && match place.op() {
                Some((&Op::Variable(id), _)) => {
                    let variable = &self.declared.variables[id];
                    variable.is_addressed || !matches!(variable.storage, Storage::Local | Storage::Captured(_))
                }
                other => other.is_some_and(|(op, _)| op.is_place()),
            }
    }

    /// What stands for a conversion from or to an open number.
    pub(super) fn resolved_open(&mut self, expr: &Expr) -> Option<Expr> {
        let ty = expr.ty().clone();
        Some(match expr.op()? {
            (&Op::Int(number), _) if ty.is_open() && !(0..128).contains(&number) => {
                let value = self.spelled(self.long(number));
                self.in_shim(value, ty)
            }
            (&Op::Float(number), _) if ty.is_open() && f64::from(number as f32) != number => {
                let value = self.spelled(self.typed(Op::Float(number), Type::number("double"), []));
                self.in_shim(value, ty)
            }
            (Op::Convert(Conversion::FromObject), [object]) if ty.is_open() && ty.as_integer().is_none() => {
                let value = self.conversion(Conversion::FromObject, object.clone(), &Type::number("double"));
                let value = self.spelled(value);
                self.in_shim(value, ty)
            }
            (Op::Convert(Conversion::Number) | Op::Nominal { .. }, [value])
                if ty.is_open() && *value.ty() != ty
                    || value.ty().is_open() && (ty.is_wide() || ty.as_number().is_some_and(Number::is_float)) =>
            {
                let value = self.spelled(value.clone());
                self.in_shim(value, ty)
            }
            (Op::Convert(Conversion::ToObject), [value]) if value.ty().as_integer().is_some_and(|it| it.is_open) => {
                let value = self.spelled(value.clone());
                self.in_shim(
                    value.map(|it| Expression::Call(Expression::text("PYL_INTEGER_OBJECT").into(), vec![it])),
                    ty,
                )
            }
            (Op::Convert(Conversion::FromObject), [object]) if ty.as_integer().is_some_and(|it| it.is_open) => {
                let (mut steps, spelling) = (Steps::new(), self.c_type(&ty, Reader::Shim));
                let [size, is_unsigned] = [format!("sizeof({spelling})"), format!("PYL_IS_UNSIGNED({spelling})")]
                    .map(|it| self.typed(Op::Symbolic(Size::symbolic(it)), Type::number("int"), []));
                let arguments = [self.hold(&mut steps, object.clone()), size, self.text(&ty.to_string())];
                let [unsigned, signed] = [RuntimeFunction::CObjectToUnsigned, RuntimeFunction::CObjectToSigned]
                    .map(|it| self.runtime(it, ty.clone(), arguments.clone()));
                let is_unsigned = self.truth_of(Value::of(is_unsigned));
                self.after(steps, self.typed(Op::Choose, ty, [is_unsigned, unsigned, signed]))
            }
            _ => return None,
        })
    }
}
