# distutils: language = c++
from cython.operator cimport dereference, typeid
from libcpp cimport bool
from libcpp.memory cimport unique_ptr
from libcpp.string cimport string
from libcpp.vector cimport vector

import sys

cdef extern from "things.hpp" namespace "things" nogil:
    int& alive()

    cppclass Counted:
        int value
        Counted()
        Counted(int) except +

    cppclass Shape:
        double area() const

    double area_of(const Shape&)


def raised(function, *arguments):
    try:
        function(*arguments)
    except Exception as error:
        return type(error).__name__


cdef cppclass Disc(Shape):
    double radius

    __init__(double radius=1):
        this.radius = radius

    double area() noexcept nogil const:
        return 3 * radius * this.radius

    bool is_within(double limit):
        if limit < 0:
            raise ValueError(limit)
        return area() < limit


cdef cppclass Ring(Disc):
    __init__(double radius):
        Disc.__init__(2 * radius)

    double area() noexcept nogil const:
        return Disc.area() - 3

    @staticmethod
    string label(string name=b"ring", int count=1):
        return name + b"!" if count > 1 else name


def case_overrides_are_called_from_cpp():
    cdef Disc disc
    cdef unique_ptr[Shape] ring
    ring.reset(new Ring(1))
    assert (area_of(disc), area_of(dereference(ring)), Ring(1).is_within(10), Ring(1).is_within(9)) == (3, 9, True, False)
    assert raised(lambda: Disc(2).is_within(-1)) == "ValueError"
    assert (Ring.label(), Ring.label(b"a"), Ring.label(b"a", 2), Ring.label()) == (b"ring", b"a", b"a!", b"ring")
    assert typeid(dereference(ring)) == typeid(Ring) and typeid(disc) != typeid(Ring)
    ring.reset()
    assert raised(lambda: typeid(dereference(ring.get())).hash_code()) == "TypeError"


events = []


cdef cppclass Keeper:
    object kept
    Counted counted

    __init__(kept):
        this.kept = kept

    __dealloc__():
        events.append(this.kept)


def case_objects_as_members():
    token, before = [], alive()
    references = sys.getrefcount(token)
    cdef vector[Keeper] copies
    keeper = new Keeper(token)
    with nogil:
        copies.push_back(dereference(keeper))
        del keeper
    assert copies[0].kept is token and (events, alive() - before) == ([token], 1)
    copies.clear()
    events.clear()
    assert (sys.getrefcount(token), alive()) == (references, before)


cdef cppclass Stack[T]:
    cppclass Mark:
        size_t depth

        size_t twice() const:
            return 2 * depth

    enum Side:
        top, bottom = 5

    vector[T] items

    void push(const T& item):
        cdef T copy = item
        items.push_back(copy)

    T& last() except *:
        if items.empty():
            raise IndexError
        return items[items.size() - 1]

    Mark mark():
        cdef Mark made
        made.depth = items.size()
        return made


def case_templates_and_nested_types():
    cdef Stack[int] numbers
    cdef Stack[string] words
    assert raised(lambda: words.last()) == "IndexError"
    numbers.push(4)
    words.push(b"a")
    words.last().append(b"b")
    assert (numbers.last(), words.last(), words.mark().twice(), Stack[int].bottom) == (4, b"ab", 2, 5)
