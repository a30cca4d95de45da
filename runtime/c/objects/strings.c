/* Builds ASCII strs without CPython's writers. */

#define PYL_MOST_FORMATTED 256
#define PYL_DIGITS_ROOM (sizeof "-9223372036854775808")

/* Gives the end of the copy. Most pieces are too short to be worth a call of memcpy. */
PYL_INLINE char *pyl_copy_text(char *target, const char *source, Py_ssize_t length) {
    if (length > 16) {
        memcpy(target, source, (size_t)length);
    } else if (length >= 8) {
        memcpy(target, source, 8);
        memcpy(target + length - 8, source + length - 8, 8);
    } else if (length >= 4) {
        memcpy(target, source, 4);
        memcpy(target + length - 4, source + length - 4, 4);
    } else if (length > 0) {
        target[0] = source[0];
        target[length / 2] = source[length / 2];
        target[length - 1] = source[length - 1];
    }
    return target + length;
}

PYL_INLINE PyObject *pyl_ascii_string(const char *text, Py_ssize_t length) {
    if (length == 1)
        return Py_NewRef(pyl_characters[(int)*text]);
    PyObject *string = pyl_new_ascii(length);
    if (string)
        pyl_copy_text(pyl_ascii_text(string), text, length);
    return string;
}

/* Writes backwards from `end`, and gives the start. */
PYL_INLINE char *pyl_write_decimal(char *end, int64_t value) {
    uint64_t size = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do {
        *--end = (char)('0' + size % 10);
    } while (size /= 10);
    if (value < 0)
        *--end = '-';
    return end;
}

PYL_OUTLINE PyObject *pyl_decimal_string(int64_t value) {
    char text[PYL_DIGITS_ROOM], *end = text + sizeof text, *start = pyl_write_decimal(end, value);
    return pyl_ascii_string(start, end - start);
}

#define PYL_MOST_CONVERTED_DIGITS 8
#define PYL_BILLION 1000000000

/* Splits the number into halves, pairs and digits, each in its own lanes of one little-endian word. */
PYL_INLINE void pyl_write_eight_digits(char *target, uint64_t number) {
    uint64_t halves = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = halves * 10486 >> 20 & 0x0000007F0000007F, pairs = hundreds | (halves - hundreds * 100) << 16;
    uint64_t tens = pairs * 103 >> 10 & 0x000F000F000F000F;
    uint64_t text = (tens | (pairs - tens * 10) << 8) + 0x3030303030303030;
    memcpy(target, &text, sizeof text);
}

/* Of an exact int that is not zero, and has at most PYL_MOST_CONVERTED_DIGITS of CPython's digits. */
PYL_OUTLINE PyObject *pyl_long_decimal_string(PyObject *number) {
    digit digits[PYL_MOST_CONVERTED_DIGITS];
    char text[10 * (PYL_MOST_CONVERTED_DIGITS + 1)], *end = text + sizeof text, *start = end;
    size_t count = pyl_digit_count(number);
    for (const digit *source = PYL_DIGITS(number); count; source = digits) {
        uint64_t rest = 0;
        for (size_t i = count; i-- > 0; rest %= PYL_BILLION) {
            rest = rest << PyLong_SHIFT | source[i];
            digits[i] = (digit)(rest / PYL_BILLION);
        }
        count -= digits[count - 1] == 0;
        uint32_t part = (uint32_t)rest;
        start -= 9;
        start[0] = (char)('0' + part / 100000000);
        pyl_write_eight_digits(start + 1, part % 100000000);
    }
    while (*start == '0')
        start++;
    if (pyl_sign(number) < 0)
        *--start = '-';
    return pyl_ascii_string(start, end - start);
}

/* `int` of a short run of ASCII digits. */
PYL_OUTLINE PyObject *pyl_parse_digits(PyObject *text) {
    digit digits[PYL_MOST_CONVERTED_DIGITS + 1] = {0};
    const Py_ssize_t length = PyUnicode_GET_LENGTH(text), most = PYL_SINCE_314 ? 18 : 9 * PYL_MOST_CONVERTED_DIGITS;
    if (!PyUnicode_IS_COMPACT_ASCII(text) || length == 0 || length > most)
        return PYL_DECLINED;
    size_t count = 0;
    const char *next = pyl_ascii_text(text), *end = next + length;
    for (const char *stop = next + (length - 1) % 9 + 1; next < end; stop += next < end ? 9 : 0) {
        uint64_t carry = 0;
        for (; next < stop; next++) {
            if (*next < '0' || *next > '9')
                return PYL_DECLINED;
            carry = carry * 10 + (uint64_t)(*next - '0');
        }
        for (size_t i = 0; i < count; i++, carry >>= PyLong_SHIFT) {
            carry += (uint64_t)digits[i] * PYL_BILLION;
            digits[i] = carry & PyLong_MASK;
        }
        digits[count] = (digit)carry;
        count += carry != 0;
    }
#if !PYL_SINCE_314
    if (count > 2) {
        PyObject *number = (PyObject *)_PyLong_New((Py_ssize_t)count);
        if (number)
            pyl_copy_text((char *)number + PyLong_Type.tp_basicsize, (char *)digits,
                          (Py_ssize_t)(count * sizeof(digit)));
        return number;
    }
#endif
    return pyl_box_int((int64_t)digits[1] << PyLong_SHIFT | digits[0]);
}

/* Declines where CPython might give back one of the pieces, or a str that it shares. */
PYL_OUTLINE PyObject *pyl_join_ascii(PyObject *separator, PyObject *const *items, Py_ssize_t count) {
    if (count < 2 || !pyl_is_ascii(separator))
        return PYL_DECLINED;
    Py_ssize_t gap = PyUnicode_GET_LENGTH(separator), length = -gap;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!pyl_is_ascii(items[i]) || __builtin_add_overflow(length, gap + PyUnicode_GET_LENGTH(items[i]), &length))
            return PYL_DECLINED;
    }
    if (length < 2)
        return PYL_DECLINED;
    PyObject *string = pyl_new_ascii(length);
    char *next = string ? pyl_ascii_text(string) : NULL;
    for (Py_ssize_t i = 0; string && i < count; i++) {
        if (gap && i)
            next = pyl_copy_text(next, pyl_ascii_text(separator), gap);
        next = pyl_copy_text(next, pyl_ascii_text(items[i]), PyUnicode_GET_LENGTH(items[i]));
    }
    return string;
}

/* Of two exact strs. */
PYL_INLINE PyObject *pyl_add_strings(PyObject *left, PyObject *right) {
    if (!pyl_is_ascii(left) || !pyl_is_ascii(right) || !PyUnicode_GET_LENGTH(left) || !PyUnicode_GET_LENGTH(right))
        return PyUnicode_Concat(left, right);
    PyObject *sum = pyl_new_ascii(PyUnicode_GET_LENGTH(left) + PyUnicode_GET_LENGTH(right));
    if (sum) {
        char *rest = pyl_copy_text(pyl_ascii_text(sum), pyl_ascii_text(left), PyUnicode_GET_LENGTH(left));
        pyl_copy_text(rest, pyl_ascii_text(right), PyUnicode_GET_LENGTH(right));
    }
    return sum;
}

/* `format % values`, where each field is `%s`, `%d` or `%i` with a width of one digit or `*` at most, and each value is
 * an ASCII str or a plain int. */
PYL_OUTLINE PyObject *pyl_format_ascii(PyObject *format, PyObject *values) {
    int is_tuple = PyTuple_CheckExact(values);
    PyObject **next = is_tuple ? ((PyTupleObject *)values)->ob_item : &values;
    PyObject **last = next + (is_tuple ? Py_SIZE(values) : 1);
    if (!PyUnicode_IS_COMPACT_ASCII(format) || next == last)
        return PYL_DECLINED;
    if (PyDict_CheckExact(values))
        return memchr(pyl_ascii_text(format), '%', (size_t)PyUnicode_GET_LENGTH(format)) ? PYL_DECLINED
                                                                                         : Py_NewRef(format);
    char text[PYL_MOST_FORMATTED], digits[PYL_DIGITS_ROOM], *out = text;
    Py_ssize_t room = PYL_MOST_FORMATTED - PyUnicode_GET_LENGTH(format), longest = 1;
    for (const char *at = pyl_ascii_text(format), *end = at + PyUnicode_GET_LENGTH(format); at < end; at++) {
        if (room < 0)
            return PYL_DECLINED;
        if (*at != '%' || *++at == '%') {
            *out++ = *at;
            continue;
        }
        /* A str ends with a zero byte, which none of these tests passes. */
        int has_zeros = *at == '0', is_left = *at == '-';
        at += has_zeros + is_left;
        int64_t width = *at >= '1' && *at <= '9' ? *at++ - '0' : 0, length;
        if (!width && *at == '*' && next < last && pyl_read_int(*next, &width)) {
            if (width < 0)
                return PYL_DECLINED;
            at++;
            next++;
        }
        if (next == last || (*at != 'd' && *at != 'i' && (*at != 's' || has_zeros)))
            return PYL_DECLINED;
        PyObject *value = *next++;
        const char *piece;
        int64_t whole;
        if (*at == 's' && pyl_is_ascii(value)) {
            piece = pyl_ascii_text(value);
            length = PyUnicode_GET_LENGTH(value);
            longest = Py_MAX(longest, length);
        } else if (pyl_read_int(value, &whole) && (whole >= 0 || !has_zeros)) {
            piece = pyl_write_decimal(digits + sizeof digits, whole);
            length = digits + sizeof digits - piece;
        } else {
            return PYL_DECLINED;
        }
        if ((room -= Py_MAX(width, length)) < 0)
            return PYL_DECLINED;
        for (; !is_left && width > length; width--)
            *out++ = has_zeros ? '0' : ' ';
        out = pyl_copy_text(out, piece, length);
        for (; width > length; width--)
            *out++ = ' ';
    }
    /* CPython may give back a value that is the whole result. */
    return next == last && out - text > longest ? pyl_ascii_string(text, out - text) : PYL_DECLINED;
}

/* `repr`, with a shortcut for an int, and for an ASCII str that needs no escape. */
PYL_OUTLINE PyObject *pyl_repr(PyObject *value) {
    int64_t whole;
    if (pyl_read_int(value, &whole))
        return pyl_decimal_string(whole);
    if (!pyl_is_ascii(value))
        return PyObject_Repr(value);
    const char *text = pyl_ascii_text(value);
    Py_ssize_t length = PyUnicode_GET_LENGTH(value);
    for (Py_ssize_t i = 0; i < length; i++) {
        if (text[i] < ' ' || text[i] > '~' || text[i] == '\'' || text[i] == '\\')
            return PyObject_Repr(value);
    }
    PyObject *quoted = pyl_new_ascii(length + 2);
    if (quoted)
        *pyl_copy_text(pyl_copy_text(pyl_ascii_text(quoted), "'", 1), text, length) = '\'';
    return quoted;
}
