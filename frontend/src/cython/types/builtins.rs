//! Python's own types, and what is known of the results of their operators, methods and functions.

use std::rc::Rc;

use super::promotion::widest;
use super::spanning::spanning_type;
use super::{Number, Type};
use crate::tree::BinaryOp;

#[derive(Clone, Debug, PartialEq)]
pub struct Builtin {
    pub name: &'static str,
    /// Its type object in C.
    pub symbol: &'static str,
    /// What a container is said to hold, as in `dict[str, int]`. Nothing tests that until an item is read.
    pub items: Rc<[Type]>,
    /// It is a tuple of any number of its one item.
    pub repeats: bool,
}

const BUILTINS: [(&str, &str); 16] = [
    ("bool", "PyBool_Type"),
    ("bytearray", "PyByteArray_Type"),
    ("bytes", "PyBytes_Type"),
    ("complex", "PyComplex_Type"),
    ("dict", "PyDict_Type"),
    ("float", "PyFloat_Type"),
    ("frozenset", "PyFrozenSet_Type"),
    ("int", "PyLong_Type"),
    ("list", "PyList_Type"),
    ("memoryview", "PyMemoryView_Type"),
    ("range", "PyRange_Type"),
    ("set", "PySet_Type"),
    ("slice", "PySlice_Type"),
    ("str", "PyUnicode_Type"),
    ("tuple", "PyTuple_Type"),
    ("type", "PyType_Type"),
];

const STRINGS: [&str; 3] = ["str", "bytes", "bytearray"];
const SEQUENCES: [&str; 5] = ["str", "bytes", "bytearray", "list", "tuple"];

impl Type {
    pub fn builtin(name: &str) -> Option<Self> {
        let name = if matches!(name, "unicode" | "basestring") { "str" } else { name };
        let &(name, symbol) = BUILTINS.iter().find(|builtin| builtin.0 == name)?;
        Some(Self::Builtin(Builtin { name, symbol, items: Rc::default(), repeats: false }))
    }

    pub fn python(name: &str) -> Self {
        Self::builtin(name).expect("it is one of Python's")
    }

    pub fn is_builtin(&self, name: &str) -> bool {
        self.is_any_of(&[name])
    }

    pub fn is_any_of(&self, names: &[&str]) -> bool {
        matches!(self, Self::Builtin(builtin) if names.contains(&builtin.name))
    }

    pub fn is_python_string(&self) -> bool {
        self.is_any_of(&STRINGS)
    }

    pub fn is_python_sequence(&self) -> bool {
        self.is_any_of(&SEQUENCES)
    }

    /// The container with these item types, if it takes that many.
    pub fn holding(self, items: Vec<Self>) -> Self {
        match self {
            Self::Builtin(builtin)
                if matches!(
                    (builtin.name, items.len()),
                    ("list" | "set" | "frozenset", 1) | ("dict", 2) | ("tuple", _)
                ) =>
            {
                Self::Builtin(Builtin { items: items.into(), ..builtin })
            }
            other => other,
        }
    }

    /// The type of a tuple display: a ctuple if all its items have C types.
    pub fn of_display(items: Vec<Self>) -> Self {
        if !items.iter().any(|item| item.is_object() || *item == Self::Void) {
            let decayed = |item: Self| {
                if matches!(item, Self::Array(..) | Self::Function(_) | Self::Null) {
                    super::spanning::variable_type(&item, false, true)
                } else {
                    item
                }
            };
            return Self::Tuple(items.into_iter().map(decayed).collect());
        }
        let held = |item: Self| {
            if matches!(item, Self::Number(_) | Self::Builtin(_) | Self::Class(_)) { item } else { Self::Object }
        };
        Self::python("tuple").holding(items.into_iter().map(held).collect())
    }

    /// The Python type that holds the same values as a C type.
    pub fn python_equivalent(&self) -> Option<Self> {
        Some(Self::python(match self.plain() {
            ty if ty.is_truth() => "bool",
            ty if ty.is_character() => "str",
            Self::Number(number) | Self::Wide(number) if number.is_float() => "float",
            Self::Number(Number { flavor: super::Flavor::Enum(Some(_)), .. }) => return None,
            Self::Number(_) | Self::Wide(_) => "int",
            Self::Complex(part) if !part.is_soft() => "complex",
            Self::Tuple(_) => "tuple",
            _ => return None,
        }))
    }
}

impl Builtin {
    fn common_item(&self) -> Option<Type> {
        self.items.iter().cloned().reduce(|left, right| spanning_type(&left, &right, &|_, _| None))
    }

    /// What a subscript gives. Only a tuple cares which.
    pub fn indexed(&self, position: Option<i64>) -> Option<Type> {
        match (self.name, position) {
            ("tuple", Some(at)) if !self.repeats => {
                self.items.get(usize::try_from(if at < 0 { at + self.items.len() as i64 } else { at }).ok()?).cloned()
            }
            ("tuple", None) => self.common_item(),
            _ => self.items.last().cloned(),
        }
    }

    pub fn iterated(&self) -> Option<Type> {
        if self.name == "tuple" { self.common_item() } else { self.items.first().cloned() }
    }

    pub fn sliced(&self) -> Type {
        match self.name {
            "tuple" => Type::python("tuple"),
            name if SEQUENCES.contains(&name) => Type::Builtin(self.clone()),
            _ => Type::Object,
        }
    }

    /// What a call of a method gives, if that is known. A truth is a `bint`.
    pub fn method_result(&self, method: &str) -> Option<Type> {
        let own = Type::Builtin(self.clone());
        let is_string = STRINGS.contains(&self.name);
        let is_set = matches!(self.name, "set" | "frozenset");
        let pair = |name| Type::python("tuple").holding(vec![Type::python(name); 2]);
        Some(match (self.name, method) {
            (name, "count" | "index") if SEQUENCES.contains(&name) => Type::number("Py_ssize_t"),
            (_, "find" | "rfind" | "rindex") if is_string => Type::number("Py_ssize_t"),
            (_, "startswith" | "endswith") if is_string => Type::number("bint"),
            (_, test) if test.starts_with("is") && (is_string || is_set || test == "is_integer") => {
                Type::number("bint")
            }
            (
                _,
                "capitalize" | "casefold" | "center" | "expandtabs" | "format" | "format_map" | "fromhex" | "join"
                | "ljust" | "lower" | "lstrip" | "removeprefix" | "removesuffix" | "replace" | "rjust" | "rstrip"
                | "strip" | "swapcase" | "title" | "translate" | "upper" | "zfill",
            ) if is_string => own,
            (_, "partition" | "rpartition") if is_string => Type::python("tuple").holding(vec![own; 3]),
            (_, "split" | "rsplit" | "splitlines") if is_string => Type::python("list").holding(vec![own]),
            (_, "difference" | "intersection" | "symmetric_difference" | "union") if is_set => own,
            ("list" | "dict" | "set" | "frozenset", "copy") | ("memoryview", "cast" | "toreadonly") => own,
            ("int", "bit_count" | "bit_length" | "from_bytes")
            | ("float", "fromhex")
            | ("int" | "float" | "complex", "conjugate") => own,
            ("str", "encode")
            | ("int", "to_bytes")
            | ("memoryview", "tobytes")
            | ("bytes" | "bytearray", "maketrans") => Type::python("bytes"),
            ("bytes" | "bytearray", "decode") | ("bytes" | "bytearray" | "float" | "memoryview", "hex") => {
                Type::python("str")
            }
            ("int" | "float", "as_integer_ratio") => pair("int"),
            ("dict", "keys" | "values" | "items") if let [key, value] = &self.items[..] => {
                let (name, symbol, item) = match method {
                    "keys" => ("dict_keys", "PyDictKeys_Type", key.clone()),
                    "values" => ("dict_values", "PyDictValues_Type", value.clone()),
                    _ => ("dict_items", "PyDictItems_Type", Type::python("tuple").holding(self.items.to_vec())),
                };
                Type::Builtin(Self { name, symbol, items: [item].into(), repeats: false })
            }
            ("dict", "fromkeys") => Type::python("dict"),
            ("str", "maketrans") => Type::python("dict").holding(vec![Type::python("int"), Type::Object]),
            ("dict", "popitem") => Type::python("tuple").holding(if self.items.is_empty() {
                vec![Type::Object; 2]
            } else {
                self.items.to_vec()
            }),
            ("list" | "set", "pop") => self.indexed(None)?,
            _ => return None,
        })
    }
}

/// What a call of a builtin function or type gives, whatever its arguments are.
pub fn function_result(name: &str) -> Option<Type> {
    Some(match name {
        "callable" | "hasattr" | "isinstance" | "issubclass" => Type::number("bint"),
        "len" => Type::number("Py_ssize_t"),
        "hash" => Type::number("Py_hash_t"),
        "float" => Type::number("double"),
        "ascii" | "bin" | "chr" | "format" | "hex" | "oct" | "repr" | "unichr" => Type::python("str"),
        "sorted" => Type::python("list"),
        "globals" => Type::python("dict"),
        _ => Type::builtin(name)?,
    })
}

/// The type in which a Python number meets another number. A C type stands for what the result converts to.
pub fn numeric_result(left: &Type, right: &Type) -> Option<Type> {
    let double = Number::of("double");
    let (builtin, other) = if matches!(left, Type::Builtin(_)) { (left, right) } else { (right, left) };
    let Type::Builtin(builtin) = builtin else { return None };
    let other = if other.is_character() { return None } else { other.plain() };
    Some(match (builtin.name, other) {
        ("int" | "float", _) if other.is_builtin("complex") => other.clone(),
        ("int", _) if other.is_builtin("int") || other.as_integer().is_some() => Type::python("int"),
        ("int" | "float", _) if other.is_any_of(&["int", "float"]) => Type::Number(double),
        ("int" | "float", &Type::Number(number)) => Type::Number(widest(number, double)),
        ("float" | "complex", &Type::Complex(part)) | ("complex", &Type::Number(part)) if part.size < 16 => {
            Type::Complex(double)
        }
        ("complex", _) if other.is_any_of(&["int", "float", "complex"]) => Type::Complex(double),
        _ => return None,
    })
}

/// What an operator gives where at least one side is a Python object.
pub fn binary_result(op: BinaryOp, left: &Type, right: &Type, starts_with_literal: bool) -> Type {
    let [left, right] = [left, right].map(|ty| match ty {
        _ if ty.is_c_string() => Type::python("bytes"),
        _ if ty.is_character() => Type::python("str"),
        Type::Builtin(builtin) if builtin.name == "tuple" => Type::python("tuple"),
        _ => ty.clone(),
    });
    let is_count = |ty: &Type| ty.as_integer().is_some() || ty.is_builtin("int");
    let is_same = |names: &[&str]| left.is_any_of(names) && left == right;
    match op {
        BinaryOp::Power | BinaryOp::MatrixMultiply => Type::Object,
        BinaryOp::Add if is_same(&SEQUENCES) => left,
        BinaryOp::Add if left.is_any_of(&STRINGS[1..]) && right.is_any_of(&STRINGS[1..]) => left,
        BinaryOp::Multiply if left.is_python_sequence() && is_count(&right) => left,
        BinaryOp::Multiply if right.is_python_sequence() && is_count(&left) => right,
        BinaryOp::Modulo
            if left.is_python_string()
                && (starts_with_literal || matches!(right, Type::Builtin(_)) || !right.is_object()) =>
        {
            left
        }
        BinaryOp::And | BinaryOp::Or | BinaryOp::Xor if is_same(&["bool", "set", "frozenset", "dict"]) => left,
        BinaryOp::Add | BinaryOp::Multiply | BinaryOp::Modulo if is_same(&["float", "complex"]) => left,
        _ => match numeric_result(&left, &right) {
            Some(whole) if op == BinaryOp::Divide && whole.is_builtin("int") => Type::number("double"),
            found => found.unwrap_or(Type::Object),
        },
    }
}
