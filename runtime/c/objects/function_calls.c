/* Calls of Python functions, compiled or not. */

static PyObject *pyl_call_summarised(PyObject *function, const PylSummary *summary, PyObject **items, Py_ssize_t count,
                                     PyObject *names);

/* Pushes the frame of an interpreted function that is given exactly its parameters, and steals as a call does. Or else
 * it gives NULL. */
PYL_INLINE PylFrame *pyl_push_interpreted(PyThreadState *thread, PyObject *function, PyObject **items,
                                          Py_ssize_t count) {
#if PYL_SINCE_312
    PyCodeObject *code = (PyCodeObject *)((PyFunctionObject *)function)->func_code;
    if (count != code->co_argcount || code->co_kwonlyargcount || !pyl_has_frame_room(thread, pyl_frame_size(code)) ||
        (code->co_flags & (CO_OPTIMIZED | CO_VARARGS | CO_VARKEYWORDS)) != CO_OPTIMIZED)
        return NULL;
#if PYL_SINCE_314
    PylFrame *frame = _PyFrame_PushUnchecked(thread, pyl_hold(function), code->co_nlocalsplus, NULL);
#else
    PylFrame *frame = _PyFrame_PushUnchecked(thread, (PyFunctionObject *)function, code->co_nlocalsplus);
#endif
    PylReference *variables = frame->localsplus;
    for (int i = 0; i < code->co_nlocalsplus; i++) {
        variables[i] = i < count ? pyl_hold(items[i]) : PYL_UNBOUND;
        __asm__("" : "+r"(i)); /* Too few words to be worth calls of memcpy and memset. */
    }
    return frame;
#else
    (void)thread, (void)function, (void)items, (void)count;
    return NULL;
#endif
}

/* The callee's frame gets the only references that the call has, as it does from interpreted code. So the callee can
 * free an argument, and tell a temporary by its count, as pandas does. */
PYL_OUTLINE PyObject *pyl_call_interpreted(PyThreadState *thread, PyObject *function, PyObject **items,
                                           Py_ssize_t count, PyObject *names) {
    vectorcallfunc call = ((PyFunctionObject *)function)->vectorcall;
    if (PYL_UNLIKELY(call != pyl.interpreted_vectorcall && call != pyl_compiled_vectorcall))
        return pyl_call_generic(thread, function, items, count, names, 0);
    const PylSummary *summary = pyl_summary(thread, function);
    PyObject *result = summary ? pyl_call_summarised(function, summary, items, count, names) : PYL_DECLINED;
    if (result != PYL_DECLINED)
        return result;
    PylFrame *frame = names ? NULL : pyl_push_interpreted(thread, function, items, count);
    for (Py_ssize_t i = 0; !frame && i < count; i++)
        pyl_hand_over(items[i]);
    pyl_refund_recursion(thread, PYL_EVALUATION_COST);
    /* Evaluating a frame also pops it. */
    result = frame ? _PyInterpreterState_GetEvalFrameFunc(thread->interp)(thread, frame, 0)
                   : pyl.interpreted_vectorcall(function, items, (size_t)(count - pyl_keyword_count(names)), names);
    pyl_refund_recursion(thread, -PYL_EVALUATION_COST);
    if (!frame)
        pyl_discard(function);
    return PYL_UNLIKELY(pyl_is_poll_due(thread)) ? pyl_poll_after_call(thread, result) : result;
}

PYL_OUTLINE PyObject *pyl_call_binding(PyThreadState *thread, PyObject *function, PyObject **items, Py_ssize_t count,
                                       PyObject *names, PylEntry *entry) {
    PyObject *bound[entry->parameter_count + 1];
    int outcome = pyl_bind_inline(function, entry->code, items, count - pyl_keyword_count(names), names, bound);
    if (PYL_LIKELY(outcome > 0)) {
        pyl_add_plan(entry, count, names);
        return pyl_enter(thread, function, bound, entry->body);
    }
    if (!outcome && entry->module->refuse_call)
        outcome = entry->module->refuse_call(function, count - pyl_keyword_count(names), names);
    return outcome ? pyl_finish_call(thread, function, items, count, NULL)
                   : pyl_call_interpreted(thread, function, items, count, names);
}

#define PYL_MOST_SPREAD_ARGUMENTS 16

/* For a call with no keywords that leaves the last of the parameters, all positional, to their defaults. */
PYL_OUTLINE PyObject *pyl_call_with_defaults(PyThreadState *thread, PyObject *function, PyObject **items,
                                             Py_ssize_t count, PylEntry *entry) {
    PyObject *bound[PYL_MOST_SPREAD_ARGUMENTS], *defaults = ((PyFunctionObject *)function)->func_defaults;
    Py_ssize_t total = entry->plain_count;
    if (total > PYL_MOST_SPREAD_ARGUMENTS || !defaults || total - count > PyTuple_GET_SIZE(defaults))
        return pyl_call_binding(thread, function, items, count, NULL, entry);
    pyl_move_items(bound, items, count);
    for (Py_ssize_t i = count, skipped = PyTuple_GET_SIZE(defaults) - total; i < total; i++)
        bound[i] = Py_NewRef(PyTuple_GET_ITEM(defaults, skipped + i));
    return pyl_enter(thread, function, bound, entry->body);
}

/* For any other call of a function that has no `*args` or `**kwargs`. */
PYL_OUTLINE PyObject *pyl_call_by_name(PyThreadState *thread, PyObject *function, PyObject **items, Py_ssize_t count,
                                       PyObject *names, PylEntry *entry) {
    PyObject *bound[PYL_MOST_NAMED];
    if (pyl_bind_by_name((PyFunctionObject *)function, entry, items, count, names, bound))
        return pyl_enter(thread, function, bound, entry->body);
    return pyl_call_binding(thread, function, items, count, names, entry);
}

/* For a function whose stub is noted. */
PYL_INLINE PyObject *pyl_call_stub(PyThreadState *thread, PyObject *function, PyObject **items, Py_ssize_t count,
                                   PyObject *names) {
    PylStubNote *note = pyl_stub_note(function);
    if (PYL_LIKELY(count == note->plain_count && !names))
        return pyl_enter(thread, function, items, note->body);
    PylEntry *entry = note->entry;
    if (!names && count < note->plain_count)
        return pyl_call_with_defaults(thread, function, items, count, entry);
    return entry->plans ? pyl_call_by_name(thread, function, items, count, names, entry)
                        : pyl_call_binding(thread, function, items, count, names, entry);
}

PYL_OUTLINE PyObject *pyl_call_unknown_stub(PyThreadState *thread, PyObject *function, PyObject **items,
                                            Py_ssize_t count, PyObject *names) {
    return pyl_note_stub(function) ? pyl_call_stub(thread, function, items, count, names)
                                   : pyl_call_interpreted(thread, function, items, count, names);
}

/* For an exact Python function, compiled or not. It leaves `items[-1]` alone. */
PYL_INLINE PyObject *pyl_call_function(PyThreadState *thread, PyObject *function, PyObject **items, Py_ssize_t count,
                                       PyObject *names) {
    if (PYL_UNLIKELY(((PyFunctionObject *)function)->vectorcall != pyl_compiled_vectorcall))
        return pyl_call_interpreted(thread, function, items, count, names);
    return PYL_LIKELY(pyl_stub_note(function)->code == ((PyFunctionObject *)function)->func_code)
               ? pyl_call_stub(thread, function, items, count, names)
               : pyl_call_unknown_stub(thread, function, items, count, names);
}

/* Calls a Python function with one to three arguments, the unused ones NULL. It borrows everything. */
PYL_OUTLINE PyObject *pyl_call_special(PyThreadState *thread, PyObject *function, PyObject *first, PyObject *second,
                                       PyObject *third) {
    PyObject *items[] = {Py_NewRef(first), Py_XNewRef(second), Py_XNewRef(third)};
    return pyl_call_function(thread, Py_NewRef(function), items, third ? 3 : second ? 2 : 1, NULL);
}
