/* What a trace asks in order to follow a call, when its inline test has failed. Only pyl_make_instance has an effect.
 */

/* These two have tables of their own. A row there has `found` only if it is the answer, and `guard` if there is none.
 */
PYL_OUTLINE PylLookup *pyl_member_row(PyTypeObject *type, PylAttribute *attribute) {
    PylLookup lookup;
    pyl_describe(&lookup, type, attribute->name);
    lookup.guard = lookup.version && !lookup.found;
    if (type->tp_getattro != PyObject_GenericGetAttr)
        lookup.found = NULL;
    return pyl_keep_row(attribute, &lookup);
}

PYL_API PyObject *pyl_peek_member(PyObject *type, PylAttribute *attribute) {
    return pyl_member_row((PyTypeObject *)type, attribute)->found;
}

PYL_API int pyl_guard_lacks_member(PyObject *type, PylAttribute *attribute) {
    return pyl_member_row((PyTypeObject *)type, attribute)->guard - 1;
}

PYL_API int pyl_guard_goes_first(PyObject *left, PyObject *right) {
    PyObject *order = ((PyTypeObject *)right)->tp_mro;
    for (Py_ssize_t i = 1; order && i < PyTuple_GET_SIZE(order); i++) {
        if (PyTuple_GET_ITEM(order, i) == left)
            return -1;
    }
    return order ? 0 : -1;
}

PYL_API int pyl_guard_room(PyThreadState *thread, int objects) {
#if PYL_SINCE_312
    (void)thread;
    (void)objects;
    return 0;
#else
    struct _gc_runtime_state *collector = &thread->interp->gc;
    struct gc_generation *young = collector->generations;
    return collector->enabled && young->threshold && young->count + objects > young->threshold ? -1 : 0;
#endif
}

/* Where a new instance keeps an attribute: its index among the shared keys, or the negated offset of its slot. */
PYL_COLD int pyl_find_field(PyTypeObject *type, const char *text, size_t length, Py_ssize_t *field) {
    PyObject *name = PyUnicode_FromStringAndSize(text, (Py_ssize_t)length);
    if (!name)
        return 0;
    PyUnicode_InternInPlace(&name);
    PylLookup lookup;
    pyl_describe(&lookup, type, name);
    Py_DECREF(name);
    *field = lookup.write == PYL_ACCESS_SLOT ? -lookup.offset : lookup.index;
    return lookup.write == PYL_ACCESS_SLOT || (lookup.write == PYL_ACCESS_INSTANCE && lookup.index >= 0);
}

/* A shape's table has one row, which holds the array of fields in `shared_count`. */
PYL_COLD int pyl_learn_shape(PylAttribute *shape, PyTypeObject *type) {
    uint32_t version = pyl_lookup(type, PYL_SPECIAL(__init__))->version;
    if (!version || type->tp_new != PyBaseObject_Type.tp_new || type->tp_dealloc != pyl.class_dealloc ||
        type->tp_traverse != pyl.class_traverse || type->tp_finalize || type->tp_del || type->tp_vectorcall ||
        type->tp_flags & Py_TPFLAGS_IS_ABSTRACT || type->tp_getattro != PyObject_GenericGetAttr)
        return 0;
    const char *text = PyUnicode_AsUTF8(shape->name);
    PylLookup *row = &shape->first;
    if (text && !row->shared_count)
        row->shared_count = (const Py_ssize_t *)PyMem_RawCalloc(strlen(text) / 2 + 1, sizeof(Py_ssize_t));
    row->version = PYL_NO_VERSION;
    int fits = text && row->shared_count;
    for (Py_ssize_t *field = (Py_ssize_t *)row->shared_count; fits && *text; field++) {
        size_t length = strcspn(text, " ");
        fits = pyl_find_field(type, text, length, field);
        text += length + (text[length] != 0);
    }
    if (fits)
        row->version = version;
    PyErr_Clear();
    return fits;
}

/* Learning is dear, so few misses try it. The first instance may have yet to add the keys, so the second does too. */
PYL_API int pyl_peek_shape(PyObject *type, PylAttribute *attribute) {
    const uint32_t interval = 64;
    return attribute->attempts++ % interval < 2 ? pyl_learn_shape(attribute, (PyTypeObject *)type) - 1 : -1;
}

PYL_API PyObject *pyl_make_instance(PyObject *type, PylAttribute *shape, PyObject **items, Py_ssize_t count) {
    PyObject *instance = pyl_new_instance((PyTypeObject *)type);
    Py_DECREF(type);
    if (PYL_UNLIKELY(!instance)) {
        pyl_release_all(items, count);
        return NULL;
    }
    const Py_ssize_t *fields = shape->first.shared_count;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (fields[i] < 0) {
            *pyl_word_at(instance, (int)-fields[i]) = items[i];
        } else {
            PyDictValues *values = pyl_instance_values(instance);
            PyObject **first = values->values;
            first[fields[i]] = items[i];
            _PyDictValues_AddToInsertionOrder(values, fields[i]);
        }
    }
    return instance;
}
