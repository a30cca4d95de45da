/* Text from and to bytes, in an encoding that the source names, and the classes of characters. */

PYL_INLINE const char *pyl_c_codec_name(int codec) {
    return codec == 'a' ? "ascii" : codec == 'l' ? "latin-1" : "utf-8";
}

PYL_API PyObject *pyl_c_encode(PyObject *text, int codec) {
    if (PYL_UNLIKELY(!PyUnicode_CheckExact(text)))
        return PyObject_CallMethod(text, "encode", "s", pyl_c_codec_name(codec));
    if (PyUnicode_IS_COMPACT_ASCII(text))
        return PyBytes_FromStringAndSize((const char *)PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text));
    return (codec == 'a'   ? PyUnicode_AsASCIIString
            : codec == 'l' ? PyUnicode_AsLatin1String
                           : PyUnicode_AsUTF8String)(text);
}

PYL_INLINE PyObject *pyl_c_decoded(const char *start, Py_ssize_t length, int codec, const char *errors) {
    return (codec == 'a'   ? PyUnicode_DecodeASCII
            : codec == 'l' ? PyUnicode_DecodeLatin1
                           : PyUnicode_DecodeUTF8)(start, length, errors);
}

PYL_API PyObject *pyl_c_decode(PyObject *bytes, int codec, const char *errors) {
    if (PyBytes_CheckExact(bytes))
        return pyl_c_decoded(PyBytes_AS_STRING(bytes), PyBytes_GET_SIZE(bytes), codec, errors);
    return PyObject_CallMethod(bytes, "decode", errors ? "ss" : "s", pyl_c_codec_name(codec), errors);
}

PYL_API PyObject *pyl_c_decode_chars(const char *string, Py_ssize_t start, Py_ssize_t stop, int codec,
                                     const char *errors) {
    pyl_c_resolve_slice(string, &start, &stop);
    if (stop <= start)
        return Py_NewRef(pyl.empty_string);
    return string ? pyl_c_decoded(string + start, stop - start, codec, errors) : pyl_c_chars_to_object(NULL, 1, 'b');
}

PYL_API int pyl_c_character_is(int64_t number, int test) {
    Py_UCS4 code = (Py_UCS4)number;
    switch (test) {
    case 0:
        return code < 128 ? Py_ISALNUM(code) != 0 : Py_UNICODE_ISALNUM(code);
    case 1:
        return code < 128 ? Py_ISALPHA(code) != 0 : Py_UNICODE_ISALPHA(code);
    case 2:
        return code < 128 ? code - '0' < 10 : Py_UNICODE_ISDECIMAL(code);
    case 3:
        return code < 128 ? code - '0' < 10 : Py_UNICODE_ISDIGIT(code);
    case 4:
        return Py_UNICODE_ISLOWER(code);
    case 5:
        return Py_UNICODE_ISNUMERIC(code);
    case 6:
        return Py_UNICODE_ISPRINTABLE(code);
    case 7:
        return Py_UNICODE_ISSPACE(code) != 0;
    case 8:
        return Py_UNICODE_ISTITLE(code) || Py_UNICODE_ISUPPER(code);
    default:
        return Py_UNICODE_ISUPPER(code);
    }
}
