//! From an expression to its meaning. Each family of operators has a file of its own.

use pyrolith_runtime_api::RuntimeFunction;

use super::meanings::{Open, Part, Place};
use super::{BodyChecker, Meaning, Value};
use crate::PythonVersion;
use crate::cython::declare::{Entry, Home, Scope, ScopeKind};
use crate::cython::expressions::{has_star, text_of};
use crate::cython::syntax::Form;
use crate::cython::typed::{Conversion, Op};
use crate::cython::types::Type;
use crate::cython::types::literals::{self, Suffix};
use crate::cython::usage::Usage;
use crate::tree::{
    BinaryOp, Constant, DictItem, Expr, ExprKind, Field, Identifier, Intrinsic, LogicalOp, Parameters, UnaryOp,
};

/// The builtins of Python 2 that Cython still knows, and where each is now.
fn modern_name(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name {
        "unicode" | "basestring" => ("builtins", "str"),
        "long" => ("builtins", "int"),
        "xrange" => ("builtins", "range"),
        "unichr" => ("builtins", "chr"),
        "raw_input" => ("builtins", "input"),
        "getattr3" => ("builtins", "getattr"),
        "intern" => ("sys", "intern"),
        "reload" => ("importlib", "reload"),
        _ => return None,
    })
}

impl BodyChecker<'_, '_> {
    pub(super) fn part(&mut self, expr: Expr) -> Part {
        (expr.span, self.meaning(expr))
    }

    pub(super) fn parts(&mut self, exprs: Vec<Expr>) -> Vec<Part> {
        exprs.into_iter().map(|expr| self.part(expr)).collect()
    }

    pub(super) fn value(&mut self, expr: Expr) -> Value {
        let part = self.part(expr);
        self.part_value(part)
    }

    pub(super) fn value_as(&mut self, expr: Expr, ty: &Type) -> Expr {
        let part = self.part(expr);
        self.part_as(part, ty)
    }

    pub(super) fn object(&mut self, expr: Expr) -> Expr {
        self.value_as(expr, &Type::Object)
    }

    pub(super) fn boxed_object(&mut self, expr: Option<Box<Expr>>) -> Option<Box<Expr>> {
        expr.map(|expr| Box::new(self.object(*expr)))
    }

    pub(super) fn objects(&mut self, items: Vec<Expr>) -> Vec<Expr> {
        items.into_iter().map(|item| self.object(item)).collect()
    }

    pub(super) fn literal(&self, constant: Constant) -> Value {
        Value { ty: literals::type_of(&constant), expr: self.constant(constant) }
    }

    pub(super) fn meaning(&mut self, expr: Expr) -> Meaning {
        self.at(expr.span, |this| match expr.kind {
            ExprKind::Typed(_) => Value::of(expr).into(),
            ExprKind::Constant(constant) => this.literal(constant).into(),
            ExprKind::Name(name) => this.meaning_of_name(name),
            ExprKind::Attribute { .. } => this.attribute(expr),
            ExprKind::Subscript { object, index } => this.subscript(*object, *index, false),
            ExprKind::Call { callee, arguments, keywords } => this.call(*callee, arguments, keywords),
            ExprKind::Unary { op, operand } => this.unary(op, *operand).into(),
            ExprKind::Binary { left, op, right } => this.binary_expression(*left, op, *right),
            ExprKind::Compare { left, rest } => this.comparison(*left, rest).into(),
            ExprKind::Logical { op, values } => {
                Open::Logical { op, values: values.into_iter().map(|it| this.value(it)).collect() }.into()
            }
            ExprKind::Conditional { test, body, orelse } => this.conditional(*test, *body, *orelse),
            ExprKind::Tuple(items) if !has_star(&items) => {
                Open::Display { is_list: false, items: this.parts(items) }.into()
            }
            ExprKind::List(items) if !has_star(&items) => {
                Open::Display { is_list: true, items: this.parts(items) }.into()
            }
            ExprKind::Dict(items) if items.iter().all(|item| item.key.as_ref().and_then(text_of).is_some()) => {
                let member =
                    |it: DictItem| (it.key.as_ref().and_then(text_of).unwrap_or_default().into(), this.part(it.value));
                Open::Members(items.into_iter().map(member).collect()).into()
            }
            ExprKind::Named { target, value } => this.named(target, *value).into(),
            ExprKind::Comprehension(comprehension) => this.comprehension(*comprehension).into(),
            ExprKind::Intrinsic(Intrinsic::Cython(Form::TypeName(_)), _) => Meaning::Type(this.required_type(&expr)),
            ExprKind::Intrinsic(Intrinsic::Cython(Form::New), class) => {
                Meaning::Cpp(super::cpp::Callee::New(this.required_type(&class[0])))
            }
            ExprKind::Intrinsic(Intrinsic::Cython(form), arguments) => this.cython_form(form, arguments).into(),
            kind => this.python_value(kind).into(),
        })
    }

    fn meaning_of_name(&mut self, identifier: Identifier) -> Meaning {
        let name = identifier.name;
        if let Some((name, entry)) = self.lookup_use(&identifier) {
            return self.meaning_of_entry(name, entry);
        }
        if self.is_builtin_name(name) {
            match name.as_str() {
                "NULL" => return Value::of(self.null()).into(),
                "frozendict" if self.cx.version < PythonVersion::V3_15 => return Meaning::Type(Type::python("dict")),
                name if let Some((module, name)) = modern_name(name) => {
                    return Value::object(self.imported(module, name)).into();
                }
                _ => {}
            }
        }
        if !self.body.has_gil && self.owner(name).is_none() {
            return self.error(format!("the Python global '{name}' needs the GIL, which is not held here")).into();
        }
        let known = self.body.reaching.get(&identifier.id).and_then(|target| self.body.assigned.get(target));
        Meaning::Place(Place::Python(self.node(ExprKind::Name(identifier)), known.cloned().unwrap_or(Type::Object)))
    }

    /// An expression that has only objects in it.
    fn python_value(&mut self, kind: ExprKind) -> Value {
        let (kind, ty) = match kind {
            ExprKind::Lambda { parameters, body } => (self.lambda(*parameters, *body), ""),
            ExprKind::Tuple(items) => (ExprKind::Tuple(self.objects(items)), "tuple"),
            ExprKind::List(items) => (ExprKind::List(self.objects(items)), "list"),
            ExprKind::Set(items) => (ExprKind::Set(self.objects(items)), "set"),
            ExprKind::Formatted(parts) => (ExprKind::Formatted(self.objects(parts)), "str"),
            ExprKind::Template(parts) => (ExprKind::Template(self.objects(parts)), ""),
            ExprKind::Dict(items) => {
                let item = |(index, it): (usize, DictItem)| match it.key {
                    None if index == 0 => DictItem { key: None, value: self.first_mapping(it.value) },
                    key => DictItem { key: key.map(|key| self.object(key)), value: self.object(it.value) },
                };
                (ExprKind::Dict(items.into_iter().enumerate().map(item).collect()), "dict")
            }
            ExprKind::Slice { lower, upper, step } => {
                let [lower, upper, step] = [lower, upper, step].map(|bound| self.boxed_object(bound));
                (ExprKind::Slice { lower, upper, step }, "slice")
            }
            ExprKind::Field(field) => {
                let (value, format_spec) = (self.object(field.value), field.format_spec.map(|it| self.object(it)));
                (ExprKind::Field(Box::new(Field { value, format_spec, ..*field })), "")
            }
            ExprKind::Starred(inner) => (ExprKind::Starred(Box::new(self.object(*inner))), ""),
            ExprKind::Await(inner) => (ExprKind::Await(Box::new(self.object(*inner))), ""),
            ExprKind::YieldFrom(inner) => (ExprKind::YieldFrom(Box::new(self.object(*inner))), ""),
            ExprKind::Yield(inner) => (ExprKind::Yield(self.boxed_object(inner)), ""),
            other => (other, ""),
        };
        Value { expr: self.node(kind), ty: Type::builtin(ty).unwrap_or(Type::Object) }
    }

    /// What a dict display unpacks first may be anything that `dict` takes.
    fn first_mapping(&mut self, mapping: Expr) -> Expr {
        let (mut steps, mapping, dict) = (Vec::new(), self.object(mapping), self.type_object(&Type::python("dict")));
        let mapping = self.hold(&mut steps, mapping);
        let is_dict = self.typed(Op::HasType, Type::number("bint"), [mapping.clone(), dict.clone()]);
        self.after(
            steps,
            self.typed(Op::Choose, Type::Object, [is_dict, mapping.clone(), self.call_of(dict, [mapping])]),
        )
    }

    fn cython_form(&mut self, form: Form, mut arguments: Vec<Expr>) -> Value {
        match form {
            Form::Suffixed(suffix) => {
                let plain = self.value(arguments.remove(0));
                let is_python =
                    self.is_level_2 && plain.ty.is_object() && suffix == Suffix { is_unsigned: false, longs: 1 };
                match plain.literal() {
                    Some(Constant::Int(value)) if !is_python && let Ok(value) = u64::try_from(value) => {
                        self.typed_literal(value.into(), suffix, literals::suffixed_type(suffix))
                    }
                    _ => plain,
                }
            }
            Form::AddressOf => self.address_of(arguments.remove(0)),
            Form::Cast { is_checked } => {
                let (ty, operand) = (self.required_type(&arguments.remove(0)), arguments.remove(0));
                if arguments.is_empty() {
                    self.cast(operand, &ty, is_checked)
                } else {
                    self.view_cast(operand, &ty, arguments)
                }
            }
            Form::ExceptionOfParts => {
                let mut parts = self.objects(arguments);
                parts.resize(3, self.none());
                Value::of(self.runtime(RuntimeFunction::CExceptionOfParts, Type::Object, parts))
            }
            Form::TypeName(_) | Form::ForFrom(..) | Form::New => self.error("this cannot stand within an expression"),
        }
    }

    pub(super) fn address_of(&mut self, operand: Expr) -> Value {
        let meaning = self.meaning(operand);
        self.address_of_meaning(meaning)
    }

    pub(super) fn address_of_meaning(&mut self, meaning: Meaning) -> Value {
        let (expr, ty) = match meaning {
            Meaning::Function(functions, receiver) if functions.len() == 1 => {
                let address = self.method_address(functions[0], receiver);
                return Value::of(self.assumed(address.clone(), &address.ty().clone().pointer()));
            }
            Meaning::Value(value) if value.is_error() => return value,
            object
                if let ty = self.natural_type(&object)
                    && self.declared.is_cpp_class(&ty)
                    && self.choose_operator("&", &[crate::cython::declare::cpp::Actual::of(&ty)]).is_some() =>
            {
                let object = self.load(object);
                return self.operator_value("&", vec![object]);
            }
            Meaning::Cpp(callee) => {
                let function = self.callee_value(callee);
                return Value::of(self.assumed(function.expr, &function.ty.pointer()));
            }
            Meaning::Place(ref place) if place.ty().is_object() => {
                return self.error("a Python object has no address to take");
            }
            Meaning::Place(ref place @ Place::Typed(ref expr)) => {
                (expr.clone(), self.declared_type(expr).unwrap_or_else(|| place.ty().clone()))
            }
            _ => return self.error("only a C variable, item or member has an address"),
        };
        Value::of(self.typed(Op::AddressOf, ty.pointer(), [expr]))
    }

    /// The test of a Python statement.
    pub(super) fn test(&mut self, expr: Expr) -> Expr {
        self.at(expr.span, |this| {
            let truth = this.truth(expr);
            this.test_of(truth)
        })
    }

    /// A `bint` that is 0 or 1. What follows an operand that decides it is not checked, since that may suit only
    /// another specialisation.
    pub(super) fn truth(&mut self, expr: Expr) -> Expr {
        self.at(expr.span, |this| match expr.kind {
            ExprKind::Logical { op, values } => {
                let (mut truths, deciding) = (Vec::new(), op == LogicalOp::Or);
                for value in values {
                    let truth = this.truth(value);
                    let known = truth.as_int().map(|it| it != 0);
                    truths.extend((known != Some(!deciding)).then_some(truth));
                    if known == Some(deciding) {
                        break;
                    }
                }
                match truths.len() {
                    0 => this.known(!deciding),
                    1 => truths.remove(0),
                    _ => this.typed(if deciding { Op::Any } else { Op::All }, Type::number("bint"), truths),
                }
            }
            ExprKind::Unary { op: UnaryOp::Not, ref operand } if let Some(opposite) = this.cpp_negation(operand) => {
                this.truth_of(opposite)
            }
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                let truth = this.truth(*operand);
                this.not(truth)
            }
            _ => {
                let value = this.value(expr);
                this.require_cpp_truth(&value);
                this.truth_of(value)
            }
        })
    }

    pub(super) fn truth_of(&mut self, value: Value) -> Expr {
        let bint = Type::number("bint");
        match &value.ty {
            _ if value.is_none() => self.known(false),
            _ if matches!(
                value.expr.op(),
                Some((
                    Op::Compare(_) | Op::All | Op::Any | Op::Unary(UnaryOp::Not) | Op::Convert(Conversion::Truth),
                    _
                ))
            ) =>
            {
                value.expr
            }
            ty if !self.body.has_gil && ty.is_python_sequence() && !ty.is_builtin("str") => {
                let is_there = self.typed(
                    Op::Compare(crate::tree::CompareOp::IsNot),
                    bint.clone(),
                    [value.expr.clone(), self.none()],
                );
                let size = self.typed(Op::Size, Type::number("Py_ssize_t"), [value.expr]);
                self.typed(Op::All, bint.clone(), [is_there, self.conversion(Conversion::Truth, size, &bint)])
            }
            ty if !self.body.has_gil && ty.is_any_of(&["str", "dict", "set", "frozenset"]) => {
                self.runtime(pyrolith_runtime_api::RuntimeFunction::CHasItems, bint, [value.expr])
            }
            ty if self.declared.is_cpp_class(ty) => self.cpp_truth(value),
            Type::Tuple(_) => self.after(vec![value.expr], self.known(true)),
            ty if ty.is_object() || *ty == Type::Error => self.conversion(Conversion::Truth, value.expr, &bint),
            ty if ty.is_address() || ty.numeric_part().is_some() => {
                let expr = super::operators::as_computed(self.settled(value)).expr;
                let known = expr.as_int().map(|it| it != 0).or(expr.as_float().map(|it| it != 0.0));
                known.map_or_else(|| self.conversion(Conversion::Truth, expr, &bint), |truth| self.known(truth))
            }
            ty => self.error(format!("a value of type '{ty}' has no truth")).expr,
        }
    }

    fn named(&mut self, target: Identifier, value: Expr) -> Value {
        let place = self.place(self.node(ExprKind::Name(target)));
        let ty = place.ty().plain().clone();
        let expr = self.value_as(value, &ty);
        match place {
            Place::Python(..) => Value { expr: self.node(ExprKind::Named { target, value: Box::new(expr) }), ty },
            Place::Typed(place) => Value { expr: self.after(vec![self.assignment_to(place.clone(), expr)], place), ty },
            _ => self.unsupported("':=' with this kind of variable"),
        }
    }

    fn lambda(&mut self, mut parameters: Parameters, body: Expr) -> ExprKind {
        for parameter in parameters.in_frame_order_mut() {
            parameter.default = parameter.default.take().map(|default| self.object(default));
        }
        let names = parameters.in_frame_order().map(|parameter| parameter.name.name).collect();
        let usage = Usage::of_expressions(self.cx, [&body]);
        let mut scope = Scope { kind: ScopeKind::Lambda, usage, parameters: names, ..Scope::default() };
        for parameter in parameters.in_frame_order() {
            let (ty, _) = self.parameter_type(parameter);
            scope
                .entries
                .extend((ty != Type::Object).then_some((parameter.name.name, Entry::Variable(ty, Home::Boxed))));
        }
        self.scopes.push(scope);
        let body = Box::new(self.holding_gil(|this| this.object(body)));
        self.scopes.pop();
        ExprKind::Lambda { parameters: Box::new(parameters), body }
    }

    pub(super) fn python_binary(&self, left: Expr, op: BinaryOp, right: Expr) -> Expr {
        self.node(ExprKind::Binary { left: Box::new(left), op, right: Box::new(right) })
    }
}
