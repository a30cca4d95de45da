/* The way to `python/loading.py`. Each interpreter compiles it at most once, and keeps it in `sys.modules`. */

static const char pyl_loading_text[] =
#include "loading.inc"
    ;

/* An expression for that module, which needs `name` and `text`. A pickle holds it too, for a process that has no
 * runtime. */
#define PYL_LOADING                                                                                                    \
    "((sys := __import__('sys')).modules.get(name) or "                                                                \
    "exec(compile(text, '<pyrolith>', 'exec'), vars(new := type(sys)(name))) or sys.modules.setdefault(name, new))"

#define PYL_LOADING_NAME "_pyrolith_" PYL_RUNTIME_ID

/* Calls one of its functions. `format` describes the arguments, as for Py_BuildValue, and stands in brackets. */
PYL_COLD PyObject *pyl_call_loading(const char *function, const char *format, ...) {
    PyObject *names = Py_BuildValue("{ssss}", "name", PYL_LOADING_NAME, "text", pyl_loading_text);
    PyObject *module = names ? PyRun_String(PYL_LOADING, Py_eval_input, names, names) : NULL;
    PyObject *callable = module ? PyObject_GetAttrString(module, function) : NULL;
    va_list values;
    va_start(values, format);
    PyObject *arguments = callable ? Py_VaBuildValue(format, values) : NULL;
    va_end(values);
    PyObject *result = arguments ? PyObject_CallObject(callable, arguments) : NULL;
    Py_XDECREF(arguments);
    Py_XDECREF(callable);
    Py_XDECREF(module);
    Py_XDECREF(names);
    return result;
}

/* `self` is the method that this one has replaced. */
PYL_COLD PyObject *pyl_get_code(PyObject *self, PyObject *arguments, PyObject *keywords) {
    PyObject *code = PyObject_Call(self, arguments, keywords);
    if (code == Py_None && PyTuple_GET_SIZE(arguments) == 2)
        Py_SETREF(code, pyl_call_loading("get_code", "O", arguments));
    return code;
}

/* Replaces a method of the loader of extension modules by a function whose `self` is the old method. */
PYL_COLD int pyl_wrap_loader_method(PyObject *external, PyMethodDef *definition) {
    PyObject *loader = PyObject_GetAttrString(external, "ExtensionFileLoader");
    PyObject *old = loader ? PyObject_GetAttrString(loader, definition->ml_name) : NULL;
    PyObject *function = old ? PyCFunction_New(definition, old) : NULL;
    PyObject *method = function ? PyInstanceMethod_New(function) : NULL;
    int status = method ? PyObject_SetAttrString(loader, definition->ml_name, method) : -1;
    Py_XDECREF(method);
    Py_XDECREF(function);
    Py_XDECREF(old);
    Py_XDECREF(loader);
    return status;
}

/* `runpy`, and so `python -m`, asks a module's loader for its code, and the loader of extension modules has none to
 * give. This teaches it to give that of a module that was compiled from Python source. `external` is the module of
 * loaders. */
PYL_COLD int pyl_extend_loader(PyObject *external) {
    static PyMethodDef definition = {"get_code", (PyCFunction)(void (*)(void))pyl_get_code,
                                     METH_VARARGS | METH_KEYWORDS, NULL};
    const char *mark = "pyrolith.get_code";
    PyObject *registry = PyInterpreterState_GetDict(PyInterpreterState_Get());
    if (!registry || PyDict_GetItemString(registry, mark))
        return 0;
    return pyl_wrap_loader_method(external, &definition) < 0 ? -1 : PyDict_SetItemString(registry, mark, Py_True);
}
