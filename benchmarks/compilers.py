"""Builds one source file into an extension module, with Pyrolith or with a peer."""

from __future__ import annotations

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


def program(name: str) -> str:
    """A program's name that still works from another folder. Links stay, or a venv would be left."""
    return os.path.abspath(name) if os.sep in name else name


NAMES = ("pyrolith", "cython", "nuitka", "mypyc")
PYROLITH = program(os.environ.get("PYROLITH", "pyrolith"))
BUILD_SECONDS = 900


class BuildError(Exception):
    """The compiler refused the source, failed, or wrote no module."""

    def __init__(self, output: str, status: int | None = None) -> None:
        super().__init__(first_error(output))
        self.output = output
        self.is_refusal = status == 1 and "panicked" not in output


@dataclass(frozen=True)
class Compiler:
    name: str
    python: str
    flags: tuple[str, ...] = ()
    language_level: str = "3"

    def build(self, source: Path) -> Path:
        """Compiles `source` in place and returns the extension module."""
        try:
            done = subprocess.run(
                [*self._command(source.name), *self.flags],
                cwd=source.parent,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=BUILD_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise BuildError(str(error)) from error
        modules = list(source.parent.glob(f"{source.stem}.*.so"))
        if done.returncode or not modules:
            raise BuildError(done.stderr + done.stdout, done.returncode)
        return modules[0]

    def _command(self, source: str) -> list[str]:
        module = [self.python, "-m"]
        level = [] if self.language_level == "3" else ["-X", f"language_level={self.language_level}"]
        return {
            "pyrolith": [PYROLITH, "build", source, "--python", self.python, *level],
            "cython": [*module, "Cython.Build.Cythonize", "-i", "-q", f"-{self.language_level}", "--lenient", source],
            "nuitka": [*module, "nuitka", "--module", "--quiet", "--jobs=1", "--no-pyi-file", source],
            "mypyc": [*module, "mypyc", "--config-file=", "--ignore-missing-imports", source],
        }[self.name]


def first_error(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    located = [line for line in lines if re.search(r":\d+:\d+", line) and "warning" not in line]
    errors = [line for line in lines if "error" in line.lower()]
    return (located or errors or lines or ["no module was written"])[0][:160]
