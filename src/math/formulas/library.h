/* The transcendental functions, for floats as TYPED(exp)(library, x) and so on.
 *
 * The back end defines struct TYPED(library) and TYPED(call). The CPU's functions take vectors, so
 * it runs a formula once for each call, to collect the arguments, and then once more. A formula
 * must therefore make the same calls for every element: it chooses among arguments, not among
 * calls. */

#ifdef FOR_FLOATS
#define INLINE(name)                                                                               \
    FH_ELEMENT T TYPED(name)(LIBRARY * library, T a)                                               \
    {                                                                                              \
        return IS_SINGLE ? fh_##name((float)a) : TYPED(call)(library, FH_MATH_##name, a, 0);       \
    }
#define OF_ONE(name)                                                                               \
    FH_ELEMENT T TYPED(name)(LIBRARY * library, T a)                                               \
    {                                                                                              \
        return TYPED(call)(library, FH_MATH_##name, a, 0);                                         \
    }
#define OF_TWO(name)                                                                               \
    FH_ELEMENT T TYPED(name)(LIBRARY * library, T a, T b)                                          \
    {                                                                                              \
        return TYPED(call)(library, FH_MATH_##name, a, b);                                         \
    }
FH_INLINE_MATH(INLINE)
FH_LIBRARY_MATH(OF_ONE)
FH_MATH_OF_TWO(OF_TWO)
#undef INLINE
#undef OF_ONE
#undef OF_TWO
#endif

#ifdef FOR_COMPLEX
#define AS_IT_IS(name)                                                                             \
    FH_ELEMENT T TYPED(name)(T a)                                                                  \
    {                                                                                              \
        return name(a);                                                                            \
    }
AS_IT_IS(exp)
AS_IT_IS(log)
AS_IT_IS(sin)
AS_IT_IS(cos)
AS_IT_IS(tan)
AS_IT_IS(asin)
AS_IT_IS(acos)
AS_IT_IS(atan)
AS_IT_IS(sinh)
AS_IT_IS(cosh)
AS_IT_IS(tanh)
AS_IT_IS(asinh)
AS_IT_IS(acosh)
AS_IT_IS(atanh)
#undef AS_IT_IS

FH_ELEMENT T TYPED(exp2)(T a)
{
    return exp(fh_complex_scaled(a, M_LN2));
}

FH_ELEMENT T TYPED(expm1)(T a)
{
    if (FH_RE(a) > FH_MOST_EXPONENT)
        return exp(a);
    double half_sine = sin(FH_IM(a) / 2);
    return FH_COMPLEX(expm1(FH_RE(a)) * cos(FH_IM(a)) - 2 * half_sine * half_sine,
                      exp(FH_RE(a)) * sin(FH_IM(a)));
}

FH_ELEMENT T TYPED(log2)(T a)
{
    return fh_complex_scaled(log(a), M_LOG2E);
}

FH_ELEMENT T TYPED(log10)(T a)
{
    return fh_complex_scaled(log(a), M_LOG10E);
}

FH_ELEMENT T TYPED(log1p)(T a)
{
    double x = FH_RE(a), y = FH_IM(a);
    if (fabs(x) + fabs(y) < 0.5)
        return FH_COMPLEX(log1p(x * (2 + x) + y * y) / 2, atan2(y, 1 + x));
    return log(FH_COMPLEX(1 + x, y));
}
#endif

#ifdef FOR_ROWS
INEXACT(EXP, exp, 1, INLINE)
INEXACT(EXP2, exp2, 1, CALLS)
INEXACT(EXPM1, expm1, 1, CALLS)
INEXACT(LOG, log, 1, INLINE)
INEXACT(LOG2, log2, 1, CALLS)
INEXACT(LOG10, log10, 1, CALLS)
INEXACT(LOG1P, log1p, 1, CALLS)
INEXACT(SIN, sin, 1, CALLS)
INEXACT(COS, cos, 1, CALLS)
INEXACT(TAN, tan, 1, CALLS)
INEXACT(ASIN, asin, 1, CALLS)
INEXACT(ACOS, acos, 1, CALLS)
INEXACT(ATAN, atan, 1, CALLS)
INEXACT(SINH, sinh, 1, CALLS)
INEXACT(COSH, cosh, 1, CALLS)
INEXACT(TANH, tanh, 1, INLINE)
INEXACT(ASINH, asinh, 1, CALLS)
INEXACT(ACOSH, acosh, 1, CALLS)
INEXACT(ATANH, atanh, 1, CALLS)
FLOATS(ERF, erf, 1, INLINE)
FLOATS(ERFC, erfc, 1, CALLS)
FLOATS(ATAN2, atan2, 2, CALLS)
#endif
