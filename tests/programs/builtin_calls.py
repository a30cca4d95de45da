"""The builtin functions and methods that have fast paths, on arguments that miss them too."""

import builtins
import math

from support import attempt, each


class Sized:
    def __init__(self, size):
        self.size = size

    def __len__(self):
        return self.size

    def __repr__(self):
        return f"Sized({self.size})"


class List(list):
    def append(self, item):
        return "List.append"

    def __len__(self):
        return 99


NUMBERS = [0, -5, True, 2**30, -(2**63), 10**400, 2.5, -0.0, -3.5, 1e300, math.inf, math.nan]


def values():
    return [*NUMBERS, "7", "é", "", b"a", [2, 1], (), {1: 2}, {3}, range(2), None, List([1]), Sized(-1), Sized(2)]


def case_functions_of_one_argument():
    for function in (
        lambda a: len(a),
        lambda a: abs(a),
        lambda a: int(a),
        lambda a: float(a),
        lambda a: bool(a),
        lambda a: str(a),
        lambda a: repr(a),
        lambda a: type(a),
        lambda a: ord(a),
        lambda a: chr(a),
        lambda a: round(a),
        lambda a: list(a),
        lambda a: tuple(a),
        lambda a: sum(a),
        lambda a: sorted(a),
        lambda a: callable(a),
        lambda a: next(iter(a)),
        lambda a: math.sqrt(a),
        lambda a: math.floor(a),
        lambda a: (math.sin(a), math.cos(a), math.fabs(a)),
    ):
        each(function, values())


def case_functions_of_two_arguments():
    each(lambda a, b: (min(a, b), max(a, b)), NUMBERS + [0.0, "a"], NUMBERS)
    each(lambda a, b: divmod(a, b), NUMBERS, [3, -3, 0, 0.5])
    each(lambda a, b: isinstance(a, b), [1, True, List(), None], [int, list, (str, int), int | None, 1, ()])
    each(lambda a, b: (hasattr(a, b), getattr(a, b, "default")), [1, None], ["real", "missing", 1])
    attempt(lambda: len()), attempt(lambda: len([], [])), attempt(lambda: len(obj=[])), attempt(lambda: min(1))


def case_methods():
    for function in (
        lambda a: (a.append(1), a),
        lambda a: (a.pop(), a),
        lambda a: (a.pop(0), a),
        lambda a: (a.get(1), a.get(2), a.get(2, 3)),
        lambda a: a.get([]),
        lambda a: (a.setdefault(5, []), a),
        lambda a: (a.add(1), a),
        lambda a: (a.extend("ab"), a.insert(-9, 0), a),
        lambda a: a.join(["a", "b"]),
        lambda a: (a.startswith("7"), a.endswith(("é", "x")), a.isdigit(), a.upper(), a.split()),
        lambda a: a.append(),
    ):
        each(function, values()[len(NUMBERS) - 1 :] + [[]])


def case_a_list_grows_and_shrinks():
    items = []
    for index in range(1000):
        items.append(index)
    size = items.__sizeof__()
    while len(items) > 3:
        items.pop()
    print(items, size, items.__sizeof__())


def case_builtins_can_be_replaced():
    def measure():
        return len("ab"), abs(-1), math.sqrt(4)

    originals = builtins.abs, math.sqrt
    print(measure())
    builtins.abs = math.sqrt = lambda _: "replaced"
    try:
        print(measure())
    finally:
        builtins.abs, math.sqrt = originals
    print(measure())
