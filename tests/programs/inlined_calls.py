"""Small functions that run with no frame must see what the interpreter's would."""

import gc
import sys
import weakref

from support import Mortal, attempt


def repeat(function, *arguments):
    """Often enough for every cache to fill."""
    for _ in range(4):
        attempt(function, *arguments)


def store_and_read(target, number):
    target.first = number + 1
    return target.first * 2


def store_and_read_other(target, number):
    target.first = number + 1
    return target.second * 2


def store_both(target, number):
    target.first = number + 1
    target.second = number + 2
    return target.first * 2


class Plain:
    def __init__(self, first, second):
        self.first = first
        self.second = second


class Slotted:
    __slots__ = ("first", "second")

    def __init__(self, first, second):
        self.first = first
        self.second = second


def sum_of_plain(number):
    return Plain(number, number + 1).first + 1


def sum_of_slotted(number):
    return Slotted(number, number + 1).first + 1


def case_a_read_that_is_intercepted_after_a_store():
    for base in (Plain, Slotted):
        hooked = type("Hooked", (base,), {"__getattribute__": lambda self, name: 100, "__slots__": ()})
        repeat(store_and_read, hooked(1, 2), 5)


def case_two_names_for_one_slot():
    original, Slotted.second = Slotted.second, Slotted.first
    try:
        repeat(store_and_read_other, Slotted(1, 2), 5)
        repeat(store_both, Slotted(1, 2), 5)
        repeat(sum_of_slotted, 5)
        repeat(lambda: sys.getrefcount(Slotted(Mortal("first"), Mortal("second"))))
    finally:
        Slotted.second = original


def case_a_slot_of_an_unrelated_class():
    stranger = type("Stranger", (), {"first": Slotted.first, "second": Slotted.second})
    repeat(store_and_read, stranger(), 5)


def case_a_store_that_shows_in_the_dict():
    def through_dict(target, view, number):
        target.first = number + 1
        return view["first"] * 2

    target = Plain(1, 2)
    for number in range(4):
        print(through_dict(target, vars(target), number))


def case_a_class_that_changes_between_calls():
    changes = {
        "first": property(lambda self: 40, lambda self, value: None),
        "__setattr__": lambda self, name, value: object.__setattr__(self, name, value * 2),
        "__getattribute__": lambda self, name: 7,
        "__del__": lambda self: print("finalized"),
        "__abstractmethods__": frozenset("a"),
    }
    for name, value in changes.items():
        repeat(sum_of_plain, 1)
        setattr(Plain, name, value)
        repeat(sum_of_plain, 1)
        delattr(Plain, name)


def case_an_instance_that_escapes_is_like_any_other():
    def make(number):
        return Plain(number * 0.5, [number])

    for number in range(40):
        made = make(number)
    reference = weakref.ref(made, lambda _: print("gone"))
    print(vars(made), gc.is_tracked(made))
    made.second.append(made)
    del made
    gc.collect()
    print(reference())


def case_a_finalizer_runs_in_the_frame_that_stores():
    class Watcher:
        def __del__(self):
            print(sys._getframe(1).f_code.co_name, target.first, target.second)

    for _ in range(4):
        target = Plain(Watcher(), 0)
        print(store_both(target, 1))


def case_an_append_shows_in_what_follows():
    def then_unpack(items, same):
        items.append(1)
        [] = same
        return 0

    def then_compare(items, same, other):
        items.append(1)
        return same == other

    for _ in range(4):
        attempt(then_unpack, items := [], items)
        attempt(then_compare, items := [], items, [1])


def case_a_nan_keeps_its_box():
    def larger(left, right):
        return left if left > right else right + 0.0 if right > 0 else right

    def twice(number):
        made = number * 1.0
        return made, made

    nan = float("nan")
    for _ in range(4):
        first, second = twice(nan)
        print(larger(1.0, nan) in [nan], max(nan, 1.0) in [nan], float(nan) in [nan], first is second)
