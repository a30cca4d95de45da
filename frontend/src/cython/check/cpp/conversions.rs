//! Conversions among classes, and between Python's objects and the strings and containers of C++.
//!
//! A template in the shim walks a container, and calls a generated function for each item.

use super::super::externs::Spelled;
use super::super::meanings::Place;
use super::super::nodes::Steps;
use super::super::{BodyChecker, Value};
use super::calls::Outcome;
use super::{fill, is_expiring, listed};
use crate::cython::check::casts::is_temporary;
use crate::cython::typed::Op;
use crate::cython::types::{Failure, Number, Signature, Type};
use crate::tree::{DictItem, Expr, ExprKind};

impl BodyChecker<'_, '_> {
    /// The address of a function that boxes an item, or unboxes one.
    fn item_converter(&mut self, item: &Type, is_boxing: bool) -> Spelled {
        let (item, key) = (item.plain(), (item.plain().clone(), is_boxing));
        if let Some((_, address)) = self.found.item_converters.iter().find(|it| it.0 == key) {
            return self.spelled(address.clone());
        }
        let address = if is_boxing {
            self.synthesize(
                "to_object",
                Signature::plain(Type::Object, [Type::Null], Failure::Never),
                |this, passed| {
                    let object = this.boxed(Value::of(this.pointee(passed[0].clone(), item)));
                    vec![this.cx.give_back(object)]
                },
            )
        } else {
            let signature = Signature::plain(Type::number("int"), [Type::Object, Type::Null], Failure::MINUS_ONE);
            self.synthesize("from_object", signature, |this, passed| {
                let (value, mut body) = (this.convert(Value::object(passed[0].clone()), item), Vec::new());
                this.store(Place::Typed(this.pointee(passed[1].clone(), item)), value, &mut body);
                body
            })
        };
        let address = self.assumed(address, &Type::Null);
        self.found.item_converters.push((key, address.clone()));
        self.spelled(address)
    }

    /// A call of one of the shim's templates, with a converter for each type of item after the other arguments.
    fn walk(&mut self, template: &str, items: &[Type], mut arguments: Vec<Spelled>) -> Spelled {
        let types = listed(items.iter().map(|it| self.cpp_type(it.plain())).collect());
        arguments.extend(items.iter().map(|it| self.item_converter(it, template.starts_with("to_"))));
        fill(&format!("pyl_cpp::{template}<$>($)"), [types, listed(arguments)])
    }

    pub(super) fn items_as_list(&mut self, container: Expr, item: Type) -> Expr {
        let container = self.receiver_of(container);
        let call = self.walk("to_list", &[item], vec![container]);
        self.cpp_operation(call, &Type::python("list"), Outcome::translating(Failure::Never))
    }

    /// `to` is the type that is wanted, which matters for a string.
    pub(in crate::cython::check) fn boxed_cpp(&mut self, value: Value, to: &Type) -> Expr {
        let (name, items) = match self.declared.standard_class(&value.ty) {
            _ if self.declared.is_cpp_integer(&value.ty) => {
                let number = fill("pyl_cpp::to_integer($)", [self.receiver_of(value.expr)]);
                return self.cpp_operation(number, &Type::Object, Outcome::CERTAIN);
            }
            None if self.declared.converts_with_cpp(&value.ty) => return self.boxed_struct(value),
            Some((name, items)) if self.declared.converts_with_cpp(&value.ty) => (name, items.to_vec()),
            _ => return self.mismatch(&value.ty, &Type::Object),
        };
        let (template, count, class) = match name {
            "vector" | "list" => ("to_list", 1, "list"),
            "set" | "unordered_set" => ("to_set", 1, "set"),
            "map" | "unordered_map" => ("to_dict", 2, "dict"),
            "pair" => ("to_tuple", 2, "tuple"),
            _ => {
                let mut steps = Steps::new();
                let whole = self.hold(&mut steps, value.expr);
                let mut part = |method: &str, ty: Type| {
                    let whole = self.receiver_of(whole.clone());
                    self.in_shim(fill(&format!("$.{method}()"), [whole]), ty)
                };
                let object = if name == "complex" {
                    let parts = ["real", "imag"].map(|it| part(it, Type::number("double")));
                    let whole = Op::Aggregate { positions: vec![0, 1], lasts: false };
                    self.boxed(Value::of(self.typed(whole, Type::Complex(Number::of("double")), parts)))
                } else {
                    let (start, length) =
                        (part("data", Type::number("char").pointer()), part("size", Type::number("Py_ssize_t")));
                    let ty = if to.is_python_string() { to.clone() } else { self.string_type() };
                    self.boxed_chars(start, length, &ty)
                };
                let object = self.after(steps, object);
                return if to.is_python_string() || *to == Type::Object {
                    object
                } else {
                    self.boxed_as(Value::object(object), to)
                };
            }
        };
        let container = self.receiver_of(value.expr);
        let call = self.walk(template, &items[..count], vec![container]);
        let object = self.cpp_operation(call, &Type::python(class), Outcome::translating(Failure::Never));
        self.boxed_as(Value::of(object), to)
    }

    /// A dict of the members of a struct that has objects among them.
    fn boxed_struct(&mut self, value: Value) -> Expr {
        let mut steps = Steps::new();
        let whole = self.hold(&mut steps, value.expr);
        let members = self.declared.member_names(&value.ty).into_iter().zip(self.parts_of(&whole));
        let items =
            members.map(|(name, part)| DictItem { key: Some(self.string(&name)), value: self.boxed(part) }).collect();
        self.after(steps, self.node(ExprKind::Dict(items)))
    }

    fn unboxed_struct(&mut self, value: Value, to: &Type) -> Expr {
        let (mut steps, mapping) = (Steps::new(), self.boxed(value));
        let mapping = self.hold(&mut steps, mapping);
        let mut parts = Vec::new();
        for name in self.declared.member_names(to) {
            let arguments = [self.assumed(mapping.clone(), &Type::Object), self.text(&name)].map(|it| self.spelled(it));
            let member = self.cpp_operation(fill("pyl_cpp::member($, $)", arguments), &Type::Object, Outcome::CERTAIN);
            parts.push((None, (self.span, Value::object(self.hold(&mut steps, member)).into())));
        }
        let made = self.aggregate(to, parts);
        self.after(steps, made)
    }

    fn unboxed_cpp(&mut self, value: Value, to: &Type) -> Expr {
        let (name, items) = match self.declared.standard_class(to) {
            _ if self.declared.is_cpp_integer(to) => ("integer", Vec::new()),
            None if self.declared.converts_with_cpp(to) => return self.unboxed_struct(value, to),
            Some((name, items)) if self.declared.converts_with_cpp(to) => (name, items.to_vec()),
            _ => return self.mismatch(&value.ty, to),
        };
        if name == "complex" {
            let number = self.convert(value, &Type::Complex(Number::of("double")));
            let mut steps = Steps::new();
            let number = self.hold(&mut steps, number);
            let parts = self.parts_of(&number).into_iter().map(|it| self.spelled(it.expr)).collect();
            let made = self.temporary(listed(parts), to, Outcome::CERTAIN);
            return self.after(steps, made);
        }
        let (mut steps, object) = (Steps::new(), self.boxed(value));
        let dangles = name == "string_view" && is_temporary(&object);
        let object = self.hold(&mut steps, object);
        let made = self.temporary(listed(Vec::new()), to, Outcome::translating(Failure::Never));
        let made = self.hold(&mut steps, made);
        let mut arguments = vec![self.receiver_of(made.clone()), self.spelled(self.assumed(object, &Type::Object))];
        let filling = match name {
            "integer" => fill("pyl_cpp::from_integer($)", [listed(arguments)]),
            "vector" => self.walk("fill_vector", &items[..1], arguments),
            "list" | "set" | "unordered_set" => self.walk("from_iterable", &items[..1], arguments),
            "map" | "unordered_map" => self.walk("from_mapping", &items[..2], arguments),
            "pair" => self.walk("from_pair", &items[..2], arguments),
            _ => {
                let encoding =
                    self.text_directive("c_string_encoding").unwrap_or_default().to_lowercase().replace(['-', '_'], "");
                arguments.push(Spelled::text(match encoding.as_str() {
                    "ascii" | "usascii" => "'a'",
                    "utf8" | "default" => "'u'",
                    _ => "0",
                }));
                fill("pyl_cpp::from_string($)", [listed(arguments)])
            }
        };
        steps.push(self.cpp_operation(filling, &Type::number("int"), Outcome::translating(Failure::MINUS_ONE)));
        let converted = self.after(steps, self.typed(Op::Expiring { is_rvalue: false }, to.clone(), [made]));
        self.body.dangling_view = dangles.then_some(converted.id);
        converted
    }

    /// An implicit conversion to a class or to a pointer to one. Gives the value back if other rules decide.
    pub(in crate::cython::check) fn converted_cpp(&mut self, value: Value, to: &Type) -> Result<Expr, Value> {
        if let (Some(from), Type::Pointer(item)) = (value.ty.item(), to)
            && self.derives_from(from, item)
        {
            return Ok(self.pointer_cast(value.expr, to));
        }
        if !self.declared.is_cpp_class(to) {
            return match &value.ty {
                ty if self.declared.is_boxed_by_cpp(to) && (ty.is_object() || value.literal().is_some()) => {
                    Ok(self.unboxed_cpp(value, to))
                }
                ty if to.is_truth() && self.declared.is_cpp_class(ty) => {
                    let truth = self.cpp_truth(value);
                    Ok(self.cast_number(truth, to))
                }
                _ => Err(value),
            };
        }
        Ok(match &value.ty {
            from if from == to => value.expr,
            from if self.is_real_class(from) && self.derives_from(from, to) => {
                let source = self.cpp_operand(value.expr, true);
                self.temporary(source, to, Outcome::CERTAIN)
            }
            from if self.derives_from(from, to) => {
                let expiring = is_expiring(&value.expr);
                let object = if self.is_same_in_cpp(from, to) {
                    self.pointee(value.expr, to)
                } else {
                    let object = self.receiver_of(value.expr);
                    self.referred(object, to, Outcome::CERTAIN)
                };
                match expiring {
                    Some(is_rvalue) => self.typed(Op::Expiring { is_rvalue }, to.clone(), [object]),
                    None => object,
                }
            }
            _ if self.declared.is_cpp_string(to)
                && let Some(bytes) = literal_bytes(&value) =>
            {
                let length = Spelled::text(bytes.len());
                let start = self.spelled(self.typed(Op::Bytes(bytes), Type::number("char").constant().pointer(), []));
                self.temporary(listed(vec![start, length]), to, Outcome::CERTAIN)
            }
            from if from.is_object() || matches!(from, Type::Tuple(_) | Type::Array(..)) && !from.is_c_string() => {
                self.unboxed_cpp(value, to)
            }
            from if from.is_c_string() && self.declared.is_cpp_string(to) || self.converts_by_constructor(from, to) => {
                let source = if from.is_c_string() {
                    self.assumed(value.expr, &Type::number("char").pointer())
                } else {
                    value.expr
                };
                let source = self.cpp_operand(source, true);
                self.temporary(source, to, Outcome::CERTAIN)
            }
            Type::Null | Type::Pointer(_)
                if self.declared.standard_class(to).is_some_and(|it| it.0.ends_with("_ptr"))
                    && value.expr.as_int() == Some(0) =>
            {
                self.temporary(Spelled::text("nullptr"), to, Outcome::CERTAIN)
            }
            from => self.mismatch(from, to),
        })
    }

    /// A base need not lie at the start of the object.
    fn pointer_cast(&mut self, pointer: Expr, to: &Type) -> Expr {
        if pointer.ty().item().zip(to.item()).is_some_and(|(from, item)| self.is_same_in_cpp(from, item)) {
            return self.assumed(pointer, to);
        }
        let pointer = self.cpp_operand(pointer, false);
        self.cpp_operation(pointer, to, Outcome::CERTAIN)
    }

    /// A cast that involves a class. Gives the value back if other rules decide.
    pub(in crate::cython::check) fn cast_cpp(&mut self, value: Value, to: &Type) -> Result<Expr, Value> {
        let leads_to_class = |ty: &Type| matches!(ty.plain(), Type::Pointer(item) if self.declared.is_cpp_class(item));
        match &value.ty {
            from if leads_to_class(from) && leads_to_class(to) => Ok(self.pointer_cast(value.expr, to)),
            from if !self.declared.is_cpp_class(from) && !self.declared.is_cpp_class(to) => Err(value),
            from if from.is_object() || to.is_object() || to.is_truth() || self.derives_from(from, to) => {
                Ok(self.convert(value, to))
            }
            // This is written as a cast to a reference.
            from if self.derives_from(to, from) => {
                let cast = fill("($ &)$", [self.cpp_type(to), self.receiver_of(value.expr)]);
                Ok(self.referred(cast, to, Outcome::CERTAIN))
            }
            Type::Error => Err(value),
            _ if matches!(to, Type::Void | Type::Error) => Err(value),
            _ => {
                let value = self.settled(value).expr;
                let cast = fill("($)$", [self.cpp_type(to), self.cpp_operand(value, true)]);
                Ok(if to.is_aggregate() {
                    self.temporary(cast, to, Outcome::CERTAIN)
                } else {
                    self.cpp_operation(cast, to, Outcome::CERTAIN)
                })
            }
        }
    }
}

fn literal_bytes(value: &Value) -> Option<Vec<u8>> {
    use crate::tree::{Constant, Text};
    match value.literal()? {
        Constant::Bytes(bytes) | Constant::Str { text: Text(bytes), .. } => Some(bytes.clone()),
        _ => None,
    }
}
