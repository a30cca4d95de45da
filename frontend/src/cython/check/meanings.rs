//! What a checked expression means, and how that becomes a value of the type that its user wants.

use std::rc::Rc;

use super::BodyChecker;
use super::cpp::Callee;
use crate::cython::declare::{Entry, Home};
use crate::cython::typed::{Conversion, Op};
use crate::cython::types::{FunctionId, Type, VariableId};
use crate::source::Span;
use crate::tree::{Constant, Expr, ExprKind, LogicalOp, Name};

/// A literal is still a Python constant, whatever its type, until it is converted.
#[derive(Clone, Debug)]
pub(super) struct Value {
    pub expr: Expr,
    pub ty: Type,
}

impl Value {
    pub fn of(expr: Expr) -> Self {
        Self { ty: expr.ty().clone(), expr }
    }

    pub fn object(expr: Expr) -> Self {
        Self { expr, ty: Type::Object }
    }

    pub fn literal(&self) -> Option<&Constant> {
        if let ExprKind::Constant(constant) = &self.expr.kind { Some(constant) } else { None }
    }

    pub fn is_none(&self) -> bool {
        self.literal() == Some(&Constant::None)
    }

    pub fn is_error(&self) -> bool {
        self.ty == Type::Error
    }
}

pub(super) enum Meaning {
    Value(Value),
    Place(Place),
    Open(Box<Open>),
    Type(Type),
    Module(usize),
    /// A dotted path that starts with `cython`.
    Cython(Name),
    /// The specialisations of a C function, and the object whose method it is.
    Function(Rc<[FunctionId]>, Option<Value>),
    Cpp(Callee),
}

/// A meaning, and where it stands.
pub(super) type Part = (Span, Meaning);

/// An expression whose parts are checked, but that is put together only when the wanted type is known.
pub(super) enum Open {
    /// A tuple or a list, which may fill an aggregate.
    Display {
        is_list: bool,
        items: Vec<Part>,
    },
    /// A dict whose keys are names, which may fill a struct.
    Members(Vec<(Name, Part)>),
    Choice {
        truth: Expr,
        arms: [Part; 2],
    },
    Logical {
        op: LogicalOp,
        values: Vec<Value>,
    },
    /// Of two C numbers.
    Power([Value; 2]),
    /// Of a pointer or an array, with its start, its stop and its step.
    Slice {
        base: Value,
        bounds: [Option<Expr>; 3],
    },
}

/// What can be assigned to.
#[derive(Clone)]
pub(super) enum Place {
    Typed(Expr),
    /// A target of Python's.
    Python(Expr, Type),
    /// A Python variable that is converted to its type whenever it is read.
    Boxed(Name, Type),
    /// A Python variable, and the hidden one that has its buffer.
    Buffer(Name, Type, VariableId),
}

impl Place {
    pub fn ty(&self) -> &Type {
        match self {
            Self::Typed(place) => place.typed().map_or(&Type::Error, |node| &node.ty),
            Self::Python(_, ty) | Self::Boxed(_, ty) | Self::Buffer(_, ty, _) => ty,
        }
    }
}

impl From<Value> for Meaning {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Open> for Meaning {
    fn from(open: Open) -> Self {
        Self::Open(Box::new(open))
    }
}

impl BodyChecker<'_, '_> {
    pub(super) fn meaning_of_entry(&mut self, name: Name, entry: Entry) -> Meaning {
        Meaning::Place(match entry {
            Entry::Function(functions) => return Meaning::Function(functions, None),
            Entry::Overloads(all) => {
                return Meaning::Cpp(Callee::Overloads { all, receiver: None, explicit: Vec::new() });
            }
            Entry::Variable(ty, Home::Referred(pointer)) => Place::Typed(self.referred_place(pointer, &ty)),
            Entry::Variable(ty, Home::Kept { keeper, may_be_empty }) => {
                let ty = if may_be_empty { self.holder_of(&ty) } else { ty };
                let place = self.kept_place(self.name(&keeper), &ty);
                Place::Typed(self.contents(place, name))
            }
            Entry::Variable(ty, Home::Extern { c_name, .. }) if self.declared.holds_cpp_class(&ty) => {
                Place::Typed(self.extern_object(c_name, &ty))
            }
            Entry::Type(ty) => return Meaning::Type(ty.substitute(&self.specialization)),
            Entry::Constant(number, ty) => return Value::of(self.int(number, ty)).into(),
            Entry::Module(index) => return Meaning::Module(index),
            Entry::Cython(path) => return Meaning::Cython(path),
            Entry::Builtin(name) => return Value::object(self.imported("builtins", &name)).into(),
            Entry::Variable(ty, Home::Lent(position)) => {
                return Value::of(self.typed(Op::Parameter(position), ty, [])).into();
            }
            Entry::Variable(ty, Home::Extern { c_name, is_enumerator: true, is_exact }) => {
                return self.extern_enumerator(c_name, ty, is_exact).into();
            }
            Entry::Variable(ty, Home::Extern { c_name, is_exact, .. }) => {
                match self.extern_variable(c_name, ty, is_exact, false) {
                    place if matches!(place.op(), Some((Op::Extern(_), _))) => Place::Typed(place),
                    value => return Value::of(value).into(),
                }
            }
            Entry::Variable(ty, Home::Memory(id)) => {
                if ty.is_view() {
                    self.size_of(&ty);
                }
                Place::Typed(self.contents(self.variable(id), name))
            }
            Entry::Variable(ty, Home::Python) => Place::Python(self.name(&name), ty),
            Entry::Variable(ty, Home::Boxed) => Place::Boxed(name, ty),
            Entry::Variable(ty, Home::Buffer(id)) => Place::Buffer(name, ty, id),
        })
    }

    /// The type that it has if nothing else is wanted.
    pub(super) fn natural_type(&self, meaning: &Meaning) -> Type {
        match meaning {
            Meaning::Value(value) => value.ty.clone(),
            Meaning::Place(place) => place.ty().plain().clone(),
            Meaning::Type(Type::Builtin(_) | Type::Class(_)) => Type::python("type"),
            Meaning::Function(functions, None) if functions.len() == 1 && !self.declared.is_cpdef(functions) => {
                Type::Function(self.declared.functions[functions[0]].signature.clone())
            }
            Meaning::Open(open) => match &**open {
                Open::Display { is_list: true, .. } => Type::python("list"),
                Open::Display { items, .. } if items.is_empty() => Type::python("tuple"),
                Open::Display { items, .. } => {
                    Type::of_display(items.iter().map(|(_, item)| self.natural_type(item)).collect())
                }
                Open::Members(_) => Type::python("dict"),
                Open::Choice { arms, .. } => {
                    self.declared.spanning_type(&self.natural_type(&arms[0].1), &self.natural_type(&arms[1].1))
                }
                Open::Logical { values, .. } => self.logical_type(values),
                Open::Power(sides) => self.power_type(sides),
                Open::Slice { base, bounds } if base.ty.is_c_string() && bounds[2].is_none() => self.string_type(),
                Open::Slice { base, bounds } if base.ty.is_wide_string() && bounds[2].is_none() => Type::python("str"),
                Open::Slice { .. } => Type::python("list"),
            },
            _ => Type::Object,
        }
    }

    pub(super) fn load(&mut self, meaning: Meaning) -> Value {
        match meaning {
            Meaning::Value(value) => value,
            Meaning::Place(place) => self.load_place(place),
            Meaning::Open(open) => self.close(*open, None),
            Meaning::Function(functions, receiver) => self.function_value(&functions, receiver),
            Meaning::Type(ty) => self.type_value(&ty),
            Meaning::Cpp(callee) => self.callee_value(callee),
            Meaning::Module(index) => {
                let name = self.declared.modules[index].name;
                self.error(format!("'{name}' is cimported, and must be imported too to be used as a value"))
            }
            Meaning::Cython(path) => self.cython_value(path),
        }
    }

    /// Gives a value that has the type, unless it is a literal or needs one more conversion.
    fn close(&mut self, open: Open, wanted: Option<&Type>) -> Value {
        // A class of C++ is made from the Python object.
        let aggregate = wanted.filter(|ty| !self.declared.is_cpp_class(ty)).or(wanted.map(|_| &Type::Object));
        match open {
            Open::Display { is_list, items } => self.display(is_list, items, aggregate),
            Open::Members(members) => self.members(members, aggregate),
            Open::Choice { truth, arms } => self.choice(truth, arms, wanted),
            Open::Logical { op, values } => {
                self.logical(op, values, wanted.filter(|ty| matches!(ty, Type::Number(_) | Type::Object)))
            }
            Open::Power([base, exponent]) => {
                self.binary_into(base, crate::tree::BinaryOp::Power, exponent, false, wanted)
            }
            Open::Slice { base, bounds } => self.memory_slice(base, bounds, wanted),
        }
    }

    pub(super) fn load_as(&mut self, meaning: Meaning, ty: &Type) -> Expr {
        let ty = ty.plain();
        let value = match self.pick_for_pointer(meaning, ty) {
            Meaning::Open(open) => self.close(*open, Some(ty).filter(|ty| !matches!(ty, Type::Void | Type::Error))),
            other => self.load(other),
        };
        self.convert(value, ty)
    }

    pub(super) fn part_as(&mut self, (span, meaning): Part, ty: &Type) -> Expr {
        self.at(span, |this| this.load_as(meaning, ty))
    }

    pub(super) fn part_value(&mut self, (span, meaning): Part) -> Value {
        self.at(span, |this| this.load(meaning))
    }

    pub(super) fn load_place(&mut self, place: Place) -> Value {
        match place {
            Place::Typed(place) if *place.ty() == Type::Void => self.error("there is no value of type 'void'"),
            Place::Typed(place) => {
                // What a pointer leads to is measured when it is reached, and its typedef may exist only in Cython.
                if !matches!(place.ty().plain(), Type::Pointer(item) if item.as_number().is_some()) {
                    self.note_use(place.ty());
                }
                Value::of(place)
            }
            Place::Python(expr, ty) => Value { expr, ty },
            Place::Buffer(name, ty, _) => Value { expr: self.name(&name), ty },
            Place::Boxed(name, ty) => {
                Value { expr: self.convert(Value::object(self.name(&name)), &ty), ty: ty.plain().clone() }
            }
        }
    }

    fn type_value(&mut self, ty: &Type) -> Value {
        match (ty, self.declared.enum_class(ty)) {
            (_, Some(class)) => Value::object(self.variable(class)),
            (Type::Error, _) => self.invalid(),
            (Type::Object | Type::Builtin(_) | Type::Class(_), _) => Value::of(self.type_object(ty)),
            _ => self.error(format!("the C type '{ty}' is not a value")),
        }
    }

    /// Lets a checked value stand in a tree that is yet to be checked.
    pub(super) fn embed(&mut self, value: Value) -> Expr {
        let Value { expr, ty } = self.settled(value);
        if expr.typed().is_some() && *expr.ty() == ty { expr } else { self.conversion(Conversion::Assume, expr, &ty) }
    }
}
