"""Compiles `.pyx` files as they are imported."""

import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from Cython._translate import refusal
from pyrolith import ImportHook


class Importer(ImportHook):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = super().find_spec(name, path, target)
        if spec and spec.origin and (script := Path(spec.origin).with_suffix(".pyxbld")).exists():
            raise ImportError(f"Pyrolith does not support {script}; use `# distutils:` comments", name=name)
        return spec


def install(
    pyximport: bool = True,
    pyimport: bool = False,
    build_dir: str | None = None,
    build_in_temp: bool = True,
    setup_args: Mapping[str, Any] | None = None,
    reload_support: bool = False,
    load_py_module_on_import_failure: bool = False,
    inplace: bool = False,
    language_level: int | str | None = None,
) -> tuple[Importer | None, Importer | None]:
    """Gives the importers of `.py` and of `.pyx` files. Modules are kept in Pyrolith's cache, and in no `build_dir`."""
    others = {name: value for name, value in (setup_args or {}).items() if name != "include_dirs"}
    others |= {"reload_support": reload_support, "load_py_module_on_import_failure": load_py_module_on_import_failure}
    for name, value in {**others, "inplace": inplace}.items():
        if value:
            raise refusal(f"the option '{name}'")
    folders = (setup_args or {}).get("include_dirs", [])
    arguments = ["--no-project", *(f"-I={it}" for it in ([folders] if isinstance(folders, str) else folders))]
    arguments += [f"--default=language_level={language_level}"] if language_level else []
    uninstall(*(finder for finder in list(sys.meta_path) if isinstance(finder, Importer)))
    for_python = Importer((), [".py"], arguments).install() if pyimport else None
    return for_python, Importer((), [".pyx"], arguments).install() if pyximport else None


def uninstall(*importers: Importer | None) -> None:
    for importer in filter(None, importers):
        importer.uninstall()
