//! Where a number ends.

use super::{Lexed, Lexer, TokenKind, is_word_byte};

impl Lexer<'_> {
    pub(super) fn number(&mut self) -> Lexed {
        let start = self.at;
        let (kind, family) = match (self.peek(0), self.peek(1).to_ascii_lowercase()) {
            (b'0', b'x') => self.prefixed_integer(16, "hexadecimal")?,
            (b'0', b'o') => self.prefixed_integer(8, "octal")?,
            (b'0', b'b') => self.prefixed_integer(2, "binary")?,
            _ => self.decimal()?,
        };
        if self.is_cython && kind == TokenKind::Integer {
            self.at += self.rest().iter().take(3).take_while(|byte| b"uUlL".contains(byte)).count();
        }
        // CPython still lets these keywords touch a number, as in `1if x else 2`.
        let keywords = ["and", "else", "for", "if", "in", "is", "not", "or"];
        let is_next = |word: &&str| self.rest().starts_with(word.as_bytes()) && !is_word_byte(self.peek(word.len()));
        let next = self.peek(0);
        if next.is_ascii_digit() {
            return Err(self.error_at(self.at, format!("invalid digit '{}' in {family} literal", char::from(next))));
        }
        if next.is_ascii() && is_word_byte(next) && !keywords.iter().any(is_next) {
            return Err(self.error_from(start, format!("invalid {family} literal")));
        }
        self.push(kind, start);
        Ok(())
    }

    fn prefixed_integer(&mut self, radix: u32, family: &'static str) -> Lexed<(TokenKind, &'static str)> {
        let start = self.at;
        self.at += 2;
        self.digits(radix);
        if self.at == start + 2 && !self.peek(0).is_ascii_digit() {
            return Err(self.error_from(start, format!("invalid {family} literal")));
        }
        Ok((TokenKind::Integer, family))
    }

    fn decimal(&mut self) -> Lexed<(TokenKind, &'static str)> {
        let start = self.at;
        self.digits(10);
        let integer = &self.text[start..self.at];
        if self.peek(0) == b'.' {
            self.at += 1;
            if self.peek(0).is_ascii_digit() {
                self.digits(10);
            }
        }
        let sign_length = usize::from(matches!(self.peek(1), b'+' | b'-'));
        if matches!(self.peek(0), b'e' | b'E') && self.peek(1 + sign_length).is_ascii_digit() {
            self.at += 1 + sign_length;
            self.digits(10);
        }
        if matches!(self.peek(0), b'j' | b'J') {
            self.at += 1;
            return Ok((TokenKind::Imaginary, "imaginary"));
        }
        if self.at > start + integer.len() {
            return Ok((TokenKind::Float, "decimal"));
        }
        // Cython reads them as octal.
        if !self.is_cython && integer.starts_with('0') && integer.contains(|digit| !matches!(digit, '0' | '_')) {
            let message =
                "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers";
            return Err(self.error_from(start, message));
        }
        Ok((TokenKind::Integer, "decimal"))
    }

    /// Digits, each of which may follow one underscore.
    fn digits(&mut self, radix: u32) {
        loop {
            let underscore = usize::from(self.peek(0) == b'_');
            if !char::from(self.peek(underscore)).is_digit(radix) {
                return;
            }
            self.at += underscore + 1;
        }
    }
}
