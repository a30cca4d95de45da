"""Declarations that published projects rely on."""

cimport cython
from cython cimport complex
from libc.stdlib cimport calloc, free
cimport libc.math as library
cimport libc.string as library

include "checks.pxi"

cdef extern from *:
    """
    typedef struct { int low, high; } span_t[1];
    typedef struct { span_t span; } holder_t;
    #define SPAN_OF(holder) ((holder)->span)
    static int width(const span_t span) { return span->high - span->low; }
    static int through(int *number) { return *number; }
    """
    ctypedef struct span_struct:
        int low, high
    ctypedef span_struct span_t[1]
    ctypedef struct holder_t:
        pass
    ctypedef int number_t "int"
    span_t SPAN_OF(holder_t *)
    int width(const span_t)
    int through(number_t((*number)))
    bint likely(bint)
    bint unlikely(bint)


def case_an_extern_function_may_give_a_typedef_of_an_array():
    cdef holder_t holder
    cdef int number = 4
    SPAN_OF(&holder).low, SPAN_OF(&holder).high = 2, 9
    same((width(SPAN_OF(&holder)), through(&number), likely(number > 3), unlikely(number > 4)), (7, 4, True, False))


cdef extern from *:
    ctypedef int unnamed_in_c
    ctypedef class builtins.bytearray as Letters [object PyByteArrayObject, check_size ignore]:
        cdef unnamed_in_c *ob_start


def case_the_typedef_of_a_members_items_need_not_exist():
    cdef Letters letters = <Letters>bytearray(b"ab")
    cdef long second = letters.ob_start[1]
    same(second, 98)


def case_the_first_module_keeps_a_name():
    same(library.sqrt(4), 2.0)


ctypedef int visitor(int) noexcept
cdef visitor doubled

cdef int doubled(int number) noexcept:
    return 2 * number


def case_a_typedef_of_a_function_declares_one():
    cdef visitor *chosen = doubled
    same(chosen(4), 8)


cdef class Base:
    cdef object label

    cdef int count(self, int number):
        if number == 7:
            raise KeyError
        return number


cdef class Derived(Base):
    cdef int label

    cdef int count(self, int number) except -2:
        if number == 7:
            raise IndexError
        return number


cdef int marked(int number) except -2:
    if number == 7:
        raise IndexError
    return number


def case_an_attribute_hides_that_of_a_base():
    cdef Derived it = Derived()
    it.label, (<Base>it).label = 1, "base"
    same((it.label, (<Base>it).label), (1, "base"))


def case_what_has_no_clause_stands_for_any_mark_of_failure():
    cdef int (*pointer)(int)
    pointer = marked
    raises(IndexError, lambda: pointer(7))
    cdef Base it
    for it, error in [(Base(), KeyError), (Derived(), IndexError)]:
        raises(error, lambda: it.count(7))
        same((it.count(-1), pointer(-1)), (-1, -1))


cdef class Handle:
    cdef int number

    cdef int *__enter__(self):
        return &self.number

    def __exit__(self, *details):
        self.number = -1


def case_a_manager_may_give_a_c_value():
    cdef Handle handle = Handle()
    with handle as place:
        place[0] = 3
        same(handle.number, 3)
    same(handle.number, -1)


def first_item(cython.floating[::1] items):
    if cython.floating is float:
        start = <float *>&items[0]
        return start[0], cython.typeof(start)
    elif not cython.floating is float:
        start = <double *>&items[0]
        return start[0], cython.typeof(start)


def case_inference_sees_only_the_branches_of_its_specialisation():
    import array
    same([first_item(array.array(code, [2])) for code in "fd"], [(2.0, "float *"), (2.0, "double *")])


@cython.locals(buffer=cython.bytearray, number=complex)
def case_more_names_of_the_cython_module():
    buffer, number = bytearray(2), 1j
    cdef int size = 7
    cdef object divisor = 4
    same((len(buffer), number * number, cython.cmod(size, divisor)), (2, -1 + 0j, 3))
    same((cython.__version__[:4], sizeof(longdouble)), ("3.3.", sizeof(long double)))


def misnamed(int number) -> str:
    return number


def case_a_wrong_annotation_fails_only_when_it_runs():
    raises(TypeError, misnamed, 3)


ctypedef fused Text:
    str
    bytes


def measured(Text text):
    return 0


def case_none_matches_no_class_of_a_fused_type():
    same(str(raises(TypeError, measured, None)), "No matching signature found")


ctypedef float[:, :] Table


@cython.initializedcheck(False)
cdef float corner(Table table) noexcept nogil:
    return table[1, 1]


@cython.initializedcheck(False)
def case_a_pointer_may_lead_to_a_memoryview():
    cdef float[6] items = [0, 1, 2, 3, 4, 5]
    cdef Table *tables = <Table *>calloc(2, sizeof(Table))
    tables.shape[0], tables.shape[1], tables.strides[0], tables.strides[1] = 2, 3, 12, 4
    tables.suboffsets[0] = tables.suboffsets[1] = -1
    tables._data = <char *>items
    tables[1] = <float[:3, :2]>&items[0]
    same((corner(tables[0]), corner(tables[1]), tables[1].shape[0], sizeof(Table)), (4.0, 3.0, 3, 208))
    tables[1] = None
    free(tables)


ctypedef float single_t


def case_an_undeclared_variable_holds_a_float_of_another_name_as_an_object():
    cdef single_t named = 0.1
    cdef long double wide = 0.1
    own, other = named, wide
    same((cython.typeof(own), cython.typeof(other)), ("float object", "float object"))
    same(own * own, 0.10000000149011612**2)
