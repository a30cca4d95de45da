/* What generators, coroutines and async generators have in common: their storage, and running their bodies. */

/* CPython finds the generator that owns a frame by subtracting an offset, so this has the layout of its own. The
 * frame's variables follow, and then the PylResumable. */
typedef struct {
    PyObject ob_base;
#if !PYL_SINCE_312
    PyCodeObject *code;
#endif
    PyObject *weak_references;
    PyObject *name;
    PyObject *qualname;
    _PyErr_StackItem handled;
    PyObject *origin_or_finalizer;
    char has_run_hooks;
    char is_closed;
    char is_awaited;
    int8_t phase;          /* A PyFrameState. */
    uint32_t state_offset; /* In what is padding to CPython. */
    PylFrame frame;
} PylGenerator;

_Static_assert(offsetof(PylGenerator, frame) == offsetof(PyGenObject, gi_iframe), "the layout of generators changed");
_Static_assert(offsetof(PylGenerator, phase) == offsetof(PyGenObject, gi_frame_state),
               "the layout of generators changed");

/* The code outlives the rest of the frame. */
PYL_INLINE PyCodeObject *pyl_generator_code(PylGenerator *generator) {
#if PYL_SINCE_312
    return pyl_code_of(&generator->frame);
#else
    return generator->code;
#endif
}

PYL_INLINE PylEntry *pyl_generator_entry(PylGenerator *generator) {
    return (PylEntry *)PyTuple_GET_ITEM(pyl_generator_code(generator)->co_consts, 1);
}

PYL_INLINE PylResumable *pyl_generator_state(PylGenerator *generator) {
    return (PylResumable *)((char *)generator + generator->state_offset);
}

PYL_INLINE int pyl_is_finished(PylGenerator *generator) {
    return generator->phase > FRAME_EXECUTING;
}

PYL_INLINE int pyl_is_coroutine(const void *object) {
    return Py_IS_TYPE((PyObject *)object, pyl.coroutine_type);
}

/* Whether this is a compiled generator or coroutine. */
PYL_INLINE int pyl_is_sendable(PyObject *object) {
    return Py_IS_TYPE(object, pyl.generator_type) || pyl_is_coroutine(object);
}

PYL_INLINE int pyl_is_interpreted_sendable(PyObject *object) {
    return PyGen_CheckExact(object) || PyCoro_CheckExact(object);
}

PYL_COLD const char *pyl_kind_name(PylGenerator *generator) {
    return Py_IS_TYPE(generator, pyl.async_generator_type) ? "async generator" : Py_TYPE(generator)->tp_name;
}

PYL_COLD PyObject *pyl_coroutine_origin(PyThreadState *thread) {
    PyObject *origin = PyList_New(0);
    PyFrameObject *frame = PyThreadState_GetFrame(thread);
    for (int depth = thread->coroutine_origin_tracking_depth; origin && frame && depth > 0; depth--) {
        PyCodeObject *code = pyl_code_of(frame->f_frame);
        PyObject *place = Py_BuildValue("OiO", code->co_filename, PyFrame_GetLineNumber(frame), code->co_name);
        if (!place || pyl_list_append(origin, place) < 0)
            Py_CLEAR(origin);
        else
            Py_SETREF(frame, PyFrame_GetBack(frame));
    }
    Py_XDECREF(frame);
    if (origin)
        Py_SETREF(origin, PyList_AsTuple(origin));
    return origin;
}

static PySendResult pyl_generator_send(PyThreadState *thread, PylGenerator *generator, PyObject *sent,
                                       PyObject **result);

/* Runs the body up to its first `yield`, after which it still counts as just created. */
PYL_COLD int pyl_generator_start(PyThreadState *thread, PylGenerator *generator) {
    PyObject *nothing;
    if (pyl_generator_send(thread, generator, Py_None, &nothing) == PYGEN_ERROR)
        return -1;
    Py_DECREF(nothing);
    if (generator->phase == FRAME_SUSPENDED)
        generator->phase = FRAME_CREATED;
    return 0;
}

PYL_API PyObject *pyl_generator_new(PyThreadState *thread, PyObject *function, PyObject **arguments) {
    PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(function);
    PylEntry *entry = (PylEntry *)PyTuple_GET_ITEM(code->co_consts, 1);
    PyTypeObject *type = code->co_flags & CO_GENERATOR   ? pyl.generator_type
                         : code->co_flags & CO_COROUTINE ? pyl.coroutine_type
                                                         : pyl.async_generator_type;
    size_t state_offset = offsetof(PylGenerator, frame) + pyl_frame_size(code) * sizeof(PyObject *);
    size_t size = state_offset + sizeof(PylResumable) + (size_t)entry->slot_count * sizeof(PylSlot);
    Py_ssize_t words = (Py_ssize_t)((size - sizeof(PylGenerator)) / sizeof(PyObject *));
    PyObject *reused = pyl_reuse(type, sizeof(PyGC_Head), size);
    PylGenerator *generator = reused ? (PylGenerator *)reused : PyObject_GC_NewVar(PylGenerator, type, words);
    if (!generator) {
        pyl_abandon_call(function, arguments);
        return NULL;
    }
    memset((char *)generator + sizeof(PyObject), 0, offsetof(PylGenerator, frame) - sizeof(PyObject));
#if !PYL_SINCE_312
    generator->code = (PyCodeObject *)Py_NewRef(code);
#endif
    generator->name = Py_NewRef(((PyFunctionObject *)function)->func_name);
    generator->qualname = Py_NewRef(((PyFunctionObject *)function)->func_qualname);
    generator->phase = FRAME_CREATED;
    generator->state_offset = (uint32_t)state_offset;
    PylResumable *state = pyl_generator_state(generator);
    *state = (PylResumable){.resume = entry->resume, .size = size};
    for (int i = 0; i < entry->slot_count; i++)
        state->slots[i].object = NULL;
    pyl_frame_fill(&generator->frame, function, code, arguments, FRAME_OWNED_BY_GENERATOR);
    generator->frame.previous = NULL;
    if (!reused)
        PyObject_GC_Track(generator);
    int status = code->co_ncellvars | code->co_nfreevars ? pyl_frame_enclose(&generator->frame, code) : 0;
    if (PYL_UNLIKELY(thread->coroutine_origin_tracking_depth) && status == 0 && type == pyl.coroutine_type)
        status = (generator->origin_or_finalizer = pyl_coroutine_origin(thread)) ? 0 : -1;
    if (PYL_UNLIKELY(entry->starts_at_call) && status == 0)
        status = pyl_generator_start(thread, generator);
    if (status < 0)
        Py_CLEAR(generator);
    return (PyObject *)generator;
}

/* Whether closing a generator releases its variables first, and then what it was in the middle of, outermost first. */
#define PYL_CLEARS_UPWARDS (PYL_SINCE_313 && !PYL_SINCE_314)

/* Releases what a body that will not be resumed was in the middle of. */
PYL_OUTLINE void pyl_generator_clear_slots(PylGenerator *generator) {
    PylResumable *state = pyl_generator_state(generator);
    state->point = PYL_FINISHED;
    Py_CLEAR(state->delegate);
    for (int i = 0, count = pyl_generator_entry(generator)->slot_count; i < count; i++)
        Py_CLEAR(state->slots[PYL_CLEARS_UPWARDS ? i : count - 1 - i].object);
}

PYL_INLINE void pyl_generator_abandon(PylGenerator *generator) {
    if (PYL_UNLIKELY(pyl_generator_state(generator)->point != PYL_FINISHED))
        pyl_generator_clear_slots(generator);
}

/* The generator is not running, and its frame is not cleared yet. */
PYL_OUTLINE void pyl_generator_finish(PylGenerator *generator) {
    generator->phase = FRAME_CLEARED;
    if (!PYL_CLEARS_UPWARDS)
        pyl_generator_abandon(generator);
    /* For some releases a frame that outlived its generator kept a link to the last caller. */
    if (!PYL_SINCE_312 || Py_Version >= 0x030D1000)
        generator->frame.previous = NULL;
    pyl_frame_clear(&generator->frame);
    if (PYL_CLEARS_UPWARDS)
        pyl_generator_abandon(generator);
    generator->frame.previous = NULL;
    Py_CLEAR(generator->handled.exc_value);
#if !PYL_SINCE_312
    Py_DECREF(generator->frame.f_code);
#endif
}

/* Makes the exception in flight the cause of a new one. */
PYL_COLD void pyl_raise_caused(PyThreadState *thread, PyObject *type, const char *format, const char *detail) {
    PyObject *cause = pyl_take_exception(thread);
    PyErr_Format(type, format, detail);
    PyObject *exception = pyl_take_exception(thread);
    PyException_SetCause(exception, Py_NewRef(cause));
    PyException_SetContext(exception, cause);
    pyl_put_exception(thread, exception);
}

/* Gives NULL, unless the rule of Python 2 holds: then a StopIteration is as good as a `return` of its value. */
PYL_COLD PyObject *pyl_convert_stop(PyThreadState *thread, PylGenerator *generator) {
    PylEntry *entry = pyl_any_entry(pyl_code_of(&generator->frame));
    PyObject *value = NULL;
    if (entry && entry->module->inputs[PYL_INPUT_LETS_STOP_ITERATION_OUT] &&
        !Py_IS_TYPE(generator, pyl.async_generator_type))
        return _PyGen_FetchStopIterationValue(&value), value;
    if (PyErr_ExceptionMatches(PyExc_StopIteration))
        pyl_raise_caused(thread, PyExc_RuntimeError, "%s raised StopIteration", pyl_kind_name(generator));
    else if (Py_IS_TYPE(generator, pyl.async_generator_type) && PyErr_ExceptionMatches(PyExc_StopAsyncIteration))
        pyl_raise_caused(thread, PyExc_RuntimeError, "%s raised StopAsyncIteration", pyl_kind_name(generator));
    return NULL;
}

/* An exception that is thrown in takes the one that the generator is handling as its context. */
PYL_COLD void pyl_chain_thrown(PyThreadState *thread, PylGenerator *generator) {
    if (!generator->handled.exc_value || generator->handled.exc_value == Py_None)
        return;
    PyObject *exception = pyl_take_exception(thread);
    PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_DECREF(exception);
}

PYL_INLINE PySendResult pyl_send(PyThreadState *thread, PyObject *iterator, PyObject *sent, PyObject **result) {
    if (pyl_is_sendable(iterator))
        return pyl_generator_send(thread, (PylGenerator *)iterator, sent, result);
    int cost = pyl_is_interpreted_sendable(iterator) ? PYL_EVALUATION_COST : 0;
    pyl_refund_recursion(thread, cost);
    PySendResult outcome = PyIter_Send(iterator, sent, result);
    pyl_refund_recursion(thread, -cost);
    return outcome;
}

/* Resumes the body of the generator that is the thread's current one. Steals `sent`. */
PYL_INLINE PyObject *pyl_generator_resume(PyThreadState *thread, PylGenerator *generator, PyObject *sent) {
    PylResumable *state = pyl_generator_state(generator);
    return state->resume(thread, &generator->frame, state, sent);
}

/* Unlinks a generator that has yielded or ended with `*value`. */
PYL_INLINE PySendResult pyl_generator_leave(PyThreadState *thread, PylGenerator *generator, PyObject **value) {
    pyl_frame_unlink(thread, &generator->frame);
    thread->exc_info = generator->handled.previous_item;
    generator->handled.previous_item = NULL;
    PYL_DEPTH_LEFT(thread)++;
    if (PYL_LIKELY(pyl_generator_state(generator)->point != PYL_FINISHED)) {
        generator->frame.previous = NULL;
        generator->phase = FRAME_SUSPENDED;
        return PYGEN_NEXT;
    }
    if (!*value)
        *value = pyl_convert_stop(thread, generator);
    pyl_generator_finish(generator);
    return *value ? PYGEN_RETURN : PYGEN_ERROR;
}

PYL_INLINE PylGenerator *pyl_delegator(PylGenerator *generator) {
    return (PylGenerator *)((char *)generator->frame.previous - offsetof(PylGenerator, frame));
}

/* Sends to the innermost of a chain of `yield from` or `await`, and gives what `root` yields or ends with. Those
 * between are linked as if each had called the next, but in a loop. */
PYL_OUTLINE PyObject *pyl_send_down(PyThreadState *thread, PylGenerator *root, PyObject *sent) {
    PylGenerator *inner = root, *next = (PylGenerator *)pyl_generator_state(root)->delegate;
    int depth_left = PYL_DEPTH_LEFT(thread);
    while (pyl_is_sendable((PyObject *)next) && next->phase == FRAME_SUSPENDED && depth_left > 0) {
        next->phase = FRAME_EXECUTING;
        next->handled.previous_item = &inner->handled;
        next->frame.previous = &inner->frame;
        depth_left--;
        inner = next;
        if (!(next = (PylGenerator *)pyl_generator_state(inner)->delegate))
            break;
    }
    PYL_DEPTH_LEFT(thread) = depth_left;
    PYL_CURRENT_FRAME(thread) = &inner->frame;
    thread->exc_info = &inner->handled;
    PyObject *value;
    PySendResult outcome =
        next ? pyl_send(thread, (PyObject *)next, sent, &value) : (value = Py_NewRef(sent), PYGEN_RETURN);
    while (outcome != PYGEN_NEXT) {
        PylResumable *state = pyl_generator_state(inner);
        PyObject *finished = state->delegate;
        state->delegate = NULL;
        pyl_discard_unless_null(finished);
        value = pyl_generator_resume(thread, inner, value);
        if (inner == root)
            return value;
        PylGenerator *outer = pyl_delegator(inner);
        outcome = pyl_generator_leave(thread, inner, &value);
        inner = outer;
    }
    for (depth_left = PYL_DEPTH_LEFT(thread); inner != root; depth_left++) {
        PylGenerator *outer = pyl_delegator(inner);
        if (PYL_SINCE_315)
            pyl_frame_unlink(thread, &inner->frame);
        inner->phase = FRAME_SUSPENDED;
        inner->handled.previous_item = NULL;
        inner->frame.previous = NULL;
        inner = outer;
    }
    PYL_DEPTH_LEFT(thread) = depth_left;
    return value;
}

/* Runs a generator that is neither running nor finished. `sent` is borrowed, or NULL to raise the exception in flight
 * in the body, which must then have no delegate. */
PYL_INLINE PySendResult pyl_generator_run(PyThreadState *thread, PylGenerator *generator, PyObject *sent,
                                          PyObject **result) {
    if (PYL_UNLIKELY(pyl_descend(thread) < 0)) {
        pyl_generator_finish(generator);
        *result = NULL;
        return PYGEN_ERROR;
    }
    generator->phase = FRAME_EXECUTING;
    generator->handled.previous_item = thread->exc_info;
    thread->exc_info = &generator->handled;
    pyl_frame_link(thread, &generator->frame);
    if (PYL_UNLIKELY(!sent))
        pyl_chain_thrown(thread, generator);
    if (sent && pyl_generator_state(generator)->delegate)
        *result = pyl_send_down(thread, generator, sent);
    else
        *result = pyl_generator_resume(thread, generator, Py_XNewRef(sent));
    return pyl_generator_leave(thread, generator, result);
}

typedef struct {
    PyThreadState *thread;
    PylGenerator *generator;
    PyObject *sent;
    PyObject **result;
    PySendResult outcome;
} PylPendingSend;

PYL_COLD void pyl_pending_send_run(void *context) {
    PylPendingSend *send = (PylPendingSend *)context;
    send->outcome = pyl_generator_run(send->thread, send->generator, send->sent, send->result);
}

PYL_COLD PySendResult pyl_generator_send_unusual(PyThreadState *thread, PylGenerator *generator, PyObject *sent,
                                                 PyObject **result) {
    *result = NULL;
    if (generator->phase == FRAME_EXECUTING) {
        PyErr_Format(PyExc_ValueError, "%s already executing", pyl_kind_name(generator));
    } else if (!pyl_is_finished(generator)) {
        PylPendingSend send = {thread, generator, sent, result, PYGEN_ERROR};
        if (generator->phase == FRAME_CREATED && sent && sent != Py_None)
            PyErr_Format(PyExc_TypeError, "can't send non-None value to a just-started %s", pyl_kind_name(generator));
        else
            pyl_run_with_stack(thread, pyl_pending_send_run, &send, 1);
        return send.outcome;
    } else if (pyl_is_coroutine(generator)) {
        PyErr_SetString(PyExc_RuntimeError, "cannot reuse already awaited coroutine");
    } else if (sent) {
        *result = Py_NewRef(Py_None);
        return PYGEN_RETURN;
    }
    return PYGEN_ERROR;
}

PYL_INLINE int pyl_can_run(PylGenerator *generator, PyObject *sent) {
    return (generator->phase == FRAME_SUSPENDED || (generator->phase == FRAME_CREATED && sent == Py_None)) &&
           pyl_has_stack();
}

/* As `am_send` does. `sent` is borrowed, or NULL to raise the exception in flight. */
static PySendResult pyl_generator_send(PyThreadState *thread, PylGenerator *generator, PyObject *sent,
                                       PyObject **result) {
    if (PYL_LIKELY(pyl_can_run(generator, sent)))
        return pyl_generator_run(thread, generator, sent, result);
    return pyl_generator_send_unusual(thread, generator, sent, result);
}

PYL_API PyObject *pyl_delegate(PyThreadState *thread, PylResumable *state, PyObject *iterator) {
    PyObject *result;
    PylGenerator *generator = (PylGenerator *)iterator;
    PySendResult outcome = PYL_LIKELY(pyl_is_sendable(iterator) && pyl_can_run(generator, Py_None))
                               ? pyl_generator_run(thread, generator, Py_None, &result)
                               : pyl_send(thread, iterator, Py_None, &result);
    if (outcome == PYGEN_NEXT)
        state->delegate = iterator;
    else
        pyl_discard(iterator);
    return result;
}

/* Whether the interpreter is asking on behalf of an `await` or a `yield from`, and so will catch a StopIteration at
 * once. */
PYL_INLINE int pyl_is_delegated_to(PyThreadState *thread) {
    PylFrame *frame = PYL_CURRENT_FRAME(thread);
    if (!frame || frame->owner != FRAME_OWNED_BY_GENERATOR)
        return 0;
    int opcode = *(uint8_t *)frame->PYL_FRAME_POSITION;
#if PYL_SINCE_312
    if (opcode == SEND_GEN)
        return 1;
#endif
    return opcode == SEND;
}

/* Turns the outcome of a send into that of the method `send`. Steals `result`. */
PYL_OUTLINE PyObject *pyl_yield_or_stop(PySendResult outcome, PyObject *result) {
    if (outcome != PYGEN_RETURN)
        return result;
    PyObject *stop =
        result == Py_None ? PyObject_CallNoArgs(PyExc_StopIteration) : PyObject_CallOneArg(PyExc_StopIteration, result);
    Py_DECREF(result);
    PyThreadState *thread = pyl_current_thread();
    /* Seeking its context takes a step for each generator of the chain. */
    if (stop && pyl_is_delegated_to(thread)) {
        pyl_put_exception(thread, stop);
    } else if (stop) {
        PyErr_SetObject(PyExc_StopIteration, stop);
        Py_DECREF(stop);
    }
    return NULL;
}

/* Lends what a suspended generator is delegating to, or gives NULL. */
PYL_INLINE PyObject *pyl_suspended_delegate(PylGenerator *generator) {
    return generator->phase == FRAME_SUSPENDED ? pyl_generator_state(generator)->delegate : NULL;
}

PYL_COLD void pyl_drop_delegate(PylGenerator *generator) {
    generator->phase = FRAME_EXECUTING;
    Py_CLEAR(pyl_generator_state(generator)->delegate);
    generator->phase = FRAME_SUSPENDED;
}

static PyObject *pyl_generator_close(PyThreadState *thread, PylGenerator *generator);
static PySendResult pyl_generator_throw(PyThreadState *thread, PylGenerator *generator, int closes,
                                        PyObject *const *arguments, Py_ssize_t count, PyObject **result);

/* A `throw` into a delegate, or with no arguments a `close` of it. */
typedef struct {
    PyThreadState *thread;
    PyObject *delegate;
    PyObject *method; /* NULL if the delegate is compiled. */
    PyObject *const *arguments;
    Py_ssize_t count;
    int closes;
    PyObject *result;
    PySendResult outcome;
} PylInterruption;

PYL_COLD void pyl_interruption_run(void *context) {
    PylInterruption *call = (PylInterruption *)context;
    PylGenerator *generator = (PylGenerator *)call->delegate;
    if (!call->method && call->count) {
        call->outcome =
            pyl_generator_throw(call->thread, generator, call->closes, call->arguments, call->count, &call->result);
        return;
    }
    if (call->method) {
        /* In a chain that goes in and out of the interpreter, each change of side is a call of a builtin method. */
        int cost = pyl_is_interpreted_sendable(call->delegate) ? 2 : 0;
        pyl_refund_recursion(call->thread, cost);
        call->result = PyObject_Vectorcall(call->method, call->arguments, (size_t)call->count, NULL);
        pyl_refund_recursion(call->thread, -cost);
    } else {
        call->result = pyl_generator_close(call->thread, generator);
    }
    call->outcome = call->result ? PYGEN_NEXT : PYGEN_ERROR;
    if (!call->result && call->count)
        _PyGen_FetchStopIterationValue(&call->result);
}

/* A chain of delegates may be longer than the C stack. */
PYL_COLD void pyl_interrupt(PylInterruption *call) {
    if (pyl_has_stack())
        pyl_interruption_run(call);
    else
        pyl_run_with_stack(call->thread, pyl_interruption_run, call, 0);
    Py_XDECREF(call->method);
}

/* Closes the delegate of a suspended generator, and drops it. */
PYL_COLD int pyl_close_delegate(PyThreadState *thread, PylGenerator *generator) {
    PylInterruption call = {.thread = thread, .delegate = pyl_generator_state(generator)->delegate};
    generator->phase = FRAME_EXECUTING;
    int status = 0;
    int has_close =
        pyl_is_sendable(call.delegate) ? 1 : pyl_get_optional_attr(call.delegate, PYL_NAME(close), &call.method);
    if (has_close < 0)
        PyErr_WriteUnraisable(call.delegate);
    if (has_close > 0) {
        pyl_interrupt(&call);
        status = pyl_status_of(call.result);
    }
    pyl_drop_delegate(generator);
    return status;
}

/* Puts in flight the exception that the arguments of `throw` describe. Gives -1 if they describe none. */
PYL_COLD int pyl_raise_thrown(PyObject *const *arguments, Py_ssize_t count) {
    PyObject *type = arguments[0], *value = count > 1 ? arguments[1] : NULL;
    PyObject *traceback = count > 2 && arguments[2] != Py_None ? arguments[2] : NULL;
    if (traceback && !PyTraceBack_Check(traceback)) {
        PyErr_SetString(PyExc_TypeError, "throw() third argument must be a traceback object");
        return -1;
    }
    if (PyExceptionClass_Check(type)) {
        Py_INCREF(type);
        Py_XINCREF(value);
        Py_XINCREF(traceback);
        PyErr_NormalizeException(&type, &value, &traceback);
        PyErr_Restore(type, value, traceback);
        return 0;
    }
    if (!PyExceptionInstance_Check(type)) {
        PyErr_Format(PyExc_TypeError, "exceptions must be classes or instances deriving from BaseException, not %s",
                     Py_TYPE(type)->tp_name);
        return -1;
    }
    if (value && value != Py_None) {
        PyErr_SetString(PyExc_TypeError, "instance exception may not have a separate value");
        return -1;
    }
    PyErr_Restore(Py_NewRef(Py_TYPE(type)), Py_NewRef(type),
                  traceback ? Py_NewRef(traceback) : PyException_GetTraceback(type));
    return 0;
}

/* The method `throw`. With `closes`, a GeneratorExit closes the delegate instead of being thrown into it. */
PYL_COLD PySendResult pyl_generator_throw(PyThreadState *thread, PylGenerator *generator, int closes,
                                          PyObject *const *arguments, Py_ssize_t count, PyObject **result) {
    PyObject *delegate = pyl_suspended_delegate(generator), *method = NULL, *value = NULL;
    *result = NULL;
    if (delegate && closes && PyErr_GivenExceptionMatches(arguments[0], PyExc_GeneratorExit)) {
        if (pyl_close_delegate(thread, generator) < 0)
            return pyl_generator_send(thread, generator, NULL, result);
    } else if (delegate) {
        generator->phase = FRAME_EXECUTING;
        int has_throw = pyl_is_sendable(delegate) ? 1 : pyl_get_optional_attr(delegate, PYL_NAME(throw), &method);
        PySendResult outcome = PYGEN_ERROR;
        if (has_throw > 0) {
            pyl_frame_link(thread, &generator->frame);
            PylInterruption call = {thread, delegate, method, arguments, count, closes, NULL, PYGEN_ERROR};
            pyl_interrupt(&call);
            value = call.result;
            outcome = call.outcome;
            pyl_frame_unlink(thread, &generator->frame);
            generator->frame.previous = NULL;
        }
        generator->phase = FRAME_SUSPENDED;
        if (has_throw < 0 || outcome == PYGEN_NEXT) {
            *result = value;
            return outcome;
        }
        if (has_throw) {
            pyl_drop_delegate(generator);
            outcome = pyl_generator_send(thread, generator, value, result);
            Py_XDECREF(value);
            return outcome;
        }
    }
    if (pyl_raise_thrown(arguments, count) < 0)
        return PYGEN_ERROR;
    if (pyl_suspended_delegate(generator))
        pyl_drop_delegate(generator);
    return pyl_generator_send(thread, generator, NULL, result);
}

/* The method `close`. */
PYL_OUTLINE PyObject *pyl_generator_close(PyThreadState *thread, PylGenerator *generator) {
    if (pyl_is_finished(generator))
        Py_RETURN_NONE;
    int status = pyl_suspended_delegate(generator) ? pyl_close_delegate(thread, generator) : 0;
    if (status == 0) {
        int is_new = generator->phase == FRAME_CREATED;
        if ((is_new && !pyl_generator_entry(generator)->starts_at_call) ||
            ((is_new || generator->phase == FRAME_SUSPENDED) && pyl_generator_state(generator)->is_bare)) {
            pyl_generator_finish(generator);
            Py_RETURN_NONE;
        }
        PyErr_SetNone(PyExc_GeneratorExit);
    }
    PyObject *result;
    PySendResult outcome = pyl_generator_send(thread, generator, NULL, &result);
    if (outcome == PYGEN_RETURN && PYL_SINCE_313)
        return result;
    Py_XDECREF(result);
    if (outcome == PYGEN_NEXT)
        return PyErr_Format(PyExc_RuntimeError, "%s ignored GeneratorExit", pyl_kind_name(generator));
    return outcome == PYGEN_RETURN || pyl_swallow(PyExc_GeneratorExit) ? Py_NewRef(Py_None) : NULL;
}
