/* Stub code objects. A stub has a compiled body's names, signature and positions, but none of its instructions:
 *
 *   the trampoline   PYL_FIRST_POSITION units, for when the interpreter runs the code itself. It negates the entry,
 *                    which calls the compiled body.
 *   a MAKE_CELL      for each cell. It never runs, but up to 3.12 `locals()` looks for it before the frame's position.
 *   a NOP            for each position, or a STORE_SUBSCR where an item is assigned, which pandas looks for.
 *   eight more NOPs  whose arguments are a digest of the body, for caches that are keyed on `co_code`.
 *   the uses         of globals and attributes, one instruction each, for `cloudpickle` and `inspect`. They never run.
 *
 * Its constants are the docstring, the entry, and the stubs of the bodies within it. */

enum {
    PYL_CODE_NAME,
    PYL_CODE_QUALNAME,
    PYL_CODE_DOCSTRING,
    PYL_CODE_FLAGS,
    PYL_CODE_ARGCOUNT,
    PYL_CODE_POSONLYARGCOUNT,
    PYL_CODE_KWONLYARGCOUNT,
    PYL_CODE_FIRST_LINE,
    PYL_CODE_VARIABLE_NAMES,
    PYL_CODE_VARIABLE_KINDS,
    PYL_CODE_NAMES,
    PYL_CODE_POSITION_COUNT,
    PYL_CODE_LINE_TABLE,
    PYL_CODE_SLOT_COUNT,
    PYL_CODE_IS_FRAMELESS,
    PYL_CODE_STARTS_AT_CALL,
    PYL_CODE_OTHER_FILE,
    PYL_CODE_OUTLINE,
};

enum {
    PYL_TABLE_FILE_NAME,
    PYL_TABLE_CONSTANTS,
    PYL_TABLE_CODES,
    PYL_TABLE_GLOBAL_NAMES,
    PYL_TABLE_ATTRIBUTE_NAMES,
    PYL_TABLE_KNOWN_NAMES,
};

#define PYL_RESUMABLE_FLAGS (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR)

PYL_INLINE PyObject *pyl_table(PylModule *module, int table) {
    return PyTuple_GET_ITEM(module->tables, table);
}

/* The compiler's `Outline`. It is stored as the digest, the two counts, the two arrays and the uses. */
typedef struct {
    const char *digest;
    uint32_t nested_count;
    uint32_t store_count;
    const char *nested;
    const char *item_stores;
    const char *uses;
} PylOutline;

enum { PYL_READS_GLOBAL = 1, PYL_WRITES_GLOBAL = 2, PYL_READS_ATTRIBUTE = 4 };

#define PYL_DIGEST_SIZE 8

PYL_INLINE PylOutline pyl_outline(PyObject **fields) {
    const char *digest = PyBytes_AS_STRING(fields[PYL_CODE_OUTLINE]), *numbers = digest + PYL_DIGEST_SIZE;
    uint32_t nested_count = pyl_number_at(numbers, 0), store_count = pyl_number_at(numbers, 1);
    const char *nested = numbers + 2 * sizeof(uint32_t), *item_stores = nested + nested_count * sizeof(uint32_t);
    return (PylOutline){digest, nested_count, store_count,
                        nested, item_stores,  item_stores + store_count * sizeof(uint32_t)};
}

/* Whether a copy of the stub, made by `code.replace`, still has the frame that the body expects. */
PYL_COLD int pyl_fits_entry(PyCodeObject *copy, PylEntry *entry) {
    PyCodeObject *stub = entry->code;
    return copy->co_nlocalsplus == stub->co_nlocalsplus && copy->co_nlocals == stub->co_nlocals &&
           copy->co_ncellvars == stub->co_ncellvars && copy->co_nfreevars == stub->co_nfreevars &&
           Py_SIZE(copy) == Py_SIZE(stub) && pyl_parameter_count(copy) == entry->parameter_count &&
           !((copy->co_flags ^ stub->co_flags) & (CO_OPTIMIZED | PYL_RESUMABLE_FLAGS));
}

/* Calls the body with the arguments in the trampoline's frame, which is out of sight meanwhile. The outcome replaces
 * the bottom of that frame's stack, and the result tells whether to return it or to raise it: an exception that left
 * this function directly would gain a second entry in its traceback. */
static PyObject *pyl_entry_negative(PyObject *self) {
    PylEntry *entry = (PylEntry *)self;
    PyThreadState *thread = pyl_current_thread();
    PylFrame *frame = PYL_CURRENT_FRAME(thread);
    PyCodeObject *code = frame ? pyl_code_of(frame) : NULL;
    if (!code || !PyCode_Check(code) || pyl_any_entry(code) != entry ||
        frame->PYL_FRAME_POSITION >= pyl_instructions(code) + PYL_FIRST_POSITION ||
        (code != entry->code && !pyl_fits_entry(code, entry)))
        return PyErr_Format(PyExc_TypeError, "this code object does not fit the compiled body of %U()",
                            entry->code->co_qualname);
    PyObject *function = Py_NewRef(pyl_peek(frame->PYL_FRAME_FUNCTION));
    PyObject *arguments[entry->parameter_count + 1];
    for (int i = 0; i < entry->parameter_count; i++) {
        /* A debugger may have unbound it. */
        PyObject *argument = pyl_take(&frame->localsplus[i]);
        arguments[i] = argument ? argument : Py_NewRef(Py_None);
    }
    if (!(code->co_flags & CO_OPTIMIZED))
        arguments[0] = Py_NewRef(frame->f_locals ? frame->f_locals : frame->f_globals);
    PYL_CURRENT_FRAME(thread) = frame->previous;
    PYL_DEPTH_LEFT(thread)++;
    PyObject *result = pyl_enter(thread, function, arguments, entry->body);
    PYL_DEPTH_LEFT(thread)--;
    PYL_CURRENT_FRAME(thread) = frame;
    PylReference *outcome = frame->localsplus + code->co_nlocalsplus;
    pyl_drop(*outcome);
    *outcome = pyl_hold(result ? result : pyl_take_exception(thread));
    return Py_NewRef(result ? Py_None : self);
}

PYL_COLD void pyl_emit_trampoline(PylAssembler *assembler, Py_ssize_t free_count) {
    if (free_count > UINT8_MAX)
        pyl_emit(assembler, EXTENDED_ARG, (int)(free_count >> 8));
    if (free_count)
        pyl_emit(assembler, COPY_FREE_VARS, (int)free_count);
    pyl_emit(assembler, RESUME, 0);
    if (PYL_SINCE_315)
        pyl_emit(assembler, CACHE, 0);
    pyl_emit(assembler, LOAD_CONST, 1);
    pyl_emit(assembler, LOAD_CONST, 1);
    pyl_emit(assembler, UNARY_NEGATIVE, 0);
#if PYL_SINCE_312
    pyl_emit(assembler, POP_JUMP_IF_NOT_NONE, 1 + PYL_SINCE_314);
#else
    pyl_emit(assembler, POP_JUMP_FORWARD_IF_NOT_NONE, 1);
#endif
    if (PYL_SINCE_313)
        pyl_emit(assembler, CACHE, 0);
#if PYL_SINCE_314
    pyl_emit(assembler, NOT_TAKEN, 0);
#endif
    pyl_emit(assembler, RETURN_VALUE, 0);
    pyl_emit(assembler, RERAISE, 0);
}

#define PYL_MOST_EXTENSIONS 3

/* An instruction that has an inline cache, and an argument of any size. */
PYL_INLINE void pyl_emit_use(PylAssembler *assembler, int opcode, size_t argument, size_t cache_size) {
    for (int shift = 8 * PYL_MOST_EXTENSIONS; argument > UINT8_MAX && shift; shift -= 8) {
        if (argument >> shift)
            pyl_emit(assembler, EXTENDED_ARG, (int)(argument >> shift));
    }
    pyl_emit(assembler, opcode, (int)argument);
    memset(assembler->next, 0, 2 * cache_size);
    assembler->next += 2 * cache_size;
}

/* `end` is the unit after the last position. */
static PyObject *pyl_stub_instructions(PyObject *kinds, Py_ssize_t free_count, Py_ssize_t first_position,
                                       Py_ssize_t end, const PylOutline *outline, Py_ssize_t name_count) {
    const Py_ssize_t most_for_name =
        3 * (PYL_MOST_EXTENSIONS + 1) + INLINE_CACHE_ENTRIES_LOAD_GLOBAL + INLINE_CACHE_ENTRIES_LOAD_ATTR;
    uint8_t *start = (uint8_t *)PyMem_Malloc(2 * (size_t)(end + PYL_DIGEST_SIZE + name_count * most_for_name));
    if (!start)
        return PyErr_NoMemory();
    PylAssembler assembler = {start};
    for (Py_ssize_t i = 0; i < end; i++)
        pyl_emit(&assembler, NOP, 0);
    assembler.next = start;
    pyl_emit_trampoline(&assembler, free_count);
    assembler.next = start + 2 * PYL_FIRST_POSITION;
    for (int i = 0; i < PyBytes_GET_SIZE(kinds); i++) {
        if (PyBytes_AS_STRING(kinds)[i] & CO_FAST_CELL) {
            pyl_emit(&assembler, i > UINT8_MAX ? EXTENDED_ARG : NOP, i >> 8);
            pyl_emit(&assembler, MAKE_CELL, i);
        }
    }
    _Static_assert(INLINE_CACHE_ENTRIES_STORE_SUBSCR == 1, "the compiler leaves one position spare");
    for (uint32_t i = 0; i < outline->store_count; i++) {
        assembler.next = start + 2 * (first_position + pyl_number_at(outline->item_stores, i));
        pyl_emit_use(&assembler, STORE_SUBSCR, 0, INLINE_CACHE_ENTRIES_STORE_SUBSCR);
    }
    assembler.next = start + 2 * end;
    for (int i = 0; i < PYL_DIGEST_SIZE; i++)
        pyl_emit(&assembler, NOP, outline->digest[i]);
    for (size_t i = 0; i < (size_t)name_count; i++) {
        if (outline->uses[i] & PYL_READS_GLOBAL)
            pyl_emit_use(&assembler, LOAD_GLOBAL, i << 1, INLINE_CACHE_ENTRIES_LOAD_GLOBAL);
        if (outline->uses[i] & PYL_WRITES_GLOBAL)
            pyl_emit_use(&assembler, STORE_GLOBAL, i, 0);
        if (outline->uses[i] & PYL_READS_ATTRIBUTE)
            pyl_emit_use(&assembler, LOAD_ATTR, i << PYL_SINCE_312, INLINE_CACHE_ENTRIES_LOAD_ATTR);
    }
    PyObject *bytes = PyBytes_FromStringAndSize((char *)start, assembler.next - start);
    PyMem_Free(start);
    return bytes;
}

/* The units after the last position are on no line. */
PYL_COLD PyObject *pyl_stub_lines(PyObject *positions, Py_ssize_t first_position, Py_ssize_t rest) {
    Py_ssize_t size = PyBytes_GET_SIZE(positions);
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (first_position + 7) / 8 * 2 + size + (rest + 7) / 8);
    if (bytes) {
        uint8_t *next = pyl_emit_lines((uint8_t *)PyBytes_AS_STRING(bytes), first_position);
        memcpy(next, PyBytes_AS_STRING(positions), (size_t)size);
        for (next += size; rest > 0; rest -= 8)
            *next++ = (uint8_t)(0x80 | PY_CODE_LOCATION_INFO_NONE << 3 | (Py_MIN(rest, 8) - 1));
    }
    return bytes;
}

static PyObject *pyl_stub_new(PylModule *module, int index);

/* Lends the stub of a body. */
PYL_INLINE PyObject *pyl_stub(PylModule *module, int index) {
    return module->codes[index] ? module->codes[index] : pyl_stub_new(module, index);
}

PYL_COLD PyObject *pyl_stub_constants(PyObject *docstring, PylEntry *entry, const PylOutline *outline) {
    PyObject *constants = PyTuple_New(2 + outline->nested_count);
    if (constants) {
        PyTuple_SET_ITEM(constants, 0, Py_NewRef(docstring));
        PyTuple_SET_ITEM(constants, 1, Py_NewRef(entry));
    }
    for (uint32_t i = 0; constants && i < outline->nested_count; i++) {
        PyObject *nested = pyl_stub(entry->module, (int)pyl_number_at(outline->nested, i));
        if (nested)
            PyTuple_SET_ITEM(constants, 2 + i, Py_NewRef(nested));
        else
            Py_CLEAR(constants);
    }
    return constants;
}

PYL_COLD PyObject *pyl_names_of_kind(PyObject *names, PyObject *kinds, int kind) {
    Py_ssize_t count = 0, total = PyTuple_GET_SIZE(names);
    for (Py_ssize_t i = 0; i < total; i++)
        count += (PyBytes_AS_STRING(kinds)[i] & kind) != 0;
    PyObject *chosen = PyTuple_New(count);
    for (Py_ssize_t i = 0, next = 0; chosen && i < total; i++) {
        if (PyBytes_AS_STRING(kinds)[i] & kind)
            PyTuple_SET_ITEM(chosen, next++, Py_NewRef(PyTuple_GET_ITEM(names, i)));
    }
    return chosen;
}

PYL_COLD int pyl_code_number(PyObject **fields, int field) {
    return (int)PyLong_AsLong(fields[field]);
}

PYL_API int pyl_keeps_docstrings(void) {
    return _Py_GetConfig()->optimization_level < 2;
}

PYL_COLD PyCodeObject *pyl_stub_assemble(PyObject **fields, PyObject *file_name, PylEntry *entry) {
    PyObject *names = fields[PYL_CODE_VARIABLE_NAMES], *kinds = fields[PYL_CODE_VARIABLE_KINDS];
    PyObject *locals = NULL, *cells = NULL, *frees = NULL, *constants = NULL, *units = NULL, *lines = NULL;
    PyObject *no_handlers = NULL;
    PyCodeObject *code = NULL;
    if ((locals = pyl_names_of_kind(names, kinds, CO_FAST_LOCAL)) &&
        (cells = pyl_names_of_kind(names, kinds, CO_FAST_CELL)) &&
        (frees = pyl_names_of_kind(names, kinds, CO_FAST_FREE))) {
        Py_ssize_t first_position = PYL_FIRST_POSITION + 2 * PyTuple_GET_SIZE(cells);
        Py_ssize_t end = first_position + pyl_code_number(fields, PYL_CODE_POSITION_COUNT);
        PylOutline outline = pyl_outline(fields);
        /* A module's body reads its globals by other instructions, which no tool looks for. */
        Py_ssize_t name_count = entry->index ? PyTuple_GET_SIZE(fields[PYL_CODE_NAMES]) : 0;
        int flags = pyl_code_number(fields, PYL_CODE_FLAGS);
        PyObject *docstring = pyl_keeps_docstrings() ? fields[PYL_CODE_DOCSTRING] : Py_None;
#if PYL_SINCE_314
        flags = docstring == Py_None ? flags & ~CO_HAS_DOCSTRING : flags | CO_HAS_DOCSTRING;
#endif
        if ((constants = pyl_stub_constants(docstring, entry, &outline)) &&
            (units =
                 pyl_stub_instructions(kinds, PyTuple_GET_SIZE(frees), first_position, end, &outline, name_count)) &&
            (lines = pyl_stub_lines(fields[PYL_CODE_LINE_TABLE], first_position, PyBytes_GET_SIZE(units) / 2 - end)) &&
            (no_handlers = PyBytes_FromStringAndSize(NULL, 0)))
            code = pyl_new_code(
                pyl_code_number(fields, PYL_CODE_ARGCOUNT), pyl_code_number(fields, PYL_CODE_POSONLYARGCOUNT),
                pyl_code_number(fields, PYL_CODE_KWONLYARGCOUNT), (int)PyTuple_GET_SIZE(locals), PYL_STUB_STACK_SIZE,
                flags, units, constants, fields[PYL_CODE_NAMES], locals, frees, cells, file_name, fields[PYL_CODE_NAME],
                fields[PYL_CODE_QUALNAME], pyl_code_number(fields, PYL_CODE_FIRST_LINE), lines, no_handlers);
    }
    PyObject *parts[] = {locals, cells, frees, constants, units, lines, no_handlers};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        Py_DecRef(parts[i]);
    /* The constructor cannot be told which variables belong to inlined comprehensions. */
    if (code)
        Py_SETREF(code->co_localspluskinds, Py_NewRef(kinds));
    return code;
}

PYL_INLINE PyObject *pyl_call_borrower(PyThreadState *thread, PyObject *function, PyObject **arguments,
                                       PylEntry *entry) {
    if (pyl_descend(thread) < 0)
        return NULL;
    PyObject *result = entry->borrower(thread, function, arguments);
    PYL_DEPTH_LEFT(thread)++;
    return result;
}

static PyObject *pyl_lend_to_body(PyThreadState *thread, PyObject *function, PyObject **arguments) {
    PylEntry *entry = pyl_any_entry((PyCodeObject *)PyFunction_GET_CODE(function));
    PyObject *result = pyl_call_borrower(thread, function, arguments, entry);
    for (int i = 0; i < entry->parameter_count; i++)
        pyl_discard(arguments[i]);
    Py_DECREF(function);
    return result;
}

/* The path of a file, from the folder of another. */
PYL_COLD PyObject *pyl_path_beside(PyObject *origin, PyObject *name) {
    if (PyUnicode_READ_CHAR(name, 0) == '/')
        return Py_NewRef(name);
    Py_ssize_t slash = PyUnicode_FindChar(origin, '/', 0, PY_SSIZE_T_MAX, -1);
    PyObject *path = slash < -1 ? NULL : PyUnicode_Substring(origin, 0, slash + 1);
    if (path)
        PyUnicode_Append(&path, name);
    return path;
}

/* Fills `module->codes[index]`, and lends it. Its description is freed, so that the rest of the import reuses the
 * memory. */
PYL_COLD PyObject *pyl_stub_new(PylModule *module, int index) {
    PyObject **descriptions = ((PyTupleObject *)pyl_table(module, PYL_TABLE_CODES))->ob_item;
    PyObject *description = descriptions[index], **fields = ((PyTupleObject *)description)->ob_item;
    PylEntry *entry = PyObject_New(PylEntry, pyl.entry_type);
    if (!entry)
        return NULL;
    /* On 3.11 a finalizer may come here for the same stub meanwhile. */
    Py_INCREF(description);
    entry->module = module;
    entry->index = index;
    PyObject *other = fields[PYL_CODE_OTHER_FILE];
    PyObject *file =
        PyUnicode_GET_LENGTH(other) ? pyl_path_beside(module->file_name, other) : Py_NewRef(module->file_name);
    PyCodeObject *code = file ? pyl_stub_assemble(fields, file, entry) : NULL;
    Py_XDECREF(file);
    if (code) {
        int is_resumable = code->co_flags & PYL_RESUMABLE_FLAGS;
        entry->code = code;
        entry->parameter_count = pyl_parameter_count(code);
        entry->plain_count =
            entry->parameter_count == code->co_argcount && code->co_flags & CO_OPTIMIZED ? code->co_argcount : -1;
        entry->is_frameless = pyl_code_number(fields, PYL_CODE_IS_FRAMELESS);
        entry->has_receiver = entry->plan_count = 0;
        entry->plans = NULL;
        entry->starts_at_call = pyl_code_number(fields, PYL_CODE_STARTS_AT_CALL);
        entry->borrower = entry->is_frameless && !is_resumable ? (PylBody)module->bodies[index] : NULL;
        entry->body = is_resumable      ? pyl_generator_new
                      : entry->borrower ? pyl_lend_to_body
                                        : (PylBody)module->bodies[index];
        entry->resume = is_resumable ? (PylResume)module->bodies[index] : NULL;
        entry->slot_count = pyl_code_number(fields, PYL_CODE_SLOT_COUNT);
        entry->digest = pyl_hash_at(pyl_outline(fields).digest);
        module->codes[index] = (PyObject *)code;
        Py_SETREF(descriptions[index], Py_NewRef(Py_None));
    }
    Py_DECREF(description);
    Py_DECREF(entry);
    return (PyObject *)code;
}
