//! The builtins that know of C types, and the functions of the `cython` module.

use pyrolith_runtime_api::RuntimeFunction;

use super::assignments::{has_star, items};
use super::build::Steps;
use super::expressions::{Meaning, Place};
use super::operands::operands;
use super::resolve::dotted;
use super::scopes::{Entry, ScopeKind, Storage};
use super::{Checker, Value};
use crate::cython::op::{Arithmetic, Condition, Op, Scalar};
use crate::cython::types::operators::{self, Directives};
use crate::cython::types::promotion::{promoted, usual_conversion, widest};
use crate::cython::types::{Flavor, Number, Type};
use crate::parser::builtin_of_constant;
use crate::tree::{BinaryOp, CompareOp, Constant, DictItem, Expr, ExprKind, Keyword, Name};

type Arguments = (Vec<Expr>, Vec<Keyword>);

/// The arguments of `min` or `max`, where the items of a lone display count as such.
fn candidates(arguments: Vec<Expr>) -> Vec<Expr> {
    match arguments.as_slice() {
        [only]
            if let Some(items @ [_, _, ..]) = items(only)
                && !has_star(items) =>
        {
            items.to_vec()
        }
        _ => arguments,
    }
}

/// `abs`, `min` or `max` of literals of one type. The result is a literal too, and so a C number beside another.
fn folded_builtin(name: &str, values: &[Value]) -> Option<Constant> {
    let literal = |value: &Value| value.literal().filter(|_| value.ty == values[0].ty).cloned();
    let mut literals: Vec<Constant> = values.iter().map(literal).collect::<Option<_>>()?;
    match (name, literals.len()) {
        ("abs", 1) => builtin_of_constant(name, literals.remove(0)),
        ("min" | "max", 2..) => builtin_of_constant(name, Constant::Tuple(literals)),
        _ => None,
    }
}

impl Checker<'_, '_> {
    /// What follows `cython.` in the path that an expression names.
    pub(super) fn cython_name(&mut self, expr: &Expr) -> Option<&'static str> {
        let Entry::Cython(path) = self.entry_at_path(&dotted(expr)?)? else { return None };
        path.as_str().strip_prefix("cython.")
    }

    pub(super) fn builtin_name(&self, expr: &Expr) -> Option<&'static str> {
        if let ExprKind::Name(name) = expr.kind {
            self.is_builtin_name(name.name).then(|| name.name.as_str())
        } else {
            None
        }
    }

    pub(super) fn cython_value(&mut self, path: Name) -> Value {
        match path.strip_prefix("cython.").unwrap_or_default() {
            "NULL" => Value { expr: self.int(0), ty: Type::Null },
            "compiled" => self.literal(Constant::Bool(true)),
            name if let Some(member) = name.strip_prefix("dataclasses.") => {
                Value::object(self.imported("dataclasses", member))
            }
            name if let Some(ty) = self.cython_type(name) => self.load(Meaning::Type(ty)),
            _ => self.unsupported(&format!("this use of '{path}'")),
        }
    }

    /// Gives the arguments back if the call is an ordinary one.
    pub(super) fn special_call(
        &mut self,
        callee: &Expr,
        arguments: Vec<Expr>,
        keywords: Vec<Keyword>,
    ) -> Result<Meaning, Arguments> {
        if let Some(name) = self.cython_name(callee).filter(|name| {
            !matches!(*name, "view.array" | "array")
                && !name.starts_with("dataclasses.")
                && Type::builtin(name).is_none_or(|_| matches!(*name, "int" | "float"))
        }) {
            return Ok(self.cython_call(name, arguments, keywords));
        }
        if !keywords.is_empty() || has_star(&arguments) {
            return Err((arguments, keywords));
        }
        if let ExprKind::Attribute { object, name, .. } = &callee.kind {
            let Some(value) = self.method_of_c_value(object, name, &arguments) else {
                return Err((arguments, keywords));
            };
            return Ok(Meaning::Value(value));
        }
        let renamed = match dotted(callee).and_then(|path| self.entry_at_path(&path)) {
            Some(Entry::Builtin(name)) => Some((name.as_str(), self.imported("builtins", &name))),
            _ => None,
        };
        let (name, callee) = renamed.as_ref().map_or((self.builtin_name(callee), callee), |it| (Some(it.0), &it.1));
        let value =
            match (name, arguments.len()) {
                (Some("sizeof"), 1) if self.cx.source.has_cython_syntax(self.cx.source.file_at(self.span.start)) => {
                    return Ok(self.cython_call("sizeof", arguments, keywords));
                }
                (Some("globals"), 0) => self.globals(),
                (Some("locals" | "vars"), 0) if self.frameless_scope().is_some() => self.locals(),
                (Some("dir"), 0) if self.frameless_scope().is_some() => {
                    let arguments = vec![self.locals().expr];
                    let sorted = self.imported("builtins", "sorted");
                    Value::object(self.cx.call(self.span, sorted, arguments))
                }
                (Some("eval" | "exec"), 1) if self.frameless_scope().is_some() => {
                    let arguments = [self.objects(arguments), vec![self.globals().expr, self.locals().expr]].concat();
                    Value::object(self.cx.call(self.span, callee.clone(), arguments))
                }
                (Some("super"), 0) if let Some(arguments) = self.super_arguments() => {
                    Value::object(self.cx.call(self.span, callee.clone(), arguments))
                }
                (Some("isinstance"), 2)
                    if let Some(ty @ (Type::Class(_) | Type::Builtin(_))) =
                        dotted(&arguments[1]).and_then(|path| self.type_at_path(&path, false)) =>
                {
                    let arguments = [self.object(arguments[0].clone()), self.type_address(&ty)];
                    let [object, class] = arguments;
                    self.bint(self.is_nonzero(
                        self.runtime(RuntimeFunction::CIsInstance, [self.lend(object), class]),
                        Scalar::I32,
                    ))
                }
                (Some(name @ ("list" | "dict" | "set" | "frozenset" | "tuple" | "bytearray")), _) => {
                    let ty = Type::python(name);
                    let class = self.type_address(&ty);
                    Value { expr: self.python_call(self.retain(class), arguments, keywords), ty }
                }
                (Some("len"), 1) => self.length(arguments.into_iter().next().expect("there is one")),
                (Some(name @ ("abs" | "min" | "max" | "ord" | "float" | "int" | "bool" | "pow")), 1..) => {
                    let arguments = if matches!(name, "min" | "max") { candidates(arguments) } else { arguments };
                    let values: Vec<Value> = arguments.into_iter().map(|argument| self.value(argument)).collect();
                    self.numeric_builtin(name, values.clone()).unwrap_or_else(|| {
                        let arguments = values.into_iter().map(|value| self.to_object(value)).collect();
                        let call = Value::object(self.cx.call(self.span, callee.clone(), arguments));
                        let ty = if name == "float" { Type::number("double") } else { Type::Object };
                        Value { expr: self.convert(call, &ty), ty }
                    })
                }
                _ => return Err((arguments, keywords)),
            };
        Ok(Meaning::Value(value))
    }

    fn method_of_c_value(&mut self, object: &Expr, name: &str, arguments: &[Expr]) -> Option<Value> {
        let is_bytes = |this: &mut Self, argument: &Expr| match &argument.kind {
            ExprKind::Name(name) => matches!(this.lookup(name.name), Some(Entry::Variable(it)) if it.ty.is_c_string()),
            other => matches!(other, ExprKind::Constant(Constant::Bytes(_))),
        };
        match (name, &object.kind) {
            _ if arguments.is_empty()
                && let Some(value) = self.mutex_method(object, name) =>
            {
                Some(value)
            }
            // The methods of a string take the name of an encoding as a C string too.
            ("encode" | "decode", _) if arguments.iter().any(|argument| is_bytes(self, argument)) => {
                let ty = self.value(object.clone()).ty;
                (ty.is_c_string() || super::objects::string_kind(&ty).is_some()).then_some(())?;
                let as_text = |argument: &Expr| match is_bytes(self, argument) {
                    true => self.cx.call(self.span, self.attribute_of(argument.clone(), "decode"), Vec::new()),
                    false => argument.clone(),
                };
                let arguments = arguments.iter().map(as_text).collect();
                Some(self.value(self.cx.call(self.span, self.attribute_of(object.clone(), name), arguments)))
            }
            ("append", ExprKind::Name(_))
                if let [item] = arguments
                    && self.value(object.clone()).ty.is_builtin("bytearray") =>
            {
                let item = self.value(item.clone());
                let code = self.byte_code(item);
                let (receiver, code) = (self.object(object.clone()), self.to_object(code));
                Some(Value::object(self.cx.call(self.span, self.attribute_of(receiver, name), vec![code])))
            }
            ("conjugate", _) if arguments.is_empty() && !matches!(object.kind, ExprKind::Call { .. }) => {
                let meaning = self.meaning(object.clone());
                let (Meaning::Value(Value { ty: Type::Complex(part), .. })
                | Meaning::Place(Place::Memory { ty: Type::Complex(part), .. })) = meaning
                else {
                    return None;
                };
                let value = self.load(meaning);
                Some(if value.ty.is_wide() {
                    self.wide_conjugate(value)
                } else {
                    self.complex_sign(value, part, [false, true])
                })
            }
            ("decode", ExprKind::Subscript { index, .. }) if matches!(index.kind, ExprKind::Slice { .. }) => {
                self.wanted_string = Some(Type::Object);
                let bytes = self.value(object.clone());
                self.wanted_string = None;
                let bytes = self.to_object(bytes);
                Some(Value::object(self.python_call(self.attribute_of(bytes, name), arguments.to_vec(), Vec::new())))
            }
            _ => None,
        }
    }

    fn globals(&mut self) -> Value {
        Value { expr: self.object_call(RuntimeFunction::CGlobals, []), ty: Type::python("dict") }
    }

    /// The Python variables of the frame, and then those of the others that can become objects.
    fn locals(&mut self) -> Value {
        let mut items = vec![DictItem { key: None, value: self.op(Op::Locals, []) }];
        let entries = self.function_scope().map(|index| self.scopes[index].entries.clone()).unwrap_or_default();
        let is_reachable = self.function_scope().is_some_and(|index| index + 1 == self.scopes.len());
        for (name, entry) in entries.into_iter().filter(|_| is_reachable) {
            if let Some((cache, view)) = self.view_cache(name) {
                let value = self.object(self.name(&name));
                let value = self.choose(None, self.is_view_bound(cache, &view), value, self.none());
                items.push(DictItem { key: Some(self.string(&name)), value });
            } else if matches!(&entry, Entry::Variable(it) if !matches!(it.storage, Storage::Python) && self.describe(&it.ty).is_some())
            {
                items.push(DictItem { key: Some(self.string(&name)), value: self.object(self.name(&name)) });
            }
        }
        Value { expr: self.node(ExprKind::Dict(items)), ty: Type::python("dict") }
    }

    /// There is no frame for `super()` to look at.
    fn super_arguments(&mut self) -> Option<Vec<Expr>> {
        let scope = self.frameless_scope()?;
        let (kind, first) = (scope.kind, *scope.parameters.first()?);
        let class = if let ScopeKind::Native(function) = kind {
            let class = self.type_address(&Type::Class(self.tables.functions[function].class?));
            self.retain(class)
        } else {
            self.scopes.iter().any(|scope| matches!(scope.kind, ScopeKind::Class(_))).then(|| self.name("__class__"))?
        };
        Some(vec![class, self.object(self.name(&first))])
    }

    fn length(&mut self, argument: Expr) -> Value {
        let meaning = self.meaning(argument);
        let ty = Type::number("Py_ssize_t");
        let meaning = match self.view_length(meaning) {
            Ok(length) => return Value { expr: length, ty },
            Err(meaning) => *meaning,
        };
        let value = self.load(meaning);
        let expr = match &value.ty {
            string if string.is_c_string() => {
                self.runtime(RuntimeFunction::CStringLength, [value.expr, self.int(i64::MAX)])
            }
            Type::Array(_, count) => self.int(*count),
            sized if ["list", "tuple", "bytes", "bytearray"].iter().any(|name| sized.is_builtin(name)) => {
                let address =
                    self.unless_none(self.borrow(value.expr), "TypeError", "object of type 'NoneType' has no len()");
                self.read(Scalar::I64, self.op(Op::Member("PyVarObject.ob_size".into()), [address]))
            }
            _ => {
                let object = self.to_object(value);
                self.unless_negative(self.runtime(RuntimeFunction::CLength, [self.lend(object)]), Scalar::I64)
            }
        };
        Value { expr, ty }
    }

    fn numeric_builtin(&mut self, name: &str, mut values: Vec<Value>) -> Option<Value> {
        let is_plain = |value: &Value| value.ty.as_number().is_some_and(|it| it.flavor != Flavor::Character);
        let are_plain = values.iter().all(is_plain);
        let are_c = are_plain && (!self.has_gil || values.iter().any(|value| value.literal().is_none()));
        let is_wide = |value: &Value| matches!(value.ty, Type::Wide(_));
        let are_wide = values.iter().any(is_wide) && values.iter().all(|value| is_wide(value) || is_plain(value));
        let first = values[0].ty.clone();
        if are_plain && let Some(constant) = folded_builtin(name, &values) {
            return Some(self.literal(constant));
        }
        Some(match (name, values.len(), &first) {
            ("bool", 1, _) if !first.is_object() && !first.is_c_string() => {
                let truth = self.truth_of(values.remove(0));
                let truth = self.bint(truth);
                // It is Python's, so arithmetic on it does not wrap.
                if self.has_gil && truth.literal().is_none() {
                    Value { expr: self.to_object(truth), ty: Type::python("bool") }
                } else {
                    truth
                }
            }
            ("float", 1, _) if are_c => {
                Value { expr: self.convert(values.remove(0), &Type::number("double")), ty: Type::number("double") }
            }
            ("int", 1, Type::Number(number)) if are_c && !self.has_gil => Value {
                expr: self.cast_number(values.remove(0).expr, *number, Number::of("long")),
                ty: Type::number("long"),
            },
            ("ord", 1, _) if let Some(code) = values[0].literal().and_then(super::conversions::character_code) => {
                self.literal(Constant::Int(code.into()))
            }
            ("ord", 1, Type::Number(number)) if !number.is_float() && values[0].literal().is_none() => {
                Value { expr: self.index_of(values.remove(0)), ty: Type::number("long") }
            }
            // With the GIL it is Python's, which does not wrap.
            ("pow", 2, _) if are_c && !self.has_gil => {
                let base = values.remove(0);
                self.binary(base, BinaryOp::Power, values.remove(0), false)
            }
            ("abs", 1, _) if first.is_wide() => self.wide_absolute(values.remove(0)),
            ("abs", 1, &Type::Complex(part)) if part.is_float() => self.complex_size(values.remove(0), part),
            ("abs", 1, &Type::Number(number)) if are_c && (operators::has_c_absolute(number) || !self.has_gil) => {
                self.absolute(values.remove(0), promoted(number))
            }
            ("min" | "max", 2.., _) if are_c || are_wide => {
                let op = if name == "min" { CompareOp::Less } else { CompareOp::Greater };
                values.into_iter().reduce(|best, next| self.extreme(best, op, next))?
            }
            _ => return None,
        })
    }

    fn absolute(&mut self, value: Value, number: Number) -> Value {
        let (ty, scalar) = (Type::Number(number), number.register());
        let value = self.convert(value, &ty);
        if !number.is_signed() {
            return Value {
                expr: if number.is_float() {
                    self.op(Op::Arithmetic(Arithmetic::Absolute, scalar), [value])
                } else {
                    value
                },
                ty,
            };
        }
        let mut steps = Steps::default();
        let value = self.hold(&mut steps, value);
        if self.directive("overflowcheck") {
            let overflows = self.op(Op::Overflows(Arithmetic::Subtract, scalar), [self.int(0), value.clone()]);
            steps.run(self.raise_if(
                overflows,
                "OverflowError",
                "the absolute value of the most negative number does not fit",
            ));
        }
        let is_negative = self.compare(Condition::Less, scalar, value.clone(), self.int(0));
        let negated = self.arithmetic(Arithmetic::Subtract, scalar, self.int(0), value.clone());
        Value { expr: self.after(steps, self.op(Op::Select(scalar), [is_negative, negated, value])), ty }
    }

    /// `min` or `max` of two. Each goes through a temporary, even a literal.
    fn extreme(&mut self, best: Value, op: CompareOp, next: Value) -> Value {
        let mut steps = Steps::default();
        let [best, next] = [best, next].map(|side| {
            let side = self.stored(side);
            self.hold_value(&mut steps, side)
        });
        let Some((first, second)) = best.ty.as_number().zip(next.ty.as_number()) else {
            let wins = self.link(next.clone(), op, best.clone());
            let (wins, ty) = (self.truth_of(wins), self.spanning_type(&next.ty, &best.ty));
            let chosen = self.choose_value(wins, next, best, ty);
            return self.value_after(steps, chosen);
        };
        let number = usual_conversion(first, second);
        let [left, right] = [&next, &best].map(|side| self.convert(side.clone(), &Type::Number(number)));
        let wins = self.compare_numbers(op, number, left, right);
        let chosen = match self.spanning_type(&next.ty, &best.ty) {
            Type::Object if self.has_gil => self.choose_value(wins, next, best, Type::Object),
            joint => {
                let ty = Type::Number(joint.as_number().unwrap_or_else(|| promoted(widest(first, second))));
                let [next, best] = [next, best].map(|side| self.convert(side, &ty));
                Value { expr: self.op(Op::Select(ty.register()), [wins, next, best]), ty }
            }
        };
        self.value_after(steps, chosen)
    }

    fn cython_call(&mut self, name: &str, mut arguments: Vec<Expr>, keywords: Vec<Keyword>) -> Meaning {
        let value = match (name, arguments.len()) {
            ("sizeof", 1) => {
                let ty = self.type_or_type_of(arguments.remove(0));
                let size = match ty {
                    Type::Void => return Meaning::Value(self.error("'void' has no size")),

                    Type::Class(class) => self.instance_size(class),
                    ty => self.size_of(&ty),
                };
                Value { expr: self.int(size), ty: Type::number("size_t") }
            }
            ("typeof", 1) => {
                let ty = match self.meaning(arguments.remove(0)) {
                    Meaning::Place(place) => place.ty().clone(),
                    other => self.load(other).ty,
                };
                self.literal(Constant::string(self.show(&ty).as_str().into()))
            }
            ("address" | "operator.address", 1) => self.address_of(arguments.remove(0)),
            ("cast" | "declare", 2) => {
                let Some(ty) = self.type_of_expression(&arguments[0], name == "cast") else {
                    return Meaning::Value(self.error("the first argument must be a type"));
                };
                let is_checked =
                    keywords.iter().any(|it| matches!(it.value.kind, ExprKind::Constant(Constant::Bool(true))));
                self.cast(arguments.remove(1), &ty, is_checked)
            }
            ("cdiv" | "cmod", 2) => {
                let [left, right] = [(); 2].map(|()| self.value(arguments.remove(0)));
                let op = if name == "cmod" { BinaryOp::Modulo } else { BinaryOp::Divide };
                let directives = Directives { cdivision: true, has_classic_division: true, ..Directives::default() };
                match operands(&left, &right) {
                    Some(_) => self.number_binary(left, op, right, directives),
                    None if super::wide::meet_widely(&left.ty, &right.ty) => {
                        self.wide_binary(left, op, right, directives)
                    }
                    None => self.invalid_operands(&left.ty, &right.ty),
                }
            }
            ("likely" | "unlikely", 1) => {
                let truth = self.truth(arguments.remove(0));
                self.bint(truth)
            }
            ("operator.dereference", 1) => {
                return self.subscript(arguments.remove(0), self.constant(Constant::Int(0.into())), false);
            }
            (
                "operator.preincrement" | "operator.predecrement" | "operator.postincrement" | "operator.postdecrement",
                1,
            ) => self.step(arguments.remove(0), name),
            ("view.memoryview", 2) => {
                let arguments =
                    [self.object(arguments.remove(0)), self.value_as(arguments.remove(0), &Type::number("int"))];
                let [object, request] = arguments;
                Value {
                    expr: self.object_call(RuntimeFunction::CViewOfAny, [self.lend(object), request]),
                    ty: Type::Class(self.array_class()),
                }
            }
            ("parallel.threadid", 0) => {
                Value { expr: self.runtime(RuntimeFunction::CTeamMemberNumber, []), ty: Type::number("int") }
            }
            ("parallel.prange", _) => self.error("'prange' can only be the iterable of a 'for'"),
            _ => self.unsupported(&format!("this call of 'cython.{name}'")),
        };
        Meaning::Value(value)
    }

    fn type_or_type_of(&mut self, expr: Expr) -> Type {
        let is_variable = dotted(&expr).is_some_and(|path| matches!(self.lookup(path[0]), Some(Entry::Variable(_))));
        if let Some(ty) = (!is_variable).then(|| self.type_of_expression(&expr, true)).flatten() {
            return ty;
        }
        // `sizeof(Struct.member)`.
        if let ExprKind::Attribute { object, name, .. } = &expr.kind
            && !is_variable
            && let Some(member) = self.type_of_expression(object, true).and_then(|ty| self.member(&ty, *name))
        {
            return member.ty;
        }
        Some(self.value(expr).ty).filter(|ty| !ty.is_object()).unwrap_or(Type::Object)
    }

    /// C's `++` and `--`.
    fn step(&mut self, target: Expr, name: &str) -> Value {
        let Place::Memory { address, ty } = self.place(target) else {
            return self.error("only a C variable can be stepped");
        };
        let mut steps = Steps::default();
        let address = self.hold(&mut steps, address);
        let old = self.load_memory(address.clone(), &ty);
        let old = self.hold_value(&mut steps, old);
        let op = if name.ends_with("increment") { BinaryOp::Add } else { BinaryOp::Subtract };
        let new = self.binary(old.clone(), op, self.literal(Constant::Int(1.into())), true);
        let new = self.convert(new, &ty);
        let new = self.hold(&mut steps, new);
        steps.run(self.store_memory(new.clone(), address, &ty));
        Value { expr: self.after(steps, if name.contains("post") { old.expr } else { new }), ty }
    }
}
