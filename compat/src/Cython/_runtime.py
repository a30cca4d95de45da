"""Links an extension with the compiled runtime, so that the C compiler can skip the copy in the extension's C."""

import copy
import functools
import os
import platform
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from pyrolith._compiler import CompileError, execute, for_this_python

FIRST_LINE = re.compile(rb'#define PYL_RUNTIME_ID "(\w+)"')
# The tools that build for another Python set one of these.
CROSS_VARIABLES = ("_PYTHON_HOST_PLATFORM", "_PYTHON_SYSCONFIGDATA_NAME", "PYTHON_CROSSENV")

lock = threading.Lock()


def runtime_of(source: str) -> str | None:
    """The identity of the runtime that a C file holds, if Pyrolith wrote it."""
    try:
        with open(source, "rb") as file:
            found = FIRST_LINE.match(file.readline(200))
    except OSError:
        return None
    return found[1].decode() if found else None


def is_native(compiler: tuple[str, ...]) -> bool:
    if sys.platform != "linux" or any(name in os.environ for name in CROSS_VARIABLES):
        return False
    done = subprocess.run([*compiler, "-dumpmachine"], capture_output=True, text=True, check=False)
    return done.stdout.startswith(f"{platform.machine()}-")


@functools.cache
def compiled_runtime(compiler: tuple[str, ...]) -> tuple[Path, object] | None:
    """The object, and what keeps it until the process ends."""
    folder = tempfile.TemporaryDirectory()
    try:
        if is_native(compiler):
            execute("runtime", ["--object", "--no-project", for_this_python(), f"-o={folder.name}"])
    except (CompileError, OSError):
        pass  # The C compiler will build the runtime, or say why it cannot.
    return next(((path, folder) for path in Path(folder.name).iterdir()), None)


def with_compiled_runtime(extension: Any, compiler: Any) -> Any:
    """A copy of the extension that is linked with the runtime, or else the extension itself."""
    identities = list(filter(None, map(runtime_of, extension.sources)))
    command = tuple(getattr(compiler, "compiler_so", None) or ())
    # A sanitizer must see all the code.
    flags = [*command, *(extension.extra_compile_args or [])]
    if len(identities) != 1 or not command or any(flag.startswith("-fsanitize") for flag in flags):
        return extension
    with lock:
        runtime = compiled_runtime(command)
    if not runtime or not runtime[0].name.startswith(f"runtime-{identities[0]}."):
        return extension
    linked = copy.copy(extension)
    linked.define_macros = [*extension.define_macros, ("PYL_LINKED_RUNTIME", hex(sys.hexversion))]
    linked.extra_objects = [*(extension.extra_objects or []), str(runtime[0])]
    linked.extra_link_args = ["-Wl,--gc-sections", *(extension.extra_link_args or [])]
    return linked
