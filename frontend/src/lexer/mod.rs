//! Source text to tokens.
//!
//! The lexer finds where literals end, and the parser works out their values. After an error the lexer goes on
//! quietly to the end of the logical line, so every line ends with a `Newline` and every `Indent` has its `Dedent`.

mod layout;
mod number;
mod soft_keywords;
mod string;
mod token;

pub use string::Opening;
pub use token::{Token, TokenKind};

use crate::PythonVersion;
use crate::diagnostic::Diagnostic;
use crate::limits::{MAX_BRACKET_DEPTH, MAX_ERRORS};
use crate::source::{Source, Span};

type Lexed<T = ()> = Result<T, Diagnostic>;

/// The tokens end with `EndOfFile`. The diagnostics are all errors.
pub fn tokenize(source: &Source, file: usize, version: PythonVersion) -> (Vec<Token>, Vec<Diagnostic>) {
    // Cython has the newest forms of strings on every interpreter.
    let version = if source.cython.is_some() { version.max(PythonVersion::V3_14) } else { version };
    tokenize_fragment(source.all_text(), source.file_range(file), version, source.has_cython_syntax(file))
}

/// The tokens of a part of `text`, as if that were a file.
pub(crate) fn tokenize_fragment(
    text: &str,
    range: std::ops::Range<usize>,
    version: PythonVersion,
    is_cython: bool,
) -> (Vec<Token>, Vec<Diagnostic>) {
    let mut lexer = Lexer {
        text: &text[..range.end],
        version,
        is_cython,
        at: range.start,
        tokens: Vec::new(),
        errors: Vec::new(),
        brackets: Vec::new(),
        blocks: layout::Blocks::default(),
        open_format_strings: 0,
        line_has_error: false,
    };
    while !lexer.at_end() && lexer.errors.len() < MAX_ERRORS {
        lexer.line();
    }
    lexer.close_blocks();
    lexer.push(TokenKind::EndOfFile, lexer.at);
    if lexer.is_cython {
        soft_keywords::demote(&mut lexer.tokens);
    }
    (lexer.tokens, lexer.errors)
}

struct Lexer<'a> {
    text: &'a str,
    version: PythonVersion,
    is_cython: bool,
    at: usize,
    tokens: Vec<Token>,
    errors: Vec<Diagnostic>,
    /// The offsets of the open brackets.
    brackets: Vec<usize>,
    blocks: layout::Blocks,
    open_format_strings: usize,
    line_has_error: bool,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

impl<'a> Lexer<'a> {
    fn at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// The byte so far ahead. Past the end it is a newline, which ends every token.
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(b'\n')
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn advance(&mut self, count: usize) {
        self.at = (self.at + count).min(self.text.len());
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| test(byte)).count();
    }

    fn span_from(&self, start: usize) -> Span {
        Span { start: start as u32, end: self.at as u32 }
    }

    fn push(&mut self, kind: TokenKind, start: usize) {
        self.tokens.push(Token { kind, span: self.span_from(start) });
    }

    fn error_from(&self, start: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span_from(start), message)
    }

    fn error_at(&self, at: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Span { start: at as u32, end: self.text.ceil_char_boundary(at + 1) as u32 }, message)
    }

    fn report(&mut self, error: Diagnostic) {
        if !std::mem::replace(&mut self.line_has_error, true) {
            self.push(TokenKind::Error, self.at);
            self.errors.push(error);
        }
    }

    /// Gives up on the rest of the file, which is past a limit.
    fn abandon(&mut self, message: String) -> Diagnostic {
        let error = self.error_at(self.at, message);
        self.at = self.text.len();
        error
    }

    /// One token, or a comment, or a run of blanks. Always advances, and is never called at a newline.
    fn token(&mut self) -> Lexed {
        match self.peek(0) {
            b' ' | b'\t' | b'\x0c' => self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\x0c')),
            b'#' => self.skip_while(|byte| byte != b'\n'),
            b'\\' => self.continuation()?,
            b'0'..=b'9' => self.number()?,
            b'.' if self.peek(1).is_ascii_digit() => self.number()?,
            b'(' | b'[' | b'{' => self.open_bracket()?,
            b')' | b']' | b'}' => self.close_bracket()?,
            byte if is_word_byte(byte) || byte == b'"' || byte == b'\'' => {
                match Opening::read(self.rest(), self.is_cython) {
                    Some(opening) => self.string(opening)?,
                    None => self.word()?,
                }
            }
            _ => self.operator()?,
        }
        Ok(())
    }

    fn word(&mut self) -> Lexed {
        let start = self.at;
        self.skip_while(is_word_byte);
        let word = &self.text[start..self.at];
        if !word.is_ascii() {
            let is_allowed = |at: usize, character: char| match at {
                0 => character == '_' || unicode_ident::is_xid_start(character),
                _ => unicode_ident::is_xid_continue(character),
            };
            if let Some((at, character)) = word.char_indices().find(|&(at, character)| !is_allowed(at, character)) {
                return Err(self.invalid_character(start + at, character));
            }
        }
        self.push(TokenKind::spelled(word).unwrap_or(TokenKind::Name), start);
        Ok(())
    }

    fn invalid_character(&self, at: usize, character: char) -> Diagnostic {
        let code = character as u32;
        if character.is_ascii_graphic() || character.escape_debug().len() == 1 {
            self.error_at(at, format!("invalid character '{character}' (U+{code:04X})"))
        } else {
            self.error_at(at, format!("invalid non-printable character U+{code:04X}"))
        }
    }

    fn operator(&mut self) -> Lexed {
        let start = self.at;
        for length in (1..=3).rev() {
            if let Some(kind) = self.text.get(start..start + length).and_then(TokenKind::spelled)
                && (self.is_cython || !matches!(kind, TokenKind::Question | TokenKind::Backquote))
            {
                self.at += length;
                self.push(kind, start);
                return Ok(());
            }
        }
        let character = char::from(self.peek(0));
        self.at += 1;
        Err(self.invalid_character(start, character))
    }

    fn open_bracket(&mut self) -> Lexed {
        if self.brackets.len() >= MAX_BRACKET_DEPTH {
            return Err(self.abandon(format!("too many nested parentheses (the limit is {MAX_BRACKET_DEPTH})")));
        }
        self.brackets.push(self.at);
        self.operator()
    }

    fn close_bracket(&mut self) -> Lexed {
        let (start, closer) = (self.at, char::from(self.peek(0)));
        self.operator()?;
        match self.brackets.pop().map(|at| char::from(self.text.as_bytes()[at])) {
            None => Err(self.error_from(start, format!("unmatched '{closer}'"))),
            Some(opener) if matches!((opener, closer), ('(', ')') | ('[', ']') | ('{', '}')) => Ok(()),
            Some(opener) => {
                let message = format!("closing parenthesis '{closer}' does not match opening parenthesis '{opener}'");
                Err(self.error_from(start, message))
            }
        }
    }
}
