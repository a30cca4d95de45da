/* What kernels are written in, beside the operators of vectors. */
#ifdef __x86_64__
#define IR_AVX2 __attribute__((target("avx2")))
#else
#define IR_AVX2
#endif

/* clang-format off */
#define IR_LOAD(type, address) __extension__({ type ir_all; __builtin_memcpy(&ir_all, address, sizeof ir_all); ir_all; })
#define IR_LOAD_SOME(size, type, address, mask) __extension__({ type ir_some; \
    __asm__("vpmaskmov" size " %1, %2, %0" : "=x"(ir_some) : "m"(*(const char (*)[32])(address)), "x"(mask)); ir_some; })
#define IR_STORE_SOME(size, value, address, mask) \
    __asm__("vpmaskmov" size " %1, %2, %0" : "+m"(*(char (*)[32])(address)) : "x"(value), "x"(mask))
#define IR_ANY(mask) __extension__({ int ir_bits; __asm__("vpmovmskb %1, %0" : "=r"(ir_bits) : "x"(mask)); ir_bits != 0; })
#define IR_ROOTS(size, value) __extension__({ __typeof__(value) ir_roots; \
    __asm__("vsqrtp" size " %1, %0" : "=x"(ir_roots) : "x"(value)); ir_roots; })
/* clang-format on */
