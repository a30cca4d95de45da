/* What a trace asks in order to follow a call, when its inline test has failed. Only pyl_make_instance has an effect.
 */

PYL_OUTLINE PyObject *pyl_peek_method_slowly(PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_lookup(Py_TYPE(object), attribute->name);
    PyObject *own;
    if (lookup->read != PYL_ACCESS_INSTANCE || !lookup->found || !pyl_is_unbound_method(lookup->found) ||
        !pyl_find_own(lookup, object, attribute, 0, &own) || own)
        return NULL;
    if (pyl_site_is_due(attribute))
        pyl_site_fill_method(attribute, lookup, object);
    return lookup->found;
}

PYL_API PyObject *pyl_peek_method(PyObject *object, PylAttribute *attribute) {
    PyObject *method = pyl_find_method_quickly(object, attribute);
    return method ? method : pyl_peek_method_slowly(object, attribute);
}

PYL_API PyObject *pyl_peek_member(PyObject *type, PylAttribute *attribute) {
    PylLookup *lookup = pyl_lookup((PyTypeObject *)type, attribute->name);
    if (!lookup->found || ((PyTypeObject *)type)->tp_getattro != PyObject_GenericGetAttr)
        return NULL;
    attribute->version = lookup->version;
    return attribute->method = lookup->found;
}

PYL_API int pyl_guard_lacks_member(PyObject *type, PylAttribute *attribute) {
    PylLookup *lookup = pyl_lookup((PyTypeObject *)type, attribute->name);
    if (!lookup->version || lookup->found)
        return -1;
    attribute->version = lookup->version;
    return 0;
}

PYL_API PyObject *pyl_peek_super(PyObject *type, PyObject *start, PylAttribute *attribute) {
    PyTypeObject *cls = (PyTypeObject *)type;
    return !PyType_FastSubclass(cls, Py_TPFLAGS_TYPE_SUBCLASS) && pyl_site_knows_super(attribute, cls, start)
               ? attribute->method
               : NULL;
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
    /* The stores that this stands for hold the same name, which keeps it alive for the cache of lookups. */
    PyObject *name = PyUnicode_FromStringAndSize(text, (Py_ssize_t)length);
    if (!name)
        return 0;
    PyUnicode_InternInPlace(&name);
    PylLookup *lookup = pyl_lookup(type, name);
    int is_slot = lookup->read == PYL_ACCESS_SLOT && lookup->write == PYL_ACCESS_SLOT;
    int is_shared =
        lookup->read == PYL_ACCESS_INSTANCE && lookup->write == PYL_ACCESS_INSTANCE && lookup->key_count >= 0;
    if (is_shared)
        pyl_lookup_seek_key(lookup, type);
    *field = is_slot ? -lookup->slot_offset : lookup->index;
    Py_DECREF(name);
    return is_slot || (is_shared && lookup->index >= 0);
}

PYL_COLD int pyl_site_fill_shape(PylAttribute *site, PyTypeObject *type) {
    uint32_t version = pyl_lookup(type, PYL_NAME(__init__))->version;
    if (!version || type->tp_new != PyBaseObject_Type.tp_new || type->tp_dealloc != pyl.class_dealloc ||
        type->tp_traverse != pyl.class_traverse || type->tp_finalize || type->tp_del || type->tp_vectorcall ||
        type->tp_flags & Py_TPFLAGS_IS_ABSTRACT || type->tp_getattro != PyObject_GenericGetAttr)
        return 0;
    const char *text = PyUnicode_AsUTF8(site->name);
    if (text && !site->key_count)
        site->key_count = (const Py_ssize_t *)PyMem_RawCalloc(strlen(text) / 2 + 1, sizeof(Py_ssize_t));
    site->version = PYL_NO_VERSION;
    int fits = text && site->key_count;
    for (Py_ssize_t *field = (Py_ssize_t *)site->key_count; fits && *text; field++) {
        size_t length = strcspn(text, " ");
        fits = pyl_find_field(type, text, length, field);
        text += length + (text[length] != 0);
    }
    if (fits)
        site->version = version;
    PyErr_Clear();
    return fits;
}

PYL_API int pyl_peek_shape(PyObject *type, PylAttribute *attribute) {
    if (!pyl_site_is_due(attribute))
        return -1;
    /* The first instance may have yet to add the keys, so the second try comes soon. */
    attribute->patience = attribute->hint++ ? PYL_SITE_PATIENCE : 0;
    return pyl_site_fill_shape(attribute, (PyTypeObject *)type) - 1;
}

PYL_API PyObject *pyl_make_instance(PyObject *type, PylAttribute *shape, PyObject **items, Py_ssize_t count) {
    PyObject *instance = pyl_new_instance((PyTypeObject *)type);
    Py_DECREF(type);
    if (PYL_UNLIKELY(!instance)) {
        pyl_release_all(items, count);
        return NULL;
    }
    const Py_ssize_t *fields = shape->key_count;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (fields[i] < 0) {
            *pyl_word_at(instance, (int32_t)-fields[i]) = items[i];
        } else {
            PyDictValues *values = pyl_instance_values(instance);
            PyObject **first = values->values;
            first[fields[i]] = items[i];
            _PyDictValues_AddToInsertionOrder(values, fields[i]);
        }
    }
    return instance;
}
