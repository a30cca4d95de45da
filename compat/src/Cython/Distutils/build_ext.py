"""The base that setuptools gives its own `build_ext`."""

import importlib
from typing import Any

from setuptools.errors import CompileError as SetupCompileError

from Cython.Build import cythonize
from pyrolith import CompileError

# setuptools provides this module, and builds its own command on this one.
Base: Any = importlib.import_module("distutils.command.build_ext").build_ext

# An attribute of the command or of an extension, and the option of `cythonize` that it stands for.
OPTIONS = {
    "cython_compile_time_env": "compile_time_env",
    "cython_cplus": "cplus",
    "cython_create_listing": "use_listing_file",
    "cython_directives": "compiler_directives",
    "cython_gdb": "gdb_debug",
    "cython_gen_pxi": "generate_pxi",
    "cython_line_directives": "emit_linenums",
}


class build_ext(Base):  # type: ignore[misc]
    def initialize_options(self) -> None:
        super().initialize_options()
        for name in [*OPTIONS, "cython_include_dirs", "cython_c_in_temp"]:
            setattr(self, name, None)

    def build_extension(self, extension: Any) -> None:
        def setting(name: str) -> Any:
            return getattr(extension, name, None) or getattr(self, name, None)

        options = {option: setting(name) for name, option in OPTIONS.items()}
        folders = [*(setting("cython_include_dirs") or []), *extension.include_dirs, *self.include_dirs]
        build_dir = self.build_temp if setting("cython_c_in_temp") else None
        try:
            [converted] = cythonize(extension, force=self.force, build_dir=build_dir, include_path=folders, **options)
        except CompileError as error:
            raise SetupCompileError(str(error)) from None
        vars(extension).update(vars(converted))
        super().build_extension(extension)


new_build_ext = build_ext
