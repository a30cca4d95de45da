//! The uses of builtins, and of the methods and items of builtin types, that need no lookup and no boxes.

use pyrolith_runtime_api::RuntimeFunction::{self, *};

use super::nodes::unwrap;
use super::{BodyChecker, Value};
use crate::cython::declare::ScopeKind;
use crate::cython::expressions::{bounds, text_of};
use crate::cython::typed::{Conversion, Op};
use crate::cython::types::Type;
use crate::cython::types::builtins::function_result;
use crate::tree::{Constant, Expr, ExprKind};
use pyrolith_runtime_api::Kind;

/// Each has the least number of arguments. The runtime's function has a parameter for each that there may be.
const FUNCTIONS: [(&str, usize, RuntimeFunction); 10] = [
    ("abs", 1, CAbsolute),
    ("callable", 1, CCallable),
    ("getattr", 2, CGetAttr),
    ("hasattr", 2, CHasAttr),
    ("hash", 1, CHash),
    ("isinstance", 2, CInstanceOf),
    ("iter", 1, GetIter),
    ("next", 1, CNext),
    ("setattr", 3, CSetAttr),
    ("type", 1, CTypeOf),
];

/// The receiver counts as an argument.
const METHODS: [(&str, &str, usize, RuntimeFunction); 7] = [
    ("dict", "get", 2, CDictGet),
    ("dict", "pop", 2, CDictPop),
    ("dict", "setdefault", 2, CDictSetDefault),
    ("list", "append", 2, CListAppend),
    ("list", "pop", 1, CListPop),
    ("set", "add", 2, CSetAdd),
    ("set", "discard", 2, CSetDiscard),
];

/// In the order in which the runtime numbers them.
const CHARACTER_TESTS: [&str; 10] = [
    "isalnum",
    "isalpha",
    "isdecimal",
    "isdigit",
    "islower",
    "isnumeric",
    "isprintable",
    "isspace",
    "istitle",
    "isupper",
];

pub(super) fn character_test(name: &str) -> Option<u32> {
    (0..).zip(CHARACTER_TESTS).find(|(_, test)| *test == name).map(|(number, _)| number)
}

fn takes(function: RuntimeFunction, least: usize, count: usize) -> bool {
    (least..=function.prototype().parameters.len()).contains(&count)
}

fn literal_text(argument: &Expr) -> Option<&str> {
    let text = match &argument.kind {
        ExprKind::Constant(Constant::Bytes(bytes)) => str::from_utf8(bytes).ok(),
        _ => text_of(argument),
    };
    text.filter(|text| !text.contains('\0'))
}

/// The runtime's letter for the encoding that the arguments of `encode` or `decode` name.
fn codec(arguments: &[Expr]) -> Option<u8> {
    let name = arguments.first().map_or(Some("utf-8"), literal_text)?;
    match name.to_ascii_lowercase().replace('_', "-").as_str() {
        "utf-8" | "utf8" => Some(b'u'),
        "ascii" | "us-ascii" => Some(b'a'),
        "latin-1" | "latin1" | "iso-8859-1" | "iso8859-1" => Some(b'l'),
        _ => None,
    }
}

/// Whether an object was made of a C integer that a `Py_ssize_t` can hold.
fn is_boxed_index(index: &Expr) -> bool {
    let fits = |ty: &Type| {
        !ty.is_character()
            && !ty.is_truth()
            && ty.as_integer().is_some_and(|it| !it.is_open && (it.is_signed() || it.size < 8))
    };
    matches!(index.op(), Some((Op::Convert(Conversion::ToObject), [number])) if fits(number.ty()))
}

impl BodyChecker<'_, '_> {
    /// A body with no typed node is traced, which does more for it than any of this. One that runs once gains nothing.
    pub(super) fn wants_direct_operations(&self) -> bool {
        let is_typed = |scope: &crate::cython::declare::Scope| {
            matches!(scope.kind, ScopeKind::CFunction(_) | ScopeKind::Class(Some(_))) || scope.has_declared_types()
        };
        self.body.has_gil && self.scopes.iter().any(|it| it.is_function()) && self.scopes.iter().any(is_typed)
    }

    /// Whether an operation on it must be its builtin type's own. Through a cast or a declaration it may be of a
    /// subclass, and what that overrides is then passed over.
    pub(super) fn is_direct_receiver(&self, receiver: &Expr) -> bool {
        let is_declared = match &receiver.kind {
            ExprKind::Name(name) => !self.body.inferred.contains(&name.name),
            _ => receiver.typed().is_some(),
        };
        self.body.has_gil && is_declared || self.wants_direct_operations()
    }

    /// One that gives only a status stands for `None`, unless `ty` is a number.
    fn direct(&mut self, function: RuntimeFunction, mut arguments: Vec<Expr>, ty: Type) -> Value {
        let prototype = function.prototype();
        arguments.resize_with(prototype.parameters.len(), || self.null());
        match prototype.result {
            Kind::Owned => self.known_result(self.runtime(function, Type::Object, arguments), ty),
            _ if ty.is_object() => {
                Value::object(self.after(vec![self.runtime(function, Type::Void, arguments)], self.none()))
            }
            _ => Value::of(self.runtime(function, ty, arguments)),
        }
    }

    /// The arguments are objects.
    pub(super) fn builtin_result(&mut self, name: &str, callee: Expr, mut arguments: Vec<Expr>, ty: Type) -> Value {
        let count = arguments.len();
        let found = FUNCTIONS.iter().find(|&&(own, least, function)| own == name && takes(function, least, count));
        match (name, found) {
            _ if !self.wants_direct_operations() => {}
            (_, Some(&(.., function))) => return self.direct(function, arguments, ty),
            ("float", _) if count == 1 => return self.direct(CFloatOf, arguments, ty),
            ("int" | "list" | "str" | "tuple", _) if count == 1 => {
                arguments.insert(0, self.type_object(&function_result(name).expect("it is a type")));
                return self.direct(CConvert, arguments, ty);
            }
            _ => {}
        }
        let callee = self.builtin_object(name, callee);
        self.known_result(self.call_of(callee, arguments), ty)
    }

    /// Gives both back if the method must be looked up.
    #[expect(clippy::result_large_err, reason = "it is no error, and is not passed on")]
    pub(super) fn direct_method(
        &mut self,
        receiver: Value,
        name: &str,
        mut arguments: Vec<Expr>,
    ) -> Result<Value, (Value, Vec<Expr>)> {
        let (ty, count) = (receiver.ty.clone(), arguments.len());
        if let Some(test) = character_test(name).filter(|_| ty.is_character() && count == 0) {
            let arguments = [self.convert(receiver, &Type::number("long")), self.c_int(test)];
            return Ok(Value::of(self.runtime(CCharacterIs, Type::number("bint"), arguments)));
        }
        let Type::Builtin(builtin) = &ty else { return Err((receiver, arguments)) };
        let is_found = |&&(own, method, least, function): &&(&str, &str, usize, RuntimeFunction)| {
            (own, method) == (builtin.name, name) && takes(function, least, count + 1)
        };
        let errors = arguments.get(1).map_or(Some(self.null()), |it| Some(self.text(literal_text(it)?)));
        Ok(match (builtin.name, name, codec(&arguments).zip(errors)) {
            _ if !self.is_direct_receiver(&receiver.expr) => return Err((receiver, arguments)),
            _ if let Some(&(.., function)) = METHODS.iter().find(is_found) => {
                let arguments = [receiver.expr].into_iter().chain(self.objects(arguments)).collect();
                let result = self.direct(function, arguments, Type::Object);
                match builtin.method_result(name) {
                    Some(item) => self.converted(result, &item),
                    None => result,
                }
            }
            ("bytearray", "append", _) if count == 1 => {
                let code = self.value(arguments.remove(0));
                let code = self.byte_code(code);
                let code = self.boxed(code);
                if !is_boxed_index(&code) {
                    return Ok(Value::object(self.call_of(self.attribute_of(receiver.expr, name), [code])));
                }
                let code = self.cast_number(unwrap(code), &Type::number("long"));
                self.direct(CBytearrayAppend, vec![receiver.expr, code], Type::Object)
            }
            ("str", "encode", Some((codec, _))) if count <= 1 => {
                self.direct(CEncode, vec![receiver.expr, self.c_int(codec)], Type::python("bytes"))
            }
            ("bytes", "decode", Some((codec, errors))) if count <= 2 => {
                let (function, mut arguments) = match receiver.expr.op() {
                    Some((Op::Runtime(CSliceToDecode), slice)) => (CDecodeChars, slice.to_vec()),
                    _ => (CDecode, vec![receiver.expr]),
                };
                arguments.extend([self.c_int(codec), errors]);
                self.direct(function, arguments, Type::python("str"))
            }
            _ => return Err((receiver, arguments)),
        })
    }

    /// `owner.__new__(class, ...)`, which has no keywords and unpacks nothing.
    pub(super) fn direct_new(&mut self, owner: &Type, arguments: Vec<Expr>) -> Value {
        let mut arguments = self.objects(arguments);
        let class = arguments.remove(0);
        let arguments = vec![self.type_object(owner), class, self.node(ExprKind::Tuple(arguments))];
        self.direct(CNew, arguments, Type::Object)
    }

    /// `container[index]`, of two objects. As a target, it tells the type of its container if that matters.
    pub(super) fn subscripted(&mut self, container: Expr, ty: &Type, index: Expr, is_target: bool) -> Expr {
        let is_known =
            ty.is_any_of(&["dict", "list", "tuple"]) && self.is_direct_receiver(&container) && bounds(&index).is_none();
        let container = if is_known { self.assumed(container, ty) } else { container };
        let item = self.item_of(container, index);
        if is_target { item } else { self.direct_item(&item, [CDictItem, CGetElement], None).unwrap_or(item) }
    }

    /// What stores to a target of Python's, if that needs no lookup.
    pub(super) fn direct_store(&mut self, target: &Expr, value: &Expr) -> Option<Expr> {
        self.direct_item(target, [CDictStore, CSetElement], Some(value))
    }

    pub(super) fn direct_deletion(&self, target: &Expr) -> Option<Expr> {
        let ExprKind::Subscript { object, index } = &target.kind else { return None };
        (object.ty().is_builtin("dict") && bounds(index).is_none())
            .then(|| self.runtime(CDictDelete, Type::Void, [(**object).clone(), (**index).clone()]))
    }

    fn direct_item(
        &mut self,
        item: &Expr,
        [by_key, by_position]: [RuntimeFunction; 2],
        stored: Option<&Expr>,
    ) -> Option<Expr> {
        let ExprKind::Subscript { object, index } = &item.kind else { return None };
        let is_sequence = object.ty().is_any_of(&["list", "tuple"]);
        let at = |position| (by_position, vec![position, self.c_int(is_sequence)]);
        let (function, rest) = match &index.kind {
            _ if bounds(index).is_some() => return None,
            _ if object.ty().is_builtin("dict") => (by_key, vec![(**index).clone()]),
            ExprKind::Constant(Constant::Int(number)) if is_sequence => at(self.long(i64::try_from(number).ok()?)),
            _ if is_boxed_index(index) && (is_sequence || self.wants_direct_operations()) => {
                at(self.cast_number(unwrap((**index).clone()), &Type::number("long")))
            }
            _ => return None,
        };
        let arguments: Vec<Expr> = stored.into_iter().chain([&**object]).cloned().chain(rest).collect();
        Some(self.runtime(function, if stored.is_some() { Type::Void } else { Type::Object }, arguments))
    }

    /// `item in container`, if that is a dict or a set.
    pub(super) fn membership_test(&self, container: &Value) -> Option<RuntimeFunction> {
        let function = match () {
            _ if container.ty.is_builtin("dict") => CDictContains,
            _ if container.ty.is_any_of(&["set", "frozenset"]) => CSetContains,
            _ => return None,
        };
        let is_display = container.expr.typed().is_none() && !matches!(container.expr.kind, ExprKind::Name(_));
        (!is_display && self.is_direct_receiver(&container.expr)).then_some(function)
    }
}
