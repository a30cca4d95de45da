/* The stores of a statement that may yet have to run again in the generic code. */

/* `size` bytes of `old` were at `address`. With a size of 0 it is a reference, which the journal now holds. */
typedef struct {
    void *address;
    PylWord old;
    int64_t size;
} PylJournalEntry;

PYL_INLINE void pyl_note_store(PylWord *journal, void *address, int64_t size) {
    PylJournalEntry *entry = (PylJournalEntry *)(journal + 1) + journal->whole++;
    entry->address = address;
    memcpy(&entry->old, address, sizeof entry->old);
    entry->size = size;
}

PYL_API int pyl_assign_number(PyObject **place, int encoding, PylWord *number, PylWord *journal) {
    PyObject *old = *place;
    if (number[0].whole == PYL_FLOAT && PyFloat_CheckExact(old) && Py_REFCNT(old) == 1) {
        if (journal)
            pyl_note_store(journal, &((PyFloatObject *)old)->ob_fval, sizeof(double));
        ((PyFloatObject *)old)->ob_fval = number[1].real;
        return 0;
    }
    PyObject *box = pyl_box_number(encoding, number);
    if (!box)
        return -1;
    if (journal)
        pyl_note_store(journal, place, 0);
    *place = box;
    if (!journal)
        pyl_discard(old);
    return 0;
}

PYL_API void pyl_keep_journal(PylWord *journal) {
    PylJournalEntry *entries = (PylJournalEntry *)(journal + 1);
    for (int64_t i = 0; i < journal->whole; i++) {
        if (!entries[i].size)
            pyl_discard(entries[i].old.object);
    }
    journal->whole = 0;
}

PYL_API void pyl_undo_journal(PylWord *journal) {
    while (journal->whole) {
        PylJournalEntry *entry = (PylJournalEntry *)(journal + 1) + --journal->whole;
        if (!entry->size)
            pyl_discard(*(PyObject **)entry->address);
        memcpy(entry->address, &entry->old, entry->size ? (size_t)entry->size : sizeof(PyObject *));
    }
}
