//! From the syntax of a type, in either of its spellings, to the type.

use std::rc::Rc;

use pyrolith_foreign::Size;

use super::functions::Context;
use super::{Declarer, Entry};
use crate::cython::bundled::{BUILTIN_MODULE, BUILTIN_STRUCTS};
use crate::cython::expressions::{bounds, dotted, form, index_items, is_none, text_of};
use crate::cython::syntax::{ExceptionSyntax, Form, TypeKind, TypeSyntax};
use crate::cython::types::{Builtin, MOST_DIMENSIONS, Number, Order, Type, View};
use crate::tree::{BinaryOp, Constant, Expr, ExprKind, Identifier, Name};

/// The builtin types, other than the exceptions, that are declared with but not tested for.
const OTHER_BUILTINS: &[&str] =
    &["classmethod", "enumerate", "frozendict", "property", "reversed", "staticmethod", "super"];

/// What the names of C's types mean in an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    C,
    /// `int`, `float` and `complex` are Python's, and the others C's.
    Mixed,
    /// Only the `cython` module has them.
    Annotation,
}

fn c_type_named(name: &str) -> Option<Type> {
    match name.strip_suffix(" complex") {
        Some(part) => Number::named(part).map(Type::Complex),
        None if name == "void" => Some(Type::Void),
        None => Number::named(name).map(Type::of_number),
    }
}

/// `cython.p_uint` and the like.
fn shadow_type(name: &str) -> Option<Type> {
    if let Some((prefix, rest)) = name.split_once('_') {
        if prefix == "const" {
            return Some(shadow_type(rest)?.constant());
        }
        if !prefix.is_empty() && prefix.bytes().all(|letter| letter == b'p') {
            return Some(prefix.bytes().fold(shadow_type(rest)?, |ty, _| ty.pointer()));
        }
    }
    let spelled = match name {
        "py_int" | "py_long" => return Type::builtin("int"),
        "object" => return Some(Type::Object),
        "py_float" | "py_complex" => return Type::builtin(&name[3..]),
        "longdoublecomplex" => "long double complex",
        "complex" | "doublecomplex" => "double complex",
        "floatcomplex" => "float complex",
        "longdouble" => "long double",
        "longlong" | "slonglong" => "long long",
        "ulonglong" => "unsigned long long",
        "schar" => "signed char",
        "sshort" | "sint" | "slong" => &name[1..],
        "uchar" | "ushort" | "uint" | "ulong" => &format!("unsigned {}", &name[1..]),
        other => other,
    };
    c_type_named(spelled).or_else(|| Type::builtin(name))
}

fn is_exception_name(name: &str) -> bool {
    ["Error", "Exception", "Warning", "Exit", "Interrupt", "Iteration", "ExceptionGroup"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

/// The builtin container that one of `typing`'s names stands for.
fn typing_container(name: &str) -> Option<Type> {
    matches!(name, "List" | "Dict" | "Set" | "FrozenSet" | "Tuple").then(|| Type::python(&name.to_lowercase()))
}

/// What an annotation says beside `None`, if it allows that.
pub fn optional_part(annotation: &Expr) -> Option<&Expr> {
    match &annotation.kind {
        ExprKind::Binary { left, op: BinaryOp::Or, right } if is_none(right) => Some(left),
        ExprKind::Binary { left, op: BinaryOp::Or, right } if is_none(left) => Some(right),
        ExprKind::Subscript { object, index } => match (dotted(object)?.last()?.as_str(), index_items(index)) {
            ("Optional", [inner]) => Some(inner),
            ("Union", [first, second]) if is_none(first) != is_none(second) => {
                Some(if is_none(first) { second } else { first })
            }
            _ => None,
        },
        _ => None,
    }
}

/// In an annotation, three of Python's types stand for the C types that hold the same values.
fn c_equivalent(ty: Type) -> Type {
    match &ty {
        Type::Builtin(builtin) if builtin.name == "float" => Type::number("double"),
        Type::Builtin(builtin) if builtin.name == "bool" => Type::number("bint"),
        Type::Builtin(builtin) if builtin.name == "complex" => Type::Complex(Number::of("double")),
        _ => ty,
    }
}

impl Declarer<'_, '_> {
    pub fn resolve(&mut self, syntax: &TypeSyntax) -> Type {
        self.within(syntax.span, |this| {
            this.declared.has_volatile |= this.syntax.volatile.contains(&syntax.span.start) && !this.is_bundled_here();
            this.resolve_kind(&syntax.kind)
        })
    }

    /// Whether it is a variable that nothing declares or assigns to.
    fn has_no_type(&self, value: &Expr) -> bool {
        let ExprKind::Name(Identifier { name, .. }) = value.kind else { return false };
        self.owner(name).map(|it| &self.scopes[it]).is_some_and(|scope| {
            scope.usage.valueless.contains(&name)
                && !scope.usage.opaque.contains(&name)
                && !scope.parameters.contains(&name)
                && !scope.entries.contains_key(&name)
        })
    }

    fn resolve_kind(&mut self, kind: &TypeKind) -> Type {
        match kind {
            _ if let Some(array) = self.array_of_instances(kind) => array,
            TypeKind::Implicit => Type::Object,
            // A signature looks at the syntax for how a parameter is bound.
            TypeKind::Reference(inner, _) => self.resolve(inner),
            TypeKind::Nested(outer, name) => match self.resolve(outer) {
                Type::Error => Type::Error,
                outer if outer.is_fused() => outer,
                outer => self
                    .nested_type(&outer, *name)
                    .unwrap_or_else(|| self.bad_type(format!("'{outer}' declares no type '{name}'"))),
            },
            TypeKind::Named(path) => self.type_at_path(path, Reading::C).unwrap_or_else(|| {
                self.bad_type(format!(
                    "'{}' is not a type",
                    path.iter().map(Name::as_str).collect::<Vec<_>>().join(".")
                ))
            }),
            TypeKind::Annotation(expr) => self.required_type(expr),
            TypeKind::Hint(expr) => self.hinted_type(expr),
            TypeKind::Const(inner) => match self.resolve(inner) {
                Type::Const(_) if matches!(inner.kind, TypeKind::Const(_)) => {
                    self.bad_type("this type has 'const' twice")
                }
                ty if ty.is_object() && self.specialization.is_empty() => {
                    self.bad_type("a Python object cannot be const")
                }
                ty => ty.constant(),
            },
            TypeKind::Pointer(inner) => match self.resolve(inner) {
                inner if inner.is_object() && !inner.is_view() => {
                    self.bad_type("a pointer cannot lead to a Python object")
                }
                Type::Error => Type::Error,
                inner => inner.pointer(),
            },
            TypeKind::Array(outer, Some(inner)) if self.is_qualifier(outer) => self.required_type(inner),
            TypeKind::Indexed(outer, arguments) if self.is_qualifier(outer) && arguments.len() == 1 => {
                self.required_type(&arguments[0].1)
            }
            TypeKind::Array(item, length) => {
                let item = self.resolve(item);
                match length.as_deref() {
                    // `deque name[int]` gives the template its arguments after the name.
                    Some(index) if self.is_template(&item) && self.surroundings.is_outside_class() => {
                        self.instantiate_with(&item, &index_items(index).iter().collect::<Vec<_>>())
                    }
                    length => self.array_type(item, length),
                }
            }
            TypeKind::Function(syntax) => {
                let mut signature = self.declared_signature(syntax, Context::default());
                if let Some(ExceptionSyntax::Cpp(handler)) = syntax.clauses.exception {
                    signature.throws = Some((handler, self.module));
                }
                Type::Function(Rc::new(signature))
            }
            TypeKind::Tuple(items) => {
                let items: Vec<Type> = items.iter().map(|item| self.resolve(item)).collect();
                if items.iter().any(Type::is_object) {
                    self.bad_type("a ctuple cannot hold Python objects")
                } else {
                    Type::Tuple(items.into())
                }
            }
            TypeKind::View(item, axes) => {
                // The items of a const memoryview may be objects.
                let (inner, is_const) =
                    if let TypeKind::Const(inner) = &item.kind { (inner, true) } else { (item, false) };
                let item = self.resolve(inner);
                self.view_type(item, is_const, &axes.iter().map(Option::as_ref).collect::<Vec<_>>())
            }
            TypeKind::Indexed(base, arguments) => {
                let base = self.resolve(base);
                self.indexed_type(base, &arguments.iter().map(|(name, value)| (*name, value)).collect::<Vec<_>>())
            }
        }
    }

    pub fn required_type(&mut self, expr: &Expr) -> Type {
        self.type_of_expression(expr, Reading::C)
            .unwrap_or_else(|| self.within(expr.span, |this| this.bad_type("this is not a type")))
    }

    pub fn real_name(&self, name: Name) -> Name {
        self.declared.modules[self.module].aliases.get(&name).copied().unwrap_or(name)
    }

    /// Whether it is one of the wrappers that say nothing of a type itself.
    fn is_qualifier(&self, ty: &TypeSyntax) -> bool {
        matches!(&ty.kind, TypeKind::Named(path) if matches!(self.real_name(path[path.len() - 1]).as_str(), "InitVar" | "ClassVar" | "Optional"))
            && !matches!(&ty.kind, TypeKind::Named(path) if matches!(self.entry_at_path(path), Some(Entry::Type(_))))
    }

    pub fn type_at_path(&mut self, path: &[Name], reading: Reading) -> Option<Type> {
        if let Some(ty) = self.cpp_type_at(path) {
            return Some(ty);
        }
        let (name, means_c) = (path[0].as_str(), reading == Reading::C);
        let is_keyword = path.len() == 1 && (means_c || self.is_builtin_name(path[0]));
        let may_be_c = means_c || reading == Reading::Mixed && !matches!(name, "int" | "float" | "long");
        if is_keyword
            && may_be_c
            && let Some(ty) = c_type_named(name)
        {
            return Some(self.with_target_sign(ty));
        }
        let global = || self.declared.modules[self.module].entries.get(&path[0]).cloned().filter(|_| is_keyword);
        let entry = self.entry_at_path(path).filter(|entry| !matches!(entry, Entry::Variable(..)) || !means_c);
        match (entry.or_else(global), path) {
            (Some(Entry::Type(ty)), _) => Some(ty.substitute(&self.specialization)),
            (Some(Entry::Cython(path)), _) => self.cython_type(path.strip_prefix("cython.")?),
            // The builtins lie around the scope of every module.
            (None, [holder @ .., last])
                if !holder.is_empty() && matches!(self.entry_at_path(holder), Some(Entry::Module(_))) =>
            {
                if let Entry::Type(ty) = self.builtin_entry(*last)? {
                    Some(ty)
                } else {
                    None
                }
            }
            (_, [module, last]) if self.real_name(*module) == "typing" => typing_container(last),
            (None, [_])
                if reading != Reading::Mixed
                    && let Some(ty) = typing_container(&self.real_name(path[0])) =>
            {
                Some(ty)
            }
            _ if !is_keyword => None,
            _ if BUILTIN_STRUCTS.contains(&name) => {
                let module = self.find_module(BUILTIN_MODULE)?;
                let Entry::Type(ty) = self.declared.modules[module].entries.get(&path[0])? else { return None };
                Some(ty.clone())
            }
            _ if name == "frozendict" && self.cx.version < crate::PythonVersion::V3_15 => Type::builtin("dict"),
            _ if name == "object" => Some(Type::Object),
            _ if name == "complex" && means_c => c_type_named("double complex"),
            _ if reading != Reading::Mixed
                && let Some(exception) = self.exception_type(name) =>
            {
                Some(exception)
            }
            _ if means_c && (is_exception_name(name) || OTHER_BUILTINS.contains(&name)) => {
                Some(Type::Class(self.builtin_class(path[0])))
            }
            _ if name == "long" && (self.is_level_2 || reading != Reading::Annotation) => Type::builtin("int"),
            _ => Type::builtin(name),
        }
    }

    /// A type of the `cython` module.
    pub fn cython_type(&mut self, name: &str) -> Option<Type> {
        let members: &[&str] = match name {
            "integral" => &["short", "int", "long"],
            "floating" => &["float", "double"],
            "numeric" => &["short", "int", "long", "float", "double", "float complex", "double complex"],
            "view.array" | "array" | "view.memoryview" => return Some(Type::Class(self.array_class())),
            "pymutex" | "pythread_type_lock" => return Some(self.mutex_type()),
            _ => return shadow_type(name).map(|ty| self.with_target_sign(ty)),
        };
        let (fused, members) =
            (&mut self.declared.fused, members.iter().filter_map(|name| c_type_named(name)).collect::<Vec<_>>());
        let id = fused
            .find(|own, types| own == name && *types == members)
            .unwrap_or_else(|| fused.push(name.into(), members));
        Some(Type::Fused(id).substitute(&self.specialization))
    }

    /// The type that an annotation gives to a variable.
    fn hinted_type(&mut self, annotation: &Expr) -> Type {
        if !self.directive("annotation_typing") {
            return Type::Object;
        }
        if let ExprKind::Dict(items) = &annotation.kind {
            let value =
                |key| items.iter().rfind(|it| it.key.as_ref().and_then(text_of) == Some(key)).map(|it| &it.value);
            return match (value("ctype"), value("type")) {
                (Some(ty), _) => self.type_of_expression(ty, Reading::C).unwrap_or(Type::Object),
                (None, Some(ty)) => self.hinted_type(ty),
                (None, None) => Type::Object,
            };
        }
        if let Some(inner) = optional_part(annotation) {
            let ty = self.type_of_expression(inner, Reading::Annotation).unwrap_or(Type::Object);
            let is_meant_as_c = matches!(self.entry_of(inner), Some(Entry::Cython(_)));
            return match if is_meant_as_c { ty } else { super::functions::optional_type(ty) } {
                ty if ty.is_object() || matches!(ty, Type::Error | Type::Fused(_)) => ty,
                Type::Tuple(_) => Type::python("tuple"),
                ty => self.bad_type(format!("only a Python type can be optional, and '{ty}' is none")),
            };
        }
        if matches!(annotation.kind, ExprKind::Tuple(_)) {
            return Type::Object;
        }
        match (self.type_of_expression(annotation, Reading::Annotation), self.entry_of(annotation)) {
            (Some(ty), Some(Entry::Cython(_))) => ty,
            (Some(ty), _) => c_equivalent(ty),
            (None, Some(Entry::Cython(path))) => self.bad_type(format!("'{path}' is not a type that Pyrolith knows")),
            _ => Type::Object,
        }
    }

    /// The type that an expression names, if it does.
    pub fn type_of_expression(&mut self, expr: &Expr, reading: Reading) -> Option<Type> {
        match &expr.kind {
            _ if let Some((Form::TypeName(index), _)) = form(expr) => {
                Some(self.resolve(&self.syntax.clone().types[index as usize]))
            }
            ExprKind::Attribute { object, name, .. } if self.shim.is_cpp() && dotted(expr).is_none() => {
                let outer = self.type_of_expression(object, reading)?;
                self.nested_type(&outer, *name)
            }
            // Where only a type can stand, the spellings of the `cython` module need no import.
            ExprKind::Name(name) if reading == Reading::C && self.is_builtin_name(name.name) => {
                let ty = self.type_at_path(&[name.name], reading);
                ty.or_else(|| Some(self.with_target_sign(shadow_type(&name.name)?)))
            }
            ExprKind::Name(_) | ExprKind::Attribute { .. } => self.type_at_path(&dotted(expr)?, reading),
            _ if let Some(text) = text_of(expr) => {
                let (path, reading): (Vec<Name>, _) = (
                    text.split('.').map(Name::from).collect(),
                    if reading == Reading::C { reading } else { Reading::Mixed },
                );
                let is_name = text.chars().all(|it| it.is_alphanumeric() || "._".contains(it));
                if is_name { self.type_at_path(&path, reading) } else { self.quoted_type(expr) }
            }
            ExprKind::Tuple(items) if !items.is_empty() => {
                Some(Type::Tuple(self.item_types(items, reading)?.into())).filter(is_ctuple)
            }
            ExprKind::Subscript { object, index } => self.subscripted_type(object, index, reading),
            ExprKind::Call { callee, arguments, .. } => match (self.cython_name(callee)?, &arguments[..]) {
                ("pointer", [item]) => Some(self.type_of_expression(item, Reading::C)?.pointer()),
                ("typedef", [item]) => self.type_of_expression(item, Reading::C),
                ("typeof", [value]) if self.has_no_type(value) => Some(self.within(value.span, |this| {
                    this.bad_type("this has no type, since nothing declares it or assigns to it")
                })),
                ("typeof", [value]) => Some(crate::cython::infer::type_of(self, value)),
                ("array", [item, length]) => {
                    let item = self.type_of_expression(item, Reading::C)?;
                    Some(self.array_type(item, Some(length)))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// A string that is no declaration, or names what is not declared, is no type.
    fn quoted_type(&mut self, text: &Expr) -> Option<Type> {
        let (syntax, errors) = (crate::parser::quoted_type(self.cx, text)?, self.cx.diagnostics.len());
        let ty = self.resolve(&syntax);
        self.cx.diagnostics.drain(errors..).next().is_none().then_some(ty)
    }

    fn item_types(&mut self, items: &[Expr], reading: Reading) -> Option<Vec<Type>> {
        let item = |item: &Expr| match optional_part(item) {
            Some(inner) => self.type_of_expression(inner, reading).filter(Type::is_object),
            None => self.type_of_expression(item, reading).map(c_equivalent),
        };
        items.iter().map(item).collect()
    }

    /// `list[int]` and the like. A tuple of C types is a ctuple.
    fn container_type(&mut self, base: Type, items: &[Expr], reading: Reading) -> Type {
        if let ([item, Expr { kind: ExprKind::Constant(Constant::Ellipsis), .. }], Type::Builtin(builtin)) =
            (items, &base)
            && builtin.name == "tuple"
            && let Some(items) = self.item_types(std::slice::from_ref(item), reading)
        {
            return Type::Builtin(Builtin { items: items.into(), repeats: true, ..builtin.clone() });
        }
        match self.item_types(items, reading).filter(|items| !items.is_empty()) {
            Some(items) if base.is_builtin("tuple") && !items.iter().any(Type::is_object) => Type::Tuple(items.into()),
            Some(items) => base.holding(items),
            None => base,
        }
    }

    fn subscripted_type(&mut self, object: &Expr, index: &Expr, reading: Reading) -> Option<Type> {
        match self.cython_name(object) {
            Some("pointer") => return Some(self.type_of_expression(index, Reading::C)?.pointer()),
            Some("const") => return Some(self.type_of_expression(index, Reading::C)?.constant()),
            Some(qualifier @ ("volatile" | "restrict")) => {
                self.declared.has_volatile |= qualifier == "volatile";
                return self.type_of_expression(index, Reading::C);
            }
            _ => {}
        }
        let items = index_items(index);
        let axes = items
            .iter()
            .map(|axis| bounds(axis).filter(|[lower, upper, _]| lower.is_none() && upper.is_none()).map(|it| it[2]));
        let axes = axes.collect::<Option<Vec<_>>>().filter(|axes| !axes.is_empty());
        let base =
            match self.real_name(dotted(object).and_then(|path| path.last().copied()).unwrap_or_default()).as_str() {
                "InitVar" | "Final" | "Annotated" => return self.type_of_expression(items.first()?, reading),
                name if let Some(container) = typing_container(name) => container,
                _ => self.type_of_expression(
                    object,
                    if axes.is_some() && reading == Reading::Mixed { Reading::C } else { reading },
                )?,
            };
        match (axes, &base) {
            (None, _) if self.is_template(&base) => {
                Some(self.instantiate_with(&base, &items.iter().collect::<Vec<_>>()))
            }
            (Some(_), Type::Builtin(builtin)) if builtin.name == "int" => None,
            (Some(axes), _) => Some(self.view_type(c_equivalent(base), false, &axes)),
            (_, Type::Builtin(_)) => Some(self.container_type(base, items, reading)),
            // `int[2][3]` is two arrays of three.
            (_, Type::Array(item, count)) if matches!(object.kind, ExprKind::Subscript { .. }) => {
                Some(Type::Array(Rc::new(self.array_type((**item).clone(), Some(index))), *count))
            }
            _ if reading != Reading::C && self.declared.enum_class(&base).is_some() => None,
            _ if base.is_object() => Some(base),
            _ => Some(self.array_type(base, Some(index))),
        }
    }

    /// An array of no length is the same as a pointer.
    pub(super) fn array_type(&mut self, item: Type, length: Option<&Expr>) -> Type {
        if item.is_object() || matches!(item, Type::Void | Type::Function(_)) {
            return self.bad_type(format!("an array cannot hold items of type '{item}'"));
        }
        let Some(length) = length else { return item.pointer() };
        let size =
            if let Type::Struct(id) = *item.plain() { self.declared.structs[id].size } else { self.size_of(&item) };
        if let Some(length) = self.symbolic_integer(length) {
            return Type::Array(Rc::new(item), Size::symbolic(length));
        }
        let size = size.known().unwrap_or(1);
        match self.constant_integer(length).map(u64::try_from) {
            Some(Ok(count)) if count.saturating_mul(size.max(1).into()) < Size::LIMIT.into() => {
                let item = Rc::new(item);
                if !matches!(length.kind, ExprKind::Constant(_)) {
                    self.declared.of_named_length.push(item.clone());
                }
                Type::Array(item, (count as u32).into())
            }
            Some(Ok(_)) => self.bad_type(format!("this array is larger than the limit of {} MiB", Size::LIMIT >> 20)),
            _ => self.within(length.span, |this| {
                this.bad_type("the length of an array must be a constant that is not negative")
            }),
        }
    }

    fn view_type(&mut self, item: Type, is_const: bool, axes: &[Option<&Expr>]) -> Type {
        if axes.len() > MOST_DIMENSIONS as usize {
            return self.bad_type(format!("a memoryview has at most {MOST_DIMENSIONS} dimensions"));
        }
        if matches!(item.plain(), Type::Void | Type::Pointer(_) | Type::Function(_) | Type::View(_)) {
            return self.bad_type(format!("a memoryview cannot hold items of type '{item}'"));
        }
        let mut view = View::strided(item, axes.len() as u32);
        view.is_const |= is_const;
        for (index, axis) in axes.iter().enumerate() {
            let Some(axis) = axis else { continue };
            let is_contiguous = match (&axis.kind, self.cython_name(axis).and_then(|name| name.strip_prefix("view."))) {
                (ExprKind::Constant(Constant::Int(step)), _) if *step == 1.into() => true,
                (_, Some("contiguous")) => true,
                (_, Some("strided")) => false,
                (_, Some("generic" | "indirect" | "indirect_contiguous")) if view.order != Order::Strided => {
                    return self.bad_type("an indirect axis cannot follow a contiguous one");
                }
                (_, Some(layout @ ("generic" | "indirect" | "indirect_contiguous"))) => {
                    view.may_be_indirect |= 1 << index;
                    view.is_indirect |= u8::from(layout != "generic") << index;
                    false
                }
                _ => return self.bad_type("the step of a memoryview's axis must be 1 or a layout of 'cython.view'"),
            };
            view.order = match view.order {
                order if !is_contiguous => order,
                Order::Strided if index + 1 == axes.len() => Order::C,
                Order::Strided if index == 0 => Order::Fortran,
                Order::Strided if view.may_be_indirect >> (index - 1) & 1 == 1 => Order::Strided,
                _ => return self.bad_type("only the first or the last axis can be contiguous"),
            };
        }
        if view.may_be_indirect != 0 {
            view.order = Order::Strided;
        }
        Type::View(Rc::new(view))
    }

    fn indexed_type(&mut self, base: Type, arguments: &[(Option<Name>, &Expr)]) -> Type {
        match (&base, arguments) {
            (Type::Error, _) => base,
            _ if self.is_template(&base) => {
                self.instantiate_with(&base, &arguments.iter().map(|it| it.1).collect::<Vec<_>>())
            }
            (Type::Builtin(_), _) => {
                let items: Vec<Expr> = arguments.iter().map(|(_, item)| (*item).clone()).collect();
                self.container_type(base, &items, Reading::C)
            }
            (Type::Object | Type::Class(_), _) => self.buffer_type(base, arguments),
            (_, [(None, length)]) => self.array_type(base, Some(length)),
            _ => self.bad_type(format!("'{base}' is not a template")),
        }
    }

    fn buffer_type(&mut self, base: Type, arguments: &[(Option<Name>, &Expr)]) -> Type {
        let mut view = View { is_const: true, ..View::strided(Type::Void, 1) };
        let mut is_full = base == Type::Object;
        for (index, &(keyword, value)) in arguments.iter().enumerate() {
            match (keyword.map_or(if index == 0 { "dtype" } else { "" }, |name| name.as_str()), &value.kind) {
                ("dtype", _) => view.item = self.required_type(value).plain().clone(),
                ("ndim", _) => match self.constant_integer(value) {
                    Some(count @ 1..=8) => view.dimensions = count as u32,
                    _ => return self.bad_type(format!("'ndim' must be from 1 to {MOST_DIMENSIONS}")),
                },
                ("mode", _) => match text_of(value) {
                    Some("c") => (view.order, is_full) = (Order::C, false),
                    Some("fortran") => (view.order, is_full) = (Order::Fortran, false),
                    Some(mode @ ("strided" | "full")) => is_full = mode == "full",
                    _ => return self.bad_type("the mode of a buffer is 'c', 'fortran', 'strided' or 'full'"),
                },
                ("negative_indices", &ExprKind::Constant(Constant::Bool(wraps))) => view.wraps = wraps,
                ("cast", &ExprKind::Constant(Constant::Bool(casts))) => view.casts = casts,
                _ => return self.bad_type("a buffer takes its item type, and then 'ndim' and 'mode' as keywords"),
            }
        }
        if matches!(view.item, Type::Void | Type::Pointer(_)) {
            return self.bad_type("a buffer needs the type of its items, which cannot be pointers");
        }
        view.may_be_indirect = if is_full { u8::MAX } else { 0 };
        Type::Buffer(Rc::new(base), Rc::new(view))
    }
}

fn is_ctuple(ty: &Type) -> bool {
    matches!(ty, Type::Tuple(items) if !items.iter().any(Type::is_object))
}
