/* One spelling for what the versions of CPython lay out or name differently. */
#ifndef PYL_VERSIONS_H
#define PYL_VERSIONS_H

#define PYL_INLINE static inline __attribute__((always_inline, unused))
#define PYL_OUTLINE static __attribute__((noinline, unused))
#define PYL_COLD static __attribute__((noinline, cold, unused))
#define PYL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PYL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* References. */

/* These versions raise half of the count and lower all of it, and a load that is wider than the last store stalls.
 * So the runtime loads half and stores all. */
#if PYL_SINCE_312 && !PYL_SINCE_314 && !PYL_COUNTS_REFERENCES
PYL_INLINE int32_t pyl_low_count(PyObject *object) {
    /* It is volatile, or compilers would load the whole word after all. */
    return *(volatile int32_t *)&object->ob_refcnt_split[PY_BIG_ENDIAN];
}

PYL_INLINE PyObject *pyl_new_reference(PyObject *object) {
    int32_t count = pyl_low_count(object);
    if (count >= 0)
        object->ob_refcnt = (uint32_t)count + 1;
    return object;
}

PYL_INLINE PyObject *pyl_new_reference_unless_null(PyObject *object) {
    return object ? pyl_new_reference(object) : NULL;
}

PYL_INLINE void pyl_drop_reference(PyObject *object) {
    int32_t count = pyl_low_count(object);
    if (count >= 0 && (object->ob_refcnt = (uint32_t)count - 1) == 0)
        _Py_Dealloc(object);
}

PYL_INLINE void pyl_drop_reference_unless_null(PyObject *object) {
    if (object)
        pyl_drop_reference(object);
}

#undef Py_REFCNT
#undef Py_INCREF
#undef Py_XINCREF
#undef Py_NewRef
#undef Py_XNewRef
#undef Py_DECREF
#undef Py_XDECREF
#define Py_REFCNT(object) ((Py_ssize_t)(uint32_t)pyl_low_count((PyObject *)(object)))
#define Py_NewRef(object) pyl_new_reference((PyObject *)(object))
#define Py_XNewRef(object) pyl_new_reference_unless_null((PyObject *)(object))
#define Py_INCREF(object) ((void)Py_NewRef(object))
#define Py_XINCREF(object) ((void)Py_XNewRef(object))
#define Py_DECREF(object) pyl_drop_reference((PyObject *)(object))
#define Py_XDECREF(object) pyl_drop_reference_unless_null((PyObject *)(object))
#endif

/* Threads. */

#if PYL_SINCE_313
#define PYL_CURRENT_FRAME(thread) ((thread)->current_frame)
#define pyl_attached_thread PyThreadState_GetUnchecked
#else
#define PYL_CURRENT_FRAME(thread) ((thread)->cframe->current_frame)
#define pyl_attached_thread _PyThreadState_UncheckedGet
#endif

/* Where the GIL notes who took it, or NULL. On 3.11 a thread can swap its state and keep the GIL. */
static PyThreadState **pyl_gil_holder;

/* Only for code that holds the GIL. This saves a call, and a read of thread-local storage. */
PYL_INLINE PyThreadState *pyl_current_thread(void) {
    return PYL_SINCE_312 && PYL_LIKELY(pyl_gil_holder) ? __atomic_load_n(pyl_gil_holder, __ATOMIC_RELAXED)
                                                       : pyl_attached_thread();
}

#if PYL_SINCE_312
#define PYL_DEPTH_LEFT(thread) ((thread)->py_recursion_remaining)
#define PYL_DEPTH_LIMIT(thread) ((thread)->py_recursion_limit)
#define PYL_IS_RAISING(thread) ((thread)->current_exception != NULL)
#else
#define PYL_DEPTH_LEFT(thread) ((thread)->recursion_remaining)
#define PYL_DEPTH_LIMIT(thread) ((thread)->recursion_limit)
#define PYL_IS_RAISING(thread) ((thread)->curexc_type != NULL)
#endif

/* Python 3.12 and 3.13 limit how deeply C code recurses, and do not count what Python code does directly: a call, an
 * `await`, a step of a generator. When compiled code does such a thing through C, it gives back what that takes, and
 * checks the C stack instead. */
#define PYL_EVALUATION_COST 2
PYL_INLINE void pyl_refund_recursion(PyThreadState *thread, int units) {
#if PYL_SINCE_312 && !PYL_SINCE_314
    thread->c_recursion_remaining += units;
#else
    (void)thread;
    (void)units;
#endif
}

PYL_INLINE int pyl_is_poll_due(PyThreadState *thread) {
#if PYL_SINCE_313
    return (__atomic_load_n(&thread->eval_breaker, __ATOMIC_RELAXED) & _PY_EVAL_EVENTS_MASK) != 0;
#else
    return _Py_atomic_load_relaxed(&thread->interp->ceval.eval_breaker);
#endif
}

/* The exception in flight, normalised and holding its traceback, or NULL. */
static inline PyObject *pyl_take_exception(PyThreadState *thread) {
#if PYL_SINCE_312
    PyObject *exception = thread->current_exception;
    thread->current_exception = NULL;
    return exception;
#else
    PyObject *type, *exception, *traceback;
    _PyErr_Fetch(thread, &type, &exception, &traceback);
    if (!type)
        return NULL;
    _PyErr_NormalizeException(thread, &type, &exception, &traceback);
    PyException_SetTraceback(exception, traceback ? traceback : Py_None);
    Py_DECREF(type);
    Py_XDECREF(traceback);
    return exception;
#endif
}

/* Steals `exception`, which may be NULL. */
static inline void pyl_put_exception(PyThreadState *thread, PyObject *exception) {
#if PYL_SINCE_312
    Py_XSETREF(thread->current_exception, exception);
#else
    if (exception)
        _PyErr_Restore(thread, Py_NewRef(Py_TYPE(exception)), exception, PyException_GetTraceback(exception));
    else
        _PyErr_Clear(thread);
#endif
}

/* The references that a frame holds. */

#if PYL_SINCE_314
typedef _PyStackRef PylReference;
#define PYL_UNBOUND PyStackRef_NULL
#define pyl_peek(reference) PyStackRef_AsPyObjectBorrow(reference)
#define pyl_hold(object) PyStackRef_FromPyObjectSteal((PyObject *)(object))
#define pyl_hold_in(field, object) ((field) = pyl_hold(object))
#define pyl_drop(reference) PyStackRef_XCLOSE(reference)
#else
typedef PyObject *PylReference;
#define PYL_UNBOUND NULL
#define pyl_peek(reference) ((PyObject *)(reference))
#define pyl_hold(object) ((PyObject *)(object))
#define pyl_hold_in(field, object) ((field) = (__typeof__(field))(object))
#define pyl_drop(reference) Py_XDECREF(reference)
#endif

/* Moves the object out of a variable, or gives NULL. */
PYL_INLINE PyObject *pyl_take(PylReference *variable) {
    PylReference reference = *variable;
    *variable = PYL_UNBOUND;
#if PYL_SINCE_314
    return PyStackRef_IsNull(reference) ? NULL : PyStackRef_AsPyObjectSteal(reference);
#else
    return reference;
#endif
}

/* Frames. */

PYL_INLINE PyCodeObject *pyl_code_of(PylFrame *frame) {
    return (PyCodeObject *)pyl_peek(frame->PYL_FRAME_CODE);
}

PYL_INLINE _Py_CODEUNIT *pyl_instructions(PyCodeObject *code) {
    return (_Py_CODEUNIT *)code->co_code_adaptive;
}

/* In words. */
PYL_INLINE size_t pyl_frame_size(PyCodeObject *code) {
#if PYL_SINCE_312
    return (size_t)code->co_framesize;
#else
    return (size_t)(code->co_nlocalsplus + code->co_stacksize) + FRAME_SPECIALS_SIZE;
#endif
}

/* The number of variables that the frame holds references in. */
PYL_INLINE Py_ssize_t pyl_variable_count(PylFrame *frame) {
#if PYL_SINCE_314
    return frame->stackpointer - frame->localsplus;
#else
    return frame->stacktop;
#endif
}

PYL_INLINE void pyl_set_variable_count(PylFrame *frame, int count) {
#if PYL_SINCE_314
    frame->stackpointer = frame->localsplus + count;
#else
    frame->stacktop = count;
#endif
}

/* Ints. */

#if PYL_SINCE_312
#define PYL_DIGITS(object) (((PyLongObject *)(object))->long_value.ob_digit)
#else
#define PYL_DIGITS(object) (((PyLongObject *)(object))->ob_digit)
#endif

PYL_INLINE size_t pyl_digit_count(PyObject *number) {
#if PYL_SINCE_312
    return ((PyLongObject *)number)->long_value.lv_tag >> _PyLong_NON_SIZE_BITS;
#else
    return (size_t)Py_ABS(Py_SIZE(number));
#endif
}

PYL_INLINE int64_t pyl_sign(PyObject *number) {
#if PYL_SINCE_312
    return 1 - (int64_t)(((PyLongObject *)number)->long_value.lv_tag & _PyLong_SIGN_MASK);
#else
    return (Py_SIZE(number) > 0) - (Py_SIZE(number) < 0);
#endif
}

PYL_INLINE void pyl_set_int_shape(PyObject *number, int is_negative, size_t digit_count) {
#if PYL_SINCE_312
    ((PyLongObject *)number)->long_value.lv_tag = digit_count << _PyLong_NON_SIZE_BITS | (is_negative ? 2 : 0);
#else
    ((PyVarObject *)number)->ob_size = is_negative ? -(Py_ssize_t)digit_count : (Py_ssize_t)digit_count;
#endif
}

/* Types and instances. */

/* 0 for a type that has none. */
PYL_INLINE uint32_t pyl_type_version(PyTypeObject *type) {
#if !PYL_SINCE_313
    if (!(type->tp_flags & Py_TPFLAGS_VALID_VERSION_TAG))
        return 0;
#endif
    return type->tp_version_tag;
}

/* Whether instances may keep their attributes in an array that the type's shared keys index. */
PYL_INLINE int pyl_has_shared_keys(PyTypeObject *type) {
#if PYL_SINCE_313
    return (type->tp_flags & Py_TPFLAGS_INLINE_VALUES) != 0;
#else
    return (type->tp_flags & Py_TPFLAGS_MANAGED_DICT) && (type->tp_flags & Py_TPFLAGS_HEAPTYPE) &&
           ((PyHeapTypeObject *)type)->ht_cached_keys;
#endif
}

/* That array, or NULL if this instance has moved its attributes to a dict. */
PYL_INLINE PyDictValues *pyl_instance_values(PyObject *object) {
#if PYL_SINCE_313
    PyDictValues *values = _PyObject_InlineValues(object);
    return values->valid ? values : NULL;
#elif PYL_SINCE_312
    PyDictOrValues word = *_PyObject_DictOrValuesPointer(object);
    return _PyDictOrValues_IsValues(word) ? _PyDictOrValues_GetValues(word) : NULL;
#else
    return *_PyObject_ValuesPointer(object);
#endif
}

/* Whether this stands in a namespace for what a lazy import has yet to load. */
#if PYL_SINCE_315
#define pyl_is_lazy(value) PyLazyImport_CheckExact(value)
#else
#define pyl_is_lazy(value) ((void)(value), 0)
#endif

/* Steals `value`, which was found in `namespace` or is NULL, and loads it if it is a lazy import. */
PYL_INLINE PyObject *pyl_loaded(PyObject *value, PyObject *name, PyObject *scope) {
#if PYL_SINCE_315
    if (value && pyl_is_lazy(value))
        Py_SETREF(value, _PyLazyImport_Reify(pyl_current_thread(), value, name, scope));
#else
    (void)name;
    (void)scope;
#endif
    return value;
}

/* Functions that were renamed. */

#if PYL_SINCE_313
#define pyl_get_optional_attr PyObject_GetOptionalAttr
#else
#define pyl_get_optional_attr _PyObject_LookupAttr
#endif
#if PYL_SINCE_312
#define pyl_new_code PyUnstable_Code_NewWithPosOnlyArgs
#define pyl_type_dict PyType_GetDict
#else
#define pyl_new_code PyCode_NewWithPosOnlyArgs
#define pyl_type_dict(type) Py_NewRef((type)->tp_dict)
#endif

#endif
