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

/* Where the first character of an ASCII str that is not empty next occurs, or else `end`. */
PYL_INLINE const char *pyl_next_initial(const char *at, const char *end, PyObject *sought) {
    char initial = *pyl_ascii_text(sought);
    if (end - at > 16)
        return (at = (const char *)memchr(at, initial, (size_t)(end - at))) ? at : end;
    while (at < end && *at != initial)
        at++;
    return at;
}

/* A part of an ASCII str, which may be none of it or all. */
PYL_OUTLINE PyObject *pyl_part_of_text(PyObject *text, const char *start, const char *end) {
    if (end - start == PyUnicode_GET_LENGTH(text))
        return Py_NewRef(text);
    return start == end ? Py_NewRef(pyl.empty_string) : pyl_ascii_string(start, end - start);
}

PYL_INLINE int pyl_is_ascii_character(PyObject *object) {
    return pyl_is_ascii(object) && PyUnicode_GET_LENGTH(object) == 1;
}

/* Where what is sought does not occur, which is the rule when text is escaped, or is one character of a short text. */
PYL_SHORTCUT(pyl_shortcut_replace) {
    if (count != 2 || !pyl_is_ascii(self) || !pyl_is_ascii(arguments[0]) || !pyl_is_ascii(arguments[1]) ||
        !PyUnicode_GET_LENGTH(arguments[0]))
        return PYL_DECLINED;
    const char *start = pyl_ascii_text(self), *end = start + PyUnicode_GET_LENGTH(self);
    if (pyl_next_initial(start, end, arguments[0]) == end)
        return Py_NewRef(self);
    char text[PYL_MOST_FORMATTED], *out = text, old = *pyl_ascii_text(arguments[0]);
    Py_ssize_t length = PyUnicode_GET_LENGTH(arguments[1]);
    if (PyUnicode_GET_LENGTH(arguments[0]) != 1 || (length == 1 && *pyl_ascii_text(arguments[1]) == old) ||
        length > PYL_MOST_FORMATTED || (end - start) * Py_MAX(length, 1) > PYL_MOST_FORMATTED)
        return PYL_DECLINED;
    for (const char *at = start; at < end; at++) {
        if (*at == old)
            out = pyl_copy_text(out, pyl_ascii_text(arguments[1]), length);
        else
            *out++ = *at;
    }
    return out - text > 1 ? pyl_ascii_string(text, out - text) : PYL_DECLINED;
}

PYL_SHORTCUT(pyl_shortcut_partition) {
    if (count != 1 || !pyl_is_ascii(self) || !pyl_is_ascii_character(arguments[0]))
        return PYL_DECLINED;
    const char *start = pyl_ascii_text(self), *end = start + PyUnicode_GET_LENGTH(self);
    const char *found = pyl_next_initial(start, end, arguments[0]);
    PyObject *parts[] = {pyl_part_of_text(self, start, found), found == end ? pyl.empty_string : arguments[0], NULL};
    if (!parts[0] || !(parts[2] = pyl_part_of_text(self, found + (found < end), end))) {
        Py_XDECREF(parts[0]);
        return NULL;
    }
    Py_INCREF(parts[1]);
    return pyl_make_tuple(parts, 3);
}

/* At one character, into no more parts than CPython makes room for at first. */
PYL_SHORTCUT(pyl_shortcut_split) {
    enum { ROOM = 12 };
    if (count != 1 || !pyl_is_ascii(self) || !PyUnicode_GET_LENGTH(self) || !pyl_is_ascii_character(arguments[0]))
        return PYL_DECLINED;
    const char *start = pyl_ascii_text(self), *end = start + PyUnicode_GET_LENGTH(self), *ends[ROOM];
    Py_ssize_t total = 0;
    for (const char *at = start; at <= end; at = ends[total++] + 1) {
        if (total == ROOM)
            return PYL_DECLINED;
        ends[total] = pyl_next_initial(at, end, arguments[0]);
    }
    /* From 3.12 it makes no more room than the text could fill. */
    PyObject *list = pyl_new_list(PYL_SINCE_312 ? Py_MIN(ROOM, end - start + 2) : ROOM);
    for (Py_ssize_t i = 0; list && i < total; start = ends[i++] + 1) {
        PyObject *part = pyl_part_of_text(self, start, ends[i]);
        Py_SET_SIZE(list, i + (part != NULL));
        if (part)
            ((PyListObject *)list)->ob_item[i] = part;
        else
            Py_CLEAR(list);
    }
    return list;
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
    return pyl_part_of_text(text, start, end);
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

/* Whether the text has characters, and all are of one of these classes of `Py_ISALPHA` and its kin. */
PYL_INLINE PyObject *pyl_is_all(PyObject *text, Py_ssize_t count, unsigned classes) {
    if (count || !pyl_is_ascii(text))
        return PYL_DECLINED;
    Py_ssize_t left = PyUnicode_GET_LENGTH(text);
    while (left && _Py_ctype_table[(int)pyl_ascii_text(text)[left - 1]] & classes)
        left--;
    return pyl_boolean(!left && PyUnicode_GET_LENGTH(text));
}

PYL_SHORTCUT(pyl_shortcut_isalnum) {
    return pyl_is_all(self, count, PY_CTF_ALNUM);
}

PYL_SHORTCUT(pyl_shortcut_isalpha) {
    return pyl_is_all(self, count, PY_CTF_ALPHA);
}

PYL_SHORTCUT(pyl_shortcut_isdigit) {
    return pyl_is_all(self, count, PY_CTF_DIGIT);
}

/* Where each field is `{}`, and each argument an ASCII str or an int. */
PYL_SHORTCUT(pyl_shortcut_format) {
    if (!count || !pyl_is_ascii(self) || PyUnicode_GET_LENGTH(self) > PYL_MOST_FORMATTED)
        return PYL_DECLINED;
    char text[PYL_MOST_FORMATTED], digits[PYL_DIGITS_ROOM], *out = text;
    Py_ssize_t room = PYL_MOST_FORMATTED - PyUnicode_GET_LENGTH(self), longest = 1, used = 0;
    for (const char *at = pyl_ascii_text(self), *end = at + PyUnicode_GET_LENGTH(self); at < end; at++) {
        if (*at != '{' && *at != '}') {
            *out++ = *at;
            continue;
        }
        int64_t whole;
        if (*at != '{' || *++at != '}' || used == count)
            return PYL_DECLINED;
        PyObject *value = arguments[used++];
        int is_text = pyl_is_ascii(value);
        if (!is_text && !pyl_read_int(value, &whole))
            return PYL_DECLINED;
        const char *piece = is_text ? pyl_ascii_text(value) : pyl_write_decimal(digits + sizeof digits, whole);
        Py_ssize_t length = is_text ? PyUnicode_GET_LENGTH(value) : digits + sizeof digits - piece;
        if ((room -= length) < 0)
            return PYL_DECLINED;
        longest = Py_MAX(longest, length);
        out = pyl_copy_text(out, piece, length);
    }
    /* CPython may give back the format or a value, if that is the whole result. */
    return used && out - text > longest ? pyl_ascii_string(text, out - text) : PYL_DECLINED;
}
