//! Refuses the `match` statements that parse but that CPython does not compile.

use num_bigint::BigInt;
use num_traits::FromPrimitive;
use rustc_hash::FxHashSet;

use super::fold::literal_value;
use super::misuse::{MOST_BEFORE_STAR, check_not_debug};
use crate::source::Span;
use crate::text::repr;
use crate::tree::{Constant, Expr, ExprKind, Identifier, Name, Pattern, PatternKind, Stmt, StmtKind};
use crate::visit::{Access, Context, Visitor};

pub fn run(cx: &mut Context, body: &[Stmt]) {
    Matches.visit_body(cx, body);
}

struct Matches;

impl Visitor<'_> for Matches {
    fn stmt(&mut self, cx: &mut Context, stmt: &Stmt) {
        if let StmtKind::Match { cases, .. } = &stmt.kind {
            for (index, case) in cases.iter().enumerate() {
                let may_match_all = case.guard.is_some() || index + 1 == cases.len();
                check(cx, &case.pattern, may_match_all, &mut Captures::default());
            }
        }
        self.walk_stmt(cx, stmt);
    }

    fn expr(&mut self, _: &mut Context, _: &Expr) {}
}

type Captures = indexmap::IndexSet<Name, rustc_hash::FxBuildHasher>;

fn check(cx: &mut Context, pattern: &Pattern, may_match_all: bool, captures: &mut Captures) {
    let span = pattern.span;
    let name_of = |name: &Option<Identifier>| name.map(|identifier| identifier.name);
    match &pattern.kind {
        PatternKind::Singleton(_) => {}
        PatternKind::Value(value) => {
            if !matches!(value.kind, ExprKind::Attribute { .. }) && literal_value(value, cx.version).is_none() {
                cx.error(span, "patterns may only match literals and attribute lookups");
            }
        }
        PatternKind::Sequence(patterns) => {
            let is_star = |pattern: &&Pattern| matches!(pattern.kind, PatternKind::Star(_));
            let named_star = patterns.iter().position(|pattern| matches!(pattern.kind, PatternKind::Star(Some(_))));
            if patterns.iter().filter(is_star).count() > 1 {
                cx.error(span, "multiple starred names in sequence pattern");
            } else if named_star.is_some_and(|before| before > MOST_BEFORE_STAR) {
                cx.error(span, "too many expressions in star-unpacking sequence pattern");
            }
            patterns.iter().for_each(|pattern| check(cx, pattern, true, captures));
        }
        PatternKind::Mapping { keys, patterns, rest } => {
            check_keys(cx, span, keys);
            patterns.iter().for_each(|pattern| check(cx, pattern, true, captures));
            capture(cx, span, name_of(rest), captures);
        }
        PatternKind::Class { patterns, keywords, .. } => {
            let mut seen = FxHashSet::default();
            for (name, pattern) in keywords {
                check_not_debug(cx, pattern.span, name, Access::Store);
                if !seen.insert(name) {
                    cx.error(pattern.span, format!("attribute name repeated in class pattern: {name}"));
                }
            }
            for pattern in patterns.iter().chain(keywords.iter().map(|(_, pattern)| pattern)) {
                check(cx, pattern, true, captures);
            }
        }
        PatternKind::Star(name) => capture(cx, span, name_of(name), captures),
        PatternKind::As { pattern, name } => {
            match (pattern, name_of(name)) {
                (Some(pattern), _) => check(cx, pattern, may_match_all, captures),
                (None, _) if may_match_all => {}
                (None, None) => cx.error(span, "wildcard makes remaining patterns unreachable"),
                (None, Some(name)) => {
                    cx.error(span, format!("name capture '{name}' makes remaining patterns unreachable"));
                }
            }
            capture(cx, span, name_of(name), captures);
        }
        PatternKind::Or(alternatives) => {
            let mut first: Option<Captures> = None;
            for (index, alternative) in alternatives.iter().enumerate() {
                let mut own = Captures::default();
                check(cx, alternative, may_match_all && index + 1 == alternatives.len(), &mut own);
                match &first {
                    None => first = Some(own),
                    Some(first) if *first != own => cx.error(span, "alternative patterns bind different names"),
                    Some(_) => {}
                }
            }
            first.into_iter().flatten().for_each(|name| capture(cx, span, Some(name), captures));
        }
    }
}

fn capture(cx: &mut Context, span: Span, name: Option<Name>, captures: &mut Captures) {
    if let Some(name) = name
        && !captures.insert(name)
    {
        cx.error(span, format!("multiple assignments to name '{name}' in pattern"));
    }
}

fn check_keys(cx: &mut Context, span: Span, keys: &[Expr]) {
    let mut seen = FxHashSet::default();
    for key in keys.iter().filter(|key| !matches!(key.kind, ExprKind::Attribute { .. })) {
        match literal_value(key, cx.version) {
            None => cx.error(span, "mapping pattern keys may only match literals and attribute lookups"),
            Some(value) if !seen.insert(canonical_text(&value)) => {
                cx.error(span, format!("mapping pattern checks duplicate key ({})", repr::constant(&value)));
            }
            Some(_) => {}
        }
    }
}

/// The same for keys that are equal, such as `1`, `1.0` and `True`.
fn canonical_text(key: &Constant) -> String {
    let number = |value: f64| match BigInt::from_f64(value) {
        Some(whole) if value.fract() == 0.0 => format!("{whole:#x}"),
        _ => value.to_string(),
    };
    match key {
        Constant::Bool(value) => number(f64::from(*value)),
        Constant::Int(value) => format!("{value:#x}"),
        Constant::Float(value) => number(*value),
        Constant::Complex { real, imaginary } if *imaginary == 0.0 => number(*real),
        Constant::Complex { real, imaginary } => format!("{} {imaginary}", number(*real)),
        _ => repr::constant(key),
    }
}
