//! Spells numbers and the user's text so that C reads nothing else into them.

use std::fmt::Write;

use pyrolith_ir::Type;

const LONGEST_COMMENT: usize = 160;
const LITERAL_WIDTH: usize = 100;

pub fn c_type(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::I8 => "int8_t",
        Type::I16 => "int16_t",
        Type::I32 => "int32_t",
        Type::I64 => "int64_t",
        Type::F32 => "float",
        Type::F64 => "double",
        Type::Ptr => "void *",
        _ => unreachable!("`{}` is not a machine type", ty.name()),
    }
}

pub fn declaration(ty: &str, name: &str) -> String {
    format!("{ty}{}{name}", if ty.ends_with('*') { "" } else { " " })
}

pub fn integer(number: i64, ty: Type) -> String {
    match ty {
        Type::Ptr => "NULL".into(),
        Type::Bool => (number != 0).to_string(),
        Type::I8 => (number as i8).to_string(),
        Type::I16 => (number as i16).to_string(),
        Type::I32 if number as i32 == i32::MIN => "INT32_MIN".into(),
        Type::I32 => (number as i32).to_string(),
        _ if number == i64::MIN => "INT64_MIN".into(),
        _ => number.to_string(),
    }
}

pub fn float(bits: u64, ty: Type) -> String {
    let number = f64::from_bits(bits);
    match ty {
        Type::F32 if (number as f32).is_finite() => format!("{:?}f", number as f32),
        Type::F32 => format!("IR_CAST(i32, f32, {})", integer((number as f32).to_bits().into(), Type::I32)),
        _ if number.is_finite() => format!("{number:?}"),
        _ => format!("IR_CAST(i64, f64, {})", integer(bits as i64, Type::I64)),
    }
}

/// A comment of one line. What could end it, start a trigraph or mislead a reader is spelled out or spaced apart.
pub fn comment(text: &str) -> String {
    let mut comment = String::from("/* ");
    let mut characters = text.chars();
    for character in characters.by_ref().take(LONGEST_COMMENT) {
        if matches!((comment.chars().next_back(), character), (Some('*'), '/') | (Some('/'), '*') | (Some('?'), '?')) {
            comment.push(' ');
        }
        match character {
            '\t' => comment.push(' '),
            ' '..='~' => comment.push(character),
            _ if character.is_alphanumeric() => comment.push(character),
            _ => comment.extend(character.escape_unicode()),
        }
    }
    comment + if characters.next().is_some() { "... */" } else { " */" }
}

/// String literals that together hold the bytes. Where they break depends on the nearby bytes alone, as far as it can,
/// so that similar data has lines in common.
pub fn literals(bytes: &[u8]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    let mut recent = 0_u32;
    for &byte in bytes {
        match byte {
            b'"' | b'\\' | b'?' => line.extend(['\\', byte.into()]),
            b' '..=b'~' => line.push(byte.into()),
            _ => write!(line, "\\{byte:03o}").expect("a string takes any text"),
        }
        recent = recent << 8 | u32::from(byte);
        let is_boundary = recent.wrapping_mul(0x9e37_79b1) >> 28 == 1;
        if line.len() >= LITERAL_WIDTH || is_boundary && line.len() >= LITERAL_WIDTH / 3 {
            lines.push(format!("\"{}\"", std::mem::take(&mut line)));
        }
    }
    if !line.is_empty() || lines.is_empty() {
        lines.push(format!("\"{line}\""));
    }
    lines
}

/// A literal on one line, in which nothing can form a trigraph.
pub fn string(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" <>/._-".contains(&byte);
    let spelled = |byte| if is_plain(byte) { char::from(byte).into() } else { format!("\\{byte:03o}") };
    format!("\"{}\"", text.bytes().map(spelled).collect::<String>())
}
