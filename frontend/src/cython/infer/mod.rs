//! The types of a function's undeclared variables, by one fixed point over its assignments.
//!
//! It takes a body whose declarations are in scope, and gives an [`Inference`]. Like Cython's, it works from the syntax
//! and before the body is checked, so checking converts each value to a type that is settled.

mod assignments;
mod cpp;
mod expressions;

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::assignments::{Assignment, Source, Survey, loop_sources};
use self::expressions::Typer;
use super::declare::Declarer;
use super::types::Type;
use super::types::spanning::{assigned_type, variable_type};
use crate::tree::{Expr, ExprKind, Identifier, Name, NodeId, Stmt};

/// An assignment whose type changes this often is taken to give any object.
const MOST_CHANGES: u8 = 16;

#[derive(Default)]
pub(super) struct Inference {
    /// Those that are more than plain objects.
    pub types: Vec<(Name, Type)>,
    /// For a read of a variable: the target of the one assignment that can reach it.
    pub reaching: FxHashMap<NodeId, NodeId>,
}

/// The type that an expression will have, as far as its syntax and the declarations tell.
pub(super) fn type_of(declarer: &mut Declarer, expr: &Expr) -> Type {
    Typer { declarer, read: &mut |_| None, has_gil: true }.value(expr)
}

/// The types that the variables of a comprehension's clause get from its iterable.
pub(super) fn clause_types(declarer: &mut Declarer, target: &Expr, iter: &Expr) -> Vec<(Name, Type)> {
    let mode = declarer.optional_directive("infer_types");
    let mut variables = IndexMap::<Name, Variable, FxBuildHasher>::default();
    for (name, source) in loop_sources(declarer, target, iter).into_iter().filter(|_| mode != Some(false)) {
        let ty = Typer { declarer, read: &mut |_| None, has_gil: true }.source(&source);
        let may_overflow = declarer
            .scopes
            .iter()
            .rev()
            .nth(1)
            .or(declarer.scopes.last())
            .is_none_or(|it| it.usage.overflowing.contains(&name.name));
        let variable = variables.entry(name.name).or_insert(Variable {
            may_overflow,
            is_eager: mode.is_some(),
            ..Variable::default()
        });
        variable.count(&ty, 1);
    }
    variables
        .into_iter()
        .map(|(name, variable)| (name, variable.ty(declarer)))
        .filter(|(_, ty)| *ty != Type::Error)
        .collect()
}

#[derive(Default)]
struct Variable {
    /// Each type that it is given, with the number of assignments that give it.
    given: Vec<(Type, i32)>,
    may_be_none: bool,
    is_deleted: bool,
    may_overflow: bool,
    is_eager: bool,
    /// Cython takes a comparison for an object. A `bint` is the same until something computes with it.
    holds_comparison: bool,
    /// The assignments whose values read it.
    readers: Vec<usize>,
}

impl Variable {
    fn count(&mut self, ty: &Type, change: i32) {
        match self.given.iter_mut().find(|(own, _)| own == ty) {
            Some((_, count)) => *count += change,
            None if *ty == Type::Error => {}
            None => self.given.push((ty.clone(), change)),
        }
    }

    /// [`Type::Error`] while nothing is known.
    fn ty(&self, declarer: &Declarer) -> Type {
        let common_base = |left, right| declarer.declared.common_base(left, right);
        let given = self.given.iter().filter(|(_, count)| *count > 0);
        let is_repeated = given.clone().any(|(_, count)| *count > 1);
        let joint = given.map(|(ty, _)| ty.clone()).reduce(|left, right| {
            let base = declarer.declared.common_cpp_base(&left, &right);
            base.unwrap_or_else(|| assigned_type(&left, &right, &common_base))
        });
        match joint.map(|ty| if is_repeated { assigned_type(&ty, &ty, &common_base) } else { ty }) {
            None if self.may_be_none => Type::Object,
            None => Type::Error,
            Some(ty) if self.may_be_none && !ty.is_object() => Type::Object,
            // Of C values, `del` takes only a pointer to an object of C++.
            Some(ty)
                if self.is_deleted
                    && !ty.is_object()
                    && !ty.item().is_some_and(|it| declarer.declared.is_cpp_class(it)) =>
            {
                Type::Object
            }
            Some(ty)
                if self.holds_comparison
                    && (self.may_overflow || ty != Type::number("bint"))
                    && ty.as_number().is_some() =>
            {
                Type::Object
            }
            Some(ty) => variable_type(&ty, self.may_overflow, self.is_eager),
        }
    }
}

struct Solver<'t> {
    assignments: Vec<Assignment<'t>>,
    reaching: FxHashMap<NodeId, usize>,
    /// Of each assignment.
    types: Vec<Type>,
    variables: IndexMap<Name, (Variable, Type), FxBuildHasher>,
    dependencies: FxHashSet<(Name, usize)>,
}

impl Solver<'_> {
    fn evaluate(&mut self, declarer: &mut Declarer, index: usize) -> Type {
        let Self { assignments, reaching, types, variables, dependencies } = self;
        let assignment = &assignments[index];
        let mut read = |name: &Identifier| {
            if assignment.shadowed.contains(&name.name) {
                return Some(Type::Object);
            }
            let (variable, ty) = variables.get_mut(&name.name)?;
            variable.readers.extend(dependencies.insert((name.name, index)).then_some(index));
            if variable.holds_comparison && assignment.has_gil && ty.as_number().is_some() {
                return Some(Type::Object);
            }
            // An object that only one assignment can have given is known better.
            let narrowed = reaching
                .get(&name.id)
                .filter(|_| *ty == Type::Object && !variable.holds_comparison)
                .map(|&it| &types[it]);
            let narrowed = narrowed.filter(|it| it.is_object() || it.as_number().is_some());
            Some(narrowed.map_or(ty.clone(), |it| variable_type(it, variable.may_overflow, variable.is_eager)))
        };
        declarer.span = assignment.target.span;
        Typer { declarer, read: &mut read, has_gil: assignment.has_gil }.source(&assignment.source)
    }

    fn solve(&mut self, declarer: &mut Declarer) {
        let count = self.assignments.len();
        let (mut pending, mut is_pending, mut changes) =
            (VecDeque::from_iter(0..count), vec![true; count], vec![0; count]);
        // The second pass gives up on what depends only on itself.
        for is_last in [false, true] {
            while let Some(index) = pending.pop_front() {
                is_pending[index] = false;
                let found = if changes[index] < MOST_CHANGES { self.evaluate(declarer, index) } else { Type::Object };
                let found = if is_last && found == Type::Error { Type::Object } else { found };
                declarer.note_lineage(&found);
                let old = std::mem::replace(&mut self.types[index], found);
                if old == self.types[index] {
                    continue;
                }
                changes[index] += 1;
                let (variable, ty) = &mut self.variables[&self.assignments[index].target.name];
                variable.count(&old, -1);
                variable.count(&self.types[index], 1);
                // A reader that comes later is still pending the first time, whatever it learns from this one alone.
                let new = variable.ty(declarer);
                if std::mem::replace(ty, new) != *ty || old != Type::Error && *ty == Type::Object {
                    pending
                        .extend(variable.readers.iter().filter(|&&it| !std::mem::replace(&mut is_pending[it], true)));
                }
            }
            pending.extend((0..count).filter(|&index| self.types[index] == Type::Error));
        }
    }
}

fn is_comparison(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Compare { .. } => true,
        ExprKind::Logical { values, .. } => values.iter().any(is_comparison),
        ExprKind::Conditional { body, orelse, .. } => is_comparison(body) || is_comparison(orelse),
        _ => false,
    }
}

/// For the body of the innermost scope.
pub(super) fn variables(declarer: &mut Declarer, body: &[Stmt], has_gil: bool) -> Inference {
    let (mode, span) = (declarer.optional_directive("infer_types"), declarer.span);
    if mode == Some(false) {
        return Inference::default();
    }
    let Survey { assignments, nones, reaching, .. } = Survey::of(declarer, body, has_gil);
    let mut variables = IndexMap::<Name, (Variable, Type), FxBuildHasher>::default();
    for Assignment { target, has_gil, source, .. } in &assignments {
        let may_overflow = declarer.scope().usage.overflowing.contains(&target.name);
        let fresh = Variable {
            may_overflow,
            may_be_none: nones.contains(&target.name),
            is_deleted: declarer.scope().usage.deleted.contains(&target.name),
            is_eager: mode.is_some(),
            ..Variable::default()
        };
        // Without the GIL, only a C type will do.
        let (variable, _) = variables.entry(target.name).or_insert((fresh, Type::Error));
        variable.is_eager |= !has_gil;
        variable.holds_comparison |= matches!(source, Source::Value(value) if is_comparison(value));
    }
    for assignment in assignments.iter().filter(|it| !it.has_gil) {
        variables[&assignment.target.name].0.holds_comparison = false;
    }
    let types = vec![Type::Error; assignments.len()];
    let mut solver = Solver { assignments, reaching, types, variables, dependencies: FxHashSet::default() };
    solver.solve(declarer);
    declarer.span = span;
    let types = solver.variables.into_iter().map(|(name, (_, ty))| (name, ty));
    Inference {
        types: types.filter(|(_, ty)| !matches!(ty, Type::Object | Type::Error)).collect(),
        reaching: solver
            .reaching
            .into_iter()
            .map(|(read, index)| (read, solver.assignments[index].target.id))
            .collect(),
    }
}
