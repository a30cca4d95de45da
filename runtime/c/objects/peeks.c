/* What guessing code asks when its inline test has failed. Nothing here runs unknown code or sets an exception. */

PYL_OUTLINE PyObject *pyl_peek_attr_slowly(PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_lookup(Py_TYPE(object), attribute->name);
    PyObject *value = NULL;
    if (lookup->read == PYL_ACCESS_SLOT) {
        if (pyl_site_is_due(attribute))
            pyl_site_fill_slot(attribute, lookup, object);
        return *pyl_word_at(object, lookup->slot_offset);
    }
    if (lookup->read == PYL_ACCESS_CLASS)
        lookup = pyl_lookup((PyTypeObject *)object, attribute->name);
    else if (lookup->read != PYL_ACCESS_INSTANCE || !pyl_find_own(lookup, object, attribute, 1, &value))
        return NULL;
    return value || !lookup->found || Py_TYPE(lookup->found)->tp_descr_get ? value : lookup->found;
}

PYL_API PyObject *pyl_peek_attr(PyObject *object, PylAttribute *attribute) {
    PyObject *value = pyl_read_quickly(object, attribute);
    return value ? value : pyl_peek_attr_slowly(object, attribute);
}

PYL_API PyObject **pyl_attr_place(PyObject *object, PylAttribute *attribute) {
    PylLookup *lookup = pyl_lookup(Py_TYPE(object), attribute->name);
    PyObject **place = NULL;
    if (lookup->write == PYL_ACCESS_SLOT) {
        if (pyl_site_is_due(attribute))
            pyl_site_fill_slot(attribute, lookup, object);
        place = pyl_word_at(object, lookup->slot_offset);
    } else if (lookup->write == PYL_ACCESS_INSTANCE) {
        PyDictValues *values = pyl_lookup_values(lookup, object);
        if (values && lookup->index >= 0 && !(PYL_SINCE_313 && *pyl_word_at(object, lookup->dict_offset)))
            place = pyl_value_place(attribute, lookup, object, values);
    }
    return place && *place ? place : NULL;
}

PYL_OUTLINE PyObject *pyl_peek_element_slowly(PyObject *container, int64_t index) {
    PyTypeObject *type = Py_TYPE(container);
    if (type == &PyTuple_Type || type == &PyList_Type)
        return pyl_is_within(&index, Py_SIZE(container)) ? PySequence_Fast_ITEMS(container)[index] : NULL;
    if (pyl_is_ready_string(container) && pyl_is_within(&index, PyUnicode_GET_LENGTH(container))) {
        Py_UCS4 character = PyUnicode_READ_CHAR(container, index);
        return character < 128 ? pyl.characters[character] : NULL;
    }
    if (type == &PyDict_Type) {
        /* An int is its own hash up to this size. */
        Py_hash_t hash = (uint64_t)index + (UINT64_C(1) << 60) < UINT64_C(1) << 61 ? index : -1;
        PyObject **place = NULL;
        return pyl_probe_dict((PyDictObject *)container, NULL, hash, &place) == PYL_PRESENT ? *place : NULL;
    }
    if (type == &PyBytes_Type && pyl_is_within(&index, Py_SIZE(container)))
        return (PyObject *)(pyl_zero + (uint8_t)PyBytes_AS_STRING(container)[index]);
    uint64_t place = pyl_find_raw(container, index);
    return place ? pyl_lend_raw(place) : NULL;
}

PYL_API PyObject *pyl_peek_element(PyObject *container, int64_t index) {
    PyObject *box = pyl_lend_double(container, index);
    return box ? box : pyl_peek_element_slowly(container, index);
}

PYL_API PyObject *pyl_peek_item(PyObject *container, PyObject *key) {
    int64_t index;
    if (pyl_read_int(key, &index))
        return pyl_peek_element(container, index);
    return PyDict_CheckExact(container) ? pyl_peek_get(container, key, NULL) : NULL;
}

PYL_API PyObject **pyl_element_place(PyObject *container, int64_t index) {
    int is_within = PyList_CheckExact(container) && pyl_is_within(&index, Py_SIZE(container));
    return is_within ? ((PyListObject *)container)->ob_item + index : NULL;
}

PYL_API PyObject **pyl_item_place(PyObject *container, PyObject *key) {
    int64_t index;
    return pyl_read_int(key, &index) ? pyl_element_place(container, index) : NULL;
}

PYL_API Py_ssize_t pyl_peek_length(PyObject *container) {
    PyTypeObject *type = Py_TYPE(container);
    if (pyl_is_ready_string(container))
        return PyUnicode_GET_LENGTH(container);
    if (type == &PyTuple_Type || type == &PyList_Type || type == &PyBytes_Type || type == &PyByteArray_Type)
        return Py_SIZE(container);
    if (type == &PyDict_Type)
        return PyDict_GET_SIZE(container);
    if (PyAnySet_CheckExact(container))
        return PySet_GET_SIZE(container);
    int is_like_list =
        PyList_Check(container) && type->tp_as_sequence->sq_length == PyList_Type.tp_as_sequence->sq_length;
    return is_like_list || type == pyl_array_type ? Py_SIZE(container) : -1;
}

PYL_API int64_t pyl_peek_character_code(PyObject *string) {
    return pyl_is_ready_string(string) && PyUnicode_GET_LENGTH(string) == 1 ? (int64_t)PyUnicode_READ_CHAR(string, 0)
                                                                            : -1;
}

/* Whether the instance's `__class__`, which `isinstance` asks before it says no, is certain to be its type. */
PYL_INLINE int pyl_has_true_class(PyTypeObject *type) {
    PylLookup *lookup = pyl_lookup(type, PYL_NAME(__class__));
    return lookup->read == PYL_ACCESS_DESCRIPTOR && Py_IS_TYPE(lookup->found, &PyGetSetDescr_Type) &&
           PyDescr_TYPE(lookup->found) == &PyBaseObject_Type && PyDescr_NAME(lookup->found) == PYL_NAME(__class__);
}

PYL_API int pyl_peek_is_instance(PyObject *object, PyObject *classes) {
    PyTypeObject *type = Py_TYPE(object);
    int is_tuple = PyTuple_CheckExact(classes);
    PyObject **items = is_tuple ? ((PyTupleObject *)classes)->ob_item : &classes;
    for (Py_ssize_t i = 0, count = is_tuple ? PyTuple_GET_SIZE(classes) : 1; i < count; i++) {
        if (items[i] == (PyObject *)type)
            return 1;
        if (!PyType_CheckExact(items[i]))
            return -1;
        if (pyl_is_subtype(type, (PyTypeObject *)items[i]))
            return 1;
        if (i == 0 && !pyl_has_true_class(type))
            return -1;
    }
    return 0;
}

PYL_API PyObject *pyl_peek_seen_type(PyObject *object) {
    return (PyObject *)(pyl_is_resumable(object) ? pyl_builtin_type_of(object) : Py_TYPE(object));
}

PYL_API int pyl_peek_compare(int comparison, PyObject *left, PyObject *right) {
    int truth = pyl_compare_plain(comparison, left, right);
    return truth >= 0 ? truth : pyl_compare_by_identity(comparison, left, right);
}

PYL_API int64_t pyl_wide_value(PyObject *number) {
    int64_t value;
    return pyl_read_int(number, &value) ? value : 0;
}

PYL_API double pyl_power_of_float(double base, double exponent) {
    double power = isfinite(base) && isfinite(exponent) ? pow(base, exponent) : NAN;
    return isfinite(power) ? power : NAN;
}

PYL_API double pyl_math_function(int function, double operand) {
    static double (*const functions[])(double) = {sin, cos, tan, exp, log};
    double result = functions[function](operand);
    return isfinite(result) ? result : NAN;
}
