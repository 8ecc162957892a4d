/* Rounding to whole numbers and to decimals. Ties go to even. */
/* NOLINTBEGIN(bugprone-narrowing-conversions): integers wrap */

#ifdef FOR_FLOATS
FH_ELEMENT T TYPED(floor)(T a)
{
    return floor(a);
}

FH_ELEMENT T TYPED(ceil)(T a)
{
    return ceil(a);
}

FH_ELEMENT T TYPED(trunc)(T a)
{
    return trunc(a);
}

FH_ELEMENT T TYPED(frac)(T a)
{
#if defined(__FMA__) && !defined(__cplusplus)
    /* The same bits from the multipliers: on Zen the adders also round and convert float16. */
    return fma(a, (T)fh_one, -trunc(a));
#else
    return a - trunc(a);
#endif
}

FH_ELEMENT T TYPED(round)(T a)
{
    return rint(a);
}

/* For more parts than T can count, as two factors. Parts that are finer than the last place of `a`
 * leave it as it is. */
FH_ELEMENT T TYPED(round_to_tiny_parts)(T a, T parts, T more)
{
    T count = a * parts * more;
    return fabs(count) < TYPED(last_exact_integer)() ? rint(count) / parts / more : a;
}

FH_ELEMENT T TYPED(round_to_parts)(T a, T parts)
{
    return TYPED(round_to_tiny_parts)(a, parts, 1);
}

/* The unit is infinite if it is too large to hold. */
FH_ELEMENT T TYPED(round_to_multiple)(T a, T unit)
{
    T count = rint(a / unit);
    T multiple = count == 0 ? count : count * unit;
    return fabs(count) < TYPED(last_exact_integer)() ? multiple : a;
}
#endif

#ifdef FOR_INTEGERS
/* The unit is even, or 0 if it is too large to hold. */
FH_ELEMENT T TYPED(round_to_multiple)(T a, T unit)
{
    if (unit <= 0)
        return 0;
    T count = a / unit, distance = TYPED(abs)(a % unit);
    if (distance > unit / 2 || (distance == unit / 2 && count % 2 != 0))
        count += TYPED(sign)(a);
    return (T)((uint64_t)count * (uint64_t)unit);
}
#endif

#ifdef FOR_ROWS
EXACT(FLOATS, FLOOR, floor)
EXACT(FLOATS, CEIL, ceil)
EXACT(FLOATS, TRUNC, trunc)
EXACT(FLOATS, FRAC, frac)
EXACT(FLOATS, ROUND, round)
FLOATS(ROUND_TO_PARTS, round_to_parts, 2, CHEAP)
FLOATS(ROUND_TO_TINY_PARTS, round_to_tiny_parts, 3, PLAIN)
REALS(ROUND_TO_MULTIPLE, round_to_multiple, 2, CHEAP)
#endif
/* NOLINTEND(bugprone-narrowing-conversions) */
