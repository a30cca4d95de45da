//! Reads the directives of the command line, the header comments, decorators and `with` blocks.
//!
//! The `cython` module exists only at compile time, so its imports and its directives are taken out of the tree.

use rustc_hash::FxHashMap;

use crate::cython::syntax::Declaration;
use crate::diagnostic::Diagnostic;
use crate::directives::{self, Extent, Setting, Value};
use crate::source::Span;
use crate::text::unparse;
use crate::tree::{Constant, Expr, ExprKind, Name, Stmt, StmtKind};
use crate::visit::{Context, Edit, Rewriter, take_stmt};

const MODULE: &str = "cython";

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    for (name, value) in &cx.options.defaults {
        set(cx, Span::default(), None, name, value);
    }
    let outside = cx.analysis.directives.clone();
    let in_header = read_header(cx, 0, None);
    // The command line overrides the header.
    for (name, value) in &cx.options.directives {
        set(cx, Span::default(), None, name, value);
    }
    // A `.pxd` has a header of its own, and that of the source does not reach its declarations and inline functions.
    let is_forced = |name: &str| cx.options.directives.iter().any(|(forced, _)| forced == name);
    let undone = in_header.into_iter().filter(|name| !is_forced(name));
    let undone: Vec<Setting> = undone.map(|name| Setting { name, value: outside.value(name, None) }).collect();
    for (file, definition_file) in cx.source.cython.iter().flat_map(|files| files.parts_of_definition_files()) {
        let range = cx.source.file_range(file);
        let region = Some(Span { start: range.start as u32, end: range.end as u32 + 1 });
        undone.iter().for_each(|setting| cx.analysis.directives.set(region, setting.clone()));
        read_header(cx, definition_file, region);
    }
    read_uses(cx, body, 0);
}

/// The part that a `.pxd` needs too.
pub fn read_uses(cx: &mut Context, body: &mut Vec<Stmt>, file: usize) {
    let mut imports = Imports::default();
    imports.visit_body(cx, body);
    if !imports.paths.is_empty() {
        cx.cython.paths.insert(file, imports.paths.clone());
        Uses { paths: imports.paths }.visit_body(cx, body);
    }
}

/// Gives the directives that it has set. As in Cython, `warn.all` stands for every directive of its group, and a name
/// that is not known is no error.
fn read_header(cx: &mut Context, file: usize, region: Option<Span>) -> Vec<&'static str> {
    let mut all = Vec::new();
    for (span, item) in directives::header_items(cx.source, file) {
        let Some((name, text)) = item.split_once('=').map(|(name, text)| (name.trim(), text.trim())) else {
            cx.error(span, format!("expected name=value in a directive comment, not '{item}'"));
            continue;
        };
        let names = directives::meant_by(name);
        if names.is_empty()
            && let Err(message) = directives::parse(name, text, Extent::Module)
        {
            cx.diagnostics.push(Diagnostic::warning(span, message));
        }
        names.iter().for_each(|name| set(cx, span, region, name, text));
        all.extend(names);
    }
    all
}

fn set(cx: &mut Context, span: Span, region: Option<Span>, name: &str, text: &str) {
    match directives::parse(name, text, Extent::Module) {
        Ok(setting) => setting.into_iter().for_each(|setting| cx.analysis.directives.set(region, setting)),
        Err(message) => cx.error(span, message),
    }
}

/// Removes the imports of `cython`.
#[derive(Default)]
struct Imports {
    /// For each name that they bind, its dotted path.
    paths: FxHashMap<Name, String>,
}

fn is_in_module(path: &str) -> bool {
    path.split('.').next() == Some(MODULE)
}

fn check_module(cx: &mut Context, span: Span, name: &str) {
    if !matches!(name, "cython" | "cython.dataclasses" | "cython.operator" | "cython.parallel" | "cython.view") {
        cx.error(span, format!("there is no module '{name}'"));
    }
}

fn cimport(cx: &mut Context, span: Span, declaration: Declaration) -> Stmt {
    let stmt = cx.stmt(span, StmtKind::Pass);
    cx.cython.declarations.insert(stmt.id, declaration);
    stmt
}

impl Rewriter for Imports {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        match &mut stmt.kind {
            StmtKind::Import { names, .. } => {
                let mut cimports = Vec::new();
                for alias in names.extract_if(.., |alias| is_in_module(&alias.name)) {
                    if let Some(module) = alias.name.strip_prefix("cython.cimports.") {
                        cimports.push((alias.span, module.into(), alias.has_as.then_some(alias.target.name)));
                        continue;
                    }
                    check_module(cx, alias.span, &alias.name);
                    self.paths.insert(alias.target.name, if alias.has_as { &alias.name } else { MODULE }.into());
                }
                if names.is_empty() {
                    stmt.kind = StmtKind::Pass;
                }
                if !cimports.is_empty() {
                    return Edit::Splice(vec![cimport(cx, stmt.span, Declaration::Cimport(cimports)), stmt.clone()]);
                }
            }
            StmtKind::ImportFrom { module: Some(module), names, level: 0, .. } if is_in_module(module) => {
                let members = names.iter().map(|alias| (alias.span, alias.name, alias.target.name));
                if let Some(module) = module.strip_prefix("cython.cimports.") {
                    return Edit::Replace(cimport(
                        cx,
                        stmt.span,
                        Declaration::FromCimport(module.into(), members.collect()),
                    ));
                }
                if *module == "cython.cimports" {
                    let modules = members.map(|(span, name, alias)| (span, name, Some(alias))).collect();
                    return Edit::Replace(cimport(cx, stmt.span, Declaration::Cimport(modules)));
                }
                check_module(cx, stmt.span, module);
                for (span, name, alias) in members {
                    if name == "*" && *module == "cython.parallel" {
                        let names = ["parallel", "prange", "threadid"];
                        self.paths.extend(names.map(|name| (name.into(), format!("{module}.{name}"))));
                        continue;
                    }
                    if name == "*" {
                        cx.error(span, format!("the names of '{module}' must be imported one by one"));
                    }
                    self.paths.insert(alias, format!("{module}.{name}"));
                }
                stmt.kind = StmtKind::Pass;
            }
            _ => self.walk_stmt(cx, stmt),
        }
        Edit::Keep
    }

    fn expr(&mut self, _: &mut Context, _: &mut Expr) {}
}

struct Uses {
    paths: FxHashMap<Name, String>,
}

impl Uses {
    fn path(&self, expr: &Expr) -> Option<String> {
        match &expr.kind {
            ExprKind::Name(name) => self.paths.get(&name.name).cloned(),
            ExprKind::Attribute { object, name, .. } => Some(format!("{}.{name}", self.path(object)?)),
            _ => None,
        }
    }

    /// The outermost has the last word.
    fn apply_decorators(&self, cx: &mut Context, decorators: &mut Vec<Expr>, extent: Extent, region: Span) {
        decorators.reverse();
        decorators.retain(|decorator| !self.apply(cx, decorator, extent, region));
        decorators.reverse();
    }

    /// Puts `expr` in force over `region`, if it is a directive.
    fn apply(&self, cx: &mut Context, expr: &Expr, extent: Extent, region: Span) -> bool {
        let (callee, arguments, keywords) = match &expr.kind {
            ExprKind::Call { callee, arguments, keywords } => (&**callee, &arguments[..], &keywords[..]),
            _ => (expr, &[][..], &[][..]),
        };
        let Some(path) = self.path(callee) else { return false };
        let Some(name) = path.strip_prefix("cython.").filter(|name| directives::is_known_prefix(name)) else {
            return false;
        };
        let mut settings = Vec::new();
        match arguments {
            _ if directives::is_ignored(name) => {}
            [] if keywords.is_empty() => settings.push(directives::parse(name, &Value::Bool(true).to_string(), extent)),
            [] => {}
            [argument] => settings.push(setting(name, argument, extent)),
            _ => settings.push(Err(format!("the directive '{name}' takes one value"))),
        }
        // `cython.warn(unused=True)` stands for `cython.warn.unused(True)`.
        for keyword in keywords.iter().filter(|_| !directives::is_ignored(name)) {
            let member = keyword.name.map_or("**", |member| member.as_str());
            settings.push(setting(&format!("{name}.{member}"), &keyword.value, extent));
        }
        for setting in settings {
            match setting {
                Ok(setting) => {
                    setting.into_iter().for_each(|setting| cx.analysis.directives.set(Some(region), setting))
                }
                Err(message) => cx.error(expr.span, message),
            }
        }
        true
    }
}

fn setting(name: &str, argument: &Expr, extent: Extent) -> Result<Option<Setting>, String> {
    let text = match &argument.kind {
        ExprKind::Constant(Constant::None) if let Some(default) = directives::reset(name) => default.value.to_string(),
        ExprKind::Constant(Constant::Str { text, .. }) if directives::takes_text(name) => {
            String::from_utf8_lossy(&text.0).into_owned()
        }
        ExprKind::Constant(_) => unparse::annotation(argument, &FxHashMap::default()),
        _ => return Err(format!("the value of the directive '{name}' must be a literal")),
    };
    directives::parse(name, &text, extent)
}

impl Rewriter for Uses {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        let span = stmt.span;
        match &mut stmt.kind {
            StmtKind::FunctionDef(def) => self.apply_decorators(cx, &mut def.decorators, Extent::Function, span),
            StmtKind::ClassDef(def) => self.apply_decorators(cx, &mut def.decorators, Extent::Class, span),
            StmtKind::With { is_async: false, items, .. } => {
                items.retain(|item| item.target.is_some() || !self.apply(cx, &item.manager, Extent::With, span));
            }
            _ => {}
        }
        self.walk_stmt(cx, stmt);
        if !matches!(&stmt.kind, StmtKind::With { items, .. } if items.is_empty()) {
            return Edit::Keep;
        }
        let StmtKind::With { mut body, .. } = take_stmt(stmt) else { unreachable!() };
        // A string at the start of the block must not become a docstring.
        body.insert(0, cx.stmt(span, StmtKind::Pass));
        Edit::Splice(body)
    }

    fn expr(&mut self, cx: &mut Context, expr: &mut Expr) {
        let Some(path) = self.path(expr) else { return self.walk_expr(cx, expr) };
        match path.strip_prefix("cython.") {
            Some("compiled") => expr.kind = ExprKind::Constant(Constant::Bool(true)),
            Some(name) if directives::is_known_prefix(name) => {
                cx.error(expr.span, format!("the directive '{name}' can only be a decorator or head a 'with' block"));
            }
            // It is a type, however like `ccomplex` it looks.
            Some("complex") => {}
            Some(name) if let Some(known) = directives::suggest(name) => {
                cx.error(expr.span, format!("there is no '{path}'; did you mean the directive '{known}'?"));
            }
            _ => {}
        }
    }
}
