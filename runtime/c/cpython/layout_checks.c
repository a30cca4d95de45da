/* A patch release may move what the internal headers describe. These compare the running interpreter with them. */

/* A field that moved takes those after it along, so the ones that public functions show vouch for the ones before. */
PYL_COLD int pyl_thread_fields_hold(PyThreadState *thread) {
    PyObject *dict = PyThreadState_GetDict();
    if (thread->dict != dict || thread->thread_id != PyThread_get_thread_ident() ||
        thread->id != PyThreadState_GetID(thread))
        return 0;
    int tracing = thread->tracing;
    PyThreadState_EnterTracing(thread);
    int holds = thread->tracing == tracing + 1;
    PyThreadState_LeaveTracing(thread);
    PyErr_SetNone(PyExc_ImportError);
    holds &= PYL_IS_RAISING(thread);
    PyErr_Clear();
    holds &= !PYL_IS_RAISING(thread);
#if PYL_SINCE_312 && !PYL_SINCE_314
    int left = thread->c_recursion_remaining;
    if (Py_EnterRecursiveCall("") == 0) {
        holds &= thread->c_recursion_remaining == left - 1;
        Py_LeaveRecursiveCall();
    }
    PyErr_Clear();
#endif
    _PyErr_StackItem *handled = thread->exc_info;
    while (holds && handled->previous_item)
        handled = handled->previous_item;
    return holds && handled == &thread->exc_state;
}

PYL_COLD int pyl_stack_limits_hold(PyThreadState *thread) {
#if PYL_SINCE_314
    const size_t widest_margin = (size_t)1 << 20;
    PylStackLimits *limits = pyl_stack_limits(thread);
    return limits->hard < limits->soft && limits->soft - limits->hard <= widest_margin && limits->soft < limits->top;
#else
    return thread != NULL;
#endif
}

/* Those up to its dict, which are the state of the collector, the hook that evaluates frames, and its features. */
PYL_COLD int pyl_interpreter_fields_hold(PyInterpreterState *interpreter) {
    PyObject *dict = PyInterpreterState_GetDict(interpreter);
    return interpreter->dict == dict && interpreter->gc.enabled == PyGC_IsEnabled();
}

/* For a module that reports to `sys.monitoring`. The two fields that this looks at enclose those that it reads. */
PYL_COLD int pyl_monitoring_layout_holds(PyInterpreterState *interpreter) {
#if PYL_SINCE_312
    if (interpreter->callable_cache.list_append != pyl_genuine_member((PyObject *)&PyList_Type, "append"))
        return 0;
    const int tool = PY_MONITORING_SYS_PROFILE_ID - 2;
    PyObject *monitoring = PySys_GetObject("monitoring");
    PyObject *name = monitoring ? PyObject_CallMethod(monitoring, "get_tool", "i", tool) : NULL;
    int is_free = name == Py_None;
    if (is_free && pyl_status_of(PyObject_CallMethod(monitoring, "use_tool_id", "iO", tool, PYL_NAME(name))) < 0)
        Py_CLEAR(name);
    int holds = name && interpreter->monitoring_tool_names[tool] == (is_free ? PYL_NAME(name) : name);
    if (name && is_free)
        holds &= pyl_status_of(PyObject_CallMethod(monitoring, "free_tool_id", "i", tool)) == 0;
    Py_XDECREF(name);
    return holds;
#else
    return interpreter != NULL;
#endif
}

PYL_COLD int pyl_thread_layout_holds(PyThreadState *thread) {
    _PyStackChunk *chunk = thread->datastack_chunk;
    int limit = Py_GetRecursionLimit();
    if (thread->interp != PyInterpreterState_Get() || PYL_DEPTH_LIMIT(thread) != limit)
        return 0;
#if !PYL_SINCE_313
    if (thread->interp->ceval.recursion_limit != limit)
        return 0;
#endif
    if (!pyl_thread_fields_hold(thread) || !pyl_stack_limits_hold(thread))
        return 0;
    /* Later versions have moved these, and only a second interpreter needs them there. */
    if (!PYL_SINCE_312 && !pyl_interpreter_fields_hold(thread->interp))
        return 0;
    if (chunk &&
        (thread->datastack_top < chunk->data || (char *)thread->datastack_limit != (char *)chunk + chunk->size))
        return 0;
    PyFrameObject *object = PyEval_GetFrame();
    PylFrame *frame = PYL_CURRENT_FRAME(thread);
    while (object && frame && frame != object->f_frame)
        frame = frame->previous;
    return !object || (frame && frame->frame_obj == object && frame->f_globals == PyEval_GetGlobals() &&
                       frame->f_builtins == PyEval_GetBuiltins());
}

/* Gives NULL if the interpreter's fields have moved, which costs only time. */
PYL_COLD PyThreadState **pyl_find_gil_holder(PyThreadState *thread) {
#if PYL_SINCE_312
    PyInterpreterState *main = PyInterpreterState_Main();
    PyThreadState **holder = (PyThreadState **)&main->_gil.last_holder;
    if (main->ceval.gil == &main->_gil && thread->interp->ceval.gil == &main->_gil && *holder == thread)
        return holder;
#endif
    (void)thread;
    return NULL;
}

PYL_COLD int pyl_small_int_is_at(PyLongObject *zero, long value) {
    PyObject *number = PyLong_FromLong(value);
    int holds = number == (PyObject *)(zero + value);
    Py_XDECREF(number);
    return holds;
}

/* Whether `type(first, second)` keeps those in its first fields. `second` may be NULL. */
PYL_COLD int pyl_keeps_pair(PyTypeObject *type, PyObject *first, PyObject *second) {
    PylWrapper *sample = (PylWrapper *)PyObject_CallFunctionObjArgs((PyObject *)type, first, second, NULL);
    int holds = sample && sample->function == first && (!second || sample->setter == second);
    Py_XDECREF(sample);
    return holds;
}

PYL_COLD int pyl_layouts_hold(PyThreadState *thread) {
    const size_t variables = offsetof(PylFrame, localsplus);
    const PyASCIIObject text = {.state = {.compact = 1, .ascii = 1}};
    return Py_Version >> 16 == PY_VERSION_HEX >> 16 &&
           ((const uint8_t *)&text)[PYL_ASCII_STATE_AT] == PYL_COMPACT_ASCII &&
           PyFunction_Type.tp_basicsize == sizeof(PyFunctionObject) &&
           PyCode_Type.tp_basicsize == offsetof(PyCodeObject, co_code_adaptive) &&
           (size_t)PyFrame_Type.tp_basicsize == offsetof(PyFrameObject, _f_frame_data) + variables &&
           (size_t)PyGen_Type.tp_basicsize == offsetof(PyGenObject, gi_iframe) + variables &&
           PyModule_Type.tp_basicsize == sizeof(PyModuleObject) && PyDict_Type.tp_basicsize == sizeof(PyDictObject) &&
           PySet_Type.tp_basicsize == sizeof(PySetObject) && PyList_Type.tp_basicsize == sizeof(PyListObject) &&
           PyTuple_Type.tp_basicsize == offsetof(PyTupleObject, ob_item) &&
           PyType_Type.tp_basicsize == sizeof(PyHeapTypeObject) &&
           PyMethod_Type.tp_basicsize == sizeof(PyMethodObject) &&
           PyCFunction_Type.tp_basicsize == sizeof(PyCFunctionObject) &&
           PyMethodDescr_Type.tp_basicsize == sizeof(PyMethodDescrObject) &&
           PyUnicode_Type.tp_basicsize == sizeof(PyUnicodeObject) &&
           ((PyTypeObject *)PyExc_AttributeError)->tp_basicsize == sizeof(PyAttributeErrorObject) &&
           pyl_small_int_is_at(pyl_zero, -_PY_NSMALLNEGINTS) && pyl_small_int_is_at(pyl_zero, _PY_NSMALLPOSINTS - 1) &&
           !pyl_small_int_is_at(pyl_zero, _PY_NSMALLPOSINTS) && pyl_keeps_pair(&PyProperty_Type, Py_True, Py_False) &&
           pyl_keeps_pair(&PyClassMethod_Type, Py_True, NULL) && pyl_keeps_pair(&PyStaticMethod_Type, Py_True, NULL) &&
           pyl_keeps_pair(&PyRange_Type, (PyObject *)pyl_zero, (PyObject *)(pyl_zero + 1)) &&
           pyl_thread_layout_holds(thread);
}
