/* The method of an extension type that exists before its class statement has evaluated its defaults. */

/* Where the parameter stands among the function's variables. */
PYL_COLD Py_ssize_t pyl_c_position_of(PyObject *function, PyObject *parameter) {
    return PySequence_Index(((PyCodeObject *)PyFunction_GET_CODE(function))->co_localsplusnames, parameter);
}

/* `data` is (the function, the parameters that a call must give). */
static PyObject *pyl_c_call_lacking_defaults(PyObject *data, PyObject *const *items, Py_ssize_t count,
                                             PyObject *names) {
    PyObject *function = PyTuple_GET_ITEM(data, 0), *parameters = PyTuple_GET_ITEM(data, 1);
    Py_ssize_t given = Py_MIN(count, ((PyCodeObject *)PyFunction_GET_CODE(function))->co_argcount);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(parameters); i++) {
        PyObject *parameter = PyTuple_GET_ITEM(parameters, i);
        if (pyl_c_position_of(function, parameter) >= given && !(names && PySequence_Contains(names, parameter)))
            return PyErr_Format(PyExc_TypeError, "%U() has no default for %R before its class statement has run",
                                ((PyFunctionObject *)function)->func_qualname, parameter);
    }
    return PyObject_Vectorcall(function, items, (size_t)count, names);
}

PYL_API PyObject *pyl_c_lacking_defaults(PyObject *function, PyObject *names) {
    static PyMethodDef definition = {"lacking_defaults", PYL_METHOD(pyl_c_call_lacking_defaults),
                                     METH_FASTCALL | METH_KEYWORDS, NULL};
    return pyl_c_method_new(&definition, PyTuple_Pack(2, function, names));
}

PYL_API PyObject *pyl_c_with_defaults(PyObject *function, PyObject *defaults) {
    PyObject *old = PyFunction_GET_DEFAULTS(function), *name, *value;
    PyObject *positional = old ? PySequence_List(old) : PyList_New(0);
    Py_ssize_t count = ((PyCodeObject *)PyFunction_GET_CODE(function))->co_argcount;
    int status = positional ? 0 : -1;
    for (Py_ssize_t at = 0; status == 0 && PyDict_Next(defaults, &at, &name, &value);) {
        Py_ssize_t position = pyl_c_position_of(function, name);
        status = position < count ? PySequence_SetItem(positional, position - count, value)
                                  : PyDict_SetItem(PyFunction_GET_KW_DEFAULTS(function), name, value);
    }
    if (status == 0 && old) {
        Py_SETREF(positional, PyList_AsTuple(positional));
        status = positional ? PyFunction_SetDefaults(function, positional) : -1;
    }
    Py_XDECREF(positional);
    return status < 0 ? NULL : Py_NewRef(function);
}
