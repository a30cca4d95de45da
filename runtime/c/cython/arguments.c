/* Cython's words for a call whose arguments do not fit, which projects' tests match. */

PYL_COLD int pyl_c_refuse_count(PyFunctionObject *function, PyCodeObject *code, int receivers, Py_ssize_t given) {
    Py_ssize_t defaults = function->func_defaults ? PyTuple_GET_SIZE(function->func_defaults) : 0;
    Py_ssize_t most = code->co_argcount - receivers, least = Py_MAX(most - defaults, 0);
    given -= receivers;
    Py_ssize_t wanted = given < least ? least : most;
    const char *bound = least == most && !(code->co_flags & CO_VARARGS) ? "exactly"
                        : given < least                                 ? "at least"
                                                                        : "at most";
    PyErr_Format(PyExc_TypeError, "%U() takes %s %zd positional argument%s (%zd given)", code->co_name, bound, wanted,
                 wanted == 1 ? "" : "s", given);
    return -1;
}

/* Raises and gives -1, or gives 0 if it finds nothing wrong. `count` leaves out the keyword arguments. */
PYL_COLD int pyl_c_refuse_call(PyObject *callable, Py_ssize_t count, PyObject *names) {
    PyFunctionObject *function = (PyFunctionObject *)callable;
    PyCodeObject *code = (PyCodeObject *)function->func_code;
    PylEntry *entry = pyl_direct_entry(callable);
    if (!entry || !(code->co_flags & CO_OPTIMIZED))
        return 0;
    int receivers = entry->has_receiver, named_count = code->co_argcount + code->co_kwonlyargcount;
    Py_ssize_t keyword_count = pyl_keyword_count(names);
    if (count < receivers)
        return pyl_c_fail(PyExc_TypeError, "%U() needs an argument", code->co_name);
    /* Cython gives such a function the plainest convention of C. */
    if (entry->plain_count == code->co_posonlyargcount && entry->plain_count <= receivers + 1 &&
        !function->func_defaults) {
        if (keyword_count)
            return pyl_c_fail(PyExc_TypeError, "%U() takes no keyword arguments", code->co_name);
        return pyl_c_fail(PyExc_TypeError, "%U() takes %s (%zd given)", code->co_name,
                          entry->plain_count > receivers ? "exactly one argument" : "no arguments", count - receivers);
    }
    if (count > code->co_argcount && !(code->co_flags & CO_VARARGS))
        return pyl_c_refuse_count(function, code, receivers, count);
    char is_bound[named_count + 1];
    for (int i = 0; i < named_count; i++)
        is_bound[i] = i < count && i < code->co_argcount;
    for (Py_ssize_t i = 0; i < keyword_count; i++) {
        PyObject *keyword = PyTuple_GET_ITEM(names, i);
        if (!PyUnicode_CheckExact(keyword))
            return 0;
        int parameter = pyl_find_parameter(code, keyword);
        if (parameter < 0 && !(code->co_flags & CO_VARKEYWORDS))
            return pyl_c_fail(PyExc_TypeError, "%U() got an unexpected keyword argument '%U'", code->co_name, keyword);
        if (parameter >= 0 && is_bound[parameter]++)
            return pyl_c_fail(PyExc_TypeError, "%U() got multiple values for keyword argument '%U'", code->co_name,
                              keyword);
    }
    Py_ssize_t required = code->co_argcount - (function->func_defaults ? PyTuple_GET_SIZE(function->func_defaults) : 0);
    for (int i = 0; i < named_count; i++) {
        PyObject *name = PyTuple_GET_ITEM(code->co_localsplusnames, i);
        if (!is_bound[i] && i < required)
            return pyl_c_refuse_count(function, code, receivers, i);
        if (!is_bound[i] && i >= code->co_argcount &&
            !(function->func_kwdefaults && PyDict_GetItem(function->func_kwdefaults, name)))
            return pyl_c_fail(PyExc_TypeError, "%U() needs keyword-only argument %U", code->co_name, name);
    }
    return 0;
}
