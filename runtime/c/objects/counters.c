/* What instrumented builds record. No other module holds any of this. */

#define PYL_COUNTER_BUCKET_COUNT 4096

typedef struct PylCounter {
    const PyObject *key; /* A constant of the module. */
    const void *detail;
    uint64_t count;
    uint64_t next_to_log;
    struct PylCounter *next;
    char text[];
} PylCounter;

static PylCounter *pyl_counters[PYL_COUNTER_BUCKET_COUNT];

/* Counts one more, or gives NULL for want of memory. */
PYL_OUTLINE PylCounter *pyl_count(PyObject *key, const void *detail) {
    PylCounter **bucket = &pyl_counters[((uintptr_t)key * 31 ^ (uintptr_t)detail) / 16 % PYL_COUNTER_BUCKET_COUNT];
    PylCounter *counter = *bucket;
    while (counter && (counter->key != key || counter->detail != detail))
        counter = counter->next;
    if (!counter) {
        const char *text = PyUnicode_AsUTF8(key);
        if (!text || !(counter = (PylCounter *)malloc(sizeof *counter + strlen(text) + 1))) {
            PyErr_Clear();
            return NULL;
        }
        *counter = (PylCounter){.key = key, .detail = detail, .next_to_log = 1, .next = *bucket};
        strcpy(counter->text, text);
        *bucket = counter;
    }
    counter->count++;
    return counter;
}

/* Each line is appended as its count is reached, so that forked, killed and concurrent processes all leave theirs. */
PYL_API void pyl_observe(PyObject *log, PyObject *key, PyObject *value) {
    PylCounter *counter = pyl_count(key, Py_TYPE(value));
    if (!counter || counter->count < counter->next_to_log)
        return;
    counter->next_to_log *= 10;
    const char *path = PyUnicode_AsUTF8(log), *type = Py_TYPE(value)->tp_name;
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (file) {
        fprintf(file, "%s\t%.*s\t%llu\n", counter->text, (int)strcspn(type, "\t\n"), type,
                (unsigned long long)counter->count);
        fclose(file);
    }
}

/* The commonest come first. */
PYL_COLD void pyl_report_misses(void *unused) {
    (void)unused;
    for (;;) {
        PylCounter *most = NULL;
        for (int i = 0; i < PYL_COUNTER_BUCKET_COUNT; i++) {
            for (PylCounter *counter = pyl_counters[i]; counter; counter = counter->next) {
                if (counter->count > (most ? most->count : 0))
                    most = counter;
            }
        }
        if (!most)
            return;
        fprintf(stderr, "%12llu  %s\n", (unsigned long long)most->count, most->text);
        most->count = 0;
    }
}

/* `atexit` itself is not in the shared C library, and `Py_AtExit` has room for only 32 modules. */
extern int __cxa_atexit(void (*function)(void *), void *argument, void *library);

PYL_API void pyl_count_miss(PyObject *key) {
    static int will_report;
    if (!will_report)
        will_report = __cxa_atexit(pyl_report_misses, NULL, NULL) == 0;
    pyl_count(key, NULL);
}
