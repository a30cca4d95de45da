/* The arithmetic of C numbers that is more than an instruction, and their conversion from and to objects. */

PYL_API double pyl_c_unsigned_to_double(int64_t bits) {
    return (double)(uint64_t)bits;
}

PYL_API double pyl_c_unsigned_to_float(int64_t bits) {
    return (float)(uint64_t)bits;
}

PYL_API int64_t pyl_c_double_to_unsigned(double value) {
    return value < 0 ? (int64_t)value : (int64_t)(uint64_t)value;
}

PYL_API double pyl_c_floor(double value) {
    return floor(value);
}

PYL_API double pyl_c_remainder(double left, double right) {
    return fmod(left, right);
}

PYL_API double pyl_c_modulo(double left, double right) {
    double remainder = fmod(left, right);
    if (remainder == 0)
        return remainder + copysign(0, right); /* As in Cython, a zero is negative only if both operands are. */
    return (remainder < 0) != (right < 0) ? remainder + right : remainder;
}

PYL_API double pyl_c_power(double base, double exponent) {
    return pow(base, exponent);
}

PYL_API double pyl_c_float_power(double base, double exponent) {
    return powf((float)base, (float)exponent);
}

PYL_API int64_t pyl_c_integer_power(int64_t base, int64_t exponent, int is_signed) {
    uint64_t result = !is_signed || exponent >= 0;
    for (uint64_t factor = (uint64_t)base, bits = (uint64_t)exponent; bits; bits >>= 1, factor *= factor)
        result *= bits & 1 ? factor : 1;
    return (int64_t)result;
}

PYL_API double pyl_c_hypotenuse(double real, double imaginary) {
    return hypot(real, imaginary);
}

/* Smith's method, which overflows only where the quotient does. */
PYL_API void pyl_c_complex_quotient(double *result, double a, double b, double c, double d) {
    if (d == 0) {
        result[0] = a / c;
        result[1] = b / c;
    } else if (fabs(c) >= fabs(d)) {
        double ratio = d / c, scale = c + d * ratio;
        result[0] = (a + b * ratio) / scale;
        result[1] = (b - a * ratio) / scale;
    } else {
        double ratio = c / d, scale = c * ratio + d;
        result[0] = (a * ratio + b) / scale;
        result[1] = (b * ratio - a) / scale;
    }
}

PYL_API void pyl_c_complex_power(double *result, double a, double b, double c, double d) {
    if (d == 0 && c == floor(c) && fabs(c) <= 100) {
        double real = 1, imaginary = 0, kept;
        for (int count = (int)fabs(c); count; count >>= 1) {
            if (count & 1)
                kept = real * a - imaginary * b, imaginary = real * b + imaginary * a, real = kept;
            kept = a * a - b * b, b = 2 * a * b, a = kept;
        }
        result[0] = real;
        result[1] = imaginary;
        if (c < 0)
            pyl_c_complex_quotient(result, 1, 0, real, imaginary);
    } else if (a == 0 && b == 0) {
        result[0] = result[1] = 0;
    } else {
        double size = hypot(a, b), angle = atan2(b, a);
        double length = pow(size, c) / exp(angle * d), phase = angle * c + (d == 0 ? 0 : d * log(size));
        result[0] = length * cos(phase);
        result[1] = length * sin(phase);
    }
}

PYL_API void pyl_c_copy(void *target, const void *source, Py_ssize_t size) {
    memmove(target, source, (size_t)size);
}

PYL_API void pyl_c_zero(void *target, Py_ssize_t size) {
    memset(target, 0, (size_t)size);
}

/* An int for whatever has `__int__` or `__index__`. Unlike `int()`, it does not parse strings. */
PYL_OUTLINE PyObject *pyl_c_as_int(PyObject *object) {
    PyNumberMethods *methods = Py_TYPE(object)->tp_as_number;
    if (PyLong_Check(object))
        return Py_NewRef(object);
    if (methods && (methods->nb_int || methods->nb_index))
        return PyNumber_Long(object);
    return PyErr_Format(PyExc_TypeError, "an integer is required");
}

PYL_OUTLINE int64_t pyl_c_any_to_signed(PyObject *object, int size, const char *name) {
    int64_t value;
    int overflow = 0;
    if (!pyl_read_int(object, &value)) {
        PyObject *number = pyl_c_as_int(object);
        if (!number)
            return -1;
        value = PyLong_AsLongLongAndOverflow(number, &overflow);
        Py_DECREF(number);
    }
    /* Cython reads a number of up to two digits itself, if the type has room for more than one. The API words the
     * error for others. */
    int is_read =
        !overflow && (size < 4 ? value == (int32_t)value : size > 4 || (value < 0 ? ~value : value) >> 60 == 0);
    if (PYL_SINCE_313 && size <= 4 ? !is_read : overflow)
        return pyl_c_fail(PyExc_OverflowError, "Python int too large to convert to C %s",
                          PYL_SINCE_313 && size <= 4 ? "int" : "long");
    int64_t spare = value >> (8 * size - 1);
    if (spare != 0 && spare != -1)
        return pyl_c_fail(PyExc_OverflowError, "value too large to convert to %s", name);
    return value;
}

PYL_API int64_t pyl_c_object_to_signed(PyObject *object, int size, const char *name) {
    int64_t value;
    int fits = pyl_read_int(object, &value) && (uint64_t)((value >> (8 * size - 1)) + 1) <= 1;
    return PYL_LIKELY(fits) ? value : pyl_c_any_to_signed(object, size, name);
}

PYL_OUTLINE int64_t pyl_c_any_to_unsigned(PyObject *object, int size, const char *name) {
    int64_t value;
    int sign, overflows = 0;
    if (pyl_read_int(object, &value)) {
        sign = value < 0 ? -1 : 1;
    } else {
        PyObject *number = pyl_c_as_int(object);
        if (!number)
            return -1;
        sign = (int)pyl_sign(number);
        value = sign < 0 ? 0 : (int64_t)PyLong_AsUnsignedLongLong(number);
        overflows = value == -1 && PyErr_Occurred() && pyl_swallow(PyExc_OverflowError);
        Py_DECREF(number);
    }
    if (sign < 0)
        return pyl_c_fail(PyExc_OverflowError, "can't convert negative value to %s", name);
    if (overflows)
        return pyl_c_fail(PyExc_OverflowError, "Python int too large to convert to C unsigned long");
    if (size < 8 && value >> 8 * size)
        return pyl_c_fail(PyExc_OverflowError, "value too large to convert to %s", name);
    return value;
}

PYL_API int64_t pyl_c_object_to_unsigned(PyObject *object, int size, const char *name) {
    int64_t value;
    int fits = pyl_read_int(object, &value) && value >> (8 * size - 1) == 0;
    return PYL_LIKELY(fits) ? value : pyl_c_any_to_unsigned(object, size, name);
}

PYL_API int64_t pyl_c_object_to_index(PyObject *object) {
    int64_t value;
    if (pyl_read_int(object, &value))
        return value;
    PyObject *number = PyNumber_Index(object);
    value = number ? PyLong_AsSsize_t(number) : -1;
    Py_XDECREF(number);
    return value;
}

PYL_API int64_t pyl_c_object_to_character(PyObject *object) {
    if (!PyUnicode_Check(object)) {
        int64_t code = pyl_c_object_to_unsigned(object, 4, "Py_UCS4");
        return code > 0x10ffff ? pyl_c_fail(PyExc_OverflowError, "value too large to convert to Py_UCS4") : code;
    }
    Py_ssize_t length = PyUnicode_GET_LENGTH(object);
    if (length != 1)
        return pyl_c_fail(PyExc_ValueError,
                          "only single character unicode strings can be converted to Py_UCS4, got length %zd", length);
    return PyUnicode_READ_CHAR(object, 0);
}

PYL_API double pyl_c_object_to_double(PyObject *object) {
    return PyFloat_CheckExact(object) ? PyFloat_AS_DOUBLE(object) : PyFloat_AsDouble(object);
}

PYL_API PyObject *pyl_c_unsigned_to_object(int64_t bits) {
    return bits >= 0 ? pyl_box_int(bits) : PyLong_FromUnsignedLongLong((uint64_t)bits);
}

PYL_API int64_t pyl_c_ordinal(PyObject *object) {
    if (PyUnicode_Check(object))
        return pyl_c_object_to_character(object);
    if (!PyBytes_Check(object) && !PyByteArray_Check(object))
        return pyl_c_fail(PyExc_TypeError, "ord() expected string of length 1, but %.200s found",
                          Py_TYPE(object)->tp_name);
    if (Py_SIZE(object) != 1)
        return pyl_c_fail(PyExc_TypeError, "ord() expected a character, but string of length %zd found",
                          Py_SIZE(object));
    return (unsigned char)*(PyBytes_Check(object) ? PyBytes_AS_STRING(object) : PyByteArray_AS_STRING(object));
}

PYL_API PyObject *pyl_c_character_to_object(int64_t code) {
    return PyUnicode_FromOrdinal((int)Py_MIN(code, INT_MAX));
}

PYL_API PyObject *pyl_c_byte_to_object(int64_t code, int size) {
    char byte = (char)code;
    if (size > 1 && (code < 0 || code > 255))
        return PyErr_Format(PyExc_OverflowError, "value too large to pack into a byte");
    return PyBytes_FromStringAndSize(&byte, 1);
}
