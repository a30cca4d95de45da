"""Every form of target, and the order and lifetimes around it."""

from support import Mortal, attempt, each, note

annotated: note(int) = 1
only_annotated: "text"


class Box:
    def __repr__(self):
        return "box"


def sources():
    return [(), (1,), (1, 2), [1, 2], [1, 2, 3], "ab", {1: 2, 3: 4}, {1: 1, 2: 2, 3: 3}, iter("abc"), range(2), 5, None]


def case_unpacking():
    def pair(source):
        a, b = source
        return a, b

    def starred(source):
        a, *b, c = source
        return a, b, c

    def rest(source):
        [*a] = source
        return a

    def nothing(source):
        () = source

    for function in (pair, starred, rest, nothing):
        each(function, sources())


def case_nested_and_chained():
    a, (b, [c, *d]), e = whole = 1, (2, "xyz"), 3
    print(a, b, c, d, e, whole)
    items = [0, 0]
    index = items[index] = 1
    index, items[index] = 0, 5
    print(items)
    note(items)[note(0)] = note(Box()).x = note("value")


def case_parallel():
    a, b, c = 1, 2, 3
    a, b = b, a
    a, b, c = c, a + b, b
    a, a = 8, 9
    print(a, b, c)
    items = [1, 2]
    items[note(0)], items[note(1)] = items[note(1)], items[note(0)]
    print(items)
    first, *others = note(1), note(2), note(3)
    print(first, others)

    def mismatch():
        a, b = note(1), note(2), note(3)

    attempt(mismatch)


def case_a_failing_target_leaves_the_earlier_ones_set():
    try:
        a, None.x, b = Mortal("a"), Mortal("x"), Mortal("b")
    except AttributeError:
        print(a, "b" in locals())


def case_in_place_targets_are_evaluated_once():
    box, items = Box(), [[1]]
    box.x = 1
    note(box).x += note(2)
    note(items)[note(0)] += note([2])
    print(box.x, items)
    frozen = ([],)

    def extend():
        frozen[0] += [1]

    def missing():
        box.missing += note(1)

    attempt(extend), attempt(missing)
    print(frozen)


def case_a_variable_is_read_before_it_is_rebound():
    x = 1
    print(x + (x := 10) + x, [x, x := x + 1, x])
    x += (x := 100)
    print(x)

    def rebind():
        nonlocal y
        y = Mortal("new")
        return 0

    y = Mortal("old")
    print((y, rebind(), y))


def case_deleting():
    def twice():
        a = b = c = 1
        del a, (b, [c])
        del a

    def read():
        a = 1
        del a
        return a

    def sometimes(flag):
        if flag:
            a = 1
        return a

    def in_a_loop():
        a = 1
        for _ in range(2):
            print(a)
            del a

    attempt(twice), attempt(read), each(sometimes, [0, 1]), attempt(in_a_loop)


def case_lifetimes():
    a = Mortal("first")
    a = Mortal("second")
    print("rebound")
    Mortal("statement")
    print(Mortal("temporary").name)
    if Mortal("condition"):
        print("body")
    unused = Mortal("unused")
    del a
    z, b = Mortal("z"), Mortal("b")
    print("end")


def case_annotations():
    a: note("never") = 1
    b: note("never")
    note(Box()).x: int
    note([0])[note(0)]: int = note(2)

    class Record:
        x: note(int) = 1
        (y): str = 2
        __z: "float"

    def function(a: note(1), /, b: note(2) = 0, *c: note(3), d: note(4), **e: note(5)) -> note(6):
        pass

    print(Record.__annotations__, function.__annotations__, a)
    attempt(lambda: b)
    attempt(lambda: only_annotated)
