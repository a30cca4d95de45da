/* A typed nest keeps a `for` as a position in its range or its sequences. This reads that from a slot, and puts it
 * back. */

enum { PYL_LOOP_POSITION, PYL_LOOP_COUNT, PYL_LOOP_START, PYL_LOOP_STEP, PYL_LOOP_SEQUENCES };

/* The layouts of iterators, which no header gives. */
typedef struct {
    PyObject ob_base;
    Py_ssize_t index;
    PyObject *sequence;
} PylSequenceIterator;

typedef struct {
    PyObject ob_base;
#if !PYL_SINCE_312
    long index;
#endif
    long start;
    long step;
    long length;
} PylRangeIterator;

typedef struct {
    PyObject ob_base;
    Py_ssize_t index;
    PyObject *iterator;
    PyObject *result;
    PyObject *long_index;
} PylEnumerate;

typedef struct {
    PyObject ob_base;
    Py_ssize_t count;
    PyObject *iterators;
    PyObject *result;
    int is_strict;
} PylZip;

PYL_API Py_ssize_t pyl_sequence_length(PyObject *sequence) {
    return PyRange_Check(sequence) ? -1 : pyl_peek_count(sequence);
}

PYL_INLINE int pyl_is_sequence_iterator(PyTypeObject *type) {
    return type == &PySeqIter_Type || type == &PyListIter_Type || type == &PyTupleIter_Type ||
           type == &PyBytesIter_Type || type == &PyByteArrayIter_Type || type == &PyUnicodeIter_Type ||
           (type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE &&
            (!strcmp(type->tp_name, "str_ascii_iterator") || !strcmp(type->tp_name, "array.arrayiterator") ||
             !strcmp(type->tp_name, "memory_iterator")));
}

/* An iterator that something else holds could be advanced there, and must not be replaced. */
PYL_INLINE int pyl_is_private(PyObject *iterator, PyTypeObject *type) {
    return Py_IS_TYPE(iterator, type) && Py_REFCNT(iterator) == 1;
}

PYL_INLINE int pyl_read_range_loop(PylSlot *slot, PylWord *state) {
    const int64_t largest = INT64_C(1) << 60;
    int64_t start = slot->index, step = slot->step, count = slot->remaining;
    if (slot->object) {
        PylRangeIterator *iterator = (PylRangeIterator *)slot->object;
        if (!pyl_is_private(slot->object, &PyRangeIter_Type))
            return -1;
        start = iterator->start;
        step = iterator->step;
        count = iterator->length;
#if !PYL_SINCE_312
        start = (int64_t)((uint64_t)start + (uint64_t)iterator->index * (uint64_t)step);
        count -= iterator->index;
#endif
        double end = (double)start + (double)step * (double)count;
        if (start < -largest || start > largest || count < 0 || fabs(end) > (double)largest)
            return -1;
    }
    state[PYL_LOOP_COUNT].whole = count;
    state[PYL_LOOP_START].whole = start;
    state[PYL_LOOP_STEP].whole = step;
    return 0;
}

PYL_API int pyl_read_loop(PylSlot *slot, int sequences, int wrappings, PylWord *state) {
    PyObject *iterator = slot->object, **iterators = &iterator;
    memset(state, 0, sizeof *state * PYL_LOOP_SEQUENCES);
    if (!sequences)
        return pyl_read_range_loop(slot, state);
    if (!iterator)
        return -1;
    if (slot->step <= PYL_LOOP_STRING) {
        state[PYL_LOOP_POSITION].whole = slot->index;
        state[PYL_LOOP_SEQUENCES].object = iterator;
        return wrappings ? -1 : 0;
    }
    if (PYL_HAS(wrappings, PYL_IN_ENUMERATE)) {
        PylEnumerate *outer = (PylEnumerate *)iterator;
        if (!pyl_is_private(iterator, &PyEnum_Type) || outer->long_index || (uint64_t)outer->index >> 60)
            return -1;
        state[PYL_LOOP_START].whole = outer->index;
        iterator = outer->iterator;
    }
    if (PYL_HAS(wrappings, PYL_IN_ZIP)) {
        PylZip *outer = (PylZip *)iterator;
        if (!pyl_is_private(iterator, &PyZip_Type) || outer->count != sequences ||
            !outer->is_strict != !PYL_HAS(wrappings, PYL_IN_STRICT))
            return -1;
        iterators = ((PyTupleObject *)outer->iterators)->ob_item;
    }
    for (int i = 0; i < sequences; i++) {
        PylSequenceIterator *inner = (PylSequenceIterator *)iterators[i];
        if (Py_REFCNT(iterators[i]) != 1 || !pyl_is_sequence_iterator(Py_TYPE(iterators[i])) || !inner->sequence ||
            inner->index < 0 || (i && inner->index != state[PYL_LOOP_POSITION].whole))
            return -1;
        state[PYL_LOOP_POSITION].whole = inner->index;
        state[PYL_LOOP_SEQUENCES + i].object = inner->sequence;
    }
    state[PYL_LOOP_START].whole -= state[PYL_LOOP_POSITION].whole;
    return 0;
}

/* Fills a slot. It borrows the sequences. */
PYL_OUTLINE int pyl_resume_loop(PylSlot *slot, const PylWord *state, PyObject **sequences, int count, int wrappings) {
    int64_t position = state[PYL_LOOP_POSITION].whole;
    if (!count) {
        slot->object = NULL;
        slot->step = state[PYL_LOOP_STEP].whole;
        slot->index = state[PYL_LOOP_START].whole + position * slot->step;
        slot->remaining = state[PYL_LOOP_COUNT].whole - position;
        return 0;
    }
    if (!wrappings && (pyl_is_plain_sequence(sequences[0]) || pyl_is_ready_string(sequences[0]))) {
        pyl_loop_start(slot, Py_NewRef(sequences[0]));
        slot->index = position;
        return 0;
    }
    PyObject *iterators = PyTuple_New(count);
    for (int i = 0; iterators && i < count; i++) {
        PyObject *inner = PyObject_GetIter(sequences[i]);
        if (inner && !pyl_is_sequence_iterator(Py_TYPE(inner))) {
            PyErr_Format(PyExc_SystemError, "a compiled loop cannot go on with a '%.100s'", Py_TYPE(inner)->tp_name);
            Py_CLEAR(inner);
        }
        PyTuple_SET_ITEM(iterators, i, inner);
        if (inner)
            ((PylSequenceIterator *)inner)->index = position;
        else
            Py_CLEAR(iterators);
    }
    if (!iterators)
        return -1;
    PyObject *iterator = PYL_HAS(wrappings, PYL_IN_ZIP) ? PyZip_Type.tp_new(&PyZip_Type, iterators, NULL)
                                                        : Py_NewRef(PyTuple_GET_ITEM(iterators, 0));
    Py_DECREF(iterators);
    if (iterator && PYL_HAS(wrappings, PYL_IN_STRICT))
        ((PylZip *)iterator)->is_strict = 1;
    if (iterator && PYL_HAS(wrappings, PYL_IN_ENUMERATE)) {
        Py_SETREF(iterator, PyEnum_Type.tp_vectorcall((PyObject *)&PyEnum_Type, &iterator, 1, NULL));
        if (iterator)
            ((PylEnumerate *)iterator)->index = state[PYL_LOOP_START].whole + position;
    }
    return iterator ? pyl_loop_over_iterator(slot, iterator) : -1;
}
