/* Weighted sums, which are what optimisers do to every parameter. */

#ifdef FOR_FLOATS
FH_ELEMENT T TYPED(add_product)(T a, T b, T c, T weight)
{
    return fma(weight * b, c, a);
}

FH_ELEMENT T TYPED(add_quotient)(T a, T b, T c, T weight)
{
    return fma(weight, b / c, a);
}

FH_ELEMENT T TYPED(add_products)(T a, T b, T c, T d)
{
    return a * b + c * d;
}

FH_ELEMENT T TYPED(sub_products)(T a, T b, T c, T d)
{
    return a * b - c * d;
}

/* Each half counts from its own end, so both ends are exact. */
FH_ELEMENT T TYPED(lerp)(T from, T to, T weight)
{
    bool is_near = fabs(weight) < (T)0.5;
    return fma(is_near ? weight : weight - 1, to - from, is_near ? from : to);
}

FH_ELEMENT T TYPED(mean_square)(T mean, T a, T decay)
{
    return fma((1 - decay) * a, a, mean * decay);
}

FH_ELEMENT T TYPED(adam_step)(T parameter, T mean, T mean_square, T decay, T rate, T epsilon)
{
    return fma(-rate, mean / (sqrt(mean_square) + epsilon), parameter * decay);
}
#endif

#ifdef FOR_ROWS
FLOATS(ADD_PRODUCT, add_product, 4, PLAIN)
FLOATS(ADD_QUOTIENT, add_quotient, 4, PLAIN)
FLOATS(ADD_PRODUCTS, add_products, 4, PLAIN)
FLOATS(SUB_PRODUCTS, sub_products, 4, PLAIN)
FLOATS(LERP, lerp, 3, PLAIN)
FLOATS(MEAN_SQUARE, mean_square, 3, PLAIN)
FLOATS(ADAM_STEP, adam_step, 6, PLAIN)
#endif
