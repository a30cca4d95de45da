//! The type in which two numbers meet. Cython and C each have a rule of their own.

use super::{Flavor, Number, Type};

/// Cython's rule. Rank comes before sign, so `unsigned long` and `Py_ssize_t` give `Py_ssize_t`. Of two that are
/// alike it takes a typedef, or else the second.
pub fn widest(left: Number, right: Number) -> Number {
    let is_enum = |number: Number| matches!(number.flavor, Flavor::Enum(_));
    let order = |it: Number| {
        let size = as_declared(it).size;
        let size = if is_enum(it) && size <= 4 { 0 } else { size };
        (it.is_float(), size, it.rank, it.is_unsigned(), it.name != it.base)
    };
    match (is_enum(left), is_enum(right)) {
        (true, true) if left != right => usual_conversion(left, right),
        _ if order(left) > order(right) => left,
        _ => right,
    }
}

/// Of an open number only the declaration is known.
fn as_declared(number: Number) -> Number {
    Number::named(&number.base).filter(|_| number.is_open).unwrap_or(number.closed())
}

/// C's integer promotion, which gives at least an `int`.
pub fn promoted(number: Number) -> Number {
    match number.flavor {
        _ if number.is_open => usual_conversion(number, Number::of("int")),
        Flavor::Plain if number.size >= 4 => number,
        Flavor::Character => Number::of("unsigned int"),
        _ if number.size > 4 => Number::of(if number.is_signed() { "long" } else { "unsigned long" }),
        _ => Number::of("int"),
    }
}

/// C's rule, the usual arithmetic conversions. Of two integers of one size, the unsigned one wins.
pub fn usual_conversion(left: Number, right: Number) -> Number {
    let order = |it: Number| (it.is_float(), it.size, it.is_unsigned(), it.rank);
    if left.is_open || right.is_open {
        return open_sum(left, right, usual_conversion(as_declared(left), as_declared(right)));
    }
    let (left, right) = (promoted(left), promoted(right));
    if order(right) > order(left) { right } else { left }
}

/// The type that the C compiler gives to the sum of the two. `like` is what their declarations suggest.
fn open_sum(left: Number, right: Number, like: Number) -> Number {
    let spelling = |it: Number| it.foreign.filter(|_| it.is_open).unwrap_or(Number::like(promoted(it.closed())).base);
    like.opened(format!("__typeof__(({})0 + ({})0)", spelling(left), spelling(right)).into())
}

/// For the parts of two complex numbers. The result is soft only if both are.
pub fn widest_complex(left: Number, right: Number) -> Number {
    let firm = |part: Number| if part.is_soft() { Number::of("double") } else { part };
    if left == right { left } else { widest(firm(left), firm(right)) }
}

/// The type in which two numbers meet if one is complex or wide.
pub fn meeting_type(left: &Type, right: &Type) -> Option<Type> {
    let (first, second) = (left.numeric_part()?, right.numeric_part()?);
    let part = match (left, right) {
        (Type::Complex(_), Type::Complex(_)) => widest_complex(first, second),
        (Type::Complex(_), _) => widest(second, first),
        _ => widest(first, second),
    };
    let is_wide = left.is_wide() || right.is_wide();
    let long_double = Number::of("long double");
    Some(match (left, right) {
        (Type::Complex(_), _) | (_, Type::Complex(_)) => Type::Complex(if is_wide { long_double } else { part }),
        _ if is_wide => Type::Wide(if part.size == 16 { part } else { long_double }),
        _ => return None,
    })
}
