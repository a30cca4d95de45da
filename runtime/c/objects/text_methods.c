/* Shortcuts for the methods of ASCII strs. Each gives back the very object that CPython would, where that is an old
 * one.
 */

/* Reads the optional `start` and `end` of a search. */
PYL_INLINE int pyl_read_window(PyObject *text, PyObject **bounds, Py_ssize_t count, Py_ssize_t *start,
                               Py_ssize_t *end) {
    int64_t first = 0, last = PyUnicode_GET_LENGTH(text);
    if (count > 2 || (count > 0 && !pyl_read_int(bounds[0], &first)) || (count > 1 && !pyl_read_int(bounds[1], &last)))
        return 0;
    *start = first;
    *end = Py_MIN(last, PyUnicode_GET_LENGTH(text));
    return first >= 0 && last >= 0;
}

/* `startswith` and `endswith`. */
PYL_INLINE PyObject *pyl_has_affix(PyObject *text, PyObject **arguments, Py_ssize_t count, int is_suffix) {
    Py_ssize_t start, end;
    if (count < 1 || !PyUnicode_IS_COMPACT_ASCII(text) ||
        !pyl_read_window(text, arguments + 1, count - 1, &start, &end))
        return PYL_DECLINED;
    int is_tuple = PyTuple_CheckExact(arguments[0]);
    PyObject **affixes = is_tuple ? ((PyTupleObject *)arguments[0])->ob_item : arguments;
    for (PyObject **last = affixes + (is_tuple ? Py_SIZE(arguments[0]) : 1); affixes < last; affixes++) {
        if (!pyl_is_ascii(*affixes))
            return PYL_DECLINED;
        Py_ssize_t length = PyUnicode_GET_LENGTH(*affixes);
        if (length <= end - start && pyl_same_bytes(pyl_ascii_text(text) + (is_suffix ? end - length : start),
                                                    pyl_ascii_text(*affixes), (size_t)length))
            return pyl_boolean(1);
    }
    return pyl_boolean(0);
}

PYL_SHORTCUT(pyl_shortcut_startswith) {
    return pyl_has_affix(self, arguments, count, 0);
}

PYL_SHORTCUT(pyl_shortcut_endswith) {
    return pyl_has_affix(self, arguments, count, 1);
}

PYL_SHORTCUT(pyl_shortcut_find) {
    Py_ssize_t start, end;
    if (count < 1 || !pyl_is_ascii(self) || !pyl_is_ascii(arguments[0]) || PyUnicode_GET_LENGTH(arguments[0]) != 1 ||
        !pyl_read_window(self, arguments + 1, count - 1, &start, &end))
        return PYL_DECLINED;
    const char *text = pyl_ascii_text(self);
    const void *found = start < end ? memchr(text + start, *pyl_ascii_text(arguments[0]), (size_t)(end - start)) : NULL;
    return pyl_box_int(found ? (const char *)found - text : -1);
}

/* Only where the first character of what is sought does not occur, which is the rule when text is escaped. */
PYL_SHORTCUT(pyl_shortcut_replace) {
    int is_plain = count == 2 && pyl_is_ascii(self) && pyl_is_ascii(arguments[0]) && pyl_is_ascii(arguments[1]) &&
                   PyUnicode_GET_LENGTH(arguments[0]) > 0;
    return is_plain && !memchr(pyl_ascii_text(self), *pyl_ascii_text(arguments[0]), (size_t)PyUnicode_GET_LENGTH(self))
               ? Py_NewRef(self)
               : PYL_DECLINED;
}

PYL_INLINE PyObject *pyl_change_case(PyObject *text, Py_ssize_t count, char first_letter) {
    if (count || !pyl_is_ascii(text) || !PyUnicode_GET_LENGTH(text))
        return PYL_DECLINED;
    Py_ssize_t length = PyUnicode_GET_LENGTH(text);
    PyObject *changed = pyl_new_ascii(length);
    for (Py_ssize_t i = 0; changed && i < length; i++) {
        char character = pyl_ascii_text(text)[i];
        pyl_ascii_text(changed)[i] =
            (uint8_t)(character - first_letter) < 26 ? (char)(character ^ ('a' ^ 'A')) : character;
    }
    return changed;
}

PYL_SHORTCUT(pyl_shortcut_lower) {
    return pyl_change_case(self, count, 'A');
}

PYL_SHORTCUT(pyl_shortcut_upper) {
    return pyl_change_case(self, count, 'a');
}

PYL_INLINE int pyl_is_stripped(char character, PyObject *characters) {
    return characters ? pyl_has_byte(pyl_ascii_text(characters), PyUnicode_GET_LENGTH(characters), character)
                      : _Py_ascii_whitespace[(int)character];
}

PYL_INLINE PyObject *pyl_strip(PyObject *text, PyObject **arguments, Py_ssize_t count, int at_start, int at_end) {
    if (count > 1 || !pyl_is_ascii(text) || (count && !pyl_is_ascii(arguments[0])))
        return PYL_DECLINED;
    PyObject *characters = count ? arguments[0] : NULL;
    const char *start = pyl_ascii_text(text), *end = start + PyUnicode_GET_LENGTH(text);
    while (at_start && start < end && pyl_is_stripped(*start, characters))
        start++;
    while (at_end && start < end && pyl_is_stripped(end[-1], characters))
        end--;
    if (end - start == PyUnicode_GET_LENGTH(text))
        return Py_NewRef(text);
    return start == end ? Py_NewRef(pyl.empty_string) : pyl_ascii_string(start, end - start);
}

PYL_SHORTCUT(pyl_shortcut_strip) {
    return pyl_strip(self, arguments, count, 1, 1);
}

PYL_SHORTCUT(pyl_shortcut_lstrip) {
    return pyl_strip(self, arguments, count, 1, 0);
}

PYL_SHORTCUT(pyl_shortcut_rstrip) {
    return pyl_strip(self, arguments, count, 0, 1);
}

/* With a dict whose values are None, ASCII codes and ASCII strs. CPython raises a KeyError for each other character. */
PYL_SHORTCUT(pyl_shortcut_translate) {
    if (count != 1 || !pyl_is_ascii(self) || !PyDict_CheckExact(arguments[0]))
        return PYL_DECLINED;
    char text[4 * PYL_MOST_FORMATTED], *out = text;
    uint8_t is_kept[128] = {0};
    for (const char *at = pyl_ascii_text(self), *end = at + PyUnicode_GET_LENGTH(self); at < end; at++) {
        PyObject **place = NULL;
        PylPresence presence =
            is_kept[(int)*at] ? PYL_ABSENT : pyl_probe_for_int((PyDictObject *)arguments[0], *at, &place);
        int64_t code = *at;
        Py_ssize_t length = presence == PYL_PRESENT && pyl_is_ascii(*place) ? PyUnicode_GET_LENGTH(*place) : -1;
        if (presence == PYL_UNSURE || text + sizeof text - out < Py_MAX(length, 1))
            return PYL_DECLINED;
        is_kept[(int)*at] = presence == PYL_ABSENT;
        if (length >= 0)
            out = pyl_copy_text(out, pyl_ascii_text(*place), length);
        else if (presence == PYL_ABSENT || (pyl_read_int(*place, &code) && (uint64_t)code < 128))
            *out++ = (char)code;
        else if (*place != Py_None)
            return PYL_DECLINED;
    }
    return out == text ? Py_NewRef(pyl.empty_string) : pyl_ascii_string(text, out - text);
}

PYL_SHORTCUT(pyl_shortcut_join) {
    return count == 1 && pyl_is_plain_sequence(arguments[0])
               ? pyl_join_ascii(self, PySequence_Fast_ITEMS(arguments[0]), Py_SIZE(arguments[0]))
               : PYL_DECLINED;
}
