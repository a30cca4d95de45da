from libcpp cimport bool

cdef extern from "<latch>" namespace "std" nogil:
    cppclass latch:
        latch(ptrdiff_t expected)

        ptrdiff_t max()
        void count_down() except +
        void count_down(ptrdiff_t n) except +
        void arrive_and_wait() except +
        void arrive_and_wait(ptrdiff_t n) except +
        void wait() except +
        bool try_wait()
