"""Compiles modules as they are imported. Nothing is written beside the sources."""

import _imp
import functools
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Sequence
from importlib.machinery import ExtensionFileLoader, ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType, TracebackType
from typing import Self

from pyrolith._compiler import CompileError, build, program


@functools.cache
def scratch(process: int) -> tempfile.TemporaryDirectory[str]:
    """Lasts as long as the process, so that debuggers and profilers can read the modules."""
    return tempfile.TemporaryDirectory(prefix="pyrolith-", ignore_cleanup_errors=True)


def new_folder() -> Path:
    # A process loads one path only once, so each build needs its own.
    return Path(tempfile.mkdtemp(dir=scratch(os.getpid()).name))


class CompilingLoader(SourceFileLoader):
    """To everything but the import itself, the module is its source."""

    def __init__(self, name: str, path: str, compile_module: Callable[[str, str], Path]) -> None:
        super().__init__(name, path)
        self._compile = compile_module

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        try:
            library = self._compile(spec.name, self.path)
        except CompileError as error:
            raise ImportError(f"cannot compile {spec.name}:\n{error}", name=spec.name, path=self.path) from None
        module: ModuleType = _imp.create_dynamic(ModuleSpec(spec.name, self, origin=str(library)))
        return module

    def exec_module(self, module: ModuleType) -> None:
        _imp.exec_dynamic(module)


class ImportHook:
    """A finder on `sys.meta_path`. As a context manager, it is removed at the end of the block."""

    def __init__(self, packages: Iterable[str], suffixes: Sequence[str], arguments: Iterable[str]) -> None:
        self.packages = tuple(packages)
        self.compiled: list[str] = []
        """The names of the modules that it has compiled."""
        self._suffixes = suffixes
        self._arguments = list(arguments)
        self._busy = threading.local()

    def covers(self, name: str) -> bool:
        return not self.packages or any(f"{name}.".startswith(f"{package}.") for package in self.packages)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        # What the build itself imports is left alone.
        if not self.covers(name) or getattr(self._busy, "is_set", False):
            return None
        source = self._find_source(name, path, target)
        if source is None:
            return None
        loader = CompilingLoader(name, str(source), self._compile)
        folders = [str(source.parent)] if source.stem == "__init__" else None
        return spec_from_file_location(name, source, loader=loader, submodule_search_locations=folders)

    def _find_source(self, name: str, path: Sequence[str] | None, target: ModuleType | None) -> Path | None:
        others = (finder for finder in sys.meta_path if not isinstance(finder, ImportHook))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        last = name.rpartition(".")[2]
        if spec is None or spec.origin is None:
            folders = [Path(folder).absolute() for folder in (sys.path if path is None else path)]
            stems = [stem for folder in folders for stem in (folder / last / "__init__", folder / last)]
        elif type(spec.loader) in (SourceFileLoader, ExtensionFileLoader):
            # A module that was built beside its source may be stale.
            stems = [Path(spec.origin).with_name(Path(spec.origin).name.partition(".")[0])]
        else:
            return None
        sources = (stem.with_suffix(suffix) for stem in stems for suffix in self._suffixes)
        return next(filter(Path.is_file, sources), None)

    def _compile(self, name: str, source: str) -> Path:
        self._busy.is_set = True
        try:
            [library] = build(source, output=new_folder(), arguments=[f"--module-name={name}", *self._arguments])
        finally:
            self._busy.is_set = False
        self.compiled.append(name)
        return library

    def install(self) -> Self:
        program()
        sys.meta_path.insert(0, self)
        return self

    def uninstall(self) -> None:
        """Modules that were imported stay as they are."""
        if self in sys.meta_path:
            sys.meta_path.remove(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.uninstall()


def install_import_hook(*packages: str, arguments: Iterable[str] = ()) -> ImportHook:
    """From now on, compiles the modules of these packages as they are imported. With none, compiles `.pyx` files.

    `arguments` are options of `pyrolith build`. A source that does not compile raises `ImportError`.
    """
    return ImportHook(packages, (".pyx", ".py") if packages else (".pyx",), arguments).install()
