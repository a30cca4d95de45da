"""Adds a step to setuptools' `build` in a project that has `[tool.pyrolith]`."""

import os
from pathlib import Path
from typing import Any, ClassVar

from setuptools import Command, Distribution
from setuptools.errors import CompileError as SetupCompileError

from pyrolith import _project
from pyrolith._compiler import CompileError

STEP = "build_pyrolith"


class BuildPyrolith(Command):
    description = "compile the modules of [tool.pyrolith]"
    user_options: ClassVar[list[Any]] = []
    editable_mode = False

    def initialize_options(self) -> None:
        self.build_lib: str | None = None
        self.written: list[Path] = []

    def finalize_options(self) -> None:
        self.set_undefined_options("build_ext", ("build_lib", "build_lib"))

    def run(self) -> None:
        try:
            self.written = _project.build(os.curdir, None if self.editable_mode else self.build_lib)
        except CompileError as error:
            raise SetupCompileError(f"Pyrolith failed:\n{error}") from None

    def survey(self) -> tuple[dict[Path, Path], list[str]]:
        try:
            return _project.outputs_and_inputs(os.curdir)
        except CompileError as error:
            raise SetupCompileError(f"Pyrolith failed:\n{error}") from None

    def get_source_files(self) -> list[str]:
        return self.survey()[1]

    def get_outputs(self) -> list[str]:
        return list(self.places())

    def get_output_mapping(self) -> dict[str, str]:
        return self.places() if self.editable_mode else {}

    def places(self) -> dict[str, str]:
        """Each file in the build's folder, with its place beside the sources."""
        outputs = self.survey()[0]
        folders = {beside.parent: packed.parent for packed, beside in outputs.items()}
        outputs |= {folders[path.parent] / path.name: path for path in self.written if path.parent in folders}
        return {str(Path(self.build_lib or "", packed)): str(beside) for packed, beside in outputs.items()}


def configure(distribution: Distribution) -> None:
    if not _project.is_configured(os.curdir):
        return
    # This is what gives the wheel its interpreter's tag.
    vars(distribution)["has_ext_modules"] = lambda: True
    steps: list[Any] = distribution.get_command_class("build").sub_commands
    if all(name != STEP for name, _ in steps):
        # The list is the class's, which every project in this process shares.
        steps.append((STEP, lambda command: _project.is_configured(os.curdir)))
