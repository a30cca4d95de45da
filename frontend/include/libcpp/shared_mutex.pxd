from libcpp cimport bool
from libcpp.mutex cimport adopt_lock, adopt_lock_t, defer_lock, defer_lock_t, try_to_lock, try_to_lock_t

cdef extern from "<shared_mutex>" namespace "std" nogil:
    cppclass shared_mutex:
        cppclass native_handle_type:
            pass

        native_handle_type native_handle() except +

        void lock() except +
        bool try_lock()
        void unlock()

        void lock_shared() except +
        bool try_lock_shared()
        void unlock_shared()

    cppclass shared_timed_mutex:
        cppclass native_handle_type:
            pass

        native_handle_type native_handle() except +

        void lock() except +
        bool try_lock()
        bool try_lock_for[D](const D& duration) except +
        bool try_lock_until[P](const P& time_point) except +
        void unlock()

        void lock_shared() except +
        bool try_lock_shared()
        bool try_lock_shared_for[D](const D& duration) except +
        bool try_lock_shared_until[P](const P& time_point) except +
        void unlock_shared()

    cppclass shared_lock[T]:
        ctypedef T mutex_type

        shared_lock()
        shared_lock(mutex_type&, ...) except +

        void lock() except +
        bool try_lock() except +
        bool try_lock_for[D](const D& duration) except +
        bool try_lock_until[P](const P& time_point) except +
        void unlock() except +

        bool owns_lock()
        bool operator bool()
        mutex_type* mutex()
        mutex_type* release()
        void swap(shared_lock& other)

cdef extern from * namespace "pyl_std" nogil:
    """
    namespace pyl_std {
    template <class M> std::shared_lock<M> py_safe_construct_shared_lock(M &mutex) {
        std::shared_lock<M> lock(mutex, std::defer_lock);
        py_safe_lock(lock);
        return lock;
    }
    }
    """
    shared_lock[M] py_safe_construct_shared_lock[M](M& m) except +
