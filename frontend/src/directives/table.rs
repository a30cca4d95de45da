//! Every directive, with its type, its default and what it can be applied to. All but `float_*` are Cython's,
//! though it has `clear_to_none` and `docstrings` only in its `Options`.

use super::Extent;

pub struct Directive {
    pub name: &'static str,
    pub kind: Kind,
    pub extents: &'static [Extent],
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// With its default.
    Bool(bool),
    /// The default is `None`.
    OptionalBool,
    /// The default is the first.
    Choice(&'static [&'static str]),
    /// The default is empty.
    Text,
}

const ON: Kind = Kind::Bool(true);
const OFF: Kind = Kind::Bool(false);

const ANYWHERE: &[Extent] = &[Extent::Module, Extent::Function, Extent::Class, Extent::With];
const DEFINITIONS: &[Extent] = &[Extent::Module, Extent::Function, Extent::Class];
const CLASSES: &[Extent] = &[Extent::Module, Extent::Class];
const MODULE: &[Extent] = &[Extent::Module];

const fn directive(name: &'static str, kind: Kind, extents: &'static [Extent]) -> Directive {
    Directive { name, kind, extents }
}

/// Those that change what a program does.
pub const HONOURED: &[Directive] = &[
    directive("allow_none_for_extension_args", ON, ANYWHERE),
    directive("always_allow_keywords", ON, ANYWHERE),
    directive("annotation_typing", ON, ANYWHERE),
    directive("auto_cpdef", OFF, ANYWHERE),
    directive("auto_pickle", Kind::OptionalBool, CLASSES),
    directive("autotestdict", ON, MODULE),
    directive("autotestdict.all", OFF, MODULE),
    directive("autotestdict.cdef", OFF, MODULE),
    directive("binding", ON, ANYWHERE),
    directive("boundscheck", ON, ANYWHERE),
    directive("c_api_binop_methods", OFF, ANYWHERE),
    directive("c_string_encoding", Kind::Text, MODULE),
    directive("c_string_type", Kind::Choice(&["bytes", "bytearray", "str", "unicode"]), MODULE),
    directive("cdivision", OFF, ANYWHERE),
    directive("cdivision_warnings", OFF, ANYWHERE),
    directive("clear_to_none", ON, MODULE),
    directive("cpow", Kind::OptionalBool, ANYWHERE),
    directive("docstrings", ON, MODULE),
    directive("embedsignature", OFF, ANYWHERE),
    directive("embedsignature.format", Kind::Choice(&["c", "python", "clinic"]), ANYWHERE),
    directive("float_contract", OFF, DEFINITIONS),
    directive("float_reassociate", OFF, DEFINITIONS),
    directive("infer_types", Kind::OptionalBool, ANYWHERE),
    directive("initializedcheck", ON, ANYWHERE),
    directive("iterable_coroutine", OFF, DEFINITIONS),
    directive("language_level", Kind::Choice(&["3", "3str", "2"]), MODULE),
    directive("preliminary_late_includes_cy28", OFF, MODULE),
    directive("legacy_implicit_noexcept", OFF, ANYWHERE),
    directive("linetrace", OFF, ANYWHERE),
    directive("nonecheck", OFF, ANYWHERE),
    directive("old_style_globals", OFF, MODULE),
    directive("overflowcheck", OFF, ANYWHERE),
    directive("profile", OFF, ANYWHERE),
    directive("unraisable_tracebacks", ON, ANYWHERE),
    directive("wraparound", ON, ANYWHERE),
];

/// Those that cannot change what a program does.
pub const INERT: &[Directive] = &[
    // Cython's reports about the source, and its comments.
    directive("control_flow.dot_annotate_defs", OFF, MODULE),
    directive("control_flow.dot_output", Kind::Text, MODULE),
    directive("emit_code_comments", ON, MODULE),
    directive("formal_grammar", OFF, MODULE),
    directive("infer_types.verbose", OFF, ANYWHERE),
    directive("remove_unreachable", ON, ANYWHERE),
    directive("show_performance_hints", ON, ANYWHERE),
    directive("warn.deprecated.DEF", OFF, ANYWHERE),
    directive("warn.deprecated.IF", ON, ANYWHERE),
    directive("warn.maybe_uninitialized", OFF, ANYWHERE),
    directive("warn.multiple_declarators", ON, ANYWHERE),
    directive("warn.undeclared", OFF, ANYWHERE),
    directive("warn.unreachable", ON, ANYWHERE),
    directive("warn.unused", OFF, ANYWHERE),
    directive("warn.unused_arg", OFF, ANYWHERE),
    directive("warn.unused_result", OFF, ANYWHERE),
    // Its choices between two ways to the same result.
    directive("ccomplex", OFF, MODULE),
    directive("fast_getattr", OFF, ANYWHERE),
    directive("fast_gil", OFF, MODULE),
    directive("np_pythran", OFF, MODULE),
    directive("optimize.inline_defnode_calls", ON, ANYWHERE),
    directive("optimize.unpack_method_calls", ON, ANYWHERE),
    directive("optimize.unpack_method_calls_in_pyinit", OFF, ANYWHERE),
    directive("optimize.use_switch", ON, ANYWHERE),
    directive("overflowcheck.fold", ON, ANYWHERE),
    directive("type_version_tag", ON, ANYWHERE),
    // Without the guard a function is only there more often, or else the build fails.
    directive("c_compile_guard", Kind::Text, &[Extent::Function]),
    // These conventions are all the same on the targets. Any other text is refused.
    directive("callspec", Kind::Choice(&["", "__cdecl", "__stdcall", "__fastcall"]), ANYWHERE),
    // It concerns C++ objects alone.
    directive("cpp_locals", OFF, DEFINITIONS),
    // No target is free-threaded.
    directive("freethreading_compatible", OFF, MODULE),
    // In Cython it changes nothing at either language level.
    directive("py2_import", OFF, MODULE),
    // The import system sets `__file__` and `__path__` before the body runs.
    directive("set_initial_path", Kind::Text, MODULE),
    // As in a default build by Cython, C variables belong to the process whatever it says.
    directive("subinterpreters_compatible", Kind::Choice(&["no", "shared_gil", "own_gil"]), MODULE),
];
