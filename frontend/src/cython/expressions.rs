//! Questions about the shape of an expression, which every stage asks.

use super::syntax::Form;
use super::types::Selector;
use crate::tree::{Constant, Expr, ExprKind, Intrinsic, Name, Stmt, StmtKind};

pub fn dotted(expr: &Expr) -> Option<Vec<Name>> {
    match &expr.kind {
        ExprKind::Name(name) => Some(vec![name.name]),
        ExprKind::Attribute { object, name, .. } => {
            let mut path = dotted(object)?;
            path.push(*name);
            Some(path)
        }
        _ => None,
    }
}

/// Whether it is `name`, in any module.
pub fn is_named(expr: &Expr, name: &str) -> bool {
    dotted(expr).is_some_and(|path| path.ends_with(&[name.into()]))
}

pub fn form(expr: &Expr) -> Option<(Form, &[Expr])> {
    if let ExprKind::Intrinsic(Intrinsic::Cython(form), arguments) = &expr.kind {
        Some((*form, arguments))
    } else {
        None
    }
}

/// Of a tuple or a list.
pub fn items(expr: &Expr) -> Option<&[Expr]> {
    if let ExprKind::Tuple(items) | ExprKind::List(items) = &expr.kind { Some(items) } else { None }
}

/// What stands between the commas of a subscript.
pub fn index_items(index: &Expr) -> &[Expr] {
    if let ExprKind::Tuple(items) = &index.kind { items } else { std::slice::from_ref(index) }
}

pub fn has_star(items: &[Expr]) -> bool {
    items.iter().any(|item| matches!(item.kind, ExprKind::Starred(_)))
}

/// Whether both are displays of the same length.
pub fn pairs_up(target: &Expr, value: &Expr) -> bool {
    items(target)
        .zip(items(value))
        .is_some_and(|(targets, values)| targets.len() == values.len() && !has_star(targets) && !has_star(values))
}

pub fn is_none(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Constant(Constant::None))
}

pub fn text_of(expr: &Expr) -> Option<&str> {
    if let ExprKind::Constant(Constant::Str { text, .. }) = &expr.kind { str::from_utf8(&text.0).ok() } else { None }
}

/// The start, the stop and the step of a slice, where `None` counts as left out.
pub fn bounds(index: &Expr) -> Option<[Option<&Expr>; 3]> {
    let ExprKind::Slice { lower, upper, step } = &index.kind else { return None };
    Some([lower, upper, step].map(|bound| bound.as_deref().filter(|it| !is_none(it))))
}

pub fn selector(part: &Expr) -> Selector {
    match (&part.kind, bounds(part)) {
        (_, Some(bounds)) => Selector::Range(bounds.map(|bound| bound.is_some())),
        (ExprKind::Constant(Constant::None), _) => Selector::NewAxis,
        (ExprKind::Constant(Constant::Ellipsis), _) => Selector::Ellipsis,
        _ => Selector::Item,
    }
}

/// The code of a string of one character.
pub fn character_code(constant: &Constant) -> Option<i64> {
    match constant {
        Constant::Bytes(bytes) if bytes.len() == 1 => Some(bytes[0].into()),
        Constant::Str { text, .. } => {
            let (&first, rest) = text.0.split_first()?;
            let lead = i64::from(if rest.is_empty() { first } else { first & 0x3f >> rest.len().min(3) });
            let is_one = rest.iter().all(|byte| byte & 0xc0 == 0x80);
            is_one.then(|| rest.iter().fold(lead, |code, byte| code << 6 | i64::from(byte & 0x3f)))
        }
        _ => None,
    }
}

/// The bodies of a compound statement that share its scope.
pub fn inner_blocks(stmt: &Stmt) -> Vec<&[Stmt]> {
    match &stmt.kind {
        StmtKind::If { branches, orelse } => {
            branches.iter().map(|branch| &branch.body[..]).chain([&orelse[..]]).collect()
        }
        StmtKind::For { body, orelse, .. } | StmtKind::While { body, orelse, .. } => vec![body, orelse],
        StmtKind::With { body, .. } => vec![body],
        StmtKind::Match { cases, .. } => cases.iter().map(|case| &case.body[..]).collect(),
        StmtKind::Try(it) => [&it.body[..]]
            .into_iter()
            .chain(it.handlers.iter().map(|it| &it.body[..]))
            .chain([&it.orelse[..], &it.finally])
            .collect(),
        _ => Vec::new(),
    }
}
