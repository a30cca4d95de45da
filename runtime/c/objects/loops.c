/* Loops. */

/* The layout of `range`, which no header gives. */
typedef struct {
    PyObject ob_base;
    PyObject *start;
    PyObject *stop;
    PyObject *step;
} PylRange;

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

PYL_INLINE int pyl_loop_over(PylSlot *slot, PyObject *object, PylLoopKind kind) {
    *slot = (PylSlot){.object = object, .step = kind};
    return 0;
}

PYL_INLINE int pyl_loop_over_iterator(PylSlot *slot, PyObject *iterator) {
    PyTypeObject *type = Py_TYPE(iterator);
    return pyl_loop_over(slot, iterator,
                         type == pyl.generator_type                                         ? PYL_LOOP_GENERATOR
                         : PYL_SINCE_312 && type == &PyListIter_Type                        ? PYL_LOOP_LIST_ITERATOR
                         : PYL_SINCE_312 && type == &PyRangeIter_Type                       ? PYL_LOOP_RANGE_ITERATOR
                         : type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE && type != &PyGen_Type ? PYL_LOOP_NATIVE_ITERATOR
                                                                                            : PYL_LOOP_ITERATOR);
}

PYL_API int pyl_loop_start(PylSlot *slot, PyObject *iterable) {
    PyTypeObject *type = Py_TYPE(iterable);
    if (type == &PyList_Type || (PyList_Check(iterable) && type->tp_iter == PyList_Type.tp_iter))
        return pyl_loop_over(slot, iterable, PYL_LOOP_LIST);
    if (PyTuple_Check(iterable) && type->tp_iter == PyTuple_Type.tp_iter)
        return pyl_loop_over(slot, iterable, PYL_LOOP_TUPLE);
    if (pyl_is_ready_string(iterable))
        return pyl_loop_over(slot, iterable, PYL_LOOP_STRING);
    PylRange *range = (PylRange *)iterable;
    if (PyRange_Check(iterable) && pyl_loop_over_range(slot, range->start, range->stop, range->step)) {
        Py_DECREF(iterable);
        return 0;
    }
    PyObject *iterator = pyl_get_iter(iterable);
    Py_DECREF(iterable);
    return iterator ? pyl_loop_over_iterator(slot, iterator) : -1;
}

/* Fills the slot for `reversed` of a range that fits. */
PYL_INLINE int pyl_loop_backwards(PylSlot *slot, PyObject *iterable) {
    PylRange *range = (PylRange *)iterable;
    if (!PyRange_Check(iterable) || !pyl_loop_over_range(slot, range->start, range->stop, range->step))
        return 0;
    slot->index += (slot->remaining - 1) * slot->step;
    slot->step = -slot->step;
    return 1;
}

PYL_API int pyl_loop_start_call(PyThreadState *thread, PylSlot *slot, PyObject *callable, PyObject **items,
                                Py_ssize_t count) {
    int is_counted = callable == (PyObject *)&PyRange_Type && count >= 1 && count <= 3 &&
                     pyl_loop_over_range(slot, count > 1 ? items[0] : (PyObject *)pyl_zero, items[count > 1],
                                         count > 2 ? items[2] : (PyObject *)(pyl_zero + 1));
    if (is_counted || (callable == (PyObject *)&PyReversed_Type && count == 1 && pyl_loop_backwards(slot, items[0]))) {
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
    return pyl_loop_over_iterator(slot, iterator);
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

PYL_OUTLINE int pyl_advance_iterator(PyThreadState *thread, PylSlot *slot) {
    PyObject *iterator = slot->object, *method = pyl_special_function(Py_TYPE(iterator), PYL_SPECIAL(__next__));
    if (method) {
        slot->item = pyl_call_special(thread, method, iterator, NULL, NULL);
    } else if (PyGen_CheckExact(iterator)) {
        pyl_refund_recursion(thread, PYL_EVALUATION_COST);
        slot->item = PyGen_Type.tp_iternext(iterator);
        pyl_refund_recursion(thread, -PYL_EVALUATION_COST);
    } else {
        slot->item = Py_TYPE(iterator)->tp_iternext(iterator);
    }
    return slot->item ? 1 : pyl_iteration_status(thread);
}

PYL_OUTLINE int pyl_advance_natively(PyThreadState *thread, PylSlot *slot) {
    return (slot->item = Py_TYPE(slot->object)->tp_iternext(slot->object)) ? 1 : pyl_iteration_status(thread);
}

PYL_OUTLINE int pyl_advance_string(PylSlot *slot) {
    if (slot->index >= PyUnicode_GET_LENGTH(slot->object))
        return 0;
    return (slot->item = pyl_character_at(slot->object, slot->index++)) ? 1 : -1;
}

PYL_OUTLINE int pyl_advance_to_new_int(PylSlot *slot, int64_t value) {
    return (slot->item = pyl_box_int(value)) ? 1 : -1;
}

PYL_INLINE int pyl_advance_to(PylSlot *slot, PyObject *item) {
    slot->item = Py_NewRef(item);
    return 1;
}

PYL_INLINE int pyl_advance_to_int(PylSlot *slot, int64_t value) {
    return (uint64_t)value < _PY_NSMALLPOSINTS ? pyl_advance_to(slot, (PyObject *)(pyl_zero + value))
                                               : pyl_advance_to_new_int(slot, value);
}

PYL_API int pyl_loop_advance(PyThreadState *thread, PylSlot *slot) {
    PyObject *object = slot->object;
    if (!object) {
        if (slot->remaining == 0)
            return 0;
        slot->remaining--;
        slot->index += slot->step;
        return pyl_advance_to_int(slot, slot->index - slot->step);
    }
    if (slot->step == PYL_LOOP_NATIVE_ITERATOR)
        return pyl_advance_natively(thread, slot);
    if (slot->step == PYL_LOOP_GENERATOR)
        return pyl_advance_generator(thread, slot);
    if (slot->step == PYL_LOOP_ITERATOR)
        return pyl_advance_iterator(thread, slot);
#if PYL_SINCE_312
    /* An iterator's own code deals with its end. */
    if (slot->step == PYL_LOOP_LIST_ITERATOR) {
        _PyListIterObject *iterator = (_PyListIterObject *)object;
        if (!iterator->it_seq || (size_t)iterator->it_index >= (size_t)Py_SIZE(iterator->it_seq))
            return pyl_advance_natively(thread, slot);
        return pyl_advance_to(slot, iterator->it_seq->ob_item[iterator->it_index++]);
    }
    if (slot->step == PYL_LOOP_RANGE_ITERATOR) {
        _PyRangeIterObject *iterator = (_PyRangeIterObject *)object;
        long value = iterator->start;
        if (iterator->len <= 0)
            return 0;
        iterator->len--;
        iterator->start = (long)((unsigned long)value + (unsigned long)iterator->step);
        return pyl_advance_to_int(slot, value);
    }
#endif
    if (slot->step == PYL_LOOP_STRING)
        return pyl_advance_string(slot);
    return slot->index < Py_SIZE(object) ? pyl_advance_to(slot, PySequence_Fast_ITEMS(object)[slot->index++]) : 0;
}

PYL_API Py_ssize_t pyl_peek_count(PyObject *iterable) {
    PylRange *range = (PylRange *)iterable;
    PylSlot slot;
    if (PyRange_Check(iterable))
        return pyl_loop_over_range(&slot, range->start, range->stop, range->step) ? slot.remaining : -1;
    return pyl_is_plain_sequence(iterable) ? Py_SIZE(iterable)
           : pyl_is_ready_string(iterable) ? PyUnicode_GET_LENGTH(iterable)
                                           : -1;
}

PYL_API int64_t pyl_range_part(PyObject *range, int is_step) {
    int64_t part = 0;
    pyl_read_int(is_step ? ((PylRange *)range)->step : ((PylRange *)range)->start, &part);
    return part;
}

PYL_API PyObject *pyl_peek_nth(PyObject *iterable, int64_t index) {
    if (!PyRange_Check(iterable))
        return pyl_peek_element(iterable, index);
    int64_t value = pyl_range_part(iterable, 0) + index * pyl_range_part(iterable, 1);
    return (uint64_t)value < _PY_NSMALLPOSINTS ? (PyObject *)(pyl_zero + value) : NULL;
}
