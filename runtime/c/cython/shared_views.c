/* Memoryviews in Cython's layout, for what crosses modules.
 *
 * Cython counts the slices of an owner in `slice_count`, with no GIL, and the first of them takes one reference for
 * all. A view of ours starts that count at 1, which stands for all its references. So Cython's code never needs the
 * GIL for a slice of it, and a call that lends one counts nothing. Its deallocator gives that 1 up. */

_Static_assert(sizeof(PylSlice) == 26 * sizeof(void *), "generated code has room for a slice");

static PyObject *pyl_c_view_base(PylView *view) {
    return Py_NewRef(view->source ? view->source : (PyObject *)view);
}

/* Fills the members that Cython's code reads. */
PYL_COLD void pyl_c_view_introduce(PylView *view) {
    /* Of the methods of an owner only the one for its base is called, and its place differs between releases. */
#define PYL_C_FOUR(item) item, item, item, item
    static void *const methods[] = {PYL_C_FOUR(PYL_C_FOUR((void *)pyl_c_view_base))};
    PyGILState_STATE state = PyGILState_Ensure();
    if (!view->buffer.format && !view->format) {
        PyThreadState *thread = pyl_current_thread();
        PyObject *exception = pyl_take_exception(thread), *format = pyl_c_format_of(view->description);
        if (!format)
            Py_FatalError("no memory is left for the format of a memoryview");
        if (view->format)
            Py_DECREF(format);
        else
            view->format = format;
        pyl_put_exception(thread, exception);
    }
    if (!view->methods) {
        if (!view->buffer.format)
            view->buffer.format = PyBytes_AS_STRING(view->format);
        view->buffer.itemsize = PYL_C_SIZE(view->description);
        view->buffer.readonly = view->is_readonly;
        view->request = view->is_readonly ? PyBUF_RECORDS_RO : PyBUF_RECORDS;
        view->holds_objects = PYL_C_KIND(view->description) == 'O';
        view->slice_count = 1;
        __atomic_store_n(&view->methods, &methods[0], __ATOMIC_RELEASE);
    }
    PyGILState_Release(state);
}

PYL_API void *pyl_c_slice_owner(PyObject *object) {
    PylView *view = (PylView *)object;
    if (object == Py_None || !pyl_c_is_own_view(view))
        return view;
    view = view->parent ? view->parent : view;
    if (view->is_stand_in)
        return view->buffer.obj;
    if (PYL_UNLIKELY(!__atomic_load_n(&view->methods, __ATOMIC_ACQUIRE)))
        pyl_c_view_introduce(view);
    return view;
}

/* Counts one slice more, or one fewer. */
static void pyl_c_count_slice(PylView *owner, int change) {
    if (!owner || (PyObject *)owner == Py_None ||
        __atomic_fetch_add(&owner->slice_count, change, __ATOMIC_ACQ_REL) != (change < 0))
        return;
    PyGILState_STATE state = PyGILState_Ensure();
    if (change > 0)
        Py_INCREF(owner);
    else
        Py_DECREF(owner);
    PyGILState_Release(state);
}

static void pyl_c_slice_clear(PylSlice *slice) {
    PylView *owner = slice->owner;
    slice->owner = NULL;
    slice->data = NULL;
    pyl_c_count_slice(owner, -1);
}

PYL_API void pyl_c_slice_store(PylSlice *place, PylSlice *slice) {
    PylView *old = place->owner;
    pyl_c_count_slice(slice->owner, 1);
    *place = *slice;
    pyl_c_count_slice(old, -1);
}

PYL_API void pyl_c_slice_of_result(PylSlice *slice, PyObject *view) {
    memset(slice, 0, sizeof *slice);
    if (!view)
        return;
    PyGILState_STATE state = PyGILState_Ensure();
    slice->owner = (PylView *)pyl_c_slice_owner(view);
    if (view != Py_None) {
        const PylGeometry *at = &((PylView *)view)->at;
        slice->data = at->data;
        memcpy(slice->shape, at->shape, sizeof at->shape);
        memcpy(slice->strides, at->strides, sizeof at->strides);
        memcpy(slice->suboffsets, at->suboffsets, sizeof at->suboffsets);
    }
    pyl_c_count_slice(slice->owner, 1);
    Py_DECREF(view);
    PyGILState_Release(state);
}

PYL_API PyObject *pyl_c_view_of_result(PylSlice *slice, int dimensions, PyObject *description) {
    if (!slice->owner)
        return NULL;
    PyObject *view = pyl_c_view_within(slice->owner, slice->data, dimensions, slice->shape, slice->strides,
                                       slice->suboffsets, description);
    pyl_c_slice_clear(slice);
    return view;
}
