//! Python's `repr` of constants.

use crate::tree::Constant;

pub fn constant(constant: &Constant) -> String {
    let list = |items: &[Constant]| items.iter().map(self::constant).collect::<Vec<_>>().join(", ");
    match constant {
        Constant::None => "None".into(),
        Constant::Ellipsis => "Ellipsis".into(),
        Constant::Bool(true) => "True".into(),
        Constant::Bool(false) => "False".into(),
        Constant::Int(value) => value.to_string(),
        Constant::Float(value) => float(*value, ".0"),
        Constant::Complex { real, imaginary } if real.to_bits() == 0 => format!("{}j", float(*imaginary, "")),
        Constant::Complex { real, imaginary } => {
            let sign = if imaginary.is_sign_negative() { "" } else { "+" };
            format!("({}{sign}{}j)", float(*real, ""), float(*imaginary, ""))
        }
        Constant::Str { text, .. } => string(&text.0),
        Constant::Bytes(bytes) => format!("b{}", quoted(bytes, bytes.iter().map(|&byte| byte.into()), |_| false)),
        Constant::Tuple(items) if items.len() == 1 => format!("({},)", list(items)),
        Constant::Tuple(items) => format!("({})", list(items)),
        Constant::FrozenSet(items) => format!("frozenset({{{}}})", list(items)),
    }
}

/// `text` is UTF-8 in which surrogates may stand.
pub fn string(text: &[u8]) -> String {
    let code_points = text.chunk_by(|_, next| next & 0xc0 == 0x80).map(|bytes| {
        let lead = bytes[0] & (0x7f >> bytes[0].leading_ones());
        bytes[1..].iter().fold(u32::from(lead), |code, byte| code << 6 | u32::from(byte & 0x3f))
    });
    // Rust escapes the same categories as Python, and combining marks too, but those only at the start of a string.
    quoted(text, code_points, |character| format!(" {character}").escape_debug().count() == 2)
}

fn quoted(bytes: &[u8], code_points: impl Iterator<Item = u32>, is_printable: impl Fn(char) -> bool) -> String {
    let quote = if bytes.contains(&b'\'') && !bytes.contains(&b'"') { '"' } else { '\'' };
    let mut out = String::from(quote);
    for code in code_points {
        match char::from_u32(code) {
            Some(character) if character == quote || character == '\\' => out.extend(['\\', character]),
            Some('\n') => out += "\\n",
            Some('\r') => out += "\\r",
            Some('\t') => out += "\\t",
            Some(character @ ' '..='~') => out.push(character),
            Some(character) if !character.is_ascii() && is_printable(character) => out.push(character),
            _ if code < 0x100 => out += &format!("\\x{code:02x}"),
            _ if code < 0x1_0000 => out += &format!("\\u{code:04x}"),
            _ => out += &format!("\\U{code:08x}"),
        }
    }
    out.push(quote);
    out
}

fn float(value: f64, whole_suffix: &str) -> String {
    let scientific = format!("{value:e}");
    let Some((digits, exponent)) = scientific.split_once('e') else { return scientific.to_lowercase() };
    match exponent.parse::<i32>().expect("an exponent is an integer") {
        -4..16 if value.fract() == 0.0 => format!("{value}{whole_suffix}"),
        -4..16 => value.to_string(),
        exponent => format!("{digits}e{exponent:+03}"),
    }
}
