/* Small operations of Cython's on Python objects. */

PYL_API PyObject *pyl_c_import(const char *module_name, const char *name) {
    PyObject *own_name = PyDict_GetItem(pyl_c_module_globals(), PYL_NAME(__name__));
    int is_own = own_name && PyUnicode_Check(own_name) && PyUnicode_CompareWithASCIIString(own_name, module_name) == 0;
    PyObject *found = NULL;
    if (is_own)
        found = PyDict_GetItemString(pyl_c_module_globals(), name);
    else if (strcmp(module_name, "builtins") == 0)
        found = PyDict_GetItemString(((PyFunctionObject *)pyl_c_module.function)->func_builtins, name);
    if (found)
        return Py_NewRef(found);
    PyObject *module = PyImport_ImportModule(module_name);
    found = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return found;
}

PYL_API int pyl_c_is_instance(PyObject *object, PyTypeObject *type) {
    return PyObject_TypeCheck(object, type);
}

PYL_API int pyl_c_expect_type(PyObject *object, PyTypeObject *type, int is_exact, int accepts_none,
                              const char *argument) {
    if (object == Py_None ? accepts_none : !is_exact && PyObject_TypeCheck(object, type))
        return 0;
    const char *found = Py_TYPE(object)->tp_name;
    if (*argument)
        return pyl_c_fail(PyExc_TypeError, "Argument '%s' has incorrect type (expected %s, got %s)", argument,
                          type->tp_name, found);
    if (is_exact)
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

PYL_API Py_ssize_t pyl_c_length(PyObject *object) {
    return PyObject_Size(object);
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

/* C lets an enum hold any number, such as several flags. Each such number gets a member with no name. */
static PyObject *pyl_c_enum_missing(PyObject *type, PyObject *number) {
    if (!PyLong_Check(number))
        Py_RETURN_NONE;
    PyObject *member = PyObject_CallMethod((PyObject *)&PyLong_Type, "__new__", "OO", type, number);
    PyObject *known = member ? PyObject_GetAttrString(type, "_value2member_map_") : NULL;
    if (!known || PyObject_SetAttrString(member, "_value_", number) < 0 ||
        PyObject_SetAttrString(member, "_name_", Py_None) < 0 || PyObject_SetItem(known, number, member) < 0)
        Py_CLEAR(member);
    Py_XDECREF(known);
    return member;
}

static PyObject *pyl_c_enum_repr(PyObject *member, PyObject *unused) {
    (void)unused;
    const char *type = Py_TYPE(member)->tp_name;
    PyObject *name = PyObject_GetAttrString(member, "_name_"), *digits = name ? PyLong_Type.tp_repr(member) : NULL;
    PyObject *text = !digits           ? NULL
                     : name == Py_None ? PyUnicode_FromFormat("<%s: %U>", type, digits)
                                       : PyUnicode_FromFormat("<%s.%S: %U>", type, name, digits);
    Py_XDECREF(name);
    Py_XDECREF(digits);
    return text;
}

PYL_COLD int pyl_c_enum_open(PyObject *type) {
    static PyMethodDef missing = {"_missing_", pyl_c_enum_missing, METH_O, NULL};
    static PyMethodDef repr = {"__repr__", pyl_c_enum_repr, METH_NOARGS, NULL};
    PyObject *maker = PyCFunction_New(&missing, type);
    PyObject *shower = maker ? PyDescr_NewMethod((PyTypeObject *)type, &repr) : NULL;
    int fails = !shower || PyObject_SetAttrString(type, missing.ml_name, maker) < 0 ||
                PyObject_SetAttrString(type, repr.ml_name, shower) < 0;
    Py_XDECREF(maker);
    Py_XDECREF(shower);
    return -fails;
}

PYL_API PyObject *pyl_c_enum_new(PyObject *name, PyObject *module_name, PyObject *members, int binds_globals) {
    PyObject *type = Py_NewRef(Py_None), *globals = pyl_c_module_globals();
    if (name != Py_None) {
        PyObject *base = pyl_c_import("enum", "IntEnum"), *arguments = PyTuple_Pack(2, name, members);
        PyObject *keywords = Py_BuildValue("{sO}", "module", module_name);
        Py_SETREF(type, base && arguments && keywords ? PyObject_Call(base, arguments, keywords) : NULL);
        Py_XDECREF(base);
        Py_XDECREF(arguments);
        Py_XDECREF(keywords);
        if (type && (pyl_c_enum_open(type) < 0 || (binds_globals && PyDict_SetItem(globals, name, type) < 0)))
            Py_CLEAR(type);
    }
    for (Py_ssize_t i = 0; type && binds_globals && i < PyTuple_GET_SIZE(members); i++) {
        PyObject *pair = PyTuple_GET_ITEM(members, i), *key = PyTuple_GET_ITEM(pair, 0);
        PyObject *value = type == Py_None ? Py_NewRef(PyTuple_GET_ITEM(pair, 1)) : PyObject_GetItem(type, key);
        if (!value || PyDict_SetItem(globals, key, value) < 0)
            Py_CLEAR(type);
        Py_XDECREF(value);
    }
    return type;
}

PYL_API PyObject *pyl_c_enum_member(PyObject *type, PyObject *number) {
    return PyObject_CallOneArg(type, number);
}

static PyObject *pyl_c_call_swapped(PyObject *function, PyObject *const *items, Py_ssize_t count) {
    if (count < 2 || count > 3)
        return PyErr_Format(PyExc_TypeError, "expected 1 or 2 arguments, got %zd", count - 1);
    PyObject *swapped[] = {items[1], items[0], items[count - 1]};
    return PyObject_Vectorcall(function, swapped, (size_t)count, NULL);
}

PYL_API PyObject *pyl_c_swapped(PyObject *function) {
    static PyMethodDef definition = {"reflected", (PyCFunction)(void (*)(void))pyl_c_call_swapped, METH_FASTCALL, NULL};
    PyObject *callable = PyCFunction_New(&definition, function);
    PyObject *method = callable ? PyInstanceMethod_New(callable) : NULL;
    Py_XDECREF(callable);
    return method;
}
