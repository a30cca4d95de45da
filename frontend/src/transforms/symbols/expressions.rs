//! Records the blocks and the names of expressions, and refuses `yield`, `await` and `:=` where they may not stand.

use super::collect::Collector;
use super::{BlockKind, CLASS_CELL, Role, Usage};
use crate::PythonVersion;
use crate::source::Span;
use crate::tree::{Comprehension, ComprehensionKind, Expr, ExprKind, Identifier};
use crate::visit::{Access, Context, Visitor};

const ASYNC_FUNCTION: BlockKind = BlockKind::Function { is_async: true };

impl Collector {
    pub fn expression(&mut self, cx: &mut Context, expr: &Expr) {
        let kind = self.block().kind;
        match &expr.kind {
            ExprKind::Name(_) if self.is_unevaluated && kind == BlockKind::Annotation => return,
            ExprKind::Name(name) if name.name == "super" && kind.is_function_like() => {
                self.add(cx, name, Usage::READ);
                return self.add_implicit(CLASS_CELL, Usage::READ);
            }
            ExprKind::Lambda { parameters, body } => {
                self.check_nesting_in_class(cx, expr.span, "lambda");
                self.visit_defaults(cx, parameters);
                self.enter(cx, expr.id, Role::Body, BlockKind::Function { is_async: false }, "<lambda>");
                self.add_parameters(cx, parameters);
                self.visit_expr(cx, body);
                return self.leave(cx);
            }
            ExprKind::Comprehension(comprehension) if cx.analysis.python_2.lacks_scope(comprehension) => {}
            ExprKind::Comprehension(comprehension) => return self.comprehension(cx, expr, comprehension),
            ExprKind::Named { target, .. } if self.is_outside_annotation(cx, expr.span, "named") => {
                if self.iterable_depth > 0 {
                    cx.error(expr.span, "assignment expression cannot be used in a comprehension iterable expression");
                } else if matches!(kind, BlockKind::Comprehension(_)) {
                    self.bind_outside_comprehension(cx, target);
                }
            }
            ExprKind::Yield(_) | ExprKind::YieldFrom(_) if self.is_outside_annotation(cx, expr.span, "yield") => {
                self.check_yield(cx, expr);
            }
            ExprKind::Await(_) if self.is_outside_annotation(cx, expr.span, "await") => {
                match kind {
                    ASYNC_FUNCTION | BlockKind::Comprehension(_) => {}
                    _ if self.escapes_async_checks(cx) => {}
                    BlockKind::Module | BlockKind::Class => return cx.error(expr.span, "'await' outside function"),
                    _ => return cx.error(expr.span, "'await' outside async function"),
                }
                self.block().is_coroutine = true;
            }
            _ => {}
        }
        self.walk_expr(cx, expr);
    }

    /// Before 3.14 those checks are made as code is generated, so not in an annotation that gets none.
    fn escapes_async_checks(&self, cx: &Context) -> bool {
        let is_text = || self.open.iter().any(|open| self.symbols[open.block].kind == BlockKind::Annotation);
        cx.version < PythonVersion::V3_14 && (self.is_unevaluated || is_text())
    }

    /// Reports the expression if it is in an annotation scope.
    fn is_outside_annotation(&mut self, cx: &mut Context, span: Span, what: &str) -> bool {
        let place = match self.block().kind {
            BlockKind::Annotation => "an annotation",
            BlockKind::TypeAlias => "a type alias",
            BlockKind::TypeParameters => "the definition of a generic",
            BlockKind::TypeVariable(place) => place,
            _ => return true,
        };
        cx.error(span, format!("{what} expression cannot be used within {place}"));
        false
    }

    fn check_nesting_in_class(&mut self, cx: &mut Context, span: Span, what: &str) {
        if self.block().sees_class && cx.version == PythonVersion::V3_12 {
            cx.error(span, format!("Cannot use {what} in annotation scope within class scope"));
        }
    }

    fn check_yield(&mut self, cx: &mut Context, expr: &Expr) {
        let is_from = matches!(expr.kind, ExprKind::YieldFrom(_));
        let kind = self.block().kind;
        let message = match kind {
            BlockKind::Comprehension(ComprehensionKind::List) => "'yield' inside list comprehension",
            BlockKind::Comprehension(ComprehensionKind::Set) => "'yield' inside set comprehension",
            BlockKind::Comprehension(ComprehensionKind::Dict) => "'yield' inside dict comprehension",
            BlockKind::Comprehension(ComprehensionKind::Generator) => "'yield' inside generator expression",
            BlockKind::Module | BlockKind::Class if is_from && cx.version >= PythonVersion::V3_13 => {
                "'yield from' outside function"
            }
            BlockKind::Module | BlockKind::Class => "'yield' outside function",
            ASYNC_FUNCTION if is_from && !self.is_unevaluated => "'yield from' inside async function",
            _ => return self.block().is_generator = true,
        };
        cx.error(expr.span, message);
    }

    fn comprehension(&mut self, cx: &mut Context, expr: &Expr, comprehension: &Comprehension) {
        self.check_nesting_in_class(cx, expr.span, "comprehension");
        let is_generator = comprehension.kind == ComprehensionKind::Generator;
        self.iterable(cx, &comprehension.clauses[0].iter);
        let name = match comprehension.kind {
            ComprehensionKind::List => "<listcomp>",
            ComprehensionKind::Set => "<setcomp>",
            ComprehensionKind::Dict => "<dictcomp>",
            ComprehensionKind::Generator => "<genexpr>",
        };
        self.enter(cx, expr.id, Role::Body, BlockKind::Comprehension(comprehension.kind), name);
        self.block().is_generator = is_generator;
        self.add_implicit(".0", Usage::PARAMETER);
        for (index, clause) in comprehension.clauses.iter().enumerate() {
            self.current().is_in_loop_target = true;
            self.visit_target(cx, &clause.target, Access::Store);
            self.current().is_in_loop_target = false;
            if index > 0 {
                self.iterable(cx, &clause.iter);
            }
            self.visit_exprs(cx, &clause.conditions);
            self.block().is_coroutine |= clause.is_async;
        }
        self.visit_expr(cx, &comprehension.element);
        self.visit_optional(cx, &comprehension.key);
        let is_awaited = self.block().is_coroutine && !is_generator;
        self.leave(cx);
        if !is_awaited {
            return;
        }
        if matches!(self.block().kind, ASYNC_FUNCTION | BlockKind::Comprehension(_)) || self.escapes_async_checks(cx) {
            self.block().is_coroutine = true;
        } else {
            cx.error(expr.span, "asynchronous comprehension outside of an asynchronous function");
        }
    }

    fn iterable(&mut self, cx: &mut Context, iter: &Expr) {
        self.iterable_depth += 1;
        self.visit_expr(cx, iter);
        self.iterable_depth -= 1;
    }

    /// A `:=` in a comprehension binds its target in the function or the module around it.
    fn bind_outside_comprehension(&mut self, cx: &mut Context, target: &Identifier) {
        for id in self.open.iter().rev().map(|open| open.block).collect::<Vec<_>>() {
            let block = &mut self.symbols[id];
            let usage = block.symbol(target.name).usage;
            let place = match block.kind {
                BlockKind::Comprehension(_) if usage.contains(Usage::ITERATED | Usage::ASSIGNED) => {
                    let name = cx.written_name(target);
                    let message =
                        format!("assignment expression cannot rebind comprehension iteration variable '{name}'");
                    return cx.error(target.span, message);
                }
                BlockKind::Comprehension(_) | BlockKind::Annotation => continue,
                BlockKind::Module | BlockKind::Function { .. } => {
                    let is_module = block.kind == BlockKind::Module;
                    let outer = if is_module { Usage::GLOBAL } else { Usage::ASSIGNED };
                    block.symbols.entry(target.name).or_default().usage |= outer;
                    let is_global = is_module || usage.contains(Usage::GLOBAL);
                    self.block().declarations.entry(target.name).or_insert(target.span);
                    return self.add(cx, target, if is_global { Usage::GLOBAL } else { Usage::NONLOCAL });
                }
                BlockKind::Class => "in a class body",
                BlockKind::TypeParameters => "within the definition of a generic",
                BlockKind::TypeAlias => "in a type alias",
                BlockKind::TypeVariable(_) => "in a TypeVar bound",
            };
            return cx
                .error(target.span, format!("assignment expression within a comprehension cannot be used {place}"));
        }
    }
}
