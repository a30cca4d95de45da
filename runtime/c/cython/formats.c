/* The format strings of the buffer protocol, and whether one fits the description of a C type.
 *
 * Both are flattened to their numbers and objects, each with its offset, and those must agree. */

#define PYL_MOST_LEAVES ((Py_ssize_t)1 << 20)
#define PYL_MOST_NESTING 32

typedef struct {
    Py_ssize_t offset;
    int kind; /* As in a description, or 'b' for a byte of either sign. */
    int size;
    char letter;
    char part; /* 1 and 2 for the halves of a complex number, or else 0. */
} PylLeaf;

typedef struct {
    const char *next;
    char mode;
    PylLeaf *leaves;
    Py_ssize_t count, room;
} PylFormat;

/* Gives 0 for a letter that stands for no number or object. */
static int pyl_c_format_letter(char letter, int is_native, int *size) {
    static const char letters[] = "cspbB?hHiIlLqQnNefdgOw", kinds[] = "bbbiuuiuiuiuiuiuffffOu";
    static const char sizes[] = {1, 1, 1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 8, 8, 8, 8, 2, 4, 8, 16, 8, 4};
    const char *found = letter ? strchr(letters, letter) : NULL;
    if (!found)
        return 0;
    *size = !is_native && (letter == 'l' || letter == 'L') ? 4 : sizes[found - letters];
    return kinds[found - letters];
}

static int pyl_c_format_add(PylFormat *format, PylLeaf leaf) {
    if (format->count == format->room) {
        format->room = 2 * format->room + 8;
        PylLeaf *leaves = format->room > PYL_MOST_LEAVES
                              ? NULL
                              : (PylLeaf *)PyMem_Realloc(format->leaves, (size_t)format->room * sizeof leaf);
        if (!leaves)
            return pyl_c_fail(PyExc_ValueError, "this buffer's format has too many members");
        format->leaves = leaves;
    }
    format->leaves[format->count++] = leaf;
    return 0;
}

/* Reads a count such as `3` or `(2,3)`, which is 1 where there is none. */
static Py_ssize_t pyl_c_format_count(PylFormat *format) {
    Py_ssize_t count = 1;
    while (count <= PYL_MOST_LEAVES && *format->next && strchr("(), 0123456789@=<>!^", *format->next)) {
        if (Py_ISDIGIT(*format->next)) {
            long factor = strtol(format->next, (char **)&format->next, 10);
            count *= Py_MIN(factor, PYL_MOST_LEAVES + 1);
            continue;
        }
        if (strchr("@=<>!^", *format->next))
            format->mode = *format->next;
        format->next++;
    }
    return count;
}

/* Reads members up to a closing brace or the end, and gives their size, or raises and gives -1. */
static Py_ssize_t pyl_c_format_members(PylFormat *format, int depth, int *alignment) {
    Py_ssize_t end = 0;
    for (;;) {
        Py_ssize_t count = pyl_c_format_count(format), first = format->count, size;
        char letter = *format->next;
        if (count > PYL_MOST_LEAVES || depth > PYL_MOST_NESTING || end > INT_MAX)
            return pyl_c_fail(PyExc_ValueError, "this buffer's format has too many members");
        if (!letter || letter == '}') {
            format->next += letter != 0;
            return (letter != 0) != (depth > 0)
                       ? pyl_c_fail(PyExc_ValueError, "this buffer's format has an unmatched brace")
                       : end;
        }
        format->next++;
        int own_alignment = 1;
        if (letter == ':') {
            if (!(format->next = strchr(format->next, ':')))
                return pyl_c_fail(PyExc_ValueError, "this buffer's format has a name with no end");
            format->next++;
            continue;
        } else if (letter == 'x') {
            size = 1;
        } else if (letter == 'T' && *format->next == '{') {
            format->next++;
            if ((size = pyl_c_format_members(format, depth + 1, &own_alignment)) < 0)
                return -1;
            size = (size + own_alignment - 1) / own_alignment * own_alignment;
        } else {
            int parts = letter == 'Z' && *format->next ? (letter = *format->next++, 2) : 1;
            int kind = pyl_c_format_letter(letter, format->mode == '@' || format->mode == '^', &own_alignment);
            if (!kind)
                return pyl_c_fail(PyExc_ValueError, "Does not understand character buffer dtype format string ('%c')",
                                  (unsigned char)letter);
            if (own_alignment > 1 && (format->mode == '>' || format->mode == '!'))
                return pyl_c_fail(PyExc_ValueError, "Big-endian buffer not supported on little-endian compiler");
            for (int part = size = 0; part < parts; part++, size += own_alignment) {
                if (pyl_c_format_add(
                        format, (PylLeaf){size, kind, own_alignment, letter, (char)(parts > 1 ? part + 1 : 0)}) < 0)
                    return -1;
            }
            own_alignment = format->mode == '@' ? own_alignment : 1;
        }
        *alignment = Py_MAX(*alignment, own_alignment);
        end = (end + own_alignment - 1) / own_alignment * own_alignment;
        Py_ssize_t last = format->count;
        for (Py_ssize_t i = first; i < last; i++)
            format->leaves[i].offset += end;
        for (Py_ssize_t i = 0; i < (count - 1) * (last - first); i++) {
            PylLeaf leaf = format->leaves[first + i];
            leaf.offset += size;
            if (pyl_c_format_add(format, leaf) < 0)
                return -1;
        }
        format->count = count ? format->count : first;
        end += count * size;
    }
}

static int pyl_c_is_plain_char(PyObject *description) {
    const char *name = PYL_C_NAME(description);
    return strcmp(name, "char") == 0 || strcmp(name, "const char") == 0;
}

static int pyl_c_leaf_fits(PyObject *description, int kind, int size) {
    int wanted = PYL_C_KIND(description);
    wanted = wanted == '?' ? 'i' : wanted == 'w' ? 'u' : wanted;
    if (size != PYL_C_SIZE(description) || kind == wanted)
        return size == PYL_C_SIZE(description);
    return size == 1 && (kind == 'b' || pyl_c_is_plain_char(description));
}

/* What an error calls the leaf, or the end of the format for NULL. */
PYL_COLD const char *pyl_c_leaf_name(const PylLeaf *leaf) {
    static const char letters[] = "?cbBhHiIlLqQfdgOsp";
    static const char *const names[] = {
        "'bool'",  "'char'",         "'signed char'", "'unsigned char'", "'short'",     "'unsigned short'",
        "'int'",   "'unsigned int'", "'long'",        "'unsigned long'", "'long long'", "'unsigned long long'",
        "'float'", "'double'",       "'long double'", "Python object",   "a string",    "a string"};
    if (!leaf)
        return "end";
    if (leaf->part)
        return leaf->size == 4 ? "'complex float'" : leaf->size == 8 ? "'complex double'" : "'complex long double'";
    const char *found = strchr(letters, leaf->letter);
    return found ? names[found - letters] : "unparsable format string";
}

/* Takes the leaves of a value at `offset` from those that are `*taken` on, or raises and gives -1. The value is the
 * part `index` of the struct `owner`, unless that is NULL. */
static int pyl_c_take_leaves(PyObject *description, Py_ssize_t offset, PylFormat *format, Py_ssize_t *taken,
                             PyObject *owner, Py_ssize_t index) {
    int kind = PYL_C_KIND(description), status = 0;
    if (kind == 'a') {
        PyObject *item = PyTuple_GET_ITEM(description, PYL_C_FIRST_PART);
        for (Py_ssize_t at = 0; status == 0 && at < PYL_C_SIZE(description); at += PYL_C_SIZE(item))
            status = pyl_c_take_leaves(item, offset + at, format, taken, owner, index);
        return status;
    }
    if (kind == 'S' || kind == 't') {
        for (Py_ssize_t i = PYL_C_FIRST_PART; status == 0 && i < PyTuple_GET_SIZE(description); i++) {
            PyObject *part = PyTuple_GET_ITEM(description, i);
            status = pyl_c_take_leaves(PyTuple_GET_ITEM(part, 0), offset + pyl_c_number_at(part, 1), format, taken,
                                       description, i);
        }
        return status;
    }
    /* A struct of two floats can stand for a complex number. */
    int half = owner && PyTuple_GET_SIZE(owner) == PYL_C_FIRST_PART + 2 ? (int)index - PYL_C_FIRST_PART + 1 : 0;
    for (int part = 0; part <= (kind == 'c'); part++) {
        PylLeaf *leaf = *taken < format->count ? &format->leaves[(*taken)++] : NULL;
        int fits = leaf && (kind == 'c' ? leaf->kind == 'f' && 2 * leaf->size == PYL_C_SIZE(description)
                                        : pyl_c_leaf_fits(description, leaf->kind, leaf->size) &&
                                              (!leaf->part || leaf->part == half));
        if (!fits && owner)
            return pyl_c_fail(PyExc_ValueError, "Buffer dtype mismatch, expected '%s' but got %s in '%s.%S'",
                              PYL_C_NAME(description), pyl_c_leaf_name(leaf), PYL_C_NAME(owner),
                              PyTuple_GET_ITEM(PyTuple_GET_ITEM(owner, index), 2));
        if (!fits)
            return pyl_c_fail(PyExc_ValueError, "Buffer dtype mismatch, expected '%s' but got %s",
                              PYL_C_NAME(description), pyl_c_leaf_name(leaf));
        if (leaf->offset != offset + part * leaf->size)
            return pyl_c_fail(PyExc_ValueError, "Buffer dtype mismatch; next field is at offset %zd but %zd expected",
                              leaf->offset, offset + part * leaf->size);
    }
    return 0;
}

/* Raises and gives -1 unless the members of a format are those of the C type. */
static int pyl_c_check_format(const char *text, PyObject *description) {
    PylFormat format = {text, '@', NULL, 0, 0};
    Py_ssize_t taken = 0;
    int alignment = 1;
    int status = pyl_c_format_members(&format, 0, &alignment) < 0
                     ? -1
                     : pyl_c_take_leaves(description, 0, &format, &taken, NULL, 0);
    if (status == 0 && taken < format.count)
        status = pyl_c_fail(PyExc_ValueError, "Buffer dtype mismatch, expected end but got %s",
                            pyl_c_leaf_name(&format.leaves[taken]));
    PyMem_Free(format.leaves);
    return status;
}

static int pyl_c_format_fits(const Py_buffer *buffer, PyObject *description) {
    const char *text = buffer->format ? buffer->format : "B";
    int size, kind = text[0] && !text[1] ? pyl_c_format_letter(text[0], 1, &size) : 0;
    if (buffer->itemsize != PYL_C_SIZE(description))
        return 0;
    if (kind && PyTuple_GET_SIZE(description) == PYL_C_FIRST_PART)
        return pyl_c_leaf_fits(description, kind, size);
    return pyl_c_check_format(text, description) == 0 || (PyErr_Clear(), 0);
}

static int pyl_c_check_item_size(Py_ssize_t size, PyObject *description) {
    Py_ssize_t wanted = PYL_C_SIZE(description);
    if (size == wanted)
        return 0;
    return pyl_c_fail(PyExc_ValueError, "Item size of buffer (%zd byte%s) does not match size of '%s' (%zd byte%s)",
                      size, size > 1 ? "s" : "", PYL_C_NAME(description), wanted, wanted > 1 ? "s" : "");
}

/* With `spells_padding` nothing is aligned. Without, the format has the alignment of C. */
static PyObject *pyl_c_spell_format(PyObject *description, int spells_padding) {
    Py_ssize_t size = PYL_C_SIZE(description), end = 0;
    int kind = PYL_C_KIND(description), rank = (size > 1) + (size > 2) + (size > 4);
    PyObject *text;
    switch (size == 16 && (kind == 'i' || kind == 'u') ? 'x' : kind) {
    case 'i':
    case '?':
        return PyBytes_FromFormat("%c", pyl_c_is_plain_char(description) ? 'c' : "bhiq"[rank]);
    case 'u':
    case 'w':
        return PyBytes_FromFormat("%c", pyl_c_is_plain_char(description) ? 'c' : "BHIQ"[rank]);
    case 'f':
        return PyBytes_FromString(size == 4 ? "f" : size == 8 ? "d" : "g");
    case 'c':
        return PyBytes_FromString(size == 8 ? "Zf" : size == 16 ? "Zd" : "Zg");
    case 'O':
        return PyBytes_FromString("O");
    case 'a':
        text = PyBytes_FromString("(");
        while (PYL_C_KIND(description) == 'a') {
            Py_ssize_t length = pyl_c_number_at(description, PYL_C_FIRST_PART + 1);
            description = PyTuple_GET_ITEM(description, PYL_C_FIRST_PART);
            PyBytes_ConcatAndDel(&text,
                                 PyBytes_FromFormat("%zd%c", length, PYL_C_KIND(description) == 'a' ? ',' : ')'));
        }
        PyBytes_ConcatAndDel(&text, pyl_c_spell_format(description, spells_padding));
        return text;
    case 'S':
    case 't':
        text = PyBytes_FromString(spells_padding ? "T{^" : "T{");
        for (Py_ssize_t i = PYL_C_FIRST_PART; text && i < PyTuple_GET_SIZE(description); i++) {
            PyObject *part = PyTuple_GET_ITEM(description, i);
            if (spells_padding && pyl_c_number_at(part, 1) > end)
                PyBytes_ConcatAndDel(&text, PyBytes_FromFormat("%zdx", pyl_c_number_at(part, 1) - end));
            PyBytes_ConcatAndDel(&text, pyl_c_spell_format(PyTuple_GET_ITEM(part, 0), spells_padding));
            if (kind == 'S')
                PyBytes_ConcatAndDel(&text, PyBytes_FromFormat(":%s:", PyUnicode_AsUTF8(PyTuple_GET_ITEM(part, 2))));
            end = pyl_c_number_at(part, 1) + PYL_C_SIZE(PyTuple_GET_ITEM(part, 0));
        }
        PyBytes_ConcatAndDel(&text, spells_padding && size > end ? PyBytes_FromFormat("%zdx}", size - end)
                                                                 : PyBytes_FromString("}"));
        return text;
    default:
        return PyBytes_FromFormat("%zds", size);
    }
}

/* The format of a C type, as bytes. */
static PyObject *pyl_c_format_of(PyObject *description) {
    PyObject *text = pyl_c_spell_format(description, 0);
    if (!text || PyTuple_GET_SIZE(description) == PYL_C_FIRST_PART)
        return text;
    PylFormat format = {PyBytes_AS_STRING(text), '@', NULL, 0, 0};
    Py_ssize_t taken = 0;
    int alignment = 1;
    int is_aligned = pyl_c_format_members(&format, 0, &alignment) == PYL_C_SIZE(description) &&
                     pyl_c_take_leaves(description, 0, &format, &taken, NULL, 0) == 0;
    PyMem_Free(format.leaves);
    PyErr_Clear();
    if (!is_aligned)
        Py_SETREF(text, pyl_c_spell_format(description, 1));
    return text;
}

/* The description of a format that is one number or object. The items of any other are left to the `struct` module. */
static PyObject *pyl_c_describe_format(const char *text, Py_ssize_t item_size) {
    int size = 0, is_complex = text[0] == 'Z';
    int kind = text[is_complex] && !text[is_complex + 1] ? pyl_c_format_letter(text[is_complex], 1, &size) : 0;
    if (size << is_complex != item_size || (kind == 'f' && size < 4) || kind == 'b' || text[0] == '?')
        kind = 0;
    return Py_BuildValue("ins", !kind ? 'x' : is_complex ? 'c' : kind, item_size, text);
}
