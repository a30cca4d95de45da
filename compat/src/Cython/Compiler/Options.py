"""Settings for every source, which a build script assigns before it calls `cythonize`."""

import copy
from typing import Any

annotate = False
clear_to_none = True
docstrings = True
warning_errors = False

# These change nothing that a program can see.
buffer_max_dims = 8
cache_builtins = True
closure_freelist_size = 8
convert_range = True
emit_code_comments = True
error_on_uninitialized = True
error_on_unknown_names = True
fast_fail = False
gcc_branch_hints = True
generate_cleanup_code = False

# Any other value of these is refused.
cimport_from_pyx = False
embed = None
embed_pos_in_docstring = False
lookup_module_cpdef = False
pre_import = None
_FIXED = "cimport_from_pyx embed embed_pos_in_docstring lookup_module_cpdef pre_import"
FIXED = {name: globals()[name] for name in _FIXED.split()}

_ON = """allow_none_for_extension_args always_allow_keywords annotation_typing autotestdict binding boundscheck
emit_code_comments initializedcheck optimize.inline_defnode_calls optimize.unpack_method_calls optimize.use_switch
overflowcheck.fold remove_unreachable show_performance_hints type_version_tag unraisable_tracebacks warn.deprecated.IF
warn.multiple_declarators warn.unreachable wraparound"""
_OFF = """auto_cpdef autotestdict.all autotestdict.cdef c_api_binop_methods ccomplex cdivision cdivision_warnings
cpp_locals embedsignature fast_getattr fast_gil freethreading_compatible infer_types.verbose iterable_coroutine
legacy_implicit_noexcept linetrace nonecheck np_pythran old_style_globals optimize.unpack_method_calls_in_pyinit
overflowcheck profile py2_import warn.deprecated.DEF warn.maybe_uninitialized warn.undeclared warn.unused
warn.unused_arg warn.unused_result"""
BUILT_IN_DIRECTIVES: dict[str, Any] = {
    **dict.fromkeys(_ON.split(), True),
    **dict.fromkeys(_OFF.split(), False),
    **dict.fromkeys(["auto_pickle", "cpow", "infer_types", "language_level", "set_initial_path"]),
    "c_string_encoding": "",
    "c_string_type": "bytes",
    "callspec": "",
    "embedsignature.format": "c",
    "subinterpreters_compatible": "no",
}
directive_defaults = dict(BUILT_IN_DIRECTIVES)

_UNSET = """annotate build_dir c_line_in_traceback cache common_utility_include_dir compile_time_env create_extension
depfile language_level legacy_implicit_noexcept module_name output_dir output_file shared_c_file_path
shared_utility_qualified_name timestamps"""
_UNWANTED = """capi_reexport_cincludes cplus emit_linenums formal_grammar gdb_debug generate_pxi np_pythran quiet
show_version use_listing_file verbose"""
default_options: dict[str, Any] = {
    **dict.fromkeys(_UNSET.split()),
    **dict.fromkeys(_UNWANTED.split(), False),
    "compiler_directives": {},
    "errors_to_stderr": True,
    "include_path": [],
    "relative_path_in_code_position_comments": True,
    "working_path": "",
}


def get_directive_defaults() -> dict[str, Any]:
    return directive_defaults


class CompilationOptions:
    """The options of one compilation, as attributes. The keywords override `defaults`."""

    def __init__(self, defaults: "CompilationOptions | dict[str, Any] | None" = None, **keywords: Any) -> None:
        given = vars(defaults) if isinstance(defaults, CompilationOptions) else defaults or {}
        vars(self).update({name: copy.copy(value) for name, value in (default_options | given | keywords).items()})

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"there is no option '{name}'")
