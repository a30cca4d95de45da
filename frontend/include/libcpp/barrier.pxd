cdef extern from "<barrier>" namespace "std" nogil:
    cppclass barrier[CompletionFunction=*]:
        cppclass arrival_token:
            pass

        barrier(ptrdiff_t expected) except +
        barrier(ptrdiff_t expected, CompletionFunction f) except +

        ptrdiff_t max()
        arrival_token arrive() except +
        arrival_token arrive(ptrdiff_t n) except +
        void arrive_and_drop() except +
        void arrive_and_wait() except +
        void wait(arrival_token t) except +
