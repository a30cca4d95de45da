/* NumPy, as far as a program has imported it. Nothing here needs its headers: these layouts are those of its ABI. */

typedef struct {
    PyObject ob_base;
    PyTypeObject *scalar_type;
    char kind;
    char letter;
    char byte_order;
    char flags;
    int number;
} PylDtype;

typedef struct {
    PyObject ob_base;
    char *data;
    int rank;
    Py_ssize_t *shape;
    Py_ssize_t *strides;
    PyObject *base;
    PylDtype *dtype;
    unsigned flags;
} PylNdarray;

typedef void (*PylNumpyLoop)(char **operands, const Py_ssize_t *count, const Py_ssize_t *strides, void *data);

typedef struct {
    PyObject ob_base;
    int input_count;
    int output_count;
    int operand_count;
    int identity;
    PylNumpyLoop *loops;
    void **data;
    int loop_count;
    int reserved;
    const char *name;
    const char *types;
} PylUfunc;

/* Places in NumPy's table of functions. */
enum {
    PYL_NPY_ABI = 0,
    PYL_NPY_NDARRAY = 2,
    PYL_NPY_DTYPE_OF = 45,
    PYL_NPY_SCALAR = 60,
    PYL_NPY_NEW = 94,
    PYL_NPY_SET_BASE = 282
};
enum { PYL_NPY_ALIGNED = 0x100, PYL_NPY_WRITABLE = 0x400, PYL_NPY_WRITES_BACK = 0x2000 };
/* Where `errstate` has the three bits for each kind of error. They are 0 if it is ignored. */
enum { PYL_NPY_DIVIDE = 0, PYL_NPY_OVERFLOW = 3, PYL_NPY_UNDERFLOW = 6, PYL_NPY_INVALID = 9 };

#define PYL_NPY_WARNS_ON_WRITE(flags) ((flags) >> 31)
#define PYL_NPY_DEFAULT_ERRORS (1 << PYL_NPY_DIVIDE | 1 << PYL_NPY_OVERFLOW | 1 << PYL_NPY_INVALID)
#define PYL_SCALAR_COUNT (PYL_COMPLEX128 + 1)
#define PYL_HAS(set, member) ((set) >> (member) & 1)

/* NumPy's number for each type from PYL_BOOL8 on. Its `longlong` is not among them. */
static const char pyl_dtype_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 11, 12, 15};
static const char pyl_item_sizes[PYL_SCALAR_COUNT] = {0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 16};

typedef struct {
    void **api; /* NULL until NumPy has been found. */
    PyTypeObject *ndarray;
    PyObject *members;  /* Of its extension module. */
    PyObject *settings; /* The context variable of `errstate`, or in NumPy 1 its key in a thread's dict. */
    PylDtype *dtypes[PYL_SCALAR_COUNT];
    Py_ssize_t module_count; /* When it was last sought. */
    /* These two hold for the nest that is running. */
    int errors;
    int64_t admitted;
} PylNumpy;

static PylNumpy pyl_numpy;

PYL_COLD void pyl_find_numpy(PyObject *modules) {
    PyObject *module = PyDict_GetItemString(modules, "numpy._core._multiarray_umath");
    if (!module || !PyModule_CheckExact(module) || !PyModule_GetDef(module))
        module = PyDict_GetItemString(modules, "numpy.core._multiarray_umath");
    if (!module || !PyModule_CheckExact(module) || !PyModule_GetDef(module))
        return;
    PyObject *members = PyModule_GetDict(module), *capsule = PyDict_GetItemString(members, "_ARRAY_API");
    if (!capsule || !PyCapsule_IsValid(capsule, NULL))
        return;
    void **api = (void **)PyCapsule_GetPointer(capsule, NULL);
    unsigned major = ((unsigned (*)(void))api[PYL_NPY_ABI])() >> 24;
    PyObject *settings = PyDict_GetItemString(members, major == 1 ? "UFUNC_PYVALS_NAME" : "_extobj_contextvar");
    if (major > 2 || !settings || !(major == 1 ? PyUnicode_CheckExact(settings) : PyContextVar_CheckExact(settings)))
        return;
    for (int scalar = PYL_BOOL8; scalar < PYL_SCALAR_COUNT; scalar++)
        pyl_numpy.dtypes[scalar] = ((PylDtype * (*)(int)) api[PYL_NPY_DTYPE_OF])(pyl_dtype_numbers[scalar - PYL_BOOL8]);
    pyl_numpy.ndarray = (PyTypeObject *)api[PYL_NPY_NDARRAY];
    pyl_numpy.members = Py_NewRef(members);
    pyl_numpy.settings = Py_NewRef(settings);
    pyl_numpy.api = api;
}

/* What `errstate` says for this thread and context, or -1. */
PYL_INLINE int pyl_numpy_errors(void) {
    PyObject *settings = NULL;
    int64_t errors = -1;
    if (PyUnicode_CheckExact(pyl_numpy.settings)) {
        PyObject *own = pyl_current_thread()->dict;
        if (!own || !(settings = PyDict_GetItem(own, pyl_numpy.settings)))
            return PYL_NPY_DEFAULT_ERRORS;
        if (PyList_CheckExact(settings) && PyList_GET_SIZE(settings) == 3)
            pyl_read_int(PyList_GET_ITEM(settings, 1), &errors);
    } else if (PyContextVar_Get(pyl_numpy.settings, NULL, &settings) < 0) {
        PyErr_Clear();
    } else if (settings) {
        const int *first = (const int *)PyCapsule_GetPointer(settings, "numpy.ufunc.extobj");
        if (first)
            errors = *first;
        else
            PyErr_Clear();
        Py_DECREF(settings);
    }
    return (int)errors;
}

PYL_INLINE int pyl_numpy_reports(int error) {
    return (pyl_numpy.errors >> error & 7) != 0;
}

PYL_API int pyl_guard_numpy(int mixes) {
    const int64_t narrow = ((1 << PYL_INT64) - (1 << PYL_INT8)) | 1 << PYL_UINT64 | 1 << PYL_FLOAT32;
    PyObject *modules = pyl_numpy.api ? NULL : PyImport_GetModuleDict();
    if (modules && PyDict_Check(modules) && PyDict_GET_SIZE(modules) != pyl_numpy.module_count) {
        pyl_numpy.module_count = PyDict_GET_SIZE(modules);
        pyl_find_numpy(modules);
    }
    if (!pyl_numpy.api)
        return 0;
    pyl_numpy.admitted = mixes && PyUnicode_CheckExact(pyl_numpy.settings) ? ~narrow : -1;
    pyl_numpy.errors = pyl_numpy_errors();
    return pyl_numpy_reports(PYL_NPY_UNDERFLOW) ? -1 : !pyl_numpy_reports(PYL_NPY_OVERFLOW);
}

/* The Scalar of one of NumPy's types, or PYL_UNSUPPORTED. */
PYL_INLINE int pyl_numpy_scalar(PyTypeObject *type) {
    for (int scalar = PYL_COMPLEX128; pyl_numpy.api && scalar >= PYL_BOOL8; scalar--) {
        if (pyl_numpy.dtypes[scalar]->scalar_type == type)
            return scalar;
    }
    return PYL_UNSUPPORTED;
}

PYL_API int pyl_guard_scalar_type(PyObject *type, int scalar) {
    return PYL_HAS(pyl_numpy.admitted, scalar) && (PyObject *)pyl_numpy.dtypes[scalar]->scalar_type == type ? 0 : -1;
}

PYL_API int pyl_guard_ufunc(PyObject *function, PyObject *name) {
    int is_member = pyl_numpy.api && PyDict_GetItem(pyl_numpy.members, name) == function;
    return is_member && strcmp(Py_TYPE(function)->tp_name, "numpy.ufunc") == 0 &&
                   PyUnicode_CompareWithASCIIString(name, ((PylUfunc *)function)->name) == 0
               ? 0
               : -1;
}

PYL_API int64_t pyl_find_ufunc_loop(PyObject *function, int scalar, int inputs) {
    PylUfunc *ufunc = (PylUfunc *)function;
    for (int index = 0; index < ufunc->loop_count; index++) {
        int matches = ufunc->loops[index] && ufunc->input_count == inputs && ufunc->output_count == 1;
        for (int i = 0; i < ufunc->operand_count; i++)
            matches &= ufunc->types[index * ufunc->operand_count + i] == pyl_dtype_numbers[scalar - PYL_BOOL8];
        if (matches)
            return index;
    }
    return -1;
}

/* A loop chooses its method by the strides, so these are the ones that NumPy passes for scalars. It also takes another
 * method where operands touch each other, so they lie well apart. */
PYL_API void pyl_run_ufunc_loop(PyObject *function, int64_t index, int64_t size, PylWord *words) {
    PylUfunc *ufunc = (PylUfunc *)function;
    PylWord apart[3][16];
    char *operands[] = {(char *)apart[0], (char *)apart[1], (char *)apart[2]};
    Py_ssize_t count = 1, strides[] = {0, 0, 0};
    for (int i = 0; i < ufunc->input_count; i++)
        apart[i][0] = words[i];
    strides[ufunc->input_count] = size;
    ufunc->loops[index](operands, &count, strides, ufunc->data[index]);
    memcpy(&words[2], apart[ufunc->input_count], (size_t)size);
}

PYL_API int pyl_guard_unreported(int size, int divides, int64_t left, int64_t right, int64_t result) {
    const int64_t magnitude = size == 4 ? INT32_MAX : INT64_MAX;
    const int64_t infinity = size == 4 ? 0x7f800000 : INT64_C(0x7ff) << 52;
    const int64_t quiet = size == 4 ? 1 << 22 : INT64_C(1) << 51;
    left &= magnitude;
    right &= magnitude;
    result &= magnitude;
    int is_signalling = (left > infinity && !(left & quiet)) || (right > infinity && !(right & quiet));
    if (is_signalling || (result > infinity && left <= infinity && right <= infinity))
        return -pyl_numpy_reports(PYL_NPY_INVALID);
    if (result == infinity && left < infinity && right < infinity)
        return -pyl_numpy_reports(divides && !right ? PYL_NPY_DIVIDE : PYL_NPY_OVERFLOW);
    return 0;
}
