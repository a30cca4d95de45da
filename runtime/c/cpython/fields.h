/* One spelling, in every version, for the members and the numbers that generated code names. */
#ifndef PYL_FIELDS_H
#define PYL_FIELDS_H

#if PYL_SINCE_313
#define PYL_FRAME_CODE f_executable
#define PYL_FRAME_POSITION instr_ptr
#else
#define PYL_FRAME_CODE f_code
#define PYL_FRAME_POSITION prev_instr
#endif
#if PYL_SINCE_312
#define PYL_FRAME_FUNCTION f_funcobj
#define PYL_INT_DIGITS long_value.ob_digit
#define PYL_THREAD_DEPTH_LEFT py_recursion_remaining
#else
#define PYL_FRAME_FUNCTION f_func
#define PYL_INT_DIGITS ob_digit
#define PYL_THREAD_DEPTH_LEFT recursion_remaining
#endif

/* The words for operands, which only the trampoline uses. */
#define PYL_STUB_STACK_SIZE 2

/* Of a frame with no variables. */
#define PYL_BARE_FRAME_SIZE (offsetof(PylFrame, localsplus) + PYL_STUB_STACK_SIZE * sizeof(PyObject *))
#define PYL_INT_SIZE sizeof(PyLongObject)
#define PYL_SLOT_SIZE sizeof(PylSlot)
#define PYL_GLOBAL_SIZE sizeof(PylGlobal)
#define PYL_LOOKUP_SIZE sizeof(PylLookup)

/* From an instance of a type with Py_TPFLAGS_MANAGED_DICT to the word for its dict. */
#define PYL_MANAGED_DICT_OFFSET (-3 * (int)sizeof(PyObject *))

/* An inline push fills the last word of a frame's header with one store. */
#if PYL_SINCE_314
_Static_assert(offsetof(PylFrame, return_offset) + 8 == offsetof(PylFrame, localsplus), "the header ends as expected");
#else
_Static_assert(offsetof(PylFrame, stacktop) + 8 == offsetof(PylFrame, localsplus), "the header ends as expected");
#endif
_Static_assert(FRAME_OWNED_BY_THREAD == 0, "a zeroed frame belongs to its thread");

#endif
