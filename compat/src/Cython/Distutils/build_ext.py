"""The base that setuptools gives its own `build_ext`."""

import copy
import importlib
import os
from typing import Any, ClassVar

from setuptools.errors import CompileError as SetupCompileError

from Cython._arguments import pairs
from Cython._runtime import with_compiled_runtime
from Cython.Build.Dependencies import cythonize, refuse_stable_abi
from pyrolith import CompileError

# setuptools provides this module, and builds its own command on this one.
Base: Any = importlib.import_module("distutils.command.build_ext").build_ext

# An attribute of the command or of an extension, and the option of `cythonize` that it stands for.
OPTIONS = {
    "cython_compile_time_env": "compile_time_env",
    "cython_cplus": "cplus",
    "cython_create_listing": "use_listing_file",
    "cython_gdb": "gdb_debug",
    "cython_gen_pxi": "generate_pxi",
    "cython_line_directives": "emit_linenums",
    "shared_utility_qualified_name": "shared_utility_qualified_name",
}


FLAGS = {
    "cython-c-in-temp": "put the C in the folder for temporary files",
    "cython-cplus": "write C++",
    "cython-gdb": "write #line, so that debuggers show the source",
    "cython-line-directives": "the same",
}


class build_ext(Base):  # type: ignore[misc]
    user_options: ClassVar[list[tuple[str, str | None, str]]] = [
        *Base.user_options,
        *((name, None, text) for name, text in FLAGS.items()),
        ("cython-directives=", None, "directives, as NAME=VALUE with commas between"),
        ("cython-include-dirs=", None, f"folders to search for .pxd files, with '{os.pathsep}' between"),
    ]
    boolean_options: ClassVar[list[str]] = [*Base.boolean_options, *FLAGS]

    def initialize_options(self) -> None:
        super().initialize_options()
        for name in [*OPTIONS, "cython_c_in_temp", "cython_directives", "cython_include_dirs"]:
            setattr(self, name, None)

    def finalize_options(self) -> None:
        super().finalize_options()
        directives, folders = (getattr(self, name, None) for name in ("cython_directives", "cython_include_dirs"))
        self.cython_directives = pairs([directives]) if isinstance(directives, str) else directives or {}
        self.cython_include_dirs = folders.split(os.pathsep) if isinstance(folders, str) else folders or []

    def converted(self, extension: Any, sources: list[str]) -> Any:
        """A copy of the extension, which has C in the place of the Cython source among these."""

        def settings(name: str) -> list[Any]:
            return [value for owner in (self, extension) if (value := getattr(owner, name, None))]

        options = {option: values[-1] for name, option in OPTIONS.items() if (values := settings(name))}
        options["compiler_directives"] = {key: it[key] for it in settings("cython_directives") for key in it}
        folders = [*settings("cython_include_dirs"), extension.include_dirs, self.include_dirs]
        options["include_path"] = [folder for it in folders for folder in it]
        build_dir = self.build_temp if settings("cython_c_in_temp") else None
        template = copy.copy(extension)
        template.sources = sources
        try:
            [converted] = cythonize(template, force=self.force, build_dir=build_dir, **options)
            # A script may ask for it after it has called `cythonize`.
            if getattr(converted, "is_from_pyrolith", False):
                refuse_stable_abi(converted)
        except CompileError as error:
            raise SetupCompileError(str(error)) from None
        return converted

    def build_extension(self, extension: Any) -> None:
        vars(extension).update(vars(self.converted(extension, extension.sources)))
        super().build_extension(with_compiled_runtime(extension, self.compiler))


new_build_ext = build_ext
