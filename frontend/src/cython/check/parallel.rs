//! `prange` and `parallel`. A block runs on a team of threads if each variable that it assigns can be private to a
//! thread, and else on the calling thread.

use indexmap::IndexMap;

use super::BodyChecker;
use crate::cython::declare::{Entry, Home, Storage};
use crate::cython::infer::type_of;
use crate::cython::typed::{Op, Shared, Team};
use crate::cython::types::{Type, VariableId};
use crate::cython::usage::{Usage, is_resumable};
use crate::source::Span;
use crate::tree::{BinaryOp, Constant, Expr, ExprKind, Identifier, Keyword, Name, Stmt, StmtKind};
use crate::visit::{Access, Context, Visitor};

/// The code that is being checked runs on every thread of a team.
pub(super) struct OpenTeam {
    /// The variables that a `parallel` block assigns outside its loops.
    privates: Vec<Name>,
    /// It stands in a `prange`, so another is a plain loop.
    is_sharing: bool,
}

struct Options {
    releases_gil: bool,
    /// Each of these can be cloned. A zero asks for the default.
    threads: Expr,
    chunk: Expr,
    schedule: u8,
}

/// What a block does to one variable.
#[derive(Default)]
struct Role {
    is_assigned: bool,
    is_assigned_outside_loops: bool,
    updates: Vec<(Span, BinaryOp)>,
    read: Option<Span>,
}

/// The operator that joins the threads' results.
fn joining(op: BinaryOp) -> BinaryOp {
    if op == BinaryOp::Subtract { BinaryOp::Add } else { op }
}

#[derive(Default)]
struct Roles {
    of: IndexMap<Name, Role>,
    loops: u32,
}

impl Roles {
    fn assigned(&self) -> impl Iterator<Item = (Name, &Role)> {
        self.of
            .iter()
            .filter(|(_, role)| role.is_assigned || !role.updates.is_empty())
            .map(|(&name, role)| (name, role))
    }
}

impl Visitor<'_> for Roles {
    fn stmt(&mut self, cx: &mut Context, stmt: &Stmt) {
        if let StmtKind::AugAssign { target, op, value } = &stmt.kind
            && let ExprKind::Name(name) = target.kind
        {
            let role = self.of.entry(name.name).or_default();
            role.updates.push((stmt.span, *op));
            role.is_assigned_outside_loops |= self.loops == 0;
            return self.visit_expr(cx, value);
        }
        let is_loop = u32::from(matches!(stmt.kind, StmtKind::For { .. }));
        self.loops += is_loop;
        self.walk_stmt(cx, stmt);
        self.loops -= is_loop;
    }

    fn identifier(&mut self, _: &mut Context, identifier: &Identifier, access: Access) {
        let role = self.of.entry(identifier.name).or_default();
        if access == Access::Load {
            role.read.get_or_insert(identifier.span);
        } else {
            role.is_assigned = true;
            role.is_assigned_outside_loops |= self.loops == 0;
        }
    }
}

/// What decides whether checked statements can move to a function of their own.
#[derive(Default)]
struct Survey {
    /// They hold a scope, leave in a way that such a function cannot, or change a Python variable.
    is_tied: bool,
    names: Vec<Name>,
    loops: u32,
    returns: bool,
    may_stop: bool,
}

impl Visitor<'_> for Survey {
    fn stmt(&mut self, cx: &mut Context, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::While { body, orelse, test: head } | StmtKind::For { body, orelse, iter: head, .. } => {
                self.visit_expr(cx, head);
                self.loops += 1;
                self.visit_body(cx, body);
                self.loops -= 1;
                return self.visit_body(cx, orelse);
            }
            StmtKind::Break | StmtKind::Continue => {
                self.is_tied |= self.loops == 0;
                self.may_stop |= self.loops == 1 && matches!(stmt.kind, StmtKind::Break);
            }
            StmtKind::Return(value) => {
                self.is_tied |= value
                    .as_ref()
                    .is_some_and(|it| it.ty().is_object() || it.ty().is_aggregate() || *it.ty() == Type::Void);
                (self.returns, self.may_stop) = (true, true);
            }
            StmtKind::Global(_) | StmtKind::Nonlocal(_) => self.is_tied = true,
            _ => {}
        }
        self.walk_stmt(cx, stmt);
    }

    fn expr(&mut self, cx: &mut Context, expr: &Expr) {
        match (&expr.kind, expr.op()) {
            (ExprKind::Name(name), _) => self.names.push(name.name),
            (ExprKind::Lambda { .. } | ExprKind::Comprehension(_), _)
            | (_, Some((Op::Locals | Op::BindView { keeps_owner: true } | Op::BindBuffer { .. }, _))) => {
                self.is_tied = true
            }
            (_, Some((Op::Gil { is_held: true }, _))) => self.may_stop = true,
            _ => {}
        }
        self.walk_expr(cx, expr);
    }
}

impl BodyChecker<'_, '_> {
    fn parallel_options(&mut self, keywords: &[Keyword], out: &mut Vec<Stmt>) -> Options {
        let mut options = Options { releases_gil: false, threads: self.c_int(0), chunk: self.long(0), schedule: b's' };
        let mut condition = None;
        for keyword in keywords {
            let option = keyword.name.unwrap_or_default().as_str();
            let (place, ty) = match (option, &keyword.value.kind) {
                ("nogil", &ExprKind::Constant(Constant::Bool(asks))) => {
                    options.releases_gil = asks;
                    continue;
                }
                (_, ExprKind::Constant(Constant::None)) => continue,
                ("schedule", _)
                    if let Some(name @ ("static" | "dynamic" | "guided" | "runtime")) =
                        crate::cython::expressions::text_of(&keyword.value) =>
                {
                    options.schedule = name.as_bytes()[0];
                    continue;
                }
                ("num_threads", _) => (&mut options.threads, "int"),
                ("chunksize", _) => (&mut options.chunk, "long"),
                ("use_threads_if", _) => (condition.insert(self.known(true)), "bint"),
                _ => {
                    self.error_at(keyword.span, format!("'{option}' is not an option here, or cannot have this value"));
                    continue;
                }
            };
            let value = self.value_as(keyword.value.clone(), &Type::number(ty));
            if value.as_int().is_some_and(|it| it < 0) {
                self.error_at(keyword.span, format!("'{option}' cannot be negative"));
            }
            *place = self.remembered(value, out);
        }
        if let Some(condition) = condition {
            options.threads = self.typed(Op::Choose, Type::number("int"), [condition, options.threads, self.c_int(1)]);
        }
        options
    }

    /// The variable, if a thread can have its own.
    fn private(&self, name: Name) -> Option<VariableId> {
        let &Entry::Variable(_, Home::Memory(id)) = self.scopes.last()?.entries.get(&name)? else { return None };
        (self.declared.variables[id].storage == Storage::Local).then_some(id)
    }

    /// Gives nothing unless the checked statements can run on other threads.
    fn team_for(&mut self, checked: &[Stmt], roles: &Roles) -> Option<Team> {
        let (usage, mut survey) = (Usage::of(self.cx, checked), Survey::default());
        survey.visit_body(self.cx, checked);
        let (scope, outer) = self.scopes.split_last().filter(|(scope, _)| scope.is_function())?;
        let is_steady = |name: &Name| {
            let is_outer = |it: &crate::cython::declare::Scope| {
                it.usage.bound.contains(name) || it.parameters.contains(name) || it.entries.contains_key(name)
            };
            !scope.usage.opaque.contains(name)
                && !scope.usage.deleted.contains(name)
                && !scope.usage.shared.contains(name)
                && (self.owner(*name) == Some(outer.len()) || !outer.iter().any(is_outer))
        };
        let can_move = !is_resumable(&scope.usage, scope.is_async)
            && !survey.is_tied
            && usage.bound.is_empty()
            && survey.names.iter().all(is_steady);
        let privates = roles.assigned().map(|(name, _)| self.private(name)).collect::<Option<_>>()?;
        can_move.then_some(Team { privates, may_stop: survey.may_stop, returns: survey.returns })
    }

    /// Gives the variable that has the outcome, which is 0 unless a thread has stopped the others.
    fn run_team(&mut self, team: Team, threads: Expr, body: Vec<Stmt>, out: &mut Vec<Stmt>) -> Expr {
        let outcome = self.hidden_variable(self.c_int(0), out);
        // Where the GIL is held, each thread takes it in turn.
        let body = if self.body.has_gil { vec![self.managed(Op::Gil { is_held: true }, [], body)] } else { body };
        out.push(self.managed(Op::Team(Box::new(team)), [threads, outcome.clone()], body));
        outcome
    }

    pub(super) fn parallel_block(&mut self, keywords: &[Keyword], body: Vec<Stmt>, out: &mut Vec<Stmt>) {
        let (options, mut roles) = (self.parallel_options(keywords, out), Roles::default());
        roles.visit_body(self.cx, &body);
        let privates =
            roles.of.iter().filter(|(_, role)| role.is_assigned_outside_loops).map(|(&name, _)| name).collect();
        let is_sharing = self.body.team.is_some();
        let mut objects = self.team_objects(&mut roles.of, |it| it.is_assigned || !it.updates.is_empty());
        let outer = self.body.team.replace(OpenTeam { privates, is_sharing });
        let checked = self.suite(body);
        self.body.team = outer;
        self.close_team_objects(&mut objects);
        let checked = self.with_team_objects(&objects, checked);
        match (!is_sharing).then(|| self.team_for(&checked, &roles)).flatten() {
            Some(team) => drop(self.run_team(team, options.threads, checked, out)),
            None => out.extend(checked),
        }
    }

    fn check_reduction(&mut self, id: VariableId, role: &Role, op: BinaryOp) {
        let is_private = self.body.team.as_ref().is_some_and(|team| team.privates.contains(&id.name));
        let first = role.updates[0].0;
        let (span, fault) = match role.updates.iter().find(|(_, other)| joining(*other) != op) {
            Some(&(span, _)) => (span, "is updated with operators that do not go together"),
            _ if !matches!(op, BinaryOp::Add | BinaryOp::Multiply | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => {
                (first, "can only be updated with +, -, *, &, | or ^")
            }
            _ if self.declared.variables[id].ty.numeric_part().is_none() => (first, "must be a number"),
            _ if is_private => (first, "is also private to the 'parallel' block"),
            _ if let Some(span) = role.read => (span, "cannot be read within the loop"),
            _ => return,
        };
        self.error_at(span, format!("'{}' is a reduction of this 'prange', so it {fault}", id.name));
    }

    pub(super) fn parallel_range(
        &mut self,
        target: Expr,
        bounds: &[Expr],
        keywords: &[Keyword],
        [body, orelse]: [Vec<Stmt>; 2],
        out: &mut Vec<Stmt>,
    ) {
        if !(1..=3).contains(&bounds.len()) || !matches!(target.kind, ExprKind::Name(_)) {
            return self.report("'prange' takes 1 to 3 positional arguments, and a plain name as its variable");
        }
        let (values, declared) =
            (bounds.iter().map(|bound| self.value(bound.clone())).collect(), type_of(self, &target).as_integer());
        let Ok(count) = self.range(values, declared, true) else { unreachable!("it must count") };
        let bounds = count.bounds.map(|bound| self.remembered(bound, out));
        let (options, mut roles) = (self.parallel_options(keywords, out), Roles::default());
        roles.visit_target(self.cx, &target, Access::Store);
        roles.visit_body(self.cx, &body);
        let (is_in_team, is_nested) =
            (self.body.team.is_some(), self.body.team.as_ref().is_some_and(|team| team.is_sharing));
        let mut objects = self.team_objects(&mut roles.of, |it| it.is_assigned || !it.updates.is_empty());
        let mut shared = Shared {
            is_unsigned: count.is_unsigned,
            schedule: options.schedule,
            lasts: Vec::new(),
            reductions: Vec::new(),
            waits: is_in_team,
        };
        for (id, role) in
            roles.assigned().filter_map(|(name, role)| Some((self.private(name)?, role))).collect::<Vec<_>>()
        {
            match role.updates.first().filter(|_| !role.is_assigned && !is_nested) {
                Some(&(_, op)) => {
                    self.check_reduction(id, role, joining(op));
                    shared.reductions.push((id, joining(op)));
                }
                None => shared.lasts.push(id),
            }
        }
        let check = |this: &mut Self| {
            let outer = this.body.team.replace(OpenTeam { privates: Vec::new(), is_sharing: true });
            let mut checked = Vec::new();
            let target = Box::new(this.counted_target(target, count.items, &mut checked));
            checked.extend(this.suite(body));
            this.body.team = outer;
            this.close_team_objects(&mut objects);
            let before = this.keep_last_objects(&mut objects, &target, &bounds, !orelse.is_empty(), &mut checked);
            let iter = match is_nested {
                true => {
                    this.typed(Op::Range { is_unsigned: count.is_unsigned, is_reversed: false }, Type::Void, bounds)
                }
                false => {
                    this.typed(Op::SharedRange(Box::new(shared)), Type::Void, [&bounds[..], &[options.chunk]].concat())
                }
            };
            let mut made = vec![this.stmt(StmtKind::For {
                is_async: false,
                target,
                iter: Box::new(iter),
                body: checked,
                orelse: Vec::new(),
            })];
            let (team, orelse) = ((!is_in_team).then(|| this.team_for(&made, &roles)).flatten(), this.block(orelse));
            match (team, &mut made[0].kind) {
                (None, StmtKind::For { orelse: own, .. }) => {
                    *own = orelse;
                    made = this.with_team_objects(&objects, made);
                }
                (team, _) => {
                    let shared = this.with_team_objects(&objects, std::mem::take(&mut made));
                    let outcome = this.run_team(team.expect("the loop is a 'for'"), options.threads, shared, &mut made);
                    let truth = this.truth_of(super::Value::of(outcome));
                    made.extend((!orelse.is_empty()).then(|| this.when(this.not(truth), orelse)));
                }
            }
            [before, made, objects.after].concat()
        };
        let checked = if options.releases_gil { vec![self.switch_gil(false, check)] } else { check(self) };
        out.extend(checked);
    }
}
