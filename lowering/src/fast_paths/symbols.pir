; The variables of CPython and of the runtime that fast paths name.

extern @_Py_NoneStruct
extern @_Py_NotImplementedStruct
extern @_Py_TrueStruct
extern @_Py_FalseStruct
extern @PyBool_Type
extern @PyCFunction_Type
extern @PyDict_Type
extern @PyFloat_Type
extern @PyFunction_Type
extern @PyList_Type
extern @PyLong_Type
extern @PyMethodDescr_Type
extern @PyTuple_Type
extern @PyUnicode_Type

hidden @pyl_characters
hidden @pyl_compiled_vectorcall
hidden @pyl_free_floats
hidden @pyl_free_ints
hidden @pyl_no_receiver
hidden @pyl_stack
hidden @pyl_zero
