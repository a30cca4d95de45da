/* The interpreter's own frames, on the thread's data stack or in a generator. */

#define PYL_CHUNK_SIZE ((size_t)64 << 10)

PYL_COLD int pyl_check_depth(PyThreadState *thread) {
#if PYL_SINCE_312
    if (thread->recursion_headroom)
        return 0;
    thread->recursion_headroom++;
    PyErr_SetString(PyExc_RecursionError, "maximum recursion depth exceeded");
    thread->recursion_headroom--;
    PYL_DEPTH_LEFT(thread)++;
    return -1;
#else
    return _Py_CheckRecursiveCall(thread, "");
#endif
}

/* Takes one unit of recursion depth, unless it fails. */
PYL_INLINE int pyl_descend(PyThreadState *thread) {
    return PYL_UNLIKELY(PYL_DEPTH_LEFT(thread)-- <= 0) ? pyl_check_depth(thread) : 0;
}

/* Starts a chunk of the data stack with room for `words`. CPython frees those that a thread ends with. */
PYL_COLD int pyl_chunk_push(PyThreadState *thread, size_t words) {
    size_t size = PYL_CHUNK_SIZE;
    while (size < (words + 1000) * sizeof(PyObject *))
        size *= 2;
    _PyStackChunk *chunk = pyl.shared->spare_chunk, *previous = thread->datastack_chunk;
    if (chunk && chunk->size >= size) {
        pyl.shared->spare_chunk = NULL;
    } else {
        PyObjectArenaAllocator allocator;
        PyObject_GetArenaAllocator(&allocator);
        if (!(chunk = (_PyStackChunk *)allocator.alloc(allocator.ctx, size))) {
            PyErr_NoMemory();
            return -1;
        }
        chunk->size = size;
    }
    chunk->previous = previous;
    chunk->top = 0;
    if (previous)
        previous->top = (size_t)(thread->datastack_top - previous->data);
    thread->datastack_chunk = chunk;
    thread->datastack_limit = (PyObject **)((char *)chunk + chunk->size);
    /* Popping a frame at the very start of a chunk frees the chunk, and the first must stay. */
    thread->datastack_top = chunk->data + (previous == NULL);
    return 0;
}

/* Keeps the chunk as the spare, so that a loop that calls across its edge does not map memory each time. */
PYL_COLD void pyl_chunk_pop(PyThreadState *thread) {
    _PyStackChunk *chunk = thread->datastack_chunk, *previous = chunk->previous, *spare = pyl.shared->spare_chunk;
    thread->datastack_chunk = previous;
    thread->datastack_top = previous->data + previous->top;
    thread->datastack_limit = (PyObject **)((char *)previous + previous->size);
    pyl.shared->spare_chunk = chunk;
    if (spare) {
        PyObjectArenaAllocator allocator;
        PyObject_GetArenaAllocator(&allocator);
        allocator.free(allocator.ctx, spare, spare->size);
    }
}

PYL_INLINE int pyl_parameter_count(PyCodeObject *code) {
    return code->co_argcount + code->co_kwonlyargcount + !!(code->co_flags & CO_VARARGS) +
           !!(code->co_flags & CO_VARKEYWORDS);
}

/* Releases what a PylBody would have stolen. */
PYL_COLD void pyl_abandon_call(PyObject *function, PyObject **arguments) {
    PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(function);
    pyl_release_all(arguments, code->co_flags & CO_OPTIMIZED ? pyl_parameter_count(code) : 1);
    Py_DECREF(function);
}

/* Fills all but the link, the cells and the free variables. Steals as a PylBody does. */
PYL_INLINE void pyl_frame_fill(PylFrame *frame, PyObject *function, PyCodeObject *code, PyObject **arguments,
                               char owner) {
    int parameter_count = pyl_parameter_count(code), variable_count = code->co_nlocalsplus;
    pyl_hold_in(frame->PYL_FRAME_FUNCTION, function);
    /* A stub is never freed, and while a copy of one runs the trampoline's frame holds that. */
    pyl_hold_in(frame->PYL_FRAME_CODE, owner == FRAME_OWNED_BY_THREAD ? (PyObject *)code : Py_NewRef(code));
    frame->f_globals = ((PyFunctionObject *)function)->func_globals;
    frame->f_builtins = ((PyFunctionObject *)function)->func_builtins;
    frame->f_locals = code->co_flags & CO_OPTIMIZED ? NULL : arguments[0];
    frame->frame_obj = NULL;
    frame->PYL_FRAME_POSITION = pyl_instructions(code) + PYL_FIRST_POSITION + 2 * code->co_ncellvars;
    pyl_set_variable_count(frame, variable_count);
    frame->owner = owner;
#if PYL_SINCE_312
    frame->return_offset = 0;
#else
    frame->is_entry = false;
#endif
#if PYL_SINCE_314
    frame->visited = 0;
#endif
    /* Compilers would turn these loops into calls of memcpy and memset, which cost more than a few words do. */
    PylReference *variables = frame->localsplus;
    for (int i = 0; i < parameter_count; i++) {
        variables[i] = pyl_hold(arguments[i]);
        __asm__("" : "+r"(variables));
    }
    /* A stub's stack has room for the word that this may clear past the variables. */
    for (int i = parameter_count; i < variable_count; i += 2) {
        variables[i] = variables[i + 1] = PYL_UNBOUND;
        __asm__("" : "+r"(variables));
    }
}

PYL_OUTLINE int pyl_frame_enclose(PylFrame *frame, PyCodeObject *code) {
    PylReference *variables = frame->localsplus;
    PyObject *closure = ((PyFunctionObject *)pyl_peek(frame->PYL_FRAME_FUNCTION))->func_closure;
    int first_free = code->co_nlocalsplus - code->co_nfreevars;
    for (int i = 0; i < code->co_nfreevars; i++)
        variables[first_free + i] = pyl_hold(Py_NewRef(PyTuple_GET_ITEM(closure, i)));
    const char *kinds = PyBytes_AS_STRING(code->co_localspluskinds);
    for (int i = 0, left = code->co_ncellvars; left; i++) {
        if (!(kinds[i] & CO_FAST_CELL))
            continue;
        PyObject *cell = pyl_new_cell();
        if (!cell)
            return -1;
        ((PyCellObject *)cell)->ob_ref = pyl_take(&variables[i]);
        variables[i] = pyl_hold(cell);
        left--;
    }
    return 0;
}

/* Hands the frame's references over to its frame object, if anything else holds that, and tells whether it did. */
PYL_OUTLINE int pyl_frame_escapes(PylFrame *frame) {
    PyFrameObject *object = frame->frame_obj;
    if (Py_REFCNT(object) == 1) {
        frame->frame_obj = NULL;
        Py_DECREF(object);
        return 0;
    }
    PyThreadState *thread = pyl_current_thread();
    PyObject *exception = pyl_take_exception(thread);
    PyFrameObject *back = PyFrame_GetBack(object);
    pyl_put_exception(thread, exception);
    frame->frame_obj = NULL;
    PylFrame *copy = (PylFrame *)object->_f_frame_data;
    Py_ssize_t count = pyl_variable_count(frame);
    memcpy(copy, frame, offsetof(PylFrame, localsplus) + (size_t)count * sizeof(PylReference));
    pyl_set_variable_count(copy, (int)count);
    pyl_hold_in(copy->PYL_FRAME_CODE, Py_NewRef(pyl_code_of(frame)));
    copy->previous = NULL;
    copy->owner = FRAME_OWNED_BY_FRAME_OBJECT;
    object->f_frame = copy;
    object->f_back = back;
    if (!PyObject_GC_IsTracked((PyObject *)object))
        PyObject_GC_Track(object);
    Py_DECREF(object);
    return 1;
}

/* Releases all but the code. The frame is no longer the current one. */
PYL_INLINE void pyl_frame_clear(PylFrame *frame) {
    if (PYL_UNLIKELY(frame->frame_obj) && pyl_frame_escapes(frame))
        return;
    PylReference *variables = frame->localsplus;
    for (Py_ssize_t i = 0, count = pyl_variable_count(frame); i < count; i++) {
        /* The interpreter changed its order in 3.14. */
        PylReference variable = variables[PYL_SINCE_314 ? count - 1 - i : i];
        PyObject *value = pyl_take(&variable);
        if (value)
            pyl_discard(value);
    }
    Py_XDECREF(frame->f_locals);
#if PYL_RECYCLES
    pyl_discard(pyl_peek(frame->PYL_FRAME_FUNCTION));
#else
    pyl_drop(frame->PYL_FRAME_FUNCTION);
#endif
}

PYL_INLINE void pyl_frame_link(PyThreadState *thread, PylFrame *frame) {
    frame->previous = PYL_CURRENT_FRAME(thread);
    PYL_CURRENT_FRAME(thread) = frame;
}

PYL_INLINE void pyl_frame_unlink(PyThreadState *thread, PylFrame *frame) {
    PYL_CURRENT_FRAME(thread) = frame->previous;
#if PYL_SINCE_315
    _PyThreadState_UpdateLastProfiledFrame(thread, frame, frame->previous);
#endif
}

/* The frame's object, or NULL. The frame need not be running. */
PYL_OUTLINE PyFrameObject *pyl_frame_object(PyThreadState *thread, PylFrame *frame) {
    if (frame->frame_obj)
        return (PyFrameObject *)Py_NewRef(frame->frame_obj);
#if PYL_RECYCLES && PYL_SINCE_313
    Py_ssize_t words = pyl_code_of(frame)->co_nlocalsplus + pyl_code_of(frame)->co_stacksize;
    PyFrameObject *reused =
        (PyFrameObject *)pyl_reuse_untracked(&PyFrame_Type, sizeof(PyGC_Head), pyl_frame_object_size(words));
    if (reused) {
        ((PyGC_Head *)reused)[-1] = (PyGC_Head){0};
        memset(&reused->f_back, 0, offsetof(PyFrameObject, _f_frame_data) - offsetof(PyFrameObject, f_back));
        reused->f_frame = frame;
        reused->f_trace_lines = 1;
        return (PyFrameObject *)Py_NewRef(frame->frame_obj = reused);
    }
#endif
    PylFrame *current = PYL_CURRENT_FRAME(thread);
    PYL_CURRENT_FRAME(thread) = frame;
    PyFrameObject *object = PyThreadState_GetFrame(thread);
    PYL_CURRENT_FRAME(thread) = current;
    return object ? object : (PyFrameObject *)PyErr_NoMemory();
}

PYL_API void pyl_traceback(PyThreadState *thread, PylFrame *frame) {
    if (PYL_UNLIKELY(!PYL_IS_RAISING(thread)))
        PyErr_SetString(PyExc_SystemError, "error return without exception set");
    PyFrameObject *object = pyl_frame_object(thread, frame);
    if (!object)
        return;
#if PYL_RECYCLES && PYL_SINCE_313
    PyBaseExceptionObject *exception = (PyBaseExceptionObject *)thread->current_exception;
    PyTracebackObject *entry = !exception->traceback || PyTraceBack_Check(exception->traceback)
                                   ? (PyTracebackObject *)pyl_reuse(&PyTraceBack_Type, sizeof(PyGC_Head), sizeof *entry)
                                   : NULL;
    if (entry) {
        int offset = (int)((char *)frame->PYL_FRAME_POSITION - (char *)pyl_instructions(pyl_code_of(frame)));
        /* The line is worked out when someone asks for it. */
        *entry = (PyTracebackObject){entry->ob_base, (PyTracebackObject *)exception->traceback, object, offset, -1};
        exception->traceback = (PyObject *)entry;
        return;
    }
#endif
    PyTraceBack_Here(object);
    Py_DECREF(object);
}

PYL_API void pyl_frame_pop(PyThreadState *thread, PylFrame *frame) {
    pyl_frame_unlink(thread, frame);
    PYL_DEPTH_LEFT(thread)++;
    pyl_frame_clear(frame);
    if (PYL_UNLIKELY((PyObject **)frame == thread->datastack_chunk->data))
        pyl_chunk_pop(thread);
    else
        thread->datastack_top = (PyObject **)frame;
}

/* The rest of a push, for a frame that has cells or free variables or is due to poll. */
PYL_OUTLINE PylFrame *pyl_frame_finish_push(PyThreadState *thread, PylFrame *frame, PyCodeObject *code) {
    if (pyl_frame_enclose(frame, code) < 0) {
        pyl_frame_link(thread, frame);
        pyl_frame_pop(thread, frame);
        return NULL;
    }
    pyl_frame_link(thread, frame);
    if (pyl_is_poll_due(thread) && pyl_poll(thread) < 0) {
        pyl_traceback(thread, frame);
        pyl_frame_pop(thread, frame);
        return NULL;
    }
    return frame;
}

PYL_INLINE int pyl_has_frame_room(PyThreadState *thread, size_t size) {
    return size * sizeof(PyObject *) < (uintptr_t)thread->datastack_limit - (uintptr_t)thread->datastack_top;
}

PYL_INLINE PylFrame *pyl_frame_place(PyThreadState *thread, PyObject *function, PyCodeObject *code,
                                     PyObject **arguments) {
    PylFrame *frame = (PylFrame *)thread->datastack_top;
    thread->datastack_top += pyl_frame_size(code);
    pyl_frame_fill(frame, function, code, arguments, FRAME_OWNED_BY_THREAD);
    if (PYL_UNLIKELY(code->co_ncellvars | code->co_nfreevars | pyl_is_poll_due(thread)))
        return pyl_frame_finish_push(thread, frame, code);
    pyl_frame_link(thread, frame);
    return frame;
}

PYL_COLD PylFrame *pyl_frame_push_at_limit(PyThreadState *thread, PyObject *function, PyObject **arguments) {
    PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(function);
    if (pyl_descend(thread) == 0) {
        if (pyl_has_frame_room(thread, pyl_frame_size(code)) || pyl_chunk_push(thread, pyl_frame_size(code)) == 0)
            return pyl_frame_place(thread, function, code, arguments);
        PYL_DEPTH_LEFT(thread)++;
    }
    pyl_abandon_call(function, arguments);
    return NULL;
}

PYL_API PylFrame *pyl_frame_push(PyThreadState *thread, PyObject *function, PyObject **arguments) {
    PyCodeObject *code = (PyCodeObject *)((PyFunctionObject *)function)->func_code;
    if (PYL_UNLIKELY(PYL_DEPTH_LEFT(thread) <= 0 || !pyl_has_frame_room(thread, pyl_frame_size(code))))
        return pyl_frame_push_at_limit(thread, function, arguments);
    PYL_DEPTH_LEFT(thread)--;
    return pyl_frame_place(thread, function, code, arguments);
}

typedef struct {
    PyThreadState *thread;
    PyObject *function;
    PyObject **arguments;
    PylBody body;
    PyObject *result;
} PylPendingCall;

PYL_COLD void pyl_pending_call_run(void *context) {
    PylPendingCall *call = (PylPendingCall *)context;
    call->result = call->body(call->thread, call->function, call->arguments);
}

PYL_COLD PyObject *pyl_enter_with_stack(PyThreadState *thread, PyObject *function, PyObject **arguments, PylBody body) {
    PylPendingCall call = {thread, function, arguments, body, NULL};
    if (pyl_run_with_stack(thread, pyl_pending_call_run, &call, 1) < 0)
        pyl_abandon_call(function, arguments);
    return call.result;
}

PYL_INLINE PyObject *pyl_enter(PyThreadState *thread, PyObject *function, PyObject **arguments, PylBody body) {
    if (PYL_LIKELY(pyl_has_stack()))
        return body(thread, function, arguments);
    return pyl_enter_with_stack(thread, function, arguments, body);
}
