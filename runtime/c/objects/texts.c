/* Reads and compares the characters of strs. */

PYL_INLINE int pyl_is_ascii(PyObject *object) {
    return PyUnicode_CheckExact(object) && PyUnicode_IS_COMPACT_ASCII(object);
}

PYL_INLINE char *pyl_ascii_text(PyObject *string) {
    return (char *)((PyASCIIObject *)string + 1);
}

PYL_INLINE uint32_t pyl_four_bytes(const char *bytes) {
    return pyl_number_at(bytes, 0);
}

/* With no call, which costs more than a short text does. */
PYL_INLINE int pyl_same_bytes(const char *left, const char *right, size_t size) {
    if (size < 4)
        return !size || (left[0] == right[0] && left[size / 2] == right[size / 2] && left[size - 1] == right[size - 1]);
    if (size < 8)
        return pyl_four_bytes(left) == pyl_four_bytes(right) &&
               pyl_four_bytes(left + size - 4) == pyl_four_bytes(right + size - 4);
    for (size_t i = 0; i < size - 8; i += 8) {
        if (pyl_hash_at(left + i) != pyl_hash_at(right + i))
            return 0;
    }
    return pyl_hash_at(left + size - 8) == pyl_hash_at(right + size - 8);
}

#define PYL_LONGEST_SHORT_TEXT 64

PYL_INLINE int pyl_has_byte(const char *text, Py_ssize_t length, char wanted) {
    if (length > 16)
        return memchr(text, wanted, (size_t)length) != NULL;
    while (length > 0 && text[length - 1] != wanted)
        length--;
    return length > 0;
}

/* Whether two strs are equal, or -1 if they are too long or too wide to tell with no call. */
PYL_INLINE int pyl_match_short_texts(PyObject *left, PyObject *right) {
    Py_ssize_t length = PyUnicode_GET_LENGTH(left);
    if (length != PyUnicode_GET_LENGTH(right))
        return 0;
    if (length > PYL_LONGEST_SHORT_TEXT || !PyUnicode_IS_COMPACT_ASCII(left) || !PyUnicode_IS_COMPACT_ASCII(right))
        return -1;
    return pyl_same_bytes(pyl_ascii_text(left), pyl_ascii_text(right), (size_t)length);
}

PYL_OUTLINE int pyl_strings_are_equal(PyObject *left, PyObject *right) {
    size_t length = (size_t)PyUnicode_GET_LENGTH(left), width = PyUnicode_KIND(left);
    return left == right || (length == (size_t)PyUnicode_GET_LENGTH(right) && width == PyUnicode_KIND(right) &&
                             memcmp(PyUnicode_DATA(left), PyUnicode_DATA(right), length * width) == 0);
}
