/* NumPy's ufuncs, made through its table of C functions and so with no need of its headers. */

/* Like the ufunc's other tables, it is never freed. */
typedef struct {
    int (*step)(char **items);
    int needs_gil;
    Py_ssize_t item_count;
} PylUfuncLoop;

static void pyl_c_ufunc_run(char **starts, const Py_ssize_t *lengths, const Py_ssize_t *strides, void *data) {
    PylUfuncLoop loop = *(PylUfuncLoop *)data;
    char *items[loop.item_count];
    memcpy(items, starts, sizeof items);
    PyGILState_STATE state = loop.needs_gil ? PyGILState_Ensure() : PyGILState_LOCKED;
    for (Py_ssize_t left = lengths[0]; left > 0 && loop.step(items) == 0; left--) {
        for (Py_ssize_t i = 0; i < loop.item_count; i++)
            items[i] += strides[i];
    }
    if (loop.needs_gil)
        PyGILState_Release(state);
}

/* The member of `enum NPY_TYPES` for a number or an object, or -1. */
PYL_COLD int pyl_c_numpy_type_number(PyObject *description) {
    int kind = PYL_C_KIND(description);
    Py_ssize_t size = PYL_C_SIZE(description) / (kind == 'c' ? 2 : 1);
    if (kind == 'f' || kind == 'c')
        return (kind == 'f' ? 11 : 14) + (size > 4) + (size > 8);
    if (kind == 'O' || size > 8)
        return kind == 'O' ? 17 : -1;
    return 1 + 2 * ((size > 1) + (size > 2) + (size > 4)) + (kind != 'i');
}

PYL_COLD void **pyl_c_ufunc_table(void) {
    PyObject *capsule = pyl_c_import_foreign("numpy._core._multiarray_umath", "_UFUNC_API");
    if (!capsule && pyl_swallow(PyExc_ModuleNotFoundError))
        capsule = pyl_c_import_foreign("numpy.core._multiarray_umath", "_UFUNC_API");
    void **table = capsule ? (void **)PyCapsule_GetPointer(capsule, NULL) : NULL;
    Py_XDECREF(capsule);
    return table;
}

PYL_API PyObject *pyl_c_ufunc_new(const char *name, PyObject *docstring, int input_count, PyObject *loops) {
    enum { FROM_FUNCTIONS_AND_DATA = 1, NO_IDENTITY = -1 };
    typedef PyObject *(*Make)(void **, void **, char *, int, int, int, int, const char *, const char *, int);
    void **table = pyl_c_ufunc_table();
    const char *text = docstring == Py_None || !table ? NULL : PyUnicode_AsUTF8(Py_NewRef(docstring));
    if (PyErr_Occurred())
        return NULL;
    Py_ssize_t count = PyTuple_GET_SIZE(loops),
               width = PyTuple_GET_SIZE(PyTuple_GET_ITEM(PyTuple_GET_ITEM(loops, 0), 2));
    PylUfuncLoop *own =
        (PylUfuncLoop *)PyMem_RawCalloc((size_t)count, sizeof *own + 2 * sizeof(void *) + (size_t)width);
    if (!own)
        return PyErr_NoMemory();
    void **functions = (void **)(own + count), **data = functions + count;
    char *types = (char *)(data + count);
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject **parts = ((PyTupleObject *)PyTuple_GET_ITEM(loops, i))->ob_item;
        own[i] = (PylUfuncLoop){(int (*)(char **))PyLong_AsVoidPtr(parts[0]), parts[1] == Py_False, width};
        functions[i] = (void *)pyl_c_ufunc_run;
        data[i] = &own[i];
        for (Py_ssize_t k = 0; k < width; k++) {
            int number = pyl_c_numpy_type_number(PyTuple_GET_ITEM(parts[2], k));
            if (number < 0)
                return PyErr_Format(PyExc_TypeError, "NumPy has no type for '%s'",
                                    PYL_C_NAME(PyTuple_GET_ITEM(parts[2], k)));
            types[i * width + k] = (char)number;
        }
    }
    return ((Make)table[FROM_FUNCTIONS_AND_DATA])(functions, data, types, (int)count, input_count,
                                                  (int)width - input_count, NO_IDENTITY, name, text, 0);
}
