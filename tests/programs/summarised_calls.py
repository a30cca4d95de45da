"""Calls of small interpreted functions, which need no frame, and calls whose binding is planned."""

import collections
import dataclasses
import functools
import sys
import typing

from support import Mortal, attempt, each

ROUNDS = 4


@dataclasses.dataclass
class Plain:
    first: object
    second: object = 2
    third: object = dataclasses.field(default=3, kw_only=True)


@dataclasses.dataclass(frozen=True)
class Frozen:
    first: object
    second: object = 2


@dataclasses.dataclass(slots=True)
class Slotted:
    first: object
    second: object = 2


Record = collections.namedtuple("Record", "first second", defaults=[2])


def build(kind):
    attempt(lambda: kind(1))
    attempt(lambda: kind(1, 5))
    attempt(lambda: kind(second=4, first=3))
    attempt(lambda: kind())
    attempt(lambda: kind(1, first=2))
    attempt(lambda: kind(Mortal("one"), Mortal("two")) is None)


def case_records_are_built():
    class Wider(Record):
        pass

    for kind in [Plain, Frozen, Slotted, Record, Wider] * ROUNDS:
        build(kind)
    print(vars(Plain(second=1, first=2)), hash(Record(1, 2)) == hash((1, 2)), sys.getsizeof(Record(1)))


def case_fields_that_are_not_plain():
    for base in [Plain, Frozen]:
        kind = type("Derived", (base,), {})
        steps = [
            lambda: setattr(kind, "second", property(lambda self: "got", lambda self, value: print("set", value))),  # noqa: B023
            lambda: setattr(kind, "__setattr__", lambda self, name, value: print("hooked", name)),  # noqa: B023
            lambda: None,
        ]
        for step in steps:
            for _ in range(ROUNDS):
                print(vars(it := kind(Mortal("first"))))
                it.__init__("again")
            step()


def interpreted(source):
    scope = {"helper": len}
    exec(source, scope)
    return scope["function"]


def case_functions_that_only_look_simple():
    sources = [
        "def function(a, b=1): return b",
        "def function(a, *, b=1): return a",
        "def function(a, b=1): a.x = a; a.x = b",
        "def function(a, b=1): b.x = a",
        "def function(a, b=1): return helper(a, (b,))",
        "def function(a, b=1):\n if 0: c = 1\n return c",
        "def function(a, b=1): yield a",
    ]
    for function in map(interpreted, sources):
        for _ in range(ROUNDS):
            attempt(lambda: type(function(Plain(1), b=Plain(2))).__name__)  # noqa: B023
            attempt(lambda: type(function(Mortal("argument"))).__name__)  # noqa: B023
    print(typing.cast(Mortal("type"), Mortal("value")))


def case_the_code_or_its_global_is_replaced():
    kind = collections.namedtuple("Changing", "first second")
    print([kind(1, 2) for _ in range(ROUNDS)])
    kind.__new__.__globals__["_tuple_new"] = lambda cls, fields: list(fields)
    print(kind(1, 2))
    kind.__new__.__code__ = interpreted("def function(cls, a, b): return b").__code__
    print(kind(1, 2))


def planned(first, second=2, third=3, *, fourth=4, needed, fifth=5):
    return first, second, third, fourth, needed, fifth


def call_in_each_way(function):
    attempt(lambda: function(1, needed=0))
    attempt(lambda: function(1, third=9, needed=0))
    attempt(lambda: function(needed=0, fifth=7, first=1, fourth=8))
    attempt(lambda: function(1, 2, 3, needed=0, fourth=1))
    attempt(lambda: function(1, first=2, needed=0))
    attempt(lambda: function(1))
    attempt(lambda: function(*[1], **{"needed": 0, "fifth": 1}))


def case_defaults_change_under_a_plan():
    defaults, keyword_defaults = planned.__defaults__, dict(planned.__kwdefaults__)
    steps = [
        lambda: setattr(planned, "__defaults__", (10, 20, 30, 40)),
        lambda: setattr(planned, "__defaults__", (30,)),
        lambda: setattr(planned, "__defaults__", defaults),
        lambda: planned.__kwdefaults__.update(fifth=50, needed=60),
        lambda: planned.__kwdefaults__.pop("fourth"),
        lambda: setattr(planned, "__kwdefaults__", {"fifth": 1, "fourth": 2, 3: 3}),
        lambda: setattr(planned, "__kwdefaults__", None),
        lambda: setattr(planned, "__kwdefaults__", keyword_defaults),
    ]
    for step in steps:
        for _ in range(2):
            call_in_each_way(planned)
        step()


def case_surplus_arguments():
    def gather(first=0, /, *rest, named=1, **options):
        return first, rest, named, options, sys.getsizeof(options)

    call_in_each_way(gather)
    attempt(lambda: gather(a=1, b=2, c=3, d=4, e=5, f=6, named=[]))
    attempt(lambda: gather(Mortal(1), Mortal(2), first=Mortal(3), named=Mortal(4)) is None)


def case_callables_that_take_a_tuple():
    cached = functools.lru_cache(lambda *arguments: arguments)
    each(lambda it: cached(it, it), [1, 1, []])
    each(object.__getattribute__, [Plain(1), 3], ["first", 3])
    each(object.__setattr__, [Frozen(1), int], ["first"], [2])
    each(int.__add__, [1, "a"], [2, "b"])
    each(dict.__init__, [{}, []], [(), 3])
    attempt(int.__neg__)


# Once a tool has listened, calls are made in full for good, so this comes last.
def case_a_profiler_hears_of_them():
    names = []
    sys.setprofile(lambda frame, event, _: event == "call" and names.append(frame.f_code.co_name))
    typing.cast(int, Plain(1))
    sys.setprofile(None)
    print(names)
