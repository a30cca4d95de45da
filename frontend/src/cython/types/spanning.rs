//! The one type for values that come from several places.

use std::rc::Rc;

use super::assignability::pointer_fits;
use super::builtins::numeric_result;
use super::promotion::{widest, widest_complex};
use super::{ClassId, Flavor, Number, Order, Type, View};

/// Gives the nearest class that both classes derive from.
pub type CommonBase<'a> = &'a dyn Fn(ClassId, ClassId) -> Option<ClassId>;

/// The type of an expression that gives one of two values, such as `a or b` or `min(a, b)`. A truth or a character
/// beside another number stays what it is, so they meet as objects.
pub fn spanning_type(left: &Type, right: &Type, common_base: CommonBase) -> Type {
    let part = |ty: &Type| ty.numeric_part().filter(|it| matches!(it.flavor, Flavor::Plain | Flavor::Enum(_)));
    let found = match (left, right) {
        (Type::Error, _) | (_, Type::Error) => Some(Type::Error),
        (Type::Builtin(own), Type::Builtin(other)) if own.name == other.name && own != other => Type::builtin(own.name),
        (&Type::Complex(left), &Type::Complex(right)) => Some(Type::Complex(widest_complex(left, right))),
        (Type::Function(_), _) => spanning_pointer(left, right),
        _ if left == right || left.is_same(right) && !left.is_open() && !right.is_open() => Some(left.clone()),
        (&Type::Complex(own), other) | (other, &Type::Complex(own)) => {
            part(other).map(|it| Type::Complex(widest(it, own)))
        }
        (&Type::Class(left), &Type::Class(right)) => common_base(left, right).map(Type::Class),
        (Type::View(left), Type::View(right)) => spanning_view(left, right),
        _ if left.is_address() && right.is_address() => spanning_pointer(left, right),
        _ => part(left).zip(part(right)).map(|(left, right)| Type::of_number(widest(left, right))),
    };
    found.unwrap_or(Type::Object)
}

/// The same for two values of one undeclared variable. There a Python number and a C number meet as numbers, and two
/// kinds of float as a `double`.
pub fn assigned_type(left: &Type, right: &Type, common_base: CommonBase) -> Type {
    let joint = match numeric_result(left, right) {
        _ if left == right => left.clone(),
        Some(number) if !left.is_truth() && !right.is_truth() => number,
        _ => spanning_type(left, right, common_base),
    };
    if joint == Type::number("float") || joint.is_builtin("float") { Type::number("double") } else { joint }
}

/// The type of an undeclared variable whose values span `ty`. Unless `is_eager`, it is a C type only where that cannot
/// change a result, or where no object could stand for it.
pub fn variable_type(ty: &Type, may_overflow: bool, is_eager: bool) -> Type {
    let python = || ty.python_equivalent().unwrap_or(Type::Object);
    match ty.plain() {
        Type::Array(item, _) => Type::Pointer(item.clone()),
        Type::Function(signature) if signature.is_cpdef => Type::Object,
        Type::Function(_) => ty.clone().pointer(),
        Type::Null => Type::Void.pointer(),
        Type::Buffer(base, _) => (**base).clone(),
        Type::Void | Type::Fused(_) => Type::Object,
        Type::View(view) if view.may_be_indirect != 0 => Type::Object,
        plain if is_eager || plain.is_truth() => plain.clone(),
        Type::Number(number) | Type::Wide(number) if may_overflow && !number.is_float() => python(),
        // Cython keeps only C's plain `float`, `double` and `double complex`.
        Type::Number(number) if number.is_float() && number.name != number.base => python(),
        Type::Wide(number) if number.is_float() => python(),
        Type::Complex(part) if !part.is_soft() && !part.is_like(Number::of("double")) => python(),
        Type::Tuple(items) if items.iter().all(|item| item.numeric_part().is_some()) => python(),
        plain => plain.clone(),
    }
}

fn spanning_pointer(left: &Type, right: &Type) -> Option<Type> {
    let [left, right] = [left, right].map(|ty| match ty {
        Type::Function(_) => ty.clone().pointer(),
        _ => ty.item().map_or(ty.clone(), |item| item.clone().pointer()),
    });
    let fitting = [(&left, &right), (&right, &left)].into_iter().find(|(to, from)| pointer_fits(from, to));
    let are_pointers = left.item().is_some() && right.item().is_some();
    fitting.map(|(to, _)| to.clone()).or_else(|| are_pointers.then(|| Type::Void.pointer()))
}

fn spanning_view(left: &View, right: &View) -> Option<Type> {
    let joint = View {
        order: if left.order == right.order { left.order } else { Order::Strided },
        may_be_indirect: left.may_be_indirect | right.may_be_indirect,
        is_indirect: left.is_indirect & right.is_indirect,
        is_const: left.is_const || right.is_const,
        ..left.clone()
    };
    (left.item.is_same(&right.item) && left.dimensions == right.dimensions).then(|| Type::View(Rc::new(joint)))
}
