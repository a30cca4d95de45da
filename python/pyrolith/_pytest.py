"""`pytest --pyrolith=PACKAGE` runs a project's tests against its compiled code."""

import shlex
import sys

import pytest

from pyrolith._import_hook import ImportHook, install_import_hook

HOOK = pytest.StashKey[ImportHook]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("pyrolith")
    about = "compile this package or module as it is imported; may be repeated"
    group.addoption("--pyrolith", action="append", default=[], metavar="PACKAGE", help=about)
    group.addoption("--pyrolith-options", default="", metavar="OPTIONS", help="options of `pyrolith build`")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    options = early_config.known_args_namespace
    packages = [name for names in options.pyrolith for name in names.split(",")]
    for name in packages:
        if not all(part.isidentifier() for part in name.split(".")):
            raise pytest.UsageError(f"--pyrolith takes the dotted name of a package, not {name!r}")
        if name in sys.modules:
            raise pytest.UsageError(f"{name} was imported before --pyrolith could compile it")
    if packages:
        hook = install_import_hook(*packages, arguments=shlex.split(options.pyrolith_options))
        early_config.stash[HOOK] = hook
        early_config.add_cleanup(hook.uninstall)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: object) -> None:
    """Under pytest-xdist, the workers do the compiling."""
    config: pytest.Config = vars(node)["config"]
    if hook := config.stash.get(HOOK, None):
        hook.compiled += getattr(node, "workeroutput", {}).get("pyrolith", [])


def untouched(hook: ImportHook) -> list[str]:
    return [package for package in hook.packages if not any(f"{it}.".startswith(f"{package}.") for it in hook.compiled)]


def pytest_sessionfinish(session: pytest.Session) -> None:
    if hook := session.config.stash.get(HOOK, None):
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput["pyrolith"] = hook.compiled
        # Tests that pass without the compiled code have shown nothing.
        elif untouched(hook) and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if hook := config.stash.get(HOOK, None):
        terminalreporter.write_line(f"pyrolith: compiled modules: {len(set(hook.compiled))}")
        for package in untouched(hook):
            terminalreporter.write_line(f"pyrolith: error: no module of {package} was compiled", red=True)
