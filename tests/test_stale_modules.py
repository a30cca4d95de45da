"""A build removes what earlier builds wrote and nothing needs, and keeps its hands off everything else."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from harness import PATIENCE_SECONDS, PYROLITH, evaluate, modules_in, pyrolith, write

SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
OTHER_SUFFIX = ".cpython-399-x86_64-linux-gnu.so"
APP = {"app/__init__.py": "", "app/a.py": "X = 1\n", "app/sub/__init__.py": "", "app/sub/b.py": "X = 2\n"}
ALL = ["app/__init__", "app/a", "app/sub/__init__", "app/sub/b"]
TABLE = "[tool.pyrolith]\nmodules = ['app']\n"


def build(*arguments, **options):
    return pyrolith("build", "--backend", "cranelift", *arguments, **options)


def forget_origins(folder):
    """Leaves the modules as a copy or an earlier release would."""
    for module in folder.rglob("*.so"):
        for name in os.listxattr(module):
            if name.startswith("user."):
                os.removexattr(module, name)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


@pytest.mark.parametrize("is_copy", [False, True], ids=["built", "copied"])
@pytest.mark.parametrize("output", [".", "out"])
@pytest.mark.parametrize("sources", [[], ["app"], [".", "--no-shared-library"]], ids=["project", "package", "apart"])
def test_modules_go_when_their_sources_do(here, sources, output, is_copy):
    write(here, APP | {"app/kept.py": "", "app/left.py": "", "pyproject.toml": TABLE})
    arguments = [*sources, "-M", *(["-o", output] if output != "." else [])]
    build(*arguments)
    shutil.copy2(f"{output}/app/a{SUFFIX}", f"{output}/app/a{OTHER_SUFFIX}")
    if is_copy:
        forget_origins(here)
    for source in "app/a.py", "app/sub/__init__.py", "app/sub/b.py":
        os.remove(source)
    write(here, {"pyproject.toml": TABLE + "exclude = ['app.left']\n"})
    assert f"app/a{SUFFIX}" in build(*arguments).stderr
    left = [name for name in files_in(here / output / "app") if not name.endswith(".py")]
    assert [name for name in left if ".pyrolith." not in name] == [
        f"{name}{SUFFIX}{ending}" for name in ("__init__", "kept") for ending in ("", ".dep")
    ]
    assert len(left) == 4 + ("--no-shared-library" not in sources)
    assert not (here / output / "app/sub").exists(), "it would import as a namespace package"


@pytest.mark.parametrize("output", [[], ["-o", "out"]])
def test_a_project_drops_what_it_no_longer_lists(here, output):
    write(here, APP | {"old/__init__.py": "", "top.py": "", "tool.py": "", "pyproject.toml": TABLE})
    build("tool.py", *output)
    write(here, {"pyproject.toml": "[tool.pyrolith]\nmodules = ['app', 'old', 'top']\n"})
    build(*output)
    os.remove("old/__init__.py")
    write(here, {"pyproject.toml": "[tool.pyrolith]\nmodules = ['app.sub']\n"})
    build(*output)
    assert modules_in(here / "out" if output else here) == ["app/sub/__init__", "app/sub/b", "tool"]


@pytest.mark.parametrize("named", ["app", "app/sub.py"])
def test_a_package_becomes_a_module_and_back(here, named):
    write(here, APP)
    build("app")
    for source in Path("app/sub").glob("*.py"):
        source.unlink()
    write(here, {"app/sub.py": "KIND = 'module'\n"})
    build(named)
    assert evaluate("import app.sub; print(app.sub.KIND)") == "module"
    os.remove("app/sub.py")
    write(here, {"app/sub/__init__.py": "KIND = 'package'\n"})
    build("app")
    assert modules_in(here) == ["app/__init__", "app/a", "app/sub/__init__"]


@pytest.mark.parametrize("is_copy", [False, True], ids=["built", "copied"])
def test_modules_of_other_sources_stay(here, is_copy):
    write(here, APP | {"one/x.py": "", "two/y.py": "", "two/pack/__init__.py": "", "extra.py": ""})
    build("two", "-o", "out")
    build("app", "-o", "out")
    for folder in "out/app", "app":
        build("extra.py", "-o", folder)
    build("app/a.py", "--module-name", "app.renamed")
    if is_copy:
        forget_origins(here)
    before = set(modules_in(here))
    for arguments in ["one", "-o", "out"], ["app", "-o", "out"], ["app"], ["."]:
        assert "removed" not in build(*arguments).stderr
    assert before <= set(modules_in(here))


def test_folders_that_share_an_output_lose_only_their_own(here):
    write(here, {"one/x.py": "", "one/gone.py": "", "two/y.py": ""})
    build("one", "two", "-o", "out")
    os.remove("one/gone.py")
    build("one", "-o", "out")
    assert modules_in(here / "out") == ["x", "y"]


@pytest.mark.parametrize("suffix", [SUFFIX, ".abi3.so", ".so"])
def test_another_tools_module_is_never_replaced_hidden_or_removed(here, suffix):
    theirs = Path(sys.executable).read_bytes()[:4096]
    write(here, APP | {f"app/a{suffix}": theirs, f"app/binary{suffix}": theirs})
    assert f"another tool made app/a{suffix}" in build("app/a.py", status=2).stderr
    for flags in [], ["--no-shared-library"], ["--train", f"{sys.executable} -c 'import app.sub.b'"]:
        assert (
            f"app/a.py: remark: left as source, because another tool made app/a{suffix}" in build("app", *flags).stderr
        )
        assert [path.read_bytes() for path in Path("app").glob("a.*so")] == [theirs]
    pyrolith("clean", "app")
    assert sorted(path.name for path in here.rglob("*.so")) == [f"a{suffix}", f"binary{suffix}"]


def test_clean(here):
    write(here, APP | {"tool.py": "", "pyproject.toml": TABLE})
    sources = files_in(here)
    build("-M")
    build("-o", "out")
    build("tool.py")
    shutil.copy(f"tool{SUFFIX}", f"tool{OTHER_SUFFIX}")
    removed = pyrolith("clean", "app/a.py", "--message-format", "json").stdout
    assert json.loads(removed) == {"kind": "removed", "output": f"app/a{SUFFIX}"}
    assert evaluate("import app.sub.b as b; print(b.__spec__.origin[-3:])") == ".so"
    pyrolith("clean", cwd="app/sub")
    assert modules_in(here) == [*(f"out/{name}" for name in ALL), "tool", "tool"]
    pyrolith("clean", "-o", "out")
    assert modules_in(here) == ["tool", "tool"]
    pyrolith("clean", ".", python=None)
    assert files_in(here) == sources
    assert "neither a folder nor" in pyrolith("clean", "apq", status=2).stderr


def test_a_folder_without_sources_loses_nothing(here):
    write(here, APP)
    build("app", "-o", "out")
    assert "holds no Python modules" in build("out/app", status=2).stderr
    assert modules_in(here / "out") == ALL


def libraries():
    return sorted(Path().rglob("*.pyrolith.*.so"))


@pytest.mark.parametrize(
    ("arguments", "count"),
    [(["app/sub/b.py", "--shared-library"], 2), (["app/sub/b.py"], 1), (["app/sub"], 2)],
)
def test_a_shared_library_survives_a_partial_rebuild(here, arguments, count):
    write(here, APP)
    build("app")
    write(here, {"app/sub/b.py": "X = 3\n"})
    build(*arguments)
    trial = "import app.a as a, app.sub.b as b; print(a.X, b.X, a.__spec__.origin[-3:], b.__spec__.origin[-3:])"
    assert (evaluate(trial), len(libraries())) == ("1 3 .so .so", count)
    build("app")
    assert (evaluate(trial), len(libraries())) == ("1 3 .so .so", 1)
    build("app", "--no-shared-library")
    assert not libraries()


def test_one_forwarder_loads_the_library_for_all(here):
    write(here, APP | {"app/alone.py": "X = 4\n"})
    build("app")
    build("app/alone.py")
    trial = """
import sys
events = []
sys.addaudithook(lambda event, details: event == "import" and details[1] and events.append(details[0]))
import app.a, app.sub.b, app.alone
mapped = {line.rpartition("/")[2].partition(".")[0] for line in open("/proc/self/maps") if "/app/" in line}
print(app.a.X, app.sub.b.X, app.alone.X, app.sub.b.__spec__.origin[-3:], sorted(mapped), events)
"""
    names = ["app", "app.a", "app.sub", "app.sub.b", "app.alone"]
    assert evaluate(trial) == f"1 2 4 .so ['__init__', 'alone', 'app'] {names}"


def test_a_forwarder_under_another_name_is_refused(here):
    write(here, APP)
    build("app")
    shutil.copy(f"app/a{SUFFIX}", f"app/other{SUFFIX}")
    assert "PyInit_other" in evaluate("try: import app.other\nexcept ImportError as error: print(error)")


def test_a_member_with_errors_keeps_its_old_library(here):
    write(here, APP)
    build("app", "-o", "out")
    write(here, {"app/a.py": "X = (\n", "app/sub/b.py": "X = 3\n"})
    build("app", "-o", "out", status=1)
    assert evaluate("import app.a, app.sub.b; print(app.a.X, app.sub.b.X)", cwd="out") == "1 3"


def test_two_versions_of_a_package_stay_apart(here):
    for folder, version in ("one", 1), ("two", 2), ("some/copy", 1):
        write(here / folder, APP | {"app/__init__.py": f"VERSION = {version}\n"})
        build(f"{folder}/app")
    one, copy, two = (
        {path.name: path.read_bytes() for path in Path(it).rglob("*.so")} for it in ("one", "some", "two")
    )
    assert one == copy != two
    trial = "import sys\nfor folder in 'one', 'two':\n    sys.path[0] = folder\n    print(__import__('app').VERSION)\n"
    trial += "    del sys.modules['app']"
    shares_symbols = "import os, sys; sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)\n"
    assert evaluate(trial) == evaluate(shares_symbols + trial) == "1\n2"


def test_a_library_is_rebuilt_while_it_is_loaded(here):
    write(here, APP)
    build("app")
    rebuild = [PYROLITH, "build", "app", "--backend=cranelift", "--python", sys.executable]
    trial = f"import app.a, subprocess; open('app/new.py', 'w').write('X = 5'); subprocess.check_call({rebuild})\n"
    trial += "import importlib; importlib.invalidate_caches(); import app.new as m; print(m.X, m.__spec__.origin[-3:])"
    assert evaluate(trial) == "5 .so"


@pytest.fixture
def training(here, tmp_path_factory):
    """A training that has reached its command, and the files as they were before it."""
    write(here, {"old.py": "def f(x):\n    return x\n", "new.py": ""})
    build("old.py")
    before = {path.name: path.read_bytes() for path in here.iterdir()}
    scratch = tmp_path_factory.mktemp("scratch")
    command = f"{sys.executable} -Bc 'import old; print(old.__spec__.origin)' && exec sleep {PATIENCE_SECONDS}"
    arguments = [PYROLITH, "build", ".", "--python", sys.executable, "--train", command]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(
        arguments, env=os.environ | {"TMPDIR": str(scratch)}, start_new_session=True, **pipes
    ) as process:
        assert process.stdout.readline() == f"{here}/old{SUFFIX}\n"
        assert Path(f"old{SUFFIX}").read_bytes() != before[f"old{SUFFIX}"]
        yield process, lambda: {path.name: path.read_bytes() for path in here.iterdir()} == before
    assert process.returncode < 0


@pytest.mark.parametrize(
    "number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGKILL], ids=lambda it: it.name
)
def test_a_killed_training_puts_the_modules_back(training, number):
    process, is_as_before = training
    if signal.getsignal(number) == signal.SIG_IGN:
        number = signal.SIGTERM
    (os.killpg if number == signal.SIGKILL else os.kill)(process.pid, number)
    assert process.wait() == -number
    assert number == signal.SIGKILL or is_as_before()
    # The pipe ends when the command and the guardian have.
    process.stdout.read()
    assert is_as_before()


def test_no_instrumented_module_loads_even_if_nothing_could_clean_up(here, training):
    process, _ = training
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    [guardian] = [child for child in map(int, children) if os.getpgid(child) == child]
    os.kill(guardian, signal.SIGKILL)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert evaluate("import old; print(old.__spec__.origin)") == f"{here}/old.py"
    build(".")
    assert files_in(here) == [f"new{SUFFIX}", "new.py", f"old{SUFFIX}", "old.py"]


def test_training_with_a_broken_module_changes_no_other(here):
    write(here, {"good.py": "def f(x):\n    return x\n", "bad.py": "("})
    build("good.py")
    ordinary = Path(f"good{SUFFIX}").read_bytes()
    build(".", "--train", "true", status=1)
    assert files_in(here) == ["bad.py", f"good{SUFFIX}", "good.py"] and Path(f"good{SUFFIX}").read_bytes() == ordinary
