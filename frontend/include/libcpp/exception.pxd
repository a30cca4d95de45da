from libcpp cimport bool

cdef extern from "<exception>" namespace "std" nogil:
    cppclass exception:
        const char* what() noexcept

    cppclass exception_ptr:
        bool operator bool()

    exception_ptr current_exception() noexcept
    exception_ptr make_exception_ptr[E](E e) noexcept
    void rethrow_exception(exception_ptr) except +

cdef extern from "<stdexcept>" namespace "std" nogil:
    cppclass bad_alloc(exception):
        pass

    cppclass bad_cast(exception):
        pass

    cppclass bad_exception(exception):
        pass

    cppclass bad_typeid(exception):
        pass

    cppclass logic_error(exception):
        pass

    cppclass runtime_error(exception):
        pass

    cppclass domain_error(logic_error):
        pass

    cppclass invalid_argument(logic_error):
        pass

    cppclass length_error(logic_error):
        pass

    cppclass out_of_range(logic_error):
        pass

    cppclass overflow_error(runtime_error):
        pass

    cppclass range_error(runtime_error):
        pass

cdef extern from * namespace "pyl_std":
    """
    #include <ios>
    #include <new>
    #include <typeinfo>
    namespace pyl_std {
    // Raises what a plain `except +` would for the C++ exception that is being handled.
    inline void raise_counterpart() {
        if (PyErr_Occurred()) return;
        try { throw; }
        catch (const std::bad_alloc &error) { PyErr_SetString(PyExc_MemoryError, error.what()); }
        catch (const std::bad_cast &error) { PyErr_SetString(PyExc_TypeError, error.what()); }
        catch (const std::bad_typeid &error) { PyErr_SetString(PyExc_TypeError, error.what()); }
        catch (const std::domain_error &error) { PyErr_SetString(PyExc_ValueError, error.what()); }
        catch (const std::invalid_argument &error) { PyErr_SetString(PyExc_ValueError, error.what()); }
        catch (const std::ios_base::failure &error) { PyErr_SetString(PyExc_OSError, error.what()); }
        catch (const std::out_of_range &error) { PyErr_SetString(PyExc_IndexError, error.what()); }
        catch (const std::overflow_error &error) { PyErr_SetString(PyExc_OverflowError, error.what()); }
        catch (const std::range_error &error) { PyErr_SetString(PyExc_ArithmeticError, error.what()); }
        catch (const std::underflow_error &error) { PyErr_SetString(PyExc_ArithmeticError, error.what()); }
        catch (const std::exception &error) { PyErr_SetString(PyExc_RuntimeError, error.what()); }
        catch (...) { PyErr_SetString(PyExc_RuntimeError, "Unknown exception"); }
    }

    // Modules that Cython built read and write capsules of this name too.
    static const char exception_capsule[] = "std::exception_ptr wrapper";

    static inline void exception_ptr_error_handler() {
        raise_counterpart();
        PyObject *type = Py_NewRef(PyErr_Occurred());
        PyErr_Clear();
        auto *kept = new std::exception_ptr(std::current_exception());
        PyObject *capsule = PyCapsule_New(kept, exception_capsule, [](PyObject *dying) {
            delete static_cast<std::exception_ptr *>(PyCapsule_GetPointer(dying, exception_capsule));
        });
        if (capsule) PyErr_SetObject(type, capsule);
        else delete kept;
        Py_XDECREF(capsule);
        Py_DECREF(type);
    }

    static inline std::exception_ptr wrapped_exception_ptr_from_exception(PyObject *error) {
        PyObject *arguments = PyObject_GetAttrString(error, "args");
        void *kept = nullptr;
        if (arguments && PyTuple_Size(arguments) == 1)
            kept = PyCapsule_GetPointer(PyTuple_GET_ITEM(arguments, 0), exception_capsule);
        else if (!PyErr_Occurred())
            PyErr_SetString(PyExc_ValueError, "exception args were not the expected length of 1");
        std::exception_ptr found = kept ? *static_cast<std::exception_ptr *>(kept) : nullptr;
        Py_XDECREF(arguments);
        return found;
    }

    inline void offer_to(void (*handler)()) { handler(); }

    template <class E> void offer_to(void (*handler)(E &)) {
        try { throw; }
        catch (E &error) { handler(error); }
        catch (...) {}
    }

    inline void delegate_to_exception_handlers() { throw; }

    template <class H, class... Later> void delegate_to_exception_handlers(H handler, Later... later) {
        if (!std::current_exception())
            return PyErr_SetString(PyExc_SystemError, "no C++ exception is being handled");
        offer_to(handler);
        if (!PyErr_Occurred()) delegate_to_exception_handlers(later...);
    }
    }
    """
    # For `except +exception_ptr_error_handler`. The one argument of the Python exception holds the C++ one.
    void exception_ptr_error_handler() except *
    exception_ptr wrapped_exception_ptr_from_exception(e) except *

    # Tries each handler whose parameter fits, until one raises. If none does, the usual counterpart is raised.
    void delegate_to_exception_handlers(...) except +*
