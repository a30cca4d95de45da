/* The type of compiled coroutines, and what `await`, `yield from` and `async for` do to their operands. */

/* What `__await__` gives. */
typedef struct {
    PyObject ob_base;
    PyObject *coroutine;
    int stands_in; /* It was made for an interpreted `await`, which would hold the coroutine itself. */
} PylCoroutineWrapper;

#define PYL_WRAPPED(self) (((PylCoroutineWrapper *)(self))->coroutine)

static void pyl_wrapper_dealloc(PyObject *self) {
    PyObject_GC_UnTrack(self);
    Py_DECREF(PYL_WRAPPED(self));
    PyObject_GC_Del(self);
}

static int pyl_wrapper_traverse(PyObject *self, visitproc visit, void *arg) {
    return visit(PYL_WRAPPED(self), arg);
}

static PyObject *pyl_wrapper_next(PyObject *self) {
    return pyl_generator_next(PYL_WRAPPED(self));
}

static PySendResult pyl_wrapper_send_slot(PyObject *self, PyObject *sent, PyObject **result) {
    return pyl_generator_send_slot(PYL_WRAPPED(self), sent, result);
}

static PyObject *pyl_wrapper_send(PyObject *self, PyObject *sent) {
    return pyl_generator_send_method(PYL_WRAPPED(self), sent);
}

static PyObject *pyl_wrapper_throw(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    return pyl_generator_throw_method(PYL_WRAPPED(self), arguments, count);
}

static PyObject *pyl_wrapper_close(PyObject *self, PyObject *nothing) {
    return pyl_generator_close_method(PYL_WRAPPED(self), nothing);
}

/* An interpreted coroutine gives this wrapper as its `cr_await`, where tools that walk a task's stack expect the
 * coroutine itself. */
static PyObject *pyl_wrapper_get(PyObject *self, PyObject *name) {
    if (((PylCoroutineWrapper *)self)->stands_in)
        return PyObject_GetAttr(PYL_WRAPPED(self), name);
    return PyObject_GenericGetAttr(self, name);
}

static PyMethodDef pyl_wrapper_methods[] = {
    PYL_SEND_METHODS(pyl_wrapper_send, pyl_wrapper_throw, pyl_wrapper_close),
    {0},
};

static PyAsyncMethods pyl_wrapper_as_async = {.am_send = pyl_wrapper_send_slot};

static PyTypeObject pyl_coroutine_wrapper_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "coroutine_wrapper",
    .tp_basicsize = sizeof(PylCoroutineWrapper),
    .tp_dealloc = pyl_wrapper_dealloc,
    .tp_as_async = &pyl_wrapper_as_async,
    .tp_getattro = pyl_wrapper_get,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_traverse = pyl_wrapper_traverse,
    .tp_iter = PyObject_SelfIter,
    .tp_iternext = pyl_wrapper_next,
    .tp_methods = pyl_wrapper_methods,
};

static PyObject *pyl_coroutine_wrap(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    PylCoroutineWrapper *wrapper = PyObject_GC_New(PylCoroutineWrapper, pyl.coroutine_wrapper_type);
    if (wrapper) {
        wrapper->coroutine = Py_NewRef(self);
        wrapper->stands_in = 0;
        PyObject_GC_Track(wrapper);
    }
    return (PyObject *)wrapper;
}

PYL_COLD PyObject *pyl_reject_second_await(void) {
    PyErr_SetString(PyExc_RuntimeError, "coroutine is being awaited already");
    return NULL;
}

PYL_COLD PyObject *pyl_reject_await(PyObject *object) {
    const char *format =
        PYL_SINCE_314 ? "'%.100s' object can't be awaited" : "object %.100s can't be used in 'await' expression";
    return PyErr_Format(PyExc_TypeError, format, Py_TYPE(object)->tp_name);
}

static PyObject *pyl_coroutine_await(PyObject *self) {
    if (pyl_suspended_delegate((PylGenerator *)self))
        return pyl_reject_second_await();
    PyObject *wrapper = pyl_coroutine_wrap(self, NULL);
    if (wrapper)
        ((PylCoroutineWrapper *)wrapper)->stands_in = 1;
    return wrapper;
}

PYL_INLINE int pyl_may_delegate_to_coroutines(PylFrame *frame) {
    return pyl_code_of(frame)->co_flags & (CO_COROUTINE | CO_ITERABLE_COROUTINE);
}

/* Whether it is a compiled coroutine under Cython's `iterable_coroutine`. */
PYL_INLINE int pyl_is_iterable_coroutine(PyObject *object) {
    return pyl_is_coroutine(object) && pyl_generator_code((PylGenerator *)object)->co_flags & CO_ITERABLE_COROUTINE;
}

/* A `tp_iter` with no `__iter__`, for the `yield from` of an interpreted generator under `types.coroutine`. */
static PyObject *pyl_coroutine_iter(PyObject *self) {
    PylFrame *frame = PYL_CURRENT_FRAME(pyl_current_thread());
    PyCodeObject *code = frame ? pyl_code_of(frame) : NULL;
    if (pyl_is_iterable_coroutine(self) ||
        (code && PyCode_Check(code) && code->co_flags & CO_ITERABLE_COROUTINE && !pyl_any_entry(code)))
        return pyl_coroutine_wrap(self, NULL);
    return PyErr_Format(PyExc_TypeError, "'coroutine' object is not iterable");
}

/* An `am_await` with no `__await__`, for an interpreted `await` of a compiled generator under `types.coroutine`. */
static PyObject *pyl_generator_await(PyObject *self) {
    int is_awaitable = pyl_generator_code((PylGenerator *)self)->co_flags & CO_ITERABLE_COROUTINE;
    return is_awaitable ? Py_NewRef(self) : pyl_reject_await(self);
}

static PyGetSetDef pyl_coroutine_fields[] = {
    PYL_COMMON_FIELDS("cr", "coroutine"),
    PYL_FIELD("cr_await", DELEGATE),
    PYL_FIELD("cr_running", RUNNING),
    PYL_FIELD("cr_suspended", SUSPENDED),
    PYL_FIELD("cr_origin", ORIGIN),
#if PYL_SINCE_315
    PYL_FIELD("cr_state", STATE),
#endif
    {0},
};

static PyMethodDef pyl_coroutine_methods[] = {
    PYL_SEND_METHODS(pyl_generator_send_method, pyl_generator_throw_method, pyl_generator_close_method),
    PYL_SIZEOF,
    {"__await__", pyl_coroutine_wrap, METH_NOARGS | METH_COEXIST, NULL},
#if PYL_SINCE_313
    PYL_CLASS_GETITEM,
#endif
    {0},
};

static PyAsyncMethods pyl_coroutine_as_async = {.am_await = pyl_coroutine_await, .am_send = pyl_generator_send_slot};

static PyTypeObject pyl_coroutine_type =
    PYL_RESUMABLE_TYPE("coroutine", &pyl_coroutine_as_async, NULL, NULL, pyl_coroutine_methods, pyl_coroutine_fields);

/* Whether `await` takes this as it is, whether it is compiled or not. */
PYL_INLINE int pyl_is_any_coroutine(PyObject *object) {
    if (pyl_is_coroutine(object) || PyCoro_CheckExact(object))
        return 1;
    return (Py_IS_TYPE(object, pyl.generator_type) || PyGen_CheckExact(object)) &&
           pyl_generator_code((PylGenerator *)object)->co_flags & CO_ITERABLE_COROUTINE;
}

PYL_INLINE unaryfunc pyl_await_slot(PyObject *object) {
    PyAsyncMethods *methods = Py_TYPE(object)->tp_as_async;
    return methods && !Py_IS_TYPE(object, pyl.generator_type) ? methods->am_await : NULL;
}

PYL_OUTLINE PyObject *pyl_awaitable_iterator(PyObject *awaitable) {
    if (pyl_is_any_coroutine(awaitable))
        return Py_NewRef(awaitable);
    unaryfunc slot = pyl_await_slot(awaitable);
    if (!slot)
        return pyl_reject_await(awaitable);
    PyObject *iterator = slot(awaitable);
    if (!iterator || (!pyl_is_any_coroutine(iterator) && PyIter_Check(iterator)))
        return iterator;
#if PYL_SINCE_315
    if (pyl_is_any_coroutine(iterator))
        PyErr_Format(PyExc_TypeError, "%T.__await__() must return an iterator, not coroutine", awaitable);
    else
        PyErr_Format(PyExc_TypeError, "%T.__await__() must return an iterator, not %T", awaitable, iterator);
#else
    if (pyl_is_any_coroutine(iterator))
        PyErr_SetString(PyExc_TypeError, "__await__() returned a coroutine");
    else
        PyErr_Format(PyExc_TypeError, "__await__() returned non-iterator of type '%.100s'", Py_TYPE(iterator)->tp_name);
#endif
    Py_DECREF(iterator);
    return NULL;
}

/* Whether a coroutine, compiled or not, is suspended in an `await`, which is the only place where one can be. */
PYL_INLINE int pyl_is_awaiting(PyObject *object) {
    if (!pyl_is_coroutine(object) && !PyCoro_CheckExact(object))
        return 0;
    int phase = ((PylGenerator *)object)->phase;
    return phase > FRAME_CREATED && phase < FRAME_EXECUTING;
}

PYL_API PyObject *pyl_get_awaitable(PyObject *awaitable, int origin) {
    if (pyl_is_coroutine(awaitable) && ((PylGenerator *)awaitable)->phase == FRAME_CREATED)
        return awaitable;
    PyObject *iterator = NULL;
    if (origin && !pyl_is_any_coroutine(awaitable) && !pyl_await_slot(awaitable))
        PyErr_Format(PyExc_TypeError,
                     "'async with' received an object from %s that does not implement __await__: %.100s",
                     origin == 1 ? "__aenter__" : "__aexit__", Py_TYPE(awaitable)->tp_name);
    else
        iterator = pyl_is_awaiting(awaitable) ? pyl_reject_second_await() : pyl_awaitable_iterator(awaitable);
    Py_DECREF(awaitable);
    return iterator;
}

PYL_API PyObject *pyl_get_yield_from_iter(PylFrame *frame, PyObject *iterable) {
    PyObject *iterator = NULL;
    if (!pyl_is_coroutine(iterable) && !PyCoro_CheckExact(iterable))
        iterator = pyl_get_iter(iterable);
    else if (pyl_may_delegate_to_coroutines(frame) || pyl_is_iterable_coroutine(iterable))
        return iterable;
    else
        PyErr_SetString(PyExc_TypeError, "cannot 'yield from' a coroutine object in a non-coroutine generator");
    Py_DECREF(iterable);
    return iterator;
}

PYL_INLINE unaryfunc pyl_async_next_slot(PyObject *object) {
    return Py_TYPE(object)->tp_as_async ? Py_TYPE(object)->tp_as_async->am_anext : NULL;
}

PYL_API PyObject *pyl_get_async_iter(PyObject *iterable) {
    PyAsyncMethods *methods = Py_TYPE(iterable)->tp_as_async;
    PyObject *iterator = NULL;
    if (!methods || !methods->am_aiter) {
        PyErr_Format(PyExc_TypeError, "'async for' requires an object with __aiter__ method, got %.100s",
                     Py_TYPE(iterable)->tp_name);
    } else if ((iterator = methods->am_aiter(iterable)) && !pyl_async_next_slot(iterator)) {
        PyErr_Format(PyExc_TypeError,
                     "'async for' received an object from __aiter__ that does not implement __anext__: %.100s",
                     Py_TYPE(iterator)->tp_name);
        Py_CLEAR(iterator);
    }
    Py_DECREF(iterable);
    return iterator;
}

PYL_API PyObject *pyl_get_async_next(PyObject *iterator) {
    unaryfunc slot = pyl_async_next_slot(iterator);
    if (!slot)
        return PyErr_Format(PyExc_TypeError, "'async for' requires an iterator with __anext__ method, got %.100s",
                            Py_TYPE(iterator)->tp_name);
    PyObject *step = slot(iterator);
    if (!step || Py_IS_TYPE(step, pyl.async_step_type))
        return step;
    PyObject *awaitable = pyl_awaitable_iterator(step);
    if (!awaitable)
        pyl_raise_caused(pyl_current_thread(), PyExc_TypeError,
                         "'async for' received an invalid object from __anext__: %.100s", Py_TYPE(step)->tp_name);
    Py_DECREF(step);
    return awaitable;
}

PYL_API int pyl_take_async_stop(PyThreadState *thread) {
    (void)thread;
    return pyl_swallow(PyExc_StopAsyncIteration);
}
