//! `object.name`, for modules, types, structs and the C members of classes.

use super::meanings::Place;
use super::{BodyChecker, Meaning, Value};
use crate::cython::declare::Entry;
use crate::cython::expressions::dotted;
use crate::cython::typed::Op;
use crate::cython::types::{ClassId, MOST_DIMENSIONS, Type};
use crate::source::Span;
use crate::tree::{Expr, ExprKind, Name};

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub name: Name,
    /// The name before mangling.
    written: Name,
    span: Span,
}

impl BodyChecker<'_, '_> {
    /// Checks the object of an attribute. A module that is both cimported and imported is Python's, unless it
    /// declares the name.
    pub(super) fn owner_of_attribute(&mut self, attribute: Expr) -> (Meaning, Member) {
        let ExprKind::Attribute { object, name, name_span } = attribute.kind else {
            unreachable!("the caller has looked")
        };
        let member = Member {
            name,
            written: self.cx.written_names.get(&attribute.id).copied().unwrap_or(name),
            span: name_span,
        };
        if let Some(module @ Entry::Module(_)) = self.entry_of(&object)
            && self.member_entry(&module, name).is_none()
            && dotted(&object).is_some_and(|path| self.declared.modules[self.module].bound.contains(&path[0]))
        {
            return (Value::object(*object).into(), member);
        }
        (self.meaning(*object), member)
    }

    pub(super) fn attribute(&mut self, attribute: Expr) -> Meaning {
        let (owner, member) = self.owner_of_attribute(attribute);
        self.member_meaning(owner, member)
    }

    pub(super) fn member_meaning(&mut self, owner: Meaning, member: Member) -> Meaning {
        let name = member.name;
        match &owner {
            Meaning::Cython(path) => return Meaning::Cython(format!("{path}.{name}").into()),
            &Meaning::Module(index) => {
                let module = self.declared.modules[index].name;
                return match self.member_entry(&Entry::Module(index), name) {
                    Some(entry) => self.meaning_of_entry(name, entry),
                    None => self.error(format!("'{module}' declares no '{name}'")).into(),
                };
            }
            Meaning::Type(ty) if let Some(entry) = self.static_member(ty, member.written) => {
                return self.meaning_of_entry(name, entry);
            }
            Meaning::Type(ty) if let Some(entry) = self.member_entry(&Entry::Type(ty.clone()), name) => {
                return self.meaning_of_entry(name, entry);
            }
            &Meaning::Type(Type::Class(class))
                if let Some(method) =
                    self.declared.find_method(class, self.declared.member_name(class, name, member.written))
                    && !method.is_property =>
            {
                return Meaning::Function(method.functions.clone(), None);
            }
            _ => {}
        }
        let (is_place, is_const) =
            if let Meaning::Place(place) = &owner { (true, place.ty().is_const()) } else { (false, false) };
        let value = self.load(owner);
        let value = match self.cpp_member(value, member.written) {
            Ok(member) => return member,
            Err(value) if self.declared.is_cpp_string(&value.ty) && name == "decode" => {
                self.converted(value, &Type::python("bytes"))
            }
            Err(value) if self.declared.is_cpp_class(&value.ty) => Value::object(self.boxed(value)),
            Err(value) => value,
        };
        let value = if value.literal().is_some() { Value::object(value.expr) } else { value };
        let value = if value.ty.item().is_some_and(Type::is_view) { self.as_slice_record(value) } else { value };
        let ty = value.ty.unbuffered().clone();
        let (record, is_const) = ty.item().map_or((&ty, is_const), |item| (item.plain(), item.is_const()));
        match record {
            Type::Error => return value.into(),
            Type::View(view) if let Some(found) = self.view_attribute(&value, view, name) => return found.into(),
            Type::Struct(_) | Type::Complex(_) if let Some((position, _)) = self.member(record, name) => {
                let place = self.member_of(value.expr, position, is_const);
                return if is_place || ty.item().is_some() {
                    Meaning::Place(Place::Typed(place))
                } else {
                    Value::of(place).into()
                };
            }
            Type::Struct(_)
                if ty.item().is_some() || !self.declared.is_describable(record) || !is_dict_method(&name) =>
            {
                return self.error(format!("'{record}' has no member '{name}'")).into();
            }
            &Type::Class(class) => {
                let name = self.declared.member_name(class, name, member.written);
                if let Some(attribute) = self.declared.find_attribute(class, name) {
                    let instance = self.instance(value, name);
                    return Meaning::Place(Place::Typed(self.attribute_place(instance, attribute)));
                }
                match self.declared.find_method(class, name).cloned() {
                    Some(method) if method.is_property => {
                        return self.call_function(&method.functions, Some(value), Vec::new()).into();
                    }
                    Some(method) => return Meaning::Function(method.functions, Some(value)),
                    None => {}
                }
            }
            _ if ty.is_builtin("dict")
                && let Some(modern) = modern_dict_method(&name) =>
            {
                return Value::object(self.attribute_of(value.expr, modern)).into();
            }
            Type::Number(_) | Type::Wide(_) if name == "real" && ty.item().is_none() => return value.into(),
            _ => {}
        }
        // A C string has the methods of `bytes`, whatever it becomes elsewhere.
        let through = if ty.is_c_string() && name == "decode" { Type::python("bytes") } else { Type::Object };
        let object = Box::new(self.convert(value, &through));
        Meaning::Place(Place::Python(
            self.node(ExprKind::Attribute { object, name, name_span: member.span }),
            Type::Object,
        ))
    }

    /// A pointer to a memoryview leads to Cython's struct, whose members can be assigned to.
    fn as_slice_record(&mut self, pointer: Value) -> Value {
        let axes = Type::Array(Type::number("Py_ssize_t").into(), MOST_DIMENSIONS.into());
        let head = [("memview", Type::Void.pointer()), ("_data", Type::number("char").pointer())];
        let members = head.into_iter().chain(["shape", "strides", "suboffsets"].map(|name| (name, axes.clone())));
        let record = self.own_struct("memoryview".into(), members.map(|(name, ty)| (name.into(), ty)).collect());
        Value::of(self.assumed(pointer.expr, &record.pointer()))
    }

    pub(super) fn attribute_place(&mut self, instance: Expr, attribute: (ClassId, u32)) -> Expr {
        let ty = self.attribute_type(attribute);
        if ty.is_view() {
            self.size_of(&ty);
        }
        if self.declared.attribute(attribute).field.is_indirect {
            return self.extern_attribute(instance, attribute);
        }
        let place = self.typed(Op::Attribute(attribute.0, attribute.1), ty, [instance]);
        self.contents(place, self.declared.attribute(attribute).field.name)
    }

    /// An instance whose member is used. Cython leaves it to the user to rule `None` out, but the test costs next to
    /// nothing.
    pub(super) fn instance(&mut self, object: Value, member: Name) -> Expr {
        let has_receiver = self.open_c_function().is_some_and(|it| self.declared.functions[it].has_receiver());
        let is_known = match (&object.expr.kind, object.expr.op()) {
            (ExprKind::Name(name), _) => {
                self.body.never_none.contains(&name.name)
                    && self.owner(name.name).is_some_and(|it| self.scopes[it].is_function())
            }
            (_, Some((Op::Parameter(0), _))) => has_receiver,
            _ => false,
        };
        if is_known {
            object.expr
        } else {
            self.required(object, "AttributeError", format!("'NoneType' object has no attribute '{member}'"))
        }
    }
}

/// A struct becomes a dict for these.
fn is_dict_method(name: &str) -> bool {
    matches!(name, "keys" | "values" | "items" | "get")
}

/// The methods of Python 2 that Cython still knows.
pub(super) fn modern_dict_method(name: &str) -> Option<&str> {
    let view = name
        .strip_prefix("iter")
        .or(name.strip_prefix("view"))
        .filter(|name| matches!(*name, "keys" | "values" | "items"));
    view.or((name == "has_key").then_some("__contains__"))
}
