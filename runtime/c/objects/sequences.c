/* Slices of lists, tuples and strs, and the growth of lists. */

PYL_INLINE int pyl_is_plain_sequence(PyObject *object) {
    return PyList_CheckExact(object) || PyTuple_CheckExact(object);
}

PYL_INLINE PyObject *pyl_new_like(PyObject *sequence, Py_ssize_t count) {
    return PyList_CheckExact(sequence) ? pyl_new_list(count) : pyl_new_tuple(count);
}

PYL_INLINE PyObject **pyl_copy_items(PyObject **target, PyObject **source, Py_ssize_t stride, Py_ssize_t count) {
    for (Py_ssize_t i = 0; i < count; i++)
        target[i] = Py_NewRef(source[i * stride]);
    return target + count;
}

/* Two lists or two tuples, neither of them empty. Making the result must start no collection. */
PYL_OUTLINE PyObject *pyl_concatenate(PyObject *left, PyObject *right) {
    PyObject *sum = pyl_new_like(left, Py_SIZE(left) + Py_SIZE(right));
    if (sum) {
        PyObject **rest = pyl_copy_items(PySequence_Fast_ITEMS(sum), PySequence_Fast_ITEMS(left), 1, Py_SIZE(left));
        pyl_copy_items(rest, PySequence_Fast_ITEMS(right), 1, Py_SIZE(right));
    }
    return sum;
}

typedef struct {
    Py_ssize_t start;
    Py_ssize_t stride;
    Py_ssize_t count;
} PylSpan;

/* Whether a slice's bound is None, which leaves `*position` alone, or a plain int, which is clamped. */
PYL_INLINE int pyl_read_bound(PyObject *bound, Py_ssize_t length, int is_backwards, Py_ssize_t *position) {
    int64_t value;
    if (!pyl_read_int(bound, &value))
        return bound == Py_None;
    *position = value < 0 ? Py_MAX(value + length, -is_backwards) : Py_MIN(value, length - is_backwards);
    return 1;
}

/* Whether each part of a slice is None or a plain int, and its step is not zero. */
PYL_INLINE int pyl_read_span(PyObject *lower, PyObject *upper, PyObject *step, Py_ssize_t length, PylSpan *span) {
    int64_t stride = 1;
    if (step != Py_None && (!pyl_read_int(step, &stride) || stride == 0))
        return 0;
    int is_backwards = stride < 0;
    Py_ssize_t start = is_backwards ? length - 1 : 0, stop = is_backwards ? -1 : length;
    if (!pyl_read_bound(lower, length, is_backwards, &start) || !pyl_read_bound(upper, length, is_backwards, &stop))
        return 0;
    Py_ssize_t distance = is_backwards ? start - stop : stop - start, size = Py_ABS(stride);
    *span = (PylSpan){start, stride, distance <= 0 ? 0 : size == 1 ? distance : (distance - 1) / size + 1};
    return 1;
}

PYL_OUTLINE PyObject *pyl_get_slice_generic(PyObject *container, PyObject *lower, PyObject *upper, PyObject *step) {
    /* On 3.11, making the slice can start a collection. */
    PyObject *bounds[] = {Py_NewRef(lower), Py_NewRef(upper), Py_NewRef(step)};
    Py_INCREF(container);
    PyObject *slice = PySlice_New(lower, upper, step);
    pyl_release_all(bounds, 3);
    PyObject *part = slice ? PyObject_GetItem(container, slice) : NULL;
    Py_XDECREF(slice);
    Py_DECREF(container);
    return part;
}

PYL_OUTLINE PyObject *pyl_get_any_slice(PyObject *container, PyObject *lower, PyObject *upper, PyObject *step) {
    PylSpan span;
    if (pyl_is_plain_sequence(container) && pyl_read_span(lower, upper, step, Py_SIZE(container), &span)) {
        if (PyTuple_CheckExact(container) && span.stride == 1 && span.count == Py_SIZE(container))
            return Py_NewRef(container);
        if (PYL_SINCE_312 || pyl_guard_room(pyl_current_thread(), 1) == 0) {
            PyObject *part = pyl_new_like(container, span.count);
            if (part && span.count)
                pyl_copy_items(PySequence_Fast_ITEMS(part), PySequence_Fast_ITEMS(container) + span.start, span.stride,
                               span.count);
            return part;
        }
    } else if (step == Py_None && pyl_is_ready_string(container) &&
               pyl_read_span(lower, upper, Py_None, PyUnicode_GET_LENGTH(container), &span)) {
        if (PyUnicode_IS_COMPACT_ASCII(container) && span.count > 0 && span.count < PyUnicode_GET_LENGTH(container))
            return pyl_ascii_string(pyl_ascii_text(container) + span.start, span.count);
        return PyUnicode_Substring(container, span.start, span.start + span.count);
    }
    return pyl_get_slice_generic(container, lower, upper, step);
}

PYL_OUTLINE PyObject *pyl_ascii_part(const char *text, Py_ssize_t length) {
    return pyl_ascii_string(text, length);
}

/* Starts with the commonest slice, which is a proper part of an ASCII str. */
PYL_API PyObject *pyl_get_slice(PyObject *container, PyObject *lower, PyObject *upper, PyObject *step) {
    if (pyl_is_ascii(container) && step == Py_None) {
        Py_ssize_t length = PyUnicode_GET_LENGTH(container);
        Py_ssize_t start = pyl_is_natural(lower) ? pyl_natural(lower) : lower == Py_None ? 0 : length;
        Py_ssize_t stop = pyl_is_natural(upper) ? pyl_natural(upper) : upper == Py_None ? length : 0;
        if (start < stop && stop <= length && stop - start < length)
            return pyl_ascii_part(pyl_ascii_text(container) + start, stop - start);
    }
    return pyl_get_any_slice(container, lower, upper, step);
}

/* Releases the old items only when all the new ones are in place, and from the last, as CPython does. */
PYL_INLINE void pyl_overwrite_items(PyObject **target, PyObject **source, Py_ssize_t count) {
    PyObject *old[PYL_MOST_POOLED_ITEMS];
    for (Py_ssize_t i = 0; i < count; i++) {
        old[i] = target[i];
        target[i] = Py_NewRef(source[i]);
    }
    while (count-- > 0)
        pyl_discard(old[count]);
}

PYL_API int pyl_set_slice(PyObject *container, PyObject *lower, PyObject *upper, PyObject *step, PyObject *value) {
    PylSpan span;
    int status = 0;
    if (!PyList_CheckExact(container) || step != Py_None || !pyl_is_plain_sequence(value) || value == container ||
        !pyl_read_span(lower, upper, Py_None, Py_SIZE(container), &span)) {
        PyObject *slice = PySlice_New(lower, upper, step);
        status = slice ? PyObject_SetItem(container, slice, value) : -1;
        Py_XDECREF(slice);
    } else if (span.count == Py_SIZE(value) && span.count > 0 && span.count <= PYL_MOST_POOLED_ITEMS) {
        pyl_overwrite_items(((PyListObject *)container)->ob_item + span.start, PySequence_Fast_ITEMS(value),
                            span.count);
    } else {
        status = PyList_SetSlice(container, span.start, span.start + span.count, value);
    }
    pyl_discard(value);
    return status;
}

/* Gives a full list the room that CPython would, if that is little. */
PYL_INLINE int pyl_grow_from_pool(PyListObject *list) {
    size_t needed = (size_t)Py_SIZE(list) + 1, room = (needed + (needed >> 3) + 6) & ~(size_t)3;
    if (!PYL_RECYCLES || list->allocated != Py_SIZE(list) || room > PYL_MOST_POOLED_ITEMS)
        return 0;
    PyObject **items = (PyObject **)pyl_pool_take(&pyl.shared->item_pools[room]);
    if (!items && !(items = (PyObject **)PyMem_Malloc(room * sizeof *items)))
        return 0;
    pyl_move_items(items, list->ob_item, Py_SIZE(list));
    pyl_free_items(list);
    list->ob_item = items;
    list->allocated = (Py_ssize_t)room;
    return 1;
}

PYL_API int pyl_list_append(PyObject *list, PyObject *item) {
    Py_ssize_t length = PyList_GET_SIZE(list);
    if (length < ((PyListObject *)list)->allocated || pyl_grow_from_pool((PyListObject *)list)) {
        ((PyListObject *)list)->ob_item[length] = item;
        Py_SET_SIZE(list, length + 1);
        return 0;
    }
    int status = PyList_Append(list, item);
    Py_DECREF(item);
    return status;
}
