//! `match`. Python's own patterns do the work, but for what Python cannot see: pointers, and private C attributes.

use super::{BodyChecker, Value};
use crate::cython::expressions::dotted;
use crate::cython::typed::Op;
use crate::cython::types::Type;
use crate::tree::{Branch, CompareOp, Expr, ExprKind, MatchCase, Pattern, PatternKind, Stmt, StmtKind};

/// Whether it looks only at the subject itself, and at no part of it.
fn is_flat(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Value(_) | PatternKind::Singleton(_) => true,
        PatternKind::Or(choices) => choices.iter().all(is_flat),
        PatternKind::As { pattern, .. } => pattern.as_deref().is_none_or(is_flat),
        _ => false,
    }
}

/// What is left to do once Python's pattern has matched.
#[derive(Default)]
struct Sequel {
    /// They take what it has captured to typed variables.
    stores: Vec<Stmt>,
    truths: Vec<Expr>,
    /// The patterns that need statements of their own, each with its subject.
    nested: Vec<(Expr, Pattern)>,
}

fn parts(pattern: &Pattern) -> Vec<&Pattern> {
    match &pattern.kind {
        PatternKind::Sequence(items) | PatternKind::Or(items) | PatternKind::Mapping { patterns: items, .. } => {
            items.iter().collect()
        }
        PatternKind::Class { patterns, keywords, .. } => {
            patterns.iter().chain(keywords.iter().map(|(_, it)| it)).collect()
        }
        PatternKind::As { pattern, .. } => pattern.as_deref().into_iter().collect(),
        _ => Vec::new(),
    }
}

impl BodyChecker<'_, '_> {
    pub(super) fn match_statement(&mut self, subject: Expr, cases: Vec<MatchCase>, out: &mut Vec<Stmt>) {
        let subject = self.value(subject);
        let is_address = matches!(subject.ty, Type::Pointer(_)) && cases.iter().all(|case| is_flat(&case.pattern));
        if cases.iter().any(|case| self.has_private(&case.pattern, false)) {
            let subject = self.boxed(subject);
            return self.match_in_steps(subject, cases, out);
        } else if !is_address {
            let (subject, cases) = (self.boxed(subject).into(), cases.into_iter().map(|it| self.case(it)).collect());
            return out.push(self.stmt(StmtKind::Match { subject, cases }));
        }
        let subject = Value::of(self.hidden_variable(subject.expr, out));
        let branch = |MatchCase { pattern, guard, body }| {
            let mut truths = vec![self.flat_truth(&pattern, &subject)];
            truths.extend(guard.map(|guard| self.truth(guard)));
            let test = self.typed(Op::All, Type::number("bint"), truths);
            Branch { start: pattern.span.start, test, body: self.suite(body) }
        };
        let branches = cases.into_iter().map(branch).collect();
        out.push(self.stmt(StmtKind::If { branches, orelse: Vec::new() }));
    }

    /// Whether a pattern has one for a private C attribute. Unless any will do, that must be more than a guard can test.
    fn has_private(&mut self, pattern: &Pattern, takes_any: bool) -> bool {
        if let PatternKind::Class { class, keywords, .. } = &pattern.kind
            && keywords.iter().any(|(name, inner)| {
                let attribute = self.pattern_attribute(class, *name);
                attribute.is_some_and(|it| !self.declared.attribute(it).is_readable) && (takes_any || !is_flat(inner))
            })
        {
            return true;
        }
        let takes_any = takes_any || matches!(pattern.kind, PatternKind::Or(_));
        parts(pattern).into_iter().any(|part| self.has_private(part, takes_any))
    }

    fn flag(&mut self, out: &mut Vec<Stmt>) -> (Expr, Stmt) {
        let flag = self.hidden_variable(self.int(0, Type::number("bint")), out);
        let raise = self.cx.evaluate(self.assignment_to(flag.clone(), self.int(1, Type::number("bint"))));
        (self.truth_of(Value::of(flag)), raise)
    }

    /// Each case becomes a statement of its own, which runs unless one before it was taken.
    fn match_in_steps(&mut self, subject: Expr, cases: Vec<MatchCase>, out: &mut Vec<Stmt>) {
        let holder = format!(".matched{}", self.cx.fresh_id().0);
        out.push(self.cx.assign_name(self.span, &holder, subject));
        let (is_taken, take) = self.flag(out);
        for MatchCase { pattern, guard, body } in cases {
            let mut steps = Vec::new();
            let mut truths = vec![self.try_pattern(self.name(&holder), pattern, &mut steps)];
            truths.extend(guard.map(|guard| self.truth(guard)));
            let body = [vec![take.clone()], self.suite(body)].concat();
            steps.push(self.when(self.typed(Op::All, Type::number("bint"), truths), body));
            out.push(self.when(self.not(is_taken.clone()), steps));
        }
    }

    /// Gives whether the pattern has matched, once the statements have run. The subject can be cloned.
    fn try_pattern(&mut self, subject: Expr, mut pattern: Pattern, out: &mut Vec<Stmt>) -> Expr {
        let (has_matched, succeed) = self.flag(out);
        if let PatternKind::Or(choices) = pattern.kind {
            for choice in choices {
                let mut steps = Vec::new();
                let holds = self.try_pattern(subject.clone(), choice, &mut steps);
                steps.push(self.when(holds, vec![succeed.clone()]));
                out.push(self.when(self.not(has_matched.clone()), steps));
            }
            return has_matched;
        }
        let mut sequel = Sequel::default();
        self.check_pattern(&mut pattern, &mut sequel);
        let mut rest = vec![succeed];
        for (subject, inner) in sequel.nested.into_iter().rev() {
            let mut steps = Vec::new();
            let holds = self.try_pattern(subject, inner, &mut steps);
            steps.push(self.when(holds, rest));
            rest = steps;
        }
        let rest = sequel.truths.into_iter().rfold(rest, |rest, holds| vec![self.when(holds, rest)]);
        let cases = vec![MatchCase { pattern, guard: None, body: [sequel.stores, rest].concat() }];
        out.push(self.stmt(StmtKind::Match { subject: subject.into(), cases }));
        has_matched
    }

    /// Tests a flat pattern, and binds what it captures. The subject can be cloned.
    fn flat_truth(&mut self, pattern: &Pattern, subject: &Value) -> Expr {
        let bint = Type::number("bint");
        let outcome = self.at(pattern.span, |this| match &pattern.kind {
            PatternKind::Value(value) => {
                let value = this.value((**value).clone());
                this.link(subject.clone(), CompareOp::Equal, value)
            }
            PatternKind::Singleton(constant) => {
                let object = Value::object(this.boxed(subject.clone()));
                this.link(object, CompareOp::Is, Value::object(this.constant(constant.clone())))
            }
            PatternKind::Or(choices) => {
                let truths: Vec<Expr> = choices.iter().map(|it| this.flat_truth(it, subject)).collect();
                Value::of(this.typed(Op::Any, bint, truths))
            }
            PatternKind::As { pattern, name } => {
                let mut truths = Vec::from_iter(pattern.as_ref().map(|it| this.flat_truth(it, subject)));
                let capture = name.map(|target| {
                    let value = this.embed(subject.clone()).into();
                    this.value(this.node(ExprKind::Named { target, value })).expr
                });
                truths.push(this.after(Vec::from_iter(capture), this.known(true)));
                Value::of(this.typed(Op::All, bint, truths))
            }
            _ => unreachable!("it is flat"),
        });
        self.truth_of(outcome)
    }

    /// What a pattern captures reaches a typed variable before the guard runs.
    fn case(&mut self, mut case: MatchCase) -> MatchCase {
        let mut sequel = Sequel::default();
        self.check_pattern(&mut case.pattern, &mut sequel);
        let Sequel { stores: mut body, mut truths, .. } = sequel;
        truths.extend(case.guard.map(|guard| self.truth(guard)));
        let truth = match truths.len() {
            0 | 1 => truths.pop(),
            _ => Some(self.typed(Op::All, Type::number("bint"), truths)),
        };
        let guard = truth.map(|truth| {
            let effects = std::mem::take(&mut body).into_iter().filter_map(|stmt| match stmt.kind {
                StmtKind::Expr(effect) | StmtKind::Assign { value: effect, .. } => Some(*effect),
                _ => None,
            });
            self.test_of(self.after(effects.collect(), truth))
        });
        body.extend(self.suite(case.body));
        MatchCase { pattern: case.pattern, guard, body }
    }

    /// Takes the private C attributes out of a class pattern. Gives the variable that the instance must then go to.
    fn take_private_attributes(&mut self, pattern: &mut Pattern, sequel: &mut Sequel) -> Option<String> {
        let PatternKind::Class { class, keywords, .. } = &mut pattern.kind else { return None };
        let private = |name| self.pattern_attribute(class, name).filter(|&it| !self.declared.attribute(it).is_readable);
        let taken = keywords.extract_if(.., |(name, _)| private(*name).is_some());
        let taken: Vec<_> = taken.filter_map(|(name, inner)| Some((private(name)?, inner))).collect();
        let holder = (!taken.is_empty()).then(|| format!(".matched{}", self.cx.fresh_id().0))?;
        for (attribute, inner) in taken {
            let instance = self.tested(self.name(&holder), &Type::Class(attribute.0), false);
            let value = Value::of(self.attribute_place(instance, attribute));
            match is_flat(&inner) {
                true => sequel.truths.push(self.flat_truth(&inner, &value)),
                false => sequel.nested.push((self.boxed(value), inner)),
            }
        }
        Some(holder)
    }

    fn check_pattern(&mut self, pattern: &mut Pattern, sequel: &mut Sequel) {
        if matches!(pattern.kind, PatternKind::Or(_)) && self.has_private(pattern, true) {
            let holder = format!(".matched{}", self.cx.fresh_id().0);
            sequel.nested.push((self.name(&holder), pattern.clone()));
            pattern.kind = PatternKind::As { pattern: None, name: Some(self.cx.identifier(pattern.span, &holder)) };
            return;
        }
        let holder = self.take_private_attributes(pattern, sequel);
        let (values, inner, name): (Vec<&mut Expr>, Vec<&mut Pattern>, _) = match &mut pattern.kind {
            PatternKind::Value(value) => (vec![value], Vec::new(), None),
            PatternKind::Singleton(_) => return,
            PatternKind::Sequence(items) | PatternKind::Or(items) => (Vec::new(), items.iter_mut().collect(), None),
            PatternKind::Mapping { keys, patterns, rest } => {
                (keys.iter_mut().collect(), patterns.iter_mut().collect(), *rest)
            }
            PatternKind::Class { class, patterns, keywords } => {
                (vec![class], patterns.iter_mut().chain(keywords.iter_mut().map(|(_, it)| it)).collect(), None)
            }
            PatternKind::Star(name) => (Vec::new(), Vec::new(), *name),
            PatternKind::As { pattern, name } => (Vec::new(), pattern.as_deref_mut().into_iter().collect(), *name),
        };
        for value in values.into_iter().filter(|value| dotted(value).is_some()) {
            *value = self.object(value.clone());
        }
        inner.into_iter().for_each(|pattern| self.check_pattern(pattern, sequel));
        name.iter().for_each(|name| self.rebind(name.name, true, &mut sequel.stores));
        if let Some(holder) = holder {
            let name = Some(self.cx.identifier(pattern.span, &holder));
            pattern.kind = PatternKind::As { pattern: Some(pattern.clone().into()), name };
        }
    }
}
