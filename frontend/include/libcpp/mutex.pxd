from libcpp cimport bool

cdef extern from "<mutex>" namespace "std" nogil:
    cppclass mutex:
        cppclass native_handle_type:
            pass

        native_handle_type native_handle() except +

        void lock() except +
        bool try_lock()
        void unlock()

    cppclass recursive_mutex:
        cppclass native_handle_type:
            pass

        native_handle_type native_handle() except +

        void lock() except +
        bool try_lock()
        void unlock()

    cppclass timed_mutex:
        cppclass native_handle_type:
            pass

        native_handle_type native_handle() except +

        void lock() except +
        bool try_lock()
        bool try_lock_for[D](const D& duration) except +
        bool try_lock_until[P](const P& time_point) except +
        void unlock()

    cppclass timed_recursive_mutex "std::recursive_timed_mutex":
        cppclass native_handle_type:
            pass

        native_handle_type native_handle() except +

        void lock() except +
        bool try_lock()
        bool try_lock_for[D](const D& duration) except +
        bool try_lock_until[P](const P& time_point) except +
        void unlock()

    cppclass adopt_lock_t:
        pass

    adopt_lock_t adopt_lock

    cppclass defer_lock_t:
        pass

    defer_lock_t defer_lock

    cppclass try_to_lock_t:
        pass

    try_to_lock_t try_to_lock

    cppclass lock_guard[T]:
        ctypedef T mutex_type
        lock_guard(mutex_type&) except +
        lock_guard(mutex_type&, adopt_lock_t)

    cppclass unique_lock[T]:
        ctypedef T mutex_type

        unique_lock()
        unique_lock(mutex_type&, ...) except +

        void lock() except +
        bool try_lock() except +
        bool try_lock_for[D](const D& duration) except +
        bool try_lock_until[P](const P& time_point) except +
        void unlock() except +

        bool owns_lock()
        bool operator bool()
        mutex_type* mutex()
        mutex_type* release()
        void swap(unique_lock& other)

    cppclass scoped_lock[A=*, B=*, C=*, D=*, E=*, F=*, G=*, H=*, I=*, J=*, K=*, L=*, M=*, N=*, O=*, P=*, Q=*, R=*, S=*, T=*, U=*, V=*, W=*, X=*, Y=*, Z=*]:
        scoped_lock(...) except +

    void lock(...) except +
    bool try_lock(...) except +

    cppclass once_flag:
        pass

    cppclass py_safe_once_flag "std::once_flag":
        pass

    void call_once[Callable](once_flag&, Callable& callable, ...) except +

# These let go of the GIL while they wait, so the thread that they wait for can take it.
cdef extern from * namespace "pyl_std" nogil:
    """
    #include <exception>
    #include <utility>
    namespace pyl_std {
    class without_gil {
        PyThreadState *saved;

        static bool is_held() {
    #if PY_VERSION_HEX >= 0x030D0000
            return PyThreadState_GetUnchecked() != nullptr;
    #else
            PyThreadState *running = _PyThreadState_UncheckedGet();
            return running && running == PyGILState_GetThisThreadState();
    #endif
        }

        struct restored {
            PyThreadState *saved;
            ~restored() { if (saved) PyEval_SaveThread(); }
        };

      public:
        without_gil() : saved(is_held() ? PyEval_SaveThread() : nullptr) {}
        without_gil(const without_gil &) = delete;
        ~without_gil() { if (saved) PyEval_RestoreThread(saved); }

        // The function has the GIL if the thread had it before.
        template <class F, class... A> auto as_before(F &function, A &...arguments) -> decltype(function(arguments...)) {
            if (saved) PyEval_RestoreThread(saved);
            restored guard{saved};
            return function(arguments...);
        }
    };

    // `except +` keeps a Python exception that is already set.
    struct python_call {
        PyObject *callable;
        bool is_tested;

        bool operator()() const {
            PyGILState_STATE state = PyGILState_Ensure();
            PyObject *result = PyObject_CallNoArgs(callable);
            int truth = !result ? -1 : is_tested ? PyObject_IsTrue(result) : 0;
            Py_XDECREF(result);
            PyGILState_Release(state);
            if (truth < 0) throw std::exception();
            return truth != 0;
        }
    };

    // `Named` takes the template arguments that a call spells out, so that the others are deduced.
    template <class... Named, class F, class... A> void py_safe_call_once(std::once_flag &flag, F &&function, A &&...arguments) {
        without_gil released;
        std::call_once(flag, [&] { released.as_before(function, arguments...); });
    }

    inline void py_safe_call_object_once(std::once_flag &flag, PyObject *callable) {
        py_safe_call_once(flag, python_call{callable, false});
    }

    template <class L> void py_safe_lock(L &only) {
        if (only.try_lock()) return;
        without_gil released;
        only.lock();
    }

    template <class K, class L, class... M> void py_safe_lock(K &first, L &second, M &...others) {
        if (std::try_lock(first, second, others...) < 0) return;
        without_gil released;
        std::lock(first, second, others...);
    }

    template <class M> std::unique_lock<M> py_safe_construct_unique_lock(M &mutex) {
        py_safe_lock(mutex);
        return std::unique_lock<M>(mutex, std::adopt_lock);
    }
    }
    """
    void py_safe_lock(...) except +
    unique_lock[M] py_safe_construct_unique_lock[M](M& m) except +
    void py_safe_call_once[Callable](py_safe_once_flag&, Callable callable, ...) except +*
    void py_safe_call_object_once(py_safe_once_flag&, object callable) except +*
