/* The gradients of activations and norms. Each takes the gradient of the result first. */

#ifdef FOR_FLOATS
FH_ELEMENT T TYPED(threshold_gradient)(T gradient, T x, T threshold)
{
    return x <= threshold ? 0 : gradient;
}

FH_ELEMENT T TYPED(leaky_gradient)(T gradient, T x, T slope)
{
    return x > 0 ? gradient : gradient * slope;
}

FH_ELEMENT T TYPED(clamp_gradient)(T gradient, T x, T least, T most)
{
    return ((x <= least) | (x >= most)) ? 0 : gradient;
}

FH_ELEMENT T TYPED(hardswish_gradient)(T gradient, T x)
{
    T sloped = gradient * (x / 3 + (T)0.5);
    return x <= -3 ? 0 : x < 3 ? sloped : gradient;
}

/* These two take the result. */
FH_ELEMENT T TYPED(sigmoid_gradient)(T gradient, T y)
{
    return gradient * (1 - y) * y;
}

FH_ELEMENT T TYPED(tanh_gradient)(T gradient, T y)
{
    return gradient * ((1 - y) * (1 + y));
}

FH_ELEMENT T TYPED(silu_gradient)(LIBRARY *library, T gradient, T x)
{
    T gate = TYPED(sigmoid)(library, x);
    return gradient * gate * (1 + x * (1 - gate));
}

/* Beyond 30 the slope is 0 or 1 in any precision, and powers of x might overflow. */
FH_ELEMENT T TYPED(gelu_tanh_gradient)(LIBRARY *library, T gradient, T x)
{
    x = x > 30 ? 30 : x;
    x = x < -30 ? -30 : x;
    T scaled = (T)1.5957691216057308 * x, curve = (T)0.044715 * x * x;
    T gate = TYPED(sigmoid)(library, scaled * (1 + curve));
    return gradient * gate * (1 + scaled * (1 + 3 * curve) * (1 - gate));
}

FH_ELEMENT T TYPED(gelu_erf_gradient)(LIBRARY *library, T gradient, T x)
{
    T share = (T)0.5 * (1 + TYPED(erf)(library, x * (T)0.7071067811865476));
    T density = (T)0.3989422804014327 * TYPED(exp)(library, (T)-0.5 * x * x);
    return gradient * (share + x * density);
}

/* A distance that would overflow is halved first. */
FH_ELEMENT T TYPED(standardise)(T x, T mean, T rstd)
{
    bool halves = TYPED(is_inf)(x - mean);
    T factor = halves ? (T)0.5 : 1;
    return (x * factor - mean * factor) * rstd * (halves ? (T)2 : 1);
}

FH_ELEMENT T TYPED(norm_gradient)(T gradient, T x, T mean, T scale, T slope, T shift)
{
    return gradient * scale - ((x - mean) * slope + shift);
}
#endif

#ifdef FOR_ROWS
FLOATS(THRESHOLD_GRADIENT, threshold_gradient, 3, PLAIN)
FLOATS(LEAKY_GRADIENT, leaky_gradient, 3, PLAIN)
FLOATS(CLAMP_GRADIENT, clamp_gradient, 4, PLAIN)
FLOATS(HARDSWISH_GRADIENT, hardswish_gradient, 2, PLAIN)
FLOATS(SIGMOID_GRADIENT, sigmoid_gradient, 2, PLAIN)
FLOATS(TANH_GRADIENT, tanh_gradient, 2, PLAIN)
FLOATS(SILU_GRADIENT, silu_gradient, 2, INLINE)
FLOATS(GELU_TANH_GRADIENT, gelu_tanh_gradient, 2, INLINE)
FLOATS(GELU_ERF_GRADIENT, gelu_erf_gradient, 2, INLINE)
FLOATS(STANDARDISE, standardise, 3, PLAIN)
FLOATS(NORM_GRADIENT, norm_gradient, 6, PLAIN)
#endif
