//! The operators that classes overload.

use super::super::externs::Spelled;
use super::super::meanings::{Part, Place};
use super::super::{BodyChecker, Meaning, Value};
use super::calls::Outcome;
use super::{fill, is_expiring, listed};
use crate::cython::declare::Reading;
use crate::cython::declare::cpp::{Actual, Chosen, operator_of};
use crate::cython::infer::type_of;
use crate::cython::typed::Op;
use crate::cython::types::{Failure, Type};
use crate::tree::{CompareOp, Constant, Expr, ExprKind};

impl BodyChecker<'_, '_> {
    pub(in crate::cython::check) fn has_cpp_operand(&self, values: &[&Value]) -> bool {
        values.iter().any(|it| self.declared.is_cpp_class(&it.ty))
    }

    fn find_operator(&mut self, symbol: &str, parts: &[Part]) -> Option<Chosen> {
        let actuals: Vec<Actual> = parts.iter().map(|it| self.actual(&it.1)).collect();
        self.choose_operator(symbol, &actuals)
    }

    fn operator_operands(&mut self, chosen: &Chosen, mut parts: Vec<Part>, is_method: bool) -> Vec<Spelled> {
        let receiver = is_method.then(|| {
            let object = self.part_value(parts.remove(0));
            self.receiver_of(object.expr)
        });
        receiver.into_iter().chain(self.cpp_arguments(chosen, parts)).collect()
    }

    /// Gives the operands back if no declaration takes them.
    fn try_operator(&mut self, symbol: &str, parts: Vec<Part>) -> Result<Meaning, Vec<Part>> {
        let Some(chosen) = self.find_operator(symbol, &parts) else { return Err(parts) };
        let is_method =
            chosen.overload.class.is_some() && (chosen.parameters.len() < parts.len() || matches!(symbol, "()" | "[]"));
        let mut operands = self.operator_operands(&chosen, parts, is_method);
        let spelled = match (symbol, operands.len()) {
            ("()", _) => fill("$($)", [operands.remove(0), listed(operands)]),
            ("[]", _) => fill("$[$]", operands),
            ("++" | "--", 2) => fill(&format!("(${symbol})"), [operands.remove(0)]),
            ("bool", _) => fill("static_cast<bool>($)", operands),
            (_, 1) => fill(&format!("({symbol}$)"), operands),
            _ => fill(&format!("($ {symbol} $)"), operands),
        };
        // An assignment gives no value in Cython, and is often declared with no result.
        let is_assignment = symbol.ends_with('=') && !matches!(symbol, "==" | "!=" | "<=" | ">=");
        let chosen = match symbol {
            _ if is_assignment => {
                Chosen { result: Type::Void, binding: crate::cython::syntax::Binding::Value, ..chosen }
            }
            "bool" => Chosen { result: Type::number("bint"), ..chosen },
            _ => chosen,
        };
        Ok(self.cpp_result(spelled, &chosen))
    }

    pub(in crate::cython::check) fn cpp_operator(&mut self, symbol: &str, parts: Vec<Part>) -> Meaning {
        self.try_operator(symbol, parts).unwrap_or_else(|parts| {
            let types: Vec<Type> = parts.iter().map(|it| self.natural_type(&it.1)).collect();
            if types.contains(&Type::Error) {
                return self.invalid().into();
            }
            let types: Vec<String> = types.iter().map(Type::to_string).collect();
            self.error(format!("no 'operator{symbol}' is declared for ({})", types.join(", "))).into()
        })
    }

    pub(in crate::cython::check) fn operator_value(&mut self, symbol: &str, values: Vec<Value>) -> Value {
        let meaning = self.cpp_operator(symbol, values.into_iter().map(|it| (self.span, it.into())).collect());
        self.load(meaning)
    }

    /// Beside a Python object, an object of C++ that has no such operator becomes one too.
    pub(in crate::cython::check) fn cpp_binary(
        &mut self,
        symbol: Option<&str>,
        left: &Value,
        right: &Value,
    ) -> Option<Value> {
        self.has_cpp_operand(&[left, right]).then_some(())?;
        let parts = [left, right].map(|it| (self.span, Meaning::Value(it.clone())));
        let has_object = left.ty.is_object() || right.ty.is_object();
        let symbol = symbol.filter(|symbol| !has_object || self.find_operator(symbol, &parts).is_some())?;
        Some(self.operator_value(symbol, vec![left.clone(), right.clone()]))
    }

    /// Gives nothing unless a side is an object, or the two are pointers to a class and to a base of that.
    pub(in crate::cython::check) fn cpp_comparison(
        &mut self,
        left: &Value,
        op: CompareOp,
        right: &Value,
    ) -> Option<Value> {
        if matches!(op, CompareOp::Is | CompareOp::IsNot) && self.has_cpp_operand(&[left, right]) {
            return Some(self.error("an object of C++ has no identity for 'is' to compare"));
        }
        if let (Type::Pointer(own), Type::Pointer(other)) = (&left.ty, &right.ty)
            && !own.plain().is_same(other.plain())
            && let Some(base) = [(own, other), (other, own)].into_iter().find(|(it, base)| self.derives_from(it, base))
        {
            let [left, right] = [left, right].map(|it| self.convert(it.clone(), &Type::Pointer(base.1.clone())));
            return Some(self.bint(self.compare(op, left, right)));
        }
        self.cpp_binary(operator_of(Err(op)), left, right)
    }

    pub(in crate::cython::check) fn cpp_comma(&mut self, values: &[Value]) -> Option<Value> {
        let [left, right] = values else { return None };
        self.has_cpp_operand(&[left, right]).then_some(())?;
        let result = self.try_operator(",", [left, right].map(|it| (self.span, it.clone().into())).into()).ok()?;
        Some(self.load(result))
    }

    /// Of a type, or of the object that an expression leads to.
    pub(in crate::cython::check) fn typeid(&mut self, operand: Expr) -> Meaning {
        self.require_cpp("'typeid'");
        let is_variable = matches!(operand.kind, ExprKind::Name(name) if self.is_variable_name(name.name));
        let (info, named) = (self.type_info(), self.type_of_expression(&operand, Reading::C).filter(|_| !is_variable));
        let subject = match named {
            _ if info == Type::Error => return self.invalid().into(),
            Some(ty) => self.cpp_type(&ty),
            None => match self.value(operand) {
                value if value.is_error() => return value.into(),
                value if self.declared.is_cpp_class(&value.ty) => self.receiver_of(value.expr),
                value if value.ty.is_object() || value.ty == Type::Void => {
                    return self.error(format!("'typeid' does not apply to a value of type '{}'", value.ty)).into();
                }
                value => self.cpp_type(&value.ty),
            },
        };
        let outcome = if subject.operands.is_empty() { Outcome::CERTAIN } else { Outcome::translating(Failure::Never) };
        Meaning::Place(Place::Typed(self.referred(fill("typeid($)", [subject]), &info.constant(), outcome)))
    }

    /// As a condition, an object is not made a Python object to be tested.
    pub(in crate::cython::check) fn require_cpp_truth(&mut self, value: &Value) {
        if self.declared.is_cpp_class(&value.ty)
            && self.declared.converts_with_cpp(&value.ty)
            && self.choose_operator("bool", &[Actual::of(&value.ty)]).is_none()
        {
            self.report(format!("a value of type '{}' has no truth", value.ty));
        }
    }

    pub(in crate::cython::check) fn cpp_truth(&mut self, value: Value) -> Expr {
        let truth = match self.try_operator("bool", vec![(self.span, value.clone().into())]) {
            Ok(truth) => self.load(truth),
            Err(_) if self.declared.converts_with_cpp(&value.ty) => Value::object(self.boxed(value)),
            Err(parts) => match self.try_operator("!", parts) {
                Ok(opposite) => {
                    let opposite = self.load(opposite);
                    let opposite = self.truth_of(opposite);
                    return self.not(opposite);
                }
                Err(_) => self.error(format!("a value of type '{}' has no truth", value.ty)),
            },
        };
        self.truth_of(truth)
    }

    /// `not object`, if the class of the object declares `operator!`.
    pub(in crate::cython::check) fn cpp_negation(&mut self, object: &Expr) -> Option<Value> {
        let is_plain = !matches!(object.kind, ExprKind::Unary { .. } | ExprKind::Logical { .. });
        let ty = (self.shim.is_cpp() && is_plain).then(|| type_of(self, object))?;
        self.declared.cpp_class(&ty)?;
        self.choose_operator("!", &[Actual::of(&ty)])?;
        let object = self.value(object.clone());
        Some(self.operator_value("!", vec![object]))
    }

    /// `++` and `--`, by the name that `cython.operator` has for them.
    pub(in crate::cython::check) fn cpp_step(&mut self, object: Value, name: &str) -> Value {
        let mut values = vec![object];
        values.extend(name.contains("post").then(|| self.literal(Constant::Int(0.into()))));
        self.operator_value(if name.ends_with("increment") { "++" } else { "--" }, values)
    }

    /// Steps an iterator, and makes nothing of the result.
    pub(super) fn advance_iterator(&mut self, iterator: Expr) -> Expr {
        let chosen = self.choose_operator("++", &[Actual::of(iterator.ty())]);
        let outcome = chosen.map_or(Outcome::CERTAIN, |it| self.outcome_of(&it));
        let spelled = fill("(void)++$", [self.spelled_place(iterator)]);
        self.cpp_operation(spelled, &Type::Void, outcome)
    }

    /// `place = value` or `place += value`, if the class declares that operator for the value.
    pub(in crate::cython::check) fn cpp_assignment(
        &mut self,
        place: &Expr,
        symbol: &str,
        value: Part,
    ) -> Result<Expr, Part> {
        let given = self.natural_type(&value.1);
        let is_converted = given.is_object() && self.declared.converts_with_cpp(place.ty());
        let is_plain = symbol == "="
            && (is_converted || self.derives_from(&given, place.ty()) || matches!(value.1, Meaning::Open(_)));
        let is_made_anew = matches!(place.op(), Some((Op::Contents { .. }, _)));
        let throws = |this: &mut Self| {
            this.choose_operator("=", &[Actual::of(place.ty()), Actual::of(&given)])
                .is_some_and(|it| it.exception().is_some())
        };
        if !self.declared.is_cpp_class(place.ty()) || is_plain && (given.is_object() || is_made_anew || !throws(self)) {
            return Err(value);
        }
        let value = match value {
            (span, Meaning::Value(object)) if symbol == "=" && is_expiring(&object.expr).is_some() => {
                (span, Value::of(self.typed(Op::Expiring { is_rvalue: true }, object.ty, [object.expr])).into())
            }
            other => other,
        };
        match self.try_operator(symbol, vec![(self.span, Value::of(place.clone()).into()), value]) {
            Ok(effect) => Ok(self.load(effect).expr),
            Err(mut parts) => Err(parts.remove(1)),
        }
    }
}
