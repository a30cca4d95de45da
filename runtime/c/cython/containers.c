/* The methods, items and loops of containers that are declared to have a builtin type. */

/* For a receiver that has another type after all. The arguments end at the first NULL. */
PYL_OUTLINE PyObject *pyl_c_call_named(PyObject *receiver, const char *name, PyObject *first, PyObject *second) {
    PyObject *key = PyUnicode_InternFromString(name), *arguments[] = {receiver, first, second};
    PyObject *result = key ? PyObject_VectorcallMethod(key, arguments, !first ? 1 : !second ? 2 : 3, NULL) : NULL;
    Py_XDECREF(key);
    return result;
}

PYL_API int pyl_c_list_append(PyObject *list, PyObject *item) {
    if (PYL_UNLIKELY(!PyList_Check(list)))
        return pyl_status_of(pyl_c_call_named(list, "append", item, NULL));
    Py_ssize_t length = Py_SIZE(list);
    if (PYL_UNLIKELY(length >= ((PyListObject *)list)->allocated))
        return pyl_list_append(list, Py_NewRef(item));
    PyList_SET_ITEM(list, length, Py_NewRef(item));
    Py_SET_SIZE(list, length + 1);
    return 0;
}

PYL_API PyObject *pyl_c_list_pop(PyObject *list) {
    if (!PyList_Check(list) || !Py_SIZE(list))
        return pyl_c_call_named(list, "pop", NULL, NULL);
    Py_ssize_t left = Py_SIZE(list) - 1;
    PyObject *item = PyList_GET_ITEM(list, left);
    if (left >= ((PyListObject *)list)->allocated / 2) {
        Py_SET_SIZE(list, left);
        return item;
    }
    /* This gives room back. */
    Py_INCREF(item);
    if (PyList_SetSlice(list, left, left + 1, NULL) < 0)
        Py_CLEAR(item);
    return item;
}

PYL_API int pyl_c_bytearray_append(PyObject *bytes, int64_t code) {
    if (PyByteArray_CheckExact(bytes) && (uint64_t)code < 256) {
        PyByteArrayObject *array = (PyByteArrayObject *)bytes;
        Py_ssize_t length = Py_SIZE(bytes);
        if (!array->ob_exports && length + 1 < array->ob_alloc - (array->ob_start - array->ob_bytes)) {
            Py_SET_SIZE(bytes, length + 1);
            array->ob_start[length + 1] = 0;
        } else if (PyByteArray_Resize(bytes, length + 1) < 0) {
            return -1;
        }
        array->ob_start[length] = (char)code;
        return 0;
    }
    PyObject *number = pyl_box_int(code), *result = number ? pyl_c_call_named(bytes, "append", number, NULL) : NULL;
    Py_XDECREF(number);
    return pyl_status_of(result);
}

PYL_API PyObject *pyl_c_dict_get(PyObject *dict, PyObject *key, PyObject *fallback) {
    if (PYL_UNLIKELY(!PyDict_Check(dict)))
        return pyl_c_call_named(dict, "get", key, fallback);
    fallback = fallback ? fallback : Py_None;
    PyObject *value = PyDict_CheckExact(dict) ? pyl_peek_get(dict, key, fallback) : NULL;
    if (value || (value = PyDict_GetItemWithError(dict, key)))
        return Py_NewRef(value);
    return PyErr_Occurred() ? NULL : Py_NewRef(fallback);
}

PYL_API PyObject *pyl_c_dict_pop(PyObject *dict, PyObject *key, PyObject *fallback) {
    if (PYL_UNLIKELY(!PyDict_Check(dict)))
        return pyl_c_call_named(dict, "pop", key, fallback);
#if PYL_SINCE_313
    PyObject *value;
    if (PyDict_Pop(dict, key, &value) != 0)
        return value;
    if (!fallback)
        _PyErr_SetKeyError(key);
    return Py_XNewRef(fallback);
#else
    return _PyDict_Pop(dict, key, fallback);
#endif
}

PYL_API PyObject *pyl_c_dict_set_default(PyObject *dict, PyObject *key, PyObject *fallback) {
    if (PYL_UNLIKELY(!PyDict_Check(dict)))
        return pyl_c_call_named(dict, "setdefault", key, fallback);
    return Py_XNewRef(PyDict_SetDefault(dict, key, fallback ? fallback : Py_None));
}

PYL_API PyObject *pyl_c_dict_item(PyObject *dict, PyObject *key) {
    if (PYL_UNLIKELY(!PyDict_Check(dict)))
        return PyObject_GetItem(dict, key);
    PyObject *value = PyDict_CheckExact(dict) ? pyl_peek_get(dict, key, NULL) : NULL;
    if (!value && !(value = PyDict_GetItemWithError(dict, key)) && !PyErr_Occurred())
        _PyErr_SetKeyError(key);
    return Py_XNewRef(value);
}

PYL_API int pyl_c_dict_store(PyObject *value, PyObject *dict, PyObject *key) {
    if (PYL_LIKELY(PyDict_CheckExact(dict)))
        return pyl_set_item(dict, key, Py_NewRef(value), 0);
    return (PyDict_Check(dict) ? PyDict_SetItem : PyObject_SetItem)(dict, key, value);
}

PYL_API int pyl_c_dict_delete(PyObject *dict, PyObject *key) {
    return (PyDict_Check(dict) ? PyDict_DelItem : PyObject_DelItem)(dict, key);
}

PYL_API int pyl_c_dict_contains(PyObject *key, PyObject *dict) {
    return PyDict_CheckExact(dict) || !PyDict_Check(dict) ? pyl_contains(key, dict) : PyDict_Contains(dict, key);
}

PYL_API int pyl_c_set_contains(PyObject *item, PyObject *set) {
    return PyAnySet_CheckExact(set) || !PyAnySet_Check(set) ? pyl_contains(item, set)
                                                            : PySet_Type.tp_as_sequence->sq_contains(set, item);
}

PYL_API Py_ssize_t pyl_c_member_count(PyObject *container) {
    return PyDict_Check(container)     ? PyDict_GET_SIZE(container)
           : PyAnySet_Check(container) ? PySet_GET_SIZE(container)
                                       : PyObject_Size(container);
}

PYL_API int pyl_c_set_add(PyObject *set, PyObject *item) {
    if (PYL_LIKELY(PySet_CheckExact(set)))
        return pyl_set_add(set, Py_NewRef(item));
    return PySet_Check(set) ? PySet_Add(set, item) : pyl_status_of(pyl_c_call_named(set, "add", item, NULL));
}

/* The method also finds a frozenset by a set. */
PYL_API int pyl_c_set_discard(PyObject *set, PyObject *item) {
    return PySet_Check(set) && !PySet_Check(item) ? PySet_Discard(set, item)
                                                  : pyl_status_of(pyl_c_call_named(set, "discard", item, NULL));
}

PYL_API PyObject *pyl_c_get_element(PyObject *container, Py_ssize_t index, int is_declared) {
    if (PyList_CheckExact(container) || PyTuple_CheckExact(container) ||
        (is_declared && (PyList_Check(container) || PyTuple_Check(container)))) {
        Py_ssize_t position = index < 0 ? index + Py_SIZE(container) : index;
        if ((size_t)position < (size_t)Py_SIZE(container))
            return Py_NewRef(PySequence_Fast_ITEMS(container)[position]);
    }
    PyObject *key = pyl_box_int(index), *item = key ? PyObject_GetItem(container, key) : NULL;
    if (key)
        pyl_discard(key);
    return item;
}

PYL_API int pyl_c_set_element(PyObject *value, PyObject *container, Py_ssize_t index, int is_declared) {
    if (PyList_CheckExact(container) || (is_declared && PyList_Check(container))) {
        Py_ssize_t position = index < 0 ? index + Py_SIZE(container) : index;
        if ((size_t)position < (size_t)Py_SIZE(container)) {
            PyObject *old = PyList_GET_ITEM(container, position);
            PyList_SET_ITEM(container, position, Py_NewRef(value));
            if (old)
                pyl_discard(old);
            return 0;
        }
    }
    PyObject *key = pyl_box_int(index);
    int status = key ? PyObject_SetItem(container, key, value) : -1;
    if (key)
        pyl_discard(key);
    return status;
}

typedef struct {
    Py_ssize_t position;
    Py_ssize_t size;
    PyObject *parts[2];
} PylCursor;

/* What is not taken for a dict gets a list of its iterator and the two parts that are lent. */
PYL_API PyObject *pyl_c_entries_start(PyObject *mapping, int is_declared, int part, void *cursor) {
    if (is_declared ? PyDict_Check(mapping) : PyDict_CheckExact(mapping)) {
        *(PylCursor *)cursor = (PylCursor){0, PyDict_GET_SIZE(mapping), {NULL, NULL}};
        return Py_NewRef(mapping);
    }
    PyObject *name = part == 'k' ? PYL_NAME(keys) : part == 'v' ? PYL_NAME(values) : PYL_NAME(items);
    PyObject *view = part == 'd' ? Py_NewRef(mapping) : PyObject_CallMethodNoArgs(mapping, name);
    PyObject *iterator = view ? pyl_get_iter(view) : NULL;
    Py_XDECREF(view);
    if (!iterator)
        return NULL;
    PyObject *items[] = {iterator, Py_NewRef(Py_None), Py_NewRef(Py_None)};
    return pyl_make_list(items, 3);
}

PYL_OUTLINE int pyl_c_entries_step(PyObject *source, int part, PylCursor *cursor) {
    PyObject **held = ((PyListObject *)source)->ob_item, *parts[] = {Py_TYPE(held[0])->tp_iternext(held[0]), NULL};
    if (!parts[0])
        return PyErr_Occurred() ? pyl_swallow(PyExc_StopIteration) - 1 : 0;
    if (part == 'i' && pyl_unpack(parts[0], parts, 2) < 0)
        return -1;
    for (int i = 0; i <= (part == 'i'); i++)
        Py_SETREF(held[1 + i], cursor->parts[i] = parts[i]);
    return 1;
}

PYL_API int pyl_c_entries_next(PyObject *source, int part, void *address) {
    PylCursor *cursor = (PylCursor *)address;
    if (!PyDict_Check(source))
        return pyl_c_entries_step(source, part, cursor);
    if (PYL_UNLIKELY(PyDict_GET_SIZE(source) != cursor->size))
        return pyl_c_fail(PyExc_RuntimeError, "dictionary changed size during iteration");
    return PyDict_Next(source, &cursor->position, &cursor->parts[part == 'v'], &cursor->parts[part != 'v']);
}
