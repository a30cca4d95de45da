/* Assembles bytecode: the trampolines of stubs, and single instructions whose work CPython does not export. */

typedef struct {
    uint8_t *next;
} PylAssembler;

PYL_INLINE void pyl_emit(PylAssembler *assembler, int opcode, int argument) {
    *assembler->next++ = (uint8_t)opcode;
    *assembler->next++ = (uint8_t)argument;
}

/* Line table entries that put `count` code units on the current line, with no columns. Gives the end. */
PYL_COLD uint8_t *pyl_emit_lines(uint8_t *table, Py_ssize_t count) {
    for (; count > 0; count -= 8) {
        *table++ = (uint8_t)(0x80 | PY_CODE_LOCATION_INFO_NO_COLUMNS << 3 | (Py_MIN(count, 8) - 1));
        *table++ = 0;
    }
    return table;
}

#if !PYL_SINCE_314
/* A function that applies one instruction to its arguments. Its RESUME comes last and never runs, so its frame counts
 * as incomplete: no traceback and no `sys._getframe` shows it. `name` is its one entry of `co_names`. */
PYL_COLD PyObject *pyl_instruction_function(int opcode, int argument, int count, PyObject *name) {
    uint8_t units[16], lines[2];
    PylAssembler assembler = {units};
    for (int i = 0; i < count; i++)
        pyl_emit(&assembler, LOAD_FAST, i);
    if (opcode == JUMP_BACKWARD) {
        pyl_emit(&assembler, JUMP_FORWARD, 1);
        pyl_emit(&assembler, RETURN_VALUE, 0);
    }
    pyl_emit(&assembler, opcode, argument);
    if (opcode == IMPORT_FROM) {
        pyl_emit(&assembler, SWAP, 2);
        pyl_emit(&assembler, POP_TOP, 0);
    }
    pyl_emit(&assembler, RETURN_VALUE, 0);
    pyl_emit(&assembler, RESUME, 0);
    Py_ssize_t size = assembler.next - units;
    pyl_emit_lines(lines, size / 2);
    PyObject *parts = Py_BuildValue("y#y#y#(ss){}(O)", units, size, lines, (Py_ssize_t)sizeof lines, "", (Py_ssize_t)0,
                                    "first", "second", name);
    if (!parts)
        return NULL;
    PyObject **part = ((PyTupleObject *)parts)->ob_item, *none = pyl.empty_tuple, *blank = pyl.empty_string;
    PyObject *code = (PyObject *)pyl_new_code(count, 0, 0, 2, 2, CO_OPTIMIZED | CO_NEWLOCALS, part[0], none, part[5],
                                              part[3], none, none, blank, blank, blank, 1, part[1], part[2]);
    PyObject *function = code ? PyFunction_New(code, part[4]) : NULL;
    Py_XDECREF(code);
    Py_DECREF(parts);
    return function;
}

PYL_COLD PyObject *pyl_call_unseen(PyObject *function, PyObject **arguments, int count) {
    PyThreadState *thread = pyl_current_thread();
    /* A profiler must not be told that a frame returns which it never saw start. */
    PyThreadState_EnterTracing(thread);
    PYL_DEPTH_LEFT(thread)++;
    PyObject *result = PyObject_Vectorcall(function, arguments, (size_t)count, NULL);
    PYL_DEPTH_LEFT(thread)--;
    PyThreadState_LeaveTracing(thread);
    return result;
}

/* `second` may be NULL. `*function` caches the function. */
PYL_COLD PyObject *pyl_run_instruction(PyObject **function, int opcode, int argument, PyObject *first,
                                       PyObject *second) {
    PyObject *arguments[] = {first, second};
    int count = second ? 2 : 1;
    if (!*function && !(*function = pyl_instruction_function(opcode, argument, count, pyl.empty_string)))
        return NULL;
    return pyl_call_unseen(*function, arguments, count);
}
#endif

/* This copy of the runtime belongs to a module of Cython source. */
static int pyl_serves_cython;

PYL_API int pyl_poll(PyThreadState *thread) {
    /* Code that was written for Cython counts on keeping the GIL until it calls the interpreter. */
    if (pyl_serves_cython)
        return 0;
#if PYL_SINCE_313
    return _Py_HandlePending(thread);
#else
    static PyObject *jump;
    if (!pyl_is_poll_due(thread))
        return 0;
    /* The interpreter polls at each backward jump. This one lands on the return before it. */
    return pyl_status_of(pyl_run_instruction(&jump, JUMP_BACKWARD, 2, Py_None, NULL));
#endif
}
