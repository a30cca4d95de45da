//! The tree as Python-like text, at any point of the pipeline.
//!
//! `$1` is a temp, and `%Name(...)` an operation with no syntax. The body of each `%Function` follows the line that
//! makes it, after `where`.

use super::repr;
use super::unparse::{TEST, TUPLE, Unparser, binary_symbol};
use crate::Checked;
use crate::analysis::{Analysis, Scope};
use crate::tree::{
    Alias, Expr, Function, FunctionKind, Identifier, NodeId, Pattern, PatternKind, Stmt, StmtKind, Try, TypeParam,
    TypeParamKind,
};

pub fn print_tree(checked: &Checked) -> String {
    let mut printer = Printer { text: Unparser::default(), analysis: &checked.analysis, depth: 0 };
    for setting in checked.analysis.directives.for_module() {
        printer.line(|text| text.put(&format!("# cython: {}={}", setting.name, setting.value)));
    }
    if let Some(program) = &checked.analysis.cython {
        printer.text.put(&program.declared.to_string());
    }
    printer.body(&checked.module.body);
    printer.text.out
}

struct Printer<'tree> {
    text: Unparser<'tree>,
    analysis: &'tree Analysis,
    depth: usize,
}

impl<'tree> Printer<'tree> {
    fn line(&mut self, write: impl for<'a> FnOnce(&'a mut Unparser<'tree>) -> &'a mut Unparser<'tree>) {
        write(self.text.put(&"    ".repeat(self.depth))).put("\n");
        self.depth += 1;
        for (id, function) in std::mem::take(&mut self.text.functions) {
            self.function(id, function);
        }
        self.depth -= 1;
    }

    fn suite(
        &mut self,
        body: &'tree [Stmt],
        head: impl for<'a> FnOnce(&'a mut Unparser<'tree>) -> &'a mut Unparser<'tree>,
    ) {
        self.line(|text| head(text).put(":"));
        self.depth += 1;
        self.body(body);
        self.depth -= 1;
    }

    fn clause(&mut self, keyword: &str, body: &'tree [Stmt]) {
        if !body.is_empty() {
            self.suite(body, |text| text.put(keyword));
        }
    }

    fn body(&mut self, body: &'tree [Stmt]) {
        body.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn function(&mut self, id: NodeId, function: &'tree Function) {
        let keyword = if function.kind == FunctionKind::ClassBody { "class " } else { "def " };
        self.line(|text| {
            text.put("where ").put(async_prefix(function.is_async)).put(keyword).put(&function.name);
            text.put("(").parameters(&function.parameters).put("):")
        });
        self.depth += 1;
        if let Some(scope) = self.analysis.scopes.get(&id) {
            self.line(|text| text.put(&describe(scope)));
        }
        if let Some(docstring) = &function.docstring {
            self.line(|text| text.put(&repr::string(&docstring.0)));
        }
        self.body(&function.body);
        self.depth -= 1;
    }

    fn decorators(&mut self, decorators: &'tree [Expr]) {
        decorators.iter().for_each(|decorator| self.line(|text| text.put("@").expr(decorator, TEST)));
    }

    fn stmt(&mut self, stmt: &'tree Stmt) {
        match &stmt.kind {
            StmtKind::FunctionDef(def) => {
                self.decorators(&def.decorators);
                self.suite(&def.body, |text| {
                    text.put(async_prefix(def.is_async))
                        .put("def ")
                        .identifier(&def.name)
                        .type_params(&def.type_params);
                    text.put("(").parameters(&def.parameters).put(")").optional(" -> ", def.returns.as_ref())
                });
            }
            StmtKind::ClassDef(def) => {
                self.decorators(&def.decorators);
                self.suite(&def.body, |text| {
                    text.put("class ").identifier(&def.name).type_params(&def.type_params);
                    text.arguments(&def.bases, &def.keywords)
                });
            }
            StmtKind::With { is_async, items, body } => self.suite(body, |text| {
                text.put(async_prefix(*is_async)).put("with ");
                text.separated(", ", items, |text, it| {
                    text.expr(&it.manager, TEST).optional(" as ", it.target.as_ref())
                })
            }),
            StmtKind::Managed { is_async, manager, entered, body } => self.suite(body, |text| {
                text.put(async_prefix(*is_async)).put("managed ").expr(manager, TEST);
                text.separated("", *entered, |text, temp| text.put(" as ").temp(temp))
            }),
            StmtKind::Unbinding { name, body } => self.suite(body, |text| text.put("unbinding ").identifier(name)),
            StmtKind::For { is_async, target, iter, body, orelse } => {
                self.suite(body, |text| {
                    text.put(async_prefix(*is_async)).put("for ").expr(target, TUPLE).put(" in ").expr(iter, TEST)
                });
                self.clause("else", orelse);
            }
            StmtKind::While { test, body, orelse } => {
                self.suite(body, |text| text.put("while ").expr(test, TEST));
                self.clause("else", orelse);
            }
            StmtKind::If { branches, orelse } => {
                for (index, branch) in branches.iter().enumerate() {
                    let keyword = if index == 0 { "if " } else { "elif " };
                    self.suite(&branch.body, |text| text.put(keyword).expr(&branch.test, TEST));
                }
                self.clause("else", orelse);
            }
            StmtKind::Match { subject, cases } => {
                self.line(|text| text.put("match ").expr(subject, TEST).put(":"));
                self.depth += 1;
                for case in cases {
                    self.suite(&case.body, |text| {
                        text.put("case ").pattern(&case.pattern).optional(" if ", case.guard.as_ref())
                    });
                }
                self.depth -= 1;
            }
            StmtKind::Try(attempt) => self.attempt(attempt),
            simple => self.line(|text| text.simple_stmt(simple)),
        }
    }

    fn attempt(&mut self, attempt: &'tree Try) {
        self.suite(&attempt.body, |text| text.put("try"));
        for handler in &attempt.handlers {
            self.suite(&handler.body, |text| {
                text.put(if attempt.is_star { "except*" } else { "except" }).optional(" ", handler.class.as_ref());
                text.separated("", &handler.name, |text, name| text.put(" as ").identifier(name))
            });
        }
        self.clause("else", &attempt.orelse);
        self.clause("finally", &attempt.finally);
    }
}

impl<'tree> Unparser<'tree> {
    fn simple_stmt(&mut self, kind: &'tree StmtKind) -> &mut Self {
        let lazy_prefix = |is_lazy: bool| if is_lazy { "lazy " } else { "" };
        match kind {
            StmtKind::TypeAlias { name, type_params, value } => {
                self.put("type ").identifier(name).type_params(type_params).put(" = ").expr(value, TEST)
            }
            StmtKind::AugAssign { target, op, value } => {
                self.expr(target, TEST).put(" ").put(binary_symbol(*op)).put("= ").expr(value, TEST)
            }
            StmtKind::AnnAssign { target, annotation, value, .. } => {
                self.expr(target, TEST).put(": ").expr(annotation, TEST).optional(" = ", value.as_deref())
            }
            StmtKind::Assign { targets, value } => {
                self.separated(" = ", targets, |text, target| text.expr(target, TUPLE)).put(" = ").expr(value, TEST)
            }
            StmtKind::Return(value) => self.put("return").optional(" ", value.as_deref()),
            StmtKind::Delete(targets) => self.put("del ").list(targets),
            StmtKind::Raise { exception, cause } => {
                self.put("raise").optional(" ", exception.as_deref()).optional(" from ", cause.as_deref())
            }
            StmtKind::Assert { test, message } => {
                self.put("assert ").expr(test, TEST).optional(", ", message.as_deref())
            }
            StmtKind::Import { names, is_lazy } => self.put(lazy_prefix(*is_lazy)).put("import ").aliases(names),
            StmtKind::ImportFrom { module, names, level, is_lazy } => {
                self.put(lazy_prefix(*is_lazy)).put("from ").put(&".".repeat(*level as usize));
                self.put(&module.unwrap_or_default()).put(" import ").aliases(names)
            }
            StmtKind::Global(names) => self.put("global ").separated(", ", names, Self::identifier),
            StmtKind::Nonlocal(names) => self.put("nonlocal ").separated(", ", names, Self::identifier),
            StmtKind::Expr(value) => self.expr(value, TEST),
            StmtKind::Pass => self.put("pass"),
            StmtKind::Break => self.put("break"),
            StmtKind::Continue => self.put("continue"),
            _ => unreachable!("the printer lays out compound statements"),
        }
    }

    fn aliases(&mut self, aliases: &[Alias]) -> &mut Self {
        self.separated(", ", aliases, |text, alias| {
            text.put(&alias.name);
            if alias.has_as { text.put(" as ").identifier(&alias.target) } else { text }
        })
    }

    fn type_params(&mut self, type_params: &'tree [TypeParam]) -> &mut Self {
        if type_params.is_empty() {
            return self;
        }
        self.put("[").separated(", ", type_params, |text, TypeParam { kind, name, bound, default, .. }| {
            let stars = match kind {
                TypeParamKind::TypeVar => "",
                TypeParamKind::TypeVarTuple => "*",
                TypeParamKind::ParamSpec => "**",
            };
            text.put(stars).identifier(name).optional(": ", bound.as_ref()).optional(" = ", default.as_ref())
        });
        self.put("]")
    }

    fn capture(&mut self, name: &Option<Identifier>) -> &mut Self {
        self.put(name.map_or("_", |name| name.name.as_str()))
    }

    fn pattern(&mut self, pattern: &'tree Pattern) -> &mut Self {
        match &pattern.kind {
            PatternKind::Value(value) => self.expr(value, TEST),
            PatternKind::Singleton(constant) => self.constant(constant),
            PatternKind::Sequence(patterns) => self.put("[").separated(", ", patterns, Self::pattern).put("]"),
            PatternKind::Or(patterns) => self.put("(").separated(" | ", patterns, Self::pattern).put(")"),
            PatternKind::Mapping { keys, patterns, rest } => {
                let entries = keys.iter().zip(patterns);
                self.put("{").separated(", ", entries, |text, (key, it)| text.expr(key, TEST).put(": ").pattern(it));
                let stars = if keys.is_empty() { "**" } else { ", **" };
                self.separated("", rest, |text, rest| text.put(stars).identifier(rest)).put("}")
            }
            PatternKind::Class { class, patterns, keywords } => {
                let named = keywords.iter().map(|(name, pattern)| (format!("{name}="), pattern));
                let all = patterns.iter().map(|pattern| (String::new(), pattern)).chain(named);
                self.expr(class, TEST).put("(");
                self.separated(", ", all, |text, (prefix, pattern)| text.put(&prefix).pattern(pattern)).put(")")
            }
            PatternKind::Star(name) => self.put("*").capture(name),
            PatternKind::As { pattern: None, name } => self.capture(name),
            PatternKind::As { pattern: Some(pattern), name } => {
                self.put("(").pattern(pattern).put(" as ").capture(name).put(")")
            }
        }
    }
}

fn async_prefix(is_async: bool) -> &'static str {
    if is_async { "async " } else { "" }
}

fn describe(scope: &Scope) -> String {
    let mut text = format!("# {}, line {}, flags {:#x}", scope.qualified_name, scope.first_line, scope.flags);
    for (index, variable) in scope.variables.iter().enumerate() {
        let kinds = [(variable.is_hidden, "hidden "), (variable.is_cell, "cell "), (variable.is_free, "free ")];
        text += if index == 0 { ": " } else { ", " };
        text.extend(kinds.into_iter().filter(|(applies, _)| *applies).map(|(_, kind)| kind));
        text += &variable.name;
    }
    text
}
