//! Objects in `prange` and `parallel` blocks. Each thread owns its temporaries, and a copy of each variable that the
//! block assigns to.

use indexmap::IndexMap;

use super::super::BodyChecker;
use super::fill;
use crate::cython::declare::{Entry, Home, Storage};
use crate::cython::typed::Op;
use crate::cython::types::{Type, VariableId};
use crate::tree::{Expr, ExprKind, Name, Stmt, StmtKind};
use crate::visit::{Context, Edit, Rewriter};

struct Private {
    name: Name,
    /// What the name means outside the block.
    entry: Entry,
    outer: VariableId,
    own: VariableId,
}

#[derive(Default)]
pub(in crate::cython::check) struct TeamObjects {
    /// It stands in another block, which owns its objects.
    is_nested: bool,
    privates: Vec<Private>,
    /// Until the block is closed, those of the body around it.
    owned: Vec<VariableId>,
    /// What each thread runs first and last.
    start: Vec<Stmt>,
    end: Vec<Stmt>,
    /// What follows the block.
    pub after: Vec<Stmt>,
}

/// Puts a statement before each `break` of the loop whose body it walks.
struct BeforeBreaks(Stmt);

impl Rewriter for BeforeBreaks {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        match &mut stmt.kind {
            StmtKind::Break => return Edit::Splice(vec![self.0.clone(), stmt.clone()]),
            StmtKind::For { orelse, .. } | StmtKind::While { orelse, .. } => self.visit_body(cx, orelse),
            _ => self.walk_stmt(cx, stmt),
        }
        Edit::Keep
    }
}

impl BodyChecker<'_, '_> {
    /// Opens a block. The variables that hold objects leave `roles`, since no thread may copy those as bytes.
    pub(in crate::cython::check) fn team_objects<R>(
        &mut self,
        roles: &mut IndexMap<Name, R>,
        is_assigned: impl Fn(&R) -> bool,
    ) -> TeamObjects {
        let mut objects = TeamObjects { is_nested: self.body.team.is_some(), ..TeamObjects::default() };
        if !objects.is_nested {
            objects.owned = std::mem::take(&mut self.declared.cpp.owned);
        }
        roles.retain(|&name, role| {
            let entry = self.scopes.last().and_then(|it| it.entries.get(&name)).filter(|_| is_assigned(role)).cloned();
            let Some(ref entry @ Entry::Variable(ref ty, Home::Memory(outer))) = entry else { return true };
            if !self.declared.cpp.flags.contains_key(&outer) {
                return true;
            }
            if !objects.is_nested {
                let stored = self.declared.variables[outer].ty.clone();
                let own = self.new_variable(name, stored, Storage::Local);
                self.entries().insert(name, Entry::Variable(ty.clone(), Home::Memory(own)));
                let [object, flag] = self.with_flag(own);
                let copy = fill("pyl_cpp::renew($, $, $)", [object, flag, self.spelled_place(self.variable(outer))]);
                let copy = self.in_shim(copy, Type::Void);
                objects.start.push(self.cx.evaluate(copy));
                objects.privates.push(Private { name, entry: entry.clone(), outer, own });
            }
            false
        });
        objects
    }

    /// Follows the checking of the block's statements.
    pub(in crate::cython::check) fn close_team_objects(&mut self, objects: &mut TeamObjects) {
        if !objects.is_nested {
            std::mem::swap(&mut objects.owned, &mut self.declared.cpp.owned);
        }
        for Private { name, entry, .. } in &objects.privates {
            self.entries().insert(*name, entry.clone());
        }
    }

    /// Lets the variables of a `prange` end with the objects of the last iteration, or of one that has a `break`. Gives
    /// what must run before the team.
    pub(in crate::cython::check) fn keep_last_objects(
        &mut self,
        objects: &mut TeamObjects,
        target: &Expr,
        [_, stop, step]: &[Expr; 3],
        has_else: bool,
        body: &mut Vec<Stmt>,
    ) -> Vec<Stmt> {
        let (mut before, mut offers) = (Vec::new(), Vec::new());
        let (ExprKind::Temp(position), false) = (&target.kind, objects.privates.is_empty()) else { return before };
        if has_else {
            self.refuse("'else' after a 'prange' that assigns to an object of C++");
        }
        for &Private { outer, own, .. } in &objects.privates {
            // Another thread may still be copying the variable itself.
            let stored = self.declared.variables[outer].ty.clone();
            let holder = self.holder_of(&stored);
            let last = self.blank_object(&holder);
            let last = self.hidden_variable(self.assumed(last, &holder.clone().pointer()), &mut before);
            let [last, own, outer] = [self.pointee(last, &holder), self.variable(own), self.variable(outer)]
                .map(|it| self.spelled_place(it));
            let offer = self.in_shim(fill("pyl_cpp::offer_last($, $)", [last.clone(), own]), Type::Void);
            let take = self.in_shim(fill("pyl_cpp::take_last($, $)", [outer, last]), Type::Void);
            offers.push(self.cx.evaluate(offer));
            objects.after.push(self.cx.evaluate(take));
        }
        let is_last = self.hidden_variable(self.known(false), &mut objects.start);
        let position = self.typed(Op::Held(*position), Type::number("long"), []);
        let bounds = [position, stop.clone(), step.clone()].map(|it| self.spelled(it));
        let found = self.in_shim(fill("pyl_cpp::is_last($, $, $)", bounds), Type::number("bint"));
        let mark = self.cx.evaluate(self.assignment_to(is_last.clone(), self.known(true)));
        BeforeBreaks(mark).visit_body(self.cx, body);
        body.insert(0, self.cx.evaluate(self.assignment_to(is_last.clone(), found)));
        objects.end.push(self.when(is_last, offers));
        before
    }

    /// All that one thread runs.
    pub(in crate::cython::check) fn with_team_objects(&mut self, objects: &TeamObjects, body: Vec<Stmt>) -> Vec<Stmt> {
        self.destroying(&objects.owned, [objects.start.clone(), body, objects.end.clone()].concat())
    }
}
