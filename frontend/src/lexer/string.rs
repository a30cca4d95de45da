//! Where a string ends, and the tokens inside an f-string or a t-string.
//!
//! Every version is read by the rules of PEP 701. For Python 3.11, what only those rules allow is then refused.

use super::{Lexed, Lexer, TokenKind};
use crate::PythonVersion;
use crate::limits::MAX_FORMAT_STRING_DEPTH;

/// The prefix and the opening quote of a string literal.
#[derive(Clone, Copy, Debug)]
pub struct Opening {
    pub is_raw: bool,
    pub is_bytes: bool,
    pub is_formatted: bool,
    pub is_template: bool,
    /// In bytes, the quote included.
    pub length: usize,
    pub quote: &'static str,
}

impl Opening {
    /// The opening that `text` starts with.
    pub fn read(text: &[u8], is_cython: bool) -> Option<Self> {
        let (prefix, rest) = text.split_at(text.iter().take(3).position(|byte| matches!(byte, b'"' | b'\''))?);
        let has = |letter: u8| prefix.iter().any(|byte| byte.to_ascii_lowercase() == letter);
        let is_known = match prefix.len() {
            0 => true,
            1 => b"rubft".iter().copied().any(has),
            _ => has(b'r') && (b"bft".iter().copied().any(has) || is_cython && has(b'u')),
        };
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote.as_bytes()))?;
        is_known.then(|| Self {
            is_raw: has(b'r'),
            is_bytes: has(b'b'),
            is_formatted: has(b'f'),
            is_template: has(b't'),
            length: prefix.len() + quote.len(),
            quote,
        })
    }

    pub fn has_fields(self) -> bool {
        self.is_formatted || self.is_template
    }

    /// What messages call it.
    pub fn noun(self) -> &'static str {
        match (self.is_formatted, self.is_template) {
            (true, _) => "f-string",
            (_, true) => "t-string",
            _ => "string",
        }
    }

    fn is_triple(self) -> bool {
        self.quote.len() == 3
    }
}

impl Lexer<'_> {
    pub(super) fn string(&mut self, opening: Opening) -> Lexed {
        let start = self.at;
        if !opening.has_fields() {
            self.skip_string(opening)?;
            self.push(TokenKind::String, start);
            return Ok(());
        }
        let open_brackets = self.brackets.len();
        self.open_format_strings += 1;
        let outcome = self.format_string(opening);
        self.open_format_strings -= 1;
        if outcome.is_err() && self.open_format_strings == 0 {
            // Read as a plain string, it ends where the user most likely meant it to.
            self.brackets.truncate(open_brackets);
            let failed_at = std::mem::replace(&mut self.at, start);
            let _already_reported = self.skip_string(opening);
            self.at = self.at.max(failed_at);
        }
        outcome
    }

    fn at_quote(&self, opening: Opening) -> bool {
        self.peek(0) == opening.quote.as_bytes()[0] && self.rest().starts_with(opening.quote.as_bytes())
    }

    fn at_forbidden_newline(&self, opening: Opening) -> bool {
        self.peek(0) == b'\n' && (!opening.is_triple() || self.at_end())
    }

    fn unterminated(&self, opening: Opening, start: usize) -> Lexed {
        let triple = if opening.is_triple() { "triple-quoted " } else { "" };
        Err(self.error_from(start, format!("unterminated {triple}{} literal", opening.noun())))
    }

    fn skip_string(&mut self, opening: Opening) -> Lexed {
        let start = self.at;
        self.at += opening.length;
        while !self.at_quote(opening) {
            if self.at_forbidden_newline(opening) {
                return self.unterminated(opening, start);
            }
            self.advance(if self.peek(0) == b'\\' { 2 } else { 1 });
        }
        self.at += opening.quote.len();
        Ok(())
    }

    fn format_string(&mut self, opening: Opening) -> Lexed {
        let start = self.at;
        if self.open_format_strings > MAX_FORMAT_STRING_DEPTH {
            return Err(self.abandon(format!("too many nested f-strings (the limit is {MAX_FORMAT_STRING_DEPTH})")));
        }
        self.at += opening.length;
        if opening.is_template && self.version < PythonVersion::V3_14 {
            return Err(self.error_from(start, self.version.lacks("a t-string", PythonVersion::V3_14)));
        }
        self.push(TokenKind::FormatStart, start);
        loop {
            self.format_text(opening, b"{}");
            match self.peek(0) {
                b'{' => self.field(opening, 0)?,
                b'}' => return Err(self.error_at(self.at, format!("{}: single '}}' is not allowed", opening.noun()))),
                b'\n' => return self.unterminated(opening, start),
                _ => break,
            }
        }
        self.at += opening.quote.len();
        self.push(TokenKind::FormatEnd, self.at - opening.quote.len());
        Ok(())
    }

    /// Literal text, up to a brace, the closing quote or a newline that the string cannot hold. The braces in `escapable`
    /// are text where they stand in pairs.
    fn format_text(&mut self, opening: Opening, escapable: &[u8]) {
        let start = self.at;
        while !self.at_quote(opening) && !self.at_forbidden_newline(opening) {
            match (self.peek(0), self.peek(1)) {
                (first, second) if first == second && escapable.contains(&first) => self.at += 2,
                (b'{' | b'}', _) => break,
                (b'\\', b'{' | b'}') => self.at += 1,
                (b'\\', b'N') if !opening.is_raw && self.peek(2) == b'{' => {
                    self.at += 3;
                    self.skip_while(|byte| !b"{}\"'\\\n".contains(&byte));
                    self.at += usize::from(self.peek(0) == b'}');
                }
                (b'\\', _) => self.advance(2),
                _ => self.at += 1,
            }
        }
        if self.at > start {
            self.push(TokenKind::FormatText, start);
        }
    }

    /// A replacement field that stands inside `depth` format specifiers.
    fn field(&mut self, opening: Opening, depth: usize) -> Lexed {
        let (start, noun) = (self.at, opening.noun());
        if depth > 2 {
            return Err(self.error_at(start, format!("{noun}: expressions nested too deeply")));
        }
        if depth == 2 {
            self.require_pep_701(start, "a field inside two format specifiers")?;
        }
        self.open_bracket()?;
        self.field_expression(opening)?;
        if self.peek(0) == b':' {
            self.at += 1;
            self.push(TokenKind::Colon, self.at - 1);
            self.format_text(opening, b"");
            while self.peek(0) == b'{' {
                self.field(opening, depth + 1)?;
                // From Python 3.12, the first nested field ends the tokenizer's special reading of a specifier.
                self.format_text(opening, if self.version >= PythonVersion::V3_12 { b"{" } else { b"" });
            }
            // Python 3.12 and 3.13 let a newline end the specifier of a single-quoted string.
            if self.peek(0) == b'\n' && (PythonVersion::V3_12..PythonVersion::V3_14).contains(&self.version) {
                self.field_expression(opening)?;
            }
        }
        if self.peek(0) != b'}' {
            return Err(self.error_from(start, format!("{noun}: expecting '}}'")));
        }
        self.close_bracket()
    }

    /// The tokens of a field, up to its format specifier or its closing brace.
    fn field_expression(&mut self, opening: Opening) -> Lexed {
        let (start, level, noun) = (self.at, self.brackets.len(), opening.noun());
        loop {
            let (token_start, byte) = (self.at, self.peek(0));
            let is_outermost = self.brackets.len() == level;
            let is_own_quote = self.at_quote(opening);
            let unclosed = |lexer: &Self| lexer.error_at(start - 1, format!("{noun}: expecting '}}'"));
            match byte {
                b':' | b'}' if is_outermost => break,
                b')' | b']' if is_outermost => {
                    return Err(self.error_at(self.at, format!("{noun}: unmatched '{}'", char::from(byte))));
                }
                b'\n' if self.at_end() => return Err(unclosed(self)),
                b'\n' => self.at += 1,
                b'#' if self.version < PythonVersion::V3_12 => {
                    return self.require_pep_701(token_start, "a comment in an f-string's expression");
                }
                _ => self.token().map_err(|error| if is_own_quote { unclosed(self) } else { error })?,
            }
        }
        if self.version < PythonVersion::V3_12 {
            let expression = &self.text[start..self.at];
            let newline = expression.find('\n').filter(|_| !opening.is_triple());
            for (found, feature) in [
                (expression.find(opening.quote), "reusing an f-string's quote in its expression"),
                (expression.find('\\'), "a backslash in an f-string's expression"),
                (newline, "a newline in a single-quoted f-string's expression"),
            ] {
                found.map_or(Ok(()), |at| self.require_pep_701(start + at, feature))?;
            }
        }
        Ok(())
    }

    fn require_pep_701(&self, at: usize, feature: &str) -> Lexed {
        if self.version < PythonVersion::V3_12 {
            return Err(self.error_at(at, self.version.lacks(feature, PythonVersion::V3_12)));
        }
        Ok(())
    }
}
