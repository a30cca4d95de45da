from libcpp cimport bool

cdef extern from "<semaphore>" namespace "std" nogil:
    cppclass counting_semaphore[LeastMaxValue=*]:
        counting_semaphore(ptrdiff_t desired)

        ptrdiff_t max()
        void acquire() except +
        bool try_acquire()
        bool try_acquire_for[T](T duration) except +
        bool try_acquire_until[T](T timepoint) except +
        void release() except +
        void release(ptrdiff_t update) except +

    cppclass binary_semaphore:
        binary_semaphore(ptrdiff_t desired)

        ptrdiff_t max()
        void acquire() except +
        bool try_acquire()
        bool try_acquire_for[T](T duration) except +
        bool try_acquire_until[T](T timepoint) except +
        void release() except +
        void release(ptrdiff_t update) except +
