/* Finding the method that a call names, without binding it. */

/* Steals both. */
PYL_INLINE PyObject *pyl_without_receiver(PyObject *callable, PyObject *object, PyObject **results) {
    Py_DECREF(object);
    if (callable)
        results[0] = Py_NewRef(&pyl_no_receiver);
    return callable;
}

/* Lends the unbound method, or gives NULL. */
PYL_OUTLINE PyObject *pyl_peek_method_slowly(PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_current_lookup(Py_TYPE(object), attribute);
    PyObject **place = NULL;
    int is_method = lookup->read == PYL_ACCESS_INSTANCE && lookup->found && pyl_is_unbound_method(lookup->found);
    return is_method && pyl_find_own(lookup, object, attribute->name, &place) == PYL_ABSENT ? lookup->found : NULL;
}

/* The same with no call, for an instance that the row's guard does not cover. */
PYL_INLINE PyObject *pyl_glance_at_method(PylLookup *lookup, PyObject *object, PylAttribute *attribute) {
    PyObject *found = lookup->found;
    if (lookup->read != PYL_ACCESS_INSTANCE || !found || !pyl_is_unbound_method(found))
        return NULL;
    if (!lookup->dict_offset)
        return found;
    PyDictObject *dict = pyl_own_dict(lookup, object);
    if (dict)
        return pyl_first_candidate(dict->ma_keys, 1, pyl_string_hash(attribute->name)) ? NULL : found;
    return lookup->key_count < 0 && !*pyl_word_at(object, lookup->dict_offset) ? found : NULL;
}

PYL_API PyObject *pyl_peek_method(PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_cached_lookup(Py_TYPE(object), attribute);
    if (PYL_LIKELY(lookup && pyl_is_unshadowed(lookup, object, lookup->method_guard)))
        return lookup->found;
    PyObject *method = lookup ? pyl_glance_at_method(lookup, object, attribute) : NULL;
    return method ? method : pyl_peek_method_slowly(object, attribute);
}

PYL_OUTLINE PyObject *pyl_get_method_slowly(PyObject *object, PylAttribute *attribute, PyObject **results) {
    PyObject *method = pyl_lookup(Py_TYPE(object), attribute)->read == PYL_ACCESS_CLASS
                           ? pyl_class_method_function(pyl_lookup((PyTypeObject *)object, attribute)->found)
                           : pyl_peek_method_slowly(object, attribute);
    if (!method)
        return pyl_without_receiver(pyl_get_attr(object, attribute), object, results);
    results[0] = object;
    return Py_NewRef(method);
}

PYL_OUTLINE PyObject *pyl_get_class_function(PyObject *object, PylAttribute *attribute, PyObject **results,
                                             PylLookup *lookup) {
    PyObject *method = pyl_glance_at_method(lookup, object, attribute);
    if (!method)
        return pyl_get_method_slowly(object, attribute, results);
    results[0] = object;
    return Py_NewRef(method);
}

PYL_API PyObject *pyl_get_method(PyObject *object, PylAttribute *attribute, PyObject **results) {
    PylLookup *lookup = pyl_cached_lookup(Py_TYPE(object), attribute);
    if (!lookup)
        return pyl_get_method_slowly(object, attribute, results);
    if (PYL_LIKELY(pyl_is_unshadowed(lookup, object, lookup->method_guard))) {
        results[0] = object;
        return Py_NewRef(lookup->found);
    }
    if (lookup->found && lookup->read == PYL_ACCESS_INSTANCE)
        return pyl_get_class_function(object, attribute, results, lookup);
    PyObject *own = pyl_glance_at_member(lookup, object, attribute);
    if (!own && lookup->guard && (lookup->read == PYL_ACCESS_SLOT || (PYL_SINCE_313 && pyl_instance_values(object))))
        own = *pyl_word_at(object, lookup->offset);
    if (!own || Py_REFCNT(object) == 1)
        return pyl_get_method_slowly(object, attribute, results);
    pyl_hand_over(object);
    results[0] = Py_NewRef(&pyl_no_receiver);
    return Py_NewRef(own);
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
    PyObject *found =
        PyType_FastSubclass(cls, Py_TPFLAGS_TYPE_SUBCLASS) ? NULL : pyl_super_member(attribute, cls, start);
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
        if (is_class && found && !(method = pyl_class_method_function(found)) &&
            (found = pyl_seen_through_class(found)))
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
