/* The Python classes of `cpdef` enums. */

/* C lets an enum hold any number, such as several flags. Each such number gets a member with no name. */
static PyObject *pyl_c_enum_missing(PyObject *type, PyObject *number) {
    if (!PyLong_Check(number))
        Py_RETURN_NONE;
    PyObject *member = PyObject_CallMethod((PyObject *)&PyLong_Type, "__new__", "OO", type, number);
    PyObject *known = member ? PyObject_GetAttrString(type, "_value2member_map_") : NULL;
    if (!known || PyObject_SetAttrString(member, "_value_", number) < 0 ||
        PyObject_SetAttrString(member, "_name_", Py_None) < 0 || PyObject_SetItem(known, number, member) < 0)
        Py_CLEAR(member);
    Py_XDECREF(known);
    return member;
}

static PyObject *pyl_c_enum_repr(PyObject *member, PyObject *unused) {
    (void)unused;
    const char *type = Py_TYPE(member)->tp_name;
    PyObject *name = PyObject_GetAttrString(member, "_name_"), *digits = name ? PyLong_Type.tp_repr(member) : NULL;
    PyObject *text = !digits           ? NULL
                     : name == Py_None ? PyUnicode_FromFormat("<%s: %U>", type, digits)
                                       : PyUnicode_FromFormat("<%s.%S: %U>", type, name, digits);
    Py_XDECREF(name);
    Py_XDECREF(digits);
    return text;
}

PYL_COLD int pyl_c_enum_open(PyObject *type) {
    static PyMethodDef missing = {"_missing_", pyl_c_enum_missing, METH_O, NULL};
    static PyMethodDef repr = {"__repr__", pyl_c_enum_repr, METH_NOARGS, NULL};
    PyObject *maker = PyCFunction_New(&missing, type);
    PyObject *shower = maker ? PyDescr_NewMethod((PyTypeObject *)type, &repr) : NULL;
    int fails = !shower || PyObject_SetAttrString(type, missing.ml_name, maker) < 0 ||
                PyObject_SetAttrString(type, repr.ml_name, shower) < 0;
    Py_XDECREF(maker);
    Py_XDECREF(shower);
    return -fails;
}

PYL_API PyObject *pyl_c_enum_new(PylModule *module, PyObject *name, PyObject *module_name, PyObject *docstring,
                                 PyObject *members, int binds_globals, int is_scoped) {
    PyObject *type = Py_NewRef(Py_None), *globals = pyl_c_module_globals(module);
    if (name != Py_None) {
        PyObject *base = pyl_c_import_foreign("enum", "IntEnum"), *arguments = PyTuple_Pack(2, name, members);
        PyObject *keywords = Py_BuildValue("{sO}", "module", module_name);
        Py_SETREF(type, base && arguments && keywords ? PyObject_Call(base, arguments, keywords) : NULL);
        Py_XDECREF(base);
        Py_XDECREF(arguments);
        Py_XDECREF(keywords);
        if (type && ((!is_scoped && pyl_c_enum_open(type) < 0) ||
                     (docstring != Py_None && PyObject_SetAttrString(type, "__doc__", docstring) < 0) ||
                     (binds_globals && PyDict_SetItem(globals, name, type) < 0)))
            Py_CLEAR(type);
    }
    if (name == Py_None && binds_globals && PyDict_MergeFromSeq2(globals, members, 1) < 0)
        Py_CLEAR(type);
    return type;
}

PYL_API PyObject *pyl_c_enum_member(PyObject *type, PyObject *number) {
    return PyObject_CallOneArg(type, number);
}
