/* Import statements. */

PYL_API PyObject *pyl_import_name(PyThreadState *thread, PylFrame *frame, PyObject *name, PyObject *from_list,
                                  PyObject *level) {
    (void)thread;
    PyObject *importer;
    int status = pyl_mapping_find(frame->f_builtins, PYL_NAME(__import__), &importer);
    if (status <= 0)
        return status < 0 ? NULL : PyErr_Format(PyExc_ImportError, "__import__ not found");
    PyObject *arguments[] = {name, frame->f_globals, frame->f_locals ? frame->f_locals : Py_None, from_list, level};
    PyObject *module = PyObject_Vectorcall(importer, arguments, 5, NULL);
    Py_DECREF(importer);
    if (module)
        pyl_retry_known();
    return module;
}

/* The interpreter runs these two itself. Its errors weigh where the module lies and what it may shadow, in ways that
 * change with each patch release. */

PYL_API PyObject *pyl_import_from(PyObject *source, PyObject *name) {
    PyObject *value = PyModule_CheckExact(source) ? PyDict_GetItemWithError(PyModule_GetDict(source), name) : NULL;
#if PYL_SINCE_315
    if (value && PyLazyImport_CheckExact(value))
        value = NULL;
#endif
    if (value && !_PyType_Lookup(&PyModule_Type, name))
        return Py_NewRef(value);
    return PyErr_Occurred() ? NULL : pyl_run_named_instruction(IMPORT_FROM, name, source);
}
