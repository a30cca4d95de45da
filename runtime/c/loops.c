/* Loops and unpacking. */

/* The layout of `range`, which no header gives. */
typedef struct {
    PyObject ob_base;
    PyObject *start;
    PyObject *stop;
    PyObject *step;
} PylRange;

PYL_API PyObject *pyl_get_iter(PyObject *iterable) {
    return PyObject_GetIter(iterable);
}

/* Fills the slot if all three are plain ints and the step is not zero. */
PYL_INLINE int pyl_loop_over_range(PylSlot *slot, PyObject *start, PyObject *stop, PyObject *step) {
    int64_t first, limit, stride;
    if (!pyl_read_int(start, &first) || !pyl_read_int(stop, &limit) || !pyl_read_int(step, &stride) || stride == 0)
        return 0;
    int64_t distance = stride > 0 ? limit - first : first - limit, size = stride > 0 ? stride : -stride;
    slot->object = NULL;
    slot->index = first;
    slot->step = stride;
    slot->remaining = distance <= 0 ? 0 : size == 1 ? distance : (distance - 1) / size + 1;
    return 1;
}

PYL_API int pyl_loop_start(PylSlot *slot, PyObject *iterable) {
    slot->remaining = 0;
    if (PyList_CheckExact(iterable) || PyTuple_CheckExact(iterable) || pyl_is_ready_string(iterable) ||
        Py_IS_TYPE(iterable, pyl.generator_type)) {
        slot->object = iterable;
        slot->index = 0;
        return 0;
    }
    PylRange *range = (PylRange *)iterable;
    if (PyRange_Check(iterable) && pyl_loop_over_range(slot, range->start, range->stop, range->step)) {
        Py_DECREF(iterable);
        return 0;
    }
    PyObject *iterator = PyObject_GetIter(iterable);
    Py_DECREF(iterable);
    if (!iterator)
        return -1;
    slot->object = iterator;
    return 0;
}

PYL_API int pyl_loop_start_call(PyThreadState *thread, PylSlot *slot, PyObject *callable, PyObject **items,
                                Py_ssize_t count) {
    if (callable == (PyObject *)&PyRange_Type && count >= 1 && count <= 3 &&
        pyl_loop_over_range(slot, count > 1 ? items[0] : (PyObject *)pyl_zero, items[count > 1],
                            count > 2 ? items[2] : (PyObject *)(pyl_zero + 1))) {
        Py_DECREF(callable);
        for (Py_ssize_t i = 0; i < count; i++)
            pyl_discard(items[i]);
        return 0;
    }
    PyObject *iterable = pyl_call(thread, callable, items, count);
    return iterable ? pyl_loop_start(slot, iterable) : -1;
}

PYL_API int pyl_loop_start_iterator(PylSlot *slot, PyObject *iterator) {
    /* A generator expression's code can be called with anything. */
    if (!Py_TYPE(iterator)->tp_iternext) {
        PyErr_Format(PyExc_TypeError, "'%.200s' object is not an iterator", Py_TYPE(iterator)->tp_name);
        Py_DECREF(iterator);
        return -1;
    }
    slot->remaining = 0;
    slot->object = iterator;
    return 0;
}

/* After `tp_iternext` has given NULL: 0 for the end, or -1. */
PYL_INLINE int pyl_iteration_status(PyThreadState *thread) {
    return PYL_IS_RAISING(thread) ? pyl_swallow(PyExc_StopIteration) - 1 : 0;
}

PYL_OUTLINE int pyl_advance_generator(PyThreadState *thread, PylSlot *slot) {
    PylGenerator *generator = (PylGenerator *)slot->object;
    PySendResult outcome = PYL_LIKELY(pyl_can_run(generator, Py_None))
                               ? pyl_generator_run(thread, generator, Py_None, &slot->item)
                               : pyl_generator_send_unusual(thread, generator, Py_None, &slot->item);
    if (outcome == PYGEN_RETURN)
        Py_DECREF(slot->item);
    return outcome;
}

_Static_assert(PYGEN_NEXT == 1 && PYGEN_RETURN == 0 && PYGEN_ERROR == -1, "a send's outcome serves as a loop's");

PYL_OUTLINE int pyl_advance_sequence(PylSlot *slot) {
    PyObject *sequence = slot->object;
    Py_ssize_t index = slot->index;
    if (!sequence) {
        if (slot->remaining == 0)
            return 0;
        slot->remaining--;
        slot->index += slot->step;
        slot->item = pyl_box_int(index);
    } else {
        int is_string = PyUnicode_CheckExact(sequence);
        if (index >= (is_string ? PyUnicode_GET_LENGTH(sequence) : Py_SIZE(sequence)))
            return 0;
        slot->index++;
        slot->item = is_string ? pyl_character_at(sequence, index) : Py_NewRef(PySequence_Fast_ITEMS(sequence)[index]);
    }
    return slot->item ? 1 : -1;
}

PYL_API int pyl_loop_advance(PyThreadState *thread, PylSlot *slot) {
    PyObject *iterator = slot->object;
    if (!iterator || !Py_TYPE(iterator)->tp_iternext)
        return pyl_advance_sequence(slot);
    PyTypeObject *type = Py_TYPE(iterator);
    if (type == pyl.generator_type)
        return pyl_advance_generator(thread, slot);
    PyObject *method = pyl_special_function(type, PYL_NAME(__next__));
    slot->item = method ? pyl_call_special(thread, method, iterator, NULL, NULL) : type->tp_iternext(iterator);
    return slot->item ? 1 : pyl_iteration_status(thread);
}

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

PYL_API int pyl_unpack(PyObject *iterable, PyObject **results, Py_ssize_t result_count) {
    if ((!PyTuple_CheckExact(iterable) && !PyList_CheckExact(iterable)) || Py_SIZE(iterable) != result_count)
        return pyl_unpack_iterable(iterable, -1, results, result_count);
    PyObject **items = PySequence_Fast_ITEMS(iterable);
    for (Py_ssize_t i = 0; i < result_count; i++)
        results[i] = Py_NewRef(items[i]);
    Py_DECREF(iterable);
    return 0;
}

PYL_API int pyl_unpack_starred(PyObject *iterable, int star, PyObject **results, Py_ssize_t result_count) {
    return pyl_unpack_iterable(iterable, star, results, result_count);
}
