/* Shortcuts for the methods of `re.Pattern` and `re.Match`. */

#define PYL_PATTERN_PLACES 1024
#define PYL_PATTERN_PROBES 4
/* A pattern is translated at this use. */
#define PYL_USES_OF_HOT_PATTERN 32

static PyTypeObject *pyl_pattern_type;

static struct PylKnownPattern {
    PyWeakReference *pattern;
    PylProgram *program; /* NULL while it is seldom used, and if it was refused. */
    int uses;
} pyl_patterns[PYL_PATTERN_PLACES + PYL_PATTERN_PROBES];

/* Gives the pattern the place of one that has died, or else of one that is seldom used. */
PYL_COLD void pyl_admit_pattern(struct PylKnownPattern *places, PyObject *pattern) {
    struct PylKnownPattern *chosen = NULL;
    for (struct PylKnownPattern *place = places; place < places + PYL_PATTERN_PROBES; place++) {
        if (!place->pattern || place->pattern->wr_object == Py_None) {
            chosen = place;
            break;
        }
        if (place->uses < (chosen ? chosen->uses : PYL_USES_OF_HOT_PATTERN))
            chosen = place;
    }
    PyObject *reference = chosen ? PyWeakref_NewRef(pattern, NULL) : NULL;
    if (!reference)
        return PyErr_Clear();
    Py_XDECREF(chosen->pattern);
    PyMem_RawFree(chosen->program);
    *chosen = (struct PylKnownPattern){(PyWeakReference *)reference, NULL, 1};
}

/* The pattern's program, or NULL. Any unknown code may free it. */
PYL_INLINE PylProgram *pyl_program_of(PyObject *pattern) {
    struct PylKnownPattern *places =
        &pyl_patterns[(uintptr_t)pattern / 16 * 0x9E3779B1 >> 16 & (PYL_PATTERN_PLACES - 1)];
    for (struct PylKnownPattern *place = places; place < places + PYL_PATTERN_PROBES && place->pattern; place++) {
        if (place->pattern->wr_object != pattern)
            continue;
        if (PYL_UNLIKELY(place->uses < PYL_USES_OF_HOT_PATTERN) && ++place->uses == PYL_USES_OF_HOT_PATTERN)
            place->program = pyl_translate_pattern((PylPattern *)pattern);
        return place->program;
    }
    pyl_admit_pattern(places, pattern);
    return NULL;
}

PYL_INLINE PylMatch *pyl_new_match(Py_ssize_t mark_count) {
    size_t size = offsetof(PylMatch, marks) + (size_t)mark_count * sizeof(Py_ssize_t);
    PyObject *match = pyl_reuse_untracked(pyl_match_type, sizeof(PyGC_Head), size);
    if (!match)
        return PyObject_GC_NewVar(PylMatch, pyl_match_type, mark_count);
    Py_INCREF(pyl_match_type);
    ((PyVarObject *)match)->ob_size = mark_count;
    ((PyGC_Head *)match)[-1] = (PyGC_Head){0};
    return (PylMatch *)match;
}

typedef enum { PYL_MATCH_START, PYL_MATCH_WHOLE, PYL_MATCH_ANYWHERE } PylMatchScope;

/* The length of a string that the pattern's program could match, or else -1. */
PYL_INLINE Py_ssize_t pyl_subject_length(PyObject *pattern, PyObject *string) {
    if (!Py_IS_TYPE(pattern, pyl_pattern_type) || ((PylPattern *)pattern)->is_bytes < 0)
        return -1;
    if (((PylPattern *)pattern)->is_bytes)
        return PyBytes_CheckExact(string) ? Py_SIZE(string) : -1;
    return pyl_is_ready_string(string) && PyUnicode_KIND(string) == PyUnicode_1BYTE_KIND ? PyUnicode_GET_LENGTH(string)
                                                                                         : -1;
}

/* Gives what `pyl_run_steps` does, and moves `*start` to where the match starts. */
PYL_INLINE int32_t pyl_find_match(PylMatching *matching, PyObject *pattern, PyObject *string, int64_t *start,
                                  int64_t end, PylMatchScope scope) {
    /* Whether an empty string has a boundary depends on the release. */
    PylProgram *program =
        *start >= 0 && *start <= end && end > 0 && end < INT32_MAX / 2 ? pyl_program_of(pattern) : NULL;
    if (!program || program->credit <= 0)
        return PYL_MATCH_GIVEN_UP;
    matching->text = (const uint8_t *)(PyBytes_CheckExact(string) ? PyBytes_AS_STRING(string) : PyUnicode_DATA(string));
    matching->end = (int32_t)end;
    int32_t first = (int32_t)*start;
    if (scope != PYL_MATCH_ANYWHERE &&
        !pyl_has_symbol(&program->sets[program->steps[0].first], pyl_symbol_at(matching->text, matching->end, first)))
        return PYL_UNMATCHED;
    matching->program = program;
    matching->work_left = PYL_MOST_MATCH_WORK;
    matching->turns = 0;
    matching->last_group = -1;
    matching->must_reach_end = scope == PYL_MATCH_WHOLE;
    memset(matching->marks, -1, 2 * (size_t)((PylPattern *)pattern)->group_count * sizeof *matching->marks);
    int32_t last = scope == PYL_MATCH_ANYWHERE ? pyl_search_text(matching, &first)
                                               : pyl_run_steps(matching, program->steps, first, pyl_choices);
    const int cost = matching->work_left < 0 ? PYL_MOST_CREDIT : 2;
    program->credit =
        last == PYL_MATCH_GIVEN_UP ? program->credit - cost : Py_MIN(program->credit + 1, PYL_MOST_CREDIT);
    *start = first;
    return last;
}

PYL_OUTLINE PyObject *pyl_apply_pattern(PyObject *self, PyObject **arguments, Py_ssize_t count, PylMatchScope scope) {
    int64_t length = count >= 1 && count <= 3 ? pyl_subject_length(self, arguments[0]) : -1, start = 0, end = length;
    if (length < 0 || (count > 1 && !pyl_read_int(arguments[1], &start)) ||
        (count > 2 && !pyl_read_int(arguments[2], &end)))
        return PYL_DECLINED;
    end = Py_MIN(end, length);
    PylMatching matching;
    int64_t first = start;
    int32_t last = pyl_find_match(&matching, self, arguments[0], &first, end, scope);
    if (last < 0)
        return last == PYL_UNMATCHED ? Py_NewRef(Py_None) : PYL_DECLINED;
    Py_ssize_t group_count = ((PylPattern *)self)->group_count;
    PylMatch *match = pyl_new_match(2 + 2 * group_count);
    if (!match)
        return NULL;
    *match = (PylMatch){match->ob_base,      Py_NewRef(arguments[0]), NULL,   (PylPattern *)Py_NewRef(self), start, end,
                        matching.last_group, group_count + 1,         {first}};
    Py_ssize_t *marks = match->marks;
    marks[1] = last;
    for (Py_ssize_t i = 0; i < 2 * group_count; i++)
        marks[2 + i] = matching.marks[i];
    if (PYL_RECYCLES)
        pyl_track((PyObject *)match);
    else
        PyObject_GC_Track(match);
    return (PyObject *)match;
}

/* Only where nothing matches, which is the rule when text is escaped. A template could be faulty even so. */
PYL_SHORTCUT(pyl_shortcut_sub) {
    int is_plain = count == 2 && PyUnicode_CheckExact(arguments[1]) &&
                   (pyl_is_ascii(arguments[0])
                        ? !pyl_has_byte(pyl_ascii_text(arguments[0]), PyUnicode_GET_LENGTH(arguments[0]), '\\')
                        : PyCallable_Check(arguments[0]));
    int64_t start = 0, length = is_plain ? pyl_subject_length(self, arguments[1]) : -1;
    PylMatching matching;
    return length > 0 &&
                   pyl_find_match(&matching, self, arguments[1], &start, length, PYL_MATCH_ANYWHERE) == PYL_UNMATCHED
               ? Py_NewRef(arguments[1])
               : PYL_DECLINED;
}

PYL_SHORTCUT(pyl_shortcut_match) {
    return pyl_apply_pattern(self, arguments, count, PYL_MATCH_START);
}

PYL_SHORTCUT(pyl_shortcut_fullmatch) {
    return pyl_apply_pattern(self, arguments, count, PYL_MATCH_WHOLE);
}

PYL_SHORTCUT(pyl_shortcut_search) {
    return pyl_apply_pattern(self, arguments, count, PYL_MATCH_ANYWHERE);
}

/* The two marks of the group that the arguments name, or NULL. */
PYL_INLINE const Py_ssize_t *pyl_marks_of(PyObject *self, PyObject **arguments, Py_ssize_t count) {
    PylMatch *match = (PylMatch *)self;
    const Py_ssize_t *marks = match->marks;
    if (count != 1)
        return count ? NULL : marks;
    PyObject *group = arguments[0], *numbers = match->pattern->numbers_by_name;
    if (PyUnicode_CheckExact(group) && numbers)
        group = pyl_peek_get(numbers, group, NULL);
    return group && pyl_is_natural(group) && pyl_natural(group) < match->group_count ? marks + 2 * pyl_natural(group)
                                                                                     : NULL;
}

PYL_SHORTCUT(pyl_shortcut_start) {
    const Py_ssize_t *marks = pyl_marks_of(self, arguments, count);
    return marks ? pyl_box_int(marks[0]) : PYL_DECLINED;
}

PYL_SHORTCUT(pyl_shortcut_end) {
    const Py_ssize_t *marks = pyl_marks_of(self, arguments, count);
    return marks ? pyl_box_int(marks[1]) : PYL_DECLINED;
}

/* The string is ASCII. */
PYL_INLINE PyObject *pyl_text_between(PyObject *string, const Py_ssize_t *marks) {
    const char *text = pyl_ascii_text(string);
    return marks[0] < 0 ? Py_NewRef(Py_None) : pyl_part_of_text(string, text + marks[0], text + marks[1]);
}

PYL_SHORTCUT(pyl_shortcut_group) {
    const Py_ssize_t *marks = pyl_marks_of(self, arguments, count);
    PyObject *string = ((PylMatch *)self)->string;
    return marks && pyl_is_ascii(string) ? pyl_text_between(string, marks) : PYL_DECLINED;
}

PYL_SHORTCUT(pyl_shortcut_groups) {
    PylMatch *match = (PylMatch *)self;
    PyObject *texts[PYL_MOST_POOLED_ITEMS];
    Py_ssize_t *marks = match->marks, total = match->group_count - 1;
    if (count || total > PYL_MOST_POOLED_ITEMS || !pyl_is_ascii(match->string))
        return PYL_DECLINED;
    for (Py_ssize_t i = 0; i < total; i++) {
        if (!(texts[i] = pyl_text_between(match->string, marks + 2 * (i + 1)))) {
            pyl_release_all(texts, i);
            return NULL;
        }
    }
    return pyl_make_tuple(texts, total);
}

/* Whether the code of patterns and the layouts of these two are those that this file knows. */
PYL_COLD int pyl_regex_layouts_hold(PyObject *module, PylPattern *pattern, PylMatch *match) {
    PyObject *magic = PyDict_GetItemString(PyModule_GetDict(module), "MAGIC");
    int64_t number = 0;
    return magic && pyl_read_int(magic, &number) && (number == 20220615 || number == 20221023 || number == 20230612) &&
           Py_TYPE(pattern)->tp_basicsize == sizeof *pattern && Py_TYPE(match)->tp_basicsize == sizeof *match &&
           match->pattern == pattern && pattern->code_size == Py_SIZE(pattern) &&
           match->group_count == pattern->group_count + 1 && Py_SIZE(match) == 2 * match->group_count;
}

PYL_COLD void pyl_add_regex_shortcuts(PyObject *pattern, PyObject *match) {
    PyObject *module = PyType_GetModule(Py_TYPE(match));
    PyModuleDef *definition = module ? PyModule_GetDef(module) : NULL;
    if (!definition || strcmp(definition->m_name, "_sre") || strcmp(Py_TYPE(pattern)->tp_name, "re.Pattern"))
        return PyErr_Clear();
    pyl_match_type = (PyTypeObject *)Py_NewRef(Py_TYPE(match));
    pyl_pattern_type = (PyTypeObject *)Py_NewRef(Py_TYPE(pattern));
    if (!pyl_regex_layouts_hold(module, (PylPattern *)pattern, (PylMatch *)match))
        return;
    pyl_add_shortcut(pyl_pattern_type->tp_methods, "fullmatch", pyl_shortcut_fullmatch);
    pyl_add_shortcut(pyl_pattern_type->tp_methods, "match", pyl_shortcut_match);
    pyl_add_shortcut(pyl_pattern_type->tp_methods, "prefixmatch", pyl_shortcut_match);
    pyl_add_shortcut(pyl_pattern_type->tp_methods, "search", pyl_shortcut_search);
    pyl_add_shortcut(pyl_pattern_type->tp_methods, "sub", pyl_shortcut_sub);
    pyl_add_shortcut(pyl_match_type->tp_methods, "end", pyl_shortcut_end);
    pyl_add_shortcut(pyl_match_type->tp_methods, "group", pyl_shortcut_group);
    pyl_add_shortcut(pyl_match_type->tp_methods, "groups", pyl_shortcut_groups);
    pyl_add_shortcut(pyl_match_type->tp_methods, "start", pyl_shortcut_start);
}

/* `_sre` does not export its types, and a program that has no use for it should not import it. */
static void pyl_look_for_match(PyObject *pattern, PyObject *result) {
    if (!PYL_COUNTS_REFERENCES && Py_TYPE(result)->tp_basicsize == sizeof(PylMatch) &&
        strcmp(Py_TYPE(result)->tp_name, "re.Match") == 0)
        pyl_add_regex_shortcuts(pattern, result);
}
