//! The side tables that the transforms fill and lowering reads.

use rustc_hash::FxHashMap;

use crate::directives::Directives;
use crate::tree::{Comprehension, ComprehensionKind, Name, NodeId};

#[derive(Clone, Debug, Default)]
pub struct Analysis {
    pub module_scope: Scope,
    /// By the id of the expression: each function, and each comprehension that is not inlined.
    pub scopes: FxHashMap<NodeId, Scope>,
    /// By the id of the expression: the variables that an inlined comprehension puts aside while it runs.
    pub inlined: FxHashMap<NodeId, Vec<Isolated>>,
    /// By the id of the identifier.
    pub bindings: FxHashMap<NodeId, Binding>,
    pub directives: Directives,
    /// `None` for Python source.
    pub cython: Option<crate::cython::typed::Program>,
    pub python_2: Python2,
}

/// Where Cython source of language level 2 departs from Python 3.
#[derive(Clone, Copy, Debug, Default)]
pub struct Python2 {
    /// Their variables are those of the function, class or module around them.
    pub list_comprehensions_have_no_scope: bool,
    pub imports_try_the_package_first: bool,
    /// It does not become a `RuntimeError`.
    pub stop_iteration_leaves_generators: bool,
}

impl Python2 {
    pub fn lacks_scope(self, comprehension: &Comprehension) -> bool {
        self.list_comprehensions_have_no_scope && comprehension.kind == ComprehensionKind::List
    }
}

/// A body that has a code object and a frame. The fields mirror CPython's code object.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub name: Name,
    pub qualified_name: Name,
    pub first_line: u32,
    /// The file that it stands in, from the source's folder, unless that is the source.
    pub other_file: Option<Name>,
    /// `co_flags`, exactly as the target version sets them.
    pub flags: u32,
    /// Positional parameters, the positional-only ones included.
    pub argument_count: u32,
    pub positional_only_count: u32,
    pub keyword_only_count: u32,
    /// In the order of the frame: parameters, other locals, cells, free variables.
    /// A comprehension's one parameter is `.0`.
    pub variables: Vec<Variable>,
    /// For each free variable, the index of its cell among the variables of the frame that makes this function.
    pub captures: Vec<u32>,
    /// It seems to start a debugger, which must then be able to stop in it.
    pub calls_debugger: bool,
}

/// Bits of [`Scope::flags`].
pub mod flags {
    pub const OPTIMIZED: u32 = 0x1;
    pub const NEW_LOCALS: u32 = 0x2;
    pub const VARIADIC: u32 = 0x4;
    pub const KEYWORDS: u32 = 0x8;
    pub const NESTED: u32 = 0x10;
    pub const GENERATOR: u32 = 0x20;
    pub const COROUTINE: u32 = 0x80;
    pub const ASYNC_GENERATOR: u32 = 0x200;
    pub const FUTURE_BARRY_AS_FLUFL: u32 = 0x40_0000;
    pub const FUTURE_ANNOTATIONS: u32 = 0x100_0000;
    /// From Python 3.14.
    pub const HAS_DOCSTRING: u32 = 0x400_0000;
    /// From Python 3.14.
    pub const METHOD: u32 = 0x800_0000;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: Name,
    /// In `co_varnames`. A parameter that is captured is both local and a cell.
    pub is_local: bool,
    /// In `co_cellvars`: the body starts by putting a cell here.
    pub is_cell: bool,
    /// In `co_freevars`: the body starts by copying a cell of its closure here.
    pub is_free: bool,
    /// Belongs to a comprehension that is inlined in a module or a class body.
    pub is_hidden: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isolated {
    pub variable: u32,
    /// Whether the comprehension needs a new cell there.
    pub is_cell: bool,
}

/// Where a name lives. The numbers index [`Scope::variables`] of the frame that runs the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Local(u32),
    /// The contents of a cell, the scope's own or a free one.
    Cell(u32),
    /// The globals and then the builtins. The names of a module body are these too.
    Global,
    /// A class body's namespace. A read goes on to the globals and the builtins.
    Namespace,
    /// Only read: a class body's namespace, and then a cell.
    NamespaceThenCell(u32),
    /// Only read: the mapping in the cell `class_dict`, and then the globals and the builtins.
    ClassDictThenGlobal {
        class_dict: u32,
    },
    /// Only read: the mapping in the cell `class_dict`, and then another cell.
    ClassDictThenCell {
        class_dict: u32,
        cell: u32,
    },
}
