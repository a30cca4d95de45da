/* Assignments to several targets. */

PYL_COLD void pyl_reject_surplus(PyObject *iterable, Py_ssize_t expected) {
    int is_sized = PyList_CheckExact(iterable) || PyTuple_CheckExact(iterable) || PyDict_CheckExact(iterable);
    Py_ssize_t length = PYL_SINCE_314 && is_sized ? PyObject_Size(iterable) : 0;
    if (length > expected)
        PyErr_Format(PyExc_ValueError, "too many values to unpack (expected %zd, got %zd)", expected, length);
    else
        PyErr_Format(PyExc_ValueError, "too many values to unpack (expected %zd)", expected);
}

/* Moves the last `count` items of `rest` to `results`, if it has that many. */
PYL_INLINE int pyl_unpack_tail(PyObject *rest, PyObject **results, Py_ssize_t count) {
    Py_ssize_t kept = PyList_GET_SIZE(rest) - count;
    if (kept < 0)
        return 0;
    for (Py_ssize_t i = 0; i < count; i++)
        results[i] = PyList_GET_ITEM(rest, kept + i);
    Py_SET_SIZE(rest, kept);
    return 1;
}

/* `star` is -1 where there is none. */
PYL_OUTLINE int pyl_unpack_iterable(PyObject *iterable, Py_ssize_t star, PyObject **results, Py_ssize_t count) {
    PyObject *iterator = NULL, *rest = NULL;
    Py_ssize_t taken = 0, leading = star < 0 ? count : star;
    int status = -1;
    if (!pyl_is_iterable(iterable))
        PyErr_Format(PyExc_TypeError, "cannot unpack non-iterable %.200s object", Py_TYPE(iterable)->tp_name);
    else
        iterator = PyObject_GetIter(iterable);
    while (iterator && taken < leading && (results[taken] = PyIter_Next(iterator)))
        taken++;
    if (iterator && taken == leading)
        rest = star < 0 ? PyIter_Next(iterator) : PySequence_List(iterator);
    if (!PyErr_Occurred()) {
        if (star < 0 && taken < count) {
            PyErr_Format(PyExc_ValueError, "not enough values to unpack (expected %zd, got %zd)", count, taken);
        } else if (star < 0 && rest) {
            pyl_reject_surplus(iterable, count);
        } else if (star < 0) {
            status = 0;
        } else if (rest && pyl_unpack_tail(rest, results + star + 1, count - star - 1)) {
            results[star] = Py_NewRef(rest);
            status = 0;
        } else {
            PyErr_Format(PyExc_ValueError, "not enough values to unpack (expected at least %zd, got %zd)", count - 1,
                         taken + (rest ? PyList_GET_SIZE(rest) : 0));
        }
    }
    Py_XDECREF(rest);
    while (status < 0 && taken > 0)
        Py_DECREF(results[--taken]);
    Py_XDECREF(iterator);
    Py_DECREF(iterable);
    return status;
}

PYL_API void pyl_take_items(PyObject *sequence) {
    Py_ssize_t count = Py_SIZE(sequence);
    if (PYL_RECYCLES && Py_REFCNT(sequence) == 1 && PyTuple_CheckExact(sequence)) {
        pyl_untrack(sequence);
        pyl_free_block((PyGC_Head *)sequence - 1, sizeof(PyGC_Head) + pyl_tuple_size(count));
        return;
    }
    for (PyObject **item = PySequence_Fast_ITEMS(sequence); count > 0; count--)
        Py_INCREF(*item++);
    pyl_discard(sequence);
}

PYL_API int pyl_unpack(PyObject *iterable, PyObject **results, Py_ssize_t result_count) {
    int is_like_tuple = PyTuple_Check(iterable) && Py_TYPE(iterable)->tp_iter == PyTuple_Type.tp_iter;
    if ((!is_like_tuple && !PyList_CheckExact(iterable)) || Py_SIZE(iterable) != result_count)
        return pyl_unpack_iterable(iterable, -1, results, result_count);
    pyl_move_items(results, PySequence_Fast_ITEMS(iterable), result_count);
    pyl_take_items(iterable);
    return 0;
}

PYL_API int pyl_unpack_starred(PyObject *iterable, int star, PyObject **results, Py_ssize_t result_count) {
    return pyl_unpack_iterable(iterable, star, results, result_count);
}
