"""When a `lazy` import is loaded, and by which kinds of read."""

import sys
import types

from support import attempt, describe

LOADED = []


class Finder:
    """Makes an empty package for each name under `made`."""

    def find_spec(self, name, path, target=None):
        return type(__spec__)(name, self, is_package=True) if name.startswith("made") else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        LOADED.append(module.__name__)
        module.value = module.__name__.upper()
        module.function = lambda: "called"


sys.meta_path.append(Finder())

lazy import made_dotted.first
lazy import made_dotted.second
lazy import made_renamed.inner as renamed
lazy import made_for_class, made_for_loop, made_for_annotation, made_unused, made_deleted, made_for_attribute
lazy from made_names import value, function, value as other
lazy from made_package import child
lazy from sys import no_such_name
lazy import no_such_module
lazy from math import sqrt

if LOADED == []:
    lazy import made_at_top

AT_FIRST = list(LOADED), made_at_top.value, list(LOADED)
del made_deleted


def loaded():
    print(LOADED)
    LOADED.clear()


def case_at_module_level():
    print(AT_FIRST, sorted(name for name in sys.lazy_modules if name.startswith("made")))
    print(type(globals()["made_unused"]) is types.LazyImportType, globals()["renamed"], globals()["other"])
    loaded()


def case_dotted_names():
    print(made_dotted.value)
    loaded()
    print(made_dotted.second.value, made_dotted.first.function(), renamed.value, child.value)
    loaded()


def case_one_name_of_several():
    print(function(), [type(globals()[name]).__name__ for name in ("function", "value", "other")], other)
    loaded()


def case_each_kind_of_scope():
    class Holder:
        found = made_for_class.value
        annotated: made_for_annotation.value

    loaded()
    print(Holder.found, Holder.__annotations__, [len(made_for_loop.value) + sqrt(step) for step in range(3)])
    print(sys.modules[__name__].made_for_attribute.value)
    loaded()


def case_a_proxy_that_replaces_a_cached_global():
    global AT_FIRST
    for _ in range(2):
        print(type(AT_FIRST).__name__)
        AT_FIRST = globals()["made_unused"]
    loaded()


def case_failures_name_the_import_and_the_use():
    for _ in range(2):
        for read in (lambda: no_such_module, lambda: no_such_name):
            try:
                read()
            except ImportError as error:
                print(describe(error))
