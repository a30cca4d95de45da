# distutils: language = c++
# cython: c_string_type=str, c_string_encoding=utf8
"""Wraps a class of C++. Build it with `pyrolith build tally.pyx`."""

from libcpp.map cimport map
from libcpp.string cimport string

cdef extern from "tally.hpp" namespace "words":
    cppclass CppTally "words::Tally":
        void add(const string&) except +
        long count(const string&) except +KeyError
        const map[string, long]& all()


cdef class Tally:
    cdef CppTally tally

    def add(self, string word):
        self.tally.add(word)

    def __getitem__(self, string word):
        return self.tally.count(word)

    def as_dict(self):
        return self.tally.all()
