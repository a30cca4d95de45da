//! Calls of C functions, and C functions as values.

use std::rc::Rc;

use pyrolith_runtime_api::RuntimeFunction;

use super::build::{Steps, c_node};
use super::expressions::{Meaning, Place};
use super::operands::{as_computed, operand};
use super::signatures::Origin;
use super::{Checker, Value};
use crate::cython::files::Request;
use crate::cython::op::{Condition, Linkage, Op, Scalar};
use crate::cython::types::{Failure, Number, Parameter, Signature, Type, promotion};
use crate::tree::{self, Expr, ExprKind, Keyword, Name, Parameters};

enum Target {
    /// With the flag that turns off the search for a Python override.
    Known(usize, bool),
    /// A method of the first argument, by its place in the table.
    Virtual(usize),
    Pointer(Expr),
}

impl Checker<'_, '_> {
    pub(super) fn call(&mut self, callee: Expr, arguments: Vec<Expr>, keywords: Vec<Keyword>) -> Meaning {
        let (arguments, keywords) = match self.special_call(&callee, arguments, keywords) {
            Ok(meaning) => return meaning,
            Err(parts) => parts,
        };
        let is_unpacking = arguments.iter().any(|it| matches!(it.kind, ExprKind::Starred(_)))
            || keywords.iter().any(|it| it.name.is_none());
        let (callee, ty) = match self.meaning(callee) {
            Meaning::Function(functions, receiver)
                if !is_unpacking || !self.tables.functions[functions[0]].signature.is_cpdef =>
            {
                return Meaning::Value(self.call_function(&functions, receiver, arguments, keywords));
            }
            Meaning::Type(ty @ Type::Struct(_)) if !is_unpacking => {
                let parts = arguments
                    .into_iter()
                    .map(|it| (None, it))
                    .chain(keywords.into_iter().map(|it| (it.name, it.value)));
                return Meaning::Value(Value { expr: self.aggregate_of(&ty, parts.collect()), ty });
            }
            Meaning::Type(Type::Class(class))
                if !is_unpacking
                    && keywords.is_empty()
                    && let Some(constructor) = self.direct_constructor(class, arguments.len()) =>
            {
                return Meaning::Value(self.construct(class, constructor, arguments));
            }
            Meaning::Type(ty @ Type::Class(_)) => (self.load(Meaning::Type(ty.clone())), ty),
            Meaning::Cython(path) if path.ends_with(".array") => {
                (self.cython_value(path), Type::Class(self.array_class()))
            }
            other => (self.load(other), Type::Object),
        };
        Meaning::Value(match callee.ty.item().unwrap_or(&callee.ty).plain() {
            Type::Error => callee,
            Type::Function(signature) => {
                self.c_call(signature, Target::Pointer(callee.expr.clone()), None, arguments, keywords)
            }
            _ if !callee.ty.is_object() && callee.literal().is_none() => {
                self.error(format!("a value of type '{}' cannot be called", self.show(&callee.ty)))
            }
            _ => Value { expr: self.python_call(callee.expr, arguments, keywords), ty },
        })
    }

    /// The `__cinit__` that is all there is to a call of the class with that many arguments.
    fn direct_constructor(&self, class: usize, count: usize) -> Option<usize> {
        let class = &self.tables.classes[class];
        let has_more = class.base.is_some()
            || class.has_other_bases
            || !class.fields.is_empty()
            || class.python_names.contains(&"__init__".into());
        class.constructor.filter(|&it| !has_more && self.tables.functions[it].signature.parameters.len() == count + 1)
    }

    fn construct(&mut self, class: usize, constructor: usize, arguments: Vec<Expr>) -> Value {
        let (mut steps, signature) = (Steps::default(), self.tables.functions[constructor].signature.clone());
        let mut passed = Vec::new();
        for (argument, parameter) in arguments.into_iter().zip(&signature.parameters[1..]) {
            // Any other number goes through an object, and so has its range checked, as in any call of a class.
            let value = self.value(argument);
            let value = if value.ty.is_same(&parameter.ty) { value } else { Value::object(self.to_object(value)) };
            let value = if value.ty.is_object() { Value::object(self.op(Op::Sequence, [value.expr])) } else { value };
            let held = self.hold_value(&mut steps, value);
            passed.push(self.embed(held));
        }
        let record = self.class_record(class);
        let instance = self.hold(&mut steps, self.object_call(RuntimeFunction::CClassInstance, [record]));
        let instance = Value { expr: instance, ty: Type::Class(class) };
        let receiver = Some((instance.clone(), "__cinit__".into()));
        steps.run(self.c_call(&signature, Target::Known(constructor, true), receiver, passed, Vec::new()).expr);
        self.value_after(steps, instance)
    }

    pub(super) fn python_call(&mut self, callee: Expr, arguments: Vec<Expr>, keywords: Vec<Keyword>) -> Expr {
        let arguments = self.objects(arguments);
        let keywords = keywords.into_iter().map(|it| Keyword { value: self.object(it.value), ..it }).collect();
        self.node(ExprKind::Call { callee: Box::new(callee), arguments, keywords })
    }

    pub(super) fn call_function(
        &mut self,
        functions: &[usize],
        receiver: Option<Value>,
        arguments: Vec<Expr>,
        keywords: Vec<Keyword>,
    ) -> Value {
        let receiver = receiver.filter(|_| !self.tables.functions[functions[0]].is_static);
        let Some(index) = self.select_function(functions, receiver.is_some(), &arguments, &keywords) else {
            let function = &self.tables.functions[functions[0]];
            if !function.signature.is_cpdef {
                return self.error(format!("no specialisation of '{}' fits these arguments", function.name));
            }
            let callee = self.function_value(functions, receiver);
            return Value::object(self.python_call(callee.expr, arguments, keywords));
        };
        let function = self.tables.functions[index].clone();
        let is_final =
            |ty: &Type| function.is_final || matches!(ty, Type::Class(class) if self.tables.classes[*class].is_final);
        let target = match &receiver {
            Some(receiver) if function.slot.is_some() && !is_final(&receiver.ty) => {
                if self.has_no_override(index) {
                    Target::Known(index, false)
                } else {
                    Target::Virtual(index)
                }
            }
            _ => Target::Known(index, function.class.is_some()),
        };
        self.c_call(&function.signature, target, receiver.map(|it| (it, function.name)), arguments, keywords)
    }

    /// Only a module that has a `.pxd` can have its classes extended in C by another.
    fn has_no_override(&self, method: usize) -> bool {
        let function = &self.tables.functions[method];
        let overrides = |class| {
            self.ancestors(class).skip(1).any(|base| Some(base) == function.class)
                && self.tables.classes[class].methods.iter().any(|it| it.name == function.name)
        };
        function.namespace == 0
            && self.files.linked(&Request::Own).is_none()
            && !(0..self.tables.classes.len()).any(overrides)
    }

    /// The body of the `def` that stands for a `cpdef` function.
    pub(super) fn forward(&mut self, function: usize, arguments: Vec<Expr>) -> Value {
        let signature = self.tables.functions[function].signature.clone();
        let result = self.c_call(&signature, Target::Known(function, true), None, arguments, Vec::new());
        self.void_as_none(result)
    }

    fn void_as_none(&self, value: Value) -> Value {
        if value.ty == Type::Void { Value::object(self.op(Op::Sequence, [value.expr, self.none()])) } else { value }
    }

    /// The index of the parameter for each argument, in the order in which they are written.
    fn bind(
        &mut self,
        signature: &Signature,
        first: usize,
        arguments: Vec<Expr>,
        keywords: Vec<Keyword>,
    ) -> Option<Vec<(usize, Expr)>> {
        let mut bound: Vec<(usize, Expr)> = (first..).zip(arguments).collect();
        if bound.iter().any(|(_, it)| matches!(it.kind, ExprKind::Starred(_)))
            || keywords.iter().any(|it| it.name.is_none())
        {
            self.report("a C function cannot be called with '*' or '**'");
            return None;
        }
        for keyword in keywords {
            let name = keyword.name.unwrap_or_default();
            let index = signature.parameters.iter().position(|parameter| parameter.name == name);
            let Some(index) = index.filter(|&index| index >= first && bound.iter().all(|(other, _)| *other != index))
            else {
                let fault = if index.is_some() { "is given twice" } else { "is not one of this function's" };
                self.cx.error(keyword.span, format!("the argument '{name}' {fault}"));
                return None;
            };
            bound.push((index, keyword.value));
        }
        let (count, least, most) = (first + bound.len(), signature.required().len(), signature.parameters.len());
        if let Some(missing) = (first..count).find(|index| bound.iter().all(|(other, _)| other != index)) {
            self.report(format!(
                "the argument '{}' is missing; a C function's cannot be skipped",
                signature.parameters[missing].name
            ));
            return None;
        }
        if count < least || count > most && !signature.is_variadic {
            let expected = if least == most { least.to_string() } else { format!("{least} to {most}") };
            self.report(format!("this function takes {expected} arguments, not {count}"));
            return None;
        }
        Some(bound)
    }

    /// What a variadic function gets for an argument.
    fn promoted(&mut self, argument: Expr) -> Value {
        let value = as_computed(self.value(argument));
        let ty = match &value.ty {
            Type::Number(number) if number.is_float() => Type::number("double"),
            _ if let Some(number) = operand(&value) => Type::Number(promotion::promoted(number.c)),
            ty if value.literal().is_some() && super::objects::string_kind(ty).is_some() => {
                Type::number("char").pointer()
            }
            ty if ty.is_address() => return Value { ty: Type::Void.pointer(), ..value },
            Type::Error | Type::Wide(_) => return value,
            ty => return self.error(format!("a value of type '{}' cannot be passed for '...'", self.show(ty))),
        };
        Value { expr: self.convert(value, &ty), ty }
    }

    fn macro_argument(&mut self, argument: Expr) -> (Expr, Parameter) {
        let is_scalar = |ty: &Type| matches!(ty.plain(), Type::Number(_) | Type::Pointer(_));
        let (address, ty) = match self.meaning(argument) {
            Meaning::Place(Place::Memory { address, ty }) if is_scalar(&ty) => (address, ty),
            other => {
                let value = self.load(other);
                let value = self.embed(value);
                let Value { expr, ty } = self.promoted(value);
                if !is_scalar(&ty) {
                    return (expr, Parameter { name: Name::default(), ty });
                }
                let memory = self.allocate(8, false);
                let store = self.store_memory(expr, self.address(memory), &ty);
                (self.op(Op::Sequence, [store, self.address(memory)]), ty)
            }
        };
        (address, Parameter { name: super::foreign::PLACE.into(), ty: ty.pointer() })
    }

    fn c_call(
        &mut self,
        signature: &Rc<Signature>,
        target: Target,
        receiver: Option<(Value, Name)>,
        arguments: Vec<Expr>,
        keywords: Vec<Keyword>,
    ) -> Value {
        if !self.has_gil && !signature.is_nogil {
            return self.error("this function needs the GIL, which is not held here");
        }
        let Some(bound) = self.bind(signature, usize::from(receiver.is_some()), arguments, keywords) else {
            return self.invalid();
        };
        let mut steps = Steps::default();
        let target = if let Target::Pointer(address) = target {
            Target::Pointer(self.hold(&mut steps, address))
        } else {
            target
        };
        let (mut passed, has_receiver) = (Vec::<(usize, Expr)>::new(), receiver.is_some());
        if let Some((receiver, name)) = receiver {
            let address = self.instance_address(receiver.expr, name);
            passed.push((0, self.hold(&mut steps, address)));
        }
        let mut actual = (**signature).clone();
        let assigns = matches!(target, Target::Known(index, _) if matches!(self.tables.functions[index].origin, Origin::Foreign(name) if super::foreign::ASSIGNING_MACROS.contains(&name.as_str())));
        let takes_any_float =
            matches!(target, Target::Known(index, _) if self.takes_any_float(&self.tables.functions[index]));
        for (index, argument) in bound {
            let expr = match signature.parameters.get(index) {
                Some(_) if takes_any_float => {
                    let value = self.value(argument);
                    let ty = match value.ty.plain() {
                        ty @ (Type::Number(number) | Type::Wide(number)) if number.is_float() => ty.clone(),
                        _ => Type::number("double"),
                    };
                    actual.parameters[index].ty = ty.clone();
                    self.convert(value, &ty)
                }
                Some(_) if assigns && index == 0 => self.address_of(argument).expr,
                Some(Parameter { ty, .. }) => {
                    let value = self.value_as(argument, ty);
                    match ty {
                        Type::View(view) if view.may_be_indirect == 0 => self.view_at(value),
                        _ if ty.is_object() => self.lend(value),
                        _ => value,
                    }
                }
                // Only a macro can have no named parameter, and it may assign to an argument or take its address.
                None if signature.parameters.is_empty() && !matches!(argument.kind, ExprKind::Constant(_)) => {
                    let (address, parameter) = self.macro_argument(argument);
                    actual.parameters.push(parameter);
                    address
                }
                None => {
                    let Value { expr, ty } = self.promoted(argument);
                    actual.parameters.push(Parameter { name: Name::default(), ty });
                    expr
                }
            };
            passed.push((index, self.hold(&mut steps, expr)));
        }
        passed.sort_by_key(|(index, _)| *index);
        let mut operands: Vec<Expr> = passed.into_iter().map(|(_, expr)| expr).collect();
        let is_foreign = matches!(target, Target::Known(index, _) if matches!(self.tables.functions[index].origin, Origin::Foreign(_)));
        if is_foreign {
            actual.parameters.truncate(operands.len());
            actual.optional_count = 0;
        } else if signature.is_variadic {
            // A body in Cython has no way to reach them.
            operands.truncate(signature.parameters.len());
            actual = (**signature).clone();
        }
        let optional = operands.split_off(actual.required().len().min(operands.len()));
        let instance = operands.first().cloned();
        let gives_status = matches!(target, Target::Known(index, _) if self.tables.functions[index].gives_status());
        if let Target::Known(index, _) = target {
            if let Some(result) = self.intrinsic_call(index, &operands) {
                return Value { expr: self.after(steps, result), ty: signature.result.clone() };
            }
            let function = &self.tables.functions[index];
            if function.class.is_some()
                && !function.is_static
                && !has_receiver
                && let Some(instance) = instance.clone()
            {
                let message = format!("descriptor '{}' does not apply to None", function.name);
                steps.run(self.raise_if(self.is_none_at(instance), "TypeError", &message));
            }
        }
        operands.extend(signature.is_cpdef.then(|| self.int(matches!(target, Target::Known(_, true)))));
        if actual.optional_count > 0 {
            operands.push(self.pack_optional(&mut steps, signature, optional));
        }
        let result = signature.result.is_aggregate().then(|| {
            let size = self.size_of(&signature.result);
            let memory = self.allocate(size, false);
            self.address(memory)
        });
        operands.splice(..0, result.clone());
        let address = match target {
            Target::Known(index, _) => match self.tables.functions[index].clone() {
                function
                    if let Origin::Foreign(c_name) = function.origin
                        && actual != **signature =>
                {
                    Err(self.foreign_callee(&function, c_name, &actual))
                }
                function if matches!(function.origin, Origin::Imported) => Ok(self.function_address(index)),
                _ => Err(self.callee_of(index)),
            },
            Target::Virtual(index) => Ok(self.virtual_address(instance.expect("a method has a receiver"), index)),
            Target::Pointer(_) if signature.is_variadic => {
                return self.unsupported("a call with '...' through a pointer");
            }
            Target::Pointer(address) => Ok(address),
        };
        let callee = address.map_or_else(
            |callee| callee,
            |address| {
                operands.insert(0, address);
                self.output.program.functions.push(signature.callee(Linkage::Indirect));
                self.output.program.functions.len() as u32 - 1
            },
        );
        self.note_use(&signature.result);
        let call = self.op(Op::Call(callee), operands);
        let expr = if gives_status {
            self.unless_negative(call, Scalar::I32)
        } else {
            self.checked_result(&mut steps, signature, call)
        };
        Value { expr: self.after(steps, result.unwrap_or(expr)), ty: signature.result.clone() }
    }

    /// The offsets of the optional arguments in their struct, and its size.
    pub(super) fn optional_layout(&mut self, signature: &Signature) -> (Vec<u32>, u32) {
        let types: Vec<Type> = signature.optional().iter().map(|parameter| parameter.ty.clone()).collect();
        self.lay_out(&types, 4)
    }

    fn pack_optional(&mut self, steps: &mut Steps, signature: &Signature, arguments: Vec<Expr>) -> Expr {
        if arguments.is_empty() {
            return self.int(0);
        }
        let (offsets, size) = self.optional_layout(signature);
        let memory = self.allocate(size, false);
        steps.run(self.write(Scalar::I32, self.int(arguments.len() as i64), self.address(memory)));
        for ((argument, offset), parameter) in arguments.into_iter().zip(offsets).zip(signature.optional()) {
            let ty = if parameter.ty.is_object() { &Type::Null } else { &parameter.ty };
            steps.run(self.store_memory(argument, self.offset(self.address(memory), offset), ty));
        }
        self.address(memory)
    }

    fn checked_result(&mut self, steps: &mut Steps, signature: &Signature, call: Expr) -> Expr {
        if signature.result.is_object() {
            self.uses_view |= matches!(signature.result, Type::View(_));
            return self.op(Op::Adopt, [self.unless_null(call)]);
        }
        // C leaves the upper bits of a narrow result undefined.
        let call = match signature.result.as_integer() {
            Some(number) if number.size < 4 => self.cast_number(call, Number::of("int"), number),
            _ => call,
        };
        let (result, scalar) = (self.hold(steps, call), signature.result.register());
        match signature.failure {
            Failure::Never => {}
            Failure::Check => steps.run(self.fail_if_raising()),
            Failure::Value { value, is_ambiguous } => {
                let is_mark = match value {
                    Op::Float(bits) if f64::from_bits(bits).is_nan() => {
                        self.compare(Condition::NotEqual, scalar, result.clone(), result.clone())
                    }
                    Op::Int(bits) if bits != 0 && scalar == Scalar::Pointer => self.compare(
                        Condition::Equal,
                        Scalar::I64,
                        self.resize(result.clone(), scalar, Scalar::I64, false),
                        self.int(bits),
                    ),
                    _ => self.compare(Condition::Equal, scalar, result.clone(), self.op(value, [])),
                };
                steps.run(if is_ambiguous {
                    self.op(Op::When, [is_mark, self.fail_if_raising()])
                } else {
                    self.op(Op::FailIf, [is_mark])
                });
            }
        }
        result
    }

    pub(super) fn function_address(&mut self, index: usize) -> Expr {
        let function = self.tables.functions[index].clone();
        match (&function.origin, function.class.zip(function.slot)) {
            (Origin::Imported, Some((class, slot))) => {
                let table = self.class_table(class);
                self.read(Scalar::Pointer, self.offset(table, 8 * slot))
            }
            (Origin::Imported, None) => self.imported_function(index),
            (Origin::Foreign(_), _) if function.signature.is_variadic => {
                self.unsupported("the address of a function that takes '...'").expr
            }
            _ if let Some(callee) = function.void_callee => self.op(Op::Function(callee), []),
            _ if function.gives_status() => {
                let (callee, parameters) =
                    (self.callee_of(index), function.signature.callee(Linkage::Indirect).parameters);
                let address = self.synthesize(&function.name, &parameters, &Type::Void, |this, passed| {
                    this.op(Op::Call(callee), passed)
                });
                if let Some((Op::Function(made), _)) = c_node(&address) {
                    self.tables.functions[index].void_callee = Some(made);
                }
                address
            }
            _ => {
                let callee = self.callee_of(index);
                self.op(Op::Function(callee), [])
            }
        }
    }

    pub(super) fn function_value(&mut self, functions: &[usize], receiver: Option<Value>) -> Value {
        let function = self.tables.functions[functions[0]].clone();
        if function.signature.is_cpdef || self.output.published.contains(&functions[0]) {
            let whole = match (receiver, function.class) {
                (Some(receiver), _) => self.attribute_of(receiver.expr, &function.name),
                (None, Some(class)) => {
                    let class = self.type_address(&Type::Class(class));
                    self.attribute_of(self.retain(class), &function.name)
                }
                (None, None) => self.imported(&self.tables.namespaces[function.namespace].name.clone(), &function.name),
            };
            if functions.len() > 1 || !self.is_fused(functions[0]) {
                return Value::object(whole);
            }
            let index = Box::new(self.string(&self.signature_key(&function.specialization)));
            return Value::object(self.node(ExprKind::Subscript { object: Box::new(whole), index }));
        }
        match receiver.filter(|_| !function.is_static) {
            _ if functions.len() > 1 => {
                self.error(format!("'{}' is fused, so one specialisation must be chosen", function.name))
            }
            Some(receiver) => Value::object(self.bound_method(receiver, functions[0])),
            None => Value { expr: self.function_address(functions[0]), ty: Type::Function(function.signature) },
        }
    }

    /// `(lambda .held: lambda parameters: call)(held)`, where `call` makes the call from the parameters' names.
    fn closure_over(
        &mut self,
        held: Expr,
        parameters: &[Parameter],
        call: impl FnOnce(&mut Self, Expr, Vec<Expr>) -> Value,
    ) -> Expr {
        let names: Vec<Name> = (parameters.iter().enumerate())
            .map(|(index, it)| if it.name.is_empty() { format!("arg{index}").into() } else { it.name })
            .collect();
        let arguments = names.iter().map(|name| self.embed(Value::object(self.name(name)))).collect();
        let outer = (std::mem::take(&mut self.scopes), std::mem::replace(&mut self.is_synthesizing, true));
        let result = call(self, self.name(".held"), arguments);
        let result = self.void_as_none(result);
        let body = self.to_object(result);
        (self.scopes, self.is_synthesizing) = outer;
        let lambda = |names: &[Name], body| {
            let parameter = |name: &Name| tree::Parameter {
                span: self.span,
                name: self.cx.identifier(self.span, name),
                annotation: None,
                default: None,
            };
            let parameters =
                Box::new(Parameters { positional: names.iter().map(parameter).collect(), ..Parameters::default() });
            self.node(ExprKind::Lambda { parameters, body: Box::new(body) })
        };
        self.cx.call(self.span, lambda(&[".held".into()], lambda(&names, body)), vec![held])
    }

    /// A Python function that calls the C function at an address.
    pub(super) fn wrap_function(&mut self, address: Expr, signature: &Rc<Signature>) -> Expr {
        let is_known = matches!(c_node(&address), Some((Op::Function(_), _)));
        let held = self.op(Op::Box(Scalar::I64), [self.resize(address.clone(), Scalar::Pointer, Scalar::I64, false)]);
        self.closure_over(held, signature.required(), |this, held, arguments| {
            let bits = this.index_of(Value::object(held));
            let address = if is_known { address } else { this.resize(bits, Scalar::I64, Scalar::Pointer, false) };
            this.c_call(signature, Target::Pointer(address), None, arguments, Vec::new())
        })
    }

    fn bound_method(&mut self, receiver: Value, function: usize) -> Expr {
        let signature = self.tables.functions[function].signature.clone();
        self.closure_over(receiver.expr, signature.required().get(1..).unwrap_or_default(), |this, held, arguments| {
            this.call_function(&[function], Some(Value { expr: held, ty: receiver.ty }), arguments, Vec::new())
        })
    }
}
