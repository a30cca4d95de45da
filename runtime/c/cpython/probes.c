/* Finds and stores keys in dicts and sets, for as long as no hash or comparison could run unknown code. */

/* The hash of what hashes by its address, or else -1. CPython rotates the address, whose low bits are zero. */
PYL_INLINE Py_hash_t pyl_address_hash(PyObject *key) {
    uintptr_t address = (uintptr_t)key;
    return Py_TYPE(key)->tp_hash == pyl.hash_address ? (Py_hash_t)(address >> 4 | address << 60) : -1;
}

/* The hash of a str that has it already, of a small int, or of what hashes by its address; or else -1. A subclass that
 * leaves the hash alone has that of its base. */
PYL_INLINE Py_hash_t pyl_ready_hash(PyObject *key) {
    hashfunc hash = Py_TYPE(key)->tp_hash;
    int64_t whole;
    if (hash == PyUnicode_Type.tp_hash)
        return pyl_string_hash(key);
    if (hash == pyl.hash_int)
        return pyl_read_digits(key, &whole) ? whole : -1;
    return pyl_address_hash(key);
}

/* That of a member of an enum, whose `__hash__` is written in Python. */
PYL_OUTLINE Py_hash_t pyl_delegated_hash(PyObject *key) {
    PyObject *method = pyl_special_function(Py_TYPE(key), PYL_SPECIAL(__hash__));
    PyObject *part = method ? pyl_hashed_attribute(method, key) : NULL;
    return part && pyl_is_ready_string(part) ? PyObject_Hash(part) : -1;
}

/* The hash of what holds no other keys, where no unknown code is needed to find it, or else -1. */
PYL_INLINE Py_hash_t pyl_atom_hash(PyObject *key) {
    Py_hash_t hash = pyl_ready_hash(key);
    if (hash != -1)
        return hash;
    int is_builtin = pyl_is_ready_string(key) || PyBytes_CheckExact(key) || PyLong_CheckExact(key) || key == Py_None;
    return is_builtin ? Py_TYPE(key)->tp_hash(key) : pyl_delegated_hash(key);
}

/* CPython's hash of a tuple is a round of xxHash for each item. */
PYL_OUTLINE Py_hash_t pyl_tuple_hash(PyObject *tuple) {
    const uint64_t first_prime = 11400714785074694791u, second_prime = 14029467366897019727u;
    const uint64_t fifth_prime = 2870177450012600261u, length_mask = fifth_prime ^ 3527539;
    uint64_t total = fifth_prime;
    for (Py_ssize_t i = 0; i < Py_SIZE(tuple); i++) {
        Py_hash_t hash = pyl_atom_hash(PyTuple_GET_ITEM(tuple, i));
        if (hash == -1)
            return -1;
        total += (uint64_t)hash * second_prime;
        total = (total << 31 | total >> 33) * first_prime;
    }
    return (Py_hash_t)(total + ((uint64_t)Py_SIZE(tuple) ^ length_mask));
}

PYL_OUTLINE Py_hash_t pyl_rarer_hash(PyObject *key) {
    return PyTuple_CheckExact(key) ? pyl_tuple_hash(key) : pyl_atom_hash(key);
}

/* The hash, where no unknown code is needed to find it, or else -1. */
PYL_INLINE Py_hash_t pyl_plain_hash(PyObject *key) {
    Py_hash_t hash = pyl_ready_hash(key);
    return hash != -1 ? hash : pyl_rarer_hash(key);
}

/* Whether the key that has the hash of an exact str is equal to it, if that can be told with no call. */
PYL_INLINE int pyl_is_same_text(PyObject *key, PyObject *wanted) {
    return key == wanted || pyl_match_short_texts(key, wanted) > 0;
}

/* A small int is its own hash, so two that share one are equal. */
PYL_INLINE int pyl_is_same_natural(PyObject *key, PyObject *wanted) {
    return key == wanted || pyl_is_natural(key);
}

/* The two searches that are worth a function of their own, which needs so few registers that it saves none. */
typedef enum { PYL_OTHER_KEY, PYL_TEXT_KEY, PYL_NATURAL_KEY } PylKeyKind;

PYL_INLINE PylKeyKind pyl_key_kind(PyObject *dict, PyObject *key) {
    int kind = ((PyDictObject *)dict)->ma_keys->dk_kind;
    if (kind == DICT_KEYS_UNICODE)
        return PyUnicode_CheckExact(key) && pyl_string_hash(key) != -1 ? PYL_TEXT_KEY : PYL_OTHER_KEY;
    return kind == DICT_KEYS_GENERAL && pyl_is_natural(key) ? PYL_NATURAL_KEY : PYL_OTHER_KEY;
}

/* Gives in `*value` where the key's value is, if it is present. */
PYL_INLINE PylPresence pyl_glance_at_dict(PyObject *dict, PyObject *key, PylKeyKind kind, PyObject ***value) {
    int is_text = kind == PYL_TEXT_KEY;
    PyDictUnicodeEntry *entry = pyl_first_candidate(((PyDictObject *)dict)->ma_keys, is_text,
                                                    is_text ? pyl_string_hash(key) : pyl_natural(key));
    if (!entry)
        return PYL_ABSENT;
    *value = &entry->me_value;
    return (is_text ? pyl_is_same_text(entry->me_key, key) : pyl_is_same_natural(entry->me_key, key)) ? PYL_PRESENT
                                                                                                      : PYL_UNSURE;
}

/* The same for a number that has no object. An int is its own hash up to 2**60. */
PYL_INLINE PylPresence pyl_probe_for_int(PyDictObject *dict, int64_t wanted, PyObject ***value) {
    if (DK_IS_UNICODE(dict->ma_keys))
        return PYL_ABSENT;
    if (wanted == -1 || (uint64_t)wanted + (UINT64_C(1) << 60) >= UINT64_C(1) << 61)
        return PYL_UNSURE;
    PyDictUnicodeEntry *entry = pyl_first_candidate(dict->ma_keys, 0, wanted);
    int64_t whole;
    if (!entry)
        return PYL_ABSENT;
    *value = &entry->me_value;
    return pyl_read_int(entry->me_key, &whole) && whole == wanted ? PYL_PRESENT : PYL_UNSURE;
}

/* The same for any key whose hash is known. */
PYL_INLINE PylPresence pyl_probe_dict(PyDictObject *dict, PyObject *wanted, Py_hash_t hash, PyObject ***value) {
    if (hash == -1 || dict->ma_values)
        return PYL_UNSURE;
    PyDictUnicodeEntry *entry = DK_IS_UNICODE(dict->ma_keys) ? pyl_first_candidate(dict->ma_keys, 1, hash)
                                                             : pyl_first_candidate(dict->ma_keys, 0, hash);
    if (!entry)
        return PYL_ABSENT;
    *value = &entry->me_value;
    return entry->me_key == wanted || pyl_equal_plainly(entry->me_key, wanted, 1) > 0 ? PYL_PRESENT : PYL_UNSURE;
}

/* Lends the value if the key is present, and `fallback` if it is absent. It gives NULL if it cannot tell. */
PYL_OUTLINE PyObject *pyl_find_in_dict(PyObject *dict, PyObject *key, PyObject *fallback) {
    PyObject **place = NULL;
    PylPresence presence = pyl_probe_dict((PyDictObject *)dict, key, pyl_plain_hash(key), &place);
    return presence == PYL_PRESENT ? *place : presence == PYL_ABSENT ? fallback : NULL;
}

/* Defines NAME_by_text and NAME_by_natural from an inline function NAME, whose last parameter is the kind of key. */
#define PYL_BY_KEY_KIND(Result, name, parameters, ...)                                                                 \
    PYL_OUTLINE Result name##_by_text parameters {                                                                     \
        return name(__VA_ARGS__, PYL_TEXT_KEY);                                                                        \
    }                                                                                                                  \
    PYL_OUTLINE Result name##_by_natural parameters {                                                                  \
        return name(__VA_ARGS__, PYL_NATURAL_KEY);                                                                     \
    }

PYL_INLINE PyObject *pyl_dict_get(PyObject *dict, PyObject *key, PyObject *fallback, PylKeyKind kind) {
    PyObject **place = NULL;
    PylPresence presence = pyl_glance_at_dict(dict, key, kind, &place);
    return presence == PYL_PRESENT ? *place : presence == PYL_ABSENT ? fallback : pyl_find_in_dict(dict, key, fallback);
}

PYL_BY_KEY_KIND(PyObject *, pyl_dict_get, (PyObject * dict, PyObject *key, PyObject *fallback), dict, key, fallback)

PYL_API PyObject *pyl_peek_get(PyObject *dict, PyObject *key, PyObject *fallback) {
    if (!PyDict_Check(dict))
        return NULL;
    PylKeyKind kind = pyl_key_kind(dict, key);
    return kind == PYL_TEXT_KEY      ? pyl_dict_get_by_text(dict, key, fallback)
           : kind == PYL_NATURAL_KEY ? pyl_dict_get_by_natural(dict, key, fallback)
                                     : pyl_find_in_dict(dict, key, fallback);
}

PYL_INLINE size_t pyl_free_place(PyDictKeysObject *keys, Py_hash_t hash) {
    size_t mask = ((size_t)1 << keys->dk_log2_size) - 1, perturbation = (size_t)hash, place = perturbation & mask;
    while (pyl_entry_index(keys, place) >= 0)
        place = pyl_next_probe(place, &perturbation) & mask;
    return place;
}

/* The key is absent, and the table has room for its kind. Steals the value. */
PYL_INLINE void pyl_add_entry(PyDictObject *dict, size_t place, PyObject *key, Py_hash_t hash, PyObject *value) {
    PyDictKeysObject *keys = dict->ma_keys;
    Py_INCREF(key);
    dict->ma_used++;
    Py_ssize_t index = keys->dk_nentries++;
    void *indices = keys->dk_indices;
    if (keys->dk_log2_size < 8)
        ((int8_t *)indices)[place] = (int8_t)index;
    else if (keys->dk_log2_size < 16)
        ((int16_t *)indices)[place] = (int16_t)index;
    else
        ((int32_t *)indices)[place] = (int32_t)index;
    if (DK_IS_UNICODE(keys))
        DK_UNICODE_ENTRIES(keys)[index] = (PyDictUnicodeEntry){key, value};
    else
        DK_ENTRIES(keys)[index] = (PyDictKeyEntry){hash, key, value};
    keys->dk_usable--;
    keys->dk_version = 0;
}

/* Tells whether it has stored the value, which it then steals. */
PYL_OUTLINE int pyl_store_in_dict(PyDictObject *dict, PyObject *key, PyObject *value) {
    Py_hash_t hash = pyl_is_quiet_dict(dict, 0) ? pyl_plain_hash(key) : -1;
    if (PYL_RECYCLES && hash != -1 && !dict->ma_values && !pyl_is_quiet_dict(dict, 1) &&
        (pyl_may_be_in_cycle(key) || pyl_may_be_in_cycle(value)))
        pyl_track((PyObject *)dict);
    if (!PYL_RECYCLES && !pyl_is_quiet_dict(dict, PyType_IS_GC(Py_TYPE(key)) | PyType_IS_GC(Py_TYPE(value))))
        return 0;
    if (dict->ma_keys == pyl.empty_table && hash != -1 && pyl_start_table(dict, PyUnicode_CheckExact(key))) {
        pyl_count_change(dict);
        pyl_add_entry(dict, (size_t)hash % (1 << PYL_SMALLEST_TABLE), key, hash, value);
        return 1;
    }
    PyObject **place = NULL;
    PyDictKeysObject *keys = dict->ma_keys;
    /* CPython turns a table of strs into a general one before it stores under any other key. */
    int suits = PyUnicode_CheckExact(key) || !DK_IS_UNICODE(keys);
    PylPresence presence = suits ? pyl_probe_dict(dict, key, hash, &place) : PYL_UNSURE;
    if (presence == PYL_UNSURE || (presence == PYL_ABSENT && (keys->dk_usable <= 0 || keys->dk_log2_size >= 32)))
        return 0;
    pyl_count_change(dict);
    if (presence == PYL_PRESENT)
        pyl_replace_word(place, value);
    else
        pyl_add_entry(dict, pyl_free_place(keys, hash), key, hash, value);
    return 1;
}

/* A new dict of a few distinct strs that have their hashes. It borrows everything, and declines any other. */
static PyObject *pyl_dict_of_names(PyObject *const *names, PyObject *const *values, int stride, Py_ssize_t count) {
    if (!PYL_RECYCLES || !PYL_SINCE_312 || count > PYL_SMALLEST_TABLE_ROOM)
        return PYL_DECLINED;
    PyDictObject *dict = (PyDictObject *)pyl_new_dict();
    if (!dict)
        return NULL;
    PyDictKeysObject *keys = pyl_start_table(dict, 1) ? dict->ma_keys : NULL;
    int8_t *indices = keys ? (int8_t *)keys->dk_indices : NULL;
    int needs_tracking = 0;
    for (Py_ssize_t i = 0; keys && i < count; i++, names += stride, values += stride) {
        const size_t mask = (1 << PYL_SMALLEST_TABLE) - 1;
        PyDictUnicodeEntry *entries = (PyDictUnicodeEntry *)(indices + mask + 1);
        Py_hash_t hash = PyUnicode_CheckExact(*names) ? pyl_string_hash(*names) : -1;
        size_t perturbation = (size_t)hash, place = perturbation & mask;
        while (indices[place] >= 0 && pyl_string_hash(entries[indices[place]].me_key) != hash)
            place = pyl_next_probe(place, &perturbation) & mask;
        if (hash == -1 || indices[place] >= 0)
            break;
        indices[place] = (int8_t)i;
        entries[i] = (PyDictUnicodeEntry){Py_NewRef(*names), Py_NewRef(*values)};
        keys->dk_nentries = dict->ma_used = i + 1;
        keys->dk_usable--;
        needs_tracking |= pyl_may_be_in_cycle(*values);
    }
    if (dict->ma_used < count) {
        Py_DECREF(dict);
        return PYL_DECLINED;
    }
    if (needs_tracking)
        pyl_track((PyObject *)dict);
    return (PyObject *)dict;
}

/* Probes in the order of CPython's `set_lookkey`. Gives in `*last_seen` the entry that it ends at. */
PYL_INLINE PylPresence pyl_probe_set(PySetObject *set, PyObject *wanted, Py_hash_t hash, int is_thorough,
                                     setentry **last_seen) {
    const size_t linear_probes = 9;
    size_t mask = (size_t)set->mask, perturbation = (size_t)hash;
    for (size_t i = perturbation & mask; hash != -1; i = pyl_next_probe(i, &perturbation) & mask) {
        setentry *entry = set->table + i, *last = entry + (i + linear_probes <= mask ? linear_probes : 0);
        for (; entry <= last; entry++) {
            *last_seen = entry;
            if (!entry->key || entry->key == wanted)
                return entry->key && entry->hash == hash ? PYL_PRESENT : entry->key ? PYL_UNSURE : PYL_ABSENT;
            if (entry->hash != hash)
                continue;
            int truth = is_thorough ? pyl_equal_plainly(entry->key, wanted, 1) : -1;
            if (truth)
                return (PylPresence)truth;
        }
    }
    return PYL_UNSURE;
}

PYL_OUTLINE PylPresence pyl_find_in_set(PySetObject *set, PyObject *wanted) {
    setentry *entry;
    return pyl_probe_set(set, wanted, pyl_plain_hash(wanted), 1, &entry);
}

/* PySet_Add. That is left to grow the table, and to choose among the places of removed keys. */
PYL_OUTLINE int pyl_add_to_set(PyObject *object, PyObject *key) {
    PySetObject *set = (PySetObject *)object;
    setentry *entry = NULL;
    Py_hash_t hash = pyl_plain_hash(key);
    PylPresence presence = pyl_probe_set(set, key, hash, 1, &entry);
    if (presence == PYL_PRESENT)
        return 0;
    if (presence == PYL_UNSURE || set->fill != set->used || (set->fill + 1) * 5 >= set->mask * 3)
        return PySet_Add(object, key);
    entry->key = Py_NewRef(key);
    entry->hash = hash;
    set->used = ++set->fill;
    return 0;
}

PYL_OUTLINE PylPresence pyl_find_in_sequence(PyObject *wanted, PyObject **items, Py_ssize_t count) {
    for (Py_ssize_t i = 0; i < count; i++) {
        int is_equal = items[i] == wanted ? 1 : pyl_glance_at_equality(items[i], wanted);
        if (is_equal < 0)
            is_equal = pyl_peek_compare_slowly(Py_EQ, items[i], wanted);
        if (is_equal)
            return (PylPresence)is_equal;
    }
    return PYL_ABSENT;
}

PYL_OUTLINE int pyl_find_in_text(PyObject *text, PyObject *part) {
    if (pyl_is_ascii(part) && PyUnicode_GET_LENGTH(part) == 1 && PyUnicode_KIND(text) == PyUnicode_1BYTE_KIND)
        return pyl_has_byte((const char *)PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text), *pyl_ascii_text(part));
    if (pyl_is_ascii(part) && PyUnicode_GET_LENGTH(part) == 1 && PyUnicode_KIND(text) == PyUnicode_2BYTE_KIND &&
        PyUnicode_GET_LENGTH(text) <= PYL_LONGEST_SHORT_TEXT) {
        const Py_UCS2 *at = PyUnicode_2BYTE_DATA(text), *end = at + PyUnicode_GET_LENGTH(text);
        while (at < end && *at != *pyl_ascii_text(part))
            at++;
        return at < end;
    }
    return pyl_is_ready_string(part) ? PyUnicode_Contains(text, part) : -1;
}

PYL_OUTLINE int pyl_dict_has(PyObject *dict, PyObject *key) {
    PyObject *value = pyl_find_in_dict(dict, key, PYL_DECLINED);
    return value ? value != PYL_DECLINED : -1;
}

PYL_OUTLINE int pyl_search_container(PyObject *item, PyObject *container) {
    if (pyl_is_ready_string(container))
        return pyl_find_in_text(container, item);
    if (PyBytes_CheckExact(container) && PyBytes_CheckExact(item) && Py_SIZE(item) == 1)
        return pyl_has_byte(PyBytes_AS_STRING(container), Py_SIZE(container), *PyBytes_AS_STRING(item));
    if (pyl_is_plain_sequence(container))
        return pyl_find_in_sequence(item, PySequence_Fast_ITEMS(container), Py_SIZE(container));
    if (PyDict_CheckExact(container))
        return pyl_dict_has(container, item);
    return PyAnySet_CheckExact(container) ? pyl_find_in_set((PySetObject *)container, item) : -1;
}

PYL_OUTLINE int pyl_contains_slowly(PyObject *item, PyObject *container);

/* What follows where a quick search cannot tell. Only the whole operation may run unknown code. */
PYL_INLINE int pyl_search_further(PyObject *item, PyObject *container, int only_looks) {
    return only_looks ? pyl_search_container(item, container) : pyl_contains_slowly(item, container);
}

PYL_INLINE int pyl_dict_holds(PyObject *key, PyObject *dict, int only_looks, PylKeyKind kind) {
    PyObject **place;
    PylPresence presence = pyl_glance_at_dict(dict, key, kind, &place);
    return presence != PYL_UNSURE ? presence : pyl_search_further(key, dict, only_looks);
}

PYL_BY_KEY_KIND(int, pyl_dict_holds, (PyObject * key, PyObject *dict, int only_looks), key, dict, only_looks)

PYL_OUTLINE int pyl_set_holds_further(PyObject *key, PyObject *set, int only_looks, Py_hash_t hash) {
    setentry *entry = NULL;
    PylPresence presence = pyl_probe_set((PySetObject *)set, key, hash, 0, &entry);
    if (presence == PYL_UNSURE && entry && entry->hash == hash && pyl_equal_plainly(entry->key, key, 0) > 0)
        return 1;
    return presence != PYL_UNSURE ? presence : pyl_search_further(key, set, only_looks);
}

/* Most searches of a set end at the first entry that they try. */
PYL_OUTLINE int pyl_set_holds(PyObject *key, PyObject *object, int only_looks) {
    PySetObject *set = (PySetObject *)object;
    Py_hash_t hash = PyUnicode_CheckExact(key) ? pyl_string_hash(key) : pyl_ready_hash(key);
    if (hash == -1)
        return pyl_search_further(key, object, only_looks);
    setentry *entry = set->table + (hash & set->mask);
    if (!entry->key || (entry->key == key && entry->hash == hash))
        return entry->key != NULL;
    return pyl_set_holds_further(key, object, only_looks, hash);
}

PYL_OUTLINE int pyl_text_holds(PyObject *part, PyObject *text, int only_looks) {
    const Py_ssize_t longest = 16;
    Py_ssize_t left = PyUnicode_GET_LENGTH(text);
    if (!pyl_is_ascii(part) || PyUnicode_GET_LENGTH(part) != 1 || left > longest || !PyUnicode_IS_COMPACT_ASCII(text))
        return pyl_is_ready_string(part) && pyl_is_ready_string(text) ? pyl_find_in_text(text, part)
                                                                      : pyl_search_further(part, text, only_looks);
    while (left > 0 && pyl_ascii_text(text)[left - 1] != *pyl_ascii_text(part))
        left--;
    return left > 0;
}

PYL_INLINE int pyl_search(PyObject *item, PyObject *container, int only_looks) {
    if (PyAnySet_CheckExact(container))
        return pyl_set_holds(item, container, only_looks);
    if (PyDict_CheckExact(container)) {
        PylKeyKind kind = pyl_key_kind(container, item);
        if (kind != PYL_OTHER_KEY)
            return kind == PYL_TEXT_KEY ? pyl_dict_holds_by_text(item, container, only_looks)
                                        : pyl_dict_holds_by_natural(item, container, only_looks);
    }
    return PyUnicode_CheckExact(container) ? pyl_text_holds(item, container, only_looks)
                                           : pyl_search_further(item, container, only_looks);
}

PYL_API int pyl_peek_contains(PyObject *item, PyObject *container) {
    return pyl_search(item, container, 1);
}

PYL_API int pyl_contains(PyObject *item, PyObject *container) {
    return pyl_search(item, container, 0);
}
