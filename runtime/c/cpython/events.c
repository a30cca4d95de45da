/* Tells profilers, coverage tools and debuggers what code with the `profile` or `linetrace` directive does. */

/* Those from PYL_EVENT_THROW on come with an exception in flight. */
typedef enum {
    PYL_EVENT_START,
    PYL_EVENT_RESUME,
    PYL_EVENT_RETURN,
    PYL_EVENT_YIELD,
    PYL_EVENT_LINE,
    PYL_EVENT_INSTRUCTION,
    PYL_EVENT_THROW,
    PYL_EVENT_UNWIND,
    PYL_EVENT_RAISE,
} PylEvent;

PYL_INLINE int pyl_is_step(int event) {
    return event == PYL_EVENT_LINE || event == PYL_EVENT_INSTRUCTION;
}

PYL_INLINE int pyl_is_profiled(PyThreadState *thread, int event) {
    return thread->c_profilefunc && !pyl_is_step(event) && event != PYL_EVENT_RAISE;
}

PYL_INLINE int pyl_offset_of(PylFrame *frame) {
    return (int)sizeof(_Py_CODEUNIT) * (int)(frame->PYL_FRAME_POSITION - pyl_instructions(pyl_code_of(frame)));
}

#if PYL_SINCE_312
PYL_INLINE int pyl_monitoring_event(int event) {
    const int events[] = {PY_MONITORING_EVENT_PY_START, PY_MONITORING_EVENT_PY_RESUME, PY_MONITORING_EVENT_PY_RETURN,
                          PY_MONITORING_EVENT_PY_YIELD, PY_MONITORING_EVENT_LINE,      PY_MONITORING_EVENT_INSTRUCTION,
                          PY_MONITORING_EVENT_PY_THROW, PY_MONITORING_EVENT_PY_UNWIND, PY_MONITORING_EVENT_RAISE};
    return events[event];
}

/* A bit for each tool of `sys.monitoring` that wants the event. The last two stand for the older interface. */
PYL_INLINE int pyl_monitors_of(PyThreadState *thread, PylFrame *frame, int event) {
    int number = pyl_monitoring_event(event), tools = thread->interp->monitors.tools[number];
    _PyCoMonitoringData *own = pyl_code_of(frame)->_co_monitoring;
    if (own && event < PYL_EVENT_THROW)
        tools |= own->local_monitors.tools[number];
    return tools & ((1 << PY_MONITORING_SYS_PROFILE_ID) - 1);
}

PYL_COLD int pyl_tell_monitors(PyThreadState *thread, PylFrame *frame, int event, PyObject *value) {
    PyCodeObject *code = pyl_code_of(frame);
    int place = event == PYL_EVENT_LINE ? PyCode_Addr2Line(code, pyl_offset_of(frame)) : pyl_offset_of(frame);
    int has_value = event != PYL_EVENT_START && event != PYL_EVENT_RESUME && !pyl_is_step(event), status = 0;
    for (int tool = PY_MONITORING_SYS_PROFILE_ID - 1; status == 0 && tool >= 0; tool--) {
        PyObject *callback = thread->interp->monitoring_callables[tool][pyl_monitoring_event(event)];
        if (!callback || !(pyl_monitors_of(thread, frame, event) >> tool & 1))
            continue;
        Py_INCREF(callback);
        status = pyl_status_of(PyObject_CallFunction(callback, has_value ? "OiO" : "Oi", code, place, value));
        Py_DECREF(callback);
    }
    return status;
}
#else
#define pyl_monitors_of(thread, frame, event) 0
#define pyl_tell_monitors(thread, frame, event, value) 0

/* While any such hook is set, the interpreter calls a compiled function itself, and not its trampoline, of which tools
 * would hear too. */
PYL_COLD PyObject *pyl_evaluate_frame(PyThreadState *thread, PylFrame *frame, int is_thrown) {
    return _PyEval_EvalFrameDefault(thread, frame, is_thrown);
}
#endif

PYL_INLINE int pyl_is_watched(PyThreadState *thread, PylFrame *frame, int event) {
    (void)frame;
    return (pyl_is_profiled(thread, event) || thread->c_tracefunc || pyl_monitors_of(thread, frame, event)) &&
           !thread->tracing;
}

/* Calls the functions of `sys.settrace` and `sys.setprofile`. */
PYL_COLD int pyl_tell_hooks(PyThreadState *thread, PyFrameObject *object, int event, PyObject *value) {
    const int kinds[] = {PyTrace_CALL,   PyTrace_CALL, PyTrace_RETURN, PyTrace_RETURN,   PyTrace_LINE,
                         PyTrace_OPCODE, PyTrace_CALL, PyTrace_RETURN, PyTrace_EXCEPTION};
    PyObject *argument = event == PYL_EVENT_THROW ? Py_None : event == PYL_EVENT_UNWIND ? NULL : value;
    PyObject *details = NULL;
    if (event == PYL_EVENT_RAISE) {
        PyObject *traceback = PyException_GetTraceback(value);
        argument = details = PyTuple_Pack(3, Py_TYPE(value), value, traceback ? traceback : Py_None);
        Py_XDECREF(traceback);
        if (!details)
            return -1;
    }
    int status = 0;
    /* Some tools read the line from this field. */
    object->f_lineno = PyFrame_GetLineNumber(object);
    int is_wanted =
        event == PYL_EVENT_LINE ? object->f_trace_lines : event != PYL_EVENT_INSTRUCTION || object->f_trace_opcodes;
    if (thread->c_tracefunc && is_wanted)
        status = thread->c_tracefunc(thread->c_traceobj, object, kinds[event], argument);
    if (status == 0 && pyl_is_profiled(thread, event))
        status = thread->c_profilefunc(thread->c_profileobj, object, kinds[event], argument);
    object->f_lineno = 0;
    Py_XDECREF(details);
    return status ? -1 : 0;
}

PYL_COLD int pyl_tell_tools(PyThreadState *thread, PylFrame *frame, int event, PyObject *value) {
    PyFrameObject *object = pyl_frame_object(thread, frame);
    if (!object)
        return -1;
    PyThreadState_EnterTracing(thread);
    int status = pyl_tell_hooks(thread, object, event, value) < 0 ? -1 : pyl_tell_monitors(thread, frame, event, value);
    PyThreadState_LeaveTracing(thread);
    Py_DECREF(object);
    return status;
}

/* As a module that was built with those directives is imported. */
PYL_COLD void pyl_prepare_events(void) {
#if !PYL_SINCE_312
    PyInterpreterState *interpreter = PyInterpreterState_Get();
    if (_PyInterpreterState_GetEvalFrameFunc(interpreter) == _PyEval_EvalFrameDefault)
        _PyInterpreterState_SetEvalFrameFunc(interpreter, pyl_evaluate_frame);
#endif
}

PYL_API int pyl_report(PyThreadState *thread, PylFrame *frame, int event, PyObject *value) {
    return pyl_is_watched(thread, frame, event) ? pyl_tell_tools(thread, frame, event, value) : 0;
}

PYL_API void pyl_report_exception(PyThreadState *thread, PylFrame *frame, int event) {
    PyObject *exception = pyl_is_watched(thread, frame, event) ? pyl_take_exception(thread) : NULL;
    if (exception && pyl_tell_tools(thread, frame, event, exception) < 0)
        Py_DECREF(exception);
    else if (exception)
        pyl_put_exception(thread, exception);
}

PYL_API int pyl_is_line_due(PyThreadState *thread, PylFrame *frame, int line, int is_certain) {
    return pyl_is_watched(thread, frame, PYL_EVENT_LINE) &&
           (is_certain || PyCode_Addr2Line(pyl_code_of(frame), pyl_offset_of(frame)) != line);
}

PYL_API void pyl_frame_show(PyThreadState *thread, PylFrame *frame) {
    pyl_frame_link(thread, frame);
}

PYL_API void pyl_frame_withdraw(PyThreadState *thread, PylFrame *frame) {
    pyl_frame_unlink(thread, frame);
}
