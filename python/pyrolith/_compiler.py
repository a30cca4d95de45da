"""Runs the compiler, and reads its messages."""

import functools
import json
import os
import subprocess
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from importlib.metadata import files
from pathlib import Path
from typing import Any, Literal

StrPath = str | os.PathLike[str]
Message = dict[str, Any]


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning. A fault in the options or the tools has no place."""

    kind: Literal["error", "warning"]
    message: str
    rendered: str
    file: str | None = None
    line: int | None = None
    column: int | None = None


class CompileError(Exception):
    """The compiler refused a source or an option. `status` is its exit status."""

    def __init__(self, message: str, status: int = 1, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.status = status
        self.diagnostics = tuple(diagnostics)


class CompileWarning(UserWarning):
    """The compiler has doubts about a source, or has left it as it is."""


@functools.cache
def program() -> str:
    return next(str(file.locate()) for file in files("pyrolith") or [] if file.parts[-2:] == ("bin", "pyrolith"))


def diagnostics_in(messages: Iterable[Message]) -> list[Diagnostic]:
    names = [field.name for field in fields(Diagnostic)]
    faults = (message for message in messages if message["kind"] in ("error", "warning"))
    return [Diagnostic(**{name: message[name] for name in names if name in message}) for message in faults]


def execute(
    command: str, options: Iterable[StrPath], sources: Iterable[StrPath] = (), folder: StrPath | None = None
) -> tuple[list[Message], str]:
    """Runs a command in a folder, and gives its messages and the rest of its output."""
    arguments = [program(), command, "--message-format=json", *options, "--", *sources]
    done = subprocess.run(
        arguments, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    lines = [line for line in f"{done.stdout}\n{done.stderr}".split("\n") if line]
    messages = [json.loads(line) for line in lines if line.startswith("{")]
    rest = "\n".join(line for line in lines if not line.startswith("{"))
    if done.returncode:
        faults = diagnostics_in(messages)
        text = "".join(fault.rendered for fault in faults) + rest
        raise CompileError(text.rstrip() or f"pyrolith ended with status {done.returncode}", done.returncode, faults)
    return messages, rest


def for_this_python() -> str:
    return f"--python={sys.executable}"


def build(
    *sources: StrPath,
    output: StrPath | None = None,
    backend: Literal["llvm", "cranelift", "c"] | None = None,
    opt_level: int | None = None,
    debug: bool = False,
    directives: Mapping[str, bool | int | str | None] | None = None,
    include_dirs: Iterable[StrPath] = (),
    shared_library: bool | None = None,
    arguments: Iterable[str] = (),
) -> list[Path]:
    """Compiles files and folders for this interpreter, as `pyrolith build` does, and gives the files that it wrote.

    With no source, it builds the modules of `[tool.pyrolith]`. `arguments` are further options of the command line.
    Raises `CompileError`, and issues a `CompileWarning` for each warning, and for each source that cannot be compiled.
    """
    values = {"--output": output and os.fspath(output), "--backend": backend, "-O": opt_level}
    options = [for_this_python(), *(f"{name}={value}" for name, value in values.items() if value is not None)]
    flags = {"-g": debug, "--shared-library": shared_library, "--no-shared-library": shared_library is False}
    options += [flag for flag, is_set in flags.items() if is_set]
    options += [f"-X{name}={value}" for name, value in (directives or {}).items()]
    options += [f"-I={os.fspath(folder)}" for folder in include_dirs]
    messages, _ = execute("build", [*options, *arguments], sources)
    for warning in diagnostics_in(messages):
        warnings.warn_explicit(warning.message, CompileWarning, warning.file or "", warning.line or 0)
    for message in messages:
        if message["kind"] == "skipped" and message["reason"] != "test":
            warnings.warn_explicit(message["message"], CompileWarning, message["file"], message.get("line", 0))
    return sorted(Path(message["output"]) for message in messages if message["kind"] == "output")
