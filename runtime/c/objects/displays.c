/* Tuple, list, set and dict displays, and formatted strings. */

PYL_API PyObject *pyl_make_tuple(PyObject **items, Py_ssize_t count) {
    PyObject *tuple = pyl_new_tuple(count);
    if (tuple)
        pyl_move_items(((PyTupleObject *)tuple)->ob_item, items, count);
    else
        pyl_release_all(items, count);
    return tuple;
}

PYL_OUTLINE PyObject *pyl_make_pair_slowly(PyObject *first, PyObject *second) {
    PyObject *items[] = {first, second};
    return pyl_make_tuple(items, 2);
}

PYL_API PyObject *pyl_make_pair(PyObject *first, PyObject *second) {
    if (!pyl_has_block(sizeof(PyGC_Head) + pyl_tuple_size(2)))
        return pyl_make_pair_slowly(first, second);
    PyObject *pair = pyl_new_tuple(2);
    PyTuple_SET_ITEM(pair, 0, first);
    PyTuple_SET_ITEM(pair, 1, second);
    return pair;
}

PYL_API PyObject *pyl_make_list(PyObject **items, Py_ssize_t count) {
    PyObject *list = pyl_new_list(count);
    if (list)
        pyl_move_items(((PyListObject *)list)->ob_item, items, count);
    else
        pyl_release_all(items, count);
    return list;
}

PYL_API PyObject *pyl_make_set(PyObject **items, Py_ssize_t count) {
    PyObject *set = pyl_new_set();
    for (Py_ssize_t i = 0; i < count; i++) {
        if (set && pyl_add_to_set(set, items[i]) < 0)
            Py_CLEAR(set);
        Py_DECREF(items[i]);
    }
    return set;
}

PYL_OUTLINE PyObject *pyl_dict_from_pairs(PyObject **items, Py_ssize_t count) {
#if PYL_SINCE_313
    return _PyDict_FromItems(items, 2, items + 1, 2, count / 2);
#else
    /* A presized dict would not get the compact table for str keys. */
    PyObject *dict = PyDict_New();
    for (Py_ssize_t i = 0; dict && i < count; i += 2) {
        if (PyDict_SetItem(dict, items[i], items[i + 1]) < 0)
            Py_CLEAR(dict);
    }
    return dict;
#endif
}

PYL_API PyObject *pyl_make_dict(PyObject **items, Py_ssize_t count) {
    if (count == 0)
        return pyl_new_dict();
    PyObject *dict = pyl_dict_of_names(items, items + 1, 2, count / 2);
    if (dict == PYL_DECLINED)
        dict = pyl_dict_from_pairs(items, count);
    pyl_release_all(items, count);
    return dict;
}

PYL_API PyObject *pyl_make_frozen_set(void) {
    return PyFrozenSet_New(NULL);
}

PYL_API PyObject *pyl_make_slice(PyObject *lower, PyObject *upper, PyObject *step) {
    return PySlice_New(lower, upper, step);
}

PYL_API int pyl_list_extend(PyObject *list, PyObject *iterable) {
    if (pyl_is_iterable(iterable))
        return pyl_status_of(PyList_Type.tp_as_sequence->sq_inplace_concat(list, iterable));
    PyErr_Format(PyExc_TypeError, "Value after * must be an iterable, not %.200s", Py_TYPE(iterable)->tp_name);
    return -1;
}

PYL_API PyObject *pyl_list_to_tuple(PyObject *list) {
    return PyList_AsTuple(list);
}

PYL_API int pyl_set_add(PyObject *set, PyObject *item) {
    int status = pyl_add_to_set(set, item);
    Py_DECREF(item);
    return status;
}

PYL_API int pyl_set_update(PyObject *set, PyObject *iterable) {
    return _PySet_Update(set, iterable);
}

PYL_API int pyl_dict_add(PyObject *dict, PyObject *key, PyObject *value) {
    int is_stored = pyl_store_in_dict((PyDictObject *)dict, key, value);
    int status = is_stored ? 0 : PyDict_SetItem(dict, key, value);
    Py_DECREF(key);
    if (!is_stored)
        Py_DECREF(value);
    return status;
}

PYL_API int pyl_dict_update(PyObject *dict, PyObject *mapping) {
    if (PyDict_Update(dict, mapping) == 0)
        return 0;
#if PYL_SINCE_315
    if (PyErr_ExceptionMatches(PyExc_AttributeError)) {
        PyObject *exception = PyErr_GetRaisedException();
        if (PyObject_HasAttrWithError(mapping, PYL_NAME(keys)) == 0) {
            Py_DECREF(exception);
            PyErr_Format(PyExc_TypeError, "'%T' object is not a mapping", mapping);
        } else {
            PyErr_SetRaisedException(exception);
        }
    }
#else
    if (pyl_swallow(PyExc_AttributeError))
        PyErr_Format(PyExc_TypeError, "'%.200s' object is not a mapping", Py_TYPE(mapping)->tp_name);
#endif
    return -1;
}

PYL_API PyObject *pyl_convert(PyObject *value, int conversion) {
    return conversion == 's' ? PyObject_Str(value) : conversion == 'r' ? pyl_repr(value) : PyObject_ASCII(value);
}

PYL_API PyObject *pyl_format(PyObject *value, PyObject *specification) {
    int64_t whole;
    if (specification != Py_None)
        return PyObject_Format(value, specification);
    if (PyUnicode_CheckExact(value))
        return Py_NewRef(value);
    return pyl_read_int(value, &whole) ? pyl_decimal_string(whole) : PyObject_Format(value, NULL);
}

PYL_API PyObject *pyl_join_strings(PyObject **items, Py_ssize_t count) {
    PyObject *string = pyl_join_ascii(pyl.empty_string, items, count);
    if (string == PYL_DECLINED)
        string = _PyUnicode_JoinArray(pyl.empty_string, items, count);
    pyl_release_all(items, count);
    return string;
}

/* Whether a set of the items could be built and searched with no unknown code. */
PYL_INLINE int pyl_hash_plainly(PyObject *item, PyObject **items, Py_ssize_t count) {
    for (Py_ssize_t i = -1; i < count; i++) {
        PyObject *member = i < 0 ? item : items[i];
        if (!PyUnicode_CheckExact(member) &&
            !(Py_TYPE(member)->tp_hash == pyl.hash_int && pyl_compares_as_int(member)) &&
            !(pyl_compares_by_identity(member) && pyl_plain_hash(member) != -1))
            return 0;
    }
    return 1;
}

PYL_INLINE Py_ssize_t pyl_count_of(PyObject *object, PyObject **items, Py_ssize_t count) {
    Py_ssize_t found = 0;
    for (Py_ssize_t i = 0; Py_REFCNT(object) <= count && i < count; i++)
        found += items[i] == object;
    return found;
}

PYL_API int pyl_peek_among(PyObject *item, int is_set, PyObject **items, Py_ssize_t count) {
    /* The order in which a container would release its members shows only if one of them dies with it. */
    for (Py_ssize_t i = 0; i < count; i++) {
        if (Py_REFCNT(items[i]) <= pyl_count_of(items[i], items, count) && !PyUnicode_CheckExact(items[i]) &&
            !PyLong_CheckExact(items[i]))
            return -1;
    }
    return !is_set || pyl_hash_plainly(item, items, count) ? pyl_find_in_sequence(item, items, count) : -1;
}
