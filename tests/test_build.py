"""`build`: where modules go, what they are called, and what survives a failure."""

import os
import signal
import subprocess
import sys
import time

import pytest
from harness import BACKENDS, PYROLITH, ROOT, evaluate, modules_in, pyrolith, run, write

PACKAGE = {
    "shop/__init__.py": "from .prices import total\n",
    "shop/__main__.py": "import shop\nprint(shop.total(2))\n",
    "shop/prices.py": "from .tax.rates import RATE\ndef total(net):\n    return net * RATE\n",
    "shop/tax/__init__.py": "",
    "shop/tax/rates.py": "RATE = 3\n",
}
PACKAGE_MODULES = ["shop/__init__", "shop/prices", "shop/tax/__init__", "shop/tax/rates"]


def test_the_module_lies_beside_its_source_and_needs_it_no_more(here):
    write(here, {"answer.py": "def value():\n    return 42\n"})
    done = pyrolith("build", "answer.py")
    assert done.stdout == done.stderr == ""
    (here / "answer.py").unlink()
    shown = evaluate("import answer as m; print(m.value(), m.__spec__.origin[-3:], m.value.__code__.co_filename)")
    assert shown == f"42 .so {here}/answer.py"


def test_a_folder_means_every_module_but_main(here):
    write(here, PACKAGE | {"shop/.hidden/a.py": "(", "shop/env/pyvenv.cfg": "", "shop/env/b.py": "("})
    pyrolith("build", "shop")
    assert modules_in(here) == PACKAGE_MODULES
    for module in PACKAGE_MODULES:
        (here / f"{module}.py").unlink()
    assert run(sys.executable, "-m", "shop").stdout == "6\n"
    assert (
        evaluate("import shop; print(shop.total.__module__, shop.tax.__path__)") == f"shop.prices ['{here}/shop/tax']"
    )


def test_an_output_folder_keeps_the_shape_of_a_package(here):
    write(here, PACKAGE)
    pyrolith("build", "shop", "-o", "out/lib")
    assert modules_in(here) == [f"out/lib/{module}" for module in PACKAGE_MODULES]
    assert evaluate("import shop; print(shop.total(5))", cwd=here / "out/lib") == "15"


def test_a_terminal_gets_a_progress_bar(here):
    write(here, PACKAGE)
    build = [PYROLITH, "build", "shop", "--python", sys.executable]
    shown = run(sys.executable, "-c", f"import pty; pty.spawn({build})", env={"TERM": "xterm"}).stdout
    assert "Compiling" in shown and "0/4" in shown
    assert modules_in(here) == PACKAGE_MODULES


def test_two_sources_cannot_share_a_destination(here):
    write(here, {"a/same.py": "", "b/same.py": ""})
    assert "would both be written" in pyrolith("build", "a/same.py", "b/same.py", "-o", "out", status=2).stderr
    assert modules_in(here) == []


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", ["größe", "模块", "with-dash", "1st", "it's $(odd) * ??="])
def test_odd_names_and_paths(here, name, backend):
    folder = here / "mon dossier é"
    write(folder, {f"{name}.py": "def où():\n    return __name__\n"})
    pyrolith("build", folder / f"{name}.py", "--backend", backend)
    (folder / f"{name}.py").unlink()
    assert evaluate(f"print(__import__({name!r}).où())", cwd=folder) == name


def test_a_failed_build_keeps_the_old_module_and_builds_the_others(here):
    write(here, {"one.py": "VALUE = 1\n"})
    pyrolith("build", "one.py")
    write(here, {"one.py": "VALUE = (\n", "two.py": "VALUE = 2\n"})
    pyrolith("build", "one.py", "two.py", status=1)
    (here / "one.py").unlink()
    assert evaluate("import one, two; print(one.VALUE, two.VALUE, two.__spec__.origin[-3:])") == "1 2 .so"


def test_an_interrupted_build_keeps_the_old_module(here):
    write(here, {"one.py": "VALUE = 1\n"})
    pyrolith("build", "one.py", "--backend", "c")
    before = sorted(here.iterdir())
    write(here / "tools", {"cc": f"#!/bin/sh\ntouch '{here}/tools/started'\nexec sleep 600\n"})
    (here / "tools/cc").chmod(0o755)
    write(here, {"one.py": "VALUE = 2\n"})
    variables = os.environ | {"CC": str(here / "tools/cc"), "TMPDIR": str(here / "tools")}
    command = [PYROLITH, "build", "one.py", "--backend", "c", "--python", sys.executable]
    with subprocess.Popen(command, env=variables, start_new_session=True) as build:
        while not (here / "tools/started").exists() and build.poll() is None:
            time.sleep(0.01)
        os.killpg(build.pid, signal.SIGTERM)
    assert build.returncode == -signal.SIGTERM
    assert sorted(here.iterdir()) == sorted([*before, here / "tools"])
    (here / "one.py").unlink()
    assert evaluate("import one; print(one.VALUE)") == "1"


def test_a_loaded_module_can_be_replaced(here):
    write(here, {"live.py": "def value():\n    return 'old'\n"})
    pyrolith("build", "live.py")
    write(here, {"edited": "def other():\n    return [0] * 9\ndef value():\n    return 'new'\n"})
    rebuild = "os.replace('edited', 'live.py'); "
    rebuild += f"subprocess.check_call([{PYROLITH!r}, 'build', 'live.py', '--python', sys.executable])"
    assert evaluate(f"import live, os, subprocess, sys; {rebuild}; print(live.value())") == "old"
    assert evaluate("import live; print(live.value())") == "new"


@pytest.mark.parametrize("flags", [[], ["-g"]], ids=["plain", "debug"])
@pytest.mark.parametrize("backend", BACKENDS)
def test_the_bytes_depend_on_neither_folder_nor_threads(here, backend, flags):
    sources = {f"pack/{name}.py": (ROOT / f"tests/programs/{name}.py").read_bytes() for name in ("text", "patterns")}
    built = []
    for folder, jobs in [(here / "a", "-j1"), (here / "some/other place", "-j2")]:
        write(folder, sources | {"pack/__init__.py": ""})
        pyrolith("build", folder / "pack", jobs, "--backend", backend, "--no-cache", *flags, cwd=folder)
        built.append([path.read_bytes() for path in sorted(folder.rglob("*.so"))])
    assert len(built[0]) == 4 and built[0] == built[1]


@pytest.mark.parametrize("backend", BACKENDS)
def test_native_code_can_be_unwound(here, backend):
    source = """
import ctypes
def depth(levels):
    if levels:
        return depth(levels - 1) + 0
    return ctypes.CDLL(None).backtrace((ctypes.c_void_p * 999)(), 999)
"""
    write(here, {"deep.py": source})
    pyrolith("build", "deep.py", "--backend", backend)
    assert int(evaluate("import deep; print(deep.depth(20) - deep.depth(0))")) >= 20


def test_a_module_exports_only_its_entry_and_needs_only_the_c_library(here):
    write(here, {"small.py": "def power(x):\n    return x ** 0.5\n"})
    pyrolith("build", "small.py")
    (module,) = here.glob("*.so")
    assert run("nm", "-D", "--defined-only", "-j", module).stdout.split() == ["PyInit_small"]
    needed = [line.split()[1] for line in run("objdump", "-p", module).stdout.splitlines() if "NEEDED" in line]
    assert set(needed) <= {"libc.so.6", "libm.so.6"}
