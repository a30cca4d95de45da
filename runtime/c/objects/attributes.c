/* Reading and writing attributes, and finding methods, where generated code cannot do so inline. */

/* Finds the name in an instance's dict, and notes where it is. */
PYL_INLINE PylPresence pyl_find_in_namespace(PylLookup *lookup, PyDictObject *dict, PyObject *name, PyObject ***place) {
    PyDictKeysObject *keys = dict->ma_keys;
    /* Tables of one shape have their entries in the same places, and an unused entry holds no key. */
    PyDictUnicodeEntry *entry = (PyDictUnicodeEntry *)((PyObject **)keys + lookup->entry);
    if (!DK_IS_UNICODE(keys))
        return PYL_UNSURE;
    if (keys->dk_log2_index_bytes != lookup->table_shape || entry->me_key != name) {
        Py_ssize_t index = pyl_key_index(keys, name);
        if (index < 0)
            return PYL_ABSENT;
        entry = DK_UNICODE_ENTRIES(keys) + index;
        size_t words = (size_t)((PyObject **)entry - (PyObject **)keys);
        if (words <= UINT16_MAX) {
            lookup->table_shape = keys->dk_log2_index_bytes;
            lookup->entry = (uint16_t)words;
        }
    }
    *place = dict->ma_values ? &dict->ma_values->values[0] + (entry - DK_UNICODE_ENTRIES(keys)) : &entry->me_value;
    return !**place ? PYL_ABSENT : pyl_is_lazy(**place) ? PYL_UNSURE : PYL_PRESENT;
}

/* The instance's array of values, or NULL. */
PYL_INLINE PyDictValues *pyl_lookup_values(PylLookup *lookup, PyObject *object) {
    return lookup->key_count >= 0 ? pyl_instance_values(object) : NULL;
}

/* Gives in `*place` where the instance's own attribute is, if it has one. */
PYL_INLINE PylPresence pyl_find_own(PylLookup *lookup, PyObject *object, PyObject *name, PyObject ***place) {
    PyDictValues *values = pyl_lookup_values(lookup, object);
    if (values && lookup->index < 0)
        return lookup->key_count == *lookup->shared_count ? PYL_ABSENT : PYL_UNSURE;
    if (values)
        return *(*place = &values->values[0] + lookup->index) ? PYL_PRESENT : PYL_ABSENT;
    PyDictObject *dict = lookup->dict_offset ? (PyDictObject *)*pyl_word_at(object, lookup->dict_offset) : NULL;
    return dict ? pyl_find_in_namespace(lookup, dict, name, place) : PYL_ABSENT;
}

/* Whether an attribute of the instance's own would come before the class's. */
PYL_INLINE int pyl_own_comes_first(PylLookup *lookup) {
    return PYL_LIKELY(lookup->read == PYL_ACCESS_INSTANCE) ||
           (lookup->read == PYL_ACCESS_CHECKED && !Py_TYPE(lookup->found)->tp_descr_set);
}

/* Lends what a class's attribute gives when it is read through the class, if that takes no call, or gives NULL. */
PYL_INLINE PyObject *pyl_seen_through_class(PyObject *found) {
    PyTypeObject *kind = Py_TYPE(found);
    if (!kind->tp_descr_get || kind == &PyFunction_Type || kind == &PyWrapperDescr_Type || kind == &PyMethodDescr_Type)
        return found;
    return kind == &PyStaticMethod_Type ? ((PylWrapper *)found)->function : NULL;
}

PYL_INLINE PyObject *pyl_record_field(PylLookup *lookup, PyObject *record) {
    size_t index = (size_t)((PylFieldGetter *)lookup->found)->index;
    return index < (size_t)Py_SIZE(record) ? (&((PyTupleObject *)record)->ob_item[0])[index] : NULL;
}

/* Lends the value if reading it runs no code and makes no object, or gives NULL. */
PYL_INLINE PyObject *pyl_read_plainly(PylLookup *lookup, PyObject *object, PylAttribute *attribute) {
    PyObject **place = NULL;
    if (pyl_own_comes_first(lookup)) {
        PylPresence presence = pyl_find_own(lookup, object, attribute->name, &place);
        if (presence == PYL_PRESENT)
            return *place;
        return presence == PYL_ABSENT && lookup->found && !Py_TYPE(lookup->found)->tp_descr_get ? lookup->found : NULL;
    }
    if (lookup->read == PYL_ACCESS_CLASS) {
        lookup = pyl_lookup((PyTypeObject *)object, attribute);
        return lookup->found ? pyl_seen_through_class(lookup->found) : NULL;
    }
    if (lookup->read == PYL_ACCESS_FIELD)
        return pyl_record_field(lookup, object);
    return lookup->read == PYL_ACCESS_SLOT ? *pyl_word_at(object, lookup->offset) : NULL;
}

/* The instance's dict if it has one with a table of its own, all of strs; or NULL. It then has no array of values. */
PYL_INLINE PyDictObject *pyl_own_dict(PylLookup *lookup, PyObject *object) {
    PyDictObject *dict = lookup->dict_offset ? (PyDictObject *)*pyl_word_at(object, lookup->dict_offset) : NULL;
    int is_tagged_array = PYL_SINCE_312 && !PYL_SINCE_313 && (uintptr_t)dict & 1;
    return dict && !is_tagged_array && dict->ma_keys->dk_kind == DICT_KEYS_UNICODE ? dict : NULL;
}

/* Where such a dict has the value, if the name is where it last was; or else NULL. */
PYL_INLINE PyObject **pyl_hinted_place(PylLookup *lookup, PyDictObject *dict, PylAttribute *attribute) {
    PyDictUnicodeEntry *entry = (PyDictUnicodeEntry *)((PyObject **)dict->ma_keys + lookup->entry);
    int is_there = dict->ma_keys->dk_log2_index_bytes == lookup->table_shape && entry->me_key == attribute->name;
    return is_there && !pyl_is_lazy(entry->me_value) ? &entry->me_value : NULL;
}

/* Lends a member of a class or of a module, or of any instance with a dict, if it is found at once. Or gives NULL. */
PYL_INLINE PyObject *pyl_glance_at_member(PylLookup *lookup, PyObject *object, PylAttribute *attribute) {
    if (lookup->read == PYL_ACCESS_INSTANCE) {
        PyDictObject *dict = pyl_own_dict(lookup, object);
        PyObject **place = dict ? pyl_hinted_place(lookup, dict, attribute) : NULL;
        if (place && !*place)
            __builtin_unreachable();
        return place ? *place : NULL;
    }
    lookup = lookup->read == PYL_ACCESS_CLASS ? pyl_cached_lookup((PyTypeObject *)object, attribute) : NULL;
    return lookup && lookup->found && !Py_TYPE(lookup->found)->tp_descr_get ? lookup->found : NULL;
}

/* What generated code does inline for a constant of the class, for a site that expected something else. */
PYL_INLINE int pyl_is_unshadowed(PylLookup *lookup, PyObject *object, int8_t guard) {
    int has_no_dict = PYL_SINCE_313 ? ((char *)object)[PYL_GUARD_ORIGIN + guard]
                                    : guard && (lookup->key_count < 0 || pyl_instance_values(object));
    return has_no_dict && lookup->key_count == *lookup->shared_count;
}

/* What generated code does inline for a value in the instance itself: where that is, or else NULL. */
PYL_INLINE PyObject **pyl_guarded_place(PylLookup *lookup, PyObject *object) {
    if (PYL_SINCE_313 ? !((char *)object)[PYL_GUARD_ORIGIN + lookup->guard] : !lookup->guard)
        return NULL;
    if (PYL_SINCE_313 || lookup->read == PYL_ACCESS_SLOT)
        return pyl_word_at(object, lookup->offset);
    PyDictValues *values = pyl_instance_values(object);
    return values ? &values->values[0] + lookup->offset : NULL;
}

PYL_OUTLINE PyObject *pyl_peek_attr_slowly(PyObject *object, PylAttribute *attribute) {
    return pyl_read_plainly(pyl_current_lookup(Py_TYPE(object), attribute), object, attribute);
}

PYL_API PyObject *pyl_peek_attr(PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_cached_lookup(Py_TYPE(object), attribute);
    if (!lookup)
        return pyl_peek_attr_slowly(object, attribute);
    PyObject **place = pyl_guarded_place(lookup, object);
    if (PYL_LIKELY(place && *place))
        return *place;
    PyObject *value = pyl_glance_at_member(lookup, object, attribute);
    if (value || lookup->read == PYL_ACCESS_PROPERTY)
        return value;
    return pyl_is_unshadowed(lookup, object, lookup->constant_guard) ? lookup->found
                                                                     : pyl_peek_attr_slowly(object, attribute);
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
    PyObject *method = pyl_special_function(Py_TYPE(found), PYL_SPECIAL(__get__));
    if (method)
        return pyl_call_special(pyl_current_thread(), method, found, object ? object : Py_None, (PyObject *)owner);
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

PYL_OUTLINE PyObject *pyl_get_from_class(PyObject *object, PylAttribute *attribute) {
    PyTypeObject *type = (PyTypeObject *)object;
    PyObject *found = pyl_lookup(type, attribute)->found;
    PyObject *plain = found ? pyl_seen_through_class(found) : NULL;
    if (plain)
        return Py_NewRef(plain);
    /* A metaclass's `__getattr__` must hear of any AttributeError. */
    if (found && Py_TYPE(object)->tp_getattro == PyType_Type.tp_getattro)
        return pyl_bind_found(found, NULL, type);
    return pyl_get_generic(object, attribute->name);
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

/* Tells an AttributeError in flight what was asked of what, as PyObject_GetAttr does, unless it knows. */
PYL_COLD void pyl_name_missing_attribute(PyThreadState *thread, PyObject *object, PyObject *name) {
    if (!PyErr_ExceptionMatches(PyExc_AttributeError))
        return;
    PyAttributeErrorObject *error = (PyAttributeErrorObject *)pyl_take_exception(thread);
    if (PyErr_GivenExceptionMatches((PyObject *)error, PyExc_AttributeError) && !error->name && !error->obj) {
        error->name = Py_NewRef(name);
        error->obj = Py_NewRef(object);
    }
    pyl_put_exception(thread, (PyObject *)error);
}

/* For a name that neither the instance nor its class has. */
PYL_OUTLINE PyObject *pyl_get_missing(PyObject *object, PyObject *name) {
    PyTypeObject *type = Py_TYPE(object);
    if (type->tp_getattro == PyObject_GenericGetAttr)
        return pyl_raise_missing(object, name);
    PyObject *fallback =
        type->tp_getattro == pyl.getattr_hook ? pyl_special_function(type, PYL_SPECIAL(__getattr__)) : NULL;
    /* The `__getattr__` of an extension type among the bases comes first. */
    if (!fallback ||
        (pyl_getattr_slot && ((PyWrapperDescrObject *)_PyType_Lookup(type, PYL_NAME(__getattribute__)))->d_wrapped !=
                                 (void *)PyObject_GenericGetAttr))
        return pyl_get_generic(object, name);
    PyThreadState *thread = pyl_current_thread();
    Py_INCREF(object);
    PyObject *value = pyl_call_special(thread, fallback, object, name, NULL);
    if (!value)
        pyl_name_missing_attribute(thread, object, name);
    Py_DECREF(object);
    return value;
}

PYL_OUTLINE PyObject *pyl_call_property(PyObject *object, PyObject *name, PyObject *getter) {
    if (!getter || !PyFunction_Check(getter))
        return pyl_get_generic(object, name);
    PyObject *items[] = {Py_NewRef(object)};
    return pyl_call_function(pyl_current_thread(), Py_NewRef(getter), items, 1, NULL);
}

PYL_OUTLINE PyObject *pyl_call_getter(PyObject *object, PyObject *name, PyObject *descriptor) {
    PyGetSetDef *definition = ((PyGetSetDescrObject *)descriptor)->d_getset;
    Py_INCREF(object);
    PyObject *value = definition->get(object, definition->closure);
    if (!value)
        pyl_name_missing_attribute(pyl_current_thread(), object, name);
    Py_DECREF(object);
    return value;
}

PYL_OUTLINE PyObject *pyl_get_attr_slowly(PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_current_lookup(Py_TYPE(object), attribute);
    PyObject **place = NULL, *value;
    if (pyl_own_comes_first(lookup)) {
        PylPresence presence = pyl_find_own(lookup, object, attribute->name, &place);
        if (presence == PYL_PRESENT)
            return Py_NewRef(*place);
        if (presence == PYL_ABSENT && lookup->found)
            return pyl_bind_found(lookup->found, object, Py_TYPE(object));
        if (presence == PYL_ABSENT)
            return pyl_get_missing(object, attribute->name);
    } else if (lookup->read == PYL_ACCESS_CLASS) {
        return pyl_get_from_class(object, attribute);
    } else if (lookup->read == PYL_ACCESS_DESCRIPTOR ||
               (lookup->read == PYL_ACCESS_CHECKED && Py_TYPE(lookup->found)->tp_descr_get)) {
        Py_INCREF(object);
        if (!(value = pyl_bind_found(lookup->found, object, Py_TYPE(object))))
            pyl_name_missing_attribute(pyl_current_thread(), object, attribute->name);
        Py_DECREF(object);
        return value;
    } else if ((value = pyl_read_plainly(lookup, object, attribute))) {
        return Py_NewRef(value);
    }
    return pyl_get_generic(object, attribute->name);
}

PYL_API PyObject *pyl_get_attr(PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_cached_lookup(Py_TYPE(object), attribute);
    if (!lookup)
        return pyl_get_attr_slowly(object, attribute);
    PyObject **place = pyl_guarded_place(lookup, object);
    if (PYL_LIKELY(place && *place))
        return Py_NewRef(*place);
    PyObject *value = pyl_glance_at_member(lookup, object, attribute);
    if (value)
        return Py_NewRef(value);
    if (lookup->read == PYL_ACCESS_PROPERTY)
        return pyl_call_property(object, attribute->name, ((PylWrapper *)lookup->found)->function);
    if (pyl_is_unshadowed(lookup, object, lookup->constant_guard))
        return Py_NewRef(lookup->found);
    if (lookup->read == PYL_ACCESS_FIELD && (value = pyl_record_field(lookup, object)))
        return Py_NewRef(value);
    if (pyl_is_unshadowed(lookup, object, lookup->method_guard))
        return pyl_bind_found(lookup->found, object, Py_TYPE(object));
    return lookup->read == PYL_ACCESS_GETTER ? pyl_call_getter(object, attribute->name, lookup->found)
                                             : pyl_get_attr_slowly(object, attribute);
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

PYL_OUTLINE int pyl_free_replaced(PyObject *old) {
    pyl_discard(old);
    return 0;
}

/* Its one call is its last step, so that its callers need no stack frame. */
PYL_INLINE int pyl_replace_word(PyObject **place, PyObject *value) {
    PyObject *old = *place;
    *place = value;
    if (old && Py_REFCNT(old) == 1)
        return pyl_free_replaced(old);
    if (old)
        pyl_hand_over(old);
    return 0;
}

/* The array of values that a store may go to. From 3.13 a dict can share it, and then keeps a count of its own. */
PYL_INLINE PyDictValues *pyl_writable_values(PylLookup *lookup, PyObject *object) {
    PyDictValues *values = lookup->index >= 0 ? pyl_instance_values(object) : NULL;
    return values && !(PYL_SINCE_313 && *pyl_word_at(object, lookup->dict_offset)) ? values : NULL;
}

/* Where an instance's dict has a value that can be replaced with nothing more to do, or NULL. */
PYL_INLINE PyObject **pyl_claim_entry(PylLookup *lookup, PyObject *object, PylAttribute *attribute,
                                      int holds_container) {
    PyDictObject *dict = pyl_own_dict(lookup, object);
    PyObject **place =
        dict && pyl_is_quiet_dict(dict, holds_container) ? pyl_hinted_place(lookup, dict, attribute) : NULL;
    if (place)
        pyl_count_change(dict);
    return place;
}

/* The same for any instance. The place may be empty, and the caller must then fill it. */
PYL_INLINE PyObject **pyl_claim_place(PylLookup *lookup, PyObject *object, PylAttribute *attribute, PyObject *value) {
    if (lookup->write != PYL_ACCESS_INSTANCE)
        return lookup->write == PYL_ACCESS_SLOT ? pyl_word_at(object, lookup->offset) : NULL;
    PyDictValues *values = pyl_writable_values(lookup, object);
    if (!values)
        return pyl_claim_entry(lookup, object, attribute, PyType_IS_GC(Py_TYPE(value)));
    PyObject **place = &values->values[0] + lookup->index;
    if (!*place)
        _PyDictValues_AddToInsertionOrder(values, lookup->index);
    return place;
}

PYL_OUTLINE int pyl_set_attr_slowly(PyObject *object, PylAttribute *attribute, PyObject *value) {
    PylLookup *lookup = pyl_current_lookup(Py_TYPE(object), attribute);
    if (lookup->write == PYL_ACCESS_INSTANCE && lookup->dict_offset && !pyl_lookup_values(lookup, object)) {
        PyDictObject *dict = (PyDictObject *)*pyl_word_at(object, lookup->dict_offset);
        PyObject **place = NULL;
        if (dict && pyl_find_in_namespace(lookup, dict, attribute->name, &place) == PYL_PRESENT &&
            pyl_is_quiet_dict(dict, PyType_IS_GC(Py_TYPE(value)))) {
            pyl_count_change(dict);
            return pyl_replace_word(place, value);
        }
        if (dict)
            return pyl_set_in_dict((PyObject *)dict, attribute->name, value);
    } else if (lookup->write == PYL_ACCESS_PROPERTY) {
        PyObject *setter = ((PylWrapper *)lookup->found)->setter;
        if (setter && PyFunction_Check(setter)) {
            int status = pyl_status_of(pyl_call_special(pyl_current_thread(), setter, object, value, NULL));
            Py_DECREF(value);
            return status;
        }
    }
    return pyl_set_generic(object, attribute->name, value);
}

PYL_API int pyl_set_attr(PyObject *object, PylAttribute *attribute, PyObject *value) {
    PylLookup *lookup = pyl_cached_lookup(Py_TYPE(object), attribute);
    PyObject **place = lookup ? pyl_claim_place(lookup, object, attribute, value) : NULL;
    return place ? pyl_replace_word(place, value) : pyl_set_attr_slowly(object, attribute, value);
}

PYL_API PyObject **pyl_attr_place(PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_current_lookup(Py_TYPE(object), attribute);
    PyDictValues *values = lookup->write == PYL_ACCESS_INSTANCE ? pyl_writable_values(lookup, object) : NULL;
    PyObject **place = values                             ? &values->values[0] + lookup->index
                       : lookup->write == PYL_ACCESS_SLOT ? pyl_word_at(object, lookup->offset)
                                                          : NULL;
    return place && *place ? place : NULL;
}

PYL_API PyObject **pyl_last_attr_place(PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_cached_lookup(Py_TYPE(object), attribute);
    PyObject **place =
        lookup && lookup->write == PYL_ACCESS_INSTANCE ? pyl_claim_entry(lookup, object, attribute, 1) : NULL;
    return place ? place : pyl_attr_place(object, attribute);
}

PYL_API int pyl_delete_attr(PyObject *object, PyObject *name) {
    return pyl_set_generic(object, name, NULL);
}
