"""Special methods, properties and pickling of extension types behave as Cython's slots and descriptors do."""
import copy
import pickle

include "checks.pxi"


cdef class Left:
    def __add__(self, other):
        return "add" if isinstance(other, Left) else NotImplemented


cdef class Both:
    def __sub__(self, other):
        return NotImplemented

    def __rsub__(self, other):
        return "rsub"

    def __rpow__(self, other, modulus):
        return other, modulus


cdef class Heir(Left):
    def __radd__(self, other):
        return "radd", Left.__radd__(self, other)


def case_one_slot_serves_both_sides_of_an_operator():
    same((Left().__radd__(Left()), Left().__radd__(1), Both() - Both(), 1 - Both()), ("add", NotImplemented, "rsub", "rsub"))
    same((pow(2, Both(), 5), 2 ** Both()), ((2, 5), (2, None)))
    same(1 + Heir(), ("radd", NotImplemented))
    raises(TypeError, lambda: Left() + 1)
    raises(TypeError, lambda: 1 + Left())


cdef class Lenient:
    def __getattr__(self, name):
        if name == "absent":
            raise AttributeError(name)
        return name


cdef class Loud(Lenient):
    def __getattr__(self, name):
        return name.upper()


cdef class Picky(Lenient):
    def __getattribute__(self, name):
        return 1 if name == "own" else ().absent


class Last(Lenient):
    def __getattr__(self, name):
        return None


def case_getattribute_falls_back_on_getattr():
    same((Lenient().x, Lenient().__getattribute__("y"), Loud().z), ("x", "y", "Z"))
    assert not hasattr(Lenient(), "absent")
    same((Picky().own, Picky().other, Last().x, Last().absent), (1, "other", "x", None))


cdef class Clock:
    cdef int value

    @property
    def hour(self):
        """The hour."""
        return 1

    @property
    def minute(self):
        return self.value

    @minute.setter
    def minute(self, value):
        self.value = value

    def __setitem__(self, key, value):
        pass


def case_properties_are_getset_descriptors():
    clock = Clock()
    clock.minute = 5
    same((clock.minute, Clock.hour.__doc__, type(Clock.hour).__name__), (5, "The hour.", "getset_descriptor"))
    same(str(raises(AttributeError, setattr, clock, "hour", 2)), "attribute 'hour' of 'slots.Clock' objects is not writable")
    same(str(raises(NotImplementedError, delattr, clock, "minute")), "__del__")
    same(str(raises(NotImplementedError, clock.__delitem__, 0)), "Subscript deletion not supported by slots.Clock")


cdef class Counting(type):
    cdef public int made
    cdef public object last

    def __call__(cls):
        cls.made += 1
        cls.last = type.__call__(cls)
        return cls.last


def case_a_metaclass_may_have_c_attributes():
    class Point(metaclass=Counting):
        __slots__ = ("x", "y")

    Point().x = 4
    same((Point.last.x, Point.made), (4, 1))


cdef class OwnState:
    cdef public object b, a

    def __setstate__(self, state):
        self.__setstate_cython__(state)
        self.a = state


cdef class Prepared:
    def __cinit__(self):
        pass


cdef class Stack(list):
    cdef public int limit


cdef class Table(dict):
    cdef public object owner


cdef class Length(float):
    cdef public str unit


def case_the_state_is_sorted_by_name():
    instance = OwnState()
    instance.a, instance.b = 1, 2
    twin = copy.copy(instance)
    same((twin.a, twin.b), ((1, 2), 2))
    same(str(raises(TypeError, pickle.dumps, Prepared())), "no default __reduce__ due to non-trivial __cinit__")
    make, (kind, checksum, _), _ = instance.__reduce__()
    assert str(raises(pickle.PickleError, make, kind, checksum + 1, None)).endswith("= (a, b))")


def case_a_pickle_keeps_what_a_builtin_base_holds():
    stack, table, length = Stack([1, 2]), Table(key=3), Length(1.5)
    stack.limit, table.owner, length.unit = 5, table, "m"
    stack, table, length = pickle.loads(pickle.dumps((stack, table, length)))
    same((stack, stack.limit, table, table.owner is table, length, length.unit), ([1, 2], 5, {"key": 3}, True, 1.5, "m"))
