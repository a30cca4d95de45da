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
    is_in_choice: bool,
}

impl BodyChecker<'_, '_> {
    pub(super) fn match_statement(&mut self, subject: Expr, cases: Vec<MatchCase>, out: &mut Vec<Stmt>) {
        let subject = self.value(subject);
        let is_address = matches!(subject.ty, Type::Pointer(_)) && cases.iter().all(|case| is_flat(&case.pattern));
        if !is_address {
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
            _ => this.unsupported("this pattern for a private C attribute"),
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
        if sequel.is_in_choice {
            self.at(pattern.span, |this| this.refuse("a private C attribute in one of several patterns"));
        }
        for (attribute, inner) in taken {
            let instance = self.tested(self.name(&holder), &Type::Class(attribute.0), false);
            let value = Value::of(self.attribute_place(instance, attribute));
            sequel.truths.push(self.flat_truth(&inner, &value));
        }
        Some(holder)
    }

    fn check_pattern(&mut self, pattern: &mut Pattern, sequel: &mut Sequel) {
        let holder = self.take_private_attributes(pattern, sequel);
        let was_in_choice = sequel.is_in_choice;
        sequel.is_in_choice |= matches!(pattern.kind, PatternKind::Or(_));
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
        sequel.is_in_choice = was_in_choice;
        if let Some(holder) = holder {
            let name = Some(self.cx.identifier(pattern.span, &holder));
            pattern.kind = PatternKind::As { pattern: Some(pattern.clone().into()), name };
        }
    }
}
