//! `parallel` and `prange`. The body becomes a C function that each thread of a team runs. It reaches the variables of
//! the function that it stood in through a *context*: memory which that one fills, and which all the threads share.

use indexmap::IndexMap;
use pyrolith_foreign::Size;
use pyrolith_frontend::analysis::Binding;
use pyrolith_frontend::cython::typed::{Rules, Shared, Team};
use pyrolith_frontend::cython::types::{Type as CType, VariableId};
use pyrolith_frontend::tree::{BinaryOp as Operator, Expr, Identifier, Name, Stmt};
use pyrolith_ir::{Block, Condition, Operand, Type};
use pyrolith_runtime_api::RuntimeFunction;
use rustc_hash::{FxHashMap, FxHashSet};

use super::TypedBody;
use super::functions::Definition;
use super::loops::{Count, Loop};
use super::machine::{ZERO, int, sized};
use crate::tree::regions::Jump;

/// The outcomes of a team, other than running to its end.
const BREAKS: i64 = 1;
const RETURNS: i64 = 2;

/// What a part of the context holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Capture {
    /// The first value of each thread's own variable.
    Copy(VariableId),
    /// The value that a variable of a `prange` ends with.
    Home(VariableId),
    /// The address of a variable that all the threads use.
    Address(VariableId),
    Parameter(usize),
    /// The address of what a Python variable holds.
    Object(Name),
    Mutex,
    Result,
}

/// What the function that a thread runs knows of its team.
pub struct Member {
    context: Operand,
    handle: Operand,
    /// Where what is captured is read, before anything else.
    entry: Block,
    outer_variables: FxHashSet<VariableId>,
    team: Team,
    /// With the offset of each.
    captures: IndexMap<Capture, Size>,
    words: FxHashMap<Capture, Operand>,
    names: FxHashMap<Name, Identifier>,
    size: Size,
}

impl<'a> TypedBody<'_, '_, 'a> {
    fn member(&mut self) -> &mut Member {
        self.c.team.as_mut().expect("a thread of a team runs this")
    }

    /// The address of a part of the context.
    fn captured(&mut self, capture: Capture) -> Operand {
        let size = if let Capture::Copy(id) | Capture::Home(id) = capture {
            self.variable_extent(id).size.aligned_to(16)
        } else {
            16.into()
        };
        let member = self.member();
        let offset = *member.captures.entry(capture).or_insert_with(|| {
            let offset = member.size;
            member.size = offset + size;
            offset
        });
        let context = member.context;
        self.offset(context, sized(offset))
    }

    /// Runs `read` at the function's entry, unless it has been.
    fn at_entry(
        &mut self,
        capture: Capture,
        read: impl FnOnce(&mut TypedBody<'_, '_, 'a>, Operand) -> Operand,
    ) -> Operand {
        if let Some(&word) = self.member().words.get(&capture) {
            return word;
        }
        let (entry, position) = (self.member().entry, self.builder.position.take());
        self.aside(entry, |body| {
            let mut this = body.typed();
            let address = this.captured(capture);
            let word = read(&mut this, address);
            this.member().words.insert(capture, word);
        });
        self.builder.position = position;
        self.member().words[&capture]
    }

    fn captured_word(&mut self, capture: Capture) -> Operand {
        self.at_entry(capture, |this, address| this.read(Type::Ptr, address, 0))
    }

    /// In a team: the address of a variable of the function around it.
    pub(super) fn shared_variable(&mut self, id: VariableId) -> Option<Operand> {
        let (member, variable) =
            (self.c.team.as_ref().filter(|it| it.outer_variables.contains(&id))?, &self.declared.variables[id]);
        if !member.team.privates.contains(&id) && (variable.ty.is_aggregate() || variable.is_addressed) {
            return Some(self.captured_word(Capture::Address(id)));
        }
        Some(self.at_entry(Capture::Copy(id), |this, first| {
            let own = this.local(id);
            this.copy_variable(id, first, own);
            own
        }))
    }

    /// In a team: the address of what a Python variable of the function around it holds.
    pub(super) fn shared_object(&mut self, name: &Identifier) -> Option<Operand> {
        let is_local = matches!(self.binding(name), Binding::Local(_) | Binding::Cell(_));
        self.c.team.as_mut().filter(|_| is_local)?.names.insert(name.name, *name);
        Some(self.captured_word(Capture::Object(name.name)))
    }

    /// The same as a new reference.
    pub fn shared_value(&mut self, name: &Identifier) -> Option<Operand> {
        self.shared_object(name).map(|address| self.retain(address))
    }

    pub(super) fn shared_parameter(&mut self, index: usize) -> Option<Operand> {
        self.c.team.is_some().then(|| self.captured_word(Capture::Parameter(index)))
    }

    /// In a team: where a `return` leaves its value.
    pub(super) fn shared_result(&mut self) -> Option<Operand> {
        self.c.team.is_some().then(|| self.captured(Capture::Result))
    }

    /// In a team: tells the others of a `return`.
    pub(super) fn stop_team(&mut self) {
        if let Some(handle) = self.c.team.as_ref().map(|member| member.handle) {
            self.runtime(RuntimeFunction::CTeamStop, &[handle, int(RETURNS)]);
        }
    }

    /// As its type says, so that a back end can still keep it in registers.
    fn copy_variable(&mut self, id: VariableId, source: Operand, target: Operand) {
        match &self.declared.variables[id].ty {
            CType::View(view) | CType::Buffer(_, view) => self.copy_slice_variable(source, target, view),
            ty => {
                let value = self.load_from(source, ty);
                self.store_at(target, ty, value);
            }
        }
    }

    pub(super) fn run_team(&mut self, team: &Team, threads: &'a Expr, outcome: &'a Expr, body: &'a [Stmt]) {
        let (outer_variables, function, mut member) = (self.c.locals.keys().copied().collect(), self.c.function, None);
        let definition = Definition { parameters: vec![Type::Ptr; 2], is_nogil: true, ..Definition::default() };
        let address = self.made_function("<parallel>", definition, |inner| {
            let (entry, [context, handle]) = (inner.gap(), [0, 1].map(|at| inner.c.parameters[at]));
            inner.aside(entry.block, |body| body.builder.jump(entry.next, &[]));
            let (captures, words, names) = Default::default();
            inner.c.team = Some(Member {
                context,
                handle,
                entry: entry.block,
                outer_variables,
                team: team.clone(),
                captures,
                words,
                names,
                size: 0.into(),
            });
            inner.c.function = function;
            inner.statements(body);
            member = inner.c.team.take();
        });
        let Member { captures, names, size, .. } = member.expect("it was set");
        let context = self.room(super::memory::Extent { size, alignment: 16.into() });
        for (&capture, &offset) in &captures {
            let place = self.offset(context, sized(offset));
            let word = match capture {
                Capture::Copy(id) | Capture::Home(id) => {
                    let own = self.local(id);
                    self.copy_variable(id, own, place);
                    continue;
                }
                Capture::Address(id) => self.local(id),
                Capture::Parameter(index) => self.c.parameters[index],
                Capture::Object(name) => self.borrow_variable(&names[&name]),
                Capture::Mutex | Capture::Result => ZERO,
            };
            self.write(Type::Ptr, place, 0, word);
        }
        let threads = self.whole(threads);
        let result = self.raw_runtime(RuntimeFunction::CTeamRun, &[address, context, threads]);
        self.after_call();
        for (&capture, &offset) in &captures {
            if let Capture::Home(id) = capture {
                let (home, own) = (self.offset(context, sized(offset)), self.local(id));
                self.copy_variable(id, home, own);
            }
        }
        let (place, has_failed) = (self.place(outcome), self.is_negative(Type::I32, result));
        self.write(Type::I32, place, 0, result);
        self.fail_if(has_failed);
        let returns = if team.returns { self.compare(Condition::Equal, Type::I32, result, int(RETURNS)) } else { ZERO };
        self.when(returns, |this| {
            if let Some((&offset, ty)) = captures.get(&Capture::Result).zip(this.result_register()) {
                let place = this.offset(context, sized(offset));
                let (value, own) = (this.read(ty, place, 0), this.c.result.expect("it has a result"));
                this.write(ty, own, 0, value);
            }
            this.leave_function();
        });
    }

    pub(super) fn leave_function(&mut self) {
        let none = self.none();
        self.leave(Jump::Return, none);
    }

    fn team_call(&mut self, function: RuntimeFunction, arguments: &[Operand]) -> Operand {
        let handle = self.member().handle;
        self.runtime(function, &[&[handle], arguments].concat())
    }

    fn team_truth(&mut self, function: RuntimeFunction, arguments: &[Operand]) -> Operand {
        let result = self.team_call(function, arguments);
        self.is_nonzero(Type::I32, result)
    }

    /// The addresses of a thread's own variable and of its home.
    fn own_and_home(&mut self, id: VariableId) -> (Operand, Operand) {
        (self.variable_address(id, &[]), self.captured(Capture::Home(id)))
    }

    fn keep_lasts(&mut self, truth: Operand, shared: &Shared) {
        self.when(truth, |this| {
            for &id in &shared.lasts {
                let (own, home) = this.own_and_home(id);
                this.copy_variable(id, own, home);
            }
        });
    }

    /// One thread's part: a counted loop for each share of the iterations that it gets.
    pub(super) fn shared_loop(&mut self, statement: Loop<'a>, count: Count, shared: &Shared, chunk: Operand) {
        for &(id, op) in &shared.reductions {
            let (ty, identity) =
                (&self.declared.variables[id].ty, i64::from(op == Operator::Multiply) - i64::from(op == Operator::And));
            let (identity, own) =
                (self.cast(int(identity), &CType::number("long"), ty), self.variable_address(id, &[]));
            self.store_at(own, ty, identity);
        }
        // The first and the last iteration of a share, and a word that is the runtime's.
        let (iterations, share) = (self.iterations(count), self.room(24));
        self.write(Type::I64, share, 16, ZERO);
        let [next_share, on_break, done] = [(); 3].map(|()| self.builder.new_block());
        self.jump_then(next_share, &[], next_share);
        let has_share = self.team_truth(RuntimeFunction::CTeamShare, &[share, iterations, int(shared.schedule), chunk]);
        self.builder.leave_if(has_share, false, done);
        let [first, end] = [0, 8].map(|offset| self.read(Type::I64, share, offset));
        let part = Count { start: self.stepped(count, first), stop: self.stepped(count, end), ..count };
        self.count_through(statement, part, on_break, |this| {
            if this.member().team.may_stop {
                let is_stopped = this.team_truth(RuntimeFunction::CTeamIsStopped, &[]);
                this.builder.leave_if(is_stopped, true, done);
            }
        });
        let is_last = self.compare(Condition::Equal, Type::I64, end, iterations);
        self.keep_lasts(is_last, shared);
        self.jump_then(next_share, &[], on_break);
        let is_first_to_break = self.team_truth(RuntimeFunction::CTeamStop, &[int(BREAKS)]);
        self.keep_lasts(is_first_to_break, shared);
        self.jump_then(done, &[], done);
        self.join_reductions(shared);
        if shared.waits {
            self.wait_for_team(shared, statement.orelse);
        }
    }

    fn join_reductions(&mut self, shared: &Shared) {
        if shared.reductions.is_empty() {
            return;
        }
        let mutex = self.captured(Capture::Mutex);
        self.runtime(RuntimeFunction::CMutexAcquire, &[mutex]);
        for &(id, op) in &shared.reductions {
            let ((own, home), ty) = (self.own_and_home(id), &self.declared.variables[id].ty);
            let [total, part] = [home, own].map(|address| self.load_from(address, ty));
            let joined = self.binary_operation(op, Rules::default(), ty, total, part);
            self.store_at(home, ty, joined);
        }
        self.unlock(mutex);
    }

    /// Ends a `prange` within a `parallel` block: every thread goes on with its results.
    fn wait_for_team(&mut self, shared: &Shared, orelse: &'a [Stmt]) {
        let outcome = self.team_call(RuntimeFunction::CTeamWait, &[]);
        let has_ended = self.compare(Condition::GreaterOrEqual, Type::I32, outcome, int(RETURNS));
        self.when(has_ended, Self::leave_function);
        for id in shared.lasts.iter().copied().chain(shared.reductions.iter().map(|it| it.0)) {
            let (own, home) = self.own_and_home(id);
            self.copy_variable(id, home, own);
        }
        // No thread may change the homes in a later loop until all have read them.
        self.team_call(RuntimeFunction::CTeamWait, &[]);
        let ran_through = self.is_zero(Type::I32, outcome);
        self.when(ran_through, |this| this.statements(orelse));
    }
}
