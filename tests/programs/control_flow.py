"""Branches, loops, and the ways out of them."""

from support import Mortal, attempt, each, note


def case_branches():
    def classify(x):
        if x is None:
            return "none"
        elif x == 1 or x == "a":
            pass
        elif not x:
            return "empty"
        elif 1 < x < 5:
            return "between"
        else:
            return
        return "fell through"

    each(classify, [None, 1, "a", 0, [], 0.0, 3, 9, "b"])


def case_loops_and_else():
    def search(items):
        for item in items:
            if item == 1:
                continue
            if item == 2:
                break
            print(item)
        else:
            print("else")
        return item

    each(search, [[], [0, 1, 3], (1, 2, 3), "aé", b"\1\3", {3: 4}, {3}, iter([4]), range(5), 7])

    def count(n, stop):
        while n:
            n -= 1
            if n == stop:
                break
        else:
            return "else"
        return n

    each(count, [0, 3], [1, 9])


def case_nested_loops():
    for i in range(3):
        for j in range(3):
            if j > i:
                break
        else:
            continue
        while True:
            j -= 1
            if j < 0:
                break
        print(i, j)


def case_ranges():
    def walk(*bounds):
        return [i for i in range(*bounds)]

    def one(n):
        for i in range(n):
            print(i)
            i = n = "changed"

    def three(a, b, c):
        seen = []
        for i in range(a, b, c):
            seen.append(i)
        return seen

    each(one, [0, -1, 2, True, 1.0, None])
    each(three, [0, 5, -3], [0, 4, -5], [1, 3, -2, 0])
    for edge in (2**30, 2**31, 2**63 - 1, -(2**63), 2**64):
        each(three, [edge - 2, edge + 2], [edge, edge + 1], [1, -1, 2**62, -(2**63)])
    attempt(three, -(2**63), 2**63 - 1, 2**63 - 1)
    attempt(walk)


def case_range_may_be_something_else():
    def walk():
        return [i for i in range(2)], [i for i in enumerate("a")], [i for i in zip("a", "b")]

    attempt(walk)
    globals().update(range=lambda n: "xy", enumerate=list, zip=max)
    attempt(walk)
    for name in ("range", "enumerate", "zip"):
        del globals()[name]
    attempt(walk)


def case_common_iterators():
    table = {"a": 1, "b": 2}
    for index, (key, value) in enumerate(table.items(), 2**63 - 1):
        print(index, key, value)
    print([pair for pair in zip(table, reversed(table.values()))], [pair for pair in enumerate("ab")])
    attempt(lambda: [a for a, b in zip("ab", "c", strict=True)])
    attempt(lambda: [a for a, b, c in table.items()])
    shared = iter(range(5))
    for a in shared:
        print(a, next(shared, None))


def case_iterator_protocols():
    class Indexed:
        def __getitem__(self, index):
            return "ab"[index]

    class Failing:
        def __init__(self, error):
            self.error = error

        def __iter__(self):
            return self

        def __next__(self):
            raise self.error

    class NoIterator:
        def __iter__(self):
            return 1

    class List(list):
        def __iter__(self):
            return iter("own")

    def walk(items):
        for item in items:
            print(item)

    each(walk, [Indexed(), Failing(StopIteration), Failing(KeyError), NoIterator(), List([1])])


def case_loop_targets():
    items = [0]
    for items[note(0)] in "ab":
        print(items)
    for a, *b in [(1,), (1, 2)]:
        print(a, b)
    for x in *"a", *"b":
        print(x)


def case_iterators_are_released_on_the_way_out():
    def leave(how):
        for item in [Mortal("a"), Mortal("b")]:
            if how == "break":
                break
            if how == "return":
                return note("value")
            if how == "raise":
                raise KeyError
        else:
            print("else")
        print("after")

    each(leave, ["break", "return", "raise", "end"])


def case_types_change_in_a_loop():
    total = 1
    for step in [2, 2**40, 2**40, 0.5, 3, 1j]:
        total = total * step + 1
        print(total)
    n = 1
    for _ in range(70):
        n += n
    while n > 1:
        n //= 1024
    print(n)


def case_assertions():
    def check(value):
        assert value
        assert value > 1, note("message")
        assert value > 2, (1, 2)

    each(check, [0, 1, 2, 3])
    print(__debug__)
