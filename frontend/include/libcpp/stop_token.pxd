from libcpp cimport bool

cdef extern from * namespace "std" nogil:
    """
    // condition_variable cimports this module, and must compile before C++20 too.
    #include <thread>
    #ifdef __cpp_lib_jthread
    #include <stop_token>
    #endif
    """
    cppclass stop_token:
        bool stop_possible() noexcept
        bool stop_requested() noexcept

    cppclass nostopstate_t:
        pass

    nostopstate_t nostopstate

    cppclass stop_source:
        stop_source() except +
        stop_source(nostopstate_t) noexcept

        stop_token get_token() noexcept
        bool request_stop() noexcept
        bool stop_possible() noexcept
        bool stop_requested() noexcept
        void swap(stop_source& other) noexcept

    cppclass stop_callback[Callback]:
        stop_callback(stop_token st, Callback cb) noexcept

cdef extern from * namespace "pyl_std":
    """
    #ifdef __cpp_lib_jthread
    #include <optional>
    namespace pyl_std {
    using func_ptr_stop_callback = std::stop_callback<void (*)()>;

    // Any thread may run the callback or destroy it, with or without the GIL.
    class python_stop_callback_holder {
        struct call {
            PyObject *callable;

            explicit call(PyObject *given) : callable(Py_NewRef(given)) {}
            call(const call &) = delete;

            ~call() {
                PyGILState_STATE state = PyGILState_Ensure();
                Py_DECREF(callable);
                PyGILState_Release(state);
            }

            void operator()() const {
                PyGILState_STATE state = PyGILState_Ensure();
                PyObject *result = PyObject_CallNoArgs(callable);
                if (!result) PyErr_WriteUnraisable(callable);
                Py_XDECREF(result);
                PyGILState_Release(state);
            }
        };
        std::optional<std::stop_callback<call>> registered;

      public:
        python_stop_callback_holder() = default;
        python_stop_callback_holder(std::stop_token token, PyObject *callable) { initialize(token, callable); }
        void initialize(std::stop_token token, PyObject *callable) { registered.emplace(token, callable); }
    };
    }
    #endif
    """
    ctypedef stop_callback[void (*)() noexcept nogil] func_ptr_stop_callback

    cppclass python_stop_callback_holder:
        python_stop_callback_holder()
        python_stop_callback_holder(stop_token token, object callable)
        void initialize(stop_token token, object callable)
