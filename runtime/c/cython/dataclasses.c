/* Describes the fields of a `cdef class` that is a dataclass, by making a plain one with the same fields. */

/* A default, a field or nothing, as a new field that says whether it is keyword-only. */
static PyObject *pyl_c_dataclass_field(PyObject *module, PyObject *given, PyObject *is_keyword_only) {
    PyObject *type = PyObject_GetAttrString(module, "Field"), *field = NULL;
    if (type && given && (PyObject *)Py_TYPE(given) == type)
        field = Py_NewRef(given);
    else if (type && (field = PyObject_CallMethod(module, "field", NULL)) && given &&
             PyObject_SetAttrString(field, "default", given) < 0)
        Py_CLEAR(field);
    if (field && PyObject_SetAttrString(field, "kw_only", is_keyword_only) < 0)
        Py_CLEAR(field);
    Py_XDECREF(type);
    return field;
}

/* A class that passes on only the description of a base. */
static PyObject *pyl_c_dataclass_base(PyTypeObject *type) {
    static const char *const names[] = {"__dataclass_fields__", "__dataclass_params__"};
    const char *sources[] = {"__pyrolith_fields__", names[1]};
    PyObject *members = PyDict_New();
    for (int i = 0; members && i < 2 && PyObject_HasAttrString((PyObject *)type->tp_base, sources[i]); i++) {
        PyObject *value = PyObject_GetAttrString((PyObject *)type->tp_base, sources[i]);
        if (!value || PyDict_SetItemString(members, names[i], value) < 0)
            Py_CLEAR(members);
        Py_XDECREF(value);
    }
    return members ? PyObject_CallFunction((PyObject *)&PyType_Type, "s()N", "base", members) : NULL;
}

/* The fields that Python can read: those that the class or its base shows. */
static PyObject *pyl_c_dataclass_shown(PyTypeObject *type, PyObject *all, PyObject *own) {
    PyObject *key = PyUnicode_FromString("__dataclass_fields__"), *name, *field;
    PyObject *inherited = key ? _PyType_Lookup(type->tp_base, key) : NULL, *shown = key ? PyDict_Copy(all) : NULL;
    Py_XDECREF(key);
    for (Py_ssize_t position = 0; shown && PyDict_Next(all, &position, &name, &field);) {
        int is_shown = inherited && PyDict_Check(inherited) && PyDict_GetItem(inherited, name);
        for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(own); i++) {
            PyObject **parts = ((PyTupleObject *)PyTuple_GET_ITEM(own, i))->ob_item;
            if (PyUnicode_Compare(parts[0], name) == 0)
                is_shown = parts[3] == Py_False;
        }
        if (!is_shown && PyDict_DelItem(shown, name) < 0)
            Py_CLEAR(shown);
    }
    return shown;
}

static PyObject *pyl_c_dataclass_describe(PyObject *Py_UNUSED(self), PyObject *arguments) {
    PyObject *type, *fields, *given, *options;
    if (!PyArg_ParseTuple(arguments, "OOOO", &type, &fields, &given, &options))
        return NULL;
    PyObject *module = PyImport_ImportModule("dataclasses"), *entries = module ? PyList_New(0) : NULL;
    for (Py_ssize_t i = 0; entries && i < PyTuple_GET_SIZE(fields); i++) {
        PyObject **parts = ((PyTupleObject *)PyTuple_GET_ITEM(fields, i))->ob_item;
        PyObject *field = pyl_c_dataclass_field(module, PyDict_GetItem(given, parts[0]), parts[2]);
        PyObject *entry = field ? Py_BuildValue("OON", parts[0], parts[1], field) : NULL;
        if (!entry || PyList_Append(entries, entry) < 0)
            Py_CLEAR(entries);
        Py_XDECREF(entry);
    }
    PyObject *base = entries ? pyl_c_dataclass_base((PyTypeObject *)type) : NULL;
    PyObject *keywords = base ? Py_BuildValue("{s(N)}", "bases", base) : NULL;
    PyObject *make =
        keywords && PyDict_Update(keywords, options) == 0 ? PyObject_GetAttrString(module, "make_dataclass") : NULL;
    PyObject *passed[] = {((PyHeapTypeObject *)type)->ht_name, entries};
    PyObject *plain = make ? PyObject_VectorcallDict(make, passed, 2, keywords) : NULL, *result = NULL;
    if (plain) {
        PyObject *members = ((PyTypeObject *)plain)->tp_dict, *names = PyDict_GetItemString(members, "__match_args__");
        PyObject *all = PyDict_GetItemString(members, "__dataclass_fields__");
        result = Py_BuildValue("ONOO", all, pyl_c_dataclass_shown((PyTypeObject *)type, all, fields),
                               PyDict_GetItemString(members, "__dataclass_params__"), names ? names : Py_None);
    }
    Py_XDECREF(plain);
    Py_XDECREF(make);
    Py_XDECREF(keywords);
    Py_XDECREF(entries);
    Py_XDECREF(module);
    return result;
}

PYL_API PyObject *pyl_c_dataclass_describer(void) {
    static PyMethodDef definition = {"describe_dataclass", pyl_c_dataclass_describe, METH_VARARGS, NULL};
    return PyCFunction_New(&definition, NULL);
}
