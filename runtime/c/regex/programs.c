/* The program that a pattern of `re` becomes once it is often used. It matches text of one byte for each character.
 *
 * Each step knows the symbols with which it can succeed, so most alternatives are never tried, and most repeats leave
 * nothing to go back to. */

/* The symbol after the 256 characters. */
#define PYL_END_OF_TEXT 256
#define PYL_MOST_GROUPS 200
#define PYL_MOST_CREDIT 1024

typedef struct {
    uint64_t words[5];
} PylSymbols;

typedef enum {
    PYL_STEP_ONE,       /* A character of `set`. */
    PYL_STEP_RUN,       /* From `least` to `most` of them, the longest first. */
    PYL_STEP_WHOLE_RUN, /* The same, where nothing can follow a shorter one. */
    PYL_STEP_LAZY_RUN,  /* The same, the shortest first. */
    PYL_STEP_FORK,      /* The next step, and failing that `other`. */
    PYL_STEP_JUMP,      /* To `other`. If it has a `least`, the match is given up after so many turns. */
    PYL_STEP_MARK,      /* Notes the position as the mark `least`. A group has two. */
    PYL_STEP_START,     /* Of the string. */
    PYL_STEP_LINE_START,
    PYL_STEP_BEFORE,    /* The next symbol is of `set`. */
    PYL_STEP_LAST_LINE, /* At the end, or before a line feed that is the last character. */
    PYL_STEP_BOUNDARY,  /* Whether just one neighbour is of `set` must equal `least`. */
    PYL_STEP_LOOK,      /* Whether the next steps match from `least` back must equal `most`. It goes on at `other`. */
    PYL_STEP_LOOKED,    /* Ends those. */
    PYL_STEP_GIVE_UP,
    PYL_STEP_ACCEPT,
} PylStepKind;

typedef struct {
    uint8_t kind;
    uint16_t other;
    uint16_t set; /* These two number the program's sets. */
    uint16_t first;
    int32_t least;
    int32_t most;
} PylStep;

typedef struct {
    PylSymbols starts; /* Where a search tries. */
    PylSymbols *sets;
    int credit; /* Matches that are given up spend it, and at zero the program is no longer tried. */
    PylStep steps[];
} PylProgram;

PYL_INLINE int pyl_has_symbol(const PylSymbols *set, unsigned symbol) {
    return set->words[symbol / 64] >> symbol % 64 & 1;
}

PYL_INLINE void pyl_add_symbol(PylSymbols *set, unsigned symbol) {
    set->words[symbol / 64] |= (uint64_t)1 << symbol % 64;
}

/* The layouts of `re.Pattern` and `re.Match`, which no header gives. */
typedef struct {
    PyVarObject ob_base;
    Py_ssize_t group_count;
    PyObject *numbers_by_name;
    PyObject *names;
    PyObject *source;
    int flags;
    PyObject *weak_references;
    int is_bytes;
    Py_ssize_t code_size;
    uint32_t code[1];
} PylPattern;

typedef struct {
    PyVarObject ob_base;
    PyObject *string;
    PyObject *spans;
    PylPattern *pattern;
    Py_ssize_t start;
    Py_ssize_t end;
    Py_ssize_t last_group;
    Py_ssize_t group_count; /* With the whole match. */
    Py_ssize_t marks[1];
} PylMatch;
