"""The cache: what it is keyed on, and that sharing or damaging it only costs time."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import PYROLITH, evaluate, pyrolith, run, write


@pytest.fixture
def cache(here, monkeypatch):
    """A cache of this test's own, which already holds the runtime."""
    write(here, {"warm.py": ""})
    pyrolith("build", "warm.py")
    shutil.copytree(Path(os.environ["PYROLITH_CACHE_DIR"], "runtimes"), here / "cache/runtimes")
    monkeypatch.setenv("PYROLITH_CACHE_DIR", str(here / "cache"))
    return here / "cache"


def module_count(cache):
    return len(list(cache.glob("modules/*")))


def test_it_is_keyed_on_content_and_options(here, cache):
    write(here, {"a/m.py": "VALUE = 1\n", "b/m.py": "VALUE = 1\n"})
    pyrolith("build", "a/m.py")
    (entry,) = cache.glob("modules/*")
    written = entry.stat().st_ino
    pyrolith("build", "b/m.py")
    assert module_count(cache) == 1 and entry.stat().st_ino == written
    pyrolith("build", "b/m.py", "-O0")
    assert module_count(cache) == 2
    times = os.stat("b/m.py")
    write(here, {"b/m.py": "VALUE = 2\n"})
    os.utime("b/m.py", ns=(times.st_atime_ns, times.st_mtime_ns))
    pyrolith("build", "b/m.py")
    assert evaluate("import m; print(m.VALUE)", cwd="b") == "2"


def test_an_edit_compiles_one_module_of_a_package_again(here, cache):
    write(here, {f"app/{name}.py": f"def value(): return {name!r}\n" for name in ["__init__", "a", "b"]})
    pyrolith("build", "app")
    before = {entry: entry.stat().st_ino for entry in cache.glob("modules/*")}
    write(here, {"app/b.py": "def value(): return 'edited'\n"})
    pyrolith("build", "app")
    assert module_count(cache) == len(before) + 1 and all(entry.stat().st_ino == it for entry, it in before.items())
    assert evaluate("import app.a, app.b; print(app.a.value(), app.b.value())") == "a edited"


def test_no_cache_stores_no_module(here, cache):
    pyrolith("build", "warm.py", "--no-cache")
    assert module_count(cache) == 0


def test_warnings_are_shown_again(here, cache):
    write(here, {"m.py": "def f():\n    return 1\n    print(2)\n"})
    first, second = (pyrolith("build", "m.py").stderr for _ in range(2))
    assert "m.py:3:5" in first and first == second


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:99] + data[:98:-1]])
def test_a_damaged_entry_is_made_again(here, cache, damage):
    write(here, {"m.py": "VALUE = 7\n"})
    pyrolith("build", "m.py")
    for entry in [*cache.glob("modules/*"), *cache.glob("interpreters/*")]:
        entry.write_bytes(damage(entry.read_bytes()))
    pyrolith("build", "m.py", "-o", "out")
    assert evaluate("import m; print(m.VALUE)", cwd="out") == "7"


def test_builds_share_it_while_they_replace_a_damaged_runtime(here, cache):
    for entry in cache.glob("runtimes/*"):
        entry.write_bytes(entry.read_bytes()[:1000])
    folders = [f"copy{index}" for index in range(4)]
    write(here, {f"{folder}/m.py": "VALUE = 7\n" for folder in folders})
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda folder: pyrolith("build", folder), folders))
    assert [evaluate("import m; print(m.VALUE, m.__spec__.origin[-3:])", cwd=folder) for folder in folders] == [
        "7 .so"
    ] * 4


def test_it_can_be_shown_and_cleared(here, cache):
    pyrolith("build", "warm.py")
    assert "1 modules" in run(PYROLITH, "cache").stdout
    assert "0 runtimes" in run(PYROLITH, "cache", "--clear").stdout
    assert module_count(cache) == 0


NAMES_FILES = {
    "m.pyx": (
        "# distutils: sources = own.c\nfrom numbers_of_mine cimport FROM_PXD\ninclude 'part.pxi'\n"
        "cdef extern from 'outer.h':\n    int FROM_HEADER\n    int own()\n"
        "VALUES = FROM_PXD, FROM_INCLUDE, FROM_HEADER, own()\n"
    ),
    "own.c": "int own(void) { return 1; }\n",
    "near/empty": "",
    "far/numbers_of_mine.pxd": "cdef enum:\n    FROM_PXD = 1\n",
    "far/part.pxi": "FROM_INCLUDE = 1\n",
    "far/outer.h": "#include <inner.h>\nint own(void);\n",
    "far/inner.h": "#define FROM_HEADER 1\n",
}


def test_a_module_that_names_other_files_is_keyed_on_what_each_search_finds(here, cache):
    def values_after(files):
        write(here, files)
        pyrolith("build", "m.pyx", "-Inear", "-Ifar")
        return evaluate("import m; print(*m.VALUES)")

    assert values_after(NAMES_FILES) == "1 1 1 1"
    (entry,) = cache.glob("modules/*")
    written = entry.stat().st_ino
    assert values_after(NAMES_FILES) == "1 1 1 1" and module_count(cache) == 1 and entry.stat().st_ino == written
    assert values_after({"far/numbers_of_mine.pxd": "cdef enum:\n    FROM_PXD = 2\n"}) == "2 1 1 1"
    assert values_after({"near/part.pxi": "FROM_INCLUDE = 2\n"}) == "2 2 1 1"
    assert values_after({"far/inner.h": "#define FROM_HEADER 2\n"}) == "2 2 2 1"
    assert values_after({"near/inner.h": "#define FROM_HEADER 3\n"}) == "2 2 3 1"
    assert values_after({"own.c": "int own(void) { return 2; }\n"}) == "2 2 3 2"


def test_portable_c_is_cached_with_its_warnings_and_its_headers(here, cache):
    write(here, {"m.pyx": "cdef extern from 'absent.h':\n    int n\ncdef api int f():\n    return n\n    f()\n"})
    first = pyrolith("emit", "m.pyx", "--format", "c")
    (entry,) = cache.glob("modules/*")
    written = entry.stat().st_ino
    second = pyrolith("emit", "m.pyx", "--format", "c")
    assert "m.pyx:5:" in first.stderr and (first.stdout, first.stderr) == (second.stdout, second.stderr)
    assert entry.stat().st_ino == written
    (here / "m_api.h").unlink()
    pyrolith("emit", "m.pyx", "--format", "c")
    assert (here / "m_api.h").exists()


def test_a_module_that_links_a_library_is_not_cached(here, cache):
    write(here, {"m.pyx": "# distutils: libraries = pthread\n"})
    pyrolith("build", "m.pyx")
    assert module_count(cache) == 0
