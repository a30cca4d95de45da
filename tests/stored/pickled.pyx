"""The classes of the pickles that lie beside this file. `samples` gives what each file holds."""


cdef class Numbers:
    cdef public int z
    cdef public double a


cdef class Linked(Numbers):
    cdef public object other


cdef class Pair:
    cdef public object a, b


cdef class Empty:
    pass


cdef class Stack(list):
    pass


class Open(Empty):
    pass


class OpenStack(Stack):
    pass


def samples():
    numbers, linked, pair, opened, stack = Numbers(), Linked(), Pair(), Open(), OpenStack()
    numbers.z, numbers.a = 7, 0.5
    linked.z, linked.other = 8, linked
    pair.a = {"a": 1, "b": 2}
    opened.note = stack.note = "kept"
    return [numbers, linked, pair, Empty(), opened, stack]


def describe(objects):
    names = ("z", "a", "b", "note")
    rows = [(type(it).__name__, {name: getattr(it, name) for name in names if hasattr(it, name)}) for it in objects]
    return rows, objects[1].other is objects[1]
