/* The values of t-strings. Only Cython source has them before Python 3.14. */

#if PYL_SINCE_314
PYL_API PyObject *pyl_make_interpolation(PyObject *value, PyObject *text, int conversion, PyObject *specification) {
    int kind = conversion == 's' ? FVC_STR : conversion == 'r' ? FVC_REPR : conversion == 'a' ? FVC_ASCII : FVC_NONE;
    return _PyInterpolation_Build(value, text, kind, specification);
}

PYL_API PyObject *pyl_make_template(PyObject *strings, PyObject *interpolations) {
    return _PyTemplate_Build(strings, interpolations);
}
#else
static const char pyl_templates_text[] =
#include "templates.inc"
    ;

/* Calls a class of `string.templatelib`, which is `python/templates.py` unless something else has supplied that module.
 * It steals `arguments`, which may be NULL. */
PYL_COLD PyObject *pyl_call_templatelib(const char *class_name, PyObject *arguments) {
    const char *name = "string.templatelib";
    PyObject *module = arguments ? PyImport_ImportModule(name) : NULL;
    if (arguments && !module && pyl_swallow(PyExc_ImportError)) {
        PyObject *code = Py_CompileString(pyl_templates_text, "<pyrolith>", Py_file_input);
        module = code ? PyImport_ExecCodeModule(name, code) : NULL;
        Py_XDECREF(code);
    }
    PyObject *result = module ? PyObject_CallMethod(module, class_name, "O", arguments) : NULL;
    Py_XDECREF(module);
    Py_XDECREF(arguments);
    return result;
}

PYL_API PyObject *pyl_make_interpolation(PyObject *value, PyObject *text, int conversion, PyObject *specification) {
    const char letter[] = {(char)conversion, 0};
    return pyl_call_templatelib("Interpolation",
                                Py_BuildValue("OOzO", value, text, conversion ? letter : NULL, specification));
}

PYL_API PyObject *pyl_make_template(PyObject *strings, PyObject *interpolations) {
    PyObject *parts = PyTuple_New(2 * PyTuple_GET_SIZE(strings) - 1);
    for (Py_ssize_t i = 0; parts && i < PyTuple_GET_SIZE(parts); i++)
        PyTuple_SET_ITEM(parts, i, Py_NewRef(PyTuple_GET_ITEM(i % 2 ? interpolations : strings, i / 2)));
    return pyl_call_templatelib("Template", parts);
}
#endif
