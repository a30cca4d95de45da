/* What the simplest interpreted functions do, read from their bytecode, so that a call of one needs no frame.
 *
 * Much of what a compiled package calls and cannot compile is of this kind, and is often made at run time: the
 * `__init__` of a dataclass, the `__new__` of a named tuple, `typing.cast`, the hash of an enum. */

typedef enum {
    PYL_OPAQUE,
    PYL_RETURNS_PARAMETER,    /* return a */
    PYL_FORWARDS,             /* return GLOBAL(a, b), with all of its parameters in order */
    PYL_APPLIES_TO_ATTRIBUTE, /* return GLOBAL(self.name) */
    PYL_MAKES_RECORD,         /* return GLOBAL(cls, (a, b)), with all of the other parameters in order */
    PYL_STORES_FIELDS,        /* self.name = a, for distinct names */
    PYL_FORCES_FIELDS,        /* FREE.__setattr__(self, "name", a), for distinct names */
} PylSummaryKind;

#define PYL_MOST_FIELDS 12

typedef struct {
    uint32_t version; /* Of the code. */
    uint8_t kind;
    uint8_t count;
    uint8_t global; /* Among the code's names, or for FREE among its free variables. */
    uint8_t parameters[PYL_MOST_FIELDS];
    uint8_t names[PYL_MOST_FIELDS]; /* Among the code's names, or for a forced field among its constants. */
} PylSummary;

#if PYL_SINCE_312

#define PYL_SUMMARY_COUNT 512
#define PYL_MOST_STEPS (7 * PYL_MOST_FIELDS + 3)

/* A letter for each instruction that does something, and its argument. */
typedef struct {
    char letters[PYL_MOST_STEPS + 3];
    uint8_t arguments[PYL_MOST_STEPS + 3];
    int count;
} PylSteps;

PYL_INLINE void pyl_add_step(PylSteps *steps, char letter, int argument) {
    steps->letters[steps->count] = letter;
    steps->arguments[steps->count++] = (uint8_t)argument;
}

PYL_INLINE void pyl_read_instruction(PylSteps *steps, PyCodeObject *code, int opcode, int argument) {
    int first_free = code->co_nlocalsplus - code->co_nfreevars;
    switch (opcode) {
    case CACHE:
    case NOP:
    case RESUME:
    case COPY_FREE_VARS:
        return;
#if PYL_SINCE_313
#if PYL_SINCE_314
    case LOAD_FAST_BORROW_LOAD_FAST_BORROW:
#endif
    case LOAD_FAST_LOAD_FAST:
        pyl_add_step(steps, 'p', argument >> 4);
        return pyl_add_step(steps, 'p', argument & 15);
#endif
#if PYL_SINCE_314
    case LOAD_FAST_BORROW:
#endif
    case LOAD_FAST:
        return pyl_add_step(steps, 'p', argument);
    case LOAD_GLOBAL:
        return pyl_add_step(steps, argument & 1 ? 'g' : '?', argument >> 1);
    case LOAD_DEREF:
        return pyl_add_step(steps, argument >= first_free ? 'f' : '?', argument - first_free);
    case LOAD_ATTR:
        return pyl_add_step(steps, argument & 1 ? 'm' : '.', argument >> 1);
#if !PYL_SINCE_314
    case RETURN_CONST:
        pyl_add_step(steps, PyTuple_GET_ITEM(code->co_consts, argument) == Py_None ? 'n' : '?', 0);
        return pyl_add_step(steps, 'r', 0);
#endif
    case LOAD_CONST: {
        PyObject *constant = PyTuple_GET_ITEM(code->co_consts, argument);
        return pyl_add_step(steps, constant == Py_None ? 'n' : PyUnicode_CheckExact(constant) ? 's' : '?', argument);
    }
    default:
        return pyl_add_step(steps,
                            opcode == STORE_ATTR     ? '='
                            : opcode == BUILD_TUPLE  ? 't'
                            : opcode == CALL         ? 'c'
                            : opcode == POP_TOP      ? ';'
                            : opcode == RETURN_VALUE ? 'r'
                                                     : '?',
                            argument);
    }
}

/* Reads as many fields as there are steps of that form, and tells whether the function then returns None. */
PYL_INLINE int pyl_read_fields(PylSummary *summary, PyCodeObject *code, const PylSteps *steps, int is_forced) {
    const char *form = is_forced ? "fmpspc;" : "pp=";
    size_t at = 0, length = strlen(form);
    for (summary->count = 0; strncmp(steps->letters + at, form, length) == 0; at += length, summary->count++) {
        const uint8_t *arguments = steps->arguments + at;
        uint8_t name = arguments[is_forced ? 3 : 2];
        if (summary->count == PYL_MOST_FIELDS || arguments[is_forced ? 2 : 1] != 0 ||
            memchr(summary->names, name, summary->count) ||
            (is_forced && (arguments[0] != summary->global || arguments[5] != 3 ||
                           PyTuple_GET_ITEM(code->co_names, arguments[1]) != PYL_NAME(__setattr__))))
            return 0;
        summary->parameters[summary->count] = arguments[is_forced ? 4 : 0];
        summary->names[summary->count] = name;
    }
    return at && strcmp(steps->letters + at, "nr") == 0;
}

PYL_INLINE PylSummaryKind pyl_recognise(PylSummary *summary, PyCodeObject *code, const PylSteps *steps) {
    const char *letters = steps->letters;
    const uint8_t *arguments = steps->arguments;
    summary->global = summary->parameters[0] = arguments[0];
    if (strcmp(letters, "pr") == 0)
        return PYL_RETURNS_PARAMETER;
    if (strcmp(letters, "gp.cr") == 0 && code->co_nlocals == 1 && code->co_argcount == 1 && arguments[3] == 1) {
        summary->names[0] = arguments[2];
        return PYL_APPLIES_TO_ATTRIBUTE;
    }
    if (*letters != 'g') {
        int is_forced = *letters == 'f';
        return !pyl_read_fields(summary, code, steps, is_forced) ? PYL_OPAQUE
               : is_forced                                       ? PYL_FORCES_FIELDS
                                                                 : PYL_STORES_FIELDS;
    }
    int count = 0;
    while (letters[1 + count] == 'p' && arguments[1 + count] == count)
        count++;
    summary->count = (uint8_t)count;
    letters += 1 + count;
    arguments += 1 + count;
    if (count != code->co_nlocals || count != code->co_argcount)
        return PYL_OPAQUE;
    if (strcmp(letters, "cr") == 0 && arguments[0] == count)
        return PYL_FORWARDS;
    return strcmp(letters, "tcr") == 0 && arguments[0] == count - 1 && arguments[1] == 2 ? PYL_MAKES_RECORD
                                                                                         : PYL_OPAQUE;
}

PYL_COLD void pyl_summarize(PylSummary *summary, PyCodeObject *code) {
    const Py_ssize_t most_units = 4 * PYL_MOST_STEPS;
    *summary = (PylSummary){.version = code->co_version};
    if (Py_SIZE(code) > most_units || code->co_flags & (CO_VARARGS | CO_VARKEYWORDS) ||
        !(code->co_flags & CO_OPTIMIZED) || code->co_nlocals != code->co_argcount + code->co_kwonlyargcount)
        return;
    PyObject *bytecode = PyCode_GetCode(code);
    if (!bytecode)
        return PyErr_Clear();
    PylSteps steps = {0};
    const uint8_t *unit = (const uint8_t *)PyBytes_AS_STRING(bytecode), *end = unit + PyBytes_GET_SIZE(bytecode);
    for (; unit < end && steps.count < PYL_MOST_STEPS; unit += 2)
        pyl_read_instruction(&steps, code, unit[0], unit[1]);
    int reads_parameters = 1;
    for (int i = 0; i < steps.count; i++)
        reads_parameters &= steps.letters[i] != 'p' || steps.arguments[i] < code->co_nlocals;
    summary->kind = unit == end && reads_parameters ? pyl_recognise(summary, code, &steps) : PYL_OPAQUE;
    Py_DECREF(bytecode);
}

/* Whether a tool has ever asked to hear of calls or lines, anywhere or in this code. */
PYL_INLINE int pyl_may_be_watched(PyThreadState *thread, PyCodeObject *code) {
#if PYL_SINCE_313
    uintptr_t version = __atomic_load_n(&thread->eval_breaker, __ATOMIC_RELAXED) & ~(uintptr_t)_PY_EVAL_EVENTS_MASK;
#else
    uint64_t version = thread->interp->monitoring_version;
#endif
    return version || code->_co_monitoring;
}

/* NULL unless a call of the function may be done as the summary says. The next call may overwrite that. */
PYL_INLINE const PylSummary *pyl_summary(PyThreadState *thread, PyObject *function) {
    static PylSummary summaries[PYL_SUMMARY_COUNT];
    PyCodeObject *code = (PyCodeObject *)((PyFunctionObject *)function)->func_code;
    PylSummary *summary = &summaries[code->co_version % PYL_SUMMARY_COUNT];
    if (PYL_UNLIKELY(summary->version != code->co_version) && code->co_version)
        pyl_summarize(summary, code);
    int applies = summary->kind != PYL_OPAQUE && code->co_version && PYL_DEPTH_LEFT(thread) > 0 &&
                  ((PyFunctionObject *)function)->vectorcall == pyl.interpreted_vectorcall;
    return applies && !pyl_may_be_watched(thread, code) ? summary : NULL;
}

#else

/* Code has no version to key a summary on. */
PYL_INLINE const PylSummary *pyl_summary(PyThreadState *thread, PyObject *function) {
    (void)thread;
    (void)function;
    return NULL;
}

#endif
