# Most of CPython's C API, for `cpython` and each of its modules that has no file of its own.
# A function that gives `object` gives a new reference, and one that gives `PyObject *` a borrowed one.
from libc.stdio cimport FILE

cdef extern from "Python.h":
    ctypedef struct PyTypeObject
    ctypedef struct PyObject:
        Py_ssize_t ob_refcnt
        PyTypeObject *ob_type
    ctypedef object (*newfunc)(type, object, object)
    ctypedef object (*unaryfunc)(object)
    ctypedef object (*binaryfunc)(object, object)
    ctypedef object (*ternaryfunc)(object, object, object)
    ctypedef int (*inquiry)(object) except -1
    ctypedef Py_ssize_t (*lenfunc)(object) except -1
    ctypedef Py_hash_t (*hashfunc)(object) except -1
    ctypedef void (*destructor)(object)
    ctypedef int (*visitproc)(PyObject *, void *) except -1
    ctypedef int (*traverseproc)(PyObject *, visitproc, void *) except -1
    ctypedef struct PyTypeObject:
        const char *tp_name
        const char *tp_doc
        Py_ssize_t tp_basicsize, tp_itemsize, tp_dictoffset
        unsigned long tp_flags
        PyTypeObject *tp_base
        PyObject *tp_dict
        newfunc tp_new
        destructor tp_dealloc
        traverseproc tp_traverse
        inquiry tp_clear
        hashfunc tp_hash
        unaryfunc tp_repr, tp_str, tp_iter, tp_iternext
        ternaryfunc tp_call, tp_descr_get
    ctypedef struct Py_buffer:
        void *buf
        object obj
        Py_ssize_t len, itemsize
        bint readonly
        int ndim
        char *format
        Py_ssize_t *shape
        Py_ssize_t *strides
        Py_ssize_t *suboffsets
        void *internal
    ctypedef struct Py_complex:
        double real, imag
    ctypedef struct Py_tss_t:
        pass
    ctypedef struct PyThreadState
    ctypedef struct PyInterpreterState
    ctypedef class builtins.bool [object PyObject]:
        pass
    ctypedef long long PY_LONG_LONG
    ctypedef unsigned char Py_UCS1
    ctypedef unsigned short Py_UCS2
    ctypedef int PyGILState_STATE
    ctypedef void *PyThread_type_lock
    ctypedef void (*PyCapsule_Destructor)(object)

    const int Py_LT "0"
    const int Py_LE "1"
    const int Py_EQ "2"
    const int Py_NE "3"
    const int Py_GT "4"
    const int Py_GE "5"
    const Py_ssize_t PY_SSIZE_T_MIN "-9223372036854775808"
    const Py_ssize_t PY_SSIZE_T_MAX "9223372036854775807"
    enum:
        PY_MAJOR_VERSION, PY_MINOR_VERSION, PY_MICRO_VERSION, PY_VERSION_HEX, PY_RELEASE_LEVEL, NOWAIT_LOCK
        WAIT_LOCK, PyBUF_SIMPLE, PyBUF_WRITABLE, PyBUF_FORMAT, PyBUF_ND, PyBUF_STRIDES, PyBUF_C_CONTIGUOUS
        PyBUF_F_CONTIGUOUS, PyBUF_ANY_CONTIGUOUS, PyBUF_INDIRECT, PyBUF_CONTIG, PyBUF_CONTIG_RO, PyBUF_STRIDED
        PyBUF_STRIDED_RO, PyBUF_RECORDS, PyBUF_RECORDS_RO, PyBUF_FULL, PyBUF_FULL_RO, PyBUF_READ, PyBUF_WRITE
        PyBUF_MAX_NDIM, Py_TPFLAGS_BASETYPE, Py_TPFLAGS_DEFAULT, Py_TPFLAGS_HAVE_GC, Py_TPFLAGS_HEAPTYPE
        Py_TPFLAGS_IS_ABSTRACT, Py_TPFLAGS_READY, PyUnicode_1BYTE_KIND, PyUnicode_2BYTE_KIND, PyUnicode_4BYTE_KIND
        Py_mp_ass_subscript, Py_mp_length, Py_mp_subscript, Py_nb_add, Py_sq_ass_item, Py_sq_item, Py_sq_length
        Py_tp_call, Py_tp_hash, Py_tp_iter, Py_tp_iternext
    const char *PY_VERSION

    void Py_INCREF(object o), Py_DECREF(object o), PyObject_GC_Track(object o), PyObject_GC_UnTrack(object o)
    void Py_XINCREF(PyObject *o), Py_XDECREF(PyObject *o), Py_CLEAR(PyObject *o)
    Py_ssize_t Py_REFCNT(object o), Py_SIZE(object o)
    PyTypeObject *Py_TYPE(object o)
    bint PyAnySet_Check(object o), PyBool_Check(object o), PyByteArray_Check(object o), PyBytes_Check(object o)
    bint PyCallable_Check(object o), PyCell_Check(object o), PyCFunction_Check(object o), PyComplex_Check(object o)
    bint PyDict_Check(object o), PyFloat_Check(object o), PyFrozenSet_Check(object o), PyFunction_Check(object o)
    bint PyGen_Check(object o), PyIndex_Check(object o), PyIter_Check(object o), PyList_Check(object o)
    bint PyLong_Check(object o), PyMapping_Check(object o), PyMemoryView_Check(object o), PyMethod_Check(object o)
    bint PyModule_Check(object o), PyNumber_Check(object o), PySequence_Check(object o), PySet_Check(object o)
    bint PySlice_Check(object o), PyTuple_Check(object o), PyType_Check(object o), PyUnicode_Check(object o)
    bint PyWeakref_Check(object o), PyAnySet_CheckExact(object o), PyByteArray_CheckExact(object o)
    bint PyBytes_CheckExact(object o), PyCapsule_CheckExact(object o), PyComplex_CheckExact(object o)
    bint PyDict_CheckExact(object o), PyFloat_CheckExact(object o), PyFrozenSet_CheckExact(object o)
    bint PyList_CheckExact(object o), PyLong_CheckExact(object o), PyModule_CheckExact(object o)
    bint PyTuple_CheckExact(object o), PyType_CheckExact(object o), PyUnicode_CheckExact(object o)
    bint PyObject_CheckBuffer(object o)

    object PyObject_ASCII(object o), PyObject_Bytes(object o), PyObject_CallNoArgs(object o), PyObject_Dir(object o)
    object PyObject_GetIter(object o), PyObject_Repr(object o), PyObject_Str(object o), PyObject_Type(object o)
    object PyNumber_Absolute(object o), PyNumber_Float(object o), PyNumber_Index(object o)
    object PyNumber_Invert(object o), PyNumber_Long(object o), PyNumber_Negative(object o)
    object PyNumber_Positive(object o), PySequence_List(object o), PySequence_Tuple(object o)
    object PyMapping_Items(object o), PyMapping_Keys(object o), PyMapping_Values(object o), PyDict_Copy(object o)
    object PyDict_Items(object o), PyDict_Keys(object o), PyDict_Values(object o), PyList_AsTuple(object o)
    object PySet_New(object o), PySet_Pop(object o), PyFrozenSet_New(object o), PyBytes_FromObject(object o)
    object PyByteArray_FromObject(object o), PyMemoryView_FromObject(object o), PyUnicode_AsASCIIString(object o)
    object PyUnicode_AsLatin1String(object o), PyUnicode_AsUTF8String(object o), PyUnicode_FromObject(object o)
    object PyFloat_FromString(object o), PyImport_Import(object o), PyDictProxy_New(object o)
    object PySeqIter_New(object o), PyIter_Next(object o)
    object PyNumber_Add(object a, object b), PyNumber_And(object a, object b)
    object PyNumber_FloorDivide(object a, object b), PyNumber_Lshift(object a, object b)
    object PyNumber_MatrixMultiply(object a, object b), PyNumber_Multiply(object a, object b)
    object PyNumber_Or(object a, object b), PyNumber_Remainder(object a, object b)
    object PyNumber_Rshift(object a, object b), PyNumber_Subtract(object a, object b)
    object PyNumber_TrueDivide(object a, object b), PyNumber_Xor(object a, object b)
    object PyNumber_Divmod(object a, object b), PyNumber_InPlaceAdd(object a, object b)
    object PyNumber_InPlaceAnd(object a, object b), PyNumber_InPlaceFloorDivide(object a, object b)
    object PyNumber_InPlaceLshift(object a, object b), PyNumber_InPlaceMatrixMultiply(object a, object b)
    object PyNumber_InPlaceMultiply(object a, object b), PyNumber_InPlaceOr(object a, object b)
    object PyNumber_InPlaceRemainder(object a, object b), PyNumber_InPlaceRshift(object a, object b)
    object PyNumber_InPlaceSubtract(object a, object b), PyNumber_InPlaceTrueDivide(object a, object b)
    object PyNumber_InPlaceXor(object a, object b), PyObject_CallObject(object a, object b)
    object PyObject_CallOneArg(object a, object b), PyObject_Format(object a, object b)
    object PyObject_GenericGetAttr(object a, object b), PyObject_GetAttr(object a, object b)
    object PyObject_GetItem(object a, object b), PySequence_Concat(object a, object b)
    object PySequence_InPlaceConcat(object a, object b), PyUnicode_Concat(object a, object b)
    object PyUnicode_Format(object a, object b), PyUnicode_Join(object a, object b)
    object PyMethod_New(object a, object b), PyWeakref_NewRef(object a, object b)
    object PyWeakref_NewProxy(object a, object b), PyCallIter_New(object a, object b)
    object PyNumber_Power(object a, object b, object c), PyNumber_InPlacePower(object a, object b, object c)
    object PyObject_Call(object a, object b, object c), PySlice_New(object a, object b, object c)
    Py_ssize_t PyObject_Length(object o) except -1, PyObject_Size(object o) except -1
    Py_ssize_t PySequence_Length(object o) except -1, PySequence_Size(object o) except -1
    Py_ssize_t PyMapping_Length(object o) except -1, PyMapping_Size(object o) except -1
    Py_ssize_t PyDict_Size(object o) except -1, PyList_Size(object o) except -1, PyTuple_Size(object o) except -1
    Py_ssize_t PySet_Size(object o) except -1, PyBytes_Size(object o) except -1
    Py_ssize_t PyByteArray_Size(object o) except -1, PyUnicode_GetLength(object o) except -1
    Py_ssize_t PyList_GET_SIZE(object o), PyTuple_GET_SIZE(object o), PySet_GET_SIZE(object o)
    Py_ssize_t PyBytes_GET_SIZE(object o), PyByteArray_GET_SIZE(object o), PyDict_GET_SIZE(object o)
    Py_ssize_t PyUnicode_GET_LENGTH(object o), PySequence_Fast_GET_SIZE(object o)
    Py_ssize_t PySequence_Count(object o, object item) except -1, PySequence_Index(object o, object item) except -1
    bint PyObject_IsTrue(object o) except -1, PyObject_Not(object o) except -1
    int PyList_Reverse(object o) except -1, PyList_Sort(object o) except -1, PySet_Clear(object o) except -1
    bint PyObject_IsInstance(object a, object b) except -1, PyObject_IsSubclass(object a, object b) except -1
    bint PySequence_Contains(object a, object b) except -1, PyDict_Contains(object a, object b) except -1
    bint PySet_Contains(object a, object b) except -1, PySet_Discard(object a, object b) except -1
    int PyObject_DelAttr(object a, object b) except -1, PyObject_DelItem(object a, object b) except -1
    int PyDict_DelItem(object a, object b) except -1, PyDict_Update(object a, object b) except -1
    int PyList_Append(object a, object b) except -1, PySet_Add(object a, object b) except -1
    int PyObject_SetAttr(object o, object key, object value) except -1
    int PyObject_GenericSetAttr(object o, object key, object value) except -1
    int PyObject_SetItem(object o, object key, object value) except -1
    int PyDict_SetItem(object o, object key, object value) except -1
    int PyObject_SetAttrString(object o, const char *key, object value) except -1
    int PyDict_SetItemString(object o, const char *key, object value) except -1
    int PyMapping_SetItemString(object o, const char *key, object value) except -1
    int PyList_SetItem(object o, Py_ssize_t index, object item) except -1
    int PyList_Insert(object o, Py_ssize_t index, object item) except -1
    int PyTuple_SetItem(object o, Py_ssize_t index, object item) except -1
    int PySequence_SetItem(object o, Py_ssize_t index, object item) except -1
    void PyList_SET_ITEM(object o, Py_ssize_t index, object item)
    void PyTuple_SET_ITEM(object o, Py_ssize_t index, object item)
    PyObject *PyList_GET_ITEM(object o, Py_ssize_t index), *PyTuple_GET_ITEM(object o, Py_ssize_t index)
    PyObject *PySequence_Fast_GET_ITEM(object o, Py_ssize_t index)
    PyObject *PyList_GetItem(object o, Py_ssize_t index) except NULL
    PyObject *PyTuple_GetItem(object o, Py_ssize_t index) except NULL
    object PySequence_GetItem(object o, Py_ssize_t index), PySequence_ITEM(object o, Py_ssize_t index)
    object PySequence_Repeat(object o, Py_ssize_t index)
    object PyList_GetSlice(object o, Py_ssize_t start, Py_ssize_t stop)
    object PyTuple_GetSlice(object o, Py_ssize_t start, Py_ssize_t stop)
    object PySequence_GetSlice(object o, Py_ssize_t start, Py_ssize_t stop)
    object PyUnicode_Substring(object o, Py_ssize_t start, Py_ssize_t stop)
    object PyObject_GetAttrString(object o, const char *text), PyMapping_GetItemString(object o, const char *text)
    object PySequence_Fast(object o, const char *text)
    object PyBytes_FromString(const char *text), PyUnicode_FromString(const char *text)
    object PyUnicode_InternFromString(const char *text), PyUnicode_DecodeFSDefault(const char *text)
    object PyImport_ImportModule(const char *text), PyModule_New(const char *text)
    object PyBytes_FromStringAndSize(const char *text, Py_ssize_t size)
    object PyByteArray_FromStringAndSize(const char *text, Py_ssize_t size)
    object PyUnicode_FromStringAndSize(const char *text, Py_ssize_t size)
    object PyUnicode_DecodeASCII(const char *text, Py_ssize_t size, const char *errors)
    object PyUnicode_DecodeLatin1(const char *text, Py_ssize_t size, const char *errors)
    object PyUnicode_DecodeUTF8(const char *text, Py_ssize_t size, const char *errors)
    object PyUnicode_AsEncodedString(object o, const char *encoding, const char *errors)
    object PyUnicode_FromEncodedObject(object o, const char *encoding, const char *errors)
    char *PyBytes_AS_STRING(object o), *PyByteArray_AS_STRING(object o), *PyByteArray_AsString(object o)
    char *PyBytes_AsString(object o) except NULL
    int PyBytes_AsStringAndSize(object o, char **text, Py_ssize_t *size) except -1
    int PyByteArray_Resize(object o, Py_ssize_t size) except -1
    const char *PyUnicode_AsUTF8(object o) except NULL
    const char *PyUnicode_AsUTF8AndSize(object o, Py_ssize_t *size) except NULL
    object PyUnicode_Decode(const char *text, Py_ssize_t size, const char *encoding, const char *errors)
    object PyUnicode_FromOrdinal(int code), PyUnicode_FromKindAndData(int kind, const void *data, Py_ssize_t size)
    object PyUnicode_FromFormat(const char *format, ...), PyBytes_FromFormat(const char *format, ...)
    object PyUnicode_New(Py_ssize_t size, Py_UCS4 largest)
    int PyUnicode_KIND(object o), PyUnicode_Compare(object a, object b) except? -1
    void *PyUnicode_DATA(object o)
    Py_UCS4 PyUnicode_READ(int kind, void *data, Py_ssize_t index) nogil
    Py_UCS4 PyUnicode_READ_CHAR(object o, Py_ssize_t index)
    void PyUnicode_WRITE(int kind, void *data, Py_ssize_t index, Py_UCS4 code) nogil
    object PyList_New(Py_ssize_t size), PyTuple_New(Py_ssize_t size), PyTuple_Pack(Py_ssize_t size, ...), PyDict_New()
    PyObject **PySequence_Fast_ITEMS(object o)
    PyObject *PyDict_GetItem(object o, object key)
    PyObject *PyDict_GetItemString(object o, const char *key)
    PyObject *PyDict_GetItemWithError(object o, object key) except? NULL
    PyObject *PyDict_SetDefault(object o, object key, object default) except NULL
    int PyDict_GetItemRef(object o, object key, PyObject **result) except -1
    int PyDict_GetItemStringRef(object o, const char *key, PyObject **result) except -1
    int PyDict_SetDefaultRef(object o, object key, object default, PyObject **result) except -1
    object PyList_GetItemRef(object o, Py_ssize_t index)
    int PyList_Clear(object o) except -1, PyList_Extend(object o, object items) except -1
    int PyDict_Next(object o, Py_ssize_t *position, PyObject **key, PyObject **value)
    int PyDict_Merge(object o, object other, int overrides) except -1
    void PyDict_Clear(object o)
    int PySequence_DelItem(object o, Py_ssize_t index) except -1
    int PyList_SetSlice(object o, Py_ssize_t start, Py_ssize_t stop, object items) except -1
    int PySlice_Unpack(object o, Py_ssize_t *start, Py_ssize_t *stop, Py_ssize_t *step) except -1
    int PySlice_GetIndicesEx(object o, Py_ssize_t size, Py_ssize_t *start, Py_ssize_t *stop, Py_ssize_t *step,
                             Py_ssize_t *count) except -1
    bint PyObject_HasAttr(object o, object name), PyObject_HasAttrString(object o, const char *name)
    bint PyObject_TypeCheck(object o, PyTypeObject *type), PyType_IsSubtype(type a, type b)
    bint PyObject_RichCompareBool(object a, object b, int comparison) except -1
    object PyObject_RichCompare(object a, object b, int comparison)
    object PyObject_CallFunctionObjArgs(object callable, ...), PyObject_CallMethodObjArgs(object o, object name, ...)
    object PyObject_CallFunction(object callable, const char *format, ...)
    object PyObject_CallMethod(object o, const char *name, const char *format, ...), Py_BuildValue(const char *format, ...)
    Py_hash_t PyObject_Hash(object o) except? -1
    void *PyType_GetSlot(type type, int slot) except? NULL
    void PyType_Modified(type type)
    PyObject *PyWeakref_GetObject(object reference) except NULL
    PyObject *PyModule_GetDict(object module)

    object PyLong_FromLong(long value)
    long PyLong_AsLong(object o) except? -1
    object PyLong_FromLongLong(long long value)
    long long PyLong_AsLongLong(object o) except? -1
    object PyLong_FromUnsignedLong(unsigned long value)
    unsigned long PyLong_AsUnsignedLong(object o) except? -1
    object PyLong_FromUnsignedLongLong(unsigned long long value)
    unsigned long long PyLong_AsUnsignedLongLong(object o) except? -1
    object PyLong_FromSsize_t(Py_ssize_t value)
    Py_ssize_t PyLong_AsSsize_t(object o) except? -1
    object PyLong_FromSize_t(size_t value)
    size_t PyLong_AsSize_t(object o) except? -1
    object PyLong_FromDouble(double value)
    double PyLong_AsDouble(object o) except? -1
    long PyLong_AsLongAndOverflow(object o, int *overflow) except? -1
    long long PyLong_AsLongLongAndOverflow(object o, int *overflow) except? -1
    unsigned long PyLong_AsUnsignedLongMask(object o) except? -1
    unsigned long long PyLong_AsUnsignedLongLongMask(object o) except? -1
    void *PyLong_AsVoidPtr(object o) except? NULL
    object PyLong_FromVoidPtr(void *address), PyLong_FromString(const char *text, char **end, int base)
    object PyBool_FromLong(long truth), PyFloat_FromDouble(double value), PyComplex_FromDoubles(double real, double imag)
    double PyFloat_AsDouble(object o) except? -1, PyFloat_AS_DOUBLE(object o)
    double PyComplex_RealAsDouble(object o) except? -1, PyComplex_ImagAsDouble(object o) except? -1
    Py_ssize_t PyNumber_AsSsize_t(object o, object exception) except? -1

    PyObject *PyErr_Occurred()
    bint PyErr_ExceptionMatches(object type), PyErr_GivenExceptionMatches(object given, object type)
    void PyErr_Clear(), PyErr_Print(), PyErr_WriteUnraisable(object context), PyErr_SetNone(object type)
    void PyErr_SetString(object type, const char *message), PyErr_SetObject(object type, object value)
    void PyErr_Fetch(PyObject **type, PyObject **value, PyObject **traceback)
    void PyErr_Restore(PyObject *type, PyObject *value, PyObject *traceback)
    void PyErr_NormalizeException(PyObject **type, PyObject **value, PyObject **traceback)
    PyObject *PyErr_Format(object type, const char *format, ...) except NULL
    PyObject *PyErr_NoMemory() except NULL
    PyObject *PyErr_SetFromErrno(object type) except NULL
    int PyErr_CheckSignals() except -1, PyErr_WarnEx(object category, const char *message, Py_ssize_t level) except -1
    object PyErr_NewException(const char *name, object base, object members)
    int Py_EnterRecursiveCall(const char *where) except *
    void Py_LeaveRecursiveCall()

    int PyObject_GetBuffer(object o, Py_buffer *view, int flags) except -1
    int PyBuffer_FillInfo(Py_buffer *view, object exporter, void *data, Py_ssize_t size, int is_readonly,
                          int flags) except -1
    int PyBuffer_ToContiguous(void *data, Py_buffer *view, Py_ssize_t size, char order) except -1
    bint PyBuffer_IsContiguous(Py_buffer *view, char order)
    void PyBuffer_Release(Py_buffer *view)
    object PyMemoryView_FromMemory(char *data, Py_ssize_t size, int flags), PyMemoryView_FromBuffer(Py_buffer *view)
    object PyMemoryView_GetContiguous(object o, int flags, char order)
    Py_buffer *PyMemoryView_GET_BUFFER(object view)

    object PyCapsule_New(void *pointer, const char *name, PyCapsule_Destructor destructor)
    bint PyCapsule_IsValid(object capsule, const char *name)
    void *PyCapsule_GetPointer(object capsule, const char *name) except? NULL
    void *PyCapsule_GetContext(object capsule) except? NULL
    void *PyCapsule_Import(const char *name, int never_blocks) except? NULL
    const char *PyCapsule_GetName(object capsule) except? NULL
    PyCapsule_Destructor PyCapsule_GetDestructor(object capsule) except? NULL
    int PyCapsule_SetDestructor(object capsule, PyCapsule_Destructor destructor) except -1
    int PyCapsule_SetContext(object capsule, void *context) except -1
    int PyCapsule_SetName(object capsule, const char *name) except -1
    int PyCapsule_SetPointer(object capsule, void *pointer) except -1

    void *PyMem_Malloc(size_t size)
    void *PyMem_Calloc(size_t count, size_t size)
    void *PyMem_Realloc(void *memory, size_t size)
    void PyMem_Free(void *memory)
    void *PyMem_RawMalloc(size_t size) nogil
    void *PyMem_RawCalloc(size_t count, size_t size) nogil
    void *PyMem_RawRealloc(void *memory, size_t size) nogil
    void PyMem_RawFree(void *memory) nogil
    void *PyObject_Malloc(size_t size)
    void *PyObject_Calloc(size_t count, size_t size)
    void *PyObject_Realloc(void *memory, size_t size)
    void PyObject_Free(void *memory)

cdef extern from "Python.h" nogil:
    PyGILState_STATE PyGILState_Ensure()
    void PyGILState_Release(PyGILState_STATE state), PyEval_RestoreThread(PyThreadState *thread)
    bint PyGILState_Check(), Py_IsInitialized()
    PyThreadState *PyEval_SaveThread()
    PyThreadState *PyThreadState_Get()
    PyThread_type_lock PyThread_allocate_lock()
    int PyThread_acquire_lock(PyThread_type_lock lock, int waits)
    void PyThread_release_lock(PyThread_type_lock lock), PyThread_free_lock(PyThread_type_lock lock)
    unsigned long PyThread_get_thread_ident()
    Py_tss_t *PyThread_tss_alloc()
    int PyThread_tss_create(Py_tss_t *key), PyThread_tss_is_created(Py_tss_t *key)
    int PyThread_tss_set(Py_tss_t *key, void *value)
    void PyThread_tss_delete(Py_tss_t *key), PyThread_tss_free(Py_tss_t *key)
    void *PyThread_tss_get(Py_tss_t *key)
