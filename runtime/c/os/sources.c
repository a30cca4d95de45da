/* Whether the files beside a module are still those that it was built from. It uses only CPython's public interface,
 * so it works where the rest of the runtime cannot. */

#define PYL_PIECE_SIZE ((size_t)32 << 10)

#define PYL_PRIME_1 UINT64_C(0x9E3779B185EBCA87)
#define PYL_PRIME_2 UINT64_C(0xC2B2AE3D27D4EB4F)
#define PYL_PRIME_3 UINT64_C(0x165667B19E3779F9)
#define PYL_PRIME_4 UINT64_C(0x85EBCA77C2B2AE63)
#define PYL_PRIME_5 UINT64_C(0x27D4EB2F165667C5)

PYL_INLINE uint64_t pyl_rotate_left(uint64_t word, int bits) {
    return word << bits | word >> (64 - bits);
}

PYL_INLINE uint64_t pyl_hash_round(uint64_t lane, uint64_t word) {
    return pyl_rotate_left(lane + word * PYL_PRIME_2, 31) * PYL_PRIME_1;
}

/* XXH64. */
PYL_OUTLINE uint64_t pyl_hash_piece(const char *next, size_t size, uint64_t seed) {
    const char *end = next + size;
    uint64_t hash = seed + PYL_PRIME_5;
    if (size >= 32) {
        uint64_t lanes[] = {seed + PYL_PRIME_1 + PYL_PRIME_2, seed + PYL_PRIME_2, seed, seed - PYL_PRIME_1};
        for (; end - next >= 32; next += 32) {
            lanes[0] = pyl_hash_round(lanes[0], pyl_hash_at(next));
            lanes[1] = pyl_hash_round(lanes[1], pyl_hash_at(next + 8));
            lanes[2] = pyl_hash_round(lanes[2], pyl_hash_at(next + 16));
            lanes[3] = pyl_hash_round(lanes[3], pyl_hash_at(next + 24));
        }
        hash = pyl_rotate_left(lanes[0], 1) + pyl_rotate_left(lanes[1], 7) + pyl_rotate_left(lanes[2], 12) +
               pyl_rotate_left(lanes[3], 18);
        for (int i = 0; i < 4; i++)
            hash = (hash ^ pyl_hash_round(0, lanes[i])) * PYL_PRIME_1 + PYL_PRIME_4;
    }
    hash += size;
    for (; end - next >= 8; next += 8)
        hash = pyl_rotate_left(hash ^ pyl_hash_round(0, pyl_hash_at(next)), 27) * PYL_PRIME_1 + PYL_PRIME_4;
    for (; end - next >= 4; next += 4)
        hash = pyl_rotate_left(hash ^ pyl_number_at(next, 0) * PYL_PRIME_1, 23) * PYL_PRIME_2 + PYL_PRIME_3;
    for (; next < end; next++)
        hash = pyl_rotate_left(hash ^ (uint8_t)*next * PYL_PRIME_5, 11) * PYL_PRIME_1;
    hash = (hash ^ hash >> 33) * PYL_PRIME_2;
    hash = (hash ^ hash >> 29) * PYL_PRIME_3;
    return hash ^ hash >> 32;
}

/* PYL_FILE_ABSENT is also for what cannot be opened, which Python could not run either. */
typedef enum { PYL_FILE_FAILED = -1, PYL_FILE_ABSENT, PYL_FILE_SAME, PYL_FILE_CHANGED } PylFileState;

PYL_COLD PylFileState pyl_compare_file(PyObject *path, uint64_t wanted) {
    PyObject *encoded = PyUnicode_EncodeFSDefault(path);
    char *piece = encoded ? (char *)PyMem_Malloc(PYL_PIECE_SIZE) : NULL;
    if (!piece) {
        if (encoded)
            PyErr_NoMemory();
        Py_XDECREF(encoded);
        return PYL_FILE_FAILED;
    }
    int file = open(PyBytes_AS_STRING(encoded), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat about;
    PylFileState state = PYL_FILE_ABSENT;
    if (file >= 0 && fstat(file, &about) == 0 && S_ISREG(about.st_mode)) {
        uint64_t hash = 0;
        ssize_t size = 1;
        for (off_t left = about.st_size; left > 0 && (size = read(file, piece, PYL_PIECE_SIZE)) > 0; left -= size)
            hash = pyl_hash_piece(piece, (size_t)size, hash);
        state = size > 0 && hash == wanted ? PYL_FILE_SAME : PYL_FILE_CHANGED;
    } else if (file < 0 && (errno == EMFILE || errno == ENFILE)) {
        /* There is no telling whether it has changed. */
        PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, path);
        state = PYL_FILE_FAILED;
    }
    if (file >= 0)
        close(file);
    PyMem_Free(piece);
    Py_DECREF(encoded);
    return state;
}

/* Steals `path`, which may be NULL, and leaves it in `*kept` if there is such a file. */
PYL_COLD PylFileState pyl_compare_input(PyObject *path, const char *input, PyObject **kept) {
    PylFileState state = path ? pyl_compare_file(path, pyl_input_hash(input)) : PYL_FILE_FAILED;
    if (state > PYL_FILE_ABSENT)
        *kept = path;
    else
        Py_XDECREF(path);
    return state;
}

PYL_COLD PyObject *pyl_input_path(PyObject *origin, const char *input) {
    PyObject *name = PyUnicode_DecodeFSDefault(input), *path = name ? pyl_path_beside(origin, name) : NULL;
    Py_XDECREF(name);
    return path;
}

/* The file that Python would import if the module at `origin` were not there. */
PYL_COLD PyObject *pyl_hidden_source(PyObject *origin) {
    Py_ssize_t slash = PyUnicode_FindChar(origin, '/', 0, PY_SSIZE_T_MAX, -1);
    Py_ssize_t dot = PyUnicode_FindChar(origin, '.', slash + 1, PY_SSIZE_T_MAX, 1);
    PyObject *path = PyUnicode_Substring(origin, 0, dot);
    if (path)
        PyUnicode_AppendAndDel(&path, PyUnicode_FromString(".py"));
    return path;
}

/* Compares the source beside the module at `origin`, and gives its path in `*source` if it is there. */
PYL_COLD PylFileState pyl_compare_source(PylModule *module, PyObject *origin, PyObject **source) {
    const char *input = module->inputs + PYL_FIRST_INPUT;
    PylFileState state = module->inputs[PYL_INPUT_IS_CYTHON]
                             ? PYL_FILE_ABSENT
                             : pyl_compare_input(pyl_hidden_source(origin), input, source);
    /* `--module-name` may have given the module another name than its source has. */
    return state == PYL_FILE_ABSENT ? pyl_compare_input(pyl_input_path(origin, input), input, source) : state;
}

/* Steals `problem`, which may be NULL. */
PYL_COLD int pyl_advise_rebuild(PyObject *problem) {
    return problem ? pyl_status_of(pyl_call_loading("warn", "(N)", problem)) : -1;
}

PYL_COLD int pyl_warn_of_change(PylModule *module, PyObject *changed, const char *outcome) {
    const char *format = "%U has changed since the module '%s' was compiled, %s";
    return pyl_advise_rebuild(PyUnicode_FromFormat(format, changed, module->definition.m_name, outcome));
}

/* Cython source cannot run uncompiled, so this only warns, of the first of its files that has changed. */
PYL_COLD int pyl_check_cython_inputs(PylModule *module, PyObject *origin, PyObject *source, PylFileState state) {
    const char *input = module->inputs + PYL_FIRST_INPUT;
    PyObject *path = Py_XNewRef(source);
    while (state != PYL_FILE_CHANGED && state != PYL_FILE_FAILED && *(input += strlen(input) + 1 + sizeof(uint64_t))) {
        Py_CLEAR(path);
        state = pyl_compare_input(pyl_input_path(origin, input), input, &path);
    }
    int status = state == PYL_FILE_CHANGED  ? pyl_warn_of_change(module, path, "and the old code runs")
                 : state == PYL_FILE_FAILED ? -1
                                            : 0;
    Py_XDECREF(path);
    return status;
}

PYL_COLD int pyl_is_disabled(void) {
    const char *value = getenv("PYROLITH_DISABLE");
    return value && *value && strcmp(value, "0") != 0;
}
