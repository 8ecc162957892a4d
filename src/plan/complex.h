/* The formulas on complex numbers, which all compute in double.
 *
 * The including file defines fh_complex, FH_COMPLEX(real, imaginary), FH_RE, FH_IM, and the usual
 * functions on that type under their plain names, as <tgmath.h> and C++ both have them. */
#pragma once

#include "plan/formula.h"

FH_ELEMENT fh_complex fh_complex_product(fh_complex a, fh_complex b)
{
    return FH_COMPLEX(FH_RE(a) * FH_RE(b) - FH_IM(a) * FH_IM(b),
                      FH_RE(a) * FH_IM(b) + FH_IM(a) * FH_RE(b));
}

FH_ELEMENT fh_complex fh_complex_scaled(fh_complex a, double factor)
{
    return FH_COMPLEX(FH_RE(a) * factor, FH_IM(a) * factor);
}

/* Smith's method, which does not overflow on the way. A zero divisor gets no special care. */
FH_ELEMENT fh_complex fh_complex_quotient(fh_complex a, fh_complex b)
{
    if (fabs(FH_RE(b)) < fabs(FH_IM(b))) {
        a = FH_COMPLEX(FH_IM(a), -FH_RE(a));
        b = FH_COMPLEX(FH_IM(b), -FH_RE(b));
    }
    double ratio = FH_IM(b) / FH_RE(b), scale = FH_RE(b) + FH_IM(b) * ratio;
    return FH_COMPLEX((FH_RE(a) + FH_IM(a) * ratio) / scale, (FH_IM(a) - FH_RE(a) * ratio) / scale);
}

FH_ELEMENT fh_complex fh_complex_expm1(fh_complex a)
{
    double half_sine = sin(FH_IM(a) / 2);
    return FH_COMPLEX(expm1(FH_RE(a)) * cos(FH_IM(a)) - 2 * half_sine * half_sine,
                      exp(FH_RE(a)) * sin(FH_IM(a)));
}

FH_ELEMENT fh_complex fh_complex_log1p(fh_complex a)
{
    double x = FH_RE(a), y = FH_IM(a);
    if (fabs(x) + fabs(y) < 0.5)
        return FH_COMPLEX(log1p(x * (2 + x) + y * y) / 2, atan2(y, 1 + x));
    return log(FH_COMPLEX(1 + x, y));
}

FH_ELEMENT bool fh_complex_is_true(fh_complex a)
{
    return FH_RE(a) != 0 || FH_IM(a) != 0;
}

FH_ELEMENT bool fh_complex_test(enum fh_formula formula, fh_complex a, fh_complex b)
{
    switch (formula) {
    case FH_IS_INF:
        return fabs(FH_RE(a)) == INFINITY || fabs(FH_IM(a)) == INFINITY;
    case FH_LOGICAL_NOT:
        return !fh_complex_is_true(a);
    case FH_LOGICAL_AND:
        return fh_complex_is_true(a) && fh_complex_is_true(b);
    case FH_LOGICAL_OR:
        return fh_complex_is_true(a) || fh_complex_is_true(b);
    case FH_LOGICAL_XOR:
        return fh_complex_is_true(a) != fh_complex_is_true(b);
    default:
        return (FH_RE(a) == FH_RE(b) && FH_IM(a) == FH_IM(b)) == (formula == FH_EQ);
    }
}

FH_ELEMENT fh_complex fh_complex_value(enum fh_formula formula, fh_complex a, fh_complex b,
                                       fh_complex c, fh_complex d)
{
    const fh_complex one = FH_COMPLEX(1, 0);
    double size;
    switch (formula) {
    case FH_NEG:
        return -a;
    case FH_SIGN:
        size = hypot(FH_RE(a), FH_IM(a));
        return size == 0 ? FH_COMPLEX(0, 0) : FH_COMPLEX(FH_RE(a) / size, FH_IM(a) / size);
    case FH_RECIPROCAL:
        return fh_complex_quotient(one, a);
    case FH_SQRT:
        return sqrt(a);
    case FH_RSQRT:
        return fh_complex_quotient(one, sqrt(a));
    case FH_SQUARE:
        return fh_complex_product(a, a);
    case FH_CUBE:
        return fh_complex_product(fh_complex_product(a, a), a);
    case FH_RECIPROCAL_SQUARE:
        return fh_complex_quotient(one, fh_complex_product(a, a));
    case FH_EXP:
        return exp(a);
    case FH_EXP2:
        return exp(fh_complex_scaled(a, M_LN2));
    case FH_EXPM1:
        return fh_complex_expm1(a);
    case FH_LOG:
        return log(a);
    case FH_LOG2:
        return fh_complex_scaled(log(a), M_LOG2E);
    case FH_LOG10:
        return fh_complex_scaled(log(a), M_LOG10E);
    case FH_LOG1P:
        return fh_complex_log1p(a);
    case FH_SIN:
        return sin(a);
    case FH_COS:
        return cos(a);
    case FH_TAN:
        return tan(a);
    case FH_ASIN:
        return asin(a);
    case FH_ACOS:
        return acos(a);
    case FH_ATAN:
        return atan(a);
    case FH_SINH:
        return sinh(a);
    case FH_COSH:
        return cosh(a);
    case FH_TANH:
        return tanh(a);
    case FH_ASINH:
        return asinh(a);
    case FH_ACOSH:
        return acosh(a);
    case FH_ATANH:
        return atanh(a);
    case FH_SIGMOID:
        return fh_complex_quotient(one, one + exp(-a));
    case FH_SILU:
        return fh_complex_quotient(a, one + exp(-a));
    case FH_ADD:
        return a + b;
    case FH_SUB:
        return a - b;
    case FH_MUL:
        return fh_complex_product(a, b);
    case FH_ADD_SCALED:
        return a + fh_complex_product(b, c);
    case FH_SUB_SCALED:
        return a - fh_complex_product(b, c);
    case FH_DIV:
        return fh_complex_quotient(a, b);
    case FH_POW:
        return fh_complex_is_true(b) ? pow(a, b) : one;
    case FH_LINSPACE:
        return 2 * FH_RE(a) < FH_RE(d)
                   ? b + fh_complex_scaled(c - b, FH_RE(a) / FH_RE(d))
                   : c - fh_complex_scaled(c - b, (FH_RE(d) - FH_RE(a)) / FH_RE(d));
    default: /* no operator that lists complex dtypes leads here */
        return FH_COMPLEX(NAN, NAN);
    }
}
