/* Numbers that fit no register of generated code. The table of functions names their kinds. */

__extension__ typedef __int128 PylInt128;
__extension__ typedef unsigned __int128 PylBits128;

/* A number of any kind. An integer has `real` too. */
typedef struct {
    long double real, imaginary;
    PylBits128 bits;
    int is_whole;
} PylWide;

#define PYL_C_READ_AS(type, address, offset)                                                                           \
    __extension__({                                                                                                    \
        type pyl_value;                                                                                                \
        memcpy(&pyl_value, (const char *)(address) + (offset) * sizeof(type), sizeof(type));                           \
        pyl_value;                                                                                                     \
    })

static PylWide pyl_c_wide_read(const void *address, int kind) {
    PylBits128 bits;
    switch (kind) {
    case 'd':
    case 'D':
        return (PylWide){PYL_C_READ_AS(double, address, 0), kind == 'D' ? PYL_C_READ_AS(double, address, 1) : 0, 0, 0};
    case 'g':
    case 'G':
        return (PylWide){PYL_C_READ_AS(long double, address, 0),
                         kind == 'G' ? PYL_C_READ_AS(long double, address, 1) : 0, 0, 0};
    case 'l':
        bits = (PylBits128)PYL_C_READ_AS(int64_t, address, 0);
        break;
    case 'L':
        bits = PYL_C_READ_AS(uint64_t, address, 0);
        break;
    default:
        bits = PYL_C_READ_AS(PylBits128, address, 0);
    }
    return (PylWide){kind == 'W' ? (long double)bits : (long double)(PylInt128)bits, 0, bits, 1};
}

static void pyl_c_wide_write(void *address, int kind, PylWide number) {
    long double parts[] = {number.real, number.imaginary};
    double narrow[] = {(double)number.real, (double)number.imaginary};
    if (kind == 'g' || kind == 'G') {
        memcpy(address, parts, kind == 'G' ? sizeof parts : sizeof *parts);
    } else if (kind == 'd' || kind == 'D') {
        memcpy(address, narrow, kind == 'D' ? sizeof narrow : sizeof *narrow);
    } else {
        /* C leaves the result undefined where it does not fit. */
        if (!number.is_whole && fabsl(number.real) < 0x1p128L)
            number.bits = number.real < 0 ? -(PylBits128)-number.real : (PylBits128)number.real;
        memcpy(address, &number.bits, kind == 'w' || kind == 'W' ? 16 : 8);
    }
}

PYL_API void pyl_c_wide_convert(void *target, int to, const void *source, int from) {
    pyl_c_wide_write(target, to, pyl_c_wide_read(source, from));
}

PYL_API int pyl_c_wide_compare(int kind, const void *first, const void *second) {
    PylWide left = pyl_c_wide_read(first, kind), right = pyl_c_wide_read(second, kind);
    if (left.is_whole)
        return left.bits == right.bits                                                                 ? 2
               : (kind == 'W' ? left.bits < right.bits : (PylInt128)left.bits < (PylInt128)right.bits) ? 1
                                                                                                       : 4;
    if (left.imaginary != right.imaginary)
        return 8;
    return left.real < right.real ? 1 : left.real == right.real ? 2 : left.real > right.real ? 4 : 8;
}

/* Gives whether it overflows. The divisor is not zero. */
static int pyl_c_wide_whole(PylBits128 *result, int is_signed, int operation, PylBits128 left, PylBits128 right,
                            int is_c) {
    PylInt128 a = (PylInt128)left, b = (PylInt128)right, *with_sign = (PylInt128 *)result;
    PylBits128 size = is_signed && a < 0 ? -left : left, other = is_signed && b < 0 ? -right : right;
    int differ = is_signed && (a < 0) != (b < 0);
    switch (operation) {
    case '+':
        return is_signed ? __builtin_add_overflow(a, b, with_sign) : __builtin_add_overflow(left, right, result);
    case '-':
        return is_signed ? __builtin_sub_overflow(a, b, with_sign) : __builtin_sub_overflow(left, right, result);
    case '*':
        *result = left * right;
        return __builtin_mul_overflow(size, other, &size) ||
               (is_signed && size > (~(PylBits128)0 >> 1) + (unsigned)differ);
    case '/':
    case 'f':
        *result = differ ? -(size / other) - (!is_c && size % other) : size / other;
        return is_signed && !differ && *with_sign < 0;
    case '%':
        *result = (is_signed && a < 0 ? -(size % other) : size % other) + (!is_c && differ && size % other ? right : 0);
        return 0;
    case '<':
        *result = left << (right & 127);
        return right > 127 || (is_signed ? *with_sign >> right != a : *result >> right != left);
    case 'p':
        for (*result = !is_signed || b >= 0; *result && right; right >>= 1, left *= left)
            *result *= right & 1 ? left : 1;
        return 0;
    case '>':
        *result = is_signed ? (PylBits128)(a >> (right & 127)) : left >> (right & 127);
        return 0;
    default:
        *result = operation == 'a'   ? size
                  : operation == '&' ? left & right
                  : operation == '|' ? left | right
                                     : left ^ right;
        return 0;
    }
}

static long double pyl_c_wide_real(int operation, long double left, long double right, int is_c) {
    long double remainder;
    switch (operation) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '/':
        return left / right;
    case 'f':
        return floorl(left / right);
    case 'p':
        return powl(left, right);
    case 'a':
        return fabsl(left);
    default:
        remainder = fmodl(left, right);
        return is_c                             ? remainder
               : remainder == 0                 ? remainder + copysignl(0, right)
               : (remainder < 0) != (right < 0) ? remainder + right
                                                : remainder;
    }
}

static PylWide pyl_c_wide_complex(int operation, PylWide left, PylWide right) {
    long double a = left.real, b = left.imaginary, c = right.real, d = right.imaginary;
    switch (operation) {
    case '+':
        return (PylWide){a + c, b + d, 0, 0};
    case '-':
        return (PylWide){a - c, b - d, 0, 0};
    case '*':
        return (PylWide){a * c - b * d, a * d + b * c, 0, 0};
    case 'a':
        return (PylWide){hypotl(a, b), 0, 0, 0};
    case 'j':
        return (PylWide){a, -b, 0, 0};
    case 'p': {
        __complex__ long double base, exponent;
        __real__ base = a, __imag__ base = b, __real__ exponent = c, __imag__ exponent = d;
        base = __builtin_cpowl(base, exponent);
        return (PylWide){__real__ base, __imag__ base, 0, 0};
    }
    default:
        /* Dividing by the size twice overflows only where the quotient does. */
        right.real = hypotl(c, d);
        c /= right.real;
        d /= right.real;
        return (PylWide){(a * c + b * d) / right.real, (b * c - a * d) / right.real, 0, 0};
    }
}

PYL_API int pyl_c_wide_apply(void *result, int kind, int operation, const void *first, const void *second, int flags) {
    PylWide left = pyl_c_wide_read(first, kind), right = pyl_c_wide_read(second, kind);
    if (strchr("/f%", operation) && right.real == 0 && right.imaginary == 0 && (left.is_whole || !(flags & 1)))
        return pyl_c_fail(PyExc_ZeroDivisionError,
                          left.is_whole ? "integer division or modulo by zero" : "float division");
    if (kind == 'G')
        left = pyl_c_wide_complex(operation, left, right);
    else if (kind == 'g')
        left.real = pyl_c_wide_real(operation, left.real, right.real, flags & 1);
    else if (pyl_c_wide_whole(&left.bits, kind == 'w', operation, left.bits, right.bits, flags & 1) && flags & 2)
        return pyl_c_fail(PyExc_OverflowError, "value too large");
    pyl_c_wide_write(result, kind, left);
    return 0;
}

static PyObject *pyl_c_wide_whole_to_object(const char *address, int is_signed) {
    return _PyLong_FromByteArray((const unsigned char *)address, 16, 1, is_signed);
}

static int pyl_c_object_to_wide_whole(PyObject *object, char *address, int is_signed, const char *name) {
    PyObject *number = pyl_c_as_int(object), *width = number ? PyLong_FromLong(64) : NULL;
    PyObject *high = width ? PyLong_Type.tp_as_number->nb_rshift(number, width) : NULL;
    int64_t halves[2] = {0};
    if (high) {
        halves[0] = (int64_t)PyLong_AsUnsignedLongLongMask(number);
        halves[1] = is_signed ? pyl_c_object_to_signed(high, 8, name) : pyl_c_object_to_unsigned(high, 8, name);
    }
    Py_XDECREF(number);
    Py_XDECREF(width);
    Py_XDECREF(high);
    if (PyErr_Occurred())
        return -1;
    memcpy(address, halves, sizeof halves);
    return 0;
}
