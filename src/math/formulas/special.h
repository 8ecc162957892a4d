/* Sinc, sums of exponentials, and the greatest common divisor. */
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
FLOATS(LOG_ADD_EXP, log_add_exp, 3, CALLS)
INTEGERS(GCD, gcd, 2, PLAIN)
#endif
/* NOLINTEND(bugprone-narrowing-conversions) */
