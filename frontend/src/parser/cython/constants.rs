//! Python's operations on constants, as far as `DEF` and `IF` need them. Each gives nothing where it cannot tell.

use std::cmp::Ordering;

use num_bigint::BigInt;

use crate::tree::{CompareOp, Constant, Text};

/// The most items that `range` gives.
const LONGEST_RANGE: usize = 1 << 16;

pub(super) fn is_true(value: &Constant) -> bool {
    match value {
        Constant::None => false,
        Constant::Bool(truth) => *truth,
        Constant::Int(number) => number.bits() != 0,
        Constant::Float(number) => *number != 0.0,
        Constant::Complex { real, imaginary } => *real != 0.0 || *imaginary != 0.0,
        other => length(other) != Some(0),
    }
}

fn text_of(value: &Constant) -> Option<&str> {
    if let Constant::Str { text, .. } = value { str::from_utf8(&text.0).ok() } else { None }
}

fn string(text: &str) -> Constant {
    Constant::string(text.into())
}

fn integer(value: &Constant) -> Option<BigInt> {
    match value {
        Constant::Int(number) => Some(number.clone()),
        Constant::Bool(truth) => Some(BigInt::from(*truth)),
        _ => None,
    }
}

fn small(value: &Constant) -> Option<i64> {
    integer(value)?.try_into().ok()
}

/// Only an integer that a float holds exactly.
fn real(value: &Constant) -> Option<f64> {
    match value {
        Constant::Float(number) => Some(*number),
        _ => small(value).filter(|number| number.unsigned_abs() < 1 << 53).map(|number| number as f64),
    }
}

/// What iterating over it gives.
fn items_of(value: &Constant) -> Option<Vec<Constant>> {
    match value {
        Constant::Tuple(items) => Some(items.clone()),
        Constant::Bytes(bytes) => Some(bytes.iter().map(|&byte| Constant::Int(byte.into())).collect()),
        _ => Some(text_of(value)?.chars().map(|it| string(it.encode_utf8(&mut [0; 4]))).collect()),
    }
}

/// A sequence of the same type as `model`.
fn sequence_like(model: &Constant, items: Vec<Constant>) -> Option<Constant> {
    Some(match model {
        Constant::Tuple(_) => Constant::Tuple(items),
        Constant::Bytes(_) => {
            Constant::Bytes(items.iter().map(|it| small(it)?.try_into().ok()).collect::<Option<_>>()?)
        }
        _ => string(&items.iter().map(text_of).collect::<Option<String>>()?),
    })
}

fn length(value: &Constant) -> Option<usize> {
    match value {
        Constant::Str { text, .. } => Some(text.0.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()),
        Constant::Bytes(bytes) => Some(bytes.len()),
        Constant::Tuple(items) => Some(items.len()),
        _ => None,
    }
}

fn order(left: &Constant, right: &Constant) -> Option<Ordering> {
    match (left, right) {
        (Constant::Str { text: left, .. }, Constant::Str { text: right, .. }) => Some(left.0.cmp(&right.0)),
        (Constant::Bytes(left), Constant::Bytes(right)) => Some(left.cmp(right)),
        (Constant::Tuple(left), Constant::Tuple(right)) => {
            for (left, right) in left.iter().zip(right) {
                if !are_equal(left, right)? {
                    return order(left, right);
                }
            }
            Some(left.len().cmp(&right.len()))
        }
        (Constant::Float(_), _) | (_, Constant::Float(_)) => real(left)?.partial_cmp(&real(right)?),
        _ => Some(integer(left)?.cmp(&integer(right)?)),
    }
}

fn are_equal(left: &Constant, right: &Constant) -> Option<bool> {
    let is_number = |value: &Constant| {
        matches!(value, Constant::Bool(_) | Constant::Int(_) | Constant::Float(_) | Constant::Complex { .. })
    };
    if std::mem::discriminant(left) != std::mem::discriminant(right) && !(is_number(left) && is_number(right)) {
        return Some(false);
    }
    if matches!(left, Constant::None | Constant::Ellipsis) {
        Some(true)
    } else {
        order(left, right).map(Ordering::is_eq)
    }
}

fn contains(whole: &Constant, part: &Constant) -> Option<bool> {
    match (whole, part) {
        (Constant::Str { .. }, _) => Some(text_of(whole)?.contains(text_of(part)?)),
        (Constant::Bytes(whole), Constant::Bytes(part)) => {
            Some(part.is_empty() || whole.windows(part.len()).any(|window| window == part))
        }
        _ => items_of(whole)?.iter().try_fold(false, |is_found, item| Some(is_found || are_equal(item, part)?)),
    }
}

pub(super) fn compare(left: &Constant, op: CompareOp, right: &Constant) -> Option<bool> {
    let is_singleton = |value: &Constant| matches!(value, Constant::None | Constant::Ellipsis | Constant::Bool(_));
    Some(match op {
        CompareOp::In | CompareOp::NotIn => contains(right, left)? == (op == CompareOp::In),
        CompareOp::Equal | CompareOp::NotEqual => are_equal(left, right)? == (op == CompareOp::Equal),
        CompareOp::Is | CompareOp::IsNot if !is_singleton(left) && !is_singleton(right) => return None,
        CompareOp::Is | CompareOp::IsNot => (left == right) == (op == CompareOp::Is),
        CompareOp::Less => order(left, right)?.is_lt(),
        CompareOp::LessOrEqual => order(left, right)?.is_le(),
        CompareOp::Greater => order(left, right)?.is_gt(),
        CompareOp::GreaterOrEqual => order(left, right)?.is_ge(),
    })
}

/// A list or an iterator that a builtin gives is a tuple here.
pub(super) fn call_builtin(function: &str, arguments: Vec<Constant>) -> Option<Constant> {
    let prefixed = |prefix: &str, radix, value: &Constant| {
        let number = integer(value)?;
        let sign = if number < BigInt::ZERO { "-" } else { "" };
        Some(string(&format!("{sign}{prefix}{}", number.magnitude().to_str_radix(radix))))
    };
    Some(match (function, &arguments[..]) {
        ("len", [value]) => Constant::Int(length(value)?.into()),
        ("bool", [value]) => Constant::Bool(is_true(value)),
        ("all", [value]) => Constant::Bool(items_of(value)?.iter().all(is_true)),
        ("any", [value]) => Constant::Bool(items_of(value)?.iter().any(is_true)),
        ("bin", [value]) => prefixed("0b", 2, value)?,
        ("oct", [value]) => prefixed("0o", 8, value)?,
        ("hex", [value]) => prefixed("0x", 16, value)?,
        ("chr", [value]) => string(char::from_u32(small(value)?.try_into().ok()?)?.encode_utf8(&mut [0; 4])),
        ("ord", [Constant::Bytes(bytes)]) if bytes.len() == 1 => Constant::Int(bytes[0].into()),
        ("ord", [value]) if length(value)? == 1 => Constant::Int(u32::from(text_of(value)?.chars().next()?).into()),
        ("int" | "long", [text, radix]) => {
            let radix = small(radix).filter(|radix| (2..=36).contains(radix))?;
            Constant::Int(BigInt::parse_bytes(text_of(text)?.trim().as_bytes(), radix as u32)?)
        }
        ("round", [Constant::Float(number)]) => builtin_of_constant("int", Constant::Float(number.round_ties_even()))?,
        ("round", [value]) => Constant::Int(integer(value)?),
        ("complex", [first, second]) => Constant::Complex { real: real(first)?, imaginary: real(second)? },
        ("bytes", [value @ (Constant::Tuple(_) | Constant::Bytes(_))]) => {
            sequence_like(&Constant::Bytes(Vec::new()), items_of(value)?)?
        }
        ("tuple" | "list", [value]) => Constant::Tuple(items_of(value)?),
        ("reversed", [value]) => Constant::Tuple(items_of(value)?.into_iter().rev().collect()),
        ("sorted", [value]) => {
            let mut items = items_of(value)?;
            items.windows(2).try_for_each(|pair| order(&pair[0], &pair[1]).map(drop))?;
            items.sort_by(|left, right| order(left, right).unwrap_or(Ordering::Equal));
            Constant::Tuple(items)
        }
        ("range" | "xrange", bounds) => {
            let (start, stop, step) = match bounds.iter().map(small).collect::<Option<Vec<_>>>()?[..] {
                [stop] => (0, stop, 1),
                [start, stop] => (start, stop, 1),
                [start, stop, step] if step != 0 => (start, stop, step),
                _ => return None,
            };
            let numbers: Vec<_> = steps(start, stop, step).take(LONGEST_RANGE + 1).collect();
            let numbers = Some(numbers).filter(|numbers| numbers.len() <= LONGEST_RANGE)?;
            Constant::Tuple(numbers.into_iter().map(|number| Constant::Int(number.into())).collect())
        }
        ("min" | "max", [_, _, ..]) => builtin_of_constant(function, Constant::Tuple(arguments))?,
        (_, [value]) => builtin_of_constant(function, value.clone())?,
        _ => return None,
    })
}

fn steps(start: i64, stop: i64, step: i64) -> impl Iterator<Item = i64> {
    let numbers = std::iter::successors(Some(start), move |number| number.checked_add(step));
    numbers.take_while(move |&number| if step > 0 { number < stop } else { number > stop })
}

pub(super) fn call_method(method: &str, value: Constant, arguments: &[Constant]) -> Option<Constant> {
    if matches!(method, "encode" | "decode") {
        return recode(method, value, arguments);
    }
    let text = text_of(&value)?;
    Some(match (method, arguments) {
        ("lower", []) if text.is_ascii() => string(&text.to_ascii_lowercase()),
        ("upper", []) if text.is_ascii() => string(&text.to_ascii_uppercase()),
        ("startswith", [part]) => Constant::Bool(text.starts_with(text_of(part)?)),
        ("endswith", [part]) => Constant::Bool(text.ends_with(text_of(part)?)),
        ("replace", [old, new]) => string(&text.replace(text_of(old)?, text_of(new)?)),
        ("split", [separator]) if is_true(separator) => {
            Constant::Tuple(text.split(text_of(separator)?).map(string).collect())
        }
        ("join", [parts]) => string(&items_of(parts)?.iter().map(text_of).collect::<Option<Vec<_>>>()?.join(text)),
        _ => return None,
    })
}

/// A call of a builtin that has one argument.
pub(crate) fn builtin_of_constant(function: &str, value: Constant) -> Option<Constant> {
    Some(match (function, value) {
        ("int" | "long", value @ Constant::Int(_)) | ("float", value @ Constant::Float(_)) => value,
        ("int" | "long", Constant::Bool(truth)) => Constant::Int(truth.into()),
        ("int" | "long", Constant::Float(number)) => Constant::Int(format!("{:.0}", number.trunc()).parse().ok()?),
        ("int" | "long", Constant::Str { text, .. }) => {
            Constant::Int(str::from_utf8(&text.0).ok()?.trim().parse().ok()?)
        }
        ("float", Constant::Int(number)) => Constant::Float(number.to_string().parse().ok()?),
        ("float", Constant::Str { text, .. }) => Constant::Float(str::from_utf8(&text.0).ok()?.trim().parse().ok()?),
        ("abs", Constant::Int(number)) => Constant::Int(number.magnitude().clone().into()),
        ("abs", Constant::Float(number)) => Constant::Float(number.abs()),
        ("str" | "unicode", value @ Constant::Str { .. }) | ("tuple" | "list", value @ Constant::Tuple(_)) => value,
        ("sum", Constant::Tuple(items)) => {
            let whole = |item| if let Constant::Int(number) = item { Some(number) } else { None };
            Constant::Int(items.into_iter().map(whole).sum::<Option<BigInt>>()?)
        }
        (name @ ("min" | "max"), Constant::Tuple(items)) => {
            let wins = if name == "min" { CompareOp::Less } else { CompareOp::Greater };
            items[1.min(items.len())..]
                .iter()
                .try_fold(items.first()?, |best, item| Some(if compare(item, wins, best)? { item } else { best }))?
                .clone()
        }
        ("str" | "repr", Constant::Int(number)) => Constant::string(number.to_string().as_str().into()),
        _ => return None,
    })
}

/// `encode` or `decode`, of text that is the same in each of the usual encodings.
fn recode(method: &str, value: Constant, arguments: &[Constant]) -> Option<Constant> {
    let encoding = match arguments {
        [] => "utf8".into(),
        [Constant::Str { text, .. }] => String::from_utf8_lossy(&text.0).to_lowercase().replace(['-', '_'], ""),
        _ => return None,
    };
    let keeps = |bytes: &[u8]| {
        str::from_utf8(bytes).is_ok()
            && (encoding == "utf8" || bytes.is_ascii() && matches!(&*encoding, "ascii" | "latin1"))
    };
    match (method, value) {
        ("encode", Constant::Str { text, .. }) if keeps(&text.0) => Some(Constant::Bytes(text.0)),
        ("decode", Constant::Bytes(bytes)) if keeps(&bytes) => Some(Constant::string(Text(bytes))),
        _ => None,
    }
}

pub(super) fn item(sequence: &Constant, index: &Constant) -> Option<Constant> {
    let (items, index) = (items_of(sequence)?, small(index)?);
    items.get(usize::try_from(if index < 0 { index + items.len() as i64 } else { index }).ok()?).cloned()
}

pub(super) fn slice(sequence: &Constant, [start, stop, step]: [Option<Constant>; 3]) -> Option<Constant> {
    let items = items_of(sequence)?;
    let length = items.len() as i64;
    let step = step.map_or(Some(1), |step| small(&step)).filter(|&step| step != 0)?;
    let (least, most) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let place = |bound: Option<Constant>, default| match bound {
        None => Some(default),
        Some(bound) => small(&bound).map(|bound| (if bound < 0 { bound + length } else { bound }).clamp(least, most)),
    };
    let (first, last) = if step > 0 { (least, most) } else { (most, least) };
    let chosen = steps(place(start, first)?, place(stop, last)?, step).map(|index| items[index as usize].clone());
    sequence_like(sequence, chosen.collect())
}
