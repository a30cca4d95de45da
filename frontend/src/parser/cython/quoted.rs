//! A C type that is written in a string, as pure Python mode allows: `cython.typedef("unsigned char *")`.

use super::Dialect;
use crate::cython::syntax::TypeSyntax;
use crate::lexer::{Opening, TokenKind, tokenize_fragment};
use crate::parser::Parser;
use crate::tree::{Constant, Expr, ExprKind};
use crate::visit::Context;

/// Gives nothing unless `literal` is one string with no escapes, all of whose text is a type in Cython's syntax.
pub(crate) fn quoted_type(cx: &mut Context, literal: &Expr) -> Option<TypeSyntax> {
    let value = match &literal.kind {
        ExprKind::Constant(Constant::Str { text, .. }) => &text.0,
        ExprKind::Constant(Constant::Bytes(bytes)) => bytes,
        _ => return None,
    };
    let text = cx.source.all_text();
    let start = literal.span.start as usize;
    let start = start + Opening::read(&text.as_bytes()[start..], true)?.length;
    let written = text.get(start..start + value.len()).filter(|written| written.as_bytes() == &value[..])?;
    let range = start + (written.len() - written.trim_start().len())..start + written.len();
    let (tokens, errors) = tokenize_fragment(text, range, cx.version, true);
    let mut dialect = Dialect { is_quoted: true, ..Dialect::new(cx.source, false) };
    dialect.syntax = std::mem::take(&mut cx.cython);
    let mut parser = Parser::new(text, Some(dialect), cx.version, tokens, cx.ids.take());
    let ty = parser.declared_type().ok().filter(|_| errors.is_empty() && parser.at(TokenKind::Newline));
    cx.cython = std::mem::take(&mut parser.dialect().syntax);
    cx.ids.replace(parser.ids);
    ty
}
