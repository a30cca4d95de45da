# What NumPy's own library of mathematics offers. Here it rests on C's, so that nothing more need be linked.

from libc cimport math as _c
from libc.math cimport (
    INFINITY, NAN, isfinite, isinf, isnan, signbit, copysign, nextafter, acosf, acosl, acoshf, acoshl, asinf, asinl,
    asinhf, asinhl, atanf, atanl, atan2f, atan2l, atanhf, atanhl, ceilf, ceill, copysignf, copysignl, cosf, cosl, coshf,
    coshl, expf, expl, exp2f, exp2l, expm1f, expm1l, fabsf, fabsl, floorf, floorl, fmodf, fmodl, hypotf, hypotl, logf,
    logl, log10f, log10l, log1pf, log1pl, log2f, log2l, modff, modfl, nextafterf, nextafterl, powf, powl, rintf, rintl,
    sinf, sinl, sinhf, sinhl, sqrtf, sqrtl, tanf, tanl, tanhf, tanhl,
)
from libc.math cimport M_1_PI as NPY_1_PI, M_2_PI as NPY_2_PI, M_PI as PI, M_PI_2 as PI_2, M_PI_4 as PI_4
from libc.math cimport M_E as E, M_LN2 as LOGE2, M_LN10 as LOGE10, M_LOG2E as LOG2E, M_LOG10E as LOG10E

cdef extern from * nogil:
    const long double PZERO "(0.0L)"
    const long double NZERO "(-0.0L)"
    const long double EULER "(0.577215664901532860606512090082402431)"

cdef inline float deg2radf(float x) noexcept nogil:
    return x * (_c.acosf(-1) / 180)

cdef inline float rad2degf(float x) noexcept nogil:
    return x * (180 / _c.acosf(-1))

cdef inline float spacingf(float x) noexcept nogil:
    return NAN if isinf(x) else _c.nextafterf(x, -INFINITY if x < 0 else INFINITY) - x

cdef inline float logaddexpf(float x, float y) noexcept nogil:
    if x == y:
        return x + _c.logf(2)
    return (x if x > y else y) + _c.log1pf(_c.expf(-_c.fabsf(x - y)))

cdef inline float logaddexp2f(float x, float y) noexcept nogil:
    if x == y:
        return x + 1
    return (x if x > y else y) + _c.log1pf(_c.exp2f(-_c.fabsf(x - y))) / _c.logf(2)

cdef inline double deg2rad(double x) noexcept nogil:
    return x * (_c.acos(-1) / 180)

cdef inline double rad2deg(double x) noexcept nogil:
    return x * (180 / _c.acos(-1))

cdef inline double spacing(double x) noexcept nogil:
    return NAN if isinf(x) else _c.nextafter(x, -INFINITY if x < 0 else INFINITY) - x

cdef inline double logaddexp(double x, double y) noexcept nogil:
    if x == y:
        return x + _c.log(2)
    return (x if x > y else y) + _c.log1p(_c.exp(-_c.fabs(x - y)))

cdef inline double logaddexp2(double x, double y) noexcept nogil:
    if x == y:
        return x + 1
    return (x if x > y else y) + _c.log1p(_c.exp2(-_c.fabs(x - y))) / _c.log(2)

cdef inline long double deg2radl(long double x) noexcept nogil:
    return x * (_c.acosl(-1) / 180)

cdef inline long double rad2degl(long double x) noexcept nogil:
    return x * (180 / _c.acosl(-1))

cdef inline long double spacingl(long double x) noexcept nogil:
    return NAN if isinf(x) else _c.nextafterl(x, -INFINITY if x < 0 else INFINITY) - x

cdef inline long double logaddexpl(long double x, long double y) noexcept nogil:
    if x == y:
        return x + _c.logl(2)
    return (x if x > y else y) + _c.log1pl(_c.expl(-_c.fabsl(x - y)))

cdef inline long double logaddexp2l(long double x, long double y) noexcept nogil:
    if x == y:
        return x + 1
    return (x if x > y else y) + _c.log1pl(_c.exp2l(-_c.fabsl(x - y))) / _c.logl(2)
