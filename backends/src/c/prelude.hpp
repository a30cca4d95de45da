/* C++ does not convert `void *` to other pointers by itself. */
struct ir_any {
    const volatile void *address;
    template <class T> operator T *() const {
        return (T *)address;
    }
};

#undef IR_CAST
#define IR_CAST(from, to, value) ir_cast<decltype(ir_##to() + 0), decltype(ir_##from() + 0)>(value)
template <class To, class From> static inline To ir_cast(From source) {
    To target;
    __builtin_memcpy(&target, &source, sizeof target);
    return target;
}
