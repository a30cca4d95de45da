"""Every form of import."""

from __future__ import annotations

import builtins
import os.path
import sys
import types
import xml.dom as dom
from collections import abc, deque as queue
from stat import *

from support import attempt, each

unevaluated: Missing[int] | None = None


def case_at_the_top():
    print(os.path.__name__, dom.__name__, abc.__name__, queue, S_IFDIR, annotations.compiler_flag)


def case_annotations_stay_text():
    def function(a: Missing + 1, *b: *Shape) -> lambda x=1: f"{x!r}":
        pass

    print(function.__annotations__, sys.modules[__name__].__annotations__)
    exec("def inherits(a: Missing): pass", scope := {})
    print(scope["inherits"].__annotations__)


def case_failures():
    def module():
        import no_such_module.inner

    def name():
        from sys import maxsize, no_such_name

    def relative():
        from . import anything

    def not_a_package():
        import sys.inner as inner

    for function in (module, name, relative, not_a_package):
        try:
            function()
        except ImportError as error:
            print(type(error), error, error.name)


def case_a_submodule_is_found_in_sys_modules():
    sys.modules.update({"made": types.ModuleType("made"), "made.inner": "the submodule"})

    def run():
        from made import inner

        return inner

    attempt(run)
    del sys.modules["made"], sys.modules["made.inner"]


def case_the_import_function_can_be_replaced():
    def spy(name, globals, locals, names, level):
        print(name, globals["__name__"], locals, names, level)
        return types.SimpleNamespace(b=types.SimpleNamespace(c=1), d=2)

    original, builtins.__import__ = builtins.__import__, spy
    try:
        import a.b.c
        import a.b.c as c
        from ..a import b, d as e
    finally:
        builtins.__import__ = original
    print(a.d, c, b.c, e)


def case_relative_imports_of_loaded_modules():
    import importlib.machinery
    import warnings

    def imports():
        from . import first
        from .first import value
        from .. import inner
        from ..inner.first import value as again

        return first.__name__, value, inner.__name__, again

    def too_far():
        from ... import outer

    modules = {}
    for name in ["outer", "outer.inner", "outer.inner.first"]:
        module = modules[name] = types.ModuleType(name)
        module.__spec__ = importlib.machinery.ModuleSpec(name, None)
    modules["outer"].__path__ = modules["outer.inner"].__path__ = []
    modules["outer"].inner = modules["outer.inner"]
    modules["outer.inner.first"].value = 1
    sys.modules.update(modules)
    for name, is_package in [("outer.inner.user", False), ("outer.inner", True), ("outer.inner", False)]:
        spec = importlib.machinery.ModuleSpec(name, None, is_package=is_package)
        scope = {"__name__": name, "__package__": "outer.inner", "__spec__": spec, "__builtins__": __builtins__}
        for function in [imports, too_far] * 2:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                try:
                    print(types.FunctionType(function.__code__, scope)())
                except ImportError as error:
                    print(error)
            print([str(warning.message)[:30] for warning in caught])
            modules["outer.inner"].first = modules["outer.inner.first"]
    for name in modules:
        del sys.modules[name]
