//! A parsed tree in the canonical form that `scripts/canonical_ast.py` gives to CPython's, for comparing the two.
//!
//! A node is `Class@line:column-line:column(field field ...)`, with the classes and fields of Python 3.15's `ast`.
//! A list is `[item item ...]` and an absent value is `-`. That script lists what the form leaves out.

use std::fmt::Write;

use crate::PythonVersion;
use crate::source::{Source, Span};
use crate::tree::*;

/// The canonical form of a tree that no transform has touched.
pub fn dump(module: &Module, source: &Source, version: PythonVersion) -> String {
    let mut out = Out { text: String::new(), source, version, shows_positions: true };
    module.body.dump(&mut out);
    out.text
}

struct Out<'a> {
    text: String,
    source: &'a Source,
    version: PythonVersion,
    shows_positions: bool,
}

impl Out<'_> {
    fn write(&mut self, value: impl std::fmt::Display) {
        write!(self.text, "{value}").expect("a String takes any text");
    }

    fn node(&mut self, class: &str, span: impl Into<Option<Span>>, fields: &[&dyn Dump]) {
        self.write(class);
        if let Some(span) = span.into().filter(|_| self.shows_positions) {
            let (start, end) = (self.source.locate(span.start), self.source.locate(span.end));
            self.write(format_args!("@{}:{}-{}:{}", start.line, start.column, end.line, end.column));
        }
        self.sequence('(', fields.iter().copied(), ')');
    }

    fn sequence<'d>(&mut self, opener: char, items: impl Iterator<Item = &'d dyn Dump>, closer: char) {
        self.text.push(opener);
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.text.push(' ');
            }
            item.dump(self);
        }
        self.text.push(closer);
    }

    fn quoted(&mut self, prefix: &str, bytes: &[u8]) {
        self.write(format_args!("{prefix}'"));
        for &byte in bytes {
            if byte.is_ascii_alphanumeric() || b"_.-~".contains(&byte) {
                self.text.push(char::from(byte));
            } else {
                self.write(format_args!("%{byte:02X}"));
            }
        }
        self.text.push('\'');
    }
}

trait Dump {
    fn dump(&self, out: &mut Out);
}

/// Implements `Dump` for each type by one expression.
macro_rules! dumps {
    ($out:ident; $($it:ident: $type:ty => $body:expr,)*) => {
        $(impl Dump for $type {
            fn dump(&self, $out: &mut Out) {
                let $it = self;
                $body
            }
        })*
    };
}

/// A field that has no value of its own in the tree.
struct Made<F: Fn(&mut Out)>(F);

impl<F: Fn(&mut Out)> Dump for Made<F> {
    fn dump(&self, out: &mut Out) {
        self.0(out);
    }
}

impl<T: Dump> Dump for &T {
    fn dump(&self, out: &mut Out) {
        T::dump(self, out);
    }
}

impl<T: Dump> Dump for Box<T> {
    fn dump(&self, out: &mut Out) {
        T::dump(self, out);
    }
}

impl<T: Dump> Dump for Option<T> {
    fn dump(&self, out: &mut Out) {
        match self {
            Some(value) => value.dump(out),
            None => out.write('-'),
        }
    }
}

impl<T: Dump> Dump for Vec<T> {
    fn dump(&self, out: &mut Out) {
        out.sequence('[', self.iter().map(|item| item as &dyn Dump), ']');
    }
}

fn each<'a, T, U>(items: &'a [T], part: impl Fn(&'a T) -> U) -> Vec<U> {
    items.iter().map(part).collect()
}

dumps! { out;
    flag: bool => out.write(u8::from(*flag)),
    number: i64 => out.write(number),
    name: Name => out.quoted("", name.as_bytes()),
    text: Text => out.quoted("", &text.0),
    identifier: Identifier => identifier.name.dump(out),
    op: LogicalOp => out.write(format_args!("{op:?}")),
    op: UnaryOp => out.write(format_args!("{op:?}")),
    op: BinaryOp => out.write(format_args!("{op:?}")),
    op: CompareOp => out.write(format_args!("{op:?}")),
    it: Parameter => out.node("arg", it.span, &[&it.name, &it.annotation]),
    it: Keyword => out.node("keyword", it.span, &[&it.name, &it.value]),
    it: Alias => out.node("alias", it.span, &[&it.name, &it.has_as.then_some(it.target)]),
    it: WithItem => out.node("withitem", None, &[&it.manager, &it.target]),
    it: Handler => out.node("ExceptHandler", it.span, &[&it.class, &it.name, &it.body]),
    it: MatchCase => out.node("match_case", None, &[&it.pattern, &it.guard, &it.body]),
    it: Clause => out.node("comprehension", None, &[&it.target, &it.iter, &it.conditions, &it.is_async]),
    it: TypeParam => match it.kind {
        TypeParamKind::TypeVar => out.node("TypeVar", it.span, &[&it.name, &it.bound, &it.default]),
        kind => out.node(&format!("{kind:?}"), it.span, &[&it.name, &it.default]),
    },
}

impl Dump for Parameters {
    fn dump(&self, out: &mut Out) {
        let Self { positional_only, positional, variadic, keyword_only, keywords } = self;
        let defaults: Vec<_> = positional_only.iter().chain(positional).filter_map(|it| it.default.as_ref()).collect();
        let keyword_defaults = each(keyword_only, |it| &it.default);
        let fields: [&dyn Dump; _] =
            [positional_only, positional, variadic, keyword_only, &keyword_defaults, keywords, &defaults];
        out.node("arguments", None, &fields);
    }
}

impl Dump for Constant {
    fn dump(&self, out: &mut Out) {
        match self {
            Self::None => out.write('-'),
            Self::Bool(value) => out.write(if *value { "True" } else { "False" }),
            Self::Int(value) => out.write(format_args!("{value:#x}")),
            Self::Float(value) => out.write(format_args!("f{:016x}", value.to_bits())),
            Self::Complex { real, imaginary } => {
                out.write(format_args!("j{:016x}{:016x}", real.to_bits(), imaginary.to_bits()));
            }
            Self::Str { text, has_u_prefix } => out.quoted(if *has_u_prefix { "u" } else { "" }, &text.0),
            Self::Bytes(bytes) => out.quoted("b", bytes),
            Self::Ellipsis | Self::Tuple(_) | Self::FrozenSet(_) => out.write(format_args!("{self:?}")),
        }
    }
}

impl Dump for Stmt {
    fn dump(&self, out: &mut Out) {
        let mut node = |class: &str, fields: &[&dyn Dump]| out.node(class, self.span, fields);
        let maybe_async = |is_async: bool, class: &str| format!("{}{class}", if is_async { "Async" } else { "" });
        match &self.kind {
            StmtKind::FunctionDef(it) => node(
                &maybe_async(it.is_async, "FunctionDef"),
                &[&it.name, &it.parameters, &it.body, &it.decorators, &it.returns, &it.type_params],
            ),
            StmtKind::ClassDef(it) => {
                node("ClassDef", &[&it.name, &it.bases, &it.keywords, &it.body, &it.decorators, &it.type_params]);
            }
            StmtKind::TypeAlias { name, type_params, value } => node("TypeAlias", &[&used(name), type_params, value]),
            StmtKind::AugAssign { target, op, value } => node("AugAssign", &[target, op, value]),
            StmtKind::AnnAssign { target, annotation, value, simple } => {
                node("AnnAssign", &[target, annotation, value, simple]);
            }
            StmtKind::With { is_async, items, body } => node(&maybe_async(*is_async, "With"), &[items, body]),
            StmtKind::Assign { targets, value } => node("Assign", &[targets, value]),
            StmtKind::Return(value) => node("Return", &[value]),
            StmtKind::Delete(targets) => node("Delete", &[targets]),
            StmtKind::For { is_async, target, iter, body, orelse } => {
                node(&maybe_async(*is_async, "For"), &[target, iter, body, orelse]);
            }
            StmtKind::While { test, body, orelse } => node("While", &[test, body, orelse]),
            StmtKind::If { branches, orelse } => dump_branches(out, branches, orelse, self.span.end),
            StmtKind::Match { subject, cases } => node("Match", &[subject, cases]),
            StmtKind::Raise { exception, cause } => node("Raise", &[exception, cause]),
            StmtKind::Try(it) => {
                node(if it.is_star { "TryStar" } else { "Try" }, &[&it.body, &it.handlers, &it.orelse, &it.finally]);
            }
            StmtKind::Assert { test, message } => node("Assert", &[test, message]),
            StmtKind::Import { names, is_lazy } => node("Import", &[names, is_lazy]),
            StmtKind::ImportFrom { module, names, level, is_lazy } => {
                node("ImportFrom", &[module, names, &i64::from(*level), is_lazy]);
            }
            StmtKind::Global(names) => node("Global", &[names]),
            StmtKind::Nonlocal(names) => node("Nonlocal", &[names]),
            StmtKind::Expr(value) => node("Expr", &[value]),
            StmtKind::Pass => node("Pass", &[]),
            StmtKind::Break => node("Break", &[]),
            StmtKind::Continue => node("Continue", &[]),
            _ => node("Core", &[]),
        }
    }
}

/// In `ast`, an `elif` is the only statement in the `else` of the branch before it.
fn dump_branches(out: &mut Out, branches: &[Branch], orelse: &Vec<Stmt>, end: u32) {
    let Some((first, rest)) = branches.split_first() else { return };
    let elif = vec![Made(|out| dump_branches(out, rest, orelse, end))];
    let otherwise: &dyn Dump = if rest.is_empty() { orelse } else { &elif };
    out.node("If", Span { start: first.start, end }, &[&first.test, &first.body, otherwise]);
}

/// An identifier where `ast` has a `Name` node.
fn used(name: &Identifier) -> impl Dump {
    Made(move |out| out.node("Name", name.span, &[name]))
}

impl Dump for Expr {
    fn dump(&self, out: &mut Out) {
        let mut node = |class: &str, fields: &[&dyn Dump]| out.node(class, self.span, fields);
        match &self.kind {
            ExprKind::Lambda { parameters, body } => node("Lambda", &[parameters, body]),
            ExprKind::Constant(value) => node("Constant", &[value]),
            ExprKind::Name(name) => node("Name", &[name]),
            ExprKind::Attribute { object, name, .. } => node("Attribute", &[object, name]),
            ExprKind::Subscript { object, index } => node("Subscript", &[object, index]),
            ExprKind::Slice { lower, upper, step } => node("Slice", &[lower, upper, step]),
            ExprKind::Starred(value) => node("Starred", &[value]),
            ExprKind::Tuple(items) => node("Tuple", &[items]),
            ExprKind::List(items) => node("List", &[items]),
            ExprKind::Set(items) => node("Set", &[items]),
            ExprKind::Dict(items) => node("Dict", &[&each(items, |it| &it.key), &each(items, |it| &it.value)]),
            ExprKind::Comprehension(it) => match (it.kind, &it.key) {
                (ComprehensionKind::List, _) => node("ListComp", &[&it.element, &it.clauses]),
                (ComprehensionKind::Set, _) => node("SetComp", &[&it.element, &it.clauses]),
                (ComprehensionKind::Generator, _) => node("GeneratorExp", &[&it.element, &it.clauses]),
                (ComprehensionKind::Dict, Some(key)) => node("DictComp", &[key, &it.element, &it.clauses]),
                (ComprehensionKind::Dict, None) => node("DictComp", &[&it.element, &it.key, &it.clauses]),
            },
            ExprKind::Logical { op, values } => node("BoolOp", &[op, values]),
            ExprKind::Unary { op, operand } => node("UnaryOp", &[op, operand]),
            ExprKind::Binary { left, op, right } => node("BinOp", &[left, op, right]),
            ExprKind::Compare { left, rest } => {
                node("Compare", &[left, &each(rest, |it| it.0), &each(rest, |it| &it.1)]);
            }
            ExprKind::Conditional { test, body, orelse } => node("IfExp", &[test, body, orelse]),
            ExprKind::Named { target, value } => node("NamedExpr", &[&used(target), value]),
            ExprKind::Call { callee, arguments, keywords } => node("Call", &[callee, arguments, keywords]),
            ExprKind::Await(value) => node("Await", &[value]),
            ExprKind::Yield(value) => node("Yield", &[value]),
            ExprKind::YieldFrom(value) => node("YieldFrom", &[value]),
            ExprKind::Formatted(parts) => node("JoinedStr", &[parts]),
            ExprKind::Template(parts) => node("TemplateStr", &[parts]),
            ExprKind::Field(field) => dump_field(out, field, self.span),
            _ => node("Core", &[]),
        }
    }
}

fn dump_field(out: &mut Out, field: &Field, span: Span) {
    let value = Made(|out| {
        let shows_positions = out.shows_positions;
        let is_on_one_line = out.source.locate(span.start).line == out.source.locate(span.end).line;
        out.shows_positions &= out.version >= PythonVersion::V3_12 || is_on_one_line;
        field.value.dump(out);
        out.shows_positions = shows_positions;
    });
    let spec = Made(|out| {
        if let Some(Expr { kind: ExprKind::Formatted(parts), .. }) = &field.format_spec {
            match parts.as_slice() {
                [] => return Text::default().dump(out),
                [Expr { kind: ExprKind::Constant(Constant::Str { text, .. }), .. }] => return text.dump(out),
                _ => {}
            }
        }
        field.format_spec.dump(out);
    });
    let conversion = field.conversion.map_or(-1, i64::from);
    match &field.text {
        Some(text) => out.node("Interpolation", span, &[&value, text, &conversion, &spec]),
        None => out.node("FormattedValue", span, &[&value, &conversion, &spec]),
    }
}

impl Dump for Pattern {
    fn dump(&self, out: &mut Out) {
        let mut node = |class: &str, fields: &[&dyn Dump]| out.node(class, self.span, fields);
        match &self.kind {
            PatternKind::Value(value) => node("MatchValue", &[value]),
            PatternKind::Singleton(value) => node("MatchSingleton", &[value]),
            PatternKind::Sequence(items) => node("MatchSequence", &[items]),
            PatternKind::Mapping { keys, patterns, rest } => node("MatchMapping", &[keys, patterns, rest]),
            PatternKind::Class { class, patterns, keywords } => {
                node("MatchClass", &[class, patterns, &each(keywords, |it| it.0), &each(keywords, |it| &it.1)]);
            }
            PatternKind::Star(name) => node("MatchStar", &[name]),
            PatternKind::As { pattern, name } => node("MatchAs", &[pattern, name]),
            PatternKind::Or(alternatives) => node("MatchOr", &[alternatives]),
        }
    }
}
