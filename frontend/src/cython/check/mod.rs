//! Checks the types of Cython source, and rewrites its C code into the core operations of [`super::op`].
//!
//! A C variable becomes memory that is loaded and stored. A variable of a Python type stays a Python variable, whose
//! assignments are tested. A C function stays a `def`, moved to the top of the module, whose first statement says what
//! it really is. A `cdef class` is made before the module's body runs, and its `class` statement fills it.

mod assignments;
mod attributes;
mod build;
mod builtins;
mod calls;
mod choices;
mod class_bodies;
mod classes;
mod comparisons;
mod complex;
mod conversions;
mod dataclasses;
mod declarations;
mod division;
mod docstrings;
mod expressions;
mod foreign;
mod functions;
mod fused;
mod gil;
mod headers;
mod layout;
mod linking;
mod loops;
mod mutexes;
mod natives;
mod objects;
mod operands;
mod operators;
mod outline;
mod parallel;
mod pure;
mod renumber;
mod resolve;
mod scopes;
mod shapes;
mod signatures;
mod slices;
mod statements;
mod subscripts;
mod usage;
mod views;
mod wide;

use std::rc::Rc;

use indexmap::IndexSet;
use pyrolith_runtime_api::RuntimeFunction;
use rustc_hash::FxHashMap;

use super::files::{Files, Request};
use super::op::{Op, Program};
use super::syntax::Syntax;
use super::types::Type;
use crate::analysis::flags;
use crate::directives;
use crate::source::Span;
use crate::transforms::symbols::starts_with_docstring;
use crate::tree::{Branch, Constant, DictItem, Expr, ExprKind, Name, NodeId, Stmt, StmtKind};
use crate::visit::Context;
use classes::Class;
use layout::Struct;
use scopes::{Namespace, Scope};
use signatures::Function;

pub fn run(cx: &mut Context, body: &mut Vec<Stmt>) {
    let Some(files) = &cx.source.cython else { return };
    cx.future_flags |= flags::FUTURE_ANNOTATIONS;
    pure::normalize(cx, body);
    let mut checker = Checker {
        files,
        syntax: Rc::new(std::mem::take(&mut cx.cython)),
        is_level_2: super::is_level_2(cx.source, cx.options),
        cx,
        span: Span::default(),
        has_gil: true,
        gil_depth: 0,
        uses_view: false,
        is_synthesizing: false,
        wanted_string: None,
        team: None,
        namespace: 0,
        scopes: Vec::new(),
        specialization: Vec::new(),
        tables: Tables::default(),
        output: Output::default(),
    };
    checker.module(body);
    let program = checker.finish_program();
    cx.analysis.cython = Some(program);
    renumber::run(cx, body);
}

struct Checker<'c, 'a> {
    cx: &'c mut Context<'a>,
    files: &'a Files,
    syntax: Rc<Syntax>,
    is_level_2: bool,
    /// What new nodes and errors are marked with.
    span: Span,
    has_gil: bool,
    /// How many `with gil` and `with nogil` blocks of this function are open.
    gil_depth: u32,
    /// The statement being checked makes or stores a memoryview.
    uses_view: bool,
    /// The code belongs to a function that has no source, and so no scope.
    is_synthesizing: bool,
    /// What the slice of a C string that is about to be checked is to become: `object` if it is to be decoded.
    wanted_string: Option<Type>,
    team: Option<parallel::Team>,
    /// The module whose code is being checked.
    namespace: usize,
    scopes: Vec<Scope>,
    /// What each fused type stands for here.
    specialization: Vec<(usize, Type)>,
    tables: Tables,
    output: Output,
}

/// What has been declared, in the source and in all that it cimports.
#[derive(Default)]
struct Tables {
    /// The first is the source's own.
    namespaces: Vec<Namespace>,
    structs: Vec<Struct>,
    classes: Vec<Class>,
    /// The classes in the order of their declarations, which puts each after its base.
    order: Vec<usize>,
    functions: Vec<Function>,
    embedded: Vec<Value>,
    /// By the id of its name: the type of each named enum.
    enums: FxHashMap<NodeId, super::types::Number>,
    /// By the module, and the name with the index of the function if it is one: where its address is kept.
    imported: FxHashMap<(usize, (Name, usize)), scopes::Memory>,
    /// The name and the members of each fused type.
    fused: Vec<(Name, Vec<Type>)>,
    /// By the id of its name: the specialisations of each C function that has a body.
    definitions: FxHashMap<NodeId, Rc<[usize]>>,
    /// By the id of the function's name and its specialisation: the types of its undeclared variables.
    inferred: FxHashMap<(NodeId, String), Vec<(Name, Type)>>,
}

#[derive(Default)]
struct Output {
    program: Program,
    texts: IndexSet<Vec<u8>>,
    last_id: u32,
    foreign: foreign::Shim,
    /// The `def`s that stand for C functions.
    natives: Vec<Stmt>,
    /// The inline functions of `.pxd` files that have been used, and are yet to be checked.
    wanted: Vec<usize>,
    /// The extern functions that are declared with `cpdef`.
    published: Vec<usize>,
    offers: Vec<headers::Offer>,
    /// These run before the module's body, in this order.
    early: Vec<Expr>,
    classes: Vec<Expr>,
    imports: Vec<Expr>,
    setup: Vec<Expr>,
    late_setup: Vec<Stmt>,
    /// The entries of `__test__`.
    doctests: Vec<(String, Constant)>,
}

impl Checker<'_, '_> {
    fn module(&mut self, body: &mut Vec<Stmt>) {
        let is_future =
            |stmt: &&Stmt| matches!(stmt.kind, StmtKind::ImportFrom { module: Some(it), .. } if it == "__future__");
        let docstring = usize::from(starts_with_docstring(body));
        let rest = body.split_off(docstring + body[docstring..].iter().take_while(is_future).count());
        let usage = usage::Usage::of(self.cx, &rest);
        self.tables.namespaces.push(Namespace::new(self.files.module.as_str().into(), 0));
        self.tables.namespaces[0].bound = usage.bound.union(&usage.nested_globals).copied().collect();
        let syntax = self.syntax.clone();
        let own = self.files.linked(&Request::Own);
        self.tables.namespaces[0].file = own.unwrap_or_default();
        self.declare_module(own.map_or(&[], |file| &syntax.definition_files[&file]), &rest);
        let checked = self.block(rest);
        let wrappers = self.publish_extern_functions();
        self.span = Span::default();
        self.set_up_classes();
        self.write_headers();
        self.span = Span::default();
        self.start_numpy();
        let exports = self.exports();
        self.check_wanted_functions();
        self.span = Span::default();
        let has_run = self.module_has_run();
        let leave = vec![self.stmt(StmtKind::Expr(Box::new(self.op(Op::Leave, []))))];
        let test = self.test_of(has_run);
        body.append(&mut self.output.natives);
        body.push(
            self.stmt(StmtKind::If { branches: vec![Branch { start: 0, test, body: leave }], orelse: Vec::new() }),
        );
        // What others may need comes before what is needed from others, so that two modules can cimport each other.
        let Output { early, classes, imports, setup, .. } = &mut self.output;
        let effects: Vec<Expr> = early
            .drain(..)
            .chain(exports)
            .chain(classes.drain(..))
            .chain(imports.drain(..))
            .chain(setup.drain(..))
            .collect();
        body.extend(effects.into_iter().map(|effect| self.cx.evaluate(effect)));
        body.append(&mut self.output.late_setup);
        body.extend(wrappers);
        body.extend(checked);
        body.extend(self.doctests());
        body.push(self.cx.evaluate(self.runtime(RuntimeFunction::CModuleEnd, [])));
    }

    /// Static variables last for the process, so a second import only copies the first one's globals.
    fn module_has_run(&mut self) -> Expr {
        let encoding = self.text_directive("c_string_encoding").unwrap_or_default();
        let arguments = [self.text(encoding.as_bytes())];
        self.is_nonzero(self.status_call(RuntimeFunction::CModuleBegin, arguments), super::op::Scalar::I32)
    }

    fn doctests(&mut self) -> Option<Stmt> {
        if self.optional_directive("autotestdict") == Some(false)
            || self.tables.namespaces[0].bound.contains(&"__test__".into())
        {
            return None;
        }
        let entries = std::mem::take(&mut self.output.doctests).into_iter();
        let items = entries.map(|(key, text)| DictItem { key: Some(self.string(&key)), value: self.constant(text) });
        Some(self.cx.assign_name(self.span, "__test__", self.node(ExprKind::Dict(items.collect()))))
    }

    fn finish_program(&mut self) -> Program {
        let mut program = std::mem::take(&mut self.output.program);
        program.texts = self.output.texts.drain(..).collect();
        self.write_shim(&mut program);
        program
    }

    fn report(&mut self, message: impl Into<String>) {
        self.cx.error(self.span, message);
    }

    /// Reports an error, and gives a value that causes no more.
    fn error(&mut self, message: impl Into<String>) -> Value {
        self.report(message);
        self.invalid()
    }

    fn invalid(&self) -> Value {
        Value { expr: self.int(0), ty: Type::Error }
    }

    fn unsupported(&mut self, what: &str) -> Value {
        self.error(format!("Pyrolith does not compile {what} yet"))
    }

    fn at<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let result = work(self);
        self.span = outer;
        result
    }

    /// Looks at something that is checked again later, and so reports nothing.
    fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let errors = self.cx.diagnostics.len();
        let result = work(self);
        self.cx.diagnostics.truncate(errors);
        result
    }

    fn optional_directive(&self, name: &str) -> Option<bool> {
        match self.cx.analysis.directives.at(name, Some(self.span.start)) {
            Some(directives::Value::Bool(value)) => Some(*value),
            _ => None,
        }
    }

    fn directive(&self, name: &str) -> bool {
        self.cx.analysis.directives.is_on(name, Some(self.span.start))
    }

    fn text_directive(&self, name: &str) -> Option<String> {
        self.cx.analysis.directives.at(name, None).map(ToString::to_string)
    }

    fn has_mark(&self, definition: NodeId, mark: &str) -> bool {
        let is_false = |value: &Expr| matches!(value.kind, ExprKind::Constant(Constant::Bool(false)));
        self.mark(definition, mark).is_some_and(|arguments| !arguments.first().is_some_and(is_false))
    }

    fn mark(&self, definition: NodeId, mark: &str) -> Option<&[Expr]> {
        self.syntax.marks.get(&definition)?.iter().find(|(name, _)| *name == mark).map(|(_, arguments)| &arguments[..])
    }

    fn mark_text(&self, definition: NodeId, mark: &str) -> Option<String> {
        Some(match self.mark(definition, mark)? {
            [Expr { kind: ExprKind::Constant(Constant::Str { text, .. }), .. }] => {
                String::from_utf8_lossy(&text.0).into()
            }
            _ => String::new(),
        })
    }
}

/// A checked expression. A literal is still a Python constant, whatever its type, until it is converted.
#[derive(Clone, Debug)]
struct Value {
    expr: Expr,
    ty: Type,
}

impl Value {
    fn object(expr: Expr) -> Self {
        Self { expr, ty: Type::Object }
    }

    fn literal(&self) -> Option<&crate::tree::Constant> {
        if let ExprKind::Constant(constant) = &self.expr.kind { Some(constant) } else { None }
    }

    fn is_none(&self) -> bool {
        self.literal() == Some(&crate::tree::Constant::None)
    }

    fn is_error(&self) -> bool {
        self.ty == Type::Error
    }
}
