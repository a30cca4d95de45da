/* Calls of classes. */

PYL_COLD PyObject *pyl_reject_init_result(PyObject *instance, PyObject *result) {
    if (result) {
        PyErr_Format(PyExc_TypeError, "__init__() should return None, not '%.200s'", Py_TYPE(result)->tp_name);
        Py_DECREF(result);
    }
    Py_DECREF(instance);
    return NULL;
}

/* Calls a Python function with `first` before the items. It borrows them all. */
PYL_OUTLINE PyObject *pyl_call_lent(PyThreadState *thread, PyObject *function, PyObject *first, PyObject **items,
                                    Py_ssize_t count, PyObject *names) {
    PyObject *copies[1 + PYL_MOST_SPREAD_ARGUMENTS];
    copies[0] = Py_NewRef(first);
    for (Py_ssize_t i = 0; i < count; i++)
        copies[1 + i] = Py_NewRef(items[i]);
    return pyl_call_function(thread, Py_NewRef(function), copies, 1 + count, names);
}

PYL_COLD int pyl_init_generic(PyObject *instance, PyObject **items, Py_ssize_t count, PyObject *names) {
    Py_ssize_t positional_count = count - pyl_keyword_count(names);
    PyObject *positional = PyTuple_New(positional_count), *keywords = positional && names ? PyDict_New() : NULL;
    int status = positional && (keywords || !names) ? 0 : -1;
    for (Py_ssize_t i = 0; positional && i < positional_count; i++)
        PyTuple_SET_ITEM(positional, i, Py_NewRef(items[i]));
    for (Py_ssize_t i = positional_count; status == 0 && i < count; i++)
        status = PyDict_SetItem(keywords, PyTuple_GET_ITEM(names, i - positional_count), items[i]);
    if (status == 0)
        status = Py_TYPE(instance)->tp_init(instance, positional, keywords);
    Py_XDECREF(positional);
    Py_XDECREF(keywords);
    return status;
}

/* What `type.__call__` does after `__new__`. It steals the instance, which may be NULL, and borrows the rest. */
PYL_OUTLINE PyObject *pyl_initialize(PyThreadState *thread, PyTypeObject *type, PyObject *instance, PyObject **items,
                                     Py_ssize_t count, PyObject *names) {
    if (!instance || !PyObject_TypeCheck(instance, type))
        return instance;
    PyTypeObject *made = Py_TYPE(instance);
    if (!made->tp_init || (made->tp_init == PyBaseObject_Type.tp_init && made->tp_new != PyBaseObject_Type.tp_new))
        return instance;
    PyObject *init = pyl_special_function(made, PYL_SPECIAL(__init__));
    if (!init) {
        if (pyl_init_generic(instance, items, count, names) < 0)
            Py_CLEAR(instance);
        return instance;
    }
    PyObject *result = pyl_call_lent(thread, init, instance, items, count, names);
    if (result != Py_None)
        return pyl_reject_init_result(instance, result);
    Py_DECREF(result);
    return instance;
}

/* For a class whose `__new__` is native and whose `__init__` is not, as when it derives from `list` or `Exception`. It
 * borrows everything. */
PYL_OUTLINE PyObject *pyl_call_derived(PyThreadState *thread, PyTypeObject *type, PyObject **items, Py_ssize_t count) {
    PyObject *arguments = pyl_tuple_of(items, count), *instance = NULL;
    if (arguments && Py_EnterRecursiveCall(" while calling a Python object") == 0) {
        instance = type->tp_new(type, arguments, NULL);
        Py_LeaveRecursiveCall();
        if (!instance != PYL_IS_RAISING(thread))
            instance = _Py_CheckFunctionResult(thread, (PyObject *)type, instance, NULL);
    }
    instance = pyl_initialize(thread, type, instance, items, count, NULL);
    pyl_discard_unless_null(arguments);
    return instance;
}

/* Lends a class's `__new__` if that is a Python function, and nothing comes between it and a call. */
PYL_INLINE PyObject *pyl_new_function(PyTypeObject *type) {
    if (type->tp_new != pyl.class_new || Py_TYPE(type)->tp_getattro != PyType_Type.tp_getattro)
        return NULL;
    PyObject *rival = PyType_CheckExact(type) ? NULL : pyl_lookup(Py_TYPE(type), PYL_SPECIAL(__new__))->found;
    if (!PyType_CheckExact(type) && (!rival || Py_TYPE(rival)->tp_descr_set))
        return NULL;
    PyObject *found = pyl_lookup(type, PYL_SPECIAL(__new__))->found;
    PyObject *function = found && Py_IS_TYPE(found, &PyStaticMethod_Type) ? ((PylWrapper *)found)->function : NULL;
    return function && PyFunction_Check(function) ? function : NULL;
}

/* For a class that leaves `__new__` to `object`, and whose `__init__` is a Python function. */
PYL_OUTLINE PyObject *pyl_construct(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                    PyObject *names, PyObject *init) {
    PyTypeObject *type = (PyTypeObject *)callable;
    Py_INCREF(init);
    PyObject *instance =
        type->tp_flags & Py_TPFLAGS_IS_ABSTRACT ? type->tp_new(type, pyl.empty_tuple, NULL) : pyl_new_instance(type);
    Py_DECREF(callable);
    if (PYL_UNLIKELY(!instance)) {
        Py_DECREF(init);
        pyl_release_all(items, count);
        return NULL;
    }
    items[-1] = Py_NewRef(instance);
    PyObject *result = pyl_call_function(thread, init, items - 1, count + 1, names);
    if (PYL_UNLIKELY(result != Py_None))
        return pyl_reject_init_result(instance, result);
    Py_DECREF(result);
    return instance;
}

/* For a builtin class whose instances only keep their arguments. It borrows everything. */
PYL_OUTLINE PyObject *pyl_new_exception(PyTypeObject *type, PyObject **items, Py_ssize_t count) {
    PyObject *arguments = pyl_tuple_of(items, count);
    PyObject *exception = arguments ? pyl_reuse(type, sizeof(PyGC_Head), sizeof(PyBaseExceptionObject)) : NULL;
    if (exception) {
        memset(exception + 1, 0, sizeof(PyBaseExceptionObject) - sizeof *exception);
        ((PyBaseExceptionObject *)exception)->args = arguments;
    } else if (arguments) {
        exception = type->tp_new(type, arguments, NULL);
        Py_DECREF(arguments);
    }
    return exception;
}

PYL_OUTLINE PyObject *pyl_call_any_class(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                         PyObject *names) {
    PyTypeObject *type = (PyTypeObject *)callable;
    PyObject *result, *maker, *init;
    if (type == &PyLong_Type && count == 2 && !names && items[1] == (PyObject *)(pyl_zero + 10) &&
        pyl_is_ready_string(items[0]) && (result = pyl_convert_quickly(thread, type, items[0])) != PYL_DECLINED)
        return pyl_finish_call(thread, callable, items, count, result);
    if (count == 0 && (type == &PySet_Type || type == &PyDict_Type || type == &PyList_Type)) {
        result = type == &PySet_Type ? pyl_new_set() : type == &PyDict_Type ? pyl_new_dict() : pyl_new_list(0);
        return pyl_finish_call(thread, callable, items, 0, result);
    }
    if (PYL_RECYCLES && !names && pyl_is_plain_exception_type(type))
        return pyl_finish_call(thread, callable, items, count, pyl_new_exception(type, items, count));
    if (type->tp_vectorcall && Py_IS_TYPE(callable, &PyType_Type)) {
        result = type->tp_vectorcall(callable, items, (size_t)(count - pyl_keyword_count(names)), names);
        return pyl_finish_call(thread, callable, items, count, result);
    }
    if (type->tp_new != PyBaseObject_Type.tp_new && count <= PYL_MOST_SPREAD_ARGUMENTS) {
        if ((maker = pyl_new_function(type))) {
            PyObject *instance = pyl_call_lent(thread, maker, callable, items, count, names);
            result = pyl_initialize(thread, type, instance, items, count, names);
            return pyl_finish_call(thread, callable, items, count, result);
        }
        if (!names && type->tp_new && !type->tp_vectorcall && pyl_special_function(type, PYL_SPECIAL(__init__)))
            return pyl_finish_call(thread, callable, items, count, pyl_call_derived(thread, type, items, count));
    }
    if (type->tp_new != PyBaseObject_Type.tp_new || !(init = pyl_special_function(type, PYL_SPECIAL(__init__))))
        return pyl_call_generic(thread, callable, items, count, names, PY_VECTORCALL_ARGUMENTS_OFFSET);
    return pyl_construct(thread, callable, items, count, names, init);
}

/* For a class whose metaclass leaves calls to `type`. */
PYL_INLINE PyObject *pyl_call_class(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                    PyObject *names) {
    PyTypeObject *type = (PyTypeObject *)callable;
    PylLookup *init = type->tp_new == PyBaseObject_Type.tp_new && !type->tp_vectorcall
                          ? pyl_cached_lookup(type, PYL_SPECIAL(__init__))
                          : NULL;
    return init && init->found && PyFunction_Check(init->found)
               ? pyl_construct(thread, callable, items, count, names, init->found)
               : pyl_call_any_class(thread, callable, items, count, names);
}

/* For a builtin type and one argument. */
PYL_OUTLINE PyObject *pyl_call_converter(PyThreadState *thread, PyObject *callable, PyObject **items) {
    PyObject *result = pyl_convert_quickly(thread, (PyTypeObject *)callable, items[0]);
    return result == PYL_DECLINED ? pyl_call_any_class(thread, callable, items, 1, NULL)
                                  : pyl_finish_call(thread, callable, items, 1, result);
}
