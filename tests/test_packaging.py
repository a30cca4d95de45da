"""Projects, built and installed by the real tools."""

import os
import re
import shutil
import sys
import tarfile
import zipfile

import pytest
from harness import BACKENDS, ROOT, pyrolith, write
from installed import IS_NATIVE, WHEELHOUSE, needs_wheels

pytestmark = needs_wheels

TRIALS = {
    "setuptools": ("primes.sieve", "m.count_below(100)", "25"),
    "hatch": ("words.edits", "m.distance('kitten', 'sitting')", "3"),
    "meson": ("collatz", "m.steps(27)", "111"),
    "cmake": ("norms", "m.length(__import__('array').array('d', [3, 4]))", "5.0"),
}


def example(tool, here):
    return shutil.copytree(ROOT / f"examples/with-{tool}", here / "a project")


def works(environment, tool):
    module, call, expected = TRIALS[tool]
    return environment.evaluate(f"import {module} as m; print({IS_NATIVE}, {call})") == f"True {expected}"


@pytest.mark.parametrize("tool", TRIALS)
def test_pip_installs_each_example_where_there_is_no_pyrolith(here, empty, tool):
    empty.pip("install", example(tool, here))
    assert works(empty, tool)
    assert "pyrolith" not in empty.pip("list").stdout


@pytest.mark.parametrize("tool", ["setuptools", "hatch"])
def test_an_editable_install_is_compiled_in_place(here, empty, tool):
    project = example(tool, here)
    empty.pip("install", "--editable", project)
    assert works(empty, tool)
    assert empty.evaluate(f"import {TRIALS[tool][0]} as m; print(m.__spec__.origin)").startswith(str(project))


@pytest.mark.parametrize("tool", ["setuptools", "hatch"])
def test_build_gives_a_tagged_wheel_that_auditwheel_accepts(here, empty, installed, tool):
    project = example(tool, here)
    package = TRIALS[tool][0].partition(".")[0]
    typed = {
        "typed.pyx": "include 'body.pxi'\n",
        "typed.pxd": "cdef int two()\n",
        "body.pxi": "cdef int two(): return 2\n",
    }
    write(project / "src" / package, typed)
    installed.run("python", "-m", "build", "--no-isolation", "--outdir", "dist", project)
    with tarfile.open(*here.glob("dist/*.tar.gz")) as sdist:
        assert {name.rpartition("/")[2] for name in sdist.getnames()} >= typed.keys()
    [wheel] = here.glob("dist/*.whl")
    tag = f"cp3{sys.version_info.minor}"
    assert f"-{tag}-{tag}-" in wheel.name and "any" not in wheel.name.split("-")[-1].split(".")
    assert "Root-Is-Purelib: false" in zipfile.Path(wheel, f"{package}-1.0.dist-info/WHEEL").read_text()
    installed.run("python", "-m", "auditwheel", "repair", "--wheel-dir", "repaired", wheel)
    empty.pip("install", *here.glob("repaired/*manylinux*.whl"))
    assert works(empty, tool)
    assert empty.evaluate(f"import {package}.typed as m; print({IS_NATIVE})") == "True"


@pytest.mark.parametrize("tool", ["setuptools", "hatch"])
def test_a_mistake_in_the_settings_stops_the_build_at_its_line(here, installed, tool):
    settings = example(tool, here) / "pyproject.toml"
    settings.write_text(settings.read_text() + "backend = 'gcc'\n")
    done = installed.run("python", "-m", "build", "--wheel", "--no-isolation", settings.parent, status=1)
    said = done.stdout + done.stderr
    assert (
        "'backend' of [tool.pyrolith]" in said and f"pyproject.toml:{len(settings.read_text().splitlines())}:" in said
    )


def test_a_project_without_the_table_stays_pure(here, installed):
    write(here, {"plain/pyproject.toml": "[project]\nname = 'plain'\nversion = '1'\n", "plain/plain.py": ""})
    installed.run("python", "-m", "build", "--wheel", "--no-isolation", "plain")
    assert [path.name for path in here.glob("plain/dist/*")] == ["plain-1-py3-none-any.whl"]


def project_with(here, tool, table):
    back_end = {"setuptools": "setuptools.build_meta", "hatch": "hatchling.build"}[tool]
    settings = f"[build-system]\nrequires = ['pyrolith']\nbuild-backend = '{back_end}'\n"
    settings += "[project]\nname = 'app'\nversion = '1'\n[tool.hatch.build.targets.wheel.hooks.pyrolith]\n"
    settings += "[tool.setuptools]\npackages = ['app']\npackage-data.app = ['*.so']\n"
    write(here, {"pyproject.toml": f"{settings}[tool.pyrolith]\nmodules = ['app']\nbackend = 'cranelift'\n{table}"})


def wheel_of(here, installed):
    """Gives the package's files in a new wheel, and what the build said."""
    done = installed.run("python", "-m", "build", "--wheel", "--no-isolation")
    with zipfile.ZipFile(*here.glob("dist/*.whl")) as wheel:
        names = [name for name in wheel.namelist() if name.startswith("app/")]
        return {re.sub(r"\.cpython-[^.]*", "", name[4:]): wheel.read(name) for name in names}, done.stdout + done.stderr


@pytest.mark.parametrize("tool", ["setuptools", "hatch"])
def test_a_wheel_holds_no_module_of_an_earlier_build(here, installed, tool):
    write(here, {f"app/{name}.py": "X = 1\n" for name in ["__init__", "gone", "excluded", "jitted", "fast"]})
    project_with(here, tool, "")
    assert "gone.so" in wheel_of(here, installed)[0]
    pyrolith("build")
    for path in "app/gone.py", *here.glob("app/fast.*.so"):
        os.remove(path)
    write(
        here,
        {"app/excluded.py": "X = 2\n", "app/jitted.py": "import numba\ndef f(): pass\n", "app/fast.abi3.so": "theirs"},
    )
    os.utime("app/excluded.py", (1e9, 1e9))
    project_with(here, tool, "exclude = ['app.excluded']\n")
    files, said = wheel_of(here, installed)
    (library,) = (name for name in files if name.startswith("app.pyrolith."))
    assert library.removesuffix(".so").encode() in files["__init__.so"]
    del files[library]
    assert sorted(files) == ["__init__.py", "__init__.so", "excluded.py", "fast.abi3.so", "fast.py", "jitted.py"]
    assert files["excluded.py"] == b"X = 2\n" and "jitted.py:1:8: remark: left as source" in said


def test_nor_does_a_wheel_of_cythonize(here, installed):
    script = "from Cython.Build import cythonize\nfrom setuptools import setup\n"
    script += "setup(name='app', version='1', packages=['app'], package_data={'app': ['*.so']},\n"
    script += "    ext_modules=cythonize('app/*.pyx'))\n"
    write(here, {"setup.py": script, "app/__init__.py": "", "app/kept.pyx": "", "app/gone.pyx": ""})
    assert "gone.so" in wheel_of(here, installed)[0]
    shutil.copy(*here.glob("build/lib*/app/gone.*.so"), "app")
    os.remove("app/gone.pyx")
    assert [name for name in wheel_of(here, installed)[0] if name.endswith(".so")] == ["kept.so"]


def test_our_wheels_have_classifiers_and_notices():
    for wheel in WHEELHOUSE.glob("pyrolith*.whl"):
        [folder] = (path for path in zipfile.Path(wheel).iterdir() if path.name.endswith(".dist-info"))
        assert "Classifier: Topic :: Software Development :: Compilers" in (folder / "METADATA").read_text("utf-8")
        if wheel.name.startswith("pyrolith-"):
            notices = (folder / "licenses/NOTICE.txt").read_text("utf-8")
            assert all(name in notices for name in ["cranelift-codegen", "libwild", "Permission is hereby granted"])
            assert ("LLVM and MLIR" in notices) == ("llvm" in BACKENDS)
