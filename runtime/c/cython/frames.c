/* The state of a Cython module, the frames of its C functions, and the GIL. */

_Static_assert(offsetof(PylFrame, localsplus) <= 16 * sizeof(void *), "a C function's frame has room for the header");

/* The `c_string_encoding`. A module that has one never shares its runtime. */
static const char *pyl_c_encoding;

PYL_INLINE PyObject *pyl_c_module_globals(PylModule *module) {
    return ((PyFunctionObject *)module->body)->func_globals;
}

static int pyl_c_refuse_call(PyObject *callable, Py_ssize_t count, PyObject *names);

/* In Cython, `__builtins__` is the module and not its dict. */
PYL_COLD int pyl_c_name_builtins(PylFrame *frame) {
    PyObject *builtins = PyImport_ImportModule("builtins");
    int status = builtins ? 0 : -1;
    if (builtins && PyModule_Check(builtins) && PyModule_GetDict(builtins) == frame->f_builtins)
        status = PyDict_SetItem(frame->f_globals, PYL_NAME(__builtins__), builtins);
    Py_XDECREF(builtins);
    return status;
}

PYL_API int pyl_c_module_begin(PylModule *module, const char *encoding) {
    PylFrame *frame = PYL_CURRENT_FRAME(pyl_current_thread());
    if (pyl_c_name_builtins(frame) < 0)
        return -1;
    if (module->has_ended)
        return PyDict_Merge(frame->f_globals, pyl_c_module_globals(module), 0) < 0 ? -1 : 1;
    PyObject *name = PyDict_GetItem(frame->f_globals, PYL_NAME(__name__));
    Py_XSETREF(module->object, name ? PyImport_GetModule(name) : NULL);
    if (PyErr_Occurred())
        return -1;
    pyl_serves_cython = 1;
    module->body = Py_NewRef(pyl_peek(frame->PYL_FRAME_FUNCTION));
    pyl_c_encoding = encoding;
    module->refuse_call = pyl_c_refuse_call;
    /* A function that runs without the GIL must find these done. */
    pyl_is_debug();
    module->home_globals = pyl_globals_bind(module, frame);
    PylFrame *home = (PylFrame *)(void *)module->home;
    home->f_globals = frame->f_globals;
    home->f_builtins = frame->f_builtins;
    return 0;
}

PYL_API void pyl_c_module_end(PylModule *module) {
    module->has_ended = 1;
}

PYL_API PyObject *pyl_c_globals(PylModule *module) {
    return Py_NewRef(pyl_c_module_globals(module));
}

PYL_API int pyl_c_gil_take(void) {
    return (int)PyGILState_Ensure();
}

PYL_API void pyl_c_gil_leave(int state) {
    PyGILState_Release((PyGILState_STATE)state);
}

/* A `nogil` function may be called with the GIL or without. */
PYL_API void *pyl_c_gil_suspend(void) {
    PyThreadState *thread = PyGILState_GetThisThreadState();
    return thread && thread == pyl_attached_thread() ? PyEval_SaveThread() : NULL;
}

PYL_API void pyl_c_gil_resume(void *state) {
    if (state)
        PyEval_RestoreThread((PyThreadState *)state);
}

PYL_API void pyl_c_forget_memory(void) {
    __asm__ volatile("" : : : "memory");
}

PYL_API PyThreadState *pyl_c_thread(void) {
    return pyl_current_thread();
}

PYL_API int pyl_c_holder_is_raising(void) {
    return PYL_IS_RAISING(pyl_current_thread());
}

PYL_API int pyl_c_is_raising(void) {
    PyThreadState *thread = PyGILState_GetThisThreadState();
    return thread && PYL_IS_RAISING(thread);
}

/* Raises whether or not the GIL is held, and gives -1. */
PYL_COLD int pyl_c_fail(PyObject *type, const char *format, ...) {
    PyGILState_STATE state = PyGILState_Ensure();
    va_list arguments;
    va_start(arguments, format);
    PyErr_FormatV(type, format, arguments);
    va_end(arguments);
    PyGILState_Release(state);
    return -1;
}

PYL_API void pyl_c_raise(PyObject *type, const char *message) {
    pyl_c_fail(type, "%s", message);
}

PYL_API void pyl_c_raise_index(int axis) {
    pyl_c_fail(PyExc_IndexError, "Out of bounds on buffer access (axis %d)", axis);
}

PYL_API void pyl_c_unraisable(const char *function_name, int shows_traceback) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyThreadState *thread = pyl_current_thread();
    PyObject *exception = pyl_take_exception(thread), *name = PyUnicode_FromString(function_name);
    if (shows_traceback && exception) {
        /* The first entry is the function's own, which the report below names. */
        PyTracebackObject *own = (PyTracebackObject *)PyException_GetTraceback(exception);
        PyObject *rest = own && own->tb_next ? (PyObject *)own->tb_next : Py_None;
        PyException_SetTraceback(exception, rest);
        PyErr_Display((PyObject *)Py_TYPE(exception), exception, rest);
        PyException_SetTraceback(exception, own ? (PyObject *)own : Py_None);
        Py_XDECREF(own);
    }
    pyl_put_exception(thread, exception);
    PyErr_WriteUnraisable(name);
    Py_XDECREF(name);
    PyGILState_Release(state);
}

PYL_API int pyl_c_warn_of_division(const char *file, int line) {
    PyGILState_STATE state = PyGILState_Ensure();
    int status = PyErr_WarnExplicit(PyExc_RuntimeWarning,
                                    "division with oppositely signed operands, C and Python semantics differ", file,
                                    line, NULL, NULL);
    PyGILState_Release(state);
    return status;
}

/* A C function has no way to report that it could not start. */
PYL_COLD void pyl_c_frame_prepare(PylModule *module, int code, PylFrame *frame) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyThreadState *thread = pyl_current_thread();
    PyObject *exception = pyl_take_exception(thread);
    if (frame ? pyl_frame_enclose(frame, pyl_code_of(frame)) < 0 : !module->codes[code] && !pyl_stub_new(module, code))
        Py_FatalError("no memory is left for the frame of a C function");
    pyl_put_exception(thread, exception);
    PyGILState_Release(state);
}

/* A frame that others can see may not lie on the C stack, which `greenlet` moves away while it is suspended. */
PYL_API PylFrame *pyl_c_frame_allocate(int words) {
    PylFrame *frame = (PylFrame *)PyMem_RawMalloc((size_t)words * sizeof(void *));
    if (!frame)
        Py_FatalError("no memory is left for the frame of a C function");
    return frame;
}

PYL_API void pyl_c_frame_free(PylFrame *frame) {
    PyMem_RawFree(frame);
}

/* The frame only borrows its function and its code. */
PYL_API void pyl_c_frame_open(PylModule *module, int code, PylFrame *frame, PyObject *callee) {
    if (PYL_UNLIKELY(!module->codes[code]))
        pyl_c_frame_prepare(module, code, NULL);
    PyCodeObject *stub = (PyCodeObject *)module->codes[code];
    PyFunctionObject *function = (PyFunctionObject *)(callee ? callee : module->body);
    memset(frame, 0, offsetof(PylFrame, localsplus));
    pyl_hold_in(frame->PYL_FRAME_FUNCTION, function);
    pyl_hold_in(frame->PYL_FRAME_CODE, stub);
    frame->f_globals = function->func_globals;
    frame->f_builtins = function->func_builtins;
    frame->PYL_FRAME_POSITION = pyl_instructions(stub) + PYL_FIRST_POSITION + 2 * stub->co_ncellvars;
    pyl_set_variable_count(frame, stub->co_nlocalsplus);
    PylReference *variables = frame->localsplus;
    for (int i = 0; i < stub->co_nlocalsplus; i++) {
        PylReference reference = PYL_UNBOUND;
        __asm__("" : "+r"(reference)); /* Too few words to be worth a call of memset. */
        variables[i] = reference;
    }
}

PYL_API void pyl_c_frame_enclose(PylFrame *frame) {
    pyl_c_frame_prepare(NULL, 0, frame);
}

/* Whoever resumed the generator unlinks its frame again, which does no harm. */
PYL_API void pyl_c_frame_hide(PyThreadState *thread) {
    PylFrame *frame = PYL_CURRENT_FRAME(thread);
    PylEntry *entry;
    while (frame && frame->owner == FRAME_OWNED_BY_GENERATOR && (entry = pyl_any_entry(pyl_code_of(frame))) &&
           entry->is_frameless)
        frame = frame->previous;
    PYL_CURRENT_FRAME(thread) = frame;
}

PYL_API void pyl_c_frame_close(PylFrame *frame, int has_gil) {
    PylReference *variables = frame->localsplus;
    int holds_objects = has_gil || frame->frame_obj;
    for (Py_ssize_t i = 0; !holds_objects && i < pyl_variable_count(frame); i++)
        holds_objects = pyl_peek(variables[i]) != NULL;
    if (!holds_objects)
        return;
    PyGILState_STATE state = has_gil ? PyGILState_LOCKED : PyGILState_Ensure();
    Py_INCREF(pyl_peek(frame->PYL_FRAME_FUNCTION));
    pyl_frame_clear(frame);
    if (!has_gil)
        PyGILState_Release(state);
}

/* A traceback's frame is dear to make, and most exceptions are soon dropped. So a few are kept, and used again once
 * nothing else holds them. */
PYL_INLINE PyFrameObject *pyl_c_frame_object(PyThreadState *thread, PyCodeObject *stub, PyObject *globals) {
    static PyFrameObject *kept[31];
    PyFrameObject **place = &kept[(uintptr_t)stub / 16 % 31], *old = *place;
    if (old && Py_REFCNT(old) == 1 && pyl_code_of(old->f_frame) == stub && old->f_frame->f_globals == globals &&
        !old->f_frame->f_locals && !old->f_trace && pyl_peek(old->f_frame->PYL_FRAME_FUNCTION))
        return (PyFrameObject *)Py_NewRef(old);
    PyFrameObject *made = PyFrame_New(thread, stub, globals, NULL);
    Py_XSETREF(*place, (PyFrameObject *)Py_XNewRef(made));
    return made;
}

/* `unit` counts from the stub's first instruction. */
PYL_COLD void pyl_c_add_traceback(PyObject *globals, PyCodeObject *stub, Py_ssize_t unit) {
    PyThreadState *thread = pyl_current_thread();
    if (!PYL_IS_RAISING(thread))
        PyErr_SetString(PyExc_SystemError, "error return without exception set");
    /* That is how an iterator ends, and nobody will read its traceback. */
    if (PyErr_Occurred() == PyExc_StopIteration && stub->co_name == PYL_NAME(__next__))
        return;
    PyObject *exception = pyl_take_exception(thread);
    PyFrameObject *object = pyl_c_frame_object(thread, stub, globals);
    pyl_put_exception(thread, exception);
    if (object) {
        object->f_frame->PYL_FRAME_POSITION = pyl_instructions(stub) + unit;
        PyTraceBack_Here(object);
        Py_DECREF(object);
    }
}

PYL_API void pyl_c_frame_traceback(PylFrame *frame) {
    pyl_c_add_traceback(frame->f_globals, pyl_code_of(frame),
                        frame->PYL_FRAME_POSITION - pyl_instructions(pyl_code_of(frame)));
}

PYL_API void pyl_c_traceback(PylModule *module, int code, char *position) {
    if (!module->codes[code])
        pyl_c_frame_prepare(module, code, NULL);
    Py_ssize_t index = (Py_ssize_t)(((uintptr_t)position - (uintptr_t)module) / sizeof(_Py_CODEUNIT));
    pyl_c_add_traceback(pyl_c_module_globals(module), (PyCodeObject *)module->codes[code], PYL_FIRST_POSITION + index);
}

PYL_API void pyl_c_reraise(PylModule *module, int code, char *position) {
    PyObject *exception = PyErr_GetHandledException();
    if (exception) {
        pyl_put_exception(pyl_current_thread(), exception);
        return;
    }
    PyErr_SetString(PyExc_RuntimeError, "No active exception to reraise");
    pyl_c_traceback(module, code, position);
}

PYL_API void pyl_c_raise_unbound(PylModule *module, int code, int variable) {
    if (!module->codes[code])
        pyl_c_frame_prepare(module, code, NULL);
    PylFrame frame;
    pyl_hold_in(frame.PYL_FRAME_CODE, module->codes[code]);
    pyl_raise_unbound(&frame, variable);
}

PYL_API PyObject *pyl_c_locals(PylFrame *frame) {
    PyCodeObject *code = pyl_code_of(frame);
    PyObject *locals = PyDict_New();
    PylReference *variables = frame->localsplus;
    for (int i = 0; locals && i < code->co_nlocalsplus; i++) {
        PyObject *name = PyTuple_GET_ITEM(code->co_localsplusnames, i), *value = pyl_peek(variables[i]);
        if (value && PyBytes_AS_STRING(code->co_localspluskinds)[i] & (CO_FAST_CELL | CO_FAST_FREE) &&
            PyCell_Check(value))
            value = PyCell_GET(value);
        if (value && PyUnicode_READ_CHAR(name, 0) != '.' && PyDict_SetItem(locals, name, value) < 0)
            Py_CLEAR(locals);
    }
    return locals;
}

PYL_API PyObject *pyl_c_storage(Py_ssize_t size) {
    PyObject *storage = PyBytes_FromStringAndSize(NULL, Py_MAX(size, 8));
    if (storage)
        memset(PyBytes_AS_STRING(storage), 0, (size_t)size);
    return storage;
}
