//! Logical lines and indentation.

use super::{Lexed, Lexer, TokenKind, is_word_byte};
use crate::limits::MAX_INDENT_DEPTH;

/// A line's indentation, measured twice: it is consistent only if both measures order lines the same way.
#[derive(Clone, Copy, Default)]
struct Indentation {
    with_wide_tabs: usize,
    with_narrow_tabs: usize,
}

#[derive(Default)]
pub(super) struct Blocks {
    open: Vec<Indentation>,
    /// An indentation that matches no block and has been reported, so that its next lines are not.
    stray: Option<usize>,
    has_tab_error: bool,
}

impl Blocks {
    fn innermost(&self) -> Indentation {
        self.open.last().copied().unwrap_or_default()
    }
}

impl Lexer<'_> {
    /// One logical line, or one blank line.
    pub(super) fn line(&mut self) {
        self.line_has_error = false;
        let line_start = self.at;
        match self.indentation() {
            Ok(_) if matches!(self.peek(0), b'#' | b'\n') => {
                self.skip_while(|byte| byte != b'\n');
                return self.advance(1);
            }
            Ok(indentation) => self.enter_or_leave_blocks(indentation),
            Err(error) => self.report(error),
        }
        let margin = self.at - line_start;
        loop {
            if self.peek(0) != b'\n' {
                self.token().unwrap_or_else(|error| self.report(error));
                continue;
            }
            let Some(&bracket) = self.brackets.last() else { break };
            if self.at_end() || self.next_line_starts_statement(margin) {
                let opener = char::from(self.text.as_bytes()[bracket]);
                self.report(self.error_at(bracket, format!("'{opener}' was never closed")));
                self.brackets.clear();
                break;
            }
            self.at += 1;
        }
        self.push(TokenKind::Newline, self.at);
        self.advance(1);
    }

    /// Whether the open brackets should be given up at this newline. Never true in a valid file.
    fn next_line_starts_statement(&self, margin: usize) -> bool {
        let line = &self.text[self.at + 1..];
        let code = line.trim_start_matches([' ', '\t']);
        let word = &code[..code.bytes().take_while(|&byte| is_word_byte(byte)).count()];
        let is_keyword = || TokenKind::spelled(word).is_some_and(TokenKind::is_statement_keyword);
        line.len() - code.len() <= margin && !word.is_empty() && (self.line_has_error || is_keyword())
    }

    /// A backslash that joins two lines.
    pub(super) fn continuation(&mut self) -> Lexed {
        let start = self.at;
        self.at += 1;
        if self.peek(0) != b'\n' {
            return Err(self.error_from(start, "unexpected character after line continuation character"));
        }
        self.advance(1);
        if self.at_end() { Err(self.error_at(start, "unexpected EOF while parsing")) } else { Ok(()) }
    }

    fn indentation(&mut self) -> Lexed<Indentation> {
        let (mut wide, mut narrow) = (0, 0);
        // The first backslash that is itself indented fixes the indentation of the lines that it joins.
        let mut fixed = None;
        loop {
            match self.peek(0) {
                b' ' => (wide, narrow) = (wide + 1, narrow + 1),
                b'\t' => (wide, narrow) = ((wide / 8 + 1) * 8, narrow + 1),
                b'\x0c' => (wide, narrow) = (0, 0),
                b'\\' => {
                    fixed = fixed.or((wide > 0).then_some(wide));
                    self.continuation()?;
                    continue;
                }
                _ => break,
            }
            self.at += 1;
        }
        Ok(Indentation { with_wide_tabs: fixed.unwrap_or(wide), with_narrow_tabs: fixed.unwrap_or(narrow) })
    }

    fn enter_or_leave_blocks(&mut self, line: Indentation) {
        let width = line.with_wide_tabs;
        let block = self.blocks.innermost();
        if width > block.with_wide_tabs {
            if self.blocks.open.len() >= MAX_INDENT_DEPTH {
                let error = self.abandon(format!("too many levels of indentation (the limit is {MAX_INDENT_DEPTH})"));
                return self.report(error);
            }
            self.blocks.open.push(line);
            self.push(TokenKind::Indent, self.at);
            return self.check_tabs(line.with_narrow_tabs > block.with_narrow_tabs);
        }
        // A line between two levels stays in the inner block, where it most likely belongs.
        while width < self.blocks.innermost().with_wide_tabs {
            if self.blocks.open.iter().rev().nth(1).map_or(0, |outer| outer.with_wide_tabs) < width {
                if self.blocks.stray.replace(width) == Some(width) {
                    self.line_has_error = true;
                    self.push(TokenKind::Error, self.at);
                }
                return self.report(self.error_at(self.at, "unindent does not match any outer indentation level"));
            }
            self.blocks.open.pop();
            self.push(TokenKind::Dedent, self.at);
        }
        self.check_tabs(line.with_narrow_tabs == self.blocks.innermost().with_narrow_tabs);
    }

    fn check_tabs(&mut self, is_consistent: bool) {
        if !is_consistent && !std::mem::replace(&mut self.blocks.has_tab_error, true) {
            self.report(self.error_at(self.at, "inconsistent use of tabs and spaces in indentation"));
        }
    }

    pub(super) fn close_blocks(&mut self) {
        while self.blocks.open.pop().is_some() {
            self.push(TokenKind::Dedent, self.at);
        }
    }
}
