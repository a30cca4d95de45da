//! Calls, and the binding of a C function's arguments.

use std::rc::Rc;

use pyrolith_runtime_api::RuntimeFunction;

use super::meanings::{Part, Place};
use super::nodes::Steps;
use super::{BodyChecker, Meaning, Value};
use crate::cython::declare::{OWN_MODULE, Origin};
use crate::cython::files::Request;
use crate::cython::overload::{self, Argument};
use crate::cython::typed::{Call, Op, Target};
use crate::cython::types::{ClassId, FunctionId, Parameter, Signature, Type};
use crate::tree::{Expr, ExprKind, Keyword, Name};

/// A checked argument, with its keyword if it has one.
pub(super) type Given = (Option<Name>, Part);

fn is_unpacking(arguments: &[Expr], keywords: &[Keyword]) -> bool {
    crate::cython::expressions::has_star(arguments) || keywords.iter().any(|it| it.name.is_none())
}

impl BodyChecker<'_, '_> {
    pub(super) fn call(&mut self, callee: Expr, arguments: Vec<Expr>, keywords: Vec<Keyword>) -> Meaning {
        let is_unpacking = is_unpacking(&arguments, &keywords);
        if let Some(name) = self.cython_name(&callee).filter(|name| super::cython_module::is_special(name)) {
            return self.cython_call(name, arguments, keywords);
        }
        let callee = match self.builtin_name(&callee) {
            Some(name) => return self.builtin(name, callee, arguments, keywords).into(),
            None if matches!(callee.kind, ExprKind::Attribute { .. }) => {
                let span = callee.span;
                let (owner, member) = self.at(span, |this| this.owner_of_attribute(callee));
                if self.has_known_methods(&owner, member.name) {
                    return self.method_call((span, owner), member, arguments, keywords).into();
                }
                if let Meaning::Type(class @ Type::Class(_)) = &owner
                    && member.name == "__new__"
                    && !(is_unpacking || arguments.is_empty() || !keywords.is_empty())
                {
                    return self.direct_new(class, arguments).into();
                }
                self.at(span, |this| this.member_meaning(owner, member))
            }
            None => self.meaning(callee),
        };
        let (callee, ty) = match callee {
            Meaning::Function(functions, receiver) if !is_unpacking => {
                let given = self.given(arguments, keywords);
                let result = self.call_function(&functions, receiver, given);
                return match self.declared.functions[functions[0]].signature.gives_reference && !result.is_error() {
                    true => Meaning::Place(Place::Typed(result.expr)),
                    false => result.into(),
                };
            }
            Meaning::Cpp(callee) if !is_unpacking => {
                let given = self.given(arguments, keywords);
                return self.call_cpp(callee, given);
            }
            Meaning::Type(ty) if !is_unpacking && self.declared.is_cpp_class(&ty) => {
                let given = self.given(arguments, keywords);
                return self.construct_cpp(&ty, given).into();
            }
            object
                if !is_unpacking && keywords.is_empty() && self.declared.is_cpp_class(&self.natural_type(&object)) =>
            {
                let parts = [(self.span, object)].into_iter().chain(self.parts(arguments)).collect();
                return self.cpp_operator("()", parts);
            }
            Meaning::Type(ty @ Type::Struct(_)) if !is_unpacking => {
                let given = self.given(arguments, keywords);
                return Value::of(self.aggregate(&ty, given)).into();
            }
            Meaning::Type(Type::Class(class))
                if !is_unpacking
                    && keywords.is_empty()
                    && let Some(constructor) = self.direct_constructor(class, arguments.len()) =>
            {
                return self.construct(class, constructor, arguments).into();
            }
            Meaning::Type(ty @ Type::Class(_)) => (self.load(Meaning::Type(ty.clone())), ty),
            Meaning::Cython(path) if path.ends_with(".array") => {
                (self.cython_value(path), Type::Class(self.array_class()))
            }
            other => (self.load(other), Type::Object),
        };
        Meaning::Value(match callee.ty.signature() {
            _ if callee.is_error() => callee,
            Some(_) if is_unpacking => {
                let callee = self.boxed(callee);
                Value::object(self.python_call(callee, arguments, keywords))
            }
            Some(signature) => {
                let given = self.given(arguments, keywords);
                self.pointer_call(callee.expr, signature, given)
            }
            None if !callee.ty.is_object() && callee.literal().is_none() => {
                self.error(format!("a value of type '{}' cannot be called", callee.ty))
            }
            None => {
                let callee = self.boxed(callee);
                Value { expr: self.python_call(callee, arguments, keywords), ty }
            }
        })
    }

    fn given(&mut self, arguments: Vec<Expr>, keywords: Vec<Keyword>) -> Vec<Given> {
        let all = arguments.into_iter().map(|it| (None, it)).chain(keywords.into_iter().map(|it| (it.name, it.value)));
        all.map(|(name, value)| (name, self.part(value))).collect()
    }

    pub(super) fn given_values(&self, values: impl IntoIterator<Item = Value>) -> Vec<Given> {
        values.into_iter().map(|value| (None, (self.span, value.into()))).collect()
    }

    pub(super) fn python_call(&mut self, callee: Expr, arguments: Vec<Expr>, keywords: Vec<Keyword>) -> Expr {
        let arguments = self.objects(arguments);
        let keywords = keywords.into_iter().map(|it| Keyword { value: self.object(it.value), ..it }).collect();
        self.node(ExprKind::Call { callee: Box::new(callee), arguments, keywords })
    }

    /// The `__cinit__` that is all there is to a call of the class with that many arguments.
    fn direct_constructor(&self, class: ClassId, count: usize) -> Option<FunctionId> {
        let class = &self.declared.classes[class];
        let has_more =
            class.base.is_some() || class.has_other_bases || !class.fields.is_empty() || class.binds("__init__");
        class.constructor.filter(|&it| !has_more && self.declared.functions[it].signature.parameters.len() == count + 1)
    }

    fn construct(&mut self, class: ClassId, constructor: FunctionId, arguments: Vec<Expr>) -> Value {
        let (mut steps, signature) = (Steps::new(), self.declared.functions[constructor].signature.clone());
        let mut passed = Vec::new();
        for (argument, parameter) in arguments.into_iter().zip(&signature.parameters[1..]) {
            // Any other number goes through an object, and so has its range checked, as in any call of a class.
            let value = self.value(argument);
            let value = if value.ty.is_same(&parameter.ty) { value } else { Value::object(self.boxed(value)) };
            let expr = if value.ty.is_object() {
                self.conversion(crate::cython::typed::Conversion::Assume, value.expr, &Type::Object)
            } else {
                value.expr
            };
            passed.push(self.hold_value(&mut steps, Value { expr, ty: value.ty }));
        }
        let instance = self.runtime(
            RuntimeFunction::CClassInstance,
            Type::Class(class),
            [self.typed(Op::ClassRecord(class), Type::Null, [])],
        );
        let instance = Value::of(self.hold(&mut steps, instance));
        let given = self.given_values([instance.clone()].into_iter().chain(passed));
        steps.push(self.direct_call(constructor, given).expr);
        self.value_after(steps, instance)
    }

    /// The position of the parameter for each argument, or what is wrong with them.
    fn bind(signature: &Signature, first: usize, given: &[Given]) -> Result<Vec<usize>, String> {
        let mut positions = Vec::new();
        for (index, (keyword, _)) in (first..).zip(given) {
            let Some(name) = keyword else {
                positions.push(index);
                continue;
            };
            match signature.parameters.iter().position(|parameter| parameter.name == *name) {
                Some(position) if position >= first && !positions.contains(&position) => positions.push(position),
                Some(_) => return Err(format!("the argument '{name}' is given twice")),
                None => return Err(format!("the argument '{name}' is not one of this function's")),
            }
        }
        let (count, least, most) = (first + given.len(), signature.required().len(), signature.parameters.len());
        if let Some(missing) = (first..count).find(|index| !positions.contains(index)) {
            return Err(format!(
                "the argument '{}' is missing; a C function's cannot be skipped",
                signature.parameters[missing].name
            ));
        }
        if count < least || count > most && !signature.is_variadic {
            let expected = if least == most { least.to_string() } else { format!("{least} to {most}") };
            return Err(format!("this function takes {expected} arguments, not {count}"));
        }
        Ok(positions)
    }

    fn skips_optional(signature: &Signature, first: usize, given: &[Given]) -> bool {
        let position = |name: &Name| signature.parameters.iter().position(|it| it.name == *name);
        given.iter().flat_map(|(name, _)| name).filter_map(position).any(|it| it >= first + given.len())
    }

    fn choose_function(&self, functions: &[FunctionId], first: usize, given: &[Given]) -> Option<FunctionId> {
        let Ok(positions) = Self::bind(&self.declared.functions[functions[0]].signature, first, given) else {
            return Some(functions[0]);
        };
        let argument = |(position, (_, (_, meaning))): (usize, &Given)| Argument {
            position,
            ty: self.natural_type(meaning),
            is_none: matches!(meaning, Meaning::Value(value) if value.is_none()),
        };
        overload::choose(&self.declared, functions, &positions.into_iter().zip(given).map(argument).collect::<Vec<_>>())
    }

    pub(super) fn call_function(
        &mut self,
        functions: &[FunctionId],
        receiver: Option<Value>,
        mut given: Vec<Given>,
    ) -> Value {
        let receiver = receiver.filter(|_| !self.declared.functions[functions[0]].is_static);
        let (first, is_cpdef) = (usize::from(receiver.is_some()), self.declared.is_cpdef(functions));
        let chosen =
            if functions.len() == 1 { Some(functions[0]) } else { self.choose_function(functions, first, &given) };
        let Some(id) = chosen
            .filter(|&id| !is_cpdef || !Self::skips_optional(&self.declared.functions[id].signature, first, &given))
        else {
            return if is_cpdef {
                self.call_as_python(functions, receiver, given)
            } else {
                self.error(format!("no specialisation of '{}' fits these arguments", functions[0].name))
            };
        };
        let function = self.declared.functions[id].clone();
        if let Origin::Extern(c_name) = function.origin {
            return self.extern_call(id, c_name, given);
        }
        self.use_function(id);
        let Some(receiver) = receiver else {
            if function.has_receiver()
                && let Some((_, part)) = given.first_mut().filter(|(name, _)| name.is_none())
            {
                let (ty, own) = (
                    &function.signature.parameters[0].ty,
                    std::mem::replace(part, (self.span, Meaning::Module(OWN_MODULE))),
                );
                let instance = Value { expr: self.part_as(own, ty), ty: ty.clone() };
                part.1 = Value::of(self.required(
                    instance,
                    "TypeError",
                    format!("descriptor '{}' does not apply to None", id.name),
                ))
                .into();
            }
            return self.call_target(Target::Function { id, skips_dispatch: function.class.is_some() }, None, given);
        };
        let target = match self.is_virtual(id, &receiver.ty) {
            true => Target::Virtual(id),
            false => Target::Function { id, skips_dispatch: self.is_final(id, &receiver.ty) },
        };
        let receiver = self.instance(receiver, id.name);
        self.call_target(target, Some(receiver), given)
    }

    fn call_as_python(&mut self, functions: &[FunctionId], receiver: Option<Value>, given: Vec<Given>) -> Value {
        let callee = Box::new(self.function_value(functions, receiver).expr);
        let (mut arguments, mut keywords) = (Vec::new(), Vec::new());
        for (name, part) in given {
            let (span, value) = (part.0, self.part_as(part, &Type::Object));
            if name.is_some() { keywords.push(Keyword { span, name, value }) } else { arguments.push(value) }
        }
        Value::object(self.node(ExprKind::Call { callee, arguments, keywords }))
    }

    fn is_final(&self, method: FunctionId, receiver: &Type) -> bool {
        let function = &self.declared.functions[method];
        function.slot.is_none()
            || function.is_final
            || matches!(receiver, &Type::Class(class) if self.declared.classes[class].is_final)
    }

    /// Only a module that has a `.pxd` can have its classes extended in C by another.
    pub(super) fn is_virtual(&self, method: FunctionId, receiver: &Type) -> bool {
        let function = &self.declared.functions[method];
        !self.is_final(method, receiver)
            && (function.module != OWN_MODULE || self.files.linked(&Request::Own).is_some() || function.is_overridden)
    }

    pub(super) fn use_function(&mut self, id: FunctionId) {
        let function = &mut self.declarer.declared.functions[id];
        if !std::mem::replace(&mut function.is_used, true) && matches!(function.origin, Origin::Inline(_)) {
            self.found.wanted.push(id);
        }
    }

    /// A call that looks for no override, as the `def` of a `cpdef` function makes it.
    pub(super) fn direct_call(&mut self, id: FunctionId, given: Vec<Given>) -> Value {
        let function = self.declared.functions[id].clone();
        if let Origin::Extern(c_name) = function.origin {
            return self.extern_call(id, c_name, given);
        }
        self.use_function(id);
        self.call_target(Target::Function { id, skips_dispatch: true }, None, given)
    }

    pub(super) fn pointer_call(&mut self, address: Expr, signature: &Rc<Signature>, given: Vec<Given>) -> Value {
        if self.needs_adapter(signature) || self.may_be_cpp_method(&address) {
            return self.adapted_call(address, signature, given, false);
        }
        self.c_call(Target::Pointer, signature, Some(address), given)
    }

    /// Reports why a function cannot be called here with these arguments.
    pub(super) fn bound_positions(
        &mut self,
        signature: &Signature,
        first: usize,
        given: &[Given],
    ) -> Option<Vec<usize>> {
        let lacks_gil = !self.body.has_gil && !signature.is_nogil;
        let bound = if lacks_gil {
            Err("this function needs the GIL, which is not held here".into())
        } else {
            Self::bind(signature, first, given)
        };
        bound.map_err(|message| self.report(message)).ok()
    }

    pub(super) fn passed_argument(&mut self, part: Part, parameter: &Parameter) -> Expr {
        if !parameter.refuses_none {
            return self.passed_to_cython(part, parameter);
        }
        let argument = Value { expr: self.part_as(part, &parameter.ty), ty: parameter.ty.clone() };
        self.required(argument, "TypeError", "cannot pass None into a C function argument that is declared 'not None'")
    }

    /// `first` is the address if the target is a pointer, and else the receiver if there is one.
    pub(super) fn c_call(
        &mut self,
        target: Target,
        signature: &Rc<Signature>,
        first: Option<Expr>,
        given: Vec<Given>,
    ) -> Value {
        let has_receiver = first.is_some() && target != Target::Pointer;
        let Some(bound) = self.bound_positions(signature, usize::from(has_receiver), &given) else {
            return self.invalid();
        };
        let (mut positions, mut operands) = (Vec::from_iter(has_receiver.then_some(0)), Vec::from_iter(first));
        let is_as_in_c = self.is_called_as_in_c(target);
        for (position, (_, part)) in bound.into_iter().zip(given) {
            positions.push(position);
            operands.push(match signature.parameters.get(position) {
                // The struct of optional arguments is always Cython's.
                Some(parameter) if is_as_in_c || position >= signature.required().len() => {
                    let value = self.passed_argument(part, parameter);
                    self.as_slice(value, &parameter.ty, is_as_in_c)
                }
                Some(parameter) => self.passed_argument(part, parameter),
                None => self.variadic_argument(part).expr,
            });
        }
        if !is_as_in_c || !signature.has_views() {
            return self.call_node(Call { target, signature: signature.clone(), positions, has_receiver }, operands);
        }
        let call = Call { target, signature: signature.with_slices().into(), positions, has_receiver };
        let call = self.call_node(call, operands).expr;
        Value::of(self.returned_view(call, &signature.result))
    }

    pub(super) fn call_node(&mut self, call: Call, operands: Vec<Expr>) -> Value {
        let (signature, result) = (&call.signature, call.signature.result.clone());
        for ty in signature.optional().iter().map(|it| &it.ty).chain([&result]).filter(|ty| **ty != Type::Void) {
            self.measure_held(ty);
        }
        let (is_cythons, signature) = (!matches!(call.target, Target::Extern { .. }), signature.clone());
        let call = self.typed(Op::Call(Box::new(call)), result, operands);
        Value::of(if is_cythons { self.taken_result(call, &signature) } else { call })
    }
}
