"""Displays, subscripts, slices and comprehensions."""

from collections import OrderedDict, defaultdict

from support import Mortal, attempt, each, note

INDICES = [0, 2, 3, -1, -3, -4, True, 2**30, 2**63, -(2**63), 1.0, None, "a", (1, 2), slice(1, None)]


class Index:
    def __index__(self):
        return 1


class List(list):
    def __getitem__(self, index):
        return "List.get"

    def __setitem__(self, index, value):
        print("List.set")


class Echo:
    def __getitem__(self, index):
        return index

    def __setitem__(self, index, value):
        print("set", index, value)

    def __delitem__(self, index):
        print("del", index)

    def __class_getitem__(cls, index):
        return "class", index


def samples():
    return [[1, 2, 3], (1, 2, 3), "abc", "aé€", "a😀c", b"abc", bytearray(b"abc"), range(3), {0: 1}, List([1]), None]


def case_get():
    each(lambda a, i: a[i], samples(), INDICES + [Index()])
    each(lambda a: (a[0], a[-1], a[2]), samples() + [[], ""])
    each(lambda a, i: a[i], [defaultdict(int), OrderedDict(a=1), Echo, list, int], ["a", 0])
    attempt(lambda: {}[[]])


def case_set_and_delete():
    def store(a, i):
        a[i] = 7
        return a

    def delete(a, i):
        del a[i]
        return a

    for function in (store, delete):
        for index in INDICES:
            each(function, samples(), [index])


def case_slices():
    bounds = [None, 0, 1, -1, 9, -9, 2**70, Index(), 1.0]
    each(lambda a, i, j: a[i:j], [[1, 2, 3], (1, 2, 3), "aéc", b"abc"], bounds, bounds)
    each(lambda a: (a[:], a[1:], a[:-1], a[::2], a[::-1], a[:] is a), samples())
    echo = Echo()
    print(echo[:], echo[1:], echo[:2], echo[1:2:3], echo[::], echo[1:2, ...], echo[()], echo[*"ab", 1])
    echo[1:2] = 3
    echo[1:2, 3] += (4,)
    del echo[::2], echo[1, 2]
    items = list(range(6))
    items[1:3] = "abc"
    items[::3] = "xyz"
    items[:1] += [5]
    del items[-2:]
    print(items)


def case_displays():
    print([note(1), *note([2]), note(3)], (note(1), *note("ab")), {note(1), *note([2])}, [], (), {}, [*()])
    print({note(1): note(2), **note({1: 3, 4: 5}), note(4): note(6)}, {"a": note(1), "b": 2, "a": 3}, {1: 1, 1.0: 2})
    for function in (lambda a: [*a], lambda a: (*a, 1), lambda a: {*a}, lambda a: {**a}, lambda a: {a}, lambda a: {a: 1}):
        each(function, [1, [[]], {"a": 1}, None])


def case_constant_displays_are_new_each_time():
    for _ in range(2):
        a, b, c = [1, 2, 3], {1, 2, 3}, {1: 2, 3: 4}
        print(a, b, c)
        a.append(4), b.add(4), c.clear()


def case_long_displays():
    x = note(0)
    print([x, 1, 2, 3, 4, 5, 6, 7, 8, 9, x, 1, 2, 3, 4, 5, 6, 7, 8, 9, x, 1, 2, 3, 4, 5, 6, 7, 8, 9, x, 1, 2, 3, 4, x])
    print({0: x, 1: x, 2: x, 3: x, 4: x, 5: x, 6: x, 7: x, 8: x, 9: x, 10: x, 11: x, 12: x, 13: x, 14: x, 15: x, 16: x, x: 1})


def case_a_failing_display_releases_its_parts():
    attempt(lambda: [Mortal("a"), Mortal("b"), 1 / 0])
    attempt(lambda: {Mortal("k"): Mortal("v"), **1})
    attempt(lambda: [Mortal(n) for n in map(int, "12x")])


def case_comprehensions():
    x = "outer"
    print([x * y for x in range(4) if x if x != 2 for y in "ab"], x)
    print({x % 3 for x in range(9)}, {note(k): note(v) for k, v in ["ab", "cd"]})
    print([[y for y in range(x)] for x in range(3)], [y for x in [1] for y in [x + 1]])
    print([f() for f in [lambda: x for x in range(3)]], x)
    print([last := x for x in range(3) if (seen := x)], last, seen)
    print([a for a, *_ in ["ab", "c"]], [0 for x.missing in ()])
    each(lambda items: [1 // x for x in items], [[1, 0], 5, "a"])


def case_a_failing_comprehension_restores_its_variable():
    x = "kept"
    try:
        [1 // x for x in (1, 0)]
    except ZeroDivisionError:
        print(x)
    [y for y in "a"]
    print(sorted(locals()))


def case_comprehensions_in_a_class():
    x = "function"

    class Table:
        x = "class"
        seen = [x for _ in x[:2]]
        functions = [lambda: y for y in "ab"]

    print(Table.seen, Table.functions[0](), hasattr(Table, "y"))


MODULE_LEVEL = [(n, m) for n in range(3) if (m := n * 2)]


def case_comprehensions_in_the_module():
    print(MODULE_LEVEL, m, "n" in globals())


def case_mutation_during_iteration():
    def walk(container, change):
        seen = []
        for item in container:
            seen.append(item)
            if len(seen) < 4:
                change(container)
        return seen

    attempt(walk, [1, 2], lambda items: items.append(0))
    attempt(walk, [1, 2, 3], list.pop)
    attempt(walk, [1, 2, 3], list.clear)
    attempt(walk, {1: 2}, lambda items: items.update({len(items) + 1: 0}))
    attempt(walk, {1, 2}, set.pop)
