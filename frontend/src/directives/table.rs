//! Every directive, with its type and what it can be applied to. The names are Cython's, but for `float_*`.

use super::Extent;

pub struct Directive {
    pub name: &'static str,
    pub kind: Kind,
    pub extents: &'static [Extent],
}

#[derive(Clone, Copy)]
pub enum Kind {
    Bool,
    OptionalBool,
    Choice(&'static [&'static str]),
    Text,
}

const ANYWHERE: &[Extent] = &[Extent::Module, Extent::Function, Extent::Class, Extent::With];
const DEFINITIONS: &[Extent] = &[Extent::Module, Extent::Function, Extent::Class];
const CLASSES: &[Extent] = &[Extent::Module, Extent::Class];
const MODULE: &[Extent] = &[Extent::Module];

const fn directive(name: &'static str, kind: Kind, extents: &'static [Extent]) -> Directive {
    Directive { name, kind, extents }
}

pub const DIRECTIVES: &[Directive] = &[
    directive("allow_none_for_extension_args", Kind::Bool, ANYWHERE),
    directive("always_allow_keywords", Kind::Bool, ANYWHERE),
    directive("annotation_typing", Kind::Bool, ANYWHERE),
    directive("auto_cpdef", Kind::Bool, ANYWHERE),
    directive("auto_pickle", Kind::OptionalBool, CLASSES),
    directive("autotestdict", Kind::Bool, MODULE),
    directive("autotestdict.all", Kind::Bool, MODULE),
    directive("autotestdict.cdef", Kind::Bool, MODULE),
    directive("binding", Kind::Bool, ANYWHERE),
    directive("boundscheck", Kind::Bool, ANYWHERE),
    directive("c_api_binop_methods", Kind::Bool, ANYWHERE),
    directive("c_compile_guard", Kind::Text, &[Extent::Function]),
    directive("c_string_encoding", Kind::Text, MODULE),
    directive("c_string_type", Kind::Choice(&["bytes", "bytearray", "str", "unicode"]), MODULE),
    directive("callspec", Kind::Text, ANYWHERE),
    directive("cdivision", Kind::Bool, ANYWHERE),
    directive("cdivision_warnings", Kind::Bool, ANYWHERE),
    directive("cpow", Kind::Bool, ANYWHERE),
    directive("cpp_locals", Kind::Bool, DEFINITIONS),
    directive("embedsignature", Kind::Bool, ANYWHERE),
    directive("embedsignature.format", Kind::Choice(&["c", "python", "clinic"]), ANYWHERE),
    directive("emit_code_comments", Kind::Bool, MODULE),
    directive("fast_getattr", Kind::Bool, ANYWHERE),
    directive("fast_gil", Kind::Bool, MODULE),
    directive("float_contract", Kind::Bool, DEFINITIONS),
    directive("float_reassociate", Kind::Bool, DEFINITIONS),
    directive("freethreading_compatible", Kind::Bool, MODULE),
    directive("infer_types", Kind::OptionalBool, ANYWHERE),
    directive("infer_types.verbose", Kind::Bool, ANYWHERE),
    directive("initializedcheck", Kind::Bool, ANYWHERE),
    directive("iterable_coroutine", Kind::Bool, DEFINITIONS),
    directive("language_level", Kind::Choice(&["2", "3", "3str"]), MODULE),
    directive("legacy_implicit_noexcept", Kind::Bool, ANYWHERE),
    directive("linetrace", Kind::Bool, ANYWHERE),
    directive("nonecheck", Kind::Bool, ANYWHERE),
    directive("np_pythran", Kind::Bool, MODULE),
    directive("old_style_globals", Kind::Bool, MODULE),
    directive("optimize.inline_defnode_calls", Kind::Bool, ANYWHERE),
    directive("optimize.unpack_method_calls", Kind::Bool, ANYWHERE),
    directive("optimize.unpack_method_calls_in_pyinit", Kind::Bool, ANYWHERE),
    directive("optimize.use_switch", Kind::Bool, ANYWHERE),
    directive("overflowcheck", Kind::Bool, ANYWHERE),
    directive("overflowcheck.fold", Kind::Bool, ANYWHERE),
    directive("preliminary_late_includes_cy28", Kind::Bool, MODULE),
    directive("profile", Kind::Bool, ANYWHERE),
    directive("py2_import", Kind::Bool, MODULE),
    directive("remove_unreachable", Kind::Bool, ANYWHERE),
    directive("set_initial_path", Kind::Text, MODULE),
    directive("show_performance_hints", Kind::Bool, ANYWHERE),
    directive("subinterpreters_compatible", Kind::Choice(&["no", "shared_gil", "own_gil"]), MODULE),
    directive("type_version_tag", Kind::Bool, ANYWHERE),
    directive("unraisable_tracebacks", Kind::Bool, ANYWHERE),
    directive("warn.deprecated.DEF", Kind::Bool, ANYWHERE),
    directive("warn.deprecated.IF", Kind::Bool, ANYWHERE),
    directive("warn.maybe_uninitialized", Kind::Bool, ANYWHERE),
    directive("warn.multiple_declarators", Kind::Bool, ANYWHERE),
    directive("warn.undeclared", Kind::Bool, ANYWHERE),
    directive("warn.unreachable", Kind::Bool, ANYWHERE),
    directive("warn.unused", Kind::Bool, ANYWHERE),
    directive("warn.unused_arg", Kind::Bool, ANYWHERE),
    directive("warn.unused_result", Kind::Bool, ANYWHERE),
    directive("wraparound", Kind::Bool, ANYWHERE),
];
