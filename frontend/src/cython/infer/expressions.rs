//! The type of an expression, from its syntax and the declarations. Nothing is checked or changed.
//!
//! [`Type::Error`] stands for what depends on a variable whose type is not known yet.

use std::rc::Rc;

use super::assignments::Source;
use crate::cython::declare::cpp::{operator_of, prefix_of};
use crate::cython::declare::{Declarer, Entry, Reading};
use crate::cython::expressions::{bounds, character_code, dotted, form, has_star, index_items, is_none, selector};
use crate::cython::overload::{self, Argument};
use crate::cython::syntax::Form;
use crate::cython::types::builtins::{binary_result, function_result};
use crate::cython::types::operators::{self, Operand};
use crate::cython::types::promotion::{meeting_type, promoted};
use crate::cython::types::spanning::assigned_type;
use crate::cython::types::{Flavor, FunctionId, MOST_DIMENSIONS, Number, Order, Type, literals};
use crate::transforms::fold::literal_value;
use crate::tree::{
    BinaryOp, CompareOp, ComprehensionKind, Constant, Expr, ExprKind, Identifier, Keyword, Name, UnaryOp,
};

pub struct Typer<'d, 'c, 'a> {
    pub declarer: &'d mut Declarer<'c, 'a>,
    /// Gives the type of a variable that is being inferred.
    pub read: &'d mut dyn FnMut(&Identifier) -> Option<Type>,
    pub has_gil: bool,
}

impl Typer<'_, '_, '_> {
    pub fn source(&mut self, source: &Source) -> Type {
        match source {
            Source::Known(ty) => ty.clone(),
            Source::Value(value) => match self.value(value) {
                Type::Object if matches!(self.literal(value), Some(Constant::Int(_))) => Type::python("int"),
                ty => ty,
            },
            Source::Captured(whole) => match self.source(whole) {
                ty @ (Type::Error | Type::Number(_)) => ty,
                ty @ Type::Pointer(_) if !ty.is_c_string() => ty,
                _ => Type::Object,
            },
            Source::Entered(manager) => match self.value(manager) {
                Type::Error => Type::Error,
                Type::Class(class)
                    if let Some(method) = self.declarer.declared.find_method(class, "__enter__".into()) =>
                {
                    self.declarer.declared.functions[method.functions[0]].signature.result.clone()
                }
                _ => Type::Object,
            },
            Source::Operation(left, op, right) => self.binary(left, *op, right),
            Source::Item(iter) => self.item(iter),
            Source::Bound { bound, must_count } => match self.source(bound) {
                Type::Number(number) if matches!(number.flavor, Flavor::Truth | Flavor::Character) => {
                    Type::Number(promoted(number))
                }
                ty if *must_count && ty.is_object() => Type::number("Py_ssize_t"),
                ty => ty,
            },
            Source::Part(whole, position) => match self.source(whole) {
                Type::Error => Type::Error,
                Type::Tuple(items) => items.get(*position).cloned().unwrap_or(Type::Object),
                Type::View(view) if view.dimensions == 1 => view.item.clone(),
                Type::Array(item, _) => item.plain().clone(),
                Type::Builtin(builtin) if builtin.name == "tuple" => {
                    builtin.indexed(Some(*position as i64)).unwrap_or(Type::Object)
                }
                Type::Builtin(builtin) => builtin.iterated().unwrap_or(Type::Object),
                _ => Type::Object,
            },
        }
    }

    fn literal(&self, expr: &Expr) -> Option<Constant> {
        match &expr.kind {
            ExprKind::Binary { left, op, right } if self.declarer.is_level_2 => {
                self.folded(self.literal(left)?, *op, self.literal(right)?)
            }
            ExprKind::Unary { op, operand } if self.declarer.is_level_2 => {
                let (cx, operand) = (&self.declarer.cx, self.literal(operand)?);
                let operand = cx.constant(expr.span, operand).into();
                literal_value(&cx.expr(expr.span, ExprKind::Unary { op: *op, operand }), cx.version)
            }
            _ => literal_value(expr, self.declarer.cx.version),
        }
    }

    fn folded(&self, left: Constant, op: BinaryOp, right: Constant) -> Option<Constant> {
        let (cx, span) = (&self.declarer.cx, self.declarer.span);
        let floors = op == BinaryOp::Divide
            && matches!((&left, &right), (Constant::Int(_), Constant::Int(_)))
            && self.declarer.arithmetic_directives().has_classic_division;
        let [left, right] = [left, right].map(|side| Box::new(cx.constant(span, side)));
        let op = if floors { BinaryOp::FloorDivide } else { op };
        literal_value(&cx.expr(span, ExprKind::Binary { left, op, right }), cx.version)
    }

    pub fn value(&mut self, expr: &Expr) -> Type {
        if let Some(constant) = self.literal(expr) {
            return literals::type_of(&constant);
        }
        match &expr.kind {
            ExprKind::Typed(node) => node.ty.plain().clone(),
            ExprKind::Name(name) => self.name(name),
            ExprKind::Attribute { object, name, .. } => self.attribute(expr, object, *name),
            ExprKind::Subscript { object, index } => self.subscript(object, index),
            ExprKind::Call { callee, arguments, keywords } => self.call(callee, arguments, keywords),
            ExprKind::Unary { op: UnaryOp::Not, operand } => self.cpp_negation(operand).unwrap_or(Type::number("bint")),
            ExprKind::Unary { op, operand } => match self.value(operand) {
                ty if let Some(result) = self.cpp_operator(prefix_of(*op), &[&ty]) => result,
                Type::Number(number) => Type::Number(operators::unary(Operand::of(number, None)).ty),
                ty if ty.is_object() && !ty.is_any_of(&["int", "float", "complex"]) => Type::Object,
                ty => ty,
            },
            ExprKind::Binary { left, op, right } => self.binary(left, *op, right),
            ExprKind::Compare { left, rest } => {
                let is_truth = |op| matches!(op, CompareOp::Is | CompareOp::IsNot | CompareOp::In | CompareOp::NotIn);
                let sides: Vec<Type> =
                    [&**left].into_iter().chain(rest.iter().map(|(_, right)| right)).map(|it| self.value(it)).collect();
                if let ([left, right], Some(symbol)) = (&sides[..], operator_of(Err(rest[0].0)))
                    && let Some(result) = self.cpp_operator(symbol, &[left, right])
                {
                    return result;
                }
                match sides.iter().find(|ty| ty.is_object() || matches!(ty, Type::Error | Type::Tuple(_))) {
                    Some(Type::Error) => Type::Error,
                    Some(_) if !rest.iter().all(|(op, _)| is_truth(*op)) => Type::Object,
                    _ => Type::number("bint"),
                }
            }
            ExprKind::Logical { values, .. } => self.one_of(values.iter()),
            ExprKind::Conditional { body, orelse, .. } => self.one_of([&**body, orelse].into_iter()),
            ExprKind::Named { value, .. } => self.value(value),
            ExprKind::Tuple(items) if !items.is_empty() && !has_star(items) => {
                let types: Vec<Type> = items.iter().map(|item| self.value(item)).collect();
                if types.contains(&Type::Error) { Type::Error } else { Type::of_display(types) }
            }
            ExprKind::Tuple(_) => Type::python("tuple"),
            ExprKind::List(_) => Type::python("list"),
            ExprKind::Set(_) => Type::python("set"),
            ExprKind::Dict(_) => Type::python("dict"),
            ExprKind::Formatted(_) => Type::python("str"),
            ExprKind::Comprehension(it) => match it.kind {
                ComprehensionKind::List => Type::python("list"),
                ComprehensionKind::Set => Type::python("set"),
                ComprehensionKind::Dict => Type::python("dict"),
                ComprehensionKind::Generator => Type::Object,
            },
            _ => match form(expr) {
                Some((Form::Cast { .. }, [ty, _])) => self.declarer.required_type(ty).plain().clone(),
                Some((Form::Suffixed(suffix), _)) if !self.declarer.is_level_2 => {
                    Type::Number(literals::suffixed_type(suffix))
                }
                Some((Form::AddressOf, [place])) => self.address(place),
                _ => Type::Object,
            },
        }
    }

    fn one_of<'e>(&mut self, values: impl Iterator<Item = &'e Expr> + Clone) -> Type {
        let types: Vec<Type> = values.clone().filter(|it| !is_none(it)).map(|value| self.value(value)).collect();
        let joint = types.into_iter().reduce(|left, right| self.declarer.declared.spanning_type(&left, &right));
        joint.filter(|ty| ty.is_object() || *ty == Type::Error || !values.clone().any(is_none)).unwrap_or(Type::Object)
    }

    fn address(&mut self, place: &Expr) -> Type {
        let is_constant_view = matches!(&place.kind, ExprKind::Subscript { object, .. } if matches!(self.value(object), Type::View(view) if view.is_const));
        match self.value(place) {
            Type::Error => Type::Error,
            ty if ty.is_object() => Type::Object,
            ty => if is_constant_view { ty.constant() } else { ty }.pointer(),
        }
    }

    fn of_entry(&mut self, entry: Entry) -> Type {
        match entry {
            Entry::Variable(ty, _) | Entry::Constant(_, ty) => ty.plain().clone(),
            Entry::Function(functions) if functions.len() == 1 => {
                Type::Function(self.declarer.declared.functions[functions[0]].signature.clone())
            }
            Entry::Overloads(all) if all.len() == 1 && all[0].syntax.clauses.template.is_empty() => {
                self.declarer.function_type(&all[0])
            }
            Entry::Type(Type::Class(_) | Type::Builtin(_)) => Type::python("type"),
            Entry::Cython(path) if path == "cython.NULL" => Type::Null,
            Entry::Cython(path) if path == "cython.compiled" => Type::number("bint"),
            _ => Type::Object,
        }
    }

    fn name(&mut self, name: &Identifier) -> Type {
        match ((self.read)(name), self.declarer.lookup_use(name)) {
            (Some(ty), _) => ty,
            (_, Some((_, entry))) => self.of_entry(entry),
            _ if name.name == "NULL" && self.declarer.is_builtin_name(name.name) => Type::Null,
            _ => Type::Object,
        }
    }

    fn member_name(&self, expr: &Expr, class: crate::cython::types::ClassId, name: Name) -> Name {
        let written = self.declarer.cx.written_names.get(&expr.id).copied().unwrap_or(name);
        self.declarer.declared.member_name(class, name, written)
    }

    fn attribute(&mut self, expr: &Expr, object: &Expr, name: Name) -> Type {
        if let Some(entry) = self.declarer.entry_of(expr).or_else(|| self.static_member(object, name)) {
            return self.of_entry(entry);
        }
        let base = self.value(object);
        match base.item().unwrap_or(&base).unbuffered() {
            Type::Error => Type::Error,
            whole if let Some(member) = self.cpp_member(whole, name) => member,
            Type::View(_) if matches!(name.as_str(), "shape" | "strides") => {
                Type::Array(Rc::new(Type::number("Py_ssize_t")), MOST_DIMENSIONS.into())
            }
            Type::View(view) if name == "T" => Type::View(Rc::new(view.transposed())),
            record @ (Type::Struct(_) | Type::Complex(_)) => {
                self.declarer.member(record, name).map_or(Type::Object, |(_, it)| it.ty.plain().clone())
            }
            &Type::Class(class) => {
                let (name, declared) = (self.member_name(expr, class, name), &self.declarer.declared);
                match (declared.find_attribute(class, name), declared.find_method(class, name)) {
                    (Some(attribute), _) => {
                        let ty = self.declarer.attribute_type(attribute);
                        self.declarer.declared.held_type(&ty).unwrap_or(&ty).plain().clone()
                    }
                    (_, Some(method)) if method.is_property => {
                        declared.functions[method.functions[0]].signature.result.clone()
                    }
                    _ => Type::Object,
                }
            }
            Type::Number(_) | Type::Wide(_) if name == "real" => base,
            _ => Type::Object,
        }
    }

    fn position(&self, index: &Expr) -> Option<i64> {
        if let Some(Constant::Int(number)) = self.literal(index) { number.try_into().ok() } else { None }
    }

    fn subscript(&mut self, object: &Expr, index: &Expr) -> Type {
        let (base, is_slice) = (self.value(object), bounds(index).is_some());
        match &base {
            Type::Error => Type::Error,
            _ if self.declarer.declared.is_cpp_class(&base) && !is_slice => {
                let index = self.value(index);
                self.cpp_operator("[]", &[&base, &index]).unwrap_or(Type::Object)
            }
            Type::View(view) => {
                let selectors: Vec<_> = index_items(index).iter().map(selector).collect();
                match view.expand(&selectors).map(|it| view.sliced(&it)) {
                    Some(sliced) if sliced.dimensions > 0 => Type::View(Rc::new(sliced)),
                    _ => view.item.clone(),
                }
            }
            Type::Buffer(_, view) if index_items(index).len() == view.dimensions as usize => {
                let indices: Vec<Type> = index_items(index).iter().map(|part| self.value(part)).collect();
                match indices.into_iter().find(|ty| ty.as_integer().is_none()) {
                    None => view.item.clone(),
                    Some(Type::Error) => Type::Error,
                    Some(_) => Type::Object,
                }
            }
            _ if is_slice && base.is_c_string() => self.declarer.string_type(),
            _ if is_slice && base.is_wide_string() => Type::python("str"),
            Type::Pointer(item) | Type::Array(item, _) if !is_slice => item.plain().clone(),
            Type::Tuple(items) => {
                let position = self.position(index).map(|at| if at < 0 { at + items.len() as i64 } else { at });
                position.and_then(|at| items.get(at as usize)).cloned().unwrap_or(Type::Object)
            }
            Type::Builtin(builtin) if is_slice => builtin.sliced(),
            Type::Builtin(builtin) => match (builtin.name, self.value(index)) {
                (_, Type::Error) => Type::Error,
                ("str", index) if index.as_integer().is_some() => Type::number("Py_UCS4"),
                ("bytes" | "bytearray", index) if index.as_integer().is_some() => Type::number("unsigned char"),
                ("str", _) => base.clone(),
                ("dict", _) => builtin.indexed(None).unwrap_or(Type::Object),
                (_, ty) if ty.as_integer().is_some() || ty.is_builtin("int") => {
                    builtin.indexed(self.position(index)).unwrap_or(Type::Object)
                }
                _ => Type::Object,
            },
            _ => Type::Object,
        }
    }

    /// What the items of a display have in common.
    fn common_item(&mut self, all: &[Expr]) -> Type {
        let (has_none, values) = (all.iter().any(is_none), all.iter().filter(|it| !is_none(it)));
        let types: Vec<Type> = values.map(|item| self.value(item)).collect();
        let common_base = |left, right| self.declarer.declared.common_base(left, right);
        let joint = types.into_iter().reduce(|left, right| assigned_type(&left, &right, &common_base));
        let is_character = |item: &Expr| self.literal(item).is_some_and(|it| character_code(&it).is_some());
        // Only on request, since a loop over `b"a", b"b"` then gives numbers.
        let has_codes = self.declarer.optional_directive("infer_types") == Some(true) && all.iter().all(is_character);
        match joint.unwrap_or(Type::Object) {
            ty if has_codes && ty.is_builtin("str") => Type::number("Py_UCS4"),
            ty if has_codes && ty.is_builtin("bytes") => Type::number("unsigned char"),
            ty if !has_none || ty == Type::Error || ty.is_object() && !ty.is_builtin("float") => ty,
            ty if ty.is_truth() => Type::python("bool"),
            _ => Type::Object,
        }
    }

    fn item(&mut self, iter: &Expr) -> Type {
        if let ExprKind::Tuple(all) | ExprKind::List(all) | ExprKind::Set(all) = &iter.kind
            && !has_star(all)
        {
            return self.common_item(all);
        }
        if let ExprKind::Subscript { object, index } = &iter.kind
            && let Some([_, _, step]) = bounds(index)
            && let whole @ (Type::Pointer(_) | Type::Array(..)) = self.value(object)
        {
            // A slice of a C string counts as `bytes`, whose items have no sign.
            return if whole.is_c_string() && step.is_none() {
                Type::number("unsigned char")
            } else {
                whole.item().map_or(Type::Object, |it| it.plain().clone())
            };
        }
        match self.value(iter) {
            Type::Error => Type::Error,
            ty if let Some((_, item)) = self.declarer.iteration_types(&ty) => item,
            Type::Array(item, _) => item.plain().clone(),
            Type::View(view) if view.dimensions == 1 => view.item.clone(),
            Type::View(view) => Type::View(Rc::new(
                view.sliced(&view.expand(&[crate::cython::types::Selector::Item]).unwrap_or_default()),
            )),
            ty @ Type::Pointer(_) if ty.is_c_string() => ty.item().map_or(Type::Object, |it| it.plain().clone()),
            ty if ty.is_builtin("str") => Type::number("Py_UCS4"),
            ty if ty.is_python_string() => Type::number("unsigned char"),
            Type::Builtin(builtin) => builtin.iterated().unwrap_or(Type::Object),
            _ => Type::Object,
        }
    }

    fn binary(&mut self, left: &Expr, op: BinaryOp, right: &Expr) -> Type {
        let [first, second] = [left, right].map(|side| self.value(side));
        let directives = self.declarer.arithmetic_directives();
        let is_text = |ty: &Type| ty.is_object() || ty.is_character() || matches!(ty, Type::Tuple(_));
        match (&first, &second) {
            (Type::Error, _) | (_, Type::Error) => Type::Error,
            _ if let Some(result) = operator_of(Ok(op)).and_then(|it| self.cpp_operator(it, &[&first, &second])) => {
                result
            }
            _ if let Some((left, right)) = self.literal(left).and_then(|left| Some((left, self.literal(right)?)))
                && let Some(constant) = self.folded(left, op, right) =>
            {
                literals::type_of(&constant)
            }
            // It is too large to be folded, or else it fails.
            _ if first.as_integer().is_some()
                && second.as_integer().is_some()
                && self.literal(left).is_some()
                && self.literal(right).is_some() =>
            {
                Type::Object
            }
            _ if op == BinaryOp::Divide
                && directives.has_classic_division
                && [&first, &second].iter().all(|it| it.is_builtin("int") || it.as_integer().is_some())
                && (first.is_object() || second.is_object()) =>
            {
                Type::Object
            }
            (Type::Pointer(item) | Type::Array(item, _), other)
            | (other, Type::Pointer(item) | Type::Array(item, _))
                if matches!(op, BinaryOp::Add | BinaryOp::Subtract)
                    && (other.as_integer().is_some()
                        || other.is_object() && !first.is_c_string() && !second.is_c_string()) =>
            {
                Type::Pointer(item.clone())
            }
            _ if op == BinaryOp::Subtract && first.item().is_some() && second.item().is_some() => {
                Type::number("ptrdiff_t")
            }
            _ if is_text(&first) || is_text(&second) || first.is_c_string() || second.is_c_string() => {
                binary_result(op, &first, &second, self.literal(left).is_some())
            }
            (&Type::Number(first), &Type::Number(second)) => {
                let [base, other] =
                    [(first, left), (second, right)].map(|(ty, side)| Operand::of(ty, self.literal(side).as_ref()));
                match operators::binary(op, base, other, directives) {
                    _ if op == BinaryOp::Power && operators::power(base, other, directives.cpow).may_be_complex => {
                        Type::Complex(Number::soft())
                    }
                    found => found.map_or(Type::Object, |operation| Type::Number(operation.ty)),
                }
            }
            _ => operators::wide_or_complex(op, &first, &second, directives).unwrap_or(Type::Object),
        }
    }

    /// The C functions that a callee names, and whether the first parameter is given by the callee itself.
    fn functions(&mut self, callee: &Expr) -> Option<(Rc<[FunctionId]>, bool)> {
        let entry = if let ExprKind::Name(name) = &callee.kind {
            self.declarer.lookup_use(name).map(|it| it.1)
        } else {
            self.declarer.entry_of(callee)
        };
        match (&callee.kind, entry) {
            (_, Some(Entry::Function(functions))) => Some((functions, false)),
            (ExprKind::Subscript { object, index }, _) if dotted(object).is_some() => {
                let (functions, is_bound) = self.functions(object)?;
                Some((Rc::new([self.declarer.indexed_function(&functions, index)??]), is_bound))
            }
            (ExprKind::Attribute { object, name, .. }, _) => {
                let Some(Entry::Type(Type::Class(class))) = self.declarer.entry_of(object) else { return None };
                Some((
                    self.declarer
                        .declared
                        .find_method(class, self.member_name(callee, class, *name))?
                        .functions
                        .clone(),
                    false,
                ))
            }
            _ => None,
        }
    }

    fn result(&mut self, functions: &[FunctionId], is_bound: bool, arguments: &[Expr], keywords: &[Keyword]) -> Type {
        let first = self.declarer.declared.functions[functions[0]].clone();
        let skipped = usize::from(is_bound && !first.is_static);
        let named = keywords
            .iter()
            .map(|it| Some((first.signature.parameters.iter().position(|own| Some(own.name) == it.name)?, &it.value)));
        let Some(given) = (skipped..).zip(arguments).map(Some).chain(named).collect::<Option<Vec<_>>>() else {
            return Type::Object;
        };
        let skips_optional = given.iter().any(|(position, _)| *position >= skipped + given.len());
        if first.signature.is_cpdef && (has_star(arguments) || skips_optional) {
            return Type::Object;
        }
        if functions.len() == 1 {
            return first.signature.value_type();
        }
        let given: Vec<_> = given
            .into_iter()
            .map(|(position, value)| Argument { position, ty: self.value(value), is_none: is_none(value) })
            .collect();
        if given.iter().any(|it| it.ty == Type::Error) {
            return Type::Error;
        }
        let declared = &self.declarer.declared;
        overload::choose(declared, functions, &given)
            .map_or(Type::Object, |id| declared.functions[id].signature.value_type())
    }

    fn call(&mut self, callee: &Expr, arguments: &[Expr], keywords: &[Keyword]) -> Type {
        if let Some(result) = self.cpp_call(callee, arguments, keywords) {
            return result;
        }
        if let Some((functions, is_bound)) = self.functions(callee) {
            return self.result(&functions, is_bound, arguments, keywords);
        }
        if let Some(name) = self.declarer.cython_name(callee) {
            return self.cython_call(name, arguments);
        }
        if let Some(name) = self.declarer.builtin_name(callee) {
            return self.builtin_call(name, if keywords.is_empty() && !has_star(arguments) { arguments } else { &[] });
        }
        if let Some(Entry::Type(ty @ (Type::Class(_) | Type::Struct(_)))) = self.declarer.entry_of(callee) {
            return ty;
        }
        let ExprKind::Attribute { object, name, .. } = &callee.kind else {
            return self.through_pointer(callee);
        };
        match (self.value(object).unbuffered(), name.as_str()) {
            (Type::Error, _) => Type::Error,
            (&Type::Class(class), _)
                if let Some(method) =
                    self.declarer.declared.find_method(class, self.member_name(callee, class, *name)) =>
            {
                if method.is_property {
                    Type::Object
                } else {
                    self.result(&method.functions.clone(), true, arguments, keywords)
                }
            }
            (Type::Builtin(dict), "get" | "pop" | "setdefault") if dict.name == "dict" && keywords.is_empty() => {
                match (dict.indexed(None), arguments) {
                    (Some(item), [_]) if item.is_object() && !item.is_builtin("float") => item,
                    (Some(item), [_, default]) if !has_star(arguments) => {
                        let default = self.value(default);
                        self.declarer.declared.spanning_type(&item, &default)
                    }
                    _ => Type::Object,
                }
            }
            (Type::Builtin(builtin), _) => builtin.method_result(name).unwrap_or(Type::Object),
            (Type::View(view), "copy") => Type::View(Rc::new(view.copied(Order::C))),
            (Type::View(view), "copy_fortran") => Type::View(Rc::new(view.copied(Order::Fortran))),
            (Type::View(_), "is_c_contig" | "is_f_contig") => Type::number("bint"),
            (complex @ Type::Complex(_), "conjugate") => complex.clone(),
            (ty, "decode") if ty.is_c_string() => Type::python("str"),
            (ty, "locked") if ty.item().unwrap_or(ty).is_mutex() => Type::number("bint"),
            // Only a declared attribute can hold a pointer, so a long chain of calls is not typed twice at each link.
            (Type::Object, _) if self.declarer.entry_of(callee).is_none() => Type::Object,
            _ => self.through_pointer(callee),
        }
    }

    fn through_pointer(&mut self, callee: &Expr) -> Type {
        match self.value(callee) {
            Type::Error => Type::Error,
            ty => ty.signature().map_or(Type::Object, |signature| signature.value_type()),
        }
    }

    fn builtin_call(&mut self, name: &str, arguments: &[Expr]) -> Type {
        let is_plain = |ty: &Type| matches!(ty, Type::Number(_) | Type::Wide(_)) && !ty.is_character();
        match (name, arguments) {
            ("sizeof", [_]) => Type::number("size_t"),
            ("bool", [_]) => Type::number("bint"),
            ("ord", [_]) => Type::number("long"),
            ("abs", [value]) => match self.value(value) {
                Type::Error => Type::Error,
                ty => operators::absolute(&ty, self.has_gil).unwrap_or(Type::Object),
            },
            ("divmod", [left, right]) => {
                let [quotient, remainder] =
                    [BinaryOp::FloorDivide, BinaryOp::Modulo].map(|op| self.binary(left, op, right));
                // With the GIL the call is Python's, so only types that have room for its results will do.
                let is_signed = |this: &mut Self, side| this.value(side).as_integer().is_some_and(Number::is_signed);
                let has_room = remainder.as_integer().is_some_and(|it| it.size == 8)
                    && is_signed(self, left)
                    && is_signed(self, right);
                match remainder {
                    Type::Error => Type::Error,
                    Type::Number(_) if has_room || !self.has_gil => Type::Tuple([quotient, remainder].into()),
                    _ => Type::Object,
                }
            }
            ("min" | "max", [_, _, ..]) => Some(self.one_of(arguments.iter()))
                .filter(|ty| is_plain(ty) || *ty == Type::Error)
                .unwrap_or(Type::Object),
            _ => function_result(name).or_else(|| self.declarer.exception_type(name)).unwrap_or(Type::Object),
        }
    }

    fn cython_call(&mut self, name: &str, arguments: &[Expr]) -> Type {
        match (name, arguments) {
            ("sizeof", _) => Type::number("size_t"),
            ("typeof", _) => Type::python("str"),
            ("cast" | "declare", [ty, ..]) => {
                self.declarer.type_of_expression(ty, Reading::C).map_or(Type::Object, |ty| ty.plain().clone())
            }
            ("address" | "operator.address", [place]) => self.address(place),
            ("operator.dereference", [pointer]) => match self.value(pointer) {
                Type::Error => Type::Error,
                ty if let Some(result) = self.cpp_operator("*", &[&ty]) => result,
                ty => ty.item().map_or(Type::Object, |item| item.plain().clone()),
            },
            ("cdiv" | "cmod", [left, right]) => {
                let [left, right] = [left, right].map(|side| self.value(side));
                meeting_type(&left, &right).unwrap_or_else(|| self.declarer.declared.spanning_type(&left, &right))
            }
            ("likely" | "unlikely", _) => Type::number("bint"),
            ("parallel.threadid", _) => Type::number("int"),
            ("view.array" | "array" | "view.memoryview", _) => Type::Class(self.declarer.array_class()),
            _ if let Some(result) = self.cpp_operation(name, arguments) => result,
            (_, [place]) if name.ends_with("crement") => self.value(place),
            _ => Type::Object,
        }
    }
}
