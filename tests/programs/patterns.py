"""The `match` statement."""

import collections
import dataclasses
import math
import types

from support import Mortal, attempt, each, note


@dataclasses.dataclass
class Point:
    x: object
    y: object


def case_every_pattern():
    def describe(subject):
        match subject:
            case None | True:
                return "singleton"
            case 0 | -1.5 | 1 + 2j | "text" | b"bytes":
                return "literal"
            case math.pi:
                return "value"
            case []:
                return "empty"
            case [x] if note(x):
                return "one", x
            case (1, *middle, 9):
                return "middle", middle
            case [[a, *_], *_, (1 | 2) as b]:
                return "nested", a, b
            case [_, _, *_]:
                return "several"
            case {"kind": "point", "at": Point(x, y=0), **rest}:
                return "mapping", x, rest
            case {1: a} | {2: a}:
                return "either", a
            case Point(x=0) | Point(_, 0):
                return "on an axis"
            case int(n) | str(n) if n:
                return "builtin", n
            case float() | {}:
                return "no arguments"
            case other:
                return "other", other, sorted(locals())

    each(describe, [None, True, False, 0, 1, -1.5, 1 + 2j, "text", "ab", "", b"bytes", b"ab", math.pi, 2.5, {1}])
    each(describe, [[], (0,), [5], [1, 9], range(1, 10), collections.deque([1, 2, 9]), [[3], 2], [[], 2], iter([1])])
    each(describe, [{"kind": "point", "at": Point(1, 0), 3: 4}, {2: "b"}, collections.defaultdict(int), Point(1, 1)])
    each(describe, [types.MappingProxyType({1: "a"}), Point(0, 5), Point(5, 0)])


def case_bad_patterns():
    def positional(kind):
        match Point(1, 2) if not isinstance(kind, type) else kind():
            case kind(a, b, x=c):
                return a, b, c
        return "no match"

    kinds = [type("Kind", (), {"__match_args__": names, "a": 1, "b": 2, "x": 3}) for names in
             [("a", "b"), ("a",), ("a", "x"), ["a", "b"], ("a", 1), ("a", "missing")]]
    each(positional, [*kinds, 1, int])

    def keys(names):
        match {1: 1, 2: 2}:
            case {names.a: _, names.b: _}:
                return "matched"

    each(keys, [types.SimpleNamespace(a=1, b=b) for b in (1, 2, [])])


def case_the_subject_is_released():
    for value in range(2):
        match Mortal("subject"), value:
            case _, 0:
                print("first")
                continue
            case _:
                print("second")
    match = case = 1
    attempt(lambda: match + case)
