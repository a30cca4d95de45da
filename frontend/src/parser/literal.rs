//! The values of numbers, and of the text in strings.

use num_bigint::BigInt;

use super::cursor::fail;
use super::{Parsed, Parser};
use crate::lexer::{Opening, TokenKind};
use crate::limits::MAX_DECIMAL_DIGITS;
use crate::source::Span;
use crate::tree::Constant;

/// What a backslash and the text after it stand for.
enum Escape {
    Code(u32),
    LineContinuation,
    /// The backslash stays as it is.
    Unknown,
}

impl Parser<'_> {
    /// The value of the next token, which is a number.
    pub(super) fn number_value(&self) -> Parsed<Constant> {
        let text = self.slice(self.token().span).replace('_', "");
        let value = match self.kind() {
            TokenKind::Float => text.parse().ok().map(Constant::Float),
            TokenKind::Imaginary => {
                text[..text.len() - 1].parse().ok().map(|imaginary| Constant::Complex { real: 0.0, imaginary })
            }
            _ => {
                let (radix, digits) = match text.trim_end_matches(['u', 'U', 'l', 'L']).as_bytes() {
                    [b'0', b'x' | b'X', digits @ ..] => (16, digits),
                    [b'0', b'o' | b'O', digits @ ..] => (8, digits),
                    [b'0', b'b' | b'B', digits @ ..] => (2, digits),
                    digits @ [b'0', ..] if digits.iter().any(|digit| matches!(digit, b'8' | b'9')) => {
                        return self.fail_here("leading zeros in decimal integer literals are not permitted");
                    }
                    // Only Cython's lexer lets any other digit follow a zero.
                    digits @ [b'0', ..] if self.is_cython() => (8, digits),
                    [b'0', ..] => (10, &b"0"[..]),
                    digits => (10, digits),
                };
                if radix == 10 && digits.len() > MAX_DECIMAL_DIGITS {
                    let advice = "consider hexadecimal for huge integer literals";
                    return self.fail_here(format!("this exceeds the limit of {MAX_DECIMAL_DIGITS} digits; {advice}"));
                }
                BigInt::parse_bytes(digits, radix).map(Constant::Int)
            }
        };
        value.map_or_else(|| self.fail_here("invalid number"), Ok)
    }

    /// The value of the literal text at `span`: bytes, or UTF-8 that may hold surrogates.
    pub(super) fn unescape(&mut self, span: Span, opening: Opening) -> Parsed<Vec<u8>> {
        let text = self.slice(span).as_bytes();
        if opening.is_bytes && !text.is_ascii() && !self.is_level_2() {
            return fail(span, "bytes can only contain ASCII literal characters");
        }
        let mut value = Vec::with_capacity(text.len());
        let prefix = self.text.as_bytes()[..span.start as usize].rchunks(opening.length).next().unwrap_or_default();
        let is_unicode = opening.has_fields()
            || prefix.iter().any(|byte| matches!(byte, b'u' | b'U'))
            || !opening.is_bytes && self.has_unicode_literals();
        let is_old_unicode = self.is_level_2() && is_unicode;
        let mut has_warned = false;
        let mut at = 0;
        while let Some(&byte) = text.get(at) {
            // Python 2 reads `\u` even in a raw string.
            let is_escape = is_old_unicode && matches!(text.get(at + 1), Some(b'u' | b'U'));
            if opening.is_raw && text[at..].starts_with(br"\\") {
                value.extend(br"\\");
                at += 2;
                continue;
            }
            if byte != b'\\' || opening.is_raw && !is_escape {
                value.push(byte);
                // The lexer leaves braces in the text of an f-string only in pairs.
                at += if opening.has_fields() && matches!(byte, b'{' | b'}') { 2 } else { 1 };
                continue;
            }
            let start = span.start + at as u32;
            let place = Span { start, end: self.text.ceil_char_boundary(start as usize + 2) as u32 };
            let (escape, length) = escape(&text[at + 1..], opening.is_bytes).or_else(|fault| fail(place, fault))?;
            match escape {
                Escape::Code(code) if opening.is_bytes => value.push(code as u8),
                Escape::Code(code) => push_code_point(&mut value, code),
                Escape::LineContinuation => {}
                Escape::Unknown => {
                    value.push(b'\\');
                    if !std::mem::replace(&mut has_warned, true) {
                        self.warn(place, format!("invalid escape sequence '{}'", self.slice(place)));
                    }
                }
            }
            at += 1 + length;
        }
        Ok(value)
    }
}

/// Reads what follows a backslash, and says how many bytes that took.
fn escape(text: &[u8], is_bytes: bool) -> Result<(Escape, usize), &'static str> {
    let number = |digits: &[u8], radix| {
        digits.iter().try_fold(0, |value, &digit| Some(value * radix + char::from(digit).to_digit(radix)?))
    };
    let hexadecimal = |count: usize, fault| match text.get(1..=count).and_then(|digits| number(digits, 16)) {
        Some(code) if code > char::MAX as u32 => Err("illegal Unicode character"),
        Some(code) => Ok((Escape::Code(code), 1 + count)),
        None => Err(fault),
    };
    let code = match text.first() {
        Some(b'\n') => return Ok((Escape::LineContinuation, 1)),
        Some(&byte @ (b'\\' | b'\'' | b'"')) => byte,
        Some(b'a') => 0x07,
        Some(b'b') => 0x08,
        Some(b'f') => 0x0c,
        Some(b'n') => b'\n',
        Some(b'r') => b'\r',
        Some(b't') => b'\t',
        Some(b'v') => 0x0b,
        Some(b'0'..=b'7') => {
            let length = text.iter().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
            return Ok((Escape::Code(number(&text[..length], 8).unwrap_or_default()), length));
        }
        Some(b'x') => return hexadecimal(2, "truncated \\xXX escape"),
        Some(b'u') if !is_bytes => return hexadecimal(4, "truncated \\uXXXX escape"),
        Some(b'U') if !is_bytes => return hexadecimal(8, "truncated \\UXXXXXXXX escape"),
        Some(b'N') if !is_bytes => {
            let end = text.iter().position(|&byte| byte == b'}').filter(|&end| end > 2 && text[1] == b'{');
            let end = end.ok_or("malformed \\N character escape")?;
            let character = named_character(&text[2..end]).ok_or("unknown Unicode character name")?;
            return Ok((Escape::Code(character as u32), end + 1));
        }
        _ => return Ok((Escape::Unknown, 0)),
    };
    Ok((Escape::Code(code.into()), 1))
}

/// The library ignores spaces, underscores and hyphens in a name, but CPython ignores only case.
fn named_character(name: &[u8]) -> Option<char> {
    let name = str::from_utf8(name).ok()?.to_ascii_uppercase();
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) || !name.split(' ').all(is_word) {
        return None;
    }
    let character = unicode_names2::character(&name)?;
    let official = unicode_names2::name(character).map(|official| official.to_string()).unwrap_or_default();
    let is_alias = official.replace([' ', '-'], "") != name.replace([' ', '-'], "");
    (official == name || is_alias).then_some(character)
}

fn push_code_point(text: &mut Vec<u8>, code: u32) {
    match char::from_u32(code) {
        Some(character) => text.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        None => text.extend([0xed, 0x80 | (code >> 6 & 0x3f) as u8, 0x80 | (code & 0x3f) as u8]),
    }
}
