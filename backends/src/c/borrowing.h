static int pyl_borrow_runtime(void) {
    if (pyl_runtime_table[0])
        return 0;
    PyObject *holder = PyImport_ImportModule(PYL_HOLDER);
    if (!holder)
        return -1;
    Py_DECREF(holder);
    PyObject *registry = PyInterpreterState_GetDict(PyInterpreterState_Get());
    PyObject *capsule = registry ? PyDict_GetItemString(registry, PYL_TABLE_NAME) : NULL;
    if (!capsule) {
        PyErr_Format(PyExc_ImportError, "'%s' does not hold the runtime that this module needs; rebuild them together",
                     PYL_HOLDER);
        return -1;
    }
    memcpy(pyl_runtime_table, PyCapsule_GetPointer(capsule, PYL_TABLE_NAME), sizeof pyl_runtime_table);
    return 0;
}
