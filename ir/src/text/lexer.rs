//! A cursor over the text form. A line ends an item, and `;` starts a comment.

use std::fmt;
use std::str::FromStr;

use crate::{Array, Element, Name, Type};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

pub type Parsed<T> = Result<T, ParseError>;

pub struct Cursor<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut cursor = Self { text, rest: text };
        cursor.skip_blank_lines();
        cursor
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        let line = self.text[..self.text.len() - self.rest.len()].matches('\n').count() + 1;
        Err(ParseError { line, message: message.into() })
    }

    fn advance(&mut self, length: usize) {
        self.rest = self.rest[length..].trim_start_matches([' ', '\t', '\r']);
        if self.rest.starts_with(';') {
            self.rest = self.rest.trim_start_matches(|c| c != '\n');
        }
    }

    fn skip_blank_lines(&mut self) {
        self.advance(0);
        while self.eat("\n") {}
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn sees(&self, punctuation: &str) -> bool {
        self.rest.starts_with(punctuation)
    }

    pub fn eat(&mut self, punctuation: &str) -> bool {
        let is_there = self.sees(punctuation);
        if is_there {
            self.advance(punctuation.len());
        }
        is_there
    }

    pub fn expect(&mut self, punctuation: &str) -> Parsed<()> {
        if self.eat(punctuation) { Ok(()) } else { self.error(format!("expected `{}`", punctuation.escape_debug())) }
    }

    pub fn end_line(&mut self) -> Parsed<()> {
        if !self.is_done() {
            self.expect("\n")?;
        }
        self.skip_blank_lines();
        Ok(())
    }

    /// The name or number that comes next, or nothing.
    pub fn peek_word(&self) -> &'a str {
        let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-');
        &self.rest[..self.rest.find(|c| !is_word(c)).unwrap_or(self.rest.len())]
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    pub fn word(&mut self) -> Parsed<&'a str> {
        let word = self.peek_word();
        if word.is_empty() {
            return self.error("expected a name or a number");
        }
        self.advance(word.len());
        Ok(word)
    }

    /// A word, as `read` understands it.
    pub fn word_as<T>(&mut self, what: &str, read: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        let word = self.word()?;
        read(word).map_or_else(|| self.error(format!("`{word}` is not {what}")), Ok)
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.word_as("a number", |word| word.parse().ok())
    }

    /// The bits of a float, which is written in decimal or as its bits.
    pub fn float(&mut self) -> Parsed<u64> {
        self.word_as("a float", |word| match word.strip_prefix("0x") {
            Some(bits) => u64::from_str_radix(bits, 16).ok(),
            None => word.parse().ok().map(f64::to_bits),
        })
    }

    pub fn ty(&mut self) -> Parsed<Type> {
        self.word_as("a type", Type::from_name)
    }

    pub fn result_type(&mut self) -> Parsed<Option<Type>> {
        self.eat("->").then(|| self.ty()).transpose()
    }

    pub fn symbol(&mut self) -> Parsed<Name> {
        self.expect("@")?;
        Ok(self.word()?.into())
    }

    pub fn bracketed(&mut self) -> Parsed<&'a str> {
        self.expect("[")?;
        let word = self.word()?;
        self.expect("]")?;
        Ok(word)
    }

    pub fn index(&mut self) -> Parsed<u32> {
        self.bracketed()?.parse().or_else(|_| self.error("expected an index"))
    }

    pub fn array(&mut self) -> Parsed<Array> {
        let element = match self.word()? {
            "ptr" => Element::Pointer,
            name if let Some(Ok(bytes)) = name.strip_prefix("aligned").map(str::parse) => Element::Aligned(bytes),
            name => Element::Named(name.into()),
        };
        Ok(Array { element, count: self.index()? })
    }

    /// A string with the escapes of `escape_ascii`.
    pub fn bytes(&mut self) -> Parsed<Vec<u8>> {
        let Some(mut rest) = self.rest.strip_prefix('"').map(str::as_bytes) else {
            return self.error("expected a string");
        };
        let mut bytes = Vec::new();
        loop {
            let (byte, length) = match rest {
                [b'"', ..] => break,
                [b'\\', b'x', high, low, ..] => match ((*high as char).to_digit(16), (*low as char).to_digit(16)) {
                    (Some(high), Some(low)) => ((high * 16 + low) as u8, 4),
                    _ => return self.error("expected two hexadecimal digits"),
                },
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b'r', ..] => (b'\r', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', escaped, ..] => (*escaped, 2),
                [byte, ..] => (*byte, 1),
                [] => return self.error("the string has no end"),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        self.advance(self.rest.len() - rest.len() + 1);
        Ok(bytes)
    }

    pub fn quoted_name(&mut self) -> Parsed<Name> {
        str::from_utf8(&self.bytes()?).map(Name::from).or_else(|_| self.error("a name is not UTF-8"))
    }

    /// `(item, item, ...)`.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}
