//! Going on after an error, so that a run reports several, and each only once.

use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::lexer::TokenKind::*;
use crate::limits::MAX_ERRORS;

impl Parser<'_> {
    /// Reports the error of the statement or `case` whose first token was `first`, and moves past all of it.
    pub(super) fn recover(&mut self, first: usize, error: Diagnostic) {
        let failed_between_lines = self.position > first && self.tokens[self.position - 1].kind.is_layout();
        let failed_at_new_statement = failed_between_lines && !self.at_clause();
        let has_lexical_error = if failed_at_new_statement || self.at(Indent) {
            self.at(Error) || self.kind_ahead(1) == Error && self.kind().is_layout()
        } else {
            self.skip_line()
        };
        // A lexical error is the likely cause of any other in its line.
        if !has_lexical_error {
            self.errors.push(error);
        }
        // Cython stops at the first. A source for another language level would have one on every other line.
        if self.errors.len() >= MAX_ERRORS || self.is_cython() && !has_lexical_error {
            self.position = self.tokens.len() - 1;
        }
        self.check_orphaned_block();
        while self.at_clause() {
            self.skip_line();
            self.check_orphaned_block();
        }
    }

    fn at_clause(&self) -> bool {
        matches!(self.kind(), Elif | Else | Except | Finally)
    }

    /// Says whether the rest of the line had a lexical error.
    fn skip_line(&mut self) -> bool {
        let mut has_lexical_error = false;
        while !self.at(EndOfFile) && !self.eat(Newline) {
            has_lexical_error |= self.at(Error);
            self.bump();
        }
        has_lexical_error
    }

    /// Looks for more errors in a block whose header is broken or missing.
    fn check_orphaned_block(&mut self) {
        if self.eat(Indent) {
            if self.at_soft_keyword("case") && self.line_ends_with_colon() {
                self.case_blocks();
            } else {
                self.statements();
            }
            self.eat(Dedent);
        }
    }
}
