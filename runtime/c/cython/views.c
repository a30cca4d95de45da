/* Typed memoryviews, and `cython.view.array`, which is a view that has memory of its own. */

_Static_assert(sizeof(PylView) <= 512, "generated code has room for an empty view");

static PyTypeObject *pyl_c_view_type(void);

static PylFreeList pyl_c_spare_views = {NULL, 32};

static PylView *pyl_c_view_new(PyObject *description) {
    PyTypeObject *type = pyl_c_view_type();
    PylView *view = type ? (PylView *)pyl_spare_take(&pyl_c_spare_views, type, sizeof *view) : NULL;
    if (view)
        view->description = Py_NewRef(description);
    return view;
}

static void pyl_c_view_dealloc(PylView *view) {
    PyTypeObject *type = Py_TYPE(view);
    /* Cython's slices outlive our references. From now on they hold one among them, as they do of Cython's owners. */
    if (PYL_UNLIKELY(__atomic_load_n(&view->slice_count, __ATOMIC_ACQUIRE) > 1)) {
        Py_INCREF(view);
        if (__atomic_fetch_sub(&view->slice_count, 1, __ATOMIC_ACQ_REL) == 1)
            Py_DECREF(view);
        return;
    }
    PyObject_GC_UnTrack(view);
    if (view->buffer.obj) {
        PyThreadState *thread = pyl_current_thread();
        PyObject *exception = pyl_take_exception(thread);
        PyBuffer_Release(&view->buffer);
        pyl_put_exception(thread, exception);
    }
    for (Py_ssize_t i = 0; i < view->allocated_objects; i++)
        Py_XDECREF(((PyObject **)view->allocation)[i]);
    if (view->free_data)
        view->free_data(view->at.data);
    else if (view->frees_data)
        free(view->at.data);
    Py_XDECREF(view->description);
    Py_XDECREF(view->parent);
    Py_XDECREF(view->source);
    Py_XDECREF(view->format);
    if (type != pyl_c_view_type() || !pyl_spare_keep(&pyl_c_spare_views, (PyObject *)view))
        type->tp_free(view);
    Py_DECREF(type);
}

static int pyl_c_view_traverse(PylView *view, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(view));
    /* Slices may hold it with no reference, and come and go without the GIL. */
    if (view->methods)
        return 0;
    Py_VISIT(view->parent);
    Py_VISIT(view->source);
    Py_VISIT(view->buffer.obj);
    return 0;
}

static Py_ssize_t pyl_c_item_count(const PylGeometry *at) {
    Py_ssize_t count = 1;
    for (int i = 0; i < at->dimensions; i++)
        count *= at->shape[i];
    return count;
}

static void pyl_c_make_dense(PylGeometry *at, Py_ssize_t item_size, int is_fortran) {
    for (int i = 0; i < at->dimensions; i++) {
        int axis = is_fortran ? i : at->dimensions - 1 - i;
        at->strides[axis] = item_size;
        at->suboffsets[axis] = -1;
        item_size *= at->shape[axis];
    }
}

/* A bit for each axis that holds pointers. */
static int pyl_c_indirect_axes(const PylGeometry *at) {
    int axes = 0;
    for (int i = 0; i < at->dimensions; i++)
        axes |= (at->suboffsets[i] >= 0) << i;
    return axes;
}

static char *pyl_c_step(const PylGeometry *at, int axis, char *address, Py_ssize_t index) {
    address += index * at->strides[axis];
    return at->suboffsets[axis] < 0 ? address : *(char **)address + at->suboffsets[axis];
}

static int pyl_c_is_dense(const PylView *view, int is_fortran) {
    if (pyl_c_indirect_axes(&view->at))
        return 0;
    const PylGeometry *at = &view->at;
    Py_ssize_t stride = PYL_C_SIZE(view->description);
    for (int i = 0; i < at->dimensions; i++) {
        int axis = is_fortran ? i : at->dimensions - 1 - i;
        if (at->shape[axis] > 1 && at->strides[axis] != stride)
            return pyl_c_item_count(at) == 0;
        stride *= at->shape[axis];
    }
    return 1;
}

static int pyl_c_check_dimensions(int found, int wanted) {
    if (wanted < 0 || found == wanted)
        return 0;
    return pyl_c_fail(PyExc_ValueError, "Buffer has wrong number of dimensions (expected %d, got %d)", wanted, found);
}

/* A buffer with no strides is contiguous in C's order. */
PYL_COLD int pyl_c_check_strideless(const Py_buffer *buffer, int flags) {
    for (int i = 0; i < buffer->ndim; i++) {
        if (buffer->shape && buffer->shape[i] <= 1)
            continue;
        if (flags & 2 && i == 0 && buffer->ndim > 1)
            return pyl_c_fail(PyExc_ValueError, "C-contiguous buffer is not contiguous in dimension %d", i);
        if (flags >> 16 >> i & 1)
            return pyl_c_fail(PyExc_ValueError, "C-contiguous buffer is not indirect in dimension %d", i);
        if (buffer->suboffsets)
            return pyl_c_fail(PyExc_ValueError, "Buffer exposes suboffsets but no strides");
    }
    return 0;
}

static int pyl_c_view_check(PylView *view, int dimensions, int flags) {
    if (pyl_c_check_dimensions(view->at.dimensions, dimensions) < 0)
        return -1;
    int indirect = pyl_c_indirect_axes(&view->at), unfit = (indirect & ~(flags >> 8)) | (flags >> 16 & ~indirect);
    if (unfit)
        return pyl_c_fail(PyExc_ValueError,
                          indirect & unfit & -unfit ? "Buffer not compatible with direct access in dimension %d."
                                                    : "Buffer is not indirectly accessible in dimension %d.",
                          __builtin_ctz((unsigned)unfit));
    if (flags & 4 && view->is_readonly)
        return pyl_c_fail(PyExc_ValueError, "buffer source array is read-only");
    if (flags & 3 && !pyl_c_is_dense(view, flags & 2))
        return pyl_c_fail(PyExc_ValueError, "Buffer not %s contiguous.", flags & 2 ? "fortran" : "C");
    return 0;
}

static int pyl_c_view_take_buffer(PylView *view, PyObject *object, int dimensions, int flags) {
    Py_buffer *buffer = &view->buffer;
    int request = PyBUF_FORMAT | (flags & 1    ? PyBUF_C_CONTIGUOUS
                                  : flags & 2  ? PyBUF_F_CONTIGUOUS
                                  : flags >> 8 ? PyBUF_INDIRECT
                                               : PyBUF_STRIDES);
    /* The protocol words the error for an array that does not suit. */
    if (!pyl_c_peek_buffer(object, buffer) || (flags & 4 && buffer->readonly) ||
        (flags & 3 && !PyBuffer_IsContiguous(buffer, flags & 1 ? 'C' : 'F'))) {
        if (PyObject_GetBuffer(object, buffer, request | (flags & 4 ? PyBUF_WRITABLE : 0)) < 0) {
            buffer->obj = NULL;
            return -1;
        }
        pyl_c_learn_numpy(object, buffer);
    }
    view->source = Py_NewRef(object);
    if (buffer->ndim > PYL_MOST_AXES)
        return pyl_c_fail(PyExc_ValueError, "Buffer has too many dimensions (%d > %d)", buffer->ndim, PYL_MOST_AXES);
    if (pyl_c_check_dimensions(buffer->ndim, dimensions) < 0 ||
        (!(flags & 8) && !pyl_c_format_fits(buffer, view->description) &&
         pyl_c_check_format(buffer->format ? buffer->format : "B", view->description) < 0) ||
        pyl_c_check_item_size(buffer->itemsize, view->description) < 0 ||
        (!buffer->strides && pyl_c_check_strideless(buffer, flags) < 0))
        return -1;
    view->at.data = (char *)buffer->buf;
    view->at.dimensions = buffer->ndim;
    view->is_readonly = buffer->readonly;
    for (int i = 0; i < buffer->ndim; i++) {
        view->at.suboffsets[i] = buffer->suboffsets ? buffer->suboffsets[i] : -1;
        view->at.shape[i] = buffer->shape ? buffer->shape[i] : buffer->len / buffer->itemsize;
        view->at.strides[i] = buffer->strides ? buffer->strides[i] : 0;
    }
    if (!buffer->strides)
        pyl_c_make_dense(&view->at, buffer->itemsize, 0);
    return 0;
}

/* A negative number of dimensions takes any. */
PYL_API PyObject *pyl_c_view_from(PyObject *object, PyObject *description, int dimensions, int flags) {
    PylView *view = (PylView *)object;
    if (object == Py_None)
        return Py_NewRef(object);
    if (Py_TYPE(object)->tp_dealloc == (destructor)pyl_c_view_dealloc && view->description == description)
        return pyl_c_view_check(view, dimensions, flags) < 0 ? NULL : Py_NewRef(object);
    view = pyl_c_view_new(description);
    if (view &&
        (pyl_c_view_take_buffer(view, object, dimensions, flags) < 0 || pyl_c_view_check(view, dimensions, flags) < 0))
        Py_CLEAR(view);
    return (PyObject *)view;
}

PYL_API PyObject *pyl_c_view_of_nothing(PyObject *description) {
    return (PyObject *)pyl_c_view_new(description);
}

static void pyl_c_view_let_go(PylView *view) {
    PyThreadState *thread = pyl_current_thread();
    PyObject *exception = pyl_take_exception(thread);
    view->at = (PylGeometry){0};
    PyBuffer_Release(&view->buffer);
    Py_CLEAR(view->source);
    pyl_put_exception(thread, exception);
}

static int pyl_c_view_turn_to(PylView *view, PyObject *object, int dimensions, int flags) {
    pyl_c_view_let_go(view);
    if (object == Py_None || (pyl_c_view_take_buffer(view, object, dimensions, flags) == 0 &&
                              pyl_c_view_check(view, dimensions, flags) == 0))
        return 0;
    pyl_c_view_let_go(view);
    return -1;
}

/* The old buffer goes first, since an object may lend only one at a time. */
PYL_API int pyl_c_view_retake(PyObject *holder, PyObject *object, int dimensions, int flags) {
    PylView *view = (PylView *)holder;
    PyObject *old = pyl_c_object_or_none(view->source);
    int status = pyl_c_view_turn_to(view, object, dimensions, flags);
    if (status < 0) {
        PyThreadState *thread = pyl_current_thread();
        PyObject *exception = pyl_take_exception(thread);
        if (pyl_c_view_turn_to(view, old, dimensions, flags) == 0) {
            pyl_put_exception(thread, exception);
        } else {
            Py_DECREF(exception);
            PyErr_SetString(PyExc_ValueError, "neither the new buffer nor the old one could be acquired");
        }
    }
    Py_DECREF(old);
    return status;
}

PYL_API PyObject *pyl_c_view_of_any(PyObject *object, int request) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(object, &buffer, request | PyBUF_FORMAT) < 0)
        return NULL;
    PyObject *description = pyl_c_describe_format(buffer.format ? buffer.format : "B", buffer.itemsize);
    PyBuffer_Release(&buffer);
    PyObject *view =
        description ? pyl_c_view_from(object, description, -1, 0xff08 | (request & PyBUF_WRITABLE ? 4 : 0)) : NULL;
    Py_XDECREF(description);
    return view;
}

static PyObject *pyl_c_view_part(PylView *whole, const PylGeometry *at) {
    PylView *view = pyl_c_view_new(whole->description);
    if (view) {
        view->at = *at;
        view->is_readonly = whole->is_readonly;
        view->parent = (PylView *)Py_NewRef(whole->parent ? whole->parent : whole);
    }
    return (PyObject *)view;
}

/* A view of ours for part of an owner that is another module's. */
PYL_COLD PyObject *pyl_c_view_stand_in(PylView *owner, const PylGeometry *at, PyObject *description) {
    const Py_buffer *buffer = &owner->buffer;
    description = description ? Py_NewRef(description)
                              : pyl_c_describe_format(buffer->format ? buffer->format : "B", buffer->itemsize);
    PylView *view = description ? pyl_c_view_new(description) : NULL;
    Py_XDECREF(description);
    if (!view)
        return NULL;
    view->at = *at;
    view->is_readonly = buffer->readonly;
    view->is_stand_in = 1;
    /* No such owner has anything to do when a buffer is released. */
    view->buffer = (Py_buffer){.obj = Py_NewRef(owner), .format = buffer->format};
    if (!(view->source = PyObject_GetAttrString((PyObject *)owner, "base")))
        Py_CLEAR(view);
    return (PyObject *)view;
}

PYL_INLINE int pyl_c_is_own_view(PylView *owner) {
    return Py_TYPE(owner)->tp_dealloc == (destructor)pyl_c_view_dealloc;
}

/* The object for part of an owner of any kind. `suboffsets` may be NULL. */
PYL_INLINE PyObject *pyl_c_view_within(PylView *owner, char *data, int dimensions, const Py_ssize_t *shape,
                                       const Py_ssize_t *strides, const Py_ssize_t *suboffsets, PyObject *description) {
    if ((PyObject *)owner == Py_None)
        return Py_NewRef(Py_None);
    PylGeometry at = {.data = data, .dimensions = dimensions};
    int is_own = pyl_c_is_own_view(owner);
    int is_whole = is_own && data == owner->at.data && dimensions == owner->at.dimensions;
    for (int i = 0; i < dimensions; i++) {
        at.shape[i] = shape[i];
        at.strides[i] = strides[i];
        at.suboffsets[i] = suboffsets ? suboffsets[i] : -1;
        is_whole = is_whole && at.shape[i] == owner->at.shape[i] && at.strides[i] == owner->at.strides[i] &&
                   at.suboffsets[i] == owner->at.suboffsets[i];
    }
    if (!is_own)
        return pyl_c_view_stand_in(owner, &at, description);
    return is_whole ? Py_NewRef(owner) : pyl_c_view_part(owner, &at);
}

PYL_API PyObject *pyl_c_view_keep(const void *record, int dimensions, int has_suboffsets, PyObject *description) {
    const Py_ssize_t *shape = (const Py_ssize_t *)record + 1, *strides = shape + dimensions;
    PylView *owner;
    char *data;
    memcpy(&owner, strides + dimensions, sizeof owner);
    memcpy(&data, record, sizeof data);
    return pyl_c_view_within(owner, data, dimensions, shape, strides, has_suboffsets ? strides + dimensions + 1 : NULL,
                             description);
}

/* A dense view of zeroed memory, or of the memory that `at` has. */
static PylView *pyl_c_view_allocate(PyObject *description, PylGeometry at, int is_fortran) {
    Py_ssize_t size = PYL_C_SIZE(description);
    for (int i = 0; i < at.dimensions; i++) {
        if (__builtin_mul_overflow(size, at.shape[i], &size))
            return (PylView *)PyErr_NoMemory();
    }
    PylView *view = pyl_c_view_new(description);
    if (view && !at.data && !(at.data = view->allocation = (char *)calloc((size_t)size + 1, 1))) {
        Py_DECREF(view);
        return (PylView *)PyErr_NoMemory();
    }
    if (view) {
        pyl_c_make_dense(&at, PYL_C_SIZE(description), is_fortran);
        view->at = at;
        view->is_fortran = is_fortran;
        view->frees_data = view->allocation != NULL;
        view->allocated_objects = view->allocation && PYL_C_KIND(description) == 'O' ? pyl_c_item_count(&at) : 0;
    }
    return view;
}

PYL_API PyObject *pyl_c_array_of_memory(char *address, PyObject *description, PyObject *shape, int is_fortran) {
    PylGeometry at = {.data = address, .dimensions = (int)Py_MIN(PyTuple_GET_SIZE(shape), INT_MAX)};
    if (at.dimensions < 1 || at.dimensions > PYL_MOST_AXES)
        return PyErr_Format(PyExc_ValueError, "an array has 1 to %d dimensions", PYL_MOST_AXES);
    for (int i = 0; i < at.dimensions; i++) {
        if ((at.shape[i] = pyl_c_object_to_index(PyTuple_GET_ITEM(shape, i))) <= 0)
            return PyErr_Occurred() ? NULL
                                    : PyErr_Format(PyExc_ValueError, "Invalid shape in axis %d: %zd.", i, at.shape[i]);
    }
    return (PyObject *)pyl_c_view_allocate(description, at, is_fortran);
}

static PyObject *pyl_c_array_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    static const char *names[] = {"shape", "itemsize", "format", "mode", "allocate_buffer", NULL};
    int allocates = 1;
    PyObject *shape;
    Py_ssize_t item_size, length;
    const char *format, *mode = "c";
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O!ns#|s#p:array", (char **)names, &PyTuple_Type, &shape,
                                     &item_size, &format, &length, &mode, &length, &allocates))
        return NULL;
    if (!PyTuple_GET_SIZE(shape))
        return PyErr_Format(PyExc_ValueError, "Empty shape tuple for cython.array");
    if (item_size <= 0 || item_size >= PyLong_BASE)
        return PyErr_Format(PyExc_ValueError, "itemsize %s for cython.array", item_size <= 0 ? "<= 0" : "is too large");
    if (strcmp(mode, "c") && strcmp(mode, "fortran"))
        return PyErr_Format(PyExc_ValueError, "Invalid mode, expected 'c' or 'fortran', got %s", mode);
    PyObject *description = pyl_c_describe_format(format, item_size);
    PylView *view = description ? (PylView *)pyl_c_array_of_memory(allocates ? NULL : (char *)names, description, shape,
                                                                   mode[0] == 'f')
                                : NULL;
    /* Its owner sets the data. */
    if (view && !allocates)
        view->at.data = NULL;
    Py_XDECREF(description);
    if (view && !(view->format = PyBytes_FromString(format)))
        Py_CLEAR(view);
    if (!view || Py_TYPE(view) == type)
        return (PyObject *)view;
    /* An instance of a subclass takes its members over. */
    PylView *instance = (PylView *)type->tp_alloc(type, 0);
    if (instance) {
        memcpy((char *)instance + sizeof(PyObject), (char *)view + sizeof(PyObject), sizeof *view - sizeof(PyObject));
        memset((char *)view + sizeof(PyObject), 0, sizeof *view - sizeof(PyObject));
    }
    Py_DECREF(view);
    return (PyObject *)instance;
}
