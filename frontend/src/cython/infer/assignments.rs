//! Finds what a body assigns to its undeclared variables, and which reads only one assignment can reach.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cython::declare::Declarer;
use crate::cython::expressions::{form, index_items, inner_blocks, is_none, items, pairs_up};
use crate::cython::syntax::Form;
use crate::cython::types::Type;
use crate::cython::usage::Usage;
use crate::tree::{
    BinaryOp, Branch, Clause, Constant, Expr, ExprKind, FunctionDef, Handler, Identifier, Name, NodeId, Pattern,
    PatternKind, Stmt, StmtKind,
};
use crate::visit::{Context, Visitor};

/// Where a value comes from.
#[derive(Clone)]
pub enum Source<'t> {
    Value(&'t Expr),
    Operation(&'t Expr, BinaryOp, &'t Expr),
    /// A bound of a range. That of a `prange` is a C integer, whatever it is given as.
    Bound {
        bound: Box<Self>,
        must_count: bool,
    },
    /// An item of an iterable.
    Item(&'t Expr),
    /// One of the items that a value is unpacked to.
    Part(Box<Self>, usize),
    /// What a pattern captures. Nothing tests its type, so only a C value keeps that.
    Captured(Box<Self>),
    /// What a manager gives to its target.
    Entered(&'t Expr),
    Known(Type),
}

pub struct Assignment<'t> {
    pub target: Identifier,
    pub source: Source<'t>,
    pub has_gil: bool,
    /// The variables of the nested function that it stands in.
    pub shadowed: Rc<FxHashSet<Name>>,
}

fn unpacked<'t>(target: &Expr, source: Source<'t>, found: &mut Vec<(Identifier, Source<'t>)>) {
    match (&target.kind, &source) {
        (ExprKind::Name(name), _) => found.push((*name, source)),
        (ExprKind::Starred(inner), _) => unpacked(inner, Source::Known(Type::python("list")), found),
        (_, Source::Value(value)) if pairs_up(target, value) => {
            let pairs = items(target).into_iter().flatten().zip(items(value).into_iter().flatten());
            pairs.for_each(|(target, value)| unpacked(target, Source::Value(value), found));
        }
        _ => {
            let mut is_counted = true;
            for (position, item) in items(target).into_iter().flatten().enumerate() {
                is_counted &= !matches!(item.kind, ExprKind::Starred(_));
                let part = if is_counted {
                    Source::Part(Box::new(source.clone()), position)
                } else {
                    Source::Known(Type::Object)
                };
                unpacked(item, part, found);
            }
        }
    }
}

/// What a loop gives to each name in its target.
pub fn loop_sources<'t>(declarer: &Declarer, target: &Expr, iter: &'t Expr) -> Vec<(Identifier, Source<'t>)> {
    let mut found = Vec::new();
    let mut count = |bounds: &'t [Expr], given: usize, must_count| {
        let stepped =
            if let [start, _, step] = bounds { Some(Source::Operation(start, BinaryOp::Add, step)) } else { None };
        for bound in bounds.iter().take(given).map(Source::Value).chain(stepped) {
            unpacked(target, Source::Bound { bound: Box::new(bound), must_count }, &mut found);
        }
    };
    match (&iter.kind, declarer.builtin_call(iter), items(target)) {
        _ if let Some((Form::ForFrom(..), bounds)) = form(iter) => count(bounds, 1, false),
        (ExprKind::Call { callee, arguments, .. }, ..) if declarer.cython_name(callee) == Some("parallel.prange") => {
            count(arguments, 2, true)
        }
        (_, Some(("range" | "xrange", bounds @ [_, ..])), _) => count(bounds, 2, false),
        (_, Some(("reversed", [inner])), _) => return loop_sources(declarer, target, inner),
        (_, Some(("enumerate", [inner])), Some([number, item])) if !matches!(number.kind, ExprKind::Starred(_)) => {
            unpacked(number, Source::Known(Type::number("Py_ssize_t")), &mut found);
            found.extend(loop_sources(declarer, item, inner));
        }
        _ => unpacked(target, Source::Item(iter), &mut found),
    }
    found
}

/// What a pattern gives to each name in it.
fn captured<'t>(
    declarer: &mut Declarer,
    pattern: &Pattern,
    source: Source<'t>,
    found: &mut Vec<(Identifier, Source<'t>)>,
) {
    let any = || Source::Known(Type::Object);
    match &pattern.kind {
        PatternKind::Value(_) | PatternKind::Singleton(_) => {}
        PatternKind::Star(name) => found.extend(name.map(|name| (name, any()))),
        PatternKind::As { pattern, name } => {
            pattern.iter().for_each(|inner| captured(declarer, inner, source.clone(), found));
            found.extend(name.map(|name| (name, Source::Captured(source.into()))));
        }
        PatternKind::Or(choices) => choices.iter().for_each(|it| captured(declarer, it, source.clone(), found)),
        PatternKind::Sequence(items) => {
            let counted = items.iter().take_while(|it| !matches!(it.kind, PatternKind::Star(_))).count();
            for (position, item) in items.iter().enumerate() {
                let part = if position < counted { Source::Part(source.clone().into(), position) } else { any() };
                captured(declarer, item, part, found);
            }
        }
        PatternKind::Mapping { patterns, rest, .. } => {
            patterns.iter().for_each(|it| captured(declarer, it, any(), found));
            found.extend(rest.map(|name| (name, any())));
        }
        PatternKind::Class { class, patterns, keywords } => {
            patterns.iter().for_each(|it| captured(declarer, it, any(), found));
            for (name, inner) in keywords {
                let attribute = declarer.pattern_attribute(class, *name);
                let ty = attribute.map_or(Type::Object, |it| declarer.attribute_type(it).plain().clone());
                captured(declarer, inner, Source::Known(ty), found);
            }
        }
    }
}

/// The class that all which a handler catches has in common, if that is a builtin exception.
fn caught(declarer: &mut Declarer, classes: &Expr) -> Type {
    let class = |it: &Expr| declarer.builtin_name(it).and_then(|name| declarer.exception_type(name));
    let types: Option<Vec<Type>> = index_items(classes).iter().map(class).collect();
    let joint = types.into_iter().flatten().reduce(|left, right| declarer.declared.spanning_type(&left, &right));
    joint.unwrap_or(Type::Object)
}

/// The blocks of an `if` that belong to the specialisation at hand.
fn possible_blocks<'t>(declarer: &mut Declarer, branches: &'t [Branch], orelse: &'t [Stmt]) -> Vec<&'t [Stmt]> {
    let mut blocks = Vec::new();
    for Branch { test, body, .. } in branches {
        let truth = declarer.decided_by_types(test);
        blocks.extend((truth != Some(false)).then_some(&body[..]));
        if truth == Some(true) {
            return blocks;
        }
    }
    blocks.push(orelse);
    blocks
}

/// Finds the clauses of the list comprehensions whose variables are the body's own.
struct Unscoped<'t>(Vec<&'t Clause>);

impl<'t> Visitor<'t> for Unscoped<'t> {
    fn stmt(&mut self, cx: &mut Context, stmt: &'t Stmt) {
        if !matches!(stmt.kind, StmtKind::FunctionDef(_) | StmtKind::ClassDef(_)) {
            self.walk_stmt(cx, stmt);
        }
    }

    fn expr(&mut self, cx: &mut Context, expr: &'t Expr) {
        match &expr.kind {
            ExprKind::Comprehension(it) if cx.analysis.python_2.lacks_scope(it) => self.0.extend(&it.clauses),
            ExprKind::Lambda { .. } | ExprKind::Comprehension(_) => return,
            _ => {}
        }
        self.walk_expr(cx, expr);
    }
}

#[derive(Default)]
pub struct Survey<'t> {
    pub assignments: Vec<Assignment<'t>>,
    /// The variables that are given `None`.
    pub nones: FxHashSet<Name>,
    /// By the id of a read: the index of its assignment.
    pub reaching: FxHashMap<NodeId, usize>,
    candidates: FxHashSet<Name>,
    /// By the id of the read that starts a handler of Python 2's form, and takes the exception to the real target.
    handed_on: FxHashMap<NodeId, Source<'t>>,
    /// Those that may be assigned to out of turn, as by a nested function.
    shared: FxHashSet<Name>,
    /// For each variable whose value here can come from only one assignment: that one.
    current: FxHashMap<Name, usize>,
    /// What `current` held before each change, so that a branch can be undone.
    changes: Vec<(Name, Option<usize>)>,
    has_gil: bool,
    /// Within a nested function: its own variables.
    shadowed: Rc<FxHashSet<Name>>,
}

impl<'t> Survey<'t> {
    pub fn of(declarer: &mut Declarer, body: &'t [Stmt], has_gil: bool) -> Self {
        let scope = &*declarer.scope();
        let Usage { bound, globals, nonlocals, uninferable, shared, .. } = &scope.usage;
        let is_open = |name: &&Name| {
            !scope.entries.contains_key(*name) && ![globals, nonlocals, uninferable].iter().any(|it| it.contains(*name))
        };
        let names = bound.iter().filter(|name| !scope.parameters.contains(name));
        let names = names.chain(scope.starred.iter().map(|(it, _)| &it.name));
        let mut survey = Self {
            candidates: names.filter(is_open).copied().collect(),
            shared: shared.clone(),
            has_gil,
            ..Self::default()
        };
        if survey.candidates.is_empty() {
            return survey;
        }
        survey.assign(scope.starred.iter().map(|(name, ty)| (*name, Source::Known(ty.clone()))).collect());
        let mut unscoped = Unscoped(Vec::new());
        if declarer.is_level_2 {
            unscoped.visit_body(declarer.cx, body);
        }
        for Clause { target, iter, is_async, .. } in unscoped.0 {
            let mut sources = loop_sources(declarer, target, iter);
            sources.iter_mut().filter(|_| *is_async).for_each(|(_, source)| *source = Source::Known(Type::Object));
            survey.shared.extend(sources.iter().map(|(target, _)| target.name));
            survey.assign(sources);
        }
        survey.block(declarer, body);
        survey
    }

    fn set(&mut self, name: Name, index: Option<usize>) {
        let old = match index {
            Some(index) => self.current.insert(name, index),
            None => self.current.remove(&name),
        };
        self.changes.push((name, old));
    }

    fn assign(&mut self, sources: Vec<(Identifier, Source<'t>)>) {
        let is_ambiguous = sources.windows(2).any(|pair| pair[0].0.id == pair[1].0.id);
        for (target, source) in sources {
            if !self.candidates.contains(&target.name) || self.shadowed.contains(&target.name) {
                continue;
            }
            if matches!(source, Source::Value(value) if is_none(value)) {
                self.nones.insert(target.name);
                self.set(target.name, None);
                continue;
            }
            self.set(
                target.name,
                Some(self.assignments.len()).filter(|_| !is_ambiguous && !self.shared.contains(&target.name)),
            );
            self.assignments.push(Assignment {
                target,
                source,
                has_gil: self.has_gil,
                shadowed: self.shadowed.clone(),
            });
        }
    }

    /// For assignments of which it is not known when they happen.
    fn may_assign(&mut self, sources: Vec<(Identifier, Source<'t>)>) {
        let names: Vec<Name> = sources.iter().map(|(target, _)| target.name).collect();
        self.assign(sources);
        names.into_iter().for_each(|name| self.set(name, None));
    }

    fn assign_to(&mut self, target: &Expr, source: Source<'t>) {
        let mut sources = Vec::new();
        unpacked(target, source, &mut sources);
        self.assign(sources);
    }

    fn block(&mut self, declarer: &mut Declarer, body: &'t [Stmt]) {
        body.iter().for_each(|stmt| self.statement(declarer, stmt));
    }

    /// Each block may run or not, and `enter` goes before the first.
    fn branches(&mut self, declarer: &mut Declarer, stmt: &'t Stmt, enter: impl FnOnce(&mut Self)) {
        let blocks = match &stmt.kind {
            StmtKind::If { branches, orelse } => possible_blocks(declarer, branches, orelse),
            _ => inner_blocks(stmt),
        };
        let (mut touched, mut enter, had_gil) = (Vec::new(), Some(enter), self.has_gil);
        for block in blocks {
            let mark = self.changes.len();
            enter.take().into_iter().for_each(|enter| enter(self));
            self.block(declarer, block);
            for (name, old) in self.changes.split_off(mark).into_iter().rev() {
                self.current.remove(&name);
                self.current.extend(old.map(|old| (name, old)));
                touched.push(name);
            }
        }
        self.has_gil = had_gil;
        touched.sort_unstable();
        touched.dedup();
        touched.into_iter().for_each(|name| self.set(name, None));
    }

    /// What a loop or a `try` assigns anywhere may be seen anywhere in it.
    fn forget_assigned(&mut self, cx: &mut Context, stmt: &Stmt) {
        if !self.current.is_empty() {
            Usage::of(cx, std::slice::from_ref(stmt)).bound.into_iter().for_each(|name| self.set(name, None));
        }
    }

    fn statement(&mut self, declarer: &mut Declarer, stmt: &'t Stmt) {
        declarer.span = stmt.span;
        match &stmt.kind {
            StmtKind::Assign { targets, value } => {
                self.visit_expr(declarer.cx, value);
                let source = self.handed_on.remove(&value.id).unwrap_or(Source::Value(value));
                targets.iter().for_each(|target| self.assign_to(target, source.clone()));
            }
            StmtKind::AnnAssign { target, value: Some(value), .. } => self.assign_to(target, Source::Value(value)),
            StmtKind::AugAssign { target, op, value } => {
                [target, value].into_iter().for_each(|part| self.visit_expr(declarer.cx, part));
                self.assign_to(target, Source::Operation(target, *op, value));
            }
            StmtKind::For { is_async, target, iter, .. } => {
                self.visit_expr(declarer.cx, iter);
                self.forget_assigned(declarer.cx, stmt);
                let mut sources = loop_sources(declarer, target, iter);
                sources.iter_mut().filter(|_| *is_async).for_each(|(_, source)| *source = Source::Known(Type::Object));
                let is_true = |value: &Expr| matches!(value.kind, ExprKind::Constant(Constant::Bool(true)));
                let releases_gil = matches!(&iter.kind, ExprKind::Call { keywords, .. } if keywords.iter().any(|it| it.name == Some("nogil".into()) && is_true(&it.value)));
                self.branches(declarer, stmt, |this| {
                    this.has_gil &= !releases_gil;
                    this.assign(sources);
                });
            }
            StmtKind::Try(attempt) => {
                self.forget_assigned(declarer.cx, stmt);
                let source = |handler: &Handler| {
                    let classes = handler.class.as_ref().filter(|_| !attempt.is_star);
                    let (name, source) =
                        (handler.name?, Source::Known(classes.map_or(Type::Object, |it| caught(declarer, it))));
                    if let Some(StmtKind::Assign { value, .. }) = handler.body.first().map(|it| &it.kind)
                        && name.name.starts_with('.')
                    {
                        self.handed_on.insert(value.id, source);
                        return Some((name, Source::Known(Type::Object)));
                    }
                    Some((name, source))
                };
                let sources: Vec<_> = attempt.handlers.iter().filter_map(source).collect();
                self.shared.extend(sources.iter().map(|(target, _)| target.name));
                self.may_assign(sources);
                self.branches(declarer, stmt, |_| {});
            }
            StmtKind::Match { subject, cases } => {
                let mut sources = Vec::new();
                cases.iter().for_each(|case| captured(declarer, &case.pattern, Source::Value(subject), &mut sources));
                self.may_assign(sources);
                self.branches(declarer, stmt, |_| {});
            }
            StmtKind::While { .. } => {
                self.forget_assigned(declarer.cx, stmt);
                self.branches(declarer, stmt, |_| {});
            }
            StmtKind::With { items, is_async, .. } => {
                let has_gil = items.iter().rev().find_map(|item| declarer.gil_switch(&item.manager));
                self.branches(declarer, stmt, |this| {
                    this.has_gil = has_gil.unwrap_or(this.has_gil);
                    for item in items {
                        let source =
                            if *is_async { Source::Known(Type::Object) } else { Source::Entered(&item.manager) };
                        item.target.iter().for_each(|target| this.assign_to(target, source.clone()));
                    }
                });
            }
            StmtKind::If { .. } => self.branches(declarer, stmt, |_| {}),
            StmtKind::FunctionDef(def) if !self.shared.is_empty() => self.nested_function(declarer, def),
            StmtKind::ClassDef(def) if !self.shared.is_empty() => self.nested(declarer, &def.body, Vec::new()),
            StmtKind::FunctionDef(_) | StmtKind::ClassDef(_) | StmtKind::TypeAlias { .. } => {}
            _ => self.walk_stmt(declarer.cx, stmt),
        }
    }

    fn nested_function(&mut self, declarer: &mut Declarer, def: &'t FunctionDef) {
        self.nested(declarer, &def.body, def.parameters.in_frame_order().map(|it| it.name.name).collect());
    }

    fn nested(&mut self, declarer: &mut Declarer, body: &'t [Stmt], parameters: Vec<Name>) {
        let usage = Usage::of(declarer.cx, body);
        let own =
            usage.bound.difference(&usage.nonlocals).copied().chain(parameters).chain(self.shadowed.iter().copied());
        let own = Rc::new(own.collect());
        let outer = (std::mem::replace(&mut self.shadowed, own), std::mem::take(&mut self.current));
        self.block(declarer, body);
        (self.shadowed, self.current) = outer;
    }
}

/// Notes the reads, but for those that may run later.
impl Visitor<'_> for Survey<'_> {
    fn expr(&mut self, cx: &mut Context, expr: &Expr) {
        match &expr.kind {
            ExprKind::Name(name) => self.reaching.extend(self.current.get(&name.name).map(|&index| (name.id, index))),
            ExprKind::Lambda { .. } | ExprKind::Comprehension(_) => {}
            _ => self.walk_expr(cx, expr),
        }
    }
}
