"""An extension that can carry options for `build_ext`."""

from typing import Any

import setuptools

FLAGS = ("cython_c_in_temp", "cython_cplus", "cython_create_listing", "cython_gdb", "cython_gen_pxi")


class Extension(setuptools.Extension):
    """It takes keywords that start with `cython_` too, or with the older `pyrex_`."""

    def __init__(self, name: str, sources: list[str], *arguments: Any, **keywords: Any) -> None:
        own: dict[str, Any] = dict.fromkeys((*FLAGS, "cython_line_directives", "no_c_in_traceback"), False)
        own.update(cython_compile_time_env=None, cython_directives={}, cython_include_dirs=[])
        for key in [key for key in keywords if key.startswith(("cython_", "pyrex_")) or key in own]:
            if (value := keywords.pop(key)) is not None:
                own[key.replace("pyrex_", "cython_")] = value
        super().__init__(name, sources, *arguments, **keywords)
        vars(self).update(own)
