/* Indexes, slices and copies memoryviews. */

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
    Py_ssize_t numbers = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (parts[i] == Py_None || parts[i] == Py_Ellipsis)
            continue;
        if (!PySlice_Check(parts[i]) && !PyIndex_Check(parts[i]))
            return pyl_c_fail(PyExc_TypeError, "Cannot index with type '%S'", Py_TYPE(parts[i]));
        numbers += !PySlice_Check(parts[i]);
        spare--;
    }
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
            PyObject *given = ((PySliceObject *)parts[i])->step;
            if (PyLong_CheckExact(given) && PyObject_Not(given))
                return pyl_c_fail(PyExc_ValueError, "Step may not be zero (axis %d)", axis);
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
            if ((size_t)start >= (size_t)view->at.shape[axis]) {
                if (numbers < view->at.dimensions)
                    return pyl_c_fail(PyExc_IndexError, "Index out of bounds (axis %d)", axis);
                return pyl_c_raise_index(axis), -1;
            }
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
        /* Items of a format that has no C type are only bytes. */
        source = (PylView *)pyl_c_view_from(value, view->description, -1, kind == 'x' ? 0xff08 : 0xff00);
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
    if (!value)
        return pyl_c_fail(PyExc_NotImplementedError, "Subscript deletion not supported by %s", Py_TYPE(view)->tp_name);
    if (view->is_readonly)
        return pyl_c_fail(PyExc_TypeError, "Cannot assign to read-only memoryview");
    if (pyl_c_view_select(view, index, &at) < 0)
        return -1;
    return at.dimensions ? pyl_c_view_assign(view, &at, value)
                         : pyl_c_object_to_value(view->description, value, at.data);
}
