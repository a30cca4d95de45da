/* The type of compiled generators, and the slots and attributes that coroutines and async generators share with it.
 * Each type has the name of the interpreter's own, and gives that as its instances' `__class__`. */

#define PYL_METHOD(function) ((PyCFunction)(void (*)(void))(function))

static int pyl_generator_traverse(PyObject *self, visitproc visit, void *arg) {
    PylGenerator *generator = (PylGenerator *)self;
    PylResumable *state = pyl_generator_state(generator);
    PylFrame *frame = &generator->frame;
    Py_VISIT(generator->name);
    Py_VISIT(generator->qualname);
    Py_VISIT(generator->origin_or_finalizer);
    Py_VISIT(generator->handled.exc_value);
    if (generator->phase != FRAME_CLEARED) {
        Py_VISIT(frame->frame_obj);
        Py_VISIT(frame->f_locals);
        Py_VISIT(pyl_peek(frame->PYL_FRAME_FUNCTION));
        for (int i = 0; i < pyl_variable_count(frame); i++)
            Py_VISIT(pyl_local_peek(frame, i));
    }
    /* A running body may have moved a reference out of a slot without clearing the slot yet. */
    if (generator->phase != FRAME_EXECUTING && state->point != PYL_FINISHED) {
        Py_VISIT(state->delegate);
        for (int i = 0; i < pyl_generator_entry(generator)->slot_count; i++)
            Py_VISIT(state->slots[i].object);
    }
    return 0;
}

/* Hands the exception in flight to `sys.unraisablehook`. */
PYL_COLD void pyl_report_ignored(const char *activity, PyObject *generator) {
#if PYL_SINCE_314
    PyErr_FormatUnraisable("Exception ignored while %s %R", activity, generator);
#else
    (void)activity;
    PyErr_WriteUnraisable(generator);
#endif
}

PYL_COLD int pyl_warn_unawaited(PyObject *coroutine) {
    PyObject *warnings = PyImport_ImportModule("warnings");
    if (warnings) {
        int status = pyl_status_of(PyObject_CallMethod(warnings, "_warn_unawaited_coroutine", "(O)", coroutine));
        Py_DECREF(warnings);
        if (status == 0 || PyErr_ExceptionMatches(PyExc_RuntimeWarning))
            return status;
        if (!pyl_swallow(PyExc_AttributeError))
            pyl_report_ignored("finalizing coroutine", coroutine);
    }
    PyErr_Clear();
    return PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "coroutine '%S' was never awaited",
                            ((PylGenerator *)coroutine)->qualname);
}

static void pyl_generator_finalize(PyObject *self) {
    PylGenerator *generator = (PylGenerator *)self;
    if (pyl_is_finished(generator))
        return;
    PyThreadState *thread = pyl_current_thread();
    PyObject *in_flight = pyl_take_exception(thread);
    const char *activity = pyl_is_coroutine(self) ? "finalizing coroutine" : "finalizing generator";
    int status;
    if (Py_IS_TYPE(self, pyl.async_generator_type) && generator->origin_or_finalizer && !generator->is_closed) {
        status = pyl_status_of(PyObject_CallOneArg(generator->origin_or_finalizer, self));
    } else if (pyl_is_coroutine(self) && generator->phase == FRAME_CREATED) {
        status = pyl_warn_unawaited(self);
    } else {
        status = pyl_status_of(pyl_generator_close(thread, generator));
        activity = "closing generator";
    }
    if (status < 0)
        pyl_report_ignored(activity, self);
    pyl_put_exception(thread, in_flight);
}

/* Whether closing it would do nothing but release what it holds. */
PYL_INLINE int pyl_closes_quietly(PylGenerator *generator) {
    PylResumable *state = pyl_generator_state(generator);
    return Py_IS_TYPE(generator, pyl.generator_type) && generator->phase == FRAME_SUSPENDED && state->is_bare &&
           !state->delegate && !generator->frame.frame_obj;
}

static void pyl_generator_free(void *object) {
    PyObject *self = (PyObject *)object;
    PylGenerator *generator = (PylGenerator *)object;
    pyl_untrack(self);
    if (generator->weak_references)
        PyObject_ClearWeakRefs(self);
    if (!pyl_is_finished(generator) && !pyl_closes_quietly(generator)) {
        PyObject_GC_Track(self);
        if (PyObject_CallFinalizerFromDealloc(self) < 0)
            return;
        PyObject_GC_UnTrack(self);
    }
    if (generator->phase == FRAME_CLEARED)
        pyl_generator_abandon(generator);
    else
        pyl_generator_finish(generator);
    Py_XDECREF(generator->origin_or_finalizer);
    Py_XDECREF(generator->handled.exc_value);
    Py_DECREF(generator->name);
    Py_DECREF(generator->qualname);
    Py_DECREF(pyl_generator_code(generator));
    if (PYL_RECYCLES)
        pyl_free_block((PyGC_Head *)self - 1, sizeof(PyGC_Head) + pyl_generator_state(generator)->size);
    else
        PyObject_GC_Del(self);
}

/* Each of a long chain may hold the next. */
static void pyl_generator_dealloc(PyObject *self) {
    if (PYL_LIKELY(pyl_has_stack()))
        pyl_generator_free(self);
    else
        pyl_run_with_stack(pyl_current_thread(), pyl_generator_free, self, 0);
}

#if !PYL_SINCE_313
static PyCFunction pyl_builtin_frame_clear;

/* `frame.clear()` finalizes the generator that owns the frame, and would do so by running the stub. */
PYL_COLD PyObject *pyl_frame_clear_method(PyObject *self, PyObject *nothing) {
    PylFrame *frame = ((PyFrameObject *)self)->f_frame;
    PylGenerator *owner = (PylGenerator *)((char *)frame - offsetof(PylGenerator, frame));
    if (frame->owner != FRAME_OWNED_BY_GENERATOR || !pyl_is_resumable((PyObject *)owner) ||
        owner->phase == FRAME_EXECUTING)
        return pyl_builtin_frame_clear(self, nothing);
    Py_INCREF(owner);
    pyl_generator_finalize((PyObject *)owner);
    Py_DECREF(owner);
    Py_RETURN_NONE;
}

PYL_COLD void pyl_wrap_frame_clear(void) {
    PyObject *method = pyl_genuine_member((PyObject *)&PyFrame_Type, "clear");
    if (Py_IS_TYPE(method, &PyMethodDescr_Type)) {
        static PyMethodDef definition;
        definition = *((PyMethodDescrObject *)method)->d_method;
        pyl_builtin_frame_clear = definition.ml_meth;
        definition.ml_meth = pyl_frame_clear_method;
        ((PyMethodDescrObject *)method)->d_method = &definition;
    }
}
#endif

static PyObject *pyl_generator_repr(PyObject *self) {
    return PyUnicode_FromFormat("<%s object %S at %p>", Py_TYPE(self)->tp_name, ((PylGenerator *)self)->qualname, self);
}

static PyObject *pyl_generator_next(PyObject *self) {
    PyObject *result;
    PySendResult outcome = pyl_generator_send(pyl_current_thread(), (PylGenerator *)self, Py_None, &result);
    if (PYL_LIKELY(outcome == PYGEN_NEXT))
        return result;
    if (result != Py_None)
        return pyl_yield_or_stop(outcome, result);
    Py_DECREF(result);
    return NULL;
}

static PySendResult pyl_generator_send_slot(PyObject *self, PyObject *sent, PyObject **result) {
    return pyl_generator_send(pyl_current_thread(), (PylGenerator *)self, sent ? sent : Py_None, result);
}

static PyObject *pyl_generator_send_method(PyObject *self, PyObject *sent) {
    PyObject *result;
    PySendResult outcome = pyl_generator_send_slot(self, sent, &result);
    return pyl_yield_or_stop(outcome, result);
}

/* Checks the number of arguments of `throw` or `athrow`. */
PYL_COLD int pyl_check_throw(const char *method, Py_ssize_t count) {
    if (count < 1 || count > 3) {
        PyErr_Format(PyExc_TypeError, "%s expected at %s, got %zd", method,
                     count < 1 ? "least 1 argument" : "most 3 arguments", count);
        return -1;
    }
    if (!PYL_SINCE_312 || count == 1)
        return 0;
    return PyErr_WarnFormat(
        PyExc_DeprecationWarning, 1,
        "the (type, exc, tb) signature of %s() is deprecated, use the single-arg signature instead.", method);
}

static PyObject *pyl_generator_throw_method(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    if (pyl_check_throw("throw", count) < 0)
        return NULL;
    PyObject *result;
    PySendResult outcome =
        pyl_generator_throw(pyl_current_thread(), (PylGenerator *)self, 1, arguments, count, &result);
    return pyl_yield_or_stop(outcome, result);
}

static PyObject *pyl_generator_close_method(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    return pyl_generator_close(pyl_current_thread(), (PylGenerator *)self);
}

/* The inherited method would take the word after the header for a number of items. */
static PyObject *pyl_generator_sizeof(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    PylGenerator *generator = (PylGenerator *)self;
    size_t slots = (size_t)pyl_generator_entry(generator)->slot_count * sizeof(PylSlot);
    return PyLong_FromSize_t(generator->state_offset + sizeof(PylResumable) + slots);
}

typedef enum {
    PYL_FIELD_NAME,
    PYL_FIELD_QUALNAME,
    PYL_FIELD_CLASS,
    PYL_FIELD_CODE,
    PYL_FIELD_FRAME,
    PYL_FIELD_DELEGATE,
    PYL_FIELD_RUNNING,
    PYL_FIELD_SUSPENDED,
    PYL_FIELD_AWAITED,
    PYL_FIELD_ORIGIN,
    PYL_FIELD_STATE,
} PylGeneratorField;

PYL_COLD int pyl_audit_field(PyObject *self, const char *field) {
    char name[sizeof "gi_frame"];
    const char *prefix = pyl_is_coroutine(self) ? "cr" : Py_IS_TYPE(self, pyl.generator_type) ? "gi" : "ag";
    PyOS_snprintf(name, sizeof name, "%s_%s", prefix, field);
    return PySys_Audit("object.__getattr__", "Os", self, name);
}

PYL_COLD PyObject *pyl_state_name(PylGenerator *generator) {
    const char *kind = pyl_is_coroutine(generator)                 ? "CORO"
                       : Py_IS_TYPE(generator, pyl.generator_type) ? "GEN"
                                                                   : "AGEN";
    const char *state = generator->phase == FRAME_CREATED     ? "CREATED"
                        : generator->phase == FRAME_EXECUTING ? "RUNNING"
                        : pyl_is_finished(generator)          ? "CLOSED"
                                                              : "SUSPENDED";
    PyObject *name = PyUnicode_FromFormat("%s_%s", kind, state);
    if (name)
        PyUnicode_InternInPlace(&name);
    return name;
}

PYL_COLD PyObject *pyl_generator_get(PyObject *self, void *field) {
    PylGenerator *generator = (PylGenerator *)self;
    PyObject *value = NULL;
    switch ((PylGeneratorField)(uintptr_t)field) {
    case PYL_FIELD_NAME:
        return Py_NewRef(generator->name);
    case PYL_FIELD_QUALNAME:
        return Py_NewRef(generator->qualname);
    case PYL_FIELD_CLASS:
        return Py_NewRef(pyl_builtin_type_of(self));
    case PYL_FIELD_CODE:
        return pyl_audit_field(self, "code") < 0 ? NULL : Py_NewRef(pyl_generator_code(generator));
    case PYL_FIELD_FRAME:
        if (pyl_audit_field(self, "frame") < 0)
            return NULL;
        if (!pyl_is_finished(generator))
            return (PyObject *)pyl_frame_object(pyl_current_thread(), &generator->frame);
        break;
    case PYL_FIELD_DELEGATE:
        value = pyl_suspended_delegate(generator);
        break;
    case PYL_FIELD_RUNNING:
        return pyl_boolean(generator->phase == FRAME_EXECUTING);
    case PYL_FIELD_SUSPENDED:
        return pyl_boolean(generator->phase == FRAME_SUSPENDED);
    case PYL_FIELD_AWAITED:
        return pyl_boolean(generator->is_awaited);
    case PYL_FIELD_STATE:
        return pyl_state_name(generator);
    case PYL_FIELD_ORIGIN:
        value = generator->origin_or_finalizer;
        break;
    }
    return Py_NewRef(value ? value : Py_None);
}

PYL_COLD int pyl_generator_rename(PyObject *self, PyObject *value, void *field) {
    PylGenerator *generator = (PylGenerator *)self;
    int is_qualname = (uintptr_t)field == PYL_FIELD_QUALNAME;
    if (!value || !PyUnicode_Check(value)) {
        PyErr_Format(PyExc_TypeError, "__%sname__ must be set to a string object", is_qualname ? "qual" : "");
        return -1;
    }
    return pyl_replace_word(is_qualname ? &generator->qualname : &generator->name, Py_NewRef(value));
}

#define PYL_FIELD(name, field) {name, pyl_generator_get, NULL, NULL, (void *)PYL_FIELD_##field}
#define PYL_COMMON_FIELDS(prefix, kind)                                                                                \
    {"__name__", pyl_generator_get, pyl_generator_rename, "name of the " kind, (void *)PYL_FIELD_NAME},                \
        {"__qualname__", pyl_generator_get, pyl_generator_rename, "qualified name of the " kind,                       \
         (void *)PYL_FIELD_QUALNAME},                                                                                  \
        PYL_FIELD("__class__", CLASS), PYL_FIELD(prefix "_code", CODE), PYL_FIELD(prefix "_frame", FRAME)

#define PYL_SEND_METHODS(send, throw, close)                                                                           \
    {"send", send, METH_O, NULL}, {"throw", PYL_METHOD(throw), METH_FASTCALL, NULL}, {                                 \
        "close", close, METH_NOARGS, NULL                                                                              \
    }
#define PYL_SIZEOF {"__sizeof__", pyl_generator_sizeof, METH_NOARGS, NULL}
#define PYL_CLASS_GETITEM {"__class_getitem__", Py_GenericAlias, METH_O | METH_CLASS, NULL}

#define PYL_RESUMABLE_TYPE(name, as_async, iter, next, methods, fields)                                                \
    {.ob_base = {PyObject_HEAD_INIT(NULL) 0},                                                                          \
     .tp_name = name,                                                                                                  \
     .tp_basicsize = sizeof(PylGenerator),                                                                             \
     .tp_itemsize = sizeof(PyObject *),                                                                                \
     .tp_dealloc = pyl_generator_dealloc,                                                                              \
     .tp_as_async = as_async,                                                                                          \
     .tp_repr = pyl_generator_repr,                                                                                    \
     .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,                          \
     .tp_traverse = pyl_generator_traverse,                                                                            \
     .tp_weaklistoffset = offsetof(PylGenerator, weak_references),                                                     \
     .tp_iter = iter,                                                                                                  \
     .tp_iternext = next,                                                                                              \
     .tp_methods = methods,                                                                                            \
     .tp_getset = fields,                                                                                              \
     .tp_finalize = pyl_generator_finalize}

static PyGetSetDef pyl_generator_fields[] = {
    PYL_COMMON_FIELDS("gi", "generator"),
    PYL_FIELD("gi_yieldfrom", DELEGATE),
    PYL_FIELD("gi_running", RUNNING),
    PYL_FIELD("gi_suspended", SUSPENDED),
#if PYL_SINCE_315
    PYL_FIELD("gi_state", STATE),
#endif
    {0},
};

static PyMethodDef pyl_generator_methods[] = {
    PYL_SEND_METHODS(pyl_generator_send_method, pyl_generator_throw_method, pyl_generator_close_method),
    PYL_SIZEOF,
#if PYL_SINCE_313
    PYL_CLASS_GETITEM,
#endif
    {0},
};

static PyAsyncMethods pyl_generator_as_async = {.am_send = pyl_generator_send_slot};

static PyTypeObject pyl_generator_type =
    PYL_RESUMABLE_TYPE("generator", &pyl_generator_as_async, PyObject_SelfIter, pyl_generator_next,
                       pyl_generator_methods, pyl_generator_fields);
