/* The hash tables of dicts. */

/* What a place in a dict's hash table holds: the number of an entry, or a negative one of the DKIX_ numbers. */
PYL_INLINE Py_ssize_t pyl_entry_index(PyDictKeysObject *keys, size_t place) {
    const void *indices = keys->dk_indices;
    return keys->dk_log2_size < 8    ? ((const int8_t *)indices)[place]
           : keys->dk_log2_size < 16 ? ((const int16_t *)indices)[place]
           : keys->dk_log2_size < 32 ? ((const int32_t *)indices)[place]
                                     : ((const int64_t *)indices)[place];
}

PYL_INLINE size_t pyl_next_probe(size_t place, size_t *perturbation) {
    return place * 5 + (*perturbation >>= 5) + 1;
}

/* The place of an exact str that has its hash, among keys that are all exact strs, or -1. */
PYL_OUTLINE Py_ssize_t pyl_key_index(PyDictKeysObject *keys, PyObject *name) {
    PyDictUnicodeEntry *entries = DK_UNICODE_ENTRIES(keys);
    size_t mask = ((size_t)1 << keys->dk_log2_size) - 1, perturbation = (size_t)pyl_string_hash(name);
    for (size_t i = perturbation & mask;; i = pyl_next_probe(i, &perturbation) & mask) {
        Py_ssize_t index = pyl_entry_index(keys, i);
        if (index == DKIX_EMPTY)
            return -1;
        if (index < 0)
            continue;
        PyObject *key = entries[index].me_key;
        if (key == name || (pyl_string_hash(key) == pyl_string_hash(name) && PyUnicode_Compare(key, name) == 0))
            return index;
    }
}

/* The key and the value of the first entry that has this hash, or NULL. The key wanted is nearly always that one. */
PYL_INLINE PyDictUnicodeEntry *pyl_first_candidate(PyDictKeysObject *keys, int has_only_strings, Py_hash_t hash) {
    size_t mask = ((size_t)1 << keys->dk_log2_size) - 1, perturbation = (size_t)hash;
    const void *indices = keys->dk_indices;
    char *entries = (char *)keys->dk_indices + ((size_t)1 << keys->dk_log2_index_bytes);
    for (size_t i = perturbation & mask;; i = pyl_next_probe(i, &perturbation) & mask) {
        Py_ssize_t index = PYL_LIKELY(mask <= INT8_MAX) ? ((const int8_t *)indices)[i]
                           : mask <= INT16_MAX          ? ((const int16_t *)indices)[i]
                           : mask <= INT32_MAX          ? ((const int32_t *)indices)[i]
                                                        : ((const int64_t *)indices)[i];
        if (index == DKIX_EMPTY)
            return NULL;
        PyDictUnicodeEntry *named = (PyDictUnicodeEntry *)entries + index;
        PyDictKeyEntry *hashed = (PyDictKeyEntry *)entries + index;
        if (index >= 0 && (has_only_strings ? pyl_string_hash(named->me_key) : hashed->me_hash) == hash) {
            PyDictUnicodeEntry *found = has_only_strings ? named : (PyDictUnicodeEntry *)&hashed->me_key;
            if (!found)
                __builtin_unreachable();
            return found;
        }
    }
}

/* Lends the value for an interned name, or gives NULL. All of the dict's keys are exact strs. `*hint` is where the name
 * last was. */
PYL_INLINE PyObject *pyl_hinted_find(PyDictObject *dict, PyObject *name, uint32_t *hint) {
    PyDictKeysObject *keys = dict->ma_keys;
    PyDictUnicodeEntry *entries = DK_UNICODE_ENTRIES(keys);
    Py_ssize_t index = *hint;
    if (index >= keys->dk_nentries || entries[index].me_key != name) {
        if ((index = pyl_key_index(keys, name)) < 0)
            return NULL;
        *hint = (uint32_t)index;
    }
    if (!dict->ma_values)
        return entries[index].me_value;
    PyObject **values = dict->ma_values->values;
    return values[index];
}

/* Whether a store needs no more than the table to change: nothing watches the dict, and the collector knows of it if it
 * must. On 3.11 each change takes a version from a counter that is the interpreter's. */
PYL_INLINE int pyl_is_quiet_dict(PyDictObject *dict, int holds_container) {
#if PYL_SINCE_314
    (void)holds_container;
    return !(dict->_ma_watcher_tag & DICT_WATCHER_MASK);
#elif PYL_SINCE_312
    return !(dict->ma_version_tag & ((1 << DICT_MAX_WATCHERS) - 1)) &&
           (_PyObject_GC_IS_TRACKED((PyObject *)dict) || !holds_container);
#else
    (void)dict;
    (void)holds_container;
    return 0;
#endif
}

PYL_INLINE void pyl_count_change(PyDictObject *dict) {
#if PYL_SINCE_312 && !PYL_SINCE_314
    dict->ma_version_tag += DICT_VERSION_INCREMENT;
#else
    (void)dict;
#endif
}
