//! Statements, other than assignments, loops and definitions.

use super::expressions::known_truth;
use super::scopes::{Entry, Storage, Variable};
use super::usage::Usage;
use super::{Checker, Value};
use crate::cython::op::{Op, RESULT};
use crate::cython::types::Type;
use crate::tree::{Branch, Constant, Expr, ExprKind, MatchCase, Pattern, PatternKind, Stmt, StmtKind, Try, WithItem};

impl Checker<'_, '_> {
    pub(super) fn block(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let mut out = Vec::new();
        for stmt in body {
            self.at(stmt.span, |this| this.statement(stmt, &mut out));
        }
        out
    }

    /// A block that is never empty.
    pub(super) fn suite(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let mut checked = self.block(body);
        if checked.is_empty() {
            checked.push(self.stmt(StmtKind::Pass));
        }
        checked
    }

    fn statement(&mut self, stmt: Stmt, out: &mut Vec<Stmt>) {
        let kind = match stmt.kind {
            StmtKind::If { branches, orelse } => return self.if_chain(branches, orelse, out),
            StmtKind::While { test, body, orelse } => {
                let test = Box::new(self.guarded_test(*test));
                StmtKind::While { test, body: self.suite(body), orelse: self.block(orelse) }
            }
            StmtKind::For { is_async, target, iter, body, orelse } => {
                return self.for_loop(is_async, *target, *iter, body, orelse, out);
            }
            StmtKind::With { is_async, items, body } => return self.with_block(is_async, items, body, out),
            StmtKind::Try(attempt) => return self.try_statement(*attempt, out),
            StmtKind::Assert { test, message } if !self.has_gil => {
                let (test, message) = (self.guarded_test(*test), self.holding_gil(|this| this.boxed_object(message)));
                let failure =
                    self.stmt(StmtKind::Assert { test: Box::new(self.constant(Constant::Bool(false))), message });
                let holds = Branch { start: self.span.start, test, body: vec![self.stmt(StmtKind::Pass)] };
                StmtKind::If { branches: vec![holds], orelse: vec![self.with_gil_if_lacking(failure)] }
            }
            StmtKind::Raise { exception, cause } => {
                let [exception, cause] =
                    self.holding_gil(|this| [exception, cause].map(|part| this.boxed_object(part)));
                return out.push(self.with_gil_if_lacking(self.stmt(StmtKind::Raise { exception, cause })));
            }
            StmtKind::Expr(call)
                if !self.has_gil
                    && matches!(&call.kind, ExprKind::Call { callee, .. } if self.builtin_name(callee) == Some("print")) =>
            {
                let call = self.holding_gil(|this| this.object(*call));
                return out.push(self.with_gil_if_lacking(self.cx.evaluate(call)));
            }
            StmtKind::Pass if self.syntax.declarations.contains_key(&stmt.id) => return,
            StmtKind::Nonlocal(mut names) => {
                names.retain(|name| {
                    !matches!(
                        self.lookup(name.name),
                        Some(Entry::Variable(Variable { storage: Storage::Memory(_), .. }))
                    )
                });
                if names.is_empty() { StmtKind::Pass } else { StmtKind::Nonlocal(names) }
            }
            kind @ (StmtKind::Pass | StmtKind::Break | StmtKind::Continue | StmtKind::Global(_)) => kind,
            kind => return self.guarded(out, |this, out| this.simple_statement(kind, out)),
        };
        out.push(self.stmt(kind));
    }

    fn simple_statement(&mut self, kind: StmtKind, out: &mut Vec<Stmt>) {
        let kind = match kind {
            StmtKind::Assign { targets, value } => return self.assignment(targets, *value, out),
            StmtKind::AugAssign { target, op, value } => return self.augmented_assignment(*target, op, *value, out),
            StmtKind::Delete(targets) => return targets.into_iter().for_each(|target| self.delete(target, out)),
            StmtKind::FunctionDef(def) => return self.define_function(*def, out),
            StmtKind::ClassDef(def) => return self.define_class(*def, out),
            StmtKind::Return(value) => return self.return_statement(value.map(|it| *it), out),
            StmtKind::Expr(value) => {
                let value = self.value(*value);
                match value.literal() {
                    Some(Constant::Str { .. }) if self.has_gil => StmtKind::Expr(Box::new(value.expr)),
                    Some(_) => StmtKind::Pass,
                    None => StmtKind::Expr(Box::new(value.expr)),
                }
            }
            StmtKind::AnnAssign { target, annotation, value, simple } => {
                if let Some(value) = value {
                    self.assignment(vec![(*target).clone()], *value, out);
                }
                if !simple {
                    return;
                }
                StmtKind::AnnAssign { target, annotation, value: None, simple }
            }
            StmtKind::Assert { test, message } => {
                StmtKind::Assert { test: Box::new(self.test(*test)), message: self.boxed_object(message) }
            }
            StmtKind::Match { subject, cases } => {
                let subject = Box::new(self.object(*subject));
                StmtKind::Match { subject, cases: cases.into_iter().map(|case| self.case(case)).collect() }
            }
            StmtKind::TypeAlias { name, type_params, value } => {
                StmtKind::TypeAlias { name, type_params, value: Box::new(self.object(*value)) }
            }
            StmtKind::Import { ref names, .. } | StmtKind::ImportFrom { ref names, .. } => {
                let bound: Vec<_> = names.iter().map(|alias| alias.target.name).collect();
                out.push(self.stmt(kind));
                return bound
                    .into_iter()
                    .for_each(|name| if name == "*" { self.rebind_all(out) } else { self.rebind(name, true, out) });
            }
            other => other,
        };
        out.push(self.stmt(kind));
    }

    /// A branch that is ruled out is not checked, since it may suit only another specialisation.
    fn if_chain(&mut self, branches: Vec<Branch>, mut orelse: Vec<Stmt>, out: &mut Vec<Stmt>) {
        let mut kept = Vec::new();
        let mut dropped = Vec::new();
        let mut branches = branches.into_iter();
        for Branch { start, test, body } in branches.by_ref() {
            let test = self.guarded_test(test);
            match known_truth(&test) {
                Some(false) => dropped.extend(body),
                Some(true) => {
                    dropped.extend(std::mem::replace(&mut orelse, body));
                    break;
                }
                None => kept.push(Branch { start, test, body: self.suite(body) }),
            }
        }
        dropped.extend(branches.flat_map(|branch| branch.body));
        let orelse = self.block(orelse);
        // A `yield` makes a generator even if it never runs.
        if Usage::of(self.cx, &dropped).yields.is_some() && self.native_function().is_none() && !self.scopes.is_empty()
        {
            let body = vec![self.cx.evaluate(self.node(ExprKind::Yield(None)))];
            kept.push(Branch { start: self.span.start, test: self.constant(Constant::Bool(false)), body });
        }
        if kept.is_empty() {
            out.push(self.stmt(StmtKind::Pass));
            return out.extend(orelse);
        }
        out.push(self.stmt(StmtKind::If { branches: kept, orelse }));
    }

    fn return_statement(&mut self, value: Option<Expr>, out: &mut Vec<Stmt>) {
        let Some(function) = self.native_function().map(|index| self.tables.functions[index].clone()) else {
            let value = value.map(|value| Box::new(self.object(value)));
            return out.push(self.stmt(StmtKind::Return(value)));
        };
        let ty = &function.signature.result;
        let is_none = matches!(&value, Some(Expr { kind: ExprKind::Constant(Constant::None), .. }));
        match value {
            None if ty.is_object() || matches!(ty, Type::Void | Type::Error) || function.is_hook => {}
            None => self.report("this function must return a value"),
            Some(_) if is_none && function.is_hook => {}
            Some(value) if *ty == Type::Void => {
                self.cx.error(value.span, "a function of type 'void' cannot return a value")
            }
            Some(value) if ty.is_object() => {
                self.uses_view |= matches!(ty, Type::View(_));
                let value = self.value_as(value, ty);
                return out.push(self.cx.give_back(value));
            }
            Some(value) => {
                let value = self.value_as(value, ty);
                out.push(self.give_result(value, ty));
            }
        }
        out.push(self.stmt(StmtKind::Return(None)));
    }

    /// Leaves a result of a C type where the caller finds it.
    pub(super) fn give_result(&mut self, value: Expr, ty: &Type) -> Stmt {
        if ty.is_c_string() && self.points_into_temporary(&value) {
            self.report("this C string would point into a temporary Python object");
        }
        let effect = match ty.is_aggregate() {
            true => self.store_memory(value, self.op(Op::Parameter(0), []), ty),
            false => self.write(ty.register(), value, self.op(Op::Local { id: RESULT, size: 8 }, [])),
        };
        self.cx.evaluate(effect)
    }

    fn with_block(&mut self, is_async: bool, mut items: Vec<WithItem>, body: Vec<Stmt>, out: &mut Vec<Stmt>) {
        let rest = items.split_off(1);
        let body = if rest.is_empty() { body } else { vec![self.stmt(StmtKind::With { is_async, items: rest, body })] };
        let WithItem { manager, target } = items.remove(0);
        let body = match self.special_block(&manager, target.is_some() || is_async, body, out) {
            Some(body) => body,
            None => return,
        };
        if !self.has_gil {
            return self.report("a Python 'with' statement needs the GIL, which is not held here");
        }
        let manager = self.object(manager);
        let mut checked = Vec::new();
        let target = target.map(|target| self.receiver_for(target, None, &mut checked));
        checked.extend(self.suite(body));
        out.push(self.stmt(StmtKind::With { is_async, items: vec![WithItem { manager, target }], body: checked }));
    }

    /// What Python is to assign an object to in place of `target`. The statements in `out` must follow.
    /// The object converts to `item`, if that is given.
    pub(super) fn receiver_for(&mut self, target: Expr, item: Option<Type>, out: &mut Vec<Stmt>) -> Expr {
        if item.is_none() && self.is_plain_target(&target) {
            return target;
        }
        let (temp, ty) = (self.cx.temp(), item.unwrap_or(Type::Object));
        let value = Value { expr: self.convert(Value::object(self.node(ExprKind::Take(temp))), &ty), ty };
        self.assign(target, value, out);
        self.node(ExprKind::Temp(temp))
    }

    fn try_statement(&mut self, mut attempt: Try, out: &mut Vec<Stmt>) {
        if !self.has_gil && !attempt.handlers.is_empty() {
            return self.report("'try' with 'except' needs the GIL, which is not held here");
        }
        attempt.body = self.suite(attempt.body);
        for handler in &mut attempt.handlers {
            handler.class = handler.class.take().map(|class| self.object(class));
            let mut body = Vec::new();
            handler.name.iter().for_each(|name| self.rebind(name.name, false, &mut body));
            body.extend(self.suite(std::mem::take(&mut handler.body)));
            handler.body = body;
        }
        attempt.orelse = self.block(attempt.orelse);
        if !attempt.finally.is_empty() {
            attempt.finally = self.suite(attempt.finally);
        }
        if !self.has_gil {
            // The exception that waits for the `finally` is an object.
            for part in [&mut attempt.body, &mut attempt.finally] {
                *part = vec![self.gil_block(false, std::mem::take(part))];
            }
        }
        out.push(self.with_gil_if_lacking(self.stmt(StmtKind::Try(Box::new(attempt)))));
    }

    fn case(&mut self, mut case: MatchCase) -> MatchCase {
        let mut body = Vec::new();
        self.check_pattern(&mut case.pattern, &mut body);
        if case.guard.is_some() && !body.is_empty() {
            self.at(case.pattern.span, |this| {
                this.unsupported("a guarded pattern that captures into a typed variable")
            });
        }
        let guard = case.guard.map(|guard| self.test(guard));
        body.extend(self.suite(case.body));
        MatchCase { pattern: case.pattern, guard, body }
    }

    fn check_pattern(&mut self, pattern: &mut Pattern, out: &mut Vec<Stmt>) {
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
        for value in values.into_iter().filter(|value| super::resolve::dotted(value).is_some()) {
            *value = self.object(value.clone());
        }
        inner.into_iter().for_each(|pattern| self.check_pattern(pattern, out));
        name.iter().for_each(|name| self.rebind(name.name, true, out));
    }
}
