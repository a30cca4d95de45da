"""The `pyrolith` package: `build`, the import hook, the cell magic and the plug-in for pytest. Also dask."""

import json
import sys

import pytest
from harness import evaluate, modules_in, pyrolith, run, write
from installed import IS_NATIVE, needs_wheels

pytestmark = needs_wheels

SHOP = {
    "shop/__init__.py": "from shop.cart import total\n",
    "shop/cart.py": "def total(prices):\n    return sum(prices) / len(prices)\n",
    "shop/typed.pyx": "def twice(int x): return 2 * x\n",
    "shop/data.txt": "text",
    "shopping.py": "",
}


def test_build_gives_the_files_and_raises_diagnostics(here, installed):
    write(here, SHOP | {"-odd.py": "def f():\n    return\n    f()\n", "bad.py": "x = (\n"})
    trial = (
        "import pyrolith, warnings\n"
        "paths = pyrolith.build('shop', output='out', backend='cranelift', opt_level=1, directives={'cpow': True})\n"
        "print([path.name.split('.')[0] for path in paths if path.exists()])\n"
        "with warnings.catch_warnings(record=True) as caught: pyrolith.build('-odd.py')\n"
        "print(caught[0].category.__name__, caught[0].filename, caught[0].lineno)\n"
        "for arguments in ['bad.py'], ['missing.py']:\n"
        "    try: pyrolith.build(*arguments)\n"
        "    except pyrolith.CompileError as error: print(error.status, error.diagnostics[0].line)\n"
        "try: pyrolith.build('shop', backend='gcc')\n"
        "except pyrolith.CompileError as error: print('gcc' in str(error))\n"
    )
    expected = ["['__init__', 'cart', 'shop', 'typed']", "CompileWarning -odd.py 3", "1 1", "2 None", "True"]
    assert installed.evaluate(trial).splitlines() == expected


def test_a_type_checker_sees_the_package(here, installed):
    write(here, {"user.py": "import pyrolith\npyrolith.build('m.py', backend='gcc')\n"})
    assert '"backend"' in installed.run("python", "-m", "mypy", "user.py", status=1).stdout


def test_the_import_hook_compiles_only_its_packages(here, installed):
    write(here, SHOP | {"shop/bad.py": "def\n", "shop/late.py": ""})
    pyrolith("build", "shop/cart.py")
    write(here, {"shop/cart.py": SHOP["shop/cart.py"] + "IS_NEW = True\n"})
    trial = (
        "import importlib.resources, inspect, os, pyrolith\n"
        "with pyrolith.install_import_hook('shop') as hook:\n"
        "    import shop.typed, shopping\n"
        "    try: import shop.bad\n"
        "    except ImportError as error: print('bad.py:1:' in str(error))\n"
        "import shop.late\n"
        f"print([{IS_NATIVE} for m in (shop, shop.cart, shop.typed, shopping, shop.late)], shop.cart.IS_NEW)\n"
        "print(os.path.relpath(shop.cart.__file__), inspect.getsource(shop.total).split()[1], shop.typed.twice(4))\n"
        "print(importlib.resources.files('shop').joinpath('data.txt').read_text(), hook.compiled)\n"
    )
    assert installed.evaluate(trial).splitlines() == [
        "True",
        "[True, True, True, False, False] True",
        "shop/cart.py total(prices): 8",
        "text ['shop', 'shop.cart', 'shop.typed']",
    ]
    assert modules_in(here) == ["shop/cart"]


def test_the_cell_magic(here, installed):
    cells = [
        "%load_ext pyrolith",
        "%%pyrolith -O1\ndef half(x):\n    return x / 2",
        "%%pyrolith --cython -a\ndef twice(int x):\n    return 2 * x",
        "page = _._repr_html_()",
        "%%pyrolith\ndef broken(:",
        "%load_ext Cython",
        "%%cython\ncpdef int three(): return 3",
        "import sys; m = sys.modules[half.__module__]",
        f"print('seen', half(3), twice(3), three(), {IS_NATIVE}, 'int x' in page)",
    ]
    trial = (
        f"from IPython import InteractiveShell\nfor cell in {cells!r}: InteractiveShell.instance().run_cell(cell, True)"
    )
    done = installed.run("python", "-c", trial, env={"IPYTHONDIR": here})
    assert "seen 1.5 6 3 True True" in done.stdout and "def broken(:" in done.stderr


@pytest.mark.parametrize("workers", ["0", "2"])
def test_pytest_runs_a_project_against_its_compiled_code(here, installed, workers):
    tests = f"def test_native():\n    import shop.cart as m\n    assert {IS_NATIVE}\n"
    write(
        here,
        SHOP
        | {"conftest.py": "import shop\n", "shop/test_inner.py": tests + "def test_mean():\n    assert [1] == [2]\n"},
    )
    pytest_there = ["python", "-m", "pytest", "-n", workers]
    said = installed.run(*pytest_there, "--pyrolith=shop", "--pyrolith-options=-O1", status=1).stdout
    assert "1 failed, 1 passed" in said and "compiled modules: 2" in said and "At index 0 diff" in said
    assert "2 failed" in installed.run(*pytest_there, status=1).stdout
    misspelt = installed.run(*pytest_there, "--pyrolith=shop,shoq", "-k", "native", status=4)
    assert "no module of shoq was compiled" in misspelt.stdout
    assert not modules_in(here)


WORK = """\
import os
def is_native(function):
    return any(type(it).__name__ == "compiled_body" for it in function.__code__.co_consts)
def square(x):
    return x * x, os.getpid(), is_native(square)
def scaler(factor):
    def scale(x):
        return x * factor, os.getpid(), is_native(scale)
    return scale
negate = lambda x: (-x, os.getpid(), is_native(negate))
"""

CLUSTER = """\
import os, work
from distributed import Client, LocalCluster
if __name__ == "__main__":
    options = dict(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        for function in work.square, work.scaler(10), work.negate:
            value, process, is_native = client.submit(function, 3).result()
            print(value, process != os.getpid(), is_native, client.submit(work.is_native, function).result())
"""


def test_functions_stay_native_on_a_dask_cluster(here):
    write(here, {"work.py": WORK, "cluster.py": CLUSTER})
    assert evaluate("import work; print(work.square(1)[2])") == "False"
    pyrolith("build", "work.py")
    (here / "work.py").unlink()
    assert run(sys.executable, "cluster.py").stdout.splitlines() == [f"{n} True True True" for n in (9, 30, -3)]


LEFT = {
    "numba.py": "",
    "app/__init__.py": "",
    "app/plain.py": "",
    "app/excluded.py": "",
    "app/jitted.py": "import numba\ndef f(): pass\n",
    "app/tests/helper.py": "",
    "pyproject.toml": "[tool.pyrolith]\nmodules = ['app']\nexclude = ['app/exc*']\nbackend = 'cranelift'\n",
}


def test_the_import_hook_leaves_what_a_build_would(here, installed):
    write(here, LEFT)
    trial = (
        f"import pyrolith, sys; sys.path.append({str(here)!r})\n"
        "with pyrolith.install_import_hook('app') as hook:\n"
        "    import app.plain, app.excluded, app.jitted, app.tests.helper\n"
        f"print([{IS_NATIVE} for m in (app.plain, app.excluded, app.jitted, app.tests.helper)], len(hook.skipped))\n"
    )
    done = installed.run("python", "-c", trial, cwd=here.parent)
    assert done.stdout == "[True, False, False, False] 3\n" and "jitted.py:1: CompileWarning" in done.stderr
    assert installed.evaluate(trial, env={"PYROLITH_DISABLE": "1"}) == "[False, False, False, False] 5"


def test_pytest_says_what_it_left_and_clean_removes_the_rest(here, installed):
    write(here, LEFT | {"test_app.py": "import app.excluded, app.jitted\ndef test(): pass\n"})
    said = installed.run("python", "-m", "pytest", "--pyrolith=app", "-Werror").stdout
    assert "app.excluded: left as source, because it is excluded" in said and "app.jitted: left as source" in said
    assert (
        "PYROLITH_DISABLE"
        in installed.run("python", "-m", "pytest", "--pyrolith=app", env={"PYROLITH_DISABLE": "1"}).stdout
    )
    installed.run("python", "-m", "pyrolith", "build")
    assert modules_in(here) == ["app/__init__", "app/plain"]
    installed.run("python", "-m", "pyrolith", "clean")
    assert modules_in(here) == []


MEASURED = {
    "m.py": "def f(xs):\n    for x in xs:\n        if x:\n            yield x\n    if not xs:\n        yield 0\n",
    "conftest.py": "import m\n",
    "test_m.py": "import m\ndef test():\n    assert list(m.f([1])) == [1]\n"
    f"    open('native', 'w').write(str({IS_NATIVE}))\n",
}


@pytest.mark.parametrize(
    "command",
    [
        "coverage run --source=m -m pytest",
        "coverage run --branch --source=m -m pytest",
        "pytest --cov=m --cov-branch -n1",
    ],
)
def test_pytest_measures_the_coverage_of_compiled_code(here, installed, command):
    write(here, MEASURED)

    def measured(*options):
        installed.run("python", "-m", *command.split(), *options, env={"COVERAGE_CORE": "ctrace"})
        return json.loads(installed.run("python", "-m", "coverage", "json", "-q", "-o", "-").stdout)["files"]["m.py"]

    interpreted = measured()
    assert measured("--pyrolith=m", "--pyrolith-options=--backend=cranelift") == interpreted
    assert 4 in interpreted["executed_lines"] and 6 in interpreted["missing_lines"]
    assert (here / "native").read_text() == "True"


@pytest.mark.parametrize("core", ["ctrace", "sysmon"] if sys.version_info >= (3, 14) else ["ctrace"])
def test_branches_that_only_bytecode_shows_are_measured_on_the_source(here, installed, core):
    source = "def f():\n    if (yield):\n        return 1\n    yield\n" if core == "ctrace" else MEASURED["m.py"]
    calls = "g = m.f(); next(g); next(g); g = m.f(); next(g); list(map(g.send, [1]))"
    calls = calls if core == "ctrace" else "list(m.f([0, 1])), list(m.f([]))"
    write(here, {"m.py": source, "test_m.py": f"import m\ndef test():\n    {calls}\n"})
    command = "python -m coverage run --branch --source=m -m pytest --pyrolith=m".split()
    assert "m: left as source, because coverage.py" in installed.run(*command, env={"COVERAGE_CORE": core}).stdout
    installed.run("python", "-m", "coverage", "report", "--fail-under=100")
