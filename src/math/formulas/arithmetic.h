/* Signs, sums, products and bits. */
/* NOLINTBEGIN(bugprone-narrowing-conversions): integers wrap */

#ifndef FOR_ROWS
FH_ELEMENT T TYPED(neg)(T a)
{
    return -a;
}

FH_ELEMENT T TYPED(add)(T a, T b)
{
    return a + b;
}

FH_ELEMENT T TYPED(sub)(T a, T b)
{
    return a - b;
}
#endif

#if defined(FOR_FLOATS) || defined(FOR_INTEGERS)
FH_ELEMENT T TYPED(sign)(T a)
{
    return a > 0 ? (T)1 : a < 0 ? (T)-1 : (T)0;
}

FH_ELEMENT T TYPED(mul)(T a, T b)
{
    return a * b;
}
#endif

#ifdef FOR_FLOATS
/* From here on, T has only whole numbers. */
FH_ELEMENT T TYPED(last_exact_integer)(void)
{
    return IS_SINGLE ? (T)0x1p24 : (T)0x1p53;
}

FH_ELEMENT bool TYPED(is_inf)(T a)
{
    return fabs(a) == (T)INFINITY;
}

FH_ELEMENT T TYPED(abs)(T a)
{
    return fabs(a);
}

FH_ELEMENT T TYPED(add_scaled)(T a, T b, T alpha)
{
    return fma(b, alpha, a);
}

FH_ELEMENT T TYPED(sub_scaled)(T a, T b, T alpha)
{
    return fma(-b, alpha, a);
}
#endif

#ifdef FOR_INTEGERS
FH_ELEMENT T TYPED(abs)(T a)
{
    return a < 0 ? -a : a;
}

FH_ELEMENT T TYPED(add_scaled)(T a, T b, T alpha)
{
    return a + b * alpha;
}

FH_ELEMENT T TYPED(sub_scaled)(T a, T b, T alpha)
{
    return a - b * alpha;
}

/* A shift by the width or more, or by a negative number, moves every bit out. */
FH_ELEMENT T TYPED(shift_left)(T a, T b)
{
    return (uint64_t)b < 8 * sizeof(T) ? (T)((uint64_t)a << b) : 0;
}

FH_ELEMENT T TYPED(shift_right)(T a, T b)
{
    return (uint64_t)b < 8 * sizeof(T) ? a >> b : a >> (8 * sizeof(T) - 1) >> 1;
}

FH_ELEMENT T TYPED(bitwise_not)(T a)
{
    return ~a;
}

FH_ELEMENT T TYPED(bitwise_and)(T a, T b)
{
    return a & b;
}

FH_ELEMENT T TYPED(bitwise_or)(T a, T b)
{
    return a | b;
}

FH_ELEMENT T TYPED(bitwise_xor)(T a, T b)
{
    return a ^ b;
}
#endif

#ifdef FOR_COMPLEX
FH_ELEMENT T TYPED(sign)(T a)
{
    a = fh_complex_scaled(a, fh_complex_moderator(a));
    double size = hypot(FH_RE(a), FH_IM(a));
    return size == 0 ? FH_COMPLEX(0, 0) : FH_COMPLEX(FH_RE(a) / size, FH_IM(a) / size);
}

FH_ELEMENT T TYPED(mul)(T a, T b)
{
    return fh_complex_product(a, b);
}

FH_ELEMENT T TYPED(add_scaled)(T a, T b, T alpha)
{
    T sum = a + fh_complex_product(b, alpha);
    if (fh_complex_is_finite(sum))
        return sum;
    T half = fh_complex_scaled(a, 0.5) + fh_complex_product(fh_complex_scaled(b, 0.5), alpha);
    return fh_complex_mended(sum, fh_complex_scaled(half, 2));
}

FH_ELEMENT T TYPED(sub_scaled)(T a, T b, T alpha)
{
    return TYPED(add_scaled)(a, -b, alpha);
}
#endif

#ifdef FOR_ROWS
REALS(ABS, abs, 1, CHEAP)
NUMBERS(NEG, neg, 1, CHEAP)
NUMBERS(SIGN, sign, 1, CHEAP)
NUMBERS(ADD, add, 2, CHEAP)
NUMBERS(SUB, sub, 2, CHEAP)
NUMBERS(MUL, mul, 2, CHEAP)
NUMBERS(ADD_SCALED, add_scaled, 3, CHEAP)
NUMBERS(SUB_SCALED, sub_scaled, 3, CHEAP)
INTEGERS(SHIFT_LEFT, shift_left, 2, PLAIN)
INTEGERS(SHIFT_RIGHT, shift_right, 2, PLAIN)
INTEGERS(BITWISE_NOT, bitwise_not, 1, PLAIN)
INTEGERS(BITWISE_AND, bitwise_and, 2, PLAIN)
INTEGERS(BITWISE_OR, bitwise_or, 2, PLAIN)
INTEGERS(BITWISE_XOR, bitwise_xor, 2, PLAIN)
#endif
/* NOLINTEND(bugprone-narrowing-conversions) */
