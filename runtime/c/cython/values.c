/* Strings, arrays, structs and ctuples, from and to objects. `types.h` says what a description is. */

PYL_INLINE Py_ssize_t pyl_c_number_at(PyObject *tuple, Py_ssize_t index) {
    PyObject *number = PyTuple_GET_ITEM(tuple, index);
    return pyl_sign(number) * (Py_ssize_t)PYL_DIGITS(number)[0];
}

#define PYL_C_KIND(description) ((int)pyl_c_number_at(description, 0))
#define PYL_C_SIZE(description) pyl_c_number_at(description, 1)
#define PYL_C_NAME(description) PyUnicode_AsUTF8(PyTuple_GET_ITEM(description, 2))
#define PYL_C_FIRST_PART 3

PYL_API Py_ssize_t pyl_c_string_length(const char *string, Py_ssize_t limit) {
    return !string ? 0 : (Py_ssize_t)(limit == PY_SSIZE_T_MAX ? strlen(string) : strnlen(string, (size_t)limit));
}

static const char *pyl_c_chars_of(PyObject *object, Py_ssize_t *length) {
    if (PYL_LIKELY(PyBytes_Check(object))) {
        *length = PyBytes_GET_SIZE(object);
        return PyBytes_AS_STRING(object);
    }
    const char *encoding = pyl_c_encoding;
    int is_ascii = strcmp(encoding, "ascii") == 0;
    if (PyUnicode_Check(object) && is_ascii && !PyUnicode_IS_ASCII(object))
        return (const char *)PyUnicode_AsASCIIString(object); /* It fails, and words the error. */
    if (PyUnicode_Check(object) && (is_ascii || strcmp(encoding, "utf8") == 0))
        return PyUnicode_AsUTF8AndSize(object, length);
    if (!PyByteArray_Check(object))
        return (const char *)PyErr_Format(PyExc_TypeError, "expected bytes, %.200s found", Py_TYPE(object)->tp_name);
    *length = Py_SIZE(object);
    return PyByteArray_AS_STRING(object);
}

PYL_API char *pyl_c_object_to_chars(PyObject *object) {
    Py_ssize_t length;
    return (char *)pyl_c_chars_of(object, &length);
}

PYL_API PyObject *pyl_c_chars_to_object(const char *start, Py_ssize_t length, int kind) {
    if (!start && length > 0)
        return PyErr_Format(PyExc_ValueError, "a null pointer is not a C string");
    start = start ? start : "";
    length = Py_MAX(length, 0);
    if (kind == 's')
        return PyUnicode_Decode(start, length, pyl_c_encoding, NULL);
    return kind == 'a' ? PyByteArray_FromStringAndSize(start, length) : PyBytes_FromStringAndSize(start, length);
}

PYL_API Py_ssize_t pyl_c_wide_string_length(const wchar_t *string) {
    return string ? (Py_ssize_t)wcslen(string) : 0;
}

PYL_API PyObject *pyl_c_wide_string_to_object(const wchar_t *string, Py_ssize_t start, Py_ssize_t stop) {
    if (!string)
        return PyErr_Format(PyExc_ValueError, "a null pointer is not a C string");
    return PyUnicode_FromWideChar(string + start, stop == PY_SSIZE_T_MAX ? -1 : Py_MAX(stop - start, 0));
}

PYL_INLINE void pyl_c_resolve_slice(const char *string, Py_ssize_t *start, Py_ssize_t *stop) {
    if (*start < 0 || *stop < 0 || *stop == PY_SSIZE_T_MAX) {
        Py_ssize_t length = pyl_c_string_length(string, PY_SSIZE_T_MAX);
        *start = *start < 0 ? Py_MAX(*start + length, 0) : *start;
        *stop = *stop < 0 ? *stop + length : *stop == PY_SSIZE_T_MAX ? length : *stop;
    }
}

PYL_API PyObject *pyl_c_slice_to_decode(const char *string, Py_ssize_t start, Py_ssize_t stop) {
    pyl_c_resolve_slice(string, &start, &stop);
    return stop > start ? pyl_c_chars_to_object(string + start, stop - start, 'b') : PyBytes_FromString("");
}

/* Every target is little-endian, and a packed struct may leave any member unaligned. */
static int64_t pyl_c_read_integer(const char *address, Py_ssize_t size, int is_signed) {
    uint64_t bits = 0;
    memcpy(&bits, address, (size_t)size);
    int spare = 64 - 8 * (int)size;
    return is_signed ? (int64_t)(bits << spare) >> spare : (int64_t)bits;
}

static double pyl_c_read_real(const char *address, Py_ssize_t size) {
    float narrow;
    double wide;
    if (size == 16)
        return (double)PYL_C_READ_AS(long double, address, 0);
    memcpy(size == 4 ? (void *)&narrow : (void *)&wide, address, size == 4 ? 4 : 8);
    return size == 4 ? narrow : wide;
}

static void pyl_c_write_real(char *address, Py_ssize_t size, double wide) {
    float narrow = (float)wide;
    long double widest = wide;
    memcpy(address, size == 4 ? (void *)&narrow : size == 8 ? (void *)&wide : (void *)&widest, (size_t)size);
}

PYL_API PyObject *pyl_c_items_to_list(PyObject *description, const char *start, Py_ssize_t reach, Py_ssize_t step) {
    PyObject *list = step ? PyList_New(0) : PyErr_Format(PyExc_ValueError, "slice step cannot be zero");
    for (Py_ssize_t i = 0; list && (step > 0 ? i < reach : i > reach); i += step) {
        PyObject *item = pyl_c_value_to_object(description, start + i * PYL_C_SIZE(description));
        if (!item || PyList_Append(list, item) < 0)
            Py_CLEAR(list);
        Py_XDECREF(item);
    }
    return list;
}

PYL_API PyObject *pyl_c_array_to_list(PyObject *description, const char *address) {
    return pyl_c_items_to_list(PyTuple_GET_ITEM(description, PYL_C_FIRST_PART), address,
                               pyl_c_number_at(description, PYL_C_FIRST_PART + 1), 1);
}

static int pyl_c_is_char_array(PyObject *description) {
    PyObject *item = PyTuple_GET_ITEM(description, PYL_C_FIRST_PART);
    return PYL_C_SIZE(item) == 1 && (PYL_C_KIND(item) == 'i' || PYL_C_KIND(item) == 'u');
}

static PyObject *pyl_c_members_to_object(PyObject *description, const char *address) {
    Py_ssize_t count = PyTuple_GET_SIZE(description) - PYL_C_FIRST_PART;
    int is_tuple = PYL_C_KIND(description) == 't';
    PyObject *whole = is_tuple ? PyTuple_New(count) : PyDict_New();
    for (Py_ssize_t i = 0; whole && i < count; i++) {
        PyObject *part = PyTuple_GET_ITEM(description, PYL_C_FIRST_PART + i);
        PyObject *value = pyl_c_value_to_object(PyTuple_GET_ITEM(part, 0), address + pyl_c_number_at(part, 1));
        if (value && is_tuple)
            PyTuple_SET_ITEM(whole, i, Py_NewRef(value));
        else if (!value || PyDict_SetItem(whole, PyTuple_GET_ITEM(part, 2), value) < 0)
            Py_CLEAR(whole);
        Py_XDECREF(value);
    }
    return whole;
}

/* These two are for the item of a buffer whose description has only the format, as its name. */
PYL_COLD PyObject *pyl_c_unpack_item(PyObject *description, const char *address) {
    PyObject *unpack = pyl_c_import_foreign("struct", "unpack");
    PyObject *values =
        unpack ? PyObject_CallFunction(unpack, "sy#", PYL_C_NAME(description), address, PYL_C_SIZE(description)) : NULL;
    if (unpack && !values && pyl_swallow(PyExc_Exception))
        PyErr_SetString(PyExc_ValueError, "Unable to convert item to object");
    if (values && strlen(PYL_C_NAME(description)) == 1)
        Py_SETREF(values, PySequence_GetItem(values, 0));
    Py_XDECREF(unpack);
    return values;
}

PYL_COLD int pyl_c_pack_item(PyObject *description, PyObject *object, char *address) {
    PyObject *packer = pyl_c_import_foreign("struct", "Struct");
    if (packer)
        Py_SETREF(packer, PyObject_CallOneArg(packer, PyTuple_GET_ITEM(description, 2)));
    /* The format "O" passes the items of a tuple, and any other object itself. */
    PyObject *bytes = packer ? PyObject_CallMethod(packer, "pack", "O", object) : NULL;
    if (bytes)
        memcpy(address, PyBytes_AS_STRING(bytes), (size_t)Py_MIN(PyBytes_GET_SIZE(bytes), PYL_C_SIZE(description)));
    Py_XDECREF(packer);
    return pyl_status_of(bytes);
}

PYL_API PyObject *pyl_c_value_to_object(PyObject *description, const char *address) {
    Py_ssize_t size = PYL_C_SIZE(description);
    const char *string;
    if (size == 16 && (PYL_C_KIND(description) == 'i' || PYL_C_KIND(description) == 'u'))
        return pyl_c_wide_whole_to_object(address, PYL_C_KIND(description) == 'i');
    switch (PYL_C_KIND(description)) {
    case 'i':
        return pyl_box_int(pyl_c_read_integer(address, size, 1));
    case 'u':
        return pyl_c_unsigned_to_object(pyl_c_read_integer(address, size, 0));
    case '?':
        return pyl_boolean(pyl_c_read_integer(address, size, 0) != 0);
    case 'w':
        return pyl_c_character_to_object(pyl_c_read_integer(address, size, 0));
    case 'f':
        return pyl_box_float(pyl_c_read_real(address, size));
    case 'c':
        return PyComplex_FromDoubles(pyl_c_read_real(address, size / 2), pyl_c_read_real(address + size / 2, size / 2));
    case 'O':
        return pyl_c_object_or_none((PyObject *)pyl_c_read_integer(address, 8, 0));
    case 's':
        string = (const char *)pyl_c_read_integer(address, 8, 0);
        return pyl_c_chars_to_object(string, pyl_c_string_length(string, PY_SSIZE_T_MAX), 'b');
    case 'a':
        if (pyl_c_is_char_array(description))
            return pyl_c_chars_to_object(address, pyl_c_string_length(address, size), 'b');
        return pyl_c_array_to_list(description, address);
    case 'S':
    case 'U':
    case 't':
        return pyl_c_members_to_object(description, address);
    default:
        return pyl_c_unpack_item(description, address);
    }
}

static int pyl_c_object_to_array(PyObject *description, PyObject *object, char *address) {
    PyObject *item = PyTuple_GET_ITEM(description, PYL_C_FIRST_PART);
    Py_ssize_t count = pyl_c_number_at(description, PYL_C_FIRST_PART + 1), given;
    int status = 0;
    if (pyl_c_is_char_array(description) && (PyBytes_Check(object) || PyByteArray_Check(object))) {
        const char *chars = pyl_c_chars_of(object, &given);
        if (given <= count) {
            memset(address, 0, (size_t)count);
            memcpy(address, chars, (size_t)given);
            return 0;
        }
    } else {
        PyObject *items = PySequence_Tuple(object);
        if (!items)
            return -1;
        given = PyTuple_GET_SIZE(items);
        for (Py_ssize_t i = 0; given == count && status == 0 && i < count; i++)
            status = pyl_c_object_to_value(item, PyTuple_GET_ITEM(items, i), address + i * PYL_C_SIZE(item));
        Py_DECREF(items);
    }
    if (given == count)
        return status;
    return pyl_c_fail(PyExc_IndexError, "%s values found during array assignment, expected %zd, got %zd",
                      given > count ? "too many" : "not enough", count, given);
}

static int pyl_c_object_to_ctuple(PyObject *description, PyObject *object, char *address) {
    Py_ssize_t count = PyTuple_GET_SIZE(description) - PYL_C_FIRST_PART;
    if (!PySequence_Check(object))
        return pyl_c_fail(PyExc_TypeError, "Expected a sequence of size %zd, got %s", count, Py_TYPE(object)->tp_name);
    PyObject *items = PySequence_Tuple(object);
    int status = items ? 0 : -1;
    if (items && PyTuple_GET_SIZE(items) != count)
        status = pyl_c_fail(PyExc_TypeError, "Expected a sequence of size %zd, got size %zd", count,
                            PyTuple_GET_SIZE(items));
    for (Py_ssize_t i = 0; status == 0 && i < count; i++) {
        PyObject *part = PyTuple_GET_ITEM(description, PYL_C_FIRST_PART + i);
        status = pyl_c_object_to_value(PyTuple_GET_ITEM(part, 0), PyTuple_GET_ITEM(items, i),
                                       address + pyl_c_number_at(part, 1));
    }
    Py_XDECREF(items);
    return status;
}

static int pyl_c_object_to_members(PyObject *description, PyObject *object, char *address) {
    if (!PyMapping_Check(object))
        return pyl_c_fail(PyExc_TypeError, "Expected a mapping, got %s", Py_TYPE(object)->tp_name);
    int is_union = PYL_C_KIND(description) == 'U', found = 0;
    for (Py_ssize_t i = PYL_C_FIRST_PART; i < PyTuple_GET_SIZE(description); i++) {
        PyObject *part = PyTuple_GET_ITEM(description, i), *name = PyTuple_GET_ITEM(part, 2);
        PyObject *value = PyObject_GetItem(object, name);
        if (!value && !pyl_swallow(PyExc_KeyError))
            return -1;
        if (!value && !is_union)
            return pyl_c_fail(PyExc_ValueError, "No value specified for struct attribute '%U'", name);
        int status =
            value ? pyl_c_object_to_value(PyTuple_GET_ITEM(part, 0), value, address + pyl_c_number_at(part, 1)) : 0;
        found += value != NULL;
        Py_XDECREF(value);
        if (status < 0)
            return -1;
    }
    if (is_union && (found != 1 || PyObject_Size(object) != 1))
        return pyl_c_fail(PyExc_ValueError, "a union takes a value for exactly one of its attributes");
    return 0;
}

/* An object that is stored replaces the one that was there. */
PYL_API int pyl_c_object_to_value(PyObject *description, PyObject *object, char *address) {
    Py_ssize_t size = PYL_C_SIZE(description);
    int64_t bits;
    Py_complex number = {0, 0};
    if (size == 16 && (PYL_C_KIND(description) == 'i' || PYL_C_KIND(description) == 'u'))
        return pyl_c_object_to_wide_whole(object, address, PYL_C_KIND(description) == 'i', PYL_C_NAME(description));
    switch (PYL_C_KIND(description)) {
    case 'i':
        bits = pyl_c_object_to_signed(object, (int)size, PYL_C_NAME(description));
        break;
    case 'u':
        bits = pyl_c_object_to_unsigned(object, (int)size, PYL_C_NAME(description));
        break;
    case '?':
        bits = PyObject_IsTrue(object);
        break;
    case 'w':
        bits = pyl_c_object_to_character(object);
        break;
    case 's':
        bits = (int64_t)pyl_c_object_to_chars(object);
        bits = bits ? bits : -1;
        break;
    case 'f':
        number.real = PyFloat_AsDouble(object);
        if (number.real == -1 && PyErr_Occurred())
            return -1;
        pyl_c_write_real(address, size, number.real);
        return 0;
    case 'c':
        number = PyComplex_AsCComplex(object);
        if (number.real == -1 && PyErr_Occurred())
            return -1;
        pyl_c_write_real(address, size / 2, number.real);
        pyl_c_write_real(address + size / 2, size / 2, number.imag);
        return 0;
    case 'O':
        Py_XSETREF(*(PyObject **)address, Py_NewRef(object));
        return 0;
    case 'a':
        return pyl_c_object_to_array(description, object, address);
    case 't':
        return pyl_c_object_to_ctuple(description, object, address);
    case 'S':
    case 'U':
        return pyl_c_object_to_members(description, object, address);
    default:
        return pyl_c_pack_item(description, object, address);
    }
    if (bits == -1 && PyErr_Occurred())
        return -1;
    memcpy(address, &bits, (size_t)size);
    return 0;
}
