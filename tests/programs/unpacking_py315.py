"""What Python 3.15 added: unpacking in comprehensions, and lazy imports."""

import sys

from support import Mortal, attempt, drive, each

lazy import colorsys
lazy from string import digits

WAS_LOADED_EARLY = "colorsys" in sys.modules


def case_unpacking_in_comprehensions():
    each(lambda rows: ([*row for row in rows], {*row for row in rows}, list(*row for row in rows)), [[[1], (2,)], [1]])
    each(lambda rows: {**row for row in rows}, [[{1: 2}, {1: 3, 4: 5}], [1]])


def case_lazy_imports():
    print(WAS_LOADED_EARLY, colorsys.__name__, digits, type(globals()["digits"]))


def case_the_order_of_unpacking():
    def rows():
        for name in "ab":
            print("making", name)
            yield Row(name)

    class Row(Mortal):
        def __iter__(self):
            yield self.name

    print([*row for row in rows()], [*Row(name) for name in "cd"])
    flat = (*Row(name) for name in "ef")
    print(next(flat), flat.gi_yieldfrom, flat.send(1))
    attempt(flat.throw, KeyError)
    each(lambda row: list(*row for _ in "a"), [None, map(int, "x")])
    print([*(last := row) for row in ("gh", "i")], last)


def case_unpacking_in_asynchronous_comprehensions():
    async def rows(*given):
        for row in given:
            yield row

    async def flatten(*given):
        flat = (*row async for row in rows(*given))
        return [*row async for row in rows(*given)], [item async for item in flat], {**row async for row in rows(*given)}

    each(lambda row: drive(flatten({1: 2}, row)), [{3: 4}, "ab", None])


def case_unpacking_in_a_class_body():
    class Table:
        rows = [[1], [2, 3]]
        flat = [*row for row in rows]
        merged = {**dict.fromkeys(row) for row in rows if row}

    print(Table.flat, Table.merged, hasattr(Table, "row"))


def case_a_plus_in_a_pattern():
    def classify(value):
        match value:
            case +1 | +2.5:
                return "plus"
            case +1 - 2j | {+3: _}:
                return "compound"

    each(classify, [1, 2.5, 1 - 2j, {3: 0}, -1])


def case_frozen_dicts():
    def keywords(**given):
        return given

    def parts(value):
        match value:
            case frozendict({"a": first, **rest}):
                return first, rest

    frozen = frozendict(a=1, b=2)
    print(keywords(**frozen), {**frozen}, parts(frozen), [key for key in frozen], frozen["a"], "a" in frozen)
    attempt(lambda: keywords(a=0, **frozen))

    def change(value):
        value |= {"c": 3}
        value["a"] = 0

    attempt(change, frozen)

    def unpack(value):
        (only,) = value

    attempt(unpack, frozen)
    attempt(lambda: type(keywords)(keywords.__code__, frozen)())
