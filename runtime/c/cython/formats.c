/* The format strings of the buffer protocol, and whether one fits the description of a C type.
 *
 * Both are flattened to their numbers and objects, each with its offset, and those must agree. */

#define PYL_MOST_LEAVES ((Py_ssize_t)1 << 20)
#define PYL_MOST_NESTING 32

typedef struct {
    Py_ssize_t offset;
    int kind; /* As in a description, or 'b' for a byte of either sign. */
    int size;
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
        PylLeaf *leaves =
            format->room > PYL_MOST_LEAVES ? NULL : PyMem_Realloc(format->leaves, (size_t)format->room * sizeof leaf);
        if (!leaves)
            return -1;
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

/* Reads members up to a closing brace or the end, and gives their size, or -1 if they cannot be read. */
static Py_ssize_t pyl_c_format_members(PylFormat *format, int depth, int *alignment) {
    Py_ssize_t end = 0;
    for (;;) {
        Py_ssize_t count = pyl_c_format_count(format), first = format->count, size;
        char letter = *format->next;
        if (count > PYL_MOST_LEAVES || depth > PYL_MOST_NESTING || end > INT_MAX)
            return -1;
        if (!letter || letter == '}') {
            format->next += letter != 0;
            return (letter != 0) != (depth > 0) ? -1 : end;
        }
        format->next++;
        int own_alignment = 1;
        if (letter == ':') {
            if (!(format->next = strchr(format->next, ':')))
                return -1;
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
            if (!kind || (own_alignment > 1 && (format->mode == '>' || format->mode == '!')))
                return -1;
            for (size = 0; parts--; size += own_alignment) {
                if (pyl_c_format_add(format, (PylLeaf){size, kind, own_alignment}) < 0)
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

static int pyl_c_leaf_fits(PyObject *description, int kind, int size) {
    int wanted = PYL_C_KIND(description);
    wanted = wanted == '?' ? 'i' : wanted == 'w' ? 'u' : wanted;
    if (size != PYL_C_SIZE(description) || kind == wanted)
        return size == PYL_C_SIZE(description);
    return size == 1 && (kind == 'b' || strcmp(PYL_C_NAME(description), "char") == 0);
}

/* Takes the leaves of a value at `offset` from those that are `*taken` on. */
static int pyl_c_leaves_fit(PyObject *description, Py_ssize_t offset, PylFormat *format, Py_ssize_t *taken) {
    int kind = PYL_C_KIND(description), fits = 1;
    if (kind == 'a') {
        PyObject *item = PyTuple_GET_ITEM(description, PYL_C_FIRST_PART);
        for (Py_ssize_t at = 0; fits && at < PYL_C_SIZE(description); at += PYL_C_SIZE(item))
            fits = pyl_c_leaves_fit(item, offset + at, format, taken);
        return fits;
    }
    if (kind == 'S' || kind == 't') {
        for (Py_ssize_t i = PYL_C_FIRST_PART; fits && i < PyTuple_GET_SIZE(description); i++) {
            PyObject *part = PyTuple_GET_ITEM(description, i);
            fits = pyl_c_leaves_fit(PyTuple_GET_ITEM(part, 0), offset + pyl_c_number_at(part, 1), format, taken);
        }
        return fits;
    }
    for (int part = 0; fits && part <= (kind == 'c'); part++) {
        if (*taken == format->count)
            return 0;
        PylLeaf leaf = format->leaves[(*taken)++];
        fits = leaf.offset == offset + part * leaf.size &&
               (kind == 'c' ? leaf.kind == 'f' && 2 * leaf.size == PYL_C_SIZE(description)
                            : pyl_c_leaf_fits(description, leaf.kind, leaf.size));
    }
    return fits;
}

static int pyl_c_format_fits(const Py_buffer *buffer, PyObject *description) {
    const char *text = buffer->format ? buffer->format : "B";
    int size, kind = text[0] && !text[1] ? pyl_c_format_letter(text[0], 1, &size) : 0;
    if (buffer->itemsize != PYL_C_SIZE(description))
        return 0;
    if (kind && PyTuple_GET_SIZE(description) == PYL_C_FIRST_PART)
        return pyl_c_leaf_fits(description, kind, size);
    PylFormat format = {text, '@', NULL, 0, 0};
    Py_ssize_t taken = 0;
    int alignment = 1;
    int fits = pyl_c_format_members(&format, 0, &alignment) >= 0 && pyl_c_leaves_fit(description, 0, &format, &taken) &&
               taken == format.count;
    PyMem_Free(format.leaves);
    return fits;
}

/* The format of a C type, as bytes. Padding is spelled out, and nothing is aligned. */
static PyObject *pyl_c_format_of(PyObject *description) {
    Py_ssize_t size = PYL_C_SIZE(description), end = 0;
    int kind = PYL_C_KIND(description), rank = (size > 1) + (size > 2) + (size > 4);
    PyObject *text;
    switch (size == 16 && (kind == 'i' || kind == 'u') ? 'x' : kind) {
    case 'i':
    case '?':
        return PyBytes_FromFormat("%c", "bhil"[rank]);
    case 'u':
    case 'w':
        return PyBytes_FromFormat("%c", "BHIL"[rank]);
    case 'f':
        return PyBytes_FromString(size == 4 ? "f" : size == 8 ? "d" : "g");
    case 'c':
        return PyBytes_FromString(size == 8 ? "Zf" : size == 16 ? "Zd" : "Zg");
    case 'O':
        return PyBytes_FromString("O");
    case 'a':
        text = PyBytes_FromFormat("(%zd)", pyl_c_number_at(description, PYL_C_FIRST_PART + 1));
        PyBytes_ConcatAndDel(&text, pyl_c_format_of(PyTuple_GET_ITEM(description, PYL_C_FIRST_PART)));
        return text;
    case 'S':
    case 't':
        text = PyBytes_FromString("^T{");
        for (Py_ssize_t i = PYL_C_FIRST_PART; text && i < PyTuple_GET_SIZE(description); i++) {
            PyObject *part = PyTuple_GET_ITEM(description, i);
            if (pyl_c_number_at(part, 1) > end)
                PyBytes_ConcatAndDel(&text, PyBytes_FromFormat("%zdx", pyl_c_number_at(part, 1) - end));
            PyBytes_ConcatAndDel(&text, pyl_c_format_of(PyTuple_GET_ITEM(part, 0)));
            if (kind == 'S')
                PyBytes_ConcatAndDel(&text, PyBytes_FromFormat(":%s:", PyUnicode_AsUTF8(PyTuple_GET_ITEM(part, 2))));
            end = pyl_c_number_at(part, 1) + PYL_C_SIZE(PyTuple_GET_ITEM(part, 0));
        }
        PyBytes_ConcatAndDel(&text, size > end ? PyBytes_FromFormat("%zdx}", size - end) : PyBytes_FromString("}"));
        return text;
    default:
        return PyBytes_FromFormat("%zds", size);
    }
}

/* The description of a format that is one number or object. That of any other converts to nothing. */
static PyObject *pyl_c_describe_format(const char *text, Py_ssize_t item_size) {
    int size = 0, is_complex = text[0] == 'Z';
    int kind = text[is_complex] && !text[is_complex + 1] ? pyl_c_format_letter(text[is_complex], 1, &size) : 0;
    if (size << is_complex != item_size || (kind == 'f' && size < 4))
        kind = 0;
    return Py_BuildValue("ins", !kind ? 'x' : is_complex ? 'c' : kind == 'b' ? 'i' : kind, item_size, text);
}
