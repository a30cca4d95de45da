/* Which vector instructions kernels may use. */

#ifdef __x86_64__
#include <cpuid.h>
#endif

PYL_DEFINE int pyl_cpu_level = 0;

/* 1 for x86-64-v3 and 2 for x86-64-v4, if the system saves their registers too. */
static int supported_cpu_level(void) {
#ifdef __x86_64__
    const unsigned basic = bit_SSE3 | bit_SSSE3 | bit_FMA | bit_SSE4_1 | bit_SSE4_2 | bit_MOVBE | bit_POPCNT |
                           bit_OSXSAVE | bit_AVX | bit_F16C;
    const unsigned v3 = bit_BMI | bit_AVX2 | bit_BMI2;
    const unsigned v4 = bit_AVX512F | bit_AVX512DQ | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL;
    unsigned a, b, c, d, saved;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & basic) != basic)
        return 0;
    if (!__get_cpuid(0x80000001, &a, &b, &c, &d) || !(c & bit_LZCNT))
        return 0;
    __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (b & v3) != v3 || (saved & 0x06) != 0x06)
        return 0;
    return (b & v4) == v4 && (saved & 0xe0) == 0xe0 ? 2 : 1;
#else
    return 0;
#endif
}

PYL_API int pyl_c_choose_cpu(void) {
    static const char *const names[] = {"sse2", "avx2", "avx512"};
    const char *cap = getenv("PYROLITH_CPU");
    pyl_cpu_level = supported_cpu_level();
    if (!cap || !*cap)
        return 0;
    for (int level = 0; level < 3; level++) {
        if (strcmp(cap, names[level]) != 0)
            continue;
        pyl_cpu_level = Py_MIN(pyl_cpu_level, level);
        return 0;
    }
    PyErr_Format(PyExc_ImportError, "PYROLITH_CPU must be sse2, avx2 or avx512, not '%s'", cap);
    return -1;
}
