/* Type parameters and aliases, which only the interpreter's intrinsics can make. */

#if PYL_SINCE_313
#define PYL_UNARY(intrinsic, operand)                                                                                  \
    return _PyIntrinsics_UnaryFunctions[INTRINSIC_##intrinsic].func(pyl_current_thread(), operand)
#define PYL_BINARY(intrinsic, first, second)                                                                           \
    return _PyIntrinsics_BinaryFunctions[INTRINSIC_##intrinsic].func(pyl_current_thread(), first, second)
#elif PYL_SINCE_312
#define PYL_UNARY(intrinsic, operand)                                                                                  \
    static PyObject *cached;                                                                                           \
    return pyl_run_instruction(&cached, CALL_INTRINSIC_1, INTRINSIC_##intrinsic, operand, NULL)
#define PYL_BINARY(intrinsic, first, second)                                                                           \
    static PyObject *cached;                                                                                           \
    return pyl_run_instruction(&cached, CALL_INTRINSIC_2, INTRINSIC_##intrinsic, first, second)
#else
#define PYL_UNARY(intrinsic, operand) return pyl_reject_syntax(operand, NULL)
#define PYL_BINARY(intrinsic, first, second) return pyl_reject_syntax(first, second)
#endif

PYL_API PyObject *pyl_type_var(PyObject *name) {
    PYL_UNARY(TYPEVAR, name);
}

PYL_API PyObject *pyl_type_var_with_bound(PyObject *name, PyObject *evaluate) {
    PYL_BINARY(TYPEVAR_WITH_BOUND, name, evaluate);
}

PYL_API PyObject *pyl_type_var_with_constraints(PyObject *name, PyObject *evaluate) {
    PYL_BINARY(TYPEVAR_WITH_CONSTRAINTS, name, evaluate);
}

PYL_API PyObject *pyl_param_spec(PyObject *name) {
    PYL_UNARY(PARAMSPEC, name);
}

PYL_API PyObject *pyl_type_var_tuple(PyObject *name) {
    PYL_UNARY(TYPEVARTUPLE, name);
}

PYL_API PyObject *pyl_set_type_param_default(PyObject *parameter, PyObject *evaluate) {
#if PYL_SINCE_313
    PYL_BINARY(SET_TYPEPARAM_DEFAULT, parameter, evaluate);
#else
    return pyl_reject_syntax(parameter, evaluate);
#endif
}

PYL_API PyObject *pyl_set_function_type_params(PyObject *parameters, PyObject *function) {
    PYL_BINARY(SET_FUNCTION_TYPE_PARAMS, function, parameters);
}

PYL_API PyObject *pyl_subscript_generic(PyObject *parameters) {
    PYL_UNARY(SUBSCRIPT_GENERIC, parameters);
}

PYL_COLD PyObject *pyl_type_alias_from(PyObject *parts) {
    PYL_UNARY(TYPEALIAS, parts);
}

PYL_API PyObject *pyl_type_alias(PyObject *name, PyObject *parameters, PyObject *evaluate) {
    PyObject *parts = PyTuple_Pack(3, name, parameters, evaluate);
    PyObject *alias = parts ? pyl_type_alias_from(parts) : NULL;
    Py_XDECREF(parts);
    return alias;
}
