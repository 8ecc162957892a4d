/* Tests, logic, and choices by size. */
/* NOLINTBEGIN(bugprone-narrowing-conversions): integers wrap */

#if defined(FOR_FLOATS) || defined(FOR_INTEGERS)
FH_ELEMENT bool TYPED(is_true)(T a)
{
    return a != 0;
}

FH_ELEMENT bool TYPED(lt)(T a, T b)
{
    return a < b;
}

FH_ELEMENT bool TYPED(le)(T a, T b)
{
    return a <= b;
}

FH_ELEMENT bool TYPED(gt)(T a, T b)
{
    return a > b;
}

FH_ELEMENT bool TYPED(ge)(T a, T b)
{
    return a >= b;
}

FH_ELEMENT T TYPED(maximum)(T a, T b)
{
    return FH_GREATER(a, b);
}

FH_ELEMENT T TYPED(minimum)(T a, T b)
{
    return FH_LESSER(a, b);
}

FH_ELEMENT T TYPED(clamp)(T a, T least, T most)
{
    T y = most < a ? most : a;
    y = least > y ? least : y;
    return (FH_IS_NAN(least) | FH_IS_NAN(most)) ? least + most : y;
}
#endif

#ifdef FOR_FLOATS
FH_ELEMENT bool TYPED(has_sign)(T a)
{
    return copysign((T)1, a) < 0;
}

FH_ELEMENT bool TYPED(is_finite)(T a)
{
    return fabs(a) < (T)INFINITY;
}

FH_ELEMENT bool TYPED(is_pos_inf)(T a)
{
    return a == (T)INFINITY;
}

FH_ELEMENT bool TYPED(is_neg_inf)(T a)
{
    return a == -(T)INFINITY;
}

FH_ELEMENT T TYPED(nan_to_num)(T a, T for_nan, T for_pos_inf, T for_neg_inf)
{
    return FH_IS_NAN(a)        ? for_nan
           : a == (T)INFINITY  ? for_pos_inf
           : a == -(T)INFINITY ? for_neg_inf
                               : a;
}
#endif

#ifdef FOR_COMPLEX
FH_ELEMENT bool TYPED(is_true)(T a)
{
    return fh_complex_is_true(a);
}

FH_ELEMENT bool TYPED(is_inf)(T a)
{
    return fabs(FH_RE(a)) == INFINITY || fabs(FH_IM(a)) == INFINITY;
}
#endif

#ifndef FOR_ROWS
FH_ELEMENT bool TYPED(eq)(T a, T b)
{
    return a == b;
}

FH_ELEMENT bool TYPED(ne)(T a, T b)
{
    return a != b;
}

FH_ELEMENT bool TYPED(logical_not)(T a)
{
    return !TYPED(is_true)(a);
}

FH_ELEMENT bool TYPED(logical_and)(T a, T b)
{
    return (int)TYPED(is_true)(a) & (int)TYPED(is_true)(b);
}

FH_ELEMENT bool TYPED(logical_or)(T a, T b)
{
    return (int)TYPED(is_true)(a) | (int)TYPED(is_true)(b);
}

FH_ELEMENT bool TYPED(logical_xor)(T a, T b)
{
    return TYPED(is_true)(a) != TYPED(is_true)(b);
}
#endif

#ifdef FOR_ROWS
NUMBERS(EQ, eq, 2, TEST)
NUMBERS(NE, ne, 2, TEST)
REALS(LT, lt, 2, TEST)
REALS(LE, le, 2, TEST)
REALS(GT, gt, 2, TEST)
REALS(GE, ge, 2, TEST)
NUMBERS(LOGICAL_NOT, logical_not, 1, TEST)
NUMBERS(LOGICAL_AND, logical_and, 2, TEST)
NUMBERS(LOGICAL_OR, logical_or, 2, TEST)
NUMBERS(LOGICAL_XOR, logical_xor, 2, TEST)
FLOATS(SIGNBIT, has_sign, 1, TEST)
FLOATS(IS_FINITE, is_finite, 1, TEST)
INEXACT(IS_INF, is_inf, 1, TEST)
FLOATS(IS_POS_INF, is_pos_inf, 1, TEST)
FLOATS(IS_NEG_INF, is_neg_inf, 1, TEST)
FLOATS(NAN_TO_NUM, nan_to_num, 4, CHEAP)
REALS(MAXIMUM, maximum, 2, CHEAP)
REALS(MINIMUM, minimum, 2, CHEAP)
REALS(CLAMP, clamp, 3, CHEAP)
#endif
/* NOLINTEND(bugprone-narrowing-conversions) */
