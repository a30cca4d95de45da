"""A plug-in that lets coverage.py measure `.pyx` files: `plugins = ["pyrolith.coverage"]`. Python source needs none."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from coverage import CoveragePlugin, FileReporter, FileTracer
from coverage.exceptions import NotPython

from pyrolith._compiler import CompileError, execute, for_this_python


class Tracer(FileTracer):
    def __init__(self, path: str) -> None:
        self.path = path

    def source_filename(self) -> str:
        return self.path


class Reporter(FileReporter):
    def lines(self) -> set[int]:
        try:
            return set(map(int, execute("emit", [for_this_python(), "--format=lines"], [self.filename])[1].split()))
        except CompileError as error:
            raise NotPython(str(error)) from None


class Plugin(CoveragePlugin):
    def file_tracer(self, filename: str) -> Tracer | None:
        return Tracer(filename) if filename.endswith(".pyx") else None

    def file_reporter(self, filename: str) -> Reporter:
        return Reporter(filename)

    def find_executable_files(self, src_dir: str) -> Iterable[str]:
        return map(str, Path(src_dir).rglob("*.pyx"))


def coverage_init(registry: Any, options: object) -> None:
    registry.add_file_tracer(Plugin())
