/* Caches of global names. From 3.12 one dict watcher, which all modules share, keeps them current. */

/* Names each element of a new array, or gives NULL with no exception. */
PYL_COLD PylGlobal *pyl_globals_new(PylModule *module) {
    PyObject *names = pyl_table(module, PYL_TABLE_GLOBAL_NAMES);
    PylGlobal *globals = (PylGlobal *)PyMem_RawCalloc((size_t)PyTuple_GET_SIZE(names), sizeof *globals);
    for (Py_ssize_t i = 0; globals && i < PyTuple_GET_SIZE(names); i++)
        globals[i].name = PyTuple_GET_ITEM(names, i);
    return globals;
}

/* Whether a lookup of a str runs no unknown code, and every change goes through the dict itself. */
PYL_INLINE int pyl_is_plain_namespace(PyObject *dict) {
    return PyDict_CheckExact(dict) && ((PyDictObject *)dict)->ma_keys->dk_kind == DICT_KEYS_UNICODE;
}

#if PYL_SINCE_312

/* One module's cache for one pair of dicts. It borrows them, and goes when either does. */
typedef struct PylBinding {
    struct PylBinding *next;
    struct PylBinding *next_of_module;
    PylModule *module;
    PyObject *globals;
    PyObject *builtins;
    PylGlobal *cache;
    Py_ssize_t count;
} PylBinding;

/* Each binding makes every change of a watched dict dearer, so a module's code that runs under many globals has caches
 * for only so many of them. Its own body may have as many more, so that an import still gets one. */
#define PYL_MOST_BINDINGS 16

PYL_INLINE PylGlobal **pyl_global_bucket(Py_hash_t hash) {
    return &pyl.shared->global_buckets[(size_t)hash % PYL_GLOBAL_BUCKET_COUNT];
}

PYL_COLD void pyl_binding_free(PylBinding *binding) {
    for (PylGlobal *global = binding->cache; global < binding->cache + binding->count; global++) {
        PylGlobal **link = pyl_global_bucket(pyl_string_hash(global->name));
        while (*link != global)
            link = &(*link)->next;
        *link = global->next;
    }
    PylModule *module = binding->module;
    PylBinding **link = &module->bindings;
    while (*link != binding)
        link = &(*link)->next_of_module;
    *link = binding->next_of_module;
    if (module->globals == binding->cache) {
        module->bound_globals = module->bound_builtins = NULL;
        module->globals = module->unwatched_globals;
    }
    PyMem_RawFree(binding->cache);
    PyMem_RawFree(binding);
}

PYL_COLD void pyl_forget_dict(PyObject *dict, int is_dying) {
    for (PylBinding **link = &pyl.shared->bindings, *binding; (binding = *link);) {
        int is_affected = binding->globals == dict || binding->builtins == dict;
        if (is_affected && is_dying) {
            *link = binding->next;
            pyl_binding_free(binding);
            continue;
        }
        for (Py_ssize_t i = 0; is_affected && i < binding->count; i++)
            binding->cache[i].value = NULL;
        link = &binding->next;
    }
}

/* CPython calls this just before it changes the dict. */
static int pyl_dict_changes(PyDict_WatchEvent event, PyObject *dict, PyObject *key, PyObject *value) {
    if (!key || !PyUnicode_CheckExact(key) || pyl_string_hash(key) == -1) {
        pyl_forget_dict(dict, event == PyDict_EVENT_DEALLOCATED);
        return 0;
    }
    Py_hash_t hash = pyl_string_hash(key);
    for (PylGlobal *global = *pyl_global_bucket(hash); global; global = global->next) {
        if (!global->value || pyl_string_hash(global->name) != hash)
            continue;
        if (global->binding->globals == dict)
            global->value = event == PyDict_EVENT_MODIFIED && global->name == key && !pyl_is_lazy(value) ? value : NULL;
        else if (global->binding->builtins == dict)
            global->value = NULL;
    }
    return 0;
}

PYL_COLD PylGlobal *pyl_binding_new(PylModule *module, PyObject *globals, PyObject *builtins) {
    int watcher = pyl.shared->watcher;
    if (watcher < 0 || !PyDict_CheckExact(globals) || !PyDict_CheckExact(builtins))
        return module->unwatched_globals;
    PylBinding *binding = (PylBinding *)PyMem_RawMalloc(sizeof *binding);
    PylGlobal *cache = binding ? pyl_globals_new(module) : NULL;
    if (!cache || PyDict_Watch(watcher, globals) < 0 || PyDict_Watch(watcher, builtins) < 0) {
        if (cache)
            PyErr_Clear();
        PyMem_RawFree(cache);
        PyMem_RawFree(binding);
        return module->unwatched_globals;
    }
    Py_ssize_t count = PyTuple_GET_SIZE(pyl_table(module, PYL_TABLE_GLOBAL_NAMES));
    *binding = (PylBinding){pyl.shared->bindings, module->bindings, module, globals, builtins, cache, count};
    pyl.shared->bindings = module->bindings = binding;
    for (PylGlobal *global = cache; global < cache + count; global++) {
        PylGlobal **bucket = pyl_global_bucket(pyl_string_hash(global->name));
        global->binding = binding;
        global->next = *bucket;
        *bucket = global;
    }
    return cache;
}

PYL_INLINE PylGlobal *pyl_globals_for(PylModule *module, PylFrame *frame) {
    int room = frame->f_locals == frame->f_globals ? 2 * PYL_MOST_BINDINGS : PYL_MOST_BINDINGS;
    for (PylBinding *binding = module->bindings; binding; binding = binding->next_of_module, room--) {
        if (binding->globals == frame->f_globals && binding->builtins == frame->f_builtins)
            return binding->cache;
    }
    return room > 0 ? pyl_binding_new(module, frame->f_globals, frame->f_builtins) : module->unwatched_globals;
}

PYL_INLINE int pyl_global_is_current(PylFrame *frame, PylGlobal *global) {
    (void)frame;
    return global->value != NULL;
}

PYL_INLINE void pyl_global_remember(PylFrame *frame, PylGlobal *global, PyObject *value) {
    (void)frame;
    if (global->binding)
        global->value = value;
}

#else

/* No two dicts ever have the same version, so one array serves them all. */
PYL_INLINE PylGlobal *pyl_globals_for(PylModule *module, PylFrame *frame) {
    (void)frame;
    return module->unwatched_globals;
}

PYL_INLINE int pyl_global_is_current(PylFrame *frame, PylGlobal *global) {
    return global->value && global->globals_version == ((PyDictObject *)frame->f_globals)->ma_version_tag &&
           global->builtins_version == ((PyDictObject *)frame->f_builtins)->ma_version_tag;
}

PYL_INLINE void pyl_global_remember(PylFrame *frame, PylGlobal *global, PyObject *value) {
    global->value = value;
    global->globals_version = ((PyDictObject *)frame->f_globals)->ma_version_tag;
    global->builtins_version = ((PyDictObject *)frame->f_builtins)->ma_version_tag;
}

#endif

PYL_API PylGlobal *pyl_globals_bind(PylModule *module, PylFrame *frame) {
    module->globals = pyl_globals_for(module, frame);
    module->bound_globals = frame->f_globals;
    module->bound_builtins = frame->f_builtins;
    return module->globals;
}

PYL_API PyObject *pyl_peek_global(PylFrame *frame, PylGlobal *global) {
    PyObject *value, *name = global->name;
    if (pyl_is_plain_namespace(frame->f_globals) && pyl_is_plain_namespace(frame->f_builtins) &&
        ((value = pyl_dict_find(frame->f_globals, name)) || (value = pyl_dict_find(frame->f_builtins, name))) &&
        !pyl_is_lazy(value)) {
        pyl_global_remember(frame, global, value);
        return value;
    }
    return NULL;
}

PYL_OUTLINE PyObject *pyl_global_find(PylFrame *frame, PylGlobal *global) {
    PyObject *value = pyl_peek_global(frame, global), *name = global->name;
    if (value)
        return Py_NewRef(value);
    return pyl_mapping_find(frame->f_globals, name, &value) != 0 ? pyl_loaded(value, name, frame->f_globals)
                                                                 : pyl_builtin_get(frame, name);
}

PYL_API PyObject *pyl_global_get(PylFrame *frame, PylGlobal *global) {
    return pyl_global_is_current(frame, global) ? Py_NewRef(global->value) : pyl_global_find(frame, global);
}

PYL_API int pyl_global_set(PylFrame *frame, PylGlobal *global, PyObject *value) {
    int status = PyDict_SetItem(frame->f_globals, global->name, value);
    Py_DECREF(value);
    return status;
}

PYL_API int pyl_global_delete(PylFrame *frame, PylGlobal *global) {
    if (PyDict_DelItem(frame->f_globals, global->name) == 0)
        return 0;
    if (pyl_swallow(PyExc_KeyError))
        pyl_raise_name_error(PyExc_NameError, PYL_UNDEFINED_NAME, global->name);
    return -1;
}
