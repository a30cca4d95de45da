"""Attributes stay right when what a warm cache relied on changes."""

import gc
import types
import warnings

from support import Mortal, attempt

WARM = 200


def read(target):
    return target.x


def write(target, value):
    target.x = value


def call(target):
    return target.x()


def warm(function, *arguments):
    for _ in range(WARM):
        function(*arguments)


def make(**members):
    class Plain:
        def __init__(self):
            self.x = "own"

    for name, member in members.items():
        setattr(Plain, name, member)
    return Plain()


class Other:
    x = property(lambda self: "other", lambda self, value: print("other set", value))


CHANGES = [
    lambda it: delattr(it, "x"),
    lambda it: vars(it).clear(),
    lambda it: vars(it).update(x="updated"),
    lambda it: vars(it).pop("x"),
    lambda it: vars(it).__setitem__(1, 2),
    lambda it: setattr(it, "__dict__", {"y": 1, "x": "replaced"}),
    lambda it: setattr(it, "__class__", Other),
    lambda it: [setattr(it, f"a{n}", n) for n in range(40)],
    lambda it: setattr(type(it), "x", Other.x),
    lambda it: setattr(type(it), "x", "of the class"),
    lambda it: setattr(type(it), "__getattribute__", lambda self, name: "hooked"),
    lambda it: setattr(type(it), "__getattr__", lambda self, name: "missing"),
    lambda it: setattr(type(it), "__setattr__", lambda self, name, value: print("hooked set", value)),
]


def case_instances_and_their_classes_change():
    for change in CHANGES:
        target = make()
        warm(read, target), warm(write, target, "warm")
        change(target)
        attempt(read, target), attempt(write, target, "late"), attempt(read, target)
        print(object.__getattribute__(target, "__dict__").get("x"))


def case_methods_are_shadowed_and_replaced():
    class Base:
        def x(self):
            return "base"

    class Derived(Base):
        pass

    class Spare:
        def x(self):
            return "spare"

    first, second = Derived(), Derived()
    for change in (
        lambda: setattr(second, "x", lambda: "second's own"),
        lambda: vars(first).update(x=lambda: "first's own"),
        lambda: delattr(first, "x"),
        lambda: setattr(Base, "x", lambda self: "replaced"),
        lambda: setattr(Base, "x", classmethod(lambda cls: cls.__name__)),
        lambda: setattr(Base, "x", staticmethod(lambda: "static")),
        lambda: setattr(Derived, "__bases__", (Spare,)),
        lambda: delattr(Spare, "x"),
    ):
        warm(call, first)
        change()
        attempt(call, first), attempt(call, second), attempt(call, Derived)


def case_the_order_of_attributes_is_that_of_first_assignment():
    class Bag:
        def fill(self, is_reversed):
            if is_reversed:
                self.b = 1
            self.a = 2
            self.b = 3
            return self

    warm(lambda: Bag().fill(False))
    bag = Bag().fill(False)
    del bag.a
    print(vars(Bag().fill(True)), vars(Bag().fill(False)), vars(bag.fill(False)))
    seen = vars(bag := Bag())
    bag.fill(True)
    print(seen, len(seen))


def case_a_class_attribute_becomes_a_data_descriptor():
    class Descriptor:
        pass

    target = make(x=Descriptor())
    warm(read, target), warm(write, target, 1)
    Descriptor.__get__ = lambda *_: "got"
    print(read(target))
    Descriptor.__set__ = lambda self, owner, value: print("set", value)
    write(target, 2)
    print(read(target))


def case_slots():
    class Slotted:
        __slots__ = ("x",)

    class Thief:
        x = Slotted.x

    target = Slotted()
    warm(write, target, 1), warm(read, target)
    del target.x
    attempt(read, target), attempt(read, Thief()), attempt(write, Thief(), 1)
    write(target, Mortal("old"))
    write(target, "new")
    print(read(target))


def case_modules():
    module = types.ModuleType("made")
    module.x = lambda: 1
    warm(read, module), warm(call, module)
    module.x = lambda: 2
    print(call(module))
    del module.x
    attempt(read, module)
    module.__getattr__ = lambda name: lambda: name
    print(call(module))
    module.__class__ = type("Special", (types.ModuleType,), {"x": Other.x})
    module.__dict__["x"] = "hidden"
    print(read(module))


def case_classes_and_metaclasses():
    class Meta(type):
        pass

    class Base(metaclass=Meta):
        x = 1

    class Derived(Base):
        pass

    for change in (
        lambda: setattr(Base, "x", 2),
        lambda: setattr(Derived, "x", 3),
        lambda: setattr(Meta, "x", 4),
        lambda: setattr(Meta, "x", Other.x),
    ):
        warm(read, Derived)
        change()
        print(read(Derived))


def case_a_class_that_changes_too_often_to_keep_a_version():
    target = make()
    total = 0
    for count in range(1500):
        type(target).count = count
        total += target.count + len(target.x)
    print(total)


def case_classes_that_die():
    for count in range(50):
        kind = type("Brief", (), {"x": lambda self, count=count: count})
        assert all(call(kind()) == count for _ in range(80))
        del kind
        gc.collect(0)
    print("done")


def case_the_owner_goes_during_a_lookup():
    class Leaver:
        @property
        def x(self):
            holder.clear()
            print("in the getter")
            return type(self).__name__

        def __del__(self):
            print("released")

    holder = [Leaver()]
    print(holder[0].x)


def case_super_follows_the_receiver():
    class Root:
        def who(self):
            return ["root"]

    class Left(Root):
        def who(self):
            return ["left", *super().who()]

    class Right(Root):
        def who(self):
            return ["right", *super().who()]

    class Both(Left, Right):
        pass

    warm(Left().who)
    print(Left().who(), Both().who())
    Root.who = lambda self: ["new root"]
    print(Left().who(), Both().who())
    attempt(Left.who, Right())
    del Root.who
    attempt(Left().who)


def case_a_lookup_that_changes_the_bases():
    class Key:
        def __hash__(self):
            return hash("x")

        def __eq__(self, other):
            kind.__bases__ = (second,)

    first, second = type("First", (), {"x": 1, "y": 1}), type("Second", (), {"x": 2, "y": 2})
    with warnings.catch_warnings(action="ignore"):
        kind = type("Odd", (first,), {Key(): None})
    print(kind.x, kind.y)


def case_instances_with_dicts_of_their_own():
    class Plain:
        pass

    def get(target):
        return target.wanted

    def put(target, value):
        target.wanted = value

    targets = [Plain() for _ in range(4)]
    targets[0].__dict__ = {"wanted": 0}
    targets[1].__dict__ = {"other": 0, "wanted": 1}
    targets[2].__dict__ = {1: 0, "wanted": 2}
    vars(targets[3]).update(first=0, wanted=3)
    for target in targets * 3:
        put(target, [get(target)])
        put(target, len(get(target)))
        print(vars(target))
        del target.wanted
        attempt(get, target)
        put(target, 7)
