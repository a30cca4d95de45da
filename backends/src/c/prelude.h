/* What the code below is written in. Integer arithmetic wraps, and an access to memory may alias any other. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int8_t __attribute__((may_alias)) ir_i8;
typedef int16_t __attribute__((may_alias)) ir_i16;
typedef int32_t __attribute__((may_alias)) ir_i32;
typedef int64_t __attribute__((may_alias)) ir_i64;
typedef float __attribute__((may_alias)) ir_f32;
typedef double __attribute__((may_alias)) ir_f64;
typedef void *__attribute__((may_alias)) ir_ptr;

#ifdef CYTHON_WITHOUT_ASSERTIONS
#define IR_KEEPS_ASSERTIONS 0
#else
#define IR_KEEPS_ASSERTIONS 1
#endif

#define IR_UNUSED __attribute__((unused))
#ifdef __clang__
#define IR_UNOPTIMIZED __attribute__((cold, noinline, optnone))
#else
#define IR_UNOPTIMIZED __attribute__((cold, optimize("O0")))
#endif
#define IR_LIKELY(condition) __builtin_expect(condition, 1)
#define IR_UNLIKELY(condition) __builtin_expect(condition, 0)

#define IR_OFFSET(address, bytes) ((void *)((uintptr_t)(address) + (uintptr_t)(bytes)))
#define IR_MEMBER(address, type, member) ((void *)((char *)(address) + offsetof(type, member)))
#define IR_AT(as, address) (*(ir_##as *)(address))
#define IR_FIELD(as, address, type, member) IR_AT(as, IR_MEMBER(address, type, member))
#define IR_VOLATILE(as, address) (*(volatile ir_##as *)(address))

#define IR_ADD(as, left, right) ((ir_##as)((uint64_t)(left) + (uint64_t)(right)))
#define IR_SUB(as, left, right) ((ir_##as)((uint64_t)(left) - (uint64_t)(right)))
#define IR_MUL(as, left, right) ((ir_##as)((uint64_t)(left) * (uint64_t)(right)))
#define IR_SHL(as, left, right) ((ir_##as)((uint64_t)(left) << (right)))
#define IR_CAST(from, to, value)                                                                                       \
    (((union {                                                                                                         \
         ir_##from source;                                                                                             \
         ir_##to target;                                                                                               \
     }){.source = (value)})                                                                                            \
         .target)

/* For the comparisons whose outcome a compiler might foresee, and then warn of. */
#define IR_COMPARISON(name, type, operator)                                                                            \
    __attribute__((always_inline, const, unused)) static inline bool name(int64_t left, int64_t right) {               \
        return (type)left operator(type) right;                                                                        \
    }
IR_COMPARISON(ir_eq, int64_t, ==)
IR_COMPARISON(ir_ne, int64_t, !=)
IR_COMPARISON(ir_lt, int64_t, <)
IR_COMPARISON(ir_le, int64_t, <=)
IR_COMPARISON(ir_gt, int64_t, >)
IR_COMPARISON(ir_ge, int64_t, >=)
IR_COMPARISON(ir_ult, uint64_t, <)
IR_COMPARISON(ir_ule, uint64_t, <=)
