/* Function objects, and how the interpreter calls a compiled one. */

/* What a call needs of a stub. The way to its entry is three loads in a row, which mostly miss the nearest cache. */
typedef struct __attribute__((aligned(32))) {
    PyObject *code; /* No stub is ever freed. */
    int32_t plain_count;
    int32_t borrows; /* Whether it has a frameless body. */
    PylBody body;
    PylEntry *entry;
} PylStubNote;

#define PYL_STUB_NOTE_BITS 11

/* Where the function's stub is noted, if it is. */
PYL_INLINE PylStubNote *pyl_stub_note(PyObject *function) {
    static PylStubNote notes[1 << PYL_STUB_NOTE_BITS];
    const uint32_t golden_ratio = 0x9E3779B1;
    return &notes[(uint32_t)(uintptr_t)((PyFunctionObject *)function)->func_code * golden_ratio >>
                  (32 - PYL_STUB_NOTE_BITS)];
}

/* Tells whether the function can be called without the trampoline, and then notes its stub. */
PYL_INLINE int pyl_note_stub(PyObject *function) {
    PylEntry *entry = pyl_direct_entry(function);
    if (entry)
        *pyl_stub_note(function) = (PylStubNote){(PyObject *)entry->code, (int32_t)entry->plain_count,
                                                 entry->borrower != NULL, entry->body, entry};
    return entry != NULL;
}

PYL_OUTLINE PyObject *pyl_vectorcall_binding(PyObject *function, PyObject *const *items, size_t flagged_count,
                                             PyObject *names, PylEntry *entry) {
    Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    PyObject *bound[entry->parameter_count + 1];
    int outcome = pyl_bind(function, entry->code, items, count, names, bound);
    if (!outcome && entry->module->refuse_call)
        outcome = entry->module->refuse_call(function, count, names);
    if (outcome < 0)
        return NULL;
    return outcome ? pyl_enter(pyl_current_thread(), Py_NewRef(function), bound, entry->body)
                   : pyl.interpreted_vectorcall(function, items, flagged_count, names);
}

#define PYL_MOST_LENT 16

/* A frameless body needs no references to what its caller holds. */
PYL_OUTLINE PyObject *pyl_vectorcall_borrower(PyObject *function, PyObject *const *items, size_t flagged_count,
                                              PyObject *names, PylEntry *entry) {
    PyCodeObject *code = entry->code;
    PyObject *bound[PYL_MOST_LENT + 2], *held[PYL_MOST_LENT + 2], *keywords[PYL_MOST_LENT], *values[PYL_MOST_LENT];
    Py_ssize_t count = PyVectorcall_NARGS(flagged_count), keyword_count = names ? Py_SIZE(names) : 0, option_count = 0;
    int positional_count = code->co_argcount, named_count = positional_count + code->co_kwonlyargcount;
    int given = (int)Py_MIN(count, positional_count), held_count = 0;
    if (named_count > PYL_MOST_LENT || keyword_count > PYL_MOST_LENT || !pyl_has_stack() ||
        (count > given && !(code->co_flags & CO_VARARGS)))
        return pyl_vectorcall_binding(function, items, flagged_count, names, entry);
    pyl_move_items(bound, items, given);
    pyl_clear_words(bound + given, (size_t)(named_count - given));
    if (names && (option_count = pyl_place_keywords(code, names, items + count, bound, keywords, values)) < 0)
        return pyl_vectorcall_binding(function, items, flagged_count, names, entry);
    PyObject *defaults = ((PyFunctionObject *)function)->func_defaults;
    for (int i = given; i < named_count; i++) {
        if (bound[i])
            continue;
        if (i >= positional_count)
            bound[i] = pyl_keyword_default((PyFunctionObject *)function, code, i);
        else if (defaults && positional_count - i <= Py_SIZE(defaults))
            bound[i] = PyTuple_GET_ITEM(defaults, Py_SIZE(defaults) - (positional_count - i));
        if (!bound[i]) {
            pyl_release_all(held, held_count);
            return pyl_vectorcall_binding(function, items, flagged_count, names, entry);
        }
        held[held_count++] = Py_NewRef(bound[i]);
    }
    PyObject **last = bound + named_count, *result = NULL;
    int is_bound = 1;
    if (code->co_flags & CO_VARARGS)
        held_count += is_bound = !!(held[held_count] = *last++ = pyl_tuple_of(items + given, count - given));
    if (code->co_flags & CO_VARKEYWORDS && is_bound)
        held_count += is_bound = !!(held[held_count] = *last = pyl_gather_options(keywords, values, option_count));
    if (is_bound)
        result = pyl_call_borrower(pyl_current_thread(), function, bound, entry);
    for (int i = 0; i < held_count; i++)
        pyl_discard(held[i]);
    return result;
}

PYL_OUTLINE PyObject *pyl_vectorcall_plainly(PyObject *function, PyObject *const *items, Py_ssize_t count,
                                             PylBody body) {
    PyObject *copies[PYL_MOST_LENT];
    for (Py_ssize_t i = 0; i < count; i++)
        copies[i] = Py_NewRef(items[i]);
    return pyl_enter(pyl_current_thread(), Py_NewRef(function), copies, body);
}

/* How the interpreter and C code call a compiled function. */
static PyObject *pyl_function_vectorcall(PyObject *function, PyObject *const *items, size_t flagged_count,
                                         PyObject *names) {
    PylStubNote *note = pyl_stub_note(function);
    if (PYL_UNLIKELY(note->code != ((PyFunctionObject *)function)->func_code) && !pyl_note_stub(function))
        return pyl.interpreted_vectorcall(function, items, flagged_count, names);
    Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    int is_plain = !names && count == note->plain_count;
    if (!note->borrows)
        return is_plain && count <= PYL_MOST_LENT
                   ? pyl_vectorcall_plainly(function, items, count, note->body)
                   : pyl_vectorcall_binding(function, items, flagged_count, names, note->entry);
    if (is_plain && pyl_has_stack())
        return pyl_call_borrower(pyl_current_thread(), function, (PyObject **)items, note->entry);
    return pyl_vectorcall_borrower(function, items, flagged_count, names, note->entry);
}

/* PyFunction_New, for the usual case in which the function's builtins are those of the frame that defines it. */
PYL_INLINE PyFunctionObject *pyl_function_new(PyCodeObject *code, PylFrame *frame) {
    static uint32_t builtins_hint, name_hint;
    PyObject *globals = frame->f_globals;
    PyObject *builtins = DK_IS_UNICODE(((PyDictObject *)globals)->ma_keys)
                             ? pyl_hinted_find((PyDictObject *)globals, PYL_NAME(__builtins__), &builtins_hint)
                             : NULL;
    if (builtins != frame->f_builtins &&
        !(builtins && PyModule_CheckExact(builtins) && ((PyModuleObject *)builtins)->md_dict == frame->f_builtins))
        return (PyFunctionObject *)PyFunction_New((PyObject *)code, globals);
    PyObject *module = Py_XNewRef(pyl_hinted_find((PyDictObject *)globals, PYL_NAME(__name__), &name_hint));
    PyObject *reused = pyl_reuse(&PyFunction_Type, sizeof(PyGC_Head), sizeof(PyFunctionObject));
    PyFunctionObject *function =
        reused ? (PyFunctionObject *)reused : PyObject_GC_New(PyFunctionObject, &PyFunction_Type);
    if (!function) {
        Py_XDECREF(module);
        return NULL;
    }
    /* In two parts, since compilers clear more than this at once with a slow instruction. */
    const size_t half = sizeof *function / 2;
    memset((char *)function + sizeof(PyObject), 0, half - sizeof(PyObject));
    __asm__("" : : "r"(function) : "memory");
    memset((char *)function + half, 0, sizeof *function - half);
    function->func_globals = Py_NewRef(globals);
    function->func_builtins = Py_NewRef(frame->f_builtins);
    function->func_name = Py_NewRef(code->co_name);
    function->func_qualname = Py_NewRef(code->co_qualname);
    function->func_code = Py_NewRef(code);
    function->func_doc = Py_NewRef(PyTuple_GET_ITEM(code->co_consts, 0));
    function->func_module = module;
    if (!reused)
        PyObject_GC_Track(function);
    return function;
}

PYL_INLINE PyObject *pyl_unless_none(PyObject *object) {
    if (object != Py_None)
        return object;
    Py_DECREF(object);
    return NULL;
}

PYL_API PyObject *pyl_make_function(PylModule *module, PylFrame *frame, int code, PyObject *defaults,
                                    PyObject *keyword_defaults, PyObject *annotations, PyObject *closure) {
    PyObject *stub = pyl_stub(module, code);
    PyFunctionObject *function = stub ? pyl_function_new((PyCodeObject *)stub, frame) : NULL;
    if (!function) {
        PyObject *parts[] = {defaults, keyword_defaults, annotations, closure};
        pyl_release_all(parts, 4);
        return NULL;
    }
    function->vectorcall = pyl_compiled_vectorcall;
    function->func_defaults = pyl_unless_none(defaults);
    function->func_kwdefaults = pyl_unless_none(keyword_defaults);
    function->func_closure = pyl_unless_none(closure);
#if PYL_SINCE_314
    /* The C of Cython source has a dict for every version. */
    *(PyDict_CheckExact(annotations) ? &function->func_annotations : &function->func_annotate) =
        pyl_unless_none(annotations);
#else
    function->func_annotations = pyl_unless_none(annotations);
#endif
#if PYL_SINCE_314 && !PYL_SINCE_315
    /* From 3.15 the code object has this name already. */
    if (function->func_annotate) {
        PyObject *name = PyUnicode_FromFormat("%U.__annotate__", function->func_qualname);
        if (name)
            Py_SETREF(((PyFunctionObject *)function->func_annotate)->func_qualname, name);
        else
            Py_CLEAR(function);
    }
#endif
    return (PyObject *)function;
}
