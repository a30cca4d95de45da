//! Statements, other than assignments, loops, `with` and definitions.

use pyrolith_foreign::Size;
use pyrolith_runtime_api::RuntimeFunction;

use super::meanings::Part;
use super::{BodyChecker, Meaning, Value};
use crate::cython::declare::{Entry, Home};
use crate::cython::expressions::is_none;
use crate::cython::typed::Op;
use crate::cython::types::{Flavor, Type};
use crate::cython::usage::Usage;
use crate::tree::{Branch, Constant, Expr, ExprKind, Stmt, StmtKind, Try};

fn known_truth(test: &Expr) -> Option<bool> {
    if let ExprKind::Constant(Constant::Bool(truth)) = test.kind { Some(truth) } else { None }
}

impl BodyChecker<'_, '_> {
    pub(super) fn block(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let (mut out, mut opened) = (Vec::new(), Vec::new());
        for stmt in body {
            self.at(stmt.span, |this| {
                let (count, before) = (this.body.temporaries.len(), out.len());
                let is_call = matches!(stmt.kind, StmtKind::Expr(_));
                this.statement(stmt, &mut out);
                this.match_fragment(is_call, before, &mut opened, &mut out);
                this.end_temporaries(count, &mut out);
            });
        }
        opened.into_iter().for_each(|(fragment, _)| self.refuse_fragment(fragment));
        out
    }

    fn discarded_part(&mut self, value: Expr) -> Part {
        self.body.discarded = Some(value.span);
        self.part(value)
    }

    /// A block that is never empty.
    pub(super) fn suite(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let mut checked = self.block(body);
        checked.extend(checked.is_empty().then(|| self.stmt(StmtKind::Pass)));
        checked
    }

    /// One of the few statements that take the GIL by themselves.
    fn taking_gil(&mut self, check: impl FnOnce(&mut Self) -> StmtKind) -> Vec<Stmt> {
        let kind = self.holding_gil(check);
        self.with_gil_if_lacking(vec![self.stmt(kind)])
    }

    /// The macro `CYTHON_WITHOUT_ASSERTIONS` leaves it out, and emitted C cannot know of that macro yet.
    fn assertion(&mut self, test: Expr, message: Option<Box<Expr>>) -> Stmt {
        let (test, bint) = (self.test(test), Type::number("bint"));
        let assertion = if self.body.has_gil {
            let message = self.boxed_object(message);
            self.stmt(StmtKind::Assert { test: Box::new(test), message })
        } else {
            let holds = Branch { start: self.span.start, test, body: vec![self.stmt(StmtKind::Pass)] };
            let test = Box::new(self.constant(Constant::Bool(false)));
            let orelse = self.taking_gil(|this| StmtKind::Assert { test, message: this.boxed_object(message) });
            let checked = self.stmt(StmtKind::If { branches: vec![holds], orelse });
            self.when(self.runtime(RuntimeFunction::IsDebug, bint.clone(), []), vec![checked])
        };
        if self.shim.is_portable() {
            return self.when(self.size(Size::symbolic("IR_KEEPS_ASSERTIONS"), bint), vec![assertion]);
        }
        // What it would assign stays a local variable.
        if self.files.drops_assertions { self.when(self.known(false), vec![assertion]) } else { assertion }
    }

    fn statement(&mut self, stmt: Stmt, out: &mut Vec<Stmt>) {
        let Some(stmt) = self.define_early(stmt, out) else { return };
        let kind = match stmt.kind {
            StmtKind::If { branches, orelse } => return self.if_chain(branches, orelse, out),
            StmtKind::While { test, body, orelse } => {
                let test = Box::new(self.test(*test));
                let mut checked = self.suite(body);
                // The loop may wait for another thread, or for a signal handler.
                if self.declared.has_volatile {
                    checked.insert(0, self.effect(Op::Runtime(RuntimeFunction::CForgetMemory), []));
                }
                StmtKind::While { test, body: checked, orelse: self.block(orelse) }
            }
            StmtKind::For { is_async, target, iter, body, orelse } => {
                return self.for_loop(is_async, *target, *iter, [body, orelse], out);
            }
            StmtKind::With { is_async, items, body } => return self.with_block(is_async, items, body, out),
            StmtKind::Try(attempt) => return self.try_statement(*attempt, out),
            StmtKind::Assign { targets, value } => return self.assignment(targets, *value, out),
            StmtKind::AugAssign { target, op, value } => return self.augmented_assignment(*target, op, *value, out),
            StmtKind::Delete(targets) => return targets.into_iter().for_each(|target| self.delete(target, out)),
            StmtKind::FunctionDef(def) => return self.define_function(*def, out, Self::decorated_statement),
            StmtKind::ClassDef(def) => return self.define_class(*def, out),
            StmtKind::Return(value) => self.return_statement(value.map(|it| *it)),
            StmtKind::Assert { test, message } => return out.push(self.assertion(*test, message)),
            StmtKind::Raise { exception, cause } => {
                return out.extend(self.taking_gil(|this| StmtKind::Raise {
                    exception: this.boxed_object(exception),
                    cause: this.boxed_object(cause),
                }));
            }
            StmtKind::Expr(call) if matches!(&call.kind, ExprKind::Call { callee, .. } if self.builtin_name(callee) == Some("print")) =>
            {
                return out.extend(self.taking_gil(|this| StmtKind::Expr(Box::new(this.object(*call)))));
            }
            StmtKind::Expr(value) => match self.discarded_part(*value) {
                // Naming a C function does nothing, unless the name is a header's macro.
                (_, Meaning::Function(functions, None)) => {
                    self.named_macro(functions[0]).map_or(StmtKind::Pass, |effect| StmtKind::Expr(Box::new(effect)))
                }
                part => {
                    let value = self.part_value(part);
                    let is_needed =
                        value.literal().is_none_or(|it| matches!(it, Constant::Str { .. }) && self.body.has_gil);
                    if is_needed { StmtKind::Expr(Box::new(value.expr)) } else { StmtKind::Pass }
                }
            },
            StmtKind::Pass if self.syntax.declarations.contains_key(&stmt.id) => return,
            StmtKind::Nonlocal(mut names) => {
                names.retain(|name| !matches!(self.lookup(name.name), Some(Entry::Variable(ty, Home::Memory(_))) if !ty.is_object()));
                if names.is_empty() { StmtKind::Pass } else { StmtKind::Nonlocal(names) }
            }
            StmtKind::AnnAssign { target, annotation, value, simple } => {
                if let Some(value) = value {
                    self.assignment(vec![(*target).clone()], *value, out);
                }
                if simple { StmtKind::AnnAssign { target, annotation, value: None, simple } } else { return }
            }
            StmtKind::Match { subject, cases } => return self.match_statement(*subject, cases, out),
            StmtKind::TypeAlias { name, type_params, value } => {
                StmtKind::TypeAlias { name, type_params, value: Box::new(self.object(*value)) }
            }
            StmtKind::Import { ref names, .. } | StmtKind::ImportFrom { ref names, .. } => {
                let bound: Vec<_> = names.iter().map(|alias| alias.target.name).collect();
                out.push(stmt);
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
        let (mut kept, mut dropped, mut branches) = (Vec::new(), Vec::new(), branches.into_iter());
        for Branch { start, test, body } in branches.by_ref() {
            let test = self.test(test);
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
        if Usage::of(self.cx, &dropped).yields.is_some() && self.open_c_function().is_none() && !self.scopes.is_empty()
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

    fn return_statement(&mut self, value: Option<Expr>) -> StmtKind {
        let Some(function) = self.open_c_function().map(|id| self.declared.functions[id].clone()) else {
            let ty = self.body.result.clone().unwrap_or(Type::Object);
            return StmtKind::Return(value.map(|value| {
                let part = self.part(value);
                // To Cython a C number is a `str` until the test fails.
                let is_number = |ty: Type| ty.as_number().is_some_and(|it| it.flavor == Flavor::Plain);
                if !ty.is_builtin("str") || !is_number(self.natural_type(&part.1)) {
                    return Box::new(self.part_as(part, &ty));
                }
                let object = self.part_as(part, &Type::Object);
                Box::new(self.tested(object, &ty, true))
            }));
        };
        let ty = &function.signature.result;
        match value {
            None if ty.is_object() || matches!(ty, Type::Void | Type::Error) || function.is_hook => {}
            None => self.report("this function must return a value"),
            Some(value) if is_none(&value) && function.is_hook => {}
            Some(value) if *ty == Type::Void => {
                self.error_at(value.span, "a function of type 'void' cannot return a value")
            }
            Some(value) if function.signature.gives_reference => {
                return StmtKind::Return(Some(Box::new(self.returned_reference(value, ty))));
            }
            Some(value) => {
                let value = self.value_as(value, ty);
                self.require_lasting(&value);
                return StmtKind::Return(Some(Box::new(self.given_back(value))));
            }
        }
        StmtKind::Return(None)
    }

    /// What Python is to assign an object to in place of `target`. The statements in `out` must follow. The object
    /// converts to `item` first.
    pub(super) fn receiver_for(&mut self, target: Expr, item: &Type, out: &mut Vec<Stmt>) -> Expr {
        if *item == Type::Object && self.is_plain_target(&target) {
            return target;
        }
        let temp = self.cx.temp();
        let value = self.converted(Value::object(self.node(ExprKind::Take(temp))), item);
        self.assign(target, value, out);
        self.node(ExprKind::Temp(temp))
    }

    fn try_statement(&mut self, mut attempt: Try, out: &mut Vec<Stmt>) {
        if !self.body.has_gil && !attempt.handlers.is_empty() {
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
        if !self.body.has_gil {
            // The exception that waits for the `finally` is an object.
            for part in [&mut attempt.body, &mut attempt.finally] {
                *part = vec![self.managed(Op::Gil { is_held: false }, [], std::mem::take(part))];
            }
        }
        out.extend(self.with_gil_if_lacking(vec![self.stmt(StmtKind::Try(Box::new(attempt)))]));
    }
}
