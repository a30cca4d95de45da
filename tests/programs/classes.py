"""Class statements, and attributes behind their caches."""

import abc
import dataclasses
import enum
import typing

from support import Mortal, attempt, each, note

shared = "global"


def case_bodies():
    shared, enclosing = "function", "enclosing"

    class Sample(note(object)):
        """The text."""

        first = enclosing
        second = shared
        shared = "class"
        for index in range(2):
            pass
        del index
        names = sorted(name for name in locals() if not name.startswith("__"))

        def method(self):
            self.b = self.a = 1
            return shared

        class Inner:
            pass

    print(Sample.first, Sample.second, Sample.names, Sample().method(), Sample.Inner.__qualname__, list(vars(Sample)))
    print([getattr(Sample, name, None) for name in ("__doc__", "__firstlineno__", "__static_attributes__")])

    def failing():
        class Broken:
            del missing

    attempt(failing)


def case_metaclasses():
    class Namespace(dict):
        def __setitem__(self, name, value):
            print("set", name)
            super().__setitem__(name, value)

        def __missing__(self, name):
            if name == "invented":
                return 42
            raise KeyError(name)

    class Meta(type):
        @classmethod
        def __prepare__(cls, name, bases, **keywords):
            print("prepare", name, keywords)
            return Namespace()

        def __new__(cls, name, bases, namespace, **keywords):
            return super().__new__(cls, name, bases, namespace)

    class Base(metaclass=Meta, flag=1):
        value = invented, len("a")

    class Derived(*[Base], **{"flag": 2}):
        def method(self):
            return __class__

    class Anything(1, 2, metaclass=lambda name, bases, namespace: (name, bases)):
        pass

    def conflict():
        class Both(Base, abc.ABC):
            pass

    print(Derived.value, Derived().method() is Derived, Anything)
    attempt(conflict)


def case_hooks():
    class Named:
        def __set_name__(self, owner, name):
            print(owner.__name__, name)

    class Base:
        def __init_subclass__(cls, **keywords):
            print(cls.__name__, keywords)

    @note
    class Derived(Base, typing.Generic[typing.AnyStr], a=1):
        field = Named()

    print(Derived.__orig_bases__)


def case_super():
    class A:
        def who(self):
            return "A"

        @classmethod
        def make(cls):
            return cls.__name__

        @property
        def value(self):
            return 1

    class B(A):
        def who(self):
            return "B" + super().who()

    class C(A):
        def who(self):
            captured = lambda: self
            return "C" + super().who() + super(C, self).who()

    class D(B, C):
        def who(self):
            alias = super
            return "D" + alias().who()

        @classmethod
        def make(cls):
            return super().make()

        def others(self):
            return super().value, super().__class__, super().who

        def missing(self):
            return super().missing()

        def deleted(self):
            del self
            return super().who()

        def no_arguments():
            return super().who()

    print(D().who(), D.make(), D().others()[:2])
    attempt(D().missing), attempt(D().deleted), attempt(D.no_arguments), attempt(D.who, 1), attempt(lambda: super())


def case_private_names():
    class _Owner:
        __value = 1
        __dunder__ = 2

        def __method(self, __argument=3, *, __keyword=4):
            self.__field = __argument
            return locals().keys(), vars(self)

        def call(self):
            return self.__method(), dict(__keyword=1)

        class __Inner:
            __value = 5

    print(_Owner().call(), [name for name in vars(_Owner) if "Owner" in name], _Owner._Owner__Inner._Inner__value)


def case_attribute_caches_follow_changes():
    class Base:
        pass

    class Point(Base):
        def __init__(self):
            self.x = "instance"

        def method(self):
            return "method"

    class Other:
        x = "other"
        method = staticmethod(lambda: "static")

    def look():
        for _ in range(3):
            attempt(lambda: point.x)
            attempt(lambda: point.method())

    point = Point()
    for change in (
        lambda: None,
        lambda: setattr(Base, "x", "inherited"),
        lambda: delattr(point, "x"),
        lambda: setattr(point, "method", lambda: "shadow"),
        lambda: vars(point).update(x="through the dict"),
        lambda: setattr(Base, "x", property(lambda self: "property")),
        lambda: delattr(Base, "x"),
        lambda: setattr(point, "__dict__", {}),
        lambda: setattr(Point, "method", lambda self: "replaced"),
        lambda: setattr(Base, "__getattr__", lambda self, name: "fallback"),
        lambda: setattr(Base, "__getattribute__", lambda self, name: str),
        lambda: setattr(point, "__class__", Other),
    ):
        change()
        look()


def case_stores_follow_changes():
    class Point:
        pass

    def fill(point, order):
        if order:
            point.a = 1
        point.b = Mortal("b")
        point.a = 2
        point.b = 3
        return vars(point)

    each(lambda order: fill(Point(), order), [1, 1, 0, 0, 1])
    crowded = Point()
    for index in range(40):
        setattr(crowded, f"n{index}", index)
    print(list(fill(crowded, 0))[-3:])
    Point.a = property(lambda self: 0)
    attempt(lambda: fill(Point(), 1))
    Point.__setattr__ = lambda self, name, value: print("setattr", name)
    attempt(fill, Point(), 1)


def case_one_site_sees_many_kinds():
    class Slots:
        __slots__ = ("real",)

    class Failing:
        @property
        def real(self):
            raise AttributeError("inner")

    class Number(int):
        pass

    filled, number = Slots(), Number(3)
    filled.real, number.imaginary = "slot", 1
    Tuple = typing.NamedTuple("Tuple", [("real", int)])
    module = type(abc)("module")
    module.real = "module"
    kinds = [1, 1.5, filled, Slots(), Failing(), number, Tuple(4), module, abc, int, None, Slots]
    each(lambda _, value: value.real, range(3), kinds)

    def remove(value):
        del value.real

    each(lambda _, value: remove(value), range(2), kinds)


def case_construction():
    class Plain:
        def __init__(self, a, b=2):
            self.total = a + b

    class Returns:
        def __init__(self):
            return 1

    class Elsewhere:
        def __new__(cls):
            return "other"

    class Abstract(abc.ABC):
        @abc.abstractmethod
        def method(self):
            pass

    each(lambda _: (Plain(1).total, Plain(1, b=5).total), range(3))
    each(lambda kind: kind(), [Plain, Returns, Elsewhere, Abstract])
    Plain.__init__ = lambda self, a: print("replaced")
    Plain(1)


def case_library_classes():
    @dataclasses.dataclass(order=True, slots=True)
    class Item:
        name: str
        sizes: list[int] = dataclasses.field(default_factory=lambda: [1])

    class Colour(enum.Flag):
        RED = enum.auto()
        BLUE = enum.auto()
        BOTH = RED | BLUE

    print(Item("a"), Item("a") < Item("b"), Colour(3), list(Colour))
