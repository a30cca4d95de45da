/* The type of compiled async generators, and the awaitables that step through one. A body that suspends with no
 * delegate has reached a `yield`, which ends the step. With one it is passing on what an `await` yields. */

typedef enum { PYL_STEP_NEW, PYL_STEP_RUNNING, PYL_STEP_DONE } PylStepPhase;

typedef struct {
    PyObject ob_base;
    PylGenerator *generator;
    /* For `asend` the value, for `athrow` the tuple of its arguments, and NULL for `aclose`. */
    PyObject *payload;
    PylStepPhase phase;
} PylAsyncStep;

/* Whether the running interpreter has the changes to these awaitables that came in patch releases. */
PYL_INLINE int pyl_has_revised_steps(void) {
    return Py_Version >= 0x030C0400;
}

PYL_INLINE int pyl_is_send_step(PylAsyncStep *step) {
    return Py_IS_TYPE(step, pyl.async_step_type);
}

PYL_COLD const char *pyl_step_method_name(PylAsyncStep *step) {
    return pyl_is_send_step(step) ? "asend" : step->payload ? "athrow" : "aclose";
}

static int pyl_step_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(((PylAsyncStep *)self)->generator);
    Py_VISIT(((PylAsyncStep *)self)->payload);
    return 0;
}

PYL_COLD void pyl_step_finalize(PyObject *self) {
    PylAsyncStep *step = (PylAsyncStep *)self;
    if (!PYL_SINCE_313 || step->phase != PYL_STEP_NEW)
        return;
    PyThreadState *thread = pyl_current_thread();
    PyObject *in_flight = pyl_take_exception(thread);
    if (PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "coroutine method '%s' of %R was never awaited",
                         pyl_step_method_name(step), step->generator->qualname) < 0)
        pyl_report_ignored("finalizing async generator", (PyObject *)step->generator);
    pyl_put_exception(thread, in_flight);
}

static void pyl_step_dealloc(PyObject *self) {
    PylAsyncStep *step = (PylAsyncStep *)self;
    if (step->phase == PYL_STEP_NEW && PyObject_CallFinalizerFromDealloc(self) < 0)
        return;
    PyObject_GC_UnTrack(self);
    Py_DECREF(step->generator);
    Py_XDECREF(step->payload);
    PyObject_GC_Del(self);
}

PYL_COLD int pyl_reject_step(PylAsyncStep *step) {
    if (step->phase == PYL_STEP_DONE) {
        PyErr_Format(PyExc_RuntimeError, "cannot reuse already awaited %s",
                     pyl_is_send_step(step) ? "__anext__()/asend()" : "aclose()/athrow()");
    } else if (pyl_is_send_step(step)) {
        PyErr_SetString(PyExc_RuntimeError, "anext(): asynchronous generator is already running");
    } else {
        PyErr_Format(PyExc_RuntimeError, "%s(): asynchronous generator is already running", pyl_step_method_name(step));
    }
    step->phase = PYL_STEP_DONE;
    return -1;
}

/* Fails if the step is over, or if another is under way. */
PYL_INLINE int pyl_step_check(PylAsyncStep *step) {
    int is_wrong = step->phase == PYL_STEP_DONE || (step->phase == PYL_STEP_NEW && step->generator->is_awaited);
    return is_wrong ? pyl_reject_step(step) : 0;
}

PYL_INLINE void pyl_step_begin(PylAsyncStep *step) {
    step->phase = PYL_STEP_RUNNING;
    step->generator->is_awaited = 1;
}

/* Turns what the generator did into what the step does. */
PYL_OUTLINE PySendResult pyl_step_conclude(PylAsyncStep *step, PySendResult outcome, PyObject **result) {
    PylGenerator *generator = step->generator;
    if (outcome == PYGEN_NEXT && pyl_generator_state(generator)->delegate)
        return PYGEN_NEXT;
    step->phase = PYL_STEP_DONE;
    generator->is_awaited = 0;
    int is_closing = !step->payload;
    if (outcome == PYGEN_NEXT && !is_closing)
        return PYGEN_RETURN;
    Py_CLEAR(*result);
    if (outcome == PYGEN_NEXT) {
        PyErr_SetString(PyExc_RuntimeError, "async generator ignored GeneratorExit");
        return PYGEN_ERROR;
    }
    if (outcome == PYGEN_RETURN)
        PyErr_SetNone(PyExc_StopAsyncIteration);
    if (!PyErr_ExceptionMatches(PyExc_StopAsyncIteration) && !PyErr_ExceptionMatches(PyExc_GeneratorExit))
        return PYGEN_ERROR;
    generator->is_closed = 1;
    if (!is_closing)
        return PYGEN_ERROR;
    PyErr_Clear();
    *result = Py_NewRef(Py_None);
    return PYGEN_RETURN;
}

/* The first send to the awaitable of `athrow` or `aclose`. */
PYL_COLD PySendResult pyl_step_start_throw(PyThreadState *thread, PylAsyncStep *step, PyObject *sent,
                                           PyObject **result) {
    PylGenerator *generator = step->generator;
    if (generator->is_closed) {
        step->phase = PYL_STEP_DONE;
        PyErr_SetNone(PyExc_StopAsyncIteration);
        return PYGEN_ERROR;
    }
    if (sent != Py_None) {
        PyErr_SetString(PyExc_RuntimeError, "can't send non-None value to a just-started coroutine");
        return PYGEN_ERROR;
    }
    pyl_step_begin(step);
    PyObject *const *arguments = step->payload ? ((PyTupleObject *)step->payload)->ob_item : &PyExc_GeneratorExit;
    Py_ssize_t count = step->payload ? PyTuple_GET_SIZE(step->payload) : 1;
    if (!step->payload)
        generator->is_closed = 1;
    if ((count < 1 || count > 3) && pyl_check_throw("athrow", count) < 0)
        return pyl_step_conclude(step, PYGEN_ERROR, result);
    return pyl_step_conclude(step, pyl_generator_throw(thread, generator, 0, arguments, count, result), result);
}

static PySendResult pyl_step_send_slot(PyObject *self, PyObject *sent, PyObject **result) {
    PylAsyncStep *step = (PylAsyncStep *)self;
    PyThreadState *thread = pyl_current_thread();
    *result = NULL;
    if (!pyl_is_send_step(step) && step->phase != PYL_STEP_DONE && pyl_is_finished(step->generator)) {
        step->phase = PYL_STEP_DONE;
        *result = Py_NewRef(Py_None);
        return PYGEN_RETURN;
    }
    if (pyl_step_check(step) < 0)
        return PYGEN_ERROR;
    if (step->phase == PYL_STEP_NEW && !pyl_is_send_step(step))
        return pyl_step_start_throw(thread, step, sent, result);
    if (step->phase == PYL_STEP_NEW && sent == Py_None)
        sent = step->payload;
    pyl_step_begin(step);
    return pyl_step_conclude(step, pyl_generator_send(thread, step->generator, sent, result), result);
}

static PyObject *pyl_step_send(PyObject *self, PyObject *sent) {
    PyObject *result;
    PySendResult outcome = pyl_step_send_slot(self, sent, &result);
    return pyl_yield_or_stop(outcome, result);
}

static PyObject *pyl_step_next(PyObject *self) {
    return pyl_step_send(self, Py_None);
}

PYL_COLD PyObject *pyl_step_throw(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    PylAsyncStep *step = (PylAsyncStep *)self;
    if (step->phase == PYL_STEP_DONE || pyl_has_revised_steps()) {
        if (pyl_step_check(step) < 0)
            return NULL;
        pyl_step_begin(step);
    }
    PyObject *result = NULL;
    PySendResult outcome = PYGEN_ERROR;
    if (pyl_check_throw("throw", count) == 0)
        outcome = pyl_generator_throw(pyl_current_thread(), step->generator, 1, arguments, count, &result);
    outcome = pyl_step_conclude(step, outcome, &result);
    return pyl_yield_or_stop(outcome, result);
}

PYL_COLD PyObject *pyl_step_close(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    PylAsyncStep *step = (PylAsyncStep *)self;
    if (!PYL_SINCE_313 || step->phase == PYL_STEP_DONE) {
        step->phase = PYL_STEP_DONE;
        Py_RETURN_NONE;
    }
    if (pyl_status_of(pyl_step_throw(self, &PyExc_GeneratorExit, 1)) == 0)
        return PyErr_Format(PyExc_RuntimeError, "coroutine ignored GeneratorExit");
    if (pyl_swallow(PyExc_StopIteration) || pyl_swallow(PyExc_StopAsyncIteration) || pyl_swallow(PyExc_GeneratorExit))
        Py_RETURN_NONE;
    return NULL;
}

static PyMethodDef pyl_step_methods[] = {
    PYL_SEND_METHODS(pyl_step_send, pyl_step_throw, pyl_step_close),
    {0},
};

static PyAsyncMethods pyl_step_as_async = {.am_await = PyObject_SelfIter, .am_send = pyl_step_send_slot};

#define PYL_STEP_TYPE(name)                                                                                            \
    {                                                                                                                  \
        .ob_base = {PyObject_HEAD_INIT(NULL) 0},                                                                       \
        .tp_name = name,                                                                                               \
        .tp_basicsize = sizeof(PylAsyncStep),                                                                          \
        .tp_dealloc = pyl_step_dealloc,                                                                                \
        .tp_as_async = &pyl_step_as_async,                                                                             \
        .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,                       \
        .tp_traverse = pyl_step_traverse,                                                                              \
        .tp_iter = PyObject_SelfIter,                                                                                  \
        .tp_iternext = pyl_step_next,                                                                                  \
        .tp_methods = pyl_step_methods,                                                                                \
        .tp_finalize = pyl_step_finalize,                                                                              \
    }

static PyTypeObject pyl_async_step_type = PYL_STEP_TYPE("async_generator_asend");
static PyTypeObject pyl_async_throw_type = PYL_STEP_TYPE("async_generator_athrow");

/* Tells the event loop of the generator, through the hooks of `sys.set_asyncgen_hooks`. */
PYL_COLD int pyl_run_async_hooks(PylGenerator *generator) {
    PyThreadState *thread = pyl_current_thread();
    generator->has_run_hooks = 1;
    generator->origin_or_finalizer = Py_XNewRef(thread->async_gen_finalizer);
    PyObject *hook = Py_XNewRef(thread->async_gen_firstiter);
    int status = hook ? pyl_status_of(PyObject_CallOneArg(hook, (PyObject *)generator)) : 0;
    Py_XDECREF(hook);
    return status;
}

PYL_OUTLINE PyObject *pyl_step_new(PyTypeObject *type, PyObject *self, PyObject *payload) {
    PylGenerator *generator = (PylGenerator *)self;
    if (!generator->has_run_hooks && pyl_run_async_hooks(generator) < 0)
        return NULL;
    PylAsyncStep *step = PyObject_GC_New(PylAsyncStep, type);
    if (step) {
        step->generator = (PylGenerator *)Py_NewRef(self);
        step->payload = Py_XNewRef(payload);
        step->phase = PYL_STEP_NEW;
        PyObject_GC_Track(step);
    }
    return (PyObject *)step;
}

static PyObject *pyl_async_generator_send(PyObject *self, PyObject *sent) {
    return pyl_step_new(pyl.async_step_type, self, sent);
}

static PyObject *pyl_async_generator_next(PyObject *self) {
    return pyl_step_new(pyl.async_step_type, self, Py_None);
}

static PyObject *pyl_async_generator_throw(PyObject *self, PyObject *arguments) {
    Py_ssize_t count = PyTuple_GET_SIZE(arguments);
    /* Up to 3.13, a wrong number of arguments is reported only when the result is awaited. */
    if ((PYL_SINCE_314 || count > 1) && pyl_check_throw("athrow", PYL_SINCE_314 ? count : 2) < 0)
        return NULL;
    return pyl_step_new(pyl.async_throw_type, self, arguments);
}

static PyObject *pyl_async_generator_close(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    return pyl_step_new(pyl.async_throw_type, self, NULL);
}

static PyGetSetDef pyl_async_generator_fields[] = {
    PYL_COMMON_FIELDS("ag", "async generator"),
    PYL_FIELD("ag_await", DELEGATE),
    PYL_FIELD("ag_running", AWAITED),
#if PYL_SINCE_312
    PYL_FIELD("ag_suspended", SUSPENDED),
#endif
#if PYL_SINCE_315
    PYL_FIELD("ag_state", STATE),
#endif
    {0},
};

static PyMethodDef pyl_async_generator_methods[] = {
    {"asend", pyl_async_generator_send, METH_O, NULL},
    {"athrow", pyl_async_generator_throw, METH_VARARGS, NULL},
    {"aclose", pyl_async_generator_close, METH_NOARGS, NULL},
    PYL_SIZEOF,
    PYL_CLASS_GETITEM,
    {0},
};

static PyAsyncMethods pyl_async_generator_as_async = {.am_aiter = PyObject_SelfIter,
                                                      .am_anext = pyl_async_generator_next};

static PyTypeObject pyl_async_generator_type =
    PYL_RESUMABLE_TYPE("async_generator", &pyl_async_generator_as_async, NULL, NULL, pyl_async_generator_methods,
                       pyl_async_generator_fields);
