//! The children of every node, written once for both visitors.

/// `$ref` is how a node is passed, `$borrow` is how a field is borrowed, and `$body` is a list of statements.
macro_rules! walking_methods {
    ([$($ref:tt)*] [$($borrow:tt)*] $body:ty) => {
        /// An expression whose value is read.
        fn expr(&mut self, cx: &mut Context, expr: $($ref)* Expr) {
            self.walk_expr(cx, expr);
        }

        /// An expression that is assigned or deleted.
        fn target(&mut self, cx: &mut Context, target: $($ref)* Expr, access: Access) {
            self.walk_target(cx, target, access);
        }

        fn pattern(&mut self, cx: &mut Context, pattern: $($ref)* Pattern) {
            self.walk_pattern(cx, pattern);
        }

        fn identifier(&mut self, _cx: &mut Context, _identifier: $($ref)* Identifier, _access: Access) {}

        fn visit_expr(&mut self, cx: &mut Context, expr: $($ref)* Expr) {
            cx.trail.push(Step::of_expr(expr));
            self.expr(cx, expr);
            cx.trail.pop();
        }

        fn visit_target(&mut self, cx: &mut Context, target: $($ref)* Expr, access: Access) {
            cx.trail.push(Step::of_expr(target));
            self.target(cx, target, access);
            cx.trail.pop();
        }

        fn visit_pattern(&mut self, cx: &mut Context, pattern: $($ref)* Pattern) {
            cx.trail.push(Step { kind: "Pattern", id: None, span: pattern.span });
            self.pattern(cx, pattern);
            cx.trail.pop();
        }

        fn visit_exprs(&mut self, cx: &mut Context, exprs: $($ref)* [Expr]) {
            for expr in exprs {
                self.visit_expr(cx, expr);
            }
        }

        fn visit_optional(&mut self, cx: &mut Context, expr: $($ref)* Option<Expr>) {
            if let Some(expr) = expr {
                self.visit_expr(cx, expr);
            }
        }

        fn visit_boxed(&mut self, cx: &mut Context, expr: $($ref)* Option<Box<Expr>>) {
            if let Some(expr) = expr {
                self.visit_expr(cx, expr);
            }
        }

        fn visit_keywords(&mut self, cx: &mut Context, keywords: $($ref)* [Keyword]) {
            for keyword in keywords {
                self.visit_expr(cx, $($borrow)* keyword.value);
            }
        }

        fn visit_type_params(&mut self, cx: &mut Context, type_params: $($ref)* [TypeParam]) {
            for type_param in type_params {
                self.visit_optional(cx, $($borrow)* type_param.bound);
                self.visit_optional(cx, $($borrow)* type_param.default);
                self.identifier(cx, $($borrow)* type_param.name, Access::Store);
            }
        }

        fn visit_parameters(&mut self, cx: &mut Context, parameters: $($ref)* Parameters) {
            let Parameters { positional_only, positional, variadic, keyword_only, keywords } = parameters;
            let named = IntoIterator::into_iter(positional_only).chain(positional).chain(keyword_only);
            for parameter in named.chain(variadic).chain(keywords) {
                self.visit_optional(cx, $($borrow)* parameter.default);
                self.visit_optional(cx, $($borrow)* parameter.annotation);
                self.identifier(cx, $($borrow)* parameter.name, Access::Declare);
            }
        }

        fn visit_scope(&mut self, cx: &mut Context, kind: ScopeKind, id: NodeId, body: $body) {
            cx.trail.enter(kind, id);
            self.visit_body(cx, body);
            cx.trail.leave();
        }

        /// All of a comprehension but its first iterable, which belongs to the enclosing scope.
        fn walk_comprehension(&mut self, cx: &mut Context, id: NodeId, comprehension: $($ref)* Comprehension) {
            cx.trail.enter(ScopeKind::Comprehension(comprehension.kind), id);
            for (index, clause) in IntoIterator::into_iter($($borrow)* comprehension.clauses).enumerate() {
                if index > 0 {
                    self.visit_expr(cx, $($borrow)* clause.iter);
                }
                self.visit_target(cx, $($borrow)* clause.target, Access::Store);
                self.visit_exprs(cx, $($borrow)* clause.conditions);
            }
            self.visit_optional(cx, $($borrow)* comprehension.key);
            self.visit_expr(cx, $($borrow)* comprehension.element);
            cx.trail.leave();
        }

        fn walk_stmt(&mut self, cx: &mut Context, stmt: $($ref)* Stmt) {
            match $($borrow)* stmt.kind {
                StmtKind::FunctionDef(def) => {
                    let def = $($borrow)* **def;
                    self.visit_exprs(cx, $($borrow)* def.decorators);
                    self.visit_type_params(cx, $($borrow)* def.type_params);
                    self.visit_parameters(cx, $($borrow)* def.parameters);
                    self.visit_optional(cx, $($borrow)* def.returns);
                    self.visit_scope(cx, ScopeKind::Function, stmt.id, $($borrow)* def.body);
                    self.identifier(cx, $($borrow)* def.name, Access::Store);
                }
                StmtKind::ClassDef(def) => {
                    let def = $($borrow)* **def;
                    self.visit_exprs(cx, $($borrow)* def.decorators);
                    self.visit_type_params(cx, $($borrow)* def.type_params);
                    self.visit_scope(cx, ScopeKind::Class, stmt.id, $($borrow)* def.body);
                    self.visit_exprs(cx, $($borrow)* def.bases);
                    self.visit_keywords(cx, $($borrow)* def.keywords);
                    self.identifier(cx, $($borrow)* def.name, Access::Store);
                }
                StmtKind::TypeAlias { name, type_params, value } => {
                    self.visit_type_params(cx, type_params);
                    self.visit_expr(cx, value);
                    self.identifier(cx, name, Access::Store);
                }
                StmtKind::AugAssign { target, value, .. } => {
                    self.visit_target(cx, target, Access::Update);
                    self.visit_expr(cx, value);
                }
                StmtKind::AnnAssign { target, annotation, value, .. } => {
                    self.visit_boxed(cx, value);
                    self.visit_target(cx, target, Access::Store);
                    self.visit_expr(cx, annotation);
                }
                StmtKind::With { items, body, .. } => {
                    for item in items {
                        self.visit_expr(cx, $($borrow)* item.manager);
                        if let Some(target) = $($borrow)* item.target {
                            self.visit_target(cx, target, Access::Store);
                        }
                    }
                    self.visit_body(cx, body);
                }
                StmtKind::Assign { targets, value } => {
                    self.visit_expr(cx, value);
                    for target in targets {
                        self.visit_target(cx, target, Access::Store);
                    }
                }
                StmtKind::Return(value) => self.visit_boxed(cx, value),
                StmtKind::Delete(targets) => {
                    for target in targets {
                        self.visit_target(cx, target, Access::Delete);
                    }
                }
                StmtKind::For { target, iter, body, orelse, .. } => {
                    self.visit_expr(cx, iter);
                    self.visit_target(cx, target, Access::Store);
                    self.visit_body(cx, body);
                    self.visit_body(cx, orelse);
                }
                StmtKind::While { test, body, orelse } => {
                    self.visit_expr(cx, test);
                    self.visit_body(cx, body);
                    self.visit_body(cx, orelse);
                }
                StmtKind::If { branches, orelse } => {
                    for branch in branches {
                        self.visit_expr(cx, $($borrow)* branch.test);
                        self.visit_body(cx, $($borrow)* branch.body);
                    }
                    self.visit_body(cx, orelse);
                }
                StmtKind::Match { subject, cases } => {
                    self.visit_expr(cx, subject);
                    for case in cases {
                        self.visit_pattern(cx, $($borrow)* case.pattern);
                        self.visit_optional(cx, $($borrow)* case.guard);
                        self.visit_body(cx, $($borrow)* case.body);
                    }
                }
                StmtKind::Raise { exception: first, cause: second } => {
                    self.visit_boxed(cx, first);
                    self.visit_boxed(cx, second);
                }
                StmtKind::Try(attempt) => {
                    let attempt = $($borrow)* **attempt;
                    self.visit_body(cx, $($borrow)* attempt.body);
                    if attempt.is_star {
                        self.visit_handlers(cx, $($borrow)* attempt.handlers);
                        self.visit_body(cx, $($borrow)* attempt.orelse);
                    } else {
                        self.visit_body(cx, $($borrow)* attempt.orelse);
                        self.visit_handlers(cx, $($borrow)* attempt.handlers);
                    }
                    self.visit_body(cx, $($borrow)* attempt.finally);
                }
                StmtKind::Assert { test, message } => {
                    self.visit_expr(cx, test);
                    self.visit_boxed(cx, message);
                }
                StmtKind::Import { names, .. } | StmtKind::ImportFrom { names, .. } => {
                    for alias in names {
                        self.identifier(cx, $($borrow)* alias.target, Access::Store);
                    }
                }
                StmtKind::Global(names) | StmtKind::Nonlocal(names) => {
                    for name in names {
                        self.identifier(cx, name, Access::Declare);
                    }
                }
                StmtKind::Expr(value) => self.visit_expr(cx, value),
                StmtKind::Pass | StmtKind::Break | StmtKind::Continue => {}
                StmtKind::Managed { manager, body, .. } => {
                    self.visit_expr(cx, manager);
                    self.visit_body(cx, body);
                }
                StmtKind::Unbinding { name, body } => {
                    self.visit_body(cx, body);
                    self.identifier(cx, name, Access::Delete);
                }
            }
        }

        fn visit_handlers(&mut self, cx: &mut Context, handlers: $($ref)* [crate::tree::Handler]) {
            for handler in handlers {
                self.visit_optional(cx, $($borrow)* handler.class);
                if let Some(name) = $($borrow)* handler.name {
                    self.identifier(cx, name, Access::Store);
                }
                self.visit_body(cx, $($borrow)* handler.body);
            }
        }

        fn walk_expr(&mut self, cx: &mut Context, expr: $($ref)* Expr) {
            match $($borrow)* expr.kind {
                ExprKind::Lambda { parameters, body } => {
                    self.visit_parameters(cx, parameters);
                    cx.trail.enter(ScopeKind::Function, expr.id);
                    self.visit_expr(cx, body);
                    cx.trail.leave();
                }
                ExprKind::Constant(_) | ExprKind::Temp(_) | ExprKind::Take(_) => {}
                ExprKind::Name(name) | ExprKind::CellOf(name) => self.identifier(cx, name, Access::Load),
                ExprKind::Attribute { object: operand, .. }
                | ExprKind::Starred(operand)
                | ExprKind::Unary { operand, .. }
                | ExprKind::Await(operand)
                | ExprKind::YieldFrom(operand) => self.visit_expr(cx, operand),
                ExprKind::Subscript { object: left, index: right }
                | ExprKind::Binary { left, right, .. }
                | ExprKind::InPlace { left, right, .. } => {
                    self.visit_expr(cx, left);
                    self.visit_expr(cx, right);
                }
                ExprKind::Slice { lower, upper, step } => {
                    self.visit_boxed(cx, lower);
                    self.visit_boxed(cx, upper);
                    self.visit_boxed(cx, step);
                }
                ExprKind::Tuple(items)
                | ExprKind::List(items)
                | ExprKind::Set(items)
                | ExprKind::Logical { values: items, .. }
                | ExprKind::Formatted(items)
                | ExprKind::Template(items)
                | ExprKind::Intrinsic(_, items) => self.visit_exprs(cx, items),
                ExprKind::Typed(node) => self.visit_exprs(cx, $($borrow)* node.operands),
                ExprKind::Dict(items) => {
                    for item in items {
                        self.visit_optional(cx, $($borrow)* item.key);
                        self.visit_expr(cx, $($borrow)* item.value);
                    }
                }
                ExprKind::Comprehension(comprehension) => {
                    self.visit_expr(cx, $($borrow)* comprehension.clauses[0].iter);
                    self.walk_comprehension(cx, expr.id, comprehension);
                }
                ExprKind::Compare { left, rest } => {
                    self.visit_expr(cx, left);
                    for (_, operand) in rest {
                        self.visit_expr(cx, operand);
                    }
                }
                ExprKind::Conditional { test, body, orelse } => {
                    self.visit_expr(cx, test);
                    self.visit_expr(cx, body);
                    self.visit_expr(cx, orelse);
                }
                ExprKind::Named { target, value } => {
                    self.visit_expr(cx, value);
                    self.identifier(cx, target, Access::Store);
                }
                ExprKind::Call { callee, arguments, keywords } => {
                    self.visit_expr(cx, callee);
                    self.visit_exprs(cx, arguments);
                    self.visit_keywords(cx, keywords);
                }
                ExprKind::Yield(value) => self.visit_boxed(cx, value),
                ExprKind::Field(field) => {
                    let field = $($borrow)* **field;
                    self.visit_expr(cx, $($borrow)* field.value);
                    self.visit_optional(cx, $($borrow)* field.format_spec);
                }
                ExprKind::Function(function) => {
                    let function = $($borrow)* **function;
                    self.visit_optional(cx, $($borrow)* function.defaults);
                    self.visit_optional(cx, $($borrow)* function.keyword_defaults);
                    self.visit_optional(cx, $($borrow)* function.annotations);
                    self.visit_parameters(cx, $($borrow)* function.parameters);
                    let is_class = function.kind == FunctionKind::ClassBody;
                    let kind = if is_class { ScopeKind::Class } else { ScopeKind::Function };
                    self.visit_scope(cx, kind, expr.id, $($borrow)* function.body);
                }
            }
        }

        fn walk_target(&mut self, cx: &mut Context, target: $($ref)* Expr, access: Access) {
            if !matches!(target.kind, ExprKind::Name(_) | ExprKind::Tuple(_) | ExprKind::List(_) | ExprKind::Starred(_))
            {
                return self.walk_expr(cx, target);
            }
            match $($borrow)* target.kind {
                ExprKind::Name(name) => self.identifier(cx, name, access),
                ExprKind::Starred(inner) => self.visit_target(cx, inner, access),
                ExprKind::Tuple(items) | ExprKind::List(items) => {
                    for item in items {
                        self.visit_target(cx, item, access);
                    }
                }
                _ => {}
            }
        }

        fn walk_pattern(&mut self, cx: &mut Context, pattern: $($ref)* Pattern) {
            let capture = match $($borrow)* pattern.kind {
                PatternKind::Value(value) => return self.visit_expr(cx, value),
                PatternKind::Singleton(_) => return,
                PatternKind::Sequence(patterns) | PatternKind::Or(patterns) => {
                    return self.visit_patterns(cx, patterns);
                }
                PatternKind::Class { class, patterns, keywords } => {
                    self.visit_expr(cx, class);
                    self.visit_patterns(cx, patterns);
                    for (_, pattern) in keywords {
                        self.visit_pattern(cx, pattern);
                    }
                    return;
                }
                PatternKind::Mapping { keys, patterns, rest } => {
                    self.visit_exprs(cx, keys);
                    self.visit_patterns(cx, patterns);
                    rest
                }
                PatternKind::Star(name) => name,
                PatternKind::As { pattern, name } => {
                    if let Some(pattern) = pattern {
                        self.visit_pattern(cx, pattern);
                    }
                    name
                }
            };
            if let Some(name) = capture {
                self.identifier(cx, name, Access::Store);
            }
        }

        fn visit_patterns(&mut self, cx: &mut Context, patterns: $($ref)* [Pattern]) {
            for pattern in patterns {
                self.visit_pattern(cx, pattern);
            }
        }
    };
}
