/* A memoryview as Python sees it. */

static Py_ssize_t pyl_c_view_length(PylView *view) {
    return view->at.dimensions ? view->at.shape[0] : 0;
}

static int pyl_c_view_export(PylView *view, Py_buffer *buffer, int flags) {
    PylView *whole = view->parent ? view->parent : view;
    int wants_fortran = (flags & PyBUF_F_CONTIGUOUS) == PyBUF_F_CONTIGUOUS,
        wants_either = (flags & PyBUF_ANY_CONTIGUOUS) == PyBUF_ANY_CONTIGUOUS;
    int wants_c = (flags & PyBUF_C_CONTIGUOUS) == PyBUF_C_CONTIGUOUS || (flags & PyBUF_STRIDES) != PyBUF_STRIDES;
    int is_c = pyl_c_is_dense(view, 0), is_fortran = pyl_c_is_dense(view, 1);
    buffer->obj = NULL;
    if (flags & PyBUF_WRITABLE && view->is_readonly)
        return pyl_c_fail(PyExc_ValueError, "Cannot create writable memory view from read-only memoryview");
    if (pyl_c_indirect_axes(&view->at) && (flags & PyBUF_INDIRECT) != PyBUF_INDIRECT)
        return pyl_c_fail(PyExc_ValueError, "this memoryview has an indirect axis");
    if ((wants_c && !is_c) || (wants_fortran && !is_fortran) || (wants_either && !is_c && !is_fortran))
        return pyl_c_fail(PyExc_ValueError, "this memoryview is not contiguous in the way that was asked for");
    if (!whole->buffer.format && !whole->format && !(whole->format = pyl_c_format_of(view->description)))
        return -1;
    *buffer = (Py_buffer){
        .buf = view->at.data,
        .obj = Py_NewRef(view),
        .len = pyl_c_item_count(&view->at) * PYL_C_SIZE(view->description),
        .itemsize = PYL_C_SIZE(view->description),
        .readonly = view->is_readonly,
        .ndim = flags & PyBUF_ND ? view->at.dimensions : 1,
        .format = !(flags & PyBUF_FORMAT) ? NULL
                  : whole->format         ? PyBytes_AS_STRING(whole->format)
                                          : whole->buffer.format,
        .shape = flags & PyBUF_ND ? view->at.shape : NULL,
        .strides = (flags & PyBUF_STRIDES) == PyBUF_STRIDES ? view->at.strides : NULL,
        .suboffsets = pyl_c_indirect_axes(&view->at) ? view->at.suboffsets : NULL,
    };
    return 0;
}

/* The closure is the first letter of the name, or else one that stands for it. */
static PyObject *pyl_c_view_attribute(PylView *view, void *closure) {
    PylView *whole = view->parent ? view->parent : view;
    PylGeometry at = view->at;
    char letter = *(const char *)closure;
    switch (letter) {
    case 'b':
        return Py_NewRef(whole->source ? whole->source : (PyObject *)whole);
    case 'm':
        return Py_NewRef(view);
    case 'o':
        return PyUnicode_FromString(whole->is_fortran ? "fortran" : "c");
    case 'O':
        return pyl_boolean(PYL_C_KIND(view->description) == 'O');
    case 'f':
        return whole->format ? Py_NewRef(whole->format) : pyl_c_format_of(view->description);
    case 'd':
        return PyLong_FromLong(at.dimensions);
    case 'i':
        return PyLong_FromSsize_t(PYL_C_SIZE(view->description));
    case 'c':
    case 'n':
        return PyLong_FromSsize_t(pyl_c_item_count(&at) * (letter == 'n' ? PYL_C_SIZE(view->description) : 1));
    case 'T':
        if (pyl_c_indirect_axes(&at))
            return PyErr_Format(PyExc_ValueError, "Cannot transpose memoryview with indirect dimensions");
        for (int i = 0; i < at.dimensions; i++) {
            at.shape[i] = view->at.shape[at.dimensions - 1 - i];
            at.strides[i] = view->at.strides[at.dimensions - 1 - i];
        }
        return pyl_c_view_part(view, &at);
    }
    PyObject *numbers = PyTuple_New(at.dimensions);
    for (int i = 0; numbers && i < at.dimensions; i++) {
        PyObject *number = PyLong_FromSsize_t(letter == 'h'   ? at.shape[i]
                                              : letter == 't' ? at.strides[i]
                                                              : at.suboffsets[i]);
        PyTuple_SET_ITEM(numbers, i, number);
        if (!number)
            Py_CLEAR(numbers);
    }
    return numbers;
}

/* These go by the items, as those of any sequence do. */
static PyObject *pyl_c_view_count(PyObject *view, PyObject *item) {
    Py_ssize_t count = PySequence_Count(view, item);
    return count < 0 ? NULL : PyLong_FromSsize_t(count);
}

static PyObject *pyl_c_view_index(PyObject *view, PyObject *item) {
    Py_ssize_t index = PySequence_Index(view, item);
    return index < 0 ? NULL : PyLong_FromSsize_t(index);
}

static PyObject *pyl_c_view_copy(PyObject *view, PyObject *Py_UNUSED(nothing)) {
    return (PyObject *)pyl_c_view_duplicate((PylView *)view, 0);
}

static PyObject *pyl_c_view_copy_fortran(PyObject *view, PyObject *Py_UNUSED(nothing)) {
    return (PyObject *)pyl_c_view_duplicate((PylView *)view, 1);
}

/* Unlike the buffer protocol, Cython looks at the stride of an axis of length 1 too. */
static int pyl_c_has_dense_strides(const PylView *view, int is_fortran) {
    PylGeometry dense = view->at;
    pyl_c_make_dense(&dense, PYL_C_SIZE(view->description), is_fortran);
    return !pyl_c_indirect_axes(&view->at) && !memcmp(dense.strides, view->at.strides, sizeof dense.strides);
}

static PyObject *pyl_c_view_is_c(PyObject *view, PyObject *Py_UNUSED(nothing)) {
    return pyl_boolean(pyl_c_has_dense_strides((PylView *)view, 0));
}

static PyObject *pyl_c_view_is_fortran(PyObject *view, PyObject *Py_UNUSED(nothing)) {
    return pyl_boolean(pyl_c_has_dense_strides((PylView *)view, 1));
}

static const char *pyl_c_view_origin(PylView *view) {
    PyObject *source = (view->parent ? view->parent : view)->source;
    return source && !Py_IS_TYPE(source, Py_TYPE(view)) ? _PyType_Name(Py_TYPE(source)) : "array";
}

static PyObject *pyl_c_view_text(PylView *view) {
    return PyUnicode_FromFormat("<MemoryView of '%s' object>", pyl_c_view_origin(view));
}

static PyObject *pyl_c_view_repr(PylView *view) {
    return PyUnicode_FromFormat("<MemoryView of '%s' at %p>", pyl_c_view_origin(view), (void *)view);
}

#define PYL_C_VIEW_ATTRIBUTE(name, letter) {name, (getter)pyl_c_view_attribute, NULL, NULL, (void *)letter}

static PyTypeObject *pyl_c_view_type(void) {
    static PyGetSetDef attributes[] = {
        PYL_C_VIEW_ATTRIBUTE("base", "b"),
        PYL_C_VIEW_ATTRIBUTE("memview", "m"),
        PYL_C_VIEW_ATTRIBUTE("ndim", "d"),
        PYL_C_VIEW_ATTRIBUTE("itemsize", "i"),
        PYL_C_VIEW_ATTRIBUTE("size", "c"),
        PYL_C_VIEW_ATTRIBUTE("nbytes", "n"),
        PYL_C_VIEW_ATTRIBUTE("len", "n"),
        PYL_C_VIEW_ATTRIBUTE("mode", "o"),
        PYL_C_VIEW_ATTRIBUTE("format", "f"),
        PYL_C_VIEW_ATTRIBUTE("dtype_is_object", "O"),
        PYL_C_VIEW_ATTRIBUTE("T", "T"),
        PYL_C_VIEW_ATTRIBUTE("shape", "h"),
        PYL_C_VIEW_ATTRIBUTE("strides", "t"),
        PYL_C_VIEW_ATTRIBUTE("suboffsets", "u"),
        {0},
    };
    static PyMethodDef methods[] = {
        {"count", pyl_c_view_count, METH_O, NULL},
        {"index", pyl_c_view_index, METH_O, NULL},
        {"copy", pyl_c_view_copy, METH_NOARGS, NULL},
        {"copy_fortran", pyl_c_view_copy_fortran, METH_NOARGS, NULL},
        {"is_c_contig", pyl_c_view_is_c, METH_NOARGS, NULL},
        {"is_f_contig", pyl_c_view_is_fortran, METH_NOARGS, NULL},
        {0},
    };
    static PyType_Slot slots[] = {
        {Py_tp_new, (void *)pyl_c_array_new},
        {Py_tp_dealloc, (void *)pyl_c_view_dealloc},
        {Py_tp_traverse, (void *)pyl_c_view_traverse},
        {Py_tp_str, (void *)pyl_c_view_text},
        {Py_tp_repr, (void *)pyl_c_view_repr},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        {Py_mp_subscript, (void *)pyl_c_view_get},
        {Py_mp_ass_subscript, (void *)pyl_c_view_set},
        {Py_sq_item, (void *)pyl_c_view_item},
        {Py_sq_length, (void *)pyl_c_view_length},
        {Py_bf_getbuffer, (void *)pyl_c_view_export},
        {0, NULL},
    };
    static PyType_Spec specification = {"pyrolith.memoryview", sizeof(PylView), 0,
                                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC |
                                            Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_SEQUENCE,
                                        slots};
    static PyTypeObject *type;
    if (type)
        return type;
    PyObject *made = PyType_FromSpec(&specification),
             *sequence = made ? pyl_c_import_foreign("_collections_abc", "Sequence") : NULL;
    if (sequence && pyl_status_of(PyObject_CallMethod(sequence, "register", "O", made)) == 0 && !type)
        type = (PyTypeObject *)Py_NewRef(made);
    Py_XDECREF(sequence);
    Py_XDECREF(made);
    return type;
}

PYL_API PyObject *pyl_c_array_class(void) {
    return Py_XNewRef(pyl_c_view_type());
}
