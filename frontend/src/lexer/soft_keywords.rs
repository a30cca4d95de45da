//! Cython reserves neither `as`, nor `async` and `await` outside an `async def`. There they can be names.

use super::{Token, TokenKind, TokenKind::*};

/// Makes a name of each of those words that does not stand where the keyword can.
pub(super) fn demote(tokens: &mut [Token]) {
    let (mut depth, mut previous) = (0, Newline);
    // That of the outermost `async def` that is open.
    let mut async_depth = None;
    for index in 0..tokens.len() {
        let (kind, next) = (tokens[index].kind, tokens.get(index + 1).map_or(EndOfFile, |token| token.kind));
        depth += i32::from(kind == Indent) - i32::from(kind == Dedent);
        if previous.is_layout() && !kind.is_layout() {
            async_depth = async_depth.filter(|&outer| depth > outer);
        }
        let is_keyword = match kind {
            As => ends_operand(previous),
            Async if next == Def => {
                async_depth.get_or_insert(depth);
                true
            }
            Async | Await if async_depth.is_some() => true,
            Async => matches!(next, For | With) && (previous.is_layout() || ends_operand(previous)),
            Await => false,
            _ => true,
        };
        previous = if is_keyword { kind } else { Name };
        tokens[index].kind = previous;
    }
}

fn ends_operand(kind: TokenKind) -> bool {
    let is_literal = matches!(kind, Integer | Float | Imaginary | String | FormatEnd | None_ | True | False | Ellipsis);
    is_literal || matches!(kind, Name | RightParen | RightBracket | RightBrace | Backquote)
}
