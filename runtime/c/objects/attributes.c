/* Attributes and methods, for when the cache at the site has missed. These functions also fill that cache. */

#define PYL_NO_VERSION UINT32_MAX
#define PYL_SITE_PATIENCE 64

PYL_INLINE PyObject **pyl_word_at(PyObject *object, int32_t offset) {
    return (PyObject **)((char *)object + offset);
}

/* The offset of the highest byte of the pointer at `offset` that is not zero. */
PYL_INLINE int32_t pyl_nonzero_byte(PyObject *object, int32_t offset) {
    int32_t byte = offset + (int32_t)sizeof(PyObject *) - 1;
    while (((char *)object)[byte] == 0)
        byte--;
    return byte;
}

/* A site that sees several types keeps one for a while, since refilling it at each miss would cost more. */
PYL_INLINE int pyl_site_is_due(PylAttribute *site) {
    return PYL_UNLIKELY(--site->patience < 0);
}

/* Forgets the other types unless they have the same layout. */
PYL_COLD void pyl_site_admit(PylAttribute *site, uint32_t version, int32_t guard, int32_t offset, int32_t dict_offset) {
    if (site->guard != guard || site->offset != offset || site->dict_offset != dict_offset) {
        memset(site->versions, 0xff, sizeof site->versions);
        site->guard = guard;
        site->offset = offset;
        site->dict_offset = dict_offset;
        site->dict_mask = dict_offset ? -1 : 0;
    }
    site->versions[version % PYL_SITE_WAYS] = version;
    site->patience = PYL_SITE_PATIENCE;
}

PYL_COLD void pyl_site_fill_slot(PylAttribute *site, PylLookup *lookup, PyObject *object) {
    pyl_site_admit(site, lookup->version, pyl_nonzero_byte(object, offsetof(PyObject, ob_type)), lookup->slot_offset,
                   0);
}

#if PYL_SINCE_313
PYL_COLD void pyl_site_fill_value(PylAttribute *site, PylLookup *lookup, PyObject *object, PyDictValues *values) {
    int32_t offset = (int32_t)((char *)values->values - (char *)object) + lookup->index * (int32_t)sizeof(PyObject *);
    pyl_site_admit(site, lookup->version, (int32_t)((char *)&values->valid - (char *)object), offset,
                   PYL_MANAGED_DICT_OFFSET);
}
#endif

PYL_INLINE PyObject **pyl_value_place(PylAttribute *site, PylLookup *lookup, PyObject *object, PyDictValues *values) {
#if PYL_SINCE_313
    if (lookup->read == PYL_ACCESS_INSTANCE && pyl_site_is_due(site))
        pyl_site_fill_value(site, lookup, object, values);
#else
    (void)site;
    (void)object;
#endif
    PyObject **first = values->values;
    return first + lookup->index;
}

PYL_COLD void pyl_site_fill_method(PylAttribute *site, PylLookup *lookup, PyObject *object) {
    static const Py_ssize_t no_keys = 0;
    site->patience = PYL_SITE_PATIENCE;
    if (lookup->dict_offset == 0) {
        site->guard = pyl_nonzero_byte(object, offsetof(PyObject, ob_type));
        site->key_count = &no_keys;
    } else {
        if (lookup->key_count < 0 || lookup->index >= 0 || !pyl_instance_values(object))
            return;
#if PYL_SINCE_313
        site->guard = (int32_t)((char *)&pyl_instance_values(object)->valid - (char *)object);
#elif PYL_SINCE_312
        return; /* No byte tells an array of values from a dict. */
#else
        site->guard = pyl_nonzero_byte(object, (int32_t)((char *)_PyObject_ValuesPointer(object) - (char *)object));
#endif
        site->key_count = &pyl_shared_keys(Py_TYPE(object))->dk_nentries;
    }
    site->version = lookup->version;
    site->method = lookup->found;
    site->expected_keys = *site->key_count;
}

/* The instance's array of values, with `lookup->index` up to date, or NULL. */
PYL_INLINE PyDictValues *pyl_lookup_values(PylLookup *lookup, PyObject *object) {
    PyDictValues *values = lookup->key_count >= 0 ? pyl_instance_values(object) : NULL;
    if (values && lookup->index < 0 && PYL_UNLIKELY(lookup->key_count != pyl_shared_keys(Py_TYPE(object))->dk_nentries))
        pyl_lookup_seek_key(lookup, Py_TYPE(object));
    return values;
}

/* Lends the instance's own attribute in `*own`, or stores NULL. Gives 0 if only the generic lookup can tell. */
PYL_INLINE int pyl_find_own(PylLookup *lookup, PyObject *object, PylAttribute *site, int is_read, PyObject **own) {
    *own = NULL;
    if (lookup->read == PYL_ACCESS_CHECKED && Py_TYPE(lookup->found)->tp_descr_set)
        return 0;
    PyDictValues *values = pyl_lookup_values(lookup, object);
    if (values) {
        PyObject **first = values->values;
        if (lookup->index >= 0)
            *own = is_read ? *pyl_value_place(site, lookup, object, values) : first[lookup->index];
        return 1;
    }
    PyDictObject *dict = lookup->dict_offset ? (PyDictObject *)*pyl_word_at(object, lookup->dict_offset) : NULL;
    if (dict && !DK_IS_UNICODE(dict->ma_keys))
        return 0;
    if (dict)
        *own = pyl_hinted_find(dict, site->name, &lookup->hint);
    return !*own || !pyl_is_lazy(*own);
}

/* Whether the instance is certain to have no attribute of its own by that name. */
PYL_INLINE int pyl_lacks_own(PylLookup *lookup, PyObject *object) {
    if (lookup->key_count >= 0)
        return lookup->index < 0 && pyl_instance_values(object) &&
               lookup->key_count == pyl_shared_keys(Py_TYPE(object))->dk_nentries;
    return !lookup->dict_offset || !*pyl_word_at(object, lookup->dict_offset);
}

/* Lends what a class's attribute gives when it is read through the class, if that takes no call, or gives NULL. */
PYL_INLINE PyObject *pyl_seen_through_class(PyObject *found) {
    PyTypeObject *kind = Py_TYPE(found);
    if (kind == &PyStaticMethod_Type)
        return ((PylWrapper *)found)->function;
    return !kind->tp_descr_get || kind == &PyFunction_Type || kind == &PyWrapperDescr_Type ||
                   kind == &PyMethodDescr_Type
               ? found
               : NULL;
}

/* Where the instance's own dict holds the value, if the name is where it last was; or else NULL. */
PYL_INLINE PyObject **pyl_hinted_place(PylLookup *lookup, PyObject *object) {
    if (!lookup->dict_offset || (lookup->key_count >= 0 && pyl_instance_values(object)))
        return NULL;
    PyDictObject *dict = (PyDictObject *)*pyl_word_at(object, lookup->dict_offset);
    if (!dict || !DK_IS_UNICODE(dict->ma_keys) || lookup->hint >= dict->ma_keys->dk_nentries)
        return NULL;
    PyDictUnicodeEntry *entry = DK_UNICODE_ENTRIES(dict->ma_keys) + lookup->hint;
    if (entry->me_key != lookup->name)
        return NULL;
    PyObject **place = dict->ma_values ? &dict->ma_values->values[0] + lookup->hint : &entry->me_value;
    return *place && !pyl_is_lazy(*place) ? place : NULL;
}

/* For a site that sees several types: lends a value that the shared cache leads straight to, or gives NULL. */
PYL_INLINE PyObject *pyl_read_quickly(PyObject *object, PylAttribute *site) {
    PylLookup *lookup = pyl_cached_lookup(Py_TYPE(object), site->name);
    if (!lookup)
        return NULL;
    if (lookup->read == PYL_ACCESS_CLASS) {
        lookup = pyl_cached_lookup((PyTypeObject *)object, site->name);
        return lookup && lookup->found ? pyl_seen_through_class(lookup->found) : NULL;
    }
    if (lookup->read != PYL_ACCESS_INSTANCE)
        return lookup->read == PYL_ACCESS_SLOT && --site->patience >= 0 ? *pyl_word_at(object, lookup->slot_offset)
                                                                        : NULL;
    PyDictValues *values = lookup->index >= 0 ? pyl_instance_values(object) : NULL;
    if (values)
        return !PYL_SINCE_313 || --site->patience >= 0 ? (&values->values[0])[lookup->index] : NULL;
    if (!pyl_lacks_own(lookup, object)) {
        PyObject **place = pyl_hinted_place(lookup, object);
        return place ? *place : NULL;
    }
    return lookup->found && !Py_TYPE(lookup->found)->tp_descr_get ? lookup->found : NULL;
}

PYL_INLINE int pyl_is_unbound_method(PyObject *found) {
    return (Py_TYPE(found)->tp_flags & Py_TPFLAGS_METHOD_DESCRIPTOR) != 0;
}

/* The same for an unbound method. */
PYL_INLINE PyObject *pyl_find_method_quickly(PyObject *object, PylAttribute *site) {
    PylLookup *lookup = pyl_cached_lookup(Py_TYPE(object), site->name);
    int is_method =
        lookup && lookup->read == PYL_ACCESS_INSTANCE && lookup->found && pyl_is_unbound_method(lookup->found);
    return is_method && pyl_lacks_own(lookup, object) && --site->patience >= 0 ? lookup->found : NULL;
}

PYL_OUTLINE PyObject *pyl_get_generic(PyObject *object, PyObject *name) {
    Py_INCREF(object);
    PyObject *value = PyObject_GetAttr(object, name);
    Py_DECREF(object);
    return value;
}

/* Lends the Python function that a `classmethod` wraps, or gives NULL. */
PYL_INLINE PyObject *pyl_class_method_function(PyObject *found) {
    PyObject *function = found && Py_IS_TYPE(found, &PyClassMethod_Type) ? ((PylWrapper *)found)->function : NULL;
    return function && PyFunction_Check(function) ? function : NULL;
}

/* What a class attribute gives when it is read through `object`, which may be NULL, or else through `owner`. */
PYL_OUTLINE PyObject *pyl_bind_found(PyObject *found, PyObject *object, PyTypeObject *owner) {
    descrgetfunc get = Py_TYPE(found)->tp_descr_get;
    if (!get)
        return Py_NewRef(found);
    PyObject *wrapped = pyl_class_method_function(found);
    PyObject *bound = wrapped  ? pyl_reuse_bound_method(wrapped, (PyObject *)owner)
                      : object ? pyl_reuse_bound_method(found, object)
                               : NULL;
    if (bound)
        return bound;
    Py_INCREF(found);
    Py_XINCREF(object);
    Py_INCREF(owner);
    PyObject *value = get(found, object, (PyObject *)owner);
    if (PYL_RECYCLES && value)
        pyl_learn_bound_method(found, value);
    Py_DECREF(owner);
    Py_XDECREF(object);
    Py_DECREF(found);
    return value;
}

PYL_OUTLINE PyObject *pyl_get_from_class(PyObject *object, PyObject *name) {
    PyTypeObject *type = (PyTypeObject *)object;
    PyObject *found = pyl_lookup(type, name)->found;
    PyObject *plain = found ? pyl_seen_through_class(found) : NULL;
    if (plain)
        return Py_NewRef(plain);
    /* A metaclass's `__getattr__` must hear of any AttributeError. */
    if (found && Py_TYPE(object)->tp_getattro == PyType_Type.tp_getattro)
        return pyl_bind_found(found, NULL, type);
    return pyl_get_generic(object, name);
}

/* For what is known to be missing from a type with the generic lookup. Many programs ask in a `try` to find out. */
PYL_OUTLINE PyObject *pyl_raise_missing(PyObject *object, PyObject *name) {
    static const char middle[] = "' object has no attribute '";
    const Py_ssize_t longest_uncut = 50;
    const char *type_name = Py_TYPE(object)->tp_name;
    Py_ssize_t length = 0;
    while ((int8_t)type_name[length] > 0)
        length++;
    if (PYL_SINCE_315 || type_name[length] || length > longest_uncut || !pyl_is_ascii(name))
        return pyl_get_generic(object, name);
    PyObject *message = pyl_new_ascii(length + (Py_ssize_t)sizeof middle + 1 + PyUnicode_GET_LENGTH(name));
    if (!message)
        return NULL;
    char *next = pyl_copy_text(pyl_copy_text(pyl_ascii_text(message), "'", 1), type_name, length);
    next = pyl_copy_text(next, middle, sizeof middle - 1);
    *pyl_copy_text(next, pyl_ascii_text(name), PyUnicode_GET_LENGTH(name)) = '\'';
    /* On 3.11 what follows may run a finalizer. */
    Py_INCREF(object);
    PyTypeObject *type = (PyTypeObject *)PyExc_AttributeError;
    PyObject *arguments = pyl_make_tuple(&message, 1), *error = arguments ? type->tp_new(type, arguments, NULL) : NULL;
    if (error) {
        ((PyAttributeErrorObject *)error)->obj = Py_NewRef(object);
        ((PyAttributeErrorObject *)error)->name = Py_NewRef(name);
        PyErr_SetObject(PyExc_AttributeError, error);
        Py_DECREF(error);
    }
    Py_XDECREF(arguments);
    Py_DECREF(object);
    return NULL;
}

PYL_OUTLINE PyObject *pyl_get_attr_slowly(PyThreadState *thread, PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_lookup(Py_TYPE(object), attribute->name);
    PyObject *value;
    if (PYL_LIKELY(lookup->read == PYL_ACCESS_INSTANCE || lookup->read == PYL_ACCESS_CHECKED)) {
        if (pyl_find_own(lookup, object, attribute, 1, &value)) {
            if (value)
                return Py_NewRef(value);
            if (lookup->found)
                return pyl_bind_found(lookup->found, object, Py_TYPE(object));
            if (Py_TYPE(object)->tp_getattro == PyObject_GenericGetAttr)
                return pyl_raise_missing(object, attribute->name);
        }
    } else if (lookup->read == PYL_ACCESS_SLOT) {
        if (pyl_site_is_due(attribute))
            pyl_site_fill_slot(attribute, lookup, object);
        if ((value = *pyl_word_at(object, lookup->slot_offset)))
            return Py_NewRef(value);
    } else if (lookup->read == PYL_ACCESS_CLASS) {
        return pyl_get_from_class(object, attribute->name);
    } else if (lookup->read == PYL_ACCESS_PROPERTY) {
        PyObject *getter = ((PylWrapper *)lookup->found)->function;
        if (getter && PyFunction_Check(getter))
            return pyl_call_special(thread, getter, object, NULL, NULL);
    } else if (lookup->read == PYL_ACCESS_DESCRIPTOR) {
        return pyl_bind_found(lookup->found, object, Py_TYPE(object));
    }
    return pyl_get_generic(object, attribute->name);
}

PYL_API PyObject *pyl_get_attr(PyThreadState *thread, PyObject *object, PylAttribute *attribute) {
    PyObject *value = pyl_read_quickly(object, attribute);
    return value ? Py_NewRef(value) : pyl_get_attr_slowly(thread, object, attribute);
}

PYL_OUTLINE int pyl_set_generic(PyObject *object, PyObject *name, PyObject *value) {
    Py_INCREF(object);
    int status = PyObject_SetAttr(object, name, value);
    Py_XDECREF(value);
    Py_DECREF(object);
    return status;
}

PYL_OUTLINE int pyl_set_in_dict(PyObject *dict, PyObject *key, PyObject *value) {
    Py_INCREF(dict);
    int status = PyDict_SetItem(dict, key, value);
    Py_DECREF(value);
    Py_DECREF(dict);
    return status;
}

PYL_INLINE int pyl_replace_word(PyObject **place, PyObject *value) {
    PyObject *old = *place;
    *place = value;
    if (old)
        pyl_discard(old);
    return 0;
}

PYL_OUTLINE int pyl_set_attr_slowly(PyThreadState *thread, PyObject *object, PylAttribute *attribute, PyObject *value) {
    PylLookup *lookup = pyl_lookup(Py_TYPE(object), attribute->name);
    if (PYL_LIKELY(lookup->write == PYL_ACCESS_INSTANCE)) {
        PyDictValues *values = pyl_lookup_values(lookup, object);
        /* From 3.13 a dict can share the array, and then it keeps a count of its own. */
        PyObject *dict =
            lookup->dict_offset && (PYL_SINCE_313 || !values) ? *pyl_word_at(object, lookup->dict_offset) : NULL;
        if (values && !dict && lookup->index >= 0) {
            PyObject **place = pyl_value_place(attribute, lookup, object, values);
            if (!*place)
                _PyDictValues_AddToInsertionOrder(values, lookup->index);
            return pyl_replace_word(place, value);
        }
        if (dict && !values) {
            PyObject **place = pyl_hinted_place(lookup, object);
            if (!place || !pyl_is_quiet_dict((PyDictObject *)dict, PyType_IS_GC(Py_TYPE(value))))
                return pyl_set_in_dict(dict, attribute->name, value);
            pyl_count_change((PyDictObject *)dict);
            return pyl_replace_word(place, value);
        }
    } else if (lookup->write == PYL_ACCESS_SLOT) {
        if (pyl_site_is_due(attribute))
            pyl_site_fill_slot(attribute, lookup, object);
        return pyl_replace_word(pyl_word_at(object, lookup->slot_offset), value);
    } else if (lookup->write == PYL_ACCESS_PROPERTY) {
        PyObject *setter = ((PylWrapper *)lookup->found)->setter;
        if (setter && PyFunction_Check(setter)) {
            int status = pyl_status_of(pyl_call_special(thread, setter, object, value, NULL));
            Py_DECREF(value);
            return status;
        }
    }
    return pyl_set_generic(object, attribute->name, value);
}

/* Starts with the first store to an attribute, as in `__init__`. */
PYL_API int pyl_set_attr(PyThreadState *thread, PyObject *object, PylAttribute *attribute, PyObject *value) {
    PylLookup *lookup = pyl_cached_lookup(Py_TYPE(object), attribute->name);
    if (lookup && lookup->write == PYL_ACCESS_SLOT && !*pyl_word_at(object, lookup->slot_offset)) {
        *pyl_word_at(object, lookup->slot_offset) = value;
        return 0;
    }
    if (lookup && lookup->write == PYL_ACCESS_INSTANCE && lookup->index >= 0) {
        PyDictValues *values = pyl_instance_values(object);
        PyObject **first = values ? values->values : NULL;
        if (first && !first[lookup->index] && !(PYL_SINCE_313 && *pyl_word_at(object, PYL_MANAGED_DICT_OFFSET))) {
            first[lookup->index] = value;
            _PyDictValues_AddToInsertionOrder(values, lookup->index);
            return 0;
        }
    }
    return pyl_set_attr_slowly(thread, object, attribute, value);
}

PYL_API int pyl_delete_attr(PyObject *object, PyObject *name) {
    return pyl_set_generic(object, name, NULL);
}

/* Steals both. */
PYL_INLINE PyObject *pyl_without_receiver(PyObject *callable, PyObject *object, PyObject **results) {
    Py_DECREF(object);
    if (callable)
        results[0] = Py_NewRef(&pyl_no_receiver);
    return callable;
}

PYL_OUTLINE PyObject *pyl_get_method_slowly(PyObject *object, PylAttribute *attribute, PyObject **results) {
    PylLookup *lookup = pyl_lookup(Py_TYPE(object), attribute->name);
    PyObject *found = lookup->found, *callable;
    if (lookup->read == PYL_ACCESS_INSTANCE && pyl_find_own(lookup, object, attribute, 0, &callable)) {
        if (callable)
            return pyl_without_receiver(Py_NewRef(callable), object, results);
        if (found && pyl_is_unbound_method(found)) {
            if (pyl_site_is_due(attribute))
                pyl_site_fill_method(attribute, lookup, object);
            results[0] = object;
            return Py_NewRef(found);
        }
        if (found)
            return pyl_without_receiver(pyl_bind_found(found, object, Py_TYPE(object)), object, results);
    } else if (lookup->read == PYL_ACCESS_CLASS) {
        if ((callable = pyl_class_method_function(pyl_lookup((PyTypeObject *)object, attribute->name)->found))) {
            results[0] = object;
            return Py_NewRef(callable);
        }
        return pyl_without_receiver(pyl_get_from_class(object, attribute->name), object, results);
    } else if (lookup->read == PYL_ACCESS_SLOT && (callable = *pyl_word_at(object, lookup->slot_offset))) {
        return pyl_without_receiver(Py_NewRef(callable), object, results);
    }
    return pyl_without_receiver(PyObject_GetAttr(object, attribute->name), object, results);
}

PYL_API PyObject *pyl_get_method(PyThreadState *thread, PyObject *object, PylAttribute *attribute, PyObject **results) {
    (void)thread;
    PyObject *method = pyl_find_method_quickly(object, attribute);
    if (!method)
        return pyl_get_method_slowly(object, attribute, results);
    results[0] = object;
    return Py_NewRef(method);
}

/* Caches the method that follows `start` in the type's order of resolution, if it is one that takes a receiver. */
PYL_COLD int pyl_site_fill_super(PylAttribute *site, PyTypeObject *type, PyObject *start) {
    uint32_t version = pyl_lookup(type, site->name)->version;
    PyObject *order = type->tp_mro, *found = NULL;
    if (!version || !order || site->name == PYL_NAME(__class__))
        return 0;
    Py_ssize_t i = 0, count = PyTuple_GET_SIZE(order);
    while (i < count && PyTuple_GET_ITEM(order, i) != start)
        i++;
    while (!found && ++i < count) {
        PyObject *dict = pyl_type_dict((PyTypeObject *)PyTuple_GET_ITEM(order, i));
        int is_plain = pyl_is_plain_namespace(dict);
        found = is_plain ? pyl_dict_find(dict, site->name) : NULL;
        Py_DECREF(dict);
        if (!is_plain)
            return 0;
    }
    if (!found || !pyl_is_unbound_method(found))
        return 0;
    site->hint = version;
    site->expected_keys = (Py_ssize_t)start;
    site->method = found;
    return 1;
}

PYL_INLINE int pyl_site_knows_super(PylAttribute *site, PyTypeObject *type, PyObject *start) {
    return (site->hint == type->tp_version_tag && site->expected_keys == (Py_ssize_t)start) ||
           pyl_site_fill_super(site, type, start);
}

PYL_API PyObject *pyl_get_super_method(PyThreadState *thread, PylFrame *frame, PyObject *callable, int class_variable,
                                       PylAttribute *attribute, PyObject **results) {
    PyObject *self = pyl_local_peek(frame, 0), *start = PyCell_GET(pyl_local_peek(frame, class_variable));
    if (self && PyBytes_AS_STRING(pyl_code_of(frame)->co_localspluskinds)[0] & CO_FAST_CELL)
        self = PyCell_GET(self);
    if (callable == (PyObject *)&PySuper_Type && self && start && !PyType_Check(self) &&
        pyl_site_knows_super(attribute, Py_TYPE(self), start)) {
        Py_DECREF(callable);
        results[0] = Py_NewRef(self);
        return Py_NewRef(attribute->method);
    }
    PyObject *items[2];
    PyObject *proxy = pyl_call(thread, callable, items + 1, 0);
    return proxy ? pyl_without_receiver(PyObject_GetAttr(proxy, attribute->name), proxy, results) : NULL;
}
