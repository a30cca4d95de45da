/* What generated code and the runtime both include: CPython's headers, the version macros and the runtime's API. */
#ifndef PYL_PYROLITH_H
#define PYL_PYROLITH_H

#ifdef Py_LIMITED_API
#error "Pyrolith does not support the stable ABI, which Py_LIMITED_API asks for"
#endif

#ifndef Py_BUILD_CORE_MODULE
#define Py_BUILD_CORE_MODULE 1
#endif
#define PY_SSIZE_T_CLEAN

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wpedantic"

#include <Python.h>

#if PY_VERSION_HEX < 0x030B0000
#error "Pyrolith needs CPython 3.11 or later"
#endif
#ifdef Py_GIL_DISABLED
#error "Pyrolith does not support free-threaded builds of CPython"
#endif

#define PYL_SINCE_312 (PY_VERSION_HEX >= 0x030C0000)
#define PYL_SINCE_313 (PY_VERSION_HEX >= 0x030D0000)
#define PYL_SINCE_314 (PY_VERSION_HEX >= 0x030E0000)
#define PYL_SINCE_315 (PY_VERSION_HEX >= 0x030F0000)

#ifdef Py_REF_DEBUG
#define PYL_COUNTS_REFERENCES 1
#else
#define PYL_COUNTS_REFERENCES 0
#endif

/* The module of a source that uses C++ is compiled as C++, runtime and all. */
#ifdef __cplusplus
#undef HAVE_STD_ATOMIC
#undef Py_ARRAY_LENGTH
#define Py_ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define _Alignas(bytes) __attribute__((aligned(bytes)))
#define _Alignof alignof
#define _Static_assert static_assert
#endif

#include <frameobject.h>
#include <marshal.h>
#include <opcode.h>
#include <structmember.h>

/* Internal headers define these, and so do the headers of some users, which may follow in the same file. */
#define ULong PylHiddenULong
#define Load PylHiddenLoad
#define Store PylHiddenStore
#define Del PylHiddenDel
#define And PylHiddenAnd
#define Or PylHiddenOr
#define Add PylHiddenAdd
#define Sub PylHiddenSub
#define Mult PylHiddenMult
#define MatMult PylHiddenMatMult
#define Div PylHiddenDiv
#define Mod PylHiddenMod
#define Pow PylHiddenPow
#define LShift PylHiddenLShift
#define RShift PylHiddenRShift
#define BitOr PylHiddenBitOr
#define BitXor PylHiddenBitXor
#define BitAnd PylHiddenBitAnd
#define FloorDiv PylHiddenFloorDiv
#define Invert PylHiddenInvert
#define Not PylHiddenNot
#define UAdd PylHiddenUAdd
#define USub PylHiddenUSub
#define Eq PylHiddenEq
#define NotEq PylHiddenNotEq
#define Lt PylHiddenLt
#define LtE PylHiddenLtE
#define Gt PylHiddenGt
#define GtE PylHiddenGtE
#define Is PylHiddenIs
#define IsNot PylHiddenIsNot
#define In PylHiddenIn
#define NotIn PylHiddenNotIn
#include <internal/pycore_call.h>
#include <internal/pycore_code.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_dict.h>
#include <internal/pycore_object.h>
#include <internal/pycore_long.h>
#include <internal/pycore_moduleobject.h>
#include <internal/pycore_ceval.h>
#include <internal/pycore_pyerrors.h>
#if PYL_SINCE_312
#include <internal/pycore_intrinsics.h>
#include <internal/pycore_list.h>
#include <internal/pycore_range.h>
#endif
#if PYL_SINCE_313
#include <internal/pycore_genobject.h>
#include <internal/pycore_setobject.h>
#include <internal/pycore_tuple.h>
#endif
#if PYL_SINCE_314
#include <internal/pycore_interpframe.h>
#include <internal/pycore_interpolation.h>
#include <internal/pycore_stackref.h>
#include <internal/pycore_template.h>
#include <internal/pycore_unicodeobject.h>
#endif
#if PYL_SINCE_315
#include <internal/pycore_lazyimportobject.h>
#endif

#pragma GCC diagnostic pop

#undef ULong
#undef Load
#undef Store
#undef Del
#undef And
#undef Or
#undef Add
#undef Sub
#undef Mult
#undef MatMult
#undef Div
#undef Mod
#undef Pow
#undef LShift
#undef RShift
#undef BitOr
#undef BitXor
#undef BitAnd
#undef FloorDiv
#undef Invert
#undef Not
#undef UAdd
#undef USub
#undef Eq
#undef NotEq
#undef Lt
#undef LtE
#undef Gt
#undef GtE
#undef Is
#undef IsNot
#undef In
#undef NotIn
#include <stddef.h>
#include <stdint.h>

/* Emitted C defines these as `static`. */
#ifndef PYL_API
#define PYL_API __attribute__((visibility("hidden")))
#endif
#ifdef PYL_DATA
#define PYL_DEFINE PYL_DATA
#else
#define PYL_DEFINE
#define PYL_DATA extern __attribute__((visibility("hidden")))
#endif

/* The code units that a stub's trampoline takes. */
#define PYL_FIRST_POSITION 16

/* Stands in for the receiver of a method call whose callable takes none. */
PYL_DATA PyObject pyl_no_receiver;

#include "types.h"
#include "cpython/fields.h"
#include "cython/types.h"

/* Exact floats, and exact ints of one digit. Builds of CPython that count every reference leave both without room. */
PYL_DATA PylFreeList pyl_free_floats;
PYL_DATA PylFreeList pyl_free_ints;
/* The strs of one ASCII character. */
PYL_DATA PyObject *pyl_characters[128];
/* The int 0, in the array of the interpreter's small ints. */
PYL_DATA PyLongObject *pyl_zero;
PYL_DATA PylStack *pyl_stack;
/* The rank of the best vector instructions that kernels may use. */
PYL_DATA int pyl_cpu_level;
/* The `vectorcall` of every compiled function, unless C code has given it another. */
PYL_DATA vectorcallfunc pyl_compiled_vectorcall;

/* Generated from `api/src/table.rs`. */
#include "api.h"

#endif
