"""Each way to install gives a compiler that needs no checkout. Those that build it again run only in a thorough run."""

import shutil
import sys

import pytest
from harness import BACKENDS, IS_THOROUGH, PYROLITH, ROOT, evaluate, pyrolith, run, write

rebuilds = pytest.mark.skipif(not IS_THOROUGH, reason="builds Pyrolith again; set PYROLITH_TEST_ALL")

NO_TOOLCHAIN = {"PATH": "", "CC": None, "LD_LIBRARY_PATH": None}


@pytest.fixture
def checkout(here):
    """A clone of the last commit."""
    run("git", "clone", ROOT, here / "checkout")
    return here / "checkout"


@pytest.fixture
def environment(here):
    """The programs of a new virtual environment."""
    run(sys.executable, "-m", "venv", here / "venv")
    return here / "venv/bin"


def builds_a_module(folder, *command, env=None):
    write(folder, {"half.py": "def of(x):\n    return x / 2\n"})
    variables = {"PYROLITH_CACHE_DIR": folder / "cache", "VIRTUAL_ENV": None} | (env or {})
    run(*command, "half.py", "-o", "out", cwd=folder, env=variables)
    shown = evaluate("import half; print(half.of(3))", cwd=folder / "out")
    shutil.rmtree(folder / "out")
    return shown == "1.5"


@pytest.mark.parametrize("backend", BACKENDS[:-1])
def test_a_prebuilt_runtime_needs_no_toolchain(here, backend):
    (here / "bin").mkdir()
    build = [shutil.copy(PYROLITH, here / "bin"), "build", "--python", sys.executable, "--backend", backend]
    with pytest.raises(AssertionError, match="the C compiler 'cc' was not found"):
        builds_a_module(here, *build, env=NO_TOOLCHAIN)
    pyrolith("runtime", "-o", "share/pyrolith")
    assert builds_a_module(here, *build, env=NO_TOOLCHAIN)


@rebuilds
@pytest.mark.skipif("llvm" not in BACKENDS, reason="needs LLVM")
def test_the_wheel_holds_llvm_and_needs_no_toolchain(here, checkout, environment):
    run(checkout / "scripts/wheel", sys.executable)
    run(environment / "pip", "install", "--no-index", *checkout.glob("dist/*.whl"))
    shutil.rmtree(checkout)
    assert "LLVM" not in run("ldd", environment / "pyrolith").stdout
    assert builds_a_module(here, environment / "pyrolith", "build", "--backend", "llvm", env=NO_TOOLCHAIN)
    assert builds_a_module(here, environment / "python", "-m", "pyrolith", "build", env=NO_TOOLCHAIN)


@rebuilds
def test_pip_installs_from_git(here, checkout, environment):
    run(environment / "pip", "install", f"git+{checkout.as_uri()}", env={"LLVM_SYS_221_PREFIX": None})
    shutil.rmtree(checkout)
    assert builds_a_module(here, environment / "pyrolith", "build")


@rebuilds
def test_cargo_installs_from_git(here, checkout):
    install = ["cargo", "install", "--locked", "--root", here, "--git", checkout.as_uri(), "pyrolith"]
    run(*install, env={"LLVM_SYS_221_PREFIX": None})
    shutil.rmtree(checkout)
    assert "back ends: cranelift, c" in run(here / "bin/pyrolith", "--version").stdout
    assert builds_a_module(here, here / "bin/pyrolith", "build", "--python", sys.executable)
