/* Small operations of Cython's on Python objects. */

static PyObject *pyl_c_import_foreign(const char *module_name, const char *name) {
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *found = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return found;
}

PYL_API PyObject *pyl_c_import(PylModule *module, const char *module_name, const char *name) {
    PyObject *own_name = PyDict_GetItem(pyl_c_module_globals(module), PYL_NAME(__name__));
    int is_own = own_name && PyUnicode_Check(own_name) && PyUnicode_CompareWithASCIIString(own_name, module_name) == 0;
    PyObject *found = NULL;
    if (is_own)
        found = PyDict_GetItemString(pyl_c_module_globals(module), name);
    else if (strcmp(module_name, "builtins") == 0)
        found = PyDict_GetItemString(((PyFunctionObject *)module->body)->func_builtins, name);
    return found ? Py_NewRef(found) : pyl_c_import_foreign(module_name, name);
}

PYL_API int pyl_c_is_instance(PyObject *object, PyTypeObject *type) {
    return Py_IS_TYPE(object, type) || pyl_is_subtype(Py_TYPE(object), type);
}

/* Adds to the exception in flight why an instance of a subclass will not do. */
PYL_COLD int pyl_c_explain_exact_type(void) {
    PyThreadState *thread = pyl_current_thread();
    PyObject *exception = pyl_take_exception(thread);
    if (pyl_status_of(PyObject_CallMethod(exception, "add_note", "s",
                                          "Cython is deliberately stricter than PEP-484: a builtin type takes no "
                                          "subclass. With annotation_typing=False, annotations declare nothing.")) < 0)
        PyErr_Clear();
    pyl_put_exception(thread, exception);
    return -1;
}

PYL_API int pyl_c_expect_type(PyObject *object, PyTypeObject *type, int is_exact, int accepts_none,
                              const char *argument) {
    if (object == Py_None ? accepts_none : !is_exact && pyl_is_subtype(Py_TYPE(object), type))
        return 0;
    const char *found = Py_TYPE(object)->tp_name;
    if (*argument) {
        pyl_c_fail(PyExc_TypeError, "Argument '%s' has incorrect type (expected %s, got %s)", argument, type->tp_name,
                   found);
        return PyObject_TypeCheck(object, type) ? pyl_c_explain_exact_type() : -1;
    }
    if (is_exact || type == &PyType_Type)
        return pyl_c_fail(PyExc_TypeError, "Expected %s, got %s", type->tp_name, found);
    return pyl_c_fail(PyExc_TypeError, "Cannot convert %s to %s", found, type->tp_name);
}

PYL_API PyObject *pyl_c_exact_number(PyObject *object, PyTypeObject *type, int accepts_none, const char *argument) {
    /* The two conversions would parse a string too. */
    if (PyNumber_Check(object))
        return type == &PyLong_Type ? PyNumber_Long(object) : PyNumber_Float(object);
    return pyl_c_expect_type(object, type, 1, accepts_none, argument) < 0 ? NULL : Py_NewRef(object);
}

PYL_API int pyl_c_string_item(PyObject *string, Py_ssize_t index) {
    if (string == Py_None)
        return pyl_c_fail(PyExc_TypeError, "'NoneType' object is not subscriptable");
    int is_text = PyUnicode_Check(string);
    Py_ssize_t length = is_text ? PyUnicode_GET_LENGTH(string) : Py_SIZE(string);
    index += index < 0 ? length : 0;
    if ((size_t)index >= (size_t)length)
        return pyl_c_fail(PyExc_IndexError, "%sindex out of range",
                          is_text                 ? "string "
                          : PyBytes_Check(string) ? ""
                                                  : "bytearray ");
    if (is_text)
        return (int)PyUnicode_READ_CHAR(string, index);
    return (unsigned char)(PyBytes_Check(string) ? PyBytes_AS_STRING(string) : PyByteArray_AS_STRING(string))[index];
}

PYL_API int pyl_c_bytearray_set(PyObject *bytes, Py_ssize_t index, int code) {
    if (pyl_c_string_item(bytes, index) < 0)
        return -1;
    if ((unsigned)code > 255)
        return pyl_c_fail(PyExc_ValueError, "byte must be in range(0, 256)");
    PyByteArray_AS_STRING(bytes)[index + (index < 0 ? Py_SIZE(bytes) : 0)] = (char)code;
    return 0;
}

PYL_API int pyl_c_has_items(PyObject *object) {
    if (PyUnicode_Check(object))
        return PyUnicode_GET_LENGTH(object) > 0;
    return object != Py_None && (PyDict_Check(object) ? PyDict_GET_SIZE(object) : PySet_GET_SIZE(object)) > 0;
}

PYL_API Py_ssize_t pyl_c_length(PyObject *object) {
    if (PyUnicode_CheckExact(object))
        return PyUnicode_GET_LENGTH(object);
    return PyList_CheckExact(object) || PyTuple_CheckExact(object) ? Py_SIZE(object) : PyObject_Size(object);
}

PYL_API PyObject *pyl_c_object_or_none(PyObject *object) {
    return Py_NewRef(object ? object : Py_None);
}

PYL_API PyObject **pyl_c_filled_place(PyObject **place) {
    if (!*place)
        *place = Py_NewRef(Py_None);
    return place;
}

PYL_API PyObject *pyl_c_exception_of_parts(PyObject *type, PyObject *value, PyObject *traceback) {
    PyObject *exception;
    if (!PyExceptionClass_Check(type))
        exception = value == Py_None
                        ? Py_NewRef(type)
                        : PyErr_Format(PyExc_TypeError, "instance exception may not have a separate value");
    else if (PyObject_TypeCheck(value, (PyTypeObject *)type))
        exception = Py_NewRef(value);
    else if (value == Py_None || PyTuple_Check(value))
        exception = PyObject_CallObject(type, value == Py_None ? NULL : value);
    else
        exception = PyObject_CallOneArg(type, value);
    if (exception && traceback != Py_None && PyExceptionInstance_Check(exception) &&
        PyException_SetTraceback(exception, traceback) < 0)
        Py_CLEAR(exception);
    return exception;
}
