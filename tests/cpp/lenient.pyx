# distutils: language = c++
"""Declarations that published projects rely on."""

from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

cdef extern from "<alloca.h>":
    void *alloca(size_t)

cdef extern from * namespace "shop":
    """
    #include <cstdint>
    #include <vector>
    namespace shop {
    struct Till {
        enum class Mode { open, closed };
        struct Receipt { int sum; };
        bool is_closed(Mode mode) { return mode == Mode::closed; }
        Receipt receipt() { return {5}; }
    };
    struct Office {
        struct Receipt { int sum; Receipt() : sum(0) {} Receipt(Till::Receipt other) : sum(other.sum) {} };
    };
    struct Shelf { int size = 3; };
    inline uint64_t first(const uint64_t *items, const std::vector<uint64_t> &more) { return items[0] + more[0]; }
    inline bool is_open() { return true; }
    }
    """
    ctypedef char bool

    cppclass Till:
        enum class Mode:
            open
            closed
        cppclass Receipt:
            int sum
        bool is_closed(Mode)
        Receipt receipt()

    cppclass Office:
        cppclass Receipt:
            int sum

    cppclass Shelf:
        int size

    uint64_t first(const uint64_t *, const vector[uint64_t] &)
    bool is_open()

ctypedef int &Counter


cdef void bump(Counter counter):
    (&counter)[0] += 1


def case_the_members_of_a_nested_enum():
    cdef Till till
    assert till.is_closed(Till.Mode.closed) and not till.is_closed(Till.Mode.open) and <bint>is_open()


def case_nested_classes_of_one_name_convert_as_cpp_has_it():
    cdef Till till
    cdef Office.Receipt filed = till.receipt()
    cdef Till.Receipt.Shelf shelf
    assert (filed.sum, shelf.size) == (5, 3)


def case_uint64_t_is_the_librarys_own():
    cdef uint64_t[1] items = [2]
    cdef vector[uint64_t] more = [3]
    assert first(&items[0], more) == 5


def case_a_deleted_pointer_is_inferred():
    shelf = new Shelf()
    assert shelf.size == 3
    del shelf


def case_a_typedef_of_a_reference():
    cdef int count = 1
    bump(count)
    assert count == 2


def case_alloca():
    cdef int *room = <int *>alloca(2 * sizeof(int))
    room[0], room[1] = 1, 2
    assert room[0] + room[1] == 3


cdef extern from *:
    """
    static int first_letter(char *text) { return text[0]; }
    """
    int first_letter(const char *text)


def case_a_header_may_lack_the_const_of_its_declaration():
    cdef char[2] text = [97, 0]
    cdef char *letters = text
    assert first_letter(letters) == 97
