# `prange` and `parallel` run on the calling thread, so these describe a team of one.
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

cdef inline int omp_get_max_threads() noexcept nogil:
    return 1

cdef inline int omp_get_num_threads() noexcept nogil:
    return 1

cdef inline int omp_get_num_procs() noexcept nogil:
    return 1

cdef inline int omp_get_thread_num() noexcept nogil:
    return 0

cdef inline int omp_in_parallel() noexcept nogil:
    return 0

cdef inline int omp_get_dynamic() noexcept nogil:
    return 0

cdef inline void omp_set_num_threads(int count) noexcept nogil:
    pass

cdef inline void omp_set_dynamic(int is_dynamic) noexcept nogil:
    pass

cdef inline void omp_set_nested(int is_nested) noexcept nogil:
    pass

cdef inline double omp_get_wtime() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC, &now)
    return now.tv_sec + now.tv_nsec * 1e-9
