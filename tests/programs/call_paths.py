"""The ways to call, to construct and to raise that the runtime takes for itself."""

import collections
import dataclasses
import enum
import gc
import itertools
import sys

from support import Mortal, attempt, each

INTERPRETED = {}
exec(
    """
import sys
def plain(a, b): c = a; del a; return c, b, sys._getframe(1).f_code.co_name
def enclosing(a): return (lambda: a)()
def generating(a): yield a
def failing(a): raise KeyError(a)
def dropping(a): del a; print("dropped")
def recursing(call, depth): return depth and call(call, depth - 1) + 1
""",
    INTERPRETED,
)


def case_interpreted_callees():
    attempt(lambda: INTERPRETED["plain"](1, 2))
    attempt(lambda: INTERPRETED["plain"](1))
    attempt(lambda: (INTERPRETED["enclosing"](3), list(INTERPRETED["generating"](4))))
    attempt(lambda: INTERPRETED["failing"](5))
    attempt(lambda: INTERPRETED["dropping"](Mortal("argument")))

    def back(call, depth):
        return INTERPRETED["recursing"](call, depth)

    print(back(back, 300))


def case_a_function_whose_code_changes():
    def first(a):
        return "first"

    def second(a, b=2):
        return "second"

    functions = [first]
    for code in [first.__code__, second.__code__, INTERPRETED["enclosing"].__code__, first.__code__]:
        first.__code__ = code
        each(lambda arguments: functions[0](*arguments), [(1,), (1, 2)])
        attempt(lambda: functions[0](1))


def case_classes_with_a_native_base():
    def derive(base):
        class Derived(base):
            def __init__(self, *arguments):
                self.seen = arguments
                return arguments[0] if len(arguments) == 2 else None

        return Derived

    for made in map(derive, [list, dict, int, str, tuple, Exception, OSError, collections.deque]):
        attempt(lambda: (made(), made("1").seen))
        attempt(lambda: made(None, "a").seen)
        attempt(lambda: made("1", "a"))


def case_new_of_native_types():
    class Text(str):
        def __new__(cls, *arguments):
            return "overridden"

    class Plain:
        def __new__(cls):
            pass

    class Child(Plain):
        pass

    owners = [object, str, tuple, int, Exception]
    each(lambda owner, cls: type(owner.__new__(cls)).__name__, owners, [*owners, Text, Plain, Child, bool, OSError, 1])
    each(lambda owner, cls: type(owner.__new__(cls, "1")).__name__, owners, [*owners, Text, Child])


def case_descriptors_in_python():
    class Seen:
        def __get__(self, instance, owner):
            if getattr(instance, "fails", False):
                raise AttributeError("no")
            return type(instance).__name__, owner.__name__

    class Guarded(Seen):
        def __set__(self, instance, value):
            pass

    class Holder:
        seen, guarded = Seen(), Guarded()

    holder = Holder()
    for _ in range(2):
        print(holder.seen, holder.guarded, Holder.seen, Holder.guarded, enum.Enum("Kind", "A").A.value)
        vars(holder).update(seen=1, guarded=2)
    holder.fails = True
    try:
        holder.guarded
    except AttributeError as error:
        print(error, error.name, error.obj is holder)
    each(lambda name: object.__getattribute__(holder, name), ["seen", "guarded", "missing", "missing", "missing", 1])


def case_tuples_and_bytes_as_keys():
    @dataclasses.dataclass(frozen=True)
    class Key:
        number: int

    nan = float("nan")
    keys = [(), (1,), (1.0,), (True,), (-1,), (-2,), (2**61,), ("a", None), (b"a", 1), b"a", b"", ((1,),), (nan,), (Key(1),)]
    table = dict(zip(keys, itertools.count()))
    for key in keys:
        copy = tuple([*key]) if isinstance(key, tuple) else bytes(bytearray(key))
        print(table[copy], copy in set(keys), hash(copy) == type(copy).__hash__(copy), [copy == it for it in keys])
    each(lambda key: key in table, [([],), (1, {})])

    class Loud:
        def __eq__(self, other):
            print("compared")

    print((Loud(), 1) == (Loud(),))


def case_lists_from_others():
    for source in [[], [1], (1, 2), [0] * 17, {}, {1: 2}]:
        print(list(source), sys.getsizeof(list(source)))
    grown = []
    for source in [[], (1,), [2, 3], grown, [4] * 9, "ab", ()]:
        print(grown.extend(source), grown, sys.getsizeof(grown))

    def parts(fails):
        yield "a"
        yield 1 / 0 if fails is None else fails or "b"

    each(lambda fails: (list(parts(fails)), "-".join(parts(fails))), [False, 1, None, "é"])
    each(lambda table, key: table.pop(key, None), [{}, {1: 2}], [1, "a", []])


def case_a_dict_is_tracked_once_it_can_be_in_a_cycle():
    def options(**given):
        return given

    for value in [1, (), [], Mortal]:
        table = {"a": 1}
        table["b"] = value
        empty = {}
        empty[Mortal] = 1
        print(gc.is_tracked(table), gc.is_tracked(empty), gc.is_tracked(options(**table)), options(**table) is table)
        attempt(lambda: options(b=1, **table))
        attempt(lambda: options(**table, **{"c": 3}))


def case_exceptions_release_their_parts_in_order():
    def fail():
        local = Mortal("local")
        error = ValueError(Mortal("argument"))
        error.extra = Mortal("attribute")
        try:
            raise error from KeyError(Mortal("cause"))
        finally:
            del error

    try:
        fail()
    except ValueError as error:
        entry = error.__traceback__
        print(entry.tb_lineno, entry.tb_next.tb_lineno, entry.tb_next.tb_frame.f_back is entry.tb_frame, error.__context__)
        del entry
    print("handled")


def case_next_of_an_instance():
    class Counting:
        left = 1

        def __next__(self):
            self.left -= 1
            if self.left < 0:
                raise StopIteration if self.left > -3 else KeyError
            return self.left

    counting = Counting()
    for arguments in [(), (), (7,), (7,)]:
        attempt(lambda: next(counting, *arguments) if not arguments else next(counting, arguments[0]))
