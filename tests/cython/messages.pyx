"""Errors have the texts that Cython gives them, which projects' tests match."""
import builtins
import sys
from array import array

from cython cimport view

include "checks.pxi"


def message(kind, function, *arguments, **keywords):
    return str(raises(kind, function, *arguments, **keywords))


def exact(a, b):
    pass


def loose(a, b=1, *, key):
    pass


def nothing():
    pass


def single(a, /):
    pass


cdef class Holder:
    def method(self, a):
        pass


def case_calls():
    same(message(TypeError, exact, 1), "exact() takes exactly 2 positional arguments (1 given)")
    same(message(TypeError, exact, b=1), "exact() takes exactly 2 positional arguments (0 given)")
    same(message(TypeError, exact, 1, a=1), "exact() got multiple values for keyword argument 'a'")
    same(message(TypeError, exact, 1, 2, c=1), "exact() got an unexpected keyword argument 'c'")
    same(message(TypeError, loose), "loose() takes at least 1 positional argument (0 given)")
    same(message(TypeError, loose, 1, 2, 3), "loose() takes at most 2 positional arguments (3 given)")
    same(message(TypeError, loose, 1), "loose() needs keyword-only argument key")
    same(message(TypeError, nothing, 1), "nothing() takes no arguments (1 given)")
    same(message(TypeError, single), "single() takes exactly one argument (0 given)")
    same(message(TypeError, single, a=1), "single() takes no keyword arguments")
    same(message(TypeError, Holder().method), "method() takes exactly 1 positional argument (0 given)")
    same(message(TypeError, Holder.method), "method() needs an argument")


def integers(short a=0, int b=0, long long c=0, unsigned char d=0, Py_ssize_t e=0):
    pass


def case_overflow():
    widest = "Python int too large to convert to C " + ("int" if sys.version_info >= (3, 13) else "long")
    same(message(OverflowError, integers, a=2**20), "value too large to convert to short")
    same(message(OverflowError, integers, b=2**40), "value too large to convert to int")
    same(message(OverflowError, integers, b=2**70), widest)
    same(message(OverflowError, integers, c=2**70), "Python int too large to convert to C long")
    same(message(OverflowError, integers, d=-1), "can't convert negative value to unsigned char")
    same(message(OverflowError, integers, d=2**70), "Python int too large to convert to C unsigned long")
    same(message(OverflowError, integers, e=2**70), "Python int too large to convert to C ssize_t")


cdef struct Record:
    int count
    char grid[2][3]


def doubles(double[:] values):
    pass


def records(Record[:] values):
    return memoryview(values.copy()).format


def items(format, size=12, shape=(1,)):
    return view.array(shape, size, format)


def case_buffers():
    same(message(ValueError, doubles, array("l", [1])), "Buffer dtype mismatch, expected 'double' but got 'long'")
    same(message(ValueError, doubles, items("l", 8, (1, 1))), "Buffer has wrong number of dimensions (expected 1, got 2)")
    same(message(ValueError, doubles, items("dd")), "Buffer dtype mismatch, expected end but got 'double'")
    same(message(ValueError, doubles, items("d")), "Item size of buffer (12 bytes) does not match size of 'double' (8 bytes)")
    same(message(ValueError, doubles, items(">d")), "Big-endian buffer not supported on little-endian compiler")
    same(message(ValueError, records, items("f")), "Buffer dtype mismatch, expected 'int' but got 'float' in 'Record.count'")
    same(records(items("T{i:count:(2,3)c:grid:}")), "T{i:count:(2,3)c:grid:}")


def case_items_of_any_format():
    letters, pairs = items("c", 1, (3,)), items("hh", 4)
    letters[:] = b"x"
    pairs[0] = 1, 2
    same((bytes(letters), letters[0], pairs[0]), (b"xxx", b"x", (1, 2)))


def case_builtins_is_the_module():
    assert globals()["__builtins__"] is builtins


def case_a_memoryview_object_words_a_bad_index_as_cython_does():
    cdef int cells[2][3]
    cdef int[:, :] typed = cells
    cdef object grid = typed
    for index, kind, text in [
        (2, IndexError, "Index out of bounds (axis 0)"),
        ((0, 3), IndexError, "Out of bounds on buffer access (axis 1)"),
        (1.5, TypeError, "Cannot index with type '<class 'float'>'"),
        ((0, slice(None, None, 0)), ValueError, "Step may not be zero (axis 1)"),
    ]:
        same(str(raises(kind, grid.__getitem__, index)), text)
    raises(NotImplementedError, grid.__delitem__, 0)
