# distutils: language = c++
cimport cython
from cython.parallel cimport parallel, prange
from libcpp.vector cimport vector

cdef extern from "things.hpp" namespace "things" nogil:
    int& alive()
    int& allowance()

    cppclass Counted:
        int value
        Counted()
        Counted(int) except +
        int get() const
        Counted operator+(const Counted&)

    cppclass Rationed:
        pass

    cppclass Needy:
        Needy(int)
        int get() const

    cppclass Shared:
        Shared()
        Shared(int)
        int get() const

    int shared_count()
    int fail(int) except +


def leaves_none(function, *arguments):
    before = alive()
    try:
        outcome = function(*arguments)
    except Exception as error:
        outcome = type(error).__name__
    assert alive() == before
    return outcome


cdef Counted given_twice(int way) except *:
    try:
        return Counted(1)
    finally:
        if way == 1:
            return Counted(2)
        if way == 2:
            raise KeyError


cdef Counted with_default(Counted extra=Counted(5)):
    extra.value += 1
    return extra


cdef Counted lasting


cdef Counted& chosen(bint fails) except *:
    if fails:
        raise KeyError
    return lasting


def case_results():
    assert [leaves_none(lambda: given_twice(way).get()) for way in range(3)] == [1, 2, "KeyError"]
    assert leaves_none(lambda: (with_default().get(), with_default().get(), with_default(Counted(1)).get())) == (6, 6, 2)
    chosen(False).value = 8
    assert &chosen(False) == &lasting and lasting.get() == 8
    assert leaves_none(lambda: chosen(True).get()) == "KeyError"


def case_pointers_that_throw():
    cdef int (*throwing)(int) except +
    throwing = fail
    inferred = fail
    assert throwing(0) == -1
    assert [leaves_none(lambda: throwing(1)), leaves_none(lambda: inferred(2))] == ["IndexError", "RuntimeError"]


deallocated = []


cdef class Greedy:
    cdef Counted first
    cdef Rationed[2] more

    def __dealloc__(self):
        deallocated.append(self.first.get())


cdef class Greedier(Greedy):
    cdef Rationed last


def case_attributes_that_throw():
    outcomes = []
    for count in range(4):
        (&allowance())[0] = count
        outcomes.append(leaves_none(lambda: type(Greedier()).__name__))
    assert outcomes == ["IndexError", "IndexError", "IndexError", "Greedier"] and deallocated == [0, 0]


@cython.cpp_locals(True)
def late(int way):
    if way > 0:
        needy = Needy(way)
    if way > 1:
        needy = Needy(needy.get() + 10)
    return (lambda: needy.get())() if way > 2 else needy.get()


@cython.cpp_locals(True)
cdef class Late:
    cdef Needy needy

    def get(self, fills):
        if fills:
            self.needy = Needy(4)
        return self.needy.get()


def case_cpp_locals():
    assert [leaves_none(late, way) for way in range(4)] == ["UnboundLocalError", 1, 12, 13]
    assert [leaves_none(lambda: Late().get(fills)) for fills in (False, True)] == ["AttributeError", 4]


def in_threads(int stop):
    cdef Shared own = Shared(-1)
    cdef int i, total = 0
    for i in prange(100, nogil=True, num_threads=4):
        own = Shared(i)
        total += own.get() + Shared(1).get()
    last = own.get()
    with nogil, parallel(num_threads=3):
        own = Shared(7)
    for i in prange(100, nogil=True, num_threads=4):
        own = Shared(i)
        if i == stop:
            break
    return total, last, own.get()


def case_each_thread_has_its_own():
    total, last, after_break = in_threads(3)
    assert (total, last, shared_count()) == (5050, 99, 0) and after_break in (3, 99)


cdef vector[Counted] three():
    cdef vector[Counted] made
    for value in range(3):
        made.push_back(Counted(value))
    return made


def case_comprehensions():
    assert leaves_none(lambda: [(it + it).get() for it in three() if it.value]) == [2, 4]
    assert leaves_none(lambda: sum(it.get() for it in reversed(three()))) == 3


cdef struct Entry:
    int key
    vector[int] values


def case_structs_that_hold_objects():
    cdef Entry entry = {"key": 1, "values": [2]}
    assert <object>Entry(3, entry.values) == {"key": 3, "values": [2]}
    mapping = {"key": 4, "values": (5, 6)}
    entry = mapping
    assert entry.values.size() == 2
    del mapping["key"]
    try:
        entry = mapping
    except ValueError:
        mapping = None
    assert mapping is None
