/* Roots and powers, with fast paths for the usual exponents. */
/* NOLINTBEGIN(bugprone-narrowing-conversions): integers wrap */

#ifndef FOR_ROWS
FH_ELEMENT T TYPED(square)(T a)
{
    return TYPED(mul)(a, a);
}
#endif

#if defined(FOR_FLOATS) || defined(FOR_INTEGERS)
FH_ELEMENT T TYPED(cube)(T a)
{
    return a * a * a;
}
#endif

#if defined(FOR_FLOATS) || defined(FOR_COMPLEX)
FH_ELEMENT T TYPED(sqrt)(T a)
{
    return sqrt(a);
}

FH_ELEMENT T TYPED(rsqrt)(T a)
{
    return TYPED(reciprocal)(sqrt(a));
}
#endif

#ifdef FOR_FLOATS
/* Unlike the square root, it is positive at -0 and at -infinity. */
FH_ELEMENT T TYPED(pow_half)(T a)
{
    return a == -(T)INFINITY ? (T)INFINITY : fabs(sqrt(a));
}

FH_ELEMENT T TYPED(pow_minus_half)(T a)
{
    return 1 / TYPED(pow_half)(a);
}

/* The square leaves the normal numbers sooner than its reciprocal does. */
FH_ELEMENT T TYPED(reciprocal_square)(T a)
{
    T factor = fabs(a) > (T)0x1p32 ? (T)0x1p-32 : (T)0x1p16;
    return factor * factor / TYPED(square)(a * factor);
}
#endif

#ifdef FOR_INTEGERS
FH_ELEMENT T TYPED(pow)(T a, T b)
{
    return (T)fh_integer_power((int64_t)a, (int64_t)b);
}
#endif

#ifdef FOR_COMPLEX
FH_ELEMENT T TYPED(pow)(T a, T b)
{
    return fh_complex_is_true(b) ? pow(a, b) : FH_COMPLEX(1, 0);
}

FH_ELEMENT T TYPED(pow_half)(T a)
{
    return sqrt(a);
}

FH_ELEMENT T TYPED(pow_minus_half)(T a)
{
    return TYPED(rsqrt)(a);
}

FH_ELEMENT T TYPED(cube)(T a)
{
    T square = TYPED(square)(a), cube = TYPED(mul)(square, a);
    if (fh_complex_is_finite(square))
        return cube;
    T small = fh_complex_scaled(a, 0x1p-684), retry = TYPED(mul)(TYPED(square)(small), small);
    for (int i = 0; i < 3; i++)
        retry = fh_complex_scaled(retry, 0x1p684);
    return fh_complex_mended(cube, retry);
}

FH_ELEMENT T TYPED(reciprocal_square)(T a)
{
    double size = fh_complex_size(a);
    return size > 0x1p500 || size < 0x1p-500 ? TYPED(square)(TYPED(reciprocal)(a))
                                             : TYPED(reciprocal)(TYPED(square)(a));
}
#endif

#ifdef FOR_ROWS
INEXACT(SQRT, sqrt, 1, CHEAP)
INEXACT(RSQRT, rsqrt, 1, CHEAP)
NUMBERS(POW, pow, 2, CALLS)
NUMBERS(SQUARE, square, 1, CHEAP)
NUMBERS(CUBE, cube, 1, CHEAP)
INEXACT(POW_HALF, pow_half, 1, CHEAP)
INEXACT(POW_MINUS_HALF, pow_minus_half, 1, CHEAP)
INEXACT(RECIPROCAL_SQUARE, reciprocal_square, 1, CHEAP)
#endif
/* NOLINTEND(bugprone-narrowing-conversions) */
