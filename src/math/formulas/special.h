/* Sinc, the inverse of erf, sums of exponentials, and the greatest common divisor. */
/* NOLINTBEGIN(bugprone-narrowing-conversions): integers wrap */

#ifdef FOR_FLOATS
/* For |a| <= 1/2, by Taylor's series. */
FH_ELEMENT T TYPED(small_sinc)(T a)
{
    T square = (T)(M_PI * M_PI) * a * a, sum = 1;
#ifndef __CUDACC__
#pragma GCC unroll 11
#endif
    for (int power = IS_SINGLE ? 12 : 22; power > 0; power -= 2)
        sum = 1 - square * (1 / (T)(power * (power + 1))) * sum;
    return sum;
}

/* Taking whole numbers from the argument is exact, so the zeros are too. */
FH_ELEMENT T TYPED(sinc)(T a)
{
    T whole = TYPED(round)(a), part = a - whole;
    T signed_part = TYPED(round)(whole / 2) * 2 == whole ? part : -part;
    return TYPED(small_sinc)(part) * (whole == 0 ? 1 : signed_part / a);
}

/* For FLOAT alone, by the polynomials of Giles, "Approximating the erfinv function" (2011). */
FH_ELEMENT T TYPED(erfinv)(LIBRARY *library, T a)
{
    const float central[] = {2.81022636e-08F,  3.43273939e-07F, -3.5233877e-06F,
                             -4.39150654e-06F, 0.00021858087F,  -0.00125372503F,
                             -0.00417768164F,  0.246640727F,    1.50140941F};
    const float tail[] = {-0.000200214257F, 0.000100950558F, 0.00134934322F,
                          -0.00367342844F,  0.00573950773F,  -0.0076224613F,
                          0.00943887047F,   1.00167406F,     2.83297682F};
    T w = -TYPED(log)(library, (1 - a) * (1 + a));
    T u = w - (T)2.5, v = sqrt(w) - 3, p = 0, q = 0;
#ifndef __CUDACC__
#pragma GCC unroll 9
#endif
    for (int i = 0; i < 9; i++) {
        p = p * u + central[i];
        q = q * v + tail[i];
    }
    return a * (w < 5 ? p : w == (T)INFINITY ? w : q);
}

/* In the base whose natural logarithm is `scale`. */
FH_ELEMENT T TYPED(log_add_exp)(LIBRARY *library, T a, T b, T scale)
{
    T ratio = TYPED(exp)(library, a == b ? 0 : -fabs(a - b) * scale);
    return FH_GREATER(a, b) + TYPED(log1p)(library, ratio) / scale;
}
#endif

#ifdef FOR_INTEGERS
FH_ELEMENT T TYPED(gcd)(T a, T b)
{
    uint64_t larger = a < 0 ? -(uint64_t)(int64_t)a : (uint64_t)a,
             rest = b < 0 ? -(uint64_t)(int64_t)b : (uint64_t)b;
    while (rest != 0) {
        uint64_t next = larger % rest;
        larger = rest;
        rest = next;
    }
    return (T)larger;
}
#endif

#ifdef FOR_ROWS
FLOATS(SINC, sinc, 1, PLAIN)
FLOATS(ERFINV, erfinv, 1, INLINE)
FLOATS(LOG_ADD_EXP, log_add_exp, 3, CALLS)
INTEGERS(GCD, gcd, 2, PLAIN)
#endif
/* NOLINTEND(bugprone-narrowing-conversions) */
