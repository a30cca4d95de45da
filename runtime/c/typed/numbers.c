/* Numbers of Python and of NumPy, in and out of their boxes. */

#define PYL_EXACT_IN_DOUBLE (INT64_C(1) << 53)

PYL_INLINE int pyl_scalar_of(PyTypeObject *type) {
    return type == &PyLong_Type      ? PYL_INT
           : type == &PyFloat_Type   ? PYL_FLOAT
           : type == &PyBool_Type    ? PYL_BOOL
           : type == &PyComplex_Type ? PYL_COMPLEX
                                     : pyl_numpy_scalar(type);
}

PYL_API int64_t pyl_load_integer(void *address, int64_t storage) {
    switch (storage) {
    case PYL_BOOL8:
        return *(uint8_t *)address != 0;
    case PYL_INT8:
        return *(int8_t *)address;
    case PYL_UINT8:
        return *(uint8_t *)address;
    case PYL_INT16:
        return *(int16_t *)address;
    case PYL_UINT16:
        return *(uint16_t *)address;
    case PYL_INT32:
        return *(int32_t *)address;
    case PYL_UINT32:
        return *(uint32_t *)address;
    default:
        return *(int64_t *)address;
    }
}

/* Gives the low 64 bits of an int from -2**63 up to 2**64. `is_high` tells one from 2**63 on from a negative one. */
PYL_INLINE int pyl_read_wide_int(PyObject *number, int64_t *bits, int *is_high) {
    const digit *digits = PYL_DIGITS(number);
    if (pyl_read_digits(number, bits))
        return 1;
    if (pyl_digit_count(number) > 3 || digits[2] >> (64 - 2 * PyLong_SHIFT))
        return 0;
    uint64_t size = digits[0] | (uint64_t)digits[1] << PyLong_SHIFT | (uint64_t)digits[2] << 2 * PyLong_SHIFT;
    *bits = (int64_t)(pyl_sign(number) < 0 ? 0 - size : size);
    *is_high = pyl_sign(number) > 0 && *bits < 0;
    return pyl_sign(number) > 0 || *bits < 0;
}

PYL_INLINE int pyl_encode_integer(int64_t bits, int is_high, int encoding, PylWord *number) {
    if (encoding == PYL_AS_SIGNED || encoding == PYL_AS_UNSIGNED) {
        number[1].whole = bits;
        return bits < 0 && is_high != (encoding == PYL_AS_UNSIGNED) ? -1 : 0;
    }
    number[1].real = (double)bits;
    return is_high || bits > PYL_EXACT_IN_DOUBLE || bits < -PYL_EXACT_IN_DOUBLE ? -1 : 0;
}

PYL_API int pyl_read_number(PyObject *object, int64_t types, int encoding, PylWord *number) {
    int scalar = pyl_scalar_of(Py_TYPE(object)), is_high = 0;
    /* Every type has its value straight after the header. */
    PylWord *value = (PylWord *)(object + 1);
    int64_t bits = 0;
    if (!PYL_HAS(scalar < PYL_BOOL8 ? types : types & pyl_numpy.admitted, scalar))
        return -1;
    number[0].whole = scalar;
    number[2].real = 0;
    switch (scalar) {
    case PYL_BOOL:
    case PYL_INT:
        return pyl_read_wide_int(object, &bits, &is_high) ? pyl_encode_integer(bits, is_high, encoding, number) : -1;
    case PYL_COMPLEX:
    case PYL_COMPLEX128:
        number[1] = value[0];
        number[2] = value[1];
        return 0;
    case PYL_FLOAT:
    case PYL_FLOAT64:
        number[1] = value[0];
        return 0;
    case PYL_FLOAT32:
        if (encoding == PYL_AS_SINGLE) {
            number[1].single = value->single;
            return 0;
        }
        /* Widening would quieten a signalling NaN. */
        number[1].real = value->single;
        return isnan(value->single) && !(pyl_load_integer(value, PYL_UINT32) >> 22 & 1) ? -1 : 0;
    default:
        bits = pyl_load_integer(value, scalar);
        return pyl_encode_integer(bits, scalar == PYL_UINT64 && bits < 0, encoding, number);
    }
}

PYL_OUTLINE PyObject *pyl_box_number(int encoding, const PylWord *number) {
    int scalar = (int)number[0].whole;
    PylWord parts[] = {number[1], number[2]};
    int is_widened = encoding == PYL_AS_DOUBLE || encoding == PYL_AS_COMPLEX;
    if (scalar == PYL_FLOAT)
        return pyl_box_float(parts[0].real);
    if (scalar == PYL_COMPLEX)
        return PyComplex_FromDoubles(parts[0].real, parts[1].real);
    if (is_widened && scalar == PYL_FLOAT32)
        parts[0].single = (float)number[1].real;
    else if (is_widened && scalar < PYL_FLOAT32)
        parts[0].whole = (int64_t)number[1].real;
    if (scalar == PYL_BOOL)
        return pyl_boolean(parts[0].whole != 0);
    if (scalar == PYL_INT)
        return encoding == PYL_AS_UNSIGNED && parts[0].whole < 0 ? PyLong_FromUnsignedLongLong((uint64_t)parts[0].whole)
                                                                 : pyl_box_int(parts[0].whole);
    return ((PyObject * (*)(void *, PylDtype *, PyObject *))
                pyl_numpy.api[PYL_NPY_SCALAR])(parts, pyl_numpy.dtypes[scalar], NULL);
}
