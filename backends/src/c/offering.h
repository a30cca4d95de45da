/* The first table stays. Any other of that name holds the same code. */
static int pyl_offer_runtime(void) {
    PyObject *registry = PyInterpreterState_GetDict(PyInterpreterState_Get());
    if (registry && PyDict_GetItemString(registry, PYL_TABLE_NAME))
        return 0;
    PyObject *capsule = registry ? PyCapsule_New(pyl_runtime_table, PYL_TABLE_NAME, NULL) : PyErr_NoMemory();
    int status = capsule ? PyDict_SetItemString(registry, PYL_TABLE_NAME, capsule) : -1;
    Py_XDECREF(capsule);
    return status;
}

#define pyl_module_init(...) (pyl_offer_runtime() < 0 ? NULL : pyl_module_init(__VA_ARGS__))
