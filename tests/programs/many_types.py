"""Sites that see many types, `isinstance`, and reads that take no reference."""

import abc
import collections
import collections.abc
import enum
import os
import sys
import types

from support import Mortal, attempt, each

ROUNDS = 4


class Base:
    LIMIT = 3

    def __init__(self, size):
        self.size = size

    def describe(self):
        return "base"

    @classmethod
    def make(cls):
        return cls.__name__


def kinds(count):
    def kind(number):
        members = [
            {},
            {"describe": lambda self: f"kind {number}"},
            {"size": property(lambda self: -number, lambda self, value: None), "LIMIT": number},
            {"__slots__": ("size", "LIMIT")},
            {"__getattr__": lambda self, name: name},
        ]
        return type(f"Kind{number}", (Base,), members[number % len(members)])

    return [kind(number) for number in range(count)]


def survey(it):
    it.size += 1
    return it.size, getattr(it, "LIMIT", None), it.describe(), it.__class__.__name__, hasattr(it, "other")


def case_more_types_than_a_table_has_rows():
    objects = [kind(number) for number, kind in enumerate(kinds(2600))]
    for _ in range(ROUNDS):
        found = [survey(it) for it in objects]
        print(found[:6], sum(len(repr(row)) for row in found))


def limit_of(it):
    return it.LIMIT


def case_a_constant_is_shadowed_and_replaced():
    class Own(Base):
        pass

    first, second = Own(1), Own(2)
    steps = [
        lambda: setattr(second, "LIMIT", "own"),
        lambda: setattr(Own, "LIMIT", "of the subclass"),
        lambda: vars(first).update(LIMIT="in the dict"),
        lambda: setattr(Own, "LIMIT", property(lambda self: "computed")),
        lambda: delattr(Own, "LIMIT"),
        lambda: vars(first).clear(),
    ]
    for step in steps:
        print([limit_of(it) for it in (first, second, Own) * ROUNDS if not isinstance(limit_of(it), property)][-3:])
        step()


class Wide:
    def __init__(self):
        for number in range(40):
            setattr(self, f"field_{number}", number)

    def step(self):
        self.field_35 += self.field_3
        self.field_36 = self.field_35
        return self.field_36, vars(self)["field_35"], self.describe()

    def describe(self):
        return "wide"


def case_instances_with_many_attributes():
    wide = Wide()
    steps = [
        lambda: vars(wide).pop("field_0"),
        lambda: [setattr(wide, f"more_{number}", 0) for number in range(300)],
        lambda: setattr(wide, "describe", lambda: "own"),
        lambda: vars(wide).update({"".join(["field_", "3"]): 1000}),
        lambda: setattr(wide, "__dict__", dict(reversed(vars(wide).items()))),
        lambda: vars(wide).update({0: 0}),
        lambda: delattr(wide, "field_35"),
    ]
    for step in steps:
        print([wide.step() for _ in range(ROUNDS)][-1])
        step()
    attempt(wide.step)


Point = collections.namedtuple("Point", "x y")


def case_fields_and_getters():
    def y_of(it):
        return it.y

    class Borrowed:
        y = Point.y

    each(y_of, [Point(1, 2), Point(3, 4), tuple.__new__(Point, (1,)), Borrowed(), Point] * 2)
    each(lambda it: (it.__name__, it.__doc__ is None), [Point, y_of, os, len, 3] * 2)
    each(lambda it: it.start, [slice(1, 2), slice(None), range(4), UnicodeError()] * 2)
    each(lambda it: it.cell_contents, [types.CellType(1), types.CellType()] * 2)


def case_what_a_failed_lookup_tells():
    class Refusing:
        def __getattr__(self, name):
            raise AttributeError("no")

    for it in [Refusing(), Base(1), Base, OSError()] * 2:
        for read in (lambda it: it.characters_written, lambda it: getattr(it, "characters_" + "written".lower())):
            try:
                read(it)
            except AttributeError as error:
                print(error, error.name, error.obj is it)


def case_names_that_are_made_at_run_time():
    it = Base(1)
    for _ in range(ROUNDS):
        for number in range(700):
            setattr(it, f"n{number % 20}", number)
            assert getattr(it, f"n{number % 20}") == number and not hasattr(it, f"m{number}")
    print(vars(it), [sys.intern(name) is name for name in vars(it)])
    for _ in range(ROUNDS):
        names = ["size", "describe", "make", "LIMIT", "append", "missing", "__class__", "mro"]
        print([type(getattr(target, name, None)).__name__ for target in (it, Base, [], None) for name in names])


def case_super_in_class_methods():
    class Middle(Base):
        def __new__(cls, size):
            return super().__new__(cls)

        @classmethod
        def make(cls):
            return "middle " + super().make()

        def describe(self):
            return "middle " + super().describe()

    class Other(Base):
        make = staticmethod(lambda: "static")

        def describe(self):
            return "other"

    class Both(Middle, Other):
        pass

    for _ in range(ROUNDS):
        print([(kind.make(), kind(1).describe()) for kind in (Middle, Both)])
    each(Middle.describe, [Both, int, 3])
    each(Middle.make.__func__, [Both, int, Both(1)])


def belongs(it, classes):
    return isinstance(it, classes)


def case_kinship_follows_the_classes():
    class Left:
        pass

    class Right:
        pass

    class Child(Left):
        pass

    class Judge(type):
        pass

    Judged = Judge("Judged", (), {})
    steps = [
        lambda: setattr(Child, "__bases__", (Right,)),
        lambda: setattr(Judge, "__instancecheck__", lambda cls, it: print("asked") is None),
        lambda: None,
    ]
    liar = type("Liar", (), {"__class__": property(lambda self: Left)})()
    for step in steps:
        for _ in range(2):
            choices = [Left, Right, (int, Left), (int, (str, (Right,))), Judged, Left | Right, ()]
            print([belongs(it, classes) for it in (Child(), liar, 3) for classes in choices])
        step()
    each(belongs, [3], [(int, 3), (str, 3), 3])


def case_abstract_classes_learn_and_forget():
    class Shape(abc.ABC):  # noqa: B024
        answer = NotImplemented

        @classmethod
        def __subclasshook__(cls, other):
            print("hook", other.__name__)
            return cls.answer

    class Disc:
        pass

    steps = [
        lambda: Shape.register(Disc),
        lambda: setattr(Shape, "answer", True),
        Shape._abc_caches_clear,
        lambda: None,
    ]
    for step in steps:
        for _ in range(ROUNDS):
            print([belongs(it, Shape) for it in (Disc(), 3)], belongs({}, collections.abc.Mapping), belongs(3, os.PathLike))
        step()


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Rebinding:
    """Drops what the other side of a comparison came from."""

    def __init__(self, owner):
        self.owner = owner

    def __eq__(self, other):
        self.owner.left = self.owner.right = None
        print("comparing with", other)
        return True

    __hash__ = None


def case_a_read_outlasts_the_operation_that_uses_it():
    def equal(pair):
        return pair.left == pair.right

    def chained(pair):
        return pair.fresh.name == "fresh" and pair.fresh.name in pair.names

    class Pair:
        fresh = property(lambda self: Mortal("fresh"))
        names = ("fresh",)

    for _ in range(ROUNDS):
        pair = Pair()
        pair.left, pair.right = Rebinding(pair), Mortal("right")
        print(equal(pair), chained(pair))


def case_displays_that_are_only_searched():
    def among(it, first, second):
        return it in {first, second}, it in (first, second), it not in [first, Level.HIGH, "a"]

    values = [1, 1.0, "a", None, Level.LOW, Colour.RED, 2**70, float("nan"), (1,), []]
    each(among, values, values[::2], values[1::2])
    attempt(lambda: Mortal("item") in (Mortal("first"), Mortal("second")))


def case_operands_are_released_in_order():
    class Operand(Mortal):
        def __add__(self, other):
            return 1

        __lt__ = __contains__ = __getitem__ = __delitem__ = __add__

        def __setitem__(self, key, value):
            pass

    print(Operand("a") + Operand("b"), Operand("c") < Operand("d"), Operand("e") in Operand("f"))
    print(Operand("g") is Operand("h"), Operand("i")[Operand("j")], 1 if Operand("k") < Operand("l") else 2)
    del Operand("m")[Operand("n")]
    Operand("o")[Operand("p")] = Operand("q")
    Operand("r")[1] = Operand("s")


def case_members_of_enums_as_keys():
    table = {Colour.RED: "red", Level.LOW: "low", "RED": "text", 2: "two"}
    members = set(table)
    keys = [*Colour, *Level, 1, True, 2.0, "RED", "BLUE", -1, -2, 2**61, None]
    for _ in range(2):
        print([(table.get(key), key in table, key in members, hash(key) == hash("RED")) for key in keys])
        print([[left == right, left != right] for left in keys for right in keys].count([True, False]))
    each(lambda left, right: (left < right, left >= right), [*Level, True, 2**40], [*Level, 1.5, Colour.RED])
