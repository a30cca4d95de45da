/* The arithmetic that a typed nest does not do inline. */

/* Python's division of floats, rounding down, which is also NumPy's. */
#define PYL_DEFINE_FLOOR_DIVISION(name, Real, suffix)                                                                  \
    static Real name(Real left, Real right, int wants_remainder) {                                                     \
        Real remainder = fmod##suffix(left, right), quotient = (left - remainder) / right;                             \
        if (remainder == 0) {                                                                                          \
            remainder = copysign##suffix(0, right);                                                                    \
        } else if ((right < 0) != (remainder < 0)) {                                                                   \
            remainder += right;                                                                                        \
            quotient -= 1;                                                                                             \
        }                                                                                                              \
        if (wants_remainder)                                                                                           \
            return remainder;                                                                                          \
        if (quotient == 0)                                                                                             \
            return copysign##suffix(0, left / right);                                                                  \
        Real whole = floor##suffix(quotient);                                                                          \
        return quotient - whole > (Real)0.5 ? whole + 1 : whole;                                                       \
    }

PYL_DEFINE_FLOOR_DIVISION(pyl_divide_doubles, double, )
PYL_DEFINE_FLOOR_DIVISION(pyl_divide_singles, float, f)

PYL_API double pyl_float_operation(int operation, int is_single, double left, double right) {
    double result = NAN;
    if (!isfinite(left) || !isfinite(right))
        return NAN;
    if (operation == PYL_POWER)
        result = is_single ? powf((float)left, (float)right) : pow(left, right);
    else if (operation == PYL_ATAN2)
        result = atan2(left, right);
    else if (operation == PYL_HYPOT)
        result = hypot(left, right);
    /* NumPy also reports a quotient that overflows, where only the remainder is wanted. */
    else if (right != 0 && is_single && isfinite((float)left / (float)right))
        result = pyl_divide_singles((float)left, (float)right, operation == PYL_REMAINDER);
    else if (right != 0 && !is_single && isfinite(left / right))
        result = pyl_divide_doubles(left, right, operation == PYL_REMAINDER);
    return isfinite(result) ? result : NAN;
}

PYL_API int64_t pyl_power_of_int(int64_t base, int64_t exponent) {
    int64_t power = 1;
    if (exponent < 0)
        return -1;
    for (; exponent; exponent >>= 1) {
        if ((exponent & 1 && __builtin_mul_overflow(power, base, &power)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return -1;
    }
    return power;
}

/* The remainder of `high * 2**32 + low`, by one step of long division. `high < divisor`, whose top bit is set. */
PYL_INLINE uint64_t pyl_reduce_half_word(uint64_t high, uint32_t low, uint64_t divisor) {
    __extension__ typedef __int128 Wide;
    Wide remainder = ((Wide)high << 32 | low) - (Wide)Py_MIN(high / (divisor >> 32), UINT32_MAX) * divisor;
    while (remainder < 0)
        remainder += divisor;
    return (uint64_t)remainder;
}

/* C's own remainder of 128 bits would need a library that the module may not be linked with. */
PYL_API int64_t pyl_multiply_modulo(int64_t left, int64_t right, int64_t addend, int64_t modulus) {
    __extension__ typedef unsigned __int128 Wide;
    Wide total = (Wide)(uint64_t)left * (uint64_t)right + (uint64_t)addend;
    uint64_t divisor = (uint64_t)modulus, high = (uint64_t)(total >> 64), low = (uint64_t)total;
    if (!(divisor & (divisor - 1)))
        return (int64_t)(low & (divisor - 1));
    int shift = __builtin_clzll(divisor);
    high = (high < divisor ? high : high % divisor) << shift | low >> (64 - shift);
    low <<= shift;
    high = pyl_reduce_half_word(high, (uint32_t)(low >> 32), divisor << shift);
    return (int64_t)(pyl_reduce_half_word(high, (uint32_t)low, divisor << shift) >> shift);
}

/* The real part of each product is 0 if both of its terms are rounded. */
PYL_COLD int pyl_fuses_products(int scalar) {
    const double above = 1 + 0x1p-30, below = 1 - 0x1p-30;
    int fuses = 0;
    for (int part = 1; part <= 2; part++) {
        PylWord factors[2][3] = {{{scalar}}, {{scalar}}};
        for (int i = 0; i < 2; i++) {
            factors[i][part].real = i ? above : below;
            factors[i][3 - part].real = 1;
        }
        PyObject *left = pyl_box_number(PYL_AS_COMPLEX, factors[0]),
                 *right = pyl_box_number(PYL_AS_COMPLEX, factors[1]);
        PyObject *product = left && right ? PyNumber_Multiply(left, right) : NULL;
        fuses |= !product || PyComplex_RealAsDouble(product) != 0;
        Py_XDECREF(left);
        Py_XDECREF(right);
        Py_XDECREF(product);
    }
    PyErr_Clear();
    return fuses;
}

PYL_API int pyl_guard_unfused(void) {
    static int tried, fuses;
    int wanted = pyl_numpy.api ? 2 : 1;
    for (; tried < wanted; tried++)
        fuses |= pyl_fuses_products(tried ? PYL_COMPLEX128 : PYL_COMPLEX);
    return -fuses;
}
