/* The macros of Cython's generated C that headers and verbatim C are written against. */
#ifndef CYTHON_INLINE
#define CYTHON_INLINE inline
#define CYTHON_UNUSED __attribute__((unused))
#define CYTHON_UNUSED_VAR(name) (void)(name)
#define CYTHON_MAYBE_UNUSED_VAR(name) (void)(name)
#define CYTHON_NCP_UNUSED CYTHON_UNUSED
#define CYTHON_FALLTHROUGH __attribute__((fallthrough))
#define CYTHON_RESTRICT __restrict__
#define CYTHON_COMPILING_IN_CPYTHON 1
#define CYTHON_COMPILING_IN_CPYTHON_FREETHREADING 0
#define CYTHON_COMPILING_IN_GRAAL 0
#define CYTHON_COMPILING_IN_LIMITED_API 0
#define CYTHON_COMPILING_IN_PYPY 0
#define CYTHON_ABI "3_3_0"
#define CYTHON_HEX_VERSION 0x030300F0
#define __PYX_LIMITED_VERSION_HEX PY_VERSION_HEX
#define __Pyx_PyUnicode_DATA PyUnicode_DATA
#define __Pyx_PyUnicode_GET_LENGTH PyUnicode_GET_LENGTH
#define __Pyx_PyUnicode_KIND(text) ((int)PyUnicode_KIND(text))
#define __Pyx_PyUnicode_READ PyUnicode_READ
#define __Pyx_PyUnicode_READ_CHAR PyUnicode_READ_CHAR
#define __Pyx_PyUnicode_WRITE PyUnicode_WRITE
#define __Pyx_Py_Is Py_Is
#define __Pyx_Py_IsFalse Py_IsFalse
#define __Pyx_Py_IsNone Py_IsNone
#define __Pyx_Py_IsTrue Py_IsTrue
#define __Pyx_SET_REFCNT Py_SET_REFCNT
#define __Pyx_SET_SIZE Py_SET_SIZE
#define DL_EXPORT(type) type
#define DL_IMPORT(type) type
#define __cdecl
#define __fastcall
#define __stdcall
#endif
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

/* A declaration may give a header's integer or pointer another type, and the shim gets a literal as an argument. */
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wincompatible-pointer-types"
#pragma GCC diagnostic ignored "-Wint-conversion"
#pragma GCC diagnostic ignored "-Wpointer-to-int-cast"
#endif
#pragma GCC diagnostic ignored "-Wformat-security"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wint-to-pointer-cast"

/* clang-format off */
#define PYL_IS_ARRAY(T) !__builtin_types_compatible_p(T, __typeof__(((void)0, *(__typeof__(T) *)0)))

/* A letter for the kind of the type, and above that the size of a number. */
#define PYL_NUMBER_FACTS(T, kind) T: (kind) + 256 * sizeof(T)
#define PYL_INTEGER_FACTS(T) PYL_NUMBER_FACTS(signed T, 'i'), PYL_NUMBER_FACTS(unsigned T, 'u')
#define PYL_FACTS(T) _Generic(*(__typeof__(T) *)0, \
    PYL_NUMBER_FACTS(_Bool, 'b'), PYL_NUMBER_FACTS(char, (char)-1 < 0 ? 'i' : 'u'), \
    PYL_INTEGER_FACTS(char), PYL_INTEGER_FACTS(short), PYL_INTEGER_FACTS(int), PYL_INTEGER_FACTS(long), \
    PYL_INTEGER_FACTS(long long), PYL_INTEGER_FACTS(__int128), \
    PYL_NUMBER_FACTS(float, 'f'), PYL_NUMBER_FACTS(double, 'f'), PYL_NUMBER_FACTS(long double, 'f'), \
    default: PYL_IS_ARRAY(T) ? 'a' : __builtin_classify_type(*(__typeof__(T) *)0) == 5 ? 'p' : 'o')

#define PYL_LARGER(first, second) sizeof(union { char a[first], b[second]; })

/* For an integer whose type generated code does not know. */
#define PYL_IS_UNSIGNED(T) ((T)-1 > (T)0)
#define PYL_INTEGER_OBJECT(value) (PYL_IS_UNSIGNED(__typeof__((value) + 0)) \
    ? PyLong_FromUnsignedLongLong((unsigned long long)(value)) : PyLong_FromLongLong((long long)(value)))
#define PYL_SUM_FITS(a, b) (intptr_t)!__builtin_add_overflow(a, b, &(__typeof__(+a)){0})
#define PYL_DIFFERENCE_FITS(a, b) (intptr_t)!__builtin_sub_overflow(a, b, &(__typeof__(+a)){0})
#define PYL_PRODUCT_FITS(a, b) (intptr_t)!__builtin_mul_overflow(a, b, &(__typeof__(+a)){0})
#define PYL_SHIFT_FITS(a, b) \
    (intptr_t)(((a) > 0 || (a) == 0) && (uint64_t)(b) < 8 * sizeof(+a) && PYL_PRODUCT_FITS(a, (uint64_t)1 << (b)))
#define PYL_MARKED(T, mark, call) __extension__({ \
    T pyl_value = (call); pyl_value == (T)(mark) ? (mark) : (long long)pyl_value; })

/* The further arguments of the innermost variadic function that Cython source defines. */
__attribute__((unused)) static __thread void *pyl_further_arguments;
#define PYL_VA_ENTER(list) void *pyl_outer = pyl_further_arguments; pyl_further_arguments = &list
#define PYL_VA_LEAVE(list) pyl_further_arguments = pyl_outer; va_end(list)
#define PYL_VA_START(list, last) __builtin_va_copy(*(va_list *)&(list), *(va_list *)pyl_further_arguments)

/* Where a parameter's value lies. One whose typedef hides an array, as `va_list` may, is a pointer to that. */
#define PYL_PARAMETER_AT(T, name) (PYL_IS_ARRAY(T) ? *(void **)&name : (void *)&name)

/* These would act on the frame of a shim's function, which has ended by the time that it matters. */
#define PYL_WITHOUT_FRAME enum { setjmp, _setjmp, sigsetjmp, __sigsetjmp, __builtin_alloca };
/* clang-format on */
