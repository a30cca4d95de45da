from cpython.object cimport Py_LT, PyObject, PyObject_RichCompareBool
from cpython.ref cimport Py_REFCNT
from cpython.tuple cimport PyTuple_GET_ITEM

include "checks.pxi"

cdef extern from *:
    """
    typedef unsigned long long wide_t;
    typedef struct { char skipped[13]; short small; wide_t big; int row[2]; } record_t;
    enum level { LOW = 3, HIGH = 30 };
    #define LENGTH 5
    #define TWICE(x) (2 * (x))
    #define SMALL_OF(record) ((record)->small)
    static int shared = 4;
    static record_t grown(record_t record) { record.big += 1; return record; }
    static int apply(int (*function)(int), int value) { return function(value); }
    static int refuse(void) { PyErr_SetString(PyExc_OSError, "refused"); return -1; }
    """
    # The sizes here are wrong on purpose: the header decides.
    ctypedef int wide_t
    ctypedef struct record_t:
        wide_t big
        int small
        int *row
    enum level:
        LOW, HIGH
    enum: LENGTH
    int shared
    double double_it "TWICE"(double)
    int SMALL_OF(record_t *)
    record_t grown(record_t)
    int apply(int (*)(int) noexcept, int)
    int refuse() except -1


def as_wide(wide_t value): return value


def case_the_header_decides_sizes():
    cdef record_t record
    cdef char[LENGTH * 2] text
    record.big, record.small, record.row[1] = 2**40, -2, 6
    same([sizeof(wide_t), sizeof(record_t), sizeof(text), as_wide(2**64 - 1)], [8, 32, 10, 2**64 - 1])
    same([grown(record).big, record.big, SMALL_OF(&record), record.row[1]], [2**40 + 1, 2**40, -2, 6])
    raises(OverflowError, as_wide, -1)


cdef int negate(int value) noexcept: return -value
def call_refuse(): refuse()


def case_macros_variables_and_callbacks():
    global shared
    shared = 4
    shared += 1
    same([double_it(1.25), LOW, HIGH, shared, (&shared)[0], apply(negate, 3)], [2.5, 3, 30, 5, 5, -3])
    raises(OSError, call_refuse)


def case_the_c_api():
    item = object()
    holder = (item,)
    before = Py_REFCNT(item)
    cdef PyObject *borrowed = PyTuple_GET_ITEM(holder, 0)
    same([<object>borrowed is item, Py_REFCNT(item) - before, PyObject_RichCompareBool(1, 2, Py_LT)], [True, 0, True])
    raises(TypeError, lambda: PyObject_RichCompareBool(1, "x", Py_LT))
