/* Calls. Each steals the callable and the arguments, as the interpreter does, so that a callee can free them. */

/* For a bound method, or an instance of a class. */
PYL_OUTLINE PyObject *pyl_call_bound(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                     PyObject *names) {
    PyTypeObject *type = Py_TYPE(callable);
    PyObject *function;
    if (type == &PyMethod_Type && PyFunction_Check(function = PyMethod_GET_FUNCTION(callable))) {
        items[-1] = Py_NewRef(PyMethod_GET_SELF(callable));
        Py_INCREF(function);
        pyl_discard(callable);
    } else if (type == &PyCMethod_Type) {
        return pyl_call_builtin(thread, callable, items, count, names);
    } else if (!(type->tp_flags & Py_TPFLAGS_HAVE_VECTORCALL) &&
               (function = pyl_special_function(type, PYL_SPECIAL(__call__)))) {
        items[-1] = callable;
        Py_INCREF(function);
    } else {
        return pyl_call_generic(thread, callable, items, count, names, PY_VECTORCALL_ARGUMENTS_OFFSET);
    }
    return pyl_call_function(thread, function, items - 1, count + 1, names);
}

PYL_INLINE PyObject *pyl_call_any(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                  PyObject *names) {
    if (PyFunction_Check(callable))
        return pyl_call_function(thread, callable, items, count, names);
    PyTypeObject *type = Py_TYPE(callable);
    Py_ssize_t plain_count = names ? 0 : count;
    if (type == &PyCFunction_Type)
        return plain_count == 1   ? pyl_call_builtin_1(thread, callable, items)
               : plain_count == 2 ? pyl_call_builtin_2(thread, callable, items)
               : plain_count == 3 ? pyl_call_builtin_3(thread, callable, items)
                                  : pyl_call_builtin(thread, callable, items, count, names);
    if (type == &PyMethodDescr_Type)
        return pyl_call_descriptor(thread, callable, items, count, names);
    if (type->tp_call != PyType_Type.tp_call || !PyType_Check(callable))
        return pyl_call_bound(thread, callable, items, count, names);
    if (plain_count == 1 && !(((PyTypeObject *)callable)->tp_flags & Py_TPFLAGS_HEAPTYPE))
        return pyl_call_converter(thread, callable, items);
    return pyl_call_class(thread, callable, items, count, names);
}

/* 1 if the first item stands for no receiver, which it then releases, and else 0. */
PYL_INLINE int pyl_skip_receiver(PyObject **items) {
    if (items[0] != &pyl_no_receiver)
        return 0;
#if PYL_COUNTS_REFERENCES
    Py_DECREF(items[0]);
#else
    pyl_no_receiver.ob_refcnt--;
#endif
    return 1;
}

PYL_API PyObject *pyl_call(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count) {
    return pyl_call_any(thread, callable, items, count, NULL);
}

PYL_API PyObject *pyl_call_method(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count) {
    /* What stands for no receiver is an `object`, and so may suit one of that type's methods. */
    if (Py_IS_TYPE(callable, &PyMethodDescr_Type) && Py_IS_TYPE(items[0], PyDescr_TYPE(callable)) &&
        items[0] != &pyl_no_receiver)
        return count == 2   ? pyl_call_descriptor_2(thread, callable, items)
               : count == 1 ? pyl_call_descriptor_1(thread, callable, items)
               : count == 3 ? pyl_call_descriptor_3(thread, callable, items)
                            : pyl_call_descriptor(thread, callable, items, count, NULL);
    int skipped = pyl_skip_receiver(items);
    return pyl_call_any(thread, callable, items + skipped, count - skipped, NULL);
}

PYL_API PyObject *pyl_call_keywords(PyThreadState *thread, PyObject *callable, PyObject *names, PyObject **items,
                                    Py_ssize_t count) {
    return pyl_call_any(thread, callable, items, count, names);
}

PYL_API PyObject *pyl_call_method_keywords(PyThreadState *thread, PyObject *callable, PyObject *names, PyObject **items,
                                           Py_ssize_t count) {
    int skipped = pyl_skip_receiver(items);
    return pyl_call_any(thread, callable, items + skipped, count - skipped, names);
}
