"""Settings for every source, which a build script assigns before it calls `cythonize`."""

from typing import Any

annotate = False
directive_defaults: dict[str, Any] = {}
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
clear_to_none = True
docstrings = True
embed = None
embed_pos_in_docstring = False
lookup_module_cpdef = False
pre_import = None
_FIXED = "cimport_from_pyx clear_to_none docstrings embed embed_pos_in_docstring lookup_module_cpdef pre_import"
FIXED = {name: globals()[name] for name in _FIXED.split()}


def get_directive_defaults() -> dict[str, Any]:
    return directive_defaults
