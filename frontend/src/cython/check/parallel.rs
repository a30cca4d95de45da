//! `prange` and `parallel`. A block is checked once as plain code, which infers its types, and stays so if it cannot be
//! outlined. Otherwise it is checked again as the body of a team of threads.

use indexmap::IndexMap;
use pyrolith_runtime_api::RuntimeFunction;

use super::build::Steps;
use super::loops::{Count, Items};
use super::outline::RETURNS;
use super::scopes::{Entry, Memory, Storage};
use super::{Checker, Value};
use crate::cython::op::{Arithmetic, Condition, Op, Scalar};
use crate::cython::types::Type;
use crate::source::Span;
use crate::tree::{BinaryOp, Branch, Constant, Expr, ExprKind, Identifier, Keyword, Name, Stmt, StmtKind};
use crate::visit::{Access, Context, Visitor};

/// What `pyl_c_team_stop` is told at a `break`.
const BREAKS: i64 = 1;

/// The code that is being checked runs on every thread of a team.
#[derive(Default)]
pub(super) struct Team {
    /// Where each thread has its `PylMember`, and the team's mutex. Without them, a `prange` is a plain loop.
    handles: Option<(Memory, Memory)>,
    may_stop: bool,
    /// The variables that a `parallel` block assigns outside its loops.
    privates: Vec<Name>,
    /// For each variable that a `prange` assigns: the memory of the calling thread's in which its last value ends up.
    homes: IndexMap<Name, Memory>,
}

impl Team {
    pub fn shared_ids(&self) -> impl Iterator<Item = u32> {
        self.homes.values().filter_map(|home| if let Memory::Stack { id, .. } = home { Some(*id) } else { None })
    }
}

/// Checks a block, each time that it is called.
type Check<'f, C> = &'f dyn Fn(&mut C) -> Vec<Stmt>;

struct Options {
    releases_gil: bool,
    /// Each of these can be evaluated again. A zero asks for the default.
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

impl Role {
    /// The operator that joins the threads' results, if it is a reduction.
    fn reduction(&self) -> Option<BinaryOp> {
        let &(_, op) = self.updates.first().filter(|_| !self.is_assigned)?;
        Some(joining(op))
    }
}

fn joining(op: BinaryOp) -> BinaryOp {
    if op == BinaryOp::Subtract { BinaryOp::Add } else { op }
}

#[derive(Default)]
struct Roles {
    of: IndexMap<Name, Role>,
    loops: u32,
}

impl Roles {
    fn assigned(&self) -> Vec<Name> {
        self.of.iter().filter(|(_, role)| role.is_assigned || !role.updates.is_empty()).map(|(&name, _)| name).collect()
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

impl Checker<'_, '_> {
    fn parallel_options(&mut self, keywords: &[Keyword], out: &mut Vec<Stmt>) -> Options {
        let mut options = Options { releases_gil: false, threads: self.int(0), chunk: self.int(0), schedule: b's' };
        let mut condition = None;
        for keyword in keywords {
            match (keyword.name.unwrap_or_default().as_str(), &keyword.value.kind) {
                ("nogil", &ExprKind::Constant(Constant::Bool(asks))) => options.releases_gil = asks,
                (_, ExprKind::Constant(Constant::None)) => {}
                ("schedule", ExprKind::Constant(Constant::Str { text, .. }))
                    if matches!(&text.0[..], b"static" | b"dynamic" | b"guided" | b"runtime") =>
                {
                    options.schedule = text.0[0]
                }
                (option @ ("num_threads" | "chunksize" | "use_threads_if"), _) => self.guarded(out, |this, out| {
                    let (place, ty) = match option {
                        "num_threads" => (&mut options.threads, Type::number("int")),
                        "chunksize" => (&mut options.chunk, Type::number("long")),
                        _ => (condition.insert(this.int(0)), Type::number("bint")),
                    };
                    let value = this.value_as(keyword.value.clone(), &ty);
                    *place = this.remembered(value, ty.register(), out);
                }),
                (option, _) => {
                    self.cx.error(keyword.span, format!("'{option}' is not an option here, or cannot have this value"))
                }
            }
        }
        if let Some(condition) = condition {
            let truth = self.is_nonzero(condition, Scalar::I32);
            options.threads = self.choose(Some(Scalar::I32), truth, options.threads, self.int(1));
        }
        options
    }

    pub(super) fn parallel_block(&mut self, keywords: &[Keyword], body: Vec<Stmt>, out: &mut Vec<Stmt>) {
        let options = self.parallel_options(keywords, out);
        let mut roles = Roles::default();
        roles.visit_body(self.cx, &body);
        let privates =
            roles.of.iter().filter(|(_, role)| role.is_assigned_outside_loops).map(|(&name, _)| name).collect();
        let check = |this: &mut Self| this.suite(body.clone());
        self.run_team(&options, &roles.assigned(), privates, [&check, &check], out);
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
        let mut count = None;
        self.guarded(out, |this, out| count = this.range(&target, bounds, true, out));
        let (count, options) = (count.expect("it must count"), self.parallel_options(keywords, out));
        let mut roles = Roles::default();
        roles.visit_target(self.cx, &target, Access::Store);
        roles.visit_body(self.cx, &body);
        let plain = |this: &mut Self| {
            let mut checked = Vec::new();
            this.counted_loop(count.clone(), None, target.clone(), [body.clone(), orelse.clone()], &mut checked);
            checked
        };
        let shared = |this: &mut Self| this.shared_loop(&count, &options, &target, &body, &roles);
        let run = |this: &mut Self| match &this.team {
            Some(Team { handles: None, .. }) => plain(this),
            Some(_) => {
                let mut checked = shared(this);
                this.wait_for_team(&roles, orelse.clone(), &mut checked);
                checked
            }
            None => {
                let mut checked = Vec::new();
                if let Some(outcome) =
                    this.run_team(&options, &roles.assigned(), Vec::new(), [&plain, &shared], &mut checked)
                {
                    let orelse = this.suite(orelse.clone());
                    checked.push(this.when(this.not(this.is_nonzero(outcome, Scalar::I32)), orelse));
                }
                checked
            }
        };
        let checked = if options.releases_gil { vec![self.switch_gil(false, run)] } else { run(self) };
        out.extend(checked);
    }

    /// Gives what reads the team's outcome, unless the block stays plain.
    fn run_team(
        &mut self,
        options: &Options,
        assigned: &[Name],
        privates: Vec<Name>,
        [plain, shared]: [Check<Self>; 2],
        out: &mut Vec<Stmt>,
    ) -> Option<Expr> {
        let (outer, errors) = (self.team.replace(Team::default()), self.cx.diagnostics.len());
        let checked = plain(self);
        let is_open = outer.is_none() && errors == self.cx.diagnostics.len();
        let Some(survey) = is_open.then(|| self.survey(&checked, assigned)).flatten() else {
            self.team = outer;
            out.extend(checked);
            return None;
        };
        let mutex = self.word(self.int(0), Scalar::I64, out);
        let member = self.allocate(8, false);
        self.team =
            Some(Team { handles: Some((member, mutex)), may_stop: survey.may_stop, privates, homes: IndexMap::new() });
        let body = shared(self);
        // Where the GIL is held, each thread takes it in turn.
        let body = if self.has_gil { vec![self.gil_block(true, body)] } else { body };
        let [function, context] = self.outline(body, member, assigned, out);
        let homes = std::mem::replace(&mut self.team, outer).expect("it was set").homes;
        for (&name, &home) in &homes {
            let effect = self.exchange(name, home, true);
            out.push(self.cx.evaluate(effect));
        }
        let outcome = self.runtime(RuntimeFunction::CTeamRun, [function, context, options.threads.clone()]);
        let outcome = self.remembered(outcome, Scalar::I32, out);
        for (name, home) in homes {
            let effect = self.exchange(name, home, false);
            out.push(self.cx.evaluate(effect));
        }
        out.push(self.cx.evaluate(self.unless_negative(outcome.clone(), Scalar::I32)));
        if survey.returns {
            let returns = self.compare(Condition::Equal, Scalar::I32, outcome.clone(), self.int(RETURNS));
            out.push(self.when(returns, vec![self.stmt(StmtKind::Return(None))]));
        }
        Some(outcome)
    }

    fn private(&mut self, name: Name) -> (Expr, Type) {
        match self.lookup(name) {
            Some(Entry::Variable(it)) if let Storage::Memory(memory) = it.storage => (self.address(memory), it.ty),
            _ => unreachable!("the survey found it private"),
        }
    }

    /// An effect that copies a variable to its home, or back.
    fn exchange(&mut self, name: Name, home: Memory, goes_home: bool) -> Expr {
        if let Some((cache, view)) = self.view_cache(name) {
            let (source, target) = if goes_home { (cache, home) } else { (home, cache) };
            return self.copy_cache(&view, self.address(source), self.address(target));
        }
        let ((own, ty), home) = (self.private(name), self.address(home));
        let (source, target) = if goes_home { (own, home) } else { (home, own) };
        let value = self.load_memory(source, &ty);
        self.store_memory(value.expr, target, &ty)
    }

    fn home_of(&mut self, name: Name) -> Memory {
        let size = match self.view_cache(name) {
            Some((_, view)) => super::slices::cache_size(&view),
            None => {
                let ty = self.private(name).1;
                self.size_of(&ty)
            }
        };
        let fresh = self.allocate(size, false);
        *self.team.as_mut().expect("a team is open").homes.entry(name).or_insert(fresh)
    }

    fn team_call(&self, member: Memory, function: RuntimeFunction, arguments: &[Expr]) -> Expr {
        self.runtime(function, [&[self.read(Scalar::Pointer, self.address(member))], arguments].concat())
    }

    fn check_reduction(&mut self, name: Name, role: &Role, op: BinaryOp) {
        let is_private = self.team.as_ref().is_some_and(|team| team.privates.contains(&name));
        let ty = self.private(name).1;
        let (span, fault) = match role.updates.iter().find(|(_, other)| joining(*other) != op) {
            Some(&(span, _)) => (span, "is updated with operators that do not go together"),
            _ if !matches!(op, BinaryOp::Add | BinaryOp::Multiply | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => {
                (role.updates[0].0, "can only be updated with +, -, *, &, | or ^")
            }
            _ if !matches!(ty, Type::Number(_) | Type::Complex(_) | Type::Wide(_)) => {
                (role.updates[0].0, "must be a number")
            }
            _ if is_private => (role.updates[0].0, "is also private to the 'parallel' block"),
            _ if let Some(span) = role.read => (span, "cannot be read within the loop"),
            _ => return,
        };
        self.cx.error(span, format!("'{name}' is a reduction of this 'prange', so it {fault}"));
    }

    /// How many iterations there are.
    fn iterations(&self, count: &Count) -> Expr {
        let apply = |op, left: Expr, right: Expr| self.arithmetic(op, Scalar::I64, left, right);
        let descends = self.compare(Condition::Less, Scalar::I64, count.step.clone(), self.int(0));
        let size = |value: Expr| {
            let negated = apply(Arithmetic::Subtract, self.int(0), value.clone());
            self.op(Op::Select(Scalar::I64), [descends.clone(), negated, value])
        };
        let reach = size(apply(Arithmetic::Subtract, count.stop.clone(), count.start.clone()));
        let later = apply(
            Arithmetic::DivideUnsigned,
            apply(Arithmetic::Subtract, reach, self.int(1)),
            size(count.step.clone()),
        );
        let all = apply(Arithmetic::Add, later, self.int(1));
        self.choose(Some(Scalar::I64), self.is_before(count, count.start.clone()), all, self.int(0))
    }

    /// One thread's part: a counted loop for each share of the iterations that it gets.
    fn shared_loop(
        &mut self,
        count: &Count,
        options: &Options,
        target: &Expr,
        body: &[Stmt],
        roles: &Roles,
    ) -> Vec<Stmt> {
        let team = self.team.as_mut().expect("a team is open");
        let (may_stop, (member, mutex)) = (team.may_stop, team.handles.take().expect("it has not been taken"));
        let (mut out, mut joins, mut keep_last) = (Vec::new(), Vec::new(), Steps::default());
        for name in roles.assigned() {
            let (role, home) = (&roles.of[&name], self.home_of(name));
            let Some(op) = role.reduction() else {
                keep_last.run(self.exchange(name, home, true));
                continue;
            };
            self.check_reduction(name, role, op);
            let (own, ty) = self.private(name);
            let identity = i64::from(op == BinaryOp::Multiply) - i64::from(op == BinaryOp::And);
            let identity = self.convert(self.literal(Constant::Int(identity.into())), &ty);
            let start = self.store_memory(identity, own.clone(), &ty);
            out.push(self.cx.evaluate(start));
            let (total, part) = (self.load_memory(self.address(home), &ty), self.load_memory(own, &ty));
            let joined = self.binary(total, op, part, true);
            let joined = self.convert(joined, &ty);
            let join = self.store_memory(joined, self.address(home), &ty);
            joins.push(self.cx.evaluate(join));
        }
        let keep_last = self.effect(keep_last);
        let [start, step] =
            [&count.start, &count.step].map(|part| self.remembered(part.clone(), Scalar::I64, &mut out));
        let iterations = self.remembered(self.iterations(count), Scalar::I64, &mut out);
        let share = self.allocate(24, false);
        let [first, end, turn] = [0, 8, 16].map(|offset| self.offset(self.address(share), offset));
        out.push(self.cx.evaluate(self.write(Scalar::I64, self.int(0), turn)));

        let mut each_share = Vec::new();
        let [start, stop] = [&first, &end].map(|index| {
            let distance =
                self.arithmetic(Arithmetic::Multiply, Scalar::I64, self.read(Scalar::I64, index.clone()), step.clone());
            self.remembered(
                self.arithmetic(Arithmetic::Add, Scalar::I64, start.clone(), distance),
                Scalar::I64,
                &mut each_share,
            )
        });
        let Items::Numbers(number) = count.items else { unreachable!("it is a range") };
        let part = Count { start, stop, step, is_unsigned: count.is_unsigned, items: Items::Numbers(number) };
        let mut body = body.to_vec();
        if may_stop {
            let is_stopped =
                self.bint(self.is_nonzero(self.team_call(member, RuntimeFunction::CTeamIsStopped, &[]), Scalar::I32));
            let leave =
                Branch { start: self.span.start, test: self.embed(is_stopped), body: vec![self.stmt(StmtKind::Break)] };
            body.insert(0, self.stmt(StmtKind::If { branches: vec![leave], orelse: Vec::new() }));
        }
        let is_last = self.compare(Condition::Equal, Scalar::I64, self.read(Scalar::I64, end), iterations.clone());
        let finish = self.embed(Value { expr: self.op(Op::When, [is_last, keep_last.clone()]), ty: Type::Void });
        let orelse = vec![self.cx.evaluate(finish), self.stmt(StmtKind::Continue)];
        self.counted_loop(part, None, target.clone(), [body, orelse], &mut each_share);
        let is_first_to_break =
            self.is_nonzero(self.team_call(member, RuntimeFunction::CTeamStop, &[self.int(BREAKS)]), Scalar::I32);
        each_share
            .extend([self.cx.evaluate(self.op(Op::When, [is_first_to_break, keep_last])), self.stmt(StmtKind::Break)]);

        let arguments = [self.address(share), iterations, self.int(options.schedule), options.chunk.clone()];
        let test = Box::new(
            self.test_of(self.is_nonzero(self.team_call(member, RuntimeFunction::CTeamShare, &arguments), Scalar::I32)),
        );
        out.push(self.stmt(StmtKind::While { test, body: each_share, orelse: Vec::new() }));
        if !joins.is_empty() {
            out.push(self.locked_block(self.address(mutex), joins));
        }
        self.team.as_mut().expect("a team is open").handles = Some((member, mutex));
        out
    }

    /// Ends a `prange` within a `parallel` block: every thread goes on with its results.
    fn wait_for_team(&mut self, roles: &Roles, orelse: Vec<Stmt>, out: &mut Vec<Stmt>) {
        let (member, _) = self.team.as_ref().and_then(|team| team.handles).expect("a team is open");
        let outcome = self.remembered(self.team_call(member, RuntimeFunction::CTeamWait, &[]), Scalar::I32, out);
        let has_ended = self.compare(Condition::GreaterOrEqual, Scalar::I32, outcome.clone(), self.int(RETURNS));
        out.push(self.when(has_ended, vec![self.stmt(StmtKind::Return(None))]));
        for name in roles.assigned() {
            let home = self.home_of(name);
            let effect = self.exchange(name, home, false);
            out.push(self.cx.evaluate(effect));
        }
        // No thread may change the homes in a later loop until all have read them.
        out.push(self.cx.evaluate(self.team_call(member, RuntimeFunction::CTeamWait, &[])));
        let orelse = self.suite(orelse);
        out.push(self.when(self.not(self.is_nonzero(outcome, Scalar::I32)), orelse));
    }
}
