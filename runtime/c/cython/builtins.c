/* The builtin functions that Cython source calls with no lookup. */

PYL_API PyObject *pyl_c_absolute(PyObject *number) {
    return PyLong_CheckExact(number) && pyl_sign(number) >= 0 ? Py_NewRef(number) : PyNumber_Absolute(number);
}

PYL_API int pyl_c_callable(PyObject *object) {
    return Py_TYPE(object)->tp_call != NULL;
}

PYL_API PyObject *pyl_c_get_attr(PyObject *object, PyObject *name, PyObject *fallback) {
    PyObject *value;
    if (!fallback)
        return PyObject_GetAttr(object, name);
    return pyl_get_optional_attr(object, name, &value) == 0 ? Py_NewRef(fallback) : value;
}

PYL_API int pyl_c_has_attr(PyObject *object, PyObject *name) {
    PyObject *value;
    int status = pyl_get_optional_attr(object, name, &value);
    Py_XDECREF(value);
    return status;
}

PYL_API int pyl_c_set_attr(PyObject *object, PyObject *name, PyObject *value) {
    return PyObject_SetAttr(object, name, value);
}

PYL_API int64_t pyl_c_hash(PyObject *object) {
    return PyObject_Hash(object);
}

PYL_API int pyl_c_instance_of(PyObject *object, PyObject *classes) {
    int truth = pyl_peek_is_instance(object, classes);
    return truth >= 0 ? truth : PyObject_IsInstance(object, classes);
}

PYL_API PyObject *pyl_c_next(PyObject *iterator, PyObject *fallback) {
    iternextfunc next = Py_TYPE(iterator)->tp_iternext;
    /* A class with no `__next__` has a slot that raises. */
    PyObject *item = next ? next(iterator) : NULL;
    if (item)
        return item;
    if (!PyIter_Check(iterator)) {
        PyErr_Clear();
        return PyErr_Format(PyExc_TypeError, "'%.200s' object is not an iterator", Py_TYPE(iterator)->tp_name);
    }
    if (PyErr_Occurred())
        return fallback && pyl_swallow(PyExc_StopIteration) ? Py_NewRef(fallback) : NULL;
    if (!fallback)
        PyErr_SetNone(PyExc_StopIteration);
    return Py_XNewRef(fallback);
}

PYL_API PyObject *pyl_c_type_of(PyObject *object) {
    return Py_NewRef(pyl_peek_seen_type(object));
}

PYL_API PyObject *pyl_c_convert(PyTypeObject *type, PyObject *object) {
    if (type == &PyList_Type)
        return PySequence_List(object);
    if (Py_IS_TYPE(object, type))
        return Py_NewRef(object);
    PyObject *result = pyl_convert_quickly(pyl_current_thread(), type, object);
    if (result != PYL_DECLINED)
        return result;
    return (type == &PyLong_Type ? PyNumber_Long : type == &PyTuple_Type ? PySequence_Tuple : PyObject_Str)(object);
}

PYL_API double pyl_c_float_of(PyObject *object) {
    double value;
    if (pyl_read_float(object, &value))
        return value;
    PyObject *number = PyNumber_Float(object);
    value = number ? PyFloat_AS_DOUBLE(number) : -1;
    Py_XDECREF(number);
    return value;
}

PYL_API PyObject *pyl_c_new(PyTypeObject *owner, PyObject *cls, PyObject *arguments) {
    PyTypeObject *type = (PyTypeObject *)cls;
    if (owner->tp_new &&
        (type == owner || (PyType_Check(cls) && type->tp_new == owner->tp_new && pyl_is_subtype(type, owner))))
        return owner->tp_new(type, arguments, NULL);
    PyObject *first = PyTuple_Pack(1, cls), *all = first ? PySequence_Concat(first, arguments) : NULL;
    PyObject *maker = all ? PyObject_GetAttr((PyObject *)owner, PYL_NAME(__new__)) : NULL;
    PyObject *instance = maker ? PyObject_Call(maker, all, NULL) : NULL;
    Py_XDECREF(maker);
    Py_XDECREF(all);
    Py_XDECREF(first);
    return instance;
}
