/* Subscripts, iterators and membership. */

/* Whether `index` is a plain int that lies within `length`, from either end. */
PYL_INLINE int pyl_read_index(PyObject *index, Py_ssize_t length, Py_ssize_t *position) {
    int64_t value;
    if (PYL_LIKELY(pyl_is_natural(index)))
        return (*position = pyl_natural(index)) < length;
    if (!pyl_read_int(index, &value))
        return 0;
    *position = value < 0 ? value + length : value;
    return (size_t)*position < (size_t)length;
}

PYL_INLINE PyObject *pyl_character_at(PyObject *string, Py_ssize_t position) {
    Py_UCS4 character = PyUnicode_READ_CHAR(string, position);
    return character < 128 ? Py_NewRef(pyl_characters[character]) : PyUnicode_FromOrdinal((int)character);
}

/* Lends an item of a list or a tuple, or gives NULL. */
PYL_INLINE PyObject *pyl_sequence_item(PyObject *sequence, PyObject **items, PyObject *index) {
    Py_ssize_t position;
    return pyl_read_index(index, Py_SIZE(sequence), &position) ? items[position] : NULL;
}

/* Lends the item of a container whose class leaves subscripts to its builtin base, or gives NULL. */
PYL_INLINE PyObject *pyl_inherited_item(PyObject *container, PyObject *index) {
    PyTypeObject *type = Py_TYPE(container);
    PylAttribute *special = PYL_SPECIAL(__getitem__);
    if (PyDict_Check(container))
        return type == &PyDict_Type || pyl_inherits(type, special, &PyDict_Type) ? pyl_peek_get(container, index, NULL)
                                                                                 : NULL;
    int is_sequence = PyList_Check(container) || PyTuple_Check(container);
    return is_sequence && pyl_inherits(type, special, PyList_Check(container) ? &PyList_Type : &PyTuple_Type)
               ? pyl_sequence_item(container, PySequence_Fast_ITEMS(container), index)
               : NULL;
}

PYL_OUTLINE PyObject *pyl_get_item_slowly(PyObject *container, PyObject *index) {
    PyTypeObject *type = Py_TYPE(container);
    PyObject *item = pyl_inherited_item(container, index);
    Py_ssize_t position;
    if (item)
        return Py_NewRef(item);
    if (type == &PyBytes_Type && pyl_read_index(index, PyBytes_GET_SIZE(container), &position))
        return Py_NewRef(pyl_zero + (uint8_t)PyBytes_AS_STRING(container)[position]);
    if (type == &PyByteArray_Type && pyl_read_index(index, PyByteArray_GET_SIZE(container), &position))
        return Py_NewRef(pyl_zero + (uint8_t)PyByteArray_AS_STRING(container)[position]);
    if (pyl_is_ready_string(container) && pyl_read_index(index, PyUnicode_GET_LENGTH(container), &position))
        return pyl_character_at(container, position);
    PyObject *method = pyl_special_function(type, PYL_SPECIAL(__getitem__));
    /* An extension type may have it for the slot of sequences alone. */
    if (method && type->tp_as_mapping->mp_subscript)
        return pyl_call_special(pyl_current_thread(), method, container, index, NULL);
    binaryfunc subscript = type->tp_as_mapping ? type->tp_as_mapping->mp_subscript : NULL;
    Py_INCREF(container);
    Py_INCREF(index);
    item = (subscript ? subscript : PyObject_GetItem)(container, index);
    Py_DECREF(container);
    Py_DECREF(index);
    return item;
}

PYL_INLINE PyObject *pyl_dict_item(PyObject *dict, PyObject *key, PylKeyKind kind) {
    PyObject **place = NULL;
    return pyl_glance_at_dict(dict, key, kind, &place) == PYL_PRESENT ? Py_NewRef(*place)
                                                                      : pyl_get_item_slowly(dict, key);
}

PYL_BY_KEY_KIND(PyObject *, pyl_dict_item, (PyObject * dict, PyObject *key), dict, key)

PYL_API PyObject *pyl_get_item(PyObject *container, PyObject *index) {
    PyTypeObject *type = Py_TYPE(container);
    PyObject *item = NULL;
    Py_ssize_t position;
    if (type == &PyDict_Type) {
        PylKeyKind kind = pyl_key_kind(container, index);
        if (kind != PYL_OTHER_KEY)
            return kind == PYL_TEXT_KEY ? pyl_dict_item_by_text(container, index)
                                        : pyl_dict_item_by_natural(container, index);
    } else if (type == &PyList_Type) {
        item = pyl_sequence_item(container, ((PyListObject *)container)->ob_item, index);
    } else if (type == &PyTuple_Type) {
        item = pyl_sequence_item(container, ((PyTupleObject *)container)->ob_item, index);
    } else if (pyl_is_ascii(container) && pyl_read_index(index, PyUnicode_GET_LENGTH(container), &position)) {
        item = pyl_characters[(int)pyl_ascii_text(container)[position]];
    }
    return item ? Py_NewRef(item) : pyl_get_item_slowly(container, index);
}

/* `__setitem__` sees the count of references that it would under the interpreter, from which pandas tells a temporary.
 */
PYL_OUTLINE int pyl_set_item_slowly(PyObject *container, PyObject *index, PyObject *value, int is_lent) {
    /* A subclass has the slot of `dict` only if it leaves both storing and deleting alone. */
    int is_dict = PyDict_Check(container) &&
                  Py_TYPE(container)->tp_as_mapping->mp_ass_subscript == PyDict_Type.tp_as_mapping->mp_ass_subscript;
    if (is_dict && pyl_store_in_dict((PyDictObject *)container, index, value))
        return 0;
    PyObject *method = is_dict ? NULL : pyl_special_function(Py_TYPE(container), PYL_SPECIAL(__setitem__));
    method = method && Py_TYPE(container)->tp_as_mapping->mp_ass_subscript ? method : NULL;
    if (is_lent)
        Py_INCREF(container);
    Py_INCREF(index);
    int status = method    ? pyl_status_of(pyl_call_special(pyl_current_thread(), method, container, index, value))
                 : is_dict ? PyDict_SetItem(container, index, value)
                           : PyObject_SetItem(container, index, value);
    pyl_discard(value);
    if (is_lent)
        Py_DECREF(container);
    Py_DECREF(index);
    return status;
}

PYL_OUTLINE int pyl_add_item(PyDictObject *dict, PyObject *key, PyObject *value, Py_hash_t hash) {
    pyl_count_change(dict);
    pyl_add_entry(dict, pyl_free_place(dict->ma_keys, hash), key, hash, value);
    return 0;
}

/* The dict is quiet. */
PYL_INLINE int pyl_dict_store(PyObject *container, PyObject *key, PyObject *value, PylKeyKind kind) {
    PyDictObject *dict = (PyDictObject *)container;
    PyObject **place = NULL;
    PylPresence presence = pyl_glance_at_dict(container, key, kind, &place);
    if (presence == PYL_ABSENT && dict->ma_keys->dk_usable > 0 && dict->ma_keys->dk_log2_size < 32)
        return pyl_add_item(dict, key, value, kind == PYL_TEXT_KEY ? pyl_string_hash(key) : pyl_natural(key));
    if (presence != PYL_PRESENT)
        return pyl_set_item_slowly(container, key, value, 1);
    pyl_count_change(dict);
    return pyl_replace_word(place, value);
}

PYL_BY_KEY_KIND(int, pyl_dict_store, (PyObject * dict, PyObject *key, PyObject *value), dict, key, value)

PYL_API int pyl_set_item(PyObject *container, PyObject *index, PyObject *value, int is_lent) {
    Py_ssize_t position;
    if (PyDict_CheckExact(container) && pyl_is_quiet_dict((PyDictObject *)container, PyType_IS_GC(Py_TYPE(value)))) {
        PylKeyKind kind = pyl_key_kind(container, index);
        if (kind != PYL_OTHER_KEY)
            return kind == PYL_TEXT_KEY ? pyl_dict_store_by_text(container, index, value)
                                        : pyl_dict_store_by_natural(container, index, value);
    } else if (PyList_CheckExact(container) && pyl_read_index(index, PyList_GET_SIZE(container), &position)) {
        return pyl_replace_word(&((PyListObject *)container)->ob_item[position], value);
    }
    return pyl_set_item_slowly(container, index, value, is_lent);
}

PYL_API int pyl_delete_item(PyObject *container, PyObject *index) {
    Py_INCREF(container);
    Py_INCREF(index);
    int status = PyObject_DelItem(container, index);
    Py_DECREF(container);
    Py_DECREF(index);
    return status;
}

PYL_COLD PyObject *pyl_reject_iterator(PyObject *result) {
    PyErr_Format(PyExc_TypeError, "iter() returned non-iterator of type '%.100s'", Py_TYPE(result)->tp_name);
    Py_DECREF(result);
    return NULL;
}

PYL_API PyObject *pyl_get_iter(PyObject *iterable) {
#if PYL_SINCE_312
    PyObject *reused =
        PyList_CheckExact(iterable) ? pyl_reuse(&PyListIter_Type, sizeof(PyGC_Head), sizeof(_PyListIterObject)) : NULL;
    if (reused) {
        ((_PyListIterObject *)reused)->it_index = 0;
        ((_PyListIterObject *)reused)->it_seq = (PyListObject *)Py_NewRef(iterable);
        return reused;
    }
#endif
    PyObject *method = PYL_SINCE_315 ? NULL : pyl_special_function(Py_TYPE(iterable), PYL_SPECIAL(__iter__));
    if (!method)
        return PyObject_GetIter(iterable);
    PyObject *iterator = pyl_call_special(pyl_current_thread(), method, iterable, NULL, NULL);
    return !iterator || Py_IS_TYPE(iterator, pyl.generator_type) || PyIter_Check(iterator)
               ? iterator
               : pyl_reject_iterator(iterator);
}

PYL_OUTLINE int pyl_contains_slowly(PyObject *item, PyObject *container) {
    PyTypeObject *type = Py_TYPE(container);
    int truth = pyl_search_container(item, container);
    if (truth < 0 && PyDict_Check(container) && type != &PyDict_Type &&
        pyl_inherits(type, PYL_SPECIAL(__contains__), &PyDict_Type))
        truth = pyl_dict_has(container, item);
    if (truth >= 0)
        return truth;
    objobjproc contains = type->tp_as_sequence ? type->tp_as_sequence->sq_contains : NULL;
    PyObject *method = contains ? pyl_special_function(type, PYL_SPECIAL(__contains__)) : NULL;
    Py_INCREF(item);
    Py_INCREF(container);
    if (method) {
        PyObject *answer = pyl_call_special(pyl_current_thread(), method, container, item, NULL);
        truth = answer ? pyl_test(answer) : -1;
        Py_XDECREF(answer);
    } else {
        truth = (contains ? contains : PySequence_Contains)(container, item);
    }
    Py_DECREF(item);
    Py_DECREF(container);
    return truth;
}
