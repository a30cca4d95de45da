/* The `match` statement. */

PYL_API int pyl_is_sequence(PyObject *subject) {
    return (Py_TYPE(subject)->tp_flags & Py_TPFLAGS_SEQUENCE) != 0;
}

PYL_API int pyl_is_mapping(PyObject *subject) {
    return (Py_TYPE(subject)->tp_flags & Py_TPFLAGS_MAPPING) != 0;
}

PYL_API int pyl_has_length(PyObject *subject, Py_ssize_t length, int or_more) {
    Py_ssize_t actual = PyObject_Size(subject);
    return actual < 0 ? -1 : or_more ? actual >= length : actual == length;
}

PYL_API PyObject *pyl_get_from_end(PyObject *subject, Py_ssize_t distance) {
    Py_ssize_t length = PyObject_Size(subject);
    PyObject *index = length < 0 ? NULL : pyl_box_int(length - distance);
    PyObject *item = index ? pyl_get_item(subject, index) : NULL;
    Py_XDECREF(index);
    return item;
}

/* Adds the key to the set. Gives 1 if it was there already. */
PYL_INLINE int pyl_note_seen(PyObject *seen, PyObject *key) {
    Py_ssize_t before = PySet_GET_SIZE(seen);
    return PySet_Add(seen, key) < 0 ? -1 : PySet_GET_SIZE(seen) == before;
}

/* Gives the list's items as a tuple if `status` is 1, None if it is 0, and else NULL. Steals the list. */
PYL_INLINE PyObject *pyl_match_outcome(int status, PyObject *values) {
    PyObject *outcome = status < 0 ? NULL : status ? PyList_AsTuple(values) : Py_NewRef(Py_None);
    Py_XDECREF(values);
    return outcome;
}

PYL_API PyObject *pyl_match_keys(PyObject *subject, PyObject *keys) {
    if (PyTuple_GET_SIZE(keys) == 0)
        return Py_NewRef(keys);
    PyObject *get = NULL, *seen = NULL, *absent = NULL, *values = NULL;
    int status = (get = PyObject_GetAttr(subject, PYL_NAME(get))) && (seen = PySet_New(NULL)) &&
                         (absent = PyObject_CallNoArgs((PyObject *)&PyBaseObject_Type)) && (values = PyList_New(0))
                     ? 1
                     : -1;
    for (Py_ssize_t i = 0; status > 0 && i < PyTuple_GET_SIZE(keys); i++) {
        PyObject *arguments[] = {PyTuple_GET_ITEM(keys, i), absent};
        int is_repeated = pyl_note_seen(seen, arguments[0]);
        if (is_repeated > 0)
            PyErr_Format(PyExc_ValueError, "mapping pattern checks duplicate key (%R)", arguments[0]);
        PyObject *value = is_repeated ? NULL : PyObject_Vectorcall(get, arguments, 2, NULL);
        status = !value ? -1 : value == absent ? 0 : PyList_Append(values, value) < 0 ? -1 : 1;
        Py_XDECREF(value);
    }
    Py_XDECREF(get);
    Py_XDECREF(seen);
    Py_XDECREF(absent);
    return pyl_match_outcome(status, values);
}

PYL_API PyObject *pyl_match_rest(PyObject *subject, PyObject *keys) {
    PyObject *rest = PyDict_New();
    int status = rest ? pyl_dict_update(rest, subject) : -1;
    for (Py_ssize_t i = 0; status == 0 && i < PyTuple_GET_SIZE(keys); i++)
        status = PyDict_DelItem(rest, PyTuple_GET_ITEM(keys, i));
    if (status < 0)
        Py_CLEAR(rest);
    return rest;
}

/* The names that a class gives to positional patterns, or None if its one positional pattern matches the subject. */
PYL_OUTLINE PyObject *pyl_positional_names(PyTypeObject *type, int count) {
    PyObject *names;
    if (pyl_get_optional_attr((PyObject *)type, PYL_NAME(__match_args__), &names) < 0)
        return NULL;
    if (names && !PyTuple_CheckExact(names)) {
        PyErr_Format(PyExc_TypeError, "%s.__match_args__ must be a tuple (got %s)", type->tp_name,
                     Py_TYPE(names)->tp_name);
        Py_DECREF(names);
        return NULL;
    }
    Py_ssize_t allowed = names ? PyTuple_GET_SIZE(names) : (type->tp_flags & _Py_TPFLAGS_MATCH_SELF) != 0;
    if (count <= allowed)
        return names ? names : Py_NewRef(Py_None);
    Py_XDECREF(names);
    return PyErr_Format(PyExc_TypeError, "%s() accepts %zd positional sub-pattern%s (%d given)", type->tp_name, allowed,
                        allowed == 1 ? "" : "s", count);
}

/* Fails unless `names[index]` is a str that none of the names before it repeats. */
PYL_INLINE int pyl_check_pattern_name(PyTypeObject *type, PyObject **names, Py_ssize_t first, Py_ssize_t index) {
    PyObject *name = names[index];
    if (!PyUnicode_CheckExact(name)) {
        PyErr_Format(PyExc_TypeError, "__match_args__ elements must be strings (got %s)", Py_TYPE(name)->tp_name);
        return -1;
    }
    if (pyl_find_in_sequence(name, names + first, index - first) != PYL_PRESENT)
        return 0;
    PyErr_Format(PyExc_TypeError, "%s() got multiple sub-patterns for attribute %R", type->tp_name, name);
    return -1;
}

PYL_INLINE int pyl_get_pattern_attribute(PyObject *subject, PyObject *name, PyObject **value) {
    PylAttribute *attribute = pyl_attribute_named(name);
    if (!attribute || !(*value = pyl_peek_attr(subject, attribute)))
        return pyl_get_optional_attr(subject, name, value);
    Py_INCREF(*value);
    return 1;
}

PYL_API PyObject *pyl_match_class(PyObject *subject, PyObject *type, int positional, PyObject *names) {
    if (!PyType_Check(type) && PYL_SINCE_315)
        return PyErr_Format(PyExc_TypeError, "class pattern must refer to a class");
    if (!PyType_Check(type))
        return PyErr_Format(PyExc_TypeError, "called match pattern must be a %s", PYL_SINCE_312 ? "class" : "type");
    int status = pyl_peek_is_instance(subject, type);
    if (status < 0)
        status = PyObject_IsInstance(subject, type);
    if (status <= 0)
        return status < 0 ? NULL : Py_NewRef(Py_None);
    PyObject *leading =
        positional ? pyl_positional_names((PyTypeObject *)type, positional) : Py_NewRef(pyl.empty_tuple);
    if (!leading)
        return NULL;
    Py_ssize_t count = positional + PyTuple_GET_SIZE(names), first = leading == Py_None, taken = first;
    PyObject *attributes[count + 1], *values[count + 1];
    if (first)
        values[0] = Py_NewRef(subject);
    for (; taken < count; taken++) {
        attributes[taken] =
            taken < positional ? PyTuple_GET_ITEM(leading, taken) : PyTuple_GET_ITEM(names, taken - positional);
        if ((status = pyl_check_pattern_name((PyTypeObject *)type, attributes, first, taken)) < 0 ||
            (status = pyl_get_pattern_attribute(subject, attributes[taken], &values[taken])) <= 0)
            break;
    }
    Py_DECREF(leading);
    if (status > 0)
        return pyl_make_tuple(values, count);
    pyl_release_all(values, taken);
    return status < 0 ? NULL : Py_NewRef(Py_None);
}
