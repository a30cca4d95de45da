"""Which imports `__lazy_modules__` puts off, and the states that Python 3.15 names."""

import sys

__lazy_modules__ = ["colorsys", "netrc", "sched", "shlex", "not_there"]

import colorsys
import not_there
from netrc import netrc

try:
    import sched
except ImportError:
    pass

LOADED = [name for name in __lazy_modules__ if name in sys.modules]


def case_only_imports_outside_functions_and_try_wait():
    import shlex

    print(LOADED, "shlex" in sys.modules, sys.modules[__name__].colorsys.__name__, netrc.__name__)
    try:
        not_there
    except ImportError as error:
        print(error)


def case_states():
    def generator():
        yield running.gi_state

    async def coroutine():
        pass

    async def async_generator():
        yield

    running, waiting = generator(), coroutine()
    print(running.gi_state, next(running), running.gi_state, list(running), running.gi_state)
    print(waiting.cr_state, waiting.close(), waiting.cr_state, async_generator().ag_state)
