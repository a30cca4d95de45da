//! Comprehensions and generator expressions.

use super::loops::{Iterable, leads_to};
use super::meanings::Place;
use super::{BodyChecker, Value};
use crate::cython::declare::{Entry, Home, Scope, ScopeKind, Storage};
use crate::cython::infer::{clause_types, type_of};
use crate::cython::types::Type;
use crate::cython::usage::Usage;
use crate::tree::{Clause, Comprehension, ComprehensionKind, Expr, ExprKind, Name, StmtKind};

impl BodyChecker<'_, '_> {
    /// The types of a clause's variables. One that has the name of a declared variable outside takes that one's type,
    /// unless this is a generator expression.
    fn clause_variables(&mut self, clause: &Clause, kind: ComprehensionKind) -> Vec<(Name, Type)> {
        let mut types = if clause.is_async { Vec::new() } else { clause_types(self, &clause.target, &clause.iter) };
        for name in Usage::of_target(self.cx, &clause.target).bound {
            let outer = self
                .scopes
                .iter()
                .rev()
                .find_map(|scope| scope.entries.get(&name).filter(|_| scope.kind != ScopeKind::Comprehension));
            let outer = outer.or_else(|| {
                self.declared.modules[self.module]
                    .entries
                    .get(&name)
                    .filter(|_| self.scopes.iter().all(|it| !it.is_function()))
            });
            if let Some(Entry::Variable(ty, _)) = outer
                && !self.body.inferred.contains(&name)
                && kind != ComprehensionKind::Generator
            {
                types.retain(|(other, _)| *other != name);
                types.push((name, ty.unbuffered().clone()));
            }
        }
        types
    }

    pub(super) fn comprehension(&mut self, comprehension: Comprehension) -> Value {
        let has_scope = !self.cx.analysis.python_2.lacks_scope(&comprehension);
        let Comprehension { kind, key, element, clauses } = comprehension;
        let later = clauses[1..].iter().map(|clause| &clause.iter);
        let usage = Usage::of_expressions(
            self.cx,
            later.chain(clauses.iter().flat_map(|it| &it.conditions)).chain(&key).chain([&element]),
        );
        let suspends = usage.yields.is_some() || clauses.iter().any(|clause| clause.is_async);
        let mut scope = Scope { kind: ScopeKind::Comprehension, ..Scope::default() };
        for clause in &clauses {
            scope.usage.bound.extend(Usage::of_target(self.cx, &clause.target).bound);
        }
        let (mut scope, count, mut checked) = (has_scope.then_some(scope), clauses.len(), Vec::new());
        for (index, clause) in clauses.into_iter().enumerate() {
            let types = if has_scope { self.clause_variables(&clause, kind) } else { Vec::new() };
            let is_name = matches!(clause.target.kind, ExprKind::Name(_));
            let wanted = if has_scope || !is_name {
                types.first().filter(|_| is_name).map_or(Type::Object, |it| it.1.clone())
            } else {
                type_of(self, &clause.target)
            };
            let iterable = if clause.is_async {
                Iterable::Object(self.object(clause.iter), Type::Object)
            } else {
                self.iterable(clause.iter, &wanted, None)
            };
            let (iter, item, is_address) = match iterable {
                Iterable::Object(iter, item) => (iter, item, false),
                Iterable::Addresses(range, pointer) => (range, pointer, true),
                Iterable::Kept(iter, item) => {
                    self.scopes.extend(scope.take());
                    let mut conditions = Vec::new();
                    let target = self.kept_target(clause.target, item, has_scope, &mut conditions);
                    conditions.extend(clause.conditions.into_iter().map(|it| self.test(it)));
                    checked.push(Clause { is_async: false, target, iter, conditions });
                    continue;
                }
                Iterable::Counted(_) => unreachable!("only a statement counts"),
            };
            self.scopes.extend(scope.take());
            // The C stack does not last from one item of a generator to the next.
            let has_stack = is_name && !suspends && (kind != ComprehensionKind::Generator || index + 1 == count);
            for (name, ty) in types {
                let home = match ty {
                    Type::Builtin(_) | Type::Object => continue,
                    _ if has_stack && !ty.is_object() && !self.is_managed(&ty) && !usage.captured.contains(&name) => {
                        Home::Memory(self.new_variable(name, ty.clone(), Storage::Local))
                    }
                    _ if self.declared.converts_with_cpp(&ty) && !ty.is_address() => Home::Boxed,
                    _ => continue,
                };
                self.entries().insert(name, Entry::Variable(ty, home));
            }
            let mut conditions = Vec::new();
            let target = match is_address {
                true => self.addressed_target(clause.target, &item, &mut conditions),
                false => self.clause_target(clause.target, &item, &mut conditions),
            };
            conditions.extend(clause.conditions.into_iter().map(|it| self.test(it)));
            checked.push(Clause { is_async: clause.is_async, target, iter, conditions });
        }
        let (key, element) = (key.map(|key| self.object(key)), self.object(element));
        if has_scope {
            self.scopes.pop();
        }
        let ty = match kind {
            ComprehensionKind::List => Type::python("list"),
            ComprehensionKind::Set => Type::python("set"),
            ComprehensionKind::Dict => Type::python("dict"),
            ComprehensionKind::Generator => Type::Object,
        };
        Value {
            expr: self.node(ExprKind::Comprehension(Box::new(Comprehension { kind, key, element, clauses: checked }))),
            ty,
        }
    }

    pub(super) fn storing_condition(&mut self, place: Place, value: Value) -> Expr {
        let (value, mut stores) = (self.convert(value, place.ty()), Vec::new());
        self.store(place, value, &mut stores);
        let effects =
            stores.into_iter().filter_map(|it| if let StmtKind::Expr(effect) = it.kind { Some(*effect) } else { None });
        self.after(effects.collect(), self.known(true))
    }

    /// The temp that takes the address of each item, as an `int`.
    fn addressed_target(&mut self, target: Expr, pointer: &Type, conditions: &mut Vec<Expr>) -> Expr {
        let (temp, place) = (self.cx.temp(), self.place(target));
        if !matches!(place, Place::Typed(_)) {
            self.mismatch(pointer.item().unwrap_or(pointer), &Type::Object);
        }
        let number = self.convert(Value::object(self.node(ExprKind::Take(temp))), &Type::number("long"));
        let address = self.cast_number(number, pointer);
        let value = if leads_to(place.ty(), pointer) { address } else { self.item_at(address, self.long(0)) };
        conditions.push(self.storing_condition(place, Value::of(value)));
        self.node(ExprKind::Temp(temp))
    }

    /// What Python assigns each item to. A C place takes it from a temp, in a condition that always holds.
    fn clause_target(&mut self, target: Expr, item: &Type, conditions: &mut Vec<Expr>) -> Expr {
        let kind = match target.kind {
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                ExprKind::Tuple(items.into_iter().map(|it| self.clause_target(it, &Type::Object, conditions)).collect())
            }
            ExprKind::Starred(inner) => {
                ExprKind::Starred(Box::new(self.clause_target(*inner, &Type::Object, conditions)))
            }
            _ => match self.place(target.clone()) {
                // The variable must never hold what its type rules out.
                Place::Python(Expr { kind: ExprKind::Name(name), .. }, ty) if ty != Type::Object => {
                    let temp = self.cx.temp();
                    let value = Box::new(self.convert(Value::object(self.node(ExprKind::Take(temp))), &ty));
                    conditions
                        .push(self.after(vec![self.node(ExprKind::Named { target: name, value })], self.known(true)));
                    ExprKind::Temp(temp)
                }
                Place::Python(checked, _) => return checked,
                Place::Boxed(..) | Place::Buffer(..) => return target,
                place => {
                    let temp = self.cx.temp();
                    let value = self.converted(Value::object(self.node(ExprKind::Take(temp))), item);
                    conditions.push(self.storing_condition(place, value));
                    ExprKind::Temp(temp)
                }
            },
        };
        self.cx.expr(target.span, kind)
    }
}
