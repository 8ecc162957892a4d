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
FLOATS(FLOOR, floor, 1, CHEAP)
FLOATS(CEIL, ceil, 1, CHEAP)
FLOATS(TRUNC, trunc, 1, CHEAP)
FLOATS(ROUND, round, 1, CHEAP)
FLOATS(ROUND_TO_PARTS, round_to_parts, 2, CHEAP)
FLOATS(ROUND_TO_TINY_PARTS, round_to_tiny_parts, 3, PLAIN)
REALS(ROUND_TO_MULTIPLE, round_to_multiple, 2, CHEAP)
#endif
/* NOLINTEND(bugprone-narrowing-conversions) */
