/* What guessing code asks when its inline test has failed. Nothing here runs unknown code or sets an exception. */

/* Filling the cache could compare the name with a class's key of any type, so only the plain operations do that. */
PYL_INLINE PylLookup *pyl_cached_lookup(PyTypeObject *type, PyObject *name) {
    PylLookup *lookup = pyl_lookup_place(type->tp_version_tag, name);
    return lookup->version == type->tp_version_tag && lookup->name == name ? lookup : NULL;
}

PYL_QUIET PyObject *pyl_peek_attr(PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_cached_lookup(Py_TYPE(object), attribute->name);
    PyObject *value = NULL;
    if (!lookup)
        return NULL;
    if (lookup->read == PYL_ACCESS_SLOT) {
        if (pyl_site_is_due(attribute))
            pyl_site_fill_slot(attribute, lookup, object);
        return *pyl_word_at(object, lookup->slot_offset);
    }
    if (lookup->read == PYL_ACCESS_CLASS)
        lookup = pyl_cached_lookup((PyTypeObject *)object, attribute->name);
    else if (lookup->read != PYL_ACCESS_INSTANCE || !pyl_find_own(lookup, object, attribute, 1, &value))
        return NULL;
    return value || !lookup || !lookup->found || Py_TYPE(lookup->found)->tp_descr_get ? value : lookup->found;
}

PYL_QUIET PyObject **pyl_attr_place(PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_cached_lookup(Py_TYPE(object), attribute->name);
    PyObject **place = NULL;
    if (lookup && lookup->write == PYL_ACCESS_SLOT) {
        if (pyl_site_is_due(attribute))
            pyl_site_fill_slot(attribute, lookup, object);
        place = pyl_word_at(object, lookup->slot_offset);
    } else if (lookup && lookup->write == PYL_ACCESS_INSTANCE) {
        PyDictValues *values = pyl_lookup_values(lookup, object);
        if (values && lookup->index >= 0 && !(PYL_SINCE_313 && *pyl_word_at(object, lookup->dict_offset)))
            place = pyl_value_place(attribute, lookup, object, values);
    }
    return place && *place ? place : NULL;
}

PYL_INLINE int pyl_is_within(int64_t *index, Py_ssize_t length) {
    *index += *index < 0 ? length : 0;
    return (size_t)*index < (size_t)length;
}

/* The value for an int that is its own hash, unless a key of another type has that hash too. */
PYL_INLINE PyObject *pyl_peek_int_key(PyDictObject *dict, int64_t wanted) {
    PyDictKeysObject *keys = dict->ma_keys;
    if (DK_IS_UNICODE(keys) || wanted == -1 || (uint64_t)wanted + (UINT64_C(1) << 60) >= UINT64_C(1) << 61)
        return NULL;
    size_t mask = ((size_t)1 << keys->dk_log2_size) - 1, perturbation = (size_t)wanted;
    for (size_t i = perturbation & mask;; i = pyl_next_probe(i, &perturbation) & mask) {
        Py_ssize_t index = pyl_entry_index(keys, i);
        int64_t found;
        if (index == DKIX_EMPTY)
            return NULL;
        PyDictKeyEntry *entry = DK_ENTRIES(keys) + index;
        if (index >= 0 && entry->me_hash == wanted)
            return pyl_read_int(entry->me_key, &found) && found == wanted ? entry->me_value : NULL;
    }
}

PYL_QUIET PyObject *pyl_peek_element(PyObject *container, int64_t index) {
    PyTypeObject *type = Py_TYPE(container);
    if (type == &PyTuple_Type || type == &PyList_Type)
        return pyl_is_within(&index, Py_SIZE(container)) ? PySequence_Fast_ITEMS(container)[index] : NULL;
    if (pyl_is_ready_string(container) && pyl_is_within(&index, PyUnicode_GET_LENGTH(container))) {
        Py_UCS4 character = PyUnicode_READ_CHAR(container, index);
        return character < 128 ? pyl.characters[character] : NULL;
    }
    if (type == &PyDict_Type)
        return pyl_peek_int_key((PyDictObject *)container, index);
    if ((type == &PyBytes_Type || type == &PyByteArray_Type) && pyl_is_within(&index, Py_SIZE(container))) {
        const char *bytes = type == &PyBytes_Type ? PyBytes_AS_STRING(container) : PyByteArray_AS_STRING(container);
        return (PyObject *)(pyl_zero + (uint8_t)bytes[index]);
    }
    return NULL;
}

PYL_QUIET PyObject *pyl_peek_item(PyObject *container, PyObject *key) {
    int64_t index;
    if (pyl_read_int(key, &index))
        return pyl_peek_element(container, index);
    PyDictObject *dict = (PyDictObject *)container;
    if (!PyDict_CheckExact(container) || !PyUnicode_CheckExact(key) || pyl_string_hash(key) == -1 ||
        !DK_IS_UNICODE(dict->ma_keys) || dict->ma_values || (index = pyl_key_index(dict->ma_keys, key)) < 0)
        return NULL;
    return DK_UNICODE_ENTRIES(dict->ma_keys)[index].me_value;
}

PYL_QUIET PyObject **pyl_element_place(PyObject *container, int64_t index) {
    int is_within = PyList_CheckExact(container) && pyl_is_within(&index, Py_SIZE(container));
    return is_within ? ((PyListObject *)container)->ob_item + index : NULL;
}

PYL_QUIET PyObject **pyl_item_place(PyObject *container, PyObject *key) {
    int64_t index;
    return pyl_read_int(key, &index) ? pyl_element_place(container, index) : NULL;
}

PYL_QUIET Py_ssize_t pyl_peek_length(PyObject *container) {
    PyTypeObject *type = Py_TYPE(container);
    if (pyl_is_ready_string(container))
        return PyUnicode_GET_LENGTH(container);
    if (type == &PyTuple_Type || type == &PyList_Type || type == &PyBytes_Type || type == &PyByteArray_Type)
        return Py_SIZE(container);
    if (type == &PyDict_Type)
        return PyDict_GET_SIZE(container);
    return PyAnySet_CheckExact(container) ? PySet_GET_SIZE(container) : -1;
}

PYL_QUIET int64_t pyl_peek_character_code(PyObject *string) {
    return pyl_is_ready_string(string) && PyUnicode_GET_LENGTH(string) == 1 ? (int64_t)PyUnicode_READ_CHAR(string, 0)
                                                                            : -1;
}

/* Whether the instance's `__class__`, which `isinstance` asks before it says no, is certain to be its type. */
PYL_INLINE int pyl_has_true_class(PyTypeObject *type) {
    PylLookup *lookup = pyl_cached_lookup(type, PYL_NAME(__class__));
    return lookup && lookup->read == PYL_ACCESS_DESCRIPTOR && Py_IS_TYPE(lookup->found, &PyGetSetDescr_Type) &&
           PyDescr_TYPE(lookup->found) == &PyBaseObject_Type && PyDescr_NAME(lookup->found) == PYL_NAME(__class__);
}

PYL_COLD int pyl_has_plain_namespaces(PyTypeObject *type) {
    int is_plain = type->tp_mro != NULL;
    for (Py_ssize_t i = 0; is_plain && i < PyTuple_GET_SIZE(type->tp_mro); i++) {
        PyObject *namespace = pyl_type_dict((PyTypeObject *)PyTuple_GET_ITEM(type->tp_mro, i));
        is_plain = pyl_is_plain_namespace(namespace);
        Py_DECREF(namespace);
    }
    return is_plain;
}

PYL_QUIET int pyl_peek_is_instance(PyObject *object, PyObject *classes) {
    PyTypeObject *type = Py_TYPE(object);
    int is_tuple = PyTuple_CheckExact(classes);
    PyObject **items = is_tuple ? ((PyTupleObject *)classes)->ob_item : &classes;
    for (Py_ssize_t i = 0, count = is_tuple ? PyTuple_GET_SIZE(classes) : 1; i < count; i++) {
        if (items[i] == (PyObject *)type)
            return 1;
        if (!PyType_CheckExact(items[i]))
            return -1;
        if (PyType_IsSubtype(type, (PyTypeObject *)items[i]))
            return 1;
        if (i == 0 && !pyl_has_true_class(type)) {
            /* No plain operation would fill the cache for this name. */
            if (pyl_cached_lookup(type, PYL_NAME(__class__)) || !pyl_has_plain_namespaces(type))
                return -1;
            pyl_lookup(type, PYL_NAME(__class__));
            if (!pyl_has_true_class(type))
                return -1;
        }
    }
    return 0;
}

PYL_QUIET int64_t pyl_wide_value(PyObject *number) {
    int64_t value;
    return pyl_read_int(number, &value) ? value : 0;
}

PYL_QUIET double pyl_power_of_float(double base, double exponent) {
    double power = isfinite(base) && isfinite(exponent) ? pow(base, exponent) : NAN;
    return isfinite(power) ? power : NAN;
}

PYL_QUIET double pyl_math_function(int function, double operand) {
    static double (*const functions[])(double) = {sin, cos, tan, exp, log};
    double result = functions[function](operand);
    return isfinite(result) ? result : NAN;
}
