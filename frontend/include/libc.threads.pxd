from libc.time cimport timespec

cdef extern from "<threads.h>" nogil:
    ctypedef unsigned long thrd_t
    ctypedef unsigned int tss_t
    ctypedef struct mtx_t:
        pass
    ctypedef struct cnd_t:
        pass
    ctypedef struct once_flag:
        pass
    ctypedef int (*thrd_start_t)(void *argument) noexcept nogil
    ctypedef void (*tss_dtor_t)(void *value) noexcept nogil
    enum:
        thrd_success, thrd_timedout, thrd_busy, thrd_nomem, thrd_error, mtx_plain, mtx_recursive, mtx_timed
        TSS_DTOR_ITERATIONS

    int thrd_create(thrd_t *thread, thrd_start_t start, void *argument), thrd_join(thrd_t thread, int *result)
    int thrd_equal(thrd_t first, thrd_t second), thrd_detach(thrd_t thread)
    int thrd_sleep(const timespec *duration, timespec *remaining)
    thrd_t thrd_current()
    void thrd_yield(), thrd_exit(int result)
    int mtx_init(mtx_t *mutex, int kind), mtx_lock(mtx_t *mutex), mtx_trylock(mtx_t *mutex), mtx_unlock(mtx_t *mutex)
    int mtx_timedlock(mtx_t *mutex, const timespec *deadline)
    void mtx_destroy(mtx_t *mutex), cnd_destroy(cnd_t *condition)
    int cnd_init(cnd_t *condition), cnd_signal(cnd_t *condition), cnd_broadcast(cnd_t *condition)
    int cnd_wait(cnd_t *condition, mtx_t *mutex), cnd_timedwait(cnd_t *condition, mtx_t *mutex, const timespec *deadline)
    void call_once(once_flag *flag, void (*function)() noexcept nogil)
    const once_flag ONCE_FLAG_INIT "((once_flag)ONCE_FLAG_INIT)"
    int tss_create(tss_t *key, tss_dtor_t destructor), tss_set(tss_t key, void *value)
    void *tss_get(tss_t key)
    void tss_delete(tss_t key)

cdef inline void once_flag_init(once_flag *flag) noexcept nogil:
    flag[0] = ONCE_FLAG_INIT

# These wait without the GIL, whether or not their caller holds it.
cdef inline int py_safe_mtx_lock(mtx_t *mutex) noexcept nogil:
    with nogil:
        return mtx_lock(mutex)

cdef inline int py_safe_cnd_wait(cnd_t *condition, mtx_t *mutex) noexcept nogil:
    with nogil:
        return cnd_wait(condition, mutex)

cdef inline int py_safe_cnd_timedwait(cnd_t *condition, mtx_t *mutex, const timespec *deadline) noexcept nogil:
    with nogil:
        return cnd_timedwait(condition, mutex, deadline)
