/* The activations of neural networks. */
/* NOLINTBEGIN(bugprone-narrowing-conversions): integers wrap */

#if defined(FOR_FLOATS) || defined(FOR_INTEGERS)
FH_ELEMENT T TYPED(relu)(T a)
{
    return a < 0 ? 0 : a;
}
#endif

#ifdef FOR_FLOATS
/* Here a double's exp(-a) is about to overflow, and the sigmoid is exp(a). */
FH_ELEMENT bool TYPED(is_far_left)(T a)
{
    return a < -709;
}

FH_ELEMENT T TYPED(sigmoid)(LIBRARY *library, T a)
{
    if (IS_SINGLE)
        return fh_sigmoid((float)a);
    bool is_far = TYPED(is_far_left)(a);
    T y = TYPED(exp)(library, is_far ? a : -a);
    return (is_far ? y : 1) / (1 + y);
}

/* Far to the left it takes exp(a) as a square, since that alone would be subnormal. */
FH_ELEMENT T TYPED(silu)(LIBRARY *library, T a)
{
    if (IS_SINGLE)
        return fh_times_sigmoid((float)a, (float)a);
    bool is_far = TYPED(is_far_left)(a);
    T y = TYPED(exp)(library, a * (is_far ? (T)0.5 : -1));
    T root = is_far ? y : 1;
    return a * root * root / (1 + y);
}

/* (1 + tanh(u)) / 2 is 1 / (1 + exp(-2u)). */
FH_ELEMENT T TYPED(gelu_tanh)(LIBRARY *library, T a)
{
    if (IS_SINGLE)
        return fh_gelu_tanh((float)a);
    T exponent = (T)-1.5957691216057308 * (a + (T)0.044715 * a * a * a);
    return a / (1 + TYPED(exp)(library, exponent));
}

FH_ELEMENT T TYPED(gelu_erf)(LIBRARY *library, T a)
{
    if (IS_SINGLE)
        return fh_gelu_erf((float)a);
    return a * (T)0.5 * (1 + TYPED(erf)(library, a * (T)0.7071067811865476));
}

FH_ELEMENT T TYPED(elu)(LIBRARY *library, T a, T alpha, T scale, T input_scale)
{
    T y = TYPED(expm1)(library, a * input_scale), both = alpha * scale;
    T left = TYPED(is_inf)(both) ? y * alpha * scale : y * both;
    return a > 0 ? a * scale : left;
}

FH_ELEMENT T TYPED(leaky_relu)(T a, T slope)
{
    return a > 0 ? a : a * slope;
}

FH_ELEMENT T TYPED(hardsigmoid)(T a)
{
    return (a < -3 ? 0 : a > 3 ? 6 : a + 3) / 6;
}

FH_ELEMENT T TYPED(hardswish)(T a)
{
    T gate = a + 3;
    gate = gate < 0 ? 0 : gate;
    gate = gate > 6 ? 6 : gate;
    /* Above this, a * 6 might overflow. */
    T sixth = a * gate / 6;
    return a > (IS_SINGLE ? (T)0x1.555554p125 : (T)0x1.5555555555554p1021) ? a : sixth;
}
#endif

#ifdef FOR_COMPLEX
FH_ELEMENT T TYPED(sigmoid)(T a)
{
    return FH_RE(a) < -FH_MOST_EXPONENT ? exp(a) : TYPED(reciprocal)(FH_COMPLEX(1, 0) + exp(-a));
}

FH_ELEMENT T TYPED(silu)(T a)
{
    if (FH_RE(a) >= -FH_MOST_EXPONENT)
        return TYPED(div)(a, FH_COMPLEX(1, 0) + exp(-a));
    T root = exp(fh_complex_scaled(a, 0.5));
    return TYPED(mul)(TYPED(mul)(a, root), root);
}
#endif

#ifdef FOR_ROWS
INEXACT(SIGMOID, sigmoid, 1, INLINE)
INEXACT(SILU, silu, 1, INLINE)
FLOATS(GELU_TANH, gelu_tanh, 1, INLINE)
FLOATS(GELU_ERF, gelu_erf, 1, INLINE)
FLOATS(ELU, elu, 4, CALLS)
EXACT(REALS, RELU, relu)
FLOATS(LEAKY_RELU, leaky_relu, 2, CHEAP)
FLOATS(HARDSIGMOID, hardsigmoid, 1, CHEAP)
FLOATS(HARDSWISH, hardswish, 1, CHEAP)
#endif
/* NOLINTEND(bugprone-narrowing-conversions) */
