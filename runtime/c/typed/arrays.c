/* NumPy's arrays and Python's own buffers, as the words that a typed nest works with. */

/* `array.array` is made at run time, so it is known by its name. */
PYL_INLINE int pyl_is_plain_buffer(PyTypeObject *type) {
    return type == &PyBytes_Type || type == &PyByteArray_Type || type == &PyMemoryView_Type ||
           (type->tp_as_buffer && type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE &&
            strcmp(type->tp_name, "array.array") == 0);
}

PYL_INLINE int pyl_read_ndarray(PylNdarray *source, int rank, PylWord *array) {
    int storage = pyl_numpy_scalar(source->dtype->scalar_type);
    if (source->rank != rank || source->dtype->byte_order == '>' || !PYL_HAS(pyl_numpy.admitted, storage) ||
        !(source->flags & PYL_NPY_ALIGNED) || source->flags & PYL_NPY_WRITES_BACK ||
        PYL_NPY_WARNS_ON_WRITE(source->flags))
        return PYL_UNSUPPORTED;
    array[PYL_ARRAY_IS_WRITABLE].whole = (source->flags & PYL_NPY_WRITABLE) != 0;
    array[PYL_ARRAY_DATA].address = source->data;
    array[PYL_ARRAY_ITEM].whole = storage;
    for (int axis = 0; axis < rank; axis++) {
        array[PYL_ARRAY_SHAPE + axis].whole = source->shape[axis];
        array[PYL_ARRAY_SHAPE + rank + axis].whole = source->strides[axis];
    }
    return storage;
}

/* The buffer is given back at once. Nothing can resize its object while a nest runs. */
PYL_INLINE int pyl_read_buffer(PyObject *source, PylWord *array) {
    static const char formats[] = "bBhHiIlLfdqQ";
    Py_buffer view;
    if (PyObject_GetBuffer(source, &view, PyBUF_RECORDS_RO) < 0) {
        PyErr_Clear();
        return PYL_UNSUPPORTED;
    }
    const char *format = view.ndim == 1 && view.format[0] && !view.format[1] ? strchr(formats, view.format[0]) : NULL;
    int storage = !format          ? PYL_UNSUPPORTED
                  : *format == 'q' ? PYL_INT64
                  : *format == 'Q' ? PYL_UINT64
                                   : PYL_INT8 + (int)(format - formats);
    if (storage) {
        array[PYL_ARRAY_IS_WRITABLE].whole = !view.readonly;
        array[PYL_ARRAY_DATA].address = view.buf;
        array[PYL_ARRAY_ITEM].whole = storage >= PYL_FLOAT32 ? PYL_FLOAT : PYL_INT;
        array[PYL_ARRAY_SHAPE].whole = view.shape[0];
        array[PYL_ARRAY_SHAPE + 1].whole = view.strides[0];
        if (view.shape[0] && ((uintptr_t)view.buf | (uintptr_t)view.strides[0]) & (uintptr_t)(view.itemsize - 1))
            storage = PYL_UNSUPPORTED;
    }
    PyBuffer_Release(&view);
    return storage;
}

PYL_API int pyl_read_array(PyObject *object, int rank, int64_t types, int rules, PylWord *array) {
    int storage = PYL_UNSUPPORTED;
    if (object == Py_None && PYL_HAS(rules, PYL_MAY_BE_NONE)) {
        memset(array, 0, sizeof *array * (size_t)(PYL_ARRAY_SHAPE + 2 * rank));
        return 0;
    }
    if (Py_TYPE(object) == pyl_numpy.ndarray && PYL_HAS(rules, PYL_MAY_BE_NUMPY))
        storage = pyl_read_ndarray((PylNdarray *)object, rank, array);
    else if (rank == 1 && PYL_HAS(rules, PYL_MAY_BE_BUFFER) && pyl_is_plain_buffer(Py_TYPE(object)))
        storage = pyl_read_buffer(object, array);
    if (!PYL_HAS(types, storage))
        return -1;
    array[PYL_ARRAY_OWNER].object = object;
    array[PYL_ARRAY_IS_VIEW].whole = 0;
    array[PYL_ARRAY_STORAGE].whole = storage;
    int is_dense = array[PYL_ARRAY_SHAPE + 2 * rank - 1].whole == pyl_item_sizes[storage];
    return is_dense || !PYL_HAS(rules, PYL_MUST_BE_DENSE) ? 0 : -1;
}

/* Gives the array, and makes it if it is a view that the nest cut from one of NumPy's. */
PYL_INLINE PyObject *pyl_build_array(int rank, PylWord *array) {
    typedef PyObject *New(PyTypeObject *, PylDtype *, int, void *, void *, void *, int, PyObject *);
    PyObject *owner = array[PYL_ARRAY_OWNER].object;
    if (!array[PYL_ARRAY_IS_VIEW].whole)
        return Py_NewRef(owner);
    PylNdarray *whole = (PylNdarray *)owner;
    PylWord *shape = array + PYL_ARRAY_SHAPE;
    Py_INCREF((PyObject *)whole->dtype);
    PyObject *view = ((New *)pyl_numpy.api[PYL_NPY_NEW])(pyl_numpy.ndarray, whole->dtype, rank, shape, shape + rank,
                                                         array[PYL_ARRAY_DATA].address, (int)whole->flags, owner);
    if (view && ((int (*)(PyObject *, PyObject *))pyl_numpy.api[PYL_NPY_SET_BASE])(view, Py_NewRef(owner)) < 0)
        Py_CLEAR(view);
    return view;
}
