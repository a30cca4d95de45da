/* Translates the code that `re` has compiled into a program. A match that reaches a reference to a group, a group in an
 * assertion, an atomic group or a repeat of what may be empty is given up. For those `re` has rules of its own, some of
 * which vary by release. */

/* The numbers of `re._constants`. */
/* clang-format off */
enum {
    PYL_RE_FAILURE, PYL_RE_SUCCESS, PYL_RE_ANY, PYL_RE_ANY_ALL, PYL_RE_ASSERT, PYL_RE_ASSERT_NOT, PYL_RE_AT,
    PYL_RE_BRANCH, PYL_RE_CATEGORY, PYL_RE_CHARSET, PYL_RE_BIGCHARSET, PYL_RE_GROUPREF,
    PYL_RE_IN = 13, PYL_RE_INFO, PYL_RE_JUMP, PYL_RE_LITERAL, PYL_RE_MARK, PYL_RE_MAX_UNTIL, PYL_RE_MIN_UNTIL,
    PYL_RE_NOT_LITERAL, PYL_RE_NEGATE, PYL_RE_RANGE, PYL_RE_REPEAT, PYL_RE_REPEAT_ONE,
    PYL_RE_MIN_REPEAT_ONE = 26, PYL_RE_ATOMIC_GROUP, PYL_RE_POSSESSIVE_REPEAT, PYL_RE_POSSESSIVE_REPEAT_ONE,
    PYL_RE_GROUPREF_IGNORE, PYL_RE_IN_IGNORE, PYL_RE_LITERAL_IGNORE, PYL_RE_NOT_LITERAL_IGNORE,
    PYL_RE_GROUPREF_UNI_IGNORE = 38, PYL_RE_IN_UNI_IGNORE, PYL_RE_LITERAL_UNI_IGNORE, PYL_RE_NOT_LITERAL_UNI_IGNORE,
};
enum {
    PYL_RE_AT_BEGINNING, PYL_RE_AT_BEGINNING_LINE, PYL_RE_AT_BEGINNING_STRING, PYL_RE_AT_BOUNDARY,
    PYL_RE_AT_NON_BOUNDARY, PYL_RE_AT_END, PYL_RE_AT_END_LINE, PYL_RE_AT_END_STRING,
    PYL_RE_AT_UNI_BOUNDARY = 10, PYL_RE_AT_UNI_NON_BOUNDARY,
};
/* Each is followed by its opposite. */
enum {
    PYL_RE_DIGIT = 0, PYL_RE_SPACE = 2, PYL_RE_WORD = 4,
    PYL_RE_UNI_DIGIT = 10, PYL_RE_UNI_SPACE = 12, PYL_RE_UNI_WORD = 14,
};
enum { PYL_RE_INFO_PREFIX = 1, PYL_RE_INFO_CHARSET = 4 };
/* clang-format on */

#define PYL_MOST_PROGRAM_STEPS 1500
#define PYL_DEEPEST_PATTERN 32

typedef struct {
    int count;
    int is_refused;
    int depth;
    int is_looking;
    PylStep steps[PYL_MOST_PROGRAM_STEPS];
    PylSymbols sets[PYL_MOST_PROGRAM_STEPS];
    PylSymbols firsts[PYL_MOST_PROGRAM_STEPS];
} PylDraft;

PYL_COLD int pyl_is_in_category(PylDraft *draft, uint32_t category, Py_UCS4 character) {
    int is_ascii = character < 128, is_opposite = category & 1;
    switch (category & ~1u) {
    case PYL_RE_DIGIT:
        return (is_ascii && Py_ISDIGIT(character)) != is_opposite;
    case PYL_RE_SPACE:
        return (is_ascii && Py_ISSPACE(character)) != is_opposite;
    case PYL_RE_WORD:
        return (is_ascii && (Py_ISALNUM(character) || character == '_')) != is_opposite;
    case PYL_RE_UNI_DIGIT:
        return (Py_UNICODE_ISDECIMAL(character) != 0) != is_opposite;
    case PYL_RE_UNI_SPACE:
        return (Py_UNICODE_ISSPACE(character) != 0) != is_opposite;
    case PYL_RE_UNI_WORD:
        return (Py_UNICODE_ISALNUM(character) || character == '_') != is_opposite;
    }
    return draft->is_refused = 1;
}

/* `character` is below 256. */
PYL_COLD int pyl_is_in_class(PylDraft *draft, const uint32_t *code, Py_UCS4 character) {
    const uint32_t bitmap_words = 8, index_words = 64;
    int is_negated = 0, is_member = 0;
    while (*code != PYL_RE_FAILURE && !is_member && !draft->is_refused) {
        uint32_t operation = *code++;
        if (operation == PYL_RE_NEGATE) {
            is_negated = !is_negated;
        } else if (operation == PYL_RE_LITERAL) {
            is_member = *code++ == character;
        } else if (operation == PYL_RE_CATEGORY) {
            is_member = pyl_is_in_category(draft, *code++, character);
        } else if (operation == PYL_RE_RANGE) {
            is_member = code[0] <= character && character <= code[1];
            code += 2;
        } else if (operation == PYL_RE_CHARSET) {
            is_member = code[character / 32] >> character % 32 & 1;
            code += bitmap_words;
        } else if (operation == PYL_RE_BIGCHARSET) {
            const uint32_t *bitmaps = code + 1 + index_words,
                           *first = bitmaps + *(const uint8_t *)(code + 1) * bitmap_words;
            is_member = first[character / 32] >> character % 32 & 1;
            code = bitmaps + code[0] * bitmap_words;
        } else {
            draft->is_refused = 1;
        }
    }
    return is_member != is_negated;
}

/* Reads an operation that takes one character, and gives its end. */
PYL_COLD const uint32_t *pyl_read_characters(PylDraft *draft, const uint32_t *code, PylSymbols *set) {
    uint32_t operation = *code;
    int is_class = operation == PYL_RE_IN || operation == PYL_RE_IN_IGNORE || operation == PYL_RE_IN_UNI_IGNORE;
    int is_literal =
        operation == PYL_RE_LITERAL || operation == PYL_RE_LITERAL_IGNORE || operation == PYL_RE_LITERAL_UNI_IGNORE;
    int is_opposite = operation == PYL_RE_NOT_LITERAL || operation == PYL_RE_NOT_LITERAL_IGNORE ||
                      operation == PYL_RE_NOT_LITERAL_UNI_IGNORE;
    int is_any = operation == PYL_RE_ANY || operation == PYL_RE_ANY_ALL;
    draft->is_refused |= !(is_class || is_literal || is_opposite || is_any || operation == PYL_RE_CATEGORY);
    if (operation == PYL_RE_LITERAL && code[1] < 256)
        pyl_add_symbol(set, code[1]);
    for (Py_UCS4 character = 0; character < 256 && operation != PYL_RE_LITERAL && !draft->is_refused; character++) {
        Py_UCS4 folded = operation >= PYL_RE_IN_UNI_IGNORE                  ? Py_UNICODE_TOLOWER(character)
                         : operation >= PYL_RE_IN_IGNORE && character < 128 ? (Py_UCS4)Py_TOLOWER(character)
                                                                            : character;
        if (is_any                         ? operation == PYL_RE_ANY_ALL || character != '\n'
            : is_class                     ? pyl_is_in_class(draft, code + 2, folded)
            : operation == PYL_RE_CATEGORY ? pyl_is_in_category(draft, code[1], character)
                                           : (folded == code[1]) == is_literal)
            pyl_add_symbol(set, character);
    }
    return code + (is_any ? 1 : is_class ? 1 + code[1] : 2);
}

/* Gives the step's number. A full draft is refused, and has its last step written over. */
PYL_COLD int pyl_add_program_step(PylDraft *draft, PylStepKind kind, uint32_t least, uint32_t most) {
    draft->is_refused |= draft->count == PYL_MOST_PROGRAM_STEPS - 1;
    int number = draft->count;
    draft->count += number < PYL_MOST_PROGRAM_STEPS - 1;
    draft->steps[number] = (PylStep){(uint8_t)kind,
                                     0,
                                     0,
                                     0,
                                     (int32_t)Py_MIN(least, (uint32_t)INT32_MAX),
                                     (int32_t)Py_MIN(most, (uint32_t)INT32_MAX)};
    memset(&draft->sets[number], 0, sizeof(PylSymbols));
    return number;
}

/* Leads a chain of steps here. Each names the one before it, counted from 1, in `other`. */
PYL_COLD void pyl_lead_here(PylDraft *draft, int chain) {
    while (chain && !draft->is_refused) {
        PylStep *step = &draft->steps[chain - 1];
        chain = step->other;
        step->other = (uint16_t)draft->count;
    }
}

PYL_COLD int pyl_add_to_chain(PylDraft *draft, PylStepKind kind, int chain) {
    int number = pyl_add_program_step(draft, kind, 0, 0);
    draft->steps[number].other = (uint16_t)chain;
    return number + 1;
}

PYL_COLD void pyl_translate_position(PylDraft *draft, uint32_t place) {
    if (place == PYL_RE_AT_BEGINNING || place == PYL_RE_AT_BEGINNING_STRING || place == PYL_RE_AT_BEGINNING_LINE) {
        pyl_add_program_step(draft, place == PYL_RE_AT_BEGINNING_LINE ? PYL_STEP_LINE_START : PYL_STEP_START, 0, 0);
    } else if (place >= PYL_RE_AT_END && place <= PYL_RE_AT_END_STRING) {
        PylSymbols *set = &draft->sets[pyl_add_program_step(
            draft, place == PYL_RE_AT_END ? PYL_STEP_LAST_LINE : PYL_STEP_BEFORE, 0, 0)];
        pyl_add_symbol(set, PYL_END_OF_TEXT);
        if (place != PYL_RE_AT_END_STRING)
            pyl_add_symbol(set, '\n');
    } else {
        int is_unicode = place == PYL_RE_AT_UNI_BOUNDARY || place == PYL_RE_AT_UNI_NON_BOUNDARY;
        draft->is_refused |= !is_unicode && place != PYL_RE_AT_BOUNDARY && place != PYL_RE_AT_NON_BOUNDARY;
        int number = pyl_add_program_step(draft, PYL_STEP_BOUNDARY,
                                          place == PYL_RE_AT_BOUNDARY || place == PYL_RE_AT_UNI_BOUNDARY, 0);
        const uint32_t word[] = {PYL_RE_CATEGORY, is_unicode ? PYL_RE_UNI_WORD : PYL_RE_WORD};
        pyl_read_characters(draft, word, &draft->sets[number]);
    }
}

PYL_COLD int pyl_translate(PylDraft *draft, const uint32_t *code, const uint32_t *end);

/* A repeat is written out if it has few turns. The result is as for `pyl_translate`. */
PYL_COLD int pyl_translate_repeat(PylDraft *draft, const uint32_t *code) {
    const uint32_t most_written_out = 8, least = code[2], most = code[3], *body = code + 4, *end = code + 1 + code[1];
    int takes_text = 0, exits = 0, first = draft->count, is_loop = most - least > most_written_out;
    draft->is_refused |= least > PYL_MOST_PROGRAM_STEPS;
    for (uint32_t i = 0; i < least && !draft->is_refused; i++)
        takes_text = pyl_translate(draft, body, end);
    for (uint32_t i = least; i < (is_loop ? least + 1 : most) && !draft->is_refused; i++) {
        int start = draft->count, is_lazy = *end == PYL_RE_MIN_UNTIL;
        int entry = is_lazy ? pyl_add_to_chain(draft, PYL_STEP_FORK, 0) : 0;
        exits = pyl_add_to_chain(draft, is_lazy ? PYL_STEP_JUMP : PYL_STEP_FORK, exits);
        pyl_lead_here(draft, entry);
        if (!pyl_translate(draft, body, end) && most > 1) {
            draft->count = first;
            pyl_add_program_step(draft, PYL_STEP_GIVE_UP, 0, 0);
            return 1;
        }
        if (is_loop)
            draft->steps[pyl_add_program_step(draft, PYL_STEP_JUMP, most == UINT32_MAX ? 0 : most - least, 0)].other =
                (uint16_t)start;
    }
    pyl_lead_here(draft, exits);
    return takes_text;
}

/* Tells whether what it has translated takes at least one character. */
PYL_COLD int pyl_translate(PylDraft *draft, const uint32_t *code, const uint32_t *end) {
    int takes_text = 0;
    draft->is_refused |= ++draft->depth > PYL_DEEPEST_PATTERN;
    while (code < end && !draft->is_refused) {
        uint32_t operation = *code;
        if (operation == PYL_RE_GROUPREF || operation == PYL_RE_GROUPREF_UNI_IGNORE ||
            (operation >= PYL_RE_ATOMIC_GROUP && operation <= PYL_RE_GROUPREF_IGNORE) ||
            (operation == PYL_RE_MARK && draft->is_looking)) {
            pyl_add_program_step(draft, PYL_STEP_GIVE_UP, 0, 0);
            takes_text = 1;
            break;
        } else if (operation == PYL_RE_MARK) {
            pyl_add_program_step(draft, PYL_STEP_MARK, code[1], 0);
            code += 2;
        } else if (operation == PYL_RE_AT) {
            pyl_translate_position(draft, code[1]);
            code += 2;
        } else if (operation == PYL_RE_BRANCH) {
            int exits = 0, each_takes_text = 1;
            for (code++; *code; code += *code) {
                int fork = code[*code] ? pyl_add_to_chain(draft, PYL_STEP_FORK, 0) : 0;
                each_takes_text &= pyl_translate(draft, code + 1, code + *code - 2);
                exits = fork ? pyl_add_to_chain(draft, PYL_STEP_JUMP, exits) : exits;
                pyl_lead_here(draft, fork);
            }
            pyl_lead_here(draft, exits);
            takes_text |= each_takes_text;
            code++;
        } else if (operation == PYL_RE_REPEAT_ONE || operation == PYL_RE_MIN_REPEAT_ONE) {
            int number = pyl_add_program_step(draft, operation == PYL_RE_REPEAT_ONE ? PYL_STEP_RUN : PYL_STEP_LAZY_RUN,
                                              code[2], code[3]);
            const uint32_t *last = pyl_read_characters(draft, code + 4, &draft->sets[number]);
            draft->is_refused |= last != code + code[1];
            takes_text |= code[2] > 0;
            code += 1 + code[1];
        } else if (operation == PYL_RE_REPEAT) {
            takes_text |= pyl_translate_repeat(draft, code);
            code += 2 + code[1];
        } else if (operation == PYL_RE_ASSERT || operation == PYL_RE_ASSERT_NOT) {
            int number = pyl_add_program_step(draft, PYL_STEP_LOOK, code[2], operation == PYL_RE_ASSERT);
            draft->is_looking++;
            pyl_translate(draft, code + 3, code + code[1]);
            draft->is_looking--;
            pyl_add_program_step(draft, PYL_STEP_LOOKED, 0, 0);
            pyl_lead_here(draft, number + 1);
            code += 1 + code[1];
        } else {
            code = pyl_read_characters(draft, code, &draft->sets[pyl_add_program_step(draft, PYL_STEP_ONE, 0, 0)]);
            takes_text = 1;
        }
    }
    draft->depth--;
    return takes_text;
}

/* One word of the symbols with which a step can succeed, from what is known so far of the others. */
PYL_COLD uint64_t pyl_first_word(const PylDraft *draft, int number, int word) {
    const PylStep *step = &draft->steps[number];
    uint64_t own = draft->sets[number].words[word], next = draft->firsts[number + 1].words[word];
    uint64_t other = draft->firsts[step->other].words[word];
    switch (step->kind) {
    case PYL_STEP_ONE:
        return own;
    case PYL_STEP_RUN:
    case PYL_STEP_LAZY_RUN:
        return step->least ? own : own | next;
    case PYL_STEP_FORK:
        return next | other;
    case PYL_STEP_JUMP:
        return other;
    case PYL_STEP_BEFORE:
    case PYL_STEP_LAST_LINE:
        return own & next;
    case PYL_STEP_LOOK:
        return step->most && !step->least ? other & next : other;
    case PYL_STEP_GIVE_UP:
    case PYL_STEP_LOOKED:
    case PYL_STEP_ACCEPT:
        return UINT64_MAX;
    }
    return next;
}

PYL_COLD void pyl_find_firsts(PylDraft *draft) {
    const int word_count = sizeof(PylSymbols) / sizeof(uint64_t);
    memset(draft->firsts, 0, (size_t)(draft->count + 1) * sizeof(PylSymbols));
    for (int has_grown = 1; has_grown--;) {
        for (int number = draft->count; number--;) {
            for (int word = 0; word < word_count; word++) {
                uint64_t first = pyl_first_word(draft, number, word);
                has_grown |= first != draft->firsts[number].words[word];
                draft->firsts[number].words[word] = first;
            }
        }
    }
    for (int number = 0; number < draft->count; number++) {
        uint64_t common = 0;
        for (int word = 0; word < word_count; word++)
            common |= draft->sets[number].words[word] & draft->firsts[number + 1].words[word];
        if (draft->steps[number].kind == PYL_STEP_RUN && !common)
            draft->steps[number].kind = PYL_STEP_WHOLE_RUN;
    }
}

PYL_COLD uint16_t pyl_number_set(PylSymbols *sets, int *count, const PylSymbols *set) {
    int number = 0;
    while (number < *count && memcmp(&sets[number], set, sizeof *set))
        number++;
    sets[number] = *set;
    *count += number == *count;
    return (uint16_t)number;
}

/* `starts` holds the symbols at which `re` itself would try a search. */
PYL_COLD PylProgram *pyl_finish_program(PylDraft *draft, PylSymbols starts) {
    size_t size = sizeof(PylProgram) + (size_t)draft->count * sizeof(PylStep);
    PylProgram *program = (PylProgram *)PyMem_RawMalloc(size + 2 * (size_t)draft->count * sizeof(PylSymbols));
    if (!program)
        return NULL;
    pyl_find_firsts(draft);
    int set_count = 0;
    for (int number = 0; number < draft->count; number++) {
        PylStep *step = &program->steps[number];
        *step = draft->steps[number];
        step->set = pyl_number_set((PylSymbols *)((char *)program + size), &set_count, &draft->sets[number]);
        step->first = pyl_number_set((PylSymbols *)((char *)program + size), &set_count, &draft->firsts[number]);
    }
    PylProgram *smaller = (PylProgram *)PyMem_RawRealloc(program, size + (size_t)set_count * sizeof(PylSymbols));
    program = smaller ? smaller : program;
    program->sets = (PylSymbols *)((char *)program + size);
    program->credit = PYL_MOST_CREDIT;
    for (size_t word = 0; word < Py_ARRAY_LENGTH(starts.words); word++)
        program->starts.words[word] = starts.words[word] & draft->firsts[0].words[word];
    return program;
}

/* Gives NULL, with no exception, for a pattern that is left to `re`. */
PYL_COLD PylProgram *pyl_translate_pattern(PylPattern *pattern) {
    const uint32_t *code = pattern->code;
    int suits = *code == PYL_RE_INFO && pattern->group_count <= PYL_MOST_GROUPS;
    PylDraft *draft = suits ? (PylDraft *)PyMem_RawMalloc(sizeof *draft) : NULL;
    if (!draft)
        return NULL;
    draft->count = draft->is_refused = draft->depth = draft->is_looking = 0;
    pyl_translate(draft, code + 1 + code[1], code + pattern->code_size - 1);
    pyl_add_program_step(draft, PYL_STEP_ACCEPT, 0, 0);
    /* That class may leave out what a group with flags of its own would match. */
    int has_class = (code[2] & (PYL_RE_INFO_PREFIX | PYL_RE_INFO_CHARSET)) == PYL_RE_INFO_CHARSET;
    PylSymbols starts = {{0}};
    for (unsigned symbol = 0; symbol <= PYL_END_OF_TEXT; symbol++) {
        if (!has_class || (symbol != PYL_END_OF_TEXT && pyl_is_in_class(draft, code + 5, symbol)))
            pyl_add_symbol(&starts, symbol);
    }
    PylProgram *program = draft->is_refused ? NULL : pyl_finish_program(draft, starts);
    PyMem_RawFree(draft);
    return program;
}
