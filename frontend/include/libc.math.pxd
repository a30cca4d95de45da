# A name in quotes that is a number gives the value itself.
cdef extern from "<math.h>" nogil:
    const double M_E "2.718281828459045"
    const double e "2.718281828459045"
    const double M_LOG2E "1.4426950408889634"
    const double M_LOG10E "0.4342944819032518"
    const double M_LN2 "0.6931471805599453"
    const double M_LN10 "2.302585092994046"
    const double M_PI "3.141592653589793"
    const double pi "3.141592653589793"
    const double M_PI_2 "1.5707963267948966"
    const double M_PI_4 "0.7853981633974483"
    const double M_1_PI "0.3183098861837907"
    const double M_2_PI "0.6366197723675814"
    const double M_2_SQRTPI "1.1283791670955126"
    const double M_SQRT2 "1.4142135623730951"
    const double M_SQRT1_2 "0.7071067811865476"
    const double HUGE_VAL "1e999"
    const float INFINITY "1e999"
    const float HUGE_VALF "1e999"
    const float NAN
    enum:
        FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL

    double acos(double x), acosh(double x), asin(double x), asinh(double x), atan(double x), atanh(double x)
    double cbrt(double x), ceil(double x), cos(double x), cosh(double x), erf(double x), erfc(double x)
    double exp(double x), exp2(double x), expm1(double x), fabs(double x), floor(double x), lgamma(double x)
    double log(double x), log10(double x), log1p(double x), log2(double x), logb(double x), nearbyint(double x)
    double rint(double x), round(double x), sin(double x), sinh(double x), sqrt(double x), tan(double x)
    double tanh(double x), tgamma(double x), trunc(double x)
    double atan2(double x, double y), copysign(double x, double y), fdim(double x, double y)
    double fmax(double x, double y), fmin(double x, double y), fmod(double x, double y), hypot(double x, double y)
    double nextafter(double x, double y), pow(double x, double y), remainder(double x, double y)
    double fma(double x, double y, double z)
    double ldexp(double x, int exponent), scalbn(double x, int exponent)
    double frexp(double x, int *exponent)
    double modf(double x, double *whole)
    double remquo(double x, double y, int *quotient)
    double nan(const char *tag)
    long lrint(double x), lround(double x)
    long long llrint(double x), llround(double x)
    int ilogb(double x)

    float acosf(float x), acoshf(float x), asinf(float x), asinhf(float x), atanf(float x), atanhf(float x)
    float cbrtf(float x), ceilf(float x), cosf(float x), coshf(float x), erff(float x), erfcf(float x)
    float expf(float x), exp2f(float x), expm1f(float x), fabsf(float x), floorf(float x), lgammaf(float x)
    float logf(float x), log10f(float x), log1pf(float x), log2f(float x), logbf(float x), nearbyintf(float x)
    float rintf(float x), roundf(float x), sinf(float x), sinhf(float x), sqrtf(float x), tanf(float x)
    float tanhf(float x), tgammaf(float x), truncf(float x)
    float atan2f(float x, float y), copysignf(float x, float y), fdimf(float x, float y), fmaxf(float x, float y)
    float fminf(float x, float y), fmodf(float x, float y), hypotf(float x, float y), nextafterf(float x, float y)
    float powf(float x, float y), remainderf(float x, float y)
    float fmaf(float x, float y, float z)
    float ldexpf(float x, int exponent), scalbnf(float x, int exponent)
    float frexpf(float x, int *exponent)
    float modff(float x, float *whole)
    float remquof(float x, float y, int *quotient)
    float nanf(const char *tag)
    long lrintf(float x), lroundf(float x)
    long long llrintf(float x), llroundf(float x)
    int ilogbf(float x)

    long double acosl(long double x), acoshl(long double x), asinl(long double x), asinhl(long double x)
    long double atanl(long double x), atanhl(long double x), cbrtl(long double x), ceill(long double x)
    long double cosl(long double x), coshl(long double x), erfl(long double x), erfcl(long double x)
    long double expl(long double x), exp2l(long double x), expm1l(long double x), fabsl(long double x)
    long double floorl(long double x), lgammal(long double x), logl(long double x), log10l(long double x)
    long double log1pl(long double x), log2l(long double x), logbl(long double x), nearbyintl(long double x)
    long double rintl(long double x), roundl(long double x), sinl(long double x), sinhl(long double x)
    long double sqrtl(long double x), tanl(long double x), tanhl(long double x), tgammal(long double x)
    long double truncl(long double x)
    long double atan2l(long double x, long double y), copysignl(long double x, long double y)
    long double fdiml(long double x, long double y), fmaxl(long double x, long double y)
    long double fminl(long double x, long double y), fmodl(long double x, long double y)
    long double hypotl(long double x, long double y), nextafterl(long double x, long double y)
    long double powl(long double x, long double y), remainderl(long double x, long double y)
    long double fmal(long double x, long double y, long double z)
    long double ldexpl(long double x, int exponent), scalbnl(long double x, int exponent)
    long double frexpl(long double x, int *exponent)
    long double modfl(long double x, long double *whole)
    long double remquol(long double x, long double y, int *quotient)
    long double nanl(const char *tag)
    long lrintl(long double x), lroundl(long double x)
    long long llrintl(long double x), llroundl(long double x)
    int ilogbl(long double x)

    bint isfinite(double x), isnan(double x), isnormal(double x), signbit(double x)
    int isinf(double x), fpclassify(double x)
    bint isgreater(double x, double y), isgreaterequal(double x, double y), isless(double x, double y)
    bint islessequal(double x, double y), islessgreater(double x, double y), isunordered(double x, double y)
