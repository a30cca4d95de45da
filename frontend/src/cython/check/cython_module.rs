//! The values and the functions of the `cython` module.

use pyrolith_runtime_api::RuntimeFunction;

use super::meanings::Place;
use super::nodes::Steps;
use super::{BodyChecker, Meaning, Value};
use crate::cython::declare::Reading;
use crate::cython::infer::type_of;
use crate::cython::typed::Op;
use crate::cython::types::Type;
use crate::cython::types::operators::Directives;
use crate::tree::{BinaryOp, Constant, Expr, ExprKind, Keyword, Name};

/// The release whose language is compiled.
const CYTHON_VERSION: &str = "3.3.0";

/// Whether a call of it is no call of an object.
pub(super) fn is_special(name: &str) -> bool {
    !matches!(name, "view.array" | "array")
        && !name.starts_with("dataclasses.")
        && (Type::builtin(name).is_none() || matches!(name, "int" | "float"))
}

impl BodyChecker<'_, '_> {
    pub(super) fn cython_value(&mut self, path: Name) -> Value {
        match path.strip_prefix("cython.").unwrap_or_default() {
            "NULL" => Value::of(self.null()),
            "__version__" => self.literal(Constant::string(CYTHON_VERSION.into())),
            "compiled" => self.literal(Constant::Bool(true)),
            name if let Some(member) = name.strip_prefix("dataclasses.") => {
                Value::object(self.imported("dataclasses", member))
            }
            name if let Some(ty) = self.cython_type(name) => self.load(Meaning::Type(ty)),
            _ => self.unsupported(&format!("this use of '{path}'")),
        }
    }

    pub(super) fn size_value(&mut self, operand: &Expr) -> Value {
        let size = self.size_of_expression(operand);
        Value::of(self.size(size, Type::number("size_t")))
    }

    pub(super) fn cython_call(&mut self, name: &str, mut arguments: Vec<Expr>, keywords: Vec<Keyword>) -> Meaning {
        Meaning::Value(match (name, arguments.len()) {
            ("sizeof", 1) => self.size_value(&arguments[0]),
            ("typeof", 1) => {
                let span = arguments[0].span;
                let text = self.type_name(arguments.remove(0));
                let reference = self.body.reference.filter(|it| it.0 == span).map_or("", |it| it.1);
                self.literal(Constant::string(format!("{text}{reference}").as_str().into()))
            }
            ("address" | "operator.address", 1) => self.address_of(arguments.remove(0)),
            ("cast" | "declare", 2) => {
                let Some(ty) = self.type_of_expression(&arguments[0], Reading::C) else {
                    return self.error("the first argument must be a type").into();
                };
                let is_checked =
                    keywords.iter().any(|it| matches!(it.value.kind, ExprKind::Constant(Constant::Bool(true))));
                self.cast(arguments.remove(1), &ty, is_checked)
            }
            ("cdiv" | "cmod", 2) => {
                let [left, right] = [(); 2].map(|()| self.value(arguments.remove(0)));
                let op = if name == "cmod" { BinaryOp::Modulo } else { BinaryOp::Divide };
                if left.ty.is_object() || right.ty.is_object() {
                    return self
                        .binary(left, if name == "cmod" { op } else { BinaryOp::FloorDivide }, right, false)
                        .into();
                }
                self.number_binary(
                    left,
                    op,
                    right,
                    Directives { cdivision: true, has_classic_division: true, ..Directives::default() },
                )
            }
            ("likely" | "unlikely", 1) => {
                let truth = self.truth(arguments.remove(0));
                self.bint(truth)
            }
            ("operator.dereference", 1) => {
                let pointer = self.value(arguments.remove(0));
                if self.has_cpp_operand(&[&pointer]) {
                    return self.cpp_operator("*", vec![(self.span, pointer.into())]);
                }
                let pointer = self.embed(pointer);
                return self.subscript(pointer, self.constant(Constant::Int(0.into())), false);
            }
            (
                "operator.preincrement" | "operator.predecrement" | "operator.postincrement" | "operator.postdecrement",
                1,
            ) => self.step(arguments.remove(0), name),
            ("operator.comma", 1..) => {
                let mut values: Vec<Value> = arguments.into_iter().map(|it| self.value(it)).collect();
                if let Some(result) = self.cpp_comma(&values) {
                    return result.into();
                }
                let last = values.pop().expect("there is an argument");
                self.value_after(values.into_iter().map(|it| it.expr).collect(), last)
            }
            ("operator.typeid", 1) => return self.typeid(arguments.remove(0)),
            ("view.memoryview", 2) => {
                let arguments =
                    [self.object(arguments.remove(0)), self.value_as(arguments.remove(0), &Type::number("int"))];
                let class = Type::Class(self.array_class());
                Value::of(self.runtime(RuntimeFunction::CViewOfAny, class, arguments))
            }
            ("parallel.threadid", 0) => {
                Value::of(self.runtime(RuntimeFunction::CTeamMemberNumber, Type::number("int"), []))
            }
            ("parallel.prange", _) => self.error("'prange' can only be the iterable of a 'for'"),
            _ => self.unsupported(&format!("this call of 'cython.{name}'")),
        })
    }

    /// What `typeof` gives. A variable has its own type there, whatever is known of its value.
    fn type_name(&mut self, operand: Expr) -> String {
        let reaching = std::mem::take(&mut self.body.reaching);
        let meaning = self.meaning(operand);
        self.body.reaching = reaching;
        let ty = if let Meaning::Place(place) = &meaning { place.ty().clone() } else { self.natural_type(&meaning) };
        match (&meaning, &ty) {
            (_, &Type::Class(id))
                if self.declared.classes[id].module.is_none() && self.declared.classes[id].is_builtin(&id.name) =>
            {
                format!("{ty} object")
            }
            (Meaning::Place(Place::Typed(place)), _)
                if let Some((&Op::Variable(id), _)) = place.op()
                    && let Some(qualifier) = self.declared.variables[id].qualifier =>
            {
                format!("{qualifier} {ty}")
            }
            _ => ty.to_string(),
        }
    }

    /// C's `++` and `--`.
    fn step(&mut self, target: Expr, name: &str) -> Value {
        if let ty = type_of(self, &target)
            && self.declared.is_cpp_class(&ty)
        {
            let object = self.value(target);
            return self.cpp_step(object, name);
        }
        let Place::Typed(place) = self.place(target) else { return self.error("only a C variable can be stepped") };
        let mut steps = Steps::new();
        let place = self.hold_place(&mut steps, place);
        let old = self.hold_value(&mut steps, Value::of(place.clone()));
        let op = if name.ends_with("increment") { BinaryOp::Add } else { BinaryOp::Subtract };
        let new = self.binary(old.clone(), op, self.literal(Constant::Int(1.into())), true);
        let new = self.convert(new, &old.ty);
        let new = self.hold(&mut steps, new);
        steps.push(self.assignment_to(place, new.clone()));
        Value::of(self.after(steps, if name.contains("post") { old.expr } else { new }))
    }
}
