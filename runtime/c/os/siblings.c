/* Creates the modules of a shared library that is loaded already, without loading the small files that forward to it.
 * Each of those would cost three pages, and more time than the rest of its import. The file still decides: it must name
 * this very library, and it names the entry point. */

#define PYL_LARGEST_FORWARDER 8192

static struct {
    void *handle;
    /* `PACKAGE.pyrolith.HASH.SUFFIX`. */
    const char *name;
    size_t package_length;
} pyl_library;

/* The string of an ELF file that starts with `start`, or that is `start` if `is_whole`. */
PYL_COLD const char *pyl_find_string(const char *bytes, size_t size, const char *start, int is_whole) {
    return (const char *)memmem(bytes, size, start, strlen(start) + (size_t)is_whole);
}

/* Gives NULL, with no exception, where the loader must be asked. */
PYL_COLD PyModuleDef *pyl_forwarded_definition(const char *name, const char *path) {
    size_t length = pyl_library.package_length;
    if (strncmp(name, pyl_library.name, length + 1) != 0)
        return NULL;
    char bytes[PYL_LARGEST_FORWARDER], own_symbol[256];
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    ssize_t size = read(file, bytes, sizeof bytes);
    close(file);
    if (size <= 0 || size == sizeof bytes ||
        snprintf(own_symbol, sizeof own_symbol, "PyInit_%s", strrchr(name, '.') + 1) >= (int)sizeof own_symbol)
        return NULL;
    bytes[size] = 0;
    const char *symbol = pyl_find_string(bytes, (size_t)size, "PyInitShared_", 0);
    if (!symbol || !pyl_find_string(bytes, (size_t)size, pyl_library.name, 1) ||
        !pyl_find_string(bytes, (size_t)size, own_symbol, 1))
        return NULL;
    PyObject *(*entry)(void) = (PyObject * (*)(void)) dlsym(pyl_library.handle, symbol);
    return entry ? (PyModuleDef *)entry() : NULL;
}

/* `self` is the method that this one has replaced, and the arguments are the loader and the spec. */
PYL_COLD PyObject *pyl_create_sibling(PyObject *self, PyObject *arguments, PyObject *keywords) {
    if (PyTuple_GET_SIZE(arguments) != 2 || keywords)
        return PyObject_Call(self, arguments, keywords);
    PyObject *spec = PyTuple_GET_ITEM(arguments, 1), *module = NULL;
    PyObject *name = PyObject_GetAttrString(spec, "name");
    PyObject *origin = name ? PyObject_GetAttrString(spec, "origin") : NULL, *path = NULL;
    const char *text = origin && PyUnicode_FSConverter(origin, &path) ? PyUnicode_AsUTF8(name) : NULL;
    PyModuleDef *definition = text ? pyl_forwarded_definition(text, PyBytes_AS_STRING(path)) : NULL;
    if (!definition) {
        /* The loader reports whatever is wrong with the spec. */
        PyErr_Clear();
        module = PyObject_Call(self, arguments, keywords);
    } else if (PySys_Audit("import", "OOOOO", name, origin, Py_None, Py_None, Py_None) == 0) {
        module = PyModule_FromDefAndSpec(definition, spec);
    }
    Py_XDECREF(path);
    Py_XDECREF(origin);
    Py_XDECREF(name);
    return module;
}

/* Does nothing but the first time, and nothing in a module that has a library of its own. */
PYL_COLD int pyl_serve_siblings(void) {
    static PyMethodDef definition = {"create_module", (PyCFunction)(void (*)(void))pyl_create_sibling,
                                     METH_VARARGS | METH_KEYWORDS, NULL};
    Dl_info about;
    if (pyl_library.name || !dladdr(&definition, &about))
        return 0;
    const char *slash = strrchr(about.dli_fname, '/');
    pyl_library.name = slash ? slash + 1 : about.dli_fname;
    const char *infix = strstr(pyl_library.name, ".pyrolith.");
    if (!infix || !(pyl_library.handle = dlopen(about.dli_fname, RTLD_LAZY | RTLD_NOLOAD)))
        return 0;
    pyl_library.package_length = (size_t)(infix - pyl_library.name);
    PyObject *external = PyImport_ImportModuleLevel("_frozen_importlib_external", NULL, NULL, NULL, 0);
    int status = external ? pyl_wrap_loader_method(external, &definition) : -1;
    Py_XDECREF(external);
    return status;
}
