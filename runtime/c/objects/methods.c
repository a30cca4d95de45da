/* Finding the method that a call names, without binding it. */

/* Steals both. */
PYL_INLINE PyObject *pyl_without_receiver(PyObject *callable, PyObject *object, PyObject **results) {
    Py_DECREF(object);
    if (callable)
        results[0] = Py_NewRef(&pyl_no_receiver);
    return callable;
}

/* Lends the unbound method, or gives NULL. `*own` is then the instance's own attribute, if that is known. */
PYL_INLINE PyObject *pyl_find_method(PylLookup *lookup, PyObject *object, PyObject *name, int is_thorough,
                                     PyObject **own) {
    PyObject **place = NULL;
    PylPresence presence =
        lookup->read == PYL_ACCESS_INSTANCE ? pyl_find_own(lookup, object, name, is_thorough, &place) : PYL_UNSURE;
    *own = presence == PYL_PRESENT ? *place : NULL;
    return presence == PYL_ABSENT && lookup->found && pyl_is_unbound_method(lookup->found) ? lookup->found : NULL;
}

PYL_OUTLINE PyObject *pyl_get_method_slowly(PyThreadState *thread, PyObject *object, PylAttribute *attribute,
                                            PyObject **results) {
    PylLookup *lookup = pyl_current_lookup(Py_TYPE(object), attribute);
    PyObject *own, *method = pyl_find_method(lookup, object, attribute->name, 1, &own);
    if (lookup->read == PYL_ACCESS_CLASS)
        method = pyl_class_method_function(pyl_lookup((PyTypeObject *)object, attribute)->found);
    if (!method)
        return pyl_without_receiver(pyl_get_attr(thread, object, attribute), object, results);
    results[0] = object;
    return Py_NewRef(method);
}

PYL_API PyObject *pyl_get_method(PyThreadState *thread, PyObject *object, PylAttribute *attribute, PyObject **results) {
    PylLookup *lookup = pyl_cached_lookup(Py_TYPE(object), attribute);
    PyObject *own = NULL, *method = lookup ? pyl_find_method(lookup, object, attribute->name, 0, &own) : NULL;
    if (method) {
        results[0] = object;
        return Py_NewRef(method);
    }
    if (!own || Py_REFCNT(object) == 1)
        return pyl_get_method_slowly(thread, object, attribute, results);
    pyl_hand_over(object);
    results[0] = Py_NewRef(&pyl_no_receiver);
    return Py_NewRef(own);
}

PYL_OUTLINE PyObject *pyl_peek_method_slowly(PyObject *object, PylAttribute *attribute) {
    PyObject *own;
    return pyl_find_method(pyl_current_lookup(Py_TYPE(object), attribute), object, attribute->name, 1, &own);
}

PYL_API PyObject *pyl_peek_method(PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_cached_lookup(Py_TYPE(object), attribute);
    PyObject *own, *method = lookup ? pyl_find_method(lookup, object, attribute->name, 0, &own) : NULL;
    return method ? method : pyl_peek_method_slowly(object, attribute);
}

/* Each use of `super()` has a table of its own, whose rows hold the class that it starts from in `shared_count`. */
PYL_COLD PyObject *pyl_seek_super_method(PylAttribute *site, PyTypeObject *type, PyObject *start) {
    PylLookup lookup = {.version = pyl_lookup(type, PYL_SPECIAL(__init__))->version};
    PyObject *order = type->tp_mro;
    if (!lookup.version || !order || site->name == PYL_NAME(__class__))
        return NULL;
    Py_ssize_t i = 0, count = PyTuple_GET_SIZE(order);
    while (i < count && PyTuple_GET_ITEM(order, i) != start)
        i++;
    while (!lookup.found && ++i < count) {
        PyObject *dict = pyl_type_dict((PyTypeObject *)PyTuple_GET_ITEM(order, i));
        int is_plain = pyl_is_plain_namespace(dict);
        lookup.found = is_plain ? pyl_dict_find(dict, site->name) : NULL;
        Py_DECREF(dict);
        if (!is_plain)
            return NULL;
    }
    lookup.shared_count = (const Py_ssize_t *)start;
    PylLookup *row = pyl_cached_lookup(type, site);
    *(row ? row : pyl_claim_row(site, lookup.version)) = lookup;
    return lookup.found;
}

/* Lends what follows `start` in the type's order of resolution, or gives NULL. */
PYL_INLINE PyObject *pyl_super_member(PylAttribute *site, PyTypeObject *type, PyObject *start) {
    PylLookup *row = pyl_cached_lookup(type, site);
    return row && row->shared_count == (const Py_ssize_t *)start ? row->found
                                                                 : pyl_seek_super_method(site, type, start);
}

PYL_API PyObject *pyl_peek_super(PyObject *type, PyObject *start, PylAttribute *attribute) {
    PyTypeObject *cls = (PyTypeObject *)type;
    PyObject *found = PyType_FastSubclass(cls, Py_TPFLAGS_TYPE_SUBCLASS) ? NULL : pyl_super_member(attribute, cls, start);
    return found && pyl_is_unbound_method(found) ? found : NULL;
}

PYL_API PyObject *pyl_get_super_method(PyThreadState *thread, PylFrame *frame, PyObject *callable, int class_variable,
                                       PylAttribute *attribute, PyObject **results) {
    PyObject *self = pyl_local_peek(frame, 0), *start = PyCell_GET(pyl_local_peek(frame, class_variable));
    if (self && PyBytes_AS_STRING(pyl_code_of(frame)->co_localspluskinds)[0] & CO_FAST_CELL)
        self = PyCell_GET(self);
    if (callable == (PyObject *)&PySuper_Type && self && start) {
        /* A class that does not derive from `start` has nothing after it, and is left to `super` itself. */
        int is_class = PyType_Check(self);
        PyObject *found = pyl_super_member(attribute, is_class ? (PyTypeObject *)self : Py_TYPE(self), start);
        PyObject *method = is_class || !found || !pyl_is_unbound_method(found) ? NULL : found;
        if (is_class && found && !(method = pyl_class_method_function(found)) && (found = pyl_seen_through_class(found)))
            return pyl_without_receiver(Py_NewRef(found), callable, results);
        if (method) {
            Py_DECREF(callable);
            results[0] = Py_NewRef(self);
            return Py_NewRef(method);
        }
    }
    PyObject *items[2];
    PyObject *proxy = pyl_call(thread, callable, items + 1, 0);
    return proxy ? pyl_without_receiver(PyObject_GetAttr(proxy, attribute->name), proxy, results) : NULL;
}
