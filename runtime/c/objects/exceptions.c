/* Raising, handling and matching exceptions, and the `with` statement. */

/* Steals a class or an instance of an exception and gives an instance. `complaint` is for anything else. */
PYL_OUTLINE PyObject *pyl_exception_instance(PyObject *source, const char *complaint) {
    if (PyExceptionInstance_Check(source))
        return source;
    PyObject *instance = NULL;
    if (!PyExceptionClass_Check(source)) {
        PyErr_SetString(PyExc_TypeError, complaint);
    } else if ((instance = PyObject_CallNoArgs(source)) && !PyExceptionInstance_Check(instance)) {
        PyErr_Format(PyExc_TypeError, "calling %R should have returned an instance of BaseException, not %R", source,
                     Py_TYPE(instance));
        Py_CLEAR(instance);
    }
    Py_DECREF(source);
    return instance;
}

/* Steals both. `cause` is NULL where there is no `from`. */
PYL_OUTLINE void pyl_raise_with_cause(PyObject *exception, PyObject *cause) {
    if (!(exception = pyl_exception_instance(exception, "exceptions must derive from BaseException"))) {
        Py_XDECREF(cause);
        return;
    }
    if (cause == Py_None) {
        Py_DECREF(cause);
        PyException_SetCause(exception, NULL);
    } else if (cause) {
        if (!(cause = pyl_exception_instance(cause, "exception causes must derive from BaseException"))) {
            Py_DECREF(exception);
            return;
        }
        PyException_SetCause(exception, cause);
    }
#if PYL_SINCE_312
    /* With nothing being handled it gets no context. A metaclass could have its own idea of a subclass. */
    PyThreadState *thread = pyl_current_thread();
    _PyErr_StackItem *handled = thread->exc_info;
    while (handled && (!handled->exc_value || handled->exc_value == Py_None))
        handled = handled->previous_item;
    if (!handled && PyType_CheckExact(Py_TYPE(exception)))
        return pyl_put_exception(thread, exception);
#endif
    PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_DECREF(exception);
}

PYL_API void pyl_raise(PyThreadState *thread, PyObject *exception) {
    (void)thread;
    pyl_raise_with_cause(exception, NULL);
}

PYL_API void pyl_raise_from(PyThreadState *thread, PyObject *exception, PyObject *cause) {
    (void)thread;
    pyl_raise_with_cause(exception, cause);
}

PYL_API void pyl_reraise(PyThreadState *thread, PylFrame *frame) {
    PyObject *exception = PyErr_GetHandledException();
    if (exception) {
        pyl_put_exception(thread, exception);
        return;
    }
    PyErr_SetString(PyExc_RuntimeError, "No active exception to reraise");
    pyl_traceback(thread, frame);
}

PYL_API PyObject *pyl_assertion_error(void) {
    return Py_NewRef(PyExc_AssertionError);
}

PYL_API PyObject *pyl_not_implemented_error(void) {
    return Py_NewRef(PyExc_NotImplementedError);
}

PYL_API PyObject *pyl_exception_keep(PyThreadState *thread) {
    return pyl_take_exception(thread);
}

PYL_API void pyl_exception_restore(PyThreadState *thread, PyObject *exception) {
    pyl_put_exception(thread, exception);
}

PYL_API PyObject *pyl_exception_publish(PyThreadState *thread, PyObject *exception) {
    PyObject *previous = thread->exc_info->exc_value;
    thread->exc_info->exc_value = Py_NewRef(exception);
    return previous ? previous : Py_NewRef(Py_None);
}

PYL_API void pyl_exception_reinstate(PyThreadState *thread, PyObject *previous) {
    PyObject *handled = thread->exc_info->exc_value;
    thread->exc_info->exc_value = pyl_unless_none(previous);
    pyl_discard_unless_null(handled);
}

/* Fails unless `classes` is a class of exceptions or a tuple of them, and for `except*` none is of groups. */
PYL_OUTLINE int pyl_check_handler(PyObject *classes, int is_star) {
    PyObject **items = PyTuple_Check(classes) ? ((PyTupleObject *)classes)->ob_item : &classes;
    Py_ssize_t count = PyTuple_Check(classes) ? PyTuple_GET_SIZE(classes) : 1;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!PyExceptionClass_Check(items[i])) {
            PyErr_SetString(PyExc_TypeError, "catching classes that do not inherit from BaseException is not allowed");
            return -1;
        }
    }
    for (Py_ssize_t i = 0; is_star && i < count; i++) {
        if (PyType_IsSubtype((PyTypeObject *)items[i], (PyTypeObject *)PyExc_BaseExceptionGroup)) {
            PyErr_SetString(PyExc_TypeError,
                            "catching ExceptionGroup with except* is not allowed. Use except instead.");
            return -1;
        }
    }
    return 0;
}

PYL_API int pyl_exception_matches(PyObject *exception, PyObject *classes) {
    if ((PyObject *)Py_TYPE(exception) == classes)
        return 1;
    return pyl_check_handler(classes, 0) < 0 ? -1 : PyErr_GivenExceptionMatches(exception, classes);
}

/* Whether the running interpreter has the changes to `except*` that came in patch releases. */
PYL_INLINE int pyl_has_revised_groups(void) {
    return Py_Version >= 0x030D0200 || (Py_Version >= 0x030C0900 && Py_Version < 0x030D0000);
}

/* The pair of what matches and what does not, each an exception or None. */
PYL_COLD PyObject *pyl_split_exception(PyThreadState *thread, PylFrame *frame, PyObject *exception, PyObject *classes) {
    int is_group = PyObject_TypeCheck(exception, (PyTypeObject *)PyExc_BaseExceptionGroup);
    if (exception != Py_None && PyErr_GivenExceptionMatches(exception, classes)) {
        if (is_group)
            return PyTuple_Pack(2, exception, Py_None);
        PyObject *group = PyObject_CallFunction(PyExc_BaseExceptionGroup, "s(O)", "", exception);
        if (group && pyl_has_revised_groups()) {
            pyl_put_exception(thread, group);
            pyl_traceback(thread, frame);
            group = pyl_take_exception(thread);
        }
        return Py_BuildValue("NO", group, Py_None);
    }
    if (!is_group)
        return PyTuple_Pack(2, Py_None, exception);
    PyObject *pair = PyObject_CallMethod(exception, "split", "(O)", classes);
    if (!pair || (PyTuple_CheckExact(pair) && PyTuple_GET_SIZE(pair) >= 2))
        return pair;
    if (PyTuple_CheckExact(pair))
        PyErr_Format(PyExc_TypeError, "%.200s.split must return a 2-tuple, got tuple of size %zd",
                     Py_TYPE(exception)->tp_name, PyTuple_GET_SIZE(pair));
    else
        PyErr_Format(PyExc_TypeError, "%.200s.split must return a tuple, not %.200s", Py_TYPE(exception)->tp_name,
                     Py_TYPE(pair)->tp_name);
    Py_DECREF(pair);
    return NULL;
}

PYL_API PyObject *pyl_exception_split(PyThreadState *thread, PylFrame *frame, PylSlot *slot, PyObject *classes) {
    PyObject *pair =
        pyl_check_handler(classes, 1) < 0 ? NULL : pyl_split_exception(thread, frame, slot->object, classes);
    if (!pair)
        return NULL;
    PyObject *match = Py_NewRef(PyTuple_GET_ITEM(pair, 0));
    if (match != Py_None) {
        Py_SETREF(slot->object, Py_NewRef(PyTuple_GET_ITEM(pair, 1)));
        PyErr_SetHandledException(match);
    }
    Py_DECREF(pair);
    return match;
}

PYL_API PyObject *pyl_exception_regroup(PyObject *original, PyObject *raised) {
#if PYL_SINCE_312
    return PyUnstable_Exc_PrepReraiseStar(original, raised);
#else
    static PyObject *regroup;
    return pyl_run_instruction(&regroup, PREP_RERAISE_STAR, 0, original, raised);
#endif
}

PYL_COLD void pyl_reject_manager(PyObject *manager, int is_async, PyObject *missing) {
    const char *type_name = Py_TYPE(manager)->tp_name, *kind = is_async ? "asynchronous " : "";
    int lacks_enter = missing == PYL_NAME(__enter__) || missing == PYL_NAME(__aenter__);
    if (lacks_enter && !PYL_SINCE_314) {
        PyErr_Format(PyExc_TypeError, "'%.200s' object does not support the %scontext manager protocol", type_name,
                     kind);
        return;
    }
    const char *advice = "";
#if PYL_SINCE_314
    PyObject *enter = _PyType_Lookup(Py_TYPE(manager), is_async ? PYL_NAME(__enter__) : PYL_NAME(__aenter__));
    PyObject *exit = _PyType_Lookup(Py_TYPE(manager), is_async ? PYL_NAME(__exit__) : PYL_NAME(__aexit__));
    if (enter && exit && Py_TYPE(enter)->tp_descr_get && Py_TYPE(exit)->tp_descr_get)
        advice = is_async ? " but it supports the context manager protocol. Did you mean to use 'with'?"
                          : " but it supports the asynchronous context manager protocol. Did you mean to use 'async "
                            "with'?";
    PyErr_Format(PyExc_TypeError, "'%T' object does not support the %scontext manager protocol (missed %U method)%s",
                 manager, kind, missing, advice);
#else
    PyErr_Format(PyExc_TypeError,
                 "'%.200s' object does not support the %scontext manager protocol (missed %U method)%s", type_name,
                 kind, missing, advice);
#endif
}

/* Gives the bound method. If `is_unbound` is given, a method that takes a receiver stays unbound and sets it. */
PYL_OUTLINE PyObject *pyl_manager_method(PyObject *manager, int is_async, PyObject *name, int *is_unbound) {
    PyObject *found = _PyType_Lookup(Py_TYPE(manager), name);
    if (!found) {
        pyl_reject_manager(manager, is_async, name);
        return NULL;
    }
    if (is_unbound && (*is_unbound = pyl_is_unbound_method(found)))
        return Py_NewRef(found);
    return pyl_bind_found(found, manager, Py_TYPE(manager));
}

PYL_API PyObject *pyl_with_enter(PyThreadState *thread, PylSlot *slot, PyObject *manager, int is_async) {
    PyObject *enter_name = is_async ? PYL_NAME(__aenter__) : PYL_NAME(__enter__);
    PyObject *exit_name = is_async ? PYL_NAME(__aexit__) : PYL_NAME(__exit__);
    PyObject *enter = NULL, *exit = NULL;
    int is_unbound = 0;
    if (PYL_SINCE_314 && (exit = pyl_manager_method(manager, is_async, exit_name, NULL)))
        enter = pyl_manager_method(manager, is_async, enter_name, &is_unbound);
    if (!PYL_SINCE_314 && (enter = pyl_manager_method(manager, is_async, enter_name, &is_unbound)))
        exit = pyl_manager_method(manager, is_async, exit_name, NULL);
    if (!enter || !exit) {
        Py_XDECREF(enter);
        Py_XDECREF(exit);
        Py_DECREF(manager);
        return NULL;
    }
    PyObject *items[] = {NULL, manager}, *result;
    if (is_unbound && PyFunction_Check(enter)) {
        result = pyl_call(thread, enter, items + 1, 1);
    } else {
        /* No poll may follow this call: an interrupt there would leave a lock taken, with no exit to release it. */
        result = PyObject_Vectorcall(enter, items + 1, (size_t)is_unbound | PY_VECTORCALL_ARGUMENTS_OFFSET, NULL);
        Py_DECREF(enter);
        Py_DECREF(manager);
    }
    if (result)
        slot->object = exit;
    else
        Py_DECREF(exit);
    return result;
}

PYL_API PyObject *pyl_with_exit(PyThreadState *thread, PyObject *exit, PyObject *exception) {
    PyObject *traceback = exception == Py_None ? NULL : PyException_GetTraceback(exception);
    PyObject *items[] = {NULL, Py_NewRef(exception == Py_None ? Py_None : (PyObject *)Py_TYPE(exception)),
                         Py_NewRef(exception), traceback ? traceback : Py_NewRef(Py_None)};
    return pyl_call(thread, exit, items + 1, 3);
}
