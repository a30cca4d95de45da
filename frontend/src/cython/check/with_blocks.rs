//! `with`, whose manager may be one of Cython's own.

use pyrolith_runtime_api::RuntimeFunction;

use super::nodes::Steps;
use super::{BodyChecker, Value};
use crate::cython::declare::Storage;
use crate::cython::typed::Op;
use crate::cython::types::Type;
use crate::tree::{Expr, ExprKind, Stmt, StmtKind, WithItem};

impl BodyChecker<'_, '_> {
    pub(super) fn with_block(
        &mut self,
        is_async: bool,
        mut items: Vec<WithItem>,
        body: Vec<Stmt>,
        out: &mut Vec<Stmt>,
    ) {
        let rest = items.split_off(1);
        let body = if rest.is_empty() { body } else { vec![self.stmt(StmtKind::With { is_async, items: rest, body })] };
        let WithItem { manager, target } = items.remove(0);
        let (callee, arguments, keywords) = match &manager.kind {
            ExprKind::Call { callee, arguments, keywords } => (&**callee, &arguments[..], &keywords[..]),
            _ => (&manager, &[][..], &[][..]),
        };
        let is_unusual = target.is_some() || is_async;
        match (self.gil_switch(&manager), self.cython_name(callee), arguments) {
            (None, None, _) => {}
            _ if is_unusual => return self.report("this manager cannot have 'as' or 'async'"),
            (Some(is_held), _, [] | [_]) => return self.gil_statement(is_held, arguments.first(), body, out),
            (_, Some("critical_section"), [_] | [_, _]) => return self.critical_section(arguments, body, out),
            (_, Some("parallel.parallel"), []) => return self.parallel_block(keywords, body, out),
            (_, name, _) => return self.refuse(&format!("this use of 'cython.{}'", name.unwrap_or("nogil"))),
        }
        let manager = self.value(manager);
        if let Some(mutex) = self.mutex_at(&manager).filter(|_| !is_unusual) {
            let body = self.suite(body);
            return out.push(self.managed(Op::Lock, [mutex], body));
        }
        if !self.body.has_gil {
            return self.report("a Python 'with' statement needs the GIL, which is not held here");
        }
        let is_c_method = |name: &str| matches!(manager.ty, Type::Class(class) if self.declared.find_method(class, name.into()).is_some_and(|it| !self.declared.is_cpdef(&it.functions)));
        let is_typed = !is_async && (is_c_method("__enter__") || is_c_method("__exit__"));
        let (manager, entered) = if is_typed { self.entered_manager(manager) } else { (self.boxed(manager), None) };
        let mut checked = Vec::new();
        let target = match (target, entered) {
            (Some(target), Some(entered)) => {
                self.assign(target, entered, &mut checked);
                None
            }
            (target, _) => target.map(|target| self.receiver_for(target, &Type::Object, &mut checked)),
        };
        checked.extend(self.suite(body));
        out.push(self.stmt(StmtKind::With { is_async, items: vec![WithItem { manager, target }], body: checked }));
    }

    /// Python cannot see C methods. So this enters the manager, and gives it one that has only the rest to do. A C value
    /// for the target is given apart.
    fn entered_manager(&mut self, manager: Value) -> (Expr, Option<Value>) {
        let mut steps = Steps::new();
        let manager = self.hold_value(&mut steps, manager);
        let manager = self.embed(manager);
        let exit = self.object(self.attribute_of(manager.clone(), "__exit__"));
        let entered = self.value(self.call_of(self.attribute_of(manager, "__enter__"), []));
        let is_c_value = !entered.ty.is_object() && !matches!(entered.ty, Type::Void | Type::Error);
        let (entered, c_value) = if is_c_value {
            let kept = self.new_variable(".entered".into(), entered.ty.clone(), Storage::Local);
            let store = self.assignment_to(self.variable(kept), entered.expr);
            (self.after(vec![store], self.none()), Some(Value::of(self.variable(kept))))
        } else {
            (self.void_as_none(entered), None)
        };
        (self.after(steps, self.runtime(RuntimeFunction::CEnteredManager, Type::Object, [exit, entered])), c_value)
    }

    fn gil_statement(&mut self, is_held: bool, condition: Option<&Expr>, body: Vec<Stmt>, out: &mut Vec<Stmt>) {
        match condition.map(|it| (it.span, self.holding_gil(|this| this.truth(it.clone()).as_int()))) {
            Some((span, None)) => self.error_at(span, "the condition must be known at compile time"),
            Some((_, Some(0))) => out.extend(self.suite(body)),
            _ => out.push(self.switch_gil(is_held, |this| this.suite(body))),
        }
    }

    pub(super) fn switch_gil(&mut self, is_held: bool, work: impl FnOnce(&mut Self) -> Vec<Stmt>) -> Stmt {
        // At the top of a `nogil` function the GIL may be held or not.
        let is_unknown = self.body.gil_depth == 0 && !self.body.has_gil;
        if is_held == self.body.has_gil && !is_unknown {
            self.report(if is_held { "the GIL is held already" } else { "the GIL has been released already" });
        }
        let outer = std::mem::replace(&mut self.body.has_gil, is_held);
        self.body.gil_depth += 1;
        let body = work(self);
        self.body.gil_depth -= 1;
        self.body.has_gil = outer;
        self.managed(Op::Gil { is_held }, [], body)
    }

    /// The GIL is the critical section of every object.
    fn critical_section(&mut self, arguments: &[Expr], body: Vec<Stmt>, out: &mut Vec<Stmt>) {
        for argument in arguments {
            let value = self.value(argument.clone());
            if !value.ty.is_object() && self.mutex_at(&value).is_none() && !value.is_error() || !self.body.has_gil {
                self.error_at(argument.span, "a critical section needs the GIL and Python objects");
            }
            out.extend(value.literal().is_none().then(|| self.cx.evaluate(value.expr)));
        }
        out.extend(self.suite(body));
    }
}
