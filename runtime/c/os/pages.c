/* Tells the system which pages are about to be needed, and which no longer are. */

/* Maps fresh memory that is about to be written, which is quicker at once than with a fault for each page. */
PYL_COLD void pyl_populate(void *memory, size_t size) {
#ifdef MADV_POPULATE_WRITE
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE), start = (uintptr_t)memory / page * page;
    if (size > 2 * page)
        madvise((void *)start, (uintptr_t)memory + size - start, MADV_POPULATE_WRITE);
#else
    (void)memory;
    (void)size;
#endif
}

#if defined(__ELF__) && defined(MADV_DONTNEED)
/* A shared library has these sections, for the code and the tables that only an import reads. One for a debugger has
 * none, since its breakpoints would go with the pages. */
extern const char __start_pyl_import_text[] __attribute__((weak, visibility("hidden")));
extern const char __stop_pyl_import_text[] __attribute__((weak, visibility("hidden")));
extern const char __start_pyl_import_data[] __attribute__((weak, visibility("hidden")));
extern const char __stop_pyl_import_data[] __attribute__((weak, visibility("hidden")));

/* The pages are the file's own, so one that is read again comes back as it was. */
PYL_COLD void pyl_unmap_clean(const char *start, const char *stop) {
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t first = ((uintptr_t)start + page - 1) / page * page, end = (uintptr_t)stop / page * page;
    if (first < end)
        madvise((void *)first, end - first, MADV_DONTNEED);
}

PYL_COLD void pyl_give_back_import_pages(void) {
    pyl_unmap_clean(__start_pyl_import_text, __stop_pyl_import_text);
    pyl_unmap_clean(__start_pyl_import_data, __stop_pyl_import_data);
}
#else
PYL_COLD void pyl_give_back_import_pages(void) {}
#endif
