"""`[tool.pyrolith]`, shared libraries, depfiles, JSON messages and completions, through the command line."""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

import pytest
from harness import BACKENDS, PYROLITH, evaluate, modules_in, needs, pyrolith, run, write

SHOP = {
    "src/shop/__init__.py": "from shop.cart import total\n",
    "src/shop/__main__.py": "",
    "src/shop/cart.py": "from .parts.cart import twice\ndef total(xs):\n    return sum(twice(x) for x in xs)\n",
    "src/shop/parts/__init__.py": "",
    "src/shop/parts/cart.py": "def twice(x):\n    return 2 * x\n",
    "src/shop/typed.pyx": "def quotient(int a, int b): return a // b\n",
    "src/shop/tests/test_cart.py": "",
    "src/space/inner/leaf.py": "",
}
ALL = ["shop/__init__", "shop/cart", "shop/parts/__init__", "shop/parts/cart", "shop/typed"]


def project(here, table):
    write(here, SHOP | {"pyproject.toml": f"[project]\nname = 'shop'\n[tool.pyrolith]\n{table}\n"})


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("modules = ['shop']", ALL),
        ("modules = ['src/shop']\nexclude = ['**/tests', 'shop.parts']", ["shop/__init__", "shop/cart", "shop/typed"]),
        ("modules = ['shop.parts.cart', 'space']", ["shop/parts/cart", "space/inner/leaf"]),
        (
            "modules = ['src/**/cart.py', 'src/shop/*.pyx']\nexclude = ['src/shop/c*']",
            ["shop/parts/cart", "shop/typed"],
        ),
    ],
)
def test_the_table_names_the_modules(here, table, expected):
    project(here, f"{table}\nbackend = 'cranelift'")
    pyrolith("build", "-o", here / "out", cwd=here / "src/shop")
    assert modules_in(here / "out") == expected


def test_a_source_overrides_the_table_and_the_command_line_overrides_both(here):
    project(here, "modules = ['shop.typed']\ndirectives = { cdivision = true, embedsignature.format = 'python' }")

    def quotient(*arguments):
        pyrolith("build", *arguments)
        return evaluate("import shop.typed; print(shop.typed.quotient(-7, 2))", cwd="src")

    assert quotient() == quotient("src/shop/typed.pyx") == "-3"
    assert quotient("src/shop/typed.pyx", "--no-project") == "-4"
    write(here, {"src/shop/typed.pyx": "# cython: cdivision=False\n" + SHOP["src/shop/typed.pyx"]})
    assert (quotient(), quotient("-X", "cdivision=True")) == ("-4", "-3")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("exclud = []", "has no key 'exclud'"),
        ("exclude = 'tests'", "'exclude' of [tool.pyrolith] takes a list of strings"),
        ("exclude = ['a**']", "in 'exclude', 'a**' is no valid pattern"),
        ("backend = 'gcc'", """'backend' of [tool.pyrolith] takes one of "llvm", "cranelift", "c\""""),
        ("opt-level = 4", "'opt-level' of [tool.pyrolith] takes 0 to 3"),
        ("shared-library = 'yes'", "'shared-library' of [tool.pyrolith] takes true or false"),
        ("directives.boundcheck = false", "unknown directive 'boundcheck'; did you mean 'boundscheck'?"),
        ("directives = { cpow = 3 }", "the directive 'cpow' takes True, False or None"),
        ("debug = = true", "debug"),
    ],
)
def test_a_mistake_is_reported_with_its_key_and_line(here, line, message):
    project(here, f"modules = ['shop']\n{line}")
    said = pyrolith("build", status=1).stderr
    assert message in said and "pyproject.toml:5:" in said and not modules_in(here)


def test_modules_must_be_named_and_exist(here):
    project(here, "modules = [\n  'shop',\n  'shoq',\n]")
    said = pyrolith("check", status=1).stderr
    assert "in 'modules', 'shoq' names no module" in said and "pyproject.toml:6:" in said
    project(here, "")
    assert "lacks 'modules'" in pyrolith("check", status=1).stderr
    write(here, {"pyproject.toml": "not TOML, and not for us"})
    assert "name a source" in pyrolith("check", status=2).stderr
    pyrolith("check", "src/shop/cart.py")


def test_settings_as_windows_saves_them(here):
    write(here, SHOP | {"pyproject.toml": "\ufeff[tool.pyrolith]\r\nmodules = ['shop.cart']\r\n"})
    assert pyrolith("files").stdout == "src/shop/cart.py\n"
    write(here, {"pyproject.toml": "[tool.pyrolith]\nmodules = ['shop']\n".encode("utf-16")})
    assert "save it as UTF-8" in pyrolith("files", status=1).stderr


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_package_shares_one_library(here, backend):
    project(here, f"modules = ['shop']\nbackend = '{backend}'")
    pyrolith("build", "-o", "first")
    os.rename("first", "moved")
    trial = "import shop.typed; print(shop.total([1, 2]), shop.parts.cart.twice.__module__, shop.typed.quotient(7, 2))"
    assert evaluate(trial, cwd="moved") == "6 shop.parts.cart 3"
    holders = [path.name.split(".")[0] for path in Path("moved").rglob("*.so") if b"compiled_body" in path.read_bytes()]
    assert sorted(holders) == ["shop", "typed"]
    listed = evaluate("import pkgutil; print(*[it.name for it in pkgutil.iter_modules(['shop'])])", cwd="moved")
    assert listed == "cart parts typed"


def test_constants_macros_and_the_name_can_be_given(here):
    source = "cdef extern from *:\n    int SIZE\nIF FAST:\n    print(NAME, SIZE, RATE)\ncdef class A: pass\n"
    write(here, {"pkg/source.pyx": source})
    given = ["-E", "FAST=True", "-E", "NAME='1'", "-E", "RATE=0.5", "-D", "SIZE=7", "--module-name", "pkg.other"]
    pyrolith("build", "pkg/source.pyx", *given)
    assert evaluate("import pkg.other as m; print(m.A.__module__)") == "1 7 0.5\npkg.other"


@needs("ninja")
def test_ninja_rebuilds_exactly_what_changed(here):
    folder = "odd $name #1"
    write(
        here / folder,
        {
            "one.pyx": "from shared cimport X\ninclude 'part.pxi'\n",
            "two.pyx": "from shared cimport X\ncdef extern from 'outer.h':\n    int Y\nprint(Y)\n",
            "three.py": "",
            "three.profile.json": '{"format": 1, "functions": {}}',
            "shared.pxd": "cdef enum:\n    X = 1\n",
            "part.pxi": "",
            "outer.h": '#include "inner.h"\n',
            "inner.h": "#define Y 2\n",
        },
    )
    suffix = evaluate("import sysconfig; print(sysconfig.get_config_var('EXT_SUFFIX'))")
    rules = [
        f"rule module\n  command = {PYROLITH} build -M --python {sys.executable} --backend cranelift $in -o out",
        "  depfile = $out.dep\n  deps = gcc\n  description = built $out",
        *(
            f"build out/{name.split('.')[0]}{suffix}: module odd$ $$name$ #1/{name}"
            for name in ["one.pyx", "two.pyx", "three.py"]
        ),
    ]
    write(here, {"build.ninja": "\n".join(rules) + "\n"})

    def rebuilt(*touched):
        for name in touched:
            (here / folder / name).touch()
        lines = run("ninja").stdout.splitlines()
        return sorted(line.partition("built out/")[2].split(".")[0] for line in lines if "built" in line)

    assert rebuilt() == ["one", "three", "two"]
    assert rebuilt() == []
    assert rebuilt("shared.pxd") == ["one", "two"]
    assert rebuilt("part.pxi") == ["one"]
    assert rebuilt("inner.h") == ["two"]
    assert rebuilt("three.profile.json") == ["three"]


@needs("sccache")
def test_sccache_hits_across_checkouts(here, tmp_path_factory):
    variables = {"CC": "sccache cc", "SCCACHE_DIR": here / "sccache", "SCCACHE_SERVER_PORT": free_port()}
    files = {"m.pyx": "cdef extern from 'own.h':\n    int X\nprint(X)\n", "own.h": "#define X 3\n"}

    def misses_and_hits(checkout):
        write(here / checkout, files)
        run("sccache", "--zero-stats", env=variables)
        own_cache = {"PYROLITH_CACHE_DIR": here / checkout / "cache"}
        pyrolith("build", "m.pyx", "--backend", "c", cwd=checkout, env=variables | own_cache)
        assert evaluate("import m", cwd=checkout) == "3"
        statistics = json.loads(run("sccache", "--show-stats", "--stats-format=json", env=variables).stdout)["stats"]
        return [sum(statistics[kind]["counts"].values()) for kind in ("cache_misses", "cache_hits")]

    run("sccache", "--start-server", env=variables)
    try:
        misses, _ = misses_and_hits("first")
        assert misses >= 3 and misses_and_hits("deeper/second") == [0, misses]
    finally:
        run("sccache", "--stop-server", env=variables)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_messages_as_json(here):
    write(
        here,
        {
            "bad.py": "x = 'é'; y = )\n",
            "good.py": 'def f(xs):\n    for x in xs:\n        g(x + 1)\n    return\n    f("\\n")\n',
        },
    )

    def messages(*arguments, status):
        done = pyrolith(*arguments, "--message-format", "json", status=status)
        assert done.stderr == ""
        return {message["kind"]: message for message in map(json.loads, done.stdout.splitlines())}

    error = messages("check", "bad.py", status=1)["error"]
    assert (error["file"], error["line"], error["column"]) == ("bad.py", 1, 14)
    assert error["rendered"] in pyrolith("check", "bad.py", status=1).stderr
    built = messages("build", "good.py", "--remarks", status=0)
    assert built["warning"]["line"] == 5 and built["remark"]["file"] == "good.py"
    assert Path(built["output"]["output"]).is_file()
    assert "missing.py" in messages("build", "missing.py", status=2)["error"]["message"]


def test_bash_completes_commands_and_values():
    script = pyrolith("completions", "bash", python=None).stdout

    def completions(*words):
        line = f"COMP_WORDS=(pyrolith {' '.join(words)}); COMP_CWORD={len(words)}"
        call = f"_pyrolith pyrolith {words[-1]} {['pyrolith', *words][-2]}; echo ${{COMPREPLY[*]}}"
        return run("bash", input=f"{script}\n{line}; {call}").stdout.split()

    assert completions("an") == ["annotate"]
    assert completions("build", "--backend", "cr") == ["cranelift"]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_read_their_completions(shell):
    script = pyrolith("completions", shell, python=None).stdout
    assert "shared-library" in script
    if shutil.which(shell):
        run(shell, "-n", input=script)
