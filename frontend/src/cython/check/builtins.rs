//! Calls of Python's builtins, of which some know of C types.

use pyrolith_runtime_api::RuntimeFunction;

use super::nodes::Steps;
use super::{BodyChecker, Value};
use crate::cython::declare::{Entry, Home, Reading, ScopeKind};
use crate::cython::expressions::{character_code, dotted, has_star, index_items, items};
use crate::cython::typed::Op;
use crate::cython::types::builtins::function_result;
use crate::cython::types::operators::Directives;
use crate::cython::types::promotion::{promoted, usual_conversion, widest};
use crate::cython::types::{Flavor, Type, operators};
use crate::parser::builtin_of_constant;
use crate::transforms::fold::literal_value;
use crate::tree::{BinaryOp, CompareOp, Constant, DictItem, Expr, ExprKind, Keyword};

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

impl BodyChecker<'_, '_> {
    /// The builtin itself, as an object.
    pub(super) fn builtin_object(&mut self, name: &str, callee: Expr) -> Expr {
        match Type::builtin(name).filter(|_| !matches!(name, "range" | "type" | "basestring")) {
            Some(ty) => self.type_object(&ty),
            None => self.object(callee),
        }
    }

    pub(super) fn builtin(
        &mut self,
        name: &'static str,
        callee: Expr,
        mut arguments: Vec<Expr>,
        keywords: Vec<Keyword>,
    ) -> Value {
        let is_frameless = self.frameless_scope().is_some();
        match (name, arguments.len()) {
            _ if !keywords.is_empty() || has_star(&arguments) => {}
            ("sizeof", 1) if self.has_cython_syntax() => return self.size_value(&arguments[0]),
            ("exec", 0 | 4..) if self.has_cython_syntax() => return self.error("'exec' takes one to three arguments"),
            ("globals", 0) => return self.globals(),
            ("locals" | "vars", 0) if is_frameless => return self.locals(),
            ("dir", 0) if is_frameless => {
                let locals = self.locals().expr;
                return Value::object(self.call_of(self.imported("builtins", "sorted"), [locals]));
            }
            ("eval" | "exec", 1) if is_frameless => {
                let namespaces = [self.globals(), self.locals()].map(|it| self.embed(it));
                arguments.extend(namespaces);
            }
            ("super", 0) => arguments = self.super_arguments().unwrap_or_default(),
            ("isinstance", 2) if let Some(types) = self.known_classes(&arguments[1]) => {
                return self.is_instance(arguments.remove(0), &types);
            }
            ("frozenset", 0 | 1)
                if let Some(members) = arguments.first().map_or(Some(Vec::new()), |it| self.constant_members(it)) =>
            {
                return Value::of(
                    self.assumed(self.constant(Constant::FrozenSet(members)), &Type::python("frozenset")),
                );
            }
            ("len", 1) => return self.length(arguments.remove(0)),
            ("abs" | "min" | "max" | "ord" | "float" | "int" | "bool" | "pow" | "divmod", 1..) => {
                let arguments = if matches!(name, "min" | "max") { candidates(arguments) } else { arguments };
                let values: Vec<Value> = arguments.into_iter().map(|argument| self.value(argument)).collect();
                return self.numeric_builtin(name, values).unwrap_or_else(|values| {
                    let arguments: Vec<Expr> = values.into_iter().map(|value| self.boxed(value)).collect();
                    self.builtin_result(name, callee, arguments, function_result(name).unwrap_or(Type::Object))
                });
            }
            _ => {}
        }
        let ty = function_result(name).filter(|_| name != "type" || arguments.len() == 1).unwrap_or(Type::Object);
        if keywords.is_empty() && !has_star(&arguments) {
            let arguments = self.objects(arguments);
            return self.builtin_result(name, callee, arguments, ty);
        }
        let callee = self.builtin_object(name, callee);
        let call = self.python_call(callee, arguments, keywords);
        self.known_result(call, ty)
    }

    /// The members of a set that is made from this iterable, in one order for equal sets. Only those constants count
    /// which equal none of another type.
    fn constant_members(&self, iterable: &Expr) -> Option<Vec<Constant>> {
        let literal = |expr| literal_value(expr, self.cx.version);
        let mut members: Vec<Constant> = match (&iterable.kind, self.builtin_call(iterable)) {
            (ExprKind::Tuple(all) | ExprKind::List(all) | ExprKind::Set(all), _) => {
                all.iter().map(literal).collect::<Option<_>>()?
            }
            (_, Some(("frozenset", []))) => Vec::new(),
            (_, Some(("frozenset", [inner]))) => self.constant_members(inner)?,
            (ExprKind::Binary { left, op: BinaryOp::Multiply, right }, _)
                if items(left).is_some_and(<[_]>::is_empty)
                    && matches!(right.kind, ExprKind::Constant(Constant::Int(_))) =>
            {
                Vec::new()
            }
            _ => match literal(iterable)? {
                Constant::Bytes(bytes) => bytes.into_iter().map(|byte| Constant::Int(byte.into())).collect(),
                Constant::Str { text, .. } => str::from_utf8(&text.0)
                    .ok()?
                    .chars()
                    .map(|it| Constant::string(it.to_string().as_str().into()))
                    .collect(),
                _ => return None,
            },
        };
        for member in &mut members {
            match member {
                Constant::Str { has_u_prefix, .. } => *has_u_prefix = false,
                Constant::None | Constant::Int(_) | Constant::Bytes(_) => {}
                _ => return None,
            }
        }
        members.sort_by_cached_key(|it| format!("{it:?}"));
        members.dedup();
        Some(members)
    }

    fn known_classes(&mut self, classes: &Expr) -> Option<Vec<Type>> {
        let class = |it: &Expr| {
            self.type_at_path(&dotted(it)?, Reading::Mixed).filter(|ty| matches!(ty, Type::Class(_) | Type::Builtin(_)))
        };
        index_items(classes).iter().map(class).collect::<Option<Vec<_>>>().filter(|types| !types.is_empty())
    }

    fn is_instance(&mut self, object: Expr, types: &[Type]) -> Value {
        let (mut steps, object, bint) = (Steps::new(), self.object(object), Type::number("bint"));
        let object = if types.len() > 1 && !matches!(object.kind, ExprKind::Name(_)) {
            self.hold(&mut steps, object)
        } else {
            object
        };
        let test = |ty: &Type| {
            self.runtime(RuntimeFunction::CIsInstance, bint.clone(), [object.clone(), self.type_object(ty)])
        };
        Value::of(self.after(steps, self.typed(Op::Any, bint.clone(), types.iter().map(test).collect::<Vec<_>>())))
    }

    pub(super) fn globals(&self) -> Value {
        // A function has no frame, so Python's own finds the globals of the nearest caller that has one.
        if self.directive("old_style_globals") {
            return Value::of(
                self.assumed(self.call_of(self.imported("builtins", "globals"), []), &Type::python("dict")),
            );
        }
        Value::of(self.runtime(RuntimeFunction::CGlobals, Type::python("dict"), []))
    }

    /// The Python variables of the frame, and then those of the others that can become objects.
    fn locals(&mut self) -> Value {
        let mut items = vec![DictItem { key: None, value: self.typed(Op::Locals, Type::python("dict"), []) }];
        let entries = self.scopes.last().filter(|scope| scope.is_function()).map(|scope| scope.entries.clone());
        for (name, entry) in entries.unwrap_or_default() {
            let Entry::Variable(ty, home @ (Home::Memory(_) | Home::Lent(_))) = entry else { continue };
            if !self.declared.is_describable(&ty) {
                continue;
            }
            let mut value = self.object(self.name(&name));
            if let (Type::View(_), Home::Memory(id)) = (ty, home) {
                value = self.typed(
                    Op::Choose,
                    Type::Object,
                    [self.typed(Op::IsBound, Type::number("bint"), [self.variable(id)]), value, self.none()],
                );
            }
            items.push(DictItem { key: Some(self.string(&name)), value });
        }
        Value { expr: self.node(ExprKind::Dict(items)), ty: Type::python("dict") }
    }

    /// There is no frame for `super()` to look at.
    fn super_arguments(&mut self) -> Option<Vec<Expr>> {
        let scope = self.frameless_scope()?;
        let first = self.name(scope.parameters.first()?);
        let class = match scope.kind {
            ScopeKind::CFunction(function) => self.type_object(&Type::Class(self.declared.functions[function].class?)),
            _ => self.scopes.iter().any(|scope| scope.is_class()).then(|| self.name("__class__"))?,
        };
        Some(vec![self.embed(Value::object(class)), first])
    }

    fn length(&mut self, argument: Expr) -> Value {
        let (value, ty) = (self.value(argument), Type::number("Py_ssize_t"));
        Value::of(match &value.ty {
            Type::Error => return value,
            Type::View(_) => self.view_length(value.expr),
            string if string.is_c_string() => self.string_length(value.expr, i64::MAX),
            string if string.is_wide_string() => self.runtime(RuntimeFunction::CWideStringLength, ty, [value.expr]),
            Type::Array(_, count) => self.size(*count, ty),
            Type::Tuple(items) => self.after(vec![value.expr], self.int(items.len() as i64, ty)),
            sized if sized.is_python_sequence() && !sized.is_builtin("str") => {
                self.typed(Op::Size, ty, [self.required(value, "TypeError", "object of type 'NoneType' has no len()")])
            }
            sized if sized.is_any_of(&["dict", "set", "frozenset"]) => {
                self.runtime(RuntimeFunction::CMemberCount, ty, [value.expr])
            }
            _ => {
                let object = self.boxed(value);
                self.runtime(RuntimeFunction::CLength, ty, [object])
            }
        })
    }

    /// Gives the values back if the call is Python's.
    fn numeric_builtin(&mut self, name: &str, mut values: Vec<Value>) -> Result<Value, Vec<Value>> {
        let is_plain = |value: &Value| value.ty.as_number().is_some() && !value.ty.is_character();
        let (are_plain, has_gil) = (values.iter().all(is_plain), self.body.has_gil);
        let are_c = are_plain && (!has_gil || values.iter().any(|value| value.literal().is_none()));
        let is_wide = |value: &Value| matches!(value.ty, Type::Wide(_));
        let are_wide = values.iter().any(is_wide) && values.iter().all(|value| is_wide(value) || is_plain(value));
        if are_plain && let Some(constant) = folded_builtin(name, &values) {
            return Ok(self.literal(constant));
        }
        let (first, long) = (values[0].ty.clone(), Type::number("long"));
        let is_checked = self.directive("overflowcheck");
        Ok(match (name, values.len(), &first) {
            (_, _, Type::Error) => values.remove(0),
            ("bool", 1, _) if !first.is_c_string() => {
                let truth = self.truth_of(values.remove(0));
                let truth = self.bint(truth);
                // It is Python's, so arithmetic on it does not wrap.
                if has_gil && truth.literal().is_none() {
                    Value { expr: self.boxed(truth), ty: Type::python("bool") }
                } else {
                    truth
                }
            }
            ("float", 1, _) if are_c || first.is_builtin("float") => {
                self.converted(values.remove(0), &Type::number("double"))
            }
            ("int", 1, _) if are_c && !has_gil => {
                let value = self.settled(values.remove(0));
                Value::of(self.cast_number(value.expr, &long))
            }
            ("ord", 1, _) if let Some(code) = values[0].literal().and_then(character_code) => {
                self.literal(Constant::Int(code.into()))
            }
            ("ord", 1, _)
                if values[0].literal().is_none() && (first.as_integer().is_some() || first.is_builtin("str")) =>
            {
                self.converted(values.remove(0), &long)
            }
            ("ord", 1, _) => {
                let object = self.boxed(values.remove(0));
                Value::of(self.runtime(RuntimeFunction::COrdinal, long, [object]))
            }
            ("divmod", 2, _) if are_c && !has_gil => self.quotient_and_remainder(values),
            // With the GIL it is Python's, which does not wrap.
            ("pow", 2, _) if are_c && !has_gil => {
                let base = values.remove(0);
                self.binary(base, BinaryOp::Power, values.remove(0), false)
            }
            ("abs", 1, Type::Wide(_) | Type::Complex(_)) if let Some(ty) = operators::absolute(&first, has_gil) => {
                let value = self.settled(values.remove(0));
                Value::of(self.typed(Op::Absolute { is_checked }, ty, [value.expr]))
            }
            ("abs", 1, _) if are_c && let Some(ty) = operators::absolute(&first, has_gil) => {
                let value = self.convert(values.remove(0), &ty);
                Value::of(self.typed(Op::Absolute { is_checked }, ty, [value]))
            }
            // It is Python's, so that of the least integer does not wrap.
            ("abs", 1, &Type::Number(number)) if are_c && number.is_signed() && number.flavor == Flavor::Plain => {
                let value = self.convert(values.remove(0), &Type::Number(number.closed()));
                let size =
                    self.typed(Op::Absolute { is_checked: false }, long.clone(), [self.cast_number(value, &long)]);
                Value::object(self.boxed(Value::of(self.cast_number(size, &Type::number("unsigned long")))))
            }
            ("min" | "max", 2.., _) if are_plain || are_wide => {
                let op = if name == "min" { CompareOp::Less } else { CompareOp::Greater };
                values.into_iter().reduce(|best, next| self.extreme(best, op, next)).expect("there are values")
            }
            _ => return Err(values),
        })
    }

    /// They round as Python's do, whatever the directives say.
    fn quotient_and_remainder(&mut self, values: Vec<Value>) -> Value {
        let (mut steps, directives) = (Steps::new(), Directives { cdivision: false, ..self.arithmetic_directives() });
        let values: Vec<Value> = values.into_iter().map(|value| self.hold_operand(&mut steps, value)).collect();
        let results = [BinaryOp::FloorDivide, BinaryOp::Modulo]
            .map(|op| self.number_binary(values[0].clone(), op, values[1].clone(), directives));
        let ty = Type::Tuple(results.iter().map(|it| it.ty.clone()).collect());
        let parts = self.given_values(results);
        let pair = self.aggregate(&ty, parts);
        Value::of(self.after(steps, pair))
    }

    /// `min` or `max` of two. Each goes through a temporary, even a literal.
    fn extreme(&mut self, best: Value, op: CompareOp, next: Value) -> Value {
        let mut steps = Steps::new();
        let [best, next] = [best, next].map(|side| {
            let side = self.stored(side);
            self.hold_value(&mut steps, side)
        });
        let mut ty = self.declared.spanning_type(&next.ty, &best.ty);
        let wins = match best.ty.as_number().zip(next.ty.as_number()) {
            Some((first, second)) => {
                if ty.is_object() && !self.body.has_gil {
                    ty = Type::Number(promoted(widest(first, second)));
                }
                self.open_comparison(&next, op, &best).map(|it| self.truth_of(it)).unwrap_or_else(|| {
                    let [left, right] = [&next, &best]
                        .map(|side| self.convert(side.clone(), &Type::Number(usual_conversion(first, second))));
                    self.compare(op, left, right)
                })
            }
            None => {
                let wins = self.link(next.clone(), op, best.clone());
                self.truth_of(wins)
            }
        };
        let chosen = self.choose(wins, next, best, ty);
        self.value_after(steps, chosen)
    }
}
