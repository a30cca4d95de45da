# OpenMP's functions, on the threads that run `prange`. A C name that starts with `pyl_c_` is one of the runtime's.
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

ctypedef struct omp_lock_t:
    long word

cdef extern from * nogil:
    int omp_get_max_threads "pyl_c_team_default_size"()
    int omp_get_num_procs "pyl_c_team_processors"()
    int omp_get_num_threads "pyl_c_team_size"()
    int omp_get_thread_num "pyl_c_team_member_number"()
    void omp_set_num_threads "pyl_c_team_set_default_size"(int count)
    void omp_set_lock "pyl_c_mutex_acquire"(omp_lock_t *lock)
    void omp_unset_lock "pyl_c_mutex_release"(omp_lock_t *lock)
    int omp_test_lock "pyl_c_mutex_try"(omp_lock_t *lock)

cdef inline void omp_init_lock(omp_lock_t *lock) noexcept nogil:
    lock.word = 0

cdef inline void omp_destroy_lock(omp_lock_t *lock) noexcept nogil:
    pass

cdef inline int omp_in_parallel() noexcept nogil:
    return omp_get_num_threads() > 1

# The standard lets an implementation have neither teams that shrink by themselves nor teams within teams.
cdef inline int omp_get_dynamic() noexcept nogil:
    return 0

cdef inline void omp_set_dynamic(int is_dynamic) noexcept nogil:
    pass

cdef inline int omp_get_nested() noexcept nogil:
    return 0

cdef inline void omp_set_nested(int is_nested) noexcept nogil:
    pass

cdef inline double omp_get_wtime() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC, &now)
    return now.tv_sec + now.tv_nsec * 1e-9
