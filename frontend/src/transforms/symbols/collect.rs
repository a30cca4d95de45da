//! Records the blocks and the names of statements, and refuses declarations that contradict each other.

use super::{
    ANNOTATE, Block, BlockId, BlockKind, CLASS_DICT, CONDITIONAL_ANNOTATIONS, DEFAULTS, FORMAT, GENERIC_BASE,
    KEYWORD_DEFAULTS, Resolution, Role, Symbols, TYPE_PARAMS, Usage, starts_with_docstring,
};
use crate::PythonVersion;
use crate::source::Span;
use crate::tree::{
    Alias, ClassDef, Expr, ExprKind, FunctionDef, Identifier, NodeId, Parameters, Stmt, StmtKind, TypeParam,
    TypeParamKind,
};
use crate::visit::{Access, Context, MODULE_ID, ScopeKind, Visitor};

pub fn collect(cx: &mut Context, body: &[Stmt]) -> Symbols {
    let mut collector = Collector::default();
    collector.enter(cx, MODULE_ID, Role::Body, BlockKind::Module, "<module>");
    collector.block().has_docstring = starts_with_docstring(body);
    collector.visit_body(cx, body);
    collector.symbols
}

#[derive(Default)]
pub struct Collector {
    pub symbols: Symbols,
    pub open: Vec<Open>,
    /// How many iterables of comprehensions are around the expression.
    pub iterable_depth: u32,
    /// In the annotation of a function's variable, which is never compiled.
    pub is_unevaluated: bool,
}

/// A block that is being read.
pub struct Open {
    pub block: BlockId,
    pub is_in_loop_target: bool,
    /// Its `return` statements that have a value.
    valued_returns: Vec<Span>,
}

impl Collector {
    pub fn current(&mut self) -> &mut Open {
        self.open.last_mut().expect("the module is open")
    }

    pub fn block(&mut self) -> &mut Block {
        let id = self.current().block;
        &mut self.symbols[id]
    }

    /// Opens the block that `owner` has in that role, and makes it the first time.
    pub fn enter(&mut self, cx: &Context, owner: NodeId, role: Role, kind: BlockKind, name: &str) {
        let fresh = BlockId(self.symbols.blocks.len());
        let id = *self.symbols.owners.entry((owner, role)).or_insert(fresh);
        let parent = self.open.last().map(|open| open.block);
        self.open.push(Open { block: id, is_in_loop_target: false, valued_returns: Vec::new() });
        if id != fresh {
            return;
        }
        let mut block = Block { kind, name: name.into(), parent, ..Block::default() };
        if let Some(parent) = parent {
            let parent = &mut self.symbols[parent];
            let is_in_class = parent.kind == BlockKind::Class;
            block.is_nested = parent.is_nested || parent.kind.is_function_like();
            block.is_method = is_in_class && kind.is_function_like() && !kind.is_annotation_scope();
            // An annotation that is kept as text captures nothing.
            if kind != BlockKind::Annotation || !cx.keeps_annotations_as_text() {
                block.sees_class = kind.is_annotation_scope() && (is_in_class || parent.sees_class);
                parent.children.push(id);
            }
        }
        self.symbols.blocks.push(block);
        if self.block().sees_class {
            self.add_implicit(CLASS_DICT, Usage::READ);
        }
        if cx.defers_annotations() && kind.is_annotation_scope() && kind != BlockKind::TypeParameters {
            self.add_implicit(FORMAT, Usage::PARAMETER);
        }
    }

    pub fn leave(&mut self, cx: &mut Context) {
        let open = self.open.pop().expect("a block is open");
        let block = &self.symbols[open.block];
        if block.is_generator && block.is_coroutine {
            open.valued_returns.iter().for_each(|&span| cx.error(span, "'return' with value in async generator"));
        }
    }

    pub fn add_implicit(&mut self, name: &str, usage: Usage) {
        let block = self.block();
        let symbol = block.symbols.entry(name.into()).or_default();
        symbol.usage |= usage;
        if usage.contains(Usage::PARAMETER) {
            symbol.resolution = Resolution::Local;
            block.parameters.push(name.into());
        }
    }

    pub fn add(&mut self, cx: &mut Context, identifier: &Identifier, mut usage: Usage) {
        let before = self.block().symbol(identifier.name).usage;
        let (span, name) = (identifier.span, cx.written_name(identifier));
        if (before & usage).contains(Usage::PARAMETER) {
            let noun = if cx.version >= PythonVersion::V3_15 { "parameter" } else { "argument" };
            cx.error(span, format!("duplicate {noun} '{name}' in function definition"));
        } else if (before & usage).contains(Usage::TYPE_PARAMETER) {
            cx.error(span, format!("duplicate type parameter '{name}'"));
        }
        if self.current().is_in_loop_target {
            if (before | usage).intersects(Usage::GLOBAL | Usage::NONLOCAL) {
                cx.error(span, format!("comprehension inner loop cannot rebind assignment expression target '{name}'"));
            }
            usage |= Usage::ITERATED;
        }
        self.add_implicit(&identifier.name, usage);
    }

    pub fn visit_defaults(&mut self, cx: &mut Context, parameters: &Parameters) {
        parameters.in_frame_order().for_each(|parameter| self.visit_optional(cx, &parameter.default));
    }

    pub fn add_parameters(&mut self, cx: &mut Context, parameters: &Parameters) {
        parameters.in_frame_order().for_each(|parameter| self.add(cx, &parameter.name, Usage::PARAMETER));
    }

    fn function(&mut self, cx: &mut Context, id: NodeId, def: &FunctionDef) {
        self.add(cx, &def.name, Usage::ASSIGNED);
        self.visit_defaults(cx, &def.parameters);
        self.visit_exprs(cx, &def.decorators);
        let mut implicit = vec![(DEFAULTS, Usage::PARAMETER)];
        if def.parameters.keyword_only.iter().any(|parameter| parameter.default.is_some()) {
            implicit.push((KEYWORD_DEFAULTS, Usage::PARAMETER));
        }
        self.with_type_params(cx, (id, &def.name), &def.type_params, &implicit, |this, cx| {
            let has_own_block = cx.defers_annotations() || cx.keeps_annotations_as_text();
            if has_own_block {
                this.enter(cx, id, Role::Signature, BlockKind::Annotation, ANNOTATE);
                this.block().annotated_function = Some(cx.written_name(&def.name));
            }
            def.parameters.in_frame_order().for_each(|parameter| this.visit_optional(cx, &parameter.annotation));
            this.visit_optional(cx, &def.returns);
            if has_own_block {
                this.leave(cx);
            }
            this.enter(cx, id, Role::Body, BlockKind::Function { is_async: def.is_async }, &cx.written_name(&def.name));
            this.block().is_coroutine = def.is_async;
            this.add_parameters(cx, &def.parameters);
            this.finish_definition(cx, ScopeKind::Function, id, &def.name, &def.body);
        });
    }

    fn class(&mut self, cx: &mut Context, id: NodeId, def: &ClassDef) {
        self.add(cx, &def.name, Usage::ASSIGNED);
        self.visit_exprs(cx, &def.decorators);
        let implicit = [(TYPE_PARAMS, Usage::ASSIGNED), (GENERIC_BASE, Usage::ASSIGNED)];
        self.with_type_params(cx, (id, &def.name), &def.type_params, &implicit, |this, cx| {
            this.visit_exprs(cx, &def.bases);
            this.visit_keywords(cx, &def.keywords);
            this.enter(cx, id, Role::Body, BlockKind::Class, &cx.written_name(&def.name));
            if !def.type_params.is_empty() {
                this.add_implicit("__type_params__", Usage::ASSIGNED);
                this.add_implicit(TYPE_PARAMS, Usage::READ);
            }
            this.finish_definition(cx, ScopeKind::Class, id, &def.name, &def.body);
        });
    }

    fn finish_definition(&mut self, cx: &mut Context, kind: ScopeKind, id: NodeId, name: &Identifier, body: &[Stmt]) {
        self.block().defined_name = Some(name.name);
        self.block().has_docstring = starts_with_docstring(body);
        cx.trail.enter(kind, id);
        self.visit_body(cx, body);
        cx.trail.leave();
        self.leave(cx);
    }

    /// Runs `inner` in the block of the type parameters, if there are any.
    fn with_type_params(
        &mut self,
        cx: &mut Context,
        (owner, name): (NodeId, &Identifier),
        type_params: &[TypeParam],
        implicit: &[(&str, Usage)],
        inner: impl FnOnce(&mut Self, &mut Context),
    ) {
        if type_params.is_empty() {
            return inner(self, cx);
        }
        let name = format!("<generic parameters of {}>", cx.written_name(name));
        self.enter(cx, owner, Role::TypeParameters, BlockKind::TypeParameters, &name);
        implicit.iter().for_each(|&(name, usage)| self.add_implicit(name, usage));
        for TypeParam { span, kind, name, bound, default } in type_params {
            if name.name == CLASS_DICT {
                cx.error(*span, format!("reserved name '{CLASS_DICT}' cannot be used for type parameter"));
            }
            self.add(cx, name, Usage::ASSIGNED | Usage::TYPE_PARAMETER);
            if let Some(bound) = bound {
                let is_constraint = matches!(bound.kind, ExprKind::Tuple(_)) && cx.version >= PythonVersion::V3_13;
                let what = if is_constraint { "a TypeVar constraint" } else { "a TypeVar bound" };
                self.deferred(cx, (name.id, name), Role::Bound, BlockKind::TypeVariable(what), bound);
            }
            if let Some(default) = default {
                let what = match kind {
                    TypeParamKind::TypeVar => "a TypeVar default",
                    TypeParamKind::ParamSpec => "a ParamSpec default",
                    TypeParamKind::TypeVarTuple => "a TypeVarTuple default",
                };
                self.deferred(cx, (name.id, name), Role::Default, BlockKind::TypeVariable(what), default);
            }
        }
        inner(self, cx);
        self.leave(cx);
    }

    fn deferred(
        &mut self,
        cx: &mut Context,
        (owner, name): (NodeId, &Identifier),
        role: Role,
        kind: BlockKind,
        value: &Expr,
    ) {
        self.enter(cx, owner, role, kind, &cx.written_name(name));
        self.visit_expr(cx, value);
        self.leave(cx);
    }

    fn annotated_name(&mut self, cx: &mut Context, span: Span, name: &Identifier) {
        let usage = self.block().symbol(name.name).usage;
        if self.block().kind != BlockKind::Module && usage.intersects(Usage::GLOBAL | Usage::NONLOCAL) {
            let keyword = if usage.contains(Usage::GLOBAL) { "global" } else { "nonlocal" };
            cx.error(span, format!("annotated name '{}' can't be {keyword}", cx.written_name(name)));
        }
        self.add(cx, name, Usage::ASSIGNED | Usage::ANNOTATED);
    }

    fn variable_annotation(&mut self, cx: &mut Context, annotation: &Expr, is_stored: bool) {
        let scope = cx.trail.scope();
        self.block().has_annotations = true;
        self.is_unevaluated = scope.kind == ScopeKind::Function;
        if cx.defers_annotations() || cx.keeps_annotations_as_text() {
            let is_conditional = cx.defers_annotations() && !self.is_unevaluated && cx.may_be_skipped();
            self.block().has_conditional_annotations |= is_conditional;
            self.enter(cx, scope.id, Role::Annotations, BlockKind::Annotation, ANNOTATE);
            if is_conditional && is_stored && scope.kind == ScopeKind::Class {
                self.add_implicit(CONDITIONAL_ANNOTATIONS, Usage::READ);
            }
            self.visit_expr(cx, annotation);
            self.leave(cx);
        } else {
            self.visit_expr(cx, annotation);
        }
        self.is_unevaluated = false;
    }

    fn declare(&mut self, cx: &mut Context, span: Span, identifier: &Identifier, declared: Usage) {
        let keyword = if declared == Usage::GLOBAL { "global" } else { "nonlocal" };
        let (usage, name) = (self.block().symbol(identifier.name).usage, cx.written_name(identifier));
        // In Cython's syntax the statement may stand anywhere in its block.
        let is_ordered = !cx.source.has_cython_syntax(0);
        let message = if usage.contains(Usage::PARAMETER) {
            format!("name '{name}' is parameter and {keyword}")
        } else if usage.contains(Usage::READ) && is_ordered {
            format!("name '{name}' is used prior to {keyword} declaration")
        } else if usage.contains(Usage::ANNOTATED) {
            format!("annotated name '{name}' can't be {keyword}")
        } else if usage.contains(Usage::ASSIGNED) && is_ordered {
            format!("name '{name}' is assigned to before {keyword} declaration")
        } else {
            self.block().declarations.entry(identifier.name).or_insert(span);
            return self.add(cx, identifier, declared);
        };
        cx.error(span, message);
    }

    fn import(&mut self, cx: &mut Context, alias: &Alias) {
        if alias.name != "*" {
            self.add(cx, &alias.target, Usage::IMPORTED);
        } else if self.block().kind != BlockKind::Module {
            cx.error(alias.span, "import * only allowed at module level");
        }
    }

    fn require_async(&mut self, cx: &mut Context, span: Span, keyword: &str) {
        if self.block().kind != (BlockKind::Function { is_async: true }) {
            cx.error(span, format!("'async {keyword}' outside async function"));
        }
    }
}

impl Context<'_> {
    /// Whether a module or a class can be seen although the statement being visited has not run.
    pub(crate) fn may_be_skipped(&self) -> bool {
        self.trail.parent().is_none_or(|parent| parent.id != Some(self.trail.scope().id))
    }
}

impl Visitor<'_> for Collector {
    fn stmt(&mut self, cx: &mut Context, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::FunctionDef(def) => return self.function(cx, stmt.id, def),
            StmtKind::ClassDef(def) => return self.class(cx, stmt.id, def),
            StmtKind::TypeAlias { name, type_params, value } => {
                self.add(cx, name, Usage::ASSIGNED);
                return self.with_type_params(cx, (stmt.id, name), type_params, &[], |this, cx| {
                    this.deferred(cx, (stmt.id, name), Role::Body, BlockKind::TypeAlias, value);
                });
            }
            StmtKind::AnnAssign { target, annotation, value, simple } => {
                match &target.kind {
                    ExprKind::Name(name) if *simple => self.annotated_name(cx, stmt.span, name),
                    ExprKind::Name(_) if value.is_none() => {}
                    _ => self.visit_target(cx, target, Access::Store),
                }
                self.variable_annotation(cx, annotation, *simple);
                return self.visit_boxed(cx, value);
            }
            StmtKind::Global(names) => {
                return names.iter().for_each(|name| self.declare(cx, stmt.span, name, Usage::GLOBAL));
            }
            StmtKind::Nonlocal(names) => {
                return names.iter().for_each(|name| self.declare(cx, stmt.span, name, Usage::NONLOCAL));
            }
            StmtKind::Import { names, .. } | StmtKind::ImportFrom { names, .. } => {
                return names.iter().for_each(|alias| self.import(cx, alias));
            }
            // The order decides whether a use comes before a `global`.
            StmtKind::Try(attempt) => {
                let orelse_is_first = cx.version < PythonVersion::V3_13;
                let (early, late) = attempt.orelse.split_at(if orelse_is_first { attempt.orelse.len() } else { 0 });
                self.visit_body(cx, &attempt.body);
                self.visit_body(cx, early);
                self.visit_handlers(cx, &attempt.handlers);
                self.visit_body(cx, late);
                return self.visit_body(cx, &attempt.finally);
            }
            StmtKind::Return(Some(_)) => self.current().valued_returns.push(stmt.span),
            StmtKind::For { is_async: true, .. } => self.require_async(cx, stmt.span, "for"),
            StmtKind::With { is_async: true, .. } => self.require_async(cx, stmt.span, "with"),
            _ => {}
        }
        self.walk_stmt(cx, stmt);
    }

    fn expr(&mut self, cx: &mut Context, expr: &Expr) {
        self.expression(cx, expr);
    }

    fn identifier(&mut self, cx: &mut Context, identifier: &Identifier, access: Access) {
        self.add(cx, identifier, if access == Access::Load { Usage::READ } else { Usage::ASSIGNED });
    }
}
