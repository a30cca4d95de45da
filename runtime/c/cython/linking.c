/* What Cython modules give to each other at import. */

PYL_API int pyl_c_export_address(PylModule *module, const char *name, const char *signature, void *address) {
    PyObject *globals = pyl_c_module_globals(module), *table = PyDict_GetItemString(globals, "__pyx_capi__");
    table = table ? Py_NewRef(table) : PyDict_New();
    PyObject *capsule = table ? PyCapsule_New(address, signature, NULL) : NULL;
    int has_failed = !capsule || PyDict_SetItemString(globals, "__pyx_capi__", table) < 0 ||
                     PyDict_SetItemString(table, name, capsule) < 0;
    Py_XDECREF(table);
    Py_XDECREF(capsule);
    return -has_failed;
}

PYL_API void *pyl_c_import_address(PylModule *module, const char *module_name, const char *name,
                                   const char *signature) {
    PyObject *table = pyl_c_import(module, module_name, "__pyx_capi__");
    if (!table && !pyl_swallow(PyExc_AttributeError))
        return NULL;
    PyObject *capsule = table && PyDict_Check(table) ? PyDict_GetItemString(table, name) : NULL;
    void *address = NULL;
    if (!capsule || !PyCapsule_CheckExact(capsule))
        PyErr_Format(PyExc_ImportError, "%s does not export the C name %s", module_name, name);
    else if (!PyCapsule_IsValid(capsule, signature))
        PyErr_Format(PyExc_TypeError, "%s.%s has the C type '%s', not '%s'", module_name, name,
                     PyCapsule_GetName(capsule), signature);
    else
        address = PyCapsule_GetPointer(capsule, signature);
    Py_XDECREF(table);
    return address;
}

PYL_API int pyl_c_class_import(PylModule *module, PylClass *record, const char *module_name, const char *name,
                               Py_ssize_t size, int needs_table) {
    if (record->type)
        return 0;
    PyObject *found =
        strcmp(module_name, "cython.view") ? pyl_c_import(module, module_name, name) : pyl_c_array_class();
    if (!found)
        return -1;
    PyTypeObject *type = (PyTypeObject *)found;
    PyObject *members = PyType_Check(found) ? pyl_type_dict(type) : NULL;
    PyObject *table = members && needs_table ? PyDict_GetItemString(members, "__pyx_vtable__") : NULL;
    int status = 0;
    if (!members)
        status = pyl_c_fail(PyExc_TypeError, "%s.%s is not a type", module_name, name);
    else if ((size && size != (type->tp_basicsize + 7) / 8 * 8) ||
             (needs_table && !(table && PyCapsule_IsValid(table, NULL))))
        status = pyl_c_fail(PyExc_ValueError, "%s.%s differs from its declaration; build both modules again",
                            module_name, name);

    else
        *record = (PylClass){.type = (PyTypeObject *)Py_NewRef(found),
                             .size = (type->tp_basicsize + 7) / 8 * 8,
                             .table = table ? (void **)PyCapsule_GetPointer(table, NULL) : NULL};
    Py_XDECREF(members);
    Py_DECREF(found);
    return status;
}
