//! Checks each body once, or once for each specialisation, and gives the [typed tree](super::typed).
//!
//! An expression is checked from its leaves up, to a [`Meaning`]. What takes it then says which type it wants, and a
//! conversion becomes a node. Nothing here knows of registers, offsets or references: that is lowering's.
//!
//! A variable of a Python type stays a Python variable, whose assignments are tested. A C function stays a `def`, moved
//! to the top of the module. A `cdef class` is made before the module's body runs, and its `class` statement fills it.

mod assignments;
mod attributes;
mod braces;
mod builtins;
mod c_functions;
mod calls;
mod casts;
mod choices;
mod class_setup;
mod classes;
mod comparisons;
mod comprehensions;
mod conventions;
mod conversions;
mod cpp;
mod cython_module;
mod dataclasses;
mod direct_calls;
mod direct_loops;
mod displays;
mod docstrings;
mod early_methods;
mod embedded_signatures;
mod expressions;
mod extern_places;
mod externs;
mod function_values;
mod functions;
mod fused;
mod loops;
mod meanings;
mod methods;
mod nodes;
mod objects;
mod open_numbers;
mod operators;
mod parallel;
mod patterns;
mod properties;
mod startup;
mod statements;
mod subscripts;
mod ufuncs;
mod updates;
mod views;
mod with_blocks;

use std::ops::{Deref, DerefMut};

use rustc_hash::{FxHashMap, FxHashSet};

use self::meanings::{Meaning, Value};
use super::declare::Declarer;
use super::typed::Program;
use super::types::{FunctionId, StructId, Type, VariableId};
use crate::source::Span;
use crate::tree::{Constant, Expr, Name, NodeId, Stmt};

/// The module's declarations have been made. `head` is its docstring and its `__future__` imports.
pub(super) fn module(declarer: Declarer, head: &mut Vec<Stmt>, body: Vec<Stmt>) -> Program {
    let mut checker =
        BodyChecker { declarer, body: Body { has_gil: true, ..Body::default() }, found: Found::default() };
    checker.module(head, body);
    checker.resolve_externs(head);
    let loops_in_shim = checker.loops_in_shim(head);
    Program { loops_in_shim, ..checker.declarer.into_program() }
}

/// It reaches names, types and directives through the declarer.
struct BodyChecker<'c, 'a> {
    declarer: Declarer<'c, 'a>,
    body: Body,
    found: Found,
}

/// What is known of the function, or the module, whose body is being checked.
#[derive(Default)]
struct Body {
    has_gil: bool,
    /// How many `with gil` and `with nogil` blocks are open.
    gil_depth: u32,
    /// The parameters that have been tested, and are never assigned to.
    never_none: Vec<Name>,
    /// What a `def` is annotated to return.
    result: Option<Type>,
    inferred: FxHashSet<Name>,
    /// For a read of a variable, the target of the one assignment that reaches it, and the type that that has given.
    reaching: FxHashMap<NodeId, NodeId>,
    assigned: FxHashMap<NodeId, Type>,
    hidden_objects: u32,
    team: Option<parallel::OpenTeam>,
    /// The objects of C++ that end with the open statements.
    temporaries: Vec<VariableId>,
    /// What `typeof` adds for the last result of C++, if that is a reference, and where the expression stands.
    reference: Option<(Span, &'static str)>,
    /// The last `string_view` that was made, if it points into a temporary object.
    dangling_view: Option<NodeId>,
    /// Where the last expression that is a whole statement stands.
    discarded: Option<Span>,
    /// The macro that the open statement has used, if that is no whole statement of C.
    fragment: Option<braces::Fragment>,
}

/// What checking the bodies adds to the module.
#[derive(Default)]
struct Found {
    /// The `def`s that stand for C functions.
    c_functions: Vec<Stmt>,
    /// What gives the `cdef class`es their methods before the module's body runs.
    early_classes: Vec<Stmt>,
    early_methods: Option<early_methods::EarlyMethods>,
    /// The inline functions of `.pxd` files that have been used, and are yet to be checked.
    wanted: Vec<FunctionId>,
    /// The functions that box or unbox the items of C++ containers.
    item_converters: Vec<((Type, bool), Expr)>,
    /// The methods of the classes of C++ that the source defines: each with its class and its place in that one's table.
    cpp_methods: Vec<(StructId, usize, FunctionId)>,
    /// The entries of `__test__`.
    doctests: Vec<(String, Constant)>,
}

impl<'c, 'a> Deref for BodyChecker<'c, 'a> {
    type Target = Declarer<'c, 'a>;

    fn deref(&self) -> &Self::Target {
        &self.declarer
    }
}

impl DerefMut for BodyChecker<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.declarer
    }
}

impl BodyChecker<'_, '_> {
    /// Reports an error, and gives a value that causes no more.
    fn error(&mut self, message: impl Into<String>) -> Value {
        self.report(message);
        self.invalid()
    }

    fn error_at(&mut self, span: Span, message: impl Into<String>) {
        self.cx.error(span, message);
    }

    fn invalid(&self) -> Value {
        Value::of(self.int(0, Type::Error))
    }

    fn unsupported(&mut self, what: &str) -> Value {
        self.refuse(what);
        self.invalid()
    }

    fn at<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let result = work(self);
        self.span = outer;
        result
    }

    fn holding_gil<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.body.has_gil, true);
        let result = work(self);
        self.body.has_gil = outer;
        result
    }
}
