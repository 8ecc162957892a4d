/* Quotients and remainders. */
/* NOLINTBEGIN(bugprone-narrowing-conversions): integers wrap */

#if defined(FOR_FLOATS) || defined(FOR_INTEGERS)
FH_ELEMENT bool TYPED(signs_differ)(T rest, T b)
{
    return (rest != 0) & ((rest < 0) != (b < 0));
}
#endif

#ifdef FOR_FLOATS
FH_ELEMENT T TYPED(div)(T a, T b)
{
    return a / b;
}

FH_ELEMENT T TYPED(reciprocal)(T a)
{
    return 1 / a;
}

/* A quotient may have been rounded up to a whole number. The sign of what it leaves then tells. */
FH_ELEMENT T TYPED(div_trunc)(T a, T b)
{
    T whole = trunc(fabs(a / b));
    T rest = fma(-whole, fabs(b), fabs(a));
    return copysign(rest < 0 ? whole - 1 : whole, a / b);
}

FH_ELEMENT T TYPED(div_floor)(T a, T b)
{
    T whole = floor(a / b);
    T rest = whole == 0 ? a : fma(-whole, b, a);
    whole = TYPED(signs_differ)(rest, b) ? whole - 1 : whole;
    /* As its remainder is, and as in PyTorch. */
    return ((int)TYPED(is_inf)(a) & (b != 0)) ? (T)NAN : whole;
}

FH_ELEMENT T TYPED(remainder)(LIBRARY *library, T a, T b)
{
    T rest = TYPED(fmod)(library, a, b);
    return TYPED(signs_differ)(rest, b) ? rest + b : rest;
}
#endif

#ifdef FOR_INTEGERS
/* Dividing by 0 gives 0 and leaves all of a, and the most negative number over -1 wraps. Up to 32
 * bits a floating division is exact enough, and unlike an integer one it has vector instructions.
 */
FH_ELEMENT T TYPED(div_trunc)(T a, T b)
{
    T divisor = ((b == 0) | ((b < 0) & (b + 1 == 0))) ? 1 : b;
    T quotient = sizeof(T) <= 2   ? (T)(int32_t)((float)a / (float)divisor)
                 : sizeof(T) == 4 ? (T)((double)a / (double)divisor)
                                  : (T)(a / divisor);
    return quotient * (divisor == b ? 1 : b);
}

FH_ELEMENT T TYPED(fmod)(T a, T b)
{
    return a - TYPED(div_trunc)(a, b) * b;
}

FH_ELEMENT T TYPED(div_floor)(T a, T b)
{
    return TYPED(div_trunc)(a, b) - ((b != 0) & TYPED(signs_differ)(TYPED(fmod)(a, b), b));
}

FH_ELEMENT T TYPED(remainder)(T a, T b)
{
    T rest = TYPED(fmod)(a, b);
    return rest + (TYPED(signs_differ)(rest, b) ? b : 0);
}
#endif

#ifdef FOR_COMPLEX
/* Smith's method, between numbers that it cannot overflow on. A zero divisor gets no special care.
 */
FH_ELEMENT T TYPED(div)(T a, T b)
{
    double a_factor = fh_complex_moderator(a), b_factor = fh_complex_moderator(b);
    a = fh_complex_scaled(a, a_factor);
    b = fh_complex_scaled(b, b_factor);
    if (fabs(FH_RE(b)) < fabs(FH_IM(b))) {
        a = FH_COMPLEX(FH_IM(a), -FH_RE(a));
        b = FH_COMPLEX(FH_IM(b), -FH_RE(b));
    }
    double ratio = FH_IM(b) / FH_RE(b), scale = FH_RE(b) + FH_IM(b) * ratio;
    T quotient =
        FH_COMPLEX((FH_RE(a) + FH_IM(a) * ratio) / scale, (FH_IM(a) - FH_RE(a) * ratio) / scale);
    return a_factor == b_factor ? quotient : fh_complex_scaled(quotient, b_factor / a_factor);
}

FH_ELEMENT T TYPED(reciprocal)(T a)
{
    return TYPED(div)(FH_COMPLEX(1, 0), a);
}
#endif

#ifdef FOR_ROWS
INEXACT(DIV, div, 2, CHEAP)
INEXACT(RECIPROCAL, reciprocal, 1, CHEAP)
REALS(DIV_TRUNC, div_trunc, 2, CHEAP)
REALS(DIV_FLOOR, div_floor, 2, PLAIN)
REALS(FMOD, fmod, 2, CALLS)
REALS(REMAINDER, remainder, 2, CALLS)
#endif
/* NOLINTEND(bugprone-narrowing-conversions) */
