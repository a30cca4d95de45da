//! What one body does with its names, which must be known before any of it is checked.

use rustc_hash::FxHashSet;

use crate::PythonVersion;
use crate::cython::syntax::Form;
use crate::tree::{
    BinaryOp, ComprehensionKind, Expr, ExprKind, Identifier, Intrinsic, Name, Pattern, Stmt, StmtKind, UnaryOp,
};
use crate::visit::{Access, Context, Visitor};

#[derive(Clone, Default)]
pub(in crate::cython) struct Usage {
    pub bound: FxHashSet<Name>,
    pub globals: FxHashSet<Name>,
    /// Declared global within a nested function or class.
    pub nested_globals: FxHashSet<Name>,
    pub nonlocals: FxHashSet<Name>,
    nested_nonlocals: FxHashSet<Name>,
    /// Named within a nested function or class.
    pub captured: FxHashSet<Name>,
    /// An operand of arithmetic, where a C integer could overflow.
    pub overflowing: FxHashSet<Name>,
    /// Bound by something other than an assignment.
    pub opaque: FxHashSet<Name>,
    /// Those of them whose values inference cannot follow. It does follow handlers, patterns and list comprehensions.
    pub uninferable: FxHashSet<Name>,
    pub deleted: FxHashSet<Name>,
    /// Annotated, and never given a value.
    pub valueless: FxHashSet<Name>,
    /// Assigned to within a `for`.
    pub rebound: FxHashSet<Name>,
    /// Assigned to within a nested function.
    pub shared: FxHashSet<Name>,
    /// Given to `classmethod` or `staticmethod`.
    pub unbound_methods: FxHashSet<Name>,
    /// Assigned to in two places, or within a loop of any kind.
    reassigned: FxHashSet<Name>,
    /// Its address is taken.
    pub addressed: FxHashSet<Name>,
    /// One of its items is assigned to.
    pub item_stores: FxHashSet<Name>,
    /// It mentions `__class__`.
    pub names_class: bool,
    pub yields: Option<crate::source::Span>,
    /// Where it first defines a function.
    pub defines_function: Option<crate::source::Span>,
    /// A `return` has a value.
    pub gives_value: bool,
    /// The variables of the open comprehensions, which are not the body's.
    hidden: Vec<Name>,
    depth: u32,
    loops: u32,
    whiles: u32,
    comprehension_targets: u32,
    binds_opaquely: bool,
    /// Assigned the result of `new`, so that `del` destroys an object of C++ and leaves the variable alone.
    allocated: FxHashSet<Name>,
    in_arithmetic: bool,
}

impl Usage {
    pub fn of(cx: &mut Context, body: &[Stmt]) -> Self {
        let mut usage = Self::default();
        usage.visit_body(cx, body);
        usage
    }

    pub fn of_expressions<'e>(cx: &mut Context, exprs: impl IntoIterator<Item = &'e Expr>) -> Self {
        let mut usage = Self::default();
        exprs.into_iter().for_each(|expr| usage.visit_expr(cx, expr));
        usage
    }

    pub fn of_target(cx: &mut Context, target: &Expr) -> Self {
        let mut usage = Self::default();
        usage.visit_target(cx, target, Access::Store);
        usage
    }

    pub fn is_ever_assigned(&self, name: Name) -> bool {
        self.bound.contains(&name) || self.opaque.contains(&name) || self.shared.contains(&name)
    }

    /// Whether a variable keeps its first value.
    pub fn is_steady(&self, name: Name, is_parameter: bool) -> bool {
        !self.opaque.contains(&name)
            && !self.shared.contains(&name)
            && !if is_parameter { &self.bound } else { &self.reassigned }.contains(&name)
    }

    fn nested(&mut self, is_nested: bool, visit: impl FnOnce(&mut Self)) {
        self.depth += u32::from(is_nested);
        visit(self);
        self.depth -= u32::from(is_nested);
    }

    fn bind_opaquely(&mut self, name: &Identifier) {
        if self.depth == 0 {
            self.bound.insert(name.name);
        }
        if self.depth == 0 || self.nested_nonlocals.contains(&name.name) {
            self.opaque.insert(name.name);
            self.uninferable.insert(name.name);
        }
    }

    fn bind_indirectly(&mut self, name: &Identifier) {
        if self.depth > 0 {
            return self.bind_opaquely(name);
        }
        self.bound.insert(name.name);
        self.opaque.insert(name.name);
    }
}

/// Whether the body is that of a generator or a coroutine.
pub(super) fn is_resumable(usage: &Usage, is_async: bool) -> bool {
    is_async || usage.yields.is_some()
}

fn can_overflow(op: BinaryOp) -> bool {
    !matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
}

impl Visitor<'_> for Usage {
    fn stmt(&mut self, cx: &mut Context, stmt: &Stmt) {
        let names = |names: &[Identifier]| names.iter().map(|name| name.name).collect::<Vec<_>>();
        match &stmt.kind {
            StmtKind::Assign { targets, value }
                if let (ExprKind::Name(name), ExprKind::Call { callee, .. }) = (&targets[0].kind, &value.kind)
                    && matches!(super::expressions::form(callee), Some((super::syntax::Form::New, _))) =>
            {
                self.allocated.insert(name.name);
            }
            StmtKind::FunctionDef(def) => {
                self.defines_function.get_or_insert(stmt.span);
                self.bind_opaquely(&def.name)
            }
            StmtKind::ClassDef(def) => self.bind_opaquely(&def.name),
            StmtKind::TypeAlias { name, .. } => self.bind_opaquely(name),
            StmtKind::Import { names, .. } | StmtKind::ImportFrom { names, .. } => {
                names.iter().for_each(|alias| self.bind_opaquely(&alias.target));
            }
            StmtKind::Try(attempt) => {
                attempt.handlers.iter().flat_map(|it| &it.name).for_each(|it| self.bind_indirectly(it))
            }
            StmtKind::Return(Some(_)) => self.gives_value |= self.depth == 0,
            StmtKind::Global(declared) if self.depth == 0 => self.globals.extend(names(declared)),
            StmtKind::Global(declared) => self.nested_globals.extend(names(declared)),
            StmtKind::Nonlocal(declared) if self.depth == 0 => self.nonlocals.extend(names(declared)),
            StmtKind::Nonlocal(declared) => self.nested_nonlocals.extend(names(declared)),
            _ => {}
        }
        self.in_arithmetic = matches!(stmt.kind, StmtKind::AugAssign { op, .. } if can_overflow(op));
        let is_scope =
            matches!(stmt.kind, StmtKind::FunctionDef(_) | StmtKind::ClassDef(_) | StmtKind::TypeAlias { .. });
        let is_loop = u32::from(matches!(stmt.kind, StmtKind::For { .. }));
        let is_while = u32::from(matches!(stmt.kind, StmtKind::While { .. }));
        let annotated = match &stmt.kind {
            StmtKind::AnnAssign { target, value: None, .. } if let ExprKind::Name(name) = target.kind => {
                Some(name.name)
            }
            _ => None,
        }
        .filter(|name| self.depth == 0 && !self.bound.contains(name));
        self.loops += is_loop;
        self.whiles += is_while;
        self.nested(is_scope, |usage| usage.walk_stmt(cx, stmt));
        self.loops -= is_loop;
        self.whiles -= is_while;
        self.valueless.extend(annotated);
        self.in_arithmetic = false;
    }

    fn expr(&mut self, cx: &mut Context, expr: &Expr) {
        let addressed = match &expr.kind {
            ExprKind::Intrinsic(Intrinsic::Cython(Form::AddressOf), arguments) => arguments.first(),
            ExprKind::Call { callee, arguments, .. } if super::expressions::is_named(callee, "address") => {
                arguments.first()
            }
            _ => None,
        };
        if let Some(Expr { kind: ExprKind::Name(name), .. }) = addressed {
            self.addressed.insert(name.name);
        }
        if let ExprKind::Call { callee, arguments, .. } = &expr.kind
            && let [Expr { kind: ExprKind::Name(name), .. }] = arguments[..]
            && ["classmethod", "staticmethod"].iter().any(|it| super::expressions::is_named(callee, it))
        {
            self.unbound_methods.insert(name.name);
        }
        let outer = self.in_arithmetic;
        self.in_arithmetic = match &expr.kind {
            ExprKind::Binary { op, .. } => outer || can_overflow(*op),
            ExprKind::Unary { op, .. } => outer || *op == UnaryOp::Minus,
            ExprKind::Call { callee, .. } => matches!(callee.kind, ExprKind::Name(name) if name.name == "abs"),
            ExprKind::Name(_) | ExprKind::Conditional { .. } | ExprKind::Logical { .. } => outer,
            _ => false,
        };
        match &expr.kind {
            ExprKind::Lambda { .. } => self.nested(true, |usage| usage.walk_expr(cx, expr)),
            ExprKind::Comprehension(inner) if cx.analysis.python_2.lacks_scope(inner) => {
                let outer = std::mem::replace(&mut self.binds_opaquely, true);
                self.walk_expr(cx, expr);
                self.binds_opaquely = outer;
            }
            ExprKind::Comprehension(inner) => {
                let is_function = inner.kind == ComprehensionKind::Generator
                    || cx.version < PythonVersion::V3_12 && !cx.source.has_cython_syntax(0);
                let (first, hidden) = (&inner.clauses[0].iter, self.hidden.len());
                self.comprehension_targets += 1;
                self.nested(is_function, |usage| {
                    usage.visit_expr(cx, first);
                    for clause in &inner.clauses {
                        usage.hidden.extend(Self::of_target(cx, &clause.target).bound);
                    }
                    for clause in &inner.clauses {
                        usage.visit_target(cx, &clause.target, Access::Store);
                    }
                    let tests = inner.clauses.iter().flat_map(|clause| &clause.conditions);
                    let iterables = inner.clauses[1..].iter().map(|clause| &clause.iter);
                    for part in iterables.chain(tests).chain(&inner.key).chain([&inner.element]) {
                        usage.visit_expr(cx, part);
                    }
                });
                self.hidden.truncate(hidden);
                self.comprehension_targets -= 1;
            }
            ExprKind::Named { target, .. } => {
                if self.depth <= self.comprehension_targets {
                    self.bound.insert(target.name);
                    self.opaque.insert(target.name);
                    self.uninferable.insert(target.name);
                }
                self.walk_expr(cx, expr);
            }
            ExprKind::Yield(_) | ExprKind::YieldFrom(_) | ExprKind::Await(_) if self.depth == 0 => {
                self.yields.get_or_insert(expr.span);
                self.walk_expr(cx, expr);
            }
            _ => self.walk_expr(cx, expr),
        }
        self.in_arithmetic = outer;
    }

    fn target(&mut self, cx: &mut Context, target: &Expr, access: Access) {
        let mut part = target;
        while let ExprKind::Subscript { object, .. } | ExprKind::Attribute { object, .. } = &part.kind {
            if let (ExprKind::Subscript { .. }, ExprKind::Name(name)) = (&part.kind, &object.kind) {
                self.item_stores.insert(name.name);
            }
            part = object;
        }
        self.walk_target(cx, target, access);
    }

    fn pattern(&mut self, cx: &mut Context, pattern: &Pattern) {
        let outer = std::mem::replace(&mut self.binds_opaquely, true);
        self.walk_pattern(cx, pattern);
        self.binds_opaquely = outer;
    }

    fn identifier(&mut self, _: &mut Context, identifier: &Identifier, access: Access) {
        self.names_class |= identifier.name == "__class__";
        // As in Cython, what a nested function does with a variable has no say in its type.
        if self.in_arithmetic && self.depth <= self.comprehension_targets {
            self.overflowing.insert(identifier.name);
        }
        if access != Access::Load {
            self.valueless.remove(&identifier.name);
        }
        if self.loops > 0 && access != Access::Load {
            self.rebound.insert(identifier.name);
        }
        match access {
            _ if self.hidden.contains(&identifier.name) => {}
            _ if self.depth > 0 => {
                self.captured.insert(identifier.name);
                if !matches!(access, Access::Load | Access::Declare) && self.nested_nonlocals.contains(&identifier.name)
                {
                    if self.binds_opaquely || access == Access::Delete {
                        self.bind_opaquely(identifier);
                    } else {
                        self.shared.insert(identifier.name);
                    }
                }
            }
            Access::Load | Access::Declare => {}
            _ if self.comprehension_targets > 0 => {}
            Access::Delete if self.allocated.contains(&identifier.name) => {}
            _ if self.binds_opaquely => self.bind_indirectly(identifier),
            Access::Delete => [&mut self.bound, &mut self.reassigned, &mut self.deleted]
                .into_iter()
                .for_each(|names| _ = names.insert(identifier.name)),
            _ => {
                let is_again = !self.bound.insert(identifier.name);
                if is_again || self.loops + self.whiles > 0 {
                    self.reassigned.insert(identifier.name);
                }
            }
        }
    }
}
