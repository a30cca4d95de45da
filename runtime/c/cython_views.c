/* Typed memoryviews, and `cython.view.array`, which is a view that has memory of its own. */

#define PYL_MOST_AXES 8

typedef struct {
    char *data;
    Py_ssize_t shape[PYL_MOST_AXES];
    Py_ssize_t strides[PYL_MOST_AXES];
    Py_ssize_t suboffsets[PYL_MOST_AXES]; /* As in a `Py_buffer`. */
    int dimensions;
} PylGeometry;

typedef struct PylView {
    PyObject ob_base;
    PylGeometry at;
    int is_readonly;
    int frees_data;
    void (*free_data)(void *data);
    PyObject *description;
    struct PylView *parent; /* Of a slice: the view that has the members below. */
    Py_buffer buffer;       /* Its `obj` is NULL unless it was taken from an object. */
    PyObject *source;
    PyObject *format;
    char *allocation;
    Py_ssize_t allocated_objects;
} PylView;

_Static_assert(offsetof(PylView, at.data) == 16 && offsetof(PylView, at.strides) == 24 + 8 * PYL_MOST_AXES &&
                   offsetof(PylView, frees_data) == 228 && offsetof(PylView, free_data) == 232,
               "generated code reads these");

static PyTypeObject *pyl_c_view_type(void);

static PylView *pyl_c_view_new(PyObject *description) {
    PyTypeObject *type = pyl_c_view_type();
    PylView *view = type ? (PylView *)type->tp_alloc(type, 0) : NULL;
    if (view)
        view->description = Py_NewRef(description);
    return view;
}

static void pyl_c_view_dealloc(PylView *view) {
    PyTypeObject *type = Py_TYPE(view);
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
    type->tp_free(view);
    Py_DECREF(type);
}

static int pyl_c_view_traverse(PylView *view, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(view));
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
    PylGeometry dense = view->at;
    pyl_c_make_dense(&dense, PYL_C_SIZE(view->description), is_fortran);
    for (int i = 0; i < dense.dimensions; i++) {
        if (dense.shape[i] > 1 && dense.strides[i] != view->at.strides[i])
            return pyl_c_item_count(&dense) == 0;
    }
    return 1;
}

static int pyl_c_view_check(PylView *view, int dimensions, int flags) {
    if (dimensions >= 0 && view->at.dimensions != dimensions)
        return pyl_c_fail(PyExc_ValueError, "Buffer has wrong number of dimensions (expected %d, got %d)", dimensions,
                          view->at.dimensions);
    int indirect = pyl_c_indirect_axes(&view->at), unfit = (indirect & ~(flags >> 8)) | (flags >> 16 & ~indirect);
    if (unfit)
        return pyl_c_fail(PyExc_ValueError, "Buffer not compatible with %s access in dimension %d.",
                          indirect & unfit & -unfit ? "direct" : "indirect", __builtin_ctz((unsigned)unfit));
    if (flags & 4 && view->is_readonly)
        return pyl_c_fail(PyExc_ValueError, "buffer source array is read-only");
    if (flags & 3 && !pyl_c_is_dense(view, flags & 2))
        return pyl_c_fail(PyExc_ValueError, "Buffer not %s contiguous.", flags & 2 ? "Fortran" : "C");
    return 0;
}

static int pyl_c_view_take_buffer(PylView *view, PyObject *object, int flags) {
    Py_buffer *buffer = &view->buffer;
    int request = PyBUF_FORMAT | (flags & 1    ? PyBUF_C_CONTIGUOUS
                                  : flags & 2  ? PyBUF_F_CONTIGUOUS
                                  : flags >> 8 ? PyBUF_INDIRECT
                                               : PyBUF_STRIDES);
    if (PyObject_GetBuffer(object, buffer, request | (flags & 4 ? PyBUF_WRITABLE : 0)) < 0) {
        buffer->obj = NULL;
        return -1;
    }
    view->source = Py_NewRef(object);
    if (buffer->ndim > PYL_MOST_AXES)
        return pyl_c_fail(PyExc_ValueError, "Buffer has too many dimensions (%d > %d)", buffer->ndim, PYL_MOST_AXES);
    if (flags & 8 ? buffer->itemsize != PYL_C_SIZE(view->description) : !pyl_c_format_fits(buffer, view->description))
        return pyl_c_fail(PyExc_ValueError,
                          "Buffer dtype mismatch, expected '%s' but got the format '%s' with items of %zd bytes",
                          PYL_C_NAME(view->description), buffer->format ? buffer->format : "B", buffer->itemsize);
    view->at.data = buffer->buf;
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
    if (view && (pyl_c_view_take_buffer(view, object, flags) < 0 || pyl_c_view_check(view, dimensions, flags) < 0))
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
    if (object == Py_None ||
        (pyl_c_view_take_buffer(view, object, flags) == 0 && pyl_c_view_check(view, dimensions, flags) == 0))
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

/* A dense view of zeroed memory, or of the memory that `at` has. */
static PylView *pyl_c_view_allocate(PyObject *description, PylGeometry at, int is_fortran) {
    Py_ssize_t size = PYL_C_SIZE(description);
    for (int i = 0; i < at.dimensions; i++) {
        if (__builtin_mul_overflow(size, at.shape[i], &size))
            return (PylView *)PyErr_NoMemory();
    }
    PylView *view = pyl_c_view_new(description);
    if (view && !at.data && !(at.data = view->allocation = calloc((size_t)size + 1, 1))) {
        Py_DECREF(view);
        return (PylView *)PyErr_NoMemory();
    }
    if (view) {
        pyl_c_make_dense(&at, PYL_C_SIZE(description), is_fortran);
        view->at = at;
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
    static char *names[] = {"shape", "itemsize", "format", "mode", "allocate_buffer", NULL};
    int allocates = 1;
    PyObject *shape;
    Py_ssize_t item_size, length;
    const char *format, *mode = "c";
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O!ns#|s#p:array", names, &PyTuple_Type, &shape, &item_size,
                                     &format, &length, &mode, &length, &allocates))
        return NULL;
    if (item_size <= 0 || item_size >= PyLong_BASE || (strcmp(mode, "c") && strcmp(mode, "fortran")))
        return PyErr_Format(PyExc_ValueError, "an array needs a positive item size, and the mode 'c' or 'fortran'");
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

/* Moves the start of a selection, which lies behind its last axis of pointers. */
static void pyl_c_advance(PylGeometry *at, Py_ssize_t bytes) {
    int indirect = pyl_c_indirect_axes(at);
    if (indirect)
        at->suboffsets[31 - __builtin_clz((unsigned)indirect)] += bytes;
    else
        at->data += bytes;
}

static int pyl_c_add_axis(PylGeometry *at, Py_ssize_t length, Py_ssize_t stride, Py_ssize_t suboffset) {
    if (at->dimensions == PYL_MOST_AXES)
        return pyl_c_fail(PyExc_IndexError, "a memoryview has at most %d dimensions", PYL_MOST_AXES);
    at->shape[at->dimensions] = length;
    at->suboffsets[at->dimensions] = suboffset;
    at->strides[at->dimensions++] = stride;
    return 0;
}

/* Fills `at` with what an index selects. */
static int pyl_c_view_select(PylView *view, PyObject *index, PylGeometry *at) {
    int is_tuple = PyTuple_Check(index), axis = 0;
    PyObject **parts = is_tuple ? ((PyTupleObject *)index)->ob_item : &index;
    Py_ssize_t count = is_tuple ? PyTuple_GET_SIZE(index) : 1, spare = view->at.dimensions;
    for (Py_ssize_t i = 0; i < count; i++)
        spare -= parts[i] != Py_None && parts[i] != Py_Ellipsis;
    if (spare < 0)
        return pyl_c_fail(PyExc_IndexError, "too many indices for a memoryview");
    *at = (PylGeometry){.data = view->at.data};
    for (Py_ssize_t i = 0; i <= count; i++) {
        Py_ssize_t start, stop, step;
        int status = 0;
        if (i == count || parts[i] == Py_Ellipsis) {
            for (; status == 0 && spare; spare--, axis++)
                status = pyl_c_add_axis(at, view->at.shape[axis], view->at.strides[axis], view->at.suboffsets[axis]);
        } else if (parts[i] == Py_None) {
            status = pyl_c_add_axis(at, 1, 0, -1);
        } else if (PySlice_Check(parts[i])) {
            if (PySlice_Unpack(parts[i], &start, &stop, &step) < 0)
                return -1;
            Py_ssize_t length = PySlice_AdjustIndices(view->at.shape[axis], &start, &stop, step);
            pyl_c_advance(at, length ? start * view->at.strides[axis] : 0);
            status = pyl_c_add_axis(at, length, view->at.strides[axis] * step, view->at.suboffsets[axis]);
            axis++;
        } else {
            if ((start = pyl_c_object_to_index(parts[i])) == -1 && PyErr_Occurred())
                return -1;
            start += start < 0 ? view->at.shape[axis] : 0;
            if ((size_t)start >= (size_t)view->at.shape[axis])
                return pyl_c_raise_index(axis), -1;
            if (view->at.suboffsets[axis] < 0)
                pyl_c_advance(at, start * view->at.strides[axis]);
            else if (!at->dimensions)
                at->data = pyl_c_step(&view->at, axis, at->data, start);
            else
                status = pyl_c_fail(PyExc_IndexError,
                                    "All dimensions preceding dimension %d must be indexed and not sliced", axis);
            axis++;
        }
        if (status < 0)
            return -1;
    }
    return 0;
}

static PyObject *pyl_c_view_get(PylView *view, PyObject *index) {
    PylGeometry at;
    if (pyl_c_view_select(view, index, &at) < 0)
        return NULL;
    return at.dimensions ? pyl_c_view_part(view, &at) : pyl_c_value_to_object(view->description, at.data);
}

static PyObject *pyl_c_view_item(PylView *view, Py_ssize_t position) {
    PyObject *index = PyLong_FromSsize_t(position), *item = index ? pyl_c_view_get(view, index) : NULL;
    Py_XDECREF(index);
    return item;
}

static void pyl_c_copy_items(PyObject *description, const PylGeometry *to, char *target, const PylGeometry *from,
                             char *source, int axis) {
    Py_ssize_t size = PYL_C_SIZE(description);
    if (axis < to->dimensions) {
        if (axis + 1 == to->dimensions && to->strides[axis] == size && from->strides[axis] == size &&
            to->suboffsets[axis] < 0 && from->suboffsets[axis] < 0 && PYL_C_KIND(description) != 'O') {
            memmove(target, source, (size_t)(size * to->shape[axis]));
            return;
        }
        for (Py_ssize_t i = 0; i < to->shape[axis]; i++)
            pyl_c_copy_items(description, to, pyl_c_step(to, axis, target, i), from, pyl_c_step(from, axis, source, i),
                             axis + 1);
    } else if (PYL_C_KIND(description) == 'O') {
        Py_XSETREF(*(PyObject **)target, Py_XNewRef(*(PyObject *const *)source));
    } else {
        memcpy(target, source, (size_t)size);
    }
}

static PylView *pyl_c_view_duplicate(PylView *view, int is_fortran) {
    PylGeometry at = view->at;
    at.data = NULL;
    PylView *copy = pyl_c_view_allocate(view->description, at, is_fortran);
    if (copy)
        pyl_c_copy_items(view->description, &copy->at, copy->at.data, &view->at, view->at.data, 0);
    return copy;
}

/* The lowest address of any item, or with `direction` 1 the highest. */
static char *pyl_c_extent(const PylGeometry *at, int direction) {
    char *address = at->data;
    for (int i = 0; i < at->dimensions; i++)
        address += at->strides[i] * direction > 0 ? at->strides[i] * (at->shape[i] - 1) : 0;
    return address;
}

/* Copies a view or one item to every place of `at`. Leading axes and those of length 1 are repeated. */
static int pyl_c_view_assign(PylView *view, const PylGeometry *at, PyObject *value) {
    int kind = PYL_C_KIND(view->description), is_view = Py_TYPE(value)->tp_dealloc == (destructor)pyl_c_view_dealloc;
    PylView *source = NULL;
    if (is_view || (kind != 'O' && PyObject_CheckBuffer(value))) {
        source = (PylView *)pyl_c_view_from(value, view->description, -1, 0xff00);
        /* One of NumPy's numbers has a buffer too. */
        if (!source && (is_view || PySequence_Check(value) || !pyl_swallow(PyExc_ValueError)))
            return -1;
    }
    Py_ssize_t size = PYL_C_SIZE(view->description);
    PylGeometry from = {0};
    memset(from.suboffsets, -1, sizeof from.suboffsets);
    if (!source) {
        source = pyl_c_view_allocate(view->description, (PylGeometry){0}, 0);
        if (source && pyl_c_object_to_value(view->description, value, source->at.data) < 0)
            Py_CLEAR(source);
    } else if (pyl_c_indirect_axes(at) || pyl_c_indirect_axes(&source->at) ||
               (pyl_c_extent(&source->at, -1) < pyl_c_extent(at, 1) + size &&
                pyl_c_extent(at, -1) < pyl_c_extent(&source->at, 1) + size)) {
        Py_SETREF(source, pyl_c_view_duplicate(source, 0));
    }
    int status = source ? 0 : -1;
    for (int i = 0; status == 0 && i < source->at.dimensions; i++) {
        int axis = i + at->dimensions - source->at.dimensions;
        Py_ssize_t length = axis < 0 ? 1 : at->shape[axis];
        if (source->at.shape[i] != 1 && source->at.shape[i] != length)
            status = pyl_c_fail(PyExc_ValueError, "got differing extents in dimension %d (got %zd and %zd)", i, length,
                                source->at.shape[i]);
        else if (source->at.shape[i] != 1)
            from.strides[axis] = source->at.strides[i];
    }
    if (status == 0)
        pyl_c_copy_items(view->description, at, at->data, &from, source->at.data, 0);
    Py_XDECREF(source);
    return status;
}

static int pyl_c_view_set(PylView *view, PyObject *index, PyObject *value) {
    PylGeometry at;
    if (!value || view->is_readonly)
        return pyl_c_fail(PyExc_TypeError,
                          value ? "Cannot assign to read-only memoryview" : "cannot delete an item of a memoryview");
    if (pyl_c_view_select(view, index, &at) < 0)
        return -1;
    return at.dimensions ? pyl_c_view_assign(view, &at, value)
                         : pyl_c_object_to_value(view->description, value, at.data);
}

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

static PyObject *pyl_c_view_is_c(PyObject *view, PyObject *Py_UNUSED(nothing)) {
    return pyl_boolean(pyl_c_is_dense((PylView *)view, 0));
}

static PyObject *pyl_c_view_is_fortran(PyObject *view, PyObject *Py_UNUSED(nothing)) {
    return pyl_boolean(pyl_c_is_dense((PylView *)view, 1));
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

#define PYL_C_VIEW_ATTRIBUTE(name, letter) {name, (getter)pyl_c_view_attribute, NULL, NULL, letter}

static PyTypeObject *pyl_c_view_type(void) {
    static PyGetSetDef attributes[] = {
        PYL_C_VIEW_ATTRIBUTE("base", "b"),
        PYL_C_VIEW_ATTRIBUTE("memview", "m"),
        PYL_C_VIEW_ATTRIBUTE("ndim", "d"),
        PYL_C_VIEW_ATTRIBUTE("itemsize", "i"),
        PYL_C_VIEW_ATTRIBUTE("size", "c"),
        PYL_C_VIEW_ATTRIBUTE("nbytes", "n"),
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
             *sequence = made ? pyl_c_import("_collections_abc", "Sequence") : NULL;
    if (sequence && pyl_status_of(PyObject_CallMethod(sequence, "register", "O", made)) == 0 && !type)
        type = (PyTypeObject *)Py_NewRef(made);
    Py_XDECREF(sequence);
    Py_XDECREF(made);
    return type;
}

PYL_API PyObject *pyl_c_array_class(void) {
    return Py_XNewRef(pyl_c_view_type());
}
