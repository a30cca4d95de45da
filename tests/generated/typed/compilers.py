"""Builds cases with Cython or with Pyrolith, and gives for each the outcomes of its calls, or a text if it has none."""

import functools
import hashlib
import json
import os
import re
import sys
import sysconfig
import tempfile
from pathlib import Path

from harness import pyrolith, run

from .code import module

HERE = Path(__file__).resolve().parent
CYTHON = "cython==3.3.2"
CACHE = Path(
    os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "pyrolith-tests", sysconfig.get_config_var("SOABI")
)
SOURCE, LIBRARY = "generated.pyx", "generated.so"

GCC = [
    "gcc",
    "-O0",
    "-w",
    "-shared",
    "-fPIC",
    "-I",
    sysconfig.get_path("include"),
    f"-I{HERE}",
    "-fsanitize-undefined-trap-on-error",
]
# Signed overflow wraps, as under CPython's own flags. All else that C leaves undefined traps, and so is not compared.
ORACLE_FLAGS = ["-fwrapv", "-ffp-contract=off", "-fsanitize=shift-exponent,integer-divide-by-zero,float-cast-overflow"]
ORACLE_DIRECTIVES = [
    "language_level=3,binding=False,auto_pickle=False,emit_code_comments=False",
    # As a `switch`, `u in (-1, 2)` holds for an unsigned int that equals neither.
    "optimize.use_switch=False",
    # Else an expression goes on after it has overflowed, and may raise something else first.
    "overflowcheck.fold=False",
]


@functools.cache
def cython_folder():
    """Real Cython stays out of the tests' own environment, where Pyrolith stands in for it."""
    folder = CACHE / CYTHON
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            run(sys.executable, "-m", "pip", "install", "--target", Path(scratch, "new"), CYTHON)
            Path(scratch, "new").rename(folder)
    return folder


def c_file(folder):
    """The name of the file that a compiler writes, and what GCC needs after it."""
    is_cpp = "language = c++" in Path(folder, SOURCE).read_text()
    return ["generated.cpp", "-lstdc++"] if is_cpp else ["generated.c"]


def build_with_cython(folder):
    output = c_file(folder)
    language = ["--cplus"] * output[0].endswith(".cpp")
    command = [sys.executable, "-m", "cython", *language, "-X", ",".join(ORACLE_DIRECTIVES), SOURCE]
    done = run(*command, cwd=folder, env={"PYTHONPATH": cython_folder()}, status=None)
    if done.returncode:
        return done.stderr
    flags = [*ORACLE_FLAGS, "-include", HERE / "undefined.h"]
    return run(*GCC, *flags, *output, "-o", LIBRARY, cwd=folder, status=None).stderr


def build_with_pyrolith(options, folder):
    """With `--emitted`, the C that Pyrolith emits is built so that any signed overflow in it traps."""
    is_emitted, output = options == ["--emitted"], c_file(folder)
    command = ["emit", "--format", "c", "-o", output[0]] if is_emitted else ["build", "--no-cache", *options]
    done = pyrolith(*command, SOURCE, cwd=folder, status=None)
    if done.returncode:
        return done.stderr
    if is_emitted:
        run(*GCC, "-fsanitize=signed-integer-overflow,shift", *output, "-o", LIBRARY, cwd=folder)
    return None


def outcomes(cases, header, build, role):
    """`build` gives its errors, if there are any. One that names no line is traced by halving the module."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        while left := [index for index in range(len(cases)) if index not in found]:
            text, owners = module([cases[index] for index in left], header)
            Path(folder, SOURCE).write_text(text)
            if not (errors := build(folder)):
                break
            blamed = re.findall(rf"^(?:error: (.*)\n *--> )?{SOURCE}:(\d+):\d+:?(.*)", errors, re.MULTILINE)
            refused = {owners[int(line) - 1]: before + after for before, line, after in blamed}
            assert None not in refused, errors
            if not refused and len(left) > 1:
                halves = left[: len(left) // 2], left[len(left) // 2 :]
                for half in halves:
                    found |= zip(half, outcomes([cases[at] for at in half], header, build, role), strict=True)
            elif not refused:
                found[left[0]] = f"not built: {errors[-300:]}"
            found |= {left[index]: f"refused: {message.strip()}" for index, message in refused.items()}
        pending = list(enumerate(left))
        while pending:
            Path(folder, "calls.json").write_text(json.dumps([(number, cases[at].calls) for number, at in pending]))
            done = run(sys.executable, HERE / "calls.py", role, cwd=folder, env={"PYTHONMALLOC": "debug"}, status=None)
            reports = [json.loads(line) for line in done.stdout.splitlines()]
            if done.returncode:
                reports[len(pending) - 1 :] = []
                reports.append(f"crashed: status {done.returncode} {done.stderr[-300:]}")
            found |= {index: report for (_, index), report in zip(pending, reports, strict=False)}
            pending = pending[len(reports) :]
    return [found[index] for index in range(len(cases))]


def from_cython(cases, header):
    """A call whose result is undefined has the outcome None."""
    tools = [(HERE / name).read_text() for name in ("calls.py", "undefined.h")]
    content = [CYTHON, ORACLE_FLAGS, ORACLE_DIRECTIVES, tools, module(cases, header)[0], [it.calls for it in cases]]
    path = CACHE / f"{hashlib.sha256(json.dumps(content).encode()).hexdigest()}.json"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_text(json.dumps(outcomes(cases, header, build_with_cython, "oracle")))
        partial.replace(path)
    return json.loads(path.read_text())


def from_pyrolith(cases, header, options):
    return outcomes(cases, header, functools.partial(build_with_pyrolith, options), "subject")
