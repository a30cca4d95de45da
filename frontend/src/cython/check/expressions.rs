//! What an expression means, and its value. Each family of operators has a file of its own.

use std::rc::Rc;

use pyrolith_runtime_api::RuntimeFunction;

use super::build::{Steps, c_node, int_of, unwrap};
use super::operands::as_computed;
use super::scopes::{Entry, Scope, ScopeKind, Storage, Variable};
use super::usage::Usage;
use super::{Checker, Value};
use crate::PythonVersion;
use crate::cython::op::{Op, Scalar};
use crate::cython::types::Type;
use crate::cython::types::literals::{self, Suffix};
use crate::tree::{
    Comprehension, ComprehensionKind, Constant, DictItem, Expr, ExprKind, Field, Identifier, Intrinsic, LogicalOp,
    Name, Parameters, UnaryOp,
};

pub(super) enum Meaning {
    Value(Value),
    Place(Place),
    Type(Type),
    Module(usize),
    /// A dotted path that starts with `cython`.
    Cython(Name),
    /// The specialisations of a C function, and the object whose method it is.
    Function(Rc<[usize]>, Option<Value>),
}

/// What can be assigned to.
#[derive(Clone)]
pub(super) enum Place {
    Memory {
        address: Expr,
        ty: Type,
    },
    /// One that holds an object, and is not in memory.
    Variable(Name, Variable),
    Foreign {
        c_name: Name,
        ty: Type,
    },
    /// A target of Python's, of no known type.
    Python(Expr),
}

impl Place {
    pub fn ty(&self) -> &Type {
        match self {
            Self::Memory { ty, .. } | Self::Foreign { ty, .. } | Self::Variable(_, Variable { ty, .. }) => ty,
            Self::Python(_) => &Type::Object,
        }
    }
}

/// The builtins of Python 2 that Cython still knows.
fn modern_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "unicode" | "basestring" => "str",
        "long" => "int",
        "xrange" => "range",
        "unichr" => "chr",
        "raw_input" => "input",
        "getattr3" => "getattr",
        _ => return None,
    })
}

impl Checker<'_, '_> {
    /// Lets a checked value stand in a tree that is yet to be checked.
    pub(super) fn embed(&mut self, value: Value) -> Expr {
        self.tables.embedded.push(value);
        self.op(Op::Checked(self.tables.embedded.len() as u32 - 1), [])
    }

    pub(super) fn value(&mut self, expr: Expr) -> Value {
        self.at(expr.span, |this| {
            let meaning = this.meaning(expr);
            this.load(meaning)
        })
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

    pub(super) fn meaning(&mut self, expr: Expr) -> Meaning {
        self.at(expr.span, |this| match expr.kind {
            ExprKind::Name(name) => this.meaning_of_name(name),
            ExprKind::Attribute { object, name, name_span } => {
                let written = this.cx.written_names.get(&expr.id).copied().unwrap_or(name);
                this.attribute(*object, [name, written], name_span)
            }
            ExprKind::Subscript { object, index } => this.subscript(*object, *index, false),
            ExprKind::Call { callee, arguments, keywords } => this.call(*callee, arguments, keywords),
            ExprKind::Intrinsic(Intrinsic::C(Op::TypeName(_)), _) => {
                Meaning::Type(this.type_of_expression(&expr, true).unwrap_or(Type::Error))
            }
            kind => Meaning::Value(this.plain_value(kind)),
        })
    }

    fn meaning_of_name(&mut self, identifier: Identifier) -> Meaning {
        let (name, written) = (identifier.name, self.cx.written_name(&identifier));
        if let Some(entry) = self.lookup(name) {
            return self.meaning_of_entry(name, entry);
        }
        if self.is_builtin_name(name) {
            // A private name that the class does not have may be a C name of the module's.
            if let Some(entry) = self.lookup(written) {
                return self.meaning_of_entry(written, entry);
            }
            match name.as_str() {
                "NULL" => return Meaning::Value(Value { expr: self.int(0), ty: Type::Null }),
                "frozendict" if self.cx.version < PythonVersion::V3_15 => return Meaning::Type(Type::python("dict")),
                "intern" => return Meaning::Value(Value::object(self.imported("sys", "intern"))),
                "reload" => return Meaning::Value(Value::object(self.imported("importlib", "reload"))),
                name if let Some(modern) = modern_name(name) => {
                    return Meaning::Value(Value::object(self.imported("builtins", modern)));
                }
                _ => {}
            }
        }
        Meaning::Place(Place::Python(self.node(ExprKind::Name(identifier))))
    }

    pub(super) fn meaning_of_entry(&mut self, name: Name, entry: Entry) -> Meaning {
        match entry {
            Entry::Function(functions) => Meaning::Function(functions, None),
            Entry::Type(ty) => Meaning::Type(self.specialized(ty)),
            Entry::Constant(number, ty) => Meaning::Value(Value { expr: self.int(number), ty }),
            Entry::Module(index) => Meaning::Module(index),
            Entry::Cython(path) => Meaning::Cython(path),
            Entry::Builtin(name) => Meaning::Value(Value::object(self.imported("builtins", &name))),
            Entry::Variable(variable) => Meaning::Place(match variable.storage {
                Storage::Memory(memory) => Place::Memory { address: self.address(memory), ty: variable.ty },
                Storage::Imported(module, name) => {
                    Place::Memory { address: self.imported_variable(module, name, &variable.ty), ty: variable.ty }
                }
                Storage::Foreign { c_name, is_enumerator: true } => {
                    return Meaning::Value(self.read_foreign(c_name, &variable.ty));
                }
                Storage::Foreign { c_name, .. } => Place::Foreign { c_name, ty: variable.ty },
                Storage::Python | Storage::Boxed | Storage::Lent(_) => Place::Variable(name, variable),
            }),
        }
    }

    pub(super) fn load(&mut self, meaning: Meaning) -> Value {
        match meaning {
            Meaning::Value(value) => value,
            Meaning::Place(place) => self.load_place(place),
            Meaning::Function(functions, receiver) => self.function_value(&functions, receiver),
            Meaning::Type(ty) => self.type_value(&ty),
            Meaning::Module(index) => {
                let name = self.tables.namespaces[index].name;
                self.error(format!("'{name}' is cimported, and must be imported too to be used as a value"))
            }
            Meaning::Cython(path) => self.cython_value(path),
        }
    }

    pub(super) fn load_place(&mut self, place: Place) -> Value {
        match place {
            Place::Python(expr) => Value::object(expr),
            Place::Foreign { c_name, ty } => self.read_foreign(c_name, &ty),
            Place::Memory { address, ty } => self.load_memory(address, &ty),
            Place::Variable(name, Variable { ty: Type::View(view), cache: Some(cache), .. }) => {
                Value { expr: self.load_view(name, cache, &view), ty: Type::View(view) }
            }
            Place::Variable(name, Variable { ty, storage, .. }) => {
                let expr = match storage {
                    Storage::Lent(index) => self.retain(self.op(Op::Parameter(index), [])),
                    Storage::Boxed => self.convert(Value::object(self.name(&name)), &ty),
                    _ => self.name(&name),
                };
                Value { expr, ty: ty.plain().clone() }
            }
        }
    }

    pub(super) fn load_memory(&mut self, address: Expr, ty: &Type) -> Value {
        self.note_use(ty);
        let expr = match ty.plain() {
            Type::Void => return self.error("there is no value of type 'void'"),
            Type::Function(_) => address,
            ty if ty.is_aggregate() => address,
            ty if ty.is_object() => self.retain(self.read(Scalar::Pointer, address)),
            Type::Number(it) => {
                self.resize(self.read(it.in_memory(), address), it.in_memory(), it.register(), it.is_signed())
            }
            _ => self.read(Scalar::Pointer, address),
        };
        Value { expr, ty: ty.plain().clone() }
    }

    fn type_value(&mut self, ty: &Type) -> Value {
        let address = match (ty, self.enum_class(ty)) {
            (_, Some(class)) => class,
            (Type::Error, _) => return self.invalid(),
            (Type::Object, _) => self.symbol("PyBaseObject_Type"),
            (Type::Builtin(_) | Type::Class(_), _) => self.type_address(ty),
            _ => return self.error(format!("the C type '{}' is not a value", self.show(ty))),
        };
        Value { expr: self.retain(address), ty: Type::python("type") }
    }

    pub(super) fn literal(&self, constant: Constant) -> Value {
        Value { ty: literals::type_of(&constant), expr: self.constant(constant) }
    }

    fn plain_value(&mut self, kind: ExprKind) -> Value {
        let (kind, ty) = match kind {
            ExprKind::Constant(constant) => return self.literal(constant),
            ExprKind::Unary { op, operand } => return self.unary(op, *operand),
            ExprKind::Binary { left, op, right } => return self.binary_expression(*left, op, *right),
            ExprKind::Compare { left, rest } => return self.comparison(*left, rest),
            ExprKind::Logical { op, values } => return self.logical(op, values, None),
            ExprKind::Conditional { test, body, orelse } => return self.conditional(*test, *body, *orelse, None),
            ExprKind::Named { target, value } => return self.named(target, *value),
            ExprKind::Comprehension(comprehension) => return self.comprehension(*comprehension),
            ExprKind::Intrinsic(Intrinsic::C(op), arguments) => return self.surface_operation(op, arguments),
            ExprKind::Lambda { parameters, body } => (self.lambda(*parameters, *body), ""),
            ExprKind::Tuple(items) => (ExprKind::Tuple(self.objects(items)), "tuple"),
            ExprKind::List(items) => (ExprKind::List(self.objects(items)), "list"),
            ExprKind::Set(items) => (ExprKind::Set(self.objects(items)), "set"),
            ExprKind::Formatted(parts) => (ExprKind::Formatted(self.objects(parts)), "str"),
            ExprKind::Template(parts) => (ExprKind::Template(self.objects(parts)), ""),
            ExprKind::Dict(items) => {
                let item =
                    |it: DictItem| DictItem { key: it.key.map(|key| self.object(key)), value: self.object(it.value) };
                (ExprKind::Dict(items.into_iter().map(item).collect()), "dict")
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

    fn surface_operation(&mut self, op: Op, mut arguments: Vec<Expr>) -> Value {
        match op {
            Op::Checked(index) => self.tables.embedded[index as usize].clone(),
            Op::Forward(function) => self.forward(function as usize, arguments),
            Op::Suffixed(suffix) => {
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
            Op::AddressOf => self.address_of(arguments.remove(0)),
            Op::Cast { is_checked } => {
                let ty = self.type_of_expression(&arguments.remove(0), true).unwrap_or(Type::Error);
                let operand = arguments.remove(0);
                if arguments.is_empty() {
                    self.cast(operand, &ty, is_checked)
                } else {
                    self.view_cast(operand, &ty, arguments)
                }
            }
            Op::ExceptionOfParts => {
                let mut parts: Vec<Expr> = self.objects(arguments).into_iter().map(|part| self.lend(part)).collect();
                parts.resize(3, self.lend(self.none()));
                Value::object(self.object_call(RuntimeFunction::CExceptionOfParts, parts))
            }
            _ => self.error("this cannot stand within an expression"),
        }
    }

    pub(super) fn address_of(&mut self, operand: Expr) -> Value {
        let (expr, ty) = match self.meaning(operand) {
            Meaning::Function(functions, None) if functions.len() == 1 => {
                let signature = self.tables.functions[functions[0]].signature.clone();
                (self.function_address(functions[0]), Type::Function(signature))
            }
            Meaning::Value(value) if value.is_error() => return value,
            Meaning::Place(place) if place.ty().is_object() => {
                return self.error("a Python object has no address to take");
            }
            Meaning::Place(Place::Memory { address, ty }) => (address, ty),
            Meaning::Place(Place::Foreign { c_name, ty }) => (self.foreign_address(c_name), ty),
            _ => return self.error("only a C variable, item or member has an address"),
        };
        Value { expr, ty: ty.pointer() }
    }

    /// The test of a Python statement.
    pub(super) fn test(&mut self, expr: Expr) -> Expr {
        self.at(expr.span, |this| match expr.kind {
            ExprKind::Logical { op, values } => {
                let mut tests: Vec<Expr> = Vec::new();
                for value in values {
                    let test = this.test(value);
                    match known_truth(&test) {
                        Some(truth) if truth == (op == LogicalOp::And) => {}
                        Some(_) => {
                            tests.push(test);
                            break;
                        }
                        None => tests.push(test),
                    }
                }
                match tests.len() {
                    0 => this.constant(Constant::Bool(op == LogicalOp::And)),
                    1 => tests.remove(0),
                    _ => this.node(ExprKind::Logical { op, values: tests }),
                }
            }
            _ => {
                let truth = this.truth(expr);
                int_of(&truth).map_or_else(|| this.test_of(truth), |it| this.constant(Constant::Bool(it != 0)))
            }
        })
    }

    pub(super) fn truth(&mut self, expr: Expr) -> Expr {
        self.at(expr.span, |this| match expr.kind {
            ExprKind::Logical { op, values } => {
                let truths: Vec<Expr> = values.into_iter().map(|value| this.truth(value)).collect();
                let join =
                    |rest, first| if op == LogicalOp::And { this.both(first, rest) } else { this.either(first, rest) };
                truths.into_iter().rev().reduce(join).expect("there are operands")
            }
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                let truth = this.truth(*operand);
                if !matches!(c_node(&truth), Some((Op::Truth, _))) {
                    return this.not(truth);
                }
                this.op(Op::Truth, [this.node(ExprKind::Unary { op: UnaryOp::Not, operand: Box::new(unwrap(truth)) })])
            }
            _ => {
                let value = this.value(expr);
                this.truth_of(value)
            }
        })
    }

    pub(super) fn truth_of(&mut self, value: Value) -> Expr {
        match &value.ty {
            _ if value.is_none() => self.int(0),
            Type::Error => self.op(Op::Truth, [self.none()]),
            ty if ty.is_wide() => self.wide_truth(value),
            Type::Complex(_) => self.complex_truth(value),
            ty if !self.has_gil && ["list", "tuple", "bytes", "bytearray"].iter().any(|name| ty.is_builtin(name)) => {
                let mut steps = Steps::default();
                let address = self.hold(&mut steps, self.borrow(value.expr));
                let length =
                    self.read(Scalar::I64, self.op(Op::Member("PyVarObject.ob_size".into()), [address.clone()]));
                self.after(steps, self.both(self.not(self.is_none_at(address)), self.is_nonzero(length, Scalar::I64)))
            }
            ty if ty.is_object() => self.op(Op::Truth, [value.expr]),
            ty if ty.is_address() || ty.as_number().is_some() => {
                let Value { expr, ty } = as_computed(self.settled(value));
                self.is_nonzero(expr, ty.register())
            }
            Type::Tuple(_) => self.op(Op::Sequence, [value.expr, self.int(1)]),
            ty => self.error(format!("a value of type '{}' has no truth", self.show(ty))).expr,
        }
    }

    fn named(&mut self, target: Identifier, value: Expr) -> Value {
        let place = self.place(self.node(ExprKind::Name(target)));
        let ty = place.ty().plain().clone();
        let expr = self.value_as(value, &ty);
        match place {
            Place::Memory { address, .. } => {
                let mut steps = Steps::default();
                let held = self.hold(&mut steps, expr);
                steps.run(self.store_memory(held.clone(), address, &ty));
                Value { expr: self.after(steps, held), ty }
            }
            Place::Python(_) | Place::Variable(_, Variable { cache: None, storage: Storage::Python, .. }) => {
                Value { expr: self.node(ExprKind::Named { target, value: Box::new(expr) }), ty }
            }
            _ => self.unsupported("':=' with this kind of variable"),
        }
    }

    pub(super) fn lambda(&mut self, mut parameters: Parameters, body: Expr) -> ExprKind {
        for parameter in parameters.in_frame_order_mut() {
            parameter.default = parameter.default.take().map(|default| self.object(default));
        }
        let names = parameters.in_frame_order().map(|parameter| parameter.name.name).collect();
        let usage = Usage::of_expression(self.cx, &body);
        let mut scope = Scope { kind: ScopeKind::Lambda, usage, parameters: names, ..Scope::default() };
        for parameter in parameters.in_frame_order() {
            let ty = self.resolve(&self.parameter_syntax(parameter));
            if ty != Type::Object {
                scope.entries.insert(
                    parameter.name.name,
                    Entry::Variable(Variable { ty, storage: Storage::Boxed, cache: None }),
                );
            }
        }
        self.scopes.push(scope);
        let had_gil = std::mem::replace(&mut self.has_gil, true);
        let body = Box::new(self.object(body));
        self.has_gil = had_gil;
        self.scopes.pop();
        ExprKind::Lambda { parameters: Box::new(parameters), body }
    }

    /// Its variables are Python's. One that has the name of a typed variable outside is converted when it is read,
    /// unless this is a generator expression.
    fn comprehension(&mut self, comprehension: Comprehension) -> Value {
        let Comprehension { kind, key, element, mut clauses } = comprehension;
        let mut scope = Scope { kind: ScopeKind::Comprehension, ..Scope::default() };
        for clause in &clauses {
            scope.usage.bound.extend(Usage::of_target(self.cx, &clause.target).bound);
        }
        for name in scope.usage.bound.clone() {
            if let Some(Entry::Variable(Variable { ty, .. })) = self.lookup(name)
                && !self.is_inferred(name)
                && kind != ComprehensionKind::Generator
                && (ty.is_object() || ty.as_number().is_some() || matches!(ty, Type::Struct(_)))
            {
                scope.entries.insert(name, Entry::Variable(Variable { ty, storage: Storage::Boxed, cache: None }));
            }
        }
        let mut scope = Some(scope);
        for clause in &mut clauses {
            let placeholder = self.none();
            let item_type = match &clause.target.kind {
                ExprKind::Name(name) => scope.as_ref().and_then(|scope| scope.entries.get(&name.name)).cloned(),
                _ => None,
            };
            let is_open = item_type.is_none();
            let is_number = matches!(item_type, Some(Entry::Variable(it)) if it.ty.as_integer().is_some());
            let counted = self.counted_type(&clause.target, &clause.iter).filter(|_| is_open);
            let (iter, item) = self.iterable(std::mem::replace(&mut clause.iter, placeholder), is_number, is_open);
            let item = item.or(counted);
            clause.iter = iter;
            self.scopes.extend(scope.take());
            if let (ExprKind::Name(name), Some(ty)) = (&clause.target.kind, item) {
                let variable = Variable { ty, storage: Storage::Boxed, cache: None };
                self.entries().insert(name.name, Entry::Variable(variable));
            }
            clause.conditions = std::mem::take(&mut clause.conditions).into_iter().map(|it| self.test(it)).collect();
            self.check_comprehension_target(&mut clause.target);
        }
        let (key, element) = (key.map(|key| self.object(key)), self.object(element));
        self.scopes.pop();
        let ty = match kind {
            ComprehensionKind::List => Type::python("list"),
            ComprehensionKind::Set => Type::python("set"),
            ComprehensionKind::Dict => Type::python("dict"),
            ComprehensionKind::Generator => Type::Object,
        };
        Value { expr: self.node(ExprKind::Comprehension(Box::new(Comprehension { kind, key, element, clauses }))), ty }
    }

    fn check_comprehension_target(&mut self, target: &mut Expr) {
        match &mut target.kind {
            ExprKind::Name(_) => {}
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                items.iter_mut().for_each(|it| self.check_comprehension_target(it))
            }
            ExprKind::Starred(inner) => self.check_comprehension_target(inner),
            _ => match self.place(target.clone()) {
                Place::Python(checked) => *target = checked,
                _ => drop(self.unsupported("a comprehension that assigns to C memory")),
            },
        }
    }
}

pub(super) fn known_truth(test: &Expr) -> Option<bool> {
    if let ExprKind::Constant(Constant::Bool(truth)) = test.kind { Some(truth) } else { None }
}
