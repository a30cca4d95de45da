//! Turns `'%s and %r' % (a, b)` into an f-string. CPython does, and it shows: `a` is converted before `b` is evaluated.

use crate::source::Span;
use crate::transforms::misuse::is_starred;
use crate::tree::{Constant, Expr, ExprKind, Field, Text};
use crate::visit::Context;

/// In a width or a precision.
const MOST_DIGITS: usize = 2;

enum Piece {
    Literal(Vec<u8>),
    Field { conversion: u8, spec: String },
}

/// Empties `values` if the format allows the change.
pub fn rewrite(cx: &Context, span: Span, format: &Text, values: &mut Vec<Expr>) -> Option<ExprKind> {
    let pieces = parse(&format.0)?;
    let field_count = pieces.iter().filter(|piece| matches!(piece, Piece::Field { .. })).count();
    if field_count != values.len() || values.iter().any(is_starred) {
        return None;
    }
    let mut values = values.drain(..);
    let parts = pieces.into_iter().map(|piece| match piece {
        Piece::Literal(bytes) => cx.constant(span, Constant::string(Text(bytes))),
        Piece::Field { conversion, spec } => {
            let value = values.next().expect("the counts match");
            let span = value.span;
            let format_spec = (!spec.is_empty()).then(|| cx.string(span, &spec));
            cx.expr(
                span,
                ExprKind::Field(Box::new(Field { value, conversion: Some(conversion), format_spec, text: None })),
            )
        }
    });
    Some(ExprKind::Formatted(parts.collect()))
}

fn parse(mut rest: &[u8]) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        if byte == b'%' && !skip(&mut rest, b'%') {
            pieces.push(field(&mut rest)?);
        } else if let Some(Piece::Literal(literal)) = pieces.last_mut() {
            literal.push(byte);
        } else {
            pieces.push(Piece::Literal(vec![byte]));
        }
    }
    Some(pieces)
}

fn field(rest: &mut &[u8]) -> Option<Piece> {
    let is_left_aligned = take_while(rest, |byte| b"-+ #0".contains(byte)).contains(&b'-');
    let mut spec = match number(rest)? {
        0 => String::new(),
        width if is_left_aligned => width.to_string(),
        width => format!(">{width}"),
    };
    if skip(rest, b'.') {
        spec += &format!(".{}", number(rest)?);
    }
    let conversion = *rest.split_off_first().filter(|byte| b"sra".contains(byte))?;
    Some(Piece::Field { conversion, spec })
}

fn number(rest: &mut &[u8]) -> Option<u8> {
    let digits = take_while(rest, u8::is_ascii_digit);
    (digits.len() <= MOST_DIGITS).then(|| digits.iter().fold(0, |number, digit| number * 10 + (digit - b'0')))
}

fn skip(rest: &mut &[u8], byte: u8) -> bool {
    rest.first() == Some(&byte) && rest.split_off_first().is_some()
}

fn take_while<'a>(rest: &mut &'a [u8], accepts: impl Fn(&u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|byte| accepts(byte)).count());
    taken
}
