/* What a typed nest leaves behind: a list of records, up to PYL_RECORD_END.
 *
 *   PYL_RECORD_VARIABLE  its length, whether it applies, the variable, a value
 *   PYL_RECORD_RESULT    its length, whether it applies, where to put a reference, a value
 *   PYL_RECORD_SLOT      its length, whether it applies, a slot whose loop has ended
 *   PYL_RECORD_LOOP      its length, whether it applies, the slot, the Wrappings, the number of sequences, the words
 *                        of the loop's state, a value for each sequence
 *
 * A value is one of these:
 *
 *   PYL_RECORD_NUMBER    an Encoding, three words
 *   PYL_RECORD_OBJECT    the object
 *   PYL_RECORD_ARRAY     its rank, its words
 *   PYL_RECORD_TUPLE     its length, so many values
 */

enum { PYL_RECORD_LENGTH = 1, PYL_RECORD_APPLIES, PYL_RECORD_TARGET, PYL_RECORD_REST };

#define PYL_MOST_ZIPPED 8

/* Moves `*next` past the value. */
static PyObject *pyl_build_next(PylWord **next) {
    PylWord *value = *next;
    int detail = (int)value[1].whole;
    *next += 2;
    switch (value->whole) {
    case PYL_RECORD_NUMBER:
        *next += 3;
        return pyl_box_number(detail, value + 2);
    case PYL_RECORD_OBJECT:
        return Py_NewRef(value[1].object);
    case PYL_RECORD_ARRAY:
        *next += PYL_ARRAY_SHAPE + 2 * detail;
        return pyl_build_array(detail, value + 2);
    }
    PyObject *tuple = PyTuple_New(detail);
    for (int i = 0; tuple && i < detail; i++) {
        PyObject *item = pyl_build_next(next);
        PyTuple_SET_ITEM(tuple, i, item);
        if (!item)
            Py_CLEAR(tuple);
    }
    return tuple;
}

/* Up to 3.11 an allocation can start a collection, which runs unknown code. */
PYL_INLINE int pyl_pause_collector(void) {
    return !PYL_SINCE_312 && PyGC_Disable();
}

PYL_API PyObject *pyl_build_value(PylWord *record) {
    int is_paused = pyl_pause_collector();
    PyObject *value = pyl_build_next(&record);
    if (is_paused)
        PyGC_Enable();
    return value;
}

/* Calls a function that has no effect with the tuple that the words describe, and puts its result in their place. */
PYL_API int pyl_call_on_numbers(PyObject *function, int64_t types, int encoding, PylWord *words) {
    int is_paused = pyl_pause_collector();
    PyObject *arguments = pyl_build_value(words), *result = arguments ? PyObject_Call(function, arguments, NULL) : NULL;
    int status = result ? pyl_read_number(result, types, encoding, words) : (PyErr_Clear(), -1);
    Py_XDECREF(arguments);
    Py_XDECREF(result);
    if (is_paused)
        PyGC_Enable();
    return status;
}

/* The loop's slot takes the place of its state in the record. */
PYL_INLINE int pyl_build_loop(PylWord *rest) {
    int wrappings = (int)rest[0].whole, count = (int)rest[1].whole, built = 0;
    PylWord *next = rest + 2 + PYL_LOOP_SEQUENCES;
    PyObject *sequences[PYL_MOST_ZIPPED];
    PylSlot slot;
    while (built < count && (sequences[built] = pyl_build_next(&next)))
        built++;
    int status = built == count ? pyl_resume_loop(&slot, rest + 2, sequences, count, wrappings) : -1;
    pyl_release_all(sequences, built);
    if (status == 0)
        memcpy(rest, &slot, sizeof slot);
    return status;
}

#define PYL_EACH_RECORD(record, records)                                                                               \
    for (PylWord *record = records; record->whole != PYL_RECORD_END; record += record[PYL_RECORD_LENGTH].whole)        \
        if (record[PYL_RECORD_APPLIES].whole)

/* What the nest has borrowed may be held by what is replaced, so all is built before anything is released. Where
 * memory runs out, a variable keeps its old value and a loop is left empty. */
PYL_API int pyl_leave_nest(PylFrame *frame, PylWord *records) {
    int status = 0, is_paused = pyl_pause_collector();
    PYL_EACH_RECORD(record, records) {
        PylWord *rest = record + PYL_RECORD_REST, *next = rest;
        if (record->whole == PYL_RECORD_LOOP && (status < 0 || (status = pyl_build_loop(rest)) < 0)) {
            memset(rest, 0, sizeof(PylSlot));
        } else if (record->whole == PYL_RECORD_VARIABLE || record->whole == PYL_RECORD_RESULT) {
            PyObject *built = status < 0 ? NULL : pyl_build_next(&next);
            rest->object = built;
            status = built ? 0 : -1;
        }
    }
    if (is_paused)
        PyGC_Enable();
    /* The loops that have ended come before those that take their slots. */
    PYL_EACH_RECORD(record, records) {
        PylWord *rest = record + PYL_RECORD_REST, target = record[PYL_RECORD_TARGET];
        if (record->whole == PYL_RECORD_SLOT) {
            Py_CLEAR(((PylSlot *)target.address)->object);
        } else if (record->whole == PYL_RECORD_LOOP) {
            memcpy(target.address, rest, sizeof(PylSlot));
            if (status < 0)
                Py_CLEAR(((PylSlot *)target.address)->object);
        } else if (record->whole == PYL_RECORD_RESULT) {
            *(PyObject **)target.address = rest->object;
        } else if (rest->object) {
            PyObject *old = pyl_take(&frame->localsplus[target.whole]);
            frame->localsplus[target.whole] = pyl_hold(rest->object);
            pyl_discard_unless_null(old);
        }
    }
    return status;
}
