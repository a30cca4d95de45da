"""`run` and `bench`."""

import json
import signal
import sys

import pytest
from harness import BACKENDS, PYTHONS, minor_version, pyrolith, run, write

SCRIPTS = {
    "surroundings": """
import pickle, sys, helper, __main__
class Point: pass
print(__name__, __file__, __spec__, __package__, __doc__, sys.argv, sys.path[0], helper.VALUE, input())
print(sorted(globals()), __main__.Point is Point, type(pickle.loads(pickle.dumps(Point()))), type(__builtins__))
""",
    "status": "import sys, atexit\natexit.register(print, 'bye')\nsys.exit(7)\n",
    "message": "raise SystemExit('no luck')\n",
    "traceback": "def divide(a, b):\n    return a / b\n\ntry:\n    {}[1]\nfinally:\n    divide(1, 0)\n",
    "interrupt": "import signal\nsignal.raise_signal(signal.SIGINT)\nwhile True:\n    pass\n",
    "workers": """
import multiprocessing
def square(x):
    return x * x
if __name__ == "__main__":
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.map(square, [2, 3]))
""",
}


def outcome(done):
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("python", PYTHONS, ids=minor_version)
@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_runs_as_under_the_interpreter(here, name, python):
    write(here, {"tools/script.py": SCRIPTS[name], "tools/helper.py": "VALUE = 5\n"})
    command = ["tools/script.py", "-O3", "two words", "--", "--help"]
    expected = outcome(run(python, *command, status=None, input="typed\n"))
    assert expected[0] in (0, 1, 7, -signal.SIGINT)
    assert outcome(pyrolith("run", *command, python=python, status=None, input="typed\n")) == expected


@pytest.mark.parametrize("backend", BACKENDS)
def test_run_is_native_and_leaves_no_module(here, backend):
    source = "print(any('memfd:pyrolith' in line and 'r-x' in line for line in open('/proc/self/maps')))\n"
    write(here, {"script": source, "temporary/keep": ""})
    assert pyrolith("run", "--backend", backend, "script", env={"TMPDIR": here / "temporary"}).stdout == "True\n"
    assert sorted(path.name for path in here.rglob("*")) == ["keep", "script", "temporary"]


def test_bench_times_a_script_on_every_back_end(here):
    write(here, {"m.py": "import sys\nprint(sum(range(int(sys.argv[1]))))\n"})
    contenders = json.loads(pyrolith("bench", "m.py", "1000", "--json", "--repeat", "3").stdout)["contenders"]
    assert [contender["name"] for contender in contenders] == ["interpreted", *BACKENDS]
    for contender in contenders:
        assert contender["agrees"] and contender["median_seconds"] == sorted(contender["seconds"])[1]
        assert contender["speedup"] == pytest.approx(contenders[0]["median_seconds"] / contender["median_seconds"])
        assert (contender["compile_seconds"] is None) == (contender["name"] == "interpreted")


def bench_call(expression, **options):
    quick = ["--backend", "cranelift", "--repeat", "2", "--warmup", "0"]
    return pyrolith("bench", "pack/m.py", "--call", expression, *quick, **options)


def test_bench_compares_the_values_of_a_call(here):
    source = "import os\nfrom . import BASE\ndef f(n):\n    return BASE + n\nassert __name__ == 'pack.m'\n"
    write(here, {"pack/__init__.py": "BASE = 1\n", "pack/m.py": source})
    table = bench_call("f(2)").stdout
    assert "█" in table and table.endswith("The results agree.\n")
    assert "own results vary" in bench_call("os.getpid()").stdout
    assert "differ from the interpreter's on: cranelift" in bench_call("f.__code__.co_code", status=1).stdout
    assert "NameError" in bench_call("g()", status=2).stderr


def test_the_example_gives_the_interpreters_answer(pytestconfig):
    command = [pytestconfig.rootpath / "examples/orbits.py", "500"]
    assert pyrolith("run", *command).stdout == run(sys.executable, *command).stdout
