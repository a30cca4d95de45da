//! `match`.

use pyrolith_frontend::tree::{Expr, Identifier, MatchCase, Pattern, PatternKind};
use pyrolith_ir::{Block, Constant, Operand, PythonOp, Type};

use super::body::{Body, literal};

/// The match of one pattern, which binds nothing until all of it has matched.
struct Attempt {
    /// Releases `held`, and goes on to what is tried next.
    on_mismatch: Block,
    held: Vec<Operand>,
    /// Each value is the subject or one that is held.
    captures: Vec<(Identifier, Operand)>,
}

impl Attempt {
    fn new(on_mismatch: Block) -> Self {
        Self { on_mismatch, held: Vec::new(), captures: Vec::new() }
    }
}

fn is_wildcard(pattern: &Pattern) -> bool {
    matches!(pattern.kind, PatternKind::As { pattern: None, name: None } | PatternKind::Star(None))
}

impl<'a> Body<'_, 'a> {
    pub fn match_statement(&mut self, subject: &'a Expr, cases: &'a [MatchCase]) {
        let subject = self.expression(subject);
        let done = self.builder.new_block();
        for (index, case) in cases.iter().enumerate() {
            let (next, is_last) = (self.builder.new_block(), index + 1 == cases.len());
            let on_mismatch = if is_last { self.releasing(subject, next, &[]) } else { next };
            self.report_line(case.pattern.span, false);
            let captures = self.captures(&case.pattern, subject, on_mismatch);
            // The last guard runs without the subject.
            if is_last {
                self.release(subject);
            }
            for (name, value) in captures {
                self.at(case.pattern.span).store(&name, value);
            }
            case.guard.iter().for_each(|guard| self.require(case.pattern.span, guard, next));
            if !is_last {
                self.release(subject);
            }
            self.statements(&case.body);
            self.jump_then(done, &[], next);
        }
        self.jump_then(done, &[], done);
    }

    /// Goes on if the pattern matches, with a reference for each name.
    fn captures(&mut self, pattern: &'a Pattern, subject: Operand, on_mismatch: Block) -> Vec<(Identifier, Operand)> {
        let mut attempt = Attempt::new(on_mismatch);
        self.pattern(&mut attempt, pattern, subject);
        let retained =
            attempt.captures.iter().map(|&(name, value)| (name, self.value(PythonOp::Retain, &[value]))).collect();
        attempt.held.into_iter().rev().for_each(|value| self.release(value));
        retained
    }

    fn hold(&mut self, attempt: &mut Attempt, value: Operand) -> Operand {
        attempt.on_mismatch = self.releasing(value, attempt.on_mismatch, &[]);
        attempt.held.push(value);
        value
    }

    fn check(&mut self, attempt: &Attempt, op: PythonOp, operands: &[Operand]) {
        let holds = self.value(op, operands);
        self.builder.leave_if(holds, false, attempt.on_mismatch);
    }

    fn pattern(&mut self, attempt: &mut Attempt, pattern: &'a Pattern, subject: Operand) {
        self.at(pattern.span);
        match &pattern.kind {
            PatternKind::Value(value) => {
                let value = self.expression(value);
                let is_equal = self
                    .at(pattern.span)
                    .value(PythonOp::TestCompare, &[Operand::Named("Py_EQ".into()), subject, value]);
                self.release(value);
                self.builder.leave_if(is_equal, false, attempt.on_mismatch);
            }
            PatternKind::Singleton(constant) => {
                let constant = self.unit.constant(constant).into();
                self.check(attempt, PythonOp::Is, &[subject, constant]);
            }
            PatternKind::Star(name) => attempt.captures.extend(name.map(|name| (name, subject))),
            PatternKind::As { pattern, name } => {
                pattern.iter().for_each(|inner| self.pattern(attempt, inner, subject));
                attempt.captures.extend(name.map(|name| (name, subject)));
            }
            PatternKind::Or(alternatives) => self.alternatives(attempt, alternatives, subject),
            PatternKind::Sequence(items) => self.sequence(attempt, items, subject),
            PatternKind::Mapping { keys, patterns, rest } => {
                self.check(attempt, PythonOp::IsMapping, &[subject]);
                if keys.is_empty() && rest.is_none() {
                    return;
                }
                if !keys.is_empty() {
                    self.check(attempt, PythonOp::HasLength, &[subject, literal(keys.len()), literal(true)]);
                }
                let keys = self.tuple(pattern.span, keys);
                let keys = self.hold(attempt, keys);
                let values = self.at(pattern.span).value(PythonOp::MatchKeys, &[subject, keys]);
                self.parts(attempt, values, patterns.iter().collect());
                if let Some(name) = rest {
                    let rest = self.at(pattern.span).value(PythonOp::MatchRest, &[subject, keys]);
                    let rest = self.hold(attempt, rest);
                    attempt.captures.push((*name, rest));
                }
            }
            PatternKind::Class { class, patterns, keywords } => {
                let class = self.expression(class);
                let names = self.text_tuple(keywords.iter().map(|(name, _)| name.as_str()));
                let values = self
                    .at(pattern.span)
                    .value(PythonOp::MatchClass, &[subject, class, literal(patterns.len()), names]);
                self.release(class);
                self.parts(attempt, values, patterns.iter().chain(keywords.iter().map(|(_, it)| it)).collect());
            }
        }
    }

    /// `values` is a tuple with an item for each pattern, or `None` for a mismatch.
    fn parts(&mut self, attempt: &mut Attempt, values: Operand, patterns: Vec<&'a Pattern>) {
        self.skip_if_none(values, attempt.on_mismatch);
        self.unpacked_parts(attempt, values, patterns, None);
    }

    fn unpacked_parts(
        &mut self,
        attempt: &mut Attempt,
        values: Operand,
        patterns: Vec<&'a Pattern>,
        star: Option<usize>,
    ) {
        let items = self.unpack(values, patterns.len(), star);
        for &item in items.iter().rev() {
            self.hold(attempt, item);
        }
        patterns.into_iter().zip(items).for_each(|(pattern, item)| self.pattern(attempt, pattern, item));
    }

    fn sequence(&mut self, attempt: &mut Attempt, items: &'a [Pattern], subject: Operand) {
        let star = items.iter().position(|item| matches!(item.kind, PatternKind::Star(_)));
        self.check(attempt, PythonOp::IsSequence, &[subject]);
        if star.is_none() || items.len() > 1 {
            let least = items.len() - usize::from(star.is_some());
            self.check(attempt, PythonOp::HasLength, &[subject, literal(least), literal(star.is_some())]);
        }
        if items.iter().all(is_wildcard) {
            return;
        }
        let Some(star) = star.filter(|&star| is_wildcard(&items[star])) else {
            let subject = self.share(subject);
            return self.unpacked_parts(attempt, subject, items.iter().collect(), star);
        };
        for (index, item) in items.iter().enumerate().filter(|(_, item)| !is_wildcard(item)) {
            let value = if index < star {
                let index = self.intern(Constant::Int(index.into()));
                self.value(PythonOp::GetItem, &[subject, index])
            } else {
                self.value(PythonOp::GetFromEnd, &[subject, literal(items.len() - index)])
            };
            self.hold(attempt, value);
            self.pattern(attempt, item, value);
        }
    }

    fn alternatives(&mut self, attempt: &mut Attempt, alternatives: &'a [Pattern], subject: Operand) {
        let matched = self.builder.new_block();
        let mut names: Option<Vec<Identifier>> = None;
        for alternative in alternatives {
            let next = self.builder.new_block();
            let captures = self.captures(alternative, subject, next);
            let names = names.get_or_insert_with(|| captures.iter().map(|&(name, _)| name).collect());
            let value_of =
                |name: &Identifier| captures.iter().find(|(other, _)| other.name == name.name).map(|it| it.1);
            self.jump_then(matched, &names.iter().filter_map(value_of).collect::<Vec<_>>(), next);
        }
        self.jump_then(attempt.on_mismatch, &[], matched);
        for name in names.unwrap_or_default() {
            let value = self.builder.function.add_parameter(matched, Type::Owned).into();
            self.hold(attempt, value);
            attempt.captures.push((name, value));
        }
    }
}
