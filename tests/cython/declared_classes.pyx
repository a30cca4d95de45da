import dataclasses
import pickle

cimport cython
from cython.view cimport array

include "checks.pxi"


@cython.dataclasses.dataclass(order=True)
cdef class Item:
    name: str
    count: cython.int = 1
    tags: list = cython.dataclasses.field(default_factory=list, compare=False)
    scale: dataclasses.InitVar[int] = 1

    def __post_init__(self, scale):
        self.count *= scale


@cython.dataclasses.dataclass(frozen=True, kw_only=True)
cdef class Key:
    number: cython.long
    cdef double hidden
    hidden = 0.5


def case_dataclasses():
    item = Item("nail", 2, scale=3)
    assert repr(item) == "Item(name='nail', count=6, tags=[])" and Item("a").tags is not Item("a").tags
    assert item == Item("nail", 6, ["x"]) and item < Item("nail", 7) and item != "nail"
    assert dataclasses.asdict(item) == {"name": "nail", "count": 6, "tags": []}
    raises(TypeError, hash, item)
    raises(TypeError, Item, "nail", "many")
    key = <object>Key(number=3)
    assert repr(key) == "Key(number=3, hidden=0.5)" and hash(key) == hash(Key(number=3)) and not hasattr(key, "hidden")
    raises(AttributeError, setattr, key, "number", 4)
    raises(TypeError, Key, 3)


class Mixin:
    __slots__ = ()

    def doubled(self):
        return 2 * self.size


cdef class Sized:
    cdef public int size

    cdef void check(self):
        if self.size < 0:
            raise ValueError

    def __init__(self, size=1, *, offset=0):
        self.size = size + offset
        self.check()

    def __bool__(self):
        return self.size


cdef class Mixed(Sized, Mixin):
    pass


def case_python_bases_follow_the_first():
    assert Mixed(4).doubled() == 8 and isinstance(Mixed(), Mixin)


def case_construction_and_truth():
    assert Sized(2, offset=3).size == 5 and bool(Sized(7)) is True and not Sized(0)
    raises(ValueError, Sized, -1)
    raises(TypeError, Sized, 1, 2)


cdef class Documented:
    """The class."""

    cdef public object __doc__

    property __module__:
        def __get__(self):
            return "elsewhere"


def case_instances_have_titles_of_their_own():
    instance = Documented()
    instance.__doc__ = "An instance."
    assert (Documented.__doc__, getattr(instance, "__doc__")) == ("The class.", "An instance.")
    assert (Documented.__module__, instance.__module__) == (__name__, "elsewhere")
    assert pickle.loads(pickle.dumps(Documented)) is Documented


@cython.embedsignature(True)
def signed(int count, name="x", *rest):
    """
    Says little.
    """


def case_embedded_signature():
    assert signed.__doc__ == "signed(int count, name='x', *rest)\n\nSays little."


cdef class Rows:
    """Exports two rows through a table of pointers."""

    cdef int[2][3] cells
    cdef void *starts[2]
    cdef Py_ssize_t[2] shape, strides, suboffsets

    def __getbuffer__(self, Py_buffer *buffer, int flags):
        self.cells = [[1, 2, 3], [4, 5, 6]]
        self.starts[0], self.starts[1] = &self.cells[1][0], &self.cells[0][0]
        self.shape, self.strides, self.suboffsets = [2, 3], [8, 4], [0, -1]
        buffer.buf, buffer.obj, buffer.format = self.starts, self, "i"
        buffer.ndim, buffer.itemsize, buffer.len, buffer.readonly = 2, 4, 24, 0
        buffer.shape, buffer.strides, buffer.suboffsets = self.shape, self.strides, self.suboffsets


def direct(int[:, :] values):
    pass


def unassigned():
    cdef int[:] values
    with nogil, cython.boundscheck(False):
        values[0] = 1


def case_indirect_axes_and_unassigned_views():
    cdef int[::cython.view.indirect, :] rows = Rows()
    cdef object[int, ndim=2] older = Rows()
    assert (rows[0, 1], rows[:, 1:][1, 1], rows[1][0], rows.copy()[0, 0], older[1, 2]) == (5, 3, 1, 4, 3)
    raises(ValueError, direct, Rows())
    raises(UnboundLocalError, unassigned)


cdef list freed = []

cdef void note_freed(void *data) noexcept:
    freed.append((<int *>data)[0])


def case_an_array_of_the_users_memory():
    cdef int[2] cells = [7, 8]
    cdef array lent = array((2,), sizeof(int), "i", allocate_buffer=False)
    lent.data, lent.callback_free_data = <char *>cells, note_freed
    assert lent[1] == 8
    lent = None
    assert freed.pop() == 7


DEF PAIR = (3, 4)

cdef int counted(int first, ...):
    return first


def case_constants_and_c_functions_as_objects():
    DEF LARGER = max(PAIR[0], PAIR[-1])
    assert counted(LARGER, 1.5, "more") == 4 and (<object>half)(3) == 1.5

cdef double half(double x):
    return x / 2


cdef class Pair:
    cdef readonly unsigned char small
    cdef readonly object item

    def __cinit__(self, unsigned char small, item):
        if item is None:
            raise KeyError
        self.small, self.item = small, item


def case_a_direct_construction_checks_as_any_call_does():
    cdef unsigned char small = 3
    cdef long large = 256
    assert (Pair(small, [1]).small, Pair(4, str(small)).item, Pair(item=1, small=2).small) == (3, "3", 2)
    raises(OverflowError, lambda: Pair(large, 1))
    raises(TypeError, lambda: Pair("x", 1))
    raises(TypeError, lambda: Pair(1))
    raises(KeyError, lambda: Pair(1, None))
