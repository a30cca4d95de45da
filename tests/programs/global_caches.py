"""Global and builtin names stay right however their dicts change."""

import builtins
import sys
import types

from support import Mortal, attempt

value = "first"


def get():
    return value


def length():
    return len("abc")


class Text(str):
    __hash__ = str.__hash__


def case_every_way_to_change_a_global():
    global value
    module = sys.modules[__name__]
    for change in (
        lambda: setattr(module, "value", "by attribute"),
        lambda: globals().update(value="by update"),
        lambda: globals().__setitem__("".join(["val", "ue"]), "by an equal key"),
        lambda: exec("value = 'by exec'", globals()),
        lambda: globals().pop("value"),
        lambda: setattr(builtins, "value", "a builtin"),
        lambda: globals().setdefault("value", "shadowing"),
        lambda: delattr(module, "value"),
        lambda: delattr(builtins, "value"),
    ):
        for _ in range(50):
            try:
                get()
            except NameError:
                pass
        change()
        attempt(get)
    value = "first"


def case_an_interpreted_store_is_seen():
    global value
    exec("def store(new):\n global value\n value = new", globals(), scope := {})
    holder = sys.modules[__name__]
    exec("def store_attribute(module, new):\n module.value = new", scope)
    for count in range(100):
        scope["store"](count)
        assert get() == count
        scope["store_attribute"](holder, -count)
        assert get() == -count
    value = "first"


def case_other_globals():
    class Defaulting(dict):
        def __missing__(self, name):
            return "missing " + name

    space = {"value": 1}
    clone = types.FunctionType(get.__code__, space)
    print(clone(), get(), clone())
    space[Text("value")] = 2
    print(clone())
    space[0] = None
    space["value"] = 3
    print(clone())
    space.clear()
    attempt(clone)
    space.update({"value": 4})
    print(clone(), types.FunctionType(get.__code__, Defaulting())())
    for count in range(20):
        print(types.FunctionType(get.__code__, {"value": count})(), end=" ")
    print(types.FunctionType(length.__code__, {"__builtins__": {"len": str.upper}})(), length())
    attempt(types.FunctionType(length.__code__, {"__builtins__": {}}))


def case_a_finalizer_reads_the_name_that_it_lost():
    global value

    class Reader:
        def __del__(self):
            attempt(get)

    value = Reader()
    get()
    value = "replaced"
    value = Reader()
    get()
    del value
    value = "first"


def case_an_operand_outlives_its_name():
    global value

    def rebind():
        global value
        value = "first"
        print("rebound")

    value = Mortal("operand")
    print((value, rebind()))
